//! Where to end a piece of text, so that no finding is cut in two.

/// How far from its end a piece without a line end may be cut.
const TAIL: usize = 16 << 10;

pub(super) enum Cut {
    /// After a line or a word.
    Clean(usize),
    /// There is no such place. This one at least parts no escape and no cluster.
    Rough(usize),
}

/// `text` is not the last of its input.
pub(super) fn cut(text: &str) -> Cut {
    // A CR may be the first half of a CRLF.
    let whole = text.strip_suffix('\r').unwrap_or(text);
    let bytes = whole.as_bytes();
    let ends = memchr::memrchr2_iter(b'\n', b'\r', bytes).filter(|end| !bytes[*end..].starts_with(b"\r\n"));
    let is_soft = |end: &usize| bytes[..*end].ends_with(b"=") || bytes[..*end].ends_with(b"=\r");
    let mut hard_or_far = ends.clone().filter(|end| !is_soft(end) || bytes.len() - end > TAIL);
    if let Some(end) = hard_or_far.next().or_else(|| ends.clone().next()) {
        return Cut::Clean(end + 1);
    }
    if bytes.len() <= TAIL {
        return Cut::Clean(text.len());
    }
    let places = || (bytes.len() - TAIL..bytes.len() - 1).rev();
    // A space after anything but ASCII may be a flattened byte of mojibake.
    let parts_words = |at: &usize| matches!(bytes[at - 1], b' ' | b',' | b'>' | b'\t' | 0) && bytes[at - 2].is_ascii();
    if let Some(at) = places().find(parts_words) {
        return Cut::Clean(at);
    }
    let is_escaped = bytes[bytes.len() - 16..].iter().any(|byte| b"\\%=&".contains(byte));
    let mut starts = places().take(256).skip(16).filter(|at| whole.is_char_boundary(*at));
    let is_joined = |at: usize| {
        whole[at..].starts_with(|char: char| {
            char == '\u{200D}' || char >= '\u{300}' && crate::unicode::Facts(char.into()).is_mark()
        }) || whole[..at].ends_with('\u{200D}')
    };
    let found = starts.find(|&at| if is_escaped { starts_escaped_character(&bytes[at..]) } else { !is_joined(at) });
    Cut::Rough(found.unwrap_or(whole.len()))
}

fn starts_escaped_character(bytes: &[u8]) -> bool {
    match bytes {
        [b'%' | b'=', b'8' | b'9' | b'A' | b'B' | b'a' | b'b', ..] => false,
        [b'\\', b'x', b'8' | b'9' | b'A' | b'B' | b'a' | b'b', ..] | [b'\\', b'2', ..] => false,
        [b'\\', b'u', b'd' | b'D', b'c'..=b'f' | b'C'..=b'F', ..] => false,
        [first, ..] => b"\\%=&".contains(first),
        [] => false,
    }
}
