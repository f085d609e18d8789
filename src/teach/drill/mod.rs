//! Generates any number of drill questions, and marks students' answers to them.
//!
//! A seed must give the same questions on every system and in every release, because teachers keep printed sheets.
//! So the random numbers are our own, and the word lists, the topics and their generators must never be changed or
//! reordered. A new kind of question needs a new topic. A test holds a checksum of each topic's questions.

mod answer_file;
mod class;
mod material;
mod random;
mod table;
#[cfg(test)]
mod tests;
mod topics;

use std::collections::HashSet;

pub(crate) use answer_file::{AnswerFile, MarkedSheet};
pub(crate) use class::parse_class;
use random::Random;
pub(crate) use topics::{TOPICS, Topic, parse_topics};
use unicode_normalization::UnicodeNormalization;

use super::answer::{Answer, AnswerKey};
use crate::codec::encoding::Encoding;

/// How many right answers lead to the next level.
const ANSWERS_PER_LEVEL: usize = 3;
/// How often a question is drawn again because it has already been asked.
const MAX_REDRAWS: usize = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Difficulty {
    Easy,
    Medium,
    Hard,
}

impl Difficulty {
    /// Returns the difficulty that follows this many right answers.
    fn after(right_answers: usize) -> Self {
        match right_answers / ANSWERS_PER_LEVEL {
            0 => Self::Easy,
            1 => Self::Medium,
            _ => Self::Hard,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        ["easy", "medium", "hard"][self as usize]
    }
}

/// What a topic's generator makes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Exercise {
    pub question: String,
    pub key: AnswerKey,
    /// The code points that the question is about. There are none if it is only about bytes.
    pub code_points: Vec<u32>,
    /// How the answer is worked out.
    pub working: String,
}

impl Exercise {
    fn new(question: impl Into<String>, answer: Answer, working: impl Into<String>) -> Self {
        let question = question.into();
        Self { key: AnswerKey::new(answer, &question), question, code_points: Vec::new(), working: working.into() }
    }

    /// Records which text the question is about.
    fn of_text(self, text: &str) -> Self {
        Self { code_points: text.chars().map(u32::from).collect(), ..self }
    }

    /// Records that the question is about `text` in `encoding`, which lets the usual mistakes be recognized.
    fn about(self, text: &str, encoding: Encoding) -> Self {
        Self { key: self.key.about(text, encoding), ..self }.of_text(text)
    }

    /// Adds the reply to an expected wrong answer.
    fn replying(mut self, wrong: impl ToString, reply: impl Into<String>) -> Self {
        self.key.replies.push((wrong.to_string(), reply.into()));
        self
    }
}

#[derive(Clone, Debug)]
pub(crate) struct DrillQuestion {
    pub topic: &'static Topic,
    pub difficulty: Difficulty,
    pub exercise: Exercise,
}

/// An endless series of questions. As an iterator it gives the sheet of its seed, which gets harder as it goes.
pub(crate) struct Drill {
    topics: Vec<&'static Topic>,
    seed: String,
    asked: usize,
    /// The questions so far and their subjects. A repeated subject could give away the answer to another question.
    seen: HashSet<String>,
}

impl Drill {
    /// Starts a drill that takes the topics in turn. There must be at least one.
    pub(crate) fn new(topics: &[&'static Topic], seed: &str) -> Self {
        Self { topics: topics.to_vec(), seed: canonical_seed(seed), asked: 0, seen: HashSet::new() }
    }

    pub(crate) fn next_at(&mut self, difficulty: Difficulty) -> DrillQuestion {
        let topic = self.topics[self.asked % self.topics.len()];
        let mut random = Random::from_text(&format!("{}\n{}\n{}", self.seed, topic.name, self.asked));
        self.asked += 1;
        let mut exercise = (topic.generate)(&mut random, difficulty);
        for _ in 0..MAX_REDRAWS {
            let subject = format!("{:?}", exercise.code_points);
            if self.seen.insert(exercise.question.clone())
                && (exercise.code_points.is_empty() || self.seen.insert(subject))
            {
                break;
            }
            exercise = (topic.generate)(&mut random, difficulty);
        }
        DrillQuestion { topic, difficulty, exercise }
    }
}

impl Iterator for Drill {
    type Item = DrillQuestion;

    fn next(&mut self) -> Option<DrillQuestion> {
        Some(self.next_at(Difficulty::after(self.asked)))
    }
}

/// Returns the form in which seeds are compared, so that `Ada Lovelace` and the file name `ada_lovelace` are the same.
pub(crate) fn canonical_seed(seed: &str) -> String {
    let lower: String = seed.nfc().flat_map(char::to_lowercase).collect();
    let words = lower.split(|char: char| char.is_whitespace() || "_-.,".contains(char));
    Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ")
}

/// A student's results in an interactive drill.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct DrillScore {
    pub asked: usize,
    /// The questions that were answered correctly without looking the answer up.
    pub solved: usize,
    /// Rises with each right answer, and falls faster with each wrong one.
    skill: usize,
}

impl DrillScore {
    pub(crate) fn record(&mut self, is_solved: bool) {
        self.asked += 1;
        self.solved += usize::from(is_solved);
        self.skill =
            if is_solved { (self.skill + 1).min(3 * ANSWERS_PER_LEVEL - 1) } else { self.skill.saturating_sub(2) };
    }

    /// Returns how hard the next question should be.
    pub(crate) fn difficulty(self) -> Difficulty {
        Difficulty::after(self.skill)
    }
}
