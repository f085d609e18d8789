//! Converts text from one encoding to another in bounded memory, and reports every substitution.
//!
//! The input is decoded chunk by chunk and encoded again. On the way, the BOM and the line endings are changed as the
//! options say, and malformed bytes and unencodable characters stop the conversion, or are replaced or skipped.

mod phrases;
mod report;
#[cfg(test)]
mod tests;

use std::io::{self, Read, Write};
use std::ops::Range;

pub(crate) use report::{Cause, ConvertProblem, ConvertReport};

use crate::codec::encoding::{Codec, Dialect, EncodeError, Encoder, Encoding, Fault, Reason, UnitKind};
use crate::codec::text::{Chunk, Chunks, Hole, Offsets, Position};
use crate::format::syntax::php::Recounter;

const BOM: &str = "\u{FEFF}";

/// Whether the output starts with a byte order mark.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Bom {
    /// Only if the target's name asks for one, as plain `utf-16` does.
    #[default]
    Auto,
    /// Also if the input has one.
    Keep,
    Add,
    Strip,
}

/// What becomes of malformed bytes, and of characters that the target lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum OnError {
    #[default]
    Fail,
    /// Write U+FFFD, or `?` if the target lacks that too.
    Replace,
    Skip,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ConvertOptions {
    pub target: Encoding,
    pub bom: Bom,
    pub on_error: OnError,
    /// If this is set, every line ending is replaced by it.
    pub line_end: Option<&'static str>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    /// The first problem, under [`OnError::Fail`]. The text before it has been written.
    #[error("{0}")]
    Stopped(ConvertProblem),
    #[error("{0} has no byte order mark")]
    NoBom(Encoding),
    #[error("{}", crate::codec::source::describe_io_error(.0))]
    Read(io::Error),
    #[error("{}", crate::codec::source::describe_io_error(.0))]
    Write(io::Error),
}

