//! Opening a second input, and keeping both at the same place in the text.

use super::task::start_task;
use crate::analysis::diff::counterpart;
use crate::analysis::repair::{Plan, repair};
use crate::codec::encoding::Encoding;
use crate::codec::source::{Rewrite, SpoolStatus};
use crate::codec::text::notation::grouped;
use crate::tui::drawing::geometry::RectExt;
use crate::tui::input::keymap::Action;
use crate::tui::inspector::Inspector;
use crate::tui::state::comparison::{ComparisonJob, ComparisonResults, MAX_KEPT};
use crate::tui::state::document::{Document, EncodingReason};
use crate::tui::state::pair::{Pair, SecondInput};
use crate::tui::state::scans::ScanRequest;
use crate::tui::state::viewport::Viewport;

pub(crate) fn compare_with(app: &mut Inspector, document: Document) {
    open_pair(app, document, SecondInput::Given);
}

fn open_pair(app: &mut Inspector, document: Document, second: SecondInput) {
    app.pair =
        Some(Pair { document, viewport: Viewport::default(), active: 0, second, comparison: None, chosen: None });
    app.shows_welcome = false;
}

fn swap_sides(app: &mut Inspector) {
    let Some(pair) = &mut app.pair else { return };
    std::mem::swap(&mut app.document, &mut pair.document);
    std::mem::swap(&mut app.viewport, &mut pair.viewport);
    pair.active = 1 - pair.active;
}

pub(crate) fn on_each_side(app: &mut Inspector, work: fn(&mut Inspector)) {
    work(app);
    if app.pair.is_some() {
        swap_sides(app);
        work(app);
        swap_sides(app);
    }
}

/// Makes the other input the active one. Returns whether it did.
pub(crate) fn switch_sides(app: &mut Inspector) -> bool {
    if app.pair.is_none() {
        app.show_message(format!("Only one input is open. {} shows it twice", app.key_for(Action::Twice)));
        return false;
    }
    if app.must_wait_for_writing() {
        return false;
    }
    app.task = None;
    app.editing = None;
    app.viewport.anchor = None;
    swap_sides(app);
    true
}

/// Closes the second input if it is a copy or a repair of the first. Returns whether it is.
pub(crate) fn close_derived(app: &mut Inspector) -> bool {
    let Some(active) = app.pair.as_ref().filter(|pair| pair.is_derived()).map(|pair| pair.active) else {
        return false;
    };
    if active == 0 || switch_sides(app) {
        app.pair = None;
    }
    true
}

/// Closes a B that was made from A. Returns whether one of the kind `second` should be opened, since each key toggles.
fn make_room_for(app: &mut Inspector, second: SecondInput) -> bool {
    let open = app.pair.as_ref().map(|pair| pair.second);
    if open == Some(SecondInput::Given) {
        app.show_message(format!("Two inputs are open already. {} goes to the other", app.key_for(Action::OtherSide)));
    }
    close_derived(app);
    app.pair.is_none() && open != Some(second)
}

pub(crate) fn show_twice(app: &mut Inspector) {
    if !make_room_for(app, SecondInput::Twin) {
        return;
    }
    let own = app.document.encoding();
    let guesses = if let EncodingReason::Detected(detection) = app.document.encoding_reason() {
        &detection.candidates[..]
    } else {
        &[]
    };
    let usual = own.flipped().into_iter().chain([Encoding::UTF_8, Encoding::WINDOWS_1252]);
    let rival = guesses.iter().map(|it| it.encoding).chain(usual).find(|it| *it != own).unwrap_or(own);
    let name = app.document.name.clone();
    let source = app.document.source().clone();
    let twin = Document::new(name, source, Some((rival, EncodingReason::Contrasted)), app.text().origin());
    open_pair(app, twin.into_scratch(), SecondInput::Twin);
    app.pair.iter_mut().for_each(|pair| pair.viewport.show(app.viewport.cursor));
    switch_sides(app);
    app.show_message(format!("The same bytes twice. {} chooses the encoding of B", app.key_for(Action::PickEncoding)));
}

pub(crate) fn show_beside_repair(app: &mut Inspector) {
    if !make_room_for(app, SecondInput::Repair) {
        return;
    }
    let Some(setup) = app.require_findings().map(|findings| findings.setup.clone()) else { return };
    start_task(app, "Repairing", move |text, progress| {
        let mut rewrite = Rewrite::new(text.source().clone(), text.origin());
        let write = &mut |part: crate::analysis::repair::RewrittenPiece<'_>| rewrite.push(part.old, part.new);
        let report =
            repair(&mut setup.scan(text), &Plan::default(), write, |it| progress.should_continue(it.progress))?;
        let source = rewrite.finish()?.sealed();
        Ok(Box::new(move |app| {
            if !report.has_changes {
                return app.show_message(format!(
                    "There is no sure repair to show. {} reviews the unsure ones",
                    app.key_for(Action::Repair)
                ));
            }
            let name = format!("{}, repaired", app.document.name);
            let repaired = Document::new(name, source, Some((Encoding::UTF_8, EncodingReason::Repaired)), 0);
            open_pair(app, repaired.into_scratch(), SecondInput::Repair);
        }))
    });
}

