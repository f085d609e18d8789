//! What a name means when text is written in it, and what databases mean by their names.
//!
//! Like browsers, we read `gb2312` or `euc-jp` as a larger encoding that includes the vendors' extensions. iconv, Python
//! and MySQL reject those extensions, so for writing and for `--fits` these names mean the smaller set.

use super::names::key;
use super::{Encoding, UnknownEncoding};

/// An encoding that is only written, and that lacks some characters of the encoding that it is read as.
struct Subset {
    encoding: Encoding,
    superset: Encoding,

    /// The names that mean the subset, in the form of [`key`].
    names: &'static str,
}

#[cfg(feature = "program")]
impl Subset {
    /// Returns a name under which the superset can be written. Its usual name would mean the subset again.
    fn superset_name(&self) -> &'static str {
        match self.superset.name() {
            "GBK" => "gbk",
            "EUC-KR" => "cp949",
            "Big5" => "big5-hkscs",
            "Shift_JIS" => "cp932",
            "EUC-JP" if self.encoding == Encoding::UJIS => "eucjpms",
            "EUC-JP" => "cp51932",
            "ISO-2022-JP" => "cp50221",
            "UTF-8" => "utf8mb4",
            other => other,
        }
    }
}

const fn subset(encoding: Encoding, superset: Encoding, names: &'static str) -> Subset {
    Subset { encoding, superset, names }
}

static SUBSETS: [Subset; 9] = [
    subset(
        Encoding::GB2312,
        Encoding::GBK,
        "gb2312 gb231280 gb23121980 eucgb2312cn euccn cngb chinese isoir58 csgb2312 csiso58gb231280 cp20936",
    ),
    subset(Encoding::KS_X_1001, Encoding::EUC_KR, "euckr cseuckr ksx1001 ksc5601 korean isoir149 cp51949"),
    subset(Encoding::CP950, Encoding::BIG5, "cp950 ms950 950 windows950 win950"),
    subset(Encoding::STRICT_BIG5, Encoding::BIG5, "big5 bigfive big5tw csbig5 cnbig5"),
    subset(Encoding::SJIS, Encoding::SHIFT_JIS, "sjis"),
    subset(Encoding::STRICT_EUC_JP, Encoding::EUC_JP, "eucjp xeucjp eucjplinux cseucpkdfmtjapanese"),
    subset(Encoding::UJIS, Encoding::EUC_JP, "ujis"),
    subset(Encoding::STRICT_ISO_2022_JP, Encoding::ISO_2022_JP, "iso2022jp csiso2022jp jis"),
    subset(Encoding::UTF8MB3, Encoding::UTF_8, "utf8mb3"),
];

impl Encoding {
    /// Returns the encoding that `name` means for text that is to be written.
    pub(crate) fn as_target(name: &str) -> Result<Self, UnknownEncoding> {
        if let Some(encoding) = Self::from_prefixed_name(name) {
            return Ok(encoding);
        }
        let typed: String = key(name).collect();
        if let Some(subset) = SUBSETS.iter().find(|subset| subset.names.split(' ').any(|known| known == typed)) {
            return Ok(subset.encoding);
        }
        match typed.as_str() {
            // These may be read with a BOM, but are written without one.
            "iso10646ucs2" => Ok(Self::UCS_2BE),
            "ucs4" | "iso10646ucs4" | "csucs4" => Ok(Self::UTF_32BE),
            _ => name.parse(),
        }
    }

