//! The styles of escape, what they hide, and the wording of their findings.

#[cfg(feature = "program")]
use std::borrow::Cow;

use crate::analysis::findings::explanation::Explanation;
use crate::analysis::findings::explanation::quoted;
use crate::analysis::findings::scope::FilePurpose;
use crate::analysis::findings::{Advice, Finding, Kind};
use crate::codec::encoding::Encoding;
use crate::format::syntax::Syntax;

#[derive(Debug)]
pub(super) struct Escaped {
    pub style: EscapeStyle,
    pub content: Hidden,
    pub is_in_link: bool,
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
pub(super) enum Hidden {
    Text,
    /// Text in a legacy encoding.
    Legacy(Encoding),
    /// UTF-8 that was read in this encoding before it was escaped.
    Mojibake(Encoding),
    LoneSurrogate(u16),
}

impl Explanation for Escaped {
    fn kind(&self) -> Kind {
        Kind::Escaped
    }

    fn is_usual_in(&self, purpose: FilePurpose, syntax: Syntax) -> bool {
        let is_native = matches!(
            (self.style, syntax),
            (
                EscapeStyle::CodePoint | EscapeStyle::Reference | EscapeStyle::Bytes,
                Syntax::Json | Syntax::Xml | Syntax::Html
            ) | (EscapeStyle::QuotedPrintable | EscapeStyle::EncodedWord, Syntax::Mail)
        );
        match (purpose, self.content) {
            (FilePurpose::Unknown, _) | (_, Hidden::Mojibake(_)) | (FilePurpose::Data, Hidden::LoneSurrogate(_)) => {
                false
            }
            (FilePurpose::Code, _) => true,
            (FilePurpose::Data, _) => is_native || self.is_in_link && self.style == EscapeStyle::Percent,
        }
    }

    fn headline(&self, finding: &Finding) -> String {
        match (self.content, finding.offer()) {
            (Hidden::LoneSurrogate(half), _) => {
                format!("an escape of the lone {} surrogate {half:04X}", if half < 0xDC00 { "high" } else { "low" })
            }
            (_, Some(text)) => format!("{} for {}", self.style.name(), quoted(text)),
            (_, None) => format!("{} for text that cannot stand here unescaped", self.style.name()),
        }
    }

    fn advice(&self, _: &Finding) -> Advice {
        escape_advice(self.style, self.content)
    }

    #[cfg(feature = "program")]
    fn topic(&self, _: &Finding) -> Cow<'static, str> {
        if let Hidden::LoneSurrogate(_) = self.content { "lone surrogates" } else { self.style.name() }.into()
    }
}

fn escape_advice(style: EscapeStyle, content: Hidden) -> Advice {
    let origin = match content {
        Hidden::LoneSurrogate(half @ 0xDC80..=0xDCFF) => {
            let background = format!(
                "It is no character: Python's surrogateescape writes it for the undecodable byte {:02X}, and a string \
                 cut inside a pair leaves one too. Strict parsers reject it.",
                half as u8
            );
            return Advice::new(background, "");
        }
        Hidden::LoneSurrogate(_) => {
            let background = "It is half a character, typical of a string cut at a UTF-16 index. The other half is lost, and \
                         strict parsers reject it.";
            return Advice::new(background, "");
        }
        Hidden::Mojibake(read) => format!("The escapes spell mojibake: UTF-8 read as {read}"),
        Hidden::Legacy(encoding) => format!("The bytes are {encoding}, not UTF-8"),
        Hidden::Text => style.origin().into(),
    };
    Advice::new(format!("{origin}."), "`fix --also escaped` puts the text in their place.")
}

impl EscapeStyle {
    fn name(self) -> &'static str {
        match self {
            Self::Percent => "percent-encoding",
            Self::PercentTwice => "double percent-encoding",
            Self::QuotedPrintable => "quoted-printable",
            Self::EncodedWord => "a MIME encoded word",
            Self::CodePoint => "\\u escapes",
            Self::Reference => "HTML references",
            Self::Bytes => "byte escapes",
            Self::BytesLiteral => "a Python bytes literal",
        }
    }

    fn origin(self) -> &'static str {
        match self {
            Self::Percent => "Typical of a URL or a form field that was not decoded",
            Self::PercentTwice => "Typical of a URL that was encoded again",
            Self::QuotedPrintable | Self::EncodedWord => "Typical of mail or a vCard that was not decoded",
            Self::CodePoint => "Typical of JSON written with ensure_ascii, and of Java properties",
            Self::Reference => "Typical of text that was escaped for HTML or XML",
            Self::Bytes => "Typical of server logs, and of Git's core.quotePath",
            Self::BytesLiteral => "Typical of str() on bytes where decode() was meant",
        }
    }
}
