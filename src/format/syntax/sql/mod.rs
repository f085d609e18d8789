//! The lexer for SQL scripts and dumps. A string's field is its column. The strings of binary columns are not text.

mod schema;

use std::ops::Range;
use std::sync::Arc;

use memchr::memmem;

use super::{
    BOM, Lexer, NameEvent, Quoting, Syntax, SyntaxError, SyntaxSpec, Tokens, Value, ValueField, contains, line_end,
    starts_with_word,
};
use schema::{ColumnStorage, DumpSchema};

pub(super) const SPEC: SyntaxSpec = SyntaxSpec {
    syntax: Syntax::Sql,
    name: "sql",
    title: "SQL",
    extensions: &["sql"],
    is_start,
    lexer: |head| Box::new(Sql { has_backslashes: has_backslashes(head), ..Sql::default() }),
};

/// The statements that dumps start with.
const OPENERS: [&str; 12] = [
    "/*M!",
    "insert into ",
    "create table ",
    "create database ",
    "drop table ",
    "set names ",
    "set client_encoding",
    "set statement_timeout",
    "set sql_mode",
    "pragma foreign_keys",
    "begin transaction",
    "\\restrict ",
];
/// How many of the column names in an `INSERT` are remembered.
const MAX_LISTED_COLUMNS: usize = 4096;

fn is_start(head: &[u8]) -> bool {
    let mut lines = head.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with(b"--")).unwrap_or_default();
    // Scripts and style sheets start with `/*!` too, but only MySQL puts a version after it.
    let is_for_version = first.strip_prefix(b"/*!").is_some_and(|rest| rest.first().is_some_and(u8::is_ascii_digit));
    (is_for_version || OPENERS.iter().any(|opener| starts_with_word(first, opener))) && head.contains(&b';')
}

/// Guesses whether backslashes escape in strings, as they do in MySQL and do not in standard SQL.
fn has_backslashes(head: &[u8]) -> bool {
    let mentions = |signs: &[&str]| signs.iter().any(|sign| contains(head, sign));
    let escapes_quote =
        || memmem::find_iter(head, b"\\'").any(|at| !head.get(at + 2).is_none_or(|next| b",); ".contains(next)));
    !mentions(&["PostgreSQL", "standard_conforming_strings", "PRAGMA "])
        && (mentions(&["MySQL", "MariaDB", "/*!", "`", "_binary", "\\\\", "\\\""]) || escapes_quote())
}

#[derive(Clone, Copy, Default, PartialEq)]
enum SqlState {
    #[default]
    Code,
    String {
        quote: u8,
        has_backslashes: bool,
    },
    /// A comment or a dollar-quoted string, with the text that ends it.
    Until(&'static str),
    /// The rows after PostgreSQL's `COPY … FROM stdin;`.
    Rows,
}

/// How far a statement has come.
#[derive(Clone, Copy, Default, PartialEq)]
enum Clause {
    #[default]
    Start,
    Create,
    /// After `CREATE DATABASE`.
    Database,
    /// After `CREATE TABLE`, up to the end of the list of columns.
    Definition,
    /// After that list.
    TableOptions,
    /// After `INSERT`, up to `VALUES`.
    Target,
    Values,
    Copy,
    Other,
}

#[derive(Clone, Default)]
struct Sql {
    has_backslashes: bool,
    state: SqlState,
    clause: Clause,
    schema: DumpSchema,
    table: ValueField,
    /// How many brackets are open.
    depth: usize,
    /// The index of the current item in the outermost brackets, and how many words it has had.
    column: usize,
    words: usize,
    /// The columns that the current `INSERT` or `COPY` names.
    listed: Vec<ValueField>,
    /// What each column of the current rows can store.
    storage: Arc<[ColumnStorage]>,
    /// Whether the current or the next string holds bytes.
    is_binary: bool,
    /// Whether the last piece ended with a backslash.
    is_in_escape: bool,
    is_from_stdin: bool,
}

impl Sql {
    /// Takes a keyword or a name.
    fn add_word(&mut self, text: &[u8], range: Range<usize>, out: &mut Tokens) {
        let word = &text[range.clone()];
        let is = |keyword: &str| word.eq_ignore_ascii_case(keyword.as_bytes());
        self.is_binary = is("_binary");
        match (self.clause, self.depth) {
            (Clause::Start, _) if is("create") => self.clause = Clause::Create,
            (Clause::Start, _) if is("insert") || is("replace") => self.clause = Clause::Target,
            (Clause::Start, _) if is("copy") => self.clause = Clause::Copy,
            (Clause::Start, _) => self.clause = Clause::Other,
            (Clause::Create, 0) if is("table") => self.clause = Clause::Definition,
            (Clause::Create, 0) if is("database") => {
                self.clause = Clause::Database;
                self.schema.start_database();
            }
            (Clause::Database, _) => self.schema.add_database_word(word),
            (Clause::TableOptions, 0) => self.schema.add_table_word(word),
            (Clause::Target, 0) if is("values") => {
                self.clause = Clause::Values;
                self.storage = self.schema.storage_of(self.table, &self.listed);
            }
            (Clause::Copy, 0) if is("from") || is("stdin") => self.is_from_stdin = is("stdin"),
            (Clause::Definition | Clause::Target | Clause::Copy, 0) => self.table = ValueField::named(word),
            (Clause::Target | Clause::Copy, 1) if self.listed.len() < MAX_LISTED_COLUMNS => {
                self.listed.push(ValueField::named(word));
            }
            (Clause::Definition, 1) => {
                self.words += 1;
                if self.words == 1 {
                    self.schema.add_column(word);
                    out.names.push(NameEvent::Name { range, quoting: Quoting::Unknown, is_complete: true });
                } else {
                    self.schema.add_column_word(word, self.words == 2);
                }
            }
            _ => {}
        }
    }

