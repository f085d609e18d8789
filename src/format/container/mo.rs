//! The compiled message catalogues of gettext. They are checked and never written, since they are built from `.po` files.

use std::io::Write;
use std::ops::Range;

use super::limits::MAX_VALUE_LEN;
use super::{
    Changes, Container, ContainerError, ContainerValue, Correction, DeclaredEncoding, Format, Opening, Protection,
    Rebuilt, Result,
};
use crate::codec::encoding::{ByteOrder, Encoding};
use crate::codec::source::Source;
use crate::format::paged::PagedReader;

pub(super) static FORMAT: Format = Format {
    name: "mo",
    title: "gettext catalogue",
    sidecar: None,
    is_start: |head, _| byte_order(head).is_some(),
    open: |opening: &Opening<'_>| Ok(Some(Box::new(Catalogue::read(opening.source)?))),
};

const READ_ONLY: &str = "a .mo file is compiled. Repair its .po file and run msgfmt again";

/// Returns the byte order of a catalogue that starts with `head`.
pub(crate) fn byte_order(head: &[u8]) -> Option<ByteOrder> {
    match head.first_chunk()? {
        b"\xDE\x12\x04\x95" => Some(ByteOrder::Little),
        b"\x95\x04\x12\xDE" => Some(ByteOrder::Big),
        _ => None,
    }
}

/// A catalogue, of which only the header has been read.
pub(crate) struct Catalogue {
    source: Source,
    order: ByteOrder,
    count: u64,
    /// The offsets of the table of original strings and of the table of translations.
    tables: [u64; 2],
    /// Whether it also has strings with segments that depend on the system, such as `<PRIu64>`.
    has_segmented_strings: bool,
    pub declared: DeclaredEncoding,
}

fn truncated() -> ContainerError {
    ContainerError::truncated("the gettext catalogue")
}

impl Catalogue {
    pub(crate) fn read(source: &Source) -> Result<Self> {
        let order = byte_order(&source.read(0..4)?).ok_or_else(truncated)?;
        let mut reader = PagedReader::new(source.clone());
        let mut number = |offset| reader.number(offset, 4, order)?.ok_or_else(truncated);
        let revision = number(4)?;
        if revision >> 16 > 1 {
            return Err(ContainerError::unsupported(format!("revision {} of the .mo format", revision >> 16)));
        }
        let mut catalogue = Self {
            source: source.clone(),
            order,
            count: number(8)?,
            tables: [number(12)?, number(16)?],
            has_segmented_strings: revision & 0xFFFF > 0,
            declared: DeclaredEncoding {
                encoding: Encoding::UTF_8,
                origin: "gettext".into(),
                is_default: true,
                correction: Correction::Relabel,
            },
        };
        // The originals are sorted, so the empty one comes first. Its translation is the header.
        if catalogue.count > 0 && catalogue.span(&mut reader, 0, 0)?.is_empty() {
            let span = catalogue.span(&mut reader, 1, 0)?;
            if let Some(encoding) = charset_in(&reader.read(span.start..span.end.min(span.start + (64 << 10)))?) {
                catalogue.declared =
                    DeclaredEncoding { encoding, origin: "its header".into(), is_default: false, ..catalogue.declared };
            }
        }
        Ok(catalogue)
    }

    fn number(&self, reader: &mut PagedReader, offset: u64) -> Result<u64> {
        reader.number(offset, 4, self.order)?.ok_or_else(truncated)
    }

    /// Returns where an original (table 0) or a translation (table 1) lies.
    fn span(&self, reader: &mut PagedReader, table: usize, index: u64) -> Result<Range<u64>> {
        let len = self.number(reader, self.tables[table] + 8 * index)?;
        let start = self.number(reader, self.tables[table] + 8 * index + 4)?;
        Ok(start..start + len)
    }

    /// Returns where the fixed segments of a string lie, which follow each other. `entry` is its place in a table.
    fn segmented_span(&self, reader: &mut PagedReader, entry: u64) -> Result<Range<u64>> {
        const MAX_SEGMENTS: u64 = 100;
        let descriptor = self.number(reader, entry)?;
        let start = self.number(reader, descriptor)?;
        let mut end = start;
        for segment in (0..MAX_SEGMENTS).map(|index| descriptor + 4 + 8 * index) {
            end += self.number(reader, segment)?;
            if self.number(reader, segment + 4)? == u64::from(u32::MAX) {
                return Ok(start..end);
            }
        }
        Err(ContainerError::corrupt(format!("the string at offset {start:#x} has more than {MAX_SEGMENTS} segments")))
    }
}

