//! Answers questions about text: which encoding it is in, what is wrong with it, and how to repair it.

#[cfg(feature = "program")]
pub(crate) mod convert;
pub mod detect;
#[cfg(feature = "program")]
pub(crate) mod diff;
#[cfg(feature = "program")]
pub(crate) mod field_text;
pub(crate) mod findings;
pub(crate) mod language;
pub(crate) mod mojibake;
pub(crate) mod repair;
#[cfg(feature = "program")]
pub(crate) mod restore;
#[cfg(feature = "program")]
pub(crate) mod search;
#[cfg(feature = "program")]
pub(crate) mod strings;
