//! Reads an input that is mainly UTF-8, but may have lines or words in a legacy encoding.
//!
//! Valid text is passed on without a copy. For each invalid line, [`diagnosis`](super::diagnosis) says what kind of
//! damage it has. A legacy line is then decoded in the encoding that is guessed for it, and anything else is marked as
//! malformed.

use std::ops::Range;
use std::sync::Arc;

use super::diagnosis::{
    InvalidLine, LineDiagnosis, MAX_SAMPLE_LEN, invalid_lines, is_mostly_faults, is_surely_utf8, words,
};
use super::{DecodedWindow, RepairingDecoder, lines};
use crate::analysis::detect::{is_readable, scored_part, telling_letters};
use crate::analysis::findings::legacy::bits;
use crate::analysis::findings::rules::malformed::{OtherReading, Utf8Variant};
use crate::analysis::findings::rules::mixed_encoding::ForeignRegion;
use crate::codec::encoding::Step;
use crate::codec::encoding::{Encoding, State, UnitKind};

/// A legacy line with more bytes outside ASCII than this is never valid UTF-8 by chance.
const VALID_BY_CHANCE: usize = 8;
/// How many bits better a line that looks like UTF-8 must read in the encoding of the line before.
const NEIGHBOUR_MARGIN: f64 = 2.0;

/// If there are this many invalid lines that are not text for each one that is, no encoding is guessed for any.
const UNREADABLE_PER_READABLE: u64 = 64;

impl RepairingDecoder {
    /// Reads an input that is mainly UTF-8, up to `end`.
    pub(super) fn read_utf8(&mut self, decoded: &mut DecodedWindow<'_>, end: usize) {
        let window = decoded.window;
        let start = decoded.end().at;
        let valid = Encoding::UTF_8.borrow_text(&window.bytes[start..end]).unwrap_or_default();
        // Unless the text is closed at `end`, its last character may continue in the next window.
        let is_closed = end < window.limit || window.is_last();
        let is_all_valid =
            Encoding::UTF_8.step(State::Initial, &window.bytes[start + valid.len()..end], is_closed).is_none();
        if is_all_valid {
            self.has_seen_utf8 = self.has_seen_utf8 || !valid.trim_start_matches('\u{FEFF}').is_ascii();
            return decoded.take_utf8(valid);
        }

        let (invalid, valid_sample) = invalid_lines(&window.bytes[..end], start, is_closed);
        self.has_seen_utf8 |= !valid_sample.is_empty();
        let foreign_sample = foreign_sample(window.bytes, &invalid);
        if !foreign_sample.is_empty() {
            self.legacy.survey(&foreign_sample, &valid_sample);
        }

        let is_foreign = |line: &&InvalidLine| matches!(line.diagnosis, LineDiagnosis::Foreign);
        let foreign_lines =
            Vec::from_iter(invalid.iter().filter(is_foreign).map(|line| &window.bytes[line.range.clone()]));
        let mut guesses = self.legacy.of_lines(&foreign_lines).into_iter();

        // The legacy encoding of the last line outside ASCII, if it had one.
        let mut neighbour = None;
        for mut line in invalid {
            neighbour = self.read_valid(decoded, line.range.start, neighbour);
            let bytes = &window.bytes[line.range.clone()];
            let mut guess = if is_foreign(&&line) { guesses.next().flatten() } else { None };
            if let Some(encoding) = neighbour
                && line.diagnosis.may_be_chance(encoding)
                && reads_better(encoding, bytes)
            {
                line.diagnosis = LineDiagnosis::Foreign;
                guess = neighbour;
            }
            let is_closed = is_closed || line.range.end < end;
            neighbour = self.read_invalid_line(decoded, line, guess, is_closed);
        }
        self.read_valid(decoded, end, neighbour);
    }

