//! The encodings that text is misread in, with tables that map the garbled characters back to bytes.

use std::collections::HashMap;
use std::hint::select_unpredictable;
use std::sync::{LazyLock, OnceLock};

use foldhash::fast::FixedState;

use super::LOST_CHAR;
use crate::codec::encoding::{CodePage, Codec, Encoding, Group};

/// The characters that Windows or a strict JIS table gives for some codes, where our tables give others.
const VARIANTS: [(Encoding, &[(char, u16)]); 4] = [
    (
        Encoding::SHIFT_JIS,
        &[
            ('\u{F8F0}', 0xA0),
            ('〜', 0x8160),
            ('‖', 0x8161),
            ('−', 0x817C),
            ('¢', 0x8191),
            ('£', 0x8192),
            ('¬', 0x81CA),
        ],
    ),
    (Encoding::EUC_JP, &[('〜', 0xA1C1), ('‖', 0xA1C2), ('−', 0xA1DD), ('¢', 0xA1F1), ('£', 0xA1F2), ('¬', 0xA2CC)]),
    (Encoding::GBK, &[('€', 0x80), ('\u{E76C}', 0xA2E3), ('\u{E5E5}', 0xA3A0)]),
    (Encoding::BIG5, &[('•', 0xA145), ('､', 0xA14E), ('‾', 0xA1C2), ('∼', 0xA1E3), ('\u{80}', 0x80)]),
];

/// A legacy encoding that keeps printable ASCII, as real programs decode it.
pub(crate) struct Misreader {
    pub encoding: Encoding,
    page: Option<&'static CodePage>,
    /// One unassigned byte of the code page, if it has any.
    pub gap: Option<u8>,
    /// Its position in [`MISREADERS`].
    pub index: usize,
    /// For each code point, the one or two bytes that decode to it, or 0.
    codes: OnceLock<Box<[u16]>>,
}

/// The most misreaders that there can be, so that a set of them fits in a `u64`.
pub(super) const MAX_MISREADERS: usize = 64;

pub(super) static MISREADERS: LazyLock<Vec<Misreader>> = LazyLock::new(|| {
    let misreader = |(index, encoding): (usize, Encoding)| {
        let page = encoding.code_page();
        let gap = page.and_then(|page| (0x80..=0xFF).find(|&byte| page.char(byte).is_none()));
        Misreader { encoding, page, gap, index, codes: OnceLock::new() }
    };
    let takes_part = |encoding: &Encoding| encoding.usage().as_writer.is_some() && encoding.group() != Group::Ebcdic;
    Encoding::all().filter(takes_part).enumerate().map(misreader).collect()
});

/// Returns the encodings that programs misread text in. The others only occur as the original encoding.
pub(super) fn readers() -> impl Iterator<Item = &'static Misreader> {
    MISREADERS.iter().filter(|misreader| misreader.encoding.usage().as_reader.is_some())
}

/// Returns whether `read` is windows-1252 or Latin-1, which cause most mojibake.
pub(super) fn is_western(read: Encoding) -> bool {
    [Encoding::WINDOWS_1252, Encoding::ISO_8859_1].contains(&read)
}

