//! `mojiscope fix`.

mod account;

use std::io;

use super::args::InputArgs;
use super::check::kind_parser;
use super::progress::Progress;
use super::reading::Reading;
use super::writing::{OutputArgs, rivals};
use super::{Context, Failure, Outcome, Status, note};
use crate::detect::Detection;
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

impl FixArgs {
    fn is_in_place(&self) -> bool {
        self.output.replaces(self.input.origin())
    }

    /// Refuses to go by a detection that says binary, or to replace the input on the toss of a coin.
    fn trust(&self, detection: Option<&Detection>, name: &str) -> Result<(), Failure> {
        let cause = match detection {
            Some(found) if found.is_binary => {
                format!("binary data ({}); name its encoding with -e to mend it all the same", found.evidence)
            }
            Some(found) if found.is_tie && self.is_in_place() => {
                format!("not replaced, since it may be {}; choose with -e", rivals(found))
            }
            _ => return Ok(()),
        };
        Err(Failure::new(format_args!("{name}: {cause}")))
    }
}

pub(super) fn run(args: &FixArgs, context: &Context) -> Outcome {
    let named = context.input_encoding(args.encoding.as_deref())?;
    let Reading { name, input, encoding, detection, .. } = Reading::open(args.input.origin(), named)?;
    args.trust(detection.as_ref(), &name)?;
    let cannot_write = |error| Failure::io(args.output.name(), &error);
    let cannot_read = |error| Failure::io(&name, &error);
    let mut output = args.output.create(args.input.origin(), &input)?;

    let plan = Plan { also: args.also.iter().copied().collect(), choices: Vec::new() };
    let mut progress = Progress::new(input.len(), output.is_terminal(), context);
    let mut scan = Scan::of_input(input, encoding, detection.as_ref(), plan.scope()).map_err(cannot_read)?;
    let (mut account, mut ends_line) = (Account::new(&name, args.explain), true);
    let repaired = repair::repair(&mut scan, &plan, &mut output, |batch| {
        progress.reach(batch.end);
        account.add(batch);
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
    args.trust(detection.filter(|late| late.is_tie), &name)?;

    let (is_in_place, shares_screen) = (args.is_in_place(), output.is_terminal());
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
    Ok(if report.has_holes() { Status::DataErrors } else { Status::Fine })
}
