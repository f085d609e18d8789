//! Historic encodings of Unicode that UTF-8 replaced, and Morse code. They are only for teaching: no file is read in
//! them.

use crate::codec::text::notation::hex;
use crate::codec::text::typed::parse_hex;
use crate::codec::unicode::safe_excerpt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum HistoricForm {
    #[value(name = "utf-1", alias = "utf1")]
    Utf1,
    #[value(name = "utf-5", alias = "utf5")]
    Utf5,
    #[value(name = "utf-6", alias = "utf6")]
    Utf6,
    #[value(name = "utf-9", alias = "utf9")]
    Utf9,
    #[value(name = "utf-18", alias = "utf18")]
    Utf18,
    Morse,
}

/// UTF-1's ranges past U+00FF: the first code point, the first lead byte, and how many digits of base 190 follow.
const UTF1_RANGES: [(u32, u8, u32); 3] = [(0x100, 0xA1, 1), (0x4016, 0xF6, 2), (0x38E2E, 0xFC, 4)];
const UTF1_BASE: u32 = 190;
const UTF6_PREFIX: &str = "wq--";
/// UTF-18 has plane 14 in the place of plane 3.
const UTF18_SHIFT: u32 = 0xB0000;
/// ITU-R M.1677: each character, then its code.
const MORSE: &str = "A.- B-... C-.-. D-.. E. É..-.. F..-. G--. H.... I.. J.--- K-.- L.-.. M-- N-. O--- P.--. Q--.- R.-. \
    S... T- U..- V...- W.-- X-..- Y-.-- Z--.. 0----- 1.---- 2..--- 3...-- 4....- 5..... 6-.... 7--... 8---.. 9----. \
    ..-.-.- ,--..-- :---... ?..--.. '.----. --....- /-..-. (-.--. )-.--.- \".-..-. =-...- +.-.-. @.--.-.";

/// The error for text that is not valid in the form that the user named.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("'{typed}' is not {}, in which {} is {}", form.name(), EXAMPLE, form.write(EXAMPLE).unwrap_or_default())]
pub(crate) struct NotInHistoricForm {
    form: HistoricForm,
    typed: String,
}

const EXAMPLE: &str = "É1";

impl HistoricForm {
    pub(crate) const ALL: [Self; 6] = [Self::Utf1, Self::Utf5, Self::Utf6, Self::Utf9, Self::Utf18, Self::Morse];

