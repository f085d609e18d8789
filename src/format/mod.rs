//! Reads and writes the formats that text is stored in: containers, binary fields, mail, syntaxes such as CSV, and
//! encoding labels.
//!
//! This layer knows where text is and how to put it back. Deciding whether the text is damaged is left to `analysis`.

pub(crate) mod container;
pub(crate) mod fields;
pub(crate) mod labels;
pub(crate) mod mail;
mod paged;
pub(crate) mod readers;
pub(crate) mod syntax;
