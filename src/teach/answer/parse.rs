//! Reads an answer in any of the ways that people type it.

use unicode_normalization::UnicodeNormalization;

use super::{Answer, AnswerKey, Notation};
use crate::codec::text::typed::parse_hex;

const NUMBER_WORDS: [&str; 13] =
    ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];

/// The words that name a unit, each with the unit's usual name.
const UNITS: [(&str, &str); 12] = [
    ("bit", "bit"),
    ("byte", "byte"),
    ("octet", "byte"),
    ("nibble", "nibble"),
    ("unit", "code unit"),
    ("codeunit", "code unit"),
    ("point", "code point"),
    ("codepoint", "code point"),
    ("grapheme", "grapheme"),
    ("cluster", "grapheme"),
    ("character", "character"),
    ("plane", "plane"),
];

impl AnswerKey {
    /// Reads `typed` as the kind of value that the question asks for. The error says what to type instead.
    pub(super) fn read(&self, typed: &str) -> Result<Answer, String> {
        // An input method for Chinese or Japanese types full-width digits, which NFKC makes plain.
        let is_text = matches!(self.answer, Answer::Words(_) | Answer::Exact(_) | Answer::Choice { .. });
        let typed: String = if is_text { typed.into() } else { typed.nfkc().collect() };
        let typed = typed.trim();
        let value = match &self.answer {
            _ if typed.is_empty() => None,
            Answer::Bytes(right) => self.read_bytes(typed, right)?.map(Answer::Bytes),
            Answer::Bits(_) => self.read_bits(typed)?.map(Answer::Bits),
            Answer::CodePoint(_) => self.read_code_point(typed).map(Answer::CodePoint),
            Answer::Number(_) => self.read_number(typed)?.map(Answer::Number),
            // A table that a lesson defines is not known to the parser of encodings' names.
            Answer::Encoding(right) if folded(right.name()) == folded(typed) => Some(self.answer.clone()),
            Answer::Encoding(_) => typed.trim_end_matches('.').parse().ok().map(Answer::Encoding),
            Answer::Words(_) => Some(Answer::Words(vec![folded(typed)])),
            Answer::Exact(_) => Some(Answer::Exact(typed.to_owned())),
            Answer::Choice { options, .. } => {
                parse_choice(typed, options).map(|chosen| Answer::Choice { options: options.clone(), chosen })
            }
        };
        value.ok_or_else(|| format!("Type {}.", self.kind()))
    }

    fn read_bytes(&self, typed: &str, right: &[u8]) -> Result<Option<Vec<u8>>, String> {
        let as_hex = parse_hex_units(typed);
        let is_whole = |bits: &String| bits.len().is_multiple_of(8) || bits.len() == 7;
        let as_bits = parse_bit_string(typed).filter(is_whole).map(|bits| bytes_of_bits(&bits));
        // `00 00 01 10` is both. It is taken as hex if that gives the expected number of bytes.
        let is_hex = as_bits.is_none()
            || as_hex.as_ref().is_some_and(|bytes| bytes.len() == right.len()) && as_bits.as_deref() != Some(right);
        match self.notation {
            Some(Notation::Hex) if !is_hex => Err("The question asks for hex, not bits.".into()),
            Some(Notation::Bits) if is_hex && as_hex.is_some() => Err("The question asks for bits, not hex.".into()),
            _ => Ok(if is_hex { as_hex } else { as_bits }),
        }
    }

    fn read_bits(&self, typed: &str) -> Result<Option<String>, String> {
        let as_bits = parse_bit_string(typed);
        let as_hex =
            parse_hex_units(typed).map(|bytes| String::from_iter(bytes.iter().map(|byte| format!("{byte:08b}"))));
        let is_right = |bits: &String| self.answer.accepts(&Answer::Bits(bits.clone()));
        match self.notation {
            Some(Notation::Bits) if as_bits.is_none() && as_hex.is_some() => {
                Err("The question asks for bits, not hex.".into())
            }
            Some(Notation::Bits) => Ok(as_bits),
            _ => Ok(as_hex.clone().filter(is_right).or(as_bits).or(as_hex)),
        }
    }

