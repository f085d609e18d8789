//! What the list of a container's parts shows, stored compactly, since an archive can have very many members.

use std::collections::HashMap;
use std::num::NonZeroU64;
use std::sync::Arc;

use crate::analysis::findings::Tally;
use crate::format::container::Part;

/// The most parts that are listed, and the most bytes that their names may take together.
const MAX_PARTS: usize = 200_000;
const MAX_NAMES_LEN: usize = 64 << 20;

/// What the check of one part found.
#[derive(Default, PartialEq, Eq, Hash)]
pub(crate) struct PartVerdict {
    /// Its encoding or its format. It is empty until the part has been checked.
    pub content: &'static str,
    pub problems: Option<Tally>,
    /// Why it was not checked.
    pub skip_reason: Option<String>,
    pub is_checked: bool,
}

/// One part in the table, packed into 32 bytes.
struct PackedPart {
    id: u64,
    name_value: PackedOption,
    len: PackedOption,
    /// Where its name ends in [`PartTable::names`]. It starts where the name before it ends.
    name_end: u32,
    /// An index into [`PartTable::verdicts`].
    verdict: u32,
}

/// An `Option<u64>` in half the space. It stores the number plus one.
#[derive(Clone, Copy)]
struct PackedOption(Option<NonZeroU64>);

impl PackedOption {
    fn new(number: Option<u64>) -> Self {
        Self(number.and_then(|number| NonZeroU64::MIN.checked_add(number)))
    }

    fn get(self) -> Option<u64> {
        self.0.map(|stored| stored.get() - 1)
    }
}

/// What the table knows about one part.
pub(crate) struct PartEntry<'a> {
    pub id: u64,
    /// Its name, or "the content" for the unnamed part of a compressed stream.
    pub label: &'a str,
    /// The number of the value that holds its name, if one does.
    pub name_value: Option<u64>,
    /// Its length, unless it would have to be unpacked to tell.
    pub len: Option<u64>,
    pub verdict: &'a PartVerdict,
}

/// The parts of a container, in order. It holds no handle to their bytes, so a part is opened by its number.
pub(crate) struct PartTable {
    parts: Vec<PackedPart>,
    /// All names, one after another.
    names: String,
    /// The verdicts are interned, because most parts have the same few. The first is that of a part not yet checked.
    verdicts: Vec<Arc<PartVerdict>>,
    verdict_indexes: HashMap<Arc<PartVerdict>, u32>,
}

impl Default for PartTable {
    fn default() -> Self {
        Self {
            parts: Vec::new(),
            names: String::new(),
            verdicts: vec![Arc::default()],
            verdict_indexes: HashMap::new(),
        }
    }
}

impl PartTable {
    /// Adds `part` without a verdict. Returns false if the table is full.
    pub(super) fn push(&mut self, part: &Part) -> bool {
        if self.parts.len() == MAX_PARTS || self.names.len() + part.name.len() > MAX_NAMES_LEN {
            return false;
        }
        self.names.push_str(&part.name);
        self.parts.push(PackedPart {
            id: part.id,
            name_value: PackedOption::new(part.name_value),
            len: PackedOption::new(part.content.as_plain().map(|source| source.len())),
            name_end: self.names.len() as u32,
            verdict: 0,
        });
        true
    }

    /// Sets the verdict of the part at `index`. A file that changed after it was listed can give an index past the end.
    pub(super) fn set_verdict(&mut self, index: usize, verdict: PartVerdict) {
        let Some(part) = self.parts.get_mut(index) else { return };
        part.verdict = *self.verdict_indexes.entry(Arc::new(verdict)).or_insert_with_key(|verdict| {
            self.verdicts.push(Arc::clone(verdict));
            self.verdicts.len() as u32 - 1
        });
    }

    pub(crate) fn len(&self) -> usize {
        self.parts.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// Returns the part at `index`, which must be less than [`Self::len`].
    pub(crate) fn entry(&self, index: usize) -> PartEntry<'_> {
        let part = &self.parts[index];
        let name_start = index.checked_sub(1).map_or(0, |before| self.parts[before].name_end);
        let name = &self.names[name_start as usize..part.name_end as usize];
        PartEntry {
            id: part.id,
            label: if name.is_empty() { "the content" } else { name },
            name_value: part.name_value.get(),
            len: part.len.get(),
            verdict: &self.verdicts[part.verdict as usize],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::codec::source::Source;
    use crate::format::container::Content;

    #[test]
    fn a_part_takes_little_memory_and_shares_its_verdict() {
        let mut table = PartTable::default();
        for (index, name) in ["żółw.txt", "", "b"].into_iter().enumerate() {
            assert!(table.push(&Part::new(index as u64, name, Content::plain(Source::from_bytes(&b"abc"[..])))));
            table.set_verdict(index, PartVerdict { content: "binary", ..PartVerdict::default() });
        }
        assert_eq!([0, 1, 2].map(|index| table.entry(index).label), ["żółw.txt", "the content", "b"]);
        let last = table.entry(2);
        assert_eq!((last.id, last.name_value, last.len, last.verdict.content), (2, None, Some(3), "binary"));
        assert!(std::ptr::eq(table.entry(0).verdict, last.verdict));
        assert_eq!(size_of::<PackedPart>(), 32);
    }
}
