//! Restores the characters that a text has lost from older copies of it, called references.
//!
//! The text is converted to UTF-8, the lost characters are spliced in, and the result is stored in a suitable encoding.
//! The ordinary repair then runs on that. `analysis::restore` does the matching between the versions.

use std::io;

use super::{changed_storage, has_losses, is_ascii, storage_of};
use crate::analysis::convert::{self, Bom, OnError};
use crate::analysis::findings::Batch;
use crate::analysis::restore::{RestoreEvent, find_restorations};
use crate::codec::encoding::Encoding;
use crate::codec::source::{Input, Source};
use crate::format::readers::Storage;
use crate::pipeline::adapt::stored_as;
use crate::pipeline::rules::{Audience, Original};
use crate::pipeline::{self, ConvertRequest, Mode, Overrides, Refusal, RepairOutcome, RepairRequest, TextInput};

/// What to restore a text from.
pub(crate) struct RestoreRequest<'a> {
    /// The older copies, the newest first. The next one is taken only while the previous one is damaged too.
    pub references: &'a mut dyn Iterator<Item = io::Result<TextInput>>,
    /// Whether the text also gets the reference's encoding and BOM back, unless the repair converts it to UTF-8.
    pub restores_storage: bool,
    pub repair: &'a RepairRequest,
}

/// The result of a restoration.
#[derive(Default)]
pub(crate) struct Restored {
    /// For each reference that had some of the lost text: its name, and how many characters it gave.
    pub counts: Vec<(String, u64)>,
    /// The name of the first reference, if it has too little in common with the text to be a version of it.
    pub unrelated: Option<String>,
    /// Why the encoding of a reference that was used may be wrong.
    pub doubt: Option<String>,
    /// An encoding that the text should have had but cannot, and why.
    pub missed_storage: Option<(Storage, String)>,
    /// It is `None` if the references changed nothing, so that the text needs only an ordinary repair.
    pub result: Option<RestoredText>,
}

pub(crate) struct RestoredText {
    pub source: Source,
    pub storage: Storage,
    /// Whether the encoding or the BOM differs from that of the input.
    pub is_converted: bool,
    /// The outcome of the repair that followed. In [`Mode::Replace`] its refusal covers all of the changes.
    pub outcome: RepairOutcome,
}

