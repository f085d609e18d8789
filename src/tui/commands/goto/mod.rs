//! Going to a place, in the forms that people and error messages give it. The same prompt takes vim's `:w` and `:q`.

mod arithmetic;
mod message;
mod rejection;
mod reported;

use super::dispatch::quit;
use super::display::set_record_length;
use super::replace::{fill_selection, try_replace};
use super::save::write_command;
use super::task::start_task;
use crate::codec::encoding::Encoding;
use crate::codec::text::Place;
use crate::codec::text::notation::{counted, grouped, hex};
use crate::codec::text::typed::{NotationError, parse_size};
use crate::codec::unicode::safe_excerpt;
use crate::tui::inspector::{Inspector, TerminalRequest};
use crate::tui::state::prompt::Question;
use arithmetic::evaluate;
use rejection::explain_rejection;
use reported::{ReportedError, find_bytes};

pub(crate) const SYNTAX: [(&str, &str); 14] = [
    ("0x1F0  496", "a byte offset"),
    ("0x10+4*8", "a sum or a product"),
    ("+16  -16", "from the cursor"),
    ("$-1KiB", "from the end"),
    ("50%", "a part of the file"),
    ("L12:7", "line and column"),
    ("c120", "Python string index"),
    ("u120", "JavaScript string index"),
    ("a.rs:12:7", "or any pasted error"),
    ("s/OLD/NEW/", "replace; both take hex:"),
    ("fill 00", "fill the selection"),
    ("records 80", "a record on each line"),
    ("w  w NAME", "save, or save as"),
    ("q  q!  wq", "quit"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
enum GoToTarget {
    Offset(u64),
    Counted(Place),
    /// The first occurrence of these bytes, from this line on.
    Bytes(Vec<u8>, u64),
    /// An error, and the position at which Python reported it.
    Reported(u64, ReportedError),
}

/// Parses a short form, or else an error message, which may start like a short form as `l10n/pl.po:12:7` does.
fn parse(typed: &str, cursor: u64, len: u64) -> Result<GoToTarget, NotationError> {
    parse_short_form(typed, cursor, len).or_else(|error| message::parse(typed).ok_or(error))
}

fn parse_short_form(typed: &str, cursor: u64, len: u64) -> Result<GoToTarget, NotationError> {
    let text = typed.trim().to_ascii_lowercase();
    let last = len.saturating_sub(1);
    let clamped = |offset: i128| offset.clamp(0, last.into()) as u64;
    let after =
        |prefix: char| text.strip_prefix(prefix).filter(|rest| rest.starts_with(|char: char| char.is_ascii_digit()));
    if let Some(rest) = text.strip_prefix('$') {
        let step = if rest.is_empty() {
            -1
        } else if rest.trim().starts_with('-') {
            evaluate(rest)?
        } else {
            -evaluate(rest)?
        };
        Ok(GoToTarget::Offset(clamped(i128::from(len) + step)))
    } else if text.starts_with(['+', '-']) {
        Ok(GoToTarget::Offset(clamped(i128::from(cursor) + evaluate(&text)?)))
    } else if let Some(number) = text.strip_suffix('%') {
        let share = number.trim().parse::<f64>().ok().filter(|share| (0.0..=100.0).contains(share));
        let share =
            share.ok_or_else(|| NotationError(format!("'{}' is not from 0% to 100%", safe_excerpt(typed, 20))))?;
        Ok(GoToTarget::Offset(((len as f64 * share / 100.0) as u64).min(last)))
    } else if let Some(rest) = after('l') {
        let (line, column) = rest.split_once(':').unwrap_or((rest, "1"));
        Ok(GoToTarget::Counted(Place::LineColumn(parse_size(line)?, parse_size(column)?)))
    } else if let Some(rest) = after('c') {
        Ok(GoToTarget::Counted(Place::CodePoint(parse_size(rest)?)))
    } else if let Some(rest) = after('u') {
        Ok(GoToTarget::Counted(Place::Utf16Unit(parse_size(rest)?)))
    } else {
        let offset = u64::try_from(evaluate(typed)?);
        offset
            .map(GoToTarget::Offset)
            .map_err(|_| NotationError(format!("'{}' is out of range", safe_excerpt(typed, 40))))
    }
}

pub(crate) fn go_to(app: &mut Inspector, typed: &str) {
    if try_replace(app, typed) {
        return;
    }
    let (command, name) = typed.trim().split_once(' ').unwrap_or((typed.trim(), ""));
    match (command, name.trim()) {
        ("q" | "quit" | "qa", "") => return quit(app),
        ("q!" | "quit!" | "qa!", "") => return app.requests.push(TerminalRequest::Quit),
        ("w" | "write" | "wq" | "x", "") if app.filter_verdict.is_some() => return quit(app),
        ("w" | "write" | "wq" | "x", name) => return write_command(app, name, matches!(command, "wq" | "x")),
        ("fill", digits) => return fill_selection(app, digits),
        ("records", len) => return set_record_length(app, len),
        _ => {}
    }
    let len = app.document.len();
    match parse(typed, app.viewport.cursor, len) {
        Err(error) => app.show_error(error.0),
        Ok(GoToTarget::Offset(offset)) if offset >= len.max(1) => {
            app.show_error(format!("Offset {} is past the end: there are {}", grouped(offset), counted(len, "byte")));
        }
        Ok(GoToTarget::Offset(offset)) => app.viewport.jump(offset),
        Ok(GoToTarget::Counted(Place::LineColumn(0, _))) => app.show_error("Lines count from 1"),
        Ok(GoToTarget::Counted(Place::LineColumn(line, column))) => {
            count_to(app, Place::LineColumn(line, column.max(1)))
        }
        Ok(GoToTarget::Counted(place)) => count_to(app, place),
        Ok(GoToTarget::Bytes(bytes, line)) => go_to_bytes(app, bytes, line),
        Ok(GoToTarget::Reported(position, reported)) => go_to_reported_error(app, position, reported),
    }
}

pub(crate) fn count_to(app: &mut Inspector, place: Place) {
    let index = app.document.scans.index.clone();
    start_task(app, "Counting", move |text, progress| {
        let found = index.find(text, place, |reached| progress.should_continue(reached))?;
        Ok(Box::new(move |app| match (found, place) {
            (Some(offset), _) => app.viewport.jump(offset),
            (_, Place::LineColumn(line, _)) => app.show_error(format!("The text ends before line {}", grouped(line))),
            (_, Place::CodePoint(index) | Place::Utf16Unit(index)) => {
                app.show_error(format!("The text ends before index {}", grouped(index)));
            }
        }))
    });
}

fn go_to_bytes(app: &mut Inspector, bytes: Vec<u8>, line: u64) {
    let index = app.document.scans.index.clone();
    start_task(app, "Searching", move |text, progress| {
        let start = index.find(text, Place::LineColumn(line.max(1), 1), |reached| progress.should_continue(reached))?;
        let mut found = start.map(|start| find_bytes(text, &bytes, start, progress)).transpose()?.flatten();
        if found.is_none() && line > 1 {
            found = find_bytes(text, &bytes, 0, progress)?;
        }
        Ok(Box::new(move |app| match found {
            Some(offset) => {
                app.viewport.jump(offset);
                let reason = explain_rejection(app, offset, Encoding::UTF_8).unwrap_or_default();
                app.show_message(format!("The message names {}. {reason}", hex(&bytes)));
            }
            None => app.show_warning(format!("The message names {}, which this input does not have", hex(&bytes))),
        }))
    });
}

fn go_to_reported_error(app: &mut Inspector, position: u64, reported: ReportedError) {
    let index = app.document.scans.index.clone();
    start_task(app, "Searching", move |text, progress| {
        if let Some(offset) = reported.at(text, &index, position, progress)? {
            return Ok(Box::new(move |app| {
                app.viewport.jump(offset);
                let reason = match reported {
                    ReportedError::Fault(expected) => explain_rejection(app, offset, expected),
                    ReportedError::Character(_) => explain_rejection(app, offset, app.document.encoding()),
                    ReportedError::Bytes(bytes) => Some(format!(
                        "The program read the file in a code page that has no {}. Tell it that the file is {}.",
                        hex(&bytes),
                        app.document.encoding()
                    )),
                };
                reason.into_iter().for_each(|reason| app.show_message(reason));
            }));
        }
        let first = reported.first(text, progress)?;
        let name = reported.name();
        let position = grouped(position);
        Ok(Box::new(move |app| match first {
            Some(offset) => {
                app.ask(Question::GoInstead(offset));
                let cause = "Python often counts from the start of a buffer or a line";
                app.show_warning(format!(
                    "No {name} is at {position}: {cause}. The first is at offset {}.",
                    grouped(offset)
                ));
            }
            None => app.show_warning(format!("No {name} is at {position}, nor anywhere in this input")),
        }))
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_form() {
        let line = |line, column| GoToTarget::Counted(Place::LineColumn(line, column));
        let bytes = |bytes: &[u8], line| GoToTarget::Bytes(bytes.into(), line);
        for (typed, goal) in [
            ("0x1F0", GoToTarget::Offset(496)),
            ("1,000", GoToTarget::Offset(1000)),
            ("+16", GoToTarget::Offset(116)),
            ("0x8+4*2", GoToTarget::Offset(16)),
            ("(2 + 1KiB) * 2 - 4/2", GoToTarget::Offset(2050)),
            ("-2*8+1", GoToTarget::Offset(85)),
            ("$-2*8", GoToTarget::Offset(4080)),
            ("-0x100", GoToTarget::Offset(0)),
            ("$", GoToTarget::Offset(4095)),
            ("$-1KiB", GoToTarget::Offset(3072)),
            ("50%", GoToTarget::Offset(2048)),
            ("100%", GoToTarget::Offset(4095)),
            ("L12:7", line(12, 7)),
            ("l12", line(12, 1)),
            ("c120", GoToTarget::Counted(Place::CodePoint(120))),
            ("u120", GoToTarget::Counted(Place::Utf16Unit(120))),
            ("12:7", line(12, 7)),
            ("src/lib.rs:12:7: error", line(12, 7)),
            ("Main.cs(12,7)", line(12, 7)),
            ("l10n/pl.po:12:7", line(12, 7)),
            ("src/line2.rs:12:7", line(12, 7)),
            ("deadline:12:7", line(12, 7)),
            ("a.rb:12:7: invalid byte 0xe9", line(12, 7)),
            ("bad data at offset 0x1F0", GoToTarget::Offset(496)),
            ("stopped at byte 0x1F0", GoToTarget::Offset(496)),
            ("byte 1,024 (0x400)", GoToTarget::Offset(1024)),
            ("Ln 1,200, Col 7", line(1200, 7)),
            ("can't encode character 'x' in position 17", GoToTarget::Counted(Place::CodePoint(17))),
            ("Expecting value: line 3 column 5 (char 20)", line(3, 5)),
            ("can't decode byte 0xe9 in position 17: invalid", GoToTarget::Offset(17)),
            ("Unexpected token in JSON at position 9", GoToTarget::Counted(Place::Utf16Unit(9))),
            (r#"ERROR: invalid byte sequence for encoding "UTF8": 0xe9 0x20 0x62"#, bytes(b"\xE9 b", 1)),
            (r#"invalid byte sequence for encoding "UTF8": 0xe96e CONTEXT: COPY t, line 42"#, bytes(b"\xE9n", 42)),
            (
                r#"character with byte sequence 0xe2 0x80 0x99 in encoding "UTF8" has no equivalent"#,
                bytes("’".as_bytes(), 1),
            ),
            (
                r"ERROR 1366 (HY000) at line 7: Incorrect string value: '\xE9gE...' for column 'a' at row 1",
                bytes(b"\xE9gE", 7),
            ),
            ("ERROR 1300 (HY000): Invalid utf8mb4 character string: 'E92062'", bytes(b"\xE9 b", 1)),
            (
                "'utf-8' codec can't decode byte 0xe9 in position 17: x",
                GoToTarget::Reported(17, ReportedError::Fault(Encoding::UTF_8)),
            ),
            (
                "'charmap' codec can't decode byte 0x9d in position 5: x",
                GoToTarget::Reported(5, ReportedError::Bytes(vec![0x9D])),
            ),
            (
                r"'ascii' codec can't encode character '\u2019' in position 2",
                GoToTarget::Reported(2, ReportedError::Character('’')),
            ),
        ] {
            assert_eq!(parse(typed, 100, 4096), Ok(goal), "{typed}");
        }
        assert!(evaluate("(1").is_err() && evaluate("1)").is_err());
        assert!(
            ["1F0", "1-2", "1/0", "101%", "+x", "what", "L12:x", "invalid byte 0xe9"]
                .iter()
                .all(|typed| parse(typed, 0, 9).is_err())
        );
    }
}
