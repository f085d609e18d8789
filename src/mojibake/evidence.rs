//! What the lines so far say about the next one: how many were sound, and which chains the others went through.

use super::{Chain, Layer, odds};
use crate::encoding::Encoding;

/// The most chains remembered.
const CHAINS: usize = 8;
/// Roughly how many lines are remembered. Older ones count for less and less.
const MEMORY: f32 = 256.0;
/// The most bits that one damaged line takes off its chain, so that one mistake does not breed more.
const BITS_PER_LINE: f32 = 5.0;
/// The best odds that a chain gets: even in a ruined file, a repair must not be much less plausible than the line.
const FLOOR: f32 = -3.0;
/// The most bits that sound lines add to a chain not yet met. Legacy mix-ups arise by chance far more easily.
const MOST_FOR_UTF8: f32 = 3.0;
const MOST_FOR_OTHERS: f32 = 9.0;

#[derive(Clone, Default)]
pub(super) struct Evidence {
    /// Commonest first, with a count of lines.
    chains: Vec<(Chain, f32)>,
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
            self.chains.truncate(CHAINS - 1);
            self.chains.push((chain, 0.0));
            self.chains.len() - 1
        });
        self.chains[index].1 += lines;
        self.chains.sort_by(|a, b| b.1.total_cmp(&a.1));
        self.fade();
    }

    fn fade(&mut self) {
        let total = self.sound + self.damaged();
        if total > 2.0 * MEMORY {
            let part = MEMORY / total;
            self.sound *= part;
            self.chains.iter_mut().for_each(|(_, lines)| *lines *= part);
            self.chains.retain(|(_, lines)| *lines > 0.05);
        }
    }

    fn damaged(&self) -> f32 {
        self.chains.iter().map(|(_, lines)| lines).sum()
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
        let Some((&innermost, outer)) = undone.split_last() else { return 0.0 };
        let most = if innermost.written == Encoding::UTF_8 { MOST_FOR_UTF8 } else { MOST_FOR_OTHERS };
        // Lines that were damaged in another way, or no further, speak against it as sound ones do.
        let lines: f32 = self.matching(undone).map(|(_, lines)| lines).sum();
        let others = self.sound + self.usual().map_or(0.0, |_| self.damaged() - lines);
        let unmet = self.bits(outer) + odds::bits(innermost, outer.last().copied()) + (1.0 + others).log2().min(most);
        if lines == 0.0 {
            return unmet;
        }
        let met = ((self.sound + 0.5) / lines).log2().max(FLOOR) + (self.damaged() / lines).log2();
        met.max(unmet - BITS_PER_LINE * lines).min(unmet)
    }
}
