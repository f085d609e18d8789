//! Applies a chain to a word that is known to be correct, and tests whether that gives the garbled text.

use std::borrow::Cow;

use super::alteration::Alteration;
use super::misreader::is_western;
use super::{Chain, LOST_CHAR, Layer};

/// A longer word, as in a language without spaces, is taken in parts.
const LONGEST_WORD: usize = 384;
/// A multi-byte reader that meets an invalid byte garbles the rest of the word unpredictably. That explanation is only
/// accepted after this many characters have matched.
const LEAST_BEFORE_DERAILING: usize = 2;

/// A word, and what a chain made of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Trace {
    /// The chain, including the alterations that were found.
    pub chain: Chain,
    pub right_len: usize,
    pub garbled_len: usize,
}

/// Returns whether `c` separates words and can never be a trail byte.
pub(crate) fn ends_word(c: char) -> bool {
    c < '@' && !c.is_ascii_digit() && c != '?'
}

/// Returns the first word of `text`, or its first character if that is not part of a word.
pub(super) fn first_word(text: &str) -> &str {
    let text = &text[..text.floor_char_boundary(LONGEST_WORD)];
    &text[..text.find(ends_word).unwrap_or(text.len()).max(text.ceil_char_boundary(1))]
}

/// Tests whether `garbled` starts with the result of applying `chain` to the first word of `right`. The chain must
/// change the word.
pub(crate) fn retrace(chain: Chain, right: &str, garbled: &str) -> Option<Trace> {
    let word = first_word(right);
    // A multi-byte reader may also consume the character after the word.
    let reads_several = chain.layers().iter().any(|layer| layer.read.code_page().is_none());
    let longer =
        (reads_several && word.len() < right.len()).then(|| &right[..right.ceil_char_boundary(word.len() + 1)]);
    let mut words = [word].into_iter().chain(longer);
    let alterations = &BETWEEN_LAYERS[..if chain.layers().len() > 1 { BETWEEN_LAYERS.len() } else { 1 }];
    words.find_map(|word| {
        alterations.iter().find_map(|alteration| {
            let (expected, mut layers) = replayed(chain, word, *alteration)?;
            let outermost = layers.last_mut()?;
            let fit = WordMatcher { word, expected: &expected, garbled, next: right[word.len()..].chars().next() };
            let garbled_len = fit.run(outermost, chain.layers().iter().all(|layer| layer.keeps_ascii()))?;
            Some(Trace { chain: Chain::undone_by(layers.into_iter().rev()), right_len: word.len(), garbled_len })
        })
    })
}

/// The alterations that may happen to a text between two layers. The number selects one of the texts that
/// `Alteration::outcomes` returns, such as U+FFFD or `?` for a replaced byte.
const BETWEEN_LAYERS: [Option<(Alteration, usize)>; 5] = [
    None,
    Some((Alteration::FlattenedSpaces, 0)),
    Some((Alteration::Replaced, 0)),
    Some((Alteration::Replaced, 1)),
    Some((Alteration::Dropped, 0)),
];

/// Returns `text` with U+FFFD for each character that the layer's written encoding lacks.
pub(super) fn writable<'a>(layer: Layer, text: &'a str) -> Cow<'a, str> {
    if layer.written.is_unicode() || layer.written.encode(text).is_ok() {
        return text.into();
    }
    text.chars().map(|c| if layer.written.encode_char(c).is_ok() { c } else { LOST_CHAR }).collect()
}

/// Applies `chain` to `word`, with `alteration` between its layers. Returns `None` if the alteration has no effect.
fn replayed(chain: Chain, word: &str, alteration: Option<(Alteration, usize)>) -> Option<(String, Vec<Layer>)> {
    let mut text = word.to_owned();
    let mut layers = Vec::new();
    let mut was_altered = false;
    for (index, layer) in chain.layers().iter().enumerate() {
        let mut layer = Layer::new(layer.written, layer.read);
        text = layer.replay(&writable(layer, &text)).after;
        if let Some((alteration, outcome)) = alteration.filter(|_| index + 1 < chain.layers().len()) {
            let outcome_of = |c: char| alteration.outcomes(c).into_iter().nth(outcome).unwrap_or_else(|| c.into());
            let altered = String::from_iter(text.chars().map(outcome_of));
            if altered != text {
                layer = layer.with(alteration);
                was_altered = true;
            }
            text = altered;
        }
        layers.push(layer);
    }
    (text != word && was_altered == alteration.is_some()).then_some((text, layers))
}

