//! Drives the scan of one input, which produces its findings a [`Batch`] at a time.
//!
//! A scan makes two passes. The [survey](surveying) runs first, and collects the evidence that only the whole input
//! gives, such as its usual line ending and its proven mojibake. The second pass reads each piece again and checks it.
//! `check`, `fix` and the inspector all use this one scan.

#[cfg(feature = "program")]
mod partial;
mod surveying;

use std::io;

use super::bytes::{ByteFeed, ReadBuffer};
use super::checker::{CheckedPiece, InputFacts, PieceChecker};
use super::guess::GuessQuality;
use super::line_counter::LineCounter;
use super::reader::PieceReader;
use super::rules::{byte_order, mojibake};
#[cfg(feature = "program")]
use super::survey::Unparsed;
use super::survey::{SurveyResult, Surveyor};
use super::{Batch, Kind, Scope};
use crate::analysis::detect::{Basis, Detection, Late};
use crate::codec::encoding::Encoding;
use crate::codec::source::{Input, Source};
use crate::codec::text::Boundary;
use crate::format::syntax::Value;
use surveying::RunningSurvey;

/// How much of a pipe is held and surveyed at a time.
pub(crate) const PIPE_REACH: usize = 4 << 20;

/// A scan of one input. Call [`Self::next_batch`] until it returns `None`.
pub(crate) struct Scan {
    scope: Scope,
    /// The input, if it can be read more than once. It is `None` for a pipe.
    source: Option<Source>,
    buffer: ReadBuffer,
    reader: PieceReader,
    checker: PieceChecker,
    /// The values of the current piece. The vector is reused.
    values: Vec<Value>,
    lines: LineCounter,
    /// The offset in the input at which the next batch starts.
    offset: u64,
    /// How many bytes of the buffer the last batch used.
    used: usize,
    /// It is `None` if nothing that the scan looks for needs a survey.
    surveyor: Option<Surveyor>,
    running_survey: Option<RunningSurvey>,
    /// How far the input has been surveyed. Another survey is needed before a batch can start here.
    surveyed: u64,
    /// Set if the encoding is to be decided at the first byte outside ASCII.
    late: Option<Late>,
}

impl Scan {
    fn new(
        feed: ByteFeed,
        source: Option<Source>,
        start: Boundary,
        encoding: Encoding,
        is_named: bool,
        scope: Scope,
    ) -> Self {
        Self {
            source,
            buffer: ReadBuffer::new(feed),
            reader: PieceReader::new(encoding, start.state, is_named, &scope),
            checker: PieceChecker::new(&scope, is_named),
            values: Vec::new(),
            lines: LineCounter::default(),
            offset: start.offset,
            used: 0,
            surveyor: Surveyor::new(&scope),
            running_survey: None,
            surveyed: start.offset,
            late: None,
            scope,
        }
    }

    /// Starts a scan of a whole input. `detection` is `None` if the user named the encoding.
    pub(crate) fn of_input(
        mut input: Input,
        encoding: Encoding,
        detection: Option<&Detection>,
        scope: Scope,
    ) -> io::Result<Self> {
        let source = if let Input::Seekable(source) = &input { Some(source.clone()) } else { None };
        let may_swap = detection.is_none() && encoding.byte_order().is_some() && scope.kinds.has(Kind::ByteOrder);
        // Only one code unit of a pipe is examined, so that the scan does not wait for more.
        let sample_len = if source.is_some() { byte_order::SAMPLE_LEN } else { encoding.code_unit_len() };
        let swapped = if may_swap { byte_order::other_order(encoding, &input.peek(sample_len)?) } else { None };
        let encoding = swapped.unwrap_or(encoding);
        let late = detection.is_some_and(Detection::is_open).then(|| Late::expecting(scope.languages));
        let reader = watch_for_late_encoding(input.into_reader(), late.as_ref());
        let feed = if source.is_some() { ByteFeed::File(reader) } else { ByteFeed::pipe(reader)? };
        let mut scan = Self::new(feed, source.clone(), Boundary::default(), encoding, detection.is_none(), scope);
        scan.lines.source = source;
        scan.late = late;
        scan.checker.has_swapped_byte_order = swapped.is_some();
        scan.checker.guess = detection.and_then(GuessQuality::of);
        scan.checker.portable_name = detection.and_then(|detection| portable_name(detection, encoding));
        scan.reader.decoder.has_seen_utf8 = detection.is_some_and(|it| it.basis == Basis::Structure && !it.is_ascii);
        Ok(scan)
    }

    pub(crate) fn scope(&self) -> &Scope {
        &self.scope
    }

    /// Stops looking for `kinds`. They must be kinds whose absence does not change how other findings are classified.
    pub(crate) fn stop_looking_for(&mut self, kinds: super::Kinds) {
        self.scope.kinds = self.scope.kinds.without(kinds);
    }

    /// Returns the input's encoding, as far as it is known.
    pub(crate) fn encoding(&self) -> Encoding {
        self.late_detection().map_or(self.reader.decoder.host, Detection::encoding)
    }

    /// Returns the detection that was made during the scan, if the sample was plain ASCII and more has followed.
    pub(crate) fn late_detection(&self) -> Option<&Detection> {
        self.late.as_ref()?.get()
    }

