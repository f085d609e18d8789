//! The finding `lost`: the marks that a program leaves where it has destroyed text.
//!
//! They are U+FFFD, its garbled form 锟斤拷, and [question marks](question_marks). Code and documentation also contain
//! U+FFFD on purpose, and that is only a warning.

mod question_marks;

use std::ops::Range;

use memchr::memmem;

use super::cursor::TextCursor;
#[cfg(feature = "program")]
use std::borrow::Cow;

use super::{Explanation, Problem, Rule, RuleContext};
use crate::analysis::findings::kind::{Descriptor, RepairPolicy};
use crate::analysis::findings::scope::FilePurpose;
use crate::analysis::findings::{Advice, Finding, Kind, Severity};
use crate::format::syntax::Syntax;

use crate::codec::text::notation::counted;

pub(in crate::analysis::findings) const KIND: Descriptor =
    Descriptor::new("lost", Severity::Error, RepairPolicy::Never, "Text that an earlier program destroyed").found_by(
        Rule {
            pairs: &[(b'?', LETTER_OR_QUESTION_MARK)],
            ..Rule::of(|char| matches!(char, char::REPLACEMENT_CHARACTER | REPLACED_TWICE_FIRST), look)
        },
    );

pub(super) const REPLACED_TWICE_FIRST: char = '锟';
/// Two U+FFFD in UTF-8, read as GBK.
const REPLACED_TWICE: &str = "锟斤拷";
const LETTER_OR_QUESTION_MARK: &[u8] = b"?ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
/// A program that destroyed some characters outside ASCII would seldom have left this many others intact.
const MAX_INTACT_NON_ASCII: usize = 16;

#[derive(Debug)]
pub(super) enum LossKind {
    /// U+FFFD in the file itself.
    Replaced,
    /// U+FFFD that seems to be written on purpose.
    Quoted,
    ReplacedTwice,
    QuestionMarks {
        /// Whether it is a single run of `?`, with no letters inside it and no other run nearby.
        is_lone_run: bool,
        /// Whether they are all in one word.
        is_one_word: bool,
    },
    /// Mojibake that cannot be undone in full, with the number of places where text is lost.
    Holes(usize),
    /// The first byte of a character whose others are gone, beside mojibake.
    Leftover,
}

/// What is known about the whole piece, which helps to judge U+FFFD and question marks. It is computed when first needed.
#[derive(Default)]
pub(super) struct LossContext {
    piece: Option<PieceFacts>,
    question_marks: question_marks::Runs,
}

#[derive(Clone, Copy)]
struct PieceFacts {
    /// Whether the text is about decoding, and so may quote U+FFFD.
    mentions_decoding: bool,
    /// Whether many other characters outside ASCII are intact.
    has_many_non_ascii: bool,
}

impl LossContext {
    /// Returns the facts about `text`, which must be the same piece in every call.
    fn facts(&mut self, text: &str) -> PieceFacts {
        const TERMS: [&str; 7] =
            ["fffd", "65533", "replacement char", "replacement_char", "replacementchar", "replacement code", "lossy"];
        *self.piece.get_or_insert_with(|| {
            let lower = text.to_ascii_lowercase();
            let mut others = text.chars().filter(|char| !char.is_ascii() && *char != char::REPLACEMENT_CHARACTER);
            PieceFacts {
                mentions_decoding: TERMS.iter().any(|term| memmem::find(lower.as_bytes(), term.as_bytes()).is_some()),
                has_many_non_ascii: others.nth(MAX_INTACT_NON_ASCII).is_some(),
            }
        })
    }
}

fn look(place: TextCursor<'_>, context: &mut RuleContext<'_>) -> usize {
    let (run, loss) = match place.char() {
        Some('?') => return question_marks::look(place, &mut context.losses.question_marks, &mut context.problems),
        Some(REPLACED_TWICE_FIRST) => (
            place.at..place.text.len() - place.rest().trim_start_matches(REPLACED_TWICE).len(),
            LossKind::ReplacedTwice,
        ),
        _ => {
            let run = place.run(|char| char == char::REPLACEMENT_CHARACTER);
            let is_intended = is_intended(place, &run, context.losses.facts(place.text));
            (run, if is_intended { LossKind::Quoted } else { LossKind::Replaced })
        }
    };
    context.problems.extend((!run.is_empty()).then(|| Problem::new(run.clone(), loss)));
    run.end
}

