//! The field at the cursor: its bytes and bits, its value, and what that means.

use crate::codec::encoding::{ByteClass, ByteOrder, Encoding};
use crate::codec::text::notation::{counted, hex};
use crate::codec::unicode::label;
use crate::format::fields::{Field, FieldText, FieldValue, FlagBit, TextBasis};
use crate::tui::inspector::Inspector;
use crate::view::flow::{labelled, rule, wrapped_within};
use crate::view::{Line, Marks, Role};

const LABEL_WIDTH: usize = 8;
/// The columns of one byte: its bits and a space.
const CELL_WIDTH: usize = 9;
/// Raw bytes that are longer than this get the table of numbers, as bytes of no known field do.
const MAX_RAW_LEN: u64 = 32;

/// The names of the fields that hold the cursor, as in `IHDR › width`. `None` if there are none.
pub(super) fn field_title(app: &Inspector) -> Option<Line> {
    let (field, groups) = app.document.fields.nearby.path.split_last()?;
    let names = groups.iter().map(|group| Line::plain(&group.name).cut(28).then(" › ", Role::Faint));
    let role = if field.value == FieldValue::Fault { Role::Error } else { Role::Strong };
    Some(names.fold(Line::new(), Line::followed_by).then(&field.name, role))
}

/// The innermost field at the cursor, unless that is a long run of bytes that are not explained further.
pub(super) fn explained_field(app: &Inspector) -> Option<&Field> {
    let is_raw = |field: &Field| field.value == FieldValue::Bytes && field.span.end - field.span.start > MAX_RAW_LEN;
    let field = app.document.fields.nearby.path.last().filter(|it| it.value != FieldValue::Group && !is_raw(it))?;
    // Once the user has chosen an encoding, only text fields take the place of the diagram.
    (app.document.is_binary() || matches!(field.value, FieldValue::Text(_))).then_some(field)
}

/// Returns the value of `field` with its meaning, or with what is wrong with it, for a line of `width` columns.
pub(crate) fn field_summary(app: &Inspector, field: &Field, width: usize) -> Line {
    let value = field.value_as_text();
    let value = Line::of(&value[..value.floor_char_boundary(4 * width)], Role::Strong);
    let gap = if value.width() > 0 { "  " } else { "" };
    let explained = app.document.fields.damage_in(field).unwrap_or(field);
    let role = if explained.value == FieldValue::Fault { Role::Error } else { Role::Plain };
    value.then(gap, Role::Plain).then(&explained.meaning, role)
}

/// Explains `field`: its bytes, their bits, the meaning of its flags, and its value.
pub(super) fn field_lines(app: &Inspector, field: &Field, (width, height): (usize, usize)) -> Vec<Line> {
    let room = width.saturating_sub(LABEL_WIDTH);
    let len = field.span.end - field.span.start;
    let order = if let FieldValue::Number { order, .. } = field.value { order } else { None };
    let note = order.map_or(counted(len, "byte"), |order| format!("{}, {}", counted(len, "byte"), order.name()));
    let (start, bytes) = row_at_cursor(app, field, room);
    let cells = |cell: fn(u8) -> String, marks: Marks| {
        let cells = (start..).zip(&bytes).map(|(offset, &byte)| {
            let look = Role::Class(ByteClass::of(byte)).with(marks.when(offset == app.focus()));
            let inset = (CELL_WIDTH - 1 - cell(byte).len()) / 2;
            Line::new().fitted(inset).then(cell(byte), look).with_click_target(offset).fitted(CELL_WIDTH - 1)
        });
        cells.reduce(|row, cell| row.then(" ", Role::Plain).followed_by(cell)).unwrap_or_default()
    };
    let mut lines = vec![rule(field_title(app).unwrap_or_default(), Line::of(note, Role::Faint), width)];
    lines.extend(labelled("bytes", LABEL_WIDTH, [cells(|byte| format!("{byte:02X}"), Marks::CURRENT)]));
    lines.extend(labelled("bits", LABEL_WIDTH, [cells(|byte| format!("{byte:08b}"), Marks::NONE)]));

    let below = match &field.value {
        FieldValue::Text(text) => text_field_lines(app, field, text, room),
        _ => value_lines(app, field, (order == Some(ByteOrder::Little)).then_some(&bytes[..]), room),
    };
    let flag_rows = height.saturating_sub(lines.len() + below.len()).max(1);
    let flags = field.bits.iter().flat_map(|bit| flag_lines(bit, order, bytes.len(), room)).take(flag_rows);
    lines.extend(labelled("", LABEL_WIDTH, flags));
    lines.extend(below);
    lines
}

