//! Describes the fields of a Windows program or library: its headers, sections and version information.
//!
//! Each call on the [`Walk`] reads one field or group, and names it for the inspector and `dump --view fields`.

use std::io;
use std::ops::Range;

use super::TextBasis::Declared;
use super::walk::{BitNames, Parsed, ValueNames, Walk, unix_time};
use crate::codec::encoding::{ByteOrder, Encoding};
use crate::codec::source::Source;
use crate::format::paged::number_in;

/// Where the DOS header holds the offset of the PE header.
const POINTER: u64 = 0x3C;
const SECTION_HEADER_LEN: u64 = 40;
/// The most sections that are shown. Windows itself loaded no more until Vista.
const MAX_SECTIONS: u64 = 96;

const MACHINES: &ValueNames =
    &[(0x14C, "x86"), (0x1C4, "ARM"), (0x200, "Itanium"), (0x5064, "RISC-V"), (0x8664, "x86-64"), (0xAA64, "ARM64")];
const FILE_FLAGS: &BitNames = &[
    (1, "executable", ""),
    (13, "a DLL", ""),
    (5, "can use more than 2 GiB", ""),
    (8, "32-bit", ""),
    (0, "has no relocations", ""),
];
const SUBSYSTEMS: &ValueNames = &[
    (1, "a driver"),
    (2, "a program with windows, whose 8-bit text is in the ANSI code page"),
    (3, "a console program, whose 8-bit output is shown in the OEM code page"),
    (10, "an EFI application"),
];
const DLL_FLAGS: &BitNames = &[
    (6, "can be loaded at any address", ""),
    (8, "its data is not executable", ""),
    (14, "has control flow guard", ""),
];
const SECTION_FLAGS: &BitNames = &[
    (5, "code", ""),
    (6, "data", ""),
    (7, "zeros", ""),
    (30, "readable", ""),
    (31, "writable", ""),
    (29, "executable", ""),
];
const DIRECTORIES: [&str; 16] = [
    "exports",
    "imports",
    "resources",
    "exceptions",
    "signature",
    "relocations",
    "debug data",
    "architecture",
    "global pointer",
    "thread-local data",
    "load configuration",
    "bound imports",
    "import addresses",
    "delayed imports",
    ".NET header",
    "reserved",
];

pub(super) fn is_program(head: &[u8], source: &Source) -> io::Result<bool> {
    let Some(pointer) = head.get(POINTER as usize..POINTER as usize + 4).filter(|_| head.starts_with(b"MZ")) else {
        return Ok(false);
    };
    let start = number_in(pointer, ByteOrder::Little);
    Ok(source.read(start..start + 4)? == b"PE\0\0")
}

/// Where a section lies in the file and in memory.
struct PeSection {
    name: String,
    span: Range<u64>,
    address: u64,
}

pub(super) fn file(walk: &mut Walk<'_>) -> Parsed {
    let start = walk.peek(POINTER, 4)?;
    walk.record("DOS header", start.min(64), |walk| {
        walk.code("signature", 2, "")?;
        walk.bytes("DOS fields", POINTER - 2, "Windows ignores them")?;
        walk.hex("PE header", 4, "where it starts").map(drop)
    })?;
    walk.bytes("DOS stub", start - walk.position, "a DOS program that says it needs Windows")?;
    walk.record("PE header", 24, file_header)?;
    let optional = start + 24;
    let optional_len = walk.peek(start + 20, 2)?;
    walk.record("optional header", optional_len, optional_header)?;

    let table = walk.position;
    let count = walk.peek(start + 6, 2)?.min(MAX_SECTIONS);
    walk.record("section headers", count * SECTION_HEADER_LEN, |walk| {
        walk.table(count, SECTION_HEADER_LEN, |walk, index| {
            walk.record(format_args!("section {}", index + 1), SECTION_HEADER_LEN, section_header)
        })
    })?;
    let resources_entry = optional + if walk.peek(optional, 2)? == 0x20B { 128 } else { 112 };
    let resources = if resources_entry + 8 <= table { walk.peek(resources_entry, 4)? } else { 0 };
    let mut end = walk.position;
    for entry in (0..count).map(|index| table + index * SECTION_HEADER_LEN) {
        let start = walk.peek(entry + 20, 4)?;
        let section = PeSection {
            name: walk.peek_text(entry, 8, Encoding::UTF_8, Declared)?.decoded(),
            span: start..start + walk.peek(entry + 16, 4)?,
            address: walk.peek(entry + 12, 4)?,
        };
        end = end.max(section.span.end);
        walk.group(&section.name, section.span.clone(), "a section", |walk| contents(walk, &section, resources))?;
    }
    walk.position = end;
    walk.rest("overlay", "data after the sections, such as a signature or an installer's archive")
}

fn file_header(walk: &mut Walk<'_>) -> Parsed {
    walk.code("signature", 4, "")?;
    walk.choice("machine", 2, MACHINES)?;
    walk.number("sections", 2, "")?;
    walk.computed("linked", 4, unix_time)?;
    walk.hex("symbol table", 4, "where it starts, or 0")?;
    walk.number("symbols", 4, "")?;
    walk.number("optional header size", 2, "bytes")?;
    walk.flags("flags", 2, FILE_FLAGS).map(drop)
}

