//! The one way in which findings are put into words.
//!
//! Each kind has a file in `rules` with a type that holds what was found and implements [`Explanation`]. The words are
//! only formatted when somebody asks for them, because a damaged file can have millions of findings.

use std::any::Any;
use std::borrow::Cow;
use std::fmt::{self, Debug};
use std::panic::{RefUnwindSafe, UnwindSafe};

#[cfg(feature = "program")]
use super::Severity;
use super::scope::FilePurpose;
use super::{Finding, Kind, Problem};
use crate::codec::encoding::{Encoding, Group};
use crate::codec::text::notation::grouped;
use crate::codec::unicode::{label, safe_excerpt};
use crate::format::syntax::Syntax;

/// How many characters of the text a message quotes.
const MAX_QUOTED: usize = 16;

/// Describes the cause of a finding.
pub(super) trait Explanation: Any + Debug + Send + Sync + UnwindSafe + RefUnwindSafe {
    fn kind(&self) -> Kind;

    /// States the cause in a few words, without a full stop. It must be safe to print.
    fn headline(&self, finding: &Finding) -> String;

    /// Says what harm it does, where it usually comes from, and what to do.
    fn advice(&self, finding: &Finding) -> Advice;

    /// Names what repeats have in common. Reports fold the findings of one kind that have the same topic.
    #[cfg(feature = "program")]
    fn topic(&self, _: &Finding) -> Cow<'static, str> {
        "".into()
    }

    /// Whether it is normal in a file with this purpose and syntax, and so is not worth a warning.
    fn is_usual_in(&self, _: FilePurpose, _: Syntax) -> bool {
        false
    }

    /// Whether the text may be right as it stands. The finding is then only a warning, whatever its kind.
    fn is_suspicion(&self, problem: &Problem) -> bool {
        !problem.is_sure
    }

    /// Whether, as a warning, it is worth reporting for a file that the user did not name. Most kinds are not: in real
    /// projects, fewer than half of their warnings call for a change.
    #[cfg(feature = "program")]
    fn is_notable(&self, _: &Finding) -> bool {
        matches!(self.kind(), Kind::Confusable | Kind::LineEndings | Kind::NotUtf8 | Kind::Bom)
    }

    /// Says whether decoding has already changed the text at this place.
    fn decoding(&self) -> Decoding {
        Decoding::Unchanged
    }

    /// Names another encoding in which the bytes are probably valid text.
    fn likely_encoding(&self) -> Option<Encoding> {
        None
    }
}

/// What decoding did with the bytes of a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Decoding {
    Unchanged,
    /// The bytes had to be repaired to be read at all, so the decoded text already has the remedy.
    Repaired,
    /// The bytes could not be read, and the decoded text has U+FFFD for them.
    Replaced,
}

/// What follows a finding's headline, in whole sentences that are safe to print.
pub(crate) struct Advice {
    /// What harm it does, and where it usually comes from.
    pub background: Cow<'static, str>,
    /// What to run. The inspector names its own keys instead.
    commands: Cow<'static, str>,
}

impl Advice {
    pub(super) fn new(background: impl Into<Cow<'static, str>>, commands: impl Into<Cow<'static, str>>) -> Self {
        Self { background: background.into(), commands: commands.into() }
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}{}", self.background, if self.commands.is_empty() { "" } else { " " }, self.commands)
    }
}

/// Puts the start of `text` in quotes, made safe to print.
pub(super) fn quoted(text: &str) -> String {
    format!("“{}”", safe_excerpt(text, MAX_QUOTED))
}

/// Names an encoding, with its family if the name is only a number to most people: `IBM437 (DOS)`.
pub(super) fn name_with_family(encoding: Encoding) -> String {
    match encoding.group() {
        Group::Ebcdic | Group::Dos => format!("{encoding} ({})", encoding.group().name()),
        _ => encoding.to_string(),
    }
}

impl Finding {
    /// States the cause in a few words, without a full stop. It is safe to print.
    pub(crate) fn headline(&self) -> String {
        self.problem.cause.headline(self)
    }

    /// Says what harm it does, where it usually comes from, and what to do.
    pub(crate) fn advice(&self) -> Advice {
        let advice = self.problem.cause.advice(self);
        let Some(caution) = self.caution() else { return advice };
        Advice::new(format!("{} {}", advice.background, caution.explanation()), caution.commands())
    }

    /// Names what repeats have in common. Reports fold the findings of one kind that have the same topic.
    #[cfg(feature = "program")]
    pub(crate) fn topic(&self) -> Cow<'static, str> {
        self.caution().map_or_else(|| self.problem.cause.topic(self), |caution| caution.summary().into())
    }

    /// Whether it is a warning that a folder's report leaves out, unless the user asks for its kind.
    #[cfg(feature = "program")]
    pub(crate) fn is_minor(&self) -> bool {
        self.severity() == Severity::Warning && !self.problem.cause.is_notable(self)
    }

    pub(super) fn first_char(&self) -> char {
        self.text().chars().next().unwrap_or_default()
    }

    /// Gives the code point of the first character: `U+200B`.
    pub(super) fn first_code(&self) -> String {
        format!("U+{:04X}", u32::from(self.first_char()))
    }

    /// Gives the code point and the name of the first character: `U+200B ZERO WIDTH SPACE`.
    pub(super) fn first_named(&self) -> String {
        format!("{} {}", self.first_code(), label(self.first_char().into()))
    }

    /// Adds to a description of the first character how many others follow it.
    pub(super) fn and_more(&self, first: String) -> String {
        if self.length > 1 { format!("{first} and {} more", grouped(self.length as u64 - 1)) } else { first }
    }
}
