//! Scores a text one character at a time. Letters are scored by n-grams. Case and the characters between words are
//! scored by their class, which the tables call their shape.

use unicode_normalization::UnicodeNormalization;

use super::languages::{LanguageSavings, Languages};
use super::lexicon::WordKey;
use super::tables::{
    CharacterStats, IDEOGRAPH, LINE, LIVING_SCRIPTS, LOWER, MARK, NO_SCRIPT, NgramContext, OTHER_SCRIPT, ROW, SCRIPTS,
    UPPER, transition,
};
use super::{BIT, TextScore};

/// The costs of a long word are added to the total after this many letters, so that they fit in 16 bits.
const MAX_PENDING_LETTERS: u8 = 16;
/// The cost of changing script inside a word. It is lower for scripts without spaces, where that is normal.
const SCRIPT_CHANGE: i16 = 13 * BIT;
const UNSPACED_SCRIPT_CHANGE: i16 = 4 * BIT;
/// The cost of a quotation mark or symbol that has letters on both sides.
const SYMBOL_INSIDE_WORD: i16 = 5 * BIT;
/// The cost of a combining mark that does not follow a letter of its script.
const STRAY_MARK: i16 = 14 * BIT;
/// The cost of starting a run of half-width kana.
const HALF_WIDTH: i16 = 9 * BIT;
/// The cost of switching to a script that has no n-grams, and to one that is hardly used.
const OTHER_SCRIPT_START: i16 = 19 * BIT;
const RARE_SCRIPT_START: i16 = 24 * BIT;
/// The cost of a single Greek letter used as a scientific symbol, in addition to the cost of the micro sign.
const GREEK_SYMBOL: i16 = BIT;
/// The cost of an ideograph or of full-width punctuation directly after Hangul. Korean has neither, but Chinese that was read
/// as Korean has both.
const CHINESE_AFTER_HANGUL: i16 = 6 * BIT;
/// The most that a word saves by being in the lexicon.
const MAX_LEXICON_SAVING: i16 = 14 * BIT;
/// How much more a non-ASCII word counts than an ASCII word when the language is chosen.
const NON_ASCII_WEIGHT: u16 = 4;

/// The letter case of the current word so far.
#[derive(Clone, Copy, PartialEq)]
enum WordCase {
    Lower,
    Initial,
    Capitals,
}

/// Counts of the letters in words that have a non-ASCII letter, in the scripts that the lexicon covers.
#[derive(Clone, Copy, Default)]
pub(crate) struct WordCounts {
    pub known: u32,
    pub unknown: u32,
}

/// Scores text that comes in parts. Clone it to try several continuations of one start.
#[derive(Clone)]
pub(crate) struct Scorer {
    cost: u64,
    languages: Languages,
    savings: LanguageSavings,
    shape: u8,
    /// The script of the current word, or `NO_SCRIPT` between words.
    script: u8,
    context: NgramContext,
    word: [i16; ROW],
    pending_letters: u8,
    /// The key of the current word. It is `None` once part of the word has been added to the total.
    key: Option<WordKey>,
    counts: WordCounts,
    word_is_ascii: bool,
    case: WordCase,
    last_word_in_capitals: bool,
    other_script: Option<u16>,
    half_width: bool,
    /// Whether the last character was a symbol directly after a letter, so that another letter would be unusual.
    symbol_follows_letter: bool,
    last: char,
}

impl Default for Scorer {
    fn default() -> Self {
        Self::expecting(Languages::default())
    }
}

impl Scorer {
    /// Creates a scorer at the start of a line, which expects `languages`.
    pub(crate) fn expecting(languages: Languages) -> Self {
        Self {
            cost: 0,
            languages,
            savings: LanguageSavings::EMPTY,
            shape: LINE,
            script: NO_SCRIPT,
            context: NgramContext::default(),
            word: [0; ROW],
            pending_letters: 0,
            key: None,
            counts: WordCounts::default(),
            word_is_ascii: true,
            case: WordCase::Lower,
            last_word_in_capitals: false,
            other_script: None,
            half_width: false,
            symbol_follows_letter: false,
            last: '\n',
        }
    }

