//! DBF tables, as dBASE, FoxPro and shapefiles use them.
//!
//! Each cell of text is a value. A table whose bytes are in another encoding than it declares gets a new label, and keeps
//! its records. Mojibake is repaired inside its cell, which never grows.

mod header;
mod label;
#[cfg(test)]
pub(crate) mod tests;

use std::io::{self, BufReader, Read, Write};
use std::path::Path;

pub(crate) use header::{LANGUAGE_OFFSET, TableColumn, TableHeader, version_name};
pub(crate) use label::{SYSTEM_CODE_PAGE, declared_encoding, encoding_of_language};

use super::{
    Changes, Container, ContainerError, ContainerValue, Content, DeclaredEncoding, Format, Opening, Part, PartKind,
    Rebuilt, Result, Unchecked,
};
use crate::codec::source::Source;

pub(super) static FORMAT: Format =
    Format { name: "dbf", title: "DBF table", sidecar: Some("cpg"), is_start: header::is_start, open };

const DELETED: u8 = b'*';

fn open(opening: &Opening<'_>) -> Result<Option<Box<dyn Container>>> {
    let Some(header) = TableHeader::read(opening.source)? else { return Ok(None) };
    // Byte 15 of the header is the encryption flag. The lowest bit of byte 28 says that the table has an index.
    if header.bytes[15] != 0 {
        return Err(ContainerError::Unchecked(Unchecked::Encrypted));
    }
    if header.records().end > opening.source.len() {
        return Err(ContainerError::truncated("the DBF table"));
    }
    Ok(Some(Box::new(Dbf {
        source: opening.source.clone(),
        declared: declared_encoding(&header, opening.sidecar),
        has_cpg: opening.sidecar.is_some(),
        has_index: header.bytes[28] & 1 != 0 || opening.path.is_some_and(has_index_file),
        header,
    })))
}

/// Whether an index of dBASE, FoxPro, Clipper or GDAL lies beside the table.
fn has_index_file(table: &Path) -> bool {
    let extensions = ["cdx", "mdx", "ndx", "ntx", "idx", "ind"];
    extensions.iter().any(|it| table.with_extension(it).exists() || table.with_extension(it.to_uppercase()).exists())
}

struct Dbf {
    source: Source,
    header: TableHeader,
    declared: DeclaredEncoding,
    has_cpg: bool,
    has_index: bool,
}

impl Dbf {
    /// Calls `visit` with the number of each record, from 1, and its bytes.
    fn for_each_record(&self, mut visit: impl FnMut(u64, &mut [u8]) -> Result<()>) -> Result<()> {
        let mut reader = BufReader::with_capacity(64 << 10, self.source.reader(self.header.records()));
        let mut record = vec![0; self.header.record_len as usize];
        for number in 1..=self.header.record_count {
            reader.read_exact(&mut record)?;
            visit(number, &mut record)?;
        }
        Ok(())
    }

    /// Lists the text columns, each with the id of its cell in `record`. Ids count the cells row by row, and the column
    /// names count as record 0.
    fn text_columns(&self, record: u64) -> impl Iterator<Item = (u64, &TableColumn)> {
        let first_id = record * self.header.columns.len() as u64;
        (first_id..).zip(&self.header.columns).filter(|(_, column)| column.holds_text())
    }

    /// Returns a name for the column that stays the same when the table gets a new label.
    fn field_name(&self, index: usize) -> String {
        match str::from_utf8(&self.header.columns[index].name) {
            Ok(name) if !name.is_empty() => name.into(),
            _ => format!("column {}", index + 1),
        }
    }
}

impl Container for Dbf {
    /// Lists the memo columns as one part, so that they are reported as not checked.
    fn parts(&self, visit: &mut dyn FnMut(Part) -> Result<()>) -> Result<()> {
        if !self.header.columns.iter().any(TableColumn::is_memo) {
            return Ok(());
        }
        let part = Part::new(0, "the text of memo columns", Content::plain(Source::from_bytes([])));
        visit(Part { kind: PartKind::Unchecked(Unchecked::Unsupported("a separate memo file".into())), ..part })
    }

    fn values(&self, visit: &mut dyn FnMut(ContainerValue<'_>) -> Result<()>) -> Result<()> {
        let columns = &self.header.columns;
        for (id, column) in (0..).zip(columns) {
            let place = format_args!("the name of column {}", id + 1);
            let value = ContainerValue::new(id, "column names", &place, &column.name, &self.declared);
            visit(ContainerValue { locked: Some("programs refer to a column by its name"), ..value })?;
        }
        let fields = Vec::from_iter((0..columns.len()).map(|index| self.field_name(index)));
        self.for_each_record(|number, record| {
            for (id, column) in self.text_columns(number).filter(|_| record[0] != DELETED) {
                let bytes = column.text_in(&record[column.span.clone()]);
                if bytes.is_empty() {
                    continue;
                }
                let locked = if self.has_index {
                    Some("the table has an index, which would no longer match it")
                } else {
                    (column.kind == b'V').then_some("varchar cells of Visual FoxPro cannot be written")
                };
                let field = &fields[(id % columns.len() as u64) as usize];
                let place = format_args!("{field}, record {number}");
                let value = ContainerValue::new(id, field, &place, bytes, &self.declared);
                visit(ContainerValue { max_len: Some(column.span.len()), locked, ..value })?;
            }
            Ok(())
        })
    }

    fn rebuild(&self, changes: &Changes, out: &mut dyn Write) -> Result<Rebuilt> {
        let mut rebuilt = Rebuilt::default();
        let mut header = self.header.bytes.clone();
        if let Some(encoding) = changes.label {
            let labels = label::labels_for(encoding, &self.header, self.has_cpg, changes.allows_sidecar);
            let labels = labels.ok_or_else(|| {
                ContainerError::refused(format!(
                    "only a .cpg file can say that the table is in {encoding}, and none can be written here. \
                     Repair the table as a file of its own, with -w"
                ))
            })?;
            header[LANGUAGE_OFFSET] = labels.language;
            rebuilt.sidecar = labels.cpg;
        }
        let mut out = io::BufWriter::with_capacity(64 << 10, out);
        out.write_all(&header)?;
        let mut values = changes.values();
        self.for_each_record(|number, record| {
            for (id, column) in self.text_columns(number) {
                let Some(new) = values.get(id)? else { continue };
                let cell = &mut record[column.span.clone()];
                if new.bytes.len() > cell.len() {
                    rebuilt.declined.push((id, "the repaired text does not fit its column"));
                    continue;
                }
                cell.fill(if cell.last() == Some(&0) { 0 } else { b' ' });
                cell[..new.bytes.len()].copy_from_slice(&new.bytes);
            }
            Ok(out.write_all(record)?)
        })?;
        io::copy(&mut self.source.reader(self.header.records().end..self.source.len()), &mut out)?;
        out.flush()?;
        Ok(rebuilt)
    }

    /// Covers everything but the language byte and the cells of text.
    fn fixed_checksum(&self) -> Result<u64> {
        let mut crc = crc32fast::Hasher::new();
        crc.update(&self.header.bytes[..LANGUAGE_OFFSET]);
        crc.update(&self.header.bytes[LANGUAGE_OFFSET + 1..]);
        self.for_each_record(|number, record| {
            if record[0] != DELETED {
                self.text_columns(number).for_each(|(_, column)| record[column.span.clone()].fill(0));
            }
            crc.update(record);
            Ok(())
        })?;
        Ok(u64::from(crc.finalize()) ^ self.source.len() << 32)
    }
}
