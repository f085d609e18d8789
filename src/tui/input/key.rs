//! A key press, independent of any terminal library, and its name in the help and in the settings.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    Char(char),
    /// `Ctrl` and `Alt` hold a lower-case letter.
    Ctrl(char),
    Alt(char),
    AltBackspace,
    Function(u8),
    Up,
    Down,
    Left,
    Right,
    PageUp,
    PageDown,
    Home,
    End,
    Enter,
    Esc,
    Tab,
    BackTab,
    Backspace,
    Delete,
    Insert,
}

/// The first name of a key is the one that is shown.
const NAMES: [(&str, Key); 20] = [
    ("Space", Key::Char(' ')),
    ("Up", Key::Up),
    ("Down", Key::Down),
    ("Left", Key::Left),
    ("Right", Key::Right),
    ("PgUp", Key::PageUp),
    ("PgDn", Key::PageDown),
    ("Home", Key::Home),
    ("End", Key::End),
    ("Enter", Key::Enter),
    ("Esc", Key::Esc),
    ("Tab", Key::Tab),
    ("Shift-Tab", Key::BackTab),
    ("Backspace", Key::Backspace),
    ("Alt-Backspace", Key::AltBackspace),
    ("Delete", Key::Delete),
    ("Insert", Key::Insert),
    ("PageUp", Key::PageUp),
    ("PageDown", Key::PageDown),
    ("Escape", Key::Esc),
];

impl Key {
    pub(crate) fn digit(self) -> Option<usize> {
        if let Self::Char(char) = self { char.to_digit(10).map(|digit| digit as usize) } else { None }
    }

    /// The key that terminals send for this one, if they cannot tell the two apart.
    pub(crate) fn arrives_as(self) -> Option<Self> {
        match self {
            Self::Ctrl('h') => Some(Self::Backspace),
            Self::Ctrl('i') => Some(Self::Tab),
            Self::Ctrl('m') => Some(Self::Enter),
            _ => None,
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (NAMES.iter().find(|(_, key)| key == self), self) {
            (Some((name, _)), _) => out.write_str(name),
            (_, Self::Ctrl(letter)) => write!(out, "Ctrl-{}", letter.to_ascii_uppercase()),
            (_, Self::Alt(letter)) => write!(out, "Alt-{}", letter.to_ascii_uppercase()),
            (_, Self::Function(number)) => write!(out, "F{number}"),
            (_, Self::Char(char)) => write!(out, "{char}"),
            _ => Ok(()),
        }
    }
}

impl FromStr for Key {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let single = |text: &str| text.parse::<char>().ok().filter(|char| !char.is_control());
        let lower = name.to_ascii_lowercase().replace("ctrl+", "ctrl-").replace("alt+", "alt-");
        let named = || NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, key)| *key);
        let ctrl = || single(lower.strip_prefix("ctrl-")?).filter(char::is_ascii_lowercase).map(Self::Ctrl);
        let alt = || single(lower.strip_prefix("alt-")?).filter(char::is_ascii_alphanumeric).map(Self::Alt);
        let function =
            || lower.strip_prefix('f')?.parse().ok().filter(|number| (1..=12).contains(number)).map(Self::Function);
        single(name).map(Self::Char).or_else(named).or_else(ctrl).or_else(alt).or_else(function).ok_or_else(|| {
            format!(
                "'{}' is not a key; write it like j, G, Ctrl-D, Alt-X, PgDn or F5",
                crate::codec::unicode::safe_excerpt(name, 24)
            )
        })
    }
}
