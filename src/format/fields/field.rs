//! Defines [`Field`], a named span of a binary file with its value and its meaning. The parsers in this folder produce
//! fields, and the inspector and `dump` show them.

use std::ops::Range;

use crate::codec::encoding::{ByteOrder, Encoding};

/// A named span of a file. Its name and meaning may quote the file, so they are not safe to print as they are.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Field {
    /// It never reaches past the file or past its parent.
    pub span: Range<u64>,
    /// How many groups it lies in.
    pub depth: usize,
    pub name: String,
    pub value: FieldValue,
    /// What the value means, as a phrase without a capital or a full stop. It may be empty.
    pub meaning: String,
    /// The single bits of a number that have a meaning, the most important first.
    pub bits: Vec<FlagBit>,
    /// If this field decides how text is read: an example of such text, in the encoding that the field gives it.
    pub decides: Option<FieldText>,
}

/// What a field holds.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum FieldValue {
    /// Other fields.
    Group,
    Number {
        value: u64,
        /// The order of its bytes, unless it has only one or is not stored as a plain binary number.
        order: Option<ByteOrder>,
        /// Whether people write it in hex, as they do offsets, checksums and flags.
        is_hex: bool,
    },
    /// Fixed ASCII that belongs to the format, such as a signature, a type code or a number in digits.
    Code(String),
    Text(FieldText),
    /// Bytes that are not explained further.
    Bytes,
    /// The place from which the bytes cannot be parsed. The meaning says why.
    Fault,
}

/// One bit of a field of flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FlagBit {
    /// Its number, counted from the lowest bit of the value.
    pub index: u8,
    pub is_set: bool,
    /// What it means as it is now. A bit that is clear is only listed if that means something.
    pub meaning: &'static str,
}

/// The text in a field.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FieldText {
    /// Where `bytes` lie in the file, unless they are stored in another form, such as compressed.
    pub span: Option<Range<u64>>,
    /// The text without padding, terminator or byte order mark. Only the first 64 KiB of a longer one are here.
    pub bytes: Vec<u8>,
    /// The encoding in which the format's readers decode it.
    pub encoding: Encoding,
    pub basis: TextBasis,
}

/// Why a text is read in its encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TextBasis {
    /// The format or another field says so.
    Declared,
    /// Nothing says so, but the format has this default.
    Default,
    /// The format names no encoding, and readers differ. It is UTF-8 if the bytes are valid, and otherwise windows-1252.
    Unspecified,
}

impl FieldText {
    /// The most bytes of one text that are loaded.
    pub(super) const MAX_LEN: u64 = 64 << 10;

    /// Makes a text from the bytes at `start`. It ends at the first zero code unit.
    pub(super) fn new(start: Option<u64>, mut bytes: Vec<u8>, encoding: Encoding, basis: TextBasis) -> Self {
        let is_cut = bytes.len() as u64 >= Self::MAX_LEN;
        let unit_len = encoding.code_unit_len();
        if let Some(count) = bytes.chunks(unit_len).position(|unit| unit.iter().all(|byte| *byte == 0)) {
            bytes.truncate(count * unit_len);
        } else if is_cut {
            // The limit may have cut a character in two.
            let last = encoding.units(&bytes).last().filter(|unit| unit.fault().is_some());
            bytes.truncate(last.map_or(bytes.len(), |unit| unit.offset as usize));
        }
        let is_legacy = basis == TextBasis::Unspecified && str::from_utf8(&bytes).is_err();
        let encoding = if is_legacy { Encoding::WINDOWS_1252 } else { encoding };
        Self { span: start.map(|start| start..start + bytes.len() as u64), bytes, encoding, basis }
    }

    /// Decodes the text as the format's readers do.
    pub(crate) fn decoded(&self) -> String {
        self.encoding.decode_lossy(&self.bytes)
    }
}

impl Field {
    /// Makes a field that [`Walk::emit`](super::walk::Walk::emit) will give its span and depth.
    pub(super) fn new(name: impl ToString, value: FieldValue, meaning: impl ToString) -> Self {
        Self {
            span: 0..0,
            depth: 0,
            name: name.to_string(),
            value,
            meaning: meaning.to_string(),
            bits: Vec::new(),
            decides: None,
        }
    }

    /// Returns the text that the field holds or, if it decides how text is read, the example of that.
    pub(crate) fn text(&self) -> Option<&FieldText> {
        if let FieldValue::Text(text) = &self.value { Some(text) } else { self.decides.as_ref() }
    }

    /// Returns the value as people write it. It is empty for a group, raw bytes or a fault, and not safe to print.
    #[cfg(feature = "program")]
    pub(crate) fn value_as_text(&self) -> String {
        match &self.value {
            FieldValue::Number { value, is_hex: true, .. } => format!("0x{value:X}"),
            FieldValue::Number { value, .. } => value.to_string(),
            FieldValue::Code(code) => code.clone(),
            FieldValue::Text(text) => text.decoded(),
            FieldValue::Group | FieldValue::Bytes | FieldValue::Fault => String::new(),
        }
    }
}
