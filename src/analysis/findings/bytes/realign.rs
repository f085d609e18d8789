//! Finds the byte that was added to UTF-16 or UTF-32, or dropped from it.
//!
//! Such a byte shifts every code unit after it, so that ASCII characters have their NUL on the wrong side. A unit like
//! that starts a search: each nearby position is tried as the place of the damage, and the one whose repair gives the
//! most plausible text is chosen.

use super::ByteWindow;
use super::wide::UnitLayout;
use crate::analysis::findings::rules::misaligned::ShiftCause;
use crate::analysis::language::Scorer;
use crate::codec::encoding::ByteOrder;

/// How many units before a suspicious one the shift may be, and how many units around it are scored.
const REACH: usize = 96;
const CONTEXT: usize = 16;
/// How many bits better the text must score with the shift undone.
const MARGIN: f64 = 14.0;
/// The cost in bits of each kind of shift. Tools add a few byte values far more often than the others.
const USUAL_BYTE_BITS: f64 = 4.0;
const ODD_BYTE_BITS: f64 = 10.0;
const LOST_CHAR_BITS: f64 = 6.0;

/// A repair in which the `len` bytes at `at` become `char`. The units after them are aligned again.
#[derive(Clone, Copy)]
pub(super) struct Realignment {
    pub at: usize,
    pub len: usize,
    pub char: char,
    pub how: ShiftCause,
}

/// Searches for a shift after `floor`, if the unit at `at` suggests one.
pub(super) fn shift_near(
    window: ByteWindow<'_>,
    layout: UnitLayout,
    floor: usize,
    at: usize,
    budget: &mut u32,
) -> Option<Realignment> {
    if let Some(shift) = added_return(window.bytes, layout, at) {
        return Some(shift);
    }
    if !is_suspect(window, layout, at) {
        return None;
    }
    *budget = budget.checked_sub(1)?;
    search(window.bytes, layout, floor, at)
}

/// Recognizes a byte 0D that was inserted before a byte 0A, whichever character that byte belongs to.
fn added_return(bytes: &[u8], layout: UnitLayout, at: usize) -> Option<Realignment> {
    let wider = bytes.get(at..=at + layout.width)?;
    let index = if layout.order == ByteOrder::Little { 0 } else { layout.width - 1 };
    // U+0A0D is unassigned. In big-endian order, a character that ends in 0D may be followed by Gurmukhi.
    let is_gurmukhi = layout.order == ByteOrder::Big
        && layout.width == 2
        && bytes.get(at + 4) == Some(&0x0A)
        && bytes.get(at + 3) != Some(&0);
    if wider[index..index + 2] != *b"\r\n" || is_gurmukhi {
        return None;
    }
    Some(Realignment { at, len: wider.len(), char: char_without(wider, index, layout)?, how: ShiftCause::AddedReturn })
}

/// Returns the character that a unit with one byte too many spells without its byte at `index`.
fn char_without(wider: &[u8], index: usize, layout: UnitLayout) -> Option<char> {
    char::from_u32(layout.order.read(&[&wider[..index], &wider[index + 1..]].concat()))
}

/// Returns whether the unit at `at` looks like the result of a shift.
fn is_suspect(window: ByteWindow<'_>, layout: UnitLayout, at: usize) -> bool {
    let Some(unit) = layout.unit(window.bytes, at) else { return window.at_eof };
    let looks_shifted = |unit: u32| unit != 0 && unit & 0xFF == 0 || unit > 0x10_FFFF;
    if !looks_shifted(unit) {
        return false;
    }
    let next = layout.unit(window.bytes, at + layout.width);
    if layout.width == 4 {
        // In UTF-32 a shift spoils every unit after it, while one bad unit spoils no other.
        return next.is_none_or(|next| next == 0 || looks_shifted(next));
    }
    // 一 and 가 end in 00 too, but seldom stand twice in a row or share the NUL with a space or a line end.
    let beside_nul = if layout.order == ByteOrder::Little { at.wrapping_sub(1) } else { at + layout.width };
    matches!(window.bytes.get(beside_nul), Some(b' ' | b'\n' | b'\r'))
        || next.is_some_and(|next| next != unit && looks_shifted(next))
}

/// Finds the best repair near the unit at `suspect`, if it makes the text much more plausible.
fn search(bytes: &[u8], layout: UnitLayout, floor: usize, suspect: usize) -> Option<Realignment> {
    let width = layout.width;
    let units_before = |from: usize, count: usize| from - count.min((from - floor) / width) * width;

    // The last aligned ASCII character may be the damaged one, but no earlier one is. A single letter may be aligned by
    // chance.
    let is_aligned = |at: &usize| {
        layout.is_ascii(bytes, *at)
            && (layout.unit(bytes, *at) <= Some(0x20) || layout.is_ascii(bytes, units_before(*at, 1)))
    };
    let last_aligned = (1..REACH).map(|count| units_before(suspect, count)).find(is_aligned);
    let first = last_aligned.map_or(units_before(suspect, REACH), |at| units_before(at, 1));
    let last = suspect + width;

    // Scoring stops at the next line, which may have a shift of its own.
    let limit = bytes.len().min(last + CONTEXT * width);
    let line_feed = memchr::memchr(b'\n', bytes.get(last + width..limit).unwrap_or_default());
    let end = line_feed.map_or(limit, |at| limit.min(last + 2 * width + at));
    let passage = ScoredPassage { bytes, layout, start: units_before(first, CONTEXT), end };

    // First find the rough position, with one candidate for each alignment. Then try every candidate near it.
    let simplest = |at| candidates(bytes, layout, at).into_iter().take(width / 2).map(|(shift, _)| (shift, 0.0));
    let (_, rough) = passage.best((first..=last).step_by(width).flat_map(simplest))?;
    let places = (units_before(rough.at, 1)..=rough.at + width).step_by(width);
    let (cost, shift) = passage.best(places.flat_map(|at| candidates(bytes, layout, at)))?;
    (cost + MARGIN < passage.bits_unrepaired()).then_some(shift)
}

