//! Edits to a document, with undo and redo. Each revision is a whole source, which shares its bytes with the others.

use super::{Document, EncodingReason, next_id};
use crate::codec::encoding::Encoding;
use crate::codec::source::Source;
use crate::format::container::Changes;
use crate::tui::state::container::RebuiltContainer;
use crate::tui::state::scans::strings::StringScans;

const MAX_UNDO: usize = 1000;

/// Which kinds of edit a document has had since it was read. They decide what is checked before it replaces its file.
#[derive(Clone, Debug, Default)]
pub(crate) struct EditKinds {
    /// See [`RebuiltContainer::pending`].
    pub pending: Option<Changes>,
    pub has_typing: bool,
    /// If it was repaired or re-encoded: the encoding in which the file was read before that.
    pub rewritten_from: Option<Encoding>,
}

/// The steps that can be undone and redone, and which of them is current.
#[derive(Default)]
pub(super) struct History {
    undo: Vec<Revision>,
    redo: Vec<Revision>,
    /// The number of the current revision. It is 0 for the input as it was read.
    revision: u64,
    saved_revision: u64,
    edit_kinds: EditKinds,
}

impl History {
    /// Replaces the source of every stored revision with the result of `change`.
    pub(super) fn map_sources(&mut self, change: impl Fn(&Source) -> Source) {
        for revision in self.undo.iter_mut().chain(&mut self.redo) {
            revision.source = change(&revision.source);
        }
    }

    /// Forgets the undone steps if one of them cannot be extended with the new bytes of `stored`.
    pub(super) fn drop_outgrown_redo(&mut self, stored: &Source) {
        if self.redo.iter().any(|revision| revision.source.caught_up_with(stored).is_none()) {
            self.redo.clear();
        }
    }
}

/// A state that undo or redo can bring back.
#[derive(Clone, Debug)]
struct Revision {
    source: Source,
    /// The encoding and origin, kept only for a re-encoding. Undoing another edit must not undo a choice of encoding.
    reading: Option<(Encoding, EncodingReason, u64)>,
    cursor: u64,
    id: u64,
    edit_kinds: EditKinds,
}

impl Document {
    pub(crate) fn has_unsaved_edits(&self) -> bool {
        self.history.revision != self.history.saved_revision || self.has_edits_inside || self.answers.has_changes()
    }

    /// Whether it differs from its input, though it may be saved elsewhere.
    pub(crate) fn is_edited(&self) -> bool {
        self.history.revision != 0
    }

    pub(crate) fn revision(&self) -> u64 {
        self.history.revision
    }

    pub(crate) fn mark_saved(&mut self, revision: u64) {
        self.history.saved_revision = revision;
    }

    fn reading(&self) -> (Encoding, EncodingReason, u64) {
        (self.encoding(), self.encoding_reason.clone(), self.text.origin())
    }

    fn snapshot(&self, with_reading: bool, cursor: u64) -> Revision {
        let reading = with_reading.then(|| self.reading());
        Revision {
            source: self.source().clone(),
            reading,
            cursor,
            id: self.history.revision,
            edit_kinds: self.edit_kinds(),
        }
    }

    fn restore(&mut self, revision: Revision) -> u64 {
        if revision.source.len() != self.len() {
            self.chosen_string = None;
        }
        let (encoding, encoding_reason, origin) = revision.reading.unwrap_or_else(|| self.reading());
        self.set_text(revision.source.caught_up_with(&self.stored).unwrap_or(revision.source), encoding, origin);
        self.encoding_reason = encoding_reason;
        self.history.revision = revision.id;
        self.history.edit_kinds = revision.edit_kinds;
        self.strings = StringScans::default();
        revision.cursor
    }

    /// Whether `rewritten` can still replace the text. It was made from `generation`, when the text had `len` bytes.
    pub(crate) fn can_become(&self, rewritten: &Source, generation: u64, len: u64) -> bool {
        self.generation == generation && (self.len() == len || rewritten.caught_up_with(&self.stored).is_some())
    }

    pub(crate) fn edit_kinds(&self) -> EditKinds {
        self.history.edit_kinds.clone()
    }

    /// Replaces the bytes with ones that the user typed or chose byte for byte, as one step of undo.
    pub(crate) fn edit_by_hand(&mut self, source: Source, cursor: u64) {
        self.push_revision(source, None, cursor, EditKinds { has_typing: true, ..self.edit_kinds() });
    }

    /// Replaces the bytes with repaired or re-encoded ones, as one step of undo. `reencoded` is their encoding if it is new.
    pub(crate) fn edit(&mut self, source: Source, reencoded: Option<Encoding>, cursor: u64) {
        let rewritten_from = self.history.edit_kinds.rewritten_from.or(Some(self.encoding()));
        self.push_revision(source, reencoded, cursor, EditKinds { rewritten_from, ..self.edit_kinds() });
    }

    /// Replaces the bytes with the rebuilt container, as one step of undo.
    pub(crate) fn edit_container(&mut self, rebuilt: RebuiltContainer, cursor: u64) {
        let kinds = EditKinds { pending: rebuilt.pending, ..self.edit_kinds() };
        self.push_revision(rebuilt.source, None, cursor, kinds);
    }

    fn push_revision(&mut self, source: Source, reencoded: Option<Encoding>, cursor: u64, edit_kinds: EditKinds) {
        self.history.undo.push(self.snapshot(reencoded.is_some(), cursor));
        self.history.undo.drain(..self.history.undo.len().saturating_sub(MAX_UNDO));
        self.history.redo.clear();
        let reading = reencoded.map(|encoding| (encoding, EncodingReason::Reencoded, self.text.origin()));
        self.restore(Revision { source, reading, cursor, id: next_id(), edit_kinds });
    }

    /// Undoes one step. Returns where the cursor was, or `None` if there is nothing to undo.
    pub(crate) fn undo(&mut self, cursor: u64) -> Option<u64> {
        let revision = self.history.undo.pop()?;
        self.history.redo.push(self.snapshot(revision.reading.is_some(), cursor));
        Some(self.restore(revision))
    }

    pub(crate) fn redo(&mut self, cursor: u64) -> Option<u64> {
        let revision = self.history.redo.pop()?;
        self.history.undo.push(self.snapshot(revision.reading.is_some(), cursor));
        Some(self.restore(revision))
    }

    /// Takes back the last edit as if it had never been made, as a preview needs.
    pub(crate) fn retract(&mut self) -> Option<u64> {
        self.history.undo.pop().map(|revision| self.restore(revision))
    }
}
