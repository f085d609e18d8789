//! Tests through the real binary.

mod dump;
mod encodings;
mod explain;
mod support;
