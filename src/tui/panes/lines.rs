//! Only the lines that match a pattern, or that have problems, as `&` shows them in less.

use std::io;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use ratatui::layout::Rect;

use super::context::PaneContext;
use super::{Pane, PaneOutcome, move_in_list};
use crate::analysis::search::{Query, SearchEvent};
use crate::codec::encoding::Unit;
use crate::codec::source::describe_io_error;
use crate::codec::text::notation::grouped;
use crate::codec::text::{Index, Text};
use crate::tui::drawing::geometry::{PaneSize, RectExt};
use crate::tui::drawing::highlights::marks_in;
use crate::tui::drawing::list::{ListPanel, place_in_list};
use crate::tui::drawing::screen::Screen;
use crate::tui::input::key::Key;
use crate::tui::input::keymap::Action;
use crate::tui::inspector::Inspector;
use crate::tui::state::jobs::{Job, JobProgress, lock, percent};
use crate::tui::state::scans::findings::ScanSetup;
use crate::view::flow::{Hint, hints, row_name, rule};
use crate::view::{Line, Role, text_view};

const MAX_LINES: usize = 100_000;
/// How far the end of a line is looked for, in a first try and at most. A longer line can be listed more than once.
const REACHES: [u64; 2] = [256, 16 << 10];

#[derive(Clone)]
pub(crate) enum LineCriterion {
    Matches(Box<Query>),
    Problems(Box<ScanSetup>),
}

/// A line that is shown, and the offset of its first match or problem.
#[derive(Clone, Copy)]
struct ShownLine {
    number: u64,
    offset: u64,
}

struct LineFilter {
    criterion: LineCriterion,
    lines: Arc<Mutex<Vec<ShownLine>>>,
    /// The generation and the length of the document that the lines are from.
    subject: Option<(u64, u64)>,
    job: Option<Job<io::Result<()>>>,
    error: Option<String>,
    chosen: usize,
}

pub(crate) fn open(criterion: LineCriterion) -> Box<dyn Pane> {
    Box::new(LineFilter { criterion, lines: Arc::default(), subject: None, job: None, error: None, chosen: 0 })
}

/// The offset after the line that holds `offset`.
fn line_end(text: &Text, offset: u64) -> io::Result<u64> {
    for reach in REACHES {
        if let Some(end) = text.window(offset..offset + reach)?.units.iter().find(|unit| unit.is_line_break()) {
            return Ok(end.end());
        }
    }
    Ok(offset + REACHES[1])
}

fn find_lines(
    criterion: &LineCriterion,
    text: &Text,
    index: &Index,
    lines: &Mutex<Vec<ShownLine>>,
    progress: &JobProgress,
) -> io::Result<()> {
    let add = |number: u64, offset: u64| {
        let mut lines = lock(lines);
        if lines.last().is_none_or(|last| last.number != number) {
            lines.push(ShownLine { number, offset });
        }
        lines.len() < MAX_LINES
    };
    let query = match criterion {
        LineCriterion::Matches(query) => query,
        LineCriterion::Problems(setup) => {
            let mut scan = setup.scan(text);
            while let Some(batch) = scan.next_batch()?.filter(|batch| progress.should_continue(batch.end)) {
                if !batch.findings.iter().all(|finding| add(finding.line(), finding.span().start)) {
                    break;
                }
            }
            return Ok(());
        }
    };
    let mut counter = LineNumbering { text, index, line: 1, counted_to: text.origin() };
    let mut listed_to = 0;
    let mut outcome = Ok(());
    query.scan(text, |event: SearchEvent<'_>| {
        let is_wanted = match event {
            SearchEvent::Found(found, _) if found.span.start >= listed_to => {
                let offset = found.span.start;
                let line = line_end(text, offset).and_then(|end| Ok((end, counter.line_of(offset, progress)?)));
                line.map_err(|error| outcome = Err(error)).is_ok_and(|(end, number)| {
                    listed_to = end;
                    add(number, offset) && progress.should_continue(offset)
                })
            }
            SearchEvent::Found(..) => true,
            SearchEvent::Reached(offset) => progress.should_continue(offset),
        };
        if is_wanted { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    outcome
}

/// Numbers the lines at rising offsets. It counts on from the last one if that is near, and otherwise asks the index.
struct LineNumbering<'a> {
    text: &'a Text,
    index: &'a Index,
    line: u64,
    counted_to: u64,
}

impl LineNumbering<'_> {
    fn line_of(&mut self, offset: u64, progress: &JobProgress) -> io::Result<u64> {
        const NEAR: u64 = 4 << 10;
        let Some(unit) = self.text.unit_at(offset)?.filter(|unit| unit.offset >= self.counted_to) else {
            return Ok(self.line);
        };
        if unit.offset - self.counted_to <= NEAR {
            let units = self.text.window(self.counted_to..unit.end())?.units;
            let is_crlf = |pair: &[Unit]| pair[0].chars().eq(['\r']) && pair[1].chars().eq(['\n']);
            self.line += units.windows(2).filter(|pair| pair[0].is_line_break() && !is_crlf(pair)).count() as u64;
        } else if let Some((line, _)) =
            self.index.locate(self.text, &unit, |reached| progress.should_continue(reached))?
        {
            self.line = line;
        }
        self.counted_to = unit.offset;
        Ok(self.line)
    }
}

