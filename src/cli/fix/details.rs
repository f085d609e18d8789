//! Lists single findings on standard error: those that `fix` left, and with `--explain` those that it repaired.

use std::path::Path;

use crate::analysis::findings::{Batch, Finding, Kind, RepairPolicy, Severity};
use crate::analysis::mojibake::{Chain, Reading};
use crate::analysis::repair::Plan;
use crate::cli::common::WIDTH;
use crate::cli::common::args::Origin;
use crate::cli::common::excerpt::{LineExcerpt, location};
use crate::cli::common::repeats::Repeats;
use crate::view::theme::Printer;
use crate::view::{Line, Role, chain};

const LABEL_WIDTH: usize = 10;
/// How many other readings of a doubtful span are offered.
const OFFERED: usize = 3;

/// The lines about single findings. They are printed at the end, so that they do not mix with the text on a terminal.
pub(super) struct Details<'a> {
    name: &'a str,
    path: Option<&'a Path>,
    explains: bool,
    repeats: Repeats,
    lines: Vec<Line>,
    commands: Vec<EquivalentCommand>,
}

/// The commands that undo a chain without this program, simplest first, and the row that will show one of them.
struct EquivalentCommand {
    chain: Chain,
    row: usize,
    forms: Vec<String>,
}

fn label(name: &str) -> Line {
    Line::of(format!("  {name}"), Role::Faint).fitted(LABEL_WIDTH)
}

impl<'a> Details<'a> {
    pub(super) fn new(name: &'a str, origin: Origin<'a>, explains: bool) -> Self {
        Self {
            name,
            path: origin.path(),
            explains,
            repeats: Repeats::default(),
            lines: Vec::new(),
            commands: Vec::new(),
        }
    }

    pub(super) fn add(&mut self, batch: &Batch<'_>, plan: &Plan) {
        for finding in &batch.findings {
            let is_taken = plan.decide(finding).is_some();
            let is_wanted = plan.kinds.has(finding.kind());
            let is_shown = match is_taken {
                true => self.explains || finding.is_unreadable(),
                false if finding.kind() == Kind::Lost => finding.severity() == Severity::Error || self.explains,
                false => is_wanted && (finding.offer().is_some() || finding.kind().policy() == RepairPolicy::ByDefault),
            };
            self.check_command(finding);
            let Some(earlier) = is_shown.then(|| self.repeats.admit(finding)).flatten() else { continue };
            let role = if is_taken && !finding.is_unreadable() { Role::Good } else { Role::Warning };
            let headline = location(self.name, finding)
                .then(format!("{}: ", finding.kind()), role)
                .then(finding.headline(), Role::Plain);
            self.lines.extend(headline.wrapped(WIDTH, 2));
            let excerpt = LineExcerpt::new(batch, finding, WIDTH - LABEL_WIDTH);
            if self.explains {
                self.lines.extend(explanation(finding, &excerpt, plan.decide(finding), earlier == 0));
                if earlier == 0 {
                    self.add_commands_and_advice(batch, finding, is_taken);
                }
                self.lines.push(Line::new());
            } else if finding.doubt().is_some() && !is_taken {
                self.lines.extend(offers(finding, &excerpt));
            }
        }
    }

    /// Adds the rows that `--explain` shows only for the first of several similar findings.
    fn add_commands_and_advice(&mut self, batch: &Batch<'_>, finding: &Finding, is_taken: bool) {
        if let Some(best) = finding.readings().first() {
            self.offer_command(finding, best);
            self.lines.extend((is_taken && !best.chain.has_more).then(|| undo(best, "forced")));
        }
        let advice = batch.mistake_behind(finding).map(|mistake| mistake.advice(self.path, Some(batch.syntax())));
        for (index, advice) in advice.as_deref().into_iter().flatten().enumerate() {
            let row = label(if index == 0 { "prevent" } else { "" }).then(advice.to_string(), Role::Plain);
            self.lines.extend(row.wrapped(WIDTH, LABEL_WIDTH));
        }
    }