    fn as_subset(self) -> Option<&'static Subset> {
        SUBSETS.iter().find(|subset| subset.encoding == self)
    }

    /// Returns the encoding that text written in this one is read as. Most encodings are their own superset.
    pub(crate) fn superset(self) -> Self {
        self.as_subset().map_or(self, |subset| subset.superset)
    }

    /// Returns the name of a larger variant of this encoding that has `char`, to suggest after an error.
    #[cfg(feature = "program")]
    pub(crate) fn larger_variant_with(self, char: char) -> Option<&'static str> {
        if self == Self::STRICT_BIG5 && Self::CP950.encode_char(char).is_ok() {
            return Some(Self::CP950.name());
        }
        self.as_subset().filter(|subset| subset.superset.encode_char(char).is_ok()).map(Subset::superset_name)
    }

    /// Returns the index of the first character that this subset lacks although its codec could write it.
    pub(super) fn find_excluded(self, text: &str) -> Option<usize> {
        if self == Self::UTF8MB3 {
            text.bytes().position(|byte| byte >= 0xF0)
        } else if self == Self::UJIS {
            // MySQL reads the full-width backslash as an ASCII one.
            text.find('＼')
        } else if self == Self::STRICT_ISO_2022_JP {
            let jis = Self::STRICT_EUC_JP.table();
            let is_in_jis_x_0208 = |char| jis.code(char).is_some_and(|code| (0xA1A1..=0xFEFE).contains(&code));
            let is_in_jis_roman = |char: char| char.is_ascii() && char != '\x1B' || matches!(char, '¥' | '‾');
            text.find(|char| !is_in_jis_roman(char) && !is_in_jis_x_0208(char))
        } else {
            None
        }
    }

    /// Returns what MySQL and MariaDB mean by a character set's name. Take its [superset](Self::superset) to read.
    pub(crate) fn from_mysql_name(name: &str) -> Option<Self> {
        match key(name).collect::<String>().as_str() {
            "latin1" => Some(Self::WINDOWS_1252),
            "utf8" => Some(Self::UTF8MB3),
            "ucs2" => Some(Self::UCS_2BE),
            "utf16" => Some(Self::UTF_16BE),
            "utf32" => Some(Self::UTF_32BE),
            "euckr" => Some(Self::EUC_KR),
            other => Self::as_target(other).ok(),
        }
    }

    /// Returns what PostgreSQL means by an encoding's name. Take its [superset](Self::superset) to read.
    pub(crate) fn from_postgres_name(name: &str) -> Option<Self> {
        match key(name).collect::<String>().as_str() {
            "unicode" => Some(Self::UTF_8),
            "sjis" => Some(Self::SHIFT_JIS),
            "win" => Some(Self::WINDOWS_1251),
            "alt" => Some(Self::IBM866),
            "abc" | "tcvn" | "tcvn5712" | "vscii" => Some(Self::WINDOWS_1258),
            other => Self::as_target(other).ok(),
        }
    }

    /// Reads a name such as `mysql:utf16`, for the names that mean something else outside that database.
    pub(super) fn from_prefixed_name(name: &str) -> Option<Self> {
        let (database, name) = name.split_once(':')?;
        match database.to_ascii_lowercase().as_str() {
            "mysql" | "mariadb" => Self::from_mysql_name(name),
            "postgres" | "postgresql" => Self::from_postgres_name(name),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fits(name: &str, text: &str) -> bool {
        Encoding::as_target(name).unwrap().encode(text).is_ok()
    }

    #[test]
    fn a_subset_rejects_the_extensions_and_names_the_variant_that_has_them() {
        for (name, standard, extension, larger) in [
            ("cp950", "中文€～", 'é', "big5-hkscs"),
            ("big5", "中文", '€', "cp950"),
            ("sjis", "日本ｱ〜", '①', "cp932"),
            ("euc-jp", "日本ｱé＼", '①', "cp51932"),
            ("ujis", "日本ｱé", '＼', "eucjpms"),
            ("iso-2022-jp", "日本¥", 'ｱ', "cp50221"),
            ("iso-2022-jp", "〜", '髙', "cp50221"),
            ("mysql:utf8", "€", '💩', "utf8mb4"),
        ] {
            let target = Encoding::as_target(name).unwrap();
            assert_eq!(target.decode(&target.encode(standard).unwrap()).unwrap(), standard);
            let error = target.encode(&format!("{standard}{extension}")).unwrap_err();
            assert_eq!((error.index, target.larger_variant_with(extension)), (standard.len(), Some(larger)), "{name}");
            assert!(fits(larger, &extension.to_string()), "{larger}");
        }
    }

    #[test]
    fn every_name_of_a_subset_is_read_as_its_superset() {
        for subset in &SUBSETS {
            for name in subset.names.split(' ').chain([subset.encoding.name(), subset.superset_name()]) {
                assert_eq!(name.parse(), Ok(subset.superset), "{name}");
            }
        }
    }

    #[test]
    fn a_database_has_its_own_meaning_for_some_names() {
        let encoded = |name| Encoding::as_target(name).unwrap().encode("€").unwrap();
        assert_eq!(["mysql:ucs2", "MariaDB:utf16"].map(encoded), [b"\x20\xAC"; 2]);
        assert_eq!(encoded("mysql:latin1"), b"\x80");
        assert_eq!("postgres:UNICODE".parse(), Ok(Encoding::UTF_8));
        assert_eq!("mysql:utf8".parse(), Ok(Encoding::UTF_8));
    }
}
