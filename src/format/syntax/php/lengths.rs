//! Finds the lengths in PHP's serialized data, such as the 5 in `s:5:"café";`, and works out what they must become
//! after an edit.
//!
//! A place in the old bytes is found in the new ones by counting its delimiter: the fifth quote is still the fifth
//! quote.

use std::ops::Range;

use memchr::{memchr_iter, memmem};

use super::escaping::{Escaping, QUOTES};

/// The longest string whose length is kept true.
pub(super) const MAX_LEN: usize = 4 << 20;
const MAX_DIGITS: usize = 8;
/// A type letter, two colons, the digits and an escaped quote.
pub(super) const MAX_OPENER_LEN: usize = 3 + MAX_DIGITS + 6;
/// How often each byte may be stepped over in all. This keeps false lengths from making the search quadratic.
const STEPS_PER_BYTE: usize = 64;

/// Bytes whose number stands before them: a string, a class name, or the data of a `C:` record.
pub(super) struct CountedBytes {
    /// Where its record starts.
    pub start: usize,
    digits: Range<usize>,
    pub content: Range<usize>,
    /// What is written just before and just after the content.
    delimiters: [&'static [u8]; 2],
    escaping: Escaping,
}

/// What a search for lengths found.
#[derive(Default)]
pub(super) struct FoundLengths {
    /// Those that are true, in order.
    pub true_ones: Vec<CountedBytes>,
    /// The start of the first record that may end beyond the bytes.
    pub first_open: Option<usize>,
    /// Whether a length is false, or reaches beyond the bytes.
    pub has_false: bool,
}

struct LengthSearch<'a> {
    bytes: &'a [u8],
    steps_left: usize,
    /// Whether an attempt for the current record ran into the end of the bytes.
    has_hit_end: bool,
}

impl FoundLengths {
    pub(super) fn find(bytes: &[u8]) -> Self {
        let mut found = Self::default();
        let mut search = LengthSearch { bytes, steps_left: STEPS_PER_BYTE * bytes.len(), has_hit_end: false };
        for colon in memchr_iter(b':', bytes).filter(|colon| starts_record(bytes, *colon)) {
            let Some(digits) = digits_after(bytes, colon) else { continue };
            if !QUOTES.iter().any(|(quote, _)| bytes[digits.end + 1..].starts_with(quote)) {
                continue;
            }
            search.has_hit_end = false;
            if search.add_record(colon - 1, digits, &mut found.true_ones).is_none() {
                found.has_false = true;
                found.first_open = found.first_open.or(search.has_hit_end.then_some(colon - 1));
            }
        }
        found
    }
}

/// Checks for the type letter of a string, an object, a custom object or an enum before the colon.
pub(super) fn starts_record(bytes: &[u8], colon: usize) -> bool {
    match bytes[..colon] {
        [.., before, b's' | b'O' | b'C' | b'E'] => !before.is_ascii_alphabetic(),
        [b's' | b'O' | b'C' | b'E'] => true,
        _ => false,
    }
}

/// Finds the number between the colon at `colon` and another one.
fn digits_after(bytes: &[u8], colon: usize) -> Option<Range<usize>> {
    let start = colon + 1;
    let end = start + bytes.get(start..)?.iter().take(MAX_DIGITS).take_while(|byte| byte.is_ascii_digit()).count();
    (end > start && bytes.get(end) == Some(&b':')).then_some(start..end)
}

