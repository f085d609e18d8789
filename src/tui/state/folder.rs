//! A folder in the inspector: its files are checked in the background, and opened one at a time.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use super::jobs::{Job, JobProgress, lock};
use super::scans::parts::tally_container;
use crate::analysis::findings::{Kind, Scope, Tally};
use crate::codec::encoding::Encoding;
use crate::codec::source::{Input, describe_io_error};
use crate::codec::text::notation::{counted, grouped};
use crate::codec::unicode::safe_path;
use crate::pipeline;
use crate::pipeline::folder::{self, FolderEntry, Tree};
use crate::pipeline::parts::{OpenContainer, PartOptions};
use crate::tui::input::line_editor::LineEditor;

pub(crate) const MAX_FILES: usize = 100_000;

/// A text file and its verdict.
pub(crate) struct FolderFile {
    /// The path within the folder, safe to show.
    pub name: String,
    pub entry: Option<FolderEntry>,
    pub encoding: &'static str,
    pub is_doubtful: bool,
    pub is_container: bool,
    /// How many of its parts could not be checked.
    pub unchecked_parts: u64,
    pub tally: Tally,
    /// Why it cannot be read.
    pub error: Option<String>,
}

pub(crate) struct FolderListing {
    /// The files, in the order of their paths.
    pub files: Vec<FolderFile>,
    /// Indexes of the files, worst first.
    pub ranked: Vec<usize>,
    /// The file that the user has moved to or opened.
    pub chosen: Option<usize>,
    pub filter: LineEditor,
    pub container_count: u64,
    pub tally: Tally,
    pub arrivals: Arc<Mutex<Vec<FolderFile>>>,
    pub job: Option<Job<()>>,
    /// A new check of the file that was open, since it may have been saved.
    pub recheck: Option<(usize, Job<Option<FolderFile>>)>,
    pub checker: FileChecker,
}

#[derive(Clone)]
pub(crate) struct FileChecker {
    pub tree: Arc<Tree>,
    pub named: Option<Encoding>,
    pub scope: Scope,
    /// How many binary files were left out of the list.
    pub skipped: Arc<AtomicU64>,
}

impl FolderFile {
    pub(crate) fn rank(&self) -> impl Ord + use<> {
        let plain_warnings = self.tally.warnings - self.tally.count(Kind::NotUtf8);
        Reverse((self.error.is_some(), self.tally.errors, self.is_doubtful, plain_warnings, self.tally.warnings))
    }
}

impl FileChecker {
    /// Checks one entry. Returns `None` for binary data, and for a folder whose name has no problem.
    pub(crate) fn check_entry(
        &self,
        found: Result<FolderEntry, folder::PathError>,
        progress: &JobProgress,
    ) -> Option<FolderFile> {
        let path = found.as_ref().map_or_else(|error| &error.path, |entry| &entry.path);
        let name = safe_path(path.strip_prefix(&self.tree.root).unwrap_or(path));
        let mut file = FolderFile {
            name,
            entry: None,
            encoding: "",
            is_doubtful: false,
            is_container: false,
            unchecked_parts: 0,
            tally: Tally::default(),
            error: None,
        };
        let entry = match found {
            Ok(entry) => entry,
            Err(error) => return Some(FolderFile { error: Some(error.cause), ..file }),
        };
        let faults = entry.name_faults(&self.scope, self.named).into_iter();
        faults.filter(|it| !entry.rules.ignored.has(it.kind)).for_each(|it| file.tally.add_one(it.kind, it.severity));
        if entry.is_folder {
            file.encoding = "folder";
        } else if let Err(error) = self.check(&entry, &mut file, progress) {
            file.error = Some(describe_io_error(&error));
        }
        let is_listed =
            file.tally.total() > 0 || file.error.is_some() || !["folder", "binary"].contains(&file.encoding);
        self.skipped.fetch_add(u64::from(!is_listed && file.encoding == "binary"), Ordering::Relaxed);
        is_listed.then(|| FolderFile { entry: Some(entry).filter(|it| !it.is_folder), ..file })
    }

    /// Returns false if the file is not a container.
    fn check_as_container(
        &self,
        entry: &FolderEntry,
        file: &mut FolderFile,
        progress: &JobProgress,
    ) -> std::io::Result<bool> {
        let Input::Seekable(source) = Input::open(&entry.path)? else { return Ok(false) };
        let Some(container) = OpenContainer::open(&source, &file.name, Some(&entry.path))? else { return Ok(false) };
        let options = PartOptions::new(self.named, self.scope.languages);
        let (tally, unchecked) = tally_container(&container, &options, progress)?;
        file.encoding = container.format.title;
        file.is_container = true;
        file.unchecked_parts = unchecked;
        file.tally.merge(&tally);
        Ok(true)
    }

    fn check(&self, entry: &FolderEntry, file: &mut FolderFile, progress: &JobProgress) -> std::io::Result<()> {
        file.encoding = "binary";
        if self.check_as_container(entry, file, progress)? {
            return Ok(());
        }
        let Some(text) = entry.open_text(self.named)? else { return Ok(()) };
        let detection = text.detection.as_ref();
        file.encoding = if detection.is_some_and(|it| it.is_ascii) { "plain ASCII" } else { text.encoding.name() };
        file.is_doubtful = detection.is_some_and(|it| it.doubt().is_some());
        let mut scan = pipeline::scan(text, &self.scope)?;
        while let Some(batch) = scan.next_batch()?.filter(|_| progress.should_continue(0)) {
            batch.findings.iter().filter(|it| !entry.rules.ignored.has(it.kind())).for_each(|it| file.tally.add(it));
        }
        Ok(())
    }
}

impl FolderListing {
    pub(crate) fn is_busy(&self) -> bool {
        self.job.is_some() || self.recheck.is_some()
    }

    /// Counts the files, as in `12 text files, 1 container, 3 binary skipped`.
    pub(crate) fn file_counts(&self) -> String {
        let skipped = self.checker.skipped.load(Ordering::Relaxed);
        let mut counts = vec![counted(self.files.len() as u64 - self.container_count, "text file")];
        counts.extend((self.container_count > 0).then(|| counted(self.container_count, "container")));
        counts.extend((skipped > 0).then(|| format!("{} binary skipped", grouped(skipped))));
        counts.join(", ")
    }

    pub(crate) fn is_full(&self) -> bool {
        self.files.len() >= MAX_FILES
    }

    pub(crate) fn collect(&mut self) {
        self.job.take_if(|job| job.take().is_some());
        let known = self.files.len();
        let mut has_changed = false;
        self.files.append(&mut lock(&self.arrivals));
        if let Some((index, rechecked)) = self.recheck.as_mut().and_then(|(index, job)| Some((*index, job.take()?))) {
            rechecked.into_iter().for_each(|rechecked| self.files[index] = rechecked);
            self.recheck = None;
            has_changed = true;
        }
        if has_changed || self.files.len() > known {
            self.ranked.extend(known..self.files.len());
            self.ranked.sort_by_key(|index| (self.files[*index].rank(), *index));
            self.container_count = self.files.iter().filter(|file| file.is_container).count() as u64;
            self.tally = Tally::default();
            self.files.iter().for_each(|file| self.tally.merge(&file.tally));
        }
    }
}
