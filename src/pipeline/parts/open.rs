//! Opens a container, lists its parts, and opens each part as text, as a nested container or as binary data.
//!
//! The names in the list are already decoded in their real encoding, which may differ from the declared one.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::budget::Budget;
use super::{PartOptions, PartPath, PartText, ValueReader};
use crate::analysis::detect::detect;
use crate::codec::source::{Input, Source, open_file};
use crate::format::container::limits::{Limit, MAX_DEPTH};
use crate::format::container::{
    Compression, Container, ContainerError, FORMATS, Format, HEAD_LEN, Log, Opening, Part, PartKind, Protection,
    Result, Unchecked, candidates, copy_range,
};

/// How much of a part is decoded to tell whether it is worth reading on.
const FIRST_LOOK: u64 = 64 << 10;
/// A text up to this long is held in memory. A longer one is streamed.
const MAX_IN_MEMORY: u64 = 4 << 20;
/// A sidecar file only holds the name of an encoding.
const MAX_SIDECAR_LEN: u64 = 4 << 10;
/// How many sidecar files in one archive are remembered.
const MAX_SIDECARS: usize = 1 << 16;

/// One level of a container, with its place in the outer file.
pub(crate) struct OpenContainer {
    pub format: &'static Format,
    pub place: PartPath,
    pub(super) container: Box<dyn Container>,
    pub(super) file: ContainerFile,
    /// The members that may be sidecar files of other members, by their names in lower case.
    sidecar_parts: OnceCell<HashMap<String, Part>>,
}

/// The bytes of a container, and what is known about them before it is opened.
#[derive(Clone)]
pub(super) struct ContainerFile {
    pub source: Source,
    /// Its own name without folders, whose extension helps to tell its format.
    pub name: String,
    /// Where it is on disk, unless it is a pipe or a part.
    pub path: Option<PathBuf>,
    pub sidecar: Option<Sidecar>,
    pub depth: usize,
    pub budget: Arc<Budget>,
}

/// A small file that belongs to a container.
#[derive(Clone)]
pub(super) struct Sidecar {
    pub bytes: Vec<u8>,
    /// Its number, if it is a member of the same archive.
    pub part: Option<u64>,
}

/// A part with the name that people should see.
#[derive(Clone, Debug)]
pub(crate) struct ListedPart {
    pub part: Part,
    pub place: PartPath,
}

/// What a part turns out to be.
pub(crate) enum PartContent {
    Text(Box<PartText>),
    Container(Box<OpenContainer>),
    Binary,
    /// Its text is listed as the container's values, or it has none.
    Structure,
    Unchecked(Unchecked),
}

/// Returns the formats that a file may be in, by its name and its first bytes. A pipe is not waited for.
#[cfg(feature = "program")]
pub(crate) fn may_be_container(input: &mut Input, path: Option<&Path>) -> io::Result<Vec<&'static Format>> {
    const LONGEST_SIGNATURE: usize = 16;
    let wanted = match input.len() {
        Some(_) => HEAD_LEN,
        None if input.peek(1)?.starts_with(&[0x1F]) => LONGEST_SIGNATURE,
        None => 1,
    };
    Ok(candidates(&input.peek(wanted)?, &file_name(path)))
}

fn file_name(path: Option<&Path>) -> String {
    path.and_then(Path::file_name).unwrap_or_default().to_string_lossy().into_owned()
}

/// Returns the path of the sidecar file of `path`. An existing one may have its extension in either case.
pub(super) fn sidecar_path(path: &Path, extension: &str) -> PathBuf {
    let lower = path.with_extension(extension);
    let upper = path.with_extension(extension.to_ascii_uppercase());
    if !lower.is_file() && upper.is_file() { upper } else { lower }
}

