//! Reads the escapes in a value, and writes a repaired text with the escapes that it needs.
//!
//! A repair must not change the structure around a value. If it produces a quote inside a JSON string, for example,
//! that quote has to be escaped. [`Quoting`] knows the rules of each syntax.

use std::fmt::Write;
use std::ops::Range;

use crate::codec::encoding::Encoding;
use crate::codec::text::escape::{Escape, escape_at};

/// What ends a value, and how that is escaped inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quoting {
    /// Plain text, or code in a syntax that we do not know.
    Unknown,
    Json,
    /// A CSV cell without quotes. Quotes can be added if the whole cell is in this piece.
    Bare {
        delimiter: u8,
        is_whole: bool,
    },
    /// Between quotes of this kind, which are doubled inside.
    Doubled(u8),
    /// A string with backslash escapes, which this byte ends.
    Backslashed(u8),
    /// Text or an attribute in XML or HTML, which this byte ends.
    Markup(u8),
    /// A comment or the like. It has no escapes, and these bytes end it.
    Until([u8; 2]),
    Header {
        has_addresses: bool,
    },
    /// A BLOB.
    Binary,
}

/// The text of a value with its escapes resolved, and a map back to its source.
pub(crate) struct Unescaped {
    pub text: String,
    /// For each escape, where it is in `text` and in the source.
    escapes: Vec<(Range<usize>, Range<usize>)>,
}

impl Unescaped {
    /// Maps a position in the text to the position in the source.
    pub(crate) fn source_of(&self, index: usize) -> usize {
        let before = &self.escapes[..self.escapes.partition_point(|(plain, _)| plain.start < index)];
        before.last().map_or(index, |(plain, source)| source.end + index.saturating_sub(plain.end))
    }

    /// Whether `index` of the source is in the middle of an escape.
    pub(crate) fn is_in_escape(&self, index: usize) -> bool {
        let before = &self.escapes[..self.escapes.partition_point(|(_, source)| source.start < index)];
        before.last().is_some_and(|(_, source)| index < source.end)
    }
}

impl Quoting {
    pub(super) fn until(closer: &str) -> Self {
        let closer = closer.as_bytes();
        Self::Until([closer[0], closer[closer.len().min(2) - 1]])
    }

    /// Returns the bytes that can start an escape, if there are escapes.
    fn escape_starts(self) -> Option<[u8; 2]> {
        match self {
            Self::Json => Some([b'\\'; 2]),
            Self::Doubled(quote) => Some([quote; 2]),
            Self::Backslashed(quote) => Some([b'\\', quote]),
            Self::Markup(_) => Some([b'&'; 2]),
            _ => None,
        }
    }

    /// Whether `source` may have escapes.
    pub(crate) fn is_escaped_in(self, source: &str) -> bool {
        self.escape_starts().is_some_and(|[one, other]| memchr::memchr2(one, other, source.as_bytes()).is_some())
    }

    /// Whether a line end in the value is one of the file's own, and not data.
    pub(crate) fn ends_lines(self) -> bool {
        matches!(self, Self::Unknown | Self::Markup(_) | Self::Until(_) | Self::Header { .. })
    }

    /// Whether escapes of ASCII may stand for other characters in `source`.
    pub(crate) fn may_hide_text(self, source: &[u8]) -> bool {
        match self {
            Self::Json => source.contains(&b'\\'),
            Self::Markup(_) => source.contains(&b'&'),
            _ => false,
        }
    }

    /// Reads the escape that starts `source`, and returns its character and its length.
    fn escape_at(self, source: &str) -> Option<(char, usize)> {
        match (self, source.as_bytes()) {
            (Self::Doubled(quote) | Self::Backslashed(quote), &[first, second, ..])
                if [first, second] == [quote; 2] =>
            {
                Some((quote.into(), 2))
            }
            (Self::Json, [b'\\', b'u', digits @ ..]) if let Some(char) = hex_unit(digits).and_then(char::from_u32) => {
                Some((char, 6))
            }
            (Self::Json, [b'\\', b'u', ..]) | (Self::Markup(_), [b'&', ..]) => match escape_at(source)? {
                (Escape::Text(text), rest) if text.chars().count() == 1 => {
                    let char = text.chars().next()?;
                    // Browsers take the numbers of C1 controls for bytes of windows-1252.
                    let byte = u8::try_from(char).ok().filter(|_| self != Self::Json);
                    let meant = byte.and_then(|byte| Encoding::WINDOWS_1252.code_page()?.char(byte));
                    Some((meant.unwrap_or(char), source.len() - rest.len()))
                }
                // A lone surrogate is not a character. NUL stands in for it, so that it separates words.
                (Escape::Surrogate(_), rest) => Some(('\0', source.len() - rest.len())),
                _ => None,
            },
            (Self::Json | Self::Backslashed(_), &[b'\\', letter, ..]) => {
                let is_itself = if self == Self::Json { b"\"\\/".contains(&letter) } else { letter.is_ascii() };
                let control = LETTER_ESCAPES.iter().find(|(_, known)| *known == letter).map(|(control, _)| *control);
                Some((control.or(is_itself.then_some(letter.into()))?, 2))
            }
            _ => None,
        }
    }

