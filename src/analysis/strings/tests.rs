//! Tests of finding text inside binary data.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use super::*;
use crate::codec::encoding::samples::test_size;

static DEFAULT_FINDER: LazyLock<StringFinder> = LazyLock::new(|| StringFinder::new(StringOptions::default()));

fn noise(seed: u64, len: usize) -> Vec<u8> {
    let hasher = foldhash::quality::FixedState::with_seed(seed);
    (0_u64..).flat_map(|index| hasher.hash_one(index).to_le_bytes()).take(len).collect()
}

fn listed(finder: &StringFinder, bytes: &[u8], threads: usize) -> Vec<FoundString> {
    let mut all = Vec::new();
    let listener = |found: Vec<FoundString>, _| {
        all.extend(found);
        ControlFlow::Continue(())
    };
    finder.scan(bytes, threads, listener).unwrap();
    all
}

fn texts(finder: &StringFinder, bytes: &[u8]) -> Vec<String> {
    listed(finder, bytes, 1).into_iter().map(|found| found.text).collect()
}

fn nul_terminated(encoding: Encoding, texts: &[&str]) -> Vec<u8> {
    encoding.encode(&format!("\0{}\0", texts.join("\0"))).unwrap()
}

#[test]
fn finds_sentences_in_noise_with_their_ends_and_encodings() {
    let mut bytes = Vec::new();
    let mut planted = Vec::new();
    for (encoding, text) in [
        (Encoding::UTF_8, "Wybierz folder, w którym zapisać kopię"),
        (Encoding::UTF_16LE, "Диск заполнен, удалите лишние файлы."),
        (Encoding::UTF_16BE, "Η σύνδεση διακόπηκε"),
        (Encoding::WINDOWS_1250, "Změny se nepodařilo uložit (%d)"),
        (Encoding::KOI8_R, "Введите пароль ещё раз"),
        (Encoding::SHIFT_JIS, "保存してから終了しますか？"),
        (Encoding::BIG5, "找不到指定的檔案或目錄"),
        (Encoding::EUC_KR, "암호를 다시 입력하십시오"),
        (Encoding::IBM037, "Account number is not valid"),
    ] {
        bytes.extend(noise(bytes.len() as u64, 3001).into_iter().chain([0; 2]));
        let start = bytes.len() as u64;
        let written = encoding.encode(text).unwrap();
        planted.push(FoundString { span: start..start + written.len() as u64, encoding, text: text.into() });
        bytes.extend(written.into_iter().chain([0; 2]));
    }
    assert_eq!(listed(&DEFAULT_FINDER, &bytes, 1), planted);
}

#[test]
fn noise_and_tables_of_numbers_have_almost_no_strings() {
    let counting = (0x20..0x3000_u16).flat_map(u16::to_le_bytes).chain([0xE0; 500]).collect();
    for (bytes, most) in [(noise(1, 256 << 10), 4), (counting, 2)] {
        assert!(texts(&DEFAULT_FINDER, &bytes).len() <= most, "{:?}", texts(&DEFAULT_FINDER, &bytes));
    }
}

#[test]
fn short_strings_take_the_encoding_of_their_neighbours() {
    let menu = ["Открыть недавние документы", "Поиск", "Сохранить все изменения в проекте", "Вид...", "Окно"];
    assert_eq!(texts(&DEFAULT_FINDER, &nul_terminated(Encoding::WINDOWS_1251, &menu)), menu);
}

#[test]
fn ascii_between_nuls_is_listed_line_by_line_and_apart_from_wide_text() {
    let bytes =
        [&b"\0%s: %d\0x86_64\n-q, -v\n\0narrow\0"[..], &nul_terminated(Encoding::UTF_16LE, &["Product name"])[2..]]
            .concat();
    assert_eq!(texts(&DEFAULT_FINDER, &bytes), ["%s: %d", "x86_64", "-q, -v", "narrow", "Product name"]);
}

#[test]
fn options_limit_or_widen_the_search() {
    let bytes = [&b"\x01q#Zx\x02"[..], &nul_terminated(Encoding::UTF_32LE, &["Nothing was changed"]), b"plain words\0"]
        .concat();
    let with = |options: StringOptions| texts(&StringFinder::new(options), &bytes);
    assert_eq!(with(StringOptions { lists_all: true, ..StringOptions::default() }), ["q#Zx", "plain words"]);
    assert_eq!(
        with(StringOptions { encodings: vec![Encoding::UTF_32LE], ..StringOptions::default() }),
        ["Nothing was changed"]
    );
    assert_eq!(with(StringOptions { min_len: 12, ..StringOptions::default() }), [""; 0]);
}

#[test]
fn a_string_across_blocks_is_listed_once_whatever_the_threads() {
    let long = "Сохранить изменения перед выходом из программы. ".repeat(test_size(400, 7000));
    let bytes = [vec![0; BLOCK_LEN as usize - 5], b"on the border\0".into(), long.clone().into()].concat();
    let all = listed(&DEFAULT_FINDER, &bytes, 1);
    assert_eq!(
        (all[0].text.as_str(), String::from_iter(all[1..].iter().map(|it| it.text.as_str()))),
        ("on the border", long)
    );
    assert!(all[1..].windows(2).all(|pair| pair[0].span.end == pair[1].span.start));
    assert_eq!(listed(&DEFAULT_FINDER, &bytes, 2), all);
}

#[test]
fn printable_framing_is_not_part_of_a_string() {
    let texts =
        ["The file has been changed. Do you want to save it?", "There is not enough memory to open this document."];
    let entry = |text: &str| Encoding::UTF_16LE.encode(&format!("{}{text}", char::from(text.len() as u8))).unwrap();
    let name = "Отчёт за первый квартал.txt";
    let bytes = [&[0; 4][..], &entry(texts[0]), &entry(texts[1]), &[0; 4], name.as_bytes(), b"PK\x01\x02"].concat();
    let found = StringFinder::new(StringOptions::default()).around(&Source::from_bytes(bytes), 0).unwrap();
    assert_eq!(Vec::from_iter(found.iter().map(|it| &*it.text)), [texts[0], texts[1], name]);
}

#[test]
fn the_fields_of_a_known_format_bound_its_strings() {
    use crate::format::container::{dbf, id3};
    let in_fields = |bytes: &[u8]| {
        let fields = FieldMap::open(&Source::from_bytes(bytes), None).unwrap().map(Arc::new);
        let finder = StringFinder {
            tables: GainTables::new(&[Encoding::ASCII]).into(),
            options: StringOptions { fields, ..Default::default() },
        };
        texts(&finder, bytes)
    };
    let names = ["Новосибирск", "Екатеринбург", "Уфа"].map(|name| Encoding::IBM866.encode(name).unwrap());
    let table = dbf::tests::table(0, &[&names[0], &names[1], &names[2]]);
    assert_eq!(in_fields(&table), ["TOWN", "SIZE", "Новосибирск", "Екатеринбург", "Уфа"]);

    let frames = [id3::tests::frame(3, "TIT2", 0, b"\0Summer evening"), id3::tests::frame(3, "TPE1", 0, b"\0Nobody")];
    let found = in_fields(&id3::tests::tag(3, 0, &frames.concat()));
    assert!(found.contains(&"Summer evening".into()) && found.contains(&"Nobody".into()), "{found:?}");
}
