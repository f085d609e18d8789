//! The strings of a document's bytes: a list from the start on, and those around the visible rows.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use crate::analysis::strings::{BLOCK_LEN, FoundString, StringFinder, StringOptions};
use crate::codec::source::{Source, describe_io_error};
use crate::tui::state::jobs::{Job, Waker, lock};

/// The most strings that are listed.
pub(crate) const MAX_LISTED: usize = 200_000;
/// The most strings of a container that are listed before the user asks for them. Most repeat the names of its parts.
pub(crate) const MAX_AUTO_LISTED_IN_CONTAINER: usize = 5000;
const MAX_LISTED_LEN: usize = 16 << 20;
/// The strings of binary data up to this size are always listed, for the map.
const MAX_AUTO_LISTED_LEN: u64 = 16 << 20;

#[derive(Default)]
pub(crate) struct ListedStrings {
    pub all: Vec<FoundString>,
    /// The repaired text of each garbled string, by the offset of the string.
    pub repairs: BTreeMap<u64, String>,
    text_len: usize,
    /// Every string that starts before this offset is listed.
    pub reached: u64,
    pub is_done: bool,
    /// Why it stops short of the end.
    pub error: Option<String>,
}

/// The job that lists the strings from the start of the input.
struct StringListing {
    /// The length of the input when it started.
    len: u64,
    /// It stops after the block in which it reaches this many strings.
    limit: usize,
    _job: Job<()>,
}

/// The strings that were found in a document's bytes. They do not depend on its encoding.
#[derive(Default)]
pub(crate) struct StringScans {
    finder: Arc<OnceLock<StringFinder>>,
    listing: Option<StringListing>,
    listed: Arc<Mutex<ListedStrings>>,
    /// The blocks that were last looked at for the visible rows, and their strings.
    near: (Range<u64>, Vec<FoundString>),
    near_job: Option<Job<(Range<u64>, Vec<FoundString>)>>,
}

fn overlapping(all: &[FoundString], range: Range<u64>) -> impl Iterator<Item = &FoundString> {
    all[all.partition_point(|it| it.span.end <= range.start)..].iter().take_while(move |it| it.span.start < range.end)
}

/// The text of `string` with its mojibake repaired, if it has any that can be repaired without loss.
fn repaired(string: &FoundString) -> Option<String> {
    if string.text.is_ascii() {
        return None;
    }
    let text = crate::analysis::repair::repair_string(&string.text, &[]);
    (text != string.text && !text.contains(char::REPLACEMENT_CHARACTER)).then_some(text)
}

impl ListedStrings {
    /// Whether strings cover at least a quarter of `range`.
    pub(crate) fn cover_much_of(&self, range: Range<u64>) -> bool {
        let within = |it: &FoundString| it.span.end.min(range.end) - it.span.start.max(range.start);
        overlapping(&self.all, range.clone()).map(within).sum::<u64>() * 4 >= range.end - range.start
    }

    /// Adds the strings that were `found`. Returns whether there is room for more.
    fn collect(&mut self, found: Vec<FoundString>, reached: u64, limit: usize) -> bool {
        self.text_len += found.iter().map(|it| it.text.len()).sum::<usize>();
        self.all.extend(found);
        self.reached = reached;
        self.all.len() < limit && self.text_len < MAX_LISTED_LEN
    }
}

impl StringScans {
    pub(crate) fn listed(&self) -> MutexGuard<'_, ListedStrings> {
        lock(&self.listed)
    }

    /// Starts listing about `limit` strings, unless that is under way or done.
    pub(crate) fn list(&mut self, source: &Source, options: &StringOptions, limit: usize, waker: &Waker) {
        let is_enough = |listing: &StringListing| {
            let listed = self.listed();
            let has_all = listed.is_done && listed.reached >= listing.len;
            (listing.limit >= limit || has_all) && (listing.len == source.len() || !listed.is_done)
        };
        if self.listing.as_ref().is_some_and(is_enough) {
            return;
        }
        self.listed = Arc::default();
        let finder = Arc::clone(&self.finder);
        let options = options.clone();
        let shared = Arc::clone(&self.listed);
        let reader = source.reader(0..source.len());
        let len = source.len();
        let job = Job::spawn(waker, move |progress| {
            let scanned = finder.get_or_init(|| StringFinder::new(options)).scan(reader, 1, |found, reached| {
                let repairs =
                    Vec::from_iter(found.iter().filter_map(|string| Some((string.span.start, repaired(string)?))));
                let mut listed = lock(&shared);
                listed.repairs.extend(repairs);
                let has_room = listed.collect(found, reached, limit);
                drop(listed);
                if has_room && progress.should_continue(reached) {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            });
            let mut listed = lock(&shared);
            let is_full = (listed.reached < len).then(|| "the list is full; `mojiscope strings` lists all".into());
            listed.error = scanned.err().map(|error| describe_io_error(&error)).or(is_full);
            listed.is_done = true;
        });
        self.listing = Some(StringListing { len, limit, _job: job });
    }

    /// Keeps the strings in the `visible` range of binary data up to date, and lists up to `limit` of a short input.
    pub(crate) fn refresh(
        &mut self,
        source: &Source,
        options: &StringOptions,
        visible: Range<u64>,
        limit: usize,
        waker: &Waker,
    ) {
        if source.len() <= MAX_AUTO_LISTED_LEN {
            self.list(source, options, limit, waker);
        }
        if let Some(near) = self.near_job.as_mut().and_then(Job::take) {
            self.near = near;
            self.near_job = None;
        }
        let is_known = visible.end <= self.listed().reached
            || self.near.0.start <= visible.start && visible.end <= self.near.0.end;
        if !is_known && self.near_job.is_none() {
            let blocks =
                visible.start - visible.start % BLOCK_LEN..visible.end.next_multiple_of(BLOCK_LEN).min(source.len());
            let finder = Arc::clone(&self.finder);
            let options = options.clone();
            let source = source.clone();
            self.near_job = Some(Job::spawn(waker, move |_| {
                let finder = finder.get_or_init(|| StringFinder::new(options));
                let around = |start| finder.around(&source, start).unwrap_or_default();
                let mut found = Vec::from_iter(blocks.clone().step_by(BLOCK_LEN as usize).flat_map(around));
                found.dedup_by(|next, last| next.span.start < last.span.end);
                (blocks, found)
            }));
        }
    }

    /// The known strings that overlap `range`.
    pub(crate) fn within(&self, range: Range<u64>) -> Vec<FoundString> {
        let listed = self.listed();
        overlapping(if range.end <= listed.reached { &listed.all } else { &self.near.1 }, range).cloned().collect()
    }

    #[cfg(any(test, fuzzing))]
    pub(crate) fn are_busy(&self) -> bool {
        self.near_job.is_some() || self.listing.is_some() && !self.listed().is_done
    }
}
