//! Reads and writes the encoded words of RFC 2047, such as `=?utf-8?Q?caf=C3=A9?=`.

use std::ops::Range;

use base64::Engine;

use super::decode_hex_escapes;
use super::transfer::Base64Decoder;
use crate::codec::encoding::Encoding;

/// The standard allows 75 bytes, but some programs write a whole subject as one word.
const MAX_WORD_LEN: usize = 4 << 10;
const MAX_CHARSET_LEN: usize = 64;
/// How many bytes of text go into a word. In base64 they leave room on a line for a header's name.
const BYTES_PER_WORD: usize = 39;

pub(crate) struct EncodedWord<'a> {
    /// The name of its charset, without the language that may follow it.
    pub charset_name: &'a str,
    #[cfg(feature = "program")]
    pub is_base64: bool,
    /// Where its encoded text is, counted from its start.
    pub payload: Range<usize>,
    pub bytes: Vec<u8>,
}

impl<'a> EncodedWord<'a> {
    /// Parses the word at the start of `text`, if there is one.
    pub(crate) fn parse(text: &'a [u8]) -> Option<Self> {
        let rest = text[..text.len().min(MAX_WORD_LEN)].strip_prefix(b"=?")?;
        let charset_len =
            rest.iter().take(MAX_CHARSET_LEN).position(|byte| *byte == b'?' || !byte.is_ascii_graphic())?;
        let [b'?', method, b'?', rest @ ..] = &rest[charset_len..] else { return None };
        let digits = &rest[..memchr::memchr(b'?', rest)?];
        // Some gateways decode the escapes of a word and leave it in place, so raw bytes are accepted.
        if rest.get(digits.len() + 1) != Some(&b'=') || digits.iter().any(u8::is_ascii_control) {
            return None;
        }
        let mut bytes = Vec::with_capacity(digits.len());
        match method {
            b'B' | b'b' if Base64Decoder::is_clean(digits) => Base64Decoder::default().decode(digits, &mut bytes),
            b'Q' | b'q' => {
                let spaced = Vec::from_iter(digits.iter().map(|byte| if *byte == b'_' { b' ' } else { *byte }));
                decode_hex_escapes(&spaced, b'=', &mut bytes);
            }
            _ => return None,
        }
        let charset_name = str::from_utf8(&text[2..2 + charset_len]).ok()?.split('*').next()?;
        let start = charset_len + "=??Q?".len();
        Some(Self {
            charset_name,
            #[cfg(feature = "program")]
            is_base64: method.eq_ignore_ascii_case(&b'b'),
            payload: start..start + digits.len(),
            bytes,
        })
    }

    /// Returns its length as it is written.
    pub(crate) fn written_len(&self) -> usize {
        self.payload.end + "?=".len()
    }

    pub(crate) fn charset(&self) -> Option<Encoding> {
        self.charset_name.parse().ok()
    }
}

/// Writes `text` as encoded words in UTF-8, which must be separated by white space. No character is split between two.
pub(crate) fn encoded_words(mut text: &str) -> Vec<String> {
    let mut words = Vec::new();
    while !text.is_empty() {
        let word;
        (word, text) = text.split_at(text.floor_char_boundary(BYTES_PER_WORD));
        words.push(format!("=?UTF-8?B?{}?=", base64::engine::general_purpose::STANDARD.encode(word)));
    }
    words
}
