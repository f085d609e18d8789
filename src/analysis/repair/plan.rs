//! Decides which repairs are made. `check`, `fix`, `--diff` and the inspector all ask the same plan.

use std::collections::BTreeMap;
#[cfg(feature = "program")]
use std::sync::Arc;

#[cfg(feature = "program")]
use super::Decisions;
use crate::analysis::findings::{Finding, Kind, Kinds, Problem, RepairPolicy, Scope};

/// The choice of repairs for one input.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    /// The kinds that are repaired. If `not-utf8` is among them, the text is converted.
    pub kinds: Kinds,
    /// Whether the repairs that are only offered are made too.
    pub takes_unsure: bool,
    /// Whether repairs that write U+FFFD over bytes are made. Otherwise those spans stay as they are.
    pub takes_lossy: bool,
    /// The answers that the user gave in the inspector. If it is set, only the accepted repairs are made.
    #[cfg(feature = "program")]
    pub(super) review: Option<Arc<Decisions>>,
    /// What the review writes in one batch.
    pub(super) taken: BTreeMap<DecisionKey, String>,
}

impl Default for Plan {
    fn default() -> Self {
        Self::of_kinds(Kinds::with_policy(RepairPolicy::ByDefault))
    }
}

impl Plan {
    pub(crate) fn of_kinds(kinds: Kinds) -> Self {
        Self {
            kinds,
            takes_unsure: false,
            takes_lossy: true,
            #[cfg(feature = "program")]
            review: None,
            taken: BTreeMap::new(),
        }
    }

    /// Returns what a scan has to look for. That includes damage that is not repaired, which would otherwise be
    /// mistaken for another kind.
    pub(crate) fn scope(&self) -> Scope {
        // A user who leaves out `byte-order` wants the text read in the order that they named.
        let faults = Kinds::with_policy(RepairPolicy::ByDefault)
            .without(Kinds::of(&[Kind::ByteOrder]))
            .union(Kinds::of(&[Kind::Lost]));
        let kinds = if self.is_review() { Kinds::ALL } else { faults.union(self.kinds) };
        Scope::of(kinds.without(Kinds::of(&[Kind::NotUtf8])))
    }

    /// Returns the offset after which the plan changes nothing.
    pub(super) fn reach(&self) -> u64 {
        #[cfg(feature = "program")]
        if let Some(review) = self.review.as_ref().filter(|_| !self.converts()) {
            return review.reach();
        }
        u64::MAX
    }

    /// Returns what is written for `finding`, or `None` if it is left as it is.
    pub(crate) fn decide<'a>(&'a self, finding: &'a Finding) -> Option<&'a str> {
        let by_rule = || self.by_rule(&finding.problem).filter(|_| self.takes_lossy || !finding.is_lossy());
        self.taken.get(&key(finding)).map(String::as_str).or_else(by_rule)
    }

    /// Returns what is written for `problem` if only its kind and its certainty count, and not a review's answers.
    pub(super) fn by_rule<'a>(&self, problem: &'a Problem) -> Option<&'a str> {
        problem.offer().filter(|_| self.kinds.has(problem.kind()) && (problem.is_sure() || self.takes_unsure))
    }

    pub(super) fn is_review(&self) -> bool {
        #[cfg(feature = "program")]
        if self.review.is_some() {
            return true;
        }
        false
    }

    /// Whether the output is UTF-8, whatever the input is.
    pub(crate) fn converts(&self) -> bool {
        self.kinds.has(Kind::NotUtf8)
    }
}

/// Identifies a finding within its input.
pub(super) type DecisionKey = (u64, u64, Kind);

pub(super) fn key(finding: &Finding) -> DecisionKey {
    (finding.span().start, finding.span().end, finding.kind())
}
