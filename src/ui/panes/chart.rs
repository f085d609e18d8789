//! The chart of a code page.

use crate::app::panes::chart::Chart;
use crate::app::{Area, Inspector, Target};
use crate::text::notation::counted;
use crate::ui::Screen;
use crate::unicode::{Glyph, label, mention};
use crate::view::flow::flowed;
use crate::view::{Canvas, Line, Marks, Role};

const CELL_WIDTH: usize = 3;
const GRID_WIDTH: usize = 3 + 16 * CELL_WIDTH + 1;

fn cell(app: &Inspector, char: Option<char>, marks: Marks) -> Line {
    let glyph = char.map(|char| Glyph::of(char, app.format().repertoire));
    let role = if glyph.is_none_or(|glyph| glyph.stands_in) { Role::Faint } else { Role::Plain };
    let mut line = Line::new();
    line.glyph(glyph.unwrap_or(Glyph::stand_in(crate::view::MALFORMED)), role.with(marks), None);
    line
}

pub(super) fn draw(screen: &mut Screen, app: &Inspector, chart: &Chart, area: Area) {
    let about = match app.document.encoding() {
        own if own.code_page().is_none() => format!(" ({own} has no such chart)"),
        _ => format!(": {}", chart.shown.title()),
    };
    let title = Line::of(chart.shown.name(), Role::Strong).then(about, Role::Plain);
    let key =
        Line::of("marked", Role::Plain.with(Marks::MATCH)).then(format!(" differs from {}", chart.other), Role::Faint);
    let mut grid = screen.titled(area, title, key);
    let side = grid.split_right(grid.width.saturating_sub(GRID_WIDTH));
    let fitting = (grid.width.saturating_sub(3) / CELL_WIDTH).min(16);
    let first_column = (usize::from(chart.byte & 0xF) + 1).saturating_sub(fitting);
    let columns = first_column..first_column + fitting;
    let heading: String = columns.clone().map(|column| format!("_{column:X} ")).collect();
    screen.put(grid.split_top(1), 0, Line::of(format!("   {heading}"), Role::Faint));
    let first_row = (usize::from(chart.byte >> 4) + 1).saturating_sub(grid.height);
    for (place, row) in (first_row..16).enumerate() {
        screen.put(grid, place, Line::of(format!("{row:X}_"), Role::Faint));
        for column in columns.clone() {
            let byte = (row * 16 + column) as u8;
            let marks = Marks::MATCH.when(chart.differs(byte)) | Marks::CURSOR.when(byte == chart.byte);
            let [open, close] = if Some(byte) == chart.cursor_byte { ["[", "]"] } else { [" ", " "] };
            let line = Line::of(open, Role::Strong).followed_by(cell(app, chart.chars(byte)[0], marks));
            let area = Area { x: grid.x + 3 + (column - first_column) * CELL_WIDTH, width: CELL_WIDTH, ..grid };
            screen.put(area, place, if line.width() < CELL_WIDTH { line.then(close, Role::Strong) } else { line });
            screen.aim(area, place, Target::Item(byte.into()));
        }
    }
    screen.put_lines(side, side_lines(app, chart, side.width));
}

/// The chosen byte in both pages, then every byte that differs.
fn side_lines(app: &Inspector, chart: &Chart, width: usize) -> Vec<Line> {
    let mut lines = vec![Line::of(format!("{0:02X}  {0:08b}  {0}", chart.byte), Role::Strong)];
    for (encoding, char) in [chart.shown, chart.other].into_iter().zip(chart.chars(chart.byte)) {
        lines.push(
            Line::of(format!("{encoding} "), Role::Key).then(char.map_or("unassigned".into(), mention), Role::Plain),
        );
        let mut name = Line::of(char.map(|char| label(char.into())).unwrap_or_default(), Role::Faint).wrapped(width, 0);
        name.resize(2, Line::new());
        lines.extend(name);
    }
    let differing: Vec<_> = (0..=255).filter(|byte| chart.differs(*byte)).collect();
    lines.push(Line::of(counted(differing.len() as u64, "difference"), Role::Strong));
    let entry = |byte: &u8| {
        let [shown, other] = chart.chars(*byte).map(|char| cell(app, char, Marks::NONE));
        Line::of(format!("{byte:02X} "), Role::Faint).followed_by(shown).then(" ", Role::Plain).followed_by(other)
    };
    // From the chosen byte on, so that moving through the chart reaches them all.
    let passed = differing.partition_point(|byte| *byte < chart.byte & 0xF0).min(differing.len().saturating_sub(27));
    lines.extend(flowed(differing[passed..].iter().map(entry), "   ", width));
    lines
}
