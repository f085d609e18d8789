//! Decodes and encodes Shift_JIS, EUC-JP, GBK, GB18030, Big5 and EUC-KR, using the encoding_rs crate.
//!
//! This module adds three things to encoding_rs: the reason for each fault, a cache that makes it faster, and a few
//! mappings in which iconv and Python differ from it.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU16, AtomicU32};

use encoding_rs::{DecoderResult, EncoderResult};

use super::utf16::{BATCH, push_units};
use super::{Encoding, Fault, Reason, Step, UnitKind};

/// Caches the answers of encoding_rs, since a lookup is several times faster than calling it. Zero means "not cached",
/// so the tables cost neither memory nor time at start-up.
struct CjkCache {
    /// The UTF-16 code unit for each pair of a non-ASCII byte and the next byte. For a one-byte character, the next
    /// byte counts as 0.
    units: [AtomicU16; 0x8000],
    /// The encoded bytes of each code point, packed in little-endian order, or [`UNENCODABLE`].
    bytes: [AtomicU32; 0x10000],
}

const UNENCODABLE: u32 = u32::MAX;

/// Six characters as JIS X 0208 defines them, each with the look-alike that Windows and encoding_rs decode instead.
///
/// Our EUC-JP and ISO-2022-JP use the JIS character, as iconv and Python do. Our Shift_JIS follows Windows: it decodes
/// to the look-alike, and encodes both.
const JIS_AND_WINDOWS: [(char, char); 6] = [
    ('\u{301C}', '\u{FF5E}'),
    ('\u{2016}', '\u{2225}'),
    ('\u{2212}', '\u{FF0D}'),
    ('\u{A2}', '\u{FFE0}'),
    ('\u{A3}', '\u{FFE1}'),
    ('\u{AC}', '\u{FFE2}'),
];

static CACHES: [CjkCache; 6] =
    [const { CjkCache { units: [const { AtomicU16::new(0) }; _], bytes: [const { AtomicU32::new(0) }; _] } }; _];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cjk {
    ShiftJis,
    EucJp,
    Gbk,
    Gb18030,
    Big5,
    EucKr,
}

