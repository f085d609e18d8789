//! Detection, check and fix, on any bytes and on text that is damaged as real text is.

#![no_main]

use std::io::Cursor;

use mojiscope::detect::detect;
use mojiscope::encoding::Encoding;
use mojiscope::findings::{Finding, Kind, check};
use mojiscope::repair::{fix, fix_reader};
use mojiscope_fuzz::{assert_safe, encoding_of, fitting};

const OPTIONAL: [Kind; 7] =
    [Kind::Bom, Kind::Invisible, Kind::Bidi, Kind::OddSpace, Kind::Confusable, Kind::NotNfc, Kind::Escaped];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let &[shape, other, reading, kinds, place, ref rest @ ..] = input else { return };
    // After each `FF FF`, the text is damaged in another way.
    let mut parts = rest.split_inclusive(|byte| *byte == 0xFF).peekable();
    let (mut bytes, mut how) = (Vec::new(), [shape, other]);
    while parts.peek().is_some() {
        let part: Vec<u8> = parts.by_ref().take_while(|part| *part != [0xFF]).flatten().copied().collect();
        bytes.extend(damaged(how[0], encoding_of(how[1]), part.strip_suffix(&[0xFF]).unwrap_or(&part)));
        how = [how[0].wrapping_add(1), how[1].wrapping_add(other | 1)];
    }
    let bytes = placed(place, bytes);
    let encoding = match reading % 4 {
        0 => None,
        1 => Some(encoding_of(reading.rotate_right(2) ^ other)),
        _ => Some(Encoding::UTF_8),
    };
    let also: Vec<Kind> =
        (0..7).filter(|bit| kinds >= 0x80 && kinds >> bit & 1 == 1).map(|bit| OPTIONAL[bit]).collect();
    if encoding.is_none() {
        assert_detection_is_sound(&bytes);
    }
    let findings = check(&bytes, encoding);
    assert_findings_are_sound(&findings, bytes.len() as u64);

    let mut out = Vec::new();
    fix_reader(Cursor::new(bytes.clone()), &mut out, encoding, &also).unwrap();
    let once = String::from_utf8(out).expect("the output is UTF-8");
    let twice = fix(once.as_bytes(), Some(Encoding::UTF_8), &also);
    assert!(twice == once, "from b\"{}\" as {encoding:?} with {also:?}:\n{once:?}\n{twice:?}", bytes.escape_ascii());
});

/// Now and then, `bytes` are put across the edge of a 64 KiB piece.
fn placed(place: u8, bytes: Vec<u8>) -> Vec<u8> {
    let Some(choice) = usize::from(place).checked_sub(0xE0) else { return bytes };
    let filler = ["filler\n", "filler, "][choice % 2].bytes().cycle();
    let before = (64 << 10) - bytes.len().min(4096) * (choice / 2) / 16;
    filler.clone().take(before).chain(bytes).chain(filler.take(8 << 10)).collect()
}

fn damaged(shape: u8, other: Encoding, bytes: &[u8]) -> Vec<u8> {
    let text = String::from_utf8_lossy(bytes);
    let (undamaged, part) = text.split_at(text.floor_char_boundary(text.len() * usize::from(shape >> 6) / 4));
    let western: Encoding = ["windows-1252", "ISO-8859-1"][usize::from(shape >> 3 & 1)].parse().unwrap();
    let misread = |text: &str, wrong: Encoding| wrong.decode_lossy(text.as_bytes());
    let part = match shape % 8 {
        // Only its start, since each layer doubles it.
        1 if shape & 0x20 != 0 => {
            let (head, tail) = part.split_at(part.floor_char_boundary(16));
            let reader = if shape & 0x10 == 0 { western } else { other };
            ((0..5 + part.len() % 2).fold(head.to_owned(), |text, _| misread(&text, reader)) + tail).into()
        }
        0 | 1 => return bytes.into(),
        2 => fitting(other, part).1,
        3 => misread(part, western).into(),
        4 => misread(part, other).into(),
        5 => misread(&misread(part, other), western).into(),
        6 => western.decode_lossy(&fitting(other, part).1).into(),
        _ => fitting(other, &misread(part, western)).1,
    };
    [undamaged.as_bytes(), &part].concat()
}

fn assert_detection_is_sound(bytes: &[u8]) {
    let detection = detect(bytes);
    assert_safe(&detection.evidence);
    for candidate in &detection.candidates {
        assert!((0.0..=1.0).contains(&candidate.confidence), "{candidate:?}");
    }
}

fn assert_findings_are_sound(findings: &[Finding], len: u64) {
    let mut start = 0;
    for finding in findings {
        let span = finding.span();
        let is_in_place = start <= span.start && span.start < span.end && span.end <= len;
        assert!(is_in_place, "{finding:?} after {start} in {len} bytes");
        assert_safe(&finding.message());
        start = span.start;
    }
}
