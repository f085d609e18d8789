//! Drafts: lines with some layers undone. Each character records where it came from, and each word has its cost under the
//! language model.

use std::ops::Range;

use super::alteration::Alterations;
use super::{LOST_CHAR, Layer, has_bare_jis};
use crate::analysis::language::{Languages, Scorer, WordCounts};

/// The most layers of a draft. Different words may have been through different ones.
pub(super) const MAX_DRAFT_LAYERS: usize = u8::BITS as usize;
/// The character that stands for a stretch of ASCII that is left out, because no layer would change it.
pub(super) const ELIDED: char = '\n';
/// This many bytes after a non-ASCII character are never left out, because they may have replaced a symbol.
const KEPT_AFTER: usize = 4;
/// The cost of a lost character in bits. It is about that of any other character.
const LOST_CHAR_BITS: f32 = 6.0;
/// How much more than its letters usually cost a word may cost without being odd: for a capital, a rare stem or another
/// language.
const WORD_ALLOWANCE: f32 = 10.0;
/// The same for a word that is not in the lexicon.
const UNKNOWN_WORD_ALLOWANCE: f32 = 2.0;

/// One character of a draft.
#[derive(Clone, Copy, Debug)]
pub(super) struct DraftChar {
    pub c: char,
    /// The offset in the line of the first character that this one was made from.
    pub from: u16,
    /// A bit for each layer that gave this character. The lowest is for the outermost layer.
    pub layers: u8,
    pub alterations: Alterations,
    /// The cost in bits of what the last of those layers had to assume for it.
    pub assumed: u8,
}

impl DraftChar {
    /// Returns the character `c` that undoing the layer at `depth` gives for `sources`.
    #[inline]
    pub(super) fn made_from(sources: &[Self], c: char, depth: usize) -> Self {
        let alterations = sources.iter().fold(Alterations::NONE, |all, source| all.with(source.alterations));
        Self { c, from: sources[0].from, layers: sources[0].layers | 1 << depth, alterations, assumed: 0 }
    }

    /// Returns whether the layer at `depth` or one under it gave this character.
    #[inline]
    pub(super) fn is_undone(&self, depth: usize) -> bool {
        self.layers >> depth != 0
    }

    /// Returns whether it is in the ranges that only multi-byte encodings have.
    pub(super) fn is_wide(&self) -> bool {
        self.c >= '\u{2E80}' && self.c != LOST_CHAR
    }
}

/// Returns whether `c` is ASCII that cannot be a trail byte in any encoding, nor a replacement for a lost byte.
#[inline]
pub(super) fn is_separator(c: char) -> bool {
    matches!(c, '\0'..='/' | ':'..='>')
}

/// A word of a draft, with the separator after it.
#[derive(Clone)]
pub(super) struct DraftWord {
    pub chars: Range<usize>,
    pub bits: f32,
    pub counts: WordCounts,
}

/// One hypothesis about a whole line: the layers that it went through, and the text under them.
#[derive(Clone)]
pub(super) struct Draft {
    pub chars: Vec<DraftChar>,
    pub words: Vec<DraftWord>,
    /// The layers that were undone, outermost first.
    pub layers: Vec<Layer>,
    /// The costs in bits: of the text, of the layers, and of everything else that is assumed.
    pub text_bits: f32,
    pub chain_bits: f32,
    pub assumed: f32,
}

impl Draft {
    /// Returns the draft of `line` in which nothing is undone.
    pub(super) fn of(line: &str, languages: Languages) -> Self {
        Self::scored(chars_of(line), languages)
    }

    /// Returns a draft with the text `chars`, and no layers yet.
    pub(super) fn scored(chars: Vec<DraftChar>, languages: Languages) -> Self {
        let mut scorer = Scorer::expecting(languages);
        let mut words = Vec::with_capacity(chars.len() / 3);
        let mut start = 0;
        for word in chars.split_inclusive(|it| is_separator(it.c)) {
            let before = scorer.bits();
            let lost_bits = push(&mut scorer, word);
            if word.last().is_some_and(|last| !is_separator(last.c)) {
                scorer.push(' ');
            }
            let bits = (scorer.bits() - before) as f32 + lost_bits;
            words.push(DraftWord { chars: start..start + word.len(), bits, counts: scorer.take_word_counts() });
            start += word.len();
        }
        let text_bits = words.iter().map(|word| word.bits).sum();
        Self { chars, words, layers: Vec::new(), text_bits, chain_bits: 0.0, assumed: 0.0 }
    }

    /// Returns the total cost, by which drafts are ranked.
    pub(super) fn cost(&self) -> f32 {
        self.text_bits + self.chain_bits + self.assumed
    }

    /// Returns the words that have a non-ASCII character, each with its cost beyond the usual. That excess is negative for
    /// most undamaged words.
    pub(super) fn excesses(&self) -> impl Iterator<Item = (&DraftWord, f32)> {
        let words = self.words.iter().filter(|word| self.chars[word.chars.clone()].iter().any(|it| !it.c.is_ascii()));
        words.map(|word| {
            let allowance = if word.counts.unknown > 0 { UNKNOWN_WORD_ALLOWANCE } else { WORD_ALLOWANCE };
            (word, word.bits - usual_bits(&self.chars[word.chars.clone()]) - allowance)
        })
    }

    /// Returns how many bits the non-ASCII words cost beyond what undamaged words would. Cheaper words count as zero.
    pub(super) fn oddness(&self) -> f32 {
        self.excesses().map(|(_, excess)| excess.max(0.0)).sum()
    }

    /// Returns whether one of the two drafts only undoes more layers than the other. They are then not rivals, because the
    /// cost of those layers has already decided between them.
    pub(super) fn is_related(&self, other: &Self) -> bool {
        self.layers.starts_with(&other.layers) || other.layers.starts_with(&self.layers)
    }

