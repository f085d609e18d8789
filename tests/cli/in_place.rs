//! The rules for changing files in place, through `fix -w` and `convert -w`.

use std::process::Command;

use crate::support::{Scratch, encoded};

const GERMAN: &str = "Die Größe der Übung ist für Müller schön, außerdem grüßt er täglich die Käufer in Köln\n";
const GARBLED: &str = "Un cafÃ© crÃ¨me, dÃ©jÃ\u{A0} prÃªt\n";
const REPAIRED: &str = "Un café crème, déjà prêt\n";
const CONVERT: [&str; 4] = ["convert", "-t", "utf-8", "-w"];

fn legacy() -> Vec<u8> {
    encoded(GERMAN, "cp1252")
}

fn utf16(text: &str) -> Vec<u8> {
    encoded(&format!("\u{FEFF}{text}"), "utf-16le")
}

#[test]
fn a_repair_keeps_the_encoding_and_names_the_command_that_converts() {
    let scratch = Scratch::new();
    scratch.file("a.txt", legacy());
    scratch.file("b.ps1", utf16(GARBLED));
    let ran = scratch.run(&["fix", "-w", "."]);
    assert_eq!((ran.code, scratch.read("a.txt"), scratch.read("b.ps1")), (0, legacy(), utf16(REPAIRED)));
    assert!(ran.stderr.contains("2 files stay") && ran.stderr.contains("convert -t utf-8 -w ."), "{}", ran.stderr);
}

#[test]
fn a_skipped_file_does_not_stop_the_rest_and_can_be_forced() {
    for command in [&CONVERT[..], &["fix", "-w", "--also", "not-utf8"]] {
        for inputs in [&["."][..], &["a.ps1", "b.txt"]] {
            let scratch = Scratch::new();
            scratch.file("a.ps1", legacy());
            scratch.file("b.txt", legacy());
            let ran = scratch.run(&[command, inputs].concat());
            assert_eq!((ran.code, scratch.read("a.ps1"), scratch.read("b.txt")), (2, legacy(), GERMAN.into()));
            assert!(ran.stderr.contains("-t utf-8-sig"), "{}", ran.stderr);
            assert_eq!(scratch.run(&[command, inputs, &["--force"]].concat()).code, 0);
            assert_eq!((scratch.read("a.ps1"), scratch.read("b.txt")), (GERMAN.into(), GERMAN.into()));
        }
    }
}

#[test]
fn a_second_conversion_with_a_named_encoding_changes_nothing() {
    let scratch = Scratch::new();
    scratch.file("a.txt", legacy());
    scratch.file("b.txt", format!("\u{FEFF}{GERMAN}"));
    for _ in 0..2 {
        assert_eq!(scratch.run(&[&CONVERT[..], &["-f", "cp1252", "a.txt"]].concat()).code, 0);
        assert_eq!(scratch.run(&[&CONVERT[..], &["b.txt"]].concat()).code, 0);
        assert_eq!((scratch.read("a.txt"), scratch.read("b.txt")), (GERMAN.into(), format!("\u{FEFF}{GERMAN}").into()));
    }
}

#[test]
fn a_declared_encoding_is_kept_unless_it_is_the_target() {
    let scratch = Scratch::new();
    scratch.file(".gitattributes", "a.c working-tree-encoding=ISO-8859-1\nb.c binary\n");
    scratch.file(".editorconfig", "root = true\n[c.c]\ncharset = latin1\n[d.c]\ncharset = utf-8\n");
    let names = ["a.c", "b.c", "c.c", "d.c"];
    names.iter().for_each(|name| _ = scratch.file(name, legacy()));
    assert_eq!(scratch.run(&[&CONVERT[..], &["."]].concat()).code, 2);
    assert_eq!(names.map(|name| scratch.read(name)), [legacy(), legacy(), legacy(), GERMAN.into()]);
}

#[test]
fn a_file_with_lines_in_a_second_code_page_is_not_converted() {
    let russian = "Привет, как дела у тебя сегодня вечером\n";
    let russian = encoded(russian, "cp1251");
    // The last case is past the part of the file in which a scan looks for a second encoding.
    let cases =
        [(&legacy(), &russian, 100, "101"), (&russian, &legacy(), 100, "101"), (&legacy(), &russian, 50_000, "50,001")];
    for (most, some, count, line) in cases {
        let scratch = Scratch::new();
        let mixed = [most.repeat(count), some.clone()].concat();
        scratch.file("a.txt", &mixed);
        let ran = scratch.run(&[&CONVERT[..], &["a.txt"]].concat());
        assert!(ran.stderr.contains(&format!("line {line} ")), "{}", ran.stderr);
        assert_eq!((ran.code, scratch.read("a.txt")), (2, mixed));
    }
}

