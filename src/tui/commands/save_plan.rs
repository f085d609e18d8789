//! The part of saving that runs in the background: the rules for replacing the input, and the writing itself.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::PathBuf;

use super::save::{Export, ExportWriter};
use crate::analysis::language::Languages;
use crate::codec::source::{Output, Source, Stamp, check_replaceable, is_same_file, patch_in_place};
use crate::codec::text::Text;
use crate::codec::text::notation::counted;
use crate::codec::unicode::safe_path;
use crate::format::container::Changes;
use crate::pipeline::{Refusal, check_replacement};
use crate::tui::state::container::ContainerAddress;
use crate::tui::state::corruption::damage_by_edits;
use crate::tui::state::document::{Document, EditKinds};
use crate::tui::state::jobs::JobProgress;
use crate::tui::state::scans::parts::confirm_repairs;
use crate::tui::state::watch::FileWatch;

/// What a save needs to know of the document.
pub(crate) struct SavePlan {
    pub path: PathBuf,
    pub revision: u64,
    /// Whether the document itself is saved, as opposed to an export that is made from it.
    pub is_document: bool,
    is_forced: bool,
    /// If the save replaces the input file, this identifies the version of that file that the document has read.
    replaced: Option<Stamp>,
    input_path: Option<PathBuf>,
    stored: Source,
    edit_kinds: EditKinds,
    languages: Languages,
    /// Set if the bytes are read from the input file, which must then not change during the save.
    watch: Option<FileWatch>,
    /// The edited bytes, if they must be checked as a container before they replace the input.
    checked_container: Option<ContainerAddress>,
}

impl SavePlan {
    pub(crate) fn new(document: &Document, path: PathBuf, replaced: Option<Stamp>, export: &Export) -> Self {
        let reads_file = !export.is_patch && document.source().shares_file_with(document.stored());
        let replaces_binary = replaced.is_some() && export.is_document && document.has_fixed_layout();
        let must_check = replaces_binary && !export.allows_corruption && document.edit_kinds().pending.is_none();
        Self {
            checked_container: must_check.then(|| document.container_address()),
            path,
            revision: document.revision(),
            is_document: export.is_document,
            is_forced: export.is_forced,
            replaced,
            input_path: document.path.clone(),
            stored: document.stored().clone(),
            edit_kinds: document.edit_kinds(),
            languages: document.languages,
            watch: document.watch.clone().filter(|_| reads_file),
        }
    }

    /// Says what breaks, if the save would replace a valid container with a corrupt one.
    pub(crate) fn damage(&self, progress: &JobProgress) -> Option<String> {
        let new = self.checked_container.as_ref()?;
        let old = ContainerAddress { source: self.stored.clone(), path: self.input_path.clone(), ..new.clone() };
        damage_by_edits(&old, new, progress)
    }

    /// Says why `text` must not replace the input, if it must not. A repair or a re-encoding is verified.
    pub(crate) fn refusal(&self, text: &Text) -> io::Result<Option<Refusal>> {
        if self.replaced.is_none() || self.edit_kinds.pending.is_some() {
            return Ok(None);
        }
        let mut refusal = None;
        if let Some(old_encoding) = self.edit_kinds.rewritten_from.filter(|_| self.is_document) {
            let old = (&self.stored, old_encoding);
            let new = (text.source(), text.encoding());
            refusal = check_replacement(&self.path, old, new, !self.edit_kinds.has_typing)?;
        }
        // Forcing overrides both kinds of refusal, so the user must be told of the one that could do more harm.
        let refusal = refusal.or_else(|| check_replaceable(&self.path).err().map(Refusal::File));
        Ok(refusal.filter(|refusal| !(self.is_forced && refusal.can_be_forced())))
    }

    /// Writes only the changed bytes, if all edits were typed and keep the length. Otherwise returns `None`.
    pub(crate) fn patch(&self, text: &Text) -> io::Result<Option<String>> {
        let kinds = &self.edit_kinds;
        // The bytes of a rebuilt container, or of a very large replacement, are no longer read from the file.
        let is_typed = kinds.rewritten_from.is_none() && kinds.pending.is_none() && self.watch.is_some();
        let written = match self.replaced {
            _ if !self.is_document => None,
            Some(stamp) if is_typed => patch_in_place(&self.path, text.source(), stamp)?,
            None if self.is_device_input() => Some(self.patch_device(text.source())?),
            _ => None,
        };
        Ok(written.map(|len| format!("{} changed in place", counted(len, "byte"))))
    }

    /// Whether the target is the input, and a device that can be read at any offset.
    fn is_device_input(&self) -> bool {
        let is_input = self.input_path.as_deref().is_some_and(|input| is_same_file(input, &self.path));
        is_input && !self.path.is_file() && self.stored.as_bytes().is_none() && self.stored.spool_status().is_none()
    }

    /// Writes the changed bytes straight to the device, and returns their number. It fails if an edit changes the length.
    fn patch_device(&self, new: &Source) -> io::Result<u64> {
        let changes = new.changes();
        let keeps_offsets = changes.iter().all(|(old, bytes)| old.end - old.start == bytes.len() as u64);
        if !keeps_offsets || !new.shares_file_with(&self.stored) {
            return Err(io::Error::other("a device can only be overwritten, and these edits move its bytes"));
        }
        let mut device = File::options().write(true).open(&self.path)?;
        for (old, bytes) in &changes {
            device.seek(SeekFrom::Start(old.start))?;
            device.write_all(bytes)?;
        }
        device.sync_all()?;
        Ok(changes.iter().map(|(_, bytes)| bytes.len() as u64).sum())
    }

    /// Saves the repairs of a database in a transaction, or those of a table together with its `.cpg` file.
    fn write_through_format(&self, changes: &Changes) -> io::Result<String> {
        if self.edit_kinds.has_typing {
            return Err(io::Error::other(
                "its repairs cannot be saved together with other edits; undo back to the last save, and make them one after the other",
            ));
        }
        let address = ContainerAddress {
            source: self.stored.clone(),
            name: safe_path(&self.path),
            path: self.input_path.clone(),
            part: None,
        };
        let container = address.require()?;
        confirm_repairs(&container, changes, self.languages)?;
        let rebuilt = match (self.replaced, &self.input_path) {
            (None, Some(input)) => {
                container.write_copy(changes, Output::create(&self.path)?.copy_of(input, false), Some(&self.path))?
            }
            _ => container.replace(changes, self.is_forced)?,
        };
        Ok(if rebuilt.sidecar.is_some() { "the repairs, and its .cpg file" } else { "the repairs" }.into())
    }

    /// Writes the file atomically. Returns the summary that `write` gives.
    pub(crate) fn write(&self, text: &Text, write: ExportWriter, progress: &JobProgress) -> io::Result<String> {
        if let Some(changes) = self.edit_kinds.pending.as_ref().filter(|_| self.is_document) {
            return self.write_through_format(changes);
        }
        let output = match (self.replaced, &self.input_path) {
            (Some(stamp), _) => Output::replace(&self.path, stamp, self.is_forced)?,
            (_, Some(input)) => Output::create(&self.path)?.copy_of(input, self.is_document),
            _ => Output::create(&self.path)?,
        };
        let mut out = io::BufWriter::new(output);
        let summary = write(text, &mut out, progress)?;
        if !progress.should_continue(text.len()) {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let input = self.watch.as_ref().zip(self.input_path.as_deref());
        if input.is_some_and(|(watch, path)| watch.was_rewritten(path, &self.stored)) {
            return Err(io::Error::other("another program changed the input while it was being saved"));
        }
        out.into_inner()?.commit()?;
        Ok(summary)
    }
}
