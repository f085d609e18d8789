//! Reviewing repairs one at a time, as `git add -p` does. Nothing changes that the user did not take.

mod changes;
mod problem_page;
mod proposal;
mod queue;
mod readings;

use ratatui::layout::Rect;

use super::context::{PaneCommand, PaneContext};
use super::{Pane, PaneOutcome, move_in_list};
use crate::analysis::findings::Finding;
use crate::analysis::repair::Decision;
use crate::codec::encoding::Encoding;
use crate::tui::drawing::excerpt::before_and_after;
use crate::tui::drawing::geometry::{PaneSize, RectExt};
use crate::tui::drawing::screen::Screen;
use crate::tui::input::key::Key;
use crate::tui::input::keymap::Action;
use crate::tui::inspector::Inspector;
use crate::tui::state::answers::NumberedFinding;
use crate::tui::state::jobs::percent;
use crate::view::flow::{Hint, hints, labelled, rule};
use crate::view::{Line, Role};
use changes::ChangeList;
use problem_page::{LABEL_WIDTH, heading, problem_hints, problem_lines};
use proposal::ReviewedProblem;
use queue::{FindingQuery, FindingQueue, QueueResult};
use readings::AlternativeList;

enum ReviewPage {
    /// Looking for a problem, with the offset that the scan has reached. The search wraps around to the start.
    Searching(FindingQuery, u64),
    Problem(Box<ReviewedProblem>),
    Readings(Box<ReviewedProblem>, AlternativeList),
    /// The list of changes, and the problem to go back to unless all are answered.
    Changes(ChangeList, Option<Box<ReviewedProblem>>),
}

struct Review {
    page: ReviewPage,
    queue: FindingQueue,
    /// The generation of the document. The review starts again when it changes.
    generation: u64,
}

/// Opens the review at the problem under the cursor, or the next one.
pub(crate) fn open(context: &mut PaneContext) -> Option<Box<dyn Pane>> {
    context.check_container();
    // A mail is text, and gets the usual review unless its only problems are inside encoded parts.
    let is_text_clean = context.document.findings().is_some_and(|findings| findings.found().kept.is_empty());
    let is_binary = context.document.has_fixed_layout();
    if context.document.container().is_some_and(|it| is_binary || is_text_clean && it.tally.total() > 0) {
        return Some(super::container_review::open());
    }
    if is_binary {
        return Some(super::string_review::open());
    }
    context.require_findings()?;
    if context.must_wait_for_writing() {
        return None;
    }
    // The repair scans the text from its start, and must find the same problems as the review.
    context.document_mut().scans.findings.take_if(|findings| findings.was_resumed);
    context.viewport_mut().anchor = None;
    context.viewport_mut().is_following = false;
    let page = ReviewPage::Searching(FindingQuery { offset: context.focus(), ..FindingQuery::default() }, 0);
    Some(Box::new(Review { page, queue: FindingQueue::default(), generation: context.document.generation() }))
}

impl Pane for Review {
    fn room(&self) -> PaneSize {
        PaneSize::UnderBytes(if matches!(self.page, ReviewPage::Readings(..) | ReviewPage::Changes(..)) {
            15
        } else {
            11
        })
    }

    #[cfg(any(test, fuzzing))]
    fn is_waiting(&self, _: &Inspector) -> bool {
        matches!(self.page, ReviewPage::Searching(..))
    }

    fn refresh(&mut self, context: &mut PaneContext) {
        if std::mem::replace(&mut self.generation, context.document.generation()) != self.generation {
            self.page = ReviewPage::Searching(FindingQuery::default(), 0);
            self.queue = FindingQueue::default();
        }
        while let ReviewPage::Searching(query, _) = self.page {
            let next = self.queue.next(context, query);
            match context.or_show_error(next) {
                Some(QueueResult::Found(found)) => self.show(context, *found),
                Some(QueueResult::Waiting(reached)) => return self.page = ReviewPage::Searching(query, reached),
                Some(QueueResult::Nothing) if query != FindingQuery::default() => {
                    self.page = ReviewPage::Searching(FindingQuery::default(), 0)
                }
                _ => self.page = ReviewPage::Changes(ChangeList::of(context), None),
            }
        }
    }

    fn draw(&self, app: &Inspector, area: Rect, screen: &mut Screen) {
        screen.put_items(area, self.lines(app, area.dimensions()));
    }

