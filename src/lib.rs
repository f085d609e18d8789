//! The core of mojiscope, a hex and encoding inspector.
//!
//! [`Options`] does what the commands `check` and `fix` do. Turn off the default feature `program` to build without the
//! terminal's libraries.

#![warn(missing_docs, unreachable_pub)]
#![deny(unsafe_code)]
#![cfg_attr(not(feature = "program"), allow(dead_code, unused_imports, reason = "the core also serves the program"))]

pub mod detect;
pub mod encoding;
pub mod findings;
#[cfg(fuzzing)]
pub mod fuzzing;
pub mod repair;

mod cores;
mod mojibake;
mod options;
mod plausibility;
mod source;
mod syntax;
mod text;
mod unicode;

#[cfg(feature = "program")]
mod app;
#[cfg(feature = "program")]
mod cli;
#[cfg(feature = "program")]
mod convert;
#[cfg(feature = "program")]
mod diff;
#[cfg(feature = "program")]
mod explain;
#[cfg(feature = "program")]
mod lesson;
#[cfg(feature = "program")]
mod search;
#[cfg(feature = "program")]
mod strings;
#[cfg(feature = "program")]
mod terminal;
#[cfg(feature = "program")]
mod theme;
#[cfg(feature = "program")]
mod tree;
#[cfg(feature = "program")]
mod ui;
#[cfg(feature = "program")]
mod view;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
mod manual {}

/// The program's entry point, which is no part of the library's interface.
#[cfg(feature = "program")]
#[doc(hidden)]
pub use cli::run as run_program;
pub use options::{BadOption, Edit, Options, Repaired};
