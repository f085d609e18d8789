//! Tests of `mojiscope drill`, run as a separate process.

use crate::support::{Scratch, encoded, run};

fn answers(seed: &str) -> Vec<String> {
    let ran = run(&["drill", "utf-8-encode", "--seed", seed, "--count", "4", "--json"], "");
    ran.records().iter().map(|question| question["answer"].as_str().unwrap().to_owned()).collect()
}

fn mark(scratch: &Scratch, args: &[&str]) -> crate::support::Ran {
    scratch.run(&[&["drill", "utf-8-encode", "--count", "4"], args].concat())
}

#[test]
fn prints_a_sheet_and_a_separate_key() {
    let printed = |flag| run(&["drill", "--seed", "ada", "--count", "8", flag], "").text().to_owned();
    insta::assert_snapshot!(printed("--print") + "\n" + &printed("--key"));
}

#[test]
fn every_topic_fits_the_page() {
    let ran = run(&["drill", "all", "--seed", "ada", "--count", "210", "--print", "--key", "--ascii"], "");
    assert_eq!(ran.text().matches("): __").count(), 210);
    assert!(ran.text().lines().all(|line| line.len() <= 80));
}

#[test]
fn marking_names_each_mistake() {
    let scratch = Scratch::new();
    let mut written = answers("ada");
    written[0] = Vec::from_iter(written[0].rsplit(' ')).join(" ");
    written[2].clear();
    scratch.file("ada.txt", encoded(&format!("\u{FEFF}{}", written.join("\r\n")), "utf-16le"));
    let ran = mark(&scratch, &["--seed", "ada", "--mark", "ada.txt"]);
    assert_eq!((ran.code, ran.stderr.as_str()), (1, ""));
    insta::assert_snapshot!(ran.text());
}

#[test]
fn marks_a_printed_sheet_with_its_blanks_filled_in() {
    let scratch = Scratch::new();
    let mut sheet = mark(&scratch, &["--seed", "Ada L", "--print"]).text().to_owned();
    for answer in answers("ada l") {
        sheet = sheet.replacen("): ___", &format!("): _{answer}_"), 1);
    }
    scratch.file("homework.txt", sheet);
    let ran = mark(&scratch, &["--mark", "homework.txt"]);
    assert_eq!((ran.code, ran.text()), (0, "homework.txt: 4 of 4\n"));
    assert!(
        mark(&scratch, &["--seed", "bob", "--mark", "homework.txt"]).stderr.contains("the sheet for the seed 'Ada L'")
    );
}

#[test]
fn marks_a_class_and_keeps_names_as_text() {
    let scratch = Scratch::new();
    scratch.file("class.csv", "Name\r\nZoë Ada\r\n=1+1\r\n007\r\n");
    scratch.file("zoë_ada.txt", answers("Zoë Ada").join("\n"));
    scratch.file("b.txt", format!("Name: =1+1\n1. {}", answers("=1+1")[0]));
    scratch.file("c.docx", b"PK\x03\x04\0\0");
    let ran =
        mark(&scratch, &["--seeds", "class.csv", "--csv", "scores.csv", "--mark", "c.docx", "zoë_ada.txt", "b.txt"]);
    assert_eq!(ran.code, 2);
    assert!(ran.stderr.contains("c.docx: it is not plain text") && ran.stderr.contains("no answers from 007"));
    let expected = "\u{FEFF}name,score,total,file,q1,q2,q3,q4\n\
                    Zoë Ada,4,4,zoë_ada.txt,1,1,1,1\n'=1+1,1,4,b.txt,1,0,0,0\n'007,,4,,,,,\n";
    assert_eq!(String::from_utf8(scratch.read("scores.csv")).unwrap(), expected);
}

#[test]
fn a_wrong_topic_or_file_gets_a_clear_error() {
    let scratch = Scratch::new();
    scratch.file("twice.txt", "Ada\nada\n");
    scratch.file("empty.txt", "");
    for (args, cause) in [
        (&["knitting"][..], "unknown topic 'knitting'; the topics are hex, "),
        (&["--key"], "--key needs the --seed"),
        (&["--seeds", "twice.txt"], "twice.txt: line 2: 'ada' is listed twice"),
        (&["--seeds", "empty.txt"], "empty.txt: it has no names"),
        (&["--mark", "empty.txt"], "empty.txt: it has no answers"),
        (&["--mark", "missing.txt"], "missing.txt: "),
        (&["--mark", "twice.txt", "--csv", "twice.txt"], "--csv would overwrite one of the inputs"),
    ] {
        let ran = scratch.run(&[&["drill"], args].concat());
        assert!(ran.code == 2 && ran.stderr.contains(cause), "{}", ran.stderr);
    }
}

#[test]
fn each_student_gets_a_page_on_which_the_name_is_escaped() {
    let ran = run(&["drill", "--seeds", "-", "--format", "html"], "Ada\n<script>\n");
    assert_eq!(ran.text().matches("<section>").count(), 2);
    assert!(ran.text().contains("&lt;script&gt;") && !ran.text().contains("<script"));
}

#[test]
fn scores_replace_only_earlier_scores() {
    let scratch = Scratch::new();
    scratch.file("ada.txt", "1. C4 85\n");
    scratch.file("bob.txt", answers("bob").join("\n").replace(' ', " and "));
    let ran = mark(&scratch, &["--csv", "ada.txt", "--mark", "bob.txt"]);
    assert!(ran.code == 2 && ran.stderr.contains("not a table of scores"), "{}", ran.stderr);
    assert_eq!(scratch.read("ada.txt"), b"1. C4 85\n");
    for _ in 0..2 {
        assert_eq!(mark(&scratch, &["--csv", "scores.csv", "--mark", "bob.txt"]).code, 0);
    }
}

#[test]
fn a_sheet_supplies_its_topics_and_count_and_a_low_score_names_its_seed() {
    let scratch = Scratch::new();
    let mut sheet = mark(&scratch, &["--seed", "ada", "--print"]).text().to_owned();
    for answer in answers("ada") {
        sheet = sheet.replacen("): ___", &format!("): {answer}"), 1);
    }
    scratch.file("sheet.txt", sheet);
    assert_eq!(scratch.run(&["drill", "--mark", "sheet.txt"]).text(), "sheet.txt: 4 of 4\n");
    assert!(scratch.run(&["drill", "hex", "--mark", "sheet.txt"]).stderr.contains("a sheet on utf-8-encode"));
    scratch.file("ada_homework.txt", answers("ada").join("\n"));
    assert!(mark(&scratch, &["--mark", "ada_homework.txt"]).text().contains("with the seed 'ada_homework'"));
}

#[test]
fn what_a_download_adds_to_a_name_is_not_part_of_the_seed() {
    let scratch = Scratch::new();
    for name in ["Bob (1).txt", "Bob - Copy (2).txt", "Bob.txt.txt"] {
        scratch.file(name, answers("bob").join("\n"));
        assert_eq!(mark(&scratch, &["--mark", name]).text(), format!("{name}: 4 of 4\n"));
    }
}
