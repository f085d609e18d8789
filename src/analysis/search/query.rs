//! Parses the patterns of `search` and of the inspector, such as `i:żółw` or `hex:C4 ?? 86`, into a [`Query`].

use super::any_encoding::Spellings;
use super::bytes::HexPattern;
use super::chars::CharPattern;
use super::class::Class;
use crate::codec::encoding::Encoding;
use crate::codec::text::notation::counted;
use crate::codec::text::typed::{NotationError, parse_hex, parse_hex_with_wildcards};
use crate::codec::unicode::{Closeness, by_name, label, mention, safe_excerpt, search_names};

/// The most characters that a typed pattern may have.
const MAX_QUERY_LEN: usize = 1000;

/// An example of each form, and what it finds: for the prompt's hint and the help.
pub(crate) const SYNTAX: [(&str, &str); 8] = [
    ("żółw", "this text, in the current encoding"),
    ("i:żółw", "the text in either case"),
    ("any:żółw", "the text in any encoding, and which one"),
    ("hex:C4 ?? 86", "bytes; ? stands for any digit"),
    ("U+0105", "code points, or a range: U+0400..U+04FF"),
    ("name:em dash", "a character by its name, or by words of it"),
    ("is:non-ascii", "a class: four-byte, malformed, Greek, Lu…"),
    ("text:is:it", "text that starts like one of these forms"),
];

/// What a query matches.
#[derive(Clone, Debug)]
pub(super) enum QueryTarget {
    Chars(Box<CharPattern>),
    Malformed,
    Hex(Box<HexPattern>),
    AnyEncoding(Spellings),
}

/// A parsed pattern. It displays as a description that is safe to print: `the text "żółw" in any encoding`.
#[derive(Clone, Debug)]
pub(crate) struct Query {
    pub(super) target: QueryTarget,
    description: String,
}

type ParsedPattern = Result<Query, NotationError>;

fn syntax_error<T>(message: impl Into<String>) -> Result<T, NotationError> {
    Err(NotationError(message.into()))
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", safe_excerpt(text, 40))
}

fn check_length(typed: &str) -> Result<(), NotationError> {
    match typed.chars().count() {
        0 => syntax_error("nothing to search for"),
        1..=MAX_QUERY_LEN => Ok(()),
        _ => syntax_error(format!("a search may have at most {}", counted(MAX_QUERY_LEN as u64, "character"))),
    }
}

impl Query {
    /// Parses a regular expression in the syntax of the `regex` crate.
    pub(crate) fn of_expression(typed: &str) -> ParsedPattern {
        check_length(typed)?;
        let target = QueryTarget::Chars(CharPattern::of_expression(typed)?.into());
        Ok(Self { target, description: format!("the regular expression {}", quoted(typed)) })
    }

    /// Returns whether the query matches single characters of a class, which often come in runs.
    pub(crate) fn is_class(&self) -> bool {
        matches!(&self.target, QueryTarget::Chars(pattern) if pattern.is_one_of_class())
    }

    /// Parses a pattern in one of the forms of [`SYNTAX`]. `table` is the user's own encoding, which `any:` tries too.
    pub(crate) fn parse(typed: &str, table: Option<Encoding>) -> ParsedPattern {
        check_length(typed)?;
        let (prefix, rest) = typed.split_once(':').unwrap_or_default();
        let needing = |what: &str, given: &str| {
            if given.is_empty() { syntax_error(format!("{prefix}: needs {what} after it")) } else { Ok(rest) }
        };
        match prefix {
            "text" => needing("text", rest).and_then(Self::of_text),
            "i" => needing("text", rest).and_then(Self::of_text_in_any_case),
            "any" => needing("text", rest).map(|text| Self::of_text_in_any_encoding(text, table)),
            // Spaces in place of the prefix keep the columns in messages true.
            "hex" => Self::of_hex(&format!("    {rest}")),
            "name" => Self::of_name(needing("a name such as em dash", rest.trim())?.trim()),
            "is" => Self::of_class(needing("a class such as non-ascii", rest.trim())?.trim()),
            _ if typed.starts_with("U+") || typed.starts_with("u+") => Self::of_code_points(typed),
            _ => Self::of_text(typed),
        }
    }

    /// Returns a hint for when nothing was found in a text of this encoding.
    pub(crate) fn advice(&self, encoding: Encoding) -> Option<String> {
        let QueryTarget::Chars(pattern) = &self.target else { return None };
        let text = pattern.literal()?;
        match encoding.encode(text) {
            Err(unencodable) => Some(format!("{unencodable}; any: before the text tries every encoding")),
            Ok(_)
                if text.contains(|char: char| char.is_ascii_digit())
                    && parse_hex(text).is_ok_and(|bytes| bytes.len() > 1) =>
            {
                Some("for bytes, put hex: before them".into())
            }
            Ok(_) if !text.is_ascii() => Some("any: before the text tries other encodings and spellings too".into()),
            Ok(_) => None,
        }
    }

