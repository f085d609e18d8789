//! Tests of `mojiscope detect`, run as a separate process.

use crate::support::{Scratch, run};

const POLISH: &[u8] = b"\x8Clusarz wzi\xB9\xB3 ksi\xB9\xBFk\xEA i poszed\xB3 do domu.\n";

#[test]
fn shows_rivals_and_the_deciding_byte() {
    let ran = run(&["detect"], POLISH);
    let lines: Vec<_> = ran.text().lines().collect();
    assert_eq!(lines[0], "(standard input): windows-1250  a guess, 99% sure · looks like Polish");
    assert_eq!(lines[1], "  █████ 99%  windows-1250  Ślusarz wziął książkę i poszedł do domu.");
    assert!(lines.contains(&"  why   byte 0 is 8C: Ś in windows-1250, a control in ISO-8859-2"), "{lines:?}");
}

#[test]
fn an_unreadable_input_does_not_stop_the_rest() {
    let scratch = Scratch::new();
    let (text, data) = (scratch.file("a.txt", POLISH), scratch.file("b.png", b"\x89PNG\r\n\x1A\n\0\0"));
    let ran = run(&["detect", "--json", &text, "no-such-file", &data], "");
    assert_eq!((ran.code, ran.stderr.as_str()), (2, "mojiscope: no-such-file: no such file or directory\n"));
    let [first, second] = &ran.records()[..] else { panic!("{}", ran.text()) };
    assert_eq!((&first["path"], &first["basis"]), (&text.into(), &"statistics".into()));
    assert_eq!((&first["candidates"][0]["encoding"], &first["binary"]), (&"windows-1250".into(), &false.into()));
    assert_eq!(second["binary"], true);
}

#[test]
fn tells_of_a_declaration_that_lies() {
    let xml = "<?xml version='1.0' encoding='latin1'?><a>żółw</a>";
    let expected = serde_json::json!({"offset": 30, "length": 6, "name": "latin1", "encoding": "ISO-8859-1", "contradicted": true});
    assert_eq!(run(&["detect", "--json"], xml).records()[0]["declaration"], expected);
    assert!(run(&["detect"], xml).text().contains("the XML declaration says latin1 at byte 30, but the bytes"));
}

#[test]
fn a_mixed_file_is_sent_to_check_and_fix() {
    let line = "Ślusarz wziął książkę i poszedł do domu.\n".as_bytes();
    let mostly_legacy = [line, &POLISH.repeat(20)].concat();
    for (bytes, encoding) in [
        (&[line, line, POLISH].concat(), "UTF-8"),
        (&[b"\xEF\xBB\xBF", line, POLISH].concat(), "UTF-8"),
        (&mostly_legacy, "windows-1250"),
    ] {
        let ran = run(&["detect"], bytes);
        assert!(ran.text().contains(&format!("not all of it is {encoding}: `mojiscope check`")), "{}", ran.text());
    }
    assert!([line, POLISH].iter().all(|pure| !run(&["detect"], pure).text().contains("not all")));
    assert!(run(&["convert", "-t", "utf-8"], mostly_legacy).stderr.contains("`mojiscope fix` reads each line"));
}

#[test]
fn no_control_reaches_the_terminal() {
    for flags in [&["detect"][..], &["detect", "--json"]] {
        let ran = run(flags, [b"\x1B]0;title\x07\x7F ", POLISH].concat());
        assert!(ran.text().contains("title") && ran.text().chars().all(|char| char == '\n' || !char.is_control()));
    }
}

#[test]
fn follows_a_pipe_past_its_ascii() {
    let ascii = b"nothing but plain words on this line\n".repeat(20_000);
    let verdict = |bytes: &[u8]| run(&["detect", "--brief"], bytes).text().to_owned();
    assert!(verdict(&[&ascii, POLISH].concat()).starts_with("(standard input): windows-1250"));
    assert_eq!(verdict(&ascii), "(standard input): UTF-8  plain ASCII\n");
}

#[test]
fn samples_a_huge_sparse_file() {
    let scratch = Scratch::new();
    let path = scratch.file("disk.img", "");
    std::fs::File::options().write(true).open(&path).unwrap().set_len(64 << 30).unwrap();
    let record = &run(&["detect", "--json", &path], "").records()[0];
    assert_eq!((&record["binary"], &record["sampled"]), (&true.into(), &true.into()));
}
