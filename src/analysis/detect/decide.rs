//! Decides the encoding of a sample. The strongest evidence is tried first: a byte order mark, then the structure of the
//! bytes, and last the language [`statistics`](super::statistics).

use std::cmp::Reverse;

use super::binary::{self, ControlCounts};
use super::explanation::preview;
use super::ranking::{RankedEncoding, probabilities};
use super::sample::InputSample;
use super::segmenter::Segmenter;
use super::statistics::by_statistics;
use super::utf8::{Utf8Counts, Utf8Lines, without_utf8_lines};
use super::variants::portable_name;
use super::{Basis, Candidate, Declaration, Detection, blobs, escapes, find_declaration, unusual_text, wide};
use crate::codec::encoding::Encoding;
use crate::codec::text::notation::hex;

pub(super) const MAX_CANDIDATES: usize = 5;
/// A candidate with a lower confidence than this is not worth a closer look.
const LIKELY: f64 = 0.001;
/// The highest confidence that statistics can give.
pub(super) const MAX_GUESS: f64 = 0.999;

/// Detects the encoding of `sample`.
pub(super) fn decide(sample: &InputSample) -> Detection {
    if let Some(text) = blobs::without_blobs(sample) {
        // If the detection were left open, the next BLOB in the stream would decide it.
        return Detection { is_ascii: false, ..decide_on_text(&text) };
    }
    decide_on_text(sample)
}

fn decide_on_text(sample: &InputSample) -> Detection {
    let mut detection = by_bom(sample).unwrap_or_else(|| without_bom(sample));
    if detection.declaration.is_none() && !detection.is_binary {
        let encoding = detection.encoding();
        detection.declaration = find_declaration(sample.head(), encoding).map(|declaration| {
            let reads_ascii = |declared: Encoding| declared.keeps_plain_ascii() || declared.has_shift_state();
            let is_harmless = detection.is_ascii && declaration.encoding.is_some_and(reads_ascii);
            Declaration { is_contradicted: !is_harmless && !declaration.names(encoding), ..declaration }
        });
    }
    detection.declaration.take_if(|label| label.may_be_quoted && (label.is_contradicted || detection.is_ascii));
    detection
}

fn by_bom(sample: &InputSample) -> Option<Detection> {
    let head = sample.head();
    let (encoding, len) = match Encoding::from_bom(head) {
        // The same bytes are also the byte order mark of UTF-16LE followed by a NUL.
        Some((encoding, _)) if encoding == Encoding::UTF_32LE && !starts_validly(encoding, head) => {
            (Encoding::UTF_16LE, 2)
        }
        Some(found) => found,
        None if head.starts_with(b"\x84\x31\x95\x33") => (Encoding::GB18030, 4),
        None if head.starts_with(b"+/v8-") => (Encoding::UTF_7, 5),
        None => return None,
    };
    let evidence = format!("it starts with {}, the byte order mark of {encoding}", hex(&head[..len]));
    let is_mixed = encoding == Encoding::UTF_8 && !Utf8Counts::of(sample).is_valid();
    Some(Detection { basis: Basis::Bom, is_mixed, ..by_structure(sample, encoding, 0, evidence) })
}

fn starts_validly(encoding: Encoding, head: &[u8]) -> bool {
    let units = encoding.units(head).take(4);
    units.clone().filter(|unit| unit.fault().is_some()).count() * 2 < units.count()
}

fn without_bom(sample: &InputSample) -> Detection {
    if let Some(evidence) = binary::by_signature(sample) {
        return as_binary(sample, evidence);
    }
    if let Some((encoding, evidence)) = unusual_text::by_sauce_record(sample) {
        return by_structure(sample, encoding, first_non_ascii(sample), evidence);
    }
    let detection = by_content(sample);
    match detection.is_binary.then(|| unusual_text::by_ebcdic_digits(sample)).flatten() {
        Some((encoding, evidence)) => from_ranking(sample, &[RankedEncoding::certain(encoding)], &[0.9], 0, evidence),
        None => detection,
    }
}

