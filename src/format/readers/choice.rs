//! A reader that the user has named, and the encoding in which it would read a given file.

use std::path::Path;

use super::named_table::NAMED_READERS;
use super::{Assumption, NamedReader, OnMalformed, Reader, Storage, extension_of};
use crate::codec::encoding::Encoding;
use crate::codec::unicode::safe_excerpt;
use crate::format::labels::find_labels;

/// A reader and its setting, as in `excel:cp1251`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ReaderChoice {
    name: &'static str,
    /// The encoding of the system, the connection or the column, if the user named one.
    pub setting: Option<Encoding>,
}

/// Why a reader picks an encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DecodingBasis {
    Bom,
    /// A label in the file, or git's attribute.
    Label,
    Assumption,
}

/// How a reader decodes one file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ReaderDecoding {
    pub reader: &'static NamedReader,
    pub encoding: Encoding,
    pub basis: DecodingBasis,
    /// Whether the file has a BOM that it recognises.
    pub skips_bom: bool,
    pub on_malformed: OnMalformed,
    /// The encoding in which it has to store the text, if that is limited.
    pub must_fit: Option<Encoding>,
}

impl ReaderChoice {
    /// Returns the general entry of each reader that has a name.
    pub(crate) fn all() -> Vec<&'static NamedReader> {
        let mut all = Vec::from_iter(NAMED_READERS.iter().rev());
        all.sort_by_key(|reader| reader.name);
        all.dedup_by_key(|reader| reader.name);
        all
    }

    /// Parses `READER[:ENC]`. The error is safe to print.
    pub(crate) fn parse(typed: &str) -> Result<Self, String> {
        let (name, setting) = typed.split_once(':').map_or((typed, None), |(name, setting)| (name, Some(setting)));
        let name = name.trim().to_ascii_lowercase();
        let name = match name.as_str() {
            "postgresql" | "psql" => "postgres",
            "mariadb" => "mysql",
            "cmd.exe" => "cmd",
            "python3" => "python",
            "html" | "chrome" | "firefox" => "browser",
            name => name,
        };
        let all = Self::all();
        let Some(reader) = all.iter().find(|reader| reader.name == name) else {
            let known = Vec::from_iter(all.iter().map(|reader| reader.name)).join(", ");
            return Err(format!("unknown reader '{}'; the readers are {known}", safe_excerpt(name, 40)));
        };
        let setting = match setting.map(str::trim) {
            None => None,
            Some(_) if matches!(reader.program.assumption, Assumption::Fixed(_)) => {
                return Err(format!("{name} has no setting for its encoding, so leave out the part after the colon"));
            }
            Some(setting) => {
                let own = match reader.name {
                    "mysql" => Encoding::from_mysql_name(setting),
                    "postgres" => Encoding::from_postgres_name(setting),
                    _ => None,
                };
                Some(own.map_or_else(|| setting.parse::<Encoding>(), Ok).map_err(|error| error.to_string())?)
            }
        };
        Ok(Self { name: reader.name, setting })
    }

    /// Returns whether the reader commonly opens a file with this name. An editor or git opens any file.
    pub(crate) fn opens(self, path: &Path) -> bool {
        let entries = NAMED_READERS.iter().filter(|reader| reader.name == self.name);
        let mut known =
            entries.flat_map(|reader| reader.program.files.extensions.iter().chain(reader.also_opens)).peekable();
        let extension = extension_of(Some(path));
        known.peek().is_none() || known.any(|it| *it == extension)
    }

    /// Returns whether this choice takes the place of a reader that a file's kind suggests.
    ///
    /// That holds for the same program, and for one that is only suspected because the file has a BOM.
    pub(crate) fn replaces(self, assumed: &Reader) -> bool {
        let is_same_program = |reader: &NamedReader| reader.name == self.name && std::ptr::eq(reader.program, assumed);
        NAMED_READERS.iter().any(is_same_program) || assumed.files.needs_bom
    }

    /// Returns how the reader decodes a file.
    ///
    /// `start` is the file's first bytes, and `encoding` is the one that it is really in. `in_git_attributes` is its
    /// `working-tree-encoding`, if it has one.
    pub(crate) fn decoding(
        self,
        path: Option<&Path>,
        start: &[u8],
        encoding: Encoding,
        in_git_attributes: Option<Encoding>,
    ) -> ReaderDecoding {
        let extension = extension_of(path);
        let mut entries = NAMED_READERS.iter().filter(|reader| reader.name == self.name);
        let for_extension =
            entries.clone().find(|reader| reader.program.files.extensions.contains(&extension.as_str()));
        let reader = for_extension.or_else(|| entries.next_back()).expect("the name comes from the table");
        let assumed = match reader.program.assumption {
            Assumption::CodePage(default) | Assumption::Configured(default) => self.setting.unwrap_or(default),
            Assumption::Fixed(fixed) => fixed,
            Assumption::AsciiCompatible => encoding,
        };
        let by_bom =
            Encoding::from_bom(start).map(|(marked, _)| marked).filter(|marked| reader.program.boms.contains(marked));
        // A database client skips a BOM only if it expects UTF-8 anyway.
        let by_bom = by_bom.filter(|_| reader.program.boms.len() > 1 || assumed.superset() == Encoding::UTF_8);
        let by_label = || {
            let labels = find_labels(start, Encoding::UTF_8, true);
            labels.into_iter().find(|label| reader.program.follows(label)).and_then(|label| label.encoding)
        };
        let (encoding, basis) = match (in_git_attributes.filter(|_| reader.follows_git_attributes), by_bom) {
            (Some(declared), _) => (declared, DecodingBasis::Label),
            // Python and the database clients skip a BOM, and then still follow a label.
            (None, Some(_)) if let Some(labelled) = by_label().filter(|_| reader.program.boms.len() == 1) => {
                (labelled, DecodingBasis::Label)
            }
            (None, Some(marked)) => (marked, DecodingBasis::Bom),
            (None, None) => by_label().map_or((assumed, DecodingBasis::Assumption), |it| (it, DecodingBasis::Label)),
        };
        // A name such as `utf-8-sig` tells the reader to skip the BOM.
        let skips_bom = by_bom.is_some() || encoding.writes_bom() && Storage::of(encoding, start).has_bom;
        // MySQL's `latin1` is windows-1252, with the unassigned bytes as C1 controls.
        let is_mysql_latin1 =
            reader.name == "mysql" && [Encoding::ISO_8859_1, Encoding::WINDOWS_1252].contains(&encoding);
        let on_malformed = match basis {
            _ if is_mysql_latin1 => OnMalformed::ShowControl,
            DecodingBasis::Label if reader.follows_git_attributes => OnMalformed::Reject,
            _ => reader.on_malformed,
        };
        ReaderDecoding {
            reader,
            encoding: if is_mysql_latin1 { Encoding::WINDOWS_1252 } else { encoding.superset().resolve(start) },
            on_malformed,
            basis,
            skips_bom,
            must_fit: self.setting.filter(|_| reader.stores_in_setting),
        }
    }
}

impl std::fmt::Display for ReaderChoice {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.name)?;
        self.setting.map_or(Ok(()), |setting| write!(out, ":{setting}"))
    }
}

impl ReaderDecoding {
    /// Returns the ways to store a text that the reader may accept, best first. Those that hold every character lead.
    pub(crate) fn storages(&self) -> Vec<Storage> {
        let plain = |encoding| Storage { encoding, has_bom: false };
        let with_bom = self.reader.program.boms.iter().map(|&encoding| Storage { encoding, has_bom: true });
        let mut storages = Vec::from_iter([plain(Encoding::UTF_8)].into_iter().chain(with_bom.take(1)));
        storages.extend((self.encoding != Encoding::UTF_8).then(|| plain(self.encoding)));
        storages
    }

    /// Returns the storage to recommend for a file that the reader misreads.
    pub(crate) fn recommended_storage(&self) -> Storage {
        let storages = self.storages();
        storages[usize::from(self.encoding != Encoding::UTF_8)]
    }
}
