//! Describes the fields of an ELF file: its headers, tables and sections.
//!
//! Each call on the [`Walk`] reads one field or group, and names it for the inspector and `dump --view fields`.

use std::ops::Range;

use super::TextBasis::Unspecified;
use super::chain::{ItemOrder, Link};
use super::walk::{BitNames, Parsed, ValueNames, Walk, fault, name_in};
use crate::codec::encoding::{ByteOrder, Encoding};

const BYTE_ORDERS: &ValueNames = &[
    (1, "little-endian: in every number and wide character the low byte comes first"),
    (2, "big-endian: in every number and wide character the high byte comes first"),
];
const FILE_TYPES: &ValueNames =
    &[(1, "object file"), (2, "program"), (3, "shared library or position-independent program"), (4, "core dump")];
const MACHINES: &ValueNames = &[
    (2, "SPARC"),
    (3, "x86"),
    (8, "MIPS"),
    (20, "PowerPC"),
    (21, "64-bit PowerPC"),
    (22, "IBM Z"),
    (40, "ARM"),
    (43, "SPARC V9"),
    (62, "x86-64"),
    (83, "AVR"),
    (94, "Xtensa"),
    (183, "AArch64"),
    (243, "RISC-V"),
    (247, "BPF"),
    (258, "LoongArch"),
];
const SEGMENT_TYPES: &ValueNames = &[
    (0, "unused"),
    (1, "loaded into memory"),
    (2, "dynamic linking"),
    (3, "the path of the loader"),
    (4, "notes"),
    (6, "this table"),
    (7, "thread-local data"),
    (0x6474_E550, "unwinding index"),
    (0x6474_E551, "permissions of the stack"),
    (0x6474_E552, "read-only after relocation"),
    (0x6474_E553, "properties"),
];
const SECTION_TYPES: &ValueNames = &[
    (0, "unused"),
    (1, "code or data"),
    (2, "symbols"),
    (3, "strings"),
    (4, "relocations"),
    (5, "hash table"),
    (6, "dynamic linking"),
    (7, "notes"),
    (NO_BITS, "zeros that take no room in the file"),
    (9, "relocations"),
    (11, "dynamic symbols"),
    (14, "constructors"),
    (15, "destructors"),
    (17, "group"),
    (19, "relocations"),
    (0x6FFF_FFF6, "hash table"),
    (0x6FFF_FFFD, "versions defined"),
    (0x6FFF_FFFE, "versions needed"),
    (0x6FFF_FFFF, "versions of symbols"),
];
const SECTION_FLAGS: &BitNames =
    &[(0, "writable", ""), (1, "loaded", ""), (2, "executable", ""), (5, "holds strings", ""), (11, "compressed", "")];
const NO_BITS: u64 = 8;

/// Where the table of sections lies.
#[derive(Clone, Copy)]
struct SectionTable {
    /// The length of an address: 4 or 8.
    word: u64,
    start: u64,
    entry_len: u64,
    count: u64,
    /// The index of the section that holds the names of the sections.
    names: u64,
}

impl SectionTable {
    fn entry(self, index: u64) -> u64 {
        self.start.saturating_add(index.saturating_mul(self.entry_len)).min(u64::MAX / 2)
    }

    /// Returns where the section that the entry at `entry` describes lies in the file.
    fn span(self, walk: &mut Walk<'_>, entry: u64) -> Parsed<Range<u64>> {
        let start = walk.peek(entry + 8 + 2 * self.word, self.word)?;
        let len =
            if walk.peek(entry + 4, 4)? == NO_BITS { 0 } else { walk.peek(entry + 8 + 3 * self.word, self.word)? };
        Ok(start..start.saturating_add(len))
    }

    /// Returns the string at `offset` in the section `index`, or nothing if it is not there.
    fn string(self, walk: &mut Walk<'_>, index: u64, offset: u64) -> Parsed<String> {
        if index >= self.count {
            return Ok(String::new());
        }
        let strings = self.span(walk, self.entry(index))?;
        let start = strings.start.saturating_add(offset);
        Ok(walk.peek_text(start, strings.end.saturating_sub(start).min(200), Encoding::UTF_8, Unspecified)?.decoded())
    }

    /// Returns the name of the section that the entry at `entry` describes.
    fn name(self, walk: &mut Walk<'_>, entry: u64) -> Parsed<String> {
        let offset = walk.peek(entry, 4)?;
        self.string(walk, self.names, offset)
    }
}

