//! UTF-8 that was read in a legacy encoding.

use std::sync::LazyLock;

use crate::encoding::Encoding;
use crate::mojibake::draft::{Cell, Change, FLATTENED_SPACE, LOST, LOWERED, Patch, SURROGATES};
use crate::mojibake::misreader::{MISREADERS, Misreader};
use crate::mojibake::tuning::assume::{self, DROPPED_BYTE, LOWER_CASE, ONLY_HOLES, QUESTION_MARK, SWALLOWED_BYTE};
use crate::mojibake::{HOLE, Layer};

/// How many letters that were put in lower case may follow each other.
const MAX_LOWERED_RUN: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Value {
    Byte(u8),
    /// The reader put U+FFFD, or its own stand-in, for a byte or two.
    Lost,
    /// A character that the reader cannot have produced.
    Foreign,
}

#[derive(Clone, Copy)]
struct Slot {
    value: Value,
    cell: u16,
    starts_cell: bool,
}

/// One character's worth of bytes.
struct Sequence {
    c: char,
    len: usize,
    marks: u8,
    bits: f32,
}

/// A bit for each of `MISREADERS`.
type Readers = u128;

/// For one character, the code pages in which its byte can play each part in UTF-8.
#[derive(Clone, Copy, Default)]
struct Parts {
    short_lead: Readers,
    long_lead: Readers,
    continuation: Readers,
}

/// `Parts` for each character, through an index by code point.
static PARTS: LazyLock<(Vec<u16>, Vec<Parts>)> = LazyLock::new(|| {
    let (mut index, mut parts) = (vec![0; 0x10000], vec![Parts::default()]);
    for (bit, reader) in MISREADERS.iter().enumerate().filter(|(_, it)| it.is_reader() && !it.is_multi_byte()) {
        let bytes: Vec<u8> = (0x80..=0xF4).collect();
        let stand_ins = [(HOLE, 0x80), ('?', 0x80)].into_iter().chain(no_break_space(reader).map(|byte| (' ', byte)));
        let controls = ('\u{80}'..='\u{9F}').filter_map(|c| Some((c, reader.code(c)? as u8)));
        for (c, byte) in reader.text_of(&bytes).chars().zip(bytes).chain(stand_ins).chain(controls) {
            if index[c as usize] == 0 {
                index[c as usize] = parts.len() as u16;
                parts.push(Parts::default());
            }
            let parts = &mut parts[usize::from(index[c as usize])];
            match byte {
                ..0xC0 => parts.continuation |= 1 << bit,
                0xC2..0xE0 if c != HOLE => parts.short_lead |= 1 << bit,
                0xE0.. if c != HOLE => parts.long_lead |= 1 << bit,
                _ => {}
            }
        }
    }
    (index, parts)
});

fn parts_of(c: char) -> Parts {
    let (index, parts) = &*PARTS;
    parts[usize::from(index.get(c as usize).copied().unwrap_or(0))]
}

/// The readers for which `patch` may find something in `text`.
pub(crate) fn likely_readers(text: impl Iterator<Item = char>) -> impl Iterator<Item = &'static Misreader> {
    let (readers, has_wide) = readers_in(text);
    let is_likely = move |&(bit, reader): &(usize, &Misreader)| {
        if reader.is_multi_byte() { has_wide } else { readers >> bit & 1 == 1 }
    };
    MISREADERS.iter().enumerate().filter(is_likely).map(|(_, reader)| reader)
}

/// A bit for each code page in which `text` has a sequence, and whether it has a wide character.
fn readers_in(text: impl Iterator<Item = char>) -> (Readers, bool) {
    let (mut readers, mut need_one, mut need_two, mut has_wide) = (0, 0, 0, false);
    for c in text {
        let parts = parts_of(c);
        // Two real bytes are enough, as the third may have been dropped.
        let real = if c.is_ascii() { 0 } else { parts.continuation };
        readers |= need_one & parts.continuation | need_two & real;
        (need_one, need_two) = (parts.short_lead | need_two & parts.continuation, parts.long_lead);
        has_wide |= c >= '\u{2E80}' && c != HOLE;
    }
    (readers, has_wide)
}

