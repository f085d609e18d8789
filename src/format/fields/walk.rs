//! Defines [`Walk`], the cursor with which the parser of each format reads its fields.
//!
//! A parser describes a whole file with calls such as `walk.number("width", 4, "pixels")`. Each call reads a field at
//! the current position and moves past it. The walk reports only the fields that the query wants, and skips the groups
//! that it does not need, so one parser serves every query.

use std::borrow::Cow;
use std::fmt::Display;
use std::io;
use std::ops::{ControlFlow, Range};

use super::chain::ChainIndexes;
use super::{Field, FieldText, FieldValue, FlagBit, TextBasis};
use crate::codec::encoding::{ByteOrder, Encoding};
use crate::codec::source::Source;
use crate::format::paged::PagedReader;

/// The deepest that groups are nested.
const MAX_DEPTH: usize = 16;

/// Why a parser does not go on.
pub(super) enum Halt {
    /// The bytes at this offset make no sense. The enclosing group ends, and the one after it is parsed as usual.
    Fault(u64, Cow<'static, str>),
    /// The visitor has seen enough.
    Stopped,
    /// The query has used up its time. See [`FieldQuery::may_pause`].
    Paused,
    Io(io::Error),
}

impl From<io::Error> for Halt {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

pub(super) type Parsed<T = ()> = Result<T, Halt>;

pub(super) fn fault<T>(offset: u64, reason: impl Into<Cow<'static, str>>) -> Parsed<T> {
    Err(Halt::Fault(offset, reason.into()))
}

/// The values of a field, each with its meaning.
pub(super) type ValueNames = [(u64, &'static str)];

/// The bits of a field of flags, each with its meaning when it is set and when it is clear. A meaning may be empty.
pub(super) type BitNames = [(u8, &'static str, &'static str)];

pub(super) fn name_in(names: &ValueNames, value: u64) -> Option<&'static str> {
    names.iter().find(|(own, _)| *own == value).map(|(_, name)| *name)
}

/// Which fields are wanted.
pub(super) struct FieldQuery {
    pub span: Range<u64>,
    pub max_depth: usize,
    /// Whether only groups, texts, codes and faults are wanted.
    pub only_text: bool,
    /// Whether the query may stop early after it has extended the index of a long list.
    pub may_pause: bool,
    /// Whether a wrong checksum is reported as a fault. This reads all the data that it covers.
    pub verifies_checksums: bool,
}

impl FieldQuery {
    pub(super) fn all_in(span: Range<u64>) -> Self {
        Self { span, max_depth: usize::MAX, only_text: false, may_pause: false, verifies_checksums: false }
    }
}

/// One run of a parser. The methods that report a field read it at `position`, and move past it.
pub(super) struct Walk<'a> {
    pub position: u64,
    /// The byte order of the numbers. A group restores it when it ends.
    pub order: ByteOrder,
    pub query: FieldQuery,
    /// The span of the current group.
    pub bounds: Range<u64>,
    pub depth: usize,
    pub chains: &'a ChainIndexes,
    reader: PagedReader,
    /// How many reads and fields the run has taken.
    steps: u64,
    visit: &'a mut dyn FnMut(Field) -> ControlFlow<()>,
}

impl<'a> Walk<'a> {
    pub(super) fn new(
        source: &Source,
        chains: &'a ChainIndexes,
        query: FieldQuery,
        visit: &'a mut dyn FnMut(Field) -> ControlFlow<()>,
    ) -> Self {
        let reader = PagedReader::new(source.clone());
        Self {
            position: 0,
            order: ByteOrder::Little,
            query,
            bounds: 0..source.len(),
            depth: 0,
            chains,
            reader,
            steps: 0,
            visit,
        }
    }

    /// Runs `parse` within the current bounds, and reports its fault if it meets one.
    pub(super) fn run(&mut self, parse: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        match parse(self) {
            Err(Halt::Fault(offset, reason)) => {
                let span = offset.clamp(self.bounds.start, self.bounds.end)..self.bounds.end;
                match self.wants(&span) {
                    true => self.report(span, Field::new("fault", FieldValue::Fault, reason)),
                    false => Ok(()),
                }
            }
            outcome => outcome,
        }
    }

    pub(super) fn source(&self) -> &Source {
        self.reader.source()
    }

