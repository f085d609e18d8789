//! Finds mojibake, which is text that was decoded wrongly and saved again. It explains how that happened, and restores
//! the text.
//!
//! ```
//! let text = mojiscope::repair::fix("1,Kõvári\n2,Különösen gyönyörû idõ volt elõzõ hétfõn\n".as_bytes(), None, &[]);
//! assert!(text.starts_with("1,Kővári\n"));
//! ```
//!
//! It takes two passes over the values of a file:
//!
//! 1. A [`Survey`] sees every value. It runs the `search` for chains on the oddest values, and lets a sample of each field
//!    vote on the chains that they prove. The result is the [`Evidence`].
//! 2. [`Evidence::propose`] returns the [`Damage`] in one value. It only tries the chains that the evidence names.
//!
//! This is a noisy-channel model. The cost of a reading is the cost of its text under the language model, plus the `rarity`
//! of its chain, plus the cost of each `alteration` that it assumes. The search makes a `draft` for each layer that it can
//! `undo`. A fitted `decision` gives the odds that the cheapest draft is right, and `spans` turns that draft into [`Damage`].
//! `deep` and `forced` undo whole chains without a search.
//!
//! If the correct text is `known`, no statistics are needed: a chain fits if `retrace` gets the garbled text from it.
//!
//! Malformed bytes must be passed in as U+FFFD. Text that an earlier program destroyed comes back as U+FFFD too, and is
//! never guessed. Readings may contain control characters, so make them safe before showing them.

mod alteration;
mod chain;
#[cfg(feature = "program")]
mod commands;
mod contexts;
mod decision;
mod deep;
mod draft;
mod evidence;
mod features;
mod forced;
#[cfg(feature = "program")]
mod known;
mod misfit;
mod misreader;
mod propose;
mod rarity;
#[cfg(feature = "program")]
mod retrace;
mod screening;
mod search;
mod shortlist;
mod spans;
mod survey;
#[cfg(test)]
mod tests;
mod undo;
mod windows;

use std::ops::Range;

pub(crate) use chain::{Chain, Layer};
pub(crate) use evidence::Evidence;
#[cfg(feature = "program")]
pub(crate) use known::{Depth, chains_between};
#[cfg(feature = "program")]
pub(crate) use retrace::{Trace, ends_word, retrace};
pub(crate) use survey::Survey;
pub(crate) use windows::has_bare_jis;

/// The most layers that are undone at once.
pub(crate) const MAX_LAYERS: usize = 4;
/// The character that marks lost text.
const LOST_CHAR: char = char::REPLACEMENT_CHARACTER;

/// A span of one line that went through one chain.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Damage {
    /// The byte range in the given text, from the first damaged character to the last.
    pub span: Range<usize>,
    /// The possible original texts, best first. There is at least one.
    pub readings: Vec<Reading>,
    /// The reason not to apply the best reading by default, if there is one.
    pub doubt: Option<Doubt>,
}

/// A reason to offer a repair and not make it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Doubt {
    /// The text may be undamaged.
    MaybeUndamaged,
    /// The second reading is nearly as plausible as the first.
    CloseReadings,
    /// There are more than `MAX_LAYERS` layers, and they differ from each other or lost bytes. The reading undoes only the
    /// outer ones.
    TooDeep,
    /// The reading adds or removes punctuation that may have a meaning in the surrounding syntax.
    Syntax,
}

/// One possible original text of a damaged span, and the chain that garbled it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Reading {
    /// The replacement for the span.
    pub text: String,
    pub chain: Chain,
}

impl Damage {
    pub(crate) fn best(&self) -> &Reading {
        &self.readings[0]
    }

    fn move_by(&mut self, offset: usize) {
        self.span = self.span.start + offset..self.span.end + offset;
    }

    /// Whether to apply the best reading by default.
    pub(crate) fn is_sure(&self) -> bool {
        self.doubt.is_none()
    }
}

impl Reading {
    /// Returns whether `text` still has what is surely misread UTF-8, so that the repair is incomplete.
    pub(crate) fn has_remaining_damage(&self) -> bool {
        has_misread_latin1(&self.text)
    }

    /// Returns the byte offset in `text` of each U+FFFD, which marks lost text.
    pub(crate) fn holes(&self) -> impl Iterator<Item = usize> {
        let bytes = self.text.as_bytes();
        memchr::memchr_iter(0xEF, bytes).filter(|&at| bytes[at..].starts_with("\u{FFFD}".as_bytes()))
    }
}

/// Returns whether `text` has what is surely UTF-8 that was read as windows-1252 or Latin-1.
fn has_misread_latin1(text: &str) -> bool {
    let western = misreader::Misreader::of(crate::codec::encoding::Encoding::WINDOWS_1252);
    let is_trail = |c: char| matches!(western.and_then(|reader| reader.code(c)), Some(0x80..=0xBF));
    // Â, Ã and â all start with the byte C3.
    memchr::memchr_iter(0xC3, text.as_bytes()).any(|at| {
        let follows_small_letter = text[..at].ends_with(char::is_lowercase);
        let mut chars = text[at..].chars();
        match (chars.next(), chars.next()) {
            (Some('â'), Some(next)) => matches!(next, '€' | '\u{80}'),
            // In Portuguese capitals, Ã may be followed by a quote or a symbol.
            (Some('Â' | 'Ã'), next) => {
                follows_small_letter
                    || next.is_some_and(|next| is_trail(next) && chars.next().is_some_and(char::is_lowercase))
            }
            _ => false,
        }
    })
}
