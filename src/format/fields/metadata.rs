//! Presents the text fields of images, sounds and programs as a container, so that they are checked for damage.

use std::io::Write;
use std::ops::ControlFlow;

use super::{Field, FieldMap, FieldText, FieldValue, TextBasis, riff};
use crate::format::container::{
    Changes, Container, ContainerError, ContainerValue, Correction, DeclaredEncoding, Format, Opening, Protection,
    Rebuilt, Result,
};

pub(crate) static FORMAT: Format =
    Format { name: "metadata", title: "file with text fields", sidecar: None, is_start, open };

const READ_ONLY: &str = "this format is only checked. Correct the text with a tool for the format, such as ExifTool";

fn is_start(head: &[u8], _extension: &str) -> bool {
    let signatures: [&[u8]; 5] = [b"\x89PNG\r\n\x1A\n", b"\xFF\xD8\xFF", b"II*\0", b"MM\0*", b"MZ\x90\0"];
    signatures.iter().any(|signature| head.starts_with(signature)) || riff::is_start(head)
}

/// A file without any text is not opened, and so counts as binary.
fn open(opening: &Opening<'_>) -> Result<Option<Box<dyn Container>>> {
    let Some(map) = FieldMap::open(opening.source, None)? else { return Ok(None) };
    let mut has_text = false;
    map.visit_texts(0..u64::MAX, |field| {
        has_text = text_of(&field).is_some();
        if has_text { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    Ok(has_text.then(|| Box::new(TextFields(map)) as Box<dyn Container>))
}

fn text_of(field: &Field) -> Option<&FieldText> {
    field.text().filter(|text| matches!(field.value, FieldValue::Text(_)) && !text.bytes.is_empty())
}

struct TextFields(FieldMap);

impl Container for TextFields {
    fn values(&self, visit: &mut dyn FnMut(ContainerValue<'_>) -> Result<()>) -> Result<()> {
        let mut path: Vec<String> = Vec::new();
        let mut id = 0;
        let mut first_fault = None;
        let mut outcome = Ok(());
        self.0.visit_texts(0..u64::MAX, |field| {
            path.truncate(field.depth);
            // A field with such a name takes that of its group.
            if !matches!(&*field.name, "text" | "value") || field.value == FieldValue::Group || path.is_empty() {
                path.push(field.name.clone());
            }
            if field.value == FieldValue::Fault {
                first_fault.get_or_insert_with(|| format!("{}, at offset {:#x}", field.meaning, field.span.start));
            }
            if let (Some(text), Some(name)) = (text_of(&field), path.last()) {
                let declared = DeclaredEncoding {
                    encoding: text.encoding,
                    origin: format!("the {}", self.0.title()).into(),
                    is_default: text.basis != TextBasis::Declared,
                    correction: Correction::Rewrite,
                };
                outcome = visit(ContainerValue::new(id, name, &path.join(" › "), &text.bytes, &declared));
                id += 1;
            }
            if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        outcome?;
        first_fault.map_or(Ok(()), |fault| Err(ContainerError::corrupt(fault)))
    }

    fn protection(&self) -> Option<Protection> {
        Some(Protection::ReadOnly(READ_ONLY))
    }

    fn rebuild(&self, _changes: &Changes, _out: &mut dyn Write) -> Result<Rebuilt> {
        Err(ContainerError::refused(READ_ONLY))
    }
}
