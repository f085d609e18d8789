//! The status line: the position, a message or a prompt, and the keys that matter now.

use super::Screen;
use super::screen::shortened;
use crate::app::{Action, Area, Counting, Editing, Geometry, Inspector, LineEditor, Prompt, Typing, percent};
use crate::text::notation::grouped;
use crate::view::flow::flowed;
use crate::view::{Line, Marks, Radix, Role, width_of};

/// `? help`, and the gap before it.
const LAST_HINT_WIDTH: usize = 8;

/// A key, and what it does here.
pub(super) type Hint = (String, &'static str);

pub(super) fn draw(screen: &mut Screen, app: &Inspector, area: Area) {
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
        (.., Some(editing)) => editing_badge(editing),
        _ => position(app, area.width.saturating_sub(LAST_HINT_WIDTH)),
    };
    // A long message takes the rows above rather than lose its end.
    let lines = if app.message.is_some() { left.wrapped(area.width, 0) } else { vec![left] };
    let last = lines.last().cloned().unwrap_or_default();
    let hints = hint_line(hints(app), area.width.saturating_sub(last.width() + 2));
    let gap = if last.width() == 0 { 0 } else { area.width.saturating_sub(hints.width()) };
    screen.put(area, 0, last.fitted(gap).followed_by(hints));
    put_above(screen, area, lines[..lines.len() - 1].to_vec());
}

/// As many of `hints` as fit in `width` columns.
pub(super) fn hint_line(mut hints: Vec<Hint>, width: usize) -> Line {
    let line = |hints: &[Hint]| {
        let hints = hints.iter().filter(|(key, _)| !key.is_empty());
        let hints = hints.map(|(key, words)| Line::of(key, Role::Key).then(format!(" {words}"), Role::Faint));
        flowed(hints, "  ", usize::MAX).pop().unwrap_or_default()
    };
    // The last hint is the way out or the way to help, so it goes last.
    while line(&hints).width() > width {
        hints.remove(hints.len().saturating_sub(2));
    }
    line(&hints)
}

fn put_above(screen: &mut Screen, status: Area, lines: Vec<Line>) {
    let height = lines.len().min(status.y.saturating_sub(1));
    let area = Area { y: status.y - height, height, ..status };
    screen.put_lines(area, lines.into_iter().map(|line| line.fitted(area.width)));
}

