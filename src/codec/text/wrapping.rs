//! Recognizes and decodes bytes that are wrapped in a text notation: base64, quoted-printable, percent escapes or hex.
//!
//! The inspector uses this to open the selection, or the run under the cursor, as a document of its own.

use std::ops::Range;

use super::mime::{EncodedWord, decode_hex_escapes, hex_byte};
use super::typed::{NotationError, parse_base64, parse_hex};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wrapping {
    Base64,
    QuotedPrintable,
    /// Quoted-printable inside a mail header's `=?…?Q?…?=`, where `_` is a space.
    HeaderWord,
    Percent,
    Hex,
}

/// A shorter run of digits is more likely a word or a number.
const MIN_RUN_LEN: usize = 8;
/// A line of digits that is at least this long may go on in the next.
const MIN_FULL_LINE_LEN: usize = 32;

fn is_base64(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '-' | '_')
}

/// Returns the bytes that follow each `sign` in `text`.
fn escapes(text: &str, sign: char) -> impl Iterator<Item = u8> {
    text.split(sign).skip(1).filter_map(|after| hex_byte(after.as_bytes()))
}

/// Returns the characters around `at` that pass `is_in`.
fn run_at(text: &str, at: usize, is_in: impl Fn(char) -> bool + Copy) -> Range<usize> {
    text[..at].trim_end_matches(is_in).len()..text.len() - text[at..].trim_start_matches(is_in).len()
}

fn line_at(text: &str, at: usize) -> Range<usize> {
    let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
    start..start + text[start..].lines().next().unwrap_or_default().len()
}

/// Extends `line` in both directions for as long as `belongs` accepts each pair of adjacent lines.
fn lines_around(text: &str, line: Range<usize>, belongs: impl Fn(&str, &str) -> bool) -> Range<usize> {
    let mut first = line.clone();
    let mut last = line;
    while let Some(before) = first.start.checked_sub(1).map(|end| line_at(text, end))
        && belongs(&text[before.clone()], &text[first.clone()])
    {
        first = before;
    }
    while let Some(after) = text[last.end..].find('\n').map(|end| line_at(text, last.end + end + 1))
        && belongs(&text[last.clone()], &text[after.clone()])
    {
        last = after;
    }
    first.start..last.end
}

/// Finds the payload of a mail header word, such as `=?utf-8?Q?caf=C3=A9?=`, around `at`.
fn header_word_at(text: &str, at: usize) -> Option<(Range<usize>, Wrapping)> {
    let word = run_at(text, at, |c| c.is_ascii_graphic());
    let start = word.start + text[word.start..word.end.min(text.ceil_char_boundary(at + 2))].rfind("=?")?;
    let word = EncodedWord::parse(&text.as_bytes()[start..])?;
    let wrapping = if word.is_base64 { Wrapping::Base64 } else { Wrapping::HeaderWord };
    Some((start + word.payload.start..start + word.payload.end, wrapping))
}

/// Finds the quoted-printable body of a mail around `at`.
fn quoted_printable_at(text: &str, at: usize) -> Option<Range<usize>> {
    let is_quoted =
        |line: &str| line.ends_with('=') && line.contains(' ') || escapes(line, '=').any(|byte| byte >= 0x80);
    let paragraph = lines_around(text, line_at(text, at), |first, _| first.ends_with('='));
    if !text[paragraph.clone()].lines().any(is_quoted) {
        return None;
    }

    // A body goes on over empty lines, up to the next part of its mail.
    let is_body =
        |line: &str| !line.starts_with("--") && !line.to_ascii_lowercase().starts_with("content-") && line.len() <= 78;
    let body = lines_around(text, paragraph.clone(), |first, second| is_body(first) && is_body(second));

    // If headers come before it, it starts after the empty line that ends them.
    let follows_header = text[..body.start].lines().next_back().is_some_and(|line| !line.starts_with("--"));
    let search_start = body.start.saturating_sub(2);
    let end_of = |gap: &str| Some(search_start + text.get(search_start..paragraph.start)?.find(gap)? + gap.len());
    let headers_end = ["\n\n", "\r\n\r\n"].into_iter().filter_map(end_of).min().filter(|_| follows_header);
    Some(headers_end.unwrap_or(paragraph.start)..body.end)
}

