//! Text to bytes, never with a substitute.

use super::{Codec, Encoding, State, iso2022jp, utf7, utf8, utf16, utf32};

/// A character that an encoding cannot hold. It displays as "U+0105 ą is not in ISO-8859-1".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} is not in {encoding}", crate::unicode::mention(*.char))]
#[non_exhaustive]
pub struct EncodeError {
    /// Its byte index in the text. All before it was written.
    pub index: usize,
    /// The character.
    pub char: char,
    /// The encoding that lacks it.
    pub encoding: Encoding,
}

/// Encodes text that comes in pieces. It writes no BOM unless the text has U+FEFF.
#[derive(Clone, Debug)]
pub struct Encoder {
    encoding: Encoding,
    state: State,
}

impl Encoder {
    /// Appends the bytes of `text` to `out`, up to the first character that does not fit.
    pub fn encode(&mut self, text: &str, out: &mut Vec<u8>) -> Result<(), EncodeError> {
        let whole = text.len();
        let index = match self.encoding.codec() {
            Codec::Utf8(dialect) => {
                utf8::encode(dialect, text, out);
                whole
            }
            Codec::Utf16 { order, pairs } => utf16::encode(order, pairs, text, out),
            Codec::Utf32 { order } => {
                utf32::encode(order, text, out);
                whole
            }
            Codec::Utf7 => {
                utf7::encode(&mut self.state, text, out);
                whole
            }
            Codec::SingleByte => self.encoding.code_page().map_or(0, |page| page.encode(text, out)),
            Codec::Cjk(cjk) => cjk.encode(text, out),
            Codec::Iso2022Jp => iso2022jp::encode(&mut self.state, text, out),
        };
        text[index..].chars().next().map_or(Ok(()), |char| Err(EncodeError { index, char, encoding: self.encoding }))
    }

    /// Appends what a stateful encoding needs to return to its initial state. Call it after the last piece.
    pub fn finish(&mut self, out: &mut Vec<u8>) {
        match self.encoding.codec() {
            Codec::Utf7 => utf7::close_run(&mut self.state, true, out),
            _ => iso2022jp::shift_to(&mut self.state, State::Initial, out),
        }
    }
}

impl Encoding {
    /// An encoder at the start of a text.
    pub fn encoder(self) -> Encoder {
        Encoder { encoding: self, state: State::Initial }
    }

    /// The bytes of `text`, or the first character that does not fit.
    pub fn encode(self, text: &str) -> Result<Vec<u8>, EncodeError> {
        let (mut encoder, mut bytes) = (self.encoder(), Vec::with_capacity(text.len()));
        encoder.encode(text, &mut bytes)?;
        encoder.finish(&mut bytes);
        Ok(bytes)
    }

    pub(crate) fn encode_char(self, char: char) -> Result<Vec<u8>, EncodeError> {
        self.encode(char.encode_utf8(&mut [0; 4]))
    }

    /// The bytes that put `text` at a place where the decoder is in `state`, and leave it in that state.
    pub(crate) fn encode_within(self, state: State, text: &str) -> Result<Vec<u8>, EncodeError> {
        if self.codec() != Codec::Iso2022Jp {
            return self.encode(text);
        }
        let (mut encoder, mut bytes) = (Encoder { encoding: self, state }, Vec::new());
        encoder.encode(text, &mut bytes)?;
        iso2022jp::shift_to(&mut encoder.state, state, &mut bytes);
        Ok(bytes)
    }
}
