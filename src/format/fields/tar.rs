//! Describes the fields of a tar archive: the ustar, GNU and pax headers of its entries.
//!
//! Each call on the [`Walk`] reads one field or group, and names it for the inspector and `dump --view fields`.

use std::ops::Range;

use super::TextBasis::{Declared, Unspecified};
use super::walk::{Parsed, Walk, fault, unix_time};
use crate::codec::encoding::{ByteOrder, Encoding};
use crate::format::paged::number_in;

const BLOCK_LEN: u64 = 512;

type TarHeader = [u8; BLOCK_LEN as usize];

/// Tests for a header with the right checksum. The oldest format has no signature.
pub(super) fn is_start(head: &[u8]) -> bool {
    head.first_chunk().is_some_and(|header| header[257..].starts_with(b"ustar") || has_right_checksum(header))
}

/// Reads a number in octal digits, or in binary if its first bit is set.
fn number(field: &[u8]) -> Option<u64> {
    if field[0] & 0x80 != 0 {
        return Some(number_in(&field[field.len().saturating_sub(8).max(1)..], ByteOrder::Big));
    }
    let digits = field.trim_ascii_start().split(|byte| matches!(byte, 0 | b' ')).next()?;
    digits.iter().try_fold(0, |sum, digit| (b'0'..=b'7').contains(digit).then(|| sum * 8 + u64::from(digit - b'0')))
}

fn has_right_checksum(header: &TarHeader) -> bool {
    let sum = |bytes: &[u8]| bytes.iter().map(|byte| u64::from(*byte)).sum::<u64>();
    number(&header[148..156]) == Some(sum(&header[..148]) + sum(&[b' '; 8]) + sum(&header[156..]))
}

pub(super) fn file(walk: &mut Walk<'_>) -> Parsed {
    walk.sequence(
        |walk, offset| match walk.peek_array::<{ BLOCK_LEN as usize }>(offset)? {
            None => fault(offset, "the file ends inside a header"),
            Some(header) if header[0] == 0 && header.iter().all(|byte| *byte == 0) => Ok(None),
            Some(header) => match number(&header[124..136]).filter(|size| *size < 1 << 62) {
                Some(size) => Ok(Some(BLOCK_LEN + size.next_multiple_of(BLOCK_LEN))),
                None => fault(offset, "the size in this header is not a number"),
            },
        },
        entry,
    )?;
    walk.rest("end of archive", "blocks of zeros")
}

fn entry(walk: &mut Walk<'_>, index: u64, span: Range<u64>) -> Parsed {
    let Some(header) = walk.peek_array::<{ BLOCK_LEN as usize }>(span.start)? else { return Ok(()) };
    let name = walk.peek_text(span.start, 100, Encoding::UTF_8, Unspecified)?.decoded();
    walk.group(format_args!("entry {}", index + 1), span.clone(), name, |walk| {
        let size = number(&header[124..136]).unwrap_or_default();
        let kind = match header[156] {
            0 | b'0' | b'7' => "a file",
            b'1' => "a hard link",
            b'2' => "a symbolic link",
            b'3' | b'4' => "a device",
            b'5' => "a folder",
            b'6' => "a named pipe",
            b'L' => "the long name of the next entry",
            b'K' => "the long link target of the next entry",
            b'x' => "pax attributes of the next entry, in UTF-8",
            b'g' => "pax attributes of all later entries, in UTF-8",
            _ => "an extension",
        };
        walk.text("name", 100, Encoding::UTF_8, Unspecified)?;
        walk.code("mode", 8, "permissions, in octal")?;
        for (name, start) in [("owner id", 108), ("group id", 116)] {
            walk.code(name, 8, format_args!("octal for {}", number(&header[start..start + 8]).unwrap_or_default()))?;
        }
        walk.code("size", 12, format_args!("octal for {size} bytes"))?;
        walk.code("modified", 12, unix_time(number(&header[136..148]).unwrap_or_default()))?;
        walk.code("checksum", 8, if has_right_checksum(&header) { "correct" } else { "wrong" })?;
        walk.code("type", 1, kind)?;
        walk.text("link target", 100, Encoding::UTF_8, Unspecified)?;
        walk.code("format", 8, "names have no declared encoding, unless pax attributes repeat them")?;
        walk.text("owner", 32, Encoding::UTF_8, Unspecified)?;
        walk.text("group", 32, Encoding::UTF_8, Unspecified)?;
        walk.code("device major", 8, "")?;
        walk.code("device minor", 8, "")?;
        if header[257..].starts_with(b"ustar\0") {
            walk.text("name prefix", 155, Encoding::UTF_8, Unspecified)?;
        }
        walk.bytes("reserved", span.start + BLOCK_LEN - walk.position, "")?;
        match header[156] {
            b'L' | b'K' => walk.text("long name", size, Encoding::UTF_8, Unspecified)?,
            b'x' | b'g' => walk.record("attributes", size, pax_attributes)?,
            _ => walk.bytes("data", size, "")?,
        }
        walk.rest("padding", "fills the last block of 512 bytes")
    })
}

/// Parses lines such as `18 path=notes.txt`, each of which starts with its own length.
fn pax_attributes(walk: &mut Walk<'_>) -> Parsed {
    walk.sequence(
        |walk, offset| {
            let start = walk.peek_bytes(offset, 12)?;
            let len = start.split(|byte| *byte == b' ').next().and_then(|it| str::from_utf8(it).ok()?.parse().ok());
            len.map_or_else(|| fault(offset, "an attribute should start with its length"), |len| Ok(Some(len)))
        },
        |walk, _, span| {
            let len = span.end - span.start;
            let start = walk.peek_bytes(span.start, len.min(256))?;
            let Some(equals) = memchr::memchr(b'=', &start) else { return fault(span.start, "an attribute has no =") };
            let key = String::from_utf8_lossy(start[..equals].rsplit(|byte| *byte == b' ').next().unwrap_or_default());
            walk.code("key", equals as u64 + 1, "the length of the line, and the name of the attribute")?;
            walk.text(key, len.saturating_sub(equals as u64 + 2), Encoding::UTF_8, Declared)
        },
    )
}
