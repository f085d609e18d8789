//! Picks the few legacy layers that are worth trying on a whole line, out of about three thousand pairs of encodings.
//!
//! Only the line's oddest words are used. All pairs get a rough cost from single characters, with one row of additions for all
//! the writers of a reader. The best of those are then scored by the language model.

use std::sync::{LazyLock, OnceLock};

use super::draft::{Draft, DraftChar};
use super::misfit::is_misfit;
use super::misreader::{MAX_MISREADERS, MISREADERS, Misreader, push_code, readers};
use super::screening::readers_of_any;
use super::{LOST_CHAR, Layer, rarity};
use crate::analysis::language::{Languages, Scorer, rough_bits};

/// The trial words are the oddest words of a line, on which the pairs are tested. These limit their number and length.
const TRIAL_WORDS: usize = 4;
const TRIAL_LEN: usize = 28;
/// If one word has this much excess cost, the normal words are left out. They are probably undamaged.
const VERY_ODD: f32 = 12.0;
/// The most pairs that are decoded, and the most different texts that are scored.
const MAX_DECODED: usize = 56;
const MAX_SCORED: usize = 28;
/// How many bits a pair may be behind the best by its rough cost, and by its real cost.
const ROUGH_SPREAD: f32 = 14.0;
const ROUGH_SPREAD_PER_BYTE: f32 = 1.5;
const SPREAD: f32 = 10.0;
/// How many bits a pair may cost more than the unchanged words.
const SLACK: f32 = 8.0;
/// The rough cost of a byte of an East Asian character, of a character that is out of place, and of one that stays as it is.
const WIDE_BYTE_BITS: f32 = 6.0;
const MISFIT_BITS: f32 = 10.0;
const UNCHANGED_BITS: f32 = 14.0;
/// The rarity in bits of a common pair. The rough limit is raised by the share of it that the rest of the line would pay.
const USUAL_RARITY: f32 = 16.0;
/// No ASCII character costs less than this on average.
const LEAST_ASCII_BITS: f32 = 1.5;
/// Rough costs are whole numbers of this fraction of a bit.
const STEPS_PER_BIT: f32 = 4.0;

/// A rough cost for each writer.
type CostRow = [u16; MAX_MISREADERS];

/// Returns the layers that make the oddest words of `draft` more plausible, best first.
pub(super) fn legacy_layers(draft: &Draft, languages: Languages) -> Vec<Layer> {
    let trial = trial_words(draft);
    let non_ascii = |chars: &[DraftChar]| chars.iter().filter(|it| !it.c.is_ascii()).count() as f32;
    if non_ascii(&trial) == 0.0 {
        return Vec::new();
    }
    // The trial words only pay their share of a layer's cost, since the rest of the line will gain too.
    let share = (non_ascii(&trial) / non_ascii(&draft.chars)).max(0.25);
    let text = String::from_iter(trial.iter().map(|it| it.c));
    let mut limit = bits(&text, languages, f32::INFINITY) + SLACK;
    let rough_limit = limit - LEAST_ASCII_BITS * (trial.len() as f32 - non_ascii(&trial));

    let mut scored = vec![(text, f32::INFINITY)];
    let mut ranked = Vec::new();
    let sources = source_bytes(&trial);
    for (source, writer) in roughly_ranked(&sources, rough_limit + (1.0 - share) * USUAL_RARITY) {
        let reader = source.reader;
        let other_bits =
            share * f32::from(RARITIES[reader.index][writer.index]) / STEPS_PER_BIT + source.unchanged_bits;
        if writer.is_multi_byte() && !writer.has_only_whole_chars(&source.bytes) {
            continue;
        }
        let text = writer.text_of(&source.bytes);
        if text.trim_end_matches([' ', LOST_CHAR]).contains(LOST_CHAR) && !scored[0].0.contains(LOST_CHAR) {
            continue;
        }
        let text_bits = match scored.iter().find(|(known, _)| *known == text) {
            Some((_, text_bits)) => *text_bits,
            None if scored.len() > MAX_SCORED => continue,
            None => {
                let text_bits = bits(&text, languages, limit - other_bits);
                scored.push((text, text_bits));
                text_bits
            }
        };
        limit = limit.min(text_bits + other_bits + SPREAD);
        ranked.push((text_bits + other_bits, Layer::new(writer.encoding, reader.encoding)));
    }
    ranked.retain(|(bits, _)| *bits <= limit);
    ranked.sort_by(|one, other| one.0.total_cmp(&other.0));
    ranked.into_iter().map(|(_, layer)| layer).collect()
}

