//! Computes what the Grid view prints for each byte: its text cell and its styles.
//!
//! Asking `view` how every unit looks would be slow. So the answer for each distinct unit is cached as a [`Template`]
//! of a fixed size, which can be copied without branches. A style is stored as a slot, which is its index in a small
//! table (see [`super::output`]).

use super::output::{TINT_PERIOD, is_tinted, slot};
use super::writer::boxed;
use crate::codec::encoding::{Codec, Dialect, Encoding, MAX_UNIT_LEN, State, Unit, UnitKind};
use crate::codec::text::Chunk;
use crate::view::{Role, RowFormat, grid};

const CACHE_BITS: u32 = 13;
/// Units of up to this many bytes are cached. Longer ones are rare.
const SHORT: usize = 4;
/// How many bytes of UTF-8 are searched for lead bytes at once: one for each bit of a `u64`.
const BLOCK: usize = 64;

/// A cell's text, packed into an integer: up to seven bytes of UTF-8 from the low end, and their count in the top byte.
pub(super) type PackedText = u64;
/// The style slots of a byte's hex digits and of its text.
pub(super) type Slots = [u8; 2];

#[inline(always)]
pub(super) fn text_len(text: PackedText) -> usize {
    (text >> 56) as usize
}

/// The cached cells of a short unit. The last cell is repeated, so that a fixed number of cells can be copied.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Template {
    /// Identifies the unit within this encoding. It is 0 in an unused entry.
    key: u32,
    /// A bit for each offset in the period, set if the unit is tinted there.
    tints: u32,
    texts: [PackedText; SHORT],
    /// The styles without the tint, and with it.
    slots: [[Slots; SHORT]; 2],
    /// Which byte each cell is for.
    indexes: [u8; SHORT],
}

pub(super) struct Cells {
    pub texts: Vec<PackedText>,
    pub slots: Vec<Slots>,
    cache: CellCache,
}

struct CellCache {
    format: RowFormat,
    encoding: Option<Encoding>,
    /// The cell of each byte value when it is a unit on its own.
    lone_texts: [PackedText; 256],
    lone_slots: [Slots; 256],
    templates: Box<[Template; 1 << CACHE_BITS]>,
}

fn cells_of(encoding: Encoding, unit: &Unit, format: RowFormat) -> impl Iterator<Item = (PackedText, Slots)> {
    grid::text_cells(encoding, unit, format).enumerate().map(move |(index, (glyph, role))| {
        let mut text = [0; 8];
        for char in glyph.iter().flat_map(|glyph| [glyph.base].into_iter().chain(glyph.mark)) {
            let len = usize::from(text[7]);
            text[7] += char.encode_utf8(&mut text[len..7]).len() as u8;
        }
        let slots = [Role::Byte(encoding.byte_role(unit, index)), role].map(|role| slot(role.into()) as u8);
        (PackedText::from_le_bytes(text), slots)
    })
}

impl CellCache {
    #[cold]
    fn reset(&mut self, encoding: Encoding) {
        if self.encoding.replace(encoding).is_some() {
            self.templates.fill(Template::default());
        }
        for byte in 0..=u8::MAX {
            let unit = encoding.units(&[byte]).next();
            let cell = unit.and_then(|unit| cells_of(encoding, &unit, self.format).next()).unwrap_or_default();
            (self.lone_texts[usize::from(byte)], self.lone_slots[usize::from(byte)]) = cell;
        }
    }

    /// Returns the cached cells for `key`. `unit` is called only on a cache miss.
    #[inline(always)]
    fn template(&mut self, key: u32, unit: impl FnOnce() -> Option<Unit>) -> &Template {
        let place = (key.wrapping_mul(0x9E37_79B9) >> (32 - CACHE_BITS)) as usize;
        if self.templates[place].key != key {
            self.remember(place, key, unit());
        }
        &self.templates[place]
    }

