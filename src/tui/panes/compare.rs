//! The bytes at the cursor under many encodings, and the text at the cursor in many encodings.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::io;

use ratatui::layout::Rect;

use super::context::PaneContext;
use super::ranking::{EncodingChoice, ranked_encodings};
use super::{Pane, PaneOutcome, move_in_list};
use crate::codec::encoding::{Encoding, MAX_UNIT_LEN, Unit, UnitKind};
use crate::codec::text::notation::{grouped, hex, size};
use crate::codec::text::{Text, Window};
use crate::codec::unicode::mention;
use crate::tui::drawing::geometry::{PaneSize, RectExt};
use crate::tui::drawing::highlights::MarkedRange;
use crate::tui::drawing::screen::Screen;
use crate::tui::input::key::Key;
use crate::tui::input::keymap::Action;
use crate::tui::inspector::Inspector;
use crate::tui::state::document::EncodingReason;
use crate::view::flow::{Hint, hints, list, row_name, rule};
use crate::view::{Line, Marks, Role, text_view};

/// Errors are counted in this many bytes around the cursor.
const ERROR_REACH: u64 = 4 << 10;
const SAMPLE_CHARS: usize = 24;
/// Encodings that decode this many bytes to the same text count as duplicates.
const PREVIEW_LEN: u64 = 48;
const NAME_WIDTH: usize = 14;

struct ComparePane {
    readings: Vec<EncodingChoice>,
    chosen: usize,
    /// The chosen row of the tab "written in", while that tab is open.
    writing: Option<usize>,
    /// The encoding when the pane was opened. Differences from it are marked.
    original: (Encoding, EncodingReason),
    /// A cache of each encoding's errors in the bytes from this offset on.
    errors: RefCell<(u64, HashMap<Encoding, usize>)>,
}

pub(crate) fn open(context: &mut PaneContext) -> Option<Box<dyn Pane>> {
    let mut readings = ranked_encodings(context);
    let original = (context.document.encoding(), context.document.encoding_reason().clone());
    // An encoding goes last if it gives the same text as a likelier one, or as the one in use.
    let bytes = context.document.source().read(start(context)..start(context) + PREVIEW_LEN).unwrap_or_default();
    let mut seen = HashSet::from([original.0.decode_lossy(&bytes)]);
    let mut repeats = |encoding: Encoding| encoding != original.0 && !seen.insert(encoding.decode_lossy(&bytes));
    let repeated = Vec::from_iter(readings.extract_if(.., |entry| repeats(entry.encoding)));
    readings.extend(repeated);
    let chosen = readings.iter().position(|entry| entry.encoding == original.0).unwrap_or_default();
    Some(Box::new(ComparePane { readings, chosen, writing: None, original, errors: RefCell::default() }))
}

/// Where the bytes that are compared start.
fn start(app: &Inspector) -> u64 {
    app.selection().map_or(app.focus(), |selection| selection.start)
}

impl Pane for ComparePane {
    fn room(&self) -> PaneSize {
        PaneSize::UnderBytes(16)
    }

    fn draw(&self, app: &Inspector, area: Rect, screen: &mut Screen) {
        screen.put_items(area, self.lines(app, area.dimensions()));
    }

    fn hints(&self, _: &Inspector) -> Vec<Hint> {
        hints(&[
            ("Enter", "keep"),
            ("↑↓", "encoding"),
            ("←→", "move the cursor"),
            ("Tab", "other tab"),
            ("Esc", "restore"),
        ])
    }

