//! The upper part: the rows of the current view under their heading, with marks on the left and the map of the whole
//! file on the right.

use std::ops::Range;

use ratatui::layout::Rect;

use super::details::extras::text_lines;
use super::fillers::pair_rows;
use super::geometry::{BytesPanel, RectExt, split_top};
use super::highlights::marks_on_side;
use super::screen::Screen;
use crate::analysis::findings::Severity;
use crate::codec::source::{SpoolStatus, describe_io_error};
use crate::tui::input::event::ClickTarget;
use crate::tui::input::keymap::Action;
use crate::tui::inspector::{Inspector, SideView};
use crate::tui::state::scans::regions::RegionKind;
use crate::view::theme::Theme;
use crate::view::{Highlights, Line, Marks, Role, View};

pub(crate) fn draw(screen: &mut Screen, app: &Inspector) {
    let pairs = pair_rows(app, app.geometry.own.bytes.row_count());
    let order = |side: usize| pairs.as_ref().map(|pairs| Vec::from_iter(pairs.iter().map(|pair| pair[side])));
    draw_side(screen, app, app.side(), app.geometry.own, order(0));
    if let Some(other) = app.other_side() {
        draw_side(screen, app, other, app.geometry.other, order(1));
        screen.retarget_to_other_side(app.geometry.other.bytes);
    }
    if !app.geometry.side.is_empty() {
        let [heading_area, side] = split_top(app.geometry.side.inset(), app.geometry.own.heading.row_count());
        let heading = app.layout(View::Text, side.cols()).heading(app.document.encoding(), 0);
        screen.put(heading_area, 0, heading);
        screen.put_lines(side, text_lines(app, side.dimensions()));
    }
}

/// `order` gives the row to draw on each line, or `None` for a filler. Without it, the rows follow each other.
fn draw_side(
    screen: &mut Screen,
    app: &Inspector,
    side: SideView<'_>,
    BytesPanel { heading, bytes: area, .. }: BytesPanel,
    order: Option<Vec<Option<usize>>>,
) {
    let SideView { document, viewport, .. } = side;
    if area.is_empty() {
        return;
    }
    let rows_area = area.inset();
    screen.put(heading.inset(), 0, viewport.layout.heading(document.encoding(), viewport.cursor));
    if document.len() == 0 {
        return screen.put(rows_area, 0, Line::of(why_empty(app, side), Role::Faint));
    }
    let highlights = marks_on_side(app, side, viewport.visible());
    let lines = viewport.layout.lines(document.text(), &viewport.rows, side.known_line(), &highlights);
    let mut lines = match (lines, &viewport.failure) {
        (Ok(lines), None) => lines,
        (Err(error), _) => return screen.put(rows_area, 0, read_error_line(&describe_io_error(&error))),
        (_, Some(cause)) => return screen.put(rows_area, 0, read_error_line(cause)),
    };
    if side.is_active {
        add_caret(app, &mut lines, rows_area.cols());
    }
    let mark_of = |row: &Range<u64>| match has_difference(app, side, row.clone()) {
        true => Line::of("≠", Role::Strong),
        false => row_mark(highlights.within(row.clone()), viewport.bookmarks.range(row.clone()).next().is_some()),
    };
    if let Some(order) = order {
        let filler = Line::new()
            .fitted(viewport.layout.format.digits)
            .then(format!(" │ {}", "·".repeat(viewport.layout.prose_width())), Role::Faint);
        for (line, index) in order.into_iter().enumerate() {
            screen.put(
                rows_area,
                line,
                index.map_or_else(|| filler.clone(), |index| std::mem::take(&mut lines[index])),
            );
            screen.put(area, line, index.map(|index| mark_of(&viewport.rows[index])).unwrap_or_default());
        }
    } else {
        // A caret on a row of its own pushes the first row out.
        let hidden = usize::from(viewport.cursor >= document.len() && lines.len() > area.row_count());
        screen.put_lines(rows_area, lines.into_iter().skip(hidden));
        for (index, row) in viewport.rows.iter().enumerate().skip(hidden) {
            screen.put(area, index * viewport.layout.view.lines_per_row() - hidden, mark_of(row));
        }
    }
    draw_map(screen, app, side, Rect { x: area.right() - 1, width: 1, ..area });
}

fn read_error_line(cause: &str) -> Line {
    Line::of(format!("Cannot read: {cause}"), Role::Error)
}

