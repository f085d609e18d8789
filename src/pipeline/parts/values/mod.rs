//! Checks the short values of a container: names, tags, cells and paragraphs.
//!
//! One value is too short to tell much, so values are examined together:
//!
//! 1. `reader` samples them, and decides which encoding they are really in.
//! 2. `scan` looks for damage in the decoded values, many at a time.
//! 3. `repairs` works out the new text of each value, and checks that the container can store it.

#[cfg(feature = "program")]
mod batch;
mod finding;
mod reader;
mod repairs;
mod scan;

pub(crate) use finding::ValueFinding;
pub(crate) use reader::ValueReader;
pub(super) use reader::ValueSample;

use super::library::FoundIn;
use super::{OpenContainer, PartPath};
use crate::analysis::findings::{Kind, Scope};
use crate::analysis::repair::Plan;
use crate::codec::encoding::Encoding;
use crate::format::container::limits::MAX_VALUE_LEN;
use crate::format::container::{ContainerValue, Correction, NewValue, Protection, Result, ValueRole};

/// How many values, and how many bytes of them, are scanned together and are evidence for each other.
const MAX_BATCH_VALUES: usize = 1 << 13;
const MAX_BATCH_LEN: usize = 2 << 20;

/// A value with what is wrong with it.
#[derive(Clone, Debug)]
pub(crate) struct JudgedValue {
    pub id: u64,
    pub field: String,
    /// Where it is, in words. For a name, it is the name.
    pub place: String,
    pub role: ValueRole,
    /// Its text in the encoding that it is really in. The spans of the findings refer to this.
    pub text: String,
    /// What a reader who believes the declared encoding sees, if that is something else.
    pub misreading: Option<String>,
    /// In order. One about the encoding comes first.
    pub findings: Vec<ValueFinding>,
    /// Its new text and bytes, if the plan changes it.
    pub repair: Option<NewValue>,
    /// Why it stays as it is, although the plan would repair it.
    pub obstacle: Option<&'static str>,
    /// Whether its first finding is about the label that all the values share, and not about this value alone.
    pub shows_false_label: bool,
    old_len: usize,
    max_len: Option<usize>,
    locked: Option<&'static str>,
    /// The encoding that its new bytes must be in.
    target: Encoding,
    is_utf8: bool,
    is_malformed: bool,
}

impl JudgedValue {
    pub(crate) fn is_name(&self) -> bool {
        self.role != ValueRole::Text
    }

    /// Says which text one of its findings is about.
    pub(crate) fn found_in(&self, finding: &ValueFinding) -> FoundIn {
        match self.is_name() {
            true => FoundIn::Name,
            false if self.shows_false_label && finding.kind == Kind::Declaration => FoundIn::Label,
            false => FoundIn::Value,
        }
    }

    /// Returns its place in the `container`.
    pub(crate) fn path_in(&self, container: &PartPath) -> PartPath {
        container.join(&self.place)
    }

    /// Returns its text as readers show it now.
    pub(crate) fn shown_text(&self) -> &str {
        self.misreading.as_deref().unwrap_or(&self.text)
    }
}

/// The result of checking all the values of a container.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ValueOutcome {
    /// The new encoding of the shared label, if the plan corrects it.
    pub label: Option<Encoding>,
    /// How many values were too long to be checked.
    pub too_long: u64,
}

