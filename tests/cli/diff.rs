//! Tests of `mojiscope diff`, run as a separate process.

use crate::support::{Scratch, run};

const TEXT: &str = "Zażółć gęślą jaźń, proszę.\nDruga linia, też krótka.\n";

fn first_line(args: &[&str], stdin: &[u8]) -> (i32, String) {
    let ran = run(args, stdin);
    (ran.code, ran.text().lines().next().unwrap_or(ran.stderr.trim_end()).to_owned())
}

#[test]
fn gives_a_verdict_and_a_command_that_makes_them_equal() {
    let scratch = Scratch::new();
    let wide = format!("\u{FEFF}{}", TEXT.replace('\n', "\r\n"));
    let wide = Vec::from_iter(wide.encode_utf16().flat_map(u16::to_le_bytes));
    let garbled = run(&["convert", "-f", "latin1", "-t", "utf-8"], TEXT).stdout;
    let a = scratch.file("a", TEXT);
    let cases = [
        (wide, "the same text; A is UTF-8, B is UTF-16LE with a BOM and CRLF"),
        (garbled, "B is A garbled: UTF-8 read as ISO-8859-1"),
        (TEXT.replace("Druga", "Dru\u{200B}ga").into(), "the texts look the same, but differ in 1 place (invisible)"),
    ];
    for (bytes, verdict) in cases {
        let ran = run(&["diff", &a, &scratch.file("b", bytes)], "");
        assert_eq!((ran.code, ran.text().lines().next()), (1, Some(verdict)));
        let command = ran.text().lines().find_map(|line| line.split_once("mojiscope ")).unwrap().1;
        assert_eq!(run(&Vec::from_iter(command.split(' ')), "").text(), TEXT, "{command}");
    }
}

#[test]
fn takes_a_pipe_and_typed_inputs_in_their_order() {
    assert_eq!(first_line(&["diff", "-", "--text", TEXT], TEXT.as_bytes()), (0, "the same bytes".into()));
    let verdict = "A is B garbled: UTF-8 read as windows-1252";
    assert_eq!(first_line(&["diff", "--hex", "c383c2a9", "--text", "é", "-e", "utf-8"], b""), (1, verdict.into()));
    let records = run(&["diff", "--json", "--text", "a b", "--text", "a\u{A0}b"], "").records();
    assert_eq!(records[0]["b"], serde_json::json!({"offset": 1, "length": 2}));
    assert_eq!(records[0]["message"], "U+0020 SPACE against U+00A0 NO-BREAK SPACE");
}

#[test]
fn says_in_one_line_why_it_cannot_run() {
    for args in [&["diff", "--text", "a", "missing"][..], &["diff", "-", "-"], &["diff", "--text", "a"], &["dif", "a"]]
    {
        let ran = run(args, "");
        assert_eq!((ran.code, ran.text(), ran.stderr.lines().count()), (2, "", 1), "{args:?}");
    }
}

#[test]
fn two_inputs_without_a_terminal_are_compared() {
    let scratch = Scratch::new();
    let (a, b) = (scratch.file("a", "one\n"), scratch.file("b", "one\x1B[2J\n"));
    let ran = run(&[&a, &b], "");
    assert_eq!((ran.code, &ran.stdout), (1, &run(&["diff", &a, &b], "").stdout));
    assert!(!ran.stdout.contains(&0x1B));
}

#[test]
fn names_the_likeliest_chain_and_keeps_the_others_short() {
    let args = ["diff", "--text", "café", "--text", "cafÃ©"];
    let ran = run(&args, "");
    assert!(ran.text().starts_with("B is A garbled: UTF-8 read as windows-1252\n"));
    assert_eq!(ran.text().matches("= or ").count(), 1, "{}", ran.text());

    let ran = run(&[&args[..], &["--json"]].concat(), "");
    let record: serde_json::Value = serde_json::from_str(ran.text()).unwrap();
    let chains = record["chains"].as_array().unwrap();
    assert_eq!(chains[0]["undo"], "UTF-8:windows-1252");
    assert!(chains.len() > 1 && chains.iter().all(|it| !it["undo"].as_str().unwrap().contains(',')));
}