    pub(crate) fn name(self) -> &'static str {
        ["UTF-1", "UTF-5", "UTF-6", "UTF-9", "UTF-18", "Morse"][self as usize]
    }

    /// Encodes `text`. Returns `None` if the form cannot represent one of its characters.
    pub(crate) fn write(self, text: &str) -> Option<String> {
        let codes = text.chars().map(u32::from);
        let words: Vec<String> = match self {
            Self::Utf1 => return Some(hex(&Vec::from_iter(codes.flat_map(utf1)))),
            Self::Utf5 => return Some(codes.map(utf5_number).collect()),
            Self::Utf6 => return Some(utf6(text)),
            Self::Utf9 => codes.flat_map(nonets).map(|nonet| format!("{nonet:03o}")).collect(),
            Self::Utf18 => codes.map(|code| Some(format!("{:06o}", utf18(code)?))).collect::<Option<_>>()?,
            Self::Morse => text.chars().map(|char| morse(char).map(String::from)).collect::<Option<_>>()?,
        };
        Some(words.join(" "))
    }

    /// Decodes `typed`. Only the canonical spelling is accepted, which is the one that [`Self::write`] gives.
    pub(crate) fn read(self, typed: &str) -> Result<String, NotInHistoricForm> {
        let plain = typed.replace(['·', '•'], ".").replace(['–', '−', '_'], "-").to_ascii_uppercase();
        let bare = |written: &str| written.to_ascii_uppercase().replace(char::is_whitespace, "");
        let round_trips = |text: &String| {
            let written = self.write(text).unwrap_or_default();
            !text.is_empty()
                && (self == Self::Utf1 && parse_hex(&written).ok() == parse_hex(typed).ok()
                    || bare(&written) == bare(&plain))
        };
        self.decoded(typed, &plain)
            .filter(round_trips)
            .ok_or_else(|| NotInHistoricForm { form: self, typed: safe_excerpt(typed, 40) })
    }

    fn decoded(self, typed: &str, plain: &str) -> Option<String> {
        let octal =
            || plain.split_whitespace().map(|word| u32::from_str_radix(word, 8).ok()).collect::<Option<Vec<_>>>();
        let codes = match self {
            Self::Utf1 => from_utf1(&parse_hex(typed).ok()?)?,
            Self::Utf5 => parse_utf5_numbers(plain.trim()).collect::<Option<_>>()?,
            Self::Utf6 => return from_utf6(plain.trim()),
            Self::Utf9 => {
                let value = |nonets: &[u32]| {
                    nonets.iter().fold(0, |value: u32, nonet| value.saturating_mul(256) | nonet & 0xFF)
                };
                octal()?.split_inclusive(|nonet| *nonet < 0x100).map(value).collect()
            }
            Self::Utf18 => {
                octal()?.into_iter().map(|it| if it < 0x30000 { it } else { it.saturating_add(UTF18_SHIFT) }).collect()
            }
            Self::Morse => {
                let char_of = |word| morse_table().find(|(_, code)| *code == word).map(|(char, _)| char);
                return plain.split_whitespace().map(char_of).collect();
            }
        };
        codes.into_iter().map(char::from_u32).collect()
    }

    /// Explains in one line each how `char` is encoded and how it is decoded again.
    pub(crate) fn steps(self, char: char) -> Option<[String; 2]> {
        let code = u32::from(char);
        let written = self.write(char.encode_utf8(&mut [0; 4]))?;
        Some(match self {
            Self::Utf1 => utf1_steps(code, &written),
            Self::Utf5 | Self::Utf6 if char == '-' && self == Self::Utf6 => {
                ["a hyphen stays".into(), "a hyphen".into()]
            }
            Self::Utf5 => {
                let letter = &written[..1];
                let first = &format!("{code:X}")[..1];
                [
                    format!("hex, with the first digit {first} as {letter}"),
                    format!("{letter} is {first}, so 0x{code:X}"),
                ]
            }
            Self::Utf6 => {
                let units = Vec::from_iter(char.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("0x{unit:04X}")));
                [format!("{UTF6_PREFIX}, then its UTF-16 as in UTF-5"), format!("the UTF-16 {}", units.join(" "))]
            }
            Self::Utf9 => {
                let bytes = Vec::from_iter(nonets(code).map(|nonet| nonet as u8));
                [
                    "octal: its bytes, with a ninth bit for “more”".into(),
                    format!("without those bits, the bytes {}", hex(&bytes)),
                ]
            }
            Self::Utf18 if code > 0x2FFFF => [
                "octal: 18 bits, with plane 14 as plane 3".into(),
                format!("0x{:X} + 0x{UTF18_SHIFT:X}", code - UTF18_SHIFT),
            ],
            Self::Utf18 => ["octal: the code point in 18 bits".into(), format!("octal {written} is 0x{code:X}")],
            Self::Morse => ["from a table, without case".into(), self.read(&written).map(|it| format!("“{it}”")).ok()?],
        })
    }
}

/// Returns the first code point of the range that holds `code`, and the distance from it in base 190. The first digit
/// goes into the lead byte.
fn utf1_digits(code: u32) -> Option<(u32, Vec<u32>)> {
    let &(start, _, len) = UTF1_RANGES.iter().rfind(|(start, ..)| *start <= code)?;
    Some((start, (0..=len).rev().map(|place| (code - start) / UTF1_BASE.pow(place) % UTF1_BASE).collect()))
}

