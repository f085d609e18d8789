//! The result of a survey: the chains that are proved for a file, and how far each field supports them.

use std::collections::HashMap;

use foldhash::fast::FixedState;

use super::alteration::Alterations;
use super::contexts::ContextFilter;
use super::{Chain, Layer, rarity};
use crate::analysis::language::Languages;
use crate::format::syntax::ValueField;

/// A chain has a majority if this many times as many values support it as oppose it.
const MAJORITY: f32 = 3.0;
/// The lowest cost of a chain in bits. Even in a wholly damaged field, a repair must not be much less plausible than the value.
const LOWEST_BITS: f32 = -6.0;
/// The highest cost of a proved chain of UTF-8 that was read in code pages.
const HIGHEST_BITS_FOR_UTF8: f32 = 2.0;

/// Everything that [`Evidence::propose`] knows apart from the value itself.
#[derive(Clone, Default)]
pub(crate) struct Evidence {
    pub(super) file: FieldEvidence,
    /// The evidence for each field that has its own sample. Other fields use the file's.
    pub(super) fields: HashMap<ValueField, FieldEvidence, FixedState>,
    /// The likeliest chains for each value in which the survey's search found something, by the value's hash.
    pub(super) hints_by_value: HashMap<u64, Vec<Chain>, FixedState>,
    /// The contexts of the characters in the text that the proved chains restored.
    pub(super) repaired: ContextFilter,
    /// The alterations that sure repairs have assumed.
    pub(super) alterations: Alterations,
    /// Whether some value was misread more than `MAX_LAYERS` times, so that the `deep` module must look at each line.
    pub(super) has_deep_damage: bool,
    /// The chain that the user named. If there is one, all other evidence is ignored.
    pub(super) forced: Option<Chain>,
}

#[derive(Clone, Default)]
pub(super) struct FieldEvidence {
    /// The votes on each proved chain, with the most support first.
    pub votes: Vec<ChainVote>,
    pub languages: Languages,
}

/// How many of a field's sampled values support a chain, and how many oppose it.
#[derive(Clone, Copy)]
pub(super) struct ChainVote {
    pub chain: Chain,
    pub supporting: f32,
    pub opposing: f32,
}

impl ChainVote {
    /// Returns whether the field as a whole went through the chain, so that a value needs no proof of its own.
    pub(super) fn has_majority(&self) -> bool {
        self.supporting > MAJORITY * self.opposing
    }

    /// Returns the prior cost of the chain for one value of the field: the smoothed log-odds against it.
    fn bits(&self) -> f32 {
        let bits = ((self.opposing + 0.5) / (self.supporting + 0.1)).log2().max(LOWEST_BITS);
        if self.chain.is_utf8_in_code_pages() { bits.min(HIGHEST_BITS_FOR_UTF8) } else { bits }
    }
}

impl Evidence {
    /// Returns empty evidence, for a text that was not surveyed.
    pub(crate) fn none(languages: Languages) -> Self {
        Self { file: FieldEvidence { votes: Vec::new(), languages }, ..Self::default() }
    }

    /// Returns the evidence for a text that, according to the user, went through `chain`.
    pub(crate) fn forcing(chain: Chain) -> Self {
        Self { forced: Some(chain), ..Self::default() }
    }

    /// Whether nothing would be proposed for any value.
    pub(crate) fn is_empty(&self) -> bool {
        self.file.votes.is_empty() && self.hints_by_value.is_empty() && !self.has_deep_damage && self.forced.is_none()
    }

    pub(super) fn of(&self, field: ValueField) -> &FieldEvidence {
        self.fields.get(&field).unwrap_or(&self.file)
    }

    /// Whether most of `field` is UTF-8 that was read as windows-1252 or Latin-1.
    pub(crate) fn is_misread_throughout(&self, field: ValueField) -> bool {
        let is_western = |vote: &ChainVote| vote.chain.is_utf8_in_code_pages() && vote.chain.reads_lead_as('Ã');
        self.of(field).votes.iter().any(|vote| vote.supporting > vote.opposing && is_western(vote))
    }

    /// Returns whether `chain` is proved, although most of the file did not go through it.
    pub(crate) fn is_exception(&self, chain: Chain) -> bool {
        self.file.votes.iter().any(|vote| vote.chain == chain && vote.opposing > vote.supporting)
    }

    /// Whether one of the file's chains would change `word`, so that it may be mojibake too.
    pub(crate) fn may_explain(&self, word: &str) -> bool {
        let mut chains = self.file.votes.iter().map(|vote| &vote.chain).chain(&self.forced);
        chains.any(|chain| chain.undo_exactly(word).is_some_and(|undone| undone != word))
    }
}

/// The chains that one search expects, which make their layers cheaper.
#[derive(Clone, Copy, Default)]
pub(super) struct ChainPrior<'a> {
    pub votes: &'a [ChainVote],
    /// Chains that are tried, but at their full cost.
    pub hints: &'a [Chain],
    pub alterations: Alterations,
}

impl<'a> ChainPrior<'a> {
    pub(super) fn chains(self) -> impl Iterator<Item = &'a Chain> {
        self.votes.iter().map(|vote| &vote.chain).chain(self.hints)
    }

    /// Returns the layers that are expected directly under `undone`, which is outermost first.
    pub(super) fn layers_under(self, undone: &[Layer]) -> Vec<Layer> {
        self.chains().filter_map(|chain| chain.layer_under(undone)).collect()
    }

    /// Returns the layers to try after `undone`: those under it, and the outermost ones, which may fit other words.
    pub(super) fn next_layers(self, undone: &[Layer]) -> Vec<Layer> {
        let mut layers = Vec::new();
        for layer in self.chains().flat_map(|chain| [chain.layer_under(undone), chain.layer_under(&[])]).flatten() {
            layers.extend((!layers.contains(&layer)).then_some(layer));
        }
        layers
    }

    fn votes_under(self, undone: &[Layer], layer: Layer) -> impl Iterator<Item = &'a ChainVote> {
        self.votes.iter().filter(move |vote| vote.chain.layer_under(undone) == Some(layer.plain()))
    }

    /// Returns the prior cost of `layer` being under `undone`, relative to there being no further layer.
    pub(super) fn bits_under(self, undone: &[Layer], layer: Layer) -> f32 {
        self.votes_under(undone, layer).map(ChainVote::bits).fold(rarity::bits(layer, undone.last().copied()), f32::min)
    }

    /// Returns whether the votes are enough for each of `layers` from `depth` on. For misread UTF-8 that `is_exact`, it is
    /// enough that the chain is proved.
    pub(super) fn needs_no_proof(self, layers: &[Layer], depth: usize, is_exact: bool) -> bool {
        (depth..layers.len()).all(|at| {
            let is_exact_utf8 = is_exact && layers[at].plain().is_utf8_in_code_page();
            self.votes_under(&layers[..at], layers[at]).any(|vote| is_exact_utf8 || vote.has_majority())
        })
    }
}
