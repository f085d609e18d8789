//! Keeps repairs from doing harm.
//!
//! `escaping` writes each remedy as its value requires. Then the [`Guard`] looks at every repair, whatever found it, and
//! gives a [`Caution`] to each one that could change what the file means. Such a repair is offered, but not made.

mod caution;
mod deliberate;
pub(super) mod escaping;
mod file_names;
pub(super) mod names;

use std::ops::Range;

use super::rules::bidi::is_right_to_left;
use super::survey::SurveyResult;
use super::{Kind, Kinds, Problem, RepairPolicy, Scope};
use crate::codec::encoding::Encoding;
use crate::format::syntax::{Name, Quoting, Syntax, Value};
pub(crate) use caution::Caution;

/// A piece of text, with what its syntax says about it.
#[derive(Clone, Copy)]
pub(super) struct ParsedPiece<'a> {
    pub text: &'a str,
    pub syntax: Syntax,
    pub values: &'a [Value],
    pub names: &'a [Name],
}

/// Checks the repairs of one input, piece by piece.
pub(super) struct Guard {
    /// The kinds that are going to be repaired if they are sure.
    applied: Kinds,
    deliberate: deliberate::DeliberateSearch,
    file_names: file_names::FileNameSearch,
    names: names::MergeSearch,
}

impl Guard {
    pub(super) fn new(scope: &Scope) -> Self {
        Self {
            applied: Kinds::with_policy(RepairPolicy::ByDefault).union(scope.in_full),
            deliberate: deliberate::DeliberateSearch::new(scope),
            file_names: file_names::FileNameSearch::new(scope.folder.as_deref()),
            names: names::MergeSearch::default(),
        }
    }

    /// Adds cautions to the `problems` of the next piece, which are in order.
    pub(super) fn review(&mut self, problems: &mut Vec<Problem>, piece: ParsedPiece<'_>, survey_result: &SurveyResult) {
        problems.retain(|problem| !is_literal_reference(problem, piece));
        self.deliberate.review(problems, piece);
        self.file_names.review(problems, piece, self.applied);
        for index in 0..problems.len() {
            if changes_text(&problems[index])
                && let Some(caution) = harm_to_value(problems, index, piece, survey_result)
            {
                problems[index].add_caution(caution);
            }
        }
        self.names.review(problems, piece, &survey_result.names, self.applied);
    }
}

/// Checks what the repair of `problems[index]` would do to the value that it stands in.
fn harm_to_value(
    problems: &[Problem],
    index: usize,
    piece: ParsedPiece<'_>,
    survey_result: &SurveyResult,
) -> Option<Caution> {
    let problem = &problems[index];
    let remedy = problem.offer()?;
    if problem.kind() == Kind::Declaration {
        return survey_result.too_narrow_table.map(Caution::OutsideTableCharset);
    }
    // Reading has already put its remedies into the text. Plain text can hold the NUL that Java wrote as C0 80.
    let is_decoded = problem.is_repaired_in_decoding();
    let source = if is_decoded { "" } else { &piece.text[problem.range.clone()] };
    let added_control = match is_decoded {
        true => (remedy == "\0" && piece.syntax != Syntax::Text).then_some('\0'),
        false => added_control(source, remedy),
    };
    if let Some(control) = added_control.filter(|_| problem.kind() != Kind::LineEndings) {
        return Some(Caution::CreatesControl(control));
    }
    let value = value_of(piece.values, &problem.range)?;
    if let Some(charset) = value.charset.filter(|charset| !holds(*charset, remedy) && holds(*charset, source)) {
        return Some(Caution::OutsideTableCharset(charset));
    }
    let is_in_cell = piece.syntax == Syntax::Csv && !is_decoded && problem.kind() != Kind::Bom;
    (is_in_cell && starts_formula(problems, index, piece.text, value)).then_some(Caution::StartsFormula)
}

/// Returns whether the repair of `problem` changes characters, and not only the encoding in which the input is read.
fn changes_text(problem: &Problem) -> bool {
    problem.offer().is_some() && !problem.is_unreadable() && !matches!(problem.kind(), Kind::NotUtf8 | Kind::ByteOrder)
}

