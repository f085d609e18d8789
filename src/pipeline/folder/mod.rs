//! Lets the commands work on a whole folder.
//!
//! A [`Tree`] lists its files in path order, and a [`FolderEntry`] opens one of them as text. A file's own bytes may be
//! too few to show its encoding. Then the project's declarations and the encodings of the files near it, its
//! neighbours, are used as further evidence.

mod declarations;
mod in_order;
mod line_ends;
pub(crate) mod names;
mod project;
pub(crate) mod renames;
#[cfg(test)]
mod tests;
mod walk;

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fmt, io};

pub(crate) use declarations::DeclarationFiles;
pub(crate) use in_order::{Outbox, in_order};
pub(crate) use line_ends::LineEnds;
#[cfg(fuzzing)]
pub(crate) use project::Project;
pub(crate) use project::{FileSettings, ProjectPath};
pub(crate) use walk::FolderEntry;

use super::{Declared, TextInput};
use crate::analysis::detect::{Basis, Detection, Neighbours, detect_among, detect_source};
use crate::analysis::language::Languages;
use crate::codec::encoding::{Encoding, State};
use crate::codec::source::{Input, Source, describe_io_error};
use crate::codec::unicode::{safe, safe_path};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WalkOptions {
    pub takes_hidden: bool,
    pub takes_ignored: bool,
    /// Whether `mojiscope.toml` is ignored.
    pub is_isolated: bool,
    pub languages: Languages,
}

/// A folder that the user named, or a list of files that were named together.
pub(crate) struct Tree {
    /// It is empty for a list of files.
    pub root: PathBuf,
    /// The files, if they are listed and not found by a walk.
    listed: Option<Vec<PathBuf>>,
    /// If it is set, a walk visits only these paths.
    only: Option<HashSet<PathBuf>>,
    declarations: DeclarationFiles,
    options: WalkOptions,
    /// For each folder, the files in legacy encodings at or under it.
    legacy: OnceLock<HashMap<PathBuf, Neighbours>>,
}

/// An error with one path, which does not stop the walk. It is safe to print.
#[derive(Clone, Debug)]
pub(crate) struct PathError {
    pub path: PathBuf,
    pub cause: String,
}

impl PathError {
    pub(crate) fn io(path: &Path, error: &io::Error) -> Self {
        Self { path: path.into(), cause: describe_io_error(error) }
    }
}

impl fmt::Display for PathError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", safe_path(&self.path), safe(&self.cause))
    }
}

/// A file of a tree, and how to read it.
pub(crate) struct TextFile {
    pub source: Source,
    pub encoding: Encoding,
    /// The detection from its bytes and its neighbours. It is there even if the encoding is named.
    pub detection: Detection,
    pub is_named: bool,
}

impl Tree {
    pub(crate) fn new(root: &Path, options: WalkOptions) -> Arc<Self> {
        Arc::new(Self::whole(root, options))
    }

    fn whole(root: &Path, options: WalkOptions) -> Self {
        Self {
            root: root.into(),
            listed: None,
            only: None,
            declarations: Default::default(),
            options,
            legacy: OnceLock::new(),
        }
    }

