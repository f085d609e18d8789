//! Splits a container into its parts and values, and takes each through the pipeline.
//!
//! [`OpenContainer`] is one level of a container. [`walk`] visits all the text in it at any depth, for `check`, `detect`
//! and `search`. [`plan_repair`] collects the changes that `fix` makes, and [`OpenContainer::replace`] and its kin write
//! them, after reading the result back. The formats themselves are in `format::container`.

mod budget;
mod encodings;
pub(crate) mod library;
mod open;
mod repair;
mod rewrite;
#[cfg(feature = "program")]
mod select;
mod siblings;
#[cfg(test)]
mod tests;
mod text;
mod values;
mod walk;

use std::fmt;

#[cfg(feature = "program")]
pub(crate) use open::may_be_container;
pub(crate) use open::{ListedPart, OpenContainer, PartContent};
#[cfg(feature = "program")]
pub(crate) use repair::RepairObserver;
pub(crate) use repair::{RepairSummary, plan_repair};
pub(crate) use text::PartText;
pub(crate) use values::{JudgedValue, ValueFinding, ValueReader};
pub(crate) use walk::{PartCounts, PartEvent, walk};

use crate::analysis::language::Languages;
use crate::codec::encoding::Encoding;
use crate::codec::unicode::safe;

/// Where a part is. It displays as `data.zip › towns.csv`, and is then safe to print.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct PartPath {
    /// What messages call the outer file. It is safe to print.
    pub file: String,
    /// The names of the parts, outermost first.
    pub names: Vec<String>,
}

impl PartPath {
    /// Returns the place of a part inside this one. A part without a name adds no level.
    pub(crate) fn join(&self, name: &str) -> Self {
        let mut path = self.clone();
        path.names.extend((!name.is_empty()).then(|| name.into()));
        path
    }
}

impl fmt::Display for PartPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.file)?;
        self.names.iter().try_for_each(|name| write!(out, " › {}", safe(name)))
    }
}

/// What the user has said about the text in containers. Use one for a whole run, since it remembers each folder's tags.
#[derive(Debug, Default)]
pub(crate) struct PartOptions {
    /// The encoding of whatever is not plainly Unicode.
    pub encoding: Option<Encoding>,
    pub languages: Languages,
    /// Whether the content of a compressed file is read even if it is binary data, as that of a named file is searched.
    reads_binary: bool,
    siblings: siblings::SiblingCache,
}

impl PartOptions {
    pub(crate) fn new(encoding: Option<Encoding>, languages: Languages) -> Self {
        Self { encoding, languages, reads_binary: encoding.is_some(), siblings: Default::default() }
    }

    #[cfg(feature = "program")]
    pub(crate) fn reading_binary(self) -> Self {
        Self { reads_binary: true, ..self }
    }
}
