//! Stores the unsaved edits of a [`Source`](super::Source) as a piece table.
//!
//! The edited bytes are a list of pieces, each either a range of the original or some added bytes. So an edit needs
//! memory only for its own bytes, however large the file is.

use std::ops::Range;
use std::sync::Arc;

/// Neighbouring insertions are joined up to this size, so that typing does not make a piece for each key.
const JOINED_LEN: usize = 1024;

#[derive(Clone, Debug)]
pub(super) enum EditPiece {
    Stored(Range<u64>),
    Added(Arc<[u8]>),
}

impl EditPiece {
    fn len(&self) -> u64 {
        match self {
            Self::Stored(range) => range.end - range.start,
            Self::Added(bytes) => bytes.len() as u64,
        }
    }

    fn slice(&self, part: Range<u64>) -> Self {
        match self {
            _ if part == (0..self.len()) => self.clone(),
            Self::Stored(range) => Self::Stored(range.start + part.start..range.start + part.end),
            Self::Added(bytes) => Self::Added(bytes[part.start as usize..part.end as usize].into()),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Edits(Arc<[EditPiece]>);

impl Edits {
    pub(super) fn none(stored_len: u64) -> Self {
        Self([EditPiece::Stored(0..stored_len)].into())
    }

    /// Returns each piece with the offsets that it covers.
    pub(super) fn placed(&self) -> impl Iterator<Item = (Range<u64>, &EditPiece)> {
        self.0.iter().scan(0, |end, piece| {
            let start = std::mem::replace(end, *end + piece.len());
            Some((start..*end, piece))
        })
    }

    /// Returns the pieces that cover `wanted`, cut to that range.
    fn within(&self, wanted: Range<u64>) -> impl Iterator<Item = EditPiece> {
        self.placed().filter_map(move |(range, piece)| {
            let start = range.start.max(wanted.start);
            let end = range.end.min(wanted.end);
            (start < end).then(|| piece.slice(start - range.start..end - range.start))
        })
    }

    /// Appends a range of stored bytes, after the file has grown.
    pub(super) fn followed_by(&self, stored: Range<u64>) -> Self {
        let mut pieces = self.0.to_vec();
        match pieces.last_mut() {
            Some(EditPiece::Stored(last)) if last.end == stored.start => last.end = stored.end,
            _ => pieces.extend((!stored.is_empty()).then_some(EditPiece::Stored(stored))),
        }
        Self(pieces.into())
    }

    /// Replaces each range with its bytes. The ranges must be in order, and must not overlap.
    pub(super) fn replaced(&self, patches: &[(Range<u64>, &[u8])]) -> Self {
        let mut pieces = Vec::new();
        let mut push = |piece: EditPiece| match (pieces.last_mut(), &piece) {
            (Some(EditPiece::Added(last)), EditPiece::Added(next)) if last.len() + next.len() <= JOINED_LEN => {
                *last = [&last[..], next].concat().into();
            }
            _ => pieces.push(piece),
        };
        let mut done = 0;
        for (range, bytes) in patches {
            let added = (!bytes.is_empty()).then(|| EditPiece::Added((*bytes).into()));
            self.within(done..range.start).chain(added).for_each(&mut push);
            done = range.end;
        }
        self.within(done..u64::MAX).for_each(push);
        Self(pieces.into())
    }
}
