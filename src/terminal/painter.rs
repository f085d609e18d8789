//! Sending a frame to the terminal without trusting it on widths.
//!
//! Terminals disagree on how wide an emoji is. So a changed row is erased and written whole, and the column is set anew
//! after each glyph whose width is in doubt. Updating single cells, as ratatui's backends do, leaves debris.

use std::io::{self, Write};

use ratatui::buffer::{Buffer, Cell};
use ratatui::style::{Color, Modifier};

#[derive(Default)]
pub(super) struct Painter {
    shown: Option<Buffer>,
}

impl Painter {
    pub(super) fn paint(&mut self, frame: &Buffer, out: &mut impl Write) -> io::Result<()> {
        let width = usize::from(frame.area.width).max(1);
        let shown = self.shown.replace(frame.clone()).filter(|shown| shown.area == frame.area);
        let mut bytes = Vec::new();
        if shown.is_none() {
            bytes.extend(b"\x1B[0m\x1B[2J");
        }
        for (y, row) in frame.content.chunks(width).enumerate() {
            if shown.as_ref().is_none_or(|shown| shown.content[y * width..][..width] != *row) {
                write!(bytes, "\x1B[{};1H\x1B[2K", y + 1)?;
                write_row(&mut bytes, row)?;
            }
        }
        if !bytes.is_empty() {
            // As one synchronised update, where the terminal knows those.
            out.write_all(&[b"\x1B[?2026h", &bytes[..], b"\x1B[?2026l"].concat())?;
        }
        out.flush()
    }
}

fn style(cell: &Cell) -> (Color, Color, Modifier) {
    (cell.fg, cell.bg, cell.modifier)
}

fn write_row(out: &mut Vec<u8>, row: &[Cell]) -> io::Result<()> {
    let plain = style(&Cell::EMPTY);
    let inked = row.iter().rposition(|cell| cell.symbol() != " " || style(cell) != plain).map_or(0, |last| last + 1);
    let (mut current, mut is_column_sure) = (plain, true);
    for (x, cell) in row[..inked].iter().enumerate().filter(|(_, cell)| !cell.symbol().is_empty()) {
        if !is_column_sure {
            write!(out, "\x1B[{}G", x + 1)?;
        }
        if style(cell) != current {
            current = style(cell);
            write_style(out, cell)?;
        }
        out.extend_from_slice(cell.symbol().as_bytes());
        is_column_sure = cell.symbol().is_ascii();
    }
    out.write_all(if current == plain { b"" } else { b"\x1B[0m" })
}

fn write_style(out: &mut Vec<u8>, cell: &Cell) -> io::Result<()> {
    out.extend(b"\x1B[0");
    let codes = [
        (Modifier::BOLD, b";1"),
        (Modifier::DIM, b";2"),
        (Modifier::ITALIC, b";3"),
        (Modifier::UNDERLINED, b";4"),
        (Modifier::REVERSED, b";7"),
    ];
    codes.iter().filter(|(modifier, _)| cell.modifier.contains(*modifier)).for_each(|(_, code)| out.extend(*code));
    for (color, base) in [(cell.fg, 30), (cell.bg, 40)] {
        match color {
            Color::Indexed(index @ ..8) => write!(out, ";{}", base + index)?,
            Color::Indexed(index @ ..16) => write!(out, ";{}", base + 52 + index)?,
            Color::Indexed(index) => write!(out, ";{};5;{index}", base + 8)?,
            _ => {}
        }
    }
    out.write_all(b"m")
}
