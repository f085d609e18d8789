//! The kinds of finding. Each has one file here, with its descriptor, its rule and its wording, and one line in `kind.rs`.
//!
//! Most kinds are about single characters. The [`prefilter`] skips the text that cannot have them, and the kind's [`Rule`]
//! examines each place that remains. The kinds that show only in the bytes are found by `bytes`, during decoding.

pub(super) mod ascii_trail;
pub(super) mod bidi;
pub(super) mod bom;
pub(super) mod byte_order;
pub(super) mod confusable;
pub(super) mod control;
mod cursor;
pub(super) mod declaration;
pub(super) mod escaped;
pub(super) mod fits;
pub(super) mod invisible;
pub(super) mod line_endings;
pub(super) mod lost;
pub(super) mod malformed;
pub(super) mod misaligned;
pub(super) mod mixed_encoding;
pub(super) mod mojibake;
pub(super) mod nfc;
pub(super) mod not_utf8;
mod pdf;
mod prefilter;
pub(super) mod spaces;
pub(super) mod stray_bom;

use super::explanation::Explanation;
use super::finding::ProposedText;
use super::legacy::LegacyGuesser;
use super::survey::SurveyResult;
use super::{Kind, Kinds, Problem, Scope, Target, guard};
use crate::analysis::language::score;
use crate::format::syntax::Value;
use bom::BOM;
pub(super) use control::nuls;
use cursor::TextCursor;

/// Describes how a kind is found through the prefilter.
#[derive(Clone, Copy)]
pub(super) struct Rule {
    /// Tests for the characters that the rule examines wherever they are.
    is_suspect: fn(char) -> bool,
    /// The ASCII characters that it examines only if one of the given bytes follows.
    pairs: &'static [(u8, &'static [u8])],
    /// Tests for the characters that it examines if the prefilter stops at them for another reason.
    also_accepts: fn(char) -> bool,
    /// Examines the text from a suspect character on, and returns where it stopped.
    look: fn(TextCursor<'_>, &mut RuleContext<'_>) -> usize,
}

impl Rule {
    const fn of(is_suspect: fn(char) -> bool, look: fn(TextCursor<'_>, &mut RuleContext<'_>) -> usize) -> Self {
        Self { is_suspect, pairs: &[], also_accepts: |_| false, look }
    }

    /// Returns whether the rule examines `char`, once the prefilter has stopped at it.
    fn accepts(&self, char: char) -> bool {
        (self.is_suspect)(char)
            || self.pairs.iter().any(|(first, _)| char == char::from(*first))
            || (self.also_accepts)(char)
    }
}

fn rules_of(kinds: Kinds) -> impl Iterator<Item = (Kind, &'static Rule)> {
    kinds.iter().filter_map(|kind| Some((kind, kind.descriptor().rule.as_ref()?)))
}

/// What the rules share while they look at one piece.
struct RuleContext<'a> {
    problems: Vec<Problem>,
    escapes: escaped::Escapes<'a>,
    losses: lost::LossContext,
}

/// Runs the rules on the pieces of one text.
pub(super) struct RuleRunner {
    target: Option<Target>,
    legacy: LegacyGuesser,
}

impl RuleRunner {
    pub(super) fn new(scope: &Scope) -> Self {
        Self { target: scope.fits, legacy: LegacyGuesser::new(scope.languages) }
    }

    /// Finds the problems of `kinds` in the next piece, in order. `damage` is what [`mojibake::look`] found in it.
    pub(super) fn look(
        &mut self,
        text: &str,
        values: &[Value],
        mut damage: Vec<Problem>,
        is_first: bool,
        kinds: Kinds,
        survey_result: &SurveyResult,
    ) -> Vec<Problem> {
        let from = if is_first && text.starts_with(BOM) { BOM.len_utf8() } else { 0 };
        self.legacy.start_piece();
        let mut problems = look_at_suspects(text, from, kinds, &mut self.legacy);
        problems.extend((from > 0).then(|| bom::leading(text)));
        defer_to_mojibake(&mut problems, &mut damage, text, survey_result);
        if kinds.has(Kind::Mojibake) {
            pdf::look(text, &mut problems);
        }
        if kinds.has(Kind::LineEndings) {
            line_endings::look(text, &survey_result.line_ends, &mut problems);
        }
        if let Some(target) = self.target.filter(|_| kinds.has(Kind::Unencodable)) {
            fits::look(text, from, target, &mut problems);
        }
        problems.sort_by_key(|problem| problem.range.start);
        guard::escaping::fit(&mut problems, text, values);
        damage.append(&mut problems);
        damage.retain(|problem| kinds.has(problem.kind()));
        damage.sort_by_key(|problem| problem.range.start);
        damage
    }
}

