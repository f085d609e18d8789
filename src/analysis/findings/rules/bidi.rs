//! Finds direction controls that override, that stay open, or that stand on a line with no right-to-left text.
//!
//! It also recognizes the controls that can disguise source code ("Trojan Source", CVE-2021-42574). Only those are
//! shown in the report on a folder.

use icu_properties::props::BidiClass;

use super::cursor::{TextCursor, is_line_end};

use super::{Explanation, Problem, Rule, RuleContext};
use crate::analysis::findings::kind::{Descriptor, RepairPolicy};
use crate::analysis::findings::{Advice, Finding, Kind, Severity};

use crate::codec::unicode::Facts;

pub(in crate::analysis::findings) const KIND: Descriptor =
    Descriptor::new("bidi", Severity::Warning, RepairPolicy::OnRequest, "A direction control that nothing needs")
        .found_by(Rule::of(is_control, look));

const LEFT_TO_RIGHT_OVERRIDE: char = '\u{202D}';
const RIGHT_TO_LEFT_OVERRIDE: char = '\u{202E}';
const RIGHT_TO_LEFT_EMBEDDING: char = '\u{202B}';
const RIGHT_TO_LEFT_ISOLATE: char = '\u{2067}';
const FIRST_STRONG_ISOLATE: char = '\u{2068}';
const POP_FORMAT: char = '\u{202C}';
const POP_ISOLATE: char = '\u{2069}';

/// The bidirectional algorithm ignores controls that are nested more deeply than this.
const MAX_DEPTH: usize = 125;
/// A line that is at least this long, and has few spaces, is minified code that nobody reads.
const MIN_MINIFIED_LEN: usize = 400;

pub(super) fn is_control(char: char) -> bool {
    matches!(char, '\u{061C}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Returns the control that ends the effect of `char`, if `char` is an override, an embedding or an isolate.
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
    let line_start = place.text[..place.at].rfind(is_line_end).unwrap_or(0);
    let line = &place.text[line_start..rest.end];
    let has_right_to_left = line.contains(is_right_to_left);
    let is_minified = line.len() >= MIN_MINIFIED_LEN && line.matches([' ', '\t']).count() * 10 < line.len();
    // `depth` counts the controls that are open around the one at `at`, and `end` is where its effect ends.
    let may_disguise = |at: usize, end: usize, depth: usize| {
        let opener = place.moved_to(at);
        depth < MAX_DEPTH && !(is_minified && is_listed(opener)) && may_disguise_code(opener, end, end < rest.end)
    };
    let mut report = |at: usize, char: char, cause: NeedlessControl| {
        context.problems.push(Problem::with_remedy(at..at + char.len_utf8(), cause, ""));
    };
    let harmless = NeedlessControl { is_closed: true, may_disguise_code: false };

    let mut open: Vec<(usize, char)> = Vec::new();
    let controls = place.text[rest.clone()].char_indices().filter(|(_, char)| is_control(*char));
    for (at, char) in controls.map(|(index, char)| (place.at + index, char)) {
        if closer_of(char).is_some() {
            open.push((at, char));
        } else if let Some((opened_at, opener)) = open.pop_if(|(_, opener)| closer_of(*opener) == Some(char)) {
            if !has_right_to_left || matches!(opener, LEFT_TO_RIGHT_OVERRIDE | RIGHT_TO_LEFT_OVERRIDE) {
                report(
                    opened_at,
                    opener,
                    NeedlessControl { may_disguise_code: may_disguise(opened_at, at, open.len()), ..harmless },
                );
                report(at, char, harmless);
            }
        } else if !has_right_to_left || matches!(char, POP_FORMAT | POP_ISOLATE) {
            report(at, char, harmless);
        }
    }

    for (depth, (at, char)) in open.into_iter().enumerate() {
        // Subtitles and the like open a right-to-left line with an embedding, and let the line's end close it.
        let sets_line_direction = has_right_to_left
            && matches!(char, RIGHT_TO_LEFT_EMBEDDING | RIGHT_TO_LEFT_ISOLATE)
            && place.moved_to(at).starts_line();
        if !sets_line_direction {
            report(
                at,
                char,
                NeedlessControl { is_closed: false, may_disguise_code: may_disguise(at, rest.end, depth) },
            );
        }
    }
    rest.end
}

/// Returns whether the control at `opener`, whose effect lasts until `end`, can make code look like other code.
///
/// Such an attack hides the control in a comment or a string, and lets it reorder the code after that. Left-to-right
/// controls reorder nothing unless they are inside a right-to-left one, which is then the one that counts.
fn may_disguise_code(opener: TextCursor<'_>, end: usize, is_closed: bool) -> bool {
    let affected = &opener.text[opener.next().at..end];
    let has_words = || affected.contains(|char: char| char.is_ascii_alphanumeric());
    let has_delimiter = || {
        affected.contains(['"', '\'', '`', ';', '#'])
            || ["*/", "/*", "//", "--", "*)"].iter().any(|sign| affected.contains(sign))
    };
    // Translations set the direction of a whole string. If that is one word at the end of its line, no code moves.
    let is_in_word = |char: char| char.is_alphanumeric() || "{}%".contains(char);
    let is_last_string = || affected.strip_suffix('"').is_some_and(|word| word.chars().all(is_in_word));
    let reorders_code = || has_words() && has_delimiter() && !affected.contains(is_right_to_left) && !is_last_string();
    match opener.char() {
        Some(RIGHT_TO_LEFT_OVERRIDE) => has_words() && (!is_closed || has_delimiter()),
        Some(RIGHT_TO_LEFT_EMBEDDING | RIGHT_TO_LEFT_ISOLATE) => reorders_code(),
        // A right-to-left mark turns this one into a right-to-left isolate.
        Some(FIRST_STRONG_ISOLATE) => affected.contains(['\u{200F}', '\u{061C}']) && reorders_code(),
        _ => false,
    }
}

/// Returns whether code only names the control: as a string of its own, or among the characters of a regex class.
fn is_listed(control: TextCursor<'_>) -> bool {
    let mut before = control.before().chars().rev();
    match (before.next(), control.next().char()) {
        (Some(quote @ ('"' | '\'')), next) => next == Some(quote),
        (Some('-'), _) => before.next().is_some_and(is_control),
        (previous, _) => previous.is_some_and(is_control),
    }
}

#[derive(Clone, Copy, Debug)]
struct NeedlessControl {
    is_closed: bool,
    may_disguise_code: bool,
}

impl Explanation for NeedlessControl {
    fn kind(&self) -> Kind {
        Kind::Bidi
    }

    fn headline(&self, finding: &Finding) -> String {
        format!("{}{}", finding.first_named(), if self.is_closed { "" } else { ", never closed" })
    }

    /// The other controls are nearly all in translations, fonts and tables of characters, where nobody would remove them.
    #[cfg(feature = "program")]
    fn is_notable(&self, _: &Finding) -> bool {
        self.may_disguise_code
    }

    fn advice(&self, _: &Finding) -> Advice {
        let background = if self.may_disguise_code {
            "It makes the rest of the line show in another order than programs read it. Typical of disguised code and file names."
        } else {
            "It can make text show in another order than programs read it. Typical of pasted paths and phone numbers."
        };
        Advice::new(background, "`fix --also bidi` removes it.")
    }
}
