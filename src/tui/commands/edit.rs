//! Editing in memory: typing text, hex or bits, and the edits that have keys of their own.

use std::ops::Range;

use super::dispatch::run_action;
use crate::codec::encoding::{Encoding, MAX_UNIT_LEN, State, Unit, UnitKind};
use crate::codec::text::hex_dump::parse_hex_or_dump;
use crate::codec::text::notation::hex;
use crate::codec::unicode::{by_name, label, mention, safe_excerpt, search_names};
use crate::tui::input::key::Key;
use crate::tui::input::keymap::Action;
use crate::tui::inspector::Inspector;
use crate::tui::state::editing::{Editing, Typing};
use crate::view::View;

/// The most shift sequences in a row that are skipped to reach a character.
const MAX_SKIPPED_SHIFTS: usize = 64;
/// The most characters that one paste may overwrite, since they are all decoded at once.
const MAX_OVERWRITTEN: usize = 16 << 10;

pub(crate) fn start_editing(app: &mut Inspector) {
    // In binary data an inserted byte would move all that follows from where it is expected.
    let overwrites = app.document.has_fixed_layout();
    let is_in_text = !app.document.is_binary() || app.document.string_at(app.focus()).is_some();
    let typing = if is_in_text { Typing::Text } else { Typing::Hex };
    app.editing = Some(Editing { overwrites, typing, ..Editing::default() });
    app.viewport.anchor = None;
    app.viewport.is_following = false;
}

/// Returns whether editing used the key. Others, such as the arrows, keep their usual meaning.
pub(crate) fn press_in_editing(app: &mut Inspector, key: Key) -> bool {
    let Some(editing) = &mut app.editing else { return false };
    let keeps_length = editing.overwrites && app.document.has_fixed_layout();
    let typing = editing.typing;
    let high_digit = editing.high_digit.take();
    if !matches!(key, Key::Char(_) | Key::Enter | Key::Backspace | Key::Delete) {
        editing.run = None;
    }
    match (typing, key) {
        (_, Key::Esc) => app.editing = None,
        (_, Key::Insert) => editing.overwrites ^= true,
        (Typing::Text, Key::Tab) | (Typing::Bits, Key::BackTab) => editing.typing = Typing::Hex,
        (Typing::Hex, Key::Tab) | (Typing::Text, Key::BackTab) => editing.typing = Typing::Bits,
        (_, Key::Tab | Key::BackTab) => editing.typing = Typing::Text,

        (Typing::Text, Key::Char(char)) => type_text(app, char.encode_utf8(&mut [0; 4])),
        (Typing::Text, Key::Enter) => {
            type_text(app, "\n");
            end_run(app);
        }
        (Typing::Text, Key::Left) => run_action(app, Action::PreviousChar),
        (Typing::Text, Key::Right) => run_action(app, Action::NextChar),
        (_, Key::Backspace) if keeps_length && high_digit.is_none() => run_action(app, Action::PreviousChar),
        (Typing::Text, Key::Delete | Key::Backspace) => delete_character(app, key == Key::Delete),

        (Typing::Hex, Key::Char(char)) => match (high_digit, char.to_digit(16)) {
            (None, Some(digit)) => editing.high_digit = Some(digit as u8),
            (Some(high), Some(low)) => type_bytes(app, &[high << 4 | low as u8]),
            _ if char == ' ' => editing.high_digit = high_digit,
            _ => app.show_error("Type two hex digits for each byte, or press Shift-Tab for text"),
        },
        (Typing::Bits, Key::Char(place @ '1'..='8')) => flip_bit(app, 0x80 >> (place as u8 - b'1')),
        (Typing::Bits, Key::Char(_)) => app.show_error("1 to 8 flip a bit of the byte, counted from the left"),
        (_, Key::Backspace) if high_digit.is_some() => {}
        (_, Key::Backspace) => delete_range(app, app.viewport.cursor.saturating_sub(1)..app.viewport.cursor),
        (_, Key::Delete) => delete_range(app, app.viewport.cursor..app.viewport.cursor + 1),
        _ => return false,
    }
    true
}