impl Misreader {
    pub(super) fn of(encoding: Encoding) -> Option<&'static Self> {
        static BY_ENCODING: LazyLock<HashMap<Encoding, &Misreader, FixedState>> =
            LazyLock::new(|| MISREADERS.iter().map(|misreader| (misreader.encoding, misreader)).collect());
        BY_ENCODING.get(&encoding).copied()
    }

    pub(super) fn is_western(&self) -> bool {
        is_western(self.encoding)
    }

    pub(super) fn is_multi_byte(&self) -> bool {
        self.page.is_none()
    }

    /// Returns the one or two bytes that decode to `c`.
    #[inline]
    pub(super) fn code(&self, c: char) -> Option<u16> {
        self.codes().get(c as usize).copied().filter(|&code| code != 0 || c == '\0')
    }

    #[inline]
    fn codes(&self) -> &[u16] {
        self.codes.get_or_init(|| {
            let mut codes = self.page.map_or_else(|| self.read_all_pairs(), |page| self.read_all_bytes(page));
            codes.iter_mut().zip(0..0x80).for_each(|(code, ascii)| *code = ascii);
            codes.into()
        })
    }

    fn read_all_bytes(&self, page: &CodePage) -> Vec<u16> {
        let mut codes = vec![0; 0x100];
        for byte in (0x80..=0xFF).rev() {
            for c in page.char(byte).into_iter().chain(self.passes_through(page, byte).then_some(byte.into())) {
                codes.resize(codes.len().max(c as usize + 1), 0);
                codes[c as usize] = byte.into();
            }
        }
        codes
    }

    /// Returns whether `byte` can come out as the code point of the same value. Windows does that with unassigned
    /// bytes. Programs also confuse windows-1252 with Latin-1, which does it with all bytes.
    fn passes_through(&self, page: &CodePage, byte: u8) -> bool {
        let unassigned = page.char(byte).is_none() && self.encoding.group() == Group::Windows;
        unassigned || (byte < 0xA0 && self.encoding == Encoding::WINDOWS_1252)
    }

    /// Builds the table from code points to codes for a multi-byte encoding, by decoding each code of one or two bytes.
    fn read_all_pairs(&self) -> Vec<u16> {
        let mut pairs = vec![0; 0x10000];
        let Codec::Cjk(cjk) = self.encoding.codec() else { return pairs };
        let codes = (0x80..=0xFF_u8).flat_map(|lead| match cjk.is_lead(lead) {
            true => u16::from_be_bytes([lead, 0x40])..=u16::from_be_bytes([lead, 0xFE]),
            false => lead.into()..=lead.into(),
        });
        let mut bytes = Vec::new();
        for code in codes.clone() {
            push_code(code, &mut bytes);
            bytes.push(b'\n');
        }
        let (text, _) = cjk.library().decode_without_bom_handling(&bytes);
        // Of two codes for one character the lower is the usual one, except in Big5, where the extensions come first.
        let is_extension = |code: u16| self.encoding == Encoding::BIG5 && code < 0xA140;
        let mut chars = text.chars();
        for code in codes {
            let mut read = chars.by_ref().take_while(|&c| c != '\n');
            if let (Some(c), 0) = (read.next(), read.count())
                && let Some(slot) = pairs.get_mut(c as usize)
                && c != LOST_CHAR
                && (*slot == 0 || is_extension(*slot))
            {
                *slot = code;
            }
        }
        for (_, variants) in VARIANTS.iter().filter(|(encoding, _)| *encoding == self.encoding) {
            variants.iter().for_each(|&(c, code)| pairs[c as usize] = code);
        }
        pairs
    }

    /// Returns the bytes that decode to `text`.
    pub(super) fn bytes_of(&self, text: &str) -> Option<Vec<u8>> {
        if !self.is_multi_byte() {
            return single_bytes_of(text.as_bytes(), self.codes());
        }
        let mut bytes = Vec::with_capacity(text.len());
        for c in text.chars() {
            push_code(self.code(c)?, &mut bytes);
        }
        Some(bytes)
    }

    /// Encodes `text` in this code page, and decodes the bytes in `other`, which must keep ASCII.
    pub(super) fn reread(&self, mut text: &str, other: &CodePage) -> Option<String> {
        let mut result = String::with_capacity(text.len() + text.len() / 4);
        loop {
            let (ascii, rest) = text.split_at(text.bytes().position(|byte| !byte.is_ascii()).unwrap_or(text.len()));
            result.push_str(ascii);
            let mut chars = rest.chars();
            let Some(c) = chars.next() else { return Some(result) };
            result.push(other.char(self.code(c)? as u8)?);
            text = chars.as_str();
        }
    }

    /// Returns whether the first non-ASCII bytes of `text` can be UTF-8. Most undamaged text fails this quick test.
    pub(super) fn starts_like_utf8(&self, text: &str) -> bool {
        let first = encoding_rs::Encoding::ascii_valid_up_to(text.as_bytes());
        let mut codes = text[first..].chars().map(|c| self.code(c));
        matches!((codes.next(), codes.next()), (None, _) | (Some(Some(0xC2..=0xF4)), Some(Some(0x80..0xC0))))
    }

    /// Returns whether each lead byte of `bytes` has a trail byte, but for the last. It is a quick test before decoding.
    pub(super) fn has_only_whole_chars(&self, bytes: &[u8]) -> bool {
        let Codec::Cjk(cjk) = self.encoding.codec() else { return true };
        let mut rest = bytes.trim_ascii_end().iter();
        while let Some(&byte) = rest.next() {
            if cjk.is_lead(byte) && rest.next().is_some_and(|trail| *trail < 0x40) {
                return false;
            }
        }
        true
    }

    /// Decodes `bytes`.
    pub(super) fn text_of(&self, bytes: &[u8]) -> String {
        if self.is_multi_byte() {
            return self.encoding.decode_lossy(bytes);
        }
        bytes.iter().map(|&byte| self.char(byte)).collect()
    }

    /// Decodes one byte of a code page. The result is U+FFFD if it has no character.
    #[inline]
    pub(super) fn char(&self, byte: u8) -> char {
        let decode =
            |page: &CodePage| page.char(byte).or_else(|| self.passes_through(page, byte).then_some(byte.into()));
        self.page.and_then(decode).unwrap_or(LOST_CHAR)
    }
}

/// Encodes `utf8` in a code page. It works a byte at a time and without branches, because the lengths of characters in
/// damaged text are unpredictable.
fn single_bytes_of(utf8: &[u8], codes: &[u16]) -> Option<Vec<u8>> {
    const PAYLOAD: [u8; 16] =
        [0x7F, 0x7F, 0x7F, 0x7F, 0x7F, 0x7F, 0x7F, 0x7F, 0x3F, 0x3F, 0x3F, 0x3F, 0x1F, 0x1F, 0x0F, 0x07];
    let mut bytes = vec![0; utf8.len()];
    let mut last = usize::MAX;
    let mut code_point = 0_usize;
    for chunk in utf8.chunks(8) {
        if let Some(ascii) = chunk.first_chunk::<8>().filter(|it| u64::from_le_bytes(**it) & 0x8080_8080_8080_8080 == 0)
        {
            bytes[last.wrapping_add(1)..][..8].copy_from_slice(ascii);
            last = last.wrapping_add(8);
            continue;
        }
        for &byte in chunk {
            let continues = byte & 0xC0 == 0x80;
            code_point = select_unpredictable(continues, code_point << 6, 0)
                | usize::from(byte & PAYLOAD[usize::from(byte >> 4)]);
            last = last.wrapping_add(usize::from(!continues));
            // Each byte of a character overwrites what the one before it wrote.
            bytes[last] = codes.get(code_point).map_or(0, |&code| code as u8);
        }
    }
    bytes.truncate(last.wrapping_add(1));
    let zeros = |bytes: &[u8]| memchr::memchr_iter(0, bytes).count();
    (memchr::memchr(0, &bytes).is_none() || zeros(&bytes) == zeros(utf8)).then_some(bytes)
}

/// Appends the bytes of `code`: one if it is below 0x100, and otherwise two, with the lead byte first.
#[inline]
pub(super) fn push_code(code: u16, bytes: &mut Vec<u8>) {
    let [lead, last] = code.to_be_bytes();
    if lead != 0 {
        bytes.push(lead);
    }
    bytes.push(last);
}
