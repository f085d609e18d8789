//! Tests of reading and rewriting DBF tables. Other tests use its helpers to build tables.

use super::super::testing::{open_bytes, plan, rebuilt, shown_values};
use super::super::{ChangeLog, Changes, ContainerError};
use super::*;
use crate::codec::encoding::Encoding;

/// Makes a table with a column of 12 characters and one of 2 digits. A name that starts with `*` is deleted.
pub(crate) fn table(language: u8, names: &[&[u8]]) -> Vec<u8> {
    let mut bytes = vec![0; 97];
    bytes[..12].copy_from_slice(&[3, 124, 1, 1, names.len() as u8, 0, 0, 0, 97, 0, 15, 0]);
    bytes[29] = language;
    bytes[32..49].copy_from_slice(b"TOWN\0\0\0\0\0\0\0C\0\0\0\0\x0C");
    bytes[64..81].copy_from_slice(b"SIZE\0\0\0\0\0\0\0N\0\0\0\0\x02");
    bytes[96] = b'\r';
    for name in names {
        let mut record = if name.starts_with(b"*") { name.to_vec() } else { [b" ", *name].concat() };
        record.resize(13, b' ');
        bytes.extend(record.iter().chain(b"42"));
    }
    bytes.push(0x1A);
    bytes
}

fn relabel(encoding: Encoding, allows_sidecar: bool) -> Changes {
    let mut log = ChangeLog::default();
    log.label = Some(encoding);
    let mut changes = log.finish().unwrap();
    changes.allows_sidecar = allows_sidecar;
    changes
}

#[test]
fn cpg_files_are_read_as_programs_write_them() {
    let header = TableHeader::read(&Source::from_bytes(table(0x65, &[]))).unwrap().unwrap();
    for (cpg, name) in [
        (&b"utf8\r\n"[..], "UTF-8"),
        (b"\xEF\xBB\xBFUTF-8", "UTF-8"),
        (b"65001", "UTF-8"),
        (b"ANSI 1251", "windows-1251"),
        (b"\xFF\xFE1\x002\x005\x000\0", "windows-1250"),
        (b"OEM 852", "IBM852"),
        (b"88592", "ISO-8859-2"),
        (b"ISO 885915", "ISO-8859-15"),
        (b"ISO-8859-1", "ISO-8859-1"),
        (b"SJIS", "Shift_JIS"),
        (b"620", "Mazovia"),
        (b"\n", "IBM866"),
        (b"System", "IBM866"),
    ] {
        assert_eq!(declared_encoding(&header, Some(cpg)).encoding.name(), name, "{}", cpg.escape_ascii());
    }
}

#[test]
fn mazovia_has_the_polish_letters() {
    let container = open_bytes(&table(0x69, &[b"\x9C\xA2d\xA6", b"\x98wi\x91ta\0junk"]), None, None).unwrap();
    assert_eq!(shown_values(&*container)[2..], ["TOWN=Łódź", "TOWN=Święta"]);
}

#[test]
fn a_new_label_goes_where_readers_look() {
    for (old_language, has_cpg, encoding, language, cpg) in [
        (0, false, Encoding::IBM866, 0x65, None),
        (0x57, false, Encoding::UTF_8, 0x57, Some("UTF-8")),
        (0x03, false, Encoding::ISO_8859_2, 0, Some("88592")),
        (0, true, Encoding::WINDOWS_1251, 0, Some("1251")),
        (0x03, true, Encoding::WINDOWS_1251, 0xC9, Some("1251")),
        (0, false, Encoding::WINDOWS_1256, 0x7E, Some("1256")),
    ] {
        let container = open_bytes(&table(old_language, &[b"x"]), None, has_cpg.then_some(&b"1252"[..])).unwrap();
        let (bytes, outcome) = rebuilt(&*container, &relabel(encoding, true));
        assert_eq!((bytes, outcome.sidecar), (table(language, &[b"x"]), cpg.map(Vec::from)), "{encoding}");
    }
    let container = open_bytes(&table(0, &[b"x"]), None, None).unwrap();
    let refusal = container.rebuild(&relabel(Encoding::UTF_8, false), &mut Vec::new());
    assert!(matches!(refusal, Err(ContainerError::Refused(_))));
}

#[test]
fn a_repair_stays_inside_its_cell_and_passes_over_deleted_records() {
    let names = ["KÃ¶ln", "*KÃ¶ln", "Lyon"].map(str::as_bytes);
    let container = open_bytes(&table(0, &names), None, Some(b"UTF-8")).unwrap();
    let (bytes, outcome) =
        rebuilt(&*container, &plan(&*container, None, &[("Ã¶", "ö"), ("Lyon", "Lyon and its suburbs")]));
    assert_eq!(bytes, table(0, &["Köln".as_bytes(), names[1], names[2]]));
    assert_eq!(outcome.declined.len(), 1);
}

#[test]
fn an_index_locks_the_cells_and_a_short_file_is_truncated() {
    let mut bytes = table(0, &[b"Lyon"]);
    bytes[28] = 1;
    assert_eq!(shown_values(&*open_bytes(&bytes, None, None).unwrap())[2], "TOWN=Lyon (locked)");
    assert!(matches!(open_bytes(&bytes[..100], None, None), Err(ContainerError::Truncated(_))));
}
