//! Counts and describes what a conversion could not carry over: malformed bytes, and characters that the target lacks.

use std::fmt;

use crate::codec::encoding::{EncodeError, Encoding, Fault};
use crate::codec::text::notation::{counted, hex};

/// Later problems are only counted.
pub(super) const MAX_PROBLEMS_KEPT: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Malformed { bytes: Vec<u8>, fault: Fault, encoding: Encoding },
    Unencodable(EncodeError),
}

/// A place that could not be converted. It displays as "byte 7 (0x7), line 1, column 8: U+0105 ą is not in ISO-8859-1".
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ConvertProblem {
    pub offset: u64,
    pub line: u64,
    pub column: u64,
    pub cause: Cause,
}

impl fmt::Display for ConvertProblem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { offset, line, column, cause } = self;
        write!(out, "byte {offset} (0x{offset:X}), line {line}, column {column}: ")?;
        match cause {
            Cause::Malformed { bytes, fault, encoding } => write!(out, "{} is not {encoding}: {fault}", hex(bytes)),
            Cause::Unencodable(error) => match error.encoding.larger_variant_with(error.char) {
                Some(larger) => write!(out, "{error}, but {larger} has it"),
                None => error.fmt(out),
            },
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct ConvertReport {
    /// The number of malformed sequences in the input.
    pub malformed: u64,
    /// The number of characters that the target lacks.
    pub unencodable: u64,
    /// What was written for each; `None` if they were skipped.
    pub replacement: Option<char>,
    pub first_problems: Vec<ConvertProblem>,
    /// How many lengths of PHP's serialized strings were recomputed, and whether one could not be.
    pub recounted: u64,
    pub has_false_length: bool,
}

impl ConvertReport {
    pub(crate) fn problem_count(&self) -> u64 {
        self.malformed + self.unencodable
    }

    /// Describes what was lost, as in "replaced 2 malformed sequences and 1 unencodable character with ?".
    pub(crate) fn losses(&self) -> Option<String> {
        let counts = [(self.malformed, "malformed sequence"), (self.unencodable, "unencodable character")];
        let lost: Vec<_> = counts.iter().filter(|(count, _)| *count > 0).map(|(n, noun)| counted(*n, noun)).collect();
        let lost = Some(lost.join(" and ")).filter(|lost| !lost.is_empty())?;
        Some(match self.replacement {
            Some('?') => format!("replaced {lost} with ?"),
            Some(char) => format!("replaced {lost} with U+{:04X}", u32::from(char)),
            None => format!("skipped {lost}"),
        })
    }
}
