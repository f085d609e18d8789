//! Tests of listing and updating the text in SQLite databases.

use std::fs;
use std::path::PathBuf;

use rusqlite::Connection;
use tempfile::TempDir;

use super::super::testing::{open_bytes, plan, rebuilt, shown_values};
use super::super::{Container, ContainerError, Rebuilt, Result};

const REPAIR: &[(&str, &str)] = &[("Ã¶", "ö")];

/// A database in a folder of its own.
struct TestDatabase {
    folder: TempDir,
    path: PathBuf,
}

impl TestDatabase {
    fn new(sql: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let database = Self { path: folder.path().join("a #%.db"), folder };
        database.connect().execute_batch(sql).unwrap();
        database
    }

    fn connect(&self) -> Connection {
        let connection = Connection::open(&self.path).unwrap();
        connection.execute_batch("PRAGMA synchronous = OFF").unwrap();
        connection
    }

    fn open(&self) -> Box<dyn Container> {
        open_bytes(&fs::read(&self.path).unwrap(), Some(&self.path), None).unwrap()
    }

    fn repair(&self) -> Result<Rebuilt> {
        let container = self.open();
        let checksum = container.fixed_checksum()?;
        let mut verify = |changed: &dyn Container, _: &Rebuilt| {
            assert_eq!(changed.fixed_checksum()?, checksum);
            Ok(())
        };
        container.update_in_place(&plan(&*container, None, REPAIR), &mut verify).unwrap()
    }

    /// Returns the first column of a query, joined with commas.
    fn ask(&self, sql: &str) -> String {
        let connection = self.connect();
        let mut statement = connection.prepare(sql).unwrap();
        Vec::from_iter(statement.query_map([], |row| row.get::<_, String>(0)).unwrap().map(|it| it.unwrap())).join(",")
    }
}