/// The bytes from `start` to `end`, on which all the candidate repairs are compared.
struct ScoredPassage<'a> {
    bytes: &'a [u8],
    layout: UnitLayout,
    start: usize,
    end: usize,
}

impl ScoredPassage<'_> {
    /// Decodes the whole code units in `range`.
    fn text(&self, range: std::ops::Range<usize>) -> String {
        let end = range.end - range.len() % self.layout.width;
        self.layout.encoding.decode_lossy(self.bytes.get(range.start..end).unwrap_or_default())
    }

    fn bits_unrepaired(&self) -> f64 {
        crate::analysis::language::score(self.text(self.start..self.end).trim_start_matches('\u{FEFF}')).bits
    }

    fn bits_after(&self, shift: &Realignment) -> f64 {
        let mut scorer = Scorer::default();
        scorer.push_str(self.text(self.start..shift.at).trim_start_matches('\u{FEFF}'));
        if shift.how == ShiftCause::Destroyed {
            scorer.push_gap()
        } else {
            scorer.push(shift.char)
        }
        scorer.push_str(&self.text(shift.at + shift.len..self.end));
        scorer.finish().bits
    }

    /// Returns the cheapest of the `shifts` with its total cost. Each comes with the cost of assuming it.
    fn best(&self, shifts: impl Iterator<Item = (Realignment, f64)>) -> Option<(f64, Realignment)> {
        let inside = shifts.filter(|(shift, _)| shift.at + shift.len <= self.end);
        inside
            .map(|(shift, prior)| (self.bits_after(&shift) + prior, shift))
            .min_by(|one, other| one.0.total_cmp(&other.0))
    }
}

/// Lists what may have happened to the unit at `at`, with the cost of each in bits.
fn candidates(bytes: &[u8], layout: UnitLayout, at: usize) -> Vec<(Realignment, f64)> {
    // These bytes are what remains of the unit if one of its bytes was dropped.
    let Some(remnant) = bytes.get(at..at + layout.width - 1) else { return Vec::new() };
    let dropped = |char, how| Realignment { at, len: remnant.len(), char, how };
    let before = bytes[..at].rchunks_exact(layout.width).next();
    let after = bytes[at + remnant.len()..].chunks_exact(layout.width).next();
    let neighbours = || before.into_iter().chain(after);
    let high_parts = || neighbours().map(|unit| layout.order.read(unit) >> 8);
    let is_alphabet = high_parts().all(|high| high < 0x20);

    // The low byte was dropped, and the character is lost. The letters of an alphabet share their high byte, so that is
    // what should remain.
    let is_plausible_loss = !is_alphabet || high_parts().chain([0]).any(|high| high == layout.order.read(remnant));
    let loss_bits = if is_plausible_loss { LOST_CHAR_BITS } else { 4.0 * LOST_CHAR_BITS };
    let mut shifts = vec![(dropped(char::REPLACEMENT_CHARACTER, ShiftCause::Destroyed), loss_bits)];

    // A byte was added, at any place in the unit.
    if let Some(wider) = bytes.get(at..=at + layout.width) {
        for (index, &byte) in wider[..layout.width].iter().enumerate() {
            let Some(char) = char_without(wider, index, layout) else { continue };
            let shift = Realignment { at, len: wider.len(), char, how: ShiftCause::Added(byte) };
            shifts.push((shift, added_byte_bits(byte, is_alphabet)));
        }
    }

    // A higher byte was dropped. It was 00, or the same as in a letter on either side.
    let low = if layout.order == ByteOrder::Little { 0 } else { layout.width - 1 };
    let follows_line_feed = before.is_some_and(|unit| layout.order.read(unit) == 0x0A);
    for index in (0..layout.width).filter(|index| *index != low) {
        for byte in neighbours().map(|unit| unit[index]).filter(|byte| *byte < 0x20).chain([0]) {
            let unit = layout.order.read(&[&remnant[..index], &[byte], &remnant[index..]].concat());
            let Some(char) = char::from_u32(unit) else { continue };
            // Tools often split files at line ends, and joining two lines by mistake does more harm than separating them.
            let bits = if char == '\n' && !follows_line_feed { -LOST_CHAR_BITS } else { 0.0 };
            shifts.push((dropped(char, ShiftCause::Dropped), bits));
        }
    }
    shifts
}

/// Returns the cost of assuming that a tool added `byte`. `is_alphabet` says that the letters around it are not ideographs.
fn added_byte_bits(byte: u8, is_alphabet: bool) -> f64 {
    if b"\0\n\r\x1A \xFF".contains(&byte) {
        USUAL_BYTE_BITS
    } else if is_alphabet {
        ODD_BYTE_BITS
    } else {
        ODD_BYTE_BITS + LOST_CHAR_BITS
    }
}
