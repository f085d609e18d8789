//! Picks out the parts of a text that are judged together.

use std::ops::Range;

use super::draft::is_separator;
use super::undo::unusual::jis_run;

/// A longer line is judged in parts of at most this many bytes.
pub(super) const WINDOW: usize = 2048;
/// How far from a window's end it may be cut, and how much context a window gets before its first odd character.
pub(super) const MARGIN: usize = 512;
/// How many bytes on each side of a character count as its word, in a script without spaces.
const WORD_REACH: usize = 18;

/// The last place where `text` can be cut without knowing how it was damaged.
pub(super) fn last_safe_cut(text: &str) -> Option<usize> {
    // A space after anything but ASCII may stand for a byte.
    let is_safe = |pair: &[u8]| is_separator(pair[1].into()) && (pair[0].is_ascii() || pair[1] != b' ');
    let safe = text.as_bytes().windows(2).rposition(is_safe).map(|at| at + 1);
    safe.or_else(|| text.rfind(' ')).map(|at| at + 1)
}

/// The word that holds the character at `at`, within `bounds`.
pub(super) fn word_around(text: &str, bounds: Range<usize>, at: usize) -> Range<usize> {
    let earliest = text.floor_char_boundary(at.saturating_sub(WORD_REACH)).max(bounds.start);
    let latest = text.floor_char_boundary(at + WORD_REACH).min(bounds.end);
    let start = text[earliest..at].rfind(is_separator).map_or(earliest, |before| earliest + before + 1);
    start..text[at..latest].find(is_separator).map_or(latest, |after| at + after)
}

/// Where to start looking for the sake of the character at the end of `skimmed`: at its line's start, if that is near.
pub(super) fn window_start(text: &str, skimmed: Range<usize>) -> usize {
    let earliest = text.floor_char_boundary(skimmed.end.saturating_sub(MARGIN)).max(skimmed.start);
    let before = &text.as_bytes()[earliest..skimmed.end];
    let word_start = || memchr::memchr(b' ', before).filter(|_| earliest > skimmed.start);
    memchr::memrchr2(b'\n', b'\r', before).or_else(word_start).map_or(earliest, |at| earliest + at + 1)
}

/// The offset of the next ISO-2022-JP that lost its escapes, or the end. It is plain ASCII, so the gate cannot see it.
pub(super) fn next_jis_run(text: &str, from: usize) -> usize {
    let rest = &text.as_bytes()[from..];
    let mut dollars = memchr::memchr_iter(b'$', rest);
    dollars.find(|&at| jis_run(rest[at..].iter().map(|&byte| byte.into())).is_some()).map_or(text.len(), |at| from + at)
}
