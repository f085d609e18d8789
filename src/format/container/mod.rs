//! Reads and writes files that hold text inside another format: archives, documents, mail, tags and databases.
//!
//! A format implements [`Container`] and has a row in [`FORMATS`]. It only reads and writes. All judging happens above
//! it, in `pipeline::parts`, and is the same for every format.
//!
//! A container holds two kinds of item:
//!
//! - A [`Part`] is a stream of any length, such as a member of an archive or the body of a mail. It is treated as a file
//!   is, and may be a container itself.
//! - A [`ContainerValue`] is a short text, such as a name, a tag, a cell or a paragraph. The values of a container are evidence for
//!   each other, most of all those that share a field.
//!
//! The format numbers its parts and, separately, its values. Any numbers will do, such as counts or offsets, if they rise
//! strictly in the order in which the items are listed. [`Changes`] refer to the items by these numbers.
//!
//! Every rebuilt container is opened again and compared with the plan. It must have the same parts in the same order, the
//! same values in each field in any order, and the same [`Container::fixed_checksum`].

mod changes;
mod compression;
pub(crate) mod dbf;
mod document;
mod error;
pub(crate) mod id3;
mod items;
pub(crate) mod limits;
mod log;
mod mail;
pub(crate) mod mo;
mod referenced_words;
pub(crate) mod sqlite;
mod tar;
#[cfg(test)]
pub(crate) mod testing;
mod zip;

use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::Path;

pub(crate) use changes::{ChangeCursor, ChangeLog, Changes, NewPart, NewValue};
pub(crate) use compression::Compression;
pub(crate) use error::{ContainerError, Result, Unchecked};
pub(crate) use items::{ContainerValue, Content, Correction, DeclaredEncoding, Part, PartKind, ValueRole};
pub(crate) use log::{Log, LogReader};

use crate::codec::source::Source;

/// The formats, in the order in which they are tried.
pub(crate) static FORMATS: &[&Format] = &[
    // Compressed streams.
    &compression::GZIP,
    &compression::BZIP2,
    &compression::XZ,
    &compression::ZSTD,
    // Documents. They come before zip, on which they are built.
    &document::DOCX,
    &document::XLSX,
    &document::PPTX,
    &document::OPENDOCUMENT,
    &document::EPUB,
    // Archives.
    &zip::FORMAT,
    &tar::FORMAT,
    // Tags, tables and catalogues.
    &sqlite::FORMAT,
    &mo::FORMAT,
    &id3::FORMAT,
    &dbf::FORMAT,
    // Images, sounds and programs, for their text fields.
    &super::fields::METADATA,
    // Mail.
    &mail::MAILBOX,
    &mail::MESSAGE,
];

/// How many bytes of a file's start [`Format::is_start`] is given, if the file has that many.
pub(crate) const HEAD_LEN: usize = 4096;

type OpenContainerFn = fn(&Opening<'_>) -> Result<Option<Box<dyn Container>>>;

/// Describes one container format.
#[derive(Debug)]
pub(crate) struct Format {
    /// The name in JSON, such as `zip`.
    pub name: &'static str,
    /// The name in a sentence, such as "zip archive".
    pub title: &'static str,

    /// The extension of a small file that belongs to this one and has the same stem, such as `cpg`.
    pub sidecar: Option<&'static str>,
    /// Tests quickly whether a file may be in this format, by its first bytes and its extension in lower case.
    pub is_start: fn(head: &[u8], extension: &str) -> bool,
    /// Opens a file that passed `is_start`. `None` means that it is not in this format after all.
    pub open: OpenContainerFn,
}

impl Format {
    /// Returns whether the format is text itself, as mail is. Such a file is opened in a folder even without `--inside`.
    #[cfg(feature = "program")]
    pub(crate) fn is_text(&self) -> bool {
        [mail::MAILBOX.name, mail::MESSAGE.name].contains(&self.name)
    }

    /// Whether it only gives the text fields of a picture, a sound or a program, which most such files do not have.
    pub(crate) fn is_only_metadata(&self) -> bool {
        self.name == super::fields::METADATA.name
    }

    /// Describes a binary format without a sidecar file.
    const fn new(
        name: &'static str,
        title: &'static str,
        is_start: fn(&[u8], &str) -> bool,
        open: OpenContainerFn,
    ) -> Self {
        Self { name, title, sidecar: None, is_start, open }
    }
}

/// What a format is given to open a container.
#[derive(Clone, Copy)]
pub(crate) struct Opening<'a> {
    pub source: &'a Source,
    /// The name of the file or part without its folders. It is empty for a pipe.
    pub name: &'a str,
    /// Where `source` is on disk, unless it is a pipe, a part of another container or a rebuilt copy.
    pub path: Option<&'a Path>,
    /// The bytes of the file that [`Format::sidecar`] names, if it exists.
    pub sidecar: Option<&'a [u8]>,
}