/// Whether `patch` may find something in `text` for a reader that is known to have been at work.
pub(crate) fn may_be_misread(text: &str, read: Encoding) -> bool {
    let Some(bit) = MISREADERS.iter().position(|it| it.encoding == read && it.is_reader() && !it.is_multi_byte())
    else {
        return true;
    };
    let (index, parts) = &*PARTS;
    let parts_of = |c: char| &parts[usize::from(index.get(c as usize).copied().unwrap_or(0))];
    let is_lead = |c: char| !c.is_ascii() && (parts_of(c).short_lead | parts_of(c).long_lead) >> bit & 1 == 1;
    let Some(first) = text.find(|c| c == HOLE || is_lead(c)) else { return false };
    let rest = &text[first..];
    rest.contains("\u{FFFD}") || readers_in(rest.chars()).0 >> bit & 1 == 1
}

/// Whether some code page makes nothing but whole UTF-8 of a run of characters outside ASCII.
pub(crate) fn has_whole_run(text: &str) -> bool {
    text.split(|c: char| c.is_ascii()).any(|run| {
        // For each number of bytes that are still needed, the readers that need so many. Four-byte forms end early.
        let needs = run.chars().map(parts_of).fold([Readers::MAX, 0, 0, 0], |[none, one, two, may_end], parts| {
            let ended = (one | may_end) & parts.continuation;
            [ended, none & parts.short_lead | two & parts.continuation, none & parts.long_lead, ended & one]
        });
        !run.is_empty() && needs[0] != 0 && !run.contains(HOLE)
    })
}

/// Its byte, if that can continue a sequence.
fn no_break_space(reader: &Misreader) -> Option<u8> {
    reader.code('\u{A0}').and_then(|code| u8::try_from(code).ok()).filter(|&byte| byte < 0xC0)
}

pub(crate) fn patch(cells: &[Cell], misreader: &Misreader, depth: usize) -> Patch {
    let parser = Parser {
        slots: slots_of(cells, misreader),
        multi_byte: misreader.is_multi_byte(),
        may_be_lowered: depth == 0
            && [Encoding::WINDOWS_1252, Encoding::ISO_8859_1].contains(&misreader.encoding)
            && !cells.iter().any(|cell| matches!(cell.c, 'Â'..='Å')),
        loses_bytes: misreader.is_multi_byte() || misreader.gap.is_some(),
        no_break_space: no_break_space(misreader),
    };
    let slots = &parser.slots;
    let cell_at = |at: usize| slots.get(at).map_or(cells.len(), |slot| slot.cell.into());
    let mut patch = Patch::new(Layer::new(Encoding::UTF_8, misreader.encoding));
    let mut start = 0;
    while start < slots.len() {
        // A change must end where a character of the draft does, which a multi-byte reader may put off for long.
        let (mut at, mut bits) = (start, 0.0);
        let mut settled = (start, patch.cells.len(), 0.0);
        while let Some(sequence) = parser.sequence(at) {
            patch.cells.push(cells[cell_at(at)].becomes(sequence.c, depth, sequence.marks));
            (at, bits) = (at + sequence.len, bits + sequence.bits);
            if slots.get(at).is_none_or(|slot| slot.starts_cell) {
                settled = (at, patch.cells.len(), bits);
            }
        }
        let (end, kept, bits) = settled;
        patch.cells.truncate(kept);
        if end > start {
            patch.close_change(cell_at(start)..cell_at(end), bits);
        }
        start = (end.max(start + 1)..).find(|&at| slots.get(at).is_none_or(|slot| slot.starts_cell)).unwrap_or(end);
    }
    if parser.multi_byte {
        // One character in ten of sound Chinese, Japanese or Korean is UTF-8 by chance, so short runs within it mean nothing.
        let covered: usize = patch.changes.iter().map(|change| change.old.len()).sum();
        if covered * 2 < cells.iter().filter(|cell| !cell.c.is_ascii()).count() {
            let is_wide = |at: usize| cells.get(at).is_some_and(Cell::is_wide);
            patch.changes.retain(|Change { old, .. }| {
                old.len() >= 3 || !(is_wide(old.end) || is_wide(old.start.wrapping_sub(1)))
            });
        }
    }
    // Holes alone are thin evidence: any text with a lost character has some.
    if patch.cells.iter().all(|cell| cell.marks[depth] & LOST != 0 || cell.c.is_ascii()) {
        if depth > 0 || !parser.loses_bytes {
            patch.changes.clear();
        } else if parser.multi_byte || !has_two_known_bytes(cells, &patch) {
            patch.changes.iter_mut().for_each(|change| change.bits += ONLY_HOLES);
        }
    }
    patch
}