    pub(super) fn file_len(&self) -> u64 {
        self.source().len()
    }

    /// Returns a measure of the time that the run has taken, in units of about 10 ns.
    pub(super) fn effort(&self) -> u64 {
        self.steps + 400 * self.reader.misses
    }

    /// Counts work. Structures that point into each other could otherwise take quadratic time.
    #[inline]
    pub(super) fn spend(&mut self, steps: u64) -> Parsed {
        self.steps += steps;
        if self.steps <= self.file_len().saturating_mul(16).saturating_add(100_000) {
            return Ok(());
        }
        let reason = "the structures of the file overlap so much that the rest is not shown";
        self.report(self.bounds.clone(), Field::new("fault", FieldValue::Fault, reason))?;
        Err(Halt::Stopped)
    }

    /// Whether the query asks for a field with this span. An empty span counts as the byte that follows it.
    #[inline]
    pub(super) fn wants(&self, span: &Range<u64>) -> bool {
        span.start < self.query.span.end && span.end.max(span.start.saturating_add(1)) > self.query.span.start
    }

    fn report(&mut self, span: Range<u64>, field: Field) -> Parsed {
        match (self.visit)(Field { span, depth: self.depth, ..field }) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Halt::Stopped),
        }
    }

    fn cut_short<T>(&self, offset: u64, what: impl Display) -> Parsed<T> {
        let ended = if self.bounds.end == self.file_len() { "the file" } else { "its parent" };
        fault(offset, format!("{ended} ends before the end of {what}"))
    }

    /// Reads a number anywhere in the file, without reporting it.
    #[inline]
    pub(super) fn peek(&mut self, offset: u64, len: u64) -> Parsed<u64> {
        self.spend(1)?;
        match self.reader.number(offset, len, self.order)? {
            Some(number) => Ok(number),
            None => fault(offset, "the file ends inside this structure"),
        }
    }

    /// Reads `LEN` bytes anywhere in the file, if they exist.
    #[inline]
    pub(super) fn peek_array<const LEN: usize>(&mut self, offset: u64) -> Parsed<Option<[u8; LEN]>> {
        self.spend(1)?;
        Ok(self.reader.array(offset)?)
    }

    /// Reads those of the `len` bytes at `offset` that exist, but no more than a text may have.
    pub(super) fn peek_bytes(&mut self, offset: u64, len: u64) -> Parsed<Vec<u8>> {
        let bytes = self.reader.read(offset..offset.saturating_add(len.min(FieldText::MAX_LEN)))?;
        self.spend(1 + bytes.len() as u64 / 64)?;
        Ok(bytes)
    }

    /// Reads a text anywhere in the file, without reporting it.
    pub(super) fn peek_text(
        &mut self,
        offset: u64,
        len: u64,
        encoding: Encoding,
        basis: TextBasis,
    ) -> Parsed<FieldText> {
        Ok(FieldText::new(Some(offset), self.peek_bytes(offset, len)?, encoding, basis))
    }

    /// Returns the length of the string at `offset` with its zero byte, or the room that is left if it has none.
    pub(super) fn terminated_len(&mut self, offset: u64) -> Parsed<u64> {
        let room = self.bounds.end.saturating_sub(offset);
        for len in [128, FieldText::MAX_LEN] {
            if let Some(at) = memchr::memchr(0, &self.peek_bytes(offset, room.min(len))?) {
                return Ok(at as u64 + 1);
            }
        }
        Ok(room.min(FieldText::MAX_LEN))
    }

    /// Returns how many bytes of the group are left.
    pub(super) fn remaining(&self) -> u64 {
        self.bounds.end.saturating_sub(self.position)
    }

    /// Moves past a field of `len` bytes, and returns its span. It is a fault if the field does not fit.
    #[inline]
    fn take(&mut self, name: &dyn Display, len: u64) -> Parsed<Range<u64>> {
        if len > self.remaining() || self.position < self.bounds.start {
            return self.cut_short(self.position, format_args!("the field \"{name}\""));
        }
        self.position += len;
        Ok(self.position - len..self.position)
    }

