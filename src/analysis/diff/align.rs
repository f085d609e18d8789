//! Aligns two windows of text in which a difference has no known cause, as an ordinary diff would.
//!
//! The windows are diffed by lines. Each hunk that differs is first given back to the walk, in case it has causes after
//! all. Otherwise it is split again in the next way that [`SplitLevel`] lists. What remains at the end is a change of
//! content.

use std::ops::Range;

use super::cause::DiffCause;
use super::rules::Mismatch;
use super::tokens::{DiffToken, Granularity, Segment, segments};
use super::walk::{TextEnd, Walker, common_prefix};

/// A shared run of fewer bytes than this may be a coincidence.
const MIN_SHARED_RUN: usize = 32;
/// A longer hunk is not compared word by word.
const LONGEST_FOR_WORDS: usize = 64 << 10;
/// Changes that are at most this many bytes apart are reported as one.
const LONGEST_GAP: usize = 3;

/// A range in the text of A, and one in the text of B.
type Spans = [Range<usize>; 2];

fn texts_in<'a>(texts: [&'a str; 2], spans: &Spans) -> [&'a str; 2] {
    [0, 1].map(|which| &texts[which][spans[which].clone()])
}

fn tokens_of(granularity: Granularity, texts: [&str; 2]) -> [Vec<DiffToken>; 2] {
    [0, 1].map(|which| granularity.tokens(texts[which], which))
}

/// The ways to split a hunk, in the order in which they are tried.
#[derive(Clone, Copy, PartialEq)]
enum SplitLevel {
    Lines,
    FoldedLines,
    Skeletons,
    /// Line by line, if both have as many.
    Pairs,
    Words,
    Whole,
}

impl Walker {
    /// Returns the tokens that stand for lines: real lines in text, and content-defined chunks in binary data.
    pub(super) fn line_granularity(&self) -> Granularity {
        if self.is_binary { Granularity::Chunks } else { Granularity::Lines }
    }

    pub(super) fn folded_lines(&self) -> Granularity {
        Granularity::FoldedLines(self.chains.likeliest())
    }

    /// Returns the end of the last long run that both windows share, provided that they share at least `1 / parts` of
    /// the smaller window.
    pub(super) fn anchor(&mut self, texts: [&str; 2], granularity: Granularity, parts: usize) -> Option<[usize; 2]> {
        let mut tokens = tokens_of(granularity, texts);
        // The window may end in the middle of its last token.
        tokens.iter_mut().for_each(|tokens| _ = tokens.pop());
        let smaller = tokens.iter().map(|tokens| tokens.last().map_or(0, |last| last.end)).min()?;
        let shared = Vec::from_iter(segments([&tokens[0], &tokens[1]]).into_iter().filter(|segment| segment.is_shared));
        let len = |segment: &Segment| segment.spans[0].len().min(segment.spans[1].len());
        let min_len = if granularity == Granularity::Words { 4 } else { MIN_SHARED_RUN };
        let long_runs = || shared.iter().filter(|segment| len(segment) >= min_len);
        // Lines without ASCII all have the same skeleton, so the walk has to confirm such a match.
        let has_causes = |segment: &Segment| {
            let stop = self.walk(texts_in(texts, &segment.spans), [0, 0], [TextEnd::Hunk; 2], &mut Vec::new());
            stop.at[0] >= MIN_SHARED_RUN
        };
        let is_real = granularity != Granularity::Skeletons || long_runs().take(8).any(has_causes);
        let last =
            long_runs().next_back().filter(|_| is_real && long_runs().map(len).sum::<usize>() * parts >= smaller)?;
        Some([last.spans[0].end, last.spans[1].end])
    }

    /// Adds all the differences between two whole texts to `out`.
    pub(super) fn align(&mut self, texts: [&str; 2], end: TextEnd, out: &mut Vec<Mismatch>) {
        self.refine(texts, texts.map(|text| 0..text.len()), end, SplitLevel::Lines, out);
        *out = self.join_near_changes(texts[0], std::mem::take(out));
    }

    /// Joins the changes of content that are only a few bytes apart on one line of `text`, which is that of A.
    fn join_near_changes(&self, text: &str, all: Vec<Mismatch>) -> Vec<Mismatch> {
        let mut joined: Vec<Mismatch> = Vec::with_capacity(all.len());
        for found in all {
            let is_near = |last: &&mut Mismatch| {
                let gap = &text[last.spans[0].end..found.spans[0].start];
                let is_same_line = self.is_binary || !gap.contains(['\n', '\r']);
                [&last.cause, &found.cause] == [&DiffCause::Content; 2] && gap.len() <= LONGEST_GAP && is_same_line
            };
            match joined.last_mut().filter(is_near) {
                Some(last) => (0..2).for_each(|which| last.spans[which].end = found.spans[which].end),
                None => joined.push(found),
            }
        }
        joined
    }

    /// Explains as much of a hunk as the walk can, and splits the rest at `level`.
    fn refine(&mut self, whole: [&str; 2], spans: Spans, end: TextEnd, level: SplitLevel, out: &mut Vec<Mismatch>) {
        let reaches_end = (0..2).all(|which| spans[which].end == whole[which].len());
        let ends = [if reaches_end { end } else { TextEnd::Hunk }; 2];
        let texts = [0, 1].map(|which| &whole[which][..spans[which].end]);
        // Text that only one side has can still have a cause, such as a run of invisible characters.
        let stop = self.walk(texts, [spans[0].start, spans[1].start], ends, out);
        if stop.is_stuck {
            self.split(whole, [0, 1].map(|which| stop.at[which]..spans[which].end), end, level, out);
        }
    }

