//! The options, inputs and outputs that the commands share. Nothing here imports a command.

mod advice;
pub(super) mod args;
pub(super) mod console;
pub(super) mod containers;
mod context;
pub(super) mod excerpt;
mod failure;
pub(super) mod items;
pub(super) mod json;
pub(super) mod pages;
pub(super) mod place;
pub(super) mod progress;
mod reading;
pub(super) mod repeats;
pub(super) mod scoping;
pub(super) mod unified_diff;
pub(super) mod writing;

pub(super) use context::Context;
use failure::note_line;
pub(super) use failure::{Failure, Outcome, Status, note};

/// The number of columns at which reports are wrapped.
pub(super) const WIDTH: usize = 80;

#[cfg(test)]
mod tests {
    use std::path::Path;

    fn check_imports(folder: &Path) {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                check_imports(&path);
                continue;
            }
            let source = std::fs::read_to_string(&path).unwrap();
            for import in source.split(concat!("crate::", "cli::")).skip(1) {
                assert!(import.starts_with("common::"), "{} imports {:.20}", path.display(), import);
            }
        }
    }

    #[test]
    fn nothing_here_imports_a_command() {
        check_imports(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/cli/common"));
    }
}
