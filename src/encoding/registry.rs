//! Every encoding that we ship, and what can be asked about one.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use super::ByteOrder::{self, Big, Little};
use super::{Cjk, CodePage, Dialect, TableError};

/// A character encoding: a small handle that can be copied and compared. Parse a name to get one.
#[derive(Clone, Copy)]
pub struct Encoding(&'static Spec);

struct Spec {
    name: &'static str,
    title: &'static str,
    group: Group,
    codec: Codec,
    /// A single-byte encoding's table in the mapping format, parsed into `page` on first use.
    table: &'static str,
    page: OnceLock<Box<CodePage>>,
}

/// The family whose decoding step an encoding uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Codec {
    Utf8(Dialect),
    Utf16 { order: ByteOrder, pairs: bool },
    Utf32 { order: ByteOrder },
    Utf7,
    SingleByte,
    Cjk(Cjk),
    Iso2022Jp,
}

/// Where an encoding comes from, for lists that people read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Group {
    Unicode,
    /// Names that mean "as the BOM says" when read, and "with a BOM" when written.
    WithBom,
    Iso,
    Windows,
    Dos,
    Koi,
    Mac,
    Ebcdic,
    EastAsian,
    User,
}

impl Group {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Unicode => "Unicode",
            Self::WithBom => "Unicode with a BOM",
            Self::Iso => "ASCII and ISO 8859",
            Self::Windows => "Windows",
            Self::Dos => "DOS",
            Self::Koi => "KOI8",
            Self::Mac => "Mac",
            Self::Ebcdic => "EBCDIC",
            Self::EastAsian => "East Asian",
            Self::User => "Your table",
        }
    }
}

macro_rules! registry {
    (@codec) => { Codec::SingleByte };
    (@codec $codec:expr) => { $codec };
    (@table $name:literal) => { include_str!(concat!("../../assets/encodings/tables/", $name, ".txt")) };
    (@table $name:literal $codec:expr) => { "" };
    ($($visibility:vis $constant:ident = $name:literal, $group:ident, $title:literal $(, $codec:expr)?;)*) => {
        impl Encoding {
            $(
                #[doc = concat!($name, ": ", $title, ".")]
                $visibility const $constant: Self = {
                    static SPEC: Spec = Spec {
                        name: $name,
                        title: $title,
                        group: Group::$group,
                        codec: registry!(@codec $($codec)?),
                        table: registry!(@table $name $($codec)?),
                        page: OnceLock::new(),
                    };
                    Self(&SPEC)
                };
            )*
        }
        static REGISTRY: &[Encoding] = &[$(Encoding::$constant),*];
    };
}

