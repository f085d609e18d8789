//! The commands `:s/OLD/NEW/` and `:fill HEX`. Each is one step of undo.

use std::io;
use std::ops::{ControlFlow, Range};

use super::task::start_writing;
use crate::analysis::search::{Match, Query, SearchEvent};
use crate::codec::encoding::{Encoding, State};
use crate::codec::source::{Rewrite, Source};
use crate::codec::text::Text;
use crate::codec::text::notation::{counted, grouped, size};
use crate::codec::text::typed::parse_hex;
use crate::tui::input::keymap::Action;
use crate::tui::inspector::Inspector;

/// The bytes of a fill are kept in memory.
const MAX_FILL_LEN: u64 = 256 << 20;
const PIECE_LEN: u64 = 256 << 10;

/// What takes the place of each match.
enum NewContent {
    Bytes(Vec<u8>),
    /// It is written in the encoding of the match.
    Text(String),
}

/// Splits `OLD/NEW/` at its delimiter. A backslash makes a delimiter or a backslash literal, and `\n`, `\r`, `\t` and
/// `\0` are those controls. Any other escape is left to the search in `OLD`, and is an error in `NEW`.
fn split_arguments(typed: &str, delimiter: char) -> Result<Vec<String>, String> {
    let mut arguments = Vec::new();
    let mut current = String::new();
    let mut chars = typed.chars();
    while let Some(char) = chars.next() {
        match char {
            '\\' => match chars.next() {
                Some('n') => current.push('\n'),
                Some('r') => current.push('\r'),
                Some('t') => current.push('\t'),
                Some('0') => current.push('\0'),
                Some(next) if next == delimiter || next == '\\' => current.push(next),
                _ if arguments.len() == 1 => {
                    return Err(r"NEW knows only \n, \r, \t, \0 and \\. For other bytes, write hex:41 00".into());
                }
                next => current.extend(['\\'].into_iter().chain(next)),
            },
            _ if char == delimiter => arguments.push(std::mem::take(&mut current)),
            _ => current.push(char),
        }
    }
    arguments.push(current);
    Ok(arguments)
}

/// Runs `typed` if it is a command such as `s/OLD/NEW/`. Returns whether it is.
pub(crate) fn try_replace(app: &mut Inspector, typed: &str) -> bool {
    let typed = typed.trim_start().trim_start_matches('%');
    let after_range = typed.trim_start_matches(|char: char| char.is_ascii_digit() || ",.$+-'<> ".contains(char));
    let Some(rest) = after_range.strip_prefix('s') else { return false };
    let Some(delimiter) = rest.chars().next().filter(|char| "/|#!@".contains(*char)) else { return false };
    if after_range != typed {
        let select = app.key_for(Action::Select);
        app.show_error(format!("s takes no line numbers. Select the text with {select}, then use s/OLD/NEW/"));
        return true;
    }
    let arguments = match split_arguments(&rest[1..], delimiter) {
        Ok(arguments) => arguments,
        Err(message) => {
            app.show_error(message);
            return true;
        }
    };
    let pads = arguments.get(2).is_some_and(|flags| flags.contains('p'));
    let parsed = match &arguments[..] {
        [old, new, flags @ ..]
            if !old.is_empty()
                && flags.len() < 2
                && flags.iter().all(|it| matches!(it.trim(), "" | "g" | "p" | "gp" | "pg")) =>
        {
            let new = match new.strip_prefix("hex:") {
                Some(digits) => parse_hex(digits).map(NewContent::Bytes).map_err(|error| error.0),
                None => Ok(NewContent::Text(new.strip_prefix("text:").unwrap_or(new).into())),
            };
            Query::parse(old, app.table).map_err(|error| error.to_string()).and_then(|query| Ok((query, new?)))
        }
        _ => Err(r"Write it as s/OLD/NEW/, with \/ for a slash in the text".into()),
    };
    match parsed {
        Ok((query, new)) => replace_all(app, query, new, pads),
        Err(message) => app.show_error(message),
    }
    true
}

