//! The Grid view: an offset, the bytes in hex, and the decoded text.

use super::{
    ByteRow, Canvas, Highlights, Line, Look, Marks, NoHighlights, Radix, Role, RowFormat, glyph_role, text_view,
};
use crate::codec::encoding::{Encoding, Unit};
use crate::codec::unicode::Glyph;

/// Rows have a gap after this many bytes.
const GROUP: usize = 8;

pub(crate) fn hex_width(columns: usize, group: usize) -> usize {
    columns * 3 + columns.saturating_sub(1) / group
}

fn text_column(format: RowFormat, columns: usize) -> usize {
    format.digits + 1 + hex_width(columns, GROUP) + 3
}

/// Returns the width of a row. It includes a spare column for a wide glyph that starts at the last byte.
pub(crate) fn width(format: RowFormat, columns: usize) -> usize {
    text_column(format, columns) + columns + 1
}

/// Adds the column numbers and the encoding to `line`, which holds the view's name. `cursor_column` is highlighted.
pub(super) fn ruler(
    mut line: Line,
    format: RowFormat,
    columns: usize,
    cursor_column: usize,
    encoding: Encoding,
) -> Line {
    for column in 0..columns {
        let place = if format.radix == Radix::Hex { format!("{column:2X}") } else { format!("{:2}", column % 100) };
        line.pad_to(format.digits + hex_width(column + 1, GROUP) - 1);
        line.push(place, if column == cursor_column { Role::Strong } else { Role::Faint });
    }
    line.pad_to(text_column(format, columns));
    let reading = if encoding == Encoding::BYTES { "ASCII".into() } else { format!("as {encoding}") };
    line.then(if reading.len() <= columns + 1 { &reading } else { "" }, Role::Faint)
}

pub(super) fn line(
    row: &ByteRow,
    columns: usize,
    is_spaced: bool,
    format: RowFormat,
    highlights: &impl Highlights,
) -> Line {
    let mut line = Line::with_capacity(columns * 3 + 4);
    let has_cursor = highlights.within(row.start..row.start + columns as u64).has(Marks::CURSOR);
    format.paint_offset(&mut line, row.start, if has_cursor { Role::Strong } else { Role::Faint });
    line.spaces(1);
    paint_hex(&mut line, row, highlights);
    line.pad_to(text_column(format, columns));
    if row.encoding == Encoding::BYTES {
        return with_found_text(line, row, format, highlights);
    }
    if is_spaced && row.encoding.phrases().is_none() {
        paint_spaced_text(&mut line, row, format, highlights);
        return line;
    }
    // A character is drawn in the row of its first byte.
    let starting = &row.units[row.units.partition_point(|unit| unit.offset < row.start)..];
    line.followed_by(text_view::run(row.encoding, starting, format, highlights))
}

/// Adds the text column for binary data. Each byte gets a cell, except that a string found in the data is drawn as
/// running text.
fn with_found_text(mut line: Line, row: &ByteRow, format: RowFormat, highlights: &impl Highlights) -> Line {
    let start = line.width();
    let found_in = |unit: &Unit| highlights.found_unit(unit.offset).map(|(encoding, _)| encoding);
    for bytes in row.units.chunk_by(|a, b| found_in(a) == found_in(b)) {
        line.pad_to(start + (bytes[0].offset - row.start) as usize);
        let starting = |byte: &Unit| Some(highlights.found_unit(byte.offset)?.1).filter(|it| it.offset == byte.offset);
        line.append(match found_in(&bytes[0]) {
            Some(encoding) => {
                text_view::run(encoding, &Vec::from_iter(bytes.iter().filter_map(starting)), format, highlights)
            }
            None => text_view::run(row.encoding, bytes, format, highlights),
        });
    }
    line
}

