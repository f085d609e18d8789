//! Tests of each kind, and of the undamaged text that resembles it.

mod bytes;
mod characters;
mod escapes;
mod streams;

pub(crate) use streams::troubled;

use super::{Finding, Kind, Kinds, RepairPolicy, check};
use crate::analysis::repair::fix;
use crate::codec::encoding::Encoding;

fn named(name: &str) -> Encoding {
    name.parse().unwrap()
}

fn encoded(text: &str, encoding: &str) -> Vec<u8> {
    named(encoding).encode(text).unwrap()
}

/// Lists the findings of one kind, with the encoding detected.
fn of_kind(kind: Kind, input: impl AsRef<[u8]>) -> Vec<Finding> {
    check(input.as_ref(), None).into_iter().filter(|finding| finding.kind() == kind).collect()
}

fn fixed(input: impl AsRef<[u8]>) -> String {
    fix(input.as_ref(), None, &[])
}

/// Collects what is wrong with each case, so that one run shows all of it.
#[track_caller]
fn each<Case: std::fmt::Debug>(cases: impl IntoIterator<Item = Case>, fault: impl Fn(&Case) -> Option<String>) {
    let faults: Vec<_> = cases.into_iter().filter_map(|case| Some(format!("{case:?}: {}", fault(&case)?))).collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

fn differs<T: PartialEq + std::fmt::Debug>(got: T, wanted: T) -> Option<String> {
    (got != wanted).then(|| format!("got {got:?}"))
}

/// Asserts that each text has findings of `kind` only, that the first covers the given part, and that it is repaired as
/// given.
#[track_caller]
fn finds(kind: Kind, cases: &[(&str, &str, &str)]) {
    each(cases, |(text, part, repaired)| {
        let findings = check(text.as_bytes(), Some(Encoding::UTF_8));
        let first = findings.first().map(|first| &text[first.span().start as usize..first.span().end as usize]);
        let others: Vec<_> = findings.iter().map(Finding::kind).filter(|other| *other != kind).collect();
        let result = fix(text.as_bytes(), Some(Encoding::UTF_8), &[kind]);
        differs(
            (first, others, result.as_str()),
            (Some(part), Vec::new(), if repaired.is_empty() { text } else { repaired }),
        )
    });
}

#[track_caller]
fn is_quiet_on(texts: &[&str]) {
    each(texts, |text| {
        let messages: Vec<_> = check(text.as_bytes(), None).iter().map(Finding::headline).collect();
        let all = Vec::from_iter(Kinds::with_policy(RepairPolicy::OnRequest).iter());
        differs((messages, fix(text.as_bytes(), None, &all).as_str()), (Vec::new(), text))
    });
}

#[test]
fn one_bad_unit_of_utf32_is_no_shift() {
    let bytes = b"\0\0\0a\0\x10\xFF\xFD\0\x11\0\0\0\0\0b";
    let found = crate::analysis::findings::check(bytes, Some(crate::codec::encoding::Encoding::UTF_32BE));
    assert_eq!(
        found.iter().map(|finding| (finding.kind().name(), finding.span())).collect::<Vec<_>>(),
        [("malformed", 8..12)]
    );
}

#[test]
fn mojibake_is_quoted_by_its_damaged_characters() {
    for (text, quote) in [
        ("FranÃ§ois a Ã©tÃ© livrÃ©", "“Ã§” was “ç”"),
        ("B³¹d u¿ytkownika: proszê sprawdziæ", "“³¹” was “łą”"),
        ("Ïîñûëêà óæå â ïóòè", "“Ïîñûëêà” was “Посылка”"),
    ] {
        let message = of_kind(Kind::Mojibake, text)[0].message();
        assert!(message.contains(quote), "{message}");
    }
}

#[test]
fn a_short_line_follows_the_legacy_lines_before_it() {
    for (first, rest, encoding) in [
        ("Доброго ранку\n", "Дякую за замовлення\nНі.\nВсі\n", "cp1251"),
        ("1;こんにちは\n", "2;ご注文ありがとうございます\n3;ﾔﾏﾀﾞ\n", "sjis"),
        ("1,สวัสดีครับ\n", "2,สวัสดีครับ ยินดีต้อนรับ\n3,ขอบคุณมาก\n", "cp874"),
        ("1,中国移动通信\n", "2,中国电信集团公司\n3,联通\n", "gbk"),
    ] {
        let joined = [first.as_bytes(), &encoded(rest, encoding), "é да\n".as_bytes()].concat();
        assert_eq!(fixed(joined), format!("{first}{rest}é да\n"));
    }
}

#[test]
fn a_remedy_keeps_the_syntax_around_it() {
    let code = "if (s[0] === \"\u{FEFF}\") strip();";
    assert_eq!((of_kind(Kind::StrayBom, code).len(), fixed(code).as_str()), (1, code));
    assert_eq!(fixed("\"last\"\u{FEFF}\"id\",\"\u{FEFF}\""), "\"last\"\"id\",\"\u{FEFF}\"");
    let unescaped =
        |header: &str| fix(format!("{header}: =?utf-8?q?B=C3=B6=2C_Jo?=").as_bytes(), None, &[Kind::Escaped]);
    assert_eq!(["To", "Subject"].map(unescaped), ["To: \"Bö, Jo\"", "Subject: Bö, Jo"]);
}

#[test]
fn a_part_in_utf16_may_end_in_mid_line() {
    let wide = "the second line was cut sho";
    let narrow = "and the log goes on in plain ASCII\n".repeat(300);
    let joined = [&b"first line\n"[..], &encoded(&format!("{wide}\n{wide}"), "utf-16le"), narrow.as_bytes()].concat();
    assert_eq!(fixed(&joined), format!("first line\n{wide}\n{wide}{narrow}"));
    assert_eq!(check(&joined, None).iter().map(Finding::kind).collect::<Vec<_>>(), [Kind::MixedEncoding]);
    for tail in ["\n", "');\n"] {
        let cut = [&joined[..joined.len() - narrow.len()], tail.as_bytes()].concat();
        assert_eq!(fixed(&cut), format!("first line\n{wide}\n{wide}{tail}"));
    }
}

#[test]
fn utf16_values_in_8_bit_rows_do_not_swallow_the_rest() {
    let names = ["Anna Maria Kowalska", "Bjorn Borg the younger", "Carlos Ruiz Zafon", "Dolores Umbridge"];
    for encoding in ["utf-16le", "utf-16be", "utf-16"] {
        for (before, after) in [("7,", ",Oslo\n"), ("7,Oslo,", "\n"), ("7,\"", "\",\"x\"\r\n")] {
            for wide in [0..4, 2..3] {
                let value = |row: usize| encoded(names[row], if wide.contains(&row) { encoding } else { "ascii" });
                let rows = (0..4).flat_map(|row| [before.into(), value(row), after.into()].concat());
                let repaired = fixed(Vec::from_iter(b"id,name,city\n".iter().copied().chain(rows)));
                let is_kept = repaired.matches(before).count() == 4 && repaired.lines().count() == 5;
                assert!(is_kept && repaired.chars().all(|c| c.is_ascii() || c == '\u{FFFD}'), "{repaired:?}");
            }
        }
    }
}

#[test]
fn a_part_in_utf16_starts_with_its_first_line_though_that_has_no_ascii() {
    let wide = "削除したり修正したりするのは安全ではない。\r\nThe option allow-transfer is set\r\n";
    assert_eq!(fixed([&b"first line\r\n"[..], &encoded(wide, "utf-16le")].concat()), format!("first line\r\n{wide}"));
}
