//! Remembers the results of a scan at some offsets, in bounded memory, so that a long stretch is scanned only once.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

const MAX_CHECKPOINTS: usize = 8192;

/// What is known at some offsets. Clones share it, so that a background scan helps the screen.
#[derive(Clone, Debug, Default)]
pub(super) struct Checkpoints<T>(Arc<Mutex<BTreeMap<u64, T>>>);

impl<T: Copy> Checkpoints<T> {
    fn known(&self) -> MutexGuard<'_, BTreeMap<u64, T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn at_or_before(&self, offset: u64) -> Option<(u64, T)> {
        self.known().range(..=offset).next_back().map(|(offset, value)| (*offset, *value))
    }

    pub(super) fn last_where(&self, wanted: impl Fn(&T) -> bool) -> Option<T> {
        self.known().values().rev().copied().find(wanted)
    }

    pub(super) fn remember(&self, offset: u64, value: T) {
        let mut known = self.known();
        if known.len() >= MAX_CHECKPOINTS {
            // Drop checkpoints by distance, so that the rest stay evenly spread.
            let gap = known.last_key_value().map_or(0, |(last, _)| last / (MAX_CHECKPOINTS as u64 / 2)) + 1;
            let mut next = 0;
            known.retain(|&offset, _| {
                let keep = offset >= next;
                next = if keep { offset + gap } else { next };
                keep
            });
        }
        known.insert(offset, value);
    }
}
