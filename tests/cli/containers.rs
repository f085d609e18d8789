//! Tests of the commands on compressed files and archives.

use std::io::{Read, Write};

use serde_json::json;

use crate::support::{Scratch, encoded, run, zipped};

const GOOD: &str = "id,name\n1,José Müller\n2,Renée Lefèvre\n";
const BAD: &str = "id,name\n1,JosÃ© MÃ¼ller\n2,RenÃ©e LefÃ¨vre\n";
const PICTURE: &[u8] = b"\x89PNG\r\n\x1A\n\0\0\0\rIHDR\xC3\x83\xC2\xA9";

fn gzipped(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::GzBuilder::new().filename("old name").mtime(7).write(Vec::new(), Default::default());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn gunzipped(bytes: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    flate2::read::MultiGzDecoder::new(bytes).read_to_end(&mut plain).unwrap();
    plain
}

fn scratch_with(name: &str, bytes: &[u8]) -> Scratch {
    let scratch = Scratch::new();
    scratch.file(name, bytes);
    scratch
}

fn part(scratch: &Scratch, file: &str, names: &[&str]) -> Vec<u8> {
    let flags = names.iter().flat_map(|name| ["--part", name]);
    let ran = scratch.run(&Vec::from_iter(["dump", "--raw", file].into_iter().chain(flags)));
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    ran.stdout
}

#[test]
fn concatenated_streams_on_a_pipe_are_repaired_as_one_and_keep_their_header() {
    let (head, tail) = BAD.as_bytes().split_at(14);
    let packed = [gzipped(head), gzipped(tail), vec![0; 9]].concat();
    assert_eq!(run(&["check"], &packed).code, 1);
    let repaired = run(&["fix"], &packed).stdout;
    assert_eq!(gunzipped(&repaired), GOOD.as_bytes());
    assert_eq!(repaired[..19], packed[..19]);
}

#[test]
fn a_finding_names_the_parts_that_lead_to_it() {
    let inner = zipped(&[(b"d/a.csv.gz", &gzipped(BAD))]);
    let scratch = scratch_with("a.zip", &zipped(&[(b"p.png", PICTURE), (b"in.zip", &inner)]));
    let first = &scratch.run(&["check", "--json", "a.zip"]).records()[0];
    assert_eq!(
        (&first["path"], &first["part"], &first["line"]),
        (&json!("a.zip"), &json!(["in.zip", "d/a.csv.gz"]), &json!(2))
    );
    assert!(scratch.run(&["check", "a.zip"]).text().starts_with("a.zip › in.zip › d/a.csv.gz:2:6: error[mojibake]"));
    let annotation = scratch.run(&["check", "--report", "github", "a.zip"]);
    assert!(annotation.text().starts_with("::error file=a.zip,title=mojibake::In in.zip › d/a.csv.gz:2:6: "));

    let diff = scratch.run(&["fix", "--diff", "a.zip"]);
    assert!(diff.code == 1 && diff.text().contains("\n+1,José Müller\n"), "{}", diff.text());
    assert_eq!(scratch.run(&["fix", "-w", "a.zip"]).code, 0);
    assert_eq!(part(&scratch, "a.zip", &["in.zip", "d/a.csv.gz", ""]), GOOD.as_bytes());
    assert_eq!(part(&scratch, "a.zip", &["p.png"]), PICTURE);
}

#[test]
fn the_names_of_an_archive_are_evidence_for_each_other() {
    let names = ["Список покупок на неделю.txt", "я.txt"];
    let raw = names.map(|name| encoded(name, "cp866"));
    let scratch = scratch_with("a.zip", &zipped(&[(&raw[0], b"one"), (&raw[1], b"two")]));
    let records = scratch.run(&["check", "--json", "a.zip"]).records();
    assert_eq!(Vec::from_iter(records.iter().map(|record| record["remedy"].as_str().unwrap())), names);
    assert!(records.iter().all(|record| record["in"] == "name" && record["severity"] == "error"));
    assert_eq!(part(&scratch, "a.zip", &["я.txt"]), b"two");
    assert_eq!(scratch.run(&["fix", "a.zip", "-o", "b.zip"]).code, 0);
    assert_eq!(scratch.run(&["check", "--strict", "b.zip"]).code, 0);
    assert_eq!(part(&scratch, "b.zip", &["я.txt"]), b"two");
}

#[test]
fn an_undamaged_archive_is_not_rewritten() {
    let archive = zipped(&[(&encoded("Übersicht für März.csv", "cp437"), &encoded(GOOD, "cp1252"))]);
    let scratch = scratch_with("a.zip", &archive);
    assert_eq!([&["check", "a.zip"][..], &["fix", "-w", "a.zip"]].map(|args| scratch.run(args).code), [0, 0]);
    assert_eq!(scratch.read("a.zip"), archive);
    assert_eq!(scratch.run(&["fix", "a.zip"]).stdout, archive);
}

#[test]
fn a_repair_never_gives_two_members_one_name() {
    let name = "Список покупок.txt";
    let scratch = scratch_with("a.zip", &zipped(&[(name.as_bytes(), b"new"), (&encoded(name, "cp866"), b"old")]));
    let ran = scratch.run(&["fix", "-w", "a.zip"]);
    assert!(ran.stderr.contains("left 1 value, since another member has the repaired name"), "{}", ran.stderr);
    assert_eq!(scratch.run(&["check", "--json", "a.zip"]).records().len(), 1);
}

#[test]
fn a_tar_keeps_its_links_and_modes() {
    let name = "Отчёт за первый квартал, исправленный и дополненный, с приложениями.csv";
    let mut builder = tar::Builder::new(Vec::new());
    for (entry_type, field, data) in [(tar::EntryType::Regular, 0, BAD), (tar::EntryType::Link, 157, "")] {
        let mut header = tar::Header::new_gnu();
        header.set_path("link").unwrap();
        let raw = encoded(name, "cp1251");
        header.as_mut_bytes()[field..field + raw.len()].copy_from_slice(&raw);
        header.set_entry_type(entry_type);
        header.set_mode(0o751);
        header.set_size(data.len() as u64);
        header.set_cksum();
        builder.append(&header, data.as_bytes()).unwrap();
    }
    let repaired = gunzipped(&run(&["fix"], gzipped(builder.into_inner().unwrap())).stdout);
    let mut archive = tar::Archive::new(repaired.as_slice());
    let entries = archive.entries().unwrap().map(Result::unwrap).map(|mut entry| {
        let path = entry.link_name_bytes().unwrap_or(entry.path_bytes()).into_owned();
        (String::from_utf8(path).unwrap(), entry.header().mode().unwrap(), std::io::read_to_string(&mut entry).unwrap())
    });
    assert_eq!(Vec::from_iter(entries), [(name.into(), 0o751, GOOD.into()), (name.into(), 0o751, String::new())]);
}

#[test]
fn a_container_that_cannot_be_read_in_full_stays_as_it_is() {
    let archive = zipped(&[(b"a.csv", BAD.as_bytes()), (b"b.csv", BAD.as_bytes())]);
    let changed = |offset: usize, byte: u8| [&archive[..offset], &[byte], &archive[offset + 1..]].concat();
    let last_entry = archive.len() - 22 - 51;
    let mut encrypted = zipped(&[(b"a.csv", BAD.as_bytes())]);
    let flags = encrypted.len() - 22 - 51 + 8;
    encrypted[flags] = 1;
    for (bytes, cause) in [
        (gzipped(BAD)[..40].to_vec(), "truncated"),
        ([gzipped(BAD), b"more".to_vec()].concat(), "other data follows"),
        (archive[..archive.len() - 30].to_vec(), "truncated"),
        (changed(36, b'x'), "a › a.csv: it is corrupt: the member does not match its checksum"),
        (changed(last_entry + 42, 0), "overlap"),
        (encrypted, "a › a.csv: not checked, since it is encrypted"),
        (zipped(&[(b"META-INF/A.RSA", b"0"), (b"a.csv", BAD.as_bytes())]), "it is signed"),
        ((0..17).fold(BAD.into(), |bytes: Vec<u8>, _| gzipped(bytes)), "nested more than 16 deep"),
    ] {
        let scratch = scratch_with("a", &bytes);
        for args in [&["check", "a"][..], &["fix", "-w", "a"]] {
            let ran = scratch.run(args);
            assert!(ran.code == 2 && ran.stderr.contains(cause), "{cause}: {} {}", ran.code, ran.stderr);
            assert!(!ran.text().contains("no problems"));
        }
        assert_eq!(scratch.read("a"), bytes);
    }
}

#[test]
fn a_file_with_a_signature_beside_it_is_only_repaired_by_force() {
    let scratch = scratch_with("a.gz", &gzipped(BAD));
    scratch.file("a.gz.asc", "");
    assert_eq!((scratch.run(&["fix", "-w", "a.gz"]).code, scratch.read("a.gz")), (2, gzipped(BAD)));
    assert_eq!(scratch.run(&["fix", "-w", "--force", "a.gz"]).code, 0);
    assert_eq!(gunzipped(&scratch.read("a.gz")), GOOD.as_bytes());
}

#[test]
fn a_folder_counts_its_containers_unless_it_is_told_to_look_inside() {
    let scratch = scratch_with("a.csv.gz", &gzipped(BAD));
    scratch.file("b.txt", "Müller\n");
    for args in [&["check", "."][..], &["detect", "."], &["fix", "-w", "."], &["search", "ller", "."]] {
        let ran = scratch.run(args);
        assert!(ran.code == 0 && ran.stderr.contains("skipped 1 container"), "{args:?}: {}", ran.stderr);
    }
    assert_eq!(scratch.run(&["check", "-z", "."]).code, 1);
    assert_eq!(scratch.run(&["fix", "-zw", "."]).code, 0);
    assert_eq!(gunzipped(&scratch.read("a.csv.gz")), GOOD.as_bytes());
}

#[test]
fn search_and_detect_read_each_part_in_its_own_encoding() {
    let text = "Сегодня хорошая погода, и мы идём гулять\n";
    let archive = zipped(&[(b"a.txt", &encoded(text, "koi8-r")), (b"b.txt", text.as_bytes())]);
    let found = run(&["search", "-z", "--json", "погода"], &archive).records();
    let places = Vec::from_iter(found.iter().map(|record| json!([record["part"], record["offset"]])));
    assert_eq!(places, [json!([["a.txt"], 16]), json!([["b.txt"], 30])]);
    let detected = run(&["detect", "--json"], &archive).records();
    assert_eq!(Vec::from_iter(detected.iter().map(|record| &record["candidates"][0]["encoding"])), ["KOI8-R", "UTF-8"]);
}

#[test]
fn a_part_is_converted_but_never_replaces_its_container() {
    let archive = zipped(&[(b"a.txt", "ą".as_bytes())]);
    let scratch = scratch_with("a.zip", &archive);
    let convert = |more: &[&str]| scratch.run(&[&["convert", "a.zip", "-t", "utf-16be", "--part"], more].concat());
    assert_eq!(convert(&["a.txt"]).stdout, b"\x01\x05");
    assert!(convert(&["b.txt"]).stderr.contains("no part is named b.txt; it has a.txt"));
    assert_eq!([convert(&["a.txt", "-o", "a.zip"]).code, convert(&["a.txt", "-w"]).code], [2, 2]);
    assert_eq!(scratch.read("a.zip"), archive);
}

#[test]
fn a_name_cannot_command_the_terminal() {
    let archive = zipped(&[(b"\x1B]0;x\x07.csv", BAD.as_bytes())]);
    for args in [&["check"][..], &["detect"], &["fix", "--diff"], &["search", "-z", "Jos"], &["dump", "--part", "x"]] {
        let ran = run(args, &archive);
        let printed = ran.text().to_owned() + &ran.stderr;
        assert!(printed.contains("]0;x") && !printed.contains(['\x1B', '\x07']), "{args:?}: {printed}");
    }
}

#[test]
fn the_library_checks_and_repairs_a_container() {
    let options = mojiscope::Options::default();
    let archive = zipped(&[(b"a.csv", BAD.as_bytes()), (b"p.png", PICTURE)]);
    let mut parts = Vec::new();
    let report = options.check_container(archive.as_slice(), |finding| parts.push(finding.part)).unwrap();
    assert_eq!((report.format, report.text_parts, report.binary_parts, &*parts[0][0]), ("zip", 1, 1, "a.csv"));
    let mut repaired = Vec::new();
    assert_eq!(options.fix_container(archive.as_slice(), &mut repaired).unwrap().repaired, parts.len() as u64);
    assert_eq!(repaired, zipped(&[(b"a.csv", GOOD.as_bytes()), (b"p.png", PICTURE)]));
    assert_eq!(options.check_container(GOOD.as_bytes(), drop).unwrap_err().kind(), std::io::ErrorKind::InvalidInput);
}

#[test]
fn names_that_read_the_same_in_the_default_are_stored_as_utf8_with_the_others() {
    let names = ["Übersicht.txt", "Größe.txt", "SØREN.txt"];
    let legacy = names.map(|name| crate::support::encoded(name, "cp850"));
    let members = Vec::from_iter(legacy.iter().map(|name| (&name[..], &b"text"[..])));
    let scratch = scratch_with("a.zip", &crate::support::zipped(&members));
    let ran = scratch.run(&["fix", "-w", "a.zip"]);
    assert!(ran.stderr.contains("in 3 names"), "{}", ran.stderr);
    let archive = scratch.read("a.zip");
    assert!(names.iter().all(|name| String::from_utf8_lossy(&archive).contains(name)));
    assert_eq!(scratch.run(&["check", "a.zip"]).code, 0);
}
