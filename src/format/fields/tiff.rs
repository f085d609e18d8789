//! Describes the fields of a TIFF file: its directories and their entries. EXIF metadata is a small TIFF file inside
//! another format.
//!
//! Each call on the [`Walk`] reads one field or group, and names it for the inspector and `dump --view fields`.

use std::ops::Range;

use super::TextBasis::{Declared, Unspecified};
use super::walk::{Parsed, ValueNames, Walk, fault, name_in};
use super::{Field, FieldText, FieldValue, jpeg};
use crate::codec::encoding::{ByteOrder, Encoding};

const MAX_DIRECTORIES: usize = 64;
const MAX_ENTRIES: u64 = 512;
const USER_COMMENT: u64 = 0x9286;

const TAGS: &ValueNames = &[
    (0x0100, "ImageWidth"),
    (0x0101, "ImageLength"),
    (0x0102, "BitsPerSample"),
    (0x0103, "Compression"),
    (0x0106, "PhotometricInterpretation"),
    (0x010D, "DocumentName"),
    (0x010E, "ImageDescription"),
    (0x010F, "Make"),
    (0x0110, "Model"),
    (0x0111, "StripOffsets"),
    (0x0112, "Orientation"),
    (0x0115, "SamplesPerPixel"),
    (0x0116, "RowsPerStrip"),
    (0x0117, "StripByteCounts"),
    (0x011A, "XResolution"),
    (0x011B, "YResolution"),
    (0x0128, "ResolutionUnit"),
    (0x0131, "Software"),
    (0x0132, "DateTime"),
    (0x013B, "Artist"),
    (0x0201, "ThumbnailOffset"),
    (0x0202, "ThumbnailLength"),
    (0x0213, "YCbCrPositioning"),
    (0x02BC, "XMP"),
    (0x8298, "Copyright"),
    (0x829A, "ExposureTime"),
    (0x829D, "FNumber"),
    (0x83BB, "IPTC"),
    (0x8769, "EXIF directory"),
    (0x8825, "GPS directory"),
    (0x8827, "ISO"),
    (0x9000, "ExifVersion"),
    (0x9003, "DateTimeOriginal"),
    (0x9004, "DateTimeDigitized"),
    (0x9209, "Flash"),
    (0x920A, "FocalLength"),
    (0x927C, "MakerNote"),
    (USER_COMMENT, "UserComment"),
    (0x9C9B, "XPTitle"),
    (0x9C9C, "XPComment"),
    (0x9C9D, "XPAuthor"),
    (0x9C9E, "XPKeywords"),
    (0x9C9F, "XPSubject"),
    (0xA001, "ColorSpace"),
    (0xA002, "PixelXDimension"),
    (0xA003, "PixelYDimension"),
    (0xA005, "interoperability directory"),
    (0xA430, "CameraOwnerName"),
    (0xA434, "LensModel"),
];
const TYPES: &ValueNames = &[
    (1, "bytes"),
    (2, "ASCII text, though many writers put UTF-8 or a code page here"),
    (3, "16-bit numbers"),
    (4, "32-bit numbers"),
    (5, "fractions"),
    (6, "signed bytes"),
    (7, "bytes of no defined type"),
    (8, "signed 16-bit numbers"),
    (9, "signed 32-bit numbers"),
    (10, "signed fractions"),
    (11, "32-bit floats"),
    (12, "64-bit floats"),
    (13, "offsets of directories"),
    (129, "UTF-8 text"),
];

/// An entry of a directory.
struct TiffEntry {
    tag: u64,
    kind: u64,
    /// Where its value lies: in the entry itself if it has up to four bytes, and otherwise elsewhere.
    value: Range<u64>,
}

impl TiffEntry {
    /// Reads the entry at `offset`. The offsets in it count from `base`.
    fn read(walk: &mut Walk<'_>, base: u64, offset: u64) -> Parsed<Self> {
        let kind = walk.peek(offset + 2, 2)?;
        let unit_len = match kind {
            3 | 8 => 2,
            4 | 9 | 11 | 13 => 4,
            5 | 10 | 12 => 8,
            _ => 1,
        };
        let len = unit_len * walk.peek(offset + 4, 4)?;
        let start = if len <= 4 { offset + 8 } else { base + walk.peek(offset + 8, 4)? };
        Ok(Self { tag: walk.peek(offset, 2)?, kind, value: start..start + len })
    }

    fn name(&self) -> String {
        name_in(TAGS, self.tag).map_or_else(|| format!("tag 0x{:04X}", self.tag), str::to_owned)
    }

    fn len(&self) -> u64 {
        self.value.end - self.value.start
    }
}

