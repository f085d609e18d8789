//! Tests through the real binary.

mod encodings;
mod support;
