//! Skips the text that no rule cares about, with one table lookup for each byte.
//!
//! The table has flags for each pair of bytes. A position is a suspect if its pair is flagged [`ALONE`], or if its pair
//! is the head of a class and the pair one byte later is a tail of the same class. That distinguishes three-byte
//! characters, and sees what follows a two-byte one. The prefilter may stop where nothing is wrong, but never skips a
//! problem.

use std::sync::LazyLock;

use super::{confusable, rules_of};
use crate::analysis::findings::Kinds;

const ALONE: u8 = 1;
/// The flag for a tail is the next bit up from its head.
const HEADS: [u8; 3] = [1 << 1, 1 << 3, 1 << 5];
const BLOCK: usize = 128;

type PrefilterTable = [u8; 1 << 16];

static TABLE: LazyLock<Box<PrefilterTable>> = LazyLock::new(table);

/// Returns a test for the characters that some rule examines wherever they are.
fn suspect_test() -> impl Fn(char) -> bool {
    let tests = Vec::from_iter(rules_of(Kinds::ALL).map(|(_, rule)| rule.is_suspect));
    move |char| tests.iter().any(|is_suspect| is_suspect(char))
}

/// Builds the table from the characters and the pairs that the rules declare.
fn table() -> Box<PrefilterTable> {
    let is_suspect = suspect_test();
    let mut table: Box<PrefilterTable> = vec![0; 1 << 16].try_into().expect("the length is the array's");
    let mut flag = |first: u8, second: u8, flags: u8| table[usize::from(u16::from_le_bytes([first, second]))] |= flags;
    let letters = || (b'A'..=b'Z').chain(b'a'..=b'z');

    for control in (0..0x80).filter(|byte| is_suspect(char::from(*byte))) {
        (0..=255).for_each(|next| flag(control, next, ALONE));
    }
    for &(first, seconds) in rules_of(Kinds::ALL).flat_map(|(_, rule)| rule.pairs) {
        seconds.iter().for_each(|second| flag(first, *second, ALONE));
    }

    // Ideographs and Hangul syllables need no lookup.
    let chars = ('\u{80}'..'\u{3400}').chain([super::lost::REPLACED_TWICE_FIRST]);
    for char in chars.chain('\u{A000}'..'\u{AC00}').chain('\u{F900}'..='\u{FFFF}').filter(|char| is_suspect(*char)) {
        match *char.encode_utf8(&mut [0; 4]).as_bytes() {
            // These blocks have only suspects. Flagging their tails would also flag the letters that share those tails.
            [lead @ 0xEF, second @ (0xA4..=0xAB | 0xB8), _]
            | [lead @ 0xE1, second @ (0xAA | 0xAB | 0xB3 | 0xB7), _] => flag(lead, second, ALONE),
            [lead, second, third] => {
                // Quotes, kana and CJK punctuation are common, so their blocks do not share tails with the rest.
                let head = HEADS[if let 0xE2 | 0xE3 = lead { usize::from(lead - 0xE1) } else { 0 }];
                flag(lead, second, head);
                flag(second, third, head << 1);
            }
            [lead, second, ..] => flag(lead, second, ALONE),
            _ => {}
        }
    }
    for (lead, seconds) in [(0xF0, &[0x90, 0x91, 0x96, 0x9B, 0x9D, 0x9E, 0xAF][..]), (0xF3, &[0xA0])] {
        seconds.iter().for_each(|second| flag(lead, *second, ALONE));
    }

    // This flags a letter of one alphabet next to a letter of another.
    for (leads, head) in confusable::LEAD_BYTES.into_iter().zip(HEADS) {
        let others = confusable::LEAD_BYTES.into_iter().filter(|other| *other != leads).flatten().copied();
        for continuation in 0x80..0xC0 {
            leads.iter().for_each(|lead| flag(*lead, continuation, head));
            letters().chain(others.clone()).for_each(|next| flag(continuation, next, head << 1));
        }
        leads.iter().for_each(|lead| letters().for_each(|letter| flag(letter, *lead, ALONE)));
    }
    table
}

/// Finds the suspect positions of one text, a block at a time.
pub(super) struct Prefilter<'a> {
    bytes: &'a [u8],
    table: &'static PrefilterTable,
    /// The start of the last block that had suspects. `suspects` has a bit for each of them.
    start: usize,
    suspects: u128,
    /// Where the next block starts.
    end: usize,
}

impl<'a> Prefilter<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { bytes: text.as_bytes(), table: &TABLE, start: 0, suspects: 0, end: 0 }
    }

    /// Finds the first suspect at or after `from`, which must never decrease. The result is the start of a character.
    pub(super) fn next(&mut self, from: usize) -> Option<usize> {
        loop {
            if from < self.end {
                let left = self.suspects & u128::MAX << from.saturating_sub(self.start);
                if left != 0 {
                    return Some(self.start + left.trailing_zeros() as usize);
                }
            }
            self.start = self.end.max(from);
            self.end = self.start + BLOCK;
            let rest = self.bytes.get(self.start..).filter(|rest| !rest.is_empty())?;
            self.suspects = match rest.first_chunk() {
                Some(block) => suspects(self.table, block),
                None => {
                    let mut padded = [b'\n'; BLOCK + 2];
                    padded[..rest.len()].copy_from_slice(rest);
                    suspects(self.table, &padded)
                }
            };
        }
    }
}

/// Returns a bit for each suspect position of a block. The two extra bytes are lookahead.
#[inline]
fn suspects(table: &PrefilterTable, block: &[u8; BLOCK + 2]) -> u128 {
    let mut flags = [0; BLOCK + 1];
    let mut hits = [0; BLOCK];
    let mut any = 0;
    for at in 0..BLOCK + 1 {
        flags[at] = table[usize::from(u16::from_le_bytes([block[at], block[at + 1]]))];
    }
    for at in 0..BLOCK {
        hits[at] = flags[at] & (ALONE | (HEADS[0] | HEADS[1] | HEADS[2]) & flags[at + 1] >> 1);
        any |= hits[at];
    }
    if any == 0 {
        return 0;
    }
    // For each 8 bytes, set the top bit of those that are not zero, and then gather those bits with a multiplication.
    hits.as_chunks().0.iter().enumerate().fold(0, |mask, (index, &bytes)| {
        let tops = (u64::from_le_bytes(bytes) + 0x7F7F_7F7F_7F7F_7F7F) & 0x8080_8080_8080_8080;
        mask | u128::from(tops.wrapping_mul(0x0002_0408_1020_4081) >> 56) << (index * 8)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passes_every_suspect_character() {
        let is_suspect = suspect_test();
        let chars = ('\0'..'\u{30000}').chain('\u{E0000}'..'\u{E1000}');
        for char in chars.filter(|char| is_suspect(*char)) {
            assert_eq!(Prefilter::new(&format!(" {char}")).next(0), Some(1), "U+{:04X}", u32::from(char));
        }
    }

    #[test]
    fn skips_ordinary_prose_at_any_padding() {
        let prose = "Größe, “quoted” — привет мир; 日本語、テキスト。한국어 ελληνικά 👍 a=b 100% ";
        for padding in 0..2 * BLOCK {
            let text = format!("{}{prose}\u{200B}{prose}\0", " ".repeat(padding));
            let mut prefilter = Prefilter::new(&text);
            let first = padding + prose.len();
            assert_eq!(
                [0, first + 1, text.len()].map(|from| prefilter.next(from)),
                [Some(first), Some(text.len() - 1), None]
            );
        }
    }
}
