//! Opens a path or standard input, and finds out whether it is seekable.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use super::Source;
use super::snapshot::read_file_at;

pub(crate) enum Input {
    /// A regular file, a block device or memory.
    Seekable(Source),
    /// A pipe, a character device, or a file that reports a false size, as those in /proc and /sys do.
    Stream { peeked: Vec<u8>, rest: Box<dyn Read + Send> },
}

impl Input {
    /// Opens read-only.
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        Self::from_file(open_file(path)?)
    }

    #[cfg(feature = "program")]
    pub(crate) fn stdin() -> io::Result<Self> {
        #[cfg(unix)]
        return Self::from_file(std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned()?.into());
        #[cfg(not(unix))]
        Ok(Self::stream(io::stdin()))
    }

    pub(crate) fn stream(reader: impl Read + Send + 'static) -> Self {
        Self::Stream { peeked: Vec::new(), rest: Box::new(reader) }
    }

    fn from_file(mut file: File) -> io::Result<Self> {
        // Windows devices, such as NUL, have no metadata.
        let Ok(metadata) = file.metadata() else { return Ok(Self::stream(file)) };
        if metadata.is_dir() {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        #[cfg(unix)]
        let is_block_device = std::os::unix::fs::FileTypeExt::is_block_device(&metadata.file_type());
        #[cfg(not(unix))]
        let is_block_device = false;
        let has_byte = |file: &File, offset| read_file_at(file, offset, &mut [0]).ok().map(|count| count == 1);
        let size_is_true = |file: &File| match metadata.len() {
            0 => has_byte(file, 0) == Some(false),
            len => has_byte(file, len - 1) == Some(true),
        };
        let is_seekable = is_block_device || metadata.is_file() && size_is_true(&file);
        // If another program has read part of standard input, continue from there as a stream.
        if is_seekable && (cfg!(windows) || file.stream_position()? == 0) {
            Source::from_file(file).map(Self::Seekable)
        } else {
            Ok(Self::stream(file))
        }
    }

    #[cfg(feature = "program")]
    pub(crate) fn len(&self) -> Option<u64> {
        if let Self::Seekable(source) = self { Some(source.len()) } else { None }
    }

    /// Returns the first `count` bytes, or all if there are fewer, without consuming them. A stream may return more.
    pub(crate) fn peek(&mut self, count: usize) -> io::Result<Cow<'_, [u8]>> {
        let (peeked, rest) = match self {
            Self::Seekable(source) => return source.read(0..count as u64).map(Cow::Owned),
            Self::Stream { peeked, rest } => (peeked, rest),
        };
        let mut buffer = vec![0; 64 << 10];
        while peeked.len() < count {
            let read = read_once(rest, &mut buffer)?;
            if read == 0 {
                // A terminal would wait for a second Ctrl-D.
                *rest = Box::new(io::empty());
                break;
            }
            peeked.extend_from_slice(&buffer[..read]);
        }
        Ok(Cow::Borrowed(peeked))
    }

    /// Returns the bytes for random access. A stream is first copied to memory or to a temporary file.
    pub(crate) fn into_source(self) -> io::Result<Source> {
        match self {
            Self::Seekable(source) => Ok(source),
            stream => Source::copy_of(stream.into_reader()),
        }
    }

    /// Returns a reader of the whole input, from its first byte.
    pub(crate) fn into_reader(self) -> Box<dyn Read + Send> {
        match self {
            Self::Seekable(source) => Box::new(source.reader(0..source.len())),
            Self::Stream { peeked, rest } => Box::new(io::Cursor::new(peeked).chain(rest)),
        }
    }
}

/// Opens a file, with the same error for a folder on every system.
pub(crate) fn open_file(path: &Path) -> io::Result<File> {
    File::open(path).map_err(|error| or_folder(error, path))
}

/// Replaces the "access denied" that Windows reports for a folder with "is a directory".
pub(super) fn or_folder(error: io::Error, path: &Path) -> io::Error {
    if cfg!(windows) && path.is_dir() { io::ErrorKind::IsADirectory.into() } else { error }
}

/// Reads once, and retries if a signal interrupts the read.
pub(crate) fn read_once(reader: &mut impl Read, buffer: &mut [u8]) -> io::Result<usize> {
    loop {
        match reader.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            outcome => return outcome,
        }
    }
}

/// Returns the cause of an I/O error, without its number: "no such file or directory".
pub(crate) fn describe_io_error(error: &io::Error) -> String {
    // Some libraries keep only the error's kind, which displays as "entity not found".
    if error.kind() == io::ErrorKind::NotFound {
        return "no such file or directory".into();
    }
    let message = error.to_string();
    let mut words = message.split(" (os error").next().unwrap_or_default().to_owned();
    if error.raw_os_error().is_some()
        && let Some(initial) = words.get_mut(..1)
    {
        initial.make_ascii_lowercase();
    }
    words
}
