//! Tests of comparing two inputs, and of the causes that are given for their differences.

use proptest::prelude::*;
use unicode_normalization::UnicodeNormalization;

use super::*;
use crate::analysis::mojibake::Chain;
use crate::codec::encoding::Encoding;
use crate::codec::encoding::samples::{sampled, seeded, test_size};
use crate::codec::source::Source;
use crate::codec::text::Text;

const WORDS: &str = "crème garçon Müller año Zażółć gęślą příliš žluťoučký ąžuolas šķērslis Şahin ığdır Привет щука \
    καλημέρα λόγος שלום תודה مرحبا كتاب สวัสดี 日本語 文字 中文 汉字 漢字 한국어 안녕";

fn compared(inputs: [(&[u8], Encoding); 2]) -> (Vec<Difference>, DiffSummary) {
    let mut all = Vec::new();
    let mut summary = DiffSummary::default();
    let outcome = compare(inputs.map(|(bytes, encoding)| (Source::from_bytes(bytes), encoding)), false, &mut |event| {
        if let DiffEvent::Difference(difference) = event {
            summary.add(&difference);
            all.push(*difference);
        }
        true
    });
    summary.outcome = outcome.unwrap();
    (all, summary)
}

fn between(a: &str, b: &str) -> Vec<Difference> {
    compared([a, b].map(|text| (text.as_bytes(), Encoding::UTF_8))).0
}

fn codes(differences: &[Difference]) -> Vec<&'static str> {
    differences.iter().map(|it| it.cause.code()).collect()
}

fn verdict(a: &str, b: &str) -> String {
    compared([a, b].map(|text| (text.as_bytes(), Encoding::UTF_8))).1.verdict()
}

/// B, made of A and the differences.
fn patched(a: &[u8], b: &[u8], differences: &[Difference]) -> Vec<u8> {
    let mut out = Vec::new();
    let mut done = 0;
    for Difference { places: [old, new], .. } in differences {
        out.extend(&a[done..old.span.start as usize]);
        out.extend(&b[new.span.start as usize..new.span.end as usize]);
        done = old.span.end as usize;
    }
    [&out, &a[done..]].concat()
}

#[test]
fn names_every_chain() {
    let writers = || Encoding::all().filter(|it| it.usage().as_writer.is_some() && it.keeps_ascii());
    let readers = || Encoding::all().filter(|it| it.usage().as_reader.is_some() && it.keeps_ascii());
    let utf8 = Encoding::UTF_8;
    let cp1252 = Encoding::WINDOWS_1252;
    let singles = writers().chain([utf8]).flat_map(|written| readers().map(move |read| vec![(written, read)]));
    let doubles = readers().flat_map(|read| [vec![(utf8, read); 2], vec![(utf8, cp1252), (utf8, read)]]);
    let on_legacy = writers().map(|written| vec![(written, cp1252), (utf8, cp1252)]);
    let mut tried = 0;
    for (index, layers) in sampled(singles.chain(doubles).chain(on_legacy).enumerate()) {
        let chain = Chain::of(&layers).unwrap();
        let garble = |text: &str| chain.replay(text).pop().unwrap().after;
        let is_usable = |word: &&str| {
            let garbled = garble(word);
            let changes = word.chars().filter(|c| !garbled.contains(*c)).count();
            changes > 1 && !garbled.contains(['\u{FFFD}', '?']) && chain.undo_exactly(&garbled).as_deref() == Some(word)
        };
        let words = Vec::from_iter(WORDS.split(' ').filter(|word| layers[0].0.encode(word).is_ok()).filter(is_usable));
        let Some(word) = words.get(index % words.len().max(1)) else { continue };
        let garbled = index % 2;
        let right = format!("id {index}: {word}, ok\n");
        let [a, b] = rules::ordered(garbled, garble(&right), right);
        let found = between(&a, &b);
        let [Difference { cause: DiffCause::Mojibake { fits, .. }, .. }] = &found[..] else {
            panic!("{chain}: {a:?} and {b:?} give {found:?}");
        };
        assert!(fits.iter().any(|it| it.garbled == garbled && it.chain.plain() == chain), "{chain}: {word} {fits:?}");
        tried += 1;
    }
    assert!(tried > sampled(0..1000).count(), "{tried}");
}

