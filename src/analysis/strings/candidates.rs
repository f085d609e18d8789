//! Finds the spans of binary data that may be strings. This first step is fast, and rejects most of the input.
//!
//! It adds up the [gain](super::gains) of each character in each encoding, and keeps the spans whose total is high. The
//! full language model is applied only to those, in [`selection`](super::selection).

use std::ops::Range;

use super::gains::{BIT, GainTable, GainTables, StringEdge};
use crate::codec::encoding::MAX_UNIT_LEN;

/// The gain that a span needs to become a candidate.
const MIN_GAIN: i32 = 15 * BIT;
/// The same for UTF-16, in which most random pairs of bytes are characters.
const MIN_UTF16_GAIN: i32 = 22 * BIT;
/// How much less gain a span needs if it has a terminator on both sides.
const TERMINATED_DISCOUNT: i32 = 12 * BIT;
/// A span ends once its gain has dropped this far below its peak (the X-drop rule of sequence alignment).
const MAX_DROP: i32 = 24 * BIT;
/// How many bytes before the point where the gain became high enough are searched for the start of the string.
const LOOK_BACK: usize = 96;
/// A certain string that has this length, and this gain for each byte, is not tried in other encodings.
const SETTLED_LEN: usize = 10;
const SETTLED_GAIN: i32 = 2 * BIT;
/// The maximum number of legacy encodings that are tried on one run of bytes.
const MAX_ENCODINGS_PER_RUN: usize = 14;

/// A span that may be a string in one encoding.
#[derive(Clone, Debug)]
pub(super) struct StringCandidate {
    /// The index of the encoding in [`GainTables::all`].
    pub table: usize,
    pub span: Range<usize>,
    pub edges: [StringEdge; 2],
    /// The gain of the characters, without the bonus for the edges.
    pub gain: i32,
    /// Whether it is a string whatever the language model says: ASCII between NULs, or long and valid UTF-8.
    pub is_certain: bool,
    pub is_ascii: bool,
}

impl StringEdge {
    /// Returns the extra gain of a span that starts or ends at this kind of edge.
    fn bonus(self) -> i32 {
        [0, 5 * BIT, 20 * BIT][self as usize]
    }
}

/// A span that is still being extended.
#[derive(Clone, Copy)]
struct OpenSpan {
    start: usize,
    gain: i32,
    /// The end that gives the highest gain so far.
    end: usize,
    /// The gain if the span ends at `end`.
    best: i32,
}

/// The search of one block of bytes.
struct CandidateSearch<'a> {
    tables: &'a GainTables,
    bytes: &'a [u8],
    min_len: usize,
    min_gain: i32,
    found: Vec<StringCandidate>,
}

fn is_printable_ascii(byte: u8) -> bool {
    matches!(byte, b'\t' | b' '..=b'~')
}

/// Yields the runs of at least `min_len` bytes that all satisfy `is_in`.
pub(super) fn runs(bytes: &[u8], min_len: usize, is_in: impl Fn(u8) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        // Test each window from its end: no run that is long enough can start before the last byte that fails.
        while let Some(last) = bytes.get(at..at + min_len)?.iter().rposition(|byte| !is_in(*byte)) {
            at += last + 1;
        }
        let start = at;
        at += min_len + bytes[at + min_len..].iter().take_while(|byte| is_in(**byte)).count();
        Some(start..at)
    })
}

/// Finds the candidates in `bytes`, in no particular order.
pub(super) fn find(tables: &GainTables, bytes: &[u8], min_len: usize) -> Vec<StringCandidate> {
    let min_gain = MIN_GAIN.min(min_len.min(8) as i32 * 4 * BIT);
    let mut search = CandidateSearch { tables, bytes, min_len, min_gain, found: Vec::new() };
    if let Some(table) = tables.ascii {
        search.add_ascii_runs(table);
        let mut alternatives = Vec::new();
        for run in runs(bytes, min_len, |byte| is_printable_ascii(byte) || !byte.is_ascii()) {
            if !bytes[run.clone()].is_ascii() {
                search.search_non_ascii_run(table, run, &mut alternatives);
            }
        }
    }
    let is_settled = |it: &&StringCandidate| {
        it.is_certain && it.span.len() >= SETTLED_LEN && it.gain >= SETTLED_GAIN * it.span.len() as i32
    };
    let mut settled = Vec::from_iter(search.found.iter().filter(is_settled).map(|it| it.span.clone()));
    settled.sort_by_key(|span| span.start);
    for (index, table) in tables.all.iter().enumerate() {
        if !table.encoding.keeps_ascii() {
            search.search_all_bytes(index, &settled);
        }
    }
    search.found
}

