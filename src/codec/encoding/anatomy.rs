//! Works out the role of each byte and bit in a decoded unit: lead or continuation byte, surrogate, marker bits.
//!
//! The hex views and the explanations use the roles to colour bytes and to draw bit diagrams.

use super::utf16::is_high_surrogate;
use super::{ByteOrder, Codec, Encoding, State, Unit, UnitKind};

/// What a byte is for. Each role has one style wherever it is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ByteRole {
    /// Part of a printable ASCII character, in whatever encoding.
    Ascii,
    Control,
    /// The first byte of any other character, or the only one.
    Lead,
    Continuation,
    HighSurrogate,
    LowSurrogate,
    Bom,
    Shift,
    Malformed,
    Skipped,
}

/// The kind of a byte in binary data, which is not decoded. Hex views colour such bytes by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ByteClass {
    Nul,
    Space,
    Printable,
    Control,
    High,
}

impl ByteClass {
    pub(crate) fn of(byte: u8) -> Self {
        match byte {
            0 => Self::Nul,
            b'\t'..=b'\r' | b' ' => Self::Space,
            b'!'..=b'~' => Self::Printable,
            0x80.. => Self::High,
            _ => Self::Control,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        ["zero", "white space", "ASCII", "control", "above 7F"][self as usize]
    }
}

/// One 8-, 16- or 32-bit code unit of a [`Unit`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CodeUnit {
    pub value: u32,
    /// Its length in bytes, which is too short if the unit is truncated.
    pub len: usize,
}

impl std::fmt::Display for CodeUnit {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{:01$X}", self.value, self.len * 2)
    }
}

impl Encoding {
    /// Returns the role of byte `index` of `unit`.
    #[inline]
    pub(crate) fn byte_role(self, unit: &Unit, index: usize) -> ByteRole {
        let char = match unit.kind {
            UnitKind::Char(char) | UnitKind::TwoChars(char, _) => char,
            UnitKind::Phrase(phrase) => phrase.text().chars().next().unwrap_or_default(),
            UnitKind::Surrogate(half) if is_high_surrogate(half.into()) => return ByteRole::HighSurrogate,
            UnitKind::Surrogate(_) => return ByteRole::LowSurrogate,
            UnitKind::Shift => return ByteRole::Shift,
            UnitKind::Malformed(_) => return ByteRole::Malformed,
            UnitKind::Skipped => return ByteRole::Skipped,
        };
        match char {
            ' '..='~' => ByteRole::Ascii,
            '\0'..='\u{9F}' => ByteRole::Control,
            '\u{FEFF}' => ByteRole::Bom,
            '\u{10000}'.. if self.is_pair(unit) && index < unit.len / 2 => ByteRole::HighSurrogate,
            '\u{10000}'.. if self.is_pair(unit) => ByteRole::LowSurrogate,
            _ if index == 0 || self.code_unit_len() > 1 => ByteRole::Lead,
            _ => ByteRole::Continuation,
        }
    }

    /// Returns the role of a byte as [`Self::byte_role`] does, but marks only the high byte of a wide code unit as its
    /// lead. That makes the byte order visible.
    pub(crate) fn ordered_byte_role(self, unit: &Unit, index: usize) -> ByteRole {
        let highest = if self.byte_order() == Some(ByteOrder::Little) { self.code_unit_len() - 1 } else { 0 };
        match self.byte_role(unit, index) {
            ByteRole::Lead if index != highest => ByteRole::Continuation,
            role => role,
        }
    }

    /// Returns whether `unit` is written as two surrogates.
    pub(crate) fn is_pair(self, unit: &Unit) -> bool {
        matches!(unit.kind, UnitKind::Char('\u{10000}'..))
            && match self.codec() {
                Codec::Utf16 { .. } | Codec::Utf7 => true,
                Codec::Utf8(_) => unit.len == 6,
                _ => false,
            }
    }

    /// Returns a mask of the marker bits in byte `index` of `unit`, such as the `110` of a UTF-8 lead byte. The other
    /// bits hold the code point.
    pub(crate) fn marker_mask(self, unit: &Unit, index: usize, byte: u8) -> u8 {
        match self.codec() {
            _ if matches!(unit.kind, UnitKind::Skipped | UnitKind::Shift) => 0,
            // The leading ones and the zero that ends them.
            Codec::Utf8(_) => !(0x7Fu32 >> byte.leading_ones()) as u8,
            Codec::Utf16 { order, .. } => {
                let is_high_byte = (index % 2 == 1) == (order == ByteOrder::Little);
                if is_high_byte && byte & 0xF8 == 0xD8 { 0xFC } else { 0 }
            }
            _ => 0,
        }
    }

    /// Returns the code units in the `bytes` of a unit.
    pub(crate) fn code_units(self, bytes: &[u8]) -> impl Iterator<Item = CodeUnit> {
        let order = self.byte_order().unwrap_or(ByteOrder::Big);
        bytes.chunks(self.code_unit_len()).map(move |bytes| CodeUnit { value: order.read(bytes), len: bytes.len() })
    }

    /// Returns the six bits that each base64 byte stands for, if `unit` is inside a base64 run of UTF-7.
    pub(crate) fn sextets(self, unit: &Unit, bytes: &[u8]) -> Option<Vec<u8>> {
        let sextets = bytes.iter().map(|byte| super::utf7::sextet(*byte));
        matches!(unit.state, State::Base64 { .. }).then(|| sextets.collect()).flatten()
    }
}
