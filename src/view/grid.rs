//! The Grid view: an offset, bytes in hex, and a column of text with one cell for each byte.

use super::{Canvas, Format, Highlights, Look, Marks, Role, Row, glyph_role};
use crate::unicode::Glyph;

/// Longer rows have a gap after this many bytes.
const GROUP: usize = 16;

fn hex_width(columns: usize) -> usize {
    columns * 3 + columns.saturating_sub(1) / GROUP
}

/// With a spare column for a wide glyph that starts on the last byte.
pub(crate) fn width(format: Format, columns: usize) -> usize {
    format.digits + 1 + hex_width(columns) + 3 + columns + 1
}

#[inline]
pub(crate) fn paint(canvas: &mut impl Canvas, row: &Row, columns: usize, format: Format, highlights: &impl Highlights) {
    let has_cursor = highlights.within(row.start..row.start + columns as u64).has(Marks::CURSOR);
    format.paint_offset(canvas, row.start, if has_cursor { Role::Strong } else { Role::Faint });
    canvas.spaces(1);
    let painted = paint_hex(canvas, row, highlights);
    canvas.spaces(hex_width(columns) + 3 - painted);
    paint_text(canvas, row, format, highlights);
}

/// Returns the width painted. Brackets enclose the character at the cursor, so that it shows without any style.
#[inline]
fn paint_hex(canvas: &mut impl Canvas, row: &Row, highlights: &impl Highlights) -> usize {
    let mut previous = Look::default();
    let mut count = 0;
    for unit in row.units {
        for offset in row.part(unit) {
            let look = row.look(unit, offset, highlights);
            let is_inside = count > 0 && offset > unit.offset;
            let bracket = match (previous.marks.has(Marks::CURRENT), look.marks.has(Marks::CURRENT)) {
                (false, true) => Some(b"["),
                (true, false) => Some(b"]"),
                _ => None,
            };
            let shared = previous.marks.shared_with(look.marks);
            let gap = match is_inside {
                true => previous.role.with(shared),
                false => Role::Plain.with(shared.shared_with(Marks::SELECTED | Marks::MATCH)),
            };
            let wide_gap = count > 0 && count % GROUP == 0;
            if wide_gap && bracket != Some(b"]") {
                canvas.gap(gap);
            }
            match bracket {
                Some(bracket) => canvas.ascii(bracket, Role::Strong.into(), None),
                None => canvas.gap(gap),
            }
            if wide_gap && bracket == Some(b"]") {
                canvas.gap(gap);
            }
            row.paint_hex(canvas, offset, look);
            (previous, count) = (look, count + 1);
        }
    }
    if previous.marks.has(Marks::CURRENT) {
        canvas.ascii(b"]", Role::Strong.into(), None);
        return hex_width(count) + 1;
    }
    hex_width(count)
}

#[inline]
fn paint_text(canvas: &mut impl Canvas, row: &Row, format: Format, highlights: &impl Highlights) {
    let filler = Glyph::stand_in(format.repertoire.pick('·', ' '));
    for unit in row.units {
        let mut cells = row.part(unit);
        let marks = highlights.within(unit.span());
        if cells.start == unit.offset {
            let glyph = Some(format.glyph(unit)).filter(|glyph| glyph.width <= unit.len);
            let glyph = glyph.unwrap_or(Glyph::stand_in(Glyph::NO_GLYPH));
            canvas.glyph(glyph, glyph_role(row.encoding, unit, glyph).with(marks), Some(unit.offset));
            cells.start += glyph.width as u64;
        }
        for offset in cells {
            let marks = marks.shared_with(Marks::SELECTED | Marks::MATCH | Marks::CURRENT);
            canvas.glyph(filler, Role::Faint.with(marks), Some(offset));
        }
    }
}
