//! Tests of scanning inputs that are longer than the piece that a scan reads at a time.

use proptest::prelude::*;

use super::*;
use crate::analysis::findings::{Kinds, Scan, Scope, check_reader};
use crate::codec::encoding::samples::sampled;
use crate::codec::source::Source;
use crate::codec::text::{Boundary, Text};

const PIECE: usize = 64 << 10;

#[test]
fn a_fault_is_repaired_wherever_a_piece_ends() {
    let faults: [(&[u8], &str); 5] = [
        (b"\xED\xA0\xBD\xED\xB8\x80", "😀"),
        (br"\ud83d\ude00\u00e9", "😀é"),
        ("cafe\u{301}".as_bytes(), "café"),
        (b"=C3=\r\n=A9", "é"),
        ("ż\r\n".as_bytes(), "ż\r\n"),
    ];
    let cases =
        faults.into_iter().flat_map(|fault| ["filler word\r\n", "filler, word ", "."].map(|filler| (fault, filler)));
    each(
        sampled(cases.flat_map(|case| (1..8).map(move |back| (case, back)))),
        |(((fault, repaired), filler), back)| {
            let filler = filler.repeat(PIECE / filler.len() + 1);
            let head = &filler[..PIECE - back];
            let tail = &filler[..PIECE / 8];
            let result = fix(
                &[head.as_bytes(), fault, tail.as_bytes()].concat(),
                Some(Encoding::UTF_8),
                &[Kind::Escaped, Kind::NotNfc],
            );
            (result != [head, repaired, tail].concat()).then(|| result[head.len()..].chars().take(20).collect())
        },
    );
}

#[test]
fn places_stay_right_after_many_pieces() {
    let text = format!("{}ab\u{200B}\r\n", "żółw i kot\r\n".repeat(20_000));
    for encoding in ["UTF-8", "UTF-16LE", "GB18030"] {
        let input = encoded(&text, encoding);
        let start = encoded(&text[..text.len() - 5], encoding).len() as u64;
        let from_pipe = check_reader(std::io::Cursor::new(input.clone()), Some(named(encoding))).unwrap();
        for findings in [check(&input, Some(named(encoding))), from_pipe.map(Result::unwrap).collect()] {
            let places: Vec<_> = findings.iter().map(|it| (it.span().start, it.line(), it.column())).collect();
            assert_eq!(places, [(start, 20_001, 3)], "{encoding}");
        }
    }
}

#[test]
fn a_declaration_is_judged_by_bytes_far_behind_it() {
    let page = |name: &str| format!("<?xml version='1.0' encoding='{name}'?>\n{}<b>Größe</b>", "<a/>\n".repeat(40_000));
    assert_eq!(of_kind(Kind::Declaration, page("latin1"))[0].line(), 1);
    for input in [page("latin1").into(), encoded(&page("latin1"), "latin1")] {
        assert!(fixed(input) == page("UTF-8"));
    }
}

#[test]
fn a_scan_starts_anywhere_and_goes_a_piece_at_a_time() {
    let mut bytes = vec![0; 4 * PIECE];
    bytes.extend("\u{FEFF}".bytes());
    let text = Text::new(Source::from_bytes(bytes), Encoding::UTF_8, 0);
    let scope = Scope::of(Kinds::of(&[Kind::Bom, Kind::StrayBom]));
    assert!(Scan::of_text(&text, true, scope.clone()).next_batch().unwrap().unwrap().end <= PIECE as u64);
    let mut scan = Scan::of_text_from(&text, Boundary::initial(4 * PIECE as u64), true, scope);
    let finding = std::iter::repeat_with(|| scan.next_batch().unwrap().unwrap().findings).flatten().next().unwrap();
    assert_eq!((finding.kind(), finding.span().start), (Kind::StrayBom, 4 * PIECE as u64));
}

/// Bytes made of the pieces that the rules care about.
pub(crate) fn troubled() -> impl Strategy<Value = Vec<u8>> {
    const TEXTS: &str = "a|word| |\n|\r|\r\n|?|??|%|%C3|%A9|%25|=|=C3|=A9|=\n|=?utf-8?q?|?=|\\|\\u00e9|\\ud83d|\\xc3|\\xa9|b'|'|&#233;|&#|;|\0|\
        a\0b\0|\n\0|é|\u{301}|\u{323}|е|ο|-|\u{A0}|\u{200B}|\u{200D}|\u{FE0F}|\u{202E}|\u{202C}|\u{FEFF}|\u{FFFD}|👩|ש|日|\x1B$B|\x1B(B|+|<meta charset=latin1>";
    let texts: Vec<Vec<u8>> = TEXTS.split('|').map(Into::into).collect();
    let piece = prop_oneof![6 => prop::sample::select(texts), 1 => prop::collection::vec(any::<u8>(), 1..3)];
    prop::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(crate::codec::encoding::samples::seeded(300))]
    #[test]
    fn findings_are_in_order_inside_the_input_and_safe_to_print(bytes in troubled(), encoding in prop::sample::select(vec!["UTF-8", "UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "Shift_JIS", "ISO-2022-JP", "UTF-7", "windows-1252", "IBM037"])) {
        let findings = check(&bytes, Some(named(encoding)));
        prop_assert!(findings.is_sorted_by_key(|finding| finding.span().start));
        for finding in findings {
            prop_assert!(!finding.span().is_empty() && finding.span().end <= bytes.len() as u64, "{finding:?}");
            prop_assert_eq!(crate::codec::unicode::safe(&finding.message()).into_owned(), finding.message());
        }
    }
}
