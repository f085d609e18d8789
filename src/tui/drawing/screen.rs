//! A frame: styled cells, and what a click on each of them means. All text reaches it as a safe [`Line`].
//!
//! Lines are not drawn with ratatui's `Paragraph`, because we need a click target for each cell and our own cluster widths.

use std::num::NonZeroU16;

use anstyle::Effects;
use ratatui::buffer::{Buffer, Cell, CellDiffOption};
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Modifier, Style};
use ratatui::widgets::{Clear, Widget};

use super::geometry::RectExt;
use crate::codec::unicode::{Repertoire, clusters};
use crate::tui::input::event::ClickTarget;
use crate::view::theme::Theme;
use crate::view::{Line, Look, Marks, asciified, cluster_width, without_control_pictures};

/// What a click on each cell of a frame means.
#[derive(Default)]
pub(crate) struct ClickMap {
    area: Rect,
    targets: Vec<Option<ClickTarget>>,
}

impl ClickMap {
    fn index(&self, position: Position) -> Option<usize> {
        self.area.contains(position).then(|| usize::from(position.y) * self.area.cols() + usize::from(position.x))
    }

    pub(crate) fn target_at(&self, x: u16, y: u16) -> Option<ClickTarget> {
        self.targets[self.index(Position { x, y })?]
    }
}

/// A frame that is being drawn.
pub(crate) struct Screen<'a> {
    /// The cells after a wide glyph have an empty symbol.
    pub buffer: &'a mut Buffer,
    pub clicks: ClickMap,
    theme: Theme,
    pub repertoire: Repertoire,
}

impl<'a> Screen<'a> {
    pub(crate) fn new(buffer: &'a mut Buffer, theme: Theme, repertoire: Repertoire) -> Self {
        let clicks = ClickMap { area: buffer.area, targets: vec![None; buffer.content.len()] };
        Self { buffer, clicks, theme, repertoire }
    }

    /// Makes a click anywhere in `area` mean `target`.
    pub(crate) fn set_target(&mut self, area: Rect, target: Option<ClickTarget>) {
        for position in area.positions() {
            if let Some(index) = self.clicks.index(position) {
                self.clicks.targets[index] = target;
            }
        }
    }

    /// Blanks `area`, so that something can be drawn over it.
    pub(crate) fn clear(&mut self, area: Rect) {
        Clear.render(area, self.buffer);
        self.set_target(area, None);
    }

    /// Makes a click on a byte in `area` mean that of the other input.
    pub(crate) fn retarget_to_other_side(&mut self, area: Rect) {
        for position in area.positions() {
            if let Some(index) = self.clicks.index(position)
                && let Some(ClickTarget::Byte(offset) | ClickTarget::Map(offset)) = self.clicks.targets[index]
            {
                self.clicks.targets[index] = Some(ClickTarget::OtherByte(offset));
            }
        }
    }

    /// Draws `line` on row `row` of `area`, cut to its width.
    pub(crate) fn put(&mut self, area: Rect, row: usize, line: Line) {
        self.put_with_targets(area, row, line, ClickTarget::Byte);
    }

    /// `target` tells what a click on a piece of the line means.
    fn put_with_targets(&mut self, area: Rect, row: usize, line: Line, target: fn(u64) -> ClickTarget) {
        let first = area.rows().nth(row).and_then(|row| self.clicks.index(row.as_position()));
        let Some(start) = first else { return };
        let mut index = start;
        let mut look = Look::default();
        let mut style = self.style(Look::default());
        for span in line.cut(area.width.min(self.buffer.area.width - area.x).into()).spans() {
            if span.look != look {
                (look, style) = (span.look, self.style(span.look));
            }
            let text = match self.repertoire {
                Repertoire::Ascii => asciified(&span.text),
                Repertoire::Unicode if look.marks.has(Marks::LITERAL) => span.text.as_str().into(),
                Repertoire::Unicode => without_control_pictures(&span.text),
            };
            let mut set = |symbol: &str| {
                let cell = &mut self.buffer.content[index];
                (cell.fg, cell.bg, cell.modifier) = style;
                // An untouched cell holds a space.
                if symbol != " " || cell.symbol() != " " {
                    cell.set_symbol(symbol);
                }
                // We have already measured the glyph. Without this, ratatui would skip the cells after one that it thinks wide.
                if symbol.len() != 1 {
                    cell.set_diff_option(CellDiffOption::ForcedWidth(NonZeroU16::MIN));
                }
                self.clicks.targets[index] = span.offset.map(target);
                index += 1;
            };
            if text.is_ascii() {
                (0..text.len()).for_each(|at| set(&text[at..=at]));
            } else {
                for cluster in clusters(&text) {
                    set(cluster);
                    (1..cluster_width(cluster)).for_each(|_| set(""));
                }
            }
        }
    }

