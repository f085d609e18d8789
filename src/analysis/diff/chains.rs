//! Explains a difference as mojibake, by finding the chains of wrong encodings that turn a word of one input into the
//! other's.
//!
//! Many chains fit one word, so they are kept together as a family. Each later word is first tried against the known
//! families, which is fast, and rules out the chains that do not fit it. A full search is slow, so it is made less
//! often while it keeps failing.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::cause::{DiffCause, Garbling, Which};
use super::rules::{Divergence, Mismatch, ordered};
use crate::analysis::language::score;
use crate::analysis::mojibake::{Depth, Trace, chains_between, ends_word, retrace};
use crate::codec::unicode::Facts;

const MAX_FAMILIES: usize = 16;
/// How many letters a family remembers. It retests all of its chains only on a word with a new letter.
const MAX_LETTERS: usize = 4096;
/// For each [`Depth`], how many failed searches are allowed. After that only one search in [`RETRY_EVERY`] is made. An
/// expensive search counts as one more failure for each [`USUAL_WORK`].
const MAX_FAILURES: [u64; 2] = [2000, 40];
const RETRY_EVERY: [u64; 2] = [256, 4096];
const USUAL_WORK: usize = 10_000;
/// If one letter differs from another of its script, and the chain is rarer than this many bits, an edit is likelier.
const RAREST_FOR_ONE_LETTER: f32 = 18.0;
/// How far around a word its line is read, in bytes.
const CONTEXT: usize = 120;

/// A set of chains that explain the same words.
struct ChainFamily {
    id: usize,
    fits: Arc<[Garbling]>,
    letters: HashSet<char>,
    /// How implausible the words of each input were, in bits.
    implausibility: [f32; 2],
}

/// Finds chains for the differences of one comparison, and remembers those that have fitted.
#[derive(Default)]
pub(super) struct ChainFinder {
    /// The most recently used family comes first.
    families: Vec<ChainFamily>,
    families_created: usize,
    /// For each [`Depth`], a cost that a failed search raises and a skipped search lowers by 1.
    search_costs: [u64; 2],
}

/// The input that is garbled, and how a chain garbled one of its words.
type ChainFit = (Which, Trace);

/// Returns the lengths that a fit covers in A and in B.
fn lens((garbled, trace): &ChainFit) -> [usize; 2] {
    ordered(*garbled, trace.garbled_len, trace.right_len)
}

/// Tests whether a chain turns the word at `divergence` into the garbled one.
fn fit(divergence: Divergence<'_>, Garbling { garbled, chain }: Garbling) -> Option<ChainFit> {
    Some((garbled, retrace(chain, divergence.rest(1 - garbled), divergence.rest(garbled))?))
}

/// Returns the line of input `which` before `divergence`, and after the `len` bytes that start there.
fn surroundings<'a>(divergence: Divergence<'a>, which: Which, len: usize) -> [&'a str; 2] {
    let before = &divergence.texts[which][..divergence.at[which]];
    let after = &divergence.rest(which)[len..];
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(CONTEXT))..];
    let after = &after[..after.floor_char_boundary(CONTEXT)];
    [before.rsplit(['\n', '\r']).next(), after.split(['\n', '\r']).next()].map(Option::unwrap_or_default)
}

/// Returns whether a fit is more than a coincidence.
///
/// Some chain turns nearly any letter into any other. So a single changed letter counts only if the chain would leave
/// alone the other words on the line that both inputs share.
fn is_credible(divergence: Divergence<'_>, fit @ (garbled, trace): &ChainFit) -> bool {
    let words = [0, 1].map(|which| &divergence.rest(which)[..lens(fit)[which]]);
    let mut changes = words[0].chars().zip(words[1].chars()).filter(|(a, b)| a != b);
    let (Some((a, b)), None) = (changes.next(), changes.next()) else { return true };
    if words[0].chars().count() != words[1].chars().count() {
        return true;
    }
    let [right, wrong] =
        [1 - garbled, *garbled].map(|which| surroundings(divergence, which, lens(fit)[which]).concat());
    let is_spared = |word: &str| trace.chain.replay(word).last().is_some_and(|stage| stage.after == word);
    let mut shared =
        right.split(ends_word).filter(|word| !word.is_ascii() && wrong.split(ends_word).any(|it| it == *word));
    let is_plain_change =
        Facts(a.into()).script() == Facts(b.into()).script() && trace.chain.rarity() > RAREST_FOR_ONE_LETTER;
    !is_plain_change && shared.all(is_spared)
}

