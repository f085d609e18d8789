//! Ranking encodings by how much their readings of an excerpt look like language.

use super::excerpt::{Excerpt, Snippet};
use super::naming::needs_gb18030;
use super::sample::Sample;
use crate::encoding::{Encoding, Group, State};
use crate::plausibility::Scorer;

/// The model is too sure of itself, so its bits count for less than a prior's.
const TEMPERATURE: f64 = 1.2;
/// A reading this far behind is dropped, on top of a share of the leader's cost.
const HOPELESS_BITS: f64 = 64.0;
const HOPELESS_SHARE: f64 = 0.08;
/// How many bytes are read between two looks at who is behind.
const LAP: usize = 32;
/// A reading without rivals goes on to here, to show its language and its cost.
const MIN_READ: usize = 256;
/// A faulty sequence in text that is otherwise UTF-8, in place of the price of U+FFFD.
const UTF8_FAULT_BITS: f64 = 20.0;
/// A fault in a legacy encoding, on top of that price.
const LEGACY_FAULT_BITS: f64 = 12.0;
/// A byte of an encoding that we do not know, and how rare such an encoding is.
const UNKNOWN_BYTE_BITS: f64 = 11.0;
const RARE_PRIOR: f64 = 8.0;
/// The EBCDIC pages differ only in signs, which the model prices without knowing their use.
const EBCDIC_IDIOMS: [&str; 6] = ["<!", "#!", "!=", "||", " | ", "[]"];
const IDIOM_BITS: f64 = 8.0;
/// Candidates tie when the likelier is less than this many times as likely.
const TIE_ODDS: f64 = 3.0;

/// How much rarer than windows-1252 each legacy encoding is, in bits, among files in the languages that it serves.
/// The language model has a prior for the language. Among equals the first gives its name.
const LEGACY: &[(Encoding, f64)] = &[
    (Encoding::WINDOWS_1252, 0.0),
    (Encoding::WINDOWS_1251, 0.5),
    (Encoding::GBK, 0.5),
    (Encoding::SHIFT_JIS, 0.5),
    (Encoding::WINDOWS_1250, 1.0),
    (Encoding::ISO_8859_1, 1.0),
    (Encoding::EUC_KR, 1.0),
    (Encoding::BIG5, 1.0),
    (Encoding::EUC_JP, 1.5),
    (Encoding::WINDOWS_1256, 1.5),
    (Encoding::WINDOWS_1254, 1.5),
    (Encoding::ISO_8859_2, 2.0),
    (Encoding::WINDOWS_1253, 2.0),
    (Encoding::WINDOWS_1255, 2.0),
    (Encoding::WINDOWS_1257, 2.0),
    (Encoding::ISO_8859_11, 2.5),
    (Encoding::WINDOWS_874, 2.5),
    (Encoding::KOI8_R, 2.5),
    (Encoding::ISO_8859_15, 3.0),
    (Encoding::ISO_8859_7, 3.0),
    (Encoding::ISO_8859_9, 3.0),
    (Encoding::IBM866, 3.0),
    (Encoding::WINDOWS_1258, 3.5),
    (Encoding::KOI8_U, 3.5),
    (Encoding::IBM437, 3.5),
    (Encoding::IBM850, 3.5),
    (Encoding::MAC_ROMAN, 3.5),
    (Encoding::ISO_8859_8, 4.0),
    (Encoding::ISO_8859_13, 4.0),
    (Encoding::ISO_8859_5, 4.0),
    (Encoding::IBM852, 4.0),
    (Encoding::ISO_8859_6, 4.5),
    (Encoding::IBM037, 4.5),
    (Encoding::MAC_CYRILLIC, 5.0),
    (Encoding::ISO_8859_4, 5.0),
    (Encoding::IBM1047, 5.0),
    (Encoding::IBM500, 5.5),
    (Encoding::ISO_8859_16, 5.5),
    (Encoding::ISO_8859_3, 5.5),
    (Encoding::IBM857, 5.5),
    (Encoding::IBM737, 5.5),
    (Encoding::IBM862, 5.5),
    (Encoding::IBM775, 6.0),
    (Encoding::IBM855, 6.0),
    (Encoding::IBM858, 6.0),
    (Encoding::MAC_LATIN2, 6.0),
    (Encoding::ISO_8859_10, 7.0),
    (Encoding::ISO_8859_14, 7.0),
];

fn prior(encoding: Encoding) -> f64 {
    match encoding {
        _ if encoding == Encoding::UTF_8 => -1.0,
        _ if encoding == Encoding::UTF_16LE => 3.0,
        _ if encoding == Encoding::UTF_16BE => 4.0,
        _ if encoding == Encoding::GB18030 => 3.0,
        _ => LEGACY.iter().find(|(legacy, _)| *legacy == encoding).map_or(RARE_PRIOR, |(_, prior)| *prior),
    }
}

