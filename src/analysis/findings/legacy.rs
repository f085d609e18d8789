//! Guesses the legacy encoding of lines or words that are not UTF-8, or decides that they are not text.
//!
//! One line is little evidence, and detection is slow. So the guesser remembers the encodings of earlier lines, and looks for
//! new ones only a few times in each piece of the input.

use crate::analysis::detect::{Segmenter, best_legacy, is_readable, scored_part, usual_bits};
use crate::analysis::language::{Languages, score};
use crate::codec::encoding::Encoding;

/// How many times in each piece new encodings are looked for.
const DISCOVERIES: u32 = 8;
/// After this many lines in a row that were text, or that were not, the next are taken to be the same without being scored.
const STREAK: u32 = 24;
/// A line with fewer letters than this is text if the line before was.
const MIN_EVIDENCE_LEN: usize = 8;
/// The usual code page for the language of the UTF-8 lines is chosen unless it scores this many bits worse than the best.
const USUAL_CODE_PAGE_BITS: f64 = 6.0;
/// The most bytes on which those two are compared.
const MAX_COMPARED_LEN: usize = 1 << 10;
/// Bytes count as text if they cost at most this many bits for each non-ASCII byte, plus `OPENING_BITS`.
const BITS_PER_BYTE: f64 = 9.0;
const OPENING_BITS: f64 = 18.0;

#[derive(Clone, Default)]
pub(super) struct LegacyGuesser {
    languages: Languages,
    segmenter: Segmenter,
    discoveries: u32,
    /// Whether the last line was text, and how many lines in a row were the same.
    was_text: bool,
    streak: u32,
}

/// Returns the cost of `bytes` in the language model, if they are read in `encoding`.
pub(super) fn bits(encoding: Encoding, bytes: &[u8]) -> f64 {
    score(&encoding.decode_lossy(bytes)).bits
}

impl LegacyGuesser {
    pub(super) fn new(languages: Languages) -> Self {
        Self { languages, segmenter: Segmenter::new(languages), ..Self::default() }
    }

    /// Starts a new piece of the input.
    pub(super) fn start_piece(&mut self) {
        self.discoveries = 0;
        self.was_text = false;
        self.streak = 0;
    }

    /// Detects the usual encoding of many invalid `lines` together, which is more reliable than each alone. `utf8` is a
    /// sample of the valid text around them.
    pub(super) fn survey(&mut self, lines: &[u8], utf8: &str) {
        let detected = best_legacy(lines, self.languages).encoding;
        let letters: String = utf8.chars().filter(|char| !char.is_ascii() && char.is_alphabetic()).collect();
        let sample = lines[..lines.len().min(MAX_COMPARED_LEN)].split(|byte| *byte == b'\n');
        let bits =
            |encoding: Encoding| sample.clone().map(|line| self.segmenter.score(encoding, line).bits).sum::<f64>();
        let reads_well =
            |encoding: &Encoding| *encoding == detected || bits(*encoding) < bits(detected) + USUAL_CODE_PAGE_BITS;
        let favourite = match self.segmenter.encodings().first() {
            Some(&known) => Some(known).filter(reads_well),
            None if letters.is_empty() => None,
            None => Encoding::legacy_encodings_for(&letters).find(reads_well),
        };
        self.segmenter.prefer(favourite.unwrap_or(detected));
    }

    /// Guesses the encoding of `words`, if they look like words.
    pub(super) fn of_words(&mut self, words: &[u8], are_wordlike: bool) -> Option<Encoding> {
        are_wordlike.then(|| self.of_lines(&[words]).pop())??.filter(|encoding| encoding.keeps_ascii())
    }

    /// Guesses the encoding of each of `lines`, which follow each other. It is `None` for a line that is not text in any.
    pub(super) fn of_lines(&mut self, lines: &[&[u8]]) -> Vec<Option<Encoding>> {
        if self.discoveries < DISCOVERIES && !lines.is_empty() {
            self.discoveries += 1;
            self.segmenter.discover(lines);
        }
        let mut assigned = self.segmenter.assign(lines).into_iter();
        lines.iter().map(|line| assigned.next().filter(|encoding| self.is_text(*encoding, line))).collect()
    }

    fn is_text(&mut self, encoding: Encoding, line: &[u8]) -> bool {
        let part = scored_part(line);
        let letters = part.iter().filter(|byte| !byte.is_ascii() || byte.is_ascii_alphabetic()).count();
        let follows_streak = self.streak >= STREAK || self.was_text && letters < MIN_EVIDENCE_LEN;
        let reads_well = || {
            self.segmenter.score(encoding, line).bits <= usual_bits(part, BITS_PER_BYTE, self.languages) + OPENING_BITS
        };
        let is_text = if follows_streak { self.was_text } else { reads_well() } && is_readable(encoding, line);
        self.streak = if is_text == self.was_text { self.streak + 1 } else { 1 };
        self.was_text = is_text;
        is_text
    }
}
