//! Why a document is read in its encoding.

use crate::analysis::detect::{Basis, Detection, detect, detect_source};
use crate::analysis::language::Languages;
use crate::codec::encoding::Encoding;
use crate::codec::source::Source;

/// Why the text is read in its encoding.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum EncodingReason {
    /// The user named it with `-e`.
    Named,
    Lesson,
    /// It was typed as text, so its encoding is known.
    Typed,
    Chosen,
    /// Under this encoding it has the same words as the other input.
    Matched,
    /// It is shown beside the same bytes in their own encoding.
    Contrasted,
    /// Its container declares this encoding.
    Labelled,
    /// Its container declares another encoding, which its bytes contradict.
    Mislabelled,
    Reencoded,
    Repaired,
    Detected(Box<Detection>),
}

impl EncodingReason {
    /// A few words for the header.
    pub(crate) fn words(&self) -> &'static str {
        match self {
            Self::Named => "as named",
            Self::Lesson => "for this lesson",
            Self::Typed => "as given",
            Self::Chosen => "by your choice",
            Self::Matched => "to match the other",
            Self::Contrasted => "for contrast",
            Self::Labelled => "as labelled",
            Self::Mislabelled => "against its label",
            Self::Reencoded => "re-encoded",
            Self::Repaired => "after the repair",
            Self::Detected(detection) if detection.is_binary => "not text",
            Self::Detected(detection) if detection.is_ascii => "with only ASCII",
            Self::Detected(detection) if detection.is_tie => "guessed in a tie",
            Self::Detected(detection) => match detection.basis {
                Basis::Bom => "from its BOM",
                Basis::Declaration => "as declared",
                Basis::Statistics => "guessed",
                Basis::Structure => "detected",
            },
        }
    }

    /// The evidence for the guessed encoding, and against the next likeliest.
    pub(crate) fn evidence(&self) -> Option<&str> {
        if let Self::Detected(detection) = self { detection.names_rival.then_some(&detection.evidence) } else { None }
    }
}

/// Detects the encoding. An unreadable source counts as empty here; its error is shown when the rows are drawn.
pub(super) fn detected(source: &Source, languages: Languages) -> (Encoding, EncodingReason) {
    let detection = detect_source(source, languages).unwrap_or_else(|_| detect(&[]));
    (
        if detection.is_binary { Encoding::BYTES } else { detection.encoding() },
        EncodingReason::Detected(Box::new(detection)),
    )
}
