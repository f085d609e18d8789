//! The reasons to offer a repair without making it, and their wording.

use crate::codec::encoding::Encoding;
use crate::codec::unicode::label;

/// A reason why a repair could do harm, even if it gives the right text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Caution {
    /// The mojibake is in a clean-up script, a lookup table or a test.
    Deliberate,
    InPatch,
    NamesExistingFile,
    MergesNames,
    CreatesControl(char),
    StartsFormula,
    OutsideTableCharset(Encoding),
}

impl Caution {
    /// Whether the text is probably right as it stands, so that the finding is only a warning.
    pub(in crate::analysis::findings) fn suggests_intent(self) -> bool {
        matches!(self, Self::Deliberate | Self::InPatch | Self::NamesExistingFile)
    }

    /// Gives the reason as a short clause.
    #[cfg(feature = "program")]
    pub(crate) fn summary(self) -> &'static str {
        match self {
            Self::Deliberate => "it looks deliberate",
            Self::InPatch => "it is part of a patch",
            Self::NamesExistingFile => "a file has this name",
            Self::MergesNames => "two names would become the same",
            Self::CreatesControl(_) => "it would create a control character",
            Self::StartsFormula => "it would start a spreadsheet formula",
            Self::OutsideTableCharset(_) => "its SQL table cannot store the result",
        }
    }

    /// Gives the reason in whole sentences.
    pub(in crate::analysis::findings) fn explanation(self) -> String {
        match self {
            Self::Deliberate => "It looks deliberate, as in a clean-up script, a lookup table or a test.".into(),
            Self::InPatch => "It is part of a patch, which must match the file that it changes.".into(),
            Self::NamesExistingFile => "A file has this very name, and the repaired name would not find it.".into(),
            Self::MergesNames => "The repaired name would be the same as another key or column name.".into(),
            Self::CreatesControl(char) => {
                format!("The repair would create U+{:04X} {}.", u32::from(char), label(char.into()))
            }
            Self::StartsFormula => "A spreadsheet would run the repaired cell as a formula.".into(),
            Self::OutsideTableCharset(charset) => {
                format!("The SQL table's charset is {charset}, so the repaired text could not be restored into it.")
            }
        }
    }

    /// Says what to run.
    pub(in crate::analysis::findings) fn commands(self) -> &'static str {
        match self {
            Self::NamesExistingFile => "So `fix` leaves it. `fix -w --names` on the folder repairs both.",
            Self::MergesNames => "So `fix` leaves it. Rename or remove one of the two first.",
            Self::OutsideTableCharset(_) => {
                "So `fix` leaves it. Change the charset in the dump (to utf8mb4 in MySQL), and run `fix` again."
            }
            _ => "So `fix` leaves it. `fix --unsure` repairs it.",
        }
    }
}
