//! Describes the fields of the ID3 tags of an audio file. `container::id3` finds the frames and their strings.
//!
//! Each call on the [`Walk`] reads one field or group, and names it for the inspector and `dump --view fields`.

use std::io;
use std::ops::Range;

use super::TextBasis::Declared;
use super::walk::{BitNames, Parsed, Walk, fault, text_field};
use super::{Field, FieldText, FieldValue, RootParser};
use crate::codec::encoding::{ByteOrder, Encoding};
use crate::codec::source::Source;
use crate::format::container::id3::{
    Frame, FrameText, HEADER_LEN, Tag, TagFault, TaggedFile, V1_FIELDS, V1_LEN, frame_name, synchsafe, v1_text,
};

const TAG_FLAGS: &BitNames = &[
    (7, "unsynchronised: a zero follows each FF that could pass for audio", ""),
    (6, "an extended header follows", ""),
    (5, "experimental", ""),
    (4, "the tag has a footer", ""),
];
const VERSION_3_FLAGS: &BitNames =
    &[(13, "read-only", ""), (7, "compressed", ""), (6, "encrypted", ""), (5, "in a group", "")];
const VERSION_4_FLAGS: &BitNames = &[
    (12, "read-only", ""),
    (6, "in a group", ""),
    (3, "compressed", ""),
    (2, "encrypted", ""),
    (1, "unsynchronised", ""),
    (0, "the length of the data comes first", ""),
];

pub(super) fn parser(source: &Source) -> io::Result<Option<RootParser>> {
    let file = TaggedFile::read(source)?;
    if file.tags.is_empty() && file.v1.is_none() {
        return Ok(None);
    }
    Ok(Some(Box::new(move |walk| {
        let (leading, trailing) = file.tags.split_at(file.tags.partition_point(|it| it.span.start < file.audio.start));
        leading.iter().try_for_each(|it| tag(walk, it))?;
        walk.position = file.audio.start;
        walk.bytes("audio", file.audio.end - file.audio.start, "")?;
        trailing.iter().try_for_each(|it| tag(walk, it))?;
        file.v1.as_ref().map_or(Ok(()), |bytes| version_1(walk, bytes))
    })))
}

/// Parses a tag that lies in a chunk of another format.
pub(super) fn embedded_tag(walk: &mut Walk<'_>) -> Parsed {
    walk.spend(walk.remaining() / 8)?;
    let source = walk.source().slice(0..walk.bounds.end);
    Tag::read(&source, walk.position).map_err(io::Error::from)?.map_or(Ok(()), |found| tag(walk, &found))
}

fn tag(walk: &mut Walk<'_>, tag: &Tag) -> Parsed {
    walk.group(format_args!("ID3v2.{}", tag.version), tag.span.clone(), "tags", |walk| {
        walk.order = ByteOrder::Big;
        header(walk, tag)?;
        walk.bytes("extended header", tag.file_offset(tag.extended_len) - walk.position, "")?;
        tag.frames.iter().try_for_each(|it| frame(walk, tag, it))?;
        walk.position = tag.file_offset(tag.frames_end);
        match tag.fault {
            Some(TagFault::Truncated) => return fault(walk.position, "the file ends inside the tag"),
            Some(TagFault::Corrupt(reason)) => return fault(walk.position, reason),
            Some(TagFault::Unsupported(feature)) => return fault(walk.position, format!("{feature} is not supported")),
            None => {}
        }
        let footer_len = if tag.has_footer() { HEADER_LEN } else { 0 };
        walk.bytes("padding", walk.remaining().saturating_sub(footer_len), "room for the tag to grow")?;
        walk.record("footer", footer_len, |walk| header(walk, tag))
    })
}

fn header(walk: &mut Walk<'_>, tag: &Tag) -> Parsed {
    walk.code("signature", 3, "")?;
    let encodings =
        if tag.version == 4 { "ISO-8859-1, UTF-16 or UTF-8" } else { "ISO-8859-1 or UTF-16, but not UTF-8" };
    walk.computed("version", 1, |version| format!("ID3v2.{version}, whose text may be {encodings}"))?;
    walk.number("revision", 1, "")?;
    walk.flags("flags", 1, TAG_FLAGS)?;
    let size = synchsafe(&walk.peek_bytes(walk.position, 4)?).unwrap_or_default();
    let value = FieldValue::Number { value: size, order: None, is_hex: false };
    walk.position += 4;
    walk.emit(walk.position - 4..walk.position, |_| {
        Ok(Field::new("size", value, "bytes, written with 7 bits in each byte"))
    })
}

