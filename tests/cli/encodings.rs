//! Tests of `mojiscope encodings`, run as a separate process.

use crate::support::{Scratch, run};

#[test]
fn lists_encodings_with_their_aliases() {
    let records = run(&["encodings", "--json"], "").records();
    let latin2 = records.iter().find(|record| record["name"] == "ISO-8859-2").unwrap();
    assert!(latin2["aliases"].as_array().unwrap().contains(&"latin2".into()));
    assert!(run(&["encodings"], "").text().contains("Shift_JIS"));
}

#[test]
fn a_bad_table_gets_its_line_and_fault() {
    let scratch = Scratch::new();
    let table = scratch.file("toy.txt", "0x01 0x0041\n0x02 B\n");
    let ran = run(&["encodings", "--table", &table], "");
    assert_eq!(ran.code, 2);
    assert_eq!(ran.stderr, format!("mojiscope: {table}: line 2: expected a code point such as 0x0141, found `B`\n"));
}