    fn hints(&self, app: &Inspector) -> Vec<Hint> {
        let utf8 = match app.document.answers.converts() {
            true => ("U", "keep the encoding"),
            false => (if app.document.encoding() == Encoding::UTF_8 { "" } else { "U" }, "convert to UTF-8"),
        };
        let close = ("Esc", if app.document.answers.has_changes() { "keep what is taken" } else { "close" });
        match &self.page {
            ReviewPage::Searching(..) => hints(&[close]),
            ReviewPage::Problem(proposal) => problem_hints(app, proposal, utf8),
            ReviewPage::Readings(..) => hints(&[("Enter", "use this reading"), ("↑↓", "choose"), ("Esc", "back")]),
            ReviewPage::Changes(_, Some(_)) => hints(&[("↑↓", "scroll"), ("u", "undo"), ("Esc", "back")]),
            ReviewPage::Changes(_, None) if app.document.answers.given.is_empty() => hints(&[utf8, close]),
            ReviewPage::Changes(_, None) => {
                hints(&[("↑↓", "scroll"), ("u", "undo"), (&app.key_for(Action::Save), "keep and save"), utf8, close])
            }
        }
    }

    fn press(&mut self, context: &mut PaneContext, key: Key) -> PaneOutcome {
        let action = context.settings.keys.action_in_pane(key);
        let page = std::mem::replace(&mut self.page, ReviewPage::Searching(FindingQuery::default(), 0));
        self.page = match (page, key) {
            (ReviewPage::Readings(proposal, _) | ReviewPage::Changes(_, Some(proposal)), Key::Esc) => {
                ReviewPage::Problem(proposal)
            }
            (ReviewPage::Readings(mut proposal, readings), Key::Enter) if readings.repair().is_some() => {
                proposal.repair = readings.repair().cloned();
                proposal.is_chosen = true;
                ReviewPage::Problem(proposal)
            }
            (ReviewPage::Readings(proposal, mut readings), _) => {
                readings.press(context, key);
                ReviewPage::Readings(proposal, readings)
            }
            (ReviewPage::Changes(_, Some(proposal)), Key::Char('d') | Key::Enter) => ReviewPage::Problem(proposal),
            (ReviewPage::Problem(proposal), Key::Char('e')) => {
                let readings = AlternativeList::of(context, &proposal);
                ReviewPage::Readings(proposal, readings)
            }
            (ReviewPage::Problem(proposal), Key::Char('d')) => {
                ReviewPage::Changes(ChangeList::of(context), Some(proposal))
            }
            (ReviewPage::Problem(proposal), Key::Char(letter @ ('y' | 'n' | 'a' | 'A'))) => {
                answer(context, proposal, letter)
            }
            (page, _) => {
                self.page = page;
                return self.press_shared_key(context, key, action);
            }
        };
        PaneOutcome::Stay
    }

    fn click(&mut self, _: &mut PaneContext, item: usize) -> PaneOutcome {
        if let ReviewPage::Readings(_, readings) = &mut self.page {
            readings.chosen = item;
        }
        PaneOutcome::Stay
    }

    fn paste(&mut self, _: &mut PaneContext, text: &str) {
        if let ReviewPage::Readings(_, readings) = &mut self.page {
            readings.paste(text);
        }
    }
}

impl Review {
    fn lines(&self, app: &Inspector, (width, height): (usize, usize)) -> Vec<Line> {
        let title = |words: &str| rule(Line::of(words, Role::Strong), Line::new(), width);
        match &self.page {
            ReviewPage::Searching(_, reached) => {
                vec![
                    title("Review"),
                    Line::plain(format!("Looking for the next problem… {}%", percent(*reached, app.document.len()))),
                ]
            }
            ReviewPage::Problem(proposal) => problem_lines(app, proposal, (width, height)),
            ReviewPage::Readings(proposal, readings) => {
                let [now, _] = before_and_after(app, proposal.finding(), None, width / 4);
                let top = std::iter::once(heading(app, proposal, width)).chain(labelled("now", LABEL_WIDTH, [now]));
                top.chain(readings.lines(proposal, (width, height.saturating_sub(2)))).collect()
            }
            ReviewPage::Changes(_, None)
                if app.document.answers.given.is_empty() && !app.document.answers.converts() =>
            {
                vec![
                    title("Review"),
                    Line::of(format!("No problems, read as {}.", app.document.encoding()), Role::Good),
                ]
            }
            ReviewPage::Changes(changes, back) => {
                changes.lines(app, if back.is_some() { "Taken so far" } else { "All reviewed" }, (width, height))
            }
        }
    }

