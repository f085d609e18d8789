//! Writing the text in another encoding, in memory, as one edit.

use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::task::start_writing;
use crate::analysis::convert::{Bom, ConvertOptions, Error, OnError, convert};
use crate::codec::encoding::Encoding;
use crate::codec::encoding::{State, Unit};
use crate::codec::source::Input;
use crate::codec::source::Source;
use crate::codec::source::describe_io_error;
use crate::codec::text::notation::{counted, grouped};
use crate::codec::text::notation::{hex, size};
use crate::codec::text::{Boundary, Chunks, Text};
use crate::format::labels::find_labels;
use crate::pipeline::{self, ConvertRequest, Mode, Overrides, TextInput};
use crate::tui::inspector::Inspector;

/// A larger text is not re-encoded for each row of the picker.
const PREVIEW_LEN: u64 = 256 << 10;
/// A selection is re-encoded at once, and in memory.
const MAX_SELECTION_LEN: u64 = 1 << 20;

/// A reader that ends early once `go_on` returns false for the offset that it has reached.
struct CancellableReader<'a, R> {
    inner: R,
    offset: u64,
    go_on: &'a dyn Fn(u64) -> bool,
}

impl<R: io::Read> io::Read for CancellableReader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = if (self.go_on)(self.offset) { self.inner.read(buffer)? } else { 0 };
        self.offset += count as u64;
        Ok(count)
    }
}

/// A writer that only counts its bytes.
struct ByteCounter(u64);

impl Write for ByteCounter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Writes the bytes before the origin as they are, and then the text up to `end`. A BOM stays if the target has one.
fn write(
    text: &Text,
    end: u64,
    target: Encoding,
    on_error: OnError,
    out: &mut impl Write,
    go_on: impl Fn(u64) -> bool,
) -> Result<(), Error> {
    let cancellable = |range: Range<u64>| CancellableReader {
        offset: range.start,
        inner: text.source().reader(range),
        go_on: &go_on,
    };
    io::copy(&mut cancellable(0..text.origin()), out).map_err(Error::Write)?;
    let reader = cancellable(text.origin()..end);
    let mut chunks = Chunks::new(reader, text.encoding()).starting_at(Boundary::initial(text.origin()));
    let bom = if target.is_unicode() { Bom::Keep } else { Bom::Strip };
    convert(&mut chunks, ConvertOptions { target, bom, on_error, line_end: None }, out, |_| {}).map(drop)
}

/// The new bytes, and the new offset of the character that starts at `cursor`.
fn reencoded(
    text: &Text,
    cursor: u64,
    target: Encoding,
    go_on: impl Fn(u64) -> bool + Copy,
) -> Result<(Source, u64), Error> {
    let written =
        Source::written(text.len(), |mut out| write(text, text.len(), target, OnError::Fail, &mut out, go_on));
    let (source, ()) = written.map_err(Error::Write)??;
    let mut before = ByteCounter(0);
    // The whole text is valid, but the part before the cursor may end inside a base64 run of UTF-7.
    write(text, cursor.max(text.origin()), target, OnError::Skip, &mut before, go_on)?;
    Ok((source, before.0))
}

/// Re-encodes a text that names its own encoding, as XML does, and rewrites those labels too.
///
/// Returns `None` if it has no label or the pipeline declines. Saving over the input is then checked as usual.
fn with_labels(text: &Text, path: Option<&Path>, target: Encoding) -> Option<Source> {
    const LABEL_REACH: u64 = 64 << 10;
    let head = text.encoding().decode_lossy(&text.source().read(0..LABEL_REACH).ok()?);
    if text.origin() > 0 || find_labels(head.as_bytes(), text.encoding(), false).is_empty() {
        return None;
    }
    let input = Input::Seekable(text.source().clone());
    let input = TextInput {
        path: path.map(PathBuf::from),
        ..TextInput::new(String::new(), input, text.encoding(), None, Default::default())
    };
    let bom = if target.is_unicode() { Bom::Keep } else { Bom::Strip };
    let options = ConvertOptions { target, bom, on_error: OnError::Fail, line_end: None };
    let request = ConvertRequest { options, mode: Mode::Replace(Overrides { force: true, lossy: false }) };
    let convert =
        |out: &mut dyn Write| pipeline::convert(input, &request, &mut |part| out.write_all(part.new), &mut |_| {});
    let (source, outcome) = Source::written(text.len(), convert).ok()?.ok()?;
    (outcome.has_changes && outcome.refusal.is_none()).then_some(source)
}

