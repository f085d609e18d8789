//! Reads and writes bytes: files, pipes and memory, with edits on top. Nothing here knows about text.
//!
//! Files are read with positioned reads and never mapped, because a mapped file that is truncated raises SIGBUS.

#[cfg(feature = "program")]
mod edits;
mod identity;
mod input;
mod journal;
mod output;
#[cfg(feature = "program")]
mod patch;
#[cfg(feature = "program")]
mod replacement;
#[cfg(feature = "program")]
mod rewrite;
mod snapshot;
#[cfg(feature = "program")]
mod spool;
mod stamp;

pub(crate) use identity::ReplaceRefusal;
#[cfg(feature = "program")]
pub(crate) use identity::check_replaceable;
pub(crate) use input::{Input, describe_io_error, open_file, read_once};
pub(crate) use output::Output;
#[cfg(feature = "program")]
pub(crate) use output::is_same_file;
#[cfg(feature = "program")]
pub(crate) use patch::patch_in_place;
#[cfg(feature = "program")]
pub(crate) use replacement::Replacement;
#[cfg(feature = "program")]
pub(crate) use rewrite::Rewrite;
pub(crate) use snapshot::{Source, SourceReader};
#[cfg(feature = "program")]
pub(crate) use spool::{SPOOL_CAP, SpoolStatus};
pub(crate) use stamp::Stamp;
