//! The findings that decoded text shows. The [`gate`] skips what is plainly sound, and a rule judges each suspect.

mod bidi;
mod bom;
mod confusable;
mod control;
mod escaped;
mod fits;
mod gate;
mod invisible;
mod lost;
mod nfc;
mod place;
mod spaces;

use super::cause::{Cause, Target};
use super::legacy::Legacy;
use super::{Kind, Kinds, Spot};
use crate::mojibake::{Damage, Finder};
use bom::BOM;
pub(super) use control::nuls;
use place::Place;

/// The kinds that are found through the gate.
const GATED: Kinds = {
    use Kind::{Bidi, Confusable, Control, Escaped, Invisible, LineEndings, Lost, NotNfc, OddSpace, StrayBom};
    Kinds::of(&[StrayBom, Lost, Invisible, Bidi, OddSpace, Confusable, NotNfc, Escaped, Control, LineEndings])
};

/// Whether a rule wants to see `char` wherever it stands.
fn is_suspect(char: char) -> bool {
    matches!(char, BOM | char::REPLACEMENT_CHARACTER | lost::REPLACED_TWICE_FIRST | '\u{2028}' | '\u{2029}')
        || control::is_unwanted(char)
        || spaces::is_odd(char)
        || crate::unicode::is_invisible(char)
        || nfc::is_unstable(char)
}

/// The rules, with what they remember of one text.
#[derive(Clone, Default)]
pub(super) struct Rules {
    target: Option<Target>,
    finder: Option<Finder>,
    has_surveyed: bool,
    line_ends: control::LineEnds,
    legacy: Legacy,
}

impl Rules {
    pub(super) fn fitting(target: Option<Target>) -> Self {
        Self { target, ..Self::default() }
    }

    /// The findings of `kinds` in the next piece of the text, in order.
    pub(super) fn look(&mut self, text: &str, is_first: bool, kinds: Kinds) -> Vec<Spot> {
        let damage = self.finder(text, kinds).map(|finder| finder.find(text)).unwrap_or_default();
        self.look_beside(damage, text, is_first, kinds)
    }

    /// Like [`Self::look`], for a piece that ends in mid-word. Also gives how much of it was looked at.
    pub(super) fn look_at_unfinished(&mut self, text: &str, is_first: bool, kinds: Kinds) -> (Vec<Spot>, usize) {
        let Some(finder) = self.finder(text, kinds) else { return (self.look(text, is_first, kinds), text.len()) };
        let (damage, settled) = finder.find_in_unfinished(text);
        (self.look_beside(damage, &text[..settled], is_first, kinds), settled)
    }

    fn finder(&mut self, text: &str, kinds: Kinds) -> Option<&mut Finder> {
        let finder =
            (kinds.has(Kind::Mojibake) && !is_mostly_holes(text)).then(|| self.finder.get_or_insert_default())?;
        if !self.has_surveyed && !text.is_ascii() {
            self.has_surveyed = true;
            finder.survey(text);
        }
        Some(finder)
    }

    fn look_beside(&mut self, mut damage: Vec<Damage>, text: &str, is_first: bool, kinds: Kinds) -> Vec<Spot> {
        damage.retain(|damage| is_credible(&text[damage.span.clone()], &damage.best().text));
        let mut spots = Vec::new();
        let from = if is_first && text.starts_with(BOM) { BOM.len_utf8() } else { 0 };
        spots.extend((from > 0).then(|| bom::leading(text)));
        if !kinds.within(GATED).is_empty() {
            self.legacy.renew();
            look_at_suspects(text, from, kinds, &mut self.legacy, &mut spots);
        }
        // The odd characters of mojibake are its symptoms, and go when it is undone.
        spots.retain(|spot| {
            let next = damage.partition_point(|damage| damage.span.end <= spot.range.start);
            let is_symptom =
                damage.get(next).is_some_and(|damage| damage.span.start < spot.range.end && damage.is_sure());
            kinds.has(spot.kind()) && !is_symptom
        });
        for damage in damage {
            let holes = damage.best().holes().count();
            let lost = (holes > 0 && damage.is_sure() && kinds.has(Kind::Lost))
                .then(|| Spot::new(damage.span.clone(), Cause::Holes(holes)));
            spots.push(Spot::new(damage.span.clone(), Cause::Mojibake(damage)));
            spots.extend(lost);
        }
        // In UTF-16 that is read as 8-bit text, a NUL parts every CR from its LF.
        if kinds.has(Kind::LineEndings) && !spots.iter().any(|spot| matches!(spot.cause, Cause::WideText(_))) {
            self.line_ends.look(text, &mut spots);
        }
        if let Some(target) = self.target.filter(|_| kinds.has(Kind::Unencodable)) {
            fits::look(text, from, target, &mut spots);
        }
        spots.sort_by_key(|spot| spot.range.start);
        spots
    }
}

