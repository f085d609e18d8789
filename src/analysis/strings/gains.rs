//! Tabulates the "gain" of each character in each encoding, which lets `strings` reject random bytes quickly.
//!
//! A character's gain is the size of its bytes in bits, minus its cost in a simple model of language. Text has a
//! positive total gain, and random bytes have a negative one.

use icu_properties::props::GeneralCategory;
use rayon::prelude::*;

use crate::analysis::language::rough_bits;
use crate::codec::encoding::{Codec, Encoding, Group, State, Step};
use crate::codec::unicode::Facts;

/// A gain of one bit. Gains are counted in quarters of a bit.
pub(super) const BIT: i32 = 4;
/// The table entry for bytes that are not a printable character.
const UNPRINTABLE: i8 = i8::MIN;
/// The table entry for bytes that are only the start of a character.
const INCOMPLETE: i8 = i8::MIN + 1;
/// How many code pages are scored at once, in a loop that the compiler vectorizes.
const BATCH_LEN: usize = 32;

type BatchGains = [i16; BATCH_LEN];

/// The kind of byte that comes just before or after a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum StringEdge {
    /// Any byte that is not one of the others.
    Unmarked,
    /// A control byte, which is often a length or a type tag.
    Control,
    /// A NUL, a line end, or the end of the input.
    Terminator,
}

/// The gains of the characters of one encoding.
pub(super) struct GainTable {
    pub encoding: Encoding,
    /// How unlikely the encoding is before any bytes are seen, in bits.
    pub rarity: f32,
    /// The gain of each single byte.
    singles: [i8; 256],
    /// The gain of each pair of bytes, or `None` for a single-byte encoding.
    pairs: Option<Box<[i8; 1 << 16]>>,
    /// The byte sequences that end a string: NUL and the line ends.
    terminators: Vec<Vec<u8>>,
    /// Which bytes occur in any terminator.
    is_terminator_byte: [bool; 256],
}

/// The tables of all the encodings that are searched. Other fields refer to them by their index in `all`.
pub(super) struct GainTables {
    pub all: Vec<GainTable>,
    /// The first ASCII-compatible encoding. Plain ASCII strings are reported under its name.
    pub ascii: Option<usize>,
    pub utf8: Option<usize>,
    /// Batches of ASCII-compatible code pages, with each byte's gain in every code page of the batch.
    pages: Vec<(Vec<usize>, Box<[BatchGains; 256]>)>,
    /// The ASCII-compatible multi-byte encodings.
    east_asian: Vec<usize>,
}

pub(super) fn is_printable(c: char) -> bool {
    use GeneralCategory::{Control, PrivateUse, Unassigned};
    matches!(c, '\t' | ' '..='~')
        || c != '\u{FFFD}' && !matches!(Facts(c.into()).category(), Control | PrivateUse | Unassigned)
}

/// Returns the gain of a decoded unit, or `None` if it is not a printable character.
fn gain_of(step: Step) -> Option<i32> {
    let unit = step.at(0, State::Initial);
    // A BOM is not part of the text.
    let first = unit.chars().next().filter(|c| *c != '\u{FEFF}' && unit.chars().all(is_printable))?;
    // Format strings and paths have much more punctuation than prose, so the cost of ASCII is capped.
    let bits = rough_bits(first).clamp(2.5, if first.is_ascii() { 8.5 } else { 26.0 });
    Some((8 * step.len as i32 * BIT - (bits * BIT as f32) as i32).clamp(-10 * BIT, 30 * BIT))
}

/// Lowers all gains by the same amount, so that random bytes do not have a positive gain.
///
/// Each letter has the cost that it has in the language that uses it most, so the probabilities add up to more than one.
fn normalize(singles: &mut [i8; 256], pairs: Option<&mut [i8; 1 << 16]>) {
    let probability = |gains: &[i8]| {
        gains.iter().map(|gain| (f32::from(*gain) / BIT as f32).exp2()).sum::<f32>() / gains.len() as f32
    };
    let total = probability(singles) + pairs.as_ref().map_or(0.0, |pairs| probability(&pairs[..]));
    let excess = (total.log2().max(0.0) * BIT as f32) as i8;
    for gain in singles.iter_mut().chain(pairs.into_iter().flatten()) {
        if *gain > INCOMPLETE {
            *gain -= excess;
        }
    }
}

impl GainTable {
    fn new(encoding: Encoding) -> Self {
        let entry = |bytes: &[u8]| match encoding.step(State::Initial, bytes, false) {
            Some(step) => gain_of(step).filter(|_| step.len == bytes.len()).map_or(UNPRINTABLE, |gain| gain as i8),
            None => INCOMPLETE,
        };
        let mut singles: [i8; 256] = std::array::from_fn(|byte| entry(&[byte as u8]));
        let pair = |code: u16| {
            if singles[usize::from(code >> 8)] == INCOMPLETE { entry(&code.to_be_bytes()) } else { UNPRINTABLE }
        };
        let mut pairs: Option<Box<[i8; 1 << 16]>> =
            singles.contains(&INCOMPLETE).then(|| Vec::from_iter((0..=u16::MAX).map(pair)).try_into().ok()).flatten();
        normalize(&mut singles, pairs.as_deref_mut());

        let ends = ['\n', '\r'].into_iter().chain((encoding.group() == Group::Ebcdic).then_some('\u{85}'));
        let ends = ends.chain((encoding.code_unit_len() > 1).then_some('\u{FEFF}'));
        let mut terminators = Vec::from_iter(ends.filter_map(|end| encoding.encode_char(end).ok()));
        terminators.push(vec![0; encoding.code_unit_len()]);
        let is_terminator_byte =
            std::array::from_fn(|byte| terminators.iter().flatten().any(|own| usize::from(*own) == byte));
        let rarity = encoding.usage().in_files.unwrap_or(if encoding == Encoding::UTF_16BE { 3.0 } else { 0.0 }) as f32;
        Self { encoding, rarity, singles, pairs, terminators, is_terminator_byte }
    }

