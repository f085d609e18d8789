//! Keeping up with an input that changes: a pipe that is still sending, or a file that grows or is replaced.

use std::path::Path;
use std::time::Duration;

use crate::codec::source::{Input, SpoolStatus, Stamp};
use crate::tui::inspector::{Inspector, SideView};
use crate::tui::state::watch::FileWatch;

/// How often the file should be looked at, if there is one.
pub(crate) fn watch_interval(app: &Inspector) -> Option<Duration> {
    app.sides().find(|side| side.document.watch.is_some())?;
    Some(Duration::from_millis(if app.viewport.is_following { 200 } else { 1000 }))
}

/// Whether an input has changed on disk. It costs one `stat` for each input.
pub(crate) fn file_has_changed(app: &Inspector) -> bool {
    app.sides().any(|SideView { document, .. }| {
        let Some((watch, path)) = document.watch.as_ref().zip(document.path.as_deref()) else { return false };
        let now = Stamp::of(path);
        let may_catch_up = !document.has_unsaved_edits() && !watch.is_unreadable;
        now != watch.seen || may_catch_up && now.is_some_and(|now| now != watch.known)
    })
}

pub(crate) fn read_more_from_pipe(app: &mut Inspector) {
    let stored = app.document.stored();
    let Some(status) = stored.spool_status() else { return };
    if let Some(longer) = stored.refreshed() {
        app.document.grow(longer);
    }
    // A finished pipe is scanned again from its start, so that the verdict is the same as that of `check`.
    if status != SpoolStatus::Reading {
        app.document.scans.findings.take_if(|findings| findings.was_resumed);
    }
}

pub(crate) fn watch_file(app: &mut Inspector) {
    let Some(path) = app.document.path.clone() else { return };
    let now = Stamp::of(&path);
    let stored = app.document.stored().clone();
    let Some(watch) = &mut app.document.watch else { return };
    let is_new_change = std::mem::replace(&mut watch.seen, now) != now;
    let Some(now) = now.filter(|now| *now != watch.known) else {
        return if is_new_change && now.is_none() {
            app.show_message("The file was deleted or moved; this is what it held")
        };
    };
    let is_replaced = now.identity != watch.known.identity;
    let is_appended = watch.was_appended_to(now, &stored);
    let has_edits = app.document.has_unsaved_edits();
    if let Some(longer) = stored.refreshed().filter(|_| is_appended)
        && app.document.grow(longer)
    {
        let watch = FileWatch::start(&path, app.document.stored()).or(app.document.watch.take());
        app.document.watch = watch.map(|watch| FileWatch { has_grown: true, ..watch });
        if has_edits {
            app.show_message("The file grew; its new bytes follow yours");
        }
    } else if has_edits && is_new_change {
        if !is_appended && !is_replaced {
            app.document.detach_from_file();
        }
        app.show_warning(match (is_appended, is_replaced) {
            (true, _) => "The file grew, but its new bytes cannot be added to a text that was rewritten",
            (_, true) => "The file was replaced on disk; this is the old one, and your edits are kept",
            _ if app.document.is_original_lost() => {
                "The file changed on disk, and no copy of it was kept. Your edits can only be saved as a patch"
            }
            _ => "The file changed on disk; this is the old one, and your edits are kept",
        });
    } else if !has_edits {
        reload_file(app, &path);
    }
}

fn reload_file(app: &mut Inspector, path: &Path) {
    match app.or_show_error(Input::open(path)) {
        Some(Input::Seekable(source)) => {
            app.document.watch = FileWatch::start(path, &source).or(app.document.watch.take());
            app.document.reload(source);
            app.show_message("The file changed, and was reloaded");
        }
        // It is not tried again until it changes again.
        _ => app.document.watch.iter_mut().for_each(|watch| watch.is_unreadable = true),
    }
}

/// Switches to the new file after the document was saved over its input.
pub(crate) fn reopen_after_save(app: &mut Inspector, path: &Path) {
    let Some(now) = Stamp::of(path) else { return };
    let has_edits = app.document.has_unsaved_edits();
    match &mut app.document.watch {
        Some(_) if !has_edits => reload_file(app, path),
        // Edits that were made during the save stay on top of the old file, which is still open.
        Some(watch) => {
            *watch = FileWatch {
                seen: Some(now),
                known: now,
                ends: Default::default(),
                is_unreadable: false,
                has_grown: false,
            }
        }
        None => {}
    }
}
