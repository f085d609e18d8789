//! Draws drills: a question, the feedback on an answer, a sheet for printing, its key, and a marked sheet.

use super::flow::{flowed, labelled, rule};
use super::lesson::prose_lines;
use super::{Line, Role, comparison};
use crate::codec::text::notation::counted;
use crate::codec::unicode::safe_excerpt;
use crate::teach::answer::{Answer, Feedback};
use crate::teach::drill::{DrillQuestion, MarkedSheet, TOPICS, Topic};
use crate::teach::lesson::{Emphasis, Prose};

const WIDTH: usize = 80;
/// The width of a question's number, such as `12. `.
const INDENT: usize = 4;
/// The width of a blank together with its label.
const BLANK_WIDTH: usize = WIDTH - INDENT;

fn indented(lines: impl IntoIterator<Item = Line>) -> impl Iterator<Item = Line> {
    lines.into_iter().map(|line| Line::new().fitted(INDENT).followed_by(line))
}

/// Wraps `text` after `label`. Each run of bytes or bits is emphasized, and stays on one row if it fits.
fn wrapped(label: Line, text: &str) -> Vec<Line> {
    let is_value = |word: &&str| {
        let digits = word.trim_end_matches([' ', '.', ',', '?']);
        let is_byte = digits.len() == 2 && digits.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'A'..=b'F'));
        is_byte || digits.len() > 2 && digits.bytes().all(|bit| matches!(bit, b'0' | b'1'))
    };
    let words = Vec::from_iter(text.split_inclusive(' '));
    let mut pieces = Vec::new();
    for run in words.chunk_by(|word, next| is_value(word) && is_value(next) && !word.contains(['.', ','])) {
        let joined = run.concat();
        let value_len = if run.len() > 1 { joined.trim_end_matches([' ', '.', ',', '?']).len() } else { 0 };
        pieces.extend([
            (Emphasis::Value, joined[..value_len].to_owned()),
            (Emphasis::None, joined[value_len..].to_owned()),
        ]);
    }
    prose_lines(label, &Prose(vec![pieces]), WIDTH - INDENT)
}

fn paragraph(label: Line, text: &str) -> Vec<Line> {
    indented(wrapped(label, text)).collect()
}

/// Puts the question's `number` in front of `lines`.
fn numbered(number: usize, lines: Vec<Line>) -> Vec<Line> {
    labelled(&format!("{number}."), INDENT, lines).collect()
}

/// Draws the options of a multiple-choice question, side by side as far as they fit.
pub(super) fn option_lines(answer: &Answer, width: usize) -> Vec<Line> {
    let option = |(letter, text): (char, &str)| Line::of(format!("{letter}) "), Role::Key).then(text, Role::Plain);
    flowed(answer.lettered_options().map(option), "   ", width)
        .into_iter()
        .flat_map(|line| line.wrapped(width, 3))
        .collect()
}

/// Returns the answer as a key shows it, with the letter of a choice.
pub(super) fn solution(answer: &Answer) -> String {
    match answer {
        Answer::Choice { chosen, .. } => {
            answer.lettered_options().nth(*chosen).map(|(letter, text)| format!("{letter}) {text}")).unwrap_or_default()
        }
        _ => answer.to_string(),
    }
}

pub(super) fn blank(label: &str) -> Line {
    Line::of(format!("{label}: "), Role::Faint).then("_".repeat(BLANK_WIDTH - label.len() - 2), Role::Faint)
}

pub(crate) fn topic_list() -> Vec<Line> {
    let row = |topic: &Topic| {
        let note = if topic.is_default { "  (default)" } else { "" };
        Line::of(topic.name, Role::Key).fitted(20).then(topic.summary, Role::Plain).then(note, Role::Faint)
    };
    TOPICS.iter().map(row).collect()
}

fn question_lines(number: usize, question: &DrillQuestion) -> Vec<Line> {
    let mut lines = numbered(number, wrapped(Line::new(), &question.exercise.question));
    lines.extend(indented(option_lines(&question.exercise.key.answer, WIDTH - INDENT)));
    lines
}

/// Draws a question of an interactive drill.
pub(crate) fn asked(number: usize, question: &DrillQuestion) -> Vec<Line> {
    let title = Line::of(question.topic.name, Role::Faint);
    let heading = rule(title, Line::of(question.difficulty.name(), Role::Faint), WIDTH);
    [vec![Line::new(), heading], question_lines(number, question)].concat()
}

/// Draws a line of help or praise under a question.
pub(crate) fn remark(label: &str, role: Role, text: &str) -> Vec<Line> {
    paragraph(Line::of(label, role), text)
}

