//! Decides what to draw for each character, and how many columns it takes.
//!
//! Controls, invisible characters and unassigned code points get a visible stand-in, so that a terminal never obeys or
//! hides them.

use std::fmt;

use icu_properties::CodePointSetData;
use icu_properties::props::{BidiControl, GeneralCategory};
use unicode_width::UnicodeWidthChar;

use super::{Facts, is_invisible};

/// The characters that may be drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Repertoire {
    #[default]
    Unicode,
    Ascii,
}

#[cfg(feature = "program")]
impl Repertoire {
    pub(crate) fn pick<T>(self, unicode: T, ascii: T) -> T {
        if self == Self::Unicode { unicode } else { ascii }
    }
}

/// What is drawn for one character on its own. It is safe to send to a terminal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Glyph {
    pub base: char,
    /// A combining mark, carried by `base`.
    pub mark: Option<char>,
    /// 1 or 2 columns.
    pub width: usize,
    /// Whether this stands for a character that would be unseen or unsafe.
    pub stands_in: bool,
}

impl Glyph {
    pub(crate) const BOM: char = '◊';
    pub(crate) const C1_CONTROL: char = '▪';
    pub(crate) const ODD_SPACE: char = '␣';
    pub(crate) const INVISIBLE: char = '∘';
    pub(crate) const BIDI_CONTROL: char = '⇄';
    pub(crate) const LINE_SEPARATOR: char = '↵';
    pub(crate) const NO_GLYPH: char = '▯';

    pub(crate) fn stand_in(base: char) -> Self {
        Self { base, mark: None, width: 1, stands_in: true }
    }

    #[inline]
    pub(crate) fn of(char: char, repertoire: Repertoire) -> Self {
        let itself = |width| Self { base: char, mark: None, width, stands_in: false };
        match char {
            ' '..='~' => itself(1),
            _ if repertoire == Repertoire::Ascii => Self::stand_in(if char.is_control() { '.' } else { '?' }),
            // The commonest letters need no lookup.
            'À'..='ɏ' | 'Α'..='Ρ' | 'α'..='ώ' | 'Ѐ'..='ҁ' => itself(1),
            'ぁ'..='ゖ' | 'ァ'..='ヺ' | '一'..='鿿' | '가'..='힣' => itself(2),
            _ => Self::looked_up(char),
        }
    }

    fn looked_up(char: char) -> Self {
        use GeneralCategory::{
            Control, Format, LineSeparator, ParagraphSeparator, PrivateUse, SpaceSeparator, Unassigned,
        };
        let facts = Facts(char.into());
        Self::stand_in(match (facts.category(), char) {
            (Control, '\x7F') => '␡',
            (Control, ..' ') => char::from_u32(0x2400 + u32::from(char)).unwrap_or(Self::C1_CONTROL),
            (Control, _) => Self::C1_CONTROL,
            (_, '\u{FEFF}') => Self::BOM,
            (SpaceSeparator, _) => Self::ODD_SPACE,
            (LineSeparator | ParagraphSeparator, _) => Self::LINE_SEPARATOR,
            (Format, _) if CodePointSetData::new::<BidiControl>().contains(char) => Self::BIDI_CONTROL,
            (Format, _) => Self::INVISIBLE,
            (Unassigned | PrivateUse, _) => Self::NO_GLYPH,
            _ if is_invisible(char) => Self::INVISIBLE,
            _ => match char.width() {
                Some(width @ 1..=2) => return Self { base: char, mark: None, width, stands_in: false },
                Some(0) if facts.is_mark() => {
                    return Self { base: '◌', mark: Some(char), width: 1, stands_in: false };
                }
                _ => '◌',
            },
        })
    }
}

impl fmt::Display for Glyph {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        std::iter::once(self.base).chain(self.mark).try_for_each(|char| fmt::Write::write_char(out, char))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_cannot_be_seen_gets_a_stand_in() {
        let drawn = |repertoire| -> String {
            "a\n\x1B\u{9B}\u{A0}\u{200D}\u{202E}\u{2028}\u{FEFF}\u{E0041}\u{E000}\u{301}💩"
                .chars()
                .map(|char| Glyph::of(char, repertoire).to_string())
                .collect()
        };
        assert_eq!(drawn(Repertoire::Unicode), "a␊␛▪␣∘⇄↵◊∘▯◌\u{301}💩");
        assert_eq!(drawn(Repertoire::Ascii), "a...?????????");
    }

    #[test]
    fn the_shortcuts_agree_with_the_lookup() {
        for char in '\u{A0}'..='\u{FFFF}' {
            assert_eq!(Glyph::of(char, Repertoire::Unicode), Glyph::looked_up(char), "U+{:04X}", u32::from(char));
        }
    }
}
