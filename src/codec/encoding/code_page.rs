//! Decodes and encodes single-byte encodings, such as windows-1252, by table lookup.
//!
//! The built-in tables in `assets/encodings/tables` and those that users supply have the same format, which is
//! unicode.org's.

use std::array::from_fn;
use std::sync::OnceLock;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::utf16::{BATCH, encode_through_units, push_units};
use super::vector::{self, HighHalf, Utf8Pairs};
use super::{Reason, Step};

/// Stands in `CodePage::units` for a byte that has no single code unit. It is a lone surrogate, so bulk decoding stops
/// at it.
const NO_UNIT: u16 = 0xDC00;

/// A mistake in a mapping table.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {fault}")]
#[non_exhaustive]
pub struct TableError {
    /// Its line, counted from 1.
    pub line: usize,
    /// What is wrong there.
    pub fault: String,
}

/// The character of each of the 256 bytes.
#[derive(Debug)]
pub(crate) struct CodePage {
    chars: [Option<char>; 256],
    /// Each character in UTF-16, if it takes one code unit.
    units: [u16; 256],
    /// The high half in the layouts that the SIMD code needs. It is set only if the low half is ASCII.
    high_half: Option<(HighHalf, Utf8Pairs)>,
    /// The byte for each code point, built on first use. A code point without a byte has 0, so a result must be checked
    /// against `chars`.
    bytes: OnceLock<Box<[u8]>>,
}

impl CodePage {
    /// Reads unicode.org's format: `0xA3 0x0141 # comment`. A byte alone on its line, or not listed, is unassigned.
    pub(super) fn parse(table: &str) -> Result<Self, TableError> {
        let mut chars = [None; 256];
        let mut defined_on = [0; 256];
        // Some of unicode.org's DOS tables end with Ctrl-Z.
        let table = table.trim_start_matches('\u{FEFF}').trim_end().trim_end_matches('\x1A');
        for (line, text) in (1..).zip(table.lines()) {
            let error = |fault| TableError { line, fault };
            let Some((byte, char)) = parse_line(text).map_err(error)? else { continue };
            let earlier = std::mem::replace(&mut defined_on[usize::from(byte)], line);
            if earlier > 0 {
                return Err(error(format!("byte 0x{byte:02X} is already mapped on line {earlier}")));
            }
            chars[usize::from(byte)] = char;
        }
        if chars.iter().all(Option::is_none) {
            return Err(TableError {
                line: 1,
                fault: "the table maps no byte; expected lines like `0xA3 0x0141`".into(),
            });
        }
        let units = chars.map(|char| char.and_then(|char: char| u16::try_from(char).ok()).unwrap_or(NO_UNIT));
        let keeps_ascii = (0..0x80).eq(units[..0x80].iter().copied());
        let high_half = keeps_ascii.then(|| (high_half_of(&units), Utf8Pairs::new(&chars[0x80..])));
        Ok(Self { chars, units, high_half, bytes: OnceLock::new() })
    }

    #[inline]
    pub(crate) fn char(&self, byte: u8) -> Option<char> {
        self.chars[usize::from(byte)]
    }

    /// Returns the lowest byte that means `char`.
    #[inline]
    pub(crate) fn byte(&self, char: char) -> Option<u8> {
        let byte = *self.bytes().get(char as usize)?;
        (self.char(byte) == Some(char)).then_some(byte)
    }

    #[inline]
    fn bytes(&self) -> &[u8] {
        self.bytes.get_or_init(|| self.reversed())
    }

    fn reversed(&self) -> Box<[u8]> {
        let highest = self.chars.iter().flatten().max().map_or(0, |char| *char as usize);
        let mut bytes = vec![0; highest + 1];
        for byte in (0..=255).rev() {
            if let Some(char) = self.char(byte) {
                bytes[char as usize] = byte;
            }
        }
        bytes.into()
    }

    pub(super) fn keeps_ascii(&self) -> bool {
        self.high_half.is_some()
    }

    #[inline]
    pub(super) fn step(&self, bytes: &[u8]) -> Option<Step> {
        let char = self.char(*bytes.first()?);
        Some(char.map_or_else(|| Step::malformed(1, Reason::Unassigned), |char| Step::char(1, char)))
    }