pub(super) fn is_tie(best: f64, other: f64) -> bool {
    other * TIE_ODDS > best
}

/// Encodings that give the same text.
#[derive(Clone, Debug)]
pub(super) struct Entrant {
    encoding: Encoding,
    equivalents: Vec<Encoding>,
    /// What a fault costs, if it stands for text that is missing rather than for a wrong guess.
    gap_bits: Option<f64>,
}

impl Entrant {
    pub(super) fn new(encoding: Encoding) -> Self {
        let gap_bits = (encoding == Encoding::UTF_8).then_some(UTF8_FAULT_BITS);
        Self { encoding, equivalents: Vec::new(), gap_bits }
    }

    /// ASCII, with other bytes that could be any letter.
    fn unknown() -> Self {
        Self { gap_bits: Some(UNKNOWN_BYTE_BITS), ..Self::new(Encoding::ASCII) }
    }

    fn is_unknown(&self) -> bool {
        self.encoding == Encoding::ASCII && self.gap_bits.is_some()
    }

    /// One for each text that a legacy encoding makes of the sample.
    pub(super) fn legacy(sample: &Sample) -> impl Iterator<Item = Self> + use<> {
        let present: Vec<u8> = (0..=255).rev().filter(|&byte| sample.counts()[usize::from(byte)] > 0).collect();
        let agree = |one: Encoding, other: Encoding| match (one.code_page(), other.code_page()) {
            (Some(one), Some(other)) => present.iter().all(|&byte| one.char(byte) == other.char(byte)),
            _ => false,
        };
        let mut entrants: Vec<Self> = Vec::new();
        for &(encoding, _) in LEGACY {
            match entrants.iter_mut().find(|entrant| agree(entrant.encoding, encoding)) {
                // What was not sampled may need the larger of the two.
                Some(entrant)
                    if encoding == Encoding::WINDOWS_874
                        && entrant.encoding == Encoding::ISO_8859_11
                        && !sample.is_whole =>
                {
                    entrant.equivalents.push(std::mem::replace(&mut entrant.encoding, encoding));
                }
                Some(entrant) => entrant.equivalents.push(encoding),
                None if encoding != Encoding::GBK => entrants.push(Self::new(encoding)),
                None if needs_gb18030(sample) => entrants.push(Self::new(Encoding::GB18030)),
                None => entrants.push(Self { equivalents: vec![Encoding::GB18030], ..Self::new(encoding) }),
            }
        }
        entrants.into_iter()
    }

    fn prior(&self) -> f64 {
        let members = self.equivalents.iter().chain([&self.encoding]);
        -members.map(|&encoding| (-prior(encoding)).exp2()).sum::<f64>().log2()
    }
}

/// How an entrant did.
#[derive(Clone, Debug)]
pub(super) struct Standing {
    pub encoding: Encoding,
    pub equivalents: Vec<Encoding>,
    /// What its reading costs. For one that was dropped, it is an estimate.
    pub bits_per_byte: f64,
    /// The log₂ of the odds against it, give or take a constant.
    pub odds: f64,
    pub language: Option<&'static str>,
}

impl Standing {
    pub(super) fn certain(encoding: Encoding) -> Self {
        Self { encoding, equivalents: Vec::new(), bits_per_byte: 0.0, odds: 0.0, language: None }
    }
}

/// The chance of each, given the odds against an encoding that we do not know.
pub(super) fn chances(standings: &[Standing], unknown: f64) -> Vec<f64> {
    let best = standings.iter().map(|standing| standing.odds).fold(unknown, f64::min);
    let weights = standings.iter().map(|standing| (best - standing.odds).exp2());
    let total = weights.clone().sum::<f64>() + (best - unknown).exp2();
    weights.map(|weight| weight / total).collect()
}

/// A [`race`], and the odds against the excerpt being in none of its encodings. Rubbish wins no confidence that way.
pub(super) fn open_race(entrants: impl Iterator<Item = Entrant>, excerpt: &Excerpt<'_>) -> (Vec<Standing>, f64) {
    let mut standings = race(entrants.chain([Entrant::unknown()]), excerpt);
    let unknown = standings.iter().position(|standing| standing.encoding == Encoding::ASCII);
    let odds = unknown.map_or(f64::INFINITY, |index| standings.remove(index).odds);
    (standings, odds)
}

