//! Decodes at any offset of a source, by finding an anchor at or before it and stepping forwards. An anchor is a place
//! where a unit certainly starts.

use std::io;
use std::ops::Range;

use super::checkpoints::Checkpoints;
use super::{Boundary, Chunks, Window};
use crate::codec::encoding::{ANCHOR_CONTEXT, Encoding, MAX_UNIT_LEN, State, Unit, UnitKind};
use crate::codec::source::{Source, SourceReader};

/// How far the screen looks back for an anchor before it assumes one.
const LOOK_BACK: u64 = 96 << 10;
/// An assumed anchor is a multiple of this, so that it does not move while the user scrolls.
const ASSUMED_STEP: u64 = 4 << 10;
/// Nearer than this, stepping from an anchor is cheaper than the bulk path and a checkpoint.
const NEAR: u64 = 512;

/// A source with an encoding and an origin. Clones are cheap, and share the known unit boundaries.
#[derive(Clone, Debug)]
pub(crate) struct Text {
    source: Source,
    encoding: Encoding,
    origin: u64,
    checkpoints: Checkpoints<State>,
}

impl Text {
    pub(crate) fn new(source: Source, encoding: Encoding, origin: u64) -> Self {
        Self { source, encoding, origin, checkpoints: Checkpoints::default() }
    }

    /// Returns the same text, with more bytes at its end.
    pub(crate) fn grown(&self, source: Source) -> Self {
        Self { source, ..self.clone() }
    }

    pub(crate) fn source(&self) -> &Source {
        &self.source
    }

    pub(crate) fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// Returns where decoding starts. Bytes before it are [`UnitKind::Skipped`].
    pub(crate) fn origin(&self) -> u64 {
        self.origin
    }

    pub(crate) fn len(&self) -> u64 {
        self.source.len()
    }

    /// Returns the decoded chunks from `start` to the end.
    pub(crate) fn chunks(&self, start: Boundary) -> Chunks<SourceReader> {
        Chunks::new(self.source.reader(start.offset..self.len()), self.encoding).starting_at(start)
    }

    /// Returns the units that overlap `range`, in a bounded time. The window says if their alignment had to be assumed.
    pub(crate) fn window(&self, range: Range<u64>) -> io::Result<Window> {
        let first = range.start.max(self.origin);
        let found = self.boundary(first, |distance| distance <= LOOK_BACK)?;
        let assumed = || Boundary::initial(first - (first - self.origin) % ASSUMED_STEP - ASSUMED_STEP);
        let boundary = found.unwrap_or_else(assumed);
        let start = boundary.offset.min(range.start);
        let wanted_end = range.end.saturating_add(MAX_UNIT_LEN as u64);
        let bytes = self.source.read(start..wanted_end)?;
        let read_end = start + bytes.len() as u64;

        let skipped = range.start..self.origin.min(range.end).min(read_end);
        let skipped = skipped.map(|offset| Unit { offset, len: 1, kind: UnitKind::Skipped, state: State::Initial });
        let decodable = bytes.get((boundary.offset - start) as usize..).unwrap_or_default();
        let decoded = self.encoding.units_from(boundary.offset, boundary.state, decodable, read_end < wanted_end);
        let mut units = Vec::with_capacity(bytes.len());
        units.extend(skipped);
        for unit in decoded {
            if unit.offset >= range.end {
                break;
            }
            if unit.end() > range.start {
                units.push(unit);
            }
        }
        Ok(Window::new(self.encoding, start, bytes, units, found.is_some()))
    }

    /// Returns the unit that holds the byte at `offset`.
    pub(crate) fn unit_at(&self, offset: u64) -> io::Result<Option<Unit>> {
        Ok(self.window(offset..offset.saturating_add(1))?.units.first().copied())
    }

    /// Returns the exact start of the unit that holds `offset`, however far back the scan has to go, or `None` if
    /// `go_on` returns false. Windows near `offset` are exact afterwards.
    pub(crate) fn settle(&self, offset: u64, go_on: impl Fn() -> bool) -> io::Result<Option<Boundary>> {
        let offset = offset.min(self.len()).max(self.origin);
        let Some(near) = self.boundary(offset, |_| go_on())? else { return Ok(None) };
        let wanted_end = offset + MAX_UNIT_LEN as u64;
        let bytes = self.source.read(near.offset..wanted_end)?;
        let at_eof = near.offset + (bytes.len() as u64) < wanted_end;
        let mut units = self.encoding.units_from(near.offset, near.state, &bytes, at_eof);
        let holder = units.find(|unit| unit.end() > offset).map(|unit| (unit.offset, unit.state));
        let (offset, state) = holder.unwrap_or_else(|| units.position());
        Ok(Some(Boundary { offset, state }))
    }

    /// Returns a boundary at most [`NEAR`] bytes before `offset`. Returns `None` if `may_go` refuses the distance that
    /// has to be scanned.
    fn boundary(&self, offset: u64, may_go: impl Fn(u64) -> bool) -> io::Result<Option<Boundary>> {
        let Some(mut boundary) = self.anchor(offset, &may_go)? else { return Ok(None) };
        if offset - boundary.offset <= NEAR {
            return Ok(Some(boundary));
        }
        let mut bytes = vec![0; (offset - boundary.offset).min(64 << 10) as usize];
        let mut text = String::new();
        while offset - boundary.offset > MAX_UNIT_LEN as u64 {
            if !may_go(offset - boundary.offset) {
                return Ok(None);
            }
            let wanted = (offset - boundary.offset).min(bytes.len() as u64) as usize;
            let count = self.source.read_at(boundary.offset, &mut bytes[..wanted])?;
            if count < wanted {
                return Ok(Some(Boundary::initial(offset)));
            }
            text.clear();
            let used = self.encoding.decode_marking(&mut boundary.state, &bytes[..count], false, &mut text, |_, _| {});
            boundary.offset += used as u64;
            self.checkpoints.remember(boundary.offset, boundary.state);
        }
        Ok(Some(boundary))
    }

    /// Returns the nearest anchor or checkpoint at or before `offset`.
    fn anchor(&self, offset: u64, may_go: impl Fn(u64) -> bool) -> io::Result<Option<Boundary>> {
        let floor = self.checkpoints.at_or_before(offset).map(|(offset, state)| Boundary { offset, state });
        let floor = floor.unwrap_or(Boundary::initial(self.origin));
        // An escape is an anchor whose own state is unknown, so it has to end before `offset`.
        let mut last = offset.saturating_sub(3);
        let mut stride = 32;
        while last > floor.offset {
            if !may_go(offset - last) {
                return Ok(None);
            }
            let first = last.saturating_sub(stride).max(floor.offset);
            let context = (first - self.origin).saturating_sub(ANCHOR_CONTEXT as u64);
            let start = self.origin + context - context % self.encoding.code_unit_len() as u64;
            let bytes = self.source.read(start..last + ANCHOR_CONTEXT as u64)?;
            if start + bytes.len() as u64 <= last {
                // The input ends before `offset`, so there is nothing to align.
                return Ok(Some(Boundary::initial(offset)));
            }
            let within = (first - start) as usize..=(last - start) as usize;
            if let Some(index) = self.encoding.last_anchor(&bytes, within) {
                return Ok(Some(Boundary::initial(start + index as u64)));
            }
            last = first;
            stride = (stride * 8).min(32 << 10);
        }
        Ok(Some(floor))
    }
}
