//! Helpers that arrange lines: side by side, in lists, under rules and within a height.

use super::{Line, Marks, Role, width_of};

/// A title, and the lines under it.
pub(crate) type Section = (Line, Vec<Line>);

/// Places `items` side by side with `gap` between them, and starts a new line whenever `width` is reached.
pub(crate) fn flowed(items: impl IntoIterator<Item = Line>, gap: &str, width: usize) -> Vec<Line> {
    items.into_iter().fold(Vec::new(), |mut lines: Vec<Line>, item| {
        match lines.last_mut() {
            Some(line) if line.width() + width_of(gap) + item.width() <= width => {
                line.push(gap, Role::Faint);
                line.append(item);
            }
            _ => lines.push(item),
        }
        lines
    })
}

/// Indents `lines` by `label_width`, and puts `label` in front of the first.
pub(crate) fn labelled(
    label: &str,
    label_width: usize,
    lines: impl IntoIterator<Item = Line>,
) -> impl Iterator<Item = Line> {
    let labels = std::iter::once(label).chain(std::iter::repeat(""));
    labels.zip(lines).map(move |(label, line)| Line::of(format!("{label:label_width$}"), Role::Faint).followed_by(line))
}

/// Draws a horizontal rule of `width` columns with a title, and with `note` at its right end if there is room.
///
/// It is a [`Line`] and not ratatui's `Block`, because rules also scroll with the text and are printed by commands.
pub(crate) fn rule(title: Line, note: Line, width: usize) -> Line {
    let mut line = Line::of("─ ", Role::Faint).followed_by(title.cut(width.saturating_sub(3))).then(" ", Role::Plain);
    let note = match note.width() > 0 && line.width() + note.width() + 4 <= width {
        true => Line::plain(" ").followed_by(note).then(" ─", Role::Faint),
        false => Line::new(),
    };
    line.push("─".repeat(width.saturating_sub(line.width() + note.width())), Role::Faint);
    line.followed_by(note)
}

/// Returns exactly `height` lines, by dropping the last ones or adding empty ones.
pub(crate) fn filled(lines: impl IntoIterator<Item = Line>, height: usize) -> Vec<Line> {
    lines.into_iter().chain(std::iter::repeat(Line::new())).take(height).collect()
}

/// Wraps `line` into at most `height` lines, and ends with an ellipsis if it needs more.
pub(crate) fn wrapped_within(line: Line, width: usize, height: usize) -> Vec<Line> {
    // Cutting first saves wrapping text that cannot be shown.
    let mut lines = line.cut(width * (height + 1)).wrapped(width, 0);
    if lines.len() > height {
        lines.truncate(height);
        let last = lines.pop().map(|last| last.then("…", Role::Faint).cut(width));
        lines.extend(last);
    }
    lines
}

/// Places the lines of `right` beside those of `left`, starting at column `left_width`.
pub(crate) fn beside(left: Vec<Line>, left_width: usize, right: Vec<Line>) -> Vec<Line> {
    let height = left.len().max(right.len());
    let rows = filled(left, height).into_iter().zip(filled(right, height));
    rows.map(|(left, right)| left.fitted(left_width).followed_by(right)).collect()
}

/// Returns which of `len` rows to show in `height` lines, so that `chosen` is near the middle.
pub(crate) fn shown_rows(len: usize, chosen: usize, height: usize) -> std::ops::Range<usize> {
    let first = chosen.saturating_sub(height / 2).min(len.saturating_sub(height));
    first..len.min(first + height)
}

/// Draws the visible part of a list of `len` rows, with a pointer at `chosen`. A click on a row selects it.
pub(crate) fn list(
    len: usize,
    chosen: usize,
    (width, height): (usize, usize),
    row: impl Fn(usize) -> Line,
) -> Vec<Line> {
    let pointer = |index| Line::of(if index == chosen { "▸ " } else { "  " }, Role::Key);
    let line = |index| pointer(index).followed_by(row(index)).fitted(width).with_click_target(index as u64);
    shown_rows(len, chosen, height).map(line).collect()
}

/// Draws the name of a list's row in `width` columns, highlighted if the row is chosen.
pub(crate) fn row_name(name: impl AsRef<str>, width: usize, is_chosen: bool) -> Line {
    let look = if is_chosen { Role::Strong.with(Marks::CURRENT) } else { Role::Plain.into() };
    Line::of(name, look).fitted(width)
}

/// A key, and what it does here.
pub(crate) type Hint = (String, String);

/// Draws as many of `hints` as fit in `width` columns.
pub(crate) fn hint_line(mut hints: Vec<Hint>, width: usize) -> Line {
    let line = |hints: &[Hint]| {
        let hints = hints.iter().filter(|(key, _)| !key.is_empty());
        let hints = hints.map(|(key, words)| Line::of(key, Role::Key).then(format!(" {words}"), Role::Faint));
        flowed(hints, "  ", usize::MAX).pop().unwrap_or_default()
    };
    // The last hint says how to leave or get help, so it is the last to be dropped.
    while line(&hints).width() > width {
        hints.remove(hints.len().saturating_sub(2));
    }
    line(&hints)
}

pub(crate) fn hints(hints: &[(&str, &str)]) -> Vec<Hint> {
    hints.iter().map(|&(key, words)| (key.into(), words.into())).collect()
}
