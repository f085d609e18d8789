//! Gets older versions of files from git for `--since`, by running the `git` program.
//!
//! Each repository is asked once which files differ from the revision. Renamed files are followed to their old paths.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::codec::source::Source;
use crate::codec::unicode::{safe, safe_excerpt, safe_path};

/// How many earlier commits of a file are tried while its versions are damaged.
const MAX_OLDER_VERSIONS: usize = 100;
/// How many deleted files are compared with a new one, to find a rename that git has missed.
const MAX_RENAME_CANDIDATES: usize = 32;
const RENAME_SAMPLE_LEN: u64 = 64 << 10;

/// A revision, in whichever repositories the inputs are in.
pub(crate) struct GitRevision {
    name: String,
    repositories: Mutex<HashMap<PathBuf, Arc<Repository>>>,
}

struct Repository {
    root: PathBuf,
    /// It is `None` before the first commit.
    commit: Option<String>,
    /// Each file that differs from the commit, and its path in the commit unless it is new.
    changed: HashMap<PathBuf, Option<PathBuf>>,
    deleted: Vec<PathBuf>,
    /// The [`line_skeletons`] of the first deleted files.
    deleted_lines: OnceLock<Vec<HashSet<Vec<u8>>>>,
}

/// A file of the working tree, as git knows it.
pub(crate) struct GitFile {
    repository: Arc<Repository>,
    /// Its path from the root of the repository.
    path: PathBuf,
}

/// The bytes of a file at some commit, as they would be checked out.
pub(crate) struct GitVersion {
    pub source: Source,
    pub commit: String,
    path: PathBuf,
}

/// What git printed, and how it ended.
struct GitOutput {
    stdout: Source,
    stderr: String,
    status: ExitStatus,
}

impl GitOutput {
    fn of(root: &Path, arguments: &[&dyn AsRef<OsStr>]) -> io::Result<Self> {
        // In a file, messages cannot fill a pipe that nobody is reading.
        let mut messages = tempfile::tempfile()?;
        let mut command = Command::new("git");
        command.current_dir(root).args(["--no-optional-locks", "--literal-pathspecs"]).args(arguments);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(messages.try_clone()?);
        let mut child = command.spawn().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => io::Error::other("--since needs git, which is not installed or not in PATH"),
            _ => error,
        })?;
        let stdout = Source::copy_of(child.stdout.take().expect("it is piped"));
        let status = child.wait()?;
        let mut stderr = Vec::new();
        messages.rewind()?;
        messages.take(4096).read_to_end(&mut stderr)?;
        Ok(Self { stdout: stdout?, stderr: String::from_utf8_lossy(&stderr).into(), status })
    }

    fn checked(self) -> io::Result<Source> {
        if self.status.success() {
            return Ok(self.stdout);
        }
        let first = self.stderr.lines().next().unwrap_or("it gave no reason");
        Err(io::Error::other(format!("git failed: {}", safe(first.trim_start_matches("fatal: ")))))
    }

    /// Splits the output of a command that was given `-z`.
    fn fields(self) -> io::Result<Vec<Vec<u8>>> {
        let bytes = self.checked()?.read(0..u64::MAX)?;
        Ok(bytes.split(|byte| *byte == 0).filter(|field| !field.is_empty()).map(Vec::from).collect())
    }
}

fn path_of(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    String::from_utf8_lossy(bytes).into_owned().into()
}

/// Returns the ASCII letters and digits of each line. Losing other characters does not change them.
fn line_skeletons(bytes: &[u8]) -> HashSet<Vec<u8>> {
    let skeleton = |line: &[u8]| Vec::from_iter(line.iter().copied().filter(u8::is_ascii_alphanumeric));
    bytes.split(|byte| *byte == b'\n').map(skeleton).filter(|line| !line.is_empty()).collect()
}

impl GitRevision {
    pub(crate) fn new(name: &str) -> Self {
        Self { name: name.into(), repositories: Mutex::default() }
    }

