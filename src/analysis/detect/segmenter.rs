//! Assigns an encoding to each line of a text that may have more than one.
//!
//! Detection uses it to notice such a text, and a scan uses it to read one. It first discovers which encodings there are, by
//! running detection on the least plausible lines. The Viterbi algorithm then finds the cheapest assignment, with a cost for
//! each switch.

use std::collections::HashSet;

use super::best_legacy;
use super::repeats::RepeatFilter;
use crate::analysis::language::{Languages, Scorer, TextScore};
use crate::codec::encoding::Encoding;

const MAX_ENCODINGS: usize = 4;
/// The cost in bits of a line being in another encoding than the line before.
const SWITCH_BITS: f64 = 12.0;
/// The cost of an invalid sequence, in addition to the cost of U+FFFD.
const FAULT_BITS: f64 = 12.0;
/// How many bytes of a line are scored, and how many of those come before its first non-ASCII byte.
const MAX_SCORED_LEN: usize = 256;
const LEAD_IN: usize = 32;
/// The most lines that one discovery scores, and the most that it detects.
const MAX_SCORED_LINES: usize = 96;
const MAX_DETECTED_LINES: usize = 3;
/// A line is odd if it costs more than this for each non-ASCII byte, and this much besides.
const USUAL_BITS_PER_BYTE: f64 = 5.5;
const ODD_BITS: f64 = 12.0;
/// A second encoding of a file must save this much. It must also give this many letters in known words, or this many
/// different East Asian characters at a cost that language has. Tables and drawings read a little better in some encoding by chance.
const SECOND_ENCODING_BITS: f64 = 32.0;
const MIN_KNOWN_LETTERS: u32 = 6;
const MIN_WIDE_CHARS: usize = 5;

/// The encodings that a text is known to have.
#[derive(Clone, Default)]
pub(crate) struct Segmenter {
    languages: Languages,
    /// The usual encoding comes first.
    encodings: Vec<Encoding>,
    /// Whether the usual encoding was detected for the whole file, so that any other needs strong evidence.
    trusts_first: bool,
}

impl Segmenter {
    /// Creates a segmenter for lines whose encoding is unknown.
    pub(crate) fn new(languages: Languages) -> Self {
        Self { languages, ..Self::default() }
    }

    /// Creates a segmenter for a file that was detected as `encoding`.
    pub(crate) fn for_file_in(encoding: Encoding, languages: Languages) -> Self {
        Self { languages, encodings: vec![encoding], trusts_first: true }
    }

    pub(crate) fn encodings(&self) -> &[Encoding] {
        &self.encodings
    }

    /// Makes `encoding` the usual one.
    pub(crate) fn prefer(&mut self, encoding: Encoding) {
        self.encodings.retain(|known| *known != encoding);
        self.encodings.truncate(MAX_ENCODINGS - 1);
        self.encodings.insert(0, encoding);
    }

    /// Adds the encodings in which some of `lines` read far better than in those that are known. Each line must have a
    /// non-ASCII byte.
    pub(crate) fn discover(&mut self, lines: &[&[u8]]) {
        let spread = lines.iter().step_by(lines.len().div_ceil(MAX_SCORED_LINES).max(1));
        let mut odd_lines =
            Vec::from_iter(spread.map(|line| (self.oddness(line), *line)).filter(|(bits, _)| *bits > 0.0));
        odd_lines.sort_by(|one, other| other.0.total_cmp(&one.0));
        let mut detections = 0;
        for (_, line) in &odd_lines {
            if detections == MAX_DETECTED_LINES || self.encodings.len() == MAX_ENCODINGS {
                break;
            } else if self.oddness(line) > 0.0 {
                detections += 1;
                let encoding = best_legacy(scored_part(line), self.languages).encoding;
                if !self.encodings.contains(&encoding) && self.is_worth_adding(encoding, &odd_lines) {
                    self.encodings.push(encoding);
                }
            }
        }
    }

