//! Recognizes text that was extracted from a PDF whose fonts do not say which characters their glyphs stand for.
//!
//! The repairs are only offered. A font may number its glyphs in any order, and programs that cannot shape Arabic need
//! it in visual order.

#[cfg(feature = "program")]
use std::borrow::Cow;
use std::cell::LazyCell;
use std::ops::{Range, RangeInclusive};

use memchr::memmem;
use unicode_normalization::UnicodeNormalization;

use super::{Explanation, Problem};
use crate::analysis::findings::explanation::quoted;
use crate::analysis::findings::scope::FilePurpose;
use crate::analysis::findings::{Advice, Finding, Kind};
use crate::analysis::language::score;
use crate::codec::unicode::label;
use crate::format::syntax::Syntax;

/// The glyphs of printable ASCII in the standard Macintosh order, which most TrueType fonts start with.
const ASCII_GLYPHS: RangeInclusive<u8> = 3..=97;
/// What must be added to the number of such a glyph to get its character.
const GLYPH_OFFSET: u8 = 29;
/// How many glyphs are needed to tell that they spell words.
const MIN_GLYPHS: usize = 12;
/// How many glyphs of a run are scored.
const MAX_SCORED: usize = 256;
/// Words cost fewer bits for each character than this, and random letters cost more.
const MAX_BITS_PER_CHAR: f64 = 5.5;
/// How many `(cid:N)` are more than a mention of that notation.
const MIN_CIDS: usize = 3;
const CID_PREFIX: &str = "(cid:";

#[derive(Debug, PartialEq)]
enum PdfText {
    /// `(cid:36)`, as pdfminer writes a glyph that has no character.
    CidNumbers {
        is_readable: bool,
    },
    /// `7KH` for `The`.
    GlyphNumbers,
    ArabicInVisualOrder,
}

/// Adds the problems in `text`, and removes those that are only their symptoms.
pub(super) fn look(text: &str, problems: &mut Vec<Problem>) {
    let mut found = Vec::new();
    find_cid_numbers(text, &mut found);
    find_glyph_numbers(text, &mut found);
    find_visual_arabic(text, &mut found);
    if found.is_empty() {
        return;
    }
    found.sort_by_key(|problem| problem.range.start);
    problems.retain(|other| {
        let next = found.get(found.partition_point(|own| own.range.end <= other.range.start));
        other.kind() != Kind::Control || next.is_none_or(|own| own.range.start >= other.range.end)
    });
    problems.append(&mut found);
}

fn offered(range: Range<usize>, cause: PdfText, remedy: String) -> Problem {
    Problem { is_sure: false, ..Problem::with_remedy(range, cause, remedy) }
}

/// Reads glyph numbers in the standard order, if that gives words.
fn as_words(glyphs: &[u8]) -> Option<String> {
    if glyphs.len() < MIN_GLYPHS || !glyphs.iter().all(|glyph| ASCII_GLYPHS.contains(glyph)) {
        return None;
    }
    let text = String::from_iter(glyphs.iter().map(|glyph| char::from(glyph + GLYPH_OFFSET)));
    let sample = &text[..text.len().min(MAX_SCORED)];
    let letters = sample.bytes().filter(u8::is_ascii_alphabetic).count();
    let is_wordy = sample.trim().contains(' ') && letters * 3 >= sample.len() * 2;
    (is_wordy && score(sample).bits < MAX_BITS_PER_CHAR * sample.len() as f64).then_some(text)
}

/// Parses the `(cid:N)` at the start of `text`, and returns the number and what follows.
fn parse_cid(text: &str) -> Option<(u16, &str)> {
    let rest = text.strip_prefix(CID_PREFIX)?;
    let (digits, rest) = rest.split_at(rest.bytes().take(5).take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok()?, rest.strip_prefix(')')?))
}

fn find_cid_numbers(text: &str, found: &mut Vec<Problem>) {
    let starts = || memmem::find_iter(text.as_bytes(), CID_PREFIX);
    let is_frequent = LazyCell::new(|| starts().nth(MIN_CIDS - 1).is_some());
    let mut end = 0;
    for start in starts() {
        if start < end {
            continue;
        }
        let mut glyphs = Vec::new();
        let mut rest = &text[start..];
        while let Some((number, after)) = parse_cid(rest) {
            glyphs.push(u8::try_from(number).unwrap_or(u8::MAX));
            rest = after;
        }
        end = text.len() - rest.len();
        // A single one inside a word is a lost ligature or accent, as in `e(cid:14)cient`.
        let is_in_word = rest.starts_with(char::is_lowercase);
        let is_quoted = text[..start].ends_with(['`', '"', '\'']);
        if let Some(words) = as_words(&glyphs) {
            found.push(offered(start..end, PdfText::CidNumbers { is_readable: true }, words));
        } else if glyphs.len() >= MIN_CIDS || !glyphs.is_empty() && (is_in_word || !is_quoted && *is_frequent) {
            found.push(Problem::new(start..end, PdfText::CidNumbers { is_readable: false }));
        }
    }
}

