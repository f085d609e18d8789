//! Expands a command's arguments into its inputs: the files named on the command line, and those found in the named
//! folders.
//!
//! [`Items`] lists them, and each [`Item`] opens one with the settings of its project.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Failure;
use super::args::{InputsArgs, Origin};
use crate::analysis::language::Languages;
use crate::codec::encoding::Encoding;
use crate::codec::source::Input;
use crate::pipeline::TextInput;
use crate::pipeline::folder::{self, FileSettings, FolderEntry, ProjectPath, Tree};
use crate::pipeline::reference::GitRevision;

#[derive(Debug, Default, clap::Args)]
#[command(next_help_heading = "Folders")]
pub(in crate::cli) struct WalkArgs {
    /// Include hidden files
    #[arg(long)]
    hidden: bool,
    /// Include the files that .gitignore and .ignore leave out
    #[arg(long)]
    no_ignore: bool,
    /// Do not read mojiscope.toml (exclude, ignore, deny, encodings)
    #[arg(long)]
    isolated: bool,
    /// Skip the files that mojiscope.toml excludes, even if they are named on the command line
    #[arg(long, conflicts_with = "isolated")]
    force_exclude: bool,
    /// Take an argument that starts with - as a path if that file exists, since pre-commit passes file names as they are
    #[arg(long, hide = true)]
    pre_commit: bool,
    /// How many threads to use [default: one for each core]
    #[arg(short = 'j', long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
}

impl WalkArgs {
    fn options(&self, languages: Languages) -> folder::WalkOptions {
        folder::WalkOptions {
            takes_hidden: self.hidden,
            takes_ignored: self.no_ignore,
            is_isolated: self.isolated,
            languages,
        }
    }
}

/// A file above this size is split across the cores. Otherwise the files after it would wait for its output.
const SPLIT_ABOVE_LEN: u64 = 2 << 20;

enum NamedInput<'a> {
    One(Origin<'a>),
    Folder(Arc<Tree>),
}

pub(in crate::cli) struct Items<'a> {
    named: Vec<NamedInput<'a>>,
    /// The files that are named, as a group.
    files: Arc<Tree>,
    walk: &'a WalkArgs,
    /// Whether the folders are limited to their changed files, in which case finding no files is normal.
    pub is_limited: bool,
}

pub(in crate::cli) enum Item<'a> {
    /// An input that is named, with its project's rules and the group of all the files that are named.
    Named(Origin<'a>, FileSettings, Arc<Tree>),
    Found(FolderEntry),
}

impl<'a> Items<'a> {
    pub(in crate::cli) fn new(inputs: &'a InputsArgs, walk: &'a WalkArgs, languages: Languages) -> Self {
        if let Some(threads) = walk.threads {
            // If the threads cannot be created, the work is done on one.
            let _ = rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global();
        }
        let named = inputs.origins().into_iter().map(|origin| match origin {
            Origin::Path(path) if path.is_dir() => NamedInput::Folder(Tree::new(path, walk.options(languages))),
            origin => NamedInput::One(origin),
        });
        let named = Vec::from_iter(named);
        let files = named
            .iter()
            .filter_map(|it| if let NamedInput::One(Origin::Path(path)) = it { Some(path.into()) } else { None });
        Self { files: Tree::of_files(files.collect(), walk.options(languages)), named, walk, is_limited: false }
    }

    /// Applies `--part`: replaces each named input with the part that `names` selects.
    pub(in crate::cli) fn select_part(&mut self, names: &'a [String]) -> Result<(), Failure> {
        for named in self.named.iter_mut().filter(|_| !names.is_empty()) {
            match named {
                NamedInput::One(origin) => *origin = origin.part(names),
                NamedInput::Folder(_) => return Err(Failure::new("--part needs a file, not a folder")),
            }
        }
        Ok(())
    }