#[test]
fn text_is_repaired_in_every_encoding_and_blobs_and_triggers_are_left() {
    for encoding in ["UTF-8", "UTF-16le", "UTF-16be"] {
        let database = TestDatabase::new(&format!(
            r#"PRAGMA encoding = '{encoding}';
            CREATE TABLE "a ""b" (rowid, data BLOB, upper AS (rowid || '!') STORED);
            CREATE TABLE log (entry);
            CREATE TRIGGER audit AFTER UPDATE ON "a ""b" BEGIN INSERT INTO log VALUES ('changed'); END;
            INSERT INTO "a ""b" VALUES ('KÃ¶ln', x'4BC383C2B6');"#
        ));
        assert_eq!(shown_values(&*database.open()), ["a \"b.rowid=KÃ¶ln"]);
        database.repair().unwrap();
        assert_eq!(
            database.ask(r#"SELECT upper || hex(data) FROM "a ""b" UNION ALL SELECT entry FROM log"#),
            "Köln!4BC383C2B6"
        );
    }
}

#[test]
fn keys_that_rows_refer_to_and_values_that_break_a_constraint_stay() {
    let database = TestDatabase::new(
        "CREATE TABLE town (name TEXT PRIMARY KEY ON CONFLICT REPLACE, note TEXT) WITHOUT ROWID;
        CREATE TABLE visit (town TEXT REFERENCES town ON UPDATE CASCADE);
        INSERT INTO town VALUES ('KÃ¶ln', 'schÃ¶n'), ('MalmÃ¶', 'schÃ¶n'), ('Malmö', 'twin'), ('GÃ¶rz', 'schÃ¶n');
        INSERT INTO visit VALUES ('KÃ¶ln');",
    );
    assert_eq!(database.repair().unwrap().declined.len(), 1);
    assert_eq!(database.ask("SELECT name || ' ' || note FROM town"), "Görz schön,KÃ¶ln schön,MalmÃ¶ schön,Malmö twin");
    assert_eq!(database.ask("SELECT town FROM visit"), "KÃ¶ln");
}

#[test]
fn full_text_indexes_follow_the_text() {
    for module in ["fts4", "fts5"] {
        let database = TestDatabase::new(&format!(
            "CREATE TABLE doc (body); INSERT INTO doc VALUES ('GÃ¶tter');
            CREATE VIRTUAL TABLE outside USING {module}(body, content='doc');
            INSERT INTO outside(outside) VALUES ('rebuild');
            CREATE VIRTUAL TABLE own USING {module}(body); INSERT INTO own VALUES ('GÃ¶tter');
            CREATE TABLE mail (subject); INSERT INTO mail VALUES ('GÃ¶tter');
            CREATE VIRTUAL TABLE bare USING {module}(subject, content='');
            CREATE TABLE draft (text); INSERT INTO draft VALUES ('GÃ¶tter');
            CREATE VIRTUAL TABLE partial USING {module}(text, content='draft');"
        ));
        assert_eq!(database.repair().unwrap().declined.len(), 1, "{module}");
        for index in ["outside", "own"] {
            assert_eq!(database.ask(&format!("SELECT body FROM {index} WHERE {index} MATCH 'Götter'")), "Götter");
        }
        assert_eq!(database.ask("SELECT subject FROM mail UNION ALL SELECT text FROM draft"), "GÃ¶tter,GÃ¶tter");
    }
}

#[test]
fn a_write_ahead_log_is_read_and_a_check_leaves_no_files() {
    let database =
        TestDatabase::new("PRAGMA journal_mode = WAL; CREATE TABLE t (name); INSERT INTO t VALUES ('KÃ¶ln')");
    assert_eq!(shown_values(&*database.open()), ["t.name=KÃ¶ln"]);
    assert_eq!(fs::read_dir(database.folder.path()).unwrap().count(), 1);

    let other = database.connect();
    other.execute_batch("INSERT INTO t VALUES ('MalmÃ¶')").unwrap();
    let container = database.open();
    let (copy, _) = rebuilt(&*container, &plan(&*container, None, REPAIR));
    assert_eq!(shown_values(&*open_bytes(&copy, None, None).unwrap()), ["t.name=Köln", "t.name=Malmö"]);
    database.repair().unwrap();
    assert_eq!(
        other.query_row("SELECT group_concat(name) FROM t", [], |row| row.get::<_, String>(0)).unwrap(),
        "Köln,Malmö"
    );
}

#[test]
fn nothing_is_written_after_another_change_or_a_failed_verification() {
    let database = TestDatabase::new("CREATE TABLE t (name); INSERT INTO t VALUES ('first'), ('KÃ¶ln'), ('last')");
    let container = database.open();
    let changes = plan(&*container, None, REPAIR);
    assert!(container.update_in_place(&changes, &mut |_, _| Err(ContainerError::Stopped)).unwrap().is_err());
    database.connect().execute_batch("DELETE FROM t WHERE name = 'first'").unwrap();
    let refusal = container.update_in_place(&changes, &mut |_, _| Ok(())).unwrap().unwrap_err();
    assert!(refusal.to_string().contains("another program changed"), "{refusal}");
    assert_eq!(database.ask("SELECT name FROM t"), "KÃ¶ln,last");
}

#[test]
fn what_needs_the_extensions_of_its_program_is_left() {
    let database = TestDatabase::new(
        "CREATE TABLE t (name COLLATE nocase, note); CREATE INDEX by_name ON t (name);
        INSERT INTO t VALUES ('KÃ¶ln', 'schÃ¶n');
        PRAGMA writable_schema = ON;
        UPDATE sqlite_schema SET sql = replace(sql, 'nocase', 'LOCALIZED');
        INSERT INTO sqlite_schema VALUES ('table', 'v', 'v', 0, 'CREATE VIRTUAL TABLE v USING vectors(x)');",
    );
    assert_eq!(database.repair().unwrap().declined.len(), 1);
    assert_eq!(shown_values(&*database.open()), ["t.name=KÃ¶ln", "t.note=schön"]);
}
