//! Measures the features of a proposed repair, from which [`decision`](super::decision) computes its odds.
//!
//! That a reading is likelier than the unchanged text is not enough, because much real text is not language: tables,
//! drawings, formulas, names and code. The features describe what else is known: how well the old text can be explained
//! without damage, what kind of characters were replaced, and how many independent places agree.

use super::draft::{Draft, DraftChar, DraftWord, is_separator, same_text, usual_bits};
use super::misfit::{is_lookalike, is_misfit, is_mixed, is_word_char};
use super::misreader::{Misreader, is_western};
use super::{LOST_CHAR, rarity};
use crate::analysis::language::{Languages, Scorer, pattern_bits, rough_bits};

/// Only this many changed words, and this many restored characters, are examined. More would not change the decision.
const MAX_WORDS: usize = 16;
const MAX_CHARS: usize = 32;
/// The weight of a character that was already restored in another context.
const REPEAT_WEIGHT: f32 = 0.3;
/// The margin of a reading that has no rival.
const NO_RIVAL: f32 = 24.0;

/// Declares the struct, and the list of its fields in the order in which the fitted weights expect them.
macro_rules! features {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// The features of one repair. Costs are in bits. A repeated word counts once, and a repeated character for little.
        #[derive(Debug, Default)]
        pub(super) struct RepairFeatures {
            $($(#[$doc])* pub $name: f32,)*
        }

        pub(super) const FEATURE_NAMES: &[&str] = &[$(stringify!($name)),*];

        impl RepairFeatures {
            pub(super) fn values(&self) -> [f32; FEATURE_NAMES.len()] {
                [$(self.$name),*]
            }
        }
    };
}

features! {
    /// How much cheaper the new words are than the old ones, less the cost of the chain and of its alterations.
    net_gain,
    /// How much cheaper they are for each restored character.
    gain_per_char,
    /// How much cheaper they are as language than the old words are as a table, a drawing or a repetition.
    gain_over_pattern,
    /// How much cheaper they are as language than as such a pattern.
    language_after,
    /// How much cheaper the reading is than the next one that gives another text.
    margin,
    /// The prior cost of the layers, and the cost of their alterations.
    chain_cost,
    alteration_cost,
    /// 1 if the text was only read as windows-1252 or Latin-1.
    is_western,
    /// How many more letters are in words that the lexicon knows.
    known_letters,
    /// The mean length of the new words, and their cost per character beyond the usual.
    word_len,
    oddness_after,
    /// The mean cost of the restored characters without context.
    rarity_after,
    /// The restored characters that are letters in a word.
    letters,
    /// The continuation bytes of the restored characters, if those were intact UTF-8.
    utf8_bytes,
    /// The restored characters that were `Â`, `Ã` or `â` and another non-ASCII character.
    typical_pairs,
    /// The restored characters that were two characters of kinds that seldom meet.
    mixed_pairs,
    /// The replaced characters that were out of place in their word.
    misfits,
    /// The replaced characters that were Cyrillic or Greek look-alikes of a Latin letter, next to Latin letters.
    lookalikes,
    /// The share of the replaced characters that closely follow the one before in the reader's table, as in a listing of it.
    in_table_order,
    /// The non-ASCII characters that stay as they are: those that the reader has, and those that it lacks.
    untouched,
    foreign,
    /// See [`AsciiText`].
    ascii_words,
    foreignness,
    filler,
}

/// What the ASCII text of a line shows. No ordinary layer changes it.
#[derive(Clone, Copy)]
pub(super) struct AsciiText {
    words: usize,
    /// How much more than usual its words cost per letter. That is high in a language without statistics.
    foreignness: f32,
    /// The share of the line that is digits and punctuation, as in a table of codes.
    filler: f32,
}

impl AsciiText {
    /// Scores the first ASCII words of `line`. Also returns the languages to expect in its other words.
    pub(super) fn of(line: &str, languages: Languages) -> (Self, Languages) {
        const USUAL_BITS_PER_CHAR: f32 = 3.3;
        // This many ordinary letters are assumed in addition, so that one odd word does not make a line foreign.
        const SMOOTHING: usize = 12;
        const MOST_FAVOURED: i16 = 5;
        let is_word = |word: &&str| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_alphabetic());
        let mut scorer = Scorer::expecting(languages);
        let mut count = 0;
        let mut len = 0;
        for word in line.split(is_separator).filter(is_word).take(MAX_WORDS) {
            scorer.push_str(word);
            scorer.push(' ');
            count += 1;
            len += word.len() + 1;
        }
        let foreignness = (scorer.bits() as f32 - USUAL_BITS_PER_CHAR * len as f32) / (len + SMOOTHING) as f32;
        let fillers = line.bytes().filter(|byte| byte.is_ascii_graphic() && !byte.is_ascii_alphabetic()).count();
        let filler = fillers as f32 / line.chars().count().max(1) as f32;
        (Self { words: count, foreignness, filler }, scorer.languages().loosened(MOST_FAVOURED))
    }
}

