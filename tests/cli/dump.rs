//! Tests of `mojiscope dump`, run as a separate process.

use crate::support::{Scratch, run};

const NOTE: &[u8] = b"\xFF\xFE\x06\x01m\0a\0 \0\x3D\xD8\xA9\xDC \0\0\xDC\n\0";

fn dump(args: &[&str], stdin: &[u8]) -> String {
    run(&[&["dump"], args].concat(), stdin).text().to_owned()
}

#[test]
fn prints_each_view() {
    let cluster = "👩‍👧e\u{301}\t\u{FFFD}".bytes().chain(*b"\xC0\xAF").collect::<Vec<_>>();
    let views = [
        dump(&[], NOTE),
        dump(&["--ascii", "-c", "8", "--offsets", "decimal"], NOTE),
        dump(&["--view", "bits"], NOTE),
        dump(&["--view", "chars"], NOTE),
        dump(&["--view", "chars", "-e", "utf-8"], &cluster),
    ];
    insta::assert_snapshot!(views.join("\n"));
}

#[test]
fn prints_json_lines() {
    let lines = dump(&["--json", "-s", "11", "-l", "6"], NOTE);
    let expected = r#"{"offset":10,"hex":"3dd8a9dc","kind":"char","code_units":["D83D","DCA9"],"code_points":[128169],"name":"PILE OF POO"}
{"offset":14,"hex":"2000","kind":"char","code_units":["0020"],"code_points":[32],"name":"SPACE"}
{"offset":16,"hex":"00dc","kind":"malformed","reason":"lone-low-surrogate","message":"lone low surrogate DC00"}
"#;
    assert_eq!(lines, expected);
}

#[test]
fn a_pipe_and_a_file_start_at_the_same_place() {
    let scratch = Scratch::new();
    let bytes = [&b"x"[..], &[0xA4; 300_000]].concat();
    let file = scratch.file("run", &bytes);
    for (place, first) in [(["-s", "200000"], 199_999), (["-s", "-5"], 299_995), (["--origin", "0x10"], 16)] {
        let args = [&["dump", "--json", "-e", "euc-jp", "-l", "9"], &place[..]].concat();
        let piped = run(&args, &bytes).records();
        assert_eq!(piped, run(&[&args[..], &[&file]].concat(), "").records());
        assert_eq!(piped[0]["offset"], first);
    }
}

#[test]
fn colour_changes_nothing_but_the_style() {
    let coloured = dump(&["--color", "always"], NOTE);
    let mut terminal = vt100::Parser::new(4.try_into().unwrap(), 80.try_into().unwrap(), 0);
    terminal.process(coloured.replace('\n', "\r\n").as_bytes());
    assert_eq!(terminal.screen().contents().trim_end(), dump(&[], NOTE).trim_end());
    assert_eq!(terminal.screen().cell(1, 10).unwrap().bgcolor(), vt100::Color::Idx(1));
}

#[test]
fn a_user_table_decodes() {
    let scratch = Scratch::new();
    let table = scratch.file("toy.txt", "# toy\r0x01 0x41\r\n0x02 0x42\n0x06 0x2B\r");
    assert!(dump(&["--table", &table, "--hex", "01 01 02 06 07"], b"").ends_with("AAB+✗\n"));
}

#[test]
fn a_bad_argument_gets_one_clear_line() {
    for (args, message) in [
        (&["absent\u{202E}.txt"][..], "absent⇄.txt: no such file or directory"),
        (&["."], ".: is a directory"),
        (&["--hex", "C4 8G"], "--hex: 'G' at column 5 is not a hex digit"),
        (&["--text", "ą", "-e", "latin1"], "--text: U+0105 ą is not in ISO-8859-1"),
        (&["--text", "a", "-s", "1F"], "bad offset: '1F' is not a number; for hex, write 0x1F"),
        (&["--text", "a", "-s", "2"], "offset 2 is past the end of --text, which has 1 byte"),
        (&["-s", "2"], "offset 2 is past the end of (standard input), which has 0 bytes"),
        (&["-e", "utf-9", "--table", "/"], "/: is a directory"),
    ] {
        let ran = run(&[&["dump"], args].concat(), "");
        assert_eq!((ran.code, ran.text(), ran.stderr.as_str()), (2, "", format!("mojiscope: {message}\n").as_str()));
    }
}

#[test]
fn reverse_reads_every_view_of_our_own() {
    let bytes = ["12 34 e\u{301}👩‍👧日本".as_bytes(), &[0; 4080], b"\xFF", &[b'a'; 40]].concat();
    let views: [&[&str]; 6] = [
        &["--color", "always"],
        &["--squeeze"],
        &["--squeeze", "--offsets", "decimal", "-c", "35"],
        &["--squeeze", "--view", "bits"],
        &["--view", "chars"],
        &["--view", "chars", "--ascii"],
    ];
    for view in views {
        let printed = dump(&[view, &["-e", "utf-8"]].concat(), &bytes);
        assert_eq!(run(&["dump", "--reverse"], &printed).stdout, bytes, "{view:?}");
    }
}

#[test]
fn squeeze_keeps_the_first_and_the_last_row() {
    let printed = dump(&["--squeeze", "-c", "2", "-e", "ascii"], b"aaaaaabbbbbb");
    assert_eq!(printed, "00000000  61 61   aa\n*\n00000006  62 62   bb\n*\n0000000A  62 62   bb\n");
}

#[test]
fn raw_copies_exactly_the_selected_bytes() {
    let scratch = Scratch::new();
    let file = scratch.file("note", NOTE);
    for (place, expected) in [(["-s", "11"], &NOTE[11..13]), (["-s", "-3"], &NOTE[17..19])] {
        let args = [&["dump", "--raw", "-l", "2"], &place[..]].concat();
        assert_eq!(run(&args, NOTE).stdout, expected);
        assert_eq!(run(&[&args[..], &[&file]].concat(), "").stdout, expected);
    }
}

#[test]
fn bits_are_an_input_and_hex_that_looks_like_bits_gets_a_note() {
    assert_eq!(dump(&["--raw", "--bits", "11000100 10000101"], b""), "ą");
    let as_hex = run(&["dump", "--raw", "--hex", "01000001"], "");
    assert_eq!(as_hex.stdout, [1, 0, 0, 1]);
    assert!(as_hex.stderr.contains("--bits"));
}

#[test]
fn a_picture_shows_the_chosen_bytes_as_text() {
    let drawn = |args: &[&str], input: &[u8]| {
        let ran = run(&[&["dump", "--format", "svg"], args].concat(), input);
        let document = roxmltree::Document::parse(ran.text()).unwrap();
        let texts = document.descendants().filter(|node| node.has_tag_name("text")).filter_map(|node| node.text());
        String::from_iter(texts).replace(' ', "")
    };
    let text = "ab<q>ą&cd".as_bytes();
    assert!(drawn(&["-e", "utf-8", "-s", "2", "-l", "4"], text).ends_with("000000023C713EC485<q>ą"));
    assert!(drawn(&["-e", "utf-8", "--view", "bits"], text).contains("U+0105ą"));
    assert!(drawn(&["-e", "utf-8", "--view", "chars", "-s", "-3"], text).contains("AMPERSAND"));
    assert!(drawn(&["--view", "fields"], b"\x89PNG\r\n\x1A\n\0\0\0\x0DIHDR\0\0\0\xFF").contains("IHDR"));
    let ran = run(&["dump", "--format", "html"], vec![b'a'; 70_000]);
    assert!(ran.code == 2 && ran.stderr.contains("at most 64 KiB; choose a part with -s and -l"));
}