/// Without the line and column, if they do not fit in `width`.
fn position(app: &Inspector, width: usize) -> Line {
    let (cursor, len) = (app.cursor, grouped(app.document.len()));
    let offset = match app.settings.offsets {
        Radix::Hex if cursor < 1_000_000 => format!("0x{cursor:02X} ({}) of {len}", grouped(cursor)),
        Radix::Hex => format!("0x{cursor:X} ({})", grouped(cursor)),
        Radix::Decimal => format!("{} of {len}", grouped(cursor)),
    };
    let counted = match app.background.position {
        Counting::Nothing => Line::new(),
        Counting::Running(reached) => {
            Line::of(format!(" · counting lines, {}%", percent(reached, cursor)), Role::Faint)
        }
        Counting::Done(line, column) => Line::plain(format!(" · line {line}, col {column}")),
    };
    let offset = Line::plain(offset);
    if offset.width() + counted.width() <= width { offset.followed_by(counted) } else { offset }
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

fn hints(app: &Inspector) -> Vec<Hint> {
    let bound = |hints: &[(Action, &'static str)]| {
        hints.iter().map(|(action, words)| (app.settings.keys.hint(*action), *words)).collect()
    };
    if app.task.is_some() {
        return bound(&[(Action::Back, "cancel")]);
    }
    if let Some(pane) = &app.pane {
        return super::panes::hints(app, pane);
    }
    if let Some(editing) = app.editing {
        let own: &[(&str, &'static str)] = match editing.typing {
            Typing::Text => &[("Tab", "hex")],
            Typing::Hex => &[("Tab", "bits"), ("Insert", if editing.overwrites { "insert" } else { "overwrite" })],
            Typing::Bits => &[("1-8", "flip"), ("Tab", "text")],
        };
        let shared: Vec<Hint> =
            bound(&[(Action::InsertNamed, "by name"), (Action::ToggleBom, "BOM"), (Action::Save, "save")]);
        return own
            .iter()
            .map(|(key, words)| ((*key).into(), *words))
            .chain(shared)
            .chain([("Esc".into(), "done")])
            .collect();
    }
    let mut hints = Vec::new();
    if app.anchor.is_some() {
        return bound(&[(Action::Copy, "copy as…"), (Action::DeleteByte, "delete"), (Action::Back, "cancel")]);
    }
    hints.extend(app.query.is_some().then_some((Action::NextMatch, "next match")));
    hints.extend(
        app.document
            .has_unsaved_edits()
            .then_some([(Action::Undo, "undo"), (Action::Save, "save")])
            .into_iter()
            .flatten(),
    );
    hints.push((Action::PickEncoding, "encoding"));
    if let Some(diagnosis) = app.diagnosis() {
        hints.extend(diagnosis.at(app.focus()).map(|_| (Action::Repair, "repair")));
        hints.extend(diagnosis.found().tally.worst().map(|_| (Action::NextFinding, "problem")));
    }
    hints.extend(app.document.encoding().byte_order().map(|_| (Action::FlipByteOrder, "byte order")));
    hints.extend([
        (Action::Compare, "compare"),
        (Action::Edit, "edit"),
        (Action::Search, "search"),
        (Action::GoTo, "go to"),
    ]);
    hints.extend([(Action::Quit, "quit"), (Action::Help, "help")]);
    bound(&hints)
}

/// What is typed, with its caret, scrolled so that the caret is within `width` columns.
pub(super) fn typed(editor: &LineEditor, width: usize) -> Line {
    let (before, after) = editor.halves();
    let caret_len = after.chars().next().map_or(0, char::len_utf8);
    let before = shortened(&crate::unicode::safe(before), width.saturating_sub(2));
    let at_caret = if caret_len == 0 { " " } else { &after[..caret_len] };
    Line::plain(before).then(at_caret, Role::Plain.with(Marks::CURRENT)).then(&after[caret_len..], Role::Plain)
}

fn draw_prompt(screen: &mut Screen, app: &Inspector, prompt: &Prompt, area: Area) {
    let inside = area.inset();
    // The end of a label says what to type, and an answer needs room too.
    let label_width =
        if prompt.question.is_yes_or_no() { inside.width.saturating_sub(1) } else { inside.width * 2 / 3 };
    let label = Line::of(shortened(&prompt.question.label(), label_width), Role::Key);
    let room = inside.width.saturating_sub(label.width());
    screen.put(inside, 0, label.followed_by(typed(&prompt.editor, room)));

    let examples = prompt.question.examples();
    let column = examples.iter().map(|(example, _)| width_of(example) + 2).max().unwrap_or_default();
    let example =
        |(example, meaning): &(&str, &str)| Line::of(example, Role::Strong).fitted(column).then(meaning, Role::Faint);
    let widest = examples.iter().map(|entry| example(entry).width()).max().unwrap_or_default();
    let mut lines = flowed(examples.iter().map(|entry| example(entry).fitted(widest)), "   ", inside.width);
    lines.extend(app.message.iter().map(|message| Line::of(&message.text, message.role)));
    // They cover whole panes, and of the bytes at most half.
    let Geometry { bytes, strip, details, .. } = app.geometry;
    let under = if details.x == 0 { details.height } else { 0 };
    let room = [under, under + strip.height].into_iter().find(|room| lines.len() < *room).unwrap_or(lines.len() + 1);
    if !lines.is_empty() && room <= under + strip.height + bytes.height / 2 {
        let top = std::iter::once(Line::of("─".repeat(inside.width), Role::Faint));
        put_above(screen, inside, top.chain(lines).chain(std::iter::repeat(Line::new())).take(room).collect());
    }
}
