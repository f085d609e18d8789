//! Typing a number before a key, as in `10j`.

use std::time::{Duration, Instant};

use crate::tui::input::keymap::Action;
use crate::tui::inspector::Inspector;
use crate::tui::state::count::RepeatCount;

const MAX_COUNT: usize = 99_999;
/// A digit that switches the view starts a count only if the next key comes within this time.
const TIMEOUT: Duration = Duration::from_millis(700);

/// Adds `digit` to the count, or starts one. `action` is what its key is bound to. Returns whether the digit was used.
pub(crate) fn press_digit(app: &mut Inspector, digit: usize, action: Option<Action>) -> bool {
    let view = action.and_then(Action::view);
    let unfinished = app.count.filter(|count| count.is_certain || count.typed_at.elapsed() < TIMEOUT);
    let starts = view.is_some() || action.is_none() && digit > 0;
    let first = RepeatCount { number: 0, is_certain: false, view_before: app.settings.view, typed_at: Instant::now() };
    let Some(count) = unfinished.or(starts.then_some(first)) else { return false };
    let is_certain = count.is_certain || view.is_none();
    app.settings.view = view.filter(|_| !is_certain).unwrap_or(count.view_before);
    app.count = Some(RepeatCount {
        number: (count.number * 10 + digit).min(MAX_COUNT),
        is_certain,
        typed_at: Instant::now(),
        ..count
    });
    true
}

/// The count that was typed for `action`.
pub(crate) fn take_count(app: &mut Inspector, action: Option<Action>) -> Option<usize> {
    let count = app.count.take().filter(|_| action.is_some_and(Action::takes_count))?;
    let is_meant = count.is_certain || count.number > 9 && count.typed_at.elapsed() < TIMEOUT;
    is_meant.then(|| {
        app.settings.view = count.view_before;
        count.number
    })
}
