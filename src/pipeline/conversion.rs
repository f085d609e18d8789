//! Converts one text to another encoding, for the `convert` command and the inspector.
//!
//! `analysis::convert` converts the characters. This module adds the two modes:
//!
//! - A copy is converted as iconv would do it, and the outcome only warns of anything suspicious.
//! - A replacement is read twice. The first pass finds the labels in the text that name its encoding, such as `<meta
//!   charset>`. The second rewrites them, converts, verifies the result, and applies the rules for replacing a file.

use std::cell::RefCell;
use std::io::{self, Write};
use std::ops::Range;

use super::rules::{Original, ProposedChange};
use super::verify::{RewriteVerifier, Tolerance, text_start};
use super::{Mode, Overrides, Refusal, TextInput};
use crate::analysis::convert::{self, Bom, ConvertOptions, ConvertReport, Error};
use crate::analysis::detect::{Detection, detect, detect_source};
use crate::analysis::findings::{Kind, Kinds, Scan, Scope};
use crate::analysis::repair::RewrittenPiece;
use crate::codec::encoding::Encoding;
use crate::codec::source::{Input, Source};
use crate::codec::text::{Chunk, Chunks};
use crate::format::labels::{Declaration, find_labels, find_later_labels};
use crate::format::readers::Storage;
use crate::format::syntax::Syntax;

/// In a copy, labels and the signs of an SQL dump are looked for in this much of the text.
const HEAD_LEN: usize = 64 << 10;
/// Any further labels stay as they are, and then prevent the replacement.
const MAX_LABELS: usize = 10_000;

/// What to convert to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ConvertRequest {
    pub options: ConvertOptions,
    /// Labels are rewritten only in [`Mode::Replace`]. A copy has the same text as its input, as with iconv.
    pub mode: Mode,
}

/// The result of a conversion.
#[derive(Default)]
pub(crate) struct ConvertOutcome {
    pub report: ConvertReport,
    /// Why the output must be discarded. It is always `None` in [`Mode::Copy`].
    pub refusal: Option<Refusal>,
    /// If it is false in [`Mode::Replace`], there may have been no output at all.
    pub has_changes: bool,
    /// The encoding that the input was read in, once all of it was seen. It is `None` for an empty input.
    pub encoding: Option<Encoding>,
    pub rewritten_labels: u64,
    /// The labels in the output that do not name its encoding.
    pub false_labels: Vec<Declaration>,
    /// Whether the input is valid UTF-8, although the user named another encoding.
    pub looks_like_utf8: bool,
    /// Whether the BLOBs of an SQL dump were converted as if they were text.
    pub has_blobs: bool,
}

