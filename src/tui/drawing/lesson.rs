//! Draws the step of a lesson above the inspector, and covers whatever the inspector must not show yet.

use ratatui::layout::{Constraint, Layout, Rect};

use super::geometry::{RectExt, length, split_top};
use super::screen::Screen;
use crate::teach::answer::Answer;
use crate::teach::lesson::HelpLevel;
use crate::tui::input::keymap::Action;
use crate::tui::inspector::Inspector;
use crate::tui::state::course::ActiveStep;
use crate::view::flow::{Hint, hint_line, rule, shown_rows};
use crate::view::lesson::step_lines;
use crate::view::{Line, Marks, Role};

/// The width of the list of steps, which stands beside the text on a wide screen.
const OUTLINE_WIDTH: usize = 42;
const MIN_WIDTH_FOR_OUTLINE: usize = 80 + OUTLINE_WIDTH;

/// Returns how many of the screen's `width` columns the text of a step gets.
pub(crate) fn text_width(width: usize) -> usize {
    if width >= MIN_WIDTH_FOR_OUTLINE { width - OUTLINE_WIDTH } else { width }
}

pub(crate) fn draw(screen: &mut Screen, app: &Inspector) {
    let Some(active_step) = app.course.active_step.as_ref().filter(|active_step| !active_step.area.is_empty()) else {
        return;
    };
    let inside = draw_frame(screen, app, active_step, active_step.area, &active_step.step().title);
    let [text, outline] = Layout::horizontal([length(text_width(inside.cols())), Constraint::Fill(1)]).areas(inside);
    screen.put_lines(text, fitted_text(active_step, text.dimensions()));
    screen.put_lines(outline, outline_lines(app, active_step, outline.row_count()));
}

/// Draws the title and the footer of a step in `area`, and returns the area between them.
fn draw_frame(screen: &mut Screen, app: &Inspector, active_step: &ActiveStep, area: Rect, title: &str) -> Rect {
    let parts = [Constraint::Length(1), Constraint::Fill(1), Constraint::Length(u16::from(area.row_count() > 1))];
    let [top, inside, footer] = Layout::vertical(parts).areas(area.inset());
    let lesson = &active_step.lesson;
    let place = format!("{}/{}", active_step.step_index + 1, lesson.steps.len());
    let place = if active_step.step().is_slide { place } else { format!("{} {place}", lesson.title) };
    screen.put(top, 0, rule(Line::of(title, Role::Strong), Line::of(place, Role::Faint), top.cols()));
    screen.put(footer, 0, footer_line(app, active_step, footer.cols()));
    inside
}

/// Returns the step's text and its task. When room is short, the task stays and the text before it is cut.
fn fitted_text(active_step: &ActiveStep, (width, height): (usize, usize)) -> Vec<Line> {
    let [mut say, task] = step_lines(active_step.step(), &active_step.attempt, width);
    let room = height.saturating_sub(task.len());
    if say.len() > room {
        say.truncate(room.saturating_sub(1));
        say.extend((room > 0).then(|| Line::of("… a taller window shows the rest", Role::Faint)));
    }
    say.extend((say.len() < room).then(Line::new));
    [say, task].concat()
}

/// Lists the lesson's steps, and marks the current one and those that are solved.
fn outline_lines(app: &Inspector, active_step: &ActiveStep, height: usize) -> Vec<Line> {
    let done = &app.course.lessons[active_step.index].done;
    let row = |index: usize| {
        let is_current = index == active_step.step_index;
        let mark = if is_current {
            "▸"
        } else if done[index] {
            "✓"
        } else {
            " "
        };
        let role = if is_current { Role::Strong } else { Role::Faint };
        let start = Line::of("  │ ", Role::Faint).then(mark, if is_current { Role::Key } else { Role::Good });
        start.then(format!(" {}", active_step.lesson.steps[index].title), role)
    };
    shown_rows(done.len(), active_step.step_index, height).map(row).collect()
}

/// Draws over the finished inspector: a slide, the rows of the diagram that are not revealed yet, or a question's answer.
pub(crate) fn draw_covers(screen: &mut Screen, app: &Inspector) {
    if let Some(shown) = app.course.revealed_rows {
        let [_, covered] = split_top(app.geometry.details, 1 + shown);
        screen.clear(covered);
        screen.put(
            covered.inset(),
            0,
            hint_line(vec![(app.key_for(Action::Reveal), "shows the next row".into())], covered.cols()),
        );
    }
    let Some(active_step) = &app.course.active_step else { return };
    if active_step.step().is_slide && app.pane.is_none() {
        draw_slide(screen, app, active_step);
    } else if let Some(hidden) = active_step.hidden_answer.as_ref().filter(|_| app.pane.is_none()) {
        // The usual header has the size, the byte order and the number of problems, any of which may be the answer.
        let asks_for_encoding =
            active_step.step().answer_key().is_some_and(|key| matches!(key.answer, Answer::Encoding(_)));
        let name = if asks_for_encoding { "?" } else { app.document.encoding().name() };
        let header =
            Line::of(" lesson   ", Role::Strong).then(name, Role::Strong).then(" for this lesson", Role::Plain);
        screen.put(app.geometry.header, 0, header.fitted(app.geometry.header.cols()).marked(Marks::BAR));
        if app.message.is_none() && app.prompt.is_none() && app.editing.is_none() {
            draw_status_during_question(screen, app);
        }
        hidden.words.iter().for_each(|word| screen.hide(word, app.geometry.header.y));
    }
}

