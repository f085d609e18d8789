//! Question marks that an encoder wrote for the letters that it lacked.

use std::ops::Range;

use super::Loss;
use crate::findings::Spot;
use crate::findings::rules::place::Place;

/// What question marks in a word suggest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    None,
    /// `caf??`: also how people ask.
    Faint,
    /// `M?ller`, `???`: loss, if there is another sign nearby.
    Weak,
    /// `Gr??e`, `?????`.
    Strong,
}

fn is_in_word(char: char) -> bool {
    char == '?' || char.is_alphabetic()
}

/// Judges the words from here on for as long as they are suspect, and makes one finding of them.
pub(super) fn look(place: Place<'_>, spots: &mut Vec<Spot>) -> usize {
    let first = place.around(is_in_word);
    let (mut end, mut signs) = (first.end, vec![sign(place, first.clone())]);
    if signs[0] == Sign::None {
        return place.run(is_in_word).end;
    }
    let (mut next, mut skipped) = (end, 0);
    // A sound word or two may stand between the damaged ones.
    while skipped <= 2 {
        let gap = place.moved_to(next).run(|char| matches!(char, ' ' | ',' | ';' | '\t' | '-'));
        let word = place.moved_to(gap.end).run(is_in_word);
        if word.is_empty() {
            break;
        }
        match sign(place, word.clone()) {
            Sign::None => skipped += 1,
            sign => {
                signs.push(sign);
                (end, skipped) = (word.end, 0);
            }
        }
        next = word.end;
    }
    if signs.contains(&Sign::Strong) || signs.len() > 1 && signs.contains(&Sign::Weak) {
        spots.push(Spot::new(first.start..end, Loss::QuestionMarks));
    }
    end
}

fn sign(place: Place<'_>, range: Range<usize>) -> Sign {
    let word = &place.text[range.clone()];
    let (start, end) = (place.moved_to(range.start), place.moved_to(range.end));
    let (previous, next) = (start.previous().unwrap_or('\n'), end.char().unwrap_or('\n'));
    // Other neighbours mean code, a URL, a glob or a mask such as ????-??-??.
    let is_edge = |char: char| char.is_whitespace() || ",;|\"'".contains(char);
    let ends_sentence = ".!:".contains(next) && end.next().char().is_none_or(is_edge);
    let is_bracketed =
        matches!((previous, next), ('(', ')') | ('[', ']')) && word.len() > 3 && word.bytes().all(|byte| byte == b'?');
    if is_bracketed {
        return Sign::Strong;
    }
    if !word.contains('?')
        || !(is_edge(previous) || ">=".contains(previous))
        || !(is_edge(next) || next == '<' || ends_sentence)
    {
        return Sign::None;
    }
    let stem = word.trim_end_matches('?');
    let letters = stem.chars().filter(|char| *char != '?').count();
    if letters == 0 {
        let is_field = |char: char| ",;\t".contains(char);
        let fills_field =
            is_field(previous) && (is_field(next) || next.is_control()) || previous.is_control() && is_field(next);
        let follows_key =
            start.before().trim_end_matches([' ', '"']).ends_with([':', '=']) && !start.before().ends_with("= \"");
        let fills_value = (previous, next) == ('>', '<') || follows_key && (next == '"' || next.is_control());
        return match word.len() {
            1 => Sign::Faint,
            2 | 3 if fills_field => Sign::Strong,
            3 if fills_value => Sign::Strong,
            2 => Sign::Faint,
            3 => Sign::Weak,
            _ => Sign::Strong,
        };
    }
    // Text that kept other letters outside ASCII did not go through such an encoder, and neither did "What?Why".
    let continues =
        |(at, _): (usize, &str)| !stem[at + 1..].starts_with(char::is_uppercase) || !stem.contains(char::is_lowercase);
    match stem.matches('?').count() {
        _ if !word.is_ascii() && !word.contains("??") || !stem.match_indices('?').all(continues) => Sign::None,
        0 => {
            if word.len() > stem.len() + 1 || next == ',' {
                Sign::Faint
            } else {
                Sign::None
            }
        }
        _ if !word.chars().all(|char| char < '\u{0250}') => Sign::None,
        _ if letters > 2 && stem.contains("??") => Sign::Strong,
        _ if letters > 2 && !stem.starts_with('?') || stem.contains("??") => Sign::Weak,
        _ => Sign::Faint,
    }
}
