//! Takes one part out of a container by its name, for `--part` and the inspector.

use super::open::spool;
use super::{ListedPart, OpenContainer};
use super::{PartOptions, ValueReader};
use crate::codec::source::Source;
use crate::codec::unicode::safe_excerpt;
use crate::format::container::{ContainerError, Part, PartKind, Result, Unchecked};

impl OpenContainer {
    /// Returns the decoded bytes of a part, whatever it holds.
    pub(crate) fn part_source(&self, part: &Part) -> Result<Source> {
        match (&part.kind, part.content.as_plain()) {
            (PartKind::Unchecked(reason @ (Unchecked::Encrypted | Unchecked::Unsupported(_))), _) => {
                Err(ContainerError::Unchecked(reason.clone()))
            }
            (_, Some(source)) => Ok(source.clone()),
            (_, None) => Ok(spool(self.file.budget.reader(&part.content)?)?),
        }
    }

    /// Finds the part that `names` lead to, one name for each level, and returns its bytes.
    ///
    /// Compressed streams on the way are opened without a name. An empty name stops at the content of one.
    pub(crate) fn select(&self, names: &[String], options: &PartOptions) -> Result<(ListedPart, Source)> {
        let Some((wanted, rest)) = names.split_first() else { return Err(ContainerError::refused("no part is named")) };
        let mut found = None;
        let mut others = Vec::new();
        let listed = self.list_parts(&ValueReader::new(self, options)?, &mut |listed| {
            let name = listed.part.name.trim_start_matches("./");
            if name.is_empty() || name == wanted.trim_start_matches("./") {
                found = Some(listed);
                return Err(ContainerError::Stopped);
            }
            others.extend((others.len() < 4).then(|| safe_excerpt(name, 40)));
            Ok(())
        });
        let Some(found) = found else {
            listed?;
            let known = match others.len() {
                0 => "it has no parts".into(),
                4 => format!("it has {} and more, which `mojiscope detect` lists", others[..3].join(", ")),
                _ => format!("it has {}", others.join(", ")),
            };
            let message = format!("no part is named {}; {known}", safe_excerpt(wanted, 200));
            return Err(ContainerError::refused(message).at(&self.place));
        };
        let located = |error: ContainerError| error.at(&found.place);
        let source = self.part_source(&found.part).map_err(located)?;
        let is_implicit = self.is_compression() && !wanted.is_empty() && *wanted != self.file_name_of(&found.part);
        let rest = if is_implicit { names } else { rest };
        if rest.is_empty() {
            return Ok((found, source));
        }
        match self.open_nested(&found, &source).map_err(located)? {
            Some(nested) => nested.select(rest, options),
            None if is_implicit => Err(located(ContainerError::refused("it holds one file, which --part '' selects"))),
            None => Err(located(ContainerError::refused("it has no parts"))),
        }
    }
}
