//! Ranks encodings by how much an excerpt looks like language when it is decoded with each.
//!
//! All encodings are scored in step, and those that fall far behind are dropped early (a beam search).

use std::sync::LazyLock;

use super::excerpt::{Excerpt, Snippet};
use super::repeats::RepeatFilter;
use super::sample::InputSample;
use super::stray::StrayCharacters;
use super::variants::{extended_japanese, needs_gb18030};
use crate::analysis::language::{Languages, Scorer, can_spell};
use crate::codec::encoding::{Codec, Encoding, Group, State};

/// The language model is overconfident, so its bits are divided by this before a prior is added (temperature scaling).
const TEMPERATURE: f64 = 1.2;
/// Costs are divided by this again before they become confidences. It makes those about as often right as they say.
const CONFIDENCE_TEMPERATURE: f64 = 1.3;
/// The extra cost of a code page that is not Western, if it gives fewer than this many letters in known words. Loose
/// letters and symbols fit some code page by chance.
const NO_KNOWN_WORD_BITS: f64 = 3.0;
const MIN_KNOWN_LETTERS: u32 = 3;
/// An encoding is dropped when its cost exceeds the lowest by this many bits plus this share of the lowest.
const PRUNE_BITS: f64 = 64.0;
const PRUNE_SHARE: f64 = 0.08;
/// The number of bytes that are scored between two rounds of pruning.
const STEP_LEN: usize = 32;
/// Even if only one encoding is left, this many bytes are scored, to find its language and its cost.
const MIN_READ: usize = 256;
/// The cost of an invalid sequence in text that is otherwise UTF-8. It replaces the cost of U+FFFD.
const UTF8_FAULT_BITS: f64 = 20.0;
/// The cost of an invalid sequence in a legacy encoding, in addition to the cost of U+FFFD.
const LEGACY_FAULT_BITS: f64 = 12.0;
/// The cost of a non-ASCII byte in an encoding that mojiscope does not know.
const UNKNOWN_BYTE_BITS: f64 = 11.0;
/// How much less it costs directly after another one.
const UNKNOWN_RUN_DISCOUNT: f64 = 2.0;
/// The prior cost of an encoding that has no usage figure, or that mojiscope does not know.
const RARE_PRIOR: f64 = 8.0;
/// The EBCDIC code pages differ only in symbols, which the language model cannot tell apart. So a code page gets a
/// bonus of `IDIOM_BITS` for each of these common sequences that it produces.
const EBCDIC_IDIOMS: [&str; 6] = ["<!", "#!", "!=", "||", " | ", "[]"];
const IDIOM_BITS: f64 = 8.0;
/// EBCDIC code pages with at least this prior cost are national variants.
const NATIONAL_EBCDIC: f64 = 7.0;
/// The bytes of the letters that are particular to each of these encodings. Both also have the dashes and quotes of
/// windows-1251, which often occur in Russian KOI8-R text. So they are only considered if these letters occur.
const OWN_LETTERS: [(Encoding, &[u8]); 2] =
    [(Encoding::KOI8_T, &[0x80, 0x81, 0x8A, 0x8D, 0xA1, 0xA5]), (Encoding::KOI8_RU, &[0xAE, 0xBE])];
/// The number of candidates that are shown with their language.
const SHOWN_WITH_LANGUAGE: usize = 6;
/// Candidates tie when the likelier is less than this many times as likely.
const TIE_ODDS: f64 = 3.0;

/// The legacy encodings that can be detected, most common first. If several give the same text, the first is reported.
static LEGACY: LazyLock<Vec<Encoding>> = LazyLock::new(|| {
    let mut legacy = Vec::from_iter(Encoding::all().filter(|encoding| encoding.usage().in_files.is_some()));
    legacy.sort_by(|one, other| prior(*one).total_cmp(&prior(*other)));
    legacy
});

/// Returns how much rarer `encoding` is than windows-1252, in bits. The language has its own prior in the language
/// model.
pub(super) fn prior(encoding: Encoding) -> f64 {
    match encoding {
        _ if encoding == Encoding::UTF_8 => -1.0,
        _ if encoding == Encoding::UTF_16LE => 3.0,
        _ if encoding == Encoding::UTF_16BE => 4.0,
        _ if encoding == Encoding::GB18030 => 3.0,
        _ => encoding.usage().in_files.unwrap_or(RARE_PRIOR),
    }
}

