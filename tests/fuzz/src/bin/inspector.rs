//! Any keys, pastes and clicks, over any bytes, in a window of any size.

#![no_main]

use mojiscope::fuzzing::Driver;
use mojiscope_fuzz::{assert_safe, encoding_of};

const MAX_EVENTS: usize = 48;
const KEYS: [&str; 32] = [
    "Up",
    "Down",
    "Left",
    "Right",
    "PgUp",
    "PgDn",
    "Home",
    "End",
    "Backspace",
    "Tab",
    "Enter",
    "Shift-Tab",
    "Delete",
    "Enter",
    "Insert",
    "F1",
    "F2",
    "Ctrl-A",
    "Ctrl-C",
    "Ctrl-D",
    "Ctrl-E",
    "Ctrl-K",
    "Ctrl-N",
    "Ctrl-O",
    "Ctrl-R",
    "Ctrl-S",
    "Ctrl-T",
    "Esc",
    "Ctrl-U",
    "Ctrl-W",
    "Ctrl-P",
    "Ctrl-B",
];
const TYPED: [&str; 8] = ["ż", "表", "💩", "\u{301}", "\u{200D}", "\u{202E}", "\u{FEFF}", "\u{FDFD}"];
const SETTINGS: [&str; 4] = ["", "ascii = true", "columns = 256\noffsets = 'decimal'", "columns = 1\ntheme = 'mono'"];

// The input is four bytes of options, the events, `FF`, and the file.
libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let &[options, encoding, width, height, ref rest @ ..] = input else { return };
    let mut parts = rest.splitn(2, |byte| *byte == 0xFF);
    let (mut events, file) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    let name = String::from_utf8_lossy(&file[..file.len().min(12)]);
    let file = file.repeat(if options >= 0xF0 { 20 } else { 1 });
    let encoding = (options & 4 == 0).then(|| encoding_of(encoding));
    let mut driver = Driver::new(&name, &file, encoding, SETTINGS[usize::from(options % 4)]);
    let mut size = size_of(width, height);
    for _ in 0..MAX_EVENTS {
        assert_safe(&driver.draw(size.0, size.1));
        let Some(&event) = events.split_off_first() else { return };
        let mut next = || events.split_off_first().copied().unwrap_or_default();
        match event {
            0x00..0x20 => driver.press(KEYS[usize::from(event)]),
            0x20..0x80 => driver.press(&char::from(event).to_string()),
            0x80..0xA0 => driver.paste(&String::from_utf8_lossy(&Vec::from_iter((0x80..event).map(|_| next())))),
            0xA0..0xC0 => {
                driver.click((u16::from(next()) % size.0).into(), (u16::from(next()) % size.1).into(), event >= 0xB8)
            }
            0xC0..0xD0 => size = size_of(next(), next()),
            0xD0..0xE0 => driver.scroll(event % 2 == 0),
            0xE0..0xF0 => driver.press(TYPED[usize::from(event % 8)]),
            0xF0.. => driver.press(["Enter", "Esc"][usize::from(event % 2)]),
        }
    }
});

fn size_of(width: u8, height: u8) -> (u16, u16) {
    (u16::from(width % 160) + 1, u16::from(height % 50) + 1)
}