/// Finds the value that holds all of `range`.
fn value_of<'a>(values: &'a [Value], range: &Range<usize>) -> Option<&'a Value> {
    let index = values.partition_point(|value| value.range.end < range.end);
    values.get(index).filter(|value| value.range.start <= range.start)
}

/// Gives the indexes of the problems that start in `range`.
fn starting_in(problems: &[Problem], range: &Range<usize>) -> Range<usize> {
    problems.partition_point(|problem| problem.range.start < range.start)
        ..problems.partition_point(|problem| problem.range.start < range.end)
}

/// Returns a `range` of the text as it would be after the repairs in it that `is_taken` accepts.
fn repaired(text: &str, range: Range<usize>, problems: &[Problem], is_taken: impl Fn(&Problem) -> bool) -> String {
    let mut out = String::with_capacity(range.len());
    let mut done = range.start;
    for problem in &problems[starting_in(problems, &range)] {
        let is_inside = done <= problem.range.start && problem.range.end <= range.end;
        if let Some(remedy) = problem.offer().filter(|_| is_inside && is_taken(problem)) {
            out.push_str(&text[done..problem.range.start]);
            out.push_str(remedy);
            done = problem.range.end;
        }
    }
    out + &text[done..range.end]
}

/// Whether the problem is a character reference in a CDATA section, a script or a style sheet, where it is not an escape.
fn is_literal_reference(problem: &Problem, piece: ParsedPiece<'_>) -> bool {
    let is_literal = |value: &Value| matches!(value.quoting, Quoting::Until([b']', b']']) | Quoting::Unknown);
    problem.kind() == Kind::Escaped
        && matches!(piece.syntax, Syntax::Xml | Syntax::Html)
        && piece.text[problem.range.clone()].starts_with('&')
        && value_of(piece.values, &problem.range).is_some_and(is_literal)
}

/// Finds a control in `remedy` that `source` lacks, and that a terminal would obey or that would reorder the line.
fn added_control(source: &str, remedy: &str) -> Option<char> {
    // These are the first bytes in UTF-8 of all the characters below.
    if !remedy.bytes().any(|byte| matches!(byte, 0..0x20 | 0x7F | 0xC2 | 0xE2)) {
        return None;
    }
    let is_harmful = |char: &char| match char {
        '\t' | '\n' | '\r' => false,
        '\u{202D}' | '\u{202E}' => true,
        '\u{202B}' | '\u{2067}' => !remedy.contains(is_right_to_left),
        _ => char.is_control(),
    };
    remedy.chars().filter(is_harmful).find(|char| !source.contains(*char))
}

/// Whether a column in `charset` can store `text`.
pub(super) fn holds(charset: Encoding, text: &str) -> bool {
    // MySQL's latin1 also stores the five bytes that windows-1252 leaves unassigned.
    let is_stored_anyway = |char: char| char.is_control() || char == char::REPLACEMENT_CHARACTER;
    text.is_ascii() || text.split(is_stored_anyway).all(|part| charset.encode(part).is_ok())
}

/// Whether the repairs at the start of a CSV cell, of which `problems[index]` is one, make a spreadsheet evaluate it.
fn starts_formula(problems: &[Problem], index: usize, text: &str, cell: &Value) -> bool {
    const SIGNS: [char; 4] = ['=', '+', '-', '@'];
    const MAX_LEADING_PROBLEMS: usize = 8;
    let own = starting_in(problems, &cell.range);
    let source = &text[cell.range.clone()];
    let problem = &problems[index];
    if index >= own.start + MAX_LEADING_PROBLEMS
        || !source.contains(SIGNS) && !problem.offer().is_some_and(|it| it.contains(SIGNS))
    {
        return false;
    }
    let is_formula = |cell: &str| {
        let cell = cell.trim_start_matches([' ', '\t', '\r', '"']);
        cell.starts_with(SIGNS) && !cell[1..].chars().all(|char| char.is_ascii_digit() || " .,-".contains(char))
    };
    let before = repaired(text, cell.range.start..problem.range.start, problems, |_| true);
    before.trim().is_empty()
        && !is_formula(source)
        && is_formula(&repaired(text, cell.range.clone(), problems, |_| true))
}
