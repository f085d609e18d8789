//! Tests the errors in lesson files, and that the built-in lessons are correct. The inspector's tests play every goal's keys.

use unicode_normalization::UnicodeNormalization;

use super::*;
use crate::codec::text::Lengths;
use crate::codec::text::typed::parse_hex;
use crate::teach::explain::arithmetic::{SurrogateSteps, Utf8Steps};

const HEAD: &str = "format = 1\ntitle = 'T'\n[[step]]\ntitle = 'S'\n";

#[test]
fn a_mistake_gets_its_line_and_cause() {
    let step = |rest: &str| format!("{HEAD}say = 'Look.'\n{rest}");
    let question = |rest: &str| step(&format!("ask = '?'\n{rest}")).replace("format = 1", "format = 2");
    for (file, expected) in [
        (step("text = 'a'\nreveal = true"), "line 7: `reveal` needs `format = 2`"),
        (question("choices = ['x', 'y']\nanswer = { choice = 'z' }"), "line 8: this is not one of the `choices`"),
        (question("choices = ['x']\nanswer = { choice = 'x' }"), "line 7: a question has from 2 to 7 different"),
        (question("choices = ['x', 'y']\nanswer = { number = 1 }"), "line 7: `choices` need an answer such as"),
        (
            question("answer = { number = 1 }\nmistakes = [{ answer = 'one', reply = 'No.' }]"),
            "line 8: this mistake is the right",
        ),
        (question("answer = { number = 1 }\nreveal = true"), "line 8: this needs the inspector"),
        ("title = 'T'".into(), "line 1: a lesson starts with the line `format = 2`"),
        ("\nformat = 3\nnovelty = 1".into(), "line 2: this mojiscope reads lessons up to format 2, not format 3"),
        ("format = 1\ntitle = 'T'".into(), "line 1: a lesson needs at least one [[step]]"),
        ("format = 1\ntitle = 'T".into(), "line 2: invalid literal string"),
        ("format = 1\ntitle = 'T'\n[tables]\nt = '''\n0x01 0x41\n0x02 B\n'''".into(), "line 6: expected a code point"),
        (HEAD.into(), "line 3: missing field `say`"),
        (format!("{HEAD}text = 'a'\nsay = '''\nFine.\n\nA **term'''"), "line 9: ** before 'term' is not closed"),
        (step(""), "line 3: this step needs `text` or `hex`"),
        (step("txet = 'a'"), "line 6: unknown field `txet`, expected one of `title`, `text`"),
        (step("hex = 'C4 8G'"), "line 6: 'G' at column 5 is not a hex digit"),
        (step("text = 'ą'\nencoding = 'latin1'"), "line 6: U+0105 ą is not in ISO-8859-1"),
        (step("text = 'a'\nencoding = 'utf-88'"), "line 7: unknown encoding 'utf-88'; did you mean UTF-8"),
        (step("text = 'a'\ncursor = 1"), "line 7: cursor 1 is past the end of 1 byte"),
        (step("text = 'a'\nview = 'hex'"), "line 7: unknown variant `hex`, expected one of `grid`"),
        (step("text = 'a'\ntry = 'Go.'"), "line 7: a `try` needs a `goal`"),
        (step("text = 'a'\ntry = 'Go.'\ngoal = { char = 'a' }"), "line 8: this goal is already met"),
        (step("text = 'a'\ntry = 'Go.'\ngoal = { cursor = 9 }"), "line 8: cursor 9 is past the end"),
        (step("text = 'a'\nask = '?'\nanswer = 4"), "line 8: invalid type: integer `4`, expected an answer such as"),
        (step("text = 'a'\nask = '?'\nanswer = { number = 1, hex = '01' }"), "line 8: an answer has exactly one of"),
        (step("text = 'a'\nhint = 'Psst.'"), "line 7: this needs a `try` or an `ask`"),
        ("#\n".repeat(200_000), "line 131073: a lesson may have at most 256 KiB"),
    ] {
        let error = Lesson::read("test", file.as_bytes()).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}, not {expected}");
    }
    let error = Lesson::read("test", b"format = 1\ntitle = 'caf\xE9'").unwrap_err();
    assert_eq!(error.to_string(), "line 2: not valid UTF-8 (cut after 1 of 3 bytes); save the file as UTF-8");
}

#[test]
fn reads_what_notepad_saves() {
    let file = format!("\u{FEFF}{HEAD}text = 'ą'\nencoding = 'utf-16'\nsay = '''\nOne\nline.'''").replace('\n', "\r\n");
    for encoding in [Encoding::UTF_8, Encoding::UTF_16LE] {
        let step = Lesson::read("test", &encoding.encode(&file).unwrap()).unwrap().steps.remove(0);
        assert_eq!((step.input.encoding, step.input.bytes), (Encoding::UTF_16LE, vec![0xFF, 0xFE, 0x05, 0x01]));
        assert_eq!(step.say.to_string(), "One line.");
    }
}

