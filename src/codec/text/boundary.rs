//! Defines [`Boundary`], a position at which decoding can start or resume. In a stateful encoding an offset alone is
//! not enough.

use crate::codec::encoding::State;

/// A place where a unit starts, and the state in which to read it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Boundary {
    pub offset: u64,
    pub state: State,
}

#[cfg(feature = "program")]
impl Boundary {
    pub(crate) fn initial(offset: u64) -> Self {
        Self { offset, state: State::Initial }
    }
}
