//! The one pass over an input that finds everything.

use std::borrow::Cow;
use std::io;
use std::ops::Range;

use super::bytes::{Buffer, Feed};
use super::cause::{Cause, Target};
use super::declaration::Claim;
use super::{Examiner, Finding, Kind, Kinds, Piece, Spot};
use crate::detect::{Basis, Detection, Late};
use crate::encoding::{Encoding, Group};
use crate::source::{Input, Source};
use crate::text::{Boundary, Chunks, Position, Text};

/// What to look for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scope {
    /// A kind that is left out explains nothing: without `mixed-encoding`, a legacy line is `malformed`.
    pub kinds: Kinds,
    pub fits: Option<Target>,
}

impl Default for Scope {
    fn default() -> Self {
        Self { kinds: Kinds::ALL, fits: None }
    }
}

/// The findings in the next piece of an input, which is 64 KiB or less.
pub(crate) struct Batch<'a> {
    /// In order of their offsets. They may overlap.
    pub findings: Vec<Finding>,
    /// The piece as text: mostly whole lines, with U+FFFD for malformed bytes, and parts in other encodings converted.
    pub text: Cow<'a, str>,
    /// The offset up to which the input is now scanned.
    pub end: u64,
    /// Whether it starts the text.
    pub is_first: bool,
    /// The input's encoding. After plain ASCII it may change, once.
    pub encoding: Encoding,
    /// Whether a pipe has paused after it.
    pub is_before_pause: bool,
    pub bytes: &'a [u8],
    /// As this batch leaves it.
    pub examiner: &'a Examiner,
    claim: Option<&'a Claim>,
}

impl Batch<'_> {
    /// The bytes of one of its findings.
    pub(crate) fn bytes_of(&self, finding: &Finding) -> &[u8] {
        let index = |offset: u64| self.bytes.len().saturating_sub(self.end.saturating_sub(offset) as usize);
        &self.bytes[index(finding.span().start)..index(finding.span().end)]
    }

    /// Where the text names an encoding that would be wrong once it is in UTF-8. `even_on_ascii` is for a caller who
    /// may put more than ASCII into it.
    pub(crate) fn stale_declaration(&self, even_on_ascii: bool) -> Option<Range<usize>> {
        self.claim.filter(|_| self.is_first)?.stale_name(&self.text, even_on_ascii)
    }
}

/// Counts lines. In a file that can be read again, it puts that off until a finding needs them.
struct Lines {
    position: Position,
    source: Option<Source>,
    /// From here on the input is sound UTF-8 that is not counted yet.
    uncounted: Option<u64>,
}

impl Lines {
    fn catch_up(&mut self, offset: u64) -> io::Result<()> {
        let Some((start, source)) = self.uncounted.take().zip(self.source.as_ref()) else { return Ok(()) };
        let mut chunks = Chunks::new(source.reader(start..offset), Encoding::UTF_8);
        while let Some(chunk) = chunks.next_chunk()? {
            self.position.advance(chunk.text);
        }
        Ok(())
    }
}

/// A scan of one input. See the [module's guide](super).
pub(crate) struct Scan {
    buffer: Buffer,
    examiner: Examiner,
    lines: Lines,
    /// Where the next batch starts: in the input, and in the buffer.
    offset: u64,
    used: usize,
    claim: Option<Claim>,
    has_told_encoding: bool,
    late: Late,
}

impl Scan {
    fn new(feed: Feed, start: Boundary, encoding: Encoding, is_named: bool, scope: Scope) -> Self {
        Self {
            buffer: Buffer::new(feed),
            examiner: Examiner::new(encoding, start.state, is_named, scope),
            lines: Lines { position: Position::default(), source: None, uncounted: None },
            offset: start.offset,
            used: 0,
            claim: None,
            has_told_encoding: is_named,
            late: Late::default(),
        }
    }

    /// A scan of a whole input. `detection` is `None` if the user named the encoding.
    pub(crate) fn of_input(
        input: Input,
        encoding: Encoding,
        detection: Option<&Detection>,
        scope: Scope,
    ) -> io::Result<Self> {
        let source = if let Input::Seekable(source) = &input { Some(source.clone()) } else { None };
        let (late, reader) = (Late::default(), input.into_reader());
        let reader = if detection.is_some_and(Detection::is_open) { late.watching(reader) } else { reader };
        let feed = if source.is_some() { Feed::File(reader) } else { Feed::pipe(reader)? };
        let mut scan = Self::new(feed, Boundary::default(), encoding, detection.is_none(), scope);
        (scan.lines.source, scan.late) = (source, late);
        scan.examiner.decoder.has_seen_utf8 =
            detection.is_some_and(|found| found.basis == Basis::Structure && !found.is_ascii);
        Ok(scan)
    }

    /// A scan of `text` from its origin. `is_named` says that the user chose the encoding, which is then not doubted.
    pub(crate) fn of_text(text: &Text, is_named: bool, scope: Scope) -> Self {
        Self::of_text_from(text, Boundary::initial(text.origin()), is_named, scope)
    }

