//! The bytes at the cursor under many encodings, and the text at the cursor in many encodings.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io;

use super::{Ranked, Then};
use crate::app::{Action, Grounds, Inspector, Key};
use crate::encoding::{EncodeError, Encoding, Unit};
use crate::text::{Text, Window};

/// Errors are counted in this many bytes around the cursor.
pub(crate) const ERROR_REACH: u64 = 4 << 10;
const SAMPLE_CHARS: usize = 24;

pub(crate) struct Compare {
    pub readings: Vec<Ranked>,
    pub chosen: usize,
    /// The second tab, and its chosen row.
    pub writing: Option<usize>,
    /// The encoding at the opening, against which differences are marked.
    pub original: (Encoding, Grounds),
    /// Counted for the bytes from this offset on, as rows came into sight.
    errors: RefCell<(u64, HashMap<Encoding, usize>)>,
}

/// The bytes at the cursor in one encoding.
pub(crate) struct Reading {
    pub window: Window,
    pub errors: usize,
}

/// The text at the cursor in one encoding.
pub(crate) struct Writing {
    pub encoding: Encoding,
    pub bytes: Result<Vec<u8>, EncodeError>,
}

impl Compare {
    pub(super) fn open(app: &mut Inspector) -> Self {
        let (readings, original) = (app.ranked_encodings(), (app.document.encoding(), app.document.grounds().clone()));
        let chosen = readings.iter().position(|entry| entry.encoding == original.0).unwrap_or_default();
        Self { readings, chosen, writing: None, original, errors: RefCell::default() }
    }

    pub(super) fn press(&mut self, app: &mut Inspector, key: Key) -> Then {
        match (key, app.settings.keys.action_in_pane(key)) {
            (Key::Enter, _) => return Then::Close,
            (Key::Tab | Key::BackTab, _) => self.writing = self.writing.xor(Some(0)),
            (_, Some(Action::Back | Action::Quit | Action::Compare)) => {
                app.document.read_as(self.original.0, self.original.1.clone());
                return Then::Close;
            }
            (_, Some(action @ (Action::Left | Action::Right | Action::NextChar | Action::PreviousChar))) => {
                app.act(action)
            }
            (_, Some(action @ (Action::NextFinding | Action::PreviousFinding))) => app.act(action),
            _ => {
                let mut row = self.writing.unwrap_or(self.chosen);
                app.move_in_list(&mut row, self.readings.len(), key);
                self.choose(app, row);
            }
        }
        Then::Stay
    }

    pub(super) fn choose(&mut self, app: &mut Inspector, row: usize) {
        if self.writing.is_some() {
            self.writing = Some(row);
        } else if let Some(entry) = self.readings.get(row) {
            let grounds = if entry.encoding == self.original.0 { self.original.1.clone() } else { Grounds::Chosen };
            app.document.read_as(entry.encoding, grounds);
            self.chosen = row;
        }
    }

    /// Up to `len` bytes from the cursor.
    pub(crate) fn read(&self, app: &Inspector, encoding: Encoding, len: u64) -> io::Result<Reading> {
        let text = Text::new(app.document.source().clone(), encoding, app.text().origin());
        let first =
            app.focus().saturating_sub(ERROR_REACH / 2).min(text.len().saturating_sub(ERROR_REACH)).max(text.origin());
        let (counted_from, counts) = &mut *self.errors.borrow_mut();
        if std::mem::replace(counted_from, first) != first {
            counts.clear();
        }
        let errors = counts.get(&encoding).copied().map_or_else(|| count_errors(&text, first), Ok)?;
        counts.insert(encoding, errors);
        Ok(Reading { window: text.window(app.focus()..app.focus() + len)?, errors })
    }

    /// The selection, or the text from the cursor to the end of its line.
    pub(crate) fn sample(app: &Inspector) -> io::Result<String> {
        let reach = (SAMPLE_CHARS * crate::encoding::MAX_UNIT_LEN) as u64;
        let range = app.selection().unwrap_or(app.focus()..u64::MAX);
        let window = app.text().window(range.start..range.end.min(range.start + reach))?;
        let chars = window.units.iter().filter(|unit| !unit.is_bom()).flat_map(Unit::chars).take(SAMPLE_CHARS);
        let is_kept =
            |(index, char): &(usize, char)| *index == 0 || app.anchor.is_some() || !matches!(char, '\r' | '\n');
        Ok(chars.enumerate().take_while(is_kept).map(|(_, char)| char).collect())
    }

    /// Those that can hold `sample` first.
    pub(crate) fn writings(&self, sample: &str) -> Vec<Writing> {
        let mut writings: Vec<_> = self
            .readings
            .iter()
            .map(|&Ranked { encoding, .. }| Writing { encoding, bytes: encoding.encode(sample) })
            .collect();
        let place = |encoding| Encoding::all().position(|listed| listed == encoding);
        // The rare forms of Unicode can hold anything, and would crowd out what is telling.
        let is_rare = |encoding: Encoding| encoding.is_unicode() && place(encoding) > Some(4);
        writings
            .sort_by_cached_key(|writing| (writing.bytes.is_err(), is_rare(writing.encoding), place(writing.encoding)));
        writings
    }
}

fn count_errors(text: &Text, first: u64) -> io::Result<usize> {
    let (end, mut errors) = (first + ERROR_REACH, 0);
    if let Some(Unit { offset, mut state, .. }) = text.unit_at(first)? {
        let bytes = text.source().read(offset..end)?;
        text.encoding().decode_marking(&mut state, &bytes, end >= text.len(), &mut String::new(), |_, _| errors += 1);
    }
    Ok(errors)
}
