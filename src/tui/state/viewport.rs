//! The visible part of a text, with its cursor and selection, and how they move.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::codec::source::describe_io_error;
use crate::codec::text::Text;
use crate::codec::text::typed::Start;
use crate::tui::input::keymap::Action;
use crate::view::{View, ViewLayout, text_view};

const MAX_JUMPS: usize = 100;
/// How far the ends of a line are looked for.
const LINE_REACH: u64 = 64 << 10;
/// An input with more bytes than this is assumed to fill any screen.
const MAX_SHORT_LEN: u64 = 8 << 10;

#[derive(Default)]
pub(crate) struct Viewport {
    /// A byte offset. It equals the length of the input only if the input is empty, or while typing at its end.
    pub cursor: u64,
    /// The other end of the selection.
    pub anchor: Option<u64>,
    /// Whether the cursor keeps to the end as the input grows.
    pub is_following: bool,
    pub layout: ViewLayout,
    /// The bytes of each visible row.
    pub rows: Vec<Range<u64>>,
    /// Why the rows could not be laid out.
    pub failure: Option<String>,
    pub bookmarks: BTreeSet<u64>,
    /// Whether the cursor may stand after the last byte, as it may while typing.
    pub(crate) has_caret: bool,
    /// The start position that the user asked for. It is applied again as a pipe fills, until the first key.
    pub(crate) pending_start: Option<Start>,
    /// The height, in lines of the screen.
    height: usize,
    /// An offset in the first visible row, or `None` to put the cursor in the middle.
    top: Option<u64>,
    /// Where the last move up or down in the Text view left the cursor, and the column that it aimed at.
    wanted_column: Option<(u64, usize)>,
    jumps: Vec<u64>,
    /// How many jumps there have been, forward or back.
    pub jump_count: u64,
    /// Where the mouse button went down, if on a byte.
    pressed: Option<u64>,
}

impl Viewport {
    pub(crate) fn start_at(&mut self, start: Start) {
        self.pending_start = Some(start);
    }

    pub(crate) fn focus(&self, text: &Text) -> u64 {
        self.cursor.min(text.len().saturating_sub(1))
    }

    pub(crate) fn last_offset(&self, len: u64) -> u64 {
        len.saturating_sub(u64::from(!self.has_caret))
    }

    /// The selected bytes: whole characters, from the anchor to the cursor.
    pub(crate) fn selection(&self, text: &Text) -> Option<Range<u64>> {
        let anchor = self.anchor?.min(text.len().saturating_sub(1));
        let focus = self.focus(text);
        Some(text.unit_at(anchor.min(focus)).ok()??.offset..text.unit_at(anchor.max(focus)).ok()??.end())
    }

    pub(crate) fn visible(&self) -> Range<u64> {
        self.rows.first().map_or(0, |row| row.start)..self.rows.last().map_or(0, |row| row.end)
    }

    pub(crate) fn rows_per_page(&self) -> usize {
        (self.height / self.layout.view.lines_per_row()).max(1)
    }

    /// Sets the layout, and keeps the cursor within an input of `len` bytes.
    pub(crate) fn set_layout(&mut self, layout: ViewLayout, len: u64) {
        self.top = self.top.filter(|_| layout.view == self.layout.view);
        self.layout = layout;
        if let Some(start) = self.pending_start {
            self.show(start.within(len));
        }
        self.cursor = if self.is_following { u64::MAX } else { self.cursor }.min(self.last_offset(len));
    }

    /// Returns how many lines of the screen all of `text` needs, but at most `most`.
    pub(crate) fn content_height(&mut self, text: &Text, most: usize) -> usize {
        if text.len() > MAX_SHORT_LEN {
            return most;
        }
        let rows = self.rows_around(text, 0, 0, most).0.len();
        (rows * self.layout.view.lines_per_row() + usize::from(self.has_caret)).clamp(1.min(most), most)
    }

