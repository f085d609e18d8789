//! Reads the encodings that `.gitattributes` and `.editorconfig` declare for a file.
//!
//! Both kinds of file apply to their folder and to those below it. So each folder's settings are parsed once and
//! cached, with a link to those of its parent.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::codec::unicode::safe_excerpt;
use crate::pipeline::{Declared, ProjectEncoding};

/// Only this much of a settings file is read.
const MAX_LEN: u64 = 1 << 20;

/// The git attributes that say how a file is encoded. `encoding` is the one that gitk and git-gui use.
const ATTRIBUTES: [&str; 3] = ["working-tree-encoding", "encoding", "binary"];

/// The index of `binary` in [`ATTRIBUTES`].
const BINARY: usize = 2;

/// What a line does to one of [`ATTRIBUTES`]: its index, and its new value or `None` to unset it.
type Assignment = (usize, Option<String>);

/// The settings files of one folder.
#[derive(Default)]
struct FolderSettings {
    path: PathBuf,
    parent: Option<Arc<Self>>,
    /// Whether it is the top of a git working tree, so that attributes further up do not apply.
    is_repository: bool,
    /// The macros that `[attr]` lines define, here or further up.
    macros: HashMap<String, Vec<Assignment>>,
    attributes: Vec<(Gitignore, Vec<Assignment>)>,
    /// The lines of `.git/info/attributes`, which override all others.
    private_attributes: Vec<(Gitignore, Vec<Assignment>)>,
    /// The sections of `.editorconfig` that set `charset`, each with that value.
    charsets: Vec<(ec4rs::Section, String)>,
    is_editorconfig_root: bool,
}

/// Finds the declarations for files, and reads the settings of each folder only once.
#[derive(Default)]
pub(crate) struct DeclarationFiles {
    folders: Mutex<HashMap<PathBuf, Arc<FolderSettings>>>,
}

impl DeclarationFiles {
    pub(crate) fn declared_for(&self, path: &Path) -> Declared {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return Declared::default() };
        let settings = self.settings_of(folder);
        let file = settings.path.join(name);
        let [working_tree, display, binary] = settings.attributes_of(&file);
        let declaration = |file, key: &str, name: Option<String>| {
            let name = name.filter(|name| !name.is_empty())?;
            let setting = format!("{key}={}", safe_excerpt(&name, 40));
            Some(ProjectEncoding { file, setting, encoding: name.parse().ok() })
        };
        let encodings = [
            declaration(".gitattributes", ATTRIBUTES[0], working_tree.clone()),
            // With a working-tree encoding, `encoding` describes the converted copy in the repository.
            declaration(".gitattributes", ATTRIBUTES[1], display.filter(|_| working_tree.is_none())),
            declaration(".editorconfig", "charset", settings.charset_of(&file)),
        ];
        Declared { encodings: encodings.into_iter().flatten().collect(), is_binary: binary.is_some() }
    }

    fn settings_of(&self, folder: &Path) -> Arc<FolderSettings> {
        let mut folders = self.folders.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = folders.get(folder) {
            return Arc::clone(known);
        }
        let real = std::fs::canonicalize(Path::new(".").join(folder)).unwrap_or_default();
        let mut settings = None;
        for ancestor in Vec::from_iter(real.ancestors()).into_iter().rev() {
            let read = || Arc::new(FolderSettings::read(ancestor, settings.clone()));
            settings = Some(Arc::clone(folders.entry(ancestor.into()).or_insert_with(read)));
        }
        Arc::clone(folders.entry(folder.into()).or_insert(settings.unwrap_or_default()))
    }
}

/// Reads a regular file. Anything else could block or never end.
fn read_settings(path: &Path) -> String {
    let mut bytes = Vec::new();
    if path.is_file() {
        // A file that cannot be read declares nothing, as for git itself.
        let _ = std::fs::File::open(path).and_then(|file| file.take(MAX_LEN).read_to_end(&mut bytes));
    }
    String::from_utf8_lossy(&bytes).trim_start_matches('\u{FEFF}').into()
}

impl FolderSettings {
    fn read(path: &Path, parent: Option<Arc<Self>>) -> Self {
        let is_repository = path.join(".git").exists();
        let macros = parent.as_ref().filter(|_| !is_repository).map(|it| it.macros.clone()).unwrap_or_default();
        let mut settings = Self { path: path.into(), parent, is_repository, macros, ..Self::default() };
        settings.attributes = settings.parse_attributes(&read_settings(&path.join(".gitattributes")));
        if is_repository {
            settings.private_attributes = settings.parse_attributes(&read_settings(&path.join(".git/info/attributes")));
        }
        let editorconfig = read_settings(&path.join(".editorconfig"));
        if let Ok(parser) = ec4rs::ConfigParser::new(editorconfig.as_bytes()) {
            settings.is_editorconfig_root = parser.is_root;
            for section in parser.flatten() {
                let charset = section.props().get_raw_for_key("charset").into_option().map(str::to_ascii_lowercase);
                settings.charsets.extend(charset.map(|charset| (section, charset)));
            }
        }
        settings
    }

