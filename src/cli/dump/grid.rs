//! The rows of the Grid view, assembled from tables with copies of a fixed size.

use std::io::{self, Write};
use std::ops::Range;

use super::cells::{Cells, store};
use super::ink::{SLOTS, escape, looks, shows_on_spaces, slot};
use crate::text::Chunk;
use crate::theme::Printer;
use crate::view::{Format, Role, grid};

const FULL: usize = 64 << 10;
/// No byte takes more output than this, with its styles.
const CELL_ROOM: usize = 96;

/// Up to 31 bytes, then their number.
type Snippet = [u8; 32];

/// What comes between a cell in one style and a cell in another, at `first * SLOTS + second`.
struct Seams {
    /// With the space between two bytes.
    hex: Box<[Snippet; SLOTS * SLOTS]>,
    text: Box<[Snippet; SLOTS * SLOTS]>,
}

impl Seams {
    fn new(printer: Printer) -> Self {
        let mut styles = [anstyle::Style::new(); SLOTS];
        looks().for_each(|look| styles[slot(look)] = printer.style(look));
        let escapes = styles.map(escape);
        let table = |gap: &str| {
            Box::new(std::array::from_fn(|index| {
                let (first, second) = (index / SLOTS, index % SLOTS);
                let resets = !gap.is_empty() && shows_on_spaces(styles[first]);
                let selects = styles[second] != styles[if resets { 0 } else { first }];
                let parts = [if resets { &escapes[0] } else { "" }, gap, if selects { &escapes[second] } else { "" }];
                let mut snippet = Snippet::default();
                for byte in parts.iter().flat_map(|part| part.bytes()) {
                    snippet[usize::from(snippet[31])] = byte;
                    snippet[31] += 1;
                }
                snippet
            }))
        };
        Self { hex: table(" "), text: table("") }
    }
}

/// A space and two digits for each byte.
static HEX: [[u8; 4]; 256] = {
    let (digits, mut table, mut byte) = (b"0123456789ABCDEF", [[b' '; 4]; 256], 0);
    while byte < 256 {
        (table[byte][1], table[byte][2]) = (digits[byte >> 4], digits[byte & 15]);
        byte += 1;
    }
    table
};

/// Writes into a buffer that has room to spare, so that a copy may be longer than what it adds.
struct Pen<'a> {
    out: &'a mut [u8],
    at: usize,
    /// The slot of the current style.
    style: usize,
}

impl Pen<'_> {
    #[inline(always)]
    fn put<const N: usize>(&mut self, bytes: &[u8; N], len: usize) {
        store(self.out, self.at, *bytes);
        self.at += len;
    }

    #[inline(always)]
    fn switch(&mut self, seams: &[Snippet; SLOTS * SLOTS], slot: u8) {
        self.put_styled(seams, slot, &[], 0);
    }

    /// The seam to a style, then `bytes`, under one check of the bounds.
    #[inline(always)]
    fn put_styled<const N: usize>(&mut self, seams: &[Snippet; SLOTS * SLOTS], slot: u8, bytes: &[u8; N], len: usize) {
        let next = usize::from(slot) % SLOTS;
        let snippet = &seams[self.style % SLOTS * SLOTS + next];
        let (room, seam_len) =
            (&mut self.out[self.at..][..snippet.len() + N], usize::from(snippet[31]) % snippet.len());
        store(room, 0, *snippet);
        store(room, seam_len, *bytes);
        (self.at, self.style) = (self.at + seam_len + len, next);
    }
}

pub(super) struct Grid {
    columns: usize,
    format: Format,
    seams: Option<Seams>,
    cells: Cells,
    /// The bytes that are not yet printed, whose cells come first in `cells`, and the offset of the first.
    bytes: Vec<u8>,
    offset: u64,
    buffer: Vec<u8>,
}

impl Grid {
    pub(super) fn new(columns: usize, format: Format, printer: Printer) -> Self {
        let (seams, buffer) = (printer.theme.map(|_| Seams::new(printer)), vec![0; FULL + (columns + 4) * CELL_ROOM]);
        Self { columns, format, seams, cells: Cells::new(format), bytes: Vec::new(), offset: 0, buffer }
    }

    /// Prints the rows that the `wanted` bytes of `chunk` complete. Only the first chunk may be cut at its start.
    pub(super) fn push(&mut self, chunk: &Chunk, wanted: Range<u64>, out: &mut impl Write) -> io::Result<()> {
        let kept = self.bytes.len();
        match self.seams {
            Some(_) => self.cells.fill::<true>(kept, chunk),
            None => self.cells.fill::<false>(kept, chunk),
        }
        self.offset = chunk.start.offset - kept as u64;
        self.bytes.extend_from_slice(&chunk.bytes[..(wanted.end - chunk.start.offset) as usize]);
        let first = (wanted.start - chunk.start.offset) as usize;
        let end = self.bytes.len() - (self.bytes.len() - first) % self.columns;
        self.print(first..end, out)?;
        self.cells.texts.copy_within(end..self.bytes.len(), 0);
        self.cells.slots.copy_within(end..self.bytes.len(), 0);
        self.bytes.drain(..end);
        self.offset += end as u64;
        Ok(())
    }

    pub(super) fn finish(&mut self, out: &mut impl Write) -> io::Result<()> {
        self.print(0..self.bytes.len(), out)
    }