/// Finds the base64 or hex digits around `at`, which may fill several lines.
fn digits_at(text: &str, at: usize) -> Range<usize> {
    // The cursor may be on the padding.
    let digit = if text[at..].starts_with(is_base64) { at } else { text[..at].trim_end_matches('=').len() };
    let run = run_at(text, digit, is_base64);
    let run = run.start..text.len() - text[run.end..].trim_start_matches('=').len();
    let is_digits = |line: &str| {
        !line.is_empty() && line.trim().trim_end_matches('=').chars().all(is_base64) && !line.starts_with("--")
    };
    let goes_on = |first: &str, second: &str| {
        is_digits(first)
            && is_digits(second)
            && first.len() >= second.len().max(MIN_FULL_LINE_LEN)
            && !first.ends_with('=')
    };
    let line = line_at(text, at);
    if is_digits(&text[line.clone()]) { lines_around(text, line, goes_on) } else { run }
}

/// Finds a word with percent escapes, such as a URL, around `at`.
fn percent_escaped_at(text: &str, at: usize) -> Option<Range<usize>> {
    let word = run_at(text, at, |c| !c.is_whitespace() && !matches!(c, '"' | '\'' | '<' | '>'));
    escapes(&text[word.clone()], '%').next().map(|_| word)
}

/// Finds at least two separated bytes in hex around `at`, such as `C4 86`, `0xC4, 0x86` or `\xC4\x86`.
fn spaced_hex_at(text: &str, at: usize) -> Option<Range<usize>> {
    const SEPARATORS: [char; 4] = [' ', ':', ',', '\\'];
    let is_byte = |word: &str| {
        let digits = word.trim_start_matches("0x").trim_start_matches('x');
        digits.len() == 2 && hex_byte(digits.as_bytes()).is_some()
    };
    let start_of = |word: &str| word.as_ptr().addr() - text.as_ptr().addr();
    let run = run_at(text, at, |c| c.is_ascii_alphanumeric() || SEPARATORS.contains(&c));
    let words = Vec::from_iter(text[run].split(SEPARATORS).filter(|word| !word.is_empty()));
    words.split(|word| !is_byte(word)).find_map(|row| match row {
        [first, .., last] => Some(start_of(first)..start_of(last) + last.len()).filter(|span| span.contains(&at)),
        _ => None,
    })
}

/// Finds an unbroken run of base64 or hex around `at`, unless it looks like an ordinary word.
fn base64_or_hex_at(text: &str, at: usize) -> Option<(Range<usize>, Wrapping)> {
    let run = digits_at(text, at);
    let digits = text[run.clone()].trim();
    let is_word = digits.chars().skip(1).all(|c| c.is_ascii_lowercase() || matches!(c, '-' | '_' | '/'));
    let is_hex = digits.trim_start_matches("0x").chars().all(|c| c.is_ascii_hexdigit() || c.is_whitespace());
    let is_long = digits.len() >= MIN_RUN_LEN || digits.ends_with('=') && digits.len().is_multiple_of(4);
    (is_long && (is_hex || !is_word)).then_some((run, if is_hex { Wrapping::Hex } else { Wrapping::Base64 }))
}

