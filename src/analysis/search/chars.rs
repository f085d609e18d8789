//! Searches decoded text, so that a match starts on a character in every encoding.
//!
//! Every pattern becomes a regular expression. The input is decoded chunk by chunk into a [`RecentText`], which keeps
//! enough of the earlier text for a match to cross the end of a chunk.

use std::io::{self, Read};
use std::ops::{ControlFlow, Range};

use regex_automata::meta::Regex;
use regex_syntax::hir::{self, Hir, HirKind};

use super::backtrack::{BranchingNfa, Searches};
use super::class::Class;
use super::recent::RecentText;
use super::{Listener, Match, MatchContent, SearchEvent};
use crate::codec::text::Chunks;
use crate::codec::text::typed::NotationError;
use crate::codec::unicode::safe_excerpt;

/// A match of a regular expression is found whole up to this length, in bytes of UTF-8.
pub(super) const MAX_MATCH_LEN: usize = 4 << 10;

/// A compiled pattern of characters.
#[derive(Clone, Debug)]
pub(super) struct CharPattern {
    regex: Regex,
    /// Set for an expression that may read far past the end of its match.
    automaton: Option<BranchingNfa>,
    form: PatternKind,
    /// How many bytes after the start of a match can affect it.
    reach: usize,
    /// Whether no match spans lines. Then a complete line can be reported without waiting for a slow pipe.
    stays_on_line: bool,
}

#[derive(Clone, Debug, PartialEq)]
enum PatternKind {
    Literal(String),
    /// One character of a class. The regex matches whole runs of them, which is much faster.
    ClassRun,
    /// A sequence of this many characters, each from its own class.
    Sequence(usize),
    /// A regular expression. Its matches do not overlap, and may include malformed bytes as U+FFFD.
    Expression,
}

fn may_match_line_feed(hir: &Hir) -> bool {
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.contains(&b'\n'),
        HirKind::Class(hir::Class::Unicode(class)) => class.iter().any(|it| (it.start()..=it.end()).contains(&'\n')),
        HirKind::Class(hir::Class::Bytes(class)) => class.iter().any(|it| (it.start()..=it.end()).contains(&b'\n')),
        kind => kind.subs().iter().any(may_match_line_feed),
    }
}

impl CharPattern {
    fn new(hir: &Hir, form: PatternKind, reach: usize) -> Result<Self, NotationError> {
        let config = Regex::config().which_captures(regex_automata::nfa::thompson::WhichCaptures::Implicit);
        let regex = Regex::builder().configure(config).build_from_hir(hir);
        let regex = regex.map_err(|_| NotationError("the pattern is too large; use smaller counts".into()))?;
        let is_unbounded = form == PatternKind::Expression && hir.properties().maximum_len().is_none();
        let automaton = is_unbounded.then(|| BranchingNfa::new(hir)).flatten();
        Ok(Self { regex, automaton, form, reach, stays_on_line: !may_match_line_feed(hir) })
    }

    /// Builds a pattern that matches one character of each class in turn. `classes` must not be empty.
    pub(super) fn of_classes(classes: &[Class]) -> Result<Self, NotationError> {
        let sequence =
            Hir::concat(classes.iter().map(|class| Hir::class(hir::Class::Unicode(class.ranges()))).collect());
        match classes.iter().map(Class::only_char).collect::<Option<String>>() {
            Some(literal) => Self::new(&sequence, PatternKind::Literal(literal.clone()), literal.len() - 1),
            None if classes.len() == 1 => {
                let run = Hir::repetition(hir::Repetition { min: 1, max: None, greedy: true, sub: Box::new(sequence) });
                Self::new(&run, PatternKind::ClassRun, 0)
            }
            None => Self::new(&sequence, PatternKind::Sequence(classes.len()), 4 * classes.len()),
        }
    }

    /// Parses a regular expression, in which `^` and `$` match at the ends of lines.
    pub(super) fn of_expression(typed: &str) -> Result<Self, NotationError> {
        let hir =
            regex_syntax::ParserBuilder::new().multi_line(true).crlf(true).build().parse(typed).map_err(|error| {
                let (span, cause) = match &error {
                    regex_syntax::Error::Parse(error) => (*error.span(), error.kind().to_string()),
                    regex_syntax::Error::Translate(error) => (*error.span(), error.kind().to_string()),
                    _ => return NotationError("not a valid regular expression".into()),
                };
                let (before, rest) = typed.split_at(span.start.offset);
                NotationError(format!(
                    "at column {}, `{}`: {cause}",
                    before.chars().count() + 1,
                    safe_excerpt(rest, 12)
                ))
            })?;
        // The character after a match can affect it too, as with `\b`.
        let reach = hir.properties().maximum_len().unwrap_or(usize::MAX).min(MAX_MATCH_LEN) + 4;
        Self::new(&hir, PatternKind::Expression, reach)
    }