impl RepairFeatures {
    /// Measures the repair that turns `old` into its descendant `new`, which is `margin` bits ahead of its best rival.
    pub(super) fn of(old: &Draft, new: &Draft, margin: Option<f32>, ascii: AsciiText) -> Self {
        let depth = old.layers.len();
        let outer = |at: usize| at.checked_sub(1).map(|outer| new.layers[outer]);
        let reader = Misreader::of(new.layers[depth].read);
        let left = || new.chars.iter().filter(|it| !it.c.is_ascii() && !it.is_undone(depth)).take(MAX_CHARS);
        let foreign = left().filter(|it| reader.is_some_and(|reader| reader.code(it.c).is_none())).count();
        let mut features = Self {
            margin: margin.map_or(NO_RIVAL, |margin| margin.min(NO_RIVAL)),
            chain_cost: (depth..new.layers.len()).map(|at| rarity::bits(new.layers[at], outer(at))).sum(),
            alteration_cost: new.chars.iter().filter(|it| it.is_undone(depth)).map(|it| f32::from(it.assumed)).sum(),
            is_western: f32::from(new.layers[depth..].iter().all(|layer| is_western(layer.read))),
            untouched: (left().count() - foreign) as f32,
            foreign: foreign as f32,
            ascii_words: ascii.words as f32,
            foreignness: ascii.foreignness,
            filler: ascii.filler,
            ..Self::default()
        };
        let gain = features.compare_words(old, new, reader);
        let restored_count = features.count_characters(old, new);
        features.net_gain = gain - features.chain_cost - features.alteration_cost;
        features.gain_per_char = gain / (restored_count + 1) as f32;
        features
    }

    /// Fills in the features of whole words. Returns how much cheaper the new ones are.
    fn compare_words(&mut self, old: &Draft, new: &Draft, reader: Option<&Misreader>) -> f32 {
        let known_letters = |words: &[DraftWord]| words.iter().map(|word| word.counts.known as f32).sum::<f32>();
        let mut seen: Vec<&[DraftChar]> = Vec::new();
        let mut old_text = Vec::new();
        let mut new_text = Vec::new();
        let mut old_bits = 0.0;
        let mut new_bits = 0.0;
        for pair in old.aligned_with(new) {
            let before = without_separator(&old.chars[old.chars_in(&pair.old)]);
            let after = &new.chars[new.chars_in(&pair.new)];
            let is_repeat = seen.iter().any(|word| same_text(word, before));
            if same_text(before, without_separator(after)) || is_repeat || seen.len() == MAX_WORDS {
                continue;
            }
            seen.push(before);
            old_text.extend(before.iter().map(|it| it.c).chain([' ']));
            new_text.extend(without_separator(after).iter().map(|it| it.c).chain([' ']));
            old_bits += old.bits_of(&pair.old);
            new_bits += new.bits_of(&pair.new);
            self.oddness_after += new.bits_of(&pair.new) - usual_bits(after);
            self.known_letters += known_letters(&new.words[pair.new]) - known_letters(&old.words[pair.old]);
        }
        self.gain_over_pattern = pattern_bits(&old_text) - new_bits;
        self.language_after = pattern_bits(&new_text) - new_bits;
        self.oddness_after /= (new_text.len() + 2) as f32;
        self.word_len = new_text.len() as f32 / seen.len().max(1) as f32;
        self.in_table_order = share_in_table_order(&old_text, reader);
        old_bits - new_bits
    }

