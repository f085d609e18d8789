//! Runs work on several threads, and delivers the results in the order of the items.
//!
//! This makes the report on a folder the same on every run. The earliest unfinished item has the turn, and its results
//! are delivered at once. Results of later items wait in a queue. If the queue gets too large, their threads sleep.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// How many bytes of results may wait for their turn.
const MAX_WAITING_BYTES: usize = 4 << 20;
/// The bytes that each result is assumed to take in addition to its own.
const OVERHEAD: usize = 256;

/// An item whose turn has not come yet.
struct WaitingItem<E> {
    /// Each result, with its size in bytes.
    results: Vec<(E, usize)>,
    is_done: bool,
}

impl<E> Default for WaitingItem<E> {
    fn default() -> Self {
        Self { results: Vec::new(), is_done: false }
    }
}

struct OrderedQueue<'a, E> {
    /// The index of the item whose results are delivered at once.
    turn: usize,
    /// The later items that have results or have finished.
    waiting: BTreeMap<usize, WaitingItem<E>>,
    /// The total size of the waiting results.
    weight: usize,
    /// How many threads are waiting for room.
    sleepers: usize,
    is_stopped: bool,
    take: &'a mut (dyn FnMut(E) -> bool + Send),
}

/// Hides the lifetime of the queue's callback from [`Outbox`].
trait ResultSink<E>: Sync {
    fn send(&self, index: usize, result: E, weight: usize) -> bool;
    fn has_turn(&self, index: usize) -> bool;
}

struct SharedQueue<'a, E> {
    queue: Mutex<OrderedQueue<'a, E>>,
    moved: Condvar,
}

/// Where the work on one item sends its results.
pub(crate) struct Outbox<'a, E> {
    sink: &'a dyn ResultSink<E>,
    index: usize,
}

impl<E> Outbox<'_, E> {
    /// Sends a result of about `weight` bytes, and blocks if too much is waiting. Returns whether to go on.
    pub(crate) fn send(&self, result: E, weight: usize) -> bool {
        self.sink.send(self.index, result, weight + OVERHEAD)
    }

    /// Whether all the items before it are done.
    pub(crate) fn has_turn(&self) -> bool {
        self.sink.has_turn(self.index)
    }
}

impl<E> OrderedQueue<'_, E> {
    fn deliver(&mut self, result: E) {
        self.is_stopped = self.is_stopped || !(self.take)(result);
    }
}

impl<'a, E> SharedQueue<'a, E> {
    fn lock(&self) -> MutexGuard<'_, OrderedQueue<'a, E>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn lock_with_room(&self, index: usize) -> MutexGuard<'_, OrderedQueue<'a, E>> {
        let mut queue = self.lock();
        while queue.turn < index
            && queue.weight + OVERHEAD * queue.waiting.len() > MAX_WAITING_BYTES
            && !queue.is_stopped
        {
            queue.sleepers += 1;
            queue = self.moved.wait(queue).unwrap_or_else(PoisonError::into_inner);
            queue.sleepers -= 1;
        }
        queue
    }
}

impl<E: Send> ResultSink<E> for SharedQueue<'_, E> {
    fn send(&self, index: usize, result: E, weight: usize) -> bool {
        let mut queue = self.lock_with_room(index);
        if queue.turn == index {
            queue.deliver(result);
        } else {
            queue.weight += weight;
            queue.waiting.entry(index).or_default().results.push((result, weight));
        }
        !queue.is_stopped
    }

    fn has_turn(&self, index: usize) -> bool {
        self.lock().turn == index
    }
}

/// Passes the turn to the next item when it is dropped, so that not even a panic leaves the others waiting.
struct TurnGuard<'s, 'a, E>(&'s SharedQueue<'a, E>, usize);

impl<E> Drop for TurnGuard<'_, '_, E> {
    fn drop(&mut self) {
        let mut guard = self.0.lock();
        let queue = &mut *guard;
        queue.is_stopped |= std::thread::panicking();
        queue.waiting.entry(self.1).or_default().is_done = true;
        while let Some(WaitingItem { results, is_done }) = queue.waiting.remove(&queue.turn) {
            for (result, weight) in results {
                queue.weight -= weight;
                queue.deliver(result);
            }
            queue.turn += usize::from(is_done);
        }
        if queue.sleepers > 0 {
            self.0.moved.notify_all();
        }
    }
}

/// Does the `work` on each item. `take` gets the results in the order of the items, and returns whether to go on.
pub(crate) fn in_order<I, E: Send>(
    items: impl Iterator<Item = I> + Send,
    threads: usize,
    work: impl Fn(I, &Outbox<'_, E>) + Sync,
    mut take: impl FnMut(E) -> bool + Send,
) {
    let queue =
        OrderedQueue { turn: 0, waiting: BTreeMap::new(), weight: 0, sleepers: 0, is_stopped: false, take: &mut take };
    let shared = SharedQueue { queue: Mutex::new(queue), moved: Condvar::new() };
    let items = Mutex::new(items.fuse().enumerate());
    let worker = || {
        while let Some((index, item)) = items.lock().ok().and_then(|mut items| items.next()) {
            let _turn = TurnGuard(&shared, index);
            if shared.lock_with_room(index).is_stopped {
                return;
            }
            work(item, &Outbox { sink: &shared, index });
        }
    };
    std::thread::scope(|scope| {
        // If a thread cannot be started, the others do its share.
        (1..threads).for_each(|_| _ = std::thread::Builder::new().spawn_scoped(scope, worker));
        worker();
    });
}
