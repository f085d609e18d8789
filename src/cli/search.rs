//! The `search` command, which prints the matches of a pattern in files, folders and containers.
//!
//! `analysis::search` parses the pattern and finds the matches. This module prints them as lines, counts or JSON.

use std::io::{self, IsTerminal, Write};
use std::ops::{ControlFlow, Range};

use super::common::args::InputsArgs;
use super::common::console::{self, Console};
use super::common::containers::{Containers, InsideArgs, NoteLimit, Unpacked};
use super::common::items::{Item, Items, WalkArgs};
use super::common::json;
use super::{Context, Failure, Outcome, Status, note};
use crate::analysis::search::{Listener, Match, MatchContent, Query, SYNTAX, SearchEvent};
use crate::codec::encoding::{Encoding, MAX_UNIT_LEN};
use crate::codec::source::{Input, Source};
use crate::codec::text::Text;
use crate::codec::text::notation::hex;
use crate::codec::unicode::{label, safe};
use crate::format::container::Unchecked;
use crate::pipeline::TextInput;
use crate::pipeline::parts::{OpenContainer, PartEvent, PartOptions, PartPath, ValueReader};
use crate::view::theme::Printer;
use crate::view::{Line, Role, width_of};

#[derive(Debug, clap::Args)]
#[command(after_help = syntax_help())]
pub(super) struct SearchArgs {
    /// What to find: text, or one of the patterns below
    pattern: String,
    #[command(flatten)]
    inputs: InputsArgs,
    /// The encoding of the inputs [default: detected]
    #[arg(short, long, value_name = "ENC")]
    encoding: Option<String>,
    /// Treat the pattern as a regular expression over the decoded text
    #[arg(short = 'E', long)]
    regex: bool,
    /// Print only the number of matches
    #[arg(short, long)]
    count: bool,
    /// Print JSON Lines, one line for each match
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    inside: InsideArgs,
    #[command(flatten)]
    walk: WalkArgs,
}

fn syntax_help() -> String {
    let rows = SYNTAX.map(|(example, meaning)| format!("  {example}{}{meaning}\n", " ".repeat(16 - width_of(example))));
    format!("Patterns:\n{}\nExit status: 0 if there is a match, 1 if there is none, 2 on an error.", rows.concat())
}

pub(super) fn run(args: &SearchArgs, context: &Context) -> Outcome {
    let query =
        if args.regex { Query::of_expression(&args.pattern) } else { Query::parse(&args.pattern, context.table) };
    let query = query.map_err(Failure::new)?;
    let named = context.input_encoding(args.encoding.as_deref())?;
    let items = Items::new(&args.inputs, &args.walk, Default::default());
    let printer = context.printer(&io::stdout());
    let options = PartOptions::new(named, Default::default()).reading_binary();
    let containers = Containers::new(&args.inside, options, None).only_on_request();
    let mut has_match = false;
    let work = |item: &Item<'_>, console: &Console<'_, u64>| {
        let mut reading = item.open(named, Default::default())?;
        let name = item.origin().name();
        let encoding = reading.as_ref().map_or(Encoding::UTF_8, |reading| reading.encoding);
        let label = items.are_many().then(|| (name.clone(), item.origin().json_path()));
        let mut matches = MatchPrinter { console, printer, label, part: None, run: MatchRun::default() };
        let unpacked = containers.unpack(item, reading.as_mut().map(|reading| &mut reading.input))?;
        let count = match (unpacked, reading) {
            (Unpacked::Container(container), _) => {
                list_in_container(&query, &containers, &container, args, &mut matches)?
            }
            (Unpacked::Plain, Some(reading)) => list(&query, reading, args, &mut matches)?,
            _ => return Ok(Status::Fine),
        };
        console.send_event(count);
        if args.count && (count > 0 || !item.is_found()) {
            matches.write_count(count, args.json)?;
        } else if count == 0 && !items.are_many() && io::stderr().is_terminal() {
            let advice = query.advice(encoding).map(|advice| format!("; {advice}")).unwrap_or_default();
            console.note(format_args!("{name}: found no match for {query}{advice}"));
        }
        Ok(Status::Fine)
    };
    let status = console::each(&items, context, work, |count, _| {
        has_match |= count > 0;
        Ok(())
    })?;
    containers.note_skipped();
    if !has_match && items.are_many() && io::stderr().is_terminal() {
        note(format_args!("found no match for {query}"));
    }
    Ok(status.max(if has_match { Status::Fine } else { Status::DataErrors }))
}

