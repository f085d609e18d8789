//! Builds the decoded text of one window, and maps positions in that text back to the bytes.
//!
//! The decoder appends the text in segments, each of which may be in another encoding. Rules find problems in the text,
//! but findings are reported as offsets of bytes, so a [`Locator`] translates between the two.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::ByteWindow;
use crate::analysis::findings::Problem;
use crate::analysis::findings::explanation::Explanation;
use crate::analysis::findings::rules::ascii_trail::AsciiTrail;
use crate::analysis::findings::rules::malformed::{InvalidBytes, OtherReading};
use crate::analysis::findings::rules::mixed_encoding::{ForeignRegion, ForeignValue};
use crate::codec::encoding::{Cjk, Codec, Encoding, State, Unit};

/// A position in the window, with the decoder state that is needed to continue from there.
#[derive(Clone, Copy, Debug)]
pub(in crate::analysis::findings) struct ResumePoint {
    pub at: usize,
    pub state: State,
    /// The encoding at this position, if it differs from the input's.
    pub foreign: Option<Encoding>,
}

/// A run of the text, from `index` to the next segment, that was decoded in `encoding` from the bytes at `start`.
#[derive(Clone, Copy)]
struct DecodedSegment {
    index: usize,
    start: ResumePoint,
    encoding: Encoding,
    has_faults: bool,
}

/// A window of bytes, with the text that has been decoded from it so far.
pub(in crate::analysis::findings) struct DecodedWindow<'a> {
    pub window: ByteWindow<'a>,
    /// The text. It borrows the window's bytes for as long as they are valid UTF-8.
    pub text: Cow<'a, str>,
    /// What decoding found, in no particular order.
    pub problems: Vec<Problem>,
    segments: Vec<DecodedSegment>,
    /// For each BLOB, the range of its placeholder in the text, and where its bytes start.
    blobs: Vec<(Range<usize>, usize)>,
    /// Where decoding continues.
    end: ResumePoint,
}

impl<'a> DecodedWindow<'a> {
    pub(super) fn new(window: ByteWindow<'a>, start: ResumePoint) -> Self {
        Self {
            window,
            text: "".into(),
            problems: Vec::new(),
            segments: Vec::new(),
            blobs: Vec::new(),
            end: ResumePoint { at: 0, ..start },
        }
    }

    /// Returns how far the window has been decoded.
    pub(super) fn end(&self) -> ResumePoint {
        self.end
    }

    /// Records that the next bytes are in the `foreign` encoding, or with `None` in the input's own.
    pub(super) fn switch_to(&mut self, foreign: Option<Encoding>) {
        self.end = ResumePoint { foreign, state: State::Initial, ..self.end };
    }

    fn begin_segment(&mut self, encoding: Encoding, has_faults: bool) {
        self.segments.push(DecodedSegment { index: self.text.len(), start: self.end, encoding, has_faults });
    }

    /// Appends the next bytes, which are the valid UTF-8 `text`.
    pub(super) fn take_utf8(&mut self, text: &'a str) {
        if text.is_empty() {
            return;
        }
        self.begin_segment(Encoding::UTF_8, false);
        if self.end.at == 0 {
            self.text = text.into()
        } else {
            self.text.to_mut().push_str(text)
        }
        self.end.at += text.len();
    }

    /// Consumes the next `len` bytes and appends `char`, if there is one.
    pub(super) fn take_as(&mut self, len: usize, char: Option<char>) {
        self.begin_segment(Encoding::UTF_8, false);
        self.text.to_mut().extend(char);
        self.end.at += len;
    }

    /// Appends a placeholder for a BLOB, in which a full stop replaces each byte outside ASCII.
    pub(super) fn take_blob(&mut self, blob: Range<usize>) {
        if !blob.is_empty() {
            let index = self.text.len();
            let bytes = &self.window.bytes[self.end.at..blob.end];
            self.begin_segment(Encoding::UTF_8, false);
            self.text.to_mut().extend(bytes.iter().map(|&byte| if byte.is_ascii() { char::from(byte) } else { '.' }));
            self.blobs.push((index..index + bytes.len(), std::mem::replace(&mut self.end.at, blob.end)));
        }
    }

    /// Lists the placeholders of BLOBs in the first `len` bytes of the text, each with the position of its bytes.
    pub(in crate::analysis::findings) fn blobs_before(&self, len: usize) -> Vec<(Range<usize>, usize)> {
        let blobs = self.blobs.iter().take_while(|(range, _)| range.start < len);
        blobs.map(|(range, start)| (range.start..range.end.min(len), *start)).collect()
    }

