//! Names the programs that probably damaged a text, and the setting in each that would have prevented it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use super::named_table::NAMED_READERS;
use super::{NamedReader, Storage, extension_of};
use crate::codec::encoding::{Encoding, Group};
use crate::format::labels::names::{code_page_number, mysql_name, postgres_name};
use crate::format::syntax::Syntax;

/// A kind of encoding in which a program may wrongly read a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Family {
    /// The code pages of Windows programs.
    Ansi,
    /// The code pages of the Windows console.
    Oem,
    /// The legacy encodings of Unix systems and the web.
    Unix,
    Mac,
    Utf8,
}

/// Returns the families that `encoding` belongs to. The first is the most telling.
fn families_of(encoding: Encoding) -> &'static [Family] {
    match encoding.group() {
        _ if encoding == Encoding::UTF_8 => &[Family::Utf8],
        _ if encoding.is_unicode() || !encoding.keeps_ascii() => &[],
        // In East Asia, the console and other programs use the same code page.
        _ if encoding.is_multi_byte() && code_page_number(encoding).is_some() => &[Family::Oem, Family::Ansi],
        _ if encoding == Encoding::ISO_8859_1 => &[Family::Ansi, Family::Unix],
        Group::Windows => &[Family::Ansi],
        Group::Dos => &[Family::Oem],
        Group::Mac => &[Family::Mac],
        _ => &[Family::Unix],
    }
}

/// What to change in one program. The texts are templates for [`fill`], and an empty one does not apply.
#[derive(Clone, Copy, Debug)]
pub(super) struct Remedies {
    /// The encodings in which it is known to misread text, most typical first.
    pub misreads_as: &'static [Family],
    /// The extensions of the files that typically pass through it.
    pub handles: &'static [&'static str],
    /// Whether it may have handled any kind of file.
    pub is_general: bool,
    /// How to make it read UTF-8, if that differs from `to_read`.
    pub to_read_utf8: &'static str,
    /// How to make it read a given encoding.
    pub to_read: &'static str,
    /// How to make it keep every character when it writes.
    pub to_write: &'static str,
}

/// The mistake that damaged a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Mistake {
    /// A program read it in another encoding than it was written in.
    Misread { written: Encoding, read: Encoding },
    /// A program read it as UTF-8, and put U+FFFD for the bytes of some other encoding.
    ReadAsUtf8,
    /// A program wrote it in an encoding that lacks some of its characters.
    WrittenTooNarrow,
}

/// One change that makes a program handle a text correctly. It is safe to print.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "program", derive(serde::Serialize))]
pub(crate) struct ReaderAdvice {
    /// The reader's name on the command line.
    pub reader: &'static str,
    #[cfg_attr(feature = "program", serde(skip))]
    pub title: &'static str,
    /// An instruction, without a capital or a full stop.
    pub change: String,
}

impl ReaderAdvice {
    /// Returns it as a sentence for a program that is only suspected of having damaged the text.
    pub(crate) fn as_suspicion(&self) -> String {
        format!("If it went through {}: {}.", self.title, self.change)
    }
}

impl std::fmt::Display for ReaderAdvice {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "In {}, {}.", self.title, self.change)
    }
}

/// Puts each program's own name for `storage` into `template`. Returns `None` if the program has no name for it.
fn fill(template: &str, storage: Option<Storage>) -> Option<String> {
    let name_for = |key: &str| -> Option<String> {
        let Some(storage @ Storage { encoding, has_bom }) = storage else { return Some("ENCODING".into()) };
        let name = match key {
            "python" if has_bom && storage.is_utf8() => "utf-8-sig",
            "python" | "git" | "name" if has_bom && encoding.code_unit_len() == 2 => "UTF-16",
            "python" => encoding.python_name()?,
            // No other setting makes a program skip a BOM that it does not know.
            _ if has_bom => return None,
            "number" => code_page_number(encoding)?,
            "postgres" => postgres_name(encoding)?,
            "mysql" => mysql_name(encoding)?,
            "vscode" if encoding == Encoding::BIG5 => "cp950",
            "vscode" => return Some(encoding.name().to_ascii_lowercase().replace(['-', '_'], "").replace("ibm", "cp")),
            _ => encoding.name(),
        };
        Some(name.into())
    };
    let mut parts = template.split(['{', '}']);
    let mut filled = parts.next().filter(|_| !template.is_empty())?.to_owned();
    while let (Some(key), Some(text)) = (parts.next(), parts.next()) {
        filled += &(name_for(key)? + text);
    }
    Some(filled)
}

impl NamedReader {
    pub(crate) fn advice(&self, change: String) -> ReaderAdvice {
        ReaderAdvice { reader: self.name, title: self.program.title, change }
    }

    /// Says how to make it read a text that is stored like this, or in some unknown encoding.
    pub(crate) fn setting_to_read(&self, storage: Option<Storage>) -> Option<ReaderAdvice> {
        let Remedies { to_read_utf8, to_read, .. } = self.remedies;
        let is_plain_utf8 = storage.is_some_and(|it| it.is_utf8() && !it.has_bom);
        let template = if is_plain_utf8 && !to_read_utf8.is_empty() { to_read_utf8 } else { to_read };
        fill(template, storage).map(|change| self.advice(change))
    }

