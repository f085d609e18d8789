//! `mojiscope check`.

mod excerpt;
mod repeats;
mod report;

use std::io::{self, IsTerminal, Write};

use serde::Serialize;

use super::args::{InputsArgs, Origin};
use super::json;
use super::progress::Progress;
use super::reading::Reading;
use super::scoping::{ScopeArgs, kind_parser};
use super::{Context, Failure, Outcome, Status, note};
use crate::encoding::Encoding;
use crate::findings::{Batch, Kind, Kinds, Scan, Scope, Tally, Target};
use crate::repair::splices;
pub(super) use excerpt::Excerpt;
pub(super) use repeats::Repeats;
use report::Report;
pub(super) use report::{WIDTH, location};

const EXAMPLES: &str = "\
Examples:
  mojiscope check notes.txt data.csv
  git ls-files -z | xargs -0 mojiscope check --quiet --strict --ignore escaped
  mojiscope check -e utf-8 --only malformed dump.sql    is it valid UTF-8?
  mojiscope check --fits utf8mb3 comments.tsv

Exit status: 0 if there is no error, 1 if there is (with --strict, a warning counts too), 2 if an input could not be \
read.";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct CheckArgs {
    #[command(flatten)]
    inputs: InputsArgs,
    /// The encoding of the inputs [default: detected]
    #[arg(short, long, value_name = "ENC")]
    encoding: Option<String>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Look only for these kinds
    #[arg(long, value_name = "KIND,…", value_delimiter = ',', value_parser = kind_parser(Kinds::ALL))]
    only: Vec<Kind>,
    /// Say nothing of these kinds
    #[arg(long, value_name = "KIND,…", value_delimiter = ',', value_parser = kind_parser(Kinds::ALL))]
    #[arg(hide_possible_values = true)]
    ignore: Vec<Kind>,
    /// Report the characters that this encoding, or MySQL's utf8mb3, cannot hold
    #[arg(long, value_name = "ENC")]
    fits: Option<String>,
    #[command(flatten)]
    scope: ScopeArgs,
    /// Say nothing of inputs without findings
    #[arg(short, long)]
    quiet: bool,
    /// Print JSON Lines, one finding a line
    #[arg(long)]
    json: bool,
}

/// After trouble with one input the next may be fine. Trouble with the output ends the run.
enum Trouble {
    Input(Failure),
    Output(io::Error),
}

impl From<io::Error> for Trouble {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

/// The arguments, resolved.
struct Job<'a> {
    args: &'a CheckArgs,
    context: &'a Context,
    encoding: Option<Encoding>,
    scope: Scope,
    ignored: Kinds,
    /// Whether a finding so far calls for exit status 1.
    has_failed: bool,
}

impl<'a> Job<'a> {
    fn new(args: &'a CheckArgs, context: &'a Context) -> Result<Self, Failure> {
        let fits = args.fits.as_deref().map(|name| context.target(name).map(Target)).transpose()?;
        if fits.is_none() && args.only.contains(&Kind::Unencodable) {
            return Err(Failure::new("--only unencodable needs --fits ENC"));
        }
        let only = args.only.iter().copied().chain([Kind::Unencodable]).collect();
        let scope = Scope { fits, ..args.scope.resolve(if args.only.is_empty() { Kinds::ALL } else { only })? };
        // A table that is named as the target is not the inputs' encoding as well.
        let is_target = |encoding: &Encoding| args.encoding.is_none() && fits == Some(Target(*encoding));
        let encoding = context.input_encoding(args.encoding.as_deref())?.filter(|encoding| !is_target(encoding));
        Ok(Self { args, context, encoding, scope, ignored: args.ignore.iter().copied().collect(), has_failed: false })
    }