pub(super) fn is_tie(best: f64, other: f64) -> bool {
    other * TIE_ODDS > best
}

/// A group of encodings that decode the sample to the same text.
#[derive(Clone, Debug)]
pub(super) struct EncodingGroup {
    encoding: Encoding,
    equivalents: Vec<Encoding>,
    /// The cost of an invalid sequence, if it is treated as missing text and not as a sign of the wrong encoding.
    gap_bits: Option<f64>,
}

impl EncodingGroup {
    pub(super) fn new(encoding: Encoding) -> Self {
        let gap_bits = (encoding == Encoding::UTF_8).then_some(UTF8_FAULT_BITS);
        Self { encoding, equivalents: Vec::new(), gap_bits }
    }

    /// Returns the stand-in for all unknown encodings: ASCII, in which every other byte could be any letter.
    fn unknown() -> Self {
        Self { gap_bits: Some(UNKNOWN_BYTE_BITS), ..Self::new(Encoding::ASCII) }
    }

    fn is_unknown(&self) -> bool {
        self.encoding == Encoding::ASCII && self.gap_bits.is_some()
    }

    /// Returns whether these are single-byte encodings that keep ASCII, and none is Western.
    fn is_foreign_code_page(&self) -> bool {
        let is_western = |it: &Encoding| [Encoding::WINDOWS_1252, Encoding::ISO_8859_15].contains(it);
        let is_code_page = self.encoding.code_page().is_some() && self.encoding.group() != Group::Ebcdic;
        is_code_page && !self.is_unknown() && !self.equivalents.iter().chain([&self.encoding]).any(is_western)
    }

    /// Returns one group for each text that the legacy encodings give. Some rare encodings are included only if
    /// `declared`.
    pub(super) fn legacy(sample: &InputSample, declared: Option<Encoding>) -> impl Iterator<Item = Self> + use<> {
        let present: Vec<u8> = (0..=255).rev().filter(|&byte| sample.counts()[usize::from(byte)] > 0).collect();
        let agree = |one: Encoding, other: Encoding| match (one.code_page(), other.code_page()) {
            (Some(one), Some(other)) => present.iter().all(|&byte| one.char(byte) == other.char(byte)),
            _ => false,
        };
        let mut groups: Vec<Self> = Vec::new();
        // In EBCDIC a space is 40, and 20 is a control that text does not use. This test rules EBCDIC out for most
        // inputs.
        let may_be_ebcdic = sample.counts()[0x20] <= sample.counts()[0x40];
        let lacks_own_letters = |encoding: &Encoding| {
            let count = |letters: &[u8]| letters.iter().map(|byte| sample.counts()[usize::from(*byte)]).sum::<usize>();
            OWN_LETTERS
                .iter()
                .any(|(own, letters)| own == encoding && count(letters) * 200 <= sample.counts()[0xC0..].iter().sum())
        };
        let may_be = |encoding: &Encoding| match encoding.group() {
            _ if Some(*encoding) == declared => true,
            // Almost any few bytes are letters in one of the many national code pages, so those need at least one
            // space.
            Group::Ebcdic => may_be_ebcdic && (prior(*encoding) < NATIONAL_EBCDIC || sample.counts()[0x40] > 0),
            _ => !lacks_own_letters(encoding),
        };
        let is_rare =
            |it: &Encoding| it.usage().in_files.is_none() && (it.code_page().is_some() || it.codec() == Codec::Table);
        let declared = declared.filter(|declared| is_rare(declared) && *declared != Encoding::ASCII);
        let rare = extended_japanese(sample).filter(|extended| Some(*extended) != declared).chain(declared);
        for encoding in LEGACY.iter().copied().filter(may_be).chain(rare) {
            match groups.iter_mut().find(|group| agree(group.encoding, encoding)) {
                // windows-874 is a superset, which the bytes outside the sample may need.
                Some(group)
                    if encoding == Encoding::WINDOWS_874
                        && group.encoding == Encoding::ISO_8859_11
                        && !sample.is_whole =>
                {
                    group.equivalents.push(std::mem::replace(&mut group.encoding, encoding));
                }
                Some(group) => group.equivalents.push(encoding),
                None if encoding != Encoding::GBK => groups.push(Self::new(encoding)),
                None if needs_gb18030(sample) => groups.push(Self::new(Encoding::GB18030)),
                None => groups.push(Self { equivalents: vec![Encoding::GB18030], ..Self::new(encoding) }),
            }
        }
        groups.into_iter()
    }

