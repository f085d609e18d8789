//! Decides whether something that looks like damage may only show that the encoding was guessed wrongly.

use crate::analysis::detect::{Basis, Detection};
use crate::analysis::mojibake::{Chain, Evidence};
use crate::codec::encoding::Reason;

/// How far the guess at an encoding can be trusted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum GuessQuality {
    /// The text reads as language.
    Fair,
    /// The text hardly reads as language.
    Poor,
    /// The text is mostly UTF-8, but its label names an encoding that we do not have, which may be a superset.
    Utf8UnderUnknownLabel,
}

impl GuessQuality {
    /// Rates a detection. Returns `None` if the encoding was not guessed.
    pub(super) fn of(detection: &Detection) -> Option<Self> {
        let has_unknown_label =
            detection.declaration.as_ref().is_some_and(|label| label.encoding.is_none() && !label.may_be_quoted);
        match detection.basis {
            Basis::Statistics if has_unknown_label || detection.is_poor_guess() => Some(Self::Poor),
            Basis::Statistics => Some(Self::Fair),
            Basis::Structure if has_unknown_label => Some(Self::Utf8UnderUnknownLabel),
            _ => None,
        }
    }

    /// Whether a wrong guess may be the cause of `fault`. A well-formed but unassigned code suggests that even for a
    /// fair guess.
    pub(super) fn may_cause(self, fault: Reason) -> bool {
        self != Self::Fair || fault == Reason::Unassigned
    }

    /// Whether a wrong guess may be why the text looks like mojibake of `chain`. A chain between legacy encodings is
    /// then just another guess. So is a chain with lost or altered bytes, because no program has changed these.
    ///
    /// A chain that only a minority of the lines went through is different: the guess fits the rest, so these lines were
    /// pasted in from a file in another encoding.
    pub(super) fn may_explain(self, chain: Chain, evidence: &Evidence) -> bool {
        let is_pasted = || chain.layers().len() == 1 && evidence.is_exception(chain);
        self == Self::Poor
            || self == Self::Fair && (chain != chain.plain() || !chain.is_utf8_in_code_pages() && !is_pasted())
    }
}
