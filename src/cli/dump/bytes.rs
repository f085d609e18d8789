//! `dump --raw` and `dump --reverse`, which write bytes instead of rows.

use std::io::{self, BufWriter, Read, Write};

use super::{DumpArgs, seek};
use crate::cli::common::place::check_within;
use crate::cli::common::{Context, Failure, Outcome, Status};
use crate::codec::encoding::Encoding;
use crate::codec::source::{Input, Output, read_once};
use crate::codec::text::Chunks;
use crate::codec::text::hex_dump::{DumpError, DumpReader};
use crate::codec::text::typed::Start;
use crate::codec::unicode::safe;

/// The most bytes that `--reverse` writes. A mistyped offset after a `*` could otherwise ask for exabytes.
const MAX_REVERSED_LEN: u64 = 1 << 40;

/// Standard output for bytes. On a terminal, controls and malformed bytes are shown as symbols instead.
struct ByteOutput {
    out: Output,
    /// The start of a character that waits for its end. It is `None` unless the output is a terminal.
    pending: Option<Vec<u8>>,
}

impl ByteOutput {
    fn new() -> Self {
        let out = Output::stdout();
        Self { pending: out.is_terminal().then(Vec::new), out }
    }

    fn show_pending(&mut self, at_eof: bool) -> io::Result<()> {
        let Some(pending) = &mut self.pending else { return Ok(()) };
        let mut text = String::new();
        let used = Encoding::UTF_8.decode_marking(&mut Default::default(), pending, at_eof, &mut text, |_, _| {});
        pending.drain(..used);
        self.out.write_all(Vec::from_iter(text.split('\n').map(safe)).join("\n").as_bytes())
    }
}

impl Write for ByteOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(pending) = &mut self.pending else { return self.out.write(bytes) };
        pending.extend_from_slice(bytes);
        self.show_pending(false).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.show_pending(true)?;
        self.out.flush()
    }
}

/// Copies exactly the selected bytes, without moving to the boundaries of characters.
pub(super) fn raw(args: &DumpArgs, start: Start, length: Option<u64>, context: &Context) -> Outcome {
    let origin = args.input.origin();
    let name = origin.name();
    let cannot_read = |error: io::Error| Failure::io(&name, &error);
    let reader: Box<dyn Read> = match (origin.open(context.input_encoding(args.place.encoding.as_deref())?)?, start) {
        (Input::Seekable(source), _) => {
            let start = start.within(source.len());
            check_within(&name, "offset", start, source.len())?;
            Box::new(source.reader(start..source.len()))
        }
        (stream, Start::At(start)) => {
            let mut reader = stream.into_reader();
            let skipped = io::copy(&mut reader.by_ref().take(start), &mut io::sink()).map_err(cannot_read)?;
            check_within(&name, "offset", start, skipped)?;
            reader
        }
        (stream, Start::BeforeEnd(count)) => Box::new(seek::last_bytes(stream.into_reader(), count, &name)?),
    };
    let mut reader = reader.take(length.unwrap_or(u64::MAX));
    let mut out = ByteOutput::new();
    let mut buffer = vec![0; 128 << 10];
    while let count @ 1.. = read_once(&mut reader, &mut buffer).map_err(cannot_read)? {
        out.write_all(&buffer[..count])?;
    }
    out.flush()?;
    Ok(Status::Fine)
}

/// Reads a dump, and writes its bytes.
pub(super) fn reverse(args: &DumpArgs, context: &Context) -> Outcome {
    let origin = args.input.origin();
    let name = origin.name();
    let cannot_read = |error: io::Error| Failure::io(&name, &error);
    let named = context.input_encoding(args.place.encoding.as_deref())?;
    let mut input = origin.open(named)?;
    // PowerShell saves a command's output as UTF-16. Other encodings differ only in the text column, which is ignored.
    let head = input.peek(4).map_err(cannot_read)?;
    let marked = Encoding::from_bom(&head).map(|(encoding, _)| encoding);
    let encoding = named.or(marked).unwrap_or(Encoding::UTF_8).resolve(&head);
    let mut chunks = Chunks::new(input.into_reader(), encoding);
    let failure = |error| match error {
        DumpError::Write(error) => Failure::from(error),
        invalid => Failure::new(format_args!("{name}: {invalid}")),
    };
    let mut reader = DumpReader::new(BufWriter::with_capacity(64 << 10, ByteOutput::new()), MAX_REVERSED_LEN);
    while let Some(chunk) = chunks.next_chunk().map_err(cannot_read)? {
        reader.push(chunk.text).map_err(failure)?;
    }
    reader.finish().map_err(failure)?;
    Ok(Status::Fine)
}