/// However well a remedy reads, it is none if it brings NULs into the text, or makes signs of pasted no-break spaces.
fn is_credible(damaged: &str, remedy: &str) -> bool {
    let is_only_spaced = damaged.chars().all(|char| char.is_ascii() || char == '\u{A0}') && !damaged.is_ascii();
    let gains_letters = || remedy.contains(|char: char| !char.is_ascii() && char.is_alphabetic());
    (!remedy.contains('\0') || damaged.contains('\0')) && (!is_only_spaced || gains_letters())
}

/// Whether a long text is more U+FFFD than anything else, as binary data is. A search for mojibake would be slow there,
/// and could only find nonsense.
fn is_mostly_holes(text: &str) -> bool {
    const LONG: usize = 16 << 10;
    const SAMPLED: usize = 1 << 10;
    let is_riddled = |bytes: &[u8]| memchr::memmem::find_iter(bytes, "\u{FFFD}").count() * 3 * 2 > bytes.len();
    text.len() > LONG && is_riddled(&text.as_bytes()[..SAMPLED]) && is_riddled(text.as_bytes())
}

fn look_at_suspects(text: &str, mut from: usize, kinds: Kinds, legacy: &mut Legacy, spots: &mut Vec<Spot>) {
    let (mut gate, mut escapes) = (gate::Gate::new(text), escaped::Escapes::new(legacy));
    // A rule returns how far it has judged. That holds for its own kind only: a word may have two kinds of fault.
    let mut judged = [0; Kind::COUNT];
    while let Some(at) = gate.next(from) {
        let place = Place { text, at };
        let Some(char) = place.char() else { break };
        from = at + char.len_utf8();
        if matches!(char, '\u{0900}'..'\u{1100}') && (!nfc::is_unstable(char) || nfc::is_plainly_composed(place, char))
        {
            continue;
        }
        let Some((kind, rule)) = rule_for(char) else { continue };
        if kinds.has(kind) && at >= judged[kind as usize] {
            judged[kind as usize] = match rule {
                Some(rule) => rule(place, spots),
                None => escapes.look(place, spots),
            };
        }
        // These runs can be gigabytes long, and hold nothing else.
        if char == '\0' {
            from = at + nuls(place.rest().as_bytes());
        } else if char == char::REPLACEMENT_CHARACTER {
            from = from.max(judged[kind as usize]);
        }
    }
}

type Rule = fn(Place<'_>, &mut Vec<Spot>) -> usize;

/// The kind that a suspect may start, and the rule that knows. Escapes have state of their own.
fn rule_for(char: char) -> Option<(Kind, Option<Rule>)> {
    let (kind, rule): (Kind, Rule) = match char {
        '%' | '=' | '\\' | '&' => return Some((Kind::Escaped, None)),
        '?' => (Kind::Lost, lost::question_marks),
        char::REPLACEMENT_CHARACTER => (Kind::Lost, lost::replaced),
        lost::REPLACED_TWICE_FIRST => (Kind::Lost, lost::replaced_twice),
        BOM => (Kind::StrayBom, bom::stray),
        '\u{2028}' | '\u{2029}' => (Kind::LineEndings, control::separator),
        _ if control::is_unwanted(char) => (Kind::Control, control::look),
        _ if spaces::is_odd(char) => (Kind::OddSpace, spaces::look),
        _ if bidi::is_control(char) => (Kind::Bidi, bidi::look),
        _ if nfc::is_unstable(char) => (Kind::NotNfc, nfc::look),
        _ if confusable::is_candidate(char) => (Kind::Confusable, confusable::look),
        _ if invisible::is_candidate(char) => (Kind::Invisible, invisible::look),
        _ => return None,
    };
    Some((kind, Some(rule)))
}
