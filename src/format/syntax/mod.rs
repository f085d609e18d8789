//! Splits a text into values by its syntax, so that a repair changes values and never the structure around them.
//!
//! A [`Splitter`] takes a text in pieces and gives each piece's [`Value`]s. A value knows its span, its field, and its
//! [`Quoting`], which reads its escapes and writes a replacement. Each syntax has a file with a [`Lexer`], which works on
//! bytes and keeps a bounded state, and a row in [`SYNTAXES`].

mod csv;
mod fingerprint;
mod json;
mod mail;
mod markup;
pub(crate) mod php;
mod quoting;
mod sql;
#[cfg(test)]
mod tests;

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use crate::codec::encoding::Encoding;
pub(crate) use fingerprint::{Fingerprinter, name_hash};
pub(crate) use quoting::{Quoting, Unescaped};

const BOM: &[u8] = "\u{FEFF}".as_bytes();
/// How many bytes at the start of a text are used to detect its syntax.
const HEAD: usize = 32 << 10;

/// The formats whose structure a repair preserves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Syntax {
    Text,
    Json,
    Xml,
    Html,
    Sql,
    Mail,
    Csv,
}

struct SyntaxSpec {
    syntax: Syntax,
    /// Its name on the command line.
    name: &'static str,
    title: &'static str,
    extensions: &'static [&'static str],
    /// Tests whether a text starts as this syntax does. It is used if the file's name gives no syntax.
    is_start: fn(&[u8]) -> bool,
    lexer: fn(&[u8]) -> Box<dyn Lexer>,
}

/// The syntaxes, in the order in which they are tried on a text's start.
const SYNTAXES: [SyntaxSpec; 6] = [json::SPEC, markup::XML, markup::HTML, sql::SPEC, mail::SPEC, csv::SPEC];

impl Syntax {
    fn spec(self) -> Option<&'static SyntaxSpec> {
        SYNTAXES.iter().find(|spec| spec.syntax == self)
    }

    pub(crate) fn names() -> impl Iterator<Item = &'static str> {
        std::iter::once("text").chain(SYNTAXES.iter().map(|spec| spec.name))
    }

    pub(crate) fn named(name: &str) -> Self {
        SYNTAXES.iter().find(|spec| spec.name.eq_ignore_ascii_case(name)).map_or(Self::Text, |spec| spec.syntax)
    }

    /// Returns the syntax that a file's extension stands for.
    pub(crate) fn of_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?.to_ascii_lowercase();
        SYNTAXES.iter().find(|spec| spec.extensions.contains(&extension.as_str())).map(|spec| spec.syntax)
    }

    /// Tests whether `of_start(text)` is this syntax. It is faster when the answer is no.
    pub(crate) fn starts(self, text: &[u8]) -> bool {
        self.spec().is_none_or(|spec| (spec.is_start)(head(text))) && Self::of_start(text) == self
    }

    /// Detects the syntax from a text's first records.
    pub(crate) fn of_start(text: &[u8]) -> Self {
        SYNTAXES.iter().find(|spec| (spec.is_start)(head(text))).map_or(Self::Text, |spec| spec.syntax)
    }
}

impl fmt::Display for Syntax {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.spec().map_or("plain text", |spec| spec.title))
    }
}

fn head(text: &[u8]) -> &[u8] {
    let text = text.strip_prefix(BOM).unwrap_or(text);
    &text[..text.len().min(HEAD)]
}

/// Identifies a column, a key, an element or a header, by a hash of its name. Plain text has only the default field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ValueField(u32);

impl ValueField {
    fn named(name: &[u8]) -> Self {
        name.iter().fold(Self(0x811C_9DC5), |field, byte| field.part(byte.to_ascii_lowercase().into()))
    }

    /// Derives the field of a numbered part, such as a column of a table.
    fn part(self, number: usize) -> Self {
        Self((self.0 ^ number as u32).wrapping_mul(0x0100_0193).wrapping_add(1))
    }
}

/// A cell, a string or a run of text, or as much of one as a piece holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Value {
    /// Its range in the piece, without the quotes around it.
    pub range: Range<usize>,
    pub field: ValueField,
    pub quoting: Quoting,
    /// Whether it is in one of the fields that the user named with `--field`.
    pub is_picked: bool,
    /// The charset of its SQL column, if that cannot store every character.
    pub charset: Option<Encoding>,
}

/// A key, a column name or an attribute name, which must differ from the others in its group.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub range: Range<usize>,
    pub quoting: Quoting,
    /// The number of its object, table or tag, counted from the start of the text.
    pub group: u64,
    /// Whether its group has names in other pieces too.
    pub is_in_long_group: bool,
}

