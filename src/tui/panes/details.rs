//! A scrolling pane with the diagram of the character at the cursor, and all that `explain` says about it.

use ratatui::layout::Rect;

use super::context::PaneContext;
use super::{Pane, PaneOutcome, move_in_list};
use crate::tui::drawing::details;
use crate::tui::drawing::geometry::{PaneSize, RectExt};
use crate::tui::drawing::screen::Screen;
use crate::tui::input::key::Key;
use crate::tui::input::keymap::Action;
use crate::tui::inspector::Inspector;
use crate::view::Line;
use crate::view::flow::{Hint, hints};

#[derive(Default)]
struct DetailsPane {
    /// The first visible line.
    top: usize,
}

pub(crate) fn open(_: &mut PaneContext) -> Option<Box<dyn Pane>> {
    Some(Box::new(DetailsPane::default()))
}

impl Pane for DetailsPane {
    fn room(&self) -> PaneSize {
        PaneSize::UnderBytes(usize::MAX)
    }

    fn draw(&self, app: &Inspector, area: Rect, screen: &mut Screen) {
        screen.put_items(area, self.lines(app, area.dimensions()));
    }

    fn hints(&self, _: &Inspector) -> Vec<Hint> {
        hints(&[("↑↓", "scroll"), ("←→", "character"), ("Esc", "close")])
    }

    fn press(&mut self, context: &mut PaneContext, key: Key) -> PaneOutcome {
        let (width, height) = context.geometry.pane.inset().dimensions();
        match context.settings.keys.action_in_pane(key) {
            Some(Action::Left | Action::PreviousChar) => PaneOutcome::Move(Action::PreviousChar),
            Some(Action::Right | Action::NextChar) => PaneOutcome::Move(Action::NextChar),
            _ => {
                let scroll_positions =
                    details::lines(context, (width, usize::MAX), true).len().saturating_sub(height) + 1;
                move_in_list(context, &mut self.top, scroll_positions, key)
            }
        }
    }
}

impl DetailsPane {
    fn lines(&self, app: &Inspector, (width, height): (usize, usize)) -> Vec<Line> {
        let mut lines = details::lines(app, (width, usize::MAX), true);
        lines
            .split_off(self.top.min(lines.len().saturating_sub(height)))
            .into_iter()
            .map(Line::without_click_target)
            .collect()
    }
}
