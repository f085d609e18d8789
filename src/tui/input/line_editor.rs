//! One line of typing, with the keys of a shell.

use super::key::Key;
use crate::codec::unicode::safe;
use crate::view::{Line, Marks, Role, shortened};

/// The most bytes in a line. A longer paste is cut.
const MAX_LEN: usize = 4096;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct LineEditor {
    text: String,
    /// The byte index of the caret.
    caret: usize,
    /// Whether the next character replaces the whole line, as if that were selected.
    is_selected: bool,
}

impl LineEditor {
    pub(crate) fn with(text: &str) -> Self {
        Self { text: text.into(), caret: text.len(), is_selected: false }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn offer_for_replacement(&mut self) {
        self.caret = self.text.len();
        self.is_selected = true;
    }

    /// The text before the caret, and from it on.
    fn halves(&self) -> (&str, &str) {
        self.text.split_at(self.caret)
    }

    /// What is typed, with its caret, scrolled so that the caret is within `width` columns.
    pub(crate) fn line(&self, width: usize) -> Line {
        let (before, after) = self.halves();
        let caret_len = after.chars().next().map_or(0, char::len_utf8);
        let at_caret = if caret_len == 0 { " " } else { &after[..caret_len] };
        let before = Line::of(
            shortened(&safe(before), width.saturating_sub(2)),
            Role::Plain.with(Marks::SELECTED.when(self.is_selected)),
        );
        before.then(at_caret, Role::Plain.with(Marks::CURRENT)).then(&after[caret_len..], Role::Plain)
    }

    pub(crate) fn insert(&mut self, text: &str) {
        if self.is_selected {
            *self = Self::default();
        }
        let text = text.trim_end_matches(['\r', '\n']);
        let text = &text[..text.floor_char_boundary(MAX_LEN.saturating_sub(self.text.len()))];
        self.text.insert_str(self.caret, text);
        self.caret += text.len();
    }

    /// Edits the line. Returns false if `key` is not a key for line editing.
    pub(crate) fn press(&mut self, key: Key) -> bool {
        let (before, after) = self.halves();
        let previous = self.caret - before.chars().next_back().map_or(0, char::len_utf8);
        let next = self.caret + after.chars().next().map_or(0, char::len_utf8);
        let word_start = before.trim_end().rfind([' ', '/']).map_or(0, |gap| gap + 1);
        // For the Alt keys, a word consists only of letters and digits.
        let is_gap = |char: char| !char.is_alphanumeric();
        let back = before.trim_end_matches(is_gap).trim_end_matches(char::is_alphanumeric).len();
        let on = self.text.len() - after.trim_start_matches(is_gap).trim_start_matches(char::is_alphanumeric).len();
        let removed = match key {
            Key::Char(char) => {
                self.insert(char.encode_utf8(&mut [0; 4]));
                return true;
            }
            Key::Left | Key::Ctrl('b') => previous..previous,
            Key::Right | Key::Ctrl('f') => next..next,
            Key::Home | Key::Ctrl('a') => 0..0,
            Key::End | Key::Ctrl('e') => self.text.len()..self.text.len(),
            Key::Backspace => previous..self.caret,
            Key::Delete | Key::Ctrl('d') => self.caret..next,
            Key::Ctrl('w') => word_start.min(previous)..self.caret,
            Key::Alt('b') => back..back,
            Key::Alt('f') => on..on,
            Key::Alt('d') => self.caret..on,
            Key::AltBackspace => back..self.caret,
            Key::Ctrl('u') => 0..self.caret,
            Key::Ctrl('k') => self.caret..self.text.len(),
            _ => return false,
        };
        self.caret = removed.start;
        self.is_selected = false;
        self.text.replace_range(removed, "");
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_like_a_shell() {
        let mut editor = LineEditor::with("one żółw three");
        for key in
            [Key::Ctrl('w'), Key::Left, Key::Left, Key::Backspace, Key::Char('é'), Key::Home, Key::Delete, Key::Right]
        {
            assert!(editor.press(key));
        }
        assert_eq!(editor.halves(), ("n", "e żóéw "));
        assert!(!editor.press(Key::Enter));

        let mut editor = LineEditor::with("~/żółw.edited.txt");
        for key in [Key::Alt('b'), Key::AltBackspace, Key::Alt('b'), Key::Alt('d'), Key::Alt('f')] {
            assert!(editor.press(key));
        }
        assert_eq!(editor.halves(), ("~/.txt", ""));
    }
}