fn has_difference(app: &Inspector, side: SideView<'_>, range: Range<u64>) -> bool {
    // What is added after the end belongs to the last row.
    let range = range.start..range.end + u64::from(range.end == side.document.len());
    app.pair.as_ref().and_then(|pair| pair.compared()).is_some_and(|it| it.within(side.which, range).next().is_some())
}

/// The sign in a row's left margin, which also works without colour.
fn row_mark(marks: Marks, has_bookmark: bool) -> Line {
    let signs =
        [(Marks::ERROR, "●", Role::Error), (Marks::WARNING, "○", Role::Warning), (Marks::EDITED, "+", Role::Strong)];
    let sign = signs.into_iter().find(|(wanted, ..)| marks.has(*wanted)).map(|(_, sign, role)| Line::of(sign, role));
    if has_bookmark { Line::of("◆", Role::Strong) } else { sign.unwrap_or_default() }
}

fn why_empty(app: &Inspector, side: SideView<'_>) -> String {
    match side.document.source().spool_status() {
        _ if app.editing.is_some() && side.is_active => "No bytes yet: type something.".into(),
        Some(SpoolStatus::Reading) => "Waiting for input…".into(),
        _ if !side.is_active => "Empty: there are no bytes.".into(),
        _ => format!("Empty: there are no bytes. Press {} to type some.", app.key_for(Action::Edit)),
    }
}

/// While typing at the end, the cursor is on no byte, so it is drawn after the last row's text, or on a row of its own.
fn add_caret(app: &Inspector, lines: &mut Vec<Line>, width: usize) {
    if app.viewport.cursor < app.document.len() {
        return;
    }
    let view = app.settings.view;
    let ends_line = app.unit_at(app.focus()).is_some_and(|unit| unit.is_line_break());
    let caret = Line::of(" ", Role::Plain.with(Marks::CURSOR));
    match lines.last_mut() {
        Some(last) if (view == View::Grid || view == View::Text && !ends_line) && last.width() < width => {
            last.append(caret)
        }
        _ => lines
            .push(Line::new().fitted(app.format().digits + if view == View::Text { 3 } else { 2 }).followed_by(caret)),
    }
}

/// Draws the map of the file, where each cell stands for an equal part.
fn draw_map(screen: &mut Screen, app: &Inspector, side: SideView<'_>, area: Rect) {
    let SideView { document, viewport, .. } = side;
    let len = document.len();
    let visible = viewport.visible();
    if visible == (0..len) {
        return;
    }
    let found = document.findings().map(|findings| findings.found());
    let offset_at = |row: usize| (u128::from(len) * row as u128 / area.row_count() as u128) as u64;
    for (row, cell_area) in area.rows().enumerate() {
        let part = offset_at(row)..offset_at(row + 1).max(offset_at(row) + 1);
        let is_visible = part.start < visible.end && visible.start < part.end;
        let is_damaged = document.fields.damage.iter().any(|fault| part.contains(&fault.span.start));
        let worst_finding = found.as_ref().and_then(|found| found.summary.worst_in(part.clone()));
        let worst = if is_damaged { Some(Severity::Error) } else { worst_finding };
        let region = document.scans.region.as_ref().and_then(|map| map.mostly(part.clone()));
        let (sign, role) = match (worst, region) {
            _ if is_visible => ("█", worst.map_or(Role::Plain, Role::from)),
            _ if has_difference(app, side, part.clone()) => ("≠", Role::Warning),
            _ if viewport.bookmarks.range(part.clone()).next().is_some() => ("◆", Role::Good),
            (Some(worst), _) => (if worst == Severity::Error { "●" } else { "○" }, Role::from(worst)),
            (_, Some(_)) if document.strings.listed().cover_much_of(part.clone()) => RegionKind::Text.sign(),
            (_, Some(region)) => region.sign(),
            _ => ("│", Role::Faint),
        };
        let cell = if is_visible || role == Role::Faint { Line::of(sign, role) } else { map_cell(app, (sign, role)) };
        screen.put(area, row, cell);
        screen.set_target(
            cell_area,
            Some(ClickTarget::Map(if row + 1 == area.row_count() { len - 1 } else { part.start })),
        );
    }
}

/// A cell of the map: a plain coloured bar, or `sign` where there are no colours or no block characters.
pub(crate) fn map_cell(app: &Inspector, (sign, role): (&str, Role)) -> Line {
    Line::of(if app.settings.theme == Theme::Mono || app.settings.ascii { sign } else { "▐" }, role)
}