/// Detects the encoding of a sample that has no byte order mark, signature or SAUCE record.
fn by_content(sample: &InputSample) -> Detection {
    let counts = Utf8Counts::of(sample);
    let controls = ControlCounts::of(sample);
    if controls.is_some()
        && let Some((offset, rest)) = wide::without_utf16_part(sample)
    {
        return with_utf16_part(offset, &rest);
    }
    let is_clean = controls.is_none() && !wide::starts_with_controls(sample.head());
    let is_settled =
        counts.is_valid() && (is_clean || counts.valid_sequences >= 8 && sample.find(|byte| byte == 0).is_none());
    if !is_settled && let Some(ranking) = wide::rank_wide(sample) {
        return as_wide(sample, &ranking);
    }
    let shifted = escapes::iso_2022(sample).filter(|_| counts.valid_sequences == 0);
    // ISO-2022-KR shifts with control bytes, which must not make it binary.
    let is_korean = shifted.is_some_and(|(encoding, _)| encoding == Encoding::ISO_2022_KR) && counts.is_valid();
    if let Some(controls) =
        controls.as_ref().filter(|_| !is_korean).filter(|controls| controls.rule_out_text(sample, counts.is_valid()))
    {
        return as_binary(sample, controls.evidence());
    }
    if let Some((encoding, offset)) = shifted {
        let language = if encoding == Encoding::ISO_2022_KR { "Korean" } else { "Japanese" };
        let evidence = format!("byte {offset} starts an escape sequence that shifts to {language}");
        return by_structure(sample, encoding, offset, evidence);
    }
    // The only non-ASCII character may have been cut by the edge of a window, so test the counts and not the bytes.
    if counts.is_valid() && counts.valid_sequences == 0 {
        return as_7_bit(sample);
    }
    if counts.is_valid() || counts.is_clearly_utf8() || counts.is_cut_ascii(sample) {
        return as_utf8(sample, &counts);
    }
    // A few bytes of UTF-16 are weaker evidence than a whole line, so this comes after the tests for binary data.
    if controls.is_some()
        && let Some((offset, rest)) = wide::without_utf16_in_mid_line(sample)
    {
        return with_utf16_part(offset, &rest);
    }
    let lines = if counts.valid_sequences > 0 { Utf8Lines::of(sample) } else { Utf8Lines::default() };
    let is_east_asian = |found: &Detection| found.encoding().is_multi_byte();
    if let Some(found) =
        (lines.valid > 0 && !lines.has_certain_utf8).then(|| by_statistics(sample, None)).filter(is_east_asian)
    {
        return with_other_encodings(sample, found);
    } else if lines.many_are_utf8() {
        return as_utf8(sample, &counts);
    }
    if let Some(evidence) = binary::by_filler(sample) {
        return as_binary(sample, evidence);
    }
    let detection = by_statistics(sample, Some(&counts).filter(|counts| counts.could_be_utf8()));
    if detection.encoding() == Encoding::UTF_8 {
        return detection;
    } else if !lines.some_are_utf8() {
        return with_other_encodings(sample, detection);
    }
    // Detect again without the UTF-8 lines, which would favour whichever code page garbles them least.
    Detection { is_mixed: true, ..by_statistics(&without_utf8_lines(sample), None) }
}

/// Looks for lines of `sample` that are in another legacy encoding than `detection` says. If there are some, it detects again
/// on the lines of the commonest encoding alone, because a mixture may read best in an encoding that none of its lines has.
fn with_other_encodings(sample: &InputSample, detection: Detection) -> Detection {
    const MAX_LINES: usize = 256;
    if detection.is_binary || !detection.encoding().keeps_ascii() {
        return detection;
    }
    let all_lines =
        sample.parts.iter().flat_map(|part| part.bytes.split(|byte| *byte == b'\n').skip(usize::from(part.offset > 0)));
    let lines = Vec::from_iter(all_lines.filter(|line| !line.is_ascii()).take(MAX_LINES));
    let mut segmenter = Segmenter::for_file_in(detection.encoding(), sample.languages);
    if lines.len() > 1 {
        segmenter.discover(&lines);
    }
    let assigned = segmenter.assign(&lines);
    let mut counts = Vec::from_iter(
        segmenter.encodings().iter().map(|it| (assigned.iter().filter(|other| *other == it).count(), *it)),
    );
    counts.sort_by_key(|(count, _)| Reverse(*count));
    let [(_, usual), (1.., other), ..] = counts[..] else { return detection };

    let is_usual =
        |line: &[u8]| line.is_ascii() || lines.iter().zip(&assigned).any(|(known, it)| *it == usual && *known == line);
    let usual_lines = sample.edited(|part| {
        part.bytes.split_mut(|byte| *byte == b'\n').filter(|line| !is_usual(line)).for_each(|line| line.fill(b' '));
    });
    let detection = by_statistics(&usual_lines, None);
    if detection.encoding() == other {
        return detection;
    }
    let evidence = format!("{}; some lines read as {other}", detection.evidence);
    Detection { evidence, is_mixed: true, ..detection }
}

/// Detects the encoding of the `rest` of a sample that has a part in UTF-16 at `offset`.
fn with_utf16_part(offset: u64, rest: &InputSample) -> Detection {
    let detection = without_bom(rest);
    if detection.is_binary {
        return detection;
    }
    let evidence = format!("{}; a part in UTF-16 starts at byte {offset}", detection.evidence);
    Detection { evidence, is_ascii: false, is_mixed: true, ..detection }
}

