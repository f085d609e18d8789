//! Runs the repair of one text: scans it, and writes it out with the planned edits.
//!
//! `analysis::repair` makes the edits. If the output is to replace the input, a [`ReplaceGuard`] also verifies it as it
//! is written, and then applies the [rules](super::rules) that may refuse it.

use std::io;

use super::background::BackgroundVerifier;
use super::rules::{Original, ProposedChange};
use super::verify::{RewriteVerifier, Tolerance, for_each_piece, text_start};
use super::{Mode, Overrides, Refusal, TextInput, scan};
use crate::analysis::detect::{Detection, FEW_LETTERS};
use crate::analysis::findings::{Batch, Kind, Scope};
use crate::analysis::repair::{self, Plan, RepairError, Report, RewrittenPiece};
use crate::codec::encoding::Encoding;
use crate::format::readers::Storage;
use crate::format::syntax::Syntax;

/// What to repair.
#[derive(Clone, Debug)]
pub(crate) struct RepairRequest {
    /// If it has the kind `not-utf8`, the output is UTF-8. Otherwise the text keeps its encoding and its BOM.
    pub plan: Plan,
    /// What to look for. It must include the plan's own scope.
    pub scope: Scope,
    pub mode: Mode,
}

impl RepairRequest {
    /// Creates a request that looks only for what `plan` needs.
    pub(crate) fn new(mut plan: Plan, mode: Mode) -> Self {
        plan.takes_lossy = !matches!(mode, Mode::Replace(Overrides { lossy: false, .. }));
        Self { scope: plan.scope(), plan, mode }
    }
}

/// The result of a repair.
pub(crate) struct RepairOutcome {
    pub report: Report,
    /// The detection, with what the scan added to it. It is `None` if the user named the encoding.
    #[cfg(feature = "program")]
    pub detection: Option<Detection>,
    /// Why the output must be discarded. It is always `None` in [`Mode::Copy`].
    pub refusal: Option<Refusal>,
    /// Why the input was treated as plain text, although its name or the user gave a syntax.
    #[cfg(feature = "program")]
    pub unparsed: Option<String>,
    /// Whether a later part of a pipe showed damage in an earlier part, which had already been written.
    #[cfg(feature = "program")]
    pub is_overtaken: bool,
}

