//! The `fix` command, which repairs mojibake and other damage.
//!
//! [`FixRun`] holds the resolved arguments, and a [`FixTask`] handles one input. For a plain text, the task calls
//! [`pipeline::repair`] and writes a copy, a replacement or a diff. Containers, file names, `--for` and `--since` each
//! have a submodule.

mod args;
mod container;
mod details;
mod finished;
mod for_reader;
mod names;
mod reference;
mod summary;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::common::args::Origin;
use super::common::console::{self, Console};
use super::common::containers::{Containers, Unpacked};
use super::common::items::{Item, Items};
use super::common::unified_diff::DiffPreview;
use super::common::writing::{self, FileCounts, FileOutcome, OutputTarget};
use super::common::{Context, Failure, Outcome, Status, note};
use crate::analysis::findings::{Batch, Kind, Kinds, Scope};
use crate::analysis::repair::{Plan, RepairError, Report};
use crate::codec::encoding::Encoding;
use crate::codec::text::notation::counted;
use crate::format::readers::ReaderChoice;
use crate::pipeline::folder::names::FolderNames;
use crate::pipeline::folder::renames::Rename;
use crate::pipeline::parts::PartOptions;
use crate::pipeline::{self, Mode, Overrides, RepairOutcome, RepairRequest, TextInput};
pub(super) use args::FixArgs;
use details::Details;

/// One run of the command, with its arguments resolved.
struct FixRun<'a> {
    args: &'a FixArgs,
    context: &'a Context,
    encoding: Option<Encoding>,
    plan: Plan,
    scope: Scope,
    reader: Option<ReaderChoice>,
    containers: Containers,
    older: Option<reference::OlderCopies>,
    has_many_inputs: bool,
    /// The folder of the last file that was named, and the names in it.
    last_siblings: Mutex<Option<(PathBuf, FolderNames)>>,
}

/// The work on one input, under the settings of its project.
struct FixTask<'a> {
    run: &'a FixRun<'a>,
    item: &'a Item<'a>,
    plan: Plan,
    scope: Scope,
    console: &'a Console<'a, FixEvent>,
}

/// What the work on one input reports to the run.
enum FixEvent {
    File(FileOutcome),
    /// A file that is valid in another encoding than UTF-8 keeps that encoding.
    KeptEncoding,
    Rename(Rename),
}

pub(super) fn run(args: &FixArgs, context: &Context) -> Outcome {
    let plan = args.plan();
    let encoding = context.input_encoding(args.encoding.as_deref())?;
    let scope = args.scope(&plan, context)?;
    let reader = args.reader.resolve()?;
    let mut items = Items::new(&args.inputs, &args.walk, scope.languages);
    if args.since.is_some() {
        items = items.or_current_folder(&args.inputs, scope.languages);
    }
    args.output.check_inputs(&items)?;
    let older = reference::OlderCopies::of(args, &mut items, context)?;
    if args.repairs_names() && !args.output.is_for_files() {
        return Err(writing::needs_write_or_diff("--names needs"));
    }
    if args.output.write {
        items.drop_repeats();
    }
    let has_many_inputs = items.are_many();
    let containers = Containers::new(&args.inside, PartOptions::new(encoding, scope.languages), scope.syntax);
    // Decoding a mail's encoded words and quoted-printable for reading is something that only its raw text allows.
    let containers = if plan.kinds.has(Kind::Escaped) { containers.reading_mail_as_text() } else { containers };
    let run = FixRun {
        args,
        context,
        encoding,
        plan,
        scope,
        reader,
        containers,
        older,
        has_many_inputs,
        last_siblings: Mutex::default(),
    };
    match run.fix_all(&items) {
        // The differences exist even if nobody reads the rest of them.
        Err(Failure::ClosedPipe) if args.output.diff => Ok(Status::DataErrors),
        outcome => outcome,
    }
}

