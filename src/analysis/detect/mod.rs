//! Detects the encoding of some bytes, with a confidence and a reason.
//!
//! ```
//! use mojiscope::detect::{Basis, detect};
//!
//! let detection = detect(b"\x8Cwi\xEAta sp\xEAdz\xB9 w g\xF3rach, a p\xF3\x9Fniej wr\xF3c\xB9.");
//! assert_eq!(detection.encoding().name(), "windows-1250");
//! assert_eq!(detection.basis, Basis::Statistics);
//! assert_eq!(detection.candidates[0].preview, "Święta spędzą w górach, a później wrócą.");
//! assert!(detection.candidates[0].confidence > 0.9 && !detection.is_tie);
//!
//! assert!(detect(b"\x89PNG\r\n\x1A\n\0\0\0\rIHDR").is_binary);
//! ```

#[cfg(feature = "program")]
mod all_encodings;
mod binary;
mod blobs;
mod decide;
mod doubt;
mod escapes;
mod excerpt;
mod explanation;
mod neighbours;
mod ranking;
#[cfg(feature = "program")]
mod recheck;
mod repeats;
mod sample;
mod segmenter;
mod statistics;
mod stray;
mod stream;
mod unusual_text;
mod utf8;
mod variants;
mod wide;

#[cfg(test)]
mod tests;

use std::io;

pub(crate) use binary::format_name;
pub(crate) use excerpt::{FEW_LETTERS, telling_letters};
pub(crate) use neighbours::Neighbours;
#[cfg(feature = "program")]
pub(crate) use recheck::Hindsight;
use sample::InputSample;
pub(crate) use segmenter::{Segmenter, is_readable, scored_part, usual_bits};
#[cfg(feature = "program")]
pub(crate) use stream::drain_stream;
pub(crate) use stream::{Late, detect_stream};
pub(crate) use utf8::{is_cut_latin_letter, may_be_utf8_by_chance};

use crate::analysis::language::Languages;
use crate::codec::encoding::Encoding;
use crate::codec::source::{Input, Source};
pub use crate::format::labels::Declaration;
use crate::format::labels::find_declaration;
pub(crate) use crate::format::labels::{DECLARATION_REACH, find_labels, find_later_labels};

/// The kind of evidence that decided the encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Basis {
    /// A byte order mark.
    Bom,
    /// The form of the bytes: valid UTF-8, 16-bit units, escape sequences, plain ASCII or binary data.
    Structure,
    /// The text names its encoding, and the bytes agree.
    Declaration,
    /// This reading looks most like language.
    Statistics,
}

impl Basis {
    /// Returns its name in JSON: `bom`, `structure`, `declaration` or `statistics`.
    pub fn code(self) -> &'static str {
        match self {
            Self::Bom => "bom",
            Self::Structure => "structure",
            Self::Declaration => "declaration",
            Self::Statistics => "statistics",
        }
    }
}

/// One way to read the bytes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// The commonest of the encodings that give this text.
    pub encoding: Encoding,
    /// A name under which Python and iconv read the same text: `cp932` for Shift_JIS with Microsoft's extensions.
    pub portable_name: &'static str,
    /// The chance that this is the right text, from 0 to 1.
    pub confidence: f64,
    /// Part of a line, at a place where the candidates differ. It may hold control characters.
    pub preview: String,
    /// The English name of the language that it looks like, if statistics were needed and one fits.
    pub language: Option<&'static str>,
    /// Other encodings that give the same text.
    pub equivalents: Vec<Encoding>,
}