    /// Adds text. A letter and its combining marks should come in one call.
    pub(crate) fn push_str(&mut self, text: &str) {
        self.push_chars(text.chars());
    }

    /// Adds text from an iterator, as [`Self::push_str`] does.
    pub(crate) fn push_chars(&mut self, chars: impl Iterator<Item = char>) {
        let mut chars = chars.peekable();
        while let Some(c) = chars.next() {
            if chars.peek().is_some_and(|&next| combines(next)) {
                let marks = std::iter::from_fn(|| chars.next_if(|&next| combines(next))).take(2);
                self.push_cluster(c, marks);
            } else if is_greek_symbol(c) && !is_greek(self.last) && chars.peek().is_none_or(|&next| !is_greek(next)) {
                self.add_cost(GREEK_SYMBOL);
                self.push('µ');
                self.symbol_follows_letter = false;
            } else {
                self.push(c);
            }
        }
    }

    /// Adds a letter and its combining marks in composed form. windows-1258 and macOS store them separately, but the
    /// statistics only know the composed letters.
    #[cold]
    fn push_cluster(&mut self, base: char, marks: impl Iterator<Item = char>) {
        let cluster = std::iter::once(base).chain(marks);
        if is_half_width(base) {
            self.enter_half_width();
            cluster.nfkc().for_each(|c| self.push_composed(c));
        } else {
            self.add_cost(BIT);
            cluster.nfc().for_each(|c| self.push_composed(c));
        }
    }

    /// Adds one character, without composing it with any marks that follow.
    #[inline]
    pub(crate) fn push(&mut self, c: char) {
        if is_half_width(c) {
            self.push_cluster(c, std::iter::empty());
        } else {
            self.half_width &= c.is_ascii();
            self.push_composed(c);
        }
    }

    /// Records that some text is missing here. It costs nothing, and the next letter is scored without context.
    pub(crate) fn push_gap(&mut self) {
        if self.script < OTHER_SCRIPT {
            self.flush_word_costs();
        }
        self.script = NO_SCRIPT;
        self.shape = LINE;
        self.symbol_follows_letter = false;
    }

    fn enter_half_width(&mut self) {
        self.add_cost(if self.half_width { BIT / 4 } else { HALF_WIDTH });
        self.half_width = true;
    }

    #[inline]
    fn push_composed(&mut self, c: char) {
        let character = CharacterStats::of(c);
        let last = std::mem::replace(&mut self.last, c);
        let repeated = last == c;
        if matches!(last, '가'..='힣')
            && matches!(c, '\u{3001}'..='\u{3002}' | '\u{4E00}'..='\u{9FFF}' | '\u{FF01}'..='\u{FF1F}')
        {
            self.add_cost(CHINESE_AFTER_HANGUL);
        }
        if character.shape == MARK {
            let stray = self.script == NO_SCRIPT || (character.script != self.script && self.script != OTHER_SCRIPT);
            self.add_cost(i16::from(character.cost) + if stray { STRAY_MARK } else { 0 });
        } else if character.script == NO_SCRIPT {
            self.symbol_follows_letter = self.script != NO_SCRIPT && self.shape != IDEOGRAPH && !may_join_words(c);
            self.end_word();
            // Horizontal rules and dot leaders repeat one symbol, so a repeat is cheap even if the symbol is rare.
            let choice = if repeated { character.cost.min(2 * BIT as u8) } else { character.cost };
            self.add_cost(i16::from(transition(self.shape, character.shape)) + i16::from(choice));
            self.shape = character.shape;
        } else {
            self.push_letter(character, c.is_ascii());
        }
    }

