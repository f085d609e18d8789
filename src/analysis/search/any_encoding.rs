//! Searches for a text in every encoding at once, for the pattern `any:`.
//!
//! The text is encoded in each encoding, and the input is searched for those bytes. A hit in a multi-byte encoding is
//! then confirmed by decoding, since it may start in the middle of a character.

use std::cmp::Reverse;
use std::ops::ControlFlow;

use memchr::memmem::Finder;
use unicode_normalization::UnicodeNormalization;

use super::bytes::SearchBlock;
use super::{Listener, Match, MatchContent, SearchEvent};
use crate::codec::encoding::{ANCHOR_CONTEXT, Codec, Encoding, State};

/// How far before a hit an anchor is looked for, from which to check that the hit starts a character.
const LOOK_BACK: usize = 512;
/// The bytes around a hit that confirming it may read.
pub(super) const MARGIN: usize = LOOK_BACK + ANCHOR_CONTEXT;

/// Bytes, and the encodings in which they are the text.
#[derive(Clone, Debug)]
struct Spelling {
    /// The text as typed, or in NFC or NFD.
    text: String,
    finder: Finder<'static>,
    encodings: Vec<Encoding>,
}

/// All the byte sequences that stand for one text.
#[derive(Clone, Debug)]
pub(super) struct Spellings(Vec<Spelling>);

impl Spellings {
    pub(super) fn new(typed: &str, encodings: impl Iterator<Item = Encoding>) -> Self {
        let mut forms: Vec<String> = vec![typed.into(), typed.nfc().collect(), typed.nfd().collect()];
        forms.sort_by_key(|form| form != typed);
        forms.dedup();
        let mut spellings: Vec<Spelling> = Vec::new();
        for (encoding, text) in encodings.flat_map(|encoding| forms.iter().map(move |text| (encoding, text))) {
            for bytes in context_free_spellings(text, encoding) {
                match spellings.iter_mut().find(|known| known.finder.needle() == bytes && known.text == *text) {
                    Some(known) => known.encodings.push(encoding),
                    None => {
                        let finder = Finder::new(&bytes).into_owned();
                        spellings.push(Spelling { text: text.clone(), finder, encodings: vec![encoding] });
                    }
                }
            }
        }
        Self(spellings)
    }

    pub(super) fn max_len(&self) -> usize {
        self.0.iter().map(|spelling| spelling.finder.needle().len()).max().unwrap_or_default()
    }

    /// Reports the matches in `block`. The `current` encoding, whose code units start at `origin`, is preferred.
    pub(super) fn find(
        &self,
        block: &SearchBlock<'_>,
        current: Encoding,
        origin: u64,
        listener: &mut impl Listener,
    ) -> ControlFlow<()> {
        let mut hits = Vec::new();
        for Spelling { text, finder, encodings } in &self.0 {
            let preferred = encodings.iter().filter(|encoding| **encoding == current).chain(encodings).copied();
            hits.extend(block.occurrences(finder, 0).filter_map(|index| {
                let encoding =
                    preferred.clone().find(|encoding| self.confirms(text, *encoding, block, index, origin))?;
                Some((index, finder.needle().len(), encoding, text))
            }));
        }
        // Keep one match for each start. `a` in UTF-32LE is also `a` in UTF-16LE and in ASCII, so prefer the longest.
        hits.sort_by_key(|&(index, len, encoding, _)| (index, encoding != current, Reverse(len)));
        hits.dedup_by_key(|(index, ..)| *index);
        hits.into_iter().try_for_each(|(index, len, encoding, text)| {
            let found = Match { span: block.span(index, len), encoding: Some(encoding) };
            listener(SearchEvent::Found(found, MatchContent::Text(text)))
        })
    }

    /// Returns whether the bytes at `index` are really `text` in `encoding`.
    fn confirms(&self, text: &str, encoding: Encoding, block: &SearchBlock<'_>, index: usize, origin: u64) -> bool {
        match encoding.codec() {
            Codec::SingleByte | Codec::Utf8(_) => true,
            Codec::Utf16 { .. } | Codec::Utf32 { .. } => {
                !self.is_shifted_duplicate(text, encoding, block, index, origin)
            }
            Codec::Cjk(_) | Codec::Table | Codec::Phrases | Codec::Shifting(_) | Codec::Utf7 => {
                Self::decodes_at(text, encoding, block.bytes, index)
            }
        }
    }

    /// Returns whether a hit is only an aligned hit in the other byte order, seen one byte off.
    ///
    /// Latin text in UTF-16LE also reads as UTF-16BE one byte earlier. Other hits at odd offsets are kept, since
    /// programs do have such strings.
    fn is_shifted_duplicate(
        &self,
        text: &str,
        encoding: Encoding,
        block: &SearchBlock<'_>,
        index: usize,
        origin: u64,
    ) -> bool {
        let unit_len = encoding.code_unit_len();
        let other_order = encoding.flipped().unwrap_or(encoding);
        let excess = (block.offset + index as u64).wrapping_sub(origin) as usize % unit_len;
        let flipped = self.0.iter().find(|other| other.text == text && other.encodings.contains(&other_order));
        let is_flipped_at = |start: usize| {
            let bytes = block.bytes.get(start..).unwrap_or_default();
            flipped.is_some_and(|flipped| bytes.starts_with(flipped.finder.needle()))
        };
        excess > 0 && (index.checked_sub(excess).is_some_and(is_flipped_at) || is_flipped_at(index + unit_len - excess))
    }

    /// Returns whether a character starts at `index`, and `text` is decoded from there.
    fn decodes_at(text: &str, encoding: Encoding, bytes: &[u8], index: usize) -> bool {
        let floor = index.saturating_sub(LOOK_BACK);
        let anchor = encoding.last_anchor(bytes, floor..=index).unwrap_or(if floor == 0 { 0 } else { index });
        let units = encoding.units_from(anchor as u64, State::Initial, &bytes[anchor..], true);
        let mut units = units.skip_while(|unit| unit.offset < index as u64).peekable();
        let starts_a_unit = units.peek().is_some_and(|unit| unit.offset == index as u64);
        let mut chars = units.take(text.len() * 3).flat_map(|unit| unit.lossy_chars());
        starts_a_unit && text.chars().all(|char| chars.next() == Some(char))
    }
}

/// Returns the bytes of `text` that do not depend on its neighbours. In UTF-7 its first bit may fall in three places.
fn context_free_spellings(text: &str, encoding: Encoding) -> Vec<Vec<u8>> {
    let after = |lead_in: &str| {
        let mut bytes = Vec::new();
        encoding.encoder().encode(&format!("{lead_in}{text}"), &mut bytes).ok()?;
        let closed = encoding.encode(&format!("{lead_in}{text}")).ok()?;
        // A character that the encoder holds back has its bytes only once the text is closed.
        let mut bytes = if encoding.has_shift_state() { bytes } else { closed.clone() };
        let first =
            encoding.units(&closed).filter(|unit| unit.chars().next().is_some()).nth(lead_in.chars().count())?;
        Some(bytes.split_off(first.offset as usize))
    };
    let lead_ins: &[&str] = if encoding.codec() == Codec::Utf7 { &["", "é", "éé"] } else { &[""] };
    let mut spellings: Vec<_> = lead_ins.iter().copied().filter_map(after).collect();
    spellings.dedup();
    spellings
}
