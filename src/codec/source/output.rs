//! Writing a file so that it has either its old bytes or all of the new ones.
//!
//! The new bytes go to a file without a name, which the system removes however the process ends. Only a whole result
//! gets a name, and is renamed over the old file. So no signal handler is needed.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::identity::{ReplaceRefusal, check_replaceable, copy_identity, rename_over};
use super::{Source, Stamp};

/// As many symbolic links as Linux follows.
const MAX_LINKS: usize = 40;

/// An unbuffered writer. Dropped without [`Self::commit`], it leaves a regular file as it was.
#[derive(Debug)]
pub(crate) struct Output {
    /// `None` for standard output on systems where it is not available as a file.
    file: Option<File>,
    /// The regular file to make or replace. Anything else is written directly.
    target: Option<PathBuf>,
    /// How the target was when it was read. If this is set, the commit refuses an unsafe replacement.
    as_read: Option<Stamp>,
    is_mid_line: bool,
}

impl Output {
    fn new(file: Option<File>, target: Option<PathBuf>) -> Self {
        Self { file, target, as_read: None, is_mid_line: false }
    }

    /// Opens standard output, without the line buffer of [`io::stdout`].
    pub(crate) fn stdout() -> Self {
        Self::new(stdout_file(), None)
    }

    /// Starts a file at `path`. Fails at once if it could not be written.
    pub(crate) fn create(path: &Path) -> io::Result<Self> {
        let direct = |file| Self::new(Some(file), None);
        let target = match follow_links(path)? {
            Destination::Descriptor(link) if link.ends_with("1") => return Ok(Self::stdout()),
            Destination::Descriptor(link) => return OpenOptions::new().append(true).open(link).map(direct),
            Destination::Path(target) => target,
        };
        // A rename would not ask whether the old file may be written, so opening it does.
        match OpenOptions::new().write(true).open(&target).map_err(|error| super::input::or_folder(error, &target)) {
            Ok(file) if !is_regular(&file) => return Ok(direct(file)),
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            Err(error) if target.file_name().is_none() || ends_with_separator(&target) => return Err(error),
            _ => {}
        }
        Ok(Self::new(Some(nameless_file(folder_of(&target))?), Some(target)))
    }

    /// Starts a new version of the regular file at `path`, which was as `as_read` says when it was read.
    ///
    /// Both this and [`Self::commit`] fail with a [`ReplaceRefusal`] if the replacement is unsafe. With `force` it goes
    /// ahead, and keeps as much of the file's identity as it can.
    pub(crate) fn replace(path: &Path, as_read: Stamp, force: bool) -> io::Result<Self> {
        let target = match follow_links(path)? {
            Destination::Path(target) if target.is_file() || !target.exists() => target,
            _ => return Err(io::Error::other("not a regular file")),
        };
        let as_read = (!force).then_some(as_read);
        if let Some(as_read) = as_read {
            check_unchanged_and_replaceable(&target, as_read)?;
        }
        Ok(Self { as_read, ..Self::new(Some(nameless_file(folder_of(&target))?), Some(target)) })
    }

    /// Gives a new file permissions no wider than those of `original`. With `may_run`, that includes execution.
    #[cfg(feature = "program")]
    pub(crate) fn copy_of(self, original: &Path, may_run: bool) -> Self {
        #[cfg(unix)]
        if let (Some(file), Some(_), Ok(original)) = (&self.file, &self.target, fs::metadata(original))
            && let Some(own) = file.metadata().ok().filter(|_| original.is_file())
        {
            use std::os::unix::fs::PermissionsExt;
            // The file was created with the read and write bits that the umask allows. Add execution wherever it allows
            // reading.
            let allowed = own.permissions().mode() & 0o666;
            let allowed = allowed | if may_run { (allowed & 0o444) >> 2 } else { 0 };
            // Some file systems have no permissions to set.
            let _ = file.set_permissions(fs::Permissions::from_mode(allowed & (original.permissions().mode() | 0o600)));
        }
        #[cfg(not(unix))]
        let _ = (original, may_run);
        self
    }

    /// Returns whether the output stays invisible until it is committed.
    pub(crate) fn is_atomic(&self) -> bool {
        self.target.is_some()
    }

    #[cfg(feature = "program")]
    pub(crate) fn is_terminal(&self) -> bool {
        self.file.as_ref().map_or_else(|| io::IsTerminal::is_terminal(&io::stdout()), io::IsTerminal::is_terminal)
    }

    /// Returns whether something was written after the last line feed.
    #[cfg(feature = "program")]
    pub(crate) fn is_mid_line(&self) -> bool {
        self.is_mid_line
    }

