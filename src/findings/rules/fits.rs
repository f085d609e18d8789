//! Characters that a target encoding lacks.

use super::place::Place;

use super::{Explanation, Spot};
use crate::encoding::Encoding;
use crate::findings::kind::{Descriptor, Mending};
use crate::findings::{Advice, Finding, Kind, Severity};
use crate::unicode::mention;

pub(in crate::findings) const KIND: Descriptor = Descriptor::new(
    "unencodable",
    Severity::Error,
    Mending::Never,
    "A character that does not fit the target encoding",
);

pub(super) fn look(text: &str, from: usize, target: Target, spots: &mut Vec<Spot>) {
    let mut scratch = Vec::new();
    let mut first_misfit = |text: &str| match target {
        Target::Utf8mb3 => text.bytes().position(|byte| byte >= 0xF0),
        Target::Encoding(encoding) => {
            scratch.clear();
            encoding.encoder().encode(text, &mut scratch).err().map(|error| error.index)
        }
    };
    let mut place = Place { text, at: from };
    while place.at < text.len() {
        // An encoder makes room for all that it is given, so among many misfits it gets a little at a time.
        let piece = place.after();
        let Some(index) = first_misfit(piece) else {
            place.at += piece.len();
            continue;
        };
        let misfit = place.moved_to(place.at + index);
        place = misfit.next();
        match spots.last_mut() {
            Some(last) if last.range.end == misfit.at && last.kind() == Kind::Unencodable => last.range.end = place.at,
            _ => spots.push(Spot::new(misfit.at..place.at, target)),
        }
    }
}

/// What the text has to fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Encoding(Encoding),
    /// MySQL's UTF-8 of at most three bytes a character.
    Utf8mb3,
}

impl Explanation for Target {
    fn kind(&self) -> Kind {
        Kind::Unencodable
    }

    fn headline(&self, finding: &Finding) -> String {
        let target = if let Self::Encoding(encoding) = self { encoding.name() } else { "utf8mb3" };
        format!("{target} cannot hold {}", finding.and_more(mention(finding.first())))
    }

    fn advice(&self, _: &Finding) -> Advice {
        let story = match self {
            Self::Utf8mb3 => "It takes four bytes, and MySQL's utf8 (utf8mb3) stores at most three. Use utf8mb4.",
            Self::Encoding(_) => "Converting would fail here, or write a question mark.",
        };
        Advice::new(story, "")
    }
}
