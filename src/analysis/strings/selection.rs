//! Decides which candidates are strings, and picks the most likely encoding for each span. All scores are in bits.
//!
//! Each candidate is scored as language and as binary data, and the difference is its evidence. The strings with the
//! most evidence then vote on which encodings this input uses. Last, a weak candidate is accepted if it is near a
//! string in the same encoding.

use std::collections::BTreeMap;
use std::ops::Range;

use super::candidates::{self, StringCandidate};
use super::gains::{self, StringEdge, is_printable};
use super::{FoundString, StringFinder};
use crate::analysis::language::Scorer;
use crate::codec::encoding::Encoding;

/// The evidence that a candidate needs to be reported.
const MIN_EVIDENCE: f32 = 22.0;
/// The evidence that a string needs to vote on the encoding of the others.
const SURE_EVIDENCE: f32 = 45.0;
/// The evidence that each kind of [`StringEdge`] adds.
const EDGE_EVIDENCE: [f32; 3] = [0.0, 2.0, 5.0];
/// The bonus for each kind of [`StringEdge`] when candidates overlap.
const EDGE_PREFERENCE: [f32; 3] = [0.0, 4.0, 14.0];
/// The evidence that a nearby string in the same encoding adds.
const NEIGHBOUR_EVIDENCE: f32 = 16.0;
/// How many bytes away that string may be.
const NEIGHBOUR_REACH: usize = 64;
/// The largest penalty that an encoding can get because the other strings are in other encodings.
const MAX_VOTE_PENALTY: f32 = 8.0;

/// A candidate with its decoded text.
struct ScoredString {
    candidate: StringCandidate,
    text: String,
    /// The cost of the text in the language model.
    bits: f32,
}

/// The scored candidates of one block, and the models that they are judged by.
struct StringSelector<'a> {
    finder: &'a StringFinder,
    bytes: &'a [u8],
    scored: Vec<ScoredString>,
    /// The cost of choosing each encoding, which falls as other strings vote for it.
    rarities: Vec<f32>,
    /// The cost of each byte value in a model of the bytes that are not text.
    data_bits: [f32; 256],
}

/// Returns the strings in `bytes`, in order.
pub(super) fn select_strings(finder: &StringFinder, bytes: &[u8]) -> Vec<FoundString> {
    let rarities = finder.tables.all.iter().map(|table| table.rarity + 2.0).collect();
    let mut selector =
        StringSelector { finder, bytes, scored: score_candidates(finder, bytes), rarities, data_bits: [8.0; 256] };
    let sure = selector.best_without_overlaps(|string| selector.evidence(string) >= SURE_EVIDENCE);
    selector.estimate_data_costs(&sure);
    (0..3).for_each(|_| selector.count_votes(&sure));
    let chosen = selector.chosen();
    let found = |index: usize| {
        let ScoredString { candidate: StringCandidate { table, span, .. }, text, .. } = &mut selector.scored[index];
        FoundString {
            span: span.start as u64..span.end as u64,
            encoding: finder.tables.all[*table].encoding,
            text: std::mem::take(text),
        }
    };
    let mut all = Vec::from_iter(chosen.into_iter().map(found));
    if finder.options.lists_all {
        let named = &finder.options.encodings[..];
        let encodings = if named.is_empty() { &[Encoding::ASCII] } else { named };
        encodings.iter().for_each(|encoding| add_printable(&mut all, bytes, *encoding, finder.options.min_len));
    }
    all
}

/// Finds, decodes and scores the candidates, and sorts them by their start.
fn score_candidates(finder: &StringFinder, bytes: &[u8]) -> Vec<ScoredString> {
    let mut candidates = candidates::find(&finder.tables, bytes, finder.options.min_len);
    candidates.sort_by_key(|it| (it.span.start, it.span.end));
    let mut scored: Vec<ScoredString> = Vec::with_capacity(candidates.len());
    for candidate in candidates {
        let text = finder.tables.all[candidate.table].encoding.decode_lossy(&bytes[candidate.span.clone()]);
        if text.chars().nth(finder.options.min_len - 1).is_none() {
            continue;
        }
        let mut alternatives = scored.iter().rev().take_while(|it| it.candidate.span == candidate.span);
        let bits = match alternatives.find(|alternative| alternative.text == text) {
            Some(same_text) => same_text.bits,
            None if candidate.is_certain => (8 * candidate.span.len()) as f32 - (candidate.gain / gains::BIT) as f32,
            None => {
                let mut scorer = Scorer::expecting(finder.options.languages);
                scorer.push_str(&text);
                scorer.finish().bits as f32
            }
        };
        scored.push(ScoredString { candidate, text, bits });
    }
    scored
}

