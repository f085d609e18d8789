//! The panes that open over or under the bytes and take the keys. Each has its state here and its drawing in `ui`.

pub(crate) mod chart;
pub(crate) mod compare;
pub(crate) mod copy;
pub(crate) mod findings;
pub(crate) mod help;
pub(crate) mod lessons;
pub(crate) mod picker;
mod reencode;
pub(crate) mod repair;
pub(crate) mod unicode_map;

use super::{Action, Inspector, Key, Room};
use crate::detect::{Candidate, rank_source};
use crate::encoding::Encoding;

pub(crate) enum Pane {
    Help(help::Help),
    Statistics,
    Picker(picker::Picker),
    Compare(compare::Compare),
    Chart(chart::Chart),
    Copy(copy::CopyMenu),
    Lessons(lessons::LessonMenu),
    UnicodeMap(unicode_map::UnicodeMap),
    Findings(findings::FindingsList),
    Repair(Box<repair::RepairPane>),
}

/// Whether a pane stays open after a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Then {
    Stay,
    Close,
    /// Close, and open the pane of this action.
    Switch(Action),
    /// The key means nothing here.
    Unused,
}

impl Pane {
    pub(super) fn open(action: Action, app: &mut Inspector) -> Option<Self> {
        Some(match action {
            Action::Help => Self::Help(help::Help::default()),
            Action::Statistics => Self::Statistics,
            Action::PickEncoding | Action::Reencode => {
                Self::Picker(picker::Picker::open(app, action == Action::Reencode))
            }
            Action::Compare => Self::Compare(compare::Compare::open(app)),
            Action::Chart => Self::Chart(chart::Chart::open(app)),
            Action::Copy => Self::Copy(copy::CopyMenu::open(app)?),
            Action::Lessons => Self::Lessons(lessons::LessonMenu::open(app)),
            Action::UnicodeMap => Self::UnicodeMap(unicode_map::UnicodeMap::open(app)),
            Action::Findings => Self::Findings(findings::FindingsList::open(app)?),
            Action::Repair => Self::Repair(repair::RepairPane::open(app)?.into()),
            _ => return None,
        })
    }

    /// The action that opens it, and closes it again.
    pub(super) fn action(&self) -> Action {
        match self {
            Self::Help(_) => Action::Help,
            Self::Statistics => Action::Statistics,
            Self::Picker(_) => Action::PickEncoding,
            Self::Compare(_) => Action::Compare,
            Self::Chart(_) => Action::Chart,
            Self::Copy(_) => Action::Copy,
            Self::Lessons(_) => Action::Lessons,
            Self::UnicodeMap(_) => Action::UnicodeMap,
            Self::Findings(_) => Action::Findings,
            Self::Repair(_) => Action::Repair,
        }
    }

    pub(super) fn room(&self, screen_height: usize) -> Room {
        match self {
            Self::Help(_) | Self::Lessons(_) | Self::UnicodeMap(_) => Room::Whole,
            Self::Statistics => Room::UnderBytes(13),
            Self::Picker(_) => Room::UnderStrip((screen_height / 2).max(12)),
            Self::Compare(_) => Room::UnderBytes((screen_height * 3 / 5).max(16)),
            Self::Findings(_) => Room::UnderBytes((screen_height / 2).max(14)),
            Self::Repair(_) => Room::UnderBytes((screen_height * 2 / 5).clamp(16, 21)),
            Self::Chart(_) => Room::UnderBytes(18),
            Self::Copy(_) => Room::UnderBytes(copy::FORMATS.len() + 1),
        }
    }

    /// Whether it shows `Background::survey`.
    pub(super) fn needs_survey(&self) -> bool {
        matches!(self, Self::Statistics | Self::UnicodeMap(_))
    }
}

impl Inspector {
    /// Takes the pane out while it works, so that it can change the rest of the inspector.
    fn with_pane(&mut self, work: impl FnOnce(&mut Pane, &mut Self) -> Then) {
        let Some(mut pane) = self.pane.take() else { return };
        match work(&mut pane, self) {
            Then::Stay | Then::Unused => self.pane = Some(pane),
            Then::Close => {}
            Then::Switch(action) => self.act(action),
        }
    }

