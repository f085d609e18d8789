//! Finds the lines of a UTF-8 input that are invalid, and decides why each one is.
//!
//! A line may be UTF-8 that was truncated, a line in a legacy encoding, or UTF-8 with a few legacy words. The decision
//! rests only on the pattern of valid and invalid sequences. [`utf8`](super::utf8) then reads each line accordingly.

use crate::analysis::detect::{is_cut_latin_letter, may_be_utf8_by_chance};
use crate::codec::encoding::{Encoding, Reason, State, Unit};
use std::ops::Range;

/// How many bytes of a piece's invalid lines, and of its valid text, are sampled to guess the legacy encoding.
pub(super) const MAX_SAMPLE_LEN: usize = 8 << 10;

/// How many units of a line are counted.
const MAX_COUNTED_UNITS: usize = 2 << 10;

/// A line that is not UTF-8.
pub(super) struct InvalidLine {
    pub range: Range<usize>,
    pub diagnosis: LineDiagnosis,
}

/// Why a line is not valid UTF-8.
pub(super) enum LineDiagnosis {
    /// The line is UTF-8 that was truncated or written wrongly.
    Damaged,
    /// The line may be in a legacy encoding.
    Foreign,
    /// The line is UTF-8, except for these words, which may be in a legacy encoding.
    ForeignWords(Vec<u8>),
}

impl LineDiagnosis {
    /// Whether text in `encoding` often looks this much like UTF-8.
    pub(super) fn may_be_chance(&self, encoding: Encoding) -> bool {
        match self {
            Self::Damaged => encoding.code_page().is_none(),
            Self::Foreign => false,
            Self::ForeignWords(words) => words.is_empty(),
        }
    }
}

/// Lists the lines from `at` on that are not valid UTF-8. Also returns a sample of the other lines' characters outside ASCII.
pub(super) fn invalid_lines(bytes: &[u8], mut at: usize, is_closed: bool) -> (Vec<InvalidLine>, String) {
    let mut ranges = Vec::new();
    let mut valid_sample = String::new();
    while at < bytes.len() {
        let valid = Encoding::UTF_8.borrow_text(&bytes[at..]).unwrap_or_default();
        let fault = at + valid.len();
        // A character that only the end of the window cuts is not a fault.
        if Encoding::UTF_8.step(State::Initial, &bytes[fault..], is_closed).is_none() {
            add_to_sample(&mut valid_sample, valid);
            break;
        }
        let line_start = memchr::memrchr2(b'\n', b'\r', valid.as_bytes()).map_or(0, |end| end + 1);
        add_to_sample(&mut valid_sample, &valid[..line_start]);
        let line_end = memchr::memchr2(b'\n', b'\r', &bytes[fault..]).map_or(bytes.len(), |len| fault + len);
        let bom_len = if valid[line_start..].starts_with('\u{FEFF}') { '\u{FEFF}'.len_utf8() } else { 0 };
        ranges.push(at + line_start + bom_len..line_end);
        at = line_end;
    }

    // A byte that starts characters in the valid lines probably starts a truncated one in the others.
    let mut usual_leads = [false; 256];
    valid_sample.bytes().for_each(|byte| usual_leads[usize::from(byte)] = true);
    let diagnosed =
        |range: Range<usize>| InvalidLine { diagnosis: diagnose(&bytes[range.clone()], &usual_leads), range };
    (ranges.into_iter().map(diagnosed).collect(), valid_sample)
}

fn add_to_sample(sample: &mut String, text: &str) {
    let room = MAX_SAMPLE_LEN.saturating_sub(sample.len());
    if room > 0 {
        sample.extend(text.chars().filter(|char| !char.is_ascii() && *char != '\u{FEFF}').take(room));
    }
}

