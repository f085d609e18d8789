//! Lists the bytes that iconv and Python decode differently from us, so that we never suggest a command that gives
//! other text.

use std::ops::RangeInclusive;

use unicode_normalization::char::is_combining_mark;

use super::{ByteOrder, Encoding};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Program {
    /// The iconv of glibc.
    Iconv,
    Python,
}
use Program::{Iconv, Python};

/// Ranges of byte sequences. Each sequence is read as one big-endian number.
type Codes = &'static [RangeInclusive<u32>];

const NEC_AND_IBM_DUPLICATES: Codes = &[0x80..=0x80, 0x8790..=0x879C, 0xED40..=0xFC4B];
const GB18030_ONLY: Codes = &[
    0x80..=0x80,
    0xA2E3..=0xA2E3,
    0xA3A0..=0xA3A0,
    0xA6D9..=0xA6F3,
    0xA8BC..=0xA8BF,
    0xA989..=0xA995,
    0xFE50..=0xFEA0,
];
const BIG5_EXTRAS: Codes = &[0x8740..=0xA0FE, 0xA2CC..=0xA2CE, 0xA3C0..=0xA3E1, 0xC6A1..=0xC8FE, 0xF9D6..=0xFEFE];

/// An encoding, the programs that differ, and the bytes on which they do.
const DIFFERENCES: &[(Encoding, &[Program], Codes)] = &[
    (Encoding::MAC_ROMAN, &[Iconv], &[0xC6..=0xC6, 0xF0..=0xF0]),
    (Encoding::MAC_CYRILLIC, &[Iconv], &[0xFF..=0xFF]),
    (Encoding::IBM856, &[Iconv], &[0x1A..=0x1C, 0x7F..=0x7F, 0xEE..=0xEE, 0xFA..=0xFA]),
    (Encoding::IBM273, &[Iconv], &[0xBC..=0xBC]),
    (Encoding::IBM424, &[Iconv], &[0x78..=0x78, 0x8F..=0x8F]),
    (Encoding::IBM875, &[Iconv], &[0x6A..=0x6A, 0x74..=0x74, 0xDC..=0xDD, 0xE1..=0xE1, 0xEC..=0xED, 0xFC..=0xFD]),
    (Encoding::IBM1026, &[Iconv], &[0x9D..=0x9D, 0xBC..=0xBC]),
    (Encoding::JOHAB, &[Iconv, Python], &[0x5C..=0x5C, 0x8441..=0x845D]),
    (Encoding::SHIFT_JIS_2004, &[Iconv, Python], &[0x5C..=0x5C, 0x7E..=0x7E, 0x815C..=0x815F, 0x81B0..=0x81D5]),
    (Encoding::EUC_JIS_2004, &[Iconv], &[0xA1BD..=0xA1BD, 0xA2D6..=0xA2D7]),
    (Encoding::SHIFT_JIS, &[Iconv, Python], NEC_AND_IBM_DUPLICATES),
    (Encoding::EUC_JP, &[Iconv, Python], &[0xADA1..=0xADFE, 0xF9A1..=0xFCFE, 0x8FA2B7..=0x8FA2B7]),
    (Encoding::GBK, &[Iconv, Python], GB18030_ONLY),
    (Encoding::GBK, &[Iconv, Python], &[0x8100_0000..=u32::MAX]),
    (Encoding::GB18030, &[Iconv, Python], GB18030_ONLY),
    (Encoding::BIG5, &[Iconv, Python], BIG5_EXTRAS),
    (Encoding::BIG5, &[Python], &[0xA145..=0xA145, 0xA14E..=0xA14E, 0xA1C2..=0xA1C2, 0xA1E3..=0xA247]),
];

impl Encoding {
    /// Returns the name under which `program` turns `bytes` into our text, and that text into these bytes.
    pub(crate) fn name_in(self, program: Program, bytes: &[u8]) -> Option<&'static str> {
        let listed = DIFFERENCES.iter().filter(|(own, programs, _)| *own == self && programs.contains(&program));
        let differs = |unit: super::Unit| {
            let code = ByteOrder::Big.read(&bytes[unit.offset as usize..unit.end() as usize]);
            // iconv joins a letter and its mark, and nobody agrees on the areas for private use.
            let is_joined = program == Iconv && self.code_page().is_some() && unit.chars().any(is_combining_mark);
            let is_private = self.is_multi_byte() && unit.chars().any(|char| matches!(char, '\u{E000}'..'\u{F900}'));
            is_joined || is_private || listed.clone().flat_map(|(.., codes)| *codes).any(|codes| codes.contains(&code))
        };
        let name = if program == Iconv { self.iconv_name() } else { self.python_name() };
        name.filter(|_| self.is_unicode() || !self.units(bytes).any(differs))
    }
}
