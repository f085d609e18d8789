//! Prints the report that people read: each finding as a compiler would show it, and then a verdict.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::io;
use std::path::PathBuf;

use super::CheckEvent;
use crate::analysis::detect::{Basis, Detection};
use crate::analysis::findings::{Batch, Finding, Kind, Severity, Tally};
use crate::cli::common::WIDTH;
use crate::cli::common::args::Origin;
use crate::cli::common::console::Console;
use crate::cli::common::excerpt::{LineExcerpt, location};
use crate::cli::common::repeats::Repeats;
use crate::codec::encoding::Encoding;
use crate::codec::text::notation::grouped;
use crate::codec::unicode::safe;
use crate::pipeline::FileFinding;
use crate::pipeline::folder::names::{NameFinding, repaired_name};
use crate::pipeline::parts::{PartPath, ValueFinding};
use crate::view::theme::Printer;
use crate::view::{Line, Role, last_columns};

const MIN_GUTTER: usize = 5;

#[derive(Clone, Copy)]
pub(super) struct ReportStyle {
    pub printer: Printer,
    /// Editors and CI match a finding's first line whole, so it is wrapped only for a terminal.
    pub wraps_headlines: bool,
}

/// The report on one input.
pub(super) struct TextReport<'a> {
    style: ReportStyle,
    name: String,
    path: Option<PathBuf>,
    /// Whether the input was found in a folder. The same advice is then given only once for all the files.
    shares_advice: bool,
    repeats: Repeats,
    console: &'a Console<'a, CheckEvent>,
}

pub(super) fn role(severity: Option<Severity>) -> Role {
    match severity {
        None => Role::Good,
        Some(Severity::Warning) => Role::Warning,
        Some(Severity::Error) => Role::Error,
    }
}

fn gutter(line: u64, label: &str, rule: &str) -> Line {
    let width = (line.to_string().len() + 1).max(MIN_GUTTER);
    Line::of(format!("{label:>width$} {rule} "), Role::Faint)
}

/// Styles a sentence, and highlights the commands in backticks.
fn prose(text: &str) -> Line {
    let mut line = Line::new();
    let mut rest = text;
    while let Some(start) =
        ["`fix", "`-e", "`f`", "`mojiscope"].into_iter().filter_map(|opener| rest.find(opener)).min()
        && let Some(len) = rest[start + 1..].find('`')
    {
        line.push(&rest[..start], Role::Plain);
        line.push(&rest[start..start + len + 2], Role::Key);
        rest = &rest[start + len + 2..];
    }
    line.then(rest, Role::Plain)
}

impl<'a> TextReport<'a> {
    pub(super) fn new(
        style: ReportStyle,
        origin: Origin<'_>,
        shares_advice: bool,
        console: &'a Console<'a, CheckEvent>,
    ) -> Self {
        Self {
            style,
            name: origin.name(),
            path: origin.path().map(Into::into),
            shares_advice,
            repeats: Repeats::default(),
            console,
        }
    }