/// A reason why a container that can be read is never rewritten.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Protection {
    /// It is signed, so `check` and `fix` skip it whole. It can still be searched and viewed.
    Signed,
    /// It is checked, but cannot be written. The text says why and what to do instead, as a clause without a full stop.
    ReadOnly(&'static str),
}

/// What a format reports about the changes that it has written.
#[derive(Debug, Default)]
pub(crate) struct Rebuilt {
    /// The new bytes of the sidecar file, if it has to change or to be created.
    pub sidecar: Option<Vec<u8>>,
    /// The values that were left as they were, in rising order, each with the reason as a clause.
    pub declined: Vec<(u64, &'static str)>,
}

/// An open container. Each method may be called many times, and must use bounded memory.
pub(crate) trait Container {
    /// Lists the parts in order, without reading their contents. Stops at the first error, also one from `visit`.
    fn parts(&self, _visit: &mut dyn FnMut(Part) -> Result<()>) -> Result<()> {
        Ok(())
    }

    /// Lists the values in order, those in plain ASCII too. Stops at the first error, also one from `visit`.
    fn values(&self, _visit: &mut dyn FnMut(ContainerValue<'_>) -> Result<()>) -> Result<()> {
        Ok(())
    }

    /// Says why the container must not be rewritten, if there is a reason.
    fn protection(&self) -> Option<Protection> {
        None
    }

    /// Writes the whole container with `changes` made. Everything else keeps its bytes, order, times and modes.
    fn rebuild(&self, changes: &Changes, out: &mut dyn Write) -> Result<Rebuilt>;

    /// Makes `changes` in the file at [`Opening::path`], for a format whose files must not be replaced, such as a database.
    ///
    /// Before it commits, it calls `verify` with a view of the changed container, and rolls back if that fails. The default
    /// returns `None`, which means that the file is replaced with the output of [`Self::rebuild`].
    fn update_in_place(&self, _changes: &Changes, _verify: &mut Verifier<'_>) -> Option<Result<Rebuilt>> {
        None
    }

    /// Computes a checksum of what is neither a part nor a value and must not change, such as audio data or file modes.
    fn fixed_checksum(&self) -> Result<u64> {
        Ok(0)
    }
}

/// Compares a changed container with the plan.
pub(crate) type Verifier<'a> = dyn FnMut(&dyn Container, &Rebuilt) -> Result<()> + 'a;

/// Lists the formats that a file may be in, by its first bytes and its name.
pub(crate) fn candidates(head: &[u8], name: &str) -> Vec<&'static Format> {
    let extension = name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase()).unwrap_or_default();
    let head = &head[..head.len().min(HEAD_LEN)];
    FORMATS.iter().copied().filter(|format| (format.is_start)(head, &extension)).collect()
}

/// Copies a range of `source` in large blocks. It fails if the file has shrunk.
pub(crate) fn copy_range(source: &Source, range: Range<u64>, out: &mut (impl Write + ?Sized)) -> io::Result<()> {
    let mut buffer = vec![0; range.end.saturating_sub(range.start).min(256 << 10) as usize];
    let mut reader = source.reader(range);
    loop {
        match reader.read(&mut buffer)? {
            0 => return Ok(()),
            count => out.write_all(&buffer[..count])?,
        }
    }
}
