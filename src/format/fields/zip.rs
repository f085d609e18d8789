//! Describes the fields of a zip archive: its members, central directory and end records, as in PKWARE's APPNOTE.
//!
//! Each call on the [`Walk`] reads one field or group, and names it for the inspector and `dump --view fields`.

use std::ops::Range;

use super::chain::{ItemOrder, Link};
use super::walk::{BitNames, Parsed, ValueNames, Walk, explain_bits, fault, name_in, unix_time};
use super::{FieldText, TextBasis};
use crate::codec::encoding::{ByteOrder, Encoding};
use crate::format::paged::number_in;

const LOCAL: [u8; 4] = *b"PK\x03\x04";
const CENTRAL: [u8; 4] = *b"PK\x01\x02";
const END: [u8; 4] = *b"PK\x05\x06";
const END_64: [u8; 4] = *b"PK\x06\x06";
const LOCATOR: [u8; 4] = *b"PK\x06\x07";
const DESCRIPTOR: [u8; 4] = *b"PK\x07\x08";

/// The value of a 32-bit field whose real value is in a Zip64 record.
const IN_ZIP64: u64 = 0xFFFF_FFFF;
const HAS_DESCRIPTOR: u64 = 1 << 3;
const IS_UTF_8: u64 = 1 << 11;

const FLAGS: &BitNames = &[
    (11, "the name is marked as UTF-8", "the name is not marked as UTF-8, so readers guess"),
    (0, "the data is encrypted", ""),
    (3, "the CRC and the sizes follow the data", ""),
    (6, "strong encryption", ""),
];
const METHODS: &ValueNames = &[
    (0, "stored"),
    (8, "deflate"),
    (9, "Deflate64"),
    (12, "bzip2"),
    (14, "LZMA"),
    (93, "Zstandard"),
    (95, "xz"),
    (98, "PPMd"),
    (99, "AES encryption"),
];
const SYSTEMS: &ValueNames = &[
    (0, "DOS or Windows, where names are usually in the OEM code page"),
    (3, "Unix, where names are usually UTF-8"),
    (7, "classic Mac OS"),
    (10, "Windows NTFS"),
    (11, "Windows NTFS or MVS"),
    (19, "macOS, where names are usually UTF-8"),
];
const EXTRA_FIELDS: &ValueNames = &[
    (0x0001, "Zip64 sizes"),
    (0x000A, "NTFS times"),
    (0x5455, "Unix times"),
    (0x6375, "Unicode comment"),
    (0x7075, "Unicode name"),
    (0x7875, "Unix owner"),
    (0x9901, "AES encryption"),
    (0xCAFE, "jar marker"),
];

pub(super) fn file(walk: &mut Walk<'_>) -> Parsed {
    let Some(directory) = find_directory(walk)? else { return members_without_directory(walk) };
    if walk.query.span.start < directory.start {
        members(walk, &directory)?;
    }
    walk.group("central directory", directory.clone(), "the list of members, which readers go by", |walk| {
        walk.sequence(|walk, offset| Ok(Some(read_entry(walk, offset)?.len)), central_entry)
    })?;
    end_records(walk)
}

/// Returns the span of the central directory, if the record at the end of the archive leads to one.
fn find_directory(walk: &mut Walk<'_>) -> Parsed<Option<Range<u64>>> {
    for len in [256, FieldText::MAX_LEN] {
        let start = walk.file_len().saturating_sub(len);
        let tail = walk.peek_bytes(start, len)?;
        let Some(index) = memchr::memmem::rfind(&tail[..tail.len().saturating_sub(18)], &END) else { continue };
        let end = start + index as u64;
        let mut size = walk.peek(end + 12, 4)?;
        let mut offset = walk.peek(end + 16, 4)?;
        if end >= 20 && walk.peek_array(end - 20)? == Some(LOCATOR) {
            let record = walk.peek(end - 12, 8)?;
            if record < end.saturating_sub(56) && walk.peek_array(record)? == Some(END_64) {
                size = walk.peek(record + 40, 8)?;
                offset = walk.peek(record + 48, 8)?;
            }
        }
        let is_there = offset.saturating_add(size) <= end && (size == 0 || walk.peek_array(offset)? == Some(CENTRAL));
        return Ok(is_there.then(|| offset..offset + size));
    }
    Ok(None)
}

/// What the central directory says about where a member lies.
struct DirectoryEntry {
    len: u64,
    member: u64,
    compressed_size: u64,
}

