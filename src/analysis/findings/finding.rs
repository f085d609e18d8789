//! Defines a finding: what is wrong, where it is, and what would repair it.
//!
//! Rules produce a [`Problem`], which knows only its range in one piece of text. The scan turns that into a [`Finding`]
//! with an offset, a line and a column. A repair that is "sure" is made by `fix`, and any other is only "offered".

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use super::explanation::{Decoding, Explanation};
use super::rules::mixed_encoding::ForeignRegion;
use super::rules::mojibake::Mojibake;
use super::{Caution, Kind, Severity};
use crate::analysis::mojibake::Reading;
use crate::codec::encoding::Encoding;

/// A finding keeps this many bytes of its text, and all of it if it is mojibake.
const MAX_TEXT: usize = 256;

/// The text that would replace a problem, written as the syntax around it requires.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum ProposedText {
    None,
    Text(String),
    /// The best reading of mojibake, where that needs no escaping.
    BestReading,
}

/// A finding whose position is known only within its piece of text. `LineCounter` makes a [`Finding`] of it.
#[derive(Clone, Debug)]
pub(crate) struct Problem {
    pub range: Range<usize>,
    pub(super) cause: Arc<dyn Explanation>,
    pub(super) remedy: ProposedText,
    /// Whether the remedy, if there is one, is beyond doubt. Otherwise it is only offered.
    pub(super) is_sure: bool,
    /// Why a remedy that gives the right text is still only offered.
    pub(super) caution: Option<Caution>,
}

impl PartialEq for Problem {
    fn eq(&self, other: &Self) -> bool {
        (&self.range, self.kind(), self.offer(), self.is_sure())
            == (&other.range, other.kind(), other.offer(), other.is_sure())
    }
}

impl Problem {
    pub(super) fn new(range: Range<usize>, cause: impl Explanation) -> Self {
        Self { range, cause: Arc::new(cause), remedy: ProposedText::None, is_sure: true, caution: None }
    }

    pub(super) fn with_remedy(range: Range<usize>, cause: impl Explanation, remedy: impl Into<String>) -> Self {
        Self { remedy: ProposedText::Text(remedy.into()), ..Self::new(range, cause) }
    }

    pub(crate) fn kind(&self) -> Kind {
        self.cause.kind()
    }

    /// Returns the cause if it is of the type `T`.
    pub(super) fn cause_as<T: Explanation>(&self) -> Option<&T> {
        (&*self.cause as &dyn Any).downcast_ref()
    }

    /// Whether its bytes had to be repaired to be read at all, so that the decoded text already has the remedy.
    pub(crate) fn is_repaired_in_decoding(&self) -> bool {
        self.cause.decoding() != Decoding::Unchanged
    }

    /// Whether the decoded text has U+FFFD for its bytes.
    pub(crate) fn is_unreadable(&self) -> bool {
        self.cause.decoding() == Decoding::Replaced
    }

    /// Returns the text that would replace it, whether or not that is certain.
    pub(crate) fn offer(&self) -> Option<&str> {
        match &self.remedy {
            ProposedText::None => None,
            ProposedText::Text(text) => Some(text),
            ProposedText::BestReading => self.cause_as::<Mojibake>().map(|mojibake| &*mojibake.damage.best().text),
        }
    }

    /// Whether it has an offer that is beyond doubt.
    pub(crate) fn is_sure(&self) -> bool {
        self.is_sure && self.remedy != ProposedText::None && self.caution.is_none()
    }

    /// Makes the remedy a mere offer. The first reason is kept.
    pub(super) fn add_caution(&mut self, caution: Caution) {
        self.caution.get_or_insert(caution);
    }

    fn severity(&self) -> Severity {
        let is_suspicion = self.cause.is_suspicion(self);
        if is_suspicion || self.caution.is_some_and(Caution::suggests_intent) {
            Severity::Warning
        } else {
            self.kind().descriptor().severity
        }
    }
}

