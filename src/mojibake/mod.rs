//! Finds text that was decoded wrongly and saved again, says how, and gives it back.
//!
//! ```text
//! let mut finder = Finder::new();
//! finder.survey(sample);                    // optional: lets later lines settle doubts in the first ones
//! for chunk in chunks {                     // whole lines, in order
//!     for damage in finder.find(chunk) {    // in order, never overlapping, each within one line
//!         let best = damage.best();
//!         if damage.is_sure() { /* put best.text in the place of chunk[damage.span] */ }
//!         best.chain.to_string();           // "UTF-8 read as windows-1252, twice"
//!         best.chain.command(&chunk[damage.span], &best.text);   // an iconv or Python line, if there is one
//!         best.chain.replay(&best.text);    // é → C3 A9 → Ã© → C3 83 C2 A9 → ÃƒÂ©
//!     }
//! }
//! ```
//!
//! - One [`Finder`] serves one file. It remembers, in bounded memory, which chains it has met and what sound text looks
//!   like there, so a doubtful word is mended in a damaged file and left alone in a sound one.
//! - [`Finder::find`] is made for whole files: it skims sound text, and gives only one reading where the file's usual
//!   chain plainly fits. [`Finder::examine`] takes no shortcut and gives the alternatives too, for a line that someone
//!   is looking at.
//! - Cut a very long line after an ASCII space or punctuation mark. Failing that, [`Finder::find_in_unfinished`] says
//!   how much of a piece it could settle.
//! - Give U+FFFD for malformed bytes. Text that an earlier program destroyed comes back as U+FFFD too, and
//!   [`Reading::holes`] says where. Nothing is guessed.
//! - Texts and readings may hold control characters: make them safe before showing them.
//!
//! A chain is undone a layer at a time (`undo`), on a [`draft`] that remembers where each character came from. `search`
//! ranks the drafts by their `price`: plausibility (`judge`, `leeway`) and the odds of the chain (`odds`, `evidence`).
//! `spans` turns the best ones into [`Damage`]. `familiar` and `budget` keep the search off nearly every sound line, and
//! `deep` off text with more layers than it can follow.

mod budget;
mod chain;
mod deep;
mod draft;
mod evidence;
mod familiar;
mod finder;
mod judge;
mod leeway;
mod misreader;
mod odds;
mod price;
mod search;
mod shortlist;
mod spans;
#[cfg(test)]
mod tests;
mod undo;
mod windows;

use std::ops::Range;

pub(crate) use chain::{Chain, Layer};
pub(crate) use finder::Finder;

/// The most layers that are undone at once.
pub(crate) const MAX_LAYERS: usize = 4;
/// Stands for lost text.
const HOLE: char = char::REPLACEMENT_CHARACTER;

/// A stretch of one line that went through one chain.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Damage {
    /// In bytes of the text given, from the first damaged character to the last.
    pub span: Range<usize>,
    /// What it may have said, best first. Never empty.
    pub readings: Vec<Reading>,
    /// Why the best reading should not be applied unasked, if it should not.
    pub doubt: Option<Doubt>,
}

/// A reason to offer a repair and not make it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Doubt {
    /// The text is nearly as plausible as it stands.
    MaybeSound,
    /// The second reading is nearly as plausible as the first.
    CloseReadings,
    /// There are more than [`MAX_LAYERS`] layers, not all alike or not exact. The reading undoes the outer ones only.
    TooDeep,
}

/// One account of a damaged span.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Reading {
    /// Takes the place of the span.
    pub text: String,
    pub chain: Chain,
    /// log₂ of the odds of this reading against the line as it stands.
    pub bits: f32,
}

impl Damage {
    pub(crate) fn best(&self) -> &Reading {
        &self.readings[0]
    }

    /// Whether to apply the best reading by default.
    pub(crate) fn is_sure(&self) -> bool {
        self.doubt.is_none()
    }
}

impl Reading {
    /// Where text was lost: the byte offset in `text` of each U+FFFD.
    pub(crate) fn holes(&self) -> impl Iterator<Item = usize> {
        self.text.match_indices(HOLE).map(|(offset, _)| offset)
    }
}
