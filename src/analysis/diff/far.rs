//! Finds where two inputs agree again after a long stretch that only one of them has, in bounded memory.
//!
//! Both inputs are read ahead in turns, and each run of four lines is hashed. Only the hashes that are a multiple of
//! [`SAMPLE_RATE`] are kept, so both inputs keep the same runs. The first hash that both have marks shared text.

use std::collections::HashMap;
use std::io;

use super::side::{Bookmark, InputCursor};
use super::tokens::{DiffToken, Granularity, hash_of};

/// How far each input is read.
pub(crate) const REACH: u64 = 64 << 20;
const WINDOW: usize = 64 << 10;
const TOKENS_PER_RUN: usize = 4;
const MIN_RUN_LEN: usize = 32;
const SAMPLE_RATE: u64 = 32;
/// The most samples that are kept for each input.
const MAX_SAMPLES: usize = 200_000;

/// The place of a sample: a window's number and an index into its text.
#[derive(Clone, Copy)]
struct SamplePlace {
    window: u32,
    index: u32,
}

/// Reads ahead in one input and collects its samples.
struct Sampler {
    side: InputCursor,
    /// Where each window started, and the length of its text.
    windows: Vec<(Bookmark, usize)>,
    samples: HashMap<u64, SamplePlace>,
    is_at_end: bool,
}

impl Sampler {
    /// Reads the next window. If `other` has one of its samples, returns the place of that sample in both.
    fn read_next_window(&mut self, other: &Self, granularity: Granularity) -> io::Result<Option<[SamplePlace; 2]>> {
        let mut window = self.side.window(WINDOW)?;
        let mut tokens = granularity.tokens(window.text(), 0);
        self.is_at_end = window.is_last && tokens.last().is_none_or(|last| last.end == window.text().len());
        tokens.truncate(tokens.len().saturating_sub(usize::from(!self.is_at_end)).max(1));
        let len = tokens.last().map_or(0, |last| last.end);
        self.windows.push((self.side.at, len));
        self.side.at = window.bookmark(len);
        for run in tokens.windows(TOKENS_PER_RUN + 1).filter(|run| run[TOKENS_PER_RUN].end - run[0].end >= MIN_RUN_LEN)
        {
            let hash = hash_of([run[1].hash, run[2].hash, run[3].hash, run[4].hash]);
            if !hash.is_multiple_of(SAMPLE_RATE) {
                continue;
            }
            let place = SamplePlace { window: self.windows.len() as u32 - 1, index: run[0].end as u32 };
            if let Some(theirs) = other.samples.get(&hash) {
                return Ok(Some([place, *theirs]));
            }
            if self.samples.len() < MAX_SAMPLES {
                self.samples.entry(hash).or_insert(place);
            }
        }
        Ok(None)
    }

    fn end(&self) -> SamplePlace {
        SamplePlace {
            window: self.windows.len() as u32 - 1,
            index: self.windows.last().map_or(0, |(_, len)| *len as u32),
        }
    }
}

/// Returns where each input is when they agree again, or `None` if they do not within [`REACH`]. Their ends count as
/// agreement.
pub(super) fn rejoin(
    sides: &[InputCursor; 2],
    granularity: Granularity,
    go_on: &mut dyn FnMut() -> bool,
) -> io::Result<Option<[Bookmark; 2]>> {
    let mut samplers =
        sides.clone().map(|side| Sampler { side, windows: Vec::new(), samples: HashMap::new(), is_at_end: false });
    let places = loop {
        let distance = |which: usize| samplers[which].side.at.offset() - sides[which].at.offset();
        let behind = (0..2).filter(|which| !samplers[*which].is_at_end).min_by_key(|which| distance(*which));
        let Some(which) = behind else { break [samplers[0].end(), samplers[1].end()] };
        if distance(which) > REACH || !go_on() {
            return Ok(None);
        }
        let [a, b] = &mut samplers;
        let found = if which == 0 {
            a.read_next_window(b, granularity)?
        } else {
            b.read_next_window(a, granularity)?.map(|[own, other]| [other, own])
        };
        if let Some(places) = found {
            break places;
        }
    };
    start_of_shared_text(&mut samplers, places, granularity).map(Some)
}

/// Looks back from a sample that both inputs have, since the shared text may start some tokens before it.
fn start_of_shared_text(
    samplers: &mut [Sampler; 2],
    places: [SamplePlace; 2],
    granularity: Granularity,
) -> io::Result<[Bookmark; 2]> {
    let mut before = Vec::new();
    for (sampler, place) in samplers.iter_mut().zip(places) {
        let (first, first_len) = sampler.windows[place.window.saturating_sub(1) as usize];
        let len = place.index as usize + if place.window > 0 { first_len } else { 0 };
        sampler.side.at = first;
        let window = sampler.side.window(len)?;
        let len = window.text().floor_char_boundary(len);
        let tokens = granularity.tokens(&window.text()[..len], 0);
        before.push((window, tokens, len));
    }
    let hashes = |which: usize| before[which].1.iter().rev().map(|token: &DiffToken| token.hash);
    let is_whole = before.iter().all(|(_, tokens, len)| tokens.last().is_some_and(|last| last.end == *len));
    let shared = hashes(0).zip(hashes(1)).take_while(|(a, b)| is_whole && a == b).count();
    Ok([0, 1].map(|which| {
        let (window, tokens, len) = &mut before[which];
        window.bookmark(if shared == 0 {
            *len
        } else {
            tokens[..tokens.len() - shared].last().map_or(0, |last| last.end)
        })
    }))
}
