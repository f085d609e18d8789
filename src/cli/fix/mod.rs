//! `mojiscope fix`.

mod account;
mod args;
mod diff;
mod marked;
mod summary;

use std::io::{self, IsTerminal, Write};

use super::args::Origin;
use super::progress::Progress;
use super::reading::Reading;
use super::writing::{self, OutputArgs};
use super::{Context, Failure, Outcome, Status, note};
use crate::detect::{Detection, FEW_LETTERS};
use crate::encoding::{Encoding, State};
use crate::findings::{Scan, Scope};
use crate::repair::{self, Error, Part, Plan, Report};
use account::Account;
pub(super) use args::FixArgs;
use diff::Diff;

/// The arguments, resolved.
struct Job<'a> {
    args: &'a FixArgs,
    context: &'a Context,
    encoding: Option<Encoding>,
    plan: Plan,
    scope: Scope,
    has_many_inputs: bool,
}

/// What came of one input.
struct Repaired<'a> {
    report: Report,
    scan: Scan,
    account: Account<'a>,
    detection: Option<Detection>,
}

pub(super) fn run(args: &FixArgs, context: &Context) -> Outcome {
    let (origins, plan) = (args.inputs.origins(), args.plan());
    if origins.len() > 1 && !args.write && !args.diff {
        return Err(Failure::new("several inputs need -w to replace them, or --diff to show what would change"));
    } else if args.write && origins.iter().any(|origin| !matches!(origin, Origin::Path(_))) {
        return Err(Failure::new("-w replaces files, so it cannot take standard input"));
    }
    let (encoding, scope) = (context.input_encoding(args.encoding.as_deref())?, args.scope(&plan, context)?);
    let job = Job { args, context, encoding, plan, scope, has_many_inputs: origins.len() > 1 };
    origins.into_iter().try_fold(Status::Fine, |status, origin| match job.fix(origin) {
        Err(Failure::CannotRun(message)) => {
            note(message);
            Ok(Status::Incomplete)
        }
        // What was shown stays true though nobody reads on.
        Err(Failure::ClosedPipe) if args.diff => Ok(status.max(Status::DataErrors)),
        outcome => Ok(status.max(outcome?)),
    })
}

