//! Saves an edit that keeps a file's length by writing only the changed bytes.
//!
//! That is instant on a huge file, and keeps its hard links and its inode. A sparse file stays sparse. The overwritten
//! bytes go to the [journal](super::journal), so that older versions of the file can still be read.

use std::fs::{File, OpenOptions};
use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::PoisonError;

use super::journal::{FileId, JOURNAL, Overwritten, file_id};
use super::{ReplaceRefusal, Source, Stamp};

/// An edit of more bytes than this is saved by replacing the file, since the journal is kept in memory.
const MAX_PATCH_LEN: usize = 16 << 20;
/// If the changed ranges are unknown, a file up to this size is compared with the new bytes.
const MAX_COMPARED_LEN: u64 = 256 << 20;
const BLOCK_LEN: u64 = 64 << 10;

/// Makes the file at `path` equal to `new` by overwriting the bytes that differ, and returns how many it wrote.
///
/// Returns `None`, with nothing written, if the file has to be replaced instead: its length would change, too much of
/// it differs, or it cannot be opened for writing. Fails with [`ReplaceRefusal::Changed`] unless it is as `as_read` says.
pub(crate) fn patch_in_place(path: &Path, new: &Source, as_read: Stamp) -> io::Result<Option<u64>> {
    let Some(before) = path.metadata().ok().filter(|it| it.len() == new.len() && !it.permissions().readonly()) else {
        return Ok(None);
    };
    let Some(id) = file_id(&before) else { return Ok(None) };
    // This fails for a program that is running, which can still be replaced.
    let Ok(file) = OpenOptions::new().read(true).write(true).open(path) else { return Ok(None) };
    let Some(ranges) = ranges_to_compare(new, id) else { return Ok(None) };
    let Some(patches) = differences(&Source::from_file(file.try_clone()?)?, new, ranges, id)? else { return Ok(None) };
    if Stamp::from_metadata(&file.metadata()?) != Some(as_read) {
        return Err(ReplaceRefusal::Changed.into());
    }
    let len = patches.iter().map(|(_, bytes)| bytes.len() as u64).sum();
    apply(&file, patches)?;
    // Writing clears setuid and setgid. Only the owner may set them again.
    if file.metadata()?.permissions() != before.permissions() {
        let _ = file.set_permissions(before.permissions());
    }
    Ok(Some(len))
}

/// Returns sorted, disjoint ranges outside which `new` is known to equal the file.
fn ranges_to_compare(new: &Source, id: FileId) -> Option<Vec<Range<u64>>> {
    let changes = new.changes();
    let keeps_offsets = changes.iter().all(|(range, bytes)| range.end - range.start == bytes.len() as u64);
    let Some(open) = new.open_file().filter(|open| open.id == Some(id) && keeps_offsets) else {
        return (new.len() <= MAX_COMPARED_LEN).then(|| Vec::from_iter(std::iter::once(0..new.len())));
    };
    let mut ranges = Vec::from_iter(changes.into_iter().map(|(range, _)| range));
    // An edit that was saved earlier may have been undone since.
    ranges.extend(open.overwritten(&JOURNAL.read().unwrap_or_else(PoisonError::into_inner)).map(Overwritten::range));
    ranges.sort_by_key(|range| range.start);
    let mut done = 0;
    for range in &mut ranges {
        range.start = range.start.max(done);
        done = done.max(range.end);
    }
    Some(ranges)
}

/// The bytes at some offset of the file, and the new bytes for that place.
type BytePatch = (Overwritten, Vec<u8>);