pub(super) fn file(walk: &mut Walk<'_>) -> Parsed {
    let word = if walk.peek_array(4)? == Some([1]) { 4 } else { 8 };
    if walk.peek_array(5)? == Some([2]) {
        walk.order = ByteOrder::Big;
    }
    let sizes = 30 + 3 * word;
    walk.record("header", sizes + 10, |walk| header(walk, word))?;
    if walk.file_len() < sizes + 10 {
        return Ok(());
    }

    walk.position = walk.peek(24 + word, word)?;
    let entry_len = walk.peek(sizes, 2)?;
    let count = walk.peek(sizes + 2, 2)?;
    walk.record("program headers", count * entry_len, |walk| {
        walk.table(count, entry_len, |walk, index| {
            walk.record(format_args!("segment {index}"), entry_len, |walk| program_header(walk, word))
        })
    })?;

    let mut table = SectionTable {
        word,
        start: walk.peek(24 + 2 * word, word)?,
        entry_len: walk.peek(sizes + 4, 2)?,
        count: walk.peek(sizes + 6, 2)?,
        names: walk.peek(sizes + 8, 2)?,
    };
    if table.start == 0 || table.entry_len < 16 + 6 * word {
        return Ok(());
    }
    // Numbers that do not fit the header are in the first entry.
    if table.count == 0 {
        table.count = walk.peek(table.entry(0) + 8 + 3 * word, word)?;
    }
    if table.names == 0xFFFF {
        table.names = walk.peek(table.entry(0) + 8 + 4 * word, 4)?;
    }
    let end = table.entry(table.count);
    if end > walk.file_len() {
        return fault(walk.position, "the file ends before its table of sections does");
    }
    walk.chain(
        table.entry(1),
        ItemOrder::Any,
        |walk, entry| {
            Ok(if entry < end {
                Some(Link { span: table.span(walk, entry)?, next: entry + table.entry_len })
            } else {
                None
            })
        },
        |walk, _, entry, span| section(walk, table, entry, span),
    )?;
    walk.group("section headers", table.start..end, "", |walk| {
        walk.table(table.count, table.entry_len, |walk, index| {
            let entry = walk.position;
            let name = table.name(walk, entry)?;
            walk.group(format_args!("section {index}"), entry..entry + table.entry_len, &name, |walk| {
                section_header(walk, word, &name)
            })
        })
    })
}

fn header(walk: &mut Walk<'_>, word: u64) -> Parsed {
    walk.code("signature", 4, "")?;
    walk.choice("class", 1, &[(1, "32-bit"), (2, "64-bit")])?;
    walk.choice("byte order", 1, BYTE_ORDERS)?;
    walk.number("version", 1, "")?;
    walk.choice(
        "ABI",
        1,
        &[(0, "System V"), (2, "NetBSD"), (3, "GNU/Linux"), (6, "Solaris"), (9, "FreeBSD"), (12, "OpenBSD")],
    )?;
    walk.number("ABI version", 1, "")?;
    walk.bytes("padding", 7, "")?;
    walk.choice("type", 2, FILE_TYPES)?;
    walk.choice("machine", 2, MACHINES)?;
    walk.number("file version", 4, "")?;
    walk.hex("entry point", word, "the address at which the program starts")?;
    walk.hex("program headers", word, "where their table starts")?;
    walk.hex("section headers", word, "where their table starts")?;
    walk.hex("flags", 4, "they depend on the machine")?;
    walk.number("header size", 2, "bytes")?;
    walk.number("program header size", 2, "bytes")?;
    walk.number("program header count", 2, "")?;
    walk.number("section header size", 2, "bytes")?;
    walk.number("section header count", 2, "")?;
    walk.number("section names", 2, "the index of the section that holds them").map(drop)
}

fn program_header(walk: &mut Walk<'_>, word: u64) -> Parsed {
    const FLAGS: &BitNames = &[(2, "readable", ""), (1, "writable", ""), (0, "executable", "")];
    walk.choice("type", 4, SEGMENT_TYPES)?;
    if word == 8 {
        walk.flags("flags", 4, FLAGS)?;
    }
    walk.hex("offset", word, "where it starts in the file")?;
    walk.hex("address", word, "where it starts in memory")?;
    walk.hex("physical address", word, "")?;
    walk.number("size in the file", word, "bytes")?;
    walk.number("size in memory", word, "bytes")?;
    if word == 4 {
        walk.flags("flags", 4, FLAGS)?;
    }
    walk.number("alignment", word, "bytes").map(drop)
}

fn section_header(walk: &mut Walk<'_>, word: u64, name: &str) -> Parsed {
    walk.hex("name", 4, format_args!("the offset of \"{name}\" among the section names"))?;
    walk.choice("type", 4, SECTION_TYPES)?;
    walk.flags("flags", word, SECTION_FLAGS)?;
    walk.hex("address", word, "where it starts in memory")?;
    walk.hex("offset", word, "where it starts in the file")?;
    walk.number("size", word, "bytes")?;
    walk.number("link", 4, "the index of a related section")?;
    walk.number("info", 4, "")?;
    walk.number("alignment", word, "bytes")?;
    walk.number("entry size", word, "bytes, if the section is a table").map(drop)
}

