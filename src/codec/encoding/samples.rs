//! Inputs for property tests: text in an encoding, damaged with the bytes that matter to some decoder.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::Encoding;

const TEXT: &str = "aZ09 +-\\\n\r\0éąЖ€¥表能あｶ丂許国한𠀋~\u{FEFF}\u{FFFD}\u{301}💩𦓻";
/// Lead bytes, escapes and surrogates, which lead decoders into their rarer branches.
const SPECIAL_SEQUENCES: &[&[u8]] = &[
    b"\x80",
    b"\x81",
    b"\x8E",
    b"\x8F",
    b"\xA4",
    b"\xBF",
    b"\xC0",
    b"\xC0\x80",
    b"\xD8",
    b"\xDC",
    b"\xE0",
    b"\xED",
    b"\xF0",
    b"\xF4",
    b"\xF8",
    b"\xFC",
    b"\xFE",
    b"\xFF",
    b"0",
    b"+",
    b"-",
    b"\0",
    b"\x1B",
    b"\x1B$",
    b"\x1B$B",
    b"\x1B(B",
    b"\x1B(I",
    b"\x1B(J",
    b"\xED\xA0\xBD",
    b"\xED\xB2\xA9",
    b"\x88\x62",
    b"\x81\x30",
    b"+2D3",
    b"\xD8\xD8",
    b"\x0E",
    b"\x0F",
    b"\x1B$)C",
    b"\n",
    b"~",
    b"~{",
    b"~}",
    b"\x82\xF5",
    b"\xA4\xF7",
];

/// A reader of some bytes that returns at most the given number of them for each read.
pub(crate) struct Paged<'a>(pub &'a [u8], pub usize);

impl std::io::Read for Paged<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let len = buffer.len().min(self.1);
        self.0.read(&mut buffer[..len])
    }
}

/// Tells whether the slow tests run all of their cases. `.ci/run` sets this variable, and a plain `cargo test` does not.
pub(crate) fn is_thorough() -> bool {
    std::env::var_os("MOJISCOPE_THOROUGH").is_some()
}

/// Returns the size of a long test's input or table: `thorough` in a thorough run, and otherwise `quick`.
pub(crate) fn test_size(quick: usize, thorough: usize) -> usize {
    if is_thorough() { thorough } else { quick }
}

/// Returns all of `cases` in a thorough run, and otherwise every eleventh.
pub(crate) fn sampled<T>(cases: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
    cases.into_iter().step_by(test_size(11, 1))
}

/// Configures a property test with a fixed seed. It tries `cases` inputs in a thorough run, and otherwise a tenth of them.
pub(crate) fn seeded(cases: u32) -> Config {
    let cases = if is_thorough() { cases } else { cases.div_ceil(10) };
    Config { cases, rng_seed: RngSeed::Fixed(0x1F4A9), failure_persistence: None, ..Config::default() }
}

impl Encoding {
    /// Returns whether `char` can be written, and is then read as itself.
    pub(crate) fn reads_back(self, char: char) -> bool {
        self.encode_char(char).is_ok_and(|bytes| self.decode(&bytes).is_ok_and(|text| text.chars().eq([char])))
    }
}

/// Generates bytes in `encoding` that are valid in some places and damaged in others.
pub(crate) fn bytes_for(encoding: Encoding) -> impl Strategy<Value = Vec<u8>> {
    let fitting: Vec<char> = TEXT.chars().filter(|char| encoding.reads_back(*char)).collect();
    let text = prop::collection::vec(prop::sample::select(fitting), 1..9);
    let piece = prop_oneof![
        3 => text.prop_map(move |chars| encoding.encode(&String::from_iter(chars)).unwrap()),
        4 => prop::sample::select(SPECIAL_SEQUENCES).prop_map(<[u8]>::to_vec),
        1 => prop::collection::vec(any::<u8>(), 1..4),
    ];
    prop::collection::vec(piece, 0..14).prop_map(|pieces| pieces.concat())
}

/// Runs `check` on samples for every encoding. Code pages share one decoder, so each needs few.
pub(crate) fn for_every_encoding(check: impl Fn(Encoding, &[u8])) {
    for encoding in Encoding::all() {
        let cases = if encoding.code_page().is_some() { 8 } else { 300 };
        let outcome = proptest::test_runner::TestRunner::new(seeded(cases)).run(&bytes_for(encoding), |bytes| {
            check(encoding, &bytes);
            Ok(())
        });
        outcome.unwrap_or_else(|failure| panic!("{encoding}: {failure:02X?}"));
    }
}