    /// Returns how much more `line` costs in the best known encoding than language does. It is infinite if none is known.
    fn oddness(&self, line: &[u8]) -> f64 {
        self.lowest_bits(line) - usual_bits(scored_part(line), USUAL_BITS_PER_BYTE, self.languages) - ODD_BITS
    }

    fn lowest_bits(&self, line: &[u8]) -> f64 {
        self.encodings.iter().map(|encoding| self.score(*encoding, line).bits).fold(f64::INFINITY, f64::min)
    }

    fn is_worth_adding(&self, encoding: Encoding, odd_lines: &[(f64, &[u8])]) -> bool {
        let mut saved_bits = 0.0;
        let mut known_letters = 0;
        let mut wide_chars = HashSet::new();
        for (_, line) in odd_lines.iter().filter(|(_, line)| is_readable(encoding, line)) {
            let score = self.score(encoding, line);
            let saving = self.lowest_bits(line) - score.bits - SWITCH_BITS;
            if saving > 0.0 {
                let part = scored_part(line);
                saved_bits += saving;
                known_letters += score.known_letters;
                if encoding.is_multi_byte()
                    && score.bits < usual_bits(part, USUAL_BITS_PER_BYTE, self.languages) + ODD_BITS
                {
                    wide_chars
                        .extend(encoding.decode_lossy(part).chars().filter(|c| *c >= '\u{3040}' && c.is_alphabetic()));
                }
            }
        }
        let is_language = known_letters >= MIN_KNOWN_LETTERS || wide_chars.len() >= MIN_WIDE_CHARS;
        if self.trusts_first {
            encoding.keeps_ascii() && is_language && saved_bits >= SECOND_ENCODING_BITS
        } else {
            saved_bits > 0.0
        }
    }

    /// Returns the encoding of each of `lines`. There are none if no encoding is known.
    pub(crate) fn assign(&self, lines: &[&[u8]]) -> Vec<Encoding> {
        let count = self.encodings.len();
        if count < 2 {
            return self.encodings.repeat(lines.len());
        }
        let cheapest =
            |costs: &[f64]| (0..count).min_by(|one, other| costs[*one].total_cmp(&costs[*other])).unwrap_or(0);
        // The text is taken to be in the usual encoding before the first line and after the last.
        let unusual_bits = |index: usize| if index == 0 { 0.0 } else { SWITCH_BITS };
        let mut costs = Vec::from_iter((0..count).map(unusual_bits));
        // For each line and each of its encodings, the encoding of the line before on the cheapest way there.
        let mut earlier = Vec::with_capacity(lines.len());
        for line in lines {
            let best = cheapest(&costs);
            let after_switch = costs[best] + SWITCH_BITS;
            earlier.push(std::array::from_fn::<_, MAX_ENCODINGS, _>(|at| {
                if at < count && costs[at] <= after_switch { at } else { best }
            }));
            for (cost, encoding) in costs.iter_mut().zip(&self.encodings) {
                *cost = cost.min(after_switch) + self.score(*encoding, line).bits;
            }
        }
        costs.iter_mut().enumerate().for_each(|(index, cost)| *cost += unusual_bits(index));
        let mut state = cheapest(&costs);
        let mut assigned = Vec::with_capacity(lines.len());
        for earlier in earlier.iter().rev() {
            assigned.push(self.encodings[state]);
            state = earlier[state];
        }
        assigned.reverse();
        assigned
    }

    /// Scores the start of `line` as it reads in `encoding`.
    pub(crate) fn score(&self, encoding: Encoding, line: &[u8]) -> TextScore {
        let text = encoding.decode_lossy(&RepeatFilter::default().shorten(scored_part(line)));
        // The scored part may end in the middle of a character.
        let text =
            text.strip_suffix(char::REPLACEMENT_CHARACTER).filter(|_| line.len() > MAX_SCORED_LEN).unwrap_or(&text);
        let mut scorer = Scorer::expecting(self.languages);
        scorer.push_str(text);
        let score = scorer.finish();
        TextScore { bits: score.bits + FAULT_BITS * text.matches(char::REPLACEMENT_CHARACTER).count() as f64, ..score }
    }
}