    #[inline]
    fn push_letter(&mut self, letter: CharacterStats, is_ascii: bool) {
        if letter.script != self.script {
            self.start_word(letter);
        } else if letter.shape <= UPPER {
            self.follow_case(letter.shape == UPPER, is_ascii);
        }
        self.word_is_ascii &= is_ascii;
        self.shape = letter.shape;
        self.add_cost(letter.cost.into());
        let Some(script) = SCRIPTS.get(usize::from(letter.script)) else {
            if self.other_script.replace(letter.symbol) != Some(letter.symbol) {
                self.add_cost(if letter.symbol < LIVING_SCRIPTS { OTHER_SCRIPT_START } else { RARE_SCRIPT_START });
            }
            return;
        };
        if self.pending_letters == MAX_PENDING_LETTERS {
            self.flush_word_costs();
        }
        script.add_letter(&mut self.context, letter.symbol, &mut self.word);
        self.pending_letters += 1;
        if let Some(key) = &mut self.key {
            key.push(letter.symbol);
        }
    }

    /// Ends the current word, if any, and starts one with `letter`. It adds the cost of the boundary or the change of
    /// script.
    fn start_word(&mut self, letter: CharacterStats) {
        let is_spaced = |script: u8| SCRIPTS.get(usize::from(script)).is_none_or(|script| script.spaced);
        let cost = if self.script == NO_SCRIPT {
            let symbol_cost =
                if self.symbol_follows_letter && letter.shape != IDEOGRAPH { SYMBOL_INSIDE_WORD } else { 0 };
            self.add_cost(symbol_cost);
            let usual = i16::from(transition(self.shape, letter.shape));
            if self.last_word_in_capitals && letter.shape == UPPER { usual.min(BIT) } else { usual }
        } else if is_spaced(self.script) && is_spaced(letter.script) {
            SCRIPT_CHANGE
        } else {
            // An ideograph directly after a lower-case letter is typical of a misread accented letter.
            UNSPACED_SCRIPT_CHANGE + if self.shape == LOWER && letter.shape == IDEOGRAPH { 2 * BIT } else { 0 }
        };
        self.add_cost(cost);
        self.end_word();
        self.script = letter.script;
        self.case = if letter.shape == UPPER { WordCase::Initial } else { WordCase::Lower };
        if let Some(script) = SCRIPTS.get(usize::from(letter.script)) {
            self.context = script.word_start();
            self.key = script.spaced.then(WordKey::default);
        }
    }

    /// Adds the cost of a letter's case inside a word, given the case of the word so far.
    #[inline]
    fn follow_case(&mut self, upper: bool, is_ascii: bool) {
        // Identifiers change case in mid-word, and they are nearly always ASCII.
        let odd = if is_ascii && self.word_is_ascii { 6 * BIT } else { 11 * BIT };
        let (cost, case) = match (self.case, upper) {
            (WordCase::Lower, false) => return,
            (WordCase::Lower, true) => (if is_ascii { odd } else { odd + 4 * BIT }, WordCase::Initial),
            (WordCase::Initial, false) => (if self.last_word_in_capitals { BIT } else { 0 }, WordCase::Lower),
            (WordCase::Initial, true) => {
                (if self.last_word_in_capitals { BIT / 2 } else { 3 * BIT }, WordCase::Capitals)
            }
            (WordCase::Capitals, true) => (BIT / 8, WordCase::Capitals),
            (WordCase::Capitals, false) if self.last == 'ß' => (3 * BIT, WordCase::Capitals),
            (WordCase::Capitals, false) => (odd - BIT, WordCase::Lower),
        };
        self.add_cost(cost);
        // Whatever its letters spell, a word with its capitals in odd places is not the word in the lexicon.
        self.key = self.key.filter(|_| cost < odd - BIT);
        self.case = case;
    }

