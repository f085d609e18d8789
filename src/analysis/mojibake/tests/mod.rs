mod altered;
mod floor;
mod layers;
mod undamaged;

use proptest::prelude::*;

use super::alteration::Alteration;
use super::*;
use crate::codec::encoding::Encoding;
use crate::format::syntax::ValueField;

fn chain(layers: &[(&str, &str)]) -> Chain {
    Chain::undone_by(
        layers.iter().rev().map(|(written, read)| Layer::new(written.parse().unwrap(), read.parse().unwrap())),
    )
}

fn damaged(text: &str, layers: &[(&str, &str)]) -> String {
    chain(layers).replay(text).pop().unwrap().after
}

fn repaired(text: &str, found: &[Damage]) -> String {
    let mut text = text.to_owned();
    for damage in found.iter().rev().filter(|damage| damage.is_sure()) {
        text.replace_range(damage.span.clone(), &damage.best().text);
    }
    text
}

fn surveyed(text: &str) -> Evidence {
    let mut survey = Survey::new(Default::default());
    survey.add([(ValueField::default(), text)].into_iter());
    survey.conclude().clone()
}

fn found(text: &str) -> Vec<Damage> {
    surveyed(text).propose(ValueField::default(), text, true).0
}

fn fixed(text: &str) -> String {
    repaired(text, &found(text))
}

fn only_damage(text: &str) -> Damage {
    let mut found = found(text);
    assert_eq!(found.len(), 1, "{found:?}");
    found.remove(0)
}

const UTF8_AS_1252: (&str, &str) = ("utf-8", "cp1252");

#[test]
fn undoes_utf8_read_as_any_code_page() {
    let text = "Счёт für Zoë: 12 €, 配達済み";
    let mut tried = 0;
    for page in Encoding::all().filter(|it| it.code_page().is_some() && it.usage().as_reader.is_some()) {
        let bad = damaged(text, &[("utf-8", page.name())]);
        if !bad.contains([LOST_CHAR, '\n', '\r']) {
            assert_eq!(fixed(&bad), text, "{page}");
            tried += 1;
        }
    }
    assert!(tried > 30);
}

#[test]
fn names_and_undoes_each_kind_of_chain() {
    let cases: [(_, &[_], _); 13] = [
        ("配送地址已经更新", &[("utf-8", "gbk")], "UTF-8 read as GBK"),
        ("Przesyłka już dotarła, dziękuję", &[("cp1250", "cp1252")], "windows-1250 read as windows-1252"),
        ("Zásilka už čeká ve výdejně, děkujeme", &[("cp852", "cp1250")], "IBM852 read as windows-1250"),
        ("Sąsiad odebrał książki w środę", &[("latin2", "cp1250")], "ISO-8859-2 read as windows-1250"),
        ("Посылка уже в пути", &[("koi8-r", "cp1251")], "KOI8-R read as windows-1251"),
        ("Посылка уже в пути", &[("cp866", "cp437")], "IBM866 read as IBM437"),
        ("包裹已经送到门口", &[("gbk", "cp1252")], "GBK read as windows-1252"),
        ("荷物は明日届きます", &[("sjis", "gbk")], "Shift_JIS read as GBK"),
        ("Größe und Gewicht für März", &[("macintosh", "cp1252")], "macintosh read as windows-1252"),
        ("parcel Łódź 配達", &[("utf-16be", "utf-16le")], "UTF-16 read in the wrong byte order"),
        ("Fwd: 荷物は明日届きます", &[("iso-2022-jp", "ascii")], "ISO-2022-JP that lost its ESC bytes"),
        ("déjà livré", &[UTF8_AS_1252; 4], "UTF-8 read as windows-1252, 4 times"),
        (
            "Посылка уже в пути",
            &[("cp1251", "cp1252"), UTF8_AS_1252],
            "windows-1251 read as windows-1252, then UTF-8 read as windows-1252",
        ),
    ];
    for (text, layers, words) in cases {
        let bad = damaged(text, layers);
        assert_eq!(fixed(&bad), text);
        assert_eq!(only_damage(&bad).best().chain.to_string(), words);
    }
}

