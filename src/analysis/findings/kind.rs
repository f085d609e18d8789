//! Defines the kinds of finding, such as `mojibake` and `invisible`, and [`Kinds`], a set of them.
//!
//! Options such as `--only` and `--ignore` select findings by their kind.

use std::fmt;
use std::str::FromStr;

use super::rules::{self, Rule};
use crate::codec::unicode::safe_excerpt;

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

/// When `fix` repairs a kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RepairPolicy {
    ByDefault,
    /// Only with `--also`.
    OnRequest,
    Never,
}

/// The properties of a kind.
pub(super) struct Descriptor {
    name: &'static str,
    /// The severity of its findings, unless they are only suspicions.
    pub severity: Severity,
    policy: RepairPolicy,
    #[cfg(feature = "program")]
    about: &'static str,
    /// The rule that finds it, if it is found through the prefilter.
    pub rule: Option<Rule>,
}

impl Descriptor {
    pub(super) const fn new(name: &'static str, severity: Severity, policy: RepairPolicy, about: &'static str) -> Self {
        #[cfg(not(feature = "program"))]
        let _ = about;
        Self {
            name,
            severity,
            policy,
            #[cfg(feature = "program")]
            about,
            rule: None,
        }
    }

    pub(super) const fn found_by(self, rule: Rule) -> Self {
        Self { rule: Some(rule), ..self }
    }
}

macro_rules! kinds {
    ($($(#[$doc:meta])* $variant:ident = $descriptor:expr,)*) => {
        /// What a finding is about. It displays as, and parses from, its name on the command line: `stray-bom`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Kind {
            $($(#[$doc])* $variant,)*
        }

        const TABLE: &[(Kind, Descriptor)] = &[$((Kind::$variant, $descriptor)),*];
    };
}

kinds! {
    /// Bytes that are invalid in this encoding.
    Malformed = rules::malformed::KIND,
    /// Text that was decoded wrongly and saved again.
    Mojibake = rules::mojibake::KIND,
    /// A part in another encoding than the rest.
    MixedEncoding = rules::mixed_encoding::KIND,
    /// UTF-16 or UTF-32 shifted by an added or dropped byte.
    Misaligned = rules::misaligned::KIND,
    /// A declared encoding that the bytes contradict.
    Declaration = rules::declaration::KIND,
    /// U+FEFF after the start.
    StrayBom = rules::stray_bom::KIND,
    /// Text that an earlier program destroyed.
    Lost = rules::lost::KIND,
    /// A character that does not fit the target encoding.
    Unencodable = rules::fits::KIND,
    /// Valid text in another encoding than UTF-8.
    NotUtf8 = rules::not_utf8::KIND,
    /// A UTF-8 byte order mark at the start.
    Bom = rules::bom::KIND,
    /// A zero-width character, soft hyphen or tag that nothing needs.
    Invisible = rules::invisible::KIND,
    /// A direction control that nothing needs.
    Bidi = rules::bidi::KIND,
    /// A no-break space or a similar space, outside ordinary typography.
    OddSpace = rules::spaces::KIND,
    /// A look-alike from another script inside a word.
    Confusable = rules::confusable::KIND,
    /// Text that is not in Normalization Form C.
    NotNfc = rules::nfc::KIND,
    /// Characters outside ASCII hidden in escapes.
    Escaped = rules::escaped::KIND,
    /// NUL, or another C0 or C1 control.
    Control = rules::control::KIND,
    /// Lines that end in different ways.
    LineEndings = rules::line_endings::KIND,
    /// A trail byte that byte-wise parsers take for a backslash or a bar.
    AsciiTrail = rules::ascii_trail::KIND,
    /// Valid UTF-16 or UTF-32 that is being read in the other byte order.
    ByteOrder = rules::byte_order::KIND,
    /// A file that the program named by `--for` would reject or show as another text.
    Misread = Descriptor::new("misread", Severity::Error, RepairPolicy::Never, "A file that the program named by --for would misread"),
    /// A file whose encoding or BOM differs from its version at the revision that `--since` names.
    EncodingChanged = Descriptor::new("encoding-changed", Severity::Error, RepairPolicy::Never, "Another encoding or BOM than at the revision of --since"),
}

impl Kind {
    pub(crate) const COUNT: usize = TABLE.len();

    /// Every kind.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        TABLE.iter().map(|row| row.0)
    }

    /// Its name on the command line and in JSON.
    pub fn name(self) -> &'static str {
        self.descriptor().name
    }

    pub(super) fn descriptor(self) -> &'static Descriptor {
        &TABLE[self as usize].1
    }

    #[cfg(feature = "program")]
    pub(crate) fn about(self) -> &'static str {
        self.descriptor().about
    }

    pub(crate) fn policy(self) -> RepairPolicy {
        self.descriptor().policy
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

    pub(crate) fn with_policy(policy: RepairPolicy) -> Self {
        Kind::all().filter(|kind| kind.policy() == policy).collect()
    }

    pub(crate) fn has(self, kind: Kind) -> bool {
        self.0 >> kind as u32 & 1 == 1
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn union(self, other: Self) -> Self {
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
        kinds.into_iter().fold(Self::default(), |set, kind| set.union(Self::of(&[kind])))
    }
}
