//! A small page cache over a [`Source`]. Parsers of binary formats read many small fields, and this saves a system call
//! for each.

use std::io;
use std::ops::Range;

use crate::codec::encoding::ByteOrder;
use crate::codec::source::Source;

const PAGE_LEN: u64 = 16 << 10;
const MAX_PAGES: usize = 8;

/// A [`Source`] with a small cache of the pages that were read last.
pub(crate) struct PagedReader {
    source: Source,
    /// The pages with their offsets. The one that was used last comes first.
    pages: Vec<(u64, Vec<u8>)>,
    /// How many pages have been read from the source.
    pub misses: u64,
}

impl PagedReader {
    pub(crate) fn new(source: Source) -> Self {
        Self { source, pages: Vec::new(), misses: 0 }
    }

    pub(crate) fn source(&self) -> &Source {
        &self.source
    }

    /// Returns the bytes from `offset` to the end of its page. They are empty at the end of the source.
    #[inline]
    fn rest_of_page(&mut self, offset: u64) -> io::Result<&[u8]> {
        if offset >= self.source.len() {
            return Ok(&[]);
        }
        let start = offset - offset % PAGE_LEN;
        match self.pages.iter().position(|(own, _)| *own == start) {
            Some(0) => {}
            Some(index) => self.pages[..=index].rotate_right(1),
            None => {
                self.pages.truncate(MAX_PAGES - 1);
                self.pages.insert(0, (start, self.source.read(start..start.saturating_add(PAGE_LEN))?));
                self.misses += 1;
            }
        }
        Ok(self.pages[0].1.get((offset - start) as usize..).unwrap_or_default())
    }

    /// Returns the bytes of `range` that exist.
    pub(crate) fn read(&mut self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let len = range.end.saturating_sub(range.start);
        match self.rest_of_page(range.start)?.get(..len.min(PAGE_LEN + 1) as usize) {
            Some(bytes) => Ok(bytes.to_vec()),
            None => self.source.read(range),
        }
    }

    /// Returns the `LEN` bytes at `offset`, or `None` if the source ends before them.
    #[inline]
    pub(crate) fn array<const LEN: usize>(&mut self, offset: u64) -> io::Result<Option<[u8; LEN]>> {
        if let Some(bytes) = self.rest_of_page(offset)?.first_chunk() {
            return Ok(Some(*bytes));
        }
        Ok(self.source.read(offset..offset.saturating_add(LEN as u64))?.try_into().ok())
    }

    /// Returns the unsigned number in the `len` bytes at `offset`, or `None` if the source ends before them.
    #[inline]
    pub(crate) fn number(&mut self, offset: u64, len: u64, order: ByteOrder) -> io::Result<Option<u64>> {
        if let Some(bytes) = self.rest_of_page(offset)?.get(..len as usize) {
            return Ok(Some(number_in(bytes, order)));
        }
        let bytes = self.source.read(offset..offset.saturating_add(len))?;
        Ok((bytes.len() as u64 == len).then(|| number_in(&bytes, order)))
    }
}

/// Returns the unsigned number that up to eight bytes spell.
#[inline]
pub(crate) fn number_in(bytes: &[u8], order: ByteOrder) -> u64 {
    let push = |sum: u64, byte: &u8| sum << 8 | u64::from(*byte);
    match order {
        ByteOrder::Big => bytes.iter().fold(0, push),
        ByteOrder::Little => bytes.iter().rev().fold(0, push),
    }
}