    /// Returns this tree with nothing but `files`, which are paths from its root. Other folders are not even read.
    pub(crate) fn limited_to<'a>(&self, files: impl Iterator<Item = &'a Path>) -> Arc<Self> {
        let only = Some(files.flat_map(Path::ancestors).map(PathBuf::from).collect());
        Arc::new(Self { only, ..Self::whole(&self.root, self.options) })
    }

    /// Returns whether a walk may visit the entry at `path`, which is `depth` levels below the root.
    fn includes(&self, path: &Path, depth: usize) -> bool {
        let above = || path.ancestors().nth(depth).unwrap_or(&self.root);
        self.only.as_ref().is_none_or(|only| path.strip_prefix(above()).is_ok_and(|within| only.contains(within)))
    }

    /// Groups files that were named together, so that they are evidence for each other as those in a folder are.
    pub(crate) fn of_files(files: Vec<PathBuf>, options: WalkOptions) -> Arc<Self> {
        Arc::new(Self { listed: Some(files), ..Self::whole(Path::new(""), options) })
    }

    pub(crate) fn declared_for(&self, path: &Path) -> Declared {
        self.declarations.declared_for(path)
    }

    /// Detects the encodings of all the files, once. This is put off until a file is in doubt or is to be converted.
    fn detect_all(self: &Arc<Self>) -> &HashMap<PathBuf, Neighbours> {
        self.legacy.get_or_init(|| {
            let mut by_folder = HashMap::<PathBuf, Neighbours>::new();
            let detect_one = |path: PathBuf, outbox: &Outbox<'_, (PathBuf, Neighbours)>| {
                let source = open(&path).ok().filter(|source| source.as_bytes().is_none_or(may_be_legacy));
                let detection = source.and_then(|source| detect_source(&source, self.options.languages).ok());
                if let Some(own) = detection.and_then(|detection| Neighbours::of(&detection, 1)) {
                    outbox.send((path, own), 0);
                }
            };
            let files: Box<dyn Iterator<Item = PathBuf> + Send> = match &self.listed {
                Some(files) => Box::new(files.iter().filter(|path| path.is_file()).cloned()),
                None => Box::new(self.walk().flatten().filter(|entry| !entry.is_folder).map(|entry| entry.path)),
            };
            in_order(files, rayon::current_num_threads(), detect_one, |(path, own)| {
                self.folders_of(&path).for_each(|folder| by_folder.entry(folder.into()).or_default().merge(&own));
                true
            });
            by_folder
        })
    }

    /// Returns the folders of the tree that contain `path`, innermost first. The root is the empty path.
    fn folders_of<'a>(&self, path: &'a Path) -> impl Iterator<Item = &'a Path> + use<'a> {
        let root = self.root.strip_prefix(".").unwrap_or(&self.root);
        let path = path.strip_prefix(".").unwrap_or(path);
        path.strip_prefix(root).unwrap_or(path).ancestors().skip(1)
    }

    /// Returns the evidence of the nearest files in legacy encodings, and of more distant ones as long as they agree.
    fn neighbours_of(self: &Arc<Self>, path: &Path) -> Option<Neighbours> {
        let by_folder = self.detect_all();
        let mut outwards = self.folders_of(path).filter_map(|folder| by_folder.get(folder));
        let nearest = outwards.next()?;
        Some(outwards.map_while(|wider| nearest.backed_by(wider)).last().unwrap_or_else(|| nearest.clone()))
    }
}

/// Quickly rules out ASCII, UTF-8 and binary files, so that most files need no detection.
fn may_be_legacy(bytes: &[u8]) -> bool {
    memchr::memchr(0, bytes).is_none() && simdutf8::basic::from_utf8(bytes).is_err()
}

/// Opens a file. A small one is read into memory once, for all the passes over it.
fn open(path: &Path) -> io::Result<Source> {
    const SMALL: u64 = 1 << 20;
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    if let len @ ..=SMALL = metadata.len() {
        let mut bytes = Vec::with_capacity(len as usize + 1);
        if file.take(SMALL + 1).read_to_end(&mut bytes)? as u64 <= SMALL {
            return Ok(Source::from_file_contents(bytes, &metadata));
        }
    }
    match Input::open(path)? {
        Input::Seekable(source) => Ok(source),
        Input::Stream { .. } => Err(io::Error::other("its reported size is wrong; name it to read it as a stream")),
    }
}

impl FolderEntry {
    /// Opens the file, or returns `None` for binary data.
    ///
    /// A `named` encoding overrides the one in `mojiscope.toml`, which overrides detection.
    pub(crate) fn open(&self, named: Option<Encoding>) -> io::Result<Option<TextFile>> {
        let source = open(&self.path)?;
        let own = detect_source(&source, self.tree().options.languages)?;
        if own.is_binary {
            return Ok(None);
        }
        let named = named.or(self.rules.encoding).filter(|named| !own.outranks(*named));
        let detection = if named.is_none() { self.tree().weigh(&self.path, &source, own, true)? } else { own };
        let encoding = named.unwrap_or(detection.encoding()).resolve(&source.read(0..4)?);
        Ok(Some(TextFile { source, encoding, detection, is_named: named.is_some() }))
    }

