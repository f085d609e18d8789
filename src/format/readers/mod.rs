//! Describes the programs that read text files, and how each one chooses an encoding.
//!
//! The pipeline uses this to refuse a change in place that a file's own program would misread. The commands also use it
//! for `--for`, and to give advice on a program's settings. A [`Reader`] is data: to add one, add an entry to
//! [`table::READERS`], and one to `named_table` if `--for` should know it.

#[cfg(feature = "program")]
mod advice;
#[cfg(feature = "program")]
mod choice;
#[cfg(feature = "program")]
mod named;
#[cfg(feature = "program")]
mod named_table;
mod table;

use std::path::Path;

use super::labels::Declaration;
use crate::codec::encoding::{Codec, Encoding};
#[cfg(feature = "program")]
pub(crate) use advice::{Mistake, ReaderAdvice};
#[cfg(feature = "program")]
pub(crate) use choice::{DecodingBasis, ReaderChoice, ReaderDecoding};
#[cfg(feature = "program")]
pub(crate) use named::{NamedReader, OnMalformed};

/// An encoding, and whether the text starts with a byte order mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Storage {
    /// It is never one of the names that imply a BOM, such as `UTF-8-SIG`.
    pub encoding: Encoding,
    pub has_bom: bool,
}

impl Storage {
    /// Returns the storage of a text in `encoding` whose first bytes are `start`.
    pub(crate) fn of(encoding: Encoding, start: &[u8]) -> Self {
        let encoding = encoding.resolve(start);
        let has_bom = encoding.is_unicode() && encoding.encode("\u{FEFF}").is_ok_and(|bom| start.starts_with(&bom));
        Self { encoding, has_bom }
    }

    /// Returns the storage that the name of a target asks for.
    #[cfg(feature = "program")]
    pub(crate) fn of_target(target: Encoding) -> Self {
        Self { encoding: target.resolve(b""), has_bom: target.writes_bom() }
    }

    pub(crate) fn is_utf8(self) -> bool {
        matches!(self.encoding.codec(), Codec::Utf8(_))
    }
}

impl std::fmt::Display for Storage {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.has_bom {
            true => write!(out, "{} with a BOM", self.encoding),
            false if self.encoding.is_unicode() => write!(out, "{} without a BOM", self.encoding),
            false => write!(out, "{}", self.encoding),
        }
    }
}

/// The encoding that a reader assumes for a file without a BOM.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Assumption {
    /// A code page that depends on the system. This one is usual in the Americas and Western Europe.
    CodePage(Encoding),
    /// An encoding that the user can set. This one is the default.
    Configured(Encoding),
    /// This encoding, on every system.
    Fixed(Encoding),
    /// Any encoding in which ASCII has its usual bytes.
    AsciiCompatible,
}

/// Which files are taken to be meant for a reader when they are changed in place.
#[derive(Clone, Copy, Debug)]
struct FileKinds {
    extensions: &'static [&'static str],
    /// Whole file names, in lower case.
    names: &'static [&'static str],
    /// If there are any, the extension counts only if the text has one of these words, since other formats share it.
    /// A word in lower case matches in any case.
    keywords: &'static [&'static str],
    /// The first characters of such a file, whatever its name.
    openings: &'static [&'static str],
    /// Whether a file counts only if it has a BOM now, because files of this kind also have many other readers.
    needs_bom: bool,
}

impl FileKinds {
    fn is_confirmed_by(&self, text: &str) -> bool {
        let mut words = text.split(|char: char| !char.is_alphanumeric() && !matches!(char, '#' | '_'));
        let is_keyword = |word: &str| [word, &word.to_ascii_lowercase()].iter().any(|it| self.keywords.contains(it));
        self.keywords.is_empty() || words.any(is_keyword)
    }
}

/// A program that reads text files.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reader {
    /// What messages call it.
    pub title: &'static str,
    /// The encodings that it recognises by their BOM.
    pub boms: &'static [Encoding],
    pub assumption: Assumption,
    /// The titles of the labels that override the assumption.
    labels: &'static [&'static str],
    files: FileKinds,
}

impl Reader {
    /// Returns the readers that a file is probably meant for. `start` is the beginning of its text.
    pub(crate) fn of_file<'a>(
        path: Option<&Path>,
        start: &'a str,
        storage: Storage,
    ) -> impl Iterator<Item = &'static Self> + use<'a> {
        let extension = extension_of(path);
        let name = path.and_then(Path::file_name).unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let start = start.trim_start_matches('\u{FEFF}');
        table::READERS.iter().copied().filter(move |Reader { files, .. }| {
            let is_of_its_kind = files.extensions.contains(&extension.as_str()) && files.is_confirmed_by(start)
                || files.names.contains(&name.as_str())
                || files.openings.iter().any(|opening| start.starts_with(opening));
            is_of_its_kind && (storage.has_bom || !files.needs_bom)
        })
    }

    fn follows(&self, label: &Declaration) -> bool {
        self.labels.contains(&label.form.title)
    }

    /// Returns whether it can read a file that is stored like this, on a system that is set up for it.
    ///
    /// `labels` are those that the file had before its conversion.
    pub(crate) fn accepts(&self, storage: Storage, is_ascii: bool, labels: &[Declaration]) -> bool {
        let will_name_it =
            |label: &Declaration| label.name_for(storage.encoding).is_some() || label.names(storage.encoding);
        let has_label = labels.iter().any(|label| self.follows(label) && will_name_it(label));
        if storage.has_bom {
            return self.boms.contains(&storage.encoding);
        }
        let is_as_assumed = match self.assumption {
            Assumption::CodePage(_) => !storage.encoding.is_unicode(),
            Assumption::Fixed(assumed) if assumed == Encoding::UTF_8 => storage.is_utf8(),
            Assumption::Fixed(assumed) => storage.encoding == assumed,
            Assumption::Configured(_) | Assumption::AsciiCompatible => true,
        };
        storage.encoding.keeps_ascii() && (is_as_assumed || is_ascii || has_label)
    }

    /// Returns the name of a Unicode target that it reads correctly, if there is one.
    #[cfg(feature = "program")]
    pub(crate) fn unicode_target(&self) -> Option<&'static str> {
        match self.assumption {
            Assumption::Fixed(assumed) if assumed == Encoding::UTF_8 => Some("utf-8"),
            Assumption::Configured(_) | Assumption::AsciiCompatible => Some("utf-8"),
            _ if self.boms.contains(&Encoding::UTF_8) => Some("utf-8-sig"),
            _ => self.boms.contains(&Encoding::UTF_16LE).then_some("utf-16"),
        }
    }
}

/// Returns the extension in lower case, or an empty string.
fn extension_of(path: Option<&Path>) -> String {
    path.and_then(Path::extension).unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