/// Whether a run of U+FFFD is a literal in code, an example in documentation or a gap in a table of characters.
fn is_intended(place: TextCursor<'_>, run: &Range<usize>, facts: PieceFacts) -> bool {
    let PieceFacts { mentions_decoding, has_many_non_ascii } = facts;
    let before = place.before();
    let after = place.moved_to(run.end).after();
    let is_single = run.len() == char::REPLACEMENT_CHARACTER.len_utf8();
    let previous = before.chars().next_back().unwrap_or('\n');
    let next = after.chars().next().unwrap_or('\n');
    let is_literal = is_single && "\"'`".contains(previous) && next == previous
        || is_single && matches!((previous, next), ('“', '”') | ('‘', '’') | ('[', ']') | ('/', '/'));
    // A cell of a record is data, however it is quoted.
    let is_cell = before[..before.len().saturating_sub(usize::from(is_literal && previous == '"'))]
        .ends_with([',', ';', '\t'])
        && after.trim_start_matches('"').starts_with([',', ';', '\t', '\r', '\n'])
        && !place.line().contains(['(', '[', '{', '=']);
    let is_in_word =
        |letters: &mut dyn Iterator<Item = char>| letters.take(2).filter(|char| char.is_alphabetic()).count() == 2;
    let is_in_word = is_in_word(&mut before.chars().rev()) || is_in_word(&mut after.chars());
    let is_among_ascii = previous.is_ascii_alphabetic() || next.is_ascii_alphabetic();
    let line_mentions_char = || place.line().to_ascii_lowercase().contains("char");
    mentions_decoding
        || is_literal && !is_cell
        || is_in_chart(before, after)
        || !is_in_word && !is_among_ascii && (has_many_non_ascii || line_mentions_char())
}

/// Tests whether the characters around a gap look like a character table.
///
/// They do if at least 80% are in code point order. They also do if none repeats, and either 60% are in order or none is CJK.
fn is_in_chart(before: &str, after: &str) -> bool {
    const NEAR: usize = 24;
    // Only East Asian prose has that many characters in a row without a repeat or a space.
    const FIRST_CJK: char = '\u{2E80}';
    let is_non_ascii = |char: &char| !char.is_ascii();
    let is_not_replacement = |char: &char| *char != char::REPLACEMENT_CHARACTER;
    let mut near = Vec::from_iter(before.chars().rev().take_while(is_non_ascii).filter(is_not_replacement).take(NEAR));
    near.reverse();
    near.extend(after.chars().take_while(is_non_ascii).filter(is_not_replacement).take(NEAR));
    let rises = near.windows(2).filter(|pair| pair[0] < pair[1]).count();
    let is_varied = || near.iter().enumerate().all(|(index, char)| !near[..index].contains(char));
    near.len() >= NEAR / 4 && rises * 5 >= (near.len() - 1) * 4
        || near.len() >= NEAR
            && is_varied()
            && (rises * 5 >= near.len() * 3 || near.iter().all(|char| *char < FIRST_CJK))
}

impl Explanation for LossKind {
    fn kind(&self) -> Kind {
        Kind::Lost
    }

    fn headline(&self, finding: &Finding) -> String {
        match self {
            Self::Replaced | Self::Quoted => {
                format!("{} (U+FFFD) in the file", counted(finding.length as u64, "replacement character"))
            }
            Self::ReplacedTwice => "锟斤拷 is U+FFFD in UTF-8, read as GBK".into(),
            Self::QuestionMarks { .. } => "question marks where letters should be".into(),
            Self::Holes(count) => format!("the wrong decoding destroyed text in {}", counted(*count as u64, "place")),
            Self::Leftover => "all that the wrong decoding left of a character".into(),
        }
    }

    fn advice(&self, _: &Finding) -> Advice {
        let (background, commands) = match self {
            Self::Replaced | Self::ReplacedTwice => (
                "An earlier program threw away bytes that it could not decode. Only an older copy still has them.",
                "`fix --reference OLD` or `fix --since HEAD` restores them.",
            ),
            Self::Quoted => ("Here it looks written on purpose. If it is not, an earlier program threw text away.", ""),
            Self::QuestionMarks { .. } => (
                "They are real 3F bytes, typical of an encoder or a database column that lacked the characters. Only \
                 an older copy still has those.",
                "`fix --reference OLD` or `fix --since HEAD` restores them.",
            ),
            Self::Holes(_) => (
                "Only the source still has them: fetch it again.",
                "`fix` restores what survives and marks each hole with U+FFFD.",
            ),
            Self::Leftover => ("Its other bytes were dropped: fetch the source again.", "`fix` leaves it."),
        };
        Advice::new(background, commands)
    }

    #[cfg(feature = "program")]
    fn topic(&self, _: &Finding) -> Cow<'static, str> {
        match self {
            Self::QuestionMarks { .. } => "question marks",
            Self::Quoted => "perhaps intended",
            _ => "",
        }
        .into()
    }

    fn is_suspicion(&self, _: &Problem) -> bool {
        matches!(self, Self::QuestionMarks { .. } | Self::Quoted)
    }

    /// A single run of question marks usually means "unknown", or is a mask or a drawing, unless it is a value in a
    /// record.
    fn is_usual_in(&self, purpose: FilePurpose, syntax: Syntax) -> bool {
        match self {
            Self::QuestionMarks { is_one_word: true, .. } if purpose == FilePurpose::Code => true,
            Self::QuestionMarks { is_lone_run: true, .. } => purpose != FilePurpose::Unknown && syntax == Syntax::Text,
            Self::Quoted => purpose == FilePurpose::Code,
            _ => false,
        }
    }
}
