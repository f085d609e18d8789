//! Decodes the bytes of a source, as a stream or at any offset.
//!
//! [`Chunks`] streams a whole input through the bulk path. [`Text`] finds the units at any offset, forwards and
//! backwards, and stores nothing for each byte.

mod boundary;
#[cfg(feature = "program")]
mod checkpoints;
#[cfg(feature = "program")]
mod chunks;
pub(crate) mod escape;
#[cfg(feature = "program")]
pub(crate) mod hex_dump;
#[cfg(feature = "program")]
mod index;
#[cfg(feature = "program")]
mod lengths;
pub(crate) mod mime;
pub(crate) mod notation;
mod position;
#[cfg(feature = "program")]
mod random_access;
#[cfg(feature = "program")]
mod statistics;
#[cfg(feature = "program")]
pub(crate) mod typed;
#[cfg(feature = "program")]
pub(crate) mod unescape;
#[cfg(feature = "program")]
mod window;
#[cfg(feature = "program")]
pub(crate) mod wrapping;

#[cfg(test)]
mod tests;

pub(crate) use boundary::Boundary;
#[cfg(feature = "program")]
pub(crate) use chunks::{Chunk, Chunks, Hole, Offsets};
#[cfg(feature = "program")]
pub(crate) use index::{Index, Place};
#[cfg(feature = "program")]
pub(crate) use lengths::Lengths;
pub(crate) use position::Position;
#[cfg(feature = "program")]
pub(crate) use random_access::Text;
#[cfg(feature = "program")]
pub(crate) use statistics::{CodePointCount, Statistics};
#[cfg(feature = "program")]
pub(crate) use window::{Cluster, Window, clusters_of};