/// Removes the problems inside sure mojibake, and the remedies of those inside suspected mojibake.
///
/// The odd characters of mojibake go when it is undone, and no other repair may destroy them first. If a look-alike
/// letter explains a word better, the suspected mojibake is removed instead.
fn defer_to_mojibake(problems: &mut Vec<Problem>, damage: &mut Vec<Problem>, text: &str, survey_result: &SurveyResult) {
    let words = Vec::from_iter(problems.iter().filter(|problem| problem.kind() == Kind::Confusable));
    damage.retain(|damage| {
        let is_suspicion = damage.kind() == Kind::Mojibake && !damage.is_sure;
        let word = words.get(words.partition_point(|word| word.range.end <= damage.range.start));
        !is_suspicion || !word.is_some_and(|word| is_likelier_a_look_alike(word, damage, text))
    });
    let damage = Vec::from_iter(damage.iter().filter(|problem| problem.kind() == Kind::Mojibake));
    problems.retain_mut(|problem| {
        let next = damage.get(damage.partition_point(|damage| damage.range.end <= problem.range.start));
        let damage = next.filter(|damage| damage.range.start < problem.range.end && problem.kind() != Kind::Escaped);
        if damage.is_some()
            || problem.kind() == Kind::Confusable && survey_result.evidence.may_explain(&text[problem.range.clone()])
        {
            problem.remedy = ProposedText::None;
        }
        damage.is_none_or(|damage| !damage.is_sure)
    });
}

/// Tests whether a word with a look-alike reads better with that letter swapped than with its suspected mojibake undone.
fn is_likelier_a_look_alike(word: &Problem, damage: &Problem, text: &str) -> bool {
    let is_inside = word.range.start <= damage.range.start && damage.range.end <= word.range.end;
    let (Some(swapped), Some(undone)) = (word.offer(), damage.offer()) else { return false };
    is_inside && {
        let undone = [&text[word.range.start..damage.range.start], undone, &text[damage.range.end..word.range.end]];
        score(swapped).bits < score(&undone.concat()).bits
    }
}

/// Runs the rules of `kinds` on each place from `from` on at which the prefilter stops.
fn look_at_suspects(text: &str, mut from: usize, kinds: Kinds, legacy: &mut LegacyGuesser) -> Vec<Problem> {
    let rules = Vec::from_iter(rules_of(kinds));
    if rules.is_empty() {
        return Vec::new();
    }
    let escapes = escaped::Escapes::new(legacy);
    let losses = lost::LossContext::default();
    let mut prefilter = prefilter::Prefilter::new(text);
    let mut context = RuleContext { problems: Vec::new(), escapes, losses };
    // This is how far each rule has examined the text. It is kept for each kind, because one word may have two
    // problems.
    let mut examined_until = [0; Kind::COUNT];
    while let Some(at) = prefilter.next(from) {
        let place = TextCursor { text, at };
        let Some(char) = place.char() else { break };
        from = at + char.len_utf8();
        // These scripts have marks in nearly every word, and nothing else that a rule wants.
        if matches!(char, '\u{0900}'..'\u{1100}') && (!nfc::is_unstable(char) || nfc::is_plainly_composed(place, char))
        {
            continue;
        }
        let rule_for_char = rules.iter().find(|(_, rule)| rule.accepts(char));
        if let Some(&(kind, rule)) = rule_for_char.filter(|(kind, _)| at >= examined_until[*kind as usize]) {
            examined_until[kind as usize] = (rule.look)(place, &mut context);
        }
        // These runs can be gigabytes long, so they are skipped at once.
        if char == '\0' {
            from = at + nuls(place.rest().as_bytes());
        } else if char == char::REPLACEMENT_CHARACTER {
            from = from.max(examined_until[Kind::Lost as usize]);
        }
    }
    context.problems
}
