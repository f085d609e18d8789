//! What the commands that write a whole text share: where it goes, and when that would replace the input.

use std::path::{Path, PathBuf};

use super::Failure;
use super::args::Origin;
use crate::detect::{Candidate, Detection};
use crate::source::{Input, Output, is_same_file};
use crate::unicode::{safe_excerpt, safe_path};

#[derive(Debug, clap::Args)]
pub(super) struct OutputArgs {
    /// Write to this file, which may be the input. It changes only once all is written
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl OutputArgs {
    fn path(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| path.as_os_str() != "-")
    }

    /// What messages call it. It is safe to print.
    pub(super) fn name(&self) -> String {
        self.path().map_or_else(|| "standard output".into(), safe_path)
    }

    pub(super) fn create(&self, origin: Origin<'_>, input: &Input) -> Result<Output, Failure> {
        let Some(path) = self.path() else { return Ok(Output::stdout()) };
        let output = Output::create(path).map_err(|error| Failure::io(self.name(), &error))?;
        Ok(if self.replaces(origin) { output.replacing_input(input.len()) } else { output })
    }

    pub(super) fn replaces(&self, input: Origin<'_>) -> bool {
        let input = match input {
            Origin::Path(path) => path,
            Origin::Stdin => Path::new("/dev/stdin"),
            _ => return false,
        };
        self.path().is_some_and(|output| is_same_file(input, output))
    }
}

/// The candidates that tie: `windows-1250 ("ą") or ISO-8859-2 ("š")`.
pub(super) fn rivals(detection: &Detection) -> String {
    let shown = |rival: &Candidate| format!("{} (\"{}\")", rival.encoding, safe_excerpt(&rival.preview, 40));
    Vec::from_iter(detection.leaders().iter().take(3).map(shown)).join(" or ")
}