fn by_structure(sample: &InputSample, encoding: Encoding, preview_offset: u64, evidence: String) -> Detection {
    Detection {
        basis: Basis::Structure,
        is_binary: false,
        is_tie: false,
        is_ascii: false,
        is_mixed: false,
        is_thin: false,
        names_rival: false,
        follows_neighbours: false,
        lacks_backing: false,
        is_sampled: !sample.is_whole,
        candidates: vec![candidate(sample, &RankedEncoding::certain(encoding), 1.0, preview_offset)],
        evidence,
        declaration: None,
    }
}

pub(super) fn candidate(
    sample: &InputSample,
    entry: &RankedEncoding,
    confidence: f64,
    preview_offset: u64,
) -> Candidate {
    Candidate {
        encoding: entry.encoding,
        portable_name: if confidence >= LIKELY { portable_name(entry.encoding, sample) } else { entry.encoding.name() },
        confidence,
        preview: preview(sample, preview_offset, entry.encoding),
        language: entry.language,
        equivalents: entry.equivalents.clone(),
    }
}

/// Builds a detection from the best entries of `ranking`, with previews at `preview_offset`.
pub(super) fn from_ranking(
    sample: &InputSample,
    ranking: &[RankedEncoding],
    probabilities: &[f64],
    preview_offset: u64,
    evidence: String,
) -> Detection {
    let best = ranking.iter().zip(probabilities).take(MAX_CANDIDATES);
    Detection {
        is_tie: ranking.get(1).is_some_and(|second| second.ties_with(&ranking[0])),
        candidates: best
            .map(|(entry, probability)| candidate(sample, entry, probability * MAX_GUESS, preview_offset))
            .collect(),
        ..by_structure(sample, ranking[0].encoding, preview_offset, evidence)
    }
}

pub(super) fn first_non_ascii(sample: &InputSample) -> u64 {
    sample.find(|byte| byte >= 0x80).map_or(0, |(part, index)| part.offset + index as u64)
}

pub(super) fn as_binary(sample: &InputSample, evidence: String) -> Detection {
    let mut detection = Detection { is_binary: true, ..by_structure(sample, Encoding::UTF_8, 0, evidence) };
    detection.candidates[0].confidence = 0.0;
    detection
}

fn as_wide(sample: &InputSample, ranking: &[RankedEncoding]) -> Detection {
    let encoding = ranking[0].encoding;
    let bits = encoding.code_unit_len() * 8;
    let order = encoding.byte_order().map_or("", |order| order.name());
    let evidence = match wide::ascii_units(encoding, sample.head()) {
        (ascii, all) if ascii * 2 > all => format!("no BOM, but the NUL bytes fall as in {bits}-bit {order} units"),
        _ => format!("no BOM, but it reads as text only in {bits}-bit {order} units"),
    };
    let probabilities = probabilities(ranking, f64::INFINITY);
    let likely = probabilities.iter().take_while(|&&probability| probability >= LIKELY).count();
    from_ranking(sample, &ranking[..likely.max(1)], &probabilities, 0, evidence)
}

fn as_7_bit(sample: &InputSample) -> Detection {
    if let Some(offset) = escapes::utf7(sample) {
        let evidence = format!("the + at byte {offset} starts base64 that reads as text, and every other + fits");
        return from_ranking(sample, &[RankedEncoding::certain(Encoding::UTF_7)], &[0.99], offset, evidence);
    }
    if let Some(offset) = escapes::hz(sample) {
        let evidence = format!("the ~{{ at byte {offset} starts pairs of bytes that read as Chinese");
        return from_ranking(sample, &[RankedEncoding::certain(Encoding::HZ)], &[0.99], offset, evidence);
    }
    let evidence = match sample.seen {
        0 => "it is empty",
        _ if sample.is_whole => "it is plain ASCII, which is also UTF-8",
        _ => "all that was sampled is plain ASCII, which is also UTF-8",
    };
    Detection { is_ascii: true, ..by_structure(sample, Encoding::UTF_8, 0, evidence.into()) }
}

fn as_utf8(sample: &InputSample, counts: &Utf8Counts) -> Detection {
    let mut detection = by_structure(sample, Encoding::UTF_8, first_non_ascii(sample), counts.evidence(sample));
    // Legacy text sometimes contains one valid sequence by chance, but hardly ever several.
    let doubt = if counts.is_valid() { 0.1_f64.powi(counts.valid_sequences.min(8) as i32 + 1) } else { 0.01 };
    detection.candidates[0].confidence = 1.0 - doubt;
    Detection { is_mixed: !counts.is_valid(), ..detection }
}
