//! Implements [`Container`] for an SQLite database, by listing each TEXT value of each table. [`super::update`] writes
//! the repairs.

use std::cell::Cell;
use std::fmt;
use std::fs::{self, File};
use std::hash::{BuildHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use foldhash::quality::FixedState;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Row};
use tempfile::TempDir;

use super::connection::{Access, connect, wal_path};
use super::schema::{REFERRED_TO, Schema, SqlTable};
use crate::codec::source::Source;
use crate::format::container::{
    Changes, Container, ContainerValue, Content, DeclaredEncoding, Opening, Part, PartKind, Rebuilt, Result, Unchecked,
    Verifier,
};

/// Stands for the hash of a text that has changed between two listings. No later listing matches it.
const UNSTABLE: u64 = u64::MAX;

/// An open database.
pub(super) struct Database {
    pub connection: Connection,
    pub schema: Schema,
    /// A hash of the text that was listed. Changes refer to values by their order in that listing.
    pub listed_hash: Cell<Option<u64>>,
    source: Source,
    path: PathBuf,
    /// The folder of a temporary copy, if the database is not a file of its own.
    folder: Option<TempDir>,
}

pub(super) fn open(opening: &Opening<'_>) -> Result<Option<Box<dyn Container>>> {
    let database = match opening.path {
        Some(path) => {
            // The log lies beside the file itself, not beside a link to it.
            let path = fs::canonicalize(path)?;
            // A database in WAL mode that has no log is not in use. A reader with locks would create one and leave it behind.
            let is_idle = opening.source.read(18..19)? == [2] && !wal_path(&path).exists();
            Database::connect(opening.source, path, None, if is_idle { Access::Immutable } else { Access::Read })?
        }
        None => {
            let (folder, path) = temporary_copy(opening.source, None)?;
            Database::connect(opening.source, path, Some(folder), Access::Immutable)?
        }
    };
    Ok(Some(Box::new(database)))
}

/// Copies a database, and the log of `original` if it has one, into a new folder.
fn temporary_copy(source: &Source, original: Option<&Path>) -> io::Result<(TempDir, PathBuf)> {
    let folder = tempfile::tempdir()?;
    let path = std::path::absolute(folder.path().join("copy.db"))?;
    io::copy(&mut source.reader(0..source.len()), &mut File::create(&path)?)?;
    if let Some(log) = original.map(wal_path).filter(|log| log.is_file()) {
        io::copy(&mut File::open(log)?, &mut File::create(wal_path(&path))?)?;
    }
    Ok((folder, path))
}

/// One TEXT value, in the row that a scan has reached.
pub(super) struct TextCell<'a> {
    pub id: u64,
    pub table: usize,
    pub column: usize,
    pub bytes: &'a [u8],
    pub row: &'a Row<'a>,
}

impl Database {
    fn connect(source: &Source, path: PathBuf, folder: Option<TempDir>, access: Access) -> Result<Self> {
        let connection = connect(&path, access)?;
        if access == Access::Write {
            connection.execute_batch("BEGIN IMMEDIATE")?;
        }
        let schema = Schema::read(&connection)?;
        Ok(Self { connection, schema, listed_hash: Cell::new(None), source: source.clone(), path, folder })
    }

