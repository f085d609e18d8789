//! Checks one decoded piece, which is the second pass of a scan.
//!
//! It runs the rules, adds what decoding found, drops what the user does not want to see, and lets the guard review
//! each repair.

use std::ops::Range;
use std::sync::Arc;

use super::guard::{self, Guard, ParsedPiece};
use super::guess::GuessQuality;
use super::ignored_lines::IgnoredLines;
use super::merge::merged;
use super::reader::TextPiece;
use super::rules::declaration::{self, LabelEvidence};
use super::rules::malformed::InvalidBytes;
use super::rules::{RuleRunner, byte_order, not_utf8};
use super::survey::SurveyResult;
use super::{Kind, Problem, Scope};
use crate::analysis::detect::Declaration;
use crate::codec::encoding::Encoding;
use crate::format::syntax::{Syntax, Value};

/// What is known about the whole input when a piece is checked.
#[derive(Clone, Copy)]
pub(super) struct InputFacts<'a> {
    pub scope: &'a Scope,
    pub encoding: Encoding,
    pub survey_result: &'a SurveyResult,
    /// Whether the survey has reached the end of the input.
    pub is_fully_surveyed: bool,
}

/// The problems in one piece.
pub(super) struct CheckedPiece {
    pub problems: Vec<Problem>,
    /// What decoding changed on ignored lines: the range in the text, and the range of the bytes that must stay.
    pub spared: Vec<(Range<usize>, Range<usize>)>,
}

/// Checks the pieces of one input in order.
pub(super) struct PieceChecker {
    rules: RuleRunner,
    guard: Guard,
    /// A label that could not be checked yet, because all the text so far is ASCII.
    unchecked_label: Option<Declaration>,
    /// Whether `not-utf8` has been reported, or is not to be.
    pub has_reported_encoding: bool,
    /// Whether the input is read in the other byte order than the user named.
    pub has_swapped_byte_order: bool,
    pub guess: Option<GuessQuality>,
    /// The name that iconv and Python need for the detected encoding.
    pub portable_name: Option<&'static str>,
}

impl PieceChecker {
    pub(super) fn new(scope: &Scope, is_named: bool) -> Self {
        Self {
            rules: RuleRunner::new(scope),
            guard: Guard::new(scope),
            unchecked_label: None,
            has_reported_encoding: is_named,
            has_swapped_byte_order: false,
            guess: None,
            portable_name: None,
        }
    }

    /// Checks the next piece, whose `mojibake` has been found already.
    pub(super) fn check(
        &mut self,
        piece: &mut TextPiece<'_>,
        values: &[Value],
        mojibake: Vec<Problem>,
        input: InputFacts<'_>,
    ) -> CheckedPiece {
        let InputFacts { scope, encoding, survey_result, .. } = input;
        let from_decoding = std::mem::take(&mut piece.decoded.problems);
        let text = piece.text();
        let syntax = piece.splitter.syntax();
        let ignored_lines = IgnoredLines::of(text);

        let mut problems = self.rules.look(text, values, mojibake, piece.is_first, scope.kinds, survey_result);
        problems.extend(self.check_labels(piece, input));
        if !self.has_reported_encoding && encoding != Encoding::UTF_8 {
            let found = not_utf8::find(text, encoding, self.portable_name, self.guess, &ignored_lines);
            self.has_reported_encoding = found.is_some();
            problems.extend(found);
        }
        if self.has_swapped_byte_order && piece.is_first {
            problems.extend(byte_order::problem(text, encoding));
        }
        let mut problems = merged(from_decoding, problems, text, encoding);

        let is_usual =
            |problem: &Problem| !scope.in_full.has(problem.kind()) && problem.cause.is_usual_in(scope.purpose, syntax);
        problems.retain(|problem| scope.kinds.has(problem.kind()) && !is_usual(problem));
        // Bytes that a conversion cannot keep are reported even on an ignored line.
        let is_ignored = |problem: &mut Problem| {
            ignored_lines.holds(&problem.range) && (encoding == Encoding::UTF_8 || !problem.is_repaired_in_decoding())
        };
        let mut locator = piece.decoded.locator();
        let ignored = problems.extract_if(.., is_ignored).filter(Problem::is_repaired_in_decoding);
        let spared = ignored.map(|problem| (problem.range.clone(), locator.bytes_of(problem.range))).collect();
        if !scope.fields.is_empty() {
            guard::escaping::keep_picked(&mut problems, values);
        }

        self.guard.review(&mut problems, ParsedPiece { text, syntax, values, names: &piece.names }, survey_result);
        self.mark_faults_of_wrong_guess(&mut problems);
        CheckedPiece { problems, spared }
    }

    /// Checks the charset labels in the first piece. In a later piece, checks a label that had only ASCII after it so
    /// far.
    fn check_labels(&mut self, piece: &TextPiece<'_>, input: InputFacts<'_>) -> Vec<Problem> {
        let text = piece.text();
        let is_utf8 = input.encoding == Encoding::UTF_8;
        if !piece.is_first || !input.scope.kinds.has(Kind::Declaration) {
            let label = self.unchecked_label.take_if(|_| !text.is_ascii()).filter(|_| is_utf8);
            return Vec::from_iter(label.and_then(|label| declaration::distant_problem(text, &label)));
        }
        let is_page = piece.splitter.syntax() == Syntax::Html;
        let non_ascii = &input.survey_result.first_non_ascii;
        if non_ascii.is_empty() && !input.is_fully_surveyed && is_utf8 {
            self.unchecked_label = declaration::unchecked_label(text, is_page);
        }
        LabelEvidence { actual: input.encoding, head: piece.decoded.window.bytes, non_ascii }.problems(text, is_page)
    }

    /// Marks the invalid bytes that may only show that the encoding was guessed wrongly.
    fn mark_faults_of_wrong_guess(&self, problems: &mut [Problem]) {
        let Some(guess) = self.guess else { return };
        for problem in problems {
            if let Some(invalid) = problem.cause_as::<InvalidBytes>().filter(|it| guess.may_cause(it.fault.reason())) {
                problem.cause = Arc::new(InvalidBytes { doubts_guess: true, ..invalid.clone() });
            }
        }
    }
}
