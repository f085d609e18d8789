//! Decodes a stream of bytes in chunks, in bounded memory.
//!
//! Commands that read an input from start to end use this. A [`Chunk`] has the bytes, their text and their malformed
//! units, and can map an index in the text back to an offset in the input.

use std::io::{self, Read};

use super::Boundary;
use crate::codec::encoding::{Codec, Dialect, Encoding, MAX_UNIT_LEN, Unit, Units};
use crate::codec::source::read_once;

const CHUNK_LEN: usize = 64 << 10;
const SHORT_CHUNK_LEN: usize = 16 << 10;

/// A malformed unit, and the index of the U+FFFD that stands for it in a chunk's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Hole {
    pub index: usize,
    pub unit: Unit,
}

/// Whole units, and their text.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Chunk<'a> {
    pub encoding: Encoding,
    pub start: Boundary,
    pub bytes: &'a [u8],
    /// The text, with U+FFFD for each malformed unit. A BOM is kept.
    pub text: &'a str,
    pub holes: &'a [Hole],
    /// `bytes` and the bytes that were read after them, which the last units may have needed as lookahead.
    pub ahead: &'a [u8],
    at_eof: bool,
}

impl<'a> Chunk<'a> {
    pub(crate) fn end(&self) -> u64 {
        self.start.offset + self.bytes.len() as u64
    }

    fn units_and_ahead(&self) -> Units<'a> {
        self.encoding.units_from(self.start.offset, self.start.state, self.ahead, self.at_eof)
    }

    /// Decodes the chunk again, a unit at a time.
    pub(crate) fn units(&self) -> impl Iterator<Item = Unit> + use<'a> {
        let end = self.end();
        self.units_and_ahead().take_while(move |unit| unit.offset < end)
    }

    pub(crate) fn bytes_of(&self, unit: &Unit) -> &'a [u8] {
        &self.bytes[(unit.offset - self.start.offset) as usize..][..unit.len]
    }

    /// Returns a mapper from indexes of `text` to offsets of the input. Ask it in ascending order.
    pub(crate) fn offsets(&self) -> Offsets<'a> {
        Offsets { chunk: *self, units: self.units_and_ahead(), index: 0 }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Offsets<'a> {
    chunk: Chunk<'a>,
    units: Units<'a>,
    index: usize,
}

impl Offsets<'_> {
    /// Returns the offset just past the text before `index`. Shift sequences between two characters come after it.
    pub(crate) fn end_of(&mut self, index: usize) -> u64 {
        if std::ptr::eq(self.chunk.text.as_bytes(), self.chunk.bytes) {
            return self.chunk.start.offset + index as u64;
        }
        if index < self.index {
            *self = self.chunk.offsets();
        }
        while self.index < index
            && let Some(unit) = self.units.next()
        {
            self.index += unit.lossy_chars().map(char::len_utf8).sum::<usize>();
        }
        self.units.position().0
    }

    /// Returns the offset of the unit whose text starts at `index`, or the end of the chunk.
    pub(crate) fn start_of(&mut self, index: usize) -> u64 {
        let end_of_previous = self.end_of(index);
        if std::ptr::eq(self.chunk.text.as_bytes(), self.chunk.bytes) {
            return end_of_previous;
        }
        let with_text = self.units.clone().find(|unit| unit.lossy_chars().next().is_some());
        with_text.map_or(u64::MAX, |unit| unit.offset).min(self.chunk.end())
    }
}

/// Decodes a reader a chunk at a time. Valid UTF-8 is not copied.
pub(crate) struct Chunks<R> {
    reader: R,
    encoding: Encoding,
    late_encoding: Option<Box<dyn Fn() -> Option<Encoding> + Send>>,
    next: Boundary,
    buffer: Vec<u8>,
    /// The part of `buffer` that is read and not yet decoded.
    pending: std::ops::Range<usize>,
    at_eof: bool,
    wants_text: bool,
    text: String,
    holes: Vec<Hole>,
}

