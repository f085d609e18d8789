//! The finding `bom`: a UTF-8 byte order mark (U+FEFF) at the start of a text.
//!
//! The first line shows what kind of file it is, and so which harm the message names.

use super::cursor::TextCursor;

use super::{Explanation, Problem};
use crate::analysis::findings::kind::{Descriptor, RepairPolicy};
use crate::analysis::findings::{Advice, Finding, Kind, Severity};

pub(in crate::analysis::findings) const KIND: Descriptor =
    Descriptor::new("bom", Severity::Warning, RepairPolicy::OnRequest, "A UTF-8 byte order mark at the start");

pub(super) const BOM: char = '\u{FEFF}';

/// What follows a BOM, which decides what harm it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum BomContext {
    Shebang,
    Json,
    Php,
    Markup,
    Header,
    EmptyFile,
    Unknown,
}

/// Makes the problem for a `text` that starts with a BOM.
pub(super) fn leading(text: &str) -> Problem {
    let place = TextCursor { text, at: BOM.len_utf8() };
    let line = place.after().lines().next().unwrap_or_default();
    let context = match line.as_bytes() {
        _ if place.rest().is_empty() => BomContext::EmptyFile,
        [b'#', b'!', ..] => BomContext::Shebang,
        [b'{', ..] | [b'['] | [b'[', b'{' | b'"' | b'0'..=b'9', ..] => BomContext::Json,
        _ if line.starts_with("<?php") => BomContext::Php,
        [b'<', ..] => BomContext::Markup,
        _ if line.contains([',', ';', '\t']) && !line.contains(", ") && !line.ends_with(';') => BomContext::Header,
        _ => BomContext::Unknown,
    };
    Problem::with_remedy(0..place.at, context, "")
}

impl BomContext {
    fn harm(self) -> &'static str {
        match self {
            Self::Shebang => "The kernel sees no shebang, so the script does not start.",
            Self::Json => "JSON forbids it, and many parsers fail at the first character.",
            Self::Php => "PHP sends it as output, before any header can be set.",
            Self::Markup => "It comes before the first tag or DOCTYPE, where some parsers allow nothing.",
            Self::Header => "Most CSV readers make it part of the first column's name. Typical of Excel.",
            Self::EmptyFile => "The file looks empty but is not.",
            Self::Unknown => "Many programs take it for part of the first line. Typical of Notepad and PowerShell.",
        }
    }
}

impl Explanation for BomContext {
    fn kind(&self) -> Kind {
        Kind::Bom
    }

    fn headline(&self, _: &Finding) -> String {
        if *self == Self::Shebang {
            "a UTF-8 BOM hides the #! line"
        } else {
            "the text starts with a UTF-8 BOM (EF BB BF)"
        }
        .into()
    }

    fn advice(&self, _: &Finding) -> Advice {
        Advice::new(self.harm(), "`fix --also bom` removes it.")
    }
}