/// Types pasted text or hex, as a step of undo by itself.
pub(crate) fn paste_in_editing(app: &mut Inspector, text: &str) {
    let Some(editing) = &mut app.editing else { return };
    editing.high_digit = None;
    editing.run = None;
    match editing.typing {
        Typing::Bits => app.show_error("Press Tab to paste text or hex"),
        // Terminals send the line ends of a paste as CR.
        Typing::Hex => match parse_hex_or_dump(&text.replace("\r\n", "\n").replace('\r', "\n")) {
            Ok(bytes) => type_bytes(app, &bytes),
            Err(error) => app.show_error(error.0),
        },
        Typing::Text if editing.overwrites && text.chars().count() > MAX_OVERWRITTEN => {
            app.show_error("That is too long to overwrite with; select and delete the old text, and insert it");
        }
        // Terminals send the line ends of a paste as CR.
        Typing::Text if !text.contains('\n') => type_text(app, &text.replace('\r', "\n")),
        Typing::Text => type_text(app, text),
    }
    end_run(app);
}

fn end_run(app: &mut Inspector) {
    if let Some(editing) = &mut app.editing {
        editing.run = None;
    }
}

/// The bytes of the character at `offset`, or an empty range past the end.
fn unit_span(app: &Inspector, offset: u64) -> Range<u64> {
    app.unit_at(offset).map_or(offset..offset, |unit| unit.span())
}

fn is_overwriting(app: &Inspector) -> bool {
    app.editing.is_some_and(|editing| editing.overwrites)
}

/// Replaces `range` with `bytes`, as a new step of undo or as part of the current run of typing.
fn replace_bytes(app: &mut Inspector, range: Range<u64>, bytes: &[u8], cursor: u64) {
    if bytes.is_empty() && (range.is_empty() || range.start >= app.document.len()) {
        return;
    }
    let source = app.document.source().replaced(range.clone(), bytes);
    app.viewport.shift_bookmarks(range.start, app.document.len(), source.len());
    let run = app.editing.and_then(|editing| editing.run);
    let joins_run = run == Some((app.document.revision(), app.viewport.cursor));
    let run_start = if joins_run { app.document.retract() } else { None };
    app.document.edit_by_hand(source, run_start.unwrap_or(app.viewport.cursor));
    app.viewport.cursor = cursor;
    app.viewport.anchor = None;
    if let Some(editing) = &mut app.editing {
        editing.run = Some((app.document.revision(), cursor));
    }
}

/// Deletes the selection, or else `count` bytes, characters or clusters, depending on the view.
pub(crate) fn delete_at_cursor(app: &mut Inspector, count: usize) {
    let text = app.text();
    let view = app.settings.view;
    let span_at = |offset: u64| match view {
        View::Grid | View::Bits => Some(offset..offset + 1),
        View::Characters => Some(app.unit_at(offset)?.span()),
        View::Text => Some(text.cluster_at(offset).ok()??.span),
    };
    let spans = std::iter::successors(span_at(app.viewport.cursor), |span| span_at(span.end));
    let shown = || spans.take(count).reduce(|all, next| all.start..next.end);
    let Some(range) = app.selection().or_else(shown) else { return };
    let state = app.unit_at(range.start).map(|unit| unit.state).unwrap_or_default();
    if matches!(view, View::Grid | View::Bits) || can_edit_text_in(app, state) {
        delete_range(app, range);
    }
}

fn delete_range(app: &mut Inspector, range: Range<u64>) {
    let is_split = |unit: &Unit| unit.offset < range.start || unit.end() > range.end;
    let mut ends = [range.start, range.end.saturating_sub(1)].into_iter().filter_map(|offset| app.unit_at(offset));
    let split = ends.find(is_split).filter(|_| !range.is_empty());
    replace_bytes(app, range.clone(), &[], range.start);
    if let Some(unit) = split {
        let deleted = unit.end().min(range.end) - unit.offset.max(range.start);
        let name = unit.code_points().next().and_then(char::from_u32);
        let name = name.map_or("a sequence".into(), |char| mention(char).to_string());
        app.show_warning(format!("Deleted only {deleted} of the {} bytes of {name}", unit.len));
    }
}

