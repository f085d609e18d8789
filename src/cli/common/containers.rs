//! Decides which inputs a command opens as containers, such as archives and documents.
//!
//! A container that is named on the command line is opened. One that is found in a folder is opened only with
//! `--inside`, and is otherwise counted for a note at the end.

use std::sync::atomic::{AtomicU64, Ordering};

use super::args::Origin;
use super::console::Console;
use super::items::Item;
use super::{Failure, note};
use crate::codec::source::Input;
use crate::codec::text::notation::{counted, grouped};
use crate::format::container::ContainerError;
use crate::format::container::Unchecked;
use crate::format::syntax::Syntax;
use crate::pipeline::parts::PartPath;
use crate::pipeline::parts::{self, OpenContainer, PartCounts, PartEvent, PartOptions, may_be_container};
use std::cell::Cell;

#[derive(Debug, Default, clap::Args)]
pub(in crate::cli) struct InsideArgs {
    /// Look inside compressed files, archives, documents, tags and databases
    #[arg(short = 'z', long, help_heading = "Folders")]
    pub inside: bool,
}

/// How one run of a command treats containers.
pub(in crate::cli) struct Containers {
    pub options: PartOptions,
    /// Whether `--inside` was given.
    opens_all: bool,
    /// Whether a container that is named or piped is opened without that.
    opens_named: bool,
    /// Whether mail is opened. It is not if the user gives it another syntax.
    opens_mail: bool,
    skipped: AtomicU64,
}

/// What an input is, as far as containers are concerned.
pub(in crate::cli) enum Unpacked {
    Container(Box<OpenContainer>),
    /// It is a container in a folder, which is only opened on request.
    Skipped,
    /// It is to be read as it is.
    Plain,
}

impl Containers {
    pub(in crate::cli) fn new(args: &InsideArgs, options: PartOptions, syntax: Option<Syntax>) -> Self {
        let opens_mail = syntax.is_none_or(|syntax| syntax == Syntax::Mail);
        Self { options, opens_all: args.inside, opens_named: true, opens_mail, skipped: AtomicU64::new(0) }
    }

    pub(in crate::cli) fn reading_mail_as_text(self) -> Self {
        Self { opens_mail: false, ..self }
    }

    /// Leaves even a named container closed without `--inside`, as `search` does.
    pub(in crate::cli) fn only_on_request(self) -> Self {
        Self { opens_named: false, ..self }
    }

    /// Opens `item` if it is a container. `input` is its content, unless a walk has passed over it as binary.
    pub(in crate::cli) fn unpack(&self, item: &Item<'_>, input: Option<&mut Input>) -> Result<Unpacked, Failure> {
        let origin = item.origin();
        let path = match origin {
            _ if item.is_folder() => return Ok(Unpacked::Plain),
            Origin::Path(path) => Some(path),
            _ => None,
        };
        let cannot_read = |error| Failure::io(origin.name(), &error);
        let is_found_binary = input.is_none();
        let mut reopened;
        let input = match input {
            Some(input) => input,
            None => {
                reopened = origin.open(None)?;
                &mut reopened
            }
        };
        let formats = may_be_container(input, path).map_err(cannot_read)?;
        let Some(format) = formats.first().filter(|format| self.opens_mail || !format.is_text()) else {
            return Ok(Unpacked::Plain);
        };
        let is_wanted = self.opens_all || format.is_text() || self.opens_named && !item.is_found();
        if !is_wanted && (!item.is_found() || format.is_only_metadata()) {
            return Ok(Unpacked::Plain);
        }
        // What was read as text may only resemble a container, so it is opened to find out.
        if !is_wanted && is_found_binary {
            return Ok(self.skip());
        }
        let source = std::mem::replace(input, Input::stream(std::io::empty())).into_source().map_err(cannot_read)?;
        *input = Input::Seekable(source.clone());
        match OpenContainer::open(&source, &origin.name(), path) {
            Ok(None) => Ok(Unpacked::Plain),
            _ if !is_wanted => Ok(self.skip()),
            Ok(Some(container)) => Ok(Unpacked::Container(container.into())),
            Err(error) => Err(match error.cause() {
                ContainerError::Unchecked(reason) => Failure::new(not_checked(&origin.name(), reason)),
                _ => error.into(),
            }),
        }
    }