/// Returns as many bytes of `field` as fit in `width` columns, and their offset. A long field is shown a row at a time.
fn row_at_cursor(app: &Inspector, field: &Field, width: usize) -> (u64, Vec<u8>) {
    let row_len = ((width + 1) / CELL_WIDTH).clamp(1, 8) as u64;
    let last_index = (field.span.end - field.span.start).saturating_sub(1);
    let index = app.focus().saturating_sub(field.span.start).min(last_index);
    let start = field.span.start + index / row_len * row_len;
    (start, app.document.source().read(start..field.span.end.min(start + row_len)).unwrap_or_default())
}

fn text_field_lines(app: &Inspector, field: &Field, text: &FieldText, width: usize) -> Vec<Line> {
    labelled("char", LABEL_WIDTH, character_in(app, text))
        .chain(labelled("text", LABEL_WIDTH, text_readings(app, text, width)))
        .chain(labelled("", LABEL_WIDTH, [Line::of(&field.meaning, Role::Faint)]))
        .collect()
}

/// Explains the value of a field that is not text. `little_endian` holds the shown bytes if it is a number in that order.
fn value_lines(app: &Inspector, field: &Field, little_endian: Option<&[u8]>, width: usize) -> Vec<Line> {
    let is_whole_number =
        |bytes: &&[u8]| bytes.len() as u64 == field.span.end - field.span.start && field.bits.is_empty();
    let swapped = little_endian.filter(is_whole_number).map(|bytes| {
        let reversed = Vec::from_iter(bytes.iter().rev().copied());
        Line::plain(hex(&reversed)).then("  the low byte is stored first", Role::Faint)
    });
    // The meaning of flags is already given under their bits.
    let is_repeated = field.bits.iter().any(|bit| field.meaning.contains(bit.meaning));
    let summary =
        if is_repeated { Line::of(field.value_as_text(), Role::Strong) } else { field_summary(app, field, 2 * width) };
    labelled("order", LABEL_WIDTH, swapped)
        .chain(labelled("value", LABEL_WIDTH, wrapped_within(summary, width, 2)))
        .chain(labelled("text", LABEL_WIDTH, field.decides.iter().flat_map(|text| text_readings(app, text, width))))
        .collect()
}

/// A caret under one of the bits, and what that bit means.
fn flag_lines(bit: &FlagBit, order: Option<ByteOrder>, len: usize, width: usize) -> Vec<Line> {
    let from_lowest = usize::from(bit.index / 8);
    let byte = if order == Some(ByteOrder::Big) { len.saturating_sub(from_lowest + 1) } else { from_lowest };
    let column = byte * CELL_WIDTH + 7 - usize::from(bit.index % 8);
    let words = Line::plain(format!("bit {} is {}: {}", bit.index, u8::from(bit.is_set), bit.meaning));
    let line = Line::new().fitted(column).then("^ ", Role::Strong);
    line.followed_by(words).wrapped(width, column + 2)
}

/// The character at the cursor, as readers decode the text.
fn character_in(app: &Inspector, text: &FieldText) -> Option<Line> {
    let start = text.span.as_ref()?.start;
    let encoding = if app.document.is_binary() {
        app.document.fields.nearby.likelier.unwrap_or(text.encoding)
    } else {
        app.document.encoding()
    };
    let unit = encoding
        .units_from(start, Default::default(), &text.bytes, true)
        .find(|unit| unit.span().contains(&app.focus()))?;
    let code_point = unit.code_points().next()?;
    Some(Line::plain(format!("U+{code_point:04X} {}", label(code_point))).then(format!(" in {encoding}"), Role::Faint))
}

/// Decodes the text in up to three encodings: the format's own, a likelier one, and the user's choice.
fn text_readings(app: &Inspector, text: &FieldText, width: usize) -> Vec<Line> {
    let likelier = app.document.fields.nearby.likelier;
    let basis = match text.basis {
        TextBasis::Declared => "as declared",
        TextBasis::Default => "the default",
        TextBasis::Unspecified => "as many readers guess",
    };
    let chosen = Some(app.document.encoding()).filter(|it| *it != Encoding::BYTES);
    let readings = [
        Some((text.encoding, basis, if likelier.is_some() { Role::Error } else { Role::Strong })),
        likelier.map(|encoding| (encoding, "likeliest", Role::Good)),
        chosen.map(|encoding| (encoding, "your choice", Role::Strong)),
    ];
    let start = &text.bytes[..text.bytes.len().min(4 * width)];
    let line = |(encoding, why, role): (Encoding, &str, Role)| {
        Line::of(format!("in {encoding}, {why}: "), Role::Faint).then(encoding.decode_lossy(start), role).cut(width)
    };
    readings.into_iter().flatten().map(line).collect()
}