/// Replaces the status line, which gives the size of the input, and names keys that would now start an answer.
fn draw_status_during_question(screen: &mut Screen, app: &Inspector) {
    let area = app.geometry.status.inset();
    let place = Line::of("offset ", Role::Faint).then(app.focus().to_string(), Role::Plain);
    let keys = vec![
        ("←→".into(), "move".into()),
        (app.key_for(Action::NextView), "view".into()),
        (app.key_for(Action::Help), "help".into()),
    ];
    let keys = hint_line(keys, area.cols().saturating_sub(place.width() + 2));
    screen.clear(app.geometry.status);
    screen.put(area, 0, place.fitted(area.cols() - keys.width()).followed_by(keys));
}

/// Draws a step that has only text, in the middle of the screen. The status line stays if it has something to say.
fn draw_slide(screen: &mut Screen, app: &Inspector, active_step: &ActiveStep) {
    let whole = screen.buffer.area;
    let keeps_status = app.prompt.is_some() || app.message.is_some();
    let [area, _] = split_top(whole, whole.row_count().saturating_sub(keeps_status.into()));
    screen.clear(area);
    let inside = draw_frame(screen, app, active_step, area, &active_step.lesson.title);
    let width = inside.cols() - inside.cols() / 8;
    let title = Line::of(&active_step.step().title, Role::Strong).cut(width);
    let underline = Line::of("─".repeat(title.width()), Role::Faint);
    let lines =
        [vec![title, underline, Line::new()], fitted_text(active_step, (width, inside.row_count().saturating_sub(3)))]
            .concat();
    // The text stays in place when feedback appears under it.
    let [say, _] = step_lines(active_step.step(), &active_step.attempt, width);
    let left =
        inside.cols().saturating_sub(say.iter().map(Line::width).max().unwrap_or_default().max(width.min(70))) / 2;
    let left = left.min(inside.cols().saturating_sub(lines.iter().map(Line::width).max().unwrap_or_default()));
    let top =
        (inside.row_count().saturating_sub(say.len() + 3) / 3).min(inside.row_count().saturating_sub(lines.len()));
    let [_, below] = split_top(inside, top);
    screen.put_lines(below, lines.into_iter().map(|line| Line::new().fitted(left).followed_by(line)));
}

/// Draws the answer that is being typed, or else the keys.
fn footer_line(app: &Inspector, active_step: &ActiveStep, width: usize) -> Line {
    let (Some(editor), Some(key)) = (&active_step.answer, active_step.step().answer_key()) else {
        return hint_line(hints(app, active_step), width);
    };
    let advice = match active_step.attempt.feedback {
        _ if editor.text().is_empty() => format!(" {}; Esc to look around first", key.kind()),
        Some(_) => format!("  try again, or Esc and {} for more help", app.key_for(Action::Hint)),
        None => String::new(),
    };
    let label = Line::of("Your answer: ", Role::Key);
    let room = width.saturating_sub(label.width());
    label.followed_by(editor.line(room)).then(advice, Role::Faint)
}

fn hints(app: &Inspector, active_step: &ActiveStep) -> Vec<Hint> {
    // An open pane, prompt or edit takes the keys, and the status line then lists them.
    if app.pane.is_some() || app.prompt.is_some() {
        return Vec::new();
    }
    if app.editing.is_some() {
        return vec![(
            "Esc".into(),
            if active_step.attempt.is_done { "stop editing and continue" } else { "stop editing" }.into(),
        )];
    }
    let help = active_step.attempt.next_help(active_step.step()).map(|help| match help {
        HelpLevel::Look => "uncover",
        HelpLevel::Solution => "show me",
        _ => "hint",
    });
    let is_last = active_step.step_index + 1 == active_step.lesson.steps.len();
    let is_revealing = app.course.revealed_rows.is_some();
    let onward = if is_revealing {
        "next row"
    } else if is_last {
        "finish"
    } else {
        "next step"
    };
    // While a question is open, a letter may be the start of its answer.
    let can_reset = !active_step.awaits_answer() && !active_step.step().is_slide;
    let hints = [
        active_step.awaits_answer().then_some((Action::Details, "answer")),
        help.map(|words| (Action::Hint, words)),
        Some(if active_step.attempt.is_done {
            (Action::Details, onward)
        } else {
            (Action::PageDown, if is_revealing { onward } else { "skip" })
        }),
        (active_step.step_index > 0).then_some((Action::PageUp, "back")),
        can_reset.then_some((Action::RestartStep, "reset")),
        Some((Action::Lessons, "lessons")),
        Some((Action::Quit, if app.course.is_standalone() { "quit" } else { "leave" })),
    ];
    hints.into_iter().flatten().map(|(action, words)| (app.key_for(action), words.into())).collect()
}
