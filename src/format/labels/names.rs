//! Translates between encodings and the names that different programs have for them.

use crate::codec::encoding::Encoding;

/// Returns the encoding that a name means. It knows the spellings of Emacs, LaTeX, Hunspell, MySQL and PostgreSQL.
pub(super) fn meaning(name: &str) -> Option<Encoding> {
    let name = name.to_ascii_lowercase();
    let bare = ["-unix", "-dos", "-mac"].iter().find_map(|line_ends| name.strip_suffix(line_ends)).unwrap_or(&name);
    let usual = match bare {
        "utf8x" => "utf-8",
        "ansinew" => "windows-1252",
        "applemac" => "macintosh",
        _ => ["iso-", "microsoft-", "win"].iter().find_map(|prefix| bare.strip_prefix(prefix)).unwrap_or(bare),
    };
    [name.as_str(), bare, usual].iter().find_map(|name| name.parse().ok())
}

/// Returns the encoding that a name means to a browser, in a text that is in `actual`.
///
/// Browsers read some names as their supersets. A page that could be read as ASCII cannot be UTF-16.
pub(super) fn on_the_web(name: &str, actual: Encoding) -> Option<Encoding> {
    Some(match meaning(name)? {
        named if [Encoding::ISO_8859_1, Encoding::ASCII].contains(&named) => Encoding::WINDOWS_1252,
        named if named == Encoding::ISO_8859_9 => Encoding::WINDOWS_1254,
        named if named == Encoding::ISO_8859_11 => Encoding::WINDOWS_874,
        named if named.code_unit_len() == 2 && actual.keeps_ascii() => Encoding::UTF_8,
        named => named,
    })
}

/// PostgreSQL's `UNICODE` is UTF-8, where Windows means UTF-16 by that name.
pub(super) fn postgres_meaning(name: &str) -> Option<Encoding> {
    Encoding::from_postgres_name(name).map(Encoding::superset)
}

/// MySQL's 16-bit and 32-bit character sets are big-endian.
pub(super) fn mysql_meaning(name: &str) -> Option<Encoding> {
    match name.to_ascii_lowercase().as_str() {
        "ucs2" => Some(Encoding::UCS_2BE),
        "utf16" => Some(Encoding::UTF_16BE),
        "utf32" => Some(Encoding::UTF_32BE),
        _ => meaning(name),
    }
}

/// Returns IANA's name. Most labels are searched for as ASCII bytes, so they cannot name UTF-16 or EBCDIC.
pub(super) fn standard_name(encoding: Encoding) -> Option<&'static str> {
    let is_known = encoding.name().parse::<Encoding>().is_ok();
    (is_known && encoding.keeps_ascii()).then(|| encoding.name())
}

/// Returns the name for an XML declaration, which parsers also find in UTF-16, UTF-32 and EBCDIC.
pub(super) fn xml_name(encoding: Encoding) -> Option<&'static str> {
    match encoding.code_unit_len() {
        2 if encoding.writes_bom() => Some("UTF-16"),
        4 if encoding.writes_bom() => Some("UTF-32"),
        _ => encoding.name().parse::<Encoding>().ok().map(|_| encoding.name()),
    }
}

/// Returns the first of `names` that means `encoding`.
fn first_that_means(encoding: Encoding, names: &'static str) -> Option<&'static str> {
    names.split(' ').find(|name| meaning(name) == Some(encoding))
}

pub(super) fn latex_name(encoding: Encoding) -> Option<&'static str> {
    first_that_means(encoding, "ascii latin1 latin2 latin3 latin4 latin5 latin9 cp437 cp850 cp852 cp1250 cp1252 cp1257")
}

pub(crate) fn postgres_name(encoding: Encoding) -> Option<&'static str> {
    const NAMES: &str = "UTF8 LATIN1 LATIN2 LATIN3 LATIN4 LATIN5 LATIN6 LATIN7 LATIN8 LATIN9 LATIN10 ISO_8859_5 ISO_8859_6 \
        ISO_8859_7 ISO_8859_8 WIN866 WIN874 WIN1250 WIN1251 WIN1252 WIN1253 WIN1254 WIN1255 WIN1256 WIN1257 WIN1258 \
        KOI8R KOI8U SJIS EUC_JP UHC GBK GB18030 BIG5 JOHAB";
    first_that_means(encoding, NAMES)
}

#[cfg(feature = "program")]
pub(crate) fn mysql_name(encoding: Encoding) -> Option<&'static str> {
    const NAMES: &str = "utf8mb4 latin1 latin2 latin5 cp1250 cp1251 cp1256 cp1257 cp850 cp852 cp866 koi8r koi8u greek hebrew \
        cp932 ujis euckr gbk gb18030 big5";
    let encoding = if encoding == Encoding::ISO_8859_1 { Encoding::WINDOWS_1252 } else { encoding };
    NAMES.split(' ').find(|name| Encoding::from_mysql_name(name).map(Encoding::superset) == Some(encoding))
}

/// Returns the number of the Windows code page.
pub(crate) fn code_page_number(encoding: Encoding) -> Option<&'static str> {
    const NUMBERS: &str = "65001 437 720 737 775 850 852 855 857 858 860 861 862 863 864 865 866 869 874 932 936 949 950 \
        1250 1251 1252 1253 1254 1255 1256 1257 1258 20866 21866 28591 28592 28595 28597 28599 28605 54936";
    first_that_means(encoding, NUMBERS)
}
