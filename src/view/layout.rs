//! The common interface of the four views. It works out which bytes are on which row, and draws those rows.

use std::io;
use std::ops::Range;

use super::characters::{self, Columns, Joins};
use super::{ByteRow, Highlights, Line, Role, RowFormat, bits_view, grid, text_view};
use crate::codec::encoding::{Encoding, MAX_UNIT_LEN};
use crate::codec::text::{Text, Window, clusters_of};

/// How many bytes before the first row are read, to learn whether that row continues a grapheme cluster.
const CLUSTER_CONTEXT: u64 = 256;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum View {
    #[default]
    Grid,
    Bits,
    #[serde(alias = "chars")]
    Characters,
    Text,
}

impl View {
    pub(crate) const ALL: [Self; 4] = [Self::Grid, Self::Bits, Self::Characters, Self::Text];

    pub(crate) fn name(self) -> &'static str {
        ["Grid", "Bits", "Characters", "Text"][self as usize]
    }

    pub(crate) fn lines_per_row(self) -> usize {
        if self == Self::Bits { bits_view::BITS_VIEW.len() } else { 1 }
    }
}

/// A view, laid out for a given width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ViewLayout {
    pub view: View,
    pub format: RowFormat,
    pub width: usize,
    /// The number of bytes in a row, in the Grid and Bits views.
    pub columns: usize,
    /// Whether the Grid's text has a cell for each byte.
    pub is_spaced: bool,
    /// If the Text view does not wrap: how many columns it is scrolled to the right.
    pub scrolled: Option<usize>,
    /// If the Text view shows records in place of lines: the bytes in each.
    pub record_len: Option<u64>,
}

impl ViewLayout {
    /// Lays out `view` with `wanted` bytes in a row if they fit, and otherwise with the largest power of two that fits.
    pub(crate) fn new(view: View, format: RowFormat, width: usize, wanted: Option<usize>) -> Self {
        let fits = |columns: &usize| match view {
            View::Bits => bits_view::bits_view_width(format, *columns) <= width,
            _ => grid::width(format, *columns) <= width,
        };
        let columns = wanted.into_iter().chain([32, 16, 8, 4, 2]).find(fits).unwrap_or(1);
        Self { view, format, width, columns, is_spaced: false, scrolled: None, record_len: None }
    }

    /// The columns for text in a row of the Text view.
    pub(crate) fn prose_width(self) -> usize {
        self.width.saturating_sub(self.format.digits + 3).max(4)
    }

    /// Draws the line above the rows: the name of the view and the titles of its columns.
    pub(crate) fn heading(self, encoding: Encoding, cursor: u64) -> Line {
        let mut name = Line::of(self.view.name(), Role::Strong);
        let cursor_column = (cursor % self.columns as u64) as usize;
        match self.view {
            View::Grid => grid::ruler(name, self.format, self.columns, cursor_column, encoding),
            View::Characters => {
                Columns::fitting(encoding, self.format, self.width).heading(name, encoding, self.format)
            }
            View::Text if let Some(len) = self.record_len => name
                .fitted(self.format.digits + 3)
                .then(format!("as {encoding}, in records of {len} bytes"), Role::Faint),
            View::Text => name.fitted(self.format.digits + 3).then(format!("as {encoding}"), Role::Faint),
            View::Bits => {
                for column in 0..self.columns {
                    name.pad_to(self.format.digits + 2 + column * bits_view::CELL);
                    name.push(format!("+{column}"), if column == cursor_column { Role::Strong } else { Role::Faint });
                }
                name
            }
        }
    }

