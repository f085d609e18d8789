//! The private parts that the targets in `tests/fuzz` drive, as plain values. Only `cargo fuzz` compiles this.

use std::io::Read;
use std::ops::Range;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use crate::analysis::strings::{FoundString, StringFinder, StringOptions};
use crate::analysis::{diff, search};
use crate::codec::encoding::{Encoding, Unit};
use crate::codec::source::Source;
use crate::codec::text::typed::{parse_bits, parse_size};
use crate::codec::text::{Chunks, Text, notation, unescape::unescape};
use crate::pipeline::folder::{self, Project};
use crate::teach::drill;
use crate::teach::explain::{self, handout::Handout};
use crate::teach::lesson::{Check, Lesson};
use crate::tui::{ClickMap, Document, EncodingReason, InputEvent, Inspector, Key, Question, Settings, draw_frame};
use crate::view::Line;
use crate::view::handout::handout_lines;
use crate::view::worksheet::worksheet_lines;

/// The text, the units and the faults of a stream, read a chunk at a time.
pub fn read_in_chunks(reader: impl Read, encoding: Encoding) -> (String, Vec<Unit>, Vec<Unit>) {
    let (mut chunks, mut text, mut units, mut faults) = (Chunks::new(reader, encoding), String::new(), vec![], vec![]);
    while let Some(chunk) = chunks.next_chunk().unwrap() {
        text += chunk.text;
        units.extend(chunk.units());
        faults.extend(chunk.holes.iter().map(|hole| hole.unit));
    }
    (text, units, faults)
}

/// Finds the unit at any offset, as the screen does.
pub fn random_access(bytes: &[u8], encoding: Encoding, origin: u64) -> impl Fn(u64) -> Option<Unit> {
    let text = Text::new(Source::from_bytes(bytes), encoding, origin);
    move |offset| text.unit_at(offset).unwrap()
}

/// The lines that a user is shown for what was typed, or the error.
pub type Shown = Result<Vec<String>, String>;

/// Each parser. It is given what was typed, and an encoding for those that need one.
pub const PARSERS: [fn(&str, Encoding) -> Shown; 13] = [
    |typed, _| {
        shown(crate::codec::text::hex_dump::parse_hex_or_dump(typed).or_else(|_| parse_bits(typed)), |bytes| {
            vec![notation::hex(&bytes[..bytes.len().min(4096)])]
        })
    },
    |typed, _| shown(parse_size(typed), |size| vec![notation::size(size)]),
    |typed, encoding| shown(unescape(typed, encoding), |bytes| vec![notation::hex(&bytes)]),
    |typed, _| shown(typed.parse::<Encoding>(), |encoding| vec![encoding.to_string()]),
    |typed, _| shown(Settings::parse(typed), |_| Vec::new()),
    |typed, _| shown(Encoding::from_table(typed, typed), |table| vec![table.to_string()]),
    |typed, encoding| shown(search::Query::parse(typed, None), |query| search_itself(&query, typed, encoding)),
    |typed, _| shown(Lesson::read("lesson", typed.as_bytes()), |lesson| worksheet(&lesson)),
    |typed, _| shown(explain::query::ExplainQuery::guess(typed), |query| handouts(&query)),
    |typed, _| shown(Encoding::from_table_file("table", typed), |table| use_table(table, typed.as_bytes())),
    |typed, _| {
        shown(Project::parse(typed).map_err(|cause| folder::PathError { path: "x".into(), cause }), |_| Vec::new())
    },
    |typed, encoding| shown(search::Query::of_expression(typed), |query| search_itself(&query, typed, encoding)),
    |typed, _| shown(marked_answers(typed), plain),
];

fn shown<T>(parsed: Result<T, impl ToString>, show: impl Fn(T) -> Vec<String>) -> Shown {
    parsed.map(show).map_err(|error| error.to_string())
}

fn plain(lines: Vec<Line>) -> Vec<String> {
    lines.iter().map(|line| line.spans().iter().map(|span| span.text.as_str()).collect()).collect()
}

/// Runs `query` forwards and backwards over the text that it was parsed from. Returns its advice and its description.
fn search_itself(query: &search::Query, typed: &str, encoding: Encoding) -> Vec<String> {
    let bytes = encoding.encode(typed).unwrap_or_else(|_| typed.into());
    let text = Text::new(Source::from_bytes(bytes), encoding, 0);
    query.first(&text, 0..text.len(), |_| true).unwrap();
    query.last(&text, 0..text.len(), |_| true).unwrap();
    query.advice(encoding).into_iter().chain([query.to_string()]).collect()
}

/// Reads `bytes` with a table, in each way, and writes the text back.
fn use_table(table: Encoding, bytes: &[u8]) -> Vec<String> {
    let (text, units, _) = read_in_chunks(bytes, table);
    assert!(text == table.decode_lossy(bytes) && units.iter().copied().eq(table.units(bytes)));
    let unit_at = random_access(bytes, table, 0);
    units.iter().step_by(7).for_each(|unit| assert_eq!(unit_at(unit.offset), Some(*unit)));
    let _ = table.encode(&text);
    vec![table.to_string()]
}

/// The spans of each difference in both inputs, and its message.
pub fn differences(inputs: [(&[u8], Encoding); 2]) -> Vec<([Range<u64>; 2], String)> {
    let mut all = Vec::new();
    let mut listener = |event| {
        if let diff::DiffEvent::Difference(it) = event {
            all.push((it.places.each_ref().map(|place| place.span.clone()), it.message()));
        }
        true
    };
    diff::compare(inputs.map(|(bytes, encoding)| (Source::from_bytes(bytes), encoding)), false, &mut listener).unwrap();
    all
}

