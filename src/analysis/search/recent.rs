//! Joins the last few chunks into one text, and maps its indexes back to offsets in the input.

use std::collections::VecDeque;
use std::ops::Range;

use crate::codec::encoding::{Encoding, Unit, UnitKind, Units};
use crate::codec::text::{Boundary, Chunk};

/// A pattern may look at the character before a match.
const CONTEXT: usize = 4;

struct RecentChunk {
    encoding: Encoding,
    /// Where its text starts, counted from the start of the scan.
    index: usize,
    start: Boundary,
    /// Its bytes, with the lookahead of its last units. `None` if the bytes are the text itself.
    bytes: Option<Vec<u8>>,
}

/// The decoded text that a search still needs.
#[derive(Default)]
pub(super) struct RecentText {
    text: String,
    /// How many bytes of text have been dropped from the front.
    forgotten: usize,
    pieces: VecDeque<RecentChunk>,
    /// The indexes of the U+FFFD that stand for malformed bytes, counted from the start of the scan.
    holes: VecDeque<usize>,
}

impl RecentText {
    pub(super) fn text(&self) -> &str {
        &self.text
    }

    /// Returns an offset at or before that of the text.
    pub(super) fn start(&self) -> u64 {
        self.pieces.front().map_or(0, |first| first.start.offset)
    }

    pub(super) fn push(&mut self, chunk: &Chunk<'_>) {
        if chunk.text.is_empty() {
            return;
        }
        let index = self.forgotten + self.text.len();
        let bytes = (!std::ptr::eq(chunk.text.as_bytes(), chunk.bytes)).then(|| chunk.ahead.to_vec());
        self.pieces.push_back(RecentChunk { encoding: chunk.encoding, index, start: chunk.start, bytes });
        self.holes.extend(chunk.holes.iter().map(|hole| index + hole.index));
        self.text += chunk.text;
    }

    /// Drops the text before `index`, except for a little context. Returns how many bytes were dropped.
    pub(super) fn forget_before(&mut self, index: usize) -> usize {
        let len = self.text.floor_char_boundary(index.saturating_sub(CONTEXT));
        self.text.drain(..len);
        self.forgotten += len;
        self.pieces.drain(..self.pieces.partition_point(|it| it.index <= self.forgotten).saturating_sub(1));
        self.holes.drain(..self.holes.partition_point(|hole| *hole < self.forgotten));
        len
    }

    /// Returns whether some U+FFFD at these indexes stands for malformed bytes.
    #[inline]
    pub(super) fn has_hole(&self, indexes: Range<usize>) -> bool {
        let next = self.holes.get(self.holes.partition_point(|hole| *hole < self.forgotten + indexes.start));
        next.is_some_and(|hole| *hole < self.forgotten + indexes.end)
    }

    pub(super) fn offset_mapper(&self) -> OffsetMapper<'_> {
        OffsetMapper { recent: self, piece_end: 0, verbatim: None, units: None, unit: None, indexes: 0..0 }
    }
}

/// Maps indexes of the text to offsets of the input. Indexes must be asked for in ascending order.
pub(super) struct OffsetMapper<'a> {
    recent: &'a RecentText,
    /// Indexes here are counted from the start of the scan.
    piece_end: usize,
    /// The current chunk, if it is valid UTF-8, so that its indexes are offsets. Otherwise `units` decodes it.
    verbatim: Option<&'a RecentChunk>,
    units: Option<Units<'a>>,
    /// The unit that was decoded last. `indexes` is the range of its text.
    unit: Option<Unit>,
    indexes: Range<usize>,
}

impl OffsetMapper<'_> {
    /// Returns the bytes that hold the text at `index`, and whether a match may start there.
    #[inline]
    fn at(&mut self, index: usize) -> (Range<u64>, bool) {
        let index = self.recent.forgotten + index;
        let pieces = &self.recent.pieces;
        if index >= self.piece_end {
            let next = pieces.partition_point(|piece| piece.index <= index);
            let piece @ RecentChunk { encoding, start, bytes, .. } = &pieces[next - 1];
            self.piece_end = pieces.get(next).map_or(usize::MAX, |next| next.index);
            self.units = bytes.as_ref().map(|bytes| encoding.units_from(start.offset, start.state, bytes, true));
            self.verbatim = bytes.is_none().then_some(piece);
            self.indexes = piece.index..piece.index;
        }
        if let Some(piece) = self.verbatim {
            let offset = piece.start.offset + (index - piece.index) as u64;
            return (offset..offset + 1, true);
        }
        while self.indexes.end <= index
            && let Some(unit) = self.units.as_mut().and_then(Iterator::next)
        {
            let len: usize = unit.lossy_chars().map(char::len_utf8).sum();
            self.unit = Some(unit);
            self.indexes = self.indexes.end..self.indexes.end + len;
        }
        let is_start = |unit: &Unit| self.indexes.start == index || matches!(unit.kind, UnitKind::Phrase(_));
        self.unit.map_or((0..0, false), |unit| (unit.span(), is_start(&unit)))
    }

    pub(super) fn start_of(&mut self, index: usize) -> Option<u64> {
        let (span, is_start) = self.at(index);
        is_start.then_some(span.start)
    }

    pub(super) fn end_of(&mut self, index: usize) -> u64 {
        self.at(index).0.end
    }
}
