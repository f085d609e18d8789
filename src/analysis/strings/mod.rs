//! Finds the text inside binary data, in any encoding.
//!
//! A string is a span of bytes that is much more likely to be language than data. The search has four steps:
//!
//! 1. [`gains`] tabulates the gain of each character in each encoding: how many bits shorter the character is in a model
//!    of language than as random bytes.
//! 2. [`candidates`] uses those tables to find the spans with a high total gain. This step is fast and rejects most bytes.
//! 3. [`selection`] scores the candidates with the full language model, and picks one encoding for each span.
//! 4. [`framing`] removes length prefixes and signatures that happen to be printable.
//!
//! In a known format, [`known_fields`] takes the text fields as they are, and only the other bytes are searched.

mod candidates;
mod framing;
mod gains;
mod known_fields;
mod selection;
#[cfg(test)]
mod tests;

use std::io::{self, Read};
use std::ops::{ControlFlow, Range};
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;

use crate::analysis::language::Languages;
use crate::codec::encoding::Encoding;
use crate::codec::source::Source;
use crate::format::fields::FieldMap;
use gains::GainTables;

/// The input is searched in blocks of this length, so that the result does not depend on the number of threads.
pub(crate) const BLOCK_LEN: u64 = 256 << 10;
/// How many bytes on each side of a block are searched with it, to find the strings that cross its borders.
const MARGIN: u64 = 8 << 10;
/// Encodings whose rarity among files is above this many bits are only searched for if the user names them.
const MAX_RARITY: f64 = 4.5;

/// A string, with its place in the input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct FoundString {
    pub span: Range<u64>,
    pub encoding: Encoding,
    pub text: String,
}

/// What a [`StringFinder`] searches for.
#[derive(Clone)]
pub(crate) struct StringOptions {
    /// The encodings to try, or the common ones if this is empty. Stateful encodings are not supported.
    pub encodings: Vec<Encoding>,
    /// The minimum length of a string, in characters.
    pub min_len: usize,
    /// Whether to also list printable runs that are not language: in ASCII, or in `encodings` if any are given.
    pub lists_all: bool,
    pub languages: Languages,
    /// The fields of the input, if its format is known.
    pub fields: Option<Arc<FieldMap>>,
}

impl StringOptions {
    const DEFAULT_MIN_LEN: usize = 4;
}

impl Default for StringOptions {
    fn default() -> Self {
        Self {
            encodings: Vec::new(),
            min_len: Self::DEFAULT_MIN_LEN,
            lists_all: false,
            languages: Languages::default(),
            fields: None,
        }
    }
}

/// The tables of the common encodings. They take some milliseconds to compute, and the inspector searches after each edit.
static COMMON_TABLES: LazyLock<Arc<GainTables>> = LazyLock::new(|| {
    let legacy = Encoding::all().filter(|it| it.usage().in_files.is_some_and(|rarity| rarity <= MAX_RARITY));
    let unicode = [Encoding::ASCII, Encoding::UTF_8, Encoding::UTF_16LE, Encoding::UTF_16BE];
    Arc::new(GainTables::new(&Vec::from_iter(unicode.into_iter().chain(legacy))))
});

/// Searches for strings.
pub(crate) struct StringFinder {
    tables: Arc<GainTables>,
    options: StringOptions,
}

impl StringFinder {
    pub(crate) fn new(options: StringOptions) -> Self {
        let tables = match &options.encodings[..] {
            [] => Arc::clone(&COMMON_TABLES),
            named => Arc::new(GainTables::new(named)),
        };
        Self { tables, options }
    }

    /// Finds the strings that overlap the block at `start`. `bytes` begin at `offset`, and include the block and its margins.
    fn in_block(&self, bytes: &[u8], offset: u64, start: u64) -> Vec<FoundString> {
        let index = |at: u64| (at - offset).min(bytes.len() as u64) as usize;
        let first = start.saturating_sub(MARGIN);
        let bytes = &bytes[index(first)..index(start + BLOCK_LEN + MARGIN)];
        let (mut all, rest) = known_fields::split_off(&self.options, bytes, first);
        let others =
            selection::select_strings(self, &rest).into_iter().flat_map(|it| framing::remove_framing(it, &rest));
        all.extend(others.map(|found| FoundString { span: first + found.span.start..first + found.span.end, ..found }));
        all.sort_by_key(|found| found.span.start);
        all.retain(|found| found.span.end > start && found.span.start < start + BLOCK_LEN);
        all
    }

    /// Finds the strings that overlap the block at `start`, which must be a multiple of [`BLOCK_LEN`].
    pub(crate) fn around(&self, source: &Source, start: u64) -> io::Result<Vec<FoundString>> {
        let offset = start.saturating_sub(MARGIN);
        Ok(self.in_block(&source.read(offset..start + BLOCK_LEN + MARGIN)?, offset, start))
    }

    /// Searches all of `reader`. After every few blocks, calls `listener` with their strings in order and the offset reached.
    pub(crate) fn scan(
        &self,
        mut reader: impl Read,
        threads: usize,
        mut listener: impl FnMut(Vec<FoundString>, u64) -> ControlFlow<()>,
    ) -> io::Result<()> {
        let batch_len = if threads > 1 { 4 * threads as u64 * BLOCK_LEN } else { BLOCK_LEN };
        let mut bytes = Vec::new();
        let mut offset = 0;
        let mut reported_end = 0;
        for start in (0..).step_by(batch_len as usize) {
            let wanted = start + batch_len + MARGIN - offset - bytes.len() as u64;
            reader.by_ref().take(wanted).read_to_end(&mut bytes)?;
            let end = (offset + bytes.len() as u64).min(start + batch_len);
            let starts = (start..end).step_by(BLOCK_LEN as usize);
            let in_block = |at| self.in_block(&bytes, offset, at);
            let blocks: Vec<Vec<FoundString>> = match threads {
                ..=1 => starts.map(in_block).collect(),
                _ => Vec::from_iter(starts).into_par_iter().map(in_block).collect(),
            };
            // A string that crosses a border is found in both blocks, so drop the part that is already reported.
            let unreported_part = |found: FoundString| {
                let rest = found.after(reported_end)?;
                reported_end = rest.span.end;
                Some(rest)
            };
            let found = blocks.into_iter().flatten().filter_map(unreported_part).collect();
            if listener(found, end).is_break() || end < start + batch_len {
                break;
            }
            bytes.drain(..(end - MARGIN - offset) as usize);
            offset = end - MARGIN;
        }
        Ok(())
    }
}

impl FoundString {
    /// Returns the whole characters from `offset` on, or `None` if there are none.
    fn after(self, offset: u64) -> Option<Self> {
        if self.span.start >= offset {
            return Some(self);
        }
        let mut start = self.span.end;
        let is_after = |(_, c): &(usize, char)| {
            let earlier = start.saturating_sub(self.encoding.encode_char(*c).map_or(1, |bytes| bytes.len() as u64));
            (earlier >= offset).then(|| start = earlier).is_some()
        };
        let (index, _) = self.text.char_indices().rev().take_while(is_after).last()?;
        Some(Self { span: start..self.span.end, text: self.text[index..].into(), ..self })
    }
}