    /// Fills in the features that count characters. Returns the number of distinct contexts in which one was restored.
    fn count_characters(&mut self, old: &Draft, new: &Draft) -> usize {
        let innermost = new.layers[new.layers.len() - 1];
        let is_utf8 = f32::from(innermost.plain().is_misread_utf8());
        let index_in_old = |at: usize| {
            new.chars.get(at).map_or(old.chars.len(), |it| old.chars.partition_point(|source| source.from < it.from))
        };
        let mut contexts = Vec::<[char; 3]>::new();
        let mut total_weight = 0.0_f32;
        for (at, it) in new.chars.iter().enumerate().filter(|(_, it)| it.is_undone(old.layers.len())) {
            let source = index_in_old(at)..index_in_old(at + 1);
            let sources = &old.chars[source.clone()];
            let mut context = neighbourhood(&new.chars, at);
            // Lost characters are told apart by what is left of them.
            context[1] = sources.last().filter(|_| it.c == LOST_CHAR).map_or(it.c, |last| last.c);
            if same_text(sources, &[*it]) || contexts.contains(&context) {
                continue;
            }
            let weight = REPEAT_WEIGHT.powi(contexts.iter().filter(|other| other[1] == context[1]).count() as i32);
            contexts.push(context);

            let is_typical = matches!(sources, [lead, rest @ ..] if matches!(lead.c, 'Â' | 'Ã' | 'â') && rest.iter().any(|it| !it.c.is_ascii()));
            self.typical_pairs += weight * is_utf8 * f32::from(is_typical);
            self.mixed_pairs += weight * f32::from(sources.windows(2).any(|pair| is_mixed(pair[0].c, pair[1].c)));
            self.misfits += weight * f32::from(source.clone().any(|at| is_misfit(neighbourhood(&old.chars, at))));
            self.lookalikes +=
                weight * f32::from(source.len() == 1 && is_lookalike(neighbourhood(&old.chars, source.start)));
            self.utf8_bytes += weight * is_utf8 * f32::from(it.assumed == 0) * (it.c.len_utf8() - 1) as f32;
            if it.c != LOST_CHAR {
                self.rarity_after += weight * rough_bits(it.c);
                self.letters += weight
                    * f32::from(
                        is_word_char(it.c) && (it.is_wide() || is_word_char(context[0]) || is_word_char(context[2])),
                    );
                total_weight += weight;
            }
            if contexts.len() == MAX_CHARS {
                break;
            }
        }
        self.rarity_after /= total_weight.max(1.0);
        contexts.len()
    }
}

fn without_separator(word: &[DraftChar]) -> &[DraftChar] {
    word.split_last().filter(|(last, _)| is_separator(last.c)).map_or(word, |(_, rest)| rest)
}

/// Returns the share of the non-ASCII characters whose code is just above that of the one before, as in a code chart.
fn share_in_table_order(text: &[char], reader: Option<&Misreader>) -> f32 {
    const LONGEST_STEP: u32 = 3;
    let code = |c: &char| reader.and_then(|reader| reader.code(*c)).map_or((*c).into(), u32::from);
    let codes = Vec::from_iter(text.iter().filter(|c| !c.is_ascii() && **c != LOST_CHAR).map(code));
    let is_next = |pair: &&[u32]| (1..=LONGEST_STEP).contains(&pair[1].wrapping_sub(pair[0]));
    codes.windows(2).filter(is_next).count() as f32 / (codes.len() + 1) as f32
}

/// Returns the character at `at` between its neighbours. The ends of the line count as spaces.
fn neighbourhood(chars: &[DraftChar], at: usize) -> [char; 3] {
    [at.wrapping_sub(1), at, at + 1].map(|at| chars.get(at).map_or(' ', |it| it.c))
}
