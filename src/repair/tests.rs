use proptest::prelude::*;

use super::*;
use crate::findings::check;
use crate::text::Text;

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
fn a_fault_that_a_remedy_bares_is_mended_too() {
    assert_eq!(fix("a,b\nï»¿cafÃ©,d\n".as_bytes(), None, &[]), "a,b\ncafé,d\n");
    assert_eq!(fix("cafe\u{200B}%CC%81".as_bytes(), None, &[Kind::Invisible, Kind::Escaped, Kind::NotNfc]), "café");
}

#[test]
fn a_declaration_that_a_remedy_bares_follows_the_text_into_utf8() {
    let xml = |name: &str| format!("<?xml version=\"1.0\" encoding=\"{name}\"?><city>Łódź</city>\n");
    let hidden = xml("ISO-8859-2").replace("coding", "co\u{200B}ding");
    assert_eq!(fix(hidden.as_bytes(), None, &[Kind::Invisible]), xml("UTF-8"));
    let wide = Encoding::UTF_16LE.encode("\u{FEFF}# coding: latin-1\ncity = 'Łódź'\n").unwrap();
    let joined = [&b"#!/usr/bin/python\n"[..], &wide].concat();
    assert_eq!(fix(&joined, Some(Encoding::UTF_8), &[]), "#!/usr/bin/python\n# coding: UTF-8\ncity = 'Łódź'\n");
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
    let choice = |index: usize, text: &str| Choice { span: findings[index].span(), text: text.into() };
    let plan = Plan { choices: vec![choice(0, "è"), choice(1, findings[1].text())], ..Plan::default() };
    let mut out = Vec::new();
    let report = repair(&mut Scan::of_text(&text_of(input), true, plan.scope()), &plan, &mut out, |_| true);
    assert_eq!(String::from_utf8(out).unwrap(), "cafè noir\nthÃ© vert\nrosé sec\n");
    assert_eq!(report.unwrap().unwrap().mended(Kind::Mojibake), 2);
}

#[test]
fn it_can_be_stopped() {
    let (plan, mut out) = (Plan::default(), Vec::new());
    let mut scan = Scan::of_text(&text_of(&"line\n".repeat(50_000)), true, plan.scope());
    assert!(repair(&mut scan, &plan, &mut out, |batch| batch.is_first).unwrap().is_none());
    assert!((1..=64 << 10).contains(&out.len()));
}

proptest! {
    #![proptest_config(crate::encoding::samples::seeded(300))]
    #[test]
    fn a_second_run_changes_nothing(bytes in crate::findings::tests::troubled(), mends_all: bool) {
        // Taking a character out from among NULs can make them spell UTF-16 by chance.
        let mends_all = mends_all && !bytes.contains(&0);
        let also = Vec::from_iter(OPTIONAL.iter().filter(|_| mends_all));
        let once = fix(&bytes, Some(Encoding::UTF_8), &also);
        prop_assert_eq!(fix(once.as_bytes(), Some(Encoding::UTF_8), &also), once);
    }
}
