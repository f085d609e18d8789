use super::*;

fn bits_per_character(text: &str) -> f64 {
    score(text).bits / text.chars().count() as f64
}

#[track_caller]
fn assert_prefers(correct: &str, others: &[&str]) {
    for other in others {
        assert!(
            score(correct).bits + 3.0 < score(other).bits,
            "{correct} {:?}, {other} {:?}",
            score(correct),
            score(other)
        );
    }
}

#[test]
fn names_the_language() {
    for (language, text) in [
        ("English", "The parcel was left with a neighbour this morning."),
        ("German", "Die Größe der Datei lässt sich später ändern."),
        ("French", "Le colis a été déposé chez un voisin ce matin."),
        ("Polish", "Przesyłka została dziś rano zostawiona u sąsiada."),
        ("Czech", "Zásilka byla dnes ráno předána sousedovi."),
        ("Turkish", "Paket bu sabah komşuya bırakıldı."),
        ("Icelandic", "Pakkinn var skilinn eftir hjá nágranna í morgun, það er víst."),
        ("Esperanto", "La pakaĵo estis lasita ĉe najbaro hodiaŭ matene."),
        ("Romanian", "Coletul a fost lăsat la vecin și așteaptă."),
        ("Romanian", "Coletul a fost lăsat la vecin şi aşteaptă."),
        ("Vietnamese", "Bưu kiê\u{323}n đa\u{303} đươ\u{323}c gư\u{309}i sáng nay."),
        ("Russian", "Посылку сегодня утром оставили у соседа."),
        ("Ukrainian", "Посилку сьогодні вранці залишили в сусіда."),
        ("Greek", "Το δέμα παραδόθηκε σήμερα το πρωί."),
        ("Hebrew", "החבילה הושארה הבוקר אצל השכן."),
        ("Arabic", "تم ترك الطرد عند الجار هذا الصباح."),
        ("Persian", "بسته امروز صبح به همسایه تحویل داده شد."),
        ("Thai", "พัสดุถูกฝากไว้กับเพื่อนบ้านเมื่อเช้านี้"),
        ("Japanese", "荷物は今朝、隣の家に預けられました。"),
        ("Korean", "소포는 오늘 아침 이웃집에 맡겨졌습니다."),
        ("Simplified Chinese", "包裹今天早上已经交给邻居了。"),
        ("Traditional Chinese", "包裹今天早上已經交給鄰居了。"),
    ] {
        assert_eq!(score(text).language, Some(language), "{text}");
    }
    assert_eq!(score("12 + 30 = 42").language, None);
}

#[test]
fn prefers_the_right_code_page() {
    assert_prefers(
        "Błąd: proszę sprawdzić",
        &["B³¹d: proszê sprawdziæ", "Błšd: proszę sprawdzić", "Bі№d: proszк sprawdziж"],
    );
    assert_prefers("Tħalla għand il-ġar", &["T±alla g±and il-õar", "Tąalla gąand il-őar"]);
    assert_prefers("привет, мир", &["ОПХБЕР, ЛХП", "ïðèâåò, ìèð", "οπθβες, μθπ"]);
    assert_prefers(
        "let name = \"Zürich\"; // city",
        &["let name = \"Zьrich\"; // city", "let name = \"Z³rich\"; // city"],
    );
    assert_prefers("It’s 20 °C", &["It\u{92}s 20 °C", "ItÆs 20 ░C", "Itís 20 ∞C"]);
    assert_prefers("╔════╗\n║ ok ║\n╚════╝", &["ÉÍÍÍÍ»\nº ok º\nÈÍÍÍÍ¼", "ЙНННН»\nє ok є\nИННННј"]);
}

#[test]
fn compares_readings_of_different_lengths() {
    assert_prefers("数据导入完成", &["Êý¾Ýµ¼ÈëÍê³É", "ﾊ\u{FFFD}ｾﾝｵｼﾈ\u{FFFD}ﾍ\u{FFFD}ｳﾉ", "杅擂絳\u{FFFD}俇傖"]);
    assert_prefers("сообщение доставлено", &["耦钺磬梃 漕耱噔脲眍"]);
    assert_prefers("ﾃﾞｰﾀﾍﾞｰｽ ｴﾗｰ", &["棉袄娃敖 醋\u{FFFD}", "ÃÞ°ÀÍÞ°½ ´×°"]);
}

#[test]
fn parts_score_as_the_whole() {
    let text = "Příliš žluťoučký kůň, 東京 2024";
    let mut scorer = Scorer::default();
    text.split_inclusive(' ').for_each(|part| scorer.push_str(part));
    assert_eq!(scorer.finish(), score(text));
}

#[test]
fn any_text_has_a_finite_cost() {
    let everything: String = ('\0'..='\u{FFFF}').chain(('\u{10000}'..=char::MAX).step_by(97)).collect();
    assert!(bits_per_character(&everything) > 10.0);
    for endless in ["ǯ", "\u{301}", "龘", "ﾞ"] {
        assert!(bits_per_character(&endless.repeat(5000)) > 2.0, "{endless}");
    }
    assert_eq!(score("").bits, 0.0);
}

#[test]
fn the_lexicon_knows_words_in_any_case_and_not_their_misreadings() {
    for word in ["Juárez", "GRÖSSE", "książka", "Посылка", "καλημέρα"] {
        assert!(score(word).known_letters > 0, "{word}");
    }
    for word in ["Jußrez", "GRÍSSÞ", "ksi¹¿ka", "оНЯШКЙЮ"] {
        assert_eq!(score(word).known_letters, 0, "{word}");
    }
}

#[test]
fn a_table_is_cheaper_as_a_pattern_and_a_sentence_as_language() {
    let as_pattern = |text: &str| f64::from(pattern_bits(&Vec::from_iter(text.chars())));
    for table in ["ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏ", "éèé éèé éèé éèé"] {
        assert!(as_pattern(table) < score(table).bits, "{table}");
    }
    let sentence = "Le colis a été déposé chez un voisin ce matin.";
    assert!(score(sentence).bits < as_pattern(sentence));
}