    /// Whether the common characters have one or two bytes, which is what [`Self::best_gains`] needs.
    pub(super) fn has_short_characters(&self) -> bool {
        !matches!(self.encoding.codec(), Codec::Utf32 { .. } | Codec::Phrases)
    }

    /// Returns the length and the gain of the printable character that starts `bytes`.
    #[inline]
    pub(super) fn first(&self, bytes: &[u8]) -> Option<(usize, i32)> {
        let (len, gain) = match (self.singles[usize::from(*bytes.first()?)], &self.pairs, bytes.first_chunk()) {
            (INCOMPLETE, Some(pairs), Some(pair)) => (2, pairs[usize::from(u16::from_be_bytes(*pair))]),
            (gain, ..) => (1, gain),
        };
        if gain > INCOMPLETE {
            return Some((len, gain.into()));
        }
        let needs_decoder = gain == INCOMPLETE || self.encoding.codec() == Codec::Phrases;
        let step = needs_decoder.then(|| self.encoding.step(State::Initial, bytes, true))??;
        Some((step.len, gain_of(step)?))
    }

    /// Yields, for each byte, the highest gain of any span that ends with it.
    ///
    /// This is Kadane's maximum subarray algorithm. It has no branches, so it is fast on random bytes.
    #[inline]
    pub(super) fn best_gains(&self, bytes: &[u8]) -> impl Iterator<Item = i32> {
        static NO_PAIRS: [i8; 1 << 16] = [UNPRINTABLE; _];
        let pairs = self.pairs.as_deref().unwrap_or(&NO_PAIRS);
        let mut code = 0_u16;
        let mut earlier = 0;
        let mut last = 0;
        bytes.iter().map(move |byte| {
            code = code << 8 | u16::from(*byte);
            let single = i32::from(self.singles[usize::from(*byte)]);
            let pair = i32::from(pairs[usize::from(code)]);
            (earlier, last) = (last, (last + single).max(earlier + pair).max(0));
            last
        })
    }

    #[inline]
    pub(super) fn edge_before(&self, bytes: &[u8]) -> StringEdge {
        self.edge(bytes.last(), |terminator| bytes.ends_with(terminator))
    }

    #[inline]
    pub(super) fn edge_after(&self, bytes: &[u8]) -> StringEdge {
        self.edge(bytes.first(), |terminator| bytes.starts_with(terminator))
    }

    #[inline]
    fn edge(&self, nearest: Option<&u8>, is_there: impl Fn(&[u8]) -> bool) -> StringEdge {
        match nearest {
            Some(byte)
                if self.is_terminator_byte[usize::from(*byte)] && self.terminators.iter().any(|it| is_there(it)) =>
            {
                StringEdge::Terminator
            }
            Some(..0x20) if self.encoding.code_unit_len() == 1 => StringEdge::Control,
            Some(_) => StringEdge::Unmarked,
            None => StringEdge::Terminator,
        }
    }
}

impl GainTables {
    pub(super) fn new(encodings: &[Encoding]) -> Self {
        let all: Vec<GainTable> = encodings.par_iter().copied().map(GainTable::new).collect();
        let ascii_compatible = |is_wanted: fn(Encoding) -> bool| {
            Vec::from_iter(
                (0..all.len()).filter(|index| encodings[*index].keeps_ascii() && is_wanted(encodings[*index])),
            )
        };
        let batch = |tables: &[usize]| {
            let gain = |byte: usize, place: usize| {
                tables.get(place).map_or(UNPRINTABLE, |table| all[*table].singles[byte]).into()
            };
            (tables.to_vec(), Box::new(std::array::from_fn(|byte| std::array::from_fn(|place| gain(byte, place)))))
        };
        let pages = ascii_compatible(|it| it.code_page().is_some() && it != Encoding::ASCII);
        Self {
            ascii: ascii_compatible(|_| true).first().copied(),
            utf8: ascii_compatible(|it| it.is_unicode()).first().copied(),
            pages: pages.chunks(BATCH_LEN).map(batch).collect(),
            east_asian: ascii_compatible(Encoding::is_multi_byte),
            all,
        }
    }

    /// Appends to `out` each ASCII-compatible legacy encoding in which a span of `run` gains `threshold` or more, with that gain.
    pub(super) fn rank_legacy_encodings(&self, run: &[u8], threshold: i32, out: &mut Vec<(usize, i32)>) {
        for (tables, gains) in &self.pages {
            let mut sums = [0_i16; BATCH_LEN];
            let mut peaks = [0_i16; BATCH_LEN];
            for row in run.iter().map(|byte| &gains[usize::from(*byte)]) {
                for place in 0..BATCH_LEN {
                    sums[place] = sums[place].saturating_add(row[place]).max(0);
                    peaks[place] = peaks[place].max(sums[place]);
                }
            }
            if peaks.iter().fold(0, |best, peak| best.max(*peak)) >= threshold as i16 {
                out.extend(tables.iter().copied().zip(peaks.map(i32::from)).filter(|(_, peak)| *peak >= threshold));
            }
        }
        let peak = |table: &usize| (*table, self.all[*table].best_gains(run).fold(0, i32::max).min(i16::MAX.into()));
        out.extend(self.east_asian.iter().map(peak).filter(|(_, peak)| *peak >= threshold));
    }
}
