//! The header: the input, its reading, and the verdict of the check.

use super::Screen;
use crate::app::{Area, Inspector, percent};
use crate::findings::Severity;
use crate::source::{SPOOL_CAP, SpoolStatus};
use crate::text::notation::{counted, size};
use crate::view::{Line, Marks, Role, shortened, width_of};

/// The end of a long name gets at least so many columns.
const LEAST_NAME_WIDTH: usize = 10;

pub(super) fn draw(screen: &mut Screen, app: &Inspector, area: Area) {
    let (document, encoding) = (&app.document, app.document.encoding());
    let dot = || Line::of(" · ", Role::Faint);
    let (name, words) = match &document.format {
        Some(format) if document.is_binary() => (format.as_str(), " shown as bytes".into()),
        None if document.is_binary() => ("binary data", " shown as bytes".into()),
        _ => (encoding.name(), format!(" {}", document.grounds().words())),
    };
    // Each with the order in which it is dropped when room is short.
    let mut parts = vec![
        (3, dot().then(size(document.len()), Role::Plain)),
        (0, Line::plain("   ").then(name, Role::Strong)),
        (2, Line::plain(words)),
    ];
    parts.extend(encoding.byte_order().map(|order| (1, dot().then(order.name(), Role::Plain))));
    parts.extend(notices(app).into_iter().map(|notice| (0, dot().then(notice, Role::Strong))));
    let verdict = verdict(app, area.width);
    let width = |parts: &[(u8, Line)]| parts.iter().map(|(_, part)| part.width()).sum::<usize>() + verdict.width() + 2;
    for dropped in [3, 2, 1] {
        let is_short = width(&parts) + width_of(&document.name).min(LEAST_NAME_WIDTH) > area.width;
        parts.retain(|(order, _)| !is_short || *order != dropped);
    }
    let name = Line::plain(" ").then(shortened(&document.name, area.width.saturating_sub(width(&parts))), Role::Strong);
    let mut line = parts.into_iter().fold(name, |line, (_, part)| line.followed_by(part));
    line.pad_to(area.width.saturating_sub(verdict.width()));
    screen.put(area, 0, line.marked(Marks::BAR).followed_by(verdict));
}

fn verdict(app: &Inspector, screen_width: usize) -> Line {
    let Some(found) = app.document.diagnosis().map(|diagnosis| diagnosis.found()) else { return Line::new() };
    let tally = &found.summary.tally;
    let is_roomy = screen_width >= 100 || tally.errors.min(tally.warnings) == 0;
    let count = if is_roomy { tally.verdict() } else { counted(tally.total(), "problem") };
    let scanned = percent(found.reached, app.document.len());
    let sign = |worst| if worst == Severity::Error { "●" } else { "○" };
    let (words, role) = match (tally.worst(), found.is_done) {
        (None, true) => (format!("✓ {count}"), Role::Good),
        (None, false) => return Line::of(format!(" checking {scanned}% "), Role::Plain.with(Marks::BAR)),
        (Some(worst), true) => (format!("{} {count}", sign(worst)), worst.into()),
        (Some(worst), false) => (format!("{} {count}, checking {scanned}%", sign(worst)), worst.into()),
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
        (!app.document.scans.is_aligned, "alignment assumed".into()),
        (app.document.has_unsaved_edits(), "edited".into()),
        (app.viewport.is_following, "following".into()),
    ];
    flags.into_iter().filter_map(|(holds, words)| holds.then_some(words)).chain(pipe).collect()
}
