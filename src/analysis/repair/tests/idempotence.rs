//! A second `fix` changes nothing. This is the assertion of the fuzz target `fix`, on seeded inputs.

use proptest::prelude::*;

use crate::analysis::findings::{Kinds, RepairPolicy};
use crate::analysis::repair::fix;
use crate::codec::encoding::Encoding;
use crate::codec::encoding::samples::{seeded, test_size};

const TEXTS: [&str; 8] = [
    "Zażółć gęślą jaźń, the depot’s café — “naïve” à 5 €\r\n",
    "Größe für Müller, déjà vu à Nîmes\n",
    "Привет, мир! Καλημέρα κόσμε. שלום עולם مرحبا สวัสดี\n",
    "日本語のテキスト、表示ｶﾅ。简体中文 許功蓋 한국어 문장\n",
    "\u{FEFF}e\u{301} 👩\u{200D}👧 ❤\u{FE0F} 💩 a\u{A0}b\u{200B} \u{202E}abc\u{202C} p\u{430}ypal \x1B[31m\0\u{85}\n",
    "caf%C3%A9 &eacute; &amp;#233; \\u00e9 \\xC3\\xA9 =?UTF-8?B?w6k=?= caf=C3=A9 Stra??e \u{FFFD}\n",
    "<?xml version=\"1.0\" encoding=\"ISO-8859-2\"?><meta charset=\"utf-8\">Łódź\n",
    "{\"clé\": \"thé\", \"b\": [\"é\", \"Öl\"]}\nid,name\n1,\"Åsa\"\n",
];
const ENCODINGS: [&str; 12] = [
    "cp1252", "latin1", "cp1250", "cp1251", "koi8-r", "cp850", "macroman", "sjis", "gbk", "big5", "euc-kr", "utf-16le",
];

/// A part of one of the texts, undamaged, in another encoding, or misread once or twice.
fn part() -> impl Strategy<Value = Vec<u8>> {
    let text = prop::sample::select(&TEXTS[..]);
    let encoding = prop::sample::select(&ENCODINGS[..]);
    (text, 0..30_usize, 3..50_usize, encoding, 0..7).prop_map(|(text, start, len, name, damage)| {
        let text = String::from_iter(text.chars().skip(start).take(len));
        let other: Encoding = name.parse().unwrap();
        let encoded =
            |text: &str| Vec::from_iter(text.chars().flat_map(|char| other.encode_char(char).unwrap_or_default()));
        let as_western = |bytes: &[u8]| Encoding::WINDOWS_1252.decode_lossy(bytes);
        match damage {
            0 => text.into(),
            1 => encoded(&text),
            2 => as_western(text.as_bytes()).into(),
            3 => other.decode_lossy(text.as_bytes()).into(),
            4 => as_western(other.decode_lossy(text.as_bytes()).as_bytes()).into(),
            5 => as_western(&encoded(&text)).into(),
            _ => encoded(&as_western(text.as_bytes())),
        }
    })
}

proptest! {
    #![proptest_config(seeded(test_size(100, 300) as u32))]
    #[test]
    fn where_kinds_of_damage_meet(parts in prop::collection::vec(part(), 1..4), detects: bool, repairs_all: bool) {
        let also = Vec::from_iter(Kinds::with_policy(RepairPolicy::OnRequest).iter().filter(|_| repairs_all));
        let once = fix(&parts.concat(), (!detects).then_some(Encoding::UTF_8), &also);
        prop_assert_eq!(fix(once.as_bytes(), Some(Encoding::UTF_8), &also), once);
    }
}

#[test]
fn when_one_chain_was_hidden_under_another() {
    let input = "ËÏ ÇÑ±¹¾î ¹®Àå\nNï¾ƒï½®mes\n ÎºÏŒÏƒÎ¼Îµ.\n";
    for filler in [String::new(), "filler\n".repeat(10_000)] {
        let once = fix([input, &filler].concat().as_bytes(), None, &[]);
        assert!(fix(once.as_bytes(), None, &[]) == once, "{once:.60}");
    }
}

#[test]
fn when_utf16_starts_in_the_middle_of_a_long_line() {
    let filler = |len: usize| Vec::from_iter(b"filler, ".iter().cycle().take(len).copied());
    for text in ["<meta charset=\"utf-8\">Łódź\n# more text\n", "\u{FEFF}Вчера я купил новую книгу.\n"]
    {
        // The part lies before, across and after the end of the first 64 KiB.
        for (start, encoding) in [
            (20_000, Encoding::UTF_16BE),
            (20_000, Encoding::UTF_16LE),
            (65_504, Encoding::UTF_16LE),
            (65_600, Encoding::UTF_16LE),
        ] {
            let input = [filler(start), encoding.encode(text).unwrap(), filler(8000)].concat();
            let once = fix(&input, None, &[]);
            assert!(once.contains(text.trim_start_matches('\u{FEFF}')), "{start}: {:?}", once.replace("filler, ", ""));
            assert!(fix(once.as_bytes(), None, &[]) == once, "{start}");
        }
    }
}
