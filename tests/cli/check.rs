//! Tests of `mojiscope check`, run as a separate process.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use crate::support::{PROGRAM, Scratch, run};

const ROWS: &str = "id,city\n1,Málaga\n2,NÃ®mes\n3,K\u{200B}öln\n";

fn kinds(args: &[&str], input: impl AsRef<[u8]>) -> Vec<String> {
    let records = run(&[&["check", "--json"], args].concat(), input).records();
    records.iter().map(|record| record["kind"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_report_for_people() {
    let ran = run(&["check"], format!("{ROWS}4,a\u{200B}b\u{200B}c\n"));
    assert_eq!(ran.code, 1);
    insta::assert_snapshot!(ran.text());
}

#[test]
fn json_has_the_place_and_the_cause() {
    let scratch = Scratch::new();
    let path = scratch.file("a.csv", ROWS);
    let mut record = run(&["check", "--json", &path], "").records().remove(0);
    assert!(record["message"].take().as_str().unwrap().contains("UTF-8 read as windows-1252"));
    assert_eq!(record["advice"].take()[0]["reader"], "excel");
    let wanted = serde_json::json!({
        "advice": null, "path": path, "offset": 21, "length": 4, "line": 3, "column": 4, "kind": "mojibake", "severity": "error", "message": null,
        "text": "Ã®", "remedy": "î", "sure": true,
    });
    assert_eq!(record, wanted);
}

#[test]
fn warnings_fail_only_when_strict() {
    let code = |args: &[&str], input| run(&[&["check"], args].concat(), input).code;
    assert_eq!([code(&[], "a\u{200B}b"), code(&["--strict"], "a\u{200B}b"), code(&["--strict"], "żółw\n")], [0, 1, 0]);
    assert_eq!(
        [code(&["--strict"], ""), code(&["--ignore", "mojibake"], ROWS), code(&["--only", "nope"], "")],
        [0, 0, 2]
    );
}

#[test]
fn only_looks_for_less_and_ignore_says_less() {
    assert_eq!(kinds(&[], ROWS), ["mojibake", "invisible"]);
    assert_eq!(kinds(&["--only", "invisible,bom"], ROWS), ["invisible"]);
    assert_eq!(kinds(&["--ignore", "invisible"], ROWS), ["mojibake"]);
    let mixed = b"Z\xC3\xBCrich\nGen\xE8ve\n";
    assert_eq!(kinds(&["--only", "malformed"], mixed), ["malformed"]);
    assert!(kinds(&["--ignore", "mixed-encoding"], mixed).is_empty());
}

#[test]
fn fits_names_what_a_target_lacks() {
    let misfits = |target| {
        let records = run(&["check", "--json", "--fits", target], "\u{FEFF}é €€ 🚲").records();
        let misfits = records.iter().filter(|record| record["kind"] == "unencodable");
        misfits
            .map(|record| (record["offset"].as_u64().unwrap(), record["length"].as_u64().unwrap()))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        [misfits("latin1"), misfits("utf8mb3"), misfits("utf8mb4")],
        [vec![(6, 6), (13, 4)], vec![(13, 4)], vec![]]
    );
    assert_eq!(run(&["check", "--only", "unencodable"], "").code, 2);
}

#[test]
fn one_bad_input_does_not_stop_the_rest() {
    let scratch = Scratch::new();
    let (image, undamaged, damaged) =
        (scratch.file("a.png", b"\x89PNG\r\n\x1A\n\0\0"), scratch.file("b", "ok\n"), scratch.file("c", ROWS));
    let ran = run(&["check", &image, &undamaged], "");
    assert_eq!(
        (ran.code, ran.stderr.contains("skipped as binary"), ran.text().contains("no problems")),
        (0, true, true)
    );
    assert_eq!(run(&["check", "-e", "utf-8", &image], "").code, 1);
    assert_eq!(run(&["check", "--quiet", &image, &undamaged, &undamaged], "").text(), "");

    let ran = run(&["check", &format!("{undamaged}.missing"), &undamaged, &damaged], "");
    assert_eq!((ran.code, ran.stderr), (2, format!("mojiscope: {undamaged}.missing: no such file or directory\n")));
    assert!(String::from_utf8(ran.stdout).unwrap().ends_with("\n1 error, 1 warning in 1 of 2 inputs\n"));
}

#[test]
fn people_get_repeats_grouped_and_json_gets_every_run() {
    let input = "ware\u{AD}house\n".repeat(5000);
    let ran = run(&["check"], &input);
    assert!(ran.text().lines().count() < 30);
    assert!(ran.text().contains("… 4,997 more invisible (U+00AD) on lines 4 to 5000"));
    assert_eq!(kinds(&[], &input).len(), 5000);
}

#[test]
fn excerpts_fit_and_hold_no_controls() {
    let input = format!("{0}\x1B]0;title\x07\u{202E}\u{9B}{0}\n", "日本語 text ".repeat(50));
    let ran = run(&["check", "-e", "utf-8"], input);
    assert!(!ran.text().contains(['\x1B', '\x07', '\u{202E}', '\u{9B}']));
    let rows: Vec<_> = ran.text().lines().filter(|line| line.starts_with(' ')).collect();
    assert!(rows.len() > 4 && rows.iter().all(|row| unicode_width::UnicodeWidthStr::width(*row) <= 80));
    assert!(run(&["check", "-e", "utf-8"], b"a\xE2\x82z").text().contains("a\\xE2\\x82z"));
}

#[test]
fn a_pipe_that_pauses_gets_its_findings_at_once() {
    let mut command = Command::new(PROGRAM);
    let mut child = command.args(["check", "--json"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut stdin, mut line) = (child.stdin.take().unwrap(), String::new());
    stdin.write_all("a\u{200B}b\nunfinished".as_bytes()).unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
    assert!(line.contains("\"invisible\""));
    drop(stdin);
    assert!(child.wait().unwrap().success());
}
