//! Tests of the findings about single characters, such as invisible ones and direction controls.

use super::*;
use crate::analysis::findings::Severity;

#[test]
fn boms() {
    finds(Kind::Bom, &[("\u{FEFF}id;name\n", "\u{FEFF}", "id;name\n")]);
    finds(
        Kind::StrayBom,
        &[("a {}\n\u{FEFF}b {}\n", "\u{FEFF}", "a {}\nb {}\n"), ("x\u{FEFF}\u{FEFF}", "\u{FEFF}\u{FEFF}", "x")],
    );
    assert_eq!(fixed("\u{FEFF}\u{FEFF}twice"), "\u{FEFF}twice");
    for (rest, harm) in [("#!/bin/sh", "shebang"), ("{}", "JSON"), ("a,b", "column"), ("<?php", "PHP"), ("", "empty")] {
        assert!(of_kind(Kind::Bom, format!("\u{FEFF}{rest}"))[0].message().contains(harm), "{rest}");
    }
}

#[test]
fn lines_and_columns_count_code_points_after_the_bom() {
    let places = |text| of_kind(Kind::Invisible, text).iter().map(|it| (it.line(), it.column())).collect::<Vec<_>>();
    assert_eq!(places("\u{FEFF}ż💩\u{200B}\r\n\u{200B}\rab\u{200B}\n\n\u{200B}"), [(1, 3), (2, 1), (3, 3), (5, 1)]);
}

#[test]
fn invisible_characters() {
    finds(
        Kind::Invisible,
        &[
            ("user\u{200B}name", "\u{200B}", "username"),
            ("Lager\u{AD}haus", "\u{AD}", "Lagerhaus"),
            ("pass\u{200D}\u{200C}word", "\u{200D}\u{200C}", "password"),
            ("при\u{200C}вет", "\u{200C}", "привет"),
            ("a\u{2060}b \u{3164}", "\u{2060}", "ab "),
            ("ok\u{E0068}\u{E0069}.", "\u{E0068}\u{E0069}", "ok."),
            ("x\u{FE0F} 😀\u{E0101}\u{E0102}", "\u{FE0F}", "x 😀"),
            ("👩\u{200D}\u{200D}👧", "\u{200D}", "👩\u{200D}👧"),
            ("订单\u{200B}编号", "\u{200B}", "订单编号"),
        ],
    );
    assert!(of_kind(Kind::Invisible, "ok\u{E0068}\u{E0069}")[0].message().contains("hide “hi”"));
    is_quiet_on(&[
        "👩🏽\u{200D}🚒 🏳\u{FE0F}\u{200D}🌈 #\u{FE0F}\u{20E3} ✔\u{FE0F} ©\u{FE0F} ❤\u{FE0F}\u{200D}🔥",
        "🏴\u{E0067}\u{E0062}\u{E0077}\u{E006C}\u{E0073}\u{E007F} Cymru",
        "نامه\u{200C}ها را نمی\u{200C}خوانم",
        "ශ්\u{200D}රී ලංකා",
        "क्\u{200D}ष और क्\u{200C}ष",
        "ภาษา\u{200B}ไทย",
        "葛\u{E0100}城市",
        "ᠮᠣᠩᠭᠣᠯ\u{180E}ᠠ",
    ]);
}

#[test]
fn direction_controls() {
    finds(
        Kind::Bidi,
        &[
            ("invoice\u{202E}fdp.exe", "\u{202E}", "invoicefdp.exe"),
            ("\u{202A}C:\\data\\a.csv", "\u{202A}", "C:\\data\\a.csv"),
            ("call \u{202D}+1 555\u{202C} now", "\u{202D}", "call +1 555 now"),
            ("12\u{200E}/05", "\u{200E}", "12/05"),
            ("if a { /* שלום \u{2067} */ }", "\u{2067}", "if a { /* שלום  */ }"),
            ("שלום \u{202E}abc\u{202C}", "\u{202E}", "שלום abc"),
        ],
    );
    is_quiet_on(&["השפה C++\u{200E} ישנה", "The title is \u{2067}مرحبا!\u{2069} in Arabic.", "\u{202B}مرحبا بك."]);
}

