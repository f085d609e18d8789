//! Recognizes mojibake that was written on purpose: in clean-up scripts, lookup tables, tests and patches.
//!
//! The main sign is that the right text stands beside the wrong one, as in `REPLACE(name, 'Ã¤', 'ä')`. In data, a garbled
//! record and a correct one often follow each other by chance, so only the same record counts there.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem;

use super::{Caution, ParsedPiece, changes_text, repaired, value_of};
use crate::analysis::findings::scope::FilePurpose;
use crate::analysis::findings::{Kind, Problem, Scope};
use crate::format::syntax::Syntax;

/// How many bytes on either side are searched for the right text.
const REACH: usize = 320;
/// How many lines away the right text may be in code.
const MAX_LINES_APART: usize = 4;
/// How many words may stand between the wrong and the right text if they have no quotes.
const MAX_WORDS_APART: usize = 3;
/// If this many spans in a piece are deliberate, and they are the majority, then all of them are.
const MIN_TABLE_ENTRIES: usize = 3;
const QUOTES: [char; 3] = ['"', '\'', '`'];
/// Code that searches for a piece of text, or replaces it, has one of these shortly before it.
const SEARCH_WORDS: [&str; 9] = ["replace", "sub(", "strtr", "like", "contains", "grep", "sed ", "includes(", "strpos"];
/// Code that is about mojibake says so with one of these. The first letter is left out, since it may be a capital.
const TOPIC_WORDS: [&str; 6] = ["ojibake", "arbled", "ouble-encod", "ouble encod", "ouble_encod", "isdecod"];

pub(super) struct DeliberateSearch {
    is_code: bool,
    /// Whether the user named the chain to undo, and so has said that the text is damaged.
    is_overruled: bool,
    /// Whether the last piece ended inside a hunk of a patch.
    is_in_hunk: bool,
}

impl DeliberateSearch {
    pub(super) fn new(scope: &Scope) -> Self {
        Self { is_code: scope.purpose == FilePurpose::Code, is_overruled: scope.undo.is_some(), is_in_hunk: false }
    }

    /// Adds a caution to each repair in the next piece that would change deliberate mojibake, or a patch.
    pub(super) fn review(&mut self, problems: &mut [Problem], piece: ParsedPiece<'_>) {
        if self.is_overruled {
            return;
        }
        if piece.syntax == Syntax::Text || piece.syntax == Syntax::Mail {
            self.review_patch(problems, piece.text);
        }
        let mojibake = Vec::from_iter((0..problems.len()).filter(|index| problems[*index].kind() == Kind::Mojibake));
        if mojibake.is_empty() {
            return;
        }
        let is_on_topic = self.is_code && TOPIC_WORDS.iter().any(|word| piece.text.contains(word));
        let mut search = NeighbourSearch::new(piece, problems, self.is_code);
        let mut deliberate =
            Vec::from_iter(mojibake.iter().copied().filter(|index| search.is_deliberate(&problems[*index])));
        // Not every entry of a table has the exact right text beside it: `'â€™': "'"` does not.
        if deliberate.len() >= MIN_TABLE_ENTRIES && deliberate.len() * 2 >= mojibake.len() {
            deliberate = mojibake;
        } else if is_on_topic || self.is_code && !deliberate.is_empty() {
            let is_example = |problem: &Problem| is_on_topic || is_character_literal(piece.text, problem);
            deliberate.extend(mojibake.into_iter().filter(|index| is_example(&problems[*index])));
        }
        deliberate.into_iter().for_each(|index| problems[index].add_caution(Caution::Deliberate));
    }

    /// Adds a caution to each repair in the hunks of a unified diff.
    fn review_patch(&mut self, problems: &mut [Problem], text: &str) {
        static HUNK: LazyLock<memmem::Finder<'static>> = LazyLock::new(|| memmem::Finder::new("@@ -"));
        if !self.is_in_hunk && HUNK.find(text.as_bytes()).is_none() {
            return;
        }
        let mut problems = problems.iter_mut().peekable();
        let mut end = 0;
        for line in text.split_inclusive('\n') {
            end += line.len();
            let starts_hunk =
                line.strip_prefix("@@ -").is_some_and(|rest| rest.starts_with(|char: char| char.is_ascii_digit()));
            self.is_in_hunk = starts_hunk || self.is_in_hunk && line.starts_with([' ', '+', '-', '\\', '\r', '\n']);
            while let Some(problem) = problems.next_if(|problem| problem.range.start < end) {
                if self.is_in_hunk && changes_text(problem) && !problem.is_repaired_in_decoding() {
                    problem.add_caution(Caution::InPatch);
                }
            }
        }
    }
}

