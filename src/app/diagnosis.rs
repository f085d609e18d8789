//! The background scan for findings, and walking through them.
//!
//! Only the first findings are kept. Those further on are found again by a short scan where the user is looking.

use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use super::jobs::{Job, Progress, lock};
use super::{Grounds, Inspector};
use crate::findings::{Finding, Kind, Kinds, Scan, Scope, Severity, Tally};
use crate::repair::Plan;
use crate::syntax::Syntax;
use crate::text::Text;

const MAX_KEPT: usize = 5000;
/// The bytes that the kept findings may cover, since mojibake keeps its text and its readings.
const MAX_KEPT_TEXT: usize = 512 << 10;
const MAP_PARTS: usize = 2048;
/// A scan that starts in mid-file gets this much to find its feet.
const RUN_UP: u64 = 2 << 10;
/// Up to this size a scan is given a moment to end before the frame is drawn.
const QUICK_SCAN: u64 = 32 << 10;

/// How much is surveyed before the first findings are shown, and before those near the cursor.
const REACH: u64 = 16 << 20;
const NEARBY_REACH: u64 = 64 << 10;

/// How a document is scanned.
#[derive(Clone)]
pub(super) struct Method {
    pub scope: Scope,
    /// A chosen encoding is not doubted by the findings.
    pub is_named: bool,
}

/// A longer one waits this long first, since while the user types or walks through encodings it would only be cancelled.
const SCAN_DELAY: Duration = Duration::from_millis(40);

/// Waits for the user to pause, and for the last scan to end. A scan stops only between batches, and each holds
/// megabytes, so cancelled ones must not pile up. `None` if this one was cancelled meanwhile.
fn take_turn<'a>(turn: &'a Mutex<()>, text: &Text, progress: &Progress) -> Option<MutexGuard<'a, ()>> {
    if text.len() > QUICK_SCAN {
        std::thread::sleep(SCAN_DELAY);
    }
    progress.go_on(0).then(|| lock(turn)).filter(|_| progress.go_on(0))
}

/// Whose turn it is to scan the whole text, and to scan near the cursor.
#[derive(Default)]
pub(super) struct Turns {
    whole: Mutex<()>,
    nearby: Mutex<()>,
}

/// What the scan has found so far.
#[derive(Default)]
pub(crate) struct Found {
    /// In order of their offsets.
    pub kept: Vec<Finding>,
    pub tally: Tally,
    /// How far the scan has come.
    pub reached: u64,
    pub is_done: bool,
    /// Every finding that starts before this is kept.
    kept_until: u64,
    kept_text: usize,
    /// The worst finding in each equal part of the input.
    map: Vec<Option<Severity>>,
}

fn map_part(offset: u64, len: u64) -> usize {
    (u128::from(offset.min(len.saturating_sub(1))) * MAP_PARTS as u128 / u128::from(len.max(1))) as usize
}

impl Found {
    pub(crate) fn has_all(&self) -> bool {
        self.kept.len() as u64 == self.tally.total()
    }

    /// The worst finding in about `range` of an input of `len` bytes.
    pub(crate) fn worst_in(&self, range: Range<u64>, len: u64) -> Option<Severity> {
        let first = map_part(range.start, len);
        let end = if range.end >= len { MAP_PARTS } else { map_part(range.end, len).max(first + 1) };
        self.map.get(first..end)?.iter().flatten().copied().max()
    }

    fn add(&mut self, findings: &[Finding], end: u64, len: u64) {
        self.map.resize(MAP_PARTS, None);
        for finding in findings {
            let span = finding.span();
            let parts = &mut self.map[map_part(span.start, len)..=map_part(span.end - 1, len)];
            parts.iter_mut().for_each(|worst| *worst = (*worst).max(Some(finding.severity())));
            let has_all = self.has_all();
            self.tally.add(finding);
            if has_all {
                self.kept_until = span.start;
                if self.kept.len() < MAX_KEPT && self.kept_text < MAX_KEPT_TEXT {
                    self.kept_text += finding.text().len();
                    self.kept.push(finding.clone());
                }
            }
        }
        self.kept_until = if self.has_all() { end } else { self.kept_until };
        self.reached = end;
    }
}

