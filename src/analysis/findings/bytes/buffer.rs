//! Buffers the bytes that a scan has read but not yet checked, and hands them out as windows.
//!
//! A window is one piece of about 64 KiB and a little lookahead. Pieces have the same length however the bytes arrive,
//! so a file and a pipe give the same findings.

use std::io;

use super::ByteFeed;

/// About this many bytes are scanned at a time. A long run of invalid bytes is reported once in each piece.
const PIECE_LEN: usize = 64 << 10;
/// How many more bytes are visible after a piece, so that a character or a line at its end can be recognized.
const LOOKAHEAD: usize = 4 << 10;

/// A buffer that refills itself from a [`ByteFeed`].
pub(in crate::analysis::findings) struct ReadBuffer {
    feed: ByteFeed,
    bytes: Vec<u8>,
    /// The part of `bytes` that has been read and not consumed.
    held: std::ops::Range<usize>,
    at_eof: bool,
}

/// The next bytes of the input.
#[derive(Clone, Copy)]
pub(crate) struct ByteWindow<'a> {
    pub bytes: &'a [u8],
    /// Where the piece ends. The bytes after it are only lookahead.
    pub limit: usize,
    /// Whether nothing follows `bytes`.
    pub at_eof: bool,
}

impl<'a> ByteWindow<'a> {
    /// The most bytes that a window has.
    pub(crate) const LEN: usize = PIECE_LEN + LOOKAHEAD;

    /// Makes a window on the start of `held`. `at_eof` says that the input ends with `held`.
    pub(crate) fn new(held: &'a [u8], at_eof: bool) -> Self {
        let bytes = &held[..held.len().min(Self::LEN)];
        let limit = if bytes.len() == Self::LEN { PIECE_LEN } else { bytes.len() };
        Self { bytes, limit, at_eof: at_eof && bytes.len() == held.len() }
    }

    /// Whether waiting for more bytes would not change it.
    pub(crate) fn is_settled(&self) -> bool {
        self.at_eof || self.bytes.len() == Self::LEN
    }

    /// Returns whether this is the last piece of the input.
    pub(in crate::analysis::findings) fn is_last(&self) -> bool {
        self.at_eof && self.limit == self.bytes.len()
    }

    /// Returns the limit, moved back to the end of a line of 8-bit text if there is one.
    pub(super) fn line_limit(&self) -> usize {
        let piece = &self.bytes[..self.limit];
        let piece = piece.strip_suffix(b"\r").unwrap_or(piece);
        memchr::memrchr2(b'\n', b'\r', piece).filter(|_| !self.is_last()).map_or(self.limit, |end| end + 1)
    }
}

impl ReadBuffer {
    pub(in crate::analysis::findings) fn new(feed: ByteFeed) -> Self {
        Self { feed, bytes: Vec::new(), held: 0..0, at_eof: false }
    }

    pub(in crate::analysis::findings) fn consume(&mut self, count: usize) {
        self.held.start += count;
    }

    pub(in crate::analysis::findings) fn held(&self) -> &[u8] {
        &self.bytes[self.held.clone()]
    }

    pub(in crate::analysis::findings) fn at_eof(&self) -> bool {
        self.at_eof
    }

    /// Reads a whole piece, so that findings do not depend on the sizes of reads. If a pipe pauses, it reads the lines
    /// so far.
    pub(in crate::analysis::findings) fn fill(&mut self) -> io::Result<()> {
        // After the first piece, a file is read several pieces at a time. That saves system calls and copying.
        let is_in_file = matches!(self.feed, ByteFeed::File(_)) && self.held.start > 0;
        self.hold(if is_in_file && self.held.len() < ByteWindow::LEN {
            4 * PIECE_LEN + LOOKAHEAD
        } else {
            ByteWindow::LEN
        })
    }

    /// Reads on, however long a pipe pauses, until there is another byte or the end.
    pub(in crate::analysis::findings) fn wait_for_more(&mut self) -> io::Result<()> {
        let len = self.held.len();
        while self.held.len() == len && !self.at_eof {
            self.hold(len + 1)?;
        }
        Ok(())
    }

    /// Reads until `wanted` bytes are held, or the end, or a pause after a line.
    pub(in crate::analysis::findings) fn hold(&mut self, wanted: usize) -> io::Result<()> {
        if self.held.len() >= wanted || self.at_eof {
            return Ok(());
        }
        self.bytes.copy_within(self.held.clone(), 0);
        self.held = 0..self.held.len();
        while !self.at_eof && self.held.end < wanted {
            // Most inputs are small, so the buffer grows gradually.
            if self.held.end == self.bytes.len() {
                self.bytes.resize(wanted.min(8 * self.held.end + LOOKAHEAD), 0);
            }
            let room = wanted.min(self.bytes.len());
            let (held, free) = self.bytes[..room].split_at_mut(self.held.end);
            match self.feed.read(free, || held.contains(&b'\n')) {
                Ok(Some(count)) => (self.held.end, self.at_eof) = (self.held.end + count, count == 0),
                Ok(None) => break,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    pub(in crate::analysis::findings) fn window(&self) -> ByteWindow<'_> {
        ByteWindow::new(self.held(), self.at_eof)
    }
}
