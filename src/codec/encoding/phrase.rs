//! The decoded value of one entry of a `.tbl` file, which may stand for several characters.

use super::MAX_UNIT_LEN;

/// The several characters that one entry of a table stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(Rust, packed)] // Without padding, it does not make every `Unit` larger.
pub struct Phrase {
    pub(super) entry: &'static TblEntry,
    pub(super) parameters: [u8; MAX_UNIT_LEN - 1],
}

impl Phrase {
    /// Returns the entry's text, without any parameters.
    pub(crate) fn text(self) -> &'static str {
        &self.entry.text
    }

    /// Returns the characters that it decodes to: the entry's text, and then its parameters.
    pub(super) fn chars(self) -> impl Iterator<Item = char> {
        let digit = |value: u8| char::from(b"0123456789ABCDEF"[usize::from(value)]);
        let parameters = self.parameters.into_iter().take(self.entry.parameter_count);
        self.text().chars().chain(parameters.flat_map(move |byte| ['<', '$', digit(byte >> 4), digit(byte & 15), '>']))
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct TblEntry {
    pub key: Vec<u8>,
    /// It is empty for bytes that stand for nothing.
    pub text: String,
    /// How many bytes after the key belong to it. Control codes have these, for a colour or a delay.
    pub parameter_count: usize,
}