/// Parses the TIFF structure that fills the current group.
pub(super) fn file(walk: &mut Walk<'_>) -> Parsed {
    let base = walk.position;
    let meaning = match walk.peek_array(base)? {
        Some([b'I', b'I']) => "little-endian (Intel): in numbers and UTF-16 comments the low byte comes first",
        Some([b'M', b'M']) => "big-endian (Motorola): in numbers and UTF-16 comments the high byte comes first",
        _ => return fault(base, "the byte order should be II or MM"),
    };
    walk.order = if meaning.starts_with("little") { ByteOrder::Little } else { ByteOrder::Big };
    walk.code("byte order", 2, meaning)?;
    walk.number("magic number", 2, "always 42, which confirms the byte order")?;
    let first = walk.hex("first directory", 4, "its offset from the byte order mark")?;

    let mut directories = vec![(first, "directory 1".to_owned())];
    let mut page_count = 1;
    let mut index = 0;
    while let Some((offset, name)) = directories.get(index).cloned() {
        index += 1;
        let start = base + offset;
        if start + 2 > walk.bounds.end {
            return fault(walk.bounds.end, format!("the {name} lies past the end"));
        }
        let count = walk.peek(start, 2)?.min(MAX_ENTRIES);
        directory(walk, base, &name, start..start + 2 + 12 * count + 4)?;
        let mut found = Vec::new();
        for entry in 0..count.min((walk.bounds.end - start - 2) / 12) {
            let entry = TiffEntry::read(walk, base, start + 2 + 12 * entry)?;
            if matches!(entry.tag, 0x8769 | 0x8825 | 0xA005) && entry.len() == 4 {
                found.push((walk.peek(entry.value.start, 4)?, entry.name()));
            } else if entry.len() > 4 && entry.value.end <= walk.bounds.end && walk.wants(&entry.value) {
                value(walk, &entry)?;
            }
        }
        if name.starts_with("directory") && start + 2 + 12 * count + 4 <= walk.bounds.end {
            page_count += 1;
            found.push((walk.peek(start + 2 + 12 * count, 4)?, format!("directory {page_count}")));
        }
        for (offset, name) in found {
            if offset != 0 && directories.len() < MAX_DIRECTORIES && directories.iter().all(|(own, _)| *own != offset) {
                directories.push((offset, name));
            }
        }
    }
    Ok(())
}

fn directory(walk: &mut Walk<'_>, base: u64, name: &str, span: Range<u64>) -> Parsed {
    walk.group(name, span, "", |walk| {
        let count = walk.number("entries", 2, "")?;
        walk.table(count, 12, |walk, _| {
            let entry = TiffEntry::read(walk, base, walk.position)?;
            walk.record(entry.name(), 12, |walk| {
                walk.hex("tag", 2, entry.name())?;
                walk.choice("type", 2, TYPES)?;
                walk.number("count", 4, "values")?;
                match entry.len() {
                    ..=4 => value(walk, &entry),
                    _ => walk.hex("offset", 4, "where the value lies").map(drop),
                }
            })
        })?;
        walk.hex("next directory", 4, "its offset, or 0 if there is none").map(drop)
    })
}

fn value(walk: &mut Walk<'_>, entry: &TiffEntry) -> Parsed {
    let name = entry.name();
    let len = entry.len();
    walk.position = entry.value.start;
    match (entry.tag, entry.kind, len) {
        (USER_COMMENT, 7, 8..) => walk.record(name, len, user_comment),
        // Windows writes these as bytes, in little-endian UTF-16 whatever the file's byte order.
        (0x9C9B..=0x9C9F, 1 | 7, _) => walk.text(name, len, Encoding::UTF_16LE, Declared),
        (0x83BB, ..) => walk.record(name, len, jpeg::iptc),
        (0x02BC, ..) | (_, 129, _) => walk.text(name, len, Encoding::UTF_8, Declared),
        (_, 2, _) => walk.text(name, len, Encoding::UTF_8, Unspecified),
        (_, 1, 1) | (_, 3, 2) | (_, 4, 4) => walk.number(&name, len, "").map(drop),
        (_, 5, 8) => walk.record(name, len, |walk| {
            walk.number("numerator", 4, "")?;
            walk.number("denominator", 4, "").map(drop)
        }),
        _ => walk.bytes(&name, len, name_in(TYPES, entry.kind).unwrap_or_default()),
    }
}

/// Parses a comment, whose first eight bytes name its encoding.
fn user_comment(walk: &mut Walk<'_>) -> Parsed {
    let start = walk.position;
    let code = walk.peek_array::<8>(start)?.unwrap_or_default();
    let utf16 = if walk.order == ByteOrder::Big { Encoding::UTF_16BE } else { Encoding::UTF_16LE };
    let (encoding, basis, meaning) = match &code {
        b"UNICODE\0" => {
            // Editors that change the byte order of the file often leave that of the comment. Spaces and Latin letters tell.
            let bytes = walk.peek_bytes(start + 8, walk.remaining().saturating_sub(8))?;
            let count_in = |encoding: Encoding| {
                encoding.decode_lossy(&bytes).chars().filter(|it| (' '..='~').contains(it)).count()
            };
            let flipped = utf16.flipped().filter(|flipped| count_in(*flipped) > count_in(utf16) + 1);
            (flipped.unwrap_or(utf16), Declared, "the comment is UTF-16, and should have the byte order of the file")
        }
        b"ASCII\0\0\0" => (Encoding::UTF_8, Unspecified, "the comment should be ASCII"),
        b"JIS\0\0\0\0\0" => (Encoding::ISO_2022_JP, Declared, "the comment is in JIS X 0208"),
        _ => (Encoding::UTF_8, Unspecified, "the encoding of the comment is not defined"),
    };
    let len = walk.remaining().saturating_sub(8);
    walk.emit(start..start + 8, |walk| {
        let code = FieldText::new(None, code.into(), Encoding::ASCII, Declared).decoded();
        let decides = Some(walk.peek_text(start + 8, len, encoding, basis)?);
        Ok(Field { decides, ..Field::new("character code", FieldValue::Code(code), meaning) })
    })?;
    walk.position += 8;
    walk.text("comment", len, encoding, basis)
}
