//! Mojibake that was changed again before it reached us.

use unicode_normalization::UnicodeNormalization;

use super::{UTF8_AS_1252, damaged, fixed, only_damage};

fn misread(text: &str) -> String {
    damaged(text, &[UTF8_AS_1252])
}

fn pasted(text: &str) -> String {
    text.replace(char::is_control, "")
}

#[test]
fn a_character_that_lost_a_byte_in_pasting_is_a_hole() {
    assert_eq!(
        fixed(&pasted(&misread("Всё это есть для вас"))),
        "В\u{FFFD}ё \u{FFFD}то е\u{FFFD}ть дл\u{FFFD} ва\u{FFFD}"
    );
    assert_eq!(fixed(&pasted(&misread("これはテストです"))), "\u{FFFD}れ\u{FFFD}テスト\u{FFFD}\u{FFFD}");
    let in_latin1 = |text| pasted(&damaged(text, &[("utf-8", "latin1")]));
    assert_eq!(fixed(&in_latin1("Już była późna jesień")), "Już by\u{FFFD}a późna jesie\u{FFFD}");
}

#[test]
fn a_lead_alone_on_its_line_follows_the_file() {
    let lines = ["Już była późna jesień", "Żółw też szedł dalej", "Ten dom stał tam"];
    let text = lines.map(|line| pasted(&damaged(line, &[("utf-8", "latin1")]))).join("\n");
    assert!(fixed(&text).ends_with("Ten dom sta\u{FFFD} tam"));
}

#[test]
fn no_code_page_makes_a_wrong_letter_of_such_a_lead() {
    let lines =
        ["Już była późna jesień", "Wznowienie następnej iteracji otaczającej pętli", "Podaj poprawną dodatnią liczbę"];
    let text = lines.map(|line| pasted(&damaged(line, &[("utf-8", "latin1")]))).join("\n");
    assert_eq!(fixed(&text), lines.join("\n").replace(['ł', 'ń', 'ę', 'ą'], "\u{FFFD}"));
}

#[test]
fn a_trail_without_its_lead_does_not_stay_as_a_letter() {
    // windows-1255 has no D9, with which half of the Arabic letters start.
    let text = crate::codec::encoding::Encoding::WINDOWS_1255
        .decode_lossy("شكرا على الرسالة".as_bytes())
        .replace('\u{FFFD}', "");
    assert!(fixed(&text).chars().all(|c| "شرا عس ة\u{FFFD}".contains(c)), "{}", fixed(&text));
}

#[test]
fn ascii_that_stands_for_a_sign_goes_back() {
    for (text, sign, plain) in [
        ("Le café est très bon", "©", "(c)"),
        ("El país está aquí mismo", "\u{AD}", "-"),
        ("Die Tür zum Büro ist grün", "¼", "1/4"),
        ("It’s a café that’s open", "™", "(TM)"),
        ("Sie müssen die Änderung prüfen", "„", "\""),
    ] {
        assert_eq!(fixed(&misread(text).replace(sign, plain)), text);
    }
}

#[test]
fn where_that_leaves_two_characters_it_is_a_hole() {
    // An en dash and an em dash end in the two curly quotes.
    assert_eq!(fixed(&misread("the café – très bon").replace('“', "\"")), "the café \u{FFFD} très bon");
}

#[test]
fn accents_that_were_stripped_or_set_apart_go_back() {
    for text in ["Die Gäste hören schöne Musik", "Le café est fermé, c’est dommage"] {
        let decomposed = String::from_iter(misread(text).nfd());
        assert_eq!(fixed(&decomposed), text);
        assert!(only_damage(&decomposed).best().chain.layers()[0].alterations.has(super::Alteration::Decomposed));
        assert_eq!(fixed(&decomposed.replace(|c| matches!(c, '\u{300}'..'\u{370}'), "")), text);
    }
    assert_eq!(fixed(&String::from_iter(misread("Καλημέρα κόσμε").nfd())), "Καλημέρα κόσμε");
}

#[test]
fn a_flattened_space_still_parts_what_follows() {
    for text in ["un café à 3 euros", "déjà (presque) fermé", "un café à Paris", "été: voilà -1", "déjà, en été"]
    {
        let flattened = misread(text).replace("\u{A0} ", " ").replace('\u{A0}', " ");
        assert_eq!(fixed(&flattened), text);
    }
}

#[test]
fn undamaged_text_beside_it_stays() {
    for undamaged in [
        "SÃO PAULO",
        "IRMÃ-GÊMEA",
        "\"AMANHÃ\"",
        "VitaminA®",
        "5 mA²",
        "Ångström",
        "Ä-Taste",
        "x = 'Ã';",
        "Plan A’s cost",
    ] {
        assert_eq!(
            fixed(&format!("{undamaged}: {}", misread("le café est très bon"))),
            format!("{undamaged}: le café est très bon")
        );
        assert_eq!(fixed(undamaged), undamaged);
    }
    for undamaged in ["qwertzuiopè¨ ", "SFX J   et          íš         et"] {
        assert_eq!(fixed(undamaged), undamaged);
    }
}

#[test]
fn text_typed_for_a_vietnamese_font() {
    assert_eq!(fixed("Chóc mõng n¨m míi, m¹nh khoÎ"), "Chúc mừng năm mới, mạnh khoẻ");
}

#[test]
fn a_change_of_case_is_undone() {
    for text in ["die straße ist größer", "başka bir dağ köyü", "привет дорогой друг"] {
        assert_eq!(fixed(&misread(text).to_lowercase()), text);
    }
    assert_eq!(fixed(&misread("it’s the dog’s bowl").to_uppercase()), "IT’S THE DOG’S BOWL");
}

#[test]
fn digits_that_were_superscripts_go_back() {
    let text = "la información de la canción";
    assert_eq!(fixed(&String::from_iter(misread(text).nfkc())), text);
}