    /// A scan of `text` from `start`, where lines and columns are counted from 1 again.
    pub(crate) fn of_text_from(text: &Text, start: Boundary, is_named: bool, scope: Scope) -> Self {
        let reader = Box::new(text.source().reader(start.offset..text.len()));
        let mut scan = Self::new(Feed::File(reader), start, text.encoding(), is_named, scope);
        scan.examiner.is_at_start = start.offset <= text.origin();
        scan.has_told_encoding |= !scan.examiner.is_at_start;
        scan
    }

    /// The input's encoding as far as the scan has come.
    pub(crate) fn encoding(&self) -> Encoding {
        self.examiner.decoder.host
    }

    /// What decided the encoding, if the sample was plain ASCII and the scan has met more since.
    pub(crate) fn late_detection(&self) -> Option<&Detection> {
        self.late.get()
    }

    /// The next batch, or `None` at the end. Each call takes a bounded time, whatever the input holds.
    pub(crate) fn next_batch(&mut self) -> io::Result<Option<Batch<'_>>> {
        self.buffer.consume(std::mem::take(&mut self.used));
        self.buffer.fill()?;
        if self.buffer.held().is_empty() {
            return Ok(None);
        }
        let claim = (self.examiner.is_at_start && self.examiner.looks_for(Kind::Declaration))
            .then(|| Claim::find(self.buffer.held(), self.encoding()))
            .flatten();
        if claim.is_some() && self.encoding().keeps_ascii() {
            self.buffer.fill_past_ascii()?;
        }
        let encoding = self.late.get().map_or(self.encoding(), Detection::encoding);
        self.examiner.decoder.host = encoding;
        if let Some(claim) = claim {
            self.claim = Some(claim.judged(self.buffer.held(), self.buffer.at_eof(), encoding));
        }

        let window = self.buffer.window();
        let mut piece = self.examiner.examine(window);
        let mut spots = std::mem::take(&mut piece.spots);
        let Piece { is_first, bytes, .. } = piece;
        let contradiction = self.claim.as_mut().and_then(|claim| match is_first {
            true => claim.spot(piece.text(), encoding),
            false => claim.later_spot(piece.text(), encoding),
        });
        let is_to_tell = !self.has_told_encoding && encoding != Encoding::UTF_8;
        let told = is_to_tell.then(|| not_utf8(piece.text(), encoding)).flatten();
        self.has_told_encoding |= told.is_some();
        for spot in contradiction.into_iter().chain(told).filter(|spot| self.examiner.looks_for(spot.kind())) {
            spots.insert(spots.partition_point(|other| other.range.start <= spot.range.start), spot);
        }

        let start = self.offset;
        (self.used, self.offset) = (bytes.len(), start + bytes.len() as u64);
        let is_raw = matches!(piece.passage.text, Cow::Borrowed(_));
        let findings = if spots.is_empty() && is_raw && self.lines.source.is_some() {
            self.lines.uncounted.get_or_insert(start);
            Vec::new()
        } else {
            self.lines.catch_up(start)?;
            placed(spots, &piece, start, &mut self.lines.position)
        };
        Ok(Some(Batch {
            findings,
            text: piece.into_text(),
            end: self.offset,
            is_first,
            encoding,
            is_before_pause: !window.is_settled(),
            bytes,
            examiner: &self.examiner,
            claim: self.claim.as_ref(),
        }))
    }
}

/// The first line that shows that the text is not UTF-8.
fn not_utf8(text: &str, encoding: Encoding) -> Option<Spot> {
    const SHOWN: usize = 80;
    let differs_at_once = encoding.code_unit_len() > 1 || encoding.group() == Group::Ebcdic;
    let first = text.find(|char: char| differs_at_once || !char.is_ascii())?;
    let start = text[..first].rfind(['\n', '\r']).map_or(0, |end| end + 1);
    let start = if first - start > SHOWN { first } else { start };
    let line = text[first..text.floor_char_boundary(first + SHOWN)].split(['\n', '\r']).next().unwrap_or_default();
    Some(Spot::new(start..text.ceil_char_boundary(first + line.len().max(1)), Cause::NotUtf8(encoding)))
}

/// Gives each spot its bytes, its line and its column, and moves `position` past the piece, which is at `offset`.
fn placed(spots: Vec<Spot>, piece: &Piece<'_>, offset: u64, position: &mut Position) -> Vec<Finding> {
    let (text, mut locator, mut counted) = (piece.text(), piece.passage.locator(), 0);
    let place = |spot: Spot| {
        position.advance(&text[counted..spot.range.start]);
        counted = spot.range.start;
        let bytes = locator.bytes_of(spot.range.clone());
        let line_and_column = position.of(text[counted..].chars().next());
        Finding::new(spot, offset + bytes.start as u64..offset + bytes.end as u64, line_and_column, text)
    };
    let findings = spots.into_iter().map(place).collect();
    position.advance(&text[counted..]);
    findings
}