    /// Returns the revision as the user wrote it. It is safe to print.
    pub(crate) fn name(&self) -> String {
        safe_excerpt(&self.name, 60)
    }

    /// Finds the repository of the file or folder at `path`. Fails if there is none, or if it lacks the revision.
    pub(crate) fn locate(&self, path: &Path) -> io::Result<GitFile> {
        let real = path.canonicalize()?;
        let Some(root) = real.ancestors().find(|folder| folder.join(".git").exists()) else {
            return Err(io::Error::other("it is not in a git repository, which --since needs"));
        };
        let mut repositories = self.repositories.lock().unwrap_or_else(PoisonError::into_inner);
        if !repositories.contains_key(root) {
            repositories.insert(root.into(), Arc::new(self.open(root)?));
        }
        Ok(GitFile {
            repository: Arc::clone(&repositories[root]),
            path: real.strip_prefix(root).unwrap_or(&real).into(),
        })
    }

    /// Returns the commit's hash. From here on, git is only given that, and never what the user typed.
    fn resolve(&self, root: &Path) -> io::Result<Option<String>> {
        let unknown = || io::Error::other(format!("git has no revision '{}' in {}", self.name(), safe_path(root)));
        if self.name.starts_with(['-', '^']) {
            return Err(unknown());
        }
        let output =
            GitOutput::of(root, &[&"rev-parse", &"--verify", &"--quiet", &format!("{}^{{commit}}", self.name)])?;
        match output.status.code() {
            Some(1) if self.name == "HEAD" => Ok(None),
            Some(1) => Err(unknown()),
            _ => Ok(Some(String::from_utf8_lossy(&output.checked()?.read(0..256)?).trim().into())),
        }
    }

    fn open(&self, root: &Path) -> io::Result<Repository> {
        let list = |which: &str| GitOutput::of(root, &[&"ls-files", &"-z", &"--exclude-standard", &which])?.fields();
        std::thread::scope(|scope| {
            let untracked = scope.spawn(|| list("--others"));
            let commit = self.resolve(root)?;
            let mut repository = Repository {
                root: root.into(),
                commit: commit.clone(),
                changed: HashMap::new(),
                deleted: Vec::new(),
                deleted_lines: OnceLock::new(),
            };
            let mut new = Vec::new();
            match &commit {
                Some(commit) => repository.add_differences(commit)?,
                None => new = list("--cached")?,
            }
            new.extend(untracked.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
            for path in new.iter().map(|path| path_of(path)) {
                // A file that was only removed from the index is both deleted and untracked.
                let old = repository.deleted.contains(&path).then(|| path.clone());
                repository.changed.insert(path, old);
            }
            Ok(repository)
        })
    }
}

impl Repository {
    fn add_differences(&mut self, commit: &str) -> io::Result<()> {
        let arguments: [&dyn AsRef<OsStr>; 8] = [
            &"diff",
            &"--name-status",
            &"-z",
            &"--find-renames",
            &"--no-ext-diff",
            &"--ignore-submodules",
            &commit,
            &"--",
        ];
        let mut fields = GitOutput::of(&self.root, &arguments)?.fields()?.into_iter();
        while let (Some(status), Some(path)) = (fields.next(), fields.next()) {
            let path = path_of(&path);
            match status[0] {
                b'D' => self.deleted.push(path),
                b'A' => _ = self.changed.insert(path, None),
                b'R' | b'C' => _ = self.changed.insert(path_of(&fields.next().unwrap_or_default()), Some(path)),
                _ => _ = self.changed.insert(path.clone(), Some(path)),
            }
        }
        Ok(())
    }

    /// Reads a file of a commit, with the line endings and the encoding that git would give it in the working tree.
    fn read(&self, commit: &str, path: &Path) -> io::Result<GitVersion> {
        let mut object = OsString::from(format!("{commit}:"));
        object.push(Vec::from_iter(path).join(OsStr::new("/")));
        let source = GitOutput::of(&self.root, &[&"cat-file", &"--filters", &object])?.checked()?;
        Ok(GitVersion { source, commit: commit.into(), path: path.into() })
    }

