//! Defines the two kinds of item that a container format lists for `pipeline::parts`.
//!
//! A [`Part`] is a stream of bytes, such as a member of an archive. A [`ContainerValue`] is a short text, such as a
//! name or a cell. Either can have a [`DeclaredEncoding`].

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Read};
use std::sync::Arc;

use super::{Format, Unchecked};
use crate::codec::encoding::Encoding;
use crate::codec::source::Source;
use crate::format::syntax::Syntax;

/// The encoding in which the format's usual reader decodes a part or a value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DeclaredEncoding {
    pub encoding: Encoding,
    /// What says so, as the subject of a sentence: "its .cpg file", "its Content-Type", "the zip format".
    pub origin: Cow<'static, str>,
    /// Whether nothing is declared, so that `encoding` is only what readers assume.
    pub is_default: bool,
    pub correction: Correction,
}

/// How a format corrects text whose bytes are in another encoding than the declared one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Correction {
    /// The text is written again, as Unicode. A repaired value may hold any character.
    Rewrite,
    /// The bytes stay and the label changes. A part has a label of its own. All such values of a container share one label,
    /// and a repaired value must fit its encoding.
    Relabel,
}

impl DeclaredEncoding {
    /// Text that is always Unicode, such as the paragraphs of a document.
    pub(crate) const UTF_8: Self = Self {
        encoding: Encoding::UTF_8,
        origin: Cow::Borrowed("the format"),
        is_default: false,
        correction: Correction::Rewrite,
    };
}

/// A stream of bytes in a container.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub id: u64,
    /// The name that people see and give to `--part`. It need not be safe to print. It is empty for the only part of a
    /// compressed stream, which adds no level to a place.
    pub name: String,
    /// The value that holds the name, if one does. If that value is garbled, its right text is shown instead of `name`.
    pub name_value: Option<u64>,
    pub kind: PartKind,
    pub declared: Option<DeclaredEncoding>,
    pub content: Content,
    /// Why the part is checked but may not change, as a clause.
    pub locked: Option<&'static str>,
}

impl Part {
    /// Makes a part of which the container knows only the name.
    pub(crate) fn new(id: u64, name: impl Into<String>, content: Content) -> Self {
        Self { id, name: name.into(), name_value: None, kind: PartKind::Unknown, declared: None, content, locked: None }
    }
}

/// What a container knows about the bytes of a part.
#[derive(Clone, Debug)]
pub(crate) enum PartKind {
    /// The bytes and the name decide, as they do for a file.
    Unknown,
    /// It is text in this syntax, and is never opened as a container.
    Text(Syntax),
    /// It is a container in this format, as a message in a mailbox is.
    Container(&'static Format),
    /// Its text is listed as values, or it belongs to the format's own structure. It can be viewed, but is not checked.
    Structure,
    /// It cannot or must not be checked, and is reported as such.
    Unchecked(Unchecked),
}

type Decoder = dyn Fn(&Source) -> io::Result<Box<dyn Read + Send>> + Send + Sync;

/// The bytes of a part, which can be read any number of times and from any thread.
#[derive(Clone)]
pub(crate) struct Content {
    stored: Source,
    decoder: Option<Arc<Decoder>>,
}

impl Content {
    /// Wraps bytes that are stored as they are. [`Source::slice`] gives them without a copy.
    pub(crate) fn plain(stored: Source) -> Self {
        Self { stored, decoder: None }
    }

    /// Wraps bytes that are compressed or transfer-encoded. The reader fails if they are corrupt.
    pub(crate) fn encoded(
        stored: Source,
        decoder: impl Fn(&Source) -> io::Result<Box<dyn Read + Send>> + Send + Sync + 'static,
    ) -> Self {
        Self { stored, decoder: Some(Arc::new(decoder)) }
    }

    /// Returns the bytes as the container stores them. A part that is not changed must keep them.
    pub(crate) fn stored(&self) -> &Source {
        &self.stored
    }

    /// Returns the bytes if they need no decoding.
    pub(crate) fn as_plain(&self) -> Option<&Source> {
        self.decoder.is_none().then_some(&self.stored)
    }

    /// Starts reading the decoded bytes.
    pub(crate) fn reader(&self) -> io::Result<Box<dyn Read + Send>> {
        match &self.decoder {
            Some(decoder) => decoder(&self.stored),
            None => Ok(Box::new(self.stored.reader(0..self.stored.len()))),
        }
    }
}

impl fmt::Debug for Content {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Content").field("stored", &self.stored.len()).finish_non_exhaustive()
    }
}

/// What a value is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ValueRole {
    /// A tag, a cell, a header or a paragraph.
    Text,
    /// The path of a member. A repair never makes two of them equal, and never adds a separator.
    Name,
    /// The path that a link points to. It is repaired as the names are.
    LinkTarget,
}

/// A short text in a container. It should be no longer than [`MAX_VALUE_LEN`](super::limits::MAX_VALUE_LEN).
#[derive(Clone, Copy)]
pub(crate) struct ContainerValue<'a> {
    pub id: u64,
    /// The column, tag or header that it belongs to, such as `albums.title`. `--field` selects by this name.
    pub field: &'a str,
    /// Where it is, in words: "Sheet1!B7", "paragraph 12", "albums.title, row 7". It is only formatted when it is needed,
    /// so `&format_args!(…)` costs nothing. Names are their own place, and leave it empty.
    pub place: &'a dyn fmt::Display,
    /// The text in the declared encoding, without padding, terminator or byte order mark.
    pub bytes: &'a [u8],
    pub declared: &'a DeclaredEncoding,
    pub role: ValueRole,
    /// The most bytes that a repaired value may have.
    pub max_len: Option<usize>,
    /// Whether it fills a field of fixed length whose bytes stay in the file after a repair. Half a character at its end
    /// is then dropped, and does not count as damage.
    pub may_be_cut: bool,
    /// Why the value is checked but may not change, as a clause: "other rows refer to it".
    pub locked: Option<&'static str>,
}

impl<'a> ContainerValue<'a> {
    /// Makes a value of text that may change freely.
    pub(crate) fn new(
        id: u64,
        field: &'a str,
        place: &'a dyn fmt::Display,
        bytes: &'a [u8],
        declared: &'a DeclaredEncoding,
    ) -> Self {
        Self {
            id,
            field,
            place,
            bytes,
            declared,
            role: ValueRole::Text,
            max_len: None,
            may_be_cut: false,
            locked: None,
        }
    }
}
