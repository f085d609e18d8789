//! The core of mojiscope, a hex and encoding inspector.

#![warn(missing_docs, unreachable_pub)]
#![deny(unsafe_code)]

pub mod detect;
pub mod encoding;
pub mod findings;
#[cfg(fuzzing)]
pub mod fuzzing;
pub mod repair;

mod app;
mod cli;
mod convert;
mod diff;
mod explain;
mod lesson;
mod mojibake;
mod plausibility;
mod search;
mod source;
mod strings;
mod syntax;
mod terminal;
mod text;
mod theme;
mod tree;
mod ui;
mod unicode;
mod view;

/// The program's entry point, which is no part of the library's interface.
#[doc(hidden)]
pub use cli::run as run_program;
