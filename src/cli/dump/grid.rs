//! Prints the rows of the Grid view quickly, using lookup tables and fixed-size copies.

use std::io::{self, Write};
use std::ops::Range;

use super::cells::{Cells, PackedText, Slots, text_len};
use super::output::slot;
use super::squeeze::{RowAction, Squeezer};
use super::writer::{PAGE_LEN, PageBuffer, PageWriter, StyleTransitions, boxed};
use crate::codec::text::Chunk;
use crate::view::theme::Printer;
use crate::view::{Role, RowFormat, grid};

/// No byte takes more output than this, with its styles.
const CELL_ROOM: usize = 96;

/// Longer rows have a gap after this many bytes.
const GROUP: usize = 16;

/// A space and two digits for each byte.
static HEX: [[u8; 4]; 256] = {
    let digits = b"0123456789ABCDEF";
    let mut table = [[b' '; 4]; 256];
    let mut byte = 0;
    while byte < 256 {
        (table[byte][1], table[byte][2]) = (digits[byte >> 4], digits[byte & 15]);
        byte += 1;
    }
    table
};

pub(super) struct GridPrinter {
    columns: usize,
    format: RowFormat,
    transitions: Option<StyleTransitions>,
    cells: Cells,
    /// The bytes that are not yet printed, whose cells come first in `cells`, and the offset of the first.
    bytes: Vec<u8>,
    offset: u64,
    page: Box<PageBuffer>,
    squeezer: Squeezer,
}

impl GridPrinter {
    pub(super) fn new(columns: usize, format: RowFormat, printer: Printer, squeezer: Squeezer) -> Self {
        let transitions = printer.theme.map(|_| StyleTransitions::new(printer));
        Self {
            columns,
            format,
            transitions,
            cells: Cells::new(format),
            bytes: Vec::new(),
            offset: 0,
            page: boxed(0),
            squeezer,
        }
    }

    /// Prints the rows that the `wanted` bytes of `chunk` complete. Only the first chunk may be cut at its start.
    pub(super) fn push(&mut self, chunk: &Chunk, wanted: Range<u64>, out: &mut impl Write) -> io::Result<()> {
        let kept = self.bytes.len();
        match self.transitions {
            Some(_) => self.cells.fill::<true>(kept, chunk),
            None => self.cells.fill::<false>(kept, chunk),
        }
        self.offset = chunk.start.offset - kept as u64;
        self.bytes.extend_from_slice(&chunk.bytes[..(wanted.end - chunk.start.offset) as usize]);
        let first = (wanted.start - chunk.start.offset) as usize;
        // When squeezing, a complete row waits until a byte follows it, since the last row is always printed.
        let ready = (self.bytes.len() - first).saturating_sub(usize::from(self.squeezer.is_on));
        let end = first + ready - ready % self.columns;
        // With a constant, the loops over a row are unrolled.
        match self.columns {
            GROUP => self.print(first..end, GROUP, out)?,
            columns => self.print(first..end, columns, out)?,
        }
        self.cells.texts.copy_within(end..self.bytes.len(), 0);
        self.cells.slots.copy_within(end..self.bytes.len(), 0);
        self.bytes.drain(..end);
        self.offset += end as u64;
        Ok(())
    }

    pub(super) fn finish(&mut self, out: &mut impl Write) -> io::Result<()> {
        self.squeezer.is_on = false;
        self.print(0..self.bytes.len(), self.bytes.len().max(1), out)
    }

    /// Prints `range` in rows of `len` bytes.
    #[inline(always)]
    fn print(&mut self, range: Range<usize>, len: usize, out: &mut impl Write) -> io::Result<()> {
        let full = PAGE_LEN - (self.columns + 4) * CELL_ROOM;
        let padding = grid::hex_width(self.columns, GROUP) - grid::hex_width(len, GROUP);
        let mut writer = PageWriter::new(&mut self.page);
        let format = self.format;
        for start in range.step_by(len) {
            let bytes = &self.bytes[start..][..len];
            if self.squeezer.is_on {
                match self.squeezer.action(bytes, false) {
                    RowAction::Print => {}
                    RowAction::Star => {
                        writer.put(*b"*\n", 2);
                        continue;
                    }
                    RowAction::Skip => continue,
                }
            }
            let texts = &self.cells.texts[start..][..len];
            let row = GridRow { bytes, texts, padding };
            if let Some(transitions) = &self.transitions {
                writer.switch(&transitions.text, slot(Role::Faint.into()) as u8);
            }
            let offset = self.offset + start as u64;
            if let Some(digits) = format.eight_digits(offset) {
                writer.put(digits, digits.len());
            } else {
                let (digits, count) = format.offset_digits(offset);
                writer.put(digits, count);
            }
            match &self.transitions {
                Some(transitions) => row.put_styled(&mut writer, &self.cells.slots[start..][..len], transitions),
                None => row.put_plain(&mut writer),
            }
            writer.put(*b"\n", 1);
            if writer.len() >= full {
                out.write_all(writer.take())?;
            }
        }
        out.write_all(writer.take())
    }
}