fn charset_in(header: &[u8]) -> Option<Encoding> {
    let start = memchr::memmem::find(&header.to_ascii_lowercase(), b"charset=")? + "charset=".len();
    let name = header[start..].split(|byte| byte.is_ascii_whitespace() || *byte == b';').next()?;
    str::from_utf8(name).ok()?.parse().ok()
}

impl Container for Catalogue {
    fn values(&self, visit: &mut dyn FnMut(ContainerValue<'_>) -> Result<()>) -> Result<()> {
        let mut reader = PagedReader::new(self.source.clone());
        let segmented_count = if self.has_segmented_strings { self.number(&mut reader, 36)? } else { 0 };
        // A writer may store equal translations once, but they cannot add up to many times the file.
        let mut budget = 16 * self.source.len();
        let mut id = 0;
        for index in 0..self.count + segmented_count {
            let mut span_in = |table: usize| match index.checked_sub(self.count) {
                None => self.span(&mut reader, table, index),
                Some(index) => {
                    let entry = self.number(&mut reader, 40 + 4 * table as u64)? + 4 * index;
                    self.segmented_span(&mut reader, entry)
                }
            };
            let original = span_in(0)?;
            let translation = span_in(1)?;
            if original.end.max(translation.end) > self.source.len() {
                return Err(truncated());
            }
            let len = (translation.end - translation.start).min(MAX_VALUE_LEN as u64 + 1);
            budget = budget.checked_sub(len).ok_or_else(|| ContainerError::corrupt("its strings overlap"))?;
            let field = if original.is_empty() { "header" } else { "msgstr" };
            let place = MessagePlace { catalogue: self, original };
            // Plural forms are separated by zeros.
            for form in reader.read(translation.start..translation.start + len)?.split(|byte| *byte == 0) {
                visit(ContainerValue::new(id, field, &place, form, &self.declared))?;
                id += 1;
            }
        }
        Ok(())
    }

    fn protection(&self) -> Option<Protection> {
        Some(Protection::ReadOnly(READ_ONLY))
    }

    fn rebuild(&self, _changes: &Changes, _out: &mut dyn Write) -> Result<Rebuilt> {
        Err(ContainerError::refused(READ_ONLY))
    }
}

/// Names a translation by the start of its original, which is what people search a `.po` file for.
struct MessagePlace<'a> {
    catalogue: &'a Catalogue,
    original: Range<u64>,
}

impl std::fmt::Display for MessagePlace<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        const MAX_CHARS: usize = 40;
        if self.original.is_empty() {
            return out.write_str("header");
        }
        let span = self.original.start..self.original.end.min(self.original.start + 512);
        let text = self.catalogue.declared.encoding.decode_lossy(&self.catalogue.source.read(span).unwrap_or_default());
        // A context comes before U+0004, and a plural form after a zero.
        let singular = text.split('\0').next().and_then(|it| it.rsplit('\u{4}').next()).unwrap_or_default();
        let line = singular.trim().lines().next().unwrap_or_default();
        let ellipsis = if line.chars().nth(MAX_CHARS).is_some() { "…" } else { "" };
        write!(out, "msgid \"{line:.MAX_CHARS$}{ellipsis}\"")
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::super::testing::{open_bytes, shown_values};
    use super::*;

    /// Makes a catalogue with a header and one message that has two forms.
    pub(crate) fn catalogue(order: ByteOrder) -> Vec<u8> {
        let strings: [&[u8]; 4] =
            [b"", b"file\0files", b"Content-Type: text/plain; charset=ISO-8859-2\n", b"plik\0plik\xF3w"];
        let mut numbers = vec![0x9504_12DE, 0, 2, 28, 44, 0, 60];
        let mut offset = 60;
        for string in strings {
            numbers.extend([string.len() as u32, offset]);
            offset += string.len() as u32 + 1;
        }
        let write = if order == ByteOrder::Big { u32::to_be_bytes } else { u32::to_le_bytes };
        numbers.into_iter().flat_map(write).chain(strings.join(&0)).chain([0]).collect()
    }

    #[test]
    fn translations_are_read_in_the_declared_charset_in_either_byte_order() {
        for order in [ByteOrder::Little, ByteOrder::Big] {
            let container = open_bytes(&catalogue(order), None, None).unwrap();
            assert_eq!(shown_values(&*container)[1..], ["msgstr=plik", "msgstr=plików"]);
            assert!(matches!(container.protection(), Some(Protection::ReadOnly(_))));
        }
    }

    #[test]
    fn a_short_catalogue_is_truncated() {
        let bytes = catalogue(ByteOrder::Little);
        let container = open_bytes(&bytes[..bytes.len() - 5], None, None).unwrap();
        assert!(matches!(container.values(&mut |_| Ok(())), Err(ContainerError::Truncated(_))));
    }
}
