//! Explains why two inputs are not the same.
//!
//! [`compare`] skips equal bytes without decoding them. Where they differ, `walk` steps through both texts together,
//! and names the cause of each difference with the `rules` or with mojibake `chains`. If it finds no cause, `align`
//! diffs larger and larger windows. If even the largest has nothing in common, `far` searches for the place where the
//! inputs agree again. A [`DiffSummary`] groups the differences and gives the verdict.
//!
//! Throughout, an array of two holds a value for input A and one for input B. A [`Which`] is an index into it, and `1 -
//! which` is the other input.

mod align;
mod cause;
mod chains;
mod comparison;
mod counterpart;
mod difference;
mod far;
mod readings;
mod remedy;
mod rules;
mod side;
mod summary;
#[cfg(test)]
mod tests;
mod tokens;
mod walk;

pub(crate) use cause::{DiffCause, Garbling, NAMES, Which};
pub(crate) use comparison::{DiffError, DiffEvent, compare};
pub(crate) use counterpart::counterpart;
pub(crate) use difference::{DiffPlace, Difference, shown};
pub(crate) use readings::{DiffInput, reconcile};
pub(crate) use remedy::DiffRemedy;
pub(crate) use summary::{DiffSummary, DifferenceGroup};
