//! Names the fields of binary formats: where each lies, its value, and what it means.
//!
//! Fields form a tree, in which each field lies inside its parent. The tree is never stored. Each query parses the file
//! again from its root and enters only the groups that overlap the wanted bytes, so a huge file opens at once. A damaged
//! file gives its fields up to the fault, and then the fault as a field.

mod chain;
mod dbf;
mod elf;
mod field;
mod id3;
mod jpeg;
#[cfg(feature = "program")]
mod lookup;
mod metadata;
mod mo;
mod pe;
mod png;
mod riff;
mod sqlite;
mod streams;
mod tar;
#[cfg(test)]
mod tests;
mod tiff;
mod walk;
mod zip;

use std::io;
use std::ops::{ControlFlow, Range};

use chain::ChainIndexes;
pub(crate) use field::{Field, FieldText, FieldValue, FlagBit, TextBasis};
#[cfg(feature = "program")]
pub(crate) use lookup::FieldPath;
pub(super) use metadata::FORMAT as METADATA;
use walk::{FieldQuery, Halt, Parsed, Walk};

use super::container;
use crate::codec::source::Source;

type RootParser = Box<dyn Fn(&mut Walk<'_>) -> Parsed + Send + Sync>;

/// Finds the fields of one file. It can be shared between threads. After an edit, open a new one.
pub(crate) struct FieldMap {
    source: Source,
    title: &'static str,
    root: RootParser,
    chains: ChainIndexes,
}

impl FieldMap {
    /// Recognizes the format of `source` by its first bytes. `cpg` is the `.cpg` file beside a DBF table, if there is one.
    pub(crate) fn open(source: &Source, cpg: Option<&[u8]>) -> io::Result<Option<Self>> {
        let head = source.read(0..512)?;
        let plain = |title, root: fn(&mut Walk<'_>) -> Parsed| Some((title, Box::new(root) as RootParser));
        let format = match &head[..] {
            [0x89, b'P', b'N', b'G', ..] => plain(png::TITLE, png::file),
            [0xFF, 0xD8, 0xFF, ..] => plain("JPEG image", jpeg::file),
            [b'I', b'I', 42, 0, ..] | [b'M', b'M', 0, 42, ..] => plain("TIFF image", tiff::file),
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => plain("ZIP archive", zip::file),
            [0x7F, b'E', b'L', b'F', ..] => plain("ELF file", elf::file),
            [0x1F, 0x8B, 8, ..] => plain("gzip stream", streams::gzip),
            [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..] => plain("bzip2 stream", streams::bzip2),
            [0xFD, b'7', b'z', b'X', b'Z', 0, ..] => plain("xz stream", streams::xz),
            [0x28, 0xB5, 0x2F, 0xFD, ..] => plain("Zstandard stream", streams::zstd),
            _ if riff::is_start(&head) => plain("RIFF file", riff::file),
            _ if tar::is_start(&head) => plain("tar archive", tar::file),
            _ if head.starts_with(container::sqlite::SIGNATURE) => plain("SQLite database", sqlite::file),
            _ if container::mo::byte_order(&head).is_some() => Some(("gettext catalogue", mo::parser(source))),
            _ if pe::is_program(&head, source)? => plain("Windows program", pe::file),
            _ if container::id3::is_start(&head, "") => id3::parser(source)?.map(|root| ("audio with ID3 tags", root)),
            _ => dbf::parser(source, cpg)?.map(|root| ("DBF table", root)),
        };
        Ok(format.map(|(title, root)| Self { source: source.clone(), title, root, chains: ChainIndexes::default() }))
    }

    /// Returns the name of the format, such as "ZIP archive".
    pub(crate) fn title(&self) -> &'static str {
        self.title
    }

    /// Like [`Self::visit`] at any depth, but leaves out the numbers and the raw bytes, which is much faster.
    pub(crate) fn visit_texts(
        &self,
        span: Range<u64>,
        mut visit: impl FnMut(Field) -> ControlFlow<()>,
    ) -> io::Result<()> {
        self.run(FieldQuery { only_text: true, ..FieldQuery::all_in(span) }, &mut visit).map(drop)
    }

    /// Whether [`Self::visit_verified`] has checksums to verify. Those of archives are verified when they are unpacked.
    #[cfg(feature = "program")]
    pub(crate) fn has_checksums(&self) -> bool {
        self.title == png::TITLE
    }

    /// Like [`Self::visit_texts`] for the whole file, but reads all of it and reports each wrong checksum as a fault.
    #[cfg(feature = "program")]
    pub(crate) fn visit_verified(&self, mut visit: impl FnMut(Field) -> ControlFlow<()>) -> io::Result<()> {
        let query = FieldQuery { only_text: true, verifies_checksums: true, ..FieldQuery::all_in(0..u64::MAX) };
        self.run(query, &mut visit).map(drop)
    }

    /// Returns `false` if the query paused.
    fn run(&self, query: FieldQuery, visit: &mut dyn FnMut(Field) -> ControlFlow<()>) -> io::Result<bool> {
        match Walk::new(&self.source, &self.chains, query, visit).run(&self.root) {
            Err(Halt::Io(error)) => Err(error),
            outcome => Ok(!matches!(outcome, Err(Halt::Paused))),
        }
    }
}

impl std::fmt::Debug for FieldMap {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("FieldMap").field("title", &self.title).finish_non_exhaustive()
    }
}
