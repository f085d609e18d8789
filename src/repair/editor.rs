//! Puts remedies in the place of the faults in one piece of text.

use std::borrow::Cow;
use std::ops::Range;

use super::{Plan, Report};
use crate::detect::{Declaration, find_declarations};
use crate::encoding::{Codec, Encoding};
use crate::findings::{Batch, Finding, Kind, Piece};

/// A piece of the input with its remedies.
pub(super) fn mended_batch<'a>(batch: &'a Batch<'_>, plan: &Plan, report: &mut Report) -> Cow<'a, str> {
    let is_edit = |finding: &&Finding| !finding.is_mended_in_reading() && finding.kind() != Kind::Declaration;
    let findings = batch.findings.iter().filter(is_edit);
    let mut edits: Vec<_> = findings.filter_map(|it| Some((it.range(), plan.remedy_for(it)?))).collect();
    let declaration = batch.stale_declaration(plan.also.has(Kind::Escaped));
    let has_changed = declaration.is_some() || batch.encoding != Encoding::UTF_8;
    edits.extend(declaration.map(|range| (range, Encoding::UTF_8.name())));
    // Only UTF-8's own BOM means anything in UTF-8.
    if batch.is_first && batch.text.starts_with('\u{FEFF}') && !matches!(batch.encoding.codec(), Codec::Utf8(_)) {
        edits.insert(0, (0..'\u{FEFF}'.len_utf8(), ""));
    }
    edits.sort_by_key(|(range, _)| range.start);
    let text = apply(&batch.text, edits, |_| {});
    if batch.is_first { truly_declared(text, has_changed, plan, report) } else { text }
}

/// A piece of mended text with the remedies for what is still wrong with it, which are added to `report`.
pub(super) fn mended_again<'a>(piece: &'a Piece<'_>, plan: &Plan, report: &mut Report) -> Cow<'a, str> {
    let (read, others): (Vec<_>, Vec<_>) = piece.spots.iter().partition(|spot| spot.is_mended_in_reading());
    read.iter().for_each(|spot| report.add_bared(spot, piece.text()));
    let (spots, edits): (Vec<_>, Vec<_>) =
        others.into_iter().filter_map(|spot| Some((spot, (spot.range.clone(), spot.remedy()?)))).unzip();
    let text = apply(piece.text(), edits, |index| report.add_bared(spots[index], piece.text()));
    if piece.is_first { truly_declared(text, false, plan, report) } else { text }
}

/// Mended text may name another encoding than its own, which the damage hid from the scan. Only the first declaration
/// counts, but once that or the encoding `has_changed`, the others must not contradict it.
fn truly_declared<'a>(mut text: Cow<'a, str>, has_changed: bool, plan: &Plan, report: &mut Report) -> Cow<'a, str> {
    let all = find_declarations(text.as_bytes());
    let is_stale =
        |first: &Declaration| !first.names(Encoding::UTF_8) && (!text.is_ascii() || plan.also.has(Kind::Escaped));
    if has_changed || all.first().is_some_and(is_stale) {
        for found in all.iter().rev().filter(|found| !found.names(Encoding::UTF_8)) {
            text.to_mut().replace_range(found.span.start as usize..found.span.end as usize, Encoding::UTF_8.name());
            report.has_new_declaration = true;
        }
    }
    text
}

/// `text` with the edits made, whose indexes are given to `on_made`. Of two that overlap, the second is left to the review.
fn apply<'a>(text: &'a str, edits: Vec<(Range<usize>, &str)>, mut on_made: impl FnMut(usize)) -> Cow<'a, str> {
    if edits.is_empty() {
        return Cow::Borrowed(text);
    }
    let (mut edited, mut done) = (String::with_capacity(text.len()), 0);
    for (index, (range, remedy)) in edits.into_iter().enumerate() {
        if range.start >= done {
            edited.extend([&text[done..range.start], remedy]);
            done = range.end;
            on_made(index);
        }
    }
    Cow::Owned(edited + &text[done..])
}
