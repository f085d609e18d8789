//! Follows a file or a pipe that grows while the inspector shows it.

use super::{Source, Store};
use crate::codec::source::spool::{Spool, SpoolStatus};
use std::io::{self, Read};
use std::sync::Arc;

impl Source {
    /// Starts copying `stream` to an unlinked temporary file, up to `cap` bytes. `on_progress` is called from
    /// another thread whenever [`Self::refreshed`] or [`Self::spool_status`] has news.
    pub(crate) fn spooling(
        stream: impl Read + Send + 'static,
        cap: u64,
        on_progress: impl Fn() + Send + 'static,
    ) -> io::Result<Self> {
        Ok(Self::stored(0, Store::Spool(Spool::start(stream, cap, on_progress)?)))
    }

    pub(crate) fn spool_status(&self) -> Option<SpoolStatus> {
        if let Store::Spool(spool) = &self.store { Some(spool.status()) } else { None }
    }

    /// Returns these bytes with their edits, followed by what `later` has gained. Returns `None` unless both read the
    /// same file or pipe.
    pub(crate) fn caught_up_with(&self, later: &Self) -> Option<Self> {
        let is_same_store = match (&self.store, &later.store) {
            (Store::File(own), Store::File(other)) => Arc::ptr_eq(own, other),
            (Store::Spool(own), Store::Spool(other)) => Arc::ptr_eq(own, other),
            _ => false,
        };
        let gained = later.stored_len.checked_sub(self.stored_len).filter(|_| is_same_store && !self.is_sealed)?;
        let edits = self.edits.as_ref().map(|edits| edits.followed_by(self.stored_len..later.stored_len));
        Some(Self { len: self.len + gained, stored_len: later.stored_len, edits, ..self.clone() })
    }

    /// Stops following the store as it grows. After a re-encoding, appended bytes would be in the old encoding.
    pub(crate) fn sealed(self) -> Self {
        Self { is_sealed: true, ..self }
    }
}