/// Draws a row as `dump` prints it for a `.tbl` file, where one byte can stand for several characters.
pub(crate) fn paint_running(canvas: &mut impl Canvas, row: &ByteRow, columns: usize, format: RowFormat) {
    format.paint_offset(canvas, row.start, Role::Faint);
    canvas.spaces(1);
    for (unit, offset) in row.units.iter().flat_map(|unit| row.part(unit).map(move |offset| (unit, offset))) {
        canvas.spaces(1);
        row.paint_hex(canvas, offset, row.look(unit, offset, &NoHighlights));
    }
    canvas.spaces(3 * (columns - row.bytes.len()) + 2);
    for unit in row.units.iter().filter(|unit| unit.offset >= row.start) {
        let first = format.glyph(row.encoding, unit);
        let look = if first.stands_in { glyph_role(row.encoding, unit, first) } else { Role::Plain }.into();
        let rest = unit.chars().skip(1).map(|c| Glyph::of(c, format.repertoire));
        std::iter::once(first).chain(rest).for_each(|glyph| canvas.glyph(glyph, look, None));
    }
}

/// Draws the hex column. The character at the cursor is put in brackets, so that it can be seen without colours.
fn paint_hex(line: &mut Line, row: &ByteRow, highlights: &impl Highlights) {
    let mut previous = Look::default();
    for unit in row.units {
        for offset in row.part(unit) {
            let count = (offset - row.start) as usize;
            let mut look = row.look(unit, offset, highlights);
            if unit.len > 1 {
                let role = row.encoding.ordered_byte_role(unit, (offset - unit.offset) as usize);
                look = Role::Byte(role).with(look.marks | Marks::TINT);
            }
            let bracket = match (previous.marks.has(Marks::CURRENT), look.marks.has(Marks::CURRENT)) {
                (false, true) => Some(b"["),
                (true, false) => Some(b"]"),
                _ => None,
            };
            let shared = previous.marks.shared_with(look.marks);
            let gap = match count > 0 && offset > unit.offset {
                true => previous.role.with(shared),
                false => Role::Plain.with(shared.shared_with(Marks::SELECTED | Marks::MATCH)),
            };
            let wide_gap = count > 0 && count.is_multiple_of(GROUP);
            if wide_gap && bracket != Some(b"]") {
                line.ascii(b" ", gap, Some(offset));
            }
            match bracket {
                Some(bracket) => line.ascii(bracket, Role::Strong.into(), Some(offset)),
                None => line.ascii(b" ", gap, Some(offset)),
            }
            if wide_gap && bracket == Some(b"]") {
                line.ascii(b" ", gap, Some(offset));
            }
            row.paint_hex(line, offset, look);
            previous = look;
        }
    }
    if previous.marks.has(Marks::CURRENT) {
        line.ascii(b"]", Role::Strong.into(), None);
    }
}

/// Returns one cell for each byte of `unit`: first its glyph, then `None` if the glyph is wide, and then fillers.
pub(crate) fn text_cells(
    encoding: Encoding,
    unit: &Unit,
    format: RowFormat,
) -> impl Iterator<Item = (Option<Glyph>, Role)> + use<> {
    let glyph = Some(format.glyph(encoding, unit))
        .filter(|glyph| glyph.width <= unit.len)
        .unwrap_or(Glyph::stand_in(Glyph::NO_GLYPH));
    let filler = Glyph::stand_in(format.repertoire.pick('·', ' '));
    let role = glyph_role(encoding, unit, glyph);
    let cells = [(Some(glyph), role), (None, role)].into_iter().take(glyph.width);
    cells.chain(std::iter::repeat((Some(filler), Role::Faint))).take(unit.len)
}

/// Draws the text column with one cell for each byte, as `dump` prints it.
pub(crate) fn paint_spaced_text(
    canvas: &mut impl Canvas,
    row: &ByteRow,
    format: RowFormat,
    highlights: &impl Highlights,
) {
    for unit in row.units {
        let part = row.part(unit);
        let marks = highlights.within(unit.span());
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
