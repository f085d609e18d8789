//! Stores the changes that are planned for one container.
//!
//! `pipeline::parts` adds them to a [`ChangeLog`], and the format reads them back in order while it rebuilds the
//! container. They are kept in [`Log`]s, which move to temporary files, so millions of changes need little memory.

use std::io;
use std::ops::Range;

use super::{Log, LogReader};
use crate::codec::encoding::Encoding;
use crate::codec::source::Source;

/// What a part becomes.
#[derive(Clone, Debug, Default)]
pub(crate) struct NewPart {
    /// The new bytes, before any compression or transfer encoding. `None` if only the label changes.
    pub content: Option<Source>,
    /// The encoding that the part must now declare, if that changes. Only a part with a declared encoding gets one.
    pub label: Option<Encoding>,
}

/// What a value becomes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct NewValue {
    pub text: String,
    /// `text` in the encoding of the shared label if the value is corrected by relabelling, and otherwise in UTF-8.
    /// It is no longer than the value's `max_len`.
    pub bytes: Vec<u8>,
    /// The edits that give `text`, in order: a range of the old bytes, and the text that replaces it. If the old bytes are
    /// not UTF-8, one edit covers them all.
    pub edits: Vec<(Range<usize>, String)>,
}

/// Collects changes. Parts must be added in the order of their numbers, and so must values.
#[derive(Debug, Default)]
pub(crate) struct ChangeLog {
    values: Log,
    parts: Log,
    contents: Log,
    part_labels: Vec<Encoding>,
    /// See [`Changes::label`].
    pub label: Option<Encoding>,
}

impl ChangeLog {
    pub(crate) fn push_value(&mut self, id: u64, value: &NewValue) -> io::Result<()> {
        self.values.push_number(id)?;
        self.values.push_bytes(value.text.as_bytes())?;
        self.values.push_bytes(&value.bytes)?;
        self.values.push_number(value.edits.len() as u64)?;
        for (range, text) in &value.edits {
            self.values.push_number(range.start as u64)?;
            self.values.push_number(range.end as u64)?;
            self.values.push_bytes(text.as_bytes())?;
        }
        Ok(())
    }

    pub(crate) fn push_part(&mut self, id: u64, part: &NewPart) -> io::Result<()> {
        if let Some(label) = part.label.filter(|label| !self.part_labels.contains(label)) {
            self.part_labels.push(label);
        }
        let label = self.part_labels.iter().position(|known| Some(*known) == part.label);
        self.parts.push_number(id)?;
        self.parts.push_number(label.map_or(0, |index| index as u64 + 1))?;
        self.parts.push_number(u64::from(part.content.is_some()))?;
        if let Some(content) = &part.content {
            self.parts.push_number(self.contents.len())?;
            io::copy(&mut content.reader(0..content.len()), &mut self.contents)?;
            self.parts.push_number(self.contents.len())?;
        }
        Ok(())
    }

    pub(crate) fn finish(self) -> io::Result<Changes> {
        Ok(Changes {
            values: self.values.finish()?,
            parts: self.parts.finish()?,
            contents: self.contents.finish()?,
            part_labels: self.part_labels,
            label: self.label,
            allows_sidecar: false,
        })
    }
}

/// The changes to make in one container.
#[derive(Clone, Debug)]
pub(crate) struct Changes {
    values: Source,
    parts: Source,
    contents: Source,
    part_labels: Vec<Encoding>,
    /// The new encoding of the label that the container's values share, if it changes.
    pub label: Option<Encoding>,
    /// Whether a sidecar file can be written. If not, the label must go into the container itself, or be refused.
    pub allows_sidecar: bool,
}

impl Changes {
    pub(crate) fn allowing_sidecar(self, allows_sidecar: bool) -> Self {
        Self { allows_sidecar, ..self }
    }

    pub(crate) fn is_empty(&self) -> bool {
        !self.has_values() && !self.has_parts() && self.label.is_none()
    }

    pub(crate) fn has_values(&self) -> bool {
        self.values.len() > 0
    }

    pub(crate) fn has_parts(&self) -> bool {
        self.parts.len() > 0
    }

    /// Starts reading the changed values, in the order of their numbers.
    pub(crate) fn values(&self) -> ChangeCursor<'_, NewValue> {
        ChangeCursor { changes: self, log: LogReader::new(&self.values), read: Self::read_value, peeked: None }
    }

    /// Starts reading the changed parts, in the order of their numbers.
    pub(crate) fn parts(&self) -> ChangeCursor<'_, NewPart> {
        ChangeCursor { changes: self, log: LogReader::new(&self.parts), read: Self::read_part, peeked: None }
    }

    fn read_value(&self, log: &mut LogReader) -> io::Result<NewValue> {
        let mut value = NewValue { text: log.text()?, bytes: log.bytes()?, edits: Vec::new() };
        for _ in 0..log.number()? {
            value.edits.push((log.number()? as usize..log.number()? as usize, log.text()?));
        }
        Ok(value)
    }

    fn read_part(&self, log: &mut LogReader) -> io::Result<NewPart> {
        let label = log.number()?.checked_sub(1).map(|index| self.part_labels[index as usize]);
        let content = if log.number()? == 1 { Some(self.contents.slice(log.number()?..log.number()?)) } else { None };
        Ok(NewPart { content, label })
    }
}

/// Reads changes in order. Either iterate over it, or ask for each item with [`Self::get`] while listing the items.
pub(crate) struct ChangeCursor<'a, T> {
    changes: &'a Changes,
    log: LogReader,
    read: fn(&Changes, &mut LogReader) -> io::Result<T>,
    peeked: Option<(u64, T)>,
}

impl<T> ChangeCursor<'_, T> {
    /// Returns the change to the item `id`, if it has one. Changes to items with lower numbers are passed over for good.
    pub(crate) fn get(&mut self, id: u64) -> io::Result<Option<T>> {
        while self.next_id()?.is_some_and(|next| next < id) {
            self.peeked = None;
        }
        Ok(self.peeked.take_if(|(next, _)| *next == id).map(|(_, change)| change))
    }

    /// Returns the number of the next item that changes.
    pub(crate) fn next_id(&mut self) -> io::Result<Option<u64>> {
        if self.peeked.is_none() && !self.log.is_at_end()? {
            self.peeked = Some((self.log.number()?, (self.read)(self.changes, &mut self.log)?));
        }
        Ok(self.peeked.as_ref().map(|(id, _)| *id))
    }
}

impl<T> Iterator for ChangeCursor<'_, T> {
    type Item = io::Result<(u64, T)>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_id().map(|_| self.peeked.take()).transpose()
    }
}
