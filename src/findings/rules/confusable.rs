//! Letters of one script that pose as those of another, inside a word.

use icu_properties::props::Script;

use super::place::{Place, is_mark, script};
use super::{Cause, Spot};

/// The first bytes in UTF-8 of Cyrillic, of Greek and of Armenian.
pub(super) const LEAD_BYTES: [&[u8]; 3] = [&[0xD0, 0xD1, 0xD2, 0xD3, 0xD4], &[0xCE, 0xCF], &[0xD5, 0xD6]];
const SCRIPTS: [Script; 4] = [Script::Latin, Script::Cyrillic, Script::Greek, Script::Armenian];

/// Letters that are drawn alike, in the order of [`SCRIPTS`]. Unicode's list of confusables is too wide to replace by:
/// it has б for 6 and г for r.
const TWINS: [&str; 4] = [
    "ABCEHIJKMNOPSTXYZacehijopsxyundËëÏï",
    "АВСЕНІЈКМ ОРЅТХУ асеһіјорѕху  ԁЁёЇї",
    "ΑΒϹΕΗΙͿΚΜΝΟΡ ΤΧΥΖ ϲ   ϳο         Ϊ ",
    "          Օ Տ       հ  օ    սո     ",
];
/// Greek letters that are symbols at the edge of a Latin word (TNFα, hν), and look-alikes only in its middle.
const GREEK_SYMBOLS: [(char, char); 5] = [('α', 'a'), ('ι', 'i'), ('ν', 'v'), ('ρ', 'p'), ('υ', 'u')];

pub(super) fn is_candidate(char: char) -> bool {
    char.is_ascii_alphabetic() || matches!(char, '\u{0370}'..='\u{058F}') && char.is_alphabetic()
}

/// The letter of `host` that `char` looks like.
fn twin(char: char, host: usize) -> Option<char> {
    let column = TWINS.iter().find_map(|row| row.chars().position(|letter| letter == char));
    let listed = column.and_then(|column| TWINS[host].chars().nth(column)).filter(|twin| *twin != ' ');
    // A rare letter has no business in a Latin word, so there the wide list will do.
    let is_rare = host == 0 && !matches!(char, 'Ά'..='ώ' | 'Ѐ'..='џ' | 'Ա'..='և');
    listed.or_else(|| {
        let skeleton: Vec<char> =
            is_rare.then(|| unicode_security::skeleton(char.encode_utf8(&mut [0; 4])).collect())?;
        skeleton.first().copied().filter(|twin| skeleton.len() == 1 && twin.is_ascii_alphabetic())
    })
}

pub(super) fn look(place: Place<'_>, spots: &mut Vec<Spot>) -> usize {
    let mut range = place.around(|char| char.is_alphabetic() || is_mark(char));
    // The letter of `\n` or `%s`, or the two of roff's `\fB`, belong to no word.
    let word = &place.text[range.clone()];
    range.start += match place.moved_to(range.start).previous() {
        Some('\\') if word.starts_with('f') && word[1..].starts_with(['B', 'I', 'P', 'R']) => 2,
        Some('\\' | '%') if word.starts_with(|char: char| char.is_ascii()) => 1,
        // Nor does the letter of an option, as in -BЧИСЛО.
        Some('-')
            if place.text[..range.start - 1].ends_with([' ', '[', '\n'])
                && word.starts_with(|char: char| char.is_ascii()) =>
        {
            1
        }
        _ => 0,
    };
    let (start, end) = (place.moved_to(range.start), place.moved_to(range.end));
    let letters: Vec<char> = place.text[range.clone()].chars().collect();
    // Two letters between signs are more often the ends of two ranges, as in [a-zа-я].
    let stands_free = [start.previous(), end.char()].iter().all(|edge| !matches!(edge, Some('-' | '_' | '0'..='9')));
    if (letters.len() > 2 || stands_free)
        && let Some(mended) = mended(&letters, start)
        && let Some((&intruder, &twin)) = letters.iter().zip(&mended).find(|(old, new)| old != new)
    {
        spots.push(Spot::mended(range.clone(), Cause::Confusable { intruder, twin }, String::from_iter(mended)));
    }
    range.end
}

