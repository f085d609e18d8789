//! Runs a comparison from the start of both inputs to their ends, in bounded memory.
//!
//! The loop skips equal lines as bytes, and then walks a decoded window of each input. If the walk meets a difference
//! without a cause, [`Comparer::realign`] tries ever more expensive ways to find where the inputs agree again.

use std::io;

use super::cause::{DiffCause, Which};
use super::difference::{DiffPlace, Difference};
use super::far;
use super::rules::Mismatch;
use super::side::{Bookmark, ComparedWindow, InputCursor};
use super::tokens::Granularity;
use super::walk::{TextEnd, Walker, common_bytes};
use crate::codec::encoding::Encoding;
use crate::codec::source::Source;

/// The sizes of decoded windows. They start small, and double while every difference has a cause.
const WINDOW_SIZES: std::ops::RangeInclusive<usize> = 16 << 10..=128 << 10;
/// The sizes of the blocks that are compared as bytes. They double while the blocks are equal.
const BLOCK_SIZES: std::ops::RangeInclusive<u64> = 4 << 10..=128 << 10;
/// The sizes of the windows that are diffed. With each is `n`, where at least `1 / n` of the window must be shared.
const ALIGNMENT_WINDOWS: [(usize, usize); 5] =
    [(4 << 10, 2), (16 << 10, 2), (64 << 10, 2), (256 << 10, 2), (1 << 20, 8)];

/// What a comparison reports to its listener.
pub(crate) enum DiffEvent {
    /// Differences come in input order, except for the encoding. A difference in storage is reported once for each
    /// code.
    Difference(Box<Difference>),
    /// These two offsets are at the same place in the text, and all differences before them have been reported.
    Reached([u64; 2]),
}

/// The facts that are known only when a comparison has finished.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct DiffOutcome {
    pub lens: [u64; 2],
    pub encodings: [Option<Encoding>; 2],
    pub is_same_bytes: bool,
    pub has_bom: [bool; 2],
    /// Each way in which the text is stored differently, and in how many places.
    pub storage: Vec<(DiffCause, u64)>,
}

#[derive(Debug)]
pub(crate) enum DiffError {
    Read(Which, io::Error),
    /// The listener asked to stop.
    Stopped,
}

/// The state of one comparison.
struct Comparer<'a> {
    sides: [InputCursor; 2],
    walker: Walker,
    outcome: DiffOutcome,
    has_differences: bool,
    /// Whether the inputs share no whole lines within reach, so that they are aligned by words.
    aligns_by_words: bool,
    listener: &'a mut dyn FnMut(DiffEvent) -> bool,
}

/// Reports each difference to `listener`, until it returns false. Binary data is read as [`Encoding::BYTES`].
///
/// With `reads_same_bytes`, equal bytes in two encodings are compared as texts.
pub(crate) fn compare(
    inputs: [(Source, Encoding); 2],
    reads_same_bytes: bool,
    listener: &mut dyn FnMut(DiffEvent) -> bool,
) -> Result<DiffOutcome, DiffError> {
    let sides = inputs.map(|(source, encoding)| InputCursor::new(source, encoding));
    let lens = sides.each_ref().map(InputCursor::len);
    let encodings = sides.each_ref().map(|side| side.encoding);
    let walker = Walker { is_binary: encodings == [Encoding::BYTES; 2], ..Walker::default() };
    let outcome = DiffOutcome { lens, encodings: encodings.map(Some), ..DiffOutcome::default() };
    let mut comparer = Comparer { sides, walker, outcome, has_differences: false, aligns_by_words: false, listener };
    if encodings[0] != encodings[1] {
        comparer.outcome.is_same_bytes = lens[0] == lens[1] && comparer.first_unequal_byte(0)?.is_none();
        if comparer.outcome.is_same_bytes && !reads_same_bytes {
            return Ok(comparer.outcome);
        }
        comparer.report_bytes(DiffCause::Encoding { is_same: false }, [0, 0], lens)?;
    }
    comparer.skip_boms()?;
    let first_decoded = comparer.run()?;
    if !comparer.has_differences {
        match comparer.first_unequal_byte(first_decoded)? {
            Some(offset) => comparer.report_bytes(
                DiffCause::Encoding { is_same: true },
                [offset; 2],
                lens.map(|len| len.min(offset + 1)),
            )?,
            None => comparer.outcome.is_same_bytes = true,
        }
    }
    Ok(comparer.outcome)
}

