//! Implements `fix --for PROGRAM`: repairs a text, and stores it so that this program reads it correctly.
//!
//! The text keeps its encoding if the program accepts that. Otherwise each encoding that the program can read is tried
//! in turn, with and without a BOM. The programs are described in `format::readers`.

use std::io;

use super::misread::{FileFinding, check_reader, decoding_by};
use super::rules::{Audience, Original};
use super::{ConvertRequest, Mode, Overrides, RepairOutcome, RepairRequest, TextInput};
use crate::analysis::convert::{self, Bom, ConvertOptions, OnError};
use crate::analysis::findings::{Batch, Kind, Kinds};
use crate::codec::encoding::Encoding;
use crate::codec::source::{Input, Source};
use crate::format::readers::{ReaderChoice, Storage};

/// A repaired text that the reader reads correctly.
pub(crate) struct Adapted {
    pub source: Source,
    pub storage: Storage,
    /// Whether the encoding or the BOM had to change.
    pub is_converted: bool,
    /// The outcome of the repair. In [`Mode::Replace`] its refusal also covers the conversion.
    pub outcome: RepairOutcome,
}

/// Repairs `text`, and changes its encoding or its BOM if `reader` needs that.
///
/// If no way to store the text suits the reader, the result is the finding that says what to change in the program.
pub(crate) fn adapt(
    mut text: TextInput,
    request: &RepairRequest,
    reader: ReaderChoice,
    on_batch: &mut dyn FnMut(&Batch<'_>) -> bool,
) -> io::Result<Result<Adapted, Box<FileFinding>>> {
    text.encoding = text.final_encoding()?;
    let original = Original::of(&mut text)?;
    let old = original.storage()?;
    let with_content = |source: &Source, encoding| TextInput {
        path: text.path.clone(),
        declared: text.declared.clone(),
        ..TextInput::new(text.name.clone(), Input::Seekable(source.clone()), encoding, None, text.languages)
    };
    let repair = |converts: bool, mode, on_batch: &mut dyn FnMut(&Batch<'_>) -> bool| {
        let mut request = RepairRequest { mode, ..request.clone() };
        let not_utf8 = Kinds::of(&[Kind::NotUtf8]);
        request.plan.kinds =
            if converts { request.plan.kinds.union(not_utf8) } else { request.plan.kinds.without(not_utf8) };
        let input = TextInput { detection: text.detection.clone(), ..with_content(&original.source, text.encoding) };
        Source::written(original.source.len(), |out| {
            super::repair(input, &request, &mut |part| out.write_all(part.new), on_batch)
        })?
        .map_err(io::Error::from)
    };

    let (source, outcome) = repair(false, request.mode, on_batch)?;
    let mut repaired = with_content(&source, outcome.report.encoding());
    repaired.detection = text.detection.clone().filter(|_| !outcome.report.has_changes);
    let mut misread = check_reader(reader, &mut repaired)?;
    if misread.is_none() && outcome.report.unwritable == 0 {
        return Ok(Ok(Adapted { source, storage: old, is_converted: false, outcome }));
    }

    // The rules are applied once, at the end, to the original and the final result.
    let forced_mode = match request.mode {
        Mode::Replace(overrides) => Mode::Replace(Overrides { force: true, ..overrides }),
        Mode::Copy => Mode::Copy,
    };
    // The reader needs another encoding, so repair the text as UTF-8 and convert that.
    let (utf8, mut utf8_outcome) = repair(true, forced_mode, &mut |_| true)?;
    let mut storages = decoding_by(reader, &mut with_content(&utf8, Encoding::UTF_8))?.storages();
    storages.extend(decoding_by(reader, &mut repaired)?.storages());
    for storage in storages {
        let Some(converted) = stored_as(with_content(&utf8, Encoding::UTF_8), storage)? else { continue };
        if let Some(finding) = check_reader(reader, &mut with_content(&converted, storage.encoding))? {
            misread = misread.or(Some(finding));
            continue;
        }
        if let (Mode::Replace(overrides), None) = (request.mode, &utf8_outcome.refusal) {
            utf8_outcome.refusal =
                original.check_finished(&converted, storage.encoding, true, Audience::Named(reader), overrides)?;
        }
        if old.has_bom != storage.has_bom {
            utf8_outcome.report.left_out = utf8_outcome.report.left_out.without(Kinds::of(&[Kind::Bom]));
        }
        utf8_outcome.report.has_changes = true;
        utf8_outcome.report.is_converted = false;
        return Ok(Ok(Adapted { source: converted, storage, is_converted: storage != old, outcome: utf8_outcome }));
    }
    Ok(match misread {
        Some(finding) => Err(finding.into()),
        // The reader takes the text as it is, but no encoding that it reads can hold the remaining repairs.
        None => Ok(Adapted { source, storage: old, is_converted: false, outcome }),
    })
}

/// Converts a text and its labels. Returns `None` if the encoding cannot hold it.
pub(super) fn stored_as(mut text: TextInput, storage: Storage) -> io::Result<Option<Source>> {
    let source = text.source()?;
    let bom = if storage.has_bom { Bom::Add } else { Bom::Strip };
    let options = ConvertOptions { target: storage.encoding, bom, on_error: OnError::Fail, line_end: None };
    let request = ConvertRequest { options, mode: Mode::Replace(Overrides { force: true, lossy: false }) };
    let converted = Source::written(source.len(), |out| {
        super::convert(text, &request, &mut |part| out.write_all(part.new), &mut |_| {})
    })?;
    match converted {
        Ok((converted, outcome)) => {
            Ok(outcome.refusal.is_none().then_some(if outcome.has_changes { converted } else { source }))
        }
        Err(convert::Error::Read(error) | convert::Error::Write(error)) => Err(error),
        Err(_) => Ok(None),
    }
}
