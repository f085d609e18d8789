//! Gives the Unicode name of a code point, and finds a character by its name.
//!
//! Names come from the unicode_names2 crate. The tables here add the controls, which have only aliases, and
//! abbreviations such as `ZWJ`.

use std::borrow::Cow;

use icu_properties::props::GeneralCategory;

use super::Facts;

/// U+0000 to U+001F, then U+007F to U+009F: the standard gives these aliases, and no names.
const CONTROLS: [(&str, &str); 65] = [
    ("NUL", "NULL"),
    ("SOH", "START OF HEADING"),
    ("STX", "START OF TEXT"),
    ("ETX", "END OF TEXT"),
    ("EOT", "END OF TRANSMISSION"),
    ("ENQ", "ENQUIRY"),
    ("ACK", "ACKNOWLEDGE"),
    ("BEL", "ALERT"),
    ("BS", "BACKSPACE"),
    ("TAB", "CHARACTER TABULATION"),
    ("LF", "LINE FEED"),
    ("VT", "LINE TABULATION"),
    ("FF", "FORM FEED"),
    ("CR", "CARRIAGE RETURN"),
    ("SO", "SHIFT OUT"),
    ("SI", "SHIFT IN"),
    ("DLE", "DATA LINK ESCAPE"),
    ("DC1", "DEVICE CONTROL ONE"),
    ("DC2", "DEVICE CONTROL TWO"),
    ("DC3", "DEVICE CONTROL THREE"),
    ("DC4", "DEVICE CONTROL FOUR"),
    ("NAK", "NEGATIVE ACKNOWLEDGE"),
    ("SYN", "SYNCHRONOUS IDLE"),
    ("ETB", "END OF TRANSMISSION BLOCK"),
    ("CAN", "CANCEL"),
    ("EM", "END OF MEDIUM"),
    ("SUB", "SUBSTITUTE"),
    ("ESC", "ESCAPE"),
    ("FS", "FILE SEPARATOR"),
    ("GS", "GROUP SEPARATOR"),
    ("RS", "RECORD SEPARATOR"),
    ("US", "UNIT SEPARATOR"),
    ("DEL", "DELETE"),
    ("PAD", "PADDING CHARACTER"),
    ("HOP", "HIGH OCTET PRESET"),
    ("BPH", "BREAK PERMITTED HERE"),
    ("NBH", "NO BREAK HERE"),
    ("IND", "INDEX"),
    ("NEL", "NEXT LINE"),
    ("SSA", "START OF SELECTED AREA"),
    ("ESA", "END OF SELECTED AREA"),
    ("HTS", "CHARACTER TABULATION SET"),
    ("HTJ", "CHARACTER TABULATION WITH JUSTIFICATION"),
    ("VTS", "LINE TABULATION SET"),
    ("PLD", "PARTIAL LINE FORWARD"),
    ("PLU", "PARTIAL LINE BACKWARD"),
    ("RI", "REVERSE LINE FEED"),
    ("SS2", "SINGLE SHIFT TWO"),
    ("SS3", "SINGLE SHIFT THREE"),
    ("DCS", "DEVICE CONTROL STRING"),
    ("PU1", "PRIVATE USE ONE"),
    ("PU2", "PRIVATE USE TWO"),
    ("STS", "SET TRANSMIT STATE"),
    ("CCH", "CANCEL CHARACTER"),
    ("MW", "MESSAGE WAITING"),
    ("SPA", "START OF GUARDED AREA"),
    ("EPA", "END OF GUARDED AREA"),
    ("SOS", "START OF STRING"),
    ("SGC", "SINGLE GRAPHIC CHARACTER INTRODUCER"),
    ("SCI", "SINGLE CHARACTER INTRODUCER"),
    ("CSI", "CONTROL SEQUENCE INTRODUCER"),
    ("ST", "STRING TERMINATOR"),
    ("OSC", "OPERATING SYSTEM COMMAND"),
    ("PM", "PRIVACY MESSAGE"),
    ("APC", "APPLICATION PROGRAM COMMAND"),
];

