//! Finds the bytes or character that an error message reports, when its position is missing or wrong.

use std::io;

use crate::analysis::search::{Query, SearchOutcome};
use crate::codec::encoding::Encoding;
use crate::codec::text::notation::hex;
use crate::codec::text::{Boundary, Index, Place, Text};
use crate::codec::unicode::mention;
use crate::tui::state::jobs::JobProgress;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum ReportedError {
    /// Bytes that are malformed in this encoding.
    Fault(Encoding),
    Bytes(Vec<u8>),
    Character(char),
}

fn first_match(typed: &str, text: &Text, from: u64, progress: &JobProgress) -> io::Result<Option<u64>> {
    let query = Query::parse(typed, None).map_err(io::Error::other)?;
    let outcome = query.first(text, from..text.len(), |reached| progress.should_continue(reached))?;
    Ok(if let SearchOutcome::Found(found) = outcome { Some(found.span.start) } else { None })
}

/// Finds the first place from `from` on where `bytes` start a character or a malformed sequence in UTF-8.
pub(super) fn find_bytes(text: &Text, bytes: &[u8], mut from: u64, progress: &JobProgress) -> io::Result<Option<u64>> {
    let as_utf8 = Text::new(text.source().clone(), Encoding::UTF_8, 0);
    let typed = format!("hex:{}", hex(bytes));
    let is_faulty = Encoding::UTF_8.units(bytes).next().is_some_and(|unit| unit.fault().is_some());
    let mut first = None;
    while let Some(offset) =
        first_match(&typed, text, from, progress)?.filter(|offset| progress.should_continue(*offset))
    {
        if as_utf8.unit_at(offset)?.is_some_and(|unit| unit.offset == offset && unit.fault().is_some() == is_faulty) {
            return Ok(Some(offset));
        }
        first = first.or(Some(offset));
        from = offset + 1;
    }
    // The database may have been sent the text in UTF-8 from a file that is not.
    match str::from_utf8(bytes).ok().filter(|_| first.is_none()) {
        Some(words) => first_match(&format!("text:{words}"), text, from, progress),
        None => Ok(first),
    }
}

impl ReportedError {
    /// Returns the offset of `position` if this error is really there.
    ///
    /// Python counts bytes when it decodes, and code points when it encodes.
    pub(super) fn at(
        &self,
        text: &Text,
        index: &Index,
        position: u64,
        progress: &JobProgress,
    ) -> io::Result<Option<u64>> {
        let offset = match self {
            Self::Character(_) => {
                index.find(text, Place::CodePoint(position), |reached| progress.should_continue(reached))?
            }
            _ => Some(position).filter(|offset| *offset < text.len()),
        };
        let Some(offset) = offset else { return Ok(None) };
        let is_there = match self {
            Self::Fault(encoding) => {
                read_as(text, *encoding)?.unit_at(offset)?.is_some_and(|unit| unit.fault().is_some())
            }
            Self::Bytes(bytes) => text.source().read(offset..offset + bytes.len() as u64)? == *bytes,
            Self::Character(char) => text.unit_at(offset)?.is_some_and(|unit| unit.chars().any(|it| it == *char)),
        };
        Ok(is_there.then_some(offset))
    }

    pub(super) fn first(&self, text: &Text, progress: &JobProgress) -> io::Result<Option<u64>> {
        match self {
            Self::Bytes(bytes) => first_match(&format!("hex:{}", hex(bytes)), text, 0, progress),
            Self::Character(char) => first_match(&format!("U+{:04X}", u32::from(*char)), text, 0, progress),
            Self::Fault(encoding) => {
                let mut chunks = read_as(text, *encoding)?.chunks(Boundary::default());
                while let Some(chunk) =
                    chunks.next_chunk()?.filter(|chunk| progress.should_continue(chunk.start.offset))
                {
                    if let Some(hole) = chunk.holes.first() {
                        return Ok(Some(hole.unit.offset));
                    }
                }
                Ok(None)
            }
        }
    }

    pub(super) fn name(&self) -> String {
        match self {
            Self::Fault(encoding) => format!("invalid {encoding} sequence"),
            Self::Bytes(bytes) => format!("byte {}", hex(bytes)),
            Self::Character(char) => mention(*char),
        }
    }
}

fn read_as(text: &Text, encoding: Encoding) -> io::Result<Text> {
    Ok(Text::new(text.source().clone(), encoding.resolve(&text.source().read(0..4)?), 0))
}