#[test]
fn repairs_spans_and_leaves_the_rest() {
    let line = "Zoë, KrakÃ³w, Ã…rhus, Köln, SÃƒÂ£o Paulo";
    let found = found(line);
    let spans: Vec<_> =
        found.iter().map(|damage| (&line[damage.span.clone()], damage.best().chain.layers().len())).collect();
    assert_eq!(spans, [("Ã³w, Ã…", 1), ("ÃƒÂ£", 2)]);
    assert_eq!(repaired(line, &found), "Zoë, Kraków, Århus, Köln, São Paulo");
    assert_eq!(fixed("Ваша ïîñûëêà уже в пути"), "Ваша посылка уже в пути");
}

#[test]
fn undoes_surrogates_and_flattened_spaces() {
    assert_eq!(
        only_damage(&damaged("sent 🚚", &[("cesu-8", "cp1252")])).best().chain.to_string(),
        "CESU-8 read as windows-1252"
    );
    assert_eq!(fixed("dÃ©jÃ  livrÃ© Ã  Paris"), "déjà livré à Paris");
    assert_eq!(fixed("livrÃ© Ã domicile"), "livré à domicile");
    assert_eq!(fixed("Ð Ð¸Ð³Ð°"), "Рига");
}

#[test]
fn undoes_mojibake_that_was_put_in_lower_case() {
    assert_eq!(fixed("herr mã¼ller"), "herr müller");
    assert_eq!(fixed("zaå¼ã³å‚ä‡"), "zażółć");
    let chain = only_damage("un cafã© noir").best().chain;
    assert_eq!(chain.to_string(), "UTF-8 read as windows-1252 (capitals became small letters)");
    assert_eq!(chain.replay("é")[0].after, "ã©");
}

#[test]
fn marks_holes_and_invents_nothing() {
    let damage = only_damage("he said â€œfineâ€\u{FFFD} and left");
    assert_eq!((damage.best().text.as_str(), damage.best().holes().collect()), ("“fine\u{FFFD}", vec![7]));
    assert_eq!(fixed("he said â€œfineâ€? and left"), "he said “fine\u{FFFD} and left");
    assert_eq!(fixed("名称：锟斤拷锟斤拷"), "名称：\u{FFFD}\u{FFFD}\u{FFFD}\u{FFFD}");
    assert_eq!(fixed(&damaged("文件已保存", &[("utf-8", "gbk")])), "文件已保\u{FFFD}");
}

#[test]
fn replays_and_gives_a_command() {
    let twice = chain(&[UTF8_AS_1252; 2]);
    let stages: Vec<_> = twice.replay("é").into_iter().map(|stage| (stage.bytes, stage.after)).collect();
    assert_eq!(stages, [(vec![0xC3, 0xA9], "Ã©".into()), (vec![0xC3, 0x83, 0xC2, 0xA9], "ÃƒÂ©".into())]);
    assert_eq!(twice.commands("ÃƒÂ©", "é")[0].matches("iconv -f UTF-8 -t ").count(), 2);
    assert!(chain(&[UTF8_AS_1252]).commands("â€\u{9D}", "”")[0].starts_with("text.translate("));
    assert!(chain(&[UTF8_AS_1252]).commands("â€\u{FFFD}", "\u{FFFD}").is_empty());
    // iconv has another character for this byte of Mac Roman, and joins Hebrew letters with their points.
    for (text, layer) in [("Ơ", ("utf-8", "macintosh")), ("שׁ", ("cp1255", "cp1252"))] {
        assert!(chain(&[layer]).commands(&damaged(text, &[layer]), text)[0].starts_with("text.encode("), "{text}");
    }
}

#[test]
fn too_many_unlike_layers_are_reported_and_left() {
    let five = damaged(&damaged("déjà livré", &[UTF8_AS_1252; 4]), &[("utf-8", "macroman")]);
    assert_eq!(only_damage(&five).doubt, Some(Doubt::TooDeep));
}

#[test]
fn deep_damage_comes_off_whole() {
    for reader in ["windows-1252", "ISO-8859-1", "windows-1251", "IBM437"] {
        let six = damaged(&damaged("déjà livré", &[("utf-8", reader); 2]), &[("utf-8", reader); 4]);
        assert_eq!(fixed(&six), "déjà livré");
        let told = only_damage(&six).best().chain.to_string();
        assert_eq!(told, format!("UTF-8 read as {reader}, 4 times, on top of more layers"));
    }
    assert!(!only_damage(&damaged("日本語", &[UTF8_AS_1252; 4])).best().chain.has_more);
}

