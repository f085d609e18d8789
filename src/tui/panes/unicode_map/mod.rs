//! The map of Unicode: planes, blocks and characters, as three scales around one chosen code point.

mod lines;

use ratatui::layout::Rect;

use super::context::{PaneCommand, PaneContext};
use super::{Pane, PaneOutcome, move_in_list};
use crate::codec::unicode::{BlockRange, Closeness, Facts, NameMatches, Plane, mention, search_names};
use crate::teach::explain::query::ExplainQuery;
use crate::tui::drawing::geometry::{PaneSize, RectExt};
use crate::tui::drawing::screen::Screen;
use crate::tui::input::key::Key;
use crate::tui::input::keymap::Action;
use crate::tui::input::line_editor::LineEditor;
use crate::tui::inspector::{Inspector, TerminalRequest};
use crate::view::flow::{Hint, hints};

/// Code points in a row of the grid. Every block is a whole number of rows.
const ROW: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum MapScale {
    Planes,
    Blocks,
    Characters,
}

struct UnicodeMap {
    scale: MapScale,
    code_point: u32,
    /// The code point at the inspector's cursor.
    at_cursor: Option<u32>,
    search: Option<NameSearch>,
}

#[derive(Default)]
struct NameSearch {
    editor: LineEditor,
    found: NameMatches,
    chosen: usize,
}

impl NameSearch {
    /// Code points and the characters themselves are found too.
    fn refresh(&mut self) {
        let typed = self.editor.text();
        let is_literal = !typed.is_ascii() || typed.len() == 1;
        let query = ExplainQuery::of_numbers(typed)
            .or_else(|| is_literal.then(|| ExplainQuery::of_text(typed)))
            .and_then(Result::ok);
        let chars = query.map(|query| query.code_points.into_iter().filter_map(char::from_u32).collect());
        self.found =
            chars.map_or_else(|| search_names(typed), |chars| NameMatches { chars, closeness: Closeness::AllWords });
        self.chosen = 0;
    }
}

/// The blocks that the text uses, in order, with the number of its characters in each, as far as it has been read.
fn used_blocks(app: &Inspector) -> Vec<(BlockRange, u64)> {
    let tallies = app
        .document
        .scans
        .statistics
        .iter()
        .filter(|_| !app.document.is_binary())
        .flat_map(|survey| survey.statistics().blocks());
    let mut used: Vec<_> =
        tallies.filter_map(|tally| Some((BlockRange::holding(tally.example.0)?, tally.count))).collect();
    used.sort_by_key(|(block, _)| block.first);
    used
}

pub(crate) fn open(context: &mut PaneContext) -> Option<Box<dyn Pane>> {
    let at_cursor =
        context.document.as_text().unit_at(context.focus()).ok().flatten().and_then(|unit| unit.code_points().next());
    let scale = if at_cursor.is_some() { MapScale::Characters } else { MapScale::Planes };
    Some(Box::new(UnicodeMap { scale, code_point: at_cursor.unwrap_or_default(), at_cursor, search: None }))
}

impl Pane for UnicodeMap {
    fn room(&self) -> PaneSize {
        PaneSize::Whole
    }

    fn needs_statistics(&self) -> bool {
        true
    }

    fn draw(&self, app: &Inspector, area: Rect, screen: &mut Screen) {
        screen.put_items(area, lines::of(app, self, area.dimensions()));
    }

    fn hints(&self, app: &Inspector) -> Vec<Hint> {
        let [search, copy, insert] = [Action::Search, Action::Copy, Action::Edit].map(|action| app.key_for(action));
        let walk = format!("{} {}", app.key_for(Action::PreviousFinding), app.key_for(Action::NextFinding));
        let search = (&*search, "search");
        let walk = (walk.trim(), "blocks of this file");
        let close = ("Esc", "close");
        match self.scale {
            _ if self.search.is_some() => hints(&[("Enter", "show on the map"), ("↑↓", "choose"), ("Esc", "back")]),
            MapScale::Planes => hints(&[("Enter", "blocks"), search, walk, close]),
            MapScale::Blocks => {
                hints(&[("Enter", "characters"), ("Backspace", "planes"), search, (walk.0, "of this file"), close])
            }
            MapScale::Characters => hints(&[
                ("Backspace", "blocks"),
                search,
                (walk.0, "of this file"),
                (&copy, "copy"),
                (&insert, "insert"),
                close,
            ]),
        }
    }

    fn press(&mut self, context: &mut PaneContext, key: Key) -> PaneOutcome {
        if self.search.is_some() {
            self.press_in_search(context, key);
            return PaneOutcome::Stay;
        }
        let char = char::from_u32(self.code_point);
        match (self.scale, key, context.settings.keys.action_in_pane(key)) {
            (.., Some(Action::Search)) => self.search = Some(NameSearch::default()),
            (.., Some(Action::NextFinding)) => self.go_to_used_block(context, true),
            (.., Some(Action::PreviousFinding)) => self.go_to_used_block(context, false),
            (MapScale::Characters, Key::Backspace, _) if !self.plane().blocks().is_empty() => {
                self.scale = MapScale::Blocks
            }
            (_, Key::Backspace, _) | (MapScale::Blocks, _, Some(Action::Left)) => self.scale = MapScale::Planes,
            (MapScale::Characters, _, Some(Action::Copy)) => {
                if let Some(char) = char {
                    context.request(TerminalRequest::Copy(char.into()));
                }
                context.show_message(
                    char.map_or("A surrogate is not a character".into(), |char| super::copy::sent(&mention(char))),
                );
            }
            (MapScale::Characters, _, Some(Action::Edit)) => {
                return PaneOutcome::Run(PaneCommand::InsertCodePoint(self.code_point));
            }
            (MapScale::Characters, _, action) => return self.move_in_grid(context, action),
            (_, Key::Enter, _) | (.., Some(Action::Right)) => self.zoom_in(context),
            (scale, ..) => {
                let rows = if scale == MapScale::Planes { Plane::COUNT as usize } else { self.plane().blocks().len() };
                let mut row = self.chosen_row();
                let then = move_in_list(context, &mut row, rows, key);
                self.choose_row(row);
                return then;
            }
        }
        PaneOutcome::Stay
    }

