//! A position in a text, with methods that let a rule look at the characters around it.
//!
//! Most of them look no further than [`REACH`] bytes, which keeps the time of the rules linear.

use std::ops::Range;

use icu_properties::props::Script;

use crate::codec::unicode::Facts;

const REACH: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct TextCursor<'a> {
    pub text: &'a str,
    pub at: usize,
}

impl<'a> TextCursor<'a> {
    #[inline]
    pub(super) fn moved_to(self, at: usize) -> Self {
        Self { at, ..self }
    }

    /// Returns all the text from here on.
    #[inline]
    pub(super) fn rest(self) -> &'a str {
        &self.text[self.at..]
    }

    #[inline]
    pub(super) fn char(self) -> Option<char> {
        self.rest().chars().next()
    }

    #[inline]
    pub(super) fn previous(self) -> Option<char> {
        self.text[..self.at].chars().next_back()
    }

    /// Moves past this character.
    #[inline]
    pub(super) fn next(self) -> Self {
        self.moved_to(self.at + self.char().map_or(0, char::len_utf8))
    }

    /// Returns the nearby text before this position.
    pub(super) fn before(self) -> &'a str {
        &self.text[self.text.ceil_char_boundary(self.at.saturating_sub(REACH))..self.at]
    }

    /// Returns the nearby text from this position on.
    pub(super) fn after(self) -> &'a str {
        &self.text[self.at..self.text.floor_char_boundary(self.at + REACH)]
    }

    /// Returns the range from here to the first character that does not belong, however far that is.
    pub(super) fn run(self, belongs: impl Fn(char) -> bool) -> Range<usize> {
        self.at..self.text.len() - self.rest().trim_start_matches(belongs).len()
    }

    /// Returns the range of the nearby characters on both sides that belong.
    pub(super) fn around(self, belongs: impl Fn(char) -> bool) -> Range<usize> {
        let before = self.before();
        let after = self.after();
        let back = before.len() - before.trim_end_matches(&belongs).len();
        self.at - back..self.at + after.len() - after.trim_start_matches(&belongs).len()
    }

    /// Returns the nearby part of the current line.
    pub(super) fn line(self) -> &'a str {
        &self.text[self.around(|char| !is_line_end(char))]
    }

    pub(super) fn starts_line(self) -> bool {
        self.previous().is_none_or(is_line_end)
    }
}

#[inline]
pub(super) fn is_line_end(char: char) -> bool {
    matches!(char, '\n' | '\r')
}

pub(super) fn script(char: char) -> Script {
    Facts(char.into()).script()
}

pub(super) fn is_mark(char: char) -> bool {
    !char.is_ascii() && Facts(char.into()).is_mark()
}