impl StringSelector<'_> {
    fn rarity(&self, candidate: &StringCandidate) -> f32 {
        if candidate.is_ascii { 0.0 } else { self.rarities[candidate.table] }
    }

    fn encoding(&self, candidate: &StringCandidate) -> Encoding {
        self.finder.tables.all[candidate.table].encoding
    }

    /// Returns how much more likely the candidate is as text than as random bytes. Overlapping candidates are ranked by this.
    fn rank_score(&self, ScoredString { candidate, bits, .. }: &ScoredString) -> f32 {
        let edges: f32 = candidate.edges.iter().map(|edge| EDGE_PREFERENCE[*edge as usize]).sum();
        // Latin text in UTF-16 reads the same in the other byte order, one byte later. Prefer the aligned one.
        let is_misaligned = !candidate.span.start.is_multiple_of(self.encoding(candidate).code_unit_len());
        (8 * candidate.span.len()) as f32 - bits + edges
            - self.rarity(candidate)
            - if is_misaligned { 4.0 } else { 0.0 }
    }

    /// Returns how much more likely the candidate is as text than as binary data.
    ///
    /// Unlike random bytes, binary data favours some byte values, repeats recent values and counts upwards.
    fn evidence(&self, ScoredString { candidate, bits, .. }: &ScoredString) -> f32 {
        if candidate.is_certain {
            return f32::INFINITY;
        }
        let encoding = self.encoding(candidate);
        let bytes = &self.bytes[candidate.span.clone()];
        let mut as_data = 0.0;
        let mut recent = [u32::MAX; 4];
        for unit in encoding.units(bytes) {
            let own = &bytes[unit.offset as usize..unit.end() as usize];
            let value = encoding
                .byte_order()
                .map_or_else(|| own.iter().fold(0, |sum, byte| sum << 8 | u32::from(*byte)), |order| order.read(own));
            let as_bytes: f32 = own.iter().map(|byte| self.data_bits[usize::from(*byte)]).sum();
            let is_wide_unit = own.len() > 1 && encoding != Encoding::UTF_8;
            as_data += as_bytes.min(repetition_bits(value, &recent, is_wide_unit));
            recent = [value, recent[0], recent[1], recent[2]];
        }
        as_data - bits + candidate.edges.iter().map(|edge| EDGE_EVIDENCE[*edge as usize]).sum::<f32>()
            - self.rarity(candidate)
    }

    /// Returns the indexes of the best candidates that satisfy `passes` and do not overlap, in order.
    fn best_without_overlaps(&self, passes: impl Fn(&ScoredString) -> bool) -> Vec<usize> {
        let mut taken = BTreeMap::new();
        self.take_best((0..self.scored.len()).filter(|index| passes(&self.scored[*index])), &mut taken);
        taken.into_values().collect()
    }

    /// Adds candidates to `taken` greedily, best first, unless they overlap one in it. `taken` maps starts to indexes.
    fn take_best(&self, indexes: impl Iterator<Item = usize>, taken: &mut BTreeMap<usize, usize>) {
        let mut ranked = Vec::from_iter(indexes.map(|index| (self.rank_score(&self.scored[index]), index)));
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, index) in ranked {
            let span = self.span(index);
            if taken.range(..span.end).next_back().is_none_or(|(_, last)| self.span(*last).end <= span.start) {
                taken.insert(span.start, index);
            }
        }
    }

    fn span(&self, index: usize) -> Range<usize> {
        self.scored[index].candidate.span.clone()
    }

    /// Estimates `data_bits` from the bytes outside the `sure` strings.
    fn estimate_data_costs(&mut self, sure: &[usize]) {
        // Additive smoothing keeps a small sample from giving extreme costs.
        let mut counts = [8_u32; 256];
        let starts = sure.iter().map(|it| self.span(*it).start);
        let ends = sure.iter().map(|it| self.span(*it).end);
        for (start, end) in [0].into_iter().chain(ends).zip(starts.chain([self.bytes.len()])) {
            self.bytes[start..end].iter().for_each(|byte| counts[usize::from(*byte)] += 1);
        }
        // Zeros are mostly padding, so they are left out of the total.
        let total = counts[1..].iter().sum::<u32>() as f32;
        self.data_bits = counts.map(|count| (total / count as f32).log2().clamp(1.0, 8.0));
    }

    /// Updates `rarities` with one round of expectation-maximization.
    ///
    /// Each sure string divides one vote among its encodings by their likelihood. Encodings with many votes become cheaper.
    fn count_votes(&mut self, sure: &[usize]) {
        let tables = &self.finder.tables.all;
        let mut votes = vec![0.0_f32; tables.len()];
        for &index in sure.iter().filter(|index| !self.scored[**index].candidate.is_ascii) {
            let has_same_span = |it: &&ScoredString| it.candidate.span == self.span(index);
            let (before, after) = self.scored.split_at(index);
            let alternatives =
                || before.iter().rev().take_while(has_same_span).chain(after.iter().take_while(has_same_span));
            let best = alternatives().map(|alternative| self.rank_score(alternative)).fold(f32::MIN, f32::max);
            let share = |alternative: &ScoredString| (self.rank_score(alternative) - best).exp2();
            let total: f32 = alternatives().map(share).sum();
            alternatives().for_each(|alternative| votes[alternative.candidate.table] += share(alternative) / total);
        }
        let total = votes.iter().sum::<f32>() + 1.0;
        for ((rarity, votes), table) in self.rarities.iter_mut().zip(votes).zip(tables) {
            *rarity = (total / (votes + (-2.0 - table.rarity).exp2())).log2().min(table.rarity + MAX_VOTE_PENALTY);
        }
    }

    /// Visits the candidates in `order`, and lets each weak one pass if the last string in its encoding is near it.
    fn accept_near_neighbours(
        &self,
        order: impl Iterator<Item = usize>,
        evidence: &[f32],
        is_taken: &[bool],
        passes: &mut [bool],
    ) {
        let mut last_by_table: Vec<Option<Range<usize>>> = vec![None; self.rarities.len()];
        for index in order {
            let StringCandidate { table, span, edges, .. } = &self.scored[index].candidate;
            let is_near = |other: &Range<usize>| {
                let gap = other.start.max(span.start).checked_sub(other.end.min(span.end));
                gap.is_some_and(|gap| gap <= NEIGHBOUR_REACH)
            };
            let is_supported = !edges.contains(&StringEdge::Unmarked)
                && evidence[index] + NEIGHBOUR_EVIDENCE >= MIN_EVIDENCE
                && last_by_table[*table].as_ref().is_some_and(is_near);
            if is_taken[index] || is_supported && !passes[index] {
                passes[index] = true;
                last_by_table[*table] = Some(span.clone());
            }
        }
    }

    /// Returns the candidates that have enough evidence, either alone or with that of a nearby string.
    fn chosen(&self) -> Vec<usize> {
        let evidence = Vec::from_iter(self.scored.iter().map(|string| self.evidence(string)));
        let mut passes = Vec::from_iter(evidence.iter().map(|bits| *bits >= MIN_EVIDENCE));
        let mut taken = BTreeMap::new();
        self.take_best((0..passes.len()).filter(|index| passes[*index]), &mut taken);
        let mut is_taken = vec![false; passes.len()];
        taken.values().for_each(|index| is_taken[*index] = true);

        // A string supports those after it, and then those before it.
        self.accept_near_neighbours(0..evidence.len(), &evidence, &is_taken, &mut passes);
        self.accept_near_neighbours((0..evidence.len()).rev(), &evidence, &is_taken, &mut passes);
        taken.clear();
        self.take_best((0..passes.len()).filter(|index| passes[*index]), &mut taken);
        taken.into_values().collect()
    }
}

