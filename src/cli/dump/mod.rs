//! `mojiscope dump`: the byte views and JSON Lines, streamed.

mod ink;
mod json;
mod rows;
mod seek;

use std::io::{self, Write};

use super::args::InputArgs;
use super::place::{PlaceArgs, check_within, size_argument};
use super::reading::Reading;
use super::{Context, Failure, Outcome, Status};
use crate::view::{Format, Radix};
use ink::Ink;
use rows::Rows;

#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Examples:
  mojiscope dump notes.txt                    hex beside the decoded text
  mojiscope dump -s -64 big.log               the last 64 bytes
  mojiscope dump --view chars --text 'Ćma'    one character a row, with names
  mojiscope dump --json -e sjis old.csv       one JSON object for each character")]
pub(super) struct DumpArgs {
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub place: PlaceArgs,
    /// Stop after this many bytes, at the end of a character
    #[arg(short, long, value_name = "LENGTH", allow_hyphen_values = true)]
    pub length: Option<String>,
    /// Bytes a row [default: 16, or 6 in the bits view]
    #[arg(short, long, value_parser = clap::value_parser!(u16).range(1..=256))]
    pub columns: Option<u16>,
    /// What each row shows
    #[arg(long, default_value = "grid")]
    pub view: DumpView,
    /// How offsets are written
    #[arg(long, default_value = "hex", value_name = "RADIX")]
    pub offsets: Radix,
    /// Print JSON Lines, one unit a line
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum DumpView {
    /// Hex beside text
    #[default]
    Grid,
    /// Binary, hex and code points
    Bits,
    /// One character a row, with its name
    #[value(alias = "characters")]
    Chars,
}

pub(super) fn run(args: &DumpArgs, context: &Context) -> Outcome {
    let (start, origin) = (args.place.start()?, args.place.origin()?);
    let length = args.length.as_deref().map(|typed| size_argument("length", typed)).transpose()?;
    let reading = Reading::open(args.input.origin(), context.input_encoding(args.place.encoding.as_deref())?)?;
    let name = reading.name.clone();
    let format = Format::new(args.offsets, reading.input.len().unwrap_or_default(), 8, context.repertoire);
    let (mut chunks, start) = seek::seek(reading, origin, start)?;
    let end = length.map_or(u64::MAX, |length| start + length);

    let mut stdout = io::stdout().lock();
    let mut ink = Ink::new(context.printer(&stdout));
    let mut rows = Rows::new(args.view, args.columns.map(usize::from), format);
    while chunks.position().offset < end
        && let Some(chunk) = chunks.next_chunk().map_err(|error| Failure::io(&name, &error))?
    {
        if chunk.end() <= start || start == end {
            continue;
        }
        for unit in chunk.units() {
            if unit.end() <= start {
                continue;
            } else if unit.offset >= end {
                break;
            } else if args.json {
                json::write_unit(ink.buffer(), chunk.encoding, &unit, chunk.bytes_of(&unit))?;
            } else {
                rows.push(&mut ink, chunk.encoding, unit, chunk.bytes_of(&unit));
            }
            if ink.is_full() {
                ink.drain(&mut stdout)?;
            }
        }
        ink.drain(&mut stdout)?;
    }
    check_within(&name, "offset", start, chunks.position().offset)?;
    rows.finish(&mut ink);
    ink.drain(&mut stdout)?;
    stdout.flush()?;
    Ok(Status::Fine)
}
