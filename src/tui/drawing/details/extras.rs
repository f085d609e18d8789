//! Extra sections for the space that a short input leaves: its text, and how the character at the cursor is encoded.

use crate::teach::explain::handout::Handout;
use crate::tui::drawing::highlights::marks_in;
use crate::tui::inspector::Inspector;
use crate::view::ViewLayout;
use crate::view::flow::{Section, beside, rule};
use crate::view::lesson::reference_sections;
use crate::view::{Line, Role, View, handout};

const MIN_COLUMN_WIDTH: usize = 72;
const MAX_COLUMNS: usize = 3;
const GAP: usize = 3;
/// A blank line and a rule.
const HEADING_HEIGHT: usize = 2;
const MIN_HANDOUT_HEIGHT: usize = 7;
const MAX_TEXT_HEIGHT: usize = 12;

/// Sections that are arranged in columns of equal width.
struct SectionColumns {
    columns: Vec<Vec<Line>>,
    column_width: usize,
    height: usize,
}

impl SectionColumns {
    fn new(width: usize, height: usize) -> Self {
        let count = ((width + GAP) / (MIN_COLUMN_WIDTH + GAP)).clamp(1, MAX_COLUMNS);
        Self { columns: vec![Vec::new(); count], column_width: (width + GAP) / count - GAP, height }
    }

    /// Adds a section to the column at `index`, unless it does not fit.
    fn add_at(&mut self, index: usize, (title, lines): Section) {
        let column = &mut self.columns[index];
        if column.len() + HEADING_HEIGHT + lines.len() <= self.height {
            column.extend([Line::new(), rule(title, Line::new(), self.column_width)].into_iter().chain(lines));
        }
    }

    /// Adds each section to the column that is then the shortest.
    fn add_all(&mut self, sections: impl IntoIterator<Item = Section>) {
        for section in sections {
            let shortest = (0..self.columns.len()).min_by_key(|index| self.columns[*index].len());
            self.add_at(shortest.unwrap_or_default(), section);
        }
    }

    fn into_lines(self) -> Vec<Line> {
        let join = |right, left| beside(left, self.column_width + GAP, right);
        self.columns.into_iter().rev().reduce(join).unwrap_or_default()
    }
}

/// Returns as many of the sections as fit. `has_handout` adds those of `explain`.
pub(crate) fn lines(app: &Inspector, (width, height): (usize, usize), has_handout: bool) -> Vec<Line> {
    if height <= HEADING_HEIGHT + 2 || app.document.is_binary() {
        return Vec::new();
    }
    let mut page = SectionColumns::new(width, height);
    let column_width = page.column_width;
    let column_count = page.columns.len();
    // The usual sections could answer a lesson's question, so the earlier steps take their place.
    if let Some(step) = app.course.active_step.as_ref().filter(|step| step.hidden_answer.is_some()) {
        page.add_all(reference_sections(&step.lesson, step.step_index, column_width));
        return page.into_lines();
    }
    let code_point = app.unit_at(app.focus()).and_then(|unit| unit.code_points().next()).filter(|_| has_handout);
    let is_text_shown = app.settings.view == View::Text || !app.geometry.side.is_empty();
    let is_all_visible = app.viewport.visible() == (0..app.document.len());
    if !is_text_shown && is_all_visible && (column_count > 1 || app.viewport.rows.len() > 1) {
        let text = text_lines(app, (column_width, (height - HEADING_HEIGHT).min(MAX_TEXT_HEIGHT)));
        let index = if code_point.is_some() { column_count - 1 } else { 0 };
        page.add_at(index, (Line::of("The text", Role::Strong), text));
    }
    // With very little room only the shortest section would fit, which is rarely useful.
    let has_room = page.columns.iter().any(|column| column.len() + MIN_HANDOUT_HEIGHT <= height);
    if let Some(evidence) = app.document.encoding_reason().evidence() {
        let title = Line::of(format!("Why {}", app.document.encoding()), Role::Strong);
        page.add_all([(title, Line::plain(evidence).wrapped(column_width, 0))]);
    }
    if let Some(code_point) = code_point.filter(|_| has_room) {
        page.add_all(handout::sections(&Handout::of_code_point(code_point), column_width));
    }
    page.into_lines()
}

/// Lays out the text as the Text view does. It starts at the first visible byte, or later if the cursor would not fit.
pub(crate) fn text_lines(app: &Inspector, (width, height): (usize, usize)) -> Vec<Line> {
    let layout = ViewLayout { scrolled: None, record_len: None, ..app.layout(View::Text, width) };
    let text = app.text();
    let before = height.saturating_sub(1);
    let rows_around = |offset, before, after| layout.rows_around(text, offset, before, after, 0).unwrap_or_default().0;
    let mut rows = rows_around(app.viewport.visible().start, 0, before);
    if rows.last().is_none_or(|last| last.end <= app.focus()) {
        rows = rows_around(app.focus(), before, 0);
    }
    let shown = rows.first().map_or(0, |row| row.start)..rows.last().map_or(0, |row| row.end);
    layout.lines(text, &rows, app.side().known_line(), &marks_in(app, shown)).unwrap_or_default()
}
