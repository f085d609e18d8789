//! Reads a project's `mojiscope.toml`, and finds the settings that apply to each file.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::Deserialize;
use toml::Spanned;

use super::PathError;
use crate::analysis::findings::{Kind, Kinds};
use crate::codec::encoding::Encoding;
use crate::codec::unicode::safe_excerpt;

const FILE_NAME: &str = "mojiscope.toml";
const VERSION: u32 = 1;
const MAX_LEN: u64 = 256 << 10;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SettingsFile {
    #[serde(rename = "version")]
    _version: u32,
    exclude: Vec<Spanned<String>>,
    ignore: Vec<Spanned<String>>,
    deny: Vec<Spanned<String>>,
    encodings: BTreeMap<Spanned<String>, EncodingValue>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected \"PATTERN\" = \"ENCODING\", both in quotes; other keys go above [encodings]")]
enum EncodingValue {
    Encoding(String),
}

/// The version alone. It is read first, because a later version may have other keys.
#[derive(Deserialize)]
struct SettingsVersion {
    version: Option<Spanned<u32>>,
}

pub(crate) struct Project {
    excluded: Gitignore,
    ignored: Kinds,
    denied: Kinds,
    /// The last pattern that matches applies.
    encodings: Vec<(Gitignore, Encoding)>,
}

/// The settings of a project that apply to one file.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FileSettings {
    pub encoding: Option<Encoding>,
    pub ignored: Kinds,
    pub denied: Kinds,
}

/// A project and a path within it, or `None` for a path outside any project.
#[derive(Clone, Default)]
pub(crate) struct ProjectPath(Option<(Arc<Project>, PathBuf)>);

impl Project {
    /// Parses the settings. An error message starts with its line.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let at = |span: Range<usize>, cause: String| {
            format!("line {}: {cause}", 1 + text.bytes().take(span.start).filter(|byte| *byte == b'\n').count())
        };
        let unparsed =
            |bad: toml::de::Error| at(bad.span().unwrap_or_default(), bad.message().trim().replace('\n', "; "));
        let SettingsVersion { version } = toml::from_str(text).map_err(unparsed)?;
        if let Some(version) = version.filter(|version| *version.get_ref() != VERSION) {
            return Err(at(version.span(), format!("this release reads version {VERSION}")));
        }
        let stored: SettingsFile = toml::from_str(text).map_err(unparsed)?;
        let globs = |patterns: &[Spanned<String>]| {
            let mut builder = GitignoreBuilder::new(".");
            builder.allow_unclosed_class(false);
            for pattern in patterns {
                let anchored = pattern.get_ref().strip_prefix('.').filter(|rest| rest.starts_with('/'));
                builder
                    .add_line(None, anchored.unwrap_or(pattern.get_ref()))
                    .map_err(|bad| at(pattern.span(), bad.to_string()))?;
            }
            builder.build().map_err(|bad| at(patterns.first().map(Spanned::span).unwrap_or_default(), bad.to_string()))
        };
        let kinds = |names: &[Spanned<String>]| -> Result<Kinds, String> {
            let kind = |name: &Spanned<String>| {
                name.get_ref().to_ascii_lowercase().parse().map_err(|_| at(name.span(), unknown_kind(name.get_ref())))
            };
            names.iter().map(kind).collect()
        };
        let mut named = Vec::from_iter(stored.encodings);
        named.sort_by_key(|(pattern, _)| pattern.span().start);
        let mut encodings = Vec::new();
        for (pattern, EncodingValue::Encoding(name)) in named {
            let encoding = name.parse::<Encoding>().map_err(|bad| at(pattern.span(), bad.to_string()))?;
            encodings.push((globs(&[pattern])?, encoding));
        }
        Ok(Self {
            excluded: globs(&stored.exclude)?,
            ignored: kinds(&stored.ignore)?,
            denied: kinds(&stored.deny)?,
            encodings,
        })
    }

    /// Reads the settings file in `folder` itself, if it has one.
    fn read(folder: &Path) -> Result<Option<Arc<Self>>, PathError> {
        let path = folder.join(FILE_NAME);
        let mut bytes = Vec::new();
        if !path.is_file() {
            return Ok(None);
        }
        let read = std::fs::File::open(&path).and_then(|file| file.take(MAX_LEN + 1).read_to_end(&mut bytes));
        let parsed = match read.map_err(|error| PathError::io(&path, &error))? as u64 {
            ..=MAX_LEN => str::from_utf8(&bytes)
                .map_err(|bad| format!("it must be UTF-8, and byte {} is not", bad.valid_up_to()))
                .and_then(Self::parse),
            _ => Err(format!("it may have at most {} KiB", MAX_LEN >> 10)),
        };
        parsed.map(|project| Some(project.into())).map_err(|cause| PathError { path, cause })
    }
}

fn unknown_kind(name: &str) -> String {
    let name = safe_excerpt(name, 40);
    let nearest = Kind::all().map(Kind::name).min_by_key(|known| strsim::damerau_levenshtein(known, &name));
    format!("unknown kind of finding '{name}'; did you mean {}?", nearest.unwrap_or_default())
}

impl ProjectPath {
    /// Locates `folder` in the project of the nearest `mojiscope.toml` in or above it.
    pub(crate) fn of_folder(folder: &Path) -> Result<Self, PathError> {
        let here = std::fs::canonicalize(Path::new(".").join(folder)).or_else(|_| std::path::absolute(folder));
        let here = here.map_err(|error: io::Error| PathError::io(folder, &error))?;
        for above in here.ancestors() {
            if let Some(project) = Project::read(above)? {
                return Ok(Self(Some((project, here.strip_prefix(above).unwrap_or(&here).into()))));
            }
        }
        Ok(Self::default())
    }

    /// Switches to the project of `folder` if it has its own. `self` is `folder` within its parent's project.
    pub(super) fn or_own(self, folder: &Path) -> Result<Self, PathError> {
        Ok(Project::read(folder)?.map_or(self, |own| Self(Some((own, PathBuf::new())))))
    }

    pub(crate) fn join(&self, name: &OsStr) -> Self {
        Self(self.0.as_ref().map(|(project, within)| (Arc::clone(project), within.join(name))))
    }

    /// Returns whether this very path is excluded. A walk does not enter an excluded folder.
    pub(super) fn is_excluded(&self, is_folder: bool) -> bool {
        self.0.as_ref().is_some_and(|(project, within)| project.excluded.matched(within, is_folder).is_ignore())
    }

    /// Returns whether this file, or a folder that contains it, is excluded.
    pub(crate) fn is_in_excluded_path(&self) -> bool {
        self.0.as_ref().is_some_and(|(project, within)| matches(&project.excluded, within))
    }

    pub(crate) fn rules(&self) -> FileSettings {
        let Some((project, within)) = &self.0 else { return FileSettings::default() };
        let encoding = project.encodings.iter().rev().find(|(glob, _)| matches(glob, within)).map(|(_, it)| *it);
        FileSettings { encoding, ignored: project.ignored, denied: project.denied }
    }
}

fn matches(globs: &Gitignore, file: &Path) -> bool {
    globs.matched_path_or_any_parents(file, false).is_ignore()
}
