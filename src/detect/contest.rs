//! Ranking encodings by how much their readings of an excerpt look like language.

use super::excerpt::{Excerpt, Snippet};
use super::naming::needs_gb18030;
use super::sample::Sample;
use crate::encoding::{Encoding, Group, State};
use crate::plausibility::Scorer;

/// The model is too sure of itself, so its bits count for less than a prior's.
const TEMPERATURE: f64 = 1.4;
/// A reading this far behind is dropped, on top of a share of the leader's cost.
const HOPELESS_BITS: f64 = 60.0;
const HOPELESS_SHARE: f64 = 0.25;
/// How many bytes are read between two looks at who is behind.
const LAP: usize = 48;
/// A faulty sequence in text that is otherwise UTF-8.
const UTF8_FAULT_BITS: f64 = 18.0;
/// Candidates tie when the likelier is less than this many times as likely.
const TIE_ODDS: f64 = 2.0;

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
    (Encoding::WINDOWS_874, 2.0),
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
    (Encoding::ISO_8859_11, 4.0),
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
        _ => LEGACY.iter().find(|(legacy, _)| *legacy == encoding).map_or(8.0, |(_, prior)| *prior),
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
}

impl Entrant {
    pub(super) fn new(encoding: Encoding) -> Self {
        Self { encoding, equivalents: Vec::new() }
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
                Some(entrant) => entrant.equivalents.push(encoding),
                None if encoding != Encoding::GBK => entrants.push(Self::new(encoding)),
                None if needs_gb18030(sample) => entrants.push(Self::new(Encoding::GB18030)),
                None => entrants.push(Self { encoding, equivalents: vec![Encoding::GB18030] }),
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
    pub bits: f64,
    /// The log₂ of the odds against it, give or take a constant.
    pub odds: f64,
    pub language: Option<&'static str>,
}

impl Standing {
    pub(super) fn certain(encoding: Encoding) -> Self {
        Self { encoding, equivalents: Vec::new(), bits: 0.0, odds: 0.0, language: None }
    }
}

/// The chance of each.
pub(super) fn chances(standings: &[Standing]) -> Vec<f64> {
    let best = standings.iter().map(|standing| standing.odds).fold(f64::INFINITY, f64::min);
    let weights = standings.iter().map(|standing| (best - standing.odds).exp2());
    let total: f64 = weights.clone().sum();
    weights.map(|weight| weight / total).collect()
}

struct Runner {
    entrant: Entrant,
    scorer: Scorer,
    state: State,
    /// How much of the present snippet it has read.
    done: usize,
    fault_bits: f64,
    /// Its cost and the leader's when it was dropped.
    dropped_at: Option<(f64, f64)>,
}

impl Runner {
    fn bits(&self) -> f64 {
        self.scorer.bits() + self.fault_bits
    }

    fn read(&mut self, snippet: Snippet<'_>, end: usize, text: &mut String) {
        let encoding = self.entrant.encoding;
        let at_eof = snippet.is_closed && end == snippet.bytes.len();
        let (mut gaps, mut faulty_until) = (Vec::new(), 0);
        text.clear();
        let bytes = &snippet.bytes[self.done..end];
        self.done += encoding.decode_marking(&mut self.state, bytes, at_eof, text, |index, unit| {
            if let Some(fault) = unit.fault().filter(|_| encoding == Encoding::UTF_8) {
                self.fault_bits += if unit.offset < faulty_until { 0.0 } else { UTF8_FAULT_BITS };
                faulty_until = faulty_until.max(unit.offset + fault.sequence_len(unit.len) as u64);
                gaps.push(index);
            }
        });
        if encoding.group() == Group::Ebcdic {
            *text = text.replace('\u{85}', "\n");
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
        scorer: Scorer::default(),
        state: State::Initial,
        done: 0,
        fault_bits: 0.0,
        dropped_at: None,
    };
    let mut runners: Vec<Runner> = entrants.into_iter().map(runner).collect();
    let mut text = String::new();
    for (index, &snippet) in excerpt.snippets.iter().enumerate() {
        let mut end = 0;
        while end < snippet.bytes.len() {
            if index > 0 || end > 0 {
                drop_the_hopeless(&mut runners);
            }
            let is_new = end == 0;
            end = lap_end(snippet.bytes, end);
            for runner in runners.iter_mut().filter(|runner| runner.dropped_at.is_none()) {
                if is_new && index > 0 {
                    runner.scorer.push(' ');
                    runner.done = 0;
                }
                runner.read(snippet, end, &mut text);
            }
        }
    }
    standings(runners)
}

fn drop_the_hopeless(runners: &mut [Runner]) {
    let running = runners.iter().filter(|runner| runner.dropped_at.is_none());
    let lead = running.map(Runner::bits).fold(f64::INFINITY, f64::min);
    for runner in runners {
        if runner.dropped_at.is_none() && runner.bits() > lead * (1.0 + HOPELESS_SHARE) + HOPELESS_BITS {
            runner.dropped_at = Some((runner.bits(), lead));
        }
    }
}

fn standings(runners: Vec<Runner>) -> Vec<Standing> {
    let finished = runners.iter().filter(|runner| runner.dropped_at.is_none());
    let best = finished.map(|runner| runner.scorer.clone().finish().bits + runner.fault_bits).fold(f64::MAX, f64::min);
    let standing = |runner: Runner| {
        let score = runner.scorer.finish();
        let bits = runner.dropped_at.map_or(score.bits + runner.fault_bits, |(own, lead)| best * own / lead.max(1.0));
        let odds = bits / TEMPERATURE + runner.entrant.prior();
        let Entrant { encoding, equivalents } = runner.entrant;
        Standing { encoding, equivalents, bits, odds, language: score.language }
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