registry! {
    pub UTF_8 = "UTF-8", Unicode, "Unicode in 1 to 4 bytes", Codec::Utf8(Dialect::Standard);
    pub UTF_16LE = "UTF-16LE", Unicode, "16-bit units, low byte first", Codec::Utf16 { order: Little, pairs: true };
    pub UTF_16BE = "UTF-16BE", Unicode, "16-bit units, high byte first", Codec::Utf16 { order: Big, pairs: true };
    pub UTF_32LE = "UTF-32LE", Unicode, "32-bit units, low byte first", Codec::Utf32 { order: Little };
    pub UTF_32BE = "UTF-32BE", Unicode, "32-bit units, high byte first", Codec::Utf32 { order: Big };
    pub(crate) UCS_2LE = "UCS-2LE", Unicode, "UTF-16LE without pairs", Codec::Utf16 { order: Little, pairs: false };
    pub(crate) UCS_2BE = "UCS-2BE", Unicode, "UTF-16BE without pairs", Codec::Utf16 { order: Big, pairs: false };
    pub(crate) UTF_7 = "UTF-7", Unicode, "Unicode for 7-bit mail", Codec::Utf7;
    pub(crate) CESU_8 = "CESU-8", Unicode, "UTF-8 with surrogate pairs", Codec::Utf8(Dialect::Cesu);
    pub(crate) MUTF_8 = "MUTF-8", Unicode, "Java's modified UTF-8", Codec::Utf8(Dialect::Java);
    pub(crate) WTF_8 = "WTF-8", Unicode, "UTF-8 with lone surrogates", Codec::Utf8(Dialect::Wtf);
    pub(crate) ASCII = "US-ASCII", Iso, "7 bits, English";
    pub(crate) ISO_8859_1 = "ISO-8859-1", Iso, "Latin-1, Western European";
    pub(crate) ISO_8859_2 = "ISO-8859-2", Iso, "Latin-2, Central European";
    pub(crate) ISO_8859_3 = "ISO-8859-3", Iso, "Latin-3, Maltese, Esperanto";
    pub(crate) ISO_8859_4 = "ISO-8859-4", Iso, "Latin-4, North European";
    pub(crate) ISO_8859_5 = "ISO-8859-5", Iso, "Cyrillic";
    pub(crate) ISO_8859_6 = "ISO-8859-6", Iso, "Arabic";
    pub(crate) ISO_8859_7 = "ISO-8859-7", Iso, "Greek";
    pub(crate) ISO_8859_8 = "ISO-8859-8", Iso, "Hebrew";
    pub(crate) ISO_8859_9 = "ISO-8859-9", Iso, "Latin-5, Turkish";
    pub(crate) ISO_8859_10 = "ISO-8859-10", Iso, "Latin-6, Nordic";
    pub(crate) ISO_8859_11 = "ISO-8859-11", Iso, "Thai";
    pub(crate) ISO_8859_13 = "ISO-8859-13", Iso, "Latin-7, Baltic";
    pub(crate) ISO_8859_14 = "ISO-8859-14", Iso, "Latin-8, Celtic";
    pub(crate) ISO_8859_15 = "ISO-8859-15", Iso, "Latin-9, Western with euro";
    pub(crate) ISO_8859_16 = "ISO-8859-16", Iso, "Latin-10, South-East European";
    pub(crate) WINDOWS_1250 = "windows-1250", Windows, "Windows Central European";
    pub(crate) WINDOWS_1251 = "windows-1251", Windows, "Windows Cyrillic";
    pub(crate) WINDOWS_1252 = "windows-1252", Windows, "Windows Western European";
    pub(crate) WINDOWS_1253 = "windows-1253", Windows, "Windows Greek";
    pub(crate) WINDOWS_1254 = "windows-1254", Windows, "Windows Turkish";
    pub(crate) WINDOWS_1255 = "windows-1255", Windows, "Windows Hebrew";
    pub(crate) WINDOWS_1256 = "windows-1256", Windows, "Windows Arabic";
    pub(crate) WINDOWS_1257 = "windows-1257", Windows, "Windows Baltic";
    pub(crate) WINDOWS_1258 = "windows-1258", Windows, "Windows Vietnamese";
    pub(crate) WINDOWS_874 = "windows-874", Windows, "Windows Thai";
    pub(crate) IBM437 = "IBM437", Dos, "DOS, the original PC";
    pub(crate) IBM737 = "cp737", Dos, "DOS Greek";
    pub(crate) IBM775 = "IBM775", Dos, "DOS Baltic";
    pub(crate) IBM850 = "IBM850", Dos, "DOS Western European";
    pub(crate) IBM852 = "IBM852", Dos, "DOS Central European";
    pub(crate) IBM855 = "IBM855", Dos, "DOS Cyrillic";
    pub(crate) IBM857 = "IBM857", Dos, "DOS Turkish";
    pub(crate) IBM858 = "IBM00858", Dos, "DOS Western with euro";
    pub(crate) IBM862 = "IBM862", Dos, "DOS Hebrew";
    pub(crate) IBM866 = "IBM866", Dos, "DOS Russian";
    pub(crate) KOI8_R = "KOI8-R", Koi, "Russian";
    pub(crate) KOI8_U = "KOI8-U", Koi, "Ukrainian";
    pub(crate) MAC_ROMAN = "macintosh", Mac, "Mac Roman";
    pub(crate) MAC_LATIN2 = "mac-latin2", Mac, "Mac Central European";
    pub(crate) MAC_CYRILLIC = "mac-cyrillic", Mac, "Mac Cyrillic";
    pub(crate) IBM037 = "IBM037", Ebcdic, "EBCDIC US and Canada";
    pub(crate) IBM500 = "IBM500", Ebcdic, "EBCDIC International";
    pub(crate) IBM1047 = "IBM1047", Ebcdic, "EBCDIC Open Systems";
    pub(crate) SHIFT_JIS = "Shift_JIS", EastAsian, "Japanese (cp932)", Codec::Cjk(Cjk::ShiftJis);
    pub(crate) EUC_JP = "EUC-JP", EastAsian, "Japanese on Unix", Codec::Cjk(Cjk::EucJp);
    pub(crate) ISO_2022_JP = "ISO-2022-JP", EastAsian, "Japanese for 7-bit mail", Codec::Iso2022Jp;
    pub(crate) GBK = "GBK", EastAsian, "Simplified Chinese (cp936)", Codec::Cjk(Cjk::Gbk);
    pub(crate) GB18030 = "GB18030", EastAsian, "GBK and all of Unicode", Codec::Cjk(Cjk::Gb18030);
    pub(crate) BIG5 = "Big5", EastAsian, "Traditional Chinese, HKSCS", Codec::Cjk(Cjk::Big5);
    pub(crate) EUC_KR = "EUC-KR", EastAsian, "Korean (cp949)", Codec::Cjk(Cjk::EucKr);
    pub(crate) UTF_8_SIG = "UTF-8-SIG", WithBom, "UTF-8, written with a BOM", Codec::Utf8(Dialect::Standard);
    pub(crate) UTF_16 = "UTF-16", WithBom, "byte order from the BOM", Codec::Utf16 { order: Little, pairs: true };
    pub(crate) UTF_32 = "UTF-32", WithBom, "byte order from the BOM", Codec::Utf32 { order: Little };
}

