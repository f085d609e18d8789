//! Applies the repairs of a plan to each piece of an input.
//!
//! Edits are normally made in the decoded text, so the output is UTF-8. If the input keeps its own encoding, they are
//! made in its bytes. A repair can reveal another problem, so the text around the edits is then checked again.

use std::borrow::Cow;
use std::ops::Range;

use super::{Plan, Report, labels};
use crate::analysis::findings::{Batch, Finding, FollowUp, Kind, Kinds, RepairPolicy, Scope};
use crate::codec::encoding::{Codec, Encoding};

/// How many times a piece is checked again, because each repair may reveal another problem.
const FOLLOW_UPS: usize = 3;
/// The default repairs seldom reveal anything, and looking costs as much as a scan. So the search stops after this many
/// pieces in a row without a result.
const MAX_FRUITLESS_FOLLOW_UPS: u32 = 4;

/// Replaces a range with new bytes.
pub(super) struct ByteEdit<'a> {
    pub range: Range<usize>,
    pub bytes: Cow<'a, [u8]>,
    /// The finding that it repairs. There is none if it updates a label, or only puts original bytes back.
    pub finding: Option<&'a Finding>,
}

impl<'a> ByteEdit<'a> {
    pub(super) fn new(range: Range<usize>, bytes: &'a [u8]) -> Self {
        Self { range, bytes: bytes.into(), finding: None }
    }
}

/// Edits the pieces of one input in order.
pub(super) struct Editor {
    /// `None` in a review, where only the user's edits are made.
    follow_up: Option<FollowUp>,
    /// The kinds that may be repaired where an edit has revealed them.
    revealed_kinds: Kinds,
    has_optional_kinds: bool,
    /// How many more changed pieces are followed up without a result, if the plan has only the default kinds.
    fruitless_follow_ups_left: u32,
}

impl Editor {
    pub(super) fn new(plan: &Plan, scope: &Scope) -> Self {
        // With `--undo`, the user has said which mojibake there is, so no other is looked for.
        let is_decided = scope.undo.is_some();
        Self {
            follow_up: (!plan.is_review()).then(|| FollowUp::new(scope)),
            revealed_kinds: plan.kinds.without(Kinds::of(if is_decided { &[Kind::Mojibake] } else { &[] })),
            has_optional_kinds: !plan.kinds.within(Kinds::with_policy(RepairPolicy::OnRequest)).is_empty(),
            fruitless_follow_ups_left: MAX_FRUITLESS_FOLLOW_UPS,
        }
    }

    /// Returns the output for one piece.
    pub(super) fn edit<'b>(&mut self, batch: &'b Batch<'_>, plan: &Plan, report: &mut Report) -> Cow<'b, [u8]> {
        if batch.encoding != Encoding::UTF_8 && !plan.converts() {
            return Self::in_own_encoding(batch, plan, report);
        }
        let mut edits = edits_that_restore_bytes(batch, plan);
        let is_text = edits.is_empty();
        for finding in &batch.findings {
            match plan.decide(finding) {
                Some(text) if finding.is_in_text() && Some(text) == finding.offer() => {
                    report.add_repaired(finding, text)
                }
                Some(text) => {
                    edits.push(ByteEdit { finding: Some(finding), ..ByteEdit::new(finding.range(), text.as_bytes()) })
                }
                None => report.add_left(finding, plan),
            }
        }
        // The BOM of UTF-16 or UTF-32 is dropped in the conversion to UTF-8.
        if batch.is_first && batch.text.starts_with('\u{FEFF}') && !matches!(batch.encoding.codec(), Codec::Utf8(_)) {
            edits.insert(0, ByteEdit::new(0..'\u{FEFF}'.len_utf8(), b""));
        }
        labels::follow(batch, plan, &mut edits, report);
        let mut changed = Vec::new();
        let bytes = apply(batch.text.as_bytes(), edits, |edit, range| {
            if let Some(finding) = edit.finding {
                report.add_repaired(finding, plan.decide(finding).unwrap_or_default());
                changed.extend(
                    self.follow_up.is_some().then(|| (range, finding.kind().policy() == RepairPolicy::OnRequest)),
                );
            }
        });
        // A short input gets a whole second pass instead.
        let checks_default_kinds = self.fruitless_follow_ups_left > 0 && !(batch.is_first && batch.is_last);
        if !is_text || changed.is_empty() || !self.has_optional_kinds && !checks_default_kinds {
            return bytes;
        }
        changed.iter_mut().for_each(|(_, may_reveal_any_kind)| *may_reveal_any_kind |= checks_default_kinds);
        self.fruitless_follow_ups_left = self.fruitless_follow_ups_left.saturating_sub(1);
        let bytes = self.repair_revealed(batch, plan, bytes, changed, report);
        match apply(&bytes, labels::revealed(batch, plan, &bytes), |_, _| report.has_new_declaration = true) {
            Cow::Owned(relabelled) => relabelled.into(),
            Cow::Borrowed(_) => bytes,
        }
    }