    /// Opens the file for the pipeline, as [`Self::open`] does.
    pub(crate) fn open_text(&self, named: Option<Encoding>) -> io::Result<Option<TextInput>> {
        let Some(TextFile { source, encoding, detection, is_named }) = self.open(named)? else { return Ok(None) };
        let detection = (!is_named).then_some(detection);
        let languages = self.tree().options.languages;
        let text = TextInput::new(safe_path(&self.path), Input::Seekable(source), encoding, detection, languages);
        Ok(Some(TextInput {
            is_found: true,
            declared: self.tree().declared_for(&self.path),
            ..text.with_path(&self.path)
        }))
    }
}

impl Tree {
    /// Adds the project's declarations to what a file's `own` bytes say, and with `uses_neighbours` the files near it.
    pub(crate) fn weigh(
        self: &Arc<Self>,
        path: &Path,
        source: &Source,
        own: Detection,
        uses_neighbours: bool,
    ) -> io::Result<Detection> {
        if own.basis != Basis::Statistics {
            return Ok(own);
        }
        let detection = self.declared_for(path).weigh(source, own, self.options.languages)?;
        if detection.basis == Basis::Statistics && uses_neighbours {
            return self.weigh_neighbours(path, source, detection);
        }
        Ok(detection)
    }

    /// Prepares for converting `text`, which is the file at `path`.
    ///
    /// The East Asian encodings share most of their byte pairs, so a list of rare characters can read well in the wrong
    /// one. A guess is therefore marked as weak if the file is also valid in the multi-byte encoding of its neighbours.
    pub(crate) fn prepare_conversion(self: &Arc<Self>, path: &Path, text: &mut TextInput) -> io::Result<()> {
        const MIN_NEIGHBOURS: u64 = 3;
        // Once a file is converted, it is no longer evidence for the files near it.
        let by_folder = self.detect_all();
        let neighbours = self.folders_of(path).filter_map(|it| by_folder.get(it)).find(|it| it.count >= MIN_NEIGHBOURS);
        let (Some(neighbours), Some(guess), Input::Seekable(source)) = (neighbours, &mut text.detection, &text.input)
        else {
            return Ok(());
        };
        let start = source.read(0..64 << 10)?;
        let is_valid_in = |encoding: Encoding| {
            encoding.is_multi_byte()
                && encoding.units_from(0, State::Initial, &start, false).all(|it| it.fault().is_none())
        };
        let best = &guess.candidates[0];
        let agrees = neighbours.usual().any(|usual| usual == best.encoding || best.equivalents.contains(&usual));
        guess.lacks_backing |= guess.basis == Basis::Statistics && !agrees && neighbours.usual().any(is_valid_in);
        Ok(())
    }

    /// Detects again with the neighbours as evidence, if `own` is weak. Marks the result if they do not support it.
    fn weigh_neighbours(self: &Arc<Self>, path: &Path, source: &Source, own: Detection) -> io::Result<Detection> {
        /// How many files must be in a rare encoding for it to count. The file itself may be one of them.
        const ENOUGH_FOR_RARE: u64 = 3;
        let is_weak = own.is_doubtful() || own.is_rare_guess();
        let neighbours = is_weak.then(|| self.neighbours_of(path)).flatten();
        let count = neighbours.as_ref().map_or(0, |it| it.count);
        let weighed = match neighbours {
            Some(neighbours) => detect_among(source, self.options.languages, neighbours)?,
            None => own.clone(),
        };
        let is_backed = weighed.follows_neighbours
            && (count >= ENOUGH_FOR_RARE || !weighed.is_rare_guess())
            && !rules_out(&own, weighed.encoding());
        let defies_label = weighed.declaration.as_ref().is_some_and(|label| label.is_contradicted);
        let lacks_backing = weighed.basis == Basis::Statistics && (is_weak && !is_backed || defies_label);
        Ok(Detection { lacks_backing, ..weighed })
    }
}

/// Returns whether a file's `own` bytes make `encoding` far less likely than the best reading.
fn rules_out(own: &Detection, encoding: Encoding) -> bool {
    // Neighbours may settle a close call. Beyond these odds they would overrule the file, which is then not converted.
    const ODDS: f64 = 5.0;
    let reading = own.candidates.iter().find(|it| it.encoding == encoding || it.equivalents.contains(&encoding));
    reading.is_none_or(|reading| reading.confidence * ODDS < own.candidates[0].confidence)
}