pub(crate) struct Diagnosis {
    found: Arc<Mutex<Found>>,
    /// The findings in a range beyond those that are kept, and the job that looks at another such range.
    nearby: (Range<u64>, Vec<Finding>),
    looking: Option<(Range<u64>, Job<Vec<Finding>>)>,
    /// The user's choices for the repair.
    pub plan: Plan,
    method: Method,
    _scan: Job<()>,
}

impl Diagnosis {
    pub(super) fn start(app: &Inspector) -> Self {
        let (text, found) = (app.text().clone(), Arc::<Mutex<Found>>::default());
        let (shared, Method { scope, is_named }) = (Arc::clone(&found), app.scan_method());
        let turns = Arc::clone(&app.turns);
        let job = Job::spawn(&app.waker, move |progress| {
            let Some(_turn) = take_turn(&turns.whole, &text, progress) else { return };
            let mut scan = Scan::of_text(&text, is_named, scope);
            // An error in reading leaves the scan unfinished, and the header says how far it came.
            while let Ok(batch) = scan.next_batch() {
                let Some(batch) = batch else { return lock(&shared).is_done = true };
                lock(&shared).add(&batch.findings, batch.end, text.len());
                if !progress.go_on(batch.end) {
                    return;
                }
            }
        });
        let job = if app.document.len() <= QUICK_SCAN { job.with_grace() } else { job };
        Self {
            found,
            nearby: Default::default(),
            looking: None,
            plan: Plan::default(),
            method: app.scan_method(),
            _scan: job,
        }
    }

    pub(crate) fn found(&self) -> MutexGuard<'_, Found> {
        lock(&self.found)
    }

    /// The known findings that overlap `range`, in order.
    pub(crate) fn within<T>(&self, range: Range<u64>, mut take: impl FnMut(&Finding) -> T) -> Vec<T> {
        let found = self.found();
        let further = self.nearby.1.iter().filter(|finding| finding.span().start >= found.kept_until);
        let overlaps = |finding: &&Finding| finding.span().start < range.end && range.start < finding.span().end;
        found.kept.iter().chain(further).filter(overlaps).map(&mut take).collect()
    }

    /// The finding that says most about the byte at `offset`: an error before a warning, then the narrowest.
    pub(crate) fn at(&self, offset: u64) -> Option<Finding> {
        let rank =
            |finding: &Finding| (finding.severity(), finding.span().start, std::cmp::Reverse(finding.span().end));
        self.within(offset..offset + 1, Finding::clone).into_iter().max_by_key(rank)
    }

    #[cfg(any(test, fuzzing))]
    pub(super) fn is_busy(&self) -> bool {
        !self.found().is_done || self.looking.is_some()
    }
}

/// Shows `visit` the findings that overlap `range`, until it returns false.
fn scan_range(
    text: &Text,
    range: Range<u64>,
    method: &Method,
    progress: &Progress,
    mut visit: impl FnMut(Finding) -> bool,
) -> io::Result<()> {
    let Some(start) = text.settle(range.start.saturating_sub(RUN_UP), || progress.go_on(range.start))? else {
        return Ok(());
    };
    let mut scan =
        Scan::of_text_from(text, start, method.is_named, Scope { reach: NEARBY_REACH, ..method.scope.clone() });
    while let Some(batch) = scan.next_batch()? {
        let mut wanted = batch
            .findings
            .into_iter()
            .filter(|finding| finding.span().end > range.start && finding.span().start < range.end);
        if !wanted.all(&mut visit) || batch.end >= range.end || !progress.go_on(batch.end) {
            break;
        }
    }
    Ok(())
}

/// Where the first finding in `range` starts, or the last.
fn find_start(
    text: &Text,
    range: Range<u64>,
    forward: bool,
    method: &Method,
    progress: &Progress,
) -> io::Result<Option<u64>> {
    let (mut found, mut end, mut stride) = (None, range.end, 32 << 10);
    while found.is_none() && end > range.start && progress.go_on(end) {
        let start = if forward { range.start } else { end.saturating_sub(stride).max(range.start) };
        scan_range(text, start..end, method, progress, |finding| {
            found = Some(finding.span().start).filter(|offset| *offset >= start).or(found);
            !forward || found.is_none()
        })?;
        (end, stride) = (start, (stride * 2).min(16 << 20));
    }
    Ok(found)
}

