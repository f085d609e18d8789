//! Tests of the findings about bytes, such as malformed sequences and parts in another encoding.

use super::*;

fn spans(kind: Kind, input: &[u8]) -> Vec<(u64, u64)> {
    of_kind(kind, input).iter().map(|finding| (finding.span().start, finding.span().end)).collect()
}

#[test]
fn malformed_runs_have_their_bytes_and_their_reason() {
    let cases: [(&[u8], _, _); 9] = [
        (b"a\xC0\xAFb", 1..3, "overlong form of U+002F"),
        (b"a\xE0\x80\xAF", 1..4, "overlong"),
        (b"a\xF4\x90\x80\x80b", 1..5, "past U+10FFFF"),
        (b"a\xF8\x88\x80\x80\x80", 1..6, "5-byte"),
        (b"a \xED\xA0\xBD b", 2..5, "surrogate"),
        (b"caf\xC3\n", 3..4, "cut after 1 of 2"),
        (b"nice \xF0\x9F\x98...\n", 5..8, "cut after 3 of 4"),
        (b"bad \xFF\xFE byte\n", 4..6, "starts no character"),
        (b"\xC5\xBC \x80\n", 3..4, "stray continuation"),
    ];
    each(cases, |(line, span, reason)| {
        let findings = check(&[line, "\nżółć\n".as_bytes()].concat(), None);
        let found = findings.iter().map(|it| (it.kind(), it.span(), it.message().contains(reason), it.remedy()));
        differs(found.collect(), vec![(Kind::Malformed, span.clone(), true, None)])
    });
}

#[test]
fn kin_of_utf8_are_joined() {
    assert_eq!(fixed(b"a \xED\xA0\xBD\xED\xB8\x80\xC0\x80 \xED\xA0\xBD."), "a 😀\0 \u{FFFD}\u{FFFD}\u{FFFD}.");
    assert_eq!(spans(Kind::Malformed, b"a \xED\xA0\xBD\xED\xB8\x80\xC0\x80."), [(2, 8), (8, 10)]);
}

const LINES: [(&str, &str, &str); 12] = [
    ("windows-1252", "Café ouvert", "Fermé le lundi"),
    ("windows-1252", "Café open", "It’s closed"),
    ("windows-1252", "Köln", "Price: 5 €"),
    ("windows-1252", "1;Málaga", "2;Logroño"),
    ("windows-1250", "Zażółć gęślą", "Łódź"),
    ("ISO-8859-2", "Děkuji", "Příliš žluťoučký kůň"),
    ("windows-1251", "Привет", "Ошибка записи файла"),
    ("KOI8-R", "Привет", "Сервер не отвечает"),
    ("windows-1253", "Καλημέρα", "Το αρχείο δεν βρέθηκε"),
    ("Shift_JIS", "開始しました", "ファイルが見つかりません"),
    ("GBK", "开始处理", "找不到指定的文件"),
    ("EUC-KR", "시작합니다", "파일을 찾을 수 없습니다"),
];

#[test]
fn a_legacy_line_among_utf8_is_converted_alone() {
    each(LINES, |(encoding, undamaged, legacy)| {
        let input =
            [format!("{undamaged}\n").into_bytes(), encoded(legacy, encoding), format!("\n{undamaged}\n").into()]
                .concat();
        let found: Vec<_> = check(&input, None).iter().map(|it| (it.kind(), it.line())).collect();
        let found = found.into_iter().filter(|(kind, _)| *kind != Kind::AsciiTrail).collect();
        differs(
            (found, fixed(&input)),
            (vec![(Kind::MixedEncoding, 2)], format!("{undamaged}\n{legacy}\n{undamaged}\n")),
        )
    });
}

#[test]
fn lines_in_several_encodings_are_converted_one_by_one() {
    let lines = [
        ("UTF-8", "Zürich, Genève\n"),
        ("windows-1251", "Ошибка записи файла\n"),
        ("windows-1252", "Fermé à cause des fêtes\n"),
        ("Shift_JIS", "ファイルが見つかりません\n"),
    ];
    let input: Vec<u8> = lines.iter().flat_map(|(encoding, line)| encoded(line, encoding)).collect();
    assert_eq!(fixed(input), lines.map(|(_, line)| line).concat());

    let legacy = "Příliš žluťoučký kůň\n".repeat(9);
    let utf8 = "úpěl ďábelské ódy\n";
    let input = [encoded(&legacy, "windows-1250"), utf8.into()].concat();
    assert_eq!((spans(Kind::MixedEncoding, &input).len(), fixed(&input)), (1, legacy + utf8));
}

