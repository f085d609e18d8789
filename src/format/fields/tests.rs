//! Tests of the field parsers, on small files that are built here.

use std::hash::BuildHasher;

use super::*;
use crate::codec::encoding::{ByteOrder, Encoding};
use crate::format::container::{dbf, id3, mo};

fn png_chunk(kind: &[u8], data: &[u8]) -> Vec<u8> {
    let body = [kind, data].concat();
    [&(data.len() as u32).to_be_bytes()[..], &body, &crc32fast::hash(&body).to_be_bytes()].concat()
}

pub(crate) fn png() -> Vec<u8> {
    let chunks = [
        png_chunk(b"IHDR", b"\0\0\0\xFF\0\0\0\x01\x08\0\0\0\0"),
        png_chunk(b"tEXt", "Title\0Grüße aus Köln".as_bytes()),
        png_chunk(b"iTXt", "Author\0\0\0de\0Autor\0Jürgen".as_bytes()),
        png_chunk(b"IEND", b""),
    ];
    [&b"\x89PNG\r\n\x1A\n"[..], &chunks.concat()].concat()
}

/// Joins little-endian numbers, each given with its length.
fn numbers(values: &[(usize, usize)]) -> Vec<u8> {
    values.iter().flat_map(|(value, len)| (*value as u64).to_le_bytes().into_iter().take(*len)).collect()
}

/// Makes an archive whose members each hold two bytes. Every second one has a data descriptor.
fn zip(count: usize) -> Vec<u8> {
    let mut members = Vec::new();
    let mut directory = Vec::new();
    for index in 0..count {
        let name = [b"\x8E\xE2\xE7\xA5\xE2", index.to_string().as_bytes()].concat();
        let flags = index % 2 * 8;
        let shared = numbers(&[(20, 2), (flags, 2), (0, 6), (0, 4), (2, 4), (2, 4), (name.len(), 2), (0, 2)]);
        directory
            .extend([&b"PK\x01\x02\x14\0"[..], &shared, &[0; 10], &numbers(&[(members.len(), 4)]), &name].concat());
        members.extend([&b"PK\x03\x04"[..], &shared, &name, b"hi"].concat());
        if flags != 0 {
            members.extend(b"PK\x07\x08\0\0\0\0\x02\0\0\0\x02\0\0\0");
        }
    }
    let end = numbers(&[(0, 4), (count, 2), (count, 2), (directory.len(), 4), (members.len(), 4), (0, 2)]);
    [&members[..], &directory, b"PK\x05\x06", &end].concat()
}

fn jpeg() -> Vec<u8> {
    let segment =
        |marker: u8, data: &[u8]| [&[0xFF, marker][..], &(data.len() as u16 + 2).to_be_bytes(), data].concat();
    let exif = b"Exif\0\0MM\0*\0\0\0\x08\0\x02\x01\x3B\0\x02\0\0\0\x06\0\0\0\x26\x92\x86\0\x07\0\0\0\x0C\0\0\0\x2C\
                 \0\0\0\x08Ren\xC3\xA9\0UNICODE\0\x01\x41\0a";
    let iptc = b"Photoshop 3.0\08BIM\x04\x04\0\0\0\0\0\x12\x1C\x01\x5A\0\x03\x1B%G\x1C\x02\x5A\0\x05K\xC3\xB6ln";
    [&b"\xFF\xD8"[..], &segment(0xE1, exif), &segment(0xED, iptc), &segment(0xDA, b"\x01"), b"pixels\xFF\xD9"].concat()
}

fn wave() -> Vec<u8> {
    b"RIFF\x28\0\0\0WAVELIST\x12\0\0\0INFOINAM\x05\0\0\0Caf\xE9\0\0data\x02\0\0\0\0\0".into()
}

fn elf() -> Vec<u8> {
    let header =
        numbers(&[(2, 2), (62, 2), (1, 4), (0, 8), (0, 8), (72, 8), (0, 4), (64, 2), (0, 4), (64, 2), (2, 2), (1, 2)]);
    let section = numbers(&[(1, 4), (3, 4), (0, 8), (0, 8), (64, 8), (8, 8), (0, 8), (1, 8), (0, 8)]);
    [&b"\x7FELF\x02\x01\x01\0\0\0\0\0\0\0\0\0"[..], &header, b"\0.names\0", &[0; 64], &section].concat()
}

