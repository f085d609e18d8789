//! The command `mojiscope check`, which reports what is wrong with each input.
//!
//! This file resolves the arguments and combines the results of all inputs. [`input`] checks one input, and hands it to
//! [`text`] or to [`container`]. The findings are printed by [`report`] for people, and by [`records`] for programs.

mod args;
mod container;
mod input;
mod records;
mod report;
mod since;
mod summary;
mod text;

use std::borrow::Cow;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use super::common::console::{self, Console};
use super::common::containers::Containers;
use super::common::items::{Item, Items};
use super::common::{Context, Failure, Outcome, Status};
use crate::analysis::findings::{Kind, Kinds, Scope, Severity, Target};
use crate::codec::encoding::Encoding;
use crate::format::readers::ReaderChoice;
use crate::pipeline::parts::PartOptions;
use crate::pipeline::reference::GitRevision;
pub(super) use args::CheckArgs;
use input::InputCheck;
use records::ReportFormat;
use summary::{CheckSummary, CheckTotals, CountedFinding};

/// What the check of one input reports to the run.
enum CheckEvent {
    /// A finding is about to be shown to people.
    Entry,
    /// Rows that are printed only for the first finding of this kind and topic.
    Advice((Kind, Cow<'static, str>), Vec<u8>),
    /// A result in SARIF, which needs a comma before it unless it is the first.
    Result(Vec<u8>),
    Totals(Box<CheckTotals>),
}

/// One run of the command, with its arguments resolved.
struct CheckRun<'a> {
    args: &'a CheckArgs,
    context: &'a Context,
    encoding: Option<Encoding>,
    scope: Scope,
    reader: Option<ReaderChoice>,
    containers: Containers,
    since: Option<GitRevision>,
    /// It is `None` for the report that people read.
    format: Option<ReportFormat>,
    report: report::ReportStyle,
    /// Whether a finding so far calls for exit status 1. That status holds even if the output is closed.
    has_failed: AtomicBool,
}

/// Decides which findings of one input are ignored, shown, or fail the check.
#[derive(Clone, Copy)]
struct FindingPolicy {
    ignored: Kinds,
    /// The warnings that fail the check.
    denied: Kinds,
    /// The warnings that are shown one by one, and not only counted.
    shown: Kinds,
    /// The kinds whose minor warnings are reported too.
    in_full: Kinds,
}

impl FindingPolicy {
    fn fails(self, kind: Kind, severity: Severity) -> bool {
        severity == Severity::Error || self.denied.has(kind)
    }

    fn shows(self, kind: Kind, severity: Severity) -> bool {
        self.fails(kind, severity) || self.shown.has(kind)
    }

    /// Describes a finding in the input called `name` for the totals.
    fn judge(self, name: &str, line: Option<u64>, kind: Kind, severity: Severity, is_sure: bool) -> CountedFinding<'_> {
        CountedFinding {
            name,
            line,
            kind,
            severity,
            fails: self.fails(kind, severity),
            is_shown: self.shows(kind, severity),
            is_sure,
        }
    }
}

impl<'a> CheckRun<'a> {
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
        let report = report::ReportStyle {
            printer: context.printer(&io::stdout()),
            wraps_headlines: io::stdout().is_terminal(),
        };
        let format = args.report.or(args.json.then_some(ReportFormat::Json));
        let containers = Containers::new(&args.inside, PartOptions::new(encoding, scope.languages), scope.syntax);
        let reader = args.reader.resolve()?;
        if reader.is_none() && args.only.contains(&Kind::Misread) {
            return Err(Failure::new("--only misread needs --for READER"));
        }
        if args.since.is_none() && args.only.contains(&Kind::EncodingChanged) {
            return Err(Failure::new("--only encoding-changed needs --since REV"));
        }
        Ok(Self {
            args,
            context,
            encoding,
            scope,
            reader,
            containers,
            since: args.since.as_deref().map(GitRevision::new),
            format,
            report,
            has_failed: AtomicBool::new(false),
        })
    }

    /// Returns the policy for `item`. The command line overrides the project's settings.
    fn policy(&self, item: &Item<'_>) -> FindingPolicy {
        let [only, ignore, deny] =
            [&self.args.only, &self.args.ignore, &self.args.deny].map(|it| Kinds::from_iter(it.iter().copied()));
        // Whether an encoding or a BOM is a problem depends on the reader, so its verdict replaces those warnings.
        let settled = Kinds::of(if self.reader.is_some() { &[Kind::NotUtf8, Kind::Bom] } else { &[] });
        FindingPolicy {
            ignored: item
                .rules()
                .ignored
                .union(settled.without(item.rules().denied))
                .without(only.union(deny))
                .union(ignore),
            denied: if self.args.strict { Kinds::ALL } else { deny.union(item.rules().denied) },
            shown: if item.is_found() { only } else { Kinds::ALL },
            in_full: if item.is_found() && self.args.since.is_none() { only } else { Kinds::ALL },
        }
    }

    /// Checks one input, and sends its totals to the run.
    fn check(&self, item: &Item<'_>, console: &Console<'_, CheckEvent>) -> Outcome {
        let mut check = InputCheck::new(self, item, console);
        let outcome = check.check_name().map_err(Failure::from).and_then(|()| check.check_contents());
        if !item.is_folder() || check.totals.tally.total() > 0 {
            console.send_event(CheckEvent::Totals(check.totals));
        }
        outcome
    }

    /// Adds a finding to the totals of its input, and records whether it fails the run.
    fn count(&self, finding: CountedFinding<'_>, totals: &mut CheckTotals) {
        if finding.fails {
            self.has_failed.store(true, Ordering::Relaxed);
        }
        totals.add(finding);
    }
}

