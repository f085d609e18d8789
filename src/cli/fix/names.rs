//! Repairs file names for `fix --names`. The renames are collected during the walk, and made after it.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::Path;

use super::{FixEvent, FixRun, FixTask};
use crate::cli::common::args::Origin;
use crate::cli::common::console::Console;
use crate::cli::common::items::Item;
use crate::cli::common::{Failure, Outcome, Status, note};
use crate::codec::source::describe_io_error;
use crate::codec::text::notation::counted;
use crate::codec::unicode::{safe, safe_path};
use crate::pipeline::folder::names::{FolderNames, NameFinding, repaired_name};
use crate::pipeline::folder::renames::{Rename, links_through, put_in_order};
use crate::view::{Line, Role};

impl FixTask<'_> {
    pub(super) fn propose_name(&self) -> Result<(), Failure> {
        let FixRun { scope, encoding, .. } = self.run;
        match self.item {
            Item::Found(entry) => self.run.propose(&entry.path, &entry.name_faults(scope, *encoding), self),
            Item::Named(Origin::Path(path), rules, _) => {
                self.run.propose(path, &self.run.faults_of_named(path, rules.encoding), self)
            }
            Item::Named(..) => Ok(()),
        }
    }
}

impl FixRun<'_> {
    /// Finds the problems in the name of a path that was named on the command line.
    fn faults_of_named(&self, path: &Path, of_project: Option<crate::codec::encoding::Encoding>) -> Vec<NameFinding> {
        let Some(name) = path.file_name().filter(|name| FolderNames::is_suspect(name)) else { return Vec::new() };
        let folder = path.parent().unwrap_or(path);
        // Many files of one folder may be named, and it is listed once.
        let mut last = self.last_siblings.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        last.take_if(|(known, _)| known != folder);
        let (_, siblings) = last.get_or_insert_with(|| (folder.into(), FolderNames::in_folder(folder, &self.scope)));
        siblings.faults(name, self.encoding.or(of_project), || None)
    }

    fn propose(&self, path: &Path, faults: &[NameFinding], task: &FixTask<'_>) -> Result<(), Failure> {
        let console: &Console<'_, FixEvent> = task.console;
        let name = path.file_name().unwrap_or_default();
        let shown = safe_path(path);
        let offered = || faults.iter().filter(|it| task.plan.kinds.has(it.kind));
        let taken = repaired_name(name, faults.iter().filter(|it| it.is_taken_by(&task.plan)));
        match repaired_name(name, offered()) {
            // A name that is half repaired may no longer show what happened to it, so it is all or nothing.
            Some(offer) if taken.as_ref() != Some(&offer) => {
                let options = if name.to_str().is_some() { "--unsure" } else { "--unsure, or -e ENC" };
                console.note(format_args!(
                    "{shown}: the name may be “{}”; accept that with --names-only {options}",
                    safe(&offer)
                ));
            }
            Some(new) => console
                .send_event(FixEvent::Rename(Rename::new(path, new).map_err(|error| Failure::io(&shown, &error))?)),
            None => {}
        }
        Ok(())
    }

    /// Makes the renames. `roots` are the folders that were named, and their own names are repaired too.
    pub(super) fn rename_all(&self, mut renames: Vec<Rename>, roots: &[&Path]) -> Outcome {
        for root in roots {
            let faults = self.faults_of_named(root, None);
            let new = repaired_name(
                root.file_name().unwrap_or_default(),
                faults.iter().filter(|it| it.is_taken_by(&self.plan)),
            );
            renames.extend(new.and_then(|new| Rename::new(root, new).ok()));
        }
        put_in_order(&mut renames);
        let links = links_through(&renames, roots);
        let link_by_rename: HashMap<usize, &Path> =
            links.iter().rev().map(|link| (link.broken_by, &*link.path)).collect();
        let printer = self.context.printer(&io::stdout());
        let is_preview = self.args.output.diff;
        let mut status = Status::Fine;
        let mut claimed = HashSet::new();
        let mut count = 0;
        for (index, rename) in renames.iter().enumerate() {
            let old = safe_path(&rename.path);
            let link = link_by_rename.get(&index).map(|link| safe_path(link));
            let outcome = match &link {
                Some(link) if !self.args.output.force => Err(io::Error::other(format!(
                    "the symbolic link {link} would break; remove that first, or use --force"
                ))),
                _ if is_preview => rename.check_name_is_free(&mut claimed),
                _ => rename.apply(),
            };
            if let Err(error) = outcome {
                let verb = if is_preview { "cannot be" } else { "not" };
                note(format_args!("{old}: {verb} renamed to {}: {}", rename.name, describe_io_error(&error)));
                status = status.max(if is_preview { Status::DataErrors } else { Status::Incomplete });
                continue;
            }
            count += 1;
            if is_preview {
                let line = Line::of("rename ", Role::Strong)
                    .then(old, Role::Error)
                    .then(" -> ", Role::Faint)
                    .then(safe_path(&rename.new_path()), Role::Good);
                printer.print(&mut io::stdout(), &line)?;
                status = status.max(Status::DataErrors);
            } else {
                note(format_args!("{old}: renamed to {}", rename.name));
            }
            if let Some(link) = link {
                note(format_args!("{link}: warning: the new name {} breaks this link", rename.name));
                status = status.max(Status::DataErrors);
            }
        }
        note(format_args!("{} {}", counted(count, "name"), if is_preview { "would change" } else { "changed" }));
        Ok(status)
    }
}
