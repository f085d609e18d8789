//! Lists the reasons why a repaired or converted text must not replace its input, and the message for each.
//!
//! The checks that produce them are in [`super::rules`] and [`super::verify`].

use std::fmt;

use super::ProjectEncoding;
use super::rules::FixedLayout;
use crate::codec::encoding::Encoding;
#[cfg(feature = "program")]
use crate::codec::source::ReplaceRefusal;
use crate::codec::text::notation::{counted, grouped};
use crate::format::labels::Declaration;
use crate::format::labels::mentions::Mention;
use crate::format::readers::{Reader, Storage};

/// What will become of a result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Mode {
    /// The input stays, so nothing is refused.
    #[default]
    Copy,
    /// The result will take the input's place.
    Replace(Overrides),
}

/// The risks that the user has accepted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Overrides {
    /// Ignores each refusal that [can be forced](Refusal::can_be_forced).
    pub force: bool,
    /// Makes the repairs that write U+FFFD over bytes.
    pub lossy: bool,
}

/// Why a result must not replace its input. It displays as a clause that can follow "since", and is safe to print.
#[derive(Clone, Debug)]
pub(crate) enum Refusal {
    /// The new bytes did not read back as they should.
    Unverified(String),
    /// The input is binary data. With a known format, that is certain.
    Binary { evidence: String, has_known_format: bool },
    /// The input has NUL bytes, which text does not have.
    HasNul,
    /// The project gives the file git's attribute `binary`.
    DeclaredBinary,
    /// The project declares another encoding than the new one.
    ProjectEncoding(ProjectEncoding),
    /// A label that cannot be rewritten would become false.
    FalseLabel(Declaration),
    /// The text names the encoding that it would no longer have.
    NamesEncoding(Mention),
    /// Another file, which is described here, says how this one is read.
    #[cfg(feature = "program")]
    Companion(&'static str),
    /// The program that the file is meant for would not read it in the new encoding.
    Reader { reader: &'static Reader, new: Storage },
    /// The file's bytes are counted or signed.
    Layout { layout: FixedLayout, is_conversion: bool },
    /// The length of one of PHP's serialized strings could not be kept true.
    FalseLength,
    /// An SQL table has this charset, which cannot store the text of its rows.
    NarrowTable(Encoding),
    /// The encoding may well be wrong, for this reason.
    WeakGuess(String),
    /// Only a few letters show that some lines are in this encoding.
    WeakGuessAtLines(Encoding),
    /// Part of the input is in another legacy encoding, as this clause says.
    Mixed(String),
    /// Part of the input is not text in its encoding, as this clause says. A repair handles that, but not a conversion.
    #[cfg(feature = "program")]
    NeedsRepair(String),
    /// The input is valid UTF-8, although the user named this encoding.
    #[cfg(feature = "program")]
    AlreadyUtf8(Encoding),
    /// The conversion would lose this many malformed bytes.
    Lossy(u64),
    /// The input is a pipe, a device or a socket.
    #[cfg(feature = "program")]
    NotRegular,
    /// The file cannot be replaced without losing its identity or another program's changes.
    #[cfg(feature = "program")]
    File(ReplaceRefusal),
}

impl Refusal {
    /// Returns whether [`Overrides::force`] overrides it.
    pub(crate) fn can_be_forced(&self) -> bool {
        match self {
            Self::Unverified(_) | Self::Binary { has_known_format: true, .. } | Self::Lossy(_) => false,
            #[cfg(feature = "program")]
            Self::NotRegular => false,
            _ => true,
        }
    }

    /// Returns whether it only makes the repairs into offers. That is no failure of the command.
    pub(crate) fn is_offer(&self) -> bool {
        matches!(self, Self::Layout { is_conversion: false, .. })
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unverified(what) => write!(out, "verification failed: {what}"),
            Self::Binary { evidence, .. } => write!(out, "it is binary data ({evidence})"),
            Self::HasNul => out.write_str("it has NULs, so part of it may not be text"),
            Self::DeclaredBinary => out.write_str(".gitattributes marks it as binary"),
            Self::ProjectEncoding(declared) => write!(out, "{} says {}", declared.file, declared.setting),
            Self::FalseLabel(label) => write!(out, "its {} would still say {}", label.form, label.name),
            Self::NamesEncoding(mention) => {
                write!(out, "line {} names its old encoding (“{}”)", grouped(mention.line), mention.excerpt)
            }
            #[cfg(feature = "program")]
            Self::Companion(companion) => write!(out, "{companion} names its encoding"),
            Self::Reader { reader, new } => write!(out, "{} would misread it as {new}", reader.title),
            Self::Layout { layout, .. } => layout.fmt(out),
            Self::FalseLength => out.write_str("the length of a serialized PHP string could not be recomputed"),
            Self::NarrowTable(charset) => {
                write!(out, "a table in {charset} would then restore its text as question marks")
            }
            Self::WeakGuess(why) | Self::Mixed(why) => out.write_str(why),
            #[cfg(feature = "program")]
            Self::NeedsRepair(why) => out.write_str(why),
            Self::WeakGuessAtLines(encoding) => write!(out, "only a few letters say that some lines are {encoding}"),
            #[cfg(feature = "program")]
            Self::AlreadyUtf8(named) => write!(out, "it is valid UTF-8, and reading it as {named} would garble it"),
            Self::Lossy(count) => write!(out, "{} would become U+FFFD", counted(*count, "malformed byte")),
            #[cfg(feature = "program")]
            Self::NotRegular => out.write_str("it is not a regular file"),
            #[cfg(feature = "program")]
            Self::File(refusal) => refusal.fmt(out),
        }
    }
}
