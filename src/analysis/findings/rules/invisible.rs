//! The finding `invisible`: a character that draws nothing, such as a zero-width space.
//!
//! Emoji, flags and several scripts need such characters, so most of this file decides from its neighbours whether one
//! is needed.

use icu_properties::CodePointSetData;
use icu_properties::props::{Emoji, EmojiModifier, ExtendedPictographic, Script};

use super::cursor::{TextCursor, is_mark, script};
#[cfg(feature = "program")]
use std::borrow::Cow;

use super::{Explanation, Problem, Rule, RuleContext};
use crate::analysis::findings::explanation::quoted;
use crate::analysis::findings::kind::{Descriptor, RepairPolicy};
use crate::analysis::findings::{Advice, Finding, Kind, Severity};

use super::bidi;
use crate::codec::unicode::is_invisible;

pub(in crate::analysis::findings) const KIND: Descriptor = Descriptor::new(
    "invisible",
    Severity::Warning,
    RepairPolicy::OnRequest,
    "A zero-width character, soft hyphen or tag that nothing needs",
)
.found_by(Rule::of(is_candidate, look));

const BLACK_FLAG: char = '\u{1F3F4}';
const CANCEL_TAG: char = '\u{E007F}';
/// The longest code of a region's flag, such as `gbsct`.
const MAX_FLAG_TAGS: usize = 7;

/// Whether `char` is invisible. The BOM and the direction controls are left out, because they have kinds of their own.
fn is_candidate(char: char) -> bool {
    !char.is_ascii() && is_invisible(char) && char != '\u{FEFF}' && !bidi::is_control(char)
}

/// Reports the run of invisible characters at `place` unless it is needed, and returns where it ends.
fn look(place: TextCursor<'_>, context: &mut RuleContext<'_>) -> usize {
    if let Some(end) = needed_until(place) {
        return end;
    }
    // The next one may be needed once this one is gone, as when a joiner is typed twice.
    let run = place.run(is_candidate);
    let last = place.text[run.clone()].chars().next_back().filter(|last| run.len() > last.len_utf8());
    let next = place.moved_to(run.end).char();
    let kept = last.filter(|last| is_needed(place.previous(), *last, next)).map_or(0, char::len_utf8);
    context.problems.push(Problem::with_remedy(run.start..run.end - kept, Invisible, ""));
    run.end
}

/// Returns the end of the needed character at `place`, or of the tags of a flag. Returns `None` if it is not needed.
fn needed_until(place: TextCursor<'_>) -> Option<usize> {
    if place.previous() == Some(BLACK_FLAG) {
        let tags = place.run(|char| matches!(char, '\u{E0030}'..='\u{E0039}' | '\u{E0061}'..='\u{E007A}'));
        let end = place.moved_to(tags.end);
        if end.char() == Some(CANCEL_TAG) && (1..=MAX_FLAG_TAGS).contains(&(tags.len() / CANCEL_TAG.len_utf8())) {
            return Some(end.next().at);
        }
    }
    is_needed(place.previous(), place.char()?, place.next().char()).then(|| place.next().at)
}

/// Returns whether the invisible `char` has a purpose between these neighbours.
fn is_needed(previous: Option<char>, char: char, next: Option<char>) -> bool {
    let beside = |test: &dyn Fn(char) -> bool| previous.into_iter().chain(next).any(test);
    let is_pictograph = |char| CodePointSetData::new::<ExtendedPictographic>().contains(char);
    let ends_emoji =
        |char| is_pictograph(char) || char == '\u{FE0F}' || CodePointSetData::new::<EmojiModifier>().contains(char);
    match char {
        '\u{200D}' if previous.is_some_and(ends_emoji) && next.is_some_and(is_pictograph) => true,
        // Some Indic spellings and Persian typing conventions use both joiners in a row.
        '\u{200C}' | '\u{200D}' => beside(&is_shaped),
        '\u{200B}' | '\u{2060}' => beside(&|char| is_written_without_spaces(script(char))),
        '\u{034F}' => beside(&|char| is_mark(char) && !is_invisible(char)),
        '\u{FE0E}' | '\u{FE0F}' => previous.is_some_and(|base| match base {
            '#' | '*' | '0'..='9' => next == Some('\u{20E3}') || char == '\u{FE0E}',
            _ => CodePointSetData::new::<Emoji>().contains(base) || is_symbol(base),
        }),
        '\u{FE00}'..='\u{FE0D}' => {
            previous.is_some_and(|base| !base.is_ascii() && !is_invisible(base) && !is_pictograph(base))
        }
        '\u{E0100}'..='\u{E01EF}' => previous.is_some_and(|base| script(base) == Script::Han),
        '\u{115F}' | '\u{1160}' => beside(&|char| matches!(char, '\u{1100}'..='\u{11FF}') && !is_invisible(char)),
        '\u{3164}' | '\u{FFA0}' => false,
        // This covers Mongolian's variation selectors and Khmer's inherent vowels.
        _ => {
            !matches!(script(char), Script::Common | Script::Inherited | Script::Unknown)
                && beside(&|other| script(other) == script(char))
        }
    }
}

fn is_symbol(char: char) -> bool {
    matches!(char, '\u{2190}'..='\u{2BFF}')
}

/// Whether joiners change how it is drawn: it is of a joining or an Indic script, or one of their marks.
fn is_shaped(char: char) -> bool {
    use Script as S;
    match script(char) {
        S::Inherited => matches!(char, '\u{064B}'..='\u{0670}'),
        S::Common => char == '\u{0640}',
        S::Latin | S::Cyrillic | S::Greek | S::Armenian | S::Georgian | S::Unknown => false,
        S::Han | S::Hiragana | S::Katakana | S::Hangul | S::Bopomofo => false,
        _ => true,
    }
}

/// Whether the script uses zero-width spaces to separate words.
fn is_written_without_spaces(script: Script) -> bool {
    use Script as S;
    matches!(script, S::Thai | S::Lao | S::Khmer | S::Myanmar | S::Tibetan | S::Javanese | S::Balinese | S::TaiTham)
}

#[derive(Debug)]
struct Invisible;

impl Explanation for Invisible {
    fn kind(&self) -> Kind {
        Kind::Invisible
    }

    fn headline(&self, finding: &Finding) -> String {
        let tags = finding.text().chars().filter(|char| matches!(char, '\u{E0020}'..='\u{E007E}'));
        match String::from_iter(tags.map(|tag| char::from(tag as u8))) {
            hidden if hidden.is_empty() => finding.and_more(finding.first_named()),
            hidden => format!("tag characters from {} hide {}", finding.first_code(), quoted(&hidden)),
        }
    }

    /// A zero-width space is usually pasted by accident, and tag characters can hide whole sentences. A single tag
    /// hides nothing, and is typical of a table of characters.
    #[cfg(feature = "program")]
    fn is_notable(&self, finding: &Finding) -> bool {
        let tags = finding.text().chars().filter(|char| matches!(char, '\u{E0020}'..='\u{E007E}'));
        finding.first_char() == '\u{200B}' || tags.count() > 1
    }

    fn advice(&self, _: &Finding) -> Advice {
        let background = "It cannot be seen, yet it breaks searches, comparisons and names. Typical of text pasted from a web \
                     page or a PDF.";
        Advice::new(background, "`fix --also invisible` removes it.")
    }

    #[cfg(feature = "program")]
    fn topic(&self, finding: &Finding) -> Cow<'static, str> {
        finding.first_code().into()
    }
}
