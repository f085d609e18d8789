//! Describes the properties of a code point in words, for the inspector's details and for `explain`.

use super::facts::{Facts, long_name};
use icu_properties::props::EastAsianWidth;
use icu_properties::{CodePointMapData, PropertyNamesShort};
use unicode_width::UnicodeWidthChar;

/// One of the 17 planes of 65,536 code points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Plane(pub u32);

impl Plane {
    /// Returns its abbreviation and its name, unless it is unused.
    pub(crate) fn names(self) -> Option<(&'static str, &'static str)> {
        Some(match self.0 {
            0 => ("BMP", "Basic Multilingual Plane"),
            1 => ("SMP", "Supplementary Multilingual Plane"),
            2 => ("SIP", "Supplementary Ideographic Plane"),
            3 => ("TIP", "Tertiary Ideographic Plane"),
            14 => ("SSP", "Supplementary Special-purpose Plane"),
            15 => ("PUA-A", "Supplementary Private Use Area-A"),
            16 => ("PUA-B", "Supplementary Private Use Area-B"),
            _ => return None,
        })
    }
}

impl std::fmt::Display for Plane {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "plane {} ({})", self.0, self.names().map_or("unused", |(short, _)| short))
    }
}

impl Facts {
    /// Returns the short name of its general category, such as `Sc`.
    pub(crate) fn category_code(self) -> &'static str {
        PropertyNamesShort::new().get(self.category()).unwrap_or("Cn")
    }

    /// Returns the long name of its general category, such as `Currency Symbol`.
    pub(crate) fn category_name(self) -> String {
        long_name(self.category())
    }

    /// Returns its category in everyday words: `capital letter`, `symbol`.
    pub(crate) fn plain_category(self) -> &'static str {
        match self.category_code().as_bytes() {
            b"Lu" | b"Lt" => "capital letter",
            b"Ll" => "small letter",
            [b'L', _] => "letter",
            [b'M', _] => "combining mark",
            b"Nd" => "digit",
            [b'N', _] => "number",
            [b'P', _] => "punctuation",
            b"Sc" => "currency symbol",
            b"Sm" => "mathematical symbol",
            [b'S', _] => "symbol",
            b"Zs" => "space",
            [b'Z', _] => "line break",
            b"Cc" => "control",
            b"Cf" => "invisible format character",
            b"Cs" => "half of a pair",
            b"Co" => "for private use",
            _ if self.is_noncharacter() => "never to be a character",
            _ => "not assigned",
        }
    }

    pub(crate) fn plane(self) -> Plane {
        Plane(self.0 >> 16)
    }

    /// Returns the short name of its bidirectional class, such as `ET`.
    pub(crate) fn direction_code(self) -> &'static str {
        PropertyNamesShort::new().get(self.bidi_class()).unwrap_or("L")
    }

    /// Returns the long name of its bidirectional class, such as `right-to-left`.
    pub(crate) fn direction_name(self) -> String {
        match self.direction_code() {
            "AL" => "right-to-left Arabic".into(),
            "ON" => "neutral".into(),
            _ => long_name(self.bidi_class()).to_lowercase().replace(" to ", "-to-"),
        }
    }

    /// Describes its width in a terminal.
    pub(crate) fn width_name(self) -> &'static str {
        match char::from_u32(self.0).and_then(char::width) {
            None => "no width",
            Some(0) => "zero width",
            Some(1) if CodePointMapData::<EastAsianWidth>::new().get32(self.0) == EastAsianWidth::Halfwidth => {
                "half width"
            }
            Some(1) => "narrow",
            Some(_) => "wide",
        }
    }
}
