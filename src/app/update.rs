//! From an event to a change of state.

use super::panes::Pane;
use super::settings::MAX_COLUMNS;
use super::{Action, Event, Grounds, Inspector, Key, Question, Request, Target};
use crate::encoding::Encoding;
use crate::text::notation::counted;
use crate::view::{Radix, View};

impl Inspector {
    pub(crate) fn handle(&mut self, event: Event) {
        if event != Event::FileChanged {
            (self.message, self.awaited) = (None, None);
        }
        match event {
            Event::Key(key) => self.press(key),
            Event::Paste(text) => self.paste(&text),
            Event::Click(target) => self.click(target, false),
            Event::Drag(target) => self.click(target, true),
            Event::Scroll { down } if self.pane.is_some() => self.press_in_pane(if down { Key::Down } else { Key::Up }),
            Event::Scroll { down } => self.scroll(3, down),
            Event::FileChanged => self.watch_file(),
        }
    }

    /// The innermost thing that is open gets the key. A few keys that no prompt or pane needs work everywhere.
    fn press(&mut self, key: Key) {
        let action = self.settings.keys.action(key);
        let everywhere = matches!(action, Some(Action::Suspend | Action::Redraw | Action::Mouse | Action::Quit));
        match action {
            _ if key == Key::Ctrl('c') && self.task.is_some() => self.back(),
            Some(action) if everywhere && matches!(key, Key::Ctrl(_) | Key::Function(_)) => self.act(action),
            // Settings that leave no key to quit with must not trap the user.
            _ if key == Key::Ctrl('c') && self.settings.keys.keys(Action::Quit).next().is_none() => self.quit(),
            _ if self.prompt.is_some() => self.press_in_prompt(key),
            _ if self.press_in_answer(key) => {}
            Some(Action::Back) if self.task.is_some() => self.act(Action::Back),
            _ if self.pane.is_some() => self.press_in_pane(key),
            _ if self.editing.is_some() && self.press_in_editing(key) => {}
            Some(action) if self.act_in_lesson(action) => {}
            Some(action) => self.act(action),
            None => {}
        }
    }

    /// Pasted text is never taken for keys.
    fn paste(&mut self, text: &str) {
        if let Some(prompt) = &mut self.prompt {
            prompt.editor.insert(if prompt.question.is_yes_or_no() { "" } else { text });
        } else if let Some(editor) = self.answer_editor() {
            editor.insert(text);
        } else if self.pane.is_some() {
            self.paste_in_pane(text);
        } else if self.editing.is_some() {
            self.paste_in_editing(text);
        } else {
            self.say(format!("To paste into the bytes, press {} first", self.settings.keys.hint(Action::Edit)));
        }
    }

    fn click(&mut self, target: Target, is_drag: bool) {
        match target {
            _ if self.prompt.is_some() => {}
            Target::Byte(offset) if is_drag => {
                if let Some(pressed) = self.pressed {
                    (self.cursor, self.anchor) = (offset, self.anchor.or((offset != pressed).then_some(pressed)));
                }
            }
            Target::Byte(offset) => (self.cursor, self.anchor, self.is_following) = (offset, None, false),
            Target::Map(_) | Target::Item(_) if is_drag && self.pressed.is_some() => {}
            Target::Map(offset) => self.jump(offset),
            Target::Item(index) => self.click_in_pane(index),
            Target::Nothing => {}
        }
        if !is_drag {
            self.pressed = if let Target::Byte(offset) = target { Some(offset) } else { None };
        }
    }