impl LengthSearch<'_> {
    /// Adds the lengths of the record at `start`. Returns `None` if one is false.
    fn add_record(&mut self, start: usize, digits: Range<usize>, out: &mut Vec<CountedBytes>) -> Option<()> {
        let bytes = self.bytes;
        let letter = bytes[start];
        let follower = if matches!(letter, b's' | b'E') { b';' } else { b':' };
        let mut quotes = QUOTES.iter().filter(|(quote, _)| bytes[digits.end + 1..].starts_with(quote));
        let (string, escapings) = quotes.find_map(|(quote, escapings)| {
            Some((self.counted(start, digits.clone(), [quote, quote], &[follower], escapings)?, escapings))
        })?;
        let colon = string.content.end + string.delimiters[1].len();
        out.push(string);
        if letter == b'C' {
            self.has_hit_end |= colon + MAX_OPENER_LEN > bytes.len();
            let digits = digits_after(bytes, colon).filter(|digits| bytes.get(digits.end + 1) == Some(&b'{'))?;
            out.push(self.counted(start, digits, [b"{", b"}"], b"", escapings)?);
        }
        Some(())
    }

    /// Tries each escaping, until the content has the stated length and ends with its delimiter and then `follower`.
    fn counted(
        &mut self,
        start: usize,
        digits: Range<usize>,
        delimiters: [&'static [u8]; 2],
        follower: &[u8],
        escapings: &[Escaping],
    ) -> Option<CountedBytes> {
        let len = self.bytes[digits.clone()].iter().fold(0, |len, digit| len * 10 + usize::from(digit - b'0'));
        let first = digits.end + 1 + delimiters[0].len();
        escapings.iter().filter(|_| len <= MAX_LEN).find_map(|&escaping| {
            let end = self.content_end(first, len, escaping)?;
            self.has_hit_end |= end + delimiters[1].len() + follower.len() > self.bytes.len();
            let is_closed = self.bytes.get(end..)?.strip_prefix(delimiters[1])?.starts_with(follower);
            is_closed.then(|| CountedBytes { start, digits: digits.clone(), content: first..end, delimiters, escaping })
        })
    }

    /// Finds where `len` bytes end that are written from `at` on.
    fn content_end(&mut self, mut at: usize, len: usize, escaping: Escaping) -> Option<usize> {
        if escaping == Escaping::None {
            return Some(at + len);
        }
        let mut count = 0;
        while count < len && at < self.bytes.len() {
            self.steps_left = self.steps_left.checked_sub(1)?;
            let step = escaping.step(&self.bytes[at..]);
            at += step.written;
            count += step.meant;
        }
        self.has_hit_end |= at >= self.bytes.len();
        (count == len).then_some(at)
    }
}

/// A length that has to change.
pub(crate) struct LengthCorrection {
    /// Where its digits are in the old bytes.
    #[cfg(feature = "program")]
    pub old: Range<usize>,
    /// Where they are in the new bytes.
    pub new: Range<usize>,
    pub digits: String,
}

/// Maps the delimiters of the old bytes to those of the new ones.
struct DelimiterMap<'a> {
    old: &'a [u8],
    new: &'a [u8],
    /// For each delimiter that was asked for, all its positions in the old bytes and in the new.
    positions: Vec<(&'static [u8], [Vec<u32>; 2])>,
}

impl DelimiterMap<'_> {
    /// Finds the delimiter at `at` of the old bytes in the new ones. Returns `None` if they differ in their number.
    fn moved(&mut self, delimiter: &'static [u8], at: usize) -> Option<usize> {
        // An edit may add or remove a backslash before a quote, so only the quote itself is counted.
        let skipped = if delimiter.ends_with(b"\"") { delimiter.len() - 1 } else { 0 };
        let needle = &delimiter[skipped..];
        let index = self.positions.iter().position(|(known, _)| *known == needle).unwrap_or_else(|| {
            let find_all = |bytes| memmem::find_iter(bytes, needle).map(|at| at as u32).collect();
            self.positions.push((needle, [find_all(self.old), find_all(self.new)]));
            self.positions.len() - 1
        });
        let [old, new] = &self.positions[index].1;
        let rank = old.binary_search(&((at + skipped) as u32)).ok().filter(|_| old.len() == new.len())?;
        (new[rank] as usize).checked_sub(skipped)
    }
}

/// Lists those of the `lengths` of `old` that are false in `new`, in order. Returns `None` if the two cannot be matched.
pub(super) fn corrections_of(lengths: &[CountedBytes], old: &[u8], new: &[u8]) -> Option<Vec<LengthCorrection>> {
    if lengths.is_empty() || old == new {
        return Some(Vec::new());
    }
    let mut map = DelimiterMap { old, new, positions: Vec::new() };
    let mut corrections: Vec<LengthCorrection> = Vec::new();
    // This goes backwards, because a length also counts the digits of the lengths inside its content.
    for CountedBytes { digits, content, delimiters: [opener, closer], escaping, .. } in lengths.iter().rev() {
        let opening = map.moved(opener, digits.end + 1)?;
        let end = map.moved(closer, content.end)?;
        let place = opening.checked_sub(digits.len() + 1)?..opening - 1;
        if new[place.clone()] != old[digits.clone()] {
            return None;
        }
        let mut len = escaping.meant_len(new.get(opening + opener.len()..end)?);
        for inner in corrections.iter().rev().take_while(|inner| inner.new.start < end) {
            len = (len + inner.digits.len()).checked_sub(inner.new.len())?;
        }
        let new_digits = len.to_string();
        if new[place.clone()] != *new_digits.as_bytes() {
            corrections.push(LengthCorrection {
                #[cfg(feature = "program")]
                old: digits.clone(),
                new: place,
                digits: new_digits,
            });
        }
    }
    corrections.reverse();
    corrections.is_sorted_by_key(|correction| correction.new.start).then_some(corrections)
}