/// What follows the offset in a row.
#[derive(Clone, Copy)]
struct GridRow<'a> {
    bytes: &'a [u8],
    texts: &'a [PackedText],
    /// The width of the hex that a short row lacks.
    padding: usize,
}

impl GridRow<'_> {
    #[inline(always)]
    fn put_gap(self, writer: &mut PageWriter) {
        (0..self.padding).for_each(|_| writer.put(*b" ", 1));
        // A row that starts under the rest of a wide glyph has an empty cell there.
        writer.put(*b"    ", 3 + usize::from(text_len(self.texts[0]) == 0));
    }

    #[inline(always)]
    fn put_plain(self, writer: &mut PageWriter) {
        for group in self.bytes.chunks(GROUP) {
            writer.put(*b" ", 1);
            writer.put_each(group.iter().map(|byte| HEX[usize::from(*byte)]), 3);
        }
        self.put_gap(writer);
        for text in self.texts {
            writer.put(text.to_le_bytes(), text_len(*text));
        }
    }

    #[inline(always)]
    fn put_styled(self, writer: &mut PageWriter, slots: &[Slots], transitions: &StyleTransitions) {
        if slots.as_flattened().iter().fold(0, |any, slot| any | slot) == 0 {
            writer.switch(&transitions.text, 0);
            return self.put_plain(writer);
        }
        for (group, slots) in self.bytes.chunks(GROUP).zip(slots.chunks(GROUP)) {
            writer.switch(&transitions.hex, 0);
            for (byte, [style, _]) in group.iter().zip(slots) {
                let [_, high, low, _] = HEX[usize::from(*byte)];
                writer.switch(&transitions.hex, *style);
                writer.put([high, low], 2);
            }
        }
        writer.switch(&transitions.text, 0);
        self.put_gap(writer);
        for (text, [_, style]) in self.texts.iter().zip(slots) {
            writer.switch(&transitions.text, *style);
            writer.put(text.to_le_bytes(), text_len(*text));
        }
        writer.switch(&transitions.text, 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::codec::encoding::samples::for_every_encoding;
    use crate::codec::text::notation::hex;
    use crate::codec::text::{Chunks, Window};
    use crate::codec::unicode::Repertoire;
    use crate::view::theme::Theme;
    use crate::view::{ByteRow, Line, NoHighlights, Radix};

    fn without_escapes(output: &str) -> String {
        output
            .split('\x1B')
            .enumerate()
            .map(|(index, it)| if index == 0 { it } else { it.split_once('m').unwrap().1 })
            .collect()
    }

    #[test]
    fn prints_the_text_that_the_screen_spaces_out() {
        let format = RowFormat::new(Radix::Hex, 0, 8, Repertoire::Unicode);
        let printers = [None, Some(Theme::Dark)].map(|theme| Printer { theme, repertoire: Repertoire::Unicode });
        let kinds = [(16, printers[0]), (16, printers[1]), (18, printers[0]), (35, printers[1])];
        let grids =
            std::cell::RefCell::new(kinds.map(|(columns, printer)| {
                GridPrinter::new(columns, format, printer, Squeezer::new(false, Radix::Hex))
            }));
        for_every_encoding(|encoding, bytes| {
            let window = Window::new(encoding, 0, bytes.to_vec(), encoding.units(bytes).collect(), true);
            for (grid, (columns, _)) in grids.borrow_mut().iter_mut().zip(kinds) {
                let mut fast = Vec::new();
                let (head, tail) = bytes.split_at(bytes.len() / 2);
                let mut chunks = Chunks::new(io::Read::chain(head, tail), encoding).without_text();
                while let Some(chunk) = chunks.next_chunk().unwrap() {
                    grid.push(&chunk, chunk.start.offset..chunk.end(), &mut fast).unwrap();
                }
                grid.finish(&mut fast).unwrap();
                grid.bytes.clear();
                let row = |start: u64| {
                    let row = ByteRow::of(&window, start..start + columns as u64);
                    let mut text = Line::new();
                    grid::paint_spaced_text(&mut text, &row, format, &NoHighlights);
                    let groups = Vec::from_iter(row.bytes.chunks(GROUP).map(hex)).join("  ");
                    format!("{start:08X}  {groups:0$} {text}\n", grid::hex_width(columns, GROUP) + 1)
                };
                let expected: String = (0..bytes.len() as u64).step_by(columns).map(row).collect();
                assert_eq!(without_escapes(str::from_utf8(&fast).unwrap()), expected);
            }
        });
    }
}
