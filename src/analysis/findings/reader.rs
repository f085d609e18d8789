//! Turns each window of bytes into a piece of text, and splits that text into the values of its syntax.
//!
//! A piece ends after a line or a word, so that no finding is cut in two. The survey and the second pass of a scan each
//! have a reader of their own.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::bytes::{ByteWindow, DecodedWindow, RepairingDecoder, ResumePoint};
use super::cut::{Cut, cut};
use super::{Kind, Scope};
use crate::codec::encoding::{Encoding, State};
use crate::format::syntax::{Name, Splitter, Syntax, SyntaxError, Value};

/// Reads the pieces of one input. A clone continues exactly as the original would, which lets a survey run ahead.
#[derive(Clone)]
pub(super) struct PieceReader {
    pub decoder: RepairingDecoder,
    /// The syntax, as it was named or detected. It is `None` until the first piece is read.
    pub syntax: Option<Syntax>,
    fields: Arc<[String]>,
    /// The splitter in its state after the last piece. It is `None` before the first.
    pub splitter: Option<Splitter>,
    /// Where and in which state the next piece starts.
    next: ResumePoint,
    pub is_at_start: bool,
}

/// The part of a decoded window that is scanned as one piece.
pub(super) struct TextPiece<'a> {
    pub decoded: DecodedWindow<'a>,
    /// How many bytes of the decoded text belong to the piece.
    pub len: usize,
    /// Whether the piece starts the text. The next two say whether it ends the text, and whether it ends inside a word.
    pub is_first: bool,
    pub is_last: bool,
    pub is_unfinished: bool,
    /// The splitter in the state that it had before this piece.
    pub splitter: Splitter,
    /// The syntax error in this piece, if there is one.
    pub syntax_error: Option<SyntaxError>,
    pub names: Vec<Name>,
}

impl<'a> TextPiece<'a> {
    pub(super) fn text(&self) -> &str {
        &self.decoded.text[..self.len]
    }

    pub(super) fn into_text(self) -> (Cow<'a, str>, Splitter) {
        let text = match self.decoded.text {
            Cow::Borrowed(text) => Cow::Borrowed(&text[..self.len]),
            Cow::Owned(mut text) => {
                text.truncate(self.len);
                Cow::Owned(text)
            }
        };
        (text, self.splitter)
    }
}

impl PieceReader {
    pub(super) fn new(encoding: Encoding, state: State, is_named: bool, scope: &Scope) -> Self {
        // A scan that only validates the encoding has no use for the syntax.
        let only_validates = scope.kinds.iter().all(|kind| matches!(kind, Kind::Malformed | Kind::Unencodable));
        Self {
            decoder: RepairingDecoder::new(encoding, is_named, scope),
            syntax: if only_validates && scope.fields.is_empty() { Some(Syntax::Text) } else { scope.syntax },
            fields: Arc::clone(&scope.fields),
            splitter: None,
            next: ResumePoint::start(state),
            is_at_start: true,
        }
    }

    /// Returns a copy of the splitter. Before the first piece, it makes one for a text with this `start`.
    fn splitter_for(&self, start: &[u8]) -> Splitter {
        self.splitter.clone().unwrap_or_else(|| {
            let found = || match Syntax::of_start(start) {
                // A user who names a column expects a table, however short the input is.
                Syntax::Text if !self.fields.is_empty() && !start.trim_ascii_start().starts_with(b"{") => Syntax::Csv,
                found => found,
            };
            Splitter::new(self.syntax.unwrap_or_else(found), start, &self.fields)
        })
    }

    /// Decodes the next window. If reading a part of it in another encoding would change its records or fields, as with
    /// a quoted cell of UTF-16 whose quote bytes were doubled, the values concerned are left as bytes.
    fn decode_keeping_structure<'a>(
        &mut self,
        window: ByteWindow<'a>,
        mut blobs: Vec<Range<usize>>,
    ) -> DecodedWindow<'a> {
        let mut retry = self.decoder.clone();
        let decoded = self.decoder.decode(window, self.next, &blobs);
        let host = self.decoder.host;
        let can_split_bytes = host == Encoding::UTF_8 || host.code_page().is_some() && host.keeps_ascii();
        if !can_split_bytes || self.next.foreign.is_some() || !decoded.has_multi_byte_region() {
            return decoded;
        }
        let bytes = &window.bytes[..decoded.resume_at(decoded.text.len()).at];
        let splitter = self.splitter_for(bytes);
        let Some(foreign) = splitter.values_that_decoding_breaks(bytes, decoded.text.as_bytes(), window.is_last())
        else {
            return decoded;
        };
        // The decoder does not look for UTF-16 if it is given any BLOB, so an empty one is added.
        blobs.extend(foreign.iter().cloned().chain(std::iter::once(0..0)));
        blobs.sort_by_key(|blob| (blob.start, blob.end));
        blobs.dedup();
        let mut decoded = retry.decode(window, self.next, &blobs);
        decoded.mark_foreign_values(&foreign);
        self.decoder = retry;
        decoded
    }

    /// Reads the next piece, and replaces `values` with its values.
    pub(super) fn read<'a>(&mut self, window: ByteWindow<'a>, values: &mut Vec<Value>) -> TextPiece<'a> {
        let host = self.decoder.host;
        let is_all_text =
            || host == Encoding::UTF_8 && host.borrow_text(window.bytes).is_some_and(|text| text.len() >= window.limit);
        let may_have_blobs =
            self.syntax.is_none_or(|syntax| syntax == Syntax::Sql) && host.keeps_ascii() && !is_all_text();
        let blobs =
            if may_have_blobs { self.splitter_for(window.bytes).binary_parts(window.bytes) } else { Vec::new() };
        let decoded = self.decode_keeping_structure(window, blobs);
        let (len, is_unfinished) = match (!window.is_last()).then(|| cut(&decoded.text)) {
            None => (decoded.text.len(), false),
            Some(Cut::Clean(len)) => (len, false),
            Some(Cut::Rough(len)) => (len, true),
        };
        let splitter = self.splitter_for(decoded.text.as_bytes());
        let is_first = std::mem::take(&mut self.is_at_start);
        let mut piece = TextPiece {
            decoded,
            len,
            is_first,
            is_last: window.is_last(),
            is_unfinished,
            splitter,
            syntax_error: None,
            names: Vec::new(),
        };
        self.end_at(&mut piece, len, values);
        piece
    }

    /// Makes the piece just read end after `len` bytes of its text.
    pub(super) fn end_at(&mut self, piece: &mut TextPiece<'_>, len: usize, values: &mut Vec<Value>) {
        let splitter = self.splitter.insert(piece.splitter.clone());
        piece.len = len;
        piece.syntax_error = splitter.split(piece.text().as_bytes(), piece.is_last, values).err();
        piece.names = splitter.take_names();
        self.syntax = Some(splitter.syntax());
        self.next = piece.decoded.resume_at(len);
    }

    /// Returns how many bytes of its window the last piece used.
    pub(super) fn used(&self) -> usize {
        self.next.at
    }
}
