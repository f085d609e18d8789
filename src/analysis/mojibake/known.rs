//! Finds the chains between a known correct text and a garbled one. Cheap tests pick candidates, and [`retrace`]
//! verifies each.

use std::collections::HashMap;

use super::misreader::{MISREADERS, push_code, readers};
use super::retrace::{Trace, ends_word, first_word, retrace, writable};
use super::{Chain, LOST_CHAR, Layer, MAX_LAYERS, rarity};
use crate::codec::encoding::{Encoding, Group};

/// Two legacy layers can turn any few letters into any others, so they are only tried on words with this many.
const LEAST_LETTERS_FOR_TWO: usize = 4;
/// The work limit. A long word with many layers passes the cheap tests for very many chains, and the rarer ones are
/// then dropped.
const MOST_WORK: usize = 400_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Depth {
    /// Any one layer, under any layers of misread UTF-8.
    Usual,
    /// Any two layers, under any layers of misread UTF-8. It takes a few milliseconds.
    TwoLegacyLayers,
}

/// Returns every chain that turns the first word of `right` into the start of `garbled`. Adds the length of the word to
/// `work` for each layer that is tried.
pub(crate) fn chains_between(right: &str, garbled: &str, depth: Depth, work: &mut usize) -> Vec<Trace> {
    let word = first_word(right);
    let mut candidates = Vec::new();
    let garbled_word = &garbled[..garbled.floor_char_boundary(16 * word.len())];
    let garbled_word = garbled_word.split(ends_word).next().unwrap_or_default();
    if depth == Depth::Usual {
        candidates.extend(transcoded(word, garbled).map(|layer| vec![layer]));
    }
    if !word.is_ascii() {
        let spellings = spellings(word);
        for (text, undone) in undo_repeatedly(garbled_word) {
            let under = |inner: Vec<Layer>| [undone.clone(), inner].concat();
            match depth {
                Depth::Usual => candidates.extend(first_layers(&spellings, &text).map(|layer| under(vec![layer]))),
                Depth::TwoLegacyLayers => candidates.extend(two_layers(word, &spellings, &text).into_iter().map(under)),
            }
        }
    }
    let chains = candidates.into_iter().filter(|undone| undone.len() <= MAX_LAYERS).map(Chain::undone_by);
    let mut chains = Vec::from_iter(chains);
    let cost = |chain: &Chain| word.len() * chain.layers().len();
    if chains.iter().map(cost).sum::<usize>() > MOST_WORK {
        chains.sort_by_cached_key(|chain| chain.rarity() as u32);
    }
    let limit = *work + MOST_WORK;
    let affordable = chains.into_iter().take_while(|chain| {
        *work += cost(chain);
        *work <= limit
    });
    affordable.filter_map(|chain| retrace(chain, right, garbled)).collect()
}

/// Returns the bytes of `word` in each encoding that has some of its non-ASCII letters.
fn spellings(word: &str) -> Vec<(Encoding, Vec<u8>)> {
    let cesu = word.chars().any(|c| c > '\u{FFFF}').then_some(Encoding::CESU_8);
    let writers = [Encoding::UTF_8].into_iter().chain(cesu).chain(MISREADERS.iter().map(|it| it.encoding));
    let spelled = |written: Encoding| {
        let bytes = written.encode(&writable(Layer::new(written, written), word).replace(LOST_CHAR, "")).ok()?;
        (!bytes.is_ascii()).then_some((written, bytes))
    };
    writers.filter_map(spelled).collect()
}

/// Returns `garbled`, and the text under each possible series of misread UTF-8, each with its layers, outermost first.
fn undo_repeatedly(garbled: &str) -> Vec<(String, Vec<Layer>)> {
    let mut found = vec![(garbled.to_owned(), Vec::new())];
    let mut done = 0;
    while let Some((text, undone)) = found.get(done).cloned() {
        done += 1;
        for reader in readers().filter(|_| undone.len() + 1 < MAX_LAYERS) {
            let mut bytes = Vec::new();
            text.chars().for_each(|c| push_code(reader.code(c).unwrap_or(0xFF), &mut bytes));
            let inner = String::from_utf8_lossy(&bytes);
            let count = |wanted: fn(char) -> bool| inner.chars().filter(|c| wanted(*c)).count();
            // The number is limited, because for a short word many readers fit at every depth.
            if count(|c| c == LOST_CHAR) < count(|c| !c.is_ascii() && c != LOST_CHAR) + 2
                && inner.contains(is_informative)
                && found.len() < 256
            {
                let layer = Layer::new(Encoding::UTF_8, reader.encoding);
                found.push((inner.into_owned(), [&undone[..], &[layer]].concat()));
            }
        }
    }
    found
}

