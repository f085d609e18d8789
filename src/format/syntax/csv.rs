//! Splits CSV into cells. The delimiter (comma, semicolon, tab or bar) and the header row are guessed from the first
//! records.
//!
//! A cell's field is its column.

use super::{
    BOM, HEAD, Lexer, NameEvent, PickedFields, Quoting, Syntax, SyntaxError, SyntaxSpec, Tokens, Value, ValueField,
};

pub(super) const SPEC: SyntaxSpec = SyntaxSpec {
    syntax: Syntax::Csv,
    name: "csv",
    title: "CSV",
    extensions: &["csv", "tsv", "psv", "tab"],
    is_start: |head| {
        DELIMITERS.iter().any(|it| may_be_table(head, *it)) && TableSample::best(head).is_clearly_a_table()
    },
    lexer: |head| Box::new(Csv::new(head)),
};

/// The delimiters that are tried. Of two that fit equally well the earlier is chosen, since it occurs less often in
/// cells.
const DELIMITERS: [u8; 4] = *b"\t;,|";
const RECORDS_SAMPLED: usize = 24;
/// How many rows of titles and notes may stand above the header.
const MAX_TITLES: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum CsvState {
    BeforeCell,
    Bare,
    Quoted,
}

#[derive(Clone)]
struct Csv {
    delimiter: u8,
    header: Vec<String>,
    /// For each column, whether the user named it. The first piece fills this in.
    are_picked: Option<Vec<bool>>,
    /// The number of the header among the records that are not blank, until it has been passed.
    header_row: Option<usize>,
    /// How many records that are not blank have started, up to the header.
    filled_rows: usize,
    is_row_filled: bool,
    column: usize,
    state: CsvState,
}

/// The first records of a text, split with one delimiter.
struct TableSample<'a> {
    delimiter: u8,
    records: Vec<Vec<&'a [u8]>>,
    /// The commonest number of cells.
    width: usize,
}

/// Tests quickly whether the first records, after any titles, have the same number of cells. Most prose and code fails
/// here.
fn may_be_table(head: &[u8], delimiter: u8) -> bool {
    const LINES: usize = 4 * MAX_TITLES;
    let Some(end) = memchr::memchr_iter(b'\n', head).nth(LINES).filter(|_| !head.starts_with(b"sep=")) else {
        return head.starts_with(b"sep=") || head.contains(&delimiter);
    };
    // This holds the width of each record, and whether it has any text. The last record may be incomplete.
    let mut records = Vec::<(usize, bool)>::with_capacity(LINES + 1);
    let _ = Csv::with_delimiter(delimiter).each_cell(&head[..end], |column, range, _| {
        let is_filled = !head[range].trim_ascii().is_empty();
        match records.last_mut() {
            Some(record) if column > 0 => *record = (column + 1, record.1 || is_filled),
            _ => records.push((1, is_filled)),
        }
    });
    records.pop();
    let mut widths = records.iter().filter(|(_, is_filled)| *is_filled).map(|(width, _)| *width).skip(MAX_TITLES);
    widths.next().is_none_or(|first| first > 1 && widths.all(|width| width == first))
}

impl<'a> TableSample<'a> {
    fn best(head: &'a [u8]) -> Self {
        // Excel names the delimiter on a first line such as `sep=;`.
        if let [b's', b'e', b'p', b'=', delimiter, b'\r' | b'\n', ..] = *head {
            return Self::of(&head[5..], delimiter);
        }
        let tables = DELIMITERS.into_iter().rev().map(|delimiter| Self::of(head, delimiter));
        let best = tables.filter(|table| table.width > 1).max_by_key(|table| table.count(table.width));
        best.unwrap_or_else(|| Self::of(head, b','))
    }

