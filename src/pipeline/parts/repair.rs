//! Plans the repair of a container, at any depth.
//!
//! Each value and each part goes through the ordinary repair, and its new bytes are collected as [`Changes`]. A nested
//! container is rebuilt in a temporary file, and becomes the new bytes of its part. The outer file is not touched here;
//! `rewrite` does that.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use super::text::FalsePartLabel;
use super::{
    JudgedValue, ListedPart, OpenContainer, PartContent, PartCounts, PartOptions, PartPath, PartText, ValueFinding,
    ValueReader,
};
use crate::analysis::findings::{Kind, Kinds, Severity, Tally};
use crate::analysis::repair::Plan;
use crate::codec::encoding::Encoding;
use crate::codec::source::Source;
use crate::format::container::{
    ChangeLog, Changes, ContainerError, Log, LogReader, NewPart, Protection, Rebuilt, Result, Unchecked, copy_range,
};
use crate::pipeline::{self, Mode, Overrides, Refusal, RepairOutcome, RepairRequest, TextInput};

/// Receives what a repair finds while it is being planned, to print a diff or messages. Each method does nothing by
/// default.
pub(crate) trait RepairObserver {
    /// Returns whether the observer must not be given a repair that a database would decline, as for a diff.
    ///
    /// Only the database knows what its constraints allow, so the repairs are then tried on a temporary copy first.
    fn needs_final_repairs(&self) -> bool {
        false
    }

    /// Receives a value that has findings, whether it changes or not.
    fn value(&mut self, _container: &PartPath, _value: &JudgedValue) -> Result<()> {
        Ok(())
    }

    /// Receives a part whose label is corrected.
    fn relabelled(&mut self, _place: &PartPath, _old: Encoding, _new: Encoding) -> Result<()> {
        Ok(())
    }

    /// Receives a part whose text changes. Repairing the text with the request again shows how.
    fn changed(&mut self, _text: TextInput, _request: &RepairRequest) -> Result<()> {
        Ok(())
    }

    /// Receives a part that stays as it is, although it has repairs.
    fn refused(&mut self, _place: &PartPath, _refusal: &Refusal) {}

    /// Receives a part or a container that has repairs and cannot change, with the reason as a clause.
    fn locked(&mut self, _place: &PartPath, _reason: &str) {}

    /// Receives a part or a container that could not be checked.
    fn unchecked(&mut self, _place: &PartPath, _reason: &Unchecked) {}
}

/// The observer for callers that only need the result.
impl RepairObserver for () {}

/// What a repair of a container does, and what it leaves.
#[derive(Clone, Debug, Default)]
pub(crate) struct RepairSummary {
    pub repaired: Tally,
    /// How many parts, names and other values change, and how many parts become UTF-8.
    pub changed_parts: u64,
    pub changed_names: u64,
    pub changed_values: u64,
    pub converted: u64,
    /// The repairs that are only offered, the errors that have none, and the places where text was destroyed.
    pub unsure: u64,
    pub beyond_repair: u64,
    pub lost: u64,
    /// The repairs that would lose bytes, and those that a part's encoding cannot hold.
    pub lossy_left: u64,
    pub unwritable: u64,
    /// The kinds that have a remedy somewhere, and that the plan leaves out.
    pub left_out: Kinds,
    /// How many values stay for each reason.
    pub obstacles: BTreeMap<&'static str, u64>,
    /// How many parts and containers were refused or locked.
    pub skipped: u64,
    /// Whether text is missing from the result.
    pub has_holes: bool,
    pub counts: PartCounts,
    /// A log of the repairs in the values of the container that was planned last: the value, the kind, and whether
    /// it is an error. The format may still decline some of them.
    value_repairs: Option<Source>,
}

impl RepairSummary {
    fn add_unrepaired(&mut self, finding: &ValueFinding, plan: &Plan) {
        let is_error = finding.severity == Severity::Error;
        match (finding.kind, &finding.remedy) {
            (Kind::Lost, _) => self.lost += u64::from(is_error),
            (kind, Some(_)) if !plan.kinds.has(kind) => self.left_out = self.left_out.union(Kinds::of(&[kind])),
            (_, Some(_)) => self.unsure += 1,
            (kind, None) => self.beyond_repair += u64::from(is_error && plan.kinds.has(kind)),
        }
        self.has_holes |= self.lost > 0;
    }