    pub(super) fn act(&mut self, action: Action) {
        if let Some(offset) = self.destination(action) {
            (self.cursor, self.is_following) = (offset, false);
            return;
        }
        let page = self.rows_a_page();
        match action {
            Action::PageDown | Action::PageUp => self.scroll(page, action == Action::PageDown),
            Action::HalfPageDown | Action::HalfPageUp => self.scroll(page.div_ceil(2), action == Action::HalfPageDown),
            Action::Start => self.jump(0),
            Action::End => self.jump(self.last_offset()),
            Action::JumpBack => self.jump_back(),
            Action::Follow => self.toggle_following(),
            Action::GoTo => self.ask(Question::GoTo),
            Action::Search => self.ask(Question::Search),
            Action::NextMatch | Action::PreviousMatch => self.find_match(action == Action::NextMatch, true),
            Action::NextFinding | Action::PreviousFinding => self.walk_findings(action == Action::NextFinding),
            Action::Select => self.anchor = self.anchor.xor(Some(self.cursor)),

            Action::FlipByteOrder => self.flip_byte_order(),
            Action::OriginForward | Action::OriginBack => self.shift_origin(action == Action::OriginForward),

            Action::ViewGrid => self.show(View::Grid),
            Action::ViewBits => self.show(View::Bits),
            Action::ViewCharacters => self.show(View::Characters),
            Action::ViewText => self.show(View::Text),
            Action::NextView => self.show(View::ALL[(self.settings.view as usize + 1) % View::ALL.len()]),
            Action::PreviousView => self.show(View::ALL[(self.settings.view as usize + 3) % View::ALL.len()]),
            Action::Details => self.has_tall_details ^= true,
            Action::Numbers => self.shows_numbers ^= true,
            Action::Radix => {
                self.settings.offsets = if self.settings.offsets == Radix::Hex { Radix::Decimal } else { Radix::Hex };
                self.say(if self.settings.offsets == Radix::Hex { "Offsets in hex" } else { "Offsets in decimal" });
            }
            Action::MoreColumns | Action::FewerColumns => self.change_columns(action == Action::MoreColumns),

            Action::Edit => self.start_editing(),
            Action::DeleteByte => self.delete(self.selection().unwrap_or(self.cursor..self.cursor + 1)),
            Action::InsertNamed => self.ask(Question::Character),
            Action::ToggleBom => self.toggle_bom(),
            Action::Undo | Action::Redo => self.travel_in_history(action == Action::Redo),
            Action::Save => self.ask_to_save_bytes(),

            Action::Mouse => {
                self.settings.mouse ^= true;
                self.say(if self.settings.mouse { "Mouse on" } else { "Mouse off: the terminal selects text again" });
            }
            Action::Redraw => self.requests.push(Request::Redraw),
            Action::Suspend => self.requests.push(Request::Suspend),
            Action::Back => self.back(),
            Action::Quit => self.quit(),
            _ => self.pane = Pane::open(action, self),
        }
    }

    fn show(&mut self, view: View) {
        (self.settings.view, self.top) = (view, None);
    }

    fn back(&mut self) {
        if let Some(task) = self.task.take() {
            self.say(format!("{} cancelled", task.label));
        } else if self.anchor.take().is_none() && self.query.take().is_none() {
            (self.is_following, self.shows_numbers, self.has_tall_details) = (false, false, false);
        }
    }

    fn quit(&mut self) {
        self.leave_lesson();
        self.finish_task();
        if self.must_wait_for_writing() {
            return;
        }
        let is_asking = self.prompt.as_ref().is_some_and(|prompt| matches!(prompt.question, Question::Quit));
        if self.document.has_unsaved_edits() && !self.document.is_scratch && !is_asking {
            self.ask(Question::Quit);
        } else {
            self.requests.push(Request::Quit);
        }
    }

    fn flip_byte_order(&mut self) {
        match self.document.encoding().flipped() {
            Some(other) => self.read_as(other),
            None => {
                self.say(format!("{} has no byte order: its code units are single bytes", self.document.encoding()))
            }
        }
    }

    pub(super) fn read_as(&mut self, encoding: Encoding) {
        self.document.read_as(encoding, Grounds::Chosen);
    }

    fn shift_origin(&mut self, forward: bool) {
        let origin = self.text().origin();
        let shifted =
            if forward { (origin + 1).min(self.document.len().saturating_sub(1)) } else { origin.saturating_sub(1) };
        self.document.set_origin(shifted);
        self.say(format!("Decoding starts at byte {shifted}"));
    }

    fn change_columns(&mut self, more: bool) {
        if matches!(self.settings.view, View::Characters | View::Text) {
            return self.say("Only the Grid and Bits views have a fixed number of bytes a row");
        }
        let (before, now) = (self.settings.columns, self.layout().columns);
        let wanted = if more { now + 1 } else { now - 1 }.clamp(1, MAX_COLUMNS);
        self.settings.columns = Some(wanted);
        if self.layout().columns != wanted {
            self.settings.columns = before;
            return self.say(format!("No room for more than {} a row", counted(now as u64, "byte")));
        }
        self.say(format!("{} a row", counted(wanted as u64, "byte")));
    }
}
