//! Sums up a [`Tally`] for a report or a status line.

use super::Tally;
use super::{Kind, Severity};
use crate::codec::text::notation::{counted, grouped};

impl Tally {
    /// Returns the highest severity, or `None` if there are no findings.
    pub(crate) fn worst(&self) -> Option<Severity> {
        (self.total() > 0).then_some(if self.errors > 0 { Severity::Error } else { Severity::Warning })
    }

    /// Sums up by severity: `no problems`, `1 error`, `2 errors, 1,024 warnings`.
    pub(crate) fn verdict(&self) -> String {
        let counts = [(self.errors, "error"), (self.warnings, "warning")].into_iter().filter(|(count, _)| *count > 0);
        let parts: Vec<_> = counts.map(|(count, noun)| counted(count, noun)).collect();
        if parts.is_empty() { "no problems".into() } else { parts.join(", ") }
    }

    /// Sums up by kind: `2 mojibake, 1 bom`.
    pub(crate) fn breakdown(&self) -> String {
        let present = Kind::all().filter(|kind| self.count(*kind) > 0);
        present.map(|kind| format!("{} {kind}", grouped(self.count(kind)))).collect::<Vec<_>>().join(", ")
    }
}
