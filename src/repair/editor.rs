//! Puts remedies in the place of faults, until none is left.

use std::borrow::Cow;
use std::ops::Range;

use super::{Plan, Report};
use crate::detect::find_declaration;
use crate::encoding::{Codec, Encoding};
use crate::findings::{Batch, Finding, Kind, Kinds, Rules};

/// A remedy may bare another fault, as when mojibake hid a BOM or escapes hid mojibake. This many are followed up.
const MAX_ROUNDS: usize = 8;

pub(super) struct Editor<'a> {
    plan: &'a Plan,
    /// They see the mended text as a second run would, which then finds nothing left to change.
    rules: Rules,
}

impl<'a> Editor<'a> {
    pub(super) fn new(plan: &'a Plan) -> Self {
        Self { plan, rules: Rules::default() }
    }

    /// The batch's text with its remedies. What more is mended on the way is added to `report`.
    pub(super) fn mended<'b>(&mut self, batch: &'b Batch<'_>, report: &mut Report) -> Cow<'b, str> {
        let mut text = self.remedied(batch, report);
        if let Some(name) = batch.is_first.then(|| self.bared_declaration(&text)).flatten() {
            text.to_mut().replace_range(name, Encoding::UTF_8.name());
            report.has_new_declaration = true;
        }
        text
    }

    fn remedied<'b>(&mut self, batch: &'b Batch<'_>, report: &mut Report) -> Cow<'b, str> {
        let Some(mut text) = apply(&batch.text, self.edits(batch)) else { return Cow::Borrowed(&batch.text) };
        // What the user chose is not second-guessed.
        let spared: &[Kind] = if self.plan.choices.is_empty() { &[Kind::Lost] } else { &[Kind::Lost, Kind::Mojibake] };
        let kinds = self.plan.scope().kinds.without(Kinds::of(spared));
        for _ in 0..MAX_ROUNDS {
            if batch.is_first {
                self.rules = Rules::default();
            }
            let spots = self.rules.look(&text, batch.is_first, kinds);
            let edits = spots.iter().filter_map(|spot| {
                report.add_bared(spot.kind(), spot.remedy()?);
                Some((spot.range.clone(), spot.remedy()?))
            });
            let Some(again) = apply(&text, edits) else { break };
            text = again;
        }
        Cow::Owned(text)
    }

    /// Where mended text names another encoding than its own, which the damage hid from the scan.
    fn bared_declaration(&self, text: &str) -> Option<Range<usize>> {
        let found = find_declaration(text.as_bytes(), Encoding::UTF_8)?;
        let matters = !text.is_ascii() || self.plan.also.has(Kind::Escaped);
        (matters && !found.names(Encoding::UTF_8)).then_some(found.span.start as usize..found.span.end as usize)
    }

    fn edits<'b>(&'b self, batch: &'b Batch<'_>) -> Vec<(Range<usize>, &'b str)> {
        let is_edit = |finding: &&Finding| !finding.is_mended_in_reading() && finding.kind() != Kind::Declaration;
        let findings = batch.findings.iter().filter(is_edit);
        let mut edits: Vec<_> = findings.filter_map(|it| Some((it.range(), self.plan.remedy_for(it)?))).collect();
        let declaration = batch.stale_declaration(self.plan.also.has(Kind::Escaped));
        edits.extend(declaration.map(|range| (range, Encoding::UTF_8.name())));
        // Only UTF-8's own BOM means anything in UTF-8.
        if batch.is_first && batch.text.starts_with('\u{FEFF}') && !matches!(batch.encoding.codec(), Codec::Utf8(_)) {
            edits.insert(0, (0..'\u{FEFF}'.len_utf8(), ""));
        }
        edits.sort_by_key(|(range, _)| range.start);
        edits
    }
}

/// `text` with the edits made, or `None` if there are none. Of two that overlap, the second waits for the next round.
fn apply<'a>(text: &str, edits: impl IntoIterator<Item = (Range<usize>, &'a str)>) -> Option<String> {
    let mut edits = edits.into_iter().peekable();
    edits.peek()?;
    let (mut edited, mut done) = (String::with_capacity(text.len()), 0);
    for (range, remedy) in edits {
        if range.start >= done {
            edited.extend([&text[done..range.start], remedy]);
            done = range.end;
        }
    }
    Some(edited + &text[done..])
}
