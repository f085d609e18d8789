//! Gives findings their offsets, lines and columns.

use std::borrow::Cow;
use std::io;

use super::reader::TextPiece;
use super::{Finding, Problem};
use crate::codec::encoding::Encoding;
use crate::codec::source::Source;
use crate::codec::text::Position;

/// Counts lines. In a file that can be read again, it puts that off until a finding needs them.
#[derive(Default)]
pub(super) struct LineCounter {
    pub position: Position,
    pub source: Option<Source>,
    /// From this offset on, the input is valid UTF-8 whose lines are not counted yet.
    uncounted: Option<u64>,
}

impl LineCounter {
    /// Turns the `problems` of the next piece, which starts at `offset`, into findings, and moves past the piece.
    pub(super) fn locate(
        &mut self,
        problems: Vec<Problem>,
        piece: &TextPiece<'_>,
        offset: u64,
    ) -> io::Result<Vec<Finding>> {
        let is_valid_utf8 = matches!(piece.decoded.text, Cow::Borrowed(_));
        if problems.is_empty() && is_valid_utf8 && self.source.is_some() {
            self.uncounted.get_or_insert(offset);
            return Ok(Vec::new());
        }
        self.catch_up(offset)?;
        let text = piece.text();
        let mut locator = piece.decoded.locator();
        let mut counted = 0;
        let mut findings = Vec::with_capacity(problems.len());
        for problem in problems {
            self.position.advance(&text[counted..problem.range.start]);
            counted = problem.range.start;
            let bytes = locator.bytes_of(problem.range.clone());
            let line_and_column = self.position.of(text[counted..].chars().next());
            findings.push(Finding::new(
                problem,
                offset + bytes.start as u64..offset + bytes.end as u64,
                line_and_column,
                text,
            ));
        }
        self.position.advance(&text[counted..]);
        Ok(findings)
    }

    /// Counts the lines that were skipped, up to `offset`.
    fn catch_up(&mut self, offset: u64) -> io::Result<()> {
        const BLOCK_LEN: u64 = 64 << 10;
        let Some((mut start, source)) = self.uncounted.take().zip(self.source.as_ref()) else { return Ok(()) };
        while start < offset {
            let block = source.read(start..offset.min(start + BLOCK_LEN))?;
            // A character that the end of the block cuts is read again with the next block.
            let text = Encoding::UTF_8.borrow_text(&block).filter(|text| !text.is_empty());
            let text = text.ok_or_else(|| io::Error::other("the file changed while it was being read"))?;
            self.position.advance(text);
            start += text.len() as u64;
        }
        Ok(())
    }
}
