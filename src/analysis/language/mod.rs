//! A statistical model of text, which measures how much decoded text looks like language. It knows nothing about
//! encodings.
//!
//! [`score`] gives the **bits** that it takes to write the text down under one statistical model of all text: the
//! negative log₂-likelihood. Fewer is more plausible.
//!
//! ```text
//! score("Błąd: proszę sprawdzić").bits  <  score("B³¹d: proszê sprawdziæ").bits
//! score("Błąd: proszę sprawdzić").language == Some("Polish")
//! ```
//!
//! # Comparing readings
//!
//! - Compare the **totals** of readings of the **same bytes**, and do not divide by length. The total is the
//!   probability of the whole text, so a CJK reading with half as many characters compares fairly with a single-byte
//!   one. A difference of `d` bits is odds of 2^`d` to 1, so a prior for an encoding is added in bits too. The model is
//!   somewhat too sure of itself: temper the difference before showing it as a confidence.
//! - Give U+FFFD for bytes that do not decode. It costs 25 to 30 bits, as do C1 controls, private-use and unassigned
//!   code points. Other controls cost about 20.
//! - Text that all readings share adds much the same to each. Long ASCII stretches can be left out of a sample, but
//!   keep whole words, and a few around them: they tell the language.
//! - The cost of a character says whether text is language at all: prose takes 3 to 5 in an alphabet and 7 to 12
//!   in Chinese, Japanese or Korean; source code 4 to 7; random bytes in a code page over 10.
//!
//! # The model
//!
//! Words are scored by letter trigrams with back-off (bigrams for CJK) in 49 languages at once. A text may borrow a
//! word from another language, or change language, for a few bits. That handles English with foreign names, and code
//! with comments. Each script also has a loose model for its other languages. Case, punctuation, symbols, box drawing
//! and controls are scored by the class of the character before them. Combining marks and half-width kana count as the
//! letters that they spell.
//!
//! A word with a non-ASCII letter is cheaper if it is in the `lexicon`. Tables, drawings and repetitions are not
//! language at all, and have their own model, [`pattern_bits`].
//!
//! [`Scorer`] takes text in parts without allocating, can be cloned to branch, and shows its running cost, so that a
//! hopeless reading can be dropped early.

mod languages;
mod lexicon;
mod pattern;
mod scorer;
mod tables;
#[cfg(test)]
mod tests;

pub(crate) use languages::{Languages, can_spell};
pub(crate) use pattern::pattern_bits;
pub(crate) use scorer::{Scorer, WordCounts};

/// One bit in the unit of stored costs, which are whole numbers of eighths of a bit.
const BIT: i16 = 8;

/// The result of scoring a text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TextScore {
    /// The negative log₂-likelihood of the whole text. Lower is more plausible.
    pub bits: f64,
    /// The English name of the language that fits best, with most weight on words outside ASCII. `None` if there are no
    /// words, or if they fit none of the known languages well.
    pub language: Option<&'static str>,
    /// The number of letters in the non-ASCII words that the lexicon knows.
    pub known_letters: u32,
}

/// Returns the approximate cost of `c` in bits, without context, in the language where it is cheapest.
pub(crate) fn rough_bits(c: char) -> f32 {
    f32::from(tables::CharacterStats::of(c).rough_cost()) / f32::from(BIT)
}

/// Scores a whole text.
pub(crate) fn score(text: &str) -> TextScore {
    let mut scorer = Scorer::default();
    scorer.push_str(text);
    scorer.finish()
}