/// Prints the matches in one input, and returns their number.
fn list(query: &Query, reading: TextInput, args: &SearchArgs, matches: &mut MatchPrinter<'_>) -> Result<u64, Failure> {
    let name = reading.name.clone();
    let mut count = 0;
    let mut written = Ok(());
    let scanned = scan(query, reading, |event: SearchEvent<'_>| {
        count += u64::from(matches!(event, SearchEvent::Found(..)));
        written = match event {
            _ if args.count => return ControlFlow::Continue(()),
            SearchEvent::Found(found, content) if args.json => matches.write_record(&found, content),
            SearchEvent::Found(found, MatchContent::Text(text)) if query.is_class() => matches.add_to_run(found, text),
            SearchEvent::Found(found, content) => matches.write_line(&found, content),
            // Flush, so that matches in a slow pipe appear as they arrive.
            SearchEvent::Reached(offset) if matches.run.span.end + MAX_UNIT_LEN as u64 > offset => {
                matches.console.flush()
            }
            SearchEvent::Reached(_) => matches.finish_run().and_then(|()| matches.console.flush()),
        };
        if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    written.and_then(|()| matches.finish_run())?;
    scanned.map(|()| count).map_err(|error| Failure::io(&name, &error))
}

/// Prints the matches in all the parts and values of a container, and returns their number.
fn list_in_container(
    query: &Query,
    containers: &Containers,
    container: &OpenContainer,
    args: &SearchArgs,
    matches: &mut MatchPrinter<'_>,
) -> Result<u64, Failure> {
    let mut count = 0;
    let mut notes = NoteLimit::default();
    let console = matches.console;
    let note_skipped = |place: &PartPath, reason: Option<&Unchecked>| {
        notes.note_unchecked(console, place, reason);
        Ok(())
    };
    let search = |event: PartEvent<'_>| {
        match event {
            PartEvent::Values(container, values) => count += list_in_values(query, container, values, args, matches)?,
            PartEvent::Text(part) => {
                matches.part = Some(part.place).filter(|place| !place.names.is_empty());
                count += list(query, part.text, args, matches)?;
            }
        }
        Ok(())
    };
    containers.walk(container, false, search, note_skipped)?;
    matches.part = None;
    Ok(count)
}

/// Prints the matches in the values of one container. Many values are searched at once, each on a line of its own.
fn list_in_values(
    query: &Query,
    container: &OpenContainer,
    values: &ValueReader,
    args: &SearchArgs,
    matches: &mut MatchPrinter<'_>,
) -> Result<u64, Failure> {
    let mut count = 0;
    values.for_each_batch(container, &mut |batch| {
        let mut written = Ok(());
        let text = Text::new(Source::from_bytes(batch.text.as_bytes()), Encoding::UTF_8, 0);
        query.scan(&text, |event: SearchEvent<'_>| {
            if let SearchEvent::Found(found, content) = event
                && let Some((place, span)) = batch.locate(&found.span)
            {
                count += 1;
                matches.part = Some(container.place.join(place));
                let found = Match { span, ..found };
                written = match (args.count, args.json) {
                    (true, _) => Ok(()),
                    (_, true) => matches.write_record(&found, content),
                    _ => matches.write_line(&found, content),
                };
            }
            if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        Ok(written?)
    })?;
    Ok(count)
}

/// Prints the matches of one input.
struct MatchPrinter<'a> {
    console: &'a Console<'a, u64>,
    printer: Printer,
    /// The input's name for display and for JSON. It is set only if there are several inputs.
    label: Option<(String, String)>,
    /// The part or the value that is being searched, if the input is a container.
    part: Option<PartPath>,
    run: MatchRun,
}

