//! Passes each event to the command that handles it.

use super::bookmarks::{go_to_bookmark, toggle_bookmark};
use super::count::{press_digit, take_count};
use super::display::run_display_action;
use super::edit::{delete_at_cursor, paste_in_editing, press_in_editing, start_editing, toggle_bom, undo_or_redo};
use super::goto::count_to;
use super::inside::{leave_all_embedded, leave_inside, look_inside};
use super::lesson::{answer_editor, leave_lesson, press_in_answer, run_lesson_action};
use super::pair::{close_derived, go_to_next_difference, on_each_side, show_beside_repair, show_twice, switch_sides};
use super::panes::{click_in_pane, open_pane, paste_in_pane, press_in_pane, show_pane};
use super::present::{ask_to_save_picture, reveal_row};
use super::problems::{go_to_next_damaged_field, go_to_next_finding};
use super::prompt::press_in_prompt;
use super::save::ask_to_save_bytes;
use super::search::skip_matches;
use super::task::finish_task;
use super::watch::watch_file;
use crate::codec::text::Place;
use crate::tui::drawing::geometry::RectExt;
use crate::tui::input::event::{ClickTarget, InputEvent};
use crate::tui::input::key::Key;
use crate::tui::input::keymap::Action;
use crate::tui::inspector::{Inspector, TerminalRequest};
use crate::tui::state::document::Document;
use crate::tui::state::prompt::Question;
use crate::view::View;
use crate::view::theme::Theme;

/// The most times that a count repeats a key whose every step reads the input.
const MAX_REPEATS: usize = 9999;

pub(crate) fn handle_event(app: &mut Inspector, event: InputEvent) {
    if !matches!(event, InputEvent::FileChanged | InputEvent::Background { .. }) {
        app.message = None;
        app.viewport.pending_start = None;
    }
    match event {
        InputEvent::Key(key) => press_key(app, key),
        InputEvent::Paste(text) => paste_text(app, &text),
        InputEvent::Click(target) => click_on(app, target, false),
        InputEvent::Drag(target) => click_on(app, target, true),
        InputEvent::Scroll { down } if app.pane.is_some() => press_in_pane(app, if down { Key::Down } else { Key::Up }),
        InputEvent::Scroll { down } => app.viewport.scroll(app.document.text(), 3, down),
        InputEvent::FileChanged => on_each_side(app, watch_file),
        InputEvent::Background { is_dark } if app.settings.theme == Theme::Auto => {
            app.settings.theme = if is_dark { Theme::Dark } else { Theme::Light };
        }
        InputEvent::Background { .. } => {}
    }
}

/// Gives the key to the innermost open prompt, pane or mode. A few keys, such as Ctrl-Z, work everywhere.
fn press_key(app: &mut Inspector, key: Key) {
    let action = app.settings.keys.action(key);
    let everywhere =
        matches!(action, Some(Action::Suspend | Action::Redraw | Action::Mouse | Action::Picture | Action::Quit));
    match action {
        _ if key == Key::Ctrl('c') && app.task.is_some() => go_back(app),
        // As for any other command in a pipeline, Ctrl-C gives up and sends nothing on.
        _ if key == Key::Ctrl('c') && app.filter_verdict.is_some() => app.requests.push(TerminalRequest::Quit),
        Some(action) if everywhere && matches!(key, Key::Ctrl(_) | Key::Function(_)) => run_action(app, action),
        // Settings that leave no key to quit with must not trap the user.
        _ if key == Key::Ctrl('c') && app.settings.keys.keys(Action::Quit).next().is_none() => quit(app),
        _ if app.prompt.is_some() => press_in_prompt(app, key),
        _ if press_in_answer(app, key) => {}
        Some(Action::Back) if app.task.is_some() => run_action(app, Action::Back),
        _ if app.pane.is_some() => press_in_pane(app, key),
        _ if app.editing.is_some() && press_in_editing(app, key) => {}
        _ if key.digit().is_some_and(|digit| press_digit(app, digit, action)) => {}
        _ => press_in_bytes(app, key, action),
    }
}