/// One problem in a text: a run of characters or bytes with the same cause.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// The problem. Its range is in the text of the batch that the finding came with.
    pub(crate) problem: Problem,
    span: Range<u64>,
    line: u64,
    column: u64,
    text: Box<str>,
    /// The number of code points in the whole text, which `text` may not have.
    pub(super) length: usize,
}

impl Finding {
    pub(super) fn new(problem: Problem, span: Range<u64>, (line, column): (u64, u64), batch_text: &str) -> Self {
        let text = &batch_text[problem.range.clone()];
        let kept = if problem.kind() == Kind::Mojibake { text } else { &text[..text.floor_char_boundary(MAX_TEXT)] };
        Self { problem, span, line, column, text: kept.into(), length: text.chars().count() }
    }

    /// The offsets of its bytes in the input. Never empty.
    pub fn span(&self) -> Range<u64> {
        self.span.clone()
    }

    /// The line on which it starts, from 1. Lines end at LF, CRLF or a lone CR.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// The column at which it starts, in code points from 1. A leading BOM takes none.
    pub fn column(&self) -> u64 {
        self.column
    }

    /// What it is about.
    pub fn kind(&self) -> Kind {
        self.problem.kind()
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.problem.severity()
    }

    /// The cause, its usual origin, and whether it can be undone. It is safe to print, and its wording may change.
    pub fn message(&self) -> String {
        format!("{}. {}", self.headline(), self.advice())
    }

    /// The text that should stand in its place, if that is known for sure.
    pub fn remedy(&self) -> Option<&str> {
        self.offer().filter(|_| self.is_sure() && !self.is_unreadable() && self.kind() != Kind::NotUtf8)
    }

    /// Returns what `fix` would write in its place if it were told to. That may be U+FFFD.
    pub(crate) fn offer(&self) -> Option<&str> {
        self.problem.offer()
    }

    /// Whether `fix` makes the repair without `--unsure`, if it repairs this kind at all.
    pub(crate) fn is_sure(&self) -> bool {
        self.problem.is_sure()
    }

    /// Returns its text, with U+FFFD for malformed bytes. It may have controls. Except for mojibake, it is cut at
    /// [`MAX_TEXT`] bytes.
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// Returns its range in the text of its [`Batch`](super::Batch).
    pub(crate) fn range(&self) -> Range<usize> {
        self.problem.range.clone()
    }

    /// Lists what mojibake may have said, best first. The list is empty for every other kind.
    pub(crate) fn readings(&self) -> &[Reading] {
        self.problem.cause_as::<Mojibake>().map_or(&[], |mojibake| &mojibake.damage.readings)
    }

    /// Why its repair could do harm, even if it gives the right text.
    pub(crate) fn caution(&self) -> Option<Caution> {
        self.problem.caution
    }

    /// Whether a reading of it has lost characters.
    pub(crate) fn has_holes(&self) -> bool {
        self.readings().iter().any(|reading| reading.holes().next().is_some())
    }

    /// Returns the legacy encoding that was guessed for its line, and the number of letters that the guess rests on.
    pub(crate) fn guess(&self) -> Option<(Encoding, usize)> {
        let ForeignRegion { encoding, letters, .. } = *self.problem.cause_as()?;
        (!encoding.is_unicode()).then_some((encoding, letters))
    }

    /// Names another encoding in which its bytes are probably valid text.
    pub(crate) fn likely_encoding(&self) -> Option<Encoding> {
        self.problem.cause.likely_encoding()
    }

    /// Returns whether its offer would replace bytes of the input with U+FFFD.
    pub(crate) fn is_lossy(&self) -> bool {
        self.is_unreadable() || self.readings().first().is_some_and(|best| best.holes().next().is_some())
    }

    pub(crate) fn is_repaired_in_decoding(&self) -> bool {
        self.problem.is_repaired_in_decoding()
    }

    /// Whether the text of its batch already has its remedy.
    pub(crate) fn is_in_text(&self) -> bool {
        self.is_repaired_in_decoding() || self.kind() == Kind::ByteOrder
    }

    /// Whether its bytes were replaced by U+FFFD in reading.
    pub(crate) fn is_unreadable(&self) -> bool {
        self.problem.is_unreadable()
    }
}
