//! The strip around the cursor: hex, bits, code units and code points, lined up.

use std::ops::Range;

use super::Screen;
use crate::app::{Area, Inspector};
use crate::text::Window;
use crate::view::flow::flowed;
use crate::view::tracks::{self, CELL, Track};
use crate::view::{Line, Role, Row};

const TRACKS: [(&str, Track); 4] =
    [("hex   ", Track::Hex), ("bits  ", Track::Bits), ("unit  ", Track::CodeUnits), ("char  ", Track::Chars)];

pub(super) fn draw(screen: &mut Screen, app: &Inspector, area: Area) {
    if area.is_empty() {
        return;
    }
    let inside = screen.titled(area, Line::of("Around the cursor", Role::Faint), view_tabs(app));
    let (cursor, cells) = (app.focus(), ((inside.width + 1).saturating_sub(TRACKS[0].0.len()) / CELL).max(1) as u64);
    let Ok(window) = app.text().window(cursor.saturating_sub(cells)..cursor + cells) else { return };
    let Some(range) = centred(&window, cursor, cells) else { return };
    let (row, highlights) = (Row::of(&window, range.clone()), app.highlights(range));
    let line = |(label, track)| {
        let mut line = Line::of(label, Role::Faint);
        tracks::paint(&mut line, &row, track, app.format(), &highlights);
        line
    };
    screen.put_lines(inside, TRACKS.map(line));
}

/// The keys of the four views, with the current one lit.
fn view_tabs(app: &Inspector) -> Line {
    use crate::app::Action::{ViewBits, ViewCharacters, ViewGrid, ViewText};
    let tabs =
        crate::view::View::ALL.into_iter().zip([ViewGrid, ViewBits, ViewCharacters, ViewText]).map(|(view, action)| {
            let role = if view == app.settings.view { Role::Key } else { Role::Faint };
            Line::of(format!("{} {}", app.settings.keys.hint(action), view.name()), role)
        });
    flowed(tabs, "  ", usize::MAX).remove(0)
}

/// As many whole units around the cursor's as fit in `cells` bytes.
fn centred(window: &Window, cursor: u64, cells: u64) -> Option<Range<u64>> {
    let index = window.index_at(cursor)?;
    let own = window.units[index].span();
    let (mut before, mut after) =
        (window.units[..index].iter().rev().peekable(), window.units[index + 1..].iter().peekable());
    let mut range = own.clone();
    loop {
        let room = cells.saturating_sub(range.end - range.start);
        let fits = |unit: &&crate::encoding::Unit| unit.len as u64 <= room;
        let next = match own.start - range.start < range.end - own.end {
            true => before.next_if(fits).or_else(|| after.next_if(fits)),
            false => after.next_if(fits).or_else(|| before.next_if(fits)),
        };
        let Some(unit) = next else { return Some(range) };
        range = range.start.min(unit.offset)..range.end.max(unit.end());
    }
}
