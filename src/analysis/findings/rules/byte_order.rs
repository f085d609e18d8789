//! The finding `byte-order`: the user named UTF-16 or UTF-32 in the wrong byte order. The text itself is not damaged.

use crate::analysis::detect::detect;
use crate::analysis::findings::explanation::Explanation;
use crate::analysis::findings::kind::{Descriptor, RepairPolicy};
use crate::analysis::findings::{Advice, Finding, Kind, Problem, Severity};
use crate::codec::encoding::Encoding;

pub(in crate::analysis::findings) const KIND: Descriptor = Descriptor::new(
    "byte-order",
    Severity::Error,
    RepairPolicy::ByDefault,
    "Valid UTF-16 or UTF-32 that is being read in the other byte order",
);

/// How many bytes from the start are examined.
pub(in crate::analysis::findings) const SAMPLE_LEN: usize = 4 << 10;
const MIN_CONFIDENCE: f64 = 0.99;

/// Returns `named` in the other byte order, if that is how `start` is written.
pub(in crate::analysis::findings) fn other_order(named: Encoding, start: &[u8]) -> Option<Encoding> {
    let other = named.flipped()?;
    let detection = detect(&start[..start.len().min(SAMPLE_LEN)]);
    let found = detection.candidates.first().filter(|best| best.confidence >= MIN_CONFIDENCE)?.encoding;
    (found.code_unit_len() == other.code_unit_len() && found.byte_order() == other.byte_order()).then_some(other)
}

/// Makes the problem, at the first character of a text that has been read in its `actual` order. Reading it so is the
/// repair.
pub(in crate::analysis::findings) fn problem(text: &str, actual: Encoding) -> Option<Problem> {
    let first = text.chars().next()?;
    Some(Problem::with_remedy(0..first.len_utf8(), WrongByteOrder { actual }, first))
}

#[derive(Debug)]
struct WrongByteOrder {
    actual: Encoding,
}

impl Explanation for WrongByteOrder {
    fn kind(&self) -> Kind {
        Kind::ByteOrder
    }

    fn headline(&self, _: &Finding) -> String {
        format!("the byte order is wrong: this is {}", self.actual)
    }

    fn advice(&self, _: &Finding) -> Advice {
        Advice::new(
            "Nothing is damaged: the bytes of each code unit are only being read from the wrong end.",
            format!("Use `-e {}`, in which the rest was checked.", self.actual),
        )
    }
}