    fn of(head: &'a [u8], delimiter: u8) -> Self {
        let last_end = memchr::memchr2_iter(b'\n', b'\r', head).take(4 * RECORDS_SAMPLED).last();
        let is_cut = head.len() == HEAD || memchr::memchr2_iter(b'\n', b'\r', head).nth(4 * RECORDS_SAMPLED).is_some();
        let head = &head[..last_end.filter(|_| is_cut).unwrap_or(head.len())];
        let mut lexer = Csv::with_delimiter(delimiter);
        let mut records = Vec::<Vec<&[u8]>>::new();
        let _ = lexer.each_cell(head, |column, range, _| match records.last_mut() {
            Some(record) if column > 0 => record.push(&head[range]),
            _ => records.push(vec![&head[range]]),
        });
        records.retain(|record| record.iter().any(|cell| !cell.trim_ascii().is_empty()));
        records.truncate(RECORDS_SAMPLED);
        let mut table = Self { delimiter, records, width: 0 };
        table.width = table.records.iter().map(Vec::len).max_by_key(|&len| (table.count(len), len)).unwrap_or(0);
        table
    }

    fn count(&self, width: usize) -> usize {
        self.records.iter().filter(|record| record.len() == width).count()
    }

    /// Finds the header, which is the first full-width record that is mostly filled. Spreadsheets pad titles with empty
    /// cells.
    fn header_row(&self) -> Option<usize> {
        let filled = |record: &Vec<&[u8]>| record.iter().filter(|cell| !cell.is_empty()).count();
        self.records.iter().position(|record| record.len() == self.width && filled(record) * 2 > self.width)
    }

    /// Whether it is a table, and not prose or code with the same number of commas on each line.
    fn is_clearly_a_table(&self) -> bool {
        let rows = &self.records[self.header_row().filter(|row| *row <= MAX_TITLES).unwrap_or(self.records.len())..];
        let cells = || rows.iter().flat_map(|record| record.iter().skip(1));
        self.width > 1
            && rows.len() > 1
            && rows.len() * self.width > 4
            && rows.iter().all(|record| record.len() == self.width)
            && cells().filter(|cell| cell.starts_with(b" ")).count() * 4 < cells().count()
    }
}

impl Csv {
    fn with_delimiter(delimiter: u8) -> Self {
        Self {
            delimiter,
            header: Vec::new(),
            are_picked: None,
            header_row: None,
            filled_rows: 0,
            is_row_filled: false,
            column: 0,
            state: CsvState::BeforeCell,
        }
    }

    fn new(head: &[u8]) -> Self {
        let table = TableSample::best(head);
        let cells = table.header_row().map(|row| table.records[row].as_slice()).unwrap_or_default();
        let header = cells.iter().map(|cell| String::from_utf8_lossy(cell).trim().replace("\"\"", "\"")).collect();
        Self { header, header_row: table.header_row(), ..Self::with_delimiter(table.delimiter) }
    }

    fn pick(&self, picked: &mut PickedFields) -> Vec<bool> {
        let is_picked = |(index, title): (usize, &String)| {
            // If a column's title is a number, that number means this column and not the column at that position.
            let is_title = |name: &str, title: &str| title.to_lowercase() == name.trim().to_lowercase();
            let is_number = |name: &str| !self.header.iter().any(|title| is_title(name, title));
            picked.has(|name| is_title(name, title) || name.parse() == Ok(index + 1) && is_number(name))
        };
        self.header.iter().enumerate().map(is_picked).collect()
    }

    /// Adds the cells of the header, if this piece has any, as a group of names.
    fn add_column_names(&mut self, text: &[u8], starts_cell: bool, out: &mut Tokens) {
        for (index, value) in out.values.iter().enumerate() {
            let Some(header_row) = self.header_row else { return };
            if value.field == ValueField(1) && (index > 0 || starts_cell) {
                if self.filled_rows > header_row {
                    out.names.push(NameEvent::CloseGroup);
                    self.header_row = None;
                    return;
                }
                self.is_row_filled = false;
            }
            if text[value.range.clone()].trim_ascii().is_empty() {
                continue;
            }
            if !std::mem::replace(&mut self.is_row_filled, true) {
                out.names.extend((self.filled_rows == header_row).then_some(NameEvent::OpenGroup));
                self.filled_rows += 1;
            }
            if self.filled_rows > header_row {
                let is_complete = value.range.end < text.len() || self.state != CsvState::Quoted;
                out.names.push(NameEvent::Name { range: value.range.clone(), quoting: value.quoting, is_complete });
            }
        }
    }

