//! Moving the cursor, and keeping it in sight.

use std::ops::Range;

use super::{Action, Inspector};
use crate::view::{View, prose};

const MAX_JUMPS: usize = 100;

impl Inspector {
    /// Where `action` takes the cursor, if it is a step.
    pub(super) fn destination(&mut self, action: Action) -> Option<u64> {
        let (cursor, before) = (self.cursor, self.cursor.saturating_sub(1));
        let unit = |offset| self.unit_at(offset).map(|unit| unit.span());
        let cluster = |offset| self.text().cluster_at(offset).ok().flatten().map(|cluster| cluster.span);
        let previous = |span_at: &dyn Fn(u64) -> Option<Range<u64>>| {
            let start = span_at(cursor).map_or(cursor, |span| span.start);
            span_at(start.saturating_sub(1)).map(|span| span.start)
        };
        let wanted = match action {
            Action::Left => Some(before),
            Action::Right => Some(cursor + 1),
            Action::NextChar => unit(cursor).map(|span| span.end),
            Action::NextCluster => cluster(cursor).map(|span| span.end),
            Action::PreviousChar => previous(&unit),
            Action::PreviousCluster => previous(&cluster),
            Action::Up | Action::Down => Some(self.rows_away(cursor, 1, action == Action::Down)),
            _ => return None,
        };
        Some(wanted.filter(|offset| *offset <= self.last_offset()).unwrap_or(cursor))
    }

    pub(super) fn rows_a_page(&self) -> usize {
        (self.geometry.bytes.height / self.settings.view.lines_per_row()).max(1)
    }

    fn rows_around(&mut self, offset: u64, before: usize, after: usize) -> (Vec<Range<u64>>, usize) {
        let usual_len = self.visible().count().div_ceil(self.rows.len().max(1)) as u64;
        let rows = self.layout().rows_around(self.text(), offset, before, after, usual_len);
        self.or_complain(rows).unwrap_or_default()
    }

    /// The offset `count` rows below or above `offset`, as far into its row.
    fn rows_away(&mut self, offset: u64, count: usize, down: bool) -> u64 {
        let (rows, index) = self.rows_around(offset, if down { 0 } else { count }, if down { count } else { 0 });
        let (Some(own), Some(target)) = (rows.get(index), if down { rows.last() } else { rows.first() }) else {
            return offset;
        };
        self.as_far_into(target, own, offset)
    }

    /// The offset that is as far into `target` as `offset` is into `own`.
    fn as_far_into(&mut self, target: &Range<u64>, own: &Range<u64>, offset: u64) -> u64 {
        let moved = (target.start + offset.saturating_sub(own.start)).min(target.end - 1);
        match self.settings.view {
            _ if target == own => offset,
            View::Grid | View::Bits => moved,
            View::Text if offset == self.cursor => self.in_same_column(target, own).unwrap_or(target.start),
            View::Characters | View::Text => self.unit_at(moved).map_or(moved, |unit| unit.offset),
        }
    }

    /// Where in `target` the cursor's column is. As in an editor, a short row on the way does not make it forgotten.
    fn in_same_column(&mut self, target: &Range<u64>, own: &Range<u64>) -> Option<u64> {
        let last_cell = |row: &Range<u64>, is_reached: &dyn Fn(u64, usize) -> bool| {
            let window = self.text().window(row.clone()).ok()?;
            prose::columns(&window, self.format()).take_while(|&(offset, column)| is_reached(offset, column)).last()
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
    pub(super) fn scroll(&mut self, count: usize, down: bool) {
        // Laying out rows of text is dear, and the start of a later row is mostly known already.
        let known = self.rows.get(count - 1).map(|row| row.end).filter(|_| down);
        let place = self.rows.iter().position(|row| row.contains(&self.cursor));
        self.cursor = match known.zip(place) {
            Some((top, place)) => {
                let (rows, _) = self.rows_around(top, 0, place);
                let own = self.rows[place].clone();
                rows.last().map_or(self.cursor, |target| self.as_far_into(target, &own, self.cursor))
            }
            None => self.rows_away(self.cursor, count, down),
        };
        let wanted_column = self.wanted_column;
        self.top = known.or_else(|| self.top.map(|top| self.rows_away(top, count, down)));
        (self.wanted_column, self.is_following) = (wanted_column, false);
    }

    /// A move that Ctrl-O takes back. A place out of sight is shown in the middle.
    pub(crate) fn jump(&mut self, offset: u64) {
        if offset != self.cursor {
            self.jumps.push(self.cursor);
            self.jumps.drain(..self.jumps.len().saturating_sub(MAX_JUMPS));
        }
        self.show_offset(offset);
    }

    pub(super) fn jump_back(&mut self) {
        match self.jumps.pop() {
            Some(offset) => self.show_offset(offset),
            None => self.say("No jump to go back from"),
        }
    }

    pub(super) fn show_offset(&mut self, offset: u64) {
        (self.cursor, self.is_following) = (offset, false);
        self.top = self.top.filter(|_| self.rows.iter().any(|row| row.contains(&offset)));
    }

    pub(crate) fn visible(&self) -> Range<u64> {
        self.rows.first().map_or(0, |row| row.start)..self.rows.last().map_or(0, |row| row.end)
    }

    /// Settles the visible rows: as near to where they were as shows the cursor and leaves no room unused.
    pub(super) fn scroll_to_cursor(&mut self) {
        let (page, cursor) = (self.rows_a_page(), self.focus());
        let mut rows = match self.top {
            Some(top) => self.rows_around(top.min(cursor), 0, page - 1).0,
            None => self.rows_around(cursor, (page - 1) / 2, page - 1).0,
        };
        rows.truncate(page);
        let end = rows.last().map_or(0, |row| row.end);
        let has_room = rows.len() < page && rows.first().is_some_and(|row| row.start > 0);
        if end <= cursor || has_room {
            rows = self.rows_around(cursor.max(end.saturating_sub(1)), page - 1, 0).0;
        }
        // A pane that hides the bytes for a while must not scroll them.
        if !self.geometry.bytes.is_empty() {
            self.top = rows.first().map(|row| row.start);
        }
        self.rows = rows;
    }
}
