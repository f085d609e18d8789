//! An output buffer that is written with fixed-size copies, which take one or two instructions and no bounds check.

use super::output::{SLOTS, escape, shows_on_spaces, styles};
use crate::view::theme::Printer;

/// The size of the buffer. It has spare room after this for the longest copy.
pub(super) const PAGE_LEN: usize = 1 << 16;
pub(super) type PageBuffer = [u8; PAGE_LEN + 64];

/// Allocates an array that is too large for the stack.
pub(super) fn boxed<T: Clone, const N: usize>(item: T) -> Box<[T; N]> {
    vec![item; N].try_into().unwrap_or_else(|_| unreachable!("the length is the array's"))
}

/// Transitions are stored in two halves of this size. Nearly all fit in the first, which is twice as fast to copy.
const HALF: usize = 16;

/// The bytes to write between a cell in one style and a cell in another, at the index `first * SLOTS + second`.
pub(super) struct TransitionTable {
    lens: [u8; SLOTS * SLOTS],
    halves: [[[u8; HALF]; SLOTS * SLOTS]; 2],
}

pub(super) struct StyleTransitions {
    /// These include the space between two bytes.
    pub hex: Box<TransitionTable>,
    pub text: Box<TransitionTable>,
}

impl StyleTransitions {
    pub(super) fn new(printer: Printer) -> Self {
        let styles = styles(printer);
        let escapes = styles.map(escape);
        let table = |gap: &str| {
            let mut table = Box::new(TransitionTable { lens: [0; _], halves: [[[0; HALF]; _]; 2] });
            for index in 0..SLOTS * SLOTS {
                let first = index / SLOTS;
                let second = index % SLOTS;
                let resets = !gap.is_empty() && shows_on_spaces(styles[first]);
                let selects = styles[second] != styles[if resets { 0 } else { first }];
                let parts = [if resets { &escapes[0] } else { "" }, gap, if selects { &escapes[second] } else { "" }];
                for (at, byte) in parts.iter().flat_map(|part| part.bytes()).enumerate() {
                    table.halves[at / HALF][index][at % HALF] = byte;
                    table.lens[index] = at as u8 + 1;
                }
            }
            table
        };
        Self { hex: table(" "), text: table("") }
    }
}

/// Appends to a buffer. A copy may write more than it keeps. The caller must take the output before the buffer is full.
pub(super) struct PageWriter<'a> {
    page: &'a mut PageBuffer,
    at: usize,
    /// The slot of the current style.
    style: usize,
}

impl<'a> PageWriter<'a> {
    pub(super) fn new(page: &'a mut PageBuffer) -> Self {
        Self { page, at: 0, style: 0 }
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.at
    }

    #[inline(always)]
    pub(super) fn take(&mut self) -> &[u8] {
        &self.page[..std::mem::take(&mut self.at)]
    }

    #[inline(always)]
    fn room(&mut self) -> &mut [u8] {
        &mut self.page[self.at % PAGE_LEN..][..64]
    }

    /// Adds the first `len` of `bytes`.
    #[inline(always)]
    pub(super) fn put<const N: usize>(&mut self, bytes: [u8; N], len: usize) {
        self.room()[..N].copy_from_slice(&bytes);
        self.at += len;
    }

    /// Adds the first `len` bytes of each of up to 16 items.
    #[inline(always)]
    pub(super) fn put_each(&mut self, items: impl ExactSizeIterator<Item = [u8; 4]>, len: usize) {
        let added = items.len() * len;
        let room = self.room();
        for (index, item) in (0..16).zip(items) {
            room[index * len..][..4].copy_from_slice(&item);
        }
        self.at += added;
    }

    /// Appends the transition to the style in `slot`.
    #[inline(always)]
    pub(super) fn switch(&mut self, transitions: &TransitionTable, slot: u8) {
        let next = usize::from(slot) % SLOTS;
        let index = std::mem::replace(&mut self.style, next) % SLOTS * SLOTS + next;
        let len = usize::from(transitions.lens[index]);
        if len > HALF {
            self.room()[HALF..2 * HALF].copy_from_slice(&transitions.halves[1][index]);
        }
        self.put(transitions.halves[0][index], len);
    }
}