    /// `None` for binary input.
    fn check(
        &mut self,
        origin: Origin<'_>,
        report: &mut Report,
        out: &mut impl Write,
    ) -> Result<Option<Tally>, Trouble> {
        let Reading { name, input, encoding, detection, hindsight, .. } =
            Reading::open(origin, self.encoding, self.scope.languages).map_err(Trouble::Input)?;
        let cannot_read = |error| Trouble::Input(Failure::io(&name, &error));
        if let Some(binary) = detection.as_ref().filter(|detection| detection.is_binary) {
            if !self.args.quiet {
                note(format_args!("{name}: skipped as binary, since {}", binary.evidence));
            }
            return Ok(None);
        }
        let mut progress = Some(Progress::new(input.len(), false, self.context));
        let mut scan =
            Scan::of_input(input, encoding, detection.as_ref(), origin.narrowed(&self.scope)).map_err(cannot_read)?;
        let (path, mut tally) = (origin.json_path(), Tally::default());
        report.begin(&name);
        while let Some(mut batch) = scan.next_batch().map_err(cannot_read)? {
            progress.iter_mut().for_each(|progress| progress.reach(batch.progress));
            batch.findings.retain(|finding| !self.ignored.has(finding.kind()));
            if batch.findings.is_empty() {
                continue;
            }
            // The bar would garble what follows.
            progress.take_if(|_| io::stdout().is_terminal());
            batch.findings.iter().for_each(|finding| tally.add(finding));
            self.has_failed |= tally.errors > 0 || self.args.strict;
            if self.args.json {
                write_records(out, &path, &batch)?;
            } else {
                report.add(&batch, out)?;
            }
            out.flush()?;
        }
        drop(progress);
        if let Some(unparsed) = scan.unparsed().filter(|_| !self.args.json && tally.errors > 0) {
            note(format_args!("{name}: treated as plain text, since {unparsed}"));
        }
        super::writing::tell_of_hindsight(&hindsight, scan.late_detection().or(detection.as_ref()), "-e", true);
        if scan.is_overtaken() {
            note(format_args!(
                "{name}: later text showed damage in earlier lines of the pipe; give it as a file to see all"
            ));
        }
        if !self.args.json && (tally.total() > 0 || !self.args.quiet) {
            report.end(&tally, scan.encoding(), scan.late_detection().or(detection.as_ref()), out)?;
        }
        Ok(Some(tally))
    }
}

pub(super) fn run(args: &CheckArgs, context: &Context) -> Outcome {
    let mut job = Job::new(args, context)?;
    let status = match check_all(&mut job) {
        // What was found stays true though nobody reads on.
        Err(Failure::ClosedPipe) => Status::Fine,
        outcome => outcome?,
    };
    Ok(status.max(if job.has_failed { Status::DataErrors } else { Status::Fine }))
}

/// The status says only whether every input could be read.
fn check_all(job: &mut Job<'_>) -> Outcome {
    let (args, context) = (job.args, job.context);
    let mut out = io::BufWriter::with_capacity(64 << 10, io::stdout().lock());
    let mut report = Report::new(context.printer(&io::stdout()), io::stdout().is_terminal());
    let (mut status, mut total, mut checked, mut with_findings) = (Status::Fine, Tally::default(), 0, 0);
    for origin in args.inputs.origins() {
        match job.check(origin, &mut report, &mut out) {
            Ok(None) => {}
            Ok(Some(tally)) => {
                (checked, with_findings) = (checked + 1, with_findings + u64::from(tally.total() > 0));
                total.merge(&tally);
            }
            Err(Trouble::Input(Failure::CannotRun(message))) => {
                note(message);
                status = Status::Incomplete;
            }
            Err(Trouble::Input(failure)) => return Err(failure),
            Err(Trouble::Output(error)) => return Err(error.into()),
        }
        out.flush()?;
    }
    if !args.json && checked > 1 && (with_findings > 0 || !args.quiet) {
        report.sum_up(&total, with_findings, checked, &mut out)?;
        out.flush()?;
    }
    Ok(status)
}

#[derive(Serialize)]
struct Record<'a> {
    path: &'a str,
    offset: u64,
    length: u64,
    line: u64,
    column: u64,
    kind: &'static str,
    severity: &'static str,
    message: String,
    text: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    remedy: Option<&'a str>,
    sure: bool,
}

fn write_records(out: &mut impl Write, path: &str, batch: &Batch<'_>) -> io::Result<()> {
    splices(batch).try_for_each(|splice| {
        let finding = splice.finding;
        let record = Record {
            path,
            offset: splice.span.start,
            length: splice.span.end - splice.span.start,
            line: finding.line(),
            column: finding.column(),
            kind: finding.kind().name(),
            severity: finding.severity().name(),
            message: finding.message(),
            text: splice.text,
            remedy: splice.remedy.as_deref(),
            sure: finding.is_sure(),
        };
        json::write_record(out, &record)
    })
}
