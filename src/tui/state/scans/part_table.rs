//! What the list of a container's parts shows, stored compactly, since an archive can have very many members.

use std::collections::HashSet;
use std::ops::Range;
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

/// One part in the table.
pub(crate) struct PartEntry {
    pub id: u64,
    /// Where its name is in [`PartTable::names`].
    name: Range<u32>,
    /// The number of the value that holds its name, if one does.
    pub name_value: Option<u64>,
    /// Its length, unless it would have to be unpacked to tell.
    pub len: Option<u64>,
    pub verdict: Arc<PartVerdict>,
}

/// The parts of a container, in order. It holds no handle to their bytes, so a part is opened by its number.
#[derive(Default)]
pub(crate) struct PartTable {
    entries: Vec<PartEntry>,
    /// All names, one after another.
    names: String,
    /// The verdicts are interned, because most parts have the same few.
    verdicts: HashSet<Arc<PartVerdict>>,
    /// The verdict of every part that has not been checked yet.
    no_verdict: Arc<PartVerdict>,
}

impl PartTable {
    /// Adds `part` without a verdict. Returns false if the table is full.
    pub(super) fn push(&mut self, part: &Part) -> bool {
        if self.entries.len() == MAX_PARTS || self.names.len() + part.name.len() > MAX_NAMES_LEN {
            return false;
        }
        let name_start = self.names.len() as u32;
        self.names.push_str(&part.name);
        self.entries.push(PartEntry {
            id: part.id,
            name: name_start..self.names.len() as u32,
            name_value: part.name_value,
            len: part.content.as_plain().map(|source| source.len()),
            verdict: Arc::clone(&self.no_verdict),
        });
        true
    }

    /// Sets the verdict of the part at `index`. A file that changed after it was listed can give an index past the end.
    pub(super) fn set_verdict(&mut self, index: usize, verdict: PartVerdict) {
        let Some(entry) = self.entries.get_mut(index) else { return };
        entry.verdict = self.verdicts.get(&verdict).cloned().unwrap_or_else(|| Arc::new(verdict));
        self.verdicts.insert(Arc::clone(&entry.verdict));
    }

    /// Returns the name of the part at `index`, or "the content" for the unnamed part of a compressed stream.
    pub(crate) fn label(&self, index: usize) -> &str {
        let name = &self.entries[index].name;
        if name.is_empty() { "the content" } else { &self.names[name.start as usize..name.end as usize] }
    }
}

impl std::ops::Deref for PartTable {
    type Target = [PartEntry];

    fn deref(&self) -> &[PartEntry] {
        &self.entries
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
        assert_eq!([0, 1, 2].map(|index| table.label(index)), ["żółw.txt", "the content", "b"]);
        assert!(Arc::ptr_eq(&table[0].verdict, &table[2].verdict));
        assert!(size_of::<PartEntry>() <= 56);
    }
}