    /// Calls `visit` with each row of each table, and the index of that table.
    fn for_each_row(&self, mut visit: impl FnMut(usize, &SqlTable, &Row<'_>) -> Result<()>) -> Result<()> {
        for (index, table) in self.schema.tables.iter().enumerate() {
            let mut statement = self.connection.prepare(&table.select())?;
            let mut rows = statement.query([])?;
            while let Some(row) = rows.next()? {
                visit(index, table, row)?;
            }
        }
        Ok(())
    }

    /// Calls `visit` with each TEXT value, and returns a hash of them all in order.
    pub(super) fn for_each_text(&self, mut visit: impl FnMut(TextCell<'_>) -> Result<()>) -> Result<u64> {
        let mut hasher = FixedState::default().build_hasher();
        let mut id = 0;
        self.for_each_row(|index, table, row| {
            for column in 0..table.columns.len() {
                if let ValueRef::Text(bytes) = row.get_ref(table.key.len() + column)? {
                    (index, column, bytes).hash(&mut hasher);
                    visit(TextCell { id, table: index, column, bytes, row })?;
                    id += 1;
                }
            }
            Ok(())
        })?;
        Ok(hasher.finish())
    }
}

/// Whether the text is a value that PHP has serialized, in which each string follows its length in bytes.
fn is_php_serialized(text: &[u8]) -> bool {
    matches!(text, [b'a' | b's' | b'O', b':', b'0'..=b'9', .., b';' | b'}'])
}

impl Container for Database {
    /// Lists the tables that cannot be read, so that they are reported.
    fn parts(&self, visit: &mut dyn FnMut(Part) -> Result<()>) -> Result<()> {
        for (id, (name, feature)) in (0..).zip(&self.schema.unreadable) {
            let part = Part::new(id, name, Content::plain(Source::from_bytes([])));
            visit(Part { kind: PartKind::Unchecked(Unchecked::Unsupported((*feature).into())), ..part })?;
        }
        Ok(())
    }

    fn values(&self, visit: &mut dyn FnMut(ContainerValue<'_>) -> Result<()>) -> Result<()> {
        // SQLite converts the text of a UTF-16 database to UTF-8, and back.
        let declared = DeclaredEncoding { origin: "the database".into(), ..DeclaredEncoding::UTF_8 };
        let fields_of =
            |table: &SqlTable| Vec::from_iter(table.columns.iter().map(|it| format!("{}.{}", table.name, it.name)));
        let fields = Vec::from_iter(self.schema.tables.iter().map(fields_of));
        let hash = self.for_each_text(|cell| {
            let table = &self.schema.tables[cell.table];
            let column = &table.columns[cell.column];
            let mut locked = column.locked;
            if !column.referrers.is_empty() {
                let earlier = table.columns[..cell.column].iter().filter(|it| !it.referrers.is_empty()).count();
                if cell.row.get_ref(table.key.len() + table.columns.len() + earlier)? == ValueRef::Integer(1) {
                    locked = Some(REFERRED_TO);
                }
            }
            if self.schema.referenced.appear_in(cell.bytes) {
                locked =
                    Some("the SQL of a view, trigger, index or constraint has the same text, so change both with SQL");
            }
            if is_php_serialized(cell.bytes) {
                locked = Some("it is serialized by PHP, which stores the length of each string");
            }
            let field = &fields[cell.table][cell.column];
            let place = CellPlace { field, row: cell.row, key_len: table.key.len() };
            visit(ContainerValue { locked, ..ContainerValue::new(cell.id, field, &place, cell.bytes, &declared) })
        })?;
        // A database that is in use can still be checked. If two listings differ, any update is refused.
        let is_stable = self.listed_hash.get().is_none_or(|earlier| earlier == hash);
        self.listed_hash.set(Some(if is_stable { hash } else { UNSTABLE }));
        Ok(())
    }

    fn rebuild(&self, changes: &Changes, out: &mut dyn Write) -> Result<Rebuilt> {
        // An open query keeps other programs from changing the file, or from restarting its log, during the copy.
        let mut statement = self.connection.prepare("SELECT count(*) FROM main.sqlite_schema")?;
        let mut rows = statement.query([])?;
        rows.next()?;
        let source = self.source.refreshed().filter(|_| self.folder.is_none()).unwrap_or_else(|| self.source.clone());
        let (_folder, path) = temporary_copy(&source, Some(&self.path))?;
        drop(rows);

        let copy = Self::connect(&source, path.clone(), None, Access::Write)?;
        let rebuilt = copy.update(changes, self.listed_hash.get(), &mut |_, _| Ok(()))?;
        // Closing the last connection moves the log into the file.
        copy.connection.close().map_err(|(_, error)| error)?;
        io::copy(&mut File::open(path)?, out)?;
        Ok(rebuilt)
    }

    fn update_in_place(&self, changes: &Changes, verify: &mut Verifier<'_>) -> Option<Result<Rebuilt>> {
        if self.folder.is_some() {
            return None;
        }
        let writer = Self::connect(&self.source, self.path.clone(), None, Access::Write);
        Some(writer.and_then(|writer| writer.update(changes, self.listed_hash.get(), verify)))
    }

    /// Covers the schema, the rowids, and every value that is not text. Rows may change their order with their keys.
    fn fixed_checksum(&self) -> Result<u64> {
        let sql = "SELECT CAST(group_concat(sql) AS BLOB) FROM main.sqlite_schema";
        let schema: Option<Vec<u8>> = self.connection.query_row(sql, [], |row| row.get(0))?;
        let mut sum = FixedState::default().hash_one(schema);
        self.for_each_row(|index, table, row| {
            let mut hasher = FixedState::with_seed(index as u64).build_hasher();
            for column in 0..table.key.len() + table.columns.len() {
                match row.get_ref(column)? {
                    ValueRef::Null => 0.hash(&mut hasher),
                    ValueRef::Text(_) => 1.hash(&mut hasher),
                    ValueRef::Integer(number) => (2, number).hash(&mut hasher),
                    ValueRef::Real(number) => (3, number.to_bits()).hash(&mut hasher),
                    ValueRef::Blob(bytes) => (4, bytes).hash(&mut hasher),
                }
            }
            sum = sum.wrapping_add(hasher.finish());
            Ok(())
        })?;
        Ok(sum)
    }
}

/// Names a value by its column and the key of its row.
struct CellPlace<'a> {
    field: &'a str,
    row: &'a Row<'a>,
    key_len: usize,
}

impl fmt::Display for CellPlace<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}, row", self.field)?;
        for value in (0..self.key_len).filter_map(|index| self.row.get_ref(index).ok()) {
            match value {
                ValueRef::Null => out.write_str(" NULL")?,
                ValueRef::Integer(number) => write!(out, " {number}")?,
                ValueRef::Real(number) => write!(out, " {number}")?,
                ValueRef::Text(bytes) => write!(out, " '{:.40}'", String::from_utf8_lossy(bytes))?,
                ValueRef::Blob(bytes) => {
                    write!(out, " x'{}'", String::from_iter(bytes.iter().take(16).map(|byte| format!("{byte:02X}"))))?;
                }
            }
        }
        Ok(())
    }
}
