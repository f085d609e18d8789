//! The legacy encodings in which a text would usually have been kept.

use super::Encoding;

/// The commonest legacy encoding of each group of languages.
const LEGACY_HOMES: [Encoding; 13] = [
    Encoding::WINDOWS_1252,
    Encoding::WINDOWS_1250,
    Encoding::WINDOWS_1251,
    Encoding::WINDOWS_1253,
    Encoding::WINDOWS_1254,
    Encoding::WINDOWS_1255,
    Encoding::WINDOWS_1256,
    Encoding::WINDOWS_1257,
    Encoding::WINDOWS_874,
    Encoding::SHIFT_JIS,
    Encoding::GBK,
    Encoding::BIG5,
    Encoding::EUC_KR,
];

impl Encoding {
    /// The common legacy encodings that hold all of `text`, likeliest first.
    pub(crate) fn legacy_homes(text: &str) -> impl Iterator<Item = Self> {
        LEGACY_HOMES.into_iter().filter(|home| home.encode(text).is_ok())
    }
}