    fn prior(&self) -> f64 {
        let members = self.equivalents.iter().chain([&self.encoding]);
        -members.map(|&encoding| (-prior(encoding)).exp2()).sum::<f64>().log2()
    }
}

/// The score of one group of encodings.
#[derive(Clone, Debug)]
pub(super) struct RankedEncoding {
    pub encoding: Encoding,
    pub equivalents: Vec<Encoding>,
    /// The cost of its text. It is an estimate if the encoding was dropped early.
    pub bits_per_byte: f64,
    /// The negative log₂-probability of the encoding, up to a constant that is the same for all. Lower is likelier.
    pub cost: f64,
    pub language: Option<&'static str>,
}

/// Returns whether `encoding` or one of its `equivalents` can encode `letters`.
fn can_encode(encoding: Encoding, equivalents: &[Encoding], letters: &str) -> bool {
    // GB18030 can encode all of Unicode, but is used for the same languages as GBK.
    let usual = |it: &Encoding| if *it == Encoding::GB18030 { Encoding::GBK } else { *it };
    equivalents.iter().chain([&encoding]).any(|it| usual(it).encode(letters).is_ok())
}

/// Sorts `ranking` so that the likeliest encoding is first.
pub(super) fn sort_by_cost(ranking: &mut [RankedEncoding]) {
    ranking.sort_by(|one, other| one.cost.total_cmp(&other.cost));
}

impl RankedEncoding {
    /// Returns whether this encoding is about as likely as `best`.
    pub(super) fn ties_with(&self, best: &Self) -> bool {
        is_tie(1.0, relative_chance(self.cost, best.cost))
    }

    /// Returns whether the encoding has the letters of the language that its text looks like.
    fn fits_its_language(&self) -> bool {
        self.language
            .is_none_or(|name| can_spell(name, |letters| can_encode(self.encoding, &self.equivalents, letters)))
    }

    pub(super) fn certain(encoding: Encoding) -> Self {
        Self { encoding, equivalents: Vec::new(), bits_per_byte: 0.0, cost: 0.0, language: None }
    }
}

fn relative_chance(cost: f64, lowest: f64) -> f64 {
    ((lowest - cost) / CONFIDENCE_TEMPERATURE).exp2()
}

/// Returns the probability of each encoding. `unknown` is the cost of the text being in an unknown encoding.
pub(super) fn probabilities(ranking: &[RankedEncoding], unknown: f64) -> Vec<f64> {
    let best = ranking.iter().map(|entry| entry.cost).fold(unknown, f64::min);
    let weights = ranking.iter().map(|entry| relative_chance(entry.cost, best));
    let total = weights.clone().sum::<f64>() + relative_chance(unknown, best);
    weights.map(|weight| weight / total).collect()
}

/// Ranks as [`rank`] does, and also returns the cost of the excerpt being in an unknown encoding. That keeps the
/// confidence low when no encoding gives real text.
pub(super) fn rank_with_unknown(
    groups: impl Iterator<Item = EncodingGroup>,
    excerpt: &Excerpt<'_>,
) -> (Vec<RankedEncoding>, f64) {
    let groups = Vec::from_iter(groups.chain([EncodingGroup::unknown()]));
    let mut ranking = rank(groups.iter().cloned(), excerpt);
    // Text is rarely in a language whose letters its encoding lacks. Penalising such languages takes time, so it is
    // only done if the best result has that problem.
    if ranking.iter().find(|it| it.encoding != Encoding::ASCII).is_some_and(|best| !best.fits_its_language()) {
        let expected = |group: &EncodingGroup| match group.is_unknown() {
            true => excerpt.languages,
            false => excerpt.languages.spellable(|letters| can_encode(group.encoding, &group.equivalents, letters)),
        };
        ranking = rank_expecting(groups, excerpt, expected);
    }
    ranking
        .iter_mut()
        .take(SHOWN_WITH_LANGUAGE)
        .filter(|it| !it.fits_its_language())
        .for_each(|entry| entry.language = None);
    let unknown = ranking.iter().position(|entry| entry.encoding == Encoding::ASCII);
    let cost = unknown.map_or(f64::INFINITY, |index| ranking.remove(index).cost);
    (ranking, cost)
}

