//! Finds the damage in one value, given the evidence. The result depends on nothing else.

use std::ops::Range;

use super::alteration::Alterations;
use super::decision::SURE;
use super::evidence::{ChainPrior, Evidence, FieldEvidence};
use super::misreader::Misreader;
use super::search::{LineSearch, SearchEffort};
use super::spans::exact_damage;
use super::windows::{MARGIN, WINDOW, cut, key, suspect_lines};
use super::{Chain, Damage, Doubt, LOST_CHAR, Layer, deep, forced, has_misread_latin1, screening, spans};
use crate::format::syntax::ValueField;

/// If undoing misread UTF-8 shortens a value by this many bytes for each layer, the value is not valid UTF-8 by chance.
const TOO_LONG_FOR_CHANCE: usize = 6;

impl Evidence {
    /// Returns the damage in `text`, which is a value of `field`. The spans are in order, and each is within one line.
    /// Also returns the number of bytes that were examined. That is all of them, unless the last line is not
    /// `finished`, in which case up to 2 KiB are left for the next call.
    pub(crate) fn propose(&self, field: ValueField, text: &str, finished: bool) -> (Vec<Damage>, usize) {
        Proposer { evidence: self, field: self.of(field), takes_shortcuts: true }.propose(text, finished)
    }

    /// Finds the damage without shortcuts, so that tests can compare [`Self::propose`] with it.
    #[cfg(test)]
    pub(super) fn propose_slowly(&self, text: &str) -> Vec<Damage> {
        Proposer { evidence: self, field: &self.file, takes_shortcuts: false }.propose(text, true).0
    }

    /// Returns every reading of a short text that a full search gives, however weak.
    #[cfg(feature = "program")]
    pub(crate) fn all_readings(&self, text: &str) -> Vec<Damage> {
        let text = &text[..text.floor_char_boundary(WINDOW)];
        let search = LineSearch::new(text, self.file.languages, ChainPrior::default(), SearchEffort::Full);
        let unchanged = search.unchanged();
        let drafts = search.run().map_or_else(|| search.ranked_children(&unchanged), |outcome| outcome.drafts);
        if drafts.first().is_some_and(|best| best.cost() < unchanged.cost()) {
            spans::damage(text, &drafts)
        } else {
            Vec::new()
        }
    }
}

struct Proposer<'a> {
    evidence: &'a Evidence,
    field: &'a FieldEvidence,
    takes_shortcuts: bool,
}

