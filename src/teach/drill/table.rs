//! Finds a table with a row of headings in a file that a spreadsheet has saved.

/// How many lines, such as a title, may stand above the headings.
const MAX_LINES_ABOVE: usize = 10;

pub(super) struct SpreadsheetTable {
    /// In lower case.
    pub headings: Vec<String>,
    pub lines_above: usize,
    /// The cells of each row, with the number of the row's line in the file.
    pub rows: Vec<(usize, Vec<String>)>,
}

impl SpreadsheetTable {
    /// Finds the first line that has one of the `wanted` headings, with any usual separator, and reads the rows under it.
    pub(super) fn find(text: &str, wanted: &[&str]) -> Option<Self> {
        let lines = Vec::from_iter(text.split('\n'));
        (0..lines.len().min(MAX_LINES_ABOVE)).find_map(|above| {
            let (separator, headings) = [b',', b';', b'\t', b'|']
                .into_iter()
                // Building a CSV reader is slow, and all separators that the line lacks give the same single cell.
                .filter(|separator| *separator == b',' || lines[above].as_bytes().contains(separator))
                .map(|separator| {
                    (separator, cells(lines[above], separator).next().map(|(_, row)| row).unwrap_or_default())
                })
                .max_by_key(|(_, headings)| headings.len())?;
            let headings = Vec::from_iter(headings.iter().map(|heading| heading.to_lowercase().replace('_', " ")));
            headings.iter().any(|heading| wanted.contains(&heading.as_str())).then(|| {
                // Under a single heading, a comma is part of the value.
                let separator = if headings.len() == 1 { 0 } else { separator };
                let body = lines[above + 1..].join("\n");
                Self {
                    headings,
                    lines_above: above,
                    rows: cells(&body, separator).map(|(line, row)| (above + 1 + line, row)).collect(),
                }
            })
        })
    }

    /// Returns the indexes of the columns that have one of these headings.
    pub(super) fn columns(&self, wanted: &[&str]) -> Vec<usize> {
        (0..self.headings.len()).filter(|index| wanted.contains(&self.headings[*index].as_str())).collect()
    }
}

fn cells(text: &str, separator: u8) -> impl Iterator<Item = (usize, Vec<String>)> {
    let reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    reader.into_records().flatten().map(|record| {
        let line = record.position().map_or(1, |position| position.line() as usize);
        (
            line,
            record
                .iter()
                .map(|cell| Vec::from_iter(cell.trim().trim_matches('"').split_whitespace()).join(" "))
                .collect(),
        )
    })
}

/// Converts every kind of line end to a line feed, and removes invisible characters that editors leave.
pub(super) fn tidied(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n").replace(['\u{FEFF}', '\u{200B}', '\u{1A}'], "")
}
