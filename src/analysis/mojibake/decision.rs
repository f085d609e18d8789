//! Decides how likely a proposed repair is to be right.
//!
//! Gradient-boosted decision trees map the [`RepairFeatures`] to log-odds. `benches/accuracy/fit.py` fits them to real
//! undamaged lines and to damaged copies of such lines. Wherever a feature's direction is known, the trees are constrained to
//! be monotonic in it, so that more evidence never lowers the odds.

use super::features::RepairFeatures;

/// The nodes of all trees, eight bytes each: the index of a feature, the index of another node, and a number. If the feature
/// is above the number, that other node comes next, and otherwise the following one. A leaf has no feature. Its number is
/// added to the log-odds, and its other node is the root of the next tree.
static TREES: &[u8] = include_bytes!("../../../assets/repair/trees.bin");

/// A repair with at least these log₂-odds is applied.
pub(super) const SURE: f32 = 3.0;
/// A repair with more than these log₂-odds is offered.
pub(super) const OFFERED: f32 = 0.0;
/// The gain in bits that a repair needs if the old text has more known words than the new one.
const LEAST_GAIN_OVER_A_WORD: f32 = 4.0;

/// Returns the log₂-odds that a repair is right, for a line of which nothing else is known.
pub(super) fn log_odds(features: &RepairFeatures) -> f32 {
    let values = features.values();
    let mut odds = 0.0;
    let mut at = 0;
    while let Some(&[a, b, c, d, number @ ..]) = TREES.as_chunks::<8>().0.get(at) {
        let other = usize::from(u16::from_le_bytes([c, d]));
        let number = f32::from_le_bytes(number);
        match values.get(usize::from(u16::from_le_bytes([a, b]))) {
            Some(value) => at = if *value > number { other } else { at + 1 },
            None => (odds, at) = (odds + number, other),
        }
    }
    // The trees have seen few repairs that destroy a known word for next to no gain, and may overrate one.
    let is_weak = features.known_letters < 0.0 && features.net_gain < LEAST_GAIN_OVER_A_WORD;
    if is_weak { odds.min(OFFERED) } else { odds }
}

/// The test that `benches/accuracy/fit.py` runs to get its training data.
#[cfg(test)]
mod export {
    use super::super::features::FEATURE_NAMES;
    use super::super::search::{LineSearch, SearchEffort};
    use super::super::spans::text_of;

    /// Returns the features of the best reading of `line`, a tab, and that reading. It is empty if there is no reading.
    fn training_example(line: &str) -> String {
        let search = LineSearch::new(line, Default::default(), Default::default(), SearchEffort::Full);
        let unchanged = search.unchanged();
        let ranked = search.ranked_children(&unchanged);
        let Some(best) = ranked.first() else { return String::new() };
        let values = search.features(&unchanged, &ranked).values().map(|value| value.to_string());
        format!("{}\t{}", values.join(" "), text_of(line, best, 0..best.chars.len()))
    }

    #[test]
    #[ignore = "reads the lines in $FIT_INPUT and writes their features to $FIT_OUTPUT"]
    fn write_training_examples() {
        let path = |name| std::env::var(name).expect("benches/accuracy/fit.py sets it");
        let lines = std::fs::read_to_string(path("FIT_INPUT")).unwrap();
        let lines = Vec::from_iter(lines.split('\n'));
        let examples =
            crate::codec::parallel::map(&lines, usize::MAX, &|line| training_example(line).replace('\n', " "));
        std::fs::write(path("FIT_OUTPUT"), format!("{}\n{}", FEATURE_NAMES.join(" "), examples.join("\n"))).unwrap();
    }
}
