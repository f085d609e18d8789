//! Splits a text into the lines and windows that are examined as a unit.

use std::ops::Range;

use super::Chain;
use super::draft::is_separator;
use super::undo::transcoded::jis_runs;

/// A longer line is examined in windows of at most this many bytes.
pub(super) const WINDOW: usize = 2048;
/// How far from a window's end it may be cut.
pub(super) const MARGIN: usize = 512;
/// How many bytes on each side of a character count as its word, in a script without spaces.
const WORD_REACH: usize = 18;

/// Returns whether `text` contains ISO-2022-JP that lost its ESC bytes. That is the only damage that is plain ASCII.
pub(crate) fn has_bare_jis(text: &str) -> bool {
    next_jis_run(text, 0) < text.len()
}

/// Returns the offset of the next run of such text, or the length of `text`.
pub(super) fn next_jis_run(text: &str, from: usize) -> usize {
    jis_runs(&text[from..]).next().map_or(text.len(), |run| from + run.start)
}

/// Returns the line that contains the offset `at`, without its line end. It does not start before `earliest`.
pub(super) fn line_around(text: &str, earliest: usize, at: usize) -> Range<usize> {
    let bytes = text.as_bytes();
    let start = memchr::memrchr2(b'\n', b'\r', &bytes[earliest..at]).map_or(earliest, |end| earliest + end + 1);
    start..memchr::memchr2(b'\n', b'\r', &bytes[at..]).map_or(bytes.len(), |len| at + len)
}

/// Returns the lines that could be damaged, without their line ends.
pub(super) fn suspect_lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let mut done = 0;
    let mut jis = next_jis_run(text, 0);
    std::iter::from_fn(move || {
        if jis < done {
            jis = next_jis_run(text, done);
        }
        let at = done + encoding_rs::Encoding::ascii_valid_up_to(&bytes[done..jis]);
        let line = line_around(text, done, at);
        done = line.end;
        (at < bytes.len()).then_some(line)
    })
}

/// Returns the length of the first window of `line`. A long line is cut within the last [`MARGIN`] bytes of the window:
/// between words if possible, or else after a whole original character, according to the deepest of `chains` that fits. If
/// neither works, returns `Err` with the longest length allowed.
pub(super) fn cut<'a>(line: &str, chains: impl Iterator<Item = &'a Chain>) -> Result<usize, usize> {
    if line.len() <= WINDOW {
        return Ok(line.len());
    }
    let window = &line[..line.floor_char_boundary(WINDOW)];
    let earliest = window.floor_char_boundary(window.len() - MARGIN);
    // The chain with the most layers wins, because a boundary after undoing one layer may be inside a character after the next.
    let exact = |chain: &Chain| Some((chain.layers().len(), chain.exact_len(window).filter(|len| *len > earliest)?));
    let deepest = || chains.filter_map(exact).max().map(|(_, len)| len);
    last_safe_cut(&window[earliest..]).map(|at| earliest + at).or_else(deepest).ok_or(window.len())
}

/// Returns the last place where `text` can be cut safely, however it was damaged.
fn last_safe_cut(text: &str) -> Option<usize> {
    // A space after a non-ASCII character may have been a no-break space, and so a byte of that character.
    let is_safe = |pair: &[u8]| is_separator(pair[1].into()) && (pair[0].is_ascii() || pair[1] != b' ');
    let safe = text.as_bytes().windows(2).rposition(is_safe).map(|at| at + 1);
    safe.or_else(|| text.rfind(' ')).map(|at| at + 1)
}

/// Returns at most `len` bytes of `value` around its first non-ASCII character, in whole words if possible.
pub(super) fn clipped(value: &str, len: usize) -> &str {
    if value.len() <= len {
        return value;
    }
    let first = value.bytes().position(|byte| !byte.is_ascii()).unwrap_or(0);
    let earliest = first.saturating_sub(len / 3);
    let start =
        value[earliest..first].find(' ').filter(|_| earliest > 0).map_or(earliest, |space| earliest + space + 1);
    let part = &value[start..value.floor_char_boundary(start + len)];
    &part[..last_safe_cut(part).filter(|end| start + end > first + 1).unwrap_or(part.len())]
}

/// Returns the word that contains the character at `at`, within `bounds`.
pub(super) fn word_around(text: &str, bounds: Range<usize>, at: usize) -> Range<usize> {
    let earliest = text.floor_char_boundary(at.saturating_sub(WORD_REACH)).max(bounds.start);
    let latest = text.floor_char_boundary(at + WORD_REACH).min(bounds.end);
    let start = text[earliest..at].rfind(is_separator).map_or(earliest, |before| earliest + before + 1);
    start..text[at..latest].find(is_separator).map_or(latest, |after| at + after)
}

/// Returns a hash of `value` that is the same on every run and machine.
#[inline]
pub(super) fn key(value: &str) -> u64 {
    let mix = |key: u64, word: u64| (key.rotate_left(23) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let (words, rest) = value.as_bytes().as_chunks();
    let last = rest.iter().fold(0, |word, byte| word << 8 | u64::from(*byte));
    let key = mix(words.iter().fold(value.len() as u64, |key, word| mix(key, u64::from_le_bytes(*word))), last);
    mix(key, key >> 29)
}