/// Draws the line that holds `offset`, and cuts its start if needed to show that character within `width` columns.
fn line_text(app: &Inspector, offset: u64, width: usize) -> Option<Line> {
    let text = app.document.as_text();
    let window = text.window(offset.saturating_sub(width as u64 * 2 / 3)..offset + 4 * width as u64).ok()?;
    let (before, after) = window.units.split_at(window.index_at(offset)?);
    let before = before.rsplit(Unit::is_line_break).next()?;
    let after = after.split(Unit::is_line_break).next()?;
    let is_cut = before.first().is_some_and(|first| first.offset > 0 && first.offset == window.units[0].offset);
    let units = [before, &after[..after.len().min(width)]].concat();
    let marks = marks_in(app, units.first()?.offset..units.last()?.end());
    Some(Line::of(if is_cut { "…" } else { "" }, Role::Faint).followed_by(text_view::run(
        text.encoding(),
        &units,
        app.format(),
        &marks,
    )))
}

impl Pane for LineFilter {
    fn room(&self) -> PaneSize {
        PaneSize::Whole
    }

    fn refresh(&mut self, context: &mut PaneContext) {
        let subject = Some((context.document.generation(), context.document.len()));
        if self.job.is_none() && std::mem::replace(&mut self.subject, subject) != subject {
            self.lines = Arc::default();
            let criterion = self.criterion.clone();
            let text = context.document.as_text();
            // The document's index counts in its own encoding, which for binary data is not that of `text`.
            let index =
                if context.document.is_binary() { Index::default() } else { context.document.scans.index.clone() };
            let lines = Arc::clone(&self.lines);
            let find = move |progress: &JobProgress| find_lines(&criterion, &text, &index, &lines, progress);
            self.job = Some(Job::spawn(&context.waker, find).wait_briefly());
        }
        if let Some(outcome) = self.job.as_mut().and_then(Job::take) {
            self.error = outcome.err().map(|error| describe_io_error(&error));
            self.job = None;
        }
    }

    fn draw(&self, app: &Inspector, area: Rect, screen: &mut Screen) {
        let lines = lock(&self.lines);
        let title = match &self.criterion {
            LineCriterion::Matches(query) => format!("Lines with {query}"),
            LineCriterion::Problems(_) => "Lines with problems".into(),
        };
        let state = match (&self.job, &self.error) {
            (Some(job), _) => format!(": looking, {}%", percent(job.reached(), app.document.len())),
            (_, Some(error)) => format!(": {error}"),
            _ if lines.len() >= MAX_LINES => format!(": the first {}", grouped(MAX_LINES as u64)),
            _ => String::new(),
        };
        let chosen = self.chosen.min(lines.len().saturating_sub(1));
        let place = Line::of(place_in_list(chosen, lines.len()), Role::Faint);
        let heading = vec![rule(Line::of(title, Role::Strong).then(state, Role::Plain), place, area.cols())];
        let digits = lines.last().map_or(0, |last| last.number.to_string().len());
        let row = |index: usize| {
            let ShownLine { number, offset } = lines[index];
            let text = line_text(app, offset, area.cols()).unwrap_or_default();
            row_name(format!("{number:>digits$}"), digits, index == chosen).then(" │ ", Role::Faint).followed_by(text)
        };
        let when_empty = if self.job.is_some() { "" } else { "None." };
        ListPanel { heading, len: lines.len(), chosen, when_empty, footer: Vec::new() }.draw(screen, area, row);
    }

    fn hints(&self, app: &Inspector) -> Vec<Hint> {
        hints(&[
            ("Enter", "go to this line"),
            ("↑↓", "choose"),
            (&app.key_for(Action::FilterLines), "other pattern"),
            ("Esc", "all lines"),
        ])
    }

    fn press(&mut self, context: &mut PaneContext, key: Key) -> PaneOutcome {
        let len = lock(&self.lines).len();
        match context.settings.keys.action_in_pane(key) {
            _ if key == Key::Enter => self.click(context, self.chosen),
            Some(Action::FilterLines) => PaneOutcome::Do(Action::FilterLines),
            _ => move_in_list(context, &mut self.chosen, len, key),
        }
    }

    /// A second click on a line goes there.
    fn click(&mut self, context: &mut PaneContext, row: usize) -> PaneOutcome {
        let Some(line) = lock(&self.lines).get(row).copied() else { return PaneOutcome::Stay };
        if std::mem::replace(&mut self.chosen, row) != row {
            return PaneOutcome::Stay;
        }
        context.viewport_mut().jump(line.offset);
        PaneOutcome::Close
    }

    #[cfg(any(test, fuzzing))]
    fn is_waiting(&self, _: &Inspector) -> bool {
        self.job.is_some()
    }
}