    /// Opens what has been written so far for reading, so that it can be verified before the commit.
    ///
    /// Returns `None` unless the output [is atomic](Self::is_atomic). Do not write after this call.
    pub(crate) fn written(&self) -> io::Result<Option<Source>> {
        let file = self.file.as_ref().filter(|_| self.is_atomic());
        file.map(|file| Source::from_file(file.try_clone()?)).transpose()
    }

    /// Puts the new file in place of the old one, with the old one's mode, owner, ACL and extended attributes.
    pub(crate) fn commit(mut self) -> io::Result<()> {
        self.flush()?;
        let Self { file: Some(file), target: Some(target), as_read, .. } = self else { return Ok(()) };
        let finish = |new: &File| {
            if target.exists() {
                match copy_identity(&target, new)? {
                    Some(refusal) if as_read.is_some() => return Err(refusal.into()),
                    // Without this, a power cut after the rename could lose both the old bytes and the new.
                    _ => new.sync_all()?,
                }
            }
            io::Result::Ok(())
        };
        let named = match link_into(&file, folder_of(&target), finish)? {
            Some(named) => named,
            None => copy_into(file, folder_of(&target), finish)?,
        };
        if let Some(as_read) = as_read {
            check_unchanged_and_replaceable(&target, as_read)?;
        }
        rename_over(named.into_temp_path(), &target)
    }
}

fn check_unchanged_and_replaceable(path: &Path, as_read: Stamp) -> Result<(), ReplaceRefusal> {
    check_replaceable(path)?;
    if Stamp::of(path) == Some(as_read) { Ok(()) } else { Err(ReplaceRefusal::Changed) }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.file.as_mut().map_or_else(|| io::stdout().write(bytes), |file| file.write(bytes))?;
        self.is_mid_line = bytes[..count].last().map_or(self.is_mid_line, |last| *last != b'\n');
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.as_mut().map_or_else(|| io::stdout().flush(), Write::flush)
    }
}

/// Returns whether both paths lead to one existing file, through any links.
#[cfg(feature = "program")]
pub(crate) fn is_same_file(one: &Path, other: &Path) -> bool {
    #[cfg(unix)]
    let identity = |path| {
        use std::os::unix::fs::MetadataExt;
        fs::metadata(path).ok().map(|metadata| (metadata.dev(), metadata.ino()))
    };
    #[cfg(not(unix))]
    let identity = |path| fs::canonicalize(path).ok();
    identity(one).is_some_and(|one| Some(one) == identity(other))
}

/// Returns whether this is a regular file. Windows devices, such as NUL, have no metadata or no creation time.
fn is_regular(file: &File) -> bool {
    let has_time = |it: &Metadata| it.created().is_ok_and(|time| time > std::time::UNIX_EPOCH);
    file.metadata().is_ok_and(|it| it.is_file() && (!cfg!(windows) || it.len() > 0 || has_time(&it)))
}

fn stdout_file() -> Option<File> {
    #[cfg(unix)]
    return std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned().ok().map(File::from);
    #[cfg(not(unix))]
    None
}

enum Destination {
    /// A path that is not a symbolic link. It may not exist yet.
    Path(PathBuf),
    /// A file that this process has open, such as /dev/stdout. Whoever opened it expects that very file to be written.
    Descriptor(PathBuf),
}

fn follow_links(path: &Path) -> io::Result<Destination> {
    let own_descriptors = fs::canonicalize("/dev/fd").ok();
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        if own_descriptors.is_some() && fs::canonicalize(folder_of(&path)).ok() == own_descriptors {
            return Ok(Destination::Descriptor(path));
        }
        match fs::read_link(&path) {
            Ok(next) => path = folder_of(&path).join(next),
            Err(_) => return Ok(Destination::Path(path)),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn ends_with_separator(path: &Path) -> bool {
    path.to_string_lossy().ends_with(std::path::is_separator)
}

fn nameless_file(folder: &Path) -> io::Result<File> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{Mode, OFlags};
        let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
        if let Ok(file) = rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)) {
            return Ok(file.into());
        }
    }
    // Fail here if the folder is missing, since the error from tempfile would name a random file.
    fs::metadata(folder)?;
    // Create it with the default permissions, since the result inherits them.
    let named = temporary_name(folder, |name| OpenOptions::new().read(true).write(true).create_new(true).open(name));
    named.map(|named| named.into_file()).map_err(|error| error.kind().into())
}

