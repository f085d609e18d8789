//! Reads one input of a comparison: decodes it a window at a time, and maps indexes of the text back to offsets and
//! lines.
//!
//! Malformed bytes are decoded as private-use characters, so that two different ones do not compare as equal.

use std::borrow::Cow;
use std::io::{self, Read};
use std::ops::Range;

use crate::codec::encoding::{ByteOrder, Encoding, Unit};
use crate::codec::source::Source;
use crate::codec::text::{Boundary, Position};

const PIECE_LEN: u64 = 4 << 10;
/// A window holds at most about this many bytes of the input for each byte of text that is asked for.
const MAX_BYTES_PER_TEXT_BYTE: usize = 6;
/// Each malformed byte is decoded as a private-use character: this value plus the byte.
const MALFORMED_BASE: u32 = 0x10_FE00;

/// Returns the malformed byte that `c` stands for.
pub(crate) fn malformed_byte(c: char) -> Option<u8> {
    u32::from(c).checked_sub(MALFORMED_BASE)?.try_into().ok()
}

/// Returns how many bytes of the decoded text come from `unit`.
fn text_len(unit: &Unit) -> usize {
    if unit.fault().is_some() { 4 * unit.len } else { unit.chars().map(char::len_utf8).sum() }
}

/// Narrows each code unit to one byte. ASCII stays as it is, and nothing else becomes ASCII.
fn byte_for_each_unit(bytes: &[u8], encoding: Encoding) -> Cow<'_, [u8]> {
    fn each<const WIDTH: usize>(bytes: &[u8], narrow: impl Fn([u8; WIDTH]) -> u8) -> Cow<'_, [u8]> {
        bytes.as_chunks().0.iter().map(|unit| narrow(*unit)).collect()
    }
    match (encoding.code_unit_len(), encoding.byte_order() == Some(ByteOrder::Big)) {
        (2, false) => each(bytes, |unit| u16::from_le_bytes(unit).min(0xFF) as u8),
        (2, true) => each(bytes, |unit| u16::from_be_bytes(unit).min(0xFF) as u8),
        (4, false) => each(bytes, |unit| u32::from_le_bytes(unit).min(0xFF) as u8),
        (4, true) => each(bytes, |unit| u32::from_be_bytes(unit).min(0xFF) as u8),
        _ => bytes.into(),
    }
}

/// A position in an input from which decoding can resume.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bookmark {
    boundary: Boundary,
    /// How many bytes of the next unit's text are already consumed. Some units decode to several characters.
    taken: usize,
    pub position: Position,
}

impl Bookmark {
    pub(super) fn offset(&self) -> u64 {
        self.boundary.offset
    }
}

/// One input, and how far the comparison has come in it.
#[derive(Clone)]
pub(super) struct InputCursor {
    source: Source,
    pub encoding: Encoding,
    pub at: Bookmark,
}

/// The decoded text that follows an [`InputCursor`].
pub(super) struct ComparedWindow {
    encoding: Encoding,
    text: String,
    /// Where in `text` the window starts.
    start: usize,
    /// For each piece: its index in `text`, its start in the input, and its bytes. An empty piece marks the end.
    pieces: Vec<(usize, Boundary, Vec<u8>)>,
    /// Whether it reaches the end of the input.
    pub is_last: bool,
    /// The last bookmark that was computed. The next one is usually a little further on.
    latest: (usize, Bookmark),
}

impl InputCursor {
    pub(super) fn new(source: Source, encoding: Encoding) -> Self {
        Self { source, encoding, at: Bookmark::default() }
    }

    pub(super) fn len(&self) -> u64 {
        self.source.len()
    }

    /// Reads `range` into `buffer`. Fails if the file has shrunk.
    pub(super) fn read(&self, range: Range<u64>, buffer: &mut Vec<u8>) -> io::Result<()> {
        buffer.resize(range.end.min(self.len()).saturating_sub(range.start) as usize, 0);
        self.source.reader(range).read_exact(buffer)
    }

