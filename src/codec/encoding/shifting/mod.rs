//! The 7-bit East Asian encodings, in which shift sequences select the character set of the following bytes.

mod hz;
mod jp;
mod kr;

pub(crate) use kr::ANNOUNCEMENT;

use super::{Cjk, Encoding, Fault, Reason, State, Step};

const ESC: u8 = 0x1B;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scheme {
    Jp,
    Kr,
    Hz,
}

/// A character set other than ASCII that a shift can select.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Charset {
    Roman,
    Katakana,
    Kanji1978,
    Kanji1983,
    Korean,
    Chinese,
}

impl Charset {
    #[cfg(feature = "program")]
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Roman => "JIS X 0201 Roman",
            Self::Katakana => "JIS X 0201 katakana",
            Self::Kanji1978 => "JIS X 0208-1978",
            Self::Kanji1983 => "JIS X 0208",
            Self::Korean => "KS X 1001",
            Self::Chinese => "GB 2312",
        }
    }
}

impl Scheme {
    /// Returns the shift that leads to `state`.
    pub(crate) fn shift(self, state: State) -> &'static [u8] {
        match (self, state) {
            (Self::Jp, _) => jp::escape_to(state),
            (Self::Kr, State::Initial) => &[kr::SI],
            (Self::Kr, _) => &[kr::SO],
            (Self::Hz, State::Initial) => b"~}",
            (Self::Hz, _) => b"~{",
        }
    }

    /// Lists its escape sequences, for messages.
    #[cfg(feature = "program")]
    pub(crate) fn escapes(self) -> &'static str {
        match self {
            Self::Jp => "ESC ( B, ESC ( J, ESC ( I, ESC $ @ and ESC $ B",
            Self::Kr => "ESC $ ) C",
            Self::Hz => "~{, ~}, ~~ and ~ at the end of a line",
        }
    }

    pub(super) fn shift_to(self, state: &mut State, wanted: State, out: &mut Vec<u8>) {
        if std::mem::replace(state, wanted) != wanted {
            out.extend(self.shift(wanted));
        }
    }

    #[inline]
    pub(super) fn step(self, state: State, bytes: &[u8], at_eof: bool) -> Option<Step> {
        match self {
            Self::Jp => jp::step(state, bytes, at_eof),
            Self::Kr => kr::step(state, bytes, at_eof),
            Self::Hz => hz::step(state, bytes, at_eof),
        }
    }

    pub(super) fn decode_run(self, state: State, bytes: &[u8], out: &mut String) -> usize {
        if self == Self::Jp { jp::decode_run(state, bytes, out) } else { 0 }
    }

    /// Returns how much of `text` was written.
    pub(super) fn encode(self, state: &mut State, text: &str, out: &mut Vec<u8>) -> usize {
        let encode = match self {
            Self::Jp => jp::encode,
            Self::Kr => kr::encode,
            Self::Hz => hz::encode,
        };
        text.find(|char| encode(state, char, out).is_none()).unwrap_or(text.len())
    }

    /// Returns the last index from `first` to `last` at which decoding can start.
    #[cfg(feature = "program")]
    pub(super) fn last_anchor(self, bytes: &[u8], first: usize, last: usize) -> Option<usize> {
        let before = first.saturating_sub(1);
        let after = |index: usize| before + index + 1;
        match self {
            Self::Jp => memchr::memrchr_iter(ESC, &bytes[first..bytes.len().min(last + 1)])
                .map(|index| first + index)
                .find(|&index| jp::escape_at(&bytes[index..]).is_some()),
            Self::Kr => memchr::memrchr2(b'\n', kr::SI, &bytes[before..last]).map(after),
            Self::Hz => memchr::memrchr(b'\n', &bytes[before..last]).map(after),
        }
    }
}

/// Decodes a two-byte character, using the encoding `euc`, which has the same bytes with their high bits set.
fn double_byte(euc: Cjk, bytes: &[u8], at_eof: bool) -> Option<Step> {
    match *bytes {
        [lead, trail @ 0x21..=0x7E, ..] => euc.step(&[lead | 0x80, trail | 0x80], true),
        [_, trail, ..] => Some(Step::malformed(1, Fault::with_value(Reason::BadTrail, trail.into()))),
        _ => at_eof.then(|| Step::malformed(1, Fault::truncated(1, 2))),
    }
}

/// Returns the two bytes of `char` in `euc`, with the high bits off.
fn narrow_cell(euc: Encoding, char: char) -> Option<[u8; 2]> {
    Some((euc.table().code(char)? as u16 & 0x7F7F).to_be_bytes())
}