    /// Returns the characters of a range of words.
    pub(super) fn chars_in(&self, words: &Range<usize>) -> Range<usize> {
        self.words[words.start].chars.start..self.words[words.end - 1].chars.end
    }

    /// Splits this draft and its descendant `new` into as many pairs of corresponding words as possible.
    pub(super) fn aligned_with(&self, new: &Self) -> Vec<AlignedWords> {
        // Several characters may come from one, and then a word that ends between them has no place in the line.
        let end_in_line = |draft: &Self, word: usize| match draft.chars[draft.words[word].chars.end - 1..] {
            [last, next, ..] if last.from == next.from => 2 * u32::from(next.from) + 1,
            [_, next, ..] => 2 * u32::from(next.from),
            _ => u32::MAX - 1,
        };
        let mut pairs = Vec::with_capacity(self.words.len());
        let mut pair = AlignedWords { old: 0..1, new: 0..1 };
        while pair.old.end <= self.words.len() && pair.new.end <= new.words.len() {
            let old_end = end_in_line(self, pair.old.end - 1);
            let new_end = end_in_line(new, pair.new.end - 1);
            if old_end == new_end && old_end % 2 == 0 {
                let next = AlignedWords { old: pair.old.end..pair.old.end + 1, new: pair.new.end..pair.new.end + 1 };
                pairs.push(std::mem::replace(&mut pair, next));
            } else if old_end < new_end {
                pair.old.end += 1;
            } else {
                pair.new.end += 1;
            }
        }
        pairs
    }

    pub(super) fn bits_of(&self, words: &Range<usize>) -> f32 {
        self.words[words.clone()].iter().map(|word| word.bits).sum()
    }
}

/// The words of an old draft, and the words that they became in a new one.
pub(super) struct AlignedWords {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

pub(super) fn same_text(one: &[DraftChar], other: &[DraftChar]) -> bool {
    one.len() == other.len() && one.iter().zip(other).all(|(one, other)| one.c == other.c)
}

/// Adds `chars` to `scorer`. Returns the cost of the lost characters among them, which it only gets as gaps.
pub(super) fn push(scorer: &mut Scorer, chars: &[DraftChar]) -> f32 {
    let mut lost_bits = 0.0;
    for (index, part) in chars.split(|it| it.c == LOST_CHAR).enumerate() {
        if index > 0 {
            scorer.push_gap();
            lost_bits += LOST_CHAR_BITS;
        }
        scorer.push_chars(part.iter().map(|it| it.c));
    }
    lost_bits
}

/// Returns a little more than what characters of these kinds cost in undamaged text.
pub(super) fn usual_bits(chars: &[DraftChar]) -> f32 {
    let bits = |it: &DraftChar| match it.c {
        ' ' => 1.0,
        'a'..='z' | 'A'..='Z' => 3.8,
        LOST_CHAR => 2.0 * LOST_CHAR_BITS,
        '\0'..='\x7F' => 6.5,
        '\u{80}'..='\u{8FF}' | '\u{E00}'..='\u{E7F}' | '\u{1E00}'..='\u{1FFF}' => 4.5,
        '\u{900}'..='\u{11FF}' | '\u{3040}'..='\u{30FF}' | '\u{FF61}'..='\u{FF9F}' => 6.5,
        '\u{2500}'..='\u{259F}' => 3.0,
        _ => 9.0,
    };
    chars.iter().map(bits).sum()
}

/// Returns the characters of `line`. Terminal escape sequences are left out, and so are the ASCII words that are not next to
/// a non-ASCII character, unless the line may have been through a layer that changes ASCII too.
fn chars_of(line: &str) -> Vec<DraftChar> {
    let bytes = line.as_bytes();
    let may_elide = bytes.iter().filter(|byte| !byte.is_ascii()).count() * 3 < bytes.len() && !has_bare_jis(line);
    let separates = |byte: &u8| is_separator((*byte).into());
    let mut chars = Vec::with_capacity(line.len());
    let mut keep_until = 0;
    let mut at = 0;
    while let Some(mut c) = line[at..].chars().next() {
        let mut len = c.len_utf8();
        if !c.is_ascii() {
            keep_until = at + len + KEPT_AFTER;
        } else if let Some(code_len) = terminal_code_len(&line[at..]) {
            (c, len) = (ELIDED, code_len);
        } else if may_elide && at >= keep_until && (at == 0 || separates(&bytes[at])) {
            let ascii = &bytes[at..at + encoding_rs::Encoding::ascii_valid_up_to(&bytes[at..])];
            let is_last = at + ascii.len() == line.len();
            let elided_len = if is_last { ascii.len() } else { ascii.iter().rposition(separates).unwrap_or(0) };
            // The separator that ends the word before is kept.
            if at > 0 && elided_len > 1 {
                chars.push(DraftChar::at(at, c));
                at += 1;
                (c, len) = (ELIDED, elided_len - 1);
            } else if elided_len > 0 && at == 0 {
                (c, len) = (ELIDED, elided_len);
            }
            keep_until = at + len + 1;
        }
        chars.push(DraftChar::at(at, c));
        at += len;
    }
    chars
}

impl DraftChar {
    fn at(offset: usize, c: char) -> Self {
        Self { c, from: offset as u16, layers: 0, alterations: Alterations::NONE, assumed: 0 }
    }
}

/// Returns the length of the escape sequence at the start of `text`: ESC, `[`, parameters and a letter.
fn terminal_code_len(text: &str) -> Option<usize> {
    let rest = text.strip_prefix("\x1B[")?.trim_start_matches(|c| matches!(c, '0'..='?'));
    rest.starts_with(|c: char| c.is_ascii_alphabetic()).then(|| text.len() - rest.len() + 1)
}