    /// Lists each character of `source` with the text that it is written as.
    fn characters(self, mut source: &str) -> impl Iterator<Item = (char, &str)> + Clone {
        std::iter::from_fn(move || {
            let first = source.chars().next()?;
            let (char, len) = self.escape_at(source).unwrap_or((first, first.len_utf8()));
            let written;
            (written, source) = source.split_at(len);
            Some((char, written))
        })
    }

    /// Resolves the escapes in `source`. Returns `None` if there are none.
    pub(crate) fn unescaped(self, source: &str) -> Option<Unescaped> {
        let [one, other] = self.escape_starts()?;
        let mut plain = Unescaped { text: String::new(), escapes: Vec::new() };
        let mut done = 0;
        let mut from = memchr::memchr2(one, other, source.as_bytes())?;
        plain.text.reserve(source.len());
        plain.escapes.reserve(source.len().min(1 << 10) / 6);
        while let Some(at) =
            source.as_bytes()[from..].iter().position(|byte| [one, other].contains(byte)).map(|len| from + len)
        {
            from = at + 1;
            let Some((char, len)) = self.escape_at(&source[at..]) else { continue };
            from = at + len;
            plain.text.push_str(&source[done..at]);
            plain.escapes.push((plain.text.len()..plain.text.len() + char.len_utf8(), at..at + len));
            plain.text.push(char);
            done = at + len;
        }
        (done > 0).then(|| Unescaped { text: plain.text + &source[done..], ..plain })
    }

    /// Whether `char` cannot stand in the value as it is.
    fn is_reserved(self, char: char) -> bool {
        let is = |byte: u8| char == char::from(byte);
        match self {
            Self::Unknown | Self::Binary => {
                matches!(char, '"' | '\'' | '`' | '\\' | ',' | ';' | '|' | '\t' | '<' | '&' | '\r' | '\n')
            }
            Self::Json => matches!(char, '"' | '\\' | '\0'..' '),
            Self::Bare { delimiter, .. } => is(delimiter) || matches!(char, '"' | '\r' | '\n'),
            Self::Doubled(quote) => is(quote),
            Self::Backslashed(quote) => is(quote) || matches!(char, '\\' | '\0' | '\r' | '\n'),
            Self::Markup(quote) => is(quote) || matches!(char, '<' | '>' | '&') || is_illegal_in_xml(char),
            Self::Until([first, _]) => is(first) || is_illegal_in_xml(char),
            Self::Header { has_addresses } => "\r\n".contains(char) || has_addresses && ",;:<>@()\"\\".contains(char),
        }
    }

    /// Adds an escape of `char`, if there is one.
    fn push_escape(self, char: char, is_upper: bool, out: &mut String) -> Option<()> {
        let letter = LETTER_ESCAPES.iter().find(|(control, _)| *control == char).map(|(_, letter)| char::from(*letter));
        match self {
            Self::Json if matches!(char, '"' | '\\' | '\n' | '\r' | '\t') => out.extend(['\\', letter.unwrap_or(char)]),
            Self::Json => {
                for unit in char.encode_utf16(&mut [0; 2]) {
                    if is_upper { write!(out, "\\u{unit:04X}") } else { write!(out, "\\u{unit:04x}") }.ok()?;
                }
            }
            Self::Doubled(_) => out.extend([char, char]),
            Self::Backslashed(_) => out.extend(['\\', if char == '\0' { '0' } else { letter.unwrap_or(char) }]),
            Self::Markup(_) if !is_illegal_in_xml(char) => match char {
                '<' => out.push_str("&lt;"),
                '>' => out.push_str("&gt;"),
                '&' => out.push_str("&amp;"),
                _ => write!(out, "&#{};", u32::from(char)).ok()?,
            },
            _ => return None,
        }
        Some(())
    }

