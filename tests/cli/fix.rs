//! Tests of `mojiscope fix`, run as a separate process.

use crate::support::{Scratch, run, test_size};

#[test]
fn writes_the_text_and_sums_up_on_standard_error() {
    let ran = run(&["fix"], "cafÃ© crÃ¨me\r\n\u{FEFF}a\u{A0}b\n");
    assert_eq!((ran.code, ran.text()), (0, "café crème\r\na\u{A0}b\n"));
    let summary = [
        "repaired 1 mojibake, 1 stray-bom",
        "left odd-space, line-endings, which --also odd-space,line-endings would repair",
    ];
    assert_eq!(ran.stderr, summary.map(|line| format!("mojiscope: (standard input): {line}\n")).concat());
    assert_eq!(run(&["fix"], "café\n").stderr, "mojiscope: (standard input): nothing to repair\n");
}

#[test]
fn also_takes_the_optional_kinds_alone() {
    assert_eq!(run(&["fix", "--also", "bom,odd-space", "--also", "escaped"], "\u{FEFF}a\u{A0}%C3%A9").text(), "a é");
    assert_eq!(run(&["fix", "--also", "control"], "").code, 2);
}

#[test]
fn explains_each_chain() {
    let ran = run(&["fix", "--explain", "--text", "Un cafÃƒÂ© noir, s’il vous plaît"], "");
    assert_eq!(ran.text(), "Un café noir, s’il vous plaît");
    insta::assert_snapshot!(ran.stderr);
}

#[test]
fn lost_text_gives_exit_1() {
    let ran = run(&["fix", "-e", "utf-8"], b"ok\ncut \xE2\x82");
    assert_eq!((ran.code, ran.text()), (1, "ok\ncut \u{FFFD}"));
    assert!(ran.stderr.contains(":2:5: malformed") && ran.stderr.contains("2 malformed bytes became U+FFFD"));
    assert_eq!([run(&["fix"], "old \u{FFFD}").code, run(&["fix"], "Stra??e").code], [1, 0]);
}

#[test]
fn the_input_is_replaced_only_without_loss_or_by_consent() {
    let scratch = Scratch::new();
    let in_place = |bytes: &[u8], more: &[&str]| {
        let path = scratch.file("a.txt", bytes);
        let code = run(&[&["fix", &path, "-o", &path], more].concat(), "").code;
        (code, std::fs::read(path).unwrap())
    };
    assert_eq!(in_place("naÃ¯ve cafÃ©".as_bytes(), &[]), (0, "naïve café".into()));
    let cut = b"za\xC5\xBC\xC3\xB3\xC5";
    assert_eq!(in_place(cut, &[]), (1, cut.into()));
    assert_eq!(in_place(cut, &["--lossy"]), (1, "zażó\u{FFFD}".into()));
    assert_eq!(in_place("\u{FFFD} old, cafÃ©".as_bytes(), &[]), (1, "\u{FFFD} old, café".into()));
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 1);
}

#[test]
fn a_tie_is_told_and_never_replaces_the_input() {
    let scratch = Scratch::new();
    let is_tie = |bytes: &Vec<u8>| run(&["detect", "--json"], bytes).records()[0]["tie"] == true;
    let bytes = (0xA1..=0xFF).map(|byte| vec![b'a', byte, b'\n']).find(is_tie).unwrap();
    let path = scratch.file("a.txt", &bytes);
    assert!(run(&["fix", &path], "").stderr.contains("choose with -e"));
    assert_eq!((run(&["fix", &path, "-o", &path], "").code, std::fs::read(&path).unwrap()), (2, bytes));
    assert_eq!(run(&["fix", &path, "-o", &path, "-e", "latin2"], "").code, 0);
}

#[test]
fn binary_input_needs_an_encoding() {
    let image = b"\x89PNG\r\n\x1A\n\0\0";
    let ran = run(&["fix"], image);
    assert_eq!((ran.code, ran.text(), ran.stderr.contains("binary")), (2, "", true));
    assert_eq!(run(&["fix", "-e", "utf-8"], image).text(), "\u{FFFD}PNG\r\n\x1A\n\0\0");
}

#[test]
fn the_encoding_of_a_pipe_is_settled_after_its_ascii() {
    let head = "plain line\n".repeat(30_000);
    let ran = run(&["fix"], [head.as_bytes(), b"P\xF8\xEDli\x9A \x9Elu\x9Dou\xE8k\xFD k\xF9\xF2\n"].concat());
    assert_eq!(ran.text().strip_prefix(&head), Some("Příliš žluťoučký kůň\n"));
    assert!(ran.stderr.contains("converted from windows-1250"));
}

