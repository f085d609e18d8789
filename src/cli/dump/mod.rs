//! The `dump` command, which prints bytes beside their text or as JSON Lines.
//!
//! The usual Grid view has a fast path of its own, in `grid`, `cells` and `writer`. The other views are drawn by the
//! same code as in the inspector, through `rows`.

mod bytes;
mod cells;
mod fields;
mod grid;
mod json;
mod output;
mod picture;
mod rows;
mod seek;
mod squeeze;
mod writer;

use std::io::{self, Write};
use std::ops::Range;

use super::common::args::InputArgs;
use super::common::pages::PageFormat;
use super::common::place::{PlaceArgs, check_within, size_argument};
use super::{Context, Failure, Outcome, Status};
use crate::codec::source::Output;
use crate::codec::text::Chunk;
use crate::view::{Radix, RowFormat};
use grid::GridPrinter;
use output::StyledOutput;
use rows::RowPrinter;
use squeeze::Squeezer;

#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Examples:
  mojiscope dump notes.txt                    hex beside the decoded text
  mojiscope dump -s -64 big.log               the last 64 bytes
  mojiscope dump --view chars --text 'Ćma'    one character per row, with names
  mojiscope dump --json -e sjis old.csv       one JSON object for each character
  mojiscope dump --raw -s 1K -l 64 a > b      copy 64 bytes to another file
  mojiscope dump --reverse a.hex > a.bin      turn a dump back into bytes")]
pub(super) struct DumpArgs {
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub place: PlaceArgs,
    /// The expected languages. The inspector sets them when it prints a dump because its output is not a terminal.
    #[arg(skip)]
    pub languages: crate::analysis::language::Languages,
    /// Stop after this many bytes, at the end of a character
    #[arg(short, long, value_name = "LENGTH", allow_hyphen_values = true)]
    pub length: Option<String>,
    /// Bytes per row [default: 16, or 6 in the bits view]
    #[arg(short, long, value_parser = clap::value_parser!(u16).range(1..=256))]
    pub columns: Option<u16>,
    /// What each row shows
    #[arg(long, default_value = "grid")]
    pub view: DumpView,
    /// How offsets are written
    #[arg(long, default_value = "hex", value_name = "RADIX")]
    pub offsets: Radix,
    /// Print JSON Lines: one line for each character or malformed sequence
    #[arg(long)]
    pub json: bool,
    /// Print one * in place of a run of equal rows
    #[arg(long, conflicts_with = "json")]
    pub squeeze: bool,
    /// Write the bytes that -s and -l select, unchanged
    #[arg(long, conflicts_with_all = ["json", "squeeze", "view", "columns", "offsets"])]
    pub raw: bool,
    /// Read a dump made by this command, xxd, hexdump -C, od -tx1 or hexyl, and write its bytes
    #[arg(short, long, conflicts_with_all = ["json", "squeeze", "raw", "view", "columns", "start", "length", "origin"])]
    pub reverse: bool,
    /// How the dump is written
    #[arg(long, value_name = "FORMAT", default_value = "text", conflicts_with_all = ["json", "squeeze", "raw", "reverse"])]
    pub format: PageFormat,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum DumpView {
    /// Hex beside text
    #[default]
    Grid,
    /// Binary, hex and code points
    Bits,
    /// One character per row, with its name
    #[value(alias = "characters")]
    Chars,
    /// The fields of a known format, as a tree
    Fields,
}

pub(super) fn run(args: &DumpArgs, context: &Context) -> Outcome {
    if args.view == DumpView::Fields {
        return fields::run(args, context);
    }
    if args.reverse {
        return bytes::reverse(args, context);
    }
    if args.squeeze && args.view == DumpView::Chars {
        return Err(Failure::new("--squeeze works in the grid and bits views"));
    }
    let start = args.place.start()?;
    let origin = args.place.origin()?;
    let length = args.length.as_deref().map(|typed| size_argument("length", typed)).transpose()?;
    if args.raw {
        return bytes::raw(args, start, length, context);
    }
    if args.format != PageFormat::Text {
        return picture::run(args, start, origin, length, context);
    }
    let reading =
        args.input.origin().open_text(context.input_encoding(args.place.encoding.as_deref())?, args.languages)?;
    let name = reading.name.clone();
    let has_cells = reading.encoding.phrases().is_none();
    let format = RowFormat::new(args.offsets, reading.input.len().unwrap_or_default(), 8, context.repertoire);
    let (chunks, start) = seek::seek(reading, origin, start)?;
    let mut chunks = chunks.without_text();
    let end = length.map_or(u64::MAX, |length| start + length);

    let printer = context.printer(&io::stdout());
    let mut out = Output::stdout();
    let columns = args.columns.map_or(if args.view == DumpView::Bits { 6 } else { 16 }, usize::from);
    let squeezer = || Squeezer::new(args.squeeze, args.offsets);
    let mut grid = (args.view == DumpView::Grid && !args.json && has_cells)
        .then(|| GridPrinter::new(columns, format, printer, squeezer()));
    let mut output = StyledOutput::new(printer);
    let mut rows = RowPrinter::new(args.view, columns, format, squeezer());
    while chunks.position().offset < end
        && let Some(chunk) = chunks.next_chunk().map_err(|error| Failure::io(&name, &error))?
    {
        if chunk.end() <= start || start == end {
            continue;
        }
        let wanted = whole_units(&chunk, start..end);
        if let Some(grid) = &mut grid {
            grid.push(&chunk, wanted, &mut out)?;
        } else {
            for unit in chunk.units().filter(|unit| wanted.contains(&unit.offset)) {
                match args.json {
                    true => json::write_unit(output.buffer(), chunk.encoding, &unit, chunk.bytes_of(&unit))?,
                    false => rows.push(&mut output, chunk.encoding, unit, chunk.bytes_of(&unit)),
                }
                if output.is_full() {
                    output.drain(&mut out)?;
                }
            }
            output.drain(&mut out)?;
        }
        out.flush()?;
    }
    check_within(&name, "offset", start, chunks.position().offset)?;
    match &mut grid {
        Some(grid) => grid.finish(&mut out)?,
        None => rows.finish(&mut output),
    }
    output.drain(&mut out)?;
    out.commit()?;
    Ok(Status::Fine)
}

/// Returns the bytes of those units of `chunk` that overlap `range`.
fn whole_units(chunk: &Chunk, range: Range<u64>) -> Range<u64> {
    let holder = |offset: u64| {
        let is_inside = (chunk.start.offset..chunk.end()).contains(&offset);
        is_inside.then(|| chunk.units().find(|unit| unit.end() > offset)).flatten()
    };
    let start = holder(range.start).map_or(chunk.start.offset, |unit| unit.offset);
    start..holder(range.end - 1).map_or(chunk.end(), |unit| unit.end())
}
