//! Counts a text's lengths, line endings, scripts and Unicode blocks, chunk by chunk, for the inspector's statistics
//! pane.

use icu_properties::props::{Block, Script};

use super::{Chunk, Lengths};
use crate::codec::unicode::Facts;

/// How often something occurs, and a code point that is an example of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CodePointCount {
    pub example: Facts,
    pub count: u64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Statistics {
    pub bytes: u64,
    pub lengths: Lengths,
    pub malformed: u64,
    pub non_ascii: u64,
    pub lf: u64,
    pub crlf: u64,
    pub cr: u64,
    ends_in_cr: bool,
    scripts: Vec<(Script, CodePointCount)>,
    blocks: Vec<(Block, CodePointCount)>,
}

impl Statistics {
    pub(crate) fn add(&mut self, chunk: &Chunk) {
        let text = chunk.text;
        let bytes = chunk.text.as_bytes();
        self.bytes += chunk.bytes.len() as u64;
        self.malformed += chunk.holes.len() as u64;
        self.lengths.add(text);

        // A CRLF may be split between two chunks.
        let split_pair = u64::from(self.ends_in_cr && text.starts_with('\n'));
        let pairs = memchr::memmem::find_iter(bytes, b"\r\n").count() as u64 + split_pair;
        self.crlf += pairs;
        self.lf = self.lf + memchr::memchr_iter(b'\n', bytes).count() as u64 - pairs;
        self.cr = self.cr + memchr::memchr_iter(b'\r', bytes).count() as u64 - pairs;
        self.ends_in_cr = if text.is_empty() { self.ends_in_cr } else { text.ends_with('\r') };

        let mut ascii = [0; 128];
        let mut holes = chunk.holes.iter().map(|hole| hole.index).peekable();
        for (index, char) in text.char_indices() {
            if char.is_ascii() {
                ascii[char as usize] += 1;
            } else if holes.next_if_eq(&index).is_none() {
                self.non_ascii += 1;
                self.count(Facts(char.into()), 1);
            }
        }
        (0..)
            .zip(ascii)
            .filter(|(_, count)| *count > 0)
            .for_each(|(code_point, count)| self.count(Facts(code_point), count));
    }

    fn count(&mut self, example: Facts, count: u64) {
        add_to(&mut self.scripts, example.script(), CodePointCount { example, count });
        add_to(&mut self.blocks, example.block(), CodePointCount { example, count });
    }

    /// Returns the count for each script, the most common first.
    pub(crate) fn scripts(&self) -> Vec<CodePointCount> {
        ranked(&self.scripts)
    }

    /// Returns the count for each block, the most common first.
    pub(crate) fn blocks(&self) -> Vec<CodePointCount> {
        ranked(&self.blocks)
    }
}

/// Adds to the count for `key`, and moves it to the front, since text stays in one script for a while.
fn add_to<K: PartialEq>(tallies: &mut Vec<(K, CodePointCount)>, key: K, more: CodePointCount) {
    match tallies.iter().position(|(listed, _)| *listed == key) {
        Some(index) => {
            tallies[index].1.count += more.count;
            tallies.swap(0, index);
        }
        None => tallies.push((key, more)),
    }
}

fn ranked<K>(tallies: &[(K, CodePointCount)]) -> Vec<CodePointCount> {
    let mut used: Vec<_> = tallies.iter().map(|(_, tally)| *tally).collect();
    used.sort_by_key(|tally| (std::cmp::Reverse(tally.count), tally.example.0));
    used
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;
    use crate::codec::encoding::Encoding;
    use crate::codec::text::Chunks;

    #[test]
    fn counts_across_chunks() {
        let mut chunks = Chunks::new("да\r".as_bytes().chain(&b"\n\xD0\xB0b\rc\n\xFF"[..]), Encoding::UTF_8);
        let mut counted = Statistics::default();
        while let Some(chunk) = chunks.next_chunk().unwrap() {
            counted.add(&chunk);
        }
        assert_eq!([counted.lf, counted.crlf, counted.cr, counted.malformed, counted.non_ascii], [1, 1, 1, 1, 3]);
        let scripts: Vec<_> =
            counted.scripts().iter().map(|tally| format!("{} {}", tally.example.script_name(), tally.count)).collect();
        assert_eq!(scripts, ["Common 4", "Cyrillic 3", "Latin 2"]);
        assert_eq!(counted.blocks().len(), 2);
    }
}
