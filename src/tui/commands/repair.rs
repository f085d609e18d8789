//! Applying the answers of a review as one edit.

use std::io;

use super::save::ask_to_save_bytes;
use super::task::start_writing;
use crate::analysis::repair::{Decisions, Plan, Report, RewrittenPiece, repair};
use crate::codec::encoding::Encoding;
use crate::codec::source::{Rewrite, Source};
use crate::codec::text::Text;
use crate::codec::text::notation::counted;
use crate::tui::inspector::Inspector;
use crate::tui::state::answers::ReviewAnswers;
use crate::tui::state::document::EncodingReason;
use crate::tui::state::followed_offset::FollowedOffset;
use crate::tui::state::jobs::JobProgress;
use crate::tui::state::scans::findings::ScanSetup;

/// Describes a repair, and says whether it was complete. `wanted` is how many edits the user took.
fn outcome(report: &Report, wanted: u64, from: Encoding) -> (String, bool) {
    let missed = wanted.saturating_sub(report.edits + report.unwritable);
    let parts = [
        (report.is_converted, format!("converted from {from} to UTF-8")),
        (report.edits > 0 || !report.is_converted, format!("{} repaired", counted(report.edits, "problem"))),
        (report.recounted > 0, format!("{} of serialized strings recomputed", counted(report.recounted, "length"))),
        (report.is_lossy(), "lost text marked with U+FFFD".into()),
        (report.unwritable > 0, format!("{} left, which {from} cannot hold", report.unwritable)),
        (missed > 0, format!("{missed} left, which another problem overlaps")),
        (report.has_false_length && report.has_changes, "the length of a serialized string may be wrong".into()),
    ];
    let is_whole = parts[3..].iter().all(|(applies, _)| !applies);
    (Vec::from_iter(parts.into_iter().filter_map(|(applies, words)| applies.then_some(words))).join(", "), is_whole)
}

/// Makes the edits that the review took, as one edit in memory. The answers stay until that is done.
pub(crate) fn apply_answers(app: &mut Inspector, then_saves: bool) {
    let answers = &app.document.answers;
    let setup = app.document.findings().map(|it| it.setup.clone());
    let Some(setup) = setup.filter(|_| answers.has_changes()) else {
        app.document.answers = ReviewAnswers::default();
        return if then_saves {
            ask_to_save_bytes(app)
        };
    };
    let decisions = answers.decisions.clone();
    let converts = answers.converts();
    let generation = app.document.generation();
    let old_cursor = app.viewport.cursor;
    start_writing(app, "Repairing", move |text, progress| {
        let repaired = repair_text(text, &setup, decisions, converts, old_cursor, progress)?;
        let len = text.len();
        Ok(Box::new(move |app| {
            let has_grown = app.document.len() != len;
            if !app.document.can_become(&repaired.source, generation, len) || repaired.is_converted && has_grown {
                return app.show_error("Not repaired: the text changed in the meantime");
            }
            apply_repaired(app, repaired, old_cursor, then_saves);
        }))
    });
}

/// The result of a review's repairs, before it replaces the document's text.
struct RepairedText {
    source: Source,
    /// Whether it was converted to UTF-8.
    is_converted: bool,
    /// The new offset of the character that was at the cursor.
    cursor: u64,
    summary: String,
    /// Whether every repair that the user took was made, without loss.
    is_complete: bool,
}

fn repair_text(
    text: &Text,
    setup: &ScanSetup,
    decisions: Decisions,
    converts: bool,
    cursor: u64,
    progress: &JobProgress,
) -> io::Result<RepairedText> {
    let mut rewrite = Rewrite::new(text.source().clone(), text.origin());
    let plan = Plan::of_review(decisions.clone(), converts);
    let mut wanted = decisions.taken_one_by_one();
    let mut followed = FollowedOffset::new(cursor, text.origin());
    let mut write = |part: RewrittenPiece<'_>| {
        followed.push(part.old, part.new);
        rewrite.push(part.old, part.new)
    };
    let report = repair(&mut setup.scan(text), &plan, &mut write, |batch| {
        let by_rule = batch.findings.iter().filter(|finding| !decisions.is_by_itself(finding));
        wanted += by_rule.filter_map(|finding| decisions.text(finding, batch.bytes_of(finding))).count() as u64;
        progress.should_continue(batch.progress)
    })?;
    let (summary, is_complete) = outcome(&report, wanted, text.encoding());
    let new_encoding = if report.is_converted { Encoding::UTF_8 } else { text.encoding() };
    let cursor = followed.finish(text.encoding(), new_encoding);
    Ok(RepairedText { source: rewrite.finish()?, is_converted: report.is_converted, cursor, summary, is_complete })
}

/// Replaces the document's text with `repaired`. `old_cursor` is where the cursor was when the repair began.
fn apply_repaired(app: &mut Inspector, repaired: RepairedText, old_cursor: u64, then_saves: bool) {
    if repaired.is_converted {
        app.document.edit(repaired.source.sealed(), Some(Encoding::UTF_8), app.viewport.cursor);
        app.document.read_as(Encoding::UTF_8, EncodingReason::Repaired);
    } else {
        app.document.edit(repaired.source, None, app.viewport.cursor);
    }
    // The user may have moved on while a long repair ran.
    let cursor = if app.viewport.cursor == old_cursor { repaired.cursor } else { app.viewport.cursor };
    app.viewport.show(app.unit_at(cursor).map_or(cursor, |unit| unit.offset));
    if then_saves {
        ask_to_save_bytes(app);
    }
    let message = format!("In memory: {}", repaired.summary);
    if repaired.is_complete { app.show_message(message) } else { app.show_warning(message) }
}
