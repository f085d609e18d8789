//! Undoes the layers that change ASCII too: UTF-16, EBCDIC, and ISO-2022-JP without its ESC bytes.

use std::ops::Range;

use super::legacy::SourceBytes;
use crate::analysis::mojibake::draft::{DraftChar, ELIDED};
use crate::analysis::mojibake::misreader::Misreader;
use crate::analysis::mojibake::{LOST_CHAR, Layer};
use crate::codec::encoding::{Encoding, Group};

/// The most characters in a run of JIS X 0208. Lines of mail are much shorter.
const MAX_JIS_RUN: usize = 500;

/// Returns the layers of this kind that the characters of a draft allow.
pub(in crate::analysis::mojibake) fn possible_layers(chars: &[DraftChar]) -> Vec<Layer> {
    let count = |test: fn(char) -> bool| chars.iter().filter(|it| test(it.c)).count();
    let mut pairs = Vec::new();
    if count(|c| c == '$') > 0 {
        pairs.push((Encoding::ISO_2022_JP, Encoding::ASCII));
    }
    if count(|c| c > '\u{7FF}') > 1 {
        pairs.push((Encoding::UTF_16BE, Encoding::UTF_16LE));
        pairs.extend([Encoding::UTF_16LE, Encoding::UTF_16BE].map(|read| (Encoding::UTF_8, read)));
    }
    // EBCDIC and ASCII disagree on the space, and on most letters.
    let ebcdic = || Encoding::all().filter(|it| it.group() == Group::Ebcdic && it.usage().as_writer.is_some());
    let is_jumble = count(|c| c == ' ') == 0 && count(|c| !c.is_ascii()) * 4 >= chars.len();
    if is_jumble && count(|c| c > '\u{2122}') == 0 {
        pairs.extend(ebcdic().map(|page| (page, Encoding::WINDOWS_1252)));
    }
    if count(|c| c > '\u{FF}') == 0 && (is_jumble || count(|c| c.is_control() && c != ELIDED) > 0) {
        pairs.extend(ebcdic().filter(|page| page.usage().as_reader.is_some()).map(|page| (Encoding::UTF_8, page)));
    }
    pairs.into_iter().map(|(written, read)| Layer::new(written, read)).collect()
}

/// Undoes `layer` in each region of `chars` that it may have produced. A region that does not decode stays as it is.
pub(super) fn undo(chars: &[DraftChar], layer: Layer, depth: usize) -> Vec<DraftChar> {
    let mut undone = Vec::with_capacity(chars.len());
    let mut done = 0;
    for region in regions(chars, layer) {
        undone.extend_from_slice(&chars[done..region.start]);
        done = if layer.lost_escapes() {
            let text = with_escapes(&String::from_iter(chars[region.clone()].iter().map(|it| it.c)));
            let restored = text.iter().flat_map(|text| text.chars());
            undone.extend(restored.map(|c| DraftChar::made_from(&chars[region.clone()], c, depth)));
            text.map(|_| region.end)
        } else {
            bytes_of(chars, region.clone(), layer.read)
                .and_then(|it| it.decode(chars, layer.written, depth, &mut undone))
        }
        .unwrap_or(region.start);
    }
    undone.extend_from_slice(&chars[done..]);
    undone
}

/// Returns the parts of the draft that `layer` may have produced.
fn regions(chars: &[DraftChar], layer: Layer) -> Vec<Range<usize>> {
    if layer.lost_escapes() {
        let ascii = chars.iter().map(|it| if it.c.is_ascii() { it.c } else { ' ' });
        return jis_runs(&String::from_iter(ascii)).collect();
    }
    // Text that was misread as UTF-16 has almost no ASCII. If the line has much ASCII, or two such characters in a row,
    // then only the non-ASCII runs can have been misread.
    let has_much_ascii = chars.iter().filter(|it| it.c.is_ascii()).count() * 4 > chars.len();
    let has_ascii_word = chars.windows(2).any(|pair| pair.iter().all(|it| it.c.is_ascii()));
    let splits = |it: &DraftChar| {
        it.c == ELIDED || it.c.is_ascii() && layer.read.code_unit_len() > 1 && (has_much_ascii || has_ascii_word)
    };
    let parts =
        chars.split(splits).scan(0, |start, part| Some(std::mem::replace(start, *start + part.len() + 1)..*start - 1));
    parts.filter(|part| part.len() > 1).collect()
}

/// Maps a region of `chars` back to the bytes that were decoded as `read`. Returns `None` if `read` lacks a character.
fn bytes_of(chars: &[DraftChar], region: Range<usize>, read: Encoding) -> Option<SourceBytes> {
    let mut source = SourceBytes::default();
    let misreader = Misreader::of(read);
    let mut encoder = read.encoder();
    for index in region {
        // Any two bytes will do for a lost code unit, as long as they decode.
        let c = if chars[index].c == LOST_CHAR && misreader.is_none() { '†' } else { chars[index].c };
        match misreader {
            Some(misreader) => source.bytes.push(misreader.code(c)? as u8),
            None => encoder.encode(c.encode_utf8(&mut [0; 4]), &mut source.bytes).ok()?,
        }
        source.owners.resize(source.bytes.len(), index);
    }
    Some(source)
}

/// Returns the runs of JIS X 0208 in `text` that lost their ESC bytes, each from its `$B` to its `(B`.
pub(in crate::analysis::mojibake) fn jis_runs(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let mut done = 0;
    memchr::memchr_iter(b'$', bytes).filter_map(move |start| {
        let mut pairs =
            bytes[start..].as_chunks::<2>().0.iter().take_while(|pair| pair.iter().all(u8::is_ascii_graphic));
        pairs.next().filter(|pair| start >= done && matches!(*pair, b"$B" | b"$@"))?;
        let len = pairs.take(MAX_JIS_RUN).position(|pair| matches!(pair, b"(B" | b"(J")).filter(|len| *len > 0)?;
        done = start + 2 * len + 4;
        Some(start..done)
    })
}

/// Puts the two ESC bytes back into a run that `jis_runs` found, and decodes it as ISO-2022-JP.
pub(in crate::analysis::mojibake) fn with_escapes(run: &str) -> Option<String> {
    let (text, last_escape) = run.split_at(run.len() - 2);
    Encoding::ISO_2022_JP.decode(format!("\x1B{text}\x1B{last_escape}").as_bytes()).ok()
}
