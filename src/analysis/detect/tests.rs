//! Tests of encoding detection. Most of them encode a known text, and check what is detected.

use std::io::Read;

use proptest::prelude::*;

use super::*;
use crate::codec::text::Chunks;

fn named(name: &str) -> Encoding {
    name.parse().unwrap()
}

fn written(text: &str, name: &str) -> Vec<u8> {
    named(name).encode(text).unwrap()
}

/// Each text must come back from its bytes alone.
fn assert_read_back(cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter_map(|&(name, text)| {
        let bytes = written(text, name);
        let detection = detect(&bytes);
        let is_right = !detection.is_binary && detection.encoding().decode_lossy(&bytes) == text;
        (!is_right).then(|| format!("{name} {text:?}: {} ({})", detection.encoding(), detection.evidence))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), Vec::<String>::new());
}

const POLISH: &str = "Ślusarz wziął książkę i poszedł już do śródmieścia.\n";
const LOG_LINE: &str = "12:00:01 INFO the worker took a job from the queue\n";

#[test]
fn reads_a_line_in_every_legacy_encoding() {
    let languages = [
        ("1250 latin2 852 mac-latin2 latin10", POLISH),
        ("1252 latin1 437 850 mac 037 500 1047", "Le garçon a déjà mangé, même s'il était très pressé."),
        ("1252 latin9 858", "Die Gebühr für größere Pakete beträgt 5 €."),
        ("1251 koi8-r 866 855 cyrillic mac-cyrillic", "Вчера я купил Юле новую книгу, и Она читает её весь день."),
        ("koi8-u", "Їхній потяг прибуває ввечері, і ґанок уже освітлено."),
        ("1253 greek 737", "Άργησε πολύ το τρένο και χάσαμε την παράσταση."),
        ("1254 latin5 857", "Öğretmen bugün sınıfa yeni bir kitap getirmiş."),
        ("1255 hebrew 862", "הרכבת יצאה מהתחנה בשעה שמונה בבוקר"),
        ("1256 arabic", "وصل القطار إلى المحطة في الصباح الباكر"),
        ("1257 latin7 latin4 775", "Šiandien mūsų mokytoja atnešė į klasę naują knygą."),
        ("1258", "Tôi đa\u{303} mua môt quyê\u{309}n sách mơ\u{301}i ơ\u{309} hiê\u{323}u sách."),
        ("874 thai", "วันนี้อากาศดีมาก เราจึงไปเดินเล่นที่สวน"),
        ("latin3", "Ĉiuĵaŭde ŝi manĝas freŝajn fruktojn en la ĝardeno."),
        ("latin6", "Þetta er góður dagur, sagði hún við föður sinn."),
        ("latin8", "Mae'r dŵr yn oer iawn yn y tŷ heddiw."),
        ("sjis euc-jp iso-2022-jp", "来週の打ち合わせは火曜日に変更されました。"),
        ("gbk gb18030", "我们明天早上八点在火车站见面。"),
        ("big5", "我們明天早上八點在火車站見面。"),
        ("euc-kr", "내일 아침 여덟 시에 역에서 만나요."),
    ];
    let cases = languages.iter().flat_map(|(names, text)| names.split(' ').map(|name| (name, *text)));
    assert_read_back(&cases.collect::<Vec<_>>());
}

#[test]
fn reads_the_rarer_encodings() {
    assert_read_back(&[
        ("johab", "모든 사람은 생명과 자유에 대한 권리를 가진다"),
        ("iso-2022-kr", "모든 사람은 자유롭다"),
        ("hz", "今天的天气很好，我们去公园吧。"),
        ("euc-jis-2004", "これは剝がれた𠮟り方のテストです"),
        ("viscii", "Tiếng Việt là ngôn ngữ của người Việt"),
        ("tcvn", "Tiếng Việt là ngôn ngữ của người Việt"),
        ("kz-1048", "Бүгін ауа райы өте жақсы, біз қалаға барамыз"),
        ("ibm273", "Grüße aus München, wo die Bäume schön blühen"),
        ("cp869", "Καλημέρα, ο καιρός σήμερα είναι καλός"),
    ]);
    assert!(detect(b"(format t \"~{~a~^, ~}~%\" items) (format t \"~{ab~}\" x)").is_ascii);
    assert_eq!(detect(b"<?xml version='1.0' encoding='cp856'?><a>\x99\x8C\x85\x8D</a>").encoding(), named("cp856"));
}

