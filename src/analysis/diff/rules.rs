//! Recognizes the causes of a difference that show in a few characters, such as a no-break space or an escape.
//!
//! Each rule gets the place where the two texts diverge. If its cause applies, it returns how much of each text the
//! difference covers.

use std::ops::Range;

use icu_properties::props::GeneralCategory;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::canonical_combining_class;

use super::cause::{DiffCause, LineEnd, Which};
use super::side::malformed_byte;
use crate::analysis::mojibake::ends_word;
use crate::codec::encoding::Encoding;
use crate::codec::text::escape::{Escape, escape_at};
use crate::codec::unicode::{Facts, is_invisible};

/// No rule looks at a longer run.
const REACH: usize = 1 << 10;
/// An escape may share up to this many bytes with the other text before they differ. Very long entity names are missed.
const ESCAPE_REACH: usize = 12;

/// A difference within two texts.
#[derive(Clone, Debug)]
pub(super) struct Mismatch {
    pub cause: DiffCause,
    pub spans: [Range<usize>; 2],
}

/// The first place at which two texts differ.
#[derive(Clone, Copy)]
pub(super) struct Divergence<'a> {
    pub texts: [&'a str; 2],
    pub at: [usize; 2],
    /// The text that both share just before this place, since the previous difference.
    pub common: &'a str,
}

impl<'a> Divergence<'a> {
    /// Returns the text of input `which` from here on.
    pub(super) fn rest(&self, which: Which) -> &'a str {
        &self.texts[which][self.at[which]..]
    }

    pub(super) fn next(&self, which: Which) -> Option<char> {
        self.rest(which).chars().next()
    }

    /// Moves back by `len` bytes of the shared text.
    pub(super) fn back(&self, len: usize) -> Self {
        Self { at: self.at.map(|at| at - len), common: &self.common[..self.common.len() - len], ..*self }
    }

    /// Moves back to the start of the word, by at most `reach` bytes.
    pub(super) fn at_word(&self, reach: usize) -> Self {
        let near = &self.common[self.common.ceil_char_boundary(self.common.len().saturating_sub(reach))..];
        self.back(near.len() - near.rfind(ends_word).map_or(0, |end| end + 1))
    }

    /// Returns a difference that starts here and has these lengths, unless both are 0.
    pub(super) fn found(&self, cause: DiffCause, lens: [usize; 2]) -> Option<Mismatch> {
        let spans = [0, 1].map(|which| self.at[which]..self.at[which] + lens[which]);
        (lens != [0, 0]).then_some(Mismatch { cause, spans })
    }

    /// Returns the characters of input `which` from here on that satisfy `is_in`.
    fn run(&self, which: Which, is_in: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest(which);
        let rest = &rest[..rest.floor_char_boundary(REACH)];
        &rest[..rest.find(|c| !is_in(c)).unwrap_or(rest.len())]
    }
}

/// Puts the value for input `which` and the value for the other input in the order A, B.
pub(super) fn ordered<T>(which: Which, own: T, other: T) -> [T; 2] {
    if which == 0 { [own, other] } else { [other, own] }
}

/// Finds two different line endings.
#[inline]
pub(super) fn line_ends(divergence: Divergence<'_>) -> Option<Mismatch> {
    let [a, b] = [0, 1].map(|which| LineEnd::at(divergence.rest(which).as_bytes()));
    let ((a, a_len), (b, b_len)) = a.zip(b)?;
    divergence.found(DiffCause::LineEnds([a, b]), [a_len, b_len])
}

/// Finds a line ending that only one text has at its end. Both texts must reach the ends of their inputs.
pub(super) fn final_line_end(divergence: Divergence<'_>) -> Option<Mismatch> {
    let which = (0..2).find(|which| divergence.rest(1 - which).is_empty())?;
    let (_, len) =
        LineEnd::at(divergence.rest(which).as_bytes()).filter(|(_, len)| *len == divergence.rest(which).len())?;
    let is_open = divergence.texts[which][..divergence.at[which]].ends_with(|c| !matches!(c, '\n' | '\r'));
    divergence.found(DiffCause::FinalLineEnd(which), ordered(which, len, 0)).filter(|_| is_open)
}