/// Explains how UTF-1 encodes `code` as the bytes `written`, and how it decodes them.
fn utf1_steps(code: u32, written: &str) -> [String; 2] {
    let Some((start, digits)) = utf1_digits(code) else {
        return match code {
            ..0xA0 => ["below 0xA0, the byte itself".into(), format!("0x{written}")],
            _ => ["up to 0xFF, A0 and the byte".into(), format!("without A0, 0x{code:X}")],
        };
    };
    let listed = Vec::from_iter(digits.iter().map(u32::to_string)).join(", ");
    let mut sum = digits[0].to_string();
    for digit in &digits[1..] {
        sum = if sum.contains('+') { format!("({sum}) × 190 + {digit}") } else { format!("{sum} × 190 + {digit}") };
    }
    [format!("its distance from 0x{start:X} in base 190: {listed}"), format!("0x{start:X} + {sum}")]
}

fn utf1(code: u32) -> Vec<u8> {
    let Some((start, digits)) = utf1_digits(code) else {
        return if code < 0xA0 { vec![code as u8] } else { vec![0xA0, code as u8] };
    };
    let lead = UTF1_RANGES.iter().find(|range| range.0 == start).map_or(0, |(_, lead, _)| *lead);
    let trails = digits[1..].iter().map(|&digit| digit as u8 + if digit < 0x5E { 0x21 } else { 0x42 });
    std::iter::once(lead + digits[0] as u8).chain(trails).collect()
}

fn from_utf1(bytes: &[u8]) -> Option<Vec<u32>> {
    let mut bytes = bytes.iter().copied();
    let mut codes = Vec::new();
    while let Some(lead) = bytes.next() {
        codes.push(match UTF1_RANGES.iter().rfind(|(_, first, _)| *first <= lead) {
            None if lead == 0xA0 => bytes.next()?.into(),
            None => lead.into(),
            Some(&(start, first, len)) => (0..len)
                .try_fold(u32::from(lead - first), |value, _| {
                    let trail = bytes.next()?;
                    value
                        .checked_mul(UTF1_BASE)?
                        .checked_add(trail.checked_sub(if trail < 0xA0 { 0x21 } else { 0x42 })?.into())
                })?
                .checked_add(start)?,
        });
    }
    Some(codes)
}

/// Writes a number as UTF-5 does: in hex, with the first digit replaced by a letter from `G` to `V`.
fn utf5_number(value: u32) -> String {
    let digits = format!("{value:X}");
    let first = value >> (4 * (digits.len() - 1));
    format!("{}{}", char::from(b'G' + first as u8), &digits[1..])
}

/// Parses a run of numbers that [`utf5_number`] wrote.
fn parse_utf5_numbers(written: &str) -> impl Iterator<Item = Option<u32>> {
    written.as_bytes().chunk_by(|_, next| next.is_ascii_hexdigit()).map(|number| {
        let first = number[0].checked_sub(b'G').filter(|digit| *digit < 16)?;
        number[1..]
            .iter()
            .try_fold(u32::from(first), |value, &digit| Some(value.checked_mul(16)? | char::from(digit).to_digit(16)?))
    })
}

/// UTF-6's prefixes for code units that share their high byte or high digit, with the number of bits that each unit
/// keeps.
const UTF6_SHARING: [(char, u32); 2] = [('Y', 8), ('Z', 12)];

fn utf6(text: &str) -> String {
    let units = || text.encode_utf16().map(u32::from);
    let others = Vec::from_iter(units().filter(|unit| *unit != u32::from('-')));
    let is_shared =
        |(_, bits): &(char, u32)| others.len() > 1 && others.iter().all(|unit| unit >> bits == others[0] >> bits);
    let (start, bits) = UTF6_SHARING
        .into_iter()
        .find(is_shared)
        .map_or((String::new(), 16), |(mark, bits)| (format!("{mark}{}", utf5_number(others[0] >> bits)), bits));
    let written =
        units().map(|unit| if unit == u32::from('-') { "-".into() } else { utf5_number(unit & ((1 << bits) - 1)) });
    format!("{UTF6_PREFIX}{start}{}", String::from_iter(written)).to_ascii_lowercase()
}

