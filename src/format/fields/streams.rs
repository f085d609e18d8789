//! Describes the fields of gzip, bzip2, xz and Zstandard files: their headers and trailers.
//!
//! Each call on the [`Walk`] reads one field or group, and names it for the inspector and `dump --view fields`.

use super::TextBasis::Unspecified;
use super::walk::{BitNames, Parsed, ValueNames, Walk, fault, name_in, unix_time};
use crate::codec::encoding::{ByteOrder, Encoding};

pub(super) fn gzip(walk: &mut Walk<'_>) -> Parsed {
    const FLAGS: &BitNames = &[
        (3, "a name follows, which should be ISO-8859-1 but is usually in the writer's own encoding", ""),
        (4, "a comment follows", ""),
        (2, "extra fields follow", ""),
        (1, "the header has a CRC", ""),
        (0, "the data is probably text", ""),
    ];
    walk.code("signature", 2, "")?;
    walk.choice("method", 1, &[(8, "deflate")])?;
    let flags = walk.flags("flags", 1, FLAGS)?;
    walk.computed("modified", 4, unix_time)?;
    walk.choice("level", 1, &[(0, "default"), (2, "best"), (4, "fastest")])?;
    walk.choice(
        "system",
        1,
        &[(0, "DOS or Windows"), (3, "Unix"), (7, "classic Mac OS"), (11, "Windows"), (19, "macOS"), (255, "unknown")],
    )?;
    if flags & 4 != 0 {
        let len = walk.number("extra length", 2, "bytes")?;
        walk.bytes("extra fields", len, "")?;
    }
    for (name, _) in [("name", 8), ("comment", 16)].into_iter().filter(|(_, flag)| flags & flag != 0) {
        walk.terminated_text(name, Encoding::UTF_8, Unspecified)?;
    }
    if flags & 2 != 0 {
        walk.hex("header CRC", 2, "")?;
    }
    walk.bytes(
        "data",
        walk.remaining().saturating_sub(8),
        "compressed with deflate; more streams may follow the first",
    )?;
    walk.hex("CRC", 4, "CRC-32 of the last stream's data, unless the file is truncated")?;
    walk.number("size", 4, "bytes in the last stream's data, modulo 4 GiB").map(drop)
}

pub(super) fn bzip2(walk: &mut Walk<'_>) -> Parsed {
    walk.order = ByteOrder::Big;
    walk.code("signature", 3, "")?;
    walk.code("block size", 1, "in units of 100,000 bytes")?;
    walk.code("block signature", 6, "the digits of π")?;
    walk.hex("block CRC", 4, "")?;
    walk.rest("data", "compressed blocks, which do not start on byte boundaries")
}

pub(super) fn xz(walk: &mut Walk<'_>) -> Parsed {
    const CHECKS: &ValueNames = &[(0, "none"), (1, "CRC-32"), (4, "CRC-64"), (10, "SHA-256")];
    let stream_flags = |walk: &mut Walk<'_>| {
        walk.number("reserved", 1, "")?;
        walk.choice("check", 1, CHECKS)
    };
    walk.record("header", 12, |walk| {
        walk.code("signature", 6, "")?;
        stream_flags(walk)?;
        walk.hex("CRC", 4, "CRC-32 of the two bytes before").map(drop)
    })?;
    let end = walk.file_len();
    if walk.remaining() < 12 || walk.peek_array(end - 2)? != Some(*b"YZ") {
        walk.rest("blocks", "compressed with LZMA2")?;
        return fault(end, "the file does not end with the footer of a stream");
    }
    let index_len = (4 * (walk.peek(end - 8, 4)? + 1)).min(walk.remaining() - 12);
    walk.bytes("blocks", walk.remaining() - 12 - index_len, "compressed with LZMA2")?;
    walk.bytes("index", index_len, "the sizes of the blocks")?;
    walk.record("footer", 12, |walk| {
        walk.hex("CRC", 4, "CRC-32 of the next six bytes")?;
        walk.computed("index size", 4, |value| format!("stands for {} bytes", 4 * (value + 1)))?;
        stream_flags(walk)?;
        walk.code("signature", 2, "")
    })
}

/// Parses the first frame. Finding the next would take following every block of this one.
pub(super) fn zstd(walk: &mut Walk<'_>) -> Parsed {
    const BLOCK_TYPES: &ValueNames = &[(0, "stored"), (1, "one repeated byte"), (2, "compressed")];
    walk.hex("magic number", 4, "")?;
    let flags = walk.flags(
        "descriptor",
        1,
        &[(5, "the window is the whole content", ""), (2, "a checksum ends the frame", "")],
    )?;
    let is_single_segment = flags & 0x20 != 0;
    if !is_single_segment {
        walk.computed("window", 1, |value| format!("{} bytes", (8 + (value & 7)) << (7 + (value >> 3))))?;
    }
    let dictionary_len = [0, 1, 2, 4][flags as usize & 3];
    if dictionary_len > 0 {
        walk.hex("dictionary", dictionary_len, "")?;
    }
    match [u64::from(is_single_segment), 2, 4, 8][flags as usize >> 6] {
        0 => {}
        2 => drop(walk.computed("size", 2, |value| format!("stands for {} bytes", value + 256))?),
        len => drop(walk.number("size", len, "bytes of content")?),
    }
    let data_len = |header: u64| if header >> 1 & 3 == 1 { 1 } else { header >> 3 };
    let block = |walk: &mut Walk<'_>, name: &dyn std::fmt::Display| {
        let header = walk.peek(walk.position, 3)?;
        let kind = name_in(BLOCK_TYPES, header >> 1 & 3).unwrap_or("invalid");
        walk.record(name, 3 + data_len(header), |walk| {
            walk.hex("header", 3, format_args!("{kind}, {} bytes", header >> 3))?;
            walk.bytes("data", data_len(header), kind)
        })
    };
    walk.sequence(
        |walk, offset| walk.peek(offset, 3).map(|header| (header & 1 == 0).then(|| 3 + data_len(header))),
        |walk, index, _| block(walk, &format_args!("block {}", index + 1)),
    )?;
    if walk.position >= walk.query.span.end {
        return Ok(());
    }
    block(walk, &"last block")?;
    if flags & 4 != 0 {
        walk.hex("checksum", 4, "the low half of the content's XXH64")?;
    }
    walk.rest("more frames", "")
}
