//! Questions on code points, lengths, normalization, direction and the historic forms.

use unicode_normalization::UnicodeNormalization;

use super::{Answer, Difficulty, Encoding, Exercise, Random, choice, encoded, named, number, numbers};
use crate::codec::text::Lengths;
use crate::codec::text::typed::parse_hex;
use crate::teach::drill::material::{self, CENTRAL, CYRILLIC, EMOJI_SEQUENCES, ENGLISH, HEBREW, JAPANESE, WESTERN};
use crate::teach::explain::direction::display_order;
use crate::teach::explain::historic::HistoricForm;

pub(super) fn planes(random: &mut Random, difficulty: Difficulty) -> Exercise {
    if difficulty == Difficulty::Hard {
        let options = ["a scalar value", "a surrogate", "out of range"];
        let ranges = [
            (0, 0xD000..=0xD7A3),
            (0, 0x1D800..=0x1DA8B),
            (0, 0x10_0000..=0x10_FFFD),
            (1, 0xD800..=0xDFFF),
            (1, 0xD800..=0xDFFF),
            (2, 0x11_0000..=0x1F_FFFF),
        ];
        let (chosen, range) = random.pick(&ranges);
        let value = random.within(range);
        let working = "Surrogates are D800 to DFFF. Every other number up to 10FFFF is a scalar value.";
        return Exercise::new(
            format!("In Unicode, what is the number 0x{value:X}?"),
            choice(&options, chosen),
            working,
        )
        .replying(options[0], "A scalar value is at most 10FFFF, and not from D800 to DFFF.")
        .replying(options[1], "Only the numbers from D800 to DFFF are surrogates.")
        .replying(options[2], "Unicode goes up to 10FFFF.");
    }
    let code_point = match (difficulty, random.below(3)) {
        (Difficulty::Easy, 0) => material::three_byte_char(random).into(),
        (Difficulty::Easy, 1) => material::emoji(random).into(),
        (Difficulty::Medium, 0) => random.within(0xE0020..=0xE007E),
        (Difficulty::Medium, 1) => random.within(0xF_0000..=0x10_FFFD),
        _ => material::rare_char(random).into(),
    };
    let plane = code_point >> 16;
    let working = format!("The digits before the last four are the plane: 0x{plane:X}, or {plane} in decimal.");
    let question = format!("In which plane is U+{code_point:04X}?");
    let exercise = Exercise::new(question, Answer::Number(plane.into()), working)
        .replying(plane + 1, "Planes are numbered from 0.")
        .replying(&format!("{code_point:04X}")[..1], "The plane is whatever comes before the last four hex digits.");
    Exercise { code_points: vec![code_point], ..exercise }
}

pub(super) fn bidi(random: &mut Random, difficulty: Difficulty) -> Exercise {
    let latin = |random: &mut Random| &"abc"[..1 + random.below(3)];
    let start = latin(random);
    let hebrew = HEBREW.word(random);
    let text = match difficulty {
        Difficulty::Easy => format!("{start}{hebrew}"),
        Difficulty::Medium => format!("{start}{hebrew}{}{}", latin(random), HEBREW.word(random)),
        Difficulty::Hard => format!("{start}{hebrew}{}", &"2048"[..2 + random.below(3)]),
    };
    // The letters are not printed, because the terminal or browser would show the answer by reordering them.
    let class = |char: char| match char {
        '0'..='9' => "digit",
        'a'..='z' => "Latin",
        _ => "Hebrew",
    };
    let stored = Vec::from_iter((1..).zip(text.chars()).map(|(place, char)| format!("{place}={}", class(char))));
    let question = format!(
        "A left-to-right line stores these characters, in this order: {}. In which order are they displayed, from the left?",
        stored.join(" ")
    );
    let written = |order: &[usize]| Vec::from_iter(order.iter().map(|index| (index + 1).to_string())).join(" ");
    let order = display_order(&text);
    let logical = Vec::from_iter(0..order.len());
    let all_reversed = Vec::from_iter((0..order.len()).rev());
    let rest_reversed = Vec::from_iter((0..start.len()).chain((start.len()..order.len()).rev()));
    let (working, last_reply) = match difficulty {
        Difficulty::Hard => (
            "The number belongs to the Hebrew run, so it moves to the left of the word. Its digits keep their order.",
            "The digits of a number are always displayed from left to right.",
        ),
        _ => (
            "Each run of Hebrew letters is reversed where it stands.",
            "A Latin letter ends a run. Each run is reversed alone.",
        ),
    };
    Exercise::new(question, Answer::Words(vec![written(&order)]), working)
        .replying(written(&logical), "That is the logical order. Hebrew is displayed from right to left.")
        .replying(written(&all_reversed), "The line runs from left to right. Only the Hebrew is reversed.")
        .replying(written(&rest_reversed), last_reply)
        .of_text(&text)
}

