//! Tests of restoring lost characters from an older copy of a text.

use proptest::prelude::*;

use super::*;
use crate::codec::encoding::samples::seeded;

/// Restores UTF-8 text from `reference` as it is stored in `encoding`.
fn restored_in_windows(damaged: &str, reference: &str, encoding: Encoding, window_len: u64) -> String {
    let sources = [damaged.into(), encoding.encode(reference).unwrap()].map(|bytes: Vec<u8>| Source::from_bytes(bytes));
    let mut restored = String::new();
    let mut done = 0;
    let mut splice = |event: RestoreEvent<'_>| {
        if let RestoreEvent::Found(found) = event {
            restored += &damaged[done..found.span.start as usize];
            restored += found.text;
            done = found.span.end as usize;
        }
        true
    };
    find_in_windows((&sources[0], Encoding::UTF_8), (&sources[1], encoding), window_len, &mut splice).unwrap();
    restored + &damaged[done..]
}

fn restored(damaged: &str, reference: &str) -> String {
    restored_in_windows(damaged, reference, Encoding::UTF_8, WINDOW_LEN)
}

fn read_as_utf8(text: &str, encoding: Encoding) -> String {
    String::from_utf8_lossy(&encoding.encode(text).unwrap()).into_owned()
}

#[test]
fn legacy_text_that_was_read_as_utf8_comes_back_around_the_edits() {
    for (encoding, comment) in [
        (Encoding::WINDOWS_1252, "Größe der Übung prüfen"),
        (Encoding::WINDOWS_1251, "Проверить размер этого упражнения"),
        (Encoding::SHIFT_JIS, "表示するソースの 大きさを 確認"),
        (Encoding::GBK, "目录 的大小 需要检查"),
    ] {
        let old = format!("// {comment}\r\nint size;\r\nprint(\"{comment}\", 1);\r\n");
        let edit = |text: &str| text.replace("\r\n", "\n").replace("int size;", "int später;").replace(", 1)", ", 22)");
        let damaged = edit(&read_as_utf8(&old, encoding));
        assert_eq!(restored_in_windows(&damaged, &old, encoding, WINDOW_LEN), edit(&old), "{encoding}");
    }
}

#[test]
fn legacy_bytes_that_are_also_valid_utf8_are_restored_with_the_rest() {
    let common = String::from_iter((0..12).map(|number| format!("řádek {number} má háček\n")));
    let old = common + "Pokud váš program umí přenášení\nV běžném textu\n";
    for hole in ["?", "\u{FFFD}"] {
        let damaged = old.replace(|char: char| !char.is_ascii(), hole);
        assert_eq!(restored_in_windows(&damaged, &old, Encoding::ISO_8859_2, WINDOW_LEN), old);
    }
}

#[test]
fn each_kind_of_loss_is_undone() {
    let old = "José w Łodzi 😀, ok?\n";
    for damaged in [
        "Jos? w ?odzi ?, ok?\n",
        "Jos?? w ??odzi ????, ok?\n",
        "José w ?odzi ??, ok?\n",
        "José w Łodzi ????, ok?\n",
        "Josï¿½ w ï¿½odzi ï¿½, ok?\n",
        "JosÃ© w Å\u{FFFD}odzi ðŸ˜€, ok?\n",
    ] {
        assert_eq!(restored(damaged, old), old, "{damaged}");
    }
}

#[test]
fn nothing_is_guessed() {
    for (damaged, reference) in [
        // One of two lines that look the same after the loss was deleted.
        ("first\nGr??e\nlast\n", "first\nGröße\nGrüße\nlast\n"),
        ("// Gr??e hier\n", "// Größe und Grüße hier\n"),
        // The user typed this question mark.
        ("a small what? with milk\n", "a small café with milk\n"),
        ("first\nthe caf? is new\n", "first\n"),
        ("??? ????? ?? ??????\n?????\nother text\n", "Это совсем не так\nслово\nи ничего общего тут нет\n"),
    ] {
        assert_eq!(restored(damaged, reference), damaged);
    }
}

