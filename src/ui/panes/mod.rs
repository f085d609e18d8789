//! Drawing the pane that is open.

mod chart;
mod compare;
mod copy;
mod findings;
mod help;
mod lessons;
mod picker;
mod repair;
mod statistics;
mod unicode_map;

use super::Screen;
use super::status::Hint;
use crate::app::panes::Pane;
use crate::app::{Action, Area, Inspector};
use Keys::{Bound, Fixed, Pair};

pub(super) fn draw(screen: &mut Screen, app: &Inspector, pane: &Pane, area: Area) {
    match pane {
        Pane::Help(help) => help::draw(screen, help, area),
        Pane::Statistics => statistics::draw(screen, app, area),
        Pane::Picker(picker) => picker::draw(screen, picker, area),
        Pane::Compare(compare) => compare::draw(screen, app, compare, area),
        Pane::Chart(chart) => chart::draw(screen, app, chart, area),
        Pane::Copy(menu) => copy::draw(screen, app, menu, area),
        Pane::Lessons(menu) => lessons::draw(screen, app, menu, area),
        Pane::UnicodeMap(map) => unicode_map::draw(screen, app, map, area),
        Pane::Findings(list) => findings::draw(screen, app, list, area),
        Pane::Repair(pane) => repair::draw(screen, app, pane, area),
    }
}

/// The keys that a hint names.
#[derive(Clone, Copy)]
enum Keys {
    /// The pane's own, which the settings do not change.
    Fixed(&'static str),
    Bound(Action),
    Pair(Action, Action),
}

type PaneHints = &'static [(Keys, &'static str)];

/// The keys of `pane`, for the status line.
pub(super) fn hints(app: &Inspector, pane: &Pane) -> Vec<Hint> {
    let hints: PaneHints = match pane {
        Pane::Help(_) => &[
            (Fixed("↑↓"), "scroll"),
            (Fixed("PgDn"), "page"),
            (Bound(Action::Lessons), "lessons"),
            (Fixed("Esc"), "close"),
        ],
        Pane::Lessons(menu) => lessons::hints(app, menu),
        Pane::UnicodeMap(map) => unicode_map::hints(map),
        Pane::Statistics => &[(Fixed("Esc"), "close")],
        Pane::Picker(picker) if picker.reencodes => &[
            (Fixed("Enter"), "re-encode"),
            (Fixed("↑↓"), "choose"),
            (Fixed("Tab"), "re-read instead"),
            (Fixed("Esc"), "restore"),
        ],
        Pane::Picker(_) => &[
            (Fixed("Enter"), "keep"),
            (Fixed("↑↓"), "choose"),
            (Fixed("Tab"), "re-encode instead"),
            (Fixed("Esc"), "restore"),
        ],
        Pane::Compare(_) => &[
            (Fixed("Enter"), "keep"),
            (Fixed("↑↓"), "encoding"),
            (Fixed("←→"), "move the cursor"),
            (Fixed("Tab"), "other tab"),
            (Fixed("Esc"), "restore"),
        ],
        Pane::Chart(_) => &[
            (Fixed("[ ]"), "second page"),
            (Fixed("Tab"), "swap"),
            (Fixed("Enter"), "read with this page"),
            (Fixed("Esc"), "close"),
        ],
        Pane::Findings(_) => &[
            (Fixed("↑↓"), "choose"),
            (Bound(Action::Repair), "repair"),
            (Fixed("Enter"), "inspect"),
            (Fixed("Esc"), "close"),
        ],
        Pane::Repair(_) => &[
            (Fixed("Enter"), "apply all"),
            (Bound(Action::Save), "save a copy"),
            (Bound(Action::NextFinding), "next"),
            (Fixed("↑↓"), "choose"),
            (Fixed("←→"), "step"),
            (Fixed("Esc"), "close"),
        ],
        Pane::Copy(_) => &[(Fixed("Enter"), "or its letter: copy"), (Fixed("↑↓"), "choose"), (Fixed("Esc"), "close")],
    };
    let bound = |action| app.settings.keys.hint(action);
    let name = |keys| match keys {
        Fixed(name) => name.into(),
        Bound(action) => bound(action),
        Pair(first, second) => format!("{} {}", bound(first), bound(second)).trim().into(),
    };
    hints.iter().map(|&(keys, words)| (name(keys), words)).collect()
}