pub(super) fn temporary_name<T>(
    folder: &Path,
    make: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<NamedTempFile<T>> {
    tempfile::Builder::new().prefix(".mojiscope-").make_in(folder, make)
}

/// Calls `finish` on a file that was opened with `O_TMPFILE`, and gives it a name. Returns `None` for any other file.
#[cfg(target_os = "linux")]
fn link_into(
    file: &File,
    folder: &Path,
    finish: impl Fn(&File) -> io::Result<()>,
) -> io::Result<Option<NamedTempFile<()>>> {
    use rustix::fs::{AtFlags, CWD, linkat};
    finish(file)?;
    let link = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file));
    Ok(temporary_name(folder, |name| Ok(linkat(CWD, &link, CWD, name, AtFlags::SYMLINK_FOLLOW)?)).ok())
}

#[cfg(not(target_os = "linux"))]
fn link_into(_: &File, _: &Path, _: impl Fn(&File) -> io::Result<()>) -> io::Result<Option<NamedTempFile<()>>> {
    Ok(None)
}

/// Copies `file` to a named file and calls `finish` on that. Only a kill during this copy leaves a file behind.
fn copy_into(mut file: File, folder: &Path, finish: impl Fn(&File) -> io::Result<()>) -> io::Result<NamedTempFile<()>> {
    // It is private until it has its final permissions.
    let create = |name: &Path| {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.write(true).create_new(true).open(name)
    };
    let (mut copy, name) = temporary_name(folder, create)?.into_parts();
    file.rewind()?;
    io::copy(&mut file, &mut copy)?;
    // Some file systems have no permissions to set.
    let _ = copy.set_permissions(file.metadata()?.permissions());
    finish(&copy)?;
    Ok(NamedTempFile::from_parts((), name))
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    fn written(path: &Path, bytes: &[u8]) -> Output {
        let mut output = Output::create(path).unwrap();
        output.write_all(bytes).unwrap();
        output
    }

    #[test]
    fn nothing_shows_until_the_commit() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        fs::write(&path, "old").unwrap();
        let state = || (fs::read_to_string(&path).unwrap(), fs::read_dir(&folder).unwrap().count());
        let abandoned = written(&path, b"abandoned");
        assert_eq!(state(), ("old".into(), 1));
        drop(abandoned);
        assert_eq!(state(), ("old".into(), 1));
        written(&path, b"new").commit().unwrap();
        assert_eq!(state(), ("new".into(), 1));
    }

    #[test]
    fn links_and_permissions_stay_on_both_ways() {
        let folder = tempfile::tempdir().unwrap();
        let [path, link] = ["file", "link"].map(|name| folder.path().join(name));
        symlink("file", &link).unwrap();
        written(&link, b"through a dangling link").commit().unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();

        let (unlinked, name) = NamedTempFile::new_in(&folder).unwrap().into_parts();
        name.close().unwrap();
        let portable = Output::new(Some(unlinked), Some(path.clone()));
        for (mut output, text) in [(Output::create(&link).unwrap(), "linked"), (portable, "copied")] {
            output.write_all(text.as_bytes()).unwrap();
            output.commit().unwrap();
            assert_eq!(fs::read_to_string(&path).unwrap(), text);
            assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o640);
            assert!(link.is_symlink() && is_same_file(&link, &path) && !is_same_file(&path, folder.path()));
            assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
        }
    }

    #[test]
    fn a_copy_is_as_private_and_as_executable_as_its_original() {
        let folder = tempfile::tempdir().unwrap();
        let original = folder.path().join("original");
        fs::write(&original, "").unwrap();
        for (index, (mode, may_run, expected)) in
            [(0o700, true, 0o700), (0o700, false, 0o600), (0o400, true, 0o600)].into_iter().enumerate()
        {
            let copy = folder.path().join(index.to_string());
            fs::set_permissions(&original, fs::Permissions::from_mode(mode)).unwrap();
            Output::create(&copy).unwrap().copy_of(&original, may_run).commit().unwrap();
            assert_eq!(fs::metadata(copy).unwrap().permissions().mode() & 0o777, expected);
        }
    }

    #[test]
    fn an_open_descriptor_is_appended_to_and_not_replaced() {
        let mut log = NamedTempFile::new().unwrap();
        log.write_all(b"one ").unwrap();
        let output = written(Path::new(&format!("/dev/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&log))), b"two");
        assert!(!output.is_atomic());
        assert_eq!(fs::read_to_string(log.path()).unwrap(), "one two");
    }

    #[test]
    fn a_hopeless_path_fails_before_any_work() {
        let folder = tempfile::tempdir().unwrap();
        symlink("loop", folder.path().join("loop")).unwrap();
        let cause =
            |name| crate::codec::source::describe_io_error(&Output::create(&folder.path().join(name)).unwrap_err());
        let missing = "no such file or directory";
        assert_eq!(
            ["absent/file", "absent/", ".", "loop"].map(cause),
            [missing, missing, "is a directory", "too many levels of symbolic links"]
        );
    }
}
