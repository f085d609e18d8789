//! Edits a [`Source`] without changing its stored bytes, and lists the edits so that they can be saved.

use super::{Source, Store};
use crate::codec::source::edits::{EditPiece, Edits};
use crate::codec::source::journal::OpenFile;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

impl Source {
    /// Reads from the one piece of `edits` that holds `offset`.
    pub(super) fn read_edited(&self, edits: &Edits, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let Some((range, piece)) = edits.placed().find(|(range, _)| range.contains(&offset)) else { return Ok(0) };
        let count = (range.end - offset).min(buffer.len() as u64) as usize;
        match piece {
            EditPiece::Stored(stored) => self.read_stored(stored.start + (offset - range.start), &mut buffer[..count]),
            EditPiece::Added(bytes) => (&bytes[(offset - range.start) as usize..]).read(buffer),
        }
    }

    /// Returns this source with `bytes` in place of `range`. The stored bytes do not change.
    pub(crate) fn replaced(&self, range: Range<u64>, bytes: &[u8]) -> Self {
        let range = range.start.min(self.len)..range.end.min(self.len);
        self.patched(&[(range, bytes)])
    }

    /// Like [`Self::replaced`] for many ranges at once. They must be in order and inside the source, and must not overlap.
    pub(in crate::codec::source) fn patched(&self, patches: &[(Range<u64>, &[u8])]) -> Self {
        if patches.is_empty() {
            return self.clone();
        }
        let edits = self.edits.clone().unwrap_or_else(|| Edits::none(self.len)).replaced(patches);
        let len =
            patches.iter().fold(self.len, |len, (range, bytes)| len - (range.end - range.start) + bytes.len() as u64);
        Self { len, edits: Some(edits), ..self.clone() }
    }

    /// Returns whether both read from the same open file.
    pub(crate) fn shares_file_with(&self, other: &Self) -> bool {
        matches!((&self.store, &other.store), (Store::File(own), Store::File(other)) if Arc::ptr_eq(own, other))
    }

    /// Returns the same edits on top of `copy`, which must hold the same stored bytes.
    pub(crate) fn on_copy(&self, copy: &Self) -> Self {
        Self { store: copy.store.clone(), ..self.clone() }
    }

    /// Returns the edits in order: each is a range of the stored bytes, and the bytes that replace it.
    pub(crate) fn changes(&self) -> Vec<(Range<u64>, Vec<u8>)> {
        let Some(edits) = &self.edits else { return Vec::new() };
        let end = EditPiece::Stored(self.stored_len..self.stored_len);
        let mut changes = Vec::new();
        let mut kept_until = 0;
        let mut added = Vec::new();
        for piece in edits.placed().map(|(_, piece)| piece).chain([&end]) {
            match piece {
                EditPiece::Added(bytes) => added.extend_from_slice(bytes),
                EditPiece::Stored(range) => {
                    if range.start > kept_until || !added.is_empty() {
                        changes.push((kept_until..range.start, std::mem::take(&mut added)));
                    }
                    kept_until = range.end;
                }
            }
        }
        changes
    }

    /// Returns the ranges that edits have put in.
    pub(crate) fn edited_ranges(&self) -> impl Iterator<Item = Range<u64>> {
        let pieces = self.edits.iter().flat_map(Edits::placed);
        pieces.filter(|(_, piece)| matches!(piece, EditPiece::Added(_))).map(|(range, _)| range)
    }

    pub(in crate::codec::source) fn open_file(&self) -> Option<&OpenFile> {
        if let Store::File(open) = &self.store { Some(open) } else { None }
    }
}