#[test]
fn odd_spaces() {
    finds(
        Kind::OddSpace,
        &[
            ("a:\n\u{A0}\u{A0}b: 1", "\u{A0}\u{A0}", "a:\n  b: 1"),
            ("ls |\u{A0}grep x", "\u{A0}", "ls | grep x"),
            ("chmod\u{A0}755 run", "\u{A0}", "chmod 755 run"),
            ("x = 1\u{A0}+ 2", "\u{A0}", "x = 1 + 2"),
            ("if a\u{A0}!= b", "\u{A0}", "if a != b"),
            ("Anna\u{A0},Berg", "\u{A0}", "Anna ,Berg"),
            ("a\u{A0}b", "\u{A0}", "a b"),
            ("let x =\u{3000}1;", "\u{3000}", "let x = 1;"),
            ("git\u{2003}pull", "\u{2003}", "git pull"),
            ("at 9.41\u{202F}AM.png", "\u{202F}", "at 9.41 AM.png"),
        ],
    );
    let pasted =
        "All\u{A0}the\u{A0}words\u{A0}of\u{A0}it<br>\n-\u{A0}are\u{A0}kept\u{A0}on\u{A0}one\u{A0}line\n".repeat(20);
    assert_eq!(fixed(&pasted), pasted);
    is_quiet_on(&[
        "Il demande\u{A0}: «\u{A0}Où\u{202F}?\u{A0}» Voilà\u{202F}!",
        "12\u{202F}500\u{A0}€, 20\u{A0}°C, 5\u{A0}km, 15\u{A0}%, §\u{A0}3, Figure\u{A0}2",
        "z.\u{A0}B. Dr.\u{A0}Müller",
        "Byl v\u{A0}Praze a\u{A0}šel k\u{A0}řece.",
        "Москва\u{A0}— столица, и в\u{A0}ней живут люди.",
        "山田\u{3000}太郎\n\u{3000}本文です。",
    ]);
}

#[test]
fn look_alikes() {
    finds(
        Kind::Confusable,
        &[
            ("login at p\u{430}ypal.com", "p\u{430}ypal", "login at paypal.com"),
            ("get_\u{441}ount()", "\u{441}ount", "get_count()"),
            ("g\u{3BF}\u{3BF}gle", "g\u{3BF}\u{3BF}gle", "google"),
            ("b\u{3B1}nk", "b\u{3B1}nk", "bank"),
            ("город Mосква", "Mосква", "город Москва"),
            ("это нe так", "нe", "это не так"),
            ("Київ i мiсто", "мiсто", "Київ i місто"),
            ("η Aθήνα", "Aθήνα", "η Αθήνα"),
            ("val cfg = Job\u{421}onfig()", "Job\u{421}onfig", "val cfg = JobConfig()"),
            ("passwor\u{501}", "passwor\u{501}", "password"),
            ("w\u{585}rld", "w\u{585}rld", "world"),
        ],
    );
    is_quiet_on(&[
        "Купил iPhone и USB-кабель, пользуюсь Linuxом и PCом давно.",
        "TNFα, Hα, ΔT, 5 μm, hν, kΩ, IL2Rγc",
        "printf(\"\\nПривет %sфайл\"); /[a-zа-я]/",
        "ХIинкI и кIант",
        "Tシャツ and X光",
    ]);
}

#[test]
fn a_latin_word_is_not_turned_into_a_script_that_its_line_lacks() {
    let repaired = |text| crate::Options::default().only(&[Kind::Confusable]).fix_str(text).text;
    assert_eq!(["Josй", "the cafй is open", "вся paбoтa"].map(repaired), ["Josй", "the cafй is open", "вся работа"]);
}

#[test]
fn normalization() {
    finds(
        Kind::NotNfc,
        &[
            ("cafe\u{301}.txt", "e\u{301}", "café.txt"),
            (
                "\u{1112}\u{1161}\u{11AB}\u{1100}\u{1173}\u{11AF}.hwp",
                "\u{1112}\u{1161}\u{11AB}\u{1100}\u{1173}\u{11AF}",
                "한글.hwp",
            ),
            ("テ\u{3099}ータ", "テ\u{3099}", "データ"),
            ("Vi\u{EA}\u{323}t", "\u{EA}\u{323}", "Việt"),
            ("10 \u{2126}", "\u{2126}", "10 Ω"),
            ("мои\u{306}", "и\u{306}", "мой"),
        ],
    );
    is_quiet_on(&["ẹ\u{301}kọ\u{301}", "за\u{301}мок", "हिन्दी फ़िल्म", "ที่นี่", "বাংলা ভাষা"]);
    assert!(of_kind(Kind::NotNfc, format!("e{}", "\u{301}".repeat(5000))).is_empty());
}

