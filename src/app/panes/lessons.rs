//! The menu of lessons, and of the steps in each.

use super::Then;
use crate::app::{Action, Inspector, Key, Request};

pub(crate) struct LessonMenu {
    pub lesson: usize,
    /// While the keys move among the lesson's steps.
    pub step: Option<usize>,
}

impl LessonMenu {
    pub(super) fn open(app: &mut Inspector) -> Self {
        app.course.load();
        Self::at(app.course.sitting.as_ref().map_or(0, |sitting| sitting.index))
    }

    pub(in crate::app) fn at(lesson: usize) -> Self {
        Self { lesson, step: None }
    }

    pub(super) fn press(&mut self, app: &mut Inspector, key: Key) -> Then {
        let enrolment = &app.course.lessons[self.lesson];
        match (key, app.settings.keys.action_in_pane(key), &mut self.step) {
            (Key::Enter, ..) => return self.begin(app),
            (_, Some(Action::Right | Action::NextView), None) => self.step = Some(enrolment.step),
            (_, Some(Action::Left | Action::NextView | Action::Back), Some(_)) => self.step = None,
            (_, Some(Action::Quit), _) if app.course.is_standalone() => app.requests.push(Request::Quit),
            (_, Some(Action::Quit), _) => {
                app.leave_lesson();
                return Then::Close;
            }
            (.., Some(step)) => return app.move_in_list(step, enrolment.done.len(), key),
            (.., None) => return app.move_in_list(&mut self.lesson, app.course.lessons.len(), key),
        }
        Then::Stay
    }

    /// Lessons are the first items, and the steps of the chosen one follow. A second click begins.
    pub(super) fn click(&mut self, app: &mut Inspector, item: usize) -> Then {
        let before = (self.lesson, self.step);
        match item.checked_sub(app.course.lessons.len()) {
            None => *self = Self::at(item),
            Some(step) => self.step = Some(step.min(app.course.lessons[self.lesson].done.len() - 1)),
        }
        if (self.lesson, self.step) == before { self.begin(app) } else { Then::Stay }
    }

    fn begin(&self, app: &mut Inspector) -> Then {
        app.begin_step(self.lesson, self.step.unwrap_or(app.course.lessons[self.lesson].step));
        Then::Close
    }
}