impl<R: Read> Chunks<R> {
    /// Starts decoding `reader`. Each chunk holds what one read returned, so a slow pipe is passed on as it arrives.
    pub(crate) fn new(reader: R, encoding: Encoding) -> Self {
        Self {
            reader,
            encoding,
            late_encoding: None,
            next: Boundary::default(),
            buffer: vec![0; CHUNK_LEN],
            pending: 0..0,
            at_eof: false,
            wants_text: true,
            text: String::new(),
            holes: Vec::new(),
        }
    }

    /// Sets the offset and the decoder state of the reader's first byte.
    pub(crate) fn starting_at(self, start: Boundary) -> Self {
        Self { next: start, ..self }
    }

    /// Switches to the encoding that `late_encoding` returns. It is asked after each read until it answers. The bytes
    /// before that must mean the same in both encodings.
    pub(crate) fn settled_by(self, late_encoding: impl Fn() -> Option<Encoding> + Send + 'static) -> Self {
        Self { late_encoding: Some(Box::new(late_encoding)), ..self }
    }

    /// Skips decoding for UTF-8 and code pages, for a caller that looks at each byte itself. Such chunks have no text
    /// and no holes. Chunks are also shorter, so that the caller's work stays in the cache.
    pub(crate) fn without_text(self) -> Self {
        Self { wants_text: false, buffer: vec![0; SHORT_CHUNK_LEN], ..self }
    }

    /// Returns where the next chunk starts.
    pub(crate) fn position(&self) -> Boundary {
        self.next
    }

    fn fill(&mut self) -> io::Result<()> {
        self.buffer.copy_within(self.pending.clone(), 0);
        self.pending = 0..self.pending.len();
        while !self.at_eof && self.pending.end < self.buffer.len() {
            let count = read_once(&mut self.reader, &mut self.buffer[self.pending.end..])?;
            self.pending.end += count;
            self.at_eof = count == 0;
            if let Some(encoding) = self.late_encoding.as_ref().and_then(|ask| ask()) {
                self.encoding = encoding;
                self.late_encoding = None;
            }
            let has_a_unit =
                || self.encoding.step(self.next.state, &self.buffer[self.pending.clone()], false).is_some();
            if has_a_unit() {
                break;
            }
        }
        Ok(())
    }

    /// Returns the next chunk, which has at least one unit, or `None` at the end.
    pub(crate) fn next_chunk(&mut self) -> io::Result<Option<Chunk<'_>>> {
        self.fill()?;
        let Self { encoding, at_eof, next: start, .. } = *self;
        let ahead = &self.buffer[self.pending.clone()];
        if ahead.is_empty() {
            return Ok(None);
        }
        self.holes.clear();
        // Whether only an incomplete unit, or nothing, follows the text.
        let reaches_end = |text: &&str| {
            let rest = &ahead[text.len()..];
            encoding.step(start.state, rest, at_eof).is_none()
        };
        let (used, text) =
            if !self.wants_text && matches!(encoding.codec(), Codec::Utf8(Dialect::Standard) | Codec::SingleByte) {
                let anchor = encoding.last_anchor(ahead, 0..=ahead.len().saturating_sub(MAX_UNIT_LEN)).unwrap_or(0);
                let last = encoding.units_from(anchor as u64, start.state, &ahead[anchor..], at_eof).last();
                (last.map_or(anchor, |unit| unit.end() as usize), "")
            } else if let Some(text) = encoding.borrow_text(ahead).filter(reaches_end) {
                (text.len(), text)
            } else {
                self.text.clear();
                let used =
                    encoding.decode_marking(&mut self.next.state, ahead, at_eof, &mut self.text, |index, mut unit| {
                        unit.offset += start.offset;
                        self.holes.push(Hole { index, unit });
                    });
                (used, self.text.as_str())
            };
        self.pending.start += used;
        self.next.offset += used as u64;
        Ok(Some(Chunk { encoding, start, bytes: &ahead[..used], text, holes: &self.holes, ahead, at_eof }))
    }
}
