//! A private copy of a file that has unsaved edits.
//!
//! Edits are kept as changes on top of the open file. If another program rewrote that file, they would land on other
//! bytes. So the first edit starts a copy, and the edits move to the copy when the file is rewritten.

use std::fs::File;
use std::io;
use std::path::Path;

use super::jobs::{Job, Waker};
use crate::codec::source::{Source, Stamp};

/// A larger file is not copied. If it is rewritten, its edits can only be saved as a patch.
pub(crate) const MAX_BACKUP_LEN: u64 = 64 << 20;
/// A file up to this size is copied before the next frame, and a larger one in the background.
const MAX_LEN_COPIED_AT_ONCE: u64 = 1 << 20;

#[derive(Default)]
pub(crate) enum Backup {
    #[default]
    NotStarted,
    Copying(Job<io::Result<File>>),
    /// An unlinked temporary file.
    Ready(File),
    Unavailable,
}

impl Backup {
    /// Starts copying `stored`. The copy counts only if the file at `path` still has the stamp `known` afterwards.
    pub(crate) fn start(stored: &Source, path: &Path, known: Stamp, waker: &Waker) -> Self {
        let source = stored.clone();
        let path = path.to_owned();
        let copy = move || {
            let file = tempfile::tempfile()?;
            append(&file, &source)?;
            // A file that was replaced by renaming keeps its old bytes for those who have it open.
            let is_rewritten = Stamp::of(&path).is_some_and(|now| now.identity == known.identity && now != known);
            if is_rewritten { Err(io::Error::other("the file changed while it was copied")) } else { Ok(file) }
        };
        match stored.len() {
            len if len <= MAX_LEN_COPIED_AT_ONCE => copy().map_or(Self::Unavailable, Self::Ready),
            len if len <= MAX_BACKUP_LEN => Self::Copying(Job::spawn(waker, move |_| copy())),
            _ => Self::Unavailable,
        }
    }

    /// Adds the bytes that were appended to the file, which `stored` now has.
    pub(crate) fn extend(&mut self, stored: &Source) {
        self.wait();
        let is_extended =
            matches!(self, Self::Ready(file) if stored.len() <= MAX_BACKUP_LEN && append(file, stored).is_ok());
        if !is_extended {
            *self = Self::NotStarted;
        }
    }

    /// The copied bytes, unless the file could not be copied. It waits for a copy that is under way.
    pub(crate) fn source(&mut self) -> Option<Source> {
        self.wait();
        let Self::Ready(file) = self else { return None };
        file.try_clone().and_then(Source::from_file).ok()
    }

    fn wait(&mut self) {
        if let Self::Copying(job) = self {
            *self = job.wait().and_then(Result::ok).map_or(Self::Unavailable, Self::Ready);
        }
    }
}

/// Writes the part of `source` that `file` does not have yet.
fn append(mut file: &File, source: &Source) -> io::Result<()> {
    let start = io::Seek::seek(&mut file, io::SeekFrom::End(0))?;
    io::copy(&mut io::BufReader::with_capacity(256 << 10, source.reader(start..source.len())), &mut file).map(drop)
}
