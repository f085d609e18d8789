//! Guesses the legacy encoding of a line or a few words that are not UTF-8, or decides that they are not text.
//!
//! One line is little evidence, and detection is slow. So the guesser remembers the encodings of earlier lines, prefers
//! them, and runs a full detection for only a few lines of each piece.

use crate::analysis::detect::best_legacy;
use crate::analysis::language::{Languages, Scorer, score};
use crate::codec::encoding::Encoding;

/// How many bytes of a line are scored, and how many of those come before its first byte outside ASCII.
const MAX_SCORED_LEN: usize = 256;
const LEAD_IN: usize = 48;
/// How many lines of each piece of the input get a detection of their own. The rest choose among the results.
const DETECTIONS: u32 = 16;
/// A line with fewer letters than this keeps the encoding of the line before.
const MIN_EVIDENCE_LEN: usize = 8;
const MAX_KNOWN: usize = 3;
/// After this many lines in a row with the same encoding, the rest of the piece gets it without being scored.
const STREAK: u32 = 24;
/// The cost in bits of choosing another encoding than that of the lines before.
const SWITCH_BITS: f64 = 12.0;
/// The usual code page for the language of the UTF-8 lines is chosen unless it scores this many bits worse than the
/// best.
const USUAL_CODE_PAGE_BITS: f64 = 6.0;
/// Bytes count as text if they cost at most this many bits for each byte outside ASCII, plus `OPENING_BITS`.
const BITS_PER_BYTE: f64 = 9.0;
const OPENING_BITS: f64 = 18.0;

#[derive(Clone, Default)]
pub(super) struct LegacyGuesser {
    languages: Languages,
    /// The encodings that earlier lines had, the likeliest first.
    known: Vec<Encoding>,
    /// How many lines of this piece have been scored.
    detections: u32,
    /// The last answer, and how many lines in a row got it.
    streak: (Option<Encoding>, u32),
}

/// Returns the part of a line that is scored: a little before its first byte outside ASCII, and some bytes after it.
pub(super) fn scored_part(bytes: &[u8]) -> &[u8] {
    let start = bytes.iter().position(|byte| !byte.is_ascii()).unwrap_or(0).saturating_sub(LEAD_IN);
    &bytes[start..bytes.len().min(start + MAX_SCORED_LEN)]
}

/// Returns the cost of `bytes` in the language model, if they are read in `encoding`.
pub(super) fn bits(encoding: Encoding, bytes: &[u8]) -> f64 {
    score(&encoding.decode_lossy(bytes)).bits
}

/// Scores only the ASCII in `bytes`.
fn ascii_bits(bytes: &[u8]) -> f64 {
    let mut scorer = Scorer::default();
    bytes.iter().for_each(|&byte| if byte.is_ascii() { scorer.push(byte.into()) } else { scorer.push_gap() });
    scorer.finish().bits
}

/// Whether `bytes` are valid in `encoding` and have no C1 control. The last character may be truncated.
pub(super) fn is_readable(encoding: Encoding, bytes: &[u8]) -> bool {
    let text = encoding.decode_lossy(bytes);
    let whole =
        text.strip_suffix(char::REPLACEMENT_CHARACTER).filter(|_| encoding.code_page().is_none()).unwrap_or(&text);
    !whole.contains(
        |char| matches!(char, '\0'..='\x06' | '\u{80}'..='\u{84}' | '\u{86}'..='\u{9F}' | char::REPLACEMENT_CHARACTER),
    )
}

impl LegacyGuesser {
    pub(super) fn new(languages: Languages) -> Self {
        Self { languages, ..Self::default() }
    }

    fn bits(&self, encoding: Encoding, bytes: &[u8]) -> f64 {
        let mut scorer = Scorer::expecting(self.languages);
        scorer.push_str(&encoding.decode_lossy(bytes));
        scorer.finish().bits
    }

    /// Starts a new piece of the input.
    pub(super) fn start_piece(&mut self) {
        self.detections = 0;
        self.streak = (None, 0);
    }

    /// Detects the encoding of many invalid `lines` together, which is more reliable than each alone. `utf8` is a
    /// sample of the valid text around them.
    pub(super) fn survey(&mut self, lines: &[u8], utf8: &str) {
        let detected = best_legacy(lines, self.languages).encoding;
        let letters: String = utf8.chars().filter(|char| !char.is_ascii() && char.is_alphabetic()).collect();
        let sample = &lines[..lines.len().min(4 * MAX_SCORED_LEN)];
        let reads_well =
            |encoding: &Encoding| self.bits(*encoding, sample) < self.bits(detected, sample) + USUAL_CODE_PAGE_BITS;
        let favourite = match self.known.first() {
            Some(&known) => Some(known).filter(reads_well),
            None if letters.is_empty() => None,
            None => Encoding::legacy_encodings_for(&letters).find(reads_well),
        };
        self.learn(favourite.unwrap_or(detected), 0);
    }

    /// Puts `encoding` at position `rank` among the known ones.
    fn learn(&mut self, encoding: Encoding, rank: usize) {
        self.known.retain(|known| *known != encoding);
        self.known.truncate(MAX_KNOWN - 1);
        self.known.insert(rank.min(self.known.len()), encoding);
    }

    /// Guesses the encoding of `words`, if they look like words.
    pub(super) fn of_words(&mut self, words: &[u8], are_wordlike: bool) -> Option<Encoding> {
        are_wordlike.then(|| self.of_line(words))?.filter(|encoding| encoding.keeps_ascii())
    }

    /// Guesses the encoding of `line`. Returns `None` if it is not text in any.
    pub(super) fn of_line(&mut self, line: &[u8]) -> Option<Encoding> {
        let (last, count) = self.streak;
        if count >= STREAK && last.is_none_or(|encoding| is_readable(encoding, line)) {
            return last;
        }
        let answer = self.best_encoding(line);
        self.streak = (answer, if answer == last { count + 1 } else { 1 });
        answer
    }

    /// Chooses among the known encodings and the line's own detection. Returns `None` if none of them gives text.
    fn best_encoding(&mut self, line: &[u8]) -> Option<Encoding> {
        let sample = scored_part(line);
        self.detections += 1;
        let letters = sample.iter().filter(|byte| !byte.is_ascii() || byte.is_ascii_alphabetic()).count();
        if letters < MIN_EVIDENCE_LEN && self.streak.0.is_some_and(|last| is_readable(last, line)) {
            return self.streak.0;
        }
        let own = (self.detections <= DETECTIONS)
            .then(|| best_legacy(sample, self.languages).encoding)
            .filter(|own| !self.known.contains(own));
        let candidates =
            self.known.iter().copied().chain(own).enumerate().filter(|(_, encoding)| is_readable(*encoding, line));
        let costs = candidates
            .map(|(rank, encoding)| (encoding, self.bits(encoding, sample), if rank == 0 { 0.0 } else { SWITCH_BITS }));
        let (best, cost, _) = costs.min_by(|one, other| (one.1 + one.2).total_cmp(&(other.1 + other.2)))?;
        let high = sample.iter().filter(|byte| !byte.is_ascii()).count();
        if cost > ascii_bits(sample) + OPENING_BITS + BITS_PER_BYTE * high as f64 {
            return None;
        }
        if own == Some(best) {
            self.learn(best, 1);
        }
        Some(best)
    }
}