/// Each run is found by its spaces, whose glyph has the number 3.
fn find_glyph_numbers(text: &str, found: &mut Vec<Problem>) {
    let bytes = text.as_bytes();
    let is_glyph = |byte: &&u8| ASCII_GLYPHS.contains(*byte) && !matches!(**byte, b'\n' | b'\r');
    let mut end = 0;
    while let Some(space) = memchr::memchr(*ASCII_GLYPHS.start(), &bytes[end..]).map(|len| end + len) {
        let start = space - bytes[end..space].iter().rev().take_while(is_glyph).count();
        end = space + bytes[space..].iter().take_while(is_glyph).count();
        found.extend(as_words(&bytes[start..end]).map(|words| offered(start..end, PdfText::GlyphNumbers, words)));
    }
}

fn is_arabic_form(char: char) -> bool {
    matches!(char, '\u{FB50}'..='\u{FBFF}' | '\u{FE80}'..='\u{FEFC}')
}

/// Whether the words run backwards. In logical order no word starts with a final form or ends with an initial one.
fn is_reversed(run: &str) -> bool {
    const MAX_WORDS: usize = 16;
    let has_form = |char: Option<char>, form: &str| char.is_some_and(|char| label(char.into()).ends_with(form));
    let mut backwards = 0;
    for word in run.split(' ').filter(|word| word.chars().nth(1).is_some()).take(MAX_WORDS) {
        let first = word.chars().next();
        let last = word.chars().next_back();
        if has_form(first, "INITIAL FORM") || has_form(last, "FINAL FORM") {
            return false;
        }
        backwards += usize::from(has_form(first, "FINAL FORM")) + usize::from(has_form(last, "INITIAL FORM"));
    }
    backwards >= 2
}

fn find_visual_arabic(text: &str, found: &mut Vec<Problem>) {
    let is_in_run = |char: char| is_arabic_form(char) || matches!(char, ' ' | '\u{0621}'..='\u{064A}' | '،');
    let mut end = 0;
    // These two bytes start the forms of the commonest letters, from alef to sad.
    for at in memmem::find_iter(text.as_bytes(), b"\xEF\xBA") {
        if at < end {
            continue;
        }
        let start = end + text[end..at].trim_end_matches(is_in_run).len();
        end = text.len() - text[at..].trim_start_matches(is_in_run).len();
        let start = end - text[start..end].trim_start().len();
        let run = text[start..end].trim_end();
        if is_reversed(run) {
            let logical = run.chars().rev().nfkc().collect();
            found.push(offered(start..start + run.len(), PdfText::ArabicInVisualOrder, logical));
        }
    }
}

impl Explanation for PdfText {
    fn kind(&self) -> Kind {
        if *self == (Self::CidNumbers { is_readable: false }) { Kind::Lost } else { Kind::Mojibake }
    }

    fn headline(&self, _: &Finding) -> String {
        match self {
            Self::CidNumbers { .. } => "glyph numbers from a PDF, in place of text",
            Self::GlyphNumbers => "glyph numbers from a PDF, taken for letters",
            Self::ArabicInVisualOrder => "Arabic presentation forms in visual order",
        }
        .into()
    }

    fn advice(&self, finding: &Finding) -> Advice {
        let origin = match self {
            Self::ArabicInVisualOrder => {
                "The letters are stored as shapes, and backwards, so no search finds the words. Typical of text \
                 extracted from a PDF."
            }
            _ => "The PDF's font does not say which character each glyph stands for.",
        };
        match (self, finding.offer()) {
            (_, None) => Advice::new(format!("{origin} Use OCR, or the document that the PDF was made from."), ""),
            (Self::ArabicInVisualOrder, Some(_)) => Advice::new(
                format!("{origin} Programs that cannot shape Arabic need it this way."),
                "So `fix` leaves it. `fix --unsure` writes ordinary letters in reading order.",
            ),
            (_, Some(text)) => Advice::new(
                format!("{origin} In the usual order of glyphs it reads {}, but a font may differ.", quoted(text)),
                "So `fix` leaves it. `fix --unsure` writes that text.",
            ),
        }
    }

    #[cfg(feature = "program")]
    fn topic(&self, finding: &Finding) -> Cow<'static, str> {
        self.headline(finding).into()
    }

    /// Code that handles PDFs has examples of these.
    fn is_usual_in(&self, purpose: FilePurpose, _: Syntax) -> bool {
        purpose == FilePurpose::Code
    }

    /// Glyph numbers are damage even where their reading is uncertain.
    fn is_suspicion(&self, _: &Problem) -> bool {
        *self == Self::ArabicInVisualOrder
    }
}
