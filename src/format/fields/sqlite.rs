//! Describes the fields of an SQLite database file: its header, pages and rows.
//!
//! Each call on the [`Walk`] reads one field or group, and names it for the inspector and `dump --view fields`.

use super::TextBasis::Declared;
use super::walk::{Parsed, ValueNames, Walk, fault, name_in};
use super::{Field, FieldValue};
use crate::codec::encoding::{ByteOrder, Encoding};

const HEADER_LEN: u64 = 100;
const TABLE_INTERIOR: u64 = 5;
const INDEX_INTERIOR: u64 = 2;
const TABLE_LEAF: u64 = 13;
const PAGE_TYPES: &ValueNames = &[
    (INDEX_INTERIOR, "an inner page of an index"),
    (TABLE_INTERIOR, "an inner page of a table"),
    (10, "entries of an index"),
    (TABLE_LEAF, "rows of a table"),
];

/// What the header says about all pages.
#[derive(Clone, Copy)]
struct PageLayout {
    /// The bytes of a page without those that are reserved for extensions.
    usable_len: u64,
    encoding: Encoding,
}

pub(super) fn file(walk: &mut Walk<'_>) -> Parsed {
    walk.order = ByteOrder::Big;
    walk.record("header", HEADER_LEN, header)?;
    let page_len = match walk.peek(16, 2)? {
        1 => 1 << 16,
        len if len >= 512 && len.is_power_of_two() => len,
        _ => return fault(HEADER_LEN, "the page size is not a power of two from 512 to 65536"),
    };
    let encoding = match walk.peek(56, 4)? {
        2 => Encoding::UTF_16LE,
        3 => Encoding::UTF_16BE,
        _ => Encoding::UTF_8,
    };
    let layout = PageLayout { usable_len: page_len - walk.peek(20, 1)?, encoding };
    walk.position = 0;
    walk.table(walk.file_len().div_ceil(page_len), page_len, |walk, index| {
        let base = walk.position;
        let start = base.max(HEADER_LEN);
        let kind = walk.peek(start, 1)?;
        let meaning = name_in(PAGE_TYPES, kind);
        walk.group(format_args!("page {}", index + 1), start..base + page_len, meaning.unwrap_or_default(), |walk| {
            match meaning {
                Some(_) => tree_page(walk, base, layout),
                None => walk.rest("data", "the rest of a long value, or a free page"),
            }
        })
    })
}

fn header(walk: &mut Walk<'_>) -> Parsed {
    const JOURNALS: &ValueNames =
        &[(1, "rollback journal"), (2, "write-ahead log: the newest rows may be in the -wal file")];
    const ENCODINGS: &ValueNames = &[
        (1, "all text is UTF-8; SQLite does not check that, and stores other bytes as they come"),
        (2, "all text is UTF-16LE"),
        (3, "all text is UTF-16BE"),
    ];
    walk.code("signature", 16, "")?;
    walk.computed("page size", 2, |len| if len == 1 { "stands for 65536 bytes" } else { "bytes" })?;
    walk.choice("write version", 1, JOURNALS)?;
    walk.choice("read version", 1, JOURNALS)?;
    walk.number("reserved bytes", 1, "at the end of each page")?;
    walk.bytes("payload fractions", 3, "always 64, 32 and 32")?;
    for name in [
        "change counter",
        "pages",
        "first free page",
        "free pages",
        "schema cookie",
        "schema format",
        "cache size",
        "largest root page",
    ] {
        walk.number(name, 4, "")?;
    }
    walk.choice("text encoding", 4, ENCODINGS)?;
    walk.number("user version", 4, "for the application's own use")?;
    walk.number("incremental vacuum", 4, "")?;
    walk.hex("application id", 4, "")?;
    walk.bytes("reserved", 20, "")?;
    walk.number("version valid for", 4, "the change counter when the next field was written")?;
    walk.computed("SQLite version", 4, |it| format!("{}.{}.{}", it / 1_000_000, it / 1000 % 1000, it % 1000)).map(drop)
}

