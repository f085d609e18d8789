//! A file's identity, and the reasons not to replace a file.
//!
//! A file is replaced by renaming a new file over it. That is atomic, but the new file is another inode. It has to be
//! given the old one's mode, owner, ACLs and extended attributes, and it cannot take over the old one's hard links or
//! the programs that have it open.

#[cfg(all(test, target_os = "linux"))]
mod tests;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::fs::File;
use std::io;
use std::path::Path;

#[cfg(unix)]
use unix as system;
#[cfg(windows)]
use windows as system;

pub(super) use system::{copy_identity, rename_over};

/// Why a file was not replaced. `--force` overrides each of these.
///
/// It travels inside an [`io::Error`], and [`Self::of`] finds it there.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum ReplaceRefusal {
    #[error("it is read-only")]
    ReadOnly,
    #[error("it has {}, which would keep the old contents", describe_links(*.others))]
    HardLinks { others: u64 },
    #[error("another program has it open for writing, and what that program writes next would be lost")]
    OpenForWriting,
    #[error("it changed while it was being read, and that change would be lost")]
    Changed,
    /// It names what would be lost, such as "owner".
    #[error("its {0} cannot be kept")]
    #[cfg_attr(windows, expect(dead_code, reason = "Windows copies the identity itself"))]
    IdentityLost(String),
}

#[cfg(feature = "program")]
impl ReplaceRefusal {
    /// Returns the refusal that caused `error`, if one did.
    pub(crate) fn of(error: &io::Error) -> Option<&Self> {
        error.get_ref()?.downcast_ref()
    }

    /// Says what the user can do, short of forcing the replacement.
    pub(crate) fn advice(&self) -> &'static str {
        match self {
            Self::ReadOnly => "make it writable",
            Self::HardLinks { .. } => "write the result to another file and copy that over this one",
            Self::OpenForWriting => "close it in that program",
            Self::Changed => "try again",
            Self::IdentityLost(_) => "run the command as a user who may set that, such as root",
        }
    }
}

impl From<ReplaceRefusal> for io::Error {
    fn from(refusal: ReplaceRefusal) -> Self {
        Self::other(refusal)
    }
}

fn describe_links(others: u64) -> String {
    if others == 1 { "another hard link".into() } else { format!("{others} other hard links") }
}

/// Checks whether the regular file at `path` can be replaced safely, without writing anything.
///
/// A file that cannot be opened passes, so that the attempt to write it reports the real error.
pub(crate) fn check_replaceable(path: &Path) -> Result<(), ReplaceRefusal> {
    // Opening a FIFO would block.
    let Some(metadata) = path.metadata().ok().filter(|metadata| metadata.is_file()) else { return Ok(()) };
    if metadata.permissions().readonly() || system::is_write_denied(path) {
        return Err(ReplaceRefusal::ReadOnly);
    }
    let Ok(file) = File::open(path) else { return Ok(()) };
    let links = system::link_count(&file);
    if links > 1 {
        return Err(ReplaceRefusal::HardLinks { others: links - 1 });
    }
    #[cfg(unix)]
    unix::check_owner(path, &metadata)?;
    if system::is_open_for_writing(path) {
        return Err(ReplaceRefusal::OpenForWriting);
    }
    Ok(())
}