/// Decides why `line` is not valid UTF-8. `usual_leads` says which bytes occur in the valid lines around it.
fn diagnose(line: &[u8], usual_leads: &[bool; 256]) -> LineDiagnosis {
    let first = line.iter().position(|byte| !byte.is_ascii()).unwrap_or(0);
    let mut valid_chars = 0;
    let mut faults = 0;
    // The faults that are neither a truncated character nor an overlong or surrogate form.
    let mut unexplained = 0;
    // UTF-8 splits one invalid sequence into several units, which are counted once.
    let mut sequence_end = 0;
    for unit in Encoding::UTF_8.units_from(first as u64, State::Initial, &line[first..], true).take(MAX_COUNTED_UNITS) {
        match unit.fault() {
            None => valid_chars += usize::from(unit.len > 1),
            Some(_) if unit.offset < sequence_end => {}
            Some(fault) => {
                sequence_end = unit.offset + fault.sequence_len(unit.len) as u64;
                faults += 1;
                let is_explained =
                    fault.value().is_some() || is_truncated_char(line, &unit, valid_chars > 0, usual_leads);
                unexplained += usize::from(!is_explained);
            }
        }
    }

    // The byte FF is far more often padding than the letter ÿ.
    let is_filler = line.contains(&0xFF) && line.iter().all(|byte| byte.is_ascii() || *byte >= 0xFE);
    if unexplained == 0 || is_filler {
        LineDiagnosis::Damaged
    } else if faults > valid_chars && !words(line).take(MAX_COUNTED_UNITS).any(|word| is_surely_utf8(&line[word])) {
        LineDiagnosis::Foreign
    } else {
        let foreign = words(line).map(|word| &line[word]).filter(|word| is_foreign_word(word)).take(16);
        LineDiagnosis::ForeignWords(foreign.collect::<Vec<_>>().join(&b' '))
    }
}

/// Lists the words of `line` that are not ASCII. None of the separators is a trail byte in any multi-byte encoding.
pub(super) fn words(line: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let all = line.split(|byte| byte.is_ascii_whitespace() || b",;\"'<>=".contains(byte));
    let ranges = all.scan(0, |start, word| Some(std::mem::replace(start, *start + word.len() + 1)..*start - 1));
    ranges.filter(|word| !line[word.clone()].is_ascii())
}

/// Returns whether `word` is valid UTF-8, and too long to be so by chance.
pub(super) fn is_surely_utf8(word: &[u8]) -> bool {
    str::from_utf8(word).is_ok_and(|word| !may_be_utf8_by_chance(word))
}

/// Whether the word has at least as many invalid sequences as valid ones, and is not just truncated in its last letter.
pub(super) fn is_mostly_faults(word: &[u8]) -> bool {
    let faults = word.utf8_chunks().filter(|chunk| !chunk.invalid().is_empty()).count();
    let valid_text = word.utf8_chunks().flat_map(|chunk| chunk.valid().chars()).filter(|char| !char.is_ascii()).count();
    let ends_cut = str::from_utf8(word).is_err_and(|error| error.error_len().is_none() && valid_text > 0);
    let is_cut = faults == 1 && (ends_cut || (0..word.len()).any(|at| is_cut_latin_letter(word, at)));
    faults >= valid_text.max(1) && !is_cut
}

/// Whether the word is clearly not UTF-8, and is more than a stray byte.
fn is_foreign_word(word: &[u8]) -> bool {
    let mut faults = word.utf8_chunks().map(|chunk| chunk.invalid().len()).filter(|len| *len > 0);
    let is_one_cut_char = matches!((faults.next(), faults.next()), (Some(2..), None));
    is_mostly_faults(word) && !is_one_cut_char && (word.iter().any(u8::is_ascii_alphanumeric) || word.len() > 3)
}

/// Whether `unit` is the start of a truncated character, and not a legacy letter such as the é of café.
fn is_truncated_char(line: &[u8], unit: &Unit, follows_utf8: bool, usual_leads: &[bool; 256]) -> bool {
    let (before, rest) = line.split_at(unit.offset as usize);
    let ends_word = !rest.get(unit.len).is_some_and(|next| next.is_ascii_alphabetic() || !next.is_ascii());
    let is_usual = match rest[0] {
        0xC2..=0xC5 => is_cut_latin_letter(line, before.len()),
        0xE2 | 0xF0 if unit.len > 1 => true,
        lead => usual_leads[usize::from(lead)] && (unit.len > 1 || !before.last().is_some_and(u8::is_ascii_alphabetic)),
    };
    let follows_wide_char =
        follows_utf8 && std::str::from_utf8(before).is_ok() && !before.last().is_some_and(u8::is_ascii);
    unit.fault().is_some_and(|fault| fault.reason() == Reason::Truncated)
        && ends_word
        && (is_usual || follows_wide_char)
}