/// Writes the rest of `chunks` to `out`, keeping the lengths of PHP's serialized strings true. `on_chunk` sees each
/// one once it is converted.
pub(crate) fn convert(
    chunks: &mut Chunks<impl Read>,
    options: ConvertOptions,
    out: &mut impl Write,
    mut on_chunk: impl FnMut(&Chunk<'_>),
) -> Result<ConvertReport, Error> {
    let mut converter = Converter::new(options)?;
    let mut recounter = Recounter::default();
    let mut write = |_: &[u8], new: &[u8]| out.write_all(new);
    let mut outcome = Ok(());
    while outcome.is_ok()
        && let Some(chunk) = chunks.next_chunk().map_err(Error::Read)?
    {
        match converter.convert(&chunk) {
            Ok(new) if chunk.encoding.keeps_ascii() && options.target.keeps_ascii() => {
                recounter.push(chunk.bytes, new, false, &mut write)
            }
            Ok(new) => write(chunk.bytes, new),
            Err(problem) => {
                outcome = Err(Error::Stopped(problem));
                continue;
            }
        }
        .map_err(Error::Write)?;
        converter.bytes.clear();
        on_chunk(&chunk);
    }
    let held = std::mem::take(&mut converter.held);
    let outcome = outcome.and_then(|()| converter.encode_held(&held, chunks.position().offset).map_err(Error::Stopped));
    recounter.push(b"", b"", true, &mut write).map_err(Error::Write)?;
    let report = converter.finish(out)?;
    outcome.map(|()| ConvertReport { recounted: recounter.corrected, has_false_length: recounter.has_failed, ..report })
}

/// Converts the chunks of one input in order.
struct Converter {
    options: ConvertOptions,
    encoder: Encoder,
    /// Output that has not been written yet.
    bytes: Vec<u8>,
    /// The last characters, while they may start a phrase of the target.
    held: String,
    has_bom: bool,
    has_seen_text: bool,
    /// Whether the last character was a CR. Then an LF belongs to the same line ending.
    follows_return: bool,
    /// The line and column at the start of the current chunk.
    position: Position,
    /// The end of the last malformed sequence, which UTF-8 may split into several units.
    malformed_until: u64,
    report: ConvertReport,
}

impl Converter {
    fn new(options: ConvertOptions) -> Result<Self, Error> {
        let ConvertOptions { target, bom, on_error, .. } = options;
        let mut encoder = target.encoder();
        let mut bytes = Vec::new();
        let has_bom = bom == Bom::Add || bom != Bom::Strip && target.writes_bom();
        encoder.start(&mut bytes);
        if has_bom {
            encoder.encode(BOM, &mut bytes).map_err(|_| Error::NoBom(target))?;
        }
        let substitutes = [char::REPLACEMENT_CHARACTER, '?'].into_iter().filter(|_| on_error == OnError::Replace);
        let replacement = substitutes.into_iter().find(|char| target.encode_char(*char).is_ok());
        let report = ConvertReport { replacement, ..ConvertReport::default() };
        let position = Position::default();
        Ok(Self {
            options,
            encoder,
            bytes,
            held: String::new(),
            has_bom,
            has_seen_text: false,
            follows_return: false,
            position,
            malformed_until: 0,
            report,
        })
    }

    /// Returns the output for the next chunk.
    fn convert<'a>(&'a mut self, chunk: &Chunk<'a>) -> Result<&'a [u8], ConvertProblem> {
        let drops_bom = !self.has_seen_text && (self.has_bom || self.options.bom != Bom::Keep);
        let mut done = if drops_bom && chunk.text.starts_with(BOM) { BOM.len() } else { 0 };
        self.has_seen_text |= !chunk.text.is_empty();
        let needs_no_encoding =
            [Encoding::UTF_8, Encoding::UTF_8_SIG].contains(&self.options.target) && chunk.holes.is_empty();
        if needs_no_encoding && self.bytes.is_empty() && self.options.line_end.is_none() {
            self.position.advance(chunk.text);
            return Ok(&chunk.text.as_bytes()[done..]);
        }
        let mut locator = ProblemLocator { chunk: *chunk, offsets: chunk.offsets(), position: self.position, index: 0 };
        done += self.finish_phrase(chunk.holes.first().map_or(chunk.text.len(), |hole| hole.index), &mut locator)?;
        for hole in chunk.holes {
            self.encode_lines(done..hole.index, &mut locator)?;
            self.handle_malformed(hole, &mut locator)?;
            self.follows_return = false;
            done = hole.index + char::REPLACEMENT_CHARACTER.len_utf8();
        }
        let end = done + self.hold_back(&chunk.text[done..]);
        self.encode_lines(done..end, &mut locator)?;
        self.position.advance(chunk.text);
        Ok(&self.bytes)
    }

    /// Encodes a range of the text, and replaces its line endings if the options ask for that.
    fn encode_lines(&mut self, range: Range<usize>, locator: &mut ProblemLocator<'_>) -> Result<(), ConvertProblem> {
        let (Some(line_end), text) = (self.options.line_end, locator.chunk.text.as_bytes()) else {
            return self.encode(range, locator);
        };
        let mut done = range.start;
        for at in memchr::memchr2_iter(b'\n', b'\r', &text[range.clone()]).map(|at| range.start + at) {
            self.encode(done..at, locator)?;
            let is_second_half =
                std::mem::replace(&mut self.follows_return, text[at] == b'\r') && at == done && text[at] == b'\n';
            if !is_second_half && let Err(error) = self.encoder.encode(line_end, &mut self.bytes) {
                self.handle_unencodable(at, error, locator)?;
            }
            done = at + 1;
        }
        self.follows_return &= done == range.end;
        self.encode(done..range.end, locator)
    }

    /// Encodes a range of the text. Between Japanese encodings, the six symbols that have two mappings keep their JIS
    /// code.
    fn encode(&mut self, mut range: Range<usize>, locator: &mut ProblemLocator<'_>) -> Result<(), ConvertProblem> {
        let source = locator.chunk.encoding;
        let target = self.options.target;
        let text = locator.chunk.text;
        let jis_variant = |(index, char): (usize, char)| Some((index, char, source.same_cell_in(target, char)?));
        while source.same_cell_in(target, '～').is_some()
            && let Some((index, char, jis_variant)) = text[range.clone()].char_indices().find_map(jis_variant)
        {
            self.encode_unmapped(range.start..range.start + index, locator)?;
            if let Err(error) = self.encoder.encode(jis_variant.encode_utf8(&mut [0; 4]), &mut self.bytes) {
                self.handle_unencodable(range.start + index, error, locator)?;
            }
            range.start += index + char.len_utf8();
        }
        self.encode_unmapped(range, locator)
    }

    /// Encodes a range of the text as it is.
    fn encode_unmapped(
        &mut self,
        mut range: Range<usize>,
        locator: &mut ProblemLocator<'_>,
    ) -> Result<(), ConvertProblem> {
        while let Err(error) = self.encoder.encode(&locator.chunk.text[range.clone()], &mut self.bytes) {
            let index = range.start + error.index;
            self.handle_unencodable(index, error, locator)?;
            range.start = index + error.char.len_utf8();
        }
        Ok(())
    }

    fn handle_unencodable(
        &mut self,
        index: usize,
        error: EncodeError,
        locator: &mut ProblemLocator<'_>,
    ) -> Result<(), ConvertProblem> {
        self.report.unencodable += 1;
        self.record_problem(|| {
            let offset = locator.offsets.start_of(index);
            locator.problem(index, offset, Cause::Unencodable(error))
        })?;
        self.replace();
        Ok(())
    }

    fn handle_malformed(&mut self, hole: &Hole, locator: &mut ProblemLocator<'_>) -> Result<(), ConvertProblem> {
        let chunk = locator.chunk;
        let unit = hole.unit;
        let Some(fault) = unit.fault() else { return Ok(()) };
        if self.copy_lone_surrogate(chunk.encoding, unit.kind, fault) {
            return Ok(());
        }
        if unit.offset >= self.malformed_until {
            let len = fault.sequence_len(unit.len);
            self.malformed_until = unit.offset + len as u64;
            self.report.malformed += 1;
            self.record_problem(|| {
                let bytes = chunk.bytes[(unit.offset - chunk.start.offset) as usize..].iter().take(len).copied();
                let cause = Cause::Malformed { bytes: bytes.collect(), fault, encoding: chunk.encoding };
                locator.problem(hole.index, unit.offset, cause)
            })?;
        }
        self.replace();
        Ok(())
    }

    /// Copies a lone surrogate between UTF-16 and WTF-8, which exists for that purpose. Returns whether it did.
    fn copy_lone_surrogate(&mut self, source: Encoding, kind: UnitKind, fault: Fault) -> bool {
        let is_lone = matches!(fault.reason(), Reason::LoneHighSurrogate | Reason::LoneLowSurrogate);
        let Some(half) = fault.value().filter(|_| is_lone) else { return false };
        let target = self.options.target;
        match (source.codec(), target.codec()) {
            (Codec::Utf16 { .. } | Codec::Utf8(Dialect::Wtf), Codec::Utf8(Dialect::Wtf)) => {
                self.bytes.extend(crate::codec::encoding::surrogate_in_utf8(half as u16));
            }
            (_, Codec::Utf16 { order, pairs: true }) if matches!(kind, UnitKind::Surrogate(_)) => {
                self.bytes.extend(order.write(half as u16));
            }
            _ => return false,
        }
        true
    }

    /// Records a problem, or fails with it. Locating a problem is slow, so `problem` is called only if it will be
    /// shown.
    fn record_problem(&mut self, problem: impl FnOnce() -> ConvertProblem) -> Result<(), ConvertProblem> {
        if self.options.on_error == OnError::Fail {
            return Err(problem());
        }
        if self.report.first_problems.len() < report::MAX_PROBLEMS_KEPT {
            self.report.first_problems.push(problem());
        }
        Ok(())
    }

    /// Writes the substitute for a problem, if there is one.
    fn replace(&mut self) {
        if let Some(char) = self.report.replacement {
            // It was chosen because it fits.
            let _ = self.encoder.encode(char.encode_utf8(&mut [0; 4]), &mut self.bytes);
        }
    }

    fn finish(mut self, out: &mut impl Write) -> Result<ConvertReport, Error> {
        self.encoder.finish(&mut self.bytes);
        out.write_all(&self.bytes).and_then(|()| out.flush()).map_err(Error::Write)?;
        Ok(self.report)
    }
}

/// Maps indexes of a chunk's text to places in the input. Indexes must be asked for in ascending order.
struct ProblemLocator<'a> {
    chunk: Chunk<'a>,
    offsets: Offsets<'a>,
    /// The line and column of `index`.
    position: Position,
    index: usize,
}

impl ProblemLocator<'_> {
    fn problem(&mut self, index: usize, offset: u64, cause: Cause) -> ConvertProblem {
        self.position.advance(&self.chunk.text[std::mem::replace(&mut self.index, index)..index]);
        let (line, column) = self.position.of(self.chunk.text[index..].chars().next());
        ConvertProblem { offset, line, column, cause }
    }
}
