//! `mojiscope fix`.

mod account;

use std::io;
use std::path::{Path, PathBuf};

use super::args::{InputArgs, Origin};
use super::check::kind_parser;
use super::progress::Progress;
use super::reading::Reading;
use super::{Context, Failure, Outcome, Status, note};
use crate::detect::Detection;
use crate::findings::{Kind, Scan};
use crate::repair::{self, Error, OPTIONAL, Plan};
use crate::source::{Output, is_same_file};
use crate::unicode::safe_path;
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
    /// Write to this file, which may be the input. It changes only once all is written
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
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
    fn output_path(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| path.as_os_str() != "-")
    }

    fn is_in_place(&self) -> bool {
        let input = match self.input.origin() {
            Origin::Path(path) => path,
            Origin::Stdin => Path::new("/dev/stdin"),
            _ => return false,
        };
        self.output_path().is_some_and(|output| is_same_file(input, output))
    }

    /// Refuses to go by a detection that says binary, or to replace the input on the toss of a coin.
    fn trust(&self, detection: Option<&Detection>, name: &str) -> Result<(), Failure> {
        let cause = match detection {
            Some(found) if found.is_binary => {
                format!("binary data ({}); name its encoding with -e to mend it all the same", found.evidence)
            }
            Some(found) if found.is_tie && self.is_in_place() => {
                format!("not replaced, since detection is a tie between {}; name the encoding with -e", leaders(found))
            }
            _ => return Ok(()),
        };
        Err(Failure::new(format_args!("{name}: {cause}")))
    }
}

fn leaders(detection: &Detection) -> String {
    detection.leaders().iter().map(|candidate| candidate.name).collect::<Vec<_>>().join(" and ")
}

pub(super) fn run(args: &FixArgs, context: &Context) -> Outcome {
    let named = context.input_encoding(args.encoding.as_deref())?;
    let Reading { name, input, encoding, detection, .. } = Reading::open(args.input.origin(), named)?;
    args.trust(detection.as_ref(), &name)?;
    let output_name = args.output_path().map_or_else(|| "standard output".into(), safe_path);
    let cannot_write = |error| Failure::io(&output_name, &error);
    let mut output = Output::create_or_stdout(args.output_path()).map_err(cannot_write)?;

    let plan = Plan { also: args.also.iter().copied().collect(), choices: Vec::new() };
    let mut progress = Progress::new(input.len(), output.is_terminal(), context);
    let mut scan = Scan::of_input(input, encoding, detection.as_ref(), plan.scope());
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
        Err(Error::Read(error)) => return Err(Failure::io(&name, &error)),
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
        note(format_args!("{name}: not replaced, since {}", account::losses(&report, "would become").join(", and ")));
        note("write to another file, or accept the loss with --lossy");
        return Ok(Status::DataErrors);
    }
    account::summary(&report, detection).iter().for_each(|line| note(format_args!("{name}: {line}")));
    Ok(if report.has_holes() { Status::DataErrors } else { Status::Fine })
}
