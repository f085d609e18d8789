//! The finding `confusable`: a letter from another script that looks like the right one, such as a Cyrillic `а` in a
//! Latin word.
//!
//! A word is reported only if replacing its look-alikes puts all of it in one script, which is called the host. The
//! rest of this file recognizes the words that mix scripts on purpose.

use icu_properties::props::Script;

use super::cursor::{TextCursor, is_mark, script};

use super::{Explanation, Problem, Rule, RuleContext};
use crate::analysis::findings::explanation::quoted;
use crate::analysis::findings::kind::{Descriptor, RepairPolicy};
use crate::analysis::findings::{Advice, Finding, Kind, Severity};
use crate::codec::unicode::{Facts, mention};

pub(in crate::analysis::findings) const KIND: Descriptor = Descriptor::new(
    "confusable",
    Severity::Warning,
    RepairPolicy::OnRequest,
    "A look-alike from another script inside a word",
)
.found_by(Rule { also_accepts: is_candidate, ..Rule::of(|_| false, look) });

/// The first bytes in UTF-8 of Cyrillic, of Greek and of Armenian.
pub(super) const LEAD_BYTES: [&[u8]; 3] = [&[0xD0, 0xD1, 0xD2, 0xD3, 0xD4], &[0xCE, 0xCF], &[0xD5, 0xD6]];
const SCRIPTS: [Script; 4] = [Script::Latin, Script::Cyrillic, Script::Greek, Script::Armenian];

/// Letters that look alike, with a row for each of [`SCRIPTS`]. Unicode's list of confusables is too broad to use for
/// replacing: it pairs б with 6 and г with r.
const LOOK_ALIKES: [&str; 4] = [
    "ABCEHIJKMNOPSTXYZacehijopsxyundËëÏï",
    "АВСЕНІЈКМ ОРЅТХУ асеһіјорѕху  ԁЁёЇї",
    "ΑΒϹΕΗΙͿΚΜΝΟΡ ΤΧΥΖ ϲ   ϳο         Ϊ ",
    "          Օ Տ       հ  օ    սո     ",
];
/// Greek letters that are symbols at the edge of a Latin word (TNFα, hν), and look-alikes only in its middle.
const GREEK_SYMBOLS: [(char, char); 5] = [('α', 'a'), ('ι', 'i'), ('ν', 'v'), ('ρ', 'p'), ('υ', 'u')];

fn is_candidate(char: char) -> bool {
    char.is_ascii_alphabetic() || matches!(char, '\u{0375}'..='\u{058F}') && char.is_alphabetic()
}

/// Returns the letter of the script `host` that looks like `char`.
fn twin(char: char, host: usize) -> Option<char> {
    let column = LOOK_ALIKES.iter().find_map(|row| row.chars().position(|letter| letter == char));
    let listed = column.and_then(|column| LOOK_ALIKES[host].chars().nth(column)).filter(|twin| *twin != ' ');
    // A rare letter never belongs in a Latin word, so Unicode's broad list is safe for it.
    let is_rare = host == 0 && !matches!(char, 'Ά'..='ώ' | 'Ѐ'..='џ' | 'Ա'..='և');
    listed.or_else(|| {
        let skeleton: Vec<char> =
            is_rare.then(|| unicode_security::skeleton(char.encode_utf8(&mut [0; 4])).collect())?;
        skeleton.first().copied().filter(|twin| skeleton.len() == 1 && twin.is_ascii_alphabetic())
    })
}

