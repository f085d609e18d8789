//! Defines [`TextInput`], an open file, pipe or part together with its encoding. Every later stage of the pipeline
//! takes one.
//!
//! Detection sees only a sample, so the encoding can still change while the rest is read: see [`TextInput::chunks`].

use std::io;
#[cfg(feature = "program")]
use std::io::Read;
#[cfg(feature = "program")]
use std::path::Path;
use std::path::PathBuf;

use super::Declared;
#[cfg(feature = "program")]
use crate::analysis::detect::{Basis, Hindsight, Late};
use crate::analysis::detect::{Detection, settle};
use crate::analysis::findings::{Scan, Scope};
use crate::analysis::language::Languages;
use crate::codec::encoding::Encoding;
use crate::codec::source::{Input, Source};
#[cfg(feature = "program")]
use crate::codec::text::Chunks;

/// An open input, with its encoding and what else is known about it.
pub(crate) struct TextInput {
    /// What messages call it. It is safe to print.
    pub name: String,
    pub input: Input,
    /// It is never plain `utf-16` or `utf-32`, which leave the byte order open.
    pub encoding: Encoding,
    /// It is `None` if the user named the encoding.
    pub detection: Option<Detection>,
    /// The name of the file or member, whose extension suggests a syntax and a reader. It is never opened.
    pub path: Option<PathBuf>,
    /// Whether it was found in a folder, and not named by the user.
    pub is_found: bool,
    /// Whether the names of the files beside it are repaired too, so that references to them must be.
    pub renames_neighbours: bool,
    /// What the project's `.gitattributes` and `.editorconfig` say about it.
    pub declared: Declared,
    pub languages: Languages,
    /// Overrides `detection` if that saw only ASCII and [`Self::chunks`] then meets other bytes. Clone it beforehand.
    #[cfg(feature = "program")]
    pub late: Late,
    /// Keeps a sample of a pipe, to tell afterwards whether the guess from its start was wrong.
    #[cfg(feature = "program")]
    pub hindsight: Hindsight,
}

impl TextInput {
    /// Opens `input` in the `named` encoding, or else in the one that is detected.
    pub(crate) fn open(name: String, input: Input, named: Option<Encoding>, languages: Languages) -> io::Result<Self> {
        let (input, encoding, detection) = settle(input, named, languages)?;
        Ok(Self::new(name, input, encoding, detection, languages))
    }

    /// Wraps an input whose encoding is already settled.
    pub(crate) fn new(
        name: String,
        input: Input,
        encoding: Encoding,
        detection: Option<Detection>,
        languages: Languages,
    ) -> Self {
        #[cfg(feature = "program")]
        let (input, hindsight) = with_hindsight(input, detection.as_ref(), languages);
        Self {
            name,
            input,
            encoding,
            detection,
            path: None,
            is_found: false,
            renames_neighbours: false,
            declared: Declared::default(),
            languages,
            #[cfg(feature = "program")]
            late: Late::expecting(languages),
            #[cfg(feature = "program")]
            hindsight,
        }
    }

    #[cfg(feature = "program")]
    pub(crate) fn with_path(self, path: impl AsRef<Path>) -> Self {
        Self { path: Some(path.as_ref().into()), ..self }
    }

    /// Returns the reason why the input is binary data, if it was detected as that.
    pub(crate) fn binary_evidence(&self) -> Option<&str> {
        self.detection.as_ref().filter(|detection| detection.is_binary).map(|detection| &*detection.evidence)
    }

    /// Returns a second handle on the same text, unless the input can only be read once.
    pub(crate) fn try_clone(&self) -> Option<Self> {
        let Input::Seekable(source) = &self.input else { return None };
        let input = Input::Seekable(source.clone());
        let copy = Self::new(self.name.clone(), input, self.encoding, self.detection.clone(), self.languages);
        Some(Self {
            path: self.path.clone(),
            is_found: self.is_found,
            renames_neighbours: self.renames_neighbours,
            declared: self.declared.clone(),
            ..copy
        })
    }

    /// Returns its bytes for reading more than once. A stream is first copied to a temporary file.
    pub(crate) fn source(&mut self) -> io::Result<Source> {
        let source = std::mem::replace(&mut self.input, Input::stream(io::empty())).into_source()?;
        self.input = Input::Seekable(source.clone());
        Ok(source)
    }

    /// Returns the encoding of the whole input. If the sample was plain ASCII, that takes a pass over the rest.
    #[cfg(feature = "program")]
    pub(crate) fn final_encoding(&mut self) -> io::Result<Encoding> {
        self.source()?;
        let Some(copy) = self.try_clone().filter(|_| self.detection.as_ref().is_some_and(Detection::is_open)) else {
            return Ok(self.encoding);
        };
        let late = copy.late.clone();
        let mut chunks = copy.chunks();
        while late.get().is_none() && chunks.next_chunk()?.is_some() {}
        Ok(late.get().map_or(self.encoding, Detection::encoding))
    }

    /// Returns `scope` with what the input's name says about its syntax and its purpose.
    pub(crate) fn narrowed(&self, scope: &Scope) -> Scope {
        let mut scope = self.path.as_deref().map_or_else(|| scope.clone(), |path| scope.for_file(path, self.is_found));
        scope.folder.take_if(|_| self.renames_neighbours);
        scope
    }

    /// Decodes the whole input. Take the encoding from each chunk: after plain ASCII it may change, once.
    #[cfg(feature = "program")]
    pub(crate) fn chunks(self) -> Chunks<Box<dyn Read + Send>> {
        let reader = self.input.into_reader();
        if !self.detection.is_some_and(|detection| detection.is_open()) {
            return Chunks::new(reader, self.encoding);
        }
        let late = self.late;
        Chunks::new(late.watching(reader), self.encoding).settled_by(move || late.get().map(Detection::encoding))
    }
}

/// Starts the search for the problems in `text`.
pub(crate) fn scan(text: TextInput, scope: &Scope) -> io::Result<Scan> {
    let scope = text.narrowed(scope);
    Scan::of_input(text.input, text.encoding, text.detection.as_ref(), scope)
}

/// Starts sampling a pipe whose encoding was guessed from its start alone, so that the guess can be checked at its end.
#[cfg(feature = "program")]
fn with_hindsight(input: Input, detection: Option<&Detection>, languages: Languages) -> (Input, Hindsight) {
    let hindsight = Hindsight::expecting(languages);
    let is_early_guess = |found: &Detection| found.is_sampled && (found.is_ascii || found.basis == Basis::Statistics);
    let input = match input {
        Input::Stream { .. } if detection.is_some_and(is_early_guess) => {
            Input::stream(hindsight.watching(input.into_reader()))
        }
        _ => input,
    };
    (input, hindsight)
}