impl ValueReader {
    /// Gives `visit` each value that has findings, in order, with the repair that `plan` makes.
    pub(crate) fn judge(
        &self,
        container: &OpenContainer,
        scope: &Scope,
        plan: &Plan,
        visit: &mut dyn FnMut(JudgedValue) -> Result<()>,
    ) -> Result<ValueOutcome> {
        let label = self.false_label();
        let takes_label =
            label.is_some_and(|(_, is_sure)| plan.kinds.has(Kind::Declaration) && (is_sure || plan.takes_unsure));
        let mut outcome =
            ValueOutcome { label: label.filter(|_| takes_label).map(|(encoding, _)| encoding), too_long: 0 };
        if !self.has_suspects() {
            return Ok(outcome);
        }
        let mut repairs = repairs::RepairCheck::new(container, plan, label.is_some() && !takes_label);
        let mut flush = |batch: &mut Vec<JudgedValue>| -> Result<()> {
            scan::add_findings(batch, scope)?;
            for mut value in batch.drain(..) {
                value.findings.retain(|finding| scope.kinds.has(finding.kind));
                if !value.findings.is_empty() {
                    value.shows_false_label &= scope.kinds.has(Kind::Declaration);
                    if let Some(Protection::ReadOnly(reason)) = container.protection() {
                        value.findings.iter_mut().for_each(|finding| say_read_only(&mut finding.advice, reason));
                    }
                    repairs.decide(&mut value)?;
                    visit(value)?;
                }
            }
            Ok(())
        };
        let mut batch = Vec::new();
        let mut batch_len = 0;
        let mut has_shown_label = false;
        let listed = container.container.values(&mut |value| {
            let is_picked = scope.fields.is_empty() || scope.fields.iter().any(|name| is_field(value.field, name));
            if value.bytes.len() > MAX_VALUE_LEN {
                outcome.too_long += 1;
            } else if is_picked && reader::is_suspect(&value) {
                batch_len += value.bytes.len();
                batch.push(self.start_judging(&value, &mut has_shown_label));
            }
            if batch.len() >= MAX_BATCH_VALUES || batch_len >= MAX_BATCH_LEN {
                batch_len = 0;
                flush(&mut batch)?;
            }
            Ok(())
        });
        listed.and_then(|()| flush(&mut batch)).map_err(|error| error.at(&container.place))?;
        Ok(outcome)
    }

    /// Decodes a value, and notes what is wrong with its encoding.
    fn start_judging(&self, value: &ContainerValue<'_>, has_shown_label: &mut bool) -> JudgedValue {
        let reading = self.read(value);
        let declared = value.declared;
        let shares_label = declared.correction == Correction::Relabel;
        let label = self.false_label().filter(|_| shares_label);
        let misreading = Some(declared.encoding.decode_lossy(value.bytes)).filter(|shown| *shown != reading.text);
        let subject = match value.role {
            ValueRole::Text => "text",
            ValueRole::Name => "name",
            ValueRole::LinkTarget => "link's target",
        };
        let mut findings = Vec::new();
        let mut shows_false_label = false;
        match label {
            _ if reading.is_malformed => {
                findings.push(ValueFinding::malformed(subject, &reading.text, reading.encoding))
            }
            // One finding stands for all the values that the new label reads rightly.
            Some((encoding, is_sure)) if encoding.decode_lossy(value.bytes) == reading.text => {
                shows_false_label = misreading.is_some() && !std::mem::replace(has_shown_label, true);
                if shows_false_label {
                    findings.push(ValueFinding::misread(subject, value.bytes, declared, encoding, is_sure));
                }
            }
            _ if misreading.is_some() || label.is_some() => {
                let finding = ValueFinding::misread(subject, value.bytes, declared, reading.encoding, reading.is_sure);
                findings.push(finding.with_remedy(&reading.text));
            }
            _ if let Some(verdict) = self.verdict_on_unmarked_name(value) => {
                let is_sure = verdict.is_sure && reading.is_sure;
                let finding = ValueFinding::misread(subject, value.bytes, declared, verdict.encoding, is_sure);
                findings.push(finding.with_remedy(&reading.text));
            }
            _ => {}
        }
        JudgedValue {
            id: value.id,
            field: value.field.into(),
            place: if value.role == ValueRole::Text { value.place.to_string() } else { reading.text.clone() },
            role: value.role,
            misreading,
            findings,
            repair: None,
            obstacle: None,
            shows_false_label,
            old_len: value.bytes.len(),
            max_len: value.max_len,
            locked: value.locked,
            target: if shares_label {
                label.map_or(declared.encoding, |(encoding, _)| encoding)
            } else {
                Encoding::UTF_8
            },
            is_utf8: reading.text.as_bytes() == value.bytes,
            is_malformed: reading.is_malformed,
            text: reading.text,
        }
    }
}

/// Replaces the sentences of `advice` that say what `fix` does with one that says why it cannot.
fn say_read_only(advice: &mut String, reason: &str) {
    let Some(mention) = advice.find("`fix") else { return };
    advice.truncate(advice[..mention].rfind(". ").map_or(0, |end| end + 2));
    advice.push_str(&format!("`fix` cannot repair it, since {reason}."));
}

/// Tests whether `name`, as the user gave it, means `field`. A column may be named with or without its table.
fn is_field(field: &str, name: &str) -> bool {
    field.eq_ignore_ascii_case(name)
        || field.rsplit_once('.').is_some_and(|(_, column)| column.eq_ignore_ascii_case(name))
}
