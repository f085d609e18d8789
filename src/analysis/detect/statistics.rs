//! Chooses among the legacy encodings by language statistics, and then applies the evidence of declarations and nearby
//! files.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::decide::{MAX_CANDIDATES, MAX_GUESS, as_binary, candidate, first_non_ascii, from_ranking};
use super::excerpt::Excerpt;
use super::explanation::{differences, first_difference, preview};
use super::ranking::{EncodingGroup, RankedEncoding, prior, probabilities, rank_with_unknown, sort_by_cost};
use super::sample::InputSample;
use super::utf8::Utf8Counts;
use super::{Basis, Candidate, Declaration, Detection, FEW_LETTERS, binary, find_declaration};
use crate::codec::encoding::{Encoding, Group, Unit};

/// The bonus for a declared encoding, in bits. It has a fixed part, a part for each character that the best encoding
/// decodes differently, and an extra part for the first few of those. That is enough for a language that the model does
/// not know, but not for a whole text in the wrong Cyrillic code page.
const DECLARED_BITS: f64 = 8.0;
const DISPUTED_BITS: f64 = 0.6;
const FIRST_DISPUTED_BITS: f64 = 1.4;
const FIRST_DISPUTED: f64 = 12.0;
/// An input with controls is binary if its best reading costs more than this.
const MAX_BITS_PER_BYTE: f64 = 8.5;
/// The second-best encoding is only mentioned if it is at most this far behind.
const NEAR_BITS: f64 = 40.0;
/// In a language without statistics, each distinct letter gives at most this much evidence, and only this many count.
const UNKNOWN_LETTER_BITS: f64 = 1.5;
const UNKNOWN_LETTERS: usize = 3;
/// An encoding is rare if its prior cost is at least this.
pub(super) const RARE_BITS: f64 = 6.5;
/// If no language is recognised, a rare encoding must lead the unknown encoding by this much.
const RARE_LEAD: f64 = 200.0;
/// To preview a tie, this many differences are tried for each pair of encodings.
const PLACES_TRIED: usize = 3;
/// The number of characters of a preview that always fit on the screen.
const VISIBLE_CHARS: usize = 40;

/// Detects the encoding by language statistics. Damaged UTF-8 is ranked too, if its counts are given.
pub(super) fn by_statistics(sample: &InputSample, utf8: Option<&Utf8Counts>) -> Detection {
    let excerpt = Excerpt::of(sample);
    let damaged_utf8 = utf8.map(|_| EncodingGroup::new(Encoding::UTF_8));
    let declared = find_declaration(sample.head(), Encoding::WINDOWS_1252).and_then(|label| label.encoding);
    let groups = Vec::from_iter(EncodingGroup::legacy(sample, declared).chain(damaged_utf8));
    let (mut ranking, unknown_cost) = rank_text_or_word_list(groups, &excerpt);

    let prefers_unknown = unknown_cost < ranking[0].cost;
    if prefers_unknown
        && ranking[0].bits_per_byte > MAX_BITS_PER_BYTE
        && let Some(evidence) = binary::by_rare_controls(sample)
    {
        return as_binary(sample, evidence);
    }
    if prefers_unknown || ranking[0].language.is_none() {
        demote_rare_encodings(&mut ranking, unknown_cost);
        limit_lead_in_unknown_language(&mut ranking, &excerpt);
    }
    let follows_neighbours = sample.neighbours.count > 0 && sample.neighbours.favour_usual(&mut ranking, &excerpt);
    let mut declaration = find_declaration(sample.head(), ranking[0].encoding);
    if let Some(declaration) = &mut declaration {
        apply_declaration(declaration, &mut ranking, &excerpt, lacks_words(sample));
    }
    let is_unknown = unknown_cost < ranking[0].cost;
    if is_unknown {
        ranking.iter_mut().for_each(|entry| entry.language = None);
    }

    let best = ranking[0].encoding;
    let compare = |rival: &RankedEncoding| {
        Some((first_difference(&excerpt, best, rival.encoding)?, rival.cost - ranking[0].cost))
    };
    let (difference, lead) = ranking[1..].iter().find_map(compare).unzip();
    let default_offset = difference.as_ref().map_or_else(|| first_non_ascii(sample), |difference| difference.offset);
    let preview_offset = best_preview_offset(sample, &excerpt, &ranking, default_offset);
    let (basis, evidence) = match &declaration {
        _ if let Some(counts) = utf8
            && best == Encoding::UTF_8 =>
        {
            (Basis::Structure, counts.evidence(sample))
        }
        Some(declared) if declared.encoding.is_some() && !declared.is_contradicted => {
            let Declaration { form, name, span, .. } = declared;
            (Basis::Declaration, format!("the {form} says {name} at byte {}, and the bytes agree", span.start))
        }
        _ if follows_neighbours => {
            (Basis::Statistics, format!("its own bytes leave a doubt, but the files near it are {best}"))
        }
        _ if is_unknown => (Basis::Statistics, "no encoding that mojiscope knows makes it look like language".into()),
        _ => (Basis::Statistics, difference.map_or_else(|| "no other reading differs".into(), |it| it.sentence)),
    };
    let is_guess = basis == Basis::Statistics;
    Detection {
        basis,
        declaration,
        is_mixed: best == Encoding::UTF_8,
        names_rival: is_guess && lead.is_some_and(|lead| lead < NEAR_BITS) && !is_unknown,
        follows_neighbours,
        is_thin: is_guess && !follows_neighbours && !sample.languages.are_named() && excerpt.letters() < FEW_LETTERS,
        ..from_ranking(sample, &ranking, &probabilities(&ranking, unknown_cost), preview_offset, evidence)
    }
}

