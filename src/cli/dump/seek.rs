//! Finds the place where a dump starts, in a file or in a pipe.

use std::collections::VecDeque;
use std::io::{self, Read};

use crate::cli::Failure;
use crate::cli::common::place::check_within;
use crate::codec::source::Input;
use crate::codec::text::notation::size;
use crate::codec::text::typed::Start;
use crate::codec::text::{Boundary, Chunks, Text};
use crate::pipeline::TextInput;

/// The most that `-s` can count back from the end of a pipe. That much has to be kept in memory.
const MAX_PIPE_TAIL: u64 = 16 << 20;

type AnyChunks = Chunks<Box<dyn Read + Send>>;

/// Returns chunks that start at or before the wanted byte, and that byte's offset.
pub(super) fn seek(reading: TextInput, origin: u64, start: Start) -> Result<(AnyChunks, u64), Failure> {
    let name = reading.name.clone();
    let encoding = reading.encoding;
    let failure = |error: io::Error| Failure::io(&name, &error);
    let chunks = match &reading.input {
        Input::Seekable(source) => {
            let start = start.within(source.len()).max(origin);
            check_within(&name, "origin", origin, source.len())?;
            check_within(&name, "offset", start, source.len())?;
            let boundary = Text::new(source.clone(), encoding, origin).settle(start, || true).map_err(failure)?;
            let boundary = boundary.unwrap_or_default();
            let reader: Box<dyn Read + Send> = Box::new(source.reader(boundary.offset..source.len()));
            return Ok((Chunks::new(reader, encoding).starting_at(boundary), start));
        }
        Input::Stream { .. } if origin == 0 => reading.chunks(),
        Input::Stream { .. } => {
            let mut reader = reading.input.into_reader();
            let skipped = io::copy(&mut reader.by_ref().take(origin), &mut io::sink()).map_err(failure)?;
            check_within(&name, "origin", origin, skipped)?;
            Chunks::new(reader, encoding).starting_at(Boundary::initial(origin))
        }
    };
    match start {
        Start::At(offset) => Ok((chunks, offset.max(origin))),
        Start::BeforeEnd(count) => {
            check_tail_len(count, &name)?;
            tail(chunks, count).map_err(failure)
        }
    }
}

fn check_tail_len(count: u64, name: &str) -> Result<(), Failure> {
    if count <= MAX_PIPE_TAIL {
        return Ok(());
    }
    Err(Failure::new(format_args!(
        "{name} is a pipe, so -s can count back at most {} from its end; save it to a file first",
        size(MAX_PIPE_TAIL)
    )))
}

/// Reads a pipe to its end, and returns its last `count` bytes.
pub(super) fn last_bytes(mut reader: impl Read, count: u64, name: &str) -> Result<VecDeque<u8>, Failure> {
    check_tail_len(count, name)?;
    let mut kept = VecDeque::new();
    while io::copy(&mut reader.by_ref().take(64 << 10), &mut kept).map_err(|error| Failure::io(name, &error))? > 0 {
        kept.drain(..kept.len().saturating_sub(count as usize));
    }
    Ok(kept)
}

fn tail(mut chunks: AnyChunks, count: u64) -> io::Result<(AnyChunks, u64)> {
    let mut kept = VecDeque::new();
    let mut first = chunks.position();
    let mut encoding = crate::codec::encoding::Encoding::UTF_8;
    // Only the starts of large pieces are noted, so that a trickle of small reads takes no more memory.
    let mut starts: VecDeque<Boundary> = VecDeque::new();
    while let Some(chunk) = chunks.next_chunk()? {
        encoding = chunk.encoding;
        kept.extend(chunk.bytes);
        if starts.back().is_none_or(|last| chunk.start.offset - last.offset >= 4096) {
            starts.push_back(chunk.start);
        }
        while let Some(start) = starts.pop_front_if(|start| start.offset + count <= chunk.end()) {
            kept.drain(..(start.offset - first.offset) as usize);
            first = start;
        }
    }
    let start = chunks.position().offset.saturating_sub(count).max(first.offset);
    let reader: Box<dyn Read + Send> = Box::new(kept);
    Ok((Chunks::new(reader, encoding).starting_at(first), start))
}
