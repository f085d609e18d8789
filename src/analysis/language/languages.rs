//! Tracks the cost of a text in every language at once. This is the Viterbi algorithm over words, with the language as
//! the hidden state: a text may borrow one word from another language, or switch language, at a cost.

use std::sync::Mutex;

use super::BIT;
use super::tables::{ROW, SCRIPTS, ScriptModel};

/// The number of language models, including the loose model of each script.
const LANGUAGE_COUNT: usize = 56;
/// The cost of one word from another language, in addition to that language's prior.
const BORROWED_WORD_COST: i16 = 6 * BIT;
/// The cost of continuing in another language, in addition to that language's prior.
const LANGUAGE_SWITCH_COST: i16 = 9 * BIT;
/// The penalty for each word in a language other than those that the user named.
const UNNAMED_LANGUAGE_COST: i16 = 12 * BIT;

/// The ISO 639-1 codes of each language.
#[rustfmt::skip]
const CODES: [(&str, &str); 48] = [
    ("en", "English"), ("de", "German"), ("fr", "French"), ("es", "Spanish"), ("pt", "Portuguese"), ("it", "Italian"),
    ("nl", "Dutch"), ("ca", "Catalan"), ("da", "Danish"), ("no nb nn", "Norwegian"), ("sv", "Swedish"), ("fi", "Finnish"),
    ("is", "Icelandic"), ("et", "Estonian"), ("lv", "Latvian"), ("lt", "Lithuanian"), ("pl", "Polish"), ("cs", "Czech"),
    ("sk", "Slovak"), ("hu", "Hungarian"), ("sl", "Slovenian"), ("hr bs", "Croatian"), ("ro", "Romanian"),
    ("tr", "Turkish"), ("vi", "Vietnamese"), ("sq", "Albanian"), ("ga", "Irish"), ("gd", "Scottish Gaelic"),
    ("cy", "Welsh"), ("eo", "Esperanto"), ("mt", "Maltese"), ("ru", "Russian"), ("uk", "Ukrainian"), ("be", "Belarusian"),
    ("bg", "Bulgarian"), ("sr", "Serbian"), ("mk", "Macedonian"), ("kk", "Kazakh"), ("el", "Greek"), ("he", "Hebrew"),
    ("yi", "Yiddish"), ("ar", "Arabic"), ("fa", "Persian"), ("ur", "Urdu"), ("th", "Thai"), ("ja", "Japanese"),
    ("ko", "Korean"), ("zh", "Chinese"),
];

/// The penalty for each word in a language whose letters the encoding lacks.
const UNSPELLABLE_LANGUAGE_COST: i16 = 6 * BIT;

/// Letters that an encoding must have to be usable for a language. A language that is not listed needs only ASCII.
#[rustfmt::skip]
const NEEDED_LETTERS: [(&str, &str); 46] = [
    ("German", "äöü"), ("French", "éèàç"), ("Spanish", "ñáíó"), ("Portuguese", "ãçõ"), ("Italian", "àèìò"),
    ("Catalan", "àèòç"), ("Danish", "æøå"), ("Norwegian", "æøå"), ("Swedish", "åäö"), ("Finnish", "äö"),
    ("Icelandic", "ðþ"), ("Estonian", "õäöü"), ("Latvian", "āēīļņ"), ("Lithuanian", "ėįųū"), ("Polish", "ąęłż"),
    ("Czech", "ěřů"), ("Slovak", "ľčť"), ("Hungarian", "őű"), ("Slovenian", "čšž"), ("Croatian", "čćđ"),
    ("Romanian", "ăâî"), ("Turkish", "ğış"), ("Vietnamese", "ơưđ"), ("Albanian", "ëç"), ("Irish", "áéíóú"),
    ("Scottish Gaelic", "àèìòù"), ("Welsh", "âêô"), ("Esperanto", "ĉĝŝ"), ("Maltese", "ħġż"), ("Russian", "ыэя"),
    ("Ukrainian", "їє"), ("Belarusian", "ўі"), ("Bulgarian", "ъщ"), ("Serbian", "ђћј"), ("Macedonian", "ѓќј"),
    ("Kazakh", "әқң"), ("Greek", "άω"), ("Hebrew", "א"), ("Yiddish", "א"), ("Arabic", "ع"), ("Persian", "پگ"),
    ("Urdu", "ٹے"), ("Japanese", "あｱ込"), ("Korean", "한"), ("Simplified Chinese", "这们说"),
    ("Traditional Chinese", "這們說"),
];

