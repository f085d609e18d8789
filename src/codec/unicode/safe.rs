//! Makes text from a file, a file name or a paste safe to print in a message.

use std::borrow::Cow;
use std::fmt::Write;
use std::path::Path;

use unicode_width::UnicodeWidthChar;

use super::{Glyph, Repertoire, abbreviation};

/// Marks beyond this many on one letter are left out, since terminals slow down or spill over.
const MAX_MARKS: usize = 6;

/// Replaces each character that a terminal would obey or hide, or that would reorder the text, with a visible stand-in.
///
/// Joiners and variation selectors stay where they shape their neighbours.
pub(crate) fn safe(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.into();
    }
    let mut out = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    let mut marks = 0;
    let mut shapeable = false;
    let is_drawn = |char: char| !char.is_ascii() && !Glyph::of(char, Repertoire::Unicode).stands_in;
    while let Some(char) = chars.next() {
        let glyph = Glyph::of(char, Repertoire::Unicode);
        let attaches = match char {
            '\u{200C}' | '\u{200D}' => shapeable && chars.peek().copied().is_some_and(is_drawn),
            '\u{FE0E}' | '\u{FE0F}' => shapeable,
            _ => char.width() == Some(0) && glyph.base == '◌' && !out.is_empty(),
        };
        if attaches {
            marks += 1;
            out.extend((marks <= MAX_MARKS).then_some(char));
        } else {
            marks = 0;
            shapeable = is_drawn(char);
            out.push(glyph.base);
            out.extend(glyph.mark);
        }
    }
    out.into()
}

/// Returns the first `max_chars` characters of `text`, made safe, with an ellipsis if there are more.
pub(crate) fn safe_excerpt(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", safe(&text[..end])),
        None => safe(text).into_owned(),
    }
}

/// Returns a path made safe. Bytes that are not UTF-8 are shown as `\xE9`.
pub(crate) fn safe_path(path: &Path) -> String {
    let chunks = path.as_os_str().as_encoded_bytes().utf8_chunks();
    chunks.map(|chunk| format!("{}{}", safe(chunk.valid()), hex_escapes(chunk.invalid()))).collect()
}

fn hex_escapes(bytes: &[u8]) -> String {
    bytes.iter().fold(String::new(), |mut out, byte| {
        let _ = write!(out, "\\x{byte:02X}");
        out
    })
}

/// Names a character for a message: `U+0105 ą`, `U+200D ZWJ`, `U+E000`.
pub(crate) fn mention(char: char) -> String {
    let glyph = Glyph::of(char, Repertoire::Unicode);
    match abbreviation(char.into()) {
        Some(short) => format!("U+{:04X} {short}", u32::from(char)),
        None if glyph.stands_in => format!("U+{:04X}", u32::from(char)),
        None => format!("U+{:04X} {glyph}", u32::from(char)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_control_survives() {
        assert_eq!(safe("a\x1B]0;x\x07\u{9B}\u{202E}\u{2028}"), "a␛]0;x␇▪⇄↵");
        assert_eq!(safe("👩‍👩 ❤️ e\u{301} 👩\u{200D}"), "👩‍👩 ❤️ e\u{301} 👩∘");
        assert_eq!(safe(&format!("e{}", "\u{301}".repeat(10_000))).chars().count(), 1 + MAX_MARKS);
    }
}
