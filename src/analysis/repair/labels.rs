//! Updates a text's charset labels when it becomes UTF-8, and records those that cannot be updated.

use super::editor::ByteEdit;
use super::{Plan, Report};
use crate::analysis::detect::{Declaration, find_labels, find_later_labels};
use crate::analysis::findings::{Batch, Kind};
use crate::codec::encoding::Encoding;
use crate::format::syntax::Syntax;

/// Adds an edit for each label in the piece that was true of the input and would not be of the output. One that was false
/// already has a finding.
pub(super) fn follow(batch: &Batch<'_>, plan: &Plan, edits: &mut Vec<ByteEdit<'_>>, report: &mut Report) {
    let text = batch.text.as_bytes();
    let is_converted = batch.encoding != Encoding::UTF_8;
    let labels = match batch.is_first {
        true => find_labels(text, batch.encoding, batch.syntax() == Syntax::Html),
        false if is_converted => find_later_labels(text),
        false => Vec::new(),
    };
    // Decoding escapes may add the first characters outside ASCII, and the label must then be right.
    let may_matter = is_converted || !batch.is_input_ascii || plan.kinds.has(Kind::Escaped);
    for label in labels.into_iter().filter(|label| !label.says_utf8()) {
        let span = label.span.start as usize..label.span.end as usize;
        let was_true = label.names(batch.encoding);
        if label.may_be_quoted && !was_true {
            continue;
        }
        let may_rewrite = if is_converted {
            was_true || !label.may_recur()
        } else {
            label.encoding.is_some() && plan.kinds.has(Kind::Declaration)
        };
        match label.name_for_utf8().filter(|_| may_rewrite && may_matter && !plan.leaves(batch, &span)) {
            Some(name) => {
                edits.push(ByteEdit::new(span, name.as_bytes()));
                report.has_new_declaration = true;
            }
            None => report.add_kept_label(label),
        }
    }
    if batch.is_first
        && memchr::memmem::find(&text.to_ascii_lowercase(), b"content-transfer-encoding: quoted-printable").is_some()
    {
        report.says_quoted_printable = true;
    }
}

/// Lists the edits for false labels that only the repair has made readable, for example by removing an invisible
/// character.
pub(super) fn revealed(batch: &Batch<'_>, plan: &Plan, repaired: &[u8]) -> Vec<ByteEdit<'static>> {
    if !batch.is_first || !plan.kinds.has(Kind::Declaration) || repaired.is_ascii() {
        return Vec::new();
    }
    let [old, new] = [batch.text.as_bytes(), repaired]
        .map(|text| find_labels(text, Encoding::UTF_8, batch.syntax() == Syntax::Html));
    let is_revealed = |label: &&Declaration| !label.may_be_quoted && old.iter().all(|known| known.form != label.form);
    let false_ones = new.iter().filter(is_revealed).filter(|label| label.encoding.is_some() && !label.says_utf8());
    let edit = |label: &Declaration| {
        Some(ByteEdit::new(label.span.start as usize..label.span.end as usize, label.name_for_utf8()?.as_bytes()))
    };
    false_ones.filter_map(edit).collect()
}

impl Plan {
    /// Whether the plan leaves the finding on the label at `span` unrepaired.
    fn leaves(&self, batch: &Batch<'_>, span: &std::ops::Range<usize>) -> bool {
        let on_label =
            batch.findings.iter().filter(|it| it.kind() == Kind::Declaration && it.range().contains(&span.start));
        on_label.into_iter().any(|finding| self.decide(finding).is_none())
    }
}

impl Report {
    fn add_kept_label(&mut self, label: Declaration) {
        const MOST: usize = 4;
        let is_new = |other: &Declaration| (other.form, &other.name) != (label.form, &label.name);
        if self.kept_labels.len() < MOST && self.kept_labels.iter().all(is_new) {
            self.kept_labels.push(label);
        }
    }

    /// Lists the labels that still name another encoding than the text's new one.
    pub(crate) fn false_labels(&self) -> &[Declaration] {
        let was_recoded =
            [Kind::Malformed, Kind::MixedEncoding, Kind::Escaped].iter().any(|kind| self.mended(*kind) > 0);
        if self.is_converted || was_recoded { &self.kept_labels } else { &[] }
    }
}
