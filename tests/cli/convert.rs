//! Tests of `mojiscope convert`, run as a separate process.

use std::fs;

use crate::support::{Scratch, run};

#[test]
fn takes_the_habits_of_iconv() {
    assert_eq!(run(&["convert", "-f", "LATIN2//", "-t", "UTF-16"], b"\xA3").stdout, b"\xFF\xFE\x41\x01");
    assert!(run(&["convert", "-l"], "").text().contains("Shift_JIS"));
    for skipping in [&["-c", "-t", "ascii"][..], &["--to-code=ASCII//IGNORE"]] {
        let ran = run(&[&["convert", "--from-code=utf-8"], skipping].concat(), "ząb");
        assert_eq!((ran.code, ran.text()), (1, "zb"));
        assert!(ran.stderr.ends_with("skipped 1 unencodable character\n"), "{}", ran.stderr);
    }
    let ran = run(&["convert", "-t", "ascii//TRANSLIT"], "ząb");
    assert!(ran.code == 2 && ran.stderr.contains("--on-error replace"));
}

#[test]
fn a_failure_leaves_the_output_as_it_was() {
    let scratch = Scratch::new();
    let output = scratch.file("out.txt", "precious");
    let ran = run(&["convert", "-f", "utf-8", "-t", "latin1", "-o", &output], "one\ntwo ą");
    assert!(ran.stderr.contains("byte 8 (0x8), line 2, column 5: U+0105 ą is not in ISO-8859-1\n"), "{}", ran.stderr);
    assert_eq!((ran.code, fs::read_to_string(&output).unwrap().as_str()), (1, "precious"));
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 1);
}

#[test]
fn converts_in_place() {
    let scratch = Scratch::new();
    let path = scratch.file("a.txt", b"z\xB9b ".repeat(100_000));
    let ran = run(&["convert", &path, "-f", "cp1250", "-t", "utf-8", "-o", &path], "");
    assert_eq!((ran.code, ran.stderr.as_str()), (0, ""));
    assert_eq!(fs::read_to_string(&path).unwrap(), "ząb ".repeat(100_000));
}

#[test]
fn a_guess_is_told_even_when_it_is_made_late() {
    let polish = b"\x8Cwi\xEAta sp\xEAdz\xB9 w g\xF3rach, a p\xF3\x9Fniej wr\xF3c\xB9.";
    let ran = run(&["convert", "-t", "utf-8"], [&b"plain\n".repeat(50_000), &polish[..]].concat());
    assert!(ran.text().ends_with("plain\nŚwięta spędzą w górach, a później wrócą."));
    assert_eq!(ran.stderr, "mojiscope: (standard input): read as windows-1250, which is a guess; -f names another\n");
}

#[test]
fn binary_data_is_refused_unless_the_encoding_is_named() {
    let image = b"\x89PNG\r\n\x1A\n\0\0\0\rIHDR";
    let ran = run(&["convert", "-t", "utf-8"], image);
    assert!(ran.code == 2 && ran.stdout.is_empty() && ran.stderr.contains("binary data"), "{}", ran.stderr);
    assert_eq!(run(&["convert", "-f", "latin1", "-t", "latin1"], image).stdout, image);
}

#[test]
fn a_tie_is_refused_in_place_and_told_otherwise() {
    let scratch = Scratch::new();
    let is_tie = |path: &String| run(&["convert", path, "-t", "utf-8"], "").stderr.contains("but it may be");
    let path = (0xC0..=0xFF).map(|byte| scratch.file("a.txt", [b'x', byte, b'x'])).find(is_tie).unwrap();
    let before = fs::read(&path).unwrap();
    let ran = run(&["convert", &path, "-t", "utf-8", "-o", &path], "");
    assert!(ran.code == 2 && ran.stderr.contains("not replaced"), "{}", ran.stderr);
    assert_eq!(fs::read(&path).unwrap(), before);
}

#[test]
fn warns_of_a_declaration_that_is_no_longer_true() {
    let warning =
        |target| run(&["convert", "-f", "utf-8", "-t", target], "<?xml version='1.0' encoding='UTF-16'?>").stderr;
    assert_eq!(warning("utf-16be") + &warning("utf-16"), "");
    assert_eq!(
        warning("utf-8"),
        "mojiscope: warning: the XML declaration still says UTF-16, but the output is UTF-8\n"
    );
}

#[test]
fn what_is_replaced_is_reported() {
    let ran = run(&["convert", "-f", "utf-8", "-t", "utf-8", "--on-error", "replace"], [0xFF; 12]);
    assert_eq!((ran.code, ran.text()), (1, "\u{FFFD}".repeat(12).as_str()));
    assert!(ran.stderr.ends_with("and 2 more; replaced 12 malformed sequences with U+FFFD\n"), "{}", ran.stderr);
}

#[test]
fn a_table_can_be_the_source_or_the_target() {
    let scratch = Scratch::new();
    let table = scratch.file("toy.txt", "0x01 0x0041\n0x02 0x0042\n");
    assert_eq!(run(&["convert", "--table", &table, "-t", "utf-8"], [1, 2]).text(), "AB");
    assert_eq!(run(&["convert", "--table", &table, "-t", "table"], "AB").stdout, [1, 2]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_device_is_written_directly() {
    let ran = run(&["convert", "-f", "ascii", "-t", "utf-8", "-o", "/dev/full"], "text");
    assert_eq!((ran.code, ran.stderr.as_str()), (2, "mojiscope: /dev/full: no space left on device\n"));
}

#[test]
fn a_second_run_in_place_changes_nothing() {
    let scratch = Scratch::new();
    let path = scratch.file("a.txt", b"\xBF\xF3\xB3w");
    let convert = || run(&["convert", &path, "-f", "cp1250", "-t", "utf-8", "-o", &path], "").stderr;
    assert_eq!(convert(), "");
    assert!(convert().contains("it is valid UTF-8 already"));
    assert_eq!(fs::read_to_string(&path).unwrap(), "żółw");
}
