//! Describes the fields of a RIFF file, such as WAV, AVI or WebP: its chunks, and the tags in them.
//!
//! Each call on the [`Walk`] reads one field or group, and names it for the inspector and `dump --view fields`.

use std::ops::Range;

use super::TextBasis::{Declared, Unspecified};
use super::walk::{Parsed, ValueNames, Walk, fault};
use super::{id3, tiff};
use crate::codec::encoding::{ByteOrder, Encoding};

const AUDIO_FORMATS: &ValueNames = &[
    (1, "PCM"),
    (2, "ADPCM"),
    (3, "floating point"),
    (6, "A-law"),
    (7, "µ-law"),
    (0x55, "MP3"),
    (0xFFFE, "extensible"),
];

/// Tests for the signature and a size. A text may start with the word RIFF too, but has no size that looks like one.
pub(super) fn is_start(head: &[u8]) -> bool {
    let is_binary = head.iter().take(24).any(|byte| *byte < b'\t');
    (head.starts_with(b"RIFF") || head.starts_with(b"RIFX")) && is_binary
}

pub(super) fn file(walk: &mut Walk<'_>) -> Parsed {
    if walk.peek_array(0)? == Some(*b"RIFX") {
        walk.order = ByteOrder::Big;
    }
    chunks(walk, *b"    ")
}

/// Parses the chunks that fill the rest of a list of the type `list`.
fn chunks(walk: &mut Walk<'_>, list: [u8; 4]) -> Parsed {
    walk.sequence(
        |walk, offset| match walk.peek_array::<4>(offset)? {
            Some(id) if id.iter().all(|byte| (b' '..=b'~').contains(byte)) => {
                Ok(Some(8 + walk.peek(offset + 4, 4)?.next_multiple_of(2)))
            }
            _ => fault(offset, "a chunk should start here, with four printable characters"),
        },
        |walk, _, span| chunk(walk, span, list),
    )
}

fn purpose(id: &[u8; 4]) -> &'static str {
    match id {
        b"WAVE" => "audio",
        b"AVI " | b"AVIX" => "video",
        b"WEBP" => "image",
        b"INFO" => "tags, in the code page of the system that wrote them",
        b"fmt " => "the format of the samples",
        b"data" => "the samples",
        b"bext" => "broadcast metadata",
        b"id3 " | b"ID3 " => "an ID3 tag",
        b"hdrl" | b"avih" | b"strl" | b"strh" | b"strf" => "headers of the streams",
        b"movi" => "the frames",
        b"idx1" => "the index of the frames",
        b"JUNK" => "padding",
        b"VP8 " | b"VP8L" => "the compressed pixels",
        b"INAM" => "title",
        b"IART" => "artist",
        b"IPRD" => "album",
        b"ICMT" => "comment",
        b"ICOP" => "copyright",
        b"ICRD" => "date",
        b"IGNR" => "genre",
        b"ISBJ" => "subject",
        b"IKEY" => "keywords",
        b"ISFT" => "software",
        _ => "",
    }
}

fn chunk(walk: &mut Walk<'_>, span: Range<u64>, list: [u8; 4]) -> Parsed {
    let id = walk.peek_array(span.start)?.unwrap_or_default();
    let is_list = matches!(&id, b"RIFF" | b"RIFX" | b"LIST");
    let kind = if is_list { walk.peek_array(span.start + 8)?.unwrap_or(id) } else { id };
    walk.group(kind.trim_ascii_end().escape_ascii(), span, purpose(&kind), |walk| {
        let meaning = match &id {
            b"RIFF" => "numbers are little-endian",
            b"RIFX" => "numbers are big-endian",
            _ => purpose(&id),
        };
        walk.code("id", 4, meaning)?;
        let len = walk.number("size", 4, "bytes, without this header and the padding")?;
        let end = walk.position + len;
        match &id {
            _ if is_list => {
                walk.code("type", 4, purpose(&kind))?;
                if walk.query.only_text && kind == *b"movi" {
                    return Ok(());
                }
                chunks(walk, kind)?;
            }
            _ if list == *b"INFO" => {
                let name = Some(purpose(&id)).filter(|name| !name.is_empty()).unwrap_or("text");
                walk.text(name, len, Encoding::UTF_8, Unspecified)?;
            }
            b"fmt " if len >= 16 => {
                walk.choice("format", 2, AUDIO_FORMATS)?;
                walk.number("channels", 2, "")?;
                walk.number("sample rate", 4, "samples a second")?;
                walk.number("byte rate", 4, "bytes a second")?;
                walk.number("block size", 2, "bytes for one sample of all channels")?;
                walk.number("sample size", 2, "bits")?;
            }
            b"labl" | b"note" if len >= 4 => {
                walk.number("cue point", 4, "")?;
                walk.text("text", len - 4, Encoding::UTF_8, Unspecified)?;
            }
            b"bext" if len >= 320 => {
                for (name, len) in [("description", 256), ("originator", 32), ("reference", 32)] {
                    walk.text(name, len, Encoding::UTF_8, Unspecified)?;
                }
            }
            b"XMP " | b"iXML" => walk.text("packet", len, Encoding::UTF_8, Declared)?,
            b"EXIF" => {
                if walk.peek_array(walk.position)? == Some(*b"Exif") {
                    walk.code("identifier", 6, "")?;
                }
                return tiff::file(walk);
            }
            b"id3 " | b"ID3 " => id3::embedded_tag(walk)?,
            _ => {}
        }
        if walk.position < walk.query.span.end {
            walk.bytes("data", end.saturating_sub(walk.position), purpose(&id))?;
        }
        walk.rest("padding", "chunks start at even offsets")
    })
}