fn read_entry(walk: &mut Walk<'_>, offset: u64) -> Parsed<DirectoryEntry> {
    let Some(bytes) = walk.peek_array::<46>(offset)?.filter(|bytes| bytes.starts_with(&CENTRAL)) else {
        return fault(offset, "an entry of the central directory should start here");
    };
    let number = |span: Range<usize>| number_in(&bytes[span], ByteOrder::Little);
    let extra = offset + 46 + number(28..30);
    let mut values = [number(24..28), number(20..24), number(42..46)];
    if values.contains(&IN_ZIP64) {
        read_zip64(walk, extra..extra + number(30..32), &mut values)?;
    }
    Ok(DirectoryEntry {
        len: extra + number(30..32) + number(32..34) - offset,
        member: values[2],
        compressed_size: values[1],
    })
}

/// Replaces those of `values` that are in the Zip64 field among the `extra` fields. Returns whether there is one.
fn read_zip64(walk: &mut Walk<'_>, extra: Range<u64>, values: &mut [u64]) -> Parsed<bool> {
    let mut offset = extra.start;
    while offset + 4 <= extra.end {
        let len = walk.peek(offset + 2, 2)?;
        if walk.peek(offset, 2)? == 1 {
            for (index, value) in (0..len / 8).zip(values.iter_mut().filter(|value| **value == IN_ZIP64)) {
                *value = walk.peek(offset + 4 + 8 * index, 8)?;
            }
            return Ok(true);
        }
        offset += 4 + len;
    }
    Ok(false)
}

/// Reports the members that the directory lists. Their own headers may lack their sizes.
fn members(walk: &mut Walk<'_>, directory: &Range<u64>) -> Parsed {
    // The name and the extra fields of a member's own header are not known yet, so its span allows for the longest.
    const MAX_OVERHEAD: u64 = 30 + 2 * 0xFFFF + 24;
    walk.chain(
        directory.start,
        ItemOrder::Any,
        |walk, offset| {
            if offset >= directory.end || walk.peek_array(offset)? != Some(CENTRAL) {
                return Ok(None);
            }
            let entry = read_entry(walk, offset)?;
            let next = offset + entry.len;
            // In most archives the next member follows directly, which gives a tighter bound.
            let data_end = entry.member.saturating_add(entry.compressed_size);
            let following = walk.peek_array::<46>(next)?.map(|bytes| number_in(&bytes[42..], ByteOrder::Little));
            let end = following
                .filter(|start| *start > data_end)
                .unwrap_or(u64::MAX)
                .min(data_end.saturating_add(MAX_OVERHEAD));
            Ok(Some(Link { span: entry.member..end.min(directory.start), next }))
        },
        |walk, index, offset, span| {
            let size = read_entry(walk, offset)?.compressed_size;
            let len = member_len(walk, span.start, Some(size))?.unwrap_or(30);
            member(walk, index, span.start..span.start.saturating_add(len).min(span.end), Some(size))
        },
    )
}

/// Reports the members of an archive that has lost its end, by following their own headers.
fn members_without_directory(walk: &mut Walk<'_>) -> Parsed {
    walk.sequence(|walk, offset| member_len(walk, offset, None), |walk, index, span| member(walk, index, span, None))?;
    let start = walk.position;
    walk.sequence(
        |walk, offset| match walk.peek_array(offset)? {
            Some(CENTRAL) => Ok(Some(read_entry(walk, offset)?.len)),
            _ => Ok(None),
        },
        central_entry,
    )?;
    fault(walk.position.max(start), "the archive has no valid end record, so it is truncated or damaged")
}

/// Returns the length of the member at `offset` with its header and its descriptor, if one starts there.
fn member_len(walk: &mut Walk<'_>, offset: u64, size: Option<u64>) -> Parsed<Option<u64>> {
    if walk.peek_array(offset)? != Some(LOCAL) {
        return Ok(None);
    }
    let Some(header) = walk.peek_array::<30>(offset)? else { return Ok(Some(30)) };
    let number = |span: Range<usize>| number_in(&header[span], ByteOrder::Little);
    let extra = offset + 30 + number(26..28);
    let data = extra + number(28..30);
    let mut sizes = [number(22..26), number(18..22)];
    let is_zip64 = data <= walk.file_len() && read_zip64(walk, extra..data, &mut sizes)?;
    let mut end = data.saturating_add(size.unwrap_or(sizes[1]));
    if number(6..8) & HAS_DESCRIPTOR != 0 {
        end = match size {
            None => walk.file_len(),
            Some(size) => {
                let signature_len = if walk.peek_array(end)? == Some(DESCRIPTOR) { 4 } else { 0 };
                end.saturating_add(signature_len + if is_zip64 || size >= IN_ZIP64 { 20 } else { 12 })
            }
        };
    }
    Ok(Some(end - offset))
}

