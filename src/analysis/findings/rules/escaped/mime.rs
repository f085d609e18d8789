//! Decodes the escapes of mail for the finding `escaped`: the encoded words of RFC 2047, and quoted-printable in the
//! charset that a header names.

use memchr::memmem;

use super::wording::{EscapeStyle, Escaped, Hidden};
use crate::analysis::findings::Problem;
use crate::analysis::findings::legacy::{LegacyGuesser, bits};
use crate::analysis::findings::rules::cursor::TextCursor;
use crate::codec::encoding::Encoding;
use crate::codec::text::escape::{Escape, escape_at};
use crate::codec::text::mime::EncodedWord;
use crate::format::mail::{HeaderKind, Parameters, addresses, header_name};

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
        let parameter = lower.find("charset=").and_then(|at| lower[at..].lines().next());
        let name = parameter.and_then(|parameter| Parameters::parse(format!(";{parameter}").as_bytes()).raw("charset"));
        Self { is_quoted_printable: true, charset: name.and_then(|name| str::from_utf8(&name).ok()?.parse().ok()) }
    }

    /// Returns the legacy encoding of the quoted-printable text, if one is named.
    pub(super) fn charset(&self) -> Option<Encoding> {
        self.charset.filter(|charset| !charset.is_unicode())
    }
}

/// Decodes one or more of `=?charset?Q?text?=`, if they hide more than ASCII. The white space between them is dropped.
/// Leading lines that hide only ASCII become a separate problem, so that the main one is reported where the letters
/// are.
pub(super) fn encoded_words(place: TextCursor<'_>, legacy: &mut LegacyGuesser) -> Option<Vec<Problem>> {
    let (charset, bytes, len) = encoded_word(place)?;
    // This is the start of the last line before which all the text is ASCII, and the length of that text.
    let mut plain_lines = None;
    // A character may be split between two words of one charset.
    let mut parts = vec![(charset, bytes)];
    let mut end = place.at + len;
    loop {
        let next = place.moved_to(place.moved_to(end).around(|char| char.is_ascii_whitespace()).end);
        let is_folded = place.text[end..next.at]
            .rsplit_once('\n')
            .is_none_or(|(before, indent)| !indent.is_empty() && !before.contains('\n'));
        let Some((charset, bytes, len)) = encoded_word(next).filter(|_| is_folded) else { break };
        let is_plain = |(_, bytes): &(_, Vec<u8>)| bytes.iter().all(|byte| matches!(byte, b' '..=b'}'));
        if place.text[end..next.at].contains('\n') && parts.iter().all(is_plain) {
            plain_lines = Some((next.at, parts.iter().map(|(_, bytes)| bytes.len()).sum::<usize>()));
        }
        match parts.last_mut() {
            Some((last, earlier)) if *last == charset => earlier.extend(bytes),
            _ => parts.push((charset, bytes)),
        }
        end = next.at + len;
    }
    let mut text = String::new();
    let mut encoding = Encoding::UTF_8;
    for (charset, bytes) in parts {
        encoding = true_charset(charset, &bytes, legacy)?;
        text += &encoding.decode(&bytes).ok()?;
    }
    let text = Some(text).filter(|text| !text.is_ascii() && !text.contains(char::is_control))?;
    let protected = structured_value_before(place).and_then(|before| addresses::quoted_after(before.as_bytes(), &text));
    let needs_quotes = protected.is_some();
    let text = protected.unwrap_or(text);
    let content = if encoding.is_unicode() { Hidden::Text } else { Hidden::Legacy(encoding) };
    let problem = |range, text: &str| {
        Problem::with_remedy(range, Escaped { is_in_link: false, style: EscapeStyle::EncodedWord, content }, text)
    };
    Some(match plain_lines.filter(|(_, len)| !needs_quotes && text.get(..*len).is_some_and(str::is_ascii)) {
        Some((at, len)) => vec![problem(place.at..at, &text[..len]), problem(at..end, &text[len..])],
        None => vec![problem(place.at..end, &text)],
    })
}

