//! What the lines so far say about the next one: how many were sound, and which chains the others went through.

use super::{Chain, Layer, odds};

/// The most chains remembered.
const CHAINS: usize = 8;
/// Roughly how many lines are remembered. Older ones count for less and less.
const MEMORY: f32 = 256.0;
/// The most bits that one damaged line takes off its chain, so that one mistake does not breed more.
const BITS_PER_LINE: f32 = 5.0;
/// A surveyed line is met again, and a doubtful one must not vouch for itself.
const OWN_SHARE: f32 = 0.4;
/// The best odds that a chain gets: even in a ruined file, a repair must not be much less plausible than the line.
const FLOOR: f32 = -3.0;
/// The most bits that sound lines add to a chain not yet met. Legacy mix-ups arise by chance far more easily.
const MOST_FOR_UTF8: f32 = 3.0;
const MOST_FOR_OTHERS: f32 = 9.0;

#[derive(Clone, Default)]
pub(super) struct Evidence {
    /// Commonest first, with a count of lines.
    chains: Vec<(Chain, f32)>,
    /// Damaged lines whose chains were dropped for lack of room.
    assorted: f32,
    sound: f32,
}

impl Evidence {
    pub(super) fn add_sound(&mut self, lines: f32) {
        self.sound += lines;
        self.fade();
    }

    pub(super) fn add_damaged(&mut self, chain: Chain, lines: f32) {
        let known = self.chains.iter().position(|(known, _)| *known == chain);
        let index = known.unwrap_or_else(|| {
            if self.chains.len() == CHAINS {
                self.assorted += self.chains.pop().map_or(0.0, |(_, lines)| lines);
            }
            self.chains.push((chain, 0.0));
            self.chains.len() - 1
        });
        self.chains[index].1 += lines;
        self.chains[..=index].sort_by(|a, b| b.1.total_cmp(&a.1));
        self.fade();
    }

    fn fade(&mut self) {
        let total = self.sound + self.damaged();
        if total > 2.0 * MEMORY {
            let part = MEMORY / total;
            self.sound *= part;
            self.assorted *= part;
            self.chains.iter_mut().for_each(|(_, lines)| *lines *= part);
            self.chains.retain(|(_, lines)| *lines > 0.05);
        }
    }

    fn damaged(&self) -> f32 {
        self.assorted + self.chains.iter().map(|(_, lines)| lines).sum::<f32>()
    }

    /// Whether damage is so common that even a line with nothing new in it is suspect.
    pub(super) fn is_alarming(&self) -> bool {
        self.damaged() * 4.0 > self.sound.max(2.0)
    }

    /// The chain behind most of the damage, once that is beyond doubt.
    pub(super) fn usual(&self) -> Option<Chain> {
        self.chains.first().filter(|(_, lines)| *lines >= 3.0 && *lines * 2.0 > self.damaged()).map(|(chain, _)| *chain)
    }

    /// The layers that have been met right under `undone`.
    pub(super) fn layers_under(&self, undone: &[Layer]) -> impl Iterator<Item = Layer> {
        self.matching(undone).filter_map(|(chain, _)| chain.layers().iter().rev().nth(undone.len()).copied())
    }

    fn matching(&self, undone: &[Layer]) -> impl Iterator<Item = &(Chain, f32)> {
        self.chains.iter().filter(move |(chain, _)| chain.layers().iter().rev().take(undone.len()).eq(undone))
    }

    /// The bits for a chain that ends in `undone`, outermost first, against the line being sound.
    pub(super) fn bits(&self, undone: &[Layer]) -> f32 {
        undone.split_last().map_or(0.0, |(&layer, outer)| self.bits(outer) + self.bits_under(outer, layer))
    }

    /// The bits for `layer` lying under `undone`, against there being no more.
    pub(super) fn bits_under(&self, undone: &[Layer], layer: Layer) -> f32 {
        let lines: f32 = self
            .matching(undone)
            .filter(|(chain, _)| chain.layers().iter().rev().nth(undone.len()) == Some(&layer))
            .map(|(_, lines)| lines)
            .sum();
        let most = if layer.is_misread_utf8() { MOST_FOR_UTF8 } else { MOST_FOR_OTHERS };
        let unmet = odds::bits(layer, undone.last().copied()) + self.against(lines).min(most);
        if lines == 0.0 {
            return unmet;
        }
        let (mut stopped, mut went_on) = if undone.is_empty() { (self.sound, self.assorted) } else { (0.0, 0.0) };
        for (chain, lines) in self.matching(undone) {
            *(if chain.layers().len() == undone.len() { &mut stopped } else { &mut went_on }) += lines;
        }
        let met = ((stopped + 0.5) / lines).log2().max(FLOOR) + (went_on / lines).log2();
        met.max(unmet - BITS_PER_LINE * (lines - OWN_SHARE).max(0.0)).min(unmet)
    }

    /// The bits that the lines so far add to a legacy layer that has not been met.
    pub(super) fn against_others(&self) -> f32 {
        self.against(0.0).min(MOST_FOR_OTHERS)
    }

    /// Sound lines speak against a new chain, and so do those of a usual one. Damage of many kinds speaks for it.
    fn against(&self, own_lines: f32) -> f32 {
        let (usual, assorted) = match self.usual() {
            Some(_) => (self.chains[0].1, self.damaged() - self.chains[0].1),
            None => (0.0, self.damaged()),
        };
        (1.0 + (self.sound + (usual - own_lines).max(0.0)) / assorted.max(1.0)).log2()
    }
}
