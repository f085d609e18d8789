//! The second of two inputs. The keys act on the active document, and the other's cursor follows to the same text.

use std::sync::MutexGuard;

use super::comparison::{ComparisonJob, ComparisonResults};
use super::document::Document;
use super::viewport::Viewport;
use crate::analysis::diff::Which;

/// Where the second input, B, comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SecondInput {
    Given,
    /// The same bytes as A.
    Twin,
    Repair,
}

pub(crate) struct Pair {
    /// The side that the keys do not act on.
    pub document: Document,
    pub viewport: Viewport,
    /// The side that the keys act on.
    pub active: Which,
    pub second: SecondInput,
    /// `None` while a pipe is still sending.
    pub comparison: Option<ComparisonJob>,
    /// The difference that the user last moved to. An insertion has no bytes, so the cursor alone does not identify it.
    pub chosen: Option<usize>,
}

impl Pair {
    pub(crate) fn compared(&self) -> Option<MutexGuard<'_, ComparisonResults>> {
        self.comparison.as_ref().map(ComparisonJob::compared)
    }

    /// Whether B is made from A, so that it can be closed.
    pub(crate) fn is_derived(&self) -> bool {
        self.second != SecondInput::Given
    }
}
