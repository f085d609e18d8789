use super::*;

fn bytes_of(text: &str, encoding: Encoding) -> AnswerKey {
    AnswerKey::new(Answer::Bytes(encoding.encode(text).unwrap()), "Which bytes?").about(text, encoding)
}

fn code_point_of(char: char, encoding: Encoding) -> AnswerKey {
    AnswerKey::new(Answer::CodePoint(char.into()), "Which code point?").about(char, encoding)
}

#[test]
fn spelling_does_not_matter_but_the_value_does() {
    let words = Answer::Words(vec!["big-endian".into(), "BE".into()]);
    let choice = Answer::Choice { options: vec!["valid".into(), "overlong form".into()], chosen: 1 };
    let utf8 = ["C4 85", "c485", "0xC4, 0x85", r"\xc4\x85", "11000100 10000101", "110 00100 10 000101", "Ｃ４　８５"];
    for (answer, right, wrong, unreadable) in [
        (Answer::Bytes(vec![0xC4, 0x85]), &utf8[..], "85 C4", "C4 8"),
        (Answer::Bytes(vec![0xD8, 0x3D, 0xDC, 0xA9]), &["D83D DCA9", r"\uD83D\uDCA9", "U+D83D U+DCA9"], "D83D", "U+D"),
        (Answer::Bytes(vec![0, 0, 1, 0x10]), &["00000110", "00 00 01 10"], "00010000", "1"),
        (Answer::Bits("00101010".into()), &["0010 1010", "101010", "0b00101010", "2A"], "10101000", "2G"),
        (
            Answer::CodePoint(0x105),
            &["U+0105", "u+105", " 0105 ", "0x105", r"\u0105", "1 0000 0101"],
            "U+0104",
            "ogonek",
        ),
        (Answer::CodePoint(0x10000), &["00010000", "U+10000 𐀀"], "1000", "𐀀"),
        (Answer::Number(1024), &["1024", "1,024", "1 024", "1024 bytes", "0x400"], "1023", "4B"),
        (Answer::Number(33), &["33"], "34", "3.3"),
        (Answer::Number(1_112_064), &["1.112.064"], "1", "-1112064"),
        (Answer::Encoding(Encoding::from_table("toy", "0x01 0x0041").unwrap()), &["Toy"], "ascii", "game"),
        (Answer::Number(2), &["2", "Two", "two units", "2."], "three", "some"),
        (Answer::Encoding(Encoding::ISO_8859_2), &["latin2", "ISO 8859-2"], "latin1", "polish"),
        (words, &["Big Endian", "be", "\"big-endian\"."], "little", " "),
        (Answer::Words(vec![".".into()]), &[" . "], ",", ""),
        (Answer::Exact("Ã©".into()), &[" Ã© "], "ã©", ""),
        (choice, &["b", "B)", "(b) overlong form", "Overlong"], "a", "c"),
    ] {
        let key = AnswerKey::new(answer, "What is it?");
        for typed in right.iter().copied().chain([key.answer.to_string().as_str()]) {
            assert_eq!(key.judge(typed).verdict, AnswerVerdict::Right, "{typed}");
        }
        let verdicts = [wrong, unreadable].map(|typed| key.judge(typed).verdict);
        assert_eq!(verdicts, [AnswerVerdict::Wrong, AnswerVerdict::Unreadable], "{}", key.answer);
    }
}

#[test]
fn a_notation_or_unit_that_the_question_names_is_required() {
    for (answer, question, typed, message) in [
        (Answer::Bytes(vec![0xAB]), "What is 1010 1011 in hex?", "10101011", "The question asks for hex, not bits."),
        (Answer::Bits("10010101".into()), "What are the bits of 0x95?", "95", "The question asks for bits, not hex."),
        (Answer::Number(10), "How many bytes is it?", "10 bits", "The question asks for bytes, not bits."),
        (Answer::Number(5), "How many UTF-16 code units?", "5 bytes", "The question asks for code units, not bytes."),
        (Answer::Number(10), "How many bytes is it?", "10 Bytes", ""),
        (Answer::Bytes(vec![0x41]), "It is 41 in hex. Which byte is sent?", "01000001", ""),
    ] {
        assert_eq!(AnswerKey::new(answer, question).judge(typed).message, message, "{question}");
    }
}