    /// Reports the field that `make` returns, if it is wanted and not empty.
    pub(super) fn emit(&mut self, span: Range<u64>, make: impl FnOnce(&mut Self) -> Parsed<Field>) -> Parsed {
        let span = span.start.max(self.bounds.start)..span.end.min(self.bounds.end);
        if span.is_empty() || !self.wants(&span) {
            return Ok(());
        }
        self.spend(1)?;
        let mut field = make(self)?;
        if let FieldValue::Text(text) = &mut field.value {
            text.span.take_if(|own| own.start < span.start || own.end > span.end);
        } else if self.query.only_text && !matches!(field.value, FieldValue::Code(_)) {
            return Ok(());
        }
        self.report(span, field)
    }

    /// Reports a group, and runs `parse` inside it if any of it is wanted. A group that does not fit is cut short.
    pub(super) fn group(
        &mut self,
        name: impl Display,
        span: Range<u64>,
        meaning: impl Display,
        parse: impl FnOnce(&mut Self) -> Parsed,
    ) -> Parsed {
        let inner = span.start.max(self.bounds.start)..span.end.min(self.bounds.end);
        if !inner.is_empty() && self.wants(&inner) {
            self.spend(1)?;
            self.report(inner.clone(), Field::new(name, FieldValue::Group, meaning))?;
            if self.depth < self.query.max_depth.min(MAX_DEPTH) {
                let order = self.order;
                let outer = std::mem::replace(&mut self.bounds, inner);
                self.position = span.start;
                self.depth += 1;
                let outcome = self.run(parse);
                self.depth -= 1;
                self.bounds = outer;
                self.order = order;
                outcome?;
            }
        }
        self.position = span.end;
        Ok(())
    }

    /// Reports a group of `len` bytes at the position.
    pub(super) fn record(&mut self, name: impl Display, len: u64, parse: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        self.group(name, self.position..self.position.saturating_add(len), "", parse)
    }

    /// Calls `parse` at each wanted one of `count` entries of `len` bytes, which start at the position.
    pub(super) fn table(&mut self, count: u64, len: u64, mut parse: impl FnMut(&mut Self, u64) -> Parsed) -> Parsed {
        let start = self.position;
        if len == 0 {
            return Ok(());
        }
        let begun = count.min(self.remaining().div_ceil(len));
        let first = self.query.span.start.saturating_sub(start) / len;
        for index in first..begun.min(self.query.span.end.saturating_sub(start).div_ceil(len)) {
            self.position = start + index * len;
            parse(self, index)?;
        }
        self.position = start + begun * len;
        if begun < count { self.cut_short(self.position, format_args!("a table of {count} entries")) } else { Ok(()) }
    }

    /// Reports a number, which `explain` may give a meaning, bits or a text that it decides. Returns the number.
    pub(super) fn explained(
        &mut self,
        name: &str,
        len: u64,
        is_hex: bool,
        explain: impl FnOnce(&mut Self, u64, &mut Field) -> Parsed,
    ) -> Parsed<u64> {
        let span = self.take(&name, len)?;
        let value = self.peek(span.start, len)?;
        if !self.query.only_text {
            self.emit(span, |walk| {
                let order = (len > 1).then_some(walk.order);
                let mut field = Field::new(name, FieldValue::Number { value, order, is_hex }, "");
                explain(walk, value, &mut field)?;
                Ok(field)
            })?;
        }
        Ok(value)
    }

    /// Reports a number whose meaning is computed from it.
    pub(super) fn computed<T: Display>(&mut self, name: &str, len: u64, meaning: impl FnOnce(u64) -> T) -> Parsed<u64> {
        self.explained(name, len, false, |_, value, field| {
            field.meaning = meaning(value).to_string();
            Ok(())
        })
    }

    pub(super) fn number(&mut self, name: &str, len: u64, meaning: &str) -> Parsed<u64> {
        self.computed(name, len, |_| meaning)
    }

    /// Reports a number that people write in hex.
    pub(super) fn hex(&mut self, name: &str, len: u64, meaning: impl Display) -> Parsed<u64> {
        self.explained(name, len, true, |_, _, field| {
            field.meaning = meaning.to_string();
            Ok(())
        })
    }

    /// Reports a number that selects one of `names`.
    pub(super) fn choice(&mut self, name: &str, len: u64, names: &ValueNames) -> Parsed<u64> {
        self.computed(name, len, |value| name_in(names, value).unwrap_or("an uncommon or invalid value"))
    }

