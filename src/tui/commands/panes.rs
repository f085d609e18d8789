//! Opening panes, passing events to the open one, and doing what it asks for.

use super::dispatch::run_action;
use super::edit::insert_named;
use super::folder::open_file;
use super::lesson::{begin_step, leave_lesson, run_lesson_action};
use super::parts::{open_part, repair_container};
use super::reencode::reencode_text;
use super::repair::apply_answers;
use super::save::ask_to_export;
use crate::tui::input::key::Key;
use crate::tui::input::keymap::{Action, ENTRIES};
use crate::tui::inspector::Inspector;
use crate::tui::panes::context::{PaneCommand, PaneContext};
use crate::tui::panes::{OpenPane, Pane, PaneOutcome};

/// Opens the pane of `action`, if it has one.
pub(crate) fn open_pane(app: &mut Inspector, action: Action) {
    let opener = ENTRIES.iter().find(|entry| entry.action == action).and_then(|entry| entry.opener);
    if let Some(pane) = opener.and_then(|open| open(&mut PaneContext::new(app))) {
        show_pane(app, action, pane);
    }
}

pub(crate) fn show_pane(app: &mut Inspector, action: Action, pane: Box<dyn Pane>) {
    app.pane = Some(OpenPane { action, pane });
}

/// Takes the pane out of the inspector while `work` runs, so that both can be changed.
fn with_pane(app: &mut Inspector, work: impl FnOnce(&mut OpenPane, &mut PaneContext) -> PaneOutcome) {
    let Some(mut open) = app.pane.take() else { return };
    match work(&mut open, &mut PaneContext::new(app)) {
        PaneOutcome::Stay | PaneOutcome::Unused => app.pane = Some(open),
        PaneOutcome::Move(action) => {
            run_action(app, action);
            app.pane = Some(open);
        }
        PaneOutcome::Close => {}
        PaneOutcome::Do(action) if run_lesson_action(app, action) => {}
        PaneOutcome::Do(action) => run_action(app, action),
        PaneOutcome::Run(command) => run_command(app, command),
    }
}

fn run_command(app: &mut Inspector, command: PaneCommand) {
    match command {
        PaneCommand::Reencode(target) => reencode_text(app, target),
        PaneCommand::ApplyReview { then_saves } => apply_answers(app, then_saves),
        PaneCommand::Export(export) => ask_to_export(app, export, "selection"),
        PaneCommand::InsertCodePoint(code_point) => insert_named(app, &format!("U+{code_point:04X}")),
        PaneCommand::OpenFile(index) => _ = open_file(app, index),
        PaneCommand::BeginStep { lesson, step } => begin_step(app, lesson, step),
        PaneCommand::OpenPart(id) => open_part(app, id),
        PaneCommand::RepairContainer { repairs, then_saves } => repair_container(app, repairs, then_saves),
        PaneCommand::ReviewContainer => show_pane(app, Action::Repair, crate::tui::panes::container_review::open()),
        PaneCommand::LeaveLesson => _ = leave_lesson(app),
    }
}

pub(crate) fn refresh_pane(app: &mut Inspector) {
    with_pane(app, |open, context| {
        open.pane.refresh(context);
        PaneOutcome::Stay
    });
}

pub(crate) fn press_in_pane(app: &mut Inspector, key: Key) {
    with_pane(app, |open, context| {
        let action = context.settings.keys.action_in_pane(key);
        let closes = matches!(action, Some(Action::Back | Action::Quit)) || action == Some(open.action);
        match open.pane.press(context, key) {
            PaneOutcome::Unused if closes => PaneOutcome::Close,
            outcome => outcome,
        }
    });
}

pub(crate) fn paste_in_pane(app: &mut Inspector, text: &str) {
    with_pane(app, |open, context| {
        open.pane.paste(context, text);
        PaneOutcome::Stay
    });
}

pub(crate) fn click_in_pane(app: &mut Inspector, item: usize) {
    with_pane(app, |open, context| open.pane.click(context, item));
}