#[test]
fn lost_text() {
    finds(
        Kind::Lost,
        &[
            ("Fe\u{FFFD}\u{FFFD}ski", "\u{FFFD}\u{FFFD}", ""),
            ("Stra??e 5", "Stra??e", ""),
            ("1,??,Beijing", "??", ""),
            ("<td>???</td> or ??", "???", ""),
            ("{B?n nh?n ???c th?}", "B?n nh?n ???c", ""),
            ("title: ?????? ???", "?????? ???", ""),
            ("{\"name\":\"?????\"}", "?????", ""),
            ("Za?ó?? g??l? ja??", "Za?ó?? g??l? ja??", ""),
            ("M?ller aus K?ln", "M?ller aus K?ln", ""),
        ],
    );
    let severity = |text| of_kind(Kind::Lost, text)[0].severity();
    assert_eq!(
        ["a\u{FFFD}b", "名称：锟斤拷锟斤拷", "Stra??e"].map(severity),
        [Severity::Error, Severity::Error, Severity::Warning]
    );
    is_quiet_on(&[
        "name: ???",
        "1,???,x",
        "What?? Really??? No way?!",
        "const a = b ?? c; x ??= y; z?.w; a?b:c",
        "GET /a.php?id=1 and /b?q=x",
        "ls ????.txt; date ????-??-??",
        "VALUES (?, ?, ?) -- ???",
        "¿Qué? ¿Cómo??",
        "colou?r",
    ]);
}

#[test]
fn controls_and_line_ends() {
    finds(
        Kind::Control,
        &[("a\0\0b", "\0\0", ""), ("\x1B[31mred", "\x1B", ""), ("end\x1A", "\x1A", ""), ("a\x0Bb\x7F", "\x0B", "")],
    );
    finds(
        Kind::LineEndings,
        &[
            ("a\nb\r\nc\r\n", "\n", "a\r\nb\r\nc\r\n"),
            ("a\r\nb\n", "\r\n", "a\nb\n"),
            ("a\nb\rc\n", "\r", "a\nb\nc\n"),
            ("a\u{2028}b", "\u{2028}", ""),
        ],
    );
    assert_eq!(
        of_kind(Kind::LineEndings, "a\nb\r\nc\r\nd\ne\r\n").iter().map(Finding::line).collect::<Vec<_>>(),
        [1, 4]
    );
    is_quiet_on(&["a\tb\r\nc\r\n", "a\rb\r", "one\n\x0C\ntwo\n"]);
}

#[test]
fn mojibake_hides_its_symptoms_and_names_its_holes() {
    finds(
        Kind::Mojibake,
        &[
            ("so itâ\u{80}\u{99}s naÃ¯ve", "â\u{80}\u{99}s naÃ¯", "so it’s naïve"),
            ("El dÃ\u{AD}a llegÃ³", "Ã\u{AD}a llegÃ³", "El día llegó"),
        ],
    );
    let kinds: Vec<_> = check("he said â€œcafÃ©â€\u{FFFD} twice".as_bytes(), None).iter().map(Finding::kind).collect();
    assert_eq!(kinds, [Kind::Mojibake, Kind::Lost]);
}

#[test]
fn what_is_left_of_a_character_in_misread_text_does_not_pass_for_whole() {
    let lost = |text: &str| Vec::from_iter(of_kind(Kind::Lost, text).iter().map(|it| it.text().to_owned()));
    assert_eq!(
        lost("NÃ£o hÃ¡ opÃ§Ã£o\nusuÃ¡rio invÃ¡lido\nvocÃª estÃ¡ aqui\nopÃ§Ã£o â%sâ\nMÃTODO\nNÃO\n"),
        ["â", "â", "Ã"]
    );
    assert!(lost("GrÃ¼ÃŸe\nschÃ¶n\nfÃ¼r\nMÃ¼ller\nKÃ¶ln\nÄrger\ngâteau\nÅsa\n").is_empty());
    assert!(lost("le gâteau très bon\nun été à Nîmes\ncafÃ© crÃ¨me\nle château\n").is_empty());
}

#[test]
fn the_header_of_an_xmp_packet_keeps_its_bom() {
    is_quiet_on(&["<?xpacket begin=\"\u{FEFF}\" id=\"W5M0MpCehiHzreSzNTczkc9d\"?>\n"]);
}

#[test]
fn short_runs_of_question_marks_are_lost_beside_other_losses() {
    let lines = |text: &str| Vec::from_iter(of_kind(Kind::Lost, text).iter().map(Finding::line));
    assert_eq!(lines("# ?? ?? ??\nname = 1\n# ????? ????\n"), [1, 3]);
    assert_eq!(lines("48 8B ?? ?? ?? 05\n# ????? ????\n"), [2]);
    assert_eq!(lines("id,name\n1,Jan Wi?niewski\n2,Ada Lis\n3,Ewa D?browska\n"), [2, 4]);
    is_quiet_on(&["Jan Wi?niewski\n", "# ?? ?? ??\n", "what?any problem?\n", "what?any problem??\n"]);
}