/// Returns the oddest words of `draft`, each with a space after it.
pub(super) fn trial_words(draft: &Draft) -> Vec<DraftChar> {
    let mut words = Vec::from_iter(draft.excesses());
    words.sort_by(|one, other| other.1.total_cmp(&one.1));
    let least = if words.first().is_some_and(|(_, excess)| *excess > VERY_ODD) { 0.0 } else { f32::MIN };
    let mut trial: Vec<DraftChar> = Vec::with_capacity(2 * TRIAL_LEN);
    for (word, _) in words.into_iter().take(TRIAL_WORDS).take_while(|(_, excess)| *excess >= least) {
        let chars = &draft.chars[word.chars.clone()];
        let first = chars.iter().position(|it| !it.c.is_ascii()).unwrap_or(0);
        let chars = chars[first.saturating_sub(TRIAL_LEN / 2)..].iter().take(TRIAL_LEN);
        trial.extend(chars.take_while(|it| !super::draft::is_separator(it.c)));
        trial.push(DraftChar { c: ' ', ..draft.chars[0] });
        if trial.len() > TRIAL_LEN * 2 / 3 {
            break;
        }
    }
    trial
}

/// Returns the cost of `text`, or infinity as soon as it is over `limit`.
fn bits(text: &str, languages: Languages, limit: f32) -> f32 {
    let mut scorer = Scorer::expecting(languages);
    for word in text.split_inclusive(' ') {
        scorer.push_str(word);
        if scorer.bits() as f32 > limit {
            return f32::INFINITY;
        }
    }
    scorer.bits() as f32
}

/// The bytes that a reader reads as the trial words.
struct TrialBytes {
    reader: &'static Misreader,
    /// A character that the reader lacks is given as a space.
    bytes: Vec<u8>,
    /// The cost of those characters.
    unchanged_bits: f32,
}

/// Returns the bytes for each reader that has at least half of the non-ASCII characters of `trial`.
fn source_bytes(trial: &[DraftChar]) -> Vec<TrialBytes> {
    let code_pages = readers_of_any(trial.iter().map(|it| it.c));
    let has_wide = trial.iter().any(DraftChar::is_wide);
    let non_ascii = trial.iter().filter(|it| !it.c.is_ascii()).count();
    let bytes_for = |reader: &'static Misreader| {
        let mut bytes = Vec::with_capacity(2 * trial.len());
        let mut lacking = 0;
        for it in trial {
            let code = if it.c.is_ascii() { Some(it.c as u16) } else { reader.code(it.c) };
            lacking += usize::from(code.is_none());
            push_code(code.unwrap_or(b' '.into()), &mut bytes);
        }
        (2 * lacking <= non_ascii).then_some(TrialBytes {
            reader,
            bytes,
            unchanged_bits: UNCHANGED_BITS * lacking as f32,
        })
    };
    readers()
        .filter(|reader| code_pages.has(reader) || has_wide && reader.is_multi_byte())
        .filter_map(bytes_for)
        .collect()
}