    /// Makes it the report on a part of the input.
    pub(super) fn for_part(self, place: &PartPath) -> Self {
        Self { name: place.to_string(), path: place.names.last().map(Into::into).or(self.path), ..self }
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    fn print(&mut self, lines: impl IntoIterator<Item = Line>) -> io::Result<()> {
        lines.into_iter().try_for_each(|line| self.style.printer.print(&mut self.console, &line))
    }

    fn headline(&self, line: Line) -> Vec<Line> {
        if self.style.wraps_headlines { line.wrapped(WIDTH, 2) } else { vec![line] }
    }

    /// Prints advice below a finding. Advice with a `topic` is printed only once in a folder.
    fn advise(&mut self, line: u64, advice: &str, topic: Option<(Kind, Cow<'static, str>)>) -> io::Result<()> {
        let gutter = gutter(line, "", "=");
        let mut bytes = Vec::new();
        let indent = gutter.width();
        let rows = gutter.followed_by(prose(advice)).wrapped(WIDTH, indent);
        let Some(topic) = topic.filter(|_| self.shares_advice) else { return self.print(rows) };
        rows.iter().try_for_each(|row| self.style.printer.print(&mut bytes, row))?;
        self.console.send_event(CheckEvent::Advice(topic, bytes));
        Ok(())
    }

    pub(super) fn add_name(&mut self, name: &OsStr, fault: &NameFinding) -> io::Result<()> {
        let label = Line::of(format!("{}: ", self.name), Role::Strong)
            .then(format!("{}[{}]", fault.severity.name(), fault.kind), role(Some(fault.severity)));
        let mut lines = self.headline(label.then(format!(": {}", fault.headline), Role::Plain));
        lines.extend(
            repaired_name(name, [fault])
                .map(|new| gutter(1, if fault.is_sure { "fix" } else { "or" }, "│").then(new, Role::Good)),
        );
        self.console.send_event(CheckEvent::Entry);
        self.print(lines)?;
        self.advise(1, &fault.advice(), Some((fault.kind, format!("a name, {}", fault.is_sure).into())))?;
        self.print([Line::new()])
    }

    pub(super) fn add_file_finding(&mut self, finding: &FileFinding) -> io::Result<()> {
        let place = &finding.place;
        let label = Line::of(format!("{}:{}:{}: ", self.name, place.line, place.column), Role::Strong)
            .then(format!("error[{}]", finding.kind), Role::Error);
        let mut lines = self.headline(label.then(format!(": {}", finding.headline), Role::Plain));
        let row = |label: &str, text: &str, role| gutter(place.line, label, "│").then(safe(text), role).cut(WIDTH);
        lines.push(row(&place.line.to_string(), &place.actual, Role::Plain));
        lines.extend((place.shows != place.actual).then(|| row("shows", &place.shows, Role::Error)));
        self.console.send_event(CheckEvent::Entry);
        self.print(lines)?;
        self.advise(place.line, &finding.explanation, Some((finding.kind, finding.explanation.clone().into())))?;
        self.print([Line::new()])
    }

    /// Prints a finding in a value, between the text `before` and `after` it.
    pub(super) fn add_value(&mut self, finding: &ValueFinding, before: &str, after: &str) -> io::Result<()> {
        const CONTEXT_WIDTH: usize = 24;
        let role = role(Some(finding.severity));
        let label = Line::of(format!("{}: ", self.name), Role::Strong)
            .then(format!("{}[{}]", finding.severity.name(), finding.kind), role);
        let mut lines = self.headline(label.then(format!(": {}", finding.headline), Role::Plain));
        // A finding about a whole value is shown from where its two readings first differ.
        let pairs = finding.text.char_indices().zip(finding.remedy.as_deref().unwrap_or_default().chars());
        let same_len =
            pairs.take_while(|((_, old), new)| old == new).last().map_or(0, |((at, old), _)| at + old.len_utf8());
        let same_len = if finding.kind == Kind::Declaration && same_len > CONTEXT_WIDTH { same_len } else { 0 };
        let before = if same_len > 0 { &finding.text[..same_len] } else { before };
        let before = last_columns(
            &safe(&before[before.ceil_char_boundary(before.len().saturating_sub(WIDTH * 4))..]),
            CONTEXT_WIDTH,
        );
        let visible = |text: &str| text[..text.floor_char_boundary(WIDTH * 4)].to_owned();
        let row = |label: &str, text: &str, role: Role| {
            gutter(1, label, "│")
                .then(&before, Role::Plain)
                .then(visible(&text[same_len..]), role)
                .then(visible(after), Role::Plain)
                .cut(WIDTH)
        };
        lines.push(row("now", &finding.text, role));
        lines.extend(finding.remedy.iter().map(|new| row(if finding.is_sure { "fix" } else { "or" }, new, Role::Good)));
        self.console.send_event(CheckEvent::Entry);
        self.print(lines)?;
        self.advise(1, &finding.advice, Some((finding.kind, finding.advice.clone().into())))?;
        self.print([Line::new()])
    }

    /// Prints a line about findings that were not shown.
    pub(super) fn add_omission(&mut self, words: &str) -> io::Result<()> {
        let lines = Line::of("… ", Role::Faint).then(words, Role::Plain).wrapped(WIDTH, 2);
        self.print(lines.into_iter().chain([Line::new()]))
    }

    /// Prints the last line for a container. `without_findings` is the verdict if there are none.
    pub(super) fn add_container_verdict(
        &mut self,
        tally: &Tally,
        without_findings: &str,
        contents: &str,
    ) -> io::Result<()> {
        let mut line = Line::of(format!("{}: ", self.name), Role::Strong);
        match tally.total() {
            0 => {
                line.push(without_findings, if without_findings == tally.verdict() { Role::Good } else { Role::Plain })
            }
            _ => {
                line = line
                    .then(tally.verdict(), role(tally.worst()))
                    .then(format!(" ({})", tally.breakdown()), Role::Plain)
            }
        }
        self.print(self.headline(line.then(format!(" · {contents}"), Role::Faint)))
    }

    pub(super) fn add(&mut self, batch: &Batch<'_>) -> io::Result<()> {
        let mut included = Vec::new();
        for (index, finding) in batch.findings.iter().enumerate() {
            let Some(earlier) = (!included.contains(&index)).then(|| self.repeats.admit(finding)).flatten() else {
                continue;
            };
            // Repeats on one line share an excerpt.
            let mut excerpt = LineExcerpt::new(batch, finding, WIDTH - gutter(finding.line(), "", "│").width());
            let on_line = batch.findings.iter().enumerate().skip(index + 1).take(WIDTH);
            let repeats =
                on_line.filter(|(_, other)| other.kind() == finding.kind() && other.topic() == finding.topic());
            included.extend(repeats.take_while(|(_, other)| excerpt.include(other)).map(|(index, _)| index));
            self.console.send_event(CheckEvent::Entry);
            self.print(self.entry(finding, &excerpt))?;
            if earlier == 0 || finding.doubt().is_some() {
                let topic = finding.doubt().is_none().then(|| (finding.kind(), finding.topic()));
                self.advise(finding.line(), &finding.advice().to_string(), topic)?;
                let likeliest = batch
                    .mistake_behind(finding)
                    .and_then(|it| it.advice(self.path.as_deref(), Some(batch.syntax())).first().cloned());
                if let Some(advice) = likeliest.filter(|_| finding.severity() == Severity::Error) {
                    let sentence = advice.as_suspicion();
                    self.advise(finding.line(), &sentence, Some((finding.kind(), sentence.clone().into())))?;
                }
            }
            self.print([Line::new()])?;
        }
        Ok(())
    }

    fn entry(&self, finding: &Finding, excerpt: &LineExcerpt<'_>) -> Vec<Line> {
        let role = role(Some(finding.severity()));
        let label =
            location(&self.name, finding).then(format!("{}[{}]", finding.severity().name(), finding.kind()), role);
        let mut lines = self.headline(label.then(format!(": {}", finding.headline()), Role::Plain));
        let row = |label: &str, line: Line| gutter(finding.line(), label, "│").followed_by(line);
        lines.push(row(&finding.line().to_string(), excerpt.original(role)));
        lines.push(row("", excerpt.underline(role, &format!("byte {}", grouped(finding.span().start)))));
        lines.extend(excerpt.repaired().map(|repaired| row(if finding.is_sure() { "fix" } else { "or" }, repaired)));
        lines
    }

    /// Prints the number of findings that were not shown.
    pub(super) fn add_repeats(&mut self) -> io::Result<()> {
        let hidden = self.repeats.hidden();
        let gap = (!hidden.is_empty()).then(Line::new);
        self.print(hidden.into_iter().chain(gap))
    }

    /// Prints the last line for the input. `detection` is `None` if the encoding was named.
    pub(super) fn add_verdict(
        &mut self,
        tally: &Tally,
        encoding: Encoding,
        detection: Option<&Detection>,
    ) -> io::Result<()> {
        let mut totals = Line::of(format!("{}: ", self.name), Role::Strong).then(tally.verdict(), role(tally.worst()));
        if tally.total() > 0 {
            totals.push(format!(" ({})", tally.breakdown()), Role::Plain);
        }
        totals.push(format!(" · {}", read_as(encoding, detection)), Role::Faint);
        self.print(self.headline(totals))
    }
}

/// Names the encoding, and says how it is known.
pub(super) fn read_as(encoding: Encoding, detection: Option<&Detection>) -> String {
    let Some(detection) = detection else { return encoding.to_string() };
    match detection.basis {
        _ if detection.is_tie => format!("{encoding}, a tie with {}", detection.candidates[1].encoding),
        Basis::Bom => format!("{encoding}, from its BOM"),
        Basis::Declaration => format!("{encoding}, as declared"),
        Basis::Statistics => format!("{encoding}, a guess"),
        Basis::Structure => encoding.to_string(),
    }
}
