//! The background scan for findings.
//!
//! Only the first findings are kept. Those further on are found again by a short scan where the user is looking. When the
//! input grows, the scan goes on from the start of its last line.

use std::collections::HashMap;
use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use crate::analysis::findings::{Finding, Scan, Scope, Severity, Similarity, Tally};
use crate::codec::text::{Boundary, Index, Text};
use crate::tui::state::jobs::{Job, JobProgress, Waker, lock};

const MAX_KEPT: usize = 5000;
/// The bytes that the kept findings may cover, since mojibake keeps its text and its readings.
const MAX_KEPT_TEXT: usize = 512 << 10;
const MAX_SIMILARITY_GROUPS: usize = 1000;
const MAP_PARTS: usize = 2048;
/// A scan that starts in the middle of a file begins this many bytes early, to have some context.
const LEAD_IN: u64 = 2 << 10;
/// Up to this size a scan is given a moment to end before the frame is drawn.
const QUICK_SCAN: u64 = 32 << 10;
/// A longer scan waits this long first, since it would only be cancelled while the user types or tries encodings.
const SCAN_DELAY: Duration = Duration::from_millis(40);
/// How many bytes are sampled for evidence before the findings near the cursor are shown.
const NEARBY_REACH: u64 = 64 << 10;
/// At most this much of an unfinished last line is scanned again when the input grows.
const LAST_LINE_REACH: u64 = 16 << 10;

/// Locks that let only one scan of the whole text, and one near the cursor, run at a time.
#[derive(Default)]
pub(crate) struct ScanLocks {
    whole: Mutex<()>,
    nearby: Mutex<()>,
}

/// How a document is scanned.
#[derive(Clone)]
pub(crate) struct ScanSetup {
    pub scope: Scope,
    /// Whether the user chose the encoding, so that no finding questions it.
    pub is_named: bool,
    pub locks: Arc<ScanLocks>,
}

impl ScanSetup {
    /// Starts a scan of `text`. Every such scan gives the same findings.
    pub(crate) fn scan(&self, text: &Text) -> Scan {
        Scan::of_text(text, self.is_named, self.scope.clone())
    }
}

/// Waits for the user to pause, and for the last scan to end. A scan stops only between batches, and each holds
/// megabytes, so cancelled ones must not pile up. `None` if this one was cancelled meanwhile.
fn wait_for_lock<'a>(scan_lock: &'a Mutex<()>, text: &Text, progress: &JobProgress) -> Option<MutexGuard<'a, ()>> {
    if text.len() > QUICK_SCAN {
        std::thread::sleep(SCAN_DELAY);
    }
    progress.should_continue(0).then(|| lock(scan_lock)).filter(|_| progress.should_continue(0))
}

/// What is known of all the findings, kept or not.
#[derive(Clone, Default)]
pub(crate) struct FindingsSummary {
    pub tally: Tally,
    alike: HashMap<Similarity, u64>,
    /// The worst finding in each part of the input. A part has 2 to the power of `scale` bytes.
    map: Vec<Option<Severity>>,
    scale: u32,
    kept_len: usize,
    kept_text: usize,
    /// Where the first finding starts that is not kept.
    first_dropped: Option<u64>,
}

impl FindingsSummary {
    /// Counts `finding`. Returns whether there is room to keep it.
    fn add(&mut self, finding: &Finding) -> bool {
        let span = finding.span();
        while (span.end - 1) >> self.scale >= MAP_PARTS as u64 {
            self.map = self.map.chunks(2).map(|pair| pair.iter().copied().max().flatten()).collect();
            self.scale += 1;
        }
        self.map.resize(MAP_PARTS, None);
        let parts = &mut self.map[(span.start >> self.scale) as usize..=((span.end - 1) >> self.scale) as usize];
        parts.iter_mut().for_each(|worst| *worst = (*worst).max(Some(finding.severity())));
        self.tally.add(finding);
        if self.alike.len() < MAX_SIMILARITY_GROUPS {
            *self.alike.entry(finding.similarity()).or_default() += 1;
        }
        if self.kept_len == MAX_KEPT || self.kept_text >= MAX_KEPT_TEXT {
            self.first_dropped.get_or_insert(span.start);
            return false;
        }
        self.kept_len += 1;
        self.kept_text += finding.text().len();
        true
    }

    /// The worst finding in about `range`.
    pub(crate) fn worst_in(&self, range: Range<u64>) -> Option<Severity> {
        let part = |offset: u64| (offset >> self.scale).min(MAP_PARTS as u64) as usize;
        self.map.iter().take(part(range.end - 1) + 1).skip(part(range.start)).flatten().copied().max()
    }

