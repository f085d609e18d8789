//! Finds the lines that are marked with `mojiscope:ignore`.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::format::syntax::Value;

static MARK: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("mojiscope:ignore"));

/// The ranges of the ignored lines of a piece, in order and including their line ends.
pub(super) struct IgnoredLines(Vec<Range<usize>>);

impl IgnoredLines {
    pub(super) fn of(text: &str) -> Self {
        let bytes = text.as_bytes();
        let mut lines = Vec::new();
        let mut done = 0;
        while let Some(at) = MARK.find(&bytes[done..]).map(|at| done + at) {
            let start = memchr::memrchr2(b'\n', b'\r', &bytes[done..at]).map_or(done, |end| done + end + 1);
            let end = memchr::memchr2(b'\n', b'\r', &bytes[at..]).map_or(bytes.len(), |len| at + len + 1);
            done = end + usize::from(bytes[end - 1..].starts_with(b"\r\n"));
            lines.push(start..done);
        }
        Self(lines)
    }

    /// Returns whether all of `range` is on one ignored line.
    pub(super) fn holds(&self, range: &Range<usize>) -> bool {
        let line = self.0.get(self.0.partition_point(|line| line.end <= range.start));
        line.is_some_and(|line| line.start <= range.start && range.end <= line.end)
    }

    /// Removes the ignored lines from `values`, so that they do not count as evidence either.
    pub(super) fn cut_from(&self, values: &mut Vec<Value>) {
        if self.0.is_empty() {
            return;
        }
        for value in std::mem::take(values) {
            let mut start = value.range.start;
            let end = value.range.end;
            let later = &self.0[self.0.partition_point(|line| line.end <= start)..];
            for line in later.iter().take_while(|line| line.start < end).chain([&(end..end)]) {
                values.extend((start < line.start).then(|| Value { range: start..line.start, ..value.clone() }));
                start = line.end;
            }
        }
    }
}
