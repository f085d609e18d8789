//! The finding `line-endings`: a line that ends differently from most lines of the input.
//!
//! The survey counts the line endings first. U+2028 and U+2029 are reported too, since only some programs take them for
//! line endings.

use super::cursor::TextCursor;
use super::{Explanation, Problem, Rule, RuleContext};
use crate::analysis::findings::kind::{Descriptor, RepairPolicy};
use crate::analysis::findings::{Advice, Finding, Kind, Severity};
use crate::format::syntax::Value;

pub(in crate::analysis::findings) const KIND: Descriptor =
    Descriptor::new("line-endings", Severity::Warning, RepairPolicy::OnRequest, "Lines that end in different ways")
        .found_by(Rule::of(|char| matches!(char, '\u{2028}' | '\u{2029}'), separator));

/// The line ends and their names. Of two that are equally common, the earlier counts as usual.
const ENDS: [(&str, &str); 3] = [("\n", "LF"), ("\r\n", "CRLF"), ("\r", "CR")];

/// How often each of the ends occurs.
#[derive(Clone, Copy, Default)]
pub(in crate::analysis::findings) struct Counts {
    all: [u64; 3],
    /// How many of them are data inside a value, as in a quoted cell.
    in_values: [u64; 3],
}

impl Counts {
    pub(in crate::analysis::findings) fn of(text: &[u8]) -> Self {
        let count = |byte| memchr::memchr_iter(byte, text).count() as u64;
        let returns = count(b'\r');
        let pairs = if returns > 0 {
            text.iter().zip(&text[1..]).filter(|pair| *pair == (&b'\r', &b'\n')).count() as u64
        } else {
            0
        };
        Self { all: [count(b'\n') - pairs, pairs, returns - pairs], in_values: [0; 3] }
    }

    pub(in crate::analysis::findings) fn add(&mut self, text: &str, values: &[Value]) {
        let add = |counts: &mut [u64; 3], more: Self| {
            counts.iter_mut().zip(more.all).for_each(|(count, more)| *count += more)
        };
        let own = Self::of(text.as_bytes());
        add(&mut self.all, own);
        // With one kind of end and more values than lines, that kind ends the records.
        if own.all.iter().filter(|count| **count > 0).count() > 1 || own.total() >= values.len() as u64 {
            let data = values.iter().filter(|value| !value.quoting.ends_lines());
            data.for_each(|value| add(&mut self.in_values, Self::of(text[value.range.clone()].as_bytes())));
        }
    }

    pub(in crate::analysis::findings) fn total(&self) -> u64 {
        self.all.iter().sum()
    }

    /// Returns the index of the commonest line end, if there are others.
    fn usual(&self) -> Option<usize> {
        let count = |index: &usize| self.all[*index] - self.in_values[*index];
        (0..ENDS.len()).rev().max_by_key(count).filter(|usual| self.all[*usual] < self.total())
    }
}

#[derive(Debug)]
enum OddEnd {
    /// An unusual line end. The numbers are the indexes of this end and of the usual one.
    Line(usize, usize),
    Separator,
}

/// Reports the U+2028 or U+2029 at `place`.
fn separator(place: TextCursor<'_>, context: &mut RuleContext<'_>) -> usize {
    context.problems.push(Problem::new(place.at..place.next().at, OddEnd::Separator));
    place.next().at
}

/// Finds the unusual line ends in `text`, which must not end inside a CRLF.
pub(super) fn look(text: &str, counts: &Counts, problems: &mut Vec<Problem>) {
    let bytes = text.as_bytes();
    // In UTF-16 that is read as 8-bit text, a NUL separates every CR from its LF.
    let Some(usual) = counts.usual().filter(|_| memchr::memmem::find(bytes, b"\r\0\n").is_none()) else { return };
    for at in
        memchr::memchr2_iter(b'\r', b'\n', bytes).filter(|&at| bytes[at] == b'\r' || !bytes[..at].ends_with(b"\r"))
    {
        let found = ENDS.iter().position(|(end, _)| text[at..].starts_with(end)).unwrap_or(usual);
        if found != usual {
            problems.push(Problem::with_remedy(
                at..at + ENDS[found].0.len(),
                OddEnd::Line(found, usual),
                ENDS[usual].0,
            ));
        }
    }
}

impl Explanation for OddEnd {
    fn kind(&self) -> Kind {
        Kind::LineEndings
    }

    fn headline(&self, finding: &Finding) -> String {
        match *self {
            Self::Line(found, usual) => format!("{} here, but most lines end in {}", ENDS[found].1, ENDS[usual].1),
            Self::Separator => format!("{} breaks the line for some programs only", finding.first_named()),
        }
    }

    fn advice(&self, _: &Finding) -> Advice {
        match self {
            Self::Line(..) => Advice::new(
                "Typical of a file edited or appended to on two systems.",
                "`fix --also line-endings` makes them all the same.",
            ),
            Self::Separator => Advice::new(
                "Editors, JavaScript and Python's splitlines disagree on it. Typical of pasted text.",
                "`fix` leaves it.",
            ),
        }
    }
}
