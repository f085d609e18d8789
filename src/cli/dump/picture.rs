//! `dump --format svg|html`: a picture of some bytes, drawn with the same lines as the inspector's views.

use std::io::{self, Read};
use std::ops::Range;

use super::{DumpArgs, DumpView};
use crate::cli::common::pages::print_pages;
use crate::cli::common::place::check_within;
use crate::cli::{Context, Failure, Outcome, Status};
use crate::codec::source::{Input, Source};
use crate::codec::text::Text;
use crate::codec::text::notation::size;
use crate::codec::text::typed::Start;
use crate::view::{Line, NoHighlights, RowFormat, View, ViewLayout};

/// The most bytes in one picture, which is built in memory.
const MAX_LEN: u64 = 64 << 10;
/// The width of the Characters view, in which most names fit.
const WIDTH: usize = 110;
/// How far past the selected bytes a pipe is read, so that the last character is complete.
const LOOKAHEAD: u64 = 1024;

pub(super) fn run(args: &DumpArgs, start: Start, origin: u64, length: Option<u64>, context: &Context) -> Outcome {
    let named = context.input_encoding(args.place.encoding.as_deref())?;
    let opened = args.input.origin().open_text(named, args.languages)?;
    let name = opened.name;
    let failure = |error: io::Error| Failure::io(&name, &error);
    let source = match opened.input {
        Input::Seekable(source) => source,
        stream => {
            let needed = if let Start::At(offset) = start { offset + MAX_LEN + LOOKAHEAD } else { u64::MAX };
            Source::copy_of(stream.into_reader().take(needed)).map_err(failure)?
        }
    };
    let start = start.within(source.len());
    check_within(&name, "offset", start, source.len())?;
    check_within(&name, "origin", origin, source.len())?;
    let end = length.map_or(source.len(), |length| source.len().min(start + length));
    if end - start > MAX_LEN {
        return Err(too_large(&name, &size(MAX_LEN)));
    }
    let text = Text::new(source, opened.encoding, origin);
    let lines = draw(args, &text, start..end, context).map_err(failure)?;
    print_pages(&name, &[lines], args.format, context)?;
    Ok(Status::Fine)
}

pub(super) fn too_large(name: &str, limit: &str) -> Failure {
    Failure::new(format_args!("{name}: a picture can show at most {limit}; choose a part with -s and -l"))
}

fn draw(args: &DumpArgs, text: &Text, range: Range<u64>, context: &Context) -> io::Result<Vec<Line>> {
    let (view, usual_columns) = match args.view {
        DumpView::Bits => (View::Bits, 6),
        DumpView::Chars => (View::Characters, 1),
        DumpView::Grid | DumpView::Fields => (View::Grid, 16),
    };
    let mut layout =
        ViewLayout::new(view, RowFormat::new(args.offsets, text.len(), 8, context.repertoire), WIDTH, None);
    layout.columns = args.columns.map_or(usual_columns, usize::from);

    // As in a dump to a terminal, a character that the range cuts is shown whole.
    let window = text.window(range.clone())?;
    let units = window.units.iter().map(|unit| unit.span());
    let mut rows = Vec::from_iter(units.filter(|unit| unit.end > range.start && unit.start < range.end));
    if let (Some(first), Some(last)) = (rows.first(), rows.last())
        && view != View::Characters
    {
        let start = first.start;
        let end = last.end;
        rows = (start..end).step_by(layout.columns).map(|row| row..end.min(row + layout.columns as u64)).collect();
    }
    let heading = layout.heading(text.encoding(), 0);
    Ok([vec![heading], layout.lines(text, &rows, None, &NoHighlights)?].concat())
}
