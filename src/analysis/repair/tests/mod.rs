//! Tests of rewriting a text with the repairs of its findings, and the helpers that the submodules share.

mod cautions;
mod idempotence;
mod labels;
mod php;
mod syntax;

use std::io::Write;

use proptest::prelude::*;

use super::*;
use crate::analysis::findings::Kind;
use crate::analysis::findings::check;
use crate::analysis::findings::{Kinds, RepairPolicy};
use crate::codec::source::Source;
use crate::codec::text::Text;

fn text_of(bytes: &str) -> Text {
    Text::new(Source::from_bytes(bytes.as_bytes()), Encoding::UTF_8, 0)
}

#[test]
fn only_the_faults_change() {
    let input = "\u{FEFF}“sound” café\r\n2,NÃ®mes\rware\u{AD}house\u{A0}\n";
    assert_eq!(fix(input.as_bytes(), None, &[]), input.replace("Ã®", "î"));
    assert_eq!(fix(b"\xFF\xFEh\0i\0\r\0\n\0", None, &[]), "hi\r\n");
}

#[test]
fn a_fault_that_a_remedy_reveals_is_repaired_too() {
    assert_eq!(fix("a,b\nï»¿cafÃ©,d\n".as_bytes(), None, &[]), "a,b\ncafé,d\n");
    assert_eq!(fix("cafe\u{200B}%CC%81".as_bytes(), None, &[Kind::Invisible, Kind::Escaped, Kind::NotNfc]), "café");
}

#[test]
fn a_declaration_that_a_remedy_reveals_follows_the_text_into_utf8() {
    let xml = |name: &str| format!("<?xml version=\"1.0\" encoding=\"{name}\"?><city>Łódź</city>\n");
    let hidden = xml("ISO-8859-2").replace("coding", "co\u{200B}ding");
    assert_eq!(fix(hidden.as_bytes(), None, &[Kind::Invisible]), xml("UTF-8"));
    let wide = Encoding::UTF_16LE.encode("\u{FEFF}# coding: latin-1\ncity = 'Łódź'\n").unwrap();
    let joined = [&b"#!/usr/bin/python\n"[..], &wide].concat();
    assert_eq!(fix(&joined, Some(Encoding::UTF_8), &[]), "#!/usr/bin/python\n# coding: UTF-8\ncity = 'Łódź'\n");
}

#[test]
fn every_declaration_of_a_page_follows_the_text_into_utf8() {
    let page = "<?xml version='1.0' encoding='latin1'?><meta charset=latin1><meta http-equiv=content-type content='charset=latin1'>Grüße";
    assert_eq!(fix(&Encoding::ISO_8859_1.encode(page).unwrap(), None, &[]), page.replace("latin1", "UTF-8"));
}

#[test]
fn the_report_tells_new_losses_from_old_ones() {
    let losses = |bytes: &'static [u8]| {
        let report = fix_reader(bytes, io::sink(), Some(Encoding::UTF_8), &[]).unwrap();
        (report.is_lossy(), report.has_holes())
    };
    assert_eq!(losses(b"cut \xE2\x82"), (true, true));
    assert_eq!(losses("old \u{FFFD}".as_bytes()), (false, true));
    assert_eq!(losses(b"Stra??e \xED\xA0\xBD\xED\xB8\x80"), (false, false));
}

#[test]
fn a_choice_takes_the_place_of_the_best_reading() {
    let input = "cafÃ© noir\nthÃ© vert\nrosÃ© sec\n";
    let findings = check(input.as_bytes(), None);
    assert_eq!(findings[0].all_readings()[0].text, "é");
    let mut decisions = Decisions::default();
    let mut out = Vec::new();
    decisions.add(&findings[0], &Decision::Take("è".into()));
    decisions.add(&findings[1], &Decision::Leave);
    decisions.add(&findings[2], &Decision::TakeSure);
    let plan = Plan::of_review(decisions, false);
    let mut scan = Scan::of_text(&text_of(input), true, plan.scope());
    let report = repair(&mut scan, &plan, &mut |part| out.write_all(part.new), |_| true);
    assert_eq!(String::from_utf8(out).unwrap(), "cafè noir\nthÃ© vert\nrosé sec\n");
    assert_eq!(report.unwrap().mended(Kind::Mojibake), 2);
}