impl Job<'_> {
    fn fix(&self, origin: Origin<'_>) -> Outcome {
        let reading = Reading::open(origin, self.encoding, self.scope.languages)?;
        let name = reading.name.clone();
        if let Some(binary) = reading.detection.as_ref().filter(|found| found.is_binary && self.has_many_inputs) {
            note(format_args!("{name}: skipped as binary, since {}", binary.evidence));
            return Ok(Status::Fine);
        }
        match origin {
            _ if self.args.diff => self.show(origin, reading, &name),
            Origin::Path(path) if self.args.write => self.write(origin, reading, &name, &OutputArgs::to(path)),
            _ => self.write(origin, reading, &name, &self.args.output),
        }
    }

    fn repair<'a>(
        &self,
        origin: Origin<'_>,
        reading: Reading,
        name: &'a str,
        (output_name, is_terminal): (&str, bool),
        out: &mut dyn FnMut(Part<'_>) -> io::Result<()>,
    ) -> Result<Repaired<'a>, Failure> {
        let Reading { input, encoding, detection, .. } = reading;
        let mut progress = Progress::new(input.len(), is_terminal, self.context);
        let scan = Scan::of_input(input, encoding, detection.as_ref(), origin.narrowed(&self.scope));
        let (mut scan, mut account) =
            (scan.map_err(|error| Failure::io(name, &error))?, Account::new(name, self.args.explain));
        let repaired = repair::repair(&mut scan, &self.plan, out, |batch| {
            progress.reach(batch.progress);
            account.add(batch, &self.plan);
            true
        });
        let detection = scan.late_detection().cloned().or(detection);
        match repaired {
            Ok(report) => Ok(Repaired { report, scan, account, detection }),
            Err(Error::Write(error)) => Err(Failure::io(output_name, &error)),
            Err(error) => Err(Failure::io(name, &error.into())),
        }
    }

    fn write(&self, origin: Origin<'_>, reading: Reading, name: &str, target: &OutputArgs) -> Outcome {
        let is_in_place = target.replaces(origin);
        let vet = |found: &Detection| writing::vet(found, is_in_place && self.plan.converts(), "-e", name);
        reading.detection.iter().try_for_each(vet)?;
        let (mut output, hindsight) = (target.create(origin, &reading.input)?, reading.hindsight.clone());
        let is_terminal = output.is_terminal();
        let done =
            self.repair(origin, reading, name, (&target.name(), is_terminal), &mut |part| output.write_all(part.new))?;
        done.detection.iter().filter(|late| !late.is_binary).try_for_each(vet)?;

        let (breaks_line, refusal) =
            (is_terminal && output.is_mid_line(), self.refusal(&done.report).filter(|_| is_in_place));
        // An input that would not change keeps its time stamp and its hard links.
        if refusal.is_none() && (!is_in_place || done.report.has_changes) {
            output.commit().map_err(|error| Failure::io(target.name(), &error))?;
        }
        done.account.print_entries(self.context.printer(&io::stderr()), breaks_line);
        if let Some(refusal) = refusal {
            return Err(Failure::new(format_args!("{name}: not replaced, since {refusal}")));
        }
        self.sum_up(&done, name);
        let in_hindsight = writing::tell_of_hindsight(&hindsight, done.detection.as_ref(), "-e", true);
        Ok(if done.report.has_holes() { Status::DataErrors } else { in_hindsight })
    }

    /// Why the output must not take the input's place.
    fn refusal(&self, report: &Report) -> Option<String> {
        let is_vouched_for = self.plan.takes_unsure || self.scope.languages.are_named();
        let thin = report.guesses.iter().find(|(_, letters)| *letters < FEW_LETTERS && !is_vouched_for);
        if report.is_lossy() && !self.args.lossy {
            Some(format!("{}; accept that with --lossy", summary::losses(report, "would become").join(", and ")))
        } else {
            thin.map(|(encoding, _)| {
                format!(
                    "only a few letters say that some lines are {encoding}; see --diff, and accept that with --unsure"
                )
            })
        }
    }

    fn show(&self, origin: Origin<'_>, reading: Reading, name: &str) -> Outcome {
        reading.detection.iter().try_for_each(|found| writing::vet(found, false, "-e", name))?;
        let (stdout, is_terminal) = (io::stdout(), io::stdout().is_terminal());
        let printer = (is_terminal || self.context.colors(&stdout)).then(|| self.context.printer(&stdout));
        let path = if let Origin::Path(path) = origin { path.as_os_str().as_encoded_bytes() } else { b"-" };
        let mut diff = Diff::new(&diff::header_name(path), printer, io::BufWriter::new(stdout.lock()));
        let (mut decoders, mut has_told) = ([Decoder::default(), Decoder::default()], false);
        let done = self.repair(origin, reading, name, ("standard output", is_terminal), &mut |part| {
            if part.encoding == Encoding::UTF_8 {
                return diff.push(part.old, part.new);
            }
            let target = if self.plan.converts() { Encoding::UTF_8 } else { part.encoding };
            if (self.plan.converts() || part.old != part.new) && !std::mem::replace(&mut has_told, true) {
                let change = if self.plan.converts() { "is converted to UTF-8" } else { "stays so" };
                diff.remark(&format!("{name} is {} and {change}. Only changes to its text are shown.", part.encoding))?;
            }
            let [old, new] = &mut decoders;
            diff.push(old.text(part.old, part.encoding).as_bytes(), new.text(part.new, target).as_bytes())
        })?;
        diff.finish()?;
        done.account.print_entries(self.context.printer(&io::stderr()), false);
        self.sum_up(&done, name);
        Ok(if done.report.has_changes { Status::DataErrors } else { Status::Fine })
    }

    fn sum_up(&self, done: &Repaired<'_>, name: &str) {
        let mut lines = summary::lines(done, self.args);
        if lines.is_empty() && !self.has_many_inputs {
            lines.push("nothing to mend".into());
        }
        lines.iter().for_each(|line| note(format_args!("{name}: {line}")));
    }
}

/// Decodes one side of a diff, a part at a time, without its BOM.
#[derive(Default)]
struct Decoder {
    state: State,
    pending: Vec<u8>,
    has_started: bool,
}

impl Decoder {
    fn text(&mut self, bytes: &[u8], encoding: Encoding) -> String {
        let mut text = String::new();
        self.pending.extend_from_slice(bytes);
        let used = encoding.decode_marking(&mut self.state, &self.pending, false, &mut text, |_, _| {});
        self.pending.drain(..used);
        if !std::mem::replace(&mut self.has_started, true) && text.starts_with('\u{FEFF}') {
            text.remove(0);
        }
        text
    }
}
