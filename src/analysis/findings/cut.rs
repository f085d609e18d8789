//! Chooses where to end a piece of text, so that no finding is cut in two.

use crate::codec::unicode::Facts;

/// How far from its end a piece without a line end may be cut.
const MAX_TAIL_LEN: usize = 16 << 10;
/// The longest escape: `&#x10FFFF;`, or a surrogate pair.
const ESCAPE_LEN: usize = 12;
const ESCAPE_SIGNS: &[u8] = b"\\%=&";

/// Where a piece ends, as an index into its text.
pub(super) enum Cut {
    /// The piece ends after a line or a word.
    Clean(usize),
    /// The piece ends inside a word, but not inside an escape or a grapheme cluster.
    Rough(usize),
}

/// Chooses the end of a piece that is not the last of its input.
pub(super) fn cut(text: &str) -> Cut {
    // A CR may be the first half of a CRLF.
    let whole = text.strip_suffix('\r').unwrap_or(text);
    let bytes = whole.as_bytes();
    // In quoted-printable, a line that ends with `=` continues on the next.
    let is_soft_line_break = |end: usize| bytes[..end].ends_with(b"=") || bytes[..end].ends_with(b"=\r");
    let mut ends = memchr::memrchr2_iter(b'\n', b'\r', bytes).filter(|end| !bytes[*end..].starts_with(b"\r\n"));
    if let Some(end) = ends.find(|end| !is_soft_line_break(*end)) {
        return Cut::Clean(end + 1);
    }
    if bytes.len() <= MAX_TAIL_LEN + ESCAPE_LEN {
        return Cut::Clean(if whole.is_empty() { text.len() } else { whole.len() });
    }
    let places = || (bytes.len() - MAX_TAIL_LEN..bytes.len() - ESCAPE_LEN).rev();
    // A space after a character outside ASCII may be a byte A0 of mojibake that was turned into a space.
    let is_between_words = |at: &usize| b" ,>\t\0".contains(&bytes[at - 1]) && bytes[at - 2].is_ascii();
    if let Some(at) = places().find(is_between_words) {
        return Cut::Clean(at);
    }
    let is_joined = |at: usize| {
        let joins = |char: char| char == '\u{200D}' || char >= '\u{300}' && Facts(char.into()).is_mark();
        whole[at..].starts_with(joins) || whole[..at].ends_with('\u{200D}')
    };
    let follows_sign = |at: usize| bytes[at - ESCAPE_LEN..at].iter().any(|byte| ESCAPE_SIGNS.contains(byte));
    let is_safe_cut = |at: &usize| starts_escaped_character(&bytes[*at..]) || !follows_sign(*at) && !is_joined(*at);
    let mut starts = places().take(256).filter(|at| whole.is_char_boundary(*at));
    Cut::Rough(starts.find(is_safe_cut).unwrap_or(whole.len()))
}

/// Returns whether `bytes` start with an escape, and not with one that continues the character of an earlier escape.
fn starts_escaped_character(bytes: &[u8]) -> bool {
    match bytes {
        [b'%' | b'=', b'8' | b'9' | b'A' | b'B' | b'a' | b'b' | b'\r' | b'\n', ..] => false,
        [b'\\', b'x', b'8' | b'9' | b'A' | b'B' | b'a' | b'b', ..] | [b'\\', b'2', ..] => false,
        [b'\\', b'u', b'd' | b'D', b'c'..=b'f' | b'C'..=b'F', ..] => false,
        _ => bytes.first().is_some_and(|first| ESCAPE_SIGNS.contains(first)),
    }
}