impl Wrapping {
    pub(crate) fn name(self) -> &'static str {
        ["base64", "quoted-printable", "quoted-printable", "percent escapes", "hex"][self as usize]
    }

    /// Recognizes the notation of a whole selection.
    pub(crate) fn of(text: &str) -> Option<(Range<usize>, Self)> {
        if text.trim().starts_with("=?")
            && let Some(word) = header_word_at(text, text.find('=')?)
        {
            return Some(word);
        }
        let wrapping = if escapes(text, '%').next().is_some() {
            Self::Percent
        } else if escapes(text, '=').next().is_some() {
            Self::QuotedPrintable
        } else if parse_hex(text).is_ok_and(|bytes| !bytes.is_empty()) {
            Self::Hex
        } else if !text.trim().contains(' ') && parse_base64(text).is_ok_and(|bytes| !bytes.is_empty()) {
            Self::Base64
        } else if text.lines().any(|line| line.ends_with('=')) {
            Self::QuotedPrintable
        } else {
            return None;
        };
        Some((0..text.len(), wrapping))
    }

    /// Finds the encoded run around the index `at`, and its notation.
    pub(crate) fn around(text: &str, at: usize) -> Option<(Range<usize>, Self)> {
        header_word_at(text, at)
            .or_else(|| Some((quoted_printable_at(text, at)?, Self::QuotedPrintable)))
            .or_else(|| Some((percent_escaped_at(text, at)?, Self::Percent)))
            .or_else(|| Some((spaced_hex_at(text, at)?, Self::Hex)))
            .or_else(|| base64_or_hex_at(text, at))
    }

    /// Returns the bytes that `text` stands for. What only looks like an escape stands for itself.
    pub(crate) fn unwrap(self, text: &str) -> Result<Vec<u8>, NotationError> {
        let sign = match self {
            Self::Base64 => return parse_base64(text),
            Self::Hex => return parse_hex(text),
            Self::Percent => b'%',
            Self::QuotedPrintable | Self::HeaderWord => b'=',
        };
        let mut bytes = Vec::with_capacity(text.len());
        let text = if self == Self::HeaderWord { &text.replace('_', " ") } else { text };
        decode_hex_escapes(text.as_bytes(), sign, &mut bytes);
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With the cursor after the `^`.
    fn inside(marked: &str) -> Option<String> {
        let text = marked.replace('^', "");
        let (span, wrapping) = Wrapping::around(&text, marked.find('^').unwrap())?;
        Some(String::from_utf8(wrapping.unwrap(&text[span]).unwrap()).unwrap())
    }

    #[test]
    fn finds_the_run_at_the_cursor() {
        let line = "YWJj".repeat(10);
        let head = "Content-Transfer-Encoding: x\r\n\r\n";
        for (marked, expected) in [
            (&*format!("{head}{line}\r\n{line}\r\nw6^k=\r\n--next--"), &*format!("{}é", "abc".repeat(20))),
            (&format!("{head}^{line}\r\nw6k=\r\n\r\nYWJj"), &format!("{}é", "abc".repeat(10))),
            (&format!("{head}Hello,\r\n\r\nca^f=C3=A9 a=\r\nu lait\r\n--next"), "Hello,\r\n\r\ncafé au lait"),
            ("token=\"Y2Fmw6k^=\" next", "café"),
            ("Subject: =?UT^F-8?Q?caf=C3=A9_noir?= x", "café noir"),
            ("Subject: =?utf-8?b?Y2^Fmw6k=?=", "café"),
            ("<a href=\"/^caf%C3%A9?a=100%\">", "/café?a=100%"),
            ("bytes 63 61 ^66 c3 a9 seen", "café"),
            (r"b'\x63\xc3^\xa9'", "cé"),
            ("id: 0x636^166C3A9;", "café"),
        ] {
            assert_eq!(inside(marked).as_deref(), Some(expected), "{marked}");
        }
        for marked in ["an ord^inary sentence", "x=41 ^and y", "^", "ż^ółw", "a\n^\n"] {
            assert_eq!(inside(marked), None, "{marked}");
        }
    }

    #[test]
    fn a_selection_is_taken_as_a_whole() {
        let kind = |text| Wrapping::of(text).map(|(_, wrapping)| wrapping.name());
        let kinds = ["YWJj", "61 62", "a=3Db", "a%20b", "two words"].map(kind);
        assert_eq!(kinds, [Some("base64"), Some("hex"), Some("quoted-printable"), Some("percent escapes"), None]);
    }
}