impl Value {
    fn new(range: Range<usize>, field: ValueField, quoting: Quoting) -> Self {
        Self { range, field, quoting, is_picked: false, charset: None }
    }

    fn plain(range: Range<usize>) -> Self {
        Self::new(range, ValueField::default(), Quoting::Unknown)
    }
}

/// The fields that the user named, and which of them have occurred in the text.
#[derive(Clone, Debug, Default)]
pub(crate) struct PickedFields {
    names: Arc<[String]>,
    are_seen: Vec<bool>,
}

impl PickedFields {
    /// Marks the names that `is_meant` accepts as seen, and returns whether there are any.
    fn has(&mut self, is_meant: impl Fn(&str) -> bool) -> bool {
        let named = self.names.iter().zip(&mut self.are_seen).filter(|(name, _)| is_meant(name));
        named.map(|(_, is_seen)| *is_seen = true).count() > 0
    }
}

/// A position at which a piece violates its syntax, with the reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SyntaxError {
    pub index: usize,
    pub why: &'static str,
}

/// Says where a piece has names that must be distinct from each other, or must match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum NameEvent {
    /// Starts a group of distinct names: the keys of an object, the columns of a table or the attributes of a tag.
    OpenGroup,
    CloseGroup,
    /// A name in the innermost open group. If it is not complete, the next piece has more of it.
    Name {
        range: Range<usize>,
        quoting: Quoting,
        is_complete: bool,
    },
    /// The name in an XML start tag.
    StartTag(Range<usize>),
    /// The name in an XML end tag, or `None` for `/>`.
    EndTag(Option<Range<usize>>),
}

/// What a lexer finds in a piece.
#[derive(Clone, Default)]
struct Tokens {
    values: Vec<Value>,
    names: Vec<NameEvent>,
    /// This lasts from piece to piece.
    picked: PickedFields,
}

impl Tokens {
    fn clear(&mut self) {
        self.values.clear();
        self.names.clear();
    }
}

trait Lexer: Send + Sync {
    /// Adds the values and names of the next piece to `out`, in order.
    fn split(&mut self, text: &[u8], out: &mut Tokens) -> Result<(), SyntaxError>;

    /// Returns the syntax error that there would be if the text ended here.
    fn left_open(&self) -> Option<&'static str>;

    /// Lists the names of the fields, if they are known from the start.
    fn field_names(&self) -> &[String] {
        &[]
    }

    fn boxed_clone(&self) -> Box<dyn Lexer>;
}

impl Clone for Box<dyn Lexer> {
    fn clone(&self) -> Self {
        self.boxed_clone()
    }
}

/// Splits the pieces of one text into values. After a syntax error, the rest is treated as plain text.
#[derive(Clone)]
pub(crate) struct Splitter {
    syntax: Syntax,
    lexer: Option<Box<dyn Lexer>>,
    tokens: Tokens,
    /// The numbers of the open groups of names, outermost first.
    open_groups: Vec<u64>,
    groups_started: u64,
}

impl Splitter {
    /// Makes a splitter for a text that begins with `start`, in which the user named these `fields`.
    pub(crate) fn new(syntax: Syntax, start: &[u8], fields: &Arc<[String]>) -> Self {
        let picked = PickedFields { names: Arc::clone(fields), are_seen: vec![false; fields.len()] };
        Self {
            syntax,
            lexer: syntax.spec().map(|spec| (spec.lexer)(head(start))),
            tokens: Tokens { picked, ..Tokens::default() },
            open_groups: Vec::new(),
            groups_started: 0,
        }
    }

    pub(crate) fn syntax(&self) -> Syntax {
        self.syntax
    }

    /// Replaces `values` with those of the next piece.
    pub(crate) fn split(&mut self, text: &[u8], is_last: bool, values: &mut Vec<Value>) -> Result<(), SyntaxError> {
        self.tokens.clear();
        let outcome = self.lexer.as_mut().map_or(Ok(()), |lexer| {
            lexer.split(text, &mut self.tokens)?;
            std::mem::swap(values, &mut self.tokens.values);
            if matches!(self.syntax, Syntax::Sql | Syntax::Xml | Syntax::Html) {
                add_names(text, values);
            }
            // A cell that ends with the piece may go on in the next.
            if let Some(Value { range, quoting: Quoting::Bare { is_whole, .. }, .. }) = values.last_mut() {
                *is_whole &= is_last || range.end < text.len();
            }
            lexer.left_open().filter(|_| is_last).map_or(Ok(()), |why| Err(SyntaxError { index: text.len(), why }))
        });
        if outcome.is_err() || self.lexer.is_none() {
            self.syntax = Syntax::Text;
            self.lexer = None;
            self.tokens.clear();
            *values = vec![Value::plain(0..text.len())];
        }
        outcome
    }

