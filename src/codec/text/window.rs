//! Defines [`Window`], the decoded units of a short range of a [`Text`], such as the part on the screen.
//!
//! It also finds the line and the grapheme cluster around an offset.

use std::io;
use std::ops::Range;

use super::Text;
use crate::codec::encoding::{Encoding, Unit, UnitKind};
use crate::codec::unicode::ClusterBreaker;

/// A cluster is followed this many bytes each way from the cursor.
const CLUSTER_REACH: u64 = 1024;

#[derive(Clone, Debug)]
pub(crate) struct Window {
    pub encoding: Encoding,
    /// In order, without gaps.
    pub units: Vec<Unit>,
    /// Whether the units certainly start at the right bytes. It is false if decoding had to guess where to start.
    pub exact: bool,
    start: u64,
    bytes: Vec<u8>,
}

impl Window {
    /// `bytes` start at offset `start`, and cover all of `units`.
    pub(crate) fn new(encoding: Encoding, start: u64, bytes: Vec<u8>, units: Vec<Unit>, exact: bool) -> Self {
        Self { encoding, units, exact, start, bytes }
    }

    /// Returns the bytes of `range` that the window has.
    pub(crate) fn bytes(&self, range: Range<u64>) -> &[u8] {
        let index = |offset: u64| offset.saturating_sub(self.start).min(self.bytes.len() as u64) as usize;
        &self.bytes[index(range.start)..index(range.end.max(range.start))]
    }

    /// Returns the index of the unit that holds `offset`.
    pub(crate) fn index_at(&self, offset: u64) -> Option<usize> {
        let index = self.units.partition_point(|unit| unit.end() <= offset);
        self.units.get(index).filter(|unit| unit.offset <= offset).map(|_| index)
    }
}

/// Returns the units of each grapheme cluster, as ranges of indexes.
pub(crate) fn clusters_of(units: &[Unit]) -> Vec<Range<usize>> {
    let mut breaker = ClusterBreaker::default();
    let mut clusters: Vec<Range<usize>> = Vec::new();
    for (index, unit) in units.iter().enumerate() {
        match (unit.starts_cluster(&mut breaker), clusters.last_mut()) {
            (false, Some(cluster)) => cluster.end += 1,
            _ => clusters.push(index..index + 1),
        }
    }
    clusters
}

impl Unit {
    /// Returns whether it is a line feed or a carriage return.
    pub(crate) fn is_line_break(&self) -> bool {
        match self.kind {
            UnitKind::Phrase(phrase) => phrase.text().ends_with('\n'),
            kind => matches!(kind, UnitKind::Char('\n' | '\r')),
        }
    }

    /// Returns whether a grapheme cluster starts here. A unit that is not a character is a cluster of its own.
    pub(crate) fn starts_cluster(&self, breaker: &mut ClusterBreaker) -> bool {
        match self.kind {
            UnitKind::Char(char) => breaker.starts_cluster(char),
            UnitKind::TwoChars(base, mark) => [base, mark].map(|char| breaker.starts_cluster(char))[0],
            _ => {
                breaker.interrupt();
                true
            }
        }
    }
}

/// A grapheme cluster: what a person sees as one character.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Cluster {
    pub span: Range<u64>,
    pub text: String,
    /// Whether the cluster is longer than the part that was read.
    pub cut: bool,
}

impl Text {
    /// Returns the bytes of the line that holds `offset`, with its end, as far as they are within `reach` of it.
    pub(crate) fn line_at(&self, offset: u64, reach: u64) -> io::Result<Range<u64>> {
        let window = self.window(offset.saturating_sub(reach)..offset.saturating_add(reach))?;
        let (units, Some(own)) = (&window.units, window.index_at(offset)) else { return Ok(offset..offset) };
        let is_line_feed = |unit: &Unit| unit.kind == UnitKind::Char('\n');
        let ends_line = |index: &usize| {
            is_line_feed(&units[*index])
                || units[*index].is_line_break() && !units.get(index + 1).is_some_and(is_line_feed)
        };
        let first = (0..own).rfind(ends_line).map_or(0, |before| before + 1);
        let last = (own..units.len()).find(ends_line).unwrap_or(units.len() - 1);
        Ok(units[first].offset..units[last].end())
    }

    pub(crate) fn cluster_at(&self, offset: u64) -> io::Result<Option<Cluster>> {
        let reach = offset.saturating_sub(CLUSTER_REACH)..offset.saturating_add(CLUSTER_REACH);
        let window = self.window(reach.clone())?;
        let index = window.index_at(offset);
        let holder =
            clusters_of(&window.units).into_iter().find(|cluster| index.is_some_and(|index| cluster.contains(&index)));
        Ok(holder.map(|indexes| {
            let units = &window.units[indexes];
            let span = units[0].offset..units[units.len() - 1].end();
            let cut = reach.start > 0 && span.start <= reach.start || span.end >= reach.end;
            Cluster { span, text: units.iter().flat_map(Unit::chars).collect(), cut }
        }))
    }
}