#[test]
fn an_endless_line_is_cut_between_characters() {
    for (text, layers) in
        [("配送地址已经更新。", [UTF8_AS_1252; 2].as_slice()), ("包裹已经送到门口。", &[("gbk", "cp1252")])]
    {
        let text = text.repeat(200);
        let bad = damaged(&text, layers);
        assert_eq!(fixed(&bad), text);

        let evidence = surveyed(&bad);
        let cut = bad.floor_char_boundary(bad.len() / 2 + 7);
        let (found, used) = evidence.propose(ValueField::default(), &bad[..cut], false);
        let rest = evidence.propose(ValueField::default(), &bad[used..], true).0;
        assert_eq!(repaired(&bad[..used], &found) + &repaired(&bad[used..], &rest), text);
    }
}

#[test]
fn leaves_undamaged_text_that_looks_suspicious() {
    for line in [
        "NÃO HÁ PÃO, IRMÃ DA MANHÃ",
        "CAFÉ® et PURÉ™ : «À» “É” „Ä“",
        "daß“ groß… Fuß– weiß«",
        "√π ≈ 1.77, ∆µ, Ø½, 3×½",
        "½ ¼ ¾ ± × ÷ § ¶",
        "area (Å²), volume 512.3Å³",
        "∂f/∂x ≈ √π ≠ √∞",
        "a irmã» disse amanhã… hyvä” på° kylä© 2020",
        "letters = 'àáâãäåæçèéêëìíîïðñòóôõö'",
        "352\t234\tEA\tê\tLATIN SMALL LETTER E WITH CIRCUMFLEX",
        "Tõnu Õunapuu, Þórður Ægisson, Queensrÿche",
        "de programma´s en foto´s",
        "ООО «ВЕКТОР», ИНН, ЦП, СІМ, В доме",
        "ПОСЫЛКА УЖЕ В ПУТИ",
        "魑魅魍魎、鎌倉の蜷川、ｱｲｳｴｵ",
        "(´・ω・`) ¯\\_(ツ)_/¯ ╔═╦═╗ ░▒▓ ├─┬",
        "/ˈθɪŋk ðæt/ ἐν ἀρχῇ ᚠᚢᚦ",
        "echo $BUILD(B) $@",
        "Г\u{FFFD} and caf\u{FFFD}",
    ] {
        assert_eq!(fixed(line), line);
    }
}

#[test]
fn one_wrong_letter_is_enough_in_a_known_word() {
    assert_eq!(fixed("1,Erdõs"), "1,Erdős");
    assert_eq!(fixed("Ciudad Jußrez"), "Ciudad Juárez");
}

#[test]
fn the_rest_of_the_file_settles_a_doubtful_line() {
    let doubtful = "1,Kõvári\n";
    let polish = "Przesyłka już dotarła\nDziękuję za wiadomość\nProszę sprawdzić ilość\nZamówień jest więcej\n";
    let rest = damaged(polish, &[("cp1250", "cp1252")]);
    assert_eq!(fixed(doubtful), doubtful);
    assert_eq!(fixed(&format!("{doubtful}{rest}")), format!("1,Kővári\n{polish}"));
}

#[test]
fn damaged_and_undamaged_lines_are_told_apart_in_one_file() {
    let lines = "Посылка уже в пути\nЗаказ принят и ждёт отправки\nКурьер позвонит завтра утром\n".repeat(10);
    let one = "Спасибо за покупку\n";
    for layer in [("koi8-r", "cp1251"), ("utf-8", "cp1251")] {
        let bad = damaged(&lines, &[layer]);
        assert_eq!(fixed(&format!("{bad}{one}{bad}")), format!("{lines}{one}{lines}"));
        assert_eq!(fixed(&format!("{lines}{}{lines}", damaged(one, &[layer]))), format!("{lines}{one}{lines}"));
    }
}

#[test]
fn close_readings_are_offered_and_not_applied() {
    // windows-1256 and ISO-8859-6 agree on most letters. One gives an Arabic word here, and the other a Persian one.
    let damage = only_damage(&damaged("حاجته", &[("cp1256", "cp1252")]));
    assert_eq!(damage.doubt, Some(Doubt::CloseReadings));
    assert_ne!(damage.readings[0].text, damage.readings[1].text);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: proptest::test_runner::RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn spans_are_in_order_and_a_second_repair_changes_nothing(text in "([ÃÂâ€©Ð¿Ñ锟斤拷縺�?$B( a\n]|\\PC){0,24}") {
        let found = found(&text);
        prop_assert!(found.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start));
        prop_assert!(found.iter().all(|damage| text.get(damage.span.clone()).is_some_and(|old| old != damage.best().text)));
        let once = fixed(&text);
        prop_assert_eq!(fixed(&once), once);
    }
}

