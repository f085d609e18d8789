//! Tests of converting text between encodings.

use super::*;
use crate::codec::encoding::samples::{Paged, for_every_encoding};

fn converted(
    bytes: &[u8],
    source: Encoding,
    options: ConvertOptions,
    page: usize,
) -> (Vec<u8>, Result<ConvertReport, String>) {
    let mut out = Vec::new();
    let report = convert(&mut Chunks::new(Paged(bytes, page), source), options, &mut out, |_| {});
    (out, report.map_err(|error| error.to_string()))
}

fn to(target: Encoding, on_error: OnError) -> ConvertOptions {
    ConvertOptions { target, bom: Bom::Auto, on_error, line_end: None }
}

#[test]
fn the_result_is_that_of_one_unit_at_a_time_whatever_the_page_size() {
    for_every_encoding(|source, bytes| {
        let text: String = source.units(bytes).flat_map(|unit| unit.lossy_chars()).collect();
        let text = text.strip_prefix(BOM).unwrap_or(&text);
        for (target, stand_in) in [(Encoding::UTF_8, '\u{FFFD}'), (Encoding::ISO_2022_JP, '?')] {
            let in_target = text.chars().map(|char| source.same_cell_in(target, char).unwrap_or(char));
            let fitted = in_target.map(|char| target.encode_char(char).map_or(stand_in, |_| char));
            let (whole, report) = converted(bytes, source, to(target, OnError::Replace), usize::MAX);
            assert_eq!(whole, target.encode(&String::from_iter(fitted)).unwrap());
            let (paged, paged_report) = converted(bytes, source, to(target, OnError::Replace), 3);
            let locator = |report: ConvertReport| -> Vec<_> {
                report.first_problems.iter().map(|problem| (problem.offset, problem.line, problem.column)).collect()
            };
            assert_eq!((paged, paged_report.map(locator)), (whole, report.map(locator)));
        }
    });
}

#[test]
fn a_failure_names_the_place_and_the_cause_and_keeps_what_came_before() {
    let fails = |bytes, source, target| converted(bytes, source, to(target, OnError::Fail), usize::MAX);
    assert_eq!(
        fails(b"\xFF\xFEa\0\r\0\n\0b\0\x05\x01", Encoding::UTF_16LE, Encoding::ISO_8859_1),
        (b"a\r\nb".into(), Err("byte 10 (0xA), line 2, column 2: U+0105 ą is not in ISO-8859-1".into()))
    );
    assert_eq!(
        fails(b"\xE6\x97\xA5\xC0\xAF", Encoding::UTF_8, Encoding::ISO_2022_JP),
        (
            b"\x1B$BF|\x1B(B".into(),
            Err("byte 3 (0x3), line 1, column 2: C0 AF is not UTF-8: overlong form of U+002F".into())
        )
    );
}

#[test]
fn losses_are_counted_and_the_first_are_kept() {
    let bytes = [&b"\xE0\x80\xAF"[..], "ą".repeat(20).as_bytes(), b"z"].concat();
    let (out, report) = converted(&bytes, Encoding::UTF_8, to(Encoding::ASCII, OnError::Skip), 7);
    let report = report.unwrap();
    assert_eq!((out, report.first_problems.len()), (b"z".into(), report::MAX_PROBLEMS_KEPT));
    assert_eq!(report.losses().unwrap(), "skipped 1 malformed sequence and 20 unencodable characters");
}

#[test]
fn each_choice_of_bom() {
    for (bom, target, from_plain, from_marked) in [
        (Bom::Auto, Encoding::UTF_8, "a", "a"),
        (Bom::Auto, Encoding::UTF_16, "\u{FEFF}a", "\u{FEFF}a"),
        (Bom::Keep, Encoding::UTF_16BE, "a", "\u{FEFF}a"),
        (Bom::Keep, Encoding::UTF_32, "\u{FEFF}a", "\u{FEFF}a"),
        (Bom::Add, Encoding::UTF_8, "\u{FEFF}a", "\u{FEFF}a"),
        (Bom::Strip, Encoding::UTF_16, "a", "a"),
    ] {
        for (input, expected) in [("a", from_plain), ("\u{FEFF}a", from_marked)] {
            let options = ConvertOptions { target, bom, on_error: OnError::Fail, line_end: None };
            let (out, _) = converted(&Encoding::UTF_7.encode(input).unwrap(), Encoding::UTF_7, options, 1);
            assert_eq!(out, target.encode(expected).unwrap(), "{bom:?} {target} {input:?}");
        }
    }
}

#[test]
fn lone_surrogates_go_to_wtf8_and_back_and_nowhere_else() {
    let wide = b"\xD8\x3D\0a";
    let wobbly = b"\xED\xA0\xBDa";
    let fails = |bytes, source, target| converted(bytes, source, to(target, OnError::Fail), 1);
    assert_eq!(fails(wide, Encoding::UTF_16BE, Encoding::WTF_8).0, wobbly);
    assert_eq!(fails(wobbly, Encoding::WTF_8, Encoding::UTF_16BE).0, wide);
    assert!(fails(wobbly, Encoding::WTF_8, Encoding::UTF_8).1.is_err());
    assert!(fails(wide, Encoding::UTF_16BE, Encoding::UTF_16LE).1.is_err());
}

#[test]
fn a_cell_of_jis_stays_that_cell_between_japanese_encodings() {
    let cells = [
        (Encoding::EUC_JP, &b"\xA1\xC1\xA1\xC2\xA1\xDD\xA1\xF1\xA1\xF2\xA2\xCC"[..]),
        (Encoding::EUC_JIS_2004, b"\xA1\xC1\xA1\xC2\xA1\xDD\xA1\xF1\xA1\xF2\xA2\xCC"),
        (Encoding::SHIFT_JIS, b"\x81\x60\x81\x61\x81\x7C\x81\x91\x81\x92\x81\xCA"),
        (Encoding::ISO_2022_JP, b"\x1B$B!A!B!]!q!r\"L\x1B(B"),
    ];
    for ((source, bytes), (target, expected)) in cells.into_iter().flat_map(|one| cells.map(|other| (one, other))) {
        assert_eq!(converted(bytes, source, to(target, OnError::Replace), 3).0, expected, "{source} to {target}");
    }
}

#[test]
fn a_phrase_is_written_whole_wherever_a_chunk_ends() {
    let target = Encoding::from_table_file("game", "01=t\n02=h\n03=the\n04=then \n05=[end]\n06=n").unwrap();
    let options = ConvertOptions { target, bom: Bom::Auto, on_error: OnError::Fail, line_end: None };
    let written = |text: &str, page| {
        let mut chunks = Chunks::new(Paged(text.as_bytes(), page), Encoding::UTF_8);
        let mut out = Vec::new();
        convert(&mut chunks, options, &mut out, |_| {}).ok().map(|_| out)
    };
    for page in 1..12 {
        assert_eq!(written("thethen thenth[end]th", page).unwrap(), [3, 4, 3, 6, 1, 2, 5, 1, 2]);
        assert_eq!(written("the[en", page), None);
    }
}
