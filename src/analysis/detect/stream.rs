//! Detects the encoding of a stream that can be read only once. If it starts as plain ASCII, the decision is put off
//! until the first other byte.

use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::binary::is_odd_control;
use super::escapes::first_shift;
use super::sample::{ENOUGH_INFORMATIVE_BYTES, InputSample, informative_bytes};
use super::{DECLARATION_REACH, Detection, decide};
use crate::analysis::language::Languages;
use crate::codec::encoding::Encoding;
use crate::codec::source::read_once;

/// How long detection waits for more bytes before it guesses.
const MAX_WAIT: Duration = Duration::from_millis(200);
/// The most bytes that are buffered while it waits.
const MAX_READ_AHEAD: usize = 4 << 20;
const READ_LEN: usize = 64 << 10;
/// How much of the ASCII before the first other byte is kept, to complete its word and line.
const CONTEXT: usize = 64;
/// The most plain ASCII that [`drain_stream`] reads.
#[cfg(feature = "program")]
const MAX_DRAINED: u64 = 1 << 30;

type DetectingSource = Box<dyn Read + Send>;

/// A buffering reader that can stop waiting for a read at a deadline, and collect the result later.
struct TimeoutReader {
    /// The source. It is `None` after the end of the stream, and while a background thread is reading from it.
    reader: Option<DetectingSource>,
    pending: Option<Receiver<(DetectingSource, io::Result<Vec<u8>>)>>,
    buffered: io::Cursor<Vec<u8>>,
    languages: Languages,
}

fn next_bytes(reader: &mut DetectingSource) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; READ_LEN];
    let count = read_once(reader, &mut bytes)?;
    bytes.truncate(count);
    Ok(bytes)
}

impl TimeoutReader {
    fn new(reader: DetectingSource, languages: Languages) -> Self {
        Self { reader: Some(reader), pending: None, buffered: io::Cursor::default(), languages }
    }

    fn at_eof(&self) -> bool {
        self.reader.is_none() && self.pending.is_none()
    }

    /// Puts `bytes` in front of the unread part of the buffer.
    fn put_back(&mut self, bytes: &[u8]) {
        let unread = &self.buffered.get_ref()[self.buffered.position() as usize..];
        self.buffered = io::Cursor::new([bytes, unread].concat());
    }

    /// Appends the result of one read to the buffer. Returns false at the end of the stream or at the deadline.
    fn buffer_more(&mut self, deadline: Option<Instant>) -> io::Result<bool> {
        let (reader, bytes) = match (self.reader.take(), deadline) {
            (Some(mut reader), None) => {
                let bytes = next_bytes(&mut reader);
                (reader, bytes)
            }
            (Some(mut reader), Some(_)) => {
                let (sender, receiver) = mpsc::channel();
                std::thread::Builder::new().spawn(move || {
                    let bytes = next_bytes(&mut reader);
                    let _ = sender.send((reader, bytes));
                })?;
                self.pending = Some(receiver);
                return self.buffer_more(deadline);
            }
            (None, _) => {
                let wait =
                    deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
                let Some(done) = self.pending.as_ref().and_then(|pending| pending.recv_timeout(wait).ok()) else {
                    return Ok(false);
                };
                self.pending = None;
                done
            }
        };
        let bytes = bytes?;
        self.buffered.get_mut().extend_from_slice(&bytes);
        self.reader = (!bytes.is_empty()).then_some(reader);
        Ok(!bytes.is_empty())
    }

    /// Detects the encoding of the buffer, which is at `offset` in an input that starts with `head`. It reads more
    /// first if the result would only be a guess.
    fn detect_buffered(&mut self, head: &[u8], offset: u64) -> io::Result<Detection> {
        while is_cut_short(self.buffered.get_ref(), offset) && self.buffer_more(None)? {}
        let detect = |this: &Self| {
            decide::decide(
                &InputSample::of_stream(head, offset, this.buffered.get_ref(), this.at_eof()).expecting(this.languages),
            )
        };
        let buffered = self.buffered.get_ref();
        let is_utf8 = buffered.len() > 1 && simdutf8::basic::from_utf8(buffered).is_ok();
        let is_clean = || first_shift(buffered).is_none() && !buffered.iter().any(|&byte| is_odd_control(byte));
        if is_utf8 && is_clean() || offset == 0 && buffered.len() >= 4 && Encoding::from_bom(buffered).is_some() {
            return Ok(detect(self));
        }
        let deadline = Instant::now() + MAX_WAIT;
        let mut evidence = informative_bytes(buffered);
        loop {
            let len = self.buffered.get_ref().len();
            let has_enough = evidence >= ENOUGH_INFORMATIVE_BYTES && len >= READ_LEN || len >= MAX_READ_AHEAD;
            if has_enough || Instant::now() >= deadline || !self.buffer_more(Some(deadline))? {
                return Ok(detect(self));
            }
            evidence += informative_bytes(&self.buffered.get_ref()[len..]);
        }
    }
}

/// Returns whether the only evidence so far is an incomplete BOM, escape sequence or UTF-8 character.
fn is_cut_short(bytes: &[u8], offset: u64) -> bool {
    let Some(start) = bytes.iter().position(|byte| !byte.is_ascii()) else {
        return bytes.is_empty() || open_escape(bytes).is_some() && bytes.len() < 2 * READ_LEN;
    };
    let is_cut = |error: std::str::Utf8Error| error.valid_up_to() == 0 && error.error_len().is_none();
    std::str::from_utf8(&bytes[start..]).is_err_and(is_cut) || offset == 0 && matches!(bytes, [0xFE | 0xFF])
}