    fn press(&mut self, context: &mut PaneContext, key: Key) -> PaneOutcome {
        match (key, context.settings.keys.action_in_pane(key)) {
            (Key::Enter, _) => return PaneOutcome::Close,
            (Key::Tab | Key::BackTab, _) => self.writing = self.writing.xor(Some(0)),
            (_, Some(Action::Back | Action::Quit | Action::Compare)) => {
                context.document_mut().read_as(self.original.0, self.original.1.clone());
                return PaneOutcome::Close;
            }
            (_, Some(action @ (Action::Left | Action::Right | Action::NextChar | Action::PreviousChar))) => {
                return PaneOutcome::Move(action);
            }
            (_, Some(action @ (Action::NextFinding | Action::PreviousFinding))) => return PaneOutcome::Move(action),
            _ => {
                let mut row = self.writing.unwrap_or(self.chosen);
                move_in_list(context, &mut row, self.readings.len(), key);
                self.click(context, row);
            }
        }
        PaneOutcome::Stay
    }

    fn click(&mut self, context: &mut PaneContext, row: usize) -> PaneOutcome {
        if self.writing.is_some() {
            self.writing = Some(row.min(self.readings.len() - 1));
        } else if let Some(entry) = self.readings.get(row) {
            let encoding_reason =
                if entry.encoding == self.original.0 { self.original.1.clone() } else { EncodingReason::Chosen };
            context.document_mut().read_as(entry.encoding, encoding_reason);
            self.chosen = row;
        }
        PaneOutcome::Stay
    }
}

impl ComparePane {
    fn lines(&self, app: &Inspector, (width, height): (usize, usize)) -> Vec<Line> {
        let tab = |words, is_open| {
            Line::of(words, if is_open { Role::Strong.with(Marks::CURRENT) } else { Role::Faint.into() })
        };
        let is_reading = self.writing.is_none();
        let tabs = tab(" These bytes, read as… ", is_reading)
            .then(" ", Role::Plain)
            .followed_by(tab(" This text, written in… ", !is_reading));
        let reach =
            (is_reading && app.document.len() > ERROR_REACH).then(|| format!("errors in {}", size(ERROR_REACH)));
        let size = (width, height.saturating_sub(2));
        let rows = match self.writing {
            None => self.reading_lines(app, size).unwrap_or_default(),
            Some(chosen) => self.writing_lines(app, chosen, size),
        };
        [vec![rule(tabs, Line::of(reach.unwrap_or_default(), Role::Faint), width)], rows].concat()
    }

    /// Up to `len` bytes of the selection or from the cursor, and the errors around them.
    fn read(&self, app: &Inspector, encoding: Encoding, len: u64) -> io::Result<(Window, usize)> {
        let text = Text::new(app.document.source().clone(), encoding, app.text().origin());
        let start = start(app);
        let first =
            start.saturating_sub(ERROR_REACH / 2).min(text.len().saturating_sub(ERROR_REACH)).max(text.origin());
        let (counted_from, counts) = &mut *self.errors.borrow_mut();
        if std::mem::replace(counted_from, first) != first {
            counts.clear();
        }
        let errors = counts.get(&encoding).copied().map_or_else(|| count_errors(&text, first), Ok)?;
        counts.insert(encoding, errors);
        let end = app.selection().map_or(u64::MAX, |selection| selection.end).min(start + len);
        Ok((text.window(start..end)?, errors))
    }

    fn reading_lines(&self, app: &Inspector, size: (usize, usize)) -> io::Result<Vec<Line>> {
        let read = |encoding| self.read(app, encoding, size.0 as u64 * 2);
        let (original, _) = read(self.original.0)?;
        let (chosen, _) = read(app.document.encoding())?;
        let place = if app.viewport.anchor.is_some() { "the selection" } else { "at the cursor" };
        let heading = Line::of(format!("  {:NAME_WIDTH$}odds errors  {place}; ", "encoding"), Role::Faint)
            .then("marked", Role::Plain.with(Marks::MATCH))
            .then(format!(" differs from {}", self.original.0), Role::Faint);
        let row = |index: usize| {
            let entry = self.readings[index];
            let name =
                row_name(entry.encoding.name(), NAME_WIDTH, index == self.chosen).then(entry.chance(), Role::Strong);
            let Ok((mut window, errors)) = read(entry.encoding) else { return name };
            window.units.truncate(size.0.saturating_sub(NAME_WIDTH + 14));
            let marked = differences(&window, if entry.encoding == self.original.0 { &chosen } else { &original });
            name.then(format!("{:>7}  ", grouped(errors as u64)), if errors == 0 { Role::Faint } else { Role::Error })
                .followed_by(text_view::run(entry.encoding, &window.units, app.format(), &marked))
        };
        Ok([vec![heading], list(self.readings.len(), self.chosen, size, row)].concat())
    }