pub(super) fn run(args: &CheckArgs, context: &Context) -> Outcome {
    let run = CheckRun::new(args, context)?;
    let status = match check_all(&run) {
        Err(Failure::ClosedPipe) => Status::Fine,
        outcome => outcome?,
    };
    Ok(status.max(if run.has_failed.into_inner() { Status::DataErrors } else { Status::Fine }))
}

/// Checks every input. The status says only whether all of them could be read.
fn check_all(run: &CheckRun<'_>) -> Outcome {
    let mut items = Items::new(&run.args.inputs, &run.args.walk, run.scope.languages);
    if let Some(revision) = &run.since {
        items = items.or_current_folder(&run.args.inputs, run.scope.languages);
        items.locate_in_git(revision, true)?;
    }
    let is_sarif = run.format == Some(ReportFormat::Sarif);
    let mut summary = CheckSummary::default();
    let mut topics_advised = std::collections::HashSet::new();
    let mut needs_separator = false;
    // The opening waits for the first result, so that a closed pipe cannot end the run before it has an exit status.
    let mut sarif_opening = Vec::new();
    if is_sarif {
        records::begin_sarif(&mut sarif_opening)?;
    }
    let on_event = |event, out: &mut Vec<u8>| {
        match event {
            CheckEvent::Entry => {
                if std::mem::take(&mut needs_separator) {
                    out.push(b'\n');
                }
            }
            CheckEvent::Advice(topic, rows) => {
                if topics_advised.insert(topic) {
                    out.extend(rows);
                }
            }
            CheckEvent::Result(result) => {
                out.append(&mut sarif_opening);
                if needs_separator {
                    out.push(b',');
                }
                needs_separator = true;
                out.extend(result);
            }
            CheckEvent::Totals(totals) => {
                needs_separator |= totals.is_printed;
                summary.add(*totals);
            }
        }
        Ok(())
    };
    let status = console::each(&items, run.context, |item, console| run.check(item, console), on_event)?;
    if !run.args.quiet {
        run.containers.note_skipped();
    }
    match run.format {
        Some(ReportFormat::Sarif) => {
            io::stdout().write_all(&sarif_opening)?;
            records::end_sarif(&mut io::stdout(), status == Status::Fine)?;
        }
        None => print_summary(run, &items, summary, needs_separator)?,
        Some(_) => {}
    }
    Ok(status)
}

/// Prints the last lines of the report for people. `needs_separator` says that findings were printed before them.
fn print_summary(
    run: &CheckRun<'_>,
    items: &Items<'_>,
    summary: CheckSummary,
    needs_separator: bool,
) -> io::Result<()> {
    if run.args.quiet && summary.is_clean() {
        return Ok(());
    }
    let mut lines = if items.is_limited && summary.is_empty() {
        Vec::new()
    } else if items.has_folder() {
        summary.of_folders(&run.args.repeated(items), needs_separator)
    } else {
        summary.of_inputs()
    };
    lines.extend(run.since_lines(items, &summary));
    lines.iter().try_for_each(|line| run.report.printer.print(&mut io::stdout(), line))
}
