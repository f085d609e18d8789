//! Writes a repaired text that is already complete, as `fix --for` and `fix --since` produce it: to the output, as a
//! diff, or in place.

use std::io::{self, BufRead, BufReader, Read};

use super::{FixEvent, FixTask};
use crate::analysis::repair::RewrittenPiece;
use crate::cli::common::Failure;
use crate::cli::common::args::Origin;
use crate::cli::common::unified_diff::DiffPreview;
use crate::cli::common::writing::{self, FileOutcome, OutputTarget};
use crate::codec::encoding::Encoding;
use crate::codec::source::Source;
use crate::pipeline::{self, Mode, RepairOutcome, TextInput};

/// The new version of a text.
pub(super) struct FinishedText<'a> {
    pub source: &'a Source,
    pub encoding: Encoding,
    /// Whether its encoding or its BOM differs from that of the input.
    pub is_converted: bool,
    pub outcome: &'a mut RepairOutcome,
    /// The option that a refusal suggests for naming an encoding.
    pub flag: &'static str,
}

impl FixTask<'_> {
    /// Returns whether a terminal's cursor is then in the middle of a line, or `None` if `--diff` left the file out.
    pub(super) fn write_finished(
        &self,
        target: OutputTarget<'_>,
        mode: Mode,
        original: &mut TextInput,
        FinishedText { source, encoding, is_converted, outcome, flag }: FinishedText<'_>,
    ) -> Result<Option<bool>, Failure> {
        let name = original.name.clone();
        let cannot_read = |error| Failure::io(&name, &error);
        let old = original.source().map_err(cannot_read)?;
        let has_changes = outcome.report.has_changes;
        if let (Origin::Path(path), Mode::Replace(overrides), true) = (self.item.origin(), mode, has_changes) {
            outcome.refusal = outcome.refusal.take().or_else(|| pipeline::check_file(path, is_converted, overrides));
        }
        let mut breaks_line = false;
        match (target, &outcome.refusal, mode) {
            (OutputTarget::Diff, Some(refusal), _) => {
                self.console.note(writing::would_be_refused(&name, refusal, flag));
                self.console.send_event(FixEvent::File(FileOutcome::Skipped));
                return Ok(None);
            }
            (_, Some(refusal), _) => return Err(writing::refused(&name, refusal, flag)),
            (OutputTarget::Diff, ..) => {
                let new_encoding = Some(encoding);
                let mut preview =
                    DiffPreview::new(self.item.origin(), original, new_encoding, self.run.context, self.console);
                for_each_line_pair(&old, source, |old, new| {
                    preview.push(RewrittenPiece { old, new, encoding: original.encoding })
                })?;
                preview.finish()?;
            }
            (OutputTarget::InPlace(path), _, Mode::Replace(overrides)) if has_changes => {
                if let Some(refusal) = pipeline::replace_file(path, &old, source, overrides).map_err(cannot_read)? {
                    return Err(writing::refused(&name, &refusal, flag));
                }
            }
            (OutputTarget::InPlace(_), ..) => {}
            (OutputTarget::Copy, ..) => {
                let output = &self.run.args.output;
                let cannot_write = |error| Failure::io(output.name(), &error);
                let mut copy = output.create(self.item.origin())?;
                let mut reader = BufReader::with_capacity(64 << 10, source.reader(0..source.len()));
                while let piece @ [_, ..] = reader.fill_buf().map_err(cannot_read)? {
                    let len = piece.len();
                    copy.write(piece).map_err(cannot_write)?;
                    reader.consume(len);
                }
                breaks_line = copy.end().map_err(cannot_write)?;
                copy.output.commit().map_err(cannot_write)?;
            }
        }
        Ok(Some(breaks_line))
    }
}

/// Passes the lines of two versions to `visit` side by side. A very long line comes in several pieces.
fn for_each_line_pair(
    old: &Source,
    new: &Source,
    mut visit: impl FnMut(&[u8], &[u8]) -> io::Result<()>,
) -> io::Result<()> {
    const MAX_PIECE_LEN: u64 = 64 << 10;
    let mut readers = [old, new].map(|source| BufReader::new(source.reader(0..source.len())));
    let mut lines = [Vec::new(), Vec::new()];
    loop {
        for (reader, line) in readers.iter_mut().zip(&mut lines) {
            line.clear();
            reader.by_ref().take(MAX_PIECE_LEN).read_until(b'\n', line)?;
        }
        if lines.iter().all(Vec::is_empty) {
            return Ok(());
        }
        visit(&lines[0], &lines[1])?;
    }
}
