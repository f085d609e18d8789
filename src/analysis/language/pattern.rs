//! Scores text as a pattern and not as language: a table in code order, a drawing, a typing drill, a repetition.
//!
//! Such text fits no language's statistics, so almost any change makes it look more like language. This model adapts to the
//! text, so a repeat is cheap. It adds up the probabilities of all the ways in which a character can come next.

/// The cost in bits of the text being a pattern at all.
const OPENING: f32 = 9.0;
/// The probability of a character that is one of the next few in Unicode, or the last letter in the other case.
const NEXT: f32 = 1.0 / 6.0;
const LONGEST_STEP: u32 = 3;
/// The probability of any later character, as long as all have come in order.
const ASCENDING: f32 = 1.0 / 24.0;
/// The probability of one box-drawing character after a similar one.
const DRAWING: f32 = 1.0 / 32.0;
/// The probability of repeating an earlier character. `SEQUEL` is that of repeating a pair: `b` comes after `a` because it
/// did so the last time that `a` occurred.
const REPEAT: f32 = 0.4;
const SEQUEL: f32 = 0.4;
/// How many earlier characters are remembered.
const MEMORY: usize = 48;

/// Returns the cost of `text` as a pattern, in bits.
pub(crate) fn pattern_bits(text: &[char]) -> f32 {
    let folded = Vec::from_iter(text.iter().map(|c| c.to_lowercase().next().unwrap_or(*c)));
    let drawing_row = |c: char| matches!(c, '\u{2500}'..'\u{25A0}').then_some(u32::from(c) >> 5);
    let mut bits = OPENING;
    let mut last_non_ascii = None;
    let mut is_ascending = true;
    for (at, &c) in text.iter().enumerate() {
        let earlier = &folded[at.saturating_sub(MEMORY)..at];
        let repeats = earlier.iter().filter(|other| **other == folded[at]).count();
        let mut probability = unrelated(c) + REPEAT * repeats as f32 / (earlier.len() + 2) as f32;
        let last_time = earlier.windows(2).rfind(|pair| Some(&pair[0]) == earlier.last());
        if last_time.is_some_and(|pair| pair[1] == folded[at]) {
            probability += SEQUEL;
        }
        if let Some(last) = (!c.is_ascii()).then(|| last_non_ascii.replace(at)).flatten() {
            let step = u32::from(c).wrapping_sub(text[last].into());
            is_ascending &= c > text[last];
            probability += NEXT * f32::from(step <= LONGEST_STEP || folded[last] == folded[at]);
            probability += ASCENDING * f32::from(is_ascending);
            probability += DRAWING * f32::from(drawing_row(c).is_some() && drawing_row(c) == drawing_row(text[last]));
        }
        bits -= probability.min(1.0).log2();
    }
    bits
}

/// Returns the probability of `c` if it has nothing to do with the text before it.
fn unrelated(c: char) -> f32 {
    match c {
        ' ' => 1.0 / 4.0,
        _ if c.is_ascii() => 1.0 / 90.0,
        _ if c.is_control() => 1.0 / 16e6,
        '\u{2E80}'.. => 1.0 / 32e3,
        _ => 1.0 / 4e3,
    }
}