    pub(super) fn refresh_pane(&mut self) {
        self.with_pane(|pane, app| {
            match pane {
                Pane::Help(help) => help.refresh(app),
                Pane::Repair(repair) => repair.refresh(app),
                _ => {}
            }
            Then::Stay
        });
    }

    pub(super) fn press_in_pane(&mut self, key: Key) {
        self.with_pane(|pane, app| {
            let action = app.settings.keys.action_in_pane(key);
            let then = match pane {
                Pane::Help(_) if action == Some(Action::Lessons) => {
                    *pane = Pane::Lessons(lessons::LessonMenu::open(app));
                    Then::Stay
                }
                Pane::Help(help) => help.press(app, key),
                Pane::Statistics => Then::Unused,
                Pane::Picker(picker) => picker.press(app, key),
                Pane::Compare(compare) => compare.press(app, key),
                Pane::Chart(chart) => chart.press(app, key),
                Pane::Copy(menu) => menu.press(app, key),
                Pane::Lessons(menu) => menu.press(app, key),
                Pane::UnicodeMap(map) => map.press(app, key),
                Pane::Findings(list) => list.press(app, key),
                Pane::Repair(repair) => repair.press(app, key),
            };
            let closes = matches!(action, Some(Action::Back | Action::Quit)) || action == Some(pane.action());
            if then == Then::Unused && closes { Then::Close } else { then }
        });
    }

    pub(super) fn paste_in_pane(&mut self, text: &str) {
        self.with_pane(|pane, app| {
            match pane {
                Pane::Picker(picker) => picker.paste(app, text),
                Pane::UnicodeMap(map) => map.paste(text),
                _ => {}
            }
            Then::Stay
        });
    }

    /// The click may have been aimed at a pane that has closed since, so `item` can be out of range.
    pub(super) fn click_in_pane(&mut self, item: usize) {
        self.with_pane(|pane, app| {
            match pane {
                Pane::Picker(picker) => picker.choose(app, item),
                Pane::Compare(compare) => compare.choose(app, item),
                Pane::Chart(chart) => chart.byte = item as u8,
                Pane::Copy(menu) => menu.chosen = item.min(copy::FORMATS.len() - 1),
                Pane::Lessons(menu) => return menu.click(app, item),
                Pane::UnicodeMap(map) => map.click(app, item),
                Pane::Findings(list) => list.choose(app, item),
                Pane::Repair(repair) => repair.choose(app, item),
                Pane::Help(_) | Pane::Statistics => {}
            }
            Then::Stay
        });
    }

    /// Moves `chosen` in a list of `len` rows, with the keys that move in the bytes.
    pub(super) fn move_in_list(&self, chosen: &mut usize, len: usize, key: Key) -> Then {
        let page = self.geometry.pane.height.saturating_sub(3).max(1);
        let moved = match self.settings.keys.action_in_pane(key) {
            Some(Action::Up) => chosen.saturating_sub(1),
            Some(Action::Down) => *chosen + 1,
            Some(Action::PageUp | Action::HalfPageUp) => chosen.saturating_sub(page),
            Some(Action::PageDown | Action::HalfPageDown) => *chosen + page,
            Some(Action::Start) => 0,
            Some(Action::End) => len,
            _ => return Then::Unused,
        };
        *chosen = moved.min(len.saturating_sub(1));
        Then::Stay
    }

    /// Every encoding with its chance, likeliest first, after the user's own table.
    fn ranked_encodings(&mut self) -> Vec<Ranked> {
        let ranked = rank_source(self.document.source(), self.document.languages);
        let ranked: Vec<Candidate> = self.or_complain(ranked).unwrap_or_default();
        let mut all: Vec<_> = self.table.map(|encoding| Ranked { encoding, confidence: 0.0 }).into_iter().collect();
        let known =
            ranked.iter().map(|candidate| Ranked { encoding: candidate.encoding, confidence: candidate.confidence });
        let unranked =
            Encoding::all().chain([self.document.encoding()]).map(|encoding| Ranked { encoding, confidence: 0.0 });
        for entry in known.chain(unranked) {
            if all.iter().all(|listed| listed.encoding != entry.encoding) {
                all.push(entry);
            }
        }
        all
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ranked {
    pub encoding: Encoding,
    /// From 0 to 1.
    pub confidence: f64,
}
