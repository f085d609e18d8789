//! Tests of `mojiscope learn`, run as a separate process.

use crate::support::{Scratch, run, test_size};

#[test]
fn lists_the_lessons_and_prints_each() {
    let list = run(&["learn"], "");
    assert_eq!(list.text().lines().count(), 16);
    for name in list.text().lines().step_by(test_size(5, 1)).map(|line| line.split_whitespace().nth(1).unwrap()) {
        let ran = run(&["learn", "--ascii", name], "");
        assert!(ran.code == 0 && ran.text().contains("Answer: ___"), "{name}");
        assert!(!ran.text().contains("Try:") && !ran.text().to_lowercase().contains("press "), "{name}");
        let key = run(&["learn", name, "--key"], "");
        let answers =
            key.text().lines().filter(|line| line.starts_with("  ") && line[2..].starts_with(char::is_numeric));
        assert_eq!(answers.count(), ran.text().matches("Answer: ___").count(), "{name}");
        assert!(ran.text().lines().all(|line| line.len() <= 80), "{name}");
    }
}

#[test]
fn the_lesson_in_the_manual_runs() {
    let manual = include_str!("../../docs/lessons.md");
    let example = manual.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
    let scratch = Scratch::new();
    let ran = run(&["learn", &scratch.file("euro.toml", example), "--print", "--key"], "");
    assert_eq!((ran.code, ran.stderr.as_str()), (0, ""));
    insta::assert_snapshot!(ran.text());
}

#[test]
fn a_mistake_gets_its_file_line_and_cause() {
    let scratch = Scratch::new();
    let path =
        scratch.file("mine.toml", "format = 1\ntitle = 'T'\n\n[[step]]\ntitle = 'S'\nhex = 'C4 8'\nsay = 'Hm.'\n");
    let ran = run(&["learn", &path], "");
    assert_eq!(ran.code, 2);
    assert_eq!(ran.stderr, format!("mojiscope: {path}: line 6: '8' at column 4 needs two hex digits for each byte\n"));
}

#[test]
fn an_unknown_lesson_gets_the_known_ones() {
    let ran = run(&["learn", "knitting"], "");
    assert_eq!(ran.code, 2);
    assert!(ran.stderr.contains("no lesson or file is called 'knitting'; the lessons are bytes, character-sets,"));
}