#[test]
fn the_language_has_to_fit_the_encoding() {
    // The first kanji of JIS are rare ones, and the same bytes are common ones in GBK.
    let lines =
        "亜ア あ,唖ア おし,娃アイ うつくしい,阿ア おもねる,哀アイ あわれ,愛アイ いとしい,挨アイ ひらく,姶オウ あい";
    let dictionary =
        String::from_iter(lines.split(',').map(|line| format!("{} U4e9c B1 {}\n", &line[..3], &line[3..])));
    assert_eq!(detect(&written(&dictionary, "euc-jp")).encoding(), Encoding::EUC_JP);
}

#[test]
fn readings_that_tie_are_shown_where_they_differ() {
    let filler = "a long way further down, in another line\n".repeat(9);
    let inputs = (0x80..=0xFF).map(|sign| [b"gr\xF6\xDFer\n", filler.as_bytes(), b"5 ", &[sign], b"\n"].concat());
    let ties = Vec::from_iter(inputs.map(|bytes| detect(&bytes)).filter(|detection| detection.is_tie));
    for tie in &ties {
        let previews = std::collections::HashSet::<_>::from_iter(tie.leaders().iter().map(|it| &it.preview));
        assert_eq!(previews.len(), tie.leaders().len(), "{tie:?}");
    }
    assert!(!ties.is_empty());
}

#[test]
fn the_rest_of_a_pipe_can_contradict_its_start() {
    let (start, rest) =
        (written("café\n", "cp1250"), written("Zażółć gęślą jaźń, a później śpiewać w Łodzi\n", "cp1250"));
    let contradiction = |bytes: Vec<u8>| {
        let hindsight = Hindsight::default();
        io::copy(&mut hindsight.watching(Box::new(io::Cursor::new(bytes))), &mut io::sink()).unwrap();
        hindsight.contradiction(&detect(&start))
    };
    assert_eq!(contradiction([&start[..], &rest].concat()), Some(Encoding::WINDOWS_1250));
    assert_eq!(contradiction([&start[..], b"d\xE9j\xE0 vu, tr\xE8s bien\n"].concat()), None);
}

#[test]
fn ascii_that_ends_in_half_a_letter_is_utf8() {
    assert_eq!(detect(b"one\ntwo \xC3").encoding(), Encoding::UTF_8);
}

#[test]
fn reads_signs_names_and_drawings() {
    assert_read_back(&[
        ("1252", "It’s “only” £5 – or €6…"),
        ("1252", "Bake at 180°C for ½ hour"),
        ("1252", "Acme™ © 2004"),
        ("1252", "• one\n• two\n"),
        ("1252", "a step of 5 µm ± 2, 3 m², § 4"),
        ("1252", "wie geht´s dir"),
        ("1252", "price:\u{A0}10\u{A0}€"),
        ("1252", "José"),
        ("1252", "café"),
        ("1252", "name;city\nMüller;Köln\nNúñez;Málaga\nSøren;Århus\nFrançois;Nîmes\n"),
        ("1252", "SÃO PAULO"),
        ("latin9", "Total: 25 €, service compris"),
        ("1250", "Dvořák"),
        ("1251", "Иванов"),
        ("koi8-r", "привет"),
        ("866", "Отчёт за март.doc"),
        ("852", "příloha č. 2 - smlouva.txt"),
        ("437", "╔══════╗\r\n║ MENU ║\r\n╚══════╝\r\n"),
        ("437", "░▒▓█ release notes █▓▒░\r\n"),
        ("850", "Größe ändern.txt"),
        ("sjis", "ﾔﾏﾀﾞ ﾀﾛｳ,ﾄｳｷｮｳﾄ"),
        ("sjis", "name = \"発表\""),
        ("gbk", "新建文件夹"),
        ("big5", "新增資料夾"),
        ("euc-kr", "새 폴더"),
        ("1047", "if (table[i] != list[j]) return value[0];"),
        ("500", "<!DOCTYPE html><p>Hello there</p>"),
        ("037", "SMITH     JOHN      00012500NEW YORK\u{85}JONES     MARY      00009900BOSTON\u{85}"),
    ]);
}

