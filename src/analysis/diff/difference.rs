//! Describes one difference for a report: where it is in each input, the text around it, and its cause in words.

use std::borrow::Cow;
use std::ops::Range;

use unicode_normalization::{is_nfc, is_nfd};

use super::cause::{DiffCause, NAMES, Which};
use super::far::REACH;
use super::side::{ComparedWindow, malformed_byte};
use crate::codec::encoding::Encoding;
use crate::codec::text::notation::{counted, hex, size};
use crate::codec::unicode::{label, safe_excerpt};

/// How many bytes of its own text a place keeps.
const MAX_KEPT_TEXT_LEN: usize = 320;
/// How many bytes of its line a place keeps on each side.
const CONTEXT: usize = 100;
const MAX_KEPT_BYTES: u64 = 16;
/// A difference with more distinct characters than this is quoted instead of named character by character.
const MOST_NAMED: usize = 3;

/// The part of one input that differs, with enough of its text to show it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct DiffPlace {
    pub span: Range<u64>,
    /// The line and the column count from 1. Both are 0 for a difference of encoding.
    pub line: u64,
    pub column: u64,
    /// How many line ends it holds, if they were counted.
    pub line_ends: Option<u64>,
    /// The start of the text. Pass it through [`shown`] to display malformed bytes.
    pub text: String,
    /// Whether `text` is only the start of the difference.
    pub is_cut: bool,
    /// The first few bytes.
    pub bytes: Vec<u8>,
    pub before: String,
    pub after: String,
}

/// One difference between the inputs.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Difference {
    pub cause: DiffCause,
    pub places: [DiffPlace; 2],
    pub encodings: [Encoding; 2],
}

/// Returns the text of a place, with `\xE9` for each malformed byte.
pub(crate) fn shown(text: &str) -> Cow<'_, str> {
    if !text.as_bytes().contains(&0xF4) {
        return text.into();
    }
    text.chars().map(|c| malformed_byte(c).map_or(c.into(), |byte| format!("\\x{byte:02X}"))).collect::<String>().into()
}

impl DiffPlace {
    /// Describes `span` of the text of `window`.
    pub(super) fn within(window: &mut ComparedWindow, span: Range<usize>) -> Self {
        let start = window.bookmark(span.start);
        let end = window.bookmark(span.end);
        let text = window.text();
        let before = &text[..span.start];
        let own = &text[span.clone()];
        let after = &text[span.end..];
        let before = &before[before.ceil_char_boundary(before.len().saturating_sub(CONTEXT))..];
        let after = if own.ends_with(['\n', '\r']) { "" } else { &after[..after.floor_char_boundary(CONTEXT)] };
        let (line, column) = start.position.of(text[span.start..].chars().next());
        Self {
            span: start.offset()..end.offset(),
            line,
            column,
            line_ends: Some(end.position.line - start.position.line),
            text: own[..own.floor_char_boundary(MAX_KEPT_TEXT_LEN)].into(),
            is_cut: own.len() > MAX_KEPT_TEXT_LEN,
            bytes: window.bytes(start.offset()..end.offset().min(start.offset() + MAX_KEPT_BYTES)),
            before: before.rsplit(['\n', '\r']).next().unwrap_or_default().into(),
            after: after.split(['\n', '\r']).next().unwrap_or_default().into(),
        }
    }

    /// Returns the place from the start of the window to the offset `end` on `end_line`, which may lie far past the
    /// window.
    pub(super) fn up_to(window: &mut ComparedWindow, end: u64, end_line: Option<u64>) -> Self {
        let mut place = Self::within(window, 0..0);
        let ends = Vec::from_iter(
            window
                .text()
                .char_indices()
                .map(|(index, c)| index + c.len_utf8())
                .take_while(|end| *end <= MAX_KEPT_TEXT_LEN),
        );
        let len = ends.into_iter().take_while(|len| window.bookmark(*len).offset() <= end).last().unwrap_or_default();
        place.span.end = end;
        place.text = window.text()[..len].into();
        place.bytes = window.bytes(place.span.start..end.min(place.span.start + MAX_KEPT_BYTES));
        place.line_ends = end_line.map(|line| line - place.line);
        place.is_cut = !place.span.is_empty();
        place.after.truncate(if place.is_cut { 0 } else { place.after.len() });
        place
    }

    pub(crate) fn len(&self) -> u64 {
        self.span.end - self.span.start
    }