    /// Takes the current folder in place of standard input, if no input is named at all.
    pub(in crate::cli) fn or_current_folder(mut self, inputs: &InputsArgs, languages: Languages) -> Self {
        if inputs.paths.is_empty() && matches!(self.named[..], [NamedInput::One(Origin::Stdin)]) {
            self.named = vec![NamedInput::Folder(Tree::new(Path::new("."), self.walk.options(languages)))];
        }
        self
    }

    /// Checks that every input is in a repository that has `revision`. With `only_changed`, each folder is then limited
    /// to the files that differ from it.
    pub(in crate::cli) fn locate_in_git(&mut self, revision: &GitRevision, only_changed: bool) -> Result<(), Failure> {
        let locate =
            |path: &Path| revision.locate(path).map_err(|error| Failure::io(Origin::Path(path).name(), &error));
        for named in &mut self.named {
            match named {
                NamedInput::Folder(tree) if only_changed => {
                    *tree = tree.limited_to(locate(&tree.root)?.changed_files())
                }
                NamedInput::Folder(tree) => _ = locate(&tree.root)?,
                // A missing file is reported in its turn, and does not stop the others.
                NamedInput::One(Origin::Path(path)) if !path.exists() => {}
                NamedInput::One(Origin::Path(path)) => _ = locate(path)?,
                NamedInput::One(_) => return Err(Failure::new("--since needs files or folders in a git repository")),
            }
        }
        self.is_limited = only_changed;
        Ok(())
    }

    pub(in crate::cli) fn trees(&self) -> impl Iterator<Item = &Arc<Tree>> {
        self.named.iter().filter_map(|it| if let NamedInput::Folder(tree) = it { Some(tree) } else { None })
    }

    pub(in crate::cli) fn are_all_paths(&self) -> bool {
        self.named.iter().all(|named| matches!(named, NamedInput::Folder(_) | NamedInput::One(Origin::Path(_))))
    }

    pub(in crate::cli) fn has_folder(&self) -> bool {
        self.trees().next().is_some()
    }

    pub(in crate::cli) fn are_many(&self) -> bool {
        self.named.len() > 1 || self.has_folder()
    }

    /// Drops a file that is named again, by whichever path.
    pub(in crate::cli) fn drop_repeats(&mut self) {
        let mut seen = std::collections::HashSet::new();
        self.named.retain(|it| match it {
            NamedInput::One(Origin::Path(path)) => {
                std::fs::canonicalize(path).ok().is_none_or(|real| seen.insert(real))
            }
            _ => true,
        });
    }

    /// Returns the inputs and the options that find the same files, quoted for a shell.
    pub(in crate::cli) fn arguments(&self) -> String {
        let origin = |it: &'_ NamedInput<'a>| match it {
            NamedInput::One(origin) => origin.argument(),
            NamedInput::Folder(tree) => Origin::Path(&tree.root).argument(),
        };
        let paths: Option<Vec<_>> = self.named.iter().map(origin).collect();
        let paths = paths.filter(|paths| paths.len() <= 4).map_or_else(|| "FOLDER…".into(), |paths| paths.join(" "));
        let flags = [
            (self.walk.hidden, " --hidden"),
            (self.walk.no_ignore, " --no-ignore"),
            (self.walk.isolated, " --isolated"),
        ];
        flags.into_iter().filter(|(is_given, _)| *is_given).fold(paths, |words, (_, flag)| words + flag)
    }

    pub(in crate::cli) fn iter(&self) -> impl Iterator<Item = Result<Item<'a>, folder::PathError>> + Send {
        // Files that are named together mostly share their folder.
        let mut last: Option<(PathBuf, ProjectPath)> = None;
        let mut place_of = move |path: &Path| {
            let folder = path.parent().unwrap_or(path);
            let known = last.take().filter(|(known, _)| known == folder);
            let (_, place) =
                last.insert(known.map_or_else(|| ProjectPath::of_folder(folder).map(|it| (folder.into(), it)), Ok)?);
            Ok(place.join(path.file_name().unwrap_or_default()))
        };
        self.named.iter().flat_map(move |named| -> Box<dyn Iterator<Item = _> + Send> {
            let origin = match named {
                NamedInput::Folder(tree) => return Box::new(tree.walk().map(|found| found.map(Item::Found))),
                NamedInput::One(origin) => *origin,
            };
            let place = match origin {
                Origin::Path(path) if !self.walk.isolated && path.is_file() => place_of(path),
                _ => Ok(ProjectPath::default()),
            };
            if self.walk.force_exclude && place.as_ref().is_ok_and(ProjectPath::is_in_excluded_path) {
                return Box::new(std::iter::empty());
            }
            Box::new(std::iter::once(place.map(|place| Item::Named(origin, place.rules(), Arc::clone(&self.files)))))
        })
    }
}

