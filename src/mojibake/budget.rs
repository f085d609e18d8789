//! Keeps searches from slowing a file down: the more of them find nothing, the odder a line must be to earn one.

use super::search::Effort;

/// This many full searches may find nothing before a line needs to be odd at all. Each further one adds a bit.
const FREE_SEARCHES: f32 = 16.0;
/// How odd a line must be for a light search, and how many that find nothing add a bit to that.
const ODD: f32 = 2.0;
const LIGHT_SEARCHES_PER_BIT: f32 = 64.0;
/// A search that finds something pays for this many that do not.
const REWARD: f32 = 4.0;
/// This many bytes of text take a bit off again.
const BYTES_PER_BIT: f32 = 256.0 * 1024.0;
/// A bar also rises by this share of the way to the oddness that turned out to be harmless.
const CATCHING_UP: f32 = 0.125;
/// Past this many bits, the text is no language at all, and a bar falls by a share of itself.
const HOPELESS: f32 = 32.0;

/// For each effort, the bits that fruitless searches have added.
#[derive(Clone, Default)]
pub(super) struct Budget {
    full: f32,
    light: f32,
}

impl Budget {
    /// How hard to search a line with this much oddness, if at all. `is_suspect` if much of the file is damaged.
    pub(super) fn effort(&self, oddness: f32, is_suspect: bool) -> Option<Effort> {
        if oddness >= self.full - FREE_SEARCHES {
            Some(Effort::Full)
        } else {
            (oddness >= ODD + self.light || (is_suspect && self.light < HOPELESS)).then_some(Effort::Light)
        }
    }

    /// Counts a search, after which the line had this much oddness. `is_news` if it made good text by another chain than
    /// the usual one.
    pub(super) fn count(&mut self, effort: Effort, oddness: f32, is_news: bool) {
        let step = |bar: f32| if is_news { -REWARD } else { 1.0 + (oddness - bar).max(0.0) * CATCHING_UP };
        if effort == Effort::Full {
            self.full = (self.full + step((self.full - FREE_SEARCHES).max(0.0)).min(self.full / 4.0 + 1.0)).max(0.0);
        }
        self.light = (self.light + step(self.light) / LIGHT_SEARCHES_PER_BIT).max(0.0);
    }

    pub(super) fn earn(&mut self, bytes: usize) {
        for bar in [&mut self.full, &mut self.light] {
            *bar = (*bar - bytes as f32 / BYTES_PER_BIT * (*bar / HOPELESS).max(1.0)).max(0.0);
        }
    }
}
