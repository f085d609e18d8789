//! Tests of the commands on whole folders.

use crate::support::{Ran, Scratch, encoded, test_size};

const BAD: &str = "Un cafÃ© crÃ¨me, déjà prÃªt\n";
const GOOD: &str = "Un café crème, déjà prêt\n";
const POLISH: &str = "Zażółć gęślą jaźń, a później sprawdź pozostałą ilość części.\n";

fn tree(files: &[(&str, &[u8])]) -> Scratch {
    let scratch = Scratch::new();
    files.iter().for_each(|(name, bytes)| _ = scratch.file(name, bytes));
    scratch
}

fn paths(ran: &Ran) -> Vec<String> {
    let mut paths = Vec::from_iter(ran.records().iter().map(|it| it["path"].as_str().unwrap().replace('\\', "/")));
    paths.dedup();
    paths
}

#[test]
fn a_walk_obeys_ignore_files_and_passes_over_what_is_hidden_or_binary() {
    let (bad, picture) = (BAD.as_bytes(), [b"\x89PNG\r\n\x1A\n\0\0", BAD.as_bytes()].concat());
    let scratch = tree(&[
        ("b/z", bad),
        ("a", bad),
        ("out/x", bad),
        (".ignore", b"out/\n"),
        (".x", bad),
        (".git/x", bad),
        ("c.png", &picture),
    ]);
    let ran = scratch.run(&["check", ".", "--json"]);
    assert_eq!((paths(&ran), ran.code, &*ran.stderr), (vec!["a".into(), "b/z".into()], 1, ""));
    assert_eq!(paths(&scratch.run(&["check", ".", "--json", "--hidden", "--no-ignore"])), [".x", "a", "b/z", "out/x"]);
    assert_eq!(paths(&scratch.run(&["search", "cafÃ", ".", "--json"])), ["a", "b/z"]);
}

#[test]
fn every_number_of_threads_prints_the_same() {
    let scratch = Scratch::new();
    for index in 0..test_size(4, 12) {
        scratch.file(&format!("{}/{index}", index % 3), BAD.repeat(1 + index % 4 * test_size(1, 9)));
    }
    // Both runs make the file long enough to be divided among threads, but a quick run fills most of it with ASCII.
    let filler = "Plain text takes little time.\n".repeat(test_size(100, 0));
    let lines = (0..test_size(6, 600)).map(|line| format!("{filler}{line} {}", [BAD, POLISH][line % 2]));
    scratch.file("large", String::from_iter(lines));
    for command in [&["check", "."][..], &["fix", ".", "--diff"], &["fix", "large"]] {
        let [one, many] = ["-j1", "-j5"].map(|threads| scratch.run(&[command, &[threads]].concat()));
        assert!(one.stdout == many.stdout && one.stderr == many.stderr && !one.stdout.is_empty(), "{command:?}");
    }
}

#[test]
fn the_nearest_settings_apply_and_a_mistake_in_them_keeps_their_folder_untouched() {
    let settings = b"exclude = ['fixtures/**']\ndeny = ['bom']\n[encodings]\n'old/**' = 'cp1250'\n";
    let scratch = tree(&[
        ("mojiscope.toml", settings),
        ("fixtures/a", BAD.as_bytes()),
        ("old/b", b"\xB3"),
        ("lax/mojiscope.toml", b"ignore = ['mojibake']"),
        ("lax/c", BAD.as_bytes()),
        ("marked", "\u{FEFF}x".as_bytes()),
    ]);
    let ran = scratch.run(&["check", ".", "--json"]);
    assert_eq!((paths(&ran), ran.code), (vec!["marked".into()], 1));
    assert_eq!(
        paths(&scratch.run(&["check", ".", "--json", "--isolated", "--only", "mojibake"])),
        ["fixtures/a", "lax/c"]
    );
    assert_eq!(
        [&[][..], &["--force-exclude"]].map(|flag| scratch.run(&[&["check", "fixtures/a"], flag].concat()).code),
        [1, 0]
    );

    scratch.file("lax/mojiscope.toml", "\nignor = []");
    for _ in 0..2 {
        let ran = scratch.run(&["fix", ".", "-w", "--also", "not-utf8"]);
        assert!(
            ran.code == 2 && ran.stderr.contains("mojiscope.toml: line 2: unknown field `ignor`"),
            "{}",
            ran.stderr
        );
        assert_eq!(["old/b", "lax/c", "fixtures/a"].map(|name| scratch.read(name)), ["ł", BAD, BAD].map(str::as_bytes));
    }
}