    /// Says how to make it keep every character when it writes.
    pub(crate) fn setting_to_write(&self) -> Option<ReaderAdvice> {
        fill(self.remedies.to_write, None).map(|change| self.advice(change))
    }
}

impl Mistake {
    /// Returns advice for the programs that may have made this mistake in the file at `path`, likeliest first.
    ///
    /// If the file has no extension, its `syntax` stands in for one.
    pub(crate) fn advice(self, path: Option<&Path>, syntax: Option<Syntax>) -> Rc<[ReaderAdvice]> {
        const MAX_CACHED: usize = 256;
        type Cache = HashMap<(Mistake, String), Rc<[ReaderAdvice]>>;
        thread_local! {
            /// A file may have millions of findings with the same advice, and looking up names is slow.
            static CACHE: RefCell<Cache> = RefCell::default();
        }
        let by_syntax = syntax.filter(|syntax| *syntax != Syntax::Text).map(|it| it.to_string().to_ascii_lowercase());
        let extension = Some(extension_of(path)).filter(|it| !it.is_empty()).or(by_syntax).unwrap_or_default();
        CACHE.with_borrow_mut(|cache| {
            if cache.len() >= MAX_CACHED {
                cache.clear();
            }
            let advice = cache.entry((self, extension)).or_insert_with_key(|(_, it)| self.rank_advice(it).into());
            Rc::clone(advice)
        })
    }

    fn rank_advice(self, extension: &str) -> Vec<ReaderAdvice> {
        const MAX_PROGRAMS: usize = 4;
        let families = match self {
            Self::Misread { read, .. } => families_of(read),
            Self::ReadAsUtf8 => &[Family::Utf8],
            Self::WrittenTooNarrow => &[],
        };
        let ranked_advice = |reader: &NamedReader| {
            let remedies = reader.remedies;
            let handles_file = remedies.handles.contains(&extension);
            let fits_mistake = match self {
                Self::WrittenTooNarrow => !remedies.misreads_as.is_empty(),
                _ => remedies.misreads_as.iter().any(|family| families.contains(family)),
            };
            let is_typical = families.is_empty() || remedies.misreads_as.first() == families.first();
            // A text without a name may have come from anywhere.
            let may_have_handled = handles_file || remedies.is_general || extension.is_empty();
            let advice = match self {
                _ if !fits_mistake || !may_have_handled => None,
                Self::Misread { written, .. } => reader.setting_to_read(Some(Storage::of_target(written))),
                Self::ReadAsUtf8 => reader.setting_to_read(None),
                Self::WrittenTooNarrow => reader.setting_to_write(),
            };
            // Of the programs that handle this kind of file, one that handles nothing else is the likeliest.
            Some(((!handles_file, remedies.is_general == handles_file, !is_typical), advice?))
        };
        let mut ranked = Vec::from_iter(NAMED_READERS.iter().filter_map(ranked_advice));
        ranked.sort_by_key(|(rank, _)| *rank);
        let mut all = Vec::<ReaderAdvice>::new();
        for (_, advice) in ranked {
            if all.len() < MAX_PROGRAMS && all.iter().all(|known| known.reader != advice.reader) {
                all.push(advice);
            }
        }
        if let (Self::Misread { written, read }, []) = (self, &all[..]) {
            let change = format!("choose {written} in place of {read}");
            all.push(ReaderAdvice { reader: "any", title: "the program that read it", change });
        }
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first(mistake: Mistake, name: &str) -> String {
        mistake.advice(Some(Path::new(name)), None)[0].to_string()
    }

    #[test]
    fn advice_fits_the_mistake_and_the_file() {
        let misread = |written: &str, read: &str| Mistake::Misread {
            written: written.parse().unwrap(),
            read: read.parse().unwrap(),
        };
        let cases = [
            (misread("utf-8", "gbk"), "server.log", "chcp 65001"),
            (misread("utf-8", "gbk"), "", "chcp 65001"),
            (misread("utf-8", "cp1252"), "a.csv", "In Excel"),
            (misread("cp1251", "cp1252"), "a.csv", "file origin 1251"),
            (misread("utf-8", "cp1252"), "a.json", "utf8mb4"),
            (misread("utf-8", "cp1252"), "a.html", "<meta charset=\"UTF-8\">"),
            (misread("utf-8", "cp1252"), "A.java", "javac -encoding UTF-8"),
            (misread("cp1250", "cp852"), "notes.txt", "chcp 1250"),
            (misread("utf-16le", "utf-16be"), "a.txt", "choose UTF-16LE"),
            (Mistake::ReadAsUtf8, "main.c", "files.encoding"),
            (Mistake::WrittenTooNarrow, "a.sql", "utf8mb4"),
        ];
        for (mistake, name, expected) in cases {
            assert!(first(mistake, name).contains(expected), "{name}: {}", first(mistake, name));
        }
        let for_log = misread("utf-8", "gbk").advice(Some(Path::new("server.log")), None);
        assert!(for_log.iter().all(|advice| advice.reader != "excel"));
    }
}
