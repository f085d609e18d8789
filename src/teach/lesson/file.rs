//! Reads a lesson file. Every later release must keep reading formats 1 and 2 as they are read here.

use toml::Spanned;

use super::key::answer_key;
use super::written::{FormatLine, OptionalText, WrittenAnswer, WrittenGoal, WrittenLesson, WrittenStep};
use super::{Check, Lesson, LessonError, LessonStep, PaperForm, Prose, StepGoal, StepInput, StepTask};
use crate::codec::encoding::Encoding;
use crate::codec::text::notation::{counted, size};
use crate::codec::text::typed::parse_hex;
use crate::codec::unicode::safe_excerpt;
use crate::teach::answer::{Answer, AnswerKey, AnswerVerdict, parse_bit_string, parse_code_point};

pub(crate) const MAX_LESSON_LEN: u64 = 256 << 10;
const MAX_TABLES: usize = 16;
const LATEST_FORMAT: u32 = 2;
const CHOICE_COUNTS: std::ops::RangeInclusive<usize> = 2..=7;

impl Lesson {
    /// Reads a file's bytes: UTF-8, or whatever its BOM names.
    pub(crate) fn read(name: &str, bytes: &[u8]) -> Result<Self, LessonError> {
        let (encoding, bom) = Encoding::from_bom(bytes).unwrap_or((Encoding::UTF_8, 0));
        let failure = |offset: usize, cause: String| LessonError {
            line: 1 + encoding.decode_lossy(&bytes[..offset]).matches('\n').count(),
            cause,
        };
        if bytes.len() as u64 > MAX_LESSON_LEN {
            return Err(failure(
                MAX_LESSON_LEN as usize,
                format!("a lesson may have at most {}", size(MAX_LESSON_LEN)),
            ));
        }
        let source = encoding.decode(&bytes[bom..]).map_err(|error| {
            failure(bom + error.offset, format!("not valid {encoding} ({}); save the file as UTF-8", error.fault))
        })?;
        LessonParser { source: &source, format: LATEST_FORMAT, tables: Vec::new() }.lesson(name)
    }
}

struct LessonParser<'a> {
    source: &'a str,
    format: u32,
    tables: Vec<Encoding>,
}

