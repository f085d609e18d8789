//! Searches raw bytes without decoding them, which is much faster than searching decoded text.
//!
//! It serves `hex:` and `any:`, and also a text whose bytes can mean nothing else in the encoding of the input.

use std::io::{self, Read};
use std::ops::{ControlFlow, Range};

use memchr::memmem::Finder;
use regex_automata::Input;
use regex_automata::meta::Regex;

use super::any_encoding::{self, Spellings};
use super::{Listener, Match, MatchContent, SearchEvent};
use crate::codec::encoding::{Codec, Dialect, Encoding};
use crate::codec::source::read_once;

const BLOCK_LEN: usize = 128 << 10;

/// Bytes of the input that stand at `offset`, and the indexes at which a match may start.
pub(super) struct SearchBlock<'a> {
    pub bytes: &'a [u8],
    pub offset: u64,
    pub starts: Range<usize>,
}

impl SearchBlock<'_> {
    /// Returns each index in `starts` that has the finder's bytes `shift` bytes later. Occurrences may overlap.
    pub(super) fn occurrences(&self, finder: &Finder<'_>, shift: usize) -> impl Iterator<Item = usize> {
        let end = self.bytes.len().min(self.starts.end + shift + finder.needle().len() - 1);
        let mut from = self.starts.start;
        std::iter::from_fn(move || {
            let index = from + finder.find(self.bytes.get(from + shift..end)?)?;
            from = index + 1;
            Some(index)
        })
    }

    pub(super) fn span(&self, index: usize, len: usize) -> Range<u64> {
        self.offset + index as u64..self.offset + (index + len) as u64
    }
}

/// A byte pattern in which some hex digits are wildcards.
#[derive(Clone, Debug)]
pub(super) struct HexPattern {
    /// Each byte, and the mask of its bits that count.
    bytes: Vec<(u8, u8)>,
    /// The longest run without a wildcard, and its index.
    exact: Option<(Finder<'static>, usize)>,
}

impl HexPattern {
    pub(super) fn new(bytes: Vec<(u8, u8)>) -> Self {
        let run_at = |index: usize| bytes[index..].iter().take_while(|(_, mask)| *mask == 0xFF).map(|(byte, _)| *byte);
        let longest =
            (0..bytes.len()).filter(|index| bytes[*index].1 == 0xFF).max_by_key(|index| run_at(*index).count());
        let exact = longest.map(|index| (Finder::new(&Vec::from_iter(run_at(index))).into_owned(), index));
        Self { bytes, exact }
    }

    pub(super) fn len(&self) -> usize {
        self.bytes.len()
    }

    fn find(&self, block: &SearchBlock<'_>, listener: &mut impl Listener) -> ControlFlow<()> {
        let fits = |bytes: &[u8]| bytes.iter().zip(&self.bytes).all(|(byte, (wanted, mask))| byte & mask == *wanted);
        let try_at = |index: usize| match block.bytes.get(index..index + self.len()) {
            Some(bytes) if fits(bytes) => {
                let found = Match { span: block.span(index, bytes.len()), encoding: None };
                listener(SearchEvent::Found(found, MatchContent::Bytes(bytes)))
            }
            _ => ControlFlow::Continue(()),
        };
        match &self.exact {
            Some((finder, shift)) => block.occurrences(finder, *shift).try_for_each(try_at),
            None => block.starts.clone().try_for_each(try_at),
        }
    }
}

impl std::fmt::Display for HexPattern {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let digit = |value: u8, mask: u8| if mask & 0xF == 0 { "?".into() } else { format!("{:X}", value & 0xF) };
        let spelled = self.bytes.iter().map(|&(byte, mask)| digit(byte >> 4, mask >> 4) + &digit(byte, mask));
        out.write_str(&Vec::from_iter(spelled).join(" "))
    }
}

/// What a search in raw bytes looks for.
pub(super) enum Needle<'a> {
    Hex(&'a HexPattern),
    /// Text whose bytes, if they start on a code unit, can only be that text.
    Text {
        text: &'a str,
        finder: Box<Finder<'static>>,
        unit_len: u64,
        origin: u64,
    },
    /// A sequence of classes in UTF-8. The regex matches only whole characters, so a hit needs no confirmation.
    Sequence {
        regex: &'a Regex,
        max_len: usize,
    },
    AnyEncoding {
        spellings: &'a Spellings,
        current: Encoding,
        origin: u64,
    },
}