/// Replaces every match. With `pads`, NUL bytes fill up a replacement that is shorter than its match.
fn replace_all(app: &mut Inspector, query: Query, new: NewContent, pads: bool) {
    let has_nul = matches!(&new, NewContent::Text(text) if text.contains('\0'));
    let text = app.document.as_text();
    let range = app.selection().unwrap_or(0..text.len());
    let keeps_length = app.document.has_fixed_layout();
    let generation = app.document.generation();
    start_writing(app, "Replacing", move |_, progress| {
        let rewrite = Rewrite::new(text.source().clone(), range.start);
        let mut replacer = MatchReplacer { text: &text, new, keeps_length, pads, rewrite, done: range.start, count: 0 };
        let mut outcome = Ok(());
        query.scan(&text, |event: SearchEvent<'_>| {
            let is_wanted = match event {
                SearchEvent::Found(found, _) => {
                    if found.span.start >= replacer.done && found.span.end <= range.end {
                        outcome = replacer.replace(&found);
                    }
                    outcome.is_ok() && found.span.start < range.end
                }
                SearchEvent::Reached(offset) => progress.should_continue(offset),
            };
            if is_wanted { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        outcome?;
        let count = replacer.count;
        let source = replacer.rewrite.finish()?;
        let len = text.len();
        Ok(Box::new(move |app| {
            if count == 0 {
                return app.show_warning(format!("Not found: {query}"));
            } else if !app.document.can_become(&source, generation, len) {
                return app.show_error("Not replaced: the input changed in the meantime");
            }
            app.viewport.anchor = None;
            app.document.edit_by_hand(source, app.viewport.cursor);
            app.show_message(format!(
                "Replaced {}{}",
                if count == 1 { "1 match".into() } else { format!("{} matches", grouped(count)) },
                if has_nul { r", with a NUL for \0" } else { "" }
            ));
        }))
    });
}

struct MatchReplacer<'a> {
    text: &'a Text,
    new: NewContent,
    keeps_length: bool,
    pads: bool,
    rewrite: Rewrite,
    /// The offset up to which the bytes have been passed to `rewrite`.
    done: u64,
    count: u64,
}

impl MatchReplacer<'_> {
    fn replace(&mut self, found: &Match) -> io::Result<()> {
        let source = self.text.source();
        let old = source.read(found.span.clone())?;
        let mut new = match &self.new {
            NewContent::Bytes(bytes) => bytes.clone(),
            NewContent::Text(new) => self.encode(new, found)?,
        };
        if self.pads && new.len() < old.len() {
            new.resize(old.len(), 0);
        }
        if self.keeps_length && new.len() != old.len() {
            let lengths = format!("{} in place of {}", counted(new.len() as u64, "byte"), old.len());
            let advice = match new.len() < old.len() {
                true => "s/OLD/NEW/p pads it with NULs, and hex: in NEW gives exact bytes",
                false => "Shorten it; hex: in NEW gives exact bytes",
            };
            return Err(io::Error::other(format!("{lengths} would move the rest of this binary file. {advice}")));
        }
        pass_unchanged(source, self.done..found.span.start, &mut self.rewrite)?;
        self.rewrite.push(&old, &new)?;
        self.done = found.span.end;
        self.count += 1;
        Ok(())
    }

    fn encode(&self, new: &str, found: &Match) -> io::Result<Vec<u8>> {
        let encoding: Encoding = found.encoding.unwrap_or(self.text.encoding());
        if !encoding.has_shift_state() {
            return encoding.encode_within(State::default(), new).map_err(io::Error::other);
        }
        // The text after the match depends on the shift state, so that must be the same at both of its ends.
        let state_at = |offset| self.text.unit_at(offset).map(|unit| unit.map(|unit| unit.state).unwrap_or_default());
        let state = state_at(found.span.start)?;
        if matches!(state, State::Base64 { .. }) || state != state_at(found.span.end - 1)? {
            return Err(io::Error::other("a match spans a shift or shares its bytes. Re-encode the text first"));
        }
        encoding.encode_within(state, new).map_err(io::Error::other)
    }
}

fn pass_unchanged(source: &Source, range: Range<u64>, rewrite: &mut Rewrite) -> io::Result<()> {
    for start in range.clone().step_by(PIECE_LEN as usize) {
        let piece = source.read(start..range.end.min(start + PIECE_LEN))?;
        rewrite.push(&piece, &piece)?;
    }
    Ok(())
}

/// Overwrites the selection with the bytes `typed` in hex, repeated.
pub(crate) fn fill_selection(app: &mut Inspector, typed: &str) {
    let Some(range) = app.selection() else {
        return app.show_error(format!("Select the bytes to fill first, with {}", app.key_for(Action::Select)));
    };
    let len = range.end - range.start;
    match parse_hex(typed) {
        Err(error) => app.show_error(error.0),
        Ok(pattern) if pattern.is_empty() => app.show_error("Give the bytes in hex, as in fill 00"),
        Ok(_) if len > MAX_FILL_LEN => app.show_error(format!("At most {} can be filled at once", size(MAX_FILL_LEN))),
        Ok(pattern) => {
            let mut bytes = pattern.repeat((len as usize).div_ceil(pattern.len()));
            bytes.truncate(len as usize);
            let source = app.document.source().replaced(range, &bytes);
            app.viewport.anchor = None;
            app.document.edit_by_hand(source, app.viewport.cursor);
            app.show_message(format!("Filled {}", counted(len, "byte")));
        }
    }
}