/// Returns whether an encoding has the letters of `language`. `can_encode` tells whether it can encode a string.
pub(crate) fn can_spell(language: &str, can_encode: impl Fn(&str) -> bool) -> bool {
    NEEDED_LETTERS.iter().find(|(name, _)| *name == language).is_none_or(|(_, letters)| can_encode(letters))
}

/// The prior cost of each language: common languages are cheaper.
const PRIORS: [i16; LANGUAGE_COUNT] = {
    let mut priors = [0; LANGUAGE_COUNT];
    let mut script = 0;
    let mut language = 0;
    while language < LANGUAGE_COUNT {
        if language == SCRIPTS[script].first_language + SCRIPTS[script].priors.len() {
            script += 1;
        }
        priors[language] = SCRIPTS[script].priors[language - SCRIPTS[script].first_language];
        language += 1;
    }
    priors
};

/// The languages that a text is expected to be in, given the words so far and the user's choice.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Languages {
    /// For each language, the cost of the text if its last word is in that language, minus the lowest such cost.
    relative_costs: [i16; LANGUAGE_COUNT],
    /// For each language, the penalty that is added to each word in it.
    word_penalties: &'static [i16; LANGUAGE_COUNT],
}

/// A code that names no language that the statistics know.
#[derive(Clone, Debug, thiserror::Error)]
#[error("there are no statistics for the language '{0}'; choose from {codes}", codes = Languages::codes().join(", "))]
pub(crate) struct UnknownLanguage(String);

/// Returns a shared copy of `word_penalties`, so that [`Languages`] stays small and `Copy`. The copies are never freed,
/// but there is only one for each encoding and for each choice of languages.
fn intern(word_penalties: [i16; LANGUAGE_COUNT]) -> &'static [i16; LANGUAGE_COUNT] {
    static KNOWN: Mutex<Vec<&[i16; LANGUAGE_COUNT]>> = Mutex::new(Vec::new());
    let mut known = KNOWN.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    known.iter().copied().find(|known| **known == word_penalties).unwrap_or_else(|| {
        known.push(Box::leak(Box::new(word_penalties)));
        known[known.len() - 1]
    })
}

impl Default for Languages {
    fn default() -> Self {
        Self { relative_costs: PRIORS, word_penalties: &[0; LANGUAGE_COUNT] }
    }
}

impl Languages {
    /// Favours the languages with these ISO 639-1 codes, and English, which occurs in all kinds of text. An empty list
    /// favours none.
    pub(crate) fn named(codes: &[impl AsRef<str>]) -> Result<Self, UnknownLanguage> {
        if codes.is_empty() {
            return Ok(Self::default());
        }
        let mut word_penalties = [UNNAMED_LANGUAGE_COST; LANGUAGE_COUNT];
        for typed in codes.iter().map(|code| code.as_ref().trim()).chain(["en"]) {
            // A region, as in `pt-BR` or `de_AT`, changes nothing.
            let code = typed.split(['-', '_']).next().unwrap_or_default().to_ascii_lowercase();
            let known = CODES.iter().find(|(codes, _)| codes.split(' ').any(|known| known == code));
            let (_, name) = known.ok_or_else(|| UnknownLanguage(crate::codec::unicode::safe_excerpt(typed, 20)))?;
            let names = SCRIPTS.iter().flat_map(|script| script.languages);
            names.zip(&mut word_penalties).filter(|(own, _)| own.contains(name)).for_each(|(_, penalty)| *penalty = 0);
        }
        let relative_costs =
            std::array::from_fn(|language| if word_penalties[language] == 0 { 0 } else { PRIORS[language] });
        Ok(Self { relative_costs, word_penalties: intern(word_penalties) })
    }