    fn show(&mut self, context: &mut PaneContext, at: NumberedFinding) {
        context.viewport_mut().show(at.finding.span().start);
        self.page = ReviewPage::Problem(ReviewedProblem::new(context, at).into());
    }

    /// Handles the keys that move, undo and close, which do not belong to one page.
    fn press_shared_key(&mut self, context: &mut PaneContext, key: Key, action: Option<Action>) -> PaneOutcome {
        match (&mut self.page, key, action) {
            (_, Key::Char('u'), _) if context.document.answers.ends_in_conversion() => {
                context.document_mut().answers.toggle_conversion();
                context.show_message(format!("The text stays in {}", context.document.encoding()));
            }
            (_, Key::Char('u'), _) => match context.document_mut().answers.take_back() {
                Some(at) => {
                    self.queue = FindingQueue::default();
                    self.show(context, at);
                }
                None => context.show_message("No answer to undo"),
            },
            (_, Key::Char('U'), _) if context.text().origin() > 0 => {
                context.show_message("The bytes before the origin cannot be converted")
            }
            (_, Key::Char('U'), _) if context.document.encoding() != Encoding::UTF_8 => {
                context.document_mut().answers.toggle_conversion()
            }
            (_, Key::Char('U'), _) => {
                context.show_message("It is read as UTF-8 already. Lines in other encodings are problems to take")
            }
            (ReviewPage::Problem(proposal), _, Some(Action::Right | Action::Down | Action::NextFinding)) => {
                self.page = ReviewPage::Searching(
                    FindingQuery { number: proposal.at.number + 1, takes_decided: true, offset: 0 },
                    0,
                );
            }
            (ReviewPage::Problem(proposal), _, Some(Action::Left | Action::Up | Action::PreviousFinding)) => {
                if let Some(at) = self.queue.previous(context, proposal.at.number) {
                    self.show(context, at);
                }
            }
            (ReviewPage::Changes(_, None), Key::Enter, _)
            | (.., Some(Action::Back | Action::Quit | Action::Repair | Action::Save)) => {
                return PaneOutcome::Run(PaneCommand::ApplyReview { then_saves: action == Some(Action::Save) });
            }
            (ReviewPage::Problem(_), _, Some(Action::FlipByteOrder)) if !context.document.answers.has_changes() => {
                return PaneOutcome::Do(Action::FlipByteOrder);
            }
            (ReviewPage::Changes(changes, _), ..) => {
                let scroll_positions = changes.scroll_positions(context.geometry.pane.row_count());
                move_in_list(context, &mut changes.top, scroll_positions, key);
            }
            _ => {}
        }
        PaneOutcome::Stay
    }
}

/// Records the answer that `letter` stands for, and returns the next page. If it cannot be given, the page stays.
fn answer(context: &mut PaneContext, proposal: Box<ReviewedProblem>, letter: char) -> ReviewPage {
    let decision = match (letter, &proposal.repair) {
        ('n', _) => Decision::Leave,
        ('A', _) if !may_have_sure_repair(context) => {
            context.show_message("No repair here is marked sure. y takes this one");
            return ReviewPage::Problem(proposal);
        }
        ('A', _) => Decision::TakeSure,
        (_, None) => {
            context.show_message("There is nothing to take here. n goes on");
            return ReviewPage::Problem(proposal);
        }
        _ if proposal.needs_utf8(context) => {
            context.show_warning(format!(
                "{} cannot hold this repair. U makes the whole text UTF-8, which can",
                context.document.encoding()
            ));
            return ReviewPage::Problem(proposal);
        }
        ('a', Some(repair)) => Decision::TakeAlike(repair.way, repair.text.clone()),
        (_, Some(repair)) => Decision::Take(repair.text.clone()),
    };
    let number = proposal.at.number + u64::from(decision != Decision::TakeSure);
    context.document_mut().answers.give(proposal.at, decision);
    ReviewPage::Searching(FindingQuery { number, ..FindingQuery::default() }, 0)
}

/// Whether some finding has a sure repair, or one that is not known yet might.
fn may_have_sure_repair(app: &Inspector) -> bool {
    let found = app.document.findings().map(|findings| findings.found());
    found.is_some_and(|found| !found.is_done || !found.has_all() || found.kept.iter().any(Finding::is_safe))
}
