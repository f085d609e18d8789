//! Reads a database's schema: which tables can be listed, and which columns must not change because foreign keys or
//! full-text indexes depend on them.

use rusqlite::types::ValueRef;
use rusqlite::{Connection, Params, Row};

use super::connection::lacks_extension;
use crate::format::container::Result;
use crate::format::container::limits::MAX_VALUE_LEN;
use crate::format::container::referenced_words::ReferencedWords;

/// The tables of a database.
#[derive(Default)]
pub(super) struct Schema {
    pub tables: Vec<SqlTable>,
    /// The tables that cannot be read, each with the feature that prevents it.
    pub unreadable: Vec<(String, &'static str)>,
    /// The full-text indexes that keep no copy of their text, each with the table or view that it reads.
    pub external_indexes: Vec<(String, String)>,
    /// The words in the SQL that may compare values with them.
    pub referenced: ReferencedWords,
}

pub(super) struct SqlTable {
    pub name: String,
    /// The quoted columns that identify a row: the rowid, or the primary key of a table without one.
    pub key: Vec<String>,
    /// The columns that are stored and not generated.
    pub columns: Vec<SqlColumn>,
}

pub(super) struct SqlColumn {
    pub name: String,
    /// Its place in the primary key, from 1, or 0 if it is not part of it.
    key_position: i64,
    /// The tables and columns whose foreign keys refer to this one.
    pub referrers: Vec<(String, String)>,
    /// Why none of its values may change.
    pub locked: Option<&'static str>,
}

/// Quotes an identifier for SQL.
pub(super) fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// Reads a name from the schema. Bytes that are not UTF-8 become U+FFFD, and the name can then not be used in SQL.
fn text(row: &Row<'_>, index: usize) -> rusqlite::Result<String> {
    Ok(match row.get_ref(index)? {
        ValueRef::Text(bytes) => String::from_utf8_lossy(bytes).into_owned(),
        _ => String::new(),
    })
}

fn query<T>(
    connection: &Connection,
    sql: &str,
    parameters: impl Params,
    read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
) -> rusqlite::Result<Vec<T>> {
    connection.prepare(sql)?.query_map(parameters, read)?.collect()
}

/// Splits `CREATE VIRTUAL TABLE … USING module(arguments)` into the module, in lower case, and its arguments.
fn module_of(sql: &str) -> Option<(String, Vec<&str>)> {
    let lower = sql.to_ascii_lowercase();
    let is_keyword = |(at, _): &(usize, &str)| lower[at + 5..].starts_with(char::is_whitespace);
    let rest = &sql[lower.match_indices("using").find(is_keyword)?.0 + 5..];
    let (module, arguments) = rest.split_once('(').unwrap_or((rest, ""));
    let arguments = arguments.rsplit_once(')').map_or(arguments, |(inside, _)| inside);
    Some((unquoted(module).to_ascii_lowercase(), arguments.split(',').collect()))
}

fn unquoted(text: &str) -> String {
    let text = text.trim();
    match text.chars().next() {
        Some(quote @ ('\'' | '"' | '`')) if text.len() > 1 && text.ends_with(quote) => {
            text[1..text.len() - 1].replace(&format!("{quote}{quote}"), &quote.to_string())
        }
        _ => text.trim_start_matches('[').trim_end_matches(']').into(),
    }
}

impl Schema {
    pub(super) fn read(connection: &Connection) -> Result<Self> {
        let mut schema = Self::default();
        let listed = query(
            connection,
            "SELECT list.name, list.type, list.wr, own.sql FROM pragma_table_list AS list
             JOIN main.sqlite_schema AS own ON own.name = list.name AND own.type = 'table'
             WHERE list.schema = 'main' AND list.type != 'shadow' AND list.name NOT LIKE 'sqlite\\_%' ESCAPE '\\'
             ORDER BY list.type != 'virtual', own.rowid",
            [],
            |row| Ok((text(row, 0)?, text(row, 1)? == "virtual", row.get::<_, bool>(2)?, text(row, 3)?)),
        )?;
        let mut contentless = Vec::new();
        // The prefixes of the tables in which an unknown module keeps its data.
        let mut private_prefixes = Vec::new();
        for (name, is_virtual, lacks_rowid, sql) in listed {
            if is_virtual {
                let (module, arguments) = module_of(&sql).unwrap_or_default();
                let options = arguments.iter().filter_map(|argument| argument.split_once('='));
                let mut contents = options.filter(|(key, _)| key.trim().eq_ignore_ascii_case("content"));
                match (&*module, contents.next().map(|(_, content)| unquoted(content))) {
                    ("fts4" | "fts5", Some(content)) => {
                        match content.is_empty() {
                            true => contentless.push((name, Vec::from_iter(arguments.iter().map(|it| first_word(it))))),
                            false => schema.external_indexes.push((name, content)),
                        }
                        continue;
                    }
                    ("fts3" | "fts4" | "fts5", _) => {}
                    // These hold numbers, or show what is in other tables.
                    ("rtree" | "rtree_i32" | "fts4aux" | "fts5vocab" | "fts3tokenize" | "dbstat", _) => continue,
                    _ => {
                        private_prefixes.push(format!("{name}_"));
                        schema.unreadable.push((name, "a virtual table of an extension"));
                        continue;
                    }
                }
            } else if private_prefixes.iter().any(|prefix| name.starts_with(prefix)) {
                schema.unreadable.push((name, "the private storage of a virtual table"));
                continue;
            }
            match SqlTable::read(connection, &name, lacks_rowid) {
                Ok(Ok(table)) => schema.tables.push(table),
                Ok(Err(feature)) => schema.unreadable.push((name, feature)),
                Err(error) if lacks_extension(&error) => {
                    schema.unreadable.push((name, "an extension of the program that owns the database"));
                }
                Err(error) => return Err(error.into()),
            }
        }
        schema.link_foreign_keys(connection)?;
        schema.collect_referenced_words(connection)?;
        for (index, columns) in contentless {
            schema.lock_sources_of(connection, &index, &columns)?;
        }
        Ok(schema)
    }

