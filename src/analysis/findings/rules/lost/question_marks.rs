//! Recognizes the question marks that an encoder wrote for letters that it lacked, as in `Gr??e`.
//!
//! Real questions, placeholders and code have question marks too. So each word is rated by how strongly it suggests a
//! loss, and a finding needs one strong word or several weaker ones.

use std::ops::Range;

use super::LossKind;
use crate::analysis::findings::Problem;
use crate::analysis::findings::rules::cursor::TextCursor;
use crate::analysis::language::score;

/// What question marks in a word suggest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Suspicion {
    None,
    /// `caf??`: also how people ask.
    Faint,
    /// `M?ller`, `???`: loss, if there is another suspicion nearby.
    Weak,
    /// `Gr??e`, `?????`.
    Strong,
}

fn is_in_word(char: char) -> bool {
    char == '?' || char.is_alphabetic()
}

/// Judges the words from here on for as long as they are suspect, and makes one finding of them.
pub(super) fn look(place: TextCursor<'_>, runs: &mut Runs, problems: &mut Vec<Problem>) -> usize {
    let first = place.around(is_in_word);
    let mut end = first.end;
    let mut suspicions = vec![suspicion(place, first.clone())];
    if suspicions[0] == Suspicion::None {
        return place.run(is_in_word).end;
    }
    let mut next = end;
    let mut skipped = 0;
    // An undamaged word or two may stand between the damaged ones.
    while skipped <= 2 {
        let gap = place.moved_to(next).run(|char| matches!(char, ' ' | ',' | ';' | '\t' | '-'));
        let word = place.moved_to(gap.end).run(is_in_word);
        if word.is_empty() {
            break;
        }
        match suspicion(place, word.clone()) {
            Suspicion::None => skipped += 1,
            suspicion => {
                suspicions.push(suspicion);
                end = word.end;
                skipped = 0;
            }
        }
        next = word.end;
    }
    let is_placeholder =
        suspicions == [Suspicion::Strong] && &place.text[first.clone()] == "???" && !runs.lengths_vary(place.text);
    if is_placeholder {
        return end;
    }
    let is_short_words = || {
        let words = place.text[first.start..end].split(' ').filter(|word| *word == "??").count();
        words >= 2 && !has_hex_bytes(place.line())
    };
    let is_loss = suspicions.contains(&Suspicion::Strong)
        || suspicions.len() > 1 && suspicions.contains(&Suspicion::Weak)
        || is_short_words() && runs.has_clear_losses(place.text)
        || is_damaged_name(place, first.clone()) && runs.has_damaged_names(place.text);
    if is_loss {
        let floor = problems.last().map_or(0, |last| last.range.end);
        let range = start_of_loss(place.moved_to(first.start), floor)..end;
        let is_lone_run = place.text[range.clone()].bytes().all(|byte| byte == b'?');
        let is_one_word = !place.text[range.clone()].contains(' ');
        problems.push(Problem::new(range, LossKind::QuestionMarks { is_lone_run, is_one_word }));
    }
    end
}

/// Extends a loss back over up to three words that have a question mark inside, and returns its new start.
///
/// Those words were not reported on their own, because a symbol before them made them look like code.
fn start_of_loss(place: TextCursor<'_>, floor: usize) -> usize {
    let mut start = place.at;
    let mut before = place.before();
    for _ in 0..=2 {
        let Some(spaced) = before.strip_suffix(' ') else { break };
        before = spaced.trim_end_matches(is_in_word);
        let at = place.at - (place.before().len() - before.len());
        if at >= floor && spaced[before.len()..].trim_end_matches('?').contains('?') {
            start = at;
        }
    }
    start
}

/// Facts about the runs of question marks in a whole piece. Each is computed when it is first needed.
#[derive(Default)]
pub(super) struct Runs {
    lengths_vary: Option<bool>,
    has_clear_losses: Option<bool>,
    has_damaged_names: Option<bool>,
}

impl Runs {
    /// Returns whether the piece has runs of other lengths than three. Lost words differ in length, but a placeholder
    /// is always `???`.
    fn lengths_vary(&mut self, text: &str) -> bool {
        let is_edge = |char: char| char.is_whitespace() || ",;\"<>".contains(char);
        let is_other = |word: &str| word.len() > 1 && word.len() != 3 && word.bytes().all(|byte| byte == b'?');
        *self.lengths_vary.get_or_insert_with(|| text.split(is_edge).any(is_other))
    }

    /// Returns whether the piece has two different names with a question mark inside. One alone may be a typing mistake.
    fn has_damaged_names(&mut self, text: &str) -> bool {
        *self.has_damaged_names.get_or_insert_with(|| {
            let mut end = 0;
            let mut names = memchr::memchr_iter(b'?', text.as_bytes()).filter_map(|at| {
                let place = TextCursor { text, at };
                let word = (at >= end).then(|| place.around(is_in_word))?;
                end = word.end;
                is_damaged_name(place, word.clone()).then(|| &text[word])
            });
            names.next().is_some_and(|first| names.any(|other| other != first))
        })
    }

