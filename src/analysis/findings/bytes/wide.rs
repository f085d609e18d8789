//! Reads UTF-16 and UTF-32, and finds where a part in UTF-16 ends and 8-bit ("narrow") text resumes.
//!
//! Any two printable bytes are also a valid UTF-16 character, usually a Chinese one. So the end of a part is found by
//! scoring the bytes both ways with the language model. [`wide_start`](super::wide_start) finds the start of a part.

use super::{ByteWindow, DecodedWindow, realign};
use crate::analysis::findings::legacy::bits;
use crate::analysis::findings::rules::misaligned::Misaligned;
use crate::analysis::findings::{Kind, Kinds};
use crate::codec::encoding::{ByteOrder, Encoding};

/// How many bytes of a line are scored.
pub(super) const MAX_SCORED_LEN: usize = 1 << 10;
/// How many bits better another encoding must score than the current one.
pub(super) const MARGIN: f64 = 16.0;
/// A part may end without a line end where this many bytes in a row are printable ASCII.
pub(super) const NARROW_RUN: usize = 32;

/// How many more expensive searches may be made in the current piece.
pub(super) struct SearchBudget {
    /// Searches for the start of UTF-16.
    pub parts: u32,
    /// Searches for an added or dropped byte.
    shifts: u32,
}

impl Default for SearchBudget {
    fn default() -> Self {
        Self { parts: 16, shifts: 256 }
    }
}

/// The width and byte order of the code units of UTF-16 or UTF-32.
#[derive(Clone, Copy)]
pub(super) struct UnitLayout {
    pub encoding: Encoding,
    pub order: ByteOrder,
    pub width: usize,
}

impl UnitLayout {
    pub(super) fn of(encoding: Encoding) -> Self {
        Self { encoding, order: encoding.byte_order().unwrap_or(ByteOrder::Little), width: encoding.code_unit_len() }
    }

    /// Returns the code unit at `at`, unless the bytes end first.
    #[inline]
    pub(super) fn unit(self, bytes: &[u8], at: usize) -> Option<u32> {
        match (bytes.get(at..at + self.width)?, self.order) {
            (&[low, high], ByteOrder::Little) | (&[high, low], ByteOrder::Big) => {
                Some(u16::from_le_bytes([low, high]).into())
            }
            (unit, order) => Some(order.read(unit)),
        }
    }

    /// Returns whether the code unit at `at` is printable ASCII or white space.
    pub(super) fn is_ascii(self, bytes: &[u8], at: usize) -> bool {
        matches!(self.unit(bytes, at), Some(0x09 | 0x0A | 0x0D | 0x20..=0x7E))
    }

    /// Finds the end of the line that starts at `at`, after its LF, if that is before `limit`.
    pub(super) fn line_end(self, bytes: &[u8], at: usize, limit: usize) -> Option<usize> {
        (at..limit).step_by(self.width).find(|at| self.unit(bytes, *at) == Some(0x0A)).map(|at| at + self.width)
    }
}

/// Whether the input starts in the other byte order than `encoding`, which no added or dropped byte explains.
pub(super) fn has_other_byte_order(window: ByteWindow<'_>, encoding: Encoding) -> bool {
    const SAMPLE_LEN: usize = 4;
    let (layout, Some(other)) = (UnitLayout::of(encoding), encoding.flipped().map(UnitLayout::of)) else {
        return false;
    };
    let start = if layout.unit(window.bytes, 0) == Some(0xFEFF) { layout.width } else { 0 };
    let is_shifted = window.at_eof && !window.bytes.len().is_multiple_of(layout.width);
    other.unit(window.bytes, 0) == Some(0xFEFF)
        || !is_shifted && (0..SAMPLE_LEN).all(|index| other.is_ascii(window.bytes, start + index * layout.width))
}

/// Reads UTF-16 or UTF-32 up to the window's limit, and repairs shifted code units on the way.
///
/// It stops early where text in another encoding starts, and returns that encoding.
pub(super) fn read(
    decoded: &mut DecodedWindow<'_>,
    encoding: Encoding,
    kinds: Kinds,
    budget: &mut SearchBudget,
) -> Option<Encoding> {
    let window = decoded.window;
    let layout = UnitLayout::of(encoding);
    let bytes = window.bytes;
    let is_foreign = decoded.end().foreign.is_some();
    let mut at = decoded.end().at;
    // Each joined file may bring its own BOM.
    if is_foreign && layout.unit(bytes, at) == Some(0xFEFF) {
        decoded.take_as(layout.width, None);
        at += layout.width;
    }

    let finds_parts = kinds.has(Kind::MixedEncoding) && layout.width == 2;
    let finds_shifts = kinds.has(Kind::Misaligned);
    // UTF-16 that was pasted into 8-bit text need not end with a line.
    let may_end_in_mid_line = finds_parts && is_foreign;
    let mut narrow_run_start = at;
    while at < window.limit && (finds_parts || finds_shifts) {
        // An empty part would be found again in an endless loop.
        if may_end_in_mid_line
            && let Some(end) = end_in_mid_line(window, layout, &mut narrow_run_start, at)
            && end > decoded.end().at
        {
            decoded.read(encoding, end);
            return Some(Encoding::UTF_8);
        }
        let mut unit = layout.unit(bytes, at);
        if unit.is_some_and(is_ordinary_unit) {
            at += layout.width;
            continue;
        }

        if finds_shifts
            && let Some(shift) = realign::shift_near(window, layout, decoded.end().at, at, &mut budget.shifts)
        {
            unit = Some(shift.char.into());
            read_through_shift(decoded, encoding, shift);
            at = decoded.end().at;
            narrow_run_start = at;
        } else {
            at += layout.width;
        }

        if finds_parts && unit == Some(0x0A) {
            let resumes_narrow =
                || (may_end_in_mid_line && starts_narrow(&bytes[at..], layout)).then_some(Encoding::UTF_8);
            if let Some(next) = next_encoding(window, layout, at).or_else(resumes_narrow) {
                decoded.read(encoding, at);
                return Some(next).filter(|_| at < window.limit || !window.is_last());
            }
        }
    }
    let end = if window.is_last() { bytes.len() } else { window.limit.max(decoded.end().at) };
    decoded.read(encoding, end);
    None
}

