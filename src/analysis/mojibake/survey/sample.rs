//! Keeps a small sample of a field's values, and lets them vote on chains.

use crate::analysis::language::{Languages, Scorer};
use crate::analysis::mojibake::Chain;
use crate::analysis::mojibake::alteration::Alterations;
use crate::analysis::mojibake::draft::{Draft, push, same_text};
use crate::analysis::mojibake::evidence::{ChainPrior, ChainVote, FieldEvidence};
use crate::analysis::mojibake::search::{LineSearch, SearchEffort};
use crate::analysis::mojibake::windows::{clipped, key};

pub(super) const SAMPLE_LEN: usize = 32;
/// The most bytes that are kept of each value. Joining values into one line also stops once the line is this long.
const VALUE_LEN: usize = 240;
/// A value opposes a chain that makes it this many bits less plausible.
const AGAINST: f32 = 4.0;
/// The field's language is favoured by at most this many bits.
const LANGUAGE_BONUS: i16 = 3;

/// The distinct values with the lowest hashes (a bottom-k sample).
#[derive(Clone, Default)]
pub(super) struct FieldSample {
    /// The values with their hashes, sorted by hash.
    values: Vec<(u64, Box<str>)>,
    /// How many values were offered, and about how many of them were distinct.
    pub offered: u64,
    pub count: u64,
}

impl FieldSample {
    pub(super) fn offer(&mut self, value: &str) {
        self.offered += 1;
        let key = key(value);
        let Err(index) = self.values.binary_search_by_key(&key, |(key, _)| *key) else { return };
        self.count += 1;
        if index < SAMPLE_LEN {
            self.values.truncate(SAMPLE_LEN - 1);
            self.values.insert(index, (key, clipped(value, VALUE_LEN).into()));
        }
    }

    /// Returns the values joined into one line, if there are several.
    pub(super) fn joined(&self) -> Option<String> {
        let mut line = String::new();
        for (_, value) in &self.values {
            if line.len() < VALUE_LEN {
                line.extend([clipped(value, VALUE_LEN / 3).trim_ascii(), " "]);
            }
        }
        (self.values.len() > 1).then_some(line)
    }

    /// Returns whether a sampled value that does not contain `except` has the character `c`.
    pub(super) fn has(&self, c: char, except: &str) -> bool {
        self.values.iter().any(|(_, value)| value.contains(c) && !value.contains(except))
    }

    /// Returns about how many values of the field each sampled value represents.
    pub(super) fn scale(&self) -> f32 {
        self.count as f32 / self.values.len().max(1) as f32
    }

    /// Counts the votes. A value supports the chains that give its best reading. It opposes those that make it worse,
    /// and those that cannot have produced it.
    pub(super) fn vote(&self, chains: &[Chain], alterations: Alterations, languages: Languages) -> FieldEvidence {
        let mut votes = Vec::from_iter(chains.iter().map(|&chain| ChainVote { chain, supporting: 0.0, opposing: 0.0 }));
        let mut language = Scorer::expecting(languages);
        for (_, value) in self.values.iter().filter(|_| !chains.is_empty()) {
            let prior = ChainPrior { alterations, ..ChainPrior::default() };
            let search = LineSearch::new(value, languages, prior, SearchEffort::Expected);
            let unchanged = search.unchanged();
            let results = Vec::from_iter(chains.iter().map(|&chain| search.follow(&unchanged, chain)));
            let bits = |draft: &Draft| draft.text_bits + draft.assumed;
            let best =
                results.iter().flatten().fold(&unchanged, |best, it| if bits(it) < bits(best) { it } else { best });
            for (vote, result) in votes.iter_mut().zip(&results) {
                match result {
                    Some(draft) if !best.layers.is_empty() && same_text(&draft.chars, &best.chars) => {
                        vote.supporting += 1.0
                    }
                    Some(draft) if bits(draft) < bits(best) + AGAINST => {}
                    _ => vote.opposing += 1.0,
                }
            }
            push(&mut language, &best.chars);
            language.push(' ');
        }
        FieldEvidence { votes, languages: language.languages().loosened(LANGUAGE_BONUS) }
    }
}
