//! Where the text, the zeros and the noise lie in binary data, from a sample of each part.

use std::ops::Range;

use crate::codec::encoding::ByteClass;
use crate::codec::source::Source;
use crate::tui::state::jobs::{Job, Waker};
use crate::view::Role;

const PARTS: u64 = 1024;
/// The smallest and the largest sample that is read from each part.
const SAMPLE_LEN: Range<u64> = 64..512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RegionKind {
    Text,
    Zeros,
    /// Compressed or encrypted.
    Noise,
    /// Code, tables and the like.
    Data,
}

impl RegionKind {
    pub(crate) const ALL: [Self; 4] = [Self::Text, Self::Zeros, Self::Noise, Self::Data];

    fn of(bytes: &[u8]) -> Self {
        let is_shown = |char: &char| !char.is_control() || char.is_ascii_whitespace();
        let chars = bytes.utf8_chunks().flat_map(|chunk| chunk.valid().chars());
        let text: usize = chars.filter(is_shown).map(char::len_utf8).sum();
        let zeros = memchr::memchr_iter(0, bytes).count();
        let mut seen = [false; 256];
        bytes.iter().for_each(|byte| seen[usize::from(*byte)] = true);
        // Random bytes of this length are expected to have this many distinct values.
        let expected_distinct = 256.0 * (1.0 - (bytes.len() as f64 / -256.0).exp());
        match () {
            () if zeros * 4 >= bytes.len() * 3 => Self::Zeros,
            // Strings end in a NUL, and in UTF-16 every second byte is one.
            () if text * 5 >= bytes.len() * 2 && (text + zeros) * 10 >= bytes.len() * 9 => Self::Text,
            () if seen.iter().filter(|seen| **seen).count() as f64 >= 0.87 * expected_distinct => Self::Noise,
            () => Self::Data,
        }
    }

    /// The sign and the colour of such a region on the map.
    pub(crate) fn sign(self) -> (&'static str, Role) {
        match self {
            Self::Text => ("a", Role::Class(ByteClass::Space)),
            Self::Zeros => ("0", Role::Class(ByteClass::Nul)),
            Self::Noise => ("▒", Role::Class(ByteClass::High)),
            Self::Data => ("░", Role::Class(ByteClass::Control)),
        }
    }

    pub(crate) fn name(self) -> &'static str {
        ["text", "zeros", "compressed", "other"][self as usize]
    }
}

#[derive(Default)]
pub(crate) struct RegionMap {
    /// The length of the input, which `parts` divides equally.
    len: u64,
    parts: Vec<RegionKind>,
    job: Option<Job<(u64, Vec<RegionKind>)>>,
}

fn part_len(len: u64) -> u64 {
    len.div_ceil(PARTS).max(SAMPLE_LEN.start)
}

impl RegionMap {
    pub(crate) fn refresh(&mut self, source: &Source, waker: &Waker) {
        if self.job.is_none() && self.len != source.len() {
            let len = source.len();
            let source = source.clone();
            let job = Job::spawn(waker, move |progress| {
                let starts =
                    (0..len).step_by(part_len(len) as usize).take_while(|start| progress.should_continue(*start));
                let sample = |start| source.read(start..start + part_len(len).min(SAMPLE_LEN.end)).unwrap_or_default();
                (len, starts.map(|start| RegionKind::of(&sample(start))).collect())
            });
            self.job = Some(job);
        }
        if let Some(done) = self.job.as_mut().and_then(Job::take) {
            (self.len, self.parts) = done;
            self.job = None;
        }
    }

    #[cfg(any(test, fuzzing))]
    pub(crate) fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    /// Returns the most common kind of region in `range`.
    pub(crate) fn mostly(&self, range: Range<u64>) -> Option<RegionKind> {
        let part = |offset| (offset / part_len(self.len)) as usize;
        let parts = self.parts.get(part(range.start)..=part(range.end - 1).min(self.parts.len().checked_sub(1)?))?;
        RegionKind::ALL.into_iter().rev().max_by_key(|kind| parts.iter().filter(|part| *part == kind).count())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_the_four_apart() {
        let mut state = 1_u32;
        let noise = std::iter::repeat_with(|| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (state >> 24) as u8
        });
        let samples: [(Vec<u8>, RegionKind); 6] = [
            ("Сохранить\0изменения?\0".repeat(9).into(), RegionKind::Text),
            (b"S\0a\0v\0e\0 \0a\0s\0".repeat(9), RegionKind::Text),
            ([vec![0; 200], vec![7; 20]].concat(), RegionKind::Zeros),
            (noise.take(512).collect(), RegionKind::Noise),
            (b"\x48\x89\xE5\xE8\x10\0\0\0\xC3".repeat(30), RegionKind::Data),
            (vec![0xFF; 64], RegionKind::Data),
        ];
        samples.iter().for_each(|(bytes, expected)| assert_eq!(RegionKind::of(bytes), *expected, "{bytes:02X?}"));
    }
}