/// Tries the rules for characters, the most specific first.
pub(super) fn simple_cause(divergence: Divergence<'_>) -> Option<Mismatch> {
    let either =
        |rule: fn(Divergence<'_>, Which) -> Option<Mismatch>| rule(divergence, 0).or_else(|| rule(divergence, 1));
    either(stray_bytes)
        .or_else(|| either(lost))
        .or_else(|| escapes(divergence))
        .or_else(|| invisible(divergence))
        .or_else(|| space(divergence))
        .or_else(|| normalization(divergence))
        .or_else(|| confusable(divergence))
}

pub(super) fn is_invisible_or_control(c: char) -> bool {
    is_invisible(c) || c.is_control() && !c.is_whitespace()
}

/// Finds invisible characters that only one text has, or that differ.
fn invisible(divergence: Divergence<'_>) -> Option<Mismatch> {
    divergence.found(DiffCause::Invisible, [0, 1].map(|which| divergence.run(which, is_invisible_or_control).len()))
}

fn is_space(c: char) -> bool {
    c.is_whitespace() && !matches!(c, '\n' | '\r')
}

/// Finds a difference in white space. A space that splits a word is a change of content instead.
fn space(divergence: Divergence<'_>) -> Option<Mismatch> {
    let lens = [0, 1].map(|which| divergence.run(which, is_space).len());
    let is_at_edge = |which: Which| {
        let (before, after) = divergence.texts[which].split_at(divergence.at[which]);
        [before.chars().next_back(), after[lens[which]..].chars().next()]
            .iter()
            .any(|c| c.is_none_or(char::is_whitespace))
    };
    divergence.found(DiffCause::Space, lens).filter(|_| (0..2).all(|which| lens[which] > 0 || is_at_edge(which)))
}

/// Finds a difference in normalization, by extending each side a letter at a time until both decompose alike.
fn normalization(divergence: Divergence<'_>) -> Option<Mismatch> {
    const MOST_LETTERS: usize = 20;
    let is_mark = |c: char| canonical_combining_class(c) != 0;
    if (0..2).all(|which| divergence.next(which).is_none_or(|c| c.is_ascii())) {
        return None;
    }
    let letter = divergence.common.char_indices().rev().take(32).find(|(_, c)| !is_mark(*c));
    let divergence = match letter.filter(|_| (0..2).any(|which| divergence.next(which).is_some_and(is_mark))) {
        Some((start, _)) => divergence.back(divergence.common.len() - start),
        None => divergence,
    };
    let mut lens = [0, 0];
    let mut decomposed = [String::new(), String::new()];
    for _ in 0..MOST_LETTERS {
        let which = usize::from(decomposed[1].len() < decomposed[0].len());
        let mut chars = divergence.rest(which)[lens[which]..].chars();
        lens[which] +=
            chars.next()?.len_utf8() + chars.take(32).take_while(|c| is_mark(*c)).map(char::len_utf8).sum::<usize>();
        let taken = |which: Which| &divergence.rest(which)[..lens[which]];
        decomposed[which] = taken(which).nfkd().collect();
        if decomposed[0] == decomposed[1] {
            return divergence
                .found(DiffCause::Normalization { is_canonical: taken(0).nfd().eq(taken(1).nfd()) }, lens);
        }
        if !decomposed[0].starts_with(&decomposed[1]) && !decomposed[1].starts_with(&decomposed[0]) {
            break;
        }
    }
    None
}

/// Finds two characters that look alike.
fn confusable(divergence: Divergence<'_>) -> Option<Mismatch> {
    let pair = [divergence.next(0)?, divergence.next(1)?];
    let is_dash = |c: char| c == '−' || Facts(c.into()).category() == GeneralCategory::DashPunctuation;
    let [a, b] = pair.map(|c| unicode_security::skeleton(c.encode_utf8(&mut [0; 4])).collect::<String>());
    divergence
        .found(DiffCause::Confusable, pair.map(char::len_utf8))
        .filter(|_| a == b || pair.into_iter().all(is_dash))
}

/// Finds an escape in one text for what the other has. It may have started a little before the texts diverge.
fn escapes(divergence: Divergence<'_>) -> Option<Mismatch> {
    let starts = divergence.common.bytes().rev().take(ESCAPE_REACH).take_while(u8::is_ascii_graphic).count();
    (0..=starts).find_map(|back| {
        let divergence = divergence.back(back);
        let (which, lens) = (0..2).find_map(|which| {
            let (own, other) = escaped_alike(divergence.rest(which), divergence.rest(1 - which))?;
            (own > back && other >= back && own >= other).then(|| (which, ordered(which, own, other)))
        })?;
        divergence.found(DiffCause::Escapes(which), lens)
    })
}

/// Returns the lengths of an escape that starts `escaped`, and of what it stands for at the start of `other`.
fn escaped_alike(escaped: &str, other: &str) -> Option<(usize, usize)> {
    let (readings, len) = unescaped(escaped)?;
    let also_escaped = || {
        let (others, len) = unescaped(other)?;
        (others.first() == readings.first()).then_some(len)
    };
    Some((len, also_escaped().or_else(|| readings.iter().find(|text| other.starts_with(*text)).map(String::len))?))
}

/// Returns what the first escaped character of `text` may be, and its length.
fn unescaped(text: &str) -> Option<(Vec<String>, usize)> {
    let (token, mut rest) = Some(text).filter(|text| text.starts_with(['\\', '%', '&', '='])).and_then(escape_at)?;
    let mut bytes = match token {
        Escape::Text(plain) => return Some((vec![plain], text.len() - rest.len())),
        Escape::Byte(byte) => vec![byte],
        Escape::Surrogate(_) => return None,
    };
    let first_len = text.len() - rest.len();
    while str::from_utf8(&bytes).is_err_and(|error| error.error_len().is_none())
        && let Some((Escape::Byte(byte), after)) = escape_at(rest)
    {
        bytes.push(byte);
        rest = after;
    }
    let pages = Encoding::all().filter(|it| it.usage().as_reader.is_some() && it.keeps_ascii());
    Some(match str::from_utf8(&bytes) {
        Ok(plain) => (vec![plain.to_owned()], text.len() - rest.len()),
        Err(_) => (pages.filter_map(|page| Some(page.code_page()?.char(bytes[0])?.into())).collect(), first_len),
    })
}

/// Finds `?` or U+FFFD in input `which`. They may stand for one character each, one byte each, or a whole run.
fn lost(divergence: Divergence<'_>, which: Which) -> Option<Mismatch> {
    let holes = divergence.run(which, |c| matches!(c, '?' | '\u{FFFD}' | '\u{1A}'));
    let own = divergence.rest(which);
    let other = divergence.rest(1 - which);
    let mut letters = divergence.run(1 - which, |c| !c.is_ascii());
    if letters.is_empty() && holes.starts_with('\u{FFFD}') {
        letters = divergence.run(1 - which, |c| c.is_ascii_graphic());
    }
    let ends = |run: &str| Vec::from_iter(run.char_indices().map(|(start, c)| start + c.len_utf8()));
    let hole_ends = ends(holes);
    let letter_ends = ends(letters);
    // The last few may be real question marks.
    hole_ends.iter().enumerate().rev().take(4).find_map(|(index, &len)| {
        let next = |text: &str| text.chars().next().map(|c| if c == '\r' { '\n' } else { c });
        let agrees = |end: &&usize| next(&own[len..]) == next(&other[**end..]);
        let other_len = letter_ends.get(index).into_iter().chain(&letter_ends).find(agrees)?;
        divergence.found(DiffCause::Lost(which), ordered(which, len, *other_len))
    })
}

/// Finds a word of input `which` that is malformed as UTF-8, but is the other input's word in a legacy encoding.
fn stray_bytes(divergence: Divergence<'_>, which: Which) -> Option<Mismatch> {
    let word = |which: Which| divergence.run(which, |c| !ends_word(c));
    word(which).chars().find_map(malformed_byte)?;
    let as_bytes = |c: char| malformed_byte(c).map_or_else(|| c.to_string().into_bytes(), |byte| vec![byte]);
    let bytes = Vec::from_iter(word(which).chars().flat_map(as_bytes));
    let others = Encoding::all().filter(|encoding| encoding.usage().as_writer.is_some());
    let written = Encoding::legacy_encodings_for(word(1 - which))
        .chain(others)
        .find(|it| it.encode(word(1 - which)).is_ok_and(|it| it == bytes))?;
    divergence.found(DiffCause::StrayBytes(which, written), [word(0).len(), word(1).len()])
}

/// Finds a few overwritten bytes in binary data, such as an address in a program.
pub(super) fn overwritten(divergence: Divergence<'_>) -> Option<Mismatch> {
    const LONGEST: usize = 16;
    const AGREEMENT: usize = 8;
    let pairs = divergence.rest(0).char_indices().zip(divergence.rest(1).char_indices()).take(LONGEST + AGREEMENT);
    let pairs = Vec::from_iter(pairs);
    // A run of one padding byte agrees at any offset, so it proves nothing.
    type Placed = (usize, char);
    let agrees =
        |run: &&[(Placed, Placed)]| run.iter().all(|(a, b)| a.1 == b.1) && run.iter().any(|(a, _)| a.1 != run[0].0.1);
    let (a, b) = pairs.windows(AGREEMENT).find(agrees)?[0];
    divergence.found(DiffCause::Content, [a.0, b.0])
}
