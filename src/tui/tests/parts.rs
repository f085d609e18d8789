//! Containers: their parts, their fields, and saving edits that were made inside them.

use std::fs;
use std::io::{Read, Write};

use super::{Driver, on_file};
use crate::tui::commands::folder::list_folder;

/// A zip of stored members whose names are not marked as UTF-8.
fn zip_of(members: &[(&[u8], &str)]) -> Vec<u8> {
    let mut zip = Vec::new();
    let mut directory = Vec::new();
    for (name, text) in members {
        let len = (text.len() as u32).to_le_bytes();
        let checksum = crc32fast::hash(text.as_bytes()).to_le_bytes();
        let shared = [&b"\x14\0\0\0\0\0\0\0\x21\0"[..], &checksum, &len, &len, &[name.len() as u8, 0, 0, 0]].concat();
        directory
            .extend([&b"PK\x01\x02\x14\0"[..], &shared, &[0; 10], &(zip.len() as u32).to_le_bytes(), name].concat());
        zip.extend([&b"PK\x03\x04"[..], &shared, name, text.as_bytes()].concat());
    }
    let count = [members.len() as u8, 0];
    let sizes = [directory.len(), zip.len()].map(|len| (len as u32).to_le_bytes()).concat();
    [&zip[..], &directory, b"PK\x05\x06\0\0\0\0", &count, &count, &sizes, b"\0\0"].concat()
}

fn contains(bytes: &[u8], text: &str) -> bool {
    memchr::memmem::find(bytes, text.as_bytes()).is_some()
}

const GARBLED: &str = "id,name\n1,MÃ¼ller aus KÃ¶ln\n";
const RUSSIAN_NAME: &[u8] = b"\x8E\xE2\xE7\xA5\xE2 \xA7\xA0 \xA3\xAE\xA4.txt";

#[test]
fn a_repair_inside_a_part_is_saved_in_the_container() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.zip");
    fs::write(&path, zip_of(&[(b"notes.txt", "fine"), (b"towns.csv", GARBLED)])).unwrap();
    let mut driver = on_file(&path);
    insta::assert_snapshot!(driver.sees("2 parts").sees("1 error").press("P ]").screen());
    driver.press("Enter").sees("file › towns.csv").press("f A Esc q").sees("unsaved edits");
    driver.press("n Esc").sees("▸ towns.csv").sees("no problems").press(":w Enter").sees("Saved");
    assert!(contains(&fs::read(&path).unwrap(), "1,Müller aus Köln"));
}

#[test]
fn saving_from_inside_a_compressed_file_writes_that_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.txt.gz");
    let mut encoder = flate2::write::GzEncoder::new(fs::File::create(&path).unwrap(), Default::default());
    encoder.write_all(b"price=100\n").and_then(|()| encoder.finish()).unwrap();
    on_file(&path).press("P Enter :6 Enter i 9 Esc :w Enter").sees("Saved");
    let mut text = String::new();
    flate2::read::GzDecoder::new(fs::File::open(&path).unwrap()).read_to_string(&mut text).unwrap();
    assert_eq!(text, "price=9100\n");
}

#[test]
fn only_what_is_taken_in_the_review_of_a_container_changes() {
    let mut driver = Driver::new(zip_of(&[(RUSSIAN_NAME, "fine"), (b"towns.csv", GARBLED)]));
    driver.press("f").sees("→ Отчет за год.txt").press("y n Esc").sees("1 value repaired");
    assert!(contains(&driver.bytes(), "Отчет за год.txt") && contains(&driver.bytes(), GARBLED));
    driver.press("f A Esc").sees("1 part repaired").sees("no problems");
}

#[test]
fn a_flag_that_decides_how_text_is_read_is_explained() {
    let mut driver = Driver::new(zip_of(&[(RUSSIAN_NAME, "fine")]));
    insta::assert_snapshot!(driver.press(":6 Enter").sees("bit 11 is 0").sees("likeliest: Отчет за год.txt").screen());
    insta::assert_snapshot!(driver.press("P Tab Down").screen());
    assert_eq!(driver.press("Enter").app.viewport.cursor, 8);
}

#[test]
fn a_folder_lists_its_containers_and_counts_what_it_skipped() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.zip"), zip_of(&[(b"towns.csv", GARBLED)])).unwrap();
    fs::write(folder.path().join("b.bin"), b"\0\x01\x02\xFF\0\0\0\x03").unwrap();
    let mut driver = Driver::new("");
    list_folder(&mut driver.app, crate::pipeline::folder::Tree::new(folder.path(), Default::default()), None);
    driver.sees("1 container, 1 binary skipped").sees("● 1 mojibake").press("Enter P Enter").sees("a.zip › towns.csv");
}

#[cfg(feature = "sqlite")]
#[test]
fn the_repairs_of_a_database_never_land_on_other_rows() {
    for (meanwhile, message, expected) in [
        ("", "Saved", "Müller aus Köln"),
        ("insert into t(rowid, name) values (1, 'Zoé')", "Not saved", "Zoé,MÃ¼ller aus KÃ¶ln"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.db");
        let setup = "pragma journal_mode = wal; create table t(name text); insert into t(rowid, name) values (5, 'MÃ¼ller aus KÃ¶ln')";
        rusqlite::Connection::open(&path).unwrap().execute_batch(setup).unwrap();
        let other_program = rusqlite::Connection::open(&path).unwrap();
        let mut driver = on_file(&path);
        driver.press("f A Esc").sees("1 value repaired");
        other_program.execute_batch(meanwhile).unwrap();
        driver.press(":w Enter").sees(message);
        let names = other_program.query_row("select group_concat(name) from t", [], |row| row.get::<_, String>(0));
        assert_eq!(names.unwrap(), expected);
    }
}

#[test]
fn edits_that_corrupt_a_container_are_saved_only_after_a_question() {
    for (keys, damage) in [(":s/hello/HELLO/ Enter", "checksum"), (":s/PK/pk/ Enter", "the edits break")] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.zip");
        let zip = zip_of(&[(RUSSIAN_NAME, "hello")]);
        fs::write(&path, &zip).unwrap();
        let mut driver = on_file(&path);
        driver.press(keys).press(":w Enter").sees(damage).sees("Overwrite a.zip?");
        assert_eq!(fs::read(&path).unwrap(), zip);
        driver.press("y").sees("Saved");
        assert_ne!(fs::read(&path).unwrap(), zip);
    }
}

#[test]
fn the_header_follows_edits_that_corrupt_a_container() {
    let mut driver = Driver::new(zip_of(&[(RUSSIAN_NAME, "hello")]));
    driver.sees("1 error").press(":s/hello/HELLO/ Enter").sees("● corrupt").press("u").sees("1 error");
}