    fn current_storage(&self) -> ColumnStorage {
        self.storage.get(self.column).copied().unwrap_or_default()
    }

    /// Makes a value of the current column.
    fn value(&self, range: Range<usize>, quoting: Quoting) -> Value {
        let charset = if let ColumnStorage::TextIn(charset) = self.current_storage() { Some(charset) } else { None };
        Value { charset, ..Value::new(range, self.table.part(self.column), quoting) }
    }

    fn end_column_list(&mut self, out: &mut Tokens) {
        if self.clause == Clause::Definition && self.depth > 0 {
            self.clause = Clause::TableOptions;
            out.names.push(NameEvent::CloseGroup);
        }
    }

    fn end_statement(&mut self, out: &mut Tokens) {
        self.end_column_list(out);
        if self.clause == Clause::TableOptions {
            self.schema.end_table(self.table);
        }
        self.storage = Arc::default();
        if std::mem::take(&mut self.is_from_stdin) {
            self.state = SqlState::Rows;
            self.storage = self.schema.storage_of(self.table, &self.listed);
        }
        self.clause = Clause::Start;
        self.depth = 0;
        self.column = 0;
        self.listed.clear();
    }

    /// Reads one token outside strings and comments, and returns where it ends.
    fn read_code(&mut self, text: &[u8], at: usize, out: &mut Tokens) -> usize {
        let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
        let mut len = 1;
        match text[at..] {
            [b'-', b'-', ..] => self.state = SqlState::Until("\n"),
            [b'#', ..] if self.has_backslashes => self.state = SqlState::Until("\n"),
            // psql's own commands end with their line.
            [b'\\', ..] if self.clause == Clause::Start && !self.has_backslashes => {
                len = line_end(text, at) - at;
            }
            [b'/', b'*', ..] => (self.state, len) = (SqlState::Until("*/"), 2),
            [b'$', b'$', ..] if !self.has_backslashes => (self.state, len) = (SqlState::Until("$$"), 2),
            [b'E' | b'e', b'\'', ..] => {
                (self.state, len) = (SqlState::String { quote: b'\'', has_backslashes: true }, 2)
            }
            [quote @ (b'\'' | b'"' | b'`'), ..] => {
                self.is_binary |= self.current_storage() == ColumnStorage::Bytes;
                self.state = SqlState::String { quote, has_backslashes: self.has_backslashes && quote != b'`' };
            }
            [b'(', ..] => {
                self.depth += 1;
                if self.depth == 1 {
                    self.column = 0;
                    self.words = 0;
                    out.names.extend((self.clause == Clause::Definition).then_some(NameEvent::OpenGroup));
                }
            }
            [b')', ..] => {
                if self.depth == 1 {
                    self.end_column_list(out);
                }
                self.depth = self.depth.saturating_sub(1);
            }
            [b',', ..] if self.depth == 1 => (self.column, self.words) = (self.column + 1, 0),
            [b';', ..] => self.end_statement(out),
            _ if text[at..].starts_with(BOM) => len = BOM.len(),
            [first, ..] if is_in_word(&first) => {
                len = text[at..].iter().take_while(|byte| is_in_word(byte)).count();
                self.add_word(text, at..at + len, out);
            }
            _ => {}
        }
        at + len
    }