impl FixRun<'_> {
    fn fix_all(&self, items: &Items<'_>) -> Outcome {
        let mut counts = FileCounts::default();
        let mut kept_encodings = 0;
        let mut renames = Vec::new();
        let on_event = |event, _: &mut Vec<u8>| {
            match event {
                FixEvent::File(outcome) => counts.add(outcome),
                FixEvent::KeptEncoding => kept_encodings += 1,
                FixEvent::Rename(rename) => renames.push(rename),
            }
            Ok(())
        };
        let status = console::each(items, self.context, |item, console| self.task(item, console).fix(), on_event)?;
        if items.has_folder() && !self.args.names_only {
            self.containers.note_skipped();
            counts.print(self.args.output.diff);
        }
        if kept_encodings > 0 && self.has_many_inputs {
            note(format_args!(
                "{} in another encoding than UTF-8; `mojiscope convert -t utf-8 -w {}` converts {}",
                counted(kept_encodings, "file") + if kept_encodings == 1 { " stays" } else { " stay" },
                items.arguments(),
                if kept_encodings == 1 { "it" } else { "them" },
            ));
        }
        let roots = Vec::from_iter(items.trees().map(|tree| &*tree.root));
        Ok(status.max(if self.args.repairs_names() { self.rename_all(renames, &roots)? } else { Status::Fine }))
    }

    fn task<'a>(&'a self, item: &'a Item<'a>, console: &'a Console<'a, FixEvent>) -> FixTask<'a> {
        let ignored = self.args.not_requested(item.rules().ignored);
        let mut plan = self.plan.clone();
        plan.kinds = plan.kinds.without(ignored);
        // In a folder, `check` is the way to learn of the warnings.
        let hinted = if item.is_found() { Kinds::default() } else { self.scope.kinds.without(ignored) };
        let scope = Scope { kinds: plan.scope().kinds.union(hinted), in_full: plan.kinds, ..self.scope.clone() };
        FixTask { run: self, item, plan, scope, console }
    }
}