fn frame(walk: &mut Walk<'_>, tag: &Tag, frame: &Frame) -> Parsed {
    let in_file = |span: Range<u64>| tag.file_offset(span.start)..tag.file_offset(span.end);
    walk.group(frame.id.trim_end_matches('\0'), in_file(frame.start..frame.data.end), frame_name(&frame.id), |walk| {
        let [id_len, size_len, flags_len] = tag.frame_header_lens().map(|len| len as u64);
        walk.code("id", id_len, frame_name(&frame.id))?;
        let size = in_file(frame.start + id_len..frame.start + id_len + size_len);
        let order = (tag.version < 4).then_some(ByteOrder::Big);
        let value = FieldValue::Number { value: frame.data.end - frame.data.start, order, is_hex: false };
        walk.position = size.end;
        walk.emit(size, |_| Ok(Field::new("size", value, "bytes after this header")))?;
        if flags_len > 0 {
            walk.flags("flags", flags_len, if tag.version == 3 { VERSION_3_FLAGS } else { VERSION_4_FLAGS })?;
        }
        if let Some(first) = frame.children.first() {
            walk.bytes("data", tag.file_offset(first.start).saturating_sub(walk.position), "")?;
            return frame.children.iter().try_for_each(|child| self::frame(walk, tag, child));
        }
        match tag.text_of(frame, false).map_err(io::Error::from)? {
            Ok(Some(text)) => strings(walk, tag, frame, &text),
            Ok(None) => walk.rest("data", ""),
            Err(reason) => walk.rest("data", reason),
        }
    })
}

fn strings(walk: &mut Walk<'_>, tag: &Tag, frame: &Frame, text: &FrameText) -> Parsed {
    let in_file = |span: &Range<usize>| {
        let start = text.start?;
        Some(tag.file_offset(start + span.start as u64)..tag.file_offset(start + span.end as u64))
    };
    let field_text = |(span, encoding): &(Range<usize>, Encoding)| {
        let start = in_file(span).filter(|stored| stored.end - stored.start == span.len() as u64).map(|it| it.start);
        let bytes = &text.data[span.start..span.end.min(span.start + FieldText::MAX_LEN as usize)];
        FieldText::new(start, bytes.into(), *encoding, Declared)
    };
    let longest =
        || text.pieces.iter().filter_map(|it| it.text.as_ref()).max_by_key(|(span, _)| span.len()).map(field_text);
    let name_of = |piece: &'static str| if piece == "text" { frame_name(&frame.id) } else { piece };
    let Some(encoding_byte) = in_file(&(0..1)) else {
        // The stored bytes are compressed or unsynchronised, so the strings have no places of their own.
        return match longest() {
            Some(text) => walk.emit(walk.position..walk.bounds.end, |_| Ok(text_field(name_of("text"), text))),
            None => walk.rest("data", ""),
        };
    };
    walk.bytes(
        "prefix",
        encoding_byte.start.saturating_sub(walk.position),
        "the group or the length that the flags announce",
    )?;
    walk.explained("encoding", 1, false, |_, value, field| {
        field.meaning = match (value, tag.version) {
            (0, _) => "ISO-8859-1; old taggers wrote their local code page here, which players then garble",
            (1, _) => "UTF-16, with a byte order mark before each string",
            (2, 4) => "UTF-16BE, without a byte order mark",
            (3, 4) => "UTF-8",
            (2, _) => "UTF-16BE, which only ID3v2.4 allows",
            _ => "UTF-8, which only ID3v2.4 allows",
        }
        .into();
        field.decides = longest();
        Ok(())
    })?;
    for (index, piece) in text.pieces.iter().enumerate() {
        let Some(mut span) = in_file(&piece.span) else { continue };
        let Some(string) = &piece.text else {
            // Only the start of a picture was loaded.
            let end = if index + 1 == text.pieces.len() { walk.bounds.end } else { span.end };
            let bytes = &text.data[piece.span.clone()];
            let value = match piece.name {
                "language" | "media type" | "image format" | "URL" | "price" | "date" => {
                    FieldValue::Code(bytes.strip_suffix(&[0]).unwrap_or(bytes).escape_ascii().to_string())
                }
                _ if bytes.len() == 1 => FieldValue::Number { value: bytes[0].into(), order: None, is_hex: false },
                _ => FieldValue::Bytes,
            };
            walk.emit(span.start..end, |_| Ok(Field::new(piece.name, value, "")))?;
            continue;
        };
        if let Some(mark) = in_file(&(piece.span.start..string.0.start)) {
            span.start = mark.end;
            walk.emit(mark, |_| {
                let field = Field::new("byte order mark", FieldValue::Bytes, format_args!("the text is {}", string.1));
                Ok(Field { decides: Some(field_text(string)), ..field })
            })?;
        }
        walk.emit(span, |_| Ok(text_field(name_of(piece.name), field_text(string))))?;
    }
    Ok(())
}

fn version_1(walk: &mut Walk<'_>, bytes: &[u8]) -> Parsed {
    let start = walk.file_len() - V1_LEN;
    walk.group("ID3v1", start..start + V1_LEN, "tags of fixed length, which cannot declare an encoding", |walk| {
        walk.code("signature", 3, "")?;
        let has_track = bytes[125] == 0 && bytes[126] != 0;
        for (span, id) in V1_FIELDS {
            let end = if has_track { span.end.min(126) } else { span.end };
            let offset = start + span.start as u64;
            let text = FieldText::new(Some(offset), v1_text(&bytes[span]).into(), Encoding::ISO_8859_1, Declared);
            walk.position = start + end as u64;
            walk.emit(offset..walk.position, |_| Ok(text_field(frame_name(id), text)))?;
        }
        if has_track {
            walk.number("track", 1, "")?;
        }
        walk.number("genre", 1, "its number in a fixed list").map(drop)
    })
}
