//! With two inputs, reviews the characters that the active one has lost and the other still has.

use std::io;
use std::ops::Range;

use ratatui::layout::Rect;

use super::context::PaneContext;
use super::{Pane, PaneOutcome, review};
use crate::analysis::diff::NAMES;
use crate::analysis::restore::{Restoration, RestoreEvent, find_restorations};
use crate::codec::encoding::Encoding;
use crate::codec::source::{Rewrite, Source};
use crate::codec::text::notation::{counted, grouped};
use crate::codec::unicode::safe;
use crate::tui::drawing::geometry::{PaneSize, RectExt};
use crate::tui::drawing::screen::Screen;
use crate::tui::input::key::Key;
use crate::tui::input::keymap::Action;
use crate::tui::inspector::Inspector;
use crate::tui::state::jobs::{Job, percent};
use crate::view::flow::{Hint, hints, labelled, rule};
use crate::view::{Line, Role};

const LABEL_WIDTH: usize = 9;
/// How many bytes of its line are shown on each side of a restoration.
const CONTEXT: usize = 30;
/// One review offers at most this many. The next one offers the rest.
const MAX_OFFERS: usize = 20_000;

struct RestorationOffer {
    span: Range<u64>,
    line: u64,
    context: [String; 2],
    damaged: String,
    restored: String,
    /// It is `None` if the document's encoding cannot hold the restored text.
    bytes: Option<Vec<u8>>,
    is_taken: bool,
}

impl RestorationOffer {
    fn new(found: &Restoration<'_>, encoding: Encoding) -> Self {
        Self {
            span: found.span.clone(),
            line: found.line,
            context: found.context(CONTEXT).map(String::from),
            damaged: found.damaged().into(),
            restored: found.text.into(),
            bytes: encoding.encode(found.text).ok(),
            is_taken: false,
        }
    }

    fn line_with(&self, text: &str, role: Role) -> Line {
        let [before, after] = &self.context;
        Line::plain(safe(before)).then(safe(text), role).then(safe(after), Role::Plain)
    }
}

enum RestorationStage {
    Searching(Job<io::Result<Vec<RestorationOffer>>>),
    Offering {
        offers: Vec<RestorationOffer>,
        current: usize,
    },
    /// There is nothing more to restore, so the ordinary review has taken over, if it could be opened.
    Repairing(Option<Box<dyn Pane>>),
}

struct RestorationReview {
    stage: RestorationStage,
    /// The generation of the document that the offers are for.
    generation: u64,
}

/// Opens the review of restorations if there is a second input of text, and otherwise that of the ordinary repairs.
pub(crate) fn open(context: &mut PaneContext) -> Option<Box<dyn Pane>> {
    match search(context) {
        Some(_) if context.must_wait_for_writing() => None,
        Some(stage) => Some(Box::new(RestorationReview { stage, generation: context.document.generation() })),
        None => review::open(context),
    }
}

fn search(app: &Inspector) -> Option<RestorationStage> {
    let other = &app.pair.as_ref().filter(|pair| !pair.is_derived())?.document;
    if app.document.has_fixed_layout() || other.is_binary() || app.text().origin() > 0 {
        return None;
    }
    let [own, other] = [&app.document, other].map(|document| (document.source().clone(), document.encoding()));
    let job = Job::spawn(&app.waker, move |progress| {
        let mut offers = Vec::new();
        find_restorations((&own.0, own.1), (&other.0, other.1), &mut |event| match event {
            RestoreEvent::Found(found) => {
                offers.push(RestorationOffer::new(&found, own.1));
                offers.len() < MAX_OFFERS
            }
            RestoreEvent::Reached(offset) => progress.should_continue(offset),
        })?;
        Ok(offers)
    });
    Some(RestorationStage::Searching(job.wait_briefly()))
}

/// Returns `source` with the restorations that were taken.
fn with_taken(source: &Source, taken: &[(&Range<u64>, &Vec<u8>)]) -> io::Result<Source> {
    const MAX_PIECES: usize = 1000;
    if taken.len() <= MAX_PIECES {
        return Ok(taken
            .iter()
            .rev()
            .fold(source.clone(), |source, (span, bytes)| source.replaced((*span).clone(), bytes)));
    }
    let mut done = taken[0].0.start;
    let mut rewrite = Rewrite::new(source.clone(), done);
    for (span, bytes) in taken {
        for start in (done..span.start).step_by(1 << 20) {
            let same = source.read(start..span.start.min(start + (1 << 20)))?;
            rewrite.push(&same, &same)?;
        }
        rewrite.push(&source.read((*span).clone())?, bytes)?;
        done = span.end;
    }
    rewrite.finish()
}

/// Makes the restorations that were taken, as one step of undo.
fn apply(context: &mut PaneContext, offers: &[RestorationOffer]) {
    let taken = offers.iter().filter(|offer| offer.is_taken);
    let count = taken.clone().map(|offer| offer.restored.chars().count() as u64).sum();
    let taken = Vec::from_iter(taken.filter_map(|offer| Some((&offer.span, offer.bytes.as_ref()?))));
    let Some((first, _)) = taken.first() else { return };
    let source = with_taken(context.document.source(), &taken);
    if let Some(source) = context.or_show_error(source) {
        let cursor = context.viewport.cursor;
        context.document_mut().edit(source, None, cursor);
        context.viewport_mut().show(first.start);
        context.show_message(format!("In memory: {} restored", counted(count, "character")));
    }
}

