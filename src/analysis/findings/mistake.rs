//! Works out which mistake of an earlier program caused a finding, so that advice can be given for it.

use super::{Batch, Finding, Kind};
use crate::format::readers::Mistake;

impl Batch<'_> {
    /// Returns the mistake behind one of its findings. Only `mojibake` and `lost` have one.
    pub(crate) fn mistake_behind(&self, finding: &Finding) -> Option<Mistake> {
        /// How many earlier findings are searched for the mojibake that a loss belongs to.
        const REACH: usize = 8;
        if finding.kind() != Kind::Lost {
            return misreading_of(finding);
        }
        let span = finding.span();
        let earlier = &self.findings[..self.findings.partition_point(|other| other.span().start < span.end)];
        let overlapping = earlier.iter().rev().take(REACH).filter(|other| other.span().end > span.start);
        overlapping.into_iter().find_map(misreading_of).or_else(|| finding.mistake())
    }
}

impl Finding {
    /// Returns the mistake behind it, as far as it shows that by itself.
    pub(crate) fn mistake(&self) -> Option<Mistake> {
        if self.kind() != Kind::Lost {
            return misreading_of(self);
        }
        let is_replaced = self.text().contains(char::REPLACEMENT_CHARACTER) || self.text().contains("锟斤拷");
        // Glyph numbers from a PDF are no program's mistake with an encoding.
        let is_from_pdf = self.text().starts_with("(cid:");
        (!is_from_pdf).then_some(if is_replaced { Mistake::ReadAsUtf8 } else { Mistake::WrittenTooNarrow })
    }
}

fn misreading_of(finding: &Finding) -> Option<Mistake> {
    let first = *finding.readings().first()?.chain.layers().first()?;
    Some(Mistake::Misread { written: first.written, read: first.read })
}
