//! The ID3 tags of MP3 and other audio files.
//!
//! Each string of an ID3v2 frame is a value. A repaired frame is written as Unicode, in the tag's own version. ID3v1
//! cannot hold Unicode, so its repaired fields go into an ID3v2 tag, and its own bytes stay for old players. A field of
//! ID3v1 is only checked if no ID3v2 frame replaces it, since players then never show it.

mod frame;
mod tag;
#[cfg(test)]
pub(crate) mod tests;
mod write;

use std::io::{self, Write};

pub(crate) use frame::{FrameText, frame_name};
pub(crate) use tag::{Frame, HEADER_LEN, Tag, TagFault, TaggedFile, V1_FIELDS, V1_LEN, declared_len, synchsafe};
use write::StringChanges;

use super::{
    Changes, Container, ContainerValue, Content, Correction, DeclaredEncoding, Format, Opening, Part, PartKind,
    Protection, Rebuilt, Result,
};
use crate::codec::encoding::Encoding;
use crate::codec::source::Source;

pub(super) static FORMAT: Format =
    Format { name: "id3", title: "audio file with ID3 tags", sidecar: None, is_start, open };

/// The number of the first ID3v1 value. The strings of ID3v2 are counted from zero.
const FIRST_V1_ID: u64 = 1 << 48;

/// Tests for an ID3v2 tag, or for MPEG audio, which may have a tag at its end.
pub(crate) fn is_start(head: &[u8], extension: &str) -> bool {
    let is_audio_frame =
        matches!(head, [0xFF, second @ 0xE0..=0xFF, third, ..] if matches!(second & 6, 2 | 4) && *third < 0xF0);
    declared_len(head, b"ID3").is_some() || is_audio_frame || extension == "mp3" && head.starts_with(&[0; 4])
}

fn open(opening: &Opening<'_>) -> Result<Option<Box<dyn Container>>> {
    let file = TaggedFile::read(opening.source)?;
    if file.tags.is_empty() && file.v1.is_none() {
        return Ok(None);
    }
    file.tags.iter().try_for_each(Tag::require_complete)?;
    Ok(Some(Box::new(Id3 { source: opening.source.clone(), file })))
}

struct Id3 {
    source: Source,
    file: TaggedFile,
}

/// Returns the text of an ID3v1 field without its padding, and without a UTF-8 character that the field's end cuts off.
pub(crate) fn v1_text(field: &[u8]) -> &[u8] {
    let text = &field[..memchr::memchr(0, field).unwrap_or(field.len())];
    match str::from_utf8(text) {
        Err(error) if error.error_len().is_none() && !text[..error.valid_up_to()].is_ascii() => {
            &text[..error.valid_up_to()]
        }
        _ => text.trim_ascii_end(),
    }
}

impl Id3 {
    /// Lists the fields of the ID3v1 tag that no ID3v2 frame replaces, each with the identifier of such a frame.
    fn visible_v1_fields(&self) -> Vec<(&'static str, Vec<u8>)> {
        let Some(v1) = &self.file.v1 else { return Vec::new() };
        let mut fields = Vec::from_iter(V1_FIELDS.map(|(span, id)| (id, v1_text(&v1[span]).to_vec())));
        // ID3v1.1 takes the last two bytes of the comment for a zero and the number of the track.
        if v1[125] == 0 && v1[126] != 0 {
            fields.push(("TRCK", v1[126].to_string().into()));
        }
        if v1[127] != 0xFF {
            fields.push(("TCON", format!("({})", v1[127]).into()));
        }
        fields.retain(|(_, text)| !text.is_empty());
        for tag in &self.file.tags {
            fields.retain(|(id, _)| !tag.frames.iter().any(|frame| frame_name(&frame.id) == frame_name(id)));
        }
        fields
    }

    /// Returns the frames that replace the ID3v1 tag if any of its fields changes. Many players ignore ID3v1 once there is
    /// an ID3v2 tag, so the other fields are copied too.
    fn frames_for_v1(&self, changes: &Changes) -> Result<Vec<(&'static str, String)>> {
        let mut cursor = changes.values();
        let mut frames = Vec::new();
        let mut has_changed = false;
        for (value_id, (frame_id, bytes)) in (FIRST_V1_ID..).zip(self.visible_v1_fields()) {
            let new = cursor.get(value_id)?;
            has_changed |= new.is_some();
            frames.push((frame_id, new.map_or_else(|| Encoding::ISO_8859_1.decode_lossy(&bytes), |new| new.text)));
        }
        Ok(if has_changed { frames } else { Vec::new() })
    }

