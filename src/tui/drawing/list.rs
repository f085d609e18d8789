//! The layout that panes with a list share: a heading, the rows with a scrollbar, and a footer.
//!
//! The rows are not ratatui's `List`, because its spans cannot carry click targets and it measures emoji and Indic
//! syllables differently from our backend.

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::widgets::{Scrollbar, ScrollbarOrientation, ScrollbarState, StatefulWidget};

use super::geometry::{RectExt, length};
use super::screen::Screen;
use crate::codec::text::notation::grouped;
use crate::tui::input::line_editor::LineEditor;
use crate::view::flow::{list, shown_rows};
use crate::view::{Line, Role};

/// A list of any length, of which only the visible rows are built.
#[derive(Default)]
pub(crate) struct ListPanel {
    /// The title, and the filter if there is one.
    pub heading: Vec<Line>,
    pub len: usize,
    pub chosen: usize,
    /// Shown in place of the rows when there are none.
    pub when_empty: &'static str,
    pub footer: Vec<Line>,
}

impl ListPanel {
    /// Draws the list, asking `row` for each visible row. The scrollbar goes in the margin to the right of `area`.
    pub(crate) fn draw(self, screen: &mut Screen, area: Rect, row: impl Fn(usize) -> Line) {
        let heading_height = self.heading.len().min(area.row_count());
        let footer_height = self.footer.len().min(area.row_count() - heading_height);
        let parts = [length(heading_height), Constraint::Fill(1), length(footer_height)];
        let [heading, rows, footer] = Layout::vertical(parts).areas(area);
        screen.put_items(heading, self.heading);
        screen.put_items(footer, self.footer);
        if self.len == 0 {
            return screen.put(rows, 0, Line::of(format!("  {}", self.when_empty), Role::Faint));
        }
        screen.put_items(rows, list(self.len, self.chosen, rows.dimensions(), row));
        let margin = Rect { x: rows.right(), width: 1, ..rows }.intersection(screen.buffer.area);
        if self.len > rows.row_count() && !margin.is_empty() {
            let first = shown_rows(self.len, self.chosen, rows.row_count()).start;
            let mut state = ScrollbarState::new(self.len - rows.row_count() + 1).position(first);
            Scrollbar::new(ScrollbarOrientation::VerticalRight)
                .begin_symbol(None)
                .end_symbol(None)
                .track_symbol(None)
                .thumb_symbol(screen.repertoire.pick("┃", "|"))
                .thumb_style(screen.widget_style(Role::Faint))
                .render(margin, screen.buffer, &mut state);
        }
    }
}

/// A filter that is being typed after `label`. `placeholder` says what to type while it is empty.
pub(crate) fn filter_line(label: &str, filter: &LineEditor, placeholder: &str, width: usize) -> Line {
    let line = Line::of(label, Role::Key).followed_by(filter.line(width.saturating_sub(label.len())));
    if filter.text().is_empty() { line.then(format!(" {placeholder}"), Role::Faint) } else { line }
}

/// The place of the chosen row, as in `3 of 120`.
pub(crate) fn place_in_list(chosen: usize, len: usize) -> String {
    format!("{} of {}", grouped(len.min(chosen + 1) as u64), grouped(len as u64))
}
