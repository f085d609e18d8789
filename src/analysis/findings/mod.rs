//! Finds what is wrong with a text, and says where and why.

// Inside the crate, one `Scan` serves `check`, `fix` and the inspector. It returns a `Batch` of findings for each piece
// of 64 KiB. The `reader` decodes a piece with `bytes` and splits it into values. The `checker` runs the `rules` on it,
// and the `guard` keeps their repairs from doing harm. A `survey` with its own reader runs ahead, to collect evidence
// from the whole input.

mod batch;
mod bytes;
mod checker;
mod cut;
mod explanation;
mod finding;
mod follow_up;
mod guard;
mod guess;
mod ignored_lines;
mod kind;
mod legacy;
mod line_counter;
mod merge;
#[cfg(feature = "program")]
mod mistake;
mod reader;
#[cfg(feature = "program")]
mod review;
mod rules;
mod scan;
mod scope;
mod survey;
mod tally;
#[cfg(feature = "program")]
mod tally_summary;
#[cfg(test)]
pub(crate) mod tests;

use std::io;

pub(crate) use batch::Batch;
pub(crate) use explanation::Advice;
pub use finding::Finding;
pub(crate) use finding::Problem;
pub(crate) use follow_up::FollowUp;
pub(crate) use guard::Caution;
pub use kind::{Kind, Severity, UnknownKind};
pub(crate) use kind::{Kinds, RepairPolicy};
#[cfg(feature = "program")]
pub(crate) use review::Similarity;
pub(crate) use rules::fits::Target;
#[cfg(feature = "program")]
pub(crate) use scan::PIPE_REACH;
pub(crate) use scan::Scan;
pub(crate) use scope::Scope;
pub(crate) use tally::Tally;

#[cfg(test)]
pub(crate) use crate::findings::{check, check_reader};

/// The findings of a reader, from [`check_reader`](crate::findings::check_reader). An error in reading is the last item.
pub struct Findings {
    scan: Option<Scan>,
    ignored: Kinds,
    ready: std::vec::IntoIter<Finding>,
}

impl Findings {
    pub(crate) fn of(scan: Scan, ignored: Kinds) -> Self {
        Self { scan: Some(scan), ignored, ready: Default::default() }
    }
}

impl Iterator for Findings {
    type Item = io::Result<Finding>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.len() == 0 {
            match self.scan.as_mut()?.next_batch() {
                Ok(batch) => {
                    let mut findings = batch?.findings;
                    findings.retain(|finding| !self.ignored.has(finding.kind()));
                    self.ready = findings.into_iter();
                }
                Err(error) => {
                    self.scan = None;
                    return Some(Err(error));
                }
            }
        }
        self.ready.next().map(Ok)
    }
}

impl std::fmt::Debug for Findings {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Findings").finish_non_exhaustive()
    }
}
