//! What is worked out about a document on other threads, since it depends on more than the visible bytes.

pub(crate) mod checksums;
pub(crate) mod fields;
pub(crate) mod findings;
pub(crate) mod part_table;
pub(crate) mod parts;
pub(crate) mod regions;
pub(crate) mod statistics;
pub(crate) mod strings;

use std::io;
use std::ops::Range;

use super::jobs::{Job, JobProgress, Waker};
use crate::codec::encoding::Encoding;
use crate::codec::text::{Index, Text};
use findings::{FindingsScan, ScanSetup};
use parts::ContainerScan;
use regions::RegionMap;
use statistics::StatisticsJob;

/// Lines are counted within a frame if a checkpoint is at most this far back.
const QUICK_COUNT: u64 = 192 << 10;

/// The cursor's line and column, as far as they are known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum LinePosition {
    #[default]
    Nothing,
    /// Lines are still being counted, and the count has reached this offset.
    Running(u64),
    Done(u64, u64),
}

/// What the screen needs to know.
pub(crate) struct ScanRequest {
    pub visible: Range<u64>,
    pub focus: u64,
    pub selection: Option<Range<u64>>,
    /// Whether statistics of the whole text are needed.
    pub statistics: bool,
    /// The user's own encoding, in which strings are then looked for.
    pub table: Option<Encoding>,
}

/// The background scans of a document in one encoding. Dropping it cancels them.
#[derive(Default)]
pub(crate) struct Scans {
    pub position: LinePosition,
    /// False while we only assume where the characters in the visible rows start.
    pub is_aligned: bool,
    /// The statistics of the whole text, while a pane needs them.
    pub statistics: Option<StatisticsJob>,
    pub selection: Option<StatisticsJob>,
    /// The scan for findings, unless the input is binary data.
    pub findings: Option<FindingsScan>,
    /// The map of text, zeros and noise, if the input is binary data.
    pub region: Option<RegionMap>,
    /// The check of its parts and values, if it may be a container.
    pub container: Option<ContainerScan>,
    pub(crate) index: Index,
    counter: Option<Job<io::Result<()>>>,
    aligner: Option<Job<io::Result<()>>>,
}

impl Scans {
    /// Starts or updates the scans. `setup` says how the text is checked, and is `None` for binary data.
    pub(crate) fn refresh(&mut self, text: &Text, setup: Option<ScanSetup>, wants: &ScanRequest, waker: &Waker) {
        self.refresh_alignment(text, wants.visible.start, waker);
        if let Some(setup) = setup {
            self.refresh_position(text, wants.focus, waker);
            self.findings.take_if(|findings| findings.setup.is_named != setup.is_named);
            let findings = self.findings.get_or_insert_with(|| FindingsScan::start(text, setup, waker));
            findings.refresh(text, &self.index, wants.visible.clone(), waker);
        } else {
            self.region.get_or_insert_default().refresh(text.source(), waker);
        }
        if self.selection.as_ref().map(StatisticsJob::range) != wants.selection {
            self.selection = wants.selection.clone().map(|range| StatisticsJob::start(text, range, waker));
        }
        let whole = text.origin()..text.len();
        self.statistics.take_if(|job| match job.percent_done() {
            Some(_) => !wants.statistics,
            None => job.range() != whole,
        });
        if wants.statistics {
            self.statistics.get_or_insert_with(|| StatisticsJob::start(text, whole, waker));
        }
        [&mut self.statistics, &mut self.selection].into_iter().flatten().for_each(StatisticsJob::refresh);
    }

    #[cfg(any(test, fuzzing))]
    pub(crate) fn are_busy(&self) -> bool {
        !self.is_aligned
            || self.container.as_ref().is_some_and(|scan| !scan.contents().is_done)
            || matches!(self.position, LinePosition::Running(_))
            || [&self.statistics, &self.selection].into_iter().flatten().any(|job| job.percent_done().is_some())
            || self.findings.as_ref().is_some_and(FindingsScan::is_busy)
            || self.region.as_ref().is_some_and(RegionMap::is_busy)
    }

    fn refresh_alignment(&mut self, text: &Text, start: u64, waker: &Waker) {
        self.is_aligned = text.window(start..start + 1).map_or(true, |window| window.exact);
        let is_running = self.aligner.as_mut().is_some_and(|job| !matches!(job.take(), Some(Ok(()))));
        // A running scan is not restarted: it settles every offset before its goal, and so shortens the next scan.
        if self.is_aligned {
            self.aligner = None;
        } else if !is_running {
            let text = text.clone();
            self.aligner =
                Some(Job::spawn(waker, move |progress| text.settle(start, || progress.should_continue(0)).map(drop)));
        }
    }

    fn refresh_position(&mut self, text: &Text, focus: u64, waker: &Waker) {
        let unit = text.unit_at(focus).ok().flatten().filter(|unit| unit.offset >= text.origin());
        let quick = unit.map(|unit| self.index.locate(text, &unit, |reached| reached + QUICK_COUNT >= unit.offset));
        self.position = match (unit, quick) {
            (_, Some(Ok(Some((line, column))))) => LinePosition::Done(line, column),
            // A job that failed is kept, so that the count is not retried endlessly.
            (Some(unit), Some(Ok(None))) if unit.offset > QUICK_COUNT => {
                let outcome = self.counter.as_mut().and_then(Job::take);
                if self.counter.is_none() || matches!(outcome, Some(Ok(()))) {
                    let text = text.clone();
                    let index = self.index.clone();
                    let count = move |progress: &JobProgress| {
                        let place = index.locate(&text, &unit, |reached| progress.should_continue(reached))?;
                        place.map(drop).ok_or(io::ErrorKind::UnexpectedEof.into())
                    };
                    self.counter = Some(Job::spawn(waker, count));
                }
                self.position = LinePosition::Running(self.counter.as_ref().map_or(0, Job::reached));
                return;
            }
            _ => LinePosition::Nothing,
        };
        self.counter = None;
    }
}
