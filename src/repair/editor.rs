//! Puts remedies in the place of faults, until none is left.

use std::borrow::Cow;
use std::ops::Range;

use super::Plan;
use crate::encoding::{Codec, Encoding};
use crate::findings::{Batch, Kind, Kinds, Rules};

/// A remedy may bare another fault, as when mojibake hid a BOM or escapes hid mojibake. This many are followed up.
const MAX_ROUNDS: usize = 8;

struct Edit<'a> {
    range: Range<usize>,
    text: &'a str,
    kind: Kind,
}

struct Edited {
    text: String,
    /// Where something other than mojibake was mended, in order. Only there can new mojibake have come to light.
    stirred: Vec<Range<usize>>,
}

pub(super) struct Editor<'a> {
    plan: &'a Plan,
    /// Not the scan's own, which would take a second look at the same lines for more evidence.
    rules: Rules,
}

impl<'a> Editor<'a> {
    pub(super) fn new(plan: &'a Plan) -> Self {
        Self { plan, rules: Rules::default() }
    }

    pub(super) fn mended<'b>(&mut self, batch: &'b Batch<'_>) -> Cow<'b, str> {
        let is_edit = |finding: &&crate::findings::Finding| {
            !finding.is_mended_in_reading() && finding.kind() != Kind::Declaration
        };
        let edits = batch.findings.iter().filter(is_edit).filter_map(|finding| {
            Some(Edit { range: finding.range(), text: self.plan.remedy_for(finding)?, kind: finding.kind() })
        });
        let mut edits: Vec<_> = edits.collect();
        let declaration = batch.stale_declaration(self.plan.also.has(Kind::Escaped));
        edits.extend(declaration.map(|range| Edit { range, text: Encoding::UTF_8.name(), kind: Kind::Declaration }));
        // Only UTF-8's own BOM means anything in UTF-8.
        if batch.is_first && batch.text.starts_with('\u{FEFF}') && !matches!(batch.encoding.codec(), Codec::Utf8(_)) {
            edits.push(Edit { range: 0..'\u{FEFF}'.len_utf8(), text: "", kind: Kind::Bom });
        }
        edits.sort_by_key(|edit| edit.range.start);
        let Some(mut edited) = apply(&batch.text, edits) else { return Cow::Borrowed(&batch.text) };
        for _ in 0..MAX_ROUNDS {
            let Some(again) = self.follow_up(&edited, batch.is_first) else { break };
            edited = again;
        }
        Cow::Owned(edited.text)
    }

    fn follow_up(&mut self, Edited { text, stirred }: &Edited, is_first: bool) -> Option<Edited> {
        let spared: &[Kind] = if stirred.is_empty() { &[Kind::Lost, Kind::Mojibake] } else { &[Kind::Lost] };
        let spots = self.rules.look(text, is_first, self.plan.scope().kinds.without(Kinds::of(spared)));
        let is_stirred = |range: &Range<usize>| {
            let next = stirred.partition_point(|stirred| stirred.end < range.start);
            stirred.get(next).is_some_and(|stirred| stirred.start <= range.end)
        };
        let spots = spots.iter().filter(|spot| spot.kind() != Kind::Mojibake || is_stirred(&spot.range));
        apply(
            text,
            spots.filter_map(|spot| Some(Edit { range: spot.range.clone(), text: spot.remedy()?, kind: spot.kind() })),
        )
    }
}

/// `text` with the edits made, or `None` if there are none. Of two that overlap, the second waits for the next round.
fn apply<'a>(text: &str, edits: impl IntoIterator<Item = Edit<'a>>) -> Option<Edited> {
    let mut edits = edits.into_iter().peekable();
    edits.peek()?;
    let (mut edited, mut done) = (Edited { text: String::with_capacity(text.len()), stirred: Vec::new() }, 0);
    for Edit { range, text: remedy, kind } in edits {
        if range.start < done {
            edited.stirred.push(edited.text.len()..edited.text.len());
            continue;
        }
        edited.text.push_str(&text[done..range.start]);
        let start = edited.text.len();
        edited.text.push_str(remedy);
        edited.stirred.extend((kind != Kind::Mojibake).then_some(start..edited.text.len()));
        done = range.end;
    }
    edited.text.push_str(&text[done..]);
    Some(edited)
}