    fn of_classes(classes: impl IntoIterator<Item = Class>, description: String) -> ParsedPattern {
        let target = match &Vec::from_iter(classes)[..] {
            [Class::Malformed] => QueryTarget::Malformed,
            classes => QueryTarget::Chars(CharPattern::of_classes(classes)?.into()),
        };
        Ok(Self { target, description })
    }

    fn of_text(text: &str) -> ParsedPattern {
        Self::of_classes(text.chars().map(Class::exactly), format!("the text {}", quoted(text)))
    }

    fn of_text_in_any_case(text: &str) -> ParsedPattern {
        Self::of_classes(text.chars().map(Class::in_any_case), format!("the text {} in either case", quoted(text)))
    }

    fn of_text_in_any_encoding(text: &str, table: Option<Encoding>) -> Self {
        let target = QueryTarget::AnyEncoding(Spellings::new(text, Encoding::all().chain(table)));
        Self { target, description: format!("the text {} in any encoding", quoted(text)) }
    }

    fn of_char(char: char) -> ParsedPattern {
        Self::of_classes([Class::exactly(char)], format!("{} ({})", mention(char), label(char.into())))
    }

    fn of_hex(typed: &str) -> ParsedPattern {
        let bytes = parse_hex_with_wildcards(typed)?;
        if bytes.is_empty() {
            return syntax_error("hex: needs bytes such as C4 ?? 86 after it");
        }
        let pattern = HexPattern::new(bytes);
        let noun = if pattern.len() == 1 { "byte" } else { "bytes" };
        Ok(Self {
            description: format!("the {noun} {}", safe_excerpt(&pattern.to_string(), 47)),
            target: QueryTarget::Hex(pattern.into()),
        })
    }

    fn of_name(name: &str) -> ParsedPattern {
        if let Some(char) = by_name(name) {
            return Self::of_char(char);
        }
        let near = search_names(name);
        let nearest = near.chars.first().map(|char| format!("; the nearest is {}", label(u32::from(*char))));
        let Some(class) = Class::one_of(near.chars).filter(|_| near.closeness == Closeness::AllWords) else {
            return syntax_error(format!(
                "no character has {} in its name{}",
                quoted(name),
                nearest.unwrap_or_default()
            ));
        };
        let description = format!("a character with {} in its name", quoted(name));
        class.only_char().map_or_else(|| Self::of_classes([class], description), Self::of_char)
    }

    fn of_class(name: &str) -> ParsedPattern {
        let Some((class, description)) = Class::named(name) else {
            let own = Vec::from_iter(Class::own_names()).join(", ");
            return syntax_error(format!("{} is not a script, a category, a block or one of {own}", quoted(name)));
        };
        Self::of_classes([class], description)
    }

    fn of_code_points(typed: &str) -> ParsedPattern {
        if let Some((first, last)) = typed.split_once("..").or_else(|| typed.split_once(['-', '–'])) {
            let first = code_point(first.trim())?;
            let last = code_point(last.trim())?;
            if first > last {
                return syntax_error(format!("the range ends at U+{last:04X}, before its start"));
            }
            let description = format!("a character from U+{first:04X} to U+{last:04X}");
            return Self::of_classes([Class::Range(first..=last)], description);
        }
        let scalar = |word| {
            let value = code_point(word)?;
            let advice = "is a surrogate, not a character; is:malformed finds lone ones";
            char::from_u32(value).ok_or_else(|| NotationError(format!("U+{value:04X} {advice}")))
        };
        let words = typed.split([' ', ',']).filter(|word| !word.is_empty());
        match words.map(scalar).collect::<Result<Vec<_>, _>>()?[..] {
            [only] => Self::of_char(only),
            ref chars => {
                let spelled = Vec::from_iter(chars.iter().map(|char| format!("U+{:04X}", u32::from(*char)))).join(" ");
                Self::of_classes(chars.iter().copied().map(Class::exactly), safe_excerpt(&spelled, 48))
            }
        }
    }
}

fn code_point(word: &str) -> Result<u32, NotationError> {
    let digits = word.strip_prefix("U+").or(word.strip_prefix("u+")).unwrap_or(word);
    match u32::from_str_radix(digits, 16) {
        Ok(value @ ..=0x10FFFF) if !digits.starts_with('+') => Ok(value),
        Ok(value @ 0x110000..) => syntax_error(format!("U+{value:X} is past U+10FFFF")),
        _ => syntax_error(format!(
            "{} is not a code point like U+0105; to search for it as text, put text: before it",
            quoted(word)
        )),
    }
}

impl std::fmt::Display for Query {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.description)
    }
}
