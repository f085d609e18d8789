//! Tests whether a character is out of place between its neighbours.

use super::LOST_CHAR;
use crate::codec::unicode::Facts;

/// Returns whether `c` is a letter or a mark. Unicode also counts the micro sign and the ordinal indicators as letters, but
/// no word is spelt with them.
pub(super) fn is_word_char(c: char) -> bool {
    match c {
        '\0'..'À' | '×' | '÷' | 'ˆ' | 'ˇ' | '\u{2000}'..'\u{2C00}' => c.is_ascii_alphabetic(),
        'À'..'\u{2C2}' | 'Ѐ'..'\u{482}' | '\u{4E00}'..='\u{9FFF}' => true,
        _ => c.is_alphabetic() || Facts(c.into()).is_mark(),
    }
}

/// Returns whether the middle character is not ASCII and is out of place: a symbol inside a word, a capital after a small
/// letter, or a letter of another alphabet next to a Latin one.
pub(super) fn is_misfit([before, c, after]: [char; 3]) -> bool {
    if c.is_ascii() || c == LOST_CHAR {
        return false;
    }
    if !is_word_char(c) {
        // These are normal between letters. Text that was copied from a PDF has its accents before their letters.
        let may_join =
            matches!(c, '´' | '¨' | '‘' | '’' | '·' | '•' | '–' | '—' | '…' | '\u{AD}' | '\u{2200}'..'\u{2300}');
        return is_word_char(before) && is_word_char(after) && !may_join && !c.is_whitespace() && c < '\u{2E80}';
    }
    let breaks_case = before.is_lowercase() && c.is_uppercase() || c.is_lowercase() && after.is_uppercase() && c != 'ß';
    let is_latin = c < '\u{370}' || matches!(c, '\u{1E00}'..'\u{1F00}');
    breaks_case || !is_latin && (before.is_ascii_lowercase() || after.is_ascii_lowercase())
}

/// Returns whether two non-ASCII characters are of kinds that seldom meet in undamaged text.
pub(super) fn is_mixed(first: char, second: char) -> bool {
    let is_closing = matches!(
        second,
        '’' | '”'
            | '“'
            | '‘'
            | '»'
            | '«'
            | '…'
            | '–'
            | '—'
            | '\u{A0}'
            | '\u{AD}'
            | '´'
            | '·'
            | '²'
            | '³'
            | '®'
            | '™'
            | '°'
    );
    let is_drawing = |c: char| matches!(c, '\u{2500}'..'\u{25A1}');
    match (is_word_char(first), is_word_char(second)) {
        _ if second.is_ascii() || first >= '\u{2E80}' => false,
        (true, true) => first.is_lowercase() && second.is_uppercase(),
        (true, false) => !is_closing,
        (false, true) => !matches!(first, '‘' | '“' | '„' | '‚' | '«' | '»' | '¿' | '¡' | '–' | '—'),
        (false, false) => is_drawing(first) != is_drawing(second),
    }
}

/// Returns whether the middle character was probably typed for the Latin letter that looks the same.
pub(super) fn is_lookalike([before, c, after]: [char; 3]) -> bool {
    // Nobody means to type a capital in the middle of a lower-case word.
    let breaks_case = c.is_uppercase() && before.is_lowercase();
    matches!(c, '\u{370}'..'\u{500}')
        && !breaks_case
        && (before.is_ascii_alphabetic() || after.is_ascii_alphabetic())
        && unicode_security::skeleton(c.encode_utf8(&mut [0; 4])).all(|plain| plain.is_ascii_alphabetic())
}
