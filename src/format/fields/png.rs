//! Describes the fields of a PNG image: its chunks, and the text in them.
//!
//! Each call on the [`Walk`] reads one field or group, and names it for the inspector and `dump --view fields`.

use std::io::Read;
use std::ops::Range;

use super::TextBasis::Declared;
use super::walk::{Parsed, Walk, fault, text_field};
use super::{Field, FieldText, FieldValue, tiff};
use crate::codec::encoding::{ByteOrder, Encoding};

pub(super) const TITLE: &str = "PNG image";

/// The longest chunk whose CRC is verified when it is shown.
const MAX_VERIFIED_LEN: u64 = FieldText::MAX_LEN;

pub(super) fn file(walk: &mut Walk<'_>) -> Parsed {
    walk.order = ByteOrder::Big;
    let meaning = match walk.peek_array(0)? {
        Some(bytes) if bytes != *b"\x89PNG\r\n\x1A\n" => "damaged: the file was probably transferred as text",
        _ => "its high bit and its line ends reveal a transfer as text",
    };
    walk.code("signature", 8, meaning)?;
    walk.sequence(
        |walk, offset| {
            if offset >= 20 && walk.peek_array(offset - 12)? == Some(*b"\0\0\0\0IEND") {
                return Ok(None);
            }
            let len = walk.peek(offset, 4)?;
            match walk.peek_array::<4>(offset + 4)? {
                Some(kind) if kind.iter().all(u8::is_ascii_alphabetic) => Ok(Some(12 + len)),
                Some(_) => fault(offset, "the type of this chunk is not four letters"),
                None => fault(offset, "the file ends inside the header of a chunk"),
            }
        },
        |walk, _, span| chunk(walk, span),
    )?;
    walk.rest("trailing data", "bytes after the end of the image")
}

fn purpose(kind: &[u8; 4]) -> &'static str {
    match kind {
        b"IHDR" => "image header",
        b"PLTE" => "palette",
        b"IDAT" => "compressed pixels",
        b"IEND" => "end of the image",
        b"tEXt" => "text that must be ISO-8859-1; other text belongs in an iTXt chunk",
        b"zTXt" => "compressed text that must be ISO-8859-1; other text belongs in an iTXt chunk",
        b"iTXt" => "international text in UTF-8",
        b"eXIf" => "EXIF metadata",
        b"tRNS" => "transparency",
        b"gAMA" => "gamma",
        b"cHRM" => "primary colours",
        b"sRGB" => "the colours are sRGB",
        b"iCCP" => "colour profile",
        b"bKGD" => "background colour",
        b"pHYs" => "size of a pixel",
        b"tIME" => "time of the last change",
        b"acTL" | b"fcTL" | b"fdAT" => "animation",
        _ if kind[0].is_ascii_lowercase() => "an optional chunk",
        _ => "an unknown chunk that readers must understand",
    }
}

fn chunk(walk: &mut Walk<'_>, span: Range<u64>) -> Parsed {
    let kind = walk.peek_array(span.start + 4)?.unwrap_or_default();
    let name = String::from_utf8_lossy(&kind);
    walk.group(&name, span.clone(), purpose(&kind), |walk| {
        let len = walk.number("length", 4, "bytes of data")?;
        let end = span.end - 4;
        walk.emit(span.start + 4..span.start + 8, |walk| {
            let decides = text_of(walk, &kind, span.start + 8..end)?.map(|(_, text)| text);
            Ok(Field { decides, ..Field::new("type", FieldValue::Code(name.to_string()), purpose(&kind)) })
        })?;
        walk.position += 4;
        match (&kind, len) {
            (b"IHDR", 13) => header(walk)?,
            (b"tEXt" | b"zTXt" | b"iTXt", _) => text_chunk(walk, &kind, end)?,
            (b"eXIf", _) => walk.record("EXIF", len, tiff::file)?,
            (b"gAMA", 4) => drop(walk.computed("gamma", 4, |value| value as f64 / 100_000.0)?),
            (b"pHYs", 9) => {
                walk.number("horizontal", 4, "pixels for each unit")?;
                walk.number("vertical", 4, "pixels for each unit")?;
                walk.choice("unit", 1, &[(0, "none"), (1, "metre")])?;
            }
            (b"tIME", 7) => {
                for (name, len) in [("year", 2), ("month", 1), ("day", 1), ("hour", 1), ("minute", 1), ("second", 1)] {
                    walk.number(name, len, "")?;
                }
            }
            _ => walk.bytes("data", len, purpose(&kind))?,
        }
        walk.position = end;
        if walk.query.verifies_checksums && span.end <= walk.file_len() {
            return verify_crc(walk, span.start + 4..end);
        }
        let crc = walk.explained("CRC", 4, true, |walk, stored, field| {
            field.meaning = "CRC-32 of the type and the data".into();
            if len + 4 <= MAX_VERIFIED_LEN {
                let actual = crc32fast::hash(&walk.peek_bytes(span.start + 4, len + 4)?);
                field.meaning += &if stored == u64::from(actual) {
                    ": correct".into()
                } else {
                    format!(": wrong, it should be 0x{actual:X}")
                };
            }
            Ok(())
        });
        crc.map(drop)
    })
}

