//! Explains what is at the cursor with a diagram or a table of numbers, and fills any space under that with extra sections.

pub(crate) mod extras;
pub(crate) mod field;
mod mojibake;
mod numbers;
mod one_line;
mod pair;

use super::highlights::marks_in;
use crate::analysis::findings::{Finding, Kind, Severity};
use crate::codec::encoding::MAX_UNIT_LEN;
use crate::codec::text::Text;
use crate::format::fields::FieldValue;
use crate::teach::explain::cursor::{UnitExplanation, explain, neighbours};
use crate::tui::input::keymap::Action;
use crate::tui::inspector::Inspector;
use crate::view::flow::{flowed, hint_line, wrapped_within};
use crate::view::{Line, Role, diagram};
use field::{explained_field, field_lines};
use mojibake::mojibake_lines;

/// This many lines of remarks take priority over the least important rows of the diagram.
const MIN_WORDS: usize = 2;
/// This many rows of the diagram take priority over any remarks.
const MIN_DIAGRAM_ROWS: usize = 6;

/// The panel under the bytes.
pub(crate) fn panel_lines(app: &Inspector, (width, height): (usize, usize)) -> Vec<Line> {
    let is_folded = app.geometry.has_folded_details && app.course.hidden_answer().is_none() && app.pair.is_none();
    if is_folded && height > 0 {
        return Vec::from_iter(one_line::line(app, width).into_iter().chain(selection(app, width)));
    }
    // The steps of `explain` are for typed input, lessons and the sample. They are not filler for a short file.
    lines(app, (width, height), app.document.is_scratch)
}

/// The details of what is at the cursor. `has_handout` adds the steps of `explain`, as far as they fit.
pub(crate) fn lines(app: &Inspector, (width, height): (usize, usize), has_handout: bool) -> Vec<Line> {
    if let Some(sides) = app.both_sides().filter(|_| height > 0 && !app.has_toggled_numbers) {
        return pair::lines(app, sides, (width, height));
    }
    if app.document.len() == 0 || height == 0 {
        return Vec::new();
    }
    let is_in_string = app.document.string_at(app.focus()).is_some();
    let size = (width, height);
    let mut lines = match explained_field(app)
        .filter(|it| !app.has_toggled_numbers && (!is_in_string || matches!(it.value, FieldValue::Text(_))))
    {
        Some(field) => field_lines(app, field, size),
        None if !is_in_string && let Some(lines) = found_string(app, size) => lines,
        None if (app.shows_numbers() || app.document.is_binary()) && !is_in_string => numbers::lines(app, width),
        None => match mojibake_lines(app, size) {
            // With room to spare, the diagram of the garbled character follows the picture.
            Some(picture) if height > picture.len() + MIN_DIAGRAM_ROWS + MIN_WORDS + 1 && has_handout => {
                let diagram = character(app, (width, height - picture.len())).unwrap_or_default();
                [picture, diagram].concat()
            }
            Some(picture) => picture,
            None => character(app, size).unwrap_or_default(),
        },
    };
    lines.extend(extras::lines(app, (width, height.saturating_sub(lines.len())), has_handout));
    lines
}

/// In binary data, the string that was found at the cursor and the diagram of its character, in place of the numbers.
fn found_string(app: &Inspector, (width, height): (usize, usize)) -> Option<Vec<Line>> {
    if !app.document.is_binary() || app.has_toggled_numbers || height < 2 {
        return None;
    }
    let string = app.document.strings.within(app.focus()..app.focus() + 1).pop()?;
    let text = Text::new(app.document.source().clone(), string.encoding, string.span.start);
    let mut lines = character_in(app, &text, (width, height - 1))?;
    lines.truncate(height - 1);
    let start = &string.text[..string.text.floor_char_boundary(4 * width)];
    lines.push(Line::of(format!("string in {}: ", string.encoding), Role::Faint).then(start, Role::Strong).cut(width));
    Some(lines)
}

fn character(app: &Inspector, size: (usize, usize)) -> Option<Vec<Line>> {
    character_in(app, &app.document.text_at(app.focus()), size)
}

fn character_in(app: &Inspector, text: &Text, (width, height): (usize, usize)) -> Option<Vec<Line>> {
    let explanation = explain(text, app.focus(), app.repertoire()).ok()??;
    // A byte takes nine columns.
    let span = explanation.span.clone();
    let reach = (width / 9) as u64;
    let neighbours = neighbours(text, span.clone(), reach, app.repertoire()).ok()?;
    let highlights =
        marks_in(app, span.start.saturating_sub(reach + MAX_UNIT_LEN as u64)..span.end + reach + MAX_UNIT_LEN as u64);
    let words = words(app, &explanation, width, height > 11);
    let room = (height - 1).saturating_sub(words.len().min(MIN_WORDS)).max(MIN_DIAGRAM_ROWS.min(height - 1));
    let rows = diagram::lines(&explanation.rows, &neighbours, (width, room), &highlights);
    Some([vec![diagram::title(&explanation, width, &highlights)], rows, words].concat())
}

/// The remarks under the diagram, the most important first.
fn words(app: &Inspector, explanation: &UnitExplanation, width: usize, is_roomy: bool) -> Vec<Line> {
    // A remark could give away the answer to a lesson's question.
    if app.course.hidden_answer().is_some() {
        return Vec::new();
    }
    let mut lines = Vec::from_iter(selection(app, width));
    let finding = app.finding_at_cursor();
    lines.extend(finding.as_ref().map(|finding| problem(app, finding, width)));
    let remarks = explanation
        .remarks
        .iter()
        .flat_map(|remark| wrapped_within(Line::plain(remark), width, if is_roomy { 2 } else { 1 }));
    lines.extend(remarks);
    let story = finding.filter(|_| is_roomy).map(|finding| Line::plain(finding.advice().background));
    lines.extend(story.into_iter().flat_map(|story| wrapped_within(story, width, 3)));
    lines.extend(flowed(explanation.facts.iter().map(Line::plain), " · ", width).into_iter().take(1));
    lines
}

fn selection(app: &Inspector, width: usize) -> Option<Line> {
    let survey = app.document.scans.selection.as_ref()?;
    let label = survey.percent_done().map_or("selected: ".into(), |percent| format!("counting, {percent}%: "));
    let lengths = flowed(survey.lengths(app.document.is_binary()), " · ", width.saturating_sub(label.len()));
    Some(Line::of(label, Role::Faint).followed_by(lengths.into_iter().next()?))
}

/// The finding's cause, and the key that deals with it.
fn problem(app: &Inspector, finding: &Finding, width: usize) -> Line {
    let (action, words) = match finding.kind() {
        Kind::ByteOrder => (Action::FlipByteOrder, "flip it"),
        _ if finding.offer().is_some() => (Action::Repair, if finding.is_lossy() { "review" } else { "repair" }),
        _ => (Action::Findings, "explain"),
    };
    let advice = hint_line(vec![(app.key_for(action), words.into())], width);
    let sign = if finding.severity() == Severity::Error { "●" } else { "○" };
    let cause = Line::of(format!("{sign} {}: ", finding.kind()), Role::from(finding.severity()))
        .then(finding.headline(), Role::Plain);
    cause.cut(width.saturating_sub(advice.width() + 2)).then("  ", Role::Plain).followed_by(advice)
}