/// Searches the text around each span of mojibake for its repaired form.
struct NeighbourSearch<'a> {
    piece: ParsedPiece<'a>,
    problems: &'a [Problem],
    is_code: bool,
    /// The runs of non-ASCII text that are not damaged, in order. Most garbled files have none.
    undamaged: Vec<Range<usize>>,
    /// The lines that the last search covered.
    window: Range<usize>,
}

impl<'a> NeighbourSearch<'a> {
    fn new(piece: ParsedPiece<'a>, problems: &'a [Problem], is_code: bool) -> Self {
        let mut undamaged = Vec::new();
        let mut done = 0;
        let damaged =
            problems.iter().filter(|problem| problem.kind() == Kind::Mojibake).map(|problem| problem.range.clone());
        for range in damaged.chain(std::iter::once(piece.text.len()..piece.text.len())) {
            if done < range.start && !piece.text[done..range.start].is_ascii() {
                undamaged.push(done..range.start);
            }
            done = done.max(range.end);
        }
        Self { piece, problems, is_code, undamaged, window: 0..0 }
    }

    fn is_deliberate(&mut self, problem: &Problem) -> bool {
        let text = self.piece.text;
        let Some(remedy) = problem.offer() else { return false };
        self.window = text.ceil_char_boundary(problem.range.start.saturating_sub(REACH))
            ..text.floor_char_boundary(problem.range.end + REACH);
        if matches!(self.piece.syntax, Syntax::Text | Syntax::Sql) && self.is_searched_for(problem) {
            return true;
        }
        let next_undamaged = self.undamaged.get(self.undamaged.partition_point(|range| range.end <= self.window.start));
        if next_undamaged.is_none_or(|range| range.start >= self.window.end) {
            return false;
        }
        // One span may cover several literals of a line, so each of them is tried.
        let source = &text[problem.range.clone()];
        let is_separator = |char: char| QUOTES.contains(&char) || "/|\t".contains(char);
        let first_len = source.find(is_separator).zip(remedy.find(is_separator));
        let (wrong, right) = first_len.map_or((source, remedy), |(wrong, right)| (&source[..wrong], &remedy[..right]));
        let damage = problem.range.start..problem.range.start + wrong.len();
        let is_nearby = || memmem::find(text[self.window.clone()].as_bytes(), right.as_bytes()).is_some();
        !right.is_ascii()
            && is_nearby()
            && (self.has_right_value(&damage, right) || self.has_right_word(&damage, right))
    }

    /// Whether the damage is a short literal that code searches for, as in `.replace("â€™", "'")` or `LIKE '%Ã¤%'`.
    fn is_searched_for(&self, problem: &Problem) -> bool {
        const NEAR: usize = 48;
        let text = self.piece.text;
        let damage = &problem.range;
        if !is_character_literal(text, problem) {
            return false;
        }
        let before = &text[text.ceil_char_boundary(damage.start.saturating_sub(NEAR))..damage.start];
        let before = before.rsplit('\n').next().unwrap_or_default().to_ascii_lowercase();
        !before.contains("values") && SEARCH_WORDS.iter().any(|word| before.contains(word))
    }

    /// Whether the value or the quoted literal around the damage stands nearby in its repaired form.
    fn has_right_value(&self, damage: &Range<usize>, right: &str) -> bool {
        let ParsedPiece { text, syntax, values, .. } = self.piece;
        let value = value_of(values, damage).filter(|_| !matches!(syntax, Syntax::Text | Syntax::Mail));
        let own = value.map(|value| value.range.clone()).or_else(|| self.literal_around(damage));
        let Some(own) = own.filter(|own| own.len() <= REACH) else { return false };
        let repaired_text = self.with_repair(&own, damage, right);
        self.occurrences(&repaired_text, &own).any(|other| {
            let between = &text[own.end.min(other.end)..own.start.max(other.start)];
            let lines_apart = between.matches('\n').count();
            let Some(value) = value else {
                let is_literal = text[..other.start].ends_with(QUOTES) && text[other.end..].starts_with(QUOTES);
                return is_literal && (lines_apart == 0 || self.is_code && lines_apart <= MAX_LINES_APART);
            };
            let Some(other_value) = value_of(values, &other).filter(|other_value| other_value.range == other) else {
                return false;
            };
            match syntax {
                Syntax::Csv => lines_apart == 0 && !between.contains('\r'),
                Syntax::Sql => lines_apart <= MAX_LINES_APART && !between.contains([';', ')']),
                Syntax::Json => {
                    !between.contains(['}', ']']) && (other_value.field != value.field || self.is_pair(&own, &other))
                }
                _ => lines_apart <= 1 && other_value.field != value.field || syntax == Syntax::Html && lines_apart == 0,
            }
        })
    }

