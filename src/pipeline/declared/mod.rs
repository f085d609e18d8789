//! Describes what a project declares about the encoding of a file, in `.gitattributes` and `.editorconfig`.
//!
//! `folder::declarations` reads those files. A declaration is evidence for detection, and `fix -w` refuses a conversion
//! that would make it false.

#[cfg(feature = "program")]
mod evidence;

use crate::codec::encoding::Encoding;
use crate::format::readers::Storage;

/// The declarations in `.gitattributes` and `.editorconfig` that apply to one file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Declared {
    /// Git's come first.
    pub encodings: Vec<ProjectEncoding>,
    /// Whether it has git's attribute `binary`.
    pub is_binary: bool,
}

/// One setting that names a file's encoding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ProjectEncoding {
    /// The name of the file that has the setting.
    pub file: &'static str,
    /// The setting as it is written. It is safe to print.
    pub setting: String,
    /// It is `None` if the name is unknown.
    pub encoding: Option<Encoding>,
}

impl ProjectEncoding {
    /// Returns whether it names `encoding`, whatever it says about a BOM.
    fn names(&self, encoding: Encoding) -> bool {
        self.encoding.is_some_and(|declared| {
            let resolved = declared.resolve(b"");
            // EditorConfig has no other name than `latin1` for windows-1252.
            let is_latin1 = declared == Encoding::ISO_8859_1 && encoding == Encoding::WINDOWS_1252;
            let is_other_order = declared.writes_bom() && resolved.flipped() == Some(encoding);
            resolved == encoding || encoding.superset() == resolved || is_latin1 || is_other_order
        })
    }

    /// Returns whether a file that is stored like this agrees with it.
    pub(super) fn allows(&self, storage: Storage) -> bool {
        let lacks_bom = self.encoding.is_some_and(Encoding::writes_bom) && !storage.has_bom;
        // Git rejects a BOM under a name that gives the byte order. For EditorConfig, `utf-8` means no BOM.
        let forbids_bom = self.encoding.is_some_and(|declared| !declared.writes_bom())
            && (storage.is_utf8() || self.setting.starts_with("working-tree-encoding"));
        self.names(storage.encoding) && !lacks_bom && !(forbids_bom && storage.has_bom)
    }
}
