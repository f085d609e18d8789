//! What is worked out on other threads: the user's task, and all that depends on more than the visible bytes.

use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};

use super::Inspector;
use super::diagnosis::Diagnosis;
use super::jobs::{Job, Progress, lock};
use super::panes::Pane;
use crate::text::{Boundary, Chunks, Statistics, Text};

/// Lines are counted within a frame if a checkpoint is at most this far back.
const QUICK_COUNT: u64 = 192 << 10;

/// What a task does to the inspector when it is done.
pub(super) type Finish = Box<dyn FnOnce(&mut Inspector) + Send>;

/// Something that the user asked for and waits on. Esc cancels it.
pub(crate) struct Task {
    pub label: &'static str,
    /// Whether it writes a file or an edit, so that only the user may cancel it.
    pub(super) writes: bool,
    job: Job<io::Result<Finish>>,
}

impl Task {
    pub(crate) fn reached(&self) -> u64 {
        self.job.reached()
    }
}

/// The cursor's line and column, as far as they are known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Counting {
    #[default]
    Nothing,
    /// With the offset reached.
    Running(u64),
    Done(u64, u64),
}

/// Statistics of a range, filled in as a job reads it.
pub(crate) struct Survey {
    range: Range<u64>,
    statistics: Arc<Mutex<Statistics>>,
    is_done: bool,
    job: Job<io::Result<()>>,
}

impl Survey {
    fn start(app: &Inspector, range: Range<u64>) -> Self {
        let statistics = Arc::<Mutex<Statistics>>::default();
        let (text, wanted, shared) = (app.text().clone(), range.clone(), Arc::clone(&statistics));
        let job = Job::spawn(&app.waker, move |progress| {
            let start = text.settle(wanted.start, || progress.go_on(0))?.unwrap_or(Boundary::initial(wanted.end));
            let mut chunks =
                Chunks::new(text.source().reader(start.offset..wanted.end), text.encoding()).starting_at(start);
            // Counted aside, so that a frame never waits for the lock.
            let mut counted = Statistics::default();
            while let Some(chunk) = chunks.next_chunk()?.filter(|chunk| progress.go_on(chunk.start.offset)) {
                counted.add(&chunk);
                lock(&shared).clone_from(&counted);
            }
            Ok(())
        });
        Self { range, statistics, is_done: false, job: job.with_grace() }
    }

    pub(crate) fn statistics(&self) -> MutexGuard<'_, Statistics> {
        lock(&self.statistics)
    }

    /// How much is read, unless all is.
    pub(crate) fn percent_done(&self) -> Option<u64> {
        (!self.is_done)
            .then(|| super::percent(self.statistics().bytes, self.range.end.saturating_sub(self.range.start)))
    }
}

#[derive(Default)]
pub(crate) struct Background {
    pub position: Counting,
    /// False while the visible rows rest on an assumed alignment.
    pub is_aligned: bool,
    /// Of the whole text, while a pane needs it.
    pub survey: Option<Survey>,
    pub selection: Option<Survey>,
    pub(super) diagnosis: Option<Diagnosis>,
    generation: u64,
    counter: Option<Job<io::Result<()>>>,
    aligner: Option<Job<io::Result<()>>>,
}

impl Inspector {
    /// Runs `work` on a copy of the text, in place of any task that is running and only reads.
    pub(super) fn start_task(
        &mut self,
        label: &'static str,
        work: impl FnOnce(&Text, &Progress) -> io::Result<Finish> + Send + 'static,
    ) {
        if self.must_wait_for_writing() {
            return;
        }
        let text = self.text().clone();
        self.task = Some(Task {
            label,
            writes: false,
            job: Job::spawn(&self.waker, move |progress| work(&text, progress)).with_grace(),
        });
        self.finish_task();
    }

    pub(super) fn finish_task(&mut self) {
        let Some(outcome) = self.task.as_mut().and_then(|task| task.job.take()) else { return };
        self.task = None;
        if let Some(finish) = self.or_complain(outcome) {
            finish(self);
        }
    }

