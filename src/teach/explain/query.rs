//! Interprets the argument of `explain` as code points, as a character's name, or as text.

use super::historic::{HistoricForm, NotInHistoricForm};
use crate::codec::text::typed::parse_hex;
use crate::codec::unicode::{Closeness, by_name, safe_excerpt, search_names};

/// How many near names are offered.
const MAX_NEAR_NAMES: usize = 8;

/// How the argument was interpreted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum QueryKind {
    Text,
    Name,
    CodePoints,
    /// Text that was given in a historic form, such as UTF-5.
    Historic(HistoricForm),
}

impl QueryKind {
    /// Returns its name in JSON.
    pub(crate) fn code(self) -> &'static str {
        match self {
            Self::Text | Self::Historic(_) => "text",
            Self::Name => "name",
            Self::CodePoints => "code-points",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum ExplainQueryError {
    #[error("there is nothing to explain; give some text, a code point such as U+1F4A9, or a name")]
    Empty,
    #[error("{0} is past U+10FFFF, the last code point that a surrogate pair can represent")]
    OutOfRange(String),
    #[error("no character is named '{name}'")]
    UnknownName { name: String, near: Vec<char> },
    #[error(transparent)]
    NotInHistoricForm(#[from] NotInHistoricForm),
}

/// The subject of an explanation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ExplainQuery {
    pub reading: QueryKind,
    /// There is at least one. A surrogate appears here only if it is not part of a pair.
    pub code_points: Vec<u32>,
    /// Whether a high and a low surrogate were typed, and are taken together.
    pub joined_a_pair: bool,
    /// Characters with similar names, if the text may be a misspelled name.
    pub near: Vec<char>,
    /// The bytes, if the text looks like hex.
    pub as_bytes: Option<Vec<u8>>,
}

impl ExplainQuery {
    /// Interprets `typed` as code points if it has nothing else, then as a name if a character has it, and otherwise as
    /// text.
    pub(crate) fn guess(typed: &str) -> Result<Self, ExplainQueryError> {
        if let Some(query) = Self::of_numbers(typed) {
            return query;
        }
        // A single letter, or text with spaces around it, is not meant as a name.
        let may_be_name = typed.len() > 1 && typed.trim() == typed;
        if let Some(char) = by_name(typed).filter(|_| may_be_name) {
            return Ok(Self::new(QueryKind::Name, vec![char.into()]));
        }
        if let Some(query) = Self::of_sequence_name(typed).filter(|_| may_be_name) {
            return Ok(query);
        }
        if let Some(bytes) = spelled_bytes(typed) {
            return Ok(Self { as_bytes: Some(bytes), ..Self::of_text(typed)? });
        }
        let found = (may_be_name && typed.len() > 3).then(|| search_names(typed));
        let near = found.filter(|found| found.closeness < Closeness::SomeWords).unwrap_or_default().chars;
        Ok(Self { near: near.into_iter().take(MAX_NEAR_NAMES).collect(), ..Self::of_text(typed)? })
    }

    /// Interprets `typed` as code points. Returns `None` unless all its words look like `U+1F4A9`.
    pub(crate) fn of_numbers(typed: &str) -> Option<Result<Self, ExplainQueryError>> {
        let words = typed.split([' ', ',']).filter(|word| !word.is_empty());
        let digits: Vec<_> = words.map(hex_digits).collect::<Option<_>>()?;
        (!digits.is_empty()).then(|| Self::of_code_points(&digits))
    }

    pub(crate) fn of_text(typed: &str) -> Result<Self, ExplainQueryError> {
        let query = Self::new(QueryKind::Text, typed.chars().map(u32::from).collect());
        if typed.is_empty() { Err(ExplainQueryError::Empty) } else { Ok(query) }
    }

    pub(crate) fn of_form(form: HistoricForm, typed: &str) -> Result<Self, ExplainQueryError> {
        Ok(Self { reading: QueryKind::Historic(form), ..Self::of_text(&form.read(typed)?)? })
    }

    pub(crate) fn of_name(typed: &str) -> Result<Self, ExplainQueryError> {
        by_name(typed)
            .map(|char| Self::new(QueryKind::Name, vec![char.into()]))
            .or_else(|| Self::of_sequence_name(typed))
            .ok_or_else(|| {
                let near = search_names(typed).chars.into_iter().take(MAX_NEAR_NAMES).collect();
                ExplainQueryError::UnknownName { name: safe_excerpt(typed, 90), near }
            })
    }

    /// Finds an emoji sequence by its name, such as `woman astronaut`.
    fn of_sequence_name(typed: &str) -> Option<Self> {
        Some(Self::new(QueryKind::Name, super::emoji::sequence_named(typed)?.chars().map(u32::from).collect()))
    }

    fn of_code_points(digits: &[&str]) -> Result<Self, ExplainQueryError> {
        let mut query = Self::new(QueryKind::CodePoints, Vec::new());
        for digits in digits {
            let value = u32::from_str_radix(digits, 16).ok().filter(|value| *value <= char::MAX.into());
            let value =
                value.ok_or_else(|| ExplainQueryError::OutOfRange(format!("U+{}", safe_excerpt(digits, 16))))?;
            let pair =
                |high: &u32| crate::codec::encoding::join_surrogates((*high).try_into().ok()?, value.try_into().ok()?);
            let joined = query.code_points.last().and_then(pair);
            query.code_points.truncate(query.code_points.len() - usize::from(joined.is_some()));
            query.code_points.push(joined.map_or(value, u32::from));
            query.joined_a_pair |= joined.is_some();
        }
        Ok(query)
    }

    fn new(reading: QueryKind, code_points: Vec<u32>) -> Self {
        Self { reading, code_points, joined_a_pair: false, near: Vec::new(), as_bytes: None }
    }
}

/// Parses hex such as `C4 86`, `c486` or `\xff\xfe`. Words and numbers that happen to be hex, such as `face` or `2024`,
/// give `None`.
fn spelled_bytes(typed: &str) -> Option<Vec<u8>> {
    let bytes = parse_hex(typed).ok().filter(|bytes| !bytes.is_empty())?;
    let is_in_pairs = bytes.len() > 1 && typed.split_whitespace().all(|word| word.len() == 2);
    let is_mixed = typed.contains(char::is_numeric) && typed.contains(char::is_alphabetic);
    (is_in_pairs || is_mixed || typed.contains("\\x")).then_some(bytes)
}

/// Returns the digits of a word such as `U+1F4A9`.
fn hex_digits(word: &str) -> Option<&str> {
    let digits = word.strip_prefix(['U', 'u'])?.strip_prefix('+')?;
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(digits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_code_points_names_and_text_apart() {
        for (typed, reading, code_points) in [
            ("U+1F4A9", QueryKind::CodePoints, &[0x1F4A9][..]),
            ("u+65, u+301", QueryKind::CodePoints, &[0x65, 0x301]),
            ("U+D83D U+DCA9 U+DCA9", QueryKind::CodePoints, &[0x1F4A9, 0xDCA9]),
            ("Dollar Sign", QueryKind::Name, &[0x24]),
            ("zwj", QueryKind::Name, &[0x200D]),
            ("U+", QueryKind::Text, &[0x55, 0x2B]),
            (" ", QueryKind::Text, &[0x20]),
            ("ox ", QueryKind::Text, &[0x6F, 0x78, 0x20]),
        ] {
            let query = ExplainQuery::guess(typed).unwrap();
            assert_eq!((query.reading, query.code_points.as_slice()), (reading, code_points), "{typed}");
        }
    }

    #[test]
    fn a_mistyped_name_gets_near_ones() {
        assert_eq!(ExplainQuery::guess("dolar sign").unwrap().near[0], '$');
        assert!(ExplainQuery::guess("good morning, Vienna").unwrap().near.is_empty());
        assert!(
            matches!(ExplainQuery::of_name("snowmen"), Err(ExplainQueryError::UnknownName { near, .. }) if near[0] == '☃')
        );
    }

    #[test]
    fn notices_text_that_looks_like_bytes() {
        let as_bytes = |typed| ExplainQuery::guess(typed).unwrap().as_bytes;
        assert!(
            ["C4 86", "c486", "0xC4, 0x86", "%C4%86"]
                .map(as_bytes)
                .iter()
                .all(|bytes| *bytes == Some(vec![0xC4, 0x86]))
        );
        assert!(["48 69", "FF FE", r"\xff\xfe"].map(as_bytes).iter().all(Option::is_some));
        assert!(["face", "2024", "2024-12-25", "dead beef", "42", "..."].map(as_bytes).iter().all(Option::is_none));
    }

    #[test]
    fn refuses_what_is_no_code_point() {
        assert_eq!(ExplainQuery::guess("U+110000"), Err(ExplainQueryError::OutOfRange("U+110000".into())));
        assert!(matches!(ExplainQuery::guess("U+FFFFFFFFFF"), Err(ExplainQueryError::OutOfRange(_))));
        assert_eq!(ExplainQuery::guess(""), Err(ExplainQueryError::Empty));
    }
}