    fn skip(&self) -> Unpacked {
        self.skipped.fetch_add(1, Ordering::Relaxed);
        Unpacked::Skipped
    }

    /// Says how many containers in folders were not opened, if there were any.
    pub(in crate::cli) fn note_skipped(&self) {
        let count = self.skipped.load(Ordering::Relaxed);
        if count > 0 {
            note(format_args!(
                "skipped {}, such as archives and documents; -z looks inside",
                counted(count, "container")
            ));
        }
    }

    /// Gives `visit` all the text in `container`, and `on_skipped` the other parts. See [`parts::walk`].
    pub(in crate::cli) fn walk(
        &self,
        container: &OpenContainer,
        skips_signed: bool,
        mut visit: impl FnMut(PartEvent<'_>) -> Result<(), Failure>,
        mut on_skipped: impl FnMut(&PartPath, Option<&Unchecked>) -> Result<(), Failure>,
    ) -> Result<PartCounts, Failure> {
        // The walk cannot carry a `Failure`, so it is kept here while the walk stops.
        let failure = Cell::new(None);
        let stop = |own: Failure| {
            failure.set(Some(own));
            ContainerError::Stopped
        };
        let mut visit = |event: PartEvent<'_>| visit(event).map_err(stop);
        let mut on_skipped = |place: &PartPath, reason: Option<&Unchecked>| on_skipped(place, reason).map_err(stop);
        let counts = parts::walk(container, &self.options, skips_signed, &mut visit, &mut on_skipped);
        counts.map_err(|error| failure.take().unwrap_or_else(|| error.into()))
    }
}

/// Returns the note for a container or a part that is passed over. `place` must be safe to print.
pub(in crate::cli) fn not_checked(place: &impl std::fmt::Display, reason: &impl ToString) -> String {
    format!("{place}: not checked, since {}", crate::codec::unicode::safe(&reason.to_string()))
}

/// Limits the notes on the parts of one container to the first few, since an archive may have a million parts.
#[derive(Default)]
pub(in crate::cli) struct NoteLimit(u64);

impl NoteLimit {
    const SHOWN: u64 = 5;

    pub(in crate::cli) fn admits(&mut self) -> bool {
        self.0 += 1;
        self.0 <= Self::SHOWN
    }

    /// Prints why a skipped part was not checked, within the limit. Binary data has no reason, and gets no note.
    pub(in crate::cli) fn note_unchecked<T>(
        &mut self,
        console: &Console<'_, T>,
        place: &PartPath,
        reason: Option<&Unchecked>,
    ) {
        if let Some(reason) = reason
            && self.admits()
        {
            console.note(not_checked(place, reason));
        }
    }

    pub(in crate::cli) fn hidden(&self) -> u64 {
        self.0.saturating_sub(Self::SHOWN)
    }
}

impl From<ContainerError> for Failure {
    fn from(error: ContainerError) -> Self {
        match error {
            ContainerError::Io(error) => error.into(),
            located => Self::new(located),
        }
    }
}

impl PartCounts {
    /// Says what was read and what was skipped: "3 text parts, 120 values; skipped 2 binary parts".
    pub(crate) fn summary(&self) -> String {
        let read = [(self.texts, "text part"), (self.values, "value")].into_iter().filter(|(count, _)| *count > 0);
        let read = Vec::from_iter(read.map(|(count, noun)| counted(count, noun))).join(", ");
        let mut clauses = vec![if read.is_empty() { "no text".into() } else { read }];
        clauses.extend((self.binaries > 0).then(|| format!("{} skipped", counted(self.binaries, "binary part"))));
        clauses.extend((self.unchecked > 0).then(|| format!("{} not checked", grouped(self.unchecked))));
        clauses.join(", ")
    }
}
