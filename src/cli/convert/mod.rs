//! The `convert` command, which writes text in another encoding: as a copy, in place, or as a diff.
//!
//! [`pipeline::convert`] does the conversion. This module chooses the output, and prints the messages.

mod args;

use std::io::{self, IsTerminal};
use std::path::Path;

use super::common::args::Origin;
use super::common::console::{self, Console};
use super::common::items::{Item, Items};
use super::common::unified_diff::DiffPreview;
use super::common::writing::{self, FileCounts, FileOutcome, OutputTarget};
use super::common::{Context, Failure, Outcome, Status};
use super::encodings;
use crate::analysis::convert::{Bom, Cause, ConvertOptions, ConvertProblem, ConvertReport, Error};
use crate::analysis::detect::{Basis, Detection};
use crate::analysis::language::Languages;
use crate::codec::encoding::Encoding;
use crate::codec::text::notation::{counted, grouped};
use crate::codec::unicode::Facts;
use crate::format::readers::Storage;
use crate::pipeline::{self, ConvertOutcome, ConvertRequest, Mode, Overrides, TextInput};
pub(super) use args::ConvertArgs;

/// The conversion of one input.
struct ConvertTask<'a> {
    args: &'a ConvertArgs,
    context: &'a Context,
    options: ConvertOptions,
    /// The input's encoding, if the user named it.
    named: Option<Encoding>,
    languages: Languages,
    has_many_inputs: bool,
    item: &'a Item<'a>,
    console: &'a Console<'a, FileOutcome>,
}

pub(super) fn run(args: &ConvertArgs, context: &Context) -> Outcome {
    if args.list {
        return encodings::run(&Default::default(), context);
    }
    let options = args.options(context)?;
    let named = args.named_source(options.target, context)?;
    let languages = args.language.resolve()?;
    let mut items = Items::new(&args.inputs, &args.walk, languages);
    args.output.check_inputs(&items)?;
    items.drop_repeats();
    items.select_part(&args.part)?;
    let has_many_inputs = items.are_many();
    let work = |item: &Item<'_>, console: &Console<'_, FileOutcome>| {
        let outcome =
            ConvertTask { args, context, options, named, languages, has_many_inputs, item, console }.convert();
        if matches!(outcome, Err(Failure::CannotRun(_))) {
            console.send_event(FileOutcome::Skipped);
        }
        outcome
    };
    let mut counts = FileCounts::default();
    let outcome = console::each(&items, context, work, |outcome, _| {
        counts.add(outcome);
        Ok(())
    });
    match outcome {
        // The differences exist even if nobody reads the rest of them.
        Err(Failure::ClosedPipe) if args.output.diff => Ok(Status::DataErrors),
        Ok(status) if items.has_folder() => {
            counts.print(args.output.diff);
            Ok(status)
        }
        outcome => outcome,
    }
}