/// Changes the word `Müller`, and the space before it.
const CAUSES: [(&str, &str); 16] = [
    ("normalization", " Mu\u{308}ller"),
    ("normalization", " Ｍüller"),
    ("invisible", " Mül\u{AD}ler"),
    ("invisible", " \u{200E}Müller"),
    ("space", "\u{A0}Müller"),
    ("space", "\t Müller"),
    ("confusable", " Müllеr"),
    ("escapes", " M&uuml;ller"),
    ("escapes", " M%C3%BCller"),
    ("escapes", " M\\u00fcller"),
    ("mojibake", " MÃ¼ller"),
    ("lost", " M?ller"),
    ("lost", " M\u{FFFD}\u{FFFD}ller"),
    ("content", " Miller"),
    ("content", " Schmidt"),
    ("content", " Müller\nand a new line"),
];

fn prose(most_lines: usize) -> impl Strategy<Value = Vec<String>> {
    let words = Vec::from_iter(WORDS.split(' ').filter(|it| *it != "Müller").chain(["the", "of", "12", "x=1;"]));
    let line = prop::collection::vec(prop::sample::select(words), 0..9).prop_map(|words| words.join(" "));
    prop::collection::vec(line, 1..most_lines)
}

proptest! {
    #![proptest_config(seeded(test_size(200, 400) as u32))]

    #[test]
    fn names_every_cause(
        lines in prose(120),
        at: prop::sample::Index,
        (code, changed) in prop::sample::select(&CAUSES[..]),
        encoding in prop::sample::select(vec![Encoding::UTF_8, Encoding::UTF_16BE, "gb18030".parse().unwrap()]),
        has_bom: bool,
        has_crlf: bool,
        which in 0..2_usize,
    ) {
        let (before, after) = lines.split_at(at.index(lines.len()));
        let text = |word: &str| format!("start\n{} to{word} and {}\n", before.join("\n"), after.join("\n"));
        let other = text(changed).replace('\n', if has_crlf { "\r\n" } else { "\n" });
        let other = encoding.encode(&format!("{}{other}", if has_bom { "\u{FEFF}" } else { "" })).unwrap();
        let own = text(" Müller");
        let (found, _) = compared(rules::ordered(which, (&other[..], encoding), (own.as_bytes(), Encoding::UTF_8)));
        let wanted = [("encoding", encoding != Encoding::UTF_8), ("bom", has_bom), ("line-endings", has_crlf), (code, true)];
        prop_assert_eq!(codes(&found), Vec::from_iter(wanted.iter().filter(|it| it.1).map(|it| it.0)));
        prop_assert_eq!(found[found.len() - 1].places[0].line, 1 + before.len().max(1) as u64);
    }

    #[test]
    fn the_differences_turn_one_into_the_other(
        lines in prose(test_size(100, 300)),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..400_usize, prose(6)), 0..6),
        is_binary: bool,
    ) {
        let a = lines.join("\n") + "\n.";
        let mut b = a.clone();
        for (at, len, new) in edits {
            let start = b.floor_char_boundary(at.index(b.len()));
            b.replace_range(start..b.floor_char_boundary((start + len).min(b.len() - 1)), &new.join("\n"));
        }
        let encoding = if is_binary { Encoding::BYTES } else { Encoding::UTF_8 };
        let (found, summary) = compared([&a, &b].map(|text| (text.as_bytes(), encoding)));
        prop_assert_eq!(patched(a.as_bytes(), b.as_bytes(), &found), b.as_bytes());
        prop_assert_eq!(summary.outcome.is_same_bytes, a == b);
    }
}

#[test]
fn one_letter_is_a_chain_only_if_a_likely_one_fits() {
    assert_eq!(verdict("José", "Josй"), "B is A garbled: windows-1252 read as windows-1251");
    assert_eq!(codes(&between("élève", "èlève")), ["content"]);
    assert_eq!(codes(&between("café", "cafè")), ["content"]);
}

