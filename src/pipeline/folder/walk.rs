//! Lists the files and folders of a tree, in path order, using the `ignore` crate.
//!
//! The walk skips what git ignores, what `mojiscope.toml` excludes, and the data of version control systems.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use ignore::{DirEntry, WalkBuilder};

use super::names::{FolderNames, NameFinding};
use super::{FileSettings, PathError, ProjectPath, Tree};
use crate::analysis::findings::Scope;
use crate::codec::encoding::Encoding;

/// A walk never enters these folders, even when it includes hidden files.
const VERSION_CONTROL: [&str; 4] = [".git", ".hg", ".svn", ".jj"];

/// A folder that the walk is inside. Its entries share it.
struct OpenFolder {
    tree: Arc<Tree>,
    path: PathBuf,
    /// It is `None` if its `mojiscope.toml` has a mistake. Nothing in it is then touched.
    place: Option<ProjectPath>,
    siblings: OnceLock<FolderNames>,
}

/// A regular file or a folder, under the root.
#[derive(Clone)]
pub(crate) struct FolderEntry {
    pub path: PathBuf,
    pub is_folder: bool,
    pub rules: FileSettings,
    folder: Arc<OpenFolder>,
}

impl FolderEntry {
    pub(crate) fn tree(&self) -> &Arc<Tree> {
        &self.folder.tree
    }

    /// Finds the problems in its own name. Every call in one walk must give the same `scope`.
    pub(crate) fn name_faults(&self, scope: &Scope, named: Option<Encoding>) -> Vec<NameFinding> {
        let Some(name) = self.path.file_name().filter(|name| FolderNames::is_suspect(name)) else { return Vec::new() };
        let siblings = self.folder.siblings.get_or_init(|| FolderNames::in_folder(&self.folder.path, scope));
        siblings.faults(name, named.or(self.rules.encoding), || self.tree().neighbours_of(&self.path))
    }
}

/// Returns whether `entry` holds the data of a version control system. A bare git repository can have any name.
pub(super) fn is_version_control(entry: &DirEntry) -> bool {
    VERSION_CONTROL.iter().any(|name| entry.file_name() == *name)
        || entry.file_type().is_some_and(|it| it.is_dir()) && is_repository_data(entry.path())
}

/// Recognises a bare git repository, as git does, or a Subversion repository.
fn is_repository_data(folder: &Path) -> bool {
    let has = |name: &str| folder.join(name).exists();
    has("HEAD") && has("objects") && has("refs") || has("format") && has("db/fs-type")
}

/// Fails if `folder` has an ignore file that the walker could not read to its end, such as a FIFO or a device.
fn check_ignore_files(folder: &Path) -> Result<(), PathError> {
    const MAX_LEN: u64 = 16 << 20;
    for path in [".ignore", ".gitignore", ".git/info/exclude"].map(|name| folder.join(name)) {
        let Ok(metadata) = path.metadata() else { continue };
        let is_harmless = || metadata.is_dir() || path.canonicalize().is_ok_and(|real| real == Path::new("/dev/null"));
        let fault = match metadata.is_file() {
            true if metadata.len() > MAX_LEN => "is larger than 16 MiB",
            false if !is_harmless() => "is not a regular file",
            _ => continue,
        };
        let cause = format!("this ignore file {fault}, so the folder was skipped; --no-ignore does not read it");
        return Err(PathError { path: without_dot(path), cause });
    }
    Ok(())
}

impl Tree {
    pub(crate) fn walk(self: &Arc<Self>) -> impl Iterator<Item = Result<FolderEntry, PathError>> + Send + use<> {
        let root_error = self.check_root().err();
        let entries = root_error.is_none().then(|| self.walk_from_root());
        root_error.map(Err).into_iter().chain(entries.into_iter().flatten())
    }

    /// Fails if the root is a repository's own data, or if an ignore file in it or above it is unsafe to read.
    fn check_root(&self) -> Result<(), PathError> {
        let real = self.root.canonicalize().unwrap_or_default();
        if is_repository_data(&real) {
            let cause = "it is a repository's own data, which must not be changed; use a working copy".into();
            return Err(PathError { path: self.root.clone(), cause });
        } else if self.options.takes_ignored {
            return Ok(());
        }
        [&*self.root].into_iter().chain(real.ancestors().skip(1)).try_for_each(check_ignore_files)
    }