    /// Whether `new` has the same reserved characters as `old`, in the same order.
    pub(crate) fn keeps_signs(self, old: &str, new: &str) -> bool {
        // Only ASCII below the letters, these three and the last two code points of plane 0 are reserved anywhere.
        let may_be_sign = |byte: u8| byte < b'A' && byte != b' ' || matches!(byte, b'\\' | b'`' | b'|' | 0xEF);
        let signs = |text| {
            let starts = str::bytes(text).enumerate().filter(move |(_, byte)| may_be_sign(*byte));
            starts.filter_map(move |(at, _)| text[at..].chars().next()).filter(|char| self.is_reserved(*char))
        };
        signs(old).eq(signs(new))
    }

    /// Writes `text` so that it can replace `source`, or returns `None` if that is not possible. Unchanged characters
    /// keep their escapes. If `source` had only ASCII and escapes, so has the result.
    pub(crate) fn spelled(self, text: &str, source: &str) -> Option<String> {
        if self.escape_starts().is_none() {
            return self.keeps_signs(source, text).then(|| text.to_owned());
        }
        let hides_text = source.is_ascii() && self.characters(source).any(|(char, _)| !char.is_ascii());
        let is_upper_hex =
            |(_, written): (char, &str)| written.len() > 2 && written.contains(|c| matches!(c, 'A'..='F'));
        let is_upper = self.characters(source).any(is_upper_hex);
        let mut kept = self.characters(source).filter(|(char, _)| char.is_ascii());
        let mut out = String::with_capacity(text.len());
        for char in text.chars() {
            // A few ASCII characters of the source may have been trail bytes, and are skipped.
            let skipped = kept.clone().take(if char.is_ascii() { 4 } else { 0 }).position(|(old, _)| old == char);
            match skipped.and_then(|skipped| kept.nth(skipped)) {
                Some((_, written)) => out.push_str(written),
                None if self.is_reserved(char) || hides_text && !char.is_ascii() => {
                    self.push_escape(char, is_upper, &mut out)?
                }
                None => out.push(char),
            }
        }
        Some(out)
    }

    /// Escapes the reserved characters in `written`, which may have escapes already, so that it can replace `source`.
    /// Returns `None` if that is not possible.
    pub(crate) fn secured(self, written: &str, source: &str) -> Option<String> {
        if let Self::Header { .. } = self {
            // Decoding encoded words removes the folds between them, and has already quoted the names that need it.
            let has_new_signs =
                written.contains(['\r', '\n']) || !source.starts_with("=?") && !self.keeps_signs(source, written);
            return (!has_new_signs).then(|| written.to_owned());
        } else if self.escape_starts().is_none() {
            return self.keeps_signs(source, written).then(|| written.to_owned());
        }
        let mut out = String::with_capacity(written.len());
        for (char, spelling) in self.characters(written) {
            if spelling.len() == char.len_utf8() && self.is_reserved(char) {
                self.push_escape(char, false, &mut out)?;
            } else {
                out.push_str(spelling);
            }
        }
        Some(out)
    }

    /// Whether putting `written` between `before` and `after` would form a delimiter, such as `]]>`, from their parts.
    pub(crate) fn joins(self, before: &str, written: &str, after: &str) -> bool {
        match self {
            Self::Markup(_) if written.ends_with(']') => after.starts_with([']', '>']),
            _ if !written.is_empty() => false,
            Self::Bare { .. } => before.is_empty() && after.starts_with('"'),
            Self::Until([first, second]) => before.ends_with([first.into()]) && after.starts_with([second.into(), '>']),
            Self::Markup(_) => before.ends_with(']') && after.starts_with([']', '>']),
            _ => false,
        }
    }
}

/// Parses the first four bytes as a hexadecimal number.
pub(super) fn hex_unit(digits: &[u8]) -> Option<u32> {
    digits.first_chunk::<4>()?.iter().try_fold(0, |unit, digit| Some(unit << 4 | char::from(*digit).to_digit(16)?))
}

const LETTER_ESCAPES: [(char, u8); 5] = [('\n', b'n'), ('\r', b'r'), ('\t', b't'), ('\x08', b'b'), ('\x0C', b'f')];

fn is_illegal_in_xml(char: char) -> bool {
    matches!(char, '\0'..='\x08' | '\x0B' | '\x0C' | '\x0E'..' ' | '\u{FFFE}' | '\u{FFFF}')
}
