//! Draws one difference between two inputs, with a row for each input.

use super::{Line, Marks, Role, last_columns, width_of};
use crate::analysis::diff::{DiffCause, DiffPlace, Difference, NAMES, shown};
use crate::codec::text::notation::{grouped, hex};
use crate::codec::unicode::safe;

/// Returns the role for a cause: an error for damage, and a warning for characters that only look alike.
pub(crate) fn role_of(cause: &DiffCause) -> Role {
    match cause {
        DiffCause::Mojibake { .. } | DiffCause::Lost(_) => Role::Error,
        cause if cause.is_look_alike() => Role::Warning,
        _ => Role::Strong,
    }
}

/// Draws each input's letter, position and text. Under the text, carets point at the difference, with its offset and
/// bytes.
pub(crate) fn place_lines(difference: &Difference, width: usize) -> Vec<Line> {
    let label = |place: &DiffPlace| match difference.is_binary() {
        true => format!("0x{:08X}", place.span.start),
        false => format!("{}:{}", place.line, place.column),
    };
    let labels = difference.places.each_ref().map(label);
    let label_width = labels.iter().map(String::len).max().unwrap_or_default();
    let role = role_of(&difference.cause);
    let room = width.saturating_sub(label_width + 5);
    let mut lines = Vec::new();
    for (which, place) in difference.places.iter().enumerate() {
        let gutter = |name: &str, label: &str| {
            Line::of(format!("{name:1} "), Role::Strong).then(format!("{label:label_width$} │ "), Role::Faint)
        };
        let rows = match difference.is_binary() {
            true => vec![bytes_row(place, room)],
            false => text_rows(place, role, room),
        };
        let gutters = [gutter(NAMES[which], &labels[which]), gutter("", "")];
        lines.extend(gutters.into_iter().zip(rows).map(|(gutter, row)| gutter.followed_by(row)));
    }
    lines
}

fn bytes_row(place: &DiffPlace, room: usize) -> Line {
    let mut line = Line::of(if place.bytes.is_empty() { "nothing".into() } else { hex(&place.bytes) }, Role::Plain);
    line.push(if place.len() > place.bytes.len() as u64 { " …" } else { "" }, Role::Faint);
    line.cut(room)
}

fn text_rows(place: &DiffPlace, role: Role, room: usize) -> Vec<Line> {
    let own = shown(&place.text);
    let first_line = own.split_inclusive('\n').next().unwrap_or_default();
    let after = if first_line.len() < own.len() || place.is_cut { "…".into() } else { shown(&place.after) };
    let own_width = width_of(&safe(first_line));
    let before_room = room.saturating_sub(own_width + width_of(&safe(&after)).min(room / 4)).max(room / 4);
    let before = Line::plain(last_columns(&safe(&shown(&place.before)), before_room));
    let indent = before.width();
    let mut carets = Line::new();
    carets.pad_to(indent);
    carets.push("^".repeat(own_width.min(room.saturating_sub(indent)).max(1)), role);
    let text = before.then(first_line, role.with(Marks::STRESS)).then(after, Role::Plain);
    vec![text.cut(room), with_position(carets, indent, place, role, room)]
}

/// Adds the offset and the bytes of `place` to a row of carets that start at column `indent`.
fn with_position(carets: Line, indent: usize, place: &DiffPlace, role: Role, room: usize) -> Line {
    let mut note = format!("byte {}", grouped(place.span.start));
    if !place.bytes.is_empty() {
        let count = place.bytes.len().min(6);
        note += &format!(": {}{}", hex(&place.bytes[..count]), if place.len() > count as u64 { " …" } else { "" });
    }
    let note_width = width_of(&note) + 1;
    if carets.width() + note_width <= room {
        carets.then(format!(" {note}"), Role::Faint)
    } else if note_width <= indent {
        let marks = carets.to_string().trim_start().to_owned();
        Line::of(format!("{note:>0$} ", indent - 1), Role::Faint).then(marks, role)
    } else {
        carets.cut(room.saturating_sub(note_width)).then(format!(" {note}"), Role::Faint)
    }
}
