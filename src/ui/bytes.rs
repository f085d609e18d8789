//! The upper pane: the rows of the current view, and the map of the whole file beside them.

use super::Screen;
use super::screen::severity_role;
use crate::app::{Action, Area, Inspector, Target};
use crate::encoding::UnitKind;
use crate::findings::Severity;
use crate::source::{SpoolStatus, describe_io_error};
use crate::view::{Line, Marks, Role, View};

pub(super) fn draw(screen: &mut Screen, app: &Inspector, area: Area) {
    if area.is_empty() {
        return;
    }
    let rows_area = area.inset();
    if app.document.len() == 0 {
        return screen.put(rows_area, 0, Line::of(why_empty(app), Role::Faint));
    }
    match app.layout().lines(app.text(), &app.rows, &app.highlights(app.visible())) {
        Ok(lines) => screen.put_lines(rows_area, with_caret(app, lines, rows_area)),
        Err(error) => {
            screen.put(rows_area, 0, Line::of(format!("Cannot read: {}", describe_io_error(&error)), Role::Error))
        }
    }
    draw_map(screen, app, { area }.split_right(1));
}

fn why_empty(app: &Inspector) -> String {
    match app.document.source().spool_status() {
        _ if app.editing.is_some() => "No bytes yet: type something.".into(),
        Some(SpoolStatus::Reading) => "Waiting for input…".into(),
        _ => format!("Empty: there are no bytes. Press {} to type some.", app.settings.keys.hint(Action::Edit)),
    }
}

/// While typing at the end, the cursor is on no byte, so it is drawn after the last row's text, or on a row of its own.
fn with_caret(app: &Inspector, mut lines: Vec<Line>, area: Area) -> Vec<Line> {
    if app.cursor < app.document.len() {
        return lines;
    }
    let ends_line = app.unit_at(app.focus()).is_some_and(|unit| matches!(unit.kind, UnitKind::Char('\n' | '\r')));
    let follows_text = app.settings.view == View::Grid || app.settings.view == View::Text && !ends_line;
    let caret = Line::of(" ", Role::Plain.with(Marks::CURSOR));
    match lines.last_mut() {
        Some(last) if follows_text && last.width() < area.width => last.append(caret),
        _ => lines.push(Line::plain(" ".repeat(app.format().digits + 2)).followed_by(caret)),
    }
    lines.split_off(lines.len().saturating_sub(area.height))
}

/// Each cell stands for an equal part of the file.
fn draw_map(screen: &mut Screen, app: &Inspector, area: Area) {
    let (len, visible) = (app.document.len(), app.visible());
    if visible == (0..len) {
        return;
    }
    let found = app.diagnosis().map(|diagnosis| diagnosis.found());
    let offset_at = |row: usize| (u128::from(len) * row as u128 / area.height as u128) as u64;
    for row in 0..area.height {
        let part = offset_at(row)..offset_at(row + 1).max(offset_at(row) + 1);
        let is_visible = part.start < visible.end && visible.start < part.end;
        let worst = found.as_ref().and_then(|found| found.worst_in(part.clone(), len));
        let cell = match (is_visible, worst) {
            (true, _) => Line::of("█", worst.map_or(Role::Plain, severity_role)),
            (false, Some(worst)) => Line::of(if worst == Severity::Error { "●" } else { "○" }, severity_role(worst)),
            (false, None) => Line::of("│", Role::Faint),
        };
        screen.put(area, row, cell);
        screen.aim(area, row, Target::Map(if row + 1 == area.height { len - 1 } else { part.start }));
    }
}
