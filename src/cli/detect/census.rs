//! Counts the encodings, line ends and BOMs of a folder, for the table at the end of `detect`.

use crate::analysis::detect::Basis;
use crate::cli::common::WIDTH;
use crate::codec::text::notation::{counted, grouped};
use crate::pipeline::folder::{LineEnds, TextFile};
use crate::view::{Line, Role};

const MAX_FILES_NAMED: usize = 20;

/// What the census records about one text file.
pub(super) struct CensusEntry {
    name: String,
    encoding: &'static str,
    ends: LineEnds,
    has_bom: bool,
    /// Why its detected encoding is too doubtful to convert it.
    doubt: Option<String>,
}

impl CensusEntry {
    pub(super) fn new(name: String, TextFile { encoding, detection, is_named, .. }: &TextFile, ends: LineEnds) -> Self {
        let mixed = || detection.is_mixed.then(|| format!("not all of it is {encoding}"));
        Self {
            name,
            encoding: if detection.is_ascii { "plain ASCII" } else { encoding.name() },
            ends,
            has_bom: detection.basis == Basis::Bom,
            doubt: detection.doubt().filter(|_| !is_named).or_else(mixed),
        }
    }
}

/// How many files there are: in all, with each kind of line end, with a BOM, and in doubt.
type CensusRow = [u64; LineEnds::ALL.len() + 3];

#[derive(Default)]
pub(super) struct EncodingCensus {
    rows: Vec<(&'static str, CensusRow)>,
    total: CensusRow,
    doubtful: Vec<(String, String)>,
}

impl EncodingCensus {
    pub(super) fn add(&mut self, file: CensusEntry) {
        let index = self.rows.iter().position(|(name, _)| *name == file.encoding).unwrap_or_else(|| {
            self.rows.push((file.encoding, CensusRow::default()));
            self.rows.len() - 1
        });
        for row in [&mut self.rows[index].1, &mut self.total] {
            let [all, ends @ .., boms, doubts] = row;
            *all += 1;
            *boms += u64::from(file.has_bom);
            *doubts += u64::from(file.doubt.is_some());
            ends[file.ends as usize] += 1;
        }
        self.doubtful.extend(file.doubt.filter(|_| self.doubtful.len() < MAX_FILES_NAMED).map(|why| (file.name, why)));
    }

    pub(super) fn lines(mut self) -> Vec<Line> {
        let [files, .., doubts] = self.total;
        if files == 0 {
            return Vec::new();
        }
        self.rows.sort_by_key(|(name, row)| (std::cmp::Reverse(row[0]), *name));
        let titles =
            Vec::from_iter(["files"].into_iter().chain(LineEnds::ALL.map(LineEnds::name)).chain(["BOM", "doubtful"]));
        let columns = Vec::from_iter((0..titles.len()).filter(|column| self.total[*column] > 0));
        let row = |name: &str, role: Role, cell: &dyn Fn(usize) -> (String, Role)| {
            columns.iter().fold(Line::of(name, role).fitted(16), |line, &column| {
                let (text, role) = cell(column);
                line.then(format!("{text:>0$}", titles[column].len().max(grouped(files).len()) + 2), role)
            })
        };
        let counts = |name: &str, role: Role, counts: &CensusRow| {
            row(name, role, &|column| match counts[column] {
                0 => ("·".into(), Role::Faint),
                count => (
                    grouped(count),
                    if ["mixed", "doubtful"].contains(&titles[column]) { Role::Warning } else { Role::Plain },
                ),
            })
        };
        let mut lines = vec![Line::new(), row("Encoding", Role::Faint, &|column| (titles[column].into(), Role::Faint))];
        lines.extend(self.rows.iter().map(|(name, row)| counts(name, Role::Key, row)));
        lines.extend((self.rows.len() > 1).then(|| counts("All text files", Role::Strong, &self.total)));
        if doubts > 0 {
            let advice = ": `mojiscope detect FILE` shows the readings";
            lines.extend([
                Line::new(),
                Line::of(format!("{} in doubt", counted(doubts, "file")), Role::Warning).then(advice, Role::Faint),
            ]);
            for (name, why) in &self.doubtful {
                lines.extend(Line::of(format!("  {name}: "), Role::Strong).then(why, Role::Plain).wrapped(WIDTH, 4));
            }
            let more = doubts - self.doubtful.len() as u64;
            lines.extend((more > 0).then(|| Line::of(format!("  … and {} more", grouped(more)), Role::Faint)));
        }
        lines
    }
}