    /// Names the characters, as in `U+0065 LATIN SMALL LETTER E + U+0301 COMBINING ACUTE ACCENT`, or quotes a long
    /// text.
    fn named(&self) -> String {
        let name = |c: char| match malformed_byte(c) {
            Some(byte) => format!("the malformed byte {byte:02X}"),
            None => format!("U+{:04X} {}", u32::from(c), label(c.into())),
        };
        let chars = Vec::from_iter(self.text.chars());
        let runs = Vec::from_iter(chars.chunk_by(|a, b| a == b));
        if runs.is_empty() || runs.len() > MOST_NAMED || self.is_cut {
            return self.quoted();
        }
        let run =
            |run: &[char]| if run.len() > 1 { format!("{} × {}", run.len(), name(run[0])) } else { name(run[0]) };
        Vec::from_iter(runs.into_iter().map(run)).join(" + ")
    }

    /// Quotes its text, or says how many lines or bytes it has if that is too long.
    fn quoted(&self) -> String {
        let whole_lines =
            self.line_ends.filter(|_| self.column == 1 && (self.is_cut || self.text.ends_with(['\n', '\r'])));
        match whole_lines.or(self.line_ends.filter(|count| *count > 1).map(|count| count + 1)) {
            _ if self.span.is_empty() => "nothing".into(),
            Some(1) if self.text.trim_matches(['\n', '\r']).is_empty() => "an empty line".into(),
            Some(count @ 1..) => counted(count, "line"),
            _ if self.is_cut => counted(self.len(), "byte"),
            _ => format!("“{}”", safe_excerpt(&shown(&self.text), 24)),
        }
    }

    fn in_hex(&self) -> String {
        match self.len() {
            0 => "nothing".into(),
            1..=8 => hex(&self.bytes),
            len => counted(len, "byte"),
        }
    }

    fn normal_form(&self) -> &'static str {
        match (is_nfc(&self.text), is_nfd(&self.text)) {
            (true, _) => "NFC",
            (_, true) => "NFD",
            _ => "neither NFC nor NFD",
        }
    }
}

impl Difference {
    pub(crate) fn is_binary(&self) -> bool {
        self.encodings == [Encoding::BYTES; 2]
    }

    /// Describes the difference in one phrase that is safe to print. It mentions A before B.
    pub(crate) fn message(&self) -> String {
        let against = |words: &dyn Fn(&DiffPlace) -> String| match self.places.iter().position(|it| it.span.is_empty())
        {
            Some(lacks) => format!("only {} has {}", NAMES[1 - lacks], words(&self.places[1 - lacks])),
            None => format!("{} against {}", words(&self.places[0]), words(&self.places[1])),
        };
        let quoted = |which: Which| self.places[which].quoted();
        match &self.cause {
            DiffCause::Encoding { is_same: false } => format!("{} against {}", self.encodings[0], self.encodings[1]),
            DiffCause::Encoding { is_same: true } => {
                format!("{} has several ways to write the same text", self.encodings[0])
            }
            DiffCause::StrayBytes(which, written) => {
                format!("{} has {} in {written}", NAMES[*which], quoted(1 - which))
            }
            DiffCause::Bom(which) => format!("only {} starts with a BOM", NAMES[*which]),
            DiffCause::LineEnds([a, b]) => format!("{} against {}", a.name(), b.name()),
            DiffCause::FinalLineEnd(which) => format!("only {} has a line end after its last line", NAMES[*which]),
            DiffCause::Normalization { is_canonical: true } => {
                against(&|place| format!("{} ({})", place.named(), place.normal_form()))
            }
            DiffCause::Normalization { is_canonical: false } => {
                format!("{}, the same under NFKC", against(&DiffPlace::named))
            }
            DiffCause::Invisible | DiffCause::Space | DiffCause::Confusable => against(&DiffPlace::named),
            DiffCause::Escapes(which) => {
                format!("{} has the escape {} for {}", NAMES[*which], quoted(*which), quoted(1 - which))
            }
            DiffCause::Lost(which) => {
                format!("{} has {} where {} has {}", NAMES[*which], quoted(*which), NAMES[1 - which], quoted(1 - which))
            }
            DiffCause::Mojibake { fits, .. } => format!("{} is garbled: {}", NAMES[fits[0].garbled], fits[0].chain),
            DiffCause::Content if self.is_binary() => against(&DiffPlace::in_hex),
            DiffCause::Content if self.places.iter().all(|place| place.text.chars().count() == 1) => {
                against(&DiffPlace::named)
            }
            DiffCause::Content => against(&DiffPlace::quoted),
            DiffCause::Unaligned => {
                format!("nothing in common within {} from here; the rest was not compared", size(REACH))
            }
        }
    }
}
