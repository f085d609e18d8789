//! Carries out `fix --reference` and `fix --since`, which restore lost characters from an older copy.

use std::io;

use super::details::Details;
use super::finished::FinishedText;
use super::{FixArgs, FixTask};
use crate::cli::common::args::Origin;
use crate::cli::common::items::Items;
use crate::cli::common::writing::OutputTarget;
use crate::cli::common::{Context, Failure, Status};
use crate::codec::encoding::Encoding;
use crate::codec::source::Source;
use crate::codec::text::notation::counted;
use crate::pipeline::reference::{self, GitFile, GitRevision, RestoreRequest, Restored};
use crate::pipeline::{RepairRequest, TextInput};

enum OlderSource {
    File { name: String, source: Source },
    Git(GitRevision),
}

/// Where the older copies of the inputs come from.
pub(super) struct OlderCopies {
    source: OlderSource,
    encoding: Option<Encoding>,
}

type References<'a> = Box<dyn Iterator<Item = io::Result<TextInput>> + 'a>;

impl OlderCopies {
    pub(super) fn of(args: &FixArgs, items: &mut Items<'_>, context: &Context) -> Result<Option<Self>, Failure> {
        let source = match (&args.reference, &args.since) {
            (Some(_), _) if items.are_many() => {
                return Err(Failure::new("--reference is the older copy of one input; for several, use --since"));
            }
            (Some(path), _) => {
                let origin = Origin::of_path(path);
                if matches!((origin, &args.inputs.origins()[..]), (Origin::Stdin, [Origin::Stdin])) {
                    return Err(Failure::new("only one of the input and the reference can be standard input"));
                }
                let source = origin.open(None)?.into_source();
                OlderSource::File {
                    name: origin.name(),
                    source: source.map_err(|error| Failure::io(origin.name(), &error))?,
                }
            }
            (None, Some(name)) => {
                let revision = GitRevision::new(name);
                items.locate_in_git(&revision, false)?;
                OlderSource::Git(revision)
            }
            (None, None) => return Ok(None),
        };
        let encoding = args.reference_encoding.as_deref().map(|name| context.encoding(name)).transpose()?;
        Ok(Some(Self { source, encoding }))
    }
}

/// Returns a file's version at the revision, and then the earlier ones. Git is asked for each only when it is needed.
fn git_versions(
    revision: &GitRevision,
    file: GitFile,
) -> io::Result<impl Iterator<Item = io::Result<(String, Source)>>> {
    let version = file.version()?;
    let first = version.as_ref().map(|version| Ok((revision.name(), version.source.clone())));
    let older = version.into_iter().flat_map(move |version| {
        let (versions, error) = match file.older_versions(&version) {
            Ok(versions) => (Some(versions), None),
            Err(error) => (None, Some(Err(error))),
        };
        versions.into_iter().flatten().chain(error)
    });
    let named = |version: reference::GitVersion| (format!("commit {:.10}", version.commit), version.source);
    Ok(first.into_iter().chain(older.map(move |version| version.map(named))))
}