    /// Returns the byte ranges of the row that holds `offset`, of up to `before` rows before it and of up to `after`
    /// rows after it. Also returns the index of that row among them.
    ///
    /// `usual_len` is an estimate of the bytes in a row. It affects only the speed.
    pub(crate) fn rows_around(
        self,
        text: &Text,
        offset: u64,
        before: usize,
        after: usize,
        usual_len: u64,
    ) -> io::Result<(Vec<Range<u64>>, usize)> {
        let offset = offset.min(text.len().saturating_sub(1));
        let fixed_len = match self.view {
            View::Grid | View::Bits => Some(self.columns as u64),
            View::Text => self.record_len,
            View::Characters => None,
        };
        if let Some(len) = fixed_len {
            let own = offset / len;
            let first = own.saturating_sub(before as u64);
            let starts = (first..=own + after as u64).map(|row| row * len).filter(|start| *start < text.len());
            return Ok((starts.map(|start| start..text.len().min(start + len)).collect(), (own - first) as usize));
        }
        let reach = |rows: usize, row_len: u64| (rows as u64 + 1) * row_len;
        let mut row_len =
            if self.view == View::Text { (usual_len * 3 / 2).clamp(64, 2048) } else { MAX_UNIT_LEN as u64 };
        // The length of a row of text is only estimated, so the range grows until it holds enough rows.
        loop {
            let range = offset.saturating_sub(reach(before, row_len))..offset + reach(after, row_len);
            let mut rows = self.decoded_rows(text, range.clone())?;
            let index = rows.partition_point(|row| row.end <= offset);
            let is_short = index < before && range.start > 0 || rows.len() <= index + after && range.end < text.len();
            if self.view != View::Text || !is_short || row_len > 4096 {
                rows.truncate(index + after + 1);
                return Ok((rows.split_off(index.saturating_sub(before)), index.min(before)));
            }
            row_len *= 3;
        }
    }

    /// Returns the rows in `range` for the Characters and Text views, where they depend on what the bytes decode to.
    fn decoded_rows(self, text: &Text, range: Range<u64>) -> io::Result<Vec<Range<u64>>> {
        if self.view == View::Characters {
            return Ok(text.window(range)?.units.iter().map(|unit| unit.span()).collect());
        }
        let wrap_width = if self.scrolled.is_some() { usize::MAX } else { self.prose_width() };
        let window = text.window(text_view::context_start(range.start)..range.end)?;
        let mut rows = text_view::rows(&window, self.format, wrap_width);
        rows.retain(|row| row.end > range.start);
        // The window may end inside its last row.
        rows.truncate(rows.len().saturating_sub(usize::from(range.end < text.len())));
        Ok(rows)
    }

    /// Draws `rows`. `known_line` is an offset in one of them, together with the number of its line.
    pub(crate) fn lines(
        self,
        text: &Text,
        rows: &[Range<u64>],
        known_line: Option<(u64, u64)>,
        highlights: &impl Highlights,
    ) -> io::Result<Vec<Line>> {
        let (Some(first), Some(last)) = (rows.first(), rows.last()) else { return Ok(Vec::new()) };
        let context = if self.view == View::Characters { CLUSTER_CONTEXT } else { 1 };
        let window = text.window(first.start.saturating_sub(context)..last.end + 1)?;
        let painted = |paint: &dyn Fn(&mut Line)| {
            let mut line = Line::with_capacity(self.width);
            paint(&mut line);
            line
        };
        let Self { format, columns, .. } = self;
        let shown = rows.iter().map(|range| ByteRow::of(&window, range.clone()));
        let lines = match self.view {
            View::Grid => shown.map(|row| grid::line(&row, columns, self.is_spaced, format, highlights)).collect(),
            View::Bits => shown
                .flat_map(|row| {
                    bits_view::BITS_VIEW
                        .map(|track| painted(&|line| bits_view::paint_bits_view(line, &row, track, format, highlights)))
                })
                .collect(),
            View::Characters => {
                let clusters = clusters_of(&window.units);
                let columns = Columns::fitting(window.encoding, format, self.width);
                let paint = |row: ByteRow| {
                    let joins = joins(&window, &clusters, row.start);
                    painted(&|line| characters::paint(line, &row, joins, columns, format, highlights))
                };
                shown.map(paint).collect()
            }
            View::Text => {
                let cursor_line = known_line.map(|(_, line)| line);
                let paint = |(row, number): (ByteRow, Option<u64>)| {
                    let text = text_view::line(row.encoding, row.units, format, highlights);
                    let text = scrolled_by(text, self.scrolled.unwrap_or_default());
                    match self.record_len {
                        Some(len) => {
                            self.gutter(&row, Some(row.start / len + 1), known_line.map(|(offset, _)| offset / len + 1))
                        }
                        None => self.gutter(&row, number, cursor_line),
                    }
                    .followed_by(text)
                };
                shown.zip(line_numbers(&window, rows, known_line)).map(paint).collect()
            }
        };
        Ok(lines)
    }

