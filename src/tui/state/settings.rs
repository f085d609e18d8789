//! The optional settings file.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Deserialize;
use toml::Spanned;

use crate::codec::unicode::safe_excerpt;
use crate::tui::input::key::Key;
use crate::tui::input::keymap::{ENTRIES, KeyMap};
use crate::view::theme::Theme;
use crate::view::{Radix, View};

/// The newest format of the file that this release reads.
const VERSION: u32 = 1;
pub(crate) const MAX_COLUMNS: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Settings {
    pub theme: Theme,
    pub view: View,
    pub offsets: Radix,
    /// The number of bytes in a row. If it is not set, a row has as many as fit.
    pub columns: Option<usize>,
    pub mouse: bool,
    pub ascii: bool,
    /// Whether the Grid's text has a cell for each byte.
    pub spaced: bool,
    /// Whether the Text view wraps long lines.
    pub wraps: bool,
    pub keys: KeyMap,
    /// A setting that cannot take effect. It is not an error, since stored files must keep opening.
    pub warning: Option<String>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub(crate) struct SettingsError {
    line: usize,
    cause: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct StoredSettings {
    version: Option<Spanned<u32>>,
    theme: Theme,
    view: View,
    offsets: Radix,
    columns: Option<Spanned<usize>>,
    mouse: Option<bool>,
    ascii: bool,
    spaced: bool,
    wrap: Option<bool>,
    keys: BTreeMap<Spanned<String>, KeyNames>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a key such as \"j\", or a list such as [\"j\", \"Down\"]")]
enum KeyNames {
    One(String),
    Several(Vec<String>),
}

impl Default for Settings {
    fn default() -> Self {
        Self::of(&StoredSettings::default())
    }
}

impl Settings {
    fn of(stored: &StoredSettings) -> Self {
        let StoredSettings { theme, view, offsets, ascii, spaced, .. } = *stored;
        let columns = stored.columns.as_ref().map(|columns| *columns.get_ref());
        Self {
            theme,
            view,
            offsets,
            columns,
            mouse: stored.mouse.unwrap_or(true),
            ascii,
            spaced,
            wraps: stored.wrap.unwrap_or(true),
            keys: KeyMap::default(),
            warning: None,
        }
    }

    pub(crate) fn parse(text: &str) -> Result<Self, SettingsError> {
        let error = |span: Range<usize>, cause: String| SettingsError {
            line: 1 + text.bytes().take(span.start).filter(|byte| *byte == b'\n').count(),
            cause,
        };
        let stored: StoredSettings = toml::from_str(text)
            .map_err(|bad| error(bad.span().unwrap_or_default(), bad.message().trim().replace('\n', "; ")))?;
        if let Some(version) = stored.version.as_ref().filter(|version| *version.get_ref() > VERSION) {
            return Err(error(version.span(), format!("this release reads settings up to version {VERSION}")));
        }
        if let Some(columns) = stored.columns.as_ref().filter(|columns| !(1..=MAX_COLUMNS).contains(columns.get_ref()))
        {
            return Err(error(columns.span(), format!("columns must be from 1 to {MAX_COLUMNS}")));
        }
        let mut settings = Self::of(&stored);
        let mut bindings: Vec<_> = stored.keys.iter().collect();
        bindings.sort_by_key(|(name, _)| name.span().start);
        let mut taken: Vec<(Key, &str)> = Vec::new();
        for (name, keys) in bindings {
            let here = |cause| error(name.span(), cause);
            let entry = ENTRIES
                .iter()
                .find(|entry| entry.name == name.get_ref())
                .ok_or_else(|| here(unknown_action(name.get_ref())))?;
            let names = match keys {
                KeyNames::One(key) => std::slice::from_ref(key),
                KeyNames::Several(keys) => keys,
            };
            let keys: Vec<Key> = names.iter().map(|key| key.parse()).collect::<Result<_, _>>().map_err(here)?;
            if let Some((key, other)) = taken.iter().find(|(key, _)| keys.contains(key)) {
                return Err(here(format!("{key} is already given to {other}")));
            }
            taken.extend(keys.iter().map(|key| (*key, entry.name)));
            let (dead, keys): (Vec<_>, Vec<_>) = keys.into_iter().partition(|key| key.arrives_as().is_some());
            if let Some((key, sent)) = dead.first().and_then(|key| Some((key, key.arrives_as()?))) {
                let cause = format!("terminals send {key} as {sent}, so it cannot be a key for {}", entry.name);
                settings.warning.get_or_insert(here(cause).to_string());
            }
            if dead.is_empty() || !keys.is_empty() {
                settings.keys.bind(entry.action, &keys);
            }
        }
        Ok(settings)
    }
}

fn unknown_action(name: &str) -> String {
    let name = safe_excerpt(name, 40);
    let nearest = ENTRIES.iter().map(|entry| entry.name).min_by_key(|known| strsim::damerau_levenshtein(known, &name));
    format!("unknown action '{name}'; did you mean {}?", nearest.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::input::keymap::Action;

    /// Users have stored files like this one, so every later release must read it.
    const VERSION_1: &str = r#"
        version = 1
        theme = "color-blind"
        view = "characters"
        offsets = "decimal"
        columns = 8
        mouse = false
        ascii = true

        [keys]
        down = ["n", "ctrl-j"]
        quit = "F10"
        follow = []
    "#;

    #[test]
    fn reads_version_1_whole() {
        let Settings { theme, view, offsets, columns, mouse, ascii, keys, .. } = Settings::parse(VERSION_1).unwrap();
        assert_eq!((theme, view, offsets), (Theme::ColorBlind, View::Characters, Radix::Decimal));
        assert_eq!((columns, mouse, ascii), (Some(8), false, true));
        let actions = [Key::Char('n'), Key::Ctrl('j'), Key::Function(10), Key::Char('j'), Key::Char('F')]
            .map(|key| keys.action(key));
        assert_eq!(actions, [Some(Action::Down), Some(Action::Down), Some(Action::Quit), None, None]);
        assert_eq!(Settings::parse("\u{FEFF}# nothing\r\n"), Ok(Settings::default()));
    }

    #[test]
    fn a_bound_key_keeps_its_meaning_when_a_new_default_wants_it() {
        let keys = Settings::parse("version = 1\n[keys]\nundo = 'z'\ncopy = 'P'").unwrap().keys;
        assert_eq!(['z', 'P'].map(|key| keys.action(Key::Char(key))), [Some(Action::Undo), Some(Action::Copy)]);
        assert_eq!(keys.hint(Action::Panel), "");
    }

    #[test]
    fn a_key_that_can_never_fire_is_told_and_not_bound() {
        let settings = Settings::parse("[keys]\nhelp = 'Ctrl-H'\nleft = ['Ctrl-M', 'Alt-A']").unwrap();
        assert_eq!(
            settings.warning.unwrap(),
            "line 2: terminals send Ctrl-H as Backspace, so it cannot be a key for help"
        );
        assert_eq!([Action::Help, Action::Left].map(|action| settings.keys.hint(action)), ["?", "Alt-A"]);
    }

    #[test]
    fn a_mistake_gets_its_line_and_cause() {
        for (text, start) in [
            ("\ntheme = \"drak\"", "line 2: unknown variant `drak`, expected one of `auto`, `terminal`"),
            ("\n\ncolums = 3", "line 3: unknown field `colums`"),
            ("columns = 0", "line 1: columns must be from 1 to 256"),
            ("version = 2", "line 1: this release reads settings up to version 1"),
            ("[keys]\nqiut = \"q\"", "line 2: unknown action 'qiut'; did you mean quit?"),
            ("[keys]\nquit = \"Meta-Q\"", "line 2: 'Meta-Q' is not a key"),
            ("[keys]\nup = \"z\"\ndown = \"z\"", "line 3: z is already given to up"),
            ("[keys]\nup = 3", "line 2: expected a key"),
        ] {
            let message = Settings::parse(text).unwrap_err().to_string();
            assert!(message.starts_with(start), "{message}");
        }
    }
}