    /// Whether the piece has a word that is surely lost. Short words such as `?? ??` are then lost too.
    fn has_clear_losses(&mut self, text: &str) -> bool {
        *self.has_clear_losses.get_or_insert_with(|| {
            let mut end = 0;
            text.match_indices("??").any(|(at, _)| {
                let place = TextCursor { text, at };
                let is_new = at >= end;
                if is_new {
                    end = place.run(is_in_word).end;
                }
                is_new
                    && place.around(is_in_word).len() > 3
                    && suspicion(place, place.around(is_in_word)) == Suspicion::Strong
            })
        })
    }
}

/// Returns whether the word in `range` is like `Wi?niewski`: a capital, and small letters with a question mark among them.
fn is_damaged_name(place: TextCursor<'_>, range: Range<usize>) -> bool {
    let rest = place.text[range.clone()].strip_prefix(|char: char| char.is_ascii_uppercase());
    rest.is_some_and(|rest| !rest.contains(char::is_uppercase)) && suspicion(place, range) == Suspicion::Weak
}

/// Whether `line` is a pattern of bytes, in which `??` matches any byte.
fn has_hex_bytes(line: &str) -> bool {
    let is_byte = |word: &&str| word.len() == 2 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    line.split([' ', '"']).filter(is_byte).count() >= 2
}

/// Whether the only question mark in `word` ends a question, with the space after it missing, as in `what?any`.
fn joins_two_words(word: &str) -> bool {
    const USUAL_LOSSES: [&str; 12] = ["é", "ü", "ä", "ö", "á", "í", "ó", "ã", "ñ", "ç", "ł", "’"];
    let Some((before, after)) = word.split_once('?').filter(|(before, after)| before.len() > 2 && after.len() > 2)
    else {
        return false;
    };
    let bits = |middle: &str| score(&format!("{before}{middle}{after}")).bits;
    let as_two_words = bits(" ");
    USUAL_LOSSES.iter().all(|letter| as_two_words < bits(letter))
}

/// Rates the word in `range`.
fn suspicion(place: TextCursor<'_>, range: Range<usize>) -> Suspicion {
    let word = &place.text[range.clone()];
    let start = place.moved_to(range.start);
    let end = place.moved_to(range.end);
    let previous = start.previous().unwrap_or('\n');
    let next = end.char().unwrap_or('\n');
    // Other neighbours mean code, a URL, a glob or a mask such as ????-??-??.
    let is_edge = |char: char| char.is_whitespace() || ",;|\"'".contains(char);
    let ends_sentence = ".!:".contains(next) && end.next().char().is_none_or(is_edge);
    let is_bracketed =
        matches!((previous, next), ('(', ')') | ('[', ']')) && word.len() > 3 && word.bytes().all(|byte| byte == b'?');
    if is_bracketed {
        return Suspicion::Strong;
    }
    if !word.contains('?')
        || !(is_edge(previous) || ">=".contains(previous))
        || !(is_edge(next) || next == '<' || ends_sentence)
    {
        return Suspicion::None;
    }
    let stem = word.trim_end_matches('?');
    let letters = stem.chars().filter(|char| *char != '?').count();
    if letters == 0 {
        return suspicion_of_bare_run(start, word.len(), previous, next);
    }
    // Text that kept other letters outside ASCII did not go through such an encoder, and neither did "What?Why".
    let continues =
        |(at, _): (usize, &str)| !stem[at + 1..].starts_with(char::is_uppercase) || !stem.contains(char::is_lowercase);
    match stem.matches('?').count() {
        _ if !word.is_ascii() && !word.contains("??") || !stem.match_indices('?').all(continues) => Suspicion::None,
        0 => {
            if word.len() > stem.len() + 1 || next == ',' {
                Suspicion::Faint
            } else {
                Suspicion::None
            }
        }
        _ if !word.chars().all(|char| char < '\u{0250}') => Suspicion::None,
        1 if joins_two_words(stem) => Suspicion::None,
        _ if letters > 2 && stem.contains("??") => Suspicion::Strong,
        _ if letters > 2 && !stem.starts_with('?') || stem.contains("??") => Suspicion::Weak,
        _ => Suspicion::Faint,
    }
}

/// Rates a word of `len` question marks and no letters. It starts at `start`, between `previous` and `next`.
fn suspicion_of_bare_run(start: TextCursor<'_>, len: usize, previous: char, next: char) -> Suspicion {
    let is_separator = |char: char| ",;\t".contains(char);
    let fills_field = is_separator(previous) && (is_separator(next) || next.is_control())
        || previous.is_control() && is_separator(next);
    let follows_key =
        start.before().trim_end_matches([' ', '"']).ends_with([':', '=']) && !start.before().ends_with("= \"");
    let fills_value = (previous, next) == ('>', '<') || follows_key && (next == '"' || next.is_control());
    match len {
        1 => Suspicion::Faint,
        2 | 3 if fills_field => Suspicion::Strong,
        3 if fills_value => Suspicion::Strong,
        2 => Suspicion::Faint,
        3 => Suspicion::Weak,
        _ => Suspicion::Strong,
    }
}
