//! Checks generated answers against a computation that uses none of our encoders, and marks files in many layouts.

use proptest::prelude::*;

use super::*;
use crate::teach::answer::AnswerVerdict;

fn sheet(topic: &str, seed: &str, count: usize) -> Vec<DrillQuestion> {
    Drill::new(&parse_topics(&[topic.into()]).unwrap(), seed).take(count).collect()
}

fn hex(bytes: impl IntoIterator<Item = u8>) -> String {
    Vec::from_iter(bytes.into_iter().map(|byte| format!("{byte:02X}"))).join(" ")
}

/// Returns the longest run of words in `question` that are bytes in hex.
fn bytes_in(question: &str) -> Vec<u8> {
    let byte =
        |word: &str| u8::from_str_radix(word, 16).ok().filter(|_| word.len() == 2 && word == word.to_uppercase());
    let words = Vec::from_iter(question.split(' ').map(|word| byte(word.trim_end_matches(['.', '?']))));
    words.split(Option::is_none).max_by_key(|run| run.len()).unwrap().iter().flatten().copied().collect()
}

/// Returns the word of `question` that follows `before`.
fn word_after<'a>(question: &'a str, before: &str) -> &'a str {
    question.rsplit_once(before).unwrap().1.split([' ', '?', ',']).next().unwrap().trim_end_matches('.')
}

/// Encodes with the standard library and encoding_rs.
fn encode(text: &str, name: &str) -> Vec<u8> {
    let code_points = text.chars().map(u32::from);
    match name {
        "UTF-8" => text.into(),
        "UTF-16BE" => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        "UTF-16LE" => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "UTF-32BE" => code_points.flat_map(u32::to_be_bytes).collect(),
        "UTF-32LE" => code_points.flat_map(u32::to_le_bytes).collect(),
        _ => encoding_rs::Encoding::for_label(name.as_bytes()).unwrap().encode(text).0.into(),
    }
}

fn classify(bytes: &[u8]) -> &'static str {
    match *bytes {
        _ if str::from_utf8(bytes).is_ok() => "valid",
        [0..=0x7F, ..] => "stray continuation byte",
        [.., 0..=0x7F] => "truncated",
        [0xC0 | 0xC1, ..] | [0xE0, 0x80..=0x9F, _] => "overlong",
        [0xED, 0xA0..=0xBF, _] => "surrogate",
        [0xF4, 0x90..=0xBF, _, _] => "out of range",
        [0xF8..=0xFD, ..] => "obsolete 5- or 6-byte form",
        _ => panic!("{bytes:X?}"),
    }
}