#[test]
fn it_can_be_stopped() {
    let plan = Plan::default();
    let mut out = Vec::new();
    let mut scan = Scan::of_text(&text_of(&"line\n".repeat(50_000)), true, plan.scope());
    let outcome = repair(&mut scan, &plan, &mut |part| out.write_all(part.new), |batch| batch.is_first);
    assert!(matches!(outcome, Err(RepairError::Stopped)));
    assert!(out.len() <= 64 << 10);
}

/// Generates lines in several languages, each undamaged or misread in one of several ways.
fn motley() -> impl Strategy<Value = String> {
    const LINES: &str =
        "Zażółć gęślą jaźń|déjà vu à Nîmes|Посылка в пути|Erdős és Győr|skråstrek på øya|東京の荷物|½ µm";
    const ENCODINGS: &str = "UTF-8 UTF-8 UTF-8 cp1252 cp1250 cp1251 latin2 cp437 cp852 koi8-r macroman sjis";
    let one_of = |list: &'static str, separator| prop::sample::select(Vec::from_iter(list.split(separator)));
    let encoding = || one_of(ENCODINGS, ' ').prop_map(|name| name.parse::<Encoding>().unwrap());
    let line =
        (one_of(LINES, '|'), encoding(), encoding(), one_of("\n|\n| ", '|')).prop_map(|(line, written, read, end)| {
            written.encode(line).map_or(line.into(), |bytes| read.decode_lossy(&bytes)) + end
        });
    prop::collection::vec(line, 2..12).prop_map(|lines| lines.concat())
}

#[test]
fn valid_pieces_before_and_after_a_fault_come_out_whole() {
    let undamaged = "żółw i kot\n".repeat(12_000);
    assert!(fix(undamaged.as_bytes(), None, &[]) == undamaged);
    assert!(
        fix(format!("{undamaged}cafÃ© crÃ¨me\n{undamaged}").as_bytes(), None, &[])
            == format!("{undamaged}café crème\n{undamaged}")
    );
}

#[test]
fn many_like_layers_are_undone() {
    let line = "Zażółć gęślą jaźń, déjà vu\n";
    let mut cases = vec![(line.repeat(20), 5)];
    if crate::codec::encoding::samples::is_thorough() {
        cases.extend([
            (line.repeat(300), 5),
            (line.repeat(60), 9),
            ("配送地址".repeat(40), 9),
            ("café\n".repeat(3), 14),
        ]);
    }
    for (text, layers) in cases {
        let misread = |text: String, _| Encoding::ISO_8859_1.decode_lossy(text.as_bytes());
        let damaged = (0..layers).fold(text.clone(), misread);
        assert!(fix(damaged.as_bytes(), Some(Encoding::UTF_8), &[]) == text, "{layers} layers");
    }
}

proptest! {
    #![proptest_config(crate::codec::encoding::samples::seeded(40))]
    #[test]
    fn a_second_run_changes_nothing_where_chains_meet(lines in motley(), back in prop::option::of(0..200_usize)) {
        let filler = back.map_or(String::new(), |back| "filler\n".repeat(((64 << 10) - back) / 7));
        let once = fix([&filler[..], &lines, &filler].concat().as_bytes(), Some(Encoding::UTF_8), &[]);
        let twice = fix(once.as_bytes(), Some(Encoding::UTF_8), &[]);
        prop_assert_eq!(twice.replace("filler\n", ""), once.replace("filler\n", ""));
    }
}

proptest! {
    #![proptest_config(crate::codec::encoding::samples::seeded(300))]
    #[test]
    fn a_second_run_changes_nothing(bytes in crate::analysis::findings::tests::troubled(), repairs_all: bool) {
        let also = Vec::from_iter(Kinds::with_policy(RepairPolicy::OnRequest).iter().filter(|_| repairs_all));
        let once = fix(&bytes, Some(Encoding::UTF_8), &also);
        prop_assert_eq!(fix(once.as_bytes(), Some(Encoding::UTF_8), &also), once);
    }
}