    fn walk_from_root(self: &Arc<Self>) -> impl Iterator<Item = Result<FolderEntry, PathError>> + Send + use<> {
        // The folders from the root down to the next entry. The walker calls the filter for an entry just before it
        // yields it, so the filter and the loop below can share this stack.
        let open = Arc::new(Mutex::new(Vec::<Arc<OpenFolder>>::new()));
        let open_in_filter = Arc::clone(&open);
        let (error_sender, filter_errors) = std::sync::mpsc::channel();
        let reads_ignore_files = !self.options.takes_ignored;
        let tree = Arc::clone(self);
        let is_wanted = move |entry: &DirEntry| {
            if !tree.includes(entry.path(), entry.depth()) {
                return false;
            }
            let is_folder = entry.file_type().is_some_and(|it| it.is_dir());
            let place = open_in_filter
                .lock()
                .ok()
                .and_then(|open| Some(open.get(entry.depth() - 1)?.place.as_ref()?.join(entry.file_name())));
            let is_included = place.is_some_and(|place| !place.is_excluded(is_folder)) && !is_version_control(entry);
            if is_included
                && is_folder
                && reads_ignore_files
                && let Err(error) = check_ignore_files(entry.path())
            {
                let _ = error_sender.send(error);
                return false;
            }
            is_included
        };
        // The walker would take `-` for standard input.
        let mut builder = WalkBuilder::new(if self.root == Path::new("-") { Path::new("./-") } else { &self.root });
        builder.standard_filters(reads_ignore_files).hidden(!self.options.takes_hidden);
        let tree = Arc::clone(self);
        let entries =
            builder.sort_by_file_name(Ord::cmp).filter_entry(is_wanted).build().filter_map(move |found| match found {
                Ok(entry) => tree.enter(entry, &mut *open.lock().ok()?).transpose(),
                // A bad line in an ignore file is left to git to report.
                Err(error) => error
                    .io_error()
                    .map(|cause| Err(PathError::io(path_of(&error).unwrap_or(&tree.root), unwrapped(cause)))),
            });
        // The filter's errors come before the entry that follows them, or at the end.
        let entries = entries.map(Some).chain([None]);
        entries.flat_map(move |entry| Vec::from_iter(filter_errors.try_iter().map(Err)).into_iter().chain(entry))
    }

    /// Turns what the walker found into an entry, and pushes it on `open` if it is a folder. The root gives no entry.
    fn enter(
        self: &Arc<Self>,
        found: DirEntry,
        open: &mut Vec<Arc<OpenFolder>>,
    ) -> Result<Option<FolderEntry>, PathError> {
        open.truncate(found.depth());
        let is_folder = found.depth() == 0 || found.file_type().is_some_and(|it| it.is_dir());
        if !is_folder && !found.file_type().is_some_and(|it| it.is_file()) {
            return Ok(None);
        }
        let parent = open.last().cloned();
        let place = parent.as_ref().and_then(|it| it.place.as_ref()).map(|it| it.join(found.file_name()));
        let rules = place.as_ref().map(ProjectPath::rules).unwrap_or_default();
        if is_folder {
            let own = match place {
                _ if self.options.is_isolated => Ok(ProjectPath::default()),
                Some(place) => place.or_own(found.path()),
                None => ProjectPath::of_folder(found.path()),
            };
            let tree = Arc::clone(self);
            let path = found.path().into();
            open.push(Arc::new(OpenFolder { tree, path, place: own.clone().ok(), siblings: OnceLock::new() }));
            own?;
        }
        Ok(parent.map(|folder| FolderEntry { path: without_dot(found.into_path()), is_folder, rules, folder }))
    }
}

/// Drops a leading `./`, unless the path would then look like an option.
fn without_dot(path: PathBuf) -> PathBuf {
    match path.strip_prefix(".") {
        Ok(rest) if !rest.as_os_str().as_encoded_bytes().starts_with(b"-") => rest.into(),
        _ => path,
    }
}

fn path_of(error: &ignore::Error) -> Option<&Path> {
    match error {
        ignore::Error::WithPath { path, .. } => Some(path),
        ignore::Error::WithDepth { err, .. } => path_of(err),
        _ => None,
    }
}

/// Returns the system's own error, without the walker's wrapping.
fn unwrapped(error: &std::io::Error) -> &std::io::Error {
    error.get_ref().and_then(|wrapped| wrapped.source()?.downcast_ref()).unwrap_or(error)
}
