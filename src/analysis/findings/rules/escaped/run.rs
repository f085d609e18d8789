//! Decodes a run of escapes in one style, such as `caf%C3%A9%20noir`.
//!
//! It remembers how each byte was written, so that the repair can keep the escapes that the syntax needs.

use std::ops::Range;

use super::wording::EscapeStyle;
use crate::analysis::findings::rules::cursor::{TextCursor, is_line_end};
use crate::analysis::findings::rules::{bidi, spaces};
use crate::codec::encoding::Encoding;
use crate::codec::text::escape::{Escape, escape_at};
use crate::codec::unicode::is_invisible;

/// The most plain characters between two escapes of one run. It is the length of a line of mail.
const MAX_GAP: usize = 76;

/// Escapes of one style, with the plain characters between them.
#[derive(Clone, Debug)]
pub(super) struct EscapeRun {
    pub style: EscapeStyle,
    pub range: Range<usize>,
    /// The decoded bytes. Escaped code points are stored as UTF-8.
    pub bytes: Vec<u8>,
    /// For each byte, the escape or the plain character that gave it.
    sources: Vec<Range<usize>>,
    /// The value of a lone surrogate. If there is one, the run is only that escape.
    pub lone_surrogate: Option<u16>,
    /// Whether named references such as `&eacute;` stay as they are. They do unless they spell mojibake.
    keeps_names: bool,
}

/// Whether the digits of an escape are letters that may as well start a word, as in `%Deque`, or end a format, as in `%dC`.
pub(super) fn has_lettered_escape(text: &str) -> bool {
    text.split('%').skip(1).any(|digits| matches!(digits.as_bytes(), [b'A'..=b'F' | b'a'..=b'f', b'a'..=b'f', ..] | [b'a'..=b'f', b'A'..=b'F', ..]))
}

/// Reads the escape in `style` that starts `text`, and returns it with its length.
fn escape(style: EscapeStyle, text: &str) -> Option<(Escape, usize)> {
    let is_upper_hex = |digit: &u8| matches!(digit, b'0'..=b'9' | b'A'..=b'F');
    let is_in_style = match (style, text.as_bytes()) {
        (EscapeStyle::PercentTwice, _) => {
            let digits = text.strip_prefix("%25")?.get(..2).filter(|digits| !digits.starts_with('+'))?;
            return Some((Escape::Byte(u8::from_str_radix(digits, 16).ok()?), 5));
        }
        (EscapeStyle::Percent, [b'%', digit, ..]) => digit.is_ascii_hexdigit(),
        (EscapeStyle::QuotedPrintable, [b'=', b'\r' | b'\n', ..]) => true,
        (EscapeStyle::QuotedPrintable, [b'=', high, low, ..]) => is_upper_hex(high) && is_upper_hex(low),
        (EscapeStyle::CodePoint, [b'\\', b'u' | b'U', digit, ..] | [b'%', b'u', digit, ..]) => {
            digit.is_ascii_hexdigit()
        }
        (EscapeStyle::Reference, [b'&', ..]) | (EscapeStyle::BytesLiteral, [b'\\', ..]) => true,
        (EscapeStyle::Bytes, [b'\\', b'x', digit, ..]) => digit.is_ascii_hexdigit(),
        (EscapeStyle::Bytes, [b'\\', b'0'..=b'3', b'0'..=b'7', b'0'..=b'7', ..]) => true,
        _ => false,
    };
    let (token, after) = is_in_style.then(|| escape_at(text))??;
    Some((token, text.len() - after.len()))
}

/// Whether a run goes on across this plain character.
fn continues_run(style: EscapeStyle, byte: u8) -> bool {
    match style {
        EscapeStyle::Percent | EscapeStyle::PercentTwice => {
            byte.is_ascii_alphanumeric() || b"-._~+(),!".contains(&byte)
        }
        EscapeStyle::QuotedPrintable => matches!(byte, b' '..=b'~' | b'\t') && byte != b'=',
        EscapeStyle::BytesLiteral => byte.is_ascii(),
        _ => byte.is_ascii_alphanumeric() || b" -,.".contains(&byte),
    }
}