/// Checks the word at `place`, and returns where it ends.
fn look(place: TextCursor<'_>, context: &mut RuleContext<'_>) -> usize {
    let mut range = place.around(|char| char.is_alphabetic() || is_mark(char));
    // The letter of `\n`, the two of roff's `\fB`, and those of a placeholder belong to no word.
    let word = &place.text[range.clone()];
    range.start += match place.moved_to(range.start).previous() {
        _ if let Some(len) = placeholder_len(place.moved_to(range.start).before(), word) => len,
        Some('\\') if word.starts_with('f') && word[1..].starts_with(['B', 'I', 'P', 'R']) => 2,
        Some('\\') if word.starts_with(|char: char| char.is_ascii()) => 1,
        // Neither does the letter of an option, as in -BЧИСЛО.
        Some('-')
            if place.text[..range.start - 1].ends_with([' ', '[', '\n'])
                && word.starts_with(|char: char| char.is_ascii()) =>
        {
            1
        }
        _ => 0,
    };
    let start = place.moved_to(range.start);
    let end = place.moved_to(range.end);
    let letters: Vec<char> = place.text[range.clone()].chars().collect();
    // Two letters between signs are more often the ends of two ranges, as in [a-zа-я].
    let is_whole_word = [start.previous(), end.char()].iter().all(|edge| !matches!(edge, Some('-' | '_' | '0'..='9')));
    if (letters.len() > 2 || is_whole_word)
        && let Some(repaired) = repaired(&letters, start)
        && let Some((&intruder, &twin)) = letters.iter().zip(&repaired).find(|(old, new)| old != new)
    {
        let problem = Problem::with_remedy(range.clone(), LookAlike { intruder, twin }, String::from_iter(&repaired));
        let is_sure = !may_be_misread(&letters, &repaired, start) && !lacks_support_on_line(&letters, &repaired, start);
        context.problems.push(if is_sure { problem } else { Problem { is_sure: false, ..problem } });
    }
    range.end
}

/// Counts the bytes at the start of `word` that end a placeholder which `before` begins: `%s`, `%1$-5ld`, `%(name)s`,
/// `$name`.
fn placeholder_len(before: &str, word: &str) -> Option<usize> {
    let ascii = word.bytes().take_while(u8::is_ascii).count();
    let bare = before.strip_suffix(')').and_then(|named| Some(named.rsplit_once('(')?.0)).unwrap_or(before);
    if bare.trim_end_matches(|char| "0123456789$.*#+-'".contains(char)).ends_with('%') {
        let sizes = word.bytes().take_while(|byte| b"hlLqjzt".contains(byte)).count();
        return Some(ascii.min(sizes + 1));
    }
    let name_start = before.trim_end_matches(|char: char| char.is_ascii_alphanumeric() || char == '_');
    name_start.ends_with(['$', '@', '&', '{']).then_some(ascii)
}

/// Whether a Latin word's look-alikes may be accented letters that were read in a Cyrillic or Greek code page, as in
/// `voilа`. That shows in another word of the line, which no look-alike explains.
fn may_be_misread(letters: &[char], repaired: &[char], place: TextCursor<'_>) -> bool {
    let is_mixed = |word: &[char]| word.iter().any(char::is_ascii) && word.iter().any(|char| matches!(char, 'Ά'..='џ'));
    let mut words = place.line().split(|char: char| !char.is_alphabetic()).map(|word| Vec::from_iter(word.chars()));
    repaired.iter().all(char::is_ascii)
        && words.any(|word| word != letters && is_mixed(&word) && in_script(&word, 0).is_none())
}

/// Whether the repair would change most of the word from Latin to a script that no other word of the line has, as in
/// `Josй`.
fn lacks_support_on_line(letters: &[char], repaired: &[char], place: TextCursor<'_>) -> bool {
    let mut changed = letters.iter().zip(repaired).filter(|(old, new)| old != new);
    let is_most = changed.clone().count() * 2 >= letters.len();
    let Some(host) = changed.next().map(|(_, new)| script(*new)).filter(|host| is_most && *host != Script::Latin)
    else {
        return false;
    };
    let is_in_host = |word: &str| word.chars().count() > 1 && word.chars().all(|char| script(char) == host);
    !place.line().split(|char: char| !char.is_alphabetic()).any(is_in_host)
}

