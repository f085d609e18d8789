//! The finding `not-nfc`: text that Unicode's Normalization Form C would change, such as `e` followed by a combining
//! accent.

use std::sync::LazyLock;

use unicode_normalization::char::{canonical_combining_class, compose};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use super::cursor::TextCursor;

use super::{Explanation, Problem, Rule, RuleContext};
use crate::analysis::findings::explanation::quoted;
use crate::analysis::findings::finding::ProposedText;
use crate::analysis::findings::kind::{Descriptor, RepairPolicy};
use crate::analysis::findings::{Advice, Finding, Kind, Severity};

pub(in crate::analysis::findings) const KIND: Descriptor =
    Descriptor::new("not-nfc", Severity::Warning, RepairPolicy::OnRequest, "Text that is not in Normalization Form C")
        .found_by(Rule::of(|char| is_unstable(char) && !super::spaces::is_odd(char), look));

/// A letter with more marks than this is left alone. Unicode's stream-safe form allows 30.
const MAX_MARKS: usize = 30;

/// What normalization may do to a character.
#[derive(Clone, Copy, PartialEq, Eq)]
enum NfcClass {
    Stable,
    /// A mark that only has to stand in the right order.
    Ordered,
    /// It may join the character before it.
    Combining,
    /// It never occurs in NFC.
    Replaced,
}

/// A table of the classes up to Myanmar, because those scripts use marks in nearly every word.
static CLASSES: LazyLock<Vec<NfcClass>> = LazyLock::new(|| ('\0'..'\u{1100}').map(nfc_class).collect());

fn nfc_class(char: char) -> NfcClass {
    match is_nfc_quick(std::iter::once(char)) {
        IsNormalized::No => NfcClass::Replaced,
        IsNormalized::Maybe => NfcClass::Combining,
        IsNormalized::Yes if canonical_combining_class(char) != 0 => NfcClass::Ordered,
        IsNormalized::Yes => NfcClass::Stable,
    }
}

/// Whether it can combine with, or change places with, what comes before it, or is never in NFC.
#[inline]
pub(super) fn is_unstable(char: char) -> bool {
    char >= '\u{0300}' && CLASSES.get(char as usize).map_or_else(|| nfc_class(char), |known| *known) != NfcClass::Stable
}

/// Returns whether `mark` is the only mark on its letter and cannot be composed with it, so that it is already in NFC.
///
/// This is the common case in Indic scripts and Thai, and is much faster to test than to normalize.
#[inline]
pub(super) fn is_plainly_composed(place: TextCursor<'_>, mark: char) -> bool {
    let class_of = |char: char| CLASSES.get(char as usize).copied();
    let base = place.previous().unwrap_or_default();
    let next = place.text[place.at + mark.len_utf8()..].chars().next();
    base >= '\u{0900}'
        && class_of(base) == Some(NfcClass::Stable)
        && next.is_none_or(|next| !is_unstable(next))
        && match class_of(mark) {
            Some(NfcClass::Ordered) => true,
            Some(NfcClass::Combining) => compose(base, mark).is_none(),
            _ => false,
        }
}

/// Checks the letter and the marks at `place`, and returns where they end.
fn look(place: TextCursor<'_>, context: &mut RuleContext<'_>) -> usize {
    let base = place.previous().filter(|base| !base.is_control());
    let marks = place.run(is_unstable);
    let first = place.char().unwrap_or_default();
    let base = base.filter(|base| canonical_combining_class(first) != 0 || base.is_alphabetic());
    let range = marks.start - base.map_or(0, char::len_utf8)..marks.end;
    let sequence = &place.text[range.clone()];
    let has_too_many_marks =
        sequence.chars().filter(|char| canonical_combining_class(*char) != 0).nth(MAX_MARKS).is_some();
    if has_too_many_marks || is_nfc_quick(sequence.chars()) == IsNormalized::Yes || sequence.nfc().eq(sequence.chars())
    {
        return marks.end;
    }
    let composed: String = sequence.nfc().collect();
    match context.problems.last_mut() {
        // The syllables of a word in jamo make one run.
        Some(Problem { range: last, cause, remedy: ProposedText::Text(remedy), .. })
            if last.end == range.start && cause.kind() == Kind::NotNfc =>
        {
            last.end = range.end;
            remedy.push_str(&composed);
        }
        _ => context.problems.push(Problem::with_remedy(range, NotComposed, composed)),
    }
    marks.end
}

fn code_points(text: &str) -> String {
    const SHOWN: usize = 4;
    let shown = text.chars().take(SHOWN).map(|char| format!("U+{:04X}", u32::from(char)));
    shown.chain(text.chars().nth(SHOWN).map(|_| "…".into())).collect::<Vec<_>>().join(" ")
}

#[derive(Debug)]
struct NotComposed;

impl Explanation for NotComposed {
    fn kind(&self) -> Kind {
        Kind::NotNfc
    }

    fn headline(&self, finding: &Finding) -> String {
        format!("{} is not in NFC", quoted(finding.text()))
    }

    fn advice(&self, finding: &Finding) -> Advice {
        let background = format!(
            "It has {} where NFC has {}: they look the same and compare unequal. Typical of file names from macOS (NFD).",
            code_points(finding.text()),
            code_points(&String::from_iter(finding.text().nfc())),
        );
        Advice::new(background, "`fix --also not-nfc` composes it.")
    }
}