/// Converts `text`, and gives `out` each part of it with its replacement. `on_progress` gets the offset reached.
///
/// In [`Mode::Replace`], what `out` got must not be used if the outcome has a refusal or no changes.
pub(crate) fn convert(
    text: TextInput,
    request: &ConvertRequest,
    out: &mut dyn FnMut(RewrittenPiece<'_>) -> io::Result<()>,
    on_progress: &mut dyn FnMut(u64),
) -> Result<ConvertOutcome, Error> {
    match request.mode {
        Mode::Copy => convert_copy(text, request.options, out, on_progress),
        Mode::Replace(overrides) => convert_in_place(text, request.options, overrides, out, on_progress),
    }
}

/// Runs the converter, and gives `visit` each chunk with the bytes that were written for it. The last call has no chunk.
fn convert_chunks(
    chunks: &mut Chunks<impl io::Read>,
    options: ConvertOptions,
    mut visit: impl FnMut(Option<&Chunk<'_>>, &[u8]) -> io::Result<()>,
) -> Result<ConvertReport, Error> {
    /// Holds the output of the current chunk, or the error that is to stop the converter at its next write.
    struct Collector<'a>(&'a RefCell<(Vec<u8>, io::Result<()>)>);

    impl Write for Collector<'_> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            let (written, status) = &mut *self.0.borrow_mut();
            std::mem::replace(status, Ok(()))?;
            written.write(bytes)
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let shared = RefCell::new((Vec::new(), Ok(())));
    let converted = convert::convert(chunks, options, &mut Collector(&shared), |chunk| {
        let (written, status) = &mut *shared.borrow_mut();
        if status.is_ok() {
            *status = visit(Some(chunk), written);
        }
        written.clear();
    });
    let (written, status) = shared.into_inner();
    if !matches!(converted, Err(Error::Write(_))) {
        status.and_then(|()| visit(None, &written)).map_err(Error::Write)?;
    }
    converted
}

fn convert_copy(
    text: TextInput,
    options: ConvertOptions,
    out: &mut dyn FnMut(RewrittenPiece<'_>) -> io::Result<()>,
    on_progress: &mut dyn FnMut(u64),
) -> Result<ConvertOutcome, Error> {
    let is_named = text.detection.is_none();
    let mut encoding = text.encoding;
    let mut outcome = ConvertOutcome { has_changes: true, ..ConvertOutcome::default() };
    let mut head = Vec::new();
    let mut is_dump = None;
    outcome.report = convert_chunks(&mut text.chunks(), options, |chunk, new| {
        if let Some(chunk) = chunk {
            encoding = chunk.encoding;
            outcome.looks_like_utf8 |= head.is_empty() && is_named && looks_like_utf8(chunk.bytes, encoding);
            head.extend(chunk.text.bytes().take(HEAD_LEN - head.len()));
            let is_dump =
                *is_dump.get_or_insert_with(|| encoding != options.target && Syntax::of_start(&head) == Syntax::Sql);
            outcome.has_blobs = outcome.has_blobs
                || is_dump && !chunk.bytes.is_ascii() && memchr::memmem::find(chunk.bytes, b"_binary '").is_some();
            on_progress(chunk.end());
        }
        out(RewrittenPiece { old: chunk.map_or(&[], |chunk| chunk.bytes), new, encoding })
    })?;
    let mut labels = find_labels(&head, encoding, false);
    labels.retain(|label| !names_target(label, options.target) && (label.names(encoding) || !label.may_be_quoted));
    labels.dedup_by_key(|label| label.form);
    Ok(ConvertOutcome { encoding: Some(encoding), false_labels: labels, ..outcome })
}

/// Returns whether `bytes` are almost certainly UTF-8, although the user said `named`. Converting them would make
/// mojibake.
fn looks_like_utf8(bytes: &[u8], named: Encoding) -> bool {
    let valid = Encoding::UTF_8.borrow_text(bytes).unwrap_or_default();
    let is_valid = bytes.len() - valid.len() < 4 && valid.chars().filter(|char| !char.is_ascii()).nth(1).is_some();
    is_valid && named.keeps_ascii() && !named.is_unicode()
}

/// Returns the encoding in which text that was written for `target` is read. A narrow set is read as its superset.
fn read_as(target: Encoding) -> Encoding {
    target.superset().resolve(b"")
}

fn names_target(label: &Declaration, target: Encoding) -> bool {
    label.encoding.is_some() && label.names(read_as(target))
}

/// What a first pass over the whole text found.
struct LabelSurvey {
    encoding: Encoding,
    is_ascii: bool,
    /// Whether it has no malformed bytes.
    is_valid: bool,
    /// Whether a target that is a subset of the text's encoding has all of its characters.
    fits_target: bool,
    has_nul: bool,
    /// The bytes of each label's name, and its new name, in order.
    new_labels: Vec<(Range<u64>, &'static str)>,
    kept_labels: Vec<Declaration>,
}

impl LabelSurvey {
    fn of(text: TextInput, target: Encoding) -> io::Result<Self> {
        let mut survey = Self {
            encoding: text.encoding,
            is_ascii: true,
            is_valid: true,
            fits_target: true,
            has_nul: false,
            new_labels: Vec::new(),
            kept_labels: Vec::new(),
        };
        let is_page = text.path.as_deref().and_then(Syntax::of_path) == Some(Syntax::Html);
        let mut chunks = text.chunks();
        while let Some(chunk) = chunks.next_chunk()? {
            let bytes = chunk.text.as_bytes();
            survey.encoding = chunk.encoding;
            survey.is_ascii = survey.is_ascii && bytes.is_ascii();
            let is_subset = target.superset() == chunk.encoding && target != chunk.encoding;
            survey.fits_target &= !is_subset || target.encode(chunk.text).is_ok();
            survey.is_valid &= chunk.holes.is_empty();
            survey.has_nul = survey.has_nul || memchr::memchr(0, bytes).is_some();
            let is_first = chunk.start.offset == 0;
            let mut labels =
                if is_first { find_labels(bytes, chunk.encoding, is_page) } else { find_later_labels(bytes) };
            labels.sort_by_key(|label| label.span.start);
            survey.add_labels(&chunk, labels, target);
        }
        Ok(survey)
    }

    fn add_labels(&mut self, chunk: &Chunk<'_>, labels: Vec<Declaration>, target: Encoding) {
        let mut offsets = chunk.offsets();
        for label in labels {
            let applies_to_whole_file = !label.may_be_quoted && !label.may_recur();
            let is_cut = label.span.end as usize == chunk.text.len();
            if names_target(&label, target) || is_cut || !applies_to_whole_file && !label.names(chunk.encoding) {
                continue;
            }
            match label.name_for(target.superset()) {
                Some(name) if self.new_labels.len() < MAX_LABELS => {
                    let span = offsets.start_of(label.span.start as usize)..offsets.end_of(label.span.end as usize);
                    self.new_labels.push((span, name));
                }
                _ if self.kept_labels.is_empty() => self.kept_labels.push(label),
                _ => {}
            }
        }
    }
}

/// The input with the new names in its labels, still in its old encoding.
struct Relabelled {
    source: Source,
    /// For each label, where it ends here and where it ends in the input.
    label_ends: Vec<(u64, u64)>,
}

impl Relabelled {
    fn new(original: &Source, survey: &LabelSurvey) -> Self {
        let mut relabelled = Self { source: original.clone(), label_ends: Vec::new() };
        for (span, name) in &survey.new_labels {
            let Ok(name) = survey.encoding.encode(name) else { continue };
            let start = span.start + relabelled.source.len() - original.len();
            relabelled.source = relabelled.source.replaced(start..start + (span.end - span.start), &name);
            relabelled.label_ends.push((start + name.len() as u64, span.end));
        }
        relabelled
    }

    /// Returns the offset in the input that corresponds to `offset`.
    fn original_offset(&self, offset: u64) -> u64 {
        let passed = &self.label_ends[..self.label_ends.partition_point(|(end, _)| *end <= offset)];
        passed.last().map_or(offset, |(end, original_end)| original_end + (offset - end))
    }
}

fn convert_in_place(
    mut text: TextInput,
    options: ConvertOptions,
    overrides: Overrides,
    out: &mut dyn FnMut(RewrittenPiece<'_>) -> io::Result<()>,
    on_progress: &mut dyn FnMut(u64),
) -> Result<ConvertOutcome, Error> {
    let mut original = Original::of(&mut text).map_err(Error::Read)?;
    let late = text.late.clone();
    let scope = text.narrowed(&Scope::of(Kinds::of(&[Kind::MixedEncoding, Kind::Misaligned])));
    let mut survey = LabelSurvey::of(text, options.target).map_err(Error::Read)?;
    original.encoding = survey.encoding;
    original.detection = late.get().cloned().or(original.detection);
    let old = original.storage().map_err(Error::Read)?;
    let new = Storage { encoding: read_as(options.target), has_bom: writes_bom(options, old) };
    let unchanged = ConvertOutcome { encoding: Some(old.encoding), ..ConvertOutcome::default() };

    let keeps_bytes = old.encoding == new.encoding
        && (options.target.superset() == options.target || survey.fits_target)
        || survey.is_ascii && old.encoding.keeps_plain_ascii() && new.encoding.keeps_plain_ascii();
    if keeps_bytes {
        survey.new_labels.clear();
        survey.kept_labels.clear();
    }
    if keeps_bytes && old.has_bom == new.has_bom && options.line_end.is_none() && survey.is_valid {
        return Ok(unchanged);
    }
    if !overrides.force && !survey.is_ascii {
        match check_single_encoding(&original, scope.clone()).map_err(Error::Read)? {
            Some(Refusal::AlreadyUtf8(_))
                if new == Storage::of_target(Encoding::UTF_8) && options.line_end.is_none() =>
            {
                return Ok(ConvertOutcome { looks_like_utf8: true, ..unchanged });
            }
            Some(refusal) => return Ok(ConvertOutcome { refusal: Some(refusal), has_changes: true, ..unchanged }),
            None => {}
        }
    }

    let relabelled = Relabelled::new(&original.source, &survey);
    let start = text_start(&original.source, old.encoding).map_err(Error::Read)?;
    let mut verifier = RewriteVerifier::new(scope.syntax, &start, old.encoding, new.encoding)
        .comparing_characters()
        .finding_mentions(!keeps_bytes);
    let mut chunks = Chunks::new(relabelled.source.reader(0..relabelled.source.len()), old.encoding);
    let mut has_changes = false;
    let mut offset = 0;
    let mut new_len = 0;
    let report = convert_chunks(&mut chunks, options, |chunk, new| {
        let end = chunk.map_or(original.source.len(), |chunk| relabelled.original_offset(chunk.end()).max(offset));
        let old_bytes = original.source.read(offset..end)?;
        verifier.push_old(&old_bytes);
        verifier.push_new(new);
        has_changes = has_changes || old_bytes != new;
        new_len += new.len() as u64;
        offset = end;
        on_progress(offset);
        out(RewrittenPiece { old: &old_bytes, new, encoding: old.encoding })
    })?;
    let tolerance = Tolerance { characters: report.problem_count() > 0, ..Tolerance::default() };
    // An ASCII file has no encoding to change.
    let new = if keeps_bytes { Storage { encoding: old.encoding, ..new } } else { new };
    let change = ProposedChange {
        has_nul: survey.has_nul,
        kept_labels: survey.kept_labels,
        has_false_length: report.has_false_length,
        ..ProposedChange::new(new, verifier.finish(tolerance), new_len != original.source.len())
    };
    let refusal = if has_changes { original.check(&change, overrides).map_err(Error::Read)? } else { None };
    let rewritten_labels = relabelled.label_ends.len() as u64;
    Ok(ConvertOutcome { report, refusal, has_changes, rewritten_labels, false_labels: change.kept_labels, ..unchanged })
}

fn writes_bom(options: ConvertOptions, old: Storage) -> bool {
    match options.bom {
        Bom::Add => true,
        Bom::Strip => false,
        Bom::Keep => old.has_bom || options.target.writes_bom(),
        Bom::Auto => options.target.writes_bom(),
    }
}

/// Checks that all of the input is text in one encoding. Detection saw only a sample, so every byte is scanned.
fn check_single_encoding(original: &Original, scope: Scope) -> io::Result<Option<Refusal>> {
    let Original { source, encoding, detection, .. } = original;
    if detection.is_none() && encoding.keeps_ascii() && !encoding.is_unicode() {
        let own = detect_source(source, original.languages)?;
        if own.encoding() == Encoding::UTF_8 && !own.is_mixed && !own.is_ascii && !own.is_binary {
            return Ok(Some(Refusal::AlreadyUtf8(*encoding)));
        }
    }
    // A scan does not doubt an encoding that the user named, so it gets a detection in any case.
    let detection: Detection = detection.clone().unwrap_or_else(|| detect(b""));
    let mut scan = Scan::of_input(Input::Seekable(source.clone()), *encoding, Some(&detection), scope)?;
    while let Some(batch) = scan.next_batch()? {
        let cause = match batch.findings.first() {
            Some(finding) => format!("at line {} {}", finding.line(), finding.headline()),
            None if !batch.blobs.is_empty() => "it has BLOBs, which are not text".into(),
            None => continue,
        };
        return Ok(Some(Refusal::NeedsRepair(cause)));
    }
    Ok(None)
}