    /// Returns the most characters that a match has.
    pub(super) fn len(&self) -> usize {
        match &self.form {
            PatternKind::Literal(literal) => literal.chars().count(),
            PatternKind::ClassRun => 1,
            PatternKind::Sequence(len) => *len,
            PatternKind::Expression => self.reach,
        }
    }

    pub(super) fn literal(&self) -> Option<&str> {
        if let PatternKind::Literal(literal) = &self.form { Some(literal) } else { None }
    }

    /// Returns the engine and the most bytes in a match, if the pattern is a row of classes.
    pub(super) fn sequence(&self) -> Option<(&Regex, usize)> {
        matches!(self.form, PatternKind::Sequence(_)).then_some((&self.regex, self.reach))
    }

    pub(super) fn is_one_of_class(&self) -> bool {
        self.form == PatternKind::ClassRun
    }

    pub(super) fn is_expression(&self) -> bool {
        self.form == PatternKind::Expression
    }

    /// Reports the matches that start in `starts`.
    pub(super) fn scan(
        &self,
        mut chunks: Chunks<impl Read>,
        starts: Range<u64>,
        mut listener: impl Listener,
    ) -> io::Result<()> {
        let mut recent = RecentText::default();
        let mut from = 0;
        loop {
            let chunk = chunks.next_chunk()?;
            let reached = chunk.as_ref().map(|chunk| chunk.end());
            chunk.inspect(|chunk| recent.push(chunk));
            let text = recent.text();
            // A match that starts after `decided` may depend on text that has not been read yet.
            let mut decided = text.floor_char_boundary(text.len().saturating_sub(reached.map_or(0, |_| self.reach)));
            if self.stays_on_line {
                decided += memchr::memrchr(b'\n', &text.as_bytes()[decided..]).map_or(0, |end| end + 1);
            }
            let ControlFlow::Continue(next) = self.find(&recent, from..decided, &starts, &mut listener) else { break };
            let Some(reached) = reached else { break };
            from = next - recent.forget_before(next);
            if listener(SearchEvent::Reached(reached)).is_break() || recent.start() >= starts.end {
                break;
            }
        }
        Ok(())
    }

    /// Reports the matches that start at these `indexes` of the text. Returns where the next may start.
    fn find(
        &self,
        recent: &RecentText,
        indexes: Range<usize>,
        starts: &Range<u64>,
        listener: &mut impl Listener,
    ) -> ControlFlow<(), usize> {
        let text = recent.text();
        let mut from = indexes.start;
        let mut start_offsets = recent.offset_mapper();
        let mut end_offsets = recent.offset_mapper();
        let mut last_start = None;
        let mut report = |found: Range<usize>| {
            if !self.is_expression() && recent.has_hole(found.clone()) {
                return ControlFlow::Continue(());
            }
            // No match starts at an accent that shares its bytes with its letter, and at most one starts in a phrase.
            let start = start_offsets.start_of(found.start).filter(|start| last_start.replace(*start) != Some(*start));
            match start.filter(|start| *start >= starts.start) {
                Some(start) if start >= starts.end => ControlFlow::Break(()),
                Some(start) => {
                    let span = start..end_offsets.end_of(found.end - 1);
                    listener(SearchEvent::Found(Match { span, encoding: None }, MatchContent::Text(&text[found])))
                }
                None => ControlFlow::Continue(()),
            }
        };
        let mut searches = Searches::new(&self.regex, self.automaton.as_ref(), text);
        while from < indexes.end
            && let Some(found) = searches.next_from(from).filter(|found| found.start < indexes.end)
        {
            from = match self.form {
                PatternKind::ClassRun => {
                    let mut chars = text[found.clone()].char_indices().map(|(index, c)| (found.start + index, c));
                    chars.try_for_each(|(index, c)| report(index..index + c.len_utf8()))?;
                    found.end
                }
                _ if found.is_empty() => text.ceil_char_boundary(found.start + 1),
                PatternKind::Expression => report(found.clone()).map_continue(|()| found.end)?,
                _ => report(found.clone()).map_continue(|()| text.ceil_char_boundary(found.start + 1))?,
            };
        }
        ControlFlow::Continue(from.max(indexes.end))
    }
}

/// Reports the malformed units that start in `starts`.
pub(super) fn scan_for_malformed(
    mut chunks: Chunks<impl Read>,
    starts: Range<u64>,
    mut listener: impl Listener,
) -> io::Result<()> {
    while let Some(chunk) = chunks.next_chunk()? {
        let mut units = chunk.holes.iter().map(|hole| hole.unit).filter(|unit| starts.contains(&unit.offset));
        let found = units.try_for_each(|unit| {
            listener(SearchEvent::Found(
                Match { span: unit.span(), encoding: None },
                MatchContent::Bytes(chunk.bytes_of(&unit)),
            ))
        });
        if found.is_break() || listener(SearchEvent::Reached(chunk.end())).is_break() || chunk.end() >= starts.end {
            break;
        }
    }
    Ok(())
}
