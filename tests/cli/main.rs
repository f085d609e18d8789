//! Tests through the real binary.

mod convert;
mod detect;
mod dump;
mod encodings;
mod explain;
mod learn;
mod search;
mod support;
