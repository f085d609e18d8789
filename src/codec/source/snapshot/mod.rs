//! Defines [`Source`], which gives random access to bytes in memory, in a file or from a pipe.
//!
//! A source never changes. An edit, or more bytes at the end, gives a new source that shares the stored bytes. So
//! background threads can read one while the user edits, and undo only has to keep the older source.

#[cfg(feature = "program")]
mod editing;
#[cfg(feature = "program")]
mod growing;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use super::Stamp;
#[cfg(feature = "program")]
use super::edits::Edits;
use super::journal::OpenFile;
#[cfg(feature = "program")]
use super::spool::Spool;

#[derive(Clone, Debug)]
enum Store {
    Memory(Arc<[u8]>),
    File(Arc<OpenFile>),
    #[cfg(feature = "program")]
    Spool(Arc<Spool>),
    /// The bytes of another source, from this offset on.
    Slice(Arc<Source>, u64),
}

/// Bytes of a fixed length. A clone is cheap, and an edit or a new length makes a new `Source`.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    store: Store,
    len: u64,
    /// How many bytes of the store it covers.
    #[cfg(any(feature = "program", feature = "sqlite"))]
    stored_len: u64,
    /// Whether bytes that are appended to the store must be ignored.
    #[cfg(feature = "program")]
    is_sealed: bool,
    #[cfg(feature = "program")]
    edits: Option<Edits>,
    /// How the file was just before it was first read, if the bytes come from a regular file.
    stamp: Option<Stamp>,
}

#[cfg(unix)]
pub(super) fn read_file_at(file: &File, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
    std::os::unix::fs::FileExt::read_at(file, buffer, offset)
}

#[cfg(windows)]
pub(super) fn read_file_at(file: &File, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
    std::os::windows::fs::FileExt::seek_read(file, buffer, offset)
}

/// Finds the length by seeking, since a block device has no size in its metadata.
fn file_len(mut file: &File) -> io::Result<u64> {
    file.seek(SeekFrom::End(0))
}

impl Source {
    fn stored(len: u64, store: Store) -> Self {
        Self {
            store,
            len,
            #[cfg(any(feature = "program", feature = "sqlite"))]
            stored_len: len,
            #[cfg(feature = "program")]
            is_sealed: false,
            #[cfg(feature = "program")]
            edits: None,
            stamp: None,
        }
    }

    pub(crate) fn from_bytes(bytes: impl Into<Arc<[u8]>>) -> Self {
        let bytes = bytes.into();
        Self::stored(bytes.len() as u64, Store::Memory(bytes))
    }

    pub(crate) fn from_file(file: File) -> io::Result<Self> {
        let stamp = file.metadata().ok().as_ref().and_then(Stamp::from_metadata);
        Ok(Self { stamp, ..Self::stored(file_len(&file)?, Store::File(Arc::new(OpenFile::new(file)))) })
    }

    /// Wraps the bytes that were read from a file. `metadata` must be from before the reading.
    #[cfg(feature = "program")]
    pub(crate) fn from_file_contents(bytes: Vec<u8>, metadata: &std::fs::Metadata) -> Self {
        Self { stamp: Stamp::from_metadata(metadata), ..Self::from_bytes(bytes) }
    }

    /// Returns how the file was when it was opened, or `None` unless the bytes come from a regular file.
    pub(crate) fn stamp_when_opened(&self) -> Option<Stamp> {
        self.stamp
    }

    /// Copies all of `reader` into memory or, if it is large, into an unlinked temporary file.
    pub(crate) fn copy_of(mut reader: impl Read) -> io::Result<Self> {
        const MOST_IN_MEMORY: usize = 4 << 20;
        let mut head = Vec::new();
        if reader.by_ref().take(MOST_IN_MEMORY as u64).read_to_end(&mut head)? < MOST_IN_MEMORY {
            return Ok(Self::from_bytes(head));
        }
        let mut file = tempfile::tempfile()?;
        io::copy(&mut head.as_slice().chain(reader), &mut file)?;
        Self::from_file(file)
    }

    /// Collects what `write` writes, and also returns its result. From an `expected_len` of 1 MiB, a temporary file is
    /// used.
    #[cfg(feature = "program")]
    pub(crate) fn written<T, E>(
        expected_len: u64,
        write: impl FnOnce(&mut dyn io::Write) -> Result<T, E>,
    ) -> io::Result<Result<(Self, T), E>> {
        if expected_len < 1 << 20 {
            let mut bytes = Vec::new();
            return Ok(write(&mut bytes).map(|value| (Self::from_bytes(bytes), value)));
        }
        let mut file = tempfile::tempfile()?;
        let outcome = write(&mut file);
        Self::from_file(file).map(|source| outcome.map(|value| (source, value)))
    }

    /// Returns the bytes of `range` that exist as a source of their own, without copying them.
    pub(crate) fn slice(&self, range: Range<u64>) -> Self {
        let len = range.end.min(self.len).saturating_sub(range.start);
        Self::stored(len, Store::Slice(Arc::new(self.clone()), range.start))
    }

    pub(crate) fn len(&self) -> u64 {
        self.len
    }

