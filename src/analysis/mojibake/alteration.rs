//! The changes that programs make to text after they have misread it.
//!
//! Each one is described once, forwards, by what it turns a character into. Undoing a layer inverts these descriptions, and
//! `diff`, `explain` and the tests apply them.

use unicode_normalization::UnicodeNormalization;

use super::LOST_CHAR;

/// One kind of change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Alteration {
    /// An editor or a browser turns no-break spaces into plain ones.
    FlattenedSpaces,
    /// A search index or SQL's `LOWER` or `UPPER` changes the letter case.
    Lowered,
    Uppercased,
    /// A filter that produces plain text, or NFKC, replaces symbols by ASCII.
    Simplified,
    /// Such a filter removes accents.
    StrippedAccents,
    /// macOS puts file names in NFD.
    Decomposed,
    /// Characters without a glyph get lost in copying and pasting.
    Dropped,
    /// A decoder replaces the bytes that its encoding does not assign.
    Replaced,
}

/// The plain texts that may replace each symbol, apart from its form in NFKC.
#[rustfmt::skip]
const PLAIN_FORMS: &[(&str, &[&str])] = &[
    ("¼", &["1/4"]), ("½", &["1/2"]), ("¾", &["3/4"]), ("™", &["(TM)", "(tm)"]), ("©", &["(c)", "(C)"]),
    ("®", &["(R)", "(r)"]), ("€", &["EUR"]), ("±", &["+/-"]), ("«", &["<<"]), ("»", &[">>"]), ("„", &[",,"]),
    ("—", &["--"]), ("\u{AD}–—", &["-"]), ("„“”", &["\""]), ("‚‘’", &["'"]),
];

impl Alteration {
    pub(crate) const ALL: [Self; 8] = [
        Self::FlattenedSpaces,
        Self::Lowered,
        Self::Uppercased,
        Self::Simplified,
        Self::StrippedAccents,
        Self::Decomposed,
        Self::Dropped,
        Self::Replaced,
    ];

    /// Returns the texts that `c` may become, likeliest first. There are none if it stays as it is.
    pub(crate) fn outcomes(self, c: char) -> Vec<String> {
        let is_unassigned = matches!(c, '\u{80}'..='\u{9F}' | LOST_CHAR);
        let mut outcomes = match self {
            Self::FlattenedSpaces if c == '\u{A0}' => vec![" ".into()],
            Self::Lowered => vec![c.to_lowercase().collect()],
            Self::Uppercased => vec![c.to_uppercase().collect()],
            Self::Simplified if c != '\u{A0}' => {
                let forms = PLAIN_FORMS.iter().filter(|(symbols, _)| symbols.contains(c));
                forms.flat_map(|(_, plain)| plain.iter().map(ToString::to_string)).chain([c.nfkc().collect()]).collect()
            }
            Self::StrippedAccents => vec![c.nfd().take(1).collect()],
            Self::Decomposed => vec![c.nfd().collect()],
            Self::Dropped if is_unassigned || c == '\u{AD}' => vec![String::new()],
            Self::Replaced if is_unassigned => vec![LOST_CHAR.into(), "?".into(), "\u{1A}".into()],
            _ => Vec::new(),
        };
        outcomes.retain(|outcome| self == Self::Replaced || !outcome.chars().eq([c]));
        outcomes
    }

    /// Applies the likeliest outcome to each character of `text`.
    pub(crate) fn apply(self, text: &str) -> String {
        text.chars().map(|c| self.outcomes(c).into_iter().next().unwrap_or_else(|| c.into())).collect()
    }

    /// Returns whether it destroys bytes, so that the character that they belonged to cannot be restored.
    pub(super) fn is_lossy(self) -> bool {
        matches!(self, Self::Dropped | Self::Replaced)
    }

    /// Returns whether a program that does this does it to every character that it can. One character that it has left
    /// alone then rules it out for the whole line.
    pub(super) fn is_total(self) -> bool {
        !matches!(self, Self::FlattenedSpaces | Self::Simplified | Self::Replaced)
    }

    /// Returns the cost in bits of assuming that it happened to a line.
    pub(super) fn rarity(self) -> u8 {
        match self {
            Self::Replaced => 4,
            Self::FlattenedSpaces | Self::Decomposed => 6,
            Self::Lowered | Self::Simplified | Self::Dropped => 8,
            Self::Uppercased | Self::StrippedAccents => 10,
        }
    }

    pub(super) fn description(self) -> &'static str {
        match self {
            Self::FlattenedSpaces => "no-break spaces became plain ones",
            Self::Lowered => "capitals became small letters",
            Self::Uppercased => "small letters became capitals",
            Self::Simplified => "some signs became plain ones",
            Self::StrippedAccents => "accents were removed",
            Self::Decomposed => "accents were set apart",
            Self::Dropped | Self::Replaced => "some bytes were lost",
        }
    }
}

/// A set of alterations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Alterations(u8);

impl Alterations {
    pub(super) const NONE: Self = Self(0);
    pub(super) const ALL: Self = Self(u8::MAX);

    pub(super) fn has(self, alteration: Alteration) -> bool {
        self.0 >> alteration as u8 & 1 == 1
    }

    pub(super) fn with(self, more: impl Into<Self>) -> Self {
        Self(self.0 | more.into().0)
    }

    pub(super) fn iter(self) -> impl Iterator<Item = Alteration> {
        Alteration::ALL.into_iter().filter(move |alteration| self.has(*alteration))
    }

    pub(crate) fn is_lossy(self) -> bool {
        self.has(Alteration::Dropped) || self.has(Alteration::Replaced)
    }
}

impl From<Alteration> for Alterations {
    fn from(alteration: Alteration) -> Self {
        Self(1 << alteration as u8)
    }
}
