//! Describes the fields of a JPEG image: its segments, and the EXIF, IPTC and XMP metadata in them.
//!
//! Each call on the [`Walk`] reads one field or group, and names it for the inspector and `dump --view fields`.

use std::ops::Range;

use super::TextBasis::{Declared, Default, Unspecified};
use super::walk::{Parsed, ValueNames, Walk, fault, name_in};
use super::{Field, FieldValue, tiff};
use crate::codec::encoding::{ByteOrder, Encoding};

const START_OF_SCAN: u64 = 0xDA;
const XMP: &[u8] = b"http://ns.adobe.com/xap/1.0/\0";
const PHOTOSHOP: &[u8] = b"Photoshop 3.0\0";

/// The text datasets of IPTC's application record.
const DATASETS: &ValueNames = &[
    (5, "object name"),
    (15, "category"),
    (20, "supplemental category"),
    (25, "keywords"),
    (40, "special instructions"),
    (55, "date created"),
    (60, "time created"),
    (65, "originating program"),
    (80, "by-line"),
    (85, "by-line title"),
    (90, "city"),
    (92, "sublocation"),
    (95, "province or state"),
    (100, "country code"),
    (101, "country"),
    (103, "transmission reference"),
    (105, "headline"),
    (110, "credit"),
    (115, "source"),
    (116, "copyright"),
    (118, "contact"),
    (120, "caption"),
    (122, "caption writer"),
];

fn has_length(marker: u64) -> bool {
    !matches!(marker, 0x01 | 0xD0..=0xD9 | 0xFF)
}

pub(super) fn file(walk: &mut Walk<'_>) -> Parsed {
    walk.order = ByteOrder::Big;
    walk.sequence(
        |walk, offset| {
            if walk.peek(offset, 1)? != 0xFF {
                return fault(offset, "a marker should start here, with the byte FF");
            }
            Ok(match walk.peek(offset + 1, 1)? {
                START_OF_SCAN => None,
                0xFF => Some(1),
                marker if has_length(marker) => Some(2 + walk.peek(offset + 2, 2)?.max(2)),
                _ => Some(2),
            })
        },
        |walk, _, span| segment(walk, span),
    )?;
    let start = walk.position;
    if walk.peek_array(start)? != Some([0xFF, START_OF_SCAN as u8]) {
        return Ok(());
    }
    // The scans have no lengths. Finding their ends would take reading the whole image.
    let len = walk.peek(start + 2, 2)?;
    segment(walk, start..start + 2 + len)?;
    let has_end = walk.remaining() >= 2 && walk.peek_array(walk.bounds.end - 2)? == Some([0xFF, 0xD9]);
    walk.bytes("image data", walk.remaining() - if has_end { 2 } else { 0 }, "the compressed pixels")?;
    if has_end { segment(walk, walk.position..walk.bounds.end) } else { Ok(()) }
}

fn segment(walk: &mut Walk<'_>, span: Range<u64>) -> Parsed {
    let marker = walk.peek(span.start + 1, 1)?;
    let head = walk.peek_bytes(span.start + 4, XMP.len() as u64)?;
    let is_frame = matches!(marker, 0xC0..=0xCF) && !matches!(marker, 0xC4 | 0xC8 | 0xCC);
    let (name, meaning) = match marker {
        0xFF => return walk.bytes("fill byte", 1, ""),
        0xD8 => ("SOI".into(), "start of the image"),
        0xD9 => ("EOI".into(), "end of the image"),
        0xC4 => ("DHT".into(), "Huffman tables"),
        0xDB => ("DQT".into(), "quantization tables"),
        0xDD => ("DRI".into(), "restart interval"),
        0xFE => ("COM".into(), "comment"),
        START_OF_SCAN => ("SOS".into(), "start of a scan"),
        0xE0 if head.starts_with(b"JFIF\0") => ("JFIF".into(), "the density of the pixels"),
        0xE1 if head.starts_with(b"Exif\0") => ("EXIF".into(), "metadata of the camera and the author"),
        0xE1 if head == XMP => ("XMP".into(), "metadata in XML"),
        0xE2 if head.starts_with(b"ICC_PROFILE") => ("ICC".into(), "colour profile"),
        0xED if head.starts_with(PHOTOSHOP) => ("Photoshop".into(), "resources, such as IPTC captions"),
        0xE0..=0xEF => (format!("APP{}", marker - 0xE0), "data of an application"),
        _ if is_frame => (format!("SOF{}", marker - 0xC0), "the size of the image"),
        _ => (format!("marker {marker:02X}"), ""),
    };
    walk.group(&name, span, meaning, |walk| {
        walk.hex("marker", 2, meaning)?;
        if !has_length(marker) {
            return Ok(());
        }
        let len = walk.number("length", 2, "bytes, with this field")?.saturating_sub(2);
        let end = walk.position + len;
        match &*name {
            "COM" => walk.text("comment", len, Encoding::UTF_8, Unspecified)?,
            "JFIF" => {
                walk.code("identifier", 5, "")?;
                walk.computed("version", 2, |value| format!("{}.{:02}", value >> 8, value & 0xFF))?;
                walk.choice("unit", 1, &[(0, "none"), (1, "inch"), (2, "centimetre")])?;
                walk.number("horizontal density", 2, "pixels for each unit")?;
                walk.number("vertical density", 2, "pixels for each unit")?;
            }
            "EXIF" => {
                walk.code("identifier", 6, "")?;
                tiff::file(walk)?;
                walk.position = end;
            }
            "XMP" => {
                walk.code("identifier", XMP.len() as u64, "")?;
                walk.text("packet", walk.remaining(), Encoding::UTF_8, Declared)?;
            }
            "Photoshop" => photoshop_resources(walk)?,
            _ if is_frame => {
                walk.number("precision", 1, "bits for each sample")?;
                walk.number("height", 2, "pixels")?;
                walk.number("width", 2, "pixels")?;
                walk.number("components", 1, "")?;
            }
            _ => {}
        }
        walk.bytes("data", end.saturating_sub(walk.position), "")
    })
}