    /// How many findings are like `finding`, itself included.
    pub(crate) fn alike(&self, finding: &Finding) -> u64 {
        self.alike.get(&finding.similarity()).copied().unwrap_or(1)
    }
}

/// What the scan has found so far.
#[derive(Default)]
pub(crate) struct ScanResults {
    /// In order of their offsets.
    pub kept: Vec<Finding>,
    pub summary: FindingsSummary,
    /// How far the scan has come.
    pub reached: u64,
    pub is_done: bool,
    /// Where the input's last line starts, which more bytes may yet change, and the summary before any finding in it.
    last_line: u64,
    before_last_line: Option<FindingsSummary>,
}

impl ScanResults {
    pub(crate) fn has_all(&self) -> bool {
        self.summary.first_dropped.is_none()
    }

    /// Every finding that starts before this is kept.
    pub(crate) fn kept_until(&self) -> u64 {
        self.summary.first_dropped.unwrap_or(self.reached)
    }

    fn add(&mut self, findings: Vec<Finding>, end: u64) {
        for finding in findings {
            if finding.span().start >= self.last_line {
                self.before_last_line.get_or_insert_with(|| self.summary.clone());
            }
            self.kept.extend(self.summary.add(&finding).then_some(finding));
        }
        self.reached = end;
    }

    /// Forgets the last line, and returns where it starts.
    fn reopen(&mut self) -> u64 {
        if let Some(summary) = self.before_last_line.take() {
            self.kept.truncate(summary.kept_len);
            self.summary = summary;
        }
        self.reached = self.last_line;
        self.is_done = false;
        self.last_line
    }
}

/// Where the last line starts, or the end of `text` if that line is finished.
fn start_of_unfinished_line(text: &Text) -> io::Result<u64> {
    let Some(last) = text.unit_at(text.len().saturating_sub(1))? else { return Ok(text.len()) };
    Ok(if last.chars().eq(['\n']) { text.len() } else { text.line_at(last.offset, LAST_LINE_REACH)?.start })
}

/// Adds the findings of `scan`. An error in reading leaves it unfinished, and the header says how far it came.
fn collect_findings(mut scan: Scan, text: &Text, found: &Mutex<ScanResults>, progress: &JobProgress) -> io::Result<()> {
    lock(found).last_line = start_of_unfinished_line(text)?.max(text.origin());
    while let Some(batch) = scan.next_batch()? {
        lock(found).add(batch.findings, batch.end);
        if !progress.should_continue(batch.end) {
            return Ok(());
        }
    }
    lock(found).is_done = true;
    Ok(())
}

pub(crate) struct FindingsScan {
    pub setup: ScanSetup,
    /// Whether it was resumed after the input grew, so that a fresh scan might give slightly different findings.
    pub was_resumed: bool,
    found: Arc<Mutex<ScanResults>>,
    /// The length of the text that is scanned.
    len: u64,
    /// The findings in a range beyond those that are kept, and the job that looks at another such range.
    nearby: (Range<u64>, Vec<Finding>),
    nearby_job: Option<(Range<u64>, Job<Vec<Finding>>)>,
    _scan: Job<io::Result<()>>,
}

impl FindingsScan {
    pub(crate) fn start(text: &Text, setup: ScanSetup, waker: &Waker) -> Self {
        let len = text.len();
        let found = Arc::<Mutex<ScanResults>>::default();
        let text = text.clone();
        let shared = Arc::clone(&found);
        let own = setup.clone();
        let job = Job::spawn(waker, move |progress| match wait_for_lock(&own.locks.whole, &text, progress) {
            Some(_guard) => collect_findings(own.scan(&text), &text, &shared, progress),
            None => Ok(()),
        });
        let _scan = if len <= QUICK_SCAN { job.wait_briefly() } else { job };
        Self { setup, was_resumed: false, found, len, nearby: Default::default(), nearby_job: None, _scan }
    }

    /// Scans the bytes that were appended to `text`.
    fn resume(&mut self, text: &Text, index: &Index, waker: &Waker) {
        let start = self.found().reopen();
        self.len = text.len();
        self.was_resumed = self.was_resumed || start > text.origin();
        self.nearby = Default::default();
        let text = text.clone();
        let index = index.clone();
        let shared = Arc::clone(&self.found);
        let setup = self.setup.clone();
        let job = Job::spawn(waker, move |progress| {
            let go_on = |_| progress.should_continue(start);
            let Some(Boundary { offset, state }) = text.settle(start, || go_on(0))? else { return Ok(()) };
            let place = text.unit_at(offset)?.map(|unit| index.locate(&text, &unit, go_on)).transpose()?.flatten();
            let from = Boundary { offset, state };
            let line = place.map_or(1, |(line, _)| line);
            collect_findings(
                Scan::of_lines_from(&text, from, line, setup.is_named, setup.scope),
                &text,
                &shared,
                progress,
            )
        });
        self._scan = job.wait_briefly();
    }