    fn read_code_point(&self, typed: &str) -> Option<u32> {
        // A code point has at most six hex digits, so a longer run of 0s and 1s is binary, unless it is padded hex.
        let bits = parse_bit_string(typed).filter(|bits| bits.len() > 6 && self.notation != Some(Notation::Hex));
        let as_bits = bits.and_then(|bits| u32::from_str_radix(&bits, 2).ok());
        // `U+0105 ą` is how the questions themselves write one.
        let without_glyph =
            typed.rsplit_once(' ').filter(|(_, glyph)| !glyph.is_ascii()).map_or(typed, |(number, _)| number);
        let as_hex = parse_code_point(without_glyph);
        as_hex.filter(|value| self.answer == Answer::CodePoint(*value)).or(as_bits).or(as_hex)
    }

    fn read_number(&self, typed: &str) -> Result<Option<u64>, String> {
        let is_compatible = |asked: &str, given: &str| {
            let both_are = |units: [&str; 2]| units.contains(&asked) && units.contains(&given);
            asked == given || both_are(["character", "code point"]) || both_are(["character", "grapheme"])
        };
        match (self.unit, first_unit(typed.split(|char: char| !char.is_alphabetic()))) {
            (Some(asked), Some(given)) if !is_compatible(asked, given) => {
                return Err(format!("The question asks for {asked}s, not {given}s."));
            }
            _ => {}
        }
        let lower = typed.to_ascii_lowercase();
        let prefixed = [("0x", 16), ("0b", 2)]
            .into_iter()
            .find_map(|(prefix, radix)| u64::from_str_radix(lower.strip_prefix(prefix)?, radix).ok());
        match prefixed {
            Some(_) if self.notation == Some(Notation::Decimal) => Err("The question asks for decimal.".into()),
            Some(number) => Ok(Some(number)),
            None => Ok(parse_decimal(lower.strip_prefix("plane ").unwrap_or(&lower))),
        }
    }
}

/// Returns the notation that the wording of `question` asks for, if it names one.
pub(super) fn notation_asked_for(answer: &Answer, question: &str) -> Option<Notation> {
    let question = question.to_lowercase();
    // Earlier sentences may name the notation of what is given, so only the one that asks is read.
    let asking = question.split_inclusive(['.', '?']).find(|sentence| sentence.ends_with('?'));
    let from_asking = &question[asking.and_then(|sentence| question.find(sentence)).unwrap_or_default()..];
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| from_asking.contains(phrase));
    match answer {
        Answer::Number(_) => says(&["in decimal"]).then_some(Notation::Decimal),
        Answer::Bits(_) => says(&["bit", "binary"]).then_some(Notation::Bits),
        _ if says(&["in hex", "as hex"]) => Some(Notation::Hex),
        _ => says(&["in bits", "as bits", "in binary"]).then_some(Notation::Bits),
    }
}

/// Returns the unit that follows "how many" in `question`.
pub(super) fn unit_asked_for(question: &str) -> Option<&'static str> {
    let question = question.to_lowercase();
    let (_, rest) = question.split_once("how many")?;
    first_unit(rest.split_whitespace().take(3).map(|word| word.trim_end_matches(['?', ','])))
}

fn first_unit<'a>(mut words: impl Iterator<Item = &'a str>) -> Option<&'static str> {
    words.find_map(|word| {
        let singular = word.trim_end_matches(['s', 'S']);
        UNITS.iter().find(|(name, _)| singular.eq_ignore_ascii_case(name)).map(|(_, unit)| *unit)
    })
}

/// Removes case, spacing and the punctuation that people add or leave out. Punctuation stays if there is nothing else.
pub(super) fn folded(typed: &str) -> String {
    let folded = || typed.nfc().flat_map(char::to_lowercase).filter(|char| !char.is_whitespace());
    let bare: String = folded().filter(|char| !"-_,.'\"“”".contains(*char)).collect();
    if bare.is_empty() { folded().collect() } else { bare }
}

