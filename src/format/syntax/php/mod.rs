//! Keeps the lengths in PHP's serialized data true. In `s:5:"café";` the 5 counts bytes, so it changes with the text.
//!
//! Serialized data stands inside other syntaxes, mostly SQL dumps, and is written with their escapes. Each length that
//! was true in the old bytes is made true in the new ones. A length that was false is left as it is.

mod escaping;
mod lengths;

use std::io;

use memchr::memmem;

pub(crate) use lengths::LengthCorrection;
use lengths::{FoundLengths, MAX_LEN, MAX_OPENER_LEN, corrections_of, starts_record};

/// Lists the lengths that were true in `old` and are false in `new`, in order. `None` if the two cannot be matched.
#[cfg(feature = "program")]
pub(crate) fn corrections(old: &[u8], new: &[u8]) -> Option<Vec<LengthCorrection>> {
    corrections_of(&FoundLengths::find(old).true_ones, old, new)
}

/// Receives a part of the stream as it was, and as it is to be.
type PartSink<'a> = &'a mut dyn FnMut(&[u8], &[u8]) -> io::Result<()>;

/// Corrects the lengths in a stream. It holds parts back while a string is open, and then passes them on.
#[derive(Default)]
pub(crate) struct Recounter {
    held_old: Vec<u8>,
    held_new: Vec<u8>,
    /// How much must be held before it is searched again. It grows geometrically, which keeps the time linear.
    next_search_len: usize,
    /// How many lengths were changed.
    pub corrected: u64,
    /// Whether a length may have been left false.
    pub has_failed: bool,
}

impl Recounter {
    /// Takes the next part as it was and as it is to be. If it `is_last`, nothing is held back.
    pub(crate) fn push(&mut self, old: &[u8], new: &[u8], is_last: bool, out: PartSink<'_>) -> io::Result<()> {
        if self.held_old.is_empty() && self.held_new.is_empty() {
            return self.pass_on(old, new, is_last, out);
        }
        self.held_old.extend_from_slice(old);
        self.held_new.extend_from_slice(new);
        if self.held_old.len() < self.next_search_len && !is_last {
            return Ok(());
        }
        let old = std::mem::take(&mut self.held_old);
        let new = std::mem::take(&mut self.held_new);
        self.pass_on(&old, &new, is_last, out)
    }

    fn pass_on(&mut self, old: &[u8], new: &[u8], is_last: bool, out: PartSink<'_>) -> io::Result<()> {
        let lengths = FoundLengths::find(old);
        let held_from = if is_last { None } else { self.start_of_open_record(&lengths, old, new) };
        let (old_end, new_end) = held_from.unwrap_or((old.len(), new.len()));
        self.held_old = old[old_end..].to_vec();
        self.held_new = new[new_end..].to_vec();
        let held = self.held_old.len();
        self.next_search_len = if held > MAX_OPENER_LEN { held + held / 4 } else { 0 };

        let old = &old[..old_end];
        let new = &new[..new_end];
        let closed = lengths.true_ones.partition_point(|counted| counted.start < old_end);
        let corrections = corrections_of(&lengths.true_ones[..closed], old, new);
        self.has_failed |= corrections.is_none();
        let corrected = corrections.filter(|all| !all.is_empty()).map(|all| self.apply(all, new));
        let new = corrected.as_deref().unwrap_or(new);
        // A length that was false cannot be recomputed, but the repair may have made it true.
        self.has_failed |= lengths.has_false && old != new && FoundLengths::find(new).has_false;
        out(old, new)
    }

    /// Finds where the outermost record that is still open starts, in the old bytes and in the new.
    fn start_of_open_record(&mut self, lengths: &FoundLengths, old: &[u8], new: &[u8]) -> Option<(usize, usize)> {
        let open = lengths.first_open.or_else(|| cut_opener(old))?;
        let outer = lengths.true_ones.iter().find(|counted| counted.start < open && open <= counted.content.end);
        let start = outer.map_or(open, |outer| outer.start);
        let starts = same_opener(old, new, start).map_or((0, 0), |moved| (start, moved));
        let is_too_long = old.len() - open > MAX_LEN + MAX_LEN / 2 || old.len() - starts.0 > 2 * MAX_LEN;
        self.has_failed |= is_too_long;
        (!is_too_long).then_some(starts)
    }

    fn apply(&mut self, corrections: Vec<LengthCorrection>, new: &[u8]) -> Vec<u8> {
        let mut corrected = Vec::with_capacity(new.len());
        let mut done = 0;
        for correction in corrections {
            corrected.extend_from_slice(&new[done..correction.new.start]);
            corrected.extend_from_slice(correction.digits.as_bytes());
            done = correction.new.end;
            self.corrected += 1;
        }
        corrected.extend_from_slice(&new[done..]);
        corrected
    }
}

/// Finds the start of a record whose type letter, length and quote may be cut by the end of `bytes`.
fn cut_opener(bytes: &[u8]) -> Option<usize> {
    let is_cut = |start: &usize| match &bytes[start + 1..] {
        [] => true,
        [b':', rest @ ..] => rest.iter().all(|byte| b"0123456789:\\&#quotx".contains(byte)),
        _ => false,
    };
    let starts = bytes.len().saturating_sub(MAX_OPENER_LEN)..bytes.len();
    starts.filter(|start| starts_record(bytes, start + 1)).find(is_cut)
}

/// Finds the record that starts at `start` of `old` in `new`, by counting how often its letter and length recur after it.
fn same_opener(old: &[u8], new: &[u8], start: usize) -> Option<usize> {
    let rest = &old[start..];
    let opener = &rest[..1 + rest[1..].iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b':')).count()];
    let later_ones = memmem::find_iter(&rest[opener.len()..], opener).count();
    memmem::rfind_iter(new, opener).nth(later_ones)
}