    #[inline]
    fn end_word(&mut self) {
        if self.script == NO_SCRIPT {
            return;
        }
        if let Some(script) = SCRIPTS.get(usize::from(self.script)) {
            script.add_letter(&mut self.context, script.edge, &mut self.word);
            self.look_up_word(script.languages.len());
            self.flush_word_costs();
        } else {
            self.add_cost(2 * BIT);
        }
        if self.case != WordCase::Initial {
            self.last_word_in_capitals = self.case == WordCase::Capitals;
        }
        self.script = NO_SCRIPT;
        self.word_is_ascii = true;
    }

    /// Lowers the costs of the finished word if the lexicon has it and gives it a lower cost than the n-grams do.
    #[inline]
    fn look_up_word(&mut self, language_count: usize) {
        // A single letter is a word in some language, so the lexicon says nothing about it.
        let Some(key) = self.key.filter(|_| !self.word_is_ascii && self.pending_letters > 1) else { return };
        let letters = u32::from(self.pending_letters);
        let Some(listed_cost) = key.cost() else { return self.counts.unknown += letters };
        self.counts.known += letters;
        let lowest = self.word[..language_count].iter().copied().fold(i16::MAX, i16::min);
        let saving = (lowest - listed_cost).clamp(0, MAX_LEXICON_SAVING);
        self.word.iter_mut().for_each(|cost| *cost = cost.wrapping_sub(saving));
    }

    /// Adds the pending costs of the current word to the total, and updates the expected languages.
    fn flush_word_costs(&mut self) {
        let weight = if self.word_is_ascii { 1 } else { NON_ASCII_WEIGHT };
        let cost = self.languages.add_word(&SCRIPTS[usize::from(self.script)], &self.word, &mut self.savings, weight);
        self.add_cost(cost);
        self.word = [0; ROW];
        self.pending_letters = 0;
        self.key = None;
    }

    #[inline]
    fn add_cost(&mut self, cost: i16) {
        self.cost += cost as u64;
    }

    /// Returns the cost so far in bits, without the current unfinished word. It never decreases.
    pub(crate) fn bits(&self) -> f64 {
        self.cost as f64 / f64::from(BIT)
    }

    /// Returns the counts of the words since the last call, and resets them.
    pub(crate) fn take_word_counts(&mut self) -> WordCounts {
        std::mem::take(&mut self.counts)
    }

    /// Returns the languages that are expected after the text so far.
    pub(crate) fn languages(&self) -> Languages {
        self.languages
    }

    /// Ends the last word and gives the result.
    pub(crate) fn finish(mut self) -> TextScore {
        self.end_word();
        TextScore { bits: self.bits(), language: self.savings.best(), known_letters: self.counts.known }
    }
}

fn is_half_width(c: char) -> bool {
    matches!(c, '\u{FF66}'..='\u{FF9D}')
}

/// Returns whether `c` is normal between two letters: an apostrophe, dash, dot, space or joiner, or punctuation of a
/// non-Latin script.
fn may_join_words(c: char) -> bool {
    c.is_ascii()
        || matches!(c, '´' | '·' | '‘' | '’' | '…' | '\u{A0}' | '\u{AD}' | 'ʹ'..='ʿ' | '\u{500}'..='\u{2015}' | '\u{2E80}'..)
}

fn is_greek(c: char) -> bool {
    matches!(c, '\u{370}'..='\u{3FF}' | '\u{1F00}'..='\u{1FFF}')
}

/// Returns whether `c` is a Greek letter that often stands alone as a scientific symbol.
fn is_greek_symbol(c: char) -> bool {
    matches!(c, 'α'..='ε' | 'θ' | 'κ'..='μ' | 'π' | 'σ' | 'τ' | 'φ' | 'χ' | 'ω' | 'Δ' | 'Ω')
}

/// Returns whether `c` is a common accent or a kana voicing mark, which is composed with the letter before it.
fn combines(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{328}' | '\u{3099}' | '\u{309A}' | '\u{FF9E}' | '\u{FF9F}')
}
