//! Judges the answer to a question of a lesson or a drill, and names the mistake if it is wrong.

mod mistakes;
mod parse;
#[cfg(test)]
mod tests;

use std::fmt;

pub(crate) use parse::{parse_bit_string, parse_code_point};

use crate::codec::encoding::Encoding;
use crate::codec::text::notation::{grouped, hex};

/// The value of an answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    Bytes(Vec<u8>),
    Bits(String),
    CodePoint(u32),
    Number(u64),
    Encoding(Encoding),
    /// Any of these, whatever its case, spacing and punctuation. The first is the one that is shown.
    Words(Vec<String>),
    /// This text, character for character.
    Exact(String),
    /// One of several options, by its index.
    Choice {
        options: Vec<String>,
        chosen: usize,
    },
}

/// A way to write a number or bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Notation {
    Hex,
    Bits,
    Decimal,
}

/// The text that a question is about, and its encoding. Mistakes are recognized by working on it in wrong ways.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct QuestionSubject {
    pub text: String,
    pub encoding: Encoding,
}

/// The right answer to a question, with everything that is needed to judge another one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct AnswerKey {
    pub answer: Answer,
    /// The notation that the question asks for. Without one, both hex and bits are accepted.
    pub notation: Option<Notation>,
    /// What a "how many" question counts, such as `byte`.
    pub unit: Option<&'static str>,
    pub subject: Option<QuestionSubject>,
    /// Wrong answers that are expected, each with the reply to it.
    pub replies: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AnswerVerdict {
    Right,
    Wrong,
    /// It is not the kind of thing that was asked for.
    Unreadable,
}

/// The response to a typed answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Feedback {
    pub verdict: AnswerVerdict,
    /// What the mistake is. It is empty for a right answer.
    pub message: String,
    pub comparison: Option<ByteComparison>,
}

/// The bytes of a wrong answer and of the right one, to be drawn side by side.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ByteComparison {
    /// The encoding to read both in, if they are text.
    pub encoding: Option<Encoding>,
    pub typed: Vec<u8>,
    pub right: Vec<u8>,
}

impl AnswerKey {
    /// Makes the key for `question`, whose wording says whether it asks for a notation or counts a unit.
    pub(crate) fn new(answer: Answer, question: &str) -> Self {
        let notation = parse::notation_asked_for(&answer, question);
        Self { answer, notation, unit: parse::unit_asked_for(question), subject: None, replies: Vec::new() }
    }

    pub(crate) fn about(self, text: impl Into<String>, encoding: Encoding) -> Self {
        Self { subject: Some(QuestionSubject { text: text.into(), encoding }), ..self }
    }

    /// Says what kind of thing to type.
    pub(crate) fn kind(&self) -> &'static str {
        match (&self.answer, self.notation) {
            (Answer::Bytes(_), Some(Notation::Hex)) => "bytes in hex, two digits each",
            (Answer::Bytes(_), Some(Notation::Bits)) | (Answer::Bits(_), _) => "bits, as 0s and 1s",
            (Answer::Bytes(_), _) => "bytes in hex or bits",
            (Answer::CodePoint(_), _) => "a code point, as U+ and hex digits",
            (Answer::Number(_), _) => "a number in decimal",
            (Answer::Encoding(_), _) => "the name of an encoding",
            (Answer::Words(words), _) if words.iter().any(|it| is_list_of_numbers(it)) => {
                "numbers, with spaces between"
            }
            (Answer::Words(_), _) => "a word or a few characters",
            (Answer::Exact(_), _) => "the exact characters",
            (Answer::Choice { .. }, _) => "the letter of one choice",
        }
    }

    /// Returns whether an answer of this kind can start with `char`.
    pub(crate) fn can_start_with(&self, char: char) -> bool {
        match &self.answer {
            Answer::Bytes(_) | Answer::Bits(_) | Answer::CodePoint(_) => {
                char.is_ascii_hexdigit() || "Uu\\".contains(char)
            }
            Answer::Number(_) => char.is_ascii_digit(),
            Answer::Encoding(_) | Answer::Choice { .. } => char.is_alphanumeric(),
            Answer::Words(_) | Answer::Exact(_) => !char.is_whitespace(),
        }
    }

    pub(crate) fn judge(&self, typed: &str) -> Feedback {
        let value = self.read(typed);
        if value.as_ref().is_ok_and(|value| self.answer.accepts(value)) {
            return Feedback { verdict: AnswerVerdict::Right, message: String::new(), comparison: None };
        }
        let is_expected = |(wrong, _): &&(String, String)| match (&value, self.read(wrong)) {
            (Ok(value), Ok(wrong)) => wrong.accepts(value),
            _ => parse::folded(wrong) == parse::folded(typed),
        };
        let reply = self.replies.iter().find(is_expected).map(|(_, reply)| reply.clone());
        let named = reply.or_else(|| mistakes::in_spelling(self, typed));
        match (value, named) {
            (Err(cause), None) => Feedback { verdict: AnswerVerdict::Unreadable, message: cause, comparison: None },
            (Err(_), Some(message)) => Feedback { verdict: AnswerVerdict::Wrong, message, comparison: None },
            (Ok(value), named) => Feedback {
                verdict: AnswerVerdict::Wrong,
                message: named.unwrap_or_else(|| mistakes::in_value(self, &value)),
                comparison: self.comparison(&value),
            },
        }
    }

    fn comparison(&self, typed: &Answer) -> Option<ByteComparison> {
        let encoding = self.subject.as_ref().map(|subject| subject.encoding);
        let bytes_of = |answer: &Answer| match answer {
            Answer::Bytes(bytes) => Some(bytes.clone()),
            Answer::Bits(bits) => Some(parse::bytes_of_bits(bits)),
            Answer::CodePoint(code_point) => encoding?.encode_char(char::from_u32(*code_point)?).ok(),
            _ => None,
        };
        Some(ByteComparison { encoding, typed: bytes_of(typed)?, right: bytes_of(&self.answer)? })
    }
}

impl Answer {
    /// Returns whether `typed`, as [`AnswerKey::read`] gives it, is this answer.
    fn accepts(&self, typed: &Self) -> bool {
        match (self, typed) {
            (Self::Bits(right), Self::Bits(typed)) => right.trim_start_matches('0') == typed.trim_start_matches('0'),
            (Self::Words(right), Self::Words(typed)) => right.iter().any(|word| parse::folded(word) == typed[0]),
            _ => self == typed,
        }
    }

    /// Returns the options of a multiple-choice question, each with its letter. Other questions have none.
    pub(crate) fn lettered_options(&self) -> impl Iterator<Item = (char, &str)> {
        let options = if let Self::Choice { options, .. } = self { &options[..] } else { &[] };
        ('a'..='z').zip(options.iter().map(String::as_str))
    }
}

/// Writes the answer as a student would type it.
impl fmt::Display for Answer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bytes(bytes) => out.write_str(&hex(bytes)),
            Self::Bits(bits) => out.write_str(bits),
            Self::CodePoint(code_point) => write!(out, "U+{code_point:04X}"),
            Self::Number(number) => out.write_str(&grouped(*number)),
            Self::Encoding(encoding) => out.write_str(encoding.name()),
            Self::Exact(text) => out.write_str(text),
            Self::Words(words) => out.write_str(words.first().map_or("", String::as_str)),
            Self::Choice { options, chosen } => out.write_str(&options[*chosen]),
        }
    }
}

fn is_list_of_numbers(text: &str) -> bool {
    text.contains(' ') && text.split(' ').all(|word| word.parse::<u8>().is_ok())
}
