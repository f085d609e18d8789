//! A ratatui backend that does not trust the terminal on widths.
//!
//! Terminals disagree on how wide an emoji is. So a changed row is erased and written whole, and the column is set again
//! after each glyph whose width is in doubt. Updating single cells, as ratatui's own backends do, leaves debris.

use std::io::{self, Write};

use ratatui::backend::{Backend, ClearType, WindowSize};
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::{Position, Rect, Size};
use ratatui::style::{Color, Modifier};

use super::output::ScreenOutput;

/// A larger window is used only in part, which bounds the memory and the time of a frame.
const MAX_SIZE: Size = Size::new(1000, 500);

/// Writes whole rows to the terminal. The cursor stays hidden, which [`super::modes`] sees to.
pub(super) struct RowBackend {
    /// The cells as they are to be shown. ratatui only sends those that have changed.
    cells: Buffer,
    changed_rows: Vec<bool>,
    needs_clearing: bool,
}

impl RowBackend {
    /// A backend for the terminal's present size, which clears the screen with its first frame.
    pub(super) fn new() -> io::Result<Self> {
        let area = match crossterm::terminal::size()? {
            // A serial line or a bare pseudo-terminal has no size.
            (0, 0) => Rect::new(0, 0, 80, 24),
            (width, height) => Rect::new(0, 0, width.min(MAX_SIZE.width), height.min(MAX_SIZE.height)),
        };
        Ok(Self { cells: Buffer::empty(area), changed_rows: vec![false; area.height.into()], needs_clearing: true })
    }
}

impl Backend for RowBackend {
    type Error = io::Error;

    fn draw<'a, I: Iterator<Item = (u16, u16, &'a Cell)>>(&mut self, content: I) -> io::Result<()> {
        for (x, y, cell) in content {
            self.cells[(x, y)].clone_from(cell);
            self.changed_rows[usize::from(y)] = true;
        }
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        let mut bytes = Vec::new();
        if std::mem::take(&mut self.needs_clearing) {
            bytes.extend(b"\x1B[0m\x1B[2J");
        }
        let rows = self.cells.content.chunks(usize::from(self.cells.area.width).max(1));
        for (y, (row, has_changed)) in rows.zip(&mut self.changed_rows).enumerate() {
            if std::mem::take(has_changed) {
                put_number(&mut bytes, b"\x1B[", y + 1);
                bytes.extend(b";1H\x1B[2K");
                put_row(&mut bytes, row);
            }
        }
        let mut out = ScreenOutput;
        if !bytes.is_empty() {
            // Sends the frame as one synchronised update. A terminal without that feature ignores the request.
            out.write_all(&[b"\x1B[?2026h", &bytes[..], b"\x1B[?2026l"].concat())?;
        }
        out.flush()
    }

    fn clear(&mut self) -> io::Result<()> {
        self.cells.reset();
        self.needs_clearing = true;
        Ok(())
    }

    fn clear_region(&mut self, region: ClearType) -> io::Result<()> {
        if region == ClearType::All { self.clear() } else { Err(io::ErrorKind::Unsupported.into()) }
    }

    fn size(&self) -> io::Result<Size> {
        Ok(self.cells.area.as_size())
    }

    fn window_size(&mut self) -> io::Result<WindowSize> {
        Ok(WindowSize { columns_rows: self.size()?, pixels: Size::ZERO })
    }

    fn hide_cursor(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn show_cursor(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn get_cursor_position(&mut self) -> io::Result<Position> {
        Ok(Position::ORIGIN)
    }

    fn set_cursor_position<P: Into<Position>>(&mut self, _: P) -> io::Result<()> {
        Ok(())
    }
}

fn style(cell: &Cell) -> (Color, Color, Modifier) {
    (cell.fg, cell.bg, cell.modifier)
}

/// Appends `before` and a decimal number. A frame has thousands of these, for which `write!` is too slow.
fn put_number(out: &mut Vec<u8>, before: &[u8], number: usize) {
    out.extend(before);
    out.extend(itoa::Buffer::new().format(number).as_bytes());
}

fn put_row(out: &mut Vec<u8>, row: &[Cell]) {
    let plain = style(&Cell::EMPTY);
    let inked = row.iter().rposition(|cell| cell.symbol() != " " || style(cell) != plain).map_or(0, |last| last + 1);
    let mut current = plain;
    let mut is_column_sure = true;
    for (x, cell) in row[..inked].iter().enumerate() {
        let symbol = cell.symbol().as_bytes();
        if symbol.is_empty() {
            continue;
        }
        if !is_column_sure {
            put_number(out, b"\x1B[", x + 1);
            out.push(b'G');
        }
        if style(cell) != current {
            current = style(cell);
            put_style(out, cell);
        }
        is_column_sure = symbol.len() == 1;
        if is_column_sure { out.push(symbol[0]) } else { out.extend(symbol) }
    }
    if current != plain {
        out.extend(b"\x1B[0m");
    }
}

fn put_style(out: &mut Vec<u8>, cell: &Cell) {
    out.extend(b"\x1B[0");
    let codes = [
        (Modifier::BOLD, b";1"),
        (Modifier::DIM, b";2"),
        (Modifier::ITALIC, b";3"),
        (Modifier::UNDERLINED, b";4"),
        (Modifier::REVERSED, b";7"),
    ];
    codes.iter().filter(|(modifier, _)| cell.modifier.contains(*modifier)).for_each(|(_, code)| out.extend(*code));
    for (color, base, indexed) in [(cell.fg, 30, b";38;5;"), (cell.bg, 40, b";48;5;")] {
        match color {
            Color::Indexed(index @ ..8) => put_number(out, b";", base + usize::from(index)),
            Color::Indexed(index @ ..16) => put_number(out, b";", base + 52 + usize::from(index)),
            Color::Indexed(index) => put_number(out, indexed, index.into()),
            _ => {}
        }
    }
    out.push(b'm');
}