    /// Returns whether a part was read in a foreign encoding in which an ASCII byte can be half of a character.
    pub(in crate::analysis::findings) fn has_multi_byte_region(&self) -> bool {
        let may_hide_ascii = |encoding: Encoding| encoding != Encoding::UTF_8 && encoding.code_page().is_none();
        self.problems
            .iter()
            .filter_map(Problem::cause_as::<ForeignRegion>)
            .any(|region| may_hide_ascii(region.encoding))
    }

    /// Adds a finding for each BLOB that is one of these `values`, which are given by their bytes, in order.
    pub(in crate::analysis::findings) fn mark_foreign_values(&mut self, values: &[Range<usize>]) {
        let blobs =
            self.blobs.iter().filter(|(_, start)| values.binary_search_by_key(start, |value| value.start).is_ok());
        self.problems.extend(blobs.map(|(range, _)| Problem::new(range.clone(), ForeignValue)));
    }

    /// Marks the text from `index` on as a finding.
    pub(super) fn mark(&mut self, index: usize, cause: impl Explanation) {
        self.problems.push(Problem::new(index..self.text.len(), cause));
    }

    /// Reads the whole units before `end`, and marks the malformed ones.
    pub(super) fn read(&mut self, encoding: Encoding, end: usize) {
        let at_eof = self.window.at_eof && end == self.window.bytes.len();
        self.read_suspecting(encoding, end, at_eof, None);
    }

    /// Reads up to `end` like [`Self::read`], and records in each malformed run that it may be in the `alternative`
    /// encoding.
    ///
    /// Unless `is_closed`, an incomplete unit at the end is left for the next window.
    pub(super) fn read_suspecting(
        &mut self,
        encoding: Encoding,
        end: usize,
        is_closed: bool,
        alternative: Option<Arc<OtherReading>>,
    ) {
        let bytes = &self.window.bytes[self.end.at..end.max(self.end.at)];
        let first = self.segments.len();
        let mut faults = Vec::<(usize, Unit)>::new();
        self.begin_segment(encoding, false);
        let on_fault = |index, unit| faults.push((index, unit));
        self.end.at += encoding.decode_marking(&mut self.end.state, bytes, is_closed, self.text.to_mut(), on_fault);
        self.segments[first].has_faults = !faults.is_empty();
        for run in faults.chunk_by(|(_, one), (_, next)| one.end() == next.offset) {
            let (index, unit) = run[0];
            let Some(fault) = unit.fault() else { continue };
            let sequence = &bytes[unit.offset as usize..];
            let bytes = sequence[..fault.sequence_len(unit.len).min(sequence.len())].into();
            let range = index..index + run.len() * char::REPLACEMENT_CHARACTER.len_utf8();
            self.problems.push(Problem::new(
                range,
                InvalidBytes { fault, encoding, bytes, alternative: alternative.clone(), doubts_guess: false },
            ));
        }
    }

    /// Reads a line up to `end` in another encoding, and marks it from its first to its last character outside ASCII.
    pub(super) fn read_line_in(&mut self, encoding: Encoding, end: usize, cause: ForeignRegion) {
        let line_start = self.text.len();
        self.read(encoding, end);
        let line = &self.text[line_start..];
        let is_ascii = |char: char| char.is_ascii();
        let start = self.text.len() - line.trim_start_matches(is_ascii).len();
        let end = line_start + line.trim_end_matches(is_ascii).len();
        if start < end {
            self.problems.push(Problem::new(start..end, cause));
        }
    }