/// Works the answer out from the question's own words and its subject.
fn expected_answer(topic: &str, question: &str, text: &str) -> String {
    let has = |words: &str| question.contains(words);
    let code_point = |text: &str| format!("U+{:04X}", u32::from(text.parse::<char>().unwrap()));
    let hex_after = |before: &str| u32::from_str_radix(word_after(question, before), 16).unwrap();
    let octal = |word: &str| u32::from_str_radix(word, 8).unwrap();
    let utf8 = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
    let marks = text.chars().filter(|char| !char.is_ascii()).count();
    match topic {
        "hex" if has("in decimal") => hex_after("0x").to_string(),
        "hex" if has("decimal number") => hex([word_after(question, "number ").parse().unwrap()]),
        "hex" if has("bits of") => bytes_in(question).iter().map(|byte| format!("{byte:08b}")).collect(),
        "hex" => hex(question.split(' ').filter_map(|word| u8::from_str_radix(word, 2).ok())),
        "character-sets" => {
            let number = |letter| {
                question.split([' ', ',']).find_map(|word| word.strip_suffix(&format!("={letter}"))?.parse().ok())
            };
            let bytes = hex(text.chars().map(|letter| number(letter).unwrap()));
            if has(&format!("bytes {bytes} spell")) { text.into() } else { bytes }
        }
        "ascii" | "utf-8-encode" => hex(text.bytes()),
        "parity" if has("arrives") => {
            ["no", "yes"][usize::from(hex_after("0x").count_ones().is_multiple_of(2) == has("even"))].into()
        }
        "parity" => hex([0, 0x80]
            .map(|bit| text.as_bytes()[0] | bit)
            .into_iter()
            .filter(|byte| byte.count_ones().is_multiple_of(2) == has("even"))),
        "code-pages" if has("keeps") => hex(encode(text, question.split(' ').next().unwrap())),
        "code-pages" | "utf-32" | "surrogates" | "byte-order" => hex(encode(text, word_after(question, " in "))),
        "planes" if has("plane") => (hex_after("U+") / 65536).to_string(),
        "planes" => match hex_after("0x") {
            value if char::from_u32(value).is_some() => "a scalar value".into(),
            ..0x11_0000 => "a surrogate".into(),
            _ => "out of range".into(),
        },
        "bidi" => {
            let chars = Vec::from_iter((1..).zip(text.chars()));
            let mut order = Vec::new();
            for run in chars.chunk_by(|one, other| one.1.is_ascii_alphabetic() == other.1.is_ascii_alphabetic()) {
                let (ascii, hebrew): (Vec<_>, Vec<_>) = run.iter().partition(|(_, char)| char.is_ascii());
                order.extend(
                    ascii.into_iter().chain(hebrew.into_iter().rev()).map(|(place, _): (u32, char)| place.to_string()),
                );
            }
            order.join(" ")
        }
        "surrogates-decode" => {
            let units = question.trim_end_matches('?').split(' ').filter_map(|word| u16::from_str_radix(word, 16).ok());
            code_point(&String::from_utf16(&Vec::from_iter(units)).unwrap())
        }
        "utf-8-decode" => code_point(&utf8(bytes_in(question))),
        "malformed" => classify(&bytes_in(question)).into(),
        "bom" if has("holds") => hex(encode(text, word_after(question, "file in "))),
        "bom" | "detect" => {
            let names = ["UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"].into_iter();
            let names = names.chain((topic == "detect").then(|| word_after(question, "encoding ")));
            Vec::from_iter(names.filter(|name| encode(text, name) == bytes_in(question))).join(" or ")
        }
        "lengths" if has("graphemes") => "2".into(),
        "lengths" => (encode(text, &word_after(question, " in ").replace("16", "16LE").replace("32", "32LE")).len()
            / if has("units") { 2 } else { 1 })
        .to_string(),
        "normalization" if has("bytes") => (text.chars().count() + 2 * marks).to_string(),
        "normalization" => (text.chars().count() + if question.ends_with("NFD?") { marks } else { 0 }).to_string(),
        "multi-byte" if has("UTF-7") => {
            let digits = word_after(question, "UTF-7, +").strip_suffix('-').unwrap_or(word_after(question, "UTF-7, +"));
            let bytes = crate::codec::text::typed::parse_base64(digits).unwrap();
            format!("U+{:02X}{:02X}", bytes[0], bytes[1])
        }
        "multi-byte" => {
            let encoding = encoding_rs::Encoding::for_label(word_after(question, "In ").as_bytes()).unwrap();
            encoding.decode(&bytes_in(question)).0.chars().count().to_string()
        }
        "mojibake" if has("Which bytes") => hex(String::from_iter(text.bytes().map(char::from)).bytes()),
        "mojibake" if has("which gave") => {
            code_point(&utf8(utf8(bytes_in(question)).chars().map(|char| char as u8).collect()))
        }
        "mojibake" => code_point(&utf8(
            question.split("U+").skip(1).map(|rest| u8::from_str_radix(&rest[..4], 16).unwrap()).collect(),
        )),
        "historic" if has("Morse") => {
            let letter = |code| question.split(' ').find_map(|word| word.strip_suffix(&format!("={code}"))).unwrap();
            question.rsplit_once(" is ").unwrap().1.trim_end_matches('?').split_whitespace().map(letter).collect()
        }
        "historic" if has("UTF-1 ") => {
            let distance = hex_after("U+") - 0x100;
            hex([0xA1 + distance / 190, distance % 190 + if distance % 190 < 0x5E { 0x21 } else { 0x42 }]
                .map(|it| it as u8))
        }
        "historic" if has("UTF-18") => format!("U+{:04X}", octal(word_after(question, "point is "))),
        "historic" if has("UTF-9") => {
            let nonets = question.rsplit_once("point is ").unwrap().1.trim_end_matches('?').split(' ').map(octal);
            format!("U+{:04X}", nonets.fold(0, |value, nonet| value * 256 + nonet % 256))
        }
        "historic" => {
            let written = word_after(question, "point is ").trim_start_matches("wq--").to_uppercase();
            format!("U+{:0>4}", format!("{:X}{}", written.as_bytes()[0] - b'G', &written[1..]))
        }
        _ => panic!("no independent computation for {topic}"),
    }
}

proptest! {
    #![proptest_config(crate::codec::encoding::samples::seeded(300))]
    #[test]
    fn answers_agree_with_an_independent_computation(seed in "\\PC{1,12}") {
        for topic in &TOPICS {
            for DrillQuestion { exercise, .. } in sheet(topic.name, &seed, 9) {
                let text = String::from_iter(exercise.code_points.iter().filter_map(|it| char::from_u32(*it)));
                let expected = expected_answer(topic.name, &exercise.question, &text);
                prop_assert_eq!(exercise.key.answer.to_string(), expected.as_str(), "{}", exercise.question);
                prop_assert_eq!(exercise.key.judge(&expected).verdict, AnswerVerdict::Right, "{}", exercise.question);
            }
        }
    }

    #[test]
    fn any_answer_gets_a_verdict_and_a_wrong_one_gets_a_reason(typed in "(U\\+|0x)?[0-9A-F ]{0,14}|[01 ]{0,34}|\\PC{0,6}") {
        for DrillQuestion { exercise, .. } in sheet("all", &typed, 63) {
            let feedback = exercise.key.judge(&typed);
            prop_assert_eq!(feedback.message.is_empty(), feedback.verdict == AnswerVerdict::Right);
        }
    }
}

