//! The finding `not-utf8`: valid text in another encoding than UTF-8. It is reported once for each input.

use crate::analysis::findings::Problem;
use crate::analysis::findings::explanation::name_with_family;
use crate::analysis::findings::explanation::{Decoding, Explanation};
use crate::analysis::findings::guess::GuessQuality;
use crate::analysis::findings::ignored_lines::IgnoredLines;
use crate::analysis::findings::kind::{Descriptor, RepairPolicy};
use crate::analysis::findings::{Advice, Finding, Kind, Severity};
use crate::codec::encoding::{Encoding, Group};

pub(in crate::analysis::findings) const KIND: Descriptor = Descriptor::new(
    "not-utf8",
    Severity::Warning,
    RepairPolicy::ByDefault,
    "Valid text in another encoding than UTF-8",
);

/// How many bytes of a line the finding covers on either side of its first character outside ASCII.
const MAX_SHOWN: usize = 80;

#[derive(Debug)]
struct NotUtf8 {
    encoding: Encoding,
    /// The name under which iconv and Python read the text in the same way.
    portable_name: &'static str,
    /// Whether the encoding is only the best of many guesses that all read badly.
    is_poor_guess: bool,
}

/// Finds the first line whose bytes differ from UTF-8.
pub(in crate::analysis::findings) fn find(
    text: &str,
    encoding: Encoding,
    portable_name: Option<&'static str>,
    guess: Option<GuessQuality>,
    ignored_lines: &IgnoredLines,
) -> Option<Problem> {
    let differs_in_ascii = encoding.code_unit_len() > 1 || encoding.group() == Group::Ebcdic;
    let mut differing = text.match_indices(|char: char| differs_in_ascii || !char.is_ascii());
    let (first, _) = differing.find(|(at, _)| !ignored_lines.holds(&(*at..at + 1)))?;
    let line_start = text[..first].rfind(['\n', '\r']).map_or(0, |end| end + 1);
    let start = if first - line_start > MAX_SHOWN { first } else { line_start };
    let rest = text[first..text.floor_char_boundary(first + MAX_SHOWN)].split(['\n', '\r']).next().unwrap_or_default();
    let range = start..text.ceil_char_boundary(first + rest.len().max(1));
    let is_poor_guess = guess == Some(GuessQuality::Poor);
    let cause = NotUtf8 { encoding, portable_name: portable_name.unwrap_or(encoding.name()), is_poor_guess };
    Some(Problem::with_remedy(range.clone(), cause, &text[range]))
}

impl Explanation for NotUtf8 {
    fn kind(&self) -> Kind {
        Kind::NotUtf8
    }

    fn headline(&self, _: &Finding) -> String {
        let Self { encoding, portable_name, is_poor_guess } = *self;
        if is_poor_guess {
            format!("the text is not UTF-8, and no known encoding fits it well (shown as {encoding})")
        } else if portable_name == encoding.name() {
            format!("the text is {}, not UTF-8", name_with_family(encoding))
        } else {
            format!("the text is {encoding} ({portable_name}), not UTF-8")
        }
    }

    fn advice(&self, _: &Finding) -> Advice {
        if self.is_poor_guess {
            return Advice::new(
                "It may be in an encoding that mojiscope does not know, or it may not be language.",
                "`detect` compares the candidates, and `-e` names the encoding.",
            );
        }
        Advice::new(
            "It is not damaged, but programs that expect UTF-8 will fail or garble it.",
            "`convert -t utf-8` converts it.",
        )
    }

    fn decoding(&self) -> Decoding {
        Decoding::Repaired
    }
}