#[test]
fn names_the_usual_mistakes() {
    let (utf8, big, little) = (Encoding::UTF_8, Encoding::UTF_16BE, Encoding::UTF_16LE);
    let length = AnswerKey::new(Answer::Number(7), "How many bytes in UTF-8?").about("żółw", utf8);
    let guess = AnswerKey::new(Answer::Encoding(little), "Which encoding?").about("żółw", little);
    for (key, typed, expected) in [
        (bytes_of("ą", utf8), "01 05", "That is the code point, not its UTF-8."),
        (bytes_of("ą", utf8), "U+0105", "That is the code point, not its UTF-8."),
        (bytes_of("ą", utf8), "85 C4", "The bytes are in the other order."),
        (bytes_of("ą", utf8), "C4 05", "The second marker is missing."),
        (bytes_of("ą", utf8), "04 05", "The markers are missing."),
        (bytes_of("ą", utf8), "E4 85", "The first marker is wrong."),
        (bytes_of("ą", utf8), "E0 84 85", "That is an overlong form."),
        (bytes_of("ą", utf8), "D0 94", "The bits are filled in from the left."),
        (bytes_of("ą", utf8), "C4 84", "The markers are right, but the payload spells U+0104"),
        (bytes_of("€", utf8), "C2 AC", "That template is too short."),
        (bytes_of("💩", utf8), "D8 3D DC A9", "That is the text in UTF-16BE"),
        (bytes_of("💩", utf8), "ED A0 BD ED B2 A9", "You encoded the two surrogates."),
        (bytes_of("gęś", utf8), "67 C4 99 C5 1B", "Look at U+015B ś again. The second marker is missing."),
        (bytes_of("💩", big), "D87D DCA9", "You forgot to subtract 0x10000"),
        (bytes_of("💩", big), "003D 00A9", "The bits are split correctly"),
        (bytes_of("💩", big), "D83D D8A9", "The low surrogate starts from 0xDC00"),
        (bytes_of("💩", big), "D8F4 DCA9", "You split the number between hex digits."),
        (bytes_of("💩", big), "DCA9 D83D", "The code units are in the other order."),
        (bytes_of("💩", big), "1F4A9", "That is the code point, not its surrogate pair."),
        (bytes_of("💩", little), "A9 DC 3D D8", "The code units are in the other order."),
        (bytes_of("ą", little), "01 05", "The bytes are in the other order."),
        (bytes_of("ą", little), "FF FE 05 01", "That starts with a byte order mark"),
        (bytes_of("ą", Encoding::UTF_32BE), "01 05", "The zeros are missing."),
        (bytes_of("💩", Encoding::UTF_32LE), "00 01 F4 A9", "The bytes are in the other order."),
        (code_point_of('ą', utf8), "C485", "Those are the UTF-8 bytes"),
        (code_point_of('ą', utf8), "0405", "You joined the payloads as whole bytes."),
        (bytes_of("`", utf8), "96", "That is the byte in decimal"),
        (code_point_of('ą', utf8), "261", "That is its number in decimal."),
        (code_point_of('ą', utf8), "U+0104", "U+0104 would be C4 84 in UTF-8."),
        (code_point_of('ą', little), "U+0501", "You read the bytes in the other order."),
        (code_point_of('💩', big), "F4A9", "You forgot to add 0x10000"),
        (length.clone(), "4", "That is the number of code points."),
        (length, "56", "That is the number of bits."),
        (guess.clone(), "utf-16be", "The encoding is right, but the bytes are in the other order."),
        (guess, "utf-16", "That leaves out the byte order."),
    ] {
        let feedback = key.judge(typed);
        assert!(
            feedback.verdict == AnswerVerdict::Wrong && feedback.message.starts_with(expected),
            "{typed}: {feedback:?}"
        );
    }
}

#[test]
fn an_expected_mistake_gets_its_reply_in_any_spelling() {
    let key = AnswerKey { replies: vec![("C3 A8".into(), "That is è.".into())], ..bytes_of("é", Encoding::UTF_8) };
    assert_eq!(["c3a8", "11000011 10101000"].map(|typed| key.judge(typed).message), ["That is è."; 2]);
}
