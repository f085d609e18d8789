//! Parses one escape sequence, such as `\u00E9`, `%C3`, `=C3` or `&eacute;`.

use crate::codec::encoding::join_surrogates;
use crate::codec::unicode::{by_name, safe_excerpt};

/// What one escape stands for.
pub(crate) enum Escape {
    Byte(u8),
    Text(String),
    Surrogate(u16),
}

/// Parses from `least` to `most` digits, and returns their value and the rest of the text.
fn number(text: &str, radix: u32, least: usize, most: usize) -> Option<(u32, &str)> {
    let len = text.chars().take(most).take_while(|char| char.is_digit(radix)).count();
    Some((u32::from_str_radix(&text[..len], radix).ok().filter(|_| len >= least)?, &text[len..]))
}

fn code_point((value, after): (u32, &str)) -> Option<(Escape, &str)> {
    match char::from_u32(value) {
        Some(char) => Some((Escape::Text(char.into()), after)),
        None => Some((Escape::Surrogate(value.try_into().ok()?), after)),
    }
}

fn byte((value, after): (u32, &str)) -> Option<(Escape, &str)> {
    Some((Escape::Byte(value.try_into().ok()?), after))
}

fn expect_closer((value, after): (u32, &str), closer: char) -> Option<(u32, &str)> {
    Some((value, after.strip_prefix(closer)?))
}

/// Parses the escape at the start of `text`, which starts with a backslash. Returns it and the rest of the text.
pub(super) fn backslash_escape(text: &str) -> Result<(Escape, &str), String> {
    let mut chars = text[1..].chars();
    let kind = chars.next().ok_or("a backslash ends the text")?;
    let rest = chars.as_str();
    let braced = rest.strip_prefix('{');
    let simple = |char: char| Some((Escape::Text(char.into()), rest));
    let escape = match (kind, braced) {
        ('x' | 'u', Some(inside)) => {
            number(inside, 16, 1, 6).and_then(|found| expect_closer(found, '}')).and_then(code_point)
        }
        ('N', Some(inside)) => {
            inside.split_once('}').and_then(|(name, after)| Some((Escape::Text(by_name(name)?.into()), after)))
        }
        ('x', _) => number(rest, 16, 2, 2).and_then(byte),
        ('u', _) => number(rest, 16, 4, 4).and_then(code_point),
        ('U', _) => number(rest, 16, 8, 8).and_then(code_point),
        ('0'..='7', _) => number(&text[1..], 8, 1, 3).and_then(byte),
        ('\\' | '\'' | '"' | '/' | '?', _) => simple(kind),
        ('a', _) => simple('\x07'),
        ('b', _) => simple('\x08'),
        ('e', _) => simple('\x1B'),
        ('f', _) => simple('\x0C'),
        ('n', _) => simple('\n'),
        ('r', _) => simple('\r'),
        ('t', _) => simple('\t'),
        ('v', _) => simple('\x0B'),
        _ => None,
    };
    escape.ok_or_else(|| format!("'{}' is no valid escape; write a backslash as \\\\", safe_excerpt(text, 10)))
}

/// Parses `%C4`, `=C4`, `&#262;`, `&eacute;` or `U+0106`. Returns `None` for text that only resembles one.
pub(super) fn other_escape(text: &str) -> Option<(Escape, &str)> {
    let after = |prefixes: &[&str]| prefixes.iter().find_map(|prefix| text.strip_prefix(prefix));
    if let Some(rest) = after(&["=\r\n", "=\n"]) {
        Some((Escape::Text(String::new()), rest))
    } else if let Some(rest) = after(&["%u"]) {
        code_point(number(rest, 16, 4, 4)?)
    } else if let Some(rest) = after(&["%", "="]) {
        byte(number(rest, 16, 2, 2)?)
    } else if let Some(rest) = after(&["U+", "u+"]) {
        let (value, rest) = number(rest, 16, 4, 6)?;
        // The spaces in a list of code points only separate them.
        let next = rest.trim_start_matches([' ', ',']);
        code_point((value, if next.starts_with("U+") || next.starts_with("u+") { next } else { rest }))
    } else if let Some(rest) = after(&["&#x", "&#X"]) {
        code_point(expect_closer(number(rest, 16, 1, 6)?, ';')?)
    } else if let Some(rest) = after(&["&#"]) {
        code_point(expect_closer(number(rest, 10, 1, 7)?, ';')?)
    } else {
        let name_len = after(&["&"])?.bytes().take(32).position(|byte| byte == b';')?;
        let (entity, rest) = text.split_at(name_len + 2);
        let decoded = html_escape::decode_html_entities(entity);
        (decoded != entity).then(|| (Escape::Text(decoded.into_owned()), rest))
    }
}

fn single_escape(text: &str) -> Option<(Escape, &str)> {
    if text.starts_with('\\') { backslash_escape(text).ok() } else { other_escape(text) }
}

/// Returns the escape, or the pair of escaped surrogates, that starts `text`, and what follows it.
pub(crate) fn escape_at(text: &str) -> Option<(Escape, &str)> {
    single_escape(text).map(|(token, after)| join_surrogate_pair(token, after))
}

/// Joins a high surrogate with the escaped low one that follows it.
pub(super) fn join_surrogate_pair(token: Escape, after: &str) -> (Escape, &str) {
    if let Escape::Surrogate(high) = token
        && let Some((Escape::Surrogate(low), rest)) = single_escape(after)
        && let Some(char) = join_surrogates(high, low)
    {
        return (Escape::Text(char.into()), rest);
    }
    (token, after)
}
