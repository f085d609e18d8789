//! Parses the lines of a `.tbl` file, in the dialects that ROM translators' tools write.

use super::phrase::TblEntry;
use super::{MAX_UNIT_LEN, TableError};
use crate::codec::unicode::safe_excerpt;

/// The most characters that an entry's text may have.
const MAX_TEXT_LEN: usize = 64;

/// Returns whether `table` is a `.tbl` file. A mapping table from unicode.org has an `=` only in comments.
pub(super) fn is_tbl_file(table: &str) -> bool {
    let mut lines = table.lines().filter_map(|line| line.split('#').next()).filter(|line| !line.trim().is_empty());
    lines.clone().next().is_some_and(|first| !first.trim_start().starts_with("0x"))
        && lines.any(|line| line.contains('='))
}

/// Returns the entries of the file's first table. A line such as `@KANA` after some entries starts another table.
pub(super) fn parse(table: &str) -> Result<Vec<TblEntry>, TableError> {
    let mut entries = Vec::new();
    for (line, text) in (1..).zip(table.trim_end_matches('\x1A').lines()) {
        let is_table_name = text.strip_prefix('@').is_some_and(|name| parse_key(name).is_err());
        if is_table_name && !entries.is_empty() {
            break;
        }
        entries.extend(parse_line(text.trim_start()).map_err(|fault| TableError { line, fault })?);
    }
    if entries.is_empty() {
        return Err(TableError { line: 1, fault: "the table maps no byte; expected lines like `80=あ`".into() });
    }
    Ok(entries)
}

/// Returns `None` for a comment, a table's name, a bookmark, or a line that only marks a byte as a diacritic.
fn parse_line(line: &str) -> Result<Option<TblEntry>, String> {
    if line.is_empty() || line.starts_with(['#', ';', '@', '(', '[', '{']) || line.starts_with("//") {
        return Ok(None);
    }
    let rest = line.trim_start_matches(['/', '\\', '$', '*', '!']);
    let (key, text) = match (rest.split_once('='), line.as_bytes()[0]) {
        (Some(key_and_text), _) => key_and_text,
        // Older tables mark their line break and their end of text without giving a text.
        (None, b'*') => (rest, "\\n"),
        (None, b'/' | b'\\') => (rest, "[end]"),
        (None, b'!') => return Ok(None),
        (None, _) => return Err(format!("expected HEX=text, found `{}`", safe_excerpt(line, 24))),
    };
    let (key, (text, parameter_count)) = match key.split_once(':') {
        Some((key, count)) => (key, (text, parse_count(count).ok_or("expected a number of bytes after the :")?)),
        None if line.starts_with('$') => (key, split_control_code(text)),
        None if line.starts_with('!') => (key, split_table_switch(text)),
        None => (key, (text, 0)),
    };
    let key = parse_key(key)?;
    if parameter_count > MAX_UNIT_LEN - key.len() {
        return Err(format!("a key and its parameters may have at most {MAX_UNIT_LEN} bytes together"));
    }
    let mut text = text.replace("\\n", "\n");
    if text.chars().count() > MAX_TEXT_LEN {
        return Err(format!("a text may have at most {MAX_TEXT_LEN} characters"));
    }
    if parameter_count > 0 {
        // The parameters follow the label on the same line.
        text.retain(|char| char != '\n');
        if text.is_empty() {
            text = key.iter().map(|byte| format!("<${byte:02X}>")).collect();
        }
    }
    Ok(Some(TblEntry { key, text, parameter_count }))
}

fn parse_count(digits: &str) -> Option<usize> {
    digits.trim().parse().ok()
}

/// Splits `<color>,1`, `[color],palette=%X,index=%D` or a bare count into a label and a number of parameter bytes.
fn split_control_code(text: &str) -> (&str, usize) {
    if let Some(count) = parse_count(text) {
        return ("", count);
    }
    match text.rsplit_once(',').and_then(|(label, count)| Some((label, parse_count(count)?))) {
        Some(label_and_count) => label_and_count,
        None => match text.split_once(',') {
            Some((label, parameters)) if parameters.contains('%') => (label, parameters.matches('%').count()),
            _ => (text, 0),
        },
    }
}

/// Splits `[KANA],2` or `<[kana]>,<@KANA>:2`. The other table is not loaded, so its bytes are kept as parameters.
fn split_table_switch(text: &str) -> (&str, usize) {
    let label = text.split(',').next().unwrap_or(text);
    let count = text[label.len()..].rsplit([',', ':']).next().and_then(parse_count);
    // A longer run is read with this table, like one whose length the line does not give.
    (label, count.filter(|count| *count <= MAX_UNIT_LEN / 2).unwrap_or(0))
}

fn parse_key(written: &str) -> Result<Vec<u8>, String> {
    let digits = written.trim().replace(' ', "");
    let shown = safe_excerpt(written.trim(), 24);
    if digits.is_empty() || !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return Err(format!("expected bytes in hex such as 85A0 before the =, found `{shown}`"));
    }
    if digits.len() % 2 == 1 || digits.len() > 2 * MAX_UNIT_LEN {
        return Err(format!("`{shown}` must have two digits for each byte, and at most {MAX_UNIT_LEN} bytes"));
    }
    Ok((0..digits.len()).step_by(2).filter_map(|at| u8::from_str_radix(&digits[at..at + 2], 16).ok()).collect())
}