    fn add_value(&mut self, value: &JudgedValue, plan: &Plan, repairs: &mut Log) -> io::Result<()> {
        for (index, finding) in value.findings.iter().enumerate() {
            if !finding.is_taken_by(plan) {
                self.add_unrepaired(finding, plan);
            } else if value.repair.is_some() || value.shows_false_label && index == 0 {
                self.repaired.add_one(finding.kind, finding.severity);
                for number in [value.id, finding.kind as u64, u64::from(finding.severity == Severity::Error)] {
                    repairs.push_number(number)?;
                }
            }
        }
        if let Some(obstacle) = value.obstacle {
            *self.obstacles.entry(obstacle).or_default() += 1;
        }
        let changed = if value.is_name() { &mut self.changed_names } else { &mut self.changed_values };
        *changed += u64::from(value.repair.is_some());
        Ok(())
    }

    /// Moves the values that the format left as they were, when it wrote the changes, from the repairs to the obstacles.
    pub(crate) fn add_declined(&mut self, rebuilt: &Rebuilt) -> io::Result<()> {
        for (_, reason) in &rebuilt.declined {
            *self.obstacles.entry(reason).or_default() += 1;
            self.changed_values = self.changed_values.saturating_sub(1);
        }
        let declined = HashSet::<u64>::from_iter(rebuilt.declined.iter().map(|(id, _)| *id));
        let Some(repairs) = self.value_repairs.take().filter(|_| !declined.is_empty()) else { return Ok(()) };
        let mut repairs = LogReader::new(&repairs);
        while !repairs.is_at_end()? {
            let [id, kind, is_error] = [repairs.number()?, repairs.number()?, repairs.number()?];
            if declined.contains(&id)
                && let Some(kind) = Kinds::ALL.iter().find(|it| *it as u64 == kind)
            {
                self.repaired.remove_one(kind, if is_error == 1 { Severity::Error } else { Severity::Warning });
            }
        }
        Ok(())
    }

    fn add_text(&mut self, RepairOutcome { report, .. }: &RepairOutcome) {
        self.repaired.merge(&report.repaired);
        self.converted += u64::from(report.is_converted && report.has_changes);
        self.unsure += report.unsure;
        self.beyond_repair += report.beyond_repair;
        self.lost += report.lost;
        self.lossy_left += report.lossy_left;
        self.unwritable += report.unwritable;
        self.left_out = self.left_out.union(report.left_out);
        self.has_holes |= report.has_holes();
    }

    /// Forgets the changes that were planned since it was as `earlier`.
    fn roll_back(&mut self, earlier: &Self) {
        self.repaired = earlier.repaired.clone();
        self.changed_parts = earlier.changed_parts;
        self.changed_names = earlier.changed_names;
        self.changed_values = earlier.changed_values;
        self.converted = earlier.converted;
    }
}

/// Plans the repair of everything in `container`, or with `names_only` of the names in it.
///
/// The parts follow the rules for files that are replaced, wherever the container is written.
pub(crate) fn plan_repair(
    container: &OpenContainer,
    request: &RepairRequest,
    options: &PartOptions,
    names_only: bool,
    observer: &mut dyn RepairObserver,
) -> Result<(Changes, RepairSummary)> {
    let overrides = if let Mode::Replace(overrides) = request.mode { overrides } else { Overrides::default() };
    let request = RepairRequest { mode: Mode::Replace(overrides), ..request.clone() };
    let mut planner =
        RepairPlanner { request: &request, options, names_only, observer, summary: RepairSummary::default() };
    let is_signed =
        !overrides.force && container.file.path.as_deref().is_some_and(pipeline::rules::has_detached_signature);
    let locked =
        is_signed.then_some("a signature file beside it would no longer match. --force repairs it all the same");
    let changes = planner.plan(container, locked).map_err(|error| error.at(&container.place))?;
    Ok((changes, planner.summary))
}

struct RepairPlanner<'a> {
    request: &'a RepairRequest,
    options: &'a PartOptions,
    names_only: bool,
    observer: &'a mut dyn RepairObserver,
    summary: RepairSummary,
}

