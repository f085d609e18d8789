//! The forms in which the selection can be copied, each with a preview.

use crate::app::panes::copy::{CopyMenu, FORMATS};
use crate::app::{Area, Inspector};
use crate::text::notation::counted;
use crate::ui::Screen;
use crate::ui::screen::row_name;
use crate::view::{Line, Role};

pub(super) fn draw(screen: &mut Screen, app: &Inspector, menu: &CopyMenu, area: Area) {
    let title = format!("Copy {} as…", counted(menu.range.end - menu.range.start, "byte"));
    let inside = screen.titled(area, Line::of(title, Role::Strong), Line::new());
    screen.put_list(inside, FORMATS.len(), menu.chosen, |index| {
        let (letter, name, form) = FORMATS[index];
        let preview = menu.rendered(app, form, inside.width as u64 * 2).unwrap_or_default();
        Line::of(format!("{letter} "), Role::Key)
            .followed_by(row_name(name, 15, index == menu.chosen))
            .then(preview, Role::Faint)
    });
}
