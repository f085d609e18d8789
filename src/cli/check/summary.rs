//! Prints the end of a report on many inputs: the warnings counted by kind, the verdict, and what to run next.

use std::collections::BTreeMap;

use super::report::role;
use crate::analysis::findings::{Kind, Kinds, RepairPolicy, Severity, Tally};
use crate::cli::common::WIDTH;
use crate::codec::text::notation::{counted, grouped};
use crate::view::{Line, Role, shortened};

/// What the summary needs to know about one finding.
#[derive(Clone, Copy)]
pub(super) struct CountedFinding<'a> {
    pub name: &'a str,
    /// It is `None` for a finding in the file's name.
    pub line: Option<u64>,
    pub kind: Kind,
    pub severity: Severity,
    pub fails: bool,
    pub is_shown: bool,
    pub is_sure: bool,
}

/// The warnings of one kind that are not shown one by one.
struct HiddenWarnings {
    count: u64,
    files: u64,
    /// The highest count in one file, and the place of the first warning in that file.
    most: (u64, String),
}

/// The counts for one input, or for all of them.
#[derive(Default)]
pub(super) struct CheckTotals {
    pub tally: Tally,
    /// Whether its text was read to the end, and whether its verdict was printed.
    pub is_checked: bool,
    pub is_printed: bool,
    /// How many parts of containers are encrypted, signed or unsupported.
    pub unchecked_parts: u64,
    hidden: BTreeMap<Kind, HiddenWarnings>,
    /// The kinds of the warnings that fail the check.
    denied: Kinds,
    /// The kinds that `fix` would repair, in texts and in names.
    repairable: Kinds,
    renamable: Kinds,
}

impl CheckTotals {
    /// Tests whether some warnings of this kind were only counted.
    pub(super) fn has_hidden(&self, kind: Kind) -> bool {
        self.hidden.contains_key(&kind)
    }

    pub(super) fn add(
        &mut self,
        CountedFinding { name, line, kind, severity, fails, is_shown, is_sure }: CountedFinding<'_>,
    ) {
        let own = Kinds::of(&[kind]);
        self.tally.add_one(kind, severity);
        if fails && severity == Severity::Warning {
            self.denied = self.denied.union(own);
        }
        if is_sure && (kind.policy() == RepairPolicy::ByDefault || fails && kind.policy() == RepairPolicy::OnRequest) {
            let kinds = if line.is_some() { &mut self.repairable } else { &mut self.renamable };
            *kinds = kinds.union(own);
        }
        if !is_shown {
            let place = || line.map_or_else(|| name.into(), |line| format!("{name}:{line}"));
            let hidden =
                self.hidden.entry(kind).or_insert_with(|| HiddenWarnings { count: 0, files: 1, most: (0, place()) });
            (hidden.count, hidden.most.0) = (hidden.count + 1, hidden.count + 1);
        }
    }
}

#[derive(Default)]
pub(super) struct CheckSummary {
    all: CheckTotals,
    checked: u64,
    with_findings: u64,
}

impl CheckSummary {
    pub(super) fn add(&mut self, one: CheckTotals) {
        let all = &mut self.all;
        let has_findings = one.tally.total() > 0;
        self.checked += u64::from(one.is_checked || has_findings);
        self.with_findings += u64::from(has_findings);
        all.tally.merge(&one.tally);
        all.unchecked_parts += one.unchecked_parts;
        all.denied = all.denied.union(one.denied);
        all.repairable = all.repairable.union(one.repairable);
        all.renamable = all.renamable.union(one.renamable);
        for (kind, own) in one.hidden {
            let sum = all.hidden.entry(kind).or_insert(HiddenWarnings { count: 0, files: 0, most: Default::default() });
            sum.count += own.count;
            sum.files += 1;
            if own.most.0 > sum.most.0 {
                sum.most = own.most;
            }
        }
    }

    /// Returns whether some file has lost text or changed its encoding, which an older copy can undo.
    pub(super) fn needs_restoring(&self) -> bool {
        self.all.tally.count(Kind::Lost) + self.all.tally.count(Kind::EncodingChanged) > 0
    }

    /// Returns whether no input was checked at all.
    pub(super) fn is_empty(&self) -> bool {
        self.checked == 0
    }

