//! Rewrites a file in place, part by part.
//!
//! Nothing is written until the first part that differs, so a file without changes keeps its inode and its modification
//! time.

use std::io::{self, Write};
use std::path::PathBuf;

use super::{Output, Source, Stamp};

pub(crate) enum Replacement {
    /// So far the new version is the first `len` bytes of the `old` one.
    Unchanged {
        path: PathBuf,
        stamp: Stamp,
        old: Source,
        len: u64,
        force: bool,
    },
    Writing(Output),
}

impl Replacement {
    /// Prepares to replace the file at `path`, whose bytes are `old`. Returns `None` unless it is a regular file.
    pub(crate) fn of(path: &std::path::Path, old: &Source) -> Option<Self> {
        let stamp = Stamp { len: old.len(), ..old.stamp_when_opened().or_else(|| Stamp::of(path))? };
        Some(Self::Unchanged { path: path.into(), stamp, old: old.clone(), len: 0, force: false })
    }

    /// Sets whether the file is replaced in spite of a [`ReplaceRefusal`](super::ReplaceRefusal).
    pub(crate) fn forced(mut self, is_forced: bool) -> Self {
        if let Self::Unchanged { force, .. } = &mut self {
            *force = is_forced;
        }
        self
    }

    /// Writes `new` for the next `old` bytes.
    pub(crate) fn push(&mut self, old: &[u8], new: &[u8]) -> io::Result<()> {
        match self {
            Self::Writing(output) => output.write_all(new),
            Self::Unchanged { len, .. } if old == new => {
                *len += old.len() as u64;
                Ok(())
            }
            Self::Unchanged { path, stamp, old, len, force } => {
                let mut output = Output::replace(path, *stamp, *force)?;
                io::copy(&mut io::BufReader::with_capacity(256 << 10, old.reader(0..*len)), &mut output)?;
                *self = Self::Writing(output);
                self.push(b"", new)
            }
        }
    }

    pub(crate) fn commit(self) -> io::Result<()> {
        if let Self::Writing(output) = self { output.commit() } else { Ok(()) }
    }
}
