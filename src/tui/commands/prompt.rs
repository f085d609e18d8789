//! Keys in a prompt, and acting on its answer.

use super::edit::insert_named;
use super::goto::go_to;
use super::save::{Export, save_as, write_export};
use super::search::{filter_lines, start_search};
use crate::tui::input::key::Key;
use crate::tui::input::line_editor::LineEditor;
use crate::tui::inspector::{Inspector, TerminalRequest};
use crate::tui::state::prompt::{Prompt, Question};

const MAX_HISTORY: usize = 100;

pub(crate) fn press_in_prompt(app: &mut Inspector, key: Key) {
    let Some(mut prompt) = app.prompt.take() else { return };
    let history = app.histories.entry(prompt.question.label()).or_default();
    match (prompt.question, key) {
        (Question::Quit, Key::Char('y' | 'Y')) => app.requests.push(TerminalRequest::Quit),
        (Question::Overwrite(export, path), Key::Char('y' | 'Y')) => write_export(app, export, path),
        (Question::Overwrite(export, path), Key::Char('n' | 'N')) => app.ask_with_suggestion(
            Question::SaveAs(Export { is_forced: false, allows_corruption: false, ..export }),
            &path.to_string_lossy(),
        ),
        (Question::GoInstead(offset), Key::Char('y' | 'Y') | Key::Enter) => app.viewport.jump(offset),
        (Question::Quit | Question::GoInstead(_), Key::Char('n' | 'N')) | (_, Key::Esc) => {}
        (question, _) if question.is_yes_or_no() => app.ask(question),
        (Question::Search, Key::Tab) => app.prompt = Some(Prompt { question: Question::Expression, ..prompt }),
        (Question::Expression, Key::Tab) => app.prompt = Some(Prompt { question: Question::Search, ..prompt }),
        (question, Key::Enter) => {
            let answer = prompt.editor.text();
            history.retain(|earlier| earlier != answer);
            history.extend((!answer.is_empty()).then(|| answer.to_owned()));
            history.drain(..history.len().saturating_sub(MAX_HISTORY));
            submit_answer(app, question, answer);
        }
        (question, _) => {
            let (back, draft) = &mut prompt.recalled;
            if matches!(key, Key::Up | Key::Down) {
                if *back == 0 {
                    *draft = prompt.editor.text().into();
                }
                *back = if key == Key::Up { history.len().min(*back + 1) } else { back.saturating_sub(1) };
                prompt.editor = LineEditor::with(history.get(history.len() - *back).unwrap_or(draft));
            }
            prompt.editor.press(key);
            app.prompt = Some(Prompt { question, ..prompt });
        }
    }
}

fn submit_answer(app: &mut Inspector, question: Question, answer: &str) {
    match question {
        Question::Search => start_search(app, answer, false),
        Question::Expression => start_search(app, answer, true),
        Question::FilterLines => filter_lines(app, answer),
        _ if answer.trim().is_empty() => {}
        Question::GoTo => go_to(app, answer),
        Question::Character => insert_named(app, answer),
        Question::SaveAs(export) => save_as(app, export, answer),
        Question::Overwrite(..) | Question::Quit | Question::GoInstead(_) => {}
    }
}
