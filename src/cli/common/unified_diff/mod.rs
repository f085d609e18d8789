//! Prints a unified diff for `--diff`, while the old and the new bytes stream by.
//!
//! No search for matching lines is needed, because the repair delivers each old piece together with the piece that
//! replaces it. Long lines and hunks wait in temporary files, so memory stays bounded.

mod highlight;
mod preview;

use std::collections::VecDeque;
use std::io::{self, BufRead, Seek, Write};

use tempfile::SpooledTempFile;

use crate::view::theme::Printer;
use crate::view::{Line, Role};
use highlight::highlighted_lines;
pub(in crate::cli) use preview::{DiffPreview, print_change};

const CONTEXT: usize = 3;
/// A longer line or hunk waits in a temporary file.
const MAX_IN_MEMORY: usize = 512 << 10;
/// How much of a line is kept for a terminal.
const MAX_SHOWN: u64 = 1 << 20;

/// One or more lines of any length.
struct SpooledLines {
    bytes: SpooledTempFile,
    /// The number of complete lines.
    count: u64,
    /// Whether the last line has no line feed yet.
    is_open: bool,
}

impl SpooledLines {
    fn new() -> Self {
        Self { bytes: SpooledTempFile::new(MAX_IN_MEMORY), count: 0, is_open: false }
    }

    fn of(bytes: &[u8]) -> io::Result<Self> {
        let mut lines = Self::new();
        lines.push(bytes).map(|()| lines)
    }

    fn push(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.count += memchr::memchr_iter(b'\n', bytes).count() as u64;
        self.is_open = bytes.last().map_or(self.is_open, |last| *last != b'\n');
        self.bytes.write_all(bytes)
    }

    fn len(&self) -> u64 {
        self.count + u64::from(self.is_open)
    }

    fn reader(&mut self) -> io::Result<impl BufRead> {
        self.bytes.rewind()?;
        Ok(io::BufReader::with_capacity(if self.bytes.is_rolled() { 64 << 10 } else { 1 << 10 }, &mut self.bytes))
    }

    /// Writes each line after `sign`, as `patch` expects.
    fn write_to(&mut self, sign: u8, out: &mut impl Write) -> io::Result<()> {
        let is_open = self.is_open;
        let mut reader = self.reader()?;
        let mut starts_line = true;
        while let bytes @ [_, ..] = reader.fill_buf()? {
            let len = memchr::memchr(b'\n', bytes).map_or(bytes.len(), |end| end + 1);
            out.write_all(&[sign][..usize::from(starts_line)])?;
            out.write_all(&bytes[..len])?;
            starts_line = bytes[len - 1] == b'\n';
            reader.consume(len);
        }
        out.write_all(if is_open { b"\n\\ No newline at end of file\n" } else { b"" })
    }

    fn shown(&mut self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        io::Read::read_to_end(&mut io::Read::take(self.reader()?, MAX_SHOWN), &mut bytes)?;
        Ok(bytes)
    }
}

/// The lines that a hunk covers in one version.
struct HunkRange {
    first: u64,
    len: u64,
}

struct Hunk {
    old: HunkRange,
    new: HunkRange,
    body: SpooledTempFile,
}

struct UnifiedDiff<W> {
    out: W,
    /// Styles the diff for people. Without one, the lines have their exact bytes.
    printer: Option<Printer>,
    /// The header, which is written before the first hunk.
    heading: Vec<Line>,
    /// The line that both sides have begun, and whether they differ in it.
    open: Option<(SpooledLines, SpooledLines, bool)>,
    /// The last lines that are the same, and not yet in a hunk.
    same: VecDeque<SpooledLines>,
    hunk: Option<Hunk>,
    /// How many lines of each version came before those.
    old_passed: u64,
    new_passed: u64,
}

impl<W: Write> UnifiedDiff<W> {
    /// Starts the diff of one file. `name` must come from [`header_name`].
    fn new(name: &str, printer: Option<Printer>, out: W) -> Self {
        let heading = ["---", "+++"].map(|sign| Line::of(format!("{sign} {name}"), Role::Strong)).into();
        Self { out, printer, heading, open: None, same: VecDeque::new(), hunk: None, old_passed: 0, new_passed: 0 }
    }

    fn print(&mut self, line: &Line) -> io::Result<()> {
        match self.printer {
            Some(printer) => printer.print(&mut self.out, line),
            None => writeln!(self.out, "{line}"),
        }
    }

    /// Prints a comment above the diff, which `patch` skips.
    fn remark(&mut self, words: &str) -> io::Result<()> {
        self.print(&Line::of(format!("# {words}"), Role::Warning))
    }

