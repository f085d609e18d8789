//! Tests through the real binary.

mod encodings;
mod explain;
mod support;