/// Repairs `text`, and gives `out` each part of it with its replacement.
///
/// `on_batch` sees each batch of findings first, and returns whether to go on. In [`Mode::Replace`], what `out` got
/// must not be used if the outcome has a refusal.
pub(crate) fn repair(
    mut text: TextInput,
    request: &RepairRequest,
    out: &mut dyn FnMut(RewrittenPiece<'_>) -> io::Result<()>,
    on_batch: &mut dyn FnMut(&Batch<'_>) -> bool,
) -> Result<RepairOutcome, RepairError> {
    let mut plan = request.plan.clone();
    let mut guard = match request.mode {
        Mode::Copy => None,
        Mode::Replace(overrides) => {
            plan.takes_lossy = overrides.lossy;
            let syntax = text.narrowed(&request.scope).syntax;
            Some(ReplaceGuard::new(
                Original::of(&mut text).map_err(RepairError::Read)?,
                syntax,
                plan.converts(),
                overrides,
            ))
        }
    };
    let detection = text.detection.clone();
    let mut scan = scan(text, &request.scope).map_err(RepairError::Read)?;
    let mut content = ScanObservations::default();
    let is_guarded = guard.is_some();
    let mut write = |part: RewrittenPiece<'_>| {
        guard.as_mut().map_or(Ok(()), |guard| guard.push(part))?;
        out(part)
    };
    let report = repair::repair(&mut scan, &plan, &mut write, |batch| {
        if is_guarded {
            content.add(batch, &plan);
        }
        on_batch(batch)
    })?;
    content.too_narrow_table = scan.too_narrow_table();
    let detection = scan.late_detection().cloned().or(detection);
    let is_vouched_for = plan.takes_unsure || request.scope.languages.are_named();
    let refusal = match guard {
        Some(guard) => guard.finish(&report, content, detection.clone(), is_vouched_for).map_err(RepairError::Read)?,
        None => None,
    };
    Ok(RepairOutcome {
        report,
        refusal,
        #[cfg(feature = "program")]
        detection,
        #[cfg(feature = "program")]
        unparsed: scan.unparsed().map(ToString::to_string),
        #[cfg(feature = "program")]
        is_overtaken: scan.is_overtaken(),
    })
}

/// What the scan saw that matters to the rules.
#[derive(Default)]
struct ScanObservations {
    has_nul: bool,
    /// Whether some bytes are kept although they are not text: BLOBs, and faults on lines that are marked as ignored.
    has_kept_bytes: bool,
    /// The encodings of the parts that are rewritten in the encoding of the rest.
    recoded_from: Vec<Encoding>,
    too_narrow_table: Option<Encoding>,
}

impl ScanObservations {
    fn add(&mut self, batch: &Batch<'_>, plan: &Plan) {
        let may_have_nul = batch.encoding.keeps_ascii() && batch.blobs.is_empty();
        self.has_nul = self.has_nul || may_have_nul && memchr::memchr(0, batch.text.as_bytes()).is_some();
        self.has_kept_bytes |= !batch.blobs.is_empty() || !batch.spared.is_empty();
        for finding in batch.findings.iter().filter(|finding| finding.kind() == Kind::MixedEncoding) {
            match finding.likely_encoding().filter(|_| plan.decide(finding).is_some()) {
                Some(encoding) if !self.recoded_from.contains(&encoding) => self.recoded_from.push(encoding),
                _ => {}
            }
        }
    }
}

/// Watches the output of a repair that is to replace its input. It does no work before the first change.
struct ReplaceGuard {
    original: Original,
    syntax: Option<Syntax>,
    converts: bool,
    overrides: Overrides,
    verifier: Option<BackgroundVerifier>,
    /// How many bytes passed unchanged before the verifier started.
    unchanged_len: u64,
    /// The first bytes of the output.
    new_start: Vec<u8>,
    shifts_bytes: bool,
}

impl ReplaceGuard {
    fn new(original: Original, syntax: Option<Syntax>, converts: bool, overrides: Overrides) -> Self {
        let new_start = Vec::new();
        Self { original, syntax, converts, overrides, verifier: None, unchanged_len: 0, new_start, shifts_bytes: false }
    }

    fn target(&self, encoding: Encoding) -> Encoding {
        if self.converts { Encoding::UTF_8 } else { encoding }
    }

    fn push(&mut self, part: RewrittenPiece<'_>) -> io::Result<()> {
        self.new_start.extend(part.new.iter().take(4 - self.new_start.len()));
        self.shifts_bytes |= part.old.len() != part.new.len();
        let target = self.target(part.encoding);
        let verifier = match &mut self.verifier {
            Some(verifier) => verifier,
            None if part.old == part.new => {
                self.unchanged_len += part.old.len() as u64;
                return Ok(());
            }
            None => {
                let verifier = self.start_verifier(part.encoding, target)?;
                self.verifier.insert(verifier)
            }
        };
        verifier.push((part.old, part.encoding), (part.new, target));
        Ok(())
    }

    /// Creates the verifier, and lets it catch up on the bytes that did not change.
    fn start_verifier(&self, encoding: Encoding, target: Encoding) -> io::Result<BackgroundVerifier> {
        let source = &self.original.source;
        let may_be_converted = encoding != target || self.original.detection.as_ref().is_some_and(|it| it.is_ascii);
        let start = text_start(source, encoding)?;
        let create = || RewriteVerifier::new(self.syntax, &start, encoding, target).finding_mentions(may_be_converted);
        let mut verifier = BackgroundVerifier::start(source.len(), create);
        for_each_piece(source, self.unchanged_len, |piece| verifier.push((piece, encoding), (piece, target)))?;
        Ok(verifier)
    }

    /// `is_vouched_for` says that the user accepts guesses, or has named the language.
    fn finish(
        mut self,
        report: &Report,
        content: ScanObservations,
        detection: Option<Detection>,
        is_vouched_for: bool,
    ) -> io::Result<Option<Refusal>> {
        let Some(verifier) = self.verifier.take().filter(|_| report.has_changes) else { return Ok(None) };
        if report.is_converted && report.malformed_left > 0 {
            return Ok(Some(Refusal::Lossy(report.malformed_left)));
        }
        self.original.encoding = report.encoding();
        self.original.detection = detection;
        let tolerance = Tolerance {
            structure: report.mended(Kind::Misaligned) + report.mended(Kind::ByteOrder) > 0,
            malformed: content.has_kept_bytes,
            ..Tolerance::default()
        };
        let new = Storage::of(self.target(report.encoding()), &self.new_start);
        // If a label had to follow the repaired parts, it is the mention that would be found.
        let has_new_label = report.has_new_declaration || report.mended(Kind::Declaration) > 0;
        let change = ProposedChange {
            has_nul: content.has_nul,
            kept_labels: report.false_labels().into(),
            recoded_from: if has_new_label || report.is_converted { Vec::new() } else { content.recoded_from },
            has_false_length: report.has_false_length,
            too_narrow_table: content.too_narrow_table,
            ..ProposedChange::new(new, verifier.finish(tolerance), self.shifts_bytes)
        };
        let weak = report.guesses.iter().find(|(_, letters)| *letters < FEW_LETTERS);
        let weak = weak.filter(|_| !is_vouched_for && !self.overrides.force);
        Ok(self.original.check(&change, self.overrides)?.or(weak.map(|(it, _)| Refusal::WeakGuessAtLines(*it))))
    }
}