#[test]
fn a_whole_file_that_is_not_the_named_utf8_is_malformed_and_named() {
    each(&LINES[5..], |(encoding, _, text)| {
        let first = check(&encoded(text, encoding), Some(Encoding::UTF_8)).remove(0);
        differs((first.kind(), first.headline().contains(encoding)), (Kind::Malformed, true))
    });
}

#[test]
fn noise_is_no_legacy_line() {
    let input = b"Z\xC3\xBCrich\nblob \x9D\x81\xF7\x8F\xB1\xD7\xFA\x90\x86\xA6\x8D\xEE\nZ\xC3\xBCrich\n";
    assert!(check(input, None).iter().all(|finding| finding.kind() == Kind::Malformed));
}

#[test]
fn utf16_among_8_bit_lines() {
    let parts = [
        "node_modules\r\n",
        "ok\r\n",
        "Сборка завершена\r\nГотово\r\n",
        "上传已经完成了\r\n",
        "\r\nName  Id\r\n----  --\r\n",
    ];
    let cases = parts.into_iter().flat_map(|part| ["UTF-16LE", "UTF-16BE"].map(|order| (part, order)));
    let cases = cases
        .flat_map(|(part, order)| [("", ""), ("\u{FEFF}", ""), ("", "last line\n")].map(|ends| (part, order, ends)));
    each(cases, |(part, order, (bom, tail))| {
        let wide = encoded(&format!("{bom}{part}"), order);
        let input = [b"*.log\r\n", &wide[..], tail.as_bytes()].concat();
        let wanted = (vec![(7, 7 + wide.len() as u64)], format!("*.log\r\n{part}{tail}"));
        differs((spans(Kind::MixedEncoding, &input), fixed(&input)), wanted)
    });
}

#[test]
fn other_joins_of_utf16() {
    let first = "first part\r\n";
    let second = "and the second\r\n";
    let with_bom = |text: &str, encoding| encoded(&format!("\u{FEFF}{text}"), encoding);
    let cases = [
        [with_bom(first, "UTF-16LE"), second.into()],
        [with_bom(first, "UTF-16LE"), with_bom(second, "UTF-16BE")],
        [with_bom(first, "UTF-16BE"), with_bom(second, "UTF-16BE")],
        [encoded(first, "UTF-16LE"), second.into()],
    ];
    each(cases, |parts| differs(fixed(parts.concat()), format!("{first}{second}")));
    assert_eq!(
        fixed([b"no line end ".to_vec(), encoded(second, "UTF-16LE")].concat()),
        format!("no line end {second}")
    );
}

#[test]
fn utf16_after_a_short_line_outside_ascii() {
    for (first, encoding) in [("początek\n", "UTF-8"), ("Größe\r\n", "windows-1252")] {
        let input = [encoded(first, encoding), encoded("saved the file\r\n", "UTF-16LE")].concat();
        assert_eq!(fixed(input), format!("{first}saved the file\r\n"));
    }
}

#[test]
fn a_bom_on_legacy_text_is_malformed_and_loses_nothing() {
    let input = b"\xEF\xBB\xBFGr\xF6\xDFe der B\xE4ume\n";
    assert_eq!((spans(Kind::Malformed, input), fixed(input).as_str()), (vec![(5, 15)], "\u{FEFF}Größe der Bäume\n"));
}

#[test]
fn slips_at_the_start_and_between_lines() {
    let little = |text| encoded(text, "UTF-16LE");
    let cases = [
        [b"\n".to_vec(), little("alpha\nbeta gamma\n")].concat(),
        [little("\u{FEFF}alpha"), b"\n".to_vec(), little("beta gamma\n")].concat(),
        [little("\u{FEFF}alpha\n"), b"\n".to_vec(), little("beta gamma\n")].concat(),
    ];
    each(cases, |input| {
        differs((spans(Kind::Misaligned, input).len(), fixed(input).trim_start()), (1, "alpha\nbeta gamma\n"))
    });
}

