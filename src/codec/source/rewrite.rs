//! Builds a new version of a [`Source`] part by part, as when the inspector applies a repair to a whole file.
//!
//! A few changes are kept in memory as edits. With many, the new version goes to a temporary file.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::ops::Range;

use super::Source;

const MAX_PATCHES: usize = 1000;
const MAX_PATCHED_LEN: usize = 4 << 20;

pub(crate) struct Rewrite {
    old: Source,
    /// How much of the old source the parts have covered.
    done: u64,
    patches: Vec<(Range<u64>, Vec<u8>)>,
    patched_len: usize,
    file: Option<BufWriter<File>>,
}

impl Rewrite {
    /// Starts a new version of `old`. The first part that is pushed starts at the offset `start`.
    pub(crate) fn new(old: Source, start: u64) -> Self {
        Self { old, done: start, patches: Vec::new(), patched_len: 0, file: None }
    }

    /// Writes `new` for `old`, which are the next bytes of the source.
    pub(crate) fn push(&mut self, old: &[u8], new: &[u8]) -> io::Result<()> {
        let start = self.done;
        self.done += old.len() as u64;
        if let Some(file) = &mut self.file {
            return file.write_all(new);
        }
        if old == new {
            return Ok(());
        }
        let lines = |bytes| Vec::from_iter(<[u8]>::split_inclusive(bytes, |byte| *byte == b'\n'));
        let old_lines = lines(old);
        let new_lines = lines(new);
        // One patch for each changed line is smaller than one for the whole part.
        if old_lines.len() == new_lines.len() {
            old_lines.into_iter().zip(new_lines).fold(start, |at, (old, new)| self.patch(at, old, new));
        } else {
            self.patch(start, old, new);
        }
        if self.patches.len() > MAX_PATCHES || self.patched_len > MAX_PATCHED_LEN {
            let patched = self.patched();
            let mut file = BufWriter::new(tempfile::tempfile()?);
            io::copy(&mut patched.reader(0..patched.len() - (self.old.len() - self.done)), &mut file)?;
            self.patches = Vec::new();
            self.file = Some(file);
        }
        Ok(())
    }

    /// Records the bytes that differ, and returns the offset after `old`.
    fn patch(&mut self, start: u64, old: &[u8], new: &[u8]) -> u64 {
        let before = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        let ends = old[before..].iter().rev().zip(new[before..].iter().rev());
        let after = ends.take_while(|(old, new)| old == new).count();
        if old != new {
            self.patched_len += new.len() - before - after;
            let range = start + before as u64..start + (old.len() - after) as u64;
            self.patches.push((range, new[before..new.len() - after].to_vec()));
        }
        start + old.len() as u64
    }

    fn patched(&self) -> Source {
        self.old.patched(&Vec::from_iter(self.patches.iter().map(|(range, bytes)| (range.clone(), &bytes[..]))))
    }

    /// Returns the new version. The bytes after the last part are unchanged.
    pub(crate) fn finish(mut self) -> io::Result<Source> {
        let Some(mut file) = self.file.take() else { return Ok(self.patched()) };
        io::copy(&mut self.old.reader(self.done..self.old.len()), &mut file)?;
        Source::from_file(file.into_inner()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_changes_and_many_give_the_same_bytes() {
        for (count, is_patched) in [(3, true), (MAX_PATCHES, false)] {
            let old = "a café\nsame\nold\n";
            let new = "a cafe!\nsame\n\n";
            let mut rewrite = Rewrite::new(Source::from_bytes(format!("head{}tail", old.repeat(count)).as_bytes()), 4);
            (0..count).for_each(|_| rewrite.push(old.as_bytes(), new.as_bytes()).unwrap());
            let source = rewrite.finish().unwrap();
            assert_eq!(source.read(0..u64::MAX).unwrap(), format!("head{}tail", new.repeat(count)).as_bytes());
            assert_eq!(source.edited_ranges().next(), is_patched.then_some(9..11));
        }
    }
}
