//! Simulates the ways in which programs lose characters, on the older copy of a text (the reference).
//!
//! A lost character leaves a "hole", such as `?` or U+FFFD. If a simulated loss gives exactly the damaged text, the
//! reference shows what each hole was.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::codec::encoding::Encoding;

/// What programs write for a lost character. The last is U+FFFD in UTF-8, read as windows-1252.
pub(super) const HOLES: [&str; 3] = ["\u{FFFD}", "?", "ï¿½"];

/// The legacy encodings in which UTF-8 is commonly misread with loss.
const LOSSY_READERS: [Encoding; 7] = [
    Encoding::WINDOWS_1252,
    Encoding::WINDOWS_1251,
    Encoding::WINDOWS_1250,
    Encoding::SHIFT_JIS,
    Encoding::GBK,
    Encoding::EUC_KR,
    Encoding::BIG5,
];

pub(super) fn has_hole(text: &str) -> bool {
    HOLES.iter().any(|hole| text.contains(hole))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum LossMechanism {
    /// Bytes were decoded in the wrong encoding. Each malformed sequence became a hole, or each byte of it did.
    Misread { written: Encoding, read: Encoding, is_per_byte: bool },
    /// The text was saved in an encoding that lacks some characters. `None` is one that lacks all that the damaged
    /// text lacks. A character above U+FFFF became `astral_holes` holes.
    Unencodable { target: Option<Encoding>, astral_holes: usize },
}

/// One way to lose characters, with the hole that it leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Loss {
    mechanism: LossMechanism,
    pub hole: &'static str,
}

/// A run of characters that a loss has changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct LostRun {
    /// Its place in the text after the loss.
    pub damaged: Range<usize>,
    /// Its place in the reference.
    pub original: Range<usize>,
}

/// A reference after a loss. It has the same lines.
pub(super) struct LossyText {
    pub text: String,
    /// The runs that can be restored, in order.
    pub runs: Vec<LostRun>,
}

impl LossyText {
    /// Returns the runs that overlap `range`.
    pub(super) fn runs_in(&self, range: &Range<usize>) -> &[LostRun] {
        let first = self.runs.partition_point(|run| run.damaged.end <= range.start);
        let count = self.runs[first..].partition_point(|run| run.damaged.start < range.end);
        &self.runs[first..first + count]
    }
}

impl Loss {
    /// Lists the losses that could lead from a reference to a damaged text in these encodings, the likeliest first.
    pub(super) fn candidates(damaged: Encoding, reference: Encoding) -> Vec<Self> {
        let written = if reference.keeps_ascii() && !reference.is_unicode() { reference } else { Encoding::UTF_8 };
        let misread = |read, is_per_byte| LossMechanism::Misread { written, read, is_per_byte };
        let unencodable = |target, astral_holes| LossMechanism::Unencodable { target, astral_holes };
        let is_legacy = written != Encoding::UTF_8;
        let mut mechanisms = Vec::from_iter(is_legacy.then(|| misread(Encoding::UTF_8, false)));
        mechanisms.extend([
            unencodable(Some(Encoding::ASCII), 1),
            unencodable(None, 1),
            misread(Encoding::ASCII, true),
        ]);
        let targets = [damaged, Encoding::WINDOWS_1252, Encoding::ISO_8859_1].into_iter().filter(|it| !it.is_unicode());
        mechanisms.extend(targets.map(|target| unencodable(Some(target), 1)));
        if is_legacy {
            mechanisms.push(misread(Encoding::UTF_8, true));
        } else {
            // Programs that work in UTF-16 lose each surrogate, and MySQL's utf8mb3 loses each byte.
            mechanisms.extend([unencodable(Some(Encoding::ASCII), 2), unencodable(None, 2), unencodable(None, 4)]);
            mechanisms.extend(LOSSY_READERS.map(|read| misread(read, false)));
        }
        let mut losses =
            Vec::from_iter(mechanisms.into_iter().flat_map(|mechanism| HOLES.map(|hole| Self { mechanism, hole })));
        // A decoder of UTF-8 seldom writes question marks, so any other loss that fits as well is likelier.
        losses.sort_by_key(|loss| loss.hole == "?" && loss.mechanism == misread(Encoding::UTF_8, false));
        losses
    }

    /// Applies the loss to `reference`. `surviving` has the characters outside ASCII that the damaged text has.
    pub(super) fn apply(self, reference: &str, surviving: &HashSet<char>) -> LossyText {
        let mut lossy = LossyText { text: String::with_capacity(reference.len()), runs: Vec::new() };
        let mut known = HashMap::<&str, String, foldhash::fast::FixedState>::default();
        let mut done = 0;
        while let Some(start) = reference[done..].find(|char: char| !char.is_ascii() && char != '\u{FEFF}') {
            let start = done + start;
            let end = reference[start..].find(|char: char| char.is_ascii()).map_or(reference.len(), |len| start + len);
            let run = &reference[start..end];
            lossy.text += &reference[done..start];
            let after = known.entry(run).or_insert_with(|| self.apply_to_run(run, surviving));
            // A hole in the reference cannot fill one in the damaged text.
            if after != run && !has_hole(run) {
                let damaged = lossy.text.len()..lossy.text.len() + after.len();
                lossy.runs.push(LostRun { damaged, original: start..end });
            }
            lossy.text += after;
            done = end;
        }
        lossy.text += &reference[done..];
        lossy
    }

    fn apply_to_run(self, run: &str, surviving: &HashSet<char>) -> String {
        let mut after = String::new();
        match self.mechanism {
            LossMechanism::Misread { written, read, is_per_byte } => {
                let Ok(bytes) = written.encode(run) else { return run.into() };
                for unit in read.units(&bytes) {
                    match unit.fault() {
                        Some(_) => after += &self.hole.repeat(if is_per_byte { unit.len } else { 1 }),
                        None => after.extend(unit.chars()),
                    }
                }
            }
            LossMechanism::Unencodable { target, astral_holes } => {
                for char in run.chars() {
                    match target.map_or_else(|| surviving.contains(&char), |target| target.encode_char(char).is_ok()) {
                        true => after.push(char),
                        false => after += &self.hole.repeat(if char > '\u{FFFF}' { astral_holes } else { 1 }),
                    }
                }
            }
        }
        after
    }
}
