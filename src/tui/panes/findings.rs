//! The list of problems, grouped by cause. The cursor follows the chosen row.

use ratatui::layout::Rect;

use super::context::PaneContext;
use super::{Pane, PaneOutcome, move_in_list};
use crate::analysis::findings::{Finding, Severity};
use crate::codec::text::notation::grouped;
use crate::tui::drawing::excerpt::before_and_after;
use crate::tui::drawing::geometry::{PaneSize, RectExt};
use crate::tui::drawing::list::{ListPanel, place_in_list};
use crate::tui::drawing::screen::Screen;
use crate::tui::input::key::Key;
use crate::tui::input::keymap::Action;
use crate::tui::inspector::Inspector;
use crate::view::flow::{Hint, filled, hints, row_name, rule, wrapped_within};
use crate::view::{Line, Role};

const ADVICE_HEIGHT: usize = 3;
/// The columns of context before a problem.
const CONTEXT_WIDTH: usize = 10;

/// A row of the list. The numbers are indexes into the findings that are kept.
#[derive(Clone, Copy)]
enum ProblemRow {
    Cause { first: usize, last: usize, count: usize },
    Problem(usize),
}

#[derive(Default)]
struct FindingsList {
    rows: Vec<ProblemRow>,
    /// How many findings `rows` was built from.
    grouped_count: usize,
    /// The index of the chosen finding.
    chosen: usize,
}

/// Opens the list at the finding under the cursor, or the next one.
pub(crate) fn open(context: &mut PaneContext) -> Option<Box<dyn Pane>> {
    let cursor = context.viewport.cursor;
    let found = context.require_findings()?.found();
    let chosen = found.kept.iter().position(|finding| finding.span().end > cursor).unwrap_or_default();
    let start = found.kept.get(chosen).map(|finding| finding.span()).filter(|span| !span.contains(&cursor));
    drop(found);
    context.viewport_mut().jump(start.map_or(cursor, |span| span.start));
    Some(Box::new(FindingsList { chosen, ..FindingsList::default() }))
}

/// Puts each finding under its cause. Errors come first, and otherwise the order is that of the file.
fn group_by_cause(findings: &[Finding]) -> Vec<ProblemRow> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut causes = Vec::new();
    for (index, finding) in findings.iter().enumerate() {
        let cause = finding.similarity();
        if let Some(group) = causes.iter().position(|known| *known == cause) {
            groups[group].push(index);
        } else {
            causes.push(cause);
            groups.push(vec![index]);
        }
    }
    groups.sort_by_key(|group| findings[group[0]].severity() != Severity::Error);
    let mut rows = Vec::new();
    for group in groups {
        rows.push(ProblemRow::Cause { first: group[0], last: group[group.len() - 1], count: group.len() });
        rows.extend(group.into_iter().map(ProblemRow::Problem));
    }
    rows
}

fn cause_line(first: &Finding, last: &Finding, count: usize) -> Line {
    let sign = if first.severity() == Severity::Error { "●" } else { "○" };
    let line = Line::of(format!("{sign} {} {}", grouped(count as u64), first.kind()), Role::from(first.severity()));
    // A headline can name the very bytes of one finding, and then does not hold for the group.
    let headline = Some(first.headline()).filter(|headline| *headline == last.headline());
    line.then(headline.map(|headline| format!(": {headline}")).unwrap_or_default(), Role::Strong)
}

/// Draws the position of `finding` in `place_width` columns, then its text and its repair.
fn problem_line(app: &Inspector, finding: &Finding, is_chosen: bool, place_width: usize, width: usize) -> Line {
    let text_width = (width.saturating_sub(place_width + 7) / 2).min(48);
    let [before, after] = before_and_after(app, finding, finding.offer(), CONTEXT_WIDTH);
    let line = Line::plain("  ")
        .followed_by(row_name(position_of(finding), place_width - 1, is_chosen))
        .then(" ", Role::Plain);
    match finding.offer() {
        Some(_) => line.followed_by(before.fitted(text_width)).then(" → ", Role::Faint).followed_by(after),
        None => line.followed_by(before),
    }
}

fn position_of(finding: &Finding) -> String {
    format!("{}:{}", finding.line(), finding.column())
}