    /// Decodes at least `len` bytes of text, unless the input ends or consists mostly of shift sequences.
    pub(super) fn window(&self, len: usize) -> io::Result<ComparedWindow> {
        let mut text = String::with_capacity(len + 4 * PIECE_LEN as usize);
        let mut pieces = Vec::new();
        let mut next = self.at.boundary;
        while text.len() < len
            && pieces.len() * PIECE_LEN as usize <= MAX_BYTES_PER_TEXT_BYTE * len
            && next.offset < self.len()
        {
            let index = text.len();
            let boundary = next;
            let mut bytes = Vec::new();
            self.read(next.offset..next.offset + PIECE_LEN, &mut bytes)?;
            let at_eof = next.offset + PIECE_LEN >= self.len();
            let mut done = 0;
            loop {
                let (valid_len, faulty) =
                    self.encoding.decode_valid(&mut next.state, &bytes[done..], at_eof, &mut text);
                done += valid_len;
                let Some(step) = faulty else { break };
                text.extend(
                    bytes[done..done + step.len]
                        .iter()
                        .filter_map(|byte| char::from_u32(MALFORMED_BASE + u32::from(*byte))),
                );
                next.state = step.next;
                done += step.len;
            }
            next.offset += done as u64;
            bytes.truncate(done);
            pieces.extend((text.len() > index).then_some((index, boundary, bytes)));
        }
        pieces.push((text.len(), next, Vec::new()));
        let start = self.at.taken;
        let is_last = next.offset >= self.len();
        Ok(ComparedWindow { encoding: self.encoding, text, start, pieces, is_last, latest: (start, self.at) })
    }

    /// Moves past the whole lines in `bytes`, which come next, or past all of binary data. Returns how many bytes that is.
    pub(super) fn pass(&mut self, bytes: &[u8], is_binary: bool) -> usize {
        let mut len = bytes.len();
        if !is_binary {
            let units = byte_for_each_unit(bytes, self.encoding);
            let lines = &units[..memchr::memrchr(b'\n', &units).map_or(0, |end| end + 1)];
            if !lines.is_empty() {
                self.at.position.pass_lines(lines);
            }
            len = lines.len() * self.encoding.code_unit_len();
        }
        self.at.boundary.offset += len as u64;
        len
    }

    /// Advances over the same whole lines that `other` has skipped since `before`.
    pub(super) fn skip_same_lines_as(&mut self, other: &Self, before: Bookmark) {
        if other.at.offset() > before.offset() {
            let line = self.at.position.line + other.at.position.line - before.position.line;
            self.at.boundary.offset += other.at.offset() - before.offset();
            self.at.position = other.at.position;
            self.at.position.line = line;
        }
    }

    /// Returns whether equal bytes from here on mean equal text, and lines can be counted without decoding.
    pub(super) fn can_skip_bytes(&self) -> bool {
        (self.encoding.keeps_ascii() || self.encoding.code_unit_len() > 1) && self.at.taken == 0
    }
}

impl ComparedWindow {
    pub(super) fn text(&self) -> &str {
        &self.text[self.start..]
    }

    /// Returns the first bytes of `span`, as far as the window holds them.
    pub(super) fn bytes(&self, span: Range<u64>) -> Vec<u8> {
        let first = self.pieces.partition_point(|piece| piece.1.offset <= span.start).saturating_sub(1);
        let within = |(_, start, bytes): &(usize, Boundary, Vec<u8>)| {
            let index = |offset: u64| offset.saturating_sub(start.offset).min(bytes.len() as u64) as usize;
            bytes[index(span.start)..index(span.end)].to_vec()
        };
        self.pieces[first..].iter().take(2).flat_map(within).collect()
    }

    /// Returns the bookmark for an index into the text. Indexes must be asked for in ascending order.
    pub(super) fn bookmark(&mut self, index: usize) -> Bookmark {
        let index = self.start + index;
        let (latest, mut mark) = self.latest;
        mark.position.advance(&self.text[latest..index]);
        let (first, start, bytes) = &self.pieces[self.pieces.partition_point(|piece| piece.0 <= index) - 1];
        let (mut reached, from) = match mark.offset() > start.offset {
            true => (latest - mark.taken, mark.boundary),
            false => (*first, *start),
        };
        let bytes = bytes.get((from.offset - start.offset) as usize..).unwrap_or_default();
        let mut units = self.encoding.units_from(from.offset, from.state, bytes, true);
        mark.boundary = from;
        while reached < index
            && let Some(unit) = units.next()
            && reached + text_len(&unit) <= index
        {
            let (offset, state) = units.position();
            reached += text_len(&unit);
            mark.boundary = Boundary { offset, state };
        }
        mark.taken = index - reached;
        self.latest = (index, mark);
        mark
    }
}
