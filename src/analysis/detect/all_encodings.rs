//! Ranks every encoding, including the unlikely ones that detection leaves out. The inspector lists them in this order.

use super::Candidate;
use super::decide::{candidate, decide, first_non_ascii};
use super::excerpt::Excerpt;
use super::ranking::{EncodingGroup, rank};
use super::sample::InputSample;
use crate::codec::encoding::Encoding;

/// The number of bytes that [`rank_all`] scores in the encodings that detection does not list.
const RANKED_LEN: usize = 512;

/// Ranks every encoding: first the detected candidates with their equivalents, and then all others.
pub(super) fn rank_all(sample: &InputSample) -> Vec<Candidate> {
    let mut all = Vec::new();
    for detected in decide(sample).candidates {
        let equivalent = |&encoding: &Encoding| Candidate {
            encoding,
            portable_name: encoding.name(),
            equivalents: Vec::new(),
            ..detected.clone()
        };
        let equivalents: Vec<_> = detected.equivalents.iter().map(equivalent).collect();
        all.extend(std::iter::once(detected).chain(equivalents));
    }
    let (part, index) = sample.find(|byte| byte >= 0x80).unwrap_or((&sample.parts[0], 0));
    let rest = &part.bytes[index.saturating_sub(RANKED_LEN / 8) & !3..];
    let bytes = &rest[..rest.len().min(RANKED_LEN)];
    let excerpt = Excerpt::whole(bytes, part.at_eof && rest.len() <= RANKED_LEN);
    let others = Encoding::all().filter(|&encoding| all.iter().all(|listed| listed.encoding != encoding));
    let mut ranking = rank(others.map(EncodingGroup::new), &excerpt);
    // A reading that is mostly faults has few characters to score, which must not count in its favour.
    let faults = |encoding: Encoding| encoding.units(bytes).filter_map(|unit| unit.fault()).count();
    ranking.sort_by_cached_key(|entry| faults(entry.encoding).checked_ilog(4).unwrap_or_default());
    let preview_offset = first_non_ascii(sample);
    all.extend(ranking.iter().map(|entry| candidate(sample, entry, 0.0, preview_offset)));
    all
}