/// The score of one group of encodings while the excerpt is being read.
struct RunningScore {
    group: EncodingGroup,
    scorer: Scorer,
    state: State,
    /// The number of bytes of the current snippet that have been scored.
    done: usize,
    /// Costs and bonuses from outside the language model.
    extra_bits: f64,
    /// For the unknown encoding, the non-ASCII bytes that it has skipped.
    stray: StrayCharacters,
    /// If it was dropped, its cost and the lowest cost at that time.
    dropped_at: Option<(f64, f64)>,
}

impl RunningScore {
    fn bits(&self) -> f64 {
        self.scorer.bits() + self.extra_bits
    }

    fn read(&mut self, snippet: Snippet<'_>, end: usize, text: &mut String) {
        let encoding = self.group.encoding;
        let at_eof = snippet.is_closed && end == snippet.bytes.len();
        if self.group.is_unknown() {
            let bytes = &snippet.bytes[self.done..end];
            self.stray.add(bytes);
            self.extra_bits -=
                UNKNOWN_RUN_DISCOUNT * bytes.windows(2).filter(|pair| pair[0] & pair[1] >= 0x80).count() as f64;
        }
        let mut gaps = Vec::new();
        let mut faulty_until = 0;
        text.clear();
        let bytes = &snippet.bytes[self.done..end];
        self.done += encoding.decode_marking(&mut self.state, bytes, at_eof, text, |index, unit| {
            let Some(gap_bits) = self.group.gap_bits else { return self.extra_bits += LEGACY_FAULT_BITS };
            self.extra_bits += if unit.offset < faulty_until { 0.0 } else { gap_bits };
            let len = unit.fault().map_or(unit.len, |fault| fault.sequence_len(unit.len));
            faulty_until = faulty_until.max(unit.offset + len as u64);
            gaps.push(index);
        });
        if encoding.group() == Group::Ebcdic {
            *text = text.replace('\u{85}', "\n");
            self.extra_bits -= IDIOM_BITS * EBCDIC_IDIOMS.iter().filter(|idiom| text.contains(**idiom)).count() as f64;
        }
        let mut start = 0;
        for gap in gaps {
            self.scorer.push_str(&text[start..gap]);
            self.scorer.push_gap();
            start = gap + char::REPLACEMENT_CHARACTER.len_utf8();
        }
        self.scorer.push_str(&text[start..]);
    }
}

/// Returns the end of the step that begins at `start`. It is after a space if one is near, so that a letter is not
/// separated from its combining marks.
fn step_end(bytes: &[u8], start: usize) -> usize {
    let soonest = bytes.len().min(start + STEP_LEN);
    let latest = bytes.len().min(start + 2 * STEP_LEN);
    memchr::memchr2(b' ', b'\n', &bytes[soonest..latest]).map_or(latest, |space| soonest + space + 1)
}

/// Scores `excerpt` in each group of encodings, and returns them best first.
pub(super) fn rank(groups: impl IntoIterator<Item = EncodingGroup>, excerpt: &Excerpt<'_>) -> Vec<RankedEncoding> {
    rank_expecting(groups, excerpt, |_| excerpt.languages)
}

