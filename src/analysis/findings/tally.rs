//! Counts the findings of each kind and severity, for the summary at the end of a report.

use super::{Finding, Kind, Severity};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Tally {
    by_kind: [u64; Kind::COUNT],
    pub errors: u64,
    pub warnings: u64,
}

impl Tally {
    pub(crate) fn add(&mut self, finding: &Finding) {
        self.add_one(finding.kind(), finding.severity());
    }

    pub(crate) fn add_one(&mut self, kind: Kind, severity: Severity) {
        self.by_kind[kind as usize] += 1;
        match severity {
            Severity::Error => self.errors += 1,
            Severity::Warning => self.warnings += 1,
        }
    }

    /// Takes back one finding that was added.
    pub(crate) fn remove_one(&mut self, kind: Kind, severity: Severity) {
        self.by_kind[kind as usize] -= 1;
        match severity {
            Severity::Error => self.errors -= 1,
            Severity::Warning => self.warnings -= 1,
        }
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.by_kind.iter_mut().zip(other.by_kind).for_each(|(count, more)| *count += more);
        self.errors += other.errors;
        self.warnings += other.warnings;
    }

    pub(crate) fn total(&self) -> u64 {
        self.errors + self.warnings
    }

    pub(crate) fn count(&self, kind: Kind) -> u64 {
        self.by_kind[kind as usize]
    }
}