/// Returns the pairs of a reader's bytes and a writer whose rough cost is within `limit`, cheapest first.
fn roughly_ranked(sources: &[TrialBytes], limit: f32) -> impl Iterator<Item = (&TrialBytes, &'static Misreader)> {
    let steps = |bits: f32| (bits * STEPS_PER_BIT) as u16;
    let mut limit = steps(limit);
    let mut ranked = Vec::new();
    for (index, TrialBytes { reader, bytes, unchanged_bits }) in sources.iter().enumerate() {
        let mut costs = RARITIES[reader.index].map(|rarity| rarity + steps(*unchanged_bits));
        let mut spread = ROUGH_SPREAD;
        for (at, byte) in bytes.iter().enumerate().filter(|(_, byte)| !byte.is_ascii()) {
            let row = byte_costs(bytes.get(at.wrapping_sub(1)).copied(), *byte, bytes.get(at + 1).copied());
            costs.iter_mut().zip(row).for_each(|(cost, more)| *cost = cost.saturating_add(*more));
            spread += ROUGH_SPREAD_PER_BYTE;
        }
        // Single bytes cannot tell one East Asian encoding from another, so those pairs are always scored.
        for writer in MISREADERS.iter().filter(|writer| reader.is_multi_byte() && writer.is_multi_byte()) {
            costs[writer.index] = u16::MAX;
            ranked.extend((writer.index != reader.index).then_some((0, index as u8, writer.index as u8)));
        }
        let best = costs.iter().copied().fold(u16::MAX, u16::min);
        limit = limit.min(best.saturating_add(steps(spread)));
        if best <= limit {
            let writers = costs.into_iter().zip(0_u8..).filter(|(cost, _)| *cost <= limit);
            ranked.extend(writers.map(|(cost, writer)| (cost, index as u8, writer)));
        }
    }
    ranked.retain(|(cost, ..)| *cost <= limit);
    ranked.sort_unstable();
    let pair = |(_, source, writer): (u16, u8, u8)| (&sources[usize::from(source)], &MISREADERS[usize::from(writer)]);
    ranked.into_iter().take(MAX_DECODED).map(pair)
}

/// The cost of a writer that is impossible.
const NEVER: u16 = 1000;

/// For each reader, the rarity of each writer.
static RARITIES: LazyLock<Vec<CostRow>> = LazyLock::new(|| {
    let row = |reader: &Misreader| {
        cost_row(|writer| {
            (writer.index != reader.index).then(|| rarity::bits(Layer::new(writer.encoding, reader.encoding), None))
        })
    };
    MISREADERS.iter().map(row).collect()
});

fn cost_row(bits: impl Fn(&Misreader) -> Option<f32>) -> CostRow {
    let cost = |index: usize| MISREADERS.get(index).and_then(&bits).map_or(NEVER, |bits| (bits * STEPS_PER_BIT) as u16);
    std::array::from_fn(cost)
}

/// Returns the rough cost of `byte` between two others in each writer. Only the kinds of the neighbours matter, so the rows
/// are computed once.
fn byte_costs(before: Option<u8>, byte: u8, after: Option<u8>) -> &'static CostRow {
    const NEIGHBOURS: [char; 3] = [' ', 'a', 'A'];
    static ROWS: [[[OnceLock<Box<CostRow>>; 128]; 3]; 3] =
        [const { [const { [const { OnceLock::new() }; 128] }; 3] }; 3];
    let kind = |byte: Option<u8>| {
        byte.map_or(0, |byte| usize::from(byte.is_ascii_lowercase()) + 2 * usize::from(byte.is_ascii_uppercase()))
    };
    let [before, after] = [before, after].map(kind);
    ROWS[before][after][usize::from(byte & 0x7F)].get_or_init(|| {
        Box::new(cost_row(|writer| match writer.char(byte) {
            _ if writer.is_multi_byte() => {
                Some(WIDE_BYTE_BITS + MISFIT_BITS * f32::from(NEIGHBOURS[before] == 'a' && NEIGHBOURS[after] == 'a'))
            }
            c if c == LOST_CHAR || c.is_control() => None,
            c => Some(
                rough_bits(c.to_lowercase().next()?)
                    + f32::from(c.is_uppercase())
                    + MISFIT_BITS * f32::from(is_misfit([NEIGHBOURS[before], c, NEIGHBOURS[after]])),
            ),
        }))
    })
}
