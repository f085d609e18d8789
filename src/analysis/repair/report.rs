//! Counts what a repair changed and what it left, for the summary of `fix` and for the library.

use super::Plan;
use crate::analysis::detect::Declaration;
use crate::analysis::findings::{Finding, Kind, Kinds, Severity, Tally};
use crate::codec::encoding::Encoding;

/// What a repair did, and what it could not do.
#[derive(Clone, Debug)]
pub struct Report {
    pub(super) encoding: Encoding,
    /// Whether the output is UTF-8 and the input is not.
    pub(crate) is_converted: bool,
    /// Whether the output differs from the input at all.
    pub(crate) has_changes: bool,
    pub(crate) repaired: Tally,
    /// How many edits were made, including those that only wrote U+FFFD.
    pub(crate) edits: u64,
    /// The kinds that have a remedy somewhere, and that the plan leaves out.
    pub(crate) left_out: Kinds,
    /// The edits that were offered and not taken, and the errors for which there is no edit.
    pub(crate) unsure: u64,
    pub(crate) beyond_repair: u64,
    /// How many repairs were not made because the input's own encoding cannot hold them.
    pub(crate) unwritable: u64,
    /// The malformed bytes that became U+FFFD.
    pub(crate) replaced_bytes: u64,
    /// How many repaired spans of mojibake had lost characters, whose remains became U+FFFD.
    pub(crate) spans_with_holes: u64,
    /// The spans that were left because their repair would lose bytes, and the malformed bytes among them.
    pub(crate) lossy_left: u64,
    pub(crate) malformed_left: u64,
    /// The places where an earlier program certainly destroyed text.
    pub(crate) lost: u64,
    /// Each legacy encoding in which lines among UTF-8 were read, with the letters that the guess rests on.
    pub(crate) guesses: Vec<(Encoding, usize)>,
    /// Whether a true label had to be updated because the encoding changed.
    pub(crate) has_new_declaration: bool,
    pub(super) kept_labels: Vec<Declaration>,
    pub(crate) says_quoted_printable: bool,
    /// How many lengths of PHP's serialized strings were recomputed.
    #[cfg(feature = "program")]
    pub(crate) recounted: u64,
    /// Whether such a length could not be recomputed.
    pub(crate) has_false_length: bool,
}

impl Report {
    pub(super) fn new(encoding: Encoding) -> Self {
        Self {
            encoding,
            is_converted: false,
            has_changes: false,
            repaired: Tally::default(),
            edits: 0,
            left_out: Kinds::default(),
            unsure: 0,
            beyond_repair: 0,
            unwritable: 0,
            replaced_bytes: 0,
            spans_with_holes: 0,
            lossy_left: 0,
            malformed_left: 0,
            lost: 0,
            guesses: Vec::new(),
            has_new_declaration: false,
            kept_labels: Vec::new(),
            says_quoted_printable: false,
            #[cfg(feature = "program")]
            recounted: 0,
            has_false_length: false,
        }
    }

    /// Counts a finding for which `text` was written.
    pub(super) fn add_repaired(&mut self, finding: &Finding, text: &str) {
        self.edits += 1;
        let has_holes = || text.contains(char::REPLACEMENT_CHARACTER) || text.to_ascii_lowercase().contains("\\ufffd");
        self.spans_with_holes += u64::from(finding.kind() == Kind::Mojibake && finding.has_holes() && has_holes());
        if finding.is_unreadable() {
            self.replaced_bytes += finding.span().end - finding.span().start;
        }
        if !finding.is_unreadable() || finding.kind() == Kind::Misaligned {
            self.repaired.add(finding);
        }
        if let Some((encoding, letters)) = finding.guess() {
            match self.guesses.iter_mut().find(|(known, _)| *known == encoding) {
                Some((_, count)) => *count += letters,
                None => self.guesses.push((encoding, letters)),
            }
        }
    }

    /// Adds what another pass over the output did. What that pass left is what is left in the end.
    pub(super) fn add_later_pass(&mut self, later: Self) {
        self.repaired.merge(&later.repaired);
        self.edits += later.edits;
        self.replaced_bytes += later.replaced_bytes;
        self.spans_with_holes += later.spans_with_holes;
        self.has_new_declaration |= later.has_new_declaration;
        self.guesses.extend(later.guesses);
        self.unsure = later.unsure;
    }

    pub(super) fn add_left(&mut self, finding: &Finding, plan: &Plan) {
        let is_error = finding.severity() == Severity::Error;
        match (finding.kind(), finding.offer()) {
            (Kind::Lost, _) => self.lost += u64::from(is_error),
            (kind, Some(_)) if !plan.kinds.has(kind) => self.left_out = self.left_out.union(Kinds::of(&[kind])),
            (_, Some(_)) if plan.by_rule(&finding.problem).is_some() => {
                self.lossy_left += 1;
                self.malformed_left +=
                    if finding.is_unreadable() { finding.span().end - finding.span().start } else { 0 };
            }
            (_, Some(_)) => self.unsure += u64::from(!finding.is_sure()),
            (kind, None) => self.beyond_repair += u64::from(is_error && plan.kinds.has(kind)),
        }
    }

    /// The encoding in which the input was read.
    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// How many findings of this kind were repaired.
    pub fn mended(&self, kind: Kind) -> u64 {
        self.repaired.count(kind)
    }

    /// Whether the output differs from the input.
    pub fn has_changes(&self) -> bool {
        self.has_changes
    }

    /// Whether bytes of the input became U+FFFD, so that the output cannot take its place without a loss.
    pub fn is_lossy(&self) -> bool {
        self.replaced_bytes + self.spans_with_holes > 0
    }

    /// Whether text is missing from the output, through this repair or an earlier program.
    pub fn has_holes(&self) -> bool {
        self.is_lossy() || self.lost + self.lossy_left > 0
    }
}
