//! Why something is a finding, as data. `wording` puts it in words.

use std::sync::Arc;

use super::{Kind, Severity};
use crate::encoding::{Encoding, Fault};
use crate::mojibake::{Damage, Doubt};

/// Most causes are about the first character of the finding's text, which they do not repeat.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Cause {
    Malformed {
        fault: Fault,
        encoding: Encoding,
        /// The first faulty sequence.
        bytes: Box<[u8]>,
        really: Option<Arc<Really>>,
    },
    CesuPair,
    JavaNul,
    Mojibake(Damage),
    /// A part in `encoding` where the rest is in `host`, or was only taken to be.
    Region {
        encoding: Encoding,
        host: Encoding,
        host_is_certain: bool,
    },
    Misaligned {
        slip: Slip,
        encoding: Encoding,
    },
    Declaration {
        declared: String,
        actual: Encoding,
    },
    /// Text that contradicts a declaration too far back to be rewritten.
    DistantDeclaration {
        declared: String,
    },
    StrayBom,
    /// U+FFFD in the file itself.
    Replaced,
    /// Mojibake that cannot be undone in full, with the number of holes.
    Holes(usize),
    /// U+FFFD read as GBK.
    ReplacedTwice,
    QuestionMarks,
    Unencodable(Target),
    NotUtf8(Encoding),
    Bom(Victim),
    Invisible,
    Bidi {
        is_closed: bool,
    },
    OddSpace {
        indents: bool,
    },
    Confusable {
        intruder: char,
        twin: char,
    },
    NotNfc,
    Escaped {
        style: EscapeStyle,
        content: Escapee,
    },
    Control,
    /// An ESC that starts a terminal's escape sequence.
    TerminalCodes,
    /// NULs between ASCII characters, as in this encoding.
    WideText(Encoding),
    LineEnding {
        found: &'static str,
        usual: &'static str,
    },
    AsciiTrail {
        bytes: [u8; 2],
        encoding: Encoding,
    },
}

/// The encoding in which a malformed line makes sense, and a little of what it says there.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Really {
    pub encoding: Encoding,
    pub text: String,
}

/// How code units came out of step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Slip {
    /// A bare 0D before a 0A.
    AddedReturn,
    /// The first of the bytes that were added.
    Added(u8),
    /// What is left of a unit that lost a byte still tells its character.
    Dropped,
    /// It does not.
    Destroyed,
}

/// What the text has to fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Encoding(Encoding),
    /// MySQL's UTF-8 of at most three bytes a character.
    Utf8mb3,
}

/// What a leading BOM gets in the way of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Victim {
    Shebang,
    Json,
    Php,
    Markup,
    Header,
    Nothing,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum EscapeStyle {
    /// `%C3%A9`
    Percent,
    /// `%25C3%25A9`
    PercentTwice,
    /// `=C3=A9`
    QuotedPrintable,
    /// `=?utf-8?Q?=C3=A9?=`
    EncodedWord,
    /// `\u00e9`
    CodePoint,
    /// `&#233;`
    Reference,
    /// `\xc3\xa9`, `\303\251`
    Bytes,
    /// `b'\xc3\xa9'`
    BytesLiteral,
}

/// What escapes hide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Escapee {
    Text,
    /// Text in a legacy encoding.
    Legacy(Encoding),
    /// UTF-8 that was read as this before it was escaped.
    Mojibake(Encoding),
    LoneSurrogate(u16),
}

impl Cause {
    pub(super) fn kind(&self) -> Kind {
        match self {
            Self::Malformed { .. } | Self::CesuPair | Self::JavaNul => Kind::Malformed,
            Self::Mojibake(_) => Kind::Mojibake,
            Self::Region { host_is_certain: false, .. } => Kind::Malformed,
            Self::Region { .. } => Kind::MixedEncoding,
            Self::Misaligned { .. } => Kind::Misaligned,
            Self::Declaration { .. } | Self::DistantDeclaration { .. } => Kind::Declaration,
            Self::StrayBom => Kind::StrayBom,
            Self::Replaced | Self::Holes(_) | Self::ReplacedTwice | Self::QuestionMarks => Kind::Lost,
            Self::Unencodable(_) => Kind::Unencodable,
            Self::NotUtf8(_) => Kind::NotUtf8,
            Self::Bom(_) => Kind::Bom,
            Self::Invisible => Kind::Invisible,
            Self::Bidi { .. } => Kind::Bidi,
            Self::OddSpace { .. } => Kind::OddSpace,
            Self::Confusable { .. } => Kind::Confusable,
            Self::NotNfc => Kind::NotNfc,
            Self::Escaped { .. } => Kind::Escaped,
            Self::Control | Self::TerminalCodes | Self::WideText(_) => Kind::Control,
            Self::LineEnding { .. } => Kind::LineEndings,
            Self::AsciiTrail { .. } => Kind::AsciiTrail,
        }
    }

    pub(super) fn severity(&self) -> Severity {
        match self {
            Self::QuestionMarks | Self::Mojibake(Damage { doubt: Some(Doubt::MaybeSound), .. }) => Severity::Warning,
            _ => self.kind().severity(),
        }
    }
}
