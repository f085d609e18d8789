//! One line of typing, with the keys of a shell.

use super::Key;

/// In bytes. A paste is cut here.
const MAX_LEN: usize = 4096;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct LineEditor {
    text: String,
    /// A byte index.
    caret: usize,
}

impl LineEditor {
    pub(crate) fn with(text: &str) -> Self {
        Self { text: text.into(), caret: text.len() }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// The text before the caret, and from it on.
    pub(crate) fn halves(&self) -> (&str, &str) {
        self.text.split_at(self.caret)
    }

    pub(crate) fn insert(&mut self, text: &str) {
        let text = text.trim_end_matches(['\r', '\n']);
        let text = &text[..text.floor_char_boundary(MAX_LEN.saturating_sub(self.text.len()))];
        self.text.insert_str(self.caret, text);
        self.caret += text.len();
    }

    /// Returns whether the key is one of line editing.
    pub(crate) fn press(&mut self, key: Key) -> bool {
        let (before, after) = self.halves();
        let previous = self.caret - before.chars().next_back().map_or(0, char::len_utf8);
        let next = self.caret + after.chars().next().map_or(0, char::len_utf8);
        let word_start = before.trim_end().rfind([' ', '/']).map_or(0, |gap| gap + 1);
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
            Key::Ctrl('u') => 0..self.caret,
            Key::Ctrl('k') => self.caret..self.text.len(),
            _ => return false,
        };
        self.caret = removed.start;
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
    }
}