    /// Lays out the rows for `height` lines. It scrolls only as far as is needed to show the cursor and fill the area.
    pub(crate) fn lay_out_rows(&mut self, text: &Text, height: usize) {
        self.height = height;
        self.failure = None;
        let page = self.rows_per_page();
        let cursor = self.focus(text);
        let mut rows = match self.top {
            Some(top) => self.rows_around(text, top.min(cursor), 0, page - 1).0,
            None => self.rows_around(text, cursor, (page - 1) / 2, page - 1).0,
        };
        rows.truncate(page);
        let end = rows.last().map_or(0, |row| row.end);
        let has_room = rows.len() < page && rows.first().is_some_and(|row| row.start > 0);
        if end <= cursor || has_room {
            rows = self.rows_around(text, cursor.max(end.saturating_sub(1)), page - 1, 0).0;
        }
        // A pane that hides the bytes for a while must not scroll them.
        if height > 0 {
            self.top = rows.first().map(|row| row.start);
        }
        self.rows = rows;
    }

    /// Takes `count` steps, if `action` is a step. Returns whether it is.
    pub(crate) fn step(&mut self, text: &Text, action: Action, count: usize) -> bool {
        for _ in 0..count {
            let Some(offset) = self.destination(text, action) else { return false };
            self.is_following = false;
            if std::mem::replace(&mut self.cursor, offset) == offset {
                break;
            }
        }
        true
    }

    fn destination(&mut self, text: &Text, action: Action) -> Option<u64> {
        let cursor = self.cursor;
        let unit = |offset| text.unit_at(offset).ok().flatten().map(|unit| unit.span());
        let cluster = |offset| text.cluster_at(offset).ok().flatten().map(|cluster| cluster.span);
        let previous = |span_at: &dyn Fn(u64) -> Option<Range<u64>>| {
            let start = span_at(cursor).map_or(cursor, |span| span.start);
            span_at(start.saturating_sub(1)).map(|span| span.start)
        };
        let wanted = match action {
            Action::Left => Some(cursor.saturating_sub(1)),
            Action::Right => Some(cursor + 1),
            Action::NextChar => unit(cursor).map(|span| span.end),
            Action::NextCluster => cluster(cursor).map(|span| span.end),
            Action::PreviousChar => previous(&unit),
            Action::PreviousCluster => previous(&cluster),
            Action::Up | Action::Down => Some(self.rows_away(text, cursor, 1, action == Action::Down)),
            Action::LineStart | Action::LineEnd => self.end_of_line(text, action == Action::LineEnd),
            _ => return None,
        };
        Some(wanted.filter(|offset| *offset <= self.last_offset(text.len())).unwrap_or(cursor))
    }

    /// One end of the cursor's row, or of its line where rows are not of a fixed length.
    fn end_of_line(&self, text: &Text, is_last: bool) -> Option<u64> {
        let focus = self.focus(text);
        if matches!(self.layout.view, View::Grid | View::Bits) {
            let start = focus - focus % self.layout.columns as u64;
            return Some(if is_last {
                (start + self.layout.columns as u64 - 1).min(text.len().checked_sub(1)?)
            } else {
                start
            });
        }
        let line = text.line_at(focus, LINE_REACH).ok()?;
        let last = text.cluster_at(line.end.checked_sub(1)?).ok()??;
        let is_open = self.has_caret && !last.text.ends_with(['\n', '\r']);
        Some(if !is_last {
            line.start
        } else if is_open {
            line.end
        } else {
            last.span.start
        })
    }

    fn rows_around(&mut self, text: &Text, offset: u64, before: usize, after: usize) -> (Vec<Range<u64>>, usize) {
        let usual_len = self.visible().count().div_ceil(self.rows.len().max(1)) as u64;
        let rows = self.layout.rows_around(text, offset, before, after, usual_len);
        rows.map_err(|error| self.failure = Some(describe_io_error(&error))).unwrap_or_default()
    }

    /// Returns the offset that is `count` rows below or above `offset`.
    fn rows_away(&mut self, text: &Text, offset: u64, count: usize, down: bool) -> u64 {
        let (rows, index) = self.rows_around(text, offset, if down { 0 } else { count }, if down { count } else { 0 });
        let (Some(own), Some(target)) = (rows.get(index), if down { rows.last() } else { rows.first() }) else {
            return offset;
        };
        self.matching_offset(text, target, own, offset)
    }

    /// Returns the offset in the row `target` that is above or below `offset`, which is in the row `own`.
    fn matching_offset(&mut self, text: &Text, target: &Range<u64>, own: &Range<u64>, offset: u64) -> u64 {
        let moved = (target.start + offset.saturating_sub(own.start)).min(target.end - 1);
        match self.layout.view {
            _ if target == own => offset,
            View::Grid | View::Bits => moved,
            View::Text if offset == self.cursor => self.in_same_column(text, target, own).unwrap_or(target.start),
            View::Characters | View::Text => text.unit_at(moved).ok().flatten().map_or(moved, |unit| unit.offset),
        }
    }

