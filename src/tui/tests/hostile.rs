//! Random keys over awkward bytes at every size.

use proptest::prelude::*;
use unicode_width::UnicodeWidthStr;

use super::{Driver, NOTE};
use crate::codec::encoding::Encoding;
use crate::codec::encoding::samples::{bytes_for, sampled, seeded};

/// Without Ctrl-S, which would write files.
const KEYS: &str = "h j k l w b W B g G Space PgUp 1 2 3 4 e E > < c m M p f s ] [ v y x i u Ctrl-R Ctrl-T R Tab Enter Esc Esc \
                    Up Down Left Right Backspace Delete Insert + - o # ? / : n N é z P S & \\";
const AWKWARD: &str = "\x1B]2;x\x07\u{9B}\u{202E}\u{2028}\u{E0041}👩‍👩‍👧‍❤️👍🏽שלום日本\u{200D}";

#[track_caller]
fn assert_harmless(driver: &mut Driver) {
    let frame = driver.frame();
    for row in frame.buffer.content.chunks(usize::from(driver.size.0)) {
        for (x, cell) in row.iter().enumerate() {
            let symbol = cell.symbol();
            let is_obeyed = |char: char| char.is_control() || "\u{202E}\u{2028}\u{E0041}".contains(char);
            assert!(!symbol.contains(is_obeyed) && !symbol.ends_with('\u{200D}') && symbol.len() < 100, "{symbol:?}");
            assert!(symbol.width() < 2 || row.get(x + 1).is_some_and(|next| next.symbol().is_empty()), "{symbol:?}");
        }
    }
}

/// Returns every size up to 16×10, and then every larger width and height, each paired with one of four of the other.
fn sizes() -> impl Iterator<Item = (u16, u16)> {
    let small = (1..=16).flat_map(|width| (1..=10).map(move |height| (width, height)));
    let widths = (17..=132).map(|width| (width, [7, 16, 11, 24][usize::from(width) % 4]));
    let heights = (1..=36).map(|height| ([24, 40, 80, 128][usize::from(height) % 4], height));
    small.chain(widths).chain(heights)
}

/// Draws each screen, which is given as the keys that lead to it. A quick run tries different sizes on each.
fn assert_fit_every_window(screens: &[&str]) {
    for (index, keys) in screens.iter().enumerate() {
        let mut driver = Driver::new([NOTE, b"\xC3\0\xA9\0"].concat());
        driver.press(keys);
        for size in sampled(sizes().skip(index).chain(sizes().take(index))) {
            driver.size = size;
            assert_harmless(&mut driver);
        }
    }
}

#[test]
fn every_view_fits_every_window() {
    assert_fit_every_window(&["", "2", "3", "4", "#", "Enter", "v G", "4 i End", "i Tab 4"]);
}

#[test]
fn every_prompt_and_lesson_fits_every_window() {
    assert_fit_every_window(&[
        "/",
        ": x Enter",
        "x q",
        "L",
        "L Right",
        "L Enter",
        "L Enter Space Enter 1",
        "L Enter e",
    ]);
}

#[test]
fn every_pane_fits_every_window() {
    assert_fit_every_window(&["e", "R", "c", "c Tab", "m", "p", "f", "G f", "s", "y", "?"]);
}

#[test]
fn the_unicode_map_fits_every_window() {
    assert_fit_every_window(&["M", "M Backspace", "M Backspace Backspace", "M / snow"]);
}

#[test]
fn ten_thousand_marks_stay_in_their_cells() {
    let mut driver = Driver::new(format!("{AWKWARD}e{}z", "\u{301}".repeat(10_000)));
    for view in ["1", "2", "3", "4"] {
        assert_harmless(driver.press("g").press(view));
        assert_harmless(driver.press(": 9000 Enter").sees("over 1,0"));
    }
}

proptest! {
    #![proptest_config(seeded(40))]
    #[test]
    fn random_keys_do_no_harm(
        bytes in bytes_for(Encoding::UTF_8),
        size in (1..170u16, 1..45u16),
        keys in prop::collection::vec(prop::sample::select(KEYS.split_whitespace().collect::<Vec<_>>()), 0..25),
    ) {
        let mut driver = Driver::new([&bytes, AWKWARD.as_bytes()].concat());
        driver.size = size;
        for key in keys {
            assert_harmless(driver.press(key));
            prop_assert!(driver.app.viewport.cursor <= driver.app.document.len());
        }
    }
}
