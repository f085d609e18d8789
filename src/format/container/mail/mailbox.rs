//! An mbox file (RFC 4155) as a container of messages.
//!
//! The `>` that some writers put before `From ` in a body is left where it is, since the file does not say whether it is one.

use std::io::{self, Write};
use std::ops::Range;

use super::MESSAGE;
use crate::codec::source::Source;
use crate::format::container::{
    Changes, Container, ContainerError, Content, Format, Part, PartKind, Rebuilt, Result, copy_range,
};
use crate::format::mail::{for_each_line_with, header_name};

pub(in crate::format::container) static MAILBOX: Format = Format {
    ..Format::new("mbox", "mailbox", is_start, |opening| Ok(Some(Box::new(Mailbox(opening.source.clone())))))
};

const SEPARATOR: &[u8] = b"From ";
/// How many bytes are examined to recognize a separator line and the header after it.
const MAX_SEPARATOR_LEN: u64 = 512;
/// The date by which `git format-patch` marks its output. That is a patch, whose bytes must match the patched files.
const GIT_DATE: &[u8] = b"Mon Sep 17 00:00:00 2001";

fn is_start(head: &[u8], _: &str) -> bool {
    separator_len(head).is_some_and(|len| !head[..len].trim_ascii_end().ends_with(GIT_DATE))
}

/// Returns the length of the separator line that starts `bytes`. It must have a time, and a header must follow it.
fn separator_len(bytes: &[u8]) -> Option<usize> {
    let rest = bytes.strip_prefix(SEPARATOR)?;
    let line = &rest[..=memchr::memchr(b'\n', rest)?];
    let has_time = line.windows(4).any(|it| it[1] == b':' && [it[0], it[2], it[3]].iter().all(u8::is_ascii_digit));
    // Thunderbird's newer versions write no date.
    let is_bare = matches!(line.trim_ascii(), b"" | b"-");
    let next = &rest[line.len()..];
    ((has_time || is_bare) && header_name(next).is_some()).then_some(SEPARATOR.len() + line.len())
}

struct Mailbox(Source);

impl Mailbox {
    /// Gives `visit` the number and the range of each message, without its separator and the empty line after it.
    fn for_each_message(&self, visit: &mut dyn FnMut(u64, Range<u64>) -> Result<()>) -> Result<()> {
        let source = &self.0;
        let mut count = 0;
        let mut end_message = |start: u64, end: u64| {
            let tail = source.read(end.saturating_sub(3).max(start)..end)?;
            let empty_line_len = if tail == b"\n\r\n" { 2 } else { u64::from(tail.ends_with(b"\n\n")) };
            count += 1;
            visit(count, start..end - empty_line_len)
        };
        let mut message_start = None;
        for_each_line_with::<ContainerError>(source, 0..source.len(), SEPARATOR, &mut |at| {
            if let Some(len) = separator_len(&source.read(at..at + MAX_SEPARATOR_LEN)?)
                && let Some(start) = message_start.replace(at + len as u64)
            {
                end_message(start, at)?;
            }
            Ok(true)
        })?;
        message_start.map_or(Ok(()), |start| end_message(start, source.len()))
    }
}

/// Counts the lines that some mail programs would take for the start of a message.
fn count_from_lines(source: &Source) -> io::Result<u64> {
    let mut count = 0;
    for_each_line_with::<io::Error>(source, 0..source.len(), SEPARATOR, &mut |_| {
        count += 1;
        Ok(true)
    })?;
    Ok(count)
}

impl Container for Mailbox {
    fn parts(&self, visit: &mut dyn FnMut(Part) -> Result<()>) -> Result<()> {
        self.for_each_message(&mut |number, range| {
            let part = Part::new(number, format!("message {number}"), Content::plain(self.0.slice(range)));
            visit(Part { kind: PartKind::Container(&MESSAGE), ..part })
        })
    }

    fn rebuild(&self, changes: &Changes, out: &mut dyn Write) -> Result<Rebuilt> {
        let mut new_parts = changes.parts();
        let mut done = 0;
        self.for_each_message(&mut |number, range| {
            let Some(new) = new_parts.get(number)?.and_then(|new| new.content) else { return Ok(()) };
            if count_from_lines(&new)? > count_from_lines(&self.0.slice(range.clone()))? {
                return Err(ContainerError::refused(format!(
                    "a repaired line of message {number} would start with “From ”"
                )));
            }
            copy_range(&self.0, done..range.start, out)?;
            copy_range(&new, 0..new.len(), out)?;
            done = range.end;
            Ok(())
        })?;
        copy_range(&self.0, done..self.0.len(), out)?;
        Ok(Rebuilt::default())
    }
}