    /// Reads the SQL of views, triggers, indexes, and the tables that may have a CHECK or a generated column.
    fn collect_referenced_words(&mut self, connection: &Connection) -> Result<()> {
        let sql = "SELECT sql FROM main.sqlite_schema
                   WHERE type != 'table' OR sql LIKE '%check%' OR sql LIKE '%as (%' OR sql LIKE '%as(%'";
        query(connection, sql, [], |row| {
            if let ValueRef::Text(bytes) = row.get_ref(0)? {
                self.referenced.add_bytes(bytes);
            }
            Ok(())
        })?;
        Ok(())
    }

    fn link_foreign_keys(&mut self, connection: &Connection) -> Result<()> {
        let sql = "SELECT own.name, keys.\"from\", keys.\"table\", keys.\"to\", keys.seq
                   FROM main.sqlite_schema AS own, pragma_foreign_key_list(own.name) AS keys WHERE own.type = 'table'";
        let read =
            |row: &Row<'_>| Ok(([text(row, 0)?, text(row, 1)?, text(row, 2)?, text(row, 3)?], row.get::<_, i64>(4)?));
        for ([child, from, parent, to], position) in query(connection, sql, [], read)? {
            let is_child_readable = self.tables.iter().any(|table| table.name == child);
            for table in &mut self.tables {
                let is_parent = table.name.eq_ignore_ascii_case(&parent);
                for column in &mut table.columns {
                    if table.name == child && column.name.eq_ignore_ascii_case(&from) {
                        column.locked =
                            Some("it is a foreign key, and would no longer match the row that it refers to");
                    }
                    // A foreign key that names no column refers to the primary key.
                    let is_target = match to.is_empty() {
                        true => column.key_position == position + 1,
                        false => column.name.eq_ignore_ascii_case(&to),
                    };
                    if is_parent && is_target && is_child_readable {
                        column.referrers.push((child.clone(), from.clone()));
                    } else if is_parent && is_target {
                        column.locked = Some(REFERRED_TO);
                    }
                }
            }
        }
        // Comparing a key needs its collation, which only the program that owns the database may have.
        for table in self.tables.iter_mut().filter(|table| connection.prepare(&table.select()).is_err()) {
            for column in table.columns.iter_mut().filter(|column| !column.referrers.is_empty()) {
                column.referrers.clear();
                column.locked = Some(REFERRED_TO);
            }
        }
        Ok(())
    }