impl Proposer<'_> {
    fn propose(&self, text: &str, finished: bool) -> (Vec<Damage>, usize) {
        let mut found = Vec::new();
        let lines: Box<dyn Iterator<Item = Range<usize>>> = match self.evidence.forced {
            Some(chain) if !chain.keeps_ascii() => Box::new(forced::lines(text)),
            _ => Box::new(suspect_lines(text)),
        };
        for Range { mut start, end } in lines {
            let is_open = !finished && end == text.len();
            while start < end {
                let starts = start..text.floor_char_boundary(start + WINDOW).min(end);
                let deep = self.evidence.has_deep_damage.then(|| deep::first(&text[..end], starts, !is_open)).flatten();
                if deep.as_ref().map_or(is_open && end - start <= WINDOW, |deep| deep.span.end == start) {
                    return (found, start);
                }
                let stop = deep.as_ref().map_or_else(|| start + self.cut(&text[start..end]), |deep| deep.span.start);
                let earlier = found.len();
                self.add_damage(&text[start..stop], &mut found);
                found[earlier..].iter_mut().for_each(|damage| damage.move_by(start));
                start = deep.as_ref().map_or(stop, |deep| deep.span.end);
                found.extend(deep.filter(|deep| !deep.span.is_empty()));
            }
        }
        (found, text.len())
    }

    fn search<'a>(&'a self, value: &'a str, hints: &'a [Chain]) -> LineSearch<'a> {
        let prior = ChainPrior { votes: &self.field.votes, hints, alterations: self.evidence.alterations };
        let effort = if hints.iter().any(|chain| chain.has_more) { SearchEffort::Full } else { SearchEffort::Expected };
        LineSearch::new(value, self.field.languages, prior, effort)
    }

    /// Returns where the first window of `line` ends, so that no damaged character is cut in two.
    fn cut(&self, line: &str) -> usize {
        let chains = self.field.votes.iter().map(|vote| &vote.chain).chain(&self.evidence.forced);
        cut(line, chains).unwrap_or_else(|len| {
            let window = &line[..len];
            let is_searched = self.evidence.forced.is_some() || self.may_be_damaged(window);
            let outcome = is_searched.then(|| self.search(window, self.evidence.forced.as_slice()).run()).flatten();
            // Cut before the last character that was fully undone, because those after it may be incomplete.
            let chars = outcome.iter().flat_map(|outcome| &outcome.drafts[0].chars);
            let in_tail = chars.filter(|it| usize::from(it.from) >= len - MARGIN);
            in_tail.max_by_key(|it| (it.c != LOST_CHAR, it.layers)).map_or(len, |it| it.from.into())
        })
    }

    /// Appends the damage in one window of a line to `found`. It uses the forced chain, a shortcut or a search.
    fn add_damage(&self, value: &str, found: &mut Vec<Damage>) {
        if let Some(chain) = self.evidence.forced {
            return found.extend(forced::damage(value, chain));
        }
        let all_hints = &self.evidence.hints_by_value;
        let hints =
            (!all_hints.is_empty()).then(|| all_hints.get(&key(value))).flatten().map_or(&[][..], Vec::as_slice);
        if self.takes_shortcuts && hints.is_empty() {
            if let Some(damage) = self.obvious_damage(value) {
                return found.push(damage);
            } else if !self.may_be_damaged(value) {
                return;
            }
        }
        let damage = self.searched_damage(value, hints);
        // If the chains hinted for this value give only doubtful repairs, search again with the file's proved chains alone.
        let needs_retry = !hints.is_empty() && damage.iter().all(|it| it.doubt == Some(Doubt::MaybeUndamaged));
        let retried = needs_retry.then(|| self.searched_damage(value, &[]));
        found.extend(retried.filter(|retried| retried.iter().any(Damage::is_sure)).unwrap_or(damage));
    }

    /// Finds the damage in `value` by a search among the expected chains.
    fn searched_damage(&self, value: &str, hints: &[Chain]) -> Vec<Damage> {
        let Some(outcome) = self.search(value, hints).run() else { return Vec::new() };
        let mut found = spans::damage(value, &outcome.drafts);
        for damage in &mut found {
            // A value may have been misread more times than the rest of its field. So inner layers of misread UTF-8 are
            // ignored until the remaining layers match a proved chain.
            let mut layers = Vec::from_iter(damage.best().chain.outermost_first().map(Layer::plain));
            let is_proved = |layers: &[Layer]| self.field.votes.iter().any(|vote| vote.chain.starts_with(layers));
            while !is_proved(&layers) && layers.len() > 1 && layers.pop_if(|last| last.is_utf8_in_code_page()).is_some()
            {
            }
            if !is_proved(&layers) || outcome.odds < SURE {
                damage.doubt = damage.doubt.or(Some(Doubt::MaybeUndamaged));
            }
        }
        found
    }

    /// Returns the damage in a value that a proved chain undoes as a whole, if a search could not give another result.
    fn obvious_damage(&self, value: &str) -> Option<Damage> {
        let (vote, text) = self.field.votes.iter().find_map(|vote| Some((vote, vote.chain.exact_reading(value)?)))?;
        let chain = vote.chain;
        let is_utf8 = chain.is_utf8_in_code_pages();
        let is_obvious = is_utf8 && value.len() >= text.len() + TOO_LONG_FOR_CHANCE * chain.layers().len()
            || vote.has_majority() && self.evidence.repaired.first_new(&text, 0, 0).is_none();
        let may_go_deeper =
            || has_misread_latin1(&text) || chain.layers()[0].undo_exactly(&text).is_some_and(|it| it != text);
        (is_obvious && !(is_utf8 && may_go_deeper())).then(|| exact_damage(value, text, chain))
    }

    /// Returns whether any proved chain could change `value`. This only saves a search.
    fn may_be_damaged(&self, value: &str) -> bool {
        let may_change = |layer: Layer| {
            let Some(reader) = Misreader::of(layer.read).filter(|it| !it.is_multi_byte() && layer.keeps_ascii()) else {
                return true;
            };
            let mut bytes = value.chars().filter(|c| !c.is_ascii()).filter_map(|c| Some((c, reader.code(c)? as u8)));
            match layer.written.code_page() {
                Some(page) => bytes.any(|(c, byte)| page.char(byte) != Some(c)),
                None if !layer.is_misread_utf8() || self.evidence.alterations != Alterations::NONE => {
                    bytes.next().is_some()
                }
                None => screening::readers_with_sequence(value.chars()).has(reader) || value.contains(['Â', 'Ã']),
            }
        };
        self.field.votes.iter().filter_map(|vote| vote.chain.layer_under(&[])).any(may_change)
    }
}