fn encoding_for(flags: u64) -> (Encoding, TextBasis) {
    match flags & IS_UTF_8 {
        0 => (Encoding::IBM437, TextBasis::Default),
        _ => (Encoding::UTF_8, TextBasis::Declared),
    }
}

/// Reads the name of a header, given where its flags, the length of the name and the name lie.
fn peek_name(walk: &mut Walk<'_>, [flags, len, name]: [u64; 3]) -> Parsed<FieldText> {
    let mut number = |offset| Parsed::Ok(walk.peek_array(offset)?.map_or(0, u16::from_le_bytes).into());
    let (encoding, basis) = encoding_for(number(flags)?);
    let len = number(len)?;
    walk.peek_text(name, len, encoding, basis)
}

fn member(walk: &mut Walk<'_>, index: u64, span: Range<u64>, size: Option<u64>) -> Parsed {
    let name = peek_name(walk, [6, 26, 30].map(|offset| span.start + offset))?;
    walk.group(format_args!("member {}", index + 1), span.clone(), name.decoded(), |walk| {
        if walk.peek_array(span.start)? != Some(LOCAL) {
            return fault(span.start, "the central directory points here, but no member starts here");
        }
        walk.code("signature", 4, "the header of a member")?;
        let header = shared_fields(walk, name)?;
        name_and_extra(walk, &header)?;
        let is_size_known = header.flags & HAS_DESCRIPTOR == 0 && header.compressed_size != IN_ZIP64;
        let len = size.or(is_size_known.then_some(header.compressed_size)).unwrap_or(walk.remaining());
        let meaning = match header.method {
            _ if header.flags & 1 != 0 => "encrypted".into(),
            0 => "stored as it is".into(),
            method => format!("compressed with {}", name_in(METHODS, method).unwrap_or("an unknown method")),
        };
        walk.bytes("data", len, meaning)?;
        walk.record("data descriptor", walk.remaining(), |walk| {
            if walk.remaining() % 8 == 0 {
                walk.code("signature", 4, "")?;
            }
            walk.hex("CRC", 4, "CRC-32 of the uncompressed data")?;
            let len = if walk.remaining() >= 16 { 8 } else { 4 };
            walk.number("compressed size", len, "bytes")?;
            walk.number("size", len, "bytes").map(drop)
        })
    })
}

/// The fields that a member's own header and its entry in the directory both have.
struct SharedFields {
    flags: u64,
    method: u64,
    compressed_size: u64,
    name_len: u64,
    extra_len: u64,
}

fn shared_fields(walk: &mut Walk<'_>, name: FieldText) -> Parsed<SharedFields> {
    walk.computed("version needed", 2, |value| format!("zip {}.{}", (value & 0xFF) / 10, (value & 0xFF) % 10))?;
    let flags = walk.explained("flags", 2, true, |_, value, field| {
        explain_bits(field, value, FLAGS);
        field.decides = Some(name);
        Ok(())
    })?;
    let method = walk.choice("method", 2, METHODS)?;
    walk.computed("time", 2, |time| format!("{:02}:{:02}:{:02}", time >> 11, time >> 5 & 0x3F, (time & 0x1F) * 2))?;
    walk.computed("date", 2, |date| format!("{}-{:02}-{:02}", 1980 + (date >> 9), date >> 5 & 0xF, date & 0x1F))?;
    walk.hex("CRC", 4, "CRC-32 of the uncompressed data")?;
    let size_meaning = |size| if size == IN_ZIP64 { "the real size is in the Zip64 field" } else { "bytes" };
    let compressed_size = walk.computed("compressed size", 4, size_meaning)?;
    walk.computed("size", 4, size_meaning)?;
    let name_len = walk.number("name length", 2, "bytes, not characters")?;
    let extra_len = walk.number("extra length", 2, "bytes")?;
    Ok(SharedFields { flags, method, compressed_size, name_len, extra_len })
}

