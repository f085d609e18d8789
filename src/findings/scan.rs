//! The one pass over an input that finds everything.

use std::borrow::Cow;
use std::io;
use std::ops::Range;

use super::bytes::{Buffer, Decoder, Feed, Passage, Resume};
use super::cause::{Cause, Target};
use super::cut::{Cut, cut};
use super::declaration::Claim;
use super::rules::Rules;
use super::{Finding, Kind, Kinds, Spot};
use crate::detect::{Basis, Detection, Late};
use crate::encoding::{Codec, Encoding, Group};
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
    bytes: &'a [u8],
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
    decoder: Decoder,
    rules: Rules,
    kinds: Kinds,
    lines: Lines,
    /// Where the next batch starts: in the input, and in the buffer.
    offset: u64,
    next: Resume,
    is_at_start: bool,
    claim: Option<Claim>,
    has_told_encoding: bool,
    late: Late,
}

impl Scan {
    fn new(feed: Feed, start: Boundary, encoding: Encoding, is_named: bool, scope: Scope) -> Self {
        Self {
            buffer: Buffer::new(feed),
            decoder: Decoder::new(encoding, is_named, scope.kinds),
            rules: Rules::fitting(scope.fits),
            kinds: scope.kinds,
            lines: Lines { position: Position::default(), source: None, uncounted: None },
            offset: start.offset,
            next: Resume::start(start.state),
            is_at_start: true,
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
        scan.decoder.has_seen_utf8 = detection.is_some_and(|found| found.basis == Basis::Structure && !found.is_ascii);
        Ok(scan)
    }

    /// A scan of `text` from its origin. `is_named` says that the user chose the encoding, which is then not doubted.
    pub(crate) fn of_text(text: &Text, is_named: bool, scope: Scope) -> Self {
        Self::of_text_from(text, Boundary::initial(text.origin()), is_named, scope)
    }

    /// A scan of `text` from `start`, where lines and columns are counted from 1 again.
    pub(crate) fn of_text_from(text: &Text, start: Boundary, is_named: bool, scope: Scope) -> Self {
        let reader = Box::new(text.source().reader(start.offset..text.len()));
        let scan = Self::new(Feed::File(reader), start, text.encoding(), is_named, scope);
        let is_at_start = start.offset <= text.origin();
        Self { is_at_start, has_told_encoding: is_named || !is_at_start, ..scan }
    }

    /// The input's encoding as far as the scan has come.
    pub(crate) fn encoding(&self) -> Encoding {
        self.decoder.host
    }

    /// What decided the encoding, if the sample was plain ASCII and the scan has met more since.
    pub(crate) fn late_detection(&self) -> Option<&Detection> {
        self.late.get()
    }

    /// The next batch, or `None` at the end. Each call takes a bounded time, whatever the input holds.
    pub(crate) fn next_batch(&mut self) -> io::Result<Option<Batch<'_>>> {
        self.buffer.consume(std::mem::take(&mut self.next.at));
        self.buffer.fill()?;
        if self.buffer.held().is_empty() {
            return Ok(None);
        }
        let is_first = std::mem::take(&mut self.is_at_start);
        let claim = (is_first && self.kinds.has(Kind::Declaration))
            .then(|| Claim::find(self.buffer.held(), self.decoder.host))
            .flatten();
        if claim.is_some() && self.decoder.host.keeps_ascii() {
            self.buffer.fill_past_ascii()?;
        }
        let encoding = self.late.get().map_or(self.decoder.host, Detection::encoding);
        self.decoder.host = encoding;
        if let Some(claim) = claim {
            self.claim = Some(claim.judged(self.buffer.held(), self.buffer.at_eof(), encoding));
        }

        let mut passage = self.decoder.decode(self.buffer.window(), self.next);
        let (mut spots, len) = match (!passage.window.is_last()).then(|| cut(&passage.text)) {
            None => (self.rules.look(&passage.text, is_first, self.kinds), passage.text.len()),
            Some(Cut::Clean(len)) => (self.rules.look(&passage.text[..len], is_first, self.kinds), len),
            Some(Cut::Rough(len)) => self.rules.look_at_unfinished(&passage.text[..len], is_first, self.kinds),
        };
        let read = std::mem::take(&mut passage.spots);
        let text = &passage.text[..len];
        if let Some(claim) = &mut self.claim {
            spots.extend(if is_first { claim.spot(text, encoding) } else { claim.later_spot(text, encoding) });
        }
        if !self.has_told_encoding && encoding != Encoding::UTF_8 {
            let spot = not_utf8(text, encoding);
            self.has_told_encoding = spot.is_some();
            spots.extend(spot);
        }
        let mut spots = merged(read, spots, text, encoding);
        spots.retain(|spot| self.kinds.has(spot.kind()));

        let start = self.offset;
        self.next = passage.resume_at(len);
        self.offset += self.next.at as u64;
        let is_raw = matches!(passage.text, Cow::Borrowed(_));
        let findings = if spots.is_empty() && is_raw && self.lines.source.is_some() {
            self.lines.uncounted.get_or_insert(start);
            Vec::new()
        } else {
            self.lines.catch_up(start)?;
            placed(spots, &passage, len, start, &mut self.lines.position)
        };
        let bytes = &passage.window.bytes[..self.next.at];
        let text = match passage.text {
            Cow::Borrowed(text) => Cow::Borrowed(&text[..len]),
            Cow::Owned(mut text) => {
                text.truncate(len);
                Cow::Owned(text)
            }
        };
        Ok(Some(Batch { findings, text, end: self.offset, is_first, encoding, bytes, claim: self.claim.as_ref() }))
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

/// What was found in reading and what the rules found, in order, without what reading itself put into the text.
fn merged(mut read: Vec<Spot>, mut spots: Vec<Spot>, text: &str, encoding: Encoding) -> Vec<Spot> {
    read.retain(|spot| spot.range.start < text.len());
    read.sort_by_key(|spot| spot.range.start);
    for spot in &mut read {
        spot.range.end = spot.range.end.min(text.len());
        let is_mended = !spot.is_unreadable() && spot.kind() != Kind::AsciiTrail;
        spot.remedy = is_mended.then(|| text[spot.range.clone()].to_owned());
    }
    let made_up: Vec<_> = read
        .iter()
        .filter(|spot| spot.is_unreadable() || spot.cause == Cause::JavaNul)
        .map(|spot| &spot.range)
        .collect();
    spots.retain(|spot| match spot.kind() {
        Kind::Bom => matches!(encoding.codec(), Codec::Utf8(_)),
        // NEL is EBCDIC's line end.
        Kind::Control
            if encoding.group() == Group::Ebcdic && text[spot.range.clone()].chars().all(|char| char == '\u{85}') =>
        {
            false
        }
        Kind::Lost | Kind::Unencodable | Kind::Control => {
            let next = made_up.partition_point(|range| range.end <= spot.range.start);
            made_up.get(next).is_none_or(|range| range.start >= spot.range.end)
        }
        _ => true,
    });
    read.append(&mut spots);
    read.sort_by_key(|spot| spot.range.start);
    read
}

/// Gives each spot its bytes, its line and its column, and moves `position` past the first `len` bytes of the text.
fn placed(spots: Vec<Spot>, passage: &Passage<'_>, len: usize, offset: u64, position: &mut Position) -> Vec<Finding> {
    let (text, mut locator, mut counted) = (&passage.text[..len], passage.locator(), 0);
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