/// Returns the part of a line that is scored: a little before its first non-ASCII byte, and some bytes after it.
pub(crate) fn scored_part(line: &[u8]) -> &[u8] {
    let start = line.iter().position(|byte| !byte.is_ascii()).unwrap_or(0).saturating_sub(LEAD_IN);
    &line[start..line.len().min(start + MAX_SCORED_LEN)]
}

/// Returns the cost of `bytes` if each non-ASCII byte costs `bits_per_byte`.
pub(crate) fn usual_bits(bytes: &[u8], bits_per_byte: f64, languages: Languages) -> f64 {
    let bytes = RepeatFilter::default().shorten(bytes);
    let mut scorer = Scorer::expecting(languages);
    bytes.iter().for_each(|&byte| if byte.is_ascii() { scorer.push(byte.into()) } else { scorer.push_gap() });
    scorer.finish().bits + bits_per_byte * bytes.iter().filter(|byte| !byte.is_ascii()).count() as f64
}

/// Returns whether `bytes` are valid in `encoding` and have no C1 control. The last character may be truncated.
pub(crate) fn is_readable(encoding: Encoding, bytes: &[u8]) -> bool {
    let text = encoding.decode_lossy(bytes);
    let whole =
        text.strip_suffix(char::REPLACEMENT_CHARACTER).filter(|_| encoding.code_page().is_none()).unwrap_or(&text);
    !whole.contains(
        |char| matches!(char, '\0'..='\x06' | '\u{80}'..='\u{84}' | '\u{86}'..='\u{9F}' | char::REPLACEMENT_CHARACTER),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    const GERMAN: &str = "Die Größe der Datei lässt sich später ändern.";
    const RUSSIAN: &str = "Посылку сегодня утром оставили у соседа.";

    fn assigned(mut segmenter: Segmenter, lines: &[(&str, Encoding)]) -> Vec<String> {
        let bytes = Vec::from_iter(lines.iter().map(|(text, encoding)| encoding.encode(text).unwrap()));
        let lines = Vec::from_iter(bytes.iter().map(Vec::as_slice));
        segmenter.discover(&lines);
        segmenter.assign(&lines).iter().zip(lines).map(|(encoding, line)| encoding.decode_lossy(line)).collect()
    }

    #[test]
    fn each_line_gets_its_own_encoding() {
        let japanese = "荷物は今朝、隣の家に預けられました。";
        let lines = [
            (GERMAN, Encoding::WINDOWS_1252),
            (RUSSIAN, Encoding::WINDOWS_1251),
            (japanese, Encoding::SHIFT_JIS),
            (GERMAN, Encoding::WINDOWS_1252),
        ];
        assert_eq!(assigned(Segmenter::default(), &lines), lines.map(|line| line.0));
    }

    #[test]
    fn a_short_line_follows_its_neighbours() {
        let lines = [GERMAN, RUSSIAN, "12 г", RUSSIAN]
            .map(|text| (text, if text == GERMAN { Encoding::WINDOWS_1252 } else { Encoding::WINDOWS_1251 }));
        let segmenter = Segmenter::for_file_in(Encoding::WINDOWS_1252, Languages::default());
        assert_eq!(assigned(segmenter, &lines), lines.map(|line| line.0));
    }

    #[test]
    fn a_table_or_a_banner_is_not_a_second_encoding() {
        let banner = "±".repeat(70);
        let lines = [&banner, &banner, GERMAN, "àáâãäåæçèéêëìíîï", "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏ"]
            .map(|text| (text, Encoding::WINDOWS_1252));
        let segmenter = Segmenter::for_file_in(Encoding::WINDOWS_1252, Languages::default());
        assert_eq!(assigned(segmenter, &lines), lines.map(|line| line.0));
    }
}
