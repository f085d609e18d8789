//! The `detect` command, which names the encoding of each input.
//!
//! A named file gets a full report. In a folder each file gets one line, and a census follows. `analysis::detect` does
//! the detection.

mod census;
mod container;
mod json;
mod report;

use std::io;
use std::sync::Arc;

use super::common::args::{InputsArgs, Origin};
use super::common::console::{self, Console};
use super::common::containers::{Containers, InsideArgs, Unpacked};
use super::common::items::{Item, Items, WalkArgs};
use super::common::json::write_record;
use super::common::scoping::LanguageArgs;
use super::common::{Context, Failure, Outcome, Status};
use crate::analysis::detect::{Detection, detect_source, drain_stream};
use crate::analysis::language::Languages;
use crate::codec::source::Input;
use crate::pipeline::folder::{LineEnds, Tree};
use crate::pipeline::parts::PartOptions;
use crate::view::Role;
use census::{CensusEntry, EncodingCensus};
use container::PartListing;
use json::DetectionRecord;
use report::{heading, report, verdict};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  mojiscope detect old.txt     the likeliest readings, side by side
  mojiscope detect project/    a line for each file, and a census")]
pub(super) struct DetectArgs {
    #[command(flatten)]
    inputs: InputsArgs,
    #[command(flatten)]
    language: LanguageArgs,
    /// Print only the verdict, one input a line
    #[arg(short, long, conflicts_with = "json")]
    brief: bool,
    /// Print JSON Lines, one input a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    inside: InsideArgs,
    #[command(flatten)]
    walk: WalkArgs,
}

enum DetectEvent {
    /// A report of several lines is about to be printed.
    Report,
    File(CensusEntry),
}

pub(super) fn run(args: &DetectArgs, context: &Context) -> Outcome {
    let printer = context.printer(&io::stdout());
    let languages = args.language.resolve()?;
    let items = Items::new(&args.inputs, &args.walk, languages);
    let containers = Containers::new(&args.inside, PartOptions::new(None, languages), None);
    let work = |item: &Item<'_>, mut console: &Console<'_, DetectEvent>| {
        let origin = item.origin();
        let cannot_read = |error| Failure::io(item.origin().name(), &error);
        let file = match item {
            Item::Found(entry) if !entry.is_folder => entry.open(None).map_err(cannot_read)?,
            _ => None,
        };
        let mut input = match item {
            Item::Named(..) => Some(origin.open(None)?),
            Item::Found(_) => file.as_ref().map(|file| Input::Seekable(file.source.clone())),
        };
        match containers.unpack(item, input.as_mut())? {
            Unpacked::Container(container) => {
                let is_detailed = !args.brief && !items.has_folder();
                return PartListing { args, origin, printer, console, is_detailed }.list(&containers, &container);
            }
            Unpacked::Skipped => return Ok(Status::Fine),
            Unpacked::Plain => {}
        }
        let (detection, ends, read_as) = match (item, input, file) {
            (Item::Named(_, _, files), Some(input), _) => (examine(origin, input, files, languages)?, None, None),
            (_, _, Some(file)) => {
                let ends = LineEnds::of(&file).map_err(cannot_read)?;
                console.send_event(DetectEvent::File(CensusEntry::new(origin.name(), &file, ends)));
                let is_overruled =
                    file.is_named && !file.detection.is_ascii && file.encoding != file.detection.encoding();
                (file.detection, Some(ends), is_overruled.then(|| file.encoding.name()))
            }
            _ => return Ok(Status::Fine),
        };
        if args.json {
            let line_endings = ends.map(|ends| ends.name().to_ascii_lowercase());
            write_record(
                &mut console,
                &DetectionRecord { line_endings, read_as, ..DetectionRecord::of(origin, &detection) },
            )?;
        } else if args.brief || items.has_folder() {
            let overruled = read_as.map(|name| format!(" · read as {name}, by mojiscope.toml")).unwrap_or_default();
            let line = heading(&origin.name()).followed_by(verdict(&detection)).then(overruled, Role::Warning);
            printer.print(&mut console, &line)?;
        } else {
            console.send_event(DetectEvent::Report);
            report(&origin.name(), &detection).iter().try_for_each(|line| printer.print(&mut console, line))?;
        }
        Ok(Status::Fine)
    };
    let mut census = EncodingCensus::default();
    let mut needs_gap = false;
    let status = console::each(&items, context, work, |event, out| {
        match event {
            DetectEvent::Report => out.extend(std::mem::replace(&mut needs_gap, true).then_some(b'\n')),
            DetectEvent::File(file) => census.add(file),
        }
        Ok(())
    })?;
    containers.note_skipped();
    if !args.json && !args.brief {
        census.lines().iter().try_for_each(|line| printer.print(&mut io::stdout(), line))?;
    }
    Ok(status)
}

fn examine(origin: Origin<'_>, input: Input, files: &Arc<Tree>, languages: Languages) -> Result<Detection, Failure> {
    let detection = match input {
        Input::Seekable(source) => detect_source(&source, languages).and_then(|own| match origin {
            Origin::Path(path) => files.weigh(path, &source, own, false),
            _ => Ok(own),
        }),
        stream @ Input::Stream { .. } => drain_stream(stream.into_reader(), languages),
    };
    detection.map_err(|error| Failure::io(origin.name(), &error))
}
