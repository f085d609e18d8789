//! The bytes at the cursor under many encodings, or the text at the cursor in many.

use super::picker::chance;
use crate::app::panes::compare::{Compare, ERROR_REACH};
use crate::app::{Area, Inspector, MarkedRange};
use crate::encoding::{Unit, UnitKind};
use crate::text::Window;
use crate::text::notation::{grouped, hex, size};
use crate::ui::Screen;
use crate::ui::screen::row_name;
use crate::unicode::mention;
use crate::view::{Line, Marks, Role, prose};

const NAME_WIDTH: usize = 14;

pub(super) fn draw(screen: &mut Screen, app: &Inspector, compare: &Compare, area: Area) {
    let tab =
        |words, is_open| Line::of(words, if is_open { Role::Strong.with(Marks::CURRENT) } else { Role::Faint.into() });
    let is_reading = compare.writing.is_none();
    let tabs = tab(" These bytes, read as… ", is_reading)
        .then(" ", Role::Plain)
        .followed_by(tab(" This text, written in… ", !is_reading));
    let reach = if is_reading && app.document.len() > ERROR_REACH {
        format!("errors in {}", size(ERROR_REACH))
    } else {
        String::new()
    };
    let inside = screen.titled(area, tabs, Line::of(reach, Role::Faint));
    match compare.writing {
        None => draw_readings(screen, app, compare, inside),
        Some(chosen) => draw_writings(screen, app, compare, chosen, inside),
    }
}

fn draw_readings(screen: &mut Screen, app: &Inspector, compare: &Compare, mut area: Area) {
    let len = area.width as u64 * 2;
    let read = |encoding| compare.read(app, encoding, len).ok();
    let (Some(original), Some(chosen)) = (read(compare.original.0), read(app.document.encoding())) else { return };
    let heading = format!("  {:NAME_WIDTH$}odds errors  at the cursor; ", "encoding");
    let key = Line::of("marked", Role::Plain.with(Marks::MATCH))
        .then(format!(" differs from {}", compare.original.0), Role::Faint);
    screen.put(area.split_top(1), 0, Line::of(heading, Role::Faint).followed_by(key));
    screen.put_list(area, compare.readings.len(), compare.chosen, |index| {
        let entry = compare.readings[index];
        let name = row_name(entry.encoding.name(), NAME_WIDTH, index == compare.chosen)
            .then(chance(entry.confidence), Role::Good);
        let Ok(mut reading) = compare.read(app, entry.encoding, len) else { return name };
        let errors = Line::of(
            format!("{:>7}  ", grouped(reading.errors as u64)),
            if reading.errors == 0 { Role::Faint } else { Role::Error },
        );
        reading.window.units.truncate(area.width.saturating_sub(NAME_WIDTH + 14));
        let against = if entry.encoding == compare.original.0 { &chosen.window } else { &original.window };
        name.followed_by(errors).followed_by(prose::line(
            &reading.window,
            app.format(),
            &differences(&reading.window, against),
        ))
    });
}

/// Malformed units stand out by themselves.
fn differences(own: &Window, other: &Window) -> MarkedRange {
    let mut marked =
        MarkedRange::new(own.units.first().map_or(0, |unit| unit.offset)..own.units.last().map_or(0, Unit::end));
    let mut others = other.units.iter().peekable();
    for unit in own.units.iter().filter(|unit| !matches!(unit.kind, UnitKind::Malformed(_))) {
        while others.next_if(|seen| seen.offset < unit.offset).is_some() {}
        let same = others.peek().is_some_and(|seen| (seen.span(), seen.kind) == (unit.span(), unit.kind));
        marked.add(unit.span(), Marks::MATCH.when(!same));
    }
    marked
}

fn draw_writings(screen: &mut Screen, app: &Inspector, compare: &Compare, chosen: usize, mut area: Area) {
    let sample = Compare::sample(app).unwrap_or_default();
    let heading =
        Line::of(format!("  {:NAME_WIDTH$} size  bytes of ", "encoding"), Role::Faint).then(&sample, Role::Strong);
    screen.put(area.split_top(1), 0, heading);
    let writings = compare.writings(&sample);
    screen.put_list(area, writings.len(), chosen, |index| {
        let name = row_name(writings[index].encoding.name(), NAME_WIDTH, index == chosen);
        match &writings[index].bytes {
            Ok(bytes) => name.then(format!("{:3} B  ", bytes.len()), Role::Strong).then(hex(bytes), Role::Plain),
            Err(error) => name.then(format!("    –  has no {}", mention(error.char)), Role::Faint),
        }
    });
}