fn has_two_known_bytes(cells: &[Cell], patch: &Patch) -> bool {
    let is_known = |cell: &Cell| !cell.c.is_ascii() && cell.c != HOLE;
    patch
        .changes
        .iter()
        .any(|change| cells[change.old.clone()].iter().take(2).filter(|cell| is_known(cell)).count() == 2)
}

fn slots_of(cells: &[Cell], misreader: &Misreader) -> Vec<Slot> {
    // Windows puts a middle dot for what is no Shift_JIS.
    let stand_in = if misreader.encoding == Encoding::SHIFT_JIS { '・' } else { HOLE };
    let mut slots = Vec::with_capacity(cells.len() * 2);
    for (cell, &Cell { c, .. }) in (0..).zip(cells) {
        let mut push = |value, starts_cell| slots.push(Slot { value, cell, starts_cell });
        match misreader.code(c).map(u16::to_be_bytes) {
            _ if c == HOLE || c == stand_in => push(Value::Lost, true),
            None => push(Value::Foreign, true),
            Some([0, byte]) => push(Value::Byte(byte), true),
            Some([lead, trail]) => {
                push(Value::Byte(lead), true);
                push(Value::Byte(trail), false);
            }
        }
    }
    slots
}

struct Parser {
    slots: Vec<Slot>,
    multi_byte: bool,
    /// Whether the text may have been put in lower case after it was misread.
    may_be_lowered: bool,
    loses_bytes: bool,
    no_break_space: Option<u8>,
}

impl Parser {
    fn value(&self, at: usize) -> Value {
        self.slots.get(at).map_or(Value::Foreign, |slot| slot.value)
    }

    fn continuations(&self, at: usize, most: usize) -> usize {
        (at..at + most).take_while(|&at| matches!(self.value(at), Value::Byte(0x80..=0xBF))).count()
    }

    fn sequence(&self, at: usize) -> Option<Sequence> {
        match self.value(at) {
            Value::Byte(byte @ ..0x80) if !self.slots[at].starts_cell => {
                Some(Sequence { c: byte.into(), len: 1, marks: 0, bits: 0.0 })
            }
            Value::Byte(lead @ 0xC2..=0xF4) => self.after_lowered_lead(at, lead).or_else(|| self.after_lead(at, lead)),
            Value::Lost => self.after_lost_lead(at, 0.0),
            Value::Byte(b'?') if self.multi_byte => self.after_lost_lead(at, QUESTION_MARK),
            _ => None,
        }
    }

    fn after_lost_lead(&self, at: usize, bits: f32) -> Option<Sequence> {
        let orphans = self.continuations(at + 1, 3);
        (orphans > 0).then(|| hole(1 + orphans, orphans, bits))
    }

