//! Tests of `mojiscope explain`, run as a separate process.

use serde_json::json;

use crate::support::run;

fn handout(args: &[&str]) -> String {
    let ran = run(&[&["explain"], args].concat(), "");
    assert_eq!((ran.code, ran.stderr.as_str()), (0, ""));
    ran.text().to_owned()
}

#[test]
fn works_a_character_out_as_on_a_blackboard() {
    insta::assert_snapshot!(handout(&["U+1F4A9"]));
}

#[test]
fn measures_a_string_four_ways() {
    insta::assert_snapshot!(handout(&["Ćme\u{301}💩"]));
}

#[test]
fn says_which_reading_it_took() {
    let reading = |args: &[&str]| handout(args).lines().nth(1).unwrap().to_owned();
    assert!(reading(&["pile", "of", "poo"]).starts_with("Read as a name."));
    assert_eq!(reading(&["c4", "86"]), "Read as text. For these bytes: mojiscope explain --hex 'C4 86'");
    assert_eq!(reading(&["--text", "C4 86"]), "Read as text.");
    assert_eq!(reading(&["--text", "cat"]), "Read as text.");
    assert_eq!(reading(&["--text", "U+41"]), "Read as text.");
    assert!(handout(&["U+D83D", "U+DCA9"]).contains("PILE OF POO"));
}

#[test]
fn explains_what_is_no_character() {
    for (query, words) in [
        ("U+D83D", "first half of a UTF-16 pair"),
        ("U+DCA9", "= 10FCA9"),
        ("U+FFFF", "66 noncharacters"),
        ("U+50000", "No character has this number yet"),
        ("U+E000", "private agreement"),
    ] {
        assert!(handout(&[query]).contains(words), "{query}");
    }
    let ran = run(&["explain", "U+110000"], "");
    assert!(ran.code == 2 && ran.stderr.contains("past U+10FFFF"));
}

#[test]
fn an_unknown_name_gets_near_matches() {
    assert!(handout(&["dolar sign"]).contains("U+0024   DOLLAR SIGN"));
    let ran = run(&["explain", "--name", "snowmen"], "");
    assert!(ran.code == 2 && ran.stdout.is_empty());
    assert!(ran.stderr.starts_with("mojiscope: no character is named 'snowmen'") && ran.stderr.contains("SNOWMAN"));
}

#[test]
fn long_and_hostile_text_stays_on_the_page() {
    for text in [
        "Zażółć 日本語 ".repeat(500),
        "é".repeat(3000),
        format!("e{}", "\u{301}".repeat(3000)),
        "\x1B[2J\u{202E}\n".into(),
    ] {
        let page = handout(&["--ascii", &text]);
        assert!(page.lines().count() < 145, "{page}");
        assert!(page.lines().all(|line| line.len() <= 80 && line.bytes().all(|byte| matches!(byte, b' '..=b'~'))));
    }
}

#[test]
fn a_literal_is_never_wrapped() {
    let literal = format!("\"{}\"", "\\u017C ".repeat(20));
    assert!(handout(&[&"ż ".repeat(20)]).lines().any(|line| line.ends_with(&literal)));
}

#[test]
fn the_forms_that_lost_are_written_and_read() {
    let record = &run(&["explain", "--from", "UTF-5", "K1I262", "--json"], "").records()[0];
    assert_eq!((&record["text"], &record["historic"]["UTF-9"]), (&"A≢".into(), &"101 442 142".into()));
    assert_eq!(run(&["explain", "--from", "utf-9", "401"], "").code, 2);
}

#[test]
fn json_has_the_same_facts() {
    let record = run(&["explain", "--json", "ą"], "").records().remove(0);
    assert_eq!((&record["reading"], &record["code_points"]), (&json!("text"), &json!([0x105])));
    assert_eq!(record["character"]["block"], "Latin Extended-A");
    assert_eq!(record["character"]["utf8"][0], json!({ "hex": "c4", "template": "110xxxxx", "payload": "00100" }));
    assert_eq!(
        (&record["encodings"]["UTF-32LE"], &record["encodings"]["ISO-8859-2"]),
        (&json!("05010000"), &json!("b1"))
    );
    assert_eq!((&record["escapes"]["url"], &record["normalization"]["nfd"]), (&json!("%C4%85"), &json!("a\u{328}")));
}

#[test]
fn shows_how_mojibake_happened() {
    let page = handout(&["Ã©"]);
    let rows = Vec::from_iter(page.lines().map(|row| Vec::from_iter(row.split_whitespace()).join(" ")));
    let expected = [
        "it was é U+00E9",
        "in UTF-8 C3 A9",
        "read as windows-1252 Ã © the mistake",
        "saved again C3 83 C2 A9 these bytes",
    ];
    assert!(rows.windows(4).any(|rows| rows == expected), "{page}");
    assert!(!handout(&["Zażółć"]).contains("mojibake"));
}

#[test]
fn works_from_bytes_to_code_points_and_shows_faults() {
    insta::assert_snapshot!(handout(&["--hex", "C4 85 C0 AF E2 82"]));
    assert_eq!(handout(&["--bits", "11000100 10000101"]), handout(&["--hex", "c485"]));
    assert!(handout(&["--hex", "B1", "-e", "latin2"]).contains("U+0105"));
    assert!(handout(&["--hex", "FF FE 05 01"]).contains("Read as UTF-16LE, which the byte order mark names."));
    let units = &run(&["explain", "--hex", "41 85", "--json"], "").records()[0]["units"];
    assert_eq!((&units[0]["code_points"], &units[1]["fault"]), (&json!([65]), &json!("stray-continuation")));
}

#[test]
fn prints_only_the_chosen_sections() {
    let headings = |args: &[&str]| {
        let page = handout(args);
        Vec::from_iter(
            page.lines().filter(|row| row.starts_with('─')).map(|row| row.trim_matches(['─', ' ']).to_owned()),
        )
    };
    assert_eq!(headings(&["ą", "--only", "utf-16,utf-8"]), ["UTF-8: 2 bytes", "UTF-16: one code unit"]);
    assert_eq!(headings(&["aąa", "--only", "utf-8"]), ["U+0061 a · UTF-8: 1 byte", "U+0105 ą · UTF-8: 2 bytes"]);
}

#[test]
fn shows_parity_direction_and_the_names_of_emoji() {
    insta::assert_snapshot!(
        handout(&["--text", "AC", "--only", "parity"]) + &handout(&["a שלום 12", "--only", "direction"])
    );
    assert!(handout(&["U+202E"]).contains("reverses the text after it"));
    assert!(handout(&["🇵🇱"]).contains("flag: Poland"));
    assert!(handout(&["woman astronaut"]).contains("U+1F680"));
}

#[test]
fn a_picture_has_the_text_of_the_handout() {
    let svg = handout(&["--text", "<q>ą&", "--only", "utf-8", "--format", "svg"]);
    let document = roxmltree::Document::parse(&svg).unwrap();
    let drawn = document.descendants().filter(|node| node.has_tag_name("text")).filter_map(|node| node.text());
    let bare = |text: String| text.replace(char::is_whitespace, "");
    assert_eq!(bare(drawn.collect()), bare(handout(&["--text", "<q>ą&", "--only", "utf-8"])));
    assert!(!handout(&["--text", "<q>ą&", "--format", "html"]).contains("<q>"));
}