#[test]
fn finds_a_lesson_by_number_name_or_word() {
    let name = |wanted| find_built_in(wanted).map(|index| built_in()[index].name.as_str());
    assert_eq!(["1", "UTF8", "surrogates"].map(name), [Some("bytes"), Some("utf-8"), Some("utf-16")]);
    assert_eq!(["0", "99", "utf", "", "knitting"].map(name), [None; 5]);
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/lessons")).unwrap();
    assert_eq!(files.count(), built_in().len());
}

fn steps() -> impl Iterator<Item = &'static LessonStep> {
    built_in().iter().flat_map(|lesson| &lesson.steps)
}

fn pieces(step: &LessonStep) -> impl Iterator<Item = &(Emphasis, String)> {
    let task = step.task.iter().flat_map(|task| [Some(&task.prompt), task.hint.as_ref(), task.then.as_ref()]);
    task.flatten().chain([&step.say]).flat_map(|prose| prose.0.iter().flatten())
}

fn words_of(step: &LessonStep) -> String {
    pieces(step).map(|(_, text)| text.as_str()).collect()
}

fn bits_of(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:08b}")).collect()
}

/// `{{…}}` is computed by the encoders. Any other byte or bit that a step quotes has to be on the screen.
#[test]
fn quoted_bytes_and_bits_are_those_of_the_step() {
    let surrogate_limits = ["0xD800", "0xDBFF", "0xDC00", "0xDFFF"];
    for step in steps() {
        let bytes = &step.input.bytes;
        for (emphasis, text) in pieces(step) {
            let bare = text.replace(' ', "");
            let is_right = match (emphasis, parse_hex(text)) {
                (Emphasis::None, _) => !text.split([' ', ',', '.']).any(|word| {
                    word.len() == 2 && word.contains(char::is_numeric) && word.contains(|c| matches!(c, 'A'..='F'))
                }),
                (Emphasis::Value, _) if bare.bytes().all(|bit| b"01x".contains(&bit)) && bare.ends_with('x') => {
                    let templates =
                        [0, 0x80, 0x800, 0x10000, 0x20_0000, 0x400_0000].map(|value| Utf8Steps::of(value).bytes);
                    let spelled = templates.map(|bytes| bytes.iter().map(|byte| byte.template()).collect::<String>());
                    spelled.iter().any(|template| template.starts_with(&bare))
                }
                (Emphasis::Value, _) if bare.len() >= 4 && bare.bytes().all(|bit| b"01".contains(&bit)) => {
                    bits_of(bytes).contains(&bare) || parse_hex(text).is_ok_and(|quoted| holds(bytes, &quoted))
                }
                (Emphasis::Value, Ok(quoted)) => holds(bytes, &quoted) || surrogate_limits.contains(&text.as_str()),
                _ => true,
            };
            assert!(is_right, "{}: {text}", step.title);
        }
    }
}

fn holds(bytes: &[u8], part: &[u8]) -> bool {
    part.is_empty() || bytes.windows(part.len()).any(|window| window == part)
}

#[test]
fn hex_is_never_written_as_a_decimal_number_would_be() {
    let is_byte = |word: &str| word.len() == 2 && word.bytes().all(|it| matches!(it, b'0'..=b'9' | b'A'..=b'F'));
    for step in steps().filter(|step| step.title != "Hex is shorthand for bits") {
        let mut before = "";
        for (emphasis, text) in pieces(step) {
            let is_lone_byte = matches!(emphasis, Emphasis::Value | Emphasis::Encoded) && is_byte(text);
            assert!(!is_lone_byte || before.ends_with("0x"), "{}: {text}", step.title);
            before = text;
        }
        let words = words_of(step);
        let is_bare_hex = |word: &&str| {
            let digits = word.bytes().filter(u8::is_ascii_digit).count();
            word.len() > 2 && (1..word.len()).contains(&digits) && u32::from_str_radix(word, 16).is_ok()
        };
        let bare = words.split(|c: char| !c.is_alphanumeric() && !"+-".contains(c)).find(is_bare_hex);
        assert_eq!(bare, None, "{}", step.title);
    }
}

#[test]
fn no_term_comes_before_it_is_explained() {
    let (mut earlier, mut known) = (String::new(), Vec::new());
    let plain = |text: &str| format!(" {} ", text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), " "));
    for step in steps() {
        for (_, term) in pieces(step).filter(|(emphasis, _)| *emphasis == Emphasis::Term) {
            let stem = plain(term.trim_end_matches('s'));
            let is_early = [stem.clone(), format!("{}s ", stem.trim_end())].iter().any(|form| earlier.contains(form));
            // The names of the views are everyday words.
            assert!(!is_early || known.contains(&stem) || step.title.contains("views"), "{}: {term}", step.title);
            known.push(stem);
        }
        earlier += &plain(&words_of(step));
    }
}

#[test]
fn a_character_beside_a_code_point_is_that_character() {
    let mut checked = 0;
    for words in steps().map(words_of) {
        for (digits, rest) in words.split("U+").skip(1).filter_map(|after| after.split_once(' ')) {
            let mut following = rest.chars();
            let (Ok(code_point), Some(char)) = (u32::from_str_radix(digits, 16), following.next()) else { continue };
            if char != ' ' && following.next().is_none_or(|next| !next.is_alphanumeric()) {
                assert_eq!(u32::from(char), code_point, "{words}");
                checked += 1;
            }
        }
    }
    assert!(checked > 15);
}