fn is_informative(c: char) -> bool {
    !c.is_ascii() && c != LOST_CHAR
}

/// Returns candidates for the innermost layer. A writer and a reader qualify if the reader's code for the first non-ASCII
/// character of `garbled` starts with a byte that occurs in the writer's spelling of the word.
fn first_layers(spellings: &[(Encoding, Vec<u8>)], garbled: &str) -> impl Iterator<Item = Layer> {
    let informative = garbled.chars().find(|c| is_informative(*c));
    readers().flat_map(move |reader| {
        let lead = informative.and_then(|c| reader.code(c)).map(|code| code.to_be_bytes()[usize::from(code < 0x100)]);
        // Misread UTF-8 may have been altered afterwards, and then fails that test.
        let is_usual = move |written: Encoding| written.is_unicode() && reader.is_western();
        let fits = move |(written, bytes): &&(Encoding, Vec<u8>)| {
            *written != reader.encoding && (is_usual(*written) || lead.is_some_and(|lead| bytes.contains(&lead)))
        };
        spellings.iter().filter(fits).map(|(written, _)| Layer::new(*written, reader.encoding))
    })
}

/// Finds pairs of layers by a meet-in-the-middle search: forwards from `word` and backwards from `garbled`. Of the
/// layers that give the same middle text, only the likeliest is kept.
fn two_layers(word: &str, spellings: &[(Encoding, Vec<u8>)], garbled: &str) -> Vec<Vec<Layer>> {
    if word.chars().filter(|c| !c.is_ascii()).count() < LEAST_LETTERS_FOR_TWO {
        return Vec::new();
    }
    let keep_likeliest = |layers_by_middle: &mut HashMap<String, Layer>, middle: String, layer: Layer| {
        let kept = layers_by_middle.entry(middle).or_insert(layer);
        *kept = if rarity::bits(layer, None) < rarity::bits(*kept, None) { layer } else { *kept };
    };
    let mut firsts = HashMap::new();
    let mut seconds = HashMap::new();
    for reader in readers() {
        for (written, bytes) in spellings.iter().filter(|(written, _)| *written != reader.encoding) {
            keep_likeliest(&mut firsts, reader.text_of(bytes), Layer::new(*written, reader.encoding));
        }
        let Some(bytes) = reader.bytes_of(garbled) else { continue };
        for writer in MISREADERS.iter().filter(|writer| writer.encoding != reader.encoding) {
            keep_likeliest(&mut seconds, writer.text_of(&bytes), Layer::new(writer.encoding, reader.encoding));
        }
    }
    let mut pairs =
        Vec::from_iter(seconds.iter().filter_map(|(middle, second)| Some((middle, *second, *firsts.get(middle)?))));
    pairs.sort_by_key(|(middle, ..)| *middle);
    pairs.into_iter().map(|(_, second, first)| vec![second, first]).collect()
}

/// Returns the layers that change ASCII too, if the start of `garbled` suggests them.
fn transcoded(word: &str, garbled: &str) -> impl Iterator<Item = Layer> {
    let western = [Encoding::WINDOWS_1252, Encoding::ISO_8859_1];
    let start = &garbled[..garbled.floor_char_boundary(4 * word.len() + 8)];
    let mut pairs = Vec::new();
    if start.contains('$') && !word.is_ascii() {
        pairs.push((Encoding::ISO_2022_JP, Encoding::ASCII));
    }
    if start.starts_with(|c: char| c > '\u{FF}' || c.is_control()) {
        pairs.extend([(Encoding::UTF_16BE, Encoding::UTF_16LE), (Encoding::UTF_8, Encoding::UTF_16LE)]);
    }
    if start.contains(|c: char| c < ' ' && !c.is_whitespace()) {
        pairs.extend([Encoding::UTF_16LE, Encoding::UTF_16BE].map(|written| (written, Encoding::WINDOWS_1252)));
    }
    // Some EBCDIC code page turns any single ASCII letter into any other, so a longer word is needed.
    if word.len() > 1 && word.is_ascii() != start.is_ascii() || word.len() > 3 {
        for ebcdic in Encoding::all().filter(|it| it.group() == Group::Ebcdic && it.usage().as_writer.is_some()) {
            pairs.push((Encoding::UTF_8, ebcdic));
            pairs.extend(western.map(|read| (ebcdic, read)));
        }
    }
    pairs.into_iter().map(|(written, read)| Layer::new(written, read))
}
