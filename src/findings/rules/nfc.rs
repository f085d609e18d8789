//! Text that Normalization Form C would change.

use std::sync::LazyLock;

use unicode_normalization::char::{canonical_combining_class, compose};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use super::place::Place;
use super::{Cause, Spot};

/// A letter with more marks than this is left alone. Unicode's stream-safe form allows 30.
const MAX_MARKS: usize = 30;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Conduct {
    Stable,
    /// A mark that only has to stand in the right order.
    Ordered,
    /// It may join the character before it.
    Combining,
    Replaced,
}

/// The scripts up to Myanmar use marks in nearly every word.
static TABLED: LazyLock<Vec<Conduct>> = LazyLock::new(|| ('\0'..'\u{1100}').map(conduct).collect());

fn conduct(char: char) -> Conduct {
    match is_nfc_quick(std::iter::once(char)) {
        IsNormalized::No => Conduct::Replaced,
        IsNormalized::Maybe => Conduct::Combining,
        IsNormalized::Yes if canonical_combining_class(char) != 0 => Conduct::Ordered,
        IsNormalized::Yes => Conduct::Stable,
    }
}

/// Whether it can combine with, or change places with, what comes before it, or is never in NFC.
#[inline]
pub(super) fn is_unstable(char: char) -> bool {
    char >= '\u{0300}' && TABLED.get(char as usize).map_or_else(|| conduct(char), |known| *known) != Conduct::Stable
}

/// Whether the character at `place` is a lone mark on a letter of its own script that cannot take it in: the common
/// case in Indic scripts and Thai.
#[inline]
pub(super) fn is_plainly_composed(place: Place<'_>, mark: char) -> bool {
    let tabled = |char: char| TABLED.get(char as usize).copied();
    let (base, next) = (place.previous().unwrap_or_default(), place.text[place.at + mark.len_utf8()..].chars().next());
    base >= '\u{0900}'
        && tabled(base) == Some(Conduct::Stable)
        && next.is_none_or(|next| !is_unstable(next))
        && match tabled(mark) {
            Some(Conduct::Ordered) => true,
            Some(Conduct::Combining) => compose(base, mark).is_none(),
            _ => false,
        }
}

pub(super) fn look(place: Place<'_>, spots: &mut Vec<Spot>) -> usize {
    let (base, marks) = (place.previous().filter(|base| !base.is_control()), place.run(is_unstable));
    let first = place.char().unwrap_or_default();
    let base = base.filter(|base| canonical_combining_class(first) != 0 || base.is_alphabetic());
    let range = marks.start - base.map_or(0, char::len_utf8)..marks.end;
    let sequence = &place.text[range.clone()];
    let is_endless = sequence.chars().filter(|char| canonical_combining_class(*char) != 0).nth(MAX_MARKS).is_some();
    if is_endless || is_nfc_quick(sequence.chars()) == IsNormalized::Yes || sequence.nfc().eq(sequence.chars()) {
        return marks.end;
    }
    let composed: String = sequence.nfc().collect();
    match spots.last_mut() {
        // The syllables of a word in jamo make one run.
        Some(Spot { range: last, cause: Cause::NotNfc, remedy: Some(remedy) }) if last.end == range.start => {
            last.end = range.end;
            remedy.push_str(&composed);
        }
        _ => spots.push(Spot::mended(range, Cause::NotNfc, composed)),
    }
    marks.end
}
