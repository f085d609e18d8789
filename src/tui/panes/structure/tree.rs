//! The tree of a file's fields. Only the groups that are unfolded are read, and of a long group only a window.

use std::collections::{HashSet, VecDeque};
use std::io;
use std::ops::{ControlFlow, Range};

use ratatui::layout::Rect;

use crate::format::fields::{Field, FieldMap, FieldValue};
use crate::tui::drawing::details::field::field_summary;
use crate::tui::drawing::geometry::RectExt;
use crate::tui::drawing::list::ListPanel;
use crate::tui::drawing::screen::Screen;
use crate::tui::input::key::Key;
use crate::tui::input::keymap::Action;
use crate::tui::inspector::Inspector;
use crate::tui::panes::context::PaneContext;
use crate::tui::panes::{PaneOutcome, move_in_list};
use crate::tui::state::jobs::{Job, JobProgress};
use crate::tui::state::scans::fields::string_of_field;
use crate::view::flow::{row_name, rule};
use crate::view::{Line, Role, width_of};

/// How many fields of a group are listed on each side of the chosen one.
const WINDOW: usize = 300;

/// Identifies a field by its start and its depth.
type FieldKey = (u64, usize);

enum TreeRow {
    Field(Box<Field>),
    /// Stands for the fields that were left out, of which this is the nearest. Choosing it lists those around there.
    More(FieldKey),
}

impl TreeRow {
    fn key(&self) -> FieldKey {
        match self {
            Self::Field(field) => (field.span.start, field.depth),
            Self::More(key) => *key,
        }
    }
}

/// Reads the rows of the tree, in the background.
struct TreeLoader<'a> {
    map: &'a FieldMap,
    unfolded: HashSet<FieldKey>,
    /// The groups that hold this byte are unfolded down to this depth, and long groups are listed around it.
    focus: FieldKey,
    rows: Vec<TreeRow>,
    progress: &'a JobProgress,
}

impl TreeLoader<'_> {
    fn add_children(&mut self, span: Range<u64>, depth: usize) -> io::Result<()> {
        let centre = if span.contains(&self.focus.0) { self.focus.0 } else { span.start };
        let mut children = VecDeque::new();
        let mut earlier = None;
        let mut later = None;
        let mut count_after = 0;
        self.map.visit(span.clone(), depth, |field| {
            if field.depth != depth || !span.contains(&field.span.start) {
                return ControlFlow::Continue(());
            }
            count_after += usize::from(field.span.start > centre);
            if count_after > WINDOW || !self.progress.should_continue(field.span.start) {
                later = Some((field.span.start, depth));
                return ControlFlow::Break(());
            }
            if count_after == 0 && children.len() > WINDOW {
                earlier = children.pop_front().map(|first: Field| (first.span.start, depth));
            }
            children.push_back(field);
            ControlFlow::Continue(())
        })?;
        self.rows.extend(earlier.map(TreeRow::More));
        for field in children {
            let key = (field.span.start, depth);
            let is_group = field.value == FieldValue::Group;
            if is_group && field.span.contains(&self.focus.0) && depth < self.focus.1 {
                self.unfolded.insert(key);
            }
            let inside = field.span.clone();
            self.rows.push(TreeRow::Field(field.into()));
            if is_group && self.unfolded.contains(&key) {
                self.add_children(inside, depth + 1)?;
            }
        }
        self.rows.extend(later.map(TreeRow::More));
        Ok(())
    }
}

#[derive(Default)]
struct LoadedTree {
    rows: Vec<TreeRow>,
    unfolded: HashSet<FieldKey>,
}

#[derive(Default)]
pub(super) struct FieldTree {
    rows: Vec<TreeRow>,
    chosen: usize,
    unfolded: HashSet<FieldKey>,
    /// The field to choose, until the rows have been loaded again.
    wanted: Option<FieldKey>,
    job: Option<Job<io::Result<LoadedTree>>>,
}

impl FieldTree {
    /// A tree that is unfolded down to the field at `offset`.
    pub(super) fn at(offset: u64) -> Self {
        Self { wanted: Some((offset, usize::MAX)), ..Self::default() }
    }

    #[cfg(any(test, fuzzing))]
    pub(super) fn is_loading(&self) -> bool {
        self.wanted.is_some()
    }

    fn reload_at(&mut self, key: FieldKey) {
        self.wanted = Some(key);
        self.job = None;
    }