#[test]
fn one_endless_line_is_repaired_whole() {
    for (damaged, undamaged) in [("Ð¿Ñ€Ð¸Ð²ÐµÑ‚, Ð¼Ð¸Ñ€ ", "привет, мир "), ("æ—¥æœ¬èªž", "日本語")]
    {
        let count = test_size(1000, 8000);
        assert!(run(&["fix"], damaged.repeat(count)).text() == undamaged.repeat(count), "{undamaged}");
    }
}

#[test]
fn a_poor_guess_never_replaces_the_input() {
    let (scratch, bytes) = (Scratch::new(), b"ab\xF7\xD7q\xFE");
    let path = scratch.file("a.txt", bytes);
    assert!(run(&["fix", &path], "").stderr.contains("hardly reads as language"));
    assert_eq!((run(&["fix", &path, "-o", &path], "").code, std::fs::read(&path).unwrap()), (2, bytes.into()));
}

#[test]
fn warns_of_a_name_that_a_database_or_a_mailer_would_go_by() {
    for (head, form) in
        [("SET NAMES latin1;", "SET NAMES"), ("Content-Type: text/plain; charset=latin1", "Content-Type")]
    {
        let input = [head.as_bytes(), b"\nGr\xFC\xDFe"].concat();
        for args in [&["fix"][..], &["convert", "-t", "utf-8"]] {
            let stderr = run(args, &input).stderr;
            assert!(stderr.contains(form) && stderr.contains("still says latin1"), "{stderr}");
        }
    }
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn an_iconv_line_gives_our_text_on_the_whole_file() {
    let scratch = Scratch::new();
    let mut commands = 0;
    for (written, read, text) in [
        ("utf-8", "cp1252", "Le café est fermé\nà côté de l’église\n"),
        ("utf-8", "latin1", "Le café est fermé\nZażółć gęślą jaźń\n"),
        ("utf-8", "macintosh", "Le café est fermé\nTôi ở đây với mọi người\n"),
        ("cp1251", "koi8-r", "Съешь же этих мягких французских булок\n"),
        ("cp1255", "cp1252", "שׁלום לכולם ובוקר טוב לכם\n"),
    ] {
        let bytes = run(&["convert", "-f", "utf-8", "-t", written], text).stdout;
        let path = scratch.file("damaged", run(&["convert", "-f", read, "-t", "utf-8"], bytes).stdout);
        let ours = run(&["fix", "--explain", &path], "");
        assert_eq!(ours.text(), text);
        for command in
            ours.stderr.lines().filter_map(|line| line.strip_prefix("  same as ")).filter(|it| it.starts_with("iconv"))
        {
            let theirs =
                std::process::Command::new("sh").args(["-c", &format!("cat {path} | {command}")]).output().unwrap();
            assert_eq!(String::from_utf8_lossy(&theirs.stdout), text, "{command}");
            commands += 1;
        }
    }
    assert_eq!(commands, 3);
}

#[test]
fn a_legacy_file_with_lines_in_a_second_encoding_is_read_line_by_line() {
    let german = "Die Größe der Datei lässt sich später ändern.\nFür Änderungen wählen Sie das Menü.\n".repeat(3);
    let russian = "Посылку сегодня утром оставили у соседа.\n";
    let encoded = |text: &str, name: &str| run(&["convert", "-f", "utf-8", "-t", name], text).stdout;
    let bytes = [encoded(&german, "cp1252"), encoded(russian, "cp1251"), encoded(&german, "cp1252")].concat();
    assert_eq!(run(&["fix"], &bytes).text(), format!("{german}{russian}{german}"));
    let checked = run(&["check"], &bytes);
    assert!(checked.code == 1 && checked.text().contains("windows-1251"), "{}", checked.text());
}

#[test]
fn a_character_that_grew_longer_than_a_piece_is_left_whole() {
    let misread = |text: String| run(&["convert", "-f", "latin1", "-t", "utf-8"], &text).text().to_owned();
    let garbled = (0..16).fold("Un café noir\n".to_owned(), |text, _| misread(text));
    let ran = run(&["fix"], &garbled);
    assert!(ran.text() == garbled || ran.text() == "Un café noir\n", "{}", ran.stderr);
}
