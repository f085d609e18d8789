//! Splits text into grapheme clusters, which are what a person sees as single characters.
//!
//! The unicode-segmentation crate does the work. A shortcut spares it the commonest characters.

use unicode_segmentation::{GraphemeCursor, UnicodeSegmentation};

/// How many bytes of the current cluster are kept as context. Only a very long run of marks would need more.
const CONTEXT: usize = 128;

/// Returns whether a cluster surely ends between the two, which saves looking them up.
#[inline]
fn is_certain_boundary(last: char, next: char) -> bool {
    // Common letters and symbols, without any marks, joiners or Hangul jamo. Of these, only CR and LF ever join.
    let is_simple = |char| {
        matches!(char, ..'\u{300}' | 'Ͱ'..='҂' | 'א'..='ת' | '\u{620}'..='\u{64A}' | '‐'..='‧' | '←'..='⯿'
            | '\u{3000}'..='〩' | 'ぁ'..='ゖ' | '゠'..='鿿' | '가'..='힣')
    };
    is_simple(last) && is_simple(next) && (last, next) != ('\r', '\n')
}

/// Returns the clusters of `text`.
pub(crate) fn clusters(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut chars = text.chars();
        let first = chars.next()?;
        let is_alone = chars.next().is_none_or(|next| is_certain_boundary(first, next));
        let cluster;
        (cluster, text) = text.split_at(if is_alone { first.len_utf8() } else { text.graphemes(true).next()?.len() });
        Some(cluster)
    })
}

/// Finds cluster boundaries in text that arrives a character at a time.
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
            Some(last) if is_certain_boundary(last, char) => true,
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
    use super::*;

    #[test]
    fn agrees_with_segmenting_the_whole_text() {
        let text = format!("a\r\nb\n\r👩‍👩‍👧🇵🇱🇯🇵🇵e\u{301}\u{302}한\u{1112}\u{1161}क्षिx{}y", "\u{301}".repeat(500));
        let mut breaker = ClusterBreaker::default();
        let starts = text.char_indices().filter(|(_, char)| breaker.starts_cluster(*char)).map(|(index, _)| index);
        assert!(starts.eq(text.grapheme_indices(true).map(|(index, _)| index)));
        assert!(clusters(&text).eq(text.graphemes(true)));
    }

    #[test]
    fn the_shortcut_agrees_with_the_rules() {
        for char in (' '..='\u{FFFF}').filter(|char| is_certain_boundary(*char, *char)) {
            let text = format!("{char}{char}가{char}각{char}");
            assert_eq!(text.graphemes(true).count(), 6, "U+{:04X}", u32::from(char));
        }
    }
}
