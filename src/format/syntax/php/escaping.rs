//! Counts the bytes of a serialized PHP string that is written with the escapes of another syntax.
//!
//! The stated length counts the bytes that PHP gets. In an SQL dump, for example, `\"` is two bytes in the file and one
//! for PHP.

use crate::codec::text::escape::{Escape, escape_at};
use crate::format::syntax::quoting::hex_unit;

/// The longest character reference that is recognized, such as `&#x10FFFF;` or `&thetasym;`.
const MAX_REFERENCE_LEN: usize = 12;
/// How an XML writer puts `]]>` into a CDATA section: it ends the section after `]]` and starts another.
const CDATA_SPLIT: &[u8] = b"]]><![CDATA[";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Escaping {
    None,
    /// This quote is written twice, as in CSV and standard SQL.
    Doubled(u8),
    /// As in MySQL, JSON and PostgreSQL's `COPY`.
    Backslashes,
    /// Backslashes and doubled single quotes, as in phpMyAdmin, PostgreSQL's `E''` and SQLite's `unistr()`.
    BackslashesAndDoubled,
    /// JSON inside a MySQL string, or inside other JSON.
    BackslashesTwice,
    /// The argument of `replace(…, '\n', char(10))` in a dump of SQLite. Only line ends have backslash escapes.
    SqliteReplace,
    /// XML or HTML.
    References,
    Cdata,
}

/// Each way to write a double quote, with the escapings that write it so. The commonest come first.
pub(super) const QUOTES: [(&[u8], &[Escaping]); 10] = {
    use Escaping as E;
    const PLAIN: &[Escaping] = &[
        E::None,
        E::Doubled(b'\''),
        E::Backslashes,
        E::BackslashesAndDoubled,
        E::SqliteReplace,
        E::References,
        E::Cdata,
    ];
    [
        (b"\\\"", &[E::Backslashes, E::BackslashesAndDoubled]),
        (b"\"", PLAIN),
        (b"\"\"", &[E::Doubled(b'"')]),
        (b"&quot;", &[E::References]),
        (b"&#34;", &[E::References]),
        (b"&#034;", &[E::References]),
        (b"&#x22;", &[E::References]),
        (b"\\u0022", &[E::Backslashes]),
        (b"\\\\\\\"", &[E::BackslashesTwice]),
        (b"\\\\\"", &[E::BackslashesTwice]),
    ]
};

/// One byte or one escape.
pub(super) struct EscapeLengths {
    /// How many bytes it takes in the file.
    pub written: usize,
    /// How many bytes PHP gets for it.
    pub meant: usize,
}

impl Escaping {
    /// Measures the byte or the escape at the start of `rest`.
    pub(super) fn step(self, rest: &[u8]) -> EscapeLengths {
        use Escaping as E;
        let unicode_len = |unit| char::from_u32(unit).map_or(2, char::len_utf8);
        let (written, meant) = match (self, rest) {
            (E::Backslashes | E::BackslashesAndDoubled, [b'\\', b'u', digits @ ..])
                if let Some(unit) = hex_unit(digits) =>
            {
                (6, unicode_len(unit))
            }
            (E::BackslashesTwice, [b'\\', b'\\', b'u', digits @ ..]) if let Some(unit) = hex_unit(digits) => {
                (7, unicode_len(unit))
            }
            (E::BackslashesTwice, [b'\\', b'\\', b'\\', _, ..]) => (4, 1),
            (E::BackslashesTwice, [b'\\', b'\\', _, ..]) => (3, 1),
            (E::Backslashes | E::BackslashesAndDoubled | E::BackslashesTwice, [b'\\', _, ..])
            | (E::BackslashesAndDoubled | E::SqliteReplace, [b'\'', b'\'', ..])
            | (E::SqliteReplace, [b'\\', b'n' | b'r', ..]) => (2, 1),
            (E::SqliteReplace, [b'\\', b'0', b'1', b'2' | b'5', ..]) => (4, 1),
            (E::Doubled(quote), &[first, second, ..]) if [first, second] == [quote; 2] => (2, 1),
            (E::References, [b'&', ..]) => reference_lengths(rest).unwrap_or((1, 1)),
            (E::Cdata, [b']', ..]) if rest.starts_with(CDATA_SPLIT) => (CDATA_SPLIT.len() + 1, 1),
            _ => (1, 1),
        };
        EscapeLengths { written, meant }
    }

    /// Counts the bytes that PHP gets for `content`.
    pub(super) fn meant_len(self, content: &[u8]) -> usize {
        let mut at = 0;
        let mut len = 0;
        while at < content.len() {
            let step = self.step(&content[at..]);
            at += step.written;
            len += step.meant;
        }
        len
    }
}

/// Returns the length of the character reference that starts `rest`, and the length of its text in UTF-8.
fn reference_lengths(rest: &[u8]) -> Option<(usize, usize)> {
    let len = rest.iter().take(MAX_REFERENCE_LEN).position(|byte| *byte == b';')? + 1;
    match escape_at(str::from_utf8(&rest[..len]).ok()?)? {
        (Escape::Text(text), "") => Some((len, text.len())),
        _ => None,
    }
}
