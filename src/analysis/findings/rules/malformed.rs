//! The finding `malformed`: bytes that are invalid in the encoding of the input.
//!
//! The decoder finds them. This file holds what it found, and words the message.

#[cfg(feature = "program")]
use std::borrow::Cow;
use std::sync::Arc;

use crate::analysis::findings::Problem;
use crate::analysis::findings::explanation::{Decoding, Explanation};
use crate::analysis::findings::explanation::{name_with_family, quoted};
use crate::analysis::findings::kind::{Descriptor, RepairPolicy};
use crate::analysis::findings::{Advice, Finding, Kind, Severity};
use crate::codec::encoding::{Encoding, Fault, Reason};
use crate::codec::text::notation::hex;
use crate::codec::unicode::mention;

pub(in crate::analysis::findings) const KIND: Descriptor =
    Descriptor::new("malformed", Severity::Error, RepairPolicy::ByDefault, "Bytes that are invalid in this encoding");

/// A run of bytes that cannot be decoded.
#[derive(Clone, Debug)]
pub(in crate::analysis::findings) struct InvalidBytes {
    pub fault: Fault,
    pub encoding: Encoding,
    /// The first invalid sequence.
    pub bytes: Box<[u8]>,
    pub alternative: Option<Arc<OtherReading>>,
    /// Whether `encoding` was only guessed, and the guess may be what is wrong.
    pub doubts_guess: bool,
}

/// An encoding in which a malformed line is valid, with the start of its text.
#[derive(Debug)]
pub(in crate::analysis::findings) struct OtherReading {
    pub encoding: Encoding,
    pub text: String,
    /// Whether the whole input can be in this encoding.
    pub is_for_all: bool,
}

/// A sequence that is invalid in UTF-8, but has a meaning in one of its variants.
#[derive(Debug, PartialEq)]
pub(in crate::analysis::findings) enum Utf8Variant {
    CesuPair,
    JavaNul,
}

impl Explanation for InvalidBytes {
    fn kind(&self) -> Kind {
        Kind::Malformed
    }

    fn headline(&self, finding: &Finding) -> String {
        let has_more = finding.span().end - finding.span().start > self.bytes.len() as u64;
        let cause = match &self.alternative {
            Some(other) => format!("probably {}", name_with_family(other.encoding)),
            None => self.fault.to_string(),
        };
        format!("{}{} is not {}: {cause}", hex(&self.bytes), if has_more { " …" } else { "" }, self.encoding)
    }

    fn advice(&self, _: &Finding) -> Advice {
        let Self { fault, encoding, .. } = self;
        match self.alternative.as_deref() {
            Some(OtherReading { encoding: other, text, is_for_all }) => Advice::new(
                format!(
                    "As {encoding} it fails ({fault}), but as {other} it reads {}. Nothing is lost yet.",
                    quoted(text)
                ),
                match is_for_all {
                    true => format!("Use `-e {other}`."),
                    false => {
                        format!("The rest may well be {encoding}, and `fix --ignore malformed` keeps these bytes.")
                    }
                },
            ),
            None if self.doubts_guess => Advice::new(
                format!("{encoding} is only a guess, so the text may be valid in another encoding."),
                "You can name one with `-e`.",
            ),
            None => Advice::new(format!("{}. It cannot be undone.", self.usual_origin()), "`fix` writes U+FFFD."),
        }
    }

    #[cfg(feature = "program")]
    fn topic(&self, _: &Finding) -> Cow<'static, str> {
        self.likely_encoding().map_or(self.fault.reason().code(), Encoding::name).into()
    }

    fn is_suspicion(&self, _: &Problem) -> bool {
        self.doubts_guess
    }

    fn decoding(&self) -> Decoding {
        Decoding::Replaced
    }

    fn likely_encoding(&self) -> Option<Encoding> {
        self.alternative.as_ref().map(|other| other.encoding)
    }
}

impl InvalidBytes {
    fn usual_origin(&self) -> &'static str {
        let unit_len = self.encoding.code_unit_len();
        match self.fault.reason() {
            Reason::Truncated | Reason::PartialUnit => "Typical of text truncated at a byte limit",
            Reason::StrayContinuation => "Typical of text split inside a character, or of a byte in another encoding",
            Reason::Overlong => "No correct encoder writes this; overlong forms are used to slip past filters",
            Reason::ObsoleteLength | Reason::OutOfRange => {
                "No correct encoder writes this; typical of damaged or binary data"
            }
            Reason::EncodedSurrogate if unit_len == 4 => "Typical of UTF-16 widened one unit at a time",
            Reason::EncodedSurrogate if unit_len > 1 => "UCS-2 has no pairs; try UTF-16",
            Reason::EncodedSurrogate => {
                "It is half of a UTF-16 pair (WTF-8), typical of a string cut at a UTF-16 index or of Python's \
                 surrogateescape"
            }
            Reason::LoneHighSurrogate | Reason::LoneLowSurrogate => {
                "Typical of a string cut between the halves of a pair"
            }
            _ => "Typical of a wrong encoding, or of binary data in the text",
        }
    }
}

impl Explanation for Utf8Variant {
    fn kind(&self) -> Kind {
        Kind::Malformed
    }

    fn headline(&self, finding: &Finding) -> String {
        match self {
            Self::CesuPair => format!("{} is written as two surrogates (CESU-8)", mention(finding.first_char())),
            Self::JavaNul => "C0 80 is an overlong NUL, as in Java's modified UTF-8".into(),
        }
    }

    fn advice(&self, _: &Finding) -> Advice {
        match self {
            Self::CesuPair => Advice::new(
                "Typical of Java, Oracle's UTF8, and code that encodes UTF-16 units one by one.",
                "`fix` joins the pair.",
            ),
            Self::JavaNul => Advice::new("Typical of JNI and of DataOutput.writeUTF.", "`fix` writes a plain NUL."),
        }
    }

    #[cfg(feature = "program")]
    fn topic(&self, _: &Finding) -> Cow<'static, str> {
        if *self == Self::CesuPair { "CESU-8" } else { "C0 80" }.into()
    }

    fn decoding(&self) -> Decoding {
        Decoding::Repaired
    }
}