/// Deletes the next or previous character. Shift sequences are kept, since the text after them depends on them.
fn delete_character(app: &mut Inspector, forward: bool) {
    let beside = |start: u64, end| if forward { app.unit_at(end) } else { app.unit_at(start.checked_sub(1)?) };
    let start = unit_span(app, app.viewport.cursor).start;
    let units = std::iter::successors(beside(start, start), |unit| beside(unit.offset, unit.end()));
    if let Some(unit) = units.take(MAX_SKIPPED_SHIFTS).find(|unit| unit.kind != UnitKind::Shift)
        && can_edit_text_in(app, unit.state)
    {
        delete_range(app, unit.span());
    }
}

/// Returns whether text can be edited in this shift `state`. If it cannot, the status line says why.
fn can_edit_text_in(app: &mut Inspector, state: State) -> bool {
    let shares_bytes = matches!(state, State::Base64 { .. });
    if shares_bytes {
        app.show_error("Characters in a base64 run share their bytes. Edit it in hex, or re-encode the text first");
    }
    !shares_bytes
}

fn type_bytes(app: &mut Inspector, bytes: &[u8]) {
    let end = app.viewport.cursor + bytes.len() as u64;
    replace_bytes(app, app.viewport.cursor..if is_overwriting(app) { end } else { app.viewport.cursor }, bytes, end);
}

/// The `count` characters from the cursor on, or those before the next shift sequence or the end.
fn overwritten_units(app: &Inspector, count: usize) -> Vec<Unit> {
    let is_shift = |unit: &Unit| unit.kind == UnitKind::Shift;
    let reach = ((count + MAX_SKIPPED_SHIFTS) * MAX_UNIT_LEN) as u64;
    let units = app
        .text()
        .window(app.viewport.cursor..app.viewport.cursor + reach)
        .map(|window| window.units)
        .unwrap_or_default();
    units.into_iter().skip_while(is_shift).take_while(|unit| !is_shift(unit)).take(count).collect()
}

/// The shift state at the end of the text, which can be any state if the text was cut short.
fn state_at_end(app: &Inspector) -> Option<State> {
    let last = app.unit_at(app.document.len().checked_sub(1)?)?;
    let bytes = app.document.source().read(last.span()).ok()?;
    Some(app.document.encoding().step(last.state, &bytes, true)?.next)
}

fn type_text(app: &mut Inspector, text: &str) {
    if app.document.is_binary() {
        return type_text_in_binary(app, text);
    }
    let encoding = app.document.encoding();
    let overwritten = if is_overwriting(app) { overwritten_units(app, text.chars().count()) } else { Vec::new() };
    let first = overwritten.first().copied().or_else(|| app.unit_at(app.viewport.cursor));
    let state = first.map_or_else(|| state_at_end(app).unwrap_or_default(), |unit| unit.state);
    if !can_edit_text_in(app, state) {
        return;
    }
    let start = first.map_or(app.viewport.cursor, |unit| unit.offset);
    match encoding.encode_within(state, text) {
        Ok(bytes) => {
            let cursor = start + bytes.len() as u64;
            let keeps_length = is_overwriting(app) && app.document.has_fixed_layout();
            let end = if keeps_length { cursor } else { overwritten.last().map_or(start, Unit::end) };
            replace_bytes(app, start..end, &bytes, cursor);
            if let Ok(char) = text.parse::<char>() {
                app.show_message(format!("{} is {} in {encoding}", mention(char), hex(&bytes)));
            }
        }
        Err(error) => app.show_error(error.to_string()),
    }
}

