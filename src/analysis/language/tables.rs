//! Reads the embedded statistics from `assets/languages/` in place, without parsing. Every cost is in eighths of a bit.

use std::hint::select_unpredictable;

include!("../../../assets/languages/layout.rs");

/// For each run of 64 code points, which block of `CHARACTERS` describes it.
static BLOCKS: &[u8] = include_bytes!("../../../assets/languages/blocks.bin");
static CHARACTERS: &[u8] = include_bytes!("../../../assets/languages/characters.bin");
/// A perfect hash table from bigrams and trigrams to offsets in `COSTS`: its multiplier, masks and slots.
static NGRAMS: &[u8; 8 + (2 << BUCKET_BITS) + (8 << 16)] = include_bytes!("../../../assets/languages/ngrams.bin");
/// For each n-gram, its cost in each language of its script, then the cost of backing off from it as a context.
static COSTS: &[u8] = include_bytes!("../../../assets/languages/costs.bin");
static TRANSITIONS: &[u8; SHAPES * SHAPES] = include_bytes!("../../../assets/languages/shapes.bin");

/// The offset of the last row of `COSTS`, which is all zeros.
const EMPTY_ROW: usize = COSTS.len() - ROW;
const BUCKET_BITS: u32 = 15;
const SYMBOL_BITS: u32 = 14;
const OFFSET_BITS: u32 = 22;

/// The length of a row of costs: the largest number of languages in one script.
pub(super) const ROW: usize = 32;
/// The largest number of languages in a script other than Latin.
const SHORT_ROW: usize = 8;
/// Scripts with letter frequencies but no n-grams. A letter's symbol says which of them it belongs to.
pub(super) const OTHER_SCRIPT: u8 = SCRIPTS.len() as u8;
pub(super) const NO_SCRIPT: u8 = OTHER_SCRIPT + 1;

/// A writing system and the languages that use it.
pub(super) struct ScriptModel {
    /// The index of its first language in the list of all languages.
    pub first_language: usize,
    /// Whether it puts spaces between words.
    pub spaced: bool,
    trigrams: bool,
    /// The symbol for the start and end of a word, and the first of the script's symbols.
    pub edge: u16,
    /// The offset in `COSTS` of the script's first row for a single letter.
    unigrams: usize,
    /// An empty name stands for all the script's other languages.
    pub languages: &'static [&'static str],
    /// The prior cost of each language.
    pub priors: &'static [i16],
}

/// The statistics of one code point.
#[derive(Clone, Copy)]
pub(super) struct CharacterStats {
    /// The letter, whatever its case.
    pub symbol: u16,
    /// Its class: upper case, digit, dash, box corner and so on.
    pub shape: u8,
    pub script: u8,
    /// The cost of this character among those with the same symbol and shape.
    pub cost: u8,
}

impl CharacterStats {
    #[inline]
    pub(super) fn of(c: char) -> Self {
        let block = u16::from_le_bytes(BLOCKS.as_chunks().0[c as usize / 64]);
        let entry = u32::from_le_bytes(CHARACTERS.as_chunks().0[usize::from(block) * 64 + c as usize % 64]);
        Self {
            symbol: (entry & ((1 << SYMBOL_BITS) - 1)) as u16,
            shape: (entry >> SYMBOL_BITS & 0x3F) as u8,
            script: (entry >> 20 & 0xF) as u8,
            cost: (entry >> 24) as u8,
        }
    }

    /// Returns the approximate cost of the character without context, in the language where it is cheapest.
    pub(super) fn rough_cost(self) -> i16 {
        let own = i16::from(self.cost) + if self.shape == UPPER { 2 * super::BIT } else { 0 };
        own + match SCRIPTS.get(usize::from(self.script)) {
            Some(script) if self.shape != MARK => {
                let costs =
                    &COSTS[script.unigrams + usize::from(self.symbol - script.edge) * 2 * script.languages.len()..];
                let in_each = costs.iter().zip(script.priors).map(|(cost, prior)| i16::from(*cost) + prior / 8);
                in_each.min().unwrap_or_default()
            }
            _ if self.script == NO_SCRIPT => {
                transition(LOWER, self.shape).min(transition(IDEOGRAPH, self.shape)).into()
            }
            _ => 4 * super::BIT,
        }
    }
}