    /// Returns the same file or pipe at its present length and without edits, if that length has changed.
    #[cfg(any(feature = "program", feature = "sqlite"))]
    pub(crate) fn refreshed(&self) -> Option<Self> {
        let len = match &self.store {
            Store::Memory(_) | Store::Slice(..) => return None,
            Store::File(open) => file_len(&open.file).ok()?,
            #[cfg(feature = "program")]
            Store::Spool(spool) => spool.len(),
        };
        (len != self.stored_len).then(|| Self::stored(len, self.store.clone()))
    }

    /// Returns the bytes if they are in memory and unedited.
    #[cfg(feature = "program")]
    pub(crate) fn as_bytes(&self) -> Option<&[u8]> {
        if let (Store::Memory(bytes), None) = (&self.store, &self.edits) { Some(bytes) } else { None }
    }

    /// Fills `buffer` from `offset`. Fewer bytes come only at the end, which a truncated file reaches early.
    pub(crate) fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = self.len.saturating_sub(offset).min(buffer.len() as u64) as usize;
        let mut filled = 0;
        while filled < wanted {
            match self.read_some(offset + filled as u64, &mut buffer[filled..wanted]) {
                Ok(0) => break,
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(filled)
    }

    /// Returns the bytes of `range` that exist.
    pub(crate) fn read(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; range.end.min(self.len).saturating_sub(range.start) as usize];
        let count = self.read_at(range.start, &mut bytes)?;
        bytes.truncate(count);
        Ok(bytes)
    }

    /// Returns a reader of the bytes in `range`. It fails if the file has been truncated, instead of ending early.
    pub(crate) fn reader(&self, range: Range<u64>) -> SourceReader {
        SourceReader { source: self.clone(), range }
    }

    fn read_some(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        #[cfg(feature = "program")]
        if let Some(edits) = &self.edits {
            return self.read_edited(edits, offset, buffer);
        }
        self.read_stored(offset, buffer)
    }

    fn read_stored(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        match &self.store {
            Store::Memory(bytes) => (&bytes[offset as usize..]).read(buffer),
            Store::File(open) => open.read_at(offset, buffer),
            #[cfg(feature = "program")]
            Store::Spool(spool) => spool.read_at(offset, buffer),
            Store::Slice(whole, start) => whole.read_at(start + offset, buffer),
        }
    }
}

#[derive(Debug)]
pub(crate) struct SourceReader {
    source: Source,
    range: Range<u64>,
}

impl Read for SourceReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = self.range.end.saturating_sub(self.range.start).min(buffer.len() as u64) as usize;
        let count = self.source.read_at(self.range.start, &mut buffer[..wanted])?;
        if count == 0 && wanted > 0 && self.range.start < self.source.len {
            return Err(io::Error::other("the file shrank while it was being read"));
        }
        self.range.start += count as u64;
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use proptest::prelude::*;

    use super::*;
    use crate::codec::source::SpoolStatus;

    proptest! {
        #![proptest_config(crate::codec::encoding::samples::seeded(200))]
        #[test]
        fn edits_read_like_a_spliced_vector(edits in prop::collection::vec((0..40usize, 0..4usize, prop::collection::vec(100..255u8, 0..4)), 0..12)) {
            let mut model: Vec<u8> = (0..30).collect();
            let mut source = Source::from_bytes(model.clone());
            for (start, len, bytes) in edits {
                source = source.replaced(start as u64..(start + len) as u64, &bytes);
                model.splice(start.min(model.len())..(start + len).min(model.len()), bytes);
            }
            prop_assert_eq!(source.read(3..u64::MAX).unwrap(), model.get(3..).unwrap_or_default());
            let added = (0..model.len() as u64).filter(|offset| model[*offset as usize] >= 100);
            prop_assert!(source.edited_ranges().flatten().eq(added));
        }
    }

    #[test]
    fn a_truncated_file_reads_short() {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(b"abcdef").unwrap();
        let source = Source::from_file(file.try_clone().unwrap()).unwrap();
        file.set_len(2).unwrap();
        assert_eq!((source.read(0..6).unwrap(), source.refreshed().unwrap().len()), (b"ab".to_vec(), 2));
        assert!(source.reader(0..6).read_to_end(&mut Vec::new()).is_err());
        assert_eq!(source.refreshed().unwrap().reader(0..6).read_to_end(&mut Vec::new()).unwrap(), 2);
    }

    #[test]
    fn what_is_appended_to_a_file_follows_the_edits() {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(b"abc").unwrap();
        let edited = Source::from_file(file.try_clone().unwrap()).unwrap().replaced(2..3, b"XY");
        file.write_all(b"def").unwrap();
        let later = edited.refreshed().unwrap();
        assert_eq!(edited.caught_up_with(&later).unwrap().read(0..99).unwrap(), b"abXYdef");
        assert!(Source::from_bytes(*b"abc").caught_up_with(&later).is_none());
    }

    #[test]
    fn an_endless_pipe_stops_at_the_cap() {
        let (sender, receiver) = std::sync::mpsc::channel();
        let source = Source::spooling(io::repeat(b'y'), 1000, move || sender.send(()).unwrap()).unwrap();
        receiver.iter().count();
        assert_eq!(source.spool_status(), Some(SpoolStatus::Capped));
        assert_eq!(source.refreshed().unwrap().read(998..2000).unwrap(), b"yy");
    }
}
