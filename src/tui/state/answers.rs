//! The answers that the user has given in a review.

use crate::analysis::findings::Finding;
use crate::analysis::repair::{Decision, Decisions};

/// A finding, and its place among all of them, from 0.
#[derive(Clone, Debug)]
pub(crate) struct NumberedFinding {
    pub number: u64,
    pub finding: Finding,
}

#[derive(Default)]
pub(crate) struct ReviewAnswers {
    /// In the order in which they were given.
    pub given: Vec<(NumberedFinding, Decision)>,
    /// The same answers, indexed by finding.
    pub decisions: Decisions,
    /// Set if the user chose to convert the text to UTF-8. It is the number of answers that were given before that.
    pub conversion: Option<usize>,
}

impl ReviewAnswers {
    pub(crate) fn has_changes(&self) -> bool {
        self.converts() || self.given.iter().any(|(_, decision)| *decision != Decision::Leave)
    }

    pub(crate) fn converts(&self) -> bool {
        self.conversion.is_some()
    }

    pub(crate) fn toggle_conversion(&mut self) {
        self.conversion = self.conversion.xor(Some(self.given.len()));
    }

    /// Whether the last answer was to convert.
    pub(crate) fn ends_in_conversion(&self) -> bool {
        self.conversion == Some(self.given.len())
    }

    pub(crate) fn give(&mut self, at: NumberedFinding, decision: Decision) {
        self.decisions.add(&at.finding, &decision);
        self.given.push((at, decision));
    }

    /// Takes back the last answer, and returns its finding.
    pub(crate) fn take_back(&mut self) -> Option<NumberedFinding> {
        let (last, _) = self.given.pop()?;
        self.decisions = Decisions::default();
        self.given.iter().for_each(|(at, decision)| self.decisions.add(&at.finding, decision));
        Some(last)
    }
}