/// Finds the Python `b'…'` literal that contains `place`.
fn bytes_literal(place: TextCursor<'_>, floor: usize) -> Option<Range<usize>> {
    let before = place.before();
    let opener = ["b'", "b\""].into_iter().filter_map(|opener| before.rfind(opener)).max()?;
    let start = place.moved_to(place.at - before.len() + opener);
    let quote = start.rest().as_bytes()[1];
    let mut at = start.at + 2;
    if start.at < floor || start.previous().is_some_and(|char| char.is_alphanumeric() || char == '\\') {
        return None;
    }
    loop {
        match *place.text.as_bytes().get(at)? {
            byte if byte == quote => return (at > place.at).then_some(start.at..at + 1),
            byte if !byte.is_ascii() || is_line_end(byte.into()) => return None,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}

/// Finds the first escape of the same word, because escapes of ASCII belong to a run too.
fn first_escape(place: TextCursor<'_>, style: EscapeStyle, floor: usize) -> usize {
    if !matches!(style, EscapeStyle::Percent | EscapeStyle::PercentTwice | EscapeStyle::QuotedPrintable) {
        return place.at;
    }
    let mut first = place.at;
    for at in (floor.max(place.at - place.before().len())..place.at).rev() {
        let byte = place.text.as_bytes()[at];
        if byte.is_ascii() && escape(style, &place.text[at..]).is_some() {
            first = at;
        } else if byte == b' ' || !continues_run(style, byte) || first - at > MAX_GAP {
            break;
        }
    }
    first
}

impl EscapeRun {
    /// Reads the run that contains the escape at `place`, if there is one. It starts at `floor` or later.
    pub(super) fn around(place: TextCursor<'_>, style: EscapeStyle, floor: usize) -> Option<Self> {
        let (first, len) = escape(style, place.rest())?;
        let mut run = Self {
            style,
            range: place.at..place.at + len,
            bytes: Vec::new(),
            sources: Vec::new(),
            lone_surrogate: None,
            keeps_names: style == EscapeStyle::Reference,
        };
        if let Escape::Surrogate(half) = first {
            return Some(Self { lone_surrogate: Some(half), ..run });
        }
        if let Some(literal) = (style == EscapeStyle::Bytes).then(|| bytes_literal(place, floor)).flatten() {
            run.style = EscapeStyle::BytesLiteral;
            // Python prints double quotes only if the bytes contain a single quote. So this is source code, which is
            // meant as it is.
            if place.text[literal.clone()].ends_with('"') && !place.text[literal.clone()].contains('\'') {
                return Some(Self { range: literal, ..run });
            }
            let inside = literal.start + 2..literal.end - 1;
            if run.read(&place.text[..inside.end], inside.start) == inside.end {
                return Some(Self { range: literal, ..run });
            }
            run = Self { style, bytes: Vec::new(), sources: Vec::new(), ..run };
        }
        run.range.start = first_escape(place, style, floor);
        run.read(place.text, run.range.start);
        let kept = run.sources.partition_point(|source| source.start < run.range.end);
        run.bytes.truncate(kept);
        run.sources.truncate(kept);
        Some(run)
    }

    /// Takes escapes and what lies between them. The range then ends with the last escape. Returns where it stopped.
    fn read(&mut self, text: &str, mut at: usize) -> usize {
        while let Some(&plain) = text.as_bytes().get(at) {
            let len = match escape(self.style, &text[at..]) {
                Some((Escape::Surrogate(_), _)) => break,
                // The `=` that closes an encoded word is not a soft line break.
                Some(_) if plain == b'=' && text[..at].ends_with('?') && text[at + 1..].starts_with(is_line_end) => {
                    break;
                }
                Some((token, len)) => {
                    self.push(token);
                    self.range.end = self.range.end.max(at + len);
                    len
                }
                None if !continues_run(self.style, plain) => break,
                None if self.style != EscapeStyle::BytesLiteral && at >= self.range.end + MAX_GAP => break,
                None => {
                    self.bytes.push(plain);
                    1
                }
            };
            self.sources.resize(self.bytes.len(), at..at + len);
            at += len;
        }
        at
    }

    fn push(&mut self, token: Escape) {
        match token {
            Escape::Byte(byte) => self.bytes.push(byte),
            Escape::Text(text) => self.bytes.extend(text.bytes()),
            Escape::Surrogate(_) => {}
        }
    }

    /// Counts the decoded bytes outside ASCII.
    pub(super) fn high_bytes(&self) -> usize {
        self.bytes.iter().filter(|byte| !byte.is_ascii()).count()
    }

    pub(super) fn has_adjacent_escapes(&self) -> bool {
        self.bytes.windows(2).any(|pair| !pair[0].is_ascii() && !pair[1].is_ascii())
    }

    /// Whether the bytes are UTF-8, which may have been cut inside its last character.
    pub(super) fn is_utf8(&self) -> bool {
        match std::str::from_utf8(&self.bytes) {
            Ok(_) => true,
            Err(error) => error.error_len().is_none() && !self.bytes[..error.valid_up_to()].is_ascii(),
        }
    }

    /// Returns the run with each character replaced by its byte in the code page `read`.
    pub(super) fn as_read_in(&self, read: Encoding) -> Option<Self> {
        let text = std::str::from_utf8(&self.bytes).ok()?;
        let page = read.code_page()?;
        // Windows passes its unassigned bytes through as C1 controls.
        let byte = |char: char| page.byte(char).or(u8::try_from(char).ok());
        let bytes: Vec<u8> = text.chars().map(byte).collect::<Option<_>>()?;
        std::str::from_utf8(&bytes).ok().filter(|undone| !undone.is_ascii())?;
        let sources = text.char_indices().map(|(index, _)| self.sources[index].clone()).collect();
        Some(Self { bytes, sources, range: self.range.clone(), keeps_names: false, ..*self })
    }

    /// Decodes the run in `encoding`, and keeps the escapes that are needed. Returns `None` if that shows no new
    /// visible character, because invisible ones are better left escaped.
    pub(super) fn to_text(&self, start: TextCursor<'_>, encoding: Encoding) -> Option<String> {
        let is_in_url = matches!(self.style, EscapeStyle::Percent | EscapeStyle::PercentTwice) && is_in_url(start);
        let mut text = String::new();
        let mut shows_more = false;
        for unit in encoding.units(&self.bytes) {
            let mut sources = self.sources[unit.offset as usize..unit.end() as usize].to_vec();
            sources.dedup();
            let chars = unit.chars().map(|char| self.as_html_reads(char));
            let is_name = self.keeps_names && !start.text[sources[0].clone()].starts_with("&#");
            if is_name
                || unit.fault().is_some()
                || unit.chars().any(|char| self.stays_escaped(self.as_html_reads(char), is_in_url))
            {
                text.extend(sources.into_iter().map(|source| &start.text[source]));
                continue;
            }
            for char in chars {
                shows_more |= !char.is_ascii() && !is_invisible(char) && !spaces::is_odd(char);
                text.push(char);
            }
        }
        shows_more.then_some(text)
    }

    /// Maps the numbers of C1 controls as HTML does, which reads `&#146;` as a byte of windows-1252.
    fn as_html_reads(&self, char: char) -> char {
        let byte = u8::try_from(char).ok().filter(|_| self.style == EscapeStyle::Reference);
        byte.and_then(|byte| Encoding::WINDOWS_1252.code_page()?.char(byte)).unwrap_or(char)
    }

    /// Whether the syntax around needs `char` escaped, or it would do harm unescaped.
    fn stays_escaped(&self, char: char, is_in_url: bool) -> bool {
        let reserved = match self.style {
            EscapeStyle::Percent | EscapeStyle::PercentTwice if is_in_url => " /?#[]@&=+;:,%\"'<>\\^`{|}",
            EscapeStyle::Percent | EscapeStyle::PercentTwice => "/?#&=+;,%\"<>\\",
            EscapeStyle::CodePoint | EscapeStyle::Bytes => "\"'\\`<>&",
            EscapeStyle::Reference => "\"'<>&",
            _ => "",
        };
        let is_tab = char == '\t' && self.style == EscapeStyle::QuotedPrintable;
        reserved.contains(char)
            || char.is_control() && !is_tab
            || bidi::is_control(char)
            || matches!(char, '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFD}'..='\u{FFFF}')
    }
}

/// Whether the word that holds `place` is a URL, a path in a request, or a query, where a space would end it.
pub(super) fn is_in_url(place: TextCursor<'_>) -> bool {
    let word =
        place.before().rsplit(|char: char| char.is_whitespace() || "\"'<>(".contains(char)).next().unwrap_or_default();
    word.starts_with('/') || word.contains(['?', '&']) || word.contains("://") || word.contains("=/")
}