#[test]
fn text_from_a_pdf_is_explained_and_its_reading_is_offered() {
    let text = "The ferry left the harbour before sunrise";
    let cids = String::from_iter(text.bytes().map(|byte| format!("(cid:{})", byte - 29)));
    let letters = String::from_iter(text.bytes().map(|byte| char::from(byte - 29)));
    let visual = "\u{FEE2}\u{FEDC}\u{FEF4}\u{FEE0}\u{FECB} \u{FEE1}\u{FEFC}\u{FEB4}\u{FEDF}\u{FE8D}";
    for (damaged, meant) in [(&*cids, text), (&letters, text), (visual, "السلام عليكم")] {
        let found = check(damaged.as_bytes(), Some(Encoding::UTF_8));
        assert_eq!(Vec::from_iter(found.iter().map(|it| (it.kind(), it.offer()))), [(Kind::Mojibake, Some(meant))]);
        assert_eq!(fix(damaged.as_bytes(), Some(Encoding::UTF_8), &[]), damaged);
    }
    assert_eq!(of_kind(Kind::Lost, "an e(cid:14)cient way, (cid:901)(cid:77)(cid:2)").len(), 2);
    assert_eq!(of_kind(Kind::Lost, "Total: (cid:36)120\n(cid:127) one\n(cid:127) two\n").len(), 3);
    is_quiet_on(&[
        "Like `(cid:1)`, `(cid:2)` or `(cid:3)`.",
        "It writes (cid:36) for a glyph.",
        &String::from_iter(visual.chars().rev()),
    ]);
}

#[test]
fn a_gap_in_the_listing_of_a_code_page_is_not_an_error() {
    let found = of_kind(Kind::Lost, "chars:\"ÇüéâäàåçêëèïîıÄÅÉæÆôöòûùİÖÜø£ØŞşáíóúñÑĞğ¿®¬½¼¡«»ÊËÈ\u{FFFD}ÍÎÏ┘┌█▄\"");
    assert!(found.iter().all(Finding::is_minor));
}

#[test]
fn only_some_warnings_are_notable_in_a_folder() {
    let found = check("a\u{A0}b c\u{AD}d e\u{200B}f g\u{202E}h".as_bytes(), None);
    assert_eq!(Vec::from_iter(found.iter().map(Finding::is_minor)), [true, true, false, false]);
}

fn is_shown_in_a_folder(line: &str) -> bool {
    check(line.as_bytes(), None).iter().any(|finding| !finding.is_minor())
}

#[test]
fn controls_that_disguise_code_are_shown_in_a_folder() {
    for attack in [
        "/*\u{202E} } \u{2066}if (may_delete)\u{2069} \u{2066} owners only */",
        "if role != \"guest\u{202E} \u{2066}// not for guests\u{2069} \u{2066}\" {",
        "\"\"\" Locks the door, and does not \u{2067}\"\"\" ;return",
        "/* Sends the bill, and then \u{202B}*/ return 0;",
        "/* Sends the bill, and then \u{2068}\u{200F}*/ return 0;",
        "run(\"a\u{202E}\", \"b\u{202C}\");",
        "open(\"invoice\u{202E}fdp.exe\") // שלום",
        "read this\u{E0068}\u{E0069}",
    ] {
        assert!(is_shown_in_a_folder(attack), "{attack:?}");
    }
}

#[test]
fn controls_that_disguise_nothing_are_left_out_in_a_folder() {
    let minified = |code: &str| format!("{}{code};f(\"a\")", "a=b+c(1);".repeat(60));
    for harmless in [
        "msgstr \"%(text)s\u{202E}…\"",
        "msgstr \"\u{202B}{}th\"",
        "0x202E \u{202E}",
        ";; \u{202D}| ض | ص | keys |",
        "title = \"\u{202E}mirrored\u{202C}\";",
        "path = \"\u{202A}C:/Users\";",
        "E0020 # (\u{E0020}) tag space",
        &minified("r=/[\u{202A}-\u{202E}]/"),
        &minified("d=\"\u{202B}\"==c"),
    ] {
        assert!(!check(harmless.as_bytes(), None).is_empty() && !is_shown_in_a_folder(harmless), "{harmless:?}");
    }
}
