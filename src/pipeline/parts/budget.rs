//! Protects against archive bombs, by counting the parts and the decompressed bytes of one file.
//!
//! Nested containers share the budget of the outer file. The limits are defined in `format::container`.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::format::container::limits::{FREE_EXPANSION, Limit, MAX_EXPANSION_RATIO, MAX_PARTS};
use crate::format::container::{ContainerError, Content, Result};

/// What one file has used, at all depths together.
#[derive(Debug)]
pub(super) struct Budget {
    parts: AtomicU64,
    expanded: AtomicU64,
    max_expanded: u64,
}

impl Budget {
    pub(super) fn for_file_of(len: u64) -> Arc<Self> {
        Self::of_bytes(len.saturating_mul(MAX_EXPANSION_RATIO).max(FREE_EXPANSION))
    }

    pub(super) fn of_bytes(max_expanded: u64) -> Arc<Self> {
        Arc::new(Self { parts: AtomicU64::new(0), expanded: AtomicU64::new(0), max_expanded })
    }

    pub(super) fn count_part(&self) -> Result<()> {
        match self.parts.fetch_add(1, Ordering::Relaxed) {
            ..MAX_PARTS => Ok(()),
            _ => Err(ContainerError::Limit(Limit::Parts)),
        }
    }

    /// Starts decoding `content`. The reader fails once the file has expanded too much.
    pub(super) fn reader(self: &Arc<Self>, content: &Content) -> io::Result<impl Read + Send + use<>> {
        Ok(CountedReader { decoder: content.reader()?, budget: Arc::clone(self) })
    }
}

struct CountedReader {
    decoder: Box<dyn Read + Send>,
    budget: Arc<Budget>,
}

impl Read for CountedReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer)?;
        if self.budget.expanded.fetch_add(count as u64, Ordering::Relaxed) > self.budget.max_expanded {
            return Err(ContainerError::Limit(Limit::Expansion).into());
        }
        Ok(count)
    }
}
