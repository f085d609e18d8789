//! Undoes one legacy encoding that was read as another.

use crate::analysis::mojibake::LOST_CHAR;
use crate::analysis::mojibake::alteration::Alteration;
use crate::analysis::mojibake::draft::{DraftChar, is_separator};
use crate::analysis::mojibake::misreader::{Misreader, push_code};
use crate::codec::encoding::{Encoding, Reason, UnitKind};

/// If one byte of a character was lost, its other bytes are discarded too. This is the cost in bits of each of those.
const PER_WASTED_BYTE: u8 = 7;

/// Maps each word back to the bytes that `reader` decoded, and decodes them in `written`, the original encoding. A word that
/// is invalid in `written` stays as it is. `depth` is the number of layers that are already undone.
pub(in crate::analysis::mojibake) fn undo(
    chars: &[DraftChar],
    written: Encoding,
    reader: &Misreader,
    depth: usize,
) -> Vec<DraftChar> {
    let mut undone = Vec::with_capacity(chars.len());
    let mut word = SourceBytes::default();
    let mut start = 0;
    while start < chars.len() {
        word.clear();
        for (index, it) in chars.iter().enumerate().skip(start).take_while(|(_, it)| !is_separator(it.c)) {
            // The byte behind a U+FFFD is unknown, so one that the code page leaves unassigned stands in for it.
            let code = if it.c == LOST_CHAR { reader.gap.map(u16::from) } else { reader.code(it.c) };
            let Some(code) = code else { break };
            word.push(code, index);
        }
        let end = word.owners.last().map_or(start + 1, |last| last + 1);
        let decoded_until = if word.bytes.is_ascii() { None } else { word.decode(chars, written, depth, &mut undone) };
        undone.extend_from_slice(&chars[decoded_until.unwrap_or(start)..end]);
        start = end;
    }
    undone
}

/// Bytes, and for each the index of the draft's character that it came from.
#[derive(Default)]
pub(super) struct SourceBytes {
    pub bytes: Vec<u8>,
    pub owners: Vec<usize>,
}

impl SourceBytes {
    pub(super) fn clear(&mut self) {
        self.bytes.clear();
        self.owners.clear();
    }

    /// Appends one or two bytes.
    #[inline]
    pub(super) fn push(&mut self, code: u16, owner: usize) {
        push_code(code, &mut self.bytes);
        self.owners.resize(self.bytes.len(), owner);
    }

    /// Returns whether the byte at `at` is the first of a character of the draft, or the end.
    pub(super) fn starts_char(&self, at: usize) -> bool {
        at == 0 || at == self.owners.len() || self.owners[at - 1] != self.owners[at]
    }

    /// Decodes the bytes as `written`, and appends the result to `undone` unless they are invalid. Returns the index after
    /// the last of `chars` that it replaces. A last character that was cut short is not replaced.
    pub(super) fn decode(
        &self,
        chars: &[DraftChar],
        written: Encoding,
        depth: usize,
        undone: &mut Vec<DraftChar>,
    ) -> Option<usize> {
        let kept_len = undone.len();
        for unit in written.units(&self.bytes) {
            let span = unit.span().start as usize..unit.span().end as usize;
            let sources = &chars[self.owners[span.start]..=self.owners[span.end - 1]];
            let restored = |c: char| DraftChar::made_from(sources, c, depth);
            let is_whole = self.starts_char(span.start) && self.starts_char(span.end);
            match (unit.kind, unit.fault().map(|fault| fault.reason())) {
                // A lost UTF-16 code unit has two bytes, but must give only one U+FFFD.
                _ if sources[0].c == LOST_CHAR && span.len() == 1 && !self.starts_char(span.start) => {}
                _ if sources.iter().any(|source| source.c == LOST_CHAR) => {
                    let alterations = sources[0].alterations.with(Alteration::Replaced);
                    let assumed = PER_WASTED_BYTE * (span.len() - 1) as u8;
                    undone.push(DraftChar { alterations, assumed, ..restored(LOST_CHAR) });
                }
                (UnitKind::Char(c), _) if c.is_ascii() && c == sources[0].c && is_whole => undone.push(sources[0]),
                (UnitKind::Char(c), _) => undone.push(restored(c)),
                (UnitKind::TwoChars(c, mark), _) => undone.extend([c, mark].map(restored)),
                (_, None) => {}
                (_, Some(Reason::Truncated)) if span.end == self.bytes.len() && is_whole => {
                    return Some(self.owners[span.start]);
                }
                _ => {
                    undone.truncate(kept_len);
                    return None;
                }
            }
        }
        Some(self.owners.last()? + 1)
    }
}
