//! Every way to decode gives the same answer, and encoding undoes it.

#![no_main]

use mojiscope::encoding::{Encoding, Unit};
use mojiscope::fuzzing::{random_access, read_in_chunks};
use mojiscope_fuzz::{Paged, encoding_of, fitting, reference};
use unicode_normalization::UnicodeNormalization;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let &[encoding, shape, page, place, ref rest @ ..] = input else { return };
    let encoding = encoding_of(encoding);
    // Vector code and its batches need long valid runs, which mutation alone seldom makes.
    let times = if shape >= 0xF8 { 2500 / (rest.len() + 1) + 1 } else { 1 };
    let bytes = match shape % 4 {
        0 => round_trip(encoding, &String::from_utf8_lossy(rest).repeat(times)),
        1 => {
            let mut bytes = round_trip(encoding, &encoding.decode_lossy(rest).repeat(times));
            bytes.insert(bytes.len() * usize::from(place) / 255, page);
            bytes
        }
        _ => rest.repeat(times),
    };
    reference::assert_agrees(encoding, &bytes);
    assert_paths_agree(encoding, &bytes, usize::from(page) + 1);
    assert_random_access_agrees(encoding, &bytes, place.into());
    // Seldom, since it is slow.
    if (0xF0..0xF8).contains(&shape) {
        assert_paths_agree(encoding, &across_an_edge(encoding, &bytes, place.into()), usize::MAX);
    }
});

/// `bytes` after so many spaces that the first chunk ends inside them, at the code unit that `place` picks.
fn across_an_edge(encoding: Encoding, bytes: &[u8], place: usize) -> Vec<u8> {
    const CHUNK_LEN: usize = 64 << 10;
    let space = encoding.encode(" ").expect("every encoding has a space");
    let before_edge = place % (bytes.len() + 1);
    [&space.repeat((CHUNK_LEN - before_edge) / space.len()), bytes].concat()
}

fn round_trip(encoding: Encoding, text: &str) -> Vec<u8> {
    // From only what fits, since ISO-2022-KR announces itself even for a character that does not.
    let (text, bytes) = fitting(encoding, &fitting(encoding, text).0);
    assert_eq!(encoding.encode(&text).as_ref(), Ok(&bytes), "{encoding}");
    // Each of these pairs has one code in a JIS or GB table, and the Vietnamese pages write some accents apart.
    let twin = |char| {
        "—·〜‖−¢£¬".chars().zip("―・～∥－￠￡￢".chars()).find(|pair| pair.0 == char).map_or(char, |pair| pair.1)
    };
    let merged = |text: &str| String::from_iter(text.nfd().map(twin));
    assert_eq!(encoding.decode(&bytes).as_deref().map(merged), Ok(merged(&text)), "{encoding}");
    bytes
}

fn assert_paths_agree(encoding: Encoding, bytes: &[u8], page: usize) {
    let units: Vec<Unit> = encoding.units(bytes).collect();
    let end = units.iter().try_fold(0, |end, unit| (unit.offset == end && unit.len > 0).then(|| unit.end()));
    assert_eq!(end, Some(bytes.len() as u64), "{encoding}: the units do not tile the input");

    let faults: Vec<Unit> = units.iter().copied().filter(|unit| unit.fault().is_some()).collect();
    let lossy = |unit: &Unit| unit.chars().chain(unit.fault().map(|_| char::REPLACEMENT_CHARACTER));
    let text: String = units.iter().flat_map(lossy).collect();
    assert_eq!(encoding.decode_lossy(bytes), text, "{encoding}");
    let first_fault = encoding.decode(bytes).err().map(|error| (error.offset as u64, Some(error.fault)));
    assert_eq!(first_fault, faults.first().map(|unit| (unit.offset, unit.fault())), "{encoding}");
    assert_eq!(read_in_chunks(Paged(bytes, page), encoding), (text, units, faults), "{encoding}");
}

fn assert_random_access_agrees(encoding: Encoding, bytes: &[u8], place: usize) {
    const PROBES: usize = 12;
    let origin = (place % 5).min(bytes.len());
    let unit_at = random_access(bytes, encoding, origin as u64);
    let units: Vec<Unit> = encoding.units(&bytes[origin..]).collect();
    for unit in units.iter().rev().step_by(units.len() / PROBES + 1) {
        let start = unit.offset + origin as u64;
        let found = unit_at(start + (place % unit.len) as u64).map(|found| (found.offset, found.len, found.kind));
        assert_eq!(found, Some((start, unit.len, unit.kind)), "{encoding} from {origin}");
    }
    assert_eq!(unit_at(bytes.len() as u64), None);
}
