//! Defines [`Encoding`], the handle through which the rest of the crate decodes and encodes, and answers questions
//! about an encoding.
//!
//! A handle points to a static [`EncodingSpec`]. The built-in ones are in [`super::list`], and users can load more from
//! tables.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use super::ByteOrder::{self, Big, Little};
#[cfg(feature = "program")]
use super::Phrases;
use super::list::REGISTRY;
use super::{Cjk, CodePage, Dialect, Scheme, Table, TableError, Usage};

/// A character encoding: a small handle that can be copied and compared. Parse a name to get one.
#[derive(Clone, Copy)]
pub struct Encoding(&'static EncodingSpec);

pub(super) struct EncodingSpec {
    name: &'static str,
    group: Group,
    codec: Codec,
    usage: Usage,
    /// The text of its table. It is parsed on first use, into `page` for a single-byte encoding or else into
    /// `multi_byte`.
    table: &'static str,
    page: OnceLock<Box<CodePage>>,
    multi_byte: OnceLock<Box<Table>>,
    #[cfg(feature = "program")]
    phrases: Option<&'static Phrases>,
}

impl EncodingSpec {
    pub(super) const fn new(name: &'static str, group: Group, codec: Codec, table: &'static str, usage: Usage) -> Self {
        Self {
            name,
            group,
            codec,
            usage,
            table,
            page: OnceLock::new(),
            multi_byte: OnceLock::new(),
            #[cfg(feature = "program")]
            phrases: None,
        }
    }

    fn of_user(name: &str, codec: Codec) -> Self {
        let name = crate::codec::unicode::safe(name).into_owned().leak();
        Self::new(name, Group::User, codec, "", Usage::ONLY_IF_NAMED)
    }
}

/// The algorithm that decodes and encodes an encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Codec {
    Utf8(Dialect),
    Utf16 {
        order: ByteOrder,
        pairs: bool,
    },
    Utf32 {
        order: ByteOrder,
    },
    Utf7,
    SingleByte,
    Cjk(Cjk),
    Table,
    /// From a `.tbl` file.
    #[cfg(feature = "program")]
    Phrases,
    Shifting(Scheme),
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
    Various,
    Ebcdic,
    EastAsian,
    /// Subsets that are only written. They are read as their supersets.
    Target,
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
            Self::Various => "Other code pages",
            Self::Target => "For writing",
            Self::Ebcdic => "EBCDIC",
            Self::EastAsian => "East Asian",
            Self::User => "Your table",
        }
    }
}

/// The byte order marks, longest first, since that of UTF-32LE starts with that of UTF-16LE.
const BOMS: [(&[u8], Encoding); 5] = [
    (b"\xFF\xFE\0\0", Encoding::UTF_32LE),
    (b"\0\0\xFE\xFF", Encoding::UTF_32BE),
    (b"\xEF\xBB\xBF", Encoding::UTF_8),
    (b"\xFF\xFE", Encoding::UTF_16LE),
    (b"\xFE\xFF", Encoding::UTF_16BE),
];

impl Encoding {
    /// The inspector's reading of binary data, where each byte is a unit and none is malformed. It is in no list.
    #[cfg(feature = "program")]
    pub(crate) const BYTES: Self = {
        static SPEC: EncodingSpec = EncodingSpec::new(
            "bytes",
            Group::User,
            Codec::SingleByte,
            include_str!("../../../assets/encodings/tables/ISO-8859-1.txt"),
            Usage::ONLY_IF_NAMED,
        );
        Self(&SPEC)
    };

    pub(super) const fn of(spec: &'static EncodingSpec) -> Self {
        Self(spec)
    }