/// Returns the cost of `value` in binary data if it repeats or counts on from the `recent` values, of which the last is first.
#[inline]
fn repetition_bits(value: u32, recent: &[u32; 4], is_wide_unit: bool) -> f32 {
    let step = value.abs_diff(recent[0]);
    if step <= 1 || value == recent[1] {
        3.0
    } else if recent.contains(&value) {
        5.0
    } else if is_wide_unit && step < 0x80 {
        8.0
    } else {
        f32::INFINITY
    }
}

/// Adds the runs of printable characters in `encoding` that lie between the strings of `all`.
fn add_printable(all: &mut Vec<FoundString>, bytes: &[u8], encoding: Encoding, min_len: usize) {
    let starts = all.iter().map(|it| it.span.start);
    let ends = all.iter().map(|it| it.span.end);
    let gaps = Vec::from_iter([0].into_iter().chain(ends).zip(starts.chain([bytes.len() as u64])));
    for (start, end) in gaps {
        let start = start.next_multiple_of(encoding.code_unit_len() as u64).min(end);
        let units =
            Vec::from_iter(encoding.units_from(start, Default::default(), &bytes[start as usize..end as usize], true));
        for run in units.split(|unit| !unit.lossy_chars().all(is_printable)).filter(|run| run.len() >= min_len) {
            let span = run[0].offset..run[run.len() - 1].end();
            let text = run.iter().flat_map(|unit| unit.chars()).collect();
            all.push(FoundString { span, encoding, text });
        }
    }
    all.sort_by_key(|found| found.span.start);
}