impl ConvertTask<'_> {
    fn convert(&self) -> Outcome {
        let destination = self.args.output.destination(self.item)?;
        let opened = match destination {
            OutputTarget::Copy => self.item.open(self.named, self.languages)?,
            _ => self.item.open_to_replace(self.named, self.languages, true)?,
        };
        let Some(text) = opened else { return Ok(Status::Fine) };
        if let Some(evidence) = text.binary_evidence().filter(|_| self.has_many_inputs) {
            self.console.note(format_args!("{}: skipped as binary, since {evidence}", text.name));
            return Ok(Status::Fine);
        }
        writing::reject_binary(&text, "-f")?;
        match destination {
            OutputTarget::Copy => self.write_copy(text),
            OutputTarget::InPlace(path) => self.replace(path, text),
            OutputTarget::Diff => self.show_diff(text),
        }
    }

    fn overrides(&self) -> Overrides {
        Overrides { force: self.args.output.force, ..Overrides::default() }
    }

    /// With `-w`, a file that is already in the target keeps its BOM unless `--bom` says otherwise.
    fn request_in_place(&self, text: &TextInput) -> ConvertRequest {
        let ConvertOptions { target, bom, .. } = self.options;
        let keeps_bom = bom == Bom::Auto && self.args.output.is_for_files() && text.encoding == target;
        let options = ConvertOptions { bom: if keeps_bom { Bom::Keep } else { bom }, ..self.options };
        ConvertRequest { options, mode: Mode::Replace(self.overrides()) }
    }

    fn write_copy(&self, text: TextInput) -> Outcome {
        let target = &self.args.output;
        let name = text.name.clone();
        let first_guess = text.detection.clone();
        let late = text.late.clone();
        let hindsight = text.hindsight.clone();
        let len = text.input.len();
        let mut copy = target.create(self.item.origin())?;
        // A progress bar would garble text that goes to the same terminal.
        let shows_progress = !copy.is_terminal;
        let request = ConvertRequest { options: self.options, mode: Mode::Copy };
        let converted = pipeline::convert(text, &request, &mut |part| copy.write(part.new), &mut |offset| {
            if shows_progress {
                self.console.reach(offset, len);
            }
        });
        let cannot_write = |error| Failure::io(target.name(), &error);
        if copy.end().map_err(cannot_write)? && io::stderr().is_terminal() {
            // The line end goes to standard error, so that a message starts a line and the output stays exact.
            self.console.remark(b"\n".into());
        }
        let detection = late.get().or(first_guess.as_ref());
        if let Some(binary) = detection.filter(|detection| detection.is_binary) {
            return Err(Failure::new(format_args!(
                "{name}: binary data ({}); name its encoding with -f",
                binary.evidence
            )));
        }
        if let (Ok(_) | Err(Error::Stopped(_)), Some(detection)) = (&converted, detection) {
            self.note_detection(detection, &name);
        }
        let guess_status = writing::warn_of_wrong_guess(&hindsight, detection, "-f", false);
        let outcome = match converted {
            Ok(outcome) => outcome,
            Err(error) => return self.fail(error, &name, &target.name(), copy.output.is_atomic()),
        };
        copy.output.commit().map_err(cannot_write)?;
        if let Some(named) = outcome.encoding.filter(|_| outcome.looks_like_utf8 && io::stderr().is_terminal()) {
            let advice = "if that made mojibake, `mojiscope fix` undoes it";
            self.console.note(format_args!("warning: {name} looked like UTF-8, not {named}; {advice}"));
        }
        Ok(self.note_side_effects(&outcome, &name).max(guess_status))
    }

    fn replace(&self, path: &Path, text: TextInput) -> Outcome {
        let name = text.name.clone();
        let detection = text.detection.clone();
        let len = text.input.len();
        let request = self.request_in_place(&text);
        let outcome = match pipeline::convert_file(path, text, &request, &mut |offset| self.console.reach(offset, len))
        {
            Ok(outcome) => outcome,
            Err(error) => return self.fail(error, &name, &name, true),
        };
        match &outcome.refusal {
            Some(refusal) => Err(writing::refused(&name, refusal, "-f")),
            None => Ok(self.note_outcome(&outcome, detection.as_ref(), &name)),
        }
    }

    fn show_diff(&self, mut text: TextInput) -> Outcome {
        let name = text.name.clone();
        let request = self.request_in_place(&text);
        text.source().map_err(|error| Failure::io(&name, &error))?;
        // A first run tells whether there is anything to show.
        let trial = text.try_clone().map(|text| pipeline::convert(text, &request, &mut |_| Ok(()), &mut |_| {}));
        let mut outcome = match trial.transpose() {
            Ok(outcome) => outcome.unwrap_or_default(),
            Err(error) => return self.fail(error, &name, &name, false),
        };
        if let Origin::Path(path) = self.item.origin()
            && outcome.has_changes
        {
            outcome.refusal = outcome.refusal.or_else(|| pipeline::check_file(path, true, self.overrides()));
        }
        if let Some(refusal) = &outcome.refusal {
            self.console.note(writing::would_be_refused(&name, refusal, "-f"));
            self.console.send_event(FileOutcome::Skipped);
            return Ok(Status::DataErrors);
        }
        let detection = text.detection.clone();
        if outcome.has_changes {
            let target = Some(self.options.target);
            let mut preview = DiffPreview::new(self.item.origin(), &text, target, self.context, self.console);
            if let Err(error) = pipeline::convert(text, &request, &mut |part| preview.push(part), &mut |_| {}) {
                return self.fail(error, &name, "standard output", false);
            }
            preview.finish()?;
        }
        let status = self.note_outcome(&outcome, detection.as_ref(), &name);
        Ok(if outcome.has_changes { Status::DataErrors } else { status })
    }

    /// Reports a conversion that did not finish. `is_atomic` says that the output has stayed as it was.
    fn fail(&self, error: Error, input_name: &str, output_name: &str, is_atomic: bool) -> Outcome {
        match error {
            Error::Stopped(problem) => {
                self.console.note(format_args!("{input_name}: {problem}"));
                let untouched = if is_atomic { format!("{output_name} was not written; ") } else { String::new() };
                self.console.note(format_args!("{untouched}{}", advice(&problem)));
                self.console.send_event(FileOutcome::Skipped);
                Ok(Status::DataErrors)
            }
            Error::NoBom(_) => Err(Failure::new(format_args!("--bom add: {error}"))),
            Error::Read(error) => Err(Failure::io(input_name, &error)),
            Error::Write(error) => Err(Failure::io(output_name, &error)),
        }
    }

    /// Reports a conversion in place that was not refused.
    fn note_outcome(&self, outcome: &ConvertOutcome, detection: Option<&Detection>, name: &str) -> Status {
        self.console.send_event(if outcome.has_changes { FileOutcome::Changed } else { FileOutcome::Unchanged });
        let target = self.options.target;
        if !outcome.has_changes {
            if outcome.looks_like_utf8 {
                self.console.note(format_args!("{name}: left as it is, since it is valid UTF-8 already"));
            } else if !self.has_many_inputs && self.args.output.is_for_files() {
                self.console.note(format_args!("{name}: nothing to convert"));
            }
            return Status::Fine;
        }
        if self.args.output.is_for_files() {
            let source = outcome.encoding.unwrap_or(target);
            let verb = if self.args.output.diff { "would convert" } else { "converted" };
            let guess = if detection.is_some_and(|it| it.basis == Basis::Statistics) { " (a guess)" } else { "" };
            let labels = match outcome.rewritten_labels {
                0 => String::new(),
                count => format!(", with {}", counted(count, "label")),
            };
            let change = match source == Storage::of_target(target).encoding {
                true => format!("its BOM or its line ends, and kept it in {source}"),
                false => format!("from {source}{guess} to {target}{labels}"),
            };
            self.console.note(format_args!("{name}: {verb} {change}"));
        } else if let Some(detection) = detection {
            self.note_detection(detection, name);
        }
        self.note_side_effects(outcome, name)
    }

    /// Says how the input was read. A BOM or valid UTF-8 leaves no doubt, so that is said only on a terminal.
    fn note_detection(&self, detection: &Detection, name: &str) {
        let encoding = detection.encoding();
        let how = match detection.basis {
            _ if let Some(doubt) = detection.doubt() => Some(format!(", but {doubt}; choose with -f")),
            Basis::Statistics => Some(", which is a guess; -f names another".into()),
            Basis::Declaration => Some(", as it declares".into()),
            _ => io::stderr().is_terminal().then(|| format!(": {}", detection.evidence)),
        };
        how.iter().for_each(|how| self.console.note(format_args!("{name}: read as {encoding}{how}")));
        // The conversion itself reports faults in UTF-8, but a code page takes any bytes.
        if detection.is_mixed && encoding != Encoding::UTF_8 {
            let advice = "`mojiscope fix` reads each line in its own encoding";
            self.console.note(format_args!("warning: not all of {name} is {encoding}; {advice}"));
        }
    }

    fn note_side_effects(&self, outcome: &ConvertOutcome, name: &str) -> Status {
        const MAX_LABELS_NAMED: usize = 4;
        let ConvertOutcome { report, false_labels, has_blobs, .. } = outcome;
        for label in false_labels.iter().take(MAX_LABELS_NAMED) {
            self.console.note(format_args!("warning: {}", writing::still_says(label, self.options.target)));
        }
        if report.recounted > 0 {
            let strings = counted(report.recounted, "serialized string");
            self.console.note(format_args!("{name}: recomputed the length of {strings}"));
        }
        if report.has_false_length {
            self.console.note(format_args!("warning: {}", writing::FALSE_LENGTH));
        }
        if *has_blobs {
            self.console.note(format_args!(
                "{name}: its BLOBs were converted as if they were text; `mojiscope fix` keeps them"
            ));
        }
        self.note_losses(report, name).max(if *has_blobs { Status::DataErrors } else { Status::Fine })
    }

    fn note_losses(&self, report: &ConvertReport, name: &str) -> Status {
        let Some(losses) = report.losses() else { return Status::Fine };
        for problem in &report.first_problems {
            self.console.note(format_args!("{name}: {problem}"));
        }
        match report.problem_count() - report.first_problems.len() as u64 {
            0 => self.console.note(format_args!("{name}: {losses}")),
            unlisted => self.console.note(format_args!("{name}: and {} more; {losses}", grouped(unlisted))),
        }
        Status::DataErrors
    }
}

fn advice(problem: &ConvertProblem) -> &'static str {
    match problem.cause {
        Cause::Malformed { .. } => {
            "name another encoding with -f, repair mixed ones with `mojiscope fix`, or go on with --on-error replace or skip"
        }
        Cause::Unencodable(misfit) if Facts(misfit.char.into()).is_mark() => {
            "`mojiscope fix --also not-nfc` joins marks to their letters; or go on with --on-error replace or skip"
        }
        Cause::Unencodable(_) => "go on with --on-error replace or skip",
    }
}
