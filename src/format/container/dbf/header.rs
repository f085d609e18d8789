//! Reads the header of a DBF table, as dBASE III to 7, Clipper, FoxPro and GIS programs write it.

use std::io;
use std::ops::Range;

use crate::codec::encoding::ByteOrder::Little;
use crate::codec::source::Source;
use crate::format::paged::number_in;

/// The offset of the byte that names the code page.
pub(crate) const LANGUAGE_OFFSET: usize = 29;

/// The header of a table.
pub(crate) struct TableHeader {
    /// All its bytes. The records start after them.
    pub bytes: Vec<u8>,
    pub record_count: u64,
    pub record_len: u64,
    pub columns: Vec<TableColumn>,
}

/// A column of a table, which DBF calls a field.
pub(crate) struct TableColumn {
    /// Where its descriptor lies in the header.
    pub descriptor: Range<usize>,
    /// The name without padding, in the table's encoding.
    pub name: Vec<u8>,
    /// The letter of its type, such as `C` for characters.
    pub kind: u8,
    /// Where its value lies in a record.
    pub span: Range<usize>,
    /// Whether Visual FoxPro marks it as hidden or binary.
    is_binary: bool,
}

/// Returns the program that writes this first byte, or `None` if it does not start a table.
pub(crate) fn version_name(byte: u8) -> Option<&'static str> {
    Some(match byte {
        0x03 => "dBASE III, as shapefiles use it",
        0x04 => "dBASE 7",
        0x05 => "dBASE 5",
        0x30..=0x32 => "Visual FoxPro",
        0x43 | 0x63 | 0xCB => "a dBASE IV SQL table",
        0x83 => "dBASE III with a memo file",
        0x8B | 0x7B => "dBASE IV with a memo file",
        0x8C => "dBASE 7 with a memo file",
        0xE5 | 0xF5 | 0xFB => "FoxPro or Clipper with a memo file",
        _ => return None,
    })
}

/// Tests the first bytes of a file. DBF has no signature, so only [`TableHeader::read`] can confirm the format.
pub(crate) fn is_start(head: &[u8], _extension: &str) -> bool {
    head.len() > 64
        && version_name(head[0]).is_some()
        && head[2] <= 12
        && head[3] <= 31
        && head[14] <= 1
        && head[15] <= 1
}

impl TableHeader {
    /// Reads the header, or returns `None` if the bytes are not a table.
    pub(crate) fn read(source: &Source) -> io::Result<Option<Self>> {
        let head = source.read(0..65)?;
        if !is_start(&head, "") {
            return Ok(None);
        }
        let header_len = number_in(&head[8..10], Little);
        let mut header = Self {
            bytes: source.read(0..header_len)?,
            record_count: number_in(&head[4..8], Little),
            record_len: number_in(&head[10..12], Little),
            columns: Vec::new(),
        };
        if header.bytes.len() as u64 != header_len || header_len < 64 {
            return Ok(None);
        }
        // Clipper stores the high byte of a long text's length as its number of decimals. Other writers leave junk there.
        let end = |columns: &Vec<TableColumn>| columns.last().map(|column| column.span.end as u64);
        let columns = (header.read_columns(true).filter(|columns| end(columns) == Some(header.record_len)))
            .or_else(|| header.read_columns(false).filter(|it| end(it).is_some_and(|end| end <= header.record_len)));
        Ok(columns.map(|columns| {
            header.columns = columns;
            header
        }))
    }

    /// Whether it has the longer header and descriptors of dBASE 7.
    pub(crate) fn is_level_7(&self) -> bool {
        matches!(self.bytes[0], 0x04 | 0x8C)
    }

    pub(crate) fn records(&self) -> Range<u64> {
        self.bytes.len() as u64..self.bytes.len() as u64 + self.record_count * self.record_len
    }

    fn read_columns(&self, has_long_lengths: bool) -> Option<Vec<TableColumn>> {
        let [first, descriptor_len, name_len, length_offset] =
            if self.is_level_7() { [68, 48, 32, 33] } else { [32, 32, 11, 16] };
        let descriptors = self.bytes.get(first..)?.chunks_exact(descriptor_len);
        let mut columns: Vec<TableColumn> = Vec::new();
        for (index, descriptor) in descriptors.take_while(|descriptor| descriptor[0] != b'\r').enumerate() {
            let name = descriptor[..name_len].split(|byte| *byte == 0).next()?.trim_ascii_end();
            let kind = descriptor[name_len].to_ascii_uppercase();
            if !b"CNFDLMBGPYTIVQWO@+0".contains(&kind) || name.iter().any(u8::is_ascii_control) {
                return None;
            }
            let length_len = if has_long_lengths && kind == b'C' { 2 } else { 1 };
            let len = number_in(&descriptor[length_offset..][..length_len], Little) as usize;
            // A record starts with the byte that marks it as deleted.
            let start = columns.last().map_or(1, |last| last.span.end);
            let offset = first + index * descriptor_len;
            columns.push(TableColumn {
                descriptor: offset..offset + descriptor_len,
                name: name.into(),
                kind,
                span: start..start + len,
                is_binary: matches!(self.bytes[0], 0x30..=0x32) && descriptor[18] & 0x05 != 0,
            });
        }
        Some(columns)
    }
}

impl TableColumn {
    pub(crate) fn holds_text(&self) -> bool {
        matches!(self.kind, b'C' | b'V') && !self.is_binary
    }

    /// Whether its text is in a separate memo file.
    pub(super) fn is_memo(&self) -> bool {
        self.kind == b'M' && !self.is_binary
    }

    /// Returns the text in the bytes of one cell, without its padding.
    pub(crate) fn text_in<'a>(&self, cell: &'a [u8]) -> &'a [u8] {
        let cell = match cell.split_last() {
            // A varchar that does not fill its cell has its length in the last byte.
            Some((len, rest))
                if self.kind == b'V'
                    && rest
                        .get(usize::from(*len)..)
                        .is_some_and(|it| it.iter().all(|byte| matches!(byte, 0 | b' '))) =>
            {
                &rest[..usize::from(*len)]
            }
            _ => cell,
        };
        // Writers in C end a text with a zero, and may leave junk after it.
        let text = &cell[..memchr::memchr(0, cell).unwrap_or(cell.len())];
        &text[..text.iter().rposition(|byte| *byte != b' ').map_or(0, |last| last + 1)]
    }
}
