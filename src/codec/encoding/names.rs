//! Looks up an encoding by any of the names that people and programs use for it, and suggests names after a typo.
//!
//! Each line of `assets/encodings/names.txt` has our name, Python's name, iconv's name and then the aliases. A `-`
//! means that the program lacks the encoding.

use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use super::Encoding;

const NAMES: &str = include_str!("../../../assets/encodings/names.txt");

/// The rest of each line of [`NAMES`], by the name that it starts with.
static OTHER_NAMES: LazyLock<HashMap<&str, &str>> =
    LazyLock::new(|| NAMES.lines().filter_map(|line| line.split_once(' ')).collect());

/// A name that no encoding has. It displays with the nearest known names.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct UnknownEncoding {
    name: String,
}

/// Normalizes a name for comparison, by removing separators and lowering the case.
pub(super) fn key(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|char| !matches!(char, '-' | '_' | ' ' | '.' | ':')).map(|char| char.to_ascii_lowercase())
}

impl Encoding {
    /// Returns Python's name, iconv's name, and then the aliases.
    fn listed_names(self) -> impl Iterator<Item = &'static str> {
        let built_in = self.group() != super::Group::User;
        let line = OTHER_NAMES.get(self.name()).copied();
        line.filter(|_| built_in).unwrap_or_default().split_whitespace()
    }

    /// Returns its other names, from iconv, Python, the WHATWG standard, databases and Windows.
    pub fn aliases(self) -> impl Iterator<Item = &'static str> {
        self.listed_names().skip(2)
    }

    #[cfg(feature = "program")]
    pub(crate) fn python_name(self) -> Option<&'static str> {
        self.listed_names().next().filter(|name| *name != "-")
    }

    #[cfg(feature = "program")]
    pub(super) fn iconv_name(self) -> Option<&'static str> {
        self.listed_names().nth(1).filter(|name| *name != "-")
    }

    fn every_name(self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.name()).chain(self.aliases())
    }

    /// Ranks how well `typed` matches: 0 for one of its names, and higher for a part of a name or of its title.
    #[cfg(feature = "program")]
    pub(crate) fn match_rank(self, typed: &str) -> Option<u8> {
        let typed: String = key(typed).collect();
        let names: Vec<String> = self.every_name().map(|name| key(name).collect()).collect();
        let tests = [
            names.contains(&typed),
            names[0].contains(&typed),
            key(self.title()).collect::<String>().contains(&typed),
            names.iter().any(|name| name.contains(&typed)),
        ];
        tests.iter().position(|passed| *passed).map(|rank| rank as u8)
    }
}

impl Encoding {
    /// Looks up a name or an alias that [`key`] has normalized.
    fn listed_as(typed: &str) -> Option<Self> {
        let is_it = |known: &str| key(known).eq(typed.chars());
        let found = Self::all_named().find(|encoding| is_it(encoding.name()));
        found.or_else(|| Self::all_named().find(|encoding| encoding.aliases().any(is_it)))
    }

    /// Looks up a name after Java's `x-` or IANA's `cs`, or a code page number in any vendor's spelling.
    fn by_pattern(typed: &str) -> Option<Self> {
        let bare = ["x", "cs"].iter().find_map(|prefix| typed.strip_prefix(prefix)).unwrap_or(typed);
        let (vendor, number) = bare.split_at(bare.find(|char: char| char.is_ascii_digit()).unwrap_or(bare.len()));
        let numbered = || {
            let found = Self::listed_as(&format!("cp{}", number.parse::<u16>().ok()?))?;
            // IBM's East Asian pages are not Microsoft's of the same numbers.
            let is_ibms = matches!(vendor, "ibm" | "ccsid") && !found.is_multi_byte();
            (is_ibms || matches!(vendor, "" | "cp" | "windows" | "win" | "ms" | "mswin" | "dos")).then_some(found)
        };
        Self::listed_as(bare).or_else(numbered)
    }
}

impl FromStr for Encoding {
    type Err = UnknownEncoding;

    /// Takes a name or an alias, whatever its case, `-` and `_`.
    fn from_str(name: &str) -> Result<Self, UnknownEncoding> {
        let typed: String = key(name).collect();
        let found = Self::from_prefixed_name(name).map(Self::superset);
        let found = found.or_else(|| Self::listed_as(&typed)).or_else(|| Self::by_pattern(&typed));
        found.ok_or_else(|| UnknownEncoding { name: crate::codec::unicode::safe_excerpt(name, 40) })
    }
}

