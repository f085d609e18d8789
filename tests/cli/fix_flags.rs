//! Tests of the options with which a user chooses what `mojiscope fix` repairs.

use std::fs::read_to_string;

use crate::support::{Scratch, run};

const TABLE: &str = "id,name,note\r\n1,RenÃ©e,cafÃ© crÃ¨me\r\n2,Bob,fine\r\n3,ZoÃ«,dÃ©jÃ\u{A0} vu\r\n";
const REPAIRED: &str = "id,name,note\r\n1,Renée,café crème\r\n2,Bob,fine\r\n3,Zoë,déjà vu\r\n";

#[test]
fn diff_shows_the_changes_and_makes_none() {
    let scratch = Scratch::new();
    let path = scratch.file("a.txt", "one\ncafÃ© crÃ¨me\nthree");
    let ran = run(&["fix", "--diff", &path], "");
    let hunk = "@@ -1,3 +1,3 @@\n one\n-cafÃ© crÃ¨me\n+café crème\n three\n\\ No newline at end of file\n";
    assert!(ran.code == 1 && ran.text().starts_with("--- ") && ran.text().ends_with(hunk), "{}", ran.text());
    assert_eq!(read_to_string(&path).unwrap(), "one\ncafÃ© crÃ¨me\nthree");
    let undamaged = run(&["fix", "--diff"], "café\n");
    assert_eq!((undamaged.code, undamaged.text()), (0, ""));
}

#[test]
fn check_fix_and_diff_count_the_same_edits() {
    let findings = run(&["check", "--json"], TABLE).records();
    let mut repaired = TABLE.to_owned();
    for finding in findings.iter().rev().filter(|finding| finding["sure"] == true) {
        let (start, text) = (finding["offset"].as_u64().unwrap() as usize, finding["text"].as_str().unwrap());
        repaired.replace_range(start..start + text.len(), finding["remedy"].as_str().unwrap());
    }
    assert_eq!((findings.len(), repaired.as_str()), (4, REPAIRED));
    for args in [&["fix"][..], &["fix", "--diff"]] {
        assert!(run(args, TABLE).stderr.contains("4 mojibake"));
    }
}

#[test]
fn write_replaces_only_what_needs_it_and_goes_on_after_a_failure() {
    let scratch = Scratch::new();
    let [lossy, damaged, undamaged] =
        [("a", &b"za\xC5\xBC\xC3\xB3\xC5"[..]), ("b.csv", TABLE.as_bytes()), ("c", b"fine")]
            .map(|(name, bytes)| scratch.file(name, bytes));
    let modified = || std::fs::metadata(&undamaged).unwrap().modified().unwrap();
    let before = modified();
    assert_eq!(run(&["fix", "-w", &lossy, &format!("{undamaged}-missing"), &damaged, &undamaged], "").code, 2);
    assert_eq!(std::fs::read(&lossy).unwrap(), b"za\xC5\xBC\xC3\xB3\xC5");
    assert_eq!((read_to_string(&damaged).unwrap().as_str(), modified()), (REPAIRED, before));
}

#[test]
fn only_and_ignore_narrow_the_kinds() {
    let input = "cafÃ© crÃ¨me\n\u{FEFF}a\u{A0}b\n";
    assert_eq!(run(&["fix", "--only", "stray-bom"], input).text(), "cafÃ© crÃ¨me\na\u{A0}b\n");
    assert_eq!(run(&["fix", "--only", "odd-space"], input).text(), "cafÃ© crÃ¨me\n\u{FEFF}a b\n");
    assert_eq!(run(&["fix", "--ignore", "stray-bom"], input).text(), "café crème\n\u{FEFF}a\u{A0}b\n");
}

#[test]
fn field_narrows_to_columns_and_keys() {
    let names_only = TABLE.replace("RenÃ©e", "Renée").replace("ZoÃ«", "Zoë");
    for field in ["name", "NAME", "2"] {
        assert_eq!(run(&["fix", "--field", field], TABLE).text(), names_only);
    }
    let json = "{\"a\": \"cafÃ© crÃ¨me\", \"b\": [\"cafÃ© crÃ¨me\"]}";
    assert_eq!(run(&["fix", "--field", "b"], json).text(), "{\"a\": \"cafÃ© crÃ¨me\", \"b\": [\"café crème\"]}");
}