/// Ranks the encodings, and returns the cost of an unknown encoding too. If no language is recognised, it tries again with
/// the non-ASCII words alone, because in a dictionary the flags and codes around the words hide their language.
fn rank_text_or_word_list(groups: Vec<EncodingGroup>, excerpt: &Excerpt<'_>) -> (Vec<RankedEncoding>, f64) {
    let is_code_page = |entry: &RankedEncoding| entry.encoding.code_page().is_some();
    let (ranking, unknown_cost) = rank_with_unknown(groups.iter().cloned(), excerpt);
    if ranking[0].language.is_none()
        && is_code_page(&ranking[0])
        && let Some(words) = excerpt.words_only()
    {
        let (by_words, unknown_by_words) = rank_with_unknown(groups.into_iter(), &words);
        if by_words[0].language.is_some() && is_code_page(&by_words[0]) && by_words[0].cost < unknown_by_words {
            return (by_words, unknown_by_words);
        }
    }
    (ranking, unknown_cost)
}

/// Returns the offset whose preview tells most of the tied encodings apart. It is `default` unless another is better.
fn best_preview_offset(sample: &InputSample, excerpt: &Excerpt<'_>, ranking: &[RankedEncoding], default: u64) -> u64 {
    let tied = ranking.iter().take(MAX_CANDIDATES).take_while(|entry| entry.ties_with(&ranking[0]));
    let tied = Vec::from_iter(tied.map(|entry| entry.encoding));
    let pairs = tied.iter().enumerate().flat_map(|(index, one)| tied[..index].iter().map(move |other| (*one, *other)));
    // The only byte in which two code pages differ may be outside the excerpt.
    let in_sample = pairs.clone().filter_map(|(one, other)| {
        let (one, other) = one.code_page().zip(other.code_page())?;
        sample.find(|byte| one.char(byte) != other.char(byte)).map(|(part, index)| part.offset + index as u64)
    });
    let in_excerpt = pairs
        .flat_map(|(one, other)| differences(excerpt, one, other).take(PLACES_TRIED))
        .map(|(_, unit, _)| unit.offset);
    let distinct_previews = |offset: &u64| {
        let visible =
            |encoding: &Encoding| String::from_iter(preview(sample, *offset, *encoding).chars().take(VISIBLE_CHARS));
        HashSet::<String>::from_iter(tied.iter().map(visible)).len()
    };
    let offsets = [default].into_iter().chain(in_excerpt).chain(in_sample);
    offsets.min_by_key(|offset| Reverse(distinct_previews(offset))).unwrap_or(default)
}

/// Moves the rare encodings behind the best common one, unless they lead by far. There are so many rare code pages that
/// one of them always suits a table or a drawing a little better.
fn demote_rare_encodings(ranking: &mut [RankedEncoding], unknown_cost: f64) {
    let is_rare = |entry: &RankedEncoding| prior(entry.encoding) >= RARE_BITS && entry.encoding.group() != Group::Iso;
    if !is_rare(&ranking[0]) || ranking[0].cost + RARE_LEAD <= unknown_cost {
        return;
    }
    let best_common_cost = ranking.iter().find(|entry| !is_rare(entry)).map_or(0.0, |common| common.cost);
    for rare in ranking.iter_mut().filter(|entry| is_rare(entry)) {
        rare.cost = rare.cost.max(best_common_cost + RARE_BITS);
    }
    sort_by_cost(ranking);
}

