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