    /// Reserves a row for a command that makes the same repair as `best`. Later spans may still rule it out.
    fn offer_command(&mut self, finding: &Finding, best: &Reading) {
        self.commands.push(EquivalentCommand {
            chain: best.chain,
            row: self.lines.len(),
            forms: best.chain.commands(finding.text(), &best.text),
        });
        self.lines.push(Line::new());
    }

    /// Drops the commands that would get `finding` wrong. A command has to suit every span of its chain.
    fn check_command(&mut self, finding: &Finding) {
        let Some(best) = finding.readings().first() else { return };
        for command in
            self.commands.iter_mut().filter(|it| it.chain.plain() == best.chain.plain() && !it.forms.is_empty())
        {
            let suitable = best.chain.commands(finding.text(), &best.text);
            command.forms.retain(|form| suitable.contains(form));
        }
    }

    /// Returns one row. A command is not wrapped, so that it can be copied.
    fn line(&self, row: usize) -> Option<Line> {
        let Some(command) = self.commands.iter().find(|command| command.row == row) else {
            return Some(self.lines[row].clone());
        };
        command.forms.first().map(|form| label("same as").then(form, Role::Key))
    }

    /// Returns the bytes to print. With `breaks_line`, they first end the line that the text left open.
    pub(super) fn printed(&self, printer: Printer, breaks_line: bool) -> Vec<u8> {
        let mut lines = breaks_line
            .then(Line::new)
            .into_iter()
            .chain((0..self.lines.len()).filter_map(|row| self.line(row)))
            .chain(self.repeats.hidden());
        let mut bytes = Vec::new();
        // Memory cannot fail to be written.
        let _ = lines.try_for_each(|line| printer.print(&mut bytes, &line));
        bytes
    }
}

/// Shows a doubtful span that was left, and the repairs that are offered for it.
fn offers<'a>(finding: &'a Finding, excerpt: &LineExcerpt<'a>) -> Vec<Line> {
    let offer = |(rank, reading): (usize, &'a Reading)| {
        let text = label(if rank == 0 { "perhaps" } else { "or" }).followed_by(excerpt.with(&reading.text));
        std::iter::once(text).chain(reading.chain.is_exact().then(|| undo(reading, "")))
    };
    let left = label("left as").followed_by(excerpt.original(Role::Warning));
    std::iter::once(left).chain(finding.readings().iter().enumerate().take(OFFERED).flat_map(offer)).collect()
}

/// Returns the row with the `--undo` option for `reading`. It is not wrapped, so that it can be copied.
fn undo(reading: &Reading, name: &str) -> Line {
    label(name).then(format!("--undo {}", reading.chain.argument()), Role::Key)
}

fn explanation<'a>(
    finding: &'a Finding,
    excerpt: &LineExcerpt<'a>,
    written: Option<&'a str>,
    is_first_of_its_kind: bool,
) -> Vec<Line> {
    let row = |name: &str, line: Line| label(name).followed_by(line).wrapped(WIDTH, LABEL_WIDTH);
    let mut lines = match written {
        None if finding.doubt().is_some() => offers(finding, excerpt),
        _ if finding.is_unreadable() => {
            [row("before", excerpt.original(Role::Error)), row("after", excerpt.with(finding.text()))].concat()
        }
        _ if finding.is_repaired_in_decoding() => row("after", excerpt.original(Role::Good)),
        Some(remedy) => [row("before", excerpt.original(Role::Error)), row("after", excerpt.with(remedy))].concat(),
        None => row("left as", excerpt.original(Role::Warning)),
    };
    match finding.readings().first() {
        _ if !is_first_of_its_kind => {}
        Some(best) => {
            lines.extend(chain::example(best).map(chain::joined).into_iter().flat_map(|steps| row("how", steps)));
        }
        None => lines.extend(row("why", Line::plain(finding.advice().to_string()))),
    }
    lines
}