fn offer_lines(app: &Inspector, offers: &[RestorationOffer], current: usize, width: usize) -> Vec<Line> {
    let offer = &offers[current];
    let other = NAMES[app.pair.as_ref().map_or(1, |pair| 1 - pair.active)];
    let title = Line::of(
        format!("Lost text {} of {}", grouped(current as u64 + 1), grouped(offers.len() as u64)),
        Role::Strong,
    )
    .then(format!(" · line {}{}", grouped(offer.line), if offer.is_taken { " · taken" } else { "" }), Role::Plain);
    let note = match offer.bytes {
        Some(_) => {
            Line::plain(format!("{other} has this text here. The same loss locks it into exactly what stands now."))
        }
        None => Line::of(
            format!("{} cannot hold this text. Re-encode the file first.", app.document.encoding()),
            Role::Warning,
        ),
    };
    let mut lines = vec![rule(title, Line::new(), width)];
    lines.extend(labelled("now", LABEL_WIDTH, [offer.line_with(&offer.damaged, Role::Error)]));
    lines.extend(labelled("becomes", LABEL_WIDTH, [offer.line_with(&offer.restored, Role::Good)]));
    lines.extend([Line::new(), note]);
    lines
}

impl RestorationReview {
    fn repairs(&self) -> Option<&dyn Pane> {
        if let RestorationStage::Repairing(pane) = &self.stage { pane.as_deref() } else { None }
    }
}

impl Pane for RestorationReview {
    fn room(&self) -> PaneSize {
        self.repairs().map_or(PaneSize::UnderBytes(6), Pane::room)
    }

    fn refresh(&mut self, context: &mut PaneContext) {
        let is_stale = std::mem::replace(&mut self.generation, context.document.generation()) != self.generation;
        if is_stale && !matches!(self.stage, RestorationStage::Repairing(_)) {
            self.stage = search(context).unwrap_or_else(|| RestorationStage::Repairing(review::open(context)));
        }
        if let RestorationStage::Searching(job) = &mut self.stage
            && let Some(found) = job.take()
        {
            self.stage = match context.or_show_error(found).filter(|offers| !offers.is_empty()) {
                Some(offers) => RestorationStage::Offering { offers, current: 0 },
                None => RestorationStage::Repairing(review::open(context)),
            };
        }
        match &mut self.stage {
            RestorationStage::Offering { offers, current } => context.viewport_mut().show(offers[*current].span.start),
            RestorationStage::Repairing(Some(pane)) => pane.refresh(context),
            _ => {}
        }
    }

    fn draw(&self, app: &Inspector, area: Rect, screen: &mut Screen) {
        let (width, _) = area.dimensions();
        let words = match &self.stage {
            RestorationStage::Repairing(Some(pane)) => return pane.draw(app, area, screen),
            RestorationStage::Offering { offers, current } => {
                return screen.put_items(area, offer_lines(app, offers, *current, width));
            }
            RestorationStage::Searching(job) => {
                format!("Looking for lost text in the other input… {}%", percent(job.reached(), app.document.len()))
            }
            RestorationStage::Repairing(None) => "The other input has no text that this one has lost.".into(),
        };
        screen.put_items(area, vec![rule(Line::of("Review", Role::Strong), Line::new(), width), Line::plain(words)]);
    }

    fn hints(&self, app: &Inspector) -> Vec<Hint> {
        match &self.stage {
            RestorationStage::Repairing(Some(pane)) => pane.hints(app),
            RestorationStage::Offering { .. } => hints(&[
                ("y", "take"),
                ("n", "leave"),
                ("A", "take all"),
                ("←→", "move"),
                ("r", "other repairs"),
                ("Esc", "done"),
            ]),
            _ => hints(&[("Esc", "close")]),
        }
    }

    fn press(&mut self, context: &mut PaneContext, key: Key) -> PaneOutcome {
        let (offers, current) = match &mut self.stage {
            RestorationStage::Offering { offers, current } => (offers, current),
            RestorationStage::Repairing(Some(pane)) => return pane.press(context, key),
            _ => return PaneOutcome::Unused,
        };
        let last = offers.len() - 1;
        let action = context.settings.keys.action_in_pane(key);
        match (key, action) {
            (Key::Char(answer @ ('y' | 'n')), _) => {
                offers[*current].is_taken = answer == 'y' && offers[*current].bytes.is_some();
                if *current < last {
                    *current += 1;
                    return PaneOutcome::Stay;
                }
            }
            (Key::Char('A' | 'a'), _) => offers[*current..].iter_mut().for_each(|it| it.is_taken = it.bytes.is_some()),
            (Key::Char('r'), _) => {
                apply(context, offers);
                self.stage = RestorationStage::Repairing(review::open(context));
                return PaneOutcome::Stay;
            }
            (_, Some(Action::Back | Action::Quit | Action::Repair | Action::Save)) => {}
            (_, moved) => {
                match moved {
                    Some(Action::Right | Action::Down | Action::NextFinding) => *current = last.min(*current + 1),
                    Some(Action::Left | Action::Up | Action::PreviousFinding) => *current = current.saturating_sub(1),
                    _ => {}
                }
                return PaneOutcome::Stay;
            }
        }
        apply(context, offers);
        if action == Some(Action::Save) { PaneOutcome::Do(Action::Save) } else { PaneOutcome::Close }
    }

    fn click(&mut self, context: &mut PaneContext, item: usize) -> PaneOutcome {
        match &mut self.stage {
            RestorationStage::Repairing(Some(pane)) => pane.click(context, item),
            _ => PaneOutcome::Stay,
        }
    }

    fn paste(&mut self, context: &mut PaneContext, text: &str) {
        if let RestorationStage::Repairing(Some(pane)) = &mut self.stage {
            pane.paste(context, text);
        }
    }

    #[cfg(any(test, fuzzing))]
    fn is_waiting(&self, app: &Inspector) -> bool {
        matches!(self.stage, RestorationStage::Searching(_)) || self.repairs().is_some_and(|pane| pane.is_waiting(app))
    }
}
