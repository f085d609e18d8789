//! Defines how a command ends: with a [`Status`], which becomes the exit code, or with a [`Failure`]. Also prints
//! messages on standard error.

use std::fmt::Display;
use std::io::{self, Write};

use crate::codec::source::describe_io_error;

pub(in crate::cli) type Outcome = Result<Status, Failure>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::cli) enum Status {
    /// Exit 0.
    Fine,
    /// Exit 1.
    DataErrors,
    /// Exit 2, with the cause already printed: the arguments are wrong, or one of several inputs could not be read.
    Incomplete,
}

#[derive(Debug)]
pub(in crate::cli) enum Failure {
    /// Exit 2, with one line on standard error.
    CannotRun(String),
    /// The reader has closed the output, which is not an error.
    ClosedPipe,
}

impl Failure {
    pub(in crate::cli) fn new(message: impl Display) -> Self {
        Self::CannotRun(message.to_string())
    }

    /// Describes an I/O error on the file or stream called `name`.
    pub(in crate::cli) fn io(name: impl Display, error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::new(format_args!("{name}: {}", describe_io_error(error))),
        }
    }
}

/// Lets `?` work on writes to standard output. Errors in reading go through [`Failure::io`], with a name.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::io("standard output", &error)
    }
}

/// Prints one line on standard error. Unlike `eprintln!`, it does not panic when that is closed.
pub(in crate::cli) fn note(message: impl Display) {
    let _ = io::stderr().write_all(note_line(message).as_bytes());
}

pub(in crate::cli) fn note_line(message: impl Display) -> String {
    format!("mojiscope: {}\n", crate::codec::unicode::safe(&message.to_string()))
}
