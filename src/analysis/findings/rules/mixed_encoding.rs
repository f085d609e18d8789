//! A part of the input that is in another encoding than the rest. It is found in decoding.

#[cfg(feature = "program")]
use std::borrow::Cow;

use crate::analysis::findings::explanation::{Decoding, Explanation};
use crate::analysis::findings::kind::{Descriptor, RepairPolicy};
use crate::analysis::findings::{Advice, Finding, Kind, Severity};
use crate::codec::encoding::Encoding;

pub(in crate::analysis::findings) const KIND: Descriptor = Descriptor::new(
    "mixed-encoding",
    Severity::Error,
    RepairPolicy::ByDefault,
    "A part in another encoding than the rest",
);

/// Lines or words that were read in `encoding`, while the rest of the input is in `host`.
#[derive(Clone, Copy, Debug)]
pub(in crate::analysis::findings) struct ForeignRegion {
    pub encoding: Encoding,
    pub host: Encoding,
    /// Whether any text has confirmed `host`. If not, the finding is of the kind `malformed`.
    pub host_is_certain: bool,
    /// How many letters the guess of a legacy encoding rests on.
    pub letters: usize,
}

/// A value in another encoding that cannot be converted without changing the structure around it.
#[derive(Debug)]
pub(in crate::analysis::findings) struct ForeignValue;

impl Explanation for ForeignRegion {
    fn kind(&self) -> Kind {
        if self.host_is_certain { Kind::MixedEncoding } else { Kind::Malformed }
    }

    fn headline(&self, _: &Finding) -> String {
        let Self { encoding, host, .. } = self;
        let part = if encoding.code_unit_len() > 1 || host.code_unit_len() > 1 { "part" } else { "text" };
        let rest = if self.host_is_certain { "the rest is" } else { "the file was taken for" };
        format!("this {part} is {encoding}, but {rest} {host}")
    }

    fn advice(&self, _: &Finding) -> Advice {
        let origin = match (self.encoding.code_unit_len(), self.host.code_unit_len()) {
            (2.., 1) => "Typical of >> in Windows PowerShell, which appends UTF-16.",
            (1, 2..) => "Typical of >> in cmd or a Unix shell on a file that PowerShell made.",
            _ if self.host_is_certain => "Typical of joined files, or of two programs that write to one file.",
            _ => "The BOM, or the sample from which the encoding was detected, was misleading.",
        };
        Advice::new(origin, "`fix` converts it and leaves the rest.")
    }

    #[cfg(feature = "program")]
    fn topic(&self, _: &Finding) -> Cow<'static, str> {
        self.encoding.name().into()
    }

    fn decoding(&self) -> Decoding {
        Decoding::Repaired
    }

    fn likely_encoding(&self) -> Option<Encoding> {
        Some(self.encoding)
    }
}

impl Explanation for ForeignValue {
    fn kind(&self) -> Kind {
        Kind::MixedEncoding
    }

    fn headline(&self, _: &Finding) -> String {
        "this value is in another encoding than the rest".into()
    }

    fn advice(&self, _: &Finding) -> Advice {
        Advice::new(
            "It was quoted or split byte by byte, so converting it would change the records or fields around it.",
            "`fix` keeps its bytes.",
        )
    }
}
