//! Checks one input: its name, the encoding that its readers expect, and then its text or its parts.

use super::container::ContainerCheck;
use super::records::FindingRecord;
use super::report::TextReport;
use super::summary::{CheckTotals, CountedFinding};
use super::text::ScanTarget;
use super::{CheckEvent, CheckRun, FindingPolicy};
use crate::analysis::findings::Severity;
use crate::cli::common::console::Console;
use crate::cli::common::containers::Unpacked;
use crate::cli::common::items::Item;
use crate::cli::common::{Failure, Outcome, Status};
use crate::pipeline::FileFinding;
use crate::pipeline::{self, TextInput};
use std::io;

/// The check of one file, folder or pipe.
pub(super) struct InputCheck<'a> {
    run: &'a CheckRun<'a>,
    item: &'a Item<'a>,
    policy: FindingPolicy,
    report: TextReport<'a>,
    console: &'a Console<'a, CheckEvent>,
    pub totals: Box<CheckTotals>,
}

impl<'a> InputCheck<'a> {
    pub(super) fn new(run: &'a CheckRun<'a>, item: &'a Item<'a>, console: &'a Console<'a, CheckEvent>) -> Self {
        let report = TextReport::new(run.report, item.origin(), item.is_found(), console);
        Self { run, item, policy: run.policy(item), report, console, totals: Box::default() }
    }

    /// Checks the name of a file or folder that was found in a folder.
    pub(super) fn check_name(&mut self) -> io::Result<()> {
        let Self { run, item, policy, console, .. } = *self;
        let Item::Found(entry) = item else { return Ok(()) };
        if run.has_old_name(entry) {
            return Ok(());
        }
        for fault in entry.name_faults(&run.scope, run.encoding) {
            if policy.ignored.has(fault.kind) || !run.scope.kinds.has(fault.kind) {
                continue;
            }
            let counted = policy.judge(self.report.name(), None, fault.kind, fault.severity, fault.is_sure);
            let CountedFinding { fails, is_shown, .. } = counted;
            run.count(counted, &mut self.totals);
            match run.format {
                Some(format) => format.write(&FindingRecord::of_name(item.origin(), &fault, fails), console)?,
                None if is_shown => self.report.add_name(entry.path.file_name().unwrap_or_default(), &fault)?,
                None => {}
            }
        }
        Ok(())
    }

    /// Checks the text of the input, or its parts if it is a container. The status says only whether it could be read.
    pub(super) fn check_contents(&mut self) -> Outcome {
        let Self { run, item, policy, console, .. } = *self;
        let mut text = item.open(run.encoding, run.scope.languages)?;
        let text = match run.containers.unpack(item, text.as_mut().map(|text| &mut text.input))? {
            Unpacked::Container(_) if run.is_unchanged(item) => None,
            Unpacked::Container(container) => {
                return ContainerCheck::new(run, item, policy, &mut self.totals, console).check(&container);
            }
            Unpacked::Plain => text,
            Unpacked::Skipped => None,
        };
        let Some(mut text) = text else { return Ok(Status::Fine) };
        if let Some(evidence) = text.binary_evidence() {
            if !run.args.quiet {
                console.note(format_args!("{}: skipped as binary, since {evidence}", text.name));
            }
            return Ok(Status::Fine);
        }

        let baseline = run.baseline(item, &mut text).map_err(|error| Failure::io(&text.name, &error))?;
        self.report_file_findings(&baseline.errors)?;
        let mut from_readers =
            self.check_readers(&mut text).map_err(|error| Failure::io(item.origin().name(), &error))?;
        from_readers.retain(|finding| !baseline.reader_errors.has(finding.kind));
        self.report_file_findings(&from_readers)?;

        let Self { report, totals, .. } = self;
        let target = ScanTarget { origin: item.origin(), part: &[], scope: &run.scope, policy };
        let (encoding, detection) = run.check_text(text, target, baseline.known, report, totals, console)?;
        totals.is_printed = run.format.is_none() && !item.is_found() && (totals.tally.total() > 0 || !run.args.quiet);
        if totals.is_printed {
            report.add_verdict(&totals.tally, encoding, detection.as_ref())?;
        }
        Ok(Status::Fine)
    }

    /// Checks the file against its project's declarations, and against the reader that the user named.
    fn check_readers(&self, text: &mut TextInput) -> io::Result<Vec<FileFinding>> {
        let declared = pipeline::check_declared(text)?.filter(|finding| self.run.scope.kinds.has(finding.kind));
        let mut findings = Vec::from_iter(declared);
        if let Some(reader) = self.run.reader
            && (!self.item.is_found() || text.path.as_deref().is_none_or(|path| reader.opens(path)))
        {
            findings.extend(pipeline::check_reader(reader, text)?);
        }
        Ok(findings)
    }

    /// Counts and prints findings that are about the file as a whole. They are all errors.
    fn report_file_findings(&mut self, findings: &[FileFinding]) -> Result<(), Failure> {
        let Self { run, item, policy, console, .. } = *self;
        for finding in findings.iter().filter(|finding| !policy.ignored.has(finding.kind)) {
            let counted =
                policy.judge(self.report.name(), Some(finding.place.line), finding.kind, Severity::Error, false);
            run.count(counted, &mut self.totals);
            match run.format {
                Some(format) => format.write(&FindingRecord::of_file(item.origin(), finding), console)?,
                None => self.report.add_file_finding(finding)?,
            }
        }
        Ok(())
    }
}
