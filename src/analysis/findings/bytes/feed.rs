//! The source of a scan's bytes. A pipe is read on its own thread, so that a pause in it can be noticed.

use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

/// After this long without bytes, as with `tail -f`, the lines so far are scanned.
const PAUSE: Duration = Duration::from_millis(250);
const READ_LEN: usize = 64 << 10;

/// Where the bytes come from.
pub(in crate::analysis::findings) enum ByteFeed {
    File(Box<dyn Read + Send>),
    Pipe { reads: Receiver<io::Result<Vec<u8>>>, current: io::Cursor<Vec<u8>> },
}

impl ByteFeed {
    /// Starts a thread that reads `reader`, and passes its bytes on through a channel.
    pub(in crate::analysis::findings) fn pipe(mut reader: Box<dyn Read + Send>) -> io::Result<Self> {
        let (sender, reads) = mpsc::sync_channel(2);
        std::thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; READ_LEN];
            loop {
                let read = match reader.read(&mut buffer) {
                    Ok(0) => return,
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                    read => read.map(|count| buffer[..count].to_vec()),
                };
                let has_failed = read.is_err();
                if sender.send(read).is_err() || has_failed {
                    return;
                }
            }
        })?;
        Ok(Self::Pipe { reads, current: io::Cursor::default() })
    }

    /// Reads some bytes and returns their number, which is 0 at the end of the input.
    ///
    /// If a pipe pauses and `stops_at_pause` returns true, the result is `None`.
    pub(super) fn read(
        &mut self,
        buffer: &mut [u8],
        stops_at_pause: impl FnOnce() -> bool,
    ) -> io::Result<Option<usize>> {
        let (reads, current) = match self {
            Self::File(reader) => return reader.read(buffer).map(Some),
            Self::Pipe { reads, current } => (reads, current),
        };
        if current.position() == current.get_ref().len() as u64 {
            let next = match reads.recv_timeout(PAUSE) {
                Err(RecvTimeoutError::Timeout) if stops_at_pause() => return Ok(None),
                Err(_) => reads.recv().ok(),
                Ok(next) => Some(next),
            };
            *current = io::Cursor::new(next.transpose()?.unwrap_or_default());
        }
        current.read(buffer).map(Some)
    }
}
