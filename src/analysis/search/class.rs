//! Defines the classes of characters that `is:` can search for, and looks them up by name.

use std::ops::RangeInclusive;

use icu_properties::props::{
    BinaryProperty, Block, ChangesWhenCasemapped, DefaultIgnorableCodePoint, Emoji, GeneralCategory,
    GeneralCategoryGroup, Script, WhiteSpace,
};
use icu_properties::{CodePointMapData, CodePointSetData, PropertyParser};
use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

use crate::codec::unicode::{self, BlockRange};

#[derive(Clone, Debug)]
pub(super) enum Class {
    /// Sorted, and not empty.
    OneOf(Vec<char>),
    Range(RangeInclusive<u32>),
    Script(Script),
    Category(GeneralCategoryGroup),
    Block(Block),
    Property(fn() -> Vec<RangeInclusive<u32>>),
    /// Matches malformed bytes instead of characters.
    Malformed,
}

/// The classes that Unicode has no name for: their names, a description, and the class.
const NAMED: [(&[&str], &str, Class); 7] = [
    (&["non-ascii"], "a character outside ASCII", Class::Range(0x80..=0x10FFFF)),
    (&["ascii"], "an ASCII character", Class::Range(0..=0x7F)),
    (&["four-byte", "4-byte", "astral"], "a character of four bytes in UTF-8", Class::Range(0x10000..=0x10FFFF)),
    (&["malformed", "invalid"], "malformed bytes", Class::Malformed),
    (&["invisible"], "an invisible character", Class::Property(with_property::<DefaultIgnorableCodePoint>)),
    (&["space"], "white space", Class::Property(with_property::<WhiteSpace>)),
    // Digits, # and * have the property too, for the sake of keycaps.
    (
        &["emoji"],
        "an emoji",
        Class::Property(|| with_property::<Emoji>().into_iter().filter(|range| *range.start() > 0x7F).collect()),
    ),
];

impl Class {
    pub(super) fn exactly(char: char) -> Self {
        Self::OneOf(vec![char])
    }

    /// Returns the class of `char` in every letter case. This is simple case folding, so ß does not match SS.
    pub(super) fn in_any_case(char: char) -> Self {
        fn folded(char: char) -> char {
            let upper = Some(char.to_uppercase()).filter(|upper| upper.len() == 1).and_then(|mut upper| upper.next());
            upper.unwrap_or(char).to_lowercase().next().unwrap_or(char)
        }
        static CASED: std::sync::LazyLock<Vec<(char, char)>> = std::sync::LazyLock::new(|| {
            let cased = CodePointSetData::new::<ChangesWhenCasemapped>().iter_ranges().flatten();
            cased.filter_map(char::from_u32).map(|char| (char, folded(char))).collect()
        });
        let wanted = folded(char);
        let same_letter = CASED.iter().filter(|(_, folded)| *folded == wanted).map(|(char, _)| *char);
        Self::one_of(same_letter.collect()).unwrap_or_else(|| Self::exactly(char))
    }

    /// Looks up one of our classes, a general category, a script or a block. Also returns its description.
    pub(super) fn named(name: &str) -> Option<(Self, String)> {
        let key = |name: &str| name.replace(['-', '_', ' '], "").to_ascii_lowercase();
        let ours = NAMED.into_iter().find(|(names, ..)| names.iter().any(|known| key(known) == key(name)));
        if let Some((_, words, class)) = ours {
            return Some((class, words.into()));
        }
        let category = || PropertyParser::new().get_loose(name).map(Self::Category);
        let script = || PropertyParser::new().get_loose(name).map(Self::Script);
        let class = category().or_else(script).or_else(|| PropertyParser::new().get_loose(name).map(Self::Block))?;
        let words = match class {
            Self::Script(script) => format!("a character of the {} script", unicode::long_name(script)),
            Self::Category(group) => format!("a character of the category {}", category_name(group, name)),
            _ => {
                let first = class.ranges().iter().next()?.start();
                let is_it = |block: &&BlockRange| block.first == u32::from(first);
                format!("a character of the block {}", BlockRange::all().iter().find(is_it)?.name())
            }
        };
        Some((class, words))
    }

    pub(super) fn own_names() -> impl Iterator<Item = &'static str> {
        NAMED.iter().map(|(names, ..)| names[0])
    }

    pub(super) fn one_of(mut chars: Vec<char>) -> Option<Self> {
        chars.sort_unstable();
        (!chars.is_empty()).then_some(Self::OneOf(chars))
    }

    pub(super) fn only_char(&self) -> Option<char> {
        match self {
            Self::OneOf(chars) if chars.len() == 1 => Some(chars[0]),
            _ => None,
        }
    }

    /// Returns its characters as ranges. The class of malformed bytes has none.
    pub(super) fn ranges(&self) -> ClassUnicode {
        let ranges: Vec<RangeInclusive<u32>> = match self {
            Self::OneOf(chars) => chars.iter().map(|char| u32::from(*char)..=u32::from(*char)).collect(),
            Self::Range(range) => vec![range.clone()],
            Self::Script(script) => CodePointMapData::<Script>::new().iter_ranges_for_value(*script).collect(),
            Self::Category(group) => CodePointMapData::<GeneralCategory>::new().iter_ranges_for_group(*group).collect(),
            Self::Block(block) => CodePointMapData::<Block>::new().iter_ranges_for_value(*block).collect(),
            Self::Property(property) => property(),
            Self::Malformed => Vec::new(),
        };
        // Leave out the surrogates, which are not characters.
        let halves =
            ranges.iter().flat_map(|it| [*it.start()..=0xD7FF.min(*it.end()), 0xE000.max(*it.start())..=*it.end()]);
        let of_chars = |it: RangeInclusive<u32>| {
            Some(ClassUnicodeRange::new(char::from_u32(*it.start())?, char::from_u32(*it.end())?))
        };
        ClassUnicode::new(halves.filter(|half| !half.is_empty()).filter_map(of_chars))
    }
}

fn with_property<P: BinaryProperty>() -> Vec<RangeInclusive<u32>> {
    CodePointSetData::new::<P>().iter_ranges().collect()
}

/// Returns the long name of a category. ICU has names for single categories, but not for their groups.
fn category_name(group: GeneralCategoryGroup, typed: &str) -> String {
    use GeneralCategoryGroup as Group;
    let groups = [
        (Group::Letter, "Letter"),
        (Group::CasedLetter, "Cased Letter"),
        (Group::Mark, "Mark"),
        (Group::Number, "Number"),
        (Group::Punctuation, "Punctuation"),
        (Group::Symbol, "Symbol"),
        (Group::Separator, "Separator"),
        (Group::Other, "Other"),
    ];
    let single = || PropertyParser::<GeneralCategory>::new().get_loose(typed);
    let of_group = groups.iter().find(|(known, _)| *known == group).map(|(_, name)| (*name).to_owned());
    of_group.or_else(|| single().map(unicode::long_name)).unwrap_or_else(|| typed.into())
}
