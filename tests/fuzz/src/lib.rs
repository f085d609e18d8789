//! What the fuzz targets share.

pub mod reference;

use std::io::{self, Read};

use mojiscope::encoding::Encoding;

/// The encoding that a byte of the input picks. Half of all bytes pick a multi-byte one, which have more to go wrong.
pub fn encoding_of(byte: u8) -> Encoding {
    let is_multi_byte = |encoding: &Encoding| {
        ["UTF", "UCS", "CESU", "TF-8", "JIS", "JP", "GB", "Big5", "EUC", "Johab", "2022"]
            .iter()
            .any(|part| encoding.name().contains(part))
    };
    static LISTS: std::sync::OnceLock<[Vec<Encoding>; 2]> = std::sync::OnceLock::new();
    let lists = LISTS.get_or_init(|| [Encoding::all().filter(is_multi_byte).collect(), Encoding::all().collect()]);
    let list = &lists[usize::from(byte >> 7)];
    list[usize::from(byte & 0x7F) % list.len()]
}

/// The characters of `text` that `encoding` can hold, and their bytes.
pub fn fitting(encoding: Encoding, mut text: &str) -> (String, Vec<u8>) {
    let (mut encoder, mut kept, mut bytes) = (encoding.encoder(), String::new(), Vec::new());
    while let Err(misfit) = encoder.encode(text, &mut bytes) {
        kept += &text[..misfit.index];
        text = text[misfit.index..].strip_prefix(misfit.char).expect("the error names the character at its index");
    }
    encoder.finish(&mut bytes);
    (kept + text, bytes)
}

/// Fails on a character that a terminal would obey, break a line at, or reorder by.
#[track_caller]
pub fn assert_safe(text: &str) {
    let is_obeyed =
        |char: &char| char.is_control() || matches!(char, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    assert_eq!(text.chars().find(is_obeyed), None, "in {text:?}");
}

/// Gives at most so many bytes to each read, like a slow pipe.
pub struct Paged<R>(pub R, pub usize);

impl<R: Read> Read for Paged<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = buffer.len().min(self.1);
        self.0.read(&mut buffer[..len])
    }
}