/// The span, the encoding and the text of each string.
pub fn strings(bytes: &[u8], lists_all: bool) -> Vec<(Range<u64>, Encoding, String)> {
    static FINDERS: LazyLock<[StringFinder; 2]> = LazyLock::new(|| {
        [false, true].map(|lists_all| StringFinder::new(StringOptions { lists_all, ..Default::default() }))
    });
    let mut all = Vec::new();
    let listener = |found: Vec<FoundString>, _| {
        all.extend(found.into_iter().map(|it| (it.span, it.encoding, it.text)));
        std::ops::ControlFlow::Continue(())
    };
    FINDERS[usize::from(lists_all)].scan(bytes, 1, listener).unwrap();
    all
}

/// Reads `typed` as a list of students, and marks it as a file of answers.
fn marked_answers(typed: &str) -> Result<Vec<Line>, String> {
    let _ = drill::parse_class(typed);
    let questions =
        Vec::from_iter(drill::Drill::new(&Vec::from_iter(&drill::TOPICS), "seed").take(drill::TOPICS.len()));
    Ok(crate::view::drill::report("student", "seed", &questions, &drill::AnswerFile::parse(typed).mark(&questions)?))
}

fn worksheet(lesson: &Lesson) -> Vec<String> {
    for step in &lesson.steps {
        if let Some(Check::Answer(answer)) = step.check() {
            answer.judge(&step.title);
        }
    }
    plain(worksheet_lines(lesson))
}

fn handouts(query: &explain::query::ExplainQuery) -> Vec<String> {
    Handout::all_for(query).take(3).flat_map(|handout| plain(handout_lines(query, &handout, &[]))).collect()
}

/// An inspector without a terminal. It never saves, since a save prompt gets no Enter.
pub struct Driver {
    app: Inspector,
    screen: Option<ClickMap>,
}

impl Driver {
    /// Without an `encoding` it is detected.
    pub fn new(name: &str, bytes: &[u8], encoding: Option<Encoding>, settings: &str) -> Self {
        let known = encoding.map(|encoding| (encoding, EncodingReason::Chosen));
        let document = Document::new(name.into(), Source::from_bytes(bytes), known, 0);
        Self { app: Inspector::new(document, Settings::parse(settings).unwrap(), None, Arc::new(|| {})), screen: None }
    }

    /// Waits for the background jobs to finish, draws a frame, and returns the symbols of all cells.
    pub fn draw(&mut self, width: u16, height: u16) -> String {
        self.app.prepare(width, height);
        while self.app.is_busy() {
            std::thread::sleep(Duration::from_micros(20));
            self.app.prepare(width, height);
        }
        let mut buffer = ratatui::buffer::Buffer::empty(ratatui::layout::Rect::new(0, 0, width, height));
        self.screen = Some(draw_frame(&self.app, &mut buffer));
        buffer.content.iter().map(|cell| cell.symbol()).collect()
    }

    /// Presses the key of this name, if there is one.
    pub fn press(&mut self, name: &str) {
        let question = self.app.prompt.as_ref().map(|prompt| &prompt.question);
        let is_saving = matches!(question, Some(Question::SaveAs(_) | Question::Overwrite(..)));
        // The go-to prompt also takes commands such as `:w` and `:x`, which save, so Enter is withheld from those too.
        let is_command = matches!(question, Some(Question::GoTo));
        let typed = self.app.prompt.as_ref().map_or("", |prompt| prompt.editor.text().trim());
        let is_saving = is_saving || is_command && typed.starts_with(['w', 'x']);
        if let Some(key) = name.parse().ok().filter(|key| !(is_saving && *key == Key::Enter)) {
            self.app.handle(InputEvent::Key(key));
        }
    }

    /// Pastes text.
    pub fn paste(&mut self, text: &str) {
        self.app.handle(InputEvent::Paste(text.into()));
    }

    /// Clicks on a cell of the last frame, or drags to it.
    pub fn click(&mut self, x: usize, y: usize, is_drag: bool) {
        if let Some(target) = self.screen.as_ref().and_then(|screen| screen.target_at(x as u16, y as u16)) {
            self.app.handle(if is_drag { InputEvent::Drag(target) } else { InputEvent::Click(target) });
        }
    }

    /// Turns the wheel.
    pub fn scroll(&mut self, down: bool) {
        self.app.handle(InputEvent::Scroll { down });
    }

    /// The message of the status line, before drawing makes it safe.
    pub fn message(&self) -> Option<&str> {
        self.app.message.as_ref().map(|message| message.text.as_str())
    }
}

/// Returns the depth and the span of each field. Also asserts that the cursor finds fields that hold its byte.
pub fn fields(bytes: &[u8]) -> Vec<(usize, Range<u64>)> {
    use crate::format::fields::{FieldMap, FieldPath};
    let Some(map) = FieldMap::open(&Source::from_bytes(bytes), None).unwrap() else { return Vec::new() };
    for offset in (0..bytes.len() as u64).step_by(bytes.len() / 5 + 1) {
        if let FieldPath::Found(path) = map.path_at(offset).unwrap() {
            assert!(path.iter().all(|field| field.span.contains(&offset)));
        }
    }
    let mut all = Vec::new();
    let visited = map.visit(0..u64::MAX, usize::MAX, |field| {
        all.push((field.depth, field.span));
        std::ops::ControlFlow::Continue(())
    });
    visited.unwrap();
    all
}
