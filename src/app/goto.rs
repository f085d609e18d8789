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

/// The number after the last of `words` that has one.
fn number_after(text: &str, words: &[&str]) -> Option<u64> {
    words.iter().flat_map(|word| text.rmatch_indices(word)).find_map(|(index, word)| {
        let rest = text[index + word.len()..].trim_start_matches([' ', ':']);
        rest[..rest.find(|char: char| !char.is_ascii_digit()).unwrap_or(rest.len())].parse().ok()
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
    if let Some(offset) = number_after(text, &["position", "offset", "byte"]) {
        return Some(Goal::Offset(offset));
    }
    let fields: Vec<_> = text.split([':', '(', ',', ')']).map(|field| field.trim().parse::<u64>().ok()).collect();
    let first = fields.iter().position(Option::is_some).filter(|_| text.contains([':', '(']))?;
    Some(place(fields[first]?, fields.get(first + 1).copied().flatten()))
}

fn parse(typed: &str, cursor: u64, len: u64) -> Result<Goal, NotationError> {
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
        parse_size(typed).map(Goal::Offset).or_else(|error| parse_message(&text).ok_or(error))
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
            ("Expecting value: line 3 column 5 (char 20)", line(3, 5)),
            ("can't decode byte 0xe9 in position 17: invalid", Goal::Offset(17)),
            ("Unexpected token in JSON at position 9", Goal::Counted(Place::Utf16Unit(9))),
        ] {
            assert_eq!(parse(typed, 100, 4096), Ok(goal), "{typed}");
        }
        assert!(["1F0", "101%", "+x", "what"].iter().all(|typed| parse(typed, 0, 9).is_err()));
    }
}