/// Restarts the comparison when an input has changed. If a file only grows, the running comparison finishes first.
pub(crate) fn refresh_comparison(app: &mut Inspector) {
    let Some(documents) = app.both_sides().map(|sides| sides.map(|side| side.document)) else { return };
    let versions = documents.map(|it| (it.generation(), it.len()));
    let is_current = |it: &ComparisonJob| {
        it.versions == versions
            || it.versions.map(|(generation, _)| generation) == versions.map(|(generation, _)| generation)
                && it.compared().outcome.is_none()
    };
    if app.pair.as_ref().is_some_and(|pair| pair.comparison.as_ref().is_some_and(is_current)) {
        return;
    }
    let is_whole = documents.iter().all(|it| it.source().spool_status() != Some(SpoolStatus::Reading));
    let comparison = is_whole.then(|| ComparisonJob::start(documents, &app.waker));
    if let Some(pair) = &mut app.pair {
        pair.comparison = comparison;
        pair.chosen = None;
    }
}

/// The index of the difference at the cursor.
pub(crate) fn difference_at_cursor(app: &Inspector, compared: &ComparisonResults) -> Option<usize> {
    let pair = app.pair.as_ref()?;
    let focus = app.focus();
    let last = app.document.len().saturating_sub(1);
    let is_here = |index: &usize| compared.kept[*index].places[pair.active].span.start.min(last) == focus;
    let chosen = pair.chosen.filter(|index| *index < compared.kept.len()).filter(is_here);
    chosen.or_else(|| Some(compared.within(pair.active, focus..focus + 1).next()?.0))
}

/// Returns the offset in the other input that corresponds to the cursor.
fn counterpart_of_cursor(app: &Inspector) -> Option<u64> {
    let pair = app.pair.as_ref()?;
    let sides = app.both_sides()?;
    let focus = app.focus();
    if pair.second == SecondInput::Twin && sides.iter().all(|side| side.document.len() == app.document.len()) {
        return Some(focus);
    }
    let which = pair.active;
    let texts = sides.map(|side| side.document.text());
    let (shared, last) = match pair.compared() {
        Some(compared) => match difference_at_cursor(app, &compared).map(|index| &compared.kept[index].places) {
            Some(places) => {
                let span = &places[1 - which].span;
                (places.each_ref().map(|it| it.span.start), span.end.saturating_sub(1).max(span.start))
            }
            None => (compared.shared_before(which, focus), u64::MAX),
        },
        None => ([0, 0], u64::MAX),
    };
    Some(if focus <= shared[which] { shared[1 - which] } else { counterpart(texts, shared, which, focus).min(last) })
}

/// Puts the other side's cursor on the same text, and on the same row of the screen.
pub(crate) fn sync_other_side(app: &mut Inspector) {
    let Some((side, offset)) = app.other_side().zip(counterpart_of_cursor(app)) else { return };
    let area = app.geometry.other.bytes;
    let layout = app.layout_of(side.document, app.settings.view, app.viewport.layout.width);
    let row = app.viewport.rows.iter().position(|row| row.contains(&app.focus())).unwrap_or_default();
    let Some(Pair { document, viewport, .. }) = &mut app.pair else { return };
    viewport.has_caret = false;
    viewport.set_layout(layout, document.len());
    viewport.show_on_row(document.text(), offset, row);
    viewport.lay_out_rows(document.text(), area.row_count());
    let wants = ScanRequest {
        visible: viewport.visible(),
        focus: viewport.focus(document.text()),
        selection: None,
        statistics: false,
        table: app.table,
    };
    document.refresh_scans(&wants, &app.waker);
}

pub(crate) fn go_to_next_difference(app: &mut Inspector, forward: bool, count: usize) {
    let Some(pair) = &app.pair else { return };
    let Some(compared) = pair.compared() else { return app.show_message("The comparison starts when the pipe ends") };
    let len = compared.kept.len();
    let start = |index: usize| compared.kept[index].places[pair.active].span.start;
    let before = compared.kept.partition_point(|it| it.places[pair.active].span.start < app.focus());
    let (before, through) = difference_at_cursor(app, &compared).map_or((before, before), |at| (at, at + 1));
    let next = match forward {
        true => (through < len).then(|| (through + count - 1).min(len - 1)),
        false => (before > 0).then(|| before.saturating_sub(count)),
    };
    let (index, words) = match next {
        Some(index) => (Some(index), String::new()),
        None if compared.has_more => {
            (None, format!("Only the first {} are kept; `mojiscope diff --json` lists all", grouped(MAX_KEPT as u64)))
        }
        None if compared.outcome.is_none() => (None, "No more differences so far".into()),
        None if len == 0 => (None, "No difference in the text".into()),
        None if forward => (Some(0), "Wrapped around to the first difference".into()),
        None => (Some(len - 1), "Wrapped around to the last difference".into()),
    };
    let offset = index.map(start);
    drop(compared);
    if let Some((pair, offset)) = app.pair.as_mut().zip(offset) {
        pair.chosen = index;
        app.viewport.jump(offset);
    }
    if !words.is_empty() {
        app.show_message(words);
    }
}