fn rank_expecting(
    groups: impl IntoIterator<Item = EncodingGroup>,
    excerpt: &Excerpt<'_>,
    expected: impl Fn(&EncodingGroup) -> Languages,
) -> Vec<RankedEncoding> {
    let running = |group| RunningScore {
        scorer: Scorer::expecting(expected(&group)),
        group,
        state: State::Initial,
        done: 0,
        extra_bits: 0.0,
        stray: StrayCharacters::default(),
        dropped_at: None,
    };
    let mut scores: Vec<RunningScore> = groups.into_iter().map(running).collect();
    let mut text = String::new();
    let mut read = 0;
    let mut runs = RepeatFilter::default();
    'steps: for snippet in &excerpt.snippets {
        let shortened = runs.shorten(snippet.bytes);
        let snippet = Snippet { bytes: &shortened, ..*snippet };
        let mut start = 0;
        while start < snippet.bytes.len() {
            if prune(&mut scores) <= 1 && read >= MIN_READ {
                break 'steps;
            }
            let end = step_end(snippet.bytes, start);
            for running in scores.iter_mut().filter(|running| running.dropped_at.is_none()) {
                if start == 0 && read > 0 {
                    running.scorer.push(' ');
                    running.done = 0;
                }
                running.read(snippet, end, &mut text);
            }
            read = read + end - start;
            start = end;
        }
    }
    final_ranking(scores, read)
}

/// Drops the encodings that are far behind, and returns how many known encodings are left.
fn prune(scores: &mut [RunningScore]) -> usize {
    let is_running = |running: &RunningScore| running.dropped_at.is_none() && !running.group.is_unknown();
    let lead =
        scores.iter().filter(|running| is_running(running)).map(RunningScore::bits).fold(f64::INFINITY, f64::min);
    for running in scores.iter_mut().filter(|running| is_running(running)) {
        if running.bits() > lead.max(0.0) * (1.0 + PRUNE_SHARE) + PRUNE_BITS {
            running.dropped_at = Some((running.bits(), lead));
        }
    }
    scores.iter().filter(|running| is_running(running)).count()
}

fn final_ranking(scores: Vec<RunningScore>, read: usize) -> Vec<RankedEncoding> {
    let finished = scores.iter().filter(|running| running.dropped_at.is_none() && !running.group.is_unknown());
    let best =
        finished.map(|running| running.scorer.clone().finish().bits + running.extra_bits).fold(f64::MAX, f64::min);
    // The unknown encoding has scored the ASCII text alone, which is what stray characters are added to.
    let as_stray = scores.iter().find(|running| running.group.is_unknown()).and_then(|unknown| {
        let ascii = unknown.scorer.clone().finish();
        let is_english = ascii.language.is_none_or(|language| language == "English");
        is_english.then_some((ascii.bits + unknown.stray.bits_in(read)?, ascii.language))
    });
    let entry = |running: RunningScore| {
        let score = running.scorer.finish();
        let bits = running.dropped_at.map_or(score.bits + running.extra_bits, |(own, lead)| best * own / lead.max(1.0));
        let (bits, language) = match as_stray {
            Some(stray) if running.group.encoding == Encoding::WINDOWS_1252 && stray.0 < bits => stray,
            // A few odd bytes in English text are no reason to suspect an unknown encoding.
            Some(stray) if running.group.is_unknown() => (bits.max(stray.0), None),
            _ => (bits, score.language),
        };
        let lacks_words = running.group.is_foreign_code_page() && score.known_letters < MIN_KNOWN_LETTERS;
        let cost = bits / TEMPERATURE + running.group.prior() + if lacks_words { NO_KNOWN_WORD_BITS } else { 0.0 };
        let EncodingGroup { encoding, equivalents, .. } = running.group;
        RankedEncoding { encoding, equivalents, bits_per_byte: bits / read.max(1) as f64, cost, language }
    };
    let mut ranking: Vec<_> = scores.into_iter().map(entry).collect();
    sort_by_cost(&mut ranking);
    ranking
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_legacy_encoding_takes_part() {
        let sample = InputSample::of_bytes(b"@\xE9");
        let entered: Vec<_> = EncodingGroup::legacy(&sample, None)
            .flat_map(|one| [vec![one.encoding], one.equivalents])
            .flatten()
            .collect();
        let missing: Vec<_> = Encoding::all().filter(|one| !one.is_unicode() && !entered.contains(one)).collect();
        let names = missing.iter().map(|encoding| encoding.name()).collect::<Vec<_>>().join(" ");
        assert_eq!(
            names,
            "US-ASCII cp856 IBM864 cp1006 KOI8-RU KOI8-T ISO-2022-JP Shift_JIS-2004 EUC-JIS-2004 HZ-GB-2312 ISO-2022-KR"
        );
    }
}
