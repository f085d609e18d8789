//! What became of misread UTF-8 afterwards, in an editor, a mail program or a filter that wants plain text.
//!
//! It is looked for only where the reader was windows-1252 or Latin-1, in the outermost layer.

use std::ops::RangeInclusive;

use crate::plausibility::Scorer;

/// ASCII, and the bytes of the signs that it may have taken the place of. Longer ones come first.
const STAND_INS: [(&str, &[u8]); 20] = [
    ("(TM)", b"\x99"),
    ("(tm)", b"\x99"),
    ("(c)", b"\xA9"),
    ("(C)", b"\xA9"),
    ("(r)", b"\xAE"),
    ("(R)", b"\xAE"),
    ("...", b"\x85"),
    ("EUR", b"\x80"),
    ("+/-", b"\xB1"),
    ("1/4", b"\xBC"),
    ("1/2", b"\xBD"),
    ("3/4", b"\xBE"),
    ("TM", b"\x99"),
    ("<<", b"\xAB"),
    (">>", b"\xBB"),
    (",,", b"\x84"),
    ("--", b"\x97"),
    ("-", b"\xAD\x96\x97"),
    ("\"", b"\x84\x93\x94"),
    ("'", b"\x82\x91\x92"),
];

/// The bytes that the ASCII at the start of `text` may stand for, and its length.
pub(super) fn stand_in(text: impl Iterator<Item = char> + Clone) -> Option<(&'static [u8], usize)> {
    let starts = |ascii: &str| text.clone().take(ascii.len()).eq(ascii.chars());
    STAND_INS.iter().find(|(ascii, _)| starts(ascii)).map(|(ascii, bytes)| (*bytes, ascii.len()))
}

/// The lead bytes that `c` may have been before its accent was stripped, going by the characters around it.
/// `USA®` and `5 mA²` have the same signs, and `area…` does too, so those count only `among_others`.
pub(super) fn stripped_lead(
    before: [char; 2],
    c: char,
    after: [char; 2],
    among_others: bool,
) -> Option<RangeInclusive<u8>> {
    match (c, after[0]) {
        ('A', trail @ '\u{A0}'..='¿')
            if !before.iter().all(char::is_ascii_uppercase) && !before[1].is_ascii_digit() =>
        {
            let small = [before[1], after[1]].iter().filter(|c| c.is_ascii_lowercase()).count();
            let needed = match trail {
                '®' | '°' | '²' | '³' | '´' | '»' | '«' | '·' | '\u{A0}' | '\u{AD}' => 2,
                '©' | '¥' | '¨' if before[1] == ' ' && before[0].is_ascii_lowercase() => 0,
                _ => 1,
            };
            (among_others || small >= needed).then_some(0xC2..=0xC5)
        }
        ('A', 'Y') if among_others && before[1].is_ascii_lowercase() => Some(0xC3..=0xC3),
        ('a', '€') if !after[1].is_ascii() => Some(0xE2..=0xE2),
        _ => None,
    }
}

/// Whether `text` has a place where any of that may have happened, or where it was put in NFD.
pub(super) fn may_be_altered(text: &str) -> bool {
    let is_trail = |c: char| matches!(c, '\u{80}'..='¿' | 'Œ' | 'œ' | 'ƒ' | 'ˆ' | '˜' | '–'..='™');
    text.char_indices().filter(|(_, c)| !c.is_ascii()).any(|(at, c)| {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        match c {
            '\u{300}'..='\u{327}' => after.starts_with(is_trail) || before.ends_with('A') && c == '\u{303}',
            'Â'..='Å' | 'â' => stand_in(after.chars()).is_some(),
            '€' => before.ends_with('a'),
            '\u{A0}'..='¿' => before.ends_with('A'),
            _ => false,
        }
    })
}

/// Of the texts that could stand between `before` and `after`: the index of the one that reads best, and by how many
/// bits.
pub(super) fn choice(texts: &[String], before: &str, after: &str) -> Option<(usize, f32)> {
    let mut start = Scorer::default();
    start.push_str(before);
    let cost = |(index, text): (usize, &String)| {
        let mut scorer = start.clone();
        scorer.push_chars(text.chars().chain(after.chars()));
        (scorer.finish().bits as f32, index)
    };
    let mut costs = Vec::from_iter(texts.iter().enumerate().map(cost));
    costs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (best, index) = *costs.first()?;
    Some((index, costs.get(1).map_or(f32::INFINITY, |(second, _)| second - best)))
}
