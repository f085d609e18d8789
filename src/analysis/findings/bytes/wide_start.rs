//! Finds where a part in UTF-16 starts inside 8-bit text, as after Windows PowerShell has appended to a log.
//!
//! 8-bit text has no NUL, so each NUL starts a search. A few likely starts before it are tried in both byte orders, and
//! one is taken if the line is much more plausible as UTF-16. [`wide`](super::wide) reads the part and finds its end.

use super::ByteWindow;
use super::wide::{MARGIN, MAX_SCORED_LEN, NARROW_RUN, SearchBudget, UnitLayout, is_printable, narrow_bits};
use crate::analysis::findings::legacy::bits;
use crate::analysis::findings::rules::nuls;
use crate::codec::encoding::Encoding;
use std::ops::Range;

/// How many line starts before a NUL are tried as the start of UTF-16. Many UTF-16 characters contain a byte 0A.
const LINE_STARTS: usize = 4;

/// The margin for a few bytes of 8-bit text that keep a line from being taken as UTF-16.
const SHORT_MARGIN: f64 = 10.0;

/// What it costs for a part to start in the middle of a line.
const MID_LINE_BITS: f64 = 80.0;

/// UTF-16 counts as text if it costs at most this many bits for each unit, plus `OPENING_BITS`.
const BITS_PER_UNIT: f64 = 14.0;

const OPENING_BITS: f64 = 16.0;

/// Finds where UTF-16 starts in a `range` of 8-bit text, and returns its encoding too.
pub(super) fn find_utf16(
    window: ByteWindow<'_>,
    range: Range<usize>,
    budget: &mut SearchBudget,
) -> Option<(usize, Encoding)> {
    // The NUL of a line's LF may lie just past the range.
    let bytes = &window.bytes[..window.bytes.len().min(range.end + MAX_SCORED_LEN)];
    let mut from = range.start;
    while budget.parts > 0 {
        let nul = from + memchr::memchr(0, &bytes[from..])?;
        from = nul + nuls(&bytes[nul..]);
        // A longer run of NULs is padding.
        if from - nul <= 2
            && let Some(found) = start_before_nul(window, range.start, nul)
        {
            return Some(found).filter(|(start, _)| *start < range.end);
        }
        budget.parts -= 1;
    }
    None
}

/// Tries the places from `floor` on where UTF-16 could start, if the NUL at `nul` belongs to it.
fn start_before_nul(window: ByteWindow<'_>, floor: usize, nul: usize) -> Option<(usize, Encoding)> {
    let near = floor.max(nul.saturating_sub(MAX_SCORED_LEN));
    let before = &window.bytes[near..nul];
    let line_starts = memchr::memrchr_iter(b'\n', before).map(|end| near + end + 1);
    let line_starts = line_starts.chain((near == floor).then_some(floor)).take(LINE_STARTS);
    let bom = before.windows(2).rposition(|pair| matches!(pair, b"\xFF\xFE" | b"\xFE\xFF")).map(|at| near + at);
    best_start(window, nul, line_starts.chain(bom), MARGIN).or_else(|| start_in_mid_line(window, floor, nul))
}

/// Tries the two places where a code unit with the NUL at `nul` could start.
fn start_in_mid_line(window: ByteWindow<'_>, floor: usize, nul: usize) -> Option<(usize, Encoding)> {
    let before = nul.saturating_sub(1).max(floor);
    let found = best_start(window, nul, [before, nul].into_iter(), MARGIN + MID_LINE_BITS)?;
    let little = (before, Encoding::UTF_16LE);
    let big = (nul, Encoding::UTF_16BE);
    if before == nul || ![little, big].contains(&found) {
        return Some(found);
    }

    // ASCII reads the same in both of these, so compare them over the same, longer stretch. Little-endian is commoner.
    let following = &window.bytes[nul..window.bytes.len().min(nul + MAX_SCORED_LEN)];
    let len = memchr::memrchr(0, following)? / 2 * 2;
    let cost = |(start, encoding): (usize, Encoding)| bits(encoding, &window.bytes[start..start + len]);
    Some(if cost(big) + SHORT_MARGIN < cost(little) { big } else { little })
}

/// Returns the start and the byte order with the highest gain, if that is above `min_gain`.
fn best_start(
    window: ByteWindow<'_>,
    nul: usize,
    starts: impl Iterator<Item = usize>,
    min_gain: f64,
) -> Option<(usize, Encoding)> {
    let mut best = None;
    let mut best_gain = min_gain;
    for start in starts {
        for encoding in [Encoding::UTF_16LE, Encoding::UTF_16BE] {
            if let Some(gain) = gain(window, UnitLayout::of(encoding), start, nul)
                && gain > best_gain
            {
                best = Some((start, encoding));
                best_gain = gain;
            }
        }
    }
    best
}

/// Returns how many bits better the line at `start` scores as UTF-16, if it is text in UTF-16 and contains the byte at
/// `nul`.
fn gain(window: ByteWindow<'_>, layout: UnitLayout, start: usize, nul: usize) -> Option<f64> {
    const SCORED_AFTER_NUL: usize = 64;
    let bytes = window.bytes;
    let newline = layout.line_end(bytes, start, nul + MAX_SCORED_LEN);
    // A blank line proves little, so the next one is scored too.
    let newline = newline.map(|end| {
        if end - start <= 6 { layout.line_end(bytes, end, end + MAX_SCORED_LEN).unwrap_or(end) } else { end }
    });
    let end = newline.unwrap_or(bytes.len()).min(nul + SCORED_AFTER_NUL);
    let line = bytes.get(start..end - (end - start) % 2).filter(|line| start + line.len() > nul)?;
    let text = layout.encoding.decode_lossy(line);
    let after_bom = text.strip_prefix('\u{FEFF}');
    let text = after_bom.unwrap_or(&text);
    let units = line.len() / 2;
    let is_mostly_ascii = units >= 3 && text.bytes().filter(u8::is_ascii).count() * 2 > units;
    let is_odd = |char: char| char.is_control() && !char.is_whitespace() && char != '\x1B' || char == '\u{FFFE}';
    if units < 2 || text.contains(is_odd) || !(newline.is_some() || after_bom.is_some() || is_mostly_ascii) {
        return None;
    }
    let cost = crate::analysis::language::score(text).bits;
    let whole = &bytes[start..newline.unwrap_or(nul + MAX_SCORED_LEN).min(bytes.len())];
    let is_text = cost <= BITS_PER_UNIT * units as f64 + OPENING_BITS && !has_narrow_text(whole, layout);
    is_text.then(|| narrow_bits(line) - cost)
}

/// Returns whether `line` starts with 8-bit text, or has a run of it that is too short to end a part.
///
/// Such runs lie between the UTF-16 values of an 8-bit CSV file, which must not be read as UTF-16 throughout.
fn has_narrow_text(line: &[u8], layout: UnitLayout) -> bool {
    let runs = line.as_chunks::<2>().0.split(|unit| !unit.iter().all(is_printable)).map(<[_]>::as_flattened);
    let mut short_runs = runs.enumerate().take_while(|(index, run)| *index == 0 || run.len() < NARROW_RUN);
    short_runs.any(|(_, run)| !run.is_empty() && narrow_bits(run) + SHORT_MARGIN < bits(layout.encoding, run))
}
