//! Defines what decoding produces.
//!
//! A [`Unit`] is the smallest run of bytes with a meaning of its own: a character, a shift sequence or a malformed
//! sequence. A codec finds one at a time, and returns it as a [`Step`] with the [`State`] for the next.

use std::ops::Range;

use super::phrase::Phrase;
use super::{Charset, Fault};

/// No unit is longer than this, and no step looks further ahead.
pub(crate) const MAX_UNIT_LEN: usize = 8;

/// A run of bytes that decodes as one thing. Every byte of an input belongs to exactly one unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unit {
    /// Where its first byte is.
    pub offset: u64,
    /// How many bytes it has: at least one.
    pub len: usize,
    /// What the bytes mean.
    pub kind: UnitKind,
    /// The shift state in which it was read.
    pub(crate) state: State,
}

/// What the bytes of a [`Unit`] mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UnitKind {
    /// One character.
    Char(char),
    /// A letter and its combining mark, as a few byte pairs of Big5 and of JIS X 0213 give.
    TwoChars(char, char),
    /// A surrogate without its partner, which only WTF-8 allows.
    Surrogate(u16),
    /// Bytes that switch a stateful encoding to another mode and are no text themselves.
    Shift,
    /// Bytes that are invalid in this encoding.
    Malformed(Fault),
    /// A byte before the place where decoding was told to start.
    Skipped,
    /// Only from a `.tbl` file, which the library does not load.
    #[doc(hidden)]
    Phrase(Phrase),
}

impl Unit {
    /// Returns the offset just past its last byte.
    pub fn end(&self) -> u64 {
        self.offset + self.len as u64
    }

    /// Returns the offsets of its bytes.
    pub fn span(&self) -> Range<u64> {
        self.offset..self.end()
    }

    /// Returns the characters that it decodes to: none, one or two.
    pub fn chars(&self) -> impl Iterator<Item = char> + use<> {
        let (first, second) = match self.kind {
            UnitKind::Char(only) => (Some(only), None),
            UnitKind::TwoChars(first, second) => (Some(first), Some(second)),
            _ => (None, None),
        };
        let phrase = if let UnitKind::Phrase(phrase) = self.kind { Some(phrase) } else { None };
        first.into_iter().chain(second).chain(phrase.into_iter().flat_map(Phrase::chars))
    }

    /// Returns its characters as numbers, or the lone surrogate that WTF-8 allows.
    pub fn code_points(&self) -> impl Iterator<Item = u32> + use<> {
        let surrogate = if let UnitKind::Surrogate(half) = self.kind { Some(u32::from(half)) } else { None };
        self.chars().map(u32::from).chain(surrogate)
    }

    /// Returns why the unit is not text, if it is not. A lone surrogate is never text, even where its encoding allows
    /// it.
    pub fn fault(&self) -> Option<Fault> {
        match self.kind {
            UnitKind::Malformed(fault) => Some(fault),
            UnitKind::Surrogate(half) => Some(Fault::lone_surrogate(half)),
            _ => None,
        }
    }

    /// Returns what it adds to decoded text: its characters, or U+FFFD for a fault.
    pub(crate) fn lossy_chars(&self) -> impl Iterator<Item = char> + use<> {
        self.chars().chain(self.fault().map(|_| char::REPLACEMENT_CHARACTER))
    }

    /// Returns whether it is a byte order mark: U+FEFF at the very start. In UTF-7 a shift byte comes first.
    pub fn is_bom(&self) -> bool {
        let start = if matches!(self.state, State::Base64 { .. }) { 1 } else { 0 };
        self.kind == UnitKind::Char('\u{FEFF}') && self.offset == start
    }
}

/// Which byte of a 16- or 32-bit code unit comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteOrder {
    /// The low byte first.
    Little,
    /// The high byte first.
    Big,
}

impl ByteOrder {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Little => "little-endian",
            Self::Big => "big-endian",
        }
    }

    /// Returns the bytes of a 16-bit code unit.
    #[inline]
    pub(crate) fn write(self, unit: u16) -> [u8; 2] {
        match self {
            Self::Little => unit.to_le_bytes(),
            Self::Big => unit.to_be_bytes(),
        }
    }

    /// Returns the number that up to four bytes spell.
    #[inline]
    pub(crate) fn read(self, bytes: &[u8]) -> u32 {
        let append = |value: u32, byte: &u8| value << 8 | u32::from(*byte);
        match self {
            Self::Little => bytes.iter().rev().fold(0, append),
            Self::Big => bytes.iter().fold(0, append),
        }
    }
}

/// All that a decoder remembers between units. The default is the state at the start of a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum State {
    #[default]
    Initial,
    /// ISO-2022 or HZ, after a shift to anything but ASCII.
    Shifted(Charset),
    /// UTF-7 inside a base64 run, with the `count` low `bits` that the last character left over.
    Base64 { bits: u8, count: u8 },
}

/// The result of one decoding step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Step {
    pub len: usize,
    pub kind: UnitKind,
    /// The state for the following step.
    pub next: State,
}

impl Step {
    #[inline]
    pub(super) fn of(len: usize, kind: UnitKind) -> Self {
        Self { len, kind, next: State::Initial }
    }

    #[inline]
    pub(super) fn char(len: usize, char: char) -> Self {
        Self::of(len, UnitKind::Char(char))
    }

    pub(super) fn malformed(len: usize, fault: impl Into<Fault>) -> Self {
        Self::of(len, UnitKind::Malformed(fault.into()))
    }

    /// Sets the state for the following step.
    pub(super) fn then(self, next: State) -> Self {
        Self { next, ..self }
    }

    /// Returns the unit that this step found at `offset`, having started in `state`.
    #[inline]
    pub(crate) fn at(self, offset: u64, state: State) -> Unit {
        Unit { offset, len: self.len, kind: self.kind, state }
    }
}