/// Keeps a code page close to the best one if it differs only in which letters it gives. In a language without statistics
/// the model cannot know which letter is right, however often the byte occurs.
fn limit_lead_in_unknown_language(ranking: &mut [RankedEncoding], excerpt: &Excerpt<'_>) {
    let best = ranking[0].encoding;
    let best_cost = ranking[0].cost;
    let is_latin = |char: char| char < '\u{250}' || ('\u{1E00}'..'\u{1F00}').contains(&char);
    let rivals = ranking.iter_mut().skip(1).take(2 * MAX_CANDIDATES);
    for rival in rivals.filter(|rival| best.code_page().is_some() && rival.encoding.code_page().is_some()) {
        let mut disputed = HashSet::new();
        let is_similar_letter = |(_, ours, theirs): (_, Unit, Unit)| {
            let Some((ours, theirs)) = ours.chars().next().zip(theirs.chars().next()) else { return false };
            disputed.insert(ours);
            let is_similar = theirs.is_lowercase() >= ours.is_lowercase() && is_latin(ours) == is_latin(theirs);
            ours.is_alphabetic() && theirs.is_alphabetic() && is_similar
        };
        if differences(excerpt, best, rival.encoding).all(is_similar_letter) {
            let lead = UNKNOWN_LETTER_BITS * disputed.len().min(UNKNOWN_LETTERS) as f64;
            rival.cost = rival.cost.min(best_cost + lead + (prior(rival.encoding) - prior(best)).max(0.0));
        }
    }
    sort_by_cost(ranking);
}

/// Returns whether the non-ASCII bytes mostly stand alone, as in a keymap, a table of characters or English text with a
/// few symbols. The language model judges words, so it cannot tell which encoding of such bytes is right.
fn lacks_words(sample: &InputSample) -> bool {
    let is_separator = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphabetic();
    let is_lone = |word: &&[u8]| word.len() <= 2 && word.iter().filter(|byte| !byte.is_ascii()).count() == 1;
    let lone = sample.parts.iter().flat_map(|part| part.bytes.split(is_separator)).filter(is_lone).count();
    lone * 4 >= sample.counts()[0x80..].iter().sum::<usize>() * 3
}

/// Gives the declared encoding a bonus, and marks the declaration as contradicted if that does not put it first. If the
/// sample [lacks words](lacks_words), only invalid bytes can contradict a declaration.
fn apply_declaration(
    declaration: &mut Declaration,
    ranking: &mut [RankedEncoding],
    excerpt: &Excerpt<'_>,
    lacks_words: bool,
) {
    let Some(declared) = declaration.encoding else { return };
    let is_declared =
        |entry: &RankedEncoding| declaration.names(entry.encoding) || entry.equivalents.contains(&declared);
    let best = ranking[0].encoding;
    let best_cost = ranking[0].cost;
    if let Some(entry) = ranking.iter_mut().find(|entry| is_declared(entry)) {
        let mut disputed = 0.0_f64;
        let mut is_readable = true;
        for (_, _, unit) in differences(excerpt, best, declared) {
            disputed += 1.0;
            // Real text has ASCII controls, such as Ctrl-V in Vim's scripts. They are disputed because TCVN has letters there.
            is_readable &= unit.fault().is_none() && !unit.chars().any(|char| char.is_control() && !char.is_ascii());
        }
        if is_readable && lacks_words {
            entry.cost = entry.cost.min(best_cost) - DECLARED_BITS;
        } else if is_readable {
            entry.cost -= DECLARED_BITS + DISPUTED_BITS * disputed + FIRST_DISPUTED_BITS * disputed.min(FIRST_DISPUTED);
        }
        if let Some(equivalent) = entry.equivalents.iter_mut().find(|equivalent| **equivalent == declared) {
            std::mem::swap(equivalent, &mut entry.encoding);
        }
    }
    sort_by_cost(ranking);
    declaration.is_contradicted = !is_declared(&ranking[0]);
}

/// Returns the legacy encoding in which `sample` reads best, without any other evidence.
pub(super) fn best_legacy(sample: &InputSample) -> Candidate {
    let (ranking, unknown_cost) = rank_with_unknown(EncodingGroup::legacy(sample, None), &Excerpt::of(sample));
    let confidence = probabilities(&ranking, unknown_cost)[0] * MAX_GUESS;
    candidate(sample, &ranking[0], confidence, first_non_ascii(sample))
}
