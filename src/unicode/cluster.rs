//! Grapheme cluster boundaries in text that arrives a character at a time.

use unicode_segmentation::GraphemeCursor;

/// How many bytes of the current cluster are remembered. No rule needs more, except across endless marks.
const CONTEXT: usize = 128;

#[derive(Clone, Debug, Default)]
pub(crate) struct ClusterBreaker {
    cluster: String,
}

impl ClusterBreaker {
    /// Takes the next character, and says whether a new cluster starts with it.
    pub(crate) fn starts_cluster(&mut self, char: char) -> bool {
        let before = self.cluster.len();
        let starts = match self.cluster.chars().next_back() {
            None => true,
            // Below the first combining mark, only CR LF is joined.
            Some(last) if last < '\u{300}' && char < '\u{300}' => (last, char) != ('\r', '\n'),
            Some(_) => {
                self.cluster.push(char);
                GraphemeCursor::new(before, self.cluster.len(), true).is_boundary(&self.cluster, 0).unwrap_or(true)
            }
        };
        self.cluster.truncate(if starts || before > CONTEXT { 0 } else { before });
        self.cluster.push(char);
        starts
    }

    /// Ends the current cluster, as malformed bytes do.
    pub(crate) fn interrupt(&mut self) {
        self.cluster.clear();
    }
}

#[cfg(test)]
mod tests {
    use unicode_segmentation::UnicodeSegmentation;

    use super::*;

    #[test]
    fn agrees_with_segmenting_the_whole_text() {
        let text = format!("a\r\nb\n\r👩‍👩‍👧🇵🇱🇯🇵🇵e\u{301}\u{302}한\u{1112}\u{1161}क्षिx{}y", "\u{301}".repeat(500));
        let mut breaker = ClusterBreaker::default();
        let starts = text.char_indices().filter(|(_, char)| breaker.starts_cluster(*char)).map(|(index, _)| index);
        assert!(starts.eq(text.grapheme_indices(true).map(|(index, _)| index)));
    }
}
