//! `mojiscope fix`.

mod account;

use std::io;

use super::args::InputArgs;
use super::check::kind_parser;
use super::progress::Progress;
use super::reading::Reading;
use super::writing::{self, OutputArgs};
use super::{Context, Failure, Outcome, Status, note};
use crate::detect::{Detection, find_hint};
use crate::encoding::Encoding;
use crate::findings::{Kind, Scan};
use crate::repair::{self, Error, OPTIONAL, Plan};
use account::Account;

const EXAMPLES: &str = "\
Examples:
  mojiscope fix export.csv -o export.csv          in place, all or nothing
  mojiscope fix --text 'cafÃƒÂ©' --explain        what happened to it?
  mojiscope fix --also bom,invisible,odd-space pasted.yaml > clean.yaml

Without --also it mends the errors that `check` reports, and converts to UTF-8. Quotes, line ends and a leading UTF-8 \
BOM stay.

Exit status: 0 if the text is whole, 1 if some of it is lost, 2 if the command could not run.";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct FixArgs {
    #[command(flatten)]
    input: InputArgs,
    /// The input's encoding [default: detected]
    #[arg(short, long, value_name = "ENC")]
    encoding: Option<String>,
    #[command(flatten)]
    output: OutputArgs,
    /// Mend these kinds too
    #[arg(long, value_name = "KIND,…", value_delimiter = ',', value_parser = kind_parser(OPTIONAL))]
    also: Vec<Kind>,
    /// Replace the input even if bytes that cannot be decoded are lost with it
    #[arg(long)]
    lossy: bool,
    /// Tell on standard error what happened to the text, with before and after
    #[arg(long)]
    explain: bool,
}

pub(super) fn run(args: &FixArgs, context: &Context) -> Outcome {
    let named = context.input_encoding(args.encoding.as_deref())?;
    let Reading { name, input, encoding, detection, .. } = Reading::open(args.input.origin(), named)?;
    let is_in_place = args.output.replaces(args.input.origin());
    let vet = |found: Option<&Detection>| found.map_or(Ok(()), |found| writing::vet(found, is_in_place, "-e", &name));
    vet(detection.as_ref())?;
    let cannot_write = |error| Failure::io(args.output.name(), &error);
    let cannot_read = |error| Failure::io(&name, &error);
    let mut output = args.output.create(args.input.origin(), &input)?;

    let plan = Plan { also: args.also.iter().copied().collect(), choices: Vec::new() };
    let mut progress = Progress::new(input.len(), output.is_terminal(), context);
    let mut scan = Scan::of_input(input, encoding, detection.as_ref(), plan.scope()).map_err(cannot_read)?;
    let (mut account, mut ends_line, mut hint) = (Account::new(&name, args.explain), true, None);
    let repaired = repair::repair(&mut scan, &plan, &mut output, |batch| {
        progress.reach(batch.end);
        account.add(batch);
        if batch.is_first {
            hint = find_hint(batch.text.as_bytes());
        }
        ends_line = batch.text.ends_with('\n');
        true
    });
    drop(progress);
    let report = match repaired {
        Ok(Some(report)) => report,
        Ok(None) => return Ok(Status::Incomplete),
        Err(Error::Read(error)) => return Err(cannot_read(error)),
        Err(Error::Write(error)) => return Err(cannot_write(error)),
    };
    let detection = scan.late_detection().or(detection.as_ref());
    vet(detection.filter(|late| !late.is_binary))?;

    let shares_screen = output.is_terminal();
    let is_refused = is_in_place && report.is_lossy() && !args.lossy;
    // An input that would not change keeps its time stamp and its hard links.
    if !is_refused && (!is_in_place || account::has_changes(&report)) {
        output.commit().map_err(cannot_write)?;
    }
    account.print_entries(context.printer(&io::stderr()), shares_screen && !ends_line);
    if is_refused {
        let losses = account::losses(&report, "would become").join(", and ");
        return Err(Failure::new(format_args!("{name}: not replaced, since {losses}; accept that with --lossy")));
    }
    account::summary(&report, detection).iter().for_each(|line| note(format_args!("{name}: {line}")));
    writing::warn_of_stale(hint.filter(|_| report.encoding() != Encoding::UTF_8).into_iter(), Encoding::UTF_8);
    Ok(if report.has_holes() { Status::DataErrors } else { Status::Fine })
}
