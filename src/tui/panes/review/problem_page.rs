//! The page of the review that shows one problem: its line now and after the repair, how it came about, and the keys.

use std::collections::HashSet;

use super::proposal::ReviewedProblem;
use crate::analysis::findings::{Finding, Kind};
use crate::codec::text::notation::grouped;
use crate::tui::drawing::details::extras::text_lines;
use crate::tui::drawing::excerpt::before_and_after;
use crate::tui::input::keymap::Action;
use crate::tui::inspector::Inspector;
use crate::view::flow::{Hint, hints, labelled, rule, wrapped_within};
use crate::view::{Line, Role, View};

pub(super) const LABEL_WIDTH: usize = 9;
const VERDICT_GAP: usize = 6;
/// Fewer lines of the text are not worth a heading.
const MIN_TEXT_HEIGHT: usize = 3;

pub(super) fn heading(app: &Inspector, proposal: &ReviewedProblem, width: usize) -> Line {
    let finding = proposal.finding();
    let found = app.document.findings().map(|findings| findings.found());
    let (total, is_done) = found.map_or((0, false), |found| (found.summary.tally.total(), found.is_done));
    let number = proposal.at.number + 1;
    let more = if is_done { "" } else { "+" };
    let title = Line::of(format!("Problem {} of {}{more}", grouped(number), grouped(total.max(number))), Role::Strong)
        .then(format!(" · line {}", grouped(finding.line())), Role::Plain);
    let kind = Line::of(finding.kind().name(), Role::from(finding.severity()));
    let whole = kind.clone().then(format!(": {}", finding.headline()), Role::Plain);
    let fits = title.width() + whole.width() + 7 <= width;
    rule(title, if fits { whole } else { kind }, width)
}

/// Returns the line as it is and as it would become, each in at most `rows` rows of `room` columns.
fn change_lines(app: &Inspector, proposal: &ReviewedProblem, room: usize, rows: usize) -> [Vec<Line>; 2] {
    let finding = proposal.finding();
    let decisions = &app.document.answers.decisions;
    let taken = decisions.text(finding, &proposal.bytes).filter(|_| !proposal.is_chosen);
    let verdict = match &taken {
        Some(_) => Line::of("taken", Role::Strong),
        None if decisions.cover(finding) && !proposal.is_chosen => Line::of("left", Role::Strong),
        None => proposal.verdict(),
    };
    let new = taken.as_deref().or(proposal.repair.as_ref().map(|repair| repair.text.as_str()));
    let [now, mut then] = before_and_after(app, finding, new, room / 4);
    if finding.kind() == Kind::ByteOrder {
        then = Line::of(
            format!("no edit is needed: {} flips the byte order", app.key_for(Action::FlipByteOrder)),
            Role::Plain,
        );
    } else if new.is_none() {
        let [delete, edit] = [Action::Delete, Action::Edit].map(|action| app.key_for(action));
        then = Line::of(format!("no repair is known. After Esc, {delete} deletes it and {edit} edits it"), Role::Faint);
    }
    let text_width = room.saturating_sub(verdict.width() + 2);
    let now = wrapped_within(now, room, rows);
    let mut then = wrapped_within(then, text_width, rows);
    let column = now[0].width().max(then[0].width()).saturating_add(VERDICT_GAP).min(text_width + 2);
    then[0] = std::mem::take(&mut then[0]).fitted(column).followed_by(verdict);
    [now, then]
}

pub(super) fn problem_lines(app: &Inspector, proposal: &ReviewedProblem, (width, height): (usize, usize)) -> Vec<Line> {
    let finding = proposal.finding();
    let room = width.saturating_sub(LABEL_WIDTH);
    let [now, then] = change_lines(app, proposal, room, if height >= 14 { 2 } else { 1 });
    let title = heading(app, proposal, width);
    let headline = Some(finding.headline()).filter(|headline| !title.to_string().contains(headline));
    let story = format!("{}{}", headline.map(|it| format!("{it}. ")).unwrap_or_default(), finding.advice().background);
    let mut lines = vec![title];
    lines.extend(labelled("now", LABEL_WIDTH, now).chain(labelled("becomes", LABEL_WIDTH, then)).chain([Line::new()]));
    lines.extend(labelled("how", LABEL_WIDTH, proposal.how(app.document.encoding(), app.repertoire(), room)));
    let story = wrapped_within(Line::plain(story), room, height.saturating_sub(lines.len()));
    lines.extend(labelled("why", LABEL_WIDTH, story));
    let spare = height.saturating_sub(lines.len() + 2);
    if spare >= MIN_TEXT_HEIGHT && app.settings.view != View::Text {
        lines.extend([Line::new(), rule(Line::of("The text, as it is now", Role::Strong), Line::new(), width)]);
        lines.extend(text_lines(app, (width, spare)));
    }
    lines
}

/// The keys, the most important first, since a narrow screen drops the later ones.
pub(super) fn problem_hints(app: &Inspector, proposal: &ReviewedProblem, convert: (&str, &str)) -> Vec<Hint> {
    let found = app.document.findings().map(|findings| findings.found());
    let (alike, is_done) = found.map_or((1, true), |found| (found.summary.alike(proposal.finding()), found.is_done));
    let finding = proposal.finding();
    let similarity = proposal.finding().similarity();
    let is_answered = |other: &&Finding| other.span() != finding.span() && other.similarity() == similarity;
    let answered = HashSet::<u64>::from_iter(
        app.document.answers.given.iter().map(|(at, _)| &at.finding).filter(is_answered).map(|it| it.span().start),
    );
    let alike = alike.saturating_sub(answered.len() as u64);
    let all = format!("all {}{} alike", grouped(alike), if is_done { "" } else { "+" });
    let (take, take_all) = match proposal.repair {
        Some(_) => ("y", if alike > 1 || !is_done { "a" } else { "" }),
        None => ("", ""),
    };
    let has_answers = !app.document.answers.given.is_empty();
    let is_conversion_urgent = proposal.needs_utf8(app) || app.document.answers.converts();
    let (urgent, optional) = if is_conversion_urgent { (convert, ("", "")) } else { (("", ""), convert) };
    hints(&[
        (take, "take"),
        ("n", "leave"),
        urgent,
        (take_all, &all),
        ("A", "all sure"),
        (if has_answers { "u" } else { "" }, "undo"),
        ("e", "other reading"),
        (if has_answers { "d" } else { "" }, "changes"),
        optional,
        ("←→", "other problems"),
        ("Esc", "done"),
    ])
}
