//! The help: the legend, and the keys from the key map.

use super::Then;
use crate::app::{ENTRIES, Entry, Inspector, Key};
use crate::view::flow::flowed;
use crate::view::legend::legend;
use crate::view::{Line, Role};

const COLUMN_WIDTH: usize = 39;

#[derive(Default)]
pub(crate) struct Help {
    pub lines: Vec<Line>,
    /// The first visible line.
    pub top: usize,
    /// The value of `top` that shows the last line.
    pub last_top: usize,
}

impl Help {
    /// Follows the size of the window.
    pub(super) fn refresh(&mut self, app: &Inspector) {
        let area = app.geometry.pane.inset();
        self.lines = lines(app, area.width);
        let below_title = area.height.saturating_sub(1);
        self.last_top = self.lines.len().saturating_sub(below_title);
        self.top = self.top.min(self.last_top);
    }

    pub(super) fn press(&mut self, app: &Inspector, key: Key) -> Then {
        app.move_in_list(&mut self.top, self.last_top + 1, key)
    }
}

fn lines(app: &Inspector, width: usize) -> Vec<Line> {
    let mut lines = vec![Line::of("Legend", Role::Strong)];
    lines.extend(flowed(legend(app.format().repertoire), "  ", width));
    let sections: Vec<_> =
        ENTRIES.chunk_by(|one, other| one.section == other.section).map(|entries| keys(app, entries)).collect();
    for side_by_side in sections.chunks((width / COLUMN_WIDTH).max(1)) {
        lines.push(Line::new());
        for row in 0..side_by_side.iter().map(Vec::len).max().unwrap_or_default() {
            let cells = side_by_side
                .iter()
                .map(|section| section.get(row).cloned().unwrap_or_default().fitted(COLUMN_WIDTH.min(width)));
            lines.push(cells.fold(Line::new(), Line::followed_by));
        }
    }
    lines
}

fn keys(app: &Inspector, entries: &[Entry]) -> Vec<Line> {
    let row = |entry: &Entry| {
        let keys: Vec<_> = app.settings.keys.keys(entry.action).map(|key| key.to_string()).collect();
        let mut line = Line::of(format!("{} ", keys.join(" ")), Role::Key);
        line.pad_to(11);
        line.then(entry.help, Role::Plain)
    };
    std::iter::once(Line::of(entries[0].section, Role::Strong)).chain(entries.iter().map(row)).collect()
}
