//! The arguments and the help text of `mojiscope check`.

use super::records::ReportFormat;
use crate::analysis::findings::{Kind, Kinds};
use crate::cli::common::args::InputsArgs;
use crate::cli::common::containers::InsideArgs;
use crate::cli::common::items::{Items, WalkArgs};
use crate::cli::common::scoping::{ReaderArgs, ScopeArgs, kind_parser, reader_list};
use crate::codec::encoding::Encoding;

const EXAMPLES: &str = "\
Examples:
  mojiscope check notes.txt data.csv
  mojiscope check . --deny not-utf8                     a whole project, for CI
  mojiscope check -e utf-8 --only malformed dump.sql    is it valid UTF-8?
  mojiscope check --for excel export.csv                will that program read it?
  mojiscope check export.zip report.docx songs/ -z      inside archives, documents and tags
  mojiscope check --since HEAD                          only what has changed
  mojiscope check --fits utf8mb3 comments.tsv

A line that contains `mojiscope:ignore` is not checked.

Exit status: 0 if there is no error, 1 if there is (with --strict, a warning counts too), 2 if an input could not be \
read.";

fn after_help() -> String {
    let kinds = String::from_iter(Kind::all().map(|kind| format!("  {kind:18}{}\n", kind.about())));
    format!("Kinds:\n{kinds}\n{}\n{EXAMPLES}", reader_list())
}

#[derive(Debug, clap::Args)]
#[command(after_help = after_help())]
pub(in crate::cli) struct CheckArgs {
    #[command(flatten)]
    pub(super) inputs: InputsArgs,
    /// The encoding of the inputs [default: detected]
    #[arg(short, long, value_name = "ENC")]
    pub(super) encoding: Option<String>,
    /// Fail on warnings too
    #[arg(long)]
    pub(super) strict: bool,
    /// Fail on these warnings too
    #[arg(long, value_name = "KIND,…", value_delimiter = ',', value_parser = kind_parser(Kinds::ALL))]
    #[arg(hide_possible_values = true)]
    pub(super) deny: Vec<Kind>,
    /// Look only for these kinds
    #[arg(long, value_name = "KIND,…", value_delimiter = ',', value_parser = kind_parser(Kinds::ALL))]
    #[arg(hide_possible_values = true)]
    pub(super) only: Vec<Kind>,
    /// Do not report these kinds
    #[arg(long, value_name = "KIND,…", value_delimiter = ',', value_parser = kind_parser(Kinds::ALL))]
    #[arg(hide_possible_values = true)]
    pub(super) ignore: Vec<Kind>,
    /// Report the characters that this encoding, or MySQL's utf8mb3, cannot hold
    #[arg(long, value_name = "ENC")]
    pub(super) fits: Option<String>,
    #[command(flatten)]
    pub(super) reader: ReaderArgs,
    /// Report only what is new since this git revision, and a changed encoding [default input: .]
    #[arg(long, value_name = "REV", conflicts_with = "typed")]
    pub(super) since: Option<String>,
    #[command(flatten)]
    pub(super) scope: ScopeArgs,
    /// Print nothing for inputs without findings
    #[arg(short, long)]
    pub(super) quiet: bool,
    /// Print JSON Lines, one finding a line
    #[arg(long)]
    pub(super) json: bool,
    /// Print the findings for a CI service
    #[arg(long, value_name = "FORMAT", conflicts_with = "json")]
    pub(super) report: Option<ReportFormat>,
    #[command(flatten)]
    pub(super) inside: InsideArgs,
    #[command(flatten)]
    pub(super) walk: WalkArgs,
}

impl CheckArgs {
    /// Returns the arguments that make another command read the same files in the same way.
    pub(super) fn repeated(&self, items: &Items<'_>) -> String {
        let encoding = self.encoding.as_deref().and_then(|name| name.parse::<Encoding>().ok());
        items.arguments()
            + &self.since_argument()
            + if self.inside.inside { " -z" } else { "" }
            + &encoding.map(|it| format!(" -e {it}")).unwrap_or_default()
    }
}
