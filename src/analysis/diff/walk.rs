//! Steps through two texts together, for as long as each difference has a known cause.
//!
//! Two unrelated lines may happen to start with something that looks like a cause. So the differences on a line are
//! confirmed only when the walk reaches the end of that line.

use super::cause::DiffCause;
use super::chains::ChainFinder;
use super::rules::{self, Divergence, Mismatch};

/// The walk stops this far before the end of a window, since a rule may look so far ahead.
const LOOKAHEAD: usize = 4 << 10;
/// In a very long line, this many equal bytes confirm the differences before them.
const AGREEMENT: usize = 256;
/// In a very long line, this many bytes of explained differences confirm themselves.
const LONGEST_STRETCH: usize = 2 << 10;

/// What follows the end of a text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TextEnd {
    /// More text follows, but it has not been read.
    ComparedWindow,
    /// What follows is known to be aligned.
    Hunk,
    Input,
}

pub(super) struct WalkResult {
    /// Every difference before these indexes has a cause.
    pub at: [usize; 2],
    /// Whether a difference without a cause follows.
    pub is_stuck: bool,
}

/// Explains differences, and remembers the mojibake that it has found.
#[derive(Default)]
pub(super) struct Walker {
    pub is_binary: bool,
    pub chains: ChainFinder,
    /// Whether some line has differed for a known cause, other than its line ending.
    pub has_met_causes: bool,
}

/// Returns the length in bytes of the common prefix, in whole characters.
pub(super) fn common_prefix(a: &str, b: &str) -> usize {
    a.floor_char_boundary(common_bytes(a.as_bytes(), b.as_bytes()))
}

pub(super) fn common_bytes(a: &[u8], b: &[u8]) -> usize {
    let blocks = 32 * a.as_chunks::<32>().0.iter().zip(b.as_chunks::<32>().0).take_while(|(a, b)| a == b).count();
    blocks + a[blocks..].iter().zip(&b[blocks..]).take_while(|(a, b)| a == b).count()
}

impl Walker {
    /// Adds the differences after `from` to `out`. The text before `from` is only context.
    pub(super) fn walk(
        &mut self,
        texts: [&str; 2],
        from: [usize; 2],
        ends: [TextEnd; 2],
        out: &mut Vec<Mismatch>,
    ) -> WalkResult {
        let mut at = from;
        // The differences before `confirmed` are final. They are the first `confirmed_count` entries of `out`.
        let mut confirmed = from;
        let mut confirmed_count = out.len();
        let is_stuck = loop {
            let rests = [0, 1].map(|which| &texts[which][at[which]..]);
            let mut common = &rests[0][..common_prefix(rests[0], rests[1])];
            if (0..2).all(|which| rests[which].len() == common.len() && ends[which] != TextEnd::ComparedWindow) {
                self.has_met_causes |= out.len() > confirmed_count;
                return WalkResult { at: texts.map(str::len), is_stuck: false };
            }
            if !self.is_binary {
                common = without_start_of_line_end(common, rests);
            }
            if let Some(len) = self.confirmed_len(common) {
                self.has_met_causes |= out.len() > confirmed_count;
                confirmed = at.map(|at| at + len);
                confirmed_count = out.len();
            }
            let divergence = Divergence {
                texts,
                at: at.map(|at| at + common.len()),
                common: &common[confirmed[0].saturating_sub(at[0])..],
            };
            if (0..2).any(|which| ends[which] == TextEnd::ComparedWindow && divergence.rest(which).len() < LOOKAHEAD) {
                break false;
            }
            let Some(found) = self.explain(divergence, ends == [TextEnd::Input; 2]) else { break true };
            at = [found.spans[0].end, found.spans[1].end];
            let ends_line = matches!(found.cause, DiffCause::LineEnds(_) | DiffCause::Content);
            self.has_met_causes |= ends_line && out.len() > confirmed_count;
            push_joined(found, texts, confirmed_count, out);
            if ends_line || (0..2).any(|which| at[which] - confirmed[which] > LONGEST_STRETCH) {
                confirmed = at;
                confirmed_count = out.len();
            }
        };
        out.truncate(confirmed_count);
        WalkResult { at: confirmed, is_stuck }
    }

    /// Returns the length of the prefix of `common` that confirms the differences before it, if there is one.
    fn confirmed_len(&self, common: &str) -> Option<usize> {
        if self.is_binary {
            return Some(common.len());
        }
        let line = memchr::memrchr2(b'\n', b'\r', common.as_bytes()).map(|end| end + 1);
        let is_long = common.len() - line.unwrap_or_default() > 2 * AGREEMENT;
        is_long.then(|| common.floor_char_boundary(common.len() - AGREEMENT)).or(line)
    }

    /// Finds the cause of the difference at `divergence`. `reaches_ends` says that both texts end where their inputs
    /// do.
    fn explain(&mut self, divergence: Divergence<'_>, reaches_ends: bool) -> Option<Mismatch> {
        if self.is_binary {
            return rules::overwritten(divergence);
        }
        // Mojibake often contains control characters, so they are not simply invisible ones.
        let has_control =
            (0..2).any(|which| divergence.next(which).is_some_and(|c| c.is_control() && !c.is_whitespace()));
        let known = rules::line_ends(divergence)
            .or_else(|| rules::final_line_end(divergence).filter(|_| reaches_ends))
            .or_else(|| self.chains.known(divergence));
        if known.is_some() {
            return known;
        }
        // The first letter of a garbled word may happen to look like the right one, or be a space.
        let is_doubtful = |found: &Mismatch| {
            let [a, b] = [0, 1].map(|which| divergence.texts[which][found.spans[which].end..].chars().next());
            let is_chance = matches!(found.cause, DiffCause::Confusable | DiffCause::Space | DiffCause::Invisible)
                || found.cause == DiffCause::Normalization { is_canonical: false };
            is_chance && a != b
        };
        match rules::simple_cause(divergence) {
            Some(found) if !has_control && !is_doubtful(&found) => Some(found),
            simple => self.chains.search(divergence).or(simple),
        }
    }
}

/// Adds `found`, merging it with an adjacent difference of the same cause, or with earlier mojibake on its line. The
/// first `confirmed_count` differences are never extended.
fn push_joined(found: Mismatch, texts: [&str; 2], confirmed_count: usize, out: &mut Vec<Mismatch>) {
    let joins = |last: &&mut Mismatch| {
        let gap = &texts[0][last.spans[0].end..found.spans[0].start];
        match (&last.cause, &found.cause) {
            (DiffCause::Mojibake { family, .. }, DiffCause::Mojibake { family: next, .. }) => {
                family == next && gap.is_ascii()
            }
            (cause, next) => cause == next && gap.is_empty() && !matches!(cause, DiffCause::Normalization { .. }),
        }
    };
    match out[confirmed_count..].last_mut().filter(joins) {
        Some(last) => {
            (0..2).for_each(|which| last.spans[which].end = found.spans[which].end);
            last.cause = found.cause;
        }
        None => out.push(found),
    }
}

/// Removes the CRs at the end of `common` if they start a line ending in either text, so that it is compared as a whole.
#[inline]
fn without_start_of_line_end<'a>(common: &'a str, rests: [&str; 2]) -> &'a str {
    let returns = common.bytes().rev().take(2).take_while(|byte| *byte == b'\r').count();
    let continues = |rest: &&str| matches!(rest.as_bytes()[common.len()..], [] | [b'\n', ..] | [b'\r', b'\n', ..]);
    if rests.iter().any(continues) { &common[..common.len() - returns] } else { common }
}