    /// Takes the next part of both sides.
    fn push(&mut self, mut old: &[u8], mut new: &[u8]) -> io::Result<()> {
        let count = |bytes| memchr::memchr_iter(b'\n', bytes).count();
        // Where an edit joins or splits lines, the ones between the first difference and the last are one change.
        let mut has_uneven_change = count(old) != count(new);
        // The length of the lines at the end that are the same.
        let mut tail = 0;
        if has_uneven_change {
            let lines = |bytes| <[u8]>::split_inclusive(bytes, |byte| *byte == b'\n').rev();
            let same = lines(old).zip(lines(new)).take_while(|(old, new)| old == new).map(|(old, _)| old.len());
            tail = same.sum();
        }
        while !old.is_empty() || !new.is_empty() {
            let first = |bytes: &[u8]| memchr::memchr(b'\n', bytes).map_or(bytes.len(), |end| end + 1);
            let mut old_len = first(old);
            let mut new_len = first(new);
            if has_uneven_change && (old[..old_len] != new[..new_len] || old.len().min(new.len()) <= tail) {
                tail = tail.min(old.len()).min(new.len());
                old_len = old.len() - tail;
                new_len = new.len() - tail;
                has_uneven_change = false;
            }
            self.push_lines(&old[..old_len], &new[..new_len])?;
            old = &old[old_len..];
            new = &new[new_len..];
            // Of many lines that are the same, only the last few can be shown.
            if self.hunk.is_none() && self.open.is_none() && old == new {
                let skipped = memchr::memrchr_iter(b'\n', old).nth(CONTEXT).map_or(0, |end| end + 1);
                let dropped = if skipped > 0 { count(&old[..skipped]) + self.same.drain(..).count() } else { 0 } as u64;
                self.pass(dropped, dropped);
                old = &old[skipped..];
                new = &new[skipped..];
            }
        }
        Ok(())
    }

    fn pass(&mut self, old_lines: u64, new_lines: u64) {
        self.old_passed += old_lines;
        self.new_passed += new_lines;
    }

    fn push_lines(&mut self, old: &[u8], new: &[u8]) -> io::Result<()> {
        if self.open.is_none() && old == new && old.ends_with(b"\n") {
            return self.add_same(SpooledLines::of(old)?);
        }
        let (before, after, differs) =
            self.open.get_or_insert_with(|| (SpooledLines::new(), SpooledLines::new(), false));
        before.push(old)?;
        after.push(new)?;
        *differs |= old != new;
        if before.is_open || after.is_open { Ok(()) } else { self.close_line() }
    }

    fn close_line(&mut self) -> io::Result<()> {
        match self.open.take() {
            Some((old, new, true)) => self.add_change(old, new),
            Some((line, ..)) if line.len() > 0 => self.add_same(line),
            _ => Ok(()),
        }
    }

    fn add_same(&mut self, line: SpooledLines) -> io::Result<()> {
        self.same.push_back(line);
        if self.hunk.is_some() && self.same.len() > 2 * CONTEXT {
            self.close_hunk()?;
        }
        while self.hunk.is_none() && self.same.len() > CONTEXT {
            self.same.pop_front();
            self.pass(1, 1);
        }
        Ok(())
    }

    fn add_change(&mut self, old: SpooledLines, new: SpooledLines) -> io::Result<()> {
        self.add_context(self.same.len())?;
        self.add(old, Some(new))
    }

    fn add_context(&mut self, count: usize) -> io::Result<()> {
        let lines = Vec::from_iter(self.same.drain(..count.min(self.same.len())));
        lines.into_iter().try_for_each(|line| self.add(line, None))
    }

    /// Adds lines to the hunk, with what they become if they change.
    fn add(&mut self, mut old: SpooledLines, mut new: Option<SpooledLines>) -> io::Result<()> {
        let after = |passed: u64| HunkRange { first: passed + 1, len: 0 };
        let hunk = self.hunk.get_or_insert_with(|| Hunk {
            old: after(self.old_passed),
            new: after(self.new_passed),
            body: SpooledTempFile::new(MAX_IN_MEMORY),
        });
        let new_len = new.as_ref().unwrap_or(&old).len();
        hunk.old.len += old.len();
        hunk.new.len += new_len;
        self.old_passed += old.len();
        self.new_passed += new_len;
        let mut body = io::BufWriter::new(&mut hunk.body);
        if let Some(printer) = self.printer {
            let lines = highlighted_lines(&old.shown()?, new.as_mut().map(SpooledLines::shown).transpose()?.as_deref());
            lines.iter().try_for_each(|line| printer.print(&mut body, line))?;
        } else {
            old.write_to(if new.is_some() { b'-' } else { b' ' }, &mut body)?;
            new.iter_mut().try_for_each(|new| new.write_to(b'+', &mut body))?;
        }
        body.flush()
    }

    fn close_hunk(&mut self) -> io::Result<()> {
        self.add_context(if self.hunk.is_some() { CONTEXT } else { 0 })?;
        let Some(Hunk { old, new, mut body }) = self.hunk.take() else { return Ok(()) };
        // An empty range is given by the number of the line before it.
        let [old, new] = [old, new].map(|HunkRange { first, len }| format!("{},{len}", first - u64::from(len == 0)));
        let mut lines = std::mem::take(&mut self.heading);
        lines.push(Line::of(format!("@@ -{old} +{new} @@"), Role::Key));
        lines.iter().try_for_each(|line| self.print(line))?;
        body.rewind()?;
        io::copy(&mut body, &mut self.out).map(drop)
    }

    fn finish(mut self) -> io::Result<()> {
        self.close_line()?;
        self.close_hunk()?;
        self.out.flush()
    }
}

/// Returns a path as `patch` and git read it. One with special characters is quoted and escaped.
fn header_name(path: &[u8]) -> String {
    match str::from_utf8(path) {
        Ok(name) if crate::codec::unicode::safe(name) == name && !name.contains(['"', '\\', ' ', '\t']) => name.into(),
        _ => {
            let escaped = path.iter().map(|&byte| match byte {
                b'"' | b'\\' => format!("\\{}", char::from(byte)),
                b' '..=b'~' => char::from(byte).into(),
                _ => format!("\\{byte:03o}"),
            });
            format!("\"{}\"", String::from_iter(escaped))
        }
    }
}
