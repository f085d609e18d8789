//! Runs `check` on a container, such as an archive or a document, and reports the findings in its values and parts.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::records::FindingRecord;
use super::report::{TextReport, read_as};
use super::summary::{CheckTotals, CountedFinding};
use super::{CheckEvent, CheckRun, FindingPolicy};
use crate::analysis::findings::{Kind, Kinds, Tally};
use crate::analysis::repair::Plan;
use crate::cli::common::console::Console;
use crate::cli::common::containers::NoteLimit;
use crate::cli::common::items::Item;
use crate::cli::common::{Failure, Outcome, Status};
use crate::codec::text::notation::{counted, grouped};
use crate::format::container::Unchecked;
use crate::pipeline::parts::{
    JudgedValue, OpenContainer, PartCounts, PartEvent, PartPath, PartText, ValueFinding, ValueReader,
};

/// In how many parts of one container the warnings of a kind are shown. Further ones are only counted.
const PARTS_WITH_WARNINGS: u64 = 3;

/// The check of one container.
pub(super) struct ContainerCheck<'a> {
    run: &'a CheckRun<'a>,
    item: &'a Item<'a>,
    policy: FindingPolicy,
    totals: &'a mut CheckTotals,
    console: &'a Console<'a, CheckEvent>,
    /// For each kind, how many parts have had it.
    parts_by_kind: BTreeMap<Kind, u64>,
    too_long_values: u64,
    /// How the text was read, if the container is only a compressed file.
    whole_text: Option<String>,
}

impl<'a> ContainerCheck<'a> {
    pub(super) fn new(
        run: &'a CheckRun<'a>,
        item: &'a Item<'a>,
        policy: FindingPolicy,
        totals: &'a mut CheckTotals,
        console: &'a Console<'a, CheckEvent>,
    ) -> Self {
        Self {
            run,
            item,
            policy,
            totals,
            console,
            parts_by_kind: BTreeMap::new(),
            too_long_values: 0,
            whole_text: None,
        }
    }

