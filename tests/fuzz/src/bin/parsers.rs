//! Whatever is typed or loaded gets a value or an error, and neither shows a control character.

#![no_main]

use mojiscope::fuzzing::{Driver, PARSERS};
use mojiscope_fuzz::{assert_safe, encoding_of};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let &[parser, encoding, ref typed @ ..] = input else { return };
    let (encoding, typed) = (encoding_of(encoding), String::from_utf8_lossy(typed));
    match PARSERS.get(usize::from(parser) % (PARSERS.len() + 1)).map(|parse| parse(&typed, encoding)) {
        Some(Ok(lines)) => lines.iter().for_each(|line| assert_safe(line)),
        Some(Err(error)) => assert_safe(&error),
        // Go-to forms mean something only at a cursor.
        None => {
            let mut driver = Driver::new("note.txt", "one\nżółw 💩\r\nthree".as_bytes(), Some(encoding), "");
            driver.press("l");
            driver.press(":");
            driver.paste(&typed);
            driver.press("Enter");
            assert_safe(driver.message().unwrap_or_default());
        }
    }
});