fn press_in_bytes(app: &mut Inspector, key: Key, action: Option<Action>) {
    let was_counting = app.count.is_some_and(|count| count.is_certain);
    let count = take_count(app, action);
    let is_text = app.settings.view == View::Text;
    match (key, action) {
        (_, Some(Action::Back)) if was_counting => {}
        // In the Text view, Home and End stay in the line, as they do in an editor.
        (Key::Home, Some(Action::Start)) if is_text => run_action(app, Action::LineStart),
        (Key::End, Some(Action::End)) if is_text => run_action(app, Action::LineEnd),
        (_, Some(action)) if !run_lesson_action(app, action) => run_action_with(app, action, count),
        _ => {}
    }
}

/// Gives pasted text to whatever takes text. It is never run as keys.
fn paste_text(app: &mut Inspector, text: &str) {
    if let Some(prompt) = &mut app.prompt {
        prompt.editor.insert(if prompt.question.is_yes_or_no() { "" } else { text });
    } else if let Some(editor) = answer_editor(app) {
        editor.insert(text);
    } else if app.pane.is_some() {
        paste_in_pane(app, text);
    } else if app.editing.is_some() {
        paste_in_editing(app, text);
    } else {
        app.show_message(format!("To paste into the bytes, press {} first", app.key_for(Action::Edit)));
    }
}

fn click_on(app: &mut Inspector, target: ClickTarget, is_drag: bool) {
    let offset = if let ClickTarget::Byte(offset) = target { Some(offset) } else { None };
    if app.prompt.is_some() || is_drag && app.viewport.drag_mouse(offset) {
        return;
    }
    if !is_drag {
        app.viewport.press_mouse(offset);
    }
    match target {
        ClickTarget::Map(offset) => app.viewport.jump(offset),
        ClickTarget::Item(index) => click_in_pane(app, index),
        ClickTarget::OtherByte(offset) if !is_drag && app.pane.is_none() && switch_sides(app) => {
            app.viewport.show(offset)
        }
        ClickTarget::Byte(_) | ClickTarget::OtherByte(_) | ClickTarget::Nothing => {}
    }
}

pub(crate) fn run_action(app: &mut Inspector, action: Action) {
    run_action_with(app, action, None);
}

fn run_action_with(app: &mut Inspector, action: Action, count: Option<usize>) {
    if move_cursor(app, action, count) || run_display_action(app, action) {
        return;
    }
    let times = count.unwrap_or(1).min(MAX_REPEATS);
    match action {
        Action::GoTo => app.ask(Question::GoTo),
        Action::Search => app.ask(Question::Search),
        Action::NextMatch | Action::PreviousMatch => skip_matches(app, action == Action::NextMatch, times),
        Action::NextFinding | Action::PreviousFinding if app.pair.is_some() => {
            go_to_next_difference(app, action == Action::NextFinding, times)
        }
        Action::NextFinding | Action::PreviousFinding
            if app.document.is_binary() && !app.document.fields.damage.is_empty() =>
        {
            go_to_next_damaged_field(app, action == Action::NextFinding)
        }
        Action::NextFinding | Action::PreviousFinding | Action::Findings
            if app.document.is_binary() && app.document.container().is_some() =>
        {
            open_pane(app, Action::Parts)
        }
        Action::NextFinding | Action::PreviousFinding => go_to_next_finding(app, action == Action::NextFinding),
        Action::Select => app.viewport.anchor = app.viewport.anchor.xor(Some(app.viewport.cursor)),
        Action::Bookmark => toggle_bookmark(app),
        Action::NextBookmark => go_to_bookmark(app),

        Action::LookInside => look_inside(app),
        Action::Twice => show_twice(app),
        Action::BesideRepair => show_beside_repair(app),
        Action::OtherSide => _ = switch_sides(app),

        Action::FilterLines => app.ask(Question::FilterLines),
        Action::Findings if app.pair.is_some() => show_pane(app, action, crate::tui::panes::differences::open()),

        Action::Edit => start_editing(app),
        Action::Delete => delete_at_cursor(app, times),
        Action::InsertNamed => app.ask(Question::Character),
        Action::ToggleBom => toggle_bom(app),
        Action::Undo | Action::Redo => (0..times).for_each(|_| undo_or_redo(app, action == Action::Redo)),
        Action::Save => ask_to_save_bytes(app),

        Action::Reveal => reveal_row(app),
        Action::Picture if app.prompt.is_none() => ask_to_save_picture(app),
        Action::Redraw => app.requests.push(TerminalRequest::Redraw),
        Action::Suspend => app.requests.push(TerminalRequest::Suspend),
        Action::Back => go_back(app),
        Action::Quit => quit(app),
        _ => open_pane(app, action),
    }
}

