//! Reads bytes back from a hex dump: ours, or that of xxd, `hexdump -C`, od, hexyl or tcpdump.
//!
//! The text column is ignored. The offsets are checked, so a missing or damaged line is an error instead of a shift in
//! the bytes. The bytes start at the first row, whatever its offset.

mod line;
#[cfg(test)]
mod tests;

use std::io::{self, Write};

use line::{DumpLine, LineParser, is_decoration, starts_a_dump};

use super::notation::size;
use super::typed::{NotationError, parse_hex};

const MAX_LINE_LEN: usize = 1 << 20;
/// The most bytes that a pasted dump may stand for. They are kept in memory.
const MAX_PASTED_LEN: u64 = 64 << 20;

#[derive(Debug, thiserror::Error)]
pub(crate) enum DumpError {
    #[error("line {line}: {cause}")]
    Invalid { line: u64, cause: String },
    #[error(transparent)]
    Write(#[from] io::Error),
}

/// Parses typed or pasted hex, which may be plain bytes as [`parse_hex`] takes them, or a dump with offsets.
pub(crate) fn parse_hex_or_dump(typed: &str) -> Result<Vec<u8>, NotationError> {
    if !is_dump(typed) {
        return parse_hex(typed);
    }
    let mut reader = DumpReader::new(Vec::new(), MAX_PASTED_LEN);
    reader.push(typed).and_then(|()| reader.finish()).map_err(|error| NotationError(error.to_string()))
}

/// Returns whether `text` starts like a dump with offsets.
pub(crate) fn is_dump(text: &str) -> bool {
    let mut lines = text.split(['\n', '\r']).map(without_colour);
    lines.find(|line| !is_decoration(line)).is_some_and(|first| starts_a_dump(&first))
}

/// Removes the escape sequences that select colours, and a BOM.
fn without_colour(line: &str) -> String {
    let mut parts = line.trim_start_matches('\u{FEFF}').split("\x1B[");
    let first = parts.next().unwrap_or_default();
    let after_sequence = |part| str::split_once(part, 'm').map_or(part, |(_, rest)| rest);
    std::iter::once(first).chain(parts.map(after_sequence)).collect()
}

/// A radix in which the offsets so far make sense, and the first row's offset in that radix.
#[derive(Clone, Copy)]
struct OffsetRadix {
    radix: u32,
    first: u64,
}

impl OffsetRadix {
    /// Returns how many bytes come before the row at `offset`.
    fn position(self, offset: &str) -> Option<u64> {
        u64::from_str_radix(offset, self.radix).ok()?.checked_sub(self.first)
    }
}

/// Turns the text of a dump into bytes, as the text arrives. Hex without offsets, as from `xxd -p`, works too.
pub(crate) struct DumpReader<W> {
    out: W,
    max_len: u64,
    written: u64,
    /// The start of a line whose end has not arrived.
    pending: String,
    line_number: u64,
    /// It is decided by the first line that is not decoration.
    has_offsets: Option<bool>,
    parser: LineParser,
    /// The radixes that are still possible, the likeliest first.
    radixes: Vec<OffsetRadix>,
    previous_row: Vec<u8>,
    /// The line of a `*` that no row has followed yet.
    open_repeat: Option<u64>,
}

impl<W: Write> DumpReader<W> {
    /// Creates a reader that writes at most `max_len` bytes to `out`. A short dump with a `*` can stand for any number.
    pub(crate) fn new(out: W, max_len: u64) -> Self {
        Self {
            out,
            max_len,
            written: 0,
            pending: String::new(),
            line_number: 1,
            has_offsets: None,
            parser: LineParser::default(),
            radixes: Vec::new(),
            previous_row: Vec::new(),
            open_repeat: None,
        }
    }

    /// Reads more of the dump. `text` may be cut anywhere.
    pub(crate) fn push(&mut self, text: &str) -> Result<(), DumpError> {
        // A terminal pastes line endings as CR.
        let has_line_feeds = text.contains('\n');
        for part in text.split_inclusive(['\n', '\r']) {
            self.pending += part;
            if part.ends_with(['\n', '\r']) {
                self.read_pending_line()?;
                self.line_number += u64::from(part.ends_with('\n') || !has_line_feeds);
            } else if self.pending.len() > MAX_LINE_LEN {
                self.read_start_of_long_line()?;
            }
        }
        Ok(())
    }

    /// Reads the last line, and returns the writer.
    pub(crate) fn finish(mut self) -> Result<W, DumpError> {
        self.read_pending_line()?;
        if let Some(line) = self.open_repeat {
            let cause = "no offset follows the *, so the number of repeated rows is unknown".into();
            return Err(DumpError::Invalid { line, cause });
        }
        self.out.flush()?;
        Ok(self.out)
    }