/// Longest first, since UTF-32LE's starts with UTF-16LE's.
const BOMS: [(&[u8], Encoding); 5] = [
    (b"\xFF\xFE\0\0", Encoding::UTF_32LE),
    (b"\0\0\xFE\xFF", Encoding::UTF_32BE),
    (b"\xEF\xBB\xBF", Encoding::UTF_8),
    (b"\xFF\xFE", Encoding::UTF_16LE),
    (b"\xFE\xFF", Encoding::UTF_16BE),
];

impl Encoding {
    /// The inspector's reading of binary data, where each byte is a unit and none is malformed. It is in no list.
    pub(crate) const BYTES: Self = {
        static SPEC: Spec = Spec {
            name: "bytes",
            title: "raw binary data, not text",
            group: Group::User,
            codec: Codec::SingleByte,
            table: registry!(@table "ISO-8859-1"),
            page: OnceLock::new(),
        };
        Self(&SPEC)
    };

    /// Every built-in encoding, without the names that leave the byte order to a BOM.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        Self::all_named().filter(|encoding| !encoding.writes_bom())
    }

    pub(crate) fn all_named() -> impl Iterator<Item = Self> + Clone {
        REGISTRY.iter().copied()
    }

    /// A single-byte encoding from a table in unicode.org's mapping format. It lives until the program ends.
    ///
    /// ```
    /// let toy = mojiscope::encoding::Encoding::from_table("toy", "0x01 0x0041\n0x02 0x0042\n")?;
    /// assert_eq!(toy.decode(&[1, 1, 2])?, "AAB");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_table(name: &str, table: &str) -> Result<Self, TableError> {
        let page = Box::new(CodePage::parse(&table.replace("\r\n", "\n").replace('\r', "\n"))?).into();
        let name = crate::unicode::safe(name).into_owned().leak();
        let (group, codec) = (Group::User, Codec::SingleByte);
        Ok(Self(Box::leak(Box::new(Spec { name, title: "your table", group, codec, table: "", page }))))
    }

    /// The encoding whose byte order mark starts `bytes`, and the length of that mark.
    pub fn from_bom(bytes: &[u8]) -> Option<(Self, usize)> {
        BOMS.iter().find(|(bom, _)| bytes.starts_with(bom)).map(|(bom, encoding)| (*encoding, bom.len()))
    }

    /// Plain `utf-16` and `utf-32` become the form that the BOM in `start` names, or little-endian without one.
    /// Every other encoding stays what it is.
    pub fn resolve(self, start: &[u8]) -> Self {
        let ordered = |big: &[u8], little: Self| if start.starts_with(big) { little.flipped() } else { Some(little) };
        match self.codec() {
            _ if !self.writes_bom() => None,
            Codec::Utf16 { .. } => ordered(b"\xFE\xFF", Self::UTF_16LE),
            Codec::Utf32 { .. } => ordered(b"\0\0\xFE\xFF", Self::UTF_32LE),
            _ => Some(Self::UTF_8),
        }
        .unwrap_or(self)
    }

    /// IANA's preferred name, where there is one.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// The order of the bytes in a code unit, if a code unit has several.
    pub fn byte_order(self) -> Option<ByteOrder> {
        match self.codec() {
            Codec::Utf16 { order, .. } | Codec::Utf32 { order } => Some(order),
            _ => None,
        }
    }

    /// A few words on what it is for.
    pub(crate) fn title(self) -> &'static str {
        self.0.title
    }

    pub(crate) fn group(self) -> Group {
        self.0.group
    }

    #[inline]
    pub(crate) fn codec(self) -> Codec {
        self.0.codec
    }

    /// Whether its name asks for a BOM in output: plain `utf-16`, `utf-32` and `utf-8-sig`.
    pub(crate) fn writes_bom(self) -> bool {
        self.group() == Group::WithBom
    }

    pub(crate) fn is_unicode(self) -> bool {
        matches!(self.group(), Group::Unicode | Group::WithBom)
    }

    /// The bytes in a code unit.
    pub(crate) fn code_unit_len(self) -> usize {
        match self.codec() {
            Codec::Utf16 { .. } => 2,
            Codec::Utf32 { .. } => 4,
            _ => 1,
        }
    }

    /// Whether text that is all ASCII has ASCII's bytes, in every state.
    pub(crate) fn keeps_ascii(self) -> bool {
        match self.codec() {
            Codec::Utf8(_) | Codec::Cjk(_) => true,
            _ => self.code_page().is_some_and(CodePage::keeps_ascii),
        }
    }

    /// Whether what a byte means depends on escapes before it.
    pub(crate) fn has_shift_state(self) -> bool {
        [Self::ISO_2022_JP, Self::UTF_7].contains(&self)
    }

    /// The same encoding in the other byte order.
    pub(crate) fn flipped(self) -> Option<Self> {
        let other = if self.byte_order()? == Little { Big } else { Little };
        let codec = match self.codec() {
            Codec::Utf16 { pairs, .. } => Codec::Utf16 { order: other, pairs },
            _ => Codec::Utf32 { order: other },
        };
        Self::all().find(|encoding| encoding.codec() == codec)
    }

    /// The table of a single-byte encoding.
    #[inline]
    pub(crate) fn code_page(self) -> Option<&'static CodePage> {
        let parse = || Box::new(CodePage::parse(self.0.table).expect("the tests read every built-in table"));
        (self.codec() == Codec::SingleByte).then(|| &**self.0.page.get_or_init(parse))
    }
}

impl PartialEq for Encoding {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Encoding {}

impl Hash for Encoding {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        std::ptr::hash(self.0, hasher);
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

impl fmt::Debug for Encoding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