impl<'a> Needle<'a> {
    /// Returns `None` if the text has several byte forms, or if its bytes can occur inside other characters.
    pub(super) fn of_text(text: &'a str, encoding: Encoding, origin: u64) -> Option<Self> {
        let has_one_spelling = match encoding.codec() {
            Codec::Utf8(Dialect::Standard) | Codec::Utf16 { .. } | Codec::Utf32 { .. } => true,
            _ => encoding.code_page().is_some_and(|page| {
                let is_second_spelling = |byte, char| text.contains(char) && page.byte(char) != Some(byte);
                !(0..=255).any(|byte| page.char(byte).is_some_and(|char| is_second_spelling(byte, char)))
            }),
        };
        let bytes = has_one_spelling.then(|| encoding.encode(text).ok())??;
        let finder = Box::new(Finder::new(&bytes).into_owned());
        Some(Self::Text { text, finder, unit_len: encoding.code_unit_len() as u64, origin })
    }

    /// Returns how many bytes before and after its first byte can affect a match.
    pub(super) fn margins(&self) -> (usize, usize) {
        match self {
            Self::Hex(pattern) => (0, pattern.len() - 1),
            Self::Text { finder, .. } => (0, finder.needle().len() - 1),
            Self::Sequence { max_len, .. } => (0, max_len - 1),
            Self::AnyEncoding { spellings, .. } => (any_encoding::MARGIN, spellings.max_len() + any_encoding::MARGIN),
        }
    }

    fn find(&self, block: &SearchBlock<'_>, listener: &mut impl Listener) -> ControlFlow<()> {
        match self {
            Self::Hex(pattern) => pattern.find(block, listener),
            Self::Text { text, finder, unit_len, origin } => {
                let spans = block.occurrences(finder, 0).map(|index| block.span(index, finder.needle().len()));
                let mut aligned = spans.filter(|span| (span.start - origin) & (unit_len - 1) == 0);
                aligned.try_for_each(|span| {
                    listener(SearchEvent::Found(Match { span, encoding: None }, MatchContent::Text(text)))
                })
            }
            Self::Sequence { regex, .. } => {
                let mut from = block.starts.start;
                while let Some(found) =
                    regex.search(&Input::new(block.bytes).range(from..)).filter(|it| it.start() < block.starts.end)
                {
                    let span = block.span(found.start(), found.len());
                    let bytes = &block.bytes[found.range()];
                    listener(SearchEvent::Found(
                        Match { span, encoding: None },
                        MatchContent::Text(&String::from_utf8_lossy(bytes)),
                    ))?;
                    from = found.start() + 1;
                }
                ControlFlow::Continue(())
            }
            Self::AnyEncoding { spellings, current, origin } => spellings.find(block, *current, *origin, listener),
        }
    }
}

/// Reports the matches that start in `starts`. The reader's first byte stands at `offset`.
pub(super) fn scan(
    needle: &Needle<'_>,
    mut reader: impl Read,
    mut offset: u64,
    mut starts: Range<u64>,
    mut listener: impl Listener,
) -> io::Result<()> {
    let (before, after) = needle.margins();
    let mut buffer = vec![0; before + after + (starts.end - starts.start).min(BLOCK_LEN as u64) as usize];
    let mut filled = 0;
    while !starts.is_empty() {
        let count = read_once(&mut reader, &mut buffer[filled..])?;
        filled += count;
        // A match that starts in the last `after` bytes cannot be decided until more has been read.
        let decided = if count == 0 { filled } else { filled.saturating_sub(after) };
        let end = starts.end.min(offset + decided as u64).max(starts.start);
        let index = |at: u64| ((at - offset) as usize).min(filled);
        let block = SearchBlock { bytes: &buffer[..filled], offset, starts: index(starts.start)..index(end) };
        if needle.find(&block, &mut listener).is_break() || listener(SearchEvent::Reached(end)).is_break() || count == 0
        {
            break;
        }
        let spent = index(end).saturating_sub(before);
        buffer.copy_within(spent..filled, 0);
        starts.start = end;
        offset += spent as u64;
        filled -= spent;
    }
    Ok(())
}
