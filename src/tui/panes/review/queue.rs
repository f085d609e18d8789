//! Finding the next problem to review, in an input of any size.
//!
//! The background scan keeps only the first findings. For later ones the input is scanned again, a page at a time, in
//! exactly the same way, so that they are the ones that the repair will find.

use std::io;

use crate::analysis::findings::Finding;
use crate::analysis::repair::Decisions;
use crate::tui::inspector::Inspector;
use crate::tui::state::answers::NumberedFinding;
use crate::tui::state::jobs::Job;

const PAGE_LEN: usize = 1000;
const PAGE_TEXT: usize = 256 << 10;

/// Describes the finding to look for: the first one from an offset and a number on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct FindingQuery {
    /// The finding must end after this offset.
    pub offset: u64,
    pub number: u64,
    /// Whether a finding that already has an answer may be returned.
    pub takes_decided: bool,
}

impl FindingQuery {
    fn admits(self, number: u64, finding: &Finding, decisions: &Decisions) -> bool {
        number >= self.number && finding.span().end > self.offset && (self.takes_decided || !decisions.cover(finding))
    }
}

pub(super) enum QueueResult {
    Found(Box<NumberedFinding>),
    /// The scan is still running, and has reached this offset.
    Waiting(u64),
    Nothing,
}

/// A run of consecutive findings that have no answer yet.
#[derive(Default)]
struct FindingsPage {
    findings: Vec<NumberedFinding>,
    is_last: bool,
}

#[derive(Default)]
pub(super) struct FindingQueue {
    page: FindingsPage,
    job: Option<(FindingQuery, Job<io::Result<FindingsPage>>)>,
}

impl FindingQueue {
    pub(super) fn next(&mut self, app: &Inspector, query: FindingQuery) -> io::Result<QueueResult> {
        let (Some(findings), decisions) = (app.document.findings(), &app.document.answers.decisions) else {
            return Ok(QueueResult::Nothing);
        };
        let found = findings.found();
        if let Some((number, finding)) =
            (0..).zip(&found.kept).find(|(number, it)| query.admits(*number, it, decisions))
        {
            return Ok(QueueResult::Found(Box::new(NumberedFinding { number, finding: finding.clone() })));
        } else if found.has_all() {
            return Ok(if found.is_done { QueueResult::Nothing } else { QueueResult::Waiting(found.reached) });
        }
        drop(found);
        if self.page.findings.first().is_some_and(|first| first.number < query.number) {
            match self.page.findings.iter().find(|it| query.admits(it.number, &it.finding, decisions)) {
                Some(next) => return Ok(QueueResult::Found(next.clone().into())),
                None if self.page.is_last => return Ok(QueueResult::Nothing),
                None => {}
            }
        }
        self.job.take_if(|(sought, _)| *sought != query);
        let (_, job) = self.job.get_or_insert_with(|| (query, fetch(app, query)));
        let Some(page) = job.take() else { return Ok(QueueResult::Waiting(job.reached())) };
        self.job = None;
        self.page = page?;
        Ok(self.page.findings.first().map_or(QueueResult::Nothing, |first| QueueResult::Found(first.clone().into())))
    }

    /// The nearest finding before `number` that is in memory.
    pub(super) fn previous(&self, app: &Inspector, number: u64) -> Option<NumberedFinding> {
        let answered = app.document.answers.given.iter().map(|(at, _)| at);
        let far = self.page.findings.iter().chain(answered).filter(|it| it.number < number).max_by_key(|it| it.number);
        let found = app.document.findings()?.found();
        let kept =
            (0..number).zip(&found.kept).last().map(|(number, it)| NumberedFinding { number, finding: it.clone() });
        far.cloned().into_iter().chain(kept).max_by_key(|it| it.number)
    }
}

fn fetch(app: &Inspector, query: FindingQuery) -> Job<io::Result<FindingsPage>> {
    let text = app.text().clone();
    let decisions = app.document.answers.decisions.clone();
    let setup = app.document.findings().map(|findings| findings.setup.clone());
    Job::spawn(&app.waker, move |progress| {
        let mut page = FindingsPage::default();
        let mut text_len = 0;
        let mut numbers = 0..;
        let Some(mut scan) = setup.map(|setup| setup.scan(&text)) else { return Ok(page) };
        let query = FindingQuery { takes_decided: false, ..query };
        while let Some(batch) = scan.next_batch()?.filter(|batch| progress.should_continue(batch.progress)) {
            for (finding, number) in batch.findings.into_iter().zip(&mut numbers) {
                if query.admits(number, &finding, &decisions) {
                    text_len += finding.text().len();
                    page.findings.push(NumberedFinding { number, finding });
                }
                if page.findings.len() == PAGE_LEN || text_len > PAGE_TEXT {
                    return Ok(page);
                }
            }
        }
        Ok(FindingsPage { is_last: true, ..page })
    })
}
