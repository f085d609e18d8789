//! Looks up the Unicode properties of a code point: its category, block, script and direction.

use icu_properties::props::{
    BidiClass, Block, DefaultIgnorableCodePoint, GeneralCategory, NamedEnumeratedProperty, Script,
};
use icu_properties::{CodePointMapData, CodePointSetData, PropertyNamesLong};

/// Looks up the properties of any code point up to U+10FFFF, including surrogates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Facts(pub u32);

pub(crate) fn long_name<P: NamedEnumeratedProperty>(value: P) -> String {
    PropertyNamesLong::<P>::new().get(value).unwrap_or("Unknown").replace('_', " ")
}

impl Facts {
    pub(crate) fn category(self) -> GeneralCategory {
        CodePointMapData::new().get32(self.0)
    }

    pub(crate) fn is_mark(self) -> bool {
        use GeneralCategory::{EnclosingMark, NonspacingMark, SpacingMark};
        matches!(self.category(), NonspacingMark | SpacingMark | EnclosingMark)
    }

    pub(crate) fn is_noncharacter(self) -> bool {
        self.0 & 0xFFFE == 0xFFFE || (0xFDD0..=0xFDEF).contains(&self.0)
    }

    pub(crate) fn block(self) -> Block {
        CodePointMapData::new().get32(self.0)
    }

    /// Returns the name of its block as the standard prints it, such as `Latin Extended-A`.
    pub(crate) fn block_name(self) -> String {
        const HYPHENATED: [(&str, &str); 5] = [
            ("Latin 1", "Latin-1"),
            ("Phags Pa", "Phags-pa"),
            (" And ", " and "),
            (" For ", " for "),
            (" Of ", " of "),
        ];
        let mut name = HYPHENATED.iter().fold(long_name(self.block()), |name, (from, to)| name.replace(from, to));
        if let Some((start, letter)) = name.rsplit_once(' ')
            && letter.len() == 1
            && !start.ends_with("Extension")
            && !start.ends_with("Linear")
        {
            name = format!("{start}-{letter}");
        }
        name
    }

    pub(crate) fn script(self) -> Script {
        CodePointMapData::new().get32(self.0)
    }

    pub(crate) fn script_name(self) -> String {
        long_name(self.script())
    }

    pub(crate) fn bidi_class(self) -> BidiClass {
        CodePointMapData::new().get32(self.0)
    }
}

/// Returns whether a font is meant to draw nothing for `char`.
pub(crate) fn is_invisible(char: char) -> bool {
    // Most alphabets and symbols lie in these gaps, and need no search.
    !matches!(char, '\0'..='\u{AC}' | '\u{AE}'..='\u{34E}' | '\u{350}'..='\u{61B}' | '\u{61D}'..='\u{115E}')
        && !matches!(char, '\u{2010}'..='\u{2029}' | '\u{2030}'..='\u{205F}' | '\u{2070}'..='\u{3163}')
        && !matches!(char, '\u{3165}'..='\u{FDFF}')
        && CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(char)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcut_skips_nothing_invisible() {
        let listed = CodePointSetData::new::<DefaultIgnorableCodePoint>().iter_ranges().flatten();
        assert!(listed.filter_map(char::from_u32).all(is_invisible));
    }

    #[test]
    fn describes_the_dollar_sign() {
        let dollar = Facts(0x24);
        assert_eq!((dollar.category_code(), dollar.direction_code()), ("Sc", "ET"));
        assert_eq!([dollar.category_name(), dollar.plane().to_string()], ["Currency Symbol", "plane 0 (BMP)"]);
    }

    #[test]
    fn spells_blocks_as_the_standard_does() {
        for (code_point, block) in [
            (0xE9, "Latin-1 Supplement"),
            (0x105, "Latin Extended-A"),
            (0x1F4A9, "Miscellaneous Symbols and Pictographs"),
            (0x264FB, "CJK Unified Ideographs Extension B"),
            (0xD83D, "High Surrogates"),
        ] {
            assert_eq!(Facts(code_point).block_name(), block);
        }
    }
}