    /// Whether some job has yet to change the screen.
    #[cfg(any(test, fuzzing))]
    pub(crate) fn is_busy(&self) -> bool {
        let Background { position, is_aligned, survey, selection, .. } = &self.background;
        let is_surveying = [survey, selection].into_iter().flatten().any(|survey| survey.percent_done().is_some());
        self.task.is_some()
            || !is_aligned
            || matches!(position, Counting::Running(_))
            || is_surveying
            || self.diagnosis().is_some_and(Diagnosis::is_busy)
    }

    pub(super) fn refresh_background(&mut self) {
        if self.background.generation != self.document.generation() {
            self.background = Background { generation: self.document.generation(), ..Background::default() };
        }
        self.refresh_alignment();
        self.refresh_position();
        self.refresh_diagnosis();
        let selection = self.selection();
        if self.background.selection.as_ref().map(|survey| &survey.range) != selection.as_ref() {
            self.background.selection = selection.map(|range| Survey::start(self, range));
        }
        if self.pane.as_ref().is_some_and(Pane::needs_survey) {
            let whole = self.text().origin()..self.document.len();
            self.background.survey = Some(self.background.survey.take().unwrap_or_else(|| Survey::start(self, whole)));
        } else {
            self.background.survey.take_if(|survey| survey.percent_done().is_some());
        }
        for survey in [&mut self.background.survey, &mut self.background.selection].into_iter().flatten() {
            survey.is_done |= survey.job.take().is_some();
        }
    }

    fn refresh_alignment(&mut self) {
        let start = self.visible().start;
        self.background.is_aligned = self.text().window(start..start + 1).map_or(true, |window| window.exact);
        let is_at_work = self.background.aligner.as_mut().is_some_and(|job| !matches!(job.take(), Some(Ok(()))));
        // A scan that is under way serves every place before its goal, and shortens the next one.
        if self.background.is_aligned {
            self.background.aligner = None;
        } else if !is_at_work {
            let text = self.text().clone();
            let job = Job::spawn(&self.waker, move |progress| text.settle(start, || progress.go_on(0)).map(drop));
            self.background.aligner = Some(job);
        }
    }

    fn refresh_position(&mut self) {
        let (text, index) = (self.text().clone(), self.document.index().clone());
        let unit = self.unit_at(self.focus()).filter(|unit| unit.offset >= text.origin());
        let quick = unit.map(|unit| index.locate(&text, &unit, |reached| reached + QUICK_COUNT >= unit.offset));
        let background = &mut self.background;
        background.position = match (unit, quick) {
            (_, Some(Ok(Some((line, column))))) => Counting::Done(line, column),
            // A count that failed is left standing, so that it is not tried again for ever.
            (Some(unit), Some(Ok(None))) if unit.offset > QUICK_COUNT => {
                let outcome = background.counter.as_mut().and_then(Job::take);
                if background.counter.is_none() || matches!(outcome, Some(Ok(()))) {
                    let count = move |progress: &Progress| match index
                        .locate(&text, &unit, |reached| progress.go_on(reached))?
                    {
                        Some(_) => Ok(()),
                        None => Err(io::ErrorKind::UnexpectedEof.into()),
                    };
                    background.counter = Some(Job::spawn(&self.waker, count));
                }
                background.position = Counting::Running(background.counter.as_ref().map_or(0, Job::reached));
                return;
            }
            _ => Counting::Nothing,
        };
        background.counter = None;
    }
}

#[cfg(test)]
mod tests {
    use crate::ui::tests::Driver;

    #[test]
    fn counting_a_selection_ends_though_it_starts_before_the_origin() {
        for keys in ["v l l l >", "v > >"] {
            let screen = Driver::new("abcdef").press(keys).sees("Selection").screen();
            assert!(!screen.contains("counting"), "{screen}");
        }
    }
}
