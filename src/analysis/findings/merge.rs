//! Merges the problems that decoding found in a piece with those that the rules found in its text.

use super::finding::ProposedText;
use super::rules::malformed::Utf8Variant;
use super::rules::mixed_encoding::ForeignValue;
use super::{Kind, Problem};
use crate::codec::encoding::{Codec, Encoding, Group};

/// Returns both lists as one, in order. What the rules found in characters that decoding itself inserted is left out.
pub(super) fn merged(
    mut from_decoding: Vec<Problem>,
    mut problems: Vec<Problem>,
    text: &str,
    encoding: Encoding,
) -> Vec<Problem> {
    from_decoding.retain(|problem| problem.range.start < text.len());
    from_decoding.sort_by_key(|problem| problem.range.start);
    for problem in &mut from_decoding {
        problem.range.end = problem.range.end.min(text.len());
        if problem.is_repaired_in_decoding() {
            problem.remedy = ProposedText::Text(text[problem.range.clone()].to_owned());
        }
    }
    // A value that could not be decoded has a placeholder as its text, in which any other problem means nothing.
    for value in from_decoding.iter().filter(|problem| problem.cause_as::<ForeignValue>().is_some()) {
        problems.retain(|problem| problem.range.end <= value.range.start || value.range.end <= problem.range.start);
    }
    let is_made_by_decoding =
        |problem: &&Problem| problem.is_unreadable() || problem.cause_as() == Some(&Utf8Variant::JavaNul);
    let made_by_decoding =
        Vec::from_iter(from_decoding.iter().filter(is_made_by_decoding).map(|problem| &problem.range));
    // NEL is EBCDIC's line end.
    let is_line_end = |problem: &Problem| {
        encoding.group() == Group::Ebcdic && text[problem.range.clone()].chars().all(|c| c == '\u{85}')
    };
    problems.retain(|problem| match problem.kind() {
        Kind::Bom => matches!(encoding.codec(), Codec::Utf8(_)),
        Kind::Control if is_line_end(problem) => false,
        Kind::Lost | Kind::Unencodable | Kind::Control => {
            let next = made_by_decoding.partition_point(|range| range.end <= problem.range.start);
            made_by_decoding.get(next).is_none_or(|range| range.start >= problem.range.end)
        }
        _ => true,
    });
    from_decoding.append(&mut problems);
    from_decoding.sort_by_key(|problem| problem.range.start);
    from_decoding
}