#[test]
fn lossless_repairs_are_made_and_lossy_spans_are_left() {
    let scratch = Scratch::new();
    scratch.file("a.txt", [GARBLED.as_bytes(), "half a face ï¿½ here\n".as_bytes(), GARBLED.as_bytes()].concat());
    let ran = scratch.run(&["fix", "-w", "a.txt"]);
    assert_eq!(
        String::from_utf8(scratch.read("a.txt")).unwrap(),
        format!("{REPAIRED}half a face ï¿½ here\n{REPAIRED}")
    );
    assert!(ran.code == 1 && ran.stderr.contains("--lossy"), "{}", ran.stderr);
}

#[test]
fn binary_files_and_counted_bytes_are_not_repaired() {
    let scratch = Scratch::new();
    let database = [b"SQLite format 3\0".as_slice(), GARBLED.as_bytes()].concat();
    scratch.file("a.db", &database);
    assert_eq!(scratch.run(&["fix", "-w", "-e", "utf-8", "--force", "a.db"]).code, 2);
    assert_eq!(scratch.read("a.db"), database);

    let torrent = format!("d7:comment{}:{GARBLED}e", GARBLED.len());
    scratch.file("a", &torrent);
    let ran = scratch.run(&["fix", "-w", "a"]);
    assert!(ran.code == 0 && ran.stderr.contains("bencoded"), "{}", ran.stderr);
    assert_eq!(scratch.read("a"), torrent.as_bytes());
}

#[test]
fn git_applies_a_diff_and_gets_what_w_writes() {
    let files = [
        ("top.txt", GARBLED.into()),
        ("sub dir/é.txt", GARBLED.replace('\n', "\r\n").into()),
        ("sub dir/wide.txt", utf16(GARBLED)),
        ("old.xml", [b"<?xml version='1.0' encoding='ISO-8859-1'?>\n<a>".into(), legacy(), b"</a>".into()].concat()),
        ("old.ps1", legacy()),
    ];
    for command in [&["fix"][..], &["convert", "-t", "utf-8"]] {
        let [patched, written] = [Scratch::new(), Scratch::new()];
        for (name, bytes) in &files {
            patched.file(name, bytes);
            written.file(name, bytes);
        }
        written.run(&[command, &["-w", "."]].concat());
        let diff = patched.file("changes", patched.run(&[command, &["--diff", "."]].concat()).stdout);
        let Ok(git) = Command::new("git").args(["apply", &diff]).current_dir(patched.path("")).output() else { return };
        assert!(git.status.success(), "{}", String::from_utf8_lossy(&git.stderr));
        files.iter().for_each(|(name, _)| assert_eq!(patched.read(name), written.read(name), "{name}"));
    }
}

#[test]
fn the_hook_takes_a_name_that_starts_with_a_dash() {
    let scratch = Scratch::new();
    scratch.file("-x.txt", GARBLED);
    for entry in
        include_str!("../../.pre-commit-hooks.yaml").lines().filter_map(|it| it.strip_prefix("  entry: mojiscope "))
    {
        let ran = scratch.run(&Vec::from_iter(entry.split(' ').chain(["--ignore", "bom", "-x.txt"])));
        assert!(ran.code != 2 || entry.contains("--since"), "{entry}: {}", ran.stderr);
    }
    assert_eq!(scratch.read("-x.txt"), REPAIRED.as_bytes());
}

#[test]
fn a_bare_repository_is_not_walked() {
    let scratch = Scratch::new();
    for name in ["backup/HEAD", "backup/objects/a", "backup/refs/b"] {
        scratch.file(name, GARBLED);
    }
    scratch.file("a.txt", REPAIRED);
    assert_eq!([".", "backup"].map(|folder| scratch.run(&["fix", "-w", folder]).code), [0, 2]);
    assert_eq!(scratch.read("backup/refs/b"), GARBLED.as_bytes());
}

#[test]
#[cfg(unix)]
fn a_fifo_blocks_nothing() {
    let scratch = Scratch::new();
    scratch.file("a.txt", GARBLED);
    scratch.file("sub/b.txt", GARBLED);
    assert!(Command::new("mkfifo").arg(scratch.path("sub/.ignore")).status().unwrap().success());
    for input in [".", "sub", "sub/.ignore"] {
        let ran = scratch.run(&["fix", "-w", input]);
        assert!(ran.code == 2 && ran.stderr.contains("not a regular file"), "{}", ran.stderr);
    }
    assert_eq!((scratch.read("a.txt"), scratch.read("sub/b.txt")), (REPAIRED.into(), GARBLED.into()));
}