/// Returns the cost of a character of shape `to` after one of shape `from`.
#[inline]
pub(super) fn transition(from: u8, to: u8) -> u8 {
    TRANSITIONS[usize::from(from) * SHAPES + usize::from(to)]
}

/// The last letters of a word.
#[derive(Clone, Copy, Default)]
pub(super) struct NgramContext {
    symbols: u32,
    /// The offset in `COSTS` of the last two letters' row, or `EMPTY_ROW`.
    bigram: usize,
}

impl ScriptModel {
    pub(super) fn word_start(&self) -> NgramContext {
        NgramContext { symbols: self.edge.into(), bigram: EMPTY_ROW }
    }

    /// Adds the cost of `symbol` in each language to `costs`. Entries beyond the script's languages get meaningless
    /// values.
    #[inline]
    pub(super) fn add_letter(&self, context: &mut NgramContext, symbol: u16, costs: &mut [i16; ROW]) {
        let language_count = self.languages.len();
        let unigram = |symbol: u16| self.unigrams + usize::from(symbol - self.edge) * 2 * language_count;
        let last = context.symbols & ((1 << SYMBOL_BITS) - 1);
        let pair = last << SYMBOL_BITS | u32::from(symbol);
        let bigram = find(pair.into());
        let trigram =
            if self.trigrams { find(u64::from(context.symbols) << SYMBOL_BITS | u64::from(symbol)) } else { EMPTY_ROW };
        // The cost is that of the longest n-gram that is found, plus a back-off cost for each longer one that is missing.
        // A branch on whether the model has an n-gram would often be mispredicted. So three rows are always added, and
        // the ones that do not apply are the empty row.
        let unless = |found: usize, row: usize| select_unpredictable(found == EMPTY_ROW, row, EMPTY_ROW);
        let or = |found: usize, row: usize| select_unpredictable(found == EMPTY_ROW, row, found);
        let bigram_backoff = select_unpredictable(
            self.trigrams && context.bigram != EMPTY_ROW,
            context.bigram + language_count,
            EMPTY_ROW,
        );
        let unigram_backoff = unless(trigram, unless(bigram, unigram(last as u16) + language_count));
        let row = |offset: usize| COSTS[offset..].first_chunk::<ROW>().unwrap_or(&[0; ROW]);
        let first_backoff = row(unless(trigram, bigram_backoff));
        let second_backoff = row(unigram_backoff);
        let longest = row(or(trigram, or(bigram, unigram(symbol))));
        // Only the Latin script has many languages.
        if language_count <= SHORT_ROW {
            add_rows::<SHORT_ROW>(costs, [first_backoff, second_backoff, longest]);
        } else {
            add_rows::<ROW>(costs, [first_backoff, second_backoff, longest]);
        }
        *context = NgramContext { symbols: pair, bigram };
    }
}

/// Adds the first `LEN` entries of three rows to `costs`. It is a plain loop, so that the unoptimized tests are not slow.
#[inline(always)]
fn add_rows<const LEN: usize>(costs: &mut [i16; ROW], [a, b, c]: [&[u8; ROW]; 3]) {
    let mut at = 0;
    while at < LEN {
        costs[at] = (costs[at] as i32 + a[at] as i32 + b[at] as i32 + c[at] as i32) as i16;
        at += 1;
    }
}

/// Returns the offset in `COSTS` of an n-gram's row, or `EMPTY_ROW`.
#[inline]
fn find(key: u64) -> usize {
    let multiplier = u64::from_le_bytes(NGRAMS.as_chunks().0[0]);
    let (masks, slots) = NGRAMS[8..].split_at(2 << BUCKET_BITS);
    let mixed = key.wrapping_mul(multiplier);
    let mixed = (mixed ^ mixed >> 32).wrapping_mul(multiplier);
    let mask = u16::from_le_bytes(masks.as_chunks().0[(mixed >> (64 - BUCKET_BITS)) as usize]);
    let slot = u64::from_le_bytes(slots.as_chunks().0[usize::from((mixed >> 32) as u16 ^ mask)]);
    select_unpredictable(slot >> OFFSET_BITS == key, (slot & ((1 << OFFSET_BITS) - 1)) as usize, EMPTY_ROW)
}
