//! Checks and repairs the text inside containers, such as archives, documents, tagged songs and databases.
//!
//! A container holds two sorts of text. A *part* is like a file, such as a member of a zip. A *value* is a short
//! string, such as a member's name, a tag or a cell.
//!
//! - [`OpenContainer`] is one level of a container.
//! - [`walk()`] visits all its text at any depth, for `check`, `detect` and `search`.
//! - [`plan_repair`] collects the changes that `fix` makes.
//! - [`OpenContainer::replace`] and the other methods in `rewrite` write those changes and verify the result.
//!
//! The file formats themselves are in `format::container`.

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
    /// Whether the content of a compressed file is read even if it is binary data. `search` does that, as it does for a
    /// plain file.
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