    /// Draws the left margin of a row of the Text view: its line number, or its offset in binary data.
    fn gutter(self, row: &ByteRow, number: Option<u64>, cursor_line: Option<u64>) -> Line {
        let mut gutter = Line::new();
        if row.encoding == Encoding::BYTES {
            self.format.paint_offset(&mut gutter, row.start, Role::Faint);
        } else {
            let role = if number.is_some() && number == cursor_line { Role::Strong } else { Role::Faint };
            let number = number.map(|number| number.to_string()).unwrap_or_default();
            gutter.push(format!("{number:>0$}", self.format.digits), role);
        }
        gutter.then(" │ ", Role::Faint).with_click_target(row.start)
    }
}

/// Returns `line` without its first `columns` columns. The rest of a wide character that is cut becomes a space.
fn scrolled_by(line: Line, columns: usize) -> Line {
    if columns == 0 {
        return line;
    }
    let mut rest = Line::new();
    let mut passed = 0;
    for span in line.spans() {
        if passed >= columns {
            rest.push_safe(&span.text, span.look, span.offset);
        } else {
            passed += super::width_of(&span.text);
            rest.pad_to(passed.saturating_sub(columns));
        }
    }
    rest
}

/// Returns the line number of each row that starts a line.
fn line_numbers(window: &Window, rows: &[Range<u64>], known_line: Option<(u64, u64)>) -> Vec<Option<u64>> {
    let follows_break = |before| window.index_at(before).is_some_and(|index| window.units[index].is_line_break());
    let starts = Vec::from_iter(rows.iter().map(|row| row.start.checked_sub(1).is_none_or(follows_break)));
    let mut number = known_line.and_then(|(offset, line)| {
        let own = rows.iter().position(|row| row.contains(&offset))?;
        line.checked_sub(starts[..=own].iter().filter(|starts| **starts).count() as u64)
    });
    let numbered = |starts: bool| {
        number = number.map(|number| number + u64::from(starts));
        number.filter(|_| starts)
    };
    starts.into_iter().map(numbered).collect()
}

/// Returns whether the unit at `offset` shares a grapheme cluster with its neighbours.
fn joins(window: &Window, clusters: &[Range<usize>], offset: u64) -> Joins {
    let index = window.index_at(offset).unwrap_or_default();
    let cluster = clusters.get(clusters.partition_point(|cluster| cluster.end <= index));
    cluster.map(|cluster| Joins { previous: index > cluster.start, next: index + 1 < cluster.end }).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::codec::encoding::Encoding;
    use crate::codec::source::Source;
    use crate::codec::unicode::Repertoire;
    use crate::view::Radix;

    #[test]
    fn rows_tile_the_input_from_wherever_they_are_asked_for() {
        let text_view =
            format!("short\r\n{}\n\n{}e{}\tend", "日本語 word ".repeat(700), "x".repeat(5000), "\u{301}".repeat(3000));
        let text = Text::new(Source::from_bytes(text_view.as_bytes()), Encoding::UTF_8, 0);
        for view in View::ALL {
            let layout = ViewLayout::new(view, RowFormat::new(Radix::Hex, 0, 8, Repertoire::Unicode), 78, None);
            let (all, _) = layout.rows_around(&text, 0, 0, 30_000, 0).unwrap();
            assert!(all.windows(2).all(|pair| pair[0].end == pair[1].start) && all[all.len() - 1].end == text.len());
            for offset in (0..text.len()).step_by(509) {
                let (rows, index) = layout.rows_around(&text, offset, 3, 3, offset % 300).unwrap();
                let holder = all.partition_point(|row| row.end <= offset);
                assert_eq!(rows, all[holder - index..all.len().min(holder + 4)], "{view:?} at {offset}");
            }
        }
    }
}
