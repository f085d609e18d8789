//! Takes the outer layers off UTF-8 that one program misread more often than a search can follow.
//!
//! So many exact layers cannot arise by chance, so nothing is scored. What they bare is mojibake like any other, and is
//! found when the result is read again.

use std::ops::Range;
use std::str::Chars;

use super::misreader::{MISREADERS, Misreader};
use super::windows::WINDOW;
use super::{Chain, Damage, Layer, MAX_LAYERS, Reading, odds};
use crate::encoding::Encoding;

/// The fewest bytes that one character can have become: each layer at least doubles them.
const SHORTEST: usize = 2 << (MAX_LAYERS + 1);
/// How much of an unfinished run is left for the next piece, so that it is known for what it is there too.
const LEFT_OVER: usize = WINDOW / 2;
const BITS: f32 = 64.0;

/// The first such damage that starts within `starts`. It may go on to the end of its line. At the end of text that is not
/// `finished`, its span may be empty.
pub(super) fn first(text: &str, starts: Range<usize>, finished: bool) -> Option<Damage> {
    let (bytes, mut at) = (text.as_bytes(), starts.start);
    while at < starts.end {
        let start = at + bytes[at..starts.end].iter().position(|byte| !byte.is_ascii())?;
        let reach = &bytes[start..bytes.len().min(starts.end + SHORTEST)];
        let len = reach.iter().position(u8::is_ascii).unwrap_or(reach.len());
        if len >= SHORTEST
            && let Some(damage) = reader_of(&text[start..]).and_then(|reader| peeled(text, start, reader, finished))
        {
            return Some(damage);
        }
        at = start + len;
    }
    None
}

/// The likeliest code page by which `run` starts with more than [`MAX_LAYERS`] layers.
fn reader_of(run: &str) -> Option<&'static Misreader> {
    let is_deep = |reader: &&Misreader| {
        // The end of a piece may have cut a character of the next layer, which has four bytes at most.
        let mut chars = run.chars();
        let mut next_is_deep = || {
            let is_deep = next_char(&mut chars.clone(), reader, MAX_LAYERS + 1).is_some();
            next_char(&mut chars, reader, MAX_LAYERS).filter(|char| !char.is_ascii()).map(|_| is_deep)
        };
        std::iter::from_fn(&mut next_is_deep).take(4).any(|is_deep| is_deep)
    };
    // Windows lets C1 controls through, but a code page that has them all explains them better.
    let head = &run[..run.floor_char_boundary(SHORTEST)];
    let rank = |reader: &&Misreader| (reader.encoding.encode(head).is_err(), odds::bits(layer(reader), None) as u32);
    MISREADERS.iter().filter(|reader| !reader.is_multi_byte()).filter(is_deep).min_by_key(rank)
}

fn layer(reader: &Misreader) -> Layer {
    Layer::new(Encoding::UTF_8, reader.encoding)
}

/// Undoes [`MAX_LAYERS`] layers from `start` on, in whole runs of characters outside ASCII, for as long as that is exact.
fn peeled(text: &str, start: usize, reader: &Misreader, finished: bool) -> Option<Damage> {
    let open_run = text.bytes().rev().take(LEFT_OVER).take_while(|byte| !finished && !byte.is_ascii());
    let limit = text.len() - open_run.count();
    let (mut chars, mut undone) = (text[start..].chars(), String::new());
    // Where the damage ends so far, in `text` and in `undone`.
    let mut ends = (start >= limit).then_some((start, 0));
    while text.len() - chars.as_str().len() < limit {
        let Some(char) = next_char(&mut chars, reader, MAX_LAYERS).filter(|char| !matches!(char, '\n' | '\r')) else {
            break;
        };
        undone.push(char);
        let end = text.len() - chars.as_str().len();
        if !char.is_ascii() && (end >= limit || text.as_bytes()[end].is_ascii()) {
            ends = Some((end, undone.len()));
        }
    }
    let (end, len) = ends?;
    undone.truncate(len);
    let chain = Chain::undone_by([layer(reader); MAX_LAYERS + 1]);
    Some(Damage { span: start..end, readings: vec![Reading { text: undone, chain, bits: BITS }], doubt: None })
}

/// The next character as it was before `reader` misread its UTF-8 `layers` times.
fn next_char(chars: &mut Chars, reader: &Misreader, layers: usize) -> Option<char> {
    let Some(outer) = layers.checked_sub(1) else { return chars.next() };
    let mut next_byte = || u8::try_from(reader.code(next_char(chars, reader, outer)?)?).ok();
    let mut bytes = [next_byte()?, 0, 0, 0];
    let len = match bytes[0].leading_ones() {
        0 => return Some(bytes[0].into()),
        len @ 2..=4 => len as usize,
        _ => return None,
    };
    for byte in &mut bytes[1..len] {
        *byte = next_byte()?;
    }
    str::from_utf8(&bytes[..len]).ok()?.chars().next()
}