impl FixTask<'_> {
    /// Returns the older copies of `text`, the newest first. `like` has the name and the settings that they share.
    fn references<'a>(&self, older: &'a OlderCopies, like: TextInput) -> io::Result<References<'a>> {
        let copies: Box<dyn Iterator<Item = io::Result<(String, Source)>>> =
            match (&older.source, self.item.origin().path()) {
                (OlderSource::File { name, source }, _) => {
                    Box::new(std::iter::once(Ok((name.clone(), source.clone()))))
                }
                (OlderSource::Git(revision), Some(path)) => {
                    let file = revision.locate(path)?;
                    // Most files in a folder are unchanged and whole, and need no call of git.
                    if self.item.is_found() && !file.is_changed() && !reference::has_losses(&like)? {
                        return Ok(Box::new(std::iter::empty()));
                    }
                    let mut versions = git_versions(revision, file)?.peekable();
                    if versions.peek().is_none() && !self.item.is_found() {
                        self.console.note(format_args!("{}: {} does not have this file", like.name, revision.name()));
                    }
                    Box::new(versions)
                }
                (OlderSource::Git(_), None) => Box::new(std::iter::empty()),
            };
        let of_project = self.item.rules().encoding;
        Ok(Box::new(copies.map(move |copy| {
            let (name, source) = copy?;
            let old = reference::open_old_copy(&like, name.clone(), source.clone(), older.encoding)?;
            match of_project.filter(|named| old.detection.as_ref().is_some_and(|own| !own.outranks(*named))) {
                Some(named) => reference::open_old_copy(&like, name, source, Some(named)),
                None => Ok(old),
            }
        })))
    }

    /// Restores and repairs `text`. Returns `None` if the older copies change nothing, so that it needs only a repair.
    pub(super) fn restore(
        &self,
        older: &OlderCopies,
        target: OutputTarget<'_>,
        text: &mut TextInput,
        request: &RepairRequest,
    ) -> Result<Option<Status>, Failure> {
        let name = text.name.clone();
        let cannot_read = |error| Failure::io(&name, &error);
        let len = text.source().map_err(cannot_read)?.len();
        let like = text.try_clone().expect("the input is seekable now");
        let mut references = self.references(older, like).map_err(cannot_read)?;
        let restores_storage = matches!(older.source, OlderSource::Git(_));
        let mut details = Details::new(&name, self.item.origin(), self.run.args.explain);
        let mut observer = self.observer(&mut details, request, Some(len), false);
        let restoring = RestoreRequest { references: &mut *references, restores_storage, repair: request };
        let mut restored = reference::restore(text, restoring, &mut observer).map_err(cannot_read)?;
        drop(observer);
        let is_preview = matches!(target, OutputTarget::Diff);

        let Some(mut result) = restored.result.take() else {
            self.explain_lack_of_result(&name, &restored);
            return Ok(None);
        };
        let finished = FinishedText {
            source: &result.source,
            encoding: result.storage.encoding,
            is_converted: result.is_converted,
            outcome: &mut result.outcome,
            flag: if restored.doubt.is_some() { "--reference-encoding" } else { "-e" },
        };
        let Some(breaks_line) = self.write_finished(target, request.mode, text, finished)? else {
            return Ok(Some(Status::DataErrors));
        };
        self.print_details(&details, breaks_line);
        let [restores, writes] = if is_preview { ["would restore", "would write"] } else { ["restored", "wrote"] };
        let from = |(reference, count): &(String, u64)| {
            format!("{restores} {} from {reference}", counted(*count, "character"))
        };
        let mut lines = Vec::from_iter(restored.counts.iter().map(from));
        lines.extend(result.is_converted.then(|| format!("{writes} it as {}", result.storage)));
        lines.extend(
            restored.missed_storage.map(|(storage, why)| format!("it cannot go back to {storage}, since {why}")),
        );
        lines.extend(restored.doubt.map(|doubt| format!("warning: {doubt}; choose with --reference-encoding")));
        lines.iter().for_each(|line| self.console.note(format_args!("{name}: {line}")));
        self.print_summary(&result.outcome, &name);
        Ok(Some(if is_preview || result.outcome.report.has_holes() { Status::DataErrors } else { Status::Fine }))
    }

    fn explain_lack_of_result(&self, name: &str, restored: &Restored) {
        let message = match (&restored.missed_storage, &restored.unrelated) {
            (Some((storage, why)), _) if restored.counts.is_empty() => {
                format!("it cannot go back to {storage}, since {why}")
            }
            (Some((storage, _)), _) => format!("{storage} cannot hold the restored text; add --also not-utf8"),
            _ if self.item.is_found() => return,
            (None, Some(reference)) => {
                format!("nothing was restored, since {reference} has too little in common with it")
            }
            (None, None) => return,
        };
        self.console.note(format_args!("{name}: {message}"));
    }
}