impl Cjk {
    /// Returns the same encoding in the encoding_rs crate.
    pub(crate) fn library(self) -> &'static encoding_rs::Encoding {
        match self {
            Self::ShiftJis => encoding_rs::SHIFT_JIS,
            Self::EucJp => encoding_rs::EUC_JP,
            Self::Gbk => encoding_rs::GBK,
            Self::Gb18030 => encoding_rs::GB18030,
            Self::Big5 => encoding_rs::BIG5,
            Self::EucKr => encoding_rs::EUC_KR,
        }
    }

    /// Returns whether a character can start with `byte` and go on after it.
    pub(crate) fn is_lead(self, byte: u8) -> bool {
        match self {
            Self::ShiftJis => matches!(byte, 0x81..=0x9F | 0xE0..=0xFC),
            Self::EucJp => matches!(byte, 0x8E | 0x8F | 0xA1..=0xFE),
            _ => matches!(byte, 0x81..=0xFE),
        }
    }

    fn jis_pairs(self) -> &'static [(char, char)] {
        if self == Self::EucJp { &JIS_AND_WINDOWS } else { &[] }
    }

    pub(super) fn has_four_byte_forms(self) -> bool {
        matches!(self, Self::Gbk | Self::Gb18030)
    }

    /// Returns how many bytes the character that starts `bytes` should have.
    fn wanted_len(self, bytes: &[u8]) -> usize {
        match *bytes {
            [first, ..] if !self.is_lead(first) => 1,
            [0x8F, ..] if self == Self::EucJp => 3,
            [_, b'0'..=b'9', ..] if self.has_four_byte_forms() => 4,
            _ => 2,
        }
    }

    /// Returns whether `sequence[index]` has the form of a trail byte at that place.
    fn is_trail(self, sequence: &[u8], index: usize) -> bool {
        let byte = sequence[index];
        match self {
            Self::ShiftJis => matches!(byte, 0x40..=0x7E | 0x80..=0xFC),
            Self::EucJp if sequence[0] == 0x8E => matches!(byte, 0xA1..=0xDF),
            Self::EucJp => matches!(byte, 0xA1..=0xFE),
            Self::Big5 => matches!(byte, 0x40..=0x7E | 0xA1..=0xFE),
            Self::EucKr => matches!(byte, 0x41..=0x5A | 0x61..=0x7A | 0x81..=0xFE),
            Self::Gbk | Self::Gb18030 => match index {
                1 => matches!(byte, b'0'..=b'9' | 0x40..=0x7E | 0x80..=0xFE),
                2 => self.is_lead(byte),
                _ => byte.is_ascii_digit(),
            },
        }
    }

    #[inline]
    pub(super) fn step(self, bytes: &[u8], at_eof: bool) -> Option<Step> {
        match *bytes.first()? {
            ascii @ ..0x80 => Some(Step::char(1, ascii.into())),
            _ => {
                if let Some((entry, len)) = self.cache_entry(bytes)
                    && let Some(char @ '\u{1}'..) = char::from_u32(entry.load(Relaxed).into())
                {
                    return Some(Step::char(len, char));
                }
                self.step_and_cache(bytes, at_eof)
            }
        }
    }

    /// Returns the cache entry for the non-ASCII character that starts `bytes`, and the length of that character.
    #[inline]
    fn cache_entry(self, bytes: &[u8]) -> Option<(&'static AtomicU16, usize)> {
        let (trail, len) = if self.is_lead(bytes[0]) { (*bytes.get(1)?, 2) } else { (0, 1) };
        Some((&CACHES[self as usize].units[usize::from(bytes[0] & 0x7F) << 8 | usize::from(trail)], len))
    }

    fn step_and_cache(self, bytes: &[u8], at_eof: bool) -> Option<Step> {
        let step = self.step_with_encoding_rs(bytes, at_eof)?;
        if let (UnitKind::Char(char), Some((cache, len))) = (step.kind, self.cache_entry(bytes))
            && step.len == len
        {
            cache.store(u16::try_from(char).unwrap_or(0), Relaxed);
        }
        Some(step)
    }

    fn step_with_encoding_rs(self, bytes: &[u8], at_eof: bool) -> Option<Step> {
        let wanted = self.wanted_len(bytes);
        let sequence = &bytes[..wanted.min(bytes.len())];
        let bad_trail = (1..sequence.len()).find(|&index| !self.is_trail(sequence, index));
        if bad_trail.is_none() && sequence.len() < wanted {
            return at_eof.then(|| Step::malformed(sequence.len(), Fault::truncated(sequence.len(), wanted)));
        }
        let mut utf8 = [0; 16];
        let mut decoder = self.library().new_decoder_without_bom_handling();
        let (result, _, written) = decoder.decode_to_utf8_without_replacement(sequence, &mut utf8, true);
        if let DecoderResult::Malformed(len, _) = result {
            let fault = match bad_trail {
                Some(index) => Fault::with_value(Reason::BadTrail, sequence[index].into()),
                None if wanted == 1 => Reason::InvalidByte.into(),
                None => Reason::Unassigned.into(),
            };
            return Some(Step::malformed(len.into(), fault));
        }
        let mut chars = std::str::from_utf8(&utf8[..written]).ok()?.chars();
        let first = chars.next()?;
        let as_in_jis = self.jis_pairs().iter().find(|(_, windows)| *windows == first && wanted == 2);
        let first = as_in_jis.map_or(first, |(jis, _)| *jis);
        Some(Step::of(wanted, chars.next().map_or(UnitKind::Char(first), |mark| UnitKind::TwoChars(first, mark))))
    }

    pub(super) fn decode_run(self, bytes: &[u8], out: &mut String) -> usize {
        // At a four-byte sequence, encoding_rs decodes this many bytes, since such sequences tend to come in runs.
        const UNCACHED_RUN_LEN: usize = 48;
        let mut units = [[0; 2]; BATCH];
        let mut done = 0;
        while done < bytes.len() {
            let (read, count) = self.decode_cached(&bytes[done..], &mut units);
            push_units(&units[..count], out);
            done += read;
            if count < BATCH {
                let rest = &bytes[done..bytes.len().min(done + UNCACHED_RUN_LEN)];
                match self.step(rest, false) {
                    Some(Step { len: 4, kind: UnitKind::Char(_), .. }) => {
                        done += super::decode::decode_with_encoding_rs(self.library(), rest, out);
                    }
                    _ => break,
                }
            }
        }
        done
    }

    /// Decodes into `units` for as long as the characters are cached. Returns the numbers of bytes read and of units
    /// written.
    fn decode_cached(self, bytes: &[u8], units: &mut [[u8; 2]; BATCH]) -> (usize, usize) {
        let cache = &CACHES[self as usize].units;
        let mut read = 0;
        for (count, slot) in units.iter_mut().enumerate() {
            let (unit, len) = match bytes[read..] {
                [ascii @ ..0x80, ..] => (ascii.into(), 1),
                [lead, trail @ 1..=0xFF, ..]
                    if let unit @ 1.. = cache[usize::from(lead & 0x7F) << 8 | usize::from(trail)].load(Relaxed) =>
                {
                    (unit, 2)
                }
                [_, ..]
                    if let Some((cache, len)) = self.cache_entry(&bytes[read..])
                        && let unit @ 1.. = cache.load(Relaxed) =>
                {
                    (unit, len)
                }
                _ => return (read, count),
            };
            *slot = u16::to_le_bytes(unit);
            read += len;
        }
        (read, BATCH)
    }

    /// Returns whether encoding_rs would silently write `char` as the bytes of another character.
    fn would_substitute(self, char: char) -> bool {
        match self {
            Self::ShiftJis => matches!(char, '¥' | '‾'),
            Self::EucJp => matches!(char, '¥' | '‾') || JIS_AND_WINDOWS.iter().any(|(_, windows)| *windows == char),
            Self::Gbk | Self::Gb18030 => matches!(
                u32::from(char),
                0xE78D..=0xE796 | 0xE81E | 0xE826 | 0xE82B | 0xE82C | 0xE832 | 0xE843 | 0xE854 | 0xE864
            ),
            Self::Big5 | Self::EucKr => false,
        }
    }

    /// Returns the characters that encoding_rs decodes but does not encode: JIS X 0212, HKSCS and user-defined ones.
    fn decode_only_chars(self) -> Option<&'static HashMap<char, [u8; 4]>> {
        fn read(encoding: Cjk, prefix: &[u8], leads: std::ops::RangeInclusive<u8>) -> HashMap<char, [u8; 4]> {
            let sequences = leads.flat_map(|lead| (0x40..=0xFE).map(move |trail| [prefix, &[lead, trail]].concat()));
            let entry = |bytes: Vec<u8>| match encoding.step(&bytes, true)?.kind {
                UnitKind::Char(char) => Some((char, std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0)))),
                _ => None,
            };
            sequences.filter_map(entry).collect()
        }
        static SHIFT_JIS: LazyLock<HashMap<char, [u8; 4]>> = LazyLock::new(|| read(Cjk::ShiftJis, &[], 0xF0..=0xF9));
        static EUC_JP: LazyLock<HashMap<char, [u8; 4]>> = LazyLock::new(|| read(Cjk::EucJp, &[0x8F], 0xA1..=0xFE));
        static BIG5: LazyLock<HashMap<char, [u8; 4]>> = LazyLock::new(|| read(Cjk::Big5, &[], 0x87..=0xA0));
        match self {
            Self::ShiftJis => Some(&SHIFT_JIS),
            Self::EucJp => Some(&EUC_JP),
            Self::Big5 => Some(&BIG5),
            _ => None,
        }
    }

    /// Returns how much of `text` was written.
    pub(super) fn encode(self, text: &str, out: &mut Vec<u8>) -> usize {
        for (index, char) in text.char_indices() {
            if char.is_ascii() {
                out.push(char as u8);
                continue;
            }
            let Some(bytes) = self.packed_bytes(char) else { return index };
            // Only NUL has a zero byte.
            out.extend_from_slice(&bytes.to_le_bytes());
            out.truncate(out.len() - bytes.leading_zeros() as usize / 8);
        }
        text.len()
    }

    /// Returns the bytes of a non-ASCII character, packed in little-endian order.
    #[inline]
    pub(super) fn packed_bytes(self, char: char) -> Option<u32> {
        let cache = CACHES[self as usize].bytes.get(char as usize);
        let mut bytes = cache.map_or(0, |cache| cache.load(Relaxed));
        if bytes == 0 {
            bytes = self.uncached_bytes(char).map_or(UNENCODABLE, u32::from_le_bytes);
            cache.inspect(|cache| cache.store(bytes, Relaxed));
        }
        (bytes != UNENCODABLE).then_some(bytes)
    }

    #[cold]
    fn uncached_bytes(self, char: char) -> Option<[u8; 4]> {
        let written = match self.encode_with_encoding_rs(char) {
            // encoding_rs prefers NEC's and IBM's rows of EUC-JP to JIS X 0212, but iconv and Python cannot read them.
            Some(vendors @ [0xAD | 0xF9.., ..]) if self == Self::EucJp => {
                self.decode_only_chars()?.get(&char).copied().unwrap_or(vendors)
            }
            Some(bytes) => bytes,
            None => *self.decode_only_chars()?.get(&char)?,
        };
        Some(written)
    }

    /// Encodes `char` with encoding_rs, and pads the bytes with zeros.
    fn encode_with_encoding_rs(self, char: char) -> Option<[u8; 4]> {
        let mut utf8 = [0; 4];
        let mut buffer = [0; 8];
        let pairs = JIS_AND_WINDOWS.iter().filter(|_| matches!(self, Self::EucJp | Self::ShiftJis));
        let asked = pairs.into_iter().find(|(jis, _)| *jis == char).map_or(char, |(_, windows)| *windows);
        let mut encoder = self.library().new_encoder();
        let (result, ..) =
            encoder.encode_from_utf8_without_replacement(asked.encode_utf8(&mut utf8), &mut buffer, true);
        buffer.first_chunk().copied().filter(|_| result == EncoderResult::InputEmpty && !self.would_substitute(char))
    }

    /// Returns the two-byte form of `char` in EUC-JP, even if a three-byte form is preferred. ISO-2022-JP needs it.
    pub(super) fn jis_cell(char: char) -> Option<[u8; 2]> {
        let usual = Self::EucJp.packed_bytes(char)?.to_le_bytes();
        let bytes = if usual[0] == 0x8F { Self::EucJp.encode_with_encoding_rs(char)? } else { usual };
        (bytes[0] >= 0xA1).then_some([bytes[0], bytes[1]])
    }
}

impl Encoding {
    /// If this is Shift_JIS and `char` is one of the Windows look-alikes in [`JIS_AND_WINDOWS`], returns the JIS
    /// character that `target` has at the same position.
    pub(crate) fn same_cell_in(self, target: Self, char: char) -> Option<char> {
        let (jis, _) = JIS_AND_WINDOWS.iter().find(|(_, windows)| *windows == char)?;
        let jis_encodings = [Self::EUC_JP, Self::ISO_2022_JP, Self::SHIFT_JIS_2004, Self::EUC_JIS_2004];
        let follows_jis = target == Self::SJIS || jis_encodings.contains(&target.superset());
        (self == Self::SHIFT_JIS && follows_jis).then_some(*jis)
    }
}
