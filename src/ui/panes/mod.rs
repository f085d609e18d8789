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

pub(super) use findings::role_of;

use super::Screen;
use super::bars::Hint;
use crate::app::panes::Pane;
use crate::app::{Area, Inspector};

pub(super) fn draw(screen: &mut Screen, app: &Inspector, pane: &Pane, area: Area) {
    match pane {
        Pane::Help(top) => help::draw(screen, app, *top, area),
        Pane::Statistics => statistics::draw(screen, app, area),
        Pane::Picker(picker) => picker::draw(screen, app, picker, area),
        Pane::Compare(compare) => compare::draw(screen, app, compare, area),
        Pane::Chart(chart) => chart::draw(screen, app, chart, area),
        Pane::Copy(menu) => copy::draw(screen, app, menu, area),
        Pane::Lessons(menu) => lessons::draw(screen, app, menu, area),
        Pane::UnicodeMap(map) => unicode_map::draw(screen, app, map, area),
        Pane::Findings(list) => findings::draw(screen, app, list, area),
        Pane::Repair(pane) => repair::draw(screen, app, pane, area),
    }
}

/// The keys of `pane`, for the status line.
pub(super) fn hints(app: &Inspector, pane: &Pane) -> Vec<Hint> {
    let hints: &[(&str, &'static str)] = match pane {
        Pane::Help(_) => &[("↑↓", "scroll"), ("Space", "page"), ("L", "lessons"), ("Esc", "close")],
        Pane::Lessons(menu) => lessons::hints(app, menu),
        Pane::UnicodeMap(map) => unicode_map::hints(map),
        Pane::Statistics => &[("Esc", "close")],
        Pane::Picker(picker) if picker.reencodes => {
            &[("Enter", "re-encode"), ("↑↓", "choose"), ("Tab", "re-read instead"), ("Esc", "restore")]
        }
        Pane::Picker(_) => &[("Enter", "keep"), ("↑↓", "choose"), ("Tab", "re-encode instead"), ("Esc", "restore")],
        Pane::Compare(_) => &[
            ("Enter", "keep"),
            ("↑↓", "encoding"),
            ("←→", "move the cursor"),
            ("Tab", "other tab"),
            ("Esc", "restore"),
        ],
        Pane::Chart(_) => {
            &[("[ ]", "second page"), ("Tab", "swap"), ("Enter", "read with this page"), ("Esc", "close")]
        }
        Pane::Findings(_) => &[("↑↓", "choose"), ("f", "repair"), ("Enter", "inspect"), ("Esc", "close")],
        Pane::Repair(_) => &[
            ("Enter", "apply all"),
            ("Ctrl-S", "save a copy"),
            ("]", "next"),
            ("↑↓", "choose"),
            ("←→", "step"),
            ("Esc", "close"),
        ],
        Pane::Copy(_) => &[("Enter", "or its letter: copy"), ("↑↓", "choose"), ("Esc", "close")],
    };
    hints.iter().map(|(key, words)| ((*key).into(), *words)).collect()
}