fn character_start(app: &Inspector) -> u64 {
    app.unit_at(app.viewport.cursor).map_or(app.viewport.cursor, |unit| unit.offset)
}

/// Shows what re-encoding to `target` would give. Returns whether that changed the document, as an edit to retract.
pub(crate) fn preview_reencoding(app: &mut Inspector, target: Encoding) -> bool {
    if let Some(range) = app.selection() {
        // The selection has to stay on its bytes while the picker is open, so the new ones are only described.
        match reencoded_range(app.text(), range.start..range.end.min(range.start + PREVIEW_LEN), target) {
            Ok(bytes) => app.show_message(format!(
                "In {target}: {}{}",
                hex(&bytes[..bytes.len().min(8)]),
                if bytes.len() > 8 { " …" } else { "" }
            )),
            Err(error) => app.show_error(format!("Cannot re-encode: {error}")),
        }
        return false;
    }
    app.document.len() <= PREVIEW_LEN
        && apply_reencoded(app, target, reencoded(app.text(), character_start(app), target, |_| true))
}

/// The text of `range` in `target`, without a BOM.
fn reencoded_range(text: &Text, range: Range<u64>, target: Encoding) -> Result<Vec<u8>, String> {
    let window = text.window(range).map_err(|error| describe_io_error(&error))?;
    if window.units.iter().any(|unit| unit.fault().is_some() || unit.state != State::default()) {
        return Err(format!(
            "the selection has bytes that are not plain {}. Read it in its own encoding first",
            text.encoding()
        ));
    }
    let selected = String::from_iter(window.units.iter().flat_map(Unit::chars));
    target.encode_within(State::default(), &selected).map_err(|error| error.to_string())
}

fn reencode_selection(app: &mut Inspector, range: Range<u64>, target: Encoding) {
    if range.end - range.start > MAX_SELECTION_LEN {
        return app.show_error(format!("A selection of at most {} can be re-encoded", size(MAX_SELECTION_LEN)));
    }
    match reencoded_range(app.text(), range.clone(), target) {
        Ok(bytes) => {
            let source = app.document.source().replaced(range.clone(), &bytes);
            app.document.edit_by_hand(source, app.viewport.cursor);
            app.viewport.anchor = None;
            app.viewport.cursor = range.start;
            app.show_message(format!(
                "The selection is now in {target}. The whole is still read as {}",
                app.document.encoding()
            ));
        }
        Err(error) => app.show_error(format!("Cannot re-encode: {error}")),
    }
}

/// Re-encodes the selection, or else the whole text.
pub(crate) fn reencode_text(app: &mut Inspector, target: Encoding) {
    if let Some(range) = app.selection() {
        return reencode_selection(app, range, target);
    }
    let cursor = character_start(app);
    let generation = app.document.generation();
    let path = app.document.path.clone();
    start_writing(app, "Re-encoding", move |text, progress| {
        let outcome = reencoded(text, cursor, target, |reached| progress.should_continue(reached));
        let outcome =
            outcome.map(|(source, cursor)| (with_labels(text, path.as_deref(), target).unwrap_or(source), cursor));
        let len = text.len();
        Ok(Box::new(move |app| match (app.document.generation(), app.document.len()) == (generation, len) {
            true => drop(apply_reencoded(app, target, outcome)),
            false => app.show_error("Not re-encoded: the text changed in the meantime"),
        }))
    });
}

fn apply_reencoded(app: &mut Inspector, target: Encoding, outcome: Result<(Source, u64), Error>) -> bool {
    let (source, cursor) = match outcome {
        Ok(reencoded) => reencoded,
        Err(error) => {
            app.show_error(format!("Cannot re-encode: {error}"));
            return false;
        }
    };
    let sizes = format!("{} in place of {}", counted(source.len(), "byte"), grouped(app.document.len()));
    let kept = match app.text().origin() {
        0 => String::new(),
        origin => format!(", with the {} before the origin unchanged", counted(origin, "byte")),
    };
    app.document.edit(source, Some(target), app.viewport.cursor);
    app.viewport.cursor = cursor;
    app.show_message(format!("The same text, written in {target}: {sizes}{kept}"));
    true
}
