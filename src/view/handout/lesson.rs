//! Lessons on paper: the list of them, and one as a worksheet with its answers at the end.

use super::board::Board;
use super::{EXCERPT, bytes_in};
use crate::lesson::{Check, Emphasis, Lesson, Prose, Task};
use crate::unicode::safe_excerpt;
use crate::view::{Line, Role};

/// A line for each paragraph, not yet wrapped.
pub(crate) fn paragraphs(prose: &Prose) -> impl Iterator<Item = Line> {
    prose.0.iter().map(|pieces| {
        pieces.iter().fold(Line::new(), |line, (emphasis, text)| match emphasis {
            Emphasis::None => line.then(text, Role::Plain),
            Emphasis::Term | Emphasis::Value | Emphasis::Encoded => line.then(text, Role::Strong),
            Emphasis::Key => line.then(text, Role::Key),
        })
    })
}

pub(crate) fn task_label(task: &Task) -> &'static str {
    if matches!(task.check, Check::Goal(_)) { "Try" } else { "Question" }
}

pub(crate) fn list_lines(lessons: &[Lesson]) -> Vec<Line> {
    let row = |(number, lesson): (usize, &Lesson)| {
        let name = Line::of(format!("{number:2}  "), Role::Faint).then(format!("{:16}", lesson.name), Role::Key);
        name.then(&lesson.summary, Role::Plain)
    };
    (1..).zip(lessons).map(row).collect()
}

pub(crate) fn worksheet_lines(lesson: &Lesson) -> Vec<Line> {
    let mut board = Board::default();
    board.title(Line::of(&lesson.title, Role::Strong), &lesson.summary);
    for (number, step) in (1..).zip(&lesson.steps) {
        let (bytes, encoding) = (&step.stage.bytes, step.stage.encoding);
        board.heading(&format!("{number}. {}", step.title));
        board.long_row("bytes", bytes_in(encoding, bytes));
        board.long_row(encoding.name(), Line::plain(safe_excerpt(&encoding.decode_lossy(bytes), EXCERPT)));
        board.gap();
        labelled(&mut board, Line::new(), paragraphs(&step.say));
        if let Some(task) = &step.task {
            board.gap();
            labelled(&mut board, Line::of(format!("{}: ", task_label(task)), Role::Key), paragraphs(&task.prompt));
        }
    }
    let tasks = (1..).zip(&lesson.steps).filter_map(|(number, step)| Some((number, step.task.as_ref()?)));
    for (index, (number, task)) in tasks.enumerate() {
        if index == 0 {
            board.heading("Answers");
        }
        let solution = task.solution().map(|solution| Line::of(solution, Role::Strong));
        let lines = solution.into_iter().chain(task.then.iter().flat_map(paragraphs));
        labelled(&mut board, Line::of(format!("{number:2}. "), Role::Faint), lines);
    }
    board.finish()
}

fn labelled(board: &mut Board, label: Line, paragraphs: impl Iterator<Item = Line>) {
    let (width, mut label) = (label.width(), Some(label));
    for paragraph in paragraphs {
        board.hanging(label.take().unwrap_or_default().fitted(width), paragraph, usize::MAX);
    }
}