/// The result of [`detect`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Detection {
    /// The kind of evidence that decided the encoding.
    pub basis: Basis,
    /// The bytes are binary data. The only candidate is then UTF-8, with a confidence of 0.
    pub is_binary: bool,
    /// The second candidate gives another text and is about as likely as the first.
    pub is_tie: bool,
    /// All that was seen is plain ASCII, which is reported as UTF-8.
    pub is_ascii: bool,
    /// Only a part of the input was seen.
    pub is_sampled: bool,
    /// The candidates, best first. There is at least one, and no two give the same text.
    pub candidates: Vec<Candidate>,
    /// The deciding evidence, as a sentence without a capital or a full stop. It is safe to print.
    pub evidence: String,
    /// The encoding declaration in the text, if it has one.
    pub declaration: Option<Declaration>,
    /// Some of the sample is not in the best encoding: there are lines in another encoding, or invalid UTF-8.
    pub(crate) is_mixed: bool,
    /// The guess rests on only a few letters, so it may be wrong whatever its confidence.
    pub(crate) is_thin: bool,
    /// Whether the evidence compares the best reading with its nearest rival.
    pub(crate) names_rival: bool,
    /// Whether the encoding is a guess that nearby files support.
    pub(crate) follows_neighbours: bool,
    /// Whether the guess is too weak to act on in a run over many files, where nobody looks at each one.
    pub(crate) lacks_backing: bool,
}

impl Detection {
    /// The best candidate's encoding.
    pub fn encoding(&self) -> Encoding {
        self.candidates.first().map_or(Encoding::UTF_8, |best| best.encoding)
    }

    /// The candidates that tie for first place, or the best alone.
    pub(crate) fn leaders(&self) -> &[Candidate] {
        let is_close = |candidate: &&Candidate| ranking::is_tie(self.candidates[0].confidence, candidate.confidence);
        &self.candidates[..if self.is_tie { self.candidates.iter().take_while(is_close).count() } else { 1 }]
    }

    /// Whether even the best reading is most likely wrong.
    pub(crate) fn is_poor_guess(&self) -> bool {
        const POOR: f64 = 0.2;
        self.basis == Basis::Statistics && self.candidates.first().is_some_and(|best| best.confidence < POOR)
    }

    /// Returns whether the sample was plain ASCII, so that bytes outside it may still decide the encoding.
    pub(crate) fn is_open(&self) -> bool {
        self.is_ascii && self.is_sampled
    }
}

/// Detects the encoding of a whole input. A large one is sampled, so the time has a bound.
pub fn detect(bytes: &[u8]) -> Detection {
    decide::decide(&InputSample::of_bytes(bytes))
}

/// Detects the encoding of a file, as [`detect`] does.
pub(crate) fn detect_source(source: &Source, languages: Languages) -> io::Result<Detection> {
    Ok(decide::decide(&InputSample::of_source(source)?.expecting(languages)))
}

/// Detects the encoding of a file, with the encodings of nearby files as extra evidence.
pub(crate) fn detect_among(source: &Source, languages: Languages, neighbours: Neighbours) -> io::Result<Detection> {
    Ok(decide::decide(&InputSample::of_source(source)?.expecting(languages).among(neighbours)))
}

/// Chooses the encoding of `input`. Returns the input, its encoding, and the detection unless the encoding was `named`.
pub(crate) fn settle(
    mut input: Input,
    named: Option<Encoding>,
    languages: Languages,
) -> io::Result<(Input, Encoding, Option<Detection>)> {
    if let Some(named) = named {
        let encoding = if named.writes_bom() { named.resolve(&input.peek(4)?) } else { named };
        return Ok((input, encoding, None));
    }
    let (detection, input) = match input {
        Input::Seekable(ref source) => (detect_source(source, languages)?, input),
        Input::Stream { .. } => {
            let (detection, reader) = detect_stream(input.into_reader(), languages)?;
            (detection, Input::stream(reader))
        }
    };
    Ok((input, detection.encoding(), Some(detection)))
}

/// Ranks every encoding, likeliest first. Those that [`detect`] does not list have a confidence of 0, and those that
/// give the same text have the same confidence. It takes a few milliseconds.
#[cfg(feature = "program")]
pub(crate) fn rank_source(source: &Source, languages: Languages) -> io::Result<Vec<Candidate>> {
    Ok(all_encodings::rank_all(&InputSample::of_source(source)?.expecting(languages)))
}

/// Returns the legacy encoding in which a short text, such as a line, reads best.
pub(crate) fn best_legacy(bytes: &[u8], languages: Languages) -> Candidate {
    statistics::best_legacy(&InputSample::of_bytes(bytes).expecting(languages))
}
