//! Runs a command on many inputs in parallel, and prints the output in the order of the inputs.
//!
//! The work on each input writes to its own [`Console`], which passes the output to [`each`]. Only that writes to the
//! real standard output and standard error, and it also draws the progress bar.

use std::cell::RefCell;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use super::items::{Item, Items};
use super::progress::Progress;
use super::{Context, Failure, Outcome, Status, note, note_line};
use crate::pipeline::folder::{Outbox, in_order};

const BUFFER_LEN: usize = 64 << 10;

enum ConsoleEvent<T> {
    Output(Vec<u8>),
    Messages(Vec<u8>),
    /// An offset, and the length of the input if that is known.
    Reached(u64, Option<u64>),
    Reported(T),
    Done {
        outcome: Outcome,
        is_file: bool,
    },
}

/// Standard output and standard error for the work on one input. `T` is the type of its events for the command.
pub(in crate::cli) struct Console<'a, T> {
    outbox: &'a Outbox<'a, ConsoleEvent<T>>,
    buffer: RefCell<Vec<u8>>,
}

impl<T> Console<'_, T> {
    /// Sends the buffered output, and then `event`. Returns whether the output is still open.
    fn send(&self, event: Option<(ConsoleEvent<T>, usize)>) -> bool {
        let output = self.buffer.take();
        let weight = output.capacity();
        let is_open = output.is_empty() || self.outbox.send(ConsoleEvent::Output(output), weight);
        is_open && event.is_none_or(|(event, weight)| self.outbox.send(event, weight))
    }

    /// Prints lines on standard error.
    pub(in crate::cli) fn remark(&self, lines: Vec<u8>) {
        let weight = lines.capacity();
        self.send((!lines.is_empty()).then_some((ConsoleEvent::Messages(lines), weight)));
    }

    /// Prints one message on standard error.
    pub(in crate::cli) fn note(&self, message: impl Display) {
        self.remark(note_line(message).into());
    }

    /// Sends an event to the `on_event` callback of [`each`].
    pub(in crate::cli) fn send_event(&self, event: T) {
        self.send(Some((ConsoleEvent::Reported(event), size_of::<T>() + 512)));
    }

    /// Reports progress: the work has reached `offset` in an input of `len` bytes.
    pub(in crate::cli) fn reach(&self, offset: u64, len: Option<u64>) {
        if len.is_none_or(|len| len > BUFFER_LEN as u64) && self.outbox.has_turn() {
            self.outbox.send(ConsoleEvent::Reached(offset, len), 0);
        }
    }
}

impl<T> Write for &Console<'_, T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.buffer.borrow_mut().extend_from_slice(bytes);
        if self.buffer.borrow().len() >= BUFFER_LEN {
            self.flush()?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.send(None) { Ok(()) } else { Err(io::ErrorKind::BrokenPipe.into()) }
    }
}

/// Does the `work` on each item. `on_event` gets its events in order, and may print. An error in one input is reported
/// and the next input is tried, but an error in the output ends the run.
pub(in crate::cli) fn each<T: Send>(
    items: &Items<'_>,
    context: &Context,
    work: impl Fn(&Item<'_>, &Console<'_, T>) -> Outcome + Sync,
    mut on_event: impl FnMut(T, &mut Vec<u8>) -> io::Result<()> + Send,
) -> Outcome {
    let counts_files = items.has_folder();
    let shares_screen = io::stdout().is_terminal();
    let mut progress = if counts_files { Progress::of_files(context) } else { Progress::new(None, false, context) };
    let mut status = Status::Fine;
    let mut files = 0;
    let mut failure = None;
    let print = |bytes: &[u8], progress: &Progress| {
        let write = || io::stdout().write_all(bytes).and_then(|()| io::stdout().flush());
        if bytes.is_empty() {
            Ok(())
        } else if shares_screen {
            progress.while_hidden(write)
        } else {
            write()
        }
    };
    let mut take = |event: ConsoleEvent<T>| -> Result<(), Failure> {
        match event {
            ConsoleEvent::Output(bytes) => print(&bytes, &progress)?,
            ConsoleEvent::Messages(bytes) => _ = progress.while_hidden(|| io::stderr().write_all(&bytes)),
            ConsoleEvent::Reached(..) if counts_files => progress.reach(files),
            ConsoleEvent::Reached(offset, len) => progress.reach_of(offset, len),
            ConsoleEvent::Reported(event) => {
                let mut bytes = Vec::new();
                on_event(event, &mut bytes)?;
                print(&bytes, &progress)?;
            }
            ConsoleEvent::Done { outcome, is_file } => {
                files += u64::from(is_file);
                if counts_files {
                    progress.reach(files)
                } else {
                    progress.restart()
                }
                status = status.max(match outcome {
                    Err(Failure::CannotRun(message)) => {
                        progress.while_hidden(|| note(message));
                        Status::Incomplete
                    }
                    outcome => outcome?,
                });
            }
        }
        Ok(())
    };
    let threads = if items.are_many() { rayon::current_num_threads() } else { 1 };
    let work = |item: Result<Item<'_>, _>, outbox: &Outbox<'_, ConsoleEvent<T>>| {
        let console = Console { outbox, buffer: RefCell::default() };
        let is_file = item.as_ref().is_ok_and(|it| !it.is_folder());
        let outcome = item.map_err(Failure::new).and_then(|item| work(&item, &console));
        console.send(Some((ConsoleEvent::Done { outcome, is_file }, 0)));
    };
    in_order(items.iter(), threads, work, |event| {
        failure = take(event).err();
        failure.is_none()
    });
    drop(progress);
    if counts_files && files == 0 && !items.is_limited && status == Status::Fine {
        note("no files were found; --hidden, --no-ignore and --isolated include more");
    }
    failure.map_or(Ok(status), Err)
}