    fn invalid(&self, cause: impl ToString) -> DumpError {
        DumpError::Invalid { line: self.line_number, cause: cause.to_string() }
    }

    /// Reads the whole bytes of a very long line of plain hex, so that memory stays bounded.
    fn read_start_of_long_line(&mut self) -> Result<(), DumpError> {
        let digits = self.pending.bytes().rev().take_while(u8::is_ascii_hexdigit).count();
        let end = match self.pending.rfind(' ') {
            _ if digits == self.pending.len() => digits & !1,
            Some(space) if space > 0 && self.has_offsets != Some(true) => space,
            _ => return Err(self.invalid(format!("a line may have at most {}", size(MAX_LINE_LEN as u64)))),
        };
        let rest = self.pending.split_off(end);
        self.read_pending_line()?;
        self.pending = rest;
        Ok(())
    }

    fn read_pending_line(&mut self) -> Result<(), DumpError> {
        let line = without_colour(self.pending.trim_end_matches(['\n', '\r']));
        self.pending.clear();
        if is_decoration(&line) {
            return Ok(());
        }
        if !*self.has_offsets.get_or_insert_with(|| starts_a_dump(&line)) {
            if line.trim() == "*" {
                return Err(self.invalid("without offsets, the length of a * is unknown; make the dump with -v"));
            }
            let bytes = parse_hex(&line).map_err(|error| self.invalid(error))?;
            return self.write(&bytes);
        }
        match self.parser.parse(&line).map_err(|cause| self.invalid(cause))? {
            DumpLine::Decoration => {}
            DumpLine::Repeat => self.open_repeat = Some(self.line_number),
            DumpLine::Row { offset, bytes } => {
                self.advance_to(offset, bytes.is_empty())?;
                self.write(&bytes)?;
                self.previous_row = bytes;
            }
        }
        Ok(())
    }

    /// Checks a row's offset, and writes the rows that a `*` before it stands for.
    fn advance_to(&mut self, offset: &str, is_end: bool) -> Result<(), DumpError> {
        if self.radixes.is_empty() {
            // Seven digits are od's default, which is octal.
            let radixes = if offset.len() == 7 { [8, 10, 16] } else { [16, 10, 8] };
            let start = |radix| Some(OffsetRadix { radix, first: u64::from_str_radix(offset, radix).ok()? });
            self.radixes = radixes.into_iter().filter_map(start).collect();
        }
        let likeliest = *self.radixes.first().ok_or_else(|| self.invalid("the offset is too large"))?;
        let written = self.written;
        let row_len = self.previous_row.len() as u64;
        let is_repeat = self.open_repeat.take().is_some() && row_len > 0;
        let gap = |radix: &OffsetRadix| radix.position(offset)?.checked_sub(written);
        let fits = |radix: &OffsetRadix| gap(radix).is_some_and(|gap| gap == 0 || is_repeat && gap % row_len == 0);
        // Some versions of hexdump also squeeze a last row that is only the start of the previous one.
        let missing = self.radixes.iter().find(|radix| fits(radix)).or((is_repeat && is_end).then_some(&likeliest));
        let Some(missing) = missing.and_then(gap) else {
            let expected = likeliest.first.saturating_add(written);
            let expected = match likeliest.radix {
                8 => format!("{expected:0width$o}", width = offset.len()),
                10 => format!("{expected:0width$}", width = offset.len()),
                _ => format!("{expected:0width$x}", width = offset.len()),
            };
            let cause = format!("the offset is {offset}, but the bytes before it end at {expected}");
            return Err(self.invalid(cause + "; a line or a byte is missing or extra"));
        };
        self.radixes.retain(|radix| gap(radix) == Some(missing));
        self.repeat_previous_row(missing)
    }

    fn repeat_previous_row(&mut self, mut len: u64) -> Result<(), DumpError> {
        if len == 0 {
            return Ok(());
        }
        self.check_room(len)?;
        let block = self.previous_row.repeat((len.min(64 << 10) as usize).div_ceil(self.previous_row.len()));
        while len > 0 {
            let count = len.min(block.len() as u64);
            self.write(&block[..count as usize])?;
            len -= count;
        }
        Ok(())
    }

    fn check_room(&self, len: u64) -> Result<(), DumpError> {
        if len > self.max_len - self.written {
            return Err(self.invalid(format!("the dump stands for more than {}", size(self.max_len))));
        }
        Ok(())
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), DumpError> {
        self.check_room(bytes.len() as u64)?;
        self.written += bytes.len() as u64;
        Ok(self.out.write_all(bytes)?)
    }
}
