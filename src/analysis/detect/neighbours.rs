//! Uses the encodings of nearby files as evidence for a file whose own bytes are ambiguous.

use super::Detection;
use super::excerpt::Excerpt;
use super::explanation::differences;
use super::ranking::{RankedEncoding, sort_by_cost};
use crate::codec::encoding::Encoding;

/// The bonus for the neighbours' encoding, in bits: for one file, for each doubling of their number, and at most. The
/// limit is low enough that a few words in another language outweigh it.
const FIRST_BITS: f64 = 10.0;
const DOUBLING_BITS: f64 = 3.0;
const MOST_BITS: f64 = 20.0;

/// The legacy encodings of nearby files that were detected with confidence.
#[derive(Clone, Debug, Default)]
pub(crate) struct Neighbours {
    pub count: u64,
    /// For each encoding, the number of files that it decodes correctly.
    votes: Vec<(Encoding, u64)>,
}

impl Neighbours {
    pub(crate) fn all_in(encoding: Encoding, count: u64) -> Self {
        Self { count, votes: vec![(encoding, count)] }
    }

    /// Returns the evidence of `count` files with this detection, unless it is doubtful or a Unicode encoding.
    pub(crate) fn of(detection: &Detection, count: u64) -> Option<Self> {
        let best = detection.candidates.first().filter(|it| !it.encoding.is_unicode() && !detection.is_doubtful())?;
        Some(Self { count, votes: best.equivalents.iter().chain([&best.encoding]).map(|it| (*it, count)).collect() })
    }

    #[cfg(feature = "program")]
    pub(crate) fn merge(&mut self, other: &Self) {
        self.count += other.count;
        for &(encoding, more) in &other.votes {
            match self.votes.iter_mut().find(|(own, _)| *own == encoding) {
                Some((_, votes)) => *votes += more,
                None => self.votes.push((encoding, more)),
            }
        }
    }

    /// Returns the encodings that fit at least two thirds of the files.
    pub(crate) fn usual(&self) -> impl Iterator<Item = Encoding> {
        self.votes.iter().filter(|(_, votes)| votes * 3 >= self.count * 2).map(|(encoding, _)| *encoding)
    }

    /// Returns the votes of a `wider` set of files for this set's usual encodings, if the two sets agree.
    #[cfg(feature = "program")]
    pub(crate) fn backed_by(&self, wider: &Self) -> Option<Self> {
        let mut votes = wider.votes.clone();
        votes.retain(|(encoding, _)| self.usual().any(|own| own == *encoding));
        Some(Self { count: wider.count, votes }).filter(|both| both.usual().next().is_some())
    }

    /// Gives the neighbours' usual encodings a bonus. Returns whether one of them is then the best.
    pub(super) fn favour_usual(&self, ranking: &mut [RankedEncoding], excerpt: &Excerpt<'_>) -> bool {
        let bits = (FIRST_BITS + DOUBLING_BITS * (self.count as f64).log2()).min(MOST_BITS);
        let is_usual = |encoding: &Encoding| self.usual().any(|usual| usual == *encoding);
        let best = ranking[0].encoding;
        let mut favoured = Vec::new();
        for entry in ranking.iter_mut() {
            if let Some(usual) = entry.equivalents.iter_mut().find(|it| is_usual(it) && !is_usual(&entry.encoding)) {
                std::mem::swap(usual, &mut entry.encoding);
            }
            let mut units = differences(excerpt, best, entry.encoding).map(|(_, _, unit)| unit);
            if is_usual(&entry.encoding) && units.all(|it| it.fault().is_none() && !it.chars().any(char::is_control)) {
                entry.cost -= bits;
                favoured.push(entry.encoding);
            }
        }
        sort_by_cost(ranking);
        favoured.contains(&ranking[0].encoding)
    }
}