#[test]
fn a_sarif_region_has_its_end() {
    let ran = Scratch::new().run(&["check", "--text", "cafÃ© and more", "--report", "sarif"]);
    let report: serde_json::Value = serde_json::from_slice(&ran.stdout).unwrap();
    let region = &report["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["region"];
    assert_eq!(["startColumn", "endLine", "endColumn"].map(|key| region[key].as_u64().unwrap()), [4, 1, 6]);
}

#[test]
fn a_lone_guess_is_not_converted_if_the_encoding_of_its_neighbours_fits_too() {
    let scratch = Scratch::new();
    for name in ["a", "b", "c", "d"] {
        scratch.file(name, encoded("ファイルを開いて、その内容を画面に表示します。変更は保存されません。\n", "euc-jp"));
    }
    let ambiguous = encoded("我们今天在这里讨论这个问题的时候没有错误\n", "gb2312");
    scratch.file("list", &ambiguous);
    let ran = scratch.run(&[&CONVERT[..], &["."]].concat());
    assert!(ran.code == 2 && ran.stderr.contains("4 of 5 text files changed"), "{}", ran.stderr);
    assert_eq!(scratch.read("list"), ambiguous);
}

#[test]
fn a_large_file_is_verified_to_its_end() {
    let scratch = Scratch::new();
    let filler = "plain words that only make the file longer than one mebibyte, line after line\n".repeat(14_000);
    let bytes = [legacy(), filler.into(), b"vim: set fileencoding=cp1252\n".into()].concat();
    scratch.file("a.txt", &bytes);
    let ran = scratch.run(&["fix", "-w", "--only", "not-utf8", "a.txt"]);
    assert!(ran.stderr.contains("line 14,002 names its old encoding"), "{}", ran.stderr);
    assert!(scratch.read("a.txt") == bytes);
}

#[test]
fn a_row_of_a_kanji_chart_is_not_taken_for_utf8() {
    let scratch = Scratch::new();
    let row = Vec::from_iter((0xA1..=0xAF).flat_map(|trail| [b'&', 0xC3, trail]));
    let chart =
        [encoded(&"次の表は、漢字とその符号の対応を示しています。\n".repeat(8), "euc-jp"), row, b"\n".into()].concat();
    scratch.file("chart.tex", &chart);
    assert_eq!(scratch.run(&["fix", "-w", "chart.tex"]).code, 0);
    assert_eq!(scratch.read("chart.tex"), chart);
}

/// Converts a file to UTF-8 in place, and returns the message if it was left as it was.
fn refusal_to_convert(name: &str, bytes: &[u8]) -> Option<String> {
    let scratch = Scratch::new();
    scratch.file(name, bytes);
    let ran = scratch.run(&[&CONVERT[..], &[name]].concat());
    (scratch.read(name) == bytes).then_some(ran.stderr)
}

#[test]
fn a_guess_is_weak_if_the_text_names_another_encoding_that_fits() {
    let naming = |name: &str| [format!("Coding-System: {name}\n").into_bytes(), legacy()].concat();
    let message = refusal_to_convert("info", &naming("koi8-r")).unwrap();
    assert!(message.contains("line 1 names KOI8-R"), "{message}");
    assert_eq!(refusal_to_convert("info", &naming("euc-kr")), None);
}

#[test]
fn a_conversion_does_not_leave_a_false_charset_in_a_mail() {
    let mail = "MIME-Version: 1.0\nContent-Type: text/plain; charset=iso-8859-1\n\nПосылаю вам отчёт за прошлый год.\n";
    let message = refusal_to_convert("a.eml", &encoded(mail, "cp1251")).unwrap();
    assert!(message.contains("would still say iso-8859-1"), "{message}");
}

#[test]
fn an_rc_file_is_a_resource_script_only_if_it_looks_like_one() {
    let script = [b"STRINGTABLE\n".to_vec(), legacy()].concat();
    assert!(refusal_to_convert("a.rc", &script).unwrap().contains("resource compiler"));
    assert_eq!(refusal_to_convert("a.rc", &legacy()), None);
}

#[test]
fn a_label_is_a_better_reason_than_aligned_columns() {
    let rules = "SET ISO8859-1\nSFX A ä    ungen  .\nSFX A öße  ungen  .\nSFX A ür   ungen  .\nSFX A äu   ungen  .\n";
    let message = refusal_to_convert("de.aff", &encoded(rules, "latin1")).unwrap();
    assert!(message.contains("SET line"), "{message}");
}

#[test]
fn no_encoding_is_guessed_for_a_few_among_very_many_lines_with_binary_flags() {
    let scratch = Scratch::new();
    let flagged = ["üzletág/Um".as_bytes(), b"\xD2yi\x81\xC7\n"].concat().repeat(500);
    let bytes = [&flagged[..], b"ctg-os/\xD2\xD9mAFUKQ)\n", "ömlik/".as_bytes(), b"\xAAP\xADX\n"].concat();
    scratch.file("words.dic", &bytes);
    let ran = scratch.run(&["check", "words.dic", "--only", "mixed-encoding"]);
    assert_eq!(ran.code, 0, "{}", ran.text());
}
