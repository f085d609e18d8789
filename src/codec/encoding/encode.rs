//! Encodes text, by passing it to the codec of its [`Encoding`].
//!
//! A character that the encoding lacks is an error. It is never replaced with `?` or a look-alike.

use super::{ANNOUNCEMENT, Codec, Encoding, Scheme, State, utf7, utf8, utf16, utf32};

/// A character that an encoding cannot hold. It displays as "U+0105 ą is not in ISO-8859-1".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} is not in {encoding}", crate::codec::unicode::mention(*.char))]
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
    /// A character that may combine with the next one into a single code, and so is not written yet.
    held: Option<char>,
    /// For a `.tbl` file: the last bytes, while they may start a longer key.
    #[cfg(feature = "program")]
    open: Vec<(Vec<u8>, usize)>,
    /// Whether the output has begun.
    is_started: bool,
}

impl Encoder {
    /// Appends the bytes of `text` to `out`, up to the first character that does not fit.
    pub fn encode(&mut self, text: &str, out: &mut Vec<u8>) -> Result<(), EncodeError> {
        let allowed = self.encoding.find_excluded(text).unwrap_or(text.len());
        let index = self.encode_prefix(&text[..allowed], out);
        text[index..].chars().next().map_or(Ok(()), |char| Err(EncodeError { index, char, encoding: self.encoding }))
    }

    /// Encodes as much of `text` as the codec can, and returns that length.
    fn encode_prefix(&mut self, text: &str, out: &mut Vec<u8>) -> usize {
        let whole = text.len();
        match self.encoding.codec() {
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
            Codec::Table => self.encoding.table().encode(&mut self.held, text, out),
            #[cfg(feature = "program")]
            Codec::Phrases => self.encoding.phrases().map_or(0, |phrases| phrases.encode(&mut self.open, text, out)),
            Codec::Shifting(scheme) => {
                // The header, if the encoding has one, goes before the first character that is not ASCII.
                let before_header =
                    text.find(|char: char| !char.is_ascii()).filter(|_| !self.is_started).unwrap_or(whole);
                let done = scheme.encode(&mut self.state, &text[..before_header], out);
                if done < before_header || done == whole {
                    return done;
                }
                self.start(out);
                done + scheme.encode(&mut self.state, &text[done..], out)
            }
        }
    }

    /// Appends the header that ISO-2022-KR starts with. Without this call, it is written before the first Korean
    /// character.
    pub(crate) fn start(&mut self, out: &mut Vec<u8>) {
        if !std::mem::replace(&mut self.is_started, true) && self.encoding.codec() == Codec::Shifting(Scheme::Kr) {
            out.extend(ANNOUNCEMENT);
        }
    }

    /// Appends a character that waited for its accent, or what returns to the initial state. Call it after the last piece.
    pub fn finish(&mut self, out: &mut Vec<u8>) {
        match self.encoding.codec() {
            Codec::Utf7 => utf7::close_run(&mut self.state, true, out),
            Codec::Table => self.encoding.table().release(&mut self.held, out),
            Codec::Shifting(scheme) => scheme.shift_to(&mut self.state, State::Initial, out),
            _ => {}
        }
    }
}

impl Encoding {
    /// Returns an encoder at the start of a text.
    pub fn encoder(self) -> Encoder {
        Encoder {
            encoding: self,
            state: State::Initial,
            held: None,
            #[cfg(feature = "program")]
            open: Vec::new(),
            is_started: false,
        }
    }

    /// Returns the bytes of `text`, or the first character that does not fit.
    pub fn encode(self, text: &str) -> Result<Vec<u8>, EncodeError> {
        let mut encoder = self.encoder();
        let mut bytes = Vec::with_capacity(text.len());
        encoder.encode(text, &mut bytes)?;
        encoder.finish(&mut bytes);
        Ok(bytes)
    }

    #[cfg(feature = "program")]
    pub(crate) fn encode_char(self, char: char) -> Result<Vec<u8>, EncodeError> {
        self.encode(char.encode_utf8(&mut [0; 4]))
    }

    /// Returns the bytes that put `text` at a place where the decoder is in `state`, and leave it in that state.
    #[cfg(feature = "program")]
    pub(crate) fn encode_within(self, state: State, text: &str) -> Result<Vec<u8>, EncodeError> {
        let Codec::Shifting(scheme) = self.codec() else { return self.encode(text) };
        let mut encoder = Encoder { state, is_started: true, ..self.encoder() };
        let mut bytes = Vec::new();
        encoder.encode(text, &mut bytes)?;
        scheme.shift_to(&mut encoder.state, state, &mut bytes);
        Ok(bytes)
    }
}