fn read_sidecar(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(MAX_SIDECAR_LEN).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Copies a stream to where it can be read more than once: memory, or a temporary file.
pub(super) fn spool(reader: impl Read) -> io::Result<Source> {
    let mut log = Log::default();
    io::copy(&mut io::BufReader::with_capacity(256 << 10, reader), &mut log)?;
    log.finish()
}

impl OpenContainer {
    /// Opens a whole file or pipe, or returns `None` if it is not a container.
    ///
    /// `shown_name` is what messages call it, and must be safe to print. `path` is where it is on disk.
    pub(crate) fn open(source: &Source, shown_name: &str, path: Option<&Path>) -> Result<Option<Self>> {
        let file = ContainerFile {
            source: source.clone(),
            name: file_name(path),
            // A FIFO has been read to its end by now.
            path: path.filter(|path| path.is_file()).map(PathBuf::from),
            sidecar: None,
            depth: 1,
            budget: Budget::for_file_of(source.len()),
        };
        let sidecar = |extension: &str| match path.map(|path| sidecar_path(path, extension)) {
            Some(path) if path.is_file() => Ok(Some(Sidecar { bytes: read_sidecar(open_file(&path)?)?, part: None })),
            _ => Ok(None),
        };
        let place = PartPath { file: shown_name.into(), names: Vec::new() };
        let formats = source.read(0..HEAD_LEN as u64).map(|head| candidates(&head, &file.name));
        let opened = formats.map_err(Into::into).and_then(|formats| Self::open_as(&formats, file, &place, &sidecar));
        opened.map_err(|error| error.at(&place))
    }

    pub(super) fn open_as(
        formats: &[&'static Format],
        mut file: ContainerFile,
        place: &PartPath,
        find_sidecar: &dyn Fn(&str) -> Result<Option<Sidecar>>,
    ) -> Result<Option<Self>> {
        for &format in formats {
            file.sidecar = format.sidecar.map(find_sidecar).transpose()?.flatten();
            let sidecar = file.sidecar.as_ref().map(|sidecar| sidecar.bytes.as_slice());
            let opening = Opening { source: &file.source, name: &file.name, path: file.path.as_deref(), sidecar };
            let Some(container) = (format.open)(&opening)? else { continue };
            if file.depth > MAX_DEPTH {
                return Err(ContainerError::Limit(Limit::Depth));
            }
            return Ok(Some(Self { format, place: place.clone(), container, file, sidecar_parts: OnceCell::new() }));
        }
        Ok(None)
    }

    /// Says why it must not be rewritten, if there is a reason.
    pub(crate) fn protection(&self) -> Option<Protection> {
        self.container.protection()
    }

    /// Whether it is a compressed stream, whose only part has no name.
    pub(crate) fn is_compression(&self) -> bool {
        Compression::is_format(self.format)
    }

    /// Lists the parts in order. `values` gives the right text of names that are in another encoding than they declare.
    pub(crate) fn list_parts(
        &self,
        values: &ValueReader,
        visit: &mut dyn FnMut(ListedPart) -> Result<()>,
    ) -> Result<()> {
        let names = values.corrected_names(self)?;
        let mut names = names.values();
        let listed = self.container.parts(&mut |mut part| {
            self.file.budget.count_part()?;
            if let Some(name) = part.name_value.map(|id| names.get(id)).transpose()?.flatten() {
                part.name = name.text;
            }
            let place = self.place.join(&part.name);
            visit(ListedPart { part, place: place.clone() }).map_err(|error| error.at(&place))
        });
        listed.map_err(|error| error.at(&self.place))
    }

    /// Returns the name by which a part's format and syntax are told.
    pub(crate) fn file_name_of(&self, part: &Part) -> String {
        match part.name.rsplit(['/', '\\']).next() {
            Some("") | None => Compression::unpacked_name(&self.file.name),
            Some(name) => name.into(),
        }
    }

    /// Opens the `source` of a part as a container, or returns `None` if it is not one.
    pub(crate) fn open_nested(&self, listed: &ListedPart, source: &Source) -> Result<Option<Self>> {
        let file = ContainerFile {
            source: source.clone(),
            name: self.file_name_of(&listed.part),
            path: None,
            sidecar: None,
            depth: self.file.depth + 1,
            budget: Arc::clone(&self.file.budget),
        };
        let formats = self.formats_of(&listed.part, &source.read(0..HEAD_LEN as u64)?);
        Self::open_as(&formats, file, &listed.place, &|extension| self.sidecar_of(&listed.part, extension))
    }

    fn formats_of(&self, part: &Part, head: &[u8]) -> Vec<&'static Format> {
        match part.kind {
            PartKind::Container(format) => vec![format],
            PartKind::Text(_) => Vec::new(),
            // Reading the fields of each picture in an archive would mean decompressing all of it.
            _ => {
                let formats = candidates(head, &self.file_name_of(part)).into_iter();
                formats.filter(|format| self.is_compression() || !format.is_only_metadata()).collect()
            }
        }
    }

    /// Finds the member that has the same stem as `part`, and this extension.
    fn sidecar_of(&self, part: &Part, extension: &str) -> Result<Option<Sidecar>> {
        if self.sidecar_parts.get().is_none() {
            let mut found = HashMap::new();
            self.list_parts(&ValueReader::new(self, &PartOptions::default())?, &mut |ListedPart { part, .. }| {
                let name = part.name.to_lowercase();
                let own = name.rsplit_once('.').map(|(_, extension)| extension);
                if own.is_some() && FORMATS.iter().any(|format| format.sidecar == own) && found.len() < MAX_SIDECARS {
                    found.insert(name, part);
                }
                Ok(())
            })?;
            self.sidecar_parts.get_or_init(|| found);
        }
        let stem = part.name.rsplit_once('.').map_or(part.name.as_str(), |(stem, _)| stem).to_lowercase();
        let Some(sidecar) = self.sidecar_parts.get().and_then(|parts| parts.get(&format!("{stem}.{extension}"))) else {
            return Ok(None);
        };
        Ok(Some(Sidecar { bytes: read_sidecar(sidecar.content.reader()?)?, part: Some(sidecar.id) }))
    }

    /// Opens a part, and finds out what it holds. Only the start of binary data is read.
    ///
    /// With `streams`, a long text is decoded while it is read, and can then be read only once.
    pub(crate) fn open_part(&self, listed: &ListedPart, options: &PartOptions, streams: bool) -> Result<PartContent> {
        let part = &listed.part;
        let mut input = match (&part.kind, part.content.as_plain()) {
            (PartKind::Structure, _) => return Ok(PartContent::Structure),
            (PartKind::Unchecked(reason), _) => return Ok(PartContent::Unchecked(reason.clone())),
            (_, Some(source)) if source.len() <= FIRST_LOOK => {
                let mut bytes = Vec::new();
                copy_range(source, 0..source.len(), &mut bytes)?;
                Input::Seekable(Source::from_bytes(bytes))
            }
            (_, Some(source)) => Input::Seekable(source.clone()),
            (_, None) => match self.decode(part, streams && part.declared.is_none(), options)? {
                Some(input) => input,
                None => return Ok(PartContent::Binary),
            },
        };
        if let Input::Seekable(source) = &mut input {
            match self.open_nested(listed, source) {
                Ok(Some(nested)) => return Ok(PartContent::Container(nested.into())),
                Ok(None) => {}
                Err(ContainerError::Unchecked(reason)) => return Ok(PartContent::Unchecked(reason)),
                Err(error) => return Err(error),
            }
        }
        let text = PartText::open(self, listed, input, options)?;
        Ok(text.map_or(PartContent::Binary, |text| PartContent::Text(text.into())))
    }

    /// Decodes a compressed part, or returns `None` if its start shows it to be binary data.
    fn decode(&self, part: &Part, streams: bool, options: &PartOptions) -> Result<Option<Input>> {
        let mut reader = self.file.budget.reader(&part.content)?;
        let mut head = Vec::new();
        let mut reads_up_to = |len: u64, head: &mut Vec<u8>| -> io::Result<bool> {
            reader.by_ref().take(len - head.len() as u64).read_to_end(head)?;
            Ok(head.len() as u64 == len)
        };
        let is_long = reads_up_to(FIRST_LOOK, &mut head)?;
        let is_text = is_long && self.formats_of(part, &head).is_empty();
        let is_named_text = self.is_compression() && self.place.names.is_empty() && options.reads_binary;
        if is_text && !is_named_text && detect(&head).is_binary {
            return Ok(None);
        }
        if !is_long || is_text && !reads_up_to(MAX_IN_MEMORY, &mut head)? {
            return Ok(Some(Input::Seekable(Source::from_bytes(head))));
        }
        let whole = io::Cursor::new(head).chain(reader);
        Ok(Some(if is_text && streams { Input::stream(whole) } else { Input::Seekable(spool(whole)?) }))
    }
}