#[test]
fn a_second_kind_of_loss_is_not_assumed_for_a_short_line() {
    // With one hole for each byte, the deleted line would give the new one.
    assert_eq!(restored("a ?? b\nc ??? d\n????\n", "a да b\nc нет d\nне\n"), "a да b\nc нет d\n????\n");
}

#[test]
fn moved_and_reflowed_lines_are_restored() {
    let old = "Die Größe der Übung\nalpha\nbeta\nKäufer grüßen am Sonntag nicht\nend\n";
    let new = "alpha\nbeta\n  Käufer grüßen am\n  Sonntag nicht\nend\nDie Größe der Übung\n";
    assert_eq!(restored(&new.replace(|char: char| !char.is_ascii(), "?"), old), new);
}

#[test]
fn the_windows_stay_in_step_across_long_insertions_and_deletions() {
    let lines = |range: Range<u32>| String::from_iter(range.map(|number| format!("Zeile {number} ist schön\n")));
    let new = [lines(0..60), "plain and new\n".repeat(100), lines(60..120), lines(700..800)].concat();
    assert_eq!(restored_in_windows(&new.replace('ö', "?"), &lines(0..800), Encoding::UTF_16LE, 512), new);
}

const WORDS: [&str; 16] = [
    "Größe", "Grüße", "für", "Übung", "Käufer", "schön", "à", "size", "int", "the", "value", "of", "return", "ok?",
    "x", "=",
];
const CYRILLIC: [&str; 12] =
    ["да", "не", "это", "так", "слово", "число", "размер", "проверка", "значение", "size", "int", "="];

proptest! {
    #![proptest_config(seeded(1500))]
    /// Each edit deletes a word or a line, or inserts one. Every word must then be exact, or still as the loss left it.
    #[test]
    fn loss_plus_edits_is_restored_exactly_or_left_as_a_hole(
        is_cyrillic: bool,
        has_question_marks: bool,
        lines in prop::collection::vec(prop::collection::vec(0..48usize, 1..7), 1..12),
        edits in prop::collection::vec((0..4u8, any::<prop::sample::Index>(), any::<prop::sample::Index>()), 0..4),
    ) {
        let (words, encoding) =
            if is_cyrillic { (&CYRILLIC[..], Encoding::WINDOWS_1251) } else { (&WORDS[..], Encoding::WINDOWS_1252) };
        let lose = |word: &str| match has_question_marks {
            true => word.replace(|char: char| !char.is_ascii(), "?"),
            false => read_as_utf8(word, encoding),
        };
        let with_loss = |index: &usize| [words[index % words.len()].into(), lose(words[index % words.len()])];
        let mut lines = Vec::from_iter(lines.iter().map(|line| Vec::from_iter(line.iter().map(with_loss))));
        let text = |lines: &[Vec<[String; 2]>], version: usize| {
            String::from_iter(lines.iter().map(|line| Vec::from_iter(line.iter().map(|word| &*word[version])).join(" ") + "\n"))
        };
        let old = text(&lines, 0);
        for (number, (kind, line, word)) in edits.iter().enumerate() {
            let typed = || [format!("new{number}"), format!("new{number}")];
            let line = line.index(lines.len());
            let len = lines[line].len();
            match kind {
                0 if lines.len() > 1 => drop(lines.remove(line)),
                1 if len > 1 => drop(lines[line].remove(word.index(len))),
                2 => lines.insert(line, vec![typed()]),
                _ => lines[line].insert(word.index(len + 1), typed()),
            }
        }
        let result = restored_in_windows(&text(&lines, 1), &old, encoding, WINDOW_LEN);
        let results = Vec::from_iter(result.split_ascii_whitespace());
        prop_assert_eq!(results.len(), lines.iter().flatten().count());
        for (word, [exact, lost]) in results.into_iter().zip(lines.iter().flatten()) {
            prop_assert!(word == exact || word == lost, "{word} for {exact} in {result:?}, from {old:?}");
        }
        if edits.is_empty() {
            prop_assert_eq!(result, old);
        }
    }
}
