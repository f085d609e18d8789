//! Reads the mended text exactly as a second run would, in the same pieces and with the same memory of earlier ones, and
//! lets a piece out only when that run would leave it alone.

use std::io::{self, Write};

use super::{Plan, Report, editor};
use crate::encoding::Encoding;
use crate::findings::{Batch, Examiner, Kind, Kinds, Scope, Window};

/// A remedy may bare another fault, as when mojibake hid a BOM or escapes hid mojibake. A piece is mended this often.
const MAX_ROUNDS: usize = 16;

pub(super) struct Review<'a, W> {
    plan: &'a Plan,
    out: W,
    /// The text that is not written yet. Its first piece, `cleared` bytes long, needs no change. That is held back all
    /// the same, since a change just after it may move its end.
    held: Vec<u8>,
    cleared: usize,
    /// What a second run knows before the cleared piece, and after it.
    before: Examiner,
    after: Examiner,
    /// The changes since something was written or taken in. Deep mojibake shrinks so much that it is topped up many times.
    rounds: usize,
    /// Until the scan changes something, it is itself what a second run would be, and nothing is read twice.
    is_in_step: bool,
}

impl<'a, W: Write> Review<'a, W> {
    pub(super) fn new(plan: &'a Plan, out: W) -> Self {
        // What the user chose is not second-guessed.
        let spared = Kinds::of(if plan.choices.is_empty() { &[] } else { &[Kind::Mojibake] });
        let before = Examiner::of_utf8(Scope { kinds: plan.scope().kinds.without(spared), fits: None });
        let (after, is_in_step) = (before.clone(), plan.choices.is_empty());
        Self { plan, out, held: Vec::new(), cleared: 0, before, after, rounds: 0, is_in_step }
    }

    /// Takes the mended `text` of the next batch.
    pub(super) fn push(&mut self, batch: &Batch<'_>, text: &str, report: &mut Report) -> io::Result<()> {
        let is_unchanged = || std::ptr::eq(text.as_bytes(), batch.bytes) || text.as_bytes() == batch.bytes;
        self.held.extend_from_slice(text.as_bytes());
        self.rounds = 0;
        if self.is_in_step && batch.encoding == Encoding::UTF_8 && is_unchanged() {
            self.clear(text.len(), batch.examiner.clone())?;
        } else if std::mem::take(&mut self.is_in_step) {
            self.doubt_cleared();
        }
        while self.held.len() - self.cleared >= Window::LEN && self.look(false, report)? {}
        if batch.is_before_pause { self.flush(false, report) } else { Ok(()) }
    }

    pub(super) fn finish(mut self, report: &mut Report) -> io::Result<()> {
        self.flush(true, report)
    }

    fn flush(&mut self, at_eof: bool, report: &mut Report) -> io::Result<()> {
        while self.cleared < self.held.len() && self.look(at_eof, report)? {}
        self.clear(0, self.after.clone())?;
        self.out.flush()
    }

    /// Clears or mends the piece after the cleared one. Returns false if that needs more text.
    fn look(&mut self, at_eof: bool, report: &mut Report) -> io::Result<bool> {
        let (mut examiner, start) = (self.after.clone(), self.cleared);
        let piece = examiner.examine(Window::new(&self.held[start..], at_eof));
        let (len, mended) = (piece.bytes.len(), editor::mended_again(&piece, self.plan, report));
        if mended.as_bytes() == piece.bytes {
            return self.clear(len, examiner).map(|()| len > 0);
        }
        let kept = std::iter::zip(mended.bytes(), piece.bytes).take_while(|(new, old)| new == *old).count();
        let (mended, mended_len) = (mended.as_bytes().to_vec(), mended.len());
        self.held.splice(start..start + len, mended);
        self.rounds += 1;
        if self.rounds >= MAX_ROUNDS {
            self.clear(mended_len, examiner)?;
        } else if start + kept <= Window::LEN {
            self.doubt_cleared();
        }
        Ok(true)
    }

    /// Writes the cleared piece. The `len` bytes after it take its place, and leave a second run as `examiner`.
    fn clear(&mut self, len: usize, examiner: Examiner) -> io::Result<()> {
        if self.cleared > 0 {
            self.out.write_all(&self.held[..self.cleared])?;
            self.held.drain(..self.cleared);
            self.rounds = 0;
        }
        (self.cleared, self.before) = (len, std::mem::replace(&mut self.after, examiner));
        Ok(())
    }

    /// For when text has changed that was in sight as the cleared piece was judged.
    fn doubt_cleared(&mut self) {
        (self.cleared, self.after) = (0, self.before.clone());
    }
}