#[test]
fn a_marked_line_keeps_every_byte() {
    let marked = [BAD.trim_end().as_bytes(), b" \xFF # mojiscope:ignore\r\n"].concat();
    let scratch = tree(&[("a", &[&marked, BAD.as_bytes()].concat())]);
    assert!(scratch.run(&["check", "a", "--json"]).records().iter().all(|it| it["line"] == 2));
    assert_eq!(scratch.run(&["fix", "a"]).stdout, [&marked, GOOD.as_bytes()].concat());
}

#[test]
fn a_file_with_one_letter_follows_its_neighbours() {
    let scratch = tree(&[("a/note", &encoded("by Pawe\u{142}\n", "cp852"))]);
    assert_eq!(scratch.run(&["fix", ".", "-w", "--also", "not-utf8"]).code, 2);
    ["a/1", "a/2", "b/3"]
        .iter()
        .for_each(|name| _ = scratch.file(name, encoded(&POLISH.replace('\n', "\r\n"), "cp852")));
    let census = scratch.run(&["detect", "."]);
    assert!(
        census.text().ends_with("Encoding          files  LF  CRLF\nIBM852                4   1     3\n"),
        "{}",
        census.text()
    );
    assert_eq!(scratch.run(&["fix", ".", "-w", "--also", "not-utf8"]).code, 0);
    assert_eq!(scratch.read("a/note"), "by Paweł\n".as_bytes());
}

#[test]
fn what_may_be_no_text_or_defies_its_label_is_not_converted_unseen() {
    let script = [encoded(&POLISH.repeat(600), "cp1250"), b"\0\xE9\xF1".into()].concat();
    let labelled =
        encoded(&format!("scriptencoding koi8-r\n{}", "Проверьте количество оставшихся деталей\n".repeat(3)), "cp1251");
    let scratch = tree(&[("a.sh", &script), ("b.vim", &labelled), ("c.vim", b"scriptencoding cp1250\n; \xE8\n")]);
    assert!(
        scratch
            .run(&["fix", ".", "--diff", "--also", "not-utf8"])
            .stderr
            .ends_with("1 of 3 text files would change, and 2 left for the reasons above\n")
    );
    assert_eq!(scratch.run(&["fix", ".", "-w", "--also", "not-utf8"]).code, 2);
    assert_eq!(
        ["a.sh", "b.vim", "c.vim"].map(|name| scratch.read(name)),
        [script, labelled, "scriptencoding utf-8\n; č\n".into()]
    );
}

#[test]
fn escapes_that_a_programmer_typed_get_no_warning_but_are_repaired_on_request() {
    let scratch = tree(&[("a.py", br"x = '\u00e9' or '????'"), ("b.csv", b"id,name\n1,Jos%C3%A9\n2,?????\n")]);
    assert!(paths(&scratch.run(&["check", ".", "--json"])).is_empty(), "a folder gets these kinds only on request");
    assert_eq!(paths(&scratch.run(&["check", ".", "--json", "--only", "escaped,lost"])), ["b.csv"]);
    assert_eq!(scratch.run(&["fix", "a.py", "--also", "escaped"]).text(), "x = 'é' or '????'");
}

#[test]
fn typography_is_no_odd_space() {
    for undamaged in ["ឈ្មោះ\u{A0}៖ ក", "%(size)s\u{A0}KB", "nbsp = '\u{A0}'", "<td>\u{A0}</td>", "%dC and %dC more"]
    {
        assert_eq!(Scratch::new().run(&["check", "--json", "--text", undamaged]).text(), "", "{undamaged}");
    }
}