/// Types in the encoding of the chosen string, or else in UTF-8. It stops at the end of the chosen string, so that
/// typing cannot run over the terminator and into the data after it.
fn type_text_in_binary(app: &mut Inspector, text: &str) {
    let cursor = app.viewport.cursor;
    let string = app.document.chosen_string.as_ref().filter(|it| (it.span.start..=it.span.end).contains(&cursor));
    let encoding = string.map_or(Encoding::UTF_8, |string| string.encoding);
    let room = string.filter(|_| is_overwriting(app)).map_or(u64::MAX, |string| string.span.end - cursor);
    match encoding.encode_within(State::default(), text) {
        Ok(bytes) if bytes.len() as u64 > room => app.show_error("The string ends here. Press Tab to go on in hex"),
        Ok(bytes) => type_bytes(app, &bytes),
        Err(error) => app.show_error(error.to_string()),
    }
}

fn flip_bit(app: &mut Inspector, mask: u8) {
    let offset = app.focus();
    let read = app.document.source().read(offset..offset + 1);
    if let Some(&[byte]) = app.or_show_error(read).as_deref() {
        replace_bytes(app, offset..offset + 1, &[byte ^ mask], offset);
        end_run(app);
        app.show_message(format!("{byte:08b} → {:08b}", byte ^ mask));
    }
}

pub(crate) fn insert_named(app: &mut Inspector, typed: &str) {
    let typed = typed.trim();
    let digits = ["U+", "u+", "0x", "\\u"].iter().find_map(|prefix| typed.strip_prefix(prefix));
    let char = match digits {
        Some(digits) => u32::from_str_radix(digits, 16).ok().and_then(char::from_u32),
        None => typed
            .parse()
            .ok()
            .or_else(|| by_name(typed))
            .or_else(|| u32::from_str_radix(typed, 16).ok().and_then(char::from_u32)),
    };
    match char {
        Some(char) => type_text(app, char.encode_utf8(&mut [0; 4])),
        None if digits.is_some() => app.show_error(format!("{} is not a character", safe_excerpt(typed, 20))),
        None => {
            let near: Vec<_> = search_names(typed).chars.into_iter().take(3).map(|char| label(char.into())).collect();
            let advice = if near.is_empty() { String::new() } else { format!("; did you mean {}?", near.join(" or ")) };
            app.show_error(format!("No character is named '{}'{advice}", safe_excerpt(typed, 40)));
        }
    }
}

pub(crate) fn toggle_bom(app: &mut Inspector) {
    let encoding = app.document.encoding();
    let Some(bom) = encoding.encode("\u{FEFF}").ok().filter(|_| encoding != Encoding::UTF_7) else {
        let what = if app.document.is_binary() { "Binary data" } else { encoding.name() };
        return app.show_error(format!("{what} has no BOM"));
    };
    if app.document.has_fixed_layout() {
        return app.show_error("This is binary data: a BOM would move all that follows it");
    }
    let len = bom.len() as u64;
    if app.document.source().read(0..MAX_UNIT_LEN as u64).is_ok_and(|start| start.starts_with(&bom)) {
        replace_bytes(app, 0..len, &[], app.viewport.cursor.saturating_sub(len));
        app.show_message(format!("Removed the BOM {}", hex(&bom)));
    } else {
        replace_bytes(app, 0..0, &bom, app.viewport.cursor + len);
        app.show_message(format!("Added the BOM {}", hex(&bom)));
    }
    end_run(app);
}

pub(crate) fn undo_or_redo(app: &mut Inspector, forward: bool) {
    let len = app.document.len();
    match if forward { app.document.redo(app.viewport.cursor) } else { app.document.undo(app.viewport.cursor) } {
        Some(cursor) => {
            app.viewport.shift_bookmarks(cursor.min(app.viewport.cursor), len, app.document.len());
            app.viewport.show(cursor);
        }
        None => app.show_message(if forward { "Nothing to redo" } else { "Nothing to undo" }),
    }
}