    /// Finds the closing quote, or the end of the piece.
    fn string_end(&mut self, text: &[u8], mut at: usize, quote: u8, has_backslashes: bool) -> usize {
        at += usize::from(std::mem::take(&mut self.is_in_escape));
        let escape = if has_backslashes { b'\\' } else { quote };
        while let Some(len) = text.get(at..).and_then(|rest| memchr::memchr2(quote, escape, rest)) {
            at += len;
            if text[at] == quote && text.get(at + 1) != Some(&quote) {
                return at;
            }
            self.is_in_escape = at + 1 == text.len();
            at += 2;
        }
        text.len()
    }

    /// Reads a string or a quoted name, and returns where the next token starts.
    fn read_string(&mut self, text: &[u8], at: usize, quote: u8, has_backslashes: bool, out: &mut Tokens) -> usize {
        let end = self.string_end(text, at, quote, has_backslashes);
        self.is_binary |= has_controls(&text[at..end]);
        let quoting = match (self.is_binary, has_backslashes) {
            (true, _) => Quoting::Binary,
            (false, true) => Quoting::Backslashed(quote),
            (false, false) => Quoting::Doubled(quote),
        };
        out.values.push(self.value(at..end, quoting));
        if end < text.len() {
            self.state = SqlState::Code;
            self.is_binary = false;
            if quote != b'\'' && self.clause != Clause::Values || self.clause == Clause::Database {
                self.add_word(text, at..end, out);
            }
        }
        end + 1
    }

    /// Reads one cell of a `COPY`, and returns where the next starts.
    fn read_cell(&mut self, text: &[u8], at: usize, out: &mut Tokens) -> usize {
        let end = memchr::memchr2(b'\t', b'\n', &text[at..]).map_or(text.len(), |len| at + len);
        let cell = text[at..end].strip_suffix(b"\r").unwrap_or(&text[at..end]);
        if self.column == 0 && cell == b"\\." {
            self.state = SqlState::Code;
            self.storage = Arc::default();
            return line_end(text, at);
        }
        out.values.push(self.value(at..at + cell.len(), Quoting::Backslashed(b'\t')));
        self.column = text.get(end).map_or(self.column, |end| if *end == b'\t' { self.column + 1 } else { 0 });
        end + 1
    }

    /// Reads a comment or a dollar-quoted string, and returns where the next token starts.
    fn read_until(&mut self, text: &[u8], at: usize, closer: &str, out: &mut Tokens) -> usize {
        let len = memmem::find(&text[at..], closer.as_bytes());
        let end = len.map_or(text.len(), |len| at + len);
        out.values.push(Value::new(at..end, ValueField::default(), Quoting::until(closer)));
        if len.is_some() {
            self.state = SqlState::Code;
        }
        end + closer.len()
    }
}

/// Checks for the controls that text does not have. ESC is allowed, because text may have terminal colours.
fn has_controls(bytes: &[u8]) -> bool {
    bytes.iter().fold(false, |found, byte| found | matches!(byte, 0..=8 | 0x0E..=0x1A | 0x1C..=0x1F))
}

impl Lexer for Sql {
    fn split(&mut self, text: &[u8], out: &mut Tokens) -> Result<(), SyntaxError> {
        let mut at = 0;
        while at < text.len() {
            at = match self.state {
                SqlState::Code => self.read_code(text, at, out),
                SqlState::Rows => self.read_cell(text, at, out),
                SqlState::Until(closer) => self.read_until(text, at, closer, out),
                SqlState::String { quote, has_backslashes } => self.read_string(text, at, quote, has_backslashes, out),
            };
        }
        Ok(())
    }

    fn left_open(&self) -> Option<&'static str> {
        matches!(self.state, SqlState::String { .. } | SqlState::Until("*/" | "$$"))
            .then_some("a quote or a comment that is never closed")
    }

    fn boxed_clone(&self) -> Box<dyn Lexer> {
        Box::new(self.clone())
    }
}
