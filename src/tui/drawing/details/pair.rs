//! Under two inputs: the difference at the cursor in words, and the diagram of each side's character.

use crate::analysis::diff::NAMES;
use crate::codec::text::notation::grouped;
use crate::teach::explain::cursor::explain;
use crate::tui::commands::pair::difference_at_cursor;
use crate::tui::drawing::highlights::marks_on_side;
use crate::tui::inspector::{Inspector, SideView};
use crate::view::difference::role_of;
use crate::view::flow::{beside, filled, rule, wrapped_within};
use crate::view::{Line, Role, diagram};

const WORDS_HEIGHT: usize = 2;
/// Two diagrams stand side by side if each gets so many columns.
const MIN_DIAGRAM_WIDTH: usize = 53;
const TALLEST_DIAGRAM: usize = 8;

pub(crate) fn lines(app: &Inspector, sides: [SideView<'_>; 2], (width, height): (usize, usize)) -> Vec<Line> {
    let words = wrapped_within(words(app), width, WORDS_HEIGHT);
    if sides.iter().any(|side| side.document.is_binary()) {
        return [vec![Line::of("─".repeat(width), Role::Faint)], words].concat();
    }
    // Above a pane there is room only for the diagrams.
    let room = if app.pane.is_some() { height } else { height.saturating_sub(WORDS_HEIGHT) }.min(2 * TALLEST_DIAGRAM);
    let half = width.saturating_sub(2) / 2;
    let diagrams = if room == sides.len() {
        sides.iter().flat_map(|side| diagram_of(app, *side, (width, TALLEST_DIAGRAM)).into_iter().take(1)).collect()
    } else if half < MIN_DIAGRAM_WIDTH && room >= 6 && have_same_unit(sides) {
        let other = NAMES[1 - app.side().which];
        let mut diagram = diagram_of(app, app.side(), (width, (room - 1).min(TALLEST_DIAGRAM)));
        diagram.push(Line::of(format!("{other} has the same bytes here."), Role::Faint));
        diagram
    } else if half >= MIN_DIAGRAM_WIDTH {
        let [a, b] = sides.map(|side| diagram_of(app, side, (half, room.min(TALLEST_DIAGRAM))));
        beside(a, half + 2, b)
    } else if room < 6 {
        diagram_of(app, app.side(), (width, room))
    } else {
        // The second diagram keeps its place when the first one changes its size.
        let [a, b] = sides.map(|side| diagram_of(app, side, (width, room / 2)));
        [filled(a, room / 2), b].concat()
    };
    let words_row = if height - room > WORDS_HEIGHT { diagrams.len() } else { room };
    [filled(diagrams, words_row), words].concat()
}

/// Whether both cursors are on the same bytes in the same encoding, so that one diagram explains both.
fn have_same_unit(sides: [SideView<'_>; 2]) -> bool {
    let [a, b] = sides.map(|side| {
        let unit = side.document.text().unit_at(side.focus()).ok()??;
        Some((side.document.encoding(), unit.state, side.document.source().read(unit.span()).ok()?))
    });
    a.is_some() && a == b
}

fn diagram_of(app: &Inspector, side: SideView<'_>, (width, height): (usize, usize)) -> Vec<Line> {
    let name = Line::of(format!("{} ", NAMES[side.which]), Role::Strong);
    let Ok(Some(explanation)) = explain(side.document.text(), side.focus(), app.repertoire()) else {
        return vec![name.followed_by(rule(Line::of("no bytes", Role::Faint), Line::new(), width.saturating_sub(2)))];
    };
    let highlights = marks_on_side(app, side, explanation.span.clone());
    let title = name.followed_by(diagram::title(&explanation, width.saturating_sub(2), &highlights));
    let size = (width, height.saturating_sub(1));
    let lines = std::iter::once(title).chain(diagram::lines(&explanation.rows, &Default::default(), size, &highlights));
    lines.map(|line| if side.is_active { line } else { line.without_click_target() }.cut(width)).collect()
}

/// The difference at the cursor, or else the verdict.
fn words(app: &Inspector) -> Line {
    let Some(compared) = app.pair.as_ref().and_then(|pair| pair.compared()) else { return Line::new() };
    let Some(index) = difference_at_cursor(app, &compared) else {
        return match compared.outcome {
            Some(Ok(())) => Line::of("In all: ", Role::Faint).then(compared.summary.verdict(), Role::Plain),
            _ => Line::new(),
        };
    };
    let difference = &compared.kept[index];
    let is_open = compared.has_more || compared.outcome.is_none();
    let total = format!("{}{}", grouped(compared.kept.len() as u64), if is_open { "+" } else { "" });
    Line::of(format!("≠ {} of {total} ", grouped(index as u64 + 1)), Role::Strong)
        .then(difference.cause.code(), role_of(&difference.cause))
        .then(format!(": {}", difference.message()), Role::Plain)
}