    /// Favours the languages whose letters an encoding has, unless the user has named languages.
    pub(crate) fn spellable(self, can_encode: impl Fn(&str) -> bool) -> Self {
        if self.are_named() {
            return self;
        }
        let mut wanted = [0; LANGUAGE_COUNT];
        for (name, penalty) in SCRIPTS.iter().flat_map(|script| script.languages).zip(&mut wanted) {
            *penalty = if can_spell(name, &can_encode) { 0 } else { UNSPELLABLE_LANGUAGE_COST };
        }
        Self { word_penalties: intern(wanted), ..self }
    }

    fn codes() -> Vec<&'static str> {
        let mut codes = Vec::from_iter(CODES.iter().flat_map(|(codes, _)| codes.split(' ')));
        codes.sort_unstable();
        codes
    }

    /// Returns whether the user named any languages.
    pub(crate) fn are_named(&self) -> bool {
        self.word_penalties.contains(&UNNAMED_LANGUAGE_COST)
    }

    /// Adds a word, given its cost in each language of its script. Returns the increase in the lowest total cost.
    #[inline]
    pub(super) fn add_word(
        &mut self,
        script: &ScriptModel,
        word: &[i16; ROW],
        savings: &mut LanguageSavings,
        weight: u16,
    ) -> i16 {
        // These are plain loops because they run for every word, also in the unoptimized tests.
        let mut costs = [i16::MAX / 2; LANGUAGE_COUNT];
        let language_count = script.languages.len();
        costs[script.first_language..][..language_count].copy_from_slice(&word[..language_count]);
        let mut borrowed = i16::MAX;
        let mut at = 0;
        while at < LANGUAGE_COUNT {
            costs[at] += self.word_penalties[at];
            borrowed = lower(borrowed, costs[at] + PRIORS[at] + BORROWED_WORD_COST);
            at += 1;
        }
        let mut best = i16::MAX;
        at = 0;
        while at < LANGUAGE_COUNT {
            costs[at] = lower(costs[at], borrowed);
            self.relative_costs[at] = lower(self.relative_costs[at], LANGUAGE_SWITCH_COST + PRIORS[at]) + costs[at];
            best = lower(best, self.relative_costs[at]);
            at += 1;
        }
        at = 0;
        while at < LANGUAGE_COUNT {
            self.relative_costs[at] -= best;
            savings.0[at] = savings.0[at].wrapping_add(((borrowed - costs[at]) as u16 * weight) as u32);
            at += 1;
        }
        best
    }

    /// Returns the expectation for a following text. It favours the current language, but by at most `limit` bits.
    pub(crate) fn loosened(&self, limit: i16) -> Self {
        Self {
            relative_costs: std::array::from_fn(|language| {
                self.relative_costs[language].min(PRIORS[language] + limit * BIT)
            }),
            ..*self
        }
    }
}

#[inline(always)]
fn lower(one: i16, other: i16) -> i16 {
    if one < other { one } else { other }
}

/// For each language, the cost that it has saved compared with borrowing every word. The language that has saved most
/// is reported as the language of the text.
#[derive(Clone)]
pub(super) struct LanguageSavings([u32; LANGUAGE_COUNT]);

impl LanguageSavings {
    pub(super) const EMPTY: Self = Self([0; LANGUAGE_COUNT]);

    pub(super) fn best(&self) -> Option<&'static str> {
        let names = SCRIPTS.iter().flat_map(|script| script.languages);
        let ranked = names.zip(self.0).zip(PRIORS).filter(|((_, saved), _)| *saved > 0);
        let ((name, _), _) = ranked.max_by_key(|&((_, saved), prior)| i64::from(saved) - 2 * i64::from(prior))?;
        Some(*name).filter(|name| !name.is_empty())
    }
}