impl FindingsList {
    fn chosen_row(&self) -> usize {
        let is_chosen = |row: &ProblemRow| matches!(row, ProblemRow::Problem(index) if *index == self.chosen);
        self.rows.iter().position(is_chosen).unwrap_or_default()
    }
}

impl Pane for FindingsList {
    fn room(&self) -> PaneSize {
        PaneSize::UnderBytes(14)
    }

    fn refresh(&mut self, context: &mut PaneContext) {
        let Some(found) = context.document.findings().map(|findings| findings.found()) else {
            return self.rows.clear();
        };
        if std::mem::replace(&mut self.grouped_count, found.kept.len()) != found.kept.len() {
            self.rows = group_by_cause(&found.kept);
        }
    }

    fn draw(&self, app: &Inspector, area: Rect, screen: &mut Screen) {
        let Some(findings) = app.document.findings() else { return };
        let (width, height) = area.dimensions();
        // Drawing a row takes the lock on the findings again, so it is only held briefly.
        let finding_at = |index: usize| findings.found().kept.get(index).cloned();
        let found = findings.found();
        let title =
            Line::of("Problems", Role::Strong).then(format!("  {}", found.summary.tally.breakdown()), Role::Plain);
        let note = match found.has_all() {
            true => place_in_list(self.chosen, found.kept.len()),
            false => format!("the first {}", grouped(found.kept.len() as u64)),
        };
        let place_width = found.kept.last().map_or(0, |last| position_of(last).len()) + 3;
        let when_empty =
            if found.is_done { format!("None, read as {}.", app.document.encoding()) } else { "None so far.".into() };
        drop(found);
        let title = rule(title.cut(width.saturating_sub(22)), Line::of(note, Role::Faint), width);
        let Some(chosen) = finding_at(self.chosen).filter(|_| !self.rows.is_empty()) else {
            return screen.put_items(area, vec![title, Line::plain(when_empty)]);
        };
        let advice = wrapped_within(Line::of(chosen.advice().background, Role::Faint), width, ADVICE_HEIGHT);
        let footer = if height > ADVICE_HEIGHT + 5 { filled(advice, ADVICE_HEIGHT) } else { Vec::new() };
        let row = |row: usize| match self.rows[row] {
            ProblemRow::Cause { first, last, count } => {
                Some(cause_line(&finding_at(first)?, &finding_at(last)?, count))
            }
            ProblemRow::Problem(index) => {
                Some(problem_line(app, &finding_at(index)?, index == self.chosen, place_width, width))
            }
        };
        let panel =
            ListPanel { heading: vec![title], len: self.rows.len(), chosen: self.chosen_row(), when_empty: "", footer };
        panel.draw(screen, area, |index| row(index).unwrap_or_default());
    }

    fn hints(&self, app: &Inspector) -> Vec<Hint> {
        hints(&[("↑↓", "choose"), (&app.key_for(Action::Repair), "repair"), ("Enter", "inspect"), ("Esc", "close")])
    }

    fn press(&mut self, context: &mut PaneContext, key: Key) -> PaneOutcome {
        let start = self.chosen_row();
        let mut row = start;
        match context.settings.keys.action_in_pane(key) {
            _ if key == Key::Enter => return PaneOutcome::Close,
            Some(Action::Repair) => return PaneOutcome::Do(Action::Repair),
            Some(Action::NextFinding) => row += 1,
            Some(Action::PreviousFinding) => row = row.saturating_sub(1),
            _ if matches!(move_in_list(context, &mut row, self.rows.len(), key), PaneOutcome::Unused) => {
                return PaneOutcome::Unused;
            }
            _ => {}
        }
        // Moving up onto a heading goes on to the problem above it.
        let is_heading = matches!(self.rows.get(row), Some(ProblemRow::Cause { .. }));
        self.click(context, if is_heading && row < start { row.saturating_sub(1) } else { row })
    }

    fn click(&mut self, context: &mut PaneContext, row: usize) -> PaneOutcome {
        let Some(&(ProblemRow::Problem(index) | ProblemRow::Cause { first: index, .. })) = self.rows.get(row) else {
            return PaneOutcome::Stay;
        };
        if let Some(start) = context.document.findings().and_then(|it| Some(it.found().kept.get(index)?.span().start)) {
            self.chosen = index;
            context.viewport_mut().show(start);
        }
        PaneOutcome::Stay
    }
}