impl LessonParser<'_> {
    fn error_at(&self, offset: usize, cause: impl ToString) -> LessonError {
        let line = 1 + self.source.bytes().take(offset).filter(|byte| *byte == b'\n').count();
        LessonError { line, cause: cause.to_string() }
    }

    fn error<T>(&self, field: &Spanned<T>, cause: impl ToString) -> LessonError {
        self.error_at(field.span().start, cause)
    }

    /// Makes an error for a line inside a multi-line string. `line` counts from 0.
    fn error_within(&self, field: &Spanned<String>, line: usize, cause: String) -> LessonError {
        let written = self.source.get(field.span()).unwrap_or_default();
        // TOML drops a line end that follows the opening quotes.
        let opening = written.lines().next().is_some_and(|first| matches!(first, "\"\"\"" | "'''"));
        let line = (line + usize::from(opening)).min(written.matches('\n').count());
        LessonError { line: self.error(field, "").line + line, cause }
    }

    fn toml<T: serde::de::DeserializeOwned>(&self) -> Result<T, LessonError> {
        toml::from_str(self.source).map_err(|error| {
            self.error_at(error.span().map_or(0, |span| span.start), safe_excerpt(error.message().trim_end(), 300))
        })
    }

    fn lesson(mut self, name: &str) -> Result<Lesson, LessonError> {
        let missing = || self.error_at(0, format!("a lesson starts with the line `format = {LATEST_FORMAT}`"));
        let format = self.toml::<FormatLine>()?.format.ok_or_else(missing)?;
        self.format = *format.get_ref();
        if !(1..=LATEST_FORMAT).contains(&self.format) {
            let cause =
                format!("this mojiscope reads lessons up to format {LATEST_FORMAT}, not format {}", self.format);
            return Err(self.error(&format, cause));
        }
        let WrittenLesson { title, summary, tables, step: steps, .. } = self.toml()?;
        for (name, table) in &tables {
            if self.tables.len() == MAX_TABLES {
                return Err(self.error(table, format!("a lesson may have at most {MAX_TABLES} tables")));
            }
            let loaded = Encoding::from_table(name, table.get_ref());
            self.tables.push(loaded.map_err(|error| self.error_within(table, error.line - 1, error.fault))?);
        }
        if steps.is_empty() {
            return Err(self.error_at(0, "a lesson needs at least one [[step]]"));
        }
        let steps = steps.iter().map(|step| self.step(step)).collect::<Result<_, _>>()?;
        Ok(Lesson { name: name.to_owned(), title, summary, tables: self.tables, steps })
    }

    fn step(&self, step: &Spanned<WrittenStep>) -> Result<LessonStep, LessonError> {
        let written = step.get_ref();
        if let Some((name, offset)) = written.field_of_format_2().filter(|_| self.format < 2) {
            return Err(self.error_at(offset, format!("`{name}` needs `format = 2` at the top of the file")));
        }
        let input = self.input(step)?;
        let is_slide = written.text.is_none() && written.hex.is_none();
        if let Some(span) = written.r#try.as_ref().map(Spanned::span).or(written.reveal.as_ref().map(Spanned::span))
            && is_slide
        {
            return Err(self.error_at(span.start, "this needs the inspector, so the step must have `text` or `hex`"));
        }
        let is_set = |flag: &Option<Spanned<bool>>| flag.as_ref().is_some_and(|flag| *flag.get_ref());
        let on_paper = match &written.paper {
            _ if is_set(&written.screen_only) => PaperForm::Omitted,
            Some(paper) => PaperForm::Question { ask: self.prose(&paper.ask)?, answer: self.prose(&paper.answer)? },
            None => PaperForm::Automatic,
        };
        Ok(LessonStep {
            title: written.title.clone(),
            say: self.prose(&written.say)?,
            task: self.task(written, &input)?,
            input,
            is_slide,
            reveals_diagram: is_set(&written.reveal),
            on_paper,
        })
    }

    fn input(&self, step: &Spanned<WrittenStep>) -> Result<StepInput, LessonError> {
        let written = step.get_ref();
        let named = self.encoding(&written.encoding)?.unwrap_or(Encoding::UTF_8);
        let bytes = match (&written.text, &written.hex, &written.written_in) {
            (Some(text), None, written_in) => {
                let written_in = self.encoding(written_in)?.unwrap_or(named);
                let bom = if written_in.writes_bom() { "\u{FEFF}" } else { "" };
                written_in.encode(&format!("{bom}{}", text.get_ref())).map_err(|error| self.error(text, error))?
            }
            (None, Some(hex), None) => self.bytes(hex)?,
            (None, Some(_), Some(extra)) => return Err(self.error(extra, "`written-in` goes with `text`, not `hex`")),
            (Some(_), Some(hex), _) => return Err(self.error(hex, "a step has `text` or `hex`, not both")),
            (None, None, _) if self.format >= 2 => Vec::new(),
            (None, None, _) => {
                return Err(self.error(
                    step,
                    "this step needs `text` or `hex` for the inspector to show; a slide needs `format = 2`",
                ));
            }
        };
        if let Some(cursor) = &written.cursor {
            self.check_offset(cursor, *cursor.get_ref(), bytes.len())?;
        }
        let cursor = written.cursor.as_ref().map_or(0, |cursor| *cursor.get_ref());
        Ok(StepInput { encoding: named.resolve(&bytes), bytes, view: written.view, cursor })
    }

    fn check_offset<T>(&self, field: &Spanned<T>, offset: u64, len: usize) -> Result<(), LessonError> {
        let cause = || format!("cursor {offset} is past the end of {}; the first is 0", counted(len as u64, "byte"));
        if offset < len.max(1) as u64 { Ok(()) } else { Err(self.error(field, cause())) }
    }

    fn task(&self, written: &WrittenStep, input: &StepInput) -> Result<Option<StepTask>, LessonError> {
        let only_for_questions =
            written.choices.as_ref().map(Spanned::span).or(written.mistakes.first().map(|it| it.answer.span()));
        if let Some(span) = only_for_questions.filter(|_| written.ask.is_none()) {
            return Err(self.error_at(span.start, "this needs an `ask`"));
        }
        let (prompt, check) = match (&written.r#try, &written.goal, &written.ask, &written.answer) {
            (Some(_), _, Some(ask), _) => return Err(self.error(ask, "a step has `try` or `ask`, not both")),
            (None, Some(goal), ..) => return Err(self.error(goal, "a `goal` needs a `try` that says what to do")),
            (.., None, Some(answer)) => return Err(self.error(answer, "an `answer` needs an `ask`")),
            (Some(prompt), None, ..) => return Err(self.error(prompt, "a `try` needs a `goal`")),
            (.., Some(prompt), None) => return Err(self.error(prompt, "an `ask` needs an `answer`")),
            (Some(prompt), Some(goal), ..) => (prompt, Check::Goal(self.goal(goal, &written.keys, input)?)),
            (.., Some(prompt), Some(answer)) => (prompt, Check::Answer(self.key(written, prompt, answer, input)?)),
            (None, None, None, None) => {
                let stray = [&written.hint, &written.then, &written.keys].into_iter().flatten().next();
                return stray.map_or(Ok(None), |stray| Err(self.error(stray, "this needs a `try` or an `ask`")));
            }
        };
        let optional = |field: &OptionalText| field.as_ref().map(|field| self.prose(field)).transpose();
        Ok(Some(StepTask {
            prompt: self.prose(prompt)?,
            check,
            hint: optional(&written.hint)?,
            then: optional(&written.then)?,
        }))
    }

    fn goal(
        &self,
        field: &Spanned<WrittenGoal>,
        keys: &OptionalText,
        input: &StepInput,
    ) -> Result<StepGoal, LessonError> {
        let WrittenGoal { cursor, char, encoding, hex, text, view, pane } = field.get_ref();
        let bytes = hex.as_ref().map(|hex| self.bytes(hex)).transpose()?;
        let final_bytes = bytes.as_ref().unwrap_or(&input.bytes);
        if let Some(cursor) = cursor.filter(|_| text.is_none()) {
            self.check_offset(field, cursor, final_bytes.len())?;
        }
        let encoding = self.encoding(encoding)?.map(|encoding| encoding.resolve(final_bytes));
        let keys = keys.as_ref().map(|keys| keys.get_ref().clone());
        let goal = StepGoal {
            cursor: *cursor,
            char: *char,
            encoding,
            bytes,
            text: text.clone(),
            view: *view,
            pane: *pane,
            keys,
        };
        match goal.is_met(&input.situation()) {
            true => Err(self.error(field, "this goal is already met when the step begins")),
            false => Ok(goal),
        }
    }

    /// Makes the key to a step's question, with the replies to the mistakes that its author expects.
    fn key(
        &self,
        written: &WrittenStep,
        question: &Spanned<String>,
        answer: &Spanned<WrittenAnswer>,
        input: &StepInput,
    ) -> Result<AnswerKey, LessonError> {
        let mut key = answer_key(self.answer(answer, written)?, &self.plain_text(question)?, input);
        for mistake in &written.mistakes {
            let wrong = self.plain_text(&mistake.answer)?;
            if key.judge(&wrong).verdict == AnswerVerdict::Right {
                return Err(self.error(&mistake.answer, "this mistake is the right answer"));
            }
            key.replies.push((wrong, self.plain_text(&mistake.reply)?));
        }
        Ok(key)
    }

    fn choice(&self, written: &WrittenStep, right: &OptionalText) -> Result<Option<Answer>, LessonError> {
        let (choices, right) = match (&written.choices, right) {
            (None, None) => return Ok(None),
            (Some(choices), None) => {
                return Err(self.error(choices, "`choices` need an answer such as { choice = \"…\" }"));
            }
            (None, Some(right)) => return Err(self.error(right, "a `choice` needs a list of `choices`")),
            (Some(choices), Some(right)) => (choices, right),
        };
        let options = choices.get_ref().iter().map(|option| self.plain_text(option)).collect::<Result<Vec<_>, _>>()?;
        let is_repeated = |index: usize| options[index].trim().is_empty() || options[..index].contains(&options[index]);
        if !CHOICE_COUNTS.contains(&options.len()) || (0..options.len()).any(is_repeated) {
            let (least, most) = CHOICE_COUNTS.into_inner();
            return Err(self.error(choices, format!("a question has from {least} to {most} different `choices`")));
        }
        let wanted = self.plain_text(right)?;
        match options.iter().position(|option| *option == wanted) {
            Some(chosen) => Ok(Some(Answer::Choice { options, chosen })),
            None => Err(self.error(right, "this is not one of the `choices`")),
        }
    }

    fn answer(&self, field: &Spanned<WrittenAnswer>, step: &WrittenStep) -> Result<Answer, LessonError> {
        let WrittenAnswer { hex, bits, code_point, number, encoding, words, choice, exact } = field.get_ref();
        let parsed = |field: &OptionalText, parse: &dyn Fn(&str) -> Option<Answer>, cause: &str| {
            field.as_ref().map(|field| parse(field.get_ref()).ok_or_else(|| self.error(field, cause))).transpose()
        };
        let given = [
            hex.as_ref().map(|hex| self.bytes(hex)).transpose()?.filter(|bytes| !bytes.is_empty()).map(Answer::Bytes),
            parsed(bits, &|bits| parse_bit_string(bits).map(Answer::Bits), "`bits` takes only 0s and 1s")?,
            parsed(
                code_point,
                &|typed| parse_code_point(typed).map(Answer::CodePoint),
                "expected a code point like U+0105",
            )?,
            number.map(Answer::Number),
            self.choice(step, choice)?,
            exact
                .as_ref()
                .map(|text| text.get_ref().trim().to_owned())
                .filter(|text| !text.is_empty())
                .map(Answer::Exact),
            self.encoding(encoding)?.map(Answer::Encoding),
            words.clone().filter(|words| words.first().is_some_and(|word| !word.trim().is_empty())).map(Answer::Words),
        ];
        let given: Vec<_> = given.into_iter().flatten().collect();
        let cause = "an answer has exactly one of hex, bits, code-point, number, encoding, words, choice and exact";
        <[Answer; 1]>::try_from(given).map(|[answer]| answer).map_err(|_| self.error(field, cause))
    }

    fn named_encoding(&self, name: &str) -> Result<Encoding, String> {
        let own = self.tables.iter().find(|table| table.name() == name);
        own.map_or_else(|| name.parse::<Encoding>().map_err(|error| error.to_string()), |table| Ok(*table))
    }

    fn encoding(&self, field: &OptionalText) -> Result<Option<Encoding>, LessonError> {
        field
            .as_ref()
            .map(|name| self.named_encoding(name.get_ref()).map_err(|cause| self.error(name, cause)))
            .transpose()
    }

    fn prose(&self, field: &Spanned<String>) -> Result<Prose, LessonError> {
        let parsed = Prose::parse(field.get_ref(), &|name| self.named_encoding(name));
        parsed.map_err(|(line, cause)| self.error_within(field, line, cause))
    }

    /// Returns the text of `field` with its markup worked out.
    fn plain_text(&self, field: &Spanned<String>) -> Result<String, LessonError> {
        Ok(self.prose(field)?.to_string())
    }

    /// Parses hex, which may contain markup such as `{{ą in UTF-8}}`.
    fn bytes(&self, field: &Spanned<String>) -> Result<Vec<u8>, LessonError> {
        parse_hex(&self.plain_text(field)?).map_err(|error| self.error(field, error))
    }
}
