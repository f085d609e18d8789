//! The finding `odd-space`: a no-break space or another space than U+0020.
//!
//! Typography uses such spaces in many places, such as before a French colon or between a number and its unit. Most of
//! this file recognizes those uses, which are not reported.

use icu_properties::props::{GeneralCategory, Script};

use super::cursor::{TextCursor, is_line_end, script};
#[cfg(feature = "program")]
use std::borrow::Cow;

use super::{Explanation, Problem, Rule, RuleContext};
use crate::analysis::findings::kind::{Descriptor, RepairPolicy};
use crate::analysis::findings::{Advice, Finding, Kind, Severity};

use crate::codec::unicode::Facts;

pub(in crate::analysis::findings) const KIND: Descriptor = Descriptor::new(
    "odd-space",
    Severity::Warning,
    RepairPolicy::OnRequest,
    "A no-break space or a similar space, outside ordinary typography",
)
.found_by(Rule::of(is_odd, look));

const IDEOGRAPHIC_SPACE: char = '\u{3000}';
const NO_BREAK_SPACE: char = '\u{A0}';
/// The longest word that passes for an abbreviation when a full stop ends it.
const MAX_ABBREVIATION: usize = 4;

pub(super) fn is_odd(char: char) -> bool {
    matches!(char, NO_BREAK_SPACE | '\u{2000}'..='\u{200A}' | '\u{202F}' | '\u{205F}' | IDEOGRAPHIC_SPACE)
}

/// Reports the run of unusual spaces at `place` unless it is ordinary typography, and returns where it ends.
fn look(place: TextCursor<'_>, context: &mut RuleContext<'_>) -> usize {
    let run = place.run(is_odd);
    let spaces = &place.text[run.clone()];
    let before = place.before();
    let after = place.moved_to(run.end).after();
    let count = spaces.chars().count();
    let is_ordinary = is_displayed_on_purpose(before, count, after)
        || if spaces.chars().all(|char| char == IDEOGRAPHIC_SPACE) {
            let neighbours = before.trim_end_matches(' ').chars().next_back().into_iter().chain(after.chars().next());
            neighbours.into_iter().any(is_east_asian)
        } else {
            // `tree` pads its branches with them.
            before.ends_with('│')
                || count == 1 && is_typography(before, spaces.starts_with(NO_BREAK_SPACE), after, place)
        };
    if !is_ordinary {
        let indents = before.trim_end_matches([' ', '\t']).chars().next_back().is_none_or(is_line_end);
        context.problems.push(Problem::with_remedy(run.clone(), OddSpace { indents }, " ".repeat(count)));
    }
    run.end
}

/// Whether the space is shown for its own sake: as a literal, as all that an element has, or in a drawing or a code
/// chart.
fn is_displayed_on_purpose(before: &str, count: usize, after: &str) -> bool {
    let (Some(previous), Some(next)) = (before.chars().next_back(), after.chars().next()) else { return false };
    let is_sign = |char: char| {
        !char.is_ascii() && !char.is_alphanumeric() && !"«»‹›“”„‘’–—…".contains(char) && !is_east_asian(char)
    };
    let is_literal = count == 1 && (previous == next && "\"'`".contains(next) || (previous, next) == ('[', ']'));
    let is_listed = is_sign(previous) && (is_sign(next) || before.chars().rev().nth(1).is_some_and(is_sign));
    is_literal
        || is_listed
        || (previous, next) == ('>', '<')
        || matches!(previous, '\u{2500}'..'\u{2600}' | '\u{80}'..='\u{9F}')
}

/// Whether `before` ends with what a program will replace, most often by a number: `%d`, `%(size)s`, `{0}`.
fn ends_with_placeholder(before: &str) -> bool {
    let format = before
        .strip_suffix(['d', 's', 'f', 'i', 'u'])
        .map(|rest| rest.trim_end_matches(|char| matches!(char, '0'..='9' | '.' | '$' | 'l' | '\'')));
    before.ends_with('}')
        || format.is_some_and(|rest| rest.ends_with('%') || rest.ends_with(')') && rest.contains("%("))
}

fn is_east_asian(char: char) -> bool {
    matches!(char, '\u{2E80}'..='\u{D7FF}' | '\u{F900}'..='\u{FAFF}' | '\u{FF01}'..='\u{FFEF}' | '\u{20000}'..='\u{3FFFF}')
}

fn is_currency(char: char) -> bool {
    Facts(char.into()).category() == GeneralCategory::CurrencySymbol
}

