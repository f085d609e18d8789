//! Runs work on all cores, with the same result as on one.

use rayon::prelude::*;

/// With less text than this, waking the threads costs more than they save.
const MIN_PARALLEL_LEN: usize = 16 << 10;

/// Applies `work` to each item, and returns the results in order. `len` estimates the cost, as the bytes of text that a
/// quick scan would get through in the same time.
pub(crate) fn map<I: Sync, O: Send>(items: &[I], len: usize, work: &(dyn Fn(&I) -> O + Sync)) -> Vec<O> {
    if len < MIN_PARALLEL_LEN || items.len() < 2 || ARE_CORES_BUSY.get() {
        return items.iter().map(work).collect();
    }
    items.par_iter().map(work).collect()
}

thread_local! {
    static ARE_CORES_BUSY: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// Records whether the other cores are busy with other inputs. If they are, this thread does its work alone.
#[cfg(feature = "program")]
pub(crate) fn set_cores_busy(are_busy: bool) {
    ARE_CORES_BUSY.set(are_busy);
}