    #[cold]
    #[inline(never)]
    fn remember(&mut self, place: usize, key: u32, unit: Option<Unit>) {
        let Some((encoding, unit)) = self.encoding.zip(unit) else { return };
        let tints = (0..TINT_PERIOD).map(|offset| u32::from(is_tinted(&Unit { offset, ..unit })) << offset).sum();
        let mut template = Template { key, tints, ..Template::default() };
        for (index, (text, [hex, of_text])) in cells_of(encoding, &unit, self.format).enumerate() {
            template.indexes[index..].fill(index as u8);
            template.texts[index..].fill(text);
            template.slots[0][index..].fill([hex, of_text]);
            template.slots[1][index..].fill([hex | 1, of_text]);
        }
        self.templates[place] = template;
    }
}

impl Template {
    #[inline(always)]
    fn slots_at(&self, offset: u64) -> [Slots; SHORT] {
        self.slots[(self.tints >> (offset % TINT_PERIOD) & 1) as usize]
    }
}

impl Cells {
    pub(super) fn new(format: RowFormat) -> Self {
        let templates = boxed(Template::default());
        let cache = CellCache { format, encoding: None, lone_texts: [0; _], lone_slots: [[0; 2]; _], templates };
        Self { texts: Vec::new(), slots: Vec::new(), cache }
    }

    /// Stores the cells of `chunk` after the first `kept` cells. Styles are filled in only if `STYLED` is true.
    pub(super) fn fill<const STYLED: bool>(&mut self, kept: usize, chunk: &Chunk) {
        if self.cache.encoding != Some(chunk.encoding) {
            self.cache.reset(chunk.encoding);
        }
        let len = self.texts.len().max(kept + chunk.bytes.len() + BLOCK + MAX_UNIT_LEN);
        self.texts.resize(len, PackedText::default());
        self.slots.resize(len, Slots::default());
        let texts = &mut self.texts[kept..];
        let slots = &mut self.slots[kept..];
        let mut filler = CellFiller::<STYLED> { texts, slots, cache: &mut self.cache, chunk };
        match chunk.encoding.codec() {
            Codec::SingleByte => filler.put_lone_bytes(0, chunk.bytes),
            Codec::Utf8(Dialect::Standard) => filler.put_utf8(),
            Codec::Utf16 { .. } => filler.put_text(|char| char.len_utf16() * 2),
            Codec::Utf32 { .. } => filler.put_text(|_| 4),
            _ => chunk.units().for_each(|unit| filler.put_unit(&unit)),
        }
    }
}

/// Makes the cells of one chunk.
struct CellFiller<'a, const STYLED: bool> {
    texts: &'a mut [PackedText],
    slots: &'a mut [Slots],
    cache: &'a mut CellCache,
    chunk: &'a Chunk<'a>,
}

