//! Compressed streams: gzip, bzip2, xz and zstd. Each is a container of one part without a name.

mod gzip;
mod zstd;

use std::io::{self, BufReader, Read, Write};

use super::limits::{Limit, MAX_WINDOW};
use super::{
    Changes, Container, ContainerError, Content, Format, Opening, Part, Protection, Rebuilt, Result, copy_range,
};
use crate::codec::source::Source;

pub(super) static GZIP: Format = Format::new("gzip", "gzip file", Compression::Gzip.is_start(), open);
pub(super) static BZIP2: Format = Format::new("bzip2", "bzip2 file", Compression::Bzip2.is_start(), open);
pub(super) static XZ: Format = Format::new("xz", "xz file", Compression::Xz.is_start(), open);
pub(super) static ZSTD: Format = Format::new("zstd", "zstd file", Compression::Zstd.is_start(), open);

/// How many compressed bytes are read at a time.
const READ_LEN: usize = 32 << 10;
/// The dictionary with which xz is written. The encoder needs about twelve times as much memory.
const XZ_DICTIONARY: u32 = 4 << 20;

/// A method of compression that has a file format of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Compression {
    Gzip,
    Bzip2,
    Xz,
    Zstd,
}

impl Compression {
    /// Recognizes the method by the first bytes of a stream.
    pub(crate) fn of_start(head: &[u8]) -> Option<Self> {
        match head {
            [0x1F, 0x8B, 8, ..] => Some(Self::Gzip),
            [b'B', b'Z', b'h', b'1'..=b'9', rest @ ..] => {
                (rest.starts_with(b"1AY&SY") || rest.starts_with(b"\x17\x72\x45\x38\x50\x90")).then_some(Self::Bzip2)
            }
            [0xFD, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            _ => zstd::is_start(head).then_some(Self::Zstd),
        }
    }

    pub(crate) fn is_format(format: &Format) -> bool {
        [&GZIP, &BZIP2, &XZ, &ZSTD].iter().any(|own| own.name == format.name)
    }

    const fn is_start(self) -> fn(&[u8], &str) -> bool {
        match self {
            Self::Gzip => |head, _| Self::of_start(head) == Some(Self::Gzip),
            Self::Bzip2 => |head, _| Self::of_start(head) == Some(Self::Bzip2),
            Self::Xz => |head, _| Self::of_start(head) == Some(Self::Xz),
            Self::Zstd => |head, _| Self::of_start(head) == Some(Self::Zstd),
        }
    }

    /// Returns the name that a compressed file has once it is unpacked: `a.csv` for `a.csv.gz`, and `a.tar` for `a.tgz`.
    pub(crate) fn unpacked_name(name: &str) -> String {
        let Some((stem, extension)) = name.rsplit_once('.') else { return name.into() };
        match extension.to_ascii_lowercase().as_str() {
            "gz" | "gzip" | "bz2" | "xz" | "zst" | "zstd" => stem.into(),
            "tgz" | "tbz" | "tbz2" | "txz" | "tzst" => format!("{stem}.tar"),
            "svgz" => format!("{stem}.svg"),
            _ => name.into(),
        }
    }

    /// Decompresses all the streams or frames that follow each other in `compressed`.
    pub(crate) fn decoder(self, compressed: impl Read + Send + 'static) -> Box<dyn Read + Send> {
        let input = BufReader::with_capacity(READ_LEN, compressed);
        match self {
            Self::Gzip => with_container_errors("the gzip stream", gzip::Members::new(input)),
            Self::Bzip2 => with_container_errors("the bzip2 stream", bzip2::bufread::MultiBzDecoder::new(input)),
            Self::Xz => with_container_errors(
                "the xz stream",
                lzma_rust2::XzReader::new_mem_limit(input, true, lzma_limit_kib()),
            ),
            Self::Zstd => with_container_errors("the zstd stream", zstd::Frames::new(input)),
        }
    }

    /// Compresses `content` into one stream, with the settings that the header of the `old` stream shows.
    pub(super) fn encode(self, old: &Source, content: &Source, out: &mut dyn Write) -> Result<()> {
        let head = old.read(0..8)?;
        match self {
            Self::Gzip => gzip::encode(old, content, out)?,
            Self::Bzip2 => {
                let level = head.get(3).map_or(9, |digit| digit.saturating_sub(b'0').clamp(1, 9));
                let mut encoder = bzip2::write::BzEncoder::new(out, bzip2::Compression::new(level.into()));
                copy_range(content, 0..content.len(), &mut encoder)?;
                encoder.finish()?;
            }
            Self::Xz => {
                let mut options = lzma_rust2::XzOptions::with_preset(6);
                options.lzma_options.dict_size = content.len().clamp(64 << 10, XZ_DICTIONARY.into()) as u32;
                options.set_check_sum_type(match head.get(7) {
                    Some(1) => lzma_rust2::CheckType::Crc32,
                    Some(10) => lzma_rust2::CheckType::Sha256,
                    _ => lzma_rust2::CheckType::Crc64,
                });
                let mut encoder = lzma_rust2::XzWriter::new(out, options)?;
                copy_range(content, 0..content.len(), &mut encoder)?;
                encoder.finish()?;
            }
            Self::Zstd => zstd::encode(content, out)?,
        }
        Ok(())
    }
}

/// The memory that an LZMA decoder may take: its window, and a little for its tables.
pub(super) const fn lzma_limit_kib() -> u32 {
    (MAX_WINDOW >> 10) as u32 + 1024
}

/// Wraps a decompressor so that its errors become [`ContainerError`]s. `what` names the stream in their messages.
pub(super) fn with_container_errors(what: &'static str, decoder: impl Read + Send + 'static) -> Box<dyn Read + Send> {
    struct ErrorMapper<R>(&'static str, R);

    impl<R: Read> Read for ErrorMapper<R> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            // Some decoders take an empty buffer for the end of a block.
            if buffer.is_empty() {
                return Ok(0);
            }
            self.1.read(buffer).map_err(|error| match ContainerError::from(error) {
                ContainerError::Io(error) if error.raw_os_error().is_none() => match error.kind() {
                    io::ErrorKind::UnexpectedEof => ContainerError::truncated(self.0).into(),
                    io::ErrorKind::OutOfMemory => ContainerError::Limit(Limit::Window).into(),
                    _ => ContainerError::corrupt(format!("{} cannot be decompressed ({error})", self.0)).into(),
                },
                other => other.into(),
            })
        }
    }