#[test]
fn reads_wide_text_without_a_bom() {
    let texts = [
        "plain words\r\n",
        "Hi",
        "Привет",
        "今天天气很好",
        "これはペンです",
        "สวัสดีครับ",
        "안녕하세요",
        "😀🎉",
        "1,2\n3,4\n",
    ];
    let cases =
        ["utf-16le", "utf-16be", "utf-32le", "utf-32be"].into_iter().flat_map(|name| texts.map(|text| (name, text)));
    assert_read_back(&cases.collect::<Vec<_>>());
    let cut = &written("货物明天到达", "utf-16be")[..11];
    assert_eq!((detect(cut).encoding(), detect(cut).basis), (Encoding::UTF_16BE, Basis::Structure));
}

#[test]
fn a_bom_comes_first() {
    for (bytes, name) in [
        (&b"\xEF\xBB\xBFcaf\xE9"[..], "UTF-8"),
        (b"\xFF\xFE", "UTF-16LE"),
        (b"\xFE\xFF\0a", "UTF-16BE"),
        (b"\xFF\xFE\0\0a\0\0\0", "UTF-32LE"),
        (b"\xFF\xFE\0\0a\0b\0c\0d\0", "UTF-16LE"),
        (b"\0\0\xFE\xFF", "UTF-32BE"),
        (b"\x84\x31\x95\x33a", "GB18030"),
    ] {
        assert_eq!((detect(bytes).encoding().name(), detect(bytes).basis), (name, Basis::Bom));
    }
}

#[test]
fn ascii_stays_ascii() {
    for text in [
        "",
        "a",
        "Bush hid the facts",
        "press Alt+Esc, or use C++ and GPL+IBM",
        "License: GPL+IBM\nLicense: GPL+IBM\nLicense: GPL+IBM\n",
        "\x1B[1mbold\x1B(B\x1B[m\x07\n",
        "N\x08NA\x08AM\x08ME\x08E\n",
        "one\0two\0three\0",
        "a\0b",
        "stray\0 byte\n",
        "8=FIX.4.2\x019=12\x0135=A\x01",
    ] {
        let detection = detect(text.as_bytes());
        assert!(detection.is_ascii && !detection.is_binary && detection.encoding() == Encoding::UTF_8, "{text:?}");
    }
    assert_read_back(&[("utf-7", "Zażółć gęślą jaźń"), ("utf-7", "un café, merci"), ("utf-7", "日本語です")]);
}

#[test]
fn damaged_utf8_is_still_utf8() {
    let appended = [b"first line\r\n", &written("second line\r\n", "utf-16le")[..]].concat();
    let mostly_legacy = ["Köln\n".as_bytes(), b"N\xEEmes\nM\xE1laga\nZ\xFCrich\n"].concat();
    for bytes in [
        &b"a box \xED\xA0\xBD\xED\xB3\xA6 came"[..],
        b"nul \xC0\x80 in Java",
        b"na\xC3\xAFve r\xC3\xA9sum\xC3",
        b"gr\xC3\xBC\xC3\x9Fe \xFF aus K\xC3\xB6ln",
        b"the price is 5 \xE2\x82",
        b"1,Paris\n2,Saint-Andr\xC3,ok\n",
        b"user=Ren\xC3",
        &appended,
        &mostly_legacy,
    ] {
        let detection = detect(bytes);
        assert_eq!((detection.encoding(), detection.is_binary), (Encoding::UTF_8, false), "{}", bytes.escape_ascii());
    }
}

#[test]
fn a_few_lines_of_utf8_do_not_choose_the_code_page() {
    let legacy = written("Nîmes\nMálaga\nZürich\nGenève\nSão Paulo\n", "1252");
    let detection = detect(&["Köln\n".as_bytes(), &legacy.repeat(20)].concat());
    assert_eq!((detection.encoding(), detection.is_mixed), (Encoding::WINDOWS_1252, true));
    assert!(!detect(&legacy).is_mixed);
}

#[test]
fn data_is_binary_and_text_with_a_control_is_not() {
    let noise: Vec<u8> = (0..600_u32).map(|n| (n.wrapping_mul(n).wrapping_mul(2_654_435_761) >> 19) as u8).collect();
    let counters: Vec<u8> = (0..300_u32).flat_map(u32::to_le_bytes).collect();
    let samples: Vec<u8> = (0..400).flat_map(|n| (((f64::from(n) / 9.0).sin() * 9e3) as i16).to_le_bytes()).collect();
    for bytes in
        [&noise[..], &counters, &samples, &[0; 100], &[0xFF; 1000], b"%PDF-1.4\n1 0 obj", b"\x02\0\0\0name=value"]
    {
        let detection = detect(bytes);
        assert!(detection.is_binary && detection.encoding() == Encoding::UTF_8, "{}", bytes.escape_ascii());
    }
    let padded = format!("{POLISH}{}", "\0".repeat(100));
    assert_read_back(&[("1250", &padded), ("1250", &format!("\x1B[31m{POLISH}\x1A")), ("utf-8", "RIFF is a format")]);
}

