//! Makes a pipe seekable, by copying it to an unlinked temporary file on a background thread.
//!
//! The inspector uses this to show standard input while it is still arriving.

use std::fs::File;
use std::io::{self, Read, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

/// An endless pipe stops being read here.
pub(crate) const SPOOL_CAP: u64 = 512 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum SpoolStatus {
    Reading,
    Complete,
    Capped,
    Failed(String),
}

#[derive(Debug)]
pub(super) struct Spool {
    file: File,
    len: AtomicU64,
    /// How the copying ended. It is unset while the pipe is being read.
    ending: OnceLock<SpoolStatus>,
}

impl Spool {
    pub(super) fn start(
        stream: impl Read + Send + 'static,
        cap: u64,
        on_progress: impl Fn() + Send + 'static,
    ) -> io::Result<Arc<Self>> {
        // Appending, because a positioned read moves the file's cursor on Windows.
        let file = tempfile::Builder::new().append(true).tempfile()?.into_file();
        let spool = Arc::new(Self { file, len: AtomicU64::new(0), ending: OnceLock::new() });
        let filling = Arc::clone(&spool);
        std::thread::Builder::new().spawn(move || {
            let ending = filling.fill(stream, cap, &on_progress);
            filling
                .ending
                .get_or_init(|| ending.unwrap_or_else(|error| SpoolStatus::Failed(super::describe_io_error(&error))));
            on_progress();
        })?;
        Ok(spool)
    }

    fn fill(&self, mut stream: impl Read, cap: u64, on_progress: &impl Fn()) -> io::Result<SpoolStatus> {
        let mut buffer = vec![0; 64 << 10];
        loop {
            let count = super::read_once(&mut stream, &mut buffer)?;
            if count == 0 {
                return Ok(SpoolStatus::Complete);
            }
            let kept = (cap - self.len()).min(count as u64);
            (&self.file).write_all(&buffer[..kept as usize])?;
            self.len.fetch_add(kept, Ordering::Release);
            if kept < count as u64 {
                return Ok(SpoolStatus::Capped);
            }
            on_progress();
        }
    }

    pub(super) fn len(&self) -> u64 {
        self.len.load(Ordering::Acquire)
    }

    pub(super) fn status(&self) -> SpoolStatus {
        self.ending.get().cloned().unwrap_or(SpoolStatus::Reading)
    }

    pub(super) fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        super::snapshot::read_file_at(&self.file, offset, buffer)
    }
}
