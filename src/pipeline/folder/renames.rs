//! Renames files for `fix --names`. A rename never overwrites a file, and the order loses nothing if the work is
//! interrupted.
//!
//! It also finds the symbolic links that the renames would break.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use super::walk::is_version_control;
use crate::codec::source::is_same_file;

const TAKEN: &str = "that name is taken";

pub(crate) struct Rename {
    /// The path as the user gave it or the walk found it.
    pub path: PathBuf,
    pub name: String,
    /// The path without symbolic links. No other rename changes it before this one is made.
    real: PathBuf,
}

/// A symbolic link that leads through the old name of a file.
pub(crate) struct SymbolicLink {
    pub path: PathBuf,
    /// The index of the rename.
    pub broken_by: usize,
}

fn real_path(path: &Path) -> io::Result<PathBuf> {
    let folder = fs::canonicalize(Path::new(".").join(path.parent().unwrap_or(path)))?;
    Ok(folder.join(path.file_name().unwrap_or_default()))
}

impl Rename {
    pub(crate) fn new(path: &Path, name: String) -> io::Result<Self> {
        Ok(Self { path: path.into(), name, real: real_path(path)? })
    }

    pub(crate) fn new_path(&self) -> PathBuf {
        self.path.with_file_name(&self.name)
    }

    /// Whether the new name already leads to this file, as on a system that treats NFC and NFD as equal.
    fn is_respelling(&self) -> bool {
        let new = self.real.with_file_name(&self.name);
        let is_listed = || {
            new.parent()
                .and_then(|it| fs::read_dir(it).ok())
                .is_none_or(|all| all.flatten().any(|it| it.file_name() == *self.name))
        };
        is_same_file(&self.real, &new) && !is_listed()
    }

    /// Fails if the new name is taken, on disk or by an earlier rename in `claimed`. Otherwise adds it to `claimed`.
    pub(crate) fn check_name_is_free(&self, claimed: &mut HashSet<PathBuf>) -> io::Result<()> {
        let new = self.real.with_file_name(&self.name);
        match fs::symlink_metadata(&new) {
            Ok(_) if !self.is_respelling() => Err(io::Error::other(TAKEN)),
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => claimed.insert(new).then_some(()).ok_or_else(|| io::Error::other(TAKEN)),
        }
    }

    /// Renames the file. It never overwrites another.
    pub(crate) fn apply(&self) -> io::Result<()> {
        let new = self.real.with_file_name(&self.name);
        #[cfg(any(target_os = "linux", target_vendor = "apple"))]
        {
            use rustix::fs::{CWD, RenameFlags, renameat_with};
            if renameat_with(CWD, &self.real, CWD, &new, RenameFlags::NOREPLACE).is_ok() {
                return Ok(());
            }
        }
        // Not every file system can check the name and rename in one step.
        self.check_name_is_free(&mut HashSet::new())?;
        fs::rename(&self.real, new)
    }
}

/// Sorts children before their parents, and removes duplicates.
pub(crate) fn put_in_order(renames: &mut Vec<Rename>) {
    renames.sort_by_cached_key(|it| (std::cmp::Reverse(it.real.components().count()), it.real.clone()));
    renames.dedup_by(|one, other| one.real == other.real);
}

/// Finds the symbolic links that the `renames` would break: those under `roots`, including hidden and ignored ones,
/// and those in the folder of a renamed file.
pub(crate) fn links_through(renames: &[Rename], roots: &[&Path]) -> Vec<SymbolicLink> {
    let indexes: std::collections::HashMap<&Path, usize> = renames.iter().map(|it| &*it.real).zip(0..).collect();
    let walk = |(root, max_depth): (&Path, Option<usize>)| {
        let mut builder = ignore::WalkBuilder::new(root);
        builder.standard_filters(false).max_depth(max_depth).sort_by_file_name(Ord::cmp);
        builder.filter_entry(|entry| !is_version_control(entry)).build()
    };
    let broken = |path: PathBuf| {
        let target = fs::read_link(&path).ok()?;
        let mut reached = real_path(&path).ok()?.parent()?.to_owned();
        let mut links = Vec::new();
        for part in target.components() {
            reached.push(part);
            let index = indexes.get(&*reached).filter(|_| matches!(part, Component::Normal(_)));
            links.extend(index.map(|&broken_by| SymbolicLink { path: path.clone(), broken_by }));
            reached = fs::canonicalize(&reached).unwrap_or(reached);
        }
        Some(links)
    };
    let roots = if renames.is_empty() { &[] } else { roots };
    let folders: std::collections::BTreeSet<&Path> = renames.iter().filter_map(|it| it.real.parent()).collect();
    let places = roots.iter().map(|root| (*root, None)).chain(folders.into_iter().map(|folder| (folder, Some(1))));
    let links = places.flat_map(walk).flatten().filter(|entry| entry.path_is_symlink());
    links.filter_map(|entry| broken(entry.into_path())).flatten().collect()
}
