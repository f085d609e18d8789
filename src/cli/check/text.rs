//! Scans the text of one file, or of one part of a container, and reports its findings.

use super::records::FindingRecord;
use super::report::TextReport;
use super::summary::CheckTotals;
use super::{CheckEvent, CheckRun, FindingPolicy};
use crate::analysis::detect::Detection;
use crate::analysis::findings::Scope;
use crate::analysis::repair::splices;
use crate::cli::common::Failure;
use crate::cli::common::args::Origin;
use crate::cli::common::console::Console;
use crate::codec::encoding::Encoding;
use crate::pipeline::reference::KnownFindings;
use crate::pipeline::{self, TextInput};
use std::io::Write;

/// Says where a text is, and what to look for in it.
#[derive(Clone, Copy)]
pub(super) struct ScanTarget<'a> {
    pub origin: Origin<'a>,
    /// The names of the parts that lead to it, if it is in a container.
    pub part: &'a [String],
    pub scope: &'a Scope,
    pub policy: FindingPolicy,
}

impl CheckRun<'_> {
    /// Reports the findings in a file or a part, except those that are already `known`. Returns the encoding that it was
    /// read in, and the detection if the encoding was detected.
    pub(super) fn check_text(
        &self,
        text: TextInput,
        ScanTarget { origin, part, scope, policy }: ScanTarget<'_>,
        mut known: Option<KnownFindings>,
        report: &mut TextReport<'_>,
        totals: &mut CheckTotals,
        mut console: &Console<'_, CheckEvent>,
    ) -> Result<(Encoding, Option<Detection>), Failure> {
        let name = text.name.clone();
        let cannot_read = |error| Failure::io(&name, &error);
        let earlier_errors = totals.tally.errors;
        let len = text.input.len();
        let detection = text.detection.clone();
        let hindsight = text.hindsight.clone();
        let mut scan = pipeline::scan(text, scope).map_err(cannot_read)?;
        while let Some(mut batch) = scan.next_batch().map_err(cannot_read)? {
            console.reach(batch.progress, len);
            if let Some(known) = &mut known {
                known.keep_new(&mut batch);
            }
            let is_asked_for = |kind| policy.in_full.union(policy.denied).has(kind);
            batch.findings.retain(|finding| {
                !policy.ignored.has(finding.kind()) && (is_asked_for(finding.kind()) || !finding.is_minor())
            });
            for finding in &batch.findings {
                let line = Some(finding.line());
                self.count(policy.judge(&name, line, finding.kind(), finding.severity(), finding.is_sure()), totals);
            }
            if let Some(format) = self.format.filter(|_| !batch.findings.is_empty()) {
                for splice in splices(&batch) {
                    let fails = policy.fails(splice.finding.kind(), splice.finding.severity());
                    format.write(&FindingRecord::of(origin, part, &splice, &batch, fails), console)?;
                }
            } else {
                batch.findings.retain(|finding| policy.shows(finding.kind(), finding.severity()));
                report.add(&batch)?;
            }
            console.flush()?;
        }
        totals.is_checked = true;
        if let Some(unparsed) =
            scan.unparsed().filter(|_| self.format.is_none() && totals.tally.errors > earlier_errors)
        {
            console.note(format_args!("{name}: treated as plain text, since {unparsed}"));
        }
        let detection = scan.late_detection().or(detection.as_ref());
        crate::cli::common::writing::warn_of_wrong_guess(&hindsight, detection, "-e", true);
        if scan.is_overtaken() {
            console.note(format_args!(
                "{name}: later text showed damage in earlier lines of the pipe; give it as a file to see all of it"
            ));
        }
        if self.format.is_none() {
            report.add_repeats()?;
        }
        Ok((scan.encoding(), detection.cloned()))
    }
}
