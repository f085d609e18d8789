//! Finds out which chains a file went through, before any value is repaired.
//!
//! Undamaged text must cost almost nothing, so there are three filters. A value is only looked at if it has a character in a
//! new context, which takes one hash for each non-ASCII character. Its new words are then scored, and if they are odd, it
//! joins the suspects. Only the oddest suspects are searched, and more of them as long as that finds something.

mod proving;
mod sample;
mod vetoes;

use std::collections::HashMap;

use foldhash::fast::FixedState;

use super::contexts::ContextFilter;
use super::draft::Draft;
use super::evidence::Evidence;
use super::windows::{cut, line_around, next_jis_run, word_around};
use super::{Chain, Damage, deep, screening, shortlist};
use crate::analysis::language::Languages;
use crate::format::syntax::ValueField;
use sample::{FieldSample, SAMPLE_LEN};

/// The suspects are searched when there are this many, and the less odd half is then dropped.
const MAX_SUSPECTS: usize = 512;
/// The budget of searches that find nothing. It starts at the first number, grows by the second for each value that is
/// looked at, and is raised to the third whenever a search finds something.
const FIRST_SEARCHES: f32 = 2.0;
const SEARCHES_PER_VALUE: f32 = 1.0 / 64.0;
const SEARCHES_AFTER_SUCCESS: f32 = 24.0;
/// A value that looks like misread UTF-8 gets this oddness, so that it is searched first. A failed search of it takes only
/// this fraction of one search from the budget.
const UTF8_ODDNESS: f32 = 1000.0;
const UTF8_SEARCH: f32 = 1.0 / 8.0;
/// Repaired words with more oddness than this may have more damage. In mid-file, only values with twice that are searched.
const STILL_ODD: f32 = 12.0;
/// An exact repair is taken for right if it saves this many bits.
const CLEAR_GAIN: f32 = 6.0;
/// The most fields that get their own sample.
const MAX_FIELDS: usize = 64;
/// The most values that are kept in [`Survey::earlier`].
const MAX_EARLIER: usize = 256;

/// The survey of one text.
pub(crate) struct Survey {
    languages: Languages,
    evidence: Evidence,
    proved: Vec<Chain>,
    file: FieldSample,
    /// The position of each field's sample in `samples`.
    fields: HashMap<ValueField, usize, FixedState>,
    samples: Vec<(ValueField, FieldSample)>,
    seen: ContextFilter,
    suspects: Vec<Suspect>,
    searches_left: f32,
    /// The number of sampled values when they were last searched together, and when they last voted.
    count_when_joined: u64,
    count_when_voted: u64,
    /// Values that earlier conclusions have covered. They show whether later evidence would have repaired them.
    earlier: Vec<Suspect>,
    is_overtaken: bool,
}

/// A value that may be damaged.
#[derive(Clone)]
struct Suspect {
    oddness: f32,
    /// Its oddest words. It is empty if the value must be searched whatever they show.
    excerpt: String,
    /// Whether the oddness and the excerpt are those of the text that a proved chain makes of it.
    is_repaired: bool,
    field: ValueField,
    value: Box<str>,
}

impl Survey {
    pub(crate) fn new(languages: Languages) -> Self {
        Self {
            languages,
            evidence: Evidence::none(languages),
            proved: Vec::new(),
            file: FieldSample::default(),
            fields: HashMap::default(),
            samples: Vec::new(),
            seen: ContextFilter::default(),
            suspects: Vec::new(),
            searches_left: FIRST_SEARCHES,
            count_when_joined: 0,
            count_when_voted: 0,
            earlier: Vec::new(),
            is_overtaken: false,
        }
    }

