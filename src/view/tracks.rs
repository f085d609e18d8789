//! Bytes in columns eight bits wide, with their hex, code units and code points on tracks that line up.
//!
//! The Bits view and the strip around the cursor are both made of these.

use super::{Canvas, Format, Highlights, Look, Marks, Role, Row, glyph_role};
use crate::encoding::{ByteRole, Codec, Reason, Unit, UnitKind};
use crate::unicode::{Glyph, abbreviation};

/// Eight bits and a gap.
pub(crate) const CELL: usize = 9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Track {
    Hex,
    Bits,
    CodeUnits,
    Chars,
}

/// The lines of one row of the Bits view.
pub(crate) const BITS_VIEW: [Track; 3] = [Track::Bits, Track::Hex, Track::Chars];

pub(crate) fn bits_view_width(format: Format, columns: usize) -> usize {
    format.digits + 2 + columns * CELL
}

pub(crate) fn paint_bits_view(
    canvas: &mut impl Canvas,
    row: &Row,
    track: Track,
    format: Format,
    highlights: &impl Highlights,
) {
    match track == BITS_VIEW[0] {
        true => format.paint_offset(canvas, row.start, Role::Strong),
        false => canvas.spaces(format.digits),
    }
    canvas.spaces(2);
    paint(canvas, row, track, format, highlights);
}

pub(crate) fn paint(canvas: &mut impl Canvas, row: &Row, track: Track, format: Format, highlights: &impl Highlights) {
    for (index, unit) in row.units.iter().enumerate() {
        let part = row.part(unit);
        let room = ((part.end - part.start) as usize * CELL).saturating_sub(1);
        let is_last = index + 1 == row.units.len();
        let painted = match track {
            Track::Hex | Track::Bits => paint_bytes(canvas, row, unit, track, highlights),
            Track::CodeUnits => paint_code_units(canvas, row, unit),
            Track::Chars if part.start > unit.offset => 0,
            Track::Chars => paint_char(canvas, row, unit, unit.len * CELL - 1, format, highlights),
        };
        if !is_last {
            canvas.blank(room.saturating_sub(painted), Some(part.end - 1));
            canvas.glyph(Glyph::stand_in(format.repertoire.pick('│', '|')), Role::Faint.into(), Some(part.end));
        }
    }
}

fn paint_bytes(canvas: &mut impl Canvas, row: &Row, unit: &Unit, track: Track, highlights: &impl Highlights) -> usize {
    let (part, width) = (row.part(unit), if track == Track::Hex { 2 } else { 8 });
    for offset in part.clone() {
        if offset > part.start {
            canvas.blank(CELL - width, Some(offset - 1));
        }
        // Rules mark the boundaries here, so no tint is needed.
        let look = row.look(unit, offset, highlights).role.with(highlights.at(offset));
        match track {
            Track::Hex => row.paint_hex(canvas, offset, look),
            _ => row.paint_bits(canvas, unit, offset, look),
        }
    }
    ((part.end - part.start) as usize * CELL + width).saturating_sub(CELL)
}

/// Each code unit with a word for its part. In UTF-7 these are the six bits of each base64 byte.
fn paint_code_units(canvas: &mut impl Canvas, row: &Row, unit: &Unit) -> usize {
    let part = row.part(unit);
    let bytes = &row.bytes[(part.start - row.start) as usize..(part.end - row.start) as usize];
    let sextets = row.encoding.sextets(unit, bytes);
    let (mut painted, mut index) = (0, 0);
    for code_unit in row.encoding.code_units(bytes) {
        let role = row.encoding.byte_role(unit, index);
        let word = match (role, row.encoding.codec()) {
            (ByteRole::HighSurrogate, _) => " high",
            (ByteRole::LowSurrogate, _) => " low",
            (ByteRole::Malformed, Codec::Utf16 { .. }) if code_unit.value >> 10 == 0x36 => " high",
            (ByteRole::Malformed, Codec::Utf16 { .. }) if code_unit.value >> 10 == 0x37 => " low",
            (ByteRole::Lead, _) if unit.len > 1 && code_unit.len == 1 => " lead",
            (ByteRole::Continuation, Codec::Utf8(_)) => " cont",
            (ByteRole::Continuation, _) => " trail",
            _ => "",
        };
        let (value, word) = match &sextets {
            Some(sextets) => (format!("  {:06b}", sextets[index]), ""),
            None => (code_unit.to_string(), word),
        };
        let offset = Some(part.start + index as u64);
        canvas.blank(index * CELL - painted, offset);
        canvas.ascii(value.as_bytes(), role.into(), offset);
        canvas.ascii(word.as_bytes(), Role::Faint.into(), offset);
        (painted, index) = (index * CELL + value.len() + word.len(), index + code_unit.len);
    }
    painted
}

/// `U+0106 Ć`, `U+0020 SP`, or what is there in place of a character.
fn paint_char(
    canvas: &mut impl Canvas,
    row: &Row,
    unit: &Unit,
    room: usize,
    format: Format,
    highlights: &impl Highlights,
) -> usize {
    let (glyph, offset) = (format.glyph(unit), Some(unit.offset));
    let role = glyph_role(row.encoding, unit, glyph);
    let marks = highlights.within(unit.span()).shared_with(Marks::CURRENT | Marks::SELECTED | Marks::MATCH);
    let label = char_label(unit, room);
    canvas.ascii(label.as_bytes(), role.with(marks), offset);
    let Some(code_point) = unit.code_points().next() else { return label.len() };
    let short = abbreviation(code_point).filter(|short| label.len() + 1 + short.len() <= room);
    let width = short.map_or(glyph.width, str::len);
    if label.len() + 1 + width > room {
        return label.len();
    }
    canvas.blank(1, offset);
    match short {
        Some(short) => canvas.ascii(short.as_bytes(), Role::StandIn.into(), offset),
        None => canvas.glyph(glyph, Look::from(if glyph.stands_in { role } else { Role::Plain }), offset),
    }
    label.len() + 1 + width
}

/// The code points of `unit`, or a word for what it is, in `room` columns of at least eight.
pub(super) fn char_label(unit: &Unit, room: usize) -> String {
    match unit.kind {
        UnitKind::Shift => "shift".into(),
        UnitKind::Skipped => "skipped".into(),
        UnitKind::Malformed(fault) if fault.reason().code().len() <= room => fault.reason().code().replace('-', " "),
        UnitKind::Malformed(fault) => match fault.reason() {
            Reason::Truncated | Reason::PartialUnit => "cut off",
            Reason::StrayContinuation => "stray",
            Reason::LoneHighSurrogate | Reason::LoneLowSurrogate if room > 14 => "lone surrogate",
            Reason::ObsoleteLength => "obsolete",
            Reason::OutOfRange => "too big",
            Reason::Unassigned => "unused",
            Reason::BadTrail => "no trail",
            _ => "invalid",
        }
        .into(),
        _ => unit.code_points().map(|code_point| format!("U+{code_point:04X}")).collect::<Vec<_>>().join(" "),
    }
}