    /// Whether two JSON strings are the only items of an array.
    fn is_pair(&self, one: &Range<usize>, other: &Range<usize>) -> bool {
        let text = self.piece.text;
        let before = text[..one.start.min(other.start)].trim_end_matches('"').trim_end();
        let after = text[one.end.max(other.end)..].trim_start_matches('"').trim_start();
        let between = &text[one.end.min(other.end)..one.start.max(other.start)];
        before.ends_with('[') && after.starts_with(']') && between.matches('"').count() == 2
    }

    /// Whether the damaged word stands close by on its line in its repaired form, as in `s/Ã¤/ä/` or `Ã¤ -> ä`.
    fn has_right_word(&self, damage: &Range<usize>, right: &str) -> bool {
        let text = self.piece.text;
        let is_in_word = |char: char| char.is_ascii_alphanumeric() || !char.is_ascii() && !"“”„«»→←⇒".contains(char);
        let start = self.window.start + text[self.window.start..damage.start].trim_end_matches(is_in_word).len();
        let end = self.window.end - text[damage.end..self.window.end].trim_start_matches(is_in_word).len();
        let repaired_text = self.with_repair(&(start..end), damage, right);
        let in_same_value = |other: &Range<usize>| {
            let both = start.min(other.start)..end.max(other.end);
            self.piece.syntax == Syntax::Text || value_of(self.piece.values, &both).is_some()
        };
        self.occurrences(&repaired_text, &(start..end)).filter(in_same_value).any(|other| {
            let between = &text[end.min(other.end)..start.max(other.start)];
            let words = between.split(|char: char| !char.is_alphabetic()).filter(|word| !word.is_empty());
            !text[..other.start].ends_with(is_in_word)
                && !text[other.end..].starts_with(is_in_word)
                && !between.contains(['\n', '\r'])
                && words.count() <= MAX_WORDS_APART
        })
    }

    /// Returns `range` of the text with `right` in place of the `damage`, and the other mojibake in it repaired too.
    fn with_repair(&self, range: &Range<usize>, damage: &Range<usize>, right: &str) -> String {
        let part = |range| repaired(self.piece.text, range, self.problems, |problem| problem.kind() == Kind::Mojibake);
        part(range.start..damage.start) + right + &part(damage.end..range.end)
    }

    /// Finds `wanted` in the window, outside the range `own`.
    fn occurrences<'s>(&'s self, wanted: &'s str, own: &Range<usize>) -> impl Iterator<Item = Range<usize>> + use<'s> {
        let Range { start, end } = self.window;
        let own = own.clone();
        let found =
            self.piece.text[start..end].match_indices(wanted).map(move |(at, _)| start + at..start + at + wanted.len());
        found.filter(move |other| other.end <= own.start || own.end <= other.start)
    }

    /// Finds the text between the nearest quotes around the damage, on its line.
    fn literal_around(&self, damage: &Range<usize>) -> Option<Range<usize>> {
        let text = self.piece.text;
        let is_end = |char: char| QUOTES.contains(&char) || char == '\n';
        let start = self.window.start + text[self.window.start..damage.start].rfind(is_end)? + 1;
        let end = damage.end + text[damage.end..self.window.end].find(is_end)?;
        (text.as_bytes()[start - 1] == text.as_bytes()[end] && !text[end..].starts_with('\n')).then_some(start..end)
    }
}

/// Whether the problem starts with one garbled character between quotes or slashes, perhaps with SQL's wildcards around it.
fn is_character_literal(text: &str, problem: &Problem) -> bool {
    let opener = text[..problem.range.start].bytes().rev().take(2).find(|byte| *byte != b'%');
    let Some(quote) = opener.filter(|quote| b"\"'`/".contains(quote)) else { return false };
    let after_first = problem.offer().unwrap_or_default().chars().skip(1).chain(text[problem.range.end..].chars());
    after_first.take(3).find(|char| !"% ".contains(*char)) == Some(quote.into())
}