    /// `ã¼` for `Ã¼`. What may close a word, such as a quote or a footnote's number, does not count.
    fn after_lowered_lead(&self, at: usize, lead: u8) -> Option<Sequence> {
        let closes_word = || {
            matches!(
                self.value(at + 1),
                Value::Byte(0x85 | 0x91..=0x97 | 0xA0 | 0xAB | 0xAE | 0xB2 | 0xB4 | 0xB9 | 0xBB)
            )
        };
        let is_lost = || matches!(self.value(at + 2), Value::Lost | Value::Byte(b'?'));
        let is_pair = self.may_be_lowered && matches!(lead, 0xE3..=0xE5) && self.continuations(at + 1, 2) == 1;
        let (code, sequence) =
            (is_pair && !closes_word() && !is_lost()).then(|| self.code_point(at, lead - 0x20))??;
        let c = char::from_u32(code).filter(|c| c.is_lowercase())?;
        // Beside other scripts, it is rather a longer character that lost its last byte.
        let is_letter = |at: usize| matches!(self.value(at), Value::Byte(b'a'..=b'z'));
        let is_like =
            |at: usize| matches!(self.value(at), Value::Byte(0xE3..=0xE5)) && self.continuations(at + 1, 2) == 1;
        let run = (1..=MAX_LOWERED_RUN).take_while(|back| at.checked_sub(2 * back).is_some_and(is_like)).count();
        let is_in_word = is_letter((at - 2 * run).wrapping_sub(1)) || is_letter(at + 2);
        is_in_word.then_some(Sequence { c, marks: LOWERED, bits: LOWER_CASE, ..sequence })
    }

    fn after_lead(&self, at: usize, lead: u8) -> Option<Sequence> {
        let (code, sequence) = self.code_point(at, lead)?;
        match code {
            0xD800..0xDC00 if self.value(at + 3) == Value::Byte(0xED) => {
                let (low @ 0xDC00..0xE000, second) = self.code_point(at + 3, 0xED)? else { return None };
                let c = char::decode_utf16([code as u16, low as u16]).next()?.ok()?;
                let (marks, bits) = (SURROGATES | sequence.marks | second.marks, sequence.bits + second.bits);
                Some(Sequence { c, len: 6, marks, bits })
            }
            _ => Some(Sequence { c: char::from_u32(code)?, ..sequence }),
        }
    }

    /// The value that starts with `lead`, which may be a surrogate.
    fn code_point(&self, at: usize, lead: u8) -> Option<(u32, Sequence)> {
        let len = lead.leading_ones() as usize;
        let (mut code, mut marks, mut bits) = (u32::from(lead) & (0x7F >> len), 0, 0.0);
        for index in 1..len {
            let byte = match (self.value(at + index), self.no_break_space) {
                (Value::Byte(byte @ 0x80..=0xBF), _) => byte,
                (Value::Byte(b' '), Some(byte)) if marks == 0 || len == 4 || index == 2 => {
                    (marks, bits) = (FLATTENED_SPACE, bits + assume::FLATTENED_SPACE);
                    byte
                }
                _ => return self.broken(at, index, len).filter(|_| marks == 0).map(|lost| (HOLE.into(), lost)),
            };
            code = code << 6 | u32::from(byte & 0x3F);
        }
        let shortest = [0x80, 0x800, 0x10000][len - 2];
        (code >= shortest).then_some((code, Sequence { c: HOLE, len, marks, bits }))
    }

    /// A sequence of which only the first `known` of `len` bytes are in order.
    fn broken(&self, at: usize, known: usize, len: usize) -> Option<Sequence> {
        let bits = match self.value(at + known) {
            Value::Lost => 0.0,
            Value::Byte(b'?') => QUESTION_MARK,
            _ if self.loses_bytes && (known >= 2 || self.multi_byte) => return Some(hole(known, known, DROPPED_BYTE)),
            _ => return None,
        };
        let stand_in = self.value(at + known);
        let (mut taken, mut swallowed) = (known + 1, known);
        while taken < len && (self.value(at + taken) == stand_in || self.continuations(at + taken, 1) == 1) {
            swallowed += self.continuations(at + taken, 1);
            taken += 1;
        }
        // A multi-byte reader may have lost the next character's lead too.
        let orphans = if self.multi_byte { self.continuations(at + taken, 3) } else { 0 };
        (self.multi_byte || taken == len).then(|| hole(taken + orphans, swallowed + orphans, bits))
    }
}

fn hole(len: usize, swallowed: usize, bits: f32) -> Sequence {
    Sequence { c: HOLE, len, marks: LOST, bits: bits + SWALLOWED_BYTE * swallowed as f32 }
}