/// Returns the start of an escape sequence at the end of `bytes`, if the first character after it is still missing.
fn open_escape(bytes: &[u8]) -> Option<usize> {
    let tail = bytes.len().saturating_sub(4);
    let start = tail + memchr::memrchr(0x1B, &bytes[tail..])?;
    matches!(bytes[start + 1..], [] | [b'$' | b'('] | [b'$', b')'] | [b'$', b'B' | b'@', ..] | [b'(', b'I'])
        .then_some(start)
}

impl Read for TimeoutReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.buffered.position() == self.buffered.get_ref().len() as u64 {
            self.buffered = io::Cursor::default();
            if let Some(reader) = &mut self.reader {
                return reader.read(buffer);
            }
            self.buffer_more(None)?;
        }
        self.buffered.read(buffer)
    }
}

/// Detects the encoding of a stream from its start, without waiting long for a slow one. The returned reader gives the
/// whole stream, including the bytes that were examined.
pub(crate) fn detect_stream(reader: DetectingSource, languages: Languages) -> io::Result<(Detection, DetectingSource)> {
    let mut reader = TimeoutReader::new(reader, languages);
    let detection = reader.detect_buffered(b"", 0)?;
    Ok((detection, Box::new(reader)))
}

/// Detects as [`detect_stream`] does, but keeps reading for as long as the stream is plain ASCII.
#[cfg(feature = "program")]
pub(crate) fn drain_stream(reader: DetectingSource, languages: Languages) -> io::Result<Detection> {
    let (first, reader) = detect_stream(reader, languages)?;
    if !first.is_open() {
        return Ok(first);
    }
    let mut detector = LateDetector::new(reader, Late::expecting(languages));
    let mut buffer = vec![0; READ_LEN];
    while detector.late.get().is_none() && detector.offset < MAX_DRAINED {
        if read_once(&mut detector, &mut buffer)? == 0 {
            return Ok(decide::decide(&InputSample::of_stream(&detector.head, detector.offset, b"", true)));
        }
    }
    Ok(detector.late.get().cloned().unwrap_or(first))
}

/// The detection of an input that started as plain ASCII. It is set when a reader meets other bytes. Clones share it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Late(Arc<OnceLock<Detection>>, Languages);

impl Late {
    pub(crate) fn expecting(languages: Languages) -> Self {
        Self(Arc::default(), languages)
    }

    pub(crate) fn get(&self) -> Option<&Detection> {
        self.0.get()
    }

    /// Wraps `reader` so that the encoding is detected before the first byte that is not plain ASCII is passed on.
    pub(crate) fn watching(&self, reader: DetectingSource) -> DetectingSource {
        Box::new(LateDetector::new(reader, self.clone()))
    }
}

struct LateDetector {
    reader: TimeoutReader,
    late: Late,
    offset: u64,
    head: Vec<u8>,
    /// The last bytes before `offset`.
    context: Vec<u8>,
    /// The escape sequences before this offset have been examined, and are not ISO-2022.
    cleared: u64,
}

impl LateDetector {
    fn new(reader: DetectingSource, late: Late) -> Self {
        Self {
            reader: TimeoutReader::new(reader, late.1),
            late,
            offset: 0,
            head: Vec::new(),
            context: Vec::new(),
            cleared: 0,
        }
    }

    /// Returns how many leading `bytes` mean the same in every encoding that may still be chosen.
    fn plain_len(&self, bytes: &[u8]) -> usize {
        let ascii = if bytes.is_ascii() { bytes } else { bytes.split(|byte| !byte.is_ascii()).next().unwrap_or(bytes) };
        let cleared = self.cleared.saturating_sub(self.offset).min(ascii.len() as u64) as usize;
        let shift = first_shift(&ascii[cleared..]).or_else(|| open_escape(&ascii[cleared..]));
        shift.map_or(ascii.len(), |shift| cleared + shift)
    }

    /// Detects the encoding of the bytes that come next.
    fn decide(&mut self) -> io::Result<()> {
        self.reader.put_back(&self.context);
        let start = self.offset - self.context.len() as u64;
        let mut detection = self.reader.detect_buffered(&self.head, start)?;
        self.reader.buffered.set_position(self.context.len() as u64);
        self.cleared = start + self.reader.buffered.get_ref().len() as u64;
        let encoding = detection.encoding();
        if !encoding.keeps_plain_ascii() {
            let evidence = format!("it starts as plain ASCII, and goes on in {encoding}");
            detection = Detection { evidence, is_ascii: false, is_sampled: true, ..super::detect(b"") };
        }
        if !detection.is_ascii {
            let _ = self.late.0.set(detection);
        }
        Ok(())
    }
}

impl Read for LateDetector {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.reader.read(buffer)?;
        if self.late.get().is_some() {
            return Ok(read);
        }
        let mut count = self.plain_len(&buffer[..read]);
        if count < read {
            self.reader.put_back(&buffer[count..read]);
        }
        if count == 0 && read > 0 {
            self.decide()?;
            // If nothing was decided, pass on one byte so that the caller makes progress.
            let room = if self.late.get().is_some() { buffer.len() } else { 1 };
            count = self.reader.read(&mut buffer[..room])?;
        }
        let bytes = &buffer[..count];
        self.head.extend_from_slice(&bytes[..count.min(DECLARATION_REACH - self.head.len())]);
        self.context.extend_from_slice(&bytes[count.saturating_sub(CONTEXT)..]);
        self.context.drain(..self.context.len().saturating_sub(CONTEXT));
        self.offset += count as u64;
        Ok(count)
    }
}
