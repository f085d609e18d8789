//! Reads an input that is mainly in a legacy encoding, but may have lines in UTF-8 or in another legacy encoding.

use std::ops::Range;

use super::{DecodedWindow, RepairingDecoder, lines};
use crate::analysis::detect::{Segmenter, is_readable, may_be_utf8_by_chance, telling_letters};
use crate::analysis::findings::legacy::bits;
use crate::analysis::findings::rules::mixed_encoding::ForeignRegion;
use crate::codec::encoding::Encoding;

/// How many bits better a line of a legacy file must read as UTF-8, since a short one may be valid by chance.
const UTF8_MARGIN: f64 = 8.0;
/// Other legacy encodings are looked for in this many windows, and in this many if they have invalid bytes. Lines that are
/// missed later are valid in the input's encoding, and are found as mojibake.
const EARLY_DISCOVERIES: u32 = 4;
const MAX_DISCOVERIES: u32 = 32;

impl RepairingDecoder {
    /// Reads text in the legacy encoding `host` up to `end`, and marks the lines in it that are in another.
    pub(super) fn read_legacy(&mut self, decoded: &mut DecodedWindow<'_>, host: Encoding, end: usize) {
        if self.finds_regions() && !self.is_named && !host.is_unicode() {
            let bytes = decoded.window.bytes;
            for (line, encoding) in self.foreign_lines(bytes, decoded.end().at..end, host) {
                decoded.read(host, line.start);
                let letters = if encoding == Encoding::UTF_8 { 0 } else { telling_letters(&bytes[line.clone()]) };
                decoded.read_line_in(
                    encoding,
                    line.end,
                    ForeignRegion { encoding, host, host_is_certain: true, letters },
                );
            }
        }
        decoded.read(host, end);
    }

    /// Returns the lines in `range` that are not in `host`, in order, each with its encoding.
    fn foreign_lines(&mut self, bytes: &[u8], range: Range<usize>, host: Encoding) -> Vec<(Range<usize>, Encoding)> {
        let non_ascii = lines(bytes, range.clone()).filter(|line| !bytes[line.clone()].is_ascii());
        let (utf8, legacy): (Vec<_>, Vec<_>) = non_ascii.partition(|line| is_utf8(&bytes[line.clone()], host));
        let texts = Vec::from_iter(legacy.iter().map(|line| &bytes[line.clone()]));
        if self.segmenter.encodings().first() != Some(&host) {
            self.segmenter = Segmenter::for_file_in(host, self.languages);
        }
        // A text of one line has been detected as a whole.
        if self.discoveries < EARLY_DISCOVERIES && texts.len() > 1 {
            self.discoveries += 1;
            self.segmenter.discover(&texts);
        } else if (EARLY_DISCOVERIES..MAX_DISCOVERIES).contains(&self.discoveries) && !is_readable(host, &bytes[range])
        {
            self.discoveries += 1;
            self.segmenter.discover(&Vec::from_iter(texts.iter().copied().filter(|line| !is_readable(host, line))));
        }
        let assigned = legacy.into_iter().zip(self.segmenter.assign(&texts));
        let others =
            assigned.filter(|(line, encoding)| *encoding != host && is_readable(*encoding, &bytes[line.clone()]));
        let mut foreign = Vec::from_iter(others.chain(utf8.into_iter().map(|line| (line, Encoding::UTF_8))));
        foreign.sort_by_key(|(line, _)| line.start);
        foreign
    }
}

/// Returns whether a line of a file in `host` is UTF-8.
fn is_utf8(line: &[u8], host: Encoding) -> bool {
    let Ok(text) = simdutf8::basic::from_utf8(line) else { return false };
    let may_be_chance = host.code_page().is_none() && (may_be_utf8_by_chance(text) || has_no_utf8_words(text));
    let sample = &line[..line.len().min(512)];
    (!may_be_chance || !is_readable(host, line)) && bits(Encoding::UTF_8, sample) + UTF8_MARGIN < bits(host, sample)
}

/// Returns whether a line's characters outside ASCII all take two bytes and form no word.
///
/// A row of a kanji chart in EUC-JP can be valid UTF-8 from end to end, but it then reads as such scattered letters.
fn has_no_utf8_words(line: &str) -> bool {
    let is_latin = |char: char| char < '\u{250}';
    let forms_word = |(one, other): (char, char)| match (one.is_ascii(), other.is_ascii()) {
        (true, true) => false,
        (false, false) => !is_latin(one) || !is_latin(other),
        _ => one.is_ascii_alphabetic() || other.is_ascii_alphabetic(),
    };
    line.chars().all(|char| char.len_utf8() <= 2) && !line.chars().zip(line.chars().skip(1)).any(forms_word)
}