    /// Decodes a run in bulk. With SIMD, characters of one or two UTF-8 bytes are written directly. The rest go through
    /// UTF-16.
    pub(super) fn decode_run(&self, bytes: &[u8], out: &mut String) -> usize {
        let mut units = [[0; 2]; BATCH];
        let mut done = 0;
        let mut batch_len = 16;
        while done < bytes.len() {
            let direct_len = self.high_half.as_ref().map_or(0, |(_, pairs)| pairs.decode(&bytes[done..], out));
            // Batches start short, so that little is wasted if a fault comes soon or the direct path applies again.
            done += direct_len;
            batch_len = if direct_len > 32 { 32 } else { BATCH.min(2 * batch_len) };
            let batch = &bytes[done..bytes.len().min(done + batch_len)];
            let looked_up = self.high_half.as_ref().map_or(0, |(half, _)| vector::look_up(half, batch, &mut units));
            for (unit, byte) in units[looked_up..].iter_mut().zip(&batch[looked_up..]) {
                *unit = self.units[usize::from(*byte)].to_le_bytes();
            }
            let count = push_units(&units[..batch.len()], out);
            done += count;
            if count < batch.len() {
                break;
            }
        }
        done
    }

    /// Returns how much of `text` was written.
    pub(super) fn encode(&self, text: &str, out: &mut Vec<u8>) -> usize {
        let bytes = self.bytes();
        let look_up = |units: &[[u8; 2]], out: &mut Vec<u8>| {
            let start = out.len();
            out.extend(
                units.iter().map(|unit| bytes.get(usize::from(u16::from_le_bytes(*unit))).map_or(0, |byte| *byte)),
            );
            memchr::memchr(0, &out[start..]).is_none()
        };
        encode_through_units(text, out, look_up, |piece, out| self.encode_each(piece, out))
    }

    fn encode_each(&self, text: &str, out: &mut Vec<u8>) -> usize {
        for (index, char) in text.char_indices() {
            match self.byte(char) {
                Some(byte) => out.push(byte),
                None if let Some(bytes) = self.letter_and_mark(char) => out.extend(bytes),
                None => return index,
            }
        }
        text.len()
    }

    /// Encodes `char` as a letter and a combining mark, as windows-1258 writes most Vietnamese vowels.
    #[cold]
    fn letter_and_mark(&self, char: char) -> Option<[u8; 2]> {
        let parts = Vec::from_iter(char.nfd());
        (1..parts.len()).rev().find_map(|taken| {
            let mark = self.byte(parts[taken]).filter(|_| is_combining_mark(parts[taken]))?;
            let rest: String = parts[..taken].iter().chain(&parts[taken + 1..]).copied().nfc().collect();
            let letter: char = rest.parse().ok()?;
            [letter, parts[taken]].into_iter().nfd().eq(char.nfd()).then_some([self.byte(letter)?, mark])
        })
    }
}

fn parse_line(line: &str) -> Result<Option<(u8, Option<char>)>, String> {
    // A fast path for the format of the built-in tables, since detection loads all of them at start-up.
    if let [b'0', b'x', high, low, b'\t', b'0', b'x', a, b, c, d] = *line.as_bytes()
        && let Some(byte) = hex_value(&[high, low])
        && let Some(char) = hex_value(&[a, b, c, d]).and_then(char::from_u32)
    {
        return Ok(Some((byte as u8, Some(char))));
    }
    let mut fields = line.split('#').next().unwrap_or_default().split_whitespace();
    let Some(byte) = fields.next() else { return Ok(None) };
    let byte = parse_number(byte, "a byte such as 0xA3")?;
    let byte = u8::try_from(byte).map_err(|_| format!("0x{byte:X} is not a single byte (0x00 to 0xFF)"))?;
    let char = fields.next().map(parse_char).transpose()?;
    match fields.next() {
        Some(extra) => Err(format!("unexpected {} after the code point; comments start with #", quoted(extra))),
        None => Ok(Some((byte, char))),
    }
}

fn hex_value(digits: &[u8]) -> Option<u32> {
    digits.iter().try_fold(0, |value, &digit| Some(value << 4 | char::from(digit).to_digit(16)?))
}

