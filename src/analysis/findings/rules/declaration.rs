//! The finding `declaration`: a charset label, such as an XML declaration, that the bytes of the text contradict.
//!
//! A label is false only if a reader that believed it would get another text.

use crate::analysis::detect::{Declaration, find_labels};
use crate::analysis::findings::explanation::Explanation;
use crate::analysis::findings::kind::{Descriptor, RepairPolicy};
use crate::analysis::findings::{Advice, Finding, Kind, Problem, Severity};
use crate::codec::encoding::{Encoding, State};
use crate::codec::unicode::safe_excerpt;

pub(in crate::analysis::findings) const KIND: Descriptor = Descriptor::new(
    "declaration",
    Severity::Error,
    RepairPolicy::ByDefault,
    "A declared encoding that the bytes contradict",
);

/// How many bytes are decoded in both encodings and compared.
const COMPARED: usize = 16 << 10;

/// The bytes of an input against which its labels are checked.
pub(in crate::analysis::findings) struct LabelEvidence<'a> {
    pub actual: Encoding,
    /// The start of the input. The next field has its first bytes outside ASCII.
    pub head: &'a [u8],
    pub non_ascii: &'a [u8],
}

impl LabelEvidence<'_> {
    /// Whether a reader who believed `label` would get another text.
    fn contradicts(&self, label: &Declaration) -> bool {
        let Some(declared) = label.encoding.filter(|_| !label.names(self.actual)) else { return false };
        let agree_on_ascii = self.actual.keeps_plain_ascii() && declared.keeps_plain_ascii();
        let sample = if agree_on_ascii { self.non_ascii } else { &self.head[..self.head.len().min(COMPARED)] };
        let read = |encoding: Encoding| {
            let mut text = String::new();
            encoding.decode_marking(&mut State::Initial, sample, false, &mut text, |_, _| {});
            text
        };
        let text = read(self.actual);
        // Bytes that cannot be decoded are not evidence for any encoding.
        let has_evidence =
            !agree_on_ascii || text.contains(|c: char| !c.is_ascii() && c != char::REPLACEMENT_CHARACTER);
        has_evidence && read(declared) != text
    }

    /// Finds the false labels in `text`, which is the start of the input. `is_page` says that it is known to be HTML.
    pub(in crate::analysis::findings) fn problems(&self, text: &str, is_page: bool) -> Vec<Problem> {
        let labels = find_labels(text.as_bytes(), self.actual, is_page);
        let checked = labels.into_iter().filter(|label| label.is_checked_in(self.actual) && self.contradicts(label));
        checked.map(|label| self.problem(text, label)).collect()
    }

    /// Makes the problem for a false label. Its range includes the tag or the line around the name.
    fn problem(&self, text: &str, label: Declaration) -> Problem {
        let name = label.span.start as usize..label.span.end as usize;
        let is_outside = |char: char| !matches!(char, ' '..='~');
        let before = text[..name.start].trim_end_matches(|char| !is_outside(char) && char != '<');
        let start = before.strip_suffix('<').unwrap_or(before).len();
        let after = text[name.end..].trim_start_matches(|char| !is_outside(char) && char != '>');
        let end = text.len() - after.strip_prefix('>').unwrap_or(after).len();
        let new_name = label.name_for_utf8().filter(|_| !label.says_utf8()).unwrap_or(&label.name);
        let remedy = [&text[start..name.start], new_name, &text[name.end..end]].concat();
        Problem::with_remedy(start..end, FalseLabel::Here { declared: label.name, actual: self.actual }, remedy)
    }
}

/// Finds a label other than UTF-8 in a text that is ASCII so far. A later piece may prove it false.
pub(in crate::analysis::findings) fn unchecked_label(text: &str, is_page: bool) -> Option<Declaration> {
    let mut labels = find_labels(text.as_bytes(), Encoding::UTF_8, is_page).into_iter();
    labels.find(|label| label.is_checked_in(Encoding::UTF_8) && !label.names(Encoding::UTF_8))
}

/// Makes a problem at the first character of `text` that contradicts such a label.
pub(in crate::analysis::findings) fn distant_problem(text: &str, label: &Declaration) -> Option<Problem> {
    let (at, char) = text.char_indices().find(|(_, char)| !char.is_ascii() && *char != char::REPLACEMENT_CHARACTER)?;
    Some(Problem::new(at..at + char.len_utf8(), FalseLabel::FarBack { declared: label.name.clone() }))
}

#[derive(Debug)]
enum FalseLabel {
    Here {
        declared: String,
        actual: Encoding,
    },
    /// The text here contradicts a label that is too far back to be rewritten.
    FarBack {
        declared: String,
    },
}

impl Explanation for FalseLabel {
    fn kind(&self) -> Kind {
        Kind::Declaration
    }

    fn headline(&self, _: &Finding) -> String {
        match self {
            Self::Here { declared, actual } => {
                format!("declares {}, but the bytes are {actual}", safe_excerpt(declared, 40))
            }
            Self::FarBack { declared } => {
                format!("this is UTF-8, but the file declares {}", safe_excerpt(declared, 40))
            }
        }
    }

    fn advice(&self, _: &Finding) -> Advice {
        match self {
            Self::Here { .. } => Advice::new(
                "Typical of a file saved in another encoding with its old label. A parser that believes it will fail \
                 or garble the text.",
                "`fix` writes UTF-8 and declares that.",
            ),
            Self::FarBack { .. } => {
                Advice::new("A parser that believes the declaration will garble it. Make it declare UTF-8.", "")
            }
        }
    }
}