/// Answers and figures that no `{{…}}` computes.
#[test]
fn the_figures_agree_with_the_core() {
    let step = |title: &str| steps().find(|step| step.title == title).unwrap();
    let text = |title: &str| step(title).input.encoding.decode(&step(title).input.bytes).unwrap();
    let size = |title: &str, encoding: Encoding| Answer::Number(encoding.encode(&text(title)).unwrap().len() as u64);
    let units = |title: &str| Answer::Number(Lengths::of(&text(title)).utf16_units);
    let count = |count: usize| Answer::Number(count as u64);
    let point = |char: char| Answer::CodePoint(char.into());
    let toy = step("Several numbers, one character").input.encoding;
    let fits_no_template =
        |byte: &u8| (1..=6).all(|len| Utf8Steps::read(&[*byte, 0x80, 0x80, 0x80, 0x80, 0x80][..len]).is_none());
    let expected = [
        ("A byte is eight bits", count(b'!'.into())),
        ("Hex is shorthand for bits", Answer::Bytes(vec![0b1010_1011])),
        ("And back again", Answer::Bits(bits_of(&[0x95]))),
        (
            "Several numbers, one character",
            count((0..=255).filter(|byte| toy.decode_lossy(&[*byte]) == "C").count().pow(2)),
        ),
        ("A bit to spare", Answer::Bytes(vec![crate::teach::explain::arithmetic::with_even_parity(b'E')])),
        ("Seven bits", count(('\0'..='\x7F').filter(|char| !char.is_control()).count())),
        ("The old numbers were kept", point('ñ')),
        ("Seventeen planes", count(crate::codec::unicode::Facts('𦓻'.into()).plane().0 as usize)),
        ("Numbers that are no characters", count(('\0'..=char::MAX).count())),
        ("Code units", Answer::Number(Lengths::of(&text("Code units")).code_points)),
        ("From pair to code point", Answer::CodePoint(SurrogateSteps::read(0xD801, 0xDC00).unwrap().code_point)),
        ("Lengths count units", units("Lengths count units")),
        ("The four templates", count(Utf8Steps::shortest_len('€'.into()))),
        ("Reading one back", point('Ж')),
        ("Five and six bytes", Answer::Bytes((0xC0..=0xFF).find(fits_no_template).into_iter().collect())),
        ("Russian", size("Russian", Encoding::UTF_16LE)),
        ("Japanese", size("Japanese", Encoding::UTF_16LE)),
        ("Real files are mixed", size("Real files are mixed", Encoding::UTF_16LE)),
        ("Normalization", count(text("Normalization").nfc().count())),
        ("Four lengths", units("Four lengths")),
    ];
    for (title, expected) in expected {
        assert!(
            matches!(&step(title).task.as_ref().unwrap().check, Check::Answer(key) if key.answer == expected),
            "{title}"
        );
    }

    let pair = SurrogateSteps::of('💩').unwrap();
    let misread = |text: &str, read: Encoding| read.decode(text.as_bytes()).unwrap();
    for (title, figure) in [
        (
            "From code point to pair",
            format!("{:010b} = 0x{0:03X}      0x{0:03X} + 0xD800 = 0x{:X}", pair.top, pair.high),
        ),
        (
            "From code point to pair",
            format!("{:010b} = 0x{0:03X}      0x{0:03X} + 0xDC00 = 0x{:X}", pair.bottom, pair.low),
        ),
        ("From pair to code point", pair.decoding()),
        ("The empty file of three bytes", misread("\u{FEFF}", Encoding::WINDOWS_1252)),
        (
            "The empty file of three bytes",
            format!("ISO-8859-2 it looks like {}", misread("\u{FEFF}", Encoding::ISO_8859_2)),
        ),
        ("The empty file of three bytes", format!("windows-1250 like {}", misread("\u{FEFF}", Encoding::WINDOWS_1250))),
        ("Twice over", misread(&misread("é", Encoding::WINDOWS_1252), Encoding::WINDOWS_1252)),
        ("Emoji are built from parts", format!("{} bytes", text("Emoji are built from parts").len() - 1)),
        ("Four lengths", format!("{} bytes", text("Four lengths").len())),
        ("Real files are mixed", format!("{} bytes", text("Real files are mixed").len())),
    ] {
        assert!(words_of(step(title)).replace("0x", "").contains(&figure.replace("0x", "")), "{title}: {figure}");
    }

    let parts_with = |text: &str| -> Vec<_> {
        let holders = Encoding::all().filter(|encoding| encoding.encode(text).is_ok());
        holders.filter_map(|encoding| encoding.name().strip_prefix("ISO-8859-")).collect()
    };
    assert_eq!(parts_with("ąćęłńóśźżĄĆĘŁŃÓŚŹŻ"), ["2", "13", "16"]);
    assert_eq!((parts_with("„”"), parts_with("").len()), (vec!["13", "16"], 15));
}
