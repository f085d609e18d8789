//! Background jobs. The screen stays responsive while one runs, and dropping a job cancels it.

use std::any::Any;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A job that ends within this time shows no progress first.
const QUICK_JOB_WAIT: Duration = Duration::from_millis(2);
const WAKE_INTERVAL: Duration = Duration::from_millis(100);

/// Asks the event loop for a new frame, from any thread.
pub(crate) type Waker = Arc<dyn Fn() + Send + Sync>;

/// What a running job uses to report its progress and to learn that it was cancelled.
pub(crate) struct JobProgress {
    cancelled: AtomicBool,
    reached: AtomicU64,
    waker: Waker,
    last_wake: Mutex<Instant>,
}

impl JobProgress {
    /// Reports the offset reached. Returns false if the job was cancelled.
    pub(crate) fn should_continue(&self, reached: u64) -> bool {
        self.reached.store(reached, Ordering::Relaxed);
        let mut last_wake = lock(&self.last_wake);
        if last_wake.elapsed() >= WAKE_INTERVAL {
            *last_wake = Instant::now();
            (self.waker)();
        }
        !self.cancelled.load(Ordering::Relaxed)
    }
}

/// A job's result with its type erased, so that the code for threads and channels is compiled once and not for each job.
type AnyResult = Box<dyn Any + Send>;
type AnyWork = Box<dyn FnOnce(&JobProgress) -> AnyResult + Send>;

fn start_thread(waker: &Waker, work: AnyWork) -> (Arc<JobProgress>, Receiver<AnyResult>) {
    let cancelled = AtomicBool::new(false);
    let reached = AtomicU64::new(0);
    let last_wake = Mutex::new(Instant::now());
    let progress = Arc::new(JobProgress { cancelled, reached, waker: Arc::clone(waker), last_wake });
    let (sender, receiver) = mpsc::channel();
    let own = Arc::clone(&progress);
    std::thread::spawn(move || {
        if sender.send(work(&own)).is_ok() {
            (own.waker)();
        }
    });
    (progress, receiver)
}

/// Work on another thread. Dropping the job cancels it.
pub(crate) struct Job<T> {
    progress: Arc<JobProgress>,
    receiver: Receiver<AnyResult>,
    result: Option<T>,
}

impl<T: Send + 'static> Job<T> {
    /// Starts `work` at a low priority.
    pub(crate) fn spawn(waker: &Waker, work: impl FnOnce(&JobProgress) -> T + Send + 'static) -> Self {
        Self::spawn_urgent(waker, move |progress| {
            lower_thread_priority();
            work(progress)
        })
    }

    /// Starts short work that the next frame needs, at the normal priority.
    pub(crate) fn spawn_urgent(waker: &Waker, work: impl FnOnce(&JobProgress) -> T + Send + 'static) -> Self {
        let (progress, receiver) = start_thread(waker, Box::new(move |progress| Box::new(work(progress))));
        Self { progress, receiver, result: None }
    }

    /// Gives quick work a moment to end, so that its result is in the very next frame.
    pub(crate) fn wait_briefly(mut self) -> Self {
        self.result = self.receiver.recv_timeout(QUICK_JOB_WAIT).ok().and_then(Self::unbox);
        self
    }

    /// Takes the result, if the job has finished and it was not taken before.
    pub(crate) fn take(&mut self) -> Option<T> {
        self.result.take().or_else(|| Self::unbox(self.receiver.try_recv().ok()?))
    }

    /// Blocks until the result is there.
    pub(crate) fn wait(&mut self) -> Option<T> {
        self.result.take().or_else(|| Self::unbox(self.receiver.recv().ok()?))
    }

    fn unbox(result: AnyResult) -> Option<T> {
        result.downcast().ok().map(|result| *result)
    }

    pub(crate) fn reached(&self) -> u64 {
        self.progress.reached.load(Ordering::Relaxed)
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.progress.cancelled.store(true, Ordering::Relaxed);
    }
}

/// On Linux a thread has a priority of its own, and a lower one lets a key press interrupt a scan at once.
fn lower_thread_priority() {
    #[cfg(all(target_os = "linux", not(test)))]
    let _ = rustix::process::nice(10);
}

pub(crate) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `reached` as a percentage of `len`.
pub(crate) fn percent(reached: u64, len: u64) -> u64 {
    (u128::from(reached.min(len)) * 100 / u128::from(len.max(1))) as u64
}
