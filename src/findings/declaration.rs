//! Holds what a text says of its encoding against its bytes.

use std::ops::Range;

use super::Spot;
use super::cause::Cause;
use crate::detect::{Declaration, find_declaration};
use crate::encoding::{Encoding, State};

/// How many bytes, from the first outside ASCII, are read both ways.
const COMPARED: usize = 16 << 10;

/// A declaration that names something else than UTF-8, or than the encoding that the text is in.
pub(super) struct Claim {
    declaration: Declaration,
    is_contradicted: bool,
    /// It would be wrong on the same text in UTF-8, or may yet turn out to be.
    is_stale: bool,
    /// All that could be seen ahead was ASCII.
    is_open: bool,
}

fn reads_ascii(encoding: Encoding) -> bool {
    encoding.keeps_ascii() || encoding == Encoding::ISO_2022_JP
}

impl Claim {
    /// The claim at the start of `bytes`, if there is one that needs judging.
    pub(super) fn find(bytes: &[u8], actual: Encoding) -> Option<Self> {
        let declaration = find_declaration(bytes, actual)?;
        let is_plain = actual == Encoding::UTF_8 && declaration.names(actual);
        (!is_plain).then_some(Self { declaration, is_contradicted: false, is_stale: false, is_open: false })
    }

    /// `bytes` go at least as far as the first outside ASCII, unless that is too far or they are the whole input.
    pub(super) fn judged(self, bytes: &[u8], is_whole: bool, actual: Encoding) -> Self {
        let Some(declared) = self.declaration.encoding else { return Self { is_stale: true, ..self } };
        let first = bytes.iter().position(|byte| !byte.is_ascii());
        let start = if actual.keeps_ascii() && reads_ascii(declared) { first.unwrap_or(bytes.len()) } else { 0 };
        let sample = &bytes[start..bytes.len().min(start + COMPARED)];
        let read = |encoding: Encoding| {
            let mut text = String::new();
            encoding.decode_marking(&mut State::Initial, sample, false, &mut text, |_, _| {});
            text
        };
        let text = read(actual);
        // Browsers read these labels as windows-1252.
        let is_web_usage = self.declaration.form == "<meta> tag"
            && actual == Encoding::WINDOWS_1252
            && [Encoding::ISO_8859_1, Encoding::ASCII].contains(&declared);
        // Bytes that fail to decode speak for no encoding.
        let has_evidence =
            start == 0 || text.contains(|char: char| !char.is_ascii() && char != char::REPLACEMENT_CHARACTER);
        let is_contradicted =
            !self.declaration.names(actual) && !is_web_usage && has_evidence && read(declared) != text;
        let is_open = first.is_none() && !is_whole && !is_contradicted && actual == Encoding::UTF_8;
        let is_stale = is_contradicted || is_open || first.is_some() || actual != Encoding::UTF_8;
        Self { is_contradicted, is_stale, is_open, ..self }
    }

    /// Where the name is in `text`, the start of the input, if it would be wrong in UTF-8. With `even_on_ascii` it is
    /// given also if that depends on what is put into the text.
    pub(super) fn stale_name(&self, text: &str, even_on_ascii: bool) -> Option<Range<usize>> {
        let is_utf8 = self.declaration.encoding.is_some_and(|declared| declared.resolve(b"") == Encoding::UTF_8);
        name_in(text).filter(|_| !is_utf8 && (self.is_stale || even_on_ascii))
    }

    /// The finding in `text`, the start of the input, if the bytes contradict the claim.
    pub(super) fn spot(&self, text: &str, actual: Encoding) -> Option<Spot> {
        let name = name_in(text).filter(|_| self.is_contradicted)?;
        let is_outside = |char: char| !matches!(char, ' '..='~');
        let before = text[..name.start].trim_end_matches(|char| !is_outside(char) && char != '<');
        let start = before.strip_suffix('<').unwrap_or(before).len();
        let after = text[name.end..].trim_start_matches(|char| !is_outside(char) && char != '>');
        let end = text.len() - after.strip_prefix('>').unwrap_or(after).len();
        let new_name = self.stale_name(text, true).map_or(&text[name.clone()], |_| Encoding::UTF_8.name());
        let remedy = [&text[start..name.start], new_name, &text[name.end..end]].concat();
        Some(Spot::mended(start..end, Cause::Declaration { declared: self.declaration.name.clone(), actual }, remedy))
    }

    /// The finding in a later piece of `text`, if that is the first to settle an open claim, and against it.
    pub(super) fn later_spot(&mut self, text: &str, actual: Encoding) -> Option<Spot> {
        let (at, char) = self.is_open.then(|| text.char_indices().find(|(_, char)| !char.is_ascii()))??;
        self.is_open = false;
        let cause = Cause::DistantDeclaration { declared: self.declaration.name.clone() };
        (actual == Encoding::UTF_8 && char != char::REPLACEMENT_CHARACTER)
            .then(|| Spot::new(at..at + char.len_utf8(), cause))
    }
}

fn name_in(text: &str) -> Option<Range<usize>> {
    find_declaration(text.as_bytes(), Encoding::UTF_8).map(|found| found.span.start as usize..found.span.end as usize)
}
