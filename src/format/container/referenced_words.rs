//! Finds the values that a spreadsheet's formulas or a database's SQL mention by their text. Repairing such a value
//! would change a result.

use std::collections::HashSet;

/// The words with non-ASCII characters that appear in formulas, filters or SQL.
///
/// A formula such as `COUNTIF(A:A, "MÃ¼ller")` gives another result once the values are repaired, and so does a view of a
/// database. So a value that has one of these words is not changed.
#[derive(Default)]
pub(super) struct ReferencedWords {
    words: HashSet<Vec<u8>>,
    /// The bytes that `words` take in memory.
    size: usize,
}

impl ReferencedWords {
    /// Beyond this size no more words are kept, and every word counts as referenced.
    const MAX_SIZE: usize = 8 << 20;

    fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
        text.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric()).filter(|word| !word.is_ascii())
    }

    pub(super) fn add(&mut self, text: &str) {
        self.add_bytes(text.as_bytes());
    }

    pub(super) fn add_bytes(&mut self, text: &[u8]) {
        for word in Self::words(text) {
            if self.size <= Self::MAX_SIZE && self.words.insert(word.to_vec()) {
                self.size += word.len() + size_of::<Vec<u8>>();
            }
        }
    }

    /// Returns whether `text` has one of the words.
    pub(super) fn appear_in(&self, text: &[u8]) -> bool {
        !self.words.is_empty() && Self::words(text).any(|word| self.size > Self::MAX_SIZE || self.words.contains(word))
    }
}