    /// The offset in `target` at the cursor's column. As in an editor, the column is remembered across short rows.
    fn in_same_column(&mut self, text: &Text, target: &Range<u64>, own: &Range<u64>) -> Option<u64> {
        let last_cell = |row: &Range<u64>, is_reached: &dyn Fn(u64, usize) -> bool| {
            let window = text.window(row.clone()).ok()?;
            text_view::columns(&window, self.layout.format)
                .take_while(|&(offset, column)| is_reached(offset, column))
                .last()
        };
        let wanted = match self.wanted_column {
            Some((cursor, column)) if cursor == self.cursor => column,
            _ => last_cell(own, &|offset, _| offset <= self.cursor)?.1,
        };
        let (offset, _) = last_cell(target, &|_, column| column <= wanted)?;
        self.wanted_column = Some((offset, wanted));
        Some(offset)
    }

    /// Moves the view and the cursor together.
    pub(crate) fn scroll(&mut self, text: &Text, count: usize, down: bool) {
        // Laying out rows of text is slow, and the start of a later row is usually known already.
        let known = self.rows.get(count - 1).map(|row| row.end).filter(|_| down && self.visible().end < text.len());
        let place = self.rows.iter().position(|row| row.contains(&self.cursor));
        self.cursor = match known.zip(place) {
            Some((top, place)) => {
                let (rows, _) = self.rows_around(text, top, 0, place);
                let own = self.rows[place].clone();
                rows.last().map_or(self.cursor, |target| self.matching_offset(text, target, &own, self.cursor))
            }
            None => self.rows_away(text, self.cursor, count, down),
        };
        let wanted_column = self.wanted_column;
        self.top = known.or_else(|| self.top.map(|top| self.rows_away(text, top, count, down)));
        self.wanted_column = wanted_column;
        self.is_following = false;
    }

    /// Moves the cursor, and remembers where it was for jumping back.
    pub(crate) fn jump(&mut self, offset: u64) {
        if offset != self.cursor {
            self.jump_count += 1;
            self.jumps.push(self.cursor);
            self.jumps.drain(..self.jumps.len().saturating_sub(MAX_JUMPS));
        }
        self.show(offset);
    }

    /// Goes back to where the last jump started. Returns whether there was one.
    pub(crate) fn jump_back(&mut self) -> bool {
        self.jump_count += 1;
        self.jumps.pop().map(|offset| self.show(offset)).is_some()
    }

    /// Puts the cursor at `offset`. If that is not visible, it is scrolled to the middle.
    pub(crate) fn show(&mut self, offset: u64) {
        self.cursor = offset;
        self.is_following = false;
        self.top = self.top.filter(|_| self.rows.iter().any(|row| row.contains(&offset)));
    }

    /// Puts the cursor at `offset`, with `row` rows above it.
    pub(crate) fn show_on_row(&mut self, text: &Text, offset: u64, row: usize) {
        self.cursor = offset.min(self.last_offset(text.len()));
        self.top = self.rows_around(text, self.cursor, row, 0).0.first().map(|row| row.start);
    }

    /// Handles a press of the mouse button, on the byte at `offset` or elsewhere.
    pub(crate) fn press_mouse(&mut self, offset: Option<u64>) {
        self.pressed = offset;
        if let Some(offset) = offset {
            self.cursor = offset;
            self.anchor = None;
            self.is_following = false;
        }
    }

    /// Extends the selection to `offset`. Returns whether a selection is being dragged.
    pub(crate) fn drag_mouse(&mut self, offset: Option<u64>) -> bool {
        if let Some((pressed, offset)) = self.pressed.zip(offset) {
            self.cursor = offset;
            self.anchor = self.anchor.or((offset != pressed).then_some(pressed));
        }
        self.pressed.is_some()
    }

    /// Keeps the bookmarks on their bytes, after an edit at `start` took the input from `old_len` to `new_len`.
    pub(crate) fn shift_bookmarks(&mut self, start: u64, old_len: u64, new_len: u64) {
        let shifted = |offset: &u64| {
            if *offset < start { *offset } else { (offset + new_len).saturating_sub(old_len).max(start) }
        };
        self.bookmarks = self.bookmarks.iter().map(shifted).collect();
    }
}
