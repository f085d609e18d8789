//! The lexer for JSON and JSON Lines. A string's field is the nearest key above it.

use super::{BOM, Lexer, NameEvent, Quoting, Syntax, SyntaxError, SyntaxSpec, Tokens, Value, ValueField};

pub(super) const SPEC: SyntaxSpec = SyntaxSpec {
    syntax: Syntax::Json,
    name: "json",
    title: "JSON",
    extensions: &["json", "jsonl", "ndjson", "geojson", "ipynb", "har"],
    is_start: |head| {
        matches!(head.trim_ascii_start().first(), Some(b'{' | b'[' | b'"'))
            && Json::default().split(head, &mut Tokens::default()).is_ok()
    },
    lexer: |_| Box::new(Json::default()),
};

const MAX_DEPTH: usize = 1024;
/// How many bytes of a key determine its field.
const MAX_KEY_LEN: usize = 256;
const KEYS: ValueField = ValueField(1);

#[derive(Clone, Copy, Default, PartialEq)]
enum JsonExpected {
    #[default]
    Value,
    Key,
    Colon,
    /// After a value in an array or an object.
    Comma,
    /// After a value outside both.
    LineEnd,
}

/// An open array or object, or the top level.
#[derive(Clone, Copy, Default)]
struct JsonLevel {
    closer: u8,
    /// The field of the values at this level.
    field: ValueField,
    is_picked: bool,
}

#[derive(Clone, Default)]
struct Json {
    level: JsonLevel,
    outer: Vec<JsonLevel>,
    expected: JsonExpected,
    is_in_string: bool,
    is_in_number: bool,
    /// Whether the last piece ended with a backslash.
    is_in_escape: bool,
    /// The part of the current key that was in earlier pieces.
    key: Vec<u8>,
}

impl Json {
    fn end_value(&mut self) {
        self.expected = if self.outer.is_empty() { JsonExpected::LineEnd } else { JsonExpected::Comma };
    }

    /// Reads a string or the rest of one, and returns where the next token starts.
    fn string(&mut self, text: &[u8], start: usize, out: &mut Tokens) -> Result<usize, SyntaxError> {
        let mut at = start + usize::from(std::mem::take(&mut self.is_in_escape));
        let end = loop {
            // The first bytes are tested one by one, because keys are short and escapes are often close together.
            let near = |rest: &[u8]| rest.iter().take(8).position(|byte| matches!(byte, b'"' | b'\\' | b'\n'));
            let next = |rest| near(rest).or_else(|| memchr::memchr3(b'"', b'\\', b'\n', rest));
            let Some(len) = text.get(at..).and_then(next) else {
                break text.len();
            };
            at += len;
            match text[at..] {
                [b'"', ..] => break at,
                [b'\\'] => self.is_in_escape = true,
                [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't' | b'u', ..] => {}
                [b'\\', ..] => return Err(SyntaxError { index: at, why: "a backslash that starts no escape" }),
                _ => return Err(SyntaxError { index: at, why: "a line end in a string" }),
            }
            at += 2;
        };
        self.is_in_string = end == text.len();
        let JsonLevel { field, is_picked, .. } = self.level;
        if self.expected != JsonExpected::Key {
            out.values.push(Value { is_picked, ..Value::new(start..end, field, Quoting::Json) });
            if !self.is_in_string {
                self.end_value();
            }
            return Ok(end + 1);
        }
        let is_picked = self.outer.last().is_some_and(|outer| outer.is_picked);
        out.values.push(Value { is_picked, ..Value::new(start..end, KEYS, Quoting::Json) });
        out.names.push(NameEvent::Name { range: start..end, quoting: Quoting::Json, is_complete: !self.is_in_string });
        self.key.extend_from_slice(&text[start..end.min(start + MAX_KEY_LEN - self.key.len())]);
        if !self.is_in_string {
            let is_named = |name: &str| {
                let key = String::from_utf8_lossy(&self.key);
                Quoting::Json.unescaped(&key).map_or(key == name, |plain| plain.text == name)
            };
            self.level = JsonLevel {
                field: ValueField::named(&self.key),
                is_picked: out.picked.has(is_named) || is_picked,
                ..self.level
            };
            self.key.clear();
            self.expected = JsonExpected::Colon;
        }
        Ok(end + 1)
    }
}

impl Lexer for Json {
    fn split(&mut self, text: &[u8], out: &mut Tokens) -> Result<(), SyntaxError> {
        let mut at = if self.is_in_string { self.string(text, 0, out)? } else { 0 };
        while let Some(&byte) = text.get(at) {
            let was_in_number = std::mem::take(&mut self.is_in_number);
            at += 1;
            match (byte, self.expected) {
                (b'\n' | b'\r', JsonExpected::LineEnd) => self.expected = JsonExpected::Value,
                (b' ' | b'\t' | b'\n' | b'\r', _) => {}
                (b'"', JsonExpected::Value | JsonExpected::Key) => at = self.string(text, at, out)?,
                (b':', JsonExpected::Colon) => self.expected = JsonExpected::Value,
                (b',', JsonExpected::Comma) => {
                    self.expected = if self.level.closer == b'}' { JsonExpected::Key } else { JsonExpected::Value };
                }
                (b'{' | b'[', JsonExpected::Value | JsonExpected::LineEnd) if self.outer.len() < MAX_DEPTH => {
                    out.names.extend((byte == b'{').then_some(NameEvent::OpenGroup));
                    self.outer.push(self.level);
                    self.level.closer = if byte == b'{' { b'}' } else { b']' };
                    self.expected = if byte == b'{' { JsonExpected::Key } else { JsonExpected::Value };
                }
                (b'}' | b']', _) if byte == self.level.closer && self.expected != JsonExpected::Colon => {
                    out.names.extend((byte == b'}').then_some(NameEvent::CloseGroup));
                    self.level = self.outer.pop().unwrap_or_default();
                    self.end_value();
                }
                // Words are read like numbers. Python also writes NaN and Infinity.
                (b'-' | b'0'..=b'9' | b't' | b'f' | b'n' | b'N' | b'I', JsonExpected::Value) => {
                    self.is_in_number = true;
                    self.end_value();
                }
                (b'0'..=b'9' | b'a'..=b'z' | b'E' | b'N' | b'I' | b'.' | b'+' | b'-', _) if was_in_number => {
                    self.is_in_number = true;
                }
                _ if text[at - 1..].starts_with(BOM) => at += BOM.len() - 1,
                _ => return Err(SyntaxError { index: at - 1, why: "a character that cannot stand there" }),
            }
        }
        Ok(())
    }

    fn left_open(&self) -> Option<&'static str> {
        (self.is_in_string || !self.outer.is_empty()).then_some("a string or a bracket that is never closed")
    }

    fn boxed_clone(&self) -> Box<dyn Lexer> {
        Box::new(self.clone())
    }
}
