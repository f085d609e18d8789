//! Runs `fix` on a container, such as an archive or a document: in place, as a copy, or as a diff.
//!
//! [`plan_repair`] works out the changes. This module chooses the output, and prints the diff and the summary.

use std::io::{self, IsTerminal};

use super::{FixEvent, FixTask};
use crate::analysis::findings::{Kind, Kinds};
use crate::cli::common::containers::NoteLimit;
use crate::cli::common::unified_diff::{DiffPreview, print_change};
use crate::cli::common::writing::{FileOutcome, OutputTarget};
use crate::cli::common::{Failure, Outcome, Status};
use crate::codec::encoding::Encoding;
use crate::codec::source::ReplaceRefusal;
use crate::codec::text::notation::counted;
use crate::codec::unicode::safe;
use crate::format::container::{Changes, ContainerError, Rebuilt, Result, Unchecked};
use crate::pipeline::parts::{JudgedValue, OpenContainer, PartPath, RepairObserver, RepairSummary, plan_repair};
use crate::pipeline::{self, Mode, Overrides, Refusal, RepairRequest, TextInput};

impl FixTask<'_> {
    pub(super) fn fix_container(&self, container: &OpenContainer, destination: OutputTarget<'_>) -> Outcome {
        let args = self.run.args;
        let name = &container.place.file;
        if self.run.reader.is_some() {
            return Err(Failure::new(format_args!("{name}: --for needs a text file; `convert --part` takes one out")));
        }
        let overrides = Overrides { force: args.output.force, lossy: args.lossy };
        // Wherever the container goes, its parts keep their encodings unless a conversion is requested.
        let mut request = RepairRequest { mode: Mode::Replace(overrides), ..self.request(destination) };
        if !self.is_conversion_wanted() {
            request.plan.kinds = request.plan.kinds.without(Kinds::of(&[Kind::NotUtf8]));
        }
        let copy =
            matches!(destination, OutputTarget::Copy).then(|| args.output.create(self.item.origin())).transpose()?;
        if copy.as_ref().is_some_and(|copy| copy.is_terminal) && !container.format.is_text() {
            return Err(Failure::new(format_args!(
                "{name}: the repaired {} cannot be shown on a terminal; use -w, -o FILE or --diff",
                container.format.title
            )));
        }

        let mut printer = RepairPrinter { task: self, notes: NoteLimit::default() };
        let options = &self.run.containers.options;
        let (changes, mut summary) = plan_repair(container, &request, options, args.names_only, &mut printer)?;
        let rebuilt = match (destination, copy) {
            (_, Some(copy)) if copy.is_terminal => show_on_terminal(container, &changes, copy),
            (_, Some(copy)) => container.write_copy(&changes, copy.output, args.output.path()),
            (OutputTarget::InPlace(_), _) => container.replace(&changes, overrides.force),
            _ => Ok(Rebuilt::default()),
        };
        let rebuilt = rebuilt.map_err(|error| not_written(name, error))?;
        summary.add_declined(&rebuilt).map_err(|error| Failure::io(name, &error))?;
        let is_all_declined = !rebuilt.declined.is_empty() && summary.repaired.total() == 0;

        self.console.send_event(FixEvent::File(match changes.is_empty() || is_all_declined {
            true if summary.skipped > 0 => FileOutcome::Skipped,
            true => FileOutcome::Unchanged,
            false => FileOutcome::Changed,
        }));
        let is_unread = summary.counts.texts + summary.counts.values == 0 && summary.counts.unchecked > 0;
        let mut lines = self.container_summary(&summary);
        if lines.is_empty() && !self.run.has_many_inputs && !is_unread && summary.skipped == 0 {
            lines.push(format!("nothing to repair ({})", summary.counts.summary()));
        }
        if !self.item.is_found() || !changes.is_empty() || summary.beyond_repair + summary.lost > 0 {
            lines.iter().for_each(|line| self.console.note(format_args!("{name}: {line}")));
        }
        Ok(match destination {
            OutputTarget::Diff if !changes.is_empty() || summary.skipped > 0 => Status::DataErrors,
            _ if summary.skipped > 0 || is_unread && !self.item.is_found() => Status::Incomplete,
            OutputTarget::Diff => Status::Fine,
            _ if summary.has_holes => Status::DataErrors,
            _ => Status::Fine,
        })
    }

    fn show_value_diff(&self, container: &PartPath, value: &JudgedValue) -> io::Result<()> {
        let label = value.findings.first().filter(|label| value.shows_false_label && label.is_taken_by(&self.plan));
        let (what, new) = match (&value.repair, label) {
            (Some(repair), _) if value.is_name() && repair.text == value.shown_text() => {
                ("a name, stored as UTF-8".into(), &repair.text)
            }
            (Some(repair), _) if value.is_name() => ("a name".into(), &repair.text),
            (Some(repair), _) => (value.place.clone(), &repair.text),
            (None, Some(label)) => (format!("its label: {}, as in {}", label.headline, value.place), &value.text),
            (None, None) => return Ok(()),
        };
        print_change(&container.to_string(), &what, value.shown_text(), new, self.run.context, self.console)
    }

    /// With `--explain`, says what is wrong with a value.
    fn note_on_value(&self, container: &PartPath, value: &JudgedValue) -> Option<String> {
        let finding =
            value.findings.iter().find(|finding| self.run.args.explain && self.plan.kinds.has(finding.kind))?;
        Some(format!("{}: {}: {}", value.path_in(container), finding.kind, finding.headline))
    }

    fn container_summary(&self, summary: &RepairSummary) -> Vec<String> {
        let args = self.run.args;
        let verb = |past: &str, plain: &str| if args.output.diff { format!("would {plain}") } else { past.into() };
        let places =
            [(summary.changed_names, "name"), (summary.changed_values, "value"), (summary.changed_parts, "part")];
        let places = places.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(count, noun));
        let places = Vec::from_iter(places).join(", ");
        let places = if places.is_empty() { places } else { format!(" in {places}") };
        let optional: Kinds =
            summary.left_out.iter().filter(|kind| *kind != Kind::NotUtf8 && !args.ignores(*kind)).collect();
        let optional_names = Vec::from_iter(optional.iter().map(Kind::name)).join(", ");
        let lossy = counted(summary.lossy_left, "span");
        let unwritable = counted(summary.unwritable, "repair");
        let lines = [
            (
                summary.repaired.total(),
                format!("{} {}{places}", verb("repaired", "repair"), summary.repaired.breakdown()),
            ),
            (
                summary.converted,
                format!("{} {} to UTF-8", verb("converted", "convert"), counted(summary.converted, "part")),
            ),
            (summary.lost, format!("an earlier program destroyed text in {}", counted(summary.lost, "place"))),
            (summary.lossy_left, format!("left {lossy} in which bytes would become U+FFFD; accept that with --lossy")),
            (summary.unsure, format!("left {}, which --unsure would repair", counted(summary.unsure, "unsure span"))),
            (summary.beyond_repair, format!("left {} that it cannot repair", counted(summary.beyond_repair, "error"))),
            (summary.unwritable, format!("left {unwritable} that only UTF-8 could hold; add --also not-utf8")),
            (
                optional_names.len() as u64,
                format!("left {optional_names}, which {} would repair", args.flag_for(optional)),
            ),
        ];
        let mut lines = Vec::from_iter(lines.into_iter().filter(|(count, _)| *count > 0).map(|(_, line)| line));
        let obstacles = summary.obstacles.iter();
        lines.extend(obstacles.map(|(reason, count)| format!("left {}, since {reason}", counted(*count, "value"))));
        if summary.counts.unchecked > 0 && !lines.is_empty() {
            lines.push(format!("{} not checked", counted(summary.counts.unchecked, "part")));
        }
        lines
    }
}

