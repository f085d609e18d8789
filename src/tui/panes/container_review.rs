//! Reviewing the repairs of a container: its names, tags and cells, its label, and the text in its parts.

use ratatui::layout::Rect;

use super::context::{PaneCommand, PaneContext};
use super::{Pane, PaneOutcome, move_in_list};
use crate::analysis::findings::Severity;
use crate::codec::text::notation::grouped;
use crate::pipeline::parts::JudgedValue;
use crate::tui::commands::parts::ContainerRepairs;
use crate::tui::drawing::geometry::{PaneSize, RectExt};
use crate::tui::drawing::list::{ListPanel, place_in_list};
use crate::tui::drawing::screen::Screen;
use crate::tui::input::key::Key;
use crate::tui::input::keymap::Action;
use crate::tui::inspector::Inspector;
use crate::tui::state::scans::part_table::PartVerdict;
use crate::tui::state::scans::parts::ContainerContents;
use crate::view::flow::{Hint, filled, hints, row_name, rule, wrapped_within};
use crate::view::{Line, Role};

const ADVICE_HEIGHT: usize = 3;

/// What an offer is about, as an index into the container's values or parts.
#[derive(Clone, Copy)]
enum OfferSubject {
    Value(usize),
    Part(usize),
}

struct Offer {
    subject: OfferSubject,
    is_sure: bool,
    /// `None` until the user has answered.
    is_taken: Option<bool>,
}

#[derive(Default)]
struct ContainerReview {
    /// `None` until the container has been checked.
    offers: Option<Vec<Offer>>,
    chosen: usize,
    /// The generation of the document in which the offers were found.
    generation: u64,
}

pub(crate) fn open() -> Box<dyn Pane> {
    Box::new(ContainerReview::default())
}

fn offers_in(contents: &ContainerContents) -> Vec<Offer> {
    let values =
        contents.values.iter().enumerate().filter(|(_, value)| value.repair.is_some() || value.shows_false_label);
    let values = values.map(|(index, value)| {
        let is_sure = value.findings.iter().all(|finding| finding.is_sure || finding.remedy.is_none());
        Offer { subject: OfferSubject::Value(index), is_sure, is_taken: None }
    });
    let has_errors =
        |verdict: &PartVerdict| verdict.problems.as_ref().is_some_and(|tally| tally.worst() == Some(Severity::Error));
    let parts = (0..contents.parts.len()).filter(|index| has_errors(contents.parts.entry(*index).verdict));
    values
        .chain(parts.map(|index| Offer { subject: OfferSubject::Part(index), is_sure: true, is_taken: None }))
        .collect()
}

/// A value as readers show it now, and as it would become. Each side gets about half of `width`.
pub(crate) fn value_change_line(value: &JudgedValue, width: usize) -> Line {
    let after =
        value.repair.as_ref().map(|repair| repair.text.as_str()).or(value.shows_false_label.then_some(&value.text));
    let before = value.shown_text();
    // A long paragraph is shown from shortly before its first change.
    let same = before.char_indices().zip(after.unwrap_or_default().chars()).take_while(|((_, old), new)| old == new);
    let starts = Vec::from_iter(same.map(|((index, _), _)| index));
    let start = if before.len() > width / 2 { starts.iter().rev().nth(10).copied().unwrap_or_default() } else { 0 };
    let excerpt = |text: &str, role| {
        let rest = &text[start..];
        Line::of(if start > 0 { "…" } else { "" }, Role::Faint).then(&rest[..rest.floor_char_boundary(4 * width)], role)
    };
    match after {
        Some(after) => excerpt(before, Role::Error)
            .cut(width.saturating_sub(3) / 2)
            .then(" → ", Role::Faint)
            .followed_by(excerpt(after, Role::Good)),
        None => excerpt(before, Role::Warning),
    }
}

impl ContainerReview {
    fn finish(&self, app: &Inspector, then_saves: bool) -> PaneOutcome {
        let offers = self.offers.as_deref().unwrap_or_default();
        let Some(contents) = app.document.container().filter(|_| offers.iter().any(|it| it.is_taken == Some(true)))
        else {
            return if then_saves { PaneOutcome::Do(Action::Save) } else { PaneOutcome::Close };
        };
        let mut repairs = ContainerRepairs::default();
        for offer in offers {
            match (offer.subject, offer.is_taken == Some(true)) {
                (OfferSubject::Value(index), true) => {
                    let value = &contents.values[index];
                    repairs.values.extend(value.repair.clone().map(|repair| (value.id, repair)));
                    // The repaired values are written in the encoding of the corrected label.
                    repairs.label = contents.label;
                }
                (OfferSubject::Value(_), false) => {}
                (OfferSubject::Part(index), true) => _ = repairs.taken_parts.insert(contents.parts.entry(index).id),
                (OfferSubject::Part(index), false) => _ = repairs.left_parts.insert(contents.parts.entry(index).id),
            }
        }
        PaneOutcome::Run(PaneCommand::RepairContainer { repairs, then_saves })
    }
}

