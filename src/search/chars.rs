//! Searching decoded text, so that a match starts on a character in every encoding.

use std::io::{self, Read};
use std::ops::{ControlFlow, Range};

use memchr::memmem::Finder;

use super::class::Class;
use super::{Content, Event, Listener, Match};
use crate::encoding::Unit;
use crate::text::{Chunk, Chunks};

/// A row of characters, each from a class.
#[derive(Clone, Debug)]
pub(super) struct CharPattern {
    classes: Vec<Class>,
    skip: Skip,
}

/// How to get to the next place where a match may start.
#[derive(Clone, Debug)]
enum Skip {
    /// Every class is one character.
    ToLiteral(String, Box<Finder<'static>>),
    /// The first character ends with one of these bytes in UTF-8.
    ToLastByte([u8; 3]),
    OverAscii,
    ToHole,
    Nothing,
}

/// A match that the end of a chunk has cut.
struct Begun {
    start: u64,
    text: String,
}

enum Fit {
    /// It ends at this index.
    Whole(usize),
    Cut,
    No,
}

impl CharPattern {
    /// `classes` is not empty.
    pub(super) fn new(classes: Vec<Class>) -> Self {
        let literal: Option<String> = classes.iter().map(Class::only_char).collect();
        let last_byte = |char: char| char.encode_utf8(&mut [0; 4]).as_bytes()[char.len_utf8() - 1];
        let skip = match (literal, &classes[0]) {
            (Some(literal), _) => Skip::ToLiteral(literal.clone(), Box::new(Finder::new(&literal).into_owned())),
            (_, Class::OneOf(chars)) if chars.len() <= 3 => {
                Skip::ToLastByte([0, 1, 2].map(|index| last_byte(chars[index % chars.len()])))
            }
            (_, Class::Malformed) => Skip::ToHole,
            (_, first) if ('\0'..='\x7F').any(|char| first.contains(char)) => Skip::Nothing,
            _ => Skip::OverAscii,
        };
        Self { classes, skip }
    }

    pub(super) fn len(&self) -> usize {
        self.classes.len()
    }

    pub(super) fn literal(&self) -> Option<&str> {
        if let Skip::ToLiteral(literal, _) = &self.skip { Some(literal) } else { None }
    }

    /// Reports the matches that start in `starts`.
    pub(super) fn scan(
        &self,
        mut chunks: Chunks<impl Read>,
        starts: Range<u64>,
        mut listener: impl Listener,
    ) -> io::Result<()> {
        let mut begun = Vec::new();
        while let Some(chunk) = chunks.next_chunk()? {
            let is_stopped = self.go_on_with(&mut begun, &chunk, &mut listener).is_break()
                || self.find(&chunk, &starts, &mut begun, &mut listener).is_break()
                || listener(Event::Reached(chunk.end())).is_break();
            if is_stopped || begun.is_empty() && chunk.end() >= starts.end {
                break;
            }
        }
        Ok(())
    }

    fn go_on_with(&self, begun: &mut Vec<Begun>, chunk: &Chunk<'_>, listener: &mut impl Listener) -> ControlFlow<()> {
        let mut ends = Walk::new(chunk);
        for Begun { start, text } in std::mem::take(begun) {
            match self.fit(chunk, 0, text.chars().count()) {
                Fit::Whole(end) => {
                    let found = Match { span: start..ends.end_of_text_before(end), encoding: None };
                    listener(Event::Found(found, Content::Text(&(text + &chunk.text[..end]))))?;
                }
                Fit::Cut => begun.push(Begun { start, text: text + chunk.text }),
                Fit::No => {}
            }
        }
        ControlFlow::Continue(())
    }