/// Returns the patches that make `old` equal to `new` within `ranges`, or `None` if they would be too large.
fn differences(
    old: &Source,
    new: &Source,
    ranges: Vec<Range<u64>>,
    file: FileId,
) -> io::Result<Option<Vec<BytePatch>>> {
    let mut patches = Vec::new();
    let mut total = 0;
    for range in ranges {
        for start in range.clone().step_by(BLOCK_LEN as usize) {
            let block = start..range.end.min(start + BLOCK_LEN);
            let old_bytes = old.read(block.clone())?;
            let new_bytes = new.read(block)?;
            if old_bytes.len() != new_bytes.len() {
                return Err(ReplaceRefusal::Changed.into());
            }
            if old_bytes == new_bytes {
                continue;
            }
            let differs = |index: &usize| old_bytes[*index] != new_bytes[*index];
            let first = (0..old_bytes.len()).find(differs).unwrap_or_default();
            let last = (0..old_bytes.len()).rfind(differs).unwrap_or_default();
            let original = Overwritten { file, offset: start + first as u64, bytes: old_bytes[first..=last].into() };
            total += original.bytes.len();
            if total > MAX_PATCH_LEN {
                return Ok(None);
            }
            patches.push((original, new_bytes[first..=last].into()));
        }
    }
    Ok(Some(patches))
}

/// Writes the patches. If one fails, as on a full disk, those before it are taken back.
fn apply(mut file: &File, patches: Vec<BytePatch>) -> io::Result<()> {
    use std::io::{Seek, SeekFrom, Write};
    let synced = file;
    let mut write = |offset: u64, bytes: &[u8]| file.seek(SeekFrom::Start(offset)).and_then(|_| file.write_all(bytes));
    let mut journal = JOURNAL.write().unwrap_or_else(PoisonError::into_inner);
    for (index, (original, bytes)) in patches.iter().enumerate() {
        if let Err(error) = write(original.offset, bytes) {
            for (original, _) in &patches[..=index] {
                // The first error is the one to report.
                let _ = write(original.offset, &original.bytes);
            }
            return Err(error);
        }
    }
    journal.extend(patches.into_iter().map(|(original, _)| original));
    drop(journal);
    synced.sync_data()
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::MetadataExt;

    use super::*;

    fn open(path: &Path) -> Source {
        Source::from_file(File::open(path).unwrap()).unwrap()
    }

    fn save(path: &Path, new: &Source) -> Option<u64> {
        patch_in_place(path, new, Stamp::of(path).unwrap()).unwrap()
    }

    #[test]
    fn a_sparse_file_keeps_its_inode_and_its_holes() {
        let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        File::create(&path).unwrap().set_len(1 << 30).unwrap();
        let inode = path.metadata().unwrap().ino();
        assert_eq!(save(&path, &open(&path).replaced(1 << 29..(1 << 29) + 3, b"\0ab")), Some(2));
        assert_eq!(open(&path).read(1 << 29..(1 << 29) + 4).unwrap(), b"\0ab\0");
        let after = path.metadata().unwrap();
        assert_eq!((after.ino(), after.len(), after.blocks() < 1000), (inode, 1 << 30, true));
    }

    #[test]
    fn earlier_versions_keep_their_bytes_and_can_be_saved_again() {
        let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        fs::write(&path, "abcdef").unwrap();
        let original = open(&path);
        let first = original.replaced(1..3, b"XY");
        assert_eq!(save(&path, &first), Some(2));
        assert_eq!(save(&path, &open(&path).replaced(2..5, b"123")), Some(3));
        assert_eq!(fs::read(&path).unwrap(), b"aX123f");
        assert_eq!([&original, &first].map(|source| source.read(0..6).unwrap()), [b"abcdef", b"aXYdef"]);
        save(&path, &original).unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"abcdef");
        save(&path, &original.replaced(0..1, b"").replaced(4..4, b"!")).unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"bcde!f");
    }

    #[test]
    fn another_length_or_an_outside_change_writes_nothing() {
        let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        fs::write(&path, "abc").unwrap();
        assert_eq!(save(&path, &open(&path).replaced(0..1, b"")), None);
        let stale = Stamp { modified: None, ..Stamp::of(&path).unwrap() };
        let error = patch_in_place(&path, &open(&path).replaced(0..1, b"x"), stale).unwrap_err();
        assert_eq!(ReplaceRefusal::of(&error), Some(&ReplaceRefusal::Changed));
        assert_eq!(fs::read(&path).unwrap(), b"abc");
    }
}