#[test]
fn a_chain_may_have_holes() {
    let found = between("“Łódź” is a city", "â€œÅ\u{FFFD}Ã³dÅºâ€\u{FFFD} is a city");
    assert_eq!(found[0].message(), "B is garbled: UTF-8 read as windows-1252 (some bytes were lost)");
    assert_eq!(found.len(), 1);
}

#[test]
fn a_whole_text_in_another_form_is_one_group() {
    let text = String::from_iter((0..3000).map(|number| format!("{number} Zażółć gęślą\n")));
    let decomposed = String::from_iter(text.nfd());
    let (found, summary) = compared([&text, &decomposed].map(|text| (text.as_bytes(), Encoding::UTF_8)));
    assert_eq!((found.len(), summary.groups.len()), (18_000, 1));
}

#[test]
fn finds_the_way_back_after_a_long_insertion() {
    let lines = |range: std::ops::Range<u32>| String::from_iter(range.map(|number| format!("line {number} of many\n")));
    let head = lines(0..500);
    let inserted = lines(1_000_000..1_080_000);
    let tail = lines(500..90_000);
    let found = between(&[&*head, &tail, "a"].concat(), &[&*head, &inserted, &tail, "b"].concat());
    assert_eq!(Vec::from_iter(found.iter().map(|it| it.places[1].len())), [inserted.len() as u64, 1]);
}

#[test]
fn an_insertion_in_binary_data_moves_the_rest() {
    let a = Vec::from_iter((0..50_000_u32).flat_map(|number| tokens::hash_of(number).to_le_bytes()));
    let b = [&a[..1000], b"\0\x01\x02", &a[1000..]].concat();
    let (found, _) = compared([(&a, Encoding::BYTES), (&b, Encoding::BYTES)]);
    assert_eq!(Vec::from_iter(found.iter().map(Difference::message)), ["only B has 00 01 02"]);
}

#[test]
fn the_counterpart_is_on_the_same_character() {
    let text = "ab\nż💩x\n\nend";
    let wide = Encoding::UTF_16LE.encode(&format!("\u{FEFF}{}", text.replace('\n', "\r\n"))).unwrap();
    let a = Text::new(Source::from_bytes(text.as_bytes()), Encoding::UTF_8, 0);
    let b = Text::new(Source::from_bytes(wide), Encoding::UTF_16LE, 0);
    for (offset, _) in text.char_indices() {
        let there = counterpart([&a, &b], [0, 0], 0, offset as u64);
        assert_eq!(b.unit_at(there).unwrap().unwrap().kind, a.unit_at(offset as u64).unwrap().unwrap().kind);
        assert_eq!(counterpart([&a, &b], [0, 0], 1, there), offset as u64);
    }
}

#[test]
fn equal_lines_are_counted_in_every_width_of_code_unit() {
    let repeats = test_size(3_000, 9_000);
    // 上 and ഊ have the bytes of LF and CR.
    let same = "上ഊ one\r\ntwo 💩\rthree\n".repeat(repeats);
    for name in ["utf-8", "utf-16le", "utf-16be", "utf-32le", "utf-32be"] {
        let encoding: Encoding = name.parse().unwrap();
        let [a, b] = ["", "\u{200B}"].map(|extra| encoding.encode(&format!("{same}ab{extra}c\n{same}")).unwrap());
        let (differences, _) = compared([(&a, encoding), (&b, encoding)]);
        let start = encoding.encode(&format!("{same}ab")).unwrap().len() as u64;
        let places = Vec::from_iter(differences.iter().map(|it| (it.places[1].span.start, it.places[1].line)));
        assert_eq!(places, [(start, 3 * repeats as u64 + 1)], "{name}");
    }
}

#[test]
fn text_that_is_drowned_in_shifts_is_compared_to_its_end() {
    let a = b"\x1B$B\x1B(B".repeat(200_000);
    let b = Vec::from_iter(a.chunks(4098).flat_map(|shifts| [shifts, b"x"].concat()));
    let (differences, _) = compared([(&a, Encoding::ISO_2022_JP), (&b, Encoding::ISO_2022_JP)]);
    assert_eq!(differences.last().map(|it| it.places[1].span.end), Some(b.len() as u64));
}
