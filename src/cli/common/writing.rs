//! The options and messages that `fix` and `convert` share: where the output goes, and why a file is not replaced.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::args::Origin;
use super::items::{Item, Items};
use super::{Failure, Status, note};
use crate::analysis::detect::{Declaration, Detection, Hindsight};
use crate::codec::encoding::Encoding;
use crate::codec::source::{Output, is_same_file};
use crate::codec::text::notation::{counted, grouped};
use crate::codec::unicode::{safe, safe_path};
use crate::pipeline::{Refusal, TextInput};

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct OutputArgs {
    /// Write to this file, which may be the input. It changes only once everything is written
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Change the input files in place
    #[arg(short, long, conflicts_with_all = ["output", "diff", "typed"])]
    pub write: bool,
    /// Write nothing, and print what -w would change as a unified diff
    #[arg(long, conflicts_with = "output")]
    pub diff: bool,
    /// Replace a file even if there is a sign that its reader would then misread it
    #[arg(long)]
    pub force: bool,
}

/// Where the result for one input goes.
#[derive(Clone, Copy)]
pub(in crate::cli) enum OutputTarget<'a> {
    /// Standard output, or another file.
    Copy,
    /// The input itself, which is the file at this path.
    InPlace(&'a Path),
    Diff,
}

pub(in crate::cli) const FALSE_LENGTH: &str = "the length of a serialized PHP string could not be recomputed";

impl OutputArgs {
    /// Returns the file that `-o` names.
    pub(in crate::cli) fn path(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| path.as_os_str() != "-")
    }

    /// Returns what messages call the output of a copy. It is safe to print.
    pub(in crate::cli) fn name(&self) -> String {
        self.path().map_or_else(|| "standard output".into(), safe_path)
    }

    /// Returns whether the command works on whole files: with `-w` or `--diff`.
    pub(in crate::cli) fn is_for_files(&self) -> bool {
        self.write || self.diff
    }

    /// Rejects the inputs that this output cannot take.
    pub(in crate::cli) fn check_inputs(&self, items: &Items<'_>) -> Result<(), Failure> {
        if self.write && !items.are_all_paths() {
            return Err(Failure::new("-w replaces files, so it cannot take standard input"));
        } else if self.is_for_files() || !items.are_many() {
            return Ok(());
        }
        Err(needs_write_or_diff(if items.has_folder() { "a folder needs" } else { "several inputs need" }))
    }

    /// Decides where the result for `item` goes. This comes before opening it, since opening a FIFO would block.
    pub(in crate::cli) fn destination<'a>(&'a self, item: &'a Item<'_>) -> Result<OutputTarget<'a>, Failure> {
        let input = match item.origin() {
            _ if self.diff => return Ok(OutputTarget::Diff),
            Origin::Path(path) => path,
            Origin::Stdin => Path::new("/dev/stdin"),
            Origin::Part(whole, _)
                if self.path().is_some_and(|output| is_same_file(whole.unwrap_or("/dev/stdin".as_ref()), output)) =>
            {
                return Err(Failure::new("-o names the container, which one of its parts must not replace"));
            }
            _ => return Ok(OutputTarget::Copy),
        };
        if self.write && !item.is_found() && input.metadata().is_ok_and(|it| !it.is_file()) {
            return Err(refused(&safe_path(input), &Refusal::NotRegular, ""));
        }
        Ok(match self.path() {
            _ if self.write => OutputTarget::InPlace(input),
            Some(output) if output.is_file() && is_same_file(input, output) => OutputTarget::InPlace(output),
            _ => OutputTarget::Copy,
        })
    }

    /// Opens the output of a copy.
    pub(in crate::cli) fn create(&self, origin: Origin<'_>) -> Result<CopyOutput, Failure> {
        let output = match self.path() {
            None => Output::stdout(),
            Some(path) => Output::create(path).map_err(|error| Failure::io(self.name(), &error))?,
        };
        let output = if let Origin::Path(original) = origin { output.copy_of(original, true) } else { output };
        Ok(CopyOutput { is_terminal: output.is_terminal(), output, held: None })
    }
}

pub(in crate::cli) fn needs_write_or_diff(subject: &str) -> Failure {
    Failure::new(format_args!("{subject} -w to replace the files, or --diff to show what would change"))
}

/// The output of a copy. On a terminal, control characters are shown as symbols, so that the text cannot command it.
pub(in crate::cli) struct CopyOutput {
    pub output: Output,
    pub is_terminal: bool,
    /// A last CR or C2 byte. Only the next byte shows whether it is part of a control.
    held: Option<u8>,
}