    fn find(
        &self,
        chunk: &Chunk<'_>,
        starts: &Range<u64>,
        begun: &mut Vec<Begun>,
        listener: &mut impl Listener,
    ) -> ControlFlow<()> {
        if let Skip::ToHole = self.skip {
            let mut units = chunk.holes.iter().map(|hole| hole.unit).filter(|unit| starts.contains(&unit.offset));
            return units.try_for_each(|unit| {
                listener(Event::Found(
                    Match { span: unit.span(), encoding: None },
                    Content::Bytes(chunk.bytes_of(&unit)),
                ))
            });
        }
        let (mut firsts, mut ends) = (Walk::new(chunk), Walk::new(chunk));
        let mut from = 0;
        while let Some(index) = self.candidate(chunk.text, from) {
            from = chunk.text.ceil_char_boundary(index + 1);
            let fit = self.fit(chunk, index, 0);
            if matches!(fit, Fit::No) {
                continue;
            }
            let Some(start) = firsts.start_of_text_at(index).filter(|start| *start >= starts.start) else { continue };
            match fit {
                _ if start >= starts.end => break,
                Fit::Whole(end) => {
                    let found = Match { span: start..ends.end_of_text_before(end), encoding: None };
                    listener(Event::Found(found, Content::Text(&chunk.text[index..end])))?;
                }
                _ => begun.push(Begun { start, text: chunk.text[index..].into() }),
            }
        }
        ControlFlow::Continue(())
    }

    /// The first index from `from` on at which a whole or a cut match may start.
    fn candidate(&self, text: &str, from: usize) -> Option<usize> {
        let rest = &text.as_bytes()[from..];
        let skipped = match &self.skip {
            Skip::ToLiteral(literal, finder) => {
                finder.find(rest).unwrap_or(rest.len().saturating_sub(literal.len() - 1))
            }
            Skip::ToLastByte([one, two, three]) => memchr::memchr3(*one, *two, *three, rest)?,
            Skip::OverAscii if rest.first()?.is_ascii() => encoding_rs::Encoding::ascii_valid_up_to(rest),
            _ => 0,
        };
        Some(text.floor_char_boundary(from + skipped)).filter(|index| *index < text.len())
    }

    /// Whether the text from `index` on fits the classes after the first `done`.
    fn fit(&self, chunk: &Chunk<'_>, mut index: usize, done: usize) -> Fit {
        let is_hole = |index| chunk.holes.binary_search_by_key(&index, |hole| hole.index).is_ok();
        for class in &self.classes[done..] {
            let Some(char) = chunk.text[index..].chars().next() else { return Fit::Cut };
            if !class.contains(char) || char == char::REPLACEMENT_CHARACTER && is_hole(index) {
                return Fit::No;
            }
            index += char.len_utf8();
        }
        Fit::Whole(index)
    }
}

/// Steps through a chunk's units as far as it is asked, in rising order.
struct Walk<I> {
    /// The chunk's offset, if its text is its bytes.
    verbatim_from: Option<u64>,
    units: I,
    /// The offsets of the last unit taken, and the indexes of its text.
    span: Range<u64>,
    indexes: Range<usize>,
}

impl Walk<()> {
    fn new<'a>(chunk: &Chunk<'a>) -> Walk<impl Iterator<Item = Unit> + use<'a>> {
        let verbatim_from = std::ptr::eq(chunk.text.as_bytes(), chunk.bytes).then_some(chunk.start.offset);
        Walk { verbatim_from, units: chunk.units(), span: 0..0, indexes: 0..0 }
    }
}

impl<I: Iterator<Item = Unit>> Walk<I> {
    fn go_to(&mut self, index: usize) {
        if let Some(offset) = self.verbatim_from.map(|start| start + index as u64) {
            (self.span, self.indexes) = (offset..offset + 1, index..index + 1);
        }
        while self.indexes.end <= index
            && let Some(unit) = self.units.next()
        {
            let len: usize = unit.lossy_chars().map(char::len_utf8).sum();
            (self.span, self.indexes) = (unit.span(), self.indexes.end..self.indexes.end + len);
        }
    }

    /// `None` for the second of two characters that share a unit.
    fn start_of_text_at(&mut self, index: usize) -> Option<u64> {
        self.go_to(index);
        (self.indexes.start == index).then_some(self.span.start)
    }

    fn end_of_text_before(&mut self, index: usize) -> u64 {
        self.go_to(index - 1);
        self.span.end
    }
}
