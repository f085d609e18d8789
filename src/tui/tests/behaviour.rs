//! What keys, clicks and changing files do.

use ratatui::buffer::Cell;
use ratatui::style::Modifier;

use super::{Driver, NOTE, cursors, on_file};
use crate::codec::encoding::Encoding;
use crate::tui::input::event::{ClickTarget, InputEvent};
use crate::tui::inspector::TerminalRequest;
use crate::tui::state::settings::Settings;
use crate::view::theme::Theme;

#[test]
fn moves_by_byte_character_cluster_row_and_page() {
    let mut driver = Driver::new(format!("Ć👩‍👧a{}", "x".repeat(1000)));
    assert_eq!(cursors(&mut driver, "h l w w W B b j k"), [0, 1, 2, 6, 13, 2, 0, 16, 0]);
    assert_eq!(cursors(&mut driver, "Space Ctrl-D PgUp G l g Ctrl-O"), [192, 288, 96, 1013, 1013, 0, 1013]);
}

#[test]
fn the_cursor_survives_every_switch() {
    let mut driver = Driver::new(NOTE);
    driver.press(": 11 Enter 2 3 4 1 E").sees("big-endian").sees("U+3DD8");
    driver.press("e iso-8859-2").sees("U+0158").press("Esc").sees("UTF-16BE");
    driver.press("E >").sees("origin 1").sees("U+A9D8").press("<").sees("PILE OF POO");
    assert_eq!(driver.app.viewport.cursor, 11);
}

#[test]
fn goes_to_counted_places() {
    let mut driver = Driver::new("ą💩b\n".repeat(100_000));
    driver.press(": L90000:3 Enter").sees("line 90000, col 3");
    assert_eq!(driver.app.viewport.cursor, 89_999 * 8 + 6);
    assert_eq!(
        [driver.press(": c6 Enter").app.viewport.cursor, driver.press(": u7 Enter").app.viewport.cursor],
        [14, 10]
    );
    driver
        .press(": L100002 Enter")
        .sees("The text ends before line 100,002")
        .press(": 0xFFFFFF Enter")
        .sees("past the end");
    driver.press(": Up Up").sees("Go to: L100002");
}

#[test]
fn a_run_without_an_anchor_is_assumed_and_then_exact() {
    let mut driver = Driver::read_as(Encoding::EUC_JP, [&b"x"[..], &vec![0xA4; 200_000]].concat());
    driver.app.viewport.jump(150_000);
    driver.app.prepare(80, 24);
    assert!(!driver.app.document.scans.is_aligned);
    driver.sees("U+3044");
    assert_eq!(driver.app.unit_at(150_000).unwrap().offset, 149_999);
}

#[test]
fn searches_both_ways_and_wraps() {
    let mut driver = Driver::new(Encoding::UTF_16LE.encode("\u{FEFF}żuk, żuk i żuk").unwrap());
    assert_eq!(driver.press("/ żuk Enter").app.viewport.cursor, 2);
    assert_eq!(cursors(&mut driver, "n n n N"), [12, 24, 2, 24]);
    driver.sees("Wrapped around").press("/ zebra Enter").sees("Not found");
}

#[test]
fn walks_findings_beyond_those_that_are_kept() {
    let mut driver =
        Driver::new([&"café ok\n".repeat(2000).into_bytes()[..], &b"\xE2\x82 cut\n".repeat(6000)].concat());
    driver.press("e utf-8 Enter").sees("6,000 errors");
    let last = 18_000 + 5999 * 7;
    assert_eq!(cursors(&mut driver, "] ] G [ [ ]"), [18_000, 18_007, last + 6, last, last - 7, last]);
    driver.sees("malformed: ").press("p").sees("the first 5,000");
}

#[test]
fn utf8_recovers_from_a_lost_byte_and_utf16_does_not() {
    let mut driver = Driver::new("Ćma jest");
    driver.press("x").sees("✗ma jest").press("u").sees("Ćma jest");
    driver.press("R utf-16le Enter").sees("The same text, written in UTF-16LE: 16 bytes in place of 9");
    assert!(!driver.press("x").screen().contains("jest"));
    assert_eq!(driver.press("u u").sees("UTF-8").bytes(), "Ćma jest".as_bytes());
    assert_eq!(driver.press("Ctrl-R").sees("UTF-16LE").bytes().len(), 16);
}

#[test]
fn types_text_hex_bits_names_and_the_bom() {
    let mut driver = Driver::new("");
    driver.sees("Empty").press("i ąb Backspace Tab c486 Ctrl-N snowman Enter Ctrl-T Tab 8");
    assert_eq!(driver.bytes(), "\u{FEFF}ąĆ☂".as_bytes());
    driver.press("Esc g Ctrl-T i").send(InputEvent::Paste("q\r".into())).press("Tab Insert 41");
    assert_eq!(driver.bytes(), [b"q\nA\x85", "Ć☂".as_bytes()].concat());
    driver.press("Esc e latin1 Enter i ł").sees("U+0142 ł is not in ISO-8859-1");
}