/// Returns the places to try a chain from: the start of the word, and perhaps the first differing character.
fn starts(divergence: Divergence<'_>) -> impl Iterator<Item = Divergence<'_>> {
    let word = divergence.at_word(CONTEXT);
    let is_ascii_before = divergence.common[word.common.len()..].is_ascii();
    let is_one_letter = (0..2).all(|which| {
        let mut chars = divergence.rest(which).chars().skip(1);
        chars.next().is_none_or(|c| c.is_ascii())
    });
    [word].into_iter().chain((!is_ascii_before && !is_one_letter).then_some(divergence))
}

impl ChainFinder {
    /// Returns the likeliest chain of the family that was last used.
    pub(super) fn likeliest(&self) -> Option<Garbling> {
        self.families.first().map(|family| family.fits[0])
    }

    /// Tries the chains that have fitted so far.
    pub(super) fn known(&mut self, divergence: Divergence<'_>) -> Option<Mismatch> {
        for index in 0..self.families.len() {
            for start in starts(divergence) {
                let is_good = |found: &ChainFit| covers(start, divergence, found) && is_credible(start, found);
                let family = &self.families[index];
                let fitting = |garbling: &Garbling| fit(start, *garbling).filter(is_good);
                let Some(first) = family.fits.iter().find_map(fitting) else { continue };
                let word = &start.rest(1 - first.0)[..first.1.right_len];
                let needs_retest = family.letters.len() < MAX_LETTERS
                    && word.chars().any(|c| !c.is_ascii() && !family.letters.contains(&c))
                    || (first.0, first.1.chain.plain()) != (family.fits[0].garbled, family.fits[0].chain.plain());
                let fits = needs_retest.then(|| Vec::from_iter(family.fits.iter().filter_map(fitting)));
                self.families[..=index].rotate_right(1);
                return self.families[0].add(start, first, fits);
            }
        }
        None
    }

    /// Tries all chains, with either input as the garbled one.
    pub(super) fn search(&mut self, divergence: Divergence<'_>) -> Option<Mismatch> {
        if is_plain_ascii(divergence) {
            return None;
        }
        for depth in [Depth::Usual, Depth::TwoLegacyLayers] {
            let cost_before = self.search_costs[depth as usize];
            let price = RETRY_EVERY[depth as usize];
            if cost_before > MAX_FAILURES[depth as usize] * price {
                self.search_costs[depth as usize] -= 1;
                return None;
            }
            self.search_costs[depth as usize] += price;
            for start in starts(divergence) {
                let (fits, work) = credible_fits(start, divergence, depth);
                self.search_costs[depth as usize] += (work / USUAL_WORK) as u64 * price;
                let Some(&first) = fits.first() else { continue };
                // A successful search is free, unless searches keep finding new families. Then the fits are
                // coincidences.
                if self.families_created < 4 * MAX_FAMILIES {
                    self.search_costs[depth as usize] = cost_before;
                }
                return self.add_family().add(start, first, Some(fits));
            }
        }
        None
    }

    /// Adds an empty family, and drops the least recently used one if there are too many.
    fn add_family(&mut self) -> &mut ChainFamily {
        self.families_created += 1;
        self.families.truncate(MAX_FAMILIES - 1);
        let id = self.families_created;
        self.families
            .insert(0, ChainFamily { id, fits: Arc::new([]), letters: HashSet::new(), implausibility: [0.0; 2] });
        &mut self.families[0]
    }
}

/// Returns whether both texts are plain ASCII around the place where they differ. Mojibake cannot explain that.
fn is_plain_ascii(divergence: Divergence<'_>) -> bool {
    let is_plain = |byte: u8| matches!(byte, b' '..=b'~' | b'\t' | b'\n' | b'\r');
    let word = divergence.at_word(CONTEXT).rest(0);
    (0..2).all(|which| divergence.rest(which).bytes().take(8).all(is_plain))
        && word.bytes().take(divergence.common.len().min(8)).all(|byte| byte.is_ascii())
}

/// Returns the chains that explain `divergence` from `start` on, and the work that the search took.
fn credible_fits(start: Divergence<'_>, divergence: Divergence<'_>, depth: Depth) -> (Vec<ChainFit>, usize) {
    let mut work = 0;
    let mut fits = Vec::new();
    for garbled in [1, 0] {
        let traces = chains_between(start.rest(1 - garbled), start.rest(garbled), depth, &mut work);
        fits.extend(traces.into_iter().map(|trace| (garbled, trace)));
    }
    fits.retain(|fit| covers(start, divergence, fit) && is_credible(start, fit));
    (fits, work)
}

/// Returns whether a fit from `start` on explains what differs at `divergence`.
fn covers(start: Divergence<'_>, divergence: Divergence<'_>, found: &ChainFit) -> bool {
    let back = divergence.at[0] - start.at[0];
    let lens = lens(found);
    lens.iter().all(|len| *len >= back) && lens.iter().any(|len| *len > back)
}

impl ChainFamily {
    /// Keeps only the chains in `fits`, ranks them again, and returns the likeliest. `first` gives the extent of the word.
    fn narrow_to(&mut self, start: Divergence<'_>, first: &ChainFit, mut fits: Vec<ChainFit>) -> Option<ChainFit> {
        for (which, len) in lens(first).into_iter().enumerate() {
            let [before, after] = surroundings(start, which, len);
            let word = &start.rest(which)[..len];
            self.implausibility[which] += score(&[before, word, after].concat()).bits as f32;
            self.letters.extend(word.chars().filter(|c| !c.is_ascii()));
        }

        // A chain is likely if it is common, and if the input that it calls correct reads as language.
        let bits = |(garbled, trace): &ChainFit| trace.chain.rarity() + self.implausibility[1 - garbled];
        fits.sort_by(|a, b| bits(a).total_cmp(&bits(b)));
        let best = *fits.first()?;

        // The map is built backwards, so that it holds the first of several fits with the same plain chain.
        #[expect(clippy::mutable_key_type, reason = "the hash of an encoding does not depend on its cached tables")]
        let old_fits: HashMap<_, _> =
            self.fits.iter().rev().map(|old| ((old.garbled, old.chain.plain()), *old)).collect();
        // If a chain lost bytes in an earlier word, it stays lossy for the text as a whole.
        let kept = |(garbled, trace): &ChainFit| {
            let earlier = old_fits.get(&(*garbled, trace.chain.plain())).filter(|_| trace.chain.is_exact());
            earlier.copied().unwrap_or(Garbling { garbled: *garbled, chain: trace.chain })
        };
        self.fits = fits.iter().filter(|fit| lens(fit) == lens(&best)).map(kept).collect();
        Some(best)
    }

    /// Records a word that `first` explains. If `fits` is given, it lists all the chains of this family that do.
    fn add(&mut self, start: Divergence<'_>, mut first: ChainFit, fits: Option<Vec<ChainFit>>) -> Option<Mismatch> {
        if let Some(fits) = fits {
            first = self.narrow_to(start, &first, fits)?;
        } else if !first.1.chain.is_exact() && self.fits[0].chain.is_exact() {
            Arc::make_mut(&mut self.fits)[0].chain = first.1.chain;
        }

        // The difference leaves out the ASCII letters that both words start and end with.
        let [a, b] = [0, 1].map(|which| &start.rest(which).as_bytes()[..lens(&first)[which]]);
        let is_common = |(a, b): &(&u8, &u8)| a == b && a.is_ascii();
        let head = a.iter().zip(b).take_while(is_common).count();
        let tail = a[head..].iter().rev().zip(b[head..].iter().rev()).take_while(is_common).count();
        let spans = [0, 1].map(|which| start.at[which] + head..start.at[which] + lens(&first)[which] - tail);
        Some(Mismatch { cause: DiffCause::Mojibake { family: self.id, fits: Arc::clone(&self.fits) }, spans })
    }
}
