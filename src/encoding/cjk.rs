//! The stateless multi-byte encodings of Chinese, Japanese and Korean, on the tables of encoding_rs.

use std::collections::HashMap;
use std::sync::LazyLock;

use encoding_rs::{DecoderResult, EncoderResult};

use super::{Fault, Reason, Step, UnitKind};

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
    fn library(self) -> &'static encoding_rs::Encoding {
        match self {
            Self::ShiftJis => encoding_rs::SHIFT_JIS,
            Self::EucJp => encoding_rs::EUC_JP,
            Self::Gbk => encoding_rs::GBK,
            Self::Gb18030 => encoding_rs::GB18030,
            Self::Big5 => encoding_rs::BIG5,
            Self::EucKr => encoding_rs::EUC_KR,
        }
    }

    /// Whether a character can start with `byte` and go on after it.
    pub(crate) fn is_lead(self, byte: u8) -> bool {
        match self {
            Self::ShiftJis => matches!(byte, 0x81..=0x9F | 0xE0..=0xFC),
            Self::EucJp => matches!(byte, 0x8E | 0x8F | 0xA1..=0xFE),
            _ => matches!(byte, 0x81..=0xFE),
        }
    }

    pub(super) fn has_four_byte_forms(self) -> bool {
        matches!(self, Self::Gbk | Self::Gb18030)
    }

    /// How many bytes the character that starts `bytes` should have.
    fn wanted_len(self, bytes: &[u8]) -> usize {
        match *bytes {
            [first, ..] if !self.is_lead(first) => 1,
            [0x8F, ..] if self == Self::EucJp => 3,
            [_, b'0'..=b'9', ..] if self.has_four_byte_forms() => 4,
            _ => 2,
        }
    }

    /// Whether `sequence[index]` has the form of a trail byte at that place.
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
            _ => self.non_ascii_step(bytes, at_eof),
        }
    }

    fn non_ascii_step(self, bytes: &[u8], at_eof: bool) -> Option<Step> {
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
                Some(index) => Fault::spelling(Reason::BadTrail, sequence[index].into()),
                None if wanted == 1 => Reason::InvalidByte.into(),
                None => Reason::Unassigned.into(),
            };
            return Some(Step::malformed(len.into(), fault));
        }
        let mut chars = std::str::from_utf8(&utf8[..written]).ok()?.chars();
        let first = chars.next()?;
        Some(Step::of(wanted, chars.next().map_or(UnitKind::Char(first), |mark| UnitKind::TwoChars(first, mark))))
    }

    pub(super) fn decode_run(self, bytes: &[u8], out: &mut String) -> usize {
        super::decode::library_run(self.library(), bytes, out)
    }

    /// Characters that the library writes as the bytes of another one, without a word.
    fn would_substitute(self, char: char) -> bool {
        match self {
            Self::ShiftJis | Self::EucJp => matches!(char, '¥' | '‾' | '−'),
            Self::Gbk | Self::Gb18030 => matches!(
                u32::from(char),
                0xE78D..=0xE796 | 0xE81E | 0xE826 | 0xE82B | 0xE82C | 0xE832 | 0xE843 | 0xE854 | 0xE864
            ),
            Self::Big5 | Self::EucKr => false,
        }
    }

    /// Characters that the library reads but will not write: JIS X 0212, HKSCS and user-defined ones.
    fn read_only_chars(self) -> Option<&'static HashMap<char, Vec<u8>>> {
        fn read(encoding: Cjk, prefix: &[u8], leads: std::ops::RangeInclusive<u8>) -> HashMap<char, Vec<u8>> {
            let sequences = leads.flat_map(|lead| (0x40..=0xFE).map(move |trail| [prefix, &[lead, trail]].concat()));
            let entry = |bytes: Vec<u8>| match encoding.step(&bytes, true)?.kind {
                UnitKind::Char(char) => Some((char, bytes)),
                _ => None,
            };
            sequences.filter_map(entry).collect()
        }
        static SHIFT_JIS: LazyLock<HashMap<char, Vec<u8>>> = LazyLock::new(|| read(Cjk::ShiftJis, &[], 0xF0..=0xF9));
        static EUC_JP: LazyLock<HashMap<char, Vec<u8>>> = LazyLock::new(|| read(Cjk::EucJp, &[0x8F], 0xA1..=0xFE));
        static BIG5: LazyLock<HashMap<char, Vec<u8>>> = LazyLock::new(|| read(Cjk::Big5, &[], 0x87..=0xA0));
        match self {
            Self::ShiftJis => Some(&SHIFT_JIS),
            Self::EucJp => Some(&EUC_JP),
            Self::Big5 => Some(&BIG5),
            _ => None,
        }
    }

    /// Returns how much of `text` was written.
    pub(super) fn encode(self, text: &str, out: &mut Vec<u8>) -> usize {
        // Short pieces, so that text full of misfits is not searched to its end for each of them.
        const PIECE: usize = 128;
        let mut encoder = self.library().new_encoder();
        let mut buffer = [0; PIECE * 2 + 8];
        let mut done = 0;
        loop {
            let piece = &text[done..text.floor_char_boundary(done + PIECE)];
            let piece = &piece[..piece.find(|char| self.would_substitute(char)).unwrap_or(piece.len())];
            if piece.is_empty() {
                return done;
            }
            let (result, read, written) = encoder.encode_from_utf8_without_replacement(piece, &mut buffer, false);
            out.extend_from_slice(&buffer[..written]);
            done += read;
            if let EncoderResult::Unmappable(char) = result {
                let Some(bytes) = self.read_only_chars().and_then(|chars| chars.get(&char)) else {
                    return done - char.len_utf8();
                };
                out.extend_from_slice(bytes);
            }
        }
    }
}
