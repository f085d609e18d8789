//! The list of findings. The cursor follows its chosen row.

use super::Then;
use crate::app::{Action, Inspector, Key};

pub(crate) struct FindingsList {
    pub chosen: usize,
}

impl FindingsList {
    /// At the finding under the cursor, or the next one.
    pub(super) fn open(app: &mut Inspector) -> Option<Self> {
        let cursor = app.cursor;
        let found = app.needs_diagnosis()?.found();
        let chosen = found.kept.iter().position(|finding| finding.span().end > cursor).unwrap_or_default();
        let start = found.kept.get(chosen).map(|finding| finding.span()).filter(|span| !span.contains(&cursor));
        drop(found);
        app.jump(start.map_or(cursor, |span| span.start));
        Some(Self { chosen })
    }

    pub(super) fn press(&mut self, app: &mut Inspector, key: Key) -> Then {
        let (len, mut row) = (app.diagnosis().map_or(0, |diagnosis| diagnosis.found().kept.len()), self.chosen);
        match app.settings.keys.action_in_pane(key) {
            _ if key == Key::Enter => return Then::Close,
            Some(Action::Repair) => return Then::Switch(Action::Repair),
            Some(Action::NextFinding) => row = (row + 1).min(len.saturating_sub(1)),
            Some(Action::PreviousFinding) => row = row.saturating_sub(1),
            _ if app.move_in_list(&mut row, len, key) == Then::Unused => return Then::Unused,
            _ => {}
        }
        self.choose(app, row);
        Then::Stay
    }

    pub(super) fn choose(&mut self, app: &mut Inspector, row: usize) {
        if let Some(start) = app.diagnosis().and_then(|diagnosis| Some(diagnosis.found().kept.get(row)?.span().start)) {
            self.chosen = row;
            app.show_offset(start);
        }
    }
}