    fn paste(&mut self, _: &mut PaneContext, text: &str) {
        let search = self.search.get_or_insert_default();
        search.editor.insert(text);
        search.refresh();
    }

    /// An item is a row of a list, or a code point of the grid. A second click on a row opens it.
    fn click(&mut self, context: &mut PaneContext, item: usize) -> PaneOutcome {
        let is_chosen_row = self.chosen_row() == item;
        match &mut self.search {
            Some(search) if search.chosen == item => self.take_found(),
            Some(search) => search.chosen = item,
            None if self.scale == MapScale::Characters => self.code_point = (item as u32).min(char::MAX.into()),
            None if is_chosen_row => self.zoom_in(context),
            None => self.choose_row(item),
        }
        PaneOutcome::Stay
    }
}

impl UnicodeMap {
    fn plane(&self) -> Plane {
        Facts(self.code_point).plane()
    }

    /// The block of the chosen code point, or its row if it lies between blocks.
    fn block(&self) -> BlockRange {
        let row = BlockRange { first: self.code_point / ROW * ROW, last: self.code_point | (ROW - 1) };
        BlockRange::holding(self.code_point).unwrap_or(row)
    }

    /// The chosen row of the list of planes or blocks.
    fn chosen_row(&self) -> usize {
        match self.scale {
            MapScale::Planes => self.plane().0 as usize,
            _ => self.plane().blocks().partition_point(|block| block.first <= self.code_point).saturating_sub(1),
        }
    }

    fn press_in_search(&mut self, app: &Inspector, key: Key) {
        let Some(search) = &mut self.search else { return };
        match key {
            Key::Esc => self.search = None,
            Key::Enter => self.take_found(),
            Key::Up | Key::Down | Key::PageUp | Key::PageDown => {
                move_in_list(app, &mut search.chosen, search.found.chars.len(), key);
            }
            _ if search.editor.press(key) => search.refresh(),
            _ => {}
        }
    }

    fn take_found(&mut self) {
        if let Some(&char) = self.search.as_ref().and_then(|search| search.found.chars.get(search.chosen)) {
            self.code_point = char.into();
            self.scale = MapScale::Characters;
            self.search = None;
        }
    }

    /// The chosen code point changes only with the row, so that zooming out and in again returns to it.
    fn choose_row(&mut self, row: usize) {
        self.code_point = match self.scale {
            _ if row == self.chosen_row() => self.code_point,
            MapScale::Planes => (row as u32).min(Plane::COUNT - 1) << 16,
            _ => self.plane().blocks().get(row).map_or(self.code_point, |block| block.first),
        };
    }

    fn zoom_in(&mut self, context: &mut PaneContext) {
        match self.scale {
            MapScale::Planes if self.plane().blocks().is_empty() => {
                context.show_message("This plane has no blocks yet")
            }
            MapScale::Planes => self.scale = MapScale::Blocks,
            _ => self.scale = MapScale::Characters,
        }
    }

    fn move_in_grid(&mut self, app: &Inspector, action: Option<Action>) -> PaneOutcome {
        let here = self.code_point;
        let block = self.block();
        let page = ROW * (app.geometry.pane.row_count() as u32 / 2).max(1);
        // A page stops at the block's edge before it goes on to the next block.
        let top = block.first + here % ROW;
        let bottom = block.last - (ROW - 1) + here % ROW;
        let wanted = match action {
            Some(Action::Left) => here.checked_sub(1),
            Some(Action::Right) => Some(here + 1),
            Some(Action::PageUp | Action::HalfPageUp) if here > top => Some(here.saturating_sub(page).max(top)),
            Some(Action::PageDown | Action::HalfPageDown) if here < bottom => Some((here + page).min(bottom)),
            Some(Action::Up | Action::PageUp | Action::HalfPageUp) => here.checked_sub(ROW),
            Some(Action::Down | Action::PageDown | Action::HalfPageDown) => Some(here + ROW),
            Some(Action::Start) => Some(block.first),
            Some(Action::End) => Some(block.last),
            _ => return PaneOutcome::Unused,
        };
        self.code_point = wanted.and_then(|wanted| over_gaps(wanted, wanted > here)).unwrap_or(here);
        PaneOutcome::Stay
    }

    fn go_to_used_block(&mut self, context: &mut PaneContext, forward: bool) {
        let used = used_blocks(context);
        let here = self.block();
        let next = match forward {
            true => used.iter().find(|(block, _)| block.first > here.first).or(used.first()),
            false => used.iter().rfind(|(block, _)| block.first < here.first).or(used.last()),
        };
        match next {
            Some((block, _)) => self.code_point = block.first,
            None => context.show_message("The text has no characters"),
        }
        self.scale = if self.scale == MapScale::Planes { MapScale::Blocks } else { self.scale };
    }
}

/// `wanted` if a block holds it, or else the same column in the nearest block in that direction.
fn over_gaps(wanted: u32, forward: bool) -> Option<u32> {
    let mut blocks = BlockRange::all().iter();
    match forward {
        true => blocks.find(|block| block.last >= wanted).map(|block| wanted.max(block.first + wanted % ROW)),
        false => {
            blocks.rfind(|block| block.first <= wanted).map(|block| wanted.min(block.last - (ROW - 1) + wanted % ROW))
        }
    }
}
