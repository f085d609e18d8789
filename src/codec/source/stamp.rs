//! The metadata that shows whether another program has changed or replaced a file.
//!
//! A stamp is taken when a file is read, and compared just before the file is written.

use std::fs::{self, Metadata};
use std::path::Path;
use std::time::SystemTime;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stamp {
    /// The inode number, or 0 on systems that have none.
    pub identity: u64,
    pub len: u64,
    pub modified: Option<SystemTime>,
}

impl Stamp {
    /// Returns the stamp of the file at `path`, or `None` unless it is a regular file.
    pub(crate) fn of(path: &Path) -> Option<Self> {
        Self::from_metadata(&fs::metadata(path).ok()?)
    }

    pub(super) fn from_metadata(metadata: &Metadata) -> Option<Self> {
        #[cfg(unix)]
        let identity = std::os::unix::fs::MetadataExt::ino(metadata);
        #[cfg(not(unix))]
        let identity = 0;
        metadata.is_file().then(|| Self { identity, len: metadata.len(), modified: metadata.modified().ok() })
    }
}
