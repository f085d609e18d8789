//! Starting a search, moving between its matches, and counting them.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use super::panes::show_pane;
use super::task::start_task;
use crate::analysis::search::{Match, Query, SearchEvent, SearchOutcome};
use crate::tui::input::keymap::Action;
use crate::tui::inspector::Inspector;
use crate::tui::panes::lines::LineCriterion;
use crate::tui::state::jobs::{Job, lock};
use crate::tui::state::search::{ActiveSearch, MatchCount, MatchPositions};

/// The offsets of this many matches are kept, to tell which one the cursor is on.
const MAX_NUMBERED: usize = 100_000;

/// Searches for `typed`. If that is empty, repeats the last search.
pub(crate) fn start_search(app: &mut Inspector, typed: &str, is_expression: bool) {
    if typed.is_empty() {
        return find_match(app, true, true);
    }
    match if is_expression { Query::of_expression(typed) } else { Query::parse(typed, app.table) } {
        Ok(query) => (app.last_query, app.search) = (Some(query.clone()), Some(ActiveSearch::new(query))),
        Err(error) => return app.show_error(error.to_string()),
    }
    find_match(app, true, false);
}

/// Restarts the count of matches when the input has changed. If it only grows, the running count finishes first.
pub(crate) fn count_matches(app: &mut Inspector) {
    let Some(search) = &mut app.search else { return };
    let version = (app.document.generation(), app.document.len());
    search
        .counting
        .take_if(|counting| counting.version.0 != version.0 || counting.version != version && counting.job.is_none());
    let counting = search.counting.get_or_insert_with(|| {
        let matches = Arc::<Mutex<MatchPositions>>::default();
        let query = search.query.clone();
        let text = app.document.as_text();
        let shared = Arc::clone(&matches);
        let job = Job::spawn(&app.waker, move |progress| {
            query.scan(&text, |event: SearchEvent<'_>| match event {
                SearchEvent::Found(found, _) => {
                    let mut matches = lock(&shared);
                    matches.total += 1;
                    if matches.starts.len() < MAX_NUMBERED {
                        matches.starts.push(found.span.start);
                    }
                    ControlFlow::Continue(())
                }
                SearchEvent::Reached(offset) if progress.should_continue(offset) => ControlFlow::Continue(()),
                SearchEvent::Reached(_) => ControlFlow::Break(()),
            })
        });
        MatchCount { version, matches, job: Some(job) }
    });
    counting.job.take_if(|job| job.take().is_some());
}

/// Goes to the next or previous match, wrapping around at either end. A new search may match at the cursor itself.
pub(crate) fn find_match(app: &mut Inspector, forward: bool, skips_cursor: bool) {
    app.search = app.search.take().or_else(|| app.last_query.clone().map(ActiveSearch::new));
    let Some(query) = app.search.as_ref().map(|search| search.query.clone()) else {
        return app.show_message(format!("Nothing to look for yet: {} starts a search", app.key_for(Action::Search)));
    };
    let split = app.viewport.cursor + u64::from(forward && skips_cursor);
    let text = app.document.as_text();
    start_task(app, "Searching", move |_, progress| {
        let go_on = |reached| progress.should_continue(reached);
        let search = |range| if forward { query.first(&text, range, go_on) } else { query.last(&text, range, go_on) };
        let after = split..text.len();
        let before = 0..split;
        let (near, far) = if forward { (after, before) } else { (before, after) };
        let outcome = search(near)?;
        let wrapped = outcome == SearchOutcome::NotFound;
        let outcome = if wrapped { search(far)? } else { outcome };
        Ok(Box::new(move |app| match outcome {
            SearchOutcome::Found(found) => {
                show_match(app, &found, wrapped.then_some(if forward { "start" } else { "end" }))
            }
            _ => {
                let advice = query.advice(text.encoding()).map(|advice| format!("; {advice}"));
                app.show_warning(format!("Not found: {query}{}", advice.unwrap_or_default()));
            }
        }))
    });
}

/// Goes `count` matches on or back, among those that are numbered.
pub(crate) fn skip_matches(app: &mut Inspector, forward: bool, count: usize) {
    let counting = app.search.as_ref().and_then(|search| search.counting.as_ref()).filter(|_| count > 1);
    let cursor = app.viewport.cursor;
    let target = counting.and_then(|counting| {
        let starts = &lock(&counting.matches).starts;
        let before = starts.partition_point(|it| *it < cursor);
        let through = starts.partition_point(|it| *it <= cursor);
        let index = if forward { through + count - 1 } else { before + starts.len() * count - count };
        starts.get(index.checked_rem(starts.len())?).copied()
    });
    match target {
        Some(offset) => app.viewport.jump(offset),
        None => find_match(app, forward, true),
    }
}

fn show_match(app: &mut Inspector, found: &Match, wrapped_to: Option<&str>) {
    app.viewport.jump(found.span.start);
    let encoding = found.encoding.map(|encoding| format!("Matches in {encoding}"));
    let notes: Vec<_> =
        encoding.into_iter().chain(wrapped_to.map(|end| format!("Wrapped around to the {end}"))).collect();
    if !notes.is_empty() {
        app.show_message(notes.join(". "));
    }
}

/// Lists the lines that match `typed`, or if that is empty the lines that have problems.
pub(crate) fn filter_lines(app: &mut Inspector, typed: &str) {
    let criterion = match Query::parse(typed, app.table) {
        _ if typed.is_empty() => {
            app.require_findings().map(|findings| LineCriterion::Problems(findings.setup.clone().into()))
        }
        Ok(query) => {
            app.last_query = Some(query.clone());
            app.search = Some(ActiveSearch::new(query.clone()));
            Some(LineCriterion::Matches(query.into()))
        }
        Err(error) => return app.show_error(error.to_string()),
    };
    if let Some(criterion) = criterion {
        show_pane(app, Action::FilterLines, crate::tui::panes::lines::open(criterion));
    }
}
