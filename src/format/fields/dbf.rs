//! Describes the fields of a DBF table: its header, columns and records. `container::dbf` parses the header.
//!
//! Each call on the [`Walk`] reads one field or group, and names it for the inspector and `dump --view fields`.

use std::io;

use super::walk::{Parsed, Walk, text_field};
use super::{FieldText, RootParser, TextBasis};
use crate::codec::encoding::Encoding;
use crate::codec::source::Source;
use crate::format::container::dbf::{
    LANGUAGE_OFFSET, SYSTEM_CODE_PAGE, TableColumn, TableHeader, declared_encoding, encoding_of_language, version_name,
};

struct DbfFields {
    header: TableHeader,
    encoding: Encoding,
    basis: TextBasis,
}

pub(super) fn parser(source: &Source, cpg: Option<&[u8]>) -> io::Result<Option<RootParser>> {
    let Some(header) = TableHeader::read(source)? else { return Ok(None) };
    let declared = declared_encoding(&header, cpg);
    let basis = if declared.is_default { TextBasis::Default } else { TextBasis::Declared };
    let table = DbfFields { header, encoding: declared.encoding, basis };
    Ok(Some(Box::new(move |walk| table.file(walk))))
}

fn type_name(kind: u8) -> &'static str {
    match kind {
        b'C' => "text, padded with spaces",
        b'V' => "text of varying length",
        b'N' | b'F' => "a number in digits",
        b'D' => "a date as YYYYMMDD",
        b'L' => "true or false",
        b'M' => "the number of a block in the memo file",
        b'I' | b'+' => "a 32-bit number",
        _ => "binary data",
    }
}

impl DbfFields {
    fn file(&self, walk: &mut Walk<'_>) -> Parsed {
        let header = &self.header;
        walk.record("header", header.bytes.len() as u64, |walk| self.header(walk))?;
        walk.table(header.record_count, header.record_len, |walk, index| {
            walk.record(format_args!("record {}", index + 1), header.record_len, |walk| {
                walk.choice("deleted", 1, &[(b' '.into(), "no"), (b'*'.into(), "yes")])?;
                header.columns.iter().try_for_each(|column| self.cell(walk, column))
            })
        })?;
        walk.rest("end of file", "usually the byte 1A")
    }

    fn header(&self, walk: &mut Walk<'_>) -> Parsed {
        walk.hex("version", 1, version_name(self.header.bytes[0]).unwrap_or_default())?;
        walk.computed("year", 1, |year| format!("last changed in {}", year + if year < 80 { 2000 } else { 1900 }))?;
        walk.number("month", 1, "")?;
        walk.number("day", 1, "")?;
        walk.number("records", 4, "")?;
        walk.number("header length", 2, "bytes")?;
        walk.number("record length", 2, "bytes")?;
        walk.bytes("reserved", 16, "")?;
        walk.flags("flags", 1, &[(0, "it has an index file", ""), (1, "it has a memo file", "")])?;
        walk.explained("language", 1, true, |walk, _, field| {
            let byte = self.header.bytes[LANGUAGE_OFFSET];
            let named = encoding_of_language(byte);
            field.meaning = match named {
                Some(encoding) => format!("the text is in {encoding}"),
                None if byte == SYSTEM_CODE_PAGE => "the ANSI code page of whichever system reads it".into(),
                None if byte == 0 => "no code page is named".into(),
                None => "an unknown code page".into(),
            };
            if self.basis == TextBasis::Default {
                field.meaning += ", so readers guess";
            } else if named != Some(self.encoding) {
                field.meaning += &format!(", but another label says {} and overrides it", self.encoding);
            }
            field.decides = self.example(walk)?;
            Ok(())
        })?;
        walk.bytes("reserved", self.header.columns[0].descriptor.start as u64 - walk.position, "")?;
        for (index, column) in self.header.columns.iter().enumerate() {
            let span = column.descriptor.start as u64..column.descriptor.end as u64;
            walk.group(format_args!("column {}", index + 1), span, self.encoding.decode_lossy(&column.name), |walk| {
                let is_level_7 = self.header.is_level_7();
                walk.text("name", if is_level_7 { 32 } else { 11 }, self.encoding, self.basis)?;
                walk.code("type", 1, type_name(column.kind))?;
                walk.bytes("reserved", if is_level_7 { 0 } else { 4 }, "")?;
                walk.number("length", 1, "bytes, not characters")?;
                walk.number("decimals", 1, "")?;
                walk.rest("reserved", "")
            })?;
        }
        walk.rest("end of header", "starts with the byte 0D")
    }

    /// Returns the first text that is not ASCII in the first records.
    fn example(&self, walk: &mut Walk<'_>) -> Parsed<Option<FieldText>> {
        let records = self.header.records();
        let bytes = walk.peek_bytes(records.start, records.end - records.start)?;
        for (index, record) in (0..).zip(bytes.chunks_exact(self.header.record_len as usize)) {
            for column in self.header.columns.iter().filter(|column| column.holds_text()) {
                let text = column.text_in(&record[column.span.clone()]);
                if !text.is_ascii() {
                    let start = records.start + index * self.header.record_len + column.span.start as u64;
                    return Ok(Some(FieldText::new(Some(start), text.into(), self.encoding, self.basis)));
                }
            }
        }
        Ok(None)
    }

    fn cell(&self, walk: &mut Walk<'_>, column: &TableColumn) -> Parsed {
        let len = column.span.len() as u64;
        let span = walk.position..walk.position + len;
        if !walk.wants(&span) && span.end <= walk.bounds.end {
            walk.position = span.end;
            return Ok(());
        }
        let name = self.encoding.decode_lossy(&column.name);
        match (column.kind, len) {
            _ if column.holds_text() && span.end <= walk.bounds.end => {
                walk.position = span.end;
                walk.emit(span.clone(), |walk| {
                    let text = column.text_in(&walk.peek_bytes(span.start, len)?).into();
                    Ok(text_field(name, FieldText::new(Some(span.start), text, self.encoding, self.basis)))
                })
            }
            (b'N' | b'F' | b'D' | b'L', _) | (b'M', 10) => walk.code(&name, len, type_name(column.kind)),
            (b'I' | b'M', 4) if !self.header.is_level_7() => walk.number(&name, len, type_name(column.kind)).map(drop),
            _ => walk.bytes(&name, len, type_name(column.kind)),
        }
    }
}