    /// Calls `visit` with the column, the span and the quoting of each cell.
    #[inline]
    fn each_cell(
        &mut self,
        text: &[u8],
        mut visit: impl FnMut(usize, std::ops::Range<usize>, Quoting),
    ) -> Result<(), SyntaxError> {
        let delimiter = self.delimiter;
        let mut at = 0;
        let ends_cell = |byte: &u8| *byte == delimiter || matches!(byte, b'\n' | b'\r');
        while at < text.len() {
            let is_whole = self.state == CsvState::BeforeCell;
            if is_whole {
                let bom_len = if text[at..].starts_with(BOM) { BOM.len() } else { 0 };
                let is_quoted = text.get(at + bom_len) == Some(&b'"');
                self.state = if is_quoted { CsvState::Quoted } else { CsvState::Bare };
                at += if is_quoted { bom_len + 1 } else { 0 };
            }
            let start = at;
            if self.state == CsvState::Quoted {
                let end = closing_quote(text, at);
                visit(self.column, start..end, Quoting::Doubled(b'"'));
                if end == text.len() {
                    break;
                }
                at = end + 1 + text[end + 1..].iter().take_while(|byte| **byte == b' ').count();
                if !text.get(at).is_none_or(ends_cell) {
                    return Err(SyntaxError { index: at, why: "text after a closing quote" });
                }
                self.state = CsvState::Bare;
            } else {
                // Most cells are too short to be worth a vector search.
                let short = text[at..].iter().take(8).position(ends_cell);
                at +=
                    short.or_else(|| memchr::memchr3(delimiter, b'\n', b'\r', &text[at..])).unwrap_or(text.len() - at);
                visit(self.column, start..at, Quoting::Bare { delimiter, is_whole });
            }
            if let Some(&end) = text.get(at) {
                self.state = CsvState::BeforeCell;
                self.column = if end == delimiter { self.column + 1 } else { 0 };
                at += if text[at..].starts_with(b"\r\n") { 2 } else { 1 };
            }
        }
        Ok(())
    }
}

/// Finds the first quote from `at` on that is not doubled, or else the end.
fn closing_quote(text: &[u8], mut at: usize) -> usize {
    while let Some(len) = memchr::memchr(b'"', &text[at..]) {
        if text.get(at + len + 1) != Some(&b'"') {
            return at + len;
        }
        at += len + 2;
    }
    text.len()
}

impl Lexer for Csv {
    fn split(&mut self, text: &[u8], out: &mut Tokens) -> Result<(), SyntaxError> {
        let are_picked = self.are_picked.take().unwrap_or_else(|| self.pick(&mut out.picked));
        let starts_cell = self.state == CsvState::BeforeCell;
        let outcome = self.each_cell(text, |column, range, quoting| {
            let is_picked = are_picked.get(column) == Some(&true);
            out.values.push(Value { is_picked, ..Value::new(range, ValueField(column as u32 + 1), quoting) });
        });
        self.are_picked = Some(are_picked);
        self.add_column_names(text, starts_cell, out);
        outcome
    }

    fn left_open(&self) -> Option<&'static str> {
        (self.state == CsvState::Quoted).then_some("a quote that is never closed")
    }

    fn field_names(&self) -> &[String] {
        &self.header
    }

    fn boxed_clone(&self) -> Box<dyn Lexer> {
        Box::new(self.clone())
    }
}
