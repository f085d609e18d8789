//! The cell of each byte in the Grid view, ready to be copied to the output.
//!
//! What a character looks like is asked of `view` once, and remembered. That is what makes a dump fast.

use super::ink::slot;
use crate::encoding::{Codec, Dialect, Encoding, MAX_UNIT_LEN, State, Unit, UnitKind};
use crate::text::Chunk;
use crate::view::{Format, Role, grid, is_tinted};

const REMEMBERED: usize = 1 << 13;
/// Longer units are rare, and are not remembered.
const SHORT: usize = 4;

/// Up to seven bytes of UTF-8, then their number.
pub(super) type Text = [u8; 8];
/// The slot of the style of a byte's hex, and that of its text.
pub(super) type Slots = [u8; 2];

#[derive(Clone, Copy, Default)]
struct Template {
    /// The character and the length of its unit; 0 while the place is free.
    key: u32,
    texts: [Text; SHORT],
    /// Without the tint, and with it.
    slots: [[Slots; SHORT]; 2],
}

pub(super) struct Cells {
    pub texts: Vec<Text>,
    pub slots: Vec<Slots>,
    format: Format,
    encoding: Encoding,
    templates: Box<[Template; REMEMBERED]>,
}

/// A copy of a fixed size, which is one or two instructions.
#[inline(always)]
pub(super) fn store<T: Copy, const N: usize>(into: &mut [T], at: usize, items: [T; N]) {
    if let Ok(place) = <&mut [T; N]>::try_from(&mut into[at..at + N]) {
        *place = items;
    }
}

fn cells_of(encoding: Encoding, unit: &Unit, format: Format) -> impl Iterator<Item = (Text, Slots)> {
    grid::text_cells(encoding, unit, format).enumerate().map(move |(index, (glyph, role))| {
        let mut text = Text::default();
        for char in glyph.iter().flat_map(|glyph| [glyph.base].into_iter().chain(glyph.mark)) {
            let len = usize::from(text[7]);
            text[7] += char.encode_utf8(&mut text[len..7]).len() as u8;
        }
        (text, [Role::Byte(encoding.byte_role(unit, index)), role].map(|role| slot(role.into()) as u8))
    })
}

impl Cells {
    pub(super) fn new(format: Format) -> Self {
        let templates =
            vec![Template::default(); REMEMBERED].try_into().unwrap_or_else(|_| unreachable!("the length is right"));
        Self { texts: Vec::new(), slots: Vec::new(), format, encoding: Encoding::UTF_8, templates }
    }

    /// Puts the cells of `chunk` after the first `kept`. Slots are filled in only if `STYLED`.
    pub(super) fn fill<const STYLED: bool>(&mut self, kept: usize, chunk: &Chunk) {
        if std::mem::replace(&mut self.encoding, chunk.encoding) != chunk.encoding {
            self.templates.fill(Template::default());
        }
        let len = self.texts.len().max(kept + chunk.bytes.len() + MAX_UNIT_LEN);
        self.texts.resize(len, Text::default());
        self.slots.resize(len, Slots::default());
        // Where a character's length follows from the character, the text of the bulk path is enough.
        match chunk.encoding.codec() {
            Codec::Utf8(Dialect::Standard) => self.fill_from_text::<STYLED>(kept, chunk, char::len_utf8),
            Codec::Utf16 { .. } => self.fill_from_text::<STYLED>(kept, chunk, |char| char.len_utf16() * 2),
            Codec::Utf32 { .. } => self.fill_from_text::<STYLED>(kept, chunk, |_| 4),
            Codec::SingleByte => self.fill_from_text::<STYLED>(kept, chunk, |_| 1),
            _ => {
                for unit in chunk.units() {
                    self.put_unit::<STYLED>(kept + (unit.offset - chunk.start.offset) as usize, &unit);
                }
            }
        }
    }

    fn fill_from_text<const STYLED: bool>(&mut self, kept: usize, chunk: &Chunk, len_of: impl Fn(char) -> usize) {
        let (mut at, mut done, base) = (kept, 0, chunk.start.offset.wrapping_sub(kept as u64));
        for hole in chunk.holes.iter().map(Some).chain([None]) {
            let end = hole.map_or(chunk.text.len(), |hole| hole.index);
            for char in chunk.text[done..end].chars() {
                let (offset, len) = (base.wrapping_add(at as u64), len_of(char));
                self.put_unit::<STYLED>(at, &Unit { offset, len, kind: UnitKind::Char(char), state: State::Initial });
                at += len;
            }
            if let Some(hole) = hole {
                self.put_unit::<STYLED>(at, &hole.unit);
                (at, done) = (at + hole.unit.len, end + char::REPLACEMENT_CHARACTER.len_utf8());
            }
        }
    }

    #[inline(always)]
    fn put_unit<const STYLED: bool>(&mut self, at: usize, unit: &Unit) {
        // All faults of one length look the same, so they share a value that no character has.
        let value = match unit.kind {
            UnitKind::Char(char) if unit.len <= SHORT => u32::from(char),
            UnitKind::Malformed(_) if unit.len <= SHORT => 0xD800 + unit.len as u32,
            _ => return self.put_unusual(at, *unit),
        };
        let (key, place) = (value << 3 | unit.len as u32, value as usize % REMEMBERED);
        if self.templates[place].key != key {
            self.remember(key, place, *unit);
        }
        let template = &self.templates[place];
        store(&mut self.texts, at, template.texts);
        if STYLED {
            store(&mut self.slots, at, template.slots[usize::from(is_tinted(unit))]);
        }
    }

    #[cold]
    fn remember(&mut self, key: u32, place: usize, unit: Unit) {
        let template = &mut self.templates[place];
        template.key = key;
        for (index, (text, [hex, of_text])) in cells_of(self.encoding, &unit, self.format).enumerate() {
            template.texts[index] = text;
            (template.slots[0][index], template.slots[1][index]) = ([hex, of_text], [hex | 1, of_text]);
        }
    }

    #[cold]
    fn put_unusual(&mut self, at: usize, unit: Unit) {
        for (index, (text, [hex, of_text])) in cells_of(self.encoding, &unit, self.format).enumerate() {
            (self.texts[at + index], self.slots[at + index]) = (text, [hex | u8::from(is_tinted(&unit)), of_text]);
        }
    }
}