/// Runs `action` if it only moves the cursor or scrolls. Returns whether it does.
fn move_cursor(app: &mut Inspector, action: Action, count: Option<usize>) -> bool {
    let text = app.document.text();
    let times = count.unwrap_or(1).min(MAX_REPEATS);
    // A count may just have switched the view back.
    if app.viewport.layout.view != app.settings.view {
        app.viewport.set_layout(app.layout(app.settings.view, app.viewport.layout.width), text.len());
        app.viewport.lay_out_rows(text, app.geometry.own.bytes.row_count());
    }
    let moves_in_string = matches!(action, Action::NextChar | Action::PreviousChar);
    let stepped = if moves_in_string {
        &app.document.text_at(app.viewport.cursor.saturating_sub(u64::from(action == Action::PreviousChar)))
    } else {
        text
    };
    if app.viewport.step(stepped, action, times) {
        return true;
    }
    let page = app.viewport.rows_per_page();
    match action {
        Action::PageDown | Action::PageUp => {
            app.viewport.scroll(text, (page * times).min(MAX_REPEATS), action == Action::PageDown)
        }
        Action::HalfPageDown | Action::HalfPageUp => {
            app.viewport.scroll(text, page.div_ceil(2), action == Action::HalfPageDown)
        }
        Action::Start | Action::End if let Some(line) = count => count_to(app, Place::LineColumn(line as u64, 1)),
        Action::Start => app.viewport.jump(0),
        Action::End => app.viewport.jump(app.viewport.last_offset(text.len())),
        Action::JumpBack => {
            if !app.viewport.jump_back() {
                app.show_message("No jump to go back from");
            }
        }
        Action::Follow => app.viewport.is_following ^= true,
        _ => return false,
    }
    true
}

/// Cancels or closes the innermost thing that is open, as Esc does.
fn go_back(app: &mut Inspector) {
    if let Some(task) = app.task.take() {
        let resume = format!(". {} resumes the review", app.key_for(Action::Repair));
        app.show_message(format!(
            "{} cancelled{}",
            task.label,
            if app.document.answers.has_changes() { &resume } else { "" }
        ));
        return;
    }
    let has_closed = app.viewport.anchor.take().is_some()
        || app.search.take().is_some()
        || app.document.chosen_string.take().is_some()
        || close_derived(app)
        || leave_inside(app);
    if !has_closed {
        app.viewport.is_following = false;
        app.has_toggled_numbers = false;
        app.shows_welcome = false;
    }
}

pub(crate) fn quit(app: &mut Inspector) {
    leave_lesson(app);
    finish_task(app);
    if app.must_wait_for_writing() {
        return;
    }
    if app.filter_verdict.is_some() {
        close_derived(app);
        return leave_all_embedded(
            app,
            Box::new(|app| {
                app.filter_verdict = Some(true);
                app.requests.push(TerminalRequest::Quit);
            }),
        );
    }
    let is_asking = app.prompt.as_ref().is_some_and(|prompt| matches!(prompt.question, Question::Quit));
    let would_lose = |document: &Document| document.has_unsaved_edits() && !document.is_scratch;
    if app.documents().any(would_lose) && !is_asking {
        app.ask(Question::Quit);
    } else {
        app.requests.push(TerminalRequest::Quit);
    }
}