/// Matches the expected text against the garbled text one character at a time, with backtracking.
struct WordMatcher<'a> {
    word: &'a str,
    expected: &'a str,
    garbled: &'a str,
    /// What follows the word in the right text.
    next: Option<char>,
}

/// One partial match. `expected` and `garbled` are the byte offsets that it has reached in the two texts.
#[derive(Clone, Copy)]
struct Attempt {
    expected: usize,
    garbled: usize,
    layer: Layer,
    /// The number of characters that the chain changed and that matched.
    matches: usize,
}

impl WordMatcher<'_> {
    /// Returns the length of the garbled word if it matches, and records the alterations in `layer`.
    fn run(&self, layer: &mut Layer, keeps_ascii: bool) -> Option<usize> {
        let mut attempts = vec![Attempt { expected: 0, garbled: 0, layer: *layer, matches: 0 }];
        let common = self.word.bytes().zip(self.expected.bytes()).take_while(|(a, b)| a == b).count();
        let spares_ascii = keeps_ascii && !layer.lost_escapes();
        for _ in 0..4 * self.expected.len() + 8 {
            let mut at = attempts.pop()?;
            let rest = &self.garbled[at.garbled..];
            let Some(c) = self.expected[at.expected..].chars().next() else {
                let is_cut = self.next.is_some_and(|next| !ends_word(next));
                let ends_alike = is_cut || !spares_ascii || rest.chars().next().is_none_or(ends_word);
                if at.matches > 0 && ends_alike && !(is_cut && self.expected.ends_with(LOST_CHAR)) {
                    *layer = at.layer;
                    return Some(at.garbled);
                }
                continue;
            };
            at.expected += c.len_utf8();
            if c != LOST_CHAR && rest.starts_with(c) {
                let is_match = at.expected > common && !(spares_ascii && c.is_ascii());
                attempts.push(Attempt {
                    garbled: at.garbled + c.len_utf8(),
                    matches: at.matches + usize::from(is_match),
                    ..at
                });
            } else {
                self.add_alterations(c, rest, at, &mut attempts);
            }
        }
        None
    }

    /// Adds an attempt for each way in which `c` may have become the start of `rest`, the likeliest last.
    fn add_alterations(&self, c: char, rest: &str, at: Attempt, attempts: &mut Vec<Attempt>) {
        let layer = at.layer;
        let may_derail = layer.read.is_multi_byte() && at.matches >= LEAST_BEFORE_DERAILING;
        if may_derail && (c == LOST_CHAR || rest.starts_with([LOST_CHAR, '?'])) {
            let garbled = at.garbled + rest.find(ends_word).unwrap_or(rest.len());
            attempts.push(Attempt {
                expected: self.expected.len(),
                garbled,
                layer: layer.with(Alteration::Replaced),
                ..at
            });
        }
        let is_utf8 = layer.plain().is_utf8_in_code_page() && (!c.is_ascii() || c.is_ascii_uppercase());
        let may_happen = |alteration: &Alteration| match alteration {
            Alteration::Dropped | Alteration::Replaced => true,
            Alteration::FlattenedSpaces => is_utf8,
            _ => is_utf8 && is_western(layer.read),
        };
        // The lossy ones come first, because they explain the least.
        for alteration in Alteration::ALL.into_iter().rev().filter(may_happen) {
            let mut outcomes = alteration.outcomes(c);
            let is_before_space = self.next == Some(' ') && at.expected == self.expected.len();
            if alteration == Alteration::FlattenedSpaces && is_before_space && !outcomes.is_empty() {
                // It may have merged with that space.
                outcomes.insert(0, String::new());
            }
            for outcome in outcomes.iter().filter(|outcome| rest.starts_with(*outcome)) {
                let matches = at.matches + usize::from(alteration == Alteration::Decomposed);
                attempts.push(Attempt {
                    garbled: at.garbled + outcome.len(),
                    layer: layer.with(alteration),
                    matches,
                    ..at
                });
            }
        }
    }
}