/// The word in one script, if swapping look-alikes gets it there.
fn mended(letters: &[char], place: Place<'_>) -> Option<Vec<char>> {
    let count =
        |host: usize, text: &mut dyn Iterator<Item = char>| text.filter(|char| script(*char) == SCRIPTS[host]).count();
    let hosts = (0..SCRIPTS.len()).filter(|host| letters.iter().any(|char| script(*char) == SCRIPTS[*host]));
    let readings = hosts.filter_map(|host| Some((host, in_script(letters, host)?)));
    let weight = |host| (count(host, &mut letters.iter().copied()), count(host, &mut place.line().chars()));
    let (host, mended) = readings.max_by_key(|(host, _)| weight(*host))?;
    // Formulas set Greek and Latin letters side by side, as in Hα and ΔT.
    if SCRIPTS[host] == Script::Greek && (weight(host).0 * 2 <= letters.len() || letters.len() < 4) {
        return None;
    }
    (!is_inflected_name(letters, place) && !has_palochka(letters)).then_some(mended)
}

fn in_script(letters: &[char], host: usize) -> Option<Vec<char>> {
    let is_inside = |index: usize| {
        let is_plain =
            |index: Option<usize>| index.and_then(|index| letters.get(index)).is_some_and(char::is_ascii_lowercase);
        letters.len() > 3 && is_plain(index.checked_sub(1)) && is_plain(Some(index + 1))
    };
    let swapped =
        letters.iter().enumerate().map(|(index, &char)| match GREEK_SYMBOLS.iter().find(|pair| pair.0 == char) {
            _ if script(char) == SCRIPTS[host] || !SCRIPTS.contains(&script(char)) => Some(char),
            Some(&(_, latin)) => (host == 0 && is_inside(index)).then_some(latin),
            None => twin(char, host),
        });
    swapped.collect()
}

/// A Latin name with a Cyrillic ending in Cyrillic prose, such as Linuxа or PCом.
fn is_inflected_name(letters: &[char], place: Place<'_>) -> bool {
    let is_cyrillic = |char: &char| script(*char) == Script::Cyrillic;
    let (name, ending) = letters.split_at(letters.iter().take_while(|char| char.is_ascii()).count());
    let is_name = name.len() > 1
        && (name.iter().all(char::is_ascii_uppercase) || name.iter().any(|char| twin(*char, 1).is_none()));
    is_name
        && (1..=3).contains(&ending.len())
        && ending.iter().all(|char| is_cyrillic(char) && char.is_lowercase())
        && place.line().chars().filter(is_cyrillic).count() > ending.len() + 2
}

/// The languages of the Caucasus are usually typed with a Latin I for their letter palochka.
fn has_palochka(letters: &[char]) -> bool {
    letters.iter().any(|char| char.is_lowercase())
        && letters.windows(2).any(|pair| pair[1] == 'I' && script(pair[0]) == Script::Cyrillic)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_of_twins_has_its_script_and_the_same_columns() {
        for (row, wanted) in TWINS.into_iter().zip(SCRIPTS) {
            assert_eq!(row.chars().count(), TWINS[0].chars().count(), "{row}");
            assert!(row.chars().all(|char| char == ' ' || script(char) == wanted), "{row}");
        }
        let twins = [('С', 0), ('p', 1), ('Ρ', 1), ('ο', 0), ('օ', 0), ('ո', 0), ('ԝ', 0), ('ï', 1)]
            .map(|(char, host)| twin(char, host));
        assert_eq!(twins, ['C', 'р', 'Р', 'o', 'o', 'n', 'w', 'ї'].map(Some));
    }
}
