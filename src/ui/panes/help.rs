//! The visible part of the help.

use crate::app::Area;
use crate::app::panes::help::Help;
use crate::ui::Screen;
use crate::view::{Line, Role};

pub(super) fn draw(screen: &mut Screen, help: &Help, area: Area) {
    let more = Line::of(if help.top < help.last_top { "more below ↓" } else { "" }, Role::Faint);
    let inside = screen.titled(area, Line::of("Help", Role::Strong), more);
    screen.put_lines(inside, help.lines.iter().skip(help.top).cloned());
}
