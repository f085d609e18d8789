//! Remembers which non-ASCII characters have occurred next to which, in a Bloom filter with one hash function.
//!
//! Damage nearly always puts a character in a context that the file has not had before, so text without a new context
//! can be skipped. The test costs one hash for each non-ASCII character.

use std::ops::{ControlFlow, Range};

/// The number of bits of a hash in the first filter and in the largest. Most texts are short, and a small filter is quicker
/// to make.
const FIRST_HASH_BITS: u32 = 14;
const LAST_HASH_BITS: u32 = 20;
/// When one bit in this many is set, the filter is replaced by an empty large one, to keep false positives rare.
const FULL: usize = 16;

/// A neighbour's class. The lowest bit says whether it is an ASCII letter.
const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'a' | b'e' | b'i' | b'o' | b'u' => 1,
            b'a'..=b'z' => 3,
            b'A'..=b'Z' => 5,
            0x80.. => 2,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[derive(Clone)]
pub(super) struct ContextFilter {
    words: Box<[u64]>,
    hash_bits: u32,
    count: usize,
}

impl Default for ContextFilter {
    fn default() -> Self {
        Self::empty(FIRST_HASH_BITS)
    }
}

impl ContextFilter {
    /// Creates a filter of the largest size, which keeps what it has learnt for longest.
    pub(super) fn large() -> Self {
        Self::empty(LAST_HASH_BITS)
    }

    fn empty(hash_bits: u32) -> Self {
        Self { words: vec![0; (1 << hash_bits) / 64].into(), hash_bits, count: 0 }
    }

    /// Returns the offset of the first character from `start` on whose context is not in the filter. Texts in different
    /// `group`s do not share contexts.
    pub(super) fn first_new(&self, text: &str, start: usize, group: u64) -> Option<usize> {
        let is_known = |context: u64| {
            let bit = bit_of(context, group, self.hash_bits);
            self.words[bit / 64] >> (bit % 64) & 1 == 1
        };
        each_context(text.as_bytes(), start..text.len(), is_known).break_value()
    }

    pub(super) fn learn(&mut self, text: &str, group: u64) {
        if self.count * FULL > 1 << self.hash_bits {
            *self = Self::large();
        }
        let _ = each_context(text.as_bytes(), 0..text.len(), |context| {
            let bit = bit_of(context, group, self.hash_bits);
            self.count += usize::from(self.words[bit / 64] >> (bit % 64) & 1 == 0);
            self.words[bit / 64] |= 1 << (bit % 64);
            true
        });
    }
}

#[inline]
fn bit_of(context: u64, group: u64, hash_bits: u32) -> usize {
    ((context ^ group << 48).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - hash_bits)) as usize
}

/// Calls `accept` with the context of each non-ASCII character, and stops at the first for which it returns false.
#[inline]
fn each_context(text: &[u8], range: Range<usize>, mut accept: impl FnMut(u64) -> bool) -> ControlFlow<usize> {
    let mut padded;
    for start in range.clone().step_by(64) {
        // This has the 64 bytes of a block, the byte before them, and the context of their last character.
        let block: &[u8; 72] = match start.checked_sub(1).and_then(|before| text[before..].first_chunk()) {
            Some(block) => block,
            None => {
                padded = [b'\n'; 72];
                let known = &text[start.saturating_sub(1)..text.len().min(start + 71)];
                padded[usize::from(start == 0)..][..known.len()].copy_from_slice(known);
                &padded
            }
        };
        let mut leads = lead_bytes(&block[1..65]) & u64::MAX >> (64 - (range.end - start).min(64));
        while leads != 0 {
            let at = leads.trailing_zeros() as usize;
            if !accept(context(block[at..].first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes)))) {
                return ControlFlow::Break(start + at);
            }
            leads &= leads - 1;
        }
    }
    ControlFlow::Continue(())
}

/// Returns a mask with a bit for each of 64 bytes, which is set if the byte starts a non-ASCII character.
#[inline]
fn lead_bytes(block: &[u8]) -> u64 {
    block.as_chunks().0.iter().enumerate().fold(0, |mask, (index, &bytes)| {
        let word = u64::from_le_bytes(bytes);
        let tops = word & word << 1 & 0x8080_8080_8080_8080;
        mask | (tops.wrapping_mul(0x0002_0408_1020_4081) >> 56) << (index * 8)
    })
}

/// Packs a character and its context into a number. `around` holds the byte before it, its own bytes, and the bytes
/// after it. There are no branches, because the lengths of characters in real text are unpredictable.
#[inline]
fn context(around: u64) -> u64 {
    let class = |byte: u64| u64::from(CLASSES[byte as u8 as usize]);
    let from_lead = around >> 8;
    // Alphabets are small, so a two-byte letter is hashed together with the next one. There are too many longer
    // characters for that, so they only get the classes of their neighbours.
    let pair = from_lead & if from_lead & 0x80_0000 == 0 { 0xFFFF } else { 0xFFFF_FFFF };
    let short = pair | class(around) << 32 | class(from_lead >> 16) << 40;
    let long = from_lead & 0xFF_FFFF | (class(around) & 1) << 32 | (class(from_lead >> 24) & 1) << 40;
    std::hint::select_unpredictable(from_lead & 0x20 == 0, short, long)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_a_new_context_at_any_padding() {
        let mut contexts = ContextFilter::default();
        let known = "café crème, 東京 и Москва ";
        contexts.learn(known, 0);
        for padding in 0..140 {
            let text = format!("{}{known}cafÃ©", " ".repeat(padding));
            assert_eq!(contexts.first_new(&text, 0, 0), text.find('Ã'));
            assert_eq!(contexts.first_new(&text[..padding + known.len()], 0, 0), None);
        }
    }
}