    /// Finds the deleted file that shares most of its lines with the new file at `path`.
    ///
    /// Git misses a rename that is not staged, or in which the damage has changed most of the bytes.
    fn renamed_from(&self, commit: &str, path: &Path) -> Option<&PathBuf> {
        let sample = |deleted: &PathBuf| self.read(commit, deleted)?.source.read(0..RENAME_SAMPLE_LEN);
        let candidates = self.deleted_lines.get_or_init(|| {
            let first = self.deleted.iter().take(MAX_RENAME_CANDIDATES);
            first.map(|deleted| line_skeletons(&sample(deleted).unwrap_or_default())).collect()
        });
        candidates.first()?;
        let mut start = Vec::new();
        std::fs::File::open(self.root.join(path)).ok()?.take(RENAME_SAMPLE_LEN).read_to_end(&mut start).ok()?;
        let own = line_skeletons(&start);
        let percent_shared =
            |lines: &HashSet<_>| 100 * own.intersection(lines).count() / own.len().max(lines.len()).max(1);
        let (percent, deleted) = candidates.iter().map(percent_shared).zip(&self.deleted).max()?;
        (percent >= 50).then_some(deleted)
    }
}

impl GitFile {
    /// For a folder, returns the files under it that differ from the revision, as paths from that folder.
    pub(crate) fn changed_files(&self) -> impl Iterator<Item = &Path> {
        self.repository.changed.keys().filter_map(|changed| changed.strip_prefix(&self.path).ok())
    }

    /// Returns whether git lists it as changed, renamed or new. An ignored file is none of these.
    pub(crate) fn is_changed(&self) -> bool {
        self.repository.changed.contains_key(&self.path)
    }

    /// Returns whether the revision has no file at this path.
    pub(crate) fn has_new_path(&self) -> bool {
        self.repository.changed.get(&self.path).is_some_and(|old| old.as_ref() != Some(&self.path))
    }

    /// Returns its version at the revision, or `None` if it is new.
    pub(crate) fn version(&self) -> io::Result<Option<GitVersion>> {
        let repository = &self.repository;
        let Some(commit) = &repository.commit else { return Ok(None) };
        match repository.changed.get(&self.path) {
            Some(Some(old)) => repository.read(commit, old).map(Some),
            Some(None) => {
                repository.renamed_from(commit, &self.path).map(|old| repository.read(commit, old)).transpose()
            }
            // It is unchanged, or else ignored and so not in the commit.
            None => Ok(repository.read(commit, &self.path).ok()),
        }
    }

    /// Returns the versions before `version`, the newest first. Renames are followed.
    pub(crate) fn older_versions(
        &self,
        version: &GitVersion,
    ) -> io::Result<impl Iterator<Item = io::Result<GitVersion>> + use<>> {
        let limit = format!("--max-count={MAX_OLDER_VERSIONS}");
        let arguments: [&dyn AsRef<OsStr>; 11] = [
            &"log",
            &"--follow",
            &"--no-show-signature",
            &"--diff-filter=d",
            &"--name-only",
            &"-z",
            &"--format=%H",
            &limit,
            &version.commit,
            &"--",
            &version.path,
        ];
        let mut commit = String::new();
        let mut versions = Vec::new();
        for field in GitOutput::of(&self.repository.root, &arguments)?.fields()? {
            // A line feed separates a commit's hash from the path. A merge has no path.
            match field.strip_prefix(b"\n") {
                Some(path) => versions.push((commit.clone(), path_of(path))),
                None => commit = String::from_utf8_lossy(&field).into(),
            }
        }
        let repository = Arc::clone(&self.repository);
        Ok(versions.into_iter().map(move |(commit, path)| repository.read(&commit, &path)))
    }
}
