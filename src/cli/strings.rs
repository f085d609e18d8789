//! The `strings` command, which lists the text inside a binary file. `analysis::strings` finds it.

use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::sync::Arc;

use super::common::args::InputArgs;
use super::common::progress::Progress;
use super::common::scoping::LanguageArgs;
use super::common::{Context, Failure, Outcome, Status, json};
use crate::analysis::strings::{FoundString, StringFinder, StringOptions};
use crate::codec::encoding::Encoding;
use crate::codec::source::Input;
use crate::format::fields::FieldMap;
use crate::view::theme::Printer;
use crate::view::{Line, Role};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  mojiscope strings setup.exe              the text in a program, in any encoding
  mojiscope strings -e sjis -n 2 game.rom
  mojiscope strings --all firmware.bin     every printable run too, like GNU strings")]
pub(super) struct StringsArgs {
    #[command(flatten)]
    input: InputArgs,
    /// Look only for these encodings [default: UTF-8, UTF-16 and the common legacy ones]
    #[arg(short, long, value_name = "ENC,…", value_delimiter = ',')]
    encoding: Vec<String>,
    /// The minimum length of a string, in characters
    #[arg(short = 'n', long, value_name = "MIN", default_value = "4", value_parser = clap::value_parser!(u16).range(1..=1000))]
    min: u16,
    /// Also list printable runs that do not look like language
    #[arg(short, long)]
    all: bool,
    #[command(flatten)]
    language: LanguageArgs,
    /// Print JSON Lines, one string a line
    #[arg(long)]
    json: bool,
}

/// Returns the encodings that the user named. An empty list stands for the common ones.
fn encodings(args: &StringsArgs, context: &Context) -> Result<Vec<Encoding>, Failure> {
    let mut all = Vec::from_iter(context.table.filter(|_| args.encoding.is_empty()));
    for name in &args.encoding {
        let named = context.encoding(name.trim())?;
        if named.has_shift_state() {
            return Err(Failure::new(format_args!(
                "strings does not support stateful encodings such as {named}; to find a word in one, use `search any:WORD`"
            )));
        }
        // A string inside a binary file has no BOM, so try both byte orders.
        let plain = named.resolve(&[]);
        let flipped = named.flipped().filter(|_| named.writes_bom());
        all.extend(Vec::from_iter([plain].into_iter().chain(flipped).filter(|it| !all.contains(it))));
    }
    Ok(all)
}

pub(super) fn run(args: &StringsArgs, context: &Context) -> Outcome {
    let encodings = encodings(args, context)?;
    let languages = args.language.resolve()?;
    let origin = args.input.origin();
    let input = origin.open(encodings.first().copied())?;
    let fields = match &input {
        Input::Seekable(source) => FieldMap::open_file(source, args.input.path.as_deref()),
        Input::Stream { .. } => Ok(None),
    };
    let fields = fields.map_err(|error| Failure::io(origin.name(), &error))?.map(Arc::new);
    let finder = StringFinder::new(StringOptions {
        encodings,
        min_len: args.min.into(),
        lists_all: args.all,
        languages,
        fields,
    });
    let mut progress = Progress::new(input.len(), io::stdout().is_terminal(), context);
    let printer = context.printer(&io::stdout());
    let mut out = io::BufWriter::new(io::stdout().lock());
    let mut written = Ok(());
    let mut is_empty = true;
    let scanned = finder.scan(input.into_reader(), rayon::current_num_threads(), |all, reached| {
        progress.reach(reached);
        is_empty &= all.is_empty();
        let mut write =
            |found| if args.json { write_record(&mut out, found) } else { write_line(&mut out, printer, found) };
        written = all.iter().try_for_each(&mut write).and_then(|()| out.flush());
        if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    written?;
    scanned.map_err(|error| Failure::io(origin.name(), &error))?;
    if is_empty && !args.all && io::stderr().is_terminal() {
        super::note(format_args!(
            "{}: found nothing that looks like language; --all lists every printable run",
            origin.name()
        ));
    }
    Ok(Status::Fine)
}

fn write_record(out: &mut impl Write, FoundString { span, encoding, text }: &FoundString) -> io::Result<()> {
    #[derive(serde::Serialize)]
    struct Record<'a> {
        offset: u64,
        length: u64,
        encoding: &'a str,
        text: &'a str,
    }
    json::write_record(
        out,
        &Record { offset: span.start, length: span.end - span.start, encoding: encoding.name(), text },
    )
}

fn write_line(out: &mut impl Write, printer: Printer, found: &FoundString) -> io::Result<()> {
    let role = if found.encoding == Encoding::ASCII { Role::Faint } else { Role::Key };
    let line =
        Line::of(format!("0x{:08X}  ", found.span.start), Role::Faint).then(format!("{:12}  ", found.encoding), role);
    printer.print(out, &line.then(&found.text, Role::Plain))
}