#[test]
fn what_is_left_is_told_with_the_flag_that_repairs_it() {
    assert_eq!(run(&["fix"], "Kõvári\n").text(), "Kõvári\n");
    assert_eq!(run(&["fix", "--undo", "windows-1250:windows-1252"], "Kõvári\n").text(), "Kővári\n");
    let offered = run(&["fix"], "b³¹d\n");
    assert!(offered.text() == "błąd\n" || offered.stderr.contains("--unsure"), "{}", offered.stderr);
    assert_eq!(run(&["fix", "--unsure"], "b³¹d\n").text(), "błąd\n");
    assert!(run(&["fix"], "a\u{200B}b\n").stderr.contains("--also invisible"));
}

#[test]
fn undo_takes_layers_and_leaves_what_they_do_not_fit() {
    let ran = run(&["fix", "--undo", "utf-8:cp1252,utf-8:cp1252"], "cafÃƒÂ©\nnaïve\n");
    assert_eq!(ran.text(), "café\nnaïve\n");
}

#[test]
fn line_ends_follow_the_majority_or_the_user() {
    assert_eq!(run(&["fix", "--also", "line-endings"], "a\r\nb\nc\r\n").text(), "a\r\nb\r\nc\r\n");
    assert_eq!(run(&["convert", "-t", "utf-8", "--eol", "lf"], "a\r\nb\nc\r").text(), "a\nb\nc\n");
    assert_eq!(run(&["convert", "-t", "utf-16le", "--eol", "crlf"], "a\n").stdout, b"a\0\r\0\n\0");
}

#[test]
fn a_file_that_does_not_parse_is_plain_text_and_says_so() {
    let scratch = Scratch::new();
    let ran = run(&["fix", &scratch.file("a.json", "{\"a\": \"cafÃ© crÃ¨me}\n")], "");
    assert_eq!(ran.text(), "{\"a\": \"café crème}\n");
    assert!(ran.stderr.contains("does not parse as JSON"), "{}", ran.stderr);
}

#[test]
fn a_wrong_value_is_named_and_nothing_is_written() {
    let scratch = Scratch::new();
    let path = scratch.file("a.csv", TABLE);
    for (flag, value) in [
        ("--only", "mojibak"),
        ("--ignore", "everything"),
        ("--undo", "utf-8"),
        ("--undo", "utf-8:klingon"),
        ("--undo", "windows-1252:UTF-8"),
        ("--field", "surname"),
        ("--field", "9"),
        ("--syntax", "yaml"),
        ("--language", "xx"),
    ] {
        let ran = run(&["fix", "-w", &path, flag, value], "");
        assert!(ran.code == 2 && ran.stderr.contains(value.rsplit(':').next().unwrap()), "{flag}: {}", ran.stderr);
        assert_eq!(read_to_string(&path).unwrap(), TABLE);
    }
}

#[test]
fn convert_replaces_no_input_that_it_would_garble() {
    let scratch = Scratch::new();
    let mixed =
        ["Grüße aus Köln\n".as_bytes(), &b"Gr\xFC\xDFe aus M\xFCnchen, sch\xF6nes Wetter f\xFCr B\xE4ren\n".repeat(9)]
            .concat();
    for bytes in [&mixed[..], b"price: 5 \xA3\n"] {
        let path = scratch.file("a.txt", bytes);
        assert_eq!(run(&["convert", "-t", "utf-8", &path, "-o", &path], "").code, 2);
        assert_eq!(std::fs::read(&path).unwrap(), bytes);
    }
}

#[test]
fn a_length_or_a_label_that_stays_false_is_told() {
    assert!(run(&["fix"], "s:19:\"CafÃƒÂ© fÃƒÂ¼r alle\";").stderr.contains("length"));
    assert!(!run(&["fix"], "s:15:\"CafÃ© fÃ¼r alle\";").stderr.contains("length"));
    let card = run(&["fix"], b"BEGIN:VCARD\nN;CHARSET=ISO-8859-1:M\xFCller;J\xF6rg\n");
    assert!(card.stderr.contains("CHARSET parameter still says ISO-8859-1"), "{}", card.stderr);
}

#[test]
fn convert_recounts_serialized_strings() {
    let ran = run(&["convert", "-f", "utf-8", "-t", "latin1"], "s:7:\"Grüße\";");
    assert_eq!(ran.stdout, b"s:5:\"Gr\xFC\xDFe\";");
}
