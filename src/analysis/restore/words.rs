//! Restores lost characters on lines that were also edited, by pairing their words with those of the reference.
//!
//! A run of holes is restored only if enough of the text on both sides of it agrees with the reference.

use std::collections::HashSet;
use std::ops::Range;

use super::loss::{LossyText, LostRun, has_hole};
use super::pairing::pair_recursively;

/// How many bytes on each side of a run are compared.
const CONTEXT: usize = 64;
/// The [`evidence`] that the unchanged text around a run must give.
const ENOUGH_EVIDENCE: usize = 9;
/// The evidence that rules out a coincidence even where text of another origin was lost too.
pub(super) const STRONG_EVIDENCE: usize = 16;

/// Returns whether `char` may be part of what a loss leaves.
fn may_be_remains(char: char) -> bool {
    !char.is_ascii() || char == '?'
}

/// Returns the runs of ASCII letters and digits, and the runs of possible remains, in a range of `text`.
fn words(text: &str, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut done = range.start;
    std::iter::from_fn(move || {
        let rest = &text[done..range.end];
        let (skipped, first) =
            rest.char_indices().find(|(_, char)| char.is_ascii_alphanumeric() || may_be_remains(*char))?;
        let goes_on =
            |char: char| if may_be_remains(first) { may_be_remains(char) } else { char.is_ascii_alphanumeric() };
        let start = done + skipped;
        done = start + rest[skipped..].find(|char| !goes_on(char)).unwrap_or(rest.len() - skipped);
        Some(start..done)
    })
}

/// Estimates how unlikely it is that two unrelated texts share `text`. A run of holes only tells by its length.
pub(super) fn evidence(text: &str) -> usize {
    let of_word = |word: Range<usize>| if text[word.clone()].starts_with(may_be_remains) { 4 } else { 2 * word.len() };
    let punctuation = text.bytes().filter(|byte| byte.is_ascii_punctuation() && *byte != b'?').count();
    words(text, 0..text.len()).map(of_word).sum::<usize>() + punctuation
}

/// The text on one side of a run, in the damaged text and in the reference, read outwards from the run.
struct SideContext {
    /// How many bytes agree.
    len: usize,
    /// Whether they agree up to the end of the line.
    reaches_line_end: bool,
    /// Whether the reference's word goes on here, and whether the damaged text agrees with the next letters of it.
    has_letters: bool,
    has_same_letters: bool,
    /// Whether the damaged text has more remains here than the reference.
    has_more_remains: bool,
}

impl SideContext {
    fn compare(own: impl Iterator<Item = char> + Clone, other: impl Iterator<Item = char> + Clone) -> Self {
        let is_in_line = |char: &char| !matches!(char, '\n' | '\r');
        let own = own.take_while(is_in_line);
        let other = other.take_while(is_in_line);
        let same = own.clone().zip(other.clone()).take(CONTEXT).take_while(|(own, other)| own == other);
        let count = same.clone().count();
        let letters = other.clone().take(2).take_while(char::is_ascii_alphanumeric).count();
        Self {
            len: same.map(|(char, _)| char.len_utf8()).sum(),
            reaches_line_end: own.clone().nth(count).is_none() && other.clone().nth(count).is_none(),
            has_letters: letters > 0,
            has_same_letters: letters > 0 && count >= letters,
            has_more_remains: count == 0 && own.clone().next().is_some_and(|char| matches!(char, '\u{FFFD}' | '?')),
        }
    }
}

/// Returns the evidence that `range` of the damaged text is `run` of the reference, or `None` if it is not.
fn evidence_for(damaged: &str, range: &Range<usize>, lossy: &LossyText, run: &LostRun) -> Option<usize> {
    if damaged.get(range.clone())? != &lossy.text[run.damaged.clone()] {
        return None;
    }
    let left =
        SideContext::compare(damaged[..range.start].chars().rev(), lossy.text[..run.damaged.start].chars().rev());
    let right = SideContext::compare(damaged[range.end..].chars(), lossy.text[run.damaged.end..].chars());
    let sides = [&left, &right];
    // A question mark that the user typed after another word is not the end of the reference's word.
    let is_other_word = sides.iter().any(|it| it.has_letters) && !sides.iter().any(|it| it.has_same_letters);
    if is_other_word || sides.iter().any(|it| it.has_more_remains) {
        return None;
    }
    let line_ends = sides.iter().filter(|it| it.reaches_line_end).count();
    Some(evidence(&damaged[range.start - left.len..range.end + right.len]) + 2 * line_ends)
}

/// Finds the runs that can be restored in the `lines` of the damaged text, from the `reference_lines` of `lossy`.
///
/// Each result comes with the index of its line in `lines`.
pub(super) fn restore_words(
    damaged: &str,
    lines: &[Range<usize>],
    lossy: &LossyText,
    reference_lines: &[Range<usize>],
) -> Vec<(usize, LostRun)> {
    let own = Vec::from_iter(lines.iter().flat_map(|line| words(damaged, line.clone())));
    let other = Vec::from_iter(reference_lines.iter().flat_map(|line| words(&lossy.text, line.clone())));
    let own_words = Vec::from_iter(own.iter().map(|word| &damaged[word.clone()]));
    let other_words = Vec::from_iter(other.iter().map(|word| &lossy.text[word.clone()]));
    let pairs = pair_recursively([&own_words, &other_words]);
    if 3 * pairs.len() < own.len().min(other.len()) {
        return Vec::new();
    }
    let line_of = |index: usize| lines.partition_point(|line| line.end <= index);
    let paired = HashSet::<usize>::from_iter(pairs.iter().map(|pair| pair[0]));
    let unexplained = (0..own.len()).filter(|index| !paired.contains(index) && has_hole(own_words[*index]));
    let doubtful_lines = HashSet::<usize>::from_iter(unexplained.map(|index| line_of(own[index].start)));

    let mut restored = Vec::new();
    let mut done = 0;
    for [own_index, other_index] in pairs {
        let line = line_of(own[own_index].start);
        let needed = if doubtful_lines.contains(&line) { STRONG_EVIDENCE } else { ENOUGH_EVIDENCE };
        for run in lossy.runs_in(&other[other_index]) {
            let start = (own[own_index].start + run.damaged.start).checked_sub(other[other_index].start);
            let Some(range) = start.filter(|start| *start >= done).map(|start| start..start + run.damaged.len()) else {
                continue;
            };
            if evidence_for(damaged, &range, lossy, run).is_some_and(|evidence| evidence >= needed) {
                done = range.end;
                restored.push((line, LostRun { damaged: range, original: run.original.clone() }));
            }
        }
    }
    restored
}
