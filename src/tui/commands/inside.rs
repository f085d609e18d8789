//! Opening one input inside another, such as the bytes that base64 stands for, and bringing its edits back out.

use std::io;
use std::ops::Range;

use super::folder::recheck_chosen_file;
use super::pair::close_derived;
use super::panes::open_pane;
use super::task::{start_task, start_writing};
use crate::codec::source::Source;
use crate::codec::text::notation::{counted, size};
use crate::codec::text::wrapping::Wrapping;
use crate::codec::text::{Boundary, Chunks, Text};
use crate::tui::input::keymap::Action;
use crate::tui::inspector::{Inspector, SideView};
use crate::tui::state::document::Document;
use crate::tui::state::parent::{InnerPlace, ParentInput};
use crate::tui::state::task::TaskCompletion;
use crate::tui::state::wrapped::WrappedRun;

/// The longest selection that can be opened, and how far on each side of the cursor the ends of a run are looked for.
const REACH: u64 = 16 << 20;
const MAX_DEPTH: usize = 8;

fn decoded(text: &Text, start: Boundary, end: u64) -> io::Result<String> {
    let mut chunks = Chunks::new(text.source().reader(start.offset..end), text.encoding()).starting_at(start);
    let mut all = String::new();
    while let Some(chunk) = chunks.next_chunk()? {
        all += chunk.text;
    }
    Ok(all)
}

/// Decodes the base64, escapes or hex in `selection`, or else around `focus`. The inner error is a message for the user.
fn unwrapped(
    text: &Text,
    selection: Option<Range<u64>>,
    focus: u64,
) -> io::Result<Result<(WrappedRun, Vec<u8>), String>> {
    let boundary = |offset: u64| text.settle(offset, || true).map(Option::unwrap_or_default);
    let range = selection.clone().unwrap_or(focus.saturating_sub(REACH)..text.len().min(focus + REACH));
    let start = boundary(range.start)?;
    let cursor = boundary(if selection.is_some() { range.start } else { focus })?;
    let mut all = decoded(text, start, cursor.offset)?;
    let at = all.len();
    all += &decoded(text, cursor, range.end)?;
    let Some((span, wrapping)) = (if selection.is_some() { Wrapping::of(&all) } else { Wrapping::around(&all, at) })
    else {
        let place = if selection.is_some() { "in the selection" } else { "at the cursor" };
        return Ok(Err(format!("No base64, quoted-printable, percent escapes or hex {place}")));
    };
    // A line of the run may be cut at either end.
    let is_cut = span.start < 1000 && range.start > 0 || span.end + 1000 > all.len() && range.end < text.len();
    if is_cut && selection.is_none() {
        return Ok(Err(format!("This {} goes on for more than {}; select a part of it", wrapping.name(), size(REACH))));
    }
    let encoding = text.encoding();
    let byte_len = |part: &str| encoding.encode(part).map_or(0, |bytes| bytes.len() as u64);
    let run_start = match span.start <= at {
        true => cursor.offset.saturating_sub(byte_len(&all[span.start..at])),
        false => cursor.offset + byte_len(&all[at..span.start]),
    };
    let range = run_start..run_start + byte_len(&all[span.clone()]);
    let run = WrappedRun { wrapping, text: all[span.clone()].into(), range, encoding };
    Ok(wrapping.unwrap(&all[span]).map(|bytes| (run, bytes)).map_err(|error| format!("Cannot open it: {error}")))
}

pub(crate) fn look_inside(app: &mut Inspector) {
    let selection = app.selection();
    let focus = app.focus();
    let text = app.document.as_text();
    if selection.as_ref().is_some_and(|range| range.end - range.start > REACH) || app.outer.len() == MAX_DEPTH {
        return app.show_message(format!("At most {} can be opened, and {MAX_DEPTH} levels deep", size(REACH)));
    }
    start_task(app, "Looking inside", move |_, _| {
        let outcome = unwrapped(&text, selection, focus)?;
        Ok(Box::new(move |app| match outcome {
            Ok((run, bytes)) => open_inside(app, run, bytes),
            Err(words) => app.show_message(words),
        }))
    });
}

