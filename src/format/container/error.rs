//! Defines the errors in reading or writing a container, and the reasons why a valid container or part is left
//! unchecked.

use std::borrow::Cow;
use std::io;

use super::limits::Limit;
use crate::codec::source::describe_io_error;
use crate::codec::unicode::safe;

pub(crate) type Result<T, E = ContainerError> = std::result::Result<T, E>;

/// Why a container or a part is not checked, although nothing is wrong with it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Unchecked {
    #[error("it is encrypted")]
    Encrypted,
    #[error("it is signed, and any change would break the signature")]
    Signed,
    /// The text names the feature, such as "the compression method PPMd".
    #[error("it uses {0}, which is not supported")]
    Unsupported(Cow<'static, str>),
}

/// A failure in a container. Its message is safe to print once [`Self::at`] has added the place.
///
/// It can travel through [`io::Read`] and [`io::Write`]: converting it to an [`io::Error`] and back gives the same error.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ContainerError {
    /// The text says what is incomplete, such as "the gzip stream".
    #[error("{0} is truncated")]
    Truncated(Cow<'static, str>),
    /// The text is a clause that says what is wrong and where.
    #[error("it is corrupt: {0}")]
    Corrupt(Cow<'static, str>),
    #[error("{0}")]
    Unchecked(Unchecked),
    #[error("{0}")]
    Limit(Limit),
    /// The changes cannot be written, or the file cannot be used now. The text is a clause: "the database is locked".
    #[error("{0}")]
    Refused(Cow<'static, str>),
    /// The rebuilt container did not read back as it was planned. The text is a clause that says how.
    #[error("the result failed its verification, so nothing was written: {0}")]
    Unverified(String),
    /// A failure in the file or the part that is named. The name is safe to print.
    #[error("{0}: {cause}", cause = safe(&.1.to_string()))]
    Located(String, Box<Self>),
    /// A visitor has seen enough. This is no failure.
    #[error("it was interrupted")]
    Stopped,
    #[error("{}", describe_io_error(.0))]
    Io(io::Error),
}

impl ContainerError {
    /// Adds the place at which it happened, unless a place further in is already known. `place` must be safe to print.
    pub(crate) fn at(self, place: &impl std::fmt::Display) -> Self {
        match self {
            Self::Located(..) | Self::Stopped => self,
            Self::Io(ref error) if error.kind() == io::ErrorKind::BrokenPipe => self,
            _ => Self::Located(place.to_string(), self.into()),
        }
    }

    /// Returns the failure without its place.
    #[cfg(feature = "program")]
    pub(crate) fn cause(&self) -> &Self {
        if let Self::Located(_, cause) = self { cause } else { self }
    }

    pub(crate) fn truncated(what: impl Into<Cow<'static, str>>) -> Self {
        Self::Truncated(what.into())
    }

    pub(crate) fn corrupt(clause: impl Into<Cow<'static, str>>) -> Self {
        Self::Corrupt(clause.into())
    }

    pub(crate) fn unsupported(feature: impl Into<Cow<'static, str>>) -> Self {
        Self::Unchecked(Unchecked::Unsupported(feature.into()))
    }

    pub(crate) fn refused(clause: impl Into<Cow<'static, str>>) -> Self {
        Self::Refused(clause.into())
    }
}

impl From<io::Error> for ContainerError {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(Self::Io)
    }
}

impl From<ContainerError> for io::Error {
    fn from(error: ContainerError) -> Self {
        match error {
            ContainerError::Io(error) => error,
            other => Self::new(io::ErrorKind::InvalidData, other),
        }
    }
}