fn optional_header(walk: &mut Walk<'_>) -> Parsed {
    let is_64_bit = walk.choice("magic number", 2, &[(0x10B, "32-bit"), (0x20B, "64-bit")])? == 0x20B;
    let word = if is_64_bit { 8 } else { 4 };
    walk.computed("linker version", 2, |value| format!("{}.{}", value & 0xFF, value >> 8))?;
    for name in ["code size", "data size", "size of zeros"] {
        walk.number(name, 4, "bytes")?;
    }
    walk.hex("entry point", 4, "the address at which the program starts, from the image base")?;
    walk.hex("code base", 4, "")?;
    if !is_64_bit {
        walk.hex("data base", 4, "")?;
    }
    walk.hex("image base", word, "the preferred address in memory")?;
    walk.number("section alignment", 4, "bytes")?;
    walk.number("file alignment", 4, "bytes")?;
    for name in ["Windows version", "image version", "subsystem version"] {
        walk.computed(name, 4, |value| format!("{}.{}", value & 0xFFFF, value >> 16))?;
    }
    walk.bytes("reserved", 4, "")?;
    walk.number("image size", 4, "bytes in memory")?;
    walk.number("headers size", 4, "bytes")?;
    walk.hex("checksum", 4, "Windows verifies it only for drivers and system libraries")?;
    walk.choice("subsystem", 2, SUBSYSTEMS)?;
    walk.flags("DLL flags", 2, DLL_FLAGS)?;
    for name in ["stack reserve", "stack commit", "heap reserve", "heap commit"] {
        walk.number(name, word, "bytes")?;
    }
    walk.bytes("reserved", 4, "")?;
    let count = walk.number("directories", 4, "")?;
    walk.table(count.min(DIRECTORIES.len() as u64), 8, |walk, index| {
        walk.record(DIRECTORIES[index as usize], 8, |walk| {
            walk.hex("address", 4, "")?;
            walk.number("size", 4, "bytes").map(drop)
        })
    })
}

fn section_header(walk: &mut Walk<'_>) -> Parsed {
    walk.code("name", 8, "")?;
    walk.number("size in memory", 4, "bytes")?;
    walk.hex("address", 4, "where it starts in memory, from the image base")?;
    walk.number("size in the file", 4, "bytes")?;
    walk.hex("offset", 4, "where it starts in the file")?;
    walk.bytes("relocations and line numbers", 12, "only object files have them")?;
    walk.flags("flags", 4, SECTION_FLAGS).map(drop)
}

fn contents(walk: &mut Walk<'_>, section: &PeSection, resources: u64) -> Parsed {
    if let Some(version) = find_version(walk, section, resources)? {
        walk.bytes("contents", version.start - walk.position, "")?;
        walk.group("version information", version, "what Explorer shows under Details", version_block)?;
    }
    walk.bytes("contents", section.span.end.saturating_sub(walk.position), "")
}

/// Finds the version resource, if the tree of resources at the address `resources` is in this section.
fn find_version(walk: &mut Walk<'_>, section: &PeSection, resources: u64) -> Parsed<Option<Range<u64>>> {
    const VERSION: u64 = 16;
    const MAX_TYPES: u64 = 256;
    let bounds = walk.bounds.clone();
    let in_file = |address: u64| {
        Some(section.span.start + address.checked_sub(section.address)?).filter(|it| bounds.contains(it))
    };
    let Some(root) = in_file(resources).filter(|_| resources != 0) else { return Ok(None) };
    // The tree has three levels: the type, the name and the language. Below the type, the first entry is taken.
    let mut node = root;
    for level in 0..3 {
        if node + 16 > bounds.end {
            return Ok(None);
        }
        let count =
            (walk.peek(node + 12, 2)? + walk.peek(node + 14, 2)?).min(MAX_TYPES).min((bounds.end - node - 16) / 8);
        let mut child = None;
        for entry in (0..count).map(|index| node + 16 + 8 * index) {
            if level > 0 || walk.peek(entry, 4)? == VERSION {
                child = Some(root + (walk.peek(entry + 4, 4)? & 0x7FFF_FFFF));
                break;
            }
        }
        let Some(child) = child.filter(|child| child + 8 <= bounds.end) else { return Ok(None) };
        node = child;
    }
    let len = walk.peek(node + 4, 4)?;
    Ok(in_file(walk.peek(node, 4)?).map(|start| start..start + len))
}

/// Parses a block of version information: a key, a value, and more blocks.
fn version_block(walk: &mut Walk<'_>) -> Parsed {
    let key = walk.peek_text(walk.position + 6, walk.remaining().min(200), Encoding::UTF_16LE, Declared)?;
    let align = |walk: &mut Walk<'_>| {
        walk.position = walk.bounds.start + (walk.position - walk.bounds.start).next_multiple_of(4)
    };
    walk.number("length", 2, "bytes")?;
    let value_len = walk.number("value length", 2, "")?;
    let is_text = walk.choice("type", 2, &[(0, "binary"), (1, "text")])? == 1;
    walk.text("key", key.bytes.len() as u64 + 2, Encoding::UTF_16LE, Declared)?;
    align(walk);
    if is_text && value_len > 0 {
        return walk.text("value", walk.remaining(), Encoding::UTF_16LE, Declared);
    }
    if key.decoded() == "Translation" {
        walk.hex("language", 2, "a Windows language identifier")?;
        return walk.computed("code page", 2, |page| if page == 1200 { "UTF-16LE" } else { "" }).map(drop);
    }
    walk.bytes("value", value_len, "")?;
    loop {
        align(walk);
        let len = if walk.remaining() >= 8 { walk.peek(walk.position, 2)? } else { 0 };
        if len < 8 {
            return Ok(());
        }
        let key = walk.peek_text(walk.position + 6, (len - 6).min(200), Encoding::UTF_16LE, Declared)?;
        walk.record(key.decoded(), len, version_block)?;
    }
}