#[test]
fn a_run_of_typing_is_one_step_of_undo() {
    let history = |keys: &str| {
        let mut driver = Driver::new("..");
        driver.press(keys).press("Esc");
        let mut states = vec![driver.bytes()];
        while driver.app.document.has_unsaved_edits() {
            states.push(driver.press("u").bytes());
        }
        states.into_iter().map(|bytes| String::from_utf8(bytes).unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(history("i abx Backspace c Delete"), ["abc.", ".."]);
    assert_eq!(history("i Tab 6162"), ["ab..", ".."]);
    assert_eq!(history("i ab Enter cd"), ["ab\ncd..", "ab\n..", ".."]);
    assert_eq!(history("i ab Left Right cd Esc i ef"), ["abcdef..", "abcd..", "ab..", ".."]);
    assert_eq!(history("i Tab Tab 8 7"), ["-.", "/.", ".."]);
    assert_eq!(history("x x"), ["", ".", ".."]);

    let mut driver = Driver::new("..");
    driver.press("l i ab").send(InputEvent::Paste("cd".into())).press("ef Esc");
    assert_eq!([driver.press("u").bytes(), driver.press("u").bytes()], [&b".abcd."[..], b".ab."]);
    assert_eq!((driver.press("u").app.viewport.cursor, driver.press("Ctrl-R").bytes()), (1, b".ab.".to_vec()));
}

#[test]
fn a_paste_overwrites_as_many_characters_as_it_has() {
    let mut driver = Driver::new("żółw!");
    assert_eq!(driver.press("l i Insert").send(InputEvent::Paste("kot".into())).bytes(), b"kotw!");
    assert_eq!(driver.send(InputEvent::Paste("ki..".into())).bytes(), b"kotki..");
    assert_eq!(driver.press("Tab Tab").send(InputEvent::Paste("x".into())).sees("Press Tab").bytes(), b"kotki..");
}

#[test]
fn a_single_character_is_inserted_as_itself() {
    assert_eq!(Driver::new("").press("i Ctrl-N a Enter Ctrl-N é Enter Ctrl-N e9 Enter").bytes(), "aéé".as_bytes());
}

#[test]
fn typing_never_garbles_the_text_after_it() {
    let mut driver = Driver::new(Encoding::ISO_2022_JP.encode("ファイル").unwrap());
    assert_eq!(Encoding::ISO_2022_JP.decode(&driver.press("i Insert ab").bytes()).unwrap(), "abイル");

    let mut driver = Driver::new(b"\x1B$BF|");
    assert_eq!(Encoding::ISO_2022_JP.decode(&driver.press("e iso-2022-jp Enter i End ab").bytes()).unwrap(), "日ab");

    let mut driver = Driver::new("+ZeVnLIqe- ok");
    driver.press("e utf-7 Enter w w i a").sees("base64 run").press("Delete Backspace");
    assert!(!driver.app.document.has_unsaved_edits());
    assert_eq!(driver.press("Esc R utf-8 Enter").bytes(), "日本語 ok".as_bytes());
}

#[test]
fn the_mode_and_the_caret_show_while_typing_at_the_end() {
    for view in ["1", "2", "3", "4"] {
        let mut driver = Driver::new("line\n".repeat(200));
        let frame = driver.press(view).press("G i Right Enter").sees("INSERT TEXT").frame();
        let is_caret =
            |cell: &Cell| cell.symbol() == " " && cell.modifier.contains(Modifier::REVERSED | Modifier::UNDERLINED);
        assert!(frame.buffer.content.iter().any(is_caret), "{}", driver.screen());
    }
}

#[test]
fn panes_work_and_name_their_keys_under_any_bindings() {
    let mut driver = Driver::new(NOTE);
    driver.app.settings = Settings::parse("[keys]\ndown = 'n'\nrepair = 'F5'\nback = 'z'\nquit = 'Esc'").unwrap();
    driver.press("p").sees("F5 repair").press("Esc e Down").sees("2 of").press("Esc : Esc c Esc i Esc");
    assert!(driver.app.pane.is_none() && driver.app.take_requests().is_empty());
    driver.app.settings = Settings::parse("[keys]\nquit = []").unwrap();
    assert_eq!(driver.press("Ctrl-C").app.take_requests(), [TerminalRequest::Quit]);
}

#[test]
fn a_click_that_was_aimed_at_another_pane_does_no_harm() {
    for pane in ["e", "c", "c Tab", "m", "y", "L", "M", "M /", "p", "f"] {
        Driver::new(NOTE).press(pane).send(InputEvent::Click(ClickTarget::Item(0x10_FFFF))).press("Enter").screen();
    }
}

#[test]
fn the_help_scrolls_is_filtered_and_runs_an_action() {
    let mut driver = Driver::new(NOTE);
    driver.press("? End").sees("Ctrl-Z").press("Home").sees("Legend");
    driver.press("flip").sees("Find: flip").press("Enter").sees("UTF-16BE");
    assert!(driver.app.pane.is_none());
}

#[test]
fn a_narrow_window_keeps_what_matters_in_sight() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("long name ".repeat(9));
    std::fs::write(&path, "o").unwrap();
    let mut driver = on_file(&path);
    driver.press("Ctrl-S Ctrl-U").send(InputEvent::Paste(path.to_str().unwrap().into()));
    driver.press("Enter").sees("Overwrite long name").sees("(y/n)").size = (36, 16);
    driver.sees("(y/n)").press("Esc").sees("? help").press("m").sees("_F").sees("[o]");
}

#[test]
fn backspace_passes_over_shift_sequences() {
    let mut driver = Driver::new(Encoding::ISO_2022_JP.encode("ファイル").unwrap());
    let bytes = driver.press(": 5 Enter i ab Backspace").bytes();
    assert_eq!(Encoding::ISO_2022_JP.decode(&bytes).unwrap(), "フaァイル");
}

#[test]
fn a_reencoding_keeps_the_bytes_before_the_origin() {
    let mut driver = Driver::new("xżó");
    driver.press("> R latin2 Enter").sees("with the 1");
    assert_eq!((driver.bytes(), driver.app.text().origin()), (vec![0x78, 0xBF, 0xF3], 1));
    assert_eq!(driver.press("u").app.text().origin(), 1);
}

#[test]
fn a_previewed_reencoding_leaves_no_trace() {
    let mut driver = Driver::new("żółw");
    driver.press("R latin2").sees("BF]F3 B3 77").press("Backspace 1").sees("Cannot re-encode").press("Esc");
    assert_eq!((driver.bytes(), driver.app.document.has_unsaved_edits()), ("żółw".into(), false));
}

#[test]
fn the_mouse_reaches_bytes_bits_glyphs_and_the_map() {
    let mut driver = Driver::new("Ćma".repeat(500));
    let frame = driver.frame();
    let targets = [(17, 3), (63, 2), (79, 13)].map(|(x, y)| frame.clicks.target_at(x, y).unwrap());
    assert_eq!(targets, [ClickTarget::Byte(18), ClickTarget::Byte(2), ClickTarget::Map(1999)]);
    assert_eq!(frame.clicks.target_at(19, 3), Some(ClickTarget::Byte(19)));
    assert_eq!(
        driver.send(InputEvent::Click(ClickTarget::Nothing)).send(InputEvent::Drag(targets[0])).app.selection(),
        None
    );
    driver.send(InputEvent::Click(targets[1])).send(InputEvent::Drag(targets[0]));
    assert_eq!(driver.app.selection(), Some(2..19));
    assert_eq!(driver.send(InputEvent::Scroll { down: true }).app.viewport.visible().start, 48);
}

#[test]
fn roles_differ_in_every_theme() {
    for theme in [Theme::Terminal, Theme::Dark, Theme::Light, Theme::ColorBlind, Theme::Mono] {
        let mut driver = Driver::new(NOTE);
        driver.app.settings.theme = theme;
        let frame = driver.press("G").frame();
        // The BOM, a letter, ASCII, the two surrogates and a fault.
        let styles = [(11, 2), (17, 2), (23, 2), (42, 2), (48, 2), (11, 3)]
            .map(|(x, y)| [x, x + 3].map(|x| frame.buffer[(x, y)].style()));
        assert!((0..styles.len()).all(|index| !styles[..index].contains(&styles[index])), "{theme:?}: {styles:?}");
        assert!(frame.buffer[(20, 3)].modifier.contains(Modifier::REVERSED), "{theme:?}");
    }
}

#[test]
fn the_text_view_keeps_the_column_across_short_and_wide_lines() {
    let mut driver = Driver::new("abcdef\nx\n日本語\nabcdef\n".repeat(40));
    driver.press("4 l l l l");
    assert_eq!(["j", "j", "j"].map(|key| driver.press(key).app.viewport.cursor), [8, 15, 23]);
    assert_eq!(driver.press("PgDn PgDn PgDn PgUp PgUp PgUp").app.viewport.cursor, 23);
}

#[test]
fn a_long_name_keeps_its_end_and_a_syllable_its_vowel() {
    Driver::new("हिन्दी end").press("3").sees("…VOWEL SIGN II").press("4").sees("हिन्दी end");
}