fn from_utf6(written: &str) -> Option<String> {
    let body = written.strip_prefix(&UTF6_PREFIX.to_ascii_uppercase())?;
    let sharing = UTF6_SHARING.into_iter().find(|(mark, _)| body.starts_with(*mark));
    let mut units = Vec::new();
    let mut high = sharing.is_none().then_some(0);
    for (index, part) in body[usize::from(sharing.is_some())..].split('-').enumerate() {
        units.extend((index > 0).then_some(u16::from(b'-')));
        for number in parse_utf5_numbers(part) {
            match high {
                Some(high) => units.push(u16::try_from(high | number?).ok()?),
                None => high = Some(number? << sharing?.1),
            }
        }
    }
    String::from_utf16(&units).ok()
}

/// Returns the 9-bit units of UTF-9.
fn nonets(code: u32) -> impl Iterator<Item = u32> {
    let len = (4 - code.leading_zeros() / 8).max(1);
    (0..len).rev().map(move |place| code >> (8 * place) & 0xFF | u32::from(place > 0) << 8)
}

fn utf18(code: u32) -> Option<u32> {
    match code >> 16 {
        0..=2 => Some(code),
        14 => Some(code - UTF18_SHIFT),
        _ => None,
    }
}

fn morse_table() -> impl Iterator<Item = (char, &'static str)> {
    let entries =
        MORSE.split(' ').filter_map(|entry| entry.chars().next().map(|char| (char, &entry[char.len_utf8()..])));
    entries.chain([(' ', "/")])
}

fn morse(char: char) -> Option<&'static str> {
    let capital = if char == 'é' { 'É' } else { char.to_ascii_uppercase() };
    morse_table().find(|(known, _)| *known == capital).map(|(_, code)| code)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn writes_and_reads_the_published_examples() {
        for (form, text, written) in [
            (HistoricForm::Utf1, "A\u{A0}Āŝ\u{15E}", "41 A0 A0 A1 21 A1 7E A1 A0"),
            (HistoricForm::Utf1, "\u{4016}\u{10FFFF}", "F6 21 21 FC 21 39 6E 6C"),
            (HistoricForm::Utf5, "A≢Α.", "K1I262J91IE"),
            (HistoricForm::Utf5, "日本語", "M5E5M72COA9E"),
            (HistoricForm::Utf6, "موقع", "wq--ymk5k8k2j9"),
            (HistoricForm::Utf6, "a-ą", "wq--zgm1-h05"),
            (HistoricForm::Utf9, "AΑ𐌰", "101 403 221 401 403 060"),
            (HistoricForm::Utf18, "Α𐌰\u{E0041}", "001621 201460 600101"),
            (HistoricForm::Morse, "SOS 1.", "... --- ... / .---- .-.-.-"),
        ] {
            assert_eq!((form.write(text).as_deref(), form.read(written).as_deref()), (Some(written), Ok(text)));
        }
        assert_eq!([HistoricForm::Utf18.write("\u{30000}"), HistoricForm::Morse.write("ą")], [None, None]);
        assert_eq!(HistoricForm::Utf1.steps('ŝ').unwrap()[1], "0x100 + 0 × 190 + 93");
    }

    #[test]
    fn refuses_what_the_form_would_not_write() {
        for (form, typed) in [
            (HistoricForm::Utf1, "A1"),
            (HistoricForm::Utf5, "G41"),
            (HistoricForm::Utf9, "401"),
            (HistoricForm::Morse, "........"),
        ] {
            assert!(form.read(typed).unwrap_err().to_string().contains("is not"), "{typed}");
        }
    }

    proptest! {
            #![proptest_config(crate::codec::encoding::samples::seeded(300))]
            #[test]
            fn every_form_reads_what_it_writes(text in "(\\PC|[-a-c]|[а-я]){1,5}", junk in "(wq--)?[-0-9A-Za-z .é]{0,14}") {
                for form in HistoricForm::ALL {
                    let written = form.write(&text);
    let _ = form.read(&junk);
                    let expected = if form == HistoricForm::Morse { text.to_uppercase() } else { text.clone() };
                    prop_assert!(written.is_none_or(|written| form.read(&written) == Ok(expected)), "{form:?}");
                }
            }
        }
}