impl CandidateSearch<'_> {
    /// Returns what kind of byte lies before `span`, and after it.
    fn edges(&self, table: usize, span: &Range<usize>) -> [StringEdge; 2] {
        let table = &self.tables.all[table];
        [table.edge_before(&self.bytes[..span.start]), table.edge_after(&self.bytes[span.end..])]
    }

    /// Adds the runs of printable ASCII. They are never trimmed, because punctuation at the end usually belongs to the string.
    fn add_ascii_runs(&mut self, table: usize) {
        let bytes = self.bytes;
        for lines in runs(bytes, self.min_len, |byte| is_printable_ascii(byte) || matches!(byte, b'\n' | b'\r')) {
            let is_certain =
                [bytes[..lines.start].last(), bytes.get(lines.end)].iter().all(|it| matches!(it, None | Some(0)));
            for line in runs(&bytes[lines.clone()], self.min_len, is_printable_ascii) {
                let span = lines.start + line.start..lines.start + line.end;
                let gain = self.tables.all[table].best_gains(&bytes[span.clone()]).fold(0, i32::max);
                let edges = self.edges(table, &span);
                if is_certain || gain >= self.min_gain_between(edges) {
                    self.found.push(StringCandidate { table, span, edges, gain, is_certain, is_ascii: true });
                }
            }
        }
    }

    /// Returns the gain that a span between these edges needs.
    fn min_gain_between(&self, edges: [StringEdge; 2]) -> i32 {
        self.min_gain - if edges == [StringEdge::Terminator; 2] { TERMINATED_DISCOUNT } else { 0 }
    }

    /// Searches `run`, which has non-ASCII bytes and no control bytes, in the ASCII-compatible encodings.
    fn search_non_ascii_run(&mut self, ascii: usize, run: Range<usize>, alternatives: &mut Vec<(usize, i32)>) {
        let bytes = &self.bytes[run.clone()];
        let edges = self.edges(ascii, &run);
        if let Some(table) = self.tables.utf8
            && has_utf8_sequence(bytes)
        {
            if let Some(candidate) = clear_utf8_candidate(table, bytes, run.clone(), edges) {
                return self.found.push(candidate);
            }
            if bytes.utf8_chunks().any(|chunk| chunk.valid().len() > self.min_len && !chunk.valid().is_ascii()) {
                self.add_best_spans(table, run.clone(), run.end);
            }
        }

        // Only the legacy encodings whose gain is near the best are searched in detail.
        alternatives.clear();
        self.tables.rank_legacy_encodings(bytes, self.min_gain_between(edges), alternatives);
        for (table, gain) in alternatives.iter_mut() {
            *gain -= self.tables.all[*table].rarity as i32 * BIT / 2;
        }
        alternatives.sort_by_key(|(_, gain)| -gain);
        let threshold = alternatives.first().map_or(0, |(_, best)| best * 2 / 3 - 5 * BIT);
        for (table, _) in alternatives.iter().take(MAX_ENCODINGS_PER_RUN).take_while(|(_, gain)| *gain >= threshold) {
            self.add_best_spans(*table, run.clone(), run.end);
        }
    }

    /// Searches all bytes outside the `settled` spans, for an encoding that is not ASCII-compatible.
    fn search_all_bytes(&mut self, index: usize, settled: &[Range<usize>]) {
        let table = &self.tables.all[index];
        let len = self.bytes.len();
        if !table.has_short_characters() {
            self.add_best_spans(index, 0..len, len);
            return;
        }
        let threshold =
            if table.encoding.code_unit_len() > 1 { self.min_gain * MIN_UTF16_GAIN / MIN_GAIN } else { self.min_gain };
        let mut done = 0;
        let mut floor = 0;
        for next in settled.iter().chain([&(len..len)]) {
            while let Some(promising) =
                table.best_gains(&self.bytes[done.min(next.start)..next.start]).position(|gain| gain >= threshold)
            {
                let promising = done + promising;
                let start = promising.saturating_sub(LOOK_BACK).max(done.saturating_sub(16)).max(floor);
                done = self.add_best_spans(index, start..next.start, promising + 1);
            }
            done = done.max(next.end);
            floor = floor.max(next.end);
        }
    }

    /// Adds the best spans in `range`, trying every byte as the start of a character.
    ///
    /// After the offset `enough`, it stops as soon as no span is being extended. Returns the offset at which it stopped.
    fn add_best_spans(&mut self, index: usize, range: Range<usize>, enough: usize) -> usize {
        const RING: usize = 2 * MAX_UNIT_LEN;
        let table = &self.tables.all[index];
        let bytes = self.bytes;
        // For each of the next few offsets, the best span whose next character would start there.
        let mut ahead = [None::<OpenSpan>; RING];
        let mut busy_until = enough;
        let mut at = range.start;
        while at <= range.end.min(busy_until) {
            let mut open = ahead[at % RING].take();
            let first = table.first(&bytes[at..range.end]);
            let bonus = first.map_or(0, |_| table.edge_before(&bytes[..at]).bonus());
            if let Some(finished) =
                open.take_if(|it| first.is_none() || it.gain < bonus || it.gain < it.best - MAX_DROP)
            {
                self.add(index, table, finished);
            }
            if let Some((len, gain)) = first {
                let mut open = open.unwrap_or(OpenSpan { start: at, gain: bonus, end: at, best: 0 });
                open.gain += gain;
                let if_ended = open.gain + table.edge_after(&bytes[at + len..]).bonus();
                if if_ended > open.best {
                    open.end = at + len;
                    open.best = if_ended;
                }
                busy_until = busy_until.max(if open.best >= self.min_gain { at + len } else { 0 });
                // If two spans reach the same offset, keep the one with the higher gain.
                let slot = &mut ahead[(at + len) % RING];
                if slot.is_none_or(|other| other.gain < open.gain) {
                    *slot = Some(open);
                }
            }
            at += 1;
        }
        at.min(range.end)
    }

    /// Adjusts the ends of a finished span, and keeps it as a candidate if it gains enough.
    fn add(&mut self, index: usize, table: &GainTable, open: OpenSpan) {
        let mut span = open.start..open.end;
        let unit_len = table.encoding.code_unit_len();
        if open.best < self.min_gain || span.len() < self.min_len * unit_len && table.encoding.phrases().is_none() {
            return;
        }
        // The last letter of an ASCII string and its NUL look like the first character of a UTF-16 string.
        let before = &self.bytes[span.start.saturating_sub(3)..span.start];
        if unit_len == 2
            && before.iter().all(|byte| is_printable_ascii(*byte))
            && before.len() == 3
            && self.bytes[span.start + 1] == 0
        {
            span.start += 2;
        }
        // Do not end in the middle of an ASCII word, even an unusual one such as a file extension.
        if table.encoding.keeps_ascii() && self.bytes[span.end - 1].is_ascii_lowercase() {
            span.end += self.bytes[span.end..].iter().take(8).take_while(|byte| byte.is_ascii_lowercase()).count();
        }
        let edges = self.edges(index, &span);
        let gain = open.best - edges[0].bonus() - edges[1].bonus();
        let is_ascii = table.encoding.keeps_ascii() && self.bytes[span.clone()].is_ascii();
        if gain >= self.min_gain_between(edges) && !is_ascii {
            self.found.push(StringCandidate { table: index, span, edges, gain, is_certain: false, is_ascii });
        }
    }
}

/// Returns whether a lead byte of UTF-8 is followed by a continuation byte. It has no branches, so that it is vectorized.
fn has_utf8_sequence(bytes: &[u8]) -> bool {
    bytes.windows(2).fold(false, |has, pair| has | (pair[0] >= 0xC2) & (pair[1] & 0xC0 == 0x80))
}

/// Makes a candidate of all the `bytes` of a run, if they are too much valid UTF-8 to be so by chance.
fn clear_utf8_candidate(
    table: usize,
    bytes: &[u8],
    span: Range<usize>,
    edges: [StringEdge; 2],
) -> Option<StringCandidate> {
    let text = str::from_utf8(bytes).ok()?;
    let is_terminated = edges == [StringEdge::Terminator; 2];
    let is_line = is_terminated && text.bytes().filter(u8::is_ascii_lowercase).count() >= SETTLED_LEN;
    let is_clear = is_line || text.chars().filter(|c| !c.is_ascii()).nth(3).is_some();
    if !is_clear || !text.chars().all(super::gains::is_printable) {
        return None;
    }
    let gain = 4 * BIT * text.len() as i32;
    Some(StringCandidate { table, span, edges, gain, is_certain: text.len() > 12 || is_terminated, is_ascii: false })
}
