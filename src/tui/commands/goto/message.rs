//! The place, or the bytes, that a pasted error message names.

use super::GoToTarget;
use super::reported::ReportedError;
use crate::codec::encoding::Encoding;
use crate::codec::text::Place;
use crate::codec::text::typed::{parse_hex, parse_size};

/// The number that `text` starts with: `17`, `1,024` or `0x1f`.
fn leading_figure(text: &str) -> &str {
    let run = |start: usize, radix| start + text[start..].chars().take_while(|char| char.is_digit(radix)).count();
    let mut end = if text.starts_with("0x") { run(2, 16) } else { run(0, 10) };
    while end > 0 && text[end..].starts_with(',') && run(end + 1, 10) == end + 4 {
        end += 4;
    }
    &text[..end]
}

/// Finds a number after one of `words`, trying them in order and each from the end. Words inside paths do not count.
fn number_after(text: &str, words: &[&str]) -> Option<u64> {
    words.iter().flat_map(|word| text.rmatch_indices(word)).find_map(|(index, word)| {
        let starts_word = !text[..index].ends_with(|char: char| char.is_alphanumeric() || "./\\_-".contains(char));
        let rest = text[index + word.len()..].strip_prefix([' ', ':', '=']).filter(|_| starts_word)?;
        // In `invalid byte 0xe9` the figure is the byte's value.
        let figure =
            Some(leading_figure(rest.trim_start())).filter(|figure| word != "byte" || !figure.starts_with("0x"));
        parse_size(figure?).ok()
    })
}

/// What stands between the single quotes after `words`.
fn quoted_after<'a>(text: &'a str, words: &str) -> Option<&'a str> {
    let rest = text.split_once(words)?.1.trim_start().strip_prefix('\'')?;
    Some(rest.split_once("' ").map_or(rest.trim_end_matches('\''), |(inside, _)| inside))
}

/// Parses a list such as `0xe9 0x20 0x62` at the start of `text`.
fn listed_bytes(text: &str) -> Option<Vec<u8>> {
    let words = text
        .split_whitespace()
        .map_while(|word| word.get(..word.find(|c: char| !c.is_alphanumeric()).unwrap_or(word.len())));
    let bytes: Vec<u8> = words.map_while(|word| parse_hex(word.strip_prefix("0x")?).ok()).flatten().collect();
    (!bytes.is_empty()).then_some(bytes)
}

/// Parses a value that MySQL has escaped and cut, such as `\xE9ge...`.
fn escaped_bytes(quoted: &str) -> Option<Vec<u8>> {
    let mut parts = quoted.strip_suffix("...").unwrap_or(quoted).split("\\x");
    let start = parts.next()?.as_bytes().to_vec();
    parts.try_fold(start, |bytes, part| Some([bytes, parse_hex(part.get(..2)?).ok()?, part[2..].into()].concat()))
}

/// Finds the bytes that PostgreSQL or MySQL rejected.
fn named_bytes(typed: &str) -> Option<Vec<u8>> {
    let postgresql = || {
        let rest = typed.split_once("byte sequence")?.1;
        listed_bytes(&rest[rest.find("0x")?..])
    };
    let mysql = || escaped_bytes(quoted_after(typed, "string value:")?);
    let in_hex =
        || quoted_after(typed, "character string:").and_then(|it| parse_hex(it).ok().or_else(|| escaped_bytes(it)));
    postgresql().or_else(mysql).or_else(in_hex).filter(|bytes| !bytes.is_empty())
}

/// Parses a Python error, which names a codec, the offending byte or character, and a position.
fn python(text: &str) -> Option<GoToTarget> {
    let position = number_after(text, &["position"])?;
    let (before, rest) = text.split_once("' codec can't ")?;
    let codec = before.rsplit('\'').next()?.parse::<Encoding>().ok();
    if let Some(escape) = quoted_after(rest, "encode character") {
        let code = escape.strip_prefix('\\').and_then(|escape| u32::from_str_radix(escape.get(1..)?, 16).ok());
        return Some(GoToTarget::Reported(position, ReportedError::Character(code.and_then(char::from_u32)?)));
    }
    let byte = rest.strip_prefix("decode byte ").and_then(listed_bytes);
    match codec.filter(|_| rest.starts_with("decode")) {
        Some(encoding) => Some(GoToTarget::Reported(position, ReportedError::Fault(encoding))),
        // Its code pages are all called `charmap`.
        None => Some(GoToTarget::Reported(position, ReportedError::Bytes(byte?))),
    }
}

/// Parses messages such as `line 3 column 5 (char 20)`, `position 17`, `src/a.rs:12:7: error` and `a.cs(12,7)`.
pub(super) fn parse(typed: &str) -> Option<GoToTarget> {
    let text = &typed.to_ascii_lowercase();
    if let Some(bytes) = named_bytes(typed) {
        // MySQL gives the line where the statement starts or the row of a loaded file, and PostgreSQL the line of the data.
        // The bytes are never before that line, so the search can start there.
        return Some(GoToTarget::Bytes(bytes, number_after(text, &["line", "at row"]).unwrap_or(1)));
    }
    if let Some(goal) = python(text) {
        return Some(goal);
    }
    let place = |line, column: Option<u64>| GoToTarget::Counted(Place::LineColumn(line, column.unwrap_or(1)));
    if let Some(line) = number_after(text, &["line", "ln"]) {
        return Some(place(line, number_after(text, &["column", "col"])));
    }
    if let Some(index) = number_after(text, &["char"]) {
        return Some(GoToTarget::Counted(Place::CodePoint(index)));
    }
    if let Some(position) = number_after(text, &["json at position"]) {
        return Some(GoToTarget::Counted(Place::Utf16Unit(position)));
    }
    if let Some(offset) = number_after(text, &["position", "offset", "at byte", "byte"]) {
        // Python counts bytes when it decodes, and code points when it encodes.
        let is_index = text.contains("can't encode");
        return Some(if is_index { GoToTarget::Counted(Place::CodePoint(offset)) } else { GoToTarget::Offset(offset) });
    }
    let fields: Vec<_> = text.split([':', '(', ',', ')']).map(|field| field.trim().parse::<u64>().ok()).collect();
    let first = fields.iter().position(Option::is_some).filter(|_| text.contains([':', '(']))?;
    Some(place(fields[first]?, fields.get(first + 1).copied().flatten()))
}