pub(super) fn lengths(random: &mut Random, difficulty: Difficulty) -> Exercise {
    let text = match difficulty {
        Difficulty::Easy => random.pick(&[WESTERN, CENTRAL, CYRILLIC, JAPANESE]).word(random).to_owned(),
        Difficulty::Medium => format!("{}{}", random.pick(&[WESTERN, JAPANESE]).word(random), material::emoji(random)),
        Difficulty::Hard => format!("{}{}", material::two_byte_char(random), random.pick(&EMOJI_SEQUENCES)),
    };
    let lengths = Lengths::of(&text);
    let sum = |size: fn(char) -> usize| Vec::from_iter(text.chars().map(|char| size(char).to_string())).join(" + ");
    let kinds = [2, 4, 5][difficulty as usize];
    let (asked, count, working) = match random.below(kinds) {
        0 => ("bytes is it in UTF-8", lengths.utf8_bytes, sum(char::len_utf8)),
        1 => ("bytes is it in UTF-16", lengths.utf16_units * 2, sum(|char| 2 * char.len_utf16())),
        2 => ("code units is it in UTF-16", lengths.utf16_units, sum(char::len_utf16)),
        3 => ("bytes is it in UTF-32", lengths.code_points * 4, sum(|_| 4)),
        _ => ("graphemes does a reader see", lengths.graphemes, "One letter + one emoji sequence".into()),
    };
    let question = format!("“{text}” is {}. How many {asked}?", numbers(&text));
    Exercise::new(question, Answer::Number(count), format!("{working} = {count}.")).about(&text, Encoding::UTF_8)
}

pub(super) fn normalization(random: &mut Random, difficulty: Difficulty) -> Exercise {
    let word = loop {
        // Letters such as ł and ø look accented but do not decompose, which cannot be worked out.
        let word = random.pick(&[WESTERN, CENTRAL]).word(random);
        if word.chars().all(|char| char.is_ascii() || char.nfd().count() == 2) {
            break word;
        }
    };
    let decomposed: String = word.nfd().collect();
    let (letters, code_points) = (word.chars().count(), decomposed.chars().count());
    let working = format!("In NFD it is {}.", numbers(&decomposed));
    let exercise = match difficulty {
        Difficulty::Easy => {
            let question =
                format!("“{word}” has {letters} code points in NFC. How many code points does it have in NFD?");
            Exercise::new(question, Answer::Number(code_points as u64), working)
                .replying(letters, "That is its length in NFC. In NFD each accent is a code point of its own.")
        }
        Difficulty::Medium => {
            let question =
                format!("A word is {} in NFD. How many code points does it have in NFC?", numbers(&decomposed));
            let working = format!("Each mark from U+0300 to U+036F joins the letter before it, which gives “{word}”.");
            Exercise::new(question, Answer::Number(letters as u64), working)
                .replying(code_points, "That is its length in NFD. NFC joins each combining mark to its letter.")
        }
        Difficulty::Hard => {
            let question =
                format!("Combining accents are from U+0300 to U+036F. How many bytes of UTF-8 is “{word}” in NFD?");
            Exercise::new(question, Answer::Number(decomposed.len() as u64), working + " Each mark takes two bytes.")
                .replying(
                    encoded(word, Encoding::UTF_8).len(),
                    "That is its size in NFC. In NFD an accented letter takes 1 + 2 bytes.",
                )
                .replying(code_points, "That is the number of code points. Each combining mark takes two bytes.")
        }
    };
    exercise.of_text(word)
}

pub(super) fn historic(random: &mut Random, difficulty: Difficulty) -> Exercise {
    let form = match difficulty {
        Difficulty::Easy => random.pick(&[HistoricForm::Morse, HistoricForm::Utf5]),
        Difficulty::Medium => random.pick(&[HistoricForm::Utf6, HistoricForm::Utf18]),
        Difficulty::Hard => random.pick(&[HistoricForm::Utf9, HistoricForm::Utf1]),
    };
    let char = match form {
        HistoricForm::Utf1 | HistoricForm::Utf9 => char::from_u32(random.within(0x410..=0x44F)).unwrap_or('Ж'),
        _ => material::three_byte_char(random),
    };
    let written = form.write(&char.to_string()).unwrap_or_default();
    let [there, back] = form.steps(char).unwrap_or_default();
    let rule = match form {
        HistoricForm::Morse => return morse(random),
        HistoricForm::Utf1 => {
            let question = format!(
                "UTF-1 subtracts 0x100 from a code point and divides by 190. The first byte is 0xA1 plus the quotient. The \
                 second is the remainder plus 0x21, or plus 0x42 if the remainder is 0x5E or more. Which bytes are {}?",
                named(char)
            );
            let bytes = parse_hex(&written).unwrap_or_default();
            return Exercise::new(question, Answer::Bytes(bytes), format!("Take {there}.")).of_text(&char.to_string());
        }
        HistoricForm::Utf5 => {
            "UTF-5 writes a code point in hex, with the first digit as a letter: G for 0, H for 1, up to V."
        }
        HistoricForm::Utf6 => {
            "UTF-6 writes wq--, then the code unit in hex, with its first digit as a letter: g for 0, h for 1, up to v."
        }
        HistoricForm::Utf9 => {
            "UTF-9 gives each byte of a code point a ninth bit in front, which is 1 if more follows. It is written in octal."
        }
        HistoricForm::Utf18 => "UTF-18 stores a code point in 18 bits, and is written in octal.",
    };
    let question = format!("{rule} Which code point is {written}?");
    Exercise::new(
        question,
        Answer::CodePoint(char.into()),
        format!("Reading it back: {back}. That is {}.", number(char)),
    )
    .replying(&written, "That is the octal number copied. Write it in binary, and regroup the bits in fours.")
    .of_text(&char.to_string())
}

fn morse(random: &mut Random) -> Exercise {
    let word = ENGLISH.word(random).to_uppercase();
    let code = |text: &str| HistoricForm::Morse.write(text).unwrap_or_default();
    let table = Vec::from_iter(('A'..='H').map(|letter| format!("{letter}={}", code(&letter.to_string()))));
    let question = format!("In Morse code, {}  Which word is  {}  ?", table.join(" "), code(&word));
    Exercise::new(question, Answer::Words(vec![word.clone()]), "A space ends each letter.").of_text(&word)
}
