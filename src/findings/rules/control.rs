//! Control characters, and line ends.

use super::place::{Place, is_line_end};
use super::{Cause, Spot};
use crate::encoding::Encoding;

/// This many ASCII characters with NULs between them are taken for UTF-16 or UTF-32.
const MIN_WIDE_UNITS: usize = 3;

pub(super) fn is_unwanted(char: char) -> bool {
    char.is_control() && !matches!(char, '\t' | '\n' | '\r')
}

pub(super) fn look(place: Place<'_>, spots: &mut Vec<Spot>) -> usize {
    let rest = place.rest().as_bytes();
    let (len, cause) = match rest {
        // A page break on a line of its own is an old convention of source code and licences.
        [0x0C, next @ ..] if place.starts_line() && next.first().is_none_or(|byte| is_line_end(char::from(*byte))) => {
            return place.at + 1;
        }
        [0x1B, b'[' | b']', ..] => (1, Cause::TerminalCodes),
        [0, ..] => wide_text(place).unwrap_or_else(|| (nuls(rest), Cause::Control)),
        _ => (place.run(is_unwanted).len(), Cause::Control),
    };
    spots.push(Spot::new(place.at..place.at + len, cause));
    place.at + len
}

/// How many NULs start `bytes`. Sparse files have gigabytes of them.
pub(in crate::findings) fn nuls(bytes: &[u8]) -> usize {
    let whole = bytes.as_chunks::<32>().0.iter().take_while(|block| **block == [0; 32]).count() * 32;
    whole + bytes[whole..].iter().take_while(|byte| **byte == 0).count()
}

fn wide_text(place: Place<'_>) -> Option<(usize, Cause)> {
    let rest = place.rest().as_bytes();
    let width = if rest.starts_with(&[0; 3]) { 4 } else { 2 };
    let is_unit = |unit: &&[u8]| {
        unit.split_last().is_some_and(|(low, high)| *low != 0 && low.is_ascii() && nuls(high) == width - 1)
    };
    let units = rest.chunks_exact(width).take_while(is_unit).count();
    let is_little = !place.starts_line();
    let encoding = if width == 4 { Encoding::UTF_32LE } else { Encoding::UTF_16LE };
    let encoding = if is_little { encoding } else { encoding.flipped()? };
    (units >= MIN_WIDE_UNITS).then(|| (units * width + nuls(&rest[units * width..]), Cause::WideText(encoding)))
}

pub(super) fn separator(place: Place<'_>, spots: &mut Vec<Spot>) -> usize {
    let found = if place.char() == Some('\u{2028}') { "U+2028 LINE SEPARATOR" } else { "U+2029 PARAGRAPH SEPARATOR" };
    spots.push(Spot::new(place.at..place.next().at, Cause::LineEnding { found, usual: "" }));
    place.next().at
}

/// Reports the first of each run of lines that end otherwise than the first line does.
#[derive(Clone, Default)]
pub(super) struct LineEnds {
    usual: Option<&'static str>,
    last: Option<&'static str>,
}

impl LineEnds {
    /// `text` does not end inside a CRLF.
    pub(super) fn look(&mut self, text: &str, spots: &mut Vec<Spot>) {
        let bytes = text.as_bytes();
        if self.usual == Some("LF") && self.last == self.usual && memchr::memchr(b'\r', bytes).is_none() {
            return;
        }
        for at in memchr::memchr2_iter(b'\r', b'\n', bytes) {
            let (found, len) = match bytes[at..] {
                [b'\r', b'\n', ..] => ("CRLF", 2),
                [b'\r', ..] => ("CR", 1),
                _ if bytes[..at].ends_with(b"\r") => continue,
                _ => ("LF", 1),
            };
            let usual = *self.usual.get_or_insert(found);
            if self.last.replace(found) != Some(found) && found != usual {
                spots.push(Spot::new(at..at + len, Cause::LineEnding { found, usual }));
            }
        }
    }
}