    pub(super) fn flags(&mut self, name: &str, len: u64, names: &BitNames) -> Parsed<u64> {
        self.explained(name, len, true, |_, value, field| {
            explain_bits(field, value, names);
            Ok(())
        })
    }

    /// Reports fixed ASCII, such as a signature. Other bytes in it are written as `\x89`.
    pub(super) fn code(&mut self, name: &str, len: u64, meaning: impl Display) -> Parsed {
        let span = self.take(&name, len)?;
        self.emit(span.clone(), |walk| {
            let bytes = walk.peek_bytes(span.start, len)?;
            let end = bytes.iter().rposition(|byte| !matches!(byte, 0 | b' ')).map_or(0, |last| last + 1);
            Ok(Field::new(name, FieldValue::Code(bytes[..end].trim_ascii_start().escape_ascii().to_string()), meaning))
        })
    }

    pub(super) fn text(&mut self, name: impl Display, len: u64, encoding: Encoding, basis: TextBasis) -> Parsed {
        let span = self.take(&name, len)?;
        self.emit(span.clone(), |walk| Ok(text_field(name, walk.peek_text(span.start, len, encoding, basis)?)))
    }

    /// Reports a text that ends with a zero byte.
    pub(super) fn terminated_text(&mut self, name: &str, encoding: Encoding, basis: TextBasis) -> Parsed {
        let len = self.terminated_len(self.position)?;
        self.text(name, len, encoding, basis)
    }

    /// Reports bytes that are not explained further. If they do not all fit, those that do come before the fault.
    pub(super) fn bytes(&mut self, name: &str, len: u64, meaning: impl Display) -> Parsed {
        let span = self.position..self.position.saturating_add(len);
        self.position = span.end;
        self.emit(span.clone(), |_| Ok(Field::new(name, FieldValue::Bytes, meaning)))?;
        if len > 0 && span.end > self.bounds.end {
            self.cut_short(self.bounds.end, format_args!("the field \"{name}\""))
        } else {
            Ok(())
        }
    }

    /// Reports the rest of the group as bytes.
    pub(super) fn rest(&mut self, name: &str, meaning: impl Display) -> Parsed {
        self.bytes(name, self.remaining(), meaning)
    }
}

/// Makes a field of text, whose meaning says how it is read.
pub(super) fn text_field(name: impl Display, text: FieldText) -> Field {
    let meaning = match text.basis {
        TextBasis::Declared => format!("text in {}", text.encoding),
        TextBasis::Default => format!("text in no declared encoding; the default is {}", text.encoding),
        TextBasis::Unspecified => "text in no declared encoding".into(),
    };
    Field::new(name, FieldValue::Text(text), meaning)
}

/// Fills in the bits of a field of flags, and joins their meanings into that of the field.
pub(super) fn explain_bits(field: &mut Field, value: u64, names: &BitNames) {
    let bits = names.iter().map(|&(index, if_set, if_clear)| {
        let is_set = value >> index & 1 == 1;
        FlagBit { index, is_set, meaning: if is_set { if_set } else { if_clear } }
    });
    field.bits = bits.filter(|bit| !bit.meaning.is_empty()).collect();
    field.meaning = Vec::from_iter(field.bits.iter().map(|bit| bit.meaning)).join("; ");
}

/// Writes a Unix time as a date and time in UTC, with Howard Hinnant's `civil_from_days` algorithm.
pub(super) fn unix_time(seconds: u64) -> String {
    if seconds == 0 {
        return "not set".into();
    }
    let days = seconds / 86_400 + 719_468;
    let day_of_era = days % 146_097;
    let year_of_era = (day_of_era - day_of_era / 1460 + day_of_era / 36_524 - day_of_era / 146_096) / 365;
    let day_of_year = day_of_era - (365 * year_of_era + year_of_era / 4 - year_of_era / 100);
    let months_from_march = (5 * day_of_year + 2) / 153;
    let day = day_of_year - (153 * months_from_march + 2) / 5 + 1;
    let month = (months_from_march + 2) % 12 + 1;
    let year = days / 146_097 * 400 + year_of_era + u64::from(month <= 2);
    format!("{year}-{month:02}-{day:02} {:02}:{:02}:{:02} UTC", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60)
}
