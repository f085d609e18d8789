//! Keeps an open file reading as it did when it was opened, even after this process has overwritten some of its bytes.
//!
//! A save in place writes into a file that other sources may still read, such as the steps of an undo history. So it
//! records the old bytes in a journal, and handles that were opened before the save read them from there.

use super::snapshot::read_file_at;
use std::fs::{File, Metadata};
use std::io;
use std::ops::Range;
use std::sync::{PoisonError, RwLock};

/// A file's device and inode.
pub(super) type FileId = (u64, u64);

pub(super) struct Overwritten {
    pub file: FileId,
    pub offset: u64,
    pub bytes: Vec<u8>,
}

impl Overwritten {
    pub(super) fn range(&self) -> Range<u64> {
        self.offset..self.offset + self.bytes.len() as u64
    }
}

/// The bytes that this process has overwritten, oldest first.
pub(super) static JOURNAL: RwLock<Vec<Overwritten>> = RwLock::new(Vec::new());

#[cfg(unix)]
pub(super) fn file_id(metadata: &Metadata) -> Option<FileId> {
    use std::os::unix::fs::MetadataExt;
    metadata.is_file().then(|| (metadata.dev(), metadata.ino()))
}

/// Without an identity the journal cannot be kept, so files are always replaced.
#[cfg(not(unix))]
pub(super) fn file_id(_: &Metadata) -> Option<FileId> {
    None
}

/// An open file, which reads as it did when it was opened even after a save in place has written to it.
#[derive(Debug)]
pub(super) struct OpenFile {
    pub file: File,
    pub id: Option<FileId>,
    /// The length of the journal when the file was opened.
    journal_start: usize,
}

impl OpenFile {
    pub(super) fn new(file: File) -> Self {
        let id = file.metadata().ok().as_ref().and_then(file_id);
        let journal_start = JOURNAL.read().unwrap_or_else(PoisonError::into_inner).len();
        Self { file, id, journal_start }
    }

    pub(super) fn overwritten<'a>(
        &self,
        journal: &'a [Overwritten],
    ) -> impl DoubleEndedIterator<Item = &'a Overwritten> {
        journal[self.journal_start..].iter().filter(|entry| Some(entry.file) == self.id)
    }

    pub(super) fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let journal = JOURNAL.read().unwrap_or_else(PoisonError::into_inner);
        let count = read_file_at(&self.file, offset, buffer)?;
        // The oldest entry has the original bytes, so it is applied last.
        for entry in self.overwritten(&journal).rev() {
            let start = entry.offset.max(offset);
            let end = entry.range().end.min(offset + count as u64);
            if start < end {
                let original = &entry.bytes[(start - entry.offset) as usize..(end - entry.offset) as usize];
                buffer[(start - offset) as usize..][..original.len()].copy_from_slice(original);
            }
        }
        Ok(count)
    }
}
