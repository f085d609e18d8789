//! Moving the cursor from one finding to the next.

use super::task::start_task;
use crate::format::fields::Field;
use crate::tui::inspector::Inspector;
use crate::tui::state::scans::findings::find_start;

pub(crate) fn go_to_next_finding(app: &mut Inspector, forward: bool) {
    let cursor = app.viewport.cursor;
    let len = app.document.len();
    let Some(findings) = app.require_findings() else { return };
    let found = findings.found();
    let setup = findings.setup.clone();
    let starts = found.kept.iter().map(|finding| finding.span().start);
    let kept = if forward {
        starts.clone().find(|start| *start > cursor)
    } else {
        starts.clone().rfind(|start| *start < cursor)
    };
    let wrapped = if forward { starts.clone().next() } else { starts.clone().next_back().filter(|_| found.has_all()) };
    let unknown = match forward {
        _ if found.is_done && found.has_all() => 0..0,
        true if kept.is_some() => 0..0,
        true => found.kept_until().max(cursor + 1)..len,
        false => found.kept_until()..cursor,
    };
    drop(found);
    start_task(app, "Looking for a problem", move |text, progress| {
        let next = find_start(text, unknown, forward, &setup, progress)?.or(kept);
        Ok(Box::new(move |app| match (next, wrapped) {
            (Some(offset), _) => app.viewport.jump(offset),
            (None, Some(offset)) => {
                app.viewport.jump(offset);
                app.show_message(if forward {
                    "Wrapped around to the first problem"
                } else {
                    "Wrapped around to the last problem"
                });
            }
            (None, None) => {
                app.show_message(if forward { "No problems from here on" } else { "No problems before here" })
            }
        }))
    });
}

/// Goes to the next or previous wrong checksum or other fault in a binary format, and says what it is.
pub(crate) fn go_to_next_damaged_field(app: &mut Inspector, forward: bool) {
    let cursor = app.viewport.cursor;
    let last_offset = app.document.len().saturating_sub(1);
    let damage = &app.document.fields.damage;
    // The fault of a truncated file starts at its end, where the cursor cannot go.
    let offset_of = |fault: &Field| fault.span.start.min(last_offset);
    let index = match forward {
        true => damage.iter().position(|fault| offset_of(fault) > cursor).unwrap_or(0),
        false => damage.iter().rposition(|fault| offset_of(fault) < cursor).unwrap_or(damage.len().saturating_sub(1)),
    };
    let Some(fault) = damage.get(index) else { return };
    let message = format!("Problem {} of {}: {}", index + 1, damage.len(), fault.meaning);
    app.viewport.jump(offset_of(fault));
    app.show_error(message);
}