impl Comparer<'_> {
    /// Compares the inputs to their ends. Returns the offset of the first byte that had to be decoded.
    fn run(&mut self) -> Result<u64, DiffError> {
        let mut size = *WINDOW_SIZES.start();
        let mut first_decoded = None;
        let mut blocks = [Vec::new(), Vec::new()];
        while self.sides.iter().any(|side| side.at.offset() < side.len()) {
            if self.skip_equal_bytes(&mut blocks)? > *WINDOW_SIZES.start() as u64 {
                size = *WINDOW_SIZES.start();
            }
            first_decoded = first_decoded.or(Some(self.sides[0].at.offset()));
            let mut windows = self.windows(size)?;
            let mut found = Vec::new();
            let ends =
                windows.each_ref().map(|window| if window.is_last { TextEnd::Input } else { TextEnd::ComparedWindow });
            let stop = self.walker.walk(texts(&windows), [0, 0], ends, &mut found);
            self.report_all(&mut windows, found, stop.at)?;
            size = if stop.is_stuck { *WINDOW_SIZES.start() } else { (size * 2).min(*WINDOW_SIZES.end()) };
            if (stop.is_stuck || stop.at == [0, 0] && ends != [TextEnd::Input; 2]) && !self.realign()? {
                self.report_up_to(DiffCause::Unaligned, None)?;
                break;
            }
        }
        Ok(first_decoded.unwrap_or_default())
    }

    fn windows(&self, size: usize) -> Result<[ComparedWindow; 2], DiffError> {
        let window = |which: Which| self.sides[which].window(size).map_err(|error| DiffError::Read(which, error));
        Ok([window(0)?, window(1)?])
    }

    /// Reads a block of each input, and returns how much they have in common.
    fn read_blocks(&self, starts: [u64; 2], len: u64, blocks: &mut [Vec<u8>; 2]) -> Result<usize, DiffError> {
        for (which, block) in blocks.iter_mut().enumerate() {
            self.sides[which]
                .read(starts[which]..starts[which] + len, block)
                .map_err(|error| DiffError::Read(which, error))?;
        }
        Ok(if blocks[0] == blocks[1] { blocks[0].len() } else { common_bytes(&blocks[0], &blocks[1]) })
    }

    /// Returns the first offset from `offset` on at which the bytes differ, or at which only one input ends.
    fn first_unequal_byte(&mut self, mut offset: u64) -> Result<Option<u64>, DiffError> {
        let mut blocks = [Vec::new(), Vec::new()];
        loop {
            let common = self.read_blocks([offset; 2], *BLOCK_SIZES.end(), &mut blocks)? as u64;
            offset += common;
            if common < *BLOCK_SIZES.end() {
                return Ok((self.outcome.lens != [offset; 2]).then_some(offset));
            }
            self.report(DiffEvent::Reached(self.offsets()))?;
        }
    }

    /// Skips the equal lines that come next, and returns their length in bytes.
    fn skip_equal_bytes(&mut self, blocks: &mut [Vec<u8>; 2]) -> Result<u64, DiffError> {
        let mut len = *BLOCK_SIZES.start();
        let start = self.sides[0].at.offset();
        while self.sides[0].encoding == self.sides[1].encoding && self.sides.iter().all(InputCursor::can_skip_bytes) {
            let common = self.read_blocks(self.offsets(), len, blocks)?;
            let [a, b] = &mut self.sides;
            let before = blocks[0].len();
            let at = a.at;
            let passed = a.pass(&blocks[0][..common], self.walker.is_binary);
            b.skip_same_lines_as(a, at);
            self.report(DiffEvent::Reached(self.offsets()))?;
            if common < before || (before as u64) < len || passed == 0 && len == *BLOCK_SIZES.end() {
                break;
            }
            len = (len * 2).min(*BLOCK_SIZES.end());
        }
        Ok(self.sides[0].at.offset() - start)
    }

    /// Moves past the BOM of each input, and reports it if only one has one.
    fn skip_boms(&mut self) -> Result<(), DiffError> {
        let mut windows = self.windows(4)?;
        let has_bom = texts(&windows).map(|text| text.starts_with('\u{FEFF}'));
        let lens = has_bom.map(|has_bom| if has_bom { '\u{FEFF}'.len_utf8() } else { 0 });
        let found = Mismatch { cause: DiffCause::Bom(usize::from(has_bom[1])), spans: lens.map(|len| 0..len) };
        self.outcome.has_bom = has_bom;
        self.report_all(&mut windows, Vec::from_iter((has_bom[0] != has_bom[1]).then_some(found)), lens)
    }

    /// Moves past a difference that has no known cause. Returns whether the inputs agree again within reach.
    fn realign(&mut self) -> Result<bool, DiffError> {
        let lines = self.walker.line_granularity();
        let is_text = !self.walker.is_binary;

        // First diff by lines, in larger and larger windows.
        let window_count = if self.aligns_by_words { 1 } else { ALIGNMENT_WINDOWS.len() };
        for (size, share_divisor) in &ALIGNMENT_WINDOWS[..window_count] {
            let folded = (is_text && self.walker.has_met_causes).then(|| self.walker.folded_lines());
            if self.align(*size, *share_divisor, [lines].into_iter().chain(folded))? {
                self.aligns_by_words = false;
                return Ok(true);
            }
        }

        // Then compare only the ASCII of each line, which most damage leaves alone.
        if is_text && !self.aligns_by_words {
            for (size, _) in ALIGNMENT_WINDOWS {
                if self.align(size, 2, [Granularity::Skeletons])? {
                    return Ok(true);
                }
            }
        }

        // Then search far ahead, for the end of a long insertion or deletion.
        let before = self.offsets();
        let go_on = &mut || (self.listener)(DiffEvent::Reached(before));
        let rejoined = match self.aligns_by_words {
            true => None,
            false => far::rejoin(&self.sides, lines, go_on).map_err(|error| DiffError::Read(0, error))?,
        };
        self.report(DiffEvent::Reached(before))?;
        // Inputs whose every line has changed a little share only their ends.
        let is_only_ends =
            rejoined.is_none_or(|marks| (0..2).all(|which| self.outcome.lens[which] - marks[which].offset() < 1 << 10));
        if is_text && is_only_ends && self.align(ALIGNMENT_WINDOWS[1].0, 3, [Granularity::Words])? {
            self.aligns_by_words = true;
            return Ok(true);
        }
        if std::mem::take(&mut self.aligns_by_words) {
            return self.realign();
        }
        match rejoined {
            // The inputs agree right here, but on too small a share of the window.
            Some(marks) if marks.map(|mark| mark.offset()) == before => {
                self.align(ALIGNMENT_WINDOWS[4].0, usize::MAX >> 32, [lines])
            }
            Some(marks) => self.report_up_to(DiffCause::Content, Some(marks)).map(|()| true),
            None => Ok(false),
        }
    }

    /// Reports the differences in windows of `size`, as far as one of the `granularities` aligns them. Returns whether one
    /// does.
    fn align(
        &mut self,
        size: usize,
        share_divisor: usize,
        granularities: impl IntoIterator<Item = Granularity>,
    ) -> Result<bool, DiffError> {
        let mut windows = self.windows(size)?;
        let mut found = Vec::new();
        let texts = texts(&windows);
        let is_last = windows.iter().all(|window| window.is_last);
        let anchor =
            || granularities.into_iter().find_map(|granularity| self.walker.anchor(texts, granularity, share_divisor));
        let Some(lens) = is_last.then(|| texts.map(str::len)).or_else(anchor) else { return Ok(false) };
        let end = if is_last { TextEnd::Input } else { TextEnd::Hunk };
        self.walker.align([0, 1].map(|which| &texts[which][..lens[which]]), end, &mut found);
        self.report_all(&mut windows, found, lens).map(|()| true)
    }

    fn offsets(&self) -> [u64; 2] {
        self.sides.each_ref().map(|side| side.at.offset())
    }

    fn report(&mut self, event: DiffEvent) -> Result<(), DiffError> {
        if (self.listener)(event) { Ok(()) } else { Err(DiffError::Stopped) }
    }

    /// Counts a difference, and returns whether to report it. Only the first difference in storage of each kind is
    /// reported.
    fn count_difference(&mut self, cause: &DiffCause) -> bool {
        self.has_differences = true;
        let storage = &mut self.outcome.storage;
        if !cause.is_storage() {
            return true;
        }
        if let Some((_, count)) = storage.iter_mut().find(|(known, _)| known == cause) {
            *count += 1;
            return false;
        }
        let is_first = storage.iter().all(|(known, _)| known.code() != cause.code());
        storage.push((cause.clone(), 1));
        is_first
    }

    fn report_places(&mut self, cause: DiffCause, places: [DiffPlace; 2]) -> Result<(), DiffError> {
        let encodings = self.sides.each_ref().map(|side| side.encoding);
        self.report(DiffEvent::Difference(Box::new(Difference { cause, places, encodings })))
    }

    fn report_bytes(&mut self, cause: DiffCause, starts: [u64; 2], ends: [u64; 2]) -> Result<(), DiffError> {
        self.count_difference(&cause);
        self.report_places(
            cause,
            [0, 1].map(|which| DiffPlace { span: starts[which]..ends[which], ..DiffPlace::default() }),
        )
    }

    /// Reports what was found in the windows, and advances to `ends` within them.
    fn report_all(
        &mut self,
        windows: &mut [ComparedWindow; 2],
        all: Vec<Mismatch>,
        ends: [usize; 2],
    ) -> Result<(), DiffError> {
        for Mismatch { cause, spans } in all {
            if self.count_difference(&cause) {
                self.report_places(
                    cause,
                    [0, 1].map(|which| DiffPlace::within(&mut windows[which], spans[which].clone())),
                )?;
            }
        }
        (0..2).for_each(|which| self.sides[which].at = windows[which].bookmark(ends[which]));
        self.report(DiffEvent::Reached(self.offsets()))
    }

    /// Reports one difference from here up to `ends`, or up to the ends of the inputs.
    fn report_up_to(&mut self, cause: DiffCause, ends: Option<[Bookmark; 2]>) -> Result<(), DiffError> {
        let mut windows = self.windows(*WINDOW_SIZES.start())?;
        let places = [0, 1].map(|which| {
            let end = ends.map_or(self.outcome.lens[which], |ends| ends[which].offset());
            DiffPlace::up_to(&mut windows[which], end, ends.map(|ends| ends[which].position.line))
        });
        ends.into_iter().flatten().zip(&mut self.sides).for_each(|(end, side)| side.at = end);
        self.count_difference(&cause);
        self.report_places(cause, places)
    }
}

fn texts(windows: &[ComparedWindow; 2]) -> [&str; 2] {
    windows.each_ref().map(ComparedWindow::text)
}
