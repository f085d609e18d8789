//! Tests of `mojiscope strings`, run as a separate process.

use crate::support::{Scratch, run};

#[test]
fn lists_text_with_its_place_and_encoding() {
    let bytes = b"\x01\xFF\0\xD1\xEE\xF5\xF0\xE0\xED\xE8\xF2\xFC \xE8\xE7\xEC\xE5\xED\xE5\xED\xE8\xFF?\0main\x1B\0GLIBC_2.2.5\0";
    let record =
        serde_json::json!({"offset": 3, "length": 20, "encoding": "windows-1251", "text": "Сохранить изменения?"});
    assert_eq!(run(&["strings", "--json"], bytes).records()[0], record);
    assert_eq!(run(&["strings", "-e", "ascii", "-n", "5"], bytes).text(), "0x0000001E  US-ASCII      GLIBC_2.2.5\n");
    assert_eq!(run(&["strings", "-e", "utf-7"], bytes).code, 2);
}

#[test]
fn a_tbl_file_serves_every_command_however_it_was_saved() {
    let (scratch, table) = (Scratch::new(), "80=あ\r\n81=い\r\n82= \r\n8500=勇者\r\na0=the\r\n/FF=[end]\r\n");
    for saved_in in ["utf-8", "utf-16", "utf-16be", "sjis"] {
        let path = scratch.file("game.tbl", run(&["convert", "-f", "utf-8", "-t", saved_in], table).stdout);
        let with =
            |args: &[&str]| run(&[&["--table", &path], args].concat(), b"\x80\x81\x82\x85\0\xA0\xFF").text().to_owned();
        assert_eq!(with(&["convert", "-t", "utf-8"]), "あい 勇者the[end]");
        assert_eq!(with(&["dump", "-c", "4"]), "00000000  80 81 82 85  あい 勇者\n00000004  00 A0 FF     the[end]\n");
        assert_eq!(with(&["search", "he[", "--count"]), "1\n");
        assert_eq!(with(&["fix"]), "あい 勇者the[end]");
    }
}

#[test]
fn a_run_of_a_class_is_one_line_for_people() {
    assert_eq!(run(&["search", "is:greek"], "a λόγος b").text(), "0x00000002  λόγος\n");
    assert_eq!(run(&["search", "is:greek", "--json"], "a λόγος b").records().len(), 5);
    assert_eq!(run(&["search", "--regex", r"\bλ\w+"], "a λόγος b").text(), "0x00000002  λόγος\n");
}