    fn units_of(&self, segment: &DecodedSegment, from: ResumePoint) -> crate::codec::encoding::Units<'a> {
        segment.encoding.units_from(from.at as u64, from.state, &self.window.bytes[from.at..], self.window.at_eof)
    }

    /// Marks each double-byte character whose second byte is that of a backslash or a bar.
    pub(super) fn mark_ascii_trails(&mut self) {
        let ends = self.segments.iter().skip(1).map(|next| next.start.at).chain([self.end.at]);
        for (segment, end) in self.segments.iter().zip(ends) {
            let Some(last) = self.last_possible_ascii_trail(segment, end) else { continue };
            let mut index = segment.index;
            for unit in self.units_of(segment, segment.start).take_while(|unit| unit.offset < last as u64) {
                let range = index..index + text_len(&unit);
                index = range.end;
                let bytes = &self.window.bytes[unit.offset as usize..unit.end() as usize];
                if let &[lead, trail @ (b'\\' | b'|')] = bytes
                    && unit.fault().is_none()
                {
                    let cause = AsciiTrail { bytes: [lead, trail], encoding: segment.encoding };
                    self.problems.push(Problem::new(range, cause));
                }
            }
        }
    }

    /// Finds the last backslash or bar before `end` that follows a byte outside ASCII, if the segment's encoding has such
    /// trail bytes. Most segments have none, and need not be decoded again.
    fn last_possible_ascii_trail(&self, segment: &DecodedSegment, end: usize) -> Option<usize> {
        let has_ascii_trails = matches!(
            segment.encoding.codec(),
            Codec::Cjk(Cjk::ShiftJis | Cjk::Big5 | Cjk::Gbk | Cjk::Gb18030) | Codec::Table
        );
        if !has_ascii_trails {
            return None;
        }
        let start = segment.start.at;
        let bytes = &self.window.bytes[..end];
        let mut candidates = memchr::memrchr2_iter(b'\\', b'|', &bytes[start..]).map(|at| start + at);
        candidates.find(|&at| bytes[..at].last().is_some_and(|byte| !byte.is_ascii()))
    }

    /// Returns a locator at the start of the text.
    pub(in crate::analysis::findings) fn locator(&self) -> Locator<'_, 'a> {
        Locator {
            decoded: self,
            segment: 0,
            index: 0,
            place: self.segments.first().map_or(self.end, |first| first.start),
        }
    }

    /// Returns where decoding must continue if only the text before `index` is used.
    pub(in crate::analysis::findings) fn resume_at(&self, index: usize) -> ResumePoint {
        if index == self.text.len() { self.end } else { self.locator().advance_to(index) }
    }
}

/// Returns how many bytes of the decoded text come from `unit`.
fn text_len(unit: &Unit) -> usize {
    unit.lossy_chars().map(char::len_utf8).sum()
}

/// Maps positions in the text to positions in the bytes, by walking through both.
#[derive(Clone)]
pub(in crate::analysis::findings) struct Locator<'p, 'a> {
    decoded: &'p DecodedWindow<'a>,
    /// The number of the current segment.
    segment: usize,
    /// The position that has been reached in the text, and the same position in the bytes.
    index: usize,
    place: ResumePoint,
}

impl Locator<'_, '_> {
    /// Returns the bytes of `range`, which must not start before the range of the previous call.
    pub(in crate::analysis::findings) fn bytes_of(&mut self, range: Range<usize>) -> Range<usize> {
        let start = self.advance_to(range.start).at;
        start..self.clone().advance_to(range.end).at.max(start + 1)
    }

    /// Moves forwards to `index` of the text, and returns the position of its bytes.
    fn advance_to(&mut self, index: usize) -> ResumePoint {
        let DecodedWindow { segments, text, end, .. } = self.decoded;
        // Bytes that produced no text belong to the character after them.
        while segments.get(self.segment).is_some_and(|segment| segment.index < index)
            && let Some(next) = segments.get(self.segment + 1).filter(|next| next.index <= index)
        {
            self.segment += 1;
            self.index = next.index;
            self.place = next.start;
        }
        let Some(segment) = segments.get(self.segment).filter(|_| index < text.len()) else { return *end };
        let passed = &text[self.index.min(index)..index];
        // In most encodings the number of bytes follows from the text. The others are decoded again.
        self.place.at += match segment.encoding.codec() {
            Codec::SingleByte => passed.chars().count(),
            Codec::Utf8(_) if !segment.has_faults && segment.encoding == Encoding::UTF_8 => passed.len(),
            Codec::Utf16 { .. } if !segment.has_faults => passed.chars().map(char::len_utf16).sum::<usize>() * 2,
            Codec::Utf32 { .. } => passed.chars().count() * 4,
            _ => {
                let mut units = self.decoded.units_of(segment, self.place);
                while self.index < index
                    && let Some(unit) = units.next()
                {
                    self.index += text_len(&unit);
                }
                let (offset, state) = units.position();
                self.place.state = state;
                offset as usize - self.place.at
            }
        };
        self.index = self.index.max(index);
        self.place
    }
}