    /// Reads valid UTF-8 up to `end`. `neighbour` is the legacy encoding of the last line outside ASCII, if it had one.
    /// Short lines in that encoding may be valid UTF-8 by chance. Returns the value of `neighbour` at `end`.
    fn read_valid(
        &self,
        decoded: &mut DecodedWindow<'_>,
        end: usize,
        mut neighbour: Option<Encoding>,
    ) -> Option<Encoding> {
        let bytes = decoded.window.bytes;
        let valid_until = |decoded: &DecodedWindow<'_>, end: usize| {
            Encoding::UTF_8.borrow_text(&bytes[decoded.end().at.min(end)..end]).unwrap_or_default()
        };
        let start = decoded.end().at.min(end);
        let mut others =
            lines(bytes, start..start + valid_until(decoded, end).len()).filter(|line| !bytes[line.clone()].is_ascii());
        while let Some(encoding) = neighbour
            && let Some(line) = others.next()
        {
            let is_short = bytes[line.clone()].iter().filter(|byte| !byte.is_ascii()).count() <= VALID_BY_CHANCE;
            neighbour.take_if(|_| !is_short || !reads_better(encoding, &bytes[line.clone()]));
            if neighbour.is_some() {
                decoded.take_utf8(valid_until(decoded, line.start));
                self.read_foreign_line(decoded, encoding, line.end, true);
            }
        }
        decoded.take_utf8(valid_until(decoded, end));
        neighbour
    }

    /// Reads a whole line in the legacy `encoding`, and marks it.
    fn read_foreign_line(&self, decoded: &mut DecodedWindow<'_>, encoding: Encoding, end: usize, is_closed: bool) {
        let letters = telling_letters(&decoded.window.bytes[decoded.end().at.min(end)..end]);
        let cause = ForeignRegion { encoding, host: Encoding::UTF_8, host_is_certain: self.has_seen_utf8, letters };
        decoded.read_line_in(encoding, end, cause);
        // This reads a character that the end of the line has truncated.
        decoded.read_suspecting(encoding, end, is_closed, None);
    }

    /// Reads a line of UTF-8 up to the end of the last of its words that are in `encoding`.
    fn read_foreign_words(
        &self,
        decoded: &mut DecodedWindow<'_>,
        encoding: Encoding,
        line: Range<usize>,
        is_closed: bool,
    ) {
        let bytes = decoded.window.bytes;
        let is_foreign = |word: &Range<usize>| {
            (is_closed || word.end < line.end)
                && is_mostly_faults(&bytes[word.clone()])
                && encoding.decode(&bytes[word.clone()]).is_ok()
                && is_readable(encoding, &bytes[word.clone()])
        };
        let all_words =
            Vec::from_iter(words(&bytes[line.clone()]).map(|word| line.start + word.start..line.start + word.end));
        // A short word between two legacy words of the same column is valid UTF-8 only by chance.
        let is_between = |index: usize| match all_words.get(index.wrapping_sub(1)..index.wrapping_add(2)) {
            Some([before, word, after]) => {
                let is_one_column = !bytes[before.end..after.start].iter().any(|byte| b"\t,;\"".contains(byte));
                is_one_column
                    && is_foreign(before)
                    && is_foreign(after)
                    && !is_surely_utf8(&bytes[word.clone()])
                    && encoding.decode(&bytes[word.clone()]).is_ok()
            }
            _ => false,
        };
        let judged = Vec::from_iter(
            all_words.iter().enumerate().map(|(index, word)| (word, is_foreign(word) || is_between(index))),
        );
        for run in judged.split(|(_, is_foreign)| !is_foreign) {
            let Some(((first, _), (last, _))) = run.first().zip(run.last()) else { continue };
            decoded.read_suspecting(Encoding::UTF_8, first.start, true, None);
            let letters = telling_letters(&bytes[first.start..last.end]);
            decoded.read_line_in(
                encoding,
                last.end,
                ForeignRegion { encoding, host: Encoding::UTF_8, host_is_certain: true, letters },
            );
        }
    }

    /// Reads a line that is not valid UTF-8. `guess` is its encoding if all of it is foreign. Returns the legacy
    /// encoding in which it was read, if any.
    fn read_invalid_line(
        &mut self,
        decoded: &mut DecodedWindow<'_>,
        InvalidLine { range, diagnosis }: InvalidLine,
        guess: Option<Encoding>,
        is_closed: bool,
    ) -> Option<Encoding> {
        let line = &decoded.window.bytes[range.clone()];
        let likely = self.likely_encoding(line, &diagnosis, guess);
        // Among very many invalid lines that are not text, such as words with binary flags, a few read as text by chance.
        let is_chance = self.unreadable_lines > UNREADABLE_PER_READABLE * (self.readable_lines + 1);
        *if likely.is_some() { &mut self.readable_lines } else { &mut self.unreadable_lines } += 1;
        let likely = likely.filter(|_| !is_chance);
        if let Some(encoding) = likely.filter(|_| self.finds_regions()) {
            // If the user named UTF-8 and no line confirms it, the whole input is in another encoding, not just this line.
            let is_host_credible = self.has_seen_utf8 || !self.is_named;
            match diagnosis {
                LineDiagnosis::Foreign if is_host_credible && encoding.keeps_ascii() => {
                    self.read_foreign_line(decoded, encoding, range.end, is_closed);
                    return Some(encoding);
                }
                LineDiagnosis::ForeignWords(_) => self.read_foreign_words(decoded, encoding, range.clone(), is_closed),
                _ => {}
            }
        }

        // What remains of the line is read as UTF-8, with its faults marked.
        let rest = decoded.end().at.clamp(range.start, range.end)..range.end;
        let alternative = likely.map(|encoding| {
            Arc::new(match &diagnosis {
                LineDiagnosis::ForeignWords(words) => {
                    OtherReading { encoding, text: preview(words, encoding), is_for_all: false }
                }
                _ => {
                    let is_for_all = self.has_seen_all && !self.has_seen_utf8;
                    OtherReading { encoding, text: preview(line, encoding), is_for_all }
                }
            })
        });
        if alternative.is_none() {
            read_utf8_variants(decoded, rest.clone());
        }
        let held_back = if is_closed {
            0
        } else {
            open_surrogate_len(&decoded.window.bytes[decoded.end().at.min(rest.end)..rest.end])
        };
        decoded.read_suspecting(Encoding::UTF_8, rest.end - held_back, is_closed || held_back > 0, alternative);
        None
    }

    /// Guesses the encoding of an invalid line, or of its foreign words. Returns `None` if it is damaged UTF-8, or not text.
    fn likely_encoding(&mut self, line: &[u8], diagnosis: &LineDiagnosis, guess: Option<Encoding>) -> Option<Encoding> {
        if let Some((encoding, _)) = Encoding::from_bom(line)
            && encoding != Encoding::UTF_8
            && line.contains(&0)
        {
            return Some(encoding);
        }
        match diagnosis {
            LineDiagnosis::Damaged => None,
            LineDiagnosis::Foreign => guess,
            LineDiagnosis::ForeignWords(words) => self.legacy.of_words(words, !words.is_empty()),
        }
    }
}