    /// Returns the lines that touch one of [`ATTRIBUTES`], and records the macros.
    fn parse_attributes(&mut self, text: &str) -> Vec<(Gitignore, Vec<Assignment>)> {
        let mut lines = Vec::new();
        for line in text.lines().map(str::trim).filter(|line| !line.starts_with(['#', '!'])) {
            let split = match line.strip_prefix('"') {
                Some(quoted) => quoted.split_once('"'),
                None => line.split_once([' ', '\t']),
            };
            let Some((pattern, words)) = split else { continue };
            let assignments = Vec::from_iter(words.split_whitespace().flat_map(|word| self.assignments_of(word)));
            if let Some(name) = pattern.strip_prefix("[attr]") {
                self.macros.insert(name.into(), assignments);
            } else if !assignments.is_empty() {
                let mut builder = GitignoreBuilder::new(".");
                let glob = builder.add_line(None, pattern).ok().and_then(|builder| builder.build().ok());
                lines.extend(glob.map(|glob| (glob, assignments)));
            }
        }
        lines
    }

    fn assignments_of(&self, word: &str) -> Vec<Assignment> {
        let (name, value) = match word.strip_prefix(['-', '!']) {
            Some(name) => (name, None),
            None => word.split_once('=').map_or((word, Some("")), |(name, value)| (name, Some(value))),
        };
        match ATTRIBUTES.iter().position(|known| *known == name) {
            Some(index) => vec![(index, value.map(String::from))],
            // `* binary` followed by `*.c text` is a common way to list the text files.
            None if name == "text" && value == Some("") => vec![(BINARY, None)],
            None => self.macros.get(name).filter(|_| value.is_some()).cloned().unwrap_or_default(),
        }
    }

    /// Returns the folder and those above it, up to the first for which `is_top` holds.
    fn up_to(&self, is_top: fn(&Self) -> bool) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), move |folder| folder.parent.as_deref().filter(|_| !is_top(folder)))
    }

    /// Returns the values of [`ATTRIBUTES`]. A later line overrides an earlier one, and an inner folder an outer one.
    fn attributes_of(&self, file: &Path) -> [Option<String>; 3] {
        let folders = Vec::from_iter(self.up_to(|folder| folder.is_repository));
        let shared = folders.iter().rev().map(|folder| (*folder, &folder.attributes));
        let private = folders.last().map(|top| (*top, &top.private_attributes));
        let mut values = [None, None, None];
        for (folder, lines) in shared.chain(private).filter(|(_, lines)| !lines.is_empty()) {
            let relative = file.strip_prefix(&folder.path).unwrap_or(file);
            let matching = lines.iter().filter(|(glob, _)| glob.matched(relative, false).is_ignore());
            for (index, value) in matching.flat_map(|(_, assignments)| assignments) {
                values[*index].clone_from(value);
            }
        }
        values
    }

    fn charset_of(&self, file: &Path) -> Option<String> {
        let charset = self.up_to(|folder| folder.is_editorconfig_root).find_map(|folder| {
            let applies =
                |section: &ec4rs::Section| section.applies_to(file.strip_prefix(&folder.path).unwrap_or(file));
            folder.charsets.iter().rfind(|(section, _)| applies(section))
        });
        charset.map(|(_, name)| name.clone()).filter(|name| name != "unset")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_innermost_and_last_setting_counts() {
        let root = tempfile::tempdir().unwrap();
        let files = [
            (".git/info/attributes", "private.c working-tree-encoding=GBK\n"),
            (
                ".gitattributes",
                "[attr]wide text working-tree-encoding=UTF-16\n*.c working-tree-encoding=KOI8-R\n*.rc wide\n\"a b.bin\" binary\n",
            ),
            ("sub/.gitattributes", "plain.c -working-tree-encoding\n"),
            (".editorconfig", "root = true\n[*.{h,txt}]\ncharset = latin1\n[sub/*.txt]\ncharset = UTF-8-BOM\n"),
            ("sub/.editorconfig", "[*.h]\ncharset = unset\n"),
        ];
        for (name, text) in files {
            std::fs::create_dir_all(root.path().join(name).parent().unwrap()).unwrap();
            std::fs::write(root.path().join(name), text).unwrap();
        }
        let files = DeclarationFiles::default();
        let declared = |name: &str| files.declared_for(&root.path().join(name));
        let cases = [
            ("sub/a.c", Some("KOI8-R")),
            ("sub/plain.c", None),
            ("sub/private.c", Some("GBK")),
            ("a.rc", Some("UTF-16")),
            ("a.h", Some("ISO-8859-1")),
            ("sub/a.h", None),
            ("sub/a.txt", Some("UTF-8-SIG")),
        ];
        for (name, expected) in cases {
            assert_eq!(declared(name).encodings.first().map(|it| it.encoding.unwrap().name()), expected, "{name}");
        }
        assert!(declared("a b.bin").is_binary && !declared("a.c").is_binary);
    }
}
