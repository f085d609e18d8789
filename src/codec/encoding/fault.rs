//! Describes why some bytes are invalid in an encoding.
//!
//! Decoders attach a [`Fault`] to each malformed unit. Reports print it in words, and JSON gives the code of its
//! [`Reason`].

use std::fmt;

/// The kind of a [`Fault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// A sequence ends before its last byte.
    Truncated,
    /// A UTF-8 continuation byte follows no lead byte.
    StrayContinuation,
    /// UTF-8 spells a code point with more bytes than it needs.
    Overlong,
    /// A surrogate is encoded as if it were a character.
    EncodedSurrogate,
    /// The value is past U+10FFFF.
    OutOfRange,
    /// A 5- or 6-byte form, which RFC 3629 removed from UTF-8.
    ObsoleteLength,
    /// A byte that starts nothing in this encoding.
    InvalidByte,
    /// A high surrogate that no low one follows.
    LoneHighSurrogate,
    /// A low surrogate that follows no high one.
    LoneLowSurrogate,
    /// The input ends inside a code unit.
    PartialUnit,
    /// Well-formed bytes to which the encoding gives no character.
    Unassigned,
    /// A lead byte is followed by a byte that cannot be its trail.
    BadTrail,
    /// An escape or shift sequence that the encoding does not know.
    BadEscape,
}

impl Reason {
    /// Returns its name in JSON, such as `stray-continuation`.
    pub fn code(self) -> &'static str {
        match self {
            Self::Truncated => "truncated",
            Self::StrayContinuation => "stray-continuation",
            Self::Overlong => "overlong",
            Self::EncodedSurrogate => "encoded-surrogate",
            Self::OutOfRange => "out-of-range",
            Self::ObsoleteLength => "obsolete-length",
            Self::InvalidByte => "invalid-byte",
            Self::LoneHighSurrogate => "lone-high-surrogate",
            Self::LoneLowSurrogate => "lone-low-surrogate",
            Self::PartialUnit => "partial-unit",
            Self::Unassigned => "unassigned",
            Self::BadTrail => "bad-trail",
            Self::BadEscape => "bad-escape",
        }
    }
}

/// What is wrong with a malformed unit. It displays in plain words: "cut after 2 of 3 bytes".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    reason: Reason,
    value: Option<u32>,
    /// How many bytes the sequence has, and how many it should have. Both are 0 if the length is not the problem.
    present: u8,
    wanted: u8,
}

impl From<Reason> for Fault {
    fn from(reason: Reason) -> Self {
        Self { reason, value: None, present: 0, wanted: 0 }
    }
}

impl Fault {
    pub(super) fn with_value(reason: Reason, value: u32) -> Self {
        Self { value: Some(value), ..reason.into() }
    }

    pub(super) fn sized(self, present: usize, wanted: usize) -> Self {
        Self { present: present as u8, wanted: wanted as u8, ..self }
    }

    pub(super) fn truncated(present: usize, wanted: usize) -> Self {
        Self::from(Reason::Truncated).sized(present, wanted)
    }

    pub(super) fn lone_surrogate(half: u16) -> Self {
        let reason = if half < 0xDC00 { Reason::LoneHighSurrogate } else { Reason::LoneLowSurrogate };
        Self::with_value(reason, half.into())
    }

    /// Returns its kind.
    pub fn reason(&self) -> Reason {
        self.reason
    }

    /// Returns the number that the bytes spell, if they spell one: 0x2F for the overlong `C0 AF`.
    pub fn value(&self) -> Option<u32> {
        self.value
    }

    /// Returns the length of the whole faulty sequence that starts with a unit of `unit_len` bytes. UTF-8 splits `E0 80
    /// AF` into three units; explanations join them again.
    pub(crate) fn sequence_len(&self, unit_len: usize) -> usize {
        unit_len.max(self.present.into())
    }

    /// Returns how many bytes the sequence should have, where its first byte announces that.
    #[cfg(feature = "program")]
    pub(crate) fn wanted_len(&self) -> Option<usize> {
        (self.wanted > 0).then_some(self.wanted.into())
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { present, wanted, .. } = *self;
        match (self.reason, self.value) {
            (Reason::Truncated, _) => write!(out, "cut after {present} of {wanted} bytes"),
            (Reason::StrayContinuation, _) => out.write_str("stray continuation byte"),
            (Reason::Overlong, Some(value)) => write!(out, "overlong form of U+{value:04X}"),
            (Reason::Overlong, None) => out.write_str("start of an overlong form"),
            (Reason::EncodedSurrogate, Some(value)) => write!(out, "encoded surrogate U+{value:04X}"),
            (Reason::EncodedSurrogate, None) => out.write_str("start of an encoded surrogate"),
            (Reason::OutOfRange, Some(value)) => write!(out, "{value:X} is past U+10FFFF"),
            (Reason::OutOfRange, None) => out.write_str("start of a value past U+10FFFF"),
            (Reason::ObsoleteLength, _) => write!(out, "obsolete {wanted}-byte form"),
            (Reason::InvalidByte, _) => out.write_str("byte that starts no character"),
            (Reason::LoneHighSurrogate, value) => write!(out, "lone high surrogate {:04X}", value.unwrap_or(0xD800)),
            (Reason::LoneLowSurrogate, value) => write!(out, "lone low surrogate {:04X}", value.unwrap_or(0xDC00)),
            (Reason::PartialUnit, _) if present * 2 == wanted => out.write_str("half a code unit"),
            (Reason::PartialUnit, _) => write!(out, "only {present} of a code unit's {wanted} bytes"),
            (Reason::Unassigned, _) => out.write_str("unassigned in this code page"),
            (Reason::BadTrail, Some(trail)) => write!(out, "lead byte that {trail:02X} cannot follow"),
            (Reason::BadTrail, None) => out.write_str("lead byte without a valid trail"),
            (Reason::BadEscape, _) => out.write_str("invalid escape or shift sequence"),
        }
    }
}
