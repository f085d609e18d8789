//! Bringing everything that is derived from the state up to date, before a frame is drawn.

use ratatui::layout::Rect;

use super::folder::refresh_folder;
use super::lesson::prepare_lesson;
use super::pair::{on_each_side, refresh_comparison, sync_other_side};
use super::panes::refresh_pane;
use super::search::count_matches;
use super::task::finish_task;
use super::watch::read_more_from_pipe;
use crate::tui::drawing::geometry::{Geometry, RectExt, bytes_width, space_needs};
use crate::tui::inspector::Inspector;
use crate::tui::state::scans::ScanRequest;
use crate::view::{View, text_view};

/// Collects the results of background work, and lays out `screen`.
pub(crate) fn prepare_frame(app: &mut Inspector, screen: Rect) {
    on_each_side(app, read_more_from_pipe);
    finish_task(app);
    keep_backups(app);
    refresh_comparison(app);
    refresh_folder(app);
    let screen = prepare_lesson(app, screen);
    arrange(app, screen);
    // A pane may move the cursor, or ask for other room, when a scan has found what it waited for.
    let before = (app.viewport.cursor, app.room());
    refresh_pane(app);
    if before != (app.viewport.cursor, app.room()) {
        arrange(app, screen);
    }
    count_matches(app);
}

fn arrange(app: &mut Inspector, screen: Rect) {
    let layout = app.layout(app.settings.view, bytes_width(app, screen));
    app.viewport.has_caret = app.editing.is_some();
    app.viewport.set_layout(layout, app.document.len());
    app.panel.refresh(&app.document, &app.viewport);
    app.geometry = Geometry::new(screen, &space_needs(app, screen));
    app.viewport.lay_out_rows(app.document.text(), app.geometry.own.bytes.row_count());
    scroll_sideways(app);
    let wants = ScanRequest {
        visible: app.viewport.visible(),
        focus: app.focus(),
        selection: app.selection(),
        statistics: app.pane.as_ref().is_some_and(|open| open.pane.needs_statistics()),
        table: app.table,
    };
    app.document.refresh_scans(&wants, &app.waker);
    sync_other_side(app);
}

/// Starts a backup of each open file that has unsaved edits, in itself or in something that is open inside it.
fn keep_backups(app: &mut Inspector) {
    app.document.keep_backup(&app.waker);
    let mut has_edits = app.document.has_unsaved_edits();
    for parent in app.outer.iter_mut().rev().take_while(|parent| parent.inner.is_some()) {
        parent.document.has_edits_inside = has_edits;
        parent.document.keep_backup(&app.waker);
        has_edits = parent.document.has_unsaved_edits();
    }
}

/// Keeps the cursor in view while the Text view does not wrap.
fn scroll_sideways(app: &mut Inspector) {
    let layout = app.viewport.layout;
    let focus = app.focus();
    let row = app
        .viewport
        .rows
        .iter()
        .find(|row| row.contains(&focus))
        .filter(|_| layout.view == View::Text && layout.scrolled.is_some());
    let window = row.and_then(|row| app.text().window(row.clone()).ok());
    let cursor = window.and_then(|window| {
        text_view::columns(&window, layout.format).take_while(|(offset, _)| *offset <= focus).last()
    });
    let column = cursor.map_or(0, |(_, column)| column);
    let width = layout.prose_width();
    // The last columns are left for a wide character and for the ellipsis of a line that goes on.
    if !(app.scrolled_columns..app.scrolled_columns + width - 3).contains(&column) {
        app.scrolled_columns = if column + 3 < width { 0 } else { column - width / 2 };
    }
    app.viewport.layout.scrolled = layout.scrolled.map(|_| app.scrolled_columns);
}