    /// Adds values with their fields. Each value may have many lines.
    pub(crate) fn add<'a>(&mut self, values: impl Iterator<Item = (ValueField, &'a str)>) {
        for (field, text) in values {
            let sample = self.sample_of(field);
            let mut jis = next_jis_run(text, 0);
            let mut done = 0;
            loop {
                jis = if jis < done { next_jis_run(text, done) } else { jis };
                let at = self.next_to_look_at(&text[..jis], done, sample).unwrap_or(jis);
                if at == text.len() {
                    break;
                }
                let mut line = line_around(text, done, at);
                done = line.end;
                while !line.is_empty() {
                    let end = line.start + cut(&text[line.clone()], self.proved.iter()).unwrap_or_else(|len| len);
                    self.look_at(field, sample, &text[line.start..end]);
                    line.start = end;
                }
            }
        }
    }

    /// Returns the position of the field's own sample, if it has one.
    fn sample_of(&mut self, field: ValueField) -> Option<usize> {
        if field != ValueField::default() && self.samples.len() < MAX_FIELDS && !self.fields.contains_key(&field) {
            self.fields.insert(field, self.samples.len());
            self.samples.push((field, FieldSample::default()));
        }
        self.fields.get(&field).copied()
    }

    /// Returns the offset of the next character that has a new context in its field. Until the sample is full, any non-ASCII
    /// character will do.
    fn next_to_look_at(&self, text: &str, start: usize, sample: Option<usize>) -> Option<usize> {
        if sample.map_or(&self.file, |at| &self.samples[at].1).offered < SAMPLE_LEN as u64 {
            return Some(start + encoding_rs::Encoding::ascii_valid_up_to(&text.as_bytes()[start..]))
                .filter(|at| *at < text.len());
        }
        self.seen.first_new(text, start, context_group(sample))
    }

    /// Samples `value` if it has a new context, and keeps it as a suspect if its new words are odd. From time to time, this
    /// also searches the suspects.
    fn look_at(&mut self, field: ValueField, sample: Option<usize>, value: &str) {
        let has_jis = next_jis_run(value, 0) < value.len();
        if !has_jis && self.next_to_look_at(value, 0, sample).is_none() {
            return;
        }
        self.file.offer(value);
        sample.into_iter().for_each(|at| self.samples[at].1.offer(value));
        self.searches_left += SEARCHES_PER_VALUE;
        let words = new_words(&self.seen, value, context_group(sample));
        self.seen.learn(value, context_group(sample));

        let mut suspect = self.suspect(&words, field, value);
        if has_jis {
            (suspect.oddness, suspect.excerpt) = (UTF8_ODDNESS, String::new());
        }
        if suspect.oddness >= UTF8_ODDNESS && deep::first(value, 0..value.len(), false).is_some() {
            self.evidence.has_deep_damage = true;
        } else if let Some(suspect) = self.after_repair(suspect).filter(|it| it.oddness > 0.0) {
            self.suspects.push(suspect);
        }
        // A chain that the first values prove saves much work on the rest.
        let is_due = self.file.offered >= 2 * SAMPLE_LEN as u64 && self.file.offered.is_power_of_two();
        if is_due || self.suspects.len() == MAX_SUSPECTS {
            self.search_suspects(2.0 * STILL_ODD);
            self.suspects.truncate(MAX_SUSPECTS / 2);
        }
    }

    /// Rates `value` by some of its `words`.
    fn suspect(&self, words: &str, field: ValueField, value: &str) -> Suspect {
        let mut suspect =
            Suspect { oddness: 0.0, excerpt: String::new(), is_repaired: false, field, value: value.into() };
        if screening::looks_like_misread_utf8(words) {
            suspect.oddness = UTF8_ODDNESS + words.len().min(64) as f32;
        } else {
            let draft = Draft::of(words, self.languages);
            suspect.oddness = draft.oddness();
            if suspect.oddness > 0.0 {
                suspect.excerpt = shortlist::trial_words(&draft).iter().map(|it| it.c).collect();
            }
        }
        suspect
    }

    /// If a proved chain clearly improves all of the value, rates its repaired text instead. Returns `None` if that reads well,
    /// and then remembers its contexts.
    fn after_repair(&mut self, suspect: Suspect) -> Option<Suspect> {
        let repair = |chain: &Chain| {
            let text = chain.exact_reading(&suspect.value)?;
            let words = new_words(&self.evidence.repaired, &text, 0);
            let bits = |text: &str| Draft::of(text, self.languages).text_bits;
            let garbled = || chain.replay(&words).pop().map(|stage| stage.after).unwrap_or_default();
            (words.is_empty() || bits(&words) + CLEAR_GAIN < bits(&garbled())).then_some((text, words))
        };
        let Some((text, words)) = self.proved.iter().rev().find_map(repair) else { return Some(suspect) };
        let repaired = Suspect { is_repaired: true, ..self.suspect(&words, suspect.field, &suspect.value) };
        if repaired.oddness > STILL_ODD {
            return Some(repaired);
        }
        self.evidence.repaired.learn(&text, 0);
        None
    }

    /// Searches the suspects that are odder than `least`, oddest first, for as long as the budget lasts. The rest stay.
    fn search_suspects(&mut self, least: f32) {
        let mut suspects = std::mem::take(&mut self.suspects);
        suspects.sort_unstable_by(|a, b| b.oddness.total_cmp(&a.oddness).then_with(|| a.value.cmp(&b.value)));
        for suspect in suspects {
            let is_due = self.searches_left > 0.0 && suspect.oddness > least;
            let needs_rating = is_due || !suspect.is_repaired;
            let Some(suspect) = (if needs_rating { self.after_repair(suspect) } else { Some(suspect) }) else {
                continue;
            };
            if !is_due {
                self.suspects.push(suspect);
            } else if self.search(&suspect) {
                self.searches_left = self.searches_left.max(SEARCHES_AFTER_SUCCESS);
            } else {
                self.searches_left -= if suspect.oddness >= UTF8_ODDNESS { UTF8_SEARCH } else { 1.0 };
            }
        }
    }

    /// Returns the evidence of the values so far. More values can be added afterwards, as a pipe goes on.
    pub(crate) fn conclude(&mut self) -> &Evidence {
        let earlier_len = self.earlier.len();
        let sure_repairs = |survey: &Self| {
            let found = survey.earlier[..earlier_len]
                .iter()
                .flat_map(|it| survey.evidence.propose(it.field, &it.value, true).0);
            found.filter(Damage::is_sure).count()
        };
        let room = MAX_EARLIER - earlier_len;
        self.earlier.extend(self.suspects.iter().take(room).cloned());
        self.searches_left = self.searches_left.max(1.0);
        self.search_suspects(0.0);
        if self.file.count > 2 * self.count_when_joined {
            self.search_joined();
            self.count_when_joined = self.file.count;
        }
        if self.file.count > 2 * self.count_when_voted || self.proved.len() > self.evidence.file.votes.len() {
            let repairs_before = sure_repairs(self);
            self.count_votes();
            self.count_when_voted = self.file.count;
            self.is_overtaken |= sure_repairs(self) > repairs_before;
        }
        self.suspects.clear();
        &self.evidence
    }

    /// Lets the samples of the file and of each field vote on the proved chains, and stores the votes in the evidence.
    fn count_votes(&mut self) {
        let vote = |sample: &FieldSample| sample.vote(&self.proved, self.evidence.alterations, self.languages);
        let file = vote(&self.file);
        let fields = self.samples.iter().filter(|_| !self.proved.is_empty()).map(|(field, sample)| {
            let mut own = vote(sample);
            // The rest of the file counts as one more value.
            for (vote, of_file) in own.votes.iter_mut().zip(&file.votes) {
                let share = of_file.supporting / (of_file.supporting + of_file.opposing).max(1.0);
                vote.supporting += share;
                vote.opposing += 1.0 - share;
            }
            (*field, own)
        });
        self.evidence.fields = fields.collect();
        self.evidence.file = file;
        for field in self.evidence.fields.values_mut().chain([&mut self.evidence.file]) {
            field.votes.sort_by(|one, other| other.supporting.total_cmp(&one.supporting));
        }
    }

    /// Returns whether values that came after a conclusion showed damage in values that it had left alone.
    #[cfg(feature = "program")]
    pub(crate) fn is_overtaken(&self) -> bool {
        self.is_overtaken
    }
}

/// Returns the number under which the contexts of a field are remembered.
fn context_group(sample: Option<usize>) -> u64 {
    sample.map_or(0, |at| at as u64 + 1)
}

/// Returns the words of `text` that have a context which is not `known`, each with a space after it.
fn new_words(known: &ContextFilter, text: &str, group: u64) -> String {
    let mut words = String::new();
    let mut done = 0;
    while let Some(at) = known.first_new(text, done, group) {
        let word = word_around(text, done..text.len(), at);
        done = word.end;
        words.extend([&text[word], " "]);
    }
    words
}