fn program() -> Vec<u8> {
    let wide = |text| Encoding::UTF_16LE.encode(text).unwrap();
    let version = [
        numbers(&[(44, 2), (0, 2), (1, 2)]),
        wide("VS\0"),
        numbers(&[(32, 2), (5, 2), (1, 2)]),
        wide("Company\0\0Öko\0"),
    ];
    let level = |id, target| numbers(&[(0, 8), (0, 6), (1, 2), (id, 4), (target, 4)]);
    let tree = [level(16, 24), level(1, 48), level(0, 72), numbers(&[(0x1050, 4), (44, 4)])];
    let mut bytes = vec![0; 0x200];
    for (offset, part) in [
        (0, b"MZ".to_vec()),
        (0x3C, b"\x40\0\0\0PE\0\0\x64\x86\x01\0".to_vec()),
        (0x54, numbers(&[(240, 2), (2, 2), (0x20B, 2)])),
        (0x58 + 108, numbers(&[(16, 4), (0, 8), (0, 8), (0x1000, 4)])),
        (0x58 + 240, [&b".rsrc\0\0\0"[..], &numbers(&[(124, 4), (0x1000, 4), (124, 4), (0x200, 4)])].concat()),
    ] {
        bytes[offset..offset + part.len()].copy_from_slice(&part);
    }
    [bytes, tree.concat(), version.concat()].concat()
}

fn tar() -> Vec<u8> {
    let mut header = ::tar::Header::new_ustar();
    header.set_size(2);
    let mut archive = ::tar::Builder::new(Vec::new());
    archive.append_data(&mut header, "Łódź.txt", &b"hi"[..]).unwrap();
    archive.into_inner().unwrap()
}

/// Makes a database of one page of 512 bytes, with one row.
fn database() -> Vec<u8> {
    let mut bytes = vec![0; 512];
    bytes[..20].copy_from_slice(b"SQLite format 3\0\x02\0\x01\x01");
    bytes[59] = 1;
    bytes[100..110].copy_from_slice(b"\x0D\0\0\0\x01\x01\xF5\0\x01\xF5");
    bytes[501..].copy_from_slice(b"\x09\x07\x03\x01\x17\xFEK\xC3\xB6ln");
    bytes
}

fn song() -> Vec<u8> {
    let frames =
        [id3::tests::frame(3, "TIT2", 0, b"\0Caf\xE9"), id3::tests::frame(3, "TPE1", 0, b"\x01\xFE\xFF\x01\x41")];
    [&id3::tests::tag(3, 0, &frames.concat())[..], b"sound", &id3::tests::version_1(b"Song", b"")].concat()
}

/// Returns a file of each format, with the path and the value of some of its fields.
fn samples() -> Vec<(Vec<u8>, &'static [&'static str])> {
    vec![
        (png(), &["IHDR/width=255", "tEXt/Title=GrÃ¼Ã\u{9F}e aus KÃ¶ln", "iTXt/Author=Jürgen", "IEND/CRC=0xAE426082"]),
        (
            zip(2),
            &[
                "member 1/name=ÄΓτÑΓ0",
                "member 2/data descriptor/size=2",
                "central directory/entry 2/offset=0x26",
                "end record/members=2",
            ],
        ),
        (
            jpeg(),
            &["EXIF/Artist=René", "EXIF/UserComment/comment=Ła", "Photoshop/IPTC/city/text=Köln", "EOI/marker=0xFFD9"],
        ),
        (wave(), &["WAVE/INFO/INAM/title=Café", "WAVE/data/size=2"]),
        (elf(), &["header/machine=62", ".names/string=.names", "section headers/section 1/offset=0x40"]),
        (program(), &["PE header/machine=34404", ".rsrc/version information/Company/value=Öko"]),
        (tar(), &["entry 1/name=Łódź.txt", "entry 1/size=00000000002"]),
        (database(), &["header/text encoding=1", "page 1/row 7/column 2=Köln"]),
        (song(), &["ID3v2.3/TIT2/encoding=0", "ID3v2.3/TIT2/title=Café", "ID3v2.3/TPE1/artist=Ł", "ID3v1/title=Song"]),
        (
            dbf::tests::table(0x65, &[b"\x8E\xAC\xE1\xAA"]),
            &["header/language=0x65", "record 1/TOWN=Омск", "record 1/SIZE=42"],
        ),
        (mo::tests::catalogue(ByteOrder::Big), &["header/messages=2", "translation 2=plików"]),
        (b"\x1F\x8B\x08\x08\0\0\0\0\0\x03a.txt\0\x03\0\0\0\0\0\0\0\0\0".into(), &["name=a.txt", "size=0"]),
        (
            b"\x28\xB5\x2F\xFD\x20\x03\x08\0\0a\x11\0\0bc".into(),
            &["size=3", "block 1/header=0x8", "last block/header=0x11"],
        ),
    ]
}

fn open(bytes: &[u8]) -> Option<FieldMap> {
    FieldMap::open(&Source::from_bytes(bytes), None).unwrap()
}

