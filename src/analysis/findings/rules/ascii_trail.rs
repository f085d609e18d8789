//! The finding `ascii-trail`: a double-byte character whose second byte is that of a backslash or a bar.
//!
//! A parser that goes byte by byte takes that byte for an escape or a separator. The decoder finds these characters,
//! and this file words the finding.

use crate::analysis::findings::explanation::Explanation;
use crate::analysis::findings::kind::{Descriptor, RepairPolicy};
use crate::analysis::findings::{Advice, Finding, Kind, Severity};
use crate::codec::encoding::Encoding;
use crate::codec::text::notation::hex;
use crate::codec::unicode::safe;

pub(in crate::analysis::findings) const KIND: Descriptor = Descriptor::new(
    "ascii-trail",
    Severity::Warning,
    RepairPolicy::Never,
    "A trail byte that byte-wise parsers take for a backslash or a bar",
);

#[derive(Debug)]
pub(in crate::analysis::findings) struct AsciiTrail {
    pub bytes: [u8; 2],
    pub encoding: Encoding,
}

impl Explanation for AsciiTrail {
    fn kind(&self) -> Kind {
        Kind::AsciiTrail
    }

    fn headline(&self, finding: &Finding) -> String {
        let Self { bytes, encoding } = self;
        let trail = bytes[1];
        format!(
            "{} is {} in {encoding}, and {trail:02X} is also {}",
            safe(finding.text()),
            hex(bytes),
            char::from(trail)
        )
    }

    fn advice(&self, _: &Finding) -> Advice {
        let meaning =
            if self.bytes[1] == b'|' { "a separator or a pipe" } else { "a backslash, and escapes what follows" };
        Advice::new(
            format!("A parser that goes byte by byte takes it for {meaning}."),
            "`convert -t utf-8` converts the text to UTF-8, which has no such bytes.",
        )
    }
}
