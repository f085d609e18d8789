//! Splits texts into tokens, and finds the runs of tokens that two texts share with Myers's diff algorithm.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};
use unicode_normalization::UnicodeNormalization;

use super::cause::{Garbling, LineEnd, Which};
use super::rules::is_invisible_or_control;

/// A longer line is split by content-defined chunking, so that an insertion does not move the other boundaries.
const LONGEST_LINE: usize = 2 << 10;
/// Tokenizing stops here, which bounds the time and memory of a diff.
const MAX_TOKENS: usize = 64 << 10;

/// How a text is split into tokens, and which part of each token is compared.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Granularity {
    /// Lines, without their line endings.
    Lines,
    /// Lines after undoing this chain, normalizing to NFKC, and removing spaces and invisible characters.
    FoldedLines(Option<Garbling>),
    /// Only the ASCII characters of lines. Mojibake and most other causes leave those alone.
    Skeletons,
    Words,
    /// Content-defined chunks of binary data.
    Chunks,
}

/// Where a token ends in its text, and the hash by which it is compared.
#[derive(Clone, Copy)]
pub(super) struct DiffToken {
    pub end: usize,
    pub hash: u64,
}

pub(super) fn hash_of(value: impl Hash) -> u64 {
    foldhash::fast::FixedState::default().hash_one(value)
}

/// Returns the length of the first chunk of `text`, of about 2 to the power of `bits` bytes.
fn chunk_len(text: &str, bits: u32) -> usize {
    // A chunk ends where the top bits of a rolling hash of the last few bytes are zero.
    let mut rolling = 0_u16;
    let is_cut = |byte: &u8| {
        rolling = (rolling << 2).wrapping_add(u16::from(*byte).wrapping_mul(0x9E37) >> 3);
        rolling.wrapping_add(1).wrapping_mul(0x6A09) >> (16 - bits) == 0
    };
    let most = text.len().min(8 << bits);
    text.ceil_char_boundary(text.as_bytes()[..most].iter().position(is_cut).map_or(most, |last| last + 1))
}

/// Returns the length of the first word. Each ideograph is a word, since Chinese and Japanese have no spaces.
fn word_len(text: &str) -> usize {
    let is_in_word =
        |c: char| c.is_ascii_alphanumeric() || c == '?' || !c.is_ascii() && !matches!(c, '\u{2E80}'..='\u{A4CF}');
    text.find(|c| !is_in_word(c)).unwrap_or(text.len()).max(text.ceil_char_boundary(1))
}

impl Granularity {
    /// Splits `text`, which belongs to input `which`.
    pub(super) fn tokens(self, text: &str, which: Which) -> Vec<DiffToken> {
        let mut tokens = Vec::new();
        let mut done = 0;
        let mut line_end = 0;
        let mut is_long_line = false;
        while done < text.len() && tokens.len() < MAX_TOKENS {
            let rest = &text[done..];
            let len = match self {
                Self::Chunks => chunk_len(rest, 5),
                Self::Words if rest.starts_with(['\n', '\r']) => 0,
                Self::Words => word_len(rest),
                _ => {
                    if done >= line_end {
                        let len = memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
                        line_end = done + len;
                        is_long_line = len > LONGEST_LINE;
                    }
                    if is_long_line { chunk_len(&text[done..line_end], 6) } else { line_end - done }
                }
            };
            let takes_end = self != Self::Chunks && (self != Self::Words || len == 0);
            done += len + LineEnd::at(&rest.as_bytes()[len..]).filter(|_| takes_end).map_or(0, |(_, len)| len);
            tokens.push(DiffToken { end: done, hash: self.hash(&rest[..len], which) });
        }
        tokens
    }

    fn hash(self, token: &str, which: Which) -> u64 {
        let is_kept = |c: &char| !is_invisible_or_control(*c) && !c.is_whitespace();
        match self {
            Self::FoldedLines(garbling) => {
                let undone = garbling.filter(|it| it.garbled == which).and_then(|it| it.chain.undo_exactly(token));
                hash_of(String::from_iter(undone.as_deref().unwrap_or(token).nfkc().filter(is_kept)))
            }
            Self::Skeletons => {
                hash_of(Vec::from_iter(token.bytes().filter(|byte| matches!(byte, b' '..=b'~') && *byte != b'?')))
            }
            _ => hash_of(token),
        }
    }
}

/// A stretch of both texts.
#[derive(Clone, Debug)]
pub(super) struct Segment {
    pub spans: [Range<usize>; 2],
    /// Whether its tokens are the same on both sides.
    pub is_shared: bool,
}

/// Returns alternating shared and differing segments that cover all the tokens.
pub(super) fn segments(tokens: [&[DiffToken]; 2]) -> Vec<Segment> {
    let mut input = InternedInput::default();
    input.update_before(tokens[0].iter().map(|token| token.hash));
    input.update_after(tokens[1].iter().map(|token| token.hash));
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_no_heuristic(&input);
    let mut segments = Vec::new();
    let mut done = [0, 0];
    let mut reach = |counts: [u32; 2], is_shared: bool| {
        let ends = [0, 1].map(|which| tokens[which][..counts[which] as usize].last().map_or(0, |token| token.end));
        segments.extend((ends != done).then(|| Segment { spans: [done[0]..ends[0], done[1]..ends[1]], is_shared }));
        done = ends;
    };
    for hunk in diff.hunks() {
        reach([hunk.before.start, hunk.after.start], true);
        reach([hunk.before.end, hunk.after.end], false);
    }
    reach(tokens.map(|tokens| tokens.len() as u32), true);
    segments
}