#[test]
fn the_wrong_byte_order_is_no_shift() {
    for bom in ["", "\u{FEFF}"] {
        let input = encoded(&format!("{bom}wrong order here\nand here\n"), "UTF-16BE");
        let kinds = Vec::from_iter(check(&input, Some(Encoding::UTF_16LE)).iter().map(|finding| finding.kind()));
        assert_eq!(kinds, [Kind::ByteOrder]);
        assert!(fix(&input, Some(Encoding::UTF_16LE), &[]).ends_with("wrong order here\nand here\n"));
    }
}

#[test]
fn the_wrong_byte_order_is_damage_only_behind_a_bom_of_the_other() {
    let kinds = |input: &[u8], named| Vec::from_iter(check(input, Some(named)).iter().map(|finding| finding.kind()));
    let japanese = "倉庫の荷物は明日の朝に届く予定です。";
    assert_eq!(kinds(&encoded(japanese, "UTF-16LE"), Encoding::UTF_16BE), [Kind::ByteOrder]);
    assert_eq!(kinds(&encoded(japanese, "UTF-16BE"), Encoding::UTF_16BE), []);
    assert_eq!(kinds(&encoded("wide text\n", "UTF-32LE"), Encoding::UTF_32BE), [Kind::ByteOrder]);
    let saved = [&b"\xFE\xFF"[..], &encoded("saved in the wrong order", "UTF-16LE")].concat();
    assert_eq!(kinds(&saved, Encoding::UTF_16BE), [Kind::Mojibake]);
}

#[test]
fn nuls_that_part_fields_are_no_utf16() {
    let input = b"header\nsrc/main.rs\0src/lib.rs\0README.md\0a\0b\0\nend\n";
    assert!(check(input, Some(Encoding::UTF_8)).iter().all(|finding| finding.kind() == Kind::Control));
}

const PROSE: [&str; 3] = [
    "The parcel left the depot\r\nand should arrive on Monday\r\n",
    "Посылка покинула склад утром\r\nи прибудет в понедельник\r\n",
    "包裹今天上午已经离开仓库\r\n预计星期一可以送到\r\n",
];

fn wide_cases() -> impl Iterator<Item = (&'static str, &'static str)> {
    PROSE.into_iter().flat_map(|text| ["UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"].map(|encoding| (text, encoding)))
}

#[test]
fn a_bytewise_crlf_conversion_is_undone() {
    each(wide_cases(), |(text, encoding)| {
        let undamaged = encoded(&format!("\u{FEFF}{text}"), encoding);
        let input: Vec<u8> =
            undamaged.iter().flat_map(|&byte| if byte == b'\n' { vec![b'\r', byte] } else { vec![byte] }).collect();
        let wanted = (input.len() - undamaged.len(), text.to_string(), 0);
        differs(
            (spans(Kind::Misaligned, &input).len(), fixed(&input), spans(Kind::Misaligned, &undamaged).len()),
            wanted,
        )
    });
}

#[test]
fn an_added_byte_is_found_and_deleted() {
    each(wide_cases().flat_map(|case| [0x00, 0xFF, 0x0D].map(|byte| (case, byte))), |((text, encoding), byte)| {
        let mut input = encoded(&format!("\u{FEFF}{text}"), encoding);
        let at = 7 * named(encoding).code_unit_len();
        input.insert(at, *byte);
        let covers =
            spans(Kind::Misaligned, &input).iter().map(|(start, end)| (*start..=*end).contains(&(at as u64))).collect();
        differs((covers, fixed(&input)), (vec![true], text.to_string()))
    });
}

#[test]
fn a_dropped_byte_costs_one_character_at_most() {
    each(wide_cases().flat_map(|case| [0, 1].map(|byte| (case, byte))), |((text, encoding), byte)| {
        let mut input = encoded(&format!("\u{FEFF}{text}"), encoding);
        input.remove(7 * named(encoding).code_unit_len() + byte);
        let holed: String =
            text.chars().enumerate().map(|(index, char)| if index == 6 { '\u{FFFD}' } else { char }).collect();
        let result = fixed(&input);
        // A NUL that is left over could as well have been added.
        let is_unmarked = text.is_ascii() && result == holed.replace('\u{FFFD}', "");
        (result != *text && result != holed && !is_unmarked).then_some(result)
    });
}