    pub(super) fn refresh(&mut self, context: &mut PaneContext) {
        let Some((focus, map)) = self.wanted.zip(context.document.fields.map.clone()) else { return };
        let len = context.document.len();
        let job = self.job.get_or_insert_with(|| {
            let unfolded = self.unfolded.clone();
            let load = move |progress: &JobProgress| {
                let mut loader = TreeLoader { map: &map, unfolded, focus, rows: Vec::new(), progress };
                loader.add_children(0..len, 0).map(|()| LoadedTree { rows: loader.rows, unfolded: loader.unfolded })
            };
            Job::spawn_urgent(&context.waker, load).wait_briefly()
        });
        let Some(loaded) = job.take() else { return };
        self.job = None;
        self.wanted = None;
        let loaded = context.or_show_error(loaded).unwrap_or_default();
        self.rows = loaded.rows;
        self.unfolded = loaded.unfolded;
        let holds_focus =
            |row: &TreeRow| matches!(row, TreeRow::Field(it) if it.depth <= focus.1 && it.span.contains(&focus.0));
        self.chosen =
            self.rows.iter().rposition(holds_focus).unwrap_or(self.chosen).min(self.rows.len().saturating_sub(1));
    }

    pub(super) fn draw(&self, app: &Inspector, tabs: Line, area: Rect, screen: &mut Screen) {
        let width = area.cols();
        let max_name_width = (width * 2 / 5).min(40);
        let indent_at = |depth: usize| (2 * depth).min(max_name_width / 2);
        // A name has a sign in front of it, and a space after it.
        let needed = |row: &TreeRow| match row {
            TreeRow::Field(field) => indent_at(field.depth) + 3 + width_of(&field.name),
            TreeRow::More(_) => 0,
        };
        let name_width = self.rows.iter().map(needed).max().unwrap_or_default().min(max_name_width);
        let row = |index: usize| {
            let (start, depth) = self.rows[index].key();
            let (digits, len) = app.format().offset_digits(start);
            let indent = indent_at(depth);
            let line = Line::of(String::from_utf8_lossy(&digits[..len]), Role::Faint).fitted(len + 1 + indent);
            let TreeRow::Field(field) = &self.rows[index] else { return line.then("  more…", Role::Faint) };
            let sign = match field.value {
                FieldValue::Group if self.unfolded.contains(&(start, depth)) => "- ",
                FieldValue::Group => "+ ",
                _ => "  ",
            };
            let name = row_name(&field.name, name_width.saturating_sub(indent + 2), index == self.chosen);
            line.then(sign, Role::Key)
                .followed_by(name)
                .then(" ", Role::Plain)
                .followed_by(field_summary(app, field, width))
        };
        let title = app.document.fields.map.as_ref().map_or("", |map| map.title());
        let heading = vec![rule(tabs, Line::of(title, Role::Faint), width)];
        let when_empty = if self.wanted.is_some() { "Reading…" } else { "No fields." };
        ListPanel { heading, len: self.rows.len(), chosen: self.chosen, when_empty, footer: Vec::new() }
            .draw(screen, area, row);
    }

    pub(super) fn press(&mut self, context: &mut PaneContext, key: Key) -> PaneOutcome {
        let Some(TreeRow::Field(field)) = self.rows.get(self.chosen) else { return PaneOutcome::Unused };
        let own = (field.span.start, field.depth);
        match context.settings.keys.action_in_pane(key) {
            _ if key == Key::Enter => {
                context.viewport_mut().jump(field.span.start);
                context.document_mut().chosen_string = string_of_field(field);
                return PaneOutcome::Close;
            }
            Some(Action::Right) if field.value == FieldValue::Group && self.unfolded.insert(own) => self.reload_at(own),
            Some(Action::Right) => {}
            Some(Action::Left) if self.unfolded.remove(&own) => self.reload_at(own),
            Some(Action::Left) => {
                let parent = self.rows[..self.chosen].iter().rposition(|row| row.key().1 < own.1);
                return self.choose(context, parent.unwrap_or(self.chosen));
            }
            _ => {
                let mut row = self.chosen;
                let outcome = move_in_list(context, &mut row, self.rows.len(), key);
                return if matches!(outcome, PaneOutcome::Unused) { outcome } else { self.choose(context, row) };
            }
        }
        PaneOutcome::Stay
    }

    /// Chooses a row, and moves the cursor to its field.
    pub(super) fn choose(&mut self, context: &mut PaneContext, row: usize) -> PaneOutcome {
        let Some(key) = self.rows.get(row).map(TreeRow::key) else { return PaneOutcome::Stay };
        self.chosen = row;
        context.viewport_mut().show(key.0);
        if matches!(self.rows[row], TreeRow::More(_)) {
            self.reload_at(key);
        }
        PaneOutcome::Stay
    }
}