/// Reads a run of 0s and 1s, with any spacing.
pub(crate) fn parse_bit_string(typed: &str) -> Option<String> {
    let words =
        typed.split([' ', ',']).map(|word| word.strip_prefix("0b").filter(|rest| !rest.is_empty()).unwrap_or(word));
    let bits = folded(&String::from_iter(words));
    (!bits.is_empty() && bits.bytes().all(|bit| matches!(bit, b'0' | b'1'))).then_some(bits)
}

/// Packs 0s and 1s into bytes. The first byte is padded with zeros on the left.
pub(super) fn bytes_of_bits(bits: &str) -> Vec<u8> {
    bits.as_bytes().rchunks(8).rev().map(|eight| eight.iter().fold(0, |byte, bit| byte << 1 | bit & 1)).collect()
}

/// Reads bytes in hex. Code units may also be written `\uD83D\uDCA9` or `U+D83D U+DCA9`.
fn parse_hex_units(typed: &str) -> Option<Vec<u8>> {
    let lower = typed.to_ascii_lowercase();
    let is_pair = lower.matches("u+d").count() + lower.matches("\\ud").count() == 2;
    let digits = if is_pair { lower.replace("u+", " ").replace("\\u", " ") } else { lower };
    parse_hex(&digits).ok().filter(|bytes| !bytes.is_empty())
}

/// Reads `U+0105`, `u+105`, `0105`, `0x105` or `\u0105`.
pub(crate) fn parse_code_point(typed: &str) -> Option<u32> {
    let plain = folded(typed);
    let digits = ["u+", "0x", "\\u", "u"].iter().find_map(|prefix| plain.strip_prefix(prefix)).unwrap_or(&plain);
    u32::from_str_radix(digits.trim_matches(['{', '}']), 16).ok()
}

/// Reads `12`, `1,024`, `12 bytes` or `twelve`.
fn parse_decimal(typed: &str) -> Option<u64> {
    let first_word = folded(typed.split_whitespace().next()?);
    if let Some(number) = NUMBER_WORDS.iter().position(|word| *word == first_word) {
        return Some(number as u64);
    }
    let figure = typed.trim_end_matches(|char: char| !char.is_ascii_digit());
    let noun = &typed[figure.len()..];
    // Separators may group the digits in threes, but `3.3` and `-33` are not 33.
    let mut groups = figure.split([',', '.', '_', ' ', '\'']);
    let is_whole = !figure.contains('-') && groups.next() != Some("") && groups.all(|group| group.len() == 3);
    // `4B` is hex, and not four of something.
    let is_hex = noun.starts_with(char::is_alphabetic) && first_unit(std::iter::once(noun)).is_none();
    folded(figure).parse().ok().filter(|_| is_whole && !is_hex)
}

/// Returns the index of the option that `typed` names: by its text, by its letter, or by words that only it contains.
fn parse_choice(typed: &str, options: &[String]) -> Option<usize> {
    if let Some(index) = options.iter().position(|option| option == typed) {
        return Some(index);
    }
    let typed = folded(&typed.replace(['(', ')'], " "));
    let texts = Vec::from_iter(options.iter().map(|option| folded(&option.replace(['(', ')'], " "))));
    let by_letter = || {
        let is_named = |(letter, text): (char, &String)| {
            typed.strip_prefix(letter).is_some_and(|rest| rest.is_empty() || rest == text)
        };
        ('a'..='z').zip(&texts).position(is_named)
    };
    let by_part = || {
        let mut found = (0..texts.len()).filter(|index| typed.len() > 3 && texts[*index].starts_with(&typed));
        found.next().filter(|_| found.next().is_none())
    };
    texts.iter().position(|text| *text == typed).or_else(by_letter).or_else(by_part)
}