/// Whether a single space between `before` and `after` keeps together what typographers keep together.
fn is_typography(before: &str, is_no_break_space: bool, after: &str, place: TextCursor<'_>) -> bool {
    let (Some(previous), Some(next)) = (before.chars().next_back(), after.chars().next()) else { return false };
    if next.is_whitespace() || previous.is_whitespace() {
        return false;
    }
    let word = |text: &'_ str| text.chars().rev().take_while(|char| char.is_alphabetic()).collect::<Vec<_>>();
    let last_word = word(before);
    let next_word = after.split(|char: char| !char.is_alphabetic()).next().unwrap_or_default();

    // `!=` and `:=` are code, not French.
    let is_french = matches!(next, ':' | ';' | '!' | '?') && !after[1..].starts_with('=');
    // Khmer sets its punctuation off as French does, and the Indian scripts often their full stop.
    let is_set_off = matches!(next, '។'..='៚' | '।' | '॥' | '؟' | '؛') || after.starts_with("...");
    let is_quote_or_dash =
        is_set_off || matches!(next, '»' | '›' | '—' | '–' | '…') || matches!(previous, '«' | '‹' | '—' | '–');
    // The narrow space that newer systems put before AM and PM is reported, because it breaks parsers and file names.
    let is_unit =
        (next.is_alphanumeric() || is_currency(next) || "%‰°℃℉×′″".contains(next)) && !matches!(next_word, "AM" | "PM");
    let is_measure = (previous.is_numeric() || ends_with_placeholder(before)) && is_unit;
    let is_name = last_word.len() > 1
        && last_word
            .split_last()
            .is_some_and(|(first, rest)| first.is_uppercase() && rest.iter().all(|char| char.is_lowercase()));
    let is_label = is_name || is_currency(previous) || "§¶№°º×±≈".contains(previous);
    let is_numbered = next.is_numeric() && (is_label || previous.is_alphabetic() && is_prose(place.line()));
    let is_heading =
        before.strip_suffix('.').is_some_and(|number| number.ends_with(char::is_numeric)) && next.is_alphabetic();
    let is_formula = !is_no_break_space
        && [(previous, next), (next, previous)]
            .iter()
            .any(|(one, other)| one.is_numeric() && "*+−×÷/=".contains(*other));
    let abbreviation = before.strip_suffix('.').map(word).unwrap_or_default();
    let is_abbreviated = (1..=MAX_ABBREVIATION).contains(&abbreviation.len()) && next.is_alphanumeric();
    let is_suffix = script(next) == Script::Mongolian && !is_no_break_space;
    is_french
        || is_quote_or_dash
        || is_measure
        || is_numbered
        || is_heading
        || is_formula
        || is_abbreviated
        || is_suffix
        || next.is_alphanumeric() && is_slavic_preposition(&last_word, place)
}

/// Whether `line` is a sentence, and not a command or a field.
fn is_prose(line: &str) -> bool {
    line.split(' ').count() > 3 && !line.contains(['=', '{', '$', '|', '\t', '_']) && !line.contains(" -")
}

/// Whether the word is one of the short ones that Czech, Polish, Slovak and Russian keep off the end of a line.
fn is_slavic_preposition(word: &[char], place: TextCursor<'_>) -> bool {
    match *word {
        [letter] if "aikosuvwzAIKOSUVWZ".contains(letter) => {
            place.line().contains(|char: char| !char.is_ascii() && "ąćęłńśźżčďěľňřšťůýžáí".contains(char))
        }
        [letter] | [letter, _] => script(letter) == Script::Cyrillic,
        _ => false,
    }
}

#[derive(Debug)]
struct OddSpace {
    indents: bool,
}

impl Explanation for OddSpace {
    fn kind(&self) -> Kind {
        Kind::OddSpace
    }

    fn headline(&self, finding: &Finding) -> String {
        finding.and_more(finding.first_named())
    }

    fn advice(&self, _: &Finding) -> Advice {
        let harm = if self.indents {
            "a parser does not take it as indentation"
        } else {
            "parsers and searches do not treat it as one"
        };
        Advice::new(
            format!("It looks like a space, but {harm}. Typical of text pasted from a web page or a word processor."),
            "`fix --also odd-space` replaces it with an ordinary space.",
        )
    }

    #[cfg(feature = "program")]
    fn topic(&self, finding: &Finding) -> Cow<'static, str> {
        finding.first_code().into()
    }
}