fn tree_page(walk: &mut Walk<'_>, base: u64, layout: PageLayout) -> Parsed {
    let kind = walk.choice("type", 1, PAGE_TYPES)?;
    walk.hex("first free block", 2, "")?;
    let count = walk.number("cells", 2, "")?;
    walk.hex("content start", 2, "cells fill the page from its end")?;
    walk.number("fragments", 1, "free bytes between cells")?;
    if matches!(kind, TABLE_INTERIOR | INDEX_INTERIOR) {
        walk.number("last child", 4, "a page number")?;
    }
    let pointers = walk.position;
    walk.bytes("cell pointers", 2 * count, "the offset of each cell, in the order of the keys")?;
    let mut cells =
        (0..count).map(|index| Ok(base + walk.peek(pointers + 2 * index, 2)?)).collect::<Parsed<Vec<_>>>()?;
    cells.retain(|start| (pointers + 2 * count..walk.bounds.end).contains(start));
    cells.sort_unstable();
    cells.dedup();
    walk.bytes("free space", cells.first().unwrap_or(&walk.bounds.end) - walk.position, "may still hold deleted text")?;
    for (index, start) in cells.iter().enumerate() {
        let room = *start..*cells.get(index + 1).unwrap_or(&walk.bounds.end);
        if walk.wants(&room) {
            cell(walk, kind, room, layout)?;
        }
    }
    Ok(())
}

/// Reads a number of one to nine bytes, and returns it with its length.
fn peek_varint(walk: &mut Walk<'_>, offset: u64) -> Parsed<(u64, u64)> {
    let mut value = 0;
    for len in 1..9 {
        let byte = walk.peek(offset + len - 1, 1)?;
        value = value << 7 | byte & 0x7F;
        if byte < 0x80 {
            return Ok((value, len));
        }
    }
    Ok((value << 8 | walk.peek(offset + 8, 1)?, 9))
}

fn varint(walk: &mut Walk<'_>, name: &str, meaning: &str) -> Parsed<u64> {
    let (value, len) = peek_varint(walk, walk.position)?;
    walk.position += len;
    let number = FieldValue::Number { value, order: None, is_hex: false };
    walk.emit(walk.position - len..walk.position, |_| Ok(Field::new(name, number, meaning)))?;
    Ok(value)
}

/// Returns how much of a payload of `len` bytes is stored in its own page.
fn local_len(kind: u64, len: u64, usable_len: u64) -> u64 {
    let most = if kind == TABLE_LEAF { usable_len - 35 } else { (usable_len - 12) * 64 / 255 - 23 };
    let least = (usable_len - 12) * 32 / 255 - 23;
    if len <= most {
        return len;
    }
    Some(least + (len - least) % (usable_len - 4)).filter(|len| *len <= most).unwrap_or(least)
}

fn cell(walk: &mut Walk<'_>, kind: u64, room: std::ops::Range<u64>, layout: PageLayout) -> Parsed {
    let name = match kind {
        TABLE_LEAF => {
            let (_, len) = peek_varint(walk, room.start)?;
            format!("row {}", peek_varint(walk, room.start + len)?.0 as i64)
        }
        _ => "cell".into(),
    };
    walk.group(name, room, "", |walk| {
        if matches!(kind, TABLE_INTERIOR | INDEX_INTERIOR) {
            walk.number("child", 4, "a page number")?;
        }
        let len = if kind == TABLE_INTERIOR { 0 } else { varint(walk, "size", "bytes of the record")? };
        if matches!(kind, TABLE_INTERIOR | TABLE_LEAF) {
            varint(walk, "rowid", "")?;
        }
        let end = walk.position + local_len(kind, len, layout.usable_len);
        if len > 0 {
            let is_whole = end - walk.position == len;
            record(walk, end, layout.encoding)?;
            walk.position = end;
            if !is_whole {
                walk.number("overflow page", 4, "where the record goes on")?;
            }
        }
        walk.rest("free space", "may still hold deleted text")
    })
}

/// Parses the part of a record that lies before `end`.
fn record(walk: &mut Walk<'_>, end: u64, encoding: Encoding) -> Parsed {
    let (header_len, len) = peek_varint(walk, walk.position)?;
    let mut types = walk.position + len..walk.position.saturating_add(header_len).min(end);
    walk.bytes("record header", types.end - walk.position, "the type and the length of each column")?;
    for column in 1.. {
        if types.is_empty() || walk.position >= end {
            break;
        }
        let (kind, len) = peek_varint(walk, types.start)?;
        types.start += len;
        let len = match kind {
            0..=4 => kind,
            5 => 6,
            6 | 7 => 8,
            8..=11 => 0,
            _ => (kind - 12) / 2,
        };
        let len = len.min(end - walk.position);
        let name = format!("column {column}");
        match kind {
            1..=6 => {
                let unused_bits = 64 - 8 * len;
                let signed = |value: u64| (value << unused_bits) as i64 >> unused_bits;
                walk.computed(&name, len, |value| format!("the integer {}", signed(value)))?;
            }
            7 => drop(walk.computed(&name, len, |bits| format!("the real number {:?}", f64::from_bits(bits)))?),
            13.. if kind % 2 == 1 => walk.text(name, len, encoding, Declared)?,
            _ => walk.bytes(&name, len, "a BLOB")?,
        }
    }
    Ok(())
}
