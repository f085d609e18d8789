//! Decides when a detected encoding is too uncertain to overwrite a file.

#[cfg(feature = "program")]
use super::ranking::prior;
#[cfg(feature = "program")]
use super::statistics::RARE_BITS;
use super::{Basis, Candidate, Declaration, Detection};
use crate::codec::encoding::Encoding;
use crate::codec::unicode::safe_excerpt;

/// Below this confidence, a guess takes evidence from nearby files and gives none to them.
const SURE: f64 = 0.9;

impl Detection {
    /// Returns whether this is a guess that other evidence could change.
    pub(crate) fn is_doubtful(&self) -> bool {
        let best = &self.candidates[0];
        self.basis == Basis::Statistics
            && (self.is_tie || self.is_thin || best.confidence < SURE || best.language.is_none())
    }

    /// Returns whether the guessed encoding is so rare that the file is more likely to be a table or a drawing.
    #[cfg(feature = "program")]
    pub(crate) fn is_rare_guess(&self) -> bool {
        self.basis == Basis::Statistics && prior(self.encoding()) >= RARE_BITS
    }

    /// Returns whether the input is clearly Unicode, so that an encoding that was `named` for many files should not be
    /// applied to it. Without this, a second run would garble the files that the first run converted.
    pub(crate) fn outranks(&self, named: Encoding) -> bool {
        let is_utf8 = self.encoding() == Encoding::UTF_8 && !self.is_binary && !self.is_mixed;
        let is_plain = self.basis == Basis::Bom || is_utf8 && (!self.is_ascii || !named.keeps_plain_ascii());
        is_plain && self.encoding() != named
    }

    /// Returns the reason why the encoding may be wrong, if there is one. The text is safe to print.
    pub(crate) fn doubt(&self) -> Option<String> {
        let encoding = self.encoding();
        let label = self.declaration.as_ref().filter(|_| self.basis == Basis::Statistics);
        let says = |label: &Declaration| format!("its {} says {}", label.form, label.name);
        let shown = |rival: &Candidate| format!("{} (\"{}\")", rival.encoding, safe_excerpt(&rival.preview, 40));
        Some(match label {
            Some(label) if label.encoding.is_none() => format!("{}, which mojiscope does not know", says(label)),
            _ if self.is_poor_guess() => format!("it hardly reads as language in {encoding} or any other encoding"),
            _ if self.is_tie => {
                format!("it may be {}", Vec::from_iter(self.leaders().iter().take(3).map(shown)).join(" or "))
            }
            _ if self.is_thin => format!("only a few letters say that it is {encoding}"),
            _ if !self.lacks_backing => return None,
            Some(label) => format!("{}, but it reads as {}", says(label), shown(&self.candidates[0])),
            None => format!("{} is a weak guess, and the files near it do not confirm it", shown(&self.candidates[0])),
        })
    }
}