fn offer_line(contents: &ContainerContents, offer: &Offer, is_chosen: bool, width: usize) -> Line {
    let (mark, role) = match offer.is_taken {
        Some(true) => ("taken", Role::Good),
        Some(false) => ("left", Role::Faint),
        None if offer.is_sure => ("sure", Role::Plain),
        None => ("unsure", Role::Warning),
    };
    let place_width = (width / 4).min(32);
    let (place, change) = match offer.subject {
        OfferSubject::Value(index) => {
            let value = &contents.values[index];
            let place = if value.shows_false_label {
                "the label"
            } else if value.is_name() {
                "a name"
            } else {
                &value.place
            };
            (place, value_change_line(value, width.saturating_sub(place_width + 10)))
        }
        OfferSubject::Part(index) => {
            let verdict = contents.parts.entry(index).verdict;
            let problems = verdict.problems.as_ref().map(|tally| tally.breakdown()).unwrap_or_default();
            let place = contents.parts.entry(index).label;
            (place, Line::of(problems, Role::Error).then(" → ", Role::Faint).then("the sure repairs", Role::Good))
        }
    };
    Line::of(mark, role)
        .fitted(7)
        .followed_by(row_name(place, place_width, is_chosen))
        .then(" ", Role::Plain)
        .followed_by(change)
}

fn advice_for(contents: &ContainerContents, offer: &Offer) -> String {
    match offer.subject {
        OfferSubject::Value(index) => {
            let headlines = contents.values[index].findings.iter().map(|finding| finding.headline.as_str());
            let label = contents.label.map(|label| format!(" Taking it also labels all values as {label}."));
            format!("{}.{}", Vec::from_iter(headlines.take(2)).join(". "), label.unwrap_or_default())
        }
        OfferSubject::Part(_) => {
            "To see each repair first, open the part from the list of parts and review it there.".into()
        }
    }
}

impl Pane for ContainerReview {
    fn room(&self) -> PaneSize {
        PaneSize::UnderBytes(14)
    }

    fn refresh(&mut self, context: &mut PaneContext) {
        if std::mem::replace(&mut self.generation, context.document.generation()) != self.generation
            || context.document.scans.container.is_none()
        {
            self.offers = None;
            self.chosen = 0;
        }
        context.check_container();
        match context.document.container() {
            Some(contents) if !contents.is_done => self.offers = None,
            _ if self.offers.is_some() => {}
            contents => self.offers = Some(contents.map(|contents| offers_in(&contents)).unwrap_or_default()),
        }
    }

    fn draw(&self, app: &Inspector, area: Rect, screen: &mut Screen) {
        let (width, height) = area.dimensions();
        let contents = app.document.container();
        let offers = self.offers.as_deref().unwrap_or_default();
        let taken = offers.iter().filter(|offer| offer.is_taken == Some(true)).count() as u64;
        let title = Line::of("Review", Role::Strong)
            .then(if taken > 0 { format!(": {} taken", grouped(taken)) } else { String::new() }, Role::Plain);
        let heading = rule(title, Line::of(place_in_list(self.chosen, offers.len()), Role::Faint), width);
        let Some((contents, chosen)) = contents.as_ref().zip(offers.get(self.chosen)) else {
            let words = match contents.as_ref() {
                _ if self.offers.is_none() => Line::plain("Checking the parts…"),
                Some(contents) if let Some(error) = &contents.error => {
                    Line::of(format!("Not checked: {error}."), Role::Warning)
                }
                Some(contents) if contents.tally.total() > 0 => Line::plain(format!(
                    "None of its problems can be repaired from here. {} lists them.",
                    app.key_for(Action::Parts)
                )),
                _ => Line::of("Nothing to repair.", Role::Good),
            };
            return screen.put_items(area, [vec![heading], words.wrapped(width, 0)].concat());
        };
        let advice = wrapped_within(Line::of(advice_for(contents, chosen), Role::Faint), width, ADVICE_HEIGHT);
        let footer = if height > ADVICE_HEIGHT + 5 { filled(advice, ADVICE_HEIGHT) } else { Vec::new() };
        let panel =
            ListPanel { heading: vec![heading], len: offers.len(), chosen: self.chosen, when_empty: "", footer };
        panel.draw(screen, area, |index| offer_line(contents, &offers[index], index == self.chosen, width));
    }

    fn hints(&self, app: &Inspector) -> Vec<Hint> {
        if self.offers.as_ref().is_none_or(Vec::is_empty) {
            return hints(&[("Esc", "close")]);
        }
        let save = app.key_for(Action::Save);
        hints(&[
            ("y", "take"),
            ("n", "leave"),
            ("A", "all sure"),
            ("a", "all"),
            ("↑↓", "choose"),
            (&save, "save"),
            ("Esc", "done"),
        ])
    }

    fn press(&mut self, context: &mut PaneContext, key: Key) -> PaneOutcome {
        let Some(offers) = self.offers.as_mut().filter(|offers| !offers.is_empty()) else { return PaneOutcome::Unused };
        match (key, context.settings.keys.action_in_pane(key)) {
            (Key::Char(answer @ ('y' | 'n')), _) => {
                offers[self.chosen].is_taken = Some(answer == 'y');
                self.chosen = (self.chosen + 1).min(offers.len() - 1);
            }
            (Key::Char(answer @ ('a' | 'A')), _) => {
                let open =
                    offers.iter_mut().filter(|offer| offer.is_taken.is_none() && (offer.is_sure || answer == 'a'));
                open.for_each(|offer| offer.is_taken = Some(true));
            }
            (Key::Enter, _) | (_, Some(Action::Back | Action::Quit | Action::Repair)) => {
                return self.finish(context, false);
            }
            (_, Some(Action::Save)) => return self.finish(context, true),
            _ => _ = move_in_list(context, &mut self.chosen, offers.len(), key),
        }
        PaneOutcome::Stay
    }

    fn click(&mut self, _: &mut PaneContext, row: usize) -> PaneOutcome {
        self.chosen = row.min(self.offers.as_ref().map_or(0, Vec::len).saturating_sub(1));
        PaneOutcome::Stay
    }

    #[cfg(any(test, fuzzing))]
    fn is_waiting(&self, _: &Inspector) -> bool {
        self.offers.is_none()
    }
}