    /// Splits a hunk into tokens at `level`, diffs them, and refines each part at the next level.
    fn split(&mut self, whole: [&str; 2], spans: Spans, end: TextEnd, level: SplitLevel, out: &mut Vec<Mismatch>) {
        let texts = texts_in(whole, &spans);
        let (granularity, next) = match level {
            _ if texts.contains(&"") => return out.push(self.content(whole, spans)),
            SplitLevel::Lines if self.is_binary => (Granularity::Chunks, SplitLevel::Whole),
            SplitLevel::Lines => (Granularity::Lines, SplitLevel::FoldedLines),
            SplitLevel::FoldedLines => (self.folded_lines(), SplitLevel::Skeletons),
            SplitLevel::Skeletons => (Granularity::Skeletons, SplitLevel::Pairs),
            SplitLevel::Pairs => (Granularity::Lines, SplitLevel::Words),
            SplitLevel::Words if texts.iter().all(|text| text.len() <= LONGEST_FOR_WORDS) => {
                (Granularity::Words, SplitLevel::Whole)
            }
            SplitLevel::Words | SplitLevel::Whole => return self.add_content(whole, spans, out),
        };
        let tokens = tokens_of(granularity, texts);
        let mut parts = match level {
            SplitLevel::Pairs => pairs(&tokens),
            _ => segments([&tokens[0], &tokens[1]]),
        };
        if parts.len() < 2 {
            return self.split(whole, spans, end, next, out);
        }
        // Tokenizing stops at a limit, so some text may be left over.
        let done = parts.last().map_or([0, 0], |last| [last.spans[0].end, last.spans[1].end]);
        let rest = Segment { spans: [0, 1].map(|which| done[which]..texts[which].len()), is_shared: false };
        parts.extend(rest.spans.iter().any(|span| !span.is_empty()).then_some(rest));
        let before = out.len();
        for part in parts {
            let part = [0, 1]
                .map(|which| spans[which].start + part.spans[which].start..spans[which].start + part.spans[which].end);
            self.refine(whole, part, end, next, out);
        }
        // Unrelated texts share a few spaces and short words. Report one change instead of many fragments.
        let unexplained = |which: usize| {
            let content = out[before..].iter().filter(|found| found.cause == DiffCause::Content);
            content.map(|found| found.spans[which].len()).sum::<usize>()
        };
        let is_unrelated = (0..2).all(|which| unexplained(which) * 3 > texts[which].len() * 2);
        if is_unrelated && !matches!(level, SplitLevel::Lines | SplitLevel::FoldedLines) {
            out.truncate(before);
            out.push(self.content(whole, spans));
        }
    }

    /// Adds a change of content. Binary data of equal length was most likely overwritten, so it is compared byte by
    /// byte.
    fn add_content(&self, whole: [&str; 2], spans: Spans, out: &mut Vec<Mismatch>) {
        let [a, b] = texts_in(whole, &spans);
        if !self.is_binary || a.chars().count() != b.chars().count() {
            return out.push(self.content(whole, spans));
        }
        let changes = a.char_indices().zip(b.char_indices()).filter(|(a, b)| a.1 != b.1);
        let span = |start: usize, (index, c): (usize, char)| start + index..start + index + c.len_utf8();
        out.extend(changes.map(|(a, b)| Mismatch {
            cause: DiffCause::Content,
            spans: [span(spans[0].start, a), span(spans[1].start, b)],
        }));
    }

    /// Returns a change of content without the common prefix and suffix, but keeps two different words whole.
    fn content(&self, whole: [&str; 2], spans: Spans) -> Mismatch {
        let [a, b] = texts_in(whole, &spans);
        let mut head = common_prefix(a, b);
        let tail = a[head..].chars().rev().zip(b[head..].chars().rev()).take_while(|(a, b)| a == b);
        let mut tail = tail.map(|(c, _)| c.len_utf8()).sum::<usize>();
        let cores = [&a[head..a.len() - tail], &b[head..b.len() - tail]];
        let is_small = cores.contains(&"") || cores.iter().all(|core| core.chars().nth(2).is_none());
        if !self.is_binary && !is_small {
            head = a[..head].trim_end_matches(char::is_alphanumeric).len();
            tail = a[a.len() - tail..].trim_start_matches(char::is_alphanumeric).len();
        }
        Mismatch { cause: DiffCause::Content, spans: spans.map(|span| span.start + head..span.end - tail) }
    }
}

/// Pairs the tokens by position. Returns nothing unless both sides have the same number of them.
fn pairs(tokens: &[Vec<DiffToken>; 2]) -> Vec<Segment> {
    let mut done = [0, 0];
    let pair = |(a, b): (&DiffToken, &DiffToken)| {
        let starts = std::mem::replace(&mut done, [a.end, b.end]);
        Segment { spans: [starts[0]..a.end, starts[1]..b.end], is_shared: false }
    };
    tokens[0].iter().zip(&tokens[1]).filter(|_| tokens[0].len() == tokens[1].len()).map(pair).collect()
}