impl FixTask<'_> {
    fn fix(&self) -> Outcome {
        if let (Some(reader), Origin::Path(path)) = (self.run.reader, self.item.origin())
            && self.item.is_found()
            && !reader.opens(path)
        {
            return Ok(Status::Fine);
        }
        if self.run.args.repairs_names() {
            self.propose_name()?;
        }
        let outcome = if self.run.args.names_only { self.fix_member_names() } else { self.fix_text() };
        if matches!(outcome, Err(Failure::CannotRun(_))) {
            self.console.send_event(FixEvent::File(FileOutcome::Skipped));
        }
        outcome
    }

    /// Repairs the names inside the input, if it is an archive.
    fn fix_member_names(&self) -> Outcome {
        let is_wanted = !self.item.is_found() || self.run.args.inside.inside;
        if !is_wanted || !matches!(self.item.origin(), Origin::Path(path) if path.is_file()) {
            return Ok(Status::Fine);
        }
        match self.run.containers.unpack(self.item, None)? {
            Unpacked::Container(container) => {
                self.fix_container(&container, self.run.args.output.destination(self.item)?)
            }
            _ => Ok(Status::Fine),
        }
    }

    fn is_conversion_wanted(&self) -> bool {
        self.run.args.requests(Kind::NotUtf8) || self.item.rules().denied.has(Kind::NotUtf8)
    }

    fn request(&self, destination: OutputTarget<'_>) -> RepairRequest {
        let args = self.run.args;
        let mut plan = self.plan.clone();
        if args.output.is_for_files() && !self.is_conversion_wanted() {
            plan.kinds = plan.kinds.without(Kinds::of(&[Kind::NotUtf8]));
        }
        let mode = match destination {
            OutputTarget::Copy => Mode::Copy,
            _ => Mode::Replace(Overrides { force: args.output.force, lossy: args.lossy }),
        };
        RepairRequest { scope: self.scope.clone(), ..RepairRequest::new(plan, mode) }
    }

    fn fix_text(&self) -> Outcome {
        let args = self.run.args;
        let destination = args.output.destination(self.item)?;
        let request = self.request(destination);
        let mut opened = match destination {
            OutputTarget::Copy => self.item.open(self.run.encoding, self.scope.languages)?,
            _ => self.item.open_to_replace(
                self.run.encoding,
                self.scope.languages,
                request.plan.converts() || self.run.reader.is_some(),
            )?,
        };
        match self.run.containers.unpack(self.item, opened.as_mut().map(|text| &mut text.input))? {
            Unpacked::Container(container) => return self.fix_container(&container, destination),
            Unpacked::Skipped => return Ok(Status::Fine),
            Unpacked::Plain => {}
        }
        let Some(mut text) = opened else { return Ok(Status::Fine) };
        text.renames_neighbours = args.repairs_names();
        match text.binary_evidence() {
            Some(_) if args.repairs_names() => return Ok(Status::Fine),
            Some(evidence) if self.run.has_many_inputs => {
                self.console.note(format_args!("{}: skipped as binary, since {evidence}", text.name));
                return Ok(Status::Fine);
            }
            _ => writing::reject_binary(&text, "-e")?,
        }
        if let Some(older) = &self.run.older
            && let Some(status) = self.restore(older, destination, &mut text, &request)?
        {
            return Ok(status);
        }
        match destination {
            _ if let Some(reader) = self.run.reader => self.fix_for(reader, destination, text, &request),
            OutputTarget::Copy => self.write_copy(text, &request),
            OutputTarget::InPlace(path) => self.replace(path, text, &request),
            OutputTarget::Diff => self.show_diff(text, &request),
        }
    }

    /// Returns the callback that shows progress towards `len` and adds each batch of findings to `details`.
    fn observer<'b>(
        &'b self,
        details: &'b mut Details<'_>,
        request: &'b RepairRequest,
        len: Option<u64>,
        shows_progress: bool,
    ) -> impl FnMut(&Batch<'_>) -> bool {
        move |batch| {
            if shows_progress {
                self.console.reach(batch.progress, len);
            }
            // In a folder, `check` is the way to see what is only offered.
            if !self.item.is_found() || self.run.args.explain {
                details.add(batch, &request.plan);
            }
            true
        }
    }

    fn print_details(&self, details: &Details<'_>, breaks_line: bool) {
        self.console.remark(details.printed(self.run.context.printer(&io::stderr()), breaks_line));
    }

    fn write_copy(&self, text: TextInput, request: &RepairRequest) -> Outcome {
        let target = &self.run.args.output;
        let name = text.name.clone();
        let hindsight = text.hindsight.clone();
        let mut copy = target.create(self.item.origin())?;
        let mut details = Details::new(&name, self.item.origin(), self.run.args.explain);
        // A progress bar would garble text that goes to the same terminal.
        let mut observer = self.observer(&mut details, request, text.input.len(), !copy.is_terminal);
        let outcome = pipeline::repair(text, request, &mut |part| copy.write(part.new), &mut observer);
        drop(observer);
        let outcome = outcome.map_err(|error| failure(error, &name, &target.name()))?;
        let cannot_write = |error| Failure::io(target.name(), &error);
        let breaks_line = copy.end().map_err(cannot_write)?;
        copy.output.commit().map_err(cannot_write)?;
        self.print_details(&details, breaks_line);
        self.print_summary(&outcome, &name);
        let guess_status = writing::warn_of_wrong_guess(&hindsight, outcome.detection.as_ref(), "-e", true);
        Ok(if outcome.report.has_holes() { Status::DataErrors } else { guess_status })
    }

    fn replace(&self, path: &Path, text: TextInput, request: &RepairRequest) -> Outcome {
        let name = text.name.clone();
        let mut details = Details::new(&name, self.item.origin(), self.run.args.explain);
        let mut observer = self.observer(&mut details, request, text.input.len(), true);
        let outcome = pipeline::repair_file(path, text, request, &mut observer);
        drop(observer);
        let outcome = outcome.map_err(|error| failure(error, &name, &name))?;
        match &outcome.refusal {
            Some(refusal) if refusal.is_offer() => {
                let repairs = counted(outcome.report.edits.max(1), "repair");
                self.console.note(format_args!("{name}: left {repairs}, since {refusal}; {}", refusal.advice("-e")));
                self.console.send_event(FixEvent::File(FileOutcome::Skipped));
                Ok(Status::Fine)
            }
            Some(refusal) => Err(writing::refused(&name, refusal, "-e")),
            None => {
                self.print_details(&details, false);
                self.print_summary(&outcome, &name);
                Ok(if outcome.report.has_holes() { Status::DataErrors } else { Status::Fine })
            }
        }
    }

    /// Runs the repair as `-w` would, and gives the parts to `preview` if there is one.
    fn check_name_is_free(
        &self,
        text: TextInput,
        request: &RepairRequest,
        mut preview: Option<&mut DiffPreview<&Console<'_, FixEvent>>>,
        on_batch: &mut dyn FnMut(&Batch<'_>) -> bool,
    ) -> Result<RepairOutcome, Failure> {
        let name = text.name.clone();
        let outcome =
            pipeline::repair(text, request, &mut |part| preview.as_mut().map_or(Ok(()), |it| it.push(part)), on_batch);
        let mut outcome = outcome.map_err(|error| failure(error, &name, "standard output"))?;
        if let (Origin::Path(path), Mode::Replace(overrides)) = (self.item.origin(), request.mode)
            && outcome.report.has_changes
        {
            outcome.refusal =
                outcome.refusal.or_else(|| pipeline::check_file(path, outcome.report.is_converted, overrides));
        }
        Ok(outcome)
    }

    fn show_diff(&self, text: TextInput, request: &RepairRequest) -> Outcome {
        let name = text.name.clone();
        // The diff of several files may be applied as a whole, so it leaves out each file that -w would skip.
        let trial = text.try_clone().filter(|_| self.run.has_many_inputs);
        let trial = trial.map(|text| self.check_name_is_free(text, request, None, &mut |_| true)).transpose()?;
        let needs_no_diff =
            |trial: &RepairOutcome| trial.refusal.is_some() || !trial.report.has_changes && text.is_found;
        let outcome = match trial.filter(needs_no_diff) {
            Some(trial) => trial,
            None => {
                let target = request.plan.converts().then_some(Encoding::UTF_8);
                let mut preview = DiffPreview::new(self.item.origin(), &text, target, self.run.context, self.console);
                let mut details = Details::new(&name, self.item.origin(), self.run.args.explain);
                let mut observer = self.observer(&mut details, request, text.input.len(), true);
                let outcome = self.check_name_is_free(text, request, Some(&mut preview), &mut observer)?;
                drop(observer);
                preview.finish()?;
                self.print_details(&details, false);
                outcome
            }
        };
        match &outcome.refusal {
            Some(refusal) => {
                self.console.note(writing::would_be_refused(&name, refusal, "-e"));
                self.console.send_event(FixEvent::File(FileOutcome::Skipped));
            }
            None => self.print_summary(&outcome, &name),
        }
        Ok(if outcome.report.has_changes { Status::DataErrors } else { Status::Fine })
    }

    fn print_summary(&self, outcome: &RepairOutcome, name: &str) {
        let Report { has_changes, beyond_repair, unwritable, lost, lossy_left, is_converted, .. } = outcome.report;
        self.console.send_event(FixEvent::File(if has_changes {
            FileOutcome::Changed
        } else {
            FileOutcome::Unchanged
        }));
        let is_ignored = self.run.reader.is_some()
            || self.run.args.ignores(Kind::NotUtf8)
            || self.item.rules().ignored.has(Kind::NotUtf8);
        let keeps_encoding = outcome.report.encoding() != Encoding::UTF_8
            && !is_converted
            && !is_ignored
            && self.run.args.since.is_none();
        if keeps_encoding {
            self.console.send_event(FixEvent::KeptEncoding);
        }
        if self.item.is_found() && !has_changes && beyond_repair + unwritable + lost + lossy_left == 0 {
            return;
        }
        let mut lines = summary::lines(outcome, self.run.args);
        if !self.run.has_many_inputs && !self.run.args.repairs_names() {
            lines.extend((lines.is_empty() && !has_changes).then(|| "nothing to repair".into()));
            lines.extend(
                keeps_encoding.then(|| summary::kept_encoding(&outcome.report, self.run.args, self.item.origin())),
            );
        }
        lines.iter().for_each(|line| self.console.note(format_args!("{name}: {line}")));
    }
}

/// Names the input or the output as the place of `error`.
fn failure(error: RepairError, input_name: &str, output_name: &str) -> Failure {
    let name = if matches!(error, RepairError::Write(_)) { output_name } else { input_name };
    Failure::io(name, &error.into())
}
