//! Recognises the common words that have a non-ASCII letter, in all languages at once.
//!
//! Letter statistics cannot tell `Jußrez` from a rare name, but a list of words knows `Juárez`. The list is stored as an XOR
//! filter, which `assets/languages/lexicon.py` builds. About one unknown word in 8,000 is taken for a known one.

use super::BIT;

/// The seed, and then three tables of equal length. All are 16-bit numbers.
static FILTER: &[u8] = include_bytes!("../../../assets/languages/lexicon.bin");

const MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;
/// The number of frequency levels, the cost of a word of the first level, and the further cost of each level.
const LEVELS: u16 = 8;
const LOWEST_COST: i16 = 7 * BIT;
const COST_PER_LEVEL: i16 = 19;

/// A hash of the letters of a word, whatever their case.
#[derive(Clone, Copy, Default)]
pub(super) struct WordKey(u64);

impl WordKey {
    #[inline]
    pub(super) fn push(&mut self, symbol: u16) {
        self.0 = self.0.wrapping_add(symbol.into()).wrapping_mul(MULTIPLIER);
    }

    /// Returns the cost of the word in the language where it is commonest, if it is known.
    #[inline]
    pub(super) fn cost(self) -> Option<i16> {
        let (seed, slots) = FILTER.as_chunks().0.split_first()?;
        let table_len = slots.len() / 3;
        let mixed = (self.0 ^ self.0 >> 32).wrapping_add(u16::from_le_bytes(*seed).into()).wrapping_mul(MULTIPLIER);
        let mixed = (mixed ^ mixed >> 29).wrapping_mul(MULTIPLIER);
        let slot = |table: usize| {
            let index = ((mixed.rotate_left(21 * table as u32) >> 32) * table_len as u64) >> 32;
            u16::from_le_bytes(slots[table * table_len + index as usize])
        };
        let fingerprint = (self.0 >> 48) as u16;
        let level = fingerprint ^ slot(0) ^ slot(1) ^ slot(2);
        (level < LEVELS).then(|| LOWEST_COST + COST_PER_LEVEL * level as i16)
    }
}
