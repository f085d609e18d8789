//! Decides whether the best reading of a value proves its chain for the whole file.

use super::sample::FieldSample;
use super::vetoes::{is_wordless, may_be_code, may_list_letters};
use super::{Survey, Suspect};
use crate::analysis::mojibake::contexts::ContextFilter;
use crate::analysis::mojibake::decision::{OFFERED, SURE};
use crate::analysis::mojibake::evidence::{ChainPrior, ChainVote};
use crate::analysis::mojibake::search::{LineSearch, SearchEffort};
use crate::analysis::mojibake::windows::key;
use crate::analysis::mojibake::{Chain, Damage, Reading, spans};
use crate::format::syntax::ValueField;

const MAX_PROVED: usize = 16;
/// In a text with at most this many values, each search is of a whole value.
const FEW_VALUES: u64 = 3;
/// The most values for which the likeliest chains are remembered.
const MAX_HINTS: usize = 8 << 10;
/// The most fields whose values are searched together.
const JOINED_FIELDS: usize = 4;
/// The most by which undamaged values lower the log-odds of a chain. It is least for UTF-8 that was read as windows-1252 or
/// Latin-1, which ordinary text hardly ever looks like, and for a repair that brings a value in line with the others.
const LEAST_CORRECTION: f32 = 1.5;
const MAX_CORRECTION_FOR_UTF8: f32 = 3.0;
const MAX_CORRECTION: f32 = 7.0;

impl Survey {
    /// Searches one value, and records what it proves. Returns whether it showed anything new.
    pub(super) fn search(&mut self, Suspect { value, field, excerpt, is_repaired, .. }: &Suspect) -> bool {
        // A quick test of the oddest words can rule out a full search. It is used while the file has shown no damage, and
        // for a value that a proved chain has already repaired.
        let has_sign_of_damage = !self.evidence.hints_by_value.is_empty() || !self.proved.is_empty();
        let is_probed = (*is_repaired || !has_sign_of_damage && self.file.count > FEW_VALUES) && !excerpt.is_empty();
        if is_probed
            && !LineSearch::new(excerpt, self.languages, ChainPrior::default(), SearchEffort::Full).is_promising()
        {
            return false;
        }
        // The proved chains have had no vote yet, so they count as if half of the values had been through them.
        let even = |chain: &Chain| ChainVote { chain: *chain, supporting: 1.0, opposing: 1.0 };
        let votes = Vec::from_iter(self.proved.iter().map(even));
        let prior = ChainPrior { votes: &votes, hints: &[], alterations: self.evidence.alterations };
        let Some(outcome) = LineSearch::new(value, self.languages, prior, SearchEffort::Full).run() else {
            return false;
        };
        let damage = spans::damage(value, &outcome.drafts);
        let Some(best) = damage.first().map(|first| first.best().chain.plain()) else { return false };
        let odds =
            outcome.odds - self.multiple_test_correction(best, *field).min(self.most_correction(value, &damage[0]));
        if odds <= OFFERED {
            return false;
        }
        let is_sure = odds >= SURE && damage.iter().all(Damage::is_sure);
        let is_wordless = (self.file.count > FEW_VALUES || may_list_letters(value)) && is_wordless(&outcome.drafts[0]);
        let is_proof = is_sure && !is_wordless && !may_be_code(value, &damage);
        let news = damage.iter().filter(|damage| is_proof && self.add_proved(damage.best().chain)).count();
        let is_exact = damage.iter().all(|damage| damage.best().chain.is_exact());
        if is_proof && is_exact || self.evidence.hints_by_value.len() == MAX_HINTS {
            return news > 0;
        }
        // The proved chains alone might not lead to this reading again.
        let mut hints = Vec::new();
        for chain in damage.iter().flat_map(|damage| &damage.readings).map(|reading| reading.chain.plain()) {
            hints.extend((!hints.contains(&chain)).then_some(chain));
        }
        self.evidence.hints_by_value.insert(key(value), hints).is_none()
    }

