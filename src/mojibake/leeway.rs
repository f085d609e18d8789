//! The benefit of the doubt. Sound text holds things that no language's statistics know: acronyms, faces, alphabets,
//! a letter quoted on its own, the spelling of a small language. Any change to them looks like a gain, so these limits
//! keep what a repair can claim from them within reason.

use super::draft::{Cell, Patch};

/// For a word being of no language, and for each of its characters.
const FREE_WORD: f32 = 7.0;
const ASCII: f32 = 5.5;
const NEXT_IN_ALPHABET: f32 = 2.0;
const REPEATED: f32 = 4.0;
const INITIAL: f32 = 6.5;
const IN_ONE_STYLE: f32 = 10.0;
const IN_MIXED_STYLES: f32 = 14.0;
const WIDE: f32 = 17.0;
const LONGEST_ACRONYM: usize = 4;
/// How far back a character counts as repeated.
const RECENT: usize = 3;

/// The most that a word costs as it stands, whatever the statistics say.
pub(super) fn most_for_word(word: &[Cell]) -> f32 {
    let chars = || word.iter().map(|cell| cell.c);
    let is_acronym = (2..=LONGEST_ACRONYM).contains(&word.len()) && chars().all(char::is_uppercase);
    let is_plain_word = chars().all(char::is_alphabetic)
        && (chars().skip(1).all(char::is_lowercase) || chars().all(char::is_uppercase));
    let has_one_style = is_plain_word || !chars().any(char::is_alphabetic);
    let cost = |(index, c): (usize, char)| {
        let recent = &word[index.saturating_sub(RECENT)..index];
        let follows = |back: &[Cell]| back.iter().rev().zip(1..).all(|(cell, step)| cell.c as u32 + step == c as u32);
        match c {
            _ if c.is_ascii() => ASCII,
            _ if c.is_control() => f32::INFINITY,
            _ if index >= 2 && follows(&word[index - 2..index]) => NEXT_IN_ALPHABET,
            '\u{2E80}'.. => WIDE,
            _ if recent.iter().any(|cell| cell.c.to_lowercase().eq(c.to_lowercase())) => REPEATED,
            _ if is_acronym => INITIAL,
            _ if has_one_style => IN_ONE_STYLE,
            _ => IN_MIXED_STYLES,
        }
    };
    FREE_WORD + chars().enumerate().map(cost).sum::<f32>()
}

/// For a text having taken up a letter that its language lacks, or a sign where a letter should be.
const ADOPTED_LETTER: f32 = 15.0;
const ADOPTED_SIGN: f32 = 23.0;
/// For each doubling of the times that it is used.
const USED_AGAIN: f32 = 4.0;

/// The most that a layer between legacy encodings can gain. One odd character used ten times is one oddity, not ten.
pub(super) fn most_for_layer(old: &[Cell], patch: &Patch, taken: impl Fn(usize) -> bool) -> f32 {
    let mut changed: Vec<(char, bool)> = Vec::new();
    for (_, piece) in patch.pieces.iter().enumerate().filter(|&(index, _)| taken(index)) {
        let (old, new) = (&old[piece.old.clone()], &patch.cells[piece.new.clone()]);
        for (index, cell) in old.iter().enumerate() {
            if old.len() != new.len() && !cell.c.is_ascii() || old.len() == new.len() && new[index].c != cell.c {
                let neighbours = || old[index.saturating_sub(1)..old.len().min(index + 2)].iter().map(|cell| cell.c);
                let breaks_case =
                    neighbours().zip(neighbours().skip(1)).any(|(a, b)| a.is_lowercase() && b.is_uppercase());
                let breaks_script = cell.c > '\u{24F}' && neighbours().any(|c| c.is_ascii_alphabetic());
                changed.push((cell.c, !cell.c.is_alphabetic() || breaks_case || breaks_script));
            }
        }
    }
    changed.sort_unstable();
    let most = |uses: &[(char, bool)]| match uses[uses.len() - 1] {
        (c, _) if c.is_control() => f32::INFINITY,
        (_, is_sign) => USED_AGAIN * (uses.len() as f32).log2() + if is_sign { ADOPTED_SIGN } else { ADOPTED_LETTER },
    };
    changed.chunk_by(|a, b| a.0 == b.0).map(most).sum()
}