fn open_inside(app: &mut Inspector, run: WrappedRun, bytes: Vec<u8>) {
    let wrapping = run.wrapping;
    let name = format!("{} › {}", app.document.name, wrapping.name());
    let len = counted(bytes.len() as u64, "byte");
    let inner = Document::in_languages(app.document.languages, name, Source::from_bytes(bytes), None, 0);
    go_inside(app, inner, Some(InnerPlace::Wrapped(run)));
    app.show_message(format!(
        "The {len} that this {} stands for. {} goes back",
        wrapping.name(),
        app.key_for(Action::Back)
    ));
}

/// Puts the document aside, and opens `inner` in its place.
pub(crate) fn go_inside(app: &mut Inspector, mut inner: Document, place: Option<InnerPlace>) {
    inner.is_scratch = place.is_some() && app.document.is_scratch;
    let document = std::mem::replace(&mut app.document, inner);
    let viewport = std::mem::take(&mut app.viewport);
    app.outer.push(ParentInput { document, viewport, pair: app.pair.take(), inner: place });
    app.pane = None;
    app.editing = None;
    app.shows_welcome = false;
    app.panel.forget_decision();
}

/// Goes back to the outer input, which gets the edits that were made inside. Returns whether there was one.
pub(crate) fn leave_inside(app: &mut Inspector) -> bool {
    let would_lose = |side: SideView<'_>| side.document.has_unsaved_edits() && !side.document.is_scratch;
    if !app.is_inside() {
        return false;
    } else if app.is_embedded() {
        let returns_to_list = app.document.part.is_some() && app.document.is_from_list;
        leave_embedded(
            app,
            Box::new(move |app| {
                if returns_to_list {
                    open_pane(app, Action::Parts)
                }
            }),
        );
    } else if app.sides().any(would_lose) {
        let save = app.key_for(Action::Save);
        let undo = app.key_for(Action::Undo);
        app.show_warning(format!(
            "This file has edits. {save} saves them and {undo} undoes them; then you can go back"
        ));
    } else {
        restore_parent(app);
        recheck_chosen_file(app);
    }
    true
}

/// Leaves every level that is embedded in another input, with its edits, and then runs `then`.
pub(crate) fn leave_all_embedded(app: &mut Inspector, then: TaskCompletion) {
    if app.is_embedded() { leave_embedded(app, Box::new(move |app| leave_all_embedded(app, then))) } else { then(app) }
}

fn restore_parent(app: &mut Inspector) {
    if let Some(ParentInput { document, viewport, pair, .. }) = app.outer.pop() {
        app.document = document;
        app.viewport = viewport;
        app.pair = pair;
        app.editing = None;
        app.document.has_edits_inside = false;
        app.panel.forget_decision();
    }
}

/// Writes the edits of the open input into its parent as one edit, and goes there. `then` runs if that succeeds.
fn leave_embedded(app: &mut Inspector, then: TaskCompletion) {
    close_derived(app);
    if !app.document.is_edited() {
        restore_parent(app);
        return then(app);
    }
    app.outer.iter_mut().for_each(|parent| parent.document.detach_if_rewritten());
    let Some(ParentInput { document: parent, inner: Some(place), .. }) = app.outer.last() else { return };
    if parent.is_original_lost() {
        return app
            .show_error("Another program has rewritten the outer file. Select these bytes and save them to keep them");
    }
    let place = place.clone();
    let outer = parent.source().clone();
    let generation = app.document.generation();
    start_writing(app, "Keeping the edits", move |text, _progress| {
        let source = match &place {
            InnerPlace::Wrapped(run) => run.write_back(&outer, text.source())?,
            InnerPlace::Part(part) => part.write_back(&outer, text.source(), text.encoding())?,
        };
        Ok(Box::new(move |app| {
            if app.document.generation() != generation {
                return app.show_error("Not kept yet: the text changed in the meantime");
            }
            restore_parent(app);
            app.document.edit_by_hand(source, app.viewport.cursor);
            app.show_message(format!(
                "The edits are now in {}. {} saves it",
                app.document.name,
                app.key_for(Action::Save)
            ));
            then(app);
        }))
    });
}