    /// The status says only whether the container could be read.
    pub(super) fn check(mut self, container: &OpenContainer) -> Outcome {
        if self.run.reader.is_some() && !self.item.is_found() {
            self.console.note(format_args!("{}: --for is not applied inside a container", container.place));
        }
        let mut notes = NoteLimit::default();
        let console = self.console;
        let note_skipped = |place: &PartPath, reason: Option<&Unchecked>| {
            notes.note_unchecked(console, place, reason);
            Ok(())
        };
        let containers = &self.run.containers;
        let check = |event: PartEvent<'_>| match event {
            PartEvent::Values(container, values) => self.check_values(container, values),
            PartEvent::Text(part) => self.check_part(*part),
        };
        let mut counts = containers.walk(container, true, check, note_skipped)?;
        counts.unchecked += self.too_long_values;
        let is_unread = counts.texts + counts.values == 0 && counts.unchecked > 0;
        let is_binary = container.is_compression() && self.totals.tally.total() == 0 && !self.totals.is_checked;
        self.totals.is_checked = !is_unread && !is_binary;
        self.totals.unchecked_parts = counts.unchecked;
        let has_news = self.totals.tally.total() > 0 || counts.unchecked > 0 || !self.run.args.quiet;
        if self.run.format.is_none() && !self.item.is_found() && has_news {
            self.print_verdict(container, counts)?;
        }
        Ok(if is_unread && !self.item.is_found() { Status::Incomplete } else { Status::Fine })
    }

    fn report(&self, place: &PartPath) -> TextReport<'a> {
        TextReport::new(self.run.report, self.item.origin(), true, self.console).for_part(place)
    }

    fn print_verdict(&mut self, container: &OpenContainer, counts: PartCounts) -> io::Result<()> {
        let title = container.format.title;
        let contents = match &self.whole_text {
            Some(encoding) => format!("{encoding}, compressed with {}", container.format.name),
            None => format!("{title}: {}", counts.summary()),
        };
        let without_findings = match counts {
            _ if !self.totals.is_checked => "not checked",
            PartCounts { unchecked: 1.., .. } => "nothing found in the rest",
            PartCounts { texts: 0, values: 0, binaries: 1.., .. } => "nothing wrong with the names",
            _ => "no problems",
        };
        let hidden = self.parts_by_kind.iter().filter(|(kind, _)| self.totals.has_hidden(**kind));
        let hidden = Vec::from_iter(hidden.map(|(kind, _)| kind.name())).join(",");
        let mut report = self.report(&container.place);
        if !hidden.is_empty() {
            report.add_omission(&format!("more parts have warnings, which `--only {hidden}` shows"))?;
        }
        self.totals.is_printed = true;
        report.add_container_verdict(&self.totals.tally, without_findings, &contents)
    }

    fn check_part(&mut self, part: PartText) -> Result<(), Failure> {
        let mut report = self.report(&part.place);
        let scope = part.narrowed(&self.run.scope);
        if let Some(label) = part.false_label.as_ref().filter(|_| self.run.scope.kinds.has(Kind::Declaration))
            && self.add(&part.place, &label.finding, None)?
        {
            report.add_value(&label.finding, "", "")?;
        }
        let often_seen = self.parts_by_kind.iter().filter(|(_, parts)| **parts >= PARTS_WITH_WARNINGS);
        let often_seen =
            Kinds::from_iter(often_seen.map(|(kind, _)| *kind).filter(|kind| !self.run.args.only.contains(kind)));
        let policy = FindingPolicy { shown: self.policy.shown.without(often_seen), ..self.policy };
        let before: Tally = self.totals.tally.clone();
        let target =
            super::text::ScanTarget { origin: self.item.origin(), part: &part.place.names, scope: &scope, policy };
        let (encoding, detection) =
            self.run.check_text(part.text, target, None, &mut report, self.totals, self.console)?;
        for kind in Kind::all().filter(|kind| self.totals.tally.count(*kind) > before.count(*kind)) {
            *self.parts_by_kind.entry(kind).or_default() += 1;
        }
        if part.place.names.is_empty() {
            self.whole_text = Some(read_as(encoding, detection.as_ref()));
        }
        Ok(())
    }

    fn check_values(&mut self, container: &OpenContainer, values: &ValueReader) -> Result<(), Failure> {
        self.totals.is_checked |= !container.is_compression();

        let mut limits = BTreeMap::<Kind, NoteLimit>::new();
        let outcome = values.judge(container, &self.run.scope, &Plan::default(), &mut |value| {
            let place = value.path_in(&container.place);
            for finding in &value.findings {
                if self.add(&place, finding, Some(&value))? && limits.entry(finding.kind).or_default().admits() {
                    let mut finding = finding.clone();
                    if let Some(obstacle) = value.obstacle {
                        finding.advice = format!("`fix` leaves it, since {obstacle}.");
                    }
                    let [before, after] = [&value.text[..finding.span.start], &value.text[finding.span.end..]];
                    self.report(&place).add_value(&finding, before, after)?;
                }
            }
            Ok(())
        })?;
        self.too_long_values += outcome.too_long;
        if outcome.too_long > 0 {
            let values = counted(outcome.too_long, "value");
            self.console.note(format_args!("{}: {values} of more than 4 MiB not checked", container.place));
        }
        for (kind, limit) in limits.iter().filter(|(_, limit)| limit.hidden() > 0) {
            let more =
                format!("{} more {kind} in {}; `--json` lists them all", grouped(limit.hidden()), container.place);
            self.report(&container.place).add_omission(&more)?;
        }
        Ok({ self.console }.flush()?)
    }

    /// Counts a finding, and writes it for programs. Returns whether people are to see it.
    fn add(&mut self, place: &PartPath, finding: &ValueFinding, value: Option<&JudgedValue>) -> io::Result<bool> {
        let &ValueFinding { kind, severity, is_sure, .. } = finding;
        if self.policy.ignored.has(kind) {
            return Ok(false);
        }
        let counted = self.policy.judge(&place.file, Some(1), kind, severity, is_sure);
        let CountedFinding { fails, is_shown, .. } = counted;
        self.run.count(counted, self.totals);
        if let Some(format) = self.run.format {
            format.write(
                &FindingRecord::of_value(self.item.origin(), &place.names, finding, value, fails),
                self.console,
            )?;
        }
        Ok(is_shown && self.run.format.is_none())
    }
}
