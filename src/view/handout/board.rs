//! Headings, labelled rows and paragraphs, none wider than the page.

use crate::view::{Line, Role};

const WIDTH: usize = 80;
const MARGIN: &str = "  ";
pub(crate) const INNER_WIDTH: usize = WIDTH - MARGIN.len();

#[derive(Default)]
pub(crate) struct Board {
    lines: Vec<Line>,
}

impl Board {
    /// The columns before a row's value.
    pub(super) const LABEL: usize = 14;
    /// The rows that one long value may take.
    pub(super) const MAX_ROWS: usize = 3;

    pub(super) fn label(label: &str) -> Line {
        Line::of(label, Role::Faint).cut(Self::LABEL - 1).fitted(Self::LABEL)
    }

    pub(crate) fn title(&mut self, title: Line, subtitle: &str) {
        self.lines.extend(title.wrapped(WIDTH, MARGIN.len()));
        self.lines.extend(Line::of(subtitle, Role::Faint).wrapped(WIDTH, 0));
    }

    pub(crate) fn heading(&mut self, heading: &str) {
        let start = Line::of("─ ", Role::Faint).then(heading, Role::Strong).then(" ", Role::Plain);
        let rule = "─".repeat(WIDTH.saturating_sub(start.width()));
        self.lines.extend([Line::new(), start.then(rule, Role::Faint).cut(WIDTH)]);
    }

    pub(crate) fn gap(&mut self) {
        self.lines.push(Line::new());
    }

    /// One row, cut if it is too long.
    pub(crate) fn line(&mut self, line: Line) {
        self.lines.push(Line::plain(MARGIN).followed_by(line).cut(WIDTH));
    }

    pub(super) fn paragraph(&mut self, text: &str) {
        self.hanging(Line::new(), Line::plain(text), usize::MAX);
    }

    pub(super) fn row(&mut self, label: &str, value: Line) {
        self.hanging(Self::label(label), value, usize::MAX);
    }

    pub(crate) fn long_row(&mut self, label: &str, value: Line) {
        self.hanging(Self::label(label), value, Self::MAX_ROWS);
    }

    /// `value` beside `start`, wrapped under itself into at most `max_rows` rows.
    pub(super) fn hanging(&mut self, mut start: Line, value: Line, max_rows: usize) {
        let (indent, room) = (start.width(), INNER_WIDTH - start.width());
        let rows = value.wrapped(room, 0);
        let count = rows.len();
        for (number, mut row) in (1..=max_rows).zip(rows) {
            if number == max_rows && count > max_rows {
                row = row.then("…", Role::Faint).cut(room);
            }
            start.pad_to(indent);
            self.line(std::mem::take(&mut start).followed_by(row));
        }
    }

    pub(crate) fn finish(self) -> Vec<Line> {
        self.lines
    }
}

/// `cells` side by side, each at the right of `width` columns, as figures stand in a sum.
pub(super) fn columns(width: usize, gap: usize, cells: impl IntoIterator<Item = Line>) -> Line {
    let mut line = Line::new();
    for (index, cell) in cells.into_iter().enumerate() {
        line.pad_to((index * (width + gap) + width).saturating_sub(cell.width()));
        line.append(cell);
    }
    line
}