    /// Locks the columns that a contentless full-text index was probably built from, since it cannot be rebuilt: those
    /// with the names of its columns, and all those of a table whose triggers mention it.
    fn lock_sources_of(&mut self, connection: &Connection, index: &str, columns: &[String]) -> Result<()> {
        let sql = "SELECT tbl_name FROM main.sqlite_schema WHERE type = 'trigger' AND instr(lower(sql), lower(?))";
        let feeders = query(connection, sql, [index], |row| text(row, 0))?;
        for table in &mut self.tables {
            let is_feeder = feeders.iter().any(|name| name.eq_ignore_ascii_case(&table.name));
            for column in &mut table.columns {
                if is_feeder || columns.iter().any(|name| name.eq_ignore_ascii_case(&column.name)) {
                    column.locked = Some("it is in a contentless full-text index, which cannot be rebuilt");
                }
            }
        }
        Ok(())
    }
}

pub(super) const REFERRED_TO: &str = "other rows refer to it";

fn first_word(argument: &str) -> String {
    unquoted(argument.split_whitespace().next().unwrap_or_default())
}

impl SqlTable {
    /// Reads the columns of a table, or returns the feature that makes it unreadable.
    fn read(connection: &Connection, name: &str, lacks_rowid: bool) -> rusqlite::Result<Result<Self, &'static str>> {
        let all = query(connection, "SELECT name, pk, hidden FROM pragma_table_xinfo(?, 'main')", [name], |row| {
            let column =
                SqlColumn { name: text(row, 0)?, key_position: row.get(1)?, referrers: Vec::new(), locked: None };
            Ok((column, row.get::<_, i64>(2)? != 0))
        })?;
        if all.is_empty() || all.iter().any(|(column, _)| column.name.contains('\u{FFFD}')) {
            return Ok(Err("names that are not UTF-8"));
        }
        let key = if lacks_rowid {
            Vec::from_iter(all.iter().filter(|(it, _)| it.key_position > 0).map(|(it, _)| quoted(&it.name)))
        } else {
            let is_free = |alias: &&str| !all.iter().any(|(column, _)| column.name.eq_ignore_ascii_case(alias));
            let Some(alias) = ["rowid", "_rowid_", "oid"].into_iter().find(is_free) else {
                return Ok(Err("columns that hide its rowid"));
            };
            vec![alias.into()]
        };
        let columns = all.into_iter().filter(|(_, is_hidden)| !is_hidden).map(|(column, _)| column).collect();
        let table = Self { name: name.into(), key, columns };
        connection.prepare(&table.select())?;
        Ok(Ok(table))
    }

    /// Returns the query that lists the rows in the order of their keys.
    ///
    /// It gives the key, then each column, then for each column that has referrers whether any row refers to the value.
    /// A value that is too long to check is not loaded. Zeros of a length past the limit take its place.
    pub(super) fn select(&self) -> String {
        let mut results = self.key.clone();
        results.extend(self.columns.iter().map(|column| {
            let name = format!("own.{}", quoted(&column.name));
            format!(
                "CASE WHEN octet_length({name}) > {MAX_VALUE_LEN}
                 THEN CASE typeof({name}) WHEN 'text' THEN CAST(zeroblob(2 * {MAX_VALUE_LEN} + 2) AS TEXT) END
                 ELSE {name} END"
            )
        }));
        results.extend(self.columns.iter().filter(|column| !column.referrers.is_empty()).map(|column| {
            let name = format!("own.{}", quoted(&column.name));
            let test = |(table, from): &(String, String)| {
                format!("{name} IN (SELECT other.{} FROM main.{} AS other)", quoted(from), quoted(table))
            };
            format!("typeof({name}) = 'text' AND ({})", Vec::from_iter(column.referrers.iter().map(test)).join(" OR "))
        }));
        format!("SELECT {} FROM main.{} AS own NOT INDEXED", results.join(", "), quoted(&self.name))
    }
}