    pub(crate) fn refresh(&mut self, text: &Text, index: &Index, visible: Range<u64>, waker: &Waker) {
        if self.len < text.len() && self.found().is_done {
            self.resume(text, index, waker);
        }
        if let Some((range, job)) = &mut self.nearby_job
            && let Some(findings) = job.take()
        {
            self.nearby = (range.clone(), findings);
            self.nearby_job = None;
        }
        let covers = |range: &Range<u64>| range.start <= visible.start && visible.end <= range.end;
        let is_covered = {
            let found = self.found();
            visible.end <= found.kept_until()
                || found.has_all() && (found.is_done || visible.end <= found.reached + QUICK_SCAN)
        };
        if !is_covered && !covers(&self.nearby.0) && !self.nearby_job.as_ref().is_some_and(|(range, _)| covers(range)) {
            let range = visible.start.saturating_sub(LEAD_IN)..text.len().min(visible.end + LEAD_IN);
            let text = text.clone();
            let wanted = range.clone();
            let setup = self.setup.clone();
            let job = Job::spawn(waker, move |progress| {
                let mut findings = Vec::new();
                let Some(_guard) = wait_for_lock(&setup.locks.nearby, &text, progress) else { return findings };
                // What cannot be read is reported where the rows are drawn.
                let _ = scan_range(&text, wanted, &setup, progress, |finding| {
                    findings.push(finding);
                    findings.len() < MAX_KEPT
                });
                findings
            });
            self.nearby_job = Some((range, job));
        }
    }

    pub(crate) fn found(&self) -> MutexGuard<'_, ScanResults> {
        lock(&self.found)
    }

    /// The known findings that overlap `range`, in order.
    pub(crate) fn within<T>(&self, range: Range<u64>, mut take: impl FnMut(&Finding) -> T) -> Vec<T> {
        let found = self.found();
        let further = self.nearby.1.iter().filter(|finding| finding.span().start >= found.kept_until());
        let overlaps = |finding: &&Finding| finding.span().start < range.end && range.start < finding.span().end;
        found.kept.iter().chain(further).filter(overlaps).map(&mut take).collect()
    }

    /// The finding that says most about the byte at `offset`: an error before a warning, one with a repair, then the
    /// narrowest.
    pub(crate) fn at(&self, offset: u64) -> Option<Finding> {
        let rank =
            |it: &Finding| (it.severity(), it.offer().is_some(), it.span().start, std::cmp::Reverse(it.span().end));
        self.within(offset..offset + 1, Finding::clone).into_iter().max_by_key(rank)
    }

    #[cfg(any(test, fuzzing))]
    pub(crate) fn is_busy(&self) -> bool {
        !self.found().is_done || self.nearby_job.is_some()
    }
}

/// Calls `visit` for each finding that overlaps `range`, until it returns false.
fn scan_range(
    text: &Text,
    range: Range<u64>,
    setup: &ScanSetup,
    progress: &JobProgress,
    mut visit: impl FnMut(Finding) -> bool,
) -> io::Result<()> {
    let Some(start) = text.settle(range.start.saturating_sub(LEAD_IN), || progress.should_continue(range.start))?
    else {
        return Ok(());
    };
    let mut scan =
        Scan::of_text_from(text, start, setup.is_named, Scope { reach: NEARBY_REACH, ..setup.scope.clone() });
    while let Some(batch) = scan.next_batch()? {
        let mut wanted = batch
            .findings
            .into_iter()
            .filter(|finding| finding.span().end > range.start && finding.span().start < range.end);
        if !wanted.all(&mut visit) || batch.end >= range.end || !progress.should_continue(batch.end) {
            break;
        }
    }
    Ok(())
}

/// Where the first finding in `range` starts, or the last.
pub(crate) fn find_start(
    text: &Text,
    range: Range<u64>,
    forward: bool,
    setup: &ScanSetup,
    progress: &JobProgress,
) -> io::Result<Option<u64>> {
    let mut found = None;
    let mut end = range.end;
    let mut stride = 32 << 10;
    while found.is_none() && end > range.start && progress.should_continue(end) {
        let start = if forward { range.start } else { end.saturating_sub(stride).max(range.start) };
        scan_range(text, start..end, setup, progress, |finding| {
            found = Some(finding.span().start).filter(|offset| *offset >= start).or(found);
            !forward || found.is_none()
        })?;
        end = start;
        stride = (stride * 2).min(16 << 20);
    }
    Ok(found)
}
