//! Uses the other files of the same format in a folder as evidence for the encoding of a container's values.
//!
//! One song's tags are too short to show their encoding, but those of a whole album are enough.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::OpenContainer;
use super::values::ValueSample;
use crate::analysis::detect::{Neighbours, detect_source};
use crate::analysis::language::Languages;
use crate::codec::source::{Input, Source};

/// The formats whose files in one folder usually come from one program.
const POOLED_FORMATS: [&str; 2] = ["id3", "dbf"];
/// How many files of a folder are read, and how many values of each.
const MAX_FILES: usize = 200;
const MAX_VALUES: usize = 2000;

/// What each folder has shown. It is read before its first file is repaired, since a repaired file is no longer evidence.
#[derive(Debug, Default)]
pub(super) struct SiblingCache(Mutex<HashMap<(PathBuf, &'static str), Option<Neighbours>>>);

impl SiblingCache {
    /// Returns the legacy encoding that the files beside `container` share, if they tell.
    pub(super) fn evidence_for(&self, container: &OpenContainer, languages: Languages) -> Option<Neighbours> {
        let path = container.file.path.as_deref().filter(|_| POOLED_FORMATS.contains(&container.format.name))?;
        let folder = Path::new(".").join(path.parent()?);
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let evidence = known.entry((folder.clone(), container.format.name));
        evidence.or_insert_with(|| pool(&folder, path, container.format.name, languages)).clone()
    }
}

/// Detects the encoding of the values of all the files in `folder` that have the extension of `like`. Unreadable files
/// are skipped.
fn pool(folder: &Path, like: &Path, format: &str, languages: Languages) -> Option<Neighbours> {
    let extension = like.extension()?;
    let paths = std::fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    let is_like =
        |path: &PathBuf| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension)) && path.is_file();
    let mut paths = Vec::from_iter(paths.filter(is_like));
    paths.sort();
    let mut sample = ValueSample::default();
    let mut files = 0;
    for path in paths.iter().take(MAX_FILES) {
        let Ok(Input::Seekable(source)) = Input::open(path) else { continue };
        let Ok(Some(sibling)) = OpenContainer::open(&source, "", Some(path)) else { continue };
        let before = sample.count;
        let mut seen = 0;
        let _ = sibling.container.values(&mut |value| {
            let is_legacy = value.declared.encoding.keeps_ascii() && str::from_utf8(value.bytes).is_err();
            if is_legacy && sibling.format.name == format {
                sample.add(value.bytes);
            }
            seen += 1;
            if seen < MAX_VALUES { Ok(()) } else { Err(crate::format::container::ContainerError::Stopped) }
        });
        files += u64::from(sample.count > before);
    }
    let detection = detect_source(&Source::from_bytes(sample.lines), languages).ok().filter(|_| files > 1)?;
    Neighbours::of(&detection, files)
}
