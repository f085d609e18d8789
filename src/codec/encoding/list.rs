//! The list of built-in encodings. The macro turns each line into a constant such as `Encoding::UTF_8`.
//!
//! A line has the form `CONSTANT = "name", "description" as Codec => usage;`.
//!
//! - Without `as Codec`, it is a single-byte encoding whose table is `assets/encodings/tables/<name>.txt`.
//! - The usage says how common the encoding is; see [`super::usage`]. Without one, statistics never choose it.

use super::ByteOrder::{Big, Little};
use super::registry::EncodingSpec;
use super::usage::Region::{Arabic, Baltic, Central, Cyrillic, EastAsia, Greek, Hebrew, Other, Turkish, Western};
use super::usage::{Usage, stored, used, written};
use super::{Cjk, Codec, Dialect, Encoding, Group, Scheme};

macro_rules! registry {
    (@either $default:expr,) => { $default };
    (@either $default:expr, $given:expr) => { $given };
    (@table "ujis" Table) => { registry!(@table "EUC-JP") };
    (@table $name:literal $(Table)?) => { include_str!(concat!("../../../assets/encodings/tables/", $name, ".txt")) };
    (@table $name:literal $codec:ident) => { "" };
    ($($group:ident { $(
        $visibility:vis $constant:ident = $name:tt, $title:literal
        $(as $codec:ident $(($($argument:tt)*))? $({$($field:tt)*})?)? $(=> $usage:expr)?;
    )* })*) => {
        impl Encoding {$($(
            #[doc = concat!($name, ": ", $title, ".")]
            $visibility const $constant: Self = {
                static SPEC: EncodingSpec = EncodingSpec::new(
                    $name,
                    Group::$group,
                    registry!(@either Codec::SingleByte, $(Codec::$codec $(($($argument)*))? $({$($field)*})?)?),
                    registry!(@table $name $($codec)?),
                    registry!(@either Usage::ONLY_IF_NAMED, $($usage)?),
                );
                Self::of(&SPEC)
            };
        )*)*}
        pub(super) static REGISTRY: &[Encoding] = &[$($(Encoding::$constant,)*)*];
        /// The description of each encoding in [`REGISTRY`], in the same order.
        #[cfg(feature = "program")]
        pub(super) static TITLES: &[&str] = &[$($($title,)*)*];
    };
}

