//! Visits all the text in a container, at any depth, without changing anything.
//!
//! `check`, `detect` and `search` use this, and handle each [`PartEvent`] in their own way.

use super::{OpenContainer, PartContent, PartOptions, PartPath, PartText, ValueReader};
use crate::format::container::{ContainerError, Protection, Result, Unchecked};

/// Something that a walk has reached. A container's values come before its parts.
pub(crate) enum PartEvent<'a> {
    /// A container, with the means to decode and to judge its values.
    Values(&'a OpenContainer, &'a ValueReader),
    Text(Box<PartText>),
}

/// How much of a container was read, and how much was not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PartCounts {
    pub texts: u64,
    /// The values other than names.
    pub values: u64,
    pub binaries: u64,
    pub unchecked: u64,
}

/// Gives `visit` everything in `container`. With `skips_signed`, a signed container is reported and not entered.
///
/// It stops at the first part that is truncated, corrupt or past a limit, and the error names that part.
pub(crate) fn walk(
    container: &OpenContainer,
    options: &PartOptions,
    skips_signed: bool,
    visit: &mut dyn FnMut(PartEvent<'_>) -> Result<()>,
    on_skipped: OnSkipped<'_>,
) -> Result<PartCounts> {
    let mut walk = PartWalk { options, skips_signed, visit, on_skipped, counts: PartCounts::default() };
    walk.enter(container).map_err(|error| error.at(&container.place))?;
    Ok(walk.counts)
}

struct PartWalk<'a> {
    options: &'a PartOptions,
    skips_signed: bool,
    visit: &'a mut dyn FnMut(PartEvent<'_>) -> Result<()>,
    on_skipped: OnSkipped<'a>,
    counts: PartCounts,
}

impl PartWalk<'_> {
    fn enter(&mut self, container: &OpenContainer) -> Result<()> {
        if self.skips_signed && container.protection() == Some(Protection::Signed) {
            return self.skip_unchecked(&container.place, &Unchecked::Signed);
        }
        let values = ValueReader::new(container, self.options)?;
        self.counts.values += values.text_count;
        (self.visit)(PartEvent::Values(container, &values))?;
        container.list_parts(&values, &mut |listed| match container.open_part(&listed, self.options, true) {
            Ok(PartContent::Text(text)) => {
                self.counts.texts += 1;
                (self.visit)(PartEvent::Text(text))
            }
            Ok(PartContent::Container(nested)) => self.enter(&nested),
            Ok(PartContent::Binary) => {
                self.counts.binaries += 1;
                (self.on_skipped)(&listed.place, None)
            }
            Ok(PartContent::Structure) => Ok(()),
            Ok(PartContent::Unchecked(reason)) | Err(ContainerError::Unchecked(reason)) => {
                self.skip_unchecked(&listed.place, &reason)
            }
            Err(error) => Err(error),
        })
    }

    fn skip_unchecked(&mut self, place: &PartPath, reason: &Unchecked) -> Result<()> {
        self.counts.unchecked += 1;
        (self.on_skipped)(place, Some(reason))
    }
}

/// A callback for each part that a walk skips, with the reason why it cannot be checked. Binary data has no reason.
type OnSkipped<'a> = &'a mut dyn FnMut(&PartPath, Option<&Unchecked>) -> Result<()>;