impl Item<'_> {
    pub(in crate::cli) fn origin(&self) -> Origin<'_> {
        match self {
            Self::Named(origin, ..) => *origin,
            Self::Found(entry) => Origin::Path(&entry.path),
        }
    }

    pub(in crate::cli) fn rules(&self) -> FileSettings {
        let (Self::Named(_, rules, _) | Self::Found(FolderEntry { rules, .. })) = self;
        *rules
    }

    pub(in crate::cli) fn is_found(&self) -> bool {
        matches!(self, Self::Found(_))
    }

    pub(in crate::cli) fn is_folder(&self) -> bool {
        matches!(self, Self::Found(FolderEntry { is_folder: true, .. }))
    }

    /// Opens it as text. Returns `None` for what a walk passes over: a folder, or binary data.
    pub(in crate::cli) fn open(
        &self,
        named: Option<Encoding>,
        languages: Languages,
    ) -> Result<Option<TextInput>, Failure> {
        self.open_among(named, languages, false)
    }

    /// Opens a file that is to be replaced. The files beside it are evidence for its encoding, as they are in a walk.
    pub(in crate::cli) fn open_to_replace(
        &self,
        named: Option<Encoding>,
        languages: Languages,
        converts: bool,
    ) -> Result<Option<TextInput>, Failure> {
        let mut text = self.open_among(named, languages, true)?;
        let legacy = text.as_mut().filter(|text| converts && !text.encoding.is_unicode());
        if let (Some(text), Some(path)) = (legacy, self.origin().path()) {
            let tree = match self {
                Self::Named(_, _, tree) => tree,
                Self::Found(entry) => entry.tree(),
            };
            tree.prepare_conversion(path, text).map_err(|error| Failure::io(&text.name, &error))?;
        }
        Ok(text)
    }

    /// `uses_neighbours` says whether the other files that are named count as evidence for a named one.
    fn open_among(
        &self,
        named: Option<Encoding>,
        languages: Languages,
        uses_neighbours: bool,
    ) -> Result<Option<TextInput>, Failure> {
        let cannot_read = |error| Failure::io(self.origin().name(), &error);
        let (origin, rules, files) = match self {
            Self::Named(origin, rules, files) => (origin, rules, files),
            Self::Found(entry) if entry.is_folder => return Ok(None),
            Self::Found(entry) => {
                let text = entry.open_text(named).map_err(cannot_read)?;
                crate::codec::parallel::set_cores_busy(
                    text.as_ref().is_some_and(|text| text.input.len() <= Some(SPLIT_ABOVE_LEN)),
                );
                return Ok(text);
            }
        };
        let mut text = origin.open_text(named, languages)?;
        let project_encoding = rules
            .encoding
            .filter(|project_encoding| text.detection.as_ref().is_some_and(|it| !it.outranks(*project_encoding)));
        if project_encoding.is_some() {
            text = origin.open_text(project_encoding, languages)?;
        }
        if let (Origin::Path(path), Input::Seekable(source)) = (origin, &text.input) {
            text.declared = files.declared_for(path);
            if let Some(own) = text.detection.take() {
                let detection = files.weigh(path, source, own, uses_neighbours).map_err(cannot_read)?;
                text.encoding = detection.encoding();
                text.detection = Some(detection);
            }
        }
        Ok(Some(text))
    }
}