#[test]
fn reports_escape_names_and_messages() {
    let scratch = tree(&[("a,b% {c}.txt", BAD.as_bytes()), ("b", "\u{FEFF}x".as_bytes())]);
    let github = scratch.run(&["check", ".", "--report", "github"]);
    assert!(github.text().starts_with("::error file=a%2Cb%25 {c}.txt,line=1,col=7,title=mojibake::UTF-8 read"));
    assert!(github.text().contains("\n::warning file=b,"));
    let sarif: serde_json::Value =
        serde_json::from_str(scratch.run(&["check", ".", "--report", "sarif", "--deny", "bom"]).text()).unwrap();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    assert_eq!(results[0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "a%2Cb%25%20%7Bc%7D.txt");
    assert!(results.last().is_some_and(|last| last["ruleId"] == "bom" && last["level"] == "error"));
}

#[test]
fn names_are_repaired_children_first_and_nothing_is_overwritten() {
    let scratch = tree(&[("PlÃ¤ne/cafÃ© crÃ¨me", b"1"), ("prÃªt", b"2"), ("prêt", b"3")]);
    assert_eq!(scratch.run(&["check", ".", "--json"]).records()[0]["in"], "name");
    scratch.file("text", BAD);
    let listed = scratch.run(&["fix", ".", "--names-only", "--diff"]).text().replace('\\', "/");
    assert_eq!(listed, "rename PlÃ¤ne/cafÃ© crÃ¨me -> PlÃ¤ne/café crème\nrename PlÃ¤ne -> Pläne\n");
    for _ in 0..2 {
        let ran = scratch.run(&["fix", ".", "--names", "-w"]);
        assert!(
            ran.code == 2 && ran.stderr.contains("prÃªt: not renamed to prêt: that name is taken"),
            "{}",
            ran.stderr
        );
        assert_eq!(["Pläne/café crème", "prÃªt", "prêt"].map(|name| scratch.read(name)), [b"1", b"2", b"3"]);
    }
}

#[cfg(unix)]
#[test]
fn a_loop_stops_nothing_and_a_rename_breaks_a_link_only_by_force() {
    let scratch = tree(&[("PlÃ¤ne fÃ¼r heute/a", BAD.as_bytes())]);
    for (target, link) in
        [(".", "loop"), ("self", "self"), ("PlÃ¤ne fÃ¼r heute/a", "broken"), ("a", "PlÃ¤ne fÃ¼r heute/kept")]
    {
        std::os::unix::fs::symlink(target, scratch.path(link)).unwrap();
    }
    assert_eq!(scratch.run(&["fix", ".", "--names", "-w"]).code, 2);
    assert_eq!(scratch.read("broken"), GOOD.as_bytes());
    let ran = scratch.run(&["fix", ".", "--names", "-w", "--force"]);
    assert!(
        ran.code == 1 && ran.stderr.contains("broken: warning: the new name") && !ran.stderr.contains("kept"),
        "{}",
        ran.stderr
    );
    assert_eq!(scratch.read("Pläne für heute/kept"), GOOD.as_bytes());
}

#[test]
fn a_walk_leaves_the_files_whose_label_cannot_follow_them() {
    let [affixes, words] =
        [format!("SET ISO8859-2\n# {POLISH}"), POLISH.replace(' ', "\n")].map(|it| encoded(&it, "latin2"));
    let scratch = tree(&[("pl.aff", &affixes), ("pl.dic", &words), ("notes.txt", &words)]);
    let ran = scratch.run(&["fix", ".", "-w", "--also", "not-utf8"]);
    assert!(ran.code == 2 && ran.stderr.contains("its SET line would still say ISO8859-2"), "{}", ran.stderr);
    assert_eq!([scratch.read("pl.aff"), scratch.read("pl.dic")], [affixes, words]);
    assert_eq!(scratch.read("notes.txt"), POLISH.replace(' ', "\n").as_bytes());
    assert_eq!(scratch.run(&["fix", "pl.aff", "pl.dic", "-w", "--also", "not-utf8"]).code, 2);
}

#[test]
fn detect_says_where_the_settings_overrule_it() {
    let scratch =
        tree(&[("mojiscope.toml", b"[encodings]\n'*.txt' = 'cp1251'"), ("a.txt", &encoded(POLISH, "cp1250"))]);
    assert!(scratch.run(&["detect", "."]).text().contains("Polish · read as windows-1251, by mojiscope.toml"));
    assert_eq!(scratch.run(&["detect", ".", "--json"]).records()[0]["read_as"], "windows-1251");
}

#[test]
fn neighbours_do_not_overrule_a_file_in_a_conversion() {
    let german = encoded("Die Größe der Übung ist für Müller schön, außerdem grüßt er die Käufer in Köln", "cp1252");
    let text = "The plan rested on a naïve guess about the weather.\n";
    let own = encoded(text, "cp437");
    let scratch = tree(&[("odd", &own)]);
    (0..6).for_each(|number| _ = scratch.file(&number.to_string(), &german));
    scratch.run(&["convert", "-t", "utf-8", "-w", "."]);
    assert!(scratch.read("0").starts_with("Die Größe".as_bytes()));
    assert!([&own[..], text.as_bytes()].contains(&&scratch.read("odd")[..]));
}
