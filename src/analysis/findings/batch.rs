//! Defines [`Batch`], the result of scanning one piece of the input: its bytes, its text and its findings.
//!
//! A scan returns one batch at a time, so that memory stays bounded. `check` prints them, and `fix` rewrites them.

use std::borrow::Cow;
use std::ops::Range;

use super::Finding;
use crate::codec::encoding::Encoding;
use crate::format::syntax::{Splitter, Syntax};

/// The findings in the next piece of an input, which is 64 KiB or less. While a survey runs ahead, batches are empty.
pub(crate) struct Batch<'a> {
    /// The findings, in order of their offsets. They may overlap.
    pub findings: Vec<Finding>,
    /// The piece as text: mostly whole lines, with U+FFFD for malformed bytes, and parts in other encodings converted.
    pub text: Cow<'a, str>,
    pub bytes: &'a [u8],
    /// The offset up to which the input is now scanned.
    pub end: u64,
    /// How much of the scan and its survey is done, on the scale of offsets in the input.
    #[cfg(feature = "program")]
    pub progress: u64,
    /// Whether it starts the text.
    pub is_first: bool,
    pub is_last: bool,
    /// The input's encoding. If the input starts with plain ASCII, it can change once.
    pub encoding: Encoding,
    /// Whether the input is plain ASCII, as far as it is surveyed.
    pub is_input_ascii: bool,
    /// Whether a pipe has paused after it.
    pub is_before_pause: bool,
    /// For each BLOB, the range of `text` that is a placeholder for it, byte for byte, and where it starts in `bytes`.
    pub blobs: Vec<(Range<usize>, usize)>,
    /// For each repair that decoding made on an ignored line, its range in `text` and the range of `bytes` that must
    /// stay.
    pub spared: Vec<(Range<usize>, Range<usize>)>,
    /// The splitter in the state that it had before this piece.
    pub(super) splitter: Option<Splitter>,
}

impl Batch<'_> {
    pub(super) fn empty(end: u64, encoding: Encoding) -> Self {
        Self {
            findings: Vec::new(),
            text: "".into(),
            bytes: &[],
            end,
            #[cfg(feature = "program")]
            progress: end,
            is_first: false,
            is_last: false,
            encoding,
            is_input_ascii: false,
            is_before_pause: false,
            blobs: Vec::new(),
            spared: Vec::new(),
            splitter: None,
        }
    }

    /// Returns the range of one of its findings in `bytes`.
    pub(crate) fn place_of(&self, finding: &Finding) -> Range<usize> {
        let index = |offset: u64| self.bytes.len().saturating_sub(self.end.saturating_sub(offset) as usize);
        index(finding.span().start)..index(finding.span().end)
    }

    pub(crate) fn bytes_of(&self, finding: &Finding) -> &[u8] {
        &self.bytes[self.place_of(finding)]
    }

    pub(crate) fn syntax(&self) -> Syntax {
        self.splitter.as_ref().map_or(Syntax::Text, Splitter::syntax)
    }
}
