//! How likely each mix-up is before a word of the text is read, in bits against there being none.
//!
//! The figures are estimates of how widely each encoding was used, as a program's default or to write files in.

use std::sync::LazyLock;

use super::Layer;
use super::misreader::MISREADERS;
use super::tuning::chain::{AGAIN, FAR_FROM_HOME, LEGACY_MISREAD, LEGACY_RARITY, RARE_EBCDIC, UNUSUAL, UTF8_MISREAD};
use crate::encoding::{Encoding as E, Group};

#[derive(Clone, Copy, PartialEq)]
enum Region {
    Western,
    Central,
    Baltic,
    Turkish,
    Cyrillic,
    Greek,
    Hebrew,
    Arabic,
    EastAsian,
    Other,
}
use Region::{Arabic, Baltic, Central, Cyrillic, EastAsian, Greek, Hebrew, Other, Turkish, Western};

/// An encoding, where it is at home, and the bits for reading and for writing in it.
const USE: [(E, Region, u8, u8); 42] = [
    (E::WINDOWS_1252, Western, 0, 0),
    (E::ISO_8859_1, Western, 1, 2),
    (E::ISO_8859_15, Western, 6, 6),
    (E::MAC_ROMAN, Western, 3, 3),
    (E::IBM437, Western, 3, 4),
    (E::IBM850, Western, 3, 2),
    (E::IBM858, Western, 9, 9),
    (E::WINDOWS_1250, Central, 3, 1),
    (E::ISO_8859_2, Central, 4, 2),
    (E::IBM852, Central, 6, 3),
    (E::ISO_8859_16, Central, 9, 8),
    (E::MAC_LATIN2, Central, 9, 9),
    (E::WINDOWS_1257, Baltic, 6, 4),
    (E::ISO_8859_13, Baltic, 8, 7),
    (E::ISO_8859_4, Baltic, 9, 8),
    (E::IBM775, Baltic, 9, 10),
    (E::WINDOWS_1254, Turkish, 5, 2),
    (E::ISO_8859_9, Turkish, 6, 3),
    (E::IBM857, Turkish, 8, 7),
    (E::WINDOWS_1251, Cyrillic, 2, 1),
    (E::KOI8_R, Cyrillic, 5, 3),
    (E::KOI8_U, Cyrillic, 7, 5),
    (E::IBM866, Cyrillic, 5, 3),
    (E::ISO_8859_5, Cyrillic, 7, 6),
    (E::MAC_CYRILLIC, Cyrillic, 8, 7),
    (E::IBM855, Cyrillic, 9, 9),
    (E::WINDOWS_1253, Greek, 6, 3),
    (E::ISO_8859_7, Greek, 7, 5),
    (E::IBM737, Greek, 8, 7),
    (E::WINDOWS_1255, Hebrew, 6, 4),
    (E::ISO_8859_8, Hebrew, 8, 6),
    (E::IBM862, Hebrew, 9, 8),
    (E::WINDOWS_1256, Arabic, 5, 4),
    (E::ISO_8859_6, Arabic, 9, 8),
    (E::GBK, EastAsian, 3, 2),
    (E::SHIFT_JIS, EastAsian, 4, 3),
    (E::BIG5, EastAsian, 5, 4),
    (E::EUC_KR, EastAsian, 5, 4),
    (E::EUC_JP, EastAsian, 7, 5),
    (E::WINDOWS_874, Other, 6, 5),
    (E::WINDOWS_1258, Other, 8, 6),
    (E::ISO_8859_3, Other, 9, 7),
];
const SELDOM_USED: (Region, u8, u8) = (Other, 10, 10);

fn usage(encoding: E) -> (Region, u8, u8) {
    USE.iter().find(|entry| entry.0 == encoding).map_or(SELDOM_USED, |&(_, region, read, write)| (region, read, write))
}

/// The bits for each of the misreaders reading what each wrote.
pub(super) static BY_READER_AND_WRITER: LazyLock<Vec<Vec<f32>>> = LazyLock::new(|| {
    let encodings = || MISREADERS.iter().map(|misreader| misreader.encoding);
    encodings().map(|read| encodings().map(|written| bits(Layer::new(written, read), None)).collect()).collect()
});

/// The bits for `layer`, under `outer` if it is not the outermost.
pub(super) fn bits(layer: Layer, outer: Option<Layer>) -> f32 {
    let ((home, _, writing), (away, reading, _)) = (usage(layer.written), usage(layer.read));
    if outer == Some(layer) {
        AGAIN
    } else if layer.lost_escapes() || !layer.keeps_ascii() {
        let is_rare = |encoding: E| encoding.group() == Group::Ebcdic && encoding != E::IBM037;
        UNUSUAL + if is_rare(layer.written) || is_rare(layer.read) { RARE_EBCDIC } else { 0.0 }
    } else if layer.written == E::UTF_8 {
        UTF8_MISREAD + f32::from(reading)
    } else if home == away && home != Other && home != Western {
        // Those who write in a region's encodings also read in them.
        LEGACY_MISREAD + LEGACY_RARITY * f32::from(writing + reading.saturating_sub(3))
    } else {
        LEGACY_MISREAD
            + LEGACY_RARITY * f32::from(writing + reading)
            + if away == Western { 0.0 } else { FAR_FROM_HOME }
    }
}
