//! Defines [`ValueFinding`], a problem in one value of a container or in the encoding that a part declares.
//!
//! Unlike a `Finding` from a scan, it owns its text and its messages, so it outlives the batch that it came from.

use std::ops::Range;

use crate::analysis::findings::{Finding, Kind, Severity};
use crate::analysis::language::score;
use crate::analysis::repair::Plan;
use crate::codec::encoding::Encoding;
use crate::codec::unicode::safe;
use crate::format::container::{Correction, DeclaredEncoding};
#[cfg(feature = "program")]
use crate::format::readers::Mistake;

/// By how many bits the declared reading must be less plausible than another, to be an error on that alone.
const PLAINLY_WORSE_BITS: f64 = 24.0;

/// A finding in a value, or about the encoding that a part declares.
#[derive(Clone, Debug)]
pub(crate) struct ValueFinding {
    pub kind: Kind,
    pub severity: Severity,
    /// In the bytes of the value's text.
    pub span: Range<usize>,
    /// What is there now, as readers show it.
    #[cfg(feature = "program")]
    pub text: String,
    /// What would take its place, sure or not.
    pub remedy: Option<String>,
    pub is_sure: bool,
    /// The cause in a few words, without a full stop. It is safe to print.
    pub headline: String,
    /// Where it comes from and what to run, in whole sentences. It is safe to print.
    pub advice: String,
    /// The mistake of an earlier program that caused it, if that is known.
    #[cfg(feature = "program")]
    pub mistake: Option<Mistake>,
}

impl ValueFinding {
    /// Copies a finding of a scan, which is at `span` in `value`.
    pub(super) fn of(finding: &Finding, value: &str, span: Range<usize>, remedy: Option<String>) -> Self {
        #[cfg(not(feature = "program"))]
        let _ = value;
        Self {
            kind: finding.kind(),
            severity: finding.severity(),
            #[cfg(feature = "program")]
            mistake: finding.mistake(),
            #[cfg(feature = "program")]
            text: value[span.clone()].into(),
            span,
            is_sure: finding.is_sure() && remedy.is_some(),
            remedy,
            headline: finding.headline(),
            advice: finding.advice().to_string(),
        }
    }

    /// Says that `bytes`, which are the `subject` of the sentence, are in the `actual` encoding and not as `declared`.
    pub(in crate::pipeline::parts) fn misread(
        subject: &str,
        bytes: &[u8],
        declared: &DeclaredEncoding,
        actual: Encoding,
        is_sure: bool,
    ) -> Self {
        let text = declared.encoding.decode_lossy(bytes);
        let remedy = actual.decode_lossy(bytes);
        let perhaps = if is_sure { "" } else { "perhaps " };
        let claim = match declared.is_default {
            true => format!("nothing says so, and readers assume {}", declared.encoding),
            false => format!("{} says {}", safe(&declared.origin), declared.encoding),
        };
        let correction = match declared.correction {
            Correction::Rewrite => "stores it as Unicode",
            Correction::Relabel => "corrects the label, and keeps the bytes",
        };
        let advice = match is_sure {
            true => format!("The bytes are intact. `fix` {correction}."),
            false => format!(
                "There is too little text to be sure. If this reading is right, `fix --unsure` {correction}. \
                 Otherwise name the encoding with `-e`."
            ),
        };
        // The declared encoding may be wrong for certain, although it is not certain which one is right.
        let is_plainly_wrong = || {
            text.contains(|char| matches!(char, '\u{80}'..='\u{9F}' | char::REPLACEMENT_CHARACTER))
                || score(&text).bits > score(&remedy).bits + PLAINLY_WORSE_BITS
        };
        Self {
            kind: Kind::Declaration,
            severity: if is_sure || is_plainly_wrong() { Severity::Error } else { Severity::Warning },
            span: 0..remedy.len(),
            #[cfg(feature = "program")]
            text,
            remedy: Some(remedy),
            is_sure,
            headline: format!("the {subject} is {perhaps}{actual}, but {claim}"),
            #[cfg(feature = "program")]
            mistake: None,
            advice,
        }
    }

    /// Makes `text` the remedy of a finding about a whole value.
    pub(super) fn with_remedy(self, text: &str) -> Self {
        Self { span: 0..text.len(), remedy: Some(text.into()), ..self }
    }

    pub(super) fn malformed(subject: &str, text: &str, encoding: Encoding) -> Self {
        Self {
            kind: Kind::Malformed,
            severity: Severity::Error,
            span: 0..text.len(),
            #[cfg(feature = "program")]
            text: text.into(),
            remedy: None,
            is_sure: false,
            headline: format!("the {subject} is not valid {encoding}, nor text in another encoding"),
            #[cfg(feature = "program")]
            mistake: None,
            advice: "Typical of a value that was cut in the middle of a character, or of binary data. `fix` leaves it."
                .into(),
        }
    }

    /// Returns its line and its column in the text of its value, each from 1.
    pub(crate) fn position_in(&self, value: &str) -> (u64, u64) {
        let before = value.get(..self.span.start).unwrap_or_default();
        let last_line = before.rsplit('\n').next().unwrap_or_default();
        (before.matches('\n').count() as u64 + 1, last_line.chars().count() as u64 + 1)
    }

    /// Returns the cause and the advice. It is safe to print.
    pub(crate) fn message(&self) -> String {
        format!("{}. {}", self.headline, self.advice)
    }

    pub(crate) fn is_taken_by(&self, plan: &Plan) -> bool {
        self.remedy.is_some() && plan.kinds.has(self.kind) && (self.is_sure || plan.takes_unsure)
    }
}
