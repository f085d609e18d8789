//! The status line: the position, a message or a prompt, and the keys that matter now.

use ratatui::layout::Rect;

use super::geometry::RectExt;
use super::screen::Screen;
use crate::codec::text::notation::grouped;
use crate::tui::input::keymap::Action;
use crate::tui::inspector::Inspector;
use crate::tui::state::editing::{Editing, Typing};
use crate::tui::state::jobs::percent;
use crate::tui::state::place_name::place_name;
use crate::tui::state::prompt::Prompt;
use crate::tui::state::scans::LinePosition;
use crate::view::flow::{self, Hint, filled, flowed, hint_line};
use crate::view::{Line, Marks, Radix, Role, shortened, width_of};

/// `? help`, and the gap before it.
const LAST_HINT_WIDTH: usize = 8;

pub(crate) fn draw(screen: &mut Screen, app: &Inspector, area: Rect) {
    if let Some(prompt) = &app.prompt {
        return draw_prompt(screen, app, prompt, area);
    }
    let area = area.inset();
    let left = match (&app.message, &app.task, app.editing) {
        // Every key that is typed brings a message, which must not hide the mode.
        (Some(message), _, Some(editing)) if app.pane.is_none() => {
            editing_badge(editing).then(" ", Role::Plain).then(&message.text, message.role)
        }
        (Some(message), ..) => Line::of(&message.text, message.role),
        (_, Some(task), _) => {
            Line::of(format!("{}… {}%", task.label, percent(task.reached(), app.document.len())), Role::Strong)
        }
        _ if app.pane.is_some() => Line::new(),
        _ if let Some(count) = app.count.filter(|count| count.is_certain) => {
            Line::of(format!("{}…", count.number), Role::Strong)
        }
        (.., Some(editing)) => editing_badge(editing),
        _ => position(app, area.cols().saturating_sub(LAST_HINT_WIDTH)),
    };
    // A long message wraps into the rows above, so that its end is not cut off.
    let lines = if app.message.is_some() { left.wrapped(area.cols(), 0) } else { vec![left] };
    let last = lines.last().cloned().unwrap_or_default();
    let hints = hint_line(hints(app), area.cols().saturating_sub(last.width() + 2));
    let gap = if last.width() == 0 { 0 } else { area.cols().saturating_sub(hints.width()) };
    screen.put(area, 0, last.fitted(gap).followed_by(hints));
    put_above(screen, area, lines[..lines.len() - 1].to_vec());
}

fn put_above(screen: &mut Screen, status: Rect, lines: Vec<Line>) {
    let height = lines.len().min(status.y.saturating_sub(1).into()) as u16;
    let area = Rect { y: status.y - height, height, ..status };
    screen.clear(area);
    screen.put_lines(area, lines);
}

/// The offset, then the match and the line, as far as they fit in `width`.
fn position(app: &Inspector, width: usize) -> Line {
    let cursor = app.viewport.cursor;
    let len = app.document.len();
    let offset = match app.settings.offsets {
        Radix::Hex if app.document.is_binary() || width > 100 => {
            format!("0x{cursor:02X} ({}) of 0x{len:02X}", grouped(cursor))
        }
        Radix::Hex => format!("0x{cursor:02X} of 0x{len:02X}"),
        Radix::Decimal => format!("{} of {}", grouped(cursor), grouped(len)),
    };
    let counted = match app.document.scans.position {
        LinePosition::Nothing => None,
        LinePosition::Running(reached) => {
            Some(Line::of(format!("counting lines, {}%", percent(reached, cursor)), Role::Faint))
        }
        LinePosition::Done(line, column) => Some(Line::plain(format!("line {line}, col {column}"))),
    };
    let found = app.search.as_ref().and_then(|search| search.place(cursor)).map(|place| Line::of(place, Role::Strong));
    let record = app
        .document
        .record_len
        .map(|len| Line::plain(format!("record {}, byte {}", cursor / len + 1, cursor % len + 1)));
    let name = place_name(&app.document, app.focus()).map(|name| Line::of(name, Role::Strong).cut(width / 2));
    flowed([Line::plain(offset)].into_iter().chain(found).chain(record.or(counted)).chain(name), " · ", width).remove(0)
}

fn editing_badge(editing: Editing) -> Line {
    let verb = if editing.overwrites { "OVERWRITE" } else { "INSERT" };
    let words = match editing.typing {
        Typing::Text => format!(" {verb} TEXT "),
        Typing::Hex => format!(" {verb} HEX "),
        Typing::Bits => " FLIP BITS ".into(),
    };
    let digit = editing.high_digit.map(|digit| format!(" {digit:X}_"));
    Line::of(words, Role::Key.with(Marks::CURRENT)).then(digit.unwrap_or_default(), Role::Strong)
}

/// Pairs the key of each action with the words that describe it.
fn action_hints(app: &Inspector, hints: &[(Action, &str)]) -> Vec<Hint> {
    hints.iter().map(|(action, words)| (app.key_for(*action), (*words).into())).collect()
}

/// Returns the keys of the innermost task, pane or mode.
fn hints(app: &Inspector) -> Vec<Hint> {
    if app.task.is_some() {
        return action_hints(app, &[(Action::Back, "cancel")]);
    }
    if let Some(open) = &app.pane {
        return open.pane.hints(app);
    }
    if let Some(editing) = app.editing {
        return editing_hints(app, editing);
    }
    if app.viewport.anchor.is_some() {
        let copy = (Action::Copy, "copy");
        let save = (Action::Save, "save");
        let delete = (Action::Delete, "delete");
        return action_hints(app, &[copy, save, (Action::PickEncoding, "encoding"), delete, (Action::Back, "cancel")]);
    }
    browsing_hints(app)
}