    fn copy(&self, span: std::ops::Range<u64>, out: &mut dyn Write) -> Result<()> {
        io::copy(&mut self.source.reader(span), out)?;
        Ok(())
    }
}

impl Container for Id3 {
    /// Lists the frames with text that cannot be read, so that they are reported.
    fn parts(&self, visit: &mut dyn FnMut(Part) -> Result<()>) -> Result<()> {
        let frames = self.file.tags.iter().flat_map(|tag| tag.all_frames().map(move |frame| (tag, frame)));
        for (id, (tag, frame)) in (0..).zip(frames) {
            if let Err(reason) = tag.text_of(frame, false)? {
                let part = Part::new(id, frame_name(&frame.id), Content::plain(tag.body.slice(frame.data.clone())));
                visit(Part { kind: PartKind::Unchecked(reason), ..part })?;
            }
        }
        Ok(())
    }

    fn values(&self, visit: &mut dyn FnMut(ContainerValue<'_>) -> Result<()>) -> Result<()> {
        let declared = |encoding, origin: &'static str| DeclaredEncoding {
            encoding,
            origin: origin.into(),
            is_default: false,
            correction: Correction::Rewrite,
        };
        let mut id = 0;
        for tag in &self.file.tags {
            for frame in tag.all_frames() {
                let Ok(Some(text)) = tag.text_of(frame, false)? else { continue };
                let locked = tag.flags_of(frame).is_read_only.then_some("its frame is marked as read-only");
                for (piece, bytes, encoding) in text.strings() {
                    let field = match piece {
                        "text" => frame_name(&frame.id).to_owned(),
                        _ => format!("{} {piece}", frame_name(&frame.id)),
                    };
                    let declared = declared(encoding, "its frame");
                    visit(ContainerValue { locked, ..ContainerValue::new(id, &field, &field, bytes, &declared) })?;
                    id += 1;
                }
            }
        }
        let declared = declared(Encoding::ISO_8859_1, "the ID3v1 format");
        for (id, (frame_id, bytes)) in (FIRST_V1_ID..).zip(self.visible_v1_fields()) {
            let field = frame_name(frame_id);
            let place = format_args!("{field} (ID3v1)");
            let may_be_cut = bytes.len() == 30 || frame_id == "COMM" && bytes.len() == 28;
            visit(ContainerValue { may_be_cut, ..ContainerValue::new(id, field, &place, &bytes, &declared) })?;
        }
        Ok(())
    }

    fn protection(&self) -> Option<Protection> {
        let mut frames = self.file.tags.iter().flat_map(|tag| &tag.frames);
        frames.any(|frame| frame.id == "SIGN").then_some(Protection::Signed)
    }

    fn rebuild(&self, changes: &Changes, out: &mut dyn Write) -> Result<Rebuilt> {
        let mut added = self.frames_for_v1(changes)?;
        let mut strings = StringChanges { cursor: changes.values(), next_id: 0 };
        if self.file.tags.is_empty() {
            Tag::empty().write(&mut strings, &added, out)?;
        }
        let mut written = 0;
        for tag in &self.file.tags {
            self.copy(written..tag.span.start, out)?;
            let is_written = tag.write(&mut strings, &std::mem::take(&mut added), out)?;
            written = if is_written { tag.span.end } else { tag.span.start };
        }
        self.copy(written..self.source.len(), out)?;
        Ok(Rebuilt::default())
    }

    /// Covers the audio, the ID3v1 tag, and the frames without text.
    fn fixed_checksum(&self) -> Result<u64> {
        let mut crc = flate2::CrcWriter::new(io::sink());
        self.copy(self.file.audio.clone(), &mut crc)?;
        crc.write_all(self.file.v1.as_deref().unwrap_or_default())?;
        for tag in &self.file.tags {
            for frame in tag.all_frames().filter(|frame| frame.children.is_empty()) {
                match tag.text_of(frame, true)? {
                    // Added comments have a language, so only the long pieces count: pictures and attachments.
                    Ok(Some(text)) => {
                        for piece in text.pieces.iter().filter(|piece| piece.text.is_none() && piece.span.len() > 3) {
                            crc.write_all(&text.data[piece.span.clone()])?;
                        }
                    }
                    _ => drop(io::copy(&mut tag.body.reader(frame.data.clone()), &mut crc)?),
                }
            }
        }
        Ok(crc.crc().sum().into())
    }
}