fn name_and_extra(walk: &mut Walk<'_>, header: &SharedFields) -> Parsed {
    let (encoding, basis) = encoding_for(header.flags);
    walk.text("name", header.name_len, encoding, basis)?;
    let end = walk.position + header.extra_len;
    while walk.position + 4 <= end {
        let id = walk.peek(walk.position, 2)?;
        let len = walk.peek(walk.position + 2, 2)?.min(end - walk.position - 4);
        let name = name_in(EXTRA_FIELDS, id).unwrap_or("extra field");
        walk.record(name, 4 + len, |walk| {
            walk.hex("id", 2, name)?;
            walk.number("length", 2, "bytes")?;
            match id {
                0x7075 | 0x6375 => {
                    walk.number("version", 1, "")?;
                    walk.hex("CRC", 4, "CRC-32 of the legacy text; readers ignore this field if it does not match")?;
                    walk.text("text", walk.remaining(), Encoding::UTF_8, TextBasis::Declared)?;
                }
                0x5455 if len >= 5 => {
                    walk.flags("flags", 1, &[(0, "modified", ""), (1, "accessed", ""), (2, "created", "")])?;
                    walk.table((len - 1) / 4, 4, |walk, _| walk.computed("time", 4, unix_time).map(drop))?;
                }
                0x0001 => walk.table(len / 8, 8, |walk, _| walk.number("value", 8, "a size or an offset").map(drop))?,
                _ => {}
            }
            walk.rest("data", "")
        })?;
    }
    walk.bytes("padding", end - walk.position, "")
}

fn central_entry(walk: &mut Walk<'_>, index: u64, span: Range<u64>) -> Parsed {
    let name = peek_name(walk, [8, 28, 46].map(|offset| span.start + offset))?;
    walk.group(format_args!("entry {}", index + 1), span, name.decoded(), |walk| {
        walk.code("signature", 4, "an entry of the central directory")?;
        walk.computed("version made by", 1, |value| format!("zip {}.{}", value / 10, value % 10))?;
        walk.choice("system", 1, SYSTEMS)?;
        let header = shared_fields(walk, name)?;
        let comment_len = walk.number("comment length", 2, "bytes")?;
        walk.number("disk", 2, "the disk on which the member starts")?;
        walk.flags("internal attributes", 2, &[(0, "the member seems to be text", "")])?;
        walk.explained("external attributes", 4, true, |_, value, field| {
            field.meaning =
                if value >> 16 == 0 { "DOS attributes".into() } else { format!("Unix mode {:o}", value >> 16) };
            Ok(())
        })?;
        walk.hex("offset", 4, "where the member starts")?;
        name_and_extra(walk, &header)?;
        let (encoding, basis) = encoding_for(header.flags);
        walk.text("comment", comment_len, encoding, basis)
    })
}

/// Reports the records after the central directory.
fn end_records(walk: &mut Walk<'_>) -> Parsed {
    let totals = |walk: &mut Walk<'_>, [disk_len, count_len, size_len]: [u64; 3]| {
        walk.number("disk", disk_len, "the number of this disk")?;
        walk.number("directory disk", disk_len, "the disk on which the directory starts")?;
        walk.number("members on this disk", count_len, "")?;
        walk.number("members", count_len, "")?;
        walk.number("directory size", size_len, "bytes")?;
        walk.hex("directory offset", size_len, "where the central directory starts").map(drop)
    };
    if walk.peek_array(walk.position)? == Some(END_64) {
        let len = walk.peek(walk.position + 4, 8)?.saturating_add(12);
        walk.record("Zip64 end record", len, |walk| {
            walk.code("signature", 4, "")?;
            walk.number("length", 8, "bytes after this field")?;
            walk.number("version made by", 2, "")?;
            walk.number("version needed", 2, "")?;
            totals(walk, [4, 8, 8])
        })?;
    }
    if walk.peek_array(walk.position)? == Some(LOCATOR) {
        walk.record("Zip64 locator", 20, |walk| {
            walk.code("signature", 4, "")?;
            walk.number("disk", 4, "")?;
            walk.hex("offset", 8, "where the Zip64 end record starts")?;
            walk.number("disks", 4, "").map(drop)
        })?;
    }
    if walk.peek_array(walk.position)? == Some(END) {
        let comment_len = walk.peek(walk.position + 20, 2)?;
        walk.record("end record", 22 + comment_len, |walk| {
            walk.code("signature", 4, "the end of the archive, where readers start")?;
            totals(walk, [2, 2, 4])?;
            walk.number("comment length", 2, "bytes")?;
            walk.text("comment", comment_len, Encoding::UTF_8, TextBasis::Unspecified)
        })?;
    }
    walk.rest("trailing data", "bytes that are not part of the archive")
}
