//! Repairs a text. The result is UTF-8, with nothing changed but the damage.

// Inside the crate, `repair` runs a scan, asks the `Plan` about each finding, and lets the `editor` make the edits in
// each piece. Charset labels and PHP's lengths are then updated to match.

#[cfg(feature = "program")]
mod decisions;
mod editor;
mod labels;
mod plan;
mod report;
mod second_pass;
#[cfg(feature = "program")]
mod splice;
#[cfg(feature = "program")]
mod string;
#[cfg(test)]
mod tests;

use std::io;

#[cfg(feature = "program")]
pub(crate) use decisions::{Decision, Decisions, RepairMethod};
use editor::Editor;
#[cfg(feature = "program")]
pub(crate) use editor::written_in;
pub(crate) use plan::Plan;
pub use report::Report;
#[cfg(feature = "program")]
pub(crate) use splice::{Splice, splices};
#[cfg(feature = "program")]
pub(crate) use string::repair_string;

use crate::analysis::findings::{Batch, Scan};
use crate::codec::encoding::Encoding;
use crate::format::syntax::php::Recounter;
#[cfg(test)]
pub(crate) use crate::repair::{fix, fix_reader};

/// A part of the input, which is in `encoding`, and what is written for it.
#[derive(Clone, Copy)]
pub(crate) struct RewrittenPiece<'a> {
    pub old: &'a [u8],
    pub new: &'a [u8],
    pub encoding: Encoding,
}

#[derive(Debug)]
pub(crate) enum RepairError {
    Read(io::Error),
    Write(io::Error),
    Stopped,
}

impl From<RepairError> for io::Error {
    fn from(error: RepairError) -> Self {
        if let RepairError::Read(error) | RepairError::Write(error) = error {
            error
        } else {
            io::ErrorKind::Interrupted.into()
        }
    }
}

/// Passes the repaired text to `out`. The scan must look for at least the plan's scope. `go_on` sees each batch first,
/// and may stop the repair. A review ends after its last edit.
pub(crate) fn repair(
    scan: &mut Scan,
    plan: &Plan,
    out: &mut dyn FnMut(RewrittenPiece<'_>) -> io::Result<()>,
    mut go_on: impl FnMut(&Batch<'_>) -> bool,
) -> Result<Report, RepairError> {
    let mut editor = Editor::new(plan, scan.scope());
    let mut report = Report::new(scan.encoding());
    let mut recounter = Recounter::default();
    let needed = plan.scope().kinds;
    let scope = scan.scope().clone();
    // A review, `--undo` and `--field` say exactly what to change.
    let may_repeat = !plan.is_review() && scope.undo.is_none() && scope.fields.is_empty();
    // This counts the bytes of the input that the recounter holds back.
    let mut held = 0;
    while let Some(batch) = scan.next_batch().map_err(RepairError::Read)? {
        if !go_on(&batch) {
            return Err(RepairError::Stopped);
        }
        let encoding = batch.encoding;
        let mut new = {
            #[cfg(feature = "program")]
            let plan = &*plan.for_batch(&batch);
            editor.edit(&batch, plan, &mut report)
        };
        let has_utf8_output = encoding == Encoding::UTF_8 || plan.converts();
        if may_repeat && batch.is_first && batch.is_last && has_utf8_output && *new != *batch.bytes {
            new =
                second_pass::repeat_until_stable(new, &batch, plan, &scope, &mut report).map_err(RepairError::Read)?;
        }
        report.has_changes = report.has_changes || !std::ptr::eq(&*new, batch.bytes) && *new != *batch.bytes;
        held += batch.bytes.len() as u64;
        let mut pass_on = |old: &[u8], new: &[u8]| {
            held -= old.len() as u64;
            out(RewrittenPiece { old, new, encoding })
        };
        match encoding.keeps_ascii() {
            _ if batch.bytes.is_empty() => Ok(()),
            true => recounter.push(batch.bytes, &new, batch.is_before_pause, &mut pass_on),
            false => pass_on(batch.bytes, &new),
        }
        .map_err(RepairError::Write)?;
        if batch.end - held >= plan.reach() {
            return Ok(Report {
                #[cfg(feature = "program")]
                recounted: recounter.corrected,
                has_false_length: recounter.has_failed,
                ..report
            });
        }
        // One finding of a kind is enough to tell the user which flag repairs it.
        scan.stop_looking_for(report.left_out.without(needed));
    }
    let encoding = scan.encoding();
    recounter
        .push(b"", b"", true, &mut |old, new| out(RewrittenPiece { old, new, encoding }))
        .map_err(RepairError::Write)?;
    let is_converted = encoding != Encoding::UTF_8 && plan.converts();
    Ok(Report {
        encoding,
        is_converted,
        #[cfg(feature = "program")]
        recounted: recounter.corrected,
        has_false_length: recounter.has_failed,
        ..report
    })
}
