//! Decides whether text is in the encoding that its container declares, and if not, which one it is in.
//!
//! The declaration stands unless the bytes contradict it. In order of strength, the evidence is a BOM or valid UTF-8,
//! the encoding that the user named, similar files in the same folder, and the statistics of the text itself.

use std::io;

use super::PartOptions;
use crate::analysis::detect::{
    Basis, Candidate, Detection, Neighbours, best_legacy, detect_among, may_be_utf8_by_chance,
};
use crate::analysis::language::score;
use crate::codec::encoding::Encoding;
use crate::codec::source::Source;
use crate::format::container::DeclaredEncoding;

/// A declaration counts as this many neighbouring files in its encoding, and a format's default as this many.
const DECLARED_WEIGHT: u64 = 1 << 10;
const DEFAULT_WEIGHT: u64 = 2;
/// Text with this many bytes outside ASCII is taken to have a whole word in another script, which is good evidence.
const WHOLE_WORD: usize = 8;
/// How many bytes are decoded in two encodings to see whether they give the same text.
const COMPARED_LEN: u64 = 256 << 10;

/// The encoding that some text is really in.
#[derive(Clone, Debug)]
pub(super) struct EncodingVerdict {
    /// It is exactly the declared encoding if that gives the right text.
    pub encoding: Encoding,
    pub is_sure: bool,
    pub detection: Detection,
}

/// Finds the real encoding of the text in `source`. `siblings` has the encodings of similar files in its folder.
pub(super) fn judge_encoding(
    source: &Source,
    declared: &DeclaredEncoding,
    siblings: Option<&Neighbours>,
    options: &PartOptions,
) -> io::Result<EncodingVerdict> {
    let sample = first_block_outside_ascii(source)?;
    let weighed = |neighbours| detect_among(source, options.languages, neighbours);
    let agrees = |detection: &Detection, encoding: Encoding| {
        detection.encoding().decode_lossy(&sample) == encoding.resolve(&sample).decode_lossy(&sample)
    };
    let verdict = |detection: Detection, is_sure| match agrees(&detection, declared.encoding) {
        true => as_declared(declared, detection),
        false => EncodingVerdict { encoding: detection.encoding(), is_sure, detection },
    };

    let own = weighed(Neighbours::default())?;
    // Seven-bit text in a stateful encoding may pass for ASCII.
    if own.is_ascii && declared.encoding.code_unit_len() == 1 || own.is_binary {
        return Ok(as_declared(declared, own));
    }
    let named = options.encoding.filter(|named| !named.is_unicode() && named.decode(&sample).is_ok());
    if let Some(mut rival) = rival_of_short_utf8(&sample, options).filter(|_| declared.encoding != Encoding::UTF_8) {
        rival.encoding = named.unwrap_or(rival.encoding);
        let mut detection = Detection { basis: Basis::Statistics, ..own };
        detection.evidence = "it is valid UTF-8, but reads better in another encoding".into();
        detection.candidates.insert(0, rival);
        return Ok(verdict(detection, named.is_some()));
    }
    if own.basis == Basis::Bom || own.basis == Basis::Structure {
        return Ok(verdict(own, true));
    }
    let is_whole_word =
        sample.iter().filter(|byte| !byte.is_ascii()).count() >= WHOLE_WORD && own.candidates[0].confidence >= 0.99;
    let is_doubtful = own.is_tie || own.is_poor_guess() || own.is_doubtful() && !is_whole_word;

    if let Some(named) = named {
        // The user's encoding may be meant for other parts only.
        let is_sure = is_doubtful || agrees(&own, named);
        let mut detection = weighed(Neighbours::all_in(named, DECLARED_WEIGHT))?;
        detection.candidates[0].encoding = named;
        return Ok(verdict(detection, is_sure));
    }
    if let Some(siblings) = siblings.filter(|_| is_doubtful) {
        let among_siblings = weighed(siblings.clone())?;
        if among_siblings.follows_neighbours {
            return Ok(verdict(among_siblings, true));
        }
    }
    if !declared.encoding.is_unicode() {
        let weight = if declared.is_default { DEFAULT_WEIGHT } else { DECLARED_WEIGHT };
        let with_declaration = weighed(Neighbours::all_in(declared.encoding, weight))?;
        if agrees(&with_declaration, declared.encoding) {
            return Ok(as_declared(declared, with_declaration));
        }
    }
    Ok(verdict(own, !is_doubtful))
}

/// Finds the legacy encoding in which a few bytes read better than they do as UTF-8, which they may be by chance.
fn rival_of_short_utf8(bytes: &[u8], options: &PartOptions) -> Option<Candidate> {
    let text = str::from_utf8(bytes).ok().filter(|text| !text.is_ascii() && may_be_utf8_by_chance(text))?;
    let best = best_legacy(bytes, options.languages);
    let is_better = score(&best.encoding.decode(bytes).ok()?).bits < score(text).bits;
    is_better.then_some(best)
}

fn as_declared(declared: &DeclaredEncoding, mut detection: Detection) -> EncodingVerdict {
    if detection.basis == Basis::Statistics && !detection.is_binary {
        detection.basis = Basis::Declaration;
        detection.evidence = format!("{} says {}, and the bytes agree", declared.origin, declared.encoding);
        detection.candidates[0].encoding = declared.encoding;
        detection.is_tie = false;
    }
    EncodingVerdict { encoding: declared.encoding, is_sure: true, detection }
}

fn first_block_outside_ascii(source: &Source) -> io::Result<Vec<u8>> {
    for start in (0..source.len()).step_by(COMPARED_LEN as usize) {
        let block = source.read(start..start + COMPARED_LEN)?;
        if !block.is_ascii() {
            return Ok(block);
        }
    }
    source.read(0..COMPARED_LEN)
}
