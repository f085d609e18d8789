//! The finding `unencodable`: a character that the encoding named by `--fits` does not have.

use super::cursor::TextCursor;

use super::{Explanation, Problem};
use crate::analysis::findings::kind::{Descriptor, RepairPolicy};
use crate::analysis::findings::{Advice, Finding, Kind, Severity};
use crate::codec::encoding::Encoding;
use crate::codec::unicode::mention;

pub(in crate::analysis::findings) const KIND: Descriptor = Descriptor::new(
    "unencodable",
    Severity::Error,
    RepairPolicy::Never,
    "A character that does not fit the target encoding",
);

/// Reports each run of characters from `from` on that `target` lacks.
pub(super) fn look(text: &str, from: usize, target: Target, problems: &mut Vec<Problem>) {
    let mut scratch = Vec::new();
    // One encoder gets all the text, because a combining mark may fit only after its letter.
    let mut encoder = target.0.encoder();
    let mut first_misfit = |text: &str| {
        scratch.clear();
        encoder.encode(text, &mut scratch).err().map(|error| error.index)
    };
    let mut place = TextCursor { text, at: from };
    while place.at < text.len() {
        // An encoder allocates for all the text that it is given, so it gets a little at a time.
        let piece = place.after();
        let Some(index) = first_misfit(piece) else {
            place.at += piece.len();
            continue;
        };
        let misfit = place.moved_to(place.at + index);
        place = misfit.next();
        match problems.last_mut() {
            Some(last) if last.range.end == misfit.at && last.kind() == Kind::Unencodable => last.range.end = place.at,
            _ => problems.push(Problem::new(misfit.at..place.at, target)),
        }
    }
}

/// The encoding that the text has to fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Target(pub Encoding);

impl Explanation for Target {
    fn kind(&self) -> Kind {
        Kind::Unencodable
    }

    fn headline(&self, finding: &Finding) -> String {
        format!("{} cannot hold {}", self.0, finding.and_more(mention(finding.first_char())))
    }

    fn advice(&self, _: &Finding) -> Advice {
        let background = match self.0 {
            it if it == Encoding::UTF8MB3 => {
                "It takes four bytes, and MySQL's utf8 (utf8mb3) stores at most three. Use utf8mb4."
            }
            _ => "Converting would fail here, or write a question mark.",
        };
        Advice::new(background, "")
    }
}