fn editing_hints(app: &Inspector, editing: Editing) -> Vec<Hint> {
    let own: &[(&str, &'static str)] = match editing.typing {
        Typing::Text => &[("Tab", "hex")],
        Typing::Hex => &[
            ("Tab", "bits"),
            ("Shift-Tab", "text"),
            ("Insert", if editing.overwrites { "insert" } else { "overwrite" }),
        ],
        Typing::Bits => &[("1-8", "flip"), ("Tab", "text")],
    };
    let shared =
        action_hints(app, &[(Action::InsertNamed, "by name"), (Action::ToggleBom, "BOM"), (Action::Save, "save")]);
    let shared = if app.document.is_binary() { action_hints(app, &[(Action::Save, "save")]) } else { shared };
    [flow::hints(own), shared, flow::hints(&[("Esc", "done")])].concat()
}

/// Returns the keys that apply to this document, the most useful first, since a narrow screen drops the later ones.
fn browsing_hints(app: &Inspector) -> Vec<Hint> {
    let document = &app.document;
    let is_edited = app.document.has_unsaved_edits();
    let has_problems = document.findings().is_some_and(|findings| findings.found().summary.tally.total() > 0);
    let has_parts = document.container().is_some_and(|contents| !contents.parts.is_empty());
    let has_damaged_parts = document.container().is_some_and(|contents| contents.tally.errors > 0);
    let has_damaged_fields = document.is_binary() && !document.fields.damage.is_empty();
    let has_differences = app.pair.as_ref().and_then(|pair| pair.compared()).is_some_and(|it| !it.kept.is_empty());
    let hints = [
        (app.filter_verdict.is_some(), Action::Quit, "send on"),
        (has_differences, Action::NextFinding, "difference"),
        (app.pair.is_some(), Action::OtherSide, "other side"),
        (app.pair.as_ref().is_some_and(|pair| pair.is_derived()), Action::Back, "close B"),
        (app.is_inside() || document.chosen_string.is_some(), Action::Back, "back"),
        (has_damaged_fields && app.pair.is_none(), Action::NextFinding, "problem"),
        (has_parts || document.fields.map.is_some(), Action::Parts, if has_parts { "parts" } else { "fields" }),
        (has_damaged_parts && !has_problems, Action::Repair, "repair"),
        (document.is_binary(), Action::Strings, "strings"),
        (app.search.is_some(), Action::NextMatch, "next match"),
        (is_edited, Action::Save, "save"),
        (is_edited, Action::Undo, "undo"),
        (true, Action::PickEncoding, if document.is_binary() { "read as text" } else { "encoding" }),
        (has_problems && app.pair.is_none(), Action::NextFinding, "problem"),
        (document.encoding().byte_order().is_some(), Action::FlipByteOrder, "byte order"),
        (has_problems, Action::Repair, "repair"),
        (true, Action::NextView, "view"),
        (!document.is_binary() && app.course.active_step.is_none(), Action::Details, "more"),
        (true, Action::Search, "search"),
        (true, Action::GoTo, "go to"),
        (true, Action::Edit, "edit"),
        (app.filter_verdict.is_none(), Action::Quit, "quit"),
        (true, Action::Help, "help"),
    ];
    action_hints(
        app,
        &Vec::from_iter(hints.into_iter().filter_map(|(applies, action, words)| applies.then_some((action, words)))),
    )
}

fn draw_prompt(screen: &mut Screen, app: &Inspector, prompt: &Prompt, area: Rect) {
    let inside = area.inset();
    // The end of a label says what to type, and an answer needs room too.
    let label_width =
        if prompt.question.is_yes_or_no() { inside.cols().saturating_sub(1) } else { inside.cols() * 2 / 3 };
    let label = Line::of(shortened(&prompt.question.label(), label_width), Role::Key);
    let room = inside.cols().saturating_sub(label.width());
    let typed = label.followed_by(prompt.editor.line(room));
    let hints = Vec::from_iter(prompt.question.alternative().map(|words| ("Tab".into(), words.into())));
    let hint = hint_line(hints, inside.cols().saturating_sub(typed.width() + 2));
    screen.put(inside, 0, typed.fitted(inside.cols() - hint.width()).followed_by(hint));
    draw_prompt_help(screen, app, prompt, area);
}

/// Draws examples of answers, and any message, above the prompt in `area`.
fn draw_prompt_help(screen: &mut Screen, app: &Inspector, prompt: &Prompt, area: Rect) {
    let inside = area.inset();
    let examples = prompt.question.examples();
    let column = examples.iter().map(|(example, _)| width_of(example) + 2).max().unwrap_or_default();
    let example =
        |(example, meaning): &(&str, &str)| Line::of(example, Role::Strong).fitted(column).then(meaning, Role::Faint);
    let widest = examples.iter().map(|entry| example(entry).width()).max().unwrap_or_default();
    let mut lines = flowed(examples.iter().map(|entry| example(entry).fitted(widest)), "   ", inside.cols());
    lines
        .extend(app.message.iter().flat_map(|message| Line::of(&message.text, message.role).wrapped(inside.cols(), 0)));
    // The examples cover the whole diagram rather than a part of it, and never more than half of the screen.
    let details = app.geometry.details.row_count();
    let room = if (lines.len() + 1..=2 * lines.len() + 2).contains(&details) { details } else { lines.len() + 1 };
    if !lines.is_empty() && room <= usize::from(area.y) / 2 + 1 {
        put_above(
            screen,
            inside,
            filled(std::iter::once(Line::of("─".repeat(inside.cols()), Role::Faint)).chain(lines), room),
        );
    }
}
