//! Decodes the escaped strings that people paste: string literals, URLs, mail and HTML.

use super::escape::{Escape, backslash_escape, join_surrogate_pair, other_escape};
use super::typed::NotationError;
use crate::codec::encoding::{ByteOrder, Codec, Encoder, Encoding, surrogate_in_utf8};

/// Returns the bytes of an escaped string. Plain text and code point escapes are encoded in `encoding`.
pub(crate) fn unescape(typed: &str, encoding: Encoding) -> Result<Vec<u8>, NotationError> {
    let (body, is_bytes_literal) = unquoted(typed);
    // In a literal, %41 and &amp; mean themselves, and b'a' is the byte 61 in any encoding.
    let only_backslashes = is_bytes_literal || body.contains("\\x");
    let mut encoder = encoding.encoder();
    let mut bytes = Vec::new();
    let mut rest = body;
    while let Some(plain) = rest.chars().next() {
        let column = || typed[..rest.as_ptr().addr() - typed.as_ptr().addr()].chars().count() + 1;
        let failure = |cause: String| NotationError(format!("at column {}: {cause}", column()));
        let escape = match plain {
            '\\' => Some(backslash_escape(rest).map_err(failure)?),
            _ if only_backslashes => None,
            _ => other_escape(rest),
        };
        let (token, after) = escape.unwrap_or_else(|| (Escape::Text(plain.into()), &rest[plain.len_utf8()..]));
        let (token, after) = join_surrogate_pair(token, after);
        let is_code_point_escape = rest.starts_with("\\u") || rest.starts_with("\\U");
        match token {
            Escape::Byte(byte) => {
                // An encoder may hold the last character back.
                if encoding.is_multi_byte() {
                    encoder.finish(&mut bytes);
                }
                bytes.push(byte)
            }
            Escape::Text(text) if only_backslashes && text.is_ascii() && !is_code_point_escape => {
                bytes.extend(text.bytes())
            }
            Escape::Text(text) => encoder.encode(&text, &mut bytes).map_err(|error| failure(error.to_string()))?,
            Escape::Surrogate(half) => write_surrogate(half, encoding, &mut encoder, &mut bytes).map_err(failure)?,
        }
        rest = after;
    }
    encoder.finish(&mut bytes);
    Ok(bytes)
}

/// Returns the inside of `b'…'`, `"…"` or `$'…'`, and whether it is a literal of bytes.
fn unquoted(typed: &str) -> (&str, bool) {
    let inside = |prefix: &str| {
        let quoted = typed.trim().strip_prefix(prefix)?;
        ['\'', '"'].into_iter().find_map(|quote| quoted.strip_prefix(quote)?.strip_suffix(quote))
    };
    let found =
        ["b", "B", "", "u", "$"].into_iter().find_map(|prefix| Some((inside(prefix)?, matches!(prefix, "b" | "B"))));
    found.unwrap_or((typed, false))
}

/// Writes a lone surrogate as a careless encoder would, so that it can be inspected.
fn write_surrogate(half: u16, encoding: Encoding, encoder: &mut Encoder, bytes: &mut Vec<u8>) -> Result<(), String> {
    encoder.finish(bytes);
    let width = encoding.code_unit_len();
    match (encoding.codec(), encoding.byte_order()) {
        (Codec::Utf8(_), _) => bytes.extend(surrogate_in_utf8(half)),
        (_, Some(ByteOrder::Little)) => bytes.extend(&u32::from(half).to_le_bytes()[..width]),
        (_, Some(ByteOrder::Big)) => bytes.extend(&u32::from(half).to_be_bytes()[4 - width..]),
        _ => return Err(format!("the lone surrogate U+{half:04X} is not in {encoding}")),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_spelling() {
        for typed in [
            r"b'\xc4\x86a'",
            r"\304\206a",
            "%C4%86a",
            "=C4=\n=86a",
            r#""\u0106a""#,
            r"\u{106}a",
            r"\U00000106a",
            r"\N{latin capital letter c with acute}a",
            "&#262;a",
            "&#x106;a",
            "&Cacute;a",
            "U+0106 U+0061",
        ] {
            assert_eq!(unescape(typed, Encoding::UTF_8).unwrap(), "Ća".as_bytes(), "{typed}");
        }
    }

    #[test]
    fn code_points_are_encoded_and_bytes_are_not() {
        let utf16 = |typed| unescape(typed, Encoding::UTF_16BE).unwrap();
        assert_eq!(utf16(r"a\ud83d\udca9\udc00"), b"\0a\xD8\x3D\xDC\xA9\xDC\0");
        assert_eq!(utf16(r"b'\x00a%41\n'"), b"\0a%41\n");
        assert_eq!(unescape("100% & a=b", Encoding::UTF_8).unwrap(), b"100% & a=b");
    }

    #[test]
    fn a_mistake_gets_its_column() {
        let message = |typed| unescape(typed, Encoding::ISO_8859_1).unwrap_err().0;
        assert_eq!(message(r"ab\xZ"), r"at column 3: '\xZ' is no valid escape; write a backslash as \\");
        assert_eq!(message(r"a\u0105"), "at column 2: U+0105 ą is not in ISO-8859-1");
    }
}