/// Puts back what `text` has lost. `on_batch` sees the findings of the repair that follows.
pub(crate) fn restore(
    text: &mut TextInput,
    request: RestoreRequest<'_>,
    on_batch: &mut dyn FnMut(&Batch<'_>) -> bool,
) -> io::Result<Restored> {
    let mut restored = Restored::default();
    let Some(mut first) = request.references.next().transpose()? else { return Ok(restored) };
    // This also settles the encoding of the text.
    changed_storage(text, &mut first)?;
    let Some(utf8) = as_utf8(text)? else { return Ok(restored) };
    let (utf8, mut used_reference) = restore_from_each(utf8, first, request.references, &mut restored)?;

    let old = storage_of(text)?;
    let has_restorations = !restored.counts.is_empty();
    let plain_utf8 = Storage { encoding: Encoding::UTF_8, has_bom: old.is_utf8() && old.has_bom };
    let reference_storage = storage_of(&mut used_reference)?;
    // The encodings to try for the result, the best first.
    let mut storages = Vec::new();
    if request.repair.plan.converts() {
        storages.extend(has_restorations.then_some(plain_utf8));
    } else {
        storages.extend(changed_storage(text, &mut used_reference)?.filter(|_| request.restores_storage));
        if has_restorations && text.detection.is_some() && is_ascii(text)? {
            // The text has no encoding of its own to keep.
            storages.extend(
                (reference_storage.encoding.keeps_ascii() && !reference_storage.has_bom).then_some(reference_storage),
            );
            storages.push(plain_utf8);
        } else if has_restorations {
            storages.push(old);
        }
    }
    storages.dedup();

    let original = Original::of(text)?;
    for (index, &storage) in storages.iter().enumerate() {
        let is_unchanged = storage.is_utf8() && old.is_utf8() && storage.has_bom == old.has_bom;
        let stored = match is_unchanged {
            true => Some(utf8.clone()),
            false => stored_as(with_content(text, &utf8, Encoding::UTF_8), storage)?,
        };
        let Some(stored) = stored else {
            restored.missed_storage.get_or_insert((storage, "the text has characters that it lacks".into()));
            continue;
        };
        let (source, mut outcome) = repaired(text, &stored, storage.encoding, request.repair, on_batch)?;
        outcome.report.has_changes = true;
        if let (Mode::Replace(overrides), None) = (request.repair.mode, &outcome.refusal) {
            // In the reference's own encoding, the bytes come back as they were even if that was guessed wrongly.
            let doubt = restored.doubt.clone().filter(|_| !overrides.force && storage != reference_storage);
            // A loss can change the structure, as when two keys both become `???`. Restoring it changes that back.
            let refusal = original.check_finished(&source, storage.encoding, false, Audience::Unchanged, overrides)?;
            outcome.refusal = refusal.or(doubt.map(Refusal::WeakGuess));
        }
        match &outcome.refusal {
            Some(refusal) if storage != old && (index + 1 < storages.len() || !has_restorations) => {
                restored.missed_storage.get_or_insert((storage, refusal.to_string()));
            }
            _ => {
                restored.result = Some(RestoredText { source, storage, is_converted: storage != old, outcome });
                break;
            }
        }
    }
    Ok(restored)
}

/// Restores UTF-8 text from `reference` and then from the `older` ones. Also returns the oldest that was of use.
fn restore_from_each(
    mut utf8: Source,
    mut reference: TextInput,
    older: &mut dyn Iterator<Item = io::Result<TextInput>>,
    restored: &mut Restored,
) -> io::Result<(Source, TextInput)> {
    let mut used_reference: Option<TextInput> = None;
    loop {
        let (spliced, count, is_related) = splice(&utf8, &mut reference)?;
        utf8 = spliced;
        if count > 0 {
            restored.counts.push((reference.name.clone(), count));
            let doubt = reference.detection.as_ref().and_then(|detection| detection.doubt());
            restored.doubt = doubt.map(|doubt| format!("in {}, {doubt}", reference.name)).or(restored.doubt.take());
        } else if !is_related && used_reference.is_none() {
            restored.unrelated = Some(reference.name.clone());
        }
        let goes_on = has_losses(&reference)? && has_losses(&with_content(&reference, &utf8, Encoding::UTF_8))?;
        let best = match used_reference {
            Some(earlier) if count == 0 => earlier,
            _ => reference,
        };
        match goes_on.then(|| older.next()).flatten().transpose()? {
            Some(next) => (reference, used_reference) = (next, Some(best)),
            None => return Ok((utf8, best)),
        }
    }
}

/// Returns UTF-8 text with the restorations from one reference, their number of characters, and whether it is related.
fn splice(utf8: &Source, reference: &mut TextInput) -> io::Result<(Source, u64, bool)> {
    let reference = (reference.source()?, reference.encoding);
    let written = Source::written(utf8.len(), |out| {
        let mut out = io::BufWriter::new(out);
        let mut input = io::BufReader::new(utf8.reader(0..utf8.len()));
        let mut done = 0;
        let mut count = 0;
        let mut status = Ok(());
        let is_related = find_restorations((utf8, Encoding::UTF_8), (&reference.0, reference.1), &mut |event| {
            if let RestoreEvent::Found(found) = event {
                let mut copy =
                    |len, to: &mut dyn io::Write| io::copy(&mut io::Read::take(&mut input, len), to).map(drop);
                status = copy(found.span.start - done, &mut out)
                    .and_then(|()| copy(found.span.end - found.span.start, &mut io::sink()))
                    .and_then(|()| io::Write::write_all(&mut out, found.text.as_bytes()));
                done = found.span.end;
                count += found.text.chars().count() as u64;
            }
            status.is_ok()
        })?;
        status?;
        io::copy(&mut input, &mut out)?;
        io::Write::flush(&mut out).map(|()| (count, is_related))
    })?;
    written.map(|(source, (count, is_related))| (source, count, is_related))
}

/// Returns a text with other bytes, but with the name and the settings of `text`.
fn with_content(text: &TextInput, source: &Source, encoding: Encoding) -> TextInput {
    let content = TextInput::new(text.name.clone(), Input::Seekable(source.clone()), encoding, None, text.languages);
    TextInput { path: text.path.clone(), is_found: text.is_found, declared: text.declared.clone(), ..content }
}

/// Returns the text in UTF-8 with its labels as they are, or `None` if converting it would lose malformed bytes.
fn as_utf8(text: &mut TextInput) -> io::Result<Option<Source>> {
    let source = text.source()?;
    if text.encoding == Encoding::UTF_8 {
        return Ok(Some(source));
    }
    let options =
        convert::ConvertOptions { target: Encoding::UTF_8, bom: Bom::Keep, on_error: OnError::Fail, line_end: None };
    let request = ConvertRequest { options, mode: Mode::Copy };
    let input = with_content(text, &source, text.encoding);
    match Source::written(source.len(), |out| {
        pipeline::convert(input, &request, &mut |part| out.write_all(part.new), &mut |_| {})
    })? {
        Ok((converted, _)) => Ok(Some(converted)),
        Err(convert::Error::Read(error) | convert::Error::Write(error)) => Err(error),
        Err(_) => Ok(None),
    }
}

/// Makes the ordinary repairs. The result is verified, but the other rules are left to the caller.
fn repaired(
    text: &TextInput,
    source: &Source,
    encoding: Encoding,
    request: &RepairRequest,
    on_batch: &mut dyn FnMut(&Batch<'_>) -> bool,
) -> io::Result<(Source, RepairOutcome)> {
    let mode = match request.mode {
        Mode::Replace(overrides) => Mode::Replace(Overrides { force: true, ..overrides }),
        Mode::Copy => Mode::Copy,
    };
    let request = RepairRequest { mode, ..request.clone() };
    let input = with_content(text, source, encoding);
    Source::written(source.len(), |out| {
        pipeline::repair(input, &request, &mut |part| out.write_all(part.new), on_batch)
    })?
    .map_err(io::Error::from)
}