/// Returns whether a code unit can neither end a line nor be the first sign of a shift.
#[inline]
fn is_ordinary_unit(unit: u32) -> bool {
    !matches!(unit & 0xFF, 0 | 0x0D) && unit != 0x0A && unit <= 0x10_FFFF
}

/// Reads up to a shift, and then puts the repaired character in place of its bytes.
fn read_through_shift(decoded: &mut DecodedWindow<'_>, encoding: Encoding, shift: realign::Realignment) {
    decoded.read_suspecting(encoding, shift.at, true, None);
    let index = decoded.text.len();
    decoded.take_as(shift.len, Some(shift.char));
    decoded.mark(index, Misaligned { shift: shift.how, encoding });
}

pub(super) fn is_printable(byte: &u8) -> bool {
    byte.is_ascii_graphic() || byte.is_ascii_whitespace()
}

/// Whether `line` has a little 8-bit text before its ASCII in UTF-16.
fn starts_narrow(line: &[u8], layout: UnitLayout) -> bool {
    const SAMPLE_LEN: usize = 3;
    let len = line.iter().take(MAX_SCORED_LEN).take_while(|byte| is_printable(byte) || **byte >= 0xFE).count() & !1;
    len > 0
        && (0..SAMPLE_LEN).all(|unit| layout.is_ascii(line, len + 2 * unit))
        && narrow_bits(&line[..len]) + MARGIN < bits(layout.encoding, &line[..len])
}

/// Finds where 8-bit text resumes in the middle of a line, if the unit at `at` decides that. `run_start` tracks the
/// start of the current run of units that could be 8-bit text.
fn end_in_mid_line(window: ByteWindow<'_>, layout: UnitLayout, run_start: &mut usize, at: usize) -> Option<usize> {
    let bytes = window.bytes;
    let end = window.bytes.len().min(at + layout.width);
    if !bytes[at..end].iter().all(is_printable) {
        *run_start = end;
    }
    let is_last_line = window.at_eof && end == bytes.len() && bytes[*run_start..].ends_with(b"\n");
    let start = (is_last_line || end - *run_start >= NARROW_RUN).then(|| std::mem::replace(run_start, end))?;
    let margin = if is_last_line { 0.0 } else { MARGIN };
    (narrow_bits(&bytes[start..end]) + margin < bits(layout.encoding, &bytes[start..end])).then_some(start)
}

/// Returns the encoding of the line at `at`, if it differs from that of the line before.
fn next_encoding(window: ByteWindow<'_>, layout: UnitLayout, at: usize) -> Option<Encoding> {
    let rest = &window.bytes[at..window.bytes.len().min(at + MAX_SCORED_LEN)];
    if layout.unit(rest, 0)? == 0xFFFE {
        return layout.encoding.flipped();
    }
    // A line of UTF-16 has a NUL before its first 0A byte or just after it, unless that byte is part of a character.
    let narrow = &rest[..memchr::memchr(0, rest).unwrap_or(rest.len())];
    let line_len = memchr::memchr(b'\n', narrow).map_or(narrow.len(), |end| end + 1);
    // A bare LF is an added byte rather than a part.
    if line_len == narrow.len() && narrow.len() < rest.len() || narrow.len() <= 2 && narrow.starts_with(b"\n") {
        return None;
    }
    let narrow = &narrow[..memchr::memrchr(b'\n', narrow).map_or(narrow.len(), |end| end + 1)];
    let is_text = |byte: &u8| !byte.is_ascii_control() || byte.is_ascii_whitespace() || *byte == 0x1B;
    let is_all = narrow.len() == rest.len() && rest.ends_with(b"\n");
    let margin = if is_all { 0.0 } else { MARGIN };
    (narrow.iter().all(is_text) && narrow_bits(narrow) + margin < bits(layout.encoding, narrow))
        .then_some(Encoding::UTF_8)
}

/// Scores `bytes` as 8-bit text. A byte that is not UTF-8 may be a legacy letter, so it costs less than an error.
pub(super) fn narrow_bits(bytes: &[u8]) -> f64 {
    const LEGACY_BITS: f64 = 12.0;
    let mut scorer = crate::analysis::language::Scorer::default();
    let mut others = 0;
    for chunk in bytes.utf8_chunks() {
        scorer.push_str(chunk.valid());
        chunk.invalid().iter().for_each(|_| scorer.push_gap());
        others += chunk.invalid().len();
    }
    scorer.finish().bits + LEGACY_BITS * others as f64
}

/// Whether the UTF-16 that starts the window is followed by 8-bit text.
pub(super) fn ends_within(window: ByteWindow<'_>, encoding: Encoding) -> bool {
    let layout = UnitLayout::of(encoding);
    let line_ends = std::iter::successors(Some(0), |at| layout.line_end(window.bytes, *at, window.limit));
    line_ends.skip(1).any(|at| next_encoding(window, layout, at) == Some(Encoding::UTF_8))
}
