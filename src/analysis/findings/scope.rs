//! What a scan looks for, and what the user has said about the input.

use std::path::Path;
use std::sync::Arc;

use super::{Kinds, Target};
use crate::analysis::language::Languages;
use crate::analysis::mojibake::Chain;
use crate::format::syntax::Syntax;

/// The settings of one scan.
#[derive(Clone, Debug)]
pub(crate) struct Scope {
    /// The kinds to look for. Leaving one out can change others: without `mixed-encoding`, a legacy line is
    /// `malformed`.
    pub kinds: Kinds,
    /// The encoding that every character must fit, for `--fits`.
    pub fits: Option<Target>,
    /// The syntax that the user or the file's name gives. If there is none, it is detected from the first records.
    pub syntax: Option<Syntax>,
    pub purpose: FilePurpose,
    /// The kinds that the user asks to repair. They are reported even where they are usual in such a file.
    pub in_full: Kinds,
    /// The columns or keys that the user named. If there are any, findings outside them are left out.
    pub fields: Arc<[String]>,
    pub languages: Languages,
    /// The only mojibake to look for.
    pub undo: Option<Chain>,
    /// How many bytes of a file are surveyed before any of them is checked.
    pub reach: u64,
    /// The folder of the input. Damaged text that names a file there is not repaired.
    pub folder: Option<Arc<Path>>,
}

/// What a file is for, going by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FilePurpose {
    /// The input has no name, or it is a data file that the user named.
    Unknown,
    /// Prose, records or messages.
    Data,
    /// Anything else, including Markdown. Its escapes and its runs of punctuation were typed by someone.
    Code,
}

const DATA_EXTENSIONS: [&str; 10] = ["txt", "text", "log", "po", "srt", "vtt", "vcf", "ics", "dat", "out"];

impl Default for Scope {
    fn default() -> Self {
        Self::of(Kinds::ALL)
    }
}

impl Scope {
    pub(crate) fn of(kinds: Kinds) -> Self {
        let fields = Arc::default();
        let languages = Languages::default();
        Self {
            kinds,
            fits: None,
            syntax: None,
            purpose: FilePurpose::Unknown,
            in_full: Kinds::default(),
            fields,
            languages,
            undo: None,
            reach: u64::MAX,
            folder: None,
        }
    }

    /// Adds what the input's path says about it. `is_found` says that it was found in a folder, and not named by the
    /// user.
    pub(crate) fn for_file(&self, path: &Path, is_found: bool) -> Self {
        let by_name = Syntax::of_path(path);
        let is_data = by_name.is_some()
            || path.extension().is_none_or(|own| DATA_EXTENSIONS.iter().any(|it| own.eq_ignore_ascii_case(it)));
        let purpose = match (is_data, is_found) {
            (false, _) => FilePurpose::Code,
            (true, true) => FilePurpose::Data,
            (true, false) => FilePurpose::Unknown,
        };
        Self { syntax: self.syntax.or(by_name), purpose, folder: path.parent().map(Arc::from), ..self.clone() }
    }
}