    Box::new(ErrorMapper(what, decoder))
}

struct CompressedFile {
    source: Source,
    compression: Compression,
    protection: Option<Protection>,
}

fn open(opening: &Opening<'_>) -> Result<Option<Box<dyn Container>>> {
    let head = opening.source.read(0..super::HEAD_LEN as u64)?;
    let Some(compression) = Compression::of_start(&head) else { return Ok(None) };
    let is_indexed = compression == Compression::Gzip && gzip::is_indexed(&head) || opening.name.ends_with(".warc.gz");
    let protection = is_indexed.then_some(Protection::ReadOnly(
        "it is compressed in blocks that an index refers to. Unpack it, repair it, and pack it with the tool that made it",
    ));
    Ok(Some(Box::new(CompressedFile { source: opening.source.clone(), compression, protection })))
}

impl Container for CompressedFile {
    fn parts(&self, visit: &mut dyn FnMut(Part) -> Result<()>) -> Result<()> {
        let compression = self.compression;
        let decode = move |stored: &Source| Ok(compression.decoder(stored.reader(0..stored.len())));
        visit(Part::new(0, "", Content::encoded(self.source.clone(), decode)))
    }

    fn protection(&self) -> Option<Protection> {
        self.protection
    }

    fn rebuild(&self, changes: &Changes, out: &mut dyn Write) -> Result<Rebuilt> {
        match changes.parts().get(0)?.and_then(|part| part.content) {
            None => copy_range(&self.source, 0..self.source.len(), out)?,
            Some(_) if self.compression == Compression::Zstd && zstd::has_metadata(&self.source)? => {
                return Err(ContainerError::refused(
                    "it has an index or other metadata in skippable frames, which would be lost. Unpack it first",
                ));
            }
            Some(content) => self.compression.encode(&self.source, &content, out)?,
        }
        Ok(Rebuilt::default())
    }
}
