//! Undoes UTF-8 that one program misread more times than the search can follow.
//!
//! So many exact layers cannot occur by chance. They need no other evidence, and are undone until none is left.

use std::ops::Range;

use super::misreader::{MISREADERS, Misreader};
use super::{Chain, Damage, Doubt, Layer, MAX_LAYERS, Reading, rarity};
use crate::codec::encoding::Encoding;

/// The fewest bytes that one character can have after more than `MAX_LAYERS` layers. Each layer at least doubles them.
const SHORTEST: usize = 2 << (MAX_LAYERS + 1);
/// The number of bytes of a run that are tested. No character grows longer than this within [`MAX_LAYERS`] + 1 layers.
const SAMPLED_LEN: usize = 2 << 10;
/// If a run is cut off and undoing it gives fewer characters than this, they may be the remains of one garbled character.
const FEWEST_FROM_UNFINISHED: usize = 4;
/// After this many layers one character may be longer than a piece, so that a piece starts with its last byte.
const LAYERS_TO_FILL_A_PIECE: usize = 11;

/// Returns the first span of `line` that starts within `starts` and was misread more than `MAX_LAYERS` times. If the line
/// is not `finished`, its last run of non-ASCII characters may be left for the next call, so the span can be empty.
pub(super) fn first(line: &str, starts: Range<usize>, finished: bool) -> Option<Damage> {
    let mut runs = runs(line, starts.start).take_while(|run| run.start < starts.end);
    let (start, reader) = runs.find_map(|run| Some((run.start, reader_of(&line[run])?)))?;
    let mut text = String::new();
    let mut end = start;
    let mut doubt = None;
    for run in self::runs(line, start) {
        let is_open = !finished && run.end == line.len();
        let (undone, layers) = undo_repeatedly(&line[run.clone()], reader, is_open);
        let is_cut_short = is_open && undone.chars().count() < FEWEST_FROM_UNFINISHED;
        if layers <= MAX_LAYERS || is_cut_short && run.start > 0 {
            break;
        }
        // A character was truncated or lost a byte, so the result is incomplete.
        let starts_with_tail = undone.chars().next().and_then(|c| reader.code(c)).is_some_and(|code| code < 0xC0);
        let may_continue_earlier_piece = run.start == 0 && starts_with_tail && layers >= LAYERS_TO_FILL_A_PIECE;
        if is_cut_short || may_continue_earlier_piece || undone.contains(char::is_control) {
            doubt = Some(Doubt::TooDeep);
        }
        text.extend([&line[end..run.start], &undone]);
        end = if is_open {
            run.start + (0..layers).fold(undone, |text, _| reader.text_of(text.as_bytes())).len()
        } else {
            run.end
        };
    }
    let chain = Chain::undone_by([layer(reader); MAX_LAYERS + 1]);
    let end = line.floor_char_boundary(end);
    (end > start || !finished && line[start..].bytes().all(|byte| !byte.is_ascii()) && start > 0).then(|| Damage {
        span: start..end,
        readings: vec![Reading { text, chain }],
        doubt,
    })
}

/// Returns the runs of non-ASCII characters from `start` on.
fn runs(line: &str, start: usize) -> impl Iterator<Item = Range<usize>> {
    let runs = line.as_bytes()[start..].chunk_by(|a, b| a.is_ascii() == b.is_ascii());
    let placed = runs.scan(start, |end, run| Some(std::mem::replace(end, *end + run.len())..*end));
    placed.filter(|run| !line.as_bytes()[run.start].is_ascii())
}

/// Returns the likeliest code page in which `run` was misread more than [`MAX_LAYERS`] times.
fn reader_of(run: &str) -> Option<&'static Misreader> {
    let head = (run.len() >= SHORTEST).then(|| &run[..run.floor_char_boundary(SAMPLED_LEN)])?;
    let starts_sequence =
        |reader: &&Misreader| matches!(head.chars().next().and_then(|c| reader.code(c)), Some(0xC2..=0xF4));
    let has_many_layers = |reader: &&Misreader| undo_repeatedly(head, reader, true).1 > MAX_LAYERS;
    // Windows passes C1 controls through, but a code page that really has them is a better explanation.
    let rank = |reader: &&Misreader| (reader.encoding.encode(head).is_err(), rarity::bits(layer(reader), None) as u32);
    MISREADERS
        .iter()
        .filter(|reader| !reader.is_multi_byte())
        .filter(starts_sequence)
        .filter(has_many_layers)
        .min_by_key(rank)
}

fn layer(reader: &Misreader) -> Layer {
    Layer::new(Encoding::UTF_8, reader.encoding)
}

/// Returns what `run` was before `reader` misread it, and the number of layers. If it `is_open`, a truncated last
/// character is dropped.
fn undo_repeatedly(run: &str, reader: &Misreader, is_open: bool) -> (String, usize) {
    let mut text = run.to_owned();
    let mut layers = 0;
    while let Some(bytes) = reader.bytes_of(&text) {
        text = match simdutf8::compat::from_utf8(&bytes) {
            Ok(inner) => inner.to_owned(),
            Err(cut) if is_open && cut.error_len().is_none() && cut.valid_up_to() > 0 => {
                String::from_utf8_lossy(&bytes[..cut.valid_up_to()]).into_owned()
            }
            Err(_) => break,
        };
        layers += 1;
    }
    (text, layers)
}