fn section(walk: &mut Walk<'_>, table: SectionTable, entry: u64, span: Range<u64>) -> Parsed {
    let word = table.word;
    let name = table.name(walk, entry)?;
    let kind = walk.peek(entry + 4, 4)?;
    let link = walk.peek(entry + 8 + 4 * word, 4)?;
    let meaning = name_in(SECTION_TYPES, kind).unwrap_or_default();
    walk.position = span.start;
    let len = span.end - span.start;
    let name = if name.is_empty() { "section" } else { &name };
    match kind {
        2 | 11 if !walk.query.only_text => walk.group(name, span, meaning, |walk| {
            let entry_len = 8 + 2 * word;
            walk.table(len / entry_len, entry_len, |walk, index| symbol(walk, table, link, index))
        }),
        6 if !walk.query.only_text => walk.group(name, span, meaning, |walk| {
            walk.table(len / (2 * word), 2 * word, |walk, index| dynamic_entry(walk, table, link, index))
        }),
        _ if kind == 3 || matches!(name, ".interp" | ".comment") => walk.group(name, span, meaning, strings),
        _ => walk.group(name, span, meaning, |walk| walk.bytes("contents", len, meaning)),
    }
}

/// Reports the wanted ones of the zero-terminated strings that fill the group.
fn strings(walk: &mut Walk<'_>) -> Parsed {
    const LOOK_BACK: u64 = 4096;
    let wanted = walk.query.span.start.clamp(walk.bounds.start, walk.bounds.end);
    let earliest = wanted.saturating_sub(LOOK_BACK).max(walk.bounds.start);
    let before = walk.peek_bytes(earliest, wanted - earliest)?;
    walk.position = earliest + memchr::memrchr(0, &before).map_or(0, |at| at as u64 + 1);
    while walk.position < walk.bounds.end.min(walk.query.span.end) {
        walk.terminated_text("string", Encoding::UTF_8, Unspecified)?;
    }
    Ok(())
}

fn symbol(walk: &mut Walk<'_>, table: SectionTable, strings: u64, index: u64) -> Parsed {
    const BINDINGS: &ValueNames = &[(0, "local"), (1, "global"), (2, "weak")];
    const KINDS: &ValueNames =
        &[(1, "variable"), (2, "function"), (3, "section"), (4, "file"), (6, "thread-local variable")];
    let offset = walk.peek(walk.position, 4)?;
    let name = table.string(walk, strings, offset)?;
    let address_and_size = |walk: &mut Walk<'_>| {
        walk.hex("address", table.word, "")?;
        walk.number("size", table.word, "bytes").map(drop)
    };
    walk.group(format_args!("symbol {index}"), walk.position..walk.position + 8 + 2 * table.word, &name, |walk| {
        walk.hex("name", 4, format_args!("the offset of \"{name}\" among the strings"))?;
        if table.word == 4 {
            address_and_size(walk)?;
        }
        walk.computed("kind", 1, |info| {
            format!(
                "{} {}",
                name_in(BINDINGS, info >> 4).unwrap_or("special"),
                name_in(KINDS, info & 15).unwrap_or("symbol")
            )
        })?;
        walk.choice("visibility", 1, &[(0, "default"), (1, "internal"), (2, "hidden"), (3, "protected")])?;
        walk.computed("section", 2, |index| if index == 0 { "it is defined in another file" } else { "" })?;
        if table.word == 8 { address_and_size(walk) } else { Ok(()) }
    })
}

fn dynamic_entry(walk: &mut Walk<'_>, table: SectionTable, strings: u64, index: u64) -> Parsed {
    const NAMING_TAGS: &ValueNames = &[
        (1, "a library that is needed"),
        (14, "the name of this library"),
        (15, "a search path"),
        (29, "a search path"),
    ];
    walk.record(format_args!("entry {index}"), 2 * table.word, |walk| {
        let tag = walk.peek(walk.position, table.word)?;
        let purpose = name_in(NAMING_TAGS, tag);
        walk.hex("tag", table.word, purpose.unwrap_or_default())?;
        let value = walk.explained("value", table.word, true, |walk, offset, field| {
            if purpose.is_some() {
                field.meaning = format!("the offset of \"{}\" among the strings", table.string(walk, strings, offset)?);
            }
            Ok(())
        });
        value.map(drop)
    })
}