impl CopyOutput {
    pub(in crate::cli) fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        if !self.is_terminal {
            return self.output.write_all(bytes);
        }
        let mut bytes = Vec::from_iter(self.held.take().iter().chain(bytes).copied());
        self.held = bytes.pop_if(|last| matches!(last, b'\r' | 0xC2));
        self.output.write_all(&with_visible_controls(&bytes))
    }

    /// Writes what was held back. Returns whether the cursor of a terminal is then in the middle of a line.
    pub(in crate::cli) fn end(&mut self) -> io::Result<bool> {
        self.output.write_all(&with_visible_controls(self.held.take().as_slice()))?;
        Ok(self.is_terminal && self.output.is_mid_line())
    }
}

/// Replaces the C0 controls other than tabs and line ends, and the C1 controls of UTF-8.
fn with_visible_controls(mut bytes: &[u8]) -> Vec<u8> {
    let mut visible = Vec::with_capacity(bytes.len());
    while let [first, rest @ ..] = bytes {
        let (control, len) = match (*first, rest) {
            (b'\t' | b'\n', _) | (b'\r', [b'\n', ..]) => (None, 1),
            (0xC2, [second @ 0x80..0xA0, ..]) => (Some(*second), 2),
            (byte, _) => (byte.is_ascii_control().then_some(byte), 1),
        };
        match control {
            Some(control) => visible.extend(safe(&char::from(control).to_string()).bytes()),
            None => visible.push(*first),
        }
        bytes = &bytes[len..];
    }
    visible
}

/// Fails if the input was detected as binary data. `flag` is the option that names an encoding.
pub(in crate::cli) fn reject_binary(text: &TextInput, flag: &str) -> Result<(), Failure> {
    let Some(evidence) = text.binary_evidence() else { return Ok(()) };
    let name = &text.name;
    Err(Failure::new(format_args!(
        "{name}: binary data ({evidence}); name its encoding with {flag} to go on all the same"
    )))
}

/// Returns the failure for a file that was skipped. `flag` is the option that names an encoding.
pub(in crate::cli) fn refused(name: &str, refusal: &Refusal, flag: &str) -> Failure {
    Failure::new(format_args!("{name}: not replaced, since {refusal}; {}", refusal.advice(flag)))
}

/// Returns the note of `--diff` for a file that `-w` would skip.
pub(in crate::cli) fn would_be_refused(name: &str, refusal: &Refusal, flag: &str) -> String {
    format!("{name}: -w would leave it, since {refusal}; {}", refusal.advice(flag))
}

/// What happened to one text file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::cli) enum FileOutcome {
    Unchanged,
    Changed,
    Skipped,
}

/// Counts the outcomes for the last line of a run on a folder.
#[derive(Default)]
pub(in crate::cli) struct FileCounts {
    all: u64,
    changed: u64,
    skipped: u64,
}

impl FileCounts {
    pub(in crate::cli) fn add(&mut self, outcome: FileOutcome) {
        self.all += 1;
        self.changed += u64::from(outcome == FileOutcome::Changed);
        self.skipped += u64::from(outcome == FileOutcome::Skipped);
    }

    pub(in crate::cli) fn print(&self, is_preview: bool) {
        let verb = if is_preview { "would change" } else { "changed" };
        let skipped = match self.skipped {
            0 => String::new(),
            count => format!(", and {} left for the reasons above", grouped(count)),
        };
        note(format_args!("{} of {} {verb}{skipped}", grouped(self.changed), counted(self.all, "text file")));
    }
}

/// Warns if the rest of a pipe showed that the guess from its start was wrong.
///
/// `reads_utf8_lines` says that the command has read lines in UTF-8 correctly in spite of the guess.
pub(in crate::cli) fn warn_of_wrong_guess(
    hindsight: &Hindsight,
    guess: Option<&Detection>,
    flag: &str,
    reads_utf8_lines: bool,
) -> Status {
    let Some((guess, better)) = guess.and_then(|guess| Some((guess.encoding(), hindsight.contradiction(guess)?)))
    else {
        return Status::Fine;
    };
    if better == Encoding::UTF_8 && reads_utf8_lines {
        return Status::Fine;
    }
    note(format_args!(
        "warning: the pipe was read as {guess}, going by its start, but later text looks like {better}; {flag} names its encoding"
    ));
    Status::DataErrors
}

/// Returns the warning for a label in the output that does not name `target`.
pub(in crate::cli) fn still_says(label: &Declaration, target: Encoding) -> String {
    format!("the {} still says {}, but the output is {target}", label.form, label.name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_tabs_and_line_ends_reach_a_terminal() {
        let shown = String::from_utf8(with_visible_controls("a\tb\r\n\x1B]0;x\x07\r\u{9B}£\n".as_bytes())).unwrap();
        assert_eq!(String::from_iter(shown.matches(char::is_control)), "\t\r\n\n");
        assert!(shown.contains("]0;x") && shown.ends_with("£\n"), "{shown}");
    }
}