#[test]
fn gives_the_deciding_byte() {
    let detection = detect(&written(POLISH, "1250"));
    assert_eq!(detection.evidence, "byte 0 is 8C: Ś in windows-1250, a control in ISO-8859-2");
    assert_eq!((detection.candidates[0].language, detection.basis), (Some("Polish"), Basis::Statistics));
}

#[test]
fn the_same_text_is_no_tie_and_an_open_question_is() {
    let same = detect(b"sch\xF6ne Gr\xFC\xDFe");
    assert!(!same.is_tie && same.encoding() == Encoding::WINDOWS_1252);
    assert!(same.candidates[0].equivalents.contains(&Encoding::ISO_8859_1));
    let open = detect(b"164\t\xA4\t");
    assert!(open.is_tie && open.leaders().len() > 1 && open.candidates[0].confidence < 0.7, "{open:?}");
}

#[test]
fn rubbish_gets_no_confidence() {
    let rubbish: Vec<u8> =
        (0..300_u32).map(|n| (n.wrapping_mul(n).wrapping_mul(2_654_435_761) >> 19) as u8 | 0x80).collect();
    assert!(detect(&rubbish).candidates[0].confidence < 0.01);
}

#[test]
fn names_an_extension_when_the_text_needs_it() {
    for (name, text) in [
        ("GBK", "今天天气很好"),
        ("GB18030", "今天天气很好😀"),
        ("Shift_JIS", "手順を確認してください"),
        ("cp932", "手順①を確認してください"),
        ("EUC-KR", "오늘 날씨가 좋습니다"),
        ("cp949", "오늘 똠양꿍이 좋습니다"),
        ("Big5-HKSCS", "我哋今天去火車站見面"),
        ("ISO-8859-11", "วันนี้อากาศดีมาก"),
        ("cp874", "วันนี้อากาศดีมาก…"),
    ] {
        assert_eq!(detect(&written(text, name)).candidates[0].portable_name, name);
    }
}

#[test]
fn finds_each_form_of_declaration() {
    for (text, name) in [
        ("\u{FEFF}<?xml version='1.0' encoding = 'Latin2'?><a/>", Some("Latin2")),
        ("<!doctype html><!-- <meta charset=no> --><META CHARSET=koi8-r>", Some("koi8-r")),
        ("<html><meta content='text/html; charset=Big5' http-equiv=Content-Type>", Some("Big5")),
        ("#!/usr/bin/python\n# -*- coding: latin-1-unix -*-\n", Some("latin-1-unix")),
        ("// vim: set fileencoding=cp1250:\n", Some("cp1250")),
        ("@charset \"gbk\";", Some("gbk")),
        ("msgid \"\"\nmsgstr \"\"\n\"Content-Type: text/plain; charset=EUC-JP\\n\"\n", Some("EUC-JP")),
        ("<?xml version='1.0'?><a encoding='base64'/>", None),
        ("<html><meta name=about content='on charset=big5'>", None),
        ("text, and then <meta charset=big5>", Some("big5")),
        ("# Decoding: see below\n", None),
        ("open(path, encoding='latin-1')\n", None),
        ("#\n#\n# coding: latin-1\n", None),
    ] {
        for encoding in [Encoding::UTF_8, Encoding::UTF_16BE] {
            let bytes = encoding.encode(text).unwrap();
            let found = find_declaration(&bytes, encoding);
            assert_eq!(found.as_ref().map(|found| found.name.as_str()), name, "{text}");
            if let Some(Declaration { span, name, encoding: meant, .. }) = found {
                assert_eq!(encoding.decode(&bytes[span.start as usize..span.end as usize]), Ok(name));
                assert!(meant.is_some());
            }
        }
    }
}

