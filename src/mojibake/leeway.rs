//! The benefit of the doubt. Sound text holds things that no language's statistics know: acronyms, faces, alphabets,
//! a letter quoted on its own, the spelling of a small language. Any change to them looks like a gain, so these limits
//! keep what a repair can claim from them within reason.

use unicode_normalization::UnicodeNormalization;

use super::draft::{Cell, Patch};

/// For a word being of no language, and for each of its characters.
const FREE_WORD: f32 = 7.0;
const ASCII: f32 = 5.5;
/// Many keyboards offer it in the apostrophe's place.
const ACUTE_AS_APOSTROPHE: f32 = 6.0;
/// Units and formulas that happen to spell a UTF-8 letter.
const FORMULAS: [[char; 2]; 4] = [['Å', '²'], ['Å', '³'], ['√', 'π'], ['√', '∞']];
const IN_FORMULA: f32 = 2.0;
const NEXT_IN_ALPHABET: f32 = 2.0;
const REPEATED: f32 = 4.0;
const INITIAL: f32 = 6.5;
const IN_ONE_STYLE: f32 = 10.0;
const IN_MIXED_STYLES: f32 = 14.0;
const AMONG_ASCII: f32 = 18.0;
const WIDE: f32 = 17.0;
const LONGEST_ACRONYM: usize = 4;
/// How far back a character counts as repeated.
const RECENT: usize = 3;
/// The fewest letters that make a list: each in both cases, or in alphabetical order.
const LISTED_IN_BOTH_CASES: usize = 6;
const LISTED_IN_ORDER: usize = 8;
const LONGEST_LIST: usize = 128;

/// The most that a word costs as it stands, whatever the statistics say.
pub(super) fn most_for_word(word: &[Cell]) -> f32 {
    let chars = || word.iter().map(|cell| cell.c);
    let is_acronym = (2..=LONGEST_ACRONYM).contains(&word.len()) && chars().all(char::is_uppercase);
    let is_plain_word =
        chars().all(is_letter) && (chars().skip(1).all(char::is_lowercase) || chars().all(char::is_uppercase));
    let has_one_style = is_plain_word || !chars().any(is_letter);
    let is_list = is_list_of_letters(word);
    let is_formula = FORMULAS.iter().any(|formula| chars().skip_while(char::is_ascii_digit).eq(*formula));
    let cost = |(index, c): (usize, char)| {
        let recent = &word[index.saturating_sub(RECENT)..index];
        let follows = |back: &[Cell]| back.iter().rev().zip(1..).all(|(cell, step)| cell.c as u32 + step == c as u32);
        match c {
            _ if c.is_ascii() => ASCII,
            '´' => ACUTE_AS_APOSTROPHE,
            _ if c.is_control() => f32::INFINITY,
            _ if is_formula => IN_FORMULA,
            _ if is_list => NEXT_IN_ALPHABET,
            _ if index >= 2 && follows(&word[index - 2..index]) => NEXT_IN_ALPHABET,
            '\u{2E80}'.. => WIDE,
            _ if recent.iter().any(|cell| cell.c == c) || (index == 1 && word[0].c.to_lowercase().eq([c])) => REPEATED,
            _ if is_acronym => INITIAL,
            _ if has_one_style => IN_ONE_STYLE,
            _ if chars().any(|c| c.is_ascii_alphabetic()) && word.len() > 2 => AMONG_ASCII,
            _ => IN_MIXED_STYLES,
        }
    };
    FREE_WORD + chars().enumerate().map(cost).sum::<f32>()
}

/// Whether it names a language's own letters, once each, as `æøåÆØÅ` and `àâçéèêîôû` do.
fn is_list_of_letters(word: &[Cell]) -> bool {
    let others = || word.iter().map(|cell| cell.c).filter(|c| !c.is_ascii());
    let count = others().count();
    if !(LISTED_IN_BOTH_CASES..=LONGEST_LIST).contains(&count)
        || !others().all(is_letter)
        || others().enumerate().any(|(index, c)| others().take(index).any(|earlier| earlier == c))
    {
        return false;
    }
    let has_capital = |small: char| others().any(|c| c != small && c.to_lowercase().eq([small]));
    let base = |c: char| c.nfd().next().filter(char::is_ascii).map(|base| base.to_ascii_lowercase());
    let bases = || others().filter_map(base);
    // One letter, such as `ß`, may have no partner.
    others().filter(|&c| has_capital(c)).count() * 2 + 1 >= count
        || (bases().count() >= LISTED_IN_ORDER && bases().is_sorted())
}

