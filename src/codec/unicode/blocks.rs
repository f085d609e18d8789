//! Lists the Unicode blocks, such as Latin Extended-A, and the characters in each, for the inspector's map of Unicode.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use icu_properties::CodePointMapData;
use icu_properties::props::{Block, GeneralCategory};

use super::{Facts, Plane};

/// The code points of a block, or of any other stretch, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BlockRange {
    pub first: u32,
    pub last: u32,
}

static BLOCKS: LazyLock<Vec<BlockRange>> = LazyLock::new(|| {
    // U+D0000 is in an unused plane, so its block is "No_Block".
    let between_blocks = Facts(0xD0000).block();
    let blocks = CodePointMapData::<Block>::new().iter_ranges().filter(|run| run.value != between_blocks);
    blocks.map(|run| BlockRange { first: *run.range.start(), last: *run.range.end() }).collect()
});

/// The runs of code points that are characters.
static ASSIGNED: LazyLock<Vec<RangeInclusive<u32>>> = LazyLock::new(|| {
    use GeneralCategory::{PrivateUse, Surrogate, Unassigned};
    let runs = CodePointMapData::<GeneralCategory>::new().iter_ranges();
    runs.filter(|run| !matches!(run.value, Unassigned | PrivateUse | Surrogate)).map(|run| run.range).collect()
});

impl BlockRange {
    /// Returns every block, in order.
    pub(crate) fn all() -> &'static [Self] {
        &BLOCKS
    }

    /// Returns the block that holds `code_point`, or `None` between blocks.
    pub(crate) fn holding(code_point: u32) -> Option<Self> {
        let next = BLOCKS.get(BLOCKS.partition_point(|block| block.last < code_point))?;
        (next.first <= code_point).then_some(*next)
    }

    pub(crate) fn name(self) -> String {
        Facts(self.first).block_name()
    }

    /// Returns its assigned characters, without surrogates and private use.
    pub(crate) fn characters(self) -> impl Iterator<Item = char> {
        self.runs().flatten().filter_map(char::from_u32)
    }

    pub(crate) fn character_count(self) -> u32 {
        self.runs().map(|run| run.end() - run.start() + 1).sum()
    }

    fn runs(self) -> impl Iterator<Item = RangeInclusive<u32>> {
        let later = &ASSIGNED[ASSIGNED.partition_point(|run| *run.end() < self.first)..];
        let overlapping = later.iter().take_while(move |run| *run.start() <= self.last);
        overlapping.map(move |run| self.first.max(*run.start())..=self.last.min(*run.end()))
    }
}

/// Displays as `U+0100–U+017F`.
impl std::fmt::Display for BlockRange {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.pad(&format!("U+{:04X}–U+{:04X}", self.first, self.last))
    }
}

impl Plane {
    pub(crate) const COUNT: u32 = 17;

    pub(crate) fn range(self) -> BlockRange {
        BlockRange { first: self.0 << 16, last: self.0 << 16 | 0xFFFF }
    }

    pub(crate) fn blocks(self) -> &'static [BlockRange] {
        let before = |plane: u32| BLOCKS.partition_point(|block| block.first >> 16 < plane);
        &BLOCKS[before(self.0)..before(self.0 + 1)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_block_of_a_code_point() {
        let latin = BlockRange::holding(0x105).unwrap();
        assert_eq!(format!("{latin} {}", latin.name()), "U+0100–U+017F Latin Extended-A");
        assert_eq!((latin.characters().count(), latin.character_count()), (128, 128));
        assert_eq!(BlockRange::holding(0x378).unwrap().character_count(), 135);
        assert_eq!([0x2FE0, 0x50000, 0x110000].map(BlockRange::holding), [None; 3]);
    }

    #[test]
    fn the_planes_share_out_the_blocks() {
        let by_plane = (0..Plane::COUNT).flat_map(|plane| Plane(plane).blocks());
        assert!(by_plane.eq(BlockRange::all()));
        assert!((0..Plane::COUNT).map(Plane).all(|plane| plane.blocks().is_empty() == plane.names().is_none()));
    }
}