/// Decodes ISO-2022-JP in quoted-printable, from an escaped shift sequence to the one that returns to ASCII.
pub(super) fn shifted_run(place: TextCursor<'_>) -> Option<Problem> {
    const MAX_LEN: usize = 4 << 10;
    ["=1B$B", "=1B$@", "=1B(I", "=1B=24B", "=1B=24=42"].iter().find(|shift| place.rest().starts_with(**shift))?;
    let mut bytes = Vec::new();
    let mut rest = place.rest();
    while !bytes.ends_with(b"\x1B(B") && !bytes.ends_with(b"\x1B(J") {
        let plain = *rest.as_bytes().first().filter(|byte| byte.is_ascii_graphic() && bytes.len() < MAX_LEN)?;
        let (token, after) = if plain == b'=' { escape_at(rest)? } else { (Escape::Byte(plain), &rest[1..]) };
        bytes.extend(if let Escape::Byte(byte) = token { Some(byte) } else { None });
        rest = after;
    }
    let text = Encoding::ISO_2022_JP
        .decode(&bytes)
        .ok()
        .filter(|text| !text.is_ascii() && !text.contains(char::is_control))?;
    let cause = Escaped {
        is_in_link: false,
        style: EscapeStyle::QuotedPrintable,
        content: Hidden::Legacy(Encoding::ISO_2022_JP),
    };
    Some(Problem::with_remedy(place.at..place.text.len() - rest.len(), cause, text))
}

/// Returns the named charset if the bytes are valid in it, and otherwise guesses. Mail programs often name none, or
/// name their own when the text is UTF-8.
fn true_charset(named: Option<Encoding>, bytes: &[u8], legacy: &mut LegacyGuesser) -> Option<Encoding> {
    let fits = |named: &Encoding| named.decode(bytes).is_ok_and(|text| !text.contains(char::is_control));
    let may_be_utf8 = named.is_none_or(|named| named.code_page().is_some() || !fits(&named));
    match named.filter(fits) {
        Some(named) if bytes.is_ascii() => Some(named),
        named
            if may_be_utf8
                && str::from_utf8(bytes).is_ok()
                && named.is_none_or(|named| bits(Encoding::UTF_8, bytes) < bits(named, bytes)) =>
        {
            Some(Encoding::UTF_8)
        }
        named => named.or_else(|| legacy.of_words(bytes, true)),
    }
}

/// Returns the charset of the encoded word at `place` if we know it, its bytes and its length.
fn encoded_word(place: TextCursor<'_>) -> Option<(Option<Encoding>, Vec<u8>, usize)> {
    let word = EncodedWord::parse(place.rest().as_bytes())?;
    let len = word.written_len();
    // Raw characters in a word have been decoded already, so they are no longer in its charset.
    place.rest()[..len].is_ascii().then(|| (word.charset(), word.bytes, len))
}

/// Returns what the header field around `place` has between its colon and `place`, if its value has a structure.
fn structured_value_before(place: TextCursor<'_>) -> Option<&str> {
    const MAX_FIELD_LEN: usize = 16 << 10;
    let before = &place.text[place.text.ceil_char_boundary(place.at.saturating_sub(MAX_FIELD_LEN))..place.at];
    let mut line_starts = before.rmatch_indices('\n').map(|(at, _)| at + 1);
    let start = line_starts.find(|start| !before[*start..].starts_with([' ', '\t'])).unwrap_or(0);
    let field = before[start..].trim_start_matches('\u{FEFF}');
    if field.starts_with([' ', '\t']) || start == 0 && before.len() < place.at {
        // The field's name is too far back to be seen, so it may be any.
        return Some(field.split_once('\n').map_or(field, |(_, whole_lines)| whole_lines));
    }
    let name = header_name(field.as_bytes())?;
    let value = &field[name.len() + 1..];
    match HeaderKind::of(name) {
        HeaderKind::Addresses => Some(value),
        // Before the first `=`, the encoded word holds the parameters themselves and not the value of one.
        HeaderKind::Parameters if value.contains('=') => Some(value),
        _ => None,
    }
}

/// Whether `place` is in an RFC 2231 parameter, such as `filename*=UTF-8''caf%C3%A9`. Its reader requires the escapes.
pub(super) fn is_in_extended_parameter(place: TextCursor<'_>) -> bool {
    let before = &place.text[place.text.ceil_char_boundary(place.at.saturating_sub(1 << 10))..place.at];
    before.rsplit([';', '\n', ' ', '\t']).next().is_some_and(|word| word.contains("*="))
}
