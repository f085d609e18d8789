//! Looks for lines in a second legacy encoding, before a file is converted.
//!
//! A scan only looks for them in its first windows, and a conversion would garble any later ones. Detecting every line
//! would be slow, so only the lines that stand out are detected.

use std::io;

use super::Original;
use crate::analysis::detect::best_legacy;
use crate::codec::encoding::Encoding;
use crate::codec::source::Source;
use crate::codec::text::notation::grouped;
use crate::pipeline::verify::for_each_piece;

/// Longer lines are cut.
const MAX_LINE_LEN: usize = 512;
/// How many lines of each sort are detected on their own.
const LINES_KEPT: usize = 6;
/// A line needs this many different bytes outside ASCII, and as many characters that the two readings disagree on.
const MIN_EVIDENCE: usize = 4;
const MIN_CONFIDENCE: f64 = 0.995;

/// Passes each line that is not ASCII to `visit`, with its number.
fn for_each_line(source: &Source, mut visit: impl FnMut(u64, &[u8])) -> io::Result<()> {
    let mut line = Vec::new();
    let mut number = 1;
    for_each_piece(source, source.len(), |piece| {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', piece).chain([piece.len()]) {
            let part = &piece[start..end];
            start = end + 1;
            if !part.is_ascii() {
                // The ASCII before the first word that matters is left out.
                let first = part.iter().position(|byte| !byte.is_ascii()).unwrap_or_default();
                let part = if line.is_empty() { &part[first.saturating_sub(MAX_LINE_LEN / 8)..] } else { part };
                line.extend(part.iter().take(MAX_LINE_LEN - line.len()));
            }
            if end < piece.len() {
                if !line.is_empty() {
                    visit(number, &line);
                }
                line.clear();
                number += 1;
            }
        }
    })?;
    if !line.is_empty() {
        visit(number, &line);
    }
    Ok(())
}

/// Returns the first few lines that are not ASCII.
pub(super) fn sample_outside_ascii(source: &Source) -> io::Result<Vec<u8>> {
    const SAMPLE_LEN: usize = 8 << 10;
    let mut sample = Vec::new();
    for_each_line(source, |_, line| {
        if sample.len() < SAMPLE_LEN {
            sample.extend(line.iter().chain(b"\n"));
        }
    })?;
    Ok(sample)
}

/// Counts the characters outside ASCII that `one` gives for `bytes`, and how many of them `other` does not give.
pub(super) fn compare_readings(bytes: &[u8], one: Encoding, other: Encoding) -> (usize, usize) {
    let mut compared = 0;
    let mut different = 0;
    let mut others = other.units(bytes).peekable();
    for unit in one.units(bytes).filter(|unit| unit.lossy_chars().any(|char| !char.is_ascii())) {
        while others.next_if(|it| it.offset < unit.offset).is_some() {}
        let counterpart = others.peek().filter(|it| it.offset == unit.offset);
        compared += 1;
        different += usize::from(counterpart.is_none_or(|it| !it.lossy_chars().eq(unit.lossy_chars())));
    }
    (compared, different)
}

/// The lines with the highest scores so far, each as its score, its number and its bytes.
#[derive(Default)]
struct BestLines(Vec<(u32, u64, Vec<u8>)>);

impl BestLines {
    fn offer(&mut self, score: u32, number: u64, line: &[u8]) {
        let rank = self.0.partition_point(|(kept, ..)| *kept >= score);
        if rank < LINES_KEPT && self.0.iter().all(|(.., kept)| kept != line) {
            self.0.insert(rank, (score, number, line.into()));
            self.0.truncate(LINES_KEPT);
        }
    }
}

/// Describes a line that is clearly in another encoding than the rest, if there is one.
pub(super) fn find_foreign_line(original: &Original) -> io::Result<Option<String>> {
    // The lines with the most bytes that no earlier line had.
    let mut novel = BestLines::default();
    // The lines with the most different bytes, among those with whole words outside ASCII and those with single accents.
    let mut dense = BestLines::default();
    let mut sparse = BestLines::default();
    // One bit for each byte from 80 to FF.
    let mut seen = 0_u128;
    for_each_line(&original.source, |number, line| {
        let outside_ascii = || line.iter().filter(|byte| !byte.is_ascii());
        let bytes = outside_ascii().fold(0_u128, |set, byte| set | 1 << (byte - 0x80));
        if bytes.count_ones() as usize >= MIN_EVIDENCE {
            let adjacent = line.windows(2).filter(|pair| pair[0] & pair[1] >= 0x80).count();
            let of_its_shape = if adjacent * 2 > outside_ascii().count() { &mut dense } else { &mut sparse };
            of_its_shape.offer(bytes.count_ones(), number, line);
            novel.offer((bytes & !seen).count_ones(), number, line);
        }
        seen |= bytes;
    })?;
    let mut lines = Vec::from_iter([novel, dense, sparse].into_iter().flat_map(|best| best.0));
    lines.sort_by_key(|(_, number, _)| *number);
    lines.dedup_by_key(|(_, number, _)| *number);
    Ok(lines.into_iter().filter(|(.., line)| str::from_utf8(line).is_err()).find_map(|(_, number, mut line)| {
        line.push(b'\n');
        let best = best_legacy(&line, original.languages);
        let language = best.language.filter(|_| best.confidence >= MIN_CONFIDENCE)?;
        let (_, different) = compare_readings(&line, best.encoding, original.encoding);
        (different >= MIN_EVIDENCE).then(|| {
            format!(
                "line {} reads as {language} in {}, and the rest as {}",
                grouped(number),
                best.encoding,
                original.encoding
            )
        })
    }))
}