impl Inspector {
    pub(super) fn scan_method(&self) -> Method {
        // That a sound text is not UTF-8 is no problem here: the header already names its encoding.
        let scope = Scope::of(Kinds::ALL.without(Kinds::of(&[Kind::NotUtf8])));
        let syntax = self.document.path.as_deref().and_then(Syntax::of_path);
        let is_named = !matches!(self.document.grounds(), Grounds::Detected(_));
        Method { scope: Scope { syntax, languages: self.document.languages, reach: REACH, ..scope }, is_named }
    }

    /// `None` for binary data.
    pub(crate) fn diagnosis(&self) -> Option<&Diagnosis> {
        self.background.diagnosis.as_ref()
    }

    pub(super) fn refresh_diagnosis(&mut self) {
        let method = self.scan_method();
        let current = self.background.diagnosis.take().filter(|diagnosis| diagnosis.method.is_named == method.is_named);
        if self.document.is_binary() {
            return;
        }
        let mut diagnosis = current.unwrap_or_else(|| Diagnosis::start(self));
        if let Some((range, job)) = &mut diagnosis.looking
            && let Some(findings) = job.take()
        {
            (diagnosis.nearby, diagnosis.looking) = ((range.clone(), findings), None);
        }
        let visible = self.visible();
        let covers = |range: &Range<u64>| range.start <= visible.start && visible.end <= range.end;
        let is_covered = {
            let found = diagnosis.found();
            visible.end <= found.kept_until
                || found.has_all() && (found.is_done || visible.end <= found.reached + QUICK_SCAN)
        };
        if !is_covered
            && !covers(&diagnosis.nearby.0)
            && !diagnosis.looking.as_ref().is_some_and(|(range, _)| covers(range))
        {
            let (text, range) = (self.text().clone(), visible.start.saturating_sub(RUN_UP)..visible.end + RUN_UP);
            let (wanted, turns) = (range.clone(), Arc::clone(&self.turns));
            let job = Job::spawn(&self.waker, move |progress| {
                let mut findings = Vec::new();
                let Some(_turn) = take_turn(&turns.nearby, &text, progress) else { return findings };
                // What cannot be read is reported where the rows are drawn.
                let _ = scan_range(&text, wanted, &method, progress, |finding| {
                    findings.push(finding);
                    findings.len() < MAX_KEPT
                });
                findings
            });
            diagnosis.looking = Some((range, job));
        }
        self.background.diagnosis = Some(diagnosis);
    }

    /// The diagnosis, or `None` and a message.
    pub(super) fn needs_diagnosis(&mut self) -> Option<&Diagnosis> {
        if self.diagnosis().is_none() {
            let key = self.settings.keys.hint(super::Action::PickEncoding);
            self.say(format!("Binary data is not checked. To read it as text, choose an encoding with {key}"));
        }
        self.diagnosis()
    }

    pub(super) fn walk_findings(&mut self, forward: bool) {
        let (cursor, len) = (self.cursor, self.document.len());
        let Some(diagnosis) = self.needs_diagnosis() else { return };
        let (found, method) = (diagnosis.found(), diagnosis.method.clone());
        let starts = found.kept.iter().map(|finding| finding.span().start);
        let kept = if forward {
            starts.clone().find(|start| *start > cursor)
        } else {
            starts.clone().rfind(|start| *start < cursor)
        };
        let wrapped =
            if forward { starts.clone().next() } else { starts.clone().next_back().filter(|_| found.has_all()) };
        let unknown = match forward {
            _ if found.is_done && found.has_all() => 0..0,
            true if kept.is_some() => 0..0,
            true => found.kept_until.max(cursor + 1)..len,
            false => found.kept_until..cursor,
        };
        drop(found);
        self.start_task("Looking for a problem", move |text, progress| {
            let next = find_start(text, unknown, forward, &method, progress)?.or(kept);
            Ok(Box::new(move |app| match (next, wrapped) {
                (Some(offset), _) => app.jump(offset),
                (None, Some(offset)) => {
                    app.jump(offset);
                    app.say(if forward {
                        "Wrapped around to the first problem"
                    } else {
                        "Wrapped around to the last problem"
                    });
                }
                (None, None) => app.say(if forward { "No problems from here on" } else { "No problems before here" }),
            }))
        });
    }
}