/// Unicode counts the micro sign and the ordinal indicators as letters, but no word is spelt with them.
fn is_letter(c: char) -> bool {
    c.is_alphabetic() && !matches!(c, 'µ' | 'ª' | 'º' | 'ˆ' | 'ˇ')
}

/// For a text having taken up a letter that its language lacks, or a sign where a letter should be; and for an apostrophe, or
/// a character in a word too short to have a spelling.
const ADOPTED_LETTER: f32 = 17.0;
const ADOPTED_SIGN: f32 = 23.0;
const ON_ITS_OWN: f32 = 1.5;
/// For each doubling of the times that it is used, up to four.
const USED_AGAIN: f32 = 3.0;
/// For all the characters that stand alone, together: a table of them is no more a text than one is.
const ALL_ALONE: f32 = 3.0;
/// How much less a change is worth in a language whose spelling the statistics do not know.
const UNKNOWN_SPELLING: f32 = 12.0;

/// The most that a layer between legacy encodings can gain. One odd character used ten times is one oddity, not ten.
pub(super) fn most_for_layer(old: &[Cell], patch: &Patch, taken: Option<&[bool]>, is_foreign: bool) -> f32 {
    if !patch.layer.keeps_ascii() || patch.layer.lost_escapes() {
        return f32::INFINITY;
    }
    let (mut changed, mut alone) = (Vec::<(char, f32)>::new(), 0.0);
    for piece in patch.taken(taken) {
        let (old, new) = (&old[piece.old.clone()], &patch.cells[piece.new.clone()]);
        if old.len() == 1 && worth(old, 0) == ON_ITS_OWN {
            alone += if new.iter().map(|cell| cell.c).eq([old[0].c]) { 0.0 } else { ON_ITS_OWN };
            continue;
        }
        let is_changed =
            |index: usize| if old.len() == new.len() { old[index].c != new[index].c } else { !old[index].c.is_ascii() };
        changed
            .extend((0..old.len()).filter(|&index| is_changed(index)).map(|index| (old[index].c, worth(old, index))));
    }
    changed.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    let each =
        changed.chunk_by(|a, b| a.0 == b.0).map(|uses| uses[0].1 + USED_AGAIN * (uses.len().min(4) as f32).log2());
    let most = each.sum::<f32>() + alone.min(ALL_ALONE);
    if is_foreign { (most - UNKNOWN_SPELLING).max(0.0) } else { most }
}

/// The most that changing the character at `index` of `word` is worth.
fn worth(word: &[Cell], index: usize) -> f32 {
    let c = word[index].c;
    let around = || word[index.saturating_sub(1)..word.len().min(index + 2)].iter().map(|cell| cell.c);
    let breaks_case = around().zip(around().skip(1)).any(|(a, b)| a.is_lowercase() && b.is_uppercase());
    let touches_ascii = around().any(|c| c.is_ascii_alphabetic());
    // Text copied from a PDF has its accents before their letters.
    let is_loose_accent = matches!(
        (c, word.get(index + 1).map(|next| next.c.to_ascii_lowercase())),
        ('¨', Some('a' | 'e' | 'i' | 'o' | 'u')) | ('¸', Some('c'))
    );
    let is_too_short =
        if c < '\u{2E80}' { word.len() <= 2 && !touches_ascii } else { word.len() == 1 && !is_letter(c) };
    if c.is_control() {
        f32::INFINITY
    } else if is_loose_accent || matches!(c, '´' | '‘' | '’') || is_too_short {
        ON_ITS_OWN
    } else if !is_letter(c) || breaks_case || (c > '\u{24F}' && touches_ascii) {
        ADOPTED_SIGN
    } else {
        ADOPTED_LETTER
    }
}
