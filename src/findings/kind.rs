//! The kinds of finding, and sets of them.

use std::fmt;
use std::str::FromStr;

use crate::unicode::safe_excerpt;

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The text is intact, but may surprise a program or a reader.
    Warning,
    /// The text is damaged.
    Error,
}

impl Severity {
    /// `warning` or `error`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

macro_rules! kinds {
    ($($variant:ident = $name:literal, $severity:ident, $about:literal;)*) => {
        /// What a finding is about. It displays as, and parses from, its name on the command line: `stray-bom`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Kind {
            $(#[doc = $about] $variant,)*
        }

        const TABLE: &[(Kind, &str, Severity, &str)] = &[$((Kind::$variant, $name, Severity::$severity, $about)),*];
    };
}

kinds! {
    Malformed = "malformed", Error, "Bytes that are invalid in this encoding";
    Mojibake = "mojibake", Error, "Text that was decoded wrongly and saved again";
    MixedEncoding = "mixed-encoding", Error, "A part in another encoding than the rest";
    Misaligned = "misaligned", Error, "UTF-16 or UTF-32 shifted by an added or dropped byte";
    Declaration = "declaration", Error, "A declared encoding that the bytes contradict";
    StrayBom = "stray-bom", Error, "U+FEFF after the start";
    Lost = "lost", Error, "Text that an earlier program destroyed";
    Unencodable = "unencodable", Error, "A character that does not fit the target encoding";
    NotUtf8 = "not-utf8", Warning, "Sound text in another encoding than UTF-8";
    Bom = "bom", Warning, "A UTF-8 byte order mark at the start";
    Invisible = "invisible", Warning, "A zero-width character, soft hyphen or tag that nothing needs";
    Bidi = "bidi", Warning, "A direction control that nothing needs";
    OddSpace = "odd-space", Warning, "A no-break space or its kin, outside ordinary typography";
    Confusable = "confusable", Warning, "A look-alike from another script inside a word";
    NotNfc = "not-nfc", Warning, "Text that is not in Normalization Form C";
    Escaped = "escaped", Warning, "Characters outside ASCII hidden in escapes";
    Control = "control", Warning, "NUL, or another C0 or C1 control";
    LineEndings = "line-endings", Warning, "Lines that end in different ways";
    AsciiTrail = "ascii-trail", Warning, "A trail byte that byte-wise parsers take for a backslash or a bar";
}

impl Kind {
    pub(crate) const COUNT: usize = TABLE.len();

    /// Every kind, errors first.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        TABLE.iter().map(|row| row.0)
    }

    /// Its name on the command line and in JSON.
    pub fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    /// The severity of its findings, unless they are only suspicions.
    pub(crate) fn severity(self) -> Severity {
        TABLE[self as usize].2
    }

    pub(crate) fn about(self) -> &'static str {
        TABLE[self as usize].3
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

/// A name that no [`Kind`] has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown kind of finding '{0}'")]
pub struct UnknownKind(String);

impl FromStr for Kind {
    type Err = UnknownKind;

    fn from_str(name: &str) -> Result<Self, UnknownKind> {
        Self::all().find(|kind| kind.name() == name).ok_or_else(|| UnknownKind(safe_excerpt(name, 40)))
    }
}

/// A set of kinds. The default is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Kinds(u32);

impl Kinds {
    pub(crate) const ALL: Self = Self((1 << Kind::COUNT) - 1);

    pub(crate) const fn of(kinds: &[Kind]) -> Self {
        match kinds {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u32 | Self::of(rest).0),
        }
    }

    pub(crate) fn has(self, kind: Kind) -> bool {
        self.0 >> kind as u32 & 1 == 1
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) fn within(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub(crate) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = Kind> {
        Kind::all().filter(move |kind| self.has(*kind))
    }
}

impl FromIterator<Kind> for Kinds {
    fn from_iter<I: IntoIterator<Item = Kind>>(kinds: I) -> Self {
        kinds.into_iter().fold(Self::default(), |set, kind| set.and(Self::of(&[kind])))
    }
}
