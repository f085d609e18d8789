//! Tests of decoding a source as a stream of chunks and at any offset.

use super::*;
use crate::codec::encoding::samples::{Paged, for_every_encoding};
use crate::codec::encoding::{Encoding, Unit, UnitKind};
use crate::codec::source::Source;

fn text(encoding: Encoding, bytes: &[u8], origin: u64) -> Text {
    Text::new(Source::from_bytes(bytes), encoding, origin)
}

#[test]
fn the_unit_at_any_offset_is_the_one_found_from_the_origin() {
    for_every_encoding(|encoding, bytes| {
        let origin = bytes.len() % 3 % (bytes.len() + 1);
        let text = text(encoding, bytes, origin as u64);
        for unit in encoding.units_from(origin as u64, Default::default(), &bytes[origin..], true) {
            for offset in unit.span() {
                assert_eq!(text.unit_at(offset).unwrap(), Some(unit));
                assert_eq!(
                    text.settle(offset, || true).unwrap(),
                    Some(Boundary { offset: unit.offset, state: unit.state })
                );
            }
        }
        assert!((0..origin as u64).all(|offset| text.unit_at(offset).unwrap().unwrap().kind == UnitKind::Skipped));
        assert_eq!(text.unit_at(bytes.len() as u64).unwrap(), None);
    });
}

#[test]
fn stepping_back_undoes_stepping_forwards() {
    for_every_encoding(|encoding, bytes| {
        let text = text(encoding, bytes, 0);
        let before = |offset: u64| text.unit_at(offset.checked_sub(1)?).unwrap();
        let mut backwards: Vec<Unit> = std::iter::successors(before(text.len()), |unit| before(unit.offset)).collect();
        backwards.reverse();
        assert_eq!(backwards, encoding.units(bytes).collect::<Vec<_>>());
    });
}

#[test]
fn page_sizes_of_one_to_seven_bytes_change_nothing() {
    for_every_encoding(|encoding, bytes| {
        let expected: Vec<Unit> = encoding.units(bytes).collect();
        for page in 1..=7 {
            let mut chunks = Chunks::new(Paged(bytes, page), encoding);
            let mut text = String::new();
            let mut units = Vec::new();
            let mut faults = Vec::new();
            while let Some(chunk) = chunks.next_chunk().unwrap() {
                text += chunk.text;
                units.extend(chunk.units());
                faults.extend(chunk.holes.iter().map(|hole| hole.unit));
            }
            assert_eq!((text, &units), (encoding.decode_lossy(bytes), &expected));
            assert!(faults.iter().eq(expected.iter().filter(|unit| unit.fault().is_some())));
        }
    });
}

#[test]
fn indexes_of_text_lead_back_to_offsets() {
    for_every_encoding(|encoding, bytes| {
        let mut chunks = Chunks::new(bytes, encoding);
        let Some(chunk) = chunks.next_chunk().unwrap() else { return };
        let mut offsets = chunk.offsets();
        let mut index = 0;
        for unit in chunk.units().filter(|unit| unit.kind != UnitKind::Shift) {
            assert_eq!(offsets.start_of(index), unit.offset);
            index += unit.lossy_chars().map(char::len_utf8).sum::<usize>();
            assert_eq!(offsets.end_of(index), unit.end());
        }
    });
}

#[test]
fn a_long_run_without_an_anchor_is_assumed_until_it_is_settled() {
    let bytes = [&b"x"[..], &[0xA4; 600_000]].concat();
    let text = text(Encoding::EUC_JP, &bytes, 0);
    assert!(!text.window(500_000..500_016).unwrap().exact);
    assert_eq!(text.settle(500_000, || false).unwrap(), None);
    assert_eq!(text.settle(500_000, || true).unwrap().unwrap().offset, 499_999);
    for offset in [500_000, 300_000, 550_000] {
        let window = text.window(offset..offset + 16).unwrap();
        assert_eq!((window.exact, window.units[0].offset), (true, offset - 1));
    }
}

#[test]
fn finds_the_cluster_around_an_offset() {
    let family = text(Encoding::UTF_8, "a👩‍👧b".as_bytes(), 0).cluster_at(6).unwrap().unwrap();
    assert_eq!(family, Cluster { span: 1..12, text: "👩‍👧".into(), cut: false });
    let endless = format!("e{}", "\u{301}".repeat(10_000));
    assert!(text(Encoding::UTF_8, endless.as_bytes(), 0).cluster_at(9000).unwrap().unwrap().cut);
}
