//! What a repair did, and what it could not do.

use super::Plan;
use crate::encoding::Encoding;
use crate::findings::{Batch, Kind, Severity, Spot, Tally};

/// What a repair did, and what it could not do.
#[derive(Clone, Debug)]
pub struct Report {
    encoding: Encoding,
    pub(crate) mended: Tally,
    /// Mojibake with two close readings, or that may be sound.
    pub(crate) doubtful: u64,
    /// The malformed bytes that became U+FFFD.
    pub(crate) replaced_bytes: u64,
    /// The mended spans of mojibake in which the remains of lost characters became U+FFFD.
    pub(crate) spans_with_holes: u64,
    /// The places where an earlier program certainly destroyed text.
    pub(crate) lost: u64,
    /// Whether a declaration that was true had to follow the change of encoding.
    pub(crate) has_new_declaration: bool,
}

impl Report {
    pub(super) fn new(encoding: Encoding) -> Self {
        let mended = Tally::default();
        Self {
            encoding,
            mended,
            doubtful: 0,
            replaced_bytes: 0,
            spans_with_holes: 0,
            lost: 0,
            has_new_declaration: false,
        }
    }

    pub(super) fn add(&mut self, batch: &Batch<'_>, plan: &Plan) {
        self.encoding = batch.encoding;
        for finding in &batch.findings {
            let remedy = plan.remedy_for(finding);
            if finding.is_unreadable() {
                self.replaced_bytes += finding.span().end - finding.span().start;
            }
            match finding.kind() {
                Kind::Lost => self.lost += u64::from(finding.severity() == Severity::Error),
                Kind::Mojibake if remedy.is_none() => self.doubtful += 1,
                Kind::Mojibake if remedy == Some(finding.text()) => {}
                Kind::Mojibake => {
                    self.spans_with_holes +=
                        u64::from(remedy.is_some_and(|text| text.contains(char::REPLACEMENT_CHARACTER)));
                    self.mended.add(finding);
                }
                Kind::Declaration | Kind::Misaligned => self.mended.add(finding),
                _ if remedy.is_some() => self.mended.add(finding),
                _ => {}
            }
        }
        self.has_new_declaration |= batch.stale_declaration(plan.also.has(Kind::Escaped)).is_some();
    }

    /// Counts a fault that came to light only once another was mended.
    pub(super) fn add_bared(&mut self, spot: &Spot, text: &str) {
        if spot.is_unreadable() {
            self.replaced_bytes += text[spot.range.clone()].chars().count() as u64;
        } else if let Some(remedy) = spot.remedy() {
            self.mended.add_kind(spot.kind(), spot.kind().severity());
            self.spans_with_holes +=
                u64::from(spot.kind() == Kind::Mojibake && remedy.contains(char::REPLACEMENT_CHARACTER));
        }
    }

    /// The encoding in which the input was read.
    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// How many findings of this kind were mended.
    pub fn mended(&self, kind: Kind) -> u64 {
        self.mended.count(kind)
    }

    /// Whether bytes of the input became U+FFFD, so that the output cannot take its place without a loss.
    pub fn is_lossy(&self) -> bool {
        self.replaced_bytes + self.spans_with_holes > 0
    }

    /// Whether text is missing from the output, through this repair or an earlier program.
    pub fn has_holes(&self) -> bool {
        self.is_lossy() || self.lost > 0
    }
}