fn parse_char(field: &str) -> Result<char, String> {
    // Apple's tables mark some characters with a direction: <LR>+0x0020.
    let field = field.trim_start_matches("<LR>+").trim_start_matches("<RL>+");
    let value = parse_number(field, "a code point such as 0x0141")?;
    char::from_u32(value).ok_or_else(|| match value {
        ..0x110000 => format!("0x{value:X} is a surrogate, not a character"),
        _ => format!("0x{value:X} is past U+10FFFF"),
    })
}

fn parse_number(field: &str, expected: &str) -> Result<u32, String> {
    let digits = ["0x", "0X", "U+", "u+"].iter().find_map(|prefix| field.strip_prefix(prefix));
    let value =
        digits.filter(|digits| !digits.starts_with('+')).and_then(|digits| u32::from_str_radix(digits, 16).ok());
    value.ok_or_else(|| format!("expected {expected}, found {}", quoted(field)))
}

fn quoted(field: &str) -> String {
    format!("`{}`", crate::codec::unicode::safe_excerpt(field, 24))
}

/// Rearranges the code units of the bytes 80 to FF for the SIMD lookup.
fn high_half_of(units: &[u16; 256]) -> HighHalf {
    from_fn(|row| [0, 1].map(|side| from_fn(|column| units[0x80 + 16 * row + column].to_le_bytes()[side])))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_every_spelling_of_the_format() {
        let page =
            CodePage::parse("\u{FEFF}# toy\r\n0x01\t0x0041\r\n\r\n0Xa3  0x0141 # Ł\n0x04 0x43\n0x03 0x43\n0x05\t#\n");
        let page = page.unwrap();
        assert_eq!(
            [1, 0xA3, 3, 4, 5, 6].map(|byte| page.char(byte)),
            [Some('A'), Some('Ł'), Some('C'), Some('C'), None, None]
        );
        assert_eq!(['C', 'Ł', '\0', 'ż'].map(|char| page.byte(char)), [Some(3), Some(0xA3), None, None]);
    }

    #[test]
    fn the_bulk_path_reads_every_byte_of_every_code_page() {
        for page in super::super::Encoding::all().filter_map(|encoding| encoding.code_page()) {
            let (valid, text): (Vec<u8>, String) = (0..=255).filter_map(|byte| Some((byte, page.char(byte)?))).unzip();
            let mut bytes = valid.repeat(2);
            bytes.extend((0..=255).filter(|byte| page.char(*byte).is_none()).cycle().take(100));
            let mut out = String::new();
            assert_eq!((page.decode_run(&bytes, &mut out), out), (2 * valid.len(), text.repeat(2)));
        }
    }

    #[test]
    fn every_byte_is_read_at_every_place_in_a_block() {
        for page in super::super::Encoding::all().filter_map(|encoding| encoding.code_page()) {
            let around = |byte: u8| [byte].into_iter().chain([b'a', 0xE0].repeat(32)).chain([b' '; 32]);
            for start in [0, 7, 16, 29] {
                let mut bytes =
                    Vec::from_iter([b' '; 300][start..].iter().copied().chain((0x80..=0xFF).flat_map(around)));
                bytes.retain(|byte| page.char(*byte).is_some());
                let mut out = String::new();
                let text = String::from_iter(bytes.iter().filter_map(|byte| page.char(*byte)));
                assert_eq!((page.decode_run(&bytes, &mut out), out), (bytes.len(), text));
            }
        }
    }

    #[test]
    fn a_bad_line_gets_its_number_and_its_fault() {
        for (line, fault) in [
            ("0x100 0x41", "0x100 is not a single byte (0x00 to 0xFF)"),
            ("A3 0x41", "expected a byte such as 0xA3, found `A3`"),
            ("0x02 \x1Bq", "expected a code point such as 0x0141, found `␛q`"),
            ("0x02 0xD800", "0xD800 is a surrogate, not a character"),
            ("0x02 0x110000", "0x110000 is past U+10FFFF"),
            ("0x01 0x42", "byte 0x01 is already mapped on line 1"),
            ("0x02 0x42 B", "unexpected `B` after the code point; comments start with #"),
        ] {
            let error = CodePage::parse(&format!("0x01 0x41\n{line}\n")).unwrap_err();
            assert_eq!((error.line, error.fault.as_str()), (2, fault));
        }
    }
}