impl<const STYLED: bool> CellFiller<'_, STYLED> {
    #[inline(always)]
    fn put_lone_bytes(&mut self, at: usize, bytes: &[u8]) {
        let CellCache { lone_texts, lone_slots, .. } = &*self.cache;
        self.texts[at..].iter_mut().zip(bytes).for_each(|(text, byte)| *text = lone_texts[usize::from(*byte)]);
        if STYLED {
            self.slots[at..].iter_mut().zip(bytes).for_each(|(slots, byte)| *slots = lone_slots[usize::from(*byte)]);
        }
    }

    /// Fills the cells of UTF-8. It first treats every byte as a unit, and then revisits the places where a longer unit
    /// may start. This avoids branching on a unit's length, which the processor cannot predict in real text.
    fn put_utf8(&mut self) {
        let Chunk { bytes, start, encoding, .. } = *self.chunk;
        self.put_lone_bytes(0, bytes);
        let mut padded;
        for first in (0..bytes.len()).step_by(BLOCK) {
            let block: &[u8; BLOCK + SHORT] = match bytes[first..].first_chunk() {
                Some(block) => block,
                None => {
                    padded = [0; _];
                    padded[..bytes.len() - first].copy_from_slice(&bytes[first..]);
                    &padded
                }
            };
            let texts = &mut self.texts[first..][..block.len()];
            let slots = &mut self.slots[first..][..block.len()];
            let mut leads = followed_leads(block);
            while leads != 0 {
                let at = leads.trailing_zeros() as usize % BLOCK;
                let word = block[at..].first_chunk().map_or(0, |word| u32::from_le_bytes(*word));
                let key = sequence_in(word);
                let template = self.cache.template(key, || encoding.units(&key.to_le_bytes()).next());
                let styles = template.slots_at(start.offset + (first + at) as u64);
                for (cell, index) in template.indexes.into_iter().enumerate() {
                    let place = at + if cell == 0 { 0 } else { usize::from(index) % SHORT };
                    texts[place] = template.texts[cell];
                    if STYLED {
                        slots[place] = styles[cell];
                    }
                }
                leads &= leads - 1;
            }
        }
    }

    /// Fills the cells from the decoded text, for encodings in which a character determines its length in bytes.
    fn put_text(&mut self, len_of: impl Fn(char) -> usize) {
        let Chunk { text, holes, start, .. } = *self.chunk;
        let mut offset = start.offset;
        let mut done = 0;
        for hole in holes.iter().map(Some).chain([None]) {
            let end = hole.map_or(text.len(), |hole| hole.index);
            for char in text[done..end].chars() {
                let unit = Unit { offset, len: len_of(char), kind: UnitKind::Char(char), state: State::Initial };
                self.put_unit(&unit);
                offset = unit.end();
            }
            if let Some(hole) = hole {
                self.put_unit(&hole.unit);
                offset = hole.unit.end();
                done = end + char::REPLACEMENT_CHARACTER.len_utf8();
            }
        }
    }

    /// Fills the cells of one unit. Units must come in order, since each also writes past its own end.
    #[inline(always)]
    fn put_unit(&mut self, unit: &Unit) {
        let at = (unit.offset - self.chunk.start.offset) as usize;
        // All faults of one length look the same, and so do shifts. Their keys are surrogates, which no character has.
        let value = match unit.kind {
            _ if unit.len > SHORT => return self.put_unusual(at, *unit),
            UnitKind::Char(char) => u32::from(char),
            UnitKind::Malformed(_) => 0xD800,
            UnitKind::Shift => 0xD801,
            _ => return self.put_unusual(at, *unit),
        };
        let template = self.cache.template(value << 3 | unit.len as u32, || Some(*unit));
        self.texts[at..at + SHORT].copy_from_slice(&template.texts);
        if STYLED {
            self.slots[at..at + SHORT].copy_from_slice(&template.slots_at(unit.offset));
        }
    }

    #[cold]
    fn put_unusual(&mut self, at: usize, unit: Unit) {
        for (index, (text, [hex, of_text])) in cells_of(self.chunk.encoding, &unit, self.cache.format).enumerate() {
            self.texts[at + index] = text;
            self.slots[at + index] = [hex | u8::from(is_tinted(&unit)), of_text];
        }
    }
}

/// Takes four bytes that start with a UTF-8 lead byte, in little-endian order, and zeroes those that are not part of
/// its sequence.
#[inline(always)]
fn sequence_in(word: u32) -> u32 {
    static WANTED: [u32; 4] = [0xFFFF, 0xFFFF, 0xFF_FFFF, u32::MAX];
    // The second byte is known to be a continuation. Find the first of the other two that is not.
    let non_continuations = (word ^ 0x8080_0000) & 0xC0C0_0000;
    let tops = (non_continuations | non_continuations << 1) & 0x8080_0000;
    word & WANTED[word as usize >> 4 & 3] & ((tops & tops.wrapping_neg()) >> 7).wrapping_sub(1)
}

/// Returns a mask with a bit for each byte of the block that is a lead byte followed by a continuation byte.
#[inline(always)]
fn followed_leads(block: &[u8; BLOCK + SHORT]) -> u64 {
    let word = |at: usize| block[at..].first_chunk().map_or(0, |word| u64::from_le_bytes(*word));
    (0..BLOCK).step_by(8).fold(0, |leads, at| {
        let own = word(at);
        let next = word(at + 1);
        // The top bit of each byte that is 11xxxxxx and comes before 10xxxxxx. The multiplication gathers those bits.
        let tops = own & own << 1 & next & !(next << 1) & 0x8080_8080_8080_8080;
        leads | (tops.wrapping_mul(0x0002_0408_1020_4081) >> 56) << at
    })
}
