//! Integration tests that run the real `mojiscope` binary. There is a module for each command or topic.

mod check;
mod containers;
mod convert;
mod detect;
mod diff;
mod drill;
mod dump;
mod encodings;
mod explain;
#[cfg(target_os = "linux")]
mod faults;
mod fix;
mod fix_flags;
mod folders;
mod in_place;
mod json;
mod learn;
mod manual;
mod readers;
mod records;
mod references;
mod search;
mod strings;
mod support;
#[cfg(unix)]
mod terminal;
#[cfg(windows)]
mod windows;
