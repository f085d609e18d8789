//! The header: the input, its reading, and the verdict of the check.

use super::Screen;
use super::screen::{severity_role, shortened};
use crate::app::{Area, Inspector, percent};
use crate::source::{SPOOL_CAP, SpoolStatus};
use crate::text::notation::{counted, size};
use crate::view::{Line, Marks, Role, width_of};

pub(super) fn draw(screen: &mut Screen, app: &Inspector, area: Area) {
    let (document, encoding) = (&app.document, app.document.encoding());
    let strong = Role::Strong.with(Marks::CURRENT);
    // Each with the order in which it is dropped when room is short.
    let mut parts = vec![
        (2, Line::of(size(document.len()), Role::Bar)),
        (0, Line::of(encoding.name(), strong).then(format!(" ({})", document.grounds().words()), Role::Bar)),
    ];
    parts.extend(encoding.byte_order().map(|order| (1, Line::of(order.name(), Role::Bar))));
    parts.extend(notices(app).into_iter().map(|notice| (0, Line::of(notice, strong))));
    let verdict = verdict(app, area.width);
    let width =
        |parts: &[(u8, Line)]| parts.iter().map(|(_, part)| part.width() + 2).sum::<usize>() + verdict.width() + 2;
    for dropped in [2, 1] {
        let is_short = width(&parts) + width_of(&document.name).min(10) > area.width;
        parts.retain(|(order, _)| !is_short || *order != dropped);
    }
    let name =
        Line::of(" ", Role::Bar).then(shortened(&document.name, area.width.saturating_sub(width(&parts))), strong);
    let line = parts.into_iter().fold(name, |line, (_, part)| line.then("  ", Role::Bar).followed_by(part));
    let gap = " ".repeat(area.width.saturating_sub(line.width() + verdict.width()));
    screen.put(area, 0, line.then(gap, Role::Bar).followed_by(verdict));
}

fn verdict(app: &Inspector, screen_width: usize) -> Line {
    let Some(found) = app.diagnosis().map(|diagnosis| diagnosis.found()) else { return Line::new() };
    let is_roomy = screen_width >= 100 || found.tally.errors.min(found.tally.warnings) == 0;
    let count = if is_roomy { found.tally.verdict() } else { counted(found.tally.total(), "problem") };
    let scanned = percent(found.reached, app.document.len());
    let (words, role) = match (found.tally.worst(), found.is_done) {
        (None, true) => (count, Role::Good),
        (None, false) => (format!("checking {scanned}%"), Role::Plain),
        (Some(worst), true) => (count, severity_role(worst)),
        (Some(worst), false) => (format!("{count}, checking {scanned}%"), severity_role(worst)),
    };
    Line::of(format!(" {words} "), role.with(Marks::CURRENT))
}

/// What is unusual about the input or its reading.
fn notices(app: &Inspector) -> Vec<String> {
    let origin = app.text().origin();
    let pipe = app.document.source().spool_status().and_then(|status| match status {
        SpoolStatus::Reading => Some("reading…".into()),
        SpoolStatus::Complete => None,
        SpoolStatus::Capped => Some(format!("stopped at {} cap", size(SPOOL_CAP))),
        SpoolStatus::Failed(cause) => Some(format!("cut short: {cause}")),
    });
    let flags = [
        (origin > 0, format!("origin {origin}")),
        (!app.background.is_aligned, "alignment assumed".into()),
        (app.document.has_unsaved_edits(), "edited".into()),
        (app.is_following, "following".into()),
    ];
    flags.into_iter().filter_map(|(holds, words)| holds.then_some(words)).chain(pipe).collect()
}
