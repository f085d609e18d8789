//! `mojiscope search`.

use std::io::{self, IsTerminal, Write};
use std::ops::{ControlFlow, Range};

use super::args::InputArgs;
use super::json;
use super::reading::Reading;
use super::{Context, Failure, Outcome, Status, note};
use crate::encoding::{Encoding, MAX_UNIT_LEN};
use crate::search::{Content, Event, Listener, Match, Query, SYNTAX};
use crate::source::Input;
use crate::text::Text;
use crate::text::notation::hex;
use crate::theme::Printer;
use crate::unicode::{label, safe};
use crate::view::{Line, Role, width_of};

#[derive(Debug, clap::Args)]
#[command(after_help = syntax_help())]
pub(super) struct SearchArgs {
    /// What to find, as at the inspector's / prompt
    pattern: String,
    #[command(flatten)]
    input: InputArgs,
    /// The input's encoding [default: detected]
    #[arg(short, long, value_name = "ENC")]
    encoding: Option<String>,
    /// Take the pattern as a regular expression over the decoded text
    #[arg(short = 'E', long)]
    regex: bool,
    /// Print only the number of matches
    #[arg(short, long)]
    count: bool,
    /// Print JSON Lines, one match a line
    #[arg(long)]
    json: bool,
}

fn syntax_help() -> String {
    let rows = SYNTAX.map(|(example, meaning)| format!("  {example}{}{meaning}\n", " ".repeat(16 - width_of(example))));
    format!("Patterns:\n{}\nExit status: 0 if there is a match, 1 if there is none, 2 on an error.", rows.concat())
}

pub(super) fn run(args: &SearchArgs, context: &Context) -> Outcome {
    let query =
        if args.regex { Query::of_expression(&args.pattern) } else { Query::parse(&args.pattern, context.table) };
    let query = query.map_err(Failure::new)?;
    let reading =
        Reading::open(args.input.origin(), context.input_encoding(args.encoding.as_deref())?, Default::default())?;
    let (name, encoding) = (reading.name.clone(), reading.encoding);
    let printer = context.printer(&io::stdout());
    let mut out = io::BufWriter::new(io::stdout().lock());
    let (mut count, mut written, mut run) = (0u64, Ok(()), Run::default());
    let scanned = scan(&query, reading, |event: Event<'_>| {
        count += u64::from(matches!(event, Event::Found(..)));
        written = match event {
            _ if args.count => return ControlFlow::Continue(()),
            Event::Found(found, content) if args.json => write_record(&mut out, &found, content),
            Event::Found(found, Content::Text(text)) if query.is_class() => run.push(&mut out, printer, found, text),
            Event::Found(found, content) => write_line(&mut out, printer, &found, content),
            // So that matches in a slow pipe show as they come.
            Event::Reached(offset) if run.span.end + MAX_UNIT_LEN as u64 > offset => out.flush(),
            Event::Reached(_) => run.finish(&mut out, printer).and_then(|()| out.flush()),
        };
        if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    written.and_then(|()| run.finish(&mut out, printer))?;
    scanned.map_err(|error| Failure::io(&name, &error))?;
    match (args.count, args.json) {
        (true, true) => writeln!(out, "{{\"count\":{count}}}")?,
        (true, false) => writeln!(out, "{count}")?,
        _ => {}
    }
    out.flush()?;
    if count > 0 {
        return Ok(Status::Fine);
    }
    if io::stderr().is_terminal() && !args.count {
        let advice = query.advice(encoding).map(|advice| format!("; {advice}")).unwrap_or_default();
        note(format_args!("{name}: found no match for {query}{advice}"));
    }
    Ok(Status::DataErrors)
}

/// Matches of a class in a row, which people get as one line.
#[derive(Default)]
struct Run {
    span: Range<u64>,
    text: String,
}

impl Run {
    /// In bytes. A longer run takes several lines.
    const LONGEST: usize = 4 << 10;

    fn push(&mut self, out: &mut impl Write, printer: Printer, found: Match, text: &str) -> io::Result<()> {
        if found.span.start != self.span.end || self.text.is_empty() || self.text.len() > Self::LONGEST {
            self.finish(out, printer)?;
            self.span.start = found.span.start;
        }
        self.span.end = found.span.end;
        self.text += text;
        Ok(())
    }

    fn finish(&mut self, out: &mut impl Write, printer: Printer) -> io::Result<()> {
        let (found, text) = (Match { span: self.span.clone(), encoding: None }, std::mem::take(&mut self.text));
        if text.is_empty() { Ok(()) } else { write_line(out, printer, &found, Content::Text(&text)) }
    }
}

fn scan(query: &Query, reading: Reading, listener: impl Listener) -> io::Result<()> {
    let encoding = reading.encoding;
    let is_settled = reading.detection.as_ref().is_none_or(|detection| !detection.is_open());
    match &reading.input {
        Input::Seekable(source) if is_settled => query.scan(&Text::new(source.clone(), encoding, 0), listener),
        _ if query.ignores_encoding() => query.scan_bytes(reading.input.into_reader(), encoding, listener),
        _ => query.scan_chunks(reading.chunks(), listener),
    }
}

fn write_record(out: &mut impl Write, found: &Match, content: Content<'_>) -> io::Result<()> {
    #[derive(serde::Serialize)]
    struct Record<'a> {
        offset: u64,
        length: u64,
        #[serde(skip_serializing_if = "Option::is_none")]
        text: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        hex: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        encoding: Option<&'a str>,
    }
    let (text, hex) = match content {
        Content::Text(text) => (Some(text), None),
        Content::Bytes(bytes) => (None, Some(hex(bytes).replace(' ', "").to_ascii_lowercase())),
    };
    let (offset, length) = (found.span.start, found.span.end - found.span.start);
    let record = Record { offset, length, text, hex, encoding: found.encoding.map(Encoding::name) };
    json::write_record(out, &record)
}

fn write_line(out: &mut impl Write, printer: Printer, found: &Match, content: Content<'_>) -> io::Result<()> {
    let mut line = Line::of(format!("0x{:08X}  ", found.span.start), Role::Faint);
    match content {
        Content::Bytes(bytes) => line.push(hex(bytes), Role::Plain),
        Content::Text(text) => {
            line.push(safe(text), Role::Plain);
            if let Ok(only) = text.parse::<char>().map(u32::from) {
                line.pad_to(14);
                line.push(format!("  U+{only:04X} {}", label(only)), Role::Faint);
            }
        }
    }
    if let Some(encoding) = found.encoding {
        line.push(format!("  {encoding}"), Role::Key);
    }
    printer.print(out, &line)
}
