//! Opens a part of a container as text, and checks the encoding that the container declares for it against its bytes.

use std::path::Path;

use super::encodings::judge_encoding;
use super::{ListedPart, OpenContainer, PartOptions, PartPath, ValueFinding};
#[cfg(feature = "program")]
use crate::analysis::detect::Detection;
use crate::analysis::findings::{Kind, Kinds, Scope};
use crate::codec::encoding::Encoding;
use crate::codec::source::Input;
use crate::format::container::{DeclaredEncoding, PartKind, Result};
use crate::format::syntax::Syntax;
use crate::pipeline::TextInput;

/// How much of a part is searched for a line that shows what a false label does.
const EXCERPT_REACH: u64 = 64 << 10;

/// A part that is text.
pub(crate) struct PartText {
    pub place: PartPath,
    pub text: TextInput,
    /// What the bytes say about their encoding, also if the text is read as it is declared.
    #[cfg(feature = "program")]
    pub detection: Option<Detection>,
    /// Set if the part declares an encoding that gives the wrong text.
    pub false_label: Option<FalsePartLabel>,
    pub declared: Option<DeclaredEncoding>,
    syntax: Option<Syntax>,
}

/// A declared encoding that the bytes of a part contradict.
pub(crate) struct FalsePartLabel {
    pub finding: ValueFinding,
    pub declared: Encoding,
    pub actual: Encoding,
}

impl PartText {
    /// Returns `None` for binary data.
    pub(super) fn open(
        container: &OpenContainer,
        ListedPart { part, place }: &ListedPart,
        input: Input,
        options: &PartOptions,
    ) -> Result<Option<Self>> {
        let is_whole_file = place.names.is_empty();
        let mut false_label = None;
        let (mut text, detection) = match (&part.declared, &input) {
            (Some(declared), Input::Seekable(source)) => {
                let verdict = judge_encoding(source, declared, None, options)?;
                let head = source.read(0..EXCERPT_REACH)?;
                if verdict.encoding != declared.encoding {
                    let line = head.split(|byte| *byte == b'\n').find(|line| !line.is_ascii()).unwrap_or(&head);
                    let finding =
                        ValueFinding::misread("text", line.trim_ascii(), declared, verdict.encoding, verdict.is_sure);
                    false_label =
                        Some(FalsePartLabel { finding, declared: declared.encoding, actual: verdict.encoding });
                }
                let text =
                    TextInput::new(place.to_string(), input, verdict.encoding.resolve(&head), None, options.languages);
                (text, Some(verdict.detection))
            }
            _ => {
                let mut text = TextInput::open(place.to_string(), input, None, options.languages)?;
                let detection = text.detection.clone();
                // As in a folder, an encoding that is named for many parts does not hold for those that are plainly Unicode.
                let holds =
                    |named: &Encoding| is_whole_file || detection.as_ref().is_none_or(|it| !it.outranks(*named));
                if let Some(named) = options.encoding.filter(holds) {
                    text = TextInput::open(text.name, text.input, Some(named), options.languages)?;
                }
                (text, detection)
            }
        };
        let is_named_text = is_whole_file && options.reads_binary;
        if detection.as_ref().is_some_and(|detection| detection.is_binary) && !is_named_text {
            return Ok(None);
        }
        // The path is only used for its extension. No folder is named NUL, so a search for files beside it finds
        // nothing.
        text.path = Some(Path::new("\0").join(container.file_name_of(part)));
        text.is_found = !is_whole_file;
        let syntax = if let PartKind::Text(syntax) = part.kind { Some(syntax) } else { None };
        Ok(Some(Self {
            place: place.clone(),
            text,
            #[cfg(feature = "program")]
            detection,
            false_label,
            declared: part.declared.clone(),
            syntax,
        }))
    }

    /// Returns `scope` with what the container knows about the part.
    pub(crate) fn narrowed(&self, scope: &Scope) -> Scope {
        // The container's label overrides any label in the text itself.
        let overridden =
            if self.declared.is_some() { Kinds::of(&[Kind::Declaration, Kind::AsciiTrail]) } else { Kinds::default() };
        Scope { syntax: scope.syntax.or(self.syntax), kinds: scope.kinds.without(overridden), ..scope.clone() }
    }
}