registry! {
    Unicode {
        pub UTF_8 = "UTF-8", "Unicode in 1 to 4 bytes" as Utf8(Dialect::Standard);
        pub UTF_16LE = "UTF-16LE", "16-bit units, low byte first" as Utf16 { order: Little, pairs: true };
        pub UTF_16BE = "UTF-16BE", "16-bit units, high byte first" as Utf16 { order: Big, pairs: true };
        pub UTF_32LE = "UTF-32LE", "32-bit units, low byte first" as Utf32 { order: Little };
        pub UTF_32BE = "UTF-32BE", "32-bit units, high byte first" as Utf32 { order: Big };
        pub(crate) UCS_2LE = "UCS-2LE", "UTF-16LE without pairs" as Utf16 { order: Little, pairs: false };
        pub(crate) UCS_2BE = "UCS-2BE", "UTF-16BE without pairs" as Utf16 { order: Big, pairs: false };
        pub(crate) UTF_7 = "UTF-7", "Unicode for 7-bit mail" as Utf7;
        pub(crate) CESU_8 = "CESU-8", "UTF-8 with surrogate pairs" as Utf8(Dialect::Cesu);
        pub(crate) MUTF_8 = "MUTF-8", "Java's modified UTF-8" as Utf8(Dialect::Java);
        pub(crate) WTF_8 = "WTF-8", "UTF-8 with lone surrogates" as Utf8(Dialect::Wtf);
    }
    Iso {
        pub(crate) ASCII = "US-ASCII", "7 bits, English";
        pub(crate) ISO_8859_1 = "ISO-8859-1", "Latin-1, Western European" => used(Western, 1.0, 1, 2);
        pub(crate) ISO_8859_2 = "ISO-8859-2", "Latin-2, Central European" => used(Central, 2.0, 4, 2);
        pub(crate) ISO_8859_3 = "ISO-8859-3", "Latin-3, Maltese, Esperanto" => used(Other, 5.5, 9, 7);
        pub(crate) ISO_8859_4 = "ISO-8859-4", "Latin-4, North European" => used(Baltic, 5.0, 9, 8);
        pub(crate) ISO_8859_5 = "ISO-8859-5", "Cyrillic" => used(Cyrillic, 4.0, 7, 6);
        pub(crate) ISO_8859_6 = "ISO-8859-6", "Arabic" => used(Arabic, 4.5, 9, 8);
        pub(crate) ISO_8859_7 = "ISO-8859-7", "Greek" => used(Greek, 3.0, 7, 5);
        pub(crate) ISO_8859_8 = "ISO-8859-8", "Hebrew" => used(Hebrew, 4.0, 8, 6);
        pub(crate) ISO_8859_9 = "ISO-8859-9", "Latin-5, Turkish" => used(Turkish, 3.0, 6, 3);
        pub(crate) ISO_8859_10 = "ISO-8859-10", "Latin-6, Nordic" => used(Other, 7.0, 10, 10);
        pub(crate) ISO_8859_11 = "ISO-8859-11", "Thai" => used(Other, 2.5, 10, 10);
        pub(crate) ISO_8859_13 = "ISO-8859-13", "Latin-7, Baltic" => used(Baltic, 4.0, 8, 7);
        pub(crate) ISO_8859_14 = "ISO-8859-14", "Latin-8, Celtic" => used(Other, 7.0, 10, 10);
        pub(crate) ISO_8859_15 = "ISO-8859-15", "Latin-9, Western with euro" => used(Western, 3.0, 6, 6);
        pub(crate) ISO_8859_16 = "ISO-8859-16", "Latin-10, South-East European" => used(Central, 5.5, 9, 8);
    }
    Windows {
        pub(crate) WINDOWS_1250 = "windows-1250", "Windows Central European" => used(Central, 1.0, 3, 1);
        pub(crate) WINDOWS_1251 = "windows-1251", "Windows Cyrillic" => used(Cyrillic, 0.5, 2, 1);
        pub(crate) WINDOWS_1252 = "windows-1252", "Windows Western European" => used(Western, 0.0, 0, 0);
        pub(crate) WINDOWS_1253 = "windows-1253", "Windows Greek" => used(Greek, 2.0, 6, 3);
        pub(crate) WINDOWS_1254 = "windows-1254", "Windows Turkish" => used(Turkish, 1.5, 5, 2);
        pub(crate) WINDOWS_1255 = "windows-1255", "Windows Hebrew" => used(Hebrew, 2.0, 6, 4);
        pub(crate) WINDOWS_1256 = "windows-1256", "Windows Arabic" => used(Arabic, 1.5, 5, 4);
        pub(crate) WINDOWS_1257 = "windows-1257", "Windows Baltic" => used(Baltic, 2.0, 6, 4);
        pub(crate) WINDOWS_1258 = "windows-1258", "Windows Vietnamese" => used(Other, 3.5, 8, 6);
        pub(crate) WINDOWS_874 = "windows-874", "Windows Thai" => used(Other, 2.5, 6, 5);
    }
    Dos {
        pub(crate) IBM437 = "IBM437", "DOS, the original PC" => used(Western, 3.5, 3, 4);
        pub(crate) IBM720 = "cp720", "DOS Arabic" => used(Arabic, 6.5, 9, 9);
        pub(crate) IBM737 = "cp737", "DOS Greek" => used(Greek, 5.5, 8, 7);
        pub(crate) IBM775 = "IBM775", "DOS Baltic" => used(Baltic, 6.0, 9, 10);
        pub(crate) IBM850 = "IBM850", "DOS Western European" => used(Western, 3.5, 3, 2);
        pub(crate) IBM852 = "IBM852", "DOS Central European" => used(Central, 4.0, 6, 3);
        pub(crate) IBM855 = "IBM855", "DOS Cyrillic" => used(Cyrillic, 6.0, 9, 9);
        pub(crate) IBM856 = "cp856", "DOS Hebrew, as AIX has it";
        pub(crate) IBM857 = "IBM857", "DOS Turkish" => used(Turkish, 5.5, 8, 7);
        pub(crate) IBM858 = "IBM00858", "DOS Western with euro" => used(Western, 6.0, 9, 9);
        pub(crate) IBM860 = "IBM860", "DOS Portuguese" => used(Western, 7.0, 9, 9);
        pub(crate) IBM861 = "IBM861", "DOS Icelandic" => used(Western, 7.5, 11, 11);
        pub(crate) IBM862 = "IBM862", "DOS Hebrew" => used(Hebrew, 5.5, 9, 8);
        pub(crate) IBM863 = "IBM863", "DOS Canadian French" => used(Western, 8.0, 11, 11);
        pub(crate) IBM864 = "IBM864", "DOS Arabic, in shaped forms";
        pub(crate) IBM865 = "IBM865", "DOS Nordic" => used(Western, 7.0, 9, 9);
        pub(crate) IBM866 = "IBM866", "DOS Russian" => used(Cyrillic, 3.0, 5, 3);
        pub(crate) IBM869 = "IBM869", "DOS Modern Greek" => used(Greek, 7.0, 10, 10);
        pub(crate) IBM1006 = "cp1006", "Urdu, in shaped forms";
        pub(crate) IBM1125 = "cp1125", "DOS Ukrainian" => written(Cyrillic, 7.0, 9);
        pub(crate) MAZOVIA = "Mazovia", "DOS Polish" => written(Central, 6.5, 9);
    }
    Koi {
        pub(crate) KOI8_R = "KOI8-R", "Russian" => used(Cyrillic, 2.5, 5, 3);
        pub(crate) KOI8_U = "KOI8-U", "Ukrainian" => used(Cyrillic, 3.5, 7, 5);
        pub(crate) KOI8_RU = "KOI8-RU", "Belarusian and Ukrainian" => stored(7.5);
        pub(crate) KOI8_T = "KOI8-T", "Tajik" => stored(9.0);
    }
    Mac {
        pub(crate) MAC_ROMAN = "macintosh", "Mac Roman" => used(Western, 3.5, 3, 3);
        pub(crate) MAC_LATIN2 = "mac-latin2", "Mac Central European" => used(Central, 6.0, 9, 9);
        pub(crate) MAC_CYRILLIC = "mac-cyrillic", "Mac Cyrillic" => used(Cyrillic, 5.0, 8, 7);
        pub(crate) MAC_GREEK = "mac-greek", "Mac Greek" => used(Greek, 7.0, 10, 10);
        pub(crate) MAC_ICELAND = "mac-iceland", "Mac Icelandic" => used(Western, 8.0, 11, 11);
        pub(crate) MAC_TURKISH = "mac-turkish", "Mac Turkish" => used(Turkish, 7.5, 10, 10);
    }
    Various {
        pub(crate) HP_ROMAN8 = "hp-roman8", "HP-UX Western European" => used(Western, 9.0, 11, 11);
        pub(crate) KZ_1048 = "KZ-1048", "Kazakh" => written(Cyrillic, 6.5, 9);
        pub(crate) PTCP154 = "PTCP154", "Cyrillic of Central Asia" => stored(8.0);
        pub(crate) TCVN = "TCVN", "Vietnamese, as TCVN3 fonts have it" => written(Other, 5.5, 3);
        pub(crate) VISCII = "VISCII", "Vietnamese" => written(Other, 6.5, 8);
    }
    Ebcdic {
        pub(crate) IBM037 = "IBM037", "EBCDIC US and Canada" => used(Other, 4.5, 10, 10);
        pub(crate) IBM500 = "IBM500", "EBCDIC International" => used(Other, 5.5, 10, 10);
        pub(crate) IBM1047 = "IBM1047", "EBCDIC Open Systems" => used(Other, 5.0, 10, 10);
        pub(crate) IBM273 = "IBM273", "EBCDIC German" => written(Other, 7.0, 10);
        pub(crate) IBM424 = "IBM424", "EBCDIC Hebrew" => stored(8.0);
        pub(crate) IBM875 = "cp875", "EBCDIC Greek" => stored(8.0);
        pub(crate) IBM1026 = "IBM1026", "EBCDIC Turkish" => stored(8.0);
        pub(crate) IBM1140 = "IBM01140", "EBCDIC US, with euro" => stored(8.0);
        pub(crate) IBM1141 = "IBM01141", "EBCDIC German, with euro" => stored(8.0);
        pub(crate) IBM1142 = "IBM01142", "EBCDIC Danish and Norwegian, with euro" => stored(8.0);
        pub(crate) IBM1143 = "IBM01143", "EBCDIC Finnish and Swedish, with euro" => stored(8.0);
        pub(crate) IBM1144 = "IBM01144", "EBCDIC Italian, with euro" => stored(8.0);
        pub(crate) IBM1145 = "IBM01145", "EBCDIC Spanish, with euro" => stored(8.0);
        pub(crate) IBM1146 = "IBM01146", "EBCDIC UK, with euro" => stored(9.0);
        pub(crate) IBM1147 = "IBM01147", "EBCDIC French, with euro" => stored(8.0);
        pub(crate) IBM1148 = "IBM01148", "EBCDIC International, with euro" => stored(8.0);
        pub(crate) IBM1149 = "IBM01149", "EBCDIC Icelandic, with euro" => stored(8.0);
    }
    EastAsian {
        pub(crate) SHIFT_JIS = "Shift_JIS", "Japanese (cp932)" as Cjk(Cjk::ShiftJis) => used(EastAsia, 0.5, 4, 3);
        pub(crate) EUC_JP = "EUC-JP", "Japanese on Unix" as Cjk(Cjk::EucJp) => used(EastAsia, 1.5, 7, 5);
        pub(crate) ISO_2022_JP = "ISO-2022-JP", "Japanese for 7-bit mail" as Shifting(Scheme::Jp);
        pub(crate) SHIFT_JIS_2004 = "Shift_JIS-2004", "Japanese with JIS X 0213" as Table;
        pub(crate) EUC_JIS_2004 = "EUC-JIS-2004", "Japanese with JIS X 0213, on Unix" as Table;
        pub(crate) GBK = "GBK", "Simplified Chinese (cp936)" as Cjk(Cjk::Gbk) => used(EastAsia, 0.5, 3, 2);
        pub(crate) GB18030 = "GB18030", "GBK and all of Unicode" as Cjk(Cjk::Gb18030);
        pub(crate) HZ = "HZ-GB-2312", "Chinese for 7-bit mail and news" as Shifting(Scheme::Hz);
        pub(crate) BIG5 = "Big5", "Traditional Chinese, HKSCS" as Cjk(Cjk::Big5) => used(EastAsia, 1.0, 5, 4);
        pub(crate) EUC_KR = "EUC-KR", "Korean (cp949)" as Cjk(Cjk::EucKr) => used(EastAsia, 1.0, 5, 4);
        pub(crate) ISO_2022_KR = "ISO-2022-KR", "Korean for 7-bit mail" as Shifting(Scheme::Kr);
        pub(crate) JOHAB = "Johab", "Korean, composed of its letters" as Table => stored(7.0);
    }
    WithBom {
        pub(crate) UTF_8_SIG = "UTF-8-SIG", "UTF-8, written with a BOM" as Utf8(Dialect::Standard);
        pub(crate) UTF_16 = "UTF-16", "byte order from the BOM" as Utf16 { order: Little, pairs: true };
        pub(crate) UTF_32 = "UTF-32", "byte order from the BOM" as Utf32 { order: Little };
        pub(crate) UTF_16BE_BOM = "UTF-16BE-BOM", "as the BOM says, or big-endian" as Utf16 { order: Big, pairs: true };
        pub(crate) UTF_32BE_BOM = "UTF-32BE-BOM", "as the BOM says, or big-endian" as Utf32 { order: Big };
    }
    // These are only written. `mojiscope encodings` does not list them.
    Target {
        pub(crate) GB2312 = "GB2312", "GBK without its extensions" as Table;
        pub(crate) KS_X_1001 = "KS-X-1001", "EUC-KR without Windows's extensions" as Table;
        pub(crate) CP950 = "cp950", "Big5 without the Hong Kong extensions" as Table;
        pub(crate) STRICT_BIG5 = "Big5", "Big5 without any vendor's extensions" as Table;
        pub(crate) SJIS = "sjis", "Shift_JIS without Windows's extensions" as Table;
        pub(crate) STRICT_EUC_JP = "EUC-JP", "EUC-JP without Windows's extensions" as Table;
        pub(crate) UJIS = "ujis", "MySQL's EUC-JP" as Table;
        pub(crate) STRICT_ISO_2022_JP = "ISO-2022-JP", "ISO-2022-JP as RFC 1468 defines it" as Shifting(Scheme::Jp);
        pub(crate) UTF8MB3 = "utf8mb3", "MySQL's UTF-8 of up to 3 bytes" as Utf8(Dialect::Standard);
    }
}
