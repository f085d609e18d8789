//! Runs the survey, which is the first pass of a scan, one piece at a time.
//!
//! A file is surveyed whole, through a second reader. A pipe can be read only once, so up to [`PIPE_REACH`] bytes of it
//! are held, surveyed and then scanned, and that repeats until it ends.

use super::{PIPE_REACH, Scan, watch_for_late_encoding};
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
    /// Starts a survey at the offset that the scan has reached.
    fn start_survey(&mut self) -> io::Result<RunningSurvey> {
        let buffer = self.source.as_ref().map(|source| {
            let late = self.late.as_ref().filter(|_| self.offset == 0);
            ReadBuffer::new(ByteFeed::File(watch_for_late_encoding(
                Box::new(source.reader(self.offset..source.len())),
                late,
            )))
        });
        if buffer.is_none() {
            self.buffer.hold(PIPE_REACH)?;
        }
        Ok(RunningSurvey { reader: self.reader.clone(), buffer, offset: self.offset })
    }

    /// Surveys one piece, and returns whether the survey has more to read.
    pub(super) fn survey_a_piece(&mut self) -> io::Result<bool> {
        let mut survey = match self.running_survey.take() {
            Some(survey) => survey,
            None => self.start_survey()?,
        };
        let lead = survey.offset - self.offset;
        let is_pipe = self.source.is_none();
        if let Some(buffer) = &mut survey.buffer {
            buffer.fill()?;
        }
        survey.reader.decoder.host = self.encoding();
        let (held, at_eof) = match &survey.buffer {
            Some(buffer) => (buffer.held(), buffer.at_eof()),
            None => (&self.buffer.held()[lead as usize..], self.buffer.at_eof()),
        };
        let window = ByteWindow::new(held, at_eof);
        let is_at_end = held.is_empty() && at_eof;

        // If the pipe's buffer is full, an incomplete piece at its end waits for the next survey.
        let is_at_limit = if is_pipe {
            self.buffer.held().len() >= PIPE_REACH && !window.is_settled()
        } else {
            lead >= self.scope.reach
        };
        let Some(surveyor) = &mut self.surveyor else { return Ok(false) };
        let step = (!held.is_empty() && !is_at_limit).then(|| surveyor.step(&mut survey.reader, window));
        match step {
            Some(SurveyStep::Restart) => {
                self.reader.syntax = Some(Syntax::Text);
                self.reader.splitter = None;
            }
            Some(SurveyStep::Took(len @ 1..)) => {
                if let Some(buffer) = &mut survey.buffer {
                    buffer.consume(len);
                }
                survey.offset += len as u64;
                self.running_survey = Some(survey);
                return Ok(true);
            }
            // A pipe has paused within a character.
            Some(SurveyStep::Took(_)) if lead == 0 && is_pipe => self.buffer.wait_for_more()?,
            _ => {
                surveyor.conclude();
                self.finish_survey(&survey, is_at_end)?;
            }
        }
        Ok(false)
    }

    /// Hands what a survey has seen to the second pass. `is_at_end` says that it reached the end of the input.
    fn finish_survey(&mut self, survey: &RunningSurvey, is_at_end: bool) -> io::Result<()> {
        self.surveyed = if is_at_end { u64::MAX } else { survey.offset.max(self.offset + 1) };
        self.reader.decoder.has_seen_utf8 |= survey.reader.decoder.has_seen_utf8;
        self.reader.decoder.has_seen_all = is_at_end;
        self.check_named_fields(&survey.reader, is_at_end)
    }

    /// Fails if the user named a field that the input does not have.
    fn check_named_fields(&self, reader: &PieceReader, is_at_end: bool) -> io::Result<()> {
        let Some(splitter) = reader.splitter.as_ref().filter(|_| !self.scope.fields.is_empty()) else { return Ok(()) };
        let unparsed = self.surveyor.as_ref().and_then(|surveyor| surveyor.survey_result.unparsed.as_ref());
        let message = match (splitter.syntax(), splitter.unseen_field().map(|name| safe_excerpt(name, 40))) {
            (Syntax::Text, _) if let Some(unparsed) = unparsed => format!("--field cannot be used, since {unparsed}"),
            (Syntax::Csv, Some(name)) => {
                let names = safe_excerpt(&splitter.field_names().join(", "), 200);
                format!("--field: there is no column '{name}'; the header has {names}")
            }
            (Syntax::Json, Some(name)) if is_at_end => format!("--field: there is no key '{name}'"),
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