    /// Returns every built-in encoding, without the names that leave the byte order to a BOM.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        Self::all_named().filter(|encoding| !encoding.writes_bom())
    }

    pub(crate) fn all_named() -> impl Iterator<Item = Self> + Clone {
        REGISTRY.iter().copied().filter(|encoding| encoding.group() != Group::Target)
    }

    /// Returns a single-byte encoding from a table in unicode.org's mapping format. It lives until the program ends.
    ///
    /// ```
    /// let toy = mojiscope::encoding::Encoding::from_table("toy", "0x01 0x0041\n0x02 0x0042\n")?;
    /// assert_eq!(toy.decode(&[1, 1, 2])?, "AAB");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_table(name: &str, table: &str) -> Result<Self, TableError> {
        let page = Box::new(CodePage::parse(&table.replace("\r\n", "\n").replace('\r', "\n"))?).into();
        Ok(Self(Box::leak(Box::new(EncodingSpec { page, ..EncodingSpec::of_user(name, Codec::SingleByte) }))))
    }

    /// Loads an encoding from a mapping table or a `.tbl` file, whichever `table` is.
    #[cfg(feature = "program")]
    pub(crate) fn from_table_file(name: &str, table: &str) -> Result<Self, TableError> {
        let lines = table.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n");
        if !super::tbl_file::is_tbl_file(&lines) {
            return Self::from_table(name, table);
        }
        let phrases = Some(&*Box::leak(Box::new(Phrases::parse(&lines)?)));
        Ok(Self(Box::leak(Box::new(EncodingSpec { phrases, ..EncodingSpec::of_user(name, Codec::Phrases) }))))
    }

    /// Returns the encoding whose byte order mark starts `bytes`, and the length of that mark.
    pub fn from_bom(bytes: &[u8]) -> Option<(Self, usize)> {
        BOMS.iter().find(|(bom, _)| bytes.starts_with(bom)).map(|(bom, encoding)| (*encoding, bom.len()))
    }

    /// Returns the encoding that this name means for a text that starts with `start`.
    ///
    /// Plain `utf-16` and `utf-32` become the form that the BOM names, or little-endian without a BOM. `UCS-4` and the
    /// other big-endian names become big-endian without one. Every other encoding is returned unchanged.
    pub fn resolve(self, start: &[u8]) -> Self {
        if !self.writes_bom() {
            return self;
        }
        let usual = Self::all().find(|plain| plain.codec() == self.codec()).unwrap_or(self);
        let is_marked = |other: &Self| other.encode("\u{FEFF}").is_ok_and(|bom| start.starts_with(&bom));
        usual.flipped().filter(is_marked).unwrap_or(usual)
    }

    /// Returns its name, which is IANA's preferred name where there is one.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// Returns the order of the bytes in a code unit, if a code unit has several.
    pub fn byte_order(self) -> Option<ByteOrder> {
        match self.codec() {
            Codec::Utf16 { order, .. } | Codec::Utf32 { order } => Some(order),
            _ => None,
        }
    }

    /// Returns a short description.
    #[cfg(feature = "program")]
    pub(crate) fn title(self) -> &'static str {
        if self == Self::BYTES {
            return "raw binary data, not text";
        }
        let index = REGISTRY.iter().position(|built_in| *built_in == self);
        index.map_or("your table", |index| super::list::TITLES[index])
    }

    pub(crate) fn group(self) -> Group {
        self.0.group
    }

    pub(crate) fn usage(self) -> &'static Usage {
        &self.0.usage
    }

    #[inline]
    pub(crate) fn codec(self) -> Codec {
        self.0.codec
    }

    /// Returns whether its name asks for a BOM in output: plain `utf-16`, `utf-32` and `utf-8-sig`.
    pub(crate) fn writes_bom(self) -> bool {
        self.group() == Group::WithBom
    }

    pub(crate) fn is_unicode(self) -> bool {
        matches!(self.codec(), Codec::Utf8(_) | Codec::Utf16 { .. } | Codec::Utf32 { .. } | Codec::Utf7)
    }

    /// Returns the bytes in a code unit.
    pub(crate) fn code_unit_len(self) -> usize {
        match self.codec() {
            Codec::Utf16 { .. } => 2,
            Codec::Utf32 { .. } => 4,
            _ => 1,
        }
    }

    /// Returns whether text that is all ASCII has ASCII's bytes, in every state.
    pub(crate) fn keeps_ascii(self) -> bool {
        match self.codec() {
            Codec::Utf8(_) | Codec::Cjk(_) | Codec::Table => true,
            _ => self.code_page().is_some_and(CodePage::keeps_ascii),
        }
    }

    /// Returns whether a text of printable ASCII, tabs and line ends has ASCII's bytes. Controls may be letters or
    /// shifts.
    pub(crate) fn keeps_plain_ascii(self) -> bool {
        let keeps = |page: &CodePage| (b' '..=b'~').chain(*b"\t\n\r").all(|byte| page.char(byte) == Some(byte.into()));
        self.keeps_ascii()
            || matches!(self.codec(), Codec::Shifting(Scheme::Jp | Scheme::Kr))
            || self.code_page().is_some_and(keeps)
    }

    /// Returns whether it has lead and trail bytes, and no shifts.
    pub(crate) fn is_multi_byte(self) -> bool {
        matches!(self.codec(), Codec::Cjk(_) | Codec::Table)
    }

    /// Returns whether what a byte means depends on escapes before it.
    pub(crate) fn has_shift_state(self) -> bool {
        matches!(self.codec(), Codec::Shifting(_) | Codec::Utf7)
    }

    /// Returns the same encoding in the other byte order.
    pub(crate) fn flipped(self) -> Option<Self> {
        let other = if self.byte_order()? == Little { Big } else { Little };
        let codec = match self.codec() {
            Codec::Utf16 { pairs, .. } => Codec::Utf16 { order: other, pairs },
            _ => Codec::Utf32 { order: other },
        };
        Self::all().find(|encoding| encoding.codec() == codec)
    }

    /// Returns the table of a single-byte encoding.
    #[inline]
    pub(crate) fn code_page(self) -> Option<&'static CodePage> {
        let parse = || Box::new(CodePage::parse(self.0.table).expect("the tests read every built-in table"));
        (self.codec() == Codec::SingleByte).then(|| &**self.0.page.get_or_init(parse))
    }

    /// Returns the entries of an encoding that was loaded from a `.tbl` file.
    #[cfg(feature = "program")]
    pub(crate) fn phrases(self) -> Option<&'static Phrases> {
        self.0.phrases
    }

    /// Returns the table of an encoding whose codec is [`Codec::Table`].
    #[inline]
    pub(super) fn table(self) -> &'static Table {
        self.0.multi_byte.get_or_init(|| Box::new(Table::parse(self.0.table)))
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
