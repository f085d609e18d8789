//! The report for people: findings as a compiler would print them, repeats grouped, and a verdict.

use std::io::{self, Write};

use super::{Excerpt, Repeats};
use crate::detect::{Basis, Detection};
use crate::encoding::Encoding;
use crate::findings::{Batch, Finding, Severity, Tally};
use crate::text::notation::{counted, grouped};
use crate::theme::Printer;
use crate::view::{Line, Role};

pub(in crate::cli) const WIDTH: usize = 80;
const MIN_GUTTER: usize = 5;

pub(super) struct Report {
    printer: Printer,
    /// Editors and CI match a finding's first line whole, so it is wrapped only for a terminal.
    wraps_headlines: bool,
    name: String,
    repeats: Repeats,
    /// Whether the next finding needs an empty line before it.
    follows_verdict: bool,
}

fn role(severity: Option<Severity>) -> Role {
    match severity {
        None => Role::Good,
        Some(Severity::Warning) => Role::Warning,
        Some(Severity::Error) => Role::Error,
    }
}

/// `path:line:column: `.
pub(in crate::cli) fn location(name: &str, finding: &Finding) -> Line {
    Line::of(format!("{name}:{}:{}: ", finding.line(), finding.column()), Role::Strong)
}

fn gutter(finding: &Finding, label: &str, rule: &str) -> Line {
    let width = (finding.line().to_string().len() + 1).max(MIN_GUTTER);
    Line::of(format!("{label:>width$} {rule} "), Role::Faint)
}

/// Prose, with what stands in backticks shown as something to type.
fn prose(text: &str) -> Line {
    let mut line = Line::new();
    let mut rest = text;
    while let Some(start) = ["`fix", "`-e", "`f`"].into_iter().filter_map(|opener| rest.find(opener)).min()
        && let Some(len) = rest[start + 1..].find('`')
    {
        line.push(&rest[..start], Role::Plain);
        line.push(&rest[start..start + len + 2], Role::Key);
        rest = &rest[start + len + 2..];
    }
    line.then(rest, Role::Plain)
}

impl Report {
    pub(super) fn new(printer: Printer, wraps_headlines: bool) -> Self {
        Self { printer, wraps_headlines, name: String::new(), repeats: Repeats::default(), follows_verdict: false }
    }

    pub(super) fn begin(&mut self, name: &str) {
        (self.name, self.repeats) = (name.to_owned(), Repeats::default());
    }

    fn print(&self, lines: impl IntoIterator<Item = Line>, out: &mut impl Write) -> io::Result<()> {
        lines.into_iter().try_for_each(|line| self.printer.print(out, &line))
    }

    fn headline(&self, line: Line) -> Vec<Line> {
        if self.wraps_headlines { line.wrapped(WIDTH, 2) } else { vec![line] }
    }

    pub(super) fn add(&mut self, batch: &Batch<'_>, out: &mut impl Write) -> io::Result<()> {
        let mut included = Vec::new();
        for (index, finding) in batch.findings.iter().enumerate() {
            let Some(earlier) = (!included.contains(&index)).then(|| self.repeats.admit(finding)).flatten() else {
                continue;
            };
            // Repeats on one line share an excerpt.
            let mut excerpt = Excerpt::new(batch, finding, WIDTH - gutter(finding, "", "│").width());
            let on_line = batch.findings.iter().enumerate().skip(index + 1).take(WIDTH);
            let repeats =
                on_line.filter(|(_, other)| other.kind() == finding.kind() && other.topic() == finding.topic());
            included.extend(repeats.take_while(|(_, other)| excerpt.include(other)).map(|(index, _)| index));
            let gap = std::mem::take(&mut self.follows_verdict).then(Line::new);
            self.print(gap.into_iter().chain(self.entry(finding, &excerpt, earlier == 0)), out)?;
        }
        Ok(())
    }

    fn entry(&self, finding: &Finding, excerpt: &Excerpt<'_>, with_advice: bool) -> Vec<Line> {
        let role = role(Some(finding.severity()));
        let label =
            location(&self.name, finding).then(format!("{}[{}]", finding.severity().name(), finding.kind()), role);
        let mut lines = self.headline(label.then(format!(": {}", finding.headline()), Role::Plain));
        let row = |label: &str, line: Line| gutter(finding, label, "│").followed_by(line);
        lines.push(row(&finding.line().to_string(), excerpt.as_it_is(role)));
        lines.push(row("", excerpt.underline(role, &format!("byte {}", grouped(finding.span().start)))));
        lines.extend(excerpt.mended().map(|mended| row(if finding.is_sure() { "fix" } else { "or" }, mended)));
        if with_advice || finding.doubt().is_some() {
            let gutter = gutter(finding, "", "=");
            let indent = gutter.width();
            lines.extend(gutter.followed_by(prose(&finding.advice().to_string())).wrapped(WIDTH, indent));
        }
        lines.push(Line::new());
        lines
    }

    /// The repeats that were not shown, and the verdict. `detection` is `None` if the encoding was named.
    pub(super) fn end(
        &mut self,
        tally: &Tally,
        encoding: Encoding,
        detection: Option<&Detection>,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let hidden = self.repeats.hidden();
        let gap = (!hidden.is_empty()).then(Line::new);
        self.print(hidden.into_iter().chain(gap), out)?;

        let mut verdict = Line::of(format!("{}: ", self.name), Role::Strong).then(tally.verdict(), role(tally.worst()));
        if tally.total() > 0 {
            verdict.push(format!(" ({})", tally.breakdown()), Role::Plain);
        }
        verdict.push(format!(" · {}", read_as(encoding, detection)), Role::Faint);
        self.follows_verdict = true;
        self.print(self.headline(verdict), out)
    }

    pub(super) fn sum_up(
        &self,
        total: &Tally,
        with_findings: u64,
        checked: u64,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let share = if with_findings > 0 { format!("{} of ", grouped(with_findings)) } else { String::new() };
        let line = Line::of(total.verdict(), role(total.worst()))
            .then(format!(" in {share}{}", counted(checked, "input")), Role::Plain);
        self.print([Line::new(), line], out)
    }
}

/// The encoding, and how it is known.
fn read_as(encoding: Encoding, detection: Option<&Detection>) -> String {
    let Some(detection) = detection else { return encoding.to_string() };
    match detection.basis {
        _ if detection.is_tie => format!("{encoding}, a tie with {}", detection.candidates[1].encoding),
        Basis::Bom => format!("{encoding}, from its BOM"),
        Basis::Declaration => format!("{encoding}, as declared"),
        Basis::Statistics => format!("{encoding}, a guess"),
        Basis::Structure => encoding.to_string(),
    }
}