#[test]
fn checks_a_declaration_against_the_bytes() {
    for (says, text, actual, basis, lies) in [
        ("ISO-8859-15", "schön", "ISO-8859-15", Basis::Declaration, false),
        ("windows-1257", "sā", "windows-1257", Basis::Declaration, false),
        ("IBM500", "some words", "IBM500", Basis::Declaration, false),
        ("ISO-8859-2", "plain", "UTF-8", Basis::Structure, false),
        ("UTF-16", "schön", "UTF-16BE", Basis::Structure, false),
        ("UTF-16", "plain", "UTF-8", Basis::Structure, true),
        ("ISO-8859-1", "schön", "UTF-8", Basis::Structure, true),
        ("UTF-8", "schön", "windows-1252", Basis::Statistics, true),
        ("ISO-8859-1", "it’s", "windows-1252", Basis::Statistics, true),
        ("ISO-8859-2", POLISH, "windows-1250", Basis::Statistics, true),
        ("windows-1251", "Вчера я купил новую книгу", "KOI8-R", Basis::Statistics, true),
    ] {
        let detection = detect(&written(&format!("<?xml version=\"1.0\" encoding=\"{says}\"?><a>{text}</a>"), actual));
        let found = (detection.encoding().name(), detection.basis, detection.declaration.unwrap().is_contradicted);
        assert_eq!(found, (actual, basis, lies), "{says}");
    }
}

#[test]
fn finds_the_one_line_after_much_ascii() {
    let ascii = LOG_LINE.repeat(8000);
    for name in ["windows-1250", "UTF-8"] {
        let bytes = [ascii.as_bytes(), &written(POLISH, name), &ascii.as_bytes()[..99_999]].concat();
        let detection = detect(&bytes);
        assert_eq!((detection.encoding().name(), detection.candidates[0].preview.as_str()), (name, POLISH.trim_end()));
    }
}

#[test]
fn the_only_byte_outside_ascii_counts_at_the_edge_of_a_window() {
    const EDGE: usize = 5 * (16 << 10);
    for (offset, byte) in [(EDGE - 1, 0xE9), (EDGE, 0xA3)] {
        let mut bytes = LOG_LINE.repeat(8000).into_bytes();
        bytes[offset] = byte;
        let detection = detect(&bytes);
        assert_eq!((detection.basis, detection.is_ascii), (Basis::Statistics, false), "{}", detection.evidence);
    }
}

#[test]
fn windows_may_cut_characters() {
    for name in ["UTF-8", "Shift_JIS", "EUC-JP", "UTF-16BE"] {
        let bytes = written(&format!("x{}", "来週の打ち合わせは火曜日に変更されました。".repeat(5000)), name);
        let detection = detect(&bytes);
        assert_eq!((detection.candidates[0].portable_name, detection.is_sampled), (name, true));
    }
}

#[test]
fn ranks_every_encoding_once() {
    let ranked: Vec<_> = rank_source(&Source::from_bytes(written(POLISH, "latin2")), Default::default())
        .unwrap()
        .iter()
        .map(|candidate| candidate.encoding)
        .collect();
    assert_eq!((ranked[0], ranked.len()), (Encoding::ISO_8859_2, Encoding::all().count()));
    assert!(Encoding::all().all(|encoding| ranked.contains(&encoding)));
    assert_eq!(best_legacy(b"5 \xB5m at 20 \xB0C", Default::default()).encoding, Encoding::WINDOWS_1252);
}

/// Gives at most `.1` bytes at a time.
struct Trickle(io::Cursor<Vec<u8>>, usize);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let room = buffer.len().min(self.1);
        self.0.read(&mut buffer[..room])
    }
}

/// The bytes and the text that a command gets from a pipe.
fn streamed(bytes: &[u8], read_len: usize) -> (Vec<u8>, String) {
    let (detection, reader) =
        detect_stream(Box::new(Trickle(io::Cursor::new(bytes.to_vec()), read_len)), Default::default()).unwrap();
    let late = Late::default();
    let reader = if detection.is_open() { late.watching(reader) } else { reader };
    let mut chunks = Chunks::new(reader, detection.encoding()).settled_by(move || late.get().map(Detection::encoding));
    let mut all = (Vec::new(), String::new());
    while let Some(chunk) = chunks.next_chunk().unwrap() {
        all.0.extend_from_slice(chunk.bytes);
        all.1.push_str(chunk.text);
    }
    all
}