/// Prints the diff and the notes of a container's repair while it is being planned.
struct RepairPrinter<'a> {
    task: &'a FixTask<'a>,
    notes: NoteLimit,
}

impl RepairObserver for RepairPrinter<'_> {
    fn needs_final_repairs(&self) -> bool {
        self.task.run.args.output.diff
    }

    fn value(&mut self, container: &PartPath, value: &JudgedValue) -> Result<()> {
        if self.task.run.args.output.diff {
            self.task.show_value_diff(container, value)?;
        }
        if let Some(note) = self.task.note_on_value(container, value) {
            self.task.console.note(note);
        }
        Ok(())
    }

    fn relabelled(&mut self, place: &PartPath, old: Encoding, new: Encoding) -> Result<()> {
        let FixTask { run, console, .. } = *self.task;
        if run.args.output.diff {
            print_change(&place.to_string(), "its label", old.name(), new.name(), run.context, console)?;
        }
        Ok(())
    }

    fn changed(&mut self, text: TextInput, request: &RepairRequest) -> Result<()> {
        let FixTask { run, console, .. } = *self.task;
        if run.args.output.diff {
            let target = request.plan.converts().then_some(Encoding::UTF_8);
            let mut preview = DiffPreview::of_part(&text, target, run.context, console);
            pipeline::repair(text, request, &mut |part| preview.push(part), &mut |_| true).map_err(io::Error::from)?;
            preview.finish()?;
        }
        Ok(())
    }

    fn refused(&mut self, place: &PartPath, refusal: &Refusal) {
        self.task.console.note(format_args!("{place}: left, since {refusal}; {}", refusal.advice("-e")));
    }

    fn locked(&mut self, place: &PartPath, reason: &str) {
        self.task.console.note(format_args!("{place}: not repaired, since {}", safe(reason)));
    }

    fn unchecked(&mut self, place: &PartPath, reason: &Unchecked) {
        self.notes.note_unchecked(self.task.console, place, Some(reason));
    }
}

/// Writes a container that is text, such as a mail, with its control characters made visible.
fn show_on_terminal(
    container: &OpenContainer,
    changes: &Changes,
    mut copy: crate::cli::common::writing::CopyOutput,
) -> Result<Rebuilt> {
    const PIECE_LEN: u64 = 64 << 10;
    let (source, rebuilt) = container.rebuilt(changes)?;
    for start in (0..source.len()).step_by(PIECE_LEN as usize) {
        copy.write(&source.read(start..start + PIECE_LEN)?)?;
    }
    if copy.end()? && io::stderr().is_terminal() {
        eprintln!();
    }
    Ok(rebuilt)
}

fn not_written(name: &str, error: ContainerError) -> Failure {
    match &error {
        ContainerError::Io(cause) => match ReplaceRefusal::of(cause) {
            Some(refusal) => crate::cli::common::writing::refused(name, &Refusal::File(refusal.clone()), "-e"),
            None => Failure::io(format_args!("{name}: not repaired"), cause),
        },
        ContainerError::Located(..) | ContainerError::Unverified(_) => error.at(&name).into(),
        _ => Failure::new(format_args!("{name}: not repaired, since {}", safe(&error.to_string()))),
    }
}
