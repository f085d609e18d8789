//! Chooses the encodings in which two inputs are compared. Where detection is unsure of one, the words of the other
//! decide.

use std::collections::HashSet;

use crate::analysis::detect::{Basis, Detection};
use crate::analysis::mojibake::ends_word;
use crate::codec::encoding::Encoding;
use crate::codec::source::Source;

const SAMPLE: u64 = 64 << 10;
/// A guess with less confidence than this can be overruled by the other input's words.
const SURE: f64 = 0.9;

/// An input, and what is known about its encoding.
pub(crate) struct DiffInput<'a> {
    pub source: &'a Source,
    pub encoding: Encoding,
    /// `None` if the encoding is known.
    pub detection: Option<&'a Detection>,
}

impl DiffInput<'_> {
    /// Returns the probability that its encoding was guessed wrongly.
    fn doubt(&self) -> f64 {
        let guess = self.detection.filter(|detection| detection.basis == Basis::Statistics);
        guess.map_or(0.0, |guess| if guess.is_thin { 1.0 } else { 1.0 - guess.candidates[0].confidence })
    }
}

/// Returns the encodings in which to compare two inputs.
///
/// Binary data is compared as bytes, unless an encoding is named. Plain ASCII takes the other input's encoding. An
/// unsure guess is replaced by the encoding in which most of the other input's words appear.
pub(crate) fn reconcile(readings: [DiffInput<'_>; 2]) -> [Encoding; 2] {
    let mut encodings = readings.each_ref().map(|reading| reading.encoding);
    let is = |which: usize, holds: fn(&Detection) -> bool| readings[which].detection.is_some_and(holds);
    if (0..2).any(|which| is(which, |detection| detection.is_binary)) {
        return [Encoding::BYTES; 2];
    }
    if let Some(which) = (0..2).find(|&which| is(which, |it| it.is_ascii) && encodings[1 - which].keeps_ascii()) {
        return [encodings[1 - which]; 2];
    }
    let unsure = usize::from(readings[1].doubt() >= readings[0].doubt());
    if readings[unsure].doubt() > 1.0 - SURE {
        encodings[unsure] = encoding_that_shares_most_words(&readings[unsure], &readings[1 - unsure]);
    }
    encodings
}

/// Returns the encoding in which the start of `own` has the most words of `other`.
fn encoding_that_shares_most_words(own: &DiffInput<'_>, other: &DiffInput<'_>) -> Encoding {
    // A read error is ignored here, since the comparison will report it.
    let [own_bytes, other_bytes] = [own, other].map(|input| input.source.read(0..SAMPLE).unwrap_or_default());
    let other_text = other.encoding.decode_lossy(&other_bytes);
    let words: HashSet<&str> = other_text.split(ends_word).filter(|word| !word.is_ascii()).collect();
    let shared = |encoding: &Encoding| {
        encoding.decode_lossy(&own_bytes).split(ends_word).filter(|word| words.contains(word)).count()
    };

    // The first candidate wins a tie. If the other encoding is a guess too, it comes first, so that the two agree.
    let other_guess = other.detection.filter(|detection| detection.basis == Basis::Statistics).map(|_| other.encoding);
    let own_guesses =
        own.detection.iter().flat_map(|detection| &detection.candidates).map(|candidate| candidate.encoding);
    let mut all = Vec::from_iter(Encoding::all().filter(|encoding| encoding.usage().in_files.is_some()));
    all.sort_by(|a, b| a.usage().in_files.partial_cmp(&b.usage().in_files).unwrap_or(std::cmp::Ordering::Equal));
    let candidates = other_guess.into_iter().chain(own_guesses).chain(all);
    candidates.min_by_key(|encoding| std::cmp::Reverse(shared(encoding))).unwrap_or(own.encoding)
}
