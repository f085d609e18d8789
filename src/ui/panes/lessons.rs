//! The menu of lessons, with the steps of the chosen one beside it.

use super::Keys::{Bound, Fixed};
use super::PaneHints;
use crate::app::panes::lessons::LessonMenu;
use crate::app::{Action, Area, Inspector, Target};
use crate::ui::Screen;
use crate::ui::lesson::progress;
use crate::ui::screen::row_name;
use crate::view::{Line, Role};

const TITLE_WIDTH: usize = 29;
const LIST_WIDTH: usize = TITLE_WIDTH + 14;

pub(super) fn draw(screen: &mut Screen, app: &Inspector, menu: &LessonMenu, area: Area) {
    let lessons = &app.course.lessons;
    let mut list = screen.titled(area, Line::of("Lessons", Role::Strong), Line::new());
    if list.height >= lessons.len() + 4 {
        let own = if app.course.is_standalone() { "" } else { " Your own file and edits wait as they are." };
        let words = format!(
            "How text becomes bytes, a few minutes at a time. Each step loads real bytes into the inspector, and checks what you do with them.{own}"
        );
        let words = Line::plain(words).wrapped(list.width, 0);
        screen.put_lines(list.split_top(words.len() + 1), words);
    }
    let mut side = list.split_right(list.width.saturating_sub(LIST_WIDTH));
    // A narrow screen has room for one of the two lists.
    if side.width < 20 && menu.step.is_some() {
        side = std::mem::take(&mut list);
    }
    screen.put_list(list, lessons.len(), menu.lesson, |index| {
        let title = row_name(&lessons[index].lesson.title, TITLE_WIDTH, index == menu.lesson && menu.step.is_none());
        Line::of(format!("{:2} ", index + 1), Role::Faint).followed_by(title).followed_by(progress(&lessons[index]))
    });
    if side.width < 20 {
        return;
    }

    let chosen = &lessons[menu.lesson];
    let summary = Line::of(&chosen.lesson.summary, Role::Strong).wrapped(side.width, 0);
    screen.put_lines(side.split_top(3), summary.into_iter().take(2));
    let first = menu
        .step
        .unwrap_or_default()
        .saturating_sub(side.height / 2)
        .min(chosen.done.len().saturating_sub(side.height));
    for (place, (index, step)) in chosen.lesson.steps.iter().enumerate().skip(first).take(side.height).enumerate() {
        let mark = if chosen.done[index] {
            Line::of("✓", Role::Good)
        } else {
            Line::of((index + 1).to_string(), Role::Faint)
        };
        let title = row_name(&step.title, side.width.saturating_sub(3), menu.step == Some(index));
        screen.put(side, place, mark.fitted(3).followed_by(title));
        screen.aim(side, place, Target::Item(lessons.len() + index));
    }
}

pub(super) fn hints(app: &Inspector, menu: &LessonMenu) -> PaneHints {
    match (menu.step, app.course.is_standalone(), app.course.sitting.is_some()) {
        (Some(_), ..) => &[(Fixed("Enter"), "begin at this step"), (Fixed("↑↓"), "choose"), (Fixed("←"), "lessons")],
        (None, true, _) => &[
            (Fixed("Enter"), "begin"),
            (Fixed("↑↓"), "choose"),
            (Fixed("→"), "steps"),
            (Fixed("Esc"), "close"),
            (Bound(Action::Quit), "quit"),
        ],
        (None, false, true) => &[
            (Fixed("Enter"), "begin"),
            (Fixed("→"), "steps"),
            (Fixed("Esc"), "close"),
            (Bound(Action::Quit), "back to your file"),
        ],
        (None, false, false) => {
            &[(Fixed("Enter"), "begin"), (Fixed("↑↓"), "choose"), (Fixed("→"), "steps"), (Fixed("Esc"), "close")]
        }
    }
}
