//! Decodes the bytes of a scan to text, and repairs the damage that would otherwise make them unreadable.
//!
//! That damage is of three kinds: lines in another encoding than the rest ([`utf8`], [`wide`]), UTF-16 that an added or
//! dropped byte has shifted ([`realign`]), and malformed bytes. Repairing it here lets the rules for characters see the
//! text that `fix` will write.
//!
//! The input's own encoding is called the host, and a part in any other is foreign. Text with code units of one byte is
//! narrow, and UTF-16 and UTF-32 are wide. Where there is a choice, the language model decides: the decoding that costs
//! fewer bits is more plausible.

mod buffer;
mod decoded;
mod diagnosis;
mod feed;
mod legacy_file;
mod realign;
mod utf8;
mod wide;
mod wide_start;

use std::ops::Range;

use super::legacy::LegacyGuesser;
use super::rules::mixed_encoding::ForeignRegion;
use super::{Kind, Kinds, Scope};
use crate::analysis::detect::Segmenter;
use crate::analysis::language::Languages;
use crate::codec::encoding::{Encoding, State};
pub(crate) use buffer::ByteWindow;
pub(super) use buffer::ReadBuffer;
pub(super) use decoded::{DecodedWindow, ResumePoint};
pub(super) use feed::ByteFeed;

/// Decodes one input window by window, and remembers what the earlier windows showed.
#[derive(Clone)]
pub(super) struct RepairingDecoder {
    /// The encoding of the input as a whole.
    pub host: Encoding,
    /// Whether the user named the encoding. It is then not doubted without evidence.
    pub is_named: bool,
    kinds: Kinds,
    /// Whether some line is valid UTF-8 with characters outside ASCII.
    pub has_seen_utf8: bool,
    /// Whether the whole input has been surveyed, so that `has_seen_utf8` is final.
    pub has_seen_all: bool,
    has_started: bool,
    /// Whether there were 8-bit lines. If there were none, the whole input may be UTF-16, and not just a part.
    has_seen_narrow: bool,
    languages: Languages,
    /// For a UTF-8 input, the guesser for its invalid lines.
    legacy: LegacyGuesser,
    /// How many of its invalid lines were text in some encoding, and how many were not.
    readable_lines: u64,
    unreadable_lines: u64,
    /// For an input in a legacy encoding, the encodings of its lines, and how often more have been looked for.
    segmenter: Segmenter,
    discoveries: u32,
}

impl RepairingDecoder {
    pub(super) fn new(host: Encoding, is_named: bool, scope: &Scope) -> Self {
        Self {
            host,
            is_named,
            kinds: scope.kinds,
            has_seen_all: false,
            has_seen_utf8: false,
            has_started: false,
            has_seen_narrow: false,
            languages: scope.languages,
            legacy: LegacyGuesser::new(scope.languages),
            readable_lines: 0,
            unreadable_lines: 0,
            segmenter: Segmenter::default(),
            discoveries: 0,
        }
    }

    /// Returns whether the scan looks for parts in another encoding.
    fn finds_regions(&self) -> bool {
        self.kinds.has(Kind::MixedEncoding)
    }

    /// Decodes from `start` to about the window's limit. The bytes of `blobs` are not decoded.
    pub(super) fn decode<'a>(
        &mut self,
        window: ByteWindow<'a>,
        start: ResumePoint,
        blobs: &[Range<usize>],
    ) -> DecodedWindow<'a> {
        let mut decoded = DecodedWindow::new(window, start);
        let mut budget = wide::SearchBudget::default();
        self.legacy.start_piece();
        // Text that is wholly in the other byte order is left to the search for mojibake.
        if !std::mem::replace(&mut self.has_started, true) && wide::has_other_byte_order(window, self.host) {
            self.kinds = self.kinds.without(Kinds::of(&[Kind::Misaligned, Kind::MixedEncoding]));
        }
        loop {
            let from = decoded.end();
            let index = decoded.text.len();
            let current = from.foreign.unwrap_or(self.host);
            let next = if current.code_unit_len() > 1 {
                wide::read(&mut decoded, current, self.kinds, &mut budget)
            } else {
                self.read_narrow(&mut decoded, current, blobs, &mut budget)
            };
            if from.foreign.is_some() && decoded.text.len() > index {
                let cause = ForeignRegion { encoding: current, host: self.host, host_is_certain: true, letters: 0 };
                decoded.mark(index, cause);
            }
            let Some(next) = next else { break };
            let next = if next.code_unit_len() == 1 && self.host.code_unit_len() == 1 { self.host } else { next };
            decoded.switch_to((next != self.host).then_some(next));
        }
        if self.kinds.has(Kind::AsciiTrail) {
            decoded.mark_ascii_trails();
        }
        decoded
    }

    /// Reads 8-bit text. Returns the encoding of the UTF-16 that follows it, if some does.
    fn read_narrow(
        &mut self,
        decoded: &mut DecodedWindow<'_>,
        encoding: Encoding,
        blobs: &[Range<usize>],
        budget: &mut wide::SearchBudget,
    ) -> Option<Encoding> {
        let window = decoded.window;
        let start = decoded.end().at;
        if !encoding.keeps_ascii() {
            decoded.read(encoding, window.limit.max(start));
            return None;
        }

        let limit = window.line_limit().max(start);
        let may_have_utf16 = self.finds_regions() && blobs.is_empty();
        let utf16 = if may_have_utf16 { wide_start::find_utf16(window, start..limit, budget) } else { None };
        // UTF-16 from the first byte to the last is not a part. Then the whole input is being read in the wrong encoding.
        let utf16 = utf16.filter(|&(at, wide)| self.has_seen_narrow || at > 0 || wide::ends_within(window, wide));
        let end = utf16.map_or(limit, |(at, _)| at);
        self.has_seen_narrow |=
            utf16.is_some() || self.finds_regions() && memchr::memchr(0, &window.bytes[start..end]).is_none();

        for blob in blobs.iter().map(|blob| blob.start.max(start)..blob.end.min(end)) {
            let is_plain_text =
                blob.is_empty() || window.bytes[blob.clone()].iter().all(|byte| (1..0x80).contains(byte));
            if !is_plain_text {
                self.read_text(decoded, encoding, blob.start);
                decoded.take_blob(blob);
            }
        }
        self.read_text(decoded, encoding, end);
        utf16.map(|(_, wide)| wide)
    }

    /// Reads 8-bit text that has no BLOB and no UTF-16 in it, up to `end`.
    fn read_text(&mut self, decoded: &mut DecodedWindow<'_>, encoding: Encoding, end: usize) {
        if encoding == Encoding::UTF_8 {
            self.read_utf8(decoded, end);
        } else {
            self.read_legacy(decoded, encoding, end);
        }
    }
}

/// Lists the lines in `range`, without their line ends.
fn lines(bytes: &[u8], range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let base = range.start;
    let mut start = range.start;
    let ends = memchr::memchr2_iter(b'\n', b'\r', &bytes[range.clone()]).map(move |index| base + index);
    ends.chain([range.end]).map(move |end| std::mem::replace(&mut start, end + 1)..end)
}

impl ResumePoint {
    pub(super) fn start(state: State) -> Self {
        Self { at: 0, state, foreign: None }
    }
}
