//! Tests that a replaced file keeps its permissions and attributes, and that unsafe replacements are refused.

use std::fs::{self, OpenOptions, Permissions};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::path::PathBuf;

use rustix::fs::{XattrFlags, getxattr, setxattr};
use tempfile::TempDir;

use super::*;
use crate::codec::source::{Output, Replacement, Source, Stamp};

const ACL: &str = "system.posix_acl_access";

fn old_file() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    fs::write(&path, "old").unwrap();
    (folder, path)
}

/// Replaces the file with "new", and calls `meanwhile` just before the commit.
fn replace(path: &Path, force: bool, meanwhile: impl FnOnce()) -> Result<(), ReplaceRefusal> {
    let outcome = Output::replace(path, Stamp::of(path).unwrap(), force).and_then(|mut output| {
        output.write_all(b"new")?;
        meanwhile();
        output.commit()
    });
    outcome.map_err(|error| ReplaceRefusal::of(&error).unwrap().clone())
}

fn assert_refused_unless_forced(path: &Path, refusal: ReplaceRefusal) {
    assert_eq!(check_replaceable(path), Err(refusal.clone()));
    assert_eq!(replace(path, false, || {}), Err(refusal));
    assert_eq!(fs::read(path).unwrap(), b"old");
    assert_eq!(replace(path, true, || {}), Ok(()));
    assert_eq!(fs::read(path).unwrap(), b"new");
}

/// Returns an ACL that lets user 1234 read and write, and the group do nothing.
fn acl() -> Vec<u8> {
    let entries = [(1u16, 6u16, !0u32), (2, 6, 1234), (4, 0, !0), (16, 6, !0), (32, 0, !0)];
    let entries =
        entries.map(|(tag, rights, id)| [&tag.to_le_bytes()[..], &rights.to_le_bytes(), &id.to_le_bytes()].concat());
    [&2u32.to_le_bytes()[..], &entries.concat()].concat()
}

fn attribute(path: &Path, name: &str) -> Option<Vec<u8>> {
    let mut buffer = [0; 4096];
    let len = getxattr(path, name, &mut buffer[..]).ok()?;
    Some(buffer[..len].to_vec())
}

#[test]
fn mode_owner_acl_and_attributes_are_kept() {
    let (_folder, path) = old_file();
    // Each of these needs root or a file system that supports it. Whatever was set must survive.
    let _ = chown(&path, Some(1234), Some(4321));
    let _ = setxattr(&path, "user.tag", &[7; 2000], XattrFlags::empty());
    let _ = setxattr(&path, ACL, &acl(), XattrFlags::empty());
    fs::set_permissions(&path, Permissions::from_mode(0o6750)).unwrap();
    let identity = || {
        let metadata = path.metadata().unwrap();
        (metadata.mode(), metadata.uid(), metadata.gid(), attribute(&path, "user.tag"), attribute(&path, ACL))
    };
    let before = identity();
    assert_eq!(replace(&path, false, || {}), Ok(()));
    assert_eq!(identity(), before);
    assert_eq!(fs::read(&path).unwrap(), b"new");
}

#[test]
fn the_default_acl_of_the_folder_is_not_added() {
    let (folder, path) = old_file();
    let _ = setxattr(folder.path(), "system.posix_acl_default", &acl(), XattrFlags::empty());
    assert_eq!(replace(&path, false, || {}), Ok(()));
    assert_eq!(attribute(&path, ACL), None);
}

#[test]
fn rights_do_not_pass_to_another_owner_or_group() {
    assert_eq!(unix::safe_mode(0o6774, true, true), 0o6774);
    assert_eq!(unix::safe_mode(0o6774, false, true), 0o2774);
    assert_eq!(unix::safe_mode(0o6774, true, false), 0o4744);
}

#[test]
fn a_read_only_file_is_refused() {
    let (_folder, path) = old_file();
    fs::set_permissions(&path, Permissions::from_mode(0o444)).unwrap();
    assert_refused_unless_forced(&path, ReplaceRefusal::ReadOnly);
    assert_eq!(path.metadata().unwrap().mode() & 0o777, 0o444);
}

#[test]
fn a_file_with_another_hard_link_is_refused() {
    let (folder, path) = old_file();
    fs::hard_link(&path, folder.path().join("link")).unwrap();
    assert_refused_unless_forced(&path, ReplaceRefusal::HardLinks { others: 1 });
}

#[test]
fn a_file_with_a_writer_is_refused_but_one_with_a_reader_is_not() {
    let (_folder, path) = old_file();
    let _reader = File::open(&path).unwrap();
    assert_eq!(check_replaceable(&path), Ok(()));
    let _writer = OpenOptions::new().append(true).open(&path).unwrap();
    assert_refused_unless_forced(&path, ReplaceRefusal::OpenForWriting);
}

#[test]
fn what_happens_during_the_work_is_noticed_at_the_commit() {
    let (_folder, path) = old_file();
    assert_eq!(replace(&path, false, || fs::write(&path, "other").unwrap()), Err(ReplaceRefusal::Changed));
    let mut writer = None;
    let open = || writer = OpenOptions::new().append(true).open(&path).ok();
    assert_eq!(replace(&path, false, open), Err(ReplaceRefusal::OpenForWriting));
    assert_eq!(fs::read(&path).unwrap(), b"other");
    assert_eq!(replace(&path, false, || {}), Err(ReplaceRefusal::OpenForWriting));
    drop(writer);
    assert_eq!(replace(&path, false, || fs::remove_file(&path).unwrap()), Err(ReplaceRefusal::Changed));
}

#[test]
fn a_change_after_a_file_was_read_into_memory_is_noticed() {
    let (_folder, path) = old_file();
    let read = Source::from_file_contents(b"old".into(), &path.metadata().unwrap());
    File::options().write(true).open(&path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    let error = Replacement::of(&path, &read).unwrap().push(b"old", b"new").unwrap_err();
    assert_eq!(ReplaceRefusal::of(&error), Some(&ReplaceRefusal::Changed));
}