/// Teachers keep printed sheets, so this snapshot must never change, except to gain a topic.
#[test]
fn a_seed_gives_the_same_questions_in_every_release() {
    let row = |topic: &Topic| {
        let questions = sheet(topic.name, "ada", 200);
        let all = String::from_iter(
            questions.iter().map(|it| format!("{}{}\n", it.exercise.question, it.exercise.key.answer)),
        );
        format!("{} {:08X}\n", topic.name, crc32fast::hash(all.as_bytes()))
    };
    insta::assert_snapshot!(String::from_iter(TOPICS.iter().map(row)));
}

#[test]
fn a_sheet_depends_on_the_name_and_not_on_its_spelling_or_the_count() {
    let questions = |seed, count| Vec::from_iter(sheet("", seed, count).into_iter().map(|it| it.exercise));
    assert_eq!(questions("Zoe\u{308} Ada", 5), questions(" zoë_ada", 20)[..5]);
    assert_ne!(questions("ada", 5), questions("bob", 5));
}

#[test]
fn questions_get_harder_as_answers_come_right() {
    let mut score = DrillScore::default();
    let after = |is_solved| {
        score.record(is_solved);
        score.difficulty() as u8
    };
    assert_eq!([true, true, true, true, true, true, false, false].map(after), [0, 0, 1, 1, 1, 2, 1, 0]);
}

#[test]
fn reads_answers_however_they_are_laid_out() {
    for topic in &TOPICS {
        let questions = sheet(topic.name, "ada", 12);
        let answers = Vec::from_iter(questions.iter().map(|question| question.exercise.key.answer.to_string()));
        let laid_out = |head: &str, row: &dyn Fn(usize, &str) -> String| {
            head.to_owned() + &String::from_iter((1..).zip(&answers).map(|(number, answer)| row(number, answer)))
        };
        for (text, score) in [
            (laid_out("", &|_, answer| format!("{answer}\n")), 12),
            (laid_out("Homework 3\r\rName: Ada\r", &|_, answer| format!(" {} \r\r", answer.to_lowercase())), 12),
            (laid_out("Week 3\n", &|number, answer| format!("{number}. {answer}\r\n")), 12),
            (laid_out("", &|number, answer| format!("{number}.\n{answer}\n\n")), 12),
            (laid_out("", &|number, answer| format!("**{number}.** `{answer}`\n")), 12),
            (laid_out("", &|number, answer| format!("{number}. It is {answer}.\n")), 12),
            (laid_out("", &|number, answer| format!("{number}.  Which?\n\nAnswer (any): ___\n  {answer}\n\n")), 12),
            (
                laid_out(&(laid_out("Time", &|number, _| format!(",Q{number}")) + "\nnoon"), &|_, it| {
                    format!(",\"{it}\"")
                }),
                12,
            ),
            (laid_out("", &|number, answer| format!("Q{number}: {answer}\n")), 12),
            (laid_out("", &|number, answer| format!("{number} {answer}\n")), 12),
            (
                laid_out("Week 3\nAnswer,Note,Question\n", &|number, answer| {
                    format!("\"{answer}\",unsure,{number}.0\n")
                }),
                12,
            ),
            (laid_out("question;answer;\n", &|number, answer| format!("{number};\"{answer}\";\n")), 12),
            (laid_out("", &|number, answer| if number == 2 { "\n".into() } else { format!("{answer}\n") }), 11),
            (
                laid_out("", &|number, answer| {
                    if number == 1 { String::new() } else { format!("{number}) {answer}\n") }
                }),
                11,
            ),
        ] {
            assert_eq!(AnswerFile::parse(&text).mark(&questions).map(|marked| marked.score()), Ok(score), "{text}");
        }
    }
}

#[test]
fn answers_that_do_not_fit_the_sheet_are_an_error() {
    let questions = sheet("utf-8-encode", "ada", 2);
    for (text, cause) in [
        (" \n", "it has no answers"),
        (
            "Name,Q1,Q2\nA,1,2\nB,1,2\n",
            "it has rows for 2 students; save each row, under the headings, in its own file",
        ),
        ("question,answer\n1,\n", "it has no answers"),
        ("question,answer\n1,C4 85\nn/a,C4 86\n", "line 3: 'n/a' is not the number of a question"),
        ("C4 85\nC4 86\nC4 87\n", "it has 3 lines of answers, but the sheet has 2; check --count"),
        ("1. C4 85\n3. C4 86\n", "line 2 answers question 3, but the sheet has 2; check --count"),
        ("1. C4 85\n1. C4 86\n", "line 2 answers question 1 for the second time"),
    ] {
        assert_eq!(AnswerFile::parse(text).mark(&questions).unwrap_err(), cause);
    }
}
