//! Measures the length of a text in each of the units that programs count in.

use crate::codec::unicode::ClusterBreaker;

/// The length of a text in UTF-8 bytes, UTF-16 code units, code points and grapheme clusters.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lengths {
    pub utf8_bytes: u64,
    pub utf16_units: u64,
    pub code_points: u64,
    pub graphemes: u64,
    breaker: ClusterBreaker,
}

impl Lengths {
    pub(crate) fn of(text: &str) -> Self {
        let mut lengths = Self::default();
        lengths.add(text);
        lengths
    }

    /// Counts `text` too, which may be cut anywhere.
    pub(crate) fn add(&mut self, text: &str) {
        self.utf8_bytes += text.len() as u64;
        for char in text.chars() {
            self.utf16_units += char.len_utf16() as u64;
            self.code_points += 1;
            self.graphemes += u64::from(self.breaker.starts_cluster(char));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_family_has_four_lengths() {
        let lengths = Lengths::of("👩‍👧");
        assert_eq!([lengths.utf8_bytes, lengths.utf16_units, lengths.code_points, lengths.graphemes], [11, 5, 3, 1]);
    }
}
