//! The background comparison of two documents, and its results so far.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};

use super::document::Document;
use super::jobs::{Job, Waker, lock};
use crate::analysis::diff::{self, DiffCause, DiffEvent, DiffSummary, Difference, NAMES, Which};
use crate::codec::encoding::Encoding;
use crate::codec::source::describe_io_error;

pub(crate) const MAX_KEPT: usize = 10_000;
/// Matching offsets are recorded at least this far apart. The spacing doubles whenever there are too many.
const MIN_SPACING: u64 = 4 << 10;
const MAX_SHARED: usize = 1 << 20;

#[derive(Default)]
pub(crate) struct ComparisonResults {
    /// The first differences that have a place, in order.
    pub kept: Vec<Difference>,
    pub has_more: bool,
    pub summary: DiffSummary,
    /// The offset in A that the comparison has reached.
    pub reached: u64,
    /// `None` while it runs.
    pub outcome: Option<Result<(), String>>,
    /// Pairs of offsets, one in each input, that are at the same place in the text.
    shared: Vec<[u64; 2]>,
    spacing_doublings: u32,
}

pub(crate) struct ComparisonJob {
    /// The generation and length of each document.
    pub versions: [(u64, u64); 2],
    compared: Arc<Mutex<ComparisonResults>>,
    _job: Job<()>,
}

impl ComparisonJob {
    pub(crate) fn start(documents: [&Document; 2], waker: &Waker) -> Self {
        let is_binary = documents.iter().any(|it| it.is_binary());
        let inputs = documents.map(|it| (it.source().clone(), if is_binary { Encoding::BYTES } else { it.encoding() }));
        let compared = Arc::<Mutex<ComparisonResults>>::default();
        let shared = Arc::clone(&compared);
        let job = Job::spawn(waker, move |progress| {
            let outcome =
                diff::compare(inputs, true, &mut |event| progress.should_continue(lock(&shared).collect(event)));
            let mut compared = lock(&shared);
            compared.outcome = match outcome {
                Ok(outcome) => {
                    compared.summary.outcome = outcome;
                    Some(Ok(()))
                }
                Err(diff::DiffError::Read(which, error)) => {
                    Some(Err(format!("cannot read {}: {}", NAMES[which], describe_io_error(&error))))
                }
                Err(diff::DiffError::Stopped) => None,
            };
        });
        Self { versions: documents.map(|it| (it.generation(), it.len())), compared, _job: job.wait_briefly() }
    }

    pub(crate) fn compared(&self) -> MutexGuard<'_, ComparisonResults> {
        lock(&self.compared)
    }
}

impl ComparisonResults {
    /// Records an event of the comparison. Returns the offset reached.
    fn collect(&mut self, event: DiffEvent) -> u64 {
        match event {
            DiffEvent::Difference(difference) => {
                self.summary.add(&difference);
                if difference.cause != (DiffCause::Encoding { is_same: false }) {
                    self.has_more = self.kept.len() == MAX_KEPT;
                    self.kept.extend((!self.has_more).then_some(*difference));
                }
            }
            DiffEvent::Reached(offsets) => {
                self.reached = offsets[0];
                let is_far = |last: &[u64; 2]| {
                    offsets[0] + offsets[1] >= last[0] + last[1] + (MIN_SPACING << self.spacing_doublings)
                };
                self.shared.extend(self.shared.last().is_none_or(is_far).then_some(offsets));
                if self.shared.len() == MAX_SHARED {
                    self.shared = self.shared.iter().copied().step_by(2).collect();
                    self.spacing_doublings += 1;
                }
            }
        }
        self.reached
    }

    /// How many of the kept differences are in how the text is stored, such as a BOM or the line ends.
    pub(crate) fn storage_count(&self) -> usize {
        self.kept.iter().filter(|difference| difference.cause.is_storage()).count()
    }

    /// The differences that lie in `range` of input `which`, or that are an insertion there.
    pub(crate) fn within(&self, which: Which, range: Range<u64>) -> impl Iterator<Item = (usize, &Difference)> {
        let span = move |it: &Difference| it.places[which].span.clone();
        let first = self.kept.partition_point(|it| span(it).end.max(span(it).start + 1) <= range.start);
        self.kept.iter().enumerate().skip(first).take_while(move |(_, it)| span(it).start < range.end)
    }

    /// The last pair of matching offsets at or before `offset` of input `which`.
    pub(crate) fn shared_before(&self, which: Which, offset: u64) -> [u64; 2] {
        let passed = self.kept[..self.kept.partition_point(|it| it.places[which].span.end <= offset)].last();
        let reached = self.shared[..self.shared.partition_point(|it| it[which] <= offset)].last().copied();
        passed.map(|it| it.places.each_ref().map(|place| place.span.end)).max(reached).unwrap_or_default()
    }
}
