//! Going to a place, in the forms that people and error messages give it.

use super::Inspector;
use crate::text::Place;
use crate::text::notation::{NotationError, counted, grouped, parse_size};
use crate::unicode::safe_excerpt;

pub(super) const SYNTAX: [(&str, &str); 8] = [
    ("0x1F0  496", "a byte offset"),
    ("+16  -16", "from the cursor"),
    ("$-1KiB", "from the end"),
    ("50%", "a part of the file"),
    ("L12:7", "line and column"),
    ("c120", "Python string index"),
    ("u120", "JavaScript string index"),
    ("a.rs:12:7", "as an error prints it"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Goal {
    Offset(u64),
    Counted(Place),
}

/// The figure that `text` starts with: `17`, `1,024` or `0x1f`.
fn leading_figure(text: &str) -> &str {
    let run = |start: usize, radix| start + text[start..].chars().take_while(|char| char.is_digit(radix)).count();
    let mut end = if text.starts_with("0x") { run(2, 16) } else { run(0, 10) };
    while end > 0 && text[end..].starts_with(',') && run(end + 1, 10) == end + 4 {
        end += 4;
    }
    &text[..end]
}

/// The number after the first of `words` that has one, where it last stands as a word and no part of a path.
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

/// `line 3 column 5 (char 20)`, `position 17`, `src/a.rs:12:7: error`, `a.cs(12,7)`.
fn parse_message(text: &str) -> Option<Goal> {
    let place = |line, column: Option<u64>| Goal::Counted(Place::LineColumn(line, column.unwrap_or(1)));
    if let Some(line) = number_after(text, &["line", "ln"]) {
        return Some(place(line, number_after(text, &["column", "col"])));
    }
    if let Some(index) = number_after(text, &["char"]) {
        return Some(Goal::Counted(Place::CodePoint(index)));
    }
    if let Some(position) = number_after(text, &["json at position"]) {
        return Some(Goal::Counted(Place::Utf16Unit(position)));
    }
    if let Some(offset) = number_after(text, &["position", "offset", "at byte", "byte"]) {
        // Python counts bytes when it decodes, and code points when it encodes.
        let is_index = text.contains("can't encode");
        return Some(if is_index { Goal::Counted(Place::CodePoint(offset)) } else { Goal::Offset(offset) });
    }
    let fields: Vec<_> = text.split([':', '(', ',', ')']).map(|field| field.trim().parse::<u64>().ok()).collect();
    let first = fields.iter().position(Option::is_some).filter(|_| text.contains([':', '(']))?;
    Some(place(fields[first]?, fields.get(first + 1).copied().flatten()))
}

/// A message may start like one of the short forms, as `l10n/pl.po:12:7` does.
fn parse(typed: &str, cursor: u64, len: u64) -> Result<Goal, NotationError> {
    parse_short_form(typed, cursor, len).or_else(|error| parse_message(&typed.to_ascii_lowercase()).ok_or(error))
}

fn parse_short_form(typed: &str, cursor: u64, len: u64) -> Result<Goal, NotationError> {
    let text = typed.trim().to_ascii_lowercase();
    let last = len.saturating_sub(1);
    let after =
        |prefix: char| text.strip_prefix(prefix).filter(|rest| rest.starts_with(|char: char| char.is_ascii_digit()));
    if let Some(rest) = text.strip_prefix('$') {
        let back = if rest.is_empty() { 1 } else { parse_size(rest.trim().trim_start_matches('-'))? };
        Ok(Goal::Offset(len.saturating_sub(back).min(last)))
    } else if let Some(rest) = text.strip_prefix('+') {
        Ok(Goal::Offset((cursor + parse_size(rest)?).min(last)))
    } else if let Some(rest) = text.strip_prefix('-') {
        Ok(Goal::Offset(cursor.saturating_sub(parse_size(rest)?)))
    } else if let Some(number) = text.strip_suffix('%') {
        let share = number.trim().parse::<f64>().ok().filter(|share| (0.0..=100.0).contains(share));
        let share =
            share.ok_or_else(|| NotationError(format!("'{}' is not from 0% to 100%", safe_excerpt(typed, 20))))?;
        Ok(Goal::Offset(((len as f64 * share / 100.0) as u64).min(last)))
    } else if let Some(rest) = after('l') {
        let (line, column) = rest.split_once(':').unwrap_or((rest, "1"));
        Ok(Goal::Counted(Place::LineColumn(parse_size(line)?, parse_size(column)?)))
    } else if let Some(rest) = after('c') {
        Ok(Goal::Counted(Place::CodePoint(parse_size(rest)?)))
    } else if let Some(rest) = after('u') {
        Ok(Goal::Counted(Place::Utf16Unit(parse_size(rest)?)))
    } else {
        parse_size(typed).map(Goal::Offset)
    }
}

impl Inspector {
    pub(super) fn go_to(&mut self, typed: &str) {
        let len = self.document.len();
        match parse(typed, self.cursor, len) {
            Err(error) => self.complain(error.0),
            Ok(Goal::Offset(offset)) if offset >= len.max(1) => {
                self.complain(format!(
                    "Offset {} is past the end: there are {}",
                    grouped(offset),
                    counted(len, "byte")
                ));
            }
            Ok(Goal::Offset(offset)) => self.jump(offset),
            Ok(Goal::Counted(Place::LineColumn(0, _))) => self.complain("Lines count from 1"),
            Ok(Goal::Counted(Place::LineColumn(line, column))) => self.count_to(Place::LineColumn(line, column.max(1))),
            Ok(Goal::Counted(place)) => self.count_to(place),
        }
    }

    fn count_to(&mut self, place: Place) {
        let index = self.document.index().clone();
        self.start_task("Counting", move |text, progress| {
            let found = index.find(text, place, |reached| progress.go_on(reached))?;
            Ok(Box::new(move |app| match (found, place) {
                (Some(offset), _) => app.jump(offset),
                (_, Place::LineColumn(line, _)) => app.complain(format!("The text ends before line {}", grouped(line))),
                (_, Place::CodePoint(index) | Place::Utf16Unit(index)) => {
                    app.complain(format!("The text ends before index {}", grouped(index)));
                }
            }))
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_form() {
        let line = |line, column| Goal::Counted(Place::LineColumn(line, column));
        for (typed, goal) in [
            ("0x1F0", Goal::Offset(496)),
            ("1,000", Goal::Offset(1000)),
            ("+16", Goal::Offset(116)),
            ("-0x100", Goal::Offset(0)),
            ("$", Goal::Offset(4095)),
            ("$-1KiB", Goal::Offset(3072)),
            ("50%", Goal::Offset(2048)),
            ("100%", Goal::Offset(4095)),
            ("L12:7", line(12, 7)),
            ("l12", line(12, 1)),
            ("c120", Goal::Counted(Place::CodePoint(120))),
            ("u120", Goal::Counted(Place::Utf16Unit(120))),
            ("12:7", line(12, 7)),
            ("src/lib.rs:12:7: error", line(12, 7)),
            ("Main.cs(12,7)", line(12, 7)),
            ("l10n/pl.po:12:7", line(12, 7)),
            ("src/line2.rs:12:7", line(12, 7)),
            ("deadline:12:7", line(12, 7)),
            ("a.rb:12:7: invalid byte 0xe9", line(12, 7)),
            ("bad data at offset 0x1F0", Goal::Offset(496)),
            ("stopped at byte 0x1F0", Goal::Offset(496)),
            ("byte 1,024 (0x400)", Goal::Offset(1024)),
            ("Ln 1,200, Col 7", line(1200, 7)),
            ("can't encode character 'x' in position 17", Goal::Counted(Place::CodePoint(17))),
            ("Expecting value: line 3 column 5 (char 20)", line(3, 5)),
            ("can't decode byte 0xe9 in position 17: invalid", Goal::Offset(17)),
            ("Unexpected token in JSON at position 9", Goal::Counted(Place::Utf16Unit(9))),
        ] {
            assert_eq!(parse(typed, 100, 4096), Ok(goal), "{typed}");
        }
        assert!(
            ["1F0", "101%", "+x", "what", "L12:x", "invalid byte 0xe9"].iter().all(|typed| parse(typed, 0, 9).is_err())
        );
    }
}