#[test]
fn a_stream_is_decided_when_ascii_ends() {
    let declared = format!("<?xml version='1.0' encoding='windows-1257'?>\n{}", LOG_LINE.repeat(4));
    let coloured = format!("\x1B[1m\x1B(J{}", LOG_LINE.repeat(4));
    for (start, name, end) in [
        (LOG_LINE, "1250", POLISH),
        (LOG_LINE, "utf-8", POLISH),
        (LOG_LINE, "iso-2022-jp", "明日は晴れです。\n"),
        (&declared, "1257", "sā"),
        (&coloured, "1250", POLISH),
        ("", "utf-16be", "\u{FEFF}abc"),
        ("", "utf-16le", POLISH),
    ] {
        let text = format!("{start}{end}");
        for read_len in [1, 2, 3, 7, 52, 1000] {
            let bytes = [start.as_bytes(), &written(end, name)].concat();
            assert_eq!(streamed(&bytes, read_len).1, text, "{name} in reads of {read_len}");
        }
    }
}

fn fragments() -> impl Strategy<Value = Vec<u8>> {
    let telling: [&[u8]; 16] = [
        b"\0",
        b"\n",
        b" ",
        b"\x1B",
        b"\x1B$B",
        b"+AO",
        b"a\0b\0",
        b"\xFF\xFE",
        b"\xC3\xA9",
        b"\xED\xA0",
        b"<?xml ",
        b">",
        b"encoding=",
        b"<meta charset=",
        b"# coding:",
        b"latin2",
    ];
    let fragment = prop_oneof![
        prop::sample::select(telling.to_vec()).prop_map(<[u8]>::to_vec),
        prop::collection::vec(any::<u8>(), 0..4),
        (any::<u8>(), 0..90_usize).prop_map(|(byte, count)| vec![byte; count]),
    ];
    prop::collection::vec(fragment, 0..14).prop_map(|fragments| fragments.concat())
}

proptest! {
    #![proptest_config(crate::codec::encoding::samples::seeded(300))]
    #[test]
    fn any_bytes_get_a_valid_answer_and_pass_through_a_stream(bytes in fragments(), read_len in 20..200_usize) {
        let detection = detect(&bytes);
        let confidences: Vec<_> = detection.candidates.iter().map(|candidate| candidate.confidence).collect();
        prop_assert!(!confidences.is_empty() && confidences.is_sorted_by(|one, next| one >= next));
        prop_assert!((0.0..=1.0).contains(&confidences.iter().sum::<f64>()));
        prop_assert_eq!(crate::codec::unicode::safe(&detection.evidence), detection.evidence.as_str());
        prop_assert_eq!(streamed(&bytes, read_len).0, bytes);
    }
}

#[test]
fn a_repeated_character_does_not_outweigh_the_text() {
    let banner = format!("; {}\n", "§".repeat(70)).repeat(3);
    let indent = "\u{A0}".repeat(12);
    assert_read_back(&[
        ("1250", &format!("{banner}{POLISH}")),
        ("1252", &format!("José wrote:\n{indent}first();\n{indent}{indent}second();\n")),
    ]);
}

#[test]
fn stray_characters_in_ascii_text_are_windows_1252() {
    assert_read_back(&[
        ("1252", "hmm…well…maybe…later…then\n"),
        ("1252", "one\u{A0}two\u{A0}three\u{A0}four and\u{A0}five\n"),
        ("1252", "The error is x ± 2 here, and y ± 3 there.\n"),
    ]);
}

#[test]
fn a_label_stands_if_the_letters_form_no_words() {
    let keymap = |label: &str, letters: &str| {
        let lines = String::from_iter(letters.chars().zip('a'..).map(|(letter, key)| format!("\x16{key}\t{letter}\n")));
        format!("\" Vim keymap\nscriptencoding {label}\nloadkeymap\n{lines}")
    };
    for (label, letters) in
        [("cp1250", "šŠđĐčČćĆžŽ€÷×¤ß¸ˇłŁ"), ("iso-8859-5", "ЉЊЕРТЗУИОПШЂљњертзуиопшђ"), ("latin1", "´ÀÁÂÃÄÇ´´´")]
    {
        let detection = detect(&written(&keymap(label, letters), label));
        assert_eq!((detection.basis, detection.encoding()), (Basis::Declaration, label.parse().unwrap()), "{label}");
    }
    // Bytes that are not valid in the labelled encoding still contradict it.
    assert!(detect(&written(&keymap("latin1", "šŠžŽ€"), "cp1250")).declaration.unwrap().is_contradicted);
}
