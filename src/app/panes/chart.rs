//! A single-byte encoding as a chart of 16 by 16, beside a second one.

use super::Then;
use crate::app::{Action, Inspector, Key};
use crate::encoding::Encoding;

pub(crate) struct Chart {
    pub shown: Encoding,
    pub other: Encoding,
    /// The chosen cell.
    pub byte: u8,
    /// The byte at the inspector's cursor.
    pub cursor_byte: Option<u8>,
    /// Likeliest first.
    pages: Vec<Encoding>,
}

impl Chart {
    pub(super) fn open(app: &mut Inspector) -> Self {
        let ranked = app.ranked_encodings().into_iter().map(|entry| entry.encoding);
        let pages: Vec<_> = ranked.filter(|encoding| encoding.code_page().is_some()).collect();
        let own = Some(app.document.encoding()).filter(|encoding| encoding.code_page().is_some());
        let shown = own.unwrap_or(Encoding::WINDOWS_1252);
        // The ranking tells which page is close only if the text is in a code page at all.
        let rival = pages.iter().copied().find(|page| own.is_some() && *page != shown && *page != Encoding::ASCII);
        let other = rival.unwrap_or(Encoding::ISO_8859_1);
        let cursor_byte =
            app.document.source().read(app.focus()..app.focus() + 1).ok().and_then(|bytes| bytes.first().copied());
        Self { shown, other, byte: cursor_byte.unwrap_or_default(), cursor_byte, pages }
    }

    /// What `byte` means in the page that is shown, and in the other.
    pub(crate) fn chars(&self, byte: u8) -> [Option<char>; 2] {
        [self.shown, self.other].map(|encoding| encoding.code_page()?.char(byte))
    }

    pub(crate) fn differs(&self, byte: u8) -> bool {
        let [shown, other] = self.chars(byte);
        shown != other
    }

    pub(super) fn press(&mut self, app: &mut Inspector, key: Key) -> Then {
        match (key, app.settings.keys.action_in_pane(key)) {
            (Key::Enter, _) => {
                app.read_as(self.shown);
                return Then::Close;
            }
            (Key::Tab | Key::BackTab, _) => std::mem::swap(&mut self.shown, &mut self.other),
            (Key::Char(']'), _) => self.turn_page(1),
            (Key::Char('['), _) => self.turn_page(self.pages.len() - 1),
            (_, Some(Action::Left)) => self.byte = self.byte.wrapping_sub(1),
            (_, Some(Action::Right)) => self.byte = self.byte.wrapping_add(1),
            (_, Some(Action::Up)) => self.byte = self.byte.wrapping_sub(16),
            (_, Some(Action::Down)) => self.byte = self.byte.wrapping_add(16),
            _ => return Then::Unused,
        }
        Then::Stay
    }

    fn turn_page(&mut self, step: usize) {
        let index = self.pages.iter().position(|page| *page == self.other).unwrap_or_default();
        let mut following = (1..=2).map(|steps| self.pages[(index + step * steps) % self.pages.len()]);
        self.other = following.find(|page| *page != self.shown).unwrap_or(self.other);
    }
}
