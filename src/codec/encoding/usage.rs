//! Estimates of where each legacy encoding was used, and how much. Detection and mojibake repair use them to prefer
//! common encodings.
//!
//! A rarity is in bits, relative to windows-1252: an encoding with a rarity of 3 is an eighth as likely.

use super::{Encoding, Group};

/// A group of encodings that the same people use, and so tend to confuse with one another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Region {
    Western,
    Central,
    Baltic,
    Turkish,
    Cyrillic,
    Greek,
    Hebrew,
    Arabic,
    EastAsia,
    Other,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Usage {
    pub region: Region,
    /// Its rarity among files in the languages that it serves. If this is `None`, only a declaration or escapes detect
    /// it.
    pub in_files: Option<f64>,
    /// Its rarity as the encoding that text is wrongly read in, and as the one that such text was written in. If these
    /// are `None`, a repair tries it only on request.
    pub as_reader: Option<u8>,
    pub as_writer: Option<u8>,
}

impl Usage {
    pub(super) const ONLY_IF_NAMED: Self =
        Self { region: Region::Other, in_files: None, as_reader: None, as_writer: None };
}

/// Describes an encoding that some systems had as their default, so that other text gets misread in it.
pub(super) const fn used(region: Region, in_files: f64, as_reader: u8, as_writer: u8) -> Usage {
    Usage { as_reader: Some(as_reader), ..written(region, in_files, as_writer) }
}

/// Describes an encoding whose text gets misread, but in which no other text is misread.
pub(super) const fn written(region: Region, in_files: f64, as_writer: u8) -> Usage {
    Usage { region, as_writer: Some(as_writer), ..stored(in_files) }
}

/// Describes an encoding that occurs in files, but hardly ever in mojibake.
pub(super) const fn stored(in_files: f64) -> Usage {
    Usage { in_files: Some(in_files), ..Usage::ONLY_IF_NAMED }
}

impl Encoding {
    /// Returns the Windows default encodings that can encode all of `text`, starting with windows-1252.
    pub(crate) fn legacy_encodings_for(text: &str) -> impl Iterator<Item = Self> {
        let is_windows_default = |encoding: &Self| match (encoding.group(), encoding.usage().in_files) {
            (Group::Windows, Some(rarity)) => rarity < 3.0 && *encoding != Self::WINDOWS_1252,
            (Group::EastAsian, Some(rarity)) => rarity <= 1.0,
            _ => false,
        };
        let defaults = std::iter::once(Self::WINDOWS_1252).chain(Self::all().filter(is_windows_default));
        defaults.filter(|default| default.encode(text).is_ok())
    }
}
