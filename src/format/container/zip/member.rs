//! Decompresses and compresses the content of a zip member.

use std::io::{self, BufReader, Read, Write};

use super::record::{Entry, number};
use crate::codec::source::Source;
use crate::format::container::compression::{Compression, lzma_limit_kib, with_container_errors};
use crate::format::container::limits::Limit;
use crate::format::container::{ContainerError, Content, Result, Unchecked, copy_range};

const STORED: u16 = 0;
const DEFLATE: u16 = 8;
const BZIP2: u16 = 12;
const LZMA: u16 = 14;
const ZSTD: u16 = 93;
const XZ: u16 = 95;

fn as_stream(method: u16) -> Option<Compression> {
    match method {
        BZIP2 => Some(Compression::Bzip2),
        ZSTD => Some(Compression::Zstd),
        XZ => Some(Compression::Xz),
        _ => None,
    }
}

/// Says why a member cannot be read, if it cannot.
pub(super) fn obstacle(entry: &Entry) -> Option<Unchecked> {
    let method = match entry.method() {
        _ if entry.is_encrypted() => return Some(Unchecked::Encrypted),
        STORED | DEFLATE | BZIP2 | LZMA | ZSTD | XZ => return None,
        1 => "Shrink".into(),
        6 => "Implode".into(),
        9 => "Deflate64".into(),
        98 => "PPMd".into(),
        other => other.to_string(),
    };
    Some(Unchecked::Unsupported(format!("the compression method {method}").into()))
}

/// Returns the content of a member that has no [`obstacle`]. Reading it to its end verifies its length and checksum.
pub(super) fn content(entry: &Entry, stored: Source) -> Content {
    let method = entry.method();
    let len = entry.len;
    let crc = entry.crc();
    Content::encoded(stored, move |stored| {
        let input = stored.reader(0..stored.len());
        let buffered = |input| BufReader::with_capacity(stored.len().clamp(1, 32 << 10) as usize, input);
        let decoder = match (method, as_stream(method)) {
            _ if stored.len() == 0 => Box::new(input),
            (_, Some(compression)) => compression.decoder(input),
            (DEFLATE, _) => with_container_errors("the member", flate2::bufread::DeflateDecoder::new(buffered(input))),
            (LZMA, _) => with_container_errors("the member", lzma_decoder(buffered(input), len)?),
            _ => Box::new(input),
        };
        Ok(Box::new(Verifying { decoder, remaining: len, expected_crc: crc, hasher: crc32fast::Hasher::new() }))
    })
}

/// Reads the header that zip puts before an LZMA stream: a version, a length, and five bytes of properties.
fn lzma_decoder<R: Read>(mut input: R, len: u64) -> Result<lzma_rust2::LzmaReader<R>> {
    let mut header = [0; 9];
    input.read_exact(&mut header).map_err(|_| ContainerError::truncated("the member"))?;
    let dictionary = number(&header, 5..9).min(len.max(4096));
    if dictionary >> 10 > lzma_limit_kib().into() {
        return Err(ContainerError::Limit(Limit::Window));
    }
    lzma_rust2::LzmaReader::new_with_props(input, len, header[4], dictionary as u32, None)
        .map_err(|_| ContainerError::corrupt("the member's LZMA header is invalid"))
}

struct Verifying {
    decoder: Box<dyn Read + Send>,
    remaining: u64,
    expected_crc: u32,
    hasher: crc32fast::Hasher,
}

impl Read for Verifying {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer)?;
        self.hasher.update(&buffer[..count]);
        let is_at_end = count == 0 && !buffer.is_empty();
        let fault = match self.remaining.checked_sub(count as u64) {
            None => "the member is longer than the zip's directory says",
            Some(1..) if is_at_end => "the member is shorter than the zip's directory says",
            Some(_) if is_at_end && self.hasher.clone().finalize() != self.expected_crc => {
                "the member does not match its checksum"
            }
            Some(remaining) => {
                self.remaining = remaining;
                return Ok(count);
            }
        };
        Err(ContainerError::corrupt(fault).into())
    }
}

/// Compresses new content for a member whose bytes were `old`, and returns the method. That is the old method, except that
/// LZMA gives way to Deflate, which every reader supports.
pub(super) fn compress(method: u16, old: &Source, content: &Source, out: &mut dyn Write) -> Result<u16> {
    if let Some(compression) = as_stream(method) {
        compression.encode(old, content, out)?;
    } else if method == STORED {
        copy_range(content, 0..content.len(), out)?;
    } else {
        let mut encoder = flate2::write::DeflateEncoder::new(out, flate2::Compression::default());
        copy_range(content, 0..content.len(), &mut encoder)?;
        encoder.finish()?;
        return Ok(DEFLATE);
    }
    Ok(method)
}
