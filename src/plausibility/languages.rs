//! Follows every language at once, word by word, and lets a text borrow words or change language at a price.

use super::BIT;
use super::tables::{ROW, SCRIPTS, Script};

const LANES: usize = 56;
/// For one word from another language, on top of naming that language.
const BORROWING: i16 = 6 * BIT;
/// For going on in another language, on top of naming it.
const SWITCH: i16 = 9 * BIT;

/// The cost of naming each language.
const PRIORS: [i16; LANES] = {
    let mut priors = [0; LANES];
    let (mut script, mut lane) = (0, 0);
    while lane < LANES {
        if lane == SCRIPTS[script].first_lane + SCRIPTS[script].priors.len() {
            script += 1;
        }
        priors[lane] = SCRIPTS[script].priors[lane - SCRIPTS[script].first_lane];
        lane += 1;
    }
    priors
};

/// For each language, how much dearer the text is than at best if its last word is in that language.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Languages {
    behind: [i16; LANES],
}

impl Default for Languages {
    fn default() -> Self {
        Self { behind: PRIORS }
    }
}

impl Languages {
    /// Takes in a word, given its cost in each language of its script. Returns what it adds to the cheapest account.
    #[inline]
    pub(super) fn add_word(&mut self, script: &Script, word: &[i16; ROW], tally: &mut Tally, weight: u32) -> i16 {
        let mut costs = [i16::MAX / 2; LANES];
        let lanes = script.languages.len();
        costs[script.first_lane..][..lanes].copy_from_slice(&word[..lanes]);
        let borrowed = BORROWING + (0..LANES).map(|lane| costs[lane] + PRIORS[lane]).fold(i16::MAX, i16::min);
        for lane in 0..LANES {
            costs[lane] = costs[lane].min(borrowed);
            self.behind[lane] = self.behind[lane].min(SWITCH + PRIORS[lane]) + costs[lane];
        }
        let best = self.behind.iter().copied().fold(i16::MAX, i16::min);
        self.behind.iter_mut().for_each(|behind| *behind -= best);
        tally.add(&costs, borrowed, weight);
        best
    }

    /// What is expected of the next text, after this one: much the same language, but any other within `limit` bits.
    pub(crate) fn loosened(&self, limit: i16) -> Self {
        Self { behind: std::array::from_fn(|lane| self.behind[lane].min(PRIORS[lane] + limit * BIT)) }
    }
}

/// How much each language has saved over borrowing every word.
#[derive(Clone)]
pub(super) struct Tally([u32; LANES]);

impl Tally {
    pub(super) const EMPTY: Self = Self([0; LANES]);

    #[inline]
    fn add(&mut self, costs: &[i16; LANES], borrowed: i16, weight: u32) {
        for (saved, &cost) in self.0.iter_mut().zip(costs) {
            *saved = saved.wrapping_add(u32::from((borrowed - cost) as u16 * weight as u16));
        }
    }

    pub(super) fn best(&self) -> Option<&'static str> {
        let names = SCRIPTS.iter().flat_map(|script| script.languages);
        let ranked = names.zip(self.0).zip(PRIORS).filter(|((_, saved), _)| *saved > 0);
        let ((name, _), _) = ranked.max_by_key(|&((_, saved), prior)| i64::from(saved) - 2 * i64::from(prior))?;
        Some(*name).filter(|name| !name.is_empty())
    }
}
