//! The list of a container's parts with their verdicts, followed by its damaged tags and cells.

use ratatui::layout::Rect;

use crate::codec::text::notation::size;
use crate::codec::unicode::safe;
use crate::tui::drawing::geometry::RectExt;
use crate::tui::drawing::header::severity_sign;
use crate::tui::drawing::list::{ListPanel, filter_line, place_in_list};
use crate::tui::drawing::screen::Screen;
use crate::tui::input::key::Key;
use crate::tui::input::keymap::Action;
use crate::tui::input::line_editor::LineEditor;
use crate::tui::inspector::Inspector;
use crate::tui::panes::container_review::value_change_line;
use crate::tui::panes::context::{PaneCommand, PaneContext};
use crate::tui::panes::{PaneOutcome, move_in_list, moves_in_filtered_list};
use crate::tui::state::scans::parts::ContainerContents;
use crate::view::flow::{row_name, rule};
use crate::view::{Line, Role, shortened, width_of};

const SIZE_WIDTH: usize = 9;
const CONTENT_WIDTH: usize = 14;

/// A row of the list, as an index into the container's parts or values.
#[derive(Clone, Copy)]
enum PartRow {
    Part(usize),
    Value(usize),
}

#[derive(Default)]
pub(super) struct PartList {
    filter: LineEditor,
    pub is_typing: bool,
    /// The rows that pass the filter, among the first `seen` parts and values of this generation of the document.
    rows: Vec<PartRow>,
    seen: (usize, usize),
    generation: u64,
    /// It can be past the end while the list is still filling.
    chosen: usize,
    name_width: usize,
}

fn row_label(contents: &ContainerContents, row: PartRow) -> &str {
    match row {
        PartRow::Part(index) => contents.parts.entry(index).label,
        PartRow::Value(index) => &contents.values[index].place,
    }
}

/// The name of a part as readers show it, if that is garbled.
fn garbled_name(contents: &ContainerContents, index: usize) -> Option<&str> {
    let value = contents.names.get(&contents.parts.entry(index).name_value?)?;
    Some(contents.values[*value].shown_text())
}

fn has_problem(contents: &ContainerContents, row: PartRow) -> bool {
    let PartRow::Part(index) = row else { return true };
    let verdict = contents.parts.entry(index).verdict;
    verdict.problems.is_some() || verdict.skip_reason.is_some() || garbled_name(contents, index).is_some()
}

fn part_verdict_line(contents: &ContainerContents, index: usize) -> Line {
    let verdict = contents.parts.entry(index).verdict;
    let name = garbled_name(contents, index).map(|shown| Line::of(format!("● name shows as {shown}"), Role::Error));
    let problems = verdict.problems.as_ref().and_then(|tally| {
        let worst = tally.worst()?;
        Some(Line::of(format!("{} {}", severity_sign(Some(worst)), tally.breakdown()), Role::from(worst)))
    });
    let skipped = verdict.skip_reason.as_ref().map(|reason| Line::of(format!("not checked: {reason}"), Role::Warning));
    let all = [problems, name, skipped]
        .into_iter()
        .flatten()
        .reduce(|all, next| all.then("  ", Role::Plain).followed_by(next));
    all.unwrap_or_else(|| Line::of(if verdict.is_checked { "✓" } else { "" }, Role::Good))
}

impl PartList {
    pub(super) fn at(chosen: usize) -> Self {
        Self { chosen, ..Self::default() }
    }

    fn chosen_row(&self) -> usize {
        self.chosen.min(self.rows.len().saturating_sub(1))
    }

    fn start_again(&mut self) {
        self.rows.clear();
        self.seen = (0, 0);
    }

    pub(super) fn refresh(&mut self, app: &Inspector) {
        let Some(contents) = app.document.container() else { return self.start_again() };
        let now = (contents.parts.len(), contents.values.len());
        let is_same_generation = std::mem::replace(&mut self.generation, app.document.generation()) == self.generation;
        if !is_same_generation || now.0 < self.seen.0 || now.1 < self.seen.1 {
            self.start_again();
        }
        let typed = self.filter.text().to_lowercase();
        let values = (self.seen.1..now.1).filter(|index| !contents.values[*index].is_name()).map(PartRow::Value);
        let new_rows = (self.seen.0..now.0).map(PartRow::Part).chain(values);
        self.rows.extend(
            new_rows.filter(|row| typed.is_empty() || row_label(&contents, *row).to_lowercase().contains(&typed)),
        );
        self.seen = now;
        let near = self.rows.iter().skip(self.chosen_row().saturating_sub(50)).take(100);
        self.name_width = near.map(|row| width_of(&safe(row_label(&contents, *row)))).fold(self.name_width, usize::max);
    }

