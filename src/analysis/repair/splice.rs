//! Presents findings as edits that another program can apply to the input, for the JSON and SARIF output of `check`.

use std::borrow::Cow;
use std::ops::Range;

use super::Plan;
use super::editor::{ByteEdit, apply};
use crate::analysis::findings::{Batch, Finding};
use crate::format::syntax::php;

/// The span of a finding in the input, its text, and what would replace it.
pub(crate) struct Splice<'a> {
    pub finding: &'a Finding,
    pub span: Range<u64>,
    pub text: &'a str,
    pub remedy: Option<Cow<'a, str>>,
}

/// Lists a splice for each finding. If the default repairs change the length of a PHP string, the first of them in that
/// string is widened to include the new length.
pub(crate) fn splices<'a>(batch: &'a Batch<'_>) -> impl Iterator<Item = Splice<'a>> {
    let plan = Plan::default();
    let text = &*batch.text;
    let taken =
        batch.findings.iter().filter_map(|it| Some(ByteEdit::new(it.range(), plan.by_rule(&it.problem)?.as_bytes())));
    let lengths = (text.as_bytes() == batch.bytes)
        .then(|| php::corrections(batch.bytes, &apply(batch.bytes, taken.collect(), |_, _| {})));
    let mut lengths = lengths.flatten().unwrap_or_default().into_iter().peekable();
    batch.findings.iter().map(move |finding| {
        let range = finding.range();
        let span = finding.span();
        let is_taken = plan.by_rule(&finding.problem).is_some();
        let own =
            Vec::from_iter(std::iter::from_fn(|| lengths.next_if(|length| is_taken && length.old.end <= range.start)));
        let start = own.first().map_or(range.start, |first| first.old.start);
        let remedy = finding.offer().map(|offer| match own.is_empty() {
            true => offer.into(),
            false => {
                let edits =
                    own.iter().map(|it| ByteEdit::new(it.old.start - start..it.old.end - start, it.digits.as_bytes()));
                let before = apply(&batch.bytes[start..range.start], edits.collect(), |_, _| {});
                (String::from_utf8_lossy(&before).into_owned() + offer).into()
            }
        });
        Splice {
            finding,
            span: span.start - (range.start - start) as u64..span.end,
            text: &text[start..range.end],
            remedy,
        }
    })
}