fn photoshop_resources(walk: &mut Walk<'_>) -> Parsed {
    walk.code("identifier", PHOTOSHOP.len() as u64, "")?;
    while walk.remaining() >= 12 && walk.peek_array(walk.position)? == Some(*b"8BIM") {
        let is_iptc = walk.peek(walk.position + 4, 2)? == 0x0404;
        let name_len = (1 + walk.peek(walk.position + 6, 1)?).next_multiple_of(2);
        let len = walk.peek(walk.position + 6 + name_len, 4)?;
        walk.record(if is_iptc { "IPTC" } else { "resource" }, 10 + name_len + len.next_multiple_of(2), |walk| {
            walk.code("signature", 4, "")?;
            walk.hex("id", 2, "")?;
            walk.bytes("name", name_len, "")?;
            walk.number("length", 4, "bytes")?;
            if is_iptc { iptc(walk) } else { walk.rest("data", "") }
        })?;
    }
    Ok(())
}

/// Parses the IPTC datasets that fill the rest of the current group.
pub(super) fn iptc(walk: &mut Walk<'_>) -> Parsed {
    const MAX_DATASETS: usize = 2000;
    const CHARACTER_SET: [u8; 2] = [1, 90];
    walk.order = ByteOrder::Big;
    let mut datasets = Vec::new();
    let mut offset = walk.position;
    while offset + 5 <= walk.bounds.end
        && datasets.len() < MAX_DATASETS
        && let Some([0x1C, record, number, high @ 0..0x80, low]) = walk.peek_array(offset)?
    {
        let len = u64::from(u16::from_be_bytes([high, low]));
        datasets.push(([record, number], offset + 5, len));
        offset += 5 + len;
    }
    let text_name = |[record, number]: [u8; 2]| name_in(DATASETS, number.into()).filter(|_| record == 2);
    let character_set = match datasets.iter().find(|(id, ..)| *id == CHARACTER_SET) {
        Some((_, start, len)) => walk.peek_bytes(*start, *len)?,
        None => Vec::new(),
    };
    let (encoding, basis, meaning) = match &character_set[..] {
        b"\x1B%G" | b"\x1B%/I" => (Encoding::UTF_8, Declared, "the text is UTF-8"),
        [] => (Encoding::WINDOWS_1252, Default, ""),
        _ => (Encoding::UTF_8, Unspecified, "an ISO 2022 escape sequence, but not that of UTF-8"),
    };
    for &(id, start, len) in &datasets {
        let name = match text_name(id) {
            Some(name) => name.into(),
            None if id == CHARACTER_SET => "coded character set".into(),
            None => format!("dataset {}:{}", id[0], id[1]),
        };
        walk.record(&name, 5 + len, |walk| {
            walk.hex("marker", 1, "")?;
            walk.number("record", 1, "")?;
            walk.number("dataset", 1, &name)?;
            walk.number("length", 2, "bytes")?;
            if text_name(id).is_some() {
                return walk.text("text", len, encoding, basis);
            }
            if id != CHARACTER_SET {
                return walk.bytes("data", len, "");
            }
            walk.emit(start..start + len, |walk| {
                let longest = datasets.iter().filter(|(id, ..)| text_name(*id).is_some()).max_by_key(|(.., len)| *len);
                let decides =
                    longest.map(|(_, start, len)| walk.peek_text(*start, *len, encoding, basis)).transpose()?;
                let code = FieldValue::Code(character_set.escape_ascii().to_string());
                Ok(Field { decides, ..Field::new("escape sequence", code, meaning) })
            })
        })?;
    }
    Ok(())
}
