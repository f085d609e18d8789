//! SQLite databases, read and written through SQLite itself.
//!
//! Each TEXT value of each table is a value. A check only reads. A repair is one transaction in the database itself, so
//! that other connections, the write-ahead log and the indexes stay consistent.

#[cfg(feature = "sqlite")]
mod connection;
#[cfg(feature = "sqlite")]
mod database;
#[cfg(feature = "sqlite")]
mod schema;
#[cfg(all(test, feature = "sqlite"))]
mod tests;
#[cfg(feature = "sqlite")]
mod update;

#[cfg(feature = "sqlite")]
use database::open;

use super::Format;

pub(crate) const SIGNATURE: &[u8] = b"SQLite format 3\0";

pub(super) static FORMAT: Format = Format {
    name: "sqlite",
    title: "SQLite database",
    sidecar: None,
    is_start: |head, _| head.starts_with(SIGNATURE),
    open,
};

#[cfg(not(feature = "sqlite"))]
fn open(_opening: &super::Opening<'_>) -> super::Result<Option<Box<dyn super::Container>>> {
    Err(super::ContainerError::refused("it is an SQLite database, and this build lacks the feature `sqlite`"))
}