#[test]
fn declarations() {
    let xml = |name: &str| format!("<?xml version=\"1.0\" encoding=\"{name}\"?>\n<a>Größe und Maße für Bäume</a>\n");
    let cases = [
        ("ISO-8859-1", "UTF-8", true),
        ("utf-16", "UTF-8", true),
        ("UTF-8", "windows-1252", true),
        ("UTF-8", "UTF-16LE", true),
        ("ISO-8859-1", "ISO-8859-1", false),
        ("UTF-16", "UTF-16BE", false),
        ("UTF-8", "UTF-8", false),
    ];
    each(cases, |(declared, actual, lies)| {
        let input = encoded(&xml(declared), actual);
        differs((spans(Kind::Declaration, &input).len(), fixed(&input)), (usize::from(*lies), xml("UTF-8")))
    });
    assert_eq!(fixed("<meta charset=windows-1251><p>Привет"), "<meta charset=UTF-8><p>Привет");
    assert_eq!(fixed("# -*- coding: latin-1 -*-\nx = 'é'\n"), "# -*- coding: UTF-8 -*-\nx = 'é'\n");
    is_quiet_on(&["<?xml version='1.0' encoding='utf-8'?><é/>"]);
    let ascii = "<?xml version='1.0' encoding='ISO-8859-1'?><a>&#233;</a>";
    assert_eq!((spans(Kind::Declaration, ascii.as_bytes()).len(), fixed(ascii).as_str()), (0, ascii));
    assert_eq!(fix(ascii.as_bytes(), None, &[Kind::Escaped]), "<?xml version='1.0' encoding='UTF-8'?><a>é</a>");
}

#[test]
fn another_encoding_is_told_once_and_only_if_detected() {
    let input = encoded("plain\nPříliš žluťoučký kůň\núpěl ďábelské ódy\n", "windows-1250");
    assert_eq!(spans(Kind::NotUtf8, &input), [(6, 26)]);
    assert!(check(&input, Some(named("windows-1250"))).is_empty());
}

#[test]
fn trail_bytes_that_look_like_ascii() {
    for (encoding, text, wanted) in
        [("Shift_JIS", "a\\b ソフト ポ", [(4, 6), (11, 13)]), ("Big5", "a\\b 許多人 功", [(4, 6), (11, 13)])]
    {
        let findings = check(&encoded(text, encoding), Some(named(encoding)));
        assert!(findings.iter().all(|finding| finding.kind() == Kind::AsciiTrail));
        assert_eq!(findings.iter().map(|it| (it.span().start, it.span().end)).collect::<Vec<_>>(), wanted);
    }
}

#[test]
fn spans_are_in_the_bytes_of_any_encoding() {
    for (encoding, span) in [("UTF-16BE", 10..12), ("UTF-32LE", 16..20), ("GB18030", 9..13), ("CESU-8", 13..16)] {
        let findings = check(&encoded("日💩本a\u{200B}b", encoding), Some(named(encoding)));
        assert_eq!(findings.iter().map(|it| (it.span(), it.column())).collect::<Vec<_>>(), [(span, 5)], "{encoding}");
    }
}

#[test]
fn a_legacy_column_beside_utf8_is_converted_alone() {
    for (rows, legacy) in [
        (&[("Zoë,", "Köln"), ("José,", "Málaga"), ("Renée,", "Besançon")][..], "cp1252"),
        (&[("Größe\t", "café à emporter")], "cp1252"),
        (&[("Größe\t", "η επιλογή με το μενού"), ("Zoë\t", "το αρχείο δεν υπάρχει")], "cp1253"),
        (&[("Zoë;", "Нижний Новгород"), ("André;", "Санкт-Петербург")], "cp1251"),
        (&[("東京都の天気\t", "今日は晴れです"), ("大阪府の天気\t", "明日は雨でしょう")], "sjis"),
    ] {
        let input = rows.iter().flat_map(|(left, right)| [left.as_bytes(), &encoded(right, legacy), b"\n"].concat());
        let text = String::from_iter(rows.iter().map(|(left, right)| format!("{left}{right}\n")));
        assert_eq!(crate::analysis::repair::fix(&Vec::from_iter(input), Some(Encoding::UTF_8), &[]), text);
    }
    assert_eq!(fixed(b"Zo\xC3\xAB et Ren\xC3\xA9e au caf\xC3\n"), "Zoë et Renée au caf\u{FFFD}\n");
}
