//! What mail says about its escapes: headers, and the encoded words of RFC 2047.

use memchr::memmem;

use crate::encoding::Encoding;
use crate::findings::cause::{EscapeStyle, Escapee};
use crate::findings::rules::place::Place;
use crate::findings::rules::{Cause, Spot};
use crate::text::unescape::{Token, escape_at};

pub(super) struct Headers {
    pub is_quoted_printable: bool,
    charset: Option<Encoding>,
}

impl Headers {
    pub(super) fn of(text: &str) -> Self {
        let spellings = ["quoted-printable", "Quoted-Printable", "QUOTED-PRINTABLE", "Quoted-printable"];
        if spellings.iter().all(|spelling| memmem::find(text.as_bytes(), spelling.as_bytes()).is_none()) {
            return Self { is_quoted_printable: false, charset: None };
        }
        let lower = text.to_ascii_lowercase();
        let name = lower.split_once("charset=").map(|(_, rest)| rest.trim_start_matches('"'));
        let is_in_name = |char: char| char.is_ascii_alphanumeric() || "-_".contains(char);
        let name = name.and_then(|name| name.split(|char| !is_in_name(char)).next());
        Self { is_quoted_printable: true, charset: name.and_then(|name| name.parse().ok()) }
    }

    /// The legacy encoding of the quoted-printable text, if one is named.
    pub(super) fn charset(&self) -> Option<Encoding> {
        self.charset.filter(|charset| !charset.is_unicode())
    }
}

/// One or more of `=?charset?Q?text?=`, if they hide more than ASCII. The white space between them is no text.
pub(super) fn encoded_words(place: Place<'_>) -> Option<Spot> {
    let (encoding, mut bytes, len) = encoded_word(place)?;
    let mut end = place.at + len;
    loop {
        let next = place.moved_to(place.moved_to(end).around(|char| char.is_ascii_whitespace()).end);
        let Some((_, more, len)) = encoded_word(next).filter(|(other, ..)| *other == encoding) else { break };
        bytes.extend(more);
        end = next.at + len;
    }
    let text = encoding.decode(&bytes).ok().filter(|text| !text.is_ascii() && !text.contains(char::is_control))?;
    let text = if is_bare_name(place) && text.contains(|char| ",;:<>@()[]\"\\".contains(char)) {
        format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
    } else {
        text
    };
    let content = if encoding.is_unicode() { Escapee::Text } else { Escapee::Legacy(encoding) };
    Some(Spot::mended(place.at..end, Cause::Escaped { style: EscapeStyle::EncodedWord, content }, text))
}

/// Whether `place` is in a header of addresses and outside quotes, where a comma would start another address.
fn is_bare_name(place: Place<'_>) -> bool {
    let line = place.before().rsplit('\n').next().unwrap_or_default();
    line.split_once(':').is_some_and(|(header, rest)| {
        ["from", "to", "cc", "bcc", "reply-to", "sender"].iter().any(|name| header.eq_ignore_ascii_case(name))
            && rest.matches('"').count() % 2 == 0
    })
}

/// Its encoding, its bytes and its length.
fn encoded_word(place: Place<'_>) -> Option<(Encoding, Vec<u8>, usize)> {
    let word = place.after();
    let mut fields = word.strip_prefix("=?")?.splitn(4, '?');
    let (charset, method, text, rest) = (fields.next()?, fields.next()?, fields.next()?, fields.next()?);
    let len = word.len() - rest.strip_prefix('=')?.len();
    let bytes = match method {
        "Q" | "q" => unquoted(text)?,
        "B" | "b" => from_base64(text)?,
        _ => return None,
    };
    Some((charset.parse().ok()?, bytes, len))
}

fn unquoted(mut text: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    while let Some(&plain) = text.as_bytes().first() {
        let (byte, rest) = match plain {
            b'=' => match escape_at(text)? {
                (Token::Byte(byte), rest) => (byte, rest),
                _ => return None,
            },
            b'_' => (b' ', &text[1..]),
            b' '..=b'~' => (plain, &text[1..]),
            _ => return None,
        };
        bytes.push(byte);
        text = rest;
    }
    Some(bytes)
}

fn from_base64(text: &str) -> Option<Vec<u8>> {
    let sextets: Vec<u8> = text.trim_end_matches('=').bytes().map(crate::encoding::sextet).collect::<Option<_>>()?;
    let bytes = sextets.chunks(4).flat_map(|group| {
        let bits = group.iter().fold(0, |bits, sextet| bits << 6 | u32::from(*sextet)) << (6 * (4 - group.len()));
        bits.to_be_bytes().into_iter().skip(1).take(group.len() - 1)
    });
    Some(bytes.collect())
}