    /// The text at the cursor in each encoding. Those that can hold it come first.
    fn writing_lines(&self, app: &Inspector, chosen: usize, size: (usize, usize)) -> Vec<Line> {
        let sample = sample(app).unwrap_or_default();
        let encodings =
            self.readings.iter().map(|entry| entry.encoding).filter(|encoding| *encoding != Encoding::BYTES);
        let mut writings = Vec::from_iter(encodings.map(|encoding| (encoding, encoding.encode(&sample))));
        let place = |encoding| Encoding::all().position(|listed| listed == encoding);
        // Rare forms of Unicode can hold any text, and would crowd out the more interesting encodings.
        let is_rare = |encoding: Encoding| encoding.is_unicode() && place(encoding) > Some(4);
        writings.sort_by_cached_key(|(encoding, bytes)| (bytes.is_err(), is_rare(*encoding), place(*encoding)));
        let chosen = chosen.min(writings.len() - 1);
        let heading = format!("  {:NAME_WIDTH$} size  bytes of ", "encoding");
        let row = |index: usize| {
            let name = row_name(writings[index].0.name(), NAME_WIDTH, index == chosen);
            match &writings[index].1 {
                Ok(bytes) => name.then(format!("{:3} B  ", bytes.len()), Role::Strong).then(hex(bytes), Role::Plain),
                Err(error) => name.then(format!("    –  has no {}", mention(error.char)), Role::Faint),
            }
        };
        [vec![Line::of(heading, Role::Faint).then(&sample, Role::Strong)], list(writings.len(), chosen, size, row)]
            .concat()
    }
}

/// The selection, or the text from the cursor to the end of its line.
fn sample(app: &Inspector) -> io::Result<String> {
    let range = app.selection().unwrap_or(app.focus()..u64::MAX);
    let window = app
        .document
        .as_text()
        .window(range.start..range.end.min(range.start + (SAMPLE_CHARS * MAX_UNIT_LEN) as u64))?;
    let chars = window.units.iter().filter(|unit| !unit.is_bom()).flat_map(Unit::chars).take(SAMPLE_CHARS);
    let is_kept =
        |(index, char): &(usize, char)| *index == 0 || app.viewport.anchor.is_some() || !matches!(char, '\r' | '\n');
    Ok(chars.enumerate().take_while(is_kept).map(|(_, char)| char).collect())
}

/// Marks the characters of `own` that differ from `other`. Malformed bytes already stand out, and are not marked.
fn differences(own: &Window, other: &Window) -> MarkedRange {
    let mut marked =
        MarkedRange::new(own.units.first().map_or(0, |unit| unit.offset)..own.units.last().map_or(0, Unit::end));
    let mut others = other.units.iter().peekable();
    for unit in own.units.iter().filter(|unit| !matches!(unit.kind, UnitKind::Malformed(_))) {
        while others.next_if(|seen| seen.offset < unit.offset).is_some() {}
        let same = others.peek().is_some_and(|seen| (seen.span(), seen.kind) == (unit.span(), unit.kind));
        marked.add(unit.span(), Marks::MATCH.when(!same));
    }
    marked
}

fn count_errors(text: &Text, first: u64) -> io::Result<usize> {
    let end = first + ERROR_REACH;
    let mut errors = 0;
    if let Some(Unit { offset, mut state, .. }) = text.unit_at(first)? {
        let bytes = text.source().read(offset..end)?;
        text.encoding().decode_marking(&mut state, &bytes, end >= text.len(), &mut String::new(), |_, _| errors += 1);
    }
    Ok(errors)
}
