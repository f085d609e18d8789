//! Records what the user decides in the inspector's review, and turns that into a [`Plan`].
//!
//! A decision is about one finding, about all similar findings, or about every sure repair.

use std::collections::BTreeMap;

use super::Plan;
use super::plan::{DecisionKey, key};
use crate::analysis::findings::{Batch, Kinds};
use crate::analysis::findings::{Finding, Kind, Similarity};
use crate::analysis::mojibake::{Chain, Reading};
use crate::codec::encoding::Encoding;
use std::borrow::Cow;

/// A way to repair a finding that also applies to similar findings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RepairMethod {
    /// Use its own remedy.
    Offer,
    /// Read its bytes in another encoding.
    ReadAs(Encoding),
    /// Undo another chain in its text.
    Undo(Chain),
}

impl RepairMethod {
    /// Chooses the method that assumes that the text was written in `original`. `host` is the input's encoding.
    pub(crate) fn assuming(original: Encoding, finding: &Finding, host: Encoding) -> Self {
        let through_latin1 = || Chain::of(&[(original, Encoding::ISO_8859_1)]);
        let chain = match finding.readings().first() {
            Some(best) => Some(best.chain.with_original(original)),
            None => (finding.kind() == Kind::Control && host.is_unicode()).then(through_latin1).flatten(),
        };
        chain.map_or(Self::ReadAs(original), Self::Undo)
    }

    /// Returns what would be written for `finding`, which has these `bytes`, or `None` if this method does not apply to
    /// it.
    pub(crate) fn text(self, finding: &Finding, bytes: &[u8]) -> Option<String> {
        match self {
            Self::Offer => finding.offer().map(String::from),
            Self::ReadAs(encoding) => encoding.decode(bytes).ok(),
            Self::Undo(chain) if finding.readings().is_empty() => chain.undo_exactly(finding.whole_text()?),
            Self::Undo(chain) => match finding.readings().iter().find(|known| known.chain.plain() == chain.plain()) {
                Some(known) => finding.written(known),
                None => finding.written(&Reading { text: chain.undo_exactly(finding.text())?, chain }),
            },
        }
    }
}

/// The user's answer about one finding.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Decision {
    /// Write this text here.
    Take(String),
    /// Leave it as it is.
    Leave,
    /// Write this text here, and repair all similar findings in the same way.
    TakeAlike(RepairMethod, String),
    /// Make every repair that `fix` makes by default and that loses nothing.
    TakeSure,
}

/// All the answers of one review.
#[derive(Clone, Debug, Default)]
pub(crate) struct Decisions {
    /// For single findings, the text to write, or `None` to leave them. These take precedence over the other decisions.
    one_by_one: BTreeMap<DecisionKey, Option<String>>,
    alike: Vec<(Similarity, RepairMethod)>,
    takes_sure: bool,
}

impl Decisions {
    /// Adds what was decided at `finding`.
    pub(crate) fn add(&mut self, finding: &Finding, decision: &Decision) {
        match decision {
            Decision::Take(text) => drop(self.one_by_one.insert(key(finding), Some(text.clone()))),
            Decision::Leave => drop(self.one_by_one.insert(key(finding), None)),
            Decision::TakeAlike(method, text) => {
                self.one_by_one.insert(key(finding), Some(text.clone()));
                self.alike.push((finding.similarity(), *method));
            }
            Decision::TakeSure => self.takes_sure = true,
        }
    }

    fn method_for(&self, finding: &Finding) -> Option<RepairMethod> {
        let similarity = (!self.alike.is_empty()).then(|| finding.similarity());
        let by_similarity =
            self.alike.iter().rfind(|(like, _)| Some(like) == similarity.as_ref()).map(|(_, method)| *method);
        by_similarity.or_else(|| (self.takes_sure && finding.is_safe()).then_some(RepairMethod::Offer))
    }

    /// Returns whether any answer applies to `finding`.
    pub(crate) fn cover(&self, finding: &Finding) -> bool {
        self.is_by_itself(finding) || self.method_for(finding).is_some()
    }

    /// Whether `finding` has a decision of its own.
    pub(crate) fn is_by_itself(&self, finding: &Finding) -> bool {
        self.one_by_one.contains_key(&key(finding))
    }

    /// Returns what is written for `finding`, which has these `bytes`, or `None` if it stays.
    pub(crate) fn text(&self, finding: &Finding, bytes: &[u8]) -> Option<String> {
        self.one_by_one.get(&key(finding)).cloned().unwrap_or_else(|| self.method_for(finding)?.text(finding, bytes))
    }

    /// Counts the findings that were accepted one by one.
    pub(crate) fn taken_one_by_one(&self) -> u64 {
        self.one_by_one.values().flatten().count() as u64
    }

    /// Returns the offset after which nothing is repaired. It is 0 if nothing is repaired at all.
    pub(crate) fn reach(&self) -> u64 {
        let ends = self.one_by_one.iter().filter(|(_, text)| text.is_some()).map(|((_, end, _), _)| *end);
        if self.takes_sure || !self.alike.is_empty() { u64::MAX } else { ends.max().unwrap_or_default() }
    }
}

impl Plan {
    /// Makes a plan with only the repairs that the user accepted.
    pub(crate) fn of_review(decisions: Decisions, converts: bool) -> Self {
        let kinds = Kinds::of(if converts { &[Kind::NotUtf8] } else { &[] });
        Self { review: Some(decisions.into()), ..Self::of_kinds(kinds) }
    }

    /// Returns the plan for the findings of `batch`. A review needs their bytes to work out its texts.
    pub(super) fn for_batch(&self, batch: &Batch<'_>) -> Cow<'_, Self> {
        let Some(review) = &self.review else { return Cow::Borrowed(self) };
        let taken = batch.findings.iter().filter_map(|it| Some((key(it), review.text(it, batch.bytes_of(it))?)));
        Cow::Owned(Self { taken: taken.collect(), ..Self::of_kinds(self.kinds) })
    }
}