const ABBREVIATIONS: [(u32, &str); 26] = [
    (0x20, "SP"),
    (0xA0, "NBSP"),
    (0xAD, "SHY"),
    (0x34F, "CGJ"),
    (0x61C, "ALM"),
    (0x180E, "MVS"),
    (0x200B, "ZWSP"),
    (0x200C, "ZWNJ"),
    (0x200D, "ZWJ"),
    (0x200E, "LRM"),
    (0x200F, "RLM"),
    (0x2028, "LSEP"),
    (0x2029, "PSEP"),
    (0x202A, "LRE"),
    (0x202B, "RLE"),
    (0x202C, "PDF"),
    (0x202D, "LRO"),
    (0x202E, "RLO"),
    (0x202F, "NNBSP"),
    (0x2060, "WJ"),
    (0x2066, "LRI"),
    (0x2067, "RLI"),
    (0x2068, "FSI"),
    (0x2069, "PDI"),
    (0xFE0E, "VS15"),
    (0xFE0F, "VS16"),
];

/// Returns the abbreviation and the alias of a control character.
pub(super) fn control(code_point: u32) -> Option<(&'static str, &'static str)> {
    match code_point {
        ..0x20 => Some(CONTROLS[code_point as usize]),
        0x7F..=0x9F => Some(CONTROLS[code_point as usize - 0x7F + 0x20]),
        _ => None,
    }
}

/// Returns the usual short name of a character that cannot be seen, such as `ZWJ`.
pub(crate) fn abbreviation(code_point: u32) -> Option<&'static str> {
    let listed = || ABBREVIATIONS.iter().find(|(listed, _)| *listed == code_point).map(|(_, short)| *short);
    control(code_point).map(|(short, _)| short).or_else(listed).or((code_point == 0xFEFF).then_some("BOM"))
}

pub(crate) fn name(code_point: u32) -> Option<Cow<'static, str>> {
    match control(code_point) {
        Some((_, alias)) => Some(alias.into()),
        None => Some(unicode_names2::name(char::from_u32(code_point)?)?.to_string().into()),
    }
}

/// Returns the name of a code point, or a description such as `(private use)` if it has none.
pub(crate) fn label(code_point: u32) -> Cow<'static, str> {
    let facts = Facts(code_point);
    name(code_point).unwrap_or_else(|| match facts.category() {
        GeneralCategory::Surrogate if code_point < 0xDC00 => "(high surrogate)".into(),
        GeneralCategory::Surrogate => "(low surrogate)".into(),
        GeneralCategory::PrivateUse => "(private use)".into(),
        GeneralCategory::Unassigned if facts.is_noncharacter() => "(noncharacter)".into(),
        GeneralCategory::Unassigned => "(unassigned)".into(),
        // The names lag a Unicode version behind the other properties.
        _ => format!("(a character of {})", facts.block_name()).into(),
    })
}

/// Returns the character with this name, alias or abbreviation, in either case.
pub(crate) fn by_name(wanted: &str) -> Option<char> {
    let wanted = wanted.trim();
    if wanted.is_empty() || !wanted.is_ascii() || !wanted.starts_with(|char: char| char.is_ascii_alphabetic()) {
        return None;
    }
    let is_wanted = |name: &str| name.eq_ignore_ascii_case(wanted);
    let special =
        (0..=0x9F).chain(ABBREVIATIONS.map(|(code_point, _)| code_point)).chain([0xFEFF]).find(|&code_point| {
            abbreviation(code_point).is_some_and(is_wanted)
                || control(code_point).is_some_and(|(_, long)| is_wanted(long))
        });
    special.and_then(char::from_u32).or_else(|| unicode_names2::character(wanted))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_code_point_has_a_label() {
        let labels = [0x1B, 0x85, 0x9F, 0x1F4A9, 0xDC00, 0xE000, 0xFFFE, 0x378].map(label);
        let expected = "ESCAPE|NEXT LINE|APPLICATION PROGRAM COMMAND|PILE OF POO|(low surrogate)|(private use)|\
                        (noncharacter)|(unassigned)";
        assert_eq!(labels.join("|"), expected);
    }

    #[test]
    fn finds_characters_by_name() {
        let found = ["dollar sign", "zwj", "Line Feed", "no such thing", "-", ""].map(by_name);
        assert_eq!(found, [Some('$'), Some('\u{200D}'), Some('\n'), None, None, None]);
    }
}