    fn print(&mut self, range: Range<usize>, out: &mut impl Write) -> io::Result<()> {
        let (mut buffer, mut len) = (std::mem::take(&mut self.buffer), 0);
        for start in range.clone().step_by(self.columns) {
            let (mut pen, row) =
                (Pen { out: &mut buffer, at: len, style: 0 }, start..range.end.min(start + self.columns));
            len = match &self.seams {
                Some(seams) => self.styled_row(pen, row, seams),
                None => {
                    self.put_offset(&mut pen, start);
                    self.plain_cells(pen, row)
                }
            };
            if len >= FULL {
                out.write_all(&buffer[..std::mem::take(&mut len)])?;
            }
        }
        let written = out.write_all(&buffer[..len]);
        self.buffer = buffer;
        written
    }

    #[inline(always)]
    fn put_offset(&self, pen: &mut Pen, index: usize) {
        let (digits, len) = self.format.offset_digits(self.offset + index as u64);
        pen.put(&digits, len);
    }

    #[inline(always)]
    fn put_padding(&self, pen: &mut Pen, row: &Range<usize>) {
        if row.len() < self.columns {
            (grid::hex_width(row.len())..grid::hex_width(self.columns)).for_each(|_| pen.put(b" ", 1));
        }
        // A row that starts under the rest of a wide glyph has an empty cell there.
        pen.put(b"    ", 3 + usize::from(self.cells.texts[row.start][7] == 0));
    }

    /// Returns the length of the output so far.
    #[inline(always)]
    fn plain_cells(&self, mut pen: Pen, row: Range<usize>) -> usize {
        for group in self.bytes[row.clone()].chunks(grid::GROUP) {
            pen.put(b" ", 1);
            let room = &mut pen.out[pen.at..][..grid::GROUP * 3 + 1];
            for (index, byte) in (0..grid::GROUP).zip(group) {
                store(room, index * 3, HEX[usize::from(*byte)]);
            }
            pen.at += group.len() * 3;
        }
        self.put_padding(&mut pen, &row);
        for text in &self.cells.texts[row] {
            pen.put(text, text[7].into());
        }
        pen.put(b"\n", 1);
        pen.at
    }

    #[inline(always)]
    fn styled_row(&self, mut pen: Pen, row: Range<usize>, seams: &Seams) -> usize {
        let slots = &self.cells.slots[row.clone()];
        pen.switch(&seams.text, slot(Role::Faint.into()) as u8);
        self.put_offset(&mut pen, row.start);
        if slots.as_flattened().iter().fold(0, |any, slot| any | slot) == 0 {
            pen.switch(&seams.text, 0);
            return self.plain_cells(pen, row);
        }
        for (group, slots) in self.bytes[row.clone()].chunks(grid::GROUP).zip(slots.chunks(grid::GROUP)) {
            pen.switch(&seams.hex, 0);
            for (byte, [style, _]) in group.iter().zip(slots) {
                let [_, high, low, _] = HEX[usize::from(*byte)];
                pen.put_styled(&seams.hex, *style, &[high, low], 2);
            }
        }
        pen.switch(&seams.text, 0);
        self.put_padding(&mut pen, &row);
        for (text, [_, style]) in self.cells.texts[row].iter().zip(slots) {
            pen.put_styled(&seams.text, *style, text, text[7].into());
        }
        pen.switch(&seams.text, 0);
        pen.put(b"\n", 1);
        pen.at
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::encoding::samples::for_every_encoding;
    use crate::text::{Chunks, Window};
    use crate::theme::Theme;
    use crate::unicode::Repertoire;
    use crate::view::{Line, NoHighlights, Radix, Row};

    /// Each character that is not a space, with the escape that set its style.
    fn styled_chars(output: &[u8]) -> Vec<(String, char)> {
        let (mut style, mut chars) = (String::new(), Vec::new());
        for (index, piece) in std::str::from_utf8(output).unwrap().split('\x1B').enumerate() {
            let (codes, text) = if index == 0 { ("[0", piece) } else { piece.split_once('m').unwrap() };
            style = codes.strip_prefix("[0").map_or_else(|| format!("{style};{}", &codes[1..]), String::from);
            chars.extend(
                text.chars().map(|char| (if char.is_whitespace() { String::new() } else { style.clone() }, char)),
            );
        }
        chars
    }

    #[test]
    fn prints_the_rows_that_the_screen_shows() {
        let format = Format::new(Radix::Hex, 0, 8, Repertoire::Unicode);
        let printers = [None, Some(Theme::Dark)].map(|theme| Printer { theme, repertoire: Repertoire::Unicode });
        let grids = std::cell::RefCell::new(printers.map(|printer| Grid::new(18, format, printer)));
        for_every_encoding(|encoding, bytes| {
            let window = Window::new(encoding, 0, bytes.to_vec(), encoding.units(bytes).collect(), true);
            for (grid, printer) in grids.borrow_mut().iter_mut().zip(printers) {
                let (mut fast, mut painted) = (Vec::new(), Vec::new());
                let (head, tail) = bytes.split_at(bytes.len() / 2);
                let mut chunks = Chunks::new(io::Read::chain(head, tail), encoding);
                while let Some(chunk) = chunks.next_chunk().unwrap() {
                    grid.push(&chunk, chunk.start.offset..chunk.end(), &mut fast).unwrap();
                }
                grid.finish(&mut fast).unwrap();
                grid.bytes.clear();
                for start in (0..bytes.len() as u64).step_by(18) {
                    let mut line = Line::new();
                    grid::paint(&mut line, &Row::of(&window, start..start + 18), 18, format, &NoHighlights);
                    printer.print(&mut painted, &line.then("$", Role::Plain)).unwrap();
                }
                let fast = String::from_utf8(fast).unwrap().replace('\n', "$\n");
                assert_eq!(styled_chars(fast.as_bytes()), styled_chars(&painted));
            }
        });
    }
}
