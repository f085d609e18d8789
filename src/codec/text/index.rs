//! Converts between byte offsets and lines, columns or character indexes, for the inspector's status line and its "go
//! to" prompt.
//!
//! This needs a count from the start of the text. The count leaves checkpoints, so later queries start nearby.

use std::io;
use std::ops::ControlFlow;

use super::checkpoints::Checkpoints;
use super::{Boundary, Chunk, Position, Text};
use crate::codec::encoding::{Unit, UnitKind};

/// The totals before a boundary. Each malformed unit counts as one U+FFFD.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Totals {
    at: Boundary,
    position: Position,
    code_points: u64,
    utf16_units: u64,
}

impl Totals {
    fn after(mut self, text: &str, at: Boundary) -> Self {
        let code_points = text.chars().count() as u64;
        // In blocks whose sum fits a byte, so that the compiler can use vectors.
        let astral = |block: &[u8]| u64::from(block.iter().map(|byte| u8::from(*byte >= 0xF0)).sum::<u8>());
        self.position.advance(text);
        self.code_points += code_points;
        self.utf16_units += code_points + text.as_bytes().chunks(128).map(astral).sum::<u64>();
        Self { at, ..self }
    }
}

/// A place in a text, given in some other way than by its byte offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    /// A line and a column, counted from 1. A column past the end of its line means that end.
    LineColumn(u64, u64),
    /// An index in code points, from 0, as in a Python string.
    CodePoint(u64),
    /// An index in UTF-16 code units, from 0, as in JavaScript and Java.
    Utf16Unit(u64),
}

impl Place {
    fn is_before(self, count: &Totals) -> bool {
        match self {
            Self::LineColumn(line, column) => (line, column) < (count.position.line, count.position.column),
            Self::CodePoint(index) => index < count.code_points,
            Self::Utf16Unit(index) => index < count.utf16_units,
        }
    }
}

/// The checkpoints of one [`Text`]. Clones share them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Index(Checkpoints<Totals>);

impl Index {
    /// Returns the line and column of `unit`. `go_on` receives the offset reached. If it returns false, the result is
    /// `None`.
    pub(crate) fn locate(
        &self,
        text: &Text,
        unit: &Unit,
        go_on: impl Fn(u64) -> bool,
    ) -> io::Result<Option<(u64, u64)>> {
        let start = self.0.at_or_before(unit.offset).map(|(_, count)| count);
        self.count_from(text, start, go_on, |chunk, before, _| {
            if chunk.end() <= unit.offset {
                return ControlFlow::Continue(());
            }
            let bytes = &chunk.bytes[..unit.offset.saturating_sub(chunk.start.offset) as usize];
            let mut passed = String::new();
            chunk.encoding.decode_marking(&mut { chunk.start.state }, bytes, true, &mut passed, |_, _| {});
            ControlFlow::Break(before.after(&passed, before.at).position.of(unit.chars().next()))
        })
    }

    /// Returns the offset of the character at `place`; `None` if the text ends first, or `go_on` stops the count.
    pub(crate) fn find(&self, text: &Text, place: Place, go_on: impl Fn(u64) -> bool) -> io::Result<Option<u64>> {
        let start = self.0.last_where(|count| !place.is_before(count));
        self.count_from(text, start, go_on, |chunk, mut count, after| {
            let is_last = chunk.end() == text.len();
            if !place.is_before(after) && !is_last {
                return ControlFlow::Continue(());
            }
            let mut units = chunk.units().filter(|unit| unit.kind != UnitKind::Shift).peekable();
            while let Some(unit) = units.next() {
                let ends_its_line = matches!(place, Place::LineColumn(line, _) if line == count.position.line);
                count = count.after(&String::from_iter(unit.lossy_chars()), count.at);
                if place.is_before(&count) || is_last && ends_its_line && units.peek().is_none() {
                    return ControlFlow::Break(unit.offset);
                }
            }
            ControlFlow::Continue(())
        })
    }

    /// Calls `visit` for each chunk, with the totals before and after it.
    fn count_from<T>(
        &self,
        text: &Text,
        start: Option<Totals>,
        go_on: impl Fn(u64) -> bool,
        visit: impl Fn(&Chunk, Totals, &Totals) -> ControlFlow<T>,
    ) -> io::Result<Option<T>> {
        let mut count = start.unwrap_or(Totals { at: Boundary::initial(text.origin()), ..Totals::default() });
        let mut chunks = text.chunks(count.at);
        while go_on(count.at.offset)
            && let Some(chunk) = chunks.next_chunk()?
        {
            let after = count.after(chunk.text, count.at);
            if let ControlFlow::Break(found) = visit(&chunk, count, &after) {
                return Ok(Some(found));
            }
            count = Totals { at: chunks.position(), ..after };
            // Leave no checkpoint near the end. If the input grows, its last bytes may turn out to start a character.
            if count.at.offset + 8 < text.len() {
                self.0.remember(count.at.offset, count);
            }
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::codec::encoding::Encoding;
    use crate::codec::source::Source;

    #[test]
    fn counts_both_ways_across_chunks() {
        let bytes = Encoding::UTF_16LE.encode(&format!("\u{FEFF}{}end", "ą💩c\r\n".repeat(20_000))).unwrap();
        let text = Text::new(Source::from_bytes(bytes), Encoding::UTF_16LE, 0);
        let index = Index::default();
        let find = |place| index.find(&text, place, |_| true).unwrap();
        let locate = |offset| index.locate(&text, &text.unit_at(offset).unwrap().unwrap(), |_| true).unwrap().unwrap();
        let line_15000 = 2 + 14_999 * 12;
        assert_eq!(find(Place::LineColumn(15_000, 3)), Some(line_15000 + 6));
        assert_eq!(
            [6, 8, 10, 12].map(|byte| locate(line_15000 + byte)),
            [(15_000, 3), (15_000, 4), (15_000, 5), (15_001, 1)]
        );
        assert_eq!(find(Place::LineColumn(1, 1)), Some(2));
        assert_eq!(find(Place::LineColumn(2, 1)), Some(14));
        assert_eq!(find(Place::LineColumn(2, 99)), Some(22));
        assert_eq!(find(Place::LineColumn(20_001, 99)), Some(text.len() - 2));
        assert_eq!(find(Place::LineColumn(20_002, 1)), None);
        assert_eq!(
            [find(Place::CodePoint(3)), find(Place::Utf16Unit(3)), find(Place::Utf16Unit(4))],
            [Some(8), Some(4), Some(8)]
        );
    }
}
