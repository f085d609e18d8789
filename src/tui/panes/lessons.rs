//! The menu of lessons, with the steps of the chosen one beside it.

use ratatui::layout::Rect;

use super::context::{PaneCommand, PaneContext};
use super::{Pane, PaneOutcome, move_in_list};
use crate::tui::drawing::geometry::{PaneSize, RectExt};
use crate::tui::drawing::screen::Screen;
use crate::tui::input::key::Key;
use crate::tui::input::keymap::Action;
use crate::tui::inspector::{Inspector, TerminalRequest};
use crate::tui::state::course::CourseLesson;
use crate::view::flow::{Hint, beside, filled, hints, list, row_name, rule, shown_rows};
use crate::view::{Line, Role};

const TITLE_WIDTH: usize = 29;
const LIST_WIDTH: usize = TITLE_WIDTH + 14;
const MIN_SIDE_WIDTH: usize = 20;
const SUMMARY_HEIGHT: usize = 3;
/// A longer lesson shows a count in place of a dot for each step.
const MAX_DOTS: usize = 7;

pub(crate) struct LessonMenu {
    lesson: usize,
    /// The chosen step, while the keys move among the lesson's steps.
    step: Option<usize>,
}

/// Opens the menu at the current lesson, or else at the first that is not finished.
pub(crate) fn open(context: &mut PaneContext) -> Option<Box<dyn Pane>> {
    context.load_lessons();
    let unfinished = || context.course.lessons.iter().position(|record| record.done.contains(&false));
    Some(Box::new(LessonMenu::at(
        context.course.active_step.as_ref().map(|active_step| active_step.index).or_else(unfinished).unwrap_or(0),
    )))
}

/// A dot for each step, filled if it is done.
fn progress(record: &CourseLesson) -> Line {
    if record.done.len() > MAX_DOTS {
        let count = record.done.iter().filter(|done| **done).count();
        return Line::of(format!("{count}/{}", record.done.len()), Role::Faint);
    }
    let dot = |line: Line, done: &bool| if *done { line.then("●", Role::Good) } else { line.then("·", Role::Faint) };
    record.done.iter().fold(Line::new(), dot)
}

impl LessonMenu {
    fn lines(&self, app: &Inspector, (width, height): (usize, usize)) -> Vec<Line> {
        let lessons = &app.course.lessons;
        let mut lines = vec![rule(Line::of("Lessons", Role::Strong), Line::new(), width)];
        if height >= lessons.len() + 5 {
            let own = if app.course.is_standalone() { "" } else { " Your own file and edits are kept." };
            let words = format!(
                "How text becomes bytes, a few minutes at a time. Each step loads real bytes into the inspector, and checks what you do with them.{own}"
            );
            lines.extend(Line::plain(words).wrapped(width, 0).into_iter().chain([Line::new()]));
        }
        let room = height.saturating_sub(lines.len());
        let side_width = width.saturating_sub(LIST_WIDTH);
        let titles = list(lessons.len(), self.lesson, (width.min(LIST_WIDTH), room), |index| {
            let title =
                row_name(&lessons[index].lesson.title, TITLE_WIDTH, index == self.lesson && self.step.is_none());
            Line::of(format!("{:2} ", index + 1), Role::Faint).followed_by(title).followed_by(progress(&lessons[index]))
        });
        // A narrow screen has room for one of the two lists.
        lines.extend(match self.step {
            _ if side_width >= MIN_SIDE_WIDTH => beside(titles, LIST_WIDTH, self.steps(app, (side_width, room))),
            Some(_) => self.steps(app, (width, room)),
            None => titles,
        });
        lines
    }

    pub(crate) fn at(lesson: usize) -> Self {
        Self { lesson, step: None }
    }

    fn begin(&self, app: &Inspector) -> PaneOutcome {
        let step = self.step.unwrap_or(app.course.lessons[self.lesson].step);
        PaneOutcome::Run(PaneCommand::BeginStep { lesson: self.lesson, step })
    }

    fn steps(&self, app: &Inspector, (width, height): (usize, usize)) -> Vec<Line> {
        let chosen = &app.course.lessons[self.lesson];
        let summary =
            Line::of(&chosen.lesson.summary, Role::Strong).wrapped(width, 0).into_iter().take(SUMMARY_HEIGHT - 1);
        let row = |index: usize| {
            let mark = if chosen.done[index] {
                Line::of("✓", Role::Good)
            } else {
                Line::of((index + 1).to_string(), Role::Faint)
            };
            let title = row_name(&chosen.lesson.steps[index].title, width.saturating_sub(3), self.step == Some(index));
            mark.fitted(3).followed_by(title).with_click_target((app.course.lessons.len() + index) as u64)
        };
        let shown = shown_rows(chosen.done.len(), self.step.unwrap_or_default(), height.saturating_sub(SUMMARY_HEIGHT));
        filled(summary, SUMMARY_HEIGHT).into_iter().chain(shown.map(row)).collect()
    }
}

impl Pane for LessonMenu {
    fn room(&self) -> PaneSize {
        PaneSize::Whole
    }

    fn draw(&self, app: &Inspector, area: Rect, screen: &mut Screen) {
        screen.put_items(area, self.lines(app, area.dimensions()));
    }

    fn hints(&self, app: &Inspector) -> Vec<Hint> {
        if self.step.is_some() {
            return hints(&[("Enter", "begin at this step"), ("↑↓", "choose"), ("←", "lessons")]);
        }
        let begin = match app.course.lessons[self.lesson].step {
            0 => "begin".into(),
            step => format!("continue at step {}", step + 1),
        };
        let mut hints = hints(&[("Enter", &begin), ("↑↓", "choose"), ("→", "steps"), ("Esc", "close")]);
        let leave = if app.course.is_standalone() {
            Some("quit")
        } else {
            app.course.active_step.as_ref().map(|_| "back to your file")
        };
        hints.extend(leave.map(|words| (app.key_for(Action::Quit), words.into())));
        hints
    }

    fn press(&mut self, context: &mut PaneContext, key: Key) -> PaneOutcome {
        let record = &context.course.lessons[self.lesson];
        match (key, context.settings.keys.action_in_pane(key), &mut self.step) {
            (Key::Enter, ..) => return self.begin(context),
            (_, Some(Action::Right | Action::NextView), None) => self.step = Some(record.step),
            (_, Some(Action::Left | Action::NextView | Action::Back), Some(_)) => self.step = None,
            (_, Some(Action::Quit), _) if context.course.is_standalone() => context.request(TerminalRequest::Quit),
            (_, Some(Action::Quit), _) => return PaneOutcome::Run(PaneCommand::LeaveLesson),
            (.., Some(step)) => return move_in_list(context, step, record.done.len(), key),
            (.., None) => return move_in_list(context, &mut self.lesson, context.course.lessons.len(), key),
        }
        PaneOutcome::Stay
    }

    /// The items are the lessons, and then the steps of the chosen one. A second click on an item starts it.
    fn click(&mut self, context: &mut PaneContext, item: usize) -> PaneOutcome {
        let before = (self.lesson, self.step);
        match item.checked_sub(context.course.lessons.len()) {
            None => *self = Self::at(item),
            Some(step) => self.step = Some(step.min(context.course.lessons[self.lesson].done.len() - 1)),
        }
        if (self.lesson, self.step) == before { self.begin(context) } else { PaneOutcome::Stay }
    }
}
