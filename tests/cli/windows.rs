//! Regression tests for faults that showed only on Windows.

use crate::support::Scratch;

#[test]
fn wildcards_are_expanded() {
    let scratch = Scratch::new();
    ["a.csv", "b.csv", "c.txt"].iter().for_each(|name| _ = scratch.file(name, "x"));
    assert_eq!(scratch.run(&["detect", "--json", "*.csv"]).records().len(), 2);
}

#[test]
fn the_null_device_takes_output() {
    let scratch = Scratch::new();
    assert_eq!(scratch.run(&["fix", "--text", "Un cafÃ© crÃ¨me", "-o", "NUL"]).code, 0);
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 0);
}

#[test]
fn a_file_that_is_open_is_replaced_and_nothing_is_left_behind() {
    let scratch = Scratch::new();
    let open = std::fs::File::open(scratch.file("a.txt", "Un cafÃ© crÃ¨me")).unwrap();
    assert_eq!(scratch.run(&["fix", "a.txt", "-o", "a.txt"]).code, 0);
    drop(open);
    assert_eq!(scratch.read("a.txt"), "Un café crème".as_bytes());
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 1);
}

#[test]
fn a_folder_is_called_one() {
    assert_eq!(Scratch::new().run(&["dump", "."]).stderr, "mojiscope: .: is a directory\n");
}
