//! Tests of `mojiscope search`, run as a separate process.

use serde_json::json;

use crate::support::{Scratch, run};

#[test]
fn a_file_and_a_pipe_give_the_same_matches() {
    let (scratch, bytes) = (Scratch::new(), b"\x95\x5C C:\\x \x95\x5C");
    let path = scratch.file("table.txt", bytes);
    for (pattern, expected) in [
        ("\\", vec![json!({"offset": 5, "length": 1, "text": "\\"})]),
        ("hex:?? 5c 78", vec![json!({"offset": 4, "length": 3, "hex": "3a5c78"})]),
        ("any:表 ", vec![json!({"offset": 0, "length": 3, "text": "表 ", "encoding": "Shift_JIS"})]),
    ] {
        assert_eq!(run(&["search", pattern, &path, "-e", "sjis", "--json"], "").records(), expected);
        assert_eq!(run(&["search", pattern, "-e", "sjis", "--json"], bytes).records(), expected);
    }
}

#[test]
fn exits_as_grep_does() {
    let outcome = |pattern| {
        let ran = run(&["search", "--count", pattern, "--text", "banana"], "");
        (ran.code, ran.text().to_owned() + &ran.stderr)
    };
    assert_eq!(outcome("ana"), (0, "2\n".into()));
    assert_eq!(outcome("is:greek"), (1, "0\n".into()));
    assert_eq!(outcome("hex:6g"), (2, "mojiscope: 'g' at column 6 is not a hex digit\n".into()));
}

#[test]
fn lists_matches_safely_with_their_names() {
    let ran = run(&["search", "is:other", "--text", "a\x1B\u{202E}"], "");
    assert_eq!(ran.text(), "0x00000001  ␛⇄\n");
}