/// Adjacent matches of a character class, which are printed as one line.
#[derive(Default)]
struct MatchRun {
    span: Range<u64>,
    text: String,
}

fn scan(query: &Query, reading: TextInput, listener: impl Listener) -> io::Result<()> {
    let encoding = reading.encoding;
    let is_settled = reading.detection.as_ref().is_none_or(|detection| !detection.is_open());
    match &reading.input {
        Input::Seekable(source) if is_settled => query.scan(&Text::new(source.clone(), encoding, 0), listener),
        _ if query.ignores_encoding() => query.scan_bytes(reading.input.into_reader(), encoding, listener),
        _ => query.scan_chunks(reading.chunks(), listener),
    }
}

#[derive(serde::Serialize)]
struct MatchRecord<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    part: Option<&'a [String]>,
    offset: u64,
    length: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hex: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    encoding: Option<&'a str>,
}

impl MatchPrinter<'_> {
    /// A run of more bytes than this is split over several lines.
    const LONGEST_RUN: usize = 4 << 10;

    fn add_to_run(&mut self, found: Match, text: &str) -> io::Result<()> {
        if found.span.start != self.run.span.end || self.run.text.is_empty() || self.run.text.len() > Self::LONGEST_RUN
        {
            self.finish_run()?;
            self.run.span.start = found.span.start;
        }
        self.run.span.end = found.span.end;
        self.run.text += text;
        Ok(())
    }

    fn finish_run(&mut self) -> io::Result<()> {
        let found = Match { span: self.run.span.clone(), encoding: None };
        let text = std::mem::take(&mut self.run.text);
        if text.is_empty() { Ok(()) } else { self.write_line(&found, MatchContent::Text(&text)) }
    }

    fn heading(&self) -> Line {
        let name = self.part.as_ref().map(PartPath::to_string).or_else(|| Some(self.label.as_ref()?.0.clone()));
        name.map(|name| Line::of(format!("{name}: "), Role::Strong)).unwrap_or_default()
    }

    fn write_count(&mut self, count: u64, is_json: bool) -> io::Result<()> {
        match &self.label {
            Some((_, path)) if is_json => {
                json::write_record(&mut self.console, &serde_json::json!({"path": path, "count": count}))
            }
            None if is_json => writeln!(self.console, "{{\"count\":{count}}}"),
            None => writeln!(self.console, "{count}"),
            Some(_) => self.printer.print(&mut { self.console }, &self.heading().then(count.to_string(), Role::Plain)),
        }
    }

    fn write_record(&mut self, found: &Match, content: MatchContent<'_>) -> io::Result<()> {
        let (text, hex) = match content {
            MatchContent::Text(text) => (Some(text), None),
            MatchContent::Bytes(bytes) => (None, Some(hex(bytes).replace(' ', "").to_ascii_lowercase())),
        };
        let path = self.label.as_ref().map(|(_, path)| &**path);
        let part = self.part.as_ref().map(|part| part.names.as_slice());
        let offset = found.span.start;
        let length = found.span.end - found.span.start;
        json::write_record(
            &mut self.console,
            &MatchRecord { path, part, offset, length, text, hex, encoding: found.encoding.map(Encoding::name) },
        )
    }

    fn write_line(&mut self, found: &Match, content: MatchContent<'_>) -> io::Result<()> {
        let mut line = self.heading().then(format!("0x{:08X}  ", found.span.start), Role::Faint);
        let start = line.width();
        match content {
            MatchContent::Bytes(bytes) => line.push(hex(bytes), Role::Plain),
            MatchContent::Text(text) => {
                line.push(safe(text), Role::Plain);
                if let Ok(only) = text.parse::<char>().map(u32::from) {
                    line.pad_to(start + 2);
                    line.push(format!("  U+{only:04X} {}", label(only)), Role::Faint);
                }
            }
        }
        if let Some(encoding) = found.encoding {
            line.push(format!("  {encoding}"), Role::Key);
        }
        self.printer.print(&mut self.console, &line)
    }
}