    /// Records `chain` and its alterations as proved. Returns whether the chain is new.
    fn add_proved(&mut self, chain: Chain) -> bool {
        self.evidence.alterations =
            chain.outermost_first().fold(self.evidence.alterations, |all, it| all.with(it.alterations));
        let is_new = !self.proved.contains(&chain.plain()) && self.proved.len() < MAX_PROVED;
        if is_new {
            self.proved.push(chain.plain());
            // Values with familiar contexts are looked at again, to learn what the chain makes of them.
            self.seen = ContextFilter::large();
            if self.proved.len() == 1 {
                self.evidence.repaired = ContextFilter::large();
            }
        }
        is_new
    }

    /// Returns how much higher the log-odds of one value must be to prove `chain`. Each undamaged value beside it was another
    /// chance of a false alarm, so this is the logarithm of their number (a Bonferroni correction).
    fn multiple_test_correction(&self, chain: Chain, field: ValueField) -> f32 {
        if self.file.count == 1 || self.proved.contains(&chain) {
            return 0.0;
        }
        let undamaged_values = |sample: &FieldSample| {
            let chains = [&[chain], self.proved.as_slice()].concat();
            let votes = sample.vote(&chains, self.evidence.alterations, self.languages).votes;
            let damaged = votes.iter().map(|vote| vote.supporting).sum::<f32>() * sample.scale();
            let opposing = votes.iter().map(|vote| vote.opposing).fold(f32::INFINITY, f32::min) * sample.scale();
            // The values that the chain would not change only count if no other value supports it.
            if votes[0].supporting > 1.0 { opposing } else { (sample.count as f32 - damaged).max(0.0) }
        };
        let own = self.fields.get(&field).map(|at| &self.samples[*at].1).filter(|own| own.count > 1);
        // Each other field counts as one test.
        let tests = own.map_or_else(
            || undamaged_values(&self.file),
            |own| undamaged_values(own) + self.samples.len() as f32 - 1.0,
        );
        (1.0 + tests).log2()
    }

    /// Returns the limit of that correction for `damage` in `value`.
    fn most_correction(&self, value: &str, damage: &Damage) -> f32 {
        let old = &value[damage.span.clone()];
        let Reading { text: new, chain } = damage.best();
        let is_elsewhere = |c: char| self.file.has(c, old);
        let gains_usual_letters =
            new.chars().filter(|c| !old.contains(*c)).all(|c| c.is_alphabetic() && is_elsewhere(c));
        let loses_only_strangers = !old.chars().filter(|c| !c.is_ascii() && !new.contains(*c)).any(is_elsewhere);
        if chain.reads_lead_as('Ã') || gains_usual_letters && loses_only_strangers {
            LEAST_CORRECTION
        } else if chain.is_utf8_in_code_pages() {
            MAX_CORRECTION_FOR_UTF8
        } else {
            MAX_CORRECTION
        }
    }

    /// Searches the sampled values of the oddest fields, joined into one line. Values that prove nothing alone may prove a
    /// chain together.
    pub(super) fn search_joined(&mut self) {
        let fields = self.samples.iter().filter(|(_, sample)| sample.count < self.file.count);
        let samples = fields.map(|(field, sample)| (*field, sample)).chain([(ValueField::default(), &self.file)]);
        let is_explained = |sample: &FieldSample| {
            sample
                .vote(&self.proved, self.evidence.alterations, self.languages)
                .votes
                .iter()
                .any(ChainVote::has_majority)
        };
        let mut lines = Vec::new();
        for (field, sample) in samples.filter(|(_, sample)| !is_explained(sample)) {
            let Some(line) = sample.joined() else { continue };
            lines.push(self.suspect(&line, field, &line));
        }
        lines.sort_by(|one, other| other.oddness.total_cmp(&one.oddness));
        let had_hints = !self.evidence.hints_by_value.is_empty();
        for line in lines.iter().take(JOINED_FIELDS).filter(|line| had_hints || line.oddness > 0.0) {
            // Joining unrelated values can suggest alterations that never happened, so only a proved chain is kept.
            let alterations = self.evidence.alterations;
            self.search(line);
            self.evidence.alterations = alterations;
            self.evidence.hints_by_value.remove(&key(&line.value));
        }
    }
}