    pub(crate) fn put_lines(&mut self, area: Rect, lines: impl IntoIterator<Item = Line>) {
        (0..area.row_count()).zip(lines).for_each(|(row, line)| self.put(area, row, line));
    }

    /// The lines of a pane.
    pub(crate) fn put_items(&mut self, area: Rect, lines: Vec<Line>) {
        (0..area.row_count())
            .zip(lines)
            .for_each(|(row, line)| self.put_with_targets(area, row, line, |item| ClickTarget::Item(item as usize)));
    }

    /// Puts question marks over `word` wherever it stands by itself, in any case, from row `top` on.
    pub(crate) fn hide(&mut self, word: &str, top: u16) {
        let width = usize::from(self.buffer.area.width).max(1);
        let wanted = Vec::from_iter(clusters(word));
        let is_in_word = |cell: &Cell| cell.symbol().starts_with(char::is_alphanumeric);
        // The cursor's brackets stand where spaces would.
        let spells = |cell: &Cell, wanted: &str| {
            cell.symbol().eq_ignore_ascii_case(wanted) || wanted == " " && ["[", "]"].contains(&cell.symbol())
        };
        for row in self.buffer.content.chunks_mut(width).skip(top.into()) {
            for start in 0..(row.len() + 1).saturating_sub(wanted.len()) {
                let before = &row[start.saturating_sub(2)..start];
                let end = start + wanted.len();
                let follows_0x = before.iter().map(Cell::symbol).eq(["0", "x"]);
                let is_alone =
                    (follows_0x || !before.last().is_some_and(is_in_word)) && !row.get(end).is_some_and(is_in_word);
                if is_alone && row[start..end].iter().zip(&wanted).all(|(cell, wanted)| spells(cell, wanted)) {
                    row[start..end]
                        .iter_mut()
                        .filter(|cell| is_in_word(cell))
                        .for_each(|cell| _ = cell.set_symbol("?"));
                }
            }
        }
    }

    /// The theme's style for `look`, for ratatui's own widgets.
    pub(crate) fn widget_style(&self, look: impl Into<Look>) -> Style {
        let (foreground, background, modifier) = self.style(look.into());
        Style::new().fg(foreground).bg(background).add_modifier(modifier)
    }

    fn style(&self, look: Look) -> (Color, Color, Modifier) {
        let style = self.theme.style(look);
        let color = |color| match color {
            Some(anstyle::Color::Ansi(color)) => Color::Indexed(anstyle::Ansi256Color::from_ansi(color).index()),
            Some(anstyle::Color::Ansi256(color)) => Color::Indexed(color.index()),
            _ => Color::Reset,
        };
        let modifiers = [
            (Effects::BOLD, Modifier::BOLD),
            (Effects::DIMMED, Modifier::DIM),
            (Effects::ITALIC, Modifier::ITALIC),
            (Effects::UNDERLINE, Modifier::UNDERLINED),
            (Effects::INVERT, Modifier::REVERSED),
        ];
        let present = modifiers.into_iter().filter(|(effect, _)| style.get_effects().contains(*effect));
        let modifier = present.fold(Modifier::empty(), |all, (_, modifier)| all | modifier);
        (color(style.get_fg_color()), color(style.get_bg_color()), modifier)
    }
}
