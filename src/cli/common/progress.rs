//! A progress bar on standard error, for runs that turn out to be long.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::Context;
use crate::codec::unicode::Repertoire;

/// A shorter run shows nothing.
const DELAY: Duration = Duration::from_millis(500);

/// The bar is erased when this is dropped.
pub(in crate::cli) struct Progress {
    /// When the bar is to appear. It is `None` if it never will.
    due: Option<Instant>,
    len: Option<u64>,
    counts_files: bool,
    repertoire: Repertoire,
    bar: Option<ProgressBar>,
}

impl Progress {
    /// Creates the progress for `len` bytes, if that is known. A bar would garble output that goes to the terminal too.
    pub(in crate::cli) fn new(len: Option<u64>, output_is_terminal: bool, context: &Context) -> Self {
        let due = (io::stderr().is_terminal() && !output_is_terminal).then(|| Instant::now() + DELAY);
        Self { due, len, counts_files: false, repertoire: context.repertoire, bar: None }
    }

    pub(in crate::cli) fn of_files(context: &Context) -> Self {
        Self { counts_files: true, ..Self::new(None, false, context) }
    }

    /// Starts again for the next input.
    pub(in crate::cli) fn restart(&mut self) {
        self.bar = None;
        self.due = self.due.map(|_| Instant::now() + DELAY);
    }

    /// Takes the bar off the screen while something else is printed.
    pub(in crate::cli) fn while_hidden<T>(&self, print: impl FnOnce() -> T) -> T {
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }

    pub(in crate::cli) fn reach_of(&mut self, offset: u64, len: Option<u64>) {
        self.len = len;
        self.reach(offset);
    }

    pub(in crate::cli) fn reach(&mut self, offset: u64) {
        if let Some(bar) = &self.bar {
            bar.set_position(offset);
        } else if self.due.is_some_and(|due| Instant::now() >= due) {
            self.bar = Some(self.bar_at(offset));
        }
    }

    fn bar_at(&self, offset: u64) -> ProgressBar {
        let (bar, template) = match self.len {
            Some(len) => (ProgressBar::new(len), "{percent:>3}% {wide_bar} {bytes} of {total_bytes}, {eta} left "),
            None if self.counts_files => (ProgressBar::no_length(), "{human_pos} files so far"),
            None => (ProgressBar::no_length(), "{bytes} read, {binary_bytes_per_sec}"),
        };
        let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let style = style.progress_chars(if self.repertoire == Repertoire::Ascii { "#-" } else { "█░" });
        let bar = bar.with_style(style).with_position(offset).with_finish(ProgressFinish::AndClear);
        // Otherwise the work before the bar appeared would count as instant, and spoil the estimate.
        bar.reset_eta();
        bar
    }
}
