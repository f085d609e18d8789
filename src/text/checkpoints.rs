//! Boundaries that were found the slow way, kept so that long runs without an anchor are scanned once.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::encoding::State;

const MAX_CHECKPOINTS: usize = 8192;

/// A place where a unit starts, and the state in which to read it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Boundary {
    pub offset: u64,
    pub state: State,
}

impl Boundary {
    pub(crate) fn initial(offset: u64) -> Self {
        Self { offset, state: State::Initial }
    }
}

/// Shared by its clones, so that a background scan helps the screen.
#[derive(Clone, Debug, Default)]
pub(super) struct Checkpoints(Arc<Mutex<BTreeMap<u64, State>>>);

impl Checkpoints {
    fn known(&self) -> MutexGuard<'_, BTreeMap<u64, State>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn at_or_before(&self, offset: u64) -> Option<Boundary> {
        self.known().range(..=offset).next_back().map(|(&offset, &state)| Boundary { offset, state })
    }

    pub(super) fn remember(&self, boundary: Boundary) {
        let mut known = self.known();
        if known.len() >= MAX_CHECKPOINTS {
            // Thinning by distance keeps the rest evenly spread.
            let gap = known.last_key_value().map_or(0, |(last, _)| last / (MAX_CHECKPOINTS as u64 / 2)) + 1;
            let mut next = 0;
            known.retain(|&offset, _| {
                let keep = offset >= next;
                next = if keep { offset + gap } else { next };
                keep
            });
        }
        known.insert(boundary.offset, boundary.state);
    }
}
