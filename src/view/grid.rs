//! The Grid view: an offset, bytes in hex, and a column of text with one cell for each byte.

use super::{Canvas, Format, Highlights, Look, Marks, Role, Row, glyph_role};
use crate::encoding::{Encoding, Unit};
use crate::unicode::Glyph;

/// Longer rows have a gap after this many bytes.
pub(crate) const GROUP: usize = 16;

pub(crate) fn hex_width(columns: usize) -> usize {
    columns * 3 + columns.saturating_sub(1) / GROUP
}

/// With a spare column for a wide glyph that starts on the last byte.
pub(crate) fn width(format: Format, columns: usize) -> usize {
    format.digits + 1 + hex_width(columns) + 3 + columns + 1
}

pub(crate) fn paint(canvas: &mut impl Canvas, row: &Row, columns: usize, format: Format, highlights: &impl Highlights) {
    let has_cursor = highlights.within(row.start..row.start + columns as u64).has(Marks::CURSOR);
    format.paint_offset(canvas, row.start, if has_cursor { Role::Strong } else { Role::Faint });
    canvas.spaces(1);
    let painted = paint_hex(canvas, row, highlights);
    canvas.spaces(hex_width(columns) + 3 - painted);
    paint_text(canvas, row, format, highlights);
}

/// Returns the width painted. Brackets enclose the character at the cursor, so that it shows without any style.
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
                canvas.ascii(b" ", gap, Some(offset));
            }
            match bracket {
                Some(bracket) => canvas.ascii(bracket, Role::Strong.into(), Some(offset)),
                None => canvas.ascii(b" ", gap, Some(offset)),
            }
            if wide_gap && bracket == Some(b"]") {
                canvas.ascii(b" ", gap, Some(offset));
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

/// What the text column has for each byte of `unit`: its glyph, nothing under the rest of a wide one, then fillers.
pub(crate) fn text_cells(
    encoding: Encoding,
    unit: &Unit,
    format: Format,
) -> impl Iterator<Item = (Option<Glyph>, Role)> + use<> {
    let glyph =
        Some(format.glyph(unit)).filter(|glyph| glyph.width <= unit.len).unwrap_or(Glyph::stand_in(Glyph::NO_GLYPH));
    let (filler, role) = (Glyph::stand_in(format.repertoire.pick('·', ' ')), glyph_role(encoding, unit, glyph));
    let cells = [(Some(glyph), role), (None, role)].into_iter().take(glyph.width);
    cells.chain(std::iter::repeat((Some(filler), Role::Faint))).take(unit.len)
}

fn paint_text(canvas: &mut impl Canvas, row: &Row, format: Format, highlights: &impl Highlights) {
    for unit in row.units {
        let (part, marks) = (row.part(unit), highlights.within(unit.span()));
        let across = marks.shared_with(Marks::SELECTED | Marks::MATCH | Marks::CURRENT);
        for (offset, (glyph, role)) in
            unit.span().zip(text_cells(row.encoding, unit, format)).filter(|(offset, _)| part.contains(offset))
        {
            match glyph {
                Some(glyph) => {
                    canvas.glyph(glyph, role.with(if offset == unit.offset { marks } else { across }), Some(offset))
                }
                // The wide glyph is at the end of the row above.
                None if offset == part.start => canvas.blank(1, Some(offset)),
                None => {}
            }
        }
    }
}