/// Reads up to the last sequence in `range` that only a variant of UTF-8 allows: CESU-8's surrogate pairs, and Java's NUL.
fn read_utf8_variants(decoded: &mut DecodedWindow<'_>, range: Range<usize>) {
    let bytes = decoded.window.bytes;
    for at in memchr::memchr2_iter(0xED, 0xC0, &bytes[range.clone()]).map(|index| range.start + index) {
        let (len, char, cause) = match Encoding::MUTF_8.step(State::Initial, &bytes[at..], true) {
            Some(Step { len, kind: UnitKind::Char('\0'), .. }) => (len, '\0', Utf8Variant::JavaNul),
            Some(Step { len: 6, kind: UnitKind::Char(char), .. }) => (6, char, Utf8Variant::CesuPair),
            _ => continue,
        };
        decoded.read_suspecting(Encoding::UTF_8, at, true, None);
        let index = decoded.text.len();
        decoded.take_as(len, Some(char));
        decoded.mark(index, cause);
    }
}

/// Counts the bytes at the end of a piece that may start a surrogate pair of CESU-8. They are left for the next piece.
fn open_surrogate_len(bytes: &[u8]) -> usize {
    bytes.iter().rev().take(5).rposition(|byte| *byte == 0xED).map_or(0, |back| back + 1)
}

/// Whether `line` is valid in `encoding`, and more like language in it than in UTF-8.
fn reads_better(encoding: Encoding, line: &[u8]) -> bool {
    let sample = scored_part(line);
    is_readable(encoding, line) && bits(encoding, sample) + NEIGHBOUR_MARGIN < bits(Encoding::UTF_8, sample)
}

/// Decodes a little of `line` in `encoding`, from its first word outside ASCII.
fn preview(line: &[u8], encoding: Encoding) -> String {
    const PREVIEWED: usize = 64;
    let first = line.iter().position(|byte| !byte.is_ascii()).filter(|_| encoding.keeps_ascii()).unwrap_or(0);
    let letters = line[..first].iter().rev().take(PREVIEWED / 8).take_while(|byte| byte.is_ascii_alphabetic()).count();
    let rest = &line[first - letters..];
    encoding.decode_lossy(&rest[..rest.len().min(PREVIEWED)]).replace('\u{FEFF}', "")
}

/// Joins the foreign lines and words, so that their encoding can be detected from all of them together.
fn foreign_sample(bytes: &[u8], lines: &[InvalidLine]) -> Vec<u8> {
    let foreign = lines.iter().filter_map(|line| match &line.diagnosis {
        LineDiagnosis::Foreign => Some(&bytes[line.range.clone()]),
        LineDiagnosis::ForeignWords(words) => Some(&words[..]).filter(|words| !words.is_empty()),
        LineDiagnosis::Damaged => None,
    });
    foreign.flat_map(|bytes| bytes.iter().chain(b"\n")).copied().take(MAX_SAMPLE_LEN).collect()
}
