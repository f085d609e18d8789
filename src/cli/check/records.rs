//! Writes findings for programs: JSON Lines, GitHub's workflow commands, and SARIF 2.1.0.

use std::fmt::Write as _;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::json;

use super::CheckEvent;
use crate::analysis::findings::{Batch, Kind, Severity};
use crate::analysis::repair::Splice;
use crate::cli::common::args::Origin;
use crate::cli::common::console::Console;
use crate::cli::common::json::write_record;
use crate::codec::unicode::safe;
use crate::format::readers::{Mistake, ReaderAdvice};
use crate::format::syntax::Syntax;
use crate::pipeline::FileFinding;
use crate::pipeline::folder::names::NameFinding;
use crate::pipeline::parts::library::FoundIn;
use crate::pipeline::parts::{JudgedValue, ValueFinding};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum ReportFormat {
    #[value(skip)]
    Json,
    Github,
    Sarif,
}

#[derive(Serialize)]
pub(super) struct FindingRecord<'a> {
    path: String,
    #[serde(skip_serializing_if = "<[String]>::is_empty")]
    part: &'a [String],
    #[serde(rename = "in", skip_serializing_if = "Option::is_none")]
    found_in: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<&'a str>,
    offset: u64,
    length: u64,
    line: u64,
    column: u64,
    kind: &'static str,
    severity: &'static str,
    message: String,
    text: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    remedy: Option<&'a str>,
    sure: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    shows: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    advice: Vec<ReaderAdvice>,
    /// The line and the column just after it.
    #[serde(skip)]
    end: (u64, u64),
    #[serde(skip)]
    origin: Origin<'a>,
    #[serde(skip)]
    fails: bool,
}

impl<'a> FindingRecord<'a> {
    pub(super) fn of(
        origin: Origin<'a>,
        part: &'a [String],
        splice: &'a Splice<'_>,
        batch: &Batch<'_>,
        fails: bool,
    ) -> Self {
        let finding = splice.finding;
        Self {
            path: origin.json_path(),
            part,
            found_in: None,
            field: None,
            offset: splice.span.start,
            length: splice.span.end - splice.span.start,
            line: finding.line(),
            column: finding.column(),
            kind: finding.kind().name(),
            severity: finding.severity().name(),
            message: finding.message(),
            text: splice.text,
            remedy: splice.remedy.as_deref(),
            sure: finding.is_sure(),
            shows: None,
            advice: advice_for(batch.mistake_behind(finding), origin, part, Some(batch.syntax())),
            end: end_of(splice),
            origin,
            fails,
        }
    }

    pub(super) fn of_name(origin: Origin<'a>, fault: &'a NameFinding, fails: bool) -> Self {
        Self {
            path: origin.json_path(),
            part: &[],
            found_in: Some("name"),
            field: None,
            offset: fault.span.start as u64,
            length: fault.span.len() as u64,
            line: 1,
            column: fault.column,
            kind: fault.kind.name(),
            severity: fault.severity.name(),
            message: format!("{}. {}", fault.headline, fault.advice()),
            text: &fault.text,
            remedy: fault.remedy.as_deref(),
            sure: fault.is_sure,
            shows: None,
            advice: Vec::new(),
            end: (1, fault.column),
            origin,
            fails,
        }
    }

    pub(super) fn of_file(origin: Origin<'a>, finding: &'a FileFinding) -> Self {
        let place = &finding.place;
        Self {
            path: origin.json_path(),
            part: &[],
            found_in: None,
            field: None,
            offset: place.span.start,
            length: place.span.end - place.span.start,
            line: place.line,
            column: place.column,
            kind: finding.kind.name(),
            severity: Severity::Error.name(),
            message: format!("{}. {}", finding.headline, finding.explanation),
            text: &place.character,
            remedy: None,
            sure: false,
            shows: Some(&place.shows),
            advice: finding.advice.clone(),
            end: (place.line, place.column + 1),
            origin,
            fails: true,
        }
    }

    /// Describes a finding in a `value` of a container, or without one, in the label of a part.
    pub(super) fn of_value(
        origin: Origin<'a>,
        part: &'a [String],
        finding: &'a ValueFinding,
        value: Option<&'a JudgedValue>,
        fails: bool,
    ) -> Self {
        let (line, column) = finding.position_in(value.map_or("", |value| &value.text));
        let found_in = match value.map(|value| value.found_in(finding)) {
            Some(FoundIn::Name) => "name",
            Some(FoundIn::Value) => "value",
            _ => "label",
        };
        Self {
            path: origin.json_path(),
            part,
            found_in: Some(found_in),
            field: value.filter(|value| !value.is_name()).map(|value| value.field.as_str()),
            offset: finding.span.start as u64,
            length: finding.span.len() as u64,
            line,
            column,
            kind: finding.kind.name(),
            severity: finding.severity.name(),
            message: finding.message(),
            text: &finding.text,
            remedy: finding.remedy.as_deref(),
            sure: finding.is_sure,
            shows: None,
            advice: advice_for(finding.mistake, origin, part, None),
            end: (line, column),
            origin,
            fails,
        }
    }

    /// Tests whether its line and column count in the file itself, so that a CI service can point at them.
    fn is_in_file(&self) -> bool {
        self.part.is_empty() && self.found_in.is_none()
    }

