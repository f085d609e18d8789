//! Direction controls that override, that stay open, or that stand on a line with no right-to-left text.

use icu_properties::props::BidiClass;

use super::cursor::{TextCursor, is_line_end};

use super::{Explanation, Problem, Rule, RuleContext};
use crate::analysis::findings::kind::{Descriptor, RepairPolicy};
use crate::analysis::findings::{Advice, Finding, Kind, Severity};

use crate::codec::unicode::Facts;

pub(in crate::analysis::findings) const KIND: Descriptor =
    Descriptor::new("bidi", Severity::Warning, RepairPolicy::OnRequest, "A direction control that nothing needs")
        .found_by(Rule::of(is_control, look));

const POP_FORMAT: char = '\u{202C}';
const POP_ISOLATE: char = '\u{2069}';

pub(super) fn is_control(char: char) -> bool {
    matches!(char, '\u{061C}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

fn closer_of(char: char) -> Option<char> {
    match char {
        '\u{202A}' | '\u{202B}' | '\u{202D}' | '\u{202E}' => Some(POP_FORMAT),
        '\u{2066}'..='\u{2068}' => Some(POP_ISOLATE),
        _ => None,
    }
}

pub(in crate::analysis::findings) fn is_right_to_left(char: char) -> bool {
    char >= '\u{0590}'
        && !is_control(char)
        && matches!(Facts(char.into()).bidi_class(), BidiClass::RightToLeft | BidiClass::ArabicLetter)
}

/// Checks all the controls of a line from its first one, and returns where the line ends.
fn look(place: TextCursor<'_>, context: &mut RuleContext<'_>) -> usize {
    let rest = place.run(|char| !is_line_end(char));
    let start = place.text[..place.at].rfind(is_line_end).unwrap_or(0);
    let has_use = place.text[start..rest.end].contains(is_right_to_left);
    let mut report = |at: usize, char: char, is_closed: bool| {
        context.problems.push(Problem::with_remedy(at..at + char.len_utf8(), NeedlessControl { is_closed }, ""));
    };
    let mut open: Vec<(usize, char)> = Vec::new();
    let controls = place.text[rest.clone()].char_indices().filter(|(_, char)| is_control(*char));
    for (at, char) in controls.map(|(index, char)| (place.at + index, char)) {
        if closer_of(char).is_some() {
            open.push((at, char));
        } else if let Some((opened_at, opener)) = open.pop_if(|(_, opener)| closer_of(*opener) == Some(char)) {
            if !has_use || matches!(opener, '\u{202D}' | '\u{202E}') {
                report(opened_at, opener, true);
                report(at, char, true);
            }
        } else if !has_use || matches!(char, POP_FORMAT | POP_ISOLATE) {
            report(at, char, true);
        }
    }
    // Subtitles and the like open a right-to-left line with an embedding, and let the line's end close it.
    let sets_direction = |(at, char): (usize, char)| {
        has_use && matches!(char, '\u{202B}' | '\u{2067}') && place.moved_to(at).starts_line()
    };
    open.into_iter().filter(|opened| !sets_direction(*opened)).for_each(|(at, char)| report(at, char, false));
    rest.end
}

#[derive(Debug)]
struct NeedlessControl {
    is_closed: bool,
}

impl Explanation for NeedlessControl {
    fn kind(&self) -> Kind {
        Kind::Bidi
    }

    fn headline(&self, finding: &Finding) -> String {
        format!("{}{}", finding.first_named(), if self.is_closed { "" } else { ", never closed" })
    }

    /// An override is rare, and is how source code is disguised.
    #[cfg(feature = "program")]
    fn is_notable(&self, finding: &Finding) -> bool {
        matches!(finding.first_char(), '\u{202D}' | '\u{202E}')
    }

    fn advice(&self, _: &Finding) -> Advice {
        let story = "It can make text show in another order than programs read it. Typical of pasted paths and phone \
                     numbers, and of disguised code.";
        Advice::new(story, "`fix --also bidi` removes it.")
    }
}