/// Draws the right answer and how it is worked out.
pub(crate) fn worked_answer(question: &DrillQuestion) -> Vec<Line> {
    let answer = Line::plain("The answer is ").then(solution(&question.exercise.key.answer), Role::Good);
    indented([answer]).chain(paragraph(Line::new(), &question.exercise.working)).collect()
}

/// Draws the name of a mistake, the wrong answer beside the right one, and the working.
pub(crate) fn correction(question: &DrillQuestion, feedback: &Feedback) -> Vec<Line> {
    let mut lines = remark("✗ ", Role::Error, &feedback.message);
    if let Some(bytes) = &feedback.comparison {
        let diagram = comparison::lines(bytes, WIDTH - 2, false);
        let indent = if diagram.iter().all(|line| line.width() <= WIDTH - INDENT) { INDENT } else { 2 };
        lines.push(Line::new());
        lines.extend(diagram.into_iter().map(|line| Line::new().fitted(indent).followed_by(line)));
        lines.push(Line::new());
    }
    lines.extend(worked_answer(question));
    lines
}

fn heading(title: &str, seed: &str, questions: &[DrillQuestion]) -> Vec<Line> {
    let mut topics = Vec::new();
    for question in questions {
        topics.extend((!topics.contains(&question.topic.name)).then_some(question.topic.name));
    }
    let subtitle = format!("{} on {}", counted(questions.len() as u64, "question"), topics.join(", "));
    let mut lines = vec![Line::of(title, Role::Strong)];
    lines.extend(Line::of(subtitle, Role::Faint).wrapped(WIDTH, 0));
    lines.push(Line::of("Seed: ", Role::Faint).then(seed, Role::Plain));
    lines
}

/// Draws a student's sheet, with a blank for each answer. `--mark` can read it once the blanks are filled in.
pub(crate) fn sheet(seed: &str, questions: &[DrillQuestion]) -> Vec<Line> {
    let mut lines = heading("Text encodings: exercises", seed, questions);
    lines.extend([Line::new(), blank("Name")]);
    for (number, question) in (1..).zip(questions) {
        lines.push(Line::new());
        lines.extend(question_lines(number, question));
        let label = format!("Answer ({})", question.exercise.key.kind());
        lines.extend(indented([Line::new(), blank(&label)]));
    }
    lines
}

/// Draws the teacher's key to a sheet.
pub(crate) fn key(seed: &str, questions: &[DrillQuestion]) -> Vec<Line> {
    let mut lines = heading("Text encodings: answer key", seed, questions);
    for (number, question) in (1..).zip(questions) {
        lines.push(Line::new());
        lines.extend(numbered(number, vec![Line::of(solution(&question.exercise.key.answer), Role::Good)]));
        lines.extend(paragraph(Line::new(), &question.exercise.working));
    }
    lines
}

/// Names the seed if the score is very low, since the sheet may have been marked with the wrong one.
pub(crate) fn seed_note(seed: &str) -> String {
    let seed = safe_excerpt(seed, 60);
    format!(
        "It was marked with the seed '{seed}'. If the sheet had another seed or other topics, give those: --seed names the seed."
    )
}

/// Draws a student's score, and explains each mistake.
pub(crate) fn report(student: &str, seed: &str, questions: &[DrillQuestion], marked: &MarkedSheet) -> Vec<Line> {
    let role = if marked.score() == questions.len() { Role::Good } else { Role::Strong };
    let score = format!("{} of {}", marked.score(), questions.len());
    let mut lines = vec![Line::of(student, Role::Strong).then(": ", Role::Plain).then(score, role)];
    if marked.may_be_shifted {
        let text = "There are fewer answers than questions, and they have no numbers. They were taken in order.";
        lines.extend(remark("Note: ", Role::Warning, text));
    }
    if marked.may_be_of_another_sheet() {
        lines.extend(remark("Note: ", Role::Warning, &seed_note(seed)));
    }
    for (index, question) in questions.iter().enumerate().filter(|(index, _)| !marked.is_right(*index)) {
        lines.push(Line::new());
        lines.extend(question_lines(index + 1, question));
        match &marked.answers[index] {
            Some((written, feedback)) => {
                lines.extend(remark("Written: ", Role::Faint, &safe_excerpt(written, 120)));
                lines.extend(correction(question, feedback));
            }
            None => lines.extend([remark("✗ ", Role::Error, "There is no answer."), worked_answer(question)].concat()),
        }
    }
    lines
}