impl UnknownEncoding {
    /// Returns up to three encodings whose names are closest.
    pub fn nearest(&self) -> Vec<Encoding> {
        let typed: String = key(&self.name).collect();
        let distance = |name: &str| strsim::damerau_levenshtein(&typed, &key(name).collect::<String>());
        let scored: Vec<_> =
            Encoding::all_named().filter_map(|known| Some((known.every_name().map(distance).min()?, known))).collect();
        let best = scored.iter().map(|(distance, _)| *distance).min().unwrap_or_default();
        let near = scored.into_iter().filter(|(distance, _)| *distance == best && best <= typed.len().div_ceil(2));
        near.map(|(_, encoding)| encoding).take(3).collect()
    }
}

impl fmt::Display for UnknownEncoding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nearest: Vec<_> = self.nearest().into_iter().map(Encoding::name).collect();
        write!(out, "unknown encoding '{}'; ", self.name)?;
        if ["ansi", "oem", "default", "sqlascii"].contains(&key(&self.name).collect::<String>().as_str()) {
            out.write_str("it stands for whatever a machine or its programs used. `mojiscope detect` tells which")
        } else if nearest.is_empty() {
            out.write_str("`mojiscope encodings` lists the known ones")
        } else {
            write!(out, "did you mean {}?", nearest.join(" or "))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_the_names_of_iconv_python_and_the_web() {
        for (typed, name) in [
            ("latin1", "ISO-8859-1"),
            ("Latin_1", "ISO-8859-1"),
            ("ISO_8859-2:1987", "ISO-8859-2"),
            ("ascii", "US-ASCII"),
            ("iso8859-9", "ISO-8859-9"),
            ("cp1250", "windows-1250"),
            ("cp932", "Shift_JIS"),
            ("x-sjis", "Shift_JIS"),
            ("cp936", "GBK"),
            ("ks_c_5601-1987", "EUC-KR"),
            ("mac_roman", "macintosh"),
            ("cp858", "IBM00858"),
            ("UCS-4BE", "UTF-32BE"),
            ("utf8", "UTF-8"),
            ("WIN866", "IBM866"),
            ("WIN932", "Shift_JIS"),
            ("EUC_JIS_2004", "EUC-JIS-2004"),
            ("utf8mb3", "UTF-8"),
            ("x-windows-949", "EUC-KR"),
            ("x-MacCentralEurope", "mac-latin2"),
            ("ibm-1252", "windows-1252"),
            ("CCSID01141", "IBM01141"),
            ("cp28591", "ISO-8859-1"),
            ("BigEndianUnicode", "UTF-16BE-BOM"),
            ("csUTF8", "UTF-8"),
        ] {
            assert_eq!(typed.parse::<Encoding>().map(Encoding::name), Ok(name));
        }
    }

    #[test]
    fn every_name_leads_back_to_its_encoding() {
        for encoding in Encoding::all_named() {
            assert!(encoding.listed_names().count() >= 2, "{encoding} is not in names.txt");
            assert!(encoding.every_name().all(|name| name.parse() == Ok(encoding)), "{encoding}");
        }
    }

    #[test]
    fn a_name_means_what_its_source_means() {
        let fits = |name, text| Encoding::as_target(name).unwrap().encode(text).is_ok();
        assert!(fits("gb2312", "国——·") && !fits("GB_2312-80", "國") && fits("gbk", "國"));
        assert!(fits("euc-kr", "한") && !fits("EUC_KR", "똠") && fits("cp949", "똠"));
        assert!(fits("utf8mb3", "€") && !fits("utf8mb3", "💩") && fits("utf8mb4", "💩"));
        let ucs4: Encoding = "UCS-4".parse().unwrap();
        assert_eq!(
            [b"\0\0\x01\x05", b"\xFF\xFE\0\0"].map(|it| ucs4.resolve(it)),
            [Encoding::UTF_32BE, Encoding::UTF_32LE]
        );
        assert!("x-IBM949".parse::<Encoding>().is_err());
    }

    #[test]
    fn a_mistyped_name_gets_the_nearest() {
        let message = |name: &str| name.parse::<Encoding>().unwrap_err().to_string();
        assert_eq!(message("widows-1250"), "unknown encoding 'widows-1250'; did you mean windows-1250?");
        assert!(message("zzzzzzzzzzzz").ends_with("lists the known ones"));
    }
}
