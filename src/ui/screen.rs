//! A frame: styled cells, and what a click on each of them means. All text reaches it as a safe [`Line`].

use anstyle::Effects;
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier};

use crate::app::{Area, Target};
use crate::findings::Severity;
use crate::theme::Theme;
use crate::unicode::{Repertoire, clusters};
use crate::view::{Line, Look, Marks, Role, asciified, cluster_width, width_of};

pub(crate) struct Screen {
    /// The cells after a wide glyph have an empty symbol.
    pub buffer: Buffer,
    targets: Vec<Option<Target>>,
    theme: Theme,
    repertoire: Repertoire,
}

impl Screen {
    pub(super) fn new(width: u16, height: u16, theme: Theme, repertoire: Repertoire) -> Self {
        // `Buffer::empty` clones each cell, which is slower.
        let content = (0..usize::from(width) * usize::from(height)).map(|_| Cell::EMPTY).collect();
        let buffer = Buffer { area: Rect::new(0, 0, width, height), content };
        Self { targets: vec![None; buffer.content.len()], buffer, theme, repertoire }
    }

    fn index(&self, x: usize, y: usize) -> Option<usize> {
        let (width, height) = (usize::from(self.buffer.area.width), usize::from(self.buffer.area.height));
        (x < width && y < height).then_some(y * width + x)
    }

    pub(crate) fn target_at(&self, x: usize, y: usize) -> Option<Target> {
        self.targets[self.index(x, y)?]
    }

    /// Makes a click anywhere on row `row` of `area` mean `target`.
    pub(super) fn aim(&mut self, area: Area, row: usize, target: Target) {
        for x in (area.x..area.x + area.width).filter(|_| row < area.height) {
            if let Some(index) = self.index(x, area.y + row) {
                self.targets[index] = Some(target);
            }
        }
    }

    /// Draws `line` on row `row` of `area`, cut to its width.
    pub(super) fn put(&mut self, area: Area, row: usize, line: Line) {
        let Some(start) = self.index(area.x, area.y + row).filter(|_| row < area.height) else { return };
        let (mut index, mut look, mut style) = (start, Look::default(), self.style(Look::default()));
        for span in line.cut(area.width.min(usize::from(self.buffer.area.width) - area.x)).spans() {
            if span.look != look {
                (look, style) = (span.look, self.style(span.look));
            }
            let text =
                if self.repertoire == Repertoire::Ascii { asciified(&span.text) } else { span.text.as_str().into() };
            let mut set = |symbol: &str| {
                let cell = &mut self.buffer.content[index];
                (cell.fg, cell.bg, cell.modifier) = style;
                // An untouched cell holds a space.
                if symbol != " " || cell.symbol() != " " {
                    cell.set_symbol(symbol);
                }
                self.targets[index] = span.offset.map(Target::Byte);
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

    pub(super) fn put_lines(&mut self, area: Area, lines: impl IntoIterator<Item = Line>) {
        (0..area.height).zip(lines).for_each(|(row, line)| self.put(area, row, line));
    }

    /// Draws a rule with a title, and a note at its right if there is room, on the first row of `area`. Returns the
    /// rest of `area`, inside its margins.
    pub(super) fn titled(&mut self, area: Area, title: Line, note: Line) -> Area {
        let mut inside = area.inset();
        let mut line =
            Line::of("─ ", Role::Faint).followed_by(title.cut(inside.width.saturating_sub(3))).then(" ", Role::Plain);
        let note = match note.width() > 0 && line.width() + note.width() + 4 <= inside.width {
            true => Line::plain(" ").followed_by(note).then(" ─", Role::Faint),
            false => Line::new(),
        };
        line.push("─".repeat(inside.width.saturating_sub(line.width() + note.width())), Role::Faint);
        self.put(inside.split_top(1), 0, line.followed_by(note));
        inside
    }

    /// Draws as many of `len` rows as fit, with `chosen` lit and kept near the middle. A click chooses a row.
    pub(super) fn put_list(&mut self, area: Area, len: usize, chosen: usize, mut row: impl FnMut(usize) -> Line) {
        let first = chosen.saturating_sub(area.height / 2).min(len.saturating_sub(area.height));
        for (place, index) in (first..len).take(area.height).enumerate() {
            let pointer = Line::of(if index == chosen { "▸ " } else { "  " }, Role::Key);
            self.put(area, place, pointer.followed_by(row(index)));
            self.aim(area, place, Target::Item(index));
        }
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

/// The name of a row in a list, `width` columns wide, lit if the row is chosen.
pub(super) fn row_name(name: impl AsRef<str>, width: usize, is_chosen: bool) -> Line {
    let look = if is_chosen { Role::Strong.with(Marks::CURRENT) } else { Role::Plain.into() };
    Line::of(name, look).fitted(width)
}

/// At most `width` columns of the end of `name`, which in a path or a question tells more than its start.
pub(super) fn shortened(name: &str, width: usize) -> String {
    let mut tails =
        name.char_indices().map(|(index, _)| &name[index..]).skip(name.chars().count().saturating_sub(width * 2));
    match tails.find(|tail| width_of(tail) + usize::from(tail.len() < name.len()) <= width) {
        Some(tail) if tail.len() < name.len() => format!("…{tail}"),
        tail => tail.unwrap_or_default().into(),
    }
}

pub(super) fn severity_role(severity: Severity) -> Role {
    if severity == Severity::Error { Role::Error } else { Role::Warning }
}