/// Lists all fields, each with its path, and asserts that each lies inside its parent.
fn all_fields(map: &FieldMap) -> Vec<(String, Field)> {
    let mut all = Vec::new();
    let mut parents: Vec<Field> = Vec::new();
    let listed = map.visit(0..u64::MAX, usize::MAX, |field| {
        parents.truncate(field.depth);
        let bounds = parents.last().map_or(0..map.source.len(), |parent| parent.span.clone());
        assert!(bounds.start <= field.span.start && field.span.end <= bounds.end, "{field:?} is outside {bounds:?}");
        parents.push(field.clone());
        all.push((Vec::from_iter(parents.iter().map(|it| &*it.name)).join("/"), field));
        ControlFlow::Continue(())
    });
    listed.unwrap();
    all
}

fn path_at(map: &FieldMap, offset: u64) -> Vec<Field> {
    loop {
        if let FieldPath::Found(path) = map.path_at(offset).unwrap() {
            return path;
        }
    }
}

#[test]
fn every_format_names_its_fields_and_the_cursor_finds_the_same_ones() {
    for (bytes, expected) in samples() {
        let map = open(&bytes).unwrap();
        let all = all_fields(&map);
        let shown = Vec::from_iter(all.iter().map(|(path, field)| format!("{path}={}", field.value_as_text())));
        for line in expected {
            assert!(shown.iter().any(|own| own == line), "{line} is not in {shown:#?}");
        }
        for (path, field) in all.iter().filter(|(_, field)| field.value != FieldValue::Group) {
            assert_ne!(field.value, FieldValue::Fault, "{path}: {}", field.meaning);
            for offset in [field.span.start, field.span.end - 1] {
                assert_eq!(path_at(&map, offset).last(), Some(field), "{path}");
            }
        }
    }
}

#[test]
fn a_field_that_decides_how_text_is_read_shows_its_bits_and_that_text() {
    let flags = path_at(&open(&zip(1)).unwrap(), 6).pop().unwrap();
    assert_eq!(flags.value, FieldValue::Number { value: 0, order: Some(ByteOrder::Little), is_hex: true });
    assert_eq!((flags.bits[0].index, flags.bits[0].is_set), (11, false));
    let name = flags.decides.unwrap();
    assert_eq!((name.span, name.encoding, name.basis), (Some(30..36), Encoding::IBM437, TextBasis::Default));

    assert_eq!(path_at(&open(&song()).unwrap(), 20).pop().unwrap().decides.unwrap().decoded(), "Café");
    let table = Source::from_bytes(dbf::tests::table(0x65, &[b"plain", b"\xCE\xEC\xF1\xEA"]));
    let language = path_at(&FieldMap::open(&table, Some(b"1251")).unwrap().unwrap(), 29).pop().unwrap();
    assert_eq!(language.decides.unwrap().decoded(), "Омск");
}

#[test]
fn a_truncated_file_shows_its_fields_and_then_the_fault() {
    for (bytes, len, last) in
        [(png(), 22, "IHDR/width"), (zip(2), 36, "member 1/name"), (song(), 30, "ID3v2.3/TIT2/title")]
    {
        let all = all_fields(&open(&bytes[..len]).unwrap());
        let fault = all.iter().position(|(_, field)| field.value == FieldValue::Fault).unwrap();
        assert_eq!(all[fault - 1].0, last);
    }
}

#[test]
fn a_long_list_is_indexed_in_steps_and_then_answers_at_once() {
    let bytes = zip(30_000);
    let map = open(&bytes).unwrap();
    let offset = memchr::memmem::find(&bytes, b"29999hi").unwrap() as u64;
    assert_eq!(map.path_at(offset).unwrap(), FieldPath::Pending);
    assert_eq!(Vec::from_iter(path_at(&map, offset).iter().map(|it| &*it.name)), ["member 30000", "name"]);
    assert!(matches!(map.path_at(offset / 2).unwrap(), FieldPath::Found(path) if !path.is_empty()));
}

#[test]
fn mutated_files_give_fields_inside_their_parents_and_never_panic() {
    let hasher = foldhash::quality::FixedState::with_seed(24);
    for (original, _) in samples() {
        for round in 0..400 {
            let random = |salt: usize| hasher.hash_one((round, salt, original.len())) as usize;
            let mut bytes = original.clone();
            for edit in 0..1 + round % 3 {
                let start = random(edit) % bytes.len().min(700);
                let byte = [0, 0xFF, 0xFF, 0x7F, random(10 + edit) as u8][random(20 + edit) % 5];
                bytes.iter_mut().skip(start).take([1, 1, 2, 4, 8][random(30 + edit) % 5]).for_each(|it| *it = byte);
            }
            if round % 4 == 0 {
                bytes.truncate(random(40) % bytes.len());
            }
            if let Some(map) = open(&bytes) {
                all_fields(&map);
                let offset = (random(50) % original.len()) as u64;
                assert!(path_at(&map, offset).iter().all(|field| field.span.contains(&offset)));
            }
        }
    }
}
