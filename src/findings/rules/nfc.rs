//! Text that Normalization Form C would change.

use unicode_normalization::char::{canonical_combining_class, compose};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use super::place::Place;
use super::{Cause, Spot};

/// A letter with more marks than this is left alone. Unicode's stream-safe form allows 30.
const MAX_MARKS: usize = 30;

fn quick_check(char: char) -> IsNormalized {
    is_nfc_quick(std::iter::once(char))
}

/// Whether it can combine with, or change places with, what comes before it, or is never in NFC.
pub(super) fn is_unstable(char: char) -> bool {
    char >= '\u{0300}' && (canonical_combining_class(char) != 0 || quick_check(char) != IsNormalized::Yes)
}

pub(super) fn look(place: Place<'_>, spots: &mut Vec<Spot>) -> usize {
    let (base, marks) = (place.previous().filter(|base| !base.is_control()), place.run(is_unstable));
    let mut chars = place.text[marks.clone()].chars();
    // The common case in Indic scripts and Thai: one mark on a letter that has no other form.
    if let (Some(base), Some(mark), None) = (base, chars.next(), chars.next())
        && !matches!(base, '\u{C0}'..='\u{04FF}' | '\u{1E00}'..='\u{22FF}')
        && quick_check(mark) != IsNormalized::No
        && compose(base, mark).is_none()
    {
        return marks.end;
    }
    let first = place.char().unwrap_or_default();
    let base = base.filter(|base| canonical_combining_class(first) != 0 || base.is_alphabetic());
    let range = marks.start - base.map_or(0, char::len_utf8)..marks.end;
    let sequence = &place.text[range.clone()];
    let is_endless = sequence.chars().filter(|char| canonical_combining_class(*char) != 0).nth(MAX_MARKS).is_some();
    if is_endless || sequence.nfc().eq(sequence.chars()) {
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
