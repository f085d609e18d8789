//! Defines the arguments of `convert`, including the iconv spellings that it accepts, and turns them into
//! [`ConvertOptions`].

use crate::analysis::convert::{Bom, ConvertOptions, OnError};
use crate::cli::common::args::InputsArgs;
use crate::cli::common::items::WalkArgs;
use crate::cli::common::scoping::LanguageArgs;
use crate::cli::common::writing::OutputArgs;
use crate::cli::common::{Context, Failure};
use crate::codec::encoding::Encoding;

const EXAMPLES: &str = "\
Examples:
  mojiscope convert old.txt -t utf-8 -o new.txt           detect the encoding
  mojiscope convert -t utf-8 --diff project/              what would change in a folder?
  mojiscope convert -t utf-8 -w project/                  convert it in place, labels included
  mojiscope convert a.csv -t utf-8 --bom add -o excel.csv
  mojiscope convert -f utf-8 -t latin1 --on-error replace < in > out

In place, a file is skipped if there is a sign that its reader would misread the result.

Exit status: 0 if everything was converted, 1 if some characters were not (with --diff, if anything would change), 2 if a \
file was skipped or the command could not run.";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct ConvertArgs {
    #[command(flatten)]
    pub(super) inputs: InputsArgs,
    /// Read this part of an archive, a document or a mail. Give it once for each level
    #[arg(long, value_name = "NAME", conflicts_with_all = ["typed", "write", "diff"])]
    pub(super) part: Vec<String>,
    /// The input's encoding [default: detected]
    #[arg(short, long, value_name = "ENC", short_alias = 'e', aliases = ["from-code", "encoding"])]
    from: Option<String>,
    /// The output's encoding. ENC//IGNORE means --on-error skip
    #[arg(short, long, value_name = "ENC", alias = "to-code", required_unless_present = "list")]
    to: Option<String>,
    #[command(flatten)]
    pub(super) output: OutputArgs,
    /// Whether the output starts with a byte order mark
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    bom: BomArg,
    /// What to do with malformed bytes, and with characters that the output's encoding lacks [default: fail]
    #[arg(long, value_name = "HOW")]
    on_error: Option<OnErrorArg>,
    /// Give every line this line end
    #[arg(long, value_name = "END", ignore_case = true)]
    eol: Option<EolArg>,
    #[command(flatten)]
    pub(super) language: LanguageArgs,
    /// The same as --on-error skip, as in iconv
    #[arg(short = 'c', conflicts_with = "on_error")]
    skip: bool,
    /// List the encodings, as in iconv
    #[arg(short, long)]
    pub(super) list: bool,
    #[command(flatten)]
    pub(super) walk: WalkArgs,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum EolArg {
    /// As on Linux and macOS
    Lf,
    /// As on Windows
    Crlf,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum BomArg {
    /// Only for plain utf-16, utf-32 and utf-8-sig
    Auto,
    /// Also if the input has one
    Keep,
    /// Always
    Add,
    /// Never
    Strip,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum OnErrorArg {
    /// Stop, and name the place
    Fail,
    /// Write U+FFFD, or ? if that does not fit
    Replace,
    /// Leave them out
    Skip,
}

/// Returns a name without iconv's suffixes, and whether they include `//IGNORE`.
fn without_suffixes(name: &str) -> Result<(&str, bool), Failure> {
    let (name, suffixes) = name.split_once("//").unwrap_or((name, ""));
    let mut suffixes = suffixes.split(['/', ',']).filter(|suffix| !suffix.is_empty());
    match suffixes.clone().find(|suffix| !suffix.eq_ignore_ascii_case("ignore")) {
        Some(suffix) if suffix.eq_ignore_ascii_case("translit") => Err(Failure::new(
            "//TRANSLIT is not supported, since no look-alike is ever substituted; try --on-error replace",
        )),
        Some(suffix) => Err(Failure::new(format_args!("unknown suffix //{suffix}; only //IGNORE is known"))),
        None => Ok((name, suffixes.next().is_some())),
    }
}

impl ConvertArgs {
    pub(super) fn options(&self, context: &Context) -> Result<ConvertOptions, Failure> {
        let (name, ignores) = without_suffixes(self.to.as_deref().unwrap_or_default())?;
        let on_error = match self.on_error {
            None if self.skip || ignores => OnError::Skip,
            None | Some(OnErrorArg::Fail) => OnError::Fail,
            Some(OnErrorArg::Replace) => OnError::Replace,
            Some(OnErrorArg::Skip) => OnError::Skip,
        };
        let bom = match self.bom {
            BomArg::Auto => Bom::Auto,
            BomArg::Keep => Bom::Keep,
            BomArg::Add => Bom::Add,
            BomArg::Strip => Bom::Strip,
        };
        let line_end = self.eol.map(|eol| if let EolArg::Lf = eol { "\n" } else { "\r\n" });
        Ok(ConvertOptions { target: context.target(name)?, bom, on_error, line_end })
    }

    /// Returns the input's encoding, if the user named it. A table that is named as the target does not count.
    pub(super) fn named_source(&self, target: Encoding, context: &Context) -> Result<Option<Encoding>, Failure> {
        let name = self.from.as_deref().map(without_suffixes).transpose()?.map(|(name, _)| name);
        Ok(context.input_encoding(name)?.filter(|_| name.is_some() || context.table != Some(target)))
    }
}