/// Returns the word in a single script, if replacing look-alikes achieves that.
fn repaired(letters: &[char], place: TextCursor<'_>) -> Option<Vec<char>> {
    let count =
        |host: usize, text: &mut dyn Iterator<Item = char>| text.filter(|char| script(*char) == SCRIPTS[host]).count();
    let hosts = (0..SCRIPTS.len()).filter(|host| letters.iter().any(|char| script(*char) == SCRIPTS[*host]));
    let readings = hosts.filter_map(|host| Some((host, in_script(letters, host)?)));
    let weight = |host| (count(host, &mut letters.iter().copied()), count(host, &mut place.line().chars()));
    let (host, repaired) = readings.max_by_key(|(host, _)| weight(*host))?;
    // Formulas set Greek and Latin letters side by side, as in Hα and ΔT.
    if SCRIPTS[host] == Script::Greek && (weight(host).0 * 2 <= letters.len() || letters.len() < 4) {
        return None;
    }
    (!is_inflected_name(letters, place) && !has_palochka(letters)).then_some(repaired)
}

/// Returns `letters` with each one replaced by its look-alike in `SCRIPTS[host]`, or `None` if one has none.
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

/// Whether the word is a Latin name with a Cyrillic ending in Cyrillic prose, such as Linuxа or PCом.
fn is_inflected_name(letters: &[char], place: TextCursor<'_>) -> bool {
    let is_cyrillic = |char: &char| script(*char) == Script::Cyrillic;
    let (name, ending) = letters.split_at(letters.iter().take_while(|char| char.is_ascii()).count());
    let is_name = name.len() > 1
        && (name.iter().all(char::is_ascii_uppercase) || name.iter().any(|char| twin(*char, 1).is_none()));
    is_name
        && (1..=3).contains(&ending.len())
        && ending.iter().all(|char| is_cyrillic(char) && char.is_lowercase())
        && place.line().chars().filter(is_cyrillic).count() > ending.len() + 2
}

/// Whether the word has a Latin I for the letter palochka, which is how the languages of the Caucasus are usually
/// typed.
fn has_palochka(letters: &[char]) -> bool {
    letters.iter().any(|char| char.is_lowercase())
        && letters.windows(2).any(|pair| pair[1] == 'I' && script(pair[0]) == Script::Cyrillic)
}

#[derive(Debug)]
struct LookAlike {
    /// The first letter of the wrong script.
    intruder: char,
    /// The letter that it looks like.
    twin: char,
}

impl Explanation for LookAlike {
    fn kind(&self) -> Kind {
        Kind::Confusable
    }

    fn headline(&self, _: &Finding) -> String {
        let script = |char: char| Facts(char.into()).script_name();
        format!("{} {} for {} {}", script(self.intruder), mention(self.intruder), script(self.twin), self.twin)
    }

    fn advice(&self, finding: &Finding) -> Advice {
        let commands = match finding.offer() {
            Some(_) if finding.is_sure() => "`fix --also confusable` replaces the look-alike.",
            _ => "Here it may be mojibake or a part of the syntax, so `fix` leaves it.",
        };
        let origin = "Typical of a switched keyboard layout, or of spoofing.";
        Advice::new(
            format!("The word {} mixes scripts, so it matches nothing. {origin}", quoted(finding.text())),
            commands,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_of_twins_has_its_script_and_the_same_columns() {
        for (row, wanted) in LOOK_ALIKES.into_iter().zip(SCRIPTS) {
            assert_eq!(row.chars().count(), LOOK_ALIKES[0].chars().count(), "{row}");
            assert!(row.chars().all(|char| char == ' ' || script(char) == wanted), "{row}");
        }
        let twins = [('С', 0), ('p', 1), ('Ρ', 1), ('ο', 0), ('օ', 0), ('ո', 0), ('ԝ', 0), ('ï', 1)]
            .map(|(char, host)| twin(char, host));
        assert_eq!(twins, ['C', 'р', 'Р', 'o', 'o', 'n', 'w', 'ї'].map(Some));
    }
}