#[test]
fn one_character_repeated_is_no_evidence() {
    for line in ["ą".repeat(5000), "°".repeat(16), format!("name: {}", "é".repeat(40)), "¤".repeat(72)] {
        assert_eq!(fixed(&line), line);
    }
}

#[test]
fn leaves_lists_of_letters_and_loose_accents() {
    let table = "'Ç','ü','é','â','ä','à','å','ç','ê','ë','è','ï','î','ì','Ä','Å',\n'É','æ','Æ','ô','ö','ò','û','ù',\n";
    for text in [
        "vowels = \"ÁÀÂÃÉÊÍÓÔÕÚáàâãéêíóôõú\"",
        "æøåÆØÅ",
        "('＊', '＊'),",
        "âàçêéèîôû",
        &table.repeat(4),
        "M. H¨am¨al¨ainen and P. J¨arvel¨a, Jyv¨askyl¨a",
    ] {
        assert_eq!(fixed(text), text);
    }
}

#[test]
fn one_odd_letter_in_an_unknown_language_is_left() {
    let line = "Ogotaqueri iquengagueti ashi qu¿jetaqueri icantiguetaji noshinquegui tsipaqueroji";
    assert_eq!(fixed(line), line);
    assert_eq!(
        fixed("Nie znaleziono takiego u¿ytkownika w bazie danych"),
        "Nie znaleziono takiego użytkownika w bazie danych"
    );
}

#[test]
fn a_colour_is_no_part_of_the_word_after_it() {
    for (bad, good) in [("cafÃ©", "café"), ("Ã‰chec", "Échec"), ("b³¹d", "błąd"), ("Îøèáêà", "Ошибка")]
    {
        for colour in ["\x1B[31m", "\x1B[1;38;5;208m", "\x1B[01;31m\x1B[K"] {
            assert_eq!(fixed(&format!("log: {colour}{bad}\x1B[0m here")), format!("log: {colour}{good}\x1B[0m here"));
        }
    }
}

#[test]
fn no_rare_layer_is_invented_for_a_short_value() {
    for (text, layers) in [
        ("Kokosöarna", &[UTF8_AS_1252][..]),
        ("лълъ", &[UTF8_AS_1252]),
        ("mice that lack the Rγc chain", &[UTF8_AS_1252]),
        ("x,Ξ", &[UTF8_AS_1252; 2]),
    ] {
        assert_eq!(fixed(&damaged(text, layers)), text);
    }
    assert_eq!(only_damage("2 Ð¢Ð‘").best().text, "ТБ");
}

#[test]
fn the_usual_chain_of_a_file_beats_one_that_reads_better() {
    let text =
        "Замовлення прийнято\nПосилка вже в дорозі\nКур’єр зателефонує завтра\nДякуємо за покупку\n%s Пб\n\u{303}\n";
    assert_eq!(fixed(&damaged(text, &[UTF8_AS_1252; 2])), text);
}

#[test]
fn a_hole_in_misread_utf16_stays_one_hole() {
    let text = damaged("the parcel is on its way to you.", &[("utf-8", "utf-16le")]) + "\u{FFFD}";
    assert_eq!(fixed(&text), "the parcel is on its way to you.\u{FFFD}");
}

#[test]
fn a_known_word_is_not_given_up_for_a_rare_letter() {
    for text in ["EL CAFÉ¡", "QUÉ¡ NO", "the spÖ  and the others"] {
        assert_eq!(fixed(text), text);
    }
}

#[test]
fn undoes_shift_jis_whose_half_width_kana_were_widened() {
    let text = "ログイン画面を開く";
    let garbled = crate::codec::encoding::Encoding::SHIFT_JIS.decode_lossy(text.as_bytes());
    let repaired = fixed(&super::alteration::Alteration::Simplified.apply(&garbled));
    assert!(repaired.starts_with("ログイン"), "{garbled} {repaired}");
}

#[test]
fn short_constants_in_code_are_left() {
    let code = r#"while ("ÿà" <= head && head <= "ÿï") { if (next != "ÿÚ") skip("ÿÛ"); }"#;
    assert_eq!(fixed(code), code);
}
