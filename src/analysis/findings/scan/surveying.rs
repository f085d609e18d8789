//! Runs the survey, which is the first pass of a scan, one piece at a time.
//!
//! A file is surveyed whole, through a second reader. A pipe can be read only once, so up to [`PIPE_REACH`] bytes of it
//! are held, surveyed and then scanned, and that repeats until it ends.

use super::{PIPE_REACH, Scan, watched};
use crate::analysis::findings::bytes::{ByteFeed, ByteWindow, ReadBuffer};
use crate::analysis::findings::reader::PieceReader;
use crate::analysis::findings::survey::SurveyStep;
use crate::codec::unicode::safe_excerpt;
use crate::format::syntax::Syntax;
use std::io;

/// A survey that is under way.
pub(super) struct RunningSurvey {
    reader: PieceReader,
    /// The survey's own buffer, for a file. For a pipe it reads the scan's buffer.
    buffer: Option<ReadBuffer>,
    pub offset: u64,
}

impl Scan {
    fn start_survey(&mut self) -> io::Result<RunningSurvey> {
        let buffer = self.source.as_ref().map(|source| {
            let late = self.late.as_ref().filter(|_| self.offset == 0);
            ReadBuffer::new(ByteFeed::File(watched(Box::new(source.reader(self.offset..source.len())), late)))
        });
        if buffer.is_none() {
            self.buffer.hold(PIPE_REACH)?;
        }
        Ok(RunningSurvey { reader: self.reader.clone(), buffer, offset: self.offset })
    }

    /// Surveys one piece, and returns whether the survey has more to read.
    pub(super) fn survey_a_piece(&mut self) -> io::Result<bool> {
        let mut running = self.running.take().map_or_else(|| self.start_survey(), Ok)?;
        let ahead = running.offset - self.offset;
        running.buffer.iter_mut().try_for_each(ReadBuffer::fill)?;
        running.reader.decoder.host = self.encoding();
        let (held, at_eof) = match &running.buffer {
            Some(buffer) => (buffer.held(), buffer.at_eof()),
            None => (&self.buffer.held()[ahead as usize..], self.buffer.at_eof()),
        };
        let window = ByteWindow::new(held, at_eof);
        // If the pipe's buffer is full, an incomplete piece at its end waits for the next survey.
        let has_reached = if self.source.is_some() {
            ahead >= self.scope.reach
        } else {
            self.buffer.held().len() >= PIPE_REACH && !window.is_settled()
        };
        let Some(surveyor) = &mut self.surveyor else { return Ok(false) };
        let is_all = held.is_empty() && at_eof;
        match (!held.is_empty() && !has_reached).then(|| surveyor.step(&mut running.reader, window)) {
            Some(SurveyStep::Restart) => (self.reader.syntax, self.reader.splitter) = (Some(Syntax::Text), None),
            Some(SurveyStep::Took(len @ 1..)) => {
                running.buffer.iter_mut().for_each(|buffer| buffer.consume(len));
                running.offset += len as u64;
                self.running = Some(running);
                return Ok(true);
            }
            // A pipe has paused within a character.
            Some(SurveyStep::Took(_)) if ahead == 0 && self.source.is_none() => self.buffer.wait_for_more()?,
            _ => {
                surveyor.conclude();
                self.surveyed = if is_all { u64::MAX } else { running.offset.max(self.offset + 1) };
                self.reader.decoder.has_seen_utf8 |= running.reader.decoder.has_seen_utf8;
                self.reader.decoder.has_seen_all = is_all;
                self.check_named_fields(&running.reader, is_all)?;
            }
        }
        Ok(false)
    }

    /// Fails if the user named a field that the input does not have.
    fn check_named_fields(&self, reader: &PieceReader, is_all: bool) -> io::Result<()> {
        let Some(splitter) = reader.splitter.as_ref().filter(|_| !self.scope.fields.is_empty()) else { return Ok(()) };
        let unparsed = self.surveyor.as_ref().and_then(|surveyor| surveyor.survey_result.unparsed.as_ref());
        let message = match (splitter.syntax(), splitter.unseen_field().map(|name| safe_excerpt(name, 40))) {
            (Syntax::Text, _) if let Some(unparsed) = unparsed => format!("--field cannot be used, since {unparsed}"),
            (Syntax::Csv, Some(name)) => {
                let names = safe_excerpt(&splitter.field_names().join(", "), 200);
                format!("--field: there is no column '{name}'; the header has {names}")
            }
            (Syntax::Json, Some(name)) if is_all => format!("--field: there is no key '{name}'"),
            (Syntax::Csv | Syntax::Json, _) => return Ok(()),
            (other, _) => {
                format!(
                    "--field takes CSV columns and JSON keys, but this is {other}. You can name another syntax with --syntax"
                )
            }
        };
        Err(io::Error::new(io::ErrorKind::InvalidInput, message))
    }
}
