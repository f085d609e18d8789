//! The fields of a lesson file, as they are written.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::{PaneName, ViewName};

pub(super) type OptionalText = Option<Spanned<String>>;

/// The format number alone. It is parsed first, because a newer format may have other fields.
#[derive(Deserialize)]
pub(super) struct FormatLine {
    pub format: Option<Spanned<u32>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WrittenLesson {
    #[serde(rename = "format")]
    _format: u32,
    pub title: String,
    #[serde(default)]
    pub summary: String,
    #[serde(default)]
    pub tables: BTreeMap<String, Spanned<String>>,
    #[serde(default)]
    pub step: Vec<Spanned<WrittenStep>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct WrittenStep {
    pub title: String,
    pub text: OptionalText,
    pub hex: OptionalText,
    pub written_in: OptionalText,
    pub encoding: OptionalText,
    #[serde(default)]
    pub view: ViewName,
    pub cursor: Option<Spanned<u64>>,
    pub say: Spanned<String>,
    pub r#try: OptionalText,
    pub goal: Option<Spanned<WrittenGoal>>,
    pub keys: OptionalText,
    pub ask: OptionalText,
    pub answer: Option<Spanned<WrittenAnswer>>,
    pub hint: OptionalText,
    pub then: OptionalText,
    // The fields below were added in format 2.
    pub choices: Option<Spanned<Vec<Spanned<String>>>>,
    #[serde(default)]
    pub mistakes: Vec<WrittenMistake>,
    pub reveal: Option<Spanned<bool>>,
    pub paper: Option<WrittenPaperQuestion>,
    pub screen_only: Option<Spanned<bool>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a goal such as { cursor = 3 }")]
pub(super) struct WrittenGoal {
    pub cursor: Option<u64>,
    pub char: Option<char>,
    pub encoding: OptionalText,
    pub hex: OptionalText,
    pub text: Option<String>,
    pub view: Option<ViewName>,
    pub pane: Option<PaneName>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "an answer such as { number = 4 }")]
pub(super) struct WrittenAnswer {
    pub hex: OptionalText,
    pub bits: OptionalText,
    pub code_point: OptionalText,
    pub number: Option<u64>,
    pub encoding: OptionalText,
    pub words: Option<Vec<String>>,
    // The fields below were added in format 2.
    pub choice: OptionalText,
    pub exact: OptionalText,
}

/// A wrong answer that the author expects, and the reply to it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a mistake such as { answer = \"3\", reply = \"…\" }")]
pub(super) struct WrittenMistake {
    pub answer: Spanned<String>,
    pub reply: Spanned<String>,
}

/// A question for the worksheet, in place of a task at the keyboard.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a question such as { ask = \"…\", answer = \"…\" }")]
pub(super) struct WrittenPaperQuestion {
    pub ask: Spanned<String>,
    pub answer: Spanned<String>,
}

impl WrittenStep {
    /// Returns the name and the offset of a field that format 1 does not have, if the step uses one.
    pub(super) fn field_of_format_2(&self) -> Option<(&'static str, usize)> {
        let answer = self.answer.as_ref().map(Spanned::get_ref);
        let spans = [
            ("choices", self.choices.as_ref().map(Spanned::span)),
            ("mistakes", self.mistakes.first().map(|mistake| mistake.answer.span())),
            ("reveal", self.reveal.as_ref().map(Spanned::span)),
            ("paper", self.paper.as_ref().map(|paper| paper.ask.span())),
            ("screen-only", self.screen_only.as_ref().map(Spanned::span)),
            ("choice", answer.and_then(|answer| answer.choice.as_ref()).map(Spanned::span)),
            ("exact", answer.and_then(|answer| answer.exact.as_ref()).map(Spanned::span)),
        ];
        spans.into_iter().find_map(|(name, span)| Some((name, span?.start)))
    }
}
