use super::Driver;
use crate::codec::encoding::Encoding;
use crate::codec::encoding::samples::test_size;
use crate::codec::source::Source;
use crate::tui::commands::pair::compare_with;
use crate::tui::input::event::{ClickTarget, InputEvent};
use crate::tui::inspector::TerminalRequest;
use crate::tui::state::document::Document;

fn two(a: impl AsRef<[u8]>, b: impl AsRef<[u8]>) -> Driver {
    let mut driver = Driver::new(a);
    compare_with(&mut driver.app, Document::new("other.txt".into(), Source::from_bytes(b.as_ref()), None, 0));
    driver
}

fn cursors(driver: &mut Driver, keys: &str) -> [u64; 2] {
    driver.press(keys).app.both_sides().unwrap().map(|side| side.viewport.cursor)
}

fn wide(text: &str) -> Vec<u8> {
    Encoding::UTF_16LE.encode(&format!("\u{FEFF}{text}")).unwrap()
}

#[test]
fn two_encodings_scroll_together_by_text() {
    let line = test_size(1000, 8000) as u64;
    let text = String::from_iter((0..line + 1000).map(|number| format!("{number:04} żółć\n")));
    let mut driver = two(&text, wide(&text));
    driver.sees("same text · UTF-8 against UTF-16LE with a BOM").sees("note.txt").sees("other.txt");
    assert_eq!(cursors(&mut driver, &format!(": L{}:7 Enter", line + 1)), [line * 14 + 7, 2 + line * 20 + 12]);
    assert_eq!(cursors(&mut driver, "a w"), [line * 14 + 9, 2 + line * 20 + 14]);
    driver.press("E").lacks("same text").press("E").sees("same text");
}

#[test]
fn walks_the_differences_and_shows_both_characters() {
    let mut driver = two("one two\nthree café\n", "one\u{A0}two\nth\u{200B}ree cafÃ©\n");
    assert_eq!(cursors(&mut driver, "]"), [3, 3]);
    insta::assert_snapshot!(driver.screen());
    assert_eq!(cursors(&mut driver, "]"), [10, 11]);
    driver.sees("2 of 3 invisible").press("]").sees("3 of 3 mojibake").press("]").sees("Wrapped around");
    driver.size = (140, 30);
    insta::assert_snapshot!(driver.press("[").screen());
}

#[test]
fn one_key_shows_the_input_twice_or_beside_its_repair() {
    let mut driver = Driver::new("Das ist schÃ¶n und grÃ¼n.\n");
    driver.press("4 D").sees("note.txt, repaired").sees("schön und grün").sees("A is garbled");
    driver.press("d").sees("for contrast").sees("schÃƒÂ¶n").press("Esc").lacks("for contrast");
    assert_eq!((driver.app.document.encoding(), driver.app.document.is_scratch), (Encoding::UTF_8, false));
    Driver::new("sound\n").press("D").sees("no sure repair");
}

#[test]
fn an_edit_on_either_side_is_compared_and_not_lost_unasked() {
    let mut driver = two("same\n", "same\n");
    driver.sees("same bytes").send(InputEvent::Click(ClickTarget::OtherByte(1))).press("x").sees("1 difference");
    assert_eq!(driver.press("a q").sees("unsaved edits").app.take_requests(), []);
    assert_eq!(driver.press("y").app.take_requests(), [TerminalRequest::Quit]);
}

#[test]
fn fits_any_window_and_any_input() {
    let inputs = [("", "x"), ("x", ""), ("\0\x01\x02\0\0", "text"), ("a\n", "a")];
    for (index, (a, b)) in inputs.into_iter().enumerate() {
        let sizes = [(1, 1), (9, 3), (30, 7), (80, 12), (111, 5), (200, 60)];
        for size in sizes.into_iter().skip(test_size(index, 0)).step_by(test_size(4, 1)) {
            let mut driver = Driver { size, ..two(a, b) };
            for key in "] a ] [ G 2 3 4 e Esc p Esc i z Esc a #".split(' ') {
                assert_eq!(driver.press(key).screen().lines().count(), usize::from(size.1));
            }
        }
    }
}

#[test]
fn a_review_offers_the_text_that_only_the_other_input_still_has() {
    let mut driver = two("Die Gr\u{FFFD}\u{FFFD}e der \u{FFFD}bung\nneu\n", "Die Größe der Übung\n");
    driver
        .press("f")
        .sees("Lost text 1 of 2")
        .sees("Die Größe der \u{FFFD}bung")
        .press("y n")
        .sees("2 characters restored");
    assert_eq!(driver.app.document.source().read(0..99).unwrap(), "Die Größe der \u{FFFD}bung\nneu\n".as_bytes());
    driver.press("f").sees("Lost text 1 of 1").press("r").sees("Problem 1 of 1");
    two("ein schÃ¶ner Tag\n", "anders\n").press("f").sees("Problem 1 of 1");
}

#[test]
fn the_counts_add_up_and_the_same_character_is_explained_once() {
    let mut driver = two("one\ntwo\nsix\n", "one\ntoo\nsix");
    driver.sees("B has the same bytes here").sees("and 1 in storage").press("p").sees("1 in the text, 1 in storage");
    let long = String::from_iter((0..99).map(|number| format!("line {number}\n")));
    two(&long, &long).sees("00000050").lacks("bits");
}
