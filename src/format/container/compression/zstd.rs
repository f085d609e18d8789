//! Reads and writes Zstandard files (RFC 8878), a frame at a time, with the ruzstd crate.

use std::io::{self, BufRead, Read, Write};

use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

use crate::codec::source::Source;
use crate::format::container::limits::{Limit, MAX_WINDOW};
use crate::format::container::{ContainerError, Result};

const MAGIC: &[u8] = b"\x28\xB5\x2F\xFD";
/// How much text goes into one frame. The encoder panics on I/O errors, so it only ever works in memory.
const FRAME_LEN: u64 = 8 << 20;

/// Tests for a frame, which may follow the skippable frame with which pzstd starts.
pub(super) fn is_start(head: &[u8]) -> bool {
    match head {
        [0x50, 0x2A, 0x4D, 0x18, 4, 0, 0, 0, _, _, _, _, rest @ ..] => rest.starts_with(MAGIC),
        _ => head.starts_with(MAGIC),
    }
}

/// Reads all the frames of a file, and verifies their checksums.
pub(super) struct Frames<R> {
    input: R,
    decoder: FrameDecoder,
    is_in_frame: bool,
    /// Whether a skippable frame was met that holds more than the size of the next frame.
    has_metadata: bool,
}

impl<R: BufRead> Frames<R> {
    pub(super) fn new(input: R) -> Self {
        let mut decoder = FrameDecoder::new();
        decoder.set_max_window_size(MAX_WINDOW);
        Self { input, decoder, is_in_frame: false, has_metadata: false }
    }

    fn start_frame(&mut self) -> io::Result<()> {
        match self.decoder.reset(&mut self.input) {
            Ok(()) => self.is_in_frame = true,
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame { length, .. })) => {
                self.has_metadata |= length != 4;
                if io::copy(&mut self.input.by_ref().take(length.into()), &mut io::sink())? < length.into() {
                    return Err(io::ErrorKind::UnexpectedEof.into());
                }
            }
            Err(error) => return Err(self.explain(error)),
        }
        Ok(())
    }

    fn explain(&mut self, error: FrameDecoderError) -> io::Error {
        match error {
            FrameDecoderError::WindowSizeTooBig { .. } => ContainerError::Limit(Limit::Window).into(),
            FrameDecoderError::DictNotProvided { .. } => ContainerError::unsupported("a zstd dictionary").into(),
            _ if self.input.fill_buf().is_ok_and(<[u8]>::is_empty) => io::ErrorKind::UnexpectedEof.into(),
            _ => io::Error::other(error.to_string()),
        }
    }
}

impl<R: BufRead> Read for Frames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if !self.is_in_frame {
                if self.input.fill_buf()?.is_empty() {
                    return Ok(0);
                }
                self.start_frame()?;
            } else if self.decoder.can_collect() > 0 {
                return self.decoder.read(buffer);
            } else if self.decoder.is_finished() {
                let stored = self.decoder.get_checksum_from_data();
                if stored.is_some() && stored != self.decoder.get_calculated_checksum() {
                    return Err(io::Error::other("the checksum does not match"));
                }
                self.is_in_frame = false;
            } else if let Err(error) = self.decoder.decode_blocks(&mut self.input, BlockDecodingStrategy::UptoBlocks(1))
            {
                return Err(self.explain(error));
            }
        }
    }
}

/// Tests whether a file has skippable frames that a rewrite would lose, such as a seek table.
pub(super) fn has_metadata(source: &Source) -> Result<bool> {
    let mut frames = Frames::new(io::BufReader::new(source.reader(0..source.len())));
    io::copy(&mut frames, &mut io::sink())?;
    Ok(frames.has_metadata)
}

pub(super) fn encode(content: &Source, out: &mut dyn Write) -> Result<()> {
    for start in (0..content.len().max(1)).step_by(FRAME_LEN as usize) {
        let text = content.read(start..start + FRAME_LEN)?;
        out.write_all(&compress_to_vec(text.as_slice(), CompressionLevel::Fastest))?;
    }
    Ok(())
}