    pub(super) fn is_clean(&self) -> bool {
        self.with_findings == 0
    }

    fn verdict(&self, noun: &str) -> Line {
        let share = if self.is_clean() { String::new() } else { format!("{} of ", grouped(self.with_findings)) };
        let unchecked = self.all.unchecked_parts;
        let unchecked = (unchecked > 0).then(|| format!(" · {} not checked", counted(unchecked, "part")));
        Line::of(self.all.tally.verdict(), role(self.all.tally.worst()))
            .then(format!(" in {share}{}", counted(self.checked, noun)), Role::Plain)
            .then(unchecked.unwrap_or_default(), Role::Warning)
    }

    pub(super) fn of_inputs(&self) -> Vec<Line> {
        if self.checked > 1 { vec![Line::new(), self.verdict("input")] } else { Vec::new() }
    }

    /// Returns the summary for folders. `arguments` name the same files in the commands that it suggests.
    pub(super) fn of_folders(&self, arguments: &str, needs_gap: bool) -> Vec<Line> {
        let mut hidden = Vec::from_iter(&self.all.hidden);
        hidden.sort_by_key(|(_, it)| std::cmp::Reverse(it.count));
        let mut lines = Vec::from_iter(needs_gap.then(Line::new));
        if !hidden.is_empty() {
            lines.push(Line::of(format!("{:16}{:>9}{:>8}  most are in", "Warnings", "count", "files"), Role::Faint));
            lines.extend(hidden.iter().map(|(kind, it)| {
                let counts = format!("{:>9}{:>8}  ", grouped(it.count), grouped(it.files));
                Line::of(format!("  {kind:14}"), Role::Warning)
                    .then(counts, Role::Plain)
                    .then(shortened(&it.most.1, WIDTH - 35), Role::Faint)
            }));
            lines.push(Line::new());
        }
        let names = |kinds: Kinds| Vec::from_iter(kinds.iter().map(Kind::name)).join(",");
        let denied =
            (!self.all.denied.is_empty()).then(|| format!(" · denied: {}", names(self.all.denied).replace(',', ", ")));
        lines.extend(self.verdict("file").then(denied.unwrap_or_default(), Role::Error).wrapped(WIDTH, 2));

        let converts = self.all.denied.has(Kind::NotUtf8);
        let repairable = self
            .all
            .repairable
            .without(Kinds::of(if converts { &[] } else { &[Kind::NotUtf8] }))
            .union(self.all.renamable);
        let optional = repairable.within(Kinds::with_policy(RepairPolicy::OnRequest).union(Kinds::of(if converts {
            &[Kind::NotUtf8]
        } else {
            &[]
        })));
        let also = if optional.is_empty() { String::new() } else { format!(" --also {}", names(optional)) };
        let renames = if self.all.renamable.is_empty() { "" } else { " --names" };
        let steps = [
            (self.all.tally.count(Kind::NotUtf8) > 0).then(|| {
                (
                    format!(
                        "detect {}",
                        [" -e ", " --since "]
                            .iter()
                            .fold(arguments, |rest, flag| rest.split(flag).next().unwrap_or(rest))
                    ),
                    "which encodings, and how sure",
                )
            }),
            (!repairable.is_empty())
                .then(|| (format!("fix {arguments}{also}{renames} --diff"), "what would change; -w applies it")),
            hidden.first().map(|(kind, _)| (format!("check {arguments} --only {kind}"), "these warnings, one by one")),
        ];
        let steps = Vec::from_iter(
            steps
                .into_iter()
                .flatten()
                .map(|(command, why)| (Line::of(format!("  mojiscope {command}"), Role::Key), why)),
        );
        let column = steps.iter().map(|(command, _)| command.width() + 2).max().unwrap_or_default();
        lines.extend((!steps.is_empty()).then(|| [Line::new(), Line::of("Next", Role::Faint)]).into_iter().flatten());
        for (command, why) in steps {
            // A command is not wrapped, so that it can be copied.
            match column + why.len() + 2 {
                ..=WIDTH => lines.push(command.fitted(column).then(format!("# {why}"), Role::Faint)),
                _ => lines.extend([Line::of(format!("  # {why}"), Role::Faint), command]),
            }
        }
        lines
    }
}