    /// Says why the input is treated as plain text, although its name or the user gave a syntax.
    #[cfg(feature = "program")]
    pub(crate) fn unparsed(&self) -> Option<&Unparsed> {
        self.surveyor.as_ref()?.survey_result.unparsed.as_ref().filter(|_| self.scope.syntax.is_some())
    }

    /// The charset of an SQL table that cannot store the text of its own rows, once the survey has seen them. The dump
    /// would restore as question marks if it were labelled with its true encoding.
    pub(crate) fn too_narrow_table(&self) -> Option<Encoding> {
        self.surveyor.as_ref()?.survey_result.too_narrow_table
    }

    /// Whether a later part of a pipe showed damage in an earlier part, which had already been returned.
    #[cfg(feature = "program")]
    pub(crate) fn is_overtaken(&self) -> bool {
        self.surveyor.as_ref().is_some_and(Surveyor::is_overtaken)
    }

    /// Returns the next batch, or `None` at the end. Each call takes a bounded time, whatever the input holds.
    pub(crate) fn next_batch(&mut self) -> io::Result<Option<Batch<'_>>> {
        self.buffer.consume(std::mem::take(&mut self.used));
        while self.surveyor.is_some() && self.offset >= self.surveyed {
            if self.survey_a_piece()? {
                return Ok(Some(self.empty_batch(self.encoding())));
            }
        }
        // If a pipe has paused, only the surveyed bytes are scanned.
        if self.surveyor.is_none() || self.source.is_some() {
            self.buffer.fill()?;
        }
        if self.buffer.held().is_empty() {
            return Ok(None);
        }
        self.reader.decoder.host = self.encoding();
        self.check_next_piece().map(Some)
    }

    /// Returns a batch without text or findings, which says how far the scan has come.
    fn empty_batch(&self, encoding: Encoding) -> Batch<'static> {
        Batch {
            #[cfg(feature = "program")]
            progress: self.progress(),
            ..Batch::empty(self.offset, encoding)
        }
    }

    /// Returns the mean of the offsets that the survey and the scan have reached.
    #[cfg(feature = "program")]
    fn progress(&self) -> u64 {
        let surveyed = match (&self.running_survey, &self.source) {
            (Some(running_survey), _) => running_survey.offset,
            (None, Some(source)) if self.surveyor.is_some() => source.len().min(self.surveyed),
            _ => self.offset,
        };
        self.offset.midpoint(surveyed)
    }

    /// Reads and checks the next piece.
    fn check_next_piece(&mut self) -> io::Result<Batch<'_>> {
        let window = self.buffer.window();
        let encoding = self.reader.decoder.host;
        let no_survey;
        let survey_result = if let Some(surveyor) = &self.surveyor {
            &surveyor.survey_result
        } else {
            no_survey = SurveyResult::default();
            &no_survey
        };
        if let Some(late) = self.late.as_ref().and_then(Late::get) {
            self.checker.portable_name = portable_name(late, encoding).or(self.checker.portable_name);
        }

        let mut piece = self.reader.read(window, &mut self.values);
        let (mojibake, settled) = mojibake::look(
            &survey_result.evidence,
            piece.text(),
            &self.values,
            !piece.is_unfinished,
            self.checker.guess,
        );
        // Mojibake that may continue in the next piece is left for that piece.
        if settled < piece.len {
            self.reader.end_at(&mut piece, settled, &mut self.values);
        }

        let input =
            InputFacts { scope: &self.scope, encoding, survey_result, is_fully_surveyed: self.surveyed == u64::MAX };
        let CheckedPiece { problems, spared } = self.checker.check(&mut piece, &self.values, mojibake, input);

        let start = self.offset;
        let bytes = &window.bytes[..self.reader.used()];
        self.used = bytes.len();
        self.offset += bytes.len() as u64;
        if bytes.is_empty() {
            // A pipe has paused within a character, and needs another survey before it is read on.
            self.surveyed = self.surveyed.min(start);
        }
        let findings = self.lines.locate(problems, &piece, start)?;

        let is_first = piece.is_first;
        let is_last = piece.is_last;
        let blobs = piece.decoded.blobs_before(piece.len);
        let (text, splitter) = piece.into_text();
        Ok(Batch {
            findings,
            text,
            bytes,
            is_first,
            is_last,
            is_input_ascii: survey_result.first_non_ascii.is_empty(),
            is_before_pause: !window.is_settled(),
            blobs,
            spared,
            splitter: Some(splitter),
            ..self.empty_batch(encoding)
        })
    }
}

/// Lets `late` see the bytes of `reader`, so that it can detect the encoding at the first byte outside ASCII.
fn watch_for_late_encoding(reader: Box<dyn io::Read + Send>, late: Option<&Late>) -> Box<dyn io::Read + Send> {
    match late {
        Some(late) => late.watching(reader),
        None => reader,
    }
}

/// Returns the name that iconv and Python need for `encoding` on these bytes, if detection found one.
fn portable_name(detection: &Detection, encoding: Encoding) -> Option<&'static str> {
    detection.candidates.iter().find(|candidate| candidate.encoding == encoding).map(|found| found.portable_name)
}
