//! Scans a short input again after it is repaired, so that a second `fix` finds nothing more to do.
//!
//! Where kinds of damage meet, one repair can make another one certain. A long input gets the cheaper `FollowUp`, which
//! only looks around each edit.

use std::borrow::Cow;
use std::io;

use super::editor::Editor;
use super::{Plan, Report};
use crate::analysis::findings::{Batch, Scan, Scope};
use crate::codec::encoding::Encoding;
use crate::codec::source::{Input, Source};

/// Each pass undoes at least one layer of damage, and real text does not have more layers than this.
const MAX_PASSES: usize = 6;

/// Repairs `output`, which is the UTF-8 result of repairing `batch`, until it no longer changes.
pub(super) fn repeat_until_stable<'a>(
    mut output: Cow<'a, [u8]>,
    batch: &Batch<'_>,
    plan: &Plan,
    scope: &Scope,
    report: &mut Report,
) -> io::Result<Cow<'a, [u8]>> {
    let encoding = Encoding::UTF_8;
    let scope = Scope { syntax: Some(batch.syntax()), ..scope.clone() };
    for _ in 0..MAX_PASSES {
        let input = Input::Seekable(Source::from_bytes(&*output));
        let mut scan = Scan::of_input(input, encoding, None, scope.clone())?;
        let mut editor = Editor::new(plan, &scope);
        let mut pass_report = Report::new(encoding);
        let mut next = Vec::with_capacity(output.len());
        while let Some(batch) = scan.next_batch()? {
            next.extend_from_slice(&editor.edit(&batch, plan, &mut pass_report));
        }
        if next == *output {
            break;
        }
        report.add_later_pass(pass_report);
        output = next.into();
    }
    Ok(output)
}
