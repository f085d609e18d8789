//! Walking through the matches of a search, and counting them.

use std::io;
use std::sync::{Arc, Mutex};

use super::jobs::{Job, lock};
use crate::analysis::search::Query;
use crate::codec::text::notation::grouped;

pub(crate) struct ActiveSearch {
    pub query: Query,
    pub counting: Option<MatchCount>,
}

/// The count of the matches in one state of the document.
pub(crate) struct MatchCount {
    /// The generation and the length of the document.
    pub version: (u64, u64),
    pub matches: Arc<Mutex<MatchPositions>>,
    /// `None` once the count is done.
    pub job: Option<Job<io::Result<()>>>,
}

#[derive(Default)]
pub(crate) struct MatchPositions {
    pub starts: Vec<u64>,
    pub total: u64,
}

impl ActiveSearch {
    pub(crate) fn new(query: Query) -> Self {
        Self { query, counting: None }
    }

    #[cfg(any(test, fuzzing))]
    pub(crate) fn is_counting(&self) -> bool {
        self.counting.as_ref().is_none_or(|counting| counting.job.is_some())
    }

    /// `2 of 14` if a match starts at `cursor`, or else `14 matches`. While they are counted, `14+`.
    pub(crate) fn place(&self, cursor: u64) -> Option<String> {
        let counting = self.counting.as_ref()?;
        let matches = lock(&counting.matches);
        let total = format!("{}{}", grouped(matches.total), if counting.job.is_some() { "+" } else { "" });
        Some(match matches.starts.binary_search(&cursor) {
            Ok(index) => format!("match {} of {total}", grouped(index as u64 + 1)),
            Err(_) => format!("{total} {}", if total == "1" { "match" } else { "matches" }),
        })
    }
}
