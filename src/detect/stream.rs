//! Detecting what can be read only once, and deciding late what began as plain ASCII.

use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::escapes::has_shift;
use super::sample::{ENOUGH_EVIDENCE, Sample, evidence_in};
use super::{Basis, DECLARATION_REACH, Detection, stages};
use crate::encoding::Encoding;

/// How long a guess waits for more bytes to go by.
const PATIENCE: Duration = Duration::from_millis(200);
/// How many bytes it holds back for that.
const MAX_READ_AHEAD: usize = 4 << 20;
const READ_LEN: usize = 64 << 10;
/// How much of the ASCII before the first other byte is kept, to complete its word and line.
const CONTEXT: usize = 64;
/// How far [`drain_stream`] follows plain ASCII.
const MAX_DRAINED: u64 = 1 << 30;

type Reader = Box<dyn Read + Send>;

/// A reader that can give up waiting for a read, and take its result later.
struct Patient {
    /// `None` at the end, and while `pending` has it.
    reader: Option<Reader>,
    pending: Option<Receiver<(Reader, io::Result<Vec<u8>>)>>,
    held: io::Cursor<Vec<u8>>,
}

fn read_once(reader: &mut Reader) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; READ_LEN];
    loop {
        match reader.read(&mut bytes) {
            Ok(count) => return Ok(bytes[..count].to_vec()),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}

impl Patient {
    fn new(reader: Reader) -> Self {
        Self { reader: Some(reader), pending: None, held: io::Cursor::default() }
    }

    fn at_eof(&self) -> bool {
        self.reader.is_none() && self.pending.is_none()
    }

    /// Adds one read to `held`. Returns false at the end or the deadline.
    fn hold_more(&mut self, deadline: Option<Instant>) -> io::Result<bool> {
        let (reader, bytes) = match (self.reader.take(), deadline) {
            (Some(mut reader), None) => {
                let bytes = read_once(&mut reader);
                (reader, bytes)
            }
            (Some(mut reader), Some(_)) => {
                let (sender, receiver) = mpsc::channel();
                std::thread::Builder::new().spawn(move || {
                    let bytes = read_once(&mut reader);
                    let _ = sender.send((reader, bytes));
                })?;
                self.pending = Some(receiver);
                return self.hold_more(deadline);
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
        self.held.get_mut().extend_from_slice(&bytes);
        self.reader = (!bytes.is_empty()).then_some(reader);
        Ok(!bytes.is_empty())
    }

    /// Detects `held`, which stands at `offset` of an input that starts with `head`, reading on if that is a guess.
    fn detect_held(&mut self, head: &[u8], offset: u64) -> io::Result<Detection> {
        while is_cut_short(self.held.get_ref(), offset) && self.hold_more(None)? {}
        let detect = |this: &Self| stages::decide(&Sample::of_stream(head, offset, this.held.get_ref(), this.at_eof()));
        let held = self.held.get_ref();
        let is_utf8 = simdutf8::basic::from_utf8(held).is_ok()
            && evidence_in(held) == held.iter().filter(|byte| !byte.is_ascii()).count();
        if is_utf8 && held.len() > 1 || offset == 0 && held.len() >= 4 && Encoding::from_bom(held).is_some() {
            return Ok(detect(self));
        }
        let (deadline, mut evidence) = (Instant::now() + PATIENCE, evidence_in(held));
        loop {
            let len = self.held.get_ref().len();
            let has_enough = evidence >= ENOUGH_EVIDENCE && len >= READ_LEN || len >= MAX_READ_AHEAD;
            if has_enough || !self.hold_more(Some(deadline))? {
                return Ok(detect(self));
            }
            evidence += evidence_in(&self.held.get_ref()[len..]);
        }
    }
}

/// Whether all the evidence so far is a part of a BOM, of an escape sequence or of a UTF-8 character.
fn is_cut_short(bytes: &[u8], offset: u64) -> bool {
    let rest = &bytes[bytes.iter().position(|byte| !byte.is_ascii()).unwrap_or(bytes.len())..];
    let is_cut_utf8 = rest.len() < 4
        && std::str::from_utf8(rest).is_err_and(|error| error.valid_up_to() == 0 && error.error_len().is_none());
    is_cut_utf8
        || offset == 0 && matches!(bytes, [] | [0xFE | 0xFF])
        || ends_in_escape(bytes) && bytes.len() < MAX_READ_AHEAD
}

fn ends_in_escape(bytes: &[u8]) -> bool {
    matches!(
        bytes,
        [.., 0x1B] | [.., 0x1B, b'$' | b'('] | [.., 0x1B, b'$', b'B' | b'@'] | [.., 0x1B, b'$', b'B' | b'@', _]
    )
}

impl Read for Patient {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.held.position() == self.held.get_ref().len() as u64 {
            self.held = io::Cursor::default();
            if let Some(reader) = &mut self.reader {
                return reader.read(buffer);
            }
            self.hold_more(None)?;
        }
        self.held.read(buffer)
    }
}

/// Detects a stream from its start, without stalling on a slow one. The reader gives all of it again.
pub(crate) fn detect_stream(reader: Reader) -> io::Result<(Detection, Reader)> {
    let mut patient = Patient::new(reader);
    let detection = patient.detect_held(b"", 0)?;
    Ok((detection, Box::new(patient)))
}

/// Like [`detect_stream`], but follows plain ASCII to its end.
pub(crate) fn drain_stream(reader: Reader) -> io::Result<Detection> {
    let (first, reader) = detect_stream(reader)?;
    if !first.is_open() {
        return Ok(first);
    }
    let late = Late::default();
    let mut watch = late.watch(reader, false);
    let mut buffer = vec![0; READ_LEN];
    while late.get().is_none() && watch.offset < MAX_DRAINED {
        if watch.read(&mut buffer)? == 0 {
            let is_whole = watch.offset == watch.head.len() as u64;
            let mut sample = Sample::of_stream(&watch.head, watch.offset, b"", true);
            sample.pieces[0].at_eof = is_whole;
            return Ok(stages::decide(&sample));
        }
    }
    Ok(late.get().cloned().unwrap_or(first))
}

/// The decision on an input whose sample was plain ASCII, once a reader has met other bytes. Clones share it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Late(Arc<OnceLock<Detection>>);

impl Late {
    pub(crate) fn get(&self) -> Option<&Detection> {
        self.0.get()
    }

    /// A reader of the same bytes, which decides before it passes on the first that is not plain ASCII.
    pub(crate) fn watching(&self, reader: Reader) -> Reader {
        Box::new(self.watch(reader, true))
    }

    fn watch(&self, reader: Reader, ascii_is_passed_on: bool) -> Watch {
        let (reader, late) = (Patient::new(reader), self.clone());
        Watch { reader, late, ascii_is_passed_on, offset: 0, head: Vec::new(), context: Vec::new() }
    }
}

struct Watch {
    reader: Patient,
    late: Late,
    /// Then only an encoding that reads it as ASCII can be chosen.
    ascii_is_passed_on: bool,
    offset: u64,
    head: Vec<u8>,
    /// The last bytes before `offset`.
    context: Vec<u8>,
}

impl Watch {
    /// Puts `bytes` back in front of the reader and decides on them.
    fn decide(&mut self, bytes: &[u8]) -> io::Result<()> {
        let mut held = [&self.context, bytes].concat();
        self.reader.held.read_to_end(&mut held)?;
        self.reader.held = io::Cursor::new(held);
        self.reader.held.set_position(self.context.len() as u64);
        let mut detection = self.reader.detect_held(&self.head, self.offset - self.context.len() as u64)?;
        let reads_ascii = detection.encoding().keeps_ascii() || detection.encoding() == Encoding::ISO_2022_JP;
        if !reads_ascii && self.offset > 0 && self.ascii_is_passed_on {
            let evidence = format!("it starts as plain ASCII, and goes on in {}", detection.encoding());
            let as_ascii = super::detect(b"");
            detection = Detection { evidence, is_ascii: false, is_sampled: true, basis: Basis::Structure, ..as_ascii };
        }
        if !detection.is_ascii {
            let _ = self.late.0.set(detection);
        }
        Ok(())
    }
}

impl Read for Watch {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut count = self.reader.read(buffer)?;
        if self.late.get().is_some() {
            return Ok(count);
        }
        let bytes = &buffer[..count];
        if !bytes.is_ascii() || has_shift(bytes) || ends_in_escape(bytes) {
            self.decide(bytes)?;
            count = self.reader.read(buffer)?;
        }
        let bytes = &buffer[..count];
        self.head.extend_from_slice(&bytes[..count.min(DECLARATION_REACH - self.head.len())]);
        self.context.extend_from_slice(&bytes[count.saturating_sub(CONTEXT)..]);
        self.context.drain(..self.context.len().saturating_sub(CONTEXT));
        self.offset += count as u64;
        Ok(count)
    }
}