/// Compares the CRC of the bytes in `covered` with the one that is stored after them.
fn verify_crc(walk: &mut Walk<'_>, covered: Range<u64>) -> Parsed {
    let mut hasher = crc32fast::Hasher::new();
    for start in covered.clone().step_by(MAX_VERIFIED_LEN as usize) {
        hasher.update(&walk.peek_bytes(start, covered.end - start)?);
    }
    let actual = hasher.finalize();
    match walk.peek(covered.end, 4)? == u64::from(actual) {
        true => Ok(()),
        false => fault(covered.end, format!("the CRC is wrong, it should be 0x{actual:X}")),
    }
}

fn header(walk: &mut Walk<'_>) -> Parsed {
    const COLOUR_TYPES: &[(u64, &str)] =
        &[(0, "grey"), (2, "RGB"), (3, "palette"), (4, "grey with alpha"), (6, "RGB with alpha")];
    walk.number("width", 4, "pixels")?;
    walk.number("height", 4, "pixels")?;
    walk.number("bit depth", 1, "bits for each sample")?;
    walk.choice("colour type", 1, COLOUR_TYPES)?;
    walk.choice("compression", 1, &[(0, "deflate")])?;
    walk.choice("filter", 1, &[(0, "adaptive")])?;
    walk.choice("interlace", 1, &[(0, "none"), (1, "Adam7")]).map(drop)
}

/// Returns where the text of a chunk with this `data` starts, and the text.
fn text_of(walk: &mut Walk<'_>, kind: &[u8; 4], data: Range<u64>) -> Parsed<Option<(u64, FieldText)>> {
    let mut start = data.start;
    let (encoding, is_compressed) = match kind {
        b"tEXt" | b"zTXt" => {
            start += walk.terminated_len(start)? + u64::from(kind == b"zTXt");
            (Encoding::ISO_8859_1, kind == b"zTXt")
        }
        b"iTXt" => {
            start += walk.terminated_len(start)? + 2;
            let is_compressed = walk.peek_array(start - 2)? == Some([1]);
            start += walk.terminated_len(start)?;
            start += walk.terminated_len(start)?;
            (Encoding::UTF_8, is_compressed)
        }
        _ => return Ok(None),
    };
    let Some(len) = data.end.checked_sub(start) else { return Ok(None) };
    if !is_compressed {
        return Ok(Some((start, walk.peek_text(start, len, encoding, Declared)?)));
    }
    // If the stream is damaged or longer than what was read, the text is what could be decompressed.
    let mut bytes = Vec::new();
    let stored = walk.peek_bytes(start, len)?;
    let _ = flate2::read::ZlibDecoder::new(&stored[..]).take(FieldText::MAX_LEN).read_to_end(&mut bytes);
    walk.spend(bytes.len() as u64 / 64)?;
    Ok(Some((start, FieldText::new(None, bytes, encoding, Declared))))
}

fn text_chunk(walk: &mut Walk<'_>, kind: &[u8; 4], end: u64) -> Parsed {
    let data = walk.position..end;
    let Some((start, text)) = text_of(walk, kind, data.clone())? else {
        return walk.bytes("data", end - data.start, "too short for a keyword and a text");
    };
    let keyword = walk.peek_text(data.start, 80, Encoding::ISO_8859_1, Declared)?.decoded();
    walk.terminated_text("keyword", Encoding::ISO_8859_1, Declared)?;
    if kind == b"iTXt" {
        walk.choice("compressed", 1, &[(0, "no"), (1, "yes")])?;
    }
    if kind != b"tEXt" {
        walk.choice("compression", 1, &[(0, "deflate")])?;
    }
    if kind == b"iTXt" {
        let len = walk.terminated_len(walk.position)?;
        walk.code("language", len, "the language of the text")?;
        walk.terminated_text("translated keyword", Encoding::UTF_8, Declared)?;
    }
    walk.emit(start..end, |_| Ok(text_field(if keyword.is_empty() { "text" } else { &keyword }, text)))
}
