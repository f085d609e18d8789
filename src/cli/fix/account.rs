//! What `fix` tells on standard error: the places where it could not help, a summary, and with `--explain` each chain.

use std::io::{self, Write};

use crate::cli::check::{Excerpt, Repeats, WIDTH, location};
use crate::cli::writing;
use crate::detect::{Basis, Detection};
use crate::encoding::Encoding;
use crate::findings::{Batch, Finding, Kind};
use crate::mojibake::Reading;
use crate::repair::Report;
use crate::text::notation::counted;
use crate::theme::Printer;
use crate::view::{Line, Role, chain};

const LABEL_WIDTH: usize = 10;
/// How many other readings of a doubtful span are offered.
const OFFERED: usize = 3;

/// It is printed at the end, so as not to run into the text on a terminal.
pub(super) struct Account<'a> {
    name: &'a str,
    explains: bool,
    repeats: Repeats,
    lines: Vec<Line>,
}

fn label(name: &str) -> Line {
    Line::of(format!("  {name}"), Role::Faint).fitted(LABEL_WIDTH)
}

impl<'a> Account<'a> {
    pub(super) fn new(name: &'a str, explains: bool) -> Self {
        Self { name, explains, repeats: Repeats::default(), lines: Vec::new() }
    }

    pub(super) fn add(&mut self, batch: &Batch<'_>) {
        for finding in batch.findings.iter().filter(|finding| self.explains || finding.remedy().is_none()) {
            let Some(earlier) = self.repeats.admit(finding) else { continue };
            let role = if finding.remedy().is_some() { Role::Good } else { Role::Warning };
            let headline = location(self.name, finding)
                .then(format!("{}: ", finding.kind()), role)
                .then(finding.headline(), Role::Plain);
            self.lines.extend(headline.wrapped(WIDTH, 2));
            let excerpt = Excerpt::new(batch, finding, WIDTH - LABEL_WIDTH);
            if self.explains {
                self.lines.extend(explanation(finding, &excerpt, earlier == 0));
                self.lines.push(Line::new());
            } else if finding.doubt().is_some() {
                self.lines.extend(offers(finding, &excerpt));
            }
        }
    }

    /// `breaks_line` first ends the line that the text left open.
    pub(super) fn print_entries(&self, printer: Printer, breaks_line: bool) {
        let mut lines =
            breaks_line.then(Line::new).into_iter().chain(self.lines.iter().cloned()).chain(self.repeats.hidden());
        let mut out = io::BufWriter::new(io::stderr().lock());
        // Nothing is to be done about a closed standard error.
        let _ = lines.try_for_each(|line| printer.print(&mut out, &line)).and_then(|()| out.flush());
    }
}

/// A doubtful span as it stays, and what it may have been.
fn offers<'a>(finding: &'a Finding, excerpt: &Excerpt<'a>) -> Vec<Line> {
    let offer = |(rank, reading): (usize, &'a Reading)| {
        label(if rank == 0 { "perhaps" } else { "or" }).followed_by(excerpt.with(&reading.text))
    };
    let left = label("left as").followed_by(excerpt.as_it_is(Role::Warning));
    std::iter::once(left).chain(finding.readings().iter().enumerate().take(OFFERED).map(offer)).collect()
}

fn explanation<'a>(finding: &'a Finding, excerpt: &Excerpt<'a>, is_first_of_its_kind: bool) -> Vec<Line> {
    let row = |name: &str, line: Line| label(name).followed_by(line).wrapped(WIDTH, LABEL_WIDTH);
    let mut lines = match finding.remedy() {
        _ if finding.doubt().is_some() => offers(finding, excerpt),
        _ if finding.is_unreadable() => {
            [row("before", excerpt.as_it_is(Role::Error)), row("after", excerpt.with(finding.text()))].concat()
        }
        _ if finding.is_mended_in_reading() => row("after", excerpt.as_it_is(Role::Good)),
        Some(remedy) => [row("before", excerpt.as_it_is(Role::Error)), row("after", excerpt.with(remedy))].concat(),
        None => row("left as", excerpt.as_it_is(Role::Warning)),
    };
    match finding.readings().first() {
        _ if !is_first_of_its_kind => {}
        Some(best) => {
            lines.extend(chain::example(best).map(chain::joined).into_iter().flat_map(|steps| row("how", steps)));
            // A command is not wrapped, so that it can be copied.
            let command = best.chain.command(finding.text(), &best.text);
            lines.extend(command.map(|command| label("same as").then(command, Role::Key)));
        }
        None => lines.extend(row("why", Line::plain(finding.advice()))),
    }
    lines
}

pub(super) fn has_changes(report: &Report) -> bool {
    report.encoding() != Encoding::UTF_8 || report.mended.total() > 0 || report.is_lossy() || report.has_new_declaration
}

/// What the repair itself loses. `verb` is `became`, or `would become`.
pub(super) fn losses(report: &Report, verb: &str) -> Vec<String> {
    let bytes = format!("{} {verb} U+FFFD", counted(report.replaced_bytes, "malformed byte"));
    let remains = format!("the remains of lost text in {} {verb} U+FFFD", counted(report.spans_with_holes, "span"));
    [(report.replaced_bytes, bytes), (report.spans_with_holes, remains)]
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(_, loss)| loss)
        .collect()
}

pub(super) fn summary(report: &Report, detection: Option<&Detection>) -> Vec<String> {
    let mut lines = Vec::new();
    if report.encoding() != Encoding::UTF_8 {
        let doubt = match detection {
            Some(found) if let Some(doubt) = writing::doubt(found) => format!(", but {doubt}; choose with -e"),
            Some(found) if found.basis == Basis::Statistics => " (a guess)".into(),
            _ => String::new(),
        };
        lines.push(format!("converted from {} to UTF-8{doubt}", report.encoding()));
    }
    if report.has_new_declaration && report.mended(Kind::Declaration) == 0 {
        lines.push("it now declares UTF-8".into());
    }
    lines.extend((report.mended.total() > 0).then(|| format!("mended {}", report.mended.breakdown())));
    lines.extend(losses(report, "became"));
    let lost = report.lost.saturating_sub(report.spans_with_holes);
    lines.extend((lost > 0).then(|| format!("an earlier program destroyed text in {}", counted(lost, "place"))));
    lines
        .extend((report.doubtful > 0).then(|| format!("left {} unchanged", counted(report.doubtful, "doubtful span"))));
    if lines.is_empty() {
        lines.push("nothing to mend".into());
    }
    lines
}
