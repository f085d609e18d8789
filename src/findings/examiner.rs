//! Judges one piece of an input after another, and holds all that the earlier pieces taught.

use std::borrow::Cow;

use super::bytes::{Decoder, Passage, Resume, Window};
use super::cause::Cause;
use super::cut::{Cut, cut};
use super::rules::Rules;
use super::{Kind, Kinds, Scope, Spot};
use crate::encoding::{Codec, Encoding, Group, State};

/// A clone goes on exactly as the original would, so a piece can be judged again after it was changed.
#[derive(Clone)]
pub(crate) struct Examiner {
    pub(super) decoder: Decoder,
    rules: Rules,
    kinds: Kinds,
    /// How the next piece starts.
    next: Resume,
    pub(super) is_at_start: bool,
}

/// The start of a window, as text, and what is wrong with it.
pub(crate) struct Piece<'a> {
    /// In order.
    pub spots: Vec<Spot>,
    pub bytes: &'a [u8],
    /// Whether it starts the text.
    pub is_first: bool,
    pub(super) passage: Passage<'a>,
    /// How much of the passage's text it is.
    len: usize,
}

impl<'a> Piece<'a> {
    pub(crate) fn text(&self) -> &str {
        &self.passage.text[..self.len]
    }

    pub(super) fn into_text(self) -> Cow<'a, str> {
        match self.passage.text {
            Cow::Borrowed(text) => Cow::Borrowed(&text[..self.len]),
            Cow::Owned(mut text) => {
                text.truncate(self.len);
                Cow::Owned(text)
            }
        }
    }
}

impl Examiner {
    pub(super) fn new(encoding: Encoding, state: State, is_named: bool, scope: Scope) -> Self {
        Self {
            decoder: Decoder::new(encoding, is_named, scope.kinds),
            rules: Rules::fitting(scope.fits),
            kinds: scope.kinds,
            next: Resume::start(state),
            is_at_start: true,
        }
    }

    pub(crate) fn of_utf8(scope: Scope) -> Self {
        Self::new(Encoding::UTF_8, State::Initial, true, scope)
    }

    pub(super) fn looks_for(&self, kind: Kind) -> bool {
        self.kinds.has(kind)
    }

    /// The next window has to start where the bytes of the piece end.
    pub(crate) fn examine<'a>(&mut self, window: Window<'a>) -> Piece<'a> {
        let is_first = std::mem::take(&mut self.is_at_start);
        let mut passage = self.decoder.decode(window, self.next);
        let (spots, len) = match (!window.is_last()).then(|| cut(&passage.text)) {
            None => (self.rules.look(&passage.text, is_first, self.kinds), passage.text.len()),
            Some(Cut::Clean(len)) => (self.rules.look(&passage.text[..len], is_first, self.kinds), len),
            Some(Cut::Rough(len)) => self.rules.look_at_unfinished(&passage.text[..len], is_first, self.kinds),
        };
        let read = std::mem::take(&mut passage.spots);
        let mut spots = merged(read, spots, &passage.text[..len], self.decoder.host);
        spots.retain(|spot| self.kinds.has(spot.kind()));
        self.next = passage.resume_at(len);
        Piece { spots, bytes: &window.bytes[..self.next.at], is_first, passage, len }
    }
}

/// What was found in reading and what the rules found, in order, without what reading itself put into the text.
fn merged(mut read: Vec<Spot>, mut spots: Vec<Spot>, text: &str, encoding: Encoding) -> Vec<Spot> {
    read.retain(|spot| spot.range.start < text.len());
    read.sort_by_key(|spot| spot.range.start);
    for spot in &mut read {
        spot.range.end = spot.range.end.min(text.len());
        let is_mended = !spot.is_unreadable() && spot.kind() != Kind::AsciiTrail;
        spot.remedy = is_mended.then(|| text[spot.range.clone()].to_owned());
    }
    let made_up: Vec<_> = read
        .iter()
        .filter(|spot| spot.is_unreadable() || spot.cause == Cause::JavaNul)
        .map(|spot| &spot.range)
        .collect();
    spots.retain(|spot| match spot.kind() {
        Kind::Bom => matches!(encoding.codec(), Codec::Utf8(_)),
        // NEL is EBCDIC's line end.
        Kind::Control
            if encoding.group() == Group::Ebcdic && text[spot.range.clone()].chars().all(|char| char == '\u{85}') =>
        {
            false
        }
        Kind::Lost | Kind::Unencodable | Kind::Control => {
            let next = made_up.partition_point(|range| range.end <= spot.range.start);
            made_up.get(next).is_none_or(|range| range.start >= spot.range.end)
        }
        _ => true,
    });
    read.append(&mut spots);
    read.sort_by_key(|spot| spot.range.start);
    read
}
