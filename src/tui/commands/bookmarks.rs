//! Sets bookmarks, and moves between them.

use crate::tui::input::keymap::Action;
use crate::tui::inspector::Inspector;

pub(super) fn toggle_bookmark(app: &mut Inspector) {
    let offset = app.focus();
    if app.viewport.bookmarks.remove(&offset) {
        return app.show_message("Bookmark removed");
    }
    app.viewport.bookmarks.insert(offset);
    app.show_message(format!("Bookmarked. {} goes to the next bookmark", app.key_for(Action::NextBookmark)));
}

pub(super) fn go_to_bookmark(app: &mut Inspector) {
    let bookmarks = &app.viewport.bookmarks;
    let next = bookmarks.iter().position(|offset| *offset > app.focus()).unwrap_or_default();
    let count = bookmarks.len();
    let Some(&offset) = bookmarks.iter().nth(next) else {
        return app.show_message(format!("No bookmarks yet: {} sets one", app.key_for(Action::Bookmark)));
    };
    app.viewport.jump(offset);
    app.show_message(format!("Bookmark {} of {count}", next + 1));
}