    #[cfg(any(test, fuzzing))]
    pub(super) fn is_behind(&self, app: &Inspector) -> bool {
        app.document.container().is_some_and(|contents| (contents.parts.len(), contents.values.len()) != self.seen)
    }

    pub(super) fn draw(&self, app: &Inspector, tabs: Line, area: Rect, screen: &mut Screen) {
        let Some(contents) = app.document.container() else { return };
        let width = area.cols();
        let chosen = self.chosen_row();
        let mut heading = vec![rule(tabs, Line::of(place_in_list(chosen, self.rows.len()), Role::Faint), width)];
        if self.is_typing {
            heading.push(filter_line("Filter: ", &self.filter, "a part of the name", width));
        }
        let name_width = self.name_width.min(width * 2 / 5);
        let row = |index: usize| {
            let label = shortened(&safe(row_label(&contents, self.rows[index])), name_width).to_string();
            let name = row_name(label, name_width, index == chosen);
            match self.rows[index] {
                PartRow::Value(value) => {
                    let change = value_change_line(&contents.values[value], width.saturating_sub(name_width + 4));
                    name.then("  ", Role::Plain).followed_by(change)
                }
                PartRow::Part(part) => {
                    let entry = contents.parts.entry(part);
                    let len = entry.len.map(size).unwrap_or_default();
                    let len = if width >= 100 { format!("{len:>SIZE_WIDTH$}") } else { String::new() };
                    let content = Line::of(entry.verdict.content, Role::Faint).fitted(CONTENT_WIDTH);
                    name.then(format!("{len}  "), Role::Faint)
                        .followed_by(content)
                        .followed_by(part_verdict_line(&contents, part))
                }
            }
        };
        let error =
            contents.error.as_ref().map(|error| Line::of(format!("Not fully checked: {error}."), Role::Warning));
        let footer = error.map(|error| error.wrapped(width, 0)).unwrap_or_default();
        let when_empty = match contents.is_done {
            false => "Reading…",
            true if self.filter.text().is_empty() => "It has no parts, and no value with a problem.",
            true => "No part has that name.",
        };
        ListPanel { heading, len: self.rows.len(), chosen, when_empty, footer }.draw(screen, area, row);
    }

    pub(super) fn press(&mut self, context: &mut PaneContext, key: Key) -> PaneOutcome {
        self.chosen = self.chosen_row();
        match context.settings.keys.action_in_pane(key) {
            _ if key == Key::Enter => return self.open_chosen(context),
            _ if self.is_typing && !moves_in_filtered_list(key) => {
                self.is_typing = key != Key::Esc;
                if self.is_typing {
                    self.filter.press(key);
                } else {
                    self.filter = LineEditor::default();
                }
                self.chosen = 0;
                self.start_again();
            }
            Some(Action::Search) => self.is_typing = true,
            Some(Action::Repair) => return PaneOutcome::Run(PaneCommand::ReviewContainer),
            Some(action @ (Action::NextFinding | Action::PreviousFinding)) => {
                let Some(contents) = context.document.container() else { return PaneOutcome::Stay };
                let len = self.rows.len();
                let step = if action == Action::NextFinding { 1 } else { len.saturating_sub(1) };
                let mut order = (1..=len).map(|count| (self.chosen + count * step) % len);
                self.chosen = order.find(|index| has_problem(&contents, self.rows[*index])).unwrap_or(self.chosen);
            }
            _ => return move_in_list(context, &mut self.chosen, self.rows.len(), key),
        }
        PaneOutcome::Stay
    }

    /// A second click on a row opens it.
    pub(super) fn click(&mut self, context: &mut PaneContext, row: usize) -> PaneOutcome {
        if std::mem::replace(&mut self.chosen, row) == row { self.open_chosen(context) } else { PaneOutcome::Stay }
    }

    pub(super) fn paste(&mut self, text: &str) {
        self.filter.insert(text);
        self.is_typing = true;
        self.start_again();
    }

    fn open_chosen(&self, context: &mut PaneContext) -> PaneOutcome {
        match self.rows.get(self.chosen_row()) {
            Some(&PartRow::Part(index)) => {
                context.document_mut().chosen_part = index;
                let contents = context.document.container().filter(|contents| index < contents.parts.len());
                let id = contents.map(|contents| contents.parts.entry(index).id);
                id.map_or(PaneOutcome::Stay, |id| PaneOutcome::Run(PaneCommand::OpenPart(id)))
            }
            Some(PartRow::Value(_)) => PaneOutcome::Run(PaneCommand::ReviewContainer),
            None => PaneOutcome::Stay,
        }
    }
}
