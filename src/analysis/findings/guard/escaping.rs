//! Escapes each replacement for the string or cell that it goes into, so that the file still parses after a repair.

use std::ops::Range;

use super::value_of;
use crate::analysis::findings::finding::ProposedText;
use crate::analysis::findings::{Kind, Problem};
use crate::format::syntax::{Quoting, Unescaped, Value};

/// Escapes the remedies of the `problems`, or removes those that cannot be escaped. Problems in BLOBs are dropped. The
/// remedies of mojibake are escaped already.
pub(in crate::analysis::findings) fn fit(problems: &mut Vec<Problem>, text: &str, values: &[Value]) {
    // The range of the last value that was unescaped, and the result. Problems in one value follow each other.
    let mut unescaped: (Range<usize>, Option<Unescaped>) = (0..0, None);
    problems.retain_mut(|problem| {
        let value = value_of(values, &problem.range);
        let quoting = value.map_or(Quoting::Unknown, |value| value.quoting);
        let ProposedText::Text(remedy) = &problem.remedy else { return quoting != Quoting::Binary };
        let source = &text[problem.range.clone()];
        match (value, problem.kind()) {
            // Within a value, a line end is data.
            (Some(_), Kind::LineEndings) => return quoting.ends_lines(),
            (None, Kind::LineEndings) => {}
            // In plain text, a user who asks to decode escapes also wants the punctuation that they hide.
            (Some(_), Kind::Escaped) if quoting == Quoting::Unknown => {}
            (Some(_), _) if quoting == Quoting::Unknown => problem.is_sure &= quoting.keeps_signs(source, remedy),
            // Text outside the values is syntax. There, a repair may only delete characters or turn them into spaces.
            (None, _) if remedy.trim_matches(' ').is_empty() && !separates_sql_tokens(text, &problem.range) => {}
            (None, _) => problem.remedy = ProposedText::None,
            (Some(value), _) => {
                if unescaped.0 != value.range {
                    unescaped = (value.range.clone(), quoting.unescaped(&text[value.range.clone()]));
                }
                let is_in_escape =
                    |at: usize| unescaped.1.as_ref().is_some_and(|it| it.is_in_escape(at - value.range.start));
                let before = &text[value.range.start..problem.range.start];
                let after = &text[problem.range.end..value.range.end];
                let is_harmful = is_in_escape(problem.range.start)
                    || is_in_escape(problem.range.end)
                    || quoting.joins(before, remedy, after);
                if let Some(secured) = quoting.secured(remedy, source).filter(|_| !is_harmful) {
                    problem.remedy = ProposedText::Text(secured);
                } else if let Some(cell) = quoted_cell(&problem.range, remedy, text, value) {
                    problem.range = value.range.clone();
                    problem.remedy = ProposedText::Text(cell);
                } else {
                    problem.remedy = ProposedText::None;
                }
            }
        }
        quoting != Quoting::Binary
    });
}

/// Tests whether removing `range` could join its neighbours into an SQL token: `''`, `--` or `/*`.
fn separates_sql_tokens(text: &str, range: &Range<usize>) -> bool {
    text[..range.start].ends_with(['\'', '-', '/']) && text[range.end..].starts_with(['\'', '-', '*'])
}

/// Returns a whole CSV cell in quotes, with `remedy` in place of `range`. Only a cell without quotes can be given some.
pub(in crate::analysis::findings) fn quoted_cell(
    range: &Range<usize>,
    remedy: &str,
    text: &str,
    value: &Value,
) -> Option<String> {
    let Quoting::Bare { is_whole: true, .. } = value.quoting else { return None };
    let cell = [&text[value.range.start..range.start], remedy, &text[range.end..value.range.end]].concat();
    Some(format!("\"{}\"", cell.replace('"', "\"\"")))
}

/// Keeps the problems that touch a field that the user named.
pub(in crate::analysis::findings) fn keep_picked(problems: &mut Vec<Problem>, values: &[Value]) {
    problems.retain(|problem| {
        let later = &values[values.partition_point(|value| value.range.end <= problem.range.start)..];
        later.iter().take_while(|value| value.range.start < problem.range.end).any(|value| value.is_picked)
    });
}
