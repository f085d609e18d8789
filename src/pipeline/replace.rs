//! The last stage of the pipeline, which replaces a file on disk with its repaired or converted version.
//!
//! The new bytes go to a temporary file, which takes the old one's place only if nothing refuses it. The rules about
//! the content are in [`super::rules`]. Those about the files beside it are here.

use std::io;
use std::path::Path;

use super::folder::DeclarationFiles;
use super::rules::{Audience, Original};
use super::verify::for_each_piece;
use super::{ConvertOutcome, ConvertRequest, Mode, Overrides, Refusal, RepairOutcome, RepairRequest, TextInput};
use crate::analysis::findings::Batch;
use crate::analysis::repair::RewrittenPiece;
use crate::analysis::{convert, repair};
use crate::codec::encoding::Encoding;
use crate::codec::source::{Input, ReplaceRefusal, Replacement, Source, check_replaceable};
use crate::format::readers::Storage;

/// Writes the new version of a file. If the file turns out not to be replaceable, the rest of the output is dropped.
struct FileWriter<'a> {
    path: &'a Path,
    overrides: Overrides,
    replacement: Result<Replacement, Refusal>,
}

impl<'a> FileWriter<'a> {
    fn new(path: &'a Path, text: &TextInput, mode: Mode) -> Self {
        let overrides = if let Mode::Replace(overrides) = mode { overrides } else { Overrides::default() };
        let replacement = match &text.input {
            Input::Seekable(source) => Replacement::of(path, source).map(|it| it.forced(overrides.force)),
            Input::Stream { .. } => None,
        };
        Self { path, overrides, replacement: replacement.ok_or(Refusal::NotRegular) }
    }

    fn push(&mut self, part: RewrittenPiece<'_>) -> io::Result<()> {
        let Ok(replacement) = &mut self.replacement else { return Ok(()) };
        if let Some(refusal) = refusal_of(replacement.push(part.old, part.new))? {
            self.replacement = Err(refusal);
        }
        Ok(())
    }

    fn commit(self, is_conversion: bool) -> io::Result<Option<Refusal>> {
        match self.replacement {
            Err(refusal) => Ok(Some(refusal)),
            Ok(_)
                if let Some(refusal) = check_companions(self.path, is_conversion).filter(|_| !self.overrides.force) =>
            {
                Ok(Some(refusal))
            }
            Ok(replacement) => refusal_of(replacement.commit()),
        }
    }
}

/// Separates a refusal from other errors in writing.
fn refusal_of(written: io::Result<()>) -> io::Result<Option<Refusal>> {
    match written {
        Ok(()) => Ok(None),
        Err(error) => ReplaceRefusal::of(&error).cloned().map(|refusal| Some(Refusal::File(refusal))).ok_or(error),
    }
}

/// Looks for a file beside `path` that signs it or names its encoding.
fn check_companions(path: &Path, is_conversion: bool) -> Option<Refusal> {
    const NAMING: [(&str, &str, &str); 3] = [
        ("dic", "aff", "the Hunspell .aff file beside it"),
        ("csv", "cpg", "the .cpg file beside it"),
        ("dat", "idx", "the thesaurus index beside it, which also counts its bytes,"),
    ];
    if super::rules::has_detached_signature(path) {
        return Some(Refusal::Layout { layout: super::rules::FixedLayout::DETACHED_SIGNATURE, is_conversion });
    }
    let extension = path.extension().filter(|_| is_conversion)?;
    let found = NAMING.iter().find(|(own, other, _)| extension == *own && path.with_extension(other).is_file());
    found.map(|(.., description)| Refusal::Companion(description))
}

/// Returns what would keep the file at `path` from being replaced, apart from its content. Nothing is written.
pub(crate) fn check_file(path: &Path, is_conversion: bool, overrides: Overrides) -> Option<Refusal> {
    if !path.is_file() {
        return Some(Refusal::NotRegular);
    }
    let refusal = || check_companions(path, is_conversion).or_else(|| check_replaceable(path).err().map(Refusal::File));
    if overrides.force { None } else { refusal() }
}

/// Repairs the file at `path`, whose content is `text`. It is replaced if there are changes and no refusal.
pub(crate) fn repair_file(
    path: &Path,
    text: TextInput,
    request: &RepairRequest,
    on_batch: &mut dyn FnMut(&Batch<'_>) -> bool,
) -> Result<RepairOutcome, repair::RepairError> {
    let mut writer = FileWriter::new(path, &text, request.mode);
    let request = RepairRequest { mode: Mode::Replace(writer.overrides), ..request.clone() };
    let mut outcome = super::repair(text, &request, &mut |part| writer.push(part), on_batch)?;
    if outcome.report.has_changes && outcome.refusal.is_none() {
        outcome.refusal = writer.commit(outcome.report.is_converted).map_err(repair::RepairError::Write)?;
    }
    Ok(outcome)
}

/// Converts the file at `path`, whose content is `text`. It is replaced if there are changes and no refusal.
pub(crate) fn convert_file(
    path: &Path,
    text: TextInput,
    request: &ConvertRequest,
    on_progress: &mut dyn FnMut(u64),
) -> Result<ConvertOutcome, convert::Error> {
    let mut writer = FileWriter::new(path, &text, request.mode);
    let request = ConvertRequest { mode: Mode::Replace(writer.overrides), ..*request };
    let mut outcome = super::convert(text, &request, &mut |part| writer.push(part), on_progress)?;
    if outcome.has_changes && outcome.refusal.is_none() {
        outcome.refusal = writer.commit(true).map_err(convert::Error::Write)?;
    }
    Ok(outcome)
}

/// Applies the rules to a new version of the file at `path` that was made elsewhere, as in the inspector.
///
/// Each version is given as its bytes and its encoding. Pass false for `verifies_structure` if the user has also edited
/// the text by hand. The commit checks the identity of the file, so that is not done here.
pub(crate) fn check_replacement(
    path: &Path,
    (old, old_encoding): (&Source, Encoding),
    (new, new_encoding): (&Source, Encoding),
    verifies_structure: bool,
) -> io::Result<Option<Refusal>> {
    let original = Original {
        source: old.clone(),
        encoding: old_encoding,
        detection: None,
        path: Some(path.into()),
        declared: DeclarationFiles::default().declared_for(path),
        languages: Default::default(),
    };
    let is_conversion = Storage::of(new_encoding, &new.read(0..4)?) != original.storage()?;
    let refusal =
        original.check_finished(new, new_encoding, verifies_structure, Audience::Assumed, Overrides::default())?;
    // Overwriting bytes of a binary file is what a hex editor is for.
    let refusal = refusal.filter(|refusal| old.len() != new.len() || !matches!(refusal, Refusal::Binary { .. }));
    Ok(refusal.or_else(|| check_companions(path, is_conversion)))
}

/// Replaces the file at `path`, whose bytes are `old`, with `new`. The rules about its content must have been applied.
pub(crate) fn replace_file(
    path: &Path,
    old: &Source,
    new: &Source,
    overrides: Overrides,
) -> io::Result<Option<Refusal>> {
    let Some(replacement) = Replacement::of(path, old) else { return Ok(Some(Refusal::NotRegular)) };
    let mut replacement = replacement.forced(overrides.force);
    // Any difference starts the new file, even if that is to be empty.
    let mut written = replacement.push(b"\0", b"");
    for_each_piece(new, new.len(), |piece| {
        if written.is_ok() {
            written = replacement.push(b"", piece);
        }
    })?;
    refusal_of(written.and_then(|()| replacement.commit()))
}
