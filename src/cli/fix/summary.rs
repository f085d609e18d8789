//! The last lines that `fix` prints: what it did, what it left, and which option would repair that.

use super::FixArgs;
use crate::analysis::detect::Basis;
use crate::analysis::findings::{Kind, Kinds, PIPE_REACH};
use crate::analysis::repair::Report;
use crate::cli::common::args::Origin;
use crate::cli::common::writing;
use crate::codec::encoding::Encoding;
use crate::codec::text::notation::{counted, size};
use crate::pipeline::RepairOutcome;

pub(super) fn lines(outcome: &RepairOutcome, args: &FixArgs) -> Vec<String> {
    let mut lines = changes(outcome, args.output.diff);
    let is_notable = !lines.is_empty() || outcome.report.unsure > 0;
    lines.extend(leftovers(&outcome.report, args));
    lines.extend(outcome.unparsed.as_ref().map(|why| format!("treated as plain text, since {why}")));
    lines.extend(warnings(outcome, is_notable).into_iter().map(|warning| format!("warning: {warning}")));
    lines
}

/// Returns the line for a text that stays in another encoding than UTF-8.
pub(super) fn kept_encoding(report: &Report, args: &FixArgs, origin: Origin<'_>) -> String {
    let encoding = report.encoding();
    // `convert` refuses a file that still needs repairs.
    let can_convert = args.output.is_for_files() && matches!(origin, Origin::Path(_)) && report.unwritable == 0;
    match origin.argument().filter(|_| can_convert) {
        Some(path) => format!("it stays in {encoding}; `mojiscope convert -t utf-8 -w {path}` converts it"),
        None => format!("it stays in {encoding}; --also not-utf8 converts it"),
    }
}

fn changes(RepairOutcome { report, detection, .. }: &RepairOutcome, is_preview: bool) -> Vec<String> {
    let did = |past: &str, plain: &str| if is_preview { format!("would {plain}") } else { past.into() };
    let mut lines = Vec::new();
    if report.is_converted {
        let doubt = match detection {
            Some(found) if let Some(doubt) = found.doubt() => format!(", but {doubt}; choose with -e"),
            _ => String::new(),
        };
        let is_guess = doubt.is_empty() && detection.as_ref().is_some_and(|found| found.basis == Basis::Statistics);
        let guess = if is_guess { " (a guess)" } else { "" };
        lines.push(format!("{} from {}{guess} to UTF-8{doubt}", did("converted", "convert"), report.encoding()));
    }
    if report.has_new_declaration && report.mended(Kind::Declaration) == 0 {
        lines.push(format!("it {} UTF-8", did("now declares", "declare")));
    }
    if report.repaired.total() > 0 {
        lines.push(format!("{} {}", did("repaired", "repair"), report.repaired.breakdown()));
    }
    if report.recounted > 0 {
        let strings = counted(report.recounted, "serialized string");
        lines.push(format!("{} the length of {strings}", did("recomputed", "recompute")));
    }
    let became = did("became", "become");
    if report.replaced_bytes > 0 {
        lines.push(format!("{} {became} U+FFFD", counted(report.replaced_bytes, "malformed byte")));
    }
    if report.spans_with_holes > 0 {
        lines.push(format!("the remains of lost text in {} {became} U+FFFD", counted(report.spans_with_holes, "span")));
    }
    lines
}

fn leftovers(report: &Report, args: &FixArgs) -> Vec<String> {
    let left_out = report.left_out.without(Kinds::of(&[Kind::NotUtf8]));
    let optional: Kinds = left_out.iter().filter(|kind| !args.ignores(*kind)).collect();
    let names = |kinds: Kinds| Vec::from_iter(kinds.iter().map(Kind::name)).join(", ");
    let lost = report.lost.saturating_sub(report.spans_with_holes);
    let lossy = counted(report.lossy_left, "span");
    let unwritable = counted(report.unwritable, "repair");
    let lines = [
        (lost > 0, format!("an earlier program destroyed text in {}", counted(lost, "place"))),
        (report.lossy_left > 0, format!("left {lossy} in which bytes would become U+FFFD; accept that with --lossy")),
        (report.unsure > 0, format!("left {}, which --unsure would repair", counted(report.unsure, "unsure span"))),
        (report.beyond_repair > 0, format!("left {} that it cannot repair", counted(report.beyond_repair, "error"))),
        (report.unwritable > 0, format!("left {unwritable} that only UTF-8 could hold; add --also not-utf8")),
        (left_out != optional, format!("left {}, as --ignore asks", names(left_out.without(optional)))),
        (!optional.is_empty(), format!("left {}, which {} would repair", names(optional), args.flag_for(optional))),
    ];
    lines.into_iter().filter_map(|(applies, line)| applies.then_some(line)).collect()
}

fn warnings(RepairOutcome { report, is_overtaken, .. }: &RepairOutcome, is_notable: bool) -> Vec<String> {
    let mut warnings =
        Vec::from_iter(report.false_labels().iter().map(|label| writing::still_says(label, Encoding::UTF_8)));
    if report.says_quoted_printable && report.mended(Kind::Escaped) > 0 {
        warnings.push(
            "the Content-Transfer-Encoding header still says quoted-printable, but the body is now decoded".into(),
        );
    }
    if report.has_false_length && report.has_changes {
        warnings.push(writing::FALSE_LENGTH.into());
    }
    if *is_overtaken && is_notable {
        let reach = size(PIPE_REACH as u64);
        warnings.push(format!(
            "a pipe is checked {reach} at a time, and later text showed damage in earlier text; give it as a file"
        ));
    }
    warnings
}