    /// Returns the message, after the place in the container if there is one.
    fn located_message(&self) -> String {
        let position = if self.found_in.is_none() { format!(":{}:{}", self.line, self.column) } else { String::new() };
        match self.part {
            [] => self.message.clone(),
            names => format!("In {}{position}: {}", safe(&names.join(" › ")), self.message),
        }
    }

    /// A denied warning is an error to a CI service, since it is what fails the run.
    fn level(&self) -> &'static str {
        if self.fails { "error" } else { "warning" }
    }

    /// Returns the path with `/` between its parts, on every system.
    fn path_bytes(&self) -> Vec<u8> {
        let Origin::Path(path) = self.origin else { return b"-".into() };
        let bytes = path.strip_prefix(".").unwrap_or(path).as_os_str().as_encoded_bytes().iter();
        bytes.map(|byte| if std::path::is_separator((*byte).into()) { b'/' } else { *byte }).collect()
    }
}

/// Returns the advice for a finding in a file, or in the innermost of its `part`s.
fn advice_for(
    mistake: Option<Mistake>,
    origin: Origin<'_>,
    part: &[String],
    syntax: Option<Syntax>,
) -> Vec<ReaderAdvice> {
    let path = part.last().map(std::path::Path::new).or(origin.path());
    mistake.map(|mistake| mistake.advice(path, syntax).to_vec()).unwrap_or_default()
}

/// Returns the line and the column just after a finding.
fn end_of(Splice { finding, text, .. }: &Splice<'_>) -> (u64, u64) {
    // The splice may start before its finding, at a length that has to change with it.
    let text = &text[text.len() - finding.range().len()..];
    let text = if finding.span().start == 0 { text.strip_prefix('\u{FEFF}').unwrap_or(text) } else { text };
    let line_ends = text.matches(['\n', '\r']).count() - text.matches("\r\n").count();
    let last_line = text.rsplit(['\n', '\r']).next().unwrap_or_default();
    let first_column = if line_ends == 0 { finding.column() } else { 1 };
    (finding.line() + line_ends as u64, first_column + last_line.chars().count() as u64)
}

impl ReportFormat {
    pub(super) fn write(self, record: &FindingRecord<'_>, mut console: &Console<'_, CheckEvent>) -> io::Result<()> {
        match self {
            Self::Json => write_record(&mut console, record),
            Self::Github => console.write_all(workflow_command(record).as_bytes()),
            Self::Sarif => {
                let mut result = Vec::new();
                write_record(&mut result, &sarif_result(record))
                    .map(|()| console.send_event(CheckEvent::Result(result)))
            }
        }
    }
}

/// Writes `%XX` for bytes that are not UTF-8, and for the characters that `is_plain` refuses.
fn percent_escaped(bytes: &[u8], is_plain: impl Fn(char) -> bool) -> String {
    let mut out = String::new();
    let escape = |out: &mut String, bytes: &[u8]| bytes.iter().for_each(|byte| _ = write!(out, "%{byte:02X}"));
    for chunk in bytes.utf8_chunks() {
        for char in chunk.valid().chars() {
            if is_plain(char) { out.push(char) } else { escape(&mut out, char.encode_utf8(&mut [0; 4]).as_bytes()) }
        }
        escape(&mut out, chunk.invalid());
    }
    out
}

fn workflow_command(record: &FindingRecord<'_>) -> String {
    let file = percent_escaped(&record.path_bytes(), |char| !"%\r\n:,".contains(char));
    let message = percent_escaped(record.located_message().as_bytes(), |char| !"%\r\n".contains(char));
    let place =
        if record.is_in_file() { format!(",line={},col={}", record.line, record.column) } else { String::new() };
    format!("::{} file={}{place},title={}::{message}\n", record.level(), safe(&file), record.kind)
}

fn sarif_result(record: &FindingRecord<'_>) -> serde_json::Value {
    let path = percent_escaped(&record.path_bytes(), |char| char.is_ascii_alphanumeric() || "/-._~".contains(char));
    let uri = match record.origin {
        Origin::Path(own) if own.is_absolute() => format!("file:///{}", path.trim_start_matches('/')),
        _ => path,
    };
    let region = match record.is_in_file() {
        true => {
            json!({"startLine": record.line, "startColumn": record.column, "endLine": record.end.0, "endColumn": record.end.1, "byteOffset": record.offset, "byteLength": record.length})
        }
        false => json!({"startLine": 1}),
    };
    // Braces would be placeholders, and `[a](b)` a link.
    let text = record.located_message().replace('{', "{{").replace('}', "}}").replace("](", "\\](");
    json!({
        "ruleId": record.kind,
        "level": record.level(),
        "message": {"text": text},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
    })
}

pub(super) fn begin_sarif(out: &mut impl Write) -> io::Result<()> {
    let rules =
        Vec::from_iter(Kind::all().map(|kind| json!({"id": kind.name(), "shortDescription": {"text": kind.about()}})));
    let tool = json!({"driver": {"name": "mojiscope", "version": env!("CARGO_PKG_VERSION"), "rules": rules}});
    let schema = "https://json.schemastore.org/sarif-2.1.0.json";
    writeln!(
        out,
        r#"{{"$schema":"{schema}","version":"2.1.0","runs":[{{"tool":{tool},"columnKind":"unicodeCodePoints","results":["#
    )
}

/// Closes the SARIF document. `is_whole` says that every input could be read.
pub(super) fn end_sarif(out: &mut impl Write, is_whole: bool) -> io::Result<()> {
    writeln!(out, r#"],"invocations":[{{"executionSuccessful":{is_whole}}}]}}]}}"#)
}