    /// Returns the names in the piece that was just split. Call it once for each piece.
    pub(crate) fn take_names(&mut self) -> Vec<Name> {
        let earlier_groups = self.groups_started;
        let mut names = Vec::new();
        for event in self.tokens.names.drain(..) {
            match event {
                NameEvent::OpenGroup => {
                    self.groups_started += 1;
                    self.open_groups.push(self.groups_started);
                }
                NameEvent::CloseGroup => _ = self.open_groups.pop(),
                NameEvent::Name { range, quoting, .. } => {
                    let group = self.open_groups.last().copied().unwrap_or_default();
                    names.push(Name { range, quoting, group, is_in_long_group: group <= earlier_groups });
                }
                NameEvent::StartTag(_) | NameEvent::EndTag(_) => {}
            }
        }
        if !self.open_groups.is_empty() {
            names
                .iter_mut()
                .for_each(|name| name.is_in_long_group |= self.open_groups.binary_search(&name.group).is_ok());
        }
        names
    }

    /// Checks that the next piece has the same structure as raw `bytes` and as decoded `text`. If it has not, this lists
    /// the values whose bytes may be the cause: those with NULs, or with a trail byte that is also a sign of syntax.
    pub(crate) fn values_that_decoding_breaks(
        &self,
        bytes: &[u8],
        text: &[u8],
        is_last: bool,
    ) -> Option<Vec<Range<usize>>> {
        let mut lexer = self.lexer.clone()?;
        let [old, new] = [bytes, text].map(|piece| Fingerprinter::of_piece(self.syntax, lexer.clone(), piece, is_last));
        old.compare(&new).err()?;
        let mut tokens = Tokens::default();
        lexer.split(bytes, &mut tokens).ok()?;
        let is_suspect = |range: &Range<usize>| {
            let with_delimiter = &bytes[range.start..bytes.len().min(range.end + 1)];
            let has_trail = || with_delimiter.windows(2).any(|pair| !pair[0].is_ascii() && b"\\|".contains(&pair[1]));
            with_delimiter.contains(&0) || has_trail() && str::from_utf8(with_delimiter).is_err()
        };
        Some(tokens.values.into_iter().map(|value| value.range).filter(is_suspect).collect())
    }

    /// Finds the values that are binary data in the next piece, before it is decoded.
    pub(crate) fn binary_parts(&self, bytes: &[u8]) -> Vec<Range<usize>> {
        let Some(mut lexer) = self.lexer.clone().filter(|_| self.syntax == Syntax::Sql) else { return Vec::new() };
        let mut tokens = Tokens::default();
        // The values before a syntax error are still right.
        let _ = lexer.split(bytes, &mut tokens);
        tokens.values.into_iter().filter(|value| value.quoting == Quoting::Binary).map(|value| value.range).collect()
    }

    /// Returns the first field that the user named and that has not occurred so far.
    pub(crate) fn unseen_field(&self) -> Option<&str> {
        let picked = &self.tokens.picked;
        picked.names.iter().zip(&picked.are_seen).find(|(_, is_seen)| !**is_seen).map(|(name, _)| &**name)
    }

    pub(crate) fn field_names(&self) -> &[String] {
        self.lexer.as_ref().map_or(&[], |lexer| lexer.field_names())
    }
}

/// Adds the words outside ASCII that stand between the values, such as the names of tables and elements.
fn add_names(text: &[u8], values: &mut Vec<Value>) {
    let known = values.len();
    let mut at = 0;
    for index in 0..=known {
        let next = values[..known].get(index).map_or(text.len()..text.len(), |value| value.range.clone());
        let gap = text.get(at..next.start).filter(|gap| !gap.is_ascii()).unwrap_or_default();
        for word in gap.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric()) {
            let bom_len = if word.starts_with(BOM) { BOM.len() } else { 0 };
            values.extend((!word[bom_len..].is_ascii()).then(|| Value::plain(at + bom_len..at + word.len())));
            at += word.len() + 1;
        }
        at = next.end;
    }
    if values.len() > known {
        values.sort_by_key(|value| value.range.start);
    }
}

fn contains(text: &[u8], part: &str) -> bool {
    memchr::memmem::find(text, part.as_bytes()).is_some()
}

fn starts_with_word(text: &[u8], word: &str) -> bool {
    text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()))
}

/// Finds the LF that ends the line at `at`, or else the end.
fn line_end(text: &[u8], at: usize) -> usize {
    memchr::memchr(b'\n', &text[at..]).map_or(text.len(), |len| at + len)
}