    /// Edits a piece without converting it. A repair that its encoding cannot hold is not made.
    fn in_own_encoding<'b>(batch: &'b Batch<'_>, plan: &Plan, report: &mut Report) -> Cow<'b, [u8]> {
        let mut edits = Vec::new();
        for finding in &batch.findings {
            match plan.decide(finding).map(|text| written_in(batch.encoding, finding, text)) {
                Some(Some(bytes)) => {
                    edits.push(ByteEdit { range: batch.place_of(finding), bytes: bytes.into(), finding: Some(finding) })
                }
                Some(None) => report.unwritable += 1,
                None => report.add_left(finding, plan),
            }
        }
        apply(batch.bytes, edits, |edit, _| {
            edit.finding
                .iter()
                .for_each(|finding| report.add_repaired(finding, plan.decide(finding).unwrap_or_default()));
        })
    }

    /// Repairs what the edits have revealed. Each edit is its range in `bytes`, and whether it may reveal any kind.
    fn repair_revealed<'b>(
        &mut self,
        batch: &Batch<'_>,
        plan: &Plan,
        mut bytes: Cow<'b, [u8]>,
        mut changed: Vec<(Range<usize>, bool)>,
        report: &mut Report,
    ) -> Cow<'b, [u8]> {
        for _ in 0..FOLLOW_UPS {
            let (Some(follow_up), Ok(text)) = (&mut self.follow_up, simdutf8::basic::from_utf8(&bytes)) else { break };
            let is_any_optional = changed.iter().any(|(_, is_optional)| *is_optional);
            let kinds = if is_any_optional {
                self.revealed_kinds
            } else {
                plan.kinds.within(Kinds::with_policy(RepairPolicy::OnRequest))
            };
            let problems =
                follow_up.look(batch, text, &Vec::from_iter(changed.drain(..).map(|(range, _)| range)), kinds);
            let taken = problems.iter().filter_map(|problem| Some((problem, plan.by_rule(problem)?)));
            let taken = taken.filter(|(_, remedy)| plan.takes_lossy || !remedy.contains(char::REPLACEMENT_CHARACTER));
            let edits = taken.map(|(problem, remedy)| {
                report.spans_with_holes +=
                    u64::from(problem.kind() == Kind::Mojibake && remedy.contains(char::REPLACEMENT_CHARACTER));
                ByteEdit::new(problem.range.clone(), remedy.as_bytes())
            });
            match apply(&bytes, edits.collect(), |_, range| changed.push((range, true))) {
                Cow::Owned(repaired) => {
                    bytes = repaired.into();
                    self.fruitless_follow_ups_left = MAX_FRUITLESS_FOLLOW_UPS;
                }
                Cow::Borrowed(_) => break,
            }
        }
        bytes
    }
}

/// Lists the edits that put original bytes back into the decoded text: those of BLOBs, and those that decoding repaired
/// although the plan or an ignored line does not allow it.
fn edits_that_restore_bytes<'a>(batch: &'a Batch<'_>, plan: &Plan) -> Vec<ByteEdit<'a>> {
    let mut edits = Vec::new();
    for finding in &batch.findings {
        if finding.is_repaired_in_decoding() && plan.decide(finding).is_none() {
            edits.push(ByteEdit::new(finding.range(), batch.bytes_of(finding)));
        }
    }
    for (range, start) in &batch.blobs {
        edits.push(ByteEdit::new(range.clone(), &batch.bytes[*start..][..range.len()]));
    }
    for (range, bytes) in &batch.spared {
        edits.push(ByteEdit::new(range.clone(), &batch.bytes[bytes.clone()]));
    }
    edits
}

/// Encodes `text`, the remedy for `finding`, for an input that stays in `encoding`. Returns `None` if that is not
/// possible.
pub(crate) fn written_in(encoding: Encoding, finding: &Finding, text: &str) -> Option<Vec<u8>> {
    // The remedy for a label says UTF-8, which would be false here. An encoding with shift states cannot be edited in
    // place.
    let can_be_edited =
        encoding == Encoding::UTF_8 || finding.kind() != Kind::Declaration && !encoding.has_shift_state();
    encoding.encode(text).ok().filter(|_| can_be_edited)
}

/// Returns `old` with the edits made, and calls `on_made` with each edit and its new range. Of two that overlap, the
/// first is made.
pub(super) fn apply<'a>(
    old: &'a [u8],
    mut edits: Vec<ByteEdit<'_>>,
    mut on_made: impl FnMut(&ByteEdit<'_>, Range<usize>),
) -> Cow<'a, [u8]> {
    if edits.is_empty() {
        return old.into();
    }
    edits.sort_by_key(|edit| edit.range.start);
    let mut new = Vec::with_capacity(old.len());
    let mut done = 0;
    for edit in &edits {
        if edit.range.start >= done {
            new.extend_from_slice(&old[done..edit.range.start]);
            on_made(edit, new.len()..new.len() + edit.bytes.len());
            new.extend_from_slice(&edit.bytes);
            done = edit.range.end;
        }
    }
    new.extend_from_slice(&old[done..]);
    new.into()
}