struct Runner {
    entrant: Entrant,
    scorer: Scorer,
    state: State,
    /// How much of the present snippet it has read.
    done: usize,
    /// What the scorer does not know of.
    extra_bits: f64,
    /// Its cost and the leader's when it was dropped.
    dropped_at: Option<(f64, f64)>,
}

impl Runner {
    fn bits(&self) -> f64 {
        self.scorer.bits() + self.extra_bits
    }

    fn read(&mut self, snippet: Snippet<'_>, end: usize, text: &mut String) {
        let encoding = self.entrant.encoding;
        let at_eof = snippet.is_closed && end == snippet.bytes.len();
        let (mut gaps, mut faulty_until) = (Vec::new(), 0);
        text.clear();
        let bytes = &snippet.bytes[self.done..end];
        self.done += encoding.decode_marking(&mut self.state, bytes, at_eof, text, |index, unit| {
            let Some(gap_bits) = self.entrant.gap_bits else { return self.extra_bits += LEGACY_FAULT_BITS };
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

/// Where the lap that starts at `start` ends: after a space if one is near, so that a letter keeps its marks.
fn lap_end(bytes: &[u8], start: usize) -> usize {
    let (soonest, latest) = (bytes.len().min(start + LAP), bytes.len().min(start + 2 * LAP));
    memchr::memchr2(b' ', b'\n', &bytes[soonest..latest]).map_or(latest, |space| soonest + space + 1)
}

/// All entrants, best first.
pub(super) fn race(entrants: impl IntoIterator<Item = Entrant>, excerpt: &Excerpt<'_>) -> Vec<Standing> {
    let runner = |entrant| Runner {
        entrant,
        scorer: Scorer::expecting(excerpt.languages),
        state: State::Initial,
        done: 0,
        extra_bits: 0.0,
        dropped_at: None,
    };
    let mut runners: Vec<Runner> = entrants.into_iter().map(runner).collect();
    let (mut text, mut read) = (String::new(), 0);
    'laps: for &snippet in &excerpt.snippets {
        let mut start = 0;
        while start < snippet.bytes.len() {
            if drop_the_hopeless(&mut runners) <= 1 && read >= MIN_READ {
                break 'laps;
            }
            let end = lap_end(snippet.bytes, start);
            for runner in runners.iter_mut().filter(|runner| runner.dropped_at.is_none()) {
                if start == 0 && read > 0 {
                    runner.scorer.push(' ');
                    runner.done = 0;
                }
                runner.read(snippet, end, &mut text);
            }
            (read, start) = (read + end - start, end);
        }
    }
    standings(runners, read)
}

/// Returns how many known encodings are left.
fn drop_the_hopeless(runners: &mut [Runner]) -> usize {
    let is_running = |runner: &Runner| runner.dropped_at.is_none() && !runner.entrant.is_unknown();
    let lead = runners.iter().filter(|runner| is_running(runner)).map(Runner::bits).fold(f64::INFINITY, f64::min);
    for runner in runners.iter_mut().filter(|runner| is_running(runner)) {
        if runner.bits() > lead.max(0.0) * (1.0 + HOPELESS_SHARE) + HOPELESS_BITS {
            runner.dropped_at = Some((runner.bits(), lead));
        }
    }
    runners.iter().filter(|runner| is_running(runner)).count()
}

fn standings(runners: Vec<Runner>, read: usize) -> Vec<Standing> {
    let finished = runners.iter().filter(|runner| runner.dropped_at.is_none() && !runner.entrant.is_unknown());
    let best = finished.map(|runner| runner.scorer.clone().finish().bits + runner.extra_bits).fold(f64::MAX, f64::min);
    let standing = |runner: Runner| {
        let score = runner.scorer.finish();
        let bits = runner.dropped_at.map_or(score.bits + runner.extra_bits, |(own, lead)| best * own / lead.max(1.0));
        let odds = bits / TEMPERATURE + runner.entrant.prior();
        let Entrant { encoding, equivalents, .. } = runner.entrant;
        Standing { encoding, equivalents, bits_per_byte: bits / read.max(1) as f64, odds, language: score.language }
    };
    let mut standings: Vec<_> = runners.into_iter().map(standing).collect();
    standings.sort_by(|one, other| one.odds.total_cmp(&other.odds));
    standings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_legacy_encoding_takes_part() {
        let sample = Sample::of_bytes(b"\xE9");
        let entered: Vec<_> =
            Entrant::legacy(&sample).flat_map(|one| [vec![one.encoding], one.equivalents]).flatten().collect();
        let missing: Vec<_> = Encoding::all().filter(|one| !one.is_unicode() && !entered.contains(one)).collect();
        assert_eq!(missing, [Encoding::ASCII, Encoding::ISO_2022_JP]);
    }
}
