//! Tests of `--reference` and `--since`, which compare a file with an older copy.

use std::process::Command;

use crate::support::{PROGRAM, Scratch, encoded};

const OLD: &str = "// Größe der Übung prüfen\nint size;\n// Käufer grüßen, außer am Sonntag\nint buyer;\n";

fn edited(text: &str) -> String {
    text.replace("int size;", "int size; // später")
}

/// What an editor leaves that read [`OLD`] as UTF-8.
fn damaged() -> String {
    edited(&String::from_utf8_lossy(&encoded(OLD, "cp1252")))
}

fn git(scratch: &Scratch, arguments: &[&str]) {
    let mut command = Command::new("git");
    command.current_dir(scratch.path("")).args(["-c", "user.name=test", "-c", "user.email=test@example.org"]);
    assert!(command.args(arguments).output().unwrap().status.success(), "{arguments:?}");
}

fn commit(scratch: &Scratch) {
    git(scratch, &["add", "--all"]);
    git(scratch, &["commit", "--message", "change"]);
}

fn repository() -> Scratch {
    let scratch = Scratch::new();
    scratch.file("src/a.c", encoded(OLD, "cp1252"));
    scratch.file("old.txt", "Un cafÃ© noir\n");
    git(&scratch, &["init"]);
    commit(&scratch);
    scratch
}

/// Returns the file name, the line and the kind of each new finding.
fn new_findings(scratch: &Scratch) -> Vec<String> {
    let records = scratch.run(&["check", "--since", "HEAD", "--json"]).records();
    let describe = |record: &serde_json::Value| {
        let name = record["path"].as_str().unwrap().rsplit(['/', '\\']).next().unwrap();
        format!("{name}:{} {}", record["line"], record["kind"].as_str().unwrap())
    };
    let mut found = Vec::from_iter(records.iter().map(describe));
    found.dedup();
    found
}

#[test]
fn a_reference_fills_the_holes_that_it_can() {
    let scratch = Scratch::new();
    scratch.file("old.c", encoded(OLD, "cp1252"));
    scratch.file("new.c", damaged() + "// caf\u{FFFD} noir\n");
    let fixed = scratch.run(&["fix", "new.c", "--reference", "old.c"]);
    assert_eq!((fixed.code, String::from_utf8(fixed.stdout).unwrap()), (1, edited(OLD) + "// caf\u{FFFD} noir\n"));
    assert!(fixed.stderr.contains("restored 8 characters from old.c"), "{}", fixed.stderr);

    // A file that is left with nothing but ASCII takes the reference's encoding.
    scratch.file("ascii.c", OLD.replace(|char: char| !char.is_ascii(), "?"));
    assert_eq!(scratch.run(&["fix", "-w", "ascii.c", "--reference", "old.c"]).code, 0);
    assert_eq!(scratch.read("ascii.c"), scratch.read("old.c"));

    scratch.file("other.txt", "Schön, aber ein ganz anderer Text\n");
    let unrelated = scratch.run(&["fix", "new.c", "--reference", "other.txt"]);
    assert_eq!(unrelated.stdout, scratch.read("new.c"));
    assert!(unrelated.stderr.contains("other.txt has too little in common"), "{}", unrelated.stderr);
}

#[test]
fn check_reports_only_what_is_new() {
    let scratch = repository();
    assert_eq!(new_findings(&scratch), [""; 0]);
    scratch.file("src/a.c", encoded(&edited(OLD), "cp1252"));
    scratch.file("old.txt", "Encore un cafÃ©\nUn cafÃ© noir\n");
    scratch.file("new.txt", "schÃ¶n und grÃ¼n\n");
    assert_eq!(new_findings(&scratch), ["new.txt:1 mojibake", "old.txt:1 mojibake"]);
    commit(&scratch);
    scratch.file("src/a.c", damaged());
    assert_eq!(new_findings(&scratch), ["a.c:1 encoding-changed", "a.c:1 lost", "a.c:3 lost"]);
    scratch.file("src/a.c", OLD.replace(|char: char| !char.is_ascii(), "?"));
    assert_eq!(new_findings(&scratch), ["a.c:1 lost"]);
    assert_eq!(scratch.run(&["check", "src/a.c", "--since", "HEAD"]).code, 1);
}

#[test]
fn fix_looks_past_damaged_commits_and_renames() {
    let scratch = repository();
    scratch.file("src/a.c", damaged());
    commit(&scratch);
    git(&scratch, &["mv", "src/a.c", "src/b.c"]);
    commit(&scratch);
    std::fs::rename(scratch.path("src/b.c"), scratch.path("-c.c")).unwrap();
    let fixed = scratch.run(&["fix", "-w", "--since", "HEAD", "--", "-c.c"]);
    assert_eq!((fixed.code, scratch.read("-c.c")), (0, encoded(&edited(OLD), "cp1252")), "{}", fixed.stderr);
}

#[test]
fn the_old_encoding_comes_back_only_if_the_text_fits() {
    let scratch = repository();
    scratch.file("src/a.c", format!("\u{FEFF}{OLD}"));
    assert_eq!(scratch.run(&["fix", "-w", "src", "--since", "HEAD"]).code, 0);
    assert_eq!(scratch.read("src/a.c"), encoded(OLD, "cp1252"));
    scratch.file("src/a.c", damaged() + "// 日本\n");
    let fixed = scratch.run(&["fix", "-w", "src", "--since", "HEAD"]);
    assert_eq!(scratch.read("src/a.c"), (edited(OLD) + "// 日本\n").as_bytes());
    assert!(fixed.stderr.contains("it cannot go back to windows-1252"), "{}", fixed.stderr);
}

#[test]
fn a_missing_repository_revision_or_git_is_named() {
    let scratch = repository();
    for revision in ["nowhere", "--output=stolen"] {
        let failed = scratch.run(&["check", &format!("--since={revision}")]);
        assert!(failed.code == 2 && failed.stderr.contains("git has no revision"), "{}", failed.stderr);
    }
    assert!(!scratch.path("stolen").exists());
    let mut command = Command::new(PROGRAM);
    let without_git = command.current_dir(scratch.path("")).env("PATH", "").args(["check", "--since", "HEAD"]).output();
    assert!(String::from_utf8_lossy(&without_git.unwrap().stderr).contains("--since needs git"));
    let outside = Scratch::new();
    assert!(outside.run(&["check", "--since", "HEAD"]).stderr.contains("not in a git repository"));
    git(&outside, &["init"]);
    outside.file("a.txt", "Un cafÃ© noir\n");
    assert_eq!(new_findings(&outside), ["a.txt:1 mojibake"]);
}
