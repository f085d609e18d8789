//! Collects the evidence that depends on the whole input, in a pass that runs ahead of the checks.
//!
//! That way, damage late in a file counts as much as damage early in it. The evidence is the proven chains of mojibake,
//! the counts of line endings, the first bytes outside ASCII, and whether the input parses in its syntax.

use std::sync::Arc;

use super::bytes::ByteWindow;
use super::guard::{self, names::LongGroupNames};
use super::ignored_lines::IgnoredLines;
use super::reader::PieceReader;
use super::rules::{line_endings, mojibake};
use super::{Kind, Kinds, Scope};
use crate::analysis::mojibake::{Evidence, Survey};
use crate::codec::encoding::Encoding;
use crate::format::syntax::{Quoting, Syntax, SyntaxError, Value};

/// How many bytes, from the first one outside ASCII, a label is checked against.
const MIN_EVIDENCE_LEN: usize = 16 << 10;

/// The syntax error for which an input is treated as plain text.
#[derive(Clone, Debug)]
pub(crate) struct Unparsed {
    pub syntax: Syntax,
    pub line: u64,
    pub why: &'static str,
}

impl std::fmt::Display for Unparsed {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "it does not parse as {} (line {}: {})", self.syntax, self.line, self.why)
    }
}

/// What is known of the input as a whole, or as far as it is surveyed.
#[derive(Clone, Default)]
pub(super) struct SurveyResult {
    pub evidence: Arc<Evidence>,
    pub line_ends: line_endings::Counts,
    /// The first bytes outside ASCII, with what follows them.
    pub first_non_ascii: Vec<u8>,
    pub unparsed: Option<Unparsed>,
    pub names: LongGroupNames,
    /// The charset of an SQL table that cannot store the text of its own rows.
    pub too_narrow_table: Option<Encoding>,
}

/// Surveys the pieces of one input in order.
pub(super) struct Surveyor {
    pub survey_result: SurveyResult,
    scope: Scope,
    mojibake: Option<Survey>,
    values: Vec<Value>,
    /// Whether the result has been used, so that it is too late to start again.
    has_concluded: bool,
}

/// How the survey of a piece went.
pub(super) enum SurveyStep {
    /// It took this many bytes.
    Took(usize),
    /// The input does not parse in its syntax. The survey has to start again, and treat it as plain text.
    Restart,
}

impl Surveyor {
    /// Makes a surveyor. Returns `None` if nothing in the scope depends on other parts of the input.
    pub(super) fn new(scope: &Scope) -> Option<Self> {
        let local = Kinds::of(&[Kind::Malformed, Kind::Unencodable, Kind::Misaligned, Kind::NotUtf8, Kind::AsciiTrail]);
        let evidence = scope.undo.map_or_else(|| Evidence::none(scope.languages), Evidence::forcing);
        (!scope.kinds.without(local).is_empty() || !scope.fields.is_empty()).then(|| Self {
            survey_result: SurveyResult { evidence: evidence.into(), ..SurveyResult::default() },
            scope: scope.clone(),
            mojibake: (scope.kinds.has(Kind::Mojibake) && scope.undo.is_none()).then(|| Survey::new(scope.languages)),
            values: Vec::new(),
            has_concluded: false,
        })
    }

    /// Reads the piece in `window`, and adds it to the evidence.
    pub(super) fn step(&mut self, reader: &mut PieceReader, window: ByteWindow<'_>) -> SurveyStep {
        let piece = reader.read(window, &mut self.values);
        let text = piece.text();
        let bytes = &window.bytes[..reader.used()];
        if let Some(SyntaxError { index, why }) = piece.syntax_error {
            let line =
                self.survey_result.line_ends.total() + line_endings::Counts::of(&text.as_bytes()[..index]).total() + 1;
            let unparsed = Some(Unparsed { syntax: piece.splitter.syntax(), line, why });
            if !self.has_concluded
                && let Some(fresh) = Self::new(&self.scope)
            {
                *self = Self { survey_result: SurveyResult { unparsed, ..fresh.survey_result }, ..fresh };
                return SurveyStep::Restart;
            }
            self.survey_result.unparsed = unparsed;
        }
        self.survey_result.line_ends.add(text, &self.values);
        self.survey_result.names.add(text, &piece.names);
        if piece.splitter.syntax() == Syntax::Sql && self.survey_result.too_narrow_table.is_none() {
            let too_narrow =
                |value: &Value| value.charset.filter(|charset| !guard::holds(*charset, &text[value.range.clone()]));
            self.survey_result.too_narrow_table =
                self.values.iter().filter(|value| value.quoting != Quoting::Binary).find_map(too_narrow);
        }
        if self.survey_result.first_non_ascii.is_empty() {
            let first = encoding_rs::Encoding::ascii_valid_up_to(bytes);
            if first < bytes.len() {
                self.survey_result.first_non_ascii.extend(window.bytes[first..].iter().take(MIN_EVIDENCE_LEN));
            }
        }
        if let Some(survey) = &mut self.mojibake {
            IgnoredLines::of(text).cut_from(&mut self.values);
            mojibake::survey(survey, text, &self.values);
        }
        SurveyStep::Took(bytes.len())
    }

    /// Updates the result with all the pieces that have been surveyed.
    pub(super) fn conclude(&mut self) {
        self.has_concluded = true;
        if let Some(survey) = &mut self.mojibake {
            self.survey_result.evidence = survey.conclude().clone().into();
        }
    }

    /// Whether a later part showed damage in an earlier part, which had already been checked.
    #[cfg(feature = "program")]
    pub(super) fn is_overtaken(&self) -> bool {
        self.mojibake.as_ref().is_some_and(Survey::is_overtaken)
    }
}