impl RepairPlanner<'_> {
    /// `locked` says why the container may not change, if the one around it gives a reason.
    fn plan(&mut self, container: &OpenContainer, locked: Option<&'static str>) -> Result<Changes> {
        let locked = match container.protection() {
            Some(Protection::Signed) => {
                self.skip_unchecked(&container.place, &Unchecked::Signed);
                return Ok(ChangeLog::default().finish()?);
            }
            Some(Protection::ReadOnly(reason)) => Some(reason),
            None => locked,
        };
        let earlier = self.summary.clone();
        let needs_trial =
            self.observer.needs_final_repairs() && container.is_database() && locked.is_none() && !self.names_only;
        let declined = match needs_trial.then(|| self.declined_values(container)).transpose() {
            Ok(declined) => declined.unwrap_or_default(),
            Err(ContainerError::Refused(reason)) => {
                self.lock(&container.place, &reason, &earlier);
                return Ok(ChangeLog::default().finish()?);
            }
            Err(error) => return Err(error),
        };
        let mut log = ChangeLog::default();
        let mut value_repairs = Log::default();
        let RepairRequest { plan, scope, .. } = self.request;
        let values = ValueReader::new(container, self.options)?;
        self.summary.counts.values += values.text_count;
        let outcome = values.judge(container, scope, plan, &mut |mut value| {
            if self.names_only && !value.is_name() {
                return Ok(());
            }
            if let Some(reason) = declined.get(&value.id) {
                value.repair = None;
                value.obstacle = Some(reason);
            }
            self.summary.add_value(&value, plan, &mut value_repairs)?;
            value.repair.iter().try_for_each(|repair| log.push_value(value.id, repair))?;
            self.observer.value(&container.place, &value)
        })?;
        self.summary.counts.unchecked += outcome.too_long;

        let mut sidecars = BTreeMap::new();
        if !self.names_only {
            log.label = outcome.label;
            container.list_parts(&values, &mut |listed| {
                let new = self.plan_part(container, &listed, &mut sidecars)?;
                Ok(new.iter().try_for_each(|new| log.push_part(listed.part.id, new))?)
            })?;
        }
        self.summary.value_repairs = Some(value_repairs.finish()?);
        let changes = with_sidecars(log.finish()?, sidecars)?;
        match locked {
            Some(reason) if !changes.is_empty() => {
                self.lock(&container.place, reason, &earlier);
                Ok(ChangeLog::default().finish()?)
            }
            _ => Ok(changes),
        }
    }

    /// Plans the repairs of a database's values and tries them. Returns why each one that fails is declined, by its number.
    fn declined_values(&self, container: &OpenContainer) -> Result<BTreeMap<u64, &'static str>> {
        let RepairRequest { plan, scope, .. } = self.request;
        let mut log = ChangeLog::default();
        ValueReader::new(container, self.options)?.judge(container, scope, plan, &mut |value| {
            Ok(value.repair.iter().try_for_each(|repair| log.push_value(value.id, repair))?)
        })?;
        let changes = log.finish()?;
        if changes.is_empty() {
            return Ok(BTreeMap::new());
        }
        Ok(BTreeMap::from_iter(container.declined_in_trial(&changes)?))
    }

    fn skip_unchecked(&mut self, place: &PartPath, reason: &Unchecked) {
        self.summary.counts.unchecked += 1;
        self.observer.unchecked(place, reason);
    }

    /// Drops the changes that were planned since the summary was as `earlier`, and says why.
    fn lock(&mut self, place: &PartPath, reason: &str, earlier: &RepairSummary) {
        self.summary.roll_back(earlier);
        self.summary.skipped += 1;
        self.observer.locked(place, reason);
    }

    /// Adds to `sidecars` the new bytes of another member that has to change with this one.
    fn plan_part(
        &mut self,
        container: &OpenContainer,
        listed: &ListedPart,
        sidecars: &mut BTreeMap<u64, Vec<u8>>,
    ) -> Result<Option<NewPart>> {
        match container.open_part(listed, self.options, false) {
            Ok(PartContent::Text(text)) => return self.plan_text(*text, listed.part.locked),
            Ok(PartContent::Container(nested)) => return self.plan_nested(&nested, listed.part.locked, sidecars),
            Ok(PartContent::Binary) => self.summary.counts.binaries += 1,
            Ok(PartContent::Structure) => {}
            Ok(PartContent::Unchecked(reason)) | Err(ContainerError::Unchecked(reason)) => {
                self.skip_unchecked(&listed.place, &reason)
            }
            Err(error) => return Err(error),
        }
        Ok(None)
    }

    fn plan_nested(
        &mut self,
        nested: &OpenContainer,
        locked: Option<&'static str>,
        sidecars: &mut BTreeMap<u64, Vec<u8>>,
    ) -> Result<Option<NewPart>> {
        let earlier = self.summary.clone();
        let mut changes = self.plan(nested, locked)?;
        if changes.is_empty() {
            return Ok(None);
        }
        let sidecar_part = nested.file.sidecar.as_ref().and_then(|sidecar| sidecar.part);
        changes.allows_sidecar = sidecar_part.is_some();
        match nested.rebuilt(&changes) {
            Ok((source, rebuilt)) => {
                self.summary.add_declined(&rebuilt)?;
                sidecars.extend(sidecar_part.zip(rebuilt.sidecar));
                Ok(Some(NewPart { content: Some(source), label: None }))
            }
            Err(ContainerError::Refused(reason)) => {
                self.lock(&nested.place, &reason, &earlier);
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    fn plan_text(&mut self, mut part: PartText, locked: Option<&'static str>) -> Result<Option<NewPart>> {
        self.summary.counts.texts += 1;
        let earlier = self.summary.clone();
        let mut request = RepairRequest { scope: part.narrowed(&self.request.scope), ..self.request.clone() };
        let mut label = None;
        if let Some(FalsePartLabel { finding, actual, .. }) = &part.false_label {
            if !finding.is_taken_by(&request.plan) {
                self.summary.add_unrepaired(finding, &request.plan);
                return Ok(None);
            }
            self.summary.repaired.add_one(finding.kind, finding.severity);
            label = Some(*actual);
        }
        let source = part.text.source()?;
        let copy = || part.text.try_clone().expect("it was made seekable");
        let (mut content, mut outcome) = repair_text(copy(), &source, &request)?;
        // A part with a label of its own can follow its text into UTF-8.
        if part.declared.is_some() && outcome.report.unwritable > 0 {
            request.plan.kinds = request.plan.kinds.union(Kinds::of(&[Kind::NotUtf8]));
            (content, outcome) = repair_text(copy(), &source, &request)?;
        }
        if let Some(refusal) = &outcome.refusal {
            self.summary.skipped += u64::from(!refusal.is_offer());
            self.observer.refused(&part.place, refusal);
            content = None;
        } else {
            self.summary.add_text(&outcome);
            if part.declared.is_some() && outcome.report.is_converted && content.is_some() {
                label = Some(Encoding::UTF_8);
            }
        }
        if content.is_none() && label.is_none() {
            return Ok(None);
        }
        if let Some(reason) = locked {
            self.lock(&part.place, reason, &earlier);
            return Ok(None);
        }
        self.summary.changed_parts += 1;
        if let Some(label) = label {
            let declared = part.false_label.as_ref().map_or(part.text.encoding, |false_label| false_label.declared);
            self.observer.relabelled(&part.place, declared, label)?;
        }
        if content.is_some() {
            self.observer.changed(copy(), &request)?;
        }
        Ok(Some(NewPart { content, label }))
    }
}

/// Repairs a text whose bytes are `source`. The new bytes are only kept from the first change on, and `None` means no change.
fn repair_text(
    text: TextInput,
    source: &Source,
    request: &RepairRequest,
) -> io::Result<(Option<Source>, RepairOutcome)> {
    let mut new: Option<Log> = None;
    let mut unchanged_len = 0;
    let outcome = pipeline::repair(
        text,
        request,
        &mut |piece| {
            if new.is_none() && piece.old == piece.new {
                unchanged_len += piece.old.len() as u64;
                return Ok(());
            }
            let log = new.get_or_insert_default();
            copy_range(source, 0..std::mem::take(&mut unchanged_len), log)?;
            log.write_all(piece.new)
        },
        &mut |_| true,
    )?;
    Ok((new.map(Log::finish).transpose()?, outcome))
}

/// Merges the new bytes of some sidecar files into `changes`, which must stay in order.
fn with_sidecars(changes: Changes, mut sidecars: BTreeMap<u64, Vec<u8>>) -> io::Result<Changes> {
    if sidecars.is_empty() {
        return Ok(changes);
    }
    let mut log = ChangeLog::default();
    log.label = changes.label;
    for change in changes.values() {
        let (id, value) = change?;
        log.push_value(id, &value)?;
    }
    let mut parts = changes.parts();
    while let Some(id) = parts.next_id()?.into_iter().chain(sidecars.keys().next().copied()).min() {
        let planned = parts.get(id)?.unwrap_or_default();
        let sidecar =
            sidecars.remove(&id).map(|bytes| NewPart { content: Some(Source::from_bytes(bytes)), label: None });
        log.push_part(id, &sidecar.unwrap_or(planned))?;
    }
    log.finish()
}
