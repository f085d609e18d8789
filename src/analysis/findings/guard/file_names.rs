//! Finds damaged text that is the name of an existing file. Repairing the text alone would break the reference.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{Caution, ParsedPiece, changes_text, starting_in};
use crate::analysis::findings::{Kind, Kinds, Problem};

/// How far a path may reach on either side of the damage.
const MAX_REACH: usize = 255;
/// A path may be relative to the file's own folder, or to a project's root up to this many levels above it.
const MAX_LEVELS_UP: usize = 3;
/// After this many words without a slash or an extension were not found as files, no more such words are looked up.
const MAX_BARE_MISSES: u32 = 32;
/// What ends a name that may have spaces, and what ends one that may not.
const ENDS: [&[u8]; 3] = [b"\"'`<>|\t\r\n", b"\"`<>|()[]=,;#?:\t\r\n", b"\"'`<>|()[]{}=,;#?:\t\r\n "];

pub(super) struct FileNameSearch {
    folders: Vec<PathBuf>,
    bare_misses: u32,
}

impl FileNameSearch {
    /// Prepares for a text that is in `folder`. Without one, nothing is looked up.
    pub(super) fn new(folder: Option<&Path>) -> Self {
        let first = folder.map(|folder| Path::new(".").join(folder));
        let folders = std::iter::successors(first, |folder| Some(folder.join(".."))).take(MAX_LEVELS_UP + 1);
        Self { folders: folders.collect(), bare_misses: 0 }
    }

    /// Adds a caution to each repair of the `applied` kinds that would change the name of an existing file.
    pub(super) fn review(&mut self, problems: &mut [Problem], piece: ParsedPiece<'_>, applied: Kinds) {
        if self.folders.is_empty() {
            return;
        }
        for index in 0..problems.len() {
            let problem = &problems[index];
            let kind = problem.kind();
            let changes_name = changes_text(problem) && !problem.is_repaired_in_decoding() && applied.has(kind);
            if !changes_name
                || !problem.is_sure()
                || matches!(kind, Kind::Escaped | Kind::LineEndings | Kind::Declaration)
            {
                continue;
            }
            if let Some(name) = self.existing_name(piece.text, problem.range.clone()) {
                let in_name = starting_in(problems, &name);
                problems[index..in_name.end.max(index + 1)]
                    .iter_mut()
                    .for_each(|problem| problem.add_caution(Caution::NamesExistingFile));
            }
        }
    }

    /// Finds a name of an existing file that overlaps `damage`. A span of damage may cover several names.
    fn existing_name(&mut self, text: &str, damage: Range<usize>) -> Option<Range<usize>> {
        let bytes = text.as_bytes();
        let near = damage.start.saturating_sub(MAX_REACH)..bytes.len().min(damage.end + MAX_REACH);
        let line_start =
            memchr::memrchr(b'\n', &bytes[near.start..damage.start]).map_or(near.start, |at| near.start + at + 1);
        let line_end = memchr::memchr(b'\n', &bytes[damage.end..near.end]).map_or(near.end, |at| damage.end + at);
        let line = &bytes[line_start..line_end];
        if self.bare_misses >= MAX_BARE_MISSES && !looks_like_path(line) {
            return None;
        }
        for ends in ENDS {
            let mut start = line_start;
            for candidate in line.split(|byte| ends.contains(byte)) {
                let range = start..start + candidate.len();
                start = range.end + 1;
                let overlaps = range.start < damage.end && damage.start < range.end && !candidate.is_ascii();
                if overlaps && text.get(range.clone()).is_some_and(|name| self.exists(name.trim_matches(' '))) {
                    return Some(range);
                }
            }
        }
        None
    }

    fn exists(&mut self, name: &str) -> bool {
        let is_bare = !looks_like_path(name.as_bytes());
        if is_bare && self.bare_misses >= MAX_BARE_MISSES {
            return false;
        }
        // The path is always taken as relative, so that a text cannot make us contact a network share.
        let path = name.replace("\\\\", "/").replace("\\/", "/").replace('\\', "/");
        let path = path.trim_start_matches('/');
        let folders = &self.folders[..if is_bare { 1 } else { self.folders.len() }];
        let exists = !path.contains(':') && folders.iter().any(|folder| folder.join(path).symlink_metadata().is_ok());
        self.bare_misses += u32::from(is_bare && !exists);
        exists
    }
}

/// Checks for a slash, or a full stop that may start an extension.
fn looks_like_path(bytes: &[u8]) -> bool {
    memchr::memchr3_iter(b'.', b'/', b'\\', bytes).any(|at| match &bytes[at..] {
        [b'.', rest @ ..] => rest.first().is_some_and(u8::is_ascii_alphabetic) || rest.starts_with(b"7z"),
        _ => at > 0 && !b"< ".contains(&bytes[at - 1]) && bytes.get(at + 1).is_some_and(|next| !b"> ".contains(next)),
    })
}
